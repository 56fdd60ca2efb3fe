#include "support/devices.h"

static HelioDeviceKind current_device = HELIO_DEVICE_CPU;

/* A skip leaves a test at once, and would leak all that it had allocated by then. */
static void run_if_device_exists(void **state)
{
    const struct CMUnitTest *test = *state;
    test_device();
    test->test_func(state);
}

int run_tests_on_each_device(const struct CMUnitTest *tests, size_t count)
{
    struct CMUnitTest *guarded = calloc(count, sizeof *guarded);
    if (!guarded)
        return 1;
    for (size_t i = 0; i < count; i++) {
        guarded[i] = tests[i];
        guarded[i].test_func = run_if_device_exists;
        guarded[i].initial_state = (void *)&tests[i];
    }
    int failures = 0;
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        current_device = on_gpu ? HELIO_DEVICE_CUDA : HELIO_DEVICE_CPU;
        const char *name = on_gpu ? "cuda" : "cpu";
        print_message("On the device \"%s\":\n", name);
        failures += _cmocka_run_group_tests(name, guarded, count, NULL, NULL);
    }
    free(guarded);
    return failures > 0;
}

static bool is_gpu_required(void)
{
    const char *value = getenv("HELIO_REQUIRE_GPU");
    return value && strcmp(value, "") != 0 && strcmp(value, "0") != 0;
}

HelioDeviceKind test_device(void)
{
    HelioError why_none;
    if (current_device == HELIO_DEVICE_CUDA && helio_cuda_device_count(&why_none) == 0) {
        CHECK_MESSAGE(!is_gpu_required(), "HELIO_REQUIRE_GPU is set, but %s", why_none.message);
        print_message("%s\n", why_none.message);
        skip();
    }
    return current_device;
}

void require_gpu(void)
{
    if (test_device() != HELIO_DEVICE_CUDA) {
        print_message("this test belongs to the GPU's run\n");
        skip();
    }
}

Loaded load_on_device(const Scene *scene, const HelioRenderOptions *options, uint64_t copy_budget)
{
    HelioError error;
    Loaded loaded = {.pool = pool_create(options->device.thread_count, &error)};
    CHECK_OK(loaded.pool, error);
    loaded.device = device_open(&options->device, &options->log, loaded.pool, &error);
    CHECK_OK(loaded.device, error);
    const DeviceMethods *methods = loaded.device->methods;
    const Compiler compiler = {scene,       options,     methods->layout,
                               loaded.pool, copy_budget, .error = &error};
    loaded.compiled.assets = calloc(1, sizeof(Assets));
    CHECK(loaded.compiled.assets);
    CHECK_OK(compile_geometry(&compiler, CHANGE_ALL, &loaded.compiled), error);
    CHECK_OK(compile_view(&compiler, &loaded.compiled), error);
    CHECK_OK(methods->load(loaded.device, &loaded.compiled, &error), error);
    return loaded;
}

void loaded_free(Loaded *loaded)
{
    device_close(loaded->device);
    compiled_scene_free(&loaded->compiled);
    assets_free(loaded->compiled.assets);
    free(loaded->compiled.assets);
    pool_destroy(loaded->pool);
}
