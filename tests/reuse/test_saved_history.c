/* A sequence that goes on from a saved history has the bits of one that never stopped. */
#include "reuse/crowded_stage.h"
#include "support/scratch.h"

static void start_frame(HelioRenderer *renderer, Stage *stage, uint32_t frame)
{
    HelioError error;
    stage->options.time = 0.1 * frame;
    CHECK_OK(helio_renderer_load(renderer, stage->scene, &stage->options, &error), error);
}

TEST(a_restored_history_gives_the_same_next_frame)
{
    Stage stage = crowded_stage(test_device());
    stage.options.samples = 2;
    const char *path = scratch_path("history");
    HelioError error;
    HelioHistory *first = stage.options.cleaning.history = helio_history_create();
    HelioRenderer *renderer = open_renderer(&stage);
    HelioImage unbroken = {0};
    for (uint32_t frame = 0; frame < 3; frame++) {
        start_frame(renderer, &stage, frame);
        CHECK(!helio_renderer_save_history(renderer, path, NULL));
        helio_image_free(&unbroken);
        unbroken = finish_picture(renderer);
        if (frame == 1)
            CHECK_OK(helio_renderer_save_history(renderer, path, &error), error);
    }
    CHECK(!helio_renderer_save_history(renderer, scratch_write_text("notes", "mine"), &error));
    CHECK_CONTAINS(error.message, "not a history");
    helio_renderer_destroy(renderer);
    helio_history_destroy(first);

    stage.options.cleaning.history = helio_history_create();
    renderer = open_renderer(&stage);
    start_frame(renderer, &stage, 0);
    CHECK(!helio_renderer_restore_history(renderer, path, &error));
    CHECK_CONTAINS(error.message, "another frame");
    start_frame(renderer, &stage, 1);
    CHECK_OK(helio_renderer_restore_history(renderer, path, &error), error);
    start_frame(renderer, &stage, 2);
    HelioImage resumed = finish_picture(renderer);
    CHECK(images_are_identical(&resumed, &unbroken));
    helio_image_free(&resumed);
    helio_image_free(&unbroken);
    helio_renderer_destroy(renderer);
    helio_history_destroy(stage.options.cleaning.history);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restored_history_gives_the_same_next_frame),
    };
    return run_on_each_device(tests);
}
