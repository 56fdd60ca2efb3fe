/* When the memory of tensors on a GPU is used again, against the stand-in for CUDA. */
#include "fake_cuda.h"
#include "heliograph.h"
#include "support/check.h"

static HelioScene *scene;
static FakeGpu *const gpu = &fake.gpus[1];

static HelioRenderer *open_gpu(void)
{
    return helio_renderer_open(&(HelioDeviceOptions){HELIO_DEVICE_CUDA, 1, .thread_count = 1}, NULL,
                               NULL);
}

/* Releases the last tensors only after the render, as an assignment in Python does. */
static bool render_again(HelioRenderer *renderer, uint32_t side, HelioTensors *tensors)
{
    HelioSceneSettings settings = helio_settings_default();
    settings.render.width = settings.render.height = side;
    settings.render.samples = 1;
    settings.render.world.environment = HELIO_ENVIRONMENT_NONE;
    const HelioRenderView view = {settings.render.camera, .scene = scene};
    HelioTensors next = {0};
    const bool ok = helio_renderer_render_tensors(renderer, &settings, &view, 1, NULL, &next, NULL);
    helio_tensors_free(tensors);
    *tensors = next;
    CHECK(fake_context_depth() == 0);
    return ok;
}

static void render_often(HelioRenderer *renderer, uint32_t side, int count, HelioTensors *tensors)
{
    for (int i = 0; i < count; i++)
        CHECK(render_again(renderer, side, tensors));
}

TEST(a_steady_loop_neither_allocates_nor_waits)
{
    fake_reset(2);
    HelioRenderer *renderer = open_gpu();
    HelioTensors tensors = {0};
    render_often(renderer, 8, 3, &tensors);
    const uint32_t allocations = gpu->allocations;
    render_often(renderer, 8, 300, &tensors);
    CHECK(gpu->allocations == allocations && gpu->event_waits == 0);
    helio_renderer_destroy(renderer);
    CHECK(gpu->used_bytes == helio_tensor_info(tensors.color).bytes);
    helio_tensors_free(&tensors);
    CHECK(gpu->used_bytes == 0 && fake_context_depth() == 0 && !fake.gpus[0].has_context);
}

TEST(a_read_goes_to_the_gpu_that_has_the_address)
{
    fake_reset(2);
    const int written = 7;
    int read = 0;
    CHECK(helio_cuda_read(&read, &written, sizeof read, NULL, NULL) && read == written);
    CHECK(gpu->has_context && !fake.gpus[0].has_context && fake_context_depth() == 0);
}

TEST(memory_is_not_used_again_while_the_gpu_may_read_it)
{
    fake_reset(2);
    gpu->is_busy = true;
    HelioRenderer *renderer = open_gpu();
    HelioTensors tensors = {0};
    void *seen[100];
    size_t count = 0;
    while (render_again(renderer, 8, &tensors) && gpu->event_waits == 0 && count < 100) {
        seen[count] = helio_tensor_info(tensors.color).data;
        for (size_t i = 0; i < count; i++)
            CHECK(seen[i] != seen[count]);
        count++;
    }
    CHECK(count > 32 && count < 100);
    const size_t used = gpu->used_bytes;
    render_often(renderer, 8, 200, &tensors);
    CHECK(gpu->used_bytes <= used);
    helio_tensors_free(&tensors);
    helio_renderer_destroy(renderer);
}

TEST(spare_tensors_make_way_and_do_not_stay_for_ever)
{
    fake_reset(2);
    HelioRenderer *renderer = open_gpu();
    HelioTensors tensors = {0};
    render_often(renderer, 256, 3, &tensors);
    const size_t large = helio_tensor_info(tensors.color).bytes;
    helio_tensors_free(&tensors);
    const size_t used = gpu->total_bytes = gpu->used_bytes;
    render_often(renderer, 8, 1, &tensors);
    CHECK(gpu->used_bytes < used - 2 * large);
    render_often(renderer, 256, 1, &tensors);
    render_often(renderer, 8, 300, &tensors);
    CHECK(gpu->used_bytes < used - 2 * large - large / 2);
    helio_tensors_free(&tensors);
    helio_renderer_destroy(renderer);
}

TEST(nothing_leaks_whichever_call_fails)
{
    int call = 0;
    do {
        fake_reset(2);
        fake.calls_until_failure = call++;
        HelioRenderer *renderer = open_gpu();
        HelioTensors tensors = {0};
        for (int i = 0; renderer && i < 4; i++)
            CHECK(render_again(renderer, 8, &tensors) || fake.has_failed);
        helio_renderer_destroy(renderer);
        helio_tensors_free(&tensors);
        CHECK(gpu->used_bytes == 0 && fake_context_depth() == 0);
    } while (fake.has_failed);
    CHECK(call > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_loop_neither_allocates_nor_waits),
        cmocka_unit_test(a_read_goes_to_the_gpu_that_has_the_address),
        cmocka_unit_test(memory_is_not_used_again_while_the_gpu_may_read_it),
        cmocka_unit_test(spare_tensors_make_way_and_do_not_stay_for_ever),
        cmocka_unit_test(nothing_leaks_whichever_call_fails),
    };
    scene = helio_scene_load("tests/reuse/stored/ball.json", NULL, NULL);
    const int failures = scene ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    helio_scene_destroy(scene);
    return failures > 0;
}
