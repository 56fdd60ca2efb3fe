/* The host's side of a GPU, against the stand-in for CUDA. */
#include "fake_cuda.h"
#include "heliograph.h"
#include "support/check.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define MEGABYTE ((size_t)1 << 20)

static HelioScene *scene;
static char warning[1024];

static void keep_warning(void *user, HelioLogLevel level, const char *text)
{
    (void)user;
    if (level == HELIO_LOG_WARNING && strstr(text, "GPU"))
        snprintf(warning, sizeof warning, "%s", text);
}

static HelioRenderOptions options_for(HelioDeviceKind kind, uint32_t index, uint32_t samples)
{
    HelioRenderOptions options = helio_render_options_default();
    options.device = (HelioDeviceOptions){.kind = kind, .index = index, .thread_count = 1};
    options.width = options.height = 64;
    options.samples = samples;
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    options.techniques.schedule = HELIO_SCHEDULE_WAVEFRONT;
    options.techniques.material_sort = HELIO_SWITCH_ON;
    options.log = (HelioLog){keep_warning, NULL};
    warning[0] = '\0';
    return options;
}

static bool take_picture(HelioRenderer *renderer, HelioProgress progress, HelioError *error)
{
    HelioImage image = {0};
    const bool ok = renderer && helio_renderer_render(renderer, progress, NULL, &image, error);
    helio_image_free(&image);
    return ok;
}

/* Destroy what it returns. */
static HelioRenderer *render(const HelioRenderOptions *options)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, options, &error);
    CHECK_OK(take_picture(renderer, NULL, &error), error);
    return renderer;
}

/* ---- The caller's context ------------------------------------------------------------------ */

static FakeContext *callers_context;

static bool check_context(void *user, double fraction)
{
    (void)user;
    (void)fraction;
    CHECK(fake_current_context() == callers_context);
    CHECK(fake_context_depth() == (callers_context != NULL));
    return true;
}

/* Does a little of everything on GPU 1, and checks the context after each step. */
static bool work_as_guest(FakeContext *context, HelioDenoiser denoiser)
{
    callers_context = context;
    if (context)
        fake_push_context(context);
    HelioRenderOptions options = options_for(HELIO_DEVICE_CUDA, 1, 1);
    options.width = options.height = 8;
    options.cleaning.denoiser = denoiser;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    HelioPassImage depth = {0};
    const bool ok = check_context(NULL, 0.0) && take_picture(renderer, check_context, &error) &&
                    check_context(NULL, 0.0) &&
                    helio_renderer_pass(renderer, HELIO_PASS_DEPTH, &depth, &error);
    check_context(NULL, 0.0);
    helio_pass_free(&depth);
    helio_renderer_destroy(renderer);
    check_context(NULL, 0.0);
    CHECK(!fake.gpus[0].has_context && fake.gpus[1].used_bytes == 0);
    CHECK_OK(ok || (fake.has_failed && error.status == HELIO_DEVICE_ERROR), error);
    return ok;
}

TEST(the_callers_context_stays_current)
{
    FakeContext made_with_the_driver = {1};
    FakeContext *contexts[] = {NULL, &fake.gpus[2].primary, &made_with_the_driver};
    for (int i = 0; i < 3; i++) {
        fake_reset(3);
        CHECK(work_as_guest(contexts[i], HELIO_DENOISER_BUILTIN));
    }
}

TEST(the_callers_context_stays_current_whichever_call_fails)
{
    int call = 0;
    do {
        for (int keeps_failing = 0; keeps_failing < 2; keeps_failing++) {
            fake_reset(3);
            fake.calls_until_failure = call;
            fake.keeps_failing = keeps_failing;
            work_as_guest(keeps_failing ? NULL : &fake.gpus[2].primary, HELIO_DENOISER_OIDN);
        }
        call++;
    } while (fake.has_failed);
    CHECK(call > 30);
}

#define OIDN_FILTERS 3 /* One for each guide, and one for the picture. */

TEST(open_image_denoise_runs_on_the_card_of_the_render)
{
    fake_reset(3);
    CHECK(work_as_guest(NULL, HELIO_DENOISER_OIDN));
    CHECK(fake.gpus[1].denoised_pictures == OIDN_FILTERS);

    fake_reset(2);
    fake.gpus[0].lacks_kernels = true;
    HelioRenderOptions options = options_for(HELIO_DEVICE_AUTO, 0, 1);
    options.cleaning.denoiser = HELIO_DENOISER_OIDN;
    helio_renderer_destroy(render(&options));
    CHECK(fake.gpus[0].denoised_pictures == 0 && fake.gpus[1].denoised_pictures == OIDN_FILTERS);
}

