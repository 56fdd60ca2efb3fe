/* The progressive loop, which takes samples in batches. At fixed sample counts it stops converged
 * pixels and trains the radiance cache. The samples between two such counts are a stretch. */
#pragma once

#include "render/adaptive.h"
#include "render/radiance_cache.h"
#include "render/ranks.h"

typedef struct Sampling {
    Device *device;
    Film *film;
    HelioTeam ranks;
    uint64_t picture_hash; /* What the ranks must agree on before they take samples. */
    uint32_t first_sample; /* Where this picture starts in each pixel's sequence. */
    uint32_t wanted_samples;
    /* Each rank counts only its own part of a stretch, until that stretch ends. */
    uint32_t samples;
    uint64_t paths;
    SampleRange stretch; /* From one of the fixed counts to the next; empty between two. */
    SampleRange share;   /* What this renderer has still to take of it. */
    uint32_t batch_samples, batch_pixels_done; /* Of a batch that is taken in parts. */
    double time_limit, seconds, paths_a_second;
    bool must_cache_first_hits, has_begun, is_finished;
    bool is_adaptive, has_cache;
    Adaptive adaptive;
    Cache cache;
} Sampling;

/* Whether all open pixels have equally many samples. They do not if a run stopped within a batch.
 */
static inline bool sampling_is_even(const Sampling *sampling)
{
    return sampling->batch_pixels_done == 0;
}

/* The mean over the open pixels, so a batch that is half done counts for half. */
double sampling_mean_samples(const Sampling *sampling);

/* For a film that has just been started for the compiled scene's views. */
bool sampling_start(Sampling *sampling, Film *film, const CompiledScene *compiled,
                    const HelioRenderOptions *options, HelioError *error);

typedef struct ProgressObserver {
    HelioProgress progress; /* May be NULL. */
    void *user;
    bool has_cancelled;
} ProgressObserver;

/* Takes the samples that remain, but stops after `seconds` or when the observer cancels. Ranks
 * stop together, when any of them would. */
bool sampling_run(Sampling *sampling, double seconds, ProgressObserver *observer,
                  HelioError *error);

/* Takes as many of them as fit in `seconds`, and at least one. It leaves the film even. */
bool sampling_advance(Sampling *sampling, double seconds, HelioError *error);

/* Takes no more. The ranks must be between stretches, and the film even. */
bool sampling_finish(Sampling *sampling, HelioError *error);
