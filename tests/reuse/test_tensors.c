/* Views in tensors: their values against single pictures, and their lifetimes. */
#include "reuse/crowded_stage.h"
#include "support/refusal.h"

#include <pthread.h>

#define VIEWS 3
#define ALL_PASSES ((1U << HELIO_PASS_COUNT) - 1)

typedef struct Shoot {
    Stage stage;
    HelioSceneSettings settings;
    HelioRenderView views[VIEWS];
    HelioRenderer *renderer;
} Shoot;

static Shoot shoot_begin(void)
{
    Shoot shoot = {.stage = crowded_stage(test_device()), .settings = helio_settings_default()};
    shoot.settings.render = shoot.stage.options;
    shoot.settings.render.width = 19;
    shoot.settings.render.height = 13;
    for (int i = 0; i < VIEWS; i++) {
        shoot.views[i] =
            (HelioRenderView){shoot.stage.options.camera, i, .scene = shoot.stage.scene};
        shoot.views[i].camera.eye[0] = i;
    }
    shoot.renderer = open_renderer(&shoot.stage);
    return shoot;
}

static void shoot_end(Shoot *shoot)
{
    helio_renderer_destroy(shoot->renderer);
    stage_free(&shoot->stage);
}

static HelioTensors shoot_tensors(const Shoot *shoot, const HelioTensorOptions *options)
{
    HelioError error;
    HelioTensors tensors;
    CHECK_OK(helio_renderer_render_tensors(shoot->renderer, &shoot->settings, shoot->views, VIEWS,
                                           options, &tensors, &error),
             error);
    return tensors;
}

static bool view_equals(const HelioTensor *tensor, size_t view, const void *values)
{
    HelioError error;
    HelioTensor *copy = helio_tensor_copy(tensor, view, 1, true, &error);
    CHECK_OK(copy, error);
    const HelioTensorInfo info = helio_tensor_info(copy);
    const bool is_equal = memcmp(info.data, values, info.bytes) == 0;
    helio_tensor_release(copy);
    return is_equal;
}

static void check_passes(const HelioTensors *tensors, size_t view, HelioRenderer *alone)
{
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++) {
        HelioError error;
        HelioPassImage own;
        CHECK_OK(helio_renderer_pass(alone, pass, &own, &error), error);
        for (uint32_t i = 0; pass == HELIO_PASS_ID && i < own.width * own.height; i++)
            own.values[i] = float_from_bits((uint32_t)own.values[i]);
        CHECK_MESSAGE(view_equals(tensors->passes[pass], view, own.values),
                      "%s of view %zu differs", helio_pass_name(pass), view);
        helio_pass_free(&own);
    }
}

static void check_against_single_pictures(Shoot *shoot, bool is_on_host)
{
    shoot->settings.passes = ALL_PASSES;
    const HelioTensorOptions options = {is_on_host, .has_rgba8 = true, .has_untoned = true};
    HelioTensors tensors = shoot_tensors(shoot, &options);
    const HelioTensorInfo info = helio_tensor_info(tensors.passes[HELIO_PASS_ID]);
    CHECK(info.type == HELIO_TENSOR_INT32 && info.views == VIEWS && info.height == 13 &&
          info.width == 19 && info.channels == 1 && (uintptr_t)info.data % 64 == 0);
    CHECK(info.device == (is_on_host ? HELIO_DEVICE_CPU : test_device()));
    uint64_t rays = 0;
    for (size_t view = 0; view < VIEWS; view++) {
        HelioRenderOptions own = shoot->settings.render;
        own.flow_interval = 1.0 / shoot->settings.frames_per_second;
        own.camera = shoot->views[view].camera;
        own.seed = shoot->views[view].seed;
        HelioError error;
        HelioRenderer *alone = helio_renderer_create(shoot->stage.scene, &own, &error);
        CHECK_OK(alone, error);
        HelioImage picture = finish_picture(alone);
        rays += helio_renderer_stats(alone).rays;
        uint8_t codes[13 * 19 * 4];
        CHECK_OK(helio_image_tone_map(&picture, &shoot->settings.finish, codes, &error), error);
        CHECK(view_equals(tensors.color, view, picture.pixels));
        CHECK(view_equals(tensors.rgba8, view, codes));
        CHECK(picture.untoned ? view_equals(tensors.untoned, view, picture.untoned)
                              : !tensors.untoned);
        check_passes(&tensors, view, alone);
        helio_image_free(&picture);
        helio_renderer_destroy(alone);
    }
    CHECK(tensors.stats.rays == rays);
    helio_tensors_free(&tensors);
}

