/* How far the sampling has come: all that it needs, beside the film, to go on to the same bits.
 *
 * A resume state goes with a mark for each pixel. The mark is 0 for an open pixel that has the
 * state's `samples`. Otherwise it is the pixel's own count: the pixel has stopped, or is one batch
 * ahead. Checkpoints store both as they are in memory. */
#pragma once

#include "render/sampling.h"

typedef struct ResumeState {
    uint32_t samples;
    uint32_t batch_samples; /* 0 unless some pixels are ahead. */
    uint32_t next_review;   /* 0 without adaptive sampling. */
    CacheStage cache;
    float film_scale;
} ResumeState;

static_assert(sizeof(ResumeState) == 28, "this is the layout in checkpoints");

/* `marks` must be zeroes. */
bool resume_state_take(const Sampling *sampling, ResumeState *out, uint32_t *marks,
                       HelioError *error);

/* Whether a render with this sampling's options could have produced the state and the marks. */
bool resume_state_is_sound(const ResumeState *state, const uint32_t *marks,
                           const Sampling *sampling);

/* For sampling that has just started. The resume state must be sound. */
bool resume_state_restore(const ResumeState *state, const uint32_t *marks, Sampling *sampling,
                          HelioError *error);

/* The same, but it ends the sampling and takes no sample, so a pixel that has none stays black. It
 * overwrites the marks. */
bool resume_state_show(const ResumeState *state, uint32_t *marks, Sampling *sampling,
                       HelioError *error);

/* Ends the sampling, with every pixel at the count that it has reached, and at least one. */
bool resume_state_finish_here(Sampling *sampling, HelioError *error);
