/* How far the sampling has come: all that it needs, beside the film, to go on to the same bits.
 *
 * A resume state goes with a mark for each pixel. That is 0 for a pixel that has the resume state's
 * samples and is open. Any other is the pixel's own count: it has stopped, or is a batch ahead. */
#pragma once

#include "render/sampling.h"

typedef struct ResumeState {
    uint32_t samples;
    uint32_t batch_samples; /* 0 unless some pixels are ahead. */
    uint32_t next_review;   /* 0 without adaptive sampling. */
    CacheStage cache;
    float film_scale;
} ResumeState;

/* `marks` must be zeroes. */
bool resume_state_take(const Sampling *sampling, ResumeState *out, uint32_t *marks,
                       HelioError *error);

/* Whether sampling like this could have left it. */
bool resume_state_is_sound(const ResumeState *state, const uint32_t *marks,
                           const Sampling *sampling);

/* For sampling that has just started. The resume state must be sound. */
bool resume_state_restore(const ResumeState *state, const uint32_t *marks, Sampling *sampling,
                          HelioError *error);

/* Ends the sampling, with every pixel at the count that it has reached, and at least one. */
bool resume_state_finish_here(Sampling *sampling, HelioError *error);
