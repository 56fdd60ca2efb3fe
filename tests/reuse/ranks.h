/* Threads that stand in for the ranks of a cluster. */
#pragma once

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
    HelioProgress progress; /* Is given the member. */
    HelioImage image;
    HelioRenderStats stats;
    HelioError error;
} Member;

static inline bool sum_over_members(void *user, uint64_t *values, size_t count)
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

static inline void *render_share(void *context)
{
    Member *member = context;
    HelioRenderer *renderer =
        helio_renderer_create(member->scene, &member->options, &member->error);
    if (renderer &&
        helio_renderer_render(renderer, member->progress, member, &member->image, &member->error))
        member->stats = helio_renderer_stats(renderer);
    helio_renderer_destroy(renderer);
    return NULL;
}

static inline void render_as_team(const Stage *stage, uint64_t seed_of_last,
                                  HelioProgress progress_of_last, Member members[MEMBERS])
{
    Meeting meeting;
    pthread_barrier_init(&meeting.barrier, NULL, MEMBERS);
    pthread_t threads[MEMBERS];
    for (uint32_t rank = 0; rank < MEMBERS; rank++) {
        Member *member = &members[rank];
        *member = (Member){.meeting = &meeting, .scene = stage->scene, .options = stage->options};
        member->options.team = (HelioTeam){rank, MEMBERS, sum_over_members, member};
        if (rank + 1 == MEMBERS) {
            member->options.seed = seed_of_last;
            member->progress = progress_of_last;
        }
        CHECK(pthread_create(&threads[rank], NULL, render_share, member) == 0);
    }
    for (int rank = 0; rank < MEMBERS; rank++) {
        pthread_join(threads[rank], NULL);
        members[rank].meeting = NULL;
    }
    pthread_barrier_destroy(&meeting.barrier);
}
