/* Scenes from a caller's arrays, which are checked and then copied. */
#include "base/checksum.h"
#include "image/codec.h"
#include "scene/scene.h"

#include <string.h>

#define LARGEST_IOR 10.0f

/* ---- Checks -------------------------------------------------------------------------------- */

/* `count` rows of `width` numbers, or none when `values` is NULL. */
typedef struct Numbers {
    const char *name;
    const float *values;
    size_t count, width;
    float least, most;
} Numbers;

static bool check_numbers(const Numbers *numbers, HelioError *error)
{
    for (size_t i = 0; numbers->values && i < numbers->count * numbers->width; i++) {
        const float value = numbers->values[i];
        if (value >= numbers->least && value <= numbers->most)
            continue;
        char row[32] = "";
        if (numbers->count > 1)
            snprintf(row, sizeof row, "[%zu]", i / numbers->width);
        return error_set(error, HELIO_BAD_ARGUMENT, "%s%s holds %.9g; it must be from %g to %g",
                         numbers->name, row, value, numbers->least, numbers->most);
    }
    return true;
}

static bool check_ranges(const HelioMesh *mesh, const HelioMaterial *material, HelioError *error)
{
    const Numbers all[] = {
        {"positions", mesh->positions, mesh->vertex_count, 3, -MAX_NUMBER, MAX_NUMBER},
        {"normals", mesh->normals, mesh->vertex_count, 3, -MAX_NUMBER, MAX_NUMBER},
        {"uvs", mesh->uvs, mesh->vertex_count, 2, -MAX_NUMBER, MAX_NUMBER},
        {"colors", mesh->colors, mesh->vertex_count, 4, 0, 1},
        {"base_color", material->base_color, 1, 4, 0, 1},
        {"metallic", &material->metallic, 1, 1, 0, 1},
        {"roughness", &material->roughness, 1, 1, 0, 1},
        {"emission", material->emission, 1, 3, 0, MAX_NUMBER},
        {"transmission", &material->transmission, 1, 1, 0, 1},
        {"ior", &material->ior, 1, 1, 1, LARGEST_IOR},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (!check_numbers(&all[i], error))
            return false;
    }
    return true;
}

static bool check_triangles(const HelioMesh *mesh, HelioError *error)
{
    if (!mesh->positions || !mesh->indices || mesh->vertex_count == 0 || mesh->triangle_count == 0)
        return error_set(error, HELIO_BAD_ARGUMENT, "a mesh needs positions and triangles");
    if (mesh->vertex_count > MAX_ELEMENTS || mesh->triangle_count > MAX_ELEMENTS / 3)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a mesh can have %u vertices and as many indices; split this one",
                         MAX_ELEMENTS);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        if (mesh->indices[i] >= mesh->vertex_count)
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "triangle %zu names vertex %u of only %zu; count them from 0", i / 3,
                             mesh->indices[i], mesh->vertex_count);
    }
    return true;
}

static bool check_transform(const double *matrix, HelioError *error)
{
    if (!matrix)
        return true;
    for (int i = 0; i < 12; i++) {
        if (!(fabs(matrix[i]) <= MAX_NUMBER))
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "the transform holds %.9g; it must be from %g to %g", matrix[i],
                             -MAX_NUMBER, MAX_NUMBER);
    }
    /* Inverting or multiplying matrices in single precision may leave this much. */
    const double rounding = 1e-5;
    const double *last = &matrix[12];
    return fabs(last[0]) + fabs(last[1]) + fabs(last[2]) + fabs(last[3] - 1.0) <= rounding ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "the transform's last row must be 0, 0, 0, 1; is it transposed?");
}

/* The image borrows the caller's pixels, which are NULL when there is no texture. */
static TextureImage image_of(const HelioMaterial *material)
{
    const HelioTexture *texture = &material->texture;
    const void *pixels = texture->pixels ? (const void *)texture->pixels : material->linear_pixels;
    return (TextureImage){(uint32_t)texture->width, (uint32_t)texture->height, (uint8_t *)pixels,
                          .type = material->linear_pixels ? SAMPLE_FLOAT : SAMPLE_UINT8};
}

