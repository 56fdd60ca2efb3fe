/* Looking at a picture while it forms, and giving it up. */
#include "reuse/crowded_stage.h"

#include <pthread.h>
#include <unistd.h>

TEST(looking_changes_nothing_and_shows_the_samples_so_far)
{
    Stage stage = crowded_stage(test_device());
    stage.options.samples = 20;
    stage.options.cleaning =
        (HelioCleaningOptions){.noise = 0.2f, .denoiser = HELIO_DENOISER_BUILTIN};
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(stage.scene, &stage.options, &error);
    CHECK_OK(renderer, error);
    HelioImage image;
    CHECK(!helio_renderer_picture(renderer, &image, &error));
    uint32_t steps = 0;
    for (bool is_finished = false; !is_finished;) {
        CHECK_OK(helio_renderer_advance(renderer, 0.0, &is_finished, &error), error);
        stage.options.samples = ++steps;
        CHECK_OK(helio_renderer_picture(renderer, &image, &error), error);
        check_is_what_a_new_renderer_gives(image, &stage);
    }
    CHECK(steps == 20);
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

static void *interrupt_soon(void *renderer)
{
    usleep(20000);
    helio_renderer_interrupt(renderer);
    return NULL;
}

TEST(an_interrupt_ends_an_endless_render_and_a_restart_recovers)
{
    Stage stage = crowded_stage(test_device());
    HelioRenderOptions endless = stage.options;
    endless.width = endless.height = 512;
    endless.samples = HELIO_MAX_SAMPLES;
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(stage.scene, &endless, &error);
    CHECK_OK(renderer, error);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, interrupt_soon, renderer) == 0);
    HelioImage image;
    CHECK(!helio_renderer_render(renderer, NULL, NULL, &image, &error));
    CHECK(error.status == HELIO_CANCELLED);
    pthread_join(thread, NULL);
    CHECK(!helio_renderer_picture(renderer, &image, &error));

    CHECK_OK(helio_renderer_restart(renderer, &stage.options, &error), error);
    check_is_what_a_new_renderer_gives(finish_picture(renderer), &stage);
    helio_renderer_destroy(renderer);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(looking_changes_nothing_and_shows_the_samples_so_far),
        cmocka_unit_test(an_interrupt_ends_an_endless_render_and_a_restart_recovers),
    };
    return run_on_each_device(tests);
}
