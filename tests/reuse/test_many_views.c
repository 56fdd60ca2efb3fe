/* Several views in one render: each must have the bits that it has alone. */
#include "reuse/crowded_stage.h"

#define VIEWS 7

/* Neither side is a whole number of tiles, so a tile that ran into the next view would show. */
static Stage stage_of_odd_size(Stage stage)
{
    stage.options.width = 19;
    stage.options.height = 13;
    stage.options.samples = 3;
    stage.options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    return stage;
}

static void circle_views(const Stage *stage, HelioRenderView views[VIEWS])
{
    for (int i = 0; i < VIEWS; i++) {
        views[i] = (HelioRenderView){stage->options.camera, .seed = (uint64_t)i % 3};
        views[i].camera.eye[0] = 6.0 * sin(i);
        views[i].camera.eye[2] = 6.0 * cos(i);
        views[i].camera.fov_degrees = i == 2 ? 0.0 : 30.0 + 5.0 * i;
        views[i].camera.orthographic_height = i == 2 ? 5.0 : 0.0;
    }
}

static void check_passes(HelioRenderer *renderer, HelioRenderer *alone, size_t view, size_t count)
{
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++) {
        HelioError error;
        HelioPassImage layers[VIEWS];
        HelioPassImage own;
        CHECK_OK(helio_renderer_pass_views(renderer, pass, layers, count, &error), error);
        CHECK_OK(helio_renderer_pass(alone, pass, &own, &error), error);
        const size_t size = sizeof(float) * own.width * own.height * helio_pass_channels(pass);
        CHECK_MESSAGE(memcmp(layers[view].values, own.values, size) == 0, "%s of view %zu differs",
                      helio_pass_name(pass), view);
        helio_pass_free(&own);
        for (size_t i = 0; i < count; i++)
            helio_pass_free(&layers[i]);
    }
}

/* Returns how many renders the views took. */
static int check_views(const Stage *stage, const HelioRenderView *views, bool with_passes)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(stage->scene, &stage->options, &error);
    HelioRenderer *alone = helio_renderer_create(stage->scene, &stage->options, &error);
    CHECK_OK(renderer && alone, error);
    int renders = 0;
    for (size_t first = 0, count = 0; first < VIEWS; first += count, renders++) {
        count = VIEWS - first;
        HelioImage pictures[VIEWS];
        CHECK_OK(helio_renderer_restart_views(renderer, &stage->options, views + first, &count,
                                              &error) &&
                     helio_renderer_render_views(renderer, NULL, NULL, pictures, count, &error),
                 error);
        for (size_t i = 0; i < count; i++) {
            HelioRenderOptions options = stage->options;
            options.camera = views[first + i].camera;
            options.seed = views[first + i].seed;
            CHECK_OK(helio_renderer_restart(alone, &options, &error), error);
            HelioImage own = finish_picture(alone);
            CHECK(image_mean(&own).x > 0.01);
            CHECK_MESSAGE(images_are_identical(&pictures[i], &own), "view %zu differs", first + i);
            if (with_passes)
                check_passes(renderer, alone, i, count);
            helio_image_free(&own);
            helio_image_free(&pictures[i]);
        }
    }
    helio_renderer_destroy(alone);
    helio_renderer_destroy(renderer);
    return renders;
}

TEST(views_that_share_their_lighting_are_one_render)
{
    Stage stage = stage_of_odd_size(ball_on_checks(test_device(), 1, 1));
    stage.options.world.environment_strength = 1.2f; /* It sets the film's scale for every view. */
    stage.scene->materials.items[1].emission = vec3_splat(0.01f);
    HelioRenderView views[VIEWS];
    circle_views(&stage, views);
    CHECK(check_views(&stage, views, true) == 1);
    for (uint32_t mix = 1; mix < 32; mix += 2) {
        HelioRenderOptions *options = &stage.options;
        options->world.ground = mix & 2;
        options->world.background = mix % 3;
        options->cleaning.denoiser = (mix & 4) ? HELIO_DENOISER_BUILTIN : HELIO_DENOISER_NONE;
        options->cleaning.noise = (mix & 8) ? 0.1f : 0.0f;
        options->samples = (mix & 8) ? 34 : 2;
        options->techniques.schedule = (mix & 16) ? HELIO_SCHEDULE_MEGAKERNEL : HELIO_SCHEDULE_AUTO;
        options->techniques.first_bounce_cache = mix % 5 == 0;
        options->techniques.antialias = !options->techniques.first_bounce_cache;
        CHECK(check_views(&stage, views, false) == 1);
    }
    stage_free(&stage);
}

TEST(open_image_denoise_takes_each_view_by_itself)
{
    Stage stage = stage_of_odd_size(ball_on_checks(test_device(), 1, 1));
    require_oidn();
    stage.options.cleaning.denoiser = HELIO_DENOISER_OIDN;
    stage.options.world.ground = true;
    HelioRenderView views[VIEWS];
    circle_views(&stage, views);
    CHECK(check_views(&stage, views, false) == 1);
    stage_free(&stage);
}

/* Punctual lights are weighed for each camera, which makes worlds. But a cache serves one view. */
TEST(only_views_that_cannot_share_a_film_are_taken_apart)
{
    Stage stage = stage_of_odd_size(crowded_stage(test_device()));
    stage.options.shutter = 0.5;
    HelioRenderView views[VIEWS];
    circle_views(&stage, views);
    views[1].camera = views[0].camera;
    views[4].camera.aperture = 0.2;
    CHECK(check_views(&stage, views, false) == 1);
    stage.options.cleaning.radiance_cache = true;
    CHECK(check_views(&stage, views, false) == VIEWS);
    stage_free(&stage);
}

TEST(wrong_views_are_refused)
{
    Stage stage = stage_of_odd_size(ball_on_checks(test_device(), 1, 1));
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(stage.scene, &stage.options, &error);
    HelioImage pictures[2];
    HelioPassImage passes[2];
    CHECK(!helio_renderer_render_views(renderer, NULL, NULL, pictures, 2, &error));
    CHECK(!helio_renderer_render_views(renderer, NULL, NULL, NULL, 1, &error));
    CHECK(!helio_renderer_pass_views(renderer, HELIO_PASS_ID, passes, 0, &error));
    HelioRenderView views[VIEWS];
    circle_views(&stage, views);
    size_t count = 0;
    CHECK(!helio_renderer_restart_views(renderer, &stage.options, views, &count, &error));
    CHECK(!helio_renderer_restart_views(renderer, &stage.options, views, NULL, &error));
    count = VIEWS;
    CHECK(!helio_renderer_restart_views(renderer, &stage.options, NULL, &count, &error));
    CHECK(!helio_renderer_restart_views(NULL, &stage.options, views, &count, &error));
    views[3].camera.fov_degrees = 200.0;
    CHECK(!helio_renderer_restart_views(renderer, &stage.options, views, &count, &error));
    CHECK(error.status == HELIO_BAD_ARGUMENT && count == VIEWS);
    CHECK_CONTAINS(error.message, "fov");
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_that_share_their_lighting_are_one_render),
        cmocka_unit_test(open_image_denoise_takes_each_view_by_itself),
        cmocka_unit_test(only_views_that_cannot_share_a_film_are_taken_apart),
        cmocka_unit_test(wrong_views_are_refused),
    };
    return run_on_each_device(tests);
}
