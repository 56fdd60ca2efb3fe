#include "support/props.h"

#include "support/check.h"
#include "support/scratch.h"

/* Steele, Lea and Flood's SplitMix64. */
uint32_t random_bits(Random *random)
{
    uint64_t x = random->state += 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return (uint32_t)((x ^ (x >> 31)) >> 32);
}

float random_between(Random *random, float low, float high)
{
    return low + (high - low) * (float)(random_bits(random) >> 8) * 0x1p-24f;
}

Vec3 random_in_cube(Random *random, float half_side)
{
    const float x = random_between(random, -half_side, half_side);
    const float y = random_between(random, -half_side, half_side);
    return vec3(x, y, random_between(random, -half_side, half_side));
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    CHECK(memory);
    return memory;
}

Scene *new_scene(void)
{
    Scene *scene = scene_create();
    CHECK(scene);
    return scene;
}

uint32_t add_material(Scene *scene, Material material)
{
    CHECK(array_push(&scene->materials, material));
    return (uint32_t)scene->materials.count - 1;
}

uint32_t add_texture(Scene *scene, uint32_t width, uint32_t height, const uint8_t *texels,
                     bool srgb)
{
    const size_t count = (size_t)width * height;
    const TextureImage image = {width, height, memcpy(allocate(count, 4), texels, 4 * count),
                                .type = SAMPLE_UINT8};
    CHECK(array_push(&scene->textures, texture_of_image((uint32_t)scene->images.count, srgb)));
    CHECK(array_push(&scene->images, image));
    return (uint32_t)scene->textures.count - 1;
}

static Mesh *add_mesh(Scene *scene, uint32_t vertex_count, uint32_t triangle_count)
{
    CHECK(array_push(&scene->meshes, (Mesh){0}));
    Mesh *mesh = &scene->meshes.items[scene->meshes.count - 1];
    mesh->vertex_count = vertex_count;
    mesh->triangle_count = triangle_count;
    mesh->indices = allocate(triangle_count, 3 * sizeof *mesh->indices);
    mesh->positions = allocate(vertex_count, sizeof *mesh->positions);
    mesh->uvs[0] = allocate(vertex_count, sizeof *mesh->uvs[0]);
    return mesh;
}

uint32_t add_triangles(Scene *scene, const Vec3 *positions, uint32_t triangle_count)
{
    Mesh *mesh = add_mesh(scene, 3 * triangle_count, triangle_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        mesh->positions[i] = positions[i];
        mesh->indices[i] = i;
    }
    return (uint32_t)scene->meshes.count - 1;
}

/* A unit square that faces right x up. */
static void set_square(Mesh *mesh, uint32_t square_index, Vec3 centre, Vec3 right, Vec3 up)
{
    const Vec2 uvs[4] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const uint32_t corners[6] = {0, 1, 2, 0, 2, 3};
    for (uint32_t i = 0; i < 4; i++) {
        mesh->uvs[0][4 * square_index + i] = uvs[i];
        mesh->positions[4 * square_index + i] =
            vec3_combine(centre, right, up, vec3(1.0f, uvs[i].x - 0.5f, 0.5f - uvs[i].y));
    }
    for (uint32_t i = 0; i < 6; i++)
        mesh->indices[6 * square_index + i] = 4 * square_index + corners[i];
}

uint32_t add_square_mesh(Scene *scene)
{
    set_square(add_mesh(scene, 4, 2), 0, vec3_splat(0.0f), vec3(1, 0, 0), vec3(0, 0, -1));
    return (uint32_t)scene->meshes.count - 1;
}

uint32_t add_cube_mesh(Scene *scene)
{
    Mesh *mesh = add_mesh(scene, 24, 12);
    const Vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (uint32_t face = 0; face < 6; face++) {
        const Vec3 normal = vec3_scale(axes[face % 3], face < 3 ? 1.0f : -1.0f);
        const Vec3 right = axes[(face + 1) % 3];
        set_square(mesh, face, vec3_scale(normal, 0.5f), right, vec3_cross(normal, right));
    }
    return (uint32_t)scene->meshes.count - 1;
}