/* ---- GPUs that cannot be used -------------------------------------------------------------- */

/* `mend` is NULL if nothing is to be said. */
static void check_choice(HelioDeviceKind kind, const char *device, const char *mend)
{
    const HelioRenderOptions options = options_for(kind, 0, 1);
    HelioError error;
    HelioRenderer *renderer = helio_renderer_open(&options.device, &options.log, &error);
    CHECK_OK(renderer, error);
    const HelioRenderStats stats = helio_renderer_stats(renderer);
    helio_renderer_destroy(renderer);
    CHECK_CONTAINS(stats.device.id, device);
    CHECK_MESSAGE(mend ? strstr(warning, mend) && strstr(warning, device) : !warning[0],
                  "the warning is \"%s\"", warning);
    CHECK(!fake_current_context());
}

TEST(a_gpu_that_is_passed_over_gets_a_warning_with_its_mend)
{
    fake_reset(1);
    fake.driver_version = 11040;
    check_choice(HELIO_DEVICE_AUTO, "cpu", "update it");
    fake_reset(1);
    fake.start_error = cudaErrorSystemDriverMismatch;
    check_choice(HELIO_DEVICE_AUTO, "cpu", "restart the machine");
    fake_reset(1);
    fake.gpus[0].total_bytes = 0;
    check_choice(HELIO_DEVICE_AUTO, "cpu", "free some");
    fake_reset(1);
    fake.gpus[0].lacks_kernels = true;
    check_choice(HELIO_DEVICE_AUTO, "cpu", "CMAKE_CUDA_ARCHITECTURES");
    fake_reset(2);
    fake.gpus[0].lacks_kernels = true;
    check_choice(HELIO_DEVICE_AUTO, "cuda:1", "cuda:0 (Fake)");
}

TEST(nothing_is_said_where_no_gpu_is_passed_over)
{
    fake_reset(0);
    check_choice(HELIO_DEVICE_AUTO, "cpu", NULL);
    fake.driver_version = 11040; /* As on a cluster's login node. */
    check_choice(HELIO_DEVICE_AUTO, "cpu", NULL);
    fake_reset(1);
    check_choice(HELIO_DEVICE_AUTO, "cuda:0", NULL);
    fake.gpus[0].lacks_kernels = true;
    check_choice(HELIO_DEVICE_CPU, "cpu", NULL);
}

/* ---- Memory -------------------------------------------------------------------------------- */

#define MANY_SAMPLES 8192U

/* Checks that each path was begun once, whatever the size of the pool. */
static HelioRenderer *render_many_paths(void)
{
    const HelioRenderOptions options = options_for(HELIO_DEVICE_CUDA, 0, MANY_SAMPLES);
    fake.gpus[0].paths_begun = 0;
    HelioRenderer *renderer = render(&options);
    CHECK(fake.gpus[0].paths_begun == (uint64_t)options.width * options.height * MANY_SAMPLES);
    return renderer;
}

TEST(an_empty_h100_gets_the_tuned_pool_and_first_batch)
{
    fake_reset(1);
    helio_renderer_destroy(render_many_paths());
    CHECK(fake.gpus[0].last_pool_paths == 132 * 49152);
    CHECK(fake.gpus[0].first_batch_paths == 1U << 24);
    CHECK(fake.memory_queries == 1);
}

TEST(a_small_card_gets_a_short_first_batch)
{
    fake_reset(1);
    fake.gpus[0].multiprocessors = 14;
    helio_renderer_destroy(render_many_paths());
    CHECK_BELOW(fake.gpus[0].first_batch_paths, 1U << 21);
}

TEST(five_renderers_share_a_nearly_full_card_and_leave_room)
{
    fake_reset(1);
    fake.gpus[0].total_bytes = 95 * MEGABYTE;
    HelioRenderer *renderers[5];
    for (int i = 0; i < 5; i++)
        renderers[i] = render_many_paths();
    CHECK_BELOW(fake.gpus[0].used_bytes, 80 * MEGABYTE);
    for (int i = 0; i < 5; i++)
        helio_renderer_destroy(renderers[i]);
}

TEST(the_pool_shrinks_when_the_free_memory_is_in_pieces)
{
    fake_reset(1);
    fake.gpus[0].largest_block = 16 * MEGABYTE;
    helio_renderer_destroy(render_many_paths());
}

