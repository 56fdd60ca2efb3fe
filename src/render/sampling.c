#include "render/sampling.h"

#include "base/clock.h"
#include "base/guest.h"

/* Long enough that starting a batch costs little, and short enough to show progress and to stop. */
#define BATCH_SECONDS 0.25
#define LARGEST_BATCH_GROWTH 16.0

/* A pixel's samples read much the same texels and nodes. So where a device can, it takes this many
 * while those are in its cache, and a batch that would then last too long is taken in parts. */
#define COHERENT_SAMPLES 32.0

/* A GPU's film of many views may be as large as a first batch. It takes this many samples at once,
 * for the same reason, and because each batch ends with a few long paths. */
#define COHERENT_SAMPLES_OF_VIEWS 4.0

/* Ranks synchronise about this often, and can stop only then. Each time, all wait for the slowest.
 */
#define SYNC_SECONDS 2.0

/* The reason that one pixel's camera rays hit different points; or NULL if they do not. */
static const char *why_first_hits_differ(const CompiledScene *compiled)
{
    if (compiled->kernel.filter != FILTER_CENTRE)
        return "antialiasing";
    for (uint32_t i = 0; i < compiled->kernel.view_count; i++) {
        if (compiled->kernel.views[i].camera.aperture > 0.0f)
            return "the lens";
    }
    if (compiled->kernel.features & FEATURE_MOTION)
        return "motion";
    return compiled->film_traits.has_blended_alpha ? "blended alpha" : NULL;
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

bool sampling_start(Sampling *sampling, Film *film, const CompiledScene *compiled,
                    const HelioRenderOptions *options, HelioError *error)
{
    const HelioCleaningOptions *cleaning = &options->cleaning;
    Device *device = film->device;
    *sampling = (Sampling){
        .device = device,
        .film = film,
        .ranks = options->team,
        .paths_a_second = (double)device->first_batch_paths / BATCH_SECONDS,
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
            adaptive_start(&sampling->adaptive, film, cleaning->noise, error)) &&
           (!sampling->has_cache ||
            cache_start(&sampling->cache, device, &compiled->kernel, error));
}

static uint32_t open_pixels(const Sampling *sampling)
{
    return sampling->is_adaptive ? sampling->adaptive.open_pixels
                                 : device_pixel_count(sampling->device);
}

double sampling_mean_samples(const Sampling *sampling)
{
    const double paths_ahead = (double)sampling->batch_samples * sampling->batch_pixels_done;
    return sampling->samples + paths_ahead / max_uint(open_pixels(sampling), 1);
}

static bool review(Sampling *sampling, HelioError *error)
{
    /* A review reads every sum but the guides. */
    return ranks_merge(&sampling->ranks, sampling->film, FILM_GUIDES, error) &&
           adaptive_review(&sampling->adaptive, sampling->device, error) &&
           ranks_unmerge(&sampling->ranks, sampling->film, FILM_GUIDES, error);
}

static double affordable_samples(const Sampling *sampling, double seconds)
{
    return sampling->paths_a_second * seconds / open_pixels(sampling);
}

/* The film's sums do not depend on how samples are batched, so a batch can be sized by time. It
 * takes about `seconds`, or more where that is faster overall. It fits in `seconds_left`, unless it
 * is a single sample. */
static uint32_t batch_size(const Sampling *sampling, double seconds, double seconds_left)
{
    double count = affordable_samples(sampling, fmin(seconds, seconds_left));
    const Device *device = sampling->device;
    if (device->methods->render_part || device->scene->view_count > 1) {
        const double coherent =
            device->methods->render_part ? COHERENT_SAMPLES : COHERENT_SAMPLES_OF_VIEWS;
        count = fmax(count, fmin(coherent, affordable_samples(sampling, 0.5 * seconds_left)));
    }
    return (uint32_t)fmin(fmax(count, 1.0), HELIO_MAX_SAMPLES);
}

static void close_batch(Sampling *sampling)
{
    sampling->batch_pixels_done = 0;
    if (!sampling->is_adaptive) /* A list of pixels served only to finish a checkpoint's batch. */
        sampling->device->scene->film.open_pixels = NULL;
}

static bool prepare_first_stretch(Sampling *sampling, HelioError *error)
{
    Device *device = sampling->device;
    sampling->has_begun = true;
    return ranks_check_agreement(&sampling->ranks, sampling->picture_hash, error) &&
           (!sampling->must_cache_first_hits || device_cache_first_hits(device, error));
}

/* Runs any review or training that is due, and ends the stretch where the next one is due. */
static bool review_and_train(Sampling *sampling, SampleRange *stretch, HelioError *error)
{
    if (sampling->is_adaptive) {
        if (stretch->begin == sampling->adaptive.next_review && !review(sampling, error))
            return false;
        stretch->end = min_uint(stretch->end, sampling->adaptive.next_review);
    }
    if (open_pixels(sampling) == 0) {
        stretch->end = stretch->begin;
    } else if (sampling->has_cache) {
        Cache *cache = &sampling->cache;
        const CacheStage next = {stretch->begin, open_pixels(sampling), cache->args.first_path};
        if (stretch->begin == cache->next_training &&
            !cache_train(cache, sampling->device, next, error))
            return false;
        stretch->end = min_uint(stretch->end, cache->next_training);
    }
    return true;
}

/* Ends the stretch where the ranks will next synchronise. */
static bool plan_sync(const Sampling *sampling, SampleRange *stretch, HelioError *error)
{
    const uint32_t rank_total = rank_count(&sampling->ranks);
    if (rank_total == 1 || stretch->begin == stretch->end)
        return true;
    const double seconds_left = sampling->time_limit - sampling->seconds;
    uint64_t samples = batch_size(sampling, SYNC_SECONDS, 0.5 * seconds_left);
    if (!ranks_sum(&sampling->ranks, &samples, 1, error))
        return false;
    samples -= samples % rank_total; /* So that the shares are equal. */
    if (samples < stretch->end - stretch->begin)
        stretch->end = stretch->begin + (uint32_t)samples;
    return true;
}

static bool begin_stretch(Sampling *sampling, HelioError *error)
{
    if (!sampling->has_begun && !prepare_first_stretch(sampling, error))
        return false;
    SampleRange stretch = {sampling->samples, sampling->wanted_samples};
    if (sampling_is_even(sampling)) {
        if ((stretch.begin < stretch.end && !review_and_train(sampling, &stretch, error)) ||
            !plan_sync(sampling, &stretch, error))
            return false;
        sampling->share = ranks_share(&sampling->ranks, stretch);
    } else {
        /* A checkpoint left this batch half done, on the film of rank 0. */
        stretch.end = stretch.begin + sampling->batch_samples;
        const bool holds_batch = sampling->ranks.rank == 0;
        sampling->share = (SampleRange){stretch.begin, holds_batch ? stretch.end : stretch.begin};
        if (!holds_batch)
            close_batch(sampling);
    }
    sampling->stretch = stretch;
    return true;
}

static PixelRange next_part(const Sampling *sampling)
{
    PixelRange part = {sampling->batch_pixels_done, open_pixels(sampling)};
    const double affordable = sampling->paths_a_second * BATCH_SECONDS / sampling->batch_samples;
    /* A small last part would leave threads idle. */
    if (sampling->device->methods->render_part && 1.25 * affordable < part.end - part.begin)
        part.end = part.begin + (uint32_t)ceil(affordable);
    return part;
}

/* Takes a batch, or its next part. */
static bool take_batch(Sampling *sampling, double seconds_left, HelioError *error)
{
    Device *device = sampling->device;
    SampleRange *share = &sampling->share;
    if (share->begin == share->end)
        return true;
    if (sampling_is_even(sampling))
        sampling->batch_samples =
            min_uint(batch_size(sampling, BATCH_SECONDS, seconds_left), share->end - share->begin);
    const uint32_t first = sampling->first_sample + share->begin;
    const uint32_t count = sampling->batch_samples;
    const PixelRange part = next_part(sampling);
    const double start = clock_seconds();
    if (!(device->methods->render_part
              ? device->methods->render_part(device, first, count, part, error)
              : device->methods->render(device, first, count, error)))
        return false;
    const uint64_t paths = (uint64_t)count * (part.end - part.begin);
    sampling->paths += paths;
    sampling->paths_a_second = fmin((double)paths / (clock_seconds() - start),
                                    sampling->paths_a_second * LARGEST_BATCH_GROWTH);
    sampling->batch_pixels_done = part.end;
    if (part.end == open_pixels(sampling)) {
        close_batch(sampling);
        share->begin += count;
        sampling->samples += count;
    }
    return true;
}

/* True if at least half of a sample fits, which rounds the time to the nearest sample. */
static bool has_time_for_a_sample(const Sampling *sampling, double seconds_left)
{
    return seconds_left >= 0.5 * open_pixels(sampling) / sampling->paths_a_second;
}

static bool is_out_of_time(const Sampling *sampling)
{
    return !has_time_for_a_sample(sampling, sampling->time_limit - sampling->seconds);
}

bool sampling_finish(Sampling *sampling, HelioError *error)
{
    const HelioTeam *ranks = &sampling->ranks;
    Device *device = sampling->device;
    sampling->is_finished = true;
    return ranks_merge(ranks, sampling->film, FILM_SUM_COUNT, error) &&
           ranks_sum(ranks, &device->rays, 1, error);
}

/* The ranks agree on how far they got, and on whether to go on. */
static bool end_stretch(Sampling *sampling, HelioError *error)
{
    const uint32_t own = sampling->samples - sampling->stretch.begin;
    uint64_t samples_and_latecomers[2] = {own, is_out_of_time(sampling)};
    if (!ranks_sum(&sampling->ranks, samples_and_latecomers, 2, error))
        return false;
    const uint32_t others = (uint32_t)samples_and_latecomers[0] - own;
    sampling->samples += others;
    sampling->paths += (uint64_t)others * open_pixels(sampling);
    sampling->stretch = (SampleRange){sampling->samples, sampling->samples};
    const bool is_last = sampling->samples == sampling->wanted_samples ||
                         open_pixels(sampling) == 0 || samples_and_latecomers[1] > 0;
    return !is_last || sampling_finish(sampling, error);
}

/* Takes a short step, with whatever is due around it. A new batch must fit in `seconds`. */
static bool take_step(Sampling *sampling, double seconds, HelioError *error)
{
    const double start = clock_seconds() - sampling->seconds;
    if (sampling->stretch.begin == sampling->stretch.end && !begin_stretch(sampling, error))
        return false;
    const double seconds_left = sampling->time_limit - (clock_seconds() - start);
    if (!take_batch(sampling, fmin(seconds, seconds_left), error))
        return false;
    sampling->seconds = clock_seconds() - start;
    /* A rank always finishes its share, or it would leave a gap in the pixels' sequences. */
    const bool has_time = rank_count(&sampling->ranks) > 1 || !is_out_of_time(sampling);
    const bool goes_on =
        !sampling_is_even(sampling) || (sampling->share.begin < sampling->share.end && has_time);
    const bool ok = goes_on || end_stretch(sampling, error);
    sampling->seconds = clock_seconds() - start;
    return ok;
}

/* It assumes that the other ranks keep pace with this one. */
static double share_done(const Sampling *sampling)
{
    if (sampling->is_finished)
        return 1.0;
    const double pixels = open_pixels(sampling);
    const double partial = (double)sampling->batch_samples * sampling->batch_pixels_done;
    const double others = (rank_count(&sampling->ranks) - 1) *
                          ((sampling->samples - sampling->stretch.begin) * pixels + partial);
    const double paths_left = (sampling->wanted_samples - sampling->samples) * pixels - partial;
    const double paths = (double)sampling->paths;
    const double done =
        fmax((paths + others) / (paths + paths_left), sampling->seconds / sampling->time_limit);
    return fmin(done, BELOW_ONE);
}

typedef struct ProgressReport {
    const ProgressObserver *observer;
    double fraction;
    bool goes_on;
} ProgressReport;

static void report_progress(void *context)
{
    ProgressReport *report = context;
    report->goes_on = report->observer->progress(report->observer->user, report->fraction);
}

static bool observer_goes_on(const ProgressObserver *observer, const Sampling *sampling)
{
    ProgressReport report = {observer, share_done(sampling), false};
    guest_call_host(report_progress, &report);
    return report.goes_on;
}

bool sampling_run(Sampling *sampling, double seconds, ProgressObserver *observer, HelioError *error)
{
    const double end = sampling->seconds + seconds;
    bool wants_to_cancel = false;
    uint64_t cancels_and_pauses[2] = {0, 0};
    while (!sampling->is_finished && !cancels_and_pauses[0] && !cancels_and_pauses[1]) {
        if (!take_step(sampling, INFINITY, error))
            return false;
        if (observer->progress && !observer_goes_on(observer, sampling))
            wants_to_cancel = true;
        if (rank_count(&sampling->ranks) > 1 && sampling->stretch.begin < sampling->stretch.end)
            continue;
        cancels_and_pauses[0] = wants_to_cancel;
        cancels_and_pauses[1] = sampling->seconds >= end;
        if (!ranks_sum(&sampling->ranks, cancels_and_pauses, 2, error))
            return false;
    }
    observer->has_cancelled = cancels_and_pauses[0] > 0;
    return true;
}

bool sampling_advance(Sampling *sampling, double seconds, HelioError *error)
{
    const double end = sampling->seconds + seconds;
    while (!sampling->is_finished) {
        if (!take_step(sampling, end - sampling->seconds, error))
            return false;
        if (sampling_is_even(sampling) && !has_time_for_a_sample(sampling, end - sampling->seconds))
            break;
    }
    return true;
}
