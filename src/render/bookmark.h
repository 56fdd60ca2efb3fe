/* How far the sampling has come: all that it needs, beside the film, to go on to the same bits.
 *
 * A bookmark goes with a mark for each pixel. That is 0 for a pixel that has the bookmark's samples
 * and is open. Any other is the pixel's own count: it has stopped, or is a batch ahead. */
#pragma once

#include "render/sampling.h"

typedef struct Bookmark {
    uint32_t samples;
    uint32_t batch_samples; /* 0 unless some pixels are ahead. */
    uint32_t next_review;   /* 0 without adaptive sampling. */
    CacheStage cache;
    float film_scale;
} Bookmark;

/* `marks` must be zeroes. */
bool bookmark_take(const Sampling *sampling, Bookmark *out, uint32_t *marks, HelioError *error);

/* Whether sampling like this could have left it. */
bool bookmark_is_sound(const Bookmark *bookmark, const uint32_t *marks, const Sampling *sampling);

/* For sampling that has just started. The bookmark must be sound. */
bool bookmark_restore(const Bookmark *bookmark, const uint32_t *marks, Sampling *sampling,
                      HelioError *error);

/* Ends the sampling, with every pixel at the count that it has reached, and at least one. */
bool bookmark_finish_here(Sampling *sampling, HelioError *error);