TEST(the_pool_makes_way_for_a_film_and_for_textures)
{
    for (int is_film = 0; is_film < 2; is_film++) {
        fake_reset(1);
        HelioRenderer *renderer = render_many_paths();
        fake.gpus[0].total_bytes = fake.gpus[0].used_bytes;
        HelioRenderOptions options = options_for(HELIO_DEVICE_CUDA, 0, 1);
        if (is_film)
            options.width = options.height = 256;
        else
            options.world.environment = HELIO_ENVIRONMENT_STUDIO;
        HelioError error;
        CHECK_OK(helio_renderer_restart(renderer, &options, &error) &&
                     take_picture(renderer, NULL, &error),
                 error);
        helio_renderer_destroy(renderer);
    }
}

TEST(no_room_for_the_smallest_pool_is_a_clear_error)
{
    fake_reset(1);
    const HelioRenderOptions options = options_for(HELIO_DEVICE_CUDA, 0, MANY_SAMPLES);
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer, error);
    fake.gpus[0].largest_block = 65536;
    CHECK(!take_picture(renderer, NULL, &error) && error.status == HELIO_OUT_OF_MEMORY);
    CHECK_CONTAINS(error.message, "texture_alpha.gltf: the GPU ran out of memory while allocating");
    CHECK_CONTAINS(error.message, " MB");
    helio_renderer_destroy(renderer);
}

/* ---- Schedules ----------------------------------------------------------------------------- */

TEST(a_small_render_is_one_launch_of_thin_warps_and_one_wait)
{
    fake_reset(1);
    HelioRenderOptions options = options_for(HELIO_DEVICE_CUDA, 0, 1);
    options.techniques = helio_render_options_default().techniques;
    HelioRenderer *renderer = render(&options);
    FakeGpu *gpu = &fake.gpus[0];
    gpu->launches = gpu->waits = gpu->megakernel_paths = 0;
    HelioError error;
    CHECK_OK(helio_renderer_restart(renderer, &options, &error) &&
                 helio_renderer_advance(renderer, INFINITY, NULL, &error),
             error);
    CHECK(gpu->launches == 1 && gpu->waits == 1);
    CHECK(gpu->megakernel_paths == 64 * 64 && gpu->megakernel_warps == 64 * 64 / 2);
    helio_renderer_destroy(renderer);
}

#define MANY_VIEWS 1024U

/* Samples one film of that many views of 128x128, and returns how many it held. */
static size_t sample_many_views(HelioSchedule schedule, bool have_own_skies)
{
    HelioRenderOptions options = options_for(HELIO_DEVICE_CUDA, 0, 4);
    options.techniques = helio_render_options_default().techniques;
    options.techniques.schedule = schedule;
    options.world.environment = HELIO_ENVIRONMENT_COLOR;
    options.width = options.height = 128;
    static HelioRenderView views[MANY_VIEWS];
    static HelioWorldOptions skies[MANY_VIEWS];
    for (uint32_t i = 0; i < MANY_VIEWS; i++) {
        skies[i] = options.world;
        skies[i].environment_color[0] = (float)i;
        views[i] = (HelioRenderView){.camera = options.camera,
                                     .environment = have_own_skies ? &skies[i] : NULL};
    }
    size_t count = MANY_VIEWS;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer && helio_renderer_restart_views(renderer, &options, views, &count, &error) &&
                 helio_renderer_advance(renderer, INFINITY, NULL, &error),
             error);
    helio_renderer_destroy(renderer);
    CHECK(fake.gpus[0].paths_begun == count * 128 * 128 * 4);
    return count;
}

TEST(an_empty_h100_takes_many_views_in_one_film_and_one_batch)
{
    fake_reset(1);
    CHECK(sample_many_views(HELIO_SCHEDULE_AUTO, false) == MANY_VIEWS);
    CHECK(fake.gpus[0].first_batch_paths == MANY_VIEWS * 128 * 128 * 4);
}

TEST(a_nearly_full_card_takes_fewer_views_a_film)
{
    fake_reset(1);
    fake.gpus[0].total_bytes = 256 * MEGABYTE;
    const size_t count = sample_many_views(HELIO_SCHEDULE_AUTO, false);
    CHECK(count > 8 && count <= 16);
}

TEST(worlds_that_no_megakernel_can_render_get_a_wavefront)
{
    fake_reset(1);
    CHECK(sample_many_views(HELIO_SCHEDULE_MEGAKERNEL, true) == MANY_VIEWS);
}