static bool check_texture(const HelioMaterial *material, const HelioMesh *mesh, HelioError *error)
{
    const HelioTexture *texture = &material->texture;
    if (!image_of(material).pixels)
        return true;
    if (texture->pixels && material->linear_pixels)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a texture has both pixels and linear_pixels; give one");
    if (!mesh->uvs)
        return error_set(error, HELIO_BAD_ARGUMENT, "a mesh with a texture needs uvs");
    HelioError why;
    if (!image_check_size(texture->width, texture->height, &why))
        return error_set(error, HELIO_BAD_ARGUMENT, "the texture: %s", why.message);
    const size_t count = texture->width * texture->height;
    return check_numbers(&(Numbers){"linear_pixels", material->linear_pixels, count, 4, 0, 1},
                         error);
}

/* ---- Copies -------------------------------------------------------------------------------- */

static bool copy_mesh(const HelioMesh *mesh, Mesh *out)
{
    _Static_assert(sizeof(Vec3) == 3 * sizeof(float), "vectors are packed floats");
    bool ok = true;
    out->vertex_count = (uint32_t)mesh->vertex_count;
    out->triangle_count = (uint32_t)mesh->triangle_count;
    out->indices = copy_bytes(mesh->indices, mesh->triangle_count * 3 * sizeof(uint32_t), &ok);
    out->positions = copy_bytes(mesh->positions, mesh->vertex_count * sizeof(Vec3), &ok);
    out->normals = copy_bytes(mesh->normals, mesh->vertex_count * sizeof(Vec3), &ok);
    out->uvs[0] = copy_bytes(mesh->uvs, mesh->vertex_count * sizeof(Vec2), &ok);
    out->colors = copy_bytes(mesh->colors, mesh->vertex_count * sizeof(Vec4), &ok);
    return ok;
}

/* Many meshes may bring one image, which is kept once. NO_INDEX without memory. */
static uint32_t keep_image(Scene *scene, TextureImage image)
{
    const size_t size = image_byte_count(&image);
    for (uint32_t i = 0; i < scene->images.count; i++) {
        const TextureImage *kept = &scene->images.items[i];
        if (kept->pixels && kept->width == image.width && kept->height == image.height &&
            kept->type == image.type && memcmp(kept->pixels, image.pixels, size) == 0)
            return i;
    }
    bool ok = true;
    image.pixels = copy_bytes(image.pixels, size, &ok);
    if (ok && array_push(&scene->images, image))
        return (uint32_t)scene->images.count - 1;
    free(image.pixels);
    return NO_INDEX;
}

/* Leaves the scene's images and textures alone unless both can grow. */
static bool keep_texture(Scene *scene, TextureImage given, uint32_t *index)
{
    *index = (uint32_t)scene->textures.count;
    if (!array_reserve(&scene->textures, scene->textures.count + 1))
        return false;
    const uint32_t image = keep_image(scene, given);
    return image != NO_INDEX && array_push(&scene->textures, texture_of_image(image, true));
}

static bool is_opaque(const HelioMesh *mesh, const HelioMaterial *material)
{
    const TextureImage image = image_of(material);
    bool opaque = material->base_color[3] == 1.0f && (!image.pixels || texture_is_opaque(&image));
    for (size_t i = 0; mesh->colors && i < mesh->vertex_count; i++)
        opaque &= mesh->colors[4 * i + 3] == 1.0f;
    return opaque;
}

static Material untextured_material(const HelioMesh *mesh, const HelioMaterial *given)
{
    const float *color = given->base_color;
    Material material = material_plastic(vec3(color[0], color[1], color[2]), given->roughness);
    material.alpha = color[3];
    if (!is_opaque(mesh, given))
        material.alpha_mode = ALPHA_BLEND;
    material.metallic = given->metallic;
    material.emission = vec3(given->emission[0], given->emission[1], given->emission[2]);
    material.transmission = given->transmission;
    material.ior = given->ior;
    material.solid = given->solid && given->transmission > 0.0f;
    return material;
}

