#include "render/resume_state.h"

#define LARGEST_SCALE_EXPONENT 120

static void mark_pixels_ahead(const Sampling *sampling, uint32_t *marks)
{
    const Device *device = sampling->device;
    if (!sampling_is_even(sampling))
        device->methods->mark_part(device, (PixelRange){0, sampling->batch_pixels_done},
                                   sampling->samples + sampling->batch_samples, marks);
}

bool resume_state_take(const Sampling *sampling, ResumeState *out, uint32_t *marks,
                       HelioError *error)
{
    *out = (ResumeState){
        .samples = sampling->samples,
        .batch_samples = sampling_is_even(sampling) ? 0 : sampling->batch_samples,
        .next_review = sampling->adaptive.next_review,
        .cache = sampling->cache.stage,
        .film_scale = sampling->device->scene->film.scale,
    };
    if (sampling->is_adaptive && !film_read_layer(sampling->film, FILM_STOPPED_AT, 0, marks, error))
        return false;
    mark_pixels_ahead(sampling, marks);
    return true;
}

static bool marks_are_sound(const ResumeState *state, const uint32_t *marks,
                            const Sampling *sampling)
{
    bool has_open_pixel = false;
    for (uint32_t i = 0; i < device_pixel_count(sampling->device); i++) {
        const bool is_ahead = marks[i] > state->samples;
        if (is_ahead ? marks[i] != state->samples + state->batch_samples
                     : marks[i] > 0 && !sampling->is_adaptive)
            return false;
        has_open_pixel |= marks[i] == 0;
    }
    return has_open_pixel || state->batch_samples == 0;
}

bool resume_state_is_sound(const ResumeState *state, const uint32_t *marks,
                           const Sampling *sampling)
{
    const Device *device = sampling->device;
    const uint64_t most = (uint64_t)state->samples + state->batch_samples;
    const float scale = state->film_scale;
    if (most == 0 || most > HELIO_MAX_SAMPLES ||
        (state->batch_samples > 0 && !device->methods->render_part) ||
        !(scale >= ldexpf(1.0f, -LARGEST_SCALE_EXPONENT) &&
          scale <= ldexpf(1.0f, LARGEST_SCALE_EXPONENT)))
        return false;
    if (sampling->is_adaptive && state->next_review < most)
        return false;
    const CacheStage *stage = &state->cache;
    if (sampling->has_cache &&
        (stage->open_pixels == 0 || stage->open_pixels > device_pixel_count(device) ||
         stage->first_sample > state->samples || cache_stage_end(stage) < most))
        return false;
    return marks_are_sound(state, marks, sampling);
}

/* The open pixels, with those that are a batch ahead first. That is the order in which a batch is
 * taken in parts. */
typedef struct PixelOrder {
    uint32_t *open_pixels, *stopped_at;
    uint32_t ahead_count, open_count;
} PixelOrder;

static void order_pixels(const ResumeState *state, const uint32_t *marks, uint32_t pixels,
                         PixelOrder *order)
{
    for (uint32_t i = 0; i < pixels; i++) {
        if (marks[i] > state->samples)
            order->open_pixels[order->ahead_count++] = i;
        else
            order->stopped_at[i] = marks[i];
    }
    order->open_count = order->ahead_count;
    for (uint32_t i = 0; i < pixels; i++) {
        if (marks[i] == 0)
            order->open_pixels[order->open_count++] = i;
    }
}

static bool upload_order(const PixelOrder *order, Sampling *sampling, HelioError *error)
{
    Device *device = sampling->device;
    const size_t pixels = device_pixel_count(device);
    const size_t size = pixels * sizeof(uint32_t);
    uint32_t *list = sampling->adaptive.args.open_pixels;
    if (order->ahead_count == 0 && order->open_count == pixels)
        return true;
    if (!(sampling->is_adaptive
              ? device->methods->upload(device, sampling->film->buffers[FILM_STOPPED_AT],
                                        order->stopped_at, size, error)
              : device_allocate(device, &list, pixels, error)))
        return false;
    device->scene->film.open_pixels = list;
    device->scene->film.open_count = sampling->adaptive.open_pixels = order->open_count;
    sampling->batch_pixels_done = order->ahead_count;
    return device->methods->upload(device, list, order->open_pixels, size, error);
}

bool resume_state_restore(const ResumeState *state, const uint32_t *marks, Sampling *sampling,
                          HelioError *error)
{
    Device *device = sampling->device;
    const uint32_t pixels = device_pixel_count(device);
    uint32_t *memory = memory_zeroed(2 * (size_t)pixels, sizeof *memory);
    if (!memory)
        return error_out_of_memory(error);
    PixelOrder order = {.open_pixels = memory, .stopped_at = memory + pixels};
    order_pixels(state, marks, pixels, &order);
    const bool ok = upload_order(&order, sampling, error);
    free(memory);

    sampling->samples = state->samples;
    sampling->batch_samples = state->batch_samples;
    sampling->adaptive.next_review = state->next_review;
    /* Another release might choose another scale, but the sums are in this one. */
    device->scene->film.scale = state->film_scale;
    return ok &&
           (!sampling->has_cache || cache_train(&sampling->cache, device, state->cache, error));
}

bool resume_state_show(const ResumeState *state, uint32_t *marks, Sampling *sampling,
                       HelioError *error)
{
    for (uint32_t i = 0; i < device_pixel_count(sampling->device); i++)
        marks[i] = marks[i] > 0 ? marks[i] : max_uint(state->samples, 1);
    sampling->samples = state->samples + state->batch_samples;
    sampling->device->scene->film.scale = state->film_scale;
    return film_add(sampling->film, FILM_STOPPED_AT, error) &&
           film_write_layer(sampling->film, FILM_STOPPED_AT, 0, marks, error) &&
           sampling_finish(sampling, error);
}

bool resume_state_finish_here(Sampling *sampling, HelioError *error)
{
    if (sampling->is_finished || sampling_is_even(sampling))
        return sampling->is_finished || sampling_finish(sampling, error);
    /* Only the CPU leaves a batch unfinished, and its memory is the host's. */
    Device *device = sampling->device;
    const uint32_t pixels = device_pixel_count(device);
    if (!film_add(sampling->film, FILM_STOPPED_AT, error))
        return false;
    mark_pixels_ahead(sampling, sampling->film->buffers[FILM_STOPPED_AT]);
    if (sampling->samples == 0) {
        const PixelRange rest = {sampling->batch_pixels_done, pixels};
        if (!device->methods->render_part(device, sampling->first_sample, 1, rest, error))
            return false;
        sampling->samples = 1;
    }
    sampling->batch_pixels_done = 0;
    return sampling_finish(sampling, error);
}
