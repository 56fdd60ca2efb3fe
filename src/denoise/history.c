#include "denoise/history.h"

#include "kernel/camera/camera.h"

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
    PastScene past;   /* Its width is 0 until a frame is kept. Its arrays are in `kept`. */
    Temporal *holder; /* The renderer whose device has that frame instead; or NULL. */
    uint32_t next_sample;
    bool is_outdated; /* Whether that frame came from an outdated checkpoint. */
};

HelioHistory *helio_history_create(void)
{
    return calloc(1, sizeof(HelioHistory));
}

void helio_history_destroy(HelioHistory *history)
{
    if (history && history->holder)
        history->holder->held = NULL;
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

static bool upload_last_frame(Temporal *temporal, HelioError *error)
{
    Device *device = temporal->device;
    const HelioHistory *history = temporal->history;
    void *addresses[KEPT_COUNT] = {0};
    for (int i = 0; i < KEPT_COUNT; i++) {
        const Buffer *kept = &history->kept[i];
        if (kept->size > 0 &&
            (!device_allocate_bytes(device, (void *)&addresses[i], kept->size, error) ||
             !device->methods->upload(device, addresses[i], kept->data, kept->size, error)))
            return false;
    }
    TemporalArgs *args = &temporal->args;
    args->past = history->past;
    args->past.vertices = addresses[KEPT_VERTICES];
    args->past.triangles = addresses[KEPT_TRIANGLES];
    args->past.objects = addresses[KEPT_OBJECTS];
    args->past.poses = addresses[KEPT_POSES];
    args->past_landmarks = addresses[KEPT_LANDMARKS];
    args->past_pixels = addresses[KEPT_PIXELS];
    return true;
}

static void point_at_held_frame(Temporal *temporal)
{
    const KernelScene *scene = temporal->device->scene;
    TemporalArgs *args = &temporal->args;
    args->past = temporal->held->past;
    args->past.vertices = scene->vertices;
    args->past.triangles = scene->triangles;
    args->past.objects = scene->objects;
    args->past.poses = scene->poses;
    args->past_landmarks = temporal->last.landmarks.address;
    args->past_pixels = temporal->last.pixels.address;
}

static bool find_last_frame(Temporal *temporal, HelioError *error)
{
    HelioHistory *history = temporal->history;
    if (temporal->held == history) {
        point_at_held_frame(temporal);
        return true;
    }
    return temporal_hand_back(temporal, error) &&
           (!history->holder || temporal_hand_back(history->holder, error)) &&
           (!has_same_objects(history, temporal->compiled) || upload_last_frame(temporal, error));
}

bool temporal_start(Temporal *temporal, HelioHistory *history, Device *device,
                    const CompiledScene *compiled, HelioError *error)
{
    temporal->device = device;
    temporal->compiled = compiled;
    temporal->history = history;
    if (!history)
        return true;
    FrameMemory *next = &temporal->next;
    const uint32_t pixels = device_pixel_count(device);
    if (!device->methods->reserve(device, &next->landmarks, pixels * sizeof(Landmark), 0, error) ||
        !device->methods->reserve(device, &next->pixels, pixels * sizeof(GuidedPixel), 0, error))
        return false;
    TemporalArgs *args = &temporal->args;
    *args = (TemporalArgs){.landmarks = next->landmarks.address, .blended = next->pixels.address};
    return device_allocate(device, &args->origins, pixels, error) &&
           device_allocate(device, &args->reprojected, pixels, error) &&
           find_last_frame(temporal, error);
}

void temporal_mark_outdated(Temporal *temporal, bool is_outdated)
{
    temporal->is_outdated = is_outdated;
    if (!temporal->history || temporal->history->is_outdated == is_outdated)
        return;
    temporal->args.past = (PastScene){0};
    temporal->args.past_landmarks = NULL;
    temporal->args.past_pixels = NULL;
}

static bool keep_geometry(HelioHistory *history, const CompiledScene *compiled, HelioError *error)
{
    const SharedArray *shared = compiled->assets->geometry.arrays.of;
    const SharedArray *vertices = &shared[SHARED_VERTICES];
    const SharedArray *triangles = &shared[SHARED_TRIANGLES];
    const Buffer sources[] = {
        [KEPT_VERTICES] = {vertices->data, .size = vertices->count * sizeof(KernelVertex)},
        [KEPT_TRIANGLES] = {triangles->data, .size = triangles->count * sizeof(KernelTriangle)},
        [KEPT_OBJECTS] = compiled->buffers[BUFFER_OBJECTS],
        [KEPT_POSES] = compiled->buffers[BUFFER_POSES],
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const Buffer *source = &sources[i];
        void *copy = buffer_allocate(&history->kept[i], source->size, 1);
        if (!copy)
            return error_out_of_memory(error);
        if (source->size > 0)
            memcpy(copy, source->data, source->size);
    }
    return true;
}

static bool keep_pixels(Buffer *kept, Device *device, const DeviceMemory *memory, size_t size,
                        HelioError *error)
{
    if (!buffer_allocate(kept, size, 1))
        return error_out_of_memory(error);
    return device->methods->download(device, kept->data, memory->address, size, error);
}

bool temporal_hand_back(Temporal *temporal, HelioError *error)
{
    HelioHistory *history = temporal->held;
    if (!history)
        return true;
    temporal->held = NULL;
    history->holder = NULL;
    const size_t pixels = (size_t)history->past.width * history->past.height;
    const bool ok = device_check_process(temporal->device, error) &&
                    keep_geometry(history, temporal->compiled, error) &&
                    keep_pixels(&history->kept[KEPT_LANDMARKS], temporal->device,
                                &temporal->last.landmarks, pixels * sizeof(Landmark), error) &&
                    keep_pixels(&history->kept[KEPT_PIXELS], temporal->device,
                                &temporal->last.pixels, pixels * sizeof(GuidedPixel), error);
    if (!ok)
        history->past = (PastScene){0};
    return ok;
}

static void hold_frame(Temporal *temporal, uint32_t samples)
{
    const FrameMemory spare = temporal->last;
    temporal->last = temporal->next;
    temporal->next = spare;
    HelioHistory *history = temporal->history;
    if (history->holder)
        history->holder->held = NULL;
    history->holder = temporal;
    temporal->held = history;
    history->is_outdated = temporal->is_outdated;
    const KernelScene *scene = &temporal->compiled->kernel;
    history->past =
        (PastScene){.camera = scene->views->camera, .width = scene->width, .height = scene->height};
    history->past.camera.pose = camera_pose_at(scene, &scene->views->camera, MID_SHUTTER);
    history->next_sample = (history->next_sample + samples) % SAMPLE_PERIOD;
}

bool temporal_blend_frame(Temporal *temporal, uint32_t samples, const GuidedPixel **guided,
                          Vec4 *picture, HelioError *error)
{
    Device *device = temporal->device;
    temporal->args.guided = *guided;
    temporal->args.picture = picture;
    PixelKernel args = {.of.temporal = temporal->args};
    const uint32_t pixels = device_pixel_count(device);
    if (!device_launch(device, &args, PIXEL_FIND_ORIGINS, pixels, error) ||
        !device_launch(device, &args, PIXEL_REPROJECT, pixels, error) ||
        !device_launch(device, &args, PIXEL_BLEND, pixels, error))
        return false;
    hold_frame(temporal, samples);
    *guided = temporal->args.blended;
    return true;
}

size_t temporal_frame_size(const Temporal *temporal)
{
    return device_pixel_count(temporal->device) * (sizeof(Landmark) + sizeof(GuidedPixel));
}

bool temporal_read_frame(const Temporal *temporal, void *out, HelioError *error)
{
    Device *device = temporal->device;
    const FrameMemory *last = &temporal->last;
    const size_t pixels = device_pixel_count(device);
    const size_t offset = pixels * sizeof(Landmark);
    return device->methods->download(device, out, last->landmarks.address, offset, error) &&
           device->methods->download(device, (char *)out + offset, last->pixels.address,
                                     pixels * sizeof(GuidedPixel), error);
}

bool temporal_restore_frame(Temporal *temporal, const void *frame, uint32_t next_sample,
                            HelioError *error)
{
    Device *device = temporal->device;
    const FrameMemory *next = &temporal->next;
    const size_t pixels = device_pixel_count(device);
    const size_t offset = pixels * sizeof(Landmark);
    if (frame) {
        if (!device->methods->upload(device, next->landmarks.address, frame, offset, error) ||
            !device->methods->upload(device, next->pixels.address, (const char *)frame + offset,
                                     pixels * sizeof(GuidedPixel), error))
            return false;
        hold_frame(temporal, 0);
    }
    temporal->history->next_sample = next_sample % SAMPLE_PERIOD;
    return true;
}

static void release_frame(Device *device, FrameMemory *frame)
{
    device->methods->release(device, &frame->landmarks);
    device->methods->release(device, &frame->pixels);
}

void temporal_free(Temporal *temporal)
{
    if (!temporal->device)
        return;
    temporal_hand_back(temporal, NULL);
    release_frame(temporal->device, &temporal->last);
    release_frame(temporal->device, &temporal->next);
    *temporal = (Temporal){0};
}
