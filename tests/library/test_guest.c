/* The library in a host that forks, has small stacks, or has its own floating-point environment. */
#include "denoise/stages.h"
#include "support/devices.h"
#include "support/pictures.h"
#include "support/scratch.h"

#include <fenv.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

enum {
    SMALL_STACK = 128 << 10,
    LARGE_STACK = 8 << 20,
    PATIENCE_SECONDS = 60,
};

static HelioRenderOptions small_picture(const HelioScene *scene, HelioDeviceKind device)
{
    HelioRenderOptions options = helio_scene_settings(scene).render;
    options.width = 24;
    options.height = 16;
    options.samples = 2;
    options.device = (HelioDeviceOptions){.kind = device, .thread_count = 3};
    options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    return options;
}

/* ---- Stacks and floating point ------------------------------------------------------------- */

typedef struct FloatState {
    int rounding, traps, flags;
    unsigned vector_control;
} FloatState;

static FloatState float_state(void)
{
    FloatState state = {fegetround(), fegetexcept(), fetestexcept(FE_ALL_EXCEPT), 0};
#ifdef __x86_64__
    state.vector_control = _mm_getcsr();
#endif
    return state;
}

static void make_floats_unusual(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_UNDERFLOW);
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_INEXACT);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
}

typedef struct Host {
    const char *scene_path, *outputs[2];
    HelioDeviceKind device;
    bool has_unusual_floats;

    pthread_t thread;
    FloatState floats;
    bool was_disturbed;
    int messages, reports, sums, rules;
    HelioImage image;
    HelioError error;
    bool ok;
} Host;

static void check_undisturbed(Host *host)
{
    const FloatState now = float_state();
    host->was_disturbed |= memcmp(&now, &host->floats, sizeof now) != 0 ||
                           !pthread_equal(pthread_self(), host->thread);
}

static void on_message(void *user, HelioLogLevel level, const char *message)
{
    (void)level;
    (void)message;
    ((Host *)user)->messages++;
    check_undisturbed(user);
}

/* It calls the library again, as a callback may. */
static bool on_progress(void *user, double fraction)
{
    (void)fraction;
    HelioDeviceInfo info;
    ((Host *)user)->reports += helio_device_info(HELIO_DEVICE_CPU, 0, &info, NULL);
    check_undisturbed(user);
    return true;
}

/* The other rank is taken to have the same values. */
static bool on_sum(void *user, uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] *= 2;
    ((Host *)user)->sums++;
    check_undisturbed(user);
    return true;
}

static Host *present_host; /* A setting's rule has no pointer for its user. */

static bool on_rule(const double *numbers)
{
    (void)numbers;
    present_host->rules++;
    check_undisturbed(present_host);
    return true;
}

static bool parse_own_setting(Host *host)
{
    const HelioSetting own = {"own",      "X",         .type = HELIO_TYPE_FLOAT,
                              .count = 1, .high = 1.0, .accepts = on_rule};
    float value = 0.0f;
    present_host = host;
    /* Rounded upwards, 0.7 would be the next float. */
    return helio_setting_parse(&own, &value, "0.7", &host->error) && value == 0.7f;
}

static void *use_library(void *context)
{
    Host *host = context;
    if (host->has_unusual_floats)
        make_floats_unusual();
    host->thread = pthread_self();
    host->floats = float_state();
    HelioError *error = &host->error;
    HelioScene *scene = helio_scene_load(host->scene_path, NULL, error);
    HelioRenderOptions options = small_picture(scene, host->device);
    options.log = (HelioLog){on_message, host};
    options.team = (HelioTeam){0, 2, on_sum, host};
    HelioRenderer *renderer = scene ? helio_renderer_create(scene, &options, error) : NULL;
    HelioPassImage pass = {0};
    HelioImage read = {0};
    host->ok = renderer && helio_scene_info(scene).objects > 0 && parse_own_setting(host) &&
               helio_renderer_render(renderer, on_progress, host, &host->image, error) &&
               helio_renderer_pass(renderer, HELIO_PASS_NORMAL, &pass, error) &&
               helio_image_write(&host->image, host->outputs[0], NULL, error) &&
               helio_image_write_layers(&host->image, &pass, 1, host->outputs[1], error) &&
               helio_image_read(host->outputs[1], &read, error);
    helio_image_free(&read);
    helio_pass_free(&pass);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
    check_undisturbed(host);
    fesetenv(FE_DFL_ENV);
    return NULL;
}

