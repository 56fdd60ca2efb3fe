/* Meshes as the compiler leaves them: generated tangents, collapsed faces and instances. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static const Point origin = {0, 0, 0};
static const uint8_t no_tilt[] = {128, 128, 255, 255};
static const uint8_t tilt[] = {148, 158, 188, 255}; /* (2, 3, 6) / 7. */

static Material normal_mapped(Scene *scene, const uint8_t texel[4])
{
    Material material = material_lambert(vec3_splat(0.8f));
    material.textures[SLOT_NORMAL] = add_texture(scene, 1, 1, texel, false);
    return material;
}

static uint32_t add_smooth_square(Scene *scene)
{
    const uint32_t index = add_square_mesh(scene);
    Mesh *mesh = &scene->meshes.items[index];
    mesh->normals = calloc(4, sizeof *mesh->normals);
    CHECK(mesh->normals);
    for (int i = 0; i < 4; i++)
        mesh->normals[i] = vec3(0, 1, 0);
    return index;
}

static HelioRenderOptions options_from_above(void)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 2, 0.1}, origin, 10.0);
    options.samples = 4;
    options.max_bounces = 1;
    return options;
}

static void add_sun(Scene *scene, Point direction)
{
    Light sun = light_of_kind(LIGHT_DIRECTIONAL);
    sun.direction = direction;
    CHECK(array_push(&scene->lights, sun));
}

static void check_same_picture(const HelioImage *image, const HelioImage *expected,
                               double tolerance)
{
    for (size_t i = 0; i < 4 * (size_t)image->width * image->height; i++)
        CHECK_NEAR(image->pixels[i], expected->pixels[i], tolerance);
}

TEST(a_collapsed_neighbour_changes_nothing)
{
    const HelioRenderOptions options = options_from_above();
    Scene *scene = new_scene();
    add_sun(scene, (Point){1, -2, 1});
    add_instance(scene, add_square_mesh(scene), normal_mapped(scene, tilt), placed(origin, 1.0));
    Mesh *mesh = scene->meshes.items;
    mesh->indices[5] = mesh->indices[4];
    HelioImage with = render_image(scene, &options, NULL);
    mesh->triangle_count = 1;
    HelioImage without = render_image(scene, &options, NULL);
    CHECK(image_mean(&with).x > 0.02 && images_are_identical(&with, &without));
    helio_image_free(&with);
    helio_image_free(&without);
    helio_scene_destroy(scene);
}

/* Under a sun straight above, the tilt's direction does not matter: the cosine is 6 / 7. */
TEST(equal_uvs_and_zero_tangents_still_tilt_the_normal)
{
    const HelioRenderOptions options = options_from_above();
    for (int variant = 0; variant < 3; variant++) {
        Scene *scene = new_scene();
        add_sun(scene, (Point){0, -1, 0});
        const uint32_t square = variant == 0 ? add_square_mesh(scene) : add_smooth_square(scene);
        add_instance(scene, square, normal_mapped(scene, tilt), placed(origin, 1.0));
        Mesh *mesh = scene->meshes.items;
        if (variant == 2)
            mesh->tangents = calloc(4, sizeof *mesh->tangents);
        else
            memset(mesh->uvs[0], 0, 4 * sizeof *mesh->uvs[0]);
        CHECK_NEAR(render_mean(scene, &options), 0.8 / M_PI * 6.0 / 7.0, 0.005);
        helio_scene_destroy(scene);
    }
}

TEST(a_flat_normal_map_shows_no_seam)
{
    HelioRenderOptions options = view_options(test_device(), (Point){1, 1, 2}, origin, 30.0);
    options.integrator = HELIO_INTEGRATOR_NORMALS;
    options.samples = 4;
    options.max_bounces = 1;
    Scene *scene = new_scene();
    add_instance(scene, add_ball_mesh(scene, 6, true), normal_mapped(scene, no_tilt),
                 placed(origin, 1.0));
    HelioImage mapped = render_image(scene, &options, NULL);
    scene->materials.items[0].textures[SLOT_NORMAL] = NO_INDEX;
    HelioImage plain = render_image(scene, &options, NULL);
    check_same_picture(&mapped, &plain, 1e-5);
    helio_image_free(&mapped);
    helio_image_free(&plain);
    helio_scene_destroy(scene);
}

