#include "device/device.h"

#include <unistd.h>

bool helio_device_info(HelioDeviceKind kind, uint32_t index, HelioDeviceInfo *out,
                       HelioError *error)
{
    if (!out || (unsigned)kind > HELIO_DEVICE_CUDA)
        return error_set(error, HELIO_BAD_ARGUMENT, "name a kind of device, and give a result");
    if (kind == HELIO_DEVICE_CUDA)
        return cuda_device_info(index, out, error);
    return cpu_device_info(&(HelioDeviceOptions){0}, out, error);
}

/* An empty or negative CUDA_VISIBLE_DEVICES is the usual way to hide every GPU. */
bool device_files_show_gpu(void)
{
    const char *visible = secure_getenv("CUDA_VISIBLE_DEVICES");
    return (!visible || (visible[0] && visible[0] != '-')) && access("/dev/nvidiactl", F_OK) == 0;
}

/* `obstacle` says why there is none, or why the first was passed over. */
static Device *open_first_working_gpu(const HelioDeviceOptions *options, HelioError *obstacle)
{
    const uint32_t count = helio_cuda_device_count(obstacle);
    Device *device = NULL;
    for (uint32_t index = 0; !device && index < count; index++)
        device = cuda_device_open(options, index, index == 0 ? obstacle : NULL);
    return device;
}

static void log_choice(const HelioLog *log, const HelioDeviceInfo *info, const char *obstacle)
{
    if (obstacle[0] && cuda_gpu_is_present())
        log_write(log, HELIO_LOG_WARNING, "rendering on %s (%s), since a GPU cannot be used: %s",
                  info->id, info->description, obstacle);
    else
        log_write(log, HELIO_LOG_NOTE, "rendering on %s (%s)%s%s", info->id, info->description,
                  obstacle[0] ? "; " : "", obstacle);
}

Device *device_open(const HelioDeviceOptions *options, const HelioLog *log, ThreadPool *pool,
                    HelioError *error)
{
    const HelioDeviceKind kind = options->kind;
    HelioError obstacle = {0};
    Device *device = NULL;
    if (kind == HELIO_DEVICE_CUDA)
        device = cuda_device_open(options, options->index, error);
    else if (kind == HELIO_DEVICE_AUTO)
        device = open_first_working_gpu(options, &obstacle);
    if (kind == HELIO_DEVICE_CPU || (kind == HELIO_DEVICE_AUTO && !device))
        device = cpu_device_open(options, error);
    if (device) {
        device->pool = pool;
        log_choice(log, &device->info, obstacle.message);
    }
    return device;
}

void device_close(Device *device)
{
    if (!device)
        return;
    for (size_t i = 0; i < device->allocations.count; i++)
        device->methods->release(device, &device->allocations.items[i]);
    array_free(&device->allocations);
    device->methods->release(device, &device->worlds.block);
    device->methods->release(device, &device->worlds.kernels);
    device->methods->destroy(device);
}

/* The best fit is the smallest block that is large enough or, failing that, the largest. */
static bool fits_better(size_t offered, size_t best, size_t wanted)
{
    return best < wanted ? offered > best : offered >= wanted && offered < best;
}

bool device_allocate_bytes(Device *device, void *address, size_t size, HelioError *error)
{
    const size_t next = device->allocations_in_use;
    if (next == device->allocations.count && !array_push(&device->allocations, (DeviceMemory){0}))
        return error_out_of_memory(error);
    DeviceMemory *all = device->allocations.items;
    for (size_t i = next + 1; i < device->allocations.count; i++) {
        if (fits_better(all[i].size, all[next].size, size)) {
            const DeviceMemory better = all[i];
            all[i] = all[next];
            all[next] = better;
        }
    }
    if (!device->methods->reserve(device, &all[next], size, 0, error))
        return false;
    device->allocations_in_use++;
    memcpy(address, (const void *)&all[next].address, sizeof(void *));
    return true;
}

void device_recycle(Device *device)
{
    device->allocations_in_use = 0;
}

bool device_cache_first_hits(Device *device, HelioError *error)
{
    const uint32_t pixels = device_pixel_count(device);
    PixelKernel args = {0};
    if (!device_allocate(device, &args.of.first_hits.hits, pixels, error) ||
        !device_launch(device, &args, PIXEL_TRACE_FIRST_HITS, pixels, error))
        return false;
    device->scene->first_hits = args.of.first_hits.hits;
    return true;
}
