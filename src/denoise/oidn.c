#include "denoise/oidn.h"

#include "base/array.h"
#include "base/error.h"
#include "base/pool.h"

#include <dlfcn.h>
#include <unistd.h>

#define LIBRARY_NAME "libOpenImageDenoise.so.2"
#define LIBRARY_VARIABLE "HELIO_OIDN_LIBRARY"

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
    void *(*new_filter)(void *device, const char *type);
    void (*share_image)(void *filter, const char *name, void *pixels, int format, size_t width,
                        size_t height, size_t offset, size_t pixel_stride, size_t row_stride);
    void (*set_filter_bool)(void *filter, const char *name, bool value);
    void (*set_monitor)(void *filter, bool (*goes_on)(void *user, double done), void *user);
    void (*commit_filter)(void *filter);
    void (*execute_filter)(void *filter);
    void (*release_filter)(void *filter);

    Device *render_device;
    void *device;
    bool is_beside_render; /* Otherwise the render is on a GPU, and this on the CPU. */
    /* The one that has the device's threads. In a forked child, using or releasing the device would
     * wait for them for ever, so the child abandons it and starts another. */
    pid_t process;

    /* Setting up a filter takes longer than running it, so these are kept while the size is. */
    uint32_t width, height;
    void *filters[OIDN_IMAGE_COUNT]; /* Each denoises its image in place. */
    DeviceMemory images;
    Vec3 *host_images; /* Their copy, unless it is beside the render. */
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
        {"oidnNewFilter", &oidn->new_filter},
        {"oidnSetSharedFilterImage", &oidn->share_image},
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
static bool start_on_gpu(Oidn *oidn)
{
    Device *gpu = oidn->render_device;
    void *stream = gpu->methods->stream(gpu);
    oidn->device = oidn->new_cuda_device(&(int){(int)gpu->index}, &stream, 1);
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
    const bool renders_on_cpu = oidn->render_device->methods->kind == HELIO_DEVICE_CPU;
    oidn->process = getpid();
    memset((void *)oidn->filters, 0, sizeof oidn->filters);
    oidn->width = 0;
    oidn->is_beside_render = renders_on_cpu || start_on_gpu(oidn);
    if (oidn->is_beside_render && !renders_on_cpu)
        return true;
    oidn->device = oidn->new_device(OIDN_DEVICE_TYPE_CPU);
    if (oidn->device) {
        const uint32_t threads = pool_thread_count(oidn->render_device->pool);
        oidn->set_device_int(oidn->device, "numThreads", (int)threads);
        oidn->set_device_int(oidn->device, "setAffinity", 0); /* The cores may not all be ours. */
        oidn->commit_device(oidn->device);
    }
    return check(oidn, error);
}

/* On a GPU, the library may change the thread's context. Leaving the device undoes that. */
Oidn *oidn_open(Device *device, HelioError *error)
{
    Oidn *oidn = calloc(1, sizeof *oidn);
    if (!oidn) {
        error_out_of_memory(error);
        return NULL;
    }
    oidn->render_device = device;
    if (load_functions(oidn, error) && device_enter(device, error) &&
        device_leave(device, start_device(oidn, error)))
        return oidn;
    oidn_close(oidn);
    return NULL;
}

static void release_filters(Oidn *oidn)
{
    for (int i = 0; i < OIDN_IMAGE_COUNT; i++) {
        if (oidn->filters[i])
            oidn->release_filter(oidn->filters[i]);
        oidn->filters[i] = NULL;
    }
    oidn->width = 0;
}

void oidn_close(Oidn *oidn)
{
    if (!oidn)
        return;
    Device *device = oidn->render_device;
    if (oidn->device && oidn->process == getpid() && device_enter(device, NULL)) {
        release_filters(oidn);
        oidn->release_device(oidn->device);
        device_leave(device, true);
    }
    device->methods->release(device, &oidn->images);
    free(oidn->host_images);
    free(oidn);
}

/* ---- Filters ------------------------------------------------------------------------------- */

static bool is_uninterrupted(void *device, double done)
{
    (void)done;
    return !device_is_interrupted(device);
}