/* The seam and the poles repeat their positions exactly, so the mesh is closed. */
uint32_t add_ball_mesh(Scene *scene, uint32_t rings, bool is_smooth)
{
    const uint32_t columns = 2 * rings + 1;
    Mesh *mesh = add_mesh(scene, (rings + 1) * columns, 4 * rings * rings);
    mesh->normals = is_smooth ? allocate(mesh->vertex_count, sizeof *mesh->normals) : NULL;
    uint32_t *index = mesh->indices;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const uint32_t row = i / columns;
        const uint32_t column = i % columns;
        const double polar = M_PI * row / rings;
        const double azimuth = M_PI * (column % (columns - 1)) / rings;
        const double sine = row == rings ? 0.0 : sin(polar);
        const Vec3 normal =
            point_to_vec3((Point){sine * sin(azimuth), cos(polar), sine * cos(azimuth)});
        mesh->positions[i] = vec3_scale(normal, 0.5f);
        mesh->uvs[0][i] = vec2((float)column / (float)(columns - 1), (float)row / (float)rings);
        if (is_smooth)
            mesh->normals[i] = normal;
        if (row == rings || column == columns - 1)
            continue;
        const uint32_t corners[6] = {i, i + columns, i + columns + 1, i, i + columns + 1, i + 1};
        index = mempcpy(index, corners, sizeof corners);
    }
    return (uint32_t)scene->meshes.count - 1;
}

Object *add_shape(Scene *scene, GeometryKind geometry, Material material, Transform transform)
{
    Object object = object_of_geometry(geometry, add_material(scene, material));
    object.transform = transform;
    CHECK(array_push(&scene->objects, object));
    return &scene->objects.items[scene->objects.count - 1];
}

Object *add_instance(Scene *scene, uint32_t mesh, Material material, Transform transform)
{
    Object *object = add_shape(scene, GEOMETRY_MESH, material, transform);
    object->mesh = mesh;
    return object;
}

Transform placed(Point position, double size)
{
    return transform_from_euler(position, (Point){0}, (Point){size, size, size});
}

void set_in_motion(Scene *scene, Object *object, Point travel, Point degrees)
{
    object->track = (uint32_t)scene->tracks.count;
    CHECK(array_push(&scene->tracks, (Track){0}));
    Track *track = &scene->tracks.items[object->track];
    CHECK(array_push(&track->keys, (Key){.scale = {1, 1, 1}}));
    CHECK(array_push(&track->keys, (Key){1.0, travel, degrees, {1, 1, 1}}));
}

HelioRenderOptions view_options(HelioDeviceKind device, Point eye, Point target, double fov_degrees)
{
    HelioRenderOptions options = helio_render_options_default();
    options.width = options.height = 16;
    options.samples = 64;
    options.filter = HELIO_FILTER_BOX;
    options.device.kind = device;
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    options.camera = (HelioCameraOptions){
        .has_eye = true,
        .has_look_at = true,
        .eye = {eye.x, eye.y, eye.z},
        .look_at = {target.x, target.y, target.z},
        .fov_degrees = fov_degrees,
    };
    return options;
}

void set_uniform_sky(HelioRenderOptions *options, float radiance)
{
    options->world.environment = HELIO_ENVIRONMENT_COLOR;
    for (int i = 0; i < 3; i++)
        options->world.environment_color[i] = radiance;
}

void set_sky_map(HelioRenderOptions *options, uint32_t width, uint32_t height, const float *texels)
{
    HelioError error;
    HelioImage image;
    CHECK_OK(image_create(width, height, &image, &error), error);
    for (size_t i = 0; i < 4 * (size_t)width * height; i++)
        image.pixels[i] = i % 4 == 3 ? 1.0f : texels[i / 4];
    options->world.environment = HELIO_ENVIRONMENT_FILE;
    options->world.environment_path = scratch_path("sky.pfm");
    CHECK_OK(helio_image_write(&image, options->world.environment_path, NULL, &error), error);
    helio_image_free(&image);
}
