/* Memory depends on neither the samples nor the scenes that came before. */
#include "reuse/crowded_stage.h"
#include "support/memory.h"

#define MEGABYTE ((uint64_t)1 << 20)

/* Of the host and the GPU together, while the renderer holds its finished picture. */
static uint64_t bytes_for(Stage *stage, uint32_t samples)
{
    stage->options.samples = samples;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(stage->scene, &stage->options, &error);
    CHECK_OK(renderer, error);
    HelioImage image = finish_picture(renderer);
    const uint64_t bytes = allocated_bytes() + helio_renderer_stats(renderer).device_memory_bytes;
    helio_image_free(&image);
    helio_renderer_destroy(renderer);
    return bytes;
}

TEST(more_samples_take_no_more_memory)
{
    require_measurable_memory();
    Stage stage = crowded_stage(test_device());
    if (test_device() == HELIO_DEVICE_CUDA) /* Enough to fill the pool of paths. */
        stage.options.width = stage.options.height = 512;
    bytes_for(&stage, 56);
    const uint64_t few = bytes_for(&stage, 56);
    CHECK_BELOW(bytes_for(&stage, 4096), few + MEGABYTE);
    stage_free(&stage);
}

static void load_render_and_free(uint32_t round)
{
    static const char *const paths[] = {"tests/render/truth/texture_alpha.gltf",
                                        "tests/render/truth/cornell.gltf", "examples/shapes.json"};
    HelioRenderOptions options = helio_render_options_default();
    options.device.kind = test_device();
    HelioError error;
    HelioScene *scene = helio_scene_load(paths[round % COUNT_OF(paths)], NULL, &error);
    CHECK_OK(scene, error);
    options.width = options.height = 8;
    options.samples = 1;
    options.world.environment = round % 20 ? HELIO_ENVIRONMENT_NONE : HELIO_ENVIRONMENT_STUDIO;
    options.cleaning.denoiser = round % 2 ? HELIO_DENOISER_BUILTIN : HELIO_DENOISER_NONE;
    HelioImage image = render_image(scene, &options, NULL);
    helio_image_free(&image);
    helio_scene_destroy(scene);
}

/* Under the sanitizer, which looks for leaks itself, the sizes mean nothing. */
TEST(a_thousand_rounds_leave_nothing_behind)
{
    const uint32_t settled = 120;
    uint64_t before[3] = {0};
    for (uint32_t round = 0; round < (memory_is_measurable() ? settled + 1000 : settled); round++) {
        if (round == settled) {
            before[0] = allocated_bytes();
            before[1] = resident_bytes();
            before[2] = gpu_bytes_in_use();
        }
        load_render_and_free(round);
    }
    require_measurable_memory();
    CHECK_BELOW(allocated_bytes(), before[0] + 65536);
    CHECK_BELOW(resident_bytes(), before[1] + 4 * MEGABYTE);
    CHECK_BELOW(gpu_bytes_in_use(), before[2] + 4 * MEGABYTE);
}

TEST(what_cannot_fit_is_a_clear_error_and_the_renderer_lives_on)
{
    require_measurable_memory();
    Stage stage = crowded_stage(test_device());
    HelioRenderer *renderer = open_renderer(&stage);
    Stage forest = crowded_stage(test_device());
    const uint32_t ball = add_ball_mesh(forest.scene, 500, true);
    add_instance(forest.scene, ball, material_lambert(vec3_splat(0.5f)), placed((Point){0}, 1.0));
    Stage wide = stage;
    wide.options.width = wide.options.height = 4096;

    const Stage *too_large[] = {&forest, &wide};
    for (size_t i = 0; i < COUNT_OF(too_large); i++) {
        const Stage *large = too_large[i];
        HelioError error;
        MemoryLimit limit = memory_limit_start(24 * MEGABYTE);
        const bool fits = helio_renderer_load(renderer, large->scene, &large->options, &error);
        memory_limit_end(&limit);
        CHECK(!fits && error.status == HELIO_OUT_OF_MEMORY);
        CHECK_CONTAINS(error.message, "out of memory");
        CHECK_OK(helio_renderer_load(renderer, stage.scene, &stage.options, &error), error);
        check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    }
    helio_renderer_destroy(renderer);
    stage_free(&forest);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_samples_take_no_more_memory),
        cmocka_unit_test(a_thousand_rounds_leave_nothing_behind),
        cmocka_unit_test(what_cannot_fit_is_a_clear_error_and_the_renderer_lives_on),
    };
    return run_on_each_device(tests);
}