/* Whether the GPU's own BVH is used, if it would have this depth. */
static bool uses_own_bvh(const char *path, HelioBvhBuilder builder, uint32_t depth)
{
    fake_reset(1);
    fake.gpus[0].extra_bvh_depth = depth - 1;
    HelioRenderOptions options = options_for(HELIO_DEVICE_CUDA, 0, 1);
    options.techniques.bvh_builder = builder;
    HelioError error;
    HelioScene *model = helio_scene_load(path, NULL, &error);
    CHECK_OK(model, error);
    HelioRenderer *renderer = helio_renderer_create(model, &options, &error);
    CHECK_OK(take_picture(renderer, NULL, &error), error);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(model);
    CHECK(fake.gpus[0].used_bytes == 0);
    return fake.gpus[0].placed_bvhs > 0;
}

TEST(the_gpu_builds_large_bvhs_unless_they_come_out_too_deep)
{
    const char *small = "tests/render/truth/cornell.gltf";
    const char *large = "tests/render/truth/many_lights.gltf";
    CHECK(!uses_own_bvh(small, HELIO_BVH_BUILDER_AUTO, 1));
    CHECK(uses_own_bvh(small, HELIO_BVH_BUILDER_DEVICE, 1));
    CHECK(!uses_own_bvh(large, HELIO_BVH_BUILDER_HOST, 1));
    CHECK(uses_own_bvh(large, HELIO_BVH_BUILDER_AUTO, 20)); /* It takes several rounds of levels. */
    CHECK(!uses_own_bvh(large, HELIO_BVH_BUILDER_DEVICE, 100));
}

TEST(a_forked_child_makes_no_call_to_the_gpu_of_its_parent)
{
    fake_reset(1);
    HelioRenderOptions options = options_for(HELIO_DEVICE_CUDA, 0, 1);
    options.cleaning = (HelioCleaningOptions){.denoiser = HELIO_DENOISER_BUILTIN,
                                              .history = helio_history_create()};
    HelioRenderer *renderer = render(&options);
    const pid_t child = fork();
    if (child == 0) {
        fake.calls_until_failure = 0;
        HelioError error;
        const bool is_refused = !take_picture(renderer, NULL, &error) &&
                                !helio_renderer_restart(renderer, &options, &error) &&
                                error.status == HELIO_DEVICE_ERROR &&
                                strstr(error.message, "after fork");
        helio_renderer_destroy(renderer);
        helio_history_destroy(options.cleaning.history);
        _exit(!is_refused || fake.has_failed || fake.gpus[0].used_bytes == 0);
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    helio_renderer_destroy(renderer);
    helio_history_destroy(options.cleaning.history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_context_stays_current),
        cmocka_unit_test(the_callers_context_stays_current_whichever_call_fails),
        cmocka_unit_test(open_image_denoise_runs_on_the_card_of_the_render),
        cmocka_unit_test(a_gpu_that_is_passed_over_gets_a_warning_with_its_mend),
        cmocka_unit_test(nothing_is_said_where_no_gpu_is_passed_over),
        cmocka_unit_test(an_empty_h100_gets_the_tuned_pool_and_first_batch),
        cmocka_unit_test(a_small_card_gets_a_short_first_batch),
        cmocka_unit_test(five_renderers_share_a_nearly_full_card_and_leave_room),
        cmocka_unit_test(the_pool_shrinks_when_the_free_memory_is_in_pieces),
        cmocka_unit_test(the_pool_makes_way_for_a_film_and_for_textures),
        cmocka_unit_test(no_room_for_the_smallest_pool_is_a_clear_error),
        cmocka_unit_test(a_small_render_is_one_launch_of_thin_warps_and_one_wait),
        cmocka_unit_test(an_empty_h100_takes_many_views_in_one_film_and_one_batch),
        cmocka_unit_test(a_nearly_full_card_takes_fewer_views_a_film),
        cmocka_unit_test(worlds_that_no_megakernel_can_render_get_a_wavefront),
        cmocka_unit_test(the_gpu_builds_large_bvhs_unless_they_come_out_too_deep),
        cmocka_unit_test(a_forked_child_makes_no_call_to_the_gpu_of_its_parent),
    };
    setenv("HELIO_OIDN_LIBRARY", "libcuda.so.1", 1);
    scene = helio_scene_load("tests/render/truth/texture_alpha.gltf", NULL, NULL);
    const int failures = scene ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    helio_scene_destroy(scene);
    return failures > 0;
}