TEST(each_view_is_its_own_picture)
{
    Shoot shoot = shoot_begin();
    HelioRenderOptions *options = &shoot.settings.render;
    for (int round = 0; round < 5; round++) {
        shoot.settings.finish = (HelioFinishOptions){round, 0.5f * (float)round, .gamma = 0.0f};
        options->world.background = round % 3;
        options->world.up_axis = round % 4;
        options->world.ground = round == 1;
        options->cleaning.denoiser = round >= 3 ? HELIO_DENOISER_BUILTIN : HELIO_DENOISER_NONE;
        options->time_limit = round == 2 ? 1e6 : 0.0; /* It gives each view a film of its own. */
        check_against_single_pictures(&shoot, false);
        check_against_single_pictures(&shoot, true);
    }
    shoot_end(&shoot);
}

TEST(open_image_denoise_reaches_the_tensors)
{
    require_oidn();
    Shoot shoot = shoot_begin();
    shoot.settings.render.cleaning.denoiser = HELIO_DENOISER_OIDN;
    shoot.settings.render.world.background = HELIO_BACKGROUND_COLOR;
    check_against_single_pictures(&shoot, false);
    shoot_end(&shoot);
}

static void *release_tensors(void *tensors)
{
    helio_tensors_free(tensors);
    return NULL;
}

TEST(a_tensor_is_its_holders_until_any_thread_releases_it)
{
    Shoot shoot = shoot_begin();
    HelioTensors first = shoot_tensors(&shoot, NULL);
    CHECK(!first.rgba8 && !first.untoned && !first.passes[HELIO_PASS_DEPTH]);
    HelioTensor *held = helio_tensor_retain(first.color);
    HelioTensor *expected = helio_tensor_copy(held, 0, 1, true, NULL);
    for (int round = 0; round < 20; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, release_tensors, &first) == 0);
        shoot.views[0].seed++;
        const HelioTensors next = shoot_tensors(&shoot, NULL);
        if (round == 19)
            shoot_end(&shoot);
        pthread_join(thread, NULL);
        first = next;
    }
    CHECK(view_equals(held, 0, helio_tensor_info(expected).data));
    CHECK(!view_equals(first.color, 0, helio_tensor_info(expected).data));
    helio_tensors_free(&first);
    helio_tensor_release(held);
    helio_tensor_release(expected);
}

TEST(a_copy_can_be_written_to)
{
    Shoot shoot = shoot_begin();
    HelioTensors tensors = shoot_tensors(&shoot, NULL);
    HelioTensor *copy = helio_tensor_copy(tensors.color, 1, 1, false, NULL);
    static const float values[13 * 19 * 4] = {1.0f, 2.0f};
    CHECK(helio_tensor_info(copy).device == test_device() &&
          helio_tensor_write(copy, values, NULL));
    CHECK(view_equals(copy, 0, values) && !view_equals(tensors.color, 1, values));
    float read[2] = {0};
    const bool is_read =
        helio_cuda_read(read, helio_tensor_info(copy).data, sizeof read, NULL, NULL);
    CHECK(test_device() == HELIO_DEVICE_CUDA ? is_read && read[1] == 2.0f : !is_read);
    helio_tensor_release(copy);
    helio_tensors_free(&tensors);
    shoot_end(&shoot);
}

static bool stop_half_way(void *last, double fraction)
{
    CHECK(fraction >= *(double *)last && fraction <= 1.0);
    *(double *)last = fraction;
    return fraction < 0.5;
}

