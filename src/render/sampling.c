#include "render/sampling.h"

#include "base/clock.h"

/* Long enough that starting a batch costs little, and short enough to show progress and to stop. */
#define BATCH_SECONDS 0.25
#define LARGEST_BATCH_GROWTH 16.0

/* What makes one pixel's camera rays differ in where they land; or NULL. */
static const char *why_first_hits_differ(const CompiledScene *compiled)
{
    if (compiled->kernel.filter != FILTER_CENTRE)
        return "antialiasing";
    if (compiled->kernel.camera.aperture > 0.0f)
        return "the lens";
    if (compiled->kernel.features & FEATURE_MOTION)
        return "motion";
    return compiled->has_blended_alpha ? "blended alpha" : NULL;
}

static bool can_cache_first_hits(const CompiledScene *compiled, const HelioLog *log)
{
    const char *obstacle = why_first_hits_differ(compiled);
    if (obstacle)
        log_write(log, HELIO_LOG_WARNING,
                  "going on without the first-bounce cache: %s makes each first hit differ",
                  obstacle);
    return !obstacle;
}

bool sampling_start(Sampling *sampling, Device *device, const CompiledScene *compiled,
                    const HelioRenderOptions *options, HelioError *error)
{
    const HelioCleaningOptions *cleaning = &options->cleaning;
    *sampling = (Sampling){
        .device = device,
        .wanted_samples = options->samples,
        .time_limit = options->time_limit > 0.0 ? options->time_limit : INFINITY,
        .must_cache_first_hits =
            options->techniques.first_bounce_cache && can_cache_first_hits(compiled, &options->log),
        .is_adaptive = cleaning->noise > 0.0f,
        .has_cache = cleaning->radiance_cache && options->integrator == HELIO_INTEGRATOR_PATH,
    };
    if (cleaning->radiance_cache && !sampling->has_cache)
        log_write(&options->log, HELIO_LOG_WARNING,
                  "going on without the radiance cache, which only the path integrator can use");
    return (!sampling->is_adaptive ||
            adaptive_start(&sampling->adaptive, device, cleaning->noise, error)) &&
           (!sampling->has_cache ||
            cache_start(&sampling->cache, device, &compiled->kernel, error));
}

static uint32_t open_pixels(const Sampling *sampling)
{
    return sampling->is_adaptive ? sampling->adaptive.open_pixels
                                 : device_pixel_count(sampling->device);
}

/* Does what is due before the next sample, and gives the count at which something next is. */
static bool do_what_is_due(Sampling *sampling, uint32_t *next_stop, HelioError *error)
{
    Device *device = sampling->device;
    *next_stop = sampling->wanted_samples;
    if (sampling->must_cache_first_hits && !device->methods->cache_first_hits(device, error))
        return false;
    sampling->must_cache_first_hits = false;
    if (sampling->is_adaptive) {
        Adaptive *adaptive = &sampling->adaptive;
        if (sampling->samples == adaptive->next_review && !adaptive_review(adaptive, device, error))
            return false;
        *next_stop = min_uint(*next_stop, adaptive->next_review);
    }
    if (sampling->has_cache && open_pixels(sampling) > 0) {
        Cache *cache = &sampling->cache;
        if (sampling->samples == cache->next_training &&
            !cache_train(cache, device, open_pixels(sampling), error))
            return false;
        *next_stop = min_uint(*next_stop, cache->next_training);
    }
    return true;
}

/* The film's sums do not depend on how samples are batched, so batches can follow the clock. */
static bool take_batch(Sampling *sampling, uint32_t next_stop, double seconds_left,
                       double *paths_a_second, HelioError *error)
{
    Device *device = sampling->device;
    const double affordable = *paths_a_second * fmin(BATCH_SECONDS, seconds_left);
    const uint32_t count = (uint32_t)fmin(fmax(affordable / open_pixels(sampling), 1.0),
                                          next_stop - sampling->samples);
    const uint64_t paths = (uint64_t)count * open_pixels(sampling);
    const double start = clock_seconds();
    if (!device->methods->render(device, sampling->first_sample + sampling->samples, count, error))
        return false;
    sampling->samples += count;
    sampling->paths += paths;
    *paths_a_second =
        fmin((double)paths / (clock_seconds() - start), *paths_a_second * LARGEST_BATCH_GROWTH);
    return true;
}

static double share_done(const Sampling *sampling, double paths_a_second)
{
    const double paths_left =
        (double)(sampling->wanted_samples - sampling->samples) * open_pixels(sampling);
    const double seconds_for_a_sample = open_pixels(sampling) / paths_a_second;
    if (sampling->seconds + 0.5 * seconds_for_a_sample > sampling->time_limit)
        return 1.0;
    return fmax((double)sampling->paths / ((double)sampling->paths + paths_left),
                sampling->seconds / sampling->time_limit);
}

bool sampling_run(Sampling *sampling, HelioProgress progress, void *user, HelioError *error)
{
    const double start = clock_seconds() - sampling->seconds;
    double paths_a_second = (double)sampling->device->methods->first_batch_paths / BATCH_SECONDS;
    while (!sampling->is_finished) {
        uint32_t next_stop = 0;
        if (!do_what_is_due(sampling, &next_stop, error))
            return false;
        const double seconds_left = sampling->time_limit - (clock_seconds() - start);
        if (open_pixels(sampling) > 0 &&
            !take_batch(sampling, next_stop, seconds_left, &paths_a_second, error))
            return false;
        sampling->seconds = clock_seconds() - start;
        const double done = share_done(sampling, paths_a_second);
        sampling->is_finished = done >= 1.0;
        if (progress && !progress(user, done))
            return error_set(error, HELIO_CANCELLED, "the render was cancelled");
    }
    return true;
}
