#include "denoise/oidn.h"

#include "base/array.h"
#include "base/error.h"
#include "base/pool.h"

#include <dlfcn.h>
#include <unistd.h>

#define LIBRARY_NAME "libOpenImageDenoise.so.2"
#define LIBRARY_VARIABLE "HELIO_OIDN_LIBRARY"
#define BLEED_PIXELS 3

/* From the library's C interface, which is stable throughout version 2. */
enum {
    OIDN_DEVICE_TYPE_CPU = 1,
    OIDN_FORMAT_FLOAT3 = 3,
};

struct Oidn {
    void *(*new_device)(int type);
    void *(*new_cuda_device)(const int *indices, void *const *streams, int count);
    void (*set_device_int)(void *device, const char *name, int value);
    void (*commit_device)(void *device);
    int (*get_device_error)(void *device, const char **message);
    void (*release_device)(void *device);
    void *(*new_buffer)(void *device, size_t size);
    void (*write_buffer)(void *buffer, size_t offset, size_t size, const void *data);
    void (*read_buffer)(void *buffer, size_t offset, size_t size, void *data);
    void (*release_buffer)(void *buffer);
    void *(*new_filter)(void *device, const char *type);
    void (*set_filter_image)(void *filter, const char *name, void *buffer, int format, size_t width,
                             size_t height, size_t offset, size_t pixel_stride, size_t row_stride);
    void (*set_filter_bool)(void *filter, const char *name, bool value);
    void (*set_monitor)(void *filter, bool (*goes_on)(void *user, double done), void *user);
    void (*commit_filter)(void *filter);
    void (*execute_filter)(void *filter);
    void (*release_filter)(void *filter);
    void *device;
    HelioDeviceOptions options;
    /* The one that has the device's threads. In a forked child, using or releasing the device would
     * wait for them for ever, so the child abandons it and starts another. */
    pid_t process;
};

/* The library is never unloaded, because its worker threads outlive its devices. */
static bool load_functions(Oidn *oidn, HelioError *error)
{
    const struct {
        const char *name;
        void *pointer;
    } functions[] = {
        {"oidnNewDevice", &oidn->new_device},
        {"oidnNewCUDADevice", &oidn->new_cuda_device},
        {"oidnSetDeviceInt", &oidn->set_device_int},
        {"oidnCommitDevice", &oidn->commit_device},
        {"oidnGetDeviceError", &oidn->get_device_error},
        {"oidnReleaseDevice", &oidn->release_device},
        {"oidnNewBuffer", &oidn->new_buffer},
        {"oidnWriteBuffer", &oidn->write_buffer},
        {"oidnReadBuffer", &oidn->read_buffer},
        {"oidnReleaseBuffer", &oidn->release_buffer},
        {"oidnNewFilter", &oidn->new_filter},
        {"oidnSetFilterImage", &oidn->set_filter_image},
        {"oidnSetFilterBool", &oidn->set_filter_bool},
        {"oidnSetFilterProgressMonitorFunction", &oidn->set_monitor},
        {"oidnCommitFilter", &oidn->commit_filter},
        {"oidnExecuteFilter", &oidn->execute_filter},
        {"oidnReleaseFilter", &oidn->release_filter},
    };
    const char *path = secure_getenv(LIBRARY_VARIABLE);
    void *library = dlopen(path && path[0] ? path : LIBRARY_NAME, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const void *function = library ? dlsym(library, functions[i].name) : NULL;
        if (!function)
            return error_set(
                error, HELIO_DEVICE_ERROR,
                "Open Image Denoise 2 is absent (%s); get it with scripts/get-oidn, or "
                "from openimagedenoise.org and set " LIBRARY_VARIABLE " to its " LIBRARY_NAME,
                dlerror());
        memcpy(functions[i].pointer, (const void *)&function, sizeof function);
    }
    return true;
}

static bool check(const Oidn *oidn, HelioError *error)
{
    const char *message = NULL;
    return oidn->get_device_error(oidn->device, &message) == 0 ||
           error_set(error, HELIO_DEVICE_ERROR,
                     "Open Image Denoise failed (%s); use --denoise=builtin",
                     message ? message : "it gave no reason");
}

/* Fails where the library was built without CUDA, or does not support this GPU. */
static bool start_on_gpu(Oidn *oidn, int index)
{
    void *default_stream = NULL;
    oidn->device = oidn->new_cuda_device(&index, &default_stream, 1);
    if (oidn->device)
        oidn->commit_device(oidn->device);
    if (check(oidn, NULL) && oidn->device)
        return true;
    if (oidn->device)
        oidn->release_device(oidn->device);
    return false;
}

static bool start_device(Oidn *oidn, HelioError *error)
{
    const HelioDeviceOptions *options = &oidn->options;
    oidn->process = getpid();
    if (options->kind == HELIO_DEVICE_CUDA && start_on_gpu(oidn, (int)options->index))
        return true;
    oidn->device = oidn->new_device(OIDN_DEVICE_TYPE_CPU);
    if (oidn->device) {
        const uint32_t threads =
            options->thread_count ? options->thread_count : helio_available_cores();
        oidn->set_device_int(oidn->device, "numThreads", (int)threads);
        oidn->set_device_int(oidn->device, "setAffinity", 0); /* The cores may not all be ours. */
        oidn->commit_device(oidn->device);
    }
    return check(oidn, error);
}

