/* Several threads in the library at once. scripts/test --sanitize=thread runs this under
 * ThreadSanitizer, with the other tests of threads. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/scratch.h"

#include <pthread.h>

static const char *const paths[] = {
    "examples/models.json",     "examples/motion_blur.json",
    "examples/course_room.txt", "tests/render/truth/texture_alpha.gltf",
    "examples/layers.json",
};

typedef struct Worker {
    const char *scene_path;
    const HelioScene *shared_scene; /* In place of that, unless NULL. */
    HelioDeviceKind device;
    uint32_t variety;
    const char *outputs[2];
    HelioImage image;
    HelioError error;
    bool ok;
} Worker;

static bool render_and_write(Worker *worker, const HelioScene *scene)
{
    HelioRenderOptions options = helio_scene_settings(scene).render;
    options.width = 40;
    options.height = 24;
    options.samples = 18;
    options.device = (HelioDeviceOptions){.kind = worker->device, .thread_count = 3};
    options.techniques.spatial_splits = worker->variety % 2 ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
    options.world.ground = worker->variety % 3 == 1;
    if (worker->variety % 2 == 0)
        options.cleaning = (HelioCleaningOptions){
            .noise = 0.1f, .denoiser = HELIO_DENOISER_BUILTIN, .radiance_cache = true};
    HelioError *error = &worker->error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, error);
    HelioPassImage pass = {0};
    const bool ok = renderer &&
                    helio_renderer_render(renderer, NULL, NULL, &worker->image, error) &&
                    helio_renderer_pass(renderer, HELIO_PASS_ALBEDO, &pass, error) &&
                    helio_image_write(&worker->image, worker->outputs[0], NULL, error) &&
                    helio_image_write_layers(&worker->image, &pass, 1, worker->outputs[1], error);
    helio_pass_free(&pass);
    helio_renderer_destroy(renderer);
    return ok;
}

static void *work(void *context)
{
    Worker *worker = context;
    HelioScene *own = NULL;
    if (!worker->shared_scene)
        own = helio_scene_load(worker->scene_path, &(HelioLoadOptions){.thread_count = 3},
                               &worker->error);
    const HelioScene *scene = own ? own : worker->shared_scene;
    worker->ok = scene && render_and_write(worker, scene);
    helio_scene_destroy(own);
    return NULL;
}

static void check_together_is_as_alone(Worker workers[2])
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        workers[i].outputs[0] = scratch_path(i ? "second.png" : "first.png");
        workers[i].outputs[1] = scratch_path(i ? "second.exr" : "first.exr");
        CHECK(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (Worker *worker = workers; worker < workers + 2; worker++) {
        CHECK_OK(worker->ok, worker->error);
        HelioImage together = worker->image;
        work(worker);
        CHECK_OK(worker->ok, worker->error);
        CHECK(images_are_identical(&together, &worker->image));
        helio_image_free(&together);
        helio_image_free(&worker->image);
    }
}

/* On a machine with a GPU, the odd rounds pair it with the CPU. */
TEST(two_renderers_of_two_scenes_run_at_once)
{
    const HelioDeviceKind device = test_device();
    for (uint32_t i = 0; i < COUNT_OF(paths); i++) {
        Worker workers[2] = {
            {paths[i], .device = device, .variety = i},
            {paths[(i + 1) % COUNT_OF(paths)], .device = i % 2 ? HELIO_DEVICE_CPU : device,
             .variety = i / 2},
        };
        check_together_is_as_alone(workers);
    }
}

TEST(two_renderers_share_a_scene)
{
    const HelioDeviceKind device = test_device();
    HelioError error;
    HelioScene *scene = helio_scene_load(paths[0], NULL, &error);
    CHECK_OK(scene, error);
    Worker workers[2] = {
        {.shared_scene = scene, .device = device, .variety = 0},
        {.shared_scene = scene, .device = device, .variety = 1},
    };
    check_together_is_as_alone(workers);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_renderers_of_two_scenes_run_at_once),
        cmocka_unit_test(two_renderers_share_a_scene),
    };
    return run_on_each_device(tests);
}