TEST(progress_covers_all_the_films_and_can_cancel)
{
    Shoot shoot = shoot_begin();
    shoot.settings.render.time_limit = 1e6;
    double last = 0.0;
    const HelioTensorOptions options = {.progress = stop_half_way, .user = &last};
    HelioTensors tensors = {0};
    HelioError error;
    CHECK(!helio_renderer_render_tensors(shoot.renderer, &shoot.settings, shoot.views, VIEWS,
                                         &options, &tensors, &error));
    CHECK(error.status == HELIO_CANCELLED && !tensors.color && last >= 0.5 && last < 0.7);
    shoot_end(&shoot);
}

TEST(wrong_calls_are_refused)
{
    Shoot shoot = shoot_begin();
    HelioRenderer *renderer = shoot.renderer;
    const HelioSceneSettings *good = &shoot.settings;
    const HelioRenderView *views = shoot.views;
    HelioTensors out = {0};
    CHECK_REFUSED(helio_renderer_render_tensors(NULL, good, views, 1, NULL, &out, error));
    CHECK_REFUSED(helio_renderer_render_tensors(renderer, NULL, views, 1, NULL, &out, error));
    CHECK_REFUSED(helio_renderer_render_tensors(renderer, good, NULL, 1, NULL, &out, error));
    CHECK_REFUSED(helio_renderer_render_tensors(renderer, good, views, 0, NULL, &out, error));
    CHECK_REFUSED(helio_renderer_render_tensors(renderer, good, views, 1, NULL, NULL, error));
    HelioSceneSettings bad[] = {*good, *good, *good, *good, *good};
    bad[0].passes = 1U << HELIO_PASS_COUNT;
    bad[1].passes = 1;
    bad[2].render.width++;
    bad[3].finish.gamma = NAN;
    bad[4].render.checkpoint.path = "unused";
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        const HelioSceneSettings *own[] = {good, &bad[i]};
        const HelioTensorOptions options = {.view_settings = own};
        CHECK_REFUSED(
            helio_renderer_render_tensors(renderer, NULL, views, 2, &options, &out, error));
    }
    const double poses[2][12] = {{1, 0, 0, 7, 0, 1, 0, 0, 0, 0, 1, 0}, {-1, [5] = 1, [10] = 1}};
    CHECK_REFUSED(helio_views_set_poses(NULL, 1, *poses, 3, error));
    CHECK_REFUSED(helio_views_set_poses(shoot.views, 1, NULL, 3, error));
    CHECK_REFUSED(helio_views_set_poses(shoot.views, 2, (const double *)poses, 3, error));
    CHECK(views[0].camera.eye[0] == 7.0 && views[1].camera.eye[0] == 1.0);
    CHECK(!out.color && !helio_tensor_info(NULL).data && !helio_tensor_retain(NULL));
    out = shoot_tensors(&shoot, NULL);
    CHECK_REFUSED(helio_tensor_copy(NULL, 0, 1, true, error));
    CHECK_REFUSED(helio_tensor_copy(out.color, 0, 0, true, error));
    CHECK_REFUSED(helio_tensor_copy(out.color, 2, SIZE_MAX, true, error));
    CHECK_REFUSED(helio_tensor_write(out.color, NULL, error));
    CHECK_REFUSED(helio_tensor_write(NULL, bad, error));
    CHECK_REFUSED(helio_cuda_read(bad, NULL, 1, NULL, error));
    helio_tensors_free(&out);
    helio_tensors_free(NULL);
    shoot_end(&shoot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_view_is_its_own_picture),
        cmocka_unit_test(open_image_denoise_reaches_the_tensors),
        cmocka_unit_test(a_tensor_is_its_holders_until_any_thread_releases_it),
        cmocka_unit_test(a_copy_can_be_written_to),
        cmocka_unit_test(progress_covers_all_the_films_and_can_cancel),
        cmocka_unit_test(wrong_calls_are_refused),
    };
    return run_on_each_device(tests);
}