static size_t images_size(const KernelScene *film)
{
    return (size_t)OIDN_IMAGE_COUNT * film->width * film->height * sizeof(Vec3);
}

static void share_image(const Oidn *oidn, void *filter, const char *name, OidnImage image)
{
    const KernelScene *film = oidn->render_device->scene;
    Vec3 *images = oidn->is_beside_render ? oidn->images.address : oidn->host_images;
    oidn->share_image(filter, name, images + (size_t)image * film->width * film->height,
                      OIDN_FORMAT_FLOAT3, film->width, film->height, 0, 0, 0);
}

/* Our guides are noisy. Its manual gives the best quality to denoising each by itself first. */
static bool create_filter(Oidn *oidn, OidnImage image, HelioError *error)
{
    static const char *const names[] = {
        [OIDN_COLOR] = "color", [OIDN_ALBEDO] = "albedo", [OIDN_NORMAL] = "normal"};
    void *filter = oidn->filters[image] = oidn->new_filter(oidn->device, "RT");
    if (!filter)
        return check(oidn, error) && error_out_of_memory(error);
    for (OidnImage input = 0; input < OIDN_IMAGE_COUNT; input++) {
        if (input == image || image == OIDN_COLOR)
            share_image(oidn, filter, names[input], input);
    }
    share_image(oidn, filter, "output", image);
    oidn->set_filter_bool(filter, "hdr", image == OIDN_COLOR);
    oidn->set_filter_bool(filter, "cleanAux", image == OIDN_COLOR);
    oidn->set_monitor(filter, is_uninterrupted, oidn->render_device);
    oidn->commit_filter(filter);
    return check(oidn, error);
}

static bool prepare_filters(Oidn *oidn, HelioError *error)
{
    Device *device = oidn->render_device;
    const KernelScene *film = device->scene;
    if ((oidn->process != getpid() || !oidn->device) && !start_device(oidn, error))
        return false;
    if (film->width == oidn->width && film->height == oidn->height)
        return true;
    release_filters(oidn);
    free(oidn->host_images);
    oidn->host_images = oidn->is_beside_render ? NULL : memory_for_table(images_size(film), 1);
    bool ok = (oidn->is_beside_render || oidn->host_images || error_out_of_memory(error)) &&
              device->methods->reserve(device, &oidn->images, images_size(film), 0, error);
    for (OidnImage image = 0; ok && image < OIDN_IMAGE_COUNT; image++)
        ok = create_filter(oidn, image, error);
    oidn->width = ok ? film->width : 0;
    oidn->height = film->height;
    return ok;
}

static bool run_filters(const Oidn *oidn, HelioError *error)
{
    Device *device = oidn->render_device;
    const size_t size = images_size(device->scene);
    void *images = oidn->images.address;
    bool ok = !oidn->host_images ||
              device->methods->download(device, oidn->host_images, images, size, error);
    for (int image = OIDN_IMAGE_COUNT - 1; ok && image >= 0; image--) {
        if (!device_enter(device, error))
            return false;
        oidn->execute_filter(oidn->filters[image]);
        ok = device_leave(device, check(oidn, error));
    }
    return device_check_interrupt(device, error) && ok &&
           (!oidn->host_images || device->methods->upload(device, images, oidn->host_images,
                                                          size / OIDN_IMAGE_COUNT, error));
}

bool oidn_denoise(Oidn *oidn, const GuidedPixel *guided, Vec4 *picture, HelioError *error)
{
    Device *device = oidn->render_device;
    const uint32_t pixels = device->scene->width * device->scene->height;
    bool ok = device_enter(device, error) && device_leave(device, prepare_filters(oidn, error));
    for (uint32_t view = 0; ok && view < device->scene->view_count; view++) {
        PixelKernel kernel = {.of.oidn = {guided, picture, view * pixels, oidn->images.address}};
        ok = device_launch(device, &kernel, PIXEL_OIDN_IMAGES, pixels, error) &&
             run_filters(oidn, error) &&
             device_launch(device, &kernel, PIXEL_OIDN_PICTURE, pixels, error);
    }
    return ok;
}