static double render_turned(Point degrees)
{
    const Transform turn = transform_from_euler(origin, degrees, (Point){1, 1, 1});
    HelioRenderOptions options =
        view_options(test_device(), transform_point(&turn, (Point){0, 2, 1}), origin, 10.0);
    options.samples = 4;
    options.max_bounces = 1;
    Scene *scene = new_scene();
    add_sun(scene, transform_direction(&turn, (Point){-2, -6, 3}));
    add_instance(scene, add_smooth_square(scene), normal_mapped(scene, tilt), turn);
    const double mean = render_mean(scene, &options);
    helio_scene_destroy(scene);
    return mean;
}

/* The sun shines straight down the mapped normal. */
TEST(a_normal_map_turns_with_its_mesh)
{
    test_device();
    const double still = render_turned(origin);
    CHECK_NEAR(still, 0.8 / M_PI, 0.005);
    CHECK_NEAR(render_turned((Point){70, 200, -35}), still, 1e-5);
}

/* The second UV set is the first one turned a quarter, so its u runs along the first one's v. */
TEST(each_instance_takes_its_tangents_from_its_normal_maps_uv_set)
{
    HelioRenderOptions options = options_from_above();
    Scene *scene = new_scene();
    const uint32_t square = add_smooth_square(scene);
    Mesh *mesh = scene->meshes.items;
    mesh->uvs[1] = calloc(4, sizeof *mesh->uvs[1]);
    CHECK(mesh->uvs[1]);
    for (int i = 0; i < 4; i++)
        mesh->uvs[1][i] = vec2(mesh->uvs[0][i].y, -mesh->uvs[0][i].x);
    for (uint32_t set = 0; set < 2; set++) {
        add_instance(scene, square, normal_mapped(scene, tilt), placed((Point){set, 0, 0}, 1.0));
        scene->textures.items[set].uv_set = set;
    }
    Loaded loaded = load_on_device(scene, &options, 0);
    const KernelScene *kernel = &loaded.compiled.kernel;
    for (uint32_t set = 0; set < 2; set++) {
        const KernelObject *object = &kernel->objects[set];
        CHECK((object->flags & OBJECT_INSTANCE) && (object->flags & OBJECT_HAS_TANGENTS));
        const Vec4 tangent =
            kernel->tangents[kernel->triangles[object->first_triangle].vertices[0]];
        CHECK_NEAR(set == 0 ? tangent.x : tangent.z, 1.0, 1e-6);
        CHECK(tangent.w == 1.0f);
    }
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

static size_t compiled_bytes(const Scene *scene)
{
    const HelioRenderOptions options = options_from_above();
    Loaded loaded = load_on_device(scene, &options, DEFAULT_COPY_BUDGET);
    size_t bytes = 0;
    for (int i = 0; i < BUFFER_COUNT; i++)
        bytes += loaded.compiled.buffers[i].size;
    loaded_free(&loaded);
    return bytes;
}

TEST(an_instance_costs_a_few_hundred_bytes_whatever_its_mesh)
{
    enum {
        INSTANCES = 2000
    };
    test_device();
    Scene *scene = new_scene();
    Object ball = *add_instance(scene, add_ball_mesh(scene, 40, true), normal_mapped(scene, tilt),
                                placed(origin, 1.0));
    const size_t for_one = compiled_bytes(scene);
    for (int i = 1; i <= INSTANCES; i++) {
        ball.transform = placed((Point){i % 50, i % 41, 0}, 1.0);
        CHECK(array_push(&scene->objects, ball));
    }
    CHECK_BELOW(compiled_bytes(scene), for_one + (size_t)500 * INSTANCES);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_collapsed_neighbour_changes_nothing),
        cmocka_unit_test(equal_uvs_and_zero_tangents_still_tilt_the_normal),
        cmocka_unit_test(a_flat_normal_map_shows_no_seam),
        cmocka_unit_test(a_normal_map_turns_with_its_mesh),
        cmocka_unit_test(each_instance_takes_its_tangents_from_its_normal_maps_uv_set),
        cmocka_unit_test(an_instance_costs_a_few_hundred_bytes_whatever_its_mesh),
    };
    return run_on_each_device(tests);
}
