/* The CPU skips tiles that show nothing, traces a pixel's rays as a packet, and takes batches in
 * parts. None of it may change a bit. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

static Scene *scatter_of_specks(Random *random, Point centre)
{
    Scene *scene = new_scene();
    const uint32_t meshes[] = {add_cube_mesh(scene), add_ball_mesh(scene, 6, true)};
    const Material grey = material_lambert(vec3_splat(0.5f));
    for (uint32_t i = 0; i < 12; i++) {
        const Point place = point_add(centre, point_from_vec3(random_in_cube(random, 1.5f)));
        const Transform pose = placed(place, exp2f(random_between(random, -5.0f, 0.0f)));
        Object *object = i % 3 == 2 ? add_shape(scene, GEOMETRY_SPHERE, grey, pose)
                                    : add_instance(scene, meshes[i % 3], grey, pose);
        if (i == 0)
            set_in_motion(scene, object, (Point){0.5, 0, 0}, (Point){0, 40, 0});
    }
    return scene;
}

static HelioRenderOptions random_view(Random *random, Point centre, uint32_t round)
{
    const Point eye = point_add(centre, point_from_vec3(random_in_cube(random, 4.0f)));
    const Point target = point_add(centre, point_from_vec3(random_in_cube(random, 0.5f)));
    HelioRenderOptions options = view_options(HELIO_DEVICE_CPU, eye, target, 0.0);
    options.width = 43;
    options.height = 29;
    options.samples = 13 + round;
    options.max_bounces = 1;
    options.device.instruction_set = round % 7 == 2 ? HELIO_ISA_PORTABLE : HELIO_ISA_AUTO;
    options.filter = HELIO_FILTER_BLACKMAN_HARRIS;
    options.shutter = round % 5 == 0 ? 1.0 : 0.0;
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    options.world.background =
        round % 2 ? HELIO_BACKGROUND_TRANSPARENT : HELIO_BACKGROUND_ENVIRONMENT;
    options.cleaning.denoiser = round % 4 == 1 ? HELIO_DENOISER_BUILTIN : HELIO_DENOISER_NONE;
    HelioCameraOptions *camera = &options.camera;
    if (round % 3 == 0) {
        camera->fov_degrees = random_between(random, 20.0f, 150.0f);
    } else if (round % 3 == 1) {
        camera->orthographic_height = 4.0;
    } else {
        for (int axis = 0; axis < 2; axis++) {
            camera->focal[axis] = random_between(random, 10.0f, 40.0f);
            camera->centre[axis] = random_between(random, 0.0f, 30.0f);
        }
    }
    return options;
}

/* With no tree, nothing is skipped and every ray tries every object. */
static HelioImage render_plainly(const Scene *scene, HelioRenderOptions options, uint64_t *rays)
{
    options.techniques.accel = HELIO_ACCEL_NONE;
    options.device.instruction_set = HELIO_ISA_AUTO;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer, error);
    for (bool is_finished = false; !is_finished;)
        CHECK_OK(helio_renderer_advance(renderer, 0.0, &is_finished, &error), error);
    HelioImage image;
    CHECK_OK(helio_renderer_picture(renderer, &image, &error), error);
    *rays += helio_renderer_stats(renderer).rays;
    helio_renderer_destroy(renderer);
    return image;
}

TEST(shortcuts_save_rays_and_change_no_bit)
{
    Random random = {5};
    uint64_t rays = 0;
    uint64_t plain_rays = 0;
    for (uint32_t round = 0; round < 24; round++) {
        const Point centre = {round % 4 == 3 ? 1000.0 : 0.0, 0, 0};
        Scene *scene = scatter_of_specks(&random, centre);
        const HelioRenderOptions options = random_view(&random, centre, round);
        HelioRenderStats stats;
        HelioImage image = render_image(scene, &options, &stats);
        rays += stats.rays;
        HelioImage plain = render_plainly(scene, options, &plain_rays);
        CHECK_MESSAGE(images_are_identical(&image, &plain), "round %u differs", round);
        helio_image_free(&image);
        helio_image_free(&plain);
        helio_scene_destroy(scene);
    }
    CHECK_BELOW(rays, 0.8 * (double)plain_rays);
}

static bool cancel(void *user, double fraction)
{
    *(double *)user = fraction;
    return false;
}

TEST(a_picture_taken_within_a_batch_has_as_many_samples_everywhere)
{
    Random random = {6};
    Scene *scene = scatter_of_specks(&random, (Point){0});
    HelioRenderOptions options = view_options(HELIO_DEVICE_CPU, (Point){0, 0, 5}, (Point){0}, 40.0);
    set_uniform_sky(&options, 1.0f);
    options.width = options.height = 100;
    options.samples = 40;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer, error);
    HelioImage so_far;
    double done = 0.0;
    CHECK(!helio_renderer_render(renderer, cancel, &done, &so_far, &error));
    CHECK(done > 0.0 && helio_renderer_stats(renderer).samples == 0);
    CHECK_OK(helio_renderer_picture(renderer, &so_far, &error), error);
    options.samples = helio_renderer_stats(renderer).samples;
    HelioImage whole = render_image(scene, &options, NULL);
    CHECK(options.samples < 40 && images_are_identical(&so_far, &whole));
    helio_image_free(&so_far);
    helio_image_free(&whole);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shortcuts_save_rays_and_change_no_bit),
        cmocka_unit_test(a_picture_taken_within_a_batch_has_as_many_samples_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) > 0;
}