Oidn *oidn_open(const HelioDeviceOptions *options, HelioError *error)
{
    Oidn *oidn = calloc(1, sizeof *oidn);
    if (!oidn) {
        error_out_of_memory(error);
        return NULL;
    }
    oidn->options = *options;
    if (load_functions(oidn, error) && start_device(oidn, error))
        return oidn;
    oidn_close(oidn);
    return NULL;
}

void oidn_close(Oidn *oidn)
{
    if (oidn && oidn->device && oidn->process == getpid())
        oidn->release_device(oidn->device);
    free(oidn);
}

static bool is_uninterrupted(void *interrupt, double done)
{
    (void)done;
    return !*(const atomic_bool *)interrupt;
}

/* Denoises the pixels' colour in place. By default it assumes noisy guides, which ours are. */
static bool run_filter(const Oidn *oidn, GuidedPixel *guided, size_t width, size_t height,
                       const atomic_bool *interrupt, HelioError *error)
{
    static const struct {
        const char *name;
        size_t offset;
    } images[] = {
        {"color", offsetof(GuidedPixel, color)},
        {"albedo", offsetof(GuidedPixel, albedo)},
        {"normal", offsetof(GuidedPixel, normal)},
        {"output", offsetof(GuidedPixel, color)},
    };
    const size_t size = width * height * sizeof *guided;
    void *buffer = oidn->new_buffer(oidn->device, size);
    void *filter = oidn->new_filter(oidn->device, "RT");
    if (buffer && filter) {
        oidn->write_buffer(buffer, 0, size, guided);
        for (size_t i = 0; i < COUNT_OF(images); i++)
            oidn->set_filter_image(filter, images[i].name, buffer, OIDN_FORMAT_FLOAT3, width,
                                   height, images[i].offset, sizeof *guided, 0);
        oidn->set_filter_bool(filter, "hdr", true);
        oidn->set_monitor(filter, is_uninterrupted, (void *)interrupt);
        oidn->commit_filter(filter);
        oidn->execute_filter(filter);
        oidn->read_buffer(buffer, 0, size, guided);
    }
    const bool ok = check(oidn, error);
    if (filter)
        oidn->release_filter(filter);
    if (buffer)
        oidn->release_buffer(buffer);
    return ok;
}

/* Clear pixels have no coverage, so here it marks those that have been given a colour. */
static void bleed_along(GuidedPixel *first, ptrdiff_t step, uint32_t count)
{
    int reach = 0;
    for (uint32_t i = 0; i < count; i++) {
        GuidedPixel *pixel = first + i * step;
        if (pixel->color.w > 0.0f || pixel->coverage > 0.0f) {
            reach = BLEED_PIXELS;
        } else if (reach > 0) {
            *pixel = pixel[-step];
            pixel->color.w = 0.0f;
            pixel->seen = vec3_splat(0.0f);
            reach--;
        }
    }
}

/* The denoiser knows nothing of alpha. It would smooth the fall to black at a transparent edge as
 * part of the picture, and leave a dark fringe. So this divides colour, albedo and normal by alpha,
 * and extends them a few pixels into the clear area. Multiplying by alpha again undoes both. */
static void straighten_alpha(GuidedPixel *pixels, uint32_t width, uint32_t height)
{
    bool has_clear = false;
    for (GuidedPixel *pixel = pixels; pixel < pixels + (size_t)width * height; pixel++) {
        const float alpha = pixel->color.w;
        has_clear |= alpha == 0.0f;
        if (alpha == 0.0f || alpha == 1.0f)
            continue;
        pixel->color = vec4(vec3_scale(vec4_xyz(pixel->color), 1.0f / alpha), alpha);
        pixel->albedo = vec3_clamp(vec3_scale(pixel->albedo, 1.0f / alpha), 0.0f, 1.0f);
        pixel->normal = vec3_scale(pixel->normal, 1.0f / alpha);
    }
    for (size_t y = 0; has_clear && y < height; y++) {
        bleed_along(pixels + y * width, 1, width);
        bleed_along(pixels + (y + 1) * width - 1, -1, width);
    }
    for (size_t x = 0; has_clear && x < width; x++) {
        bleed_along(pixels + x, width, height);
        bleed_along(pixels + (size_t)(height - 1) * width + x, -(ptrdiff_t)width, height);
    }
}

bool oidn_denoise(Oidn *oidn, GuidedPixel *guided, bool keeps_seen_light,
                  const atomic_bool *interrupt, HelioImage *out, HelioError *error)
{
    if ((oidn->process != getpid() || !oidn->device) && !start_device(oidn, error))
        return false;
    const size_t count = (size_t)out->width * out->height;
    for (GuidedPixel *pixel = guided; pixel < guided + count; pixel++) {
        if (!keeps_seen_light)
            pixel->seen = vec3_splat(0.0f);
        pixel->color = vec4(guided_scattered(pixel), pixel->color.w);
        pixel->albedo = vec3_clamp(pixel->albedo, 0.0f, 1.0f);
        pixel->normal = vec3_scale(pixel->normal, pixel->coverage);
    }
    straighten_alpha(guided, out->width, out->height);
    if (!run_filter(oidn, guided, out->width, out->height, interrupt, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const GuidedPixel *pixel = &guided[i];
        /* The denoiser must not blur light into pixels that show no surface. */
        const bool is_empty = (keeps_seen_light ? pixel->coverage : pixel->color.w) == 0.0f;
        const Vec3 scattered = is_empty ? vec3_splat(0.0f) : vec4_xyz(pixel->color);
        const Vec4 color =
            vec4(vec3_add_scaled(pixel->seen, scattered, pixel->color.w), pixel->color.w);
        memcpy(&out->pixels[4 * i], &color, sizeof color);
    }
    return true;
}
