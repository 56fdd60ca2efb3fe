/* A real GPU that the caller, or another program, also uses. */
#include "reuse/crowded_stage.h"
#include "support/memory.h"

#include <dlfcn.h>

#define MEGABYTE ((uint64_t)1 << 20)

static struct {
    int (*create)(void **context, unsigned flags, int device);
    int (*destroy)(void *context);
    int (*get_current)(void **context);
    int (*set_current)(void *context);
} driver;

static void find_function(const char *name, void *pointer)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    const void *function = library ? dlsym(library, name) : NULL;
    CHECK_MESSAGE(function, "the driver has no %s", name);
    memcpy(pointer, (const void *)&function, sizeof function);
}

static bool check_is_current(void *context, double fraction)
{
    (void)fraction;
    void *current = NULL;
    CHECK(driver.get_current(&current) == 0 && current == context);
    return true;
}

static HelioImage render_under(void *context, const Stage *stage)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(stage->scene, &stage->options, &error);
    CHECK_OK(renderer, error);
    check_is_current(context, 0.0);
    HelioImage image;
    CHECK_OK(helio_renderer_render(renderer, check_is_current, context, &image, &error), error);
    check_is_current(context, 0.0);
    helio_renderer_destroy(renderer);
    check_is_current(context, 0.0);
    return image;
}

TEST(the_callers_own_context_or_none_stays_current)
{
    require_gpu();
    find_function("cuCtxCreate_v2", (void *)&driver.create);
    find_function("cuCtxDestroy_v2", (void *)&driver.destroy);
    find_function("cuCtxGetCurrent", (void *)&driver.get_current);
    find_function("cuCtxSetCurrent", (void *)&driver.set_current);
    Stage stage = crowded_stage(test_device());
    CHECK(driver.set_current(NULL) == 0);
    HelioImage image = render_under(NULL, &stage);

    void *own = NULL;
    CHECK(driver.create(&own, 0, 0) == 0);
    check_is_what_a_new_renderer_gives(image, &stage);
    stage.options.cleaning.denoiser = HELIO_DENOISER_BEST;
    image = render_under(own, &stage);
    helio_image_free(&image);
    CHECK(driver.destroy(own) == 0);
    stage_free(&stage);
}

/* It takes nearly all of the GPU's memory, so no other test may run beside it. */
TEST(a_nearly_full_card_gives_the_same_bits)
{
    require_gpu();
    Stage stage = crowded_stage(test_device());
    stage.options.width = stage.options.height = 512;
    stage.options.samples = 32;
    stage.options.techniques.schedule = HELIO_SCHEDULE_WAVEFRONT;
    for (int compacts = 0; compacts < 2; compacts++) {
        stage.options.techniques.compaction = compacts ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
        HelioRenderStats stats;
        HelioImage roomy = render_image(stage.scene, &stage.options, &stats);
        CHECK(stats.device_memory_bytes > 128 * MEGABYTE);
        const MemoryLimit limit = memory_limit_start(95 * MEGABYTE);
        check_is_what_a_new_renderer_gives(roomy, &stage);
        memory_limit_end(&limit);
    }
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_own_context_or_none_stays_current),
        cmocka_unit_test(a_nearly_full_card_gives_the_same_bits),
    };
    return run_on_each_device(tests);
}
