/* Renderers that share one picture's samples. */
#include "reuse/ranks.h"

static void check_team_gives_the_bits_of_one(const Stage *stage)
{
    HelioRenderStats alone;
    HelioImage expected = render_image(stage->scene, &stage->options, &alone);
    Member members[MEMBERS];
    render_as_team(stage, stage->options.seed, NULL, members);
    for (Member *member = members; member < members + MEMBERS; member++) {
        CHECK_OK(member->image.pixels, member->error);
        CHECK(images_are_identical(&member->image, &expected));
        CHECK(member->stats.samples == alone.samples && member->stats.paths == alone.paths);
        CHECK(member->stats.rays == alone.rays || stage->options.cleaning.radiance_cache);
        helio_image_free(&member->image);
    }
    helio_image_free(&expected);
}

TEST(a_team_gives_the_bits_of_one_renderer)
{
    Stage stage = crowded_stage(test_device());
    const uint32_t sample_counts[] = {1, 2, 7, 50};
    const HelioCleaningOptions cleanings[] = {
        {.clamp = 0.0f},
        {.noise = 0.15f, .denoiser = HELIO_DENOISER_BUILTIN},
        {.noise = 100.0f},
        {.noise = 0.15f, .radiance_cache = true},
    };
    stage.options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    for (size_t i = 0; i < COUNT_OF(sample_counts) * COUNT_OF(cleanings); i++) {
        stage.options.samples = sample_counts[i / COUNT_OF(cleanings)];
        stage.options.cleaning = cleanings[i % COUNT_OF(cleanings)];
        stage.options.world.ground = i % 3 == 1;
        check_team_gives_the_bits_of_one(&stage);
    }
    stage_free(&stage);
}

TEST(a_team_under_a_time_limit_divides_by_the_samples_that_it_took)
{
    const HelioDeviceKind device = test_device();
    Stage stage = {
        .scene = new_scene(),
        .options = view_options(device, (Point){0, 0, 1}, (Point){0}, 40.0),
    };
    set_uniform_sky(&stage.options, 0.5f);
    stage.options.width = stage.options.height = 256;
    stage.options.samples = HELIO_MAX_SAMPLES;
    stage.options.camera.aperture = 0.1; /* Or empty tiles would take no time at all. */
    stage.options.time_limit = 0.05;
    Member members[MEMBERS];
    render_as_team(&stage, stage.options.seed, NULL, members);
    for (Member *member = members; member < members + MEMBERS; member++) {
        CHECK_OK(member->image.pixels, member->error);
        CHECK(member->stats.samples >= MEMBERS && member->stats.samples < HELIO_MAX_SAMPLES);
        CHECK_NEAR(image_mean(&member->image).y, 0.5, 1e-6);
        helio_image_free(&member->image);
    }
    stage_free(&stage);
}

TEST(members_that_disagree_all_fail)
{
    Stage stage = crowded_stage(test_device());
    Member members[MEMBERS];
    render_as_team(&stage, stage.options.seed + 1, NULL, members);
    for (int rank = 0; rank < MEMBERS; rank++) {
        CHECK(!members[rank].image.pixels);
        CHECK_CONTAINS(members[rank].error.message, "the ranks differ");
    }
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_team_gives_the_bits_of_one_renderer),
        cmocka_unit_test(a_team_under_a_time_limit_divides_by_the_samples_that_it_took),
        cmocka_unit_test(members_that_disagree_all_fail),
    };
    return run_on_each_device(tests);
}
