/* The progressive loop: batches of samples, with reviews and training at fixed counts between. */
#pragma once

#include "render/adaptive.h"
#include "render/cache.h"

typedef struct Sampling {
    Device *device;
    uint32_t first_sample; /* Where this picture starts in each pixel's sequence. */
    uint32_t wanted_samples, samples;
    uint64_t paths;
    double time_limit, seconds;
    bool must_cache_first_hits, is_finished;
    bool is_adaptive, has_cache;
    Adaptive adaptive;
    Cache cache;
} Sampling;

/* For a device that has loaded the compiled scene's view. */
bool sampling_start(Sampling *sampling, Device *device, const CompiledScene *compiled,
                    const HelioRenderOptions *options, HelioError *error);

/* Takes the samples that remain. */
bool sampling_run(Sampling *sampling, HelioProgress progress, void *user, HelioError *error);