static Host run_host(const char *scene_path, size_t stack_bytes, bool has_unusual_floats)
{
    const HelioDeviceKind device = test_device();
    Host host = {scene_path,
                 {scratch_path("out.png"), scratch_path("out.exr")},
                 .device = device,
                 .has_unusual_floats = has_unusual_floats};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
    pthread_t thread;
    CHECK(pthread_create(&thread, &attributes, use_library, &host) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    CHECK(!host.was_disturbed);
    return host;
}

static void check_is_as_usual(size_t stack_bytes, bool has_unusual_floats)
{
    static const char *const paths[] = {"examples/models.json", "examples/course_room.txt",
                                        "tests/render/truth/texture_alpha.gltf"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        /* The unusual host comes first, so that it meets whatever is done only once. */
        Host host = run_host(paths[i], stack_bytes, has_unusual_floats);
        Host usual = run_host(paths[i], LARGE_STACK, false);
        CHECK_OK(host.ok, host.error);
        CHECK_OK(usual.ok, usual.error);
        CHECK(host.messages > 0 && host.reports > 0 && host.sums > 0 && host.rules > 0);
        CHECK(images_are_identical(&host.image, &usual.image));
        helio_image_free(&host.image);
        helio_image_free(&usual.image);
    }
}

TEST(the_callers_floating_point_environment_neither_matters_nor_changes)
{
    check_is_as_usual(LARGE_STACK, true);
}

TEST(a_small_stack_is_enough)
{
    check_is_as_usual(SMALL_STACK, false);
    check_is_as_usual(SMALL_STACK, true);
}

TEST(deep_nesting_is_refused_on_a_small_stack)
{
    char text[8192] = "{\"objects\":";
    memset(text + strlen(text), '[', 4000);
    const Host host = run_host(scratch_write_text("deep.json", text), SMALL_STACK, false);
    CHECK(!host.ok && host.error.status == HELIO_BAD_INPUT);
}

/* ---- Forks --------------------------------------------------------------------------------- */

typedef struct Inheritance {
    HelioScene *scene;
    HelioRenderOptions options;
    HelioRenderer *renderer;
} Inheritance;

static bool render_next_frame(const Inheritance *all, HelioImage *out, HelioError *error)
{
    return helio_renderer_restart(all->renderer, &all->options, error) &&
           helio_renderer_render(all->renderer, NULL, NULL, out, error);
}

static void destroy_all(const Inheritance *all)
{
    helio_renderer_destroy(all->renderer);
    helio_history_destroy(all->options.cleaning.history);
    helio_scene_destroy(all->scene);
}

/* With a path, it first renders a frame into that file. */
static bool act_as_child(const Inheritance *all, const char *path)
{
    HelioImage image = {0};
    HelioError error = {0};
    bool ok = !path || (render_next_frame(all, &image, &error) &&
                        helio_image_write(&image, path, NULL, &error));
    if (path && all->options.device.kind == HELIO_DEVICE_CUDA)
        ok = !ok && error.status == HELIO_DEVICE_ERROR && strstr(error.message, "after fork");
    helio_image_free(&image);
    destroy_all(all);
    return ok;
}

static void check_child(const Inheritance *all, const char *path)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(!act_as_child(all, path));
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_MESSAGE(status == 0, "the child ended with status %d", status);
}

static void check_inheritance(HelioDeviceKind device, HelioDenoiser denoiser)
{
#ifdef __SANITIZE_THREAD__
    print_message("ThreadSanitizer cannot start threads after a fork\n");
    skip();
#endif
    HelioError error;
    Inheritance all = {.scene = helio_scene_load("examples/models.json", NULL, &error)};
    CHECK_OK(all.scene, error);
    all.options = small_picture(all.scene, device);
    all.options.cleaning.denoiser = denoiser;
    all.options.cleaning.history = helio_history_create();
    all.renderer = helio_renderer_create(all.scene, &all.options, &error);
    HelioImage image = {0};
    CHECK_OK(all.renderer && render_next_frame(&all, &image, &error), error);
    helio_image_free(&image);

    const char *path = scratch_path("child.exr");
    check_child(&all, NULL);
    check_child(&all, path);
    CHECK_OK(render_next_frame(&all, &image, &error), error);
    HelioImage childs = {0};
    if (device == HELIO_DEVICE_CPU)
        CHECK(helio_image_read(path, &childs, NULL) &&
              compare_images(&childs, &image, denoiser == HELIO_DENOISER_OIDN ? 1e-3 : 0.0)
                      .mismatched_pixels == 0);
    helio_image_free(&childs);
    helio_image_free(&image);
    destroy_all(&all);
}

TEST(a_forked_child_can_use_and_destroy_what_it_inherits)
{
    check_inheritance(test_device(), HELIO_DENOISER_BUILTIN);
}

TEST(a_forked_child_does_not_wait_for_the_threads_of_open_image_denoise)
{
    const HelioDeviceKind device = test_device();
    require_oidn();
    check_inheritance(device, HELIO_DENOISER_OIDN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_floating_point_environment_neither_matters_nor_changes),
        cmocka_unit_test(a_small_stack_is_enough),
        cmocka_unit_test(deep_nesting_is_refused_on_a_small_stack),
        cmocka_unit_test(a_forked_child_can_use_and_destroy_what_it_inherits),
        cmocka_unit_test(a_forked_child_does_not_wait_for_the_threads_of_open_image_denoise),
    };
    return run_on_each_device(tests);
}
