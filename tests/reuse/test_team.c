/* Renderers that share one picture's samples. Threads stand in for the ranks of a cluster. */
#include "reuse/crowded_stage.h"

#include <pthread.h>

enum {
    MEMBERS = 3,
};

typedef struct Meeting {
    pthread_barrier_t barrier;
    const uint64_t *offered[MEMBERS];
} Meeting;

typedef struct Member {
    Meeting *meeting;
    const Scene *scene;
    HelioRenderOptions options;
    HelioImage image;
    HelioRenderStats stats;
    HelioError error;
} Member;

static bool sum_over_members(void *user, uint64_t *values, size_t count)
{
    const Member *member = user;
    Meeting *meeting = member->meeting;
    uint64_t *own = malloc(count * sizeof *own);
    meeting->offered[member->options.team.rank] = memcpy(own, values, count * sizeof *own);
    pthread_barrier_wait(&meeting->barrier);
    memset(values, 0, count * sizeof *values);
    for (int rank = 0; rank < MEMBERS; rank++) {
        for (size_t i = 0; i < count; i++)
            values[i] += meeting->offered[rank][i];
    }
    pthread_barrier_wait(&meeting->barrier);
    free(own);
    return true;
}

static void *render_share(void *context)
{
    Member *member = context;
    HelioRenderer *renderer =
        helio_renderer_create(member->scene, &member->options, &member->error);
    if (renderer && helio_renderer_render(renderer, NULL, NULL, &member->image, &member->error))
        member->stats = helio_renderer_stats(renderer);
    helio_renderer_destroy(renderer);
    return NULL;
}

static void render_as_team(const Stage *stage, uint64_t seed_of_last, Member members[MEMBERS])
{
    Meeting meeting;
    pthread_barrier_init(&meeting.barrier, NULL, MEMBERS);
    pthread_t threads[MEMBERS];
    for (uint32_t rank = 0; rank < MEMBERS; rank++) {
        Member *member = &members[rank];
        *member = (Member){.meeting = &meeting, .scene = stage->scene, .options = stage->options};
        member->options.team = (HelioTeam){rank, MEMBERS, sum_over_members, member};
        if (rank + 1 == MEMBERS)
            member->options.seed = seed_of_last;
        CHECK(pthread_create(&threads[rank], NULL, render_share, member) == 0);
    }
    for (int rank = 0; rank < MEMBERS; rank++) {
        pthread_join(threads[rank], NULL);
        members[rank].meeting = NULL;
    }
    pthread_barrier_destroy(&meeting.barrier);
}

static void check_team_gives_the_bits_of_one(const Stage *stage)
{
    HelioRenderStats alone;
    HelioImage expected = render_image(stage->scene, &stage->options, &alone);
    Member members[MEMBERS];
    render_as_team(stage, stage->options.seed, members);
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
    render_as_team(&stage, stage.options.seed, members);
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
    render_as_team(&stage, stage.options.seed + 1, members);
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