static uint32_t checksum_mesh(uint32_t sum, const HelioMesh *mesh)
{
    sum = checksum_bytes(sum, mesh->indices, mesh->triangle_count * 3 * sizeof(uint32_t));
    sum = checksum_bytes(sum, mesh->positions, mesh->vertex_count * sizeof(Vec3));
    sum = checksum_bytes(sum, mesh->normals, mesh->vertex_count * sizeof(Vec3));
    sum = checksum_bytes(sum, mesh->uvs, mesh->vertex_count * sizeof(Vec2));
    sum = checksum_bytes(sum, mesh->colors, mesh->vertex_count * sizeof(Vec4));
    return checksum_bytes(sum, mesh->transform, 16 * sizeof(double));
}

static uint32_t checksum_material(uint32_t sum, const HelioMaterial *material)
{
    const TextureImage image = image_of(material);
    sum = checksum_bytes(sum, material->base_color, sizeof material->base_color);
    sum = checksum_bytes(sum, material->emission, sizeof material->emission);
    sum = checksum_bytes(sum, image.pixels, image_byte_count(&image));
    return checksum_numbers(sum, (double)material->texture.width, material->metallic,
                            material->roughness, material->transmission, material->ior,
                            material->solid);
}

/* Leaves the scene's meshes, materials and objects alone unless all three can grow. */
static bool add_object(Scene *scene, const HelioMesh *mesh, const HelioMaterial *given)
{
    Mesh copy = {0};
    Material material = untextured_material(mesh, given);
    const TextureImage image = image_of(given);
    const bool ok = copy_mesh(mesh, &copy) &&
                    array_reserve(&scene->meshes, scene->meshes.count + 1) &&
                    array_reserve(&scene->materials, scene->materials.count + 1) &&
                    array_reserve(&scene->objects, scene->objects.count + 1) &&
                    (!image.pixels || keep_texture(scene, image, &material.textures[SLOT_COLOR]));
    if (!ok) {
        mesh_free(&copy);
        /* Reserving may have moved arrays that a renderer's snapshot points into. */
        scene_note_change(scene, 0);
        return false;
    }
    Object object = object_of_geometry(GEOMETRY_MESH, (uint32_t)scene->materials.count);
    object.mesh = (uint32_t)scene->meshes.count;
    if (mesh->transform)
        memcpy(object.transform.rows, mesh->transform, sizeof object.transform.rows);
    scene->meshes.items[scene->meshes.count++] = copy;
    scene->materials.items[scene->materials.count++] = material;
    scene->objects.items[scene->objects.count++] = object;
    scene->checksum = checksum_material(checksum_mesh(scene->checksum, mesh), given);
    scene_note_change(scene,
                      CHANGE_MATERIALS | CHANGE_OBJECTS | (image.pixels ? CHANGE_TEXTURES : 0));
    return true;
}

/* ---- The public functions ------------------------------------------------------------------ */

HelioMaterial helio_material_default(void)
{
    return (HelioMaterial){
        .base_color = {1, 1, 1, 1}, .roughness = 0.5f, .ior = 1.5f, .solid = true};
}

HelioScene *helio_scene_create(HelioError *error)
{
    Scene *scene = scene_create();
    if (!scene)
        (void)error_out_of_memory(error);
    return scene;
}

bool helio_scene_add_mesh(HelioScene *scene, const HelioMesh *mesh, const HelioMaterial *material,
                          HelioError *error)
{
    if (!scene || !mesh || !material)
        return error_set(error, HELIO_BAD_ARGUMENT, "a scene, a mesh and a material are needed");
    if (scene->objects.count >= MAX_OBJECTS)
        return error_set(error, HELIO_BAD_ARGUMENT, "more than %u objects; join some", MAX_OBJECTS);
    return check_triangles(mesh, error) && check_ranges(mesh, material, error) &&
           check_transform(mesh->transform, error) && check_texture(material, mesh, error) &&
           (add_object(scene, mesh, material) || error_out_of_memory(error) ||
            error_during(error, NULL, "adding a mesh"));
}
