/* The radiance cache. */
#include "denoise/stages.h"

static double error_for_its_rays(const Outcome *outcome)
{
    return outcome->error * (double)outcome->stats.rays;
}

TEST(it_cuts_the_error_for_the_rays_spent)
{
    Stage stage = small_opening(test_device(), 32);
    const Outcome plain = stage_measure(&stage);
    stage.options.cleaning.radiance_cache = true;
    const Outcome cached = stage_measure(&stage);
    CHECK_BELOW(3.0 * error_for_its_rays(&cached), error_for_its_rays(&plain));
    CHECK_NEAR(cached.mean, 1.0, 0.03);
    stage_free(&stage);
}

/* Closed walls that emit 1 and reflect 3/4 give the sum of (3/4)^n, up to the bounces allowed. */
TEST(a_glowing_room_keeps_its_radiance_at_any_depth_and_scale)
{
    const HelioDeviceKind device = test_device();
    const uint32_t bounces[] = {1, 2, 5, 64};
    const double sizes[] = {1.0, 1e-4, 1e5, 1.0};
    for (size_t i = 0; i < COUNT_OF(bounces); i++) {
        Scene *scene = new_scene();
        Material wall = material_lambert(vec3_splat(0.75f));
        wall.emission = vec3_splat(1.0f);
        add_instance(scene, add_cube_mesh(scene), wall, placed((Point){0}, sizes[i]));
        HelioRenderOptions options = view_options(device, (Point){0}, (Point){1, 0.3, 0.2}, 90.0);
        options.width = options.height = 32;
        options.max_bounces = bounces[i];
        options.cleaning.radiance_cache = true;
        HelioRenderStats stats;
        HelioImage image = render_image(scene, &options, &stats);
        CHECK_NEAR(image_mean(&image).y / (4.0 * (1.0 - pow(0.75, bounces[i] + 1))), 1.0, 0.015);
        if (bounces[i] == 64)
            CHECK_BELOW((double)stats.rays, 9.0 * (double)stats.paths); /* Else about 20. */
        helio_image_free(&image);
        helio_scene_destroy(scene);
    }
}

/* The camera looks along a thin, slanting wall, with a bright room on one side and a sealed, dark
 * one. Both have one floor, ceiling and material, so cells straddle the wall. */
TEST(no_light_crosses_a_thin_wall)
{
    HelioRenderOptions options = helio_render_options_default();
    options.device.kind = test_device();
    Scene *scene = new_scene();
    const Material paint = material_lambert(vec3_splat(0.8f));
    add_instance(scene, add_cube_mesh(scene), paint, placed((Point){0}, 4.0));
    add_instance(scene, add_square_mesh(scene), paint,
                 transform_from_euler((Point){0}, (Point){0, 17, 90}, (Point){9, 9, 9}));
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(vec3_splat(1e4f)),
              placed((Point){1, 0, 1.5}, 0.3));
    /* A parallel camera's rays start on both sides of the wall. */
    Camera camera = {.orthographic_height = 2.0};
    const Point along = {sin(17.0 * RADIANS_PER_DEGREE), 0, cos(17.0 * RADIANS_PER_DEGREE)};
    CHECK(array_push(&camera.keys, (CameraKey){0.0, along, {0, -0.7, 0}, {0, 1, 0}}));
    CHECK(array_push(&scene->cameras, camera));
    options.width = options.height = 48;
    options.samples = 64;
    options.filter = HELIO_FILTER_BOX;
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    HelioRenderStats plain;
    HelioImage image = render_image(scene, &options, &plain);
    helio_image_free(&image);
    options.cleaning.radiance_cache = true;
    HelioRenderStats cached;
    image = render_image(scene, &options, &cached);
    CHECK_BELOW((double)cached.rays, 0.7 * (double)plain.rays);
    for (uint32_t y = 0; y < image.height; y++) {
        CHECK(image_pixel(&image, image.width - 2, y).y > 1.0f);
        for (uint32_t x = 0; x + 1 < image.width / 2; x++)
            CHECK(image_pixel(&image, x, y).y == 0.0f);
    }
    helio_image_free(&image);
    helio_scene_destroy(scene);
}

/* With one bounce after the mirror there is nothing to cache, unless mirror rays asked for cells.
 */
TEST(no_cell_is_seen_directly_or_in_a_mirror)
{
    Stage stage = ball_on_checks(test_device(), 32, 16);
    add_instance(stage.scene, add_square_mesh(stage.scene), material_metal(vec3_splat(1.0f), 0.0f),
                 transform_from_euler((Point){0, 0, -1}, (Point){90, 0, 0}, (Point){9, 9, 9}));
    stage.scene->objects.items[2].material = stage.scene->objects.items[3].material;
    stage.scene->objects.items[1].material =
        add_material(stage.scene, material_metal(vec3_splat(0.0f), 0.0f));
    set_uniform_sky(&stage.options, 1.0f);
    stage.options.max_bounces = 2;
    stage.reference = render_image(stage.scene, &stage.options, NULL);
    stage.options.cleaning.radiance_cache = true;
    CHECK(stage_measure(&stage).error == 0.0);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_cuts_the_error_for_the_rays_spent),
        cmocka_unit_test(a_glowing_room_keeps_its_radiance_at_any_depth_and_scale),
        cmocka_unit_test(no_light_crosses_a_thin_wall),
        cmocka_unit_test(no_cell_is_seen_directly_or_in_a_mirror),
    };
    return run_on_each_device(tests);
}
