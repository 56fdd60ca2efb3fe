#include "device/device.h"

bool helio_device_info(HelioDeviceKind kind, uint32_t index, HelioDeviceInfo *out,
                       HelioError *error)
{
    if (kind == HELIO_DEVICE_CUDA)
        return cuda_device_info(index, out, error);
    return cpu_device_info(&(HelioDeviceOptions){0}, out, error);
}

static Device *open_first_working_gpu(const HelioRenderOptions *options, ThreadPool *pool,
                                      HelioError *why_none)
{
    const uint32_t count = helio_cuda_device_count(why_none);
    Device *device = NULL;
    for (uint32_t index = 0; !device && index < count; index++)
        device = cuda_device_open(options, index, pool, why_none);
    return device;
}

Device *device_open(const HelioRenderOptions *options, ThreadPool *pool, HelioError *error)
{
    const HelioDeviceKind kind = options->device.kind;
    HelioError why_no_gpu = {0};
    Device *device = NULL;
    if (kind == HELIO_DEVICE_CUDA)
        device = cuda_device_open(options, options->device.index, pool, error);
    else if (kind == HELIO_DEVICE_AUTO)
        device = open_first_working_gpu(options, pool, &why_no_gpu);
    const bool falls_back = kind == HELIO_DEVICE_AUTO && !device;
    if (kind == HELIO_DEVICE_CPU || falls_back)
        device = cpu_device_open(&options->device, pool, error);
    if (device)
        log_write(&options->log, HELIO_LOG_NOTE, "rendering on %s (%s)%s%s", device->info.id,
                  device->info.description, falls_back ? "; " : "",
                  falls_back ? why_no_gpu.message : "");
    return device;
}
