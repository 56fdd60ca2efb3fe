/* Stands in for device/cuda in a build without it. */
#include "device/device.h"

uint32_t helio_cuda_device_count(HelioError *why_none)
{
    error_write(why_none, HELIO_DEVICE_ERROR,
                "no CUDA device: this build has no CUDA support; build it where nvcc is installed");
    return 0;
}

bool cuda_gpu_is_present(void)
{
    return device_files_show_gpu();
}

bool cuda_device_info(uint32_t index, HelioDeviceInfo *out, HelioError *error)
{
    (void)out;
    return index < helio_cuda_device_count(error);
}

Device *cuda_device_open(const HelioDeviceOptions *options, uint32_t index, HelioError *error)
{
    (void)options;
    (void)index;
    helio_cuda_device_count(error);
    return NULL;
}

bool helio_cuda_read(void *data, const void *address, size_t size, void *stream, HelioError *error)
{
    (void)data;
    (void)address;
    (void)size;
    (void)stream;
    return helio_cuda_device_count(error) > 0;
}
