#include "render/history.h"

#include "kernel/camera.h"

/* Sample numbers wrap here, well below those that train the radiance cache. */
#define SAMPLE_PERIOD (1U << 30)

typedef enum Kept {
    KEPT_VERTICES,
    KEPT_TRIANGLES,
    KEPT_OBJECTS,
    KEPT_POSES,
    KEPT_LANDMARKS,
    KEPT_PIXELS,
    KEPT_COUNT,
} Kept;

struct HelioHistory {
    Buffer kept[KEPT_COUNT];
    PastScene past; /* Its width is 0 until a frame is kept. Its arrays are in `kept`. */
    uint32_t next_sample;
};

HelioHistory *helio_history_create(void)
{
    return calloc(1, sizeof(HelioHistory));
}

void helio_history_destroy(HelioHistory *history)
{
    for (int i = 0; history && i < KEPT_COUNT; i++)
        buffer_free(&history->kept[i]);
    free(history);
}

uint32_t history_next_sample(const HelioHistory *history)
{
    return history ? history->next_sample : 0;
}

/* A hit can be looked up in the last frame only if that had the same objects. */
static bool has_same_objects(const HelioHistory *history, const CompiledScene *compiled)
{
    const Buffer *now = &compiled->buffers[BUFFER_OBJECTS];
    const Buffer *then = &history->kept[KEPT_OBJECTS];
    bool same = history->past.width > 0 && now->size == then->size;
    for (size_t i = 0; same && i < now->size / sizeof(KernelObject); i++) {
        const KernelObject *a = (const KernelObject *)now->data + i;
        const KernelObject *b = (const KernelObject *)then->data + i;
        same = a->geometry == b->geometry && a->triangle_count == b->triangle_count &&
               a->material == b->material;
    }
    return same;
}

static bool upload_last_frame(Temporal *temporal, Device *device, HelioError *error)
{
    const HelioHistory *history = temporal->history;
    void *addresses[KEPT_COUNT] = {0};
    for (int i = 0; i < KEPT_COUNT; i++) {
        const Buffer *kept = &history->kept[i];
        if (kept->size > 0 &&
            (!device->methods->allocate(device, (void *)&addresses[i], kept->size, error) ||
             !device->methods->upload(device, addresses[i], kept->data, kept->size, error)))
            return false;
    }
    TemporalSweep *sweep = &temporal->sweep;
    sweep->past = history->past;
    sweep->past.vertices = addresses[KEPT_VERTICES];
    sweep->past.triangles = addresses[KEPT_TRIANGLES];
    sweep->past.objects = addresses[KEPT_OBJECTS];
    sweep->past.poses = addresses[KEPT_POSES];
    sweep->past_landmarks = addresses[KEPT_LANDMARKS];
    sweep->past_pixels = addresses[KEPT_PIXELS];
    return true;
}

bool temporal_start(Temporal *temporal, HelioHistory *history, Device *device,
                    const CompiledScene *compiled, HelioError *error)
{
    *temporal = (Temporal){.history = history, .compiled = compiled};
    TemporalSweep *sweep = &temporal->sweep;
    const uint32_t pixels = device_pixel_count(device);
    return device_allocate(device, &sweep->landmarks, pixels, error) &&
           device_allocate(device, &sweep->origins, pixels, error) &&
           device_allocate(device, &sweep->reprojected, pixels, error) &&
           device_allocate(device, &sweep->blended, pixels, error) &&
           (!has_same_objects(history, compiled) || upload_last_frame(temporal, device, error));
}

static bool keep_geometry(HelioHistory *history, const CompiledScene *compiled, HelioError *error)
{
    static const BufferName sources[] = {
        [KEPT_VERTICES] = BUFFER_VERTICES,
        [KEPT_TRIANGLES] = BUFFER_TRIANGLES,
        [KEPT_OBJECTS] = BUFFER_OBJECTS,
        [KEPT_POSES] = BUFFER_POSES,
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const Buffer *source = &compiled->buffers[sources[i]];
        void *copy = buffer_allocate(&history->kept[i], source->size, 1);
        if (!copy)
            return error_out_of_memory(error);
        if (source->size > 0)
            memcpy(copy, source->data, source->size);
    }
    return true;
}

static bool keep_pixels(Buffer *kept, Device *device, const void *address, size_t pixel_size,
                        HelioError *error)
{
    if (!buffer_allocate(kept, device_pixel_count(device), pixel_size))
        return error_out_of_memory(error);
    return device->methods->download(device, kept->data, address, kept->size, error);
}

/* A failure leaves the history empty. */
static bool keep_frame(const Temporal *temporal, Device *device, HelioError *error)
{
    HelioHistory *history = temporal->history;
    const TemporalSweep *sweep = &temporal->sweep;
    history->past = (PastScene){0};
    if (!keep_geometry(history, temporal->compiled, error) ||
        !keep_pixels(&history->kept[KEPT_LANDMARKS], device, sweep->landmarks, sizeof(Landmark),
                     error) ||
        !keep_pixels(&history->kept[KEPT_PIXELS], device, sweep->blended, sizeof(GuidedPixel),
                     error))
        return false;
    const KernelScene *view = &temporal->compiled->kernel;
    history->past =
        (PastScene){.camera = view->camera, .width = view->width, .height = view->height};
    history->past.camera.pose = camera_pose_in_mid_shutter(&view->camera);
    return true;
}

bool temporal_blend_frame(Temporal *temporal, Device *device, uint32_t samples,
                          GuidedPixel **guided, Vec4 *picture, HelioError *error)
{
    temporal->sweep.guided = *guided;
    temporal->sweep.picture = picture;
    Sweep sweep = {.of.temporal = temporal->sweep};
    const uint32_t pixels = device_pixel_count(device);
    if (!device_sweep(device, &sweep, SWEEP_FIND_ORIGINS, pixels, error) ||
        !device_sweep(device, &sweep, SWEEP_REPROJECT, pixels, error) ||
        !device_sweep(device, &sweep, SWEEP_BLEND, pixels, error) ||
        !keep_frame(temporal, device, error))
        return false;
    *guided = temporal->sweep.blended;
    temporal->history->next_sample = (temporal->history->next_sample + samples) % SAMPLE_PERIOD;
    return true;
}
