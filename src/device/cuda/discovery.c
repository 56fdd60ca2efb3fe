/* Which GPUs there are. */
#include "device/cuda/cuda_device.h"

#include <stdio.h>

uint32_t helio_cuda_device_count(HelioError *why_none)
{
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0)
        return (uint32_t)count;
    cudaGetLastError();
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        error_write(why_none, HELIO_DEVICE_ERROR, "no CUDA device: no NVIDIA driver is installed%s",
                    device_files_show_gpu()
                        ? "; install its libcuda.so.1, or start the container with GPU support"
                        : "");
    else if (status == cudaErrorInsufficientDriver)
        error_write(why_none, HELIO_DEVICE_ERROR,
                    "no CUDA device: the driver serves CUDA %d and this build needs %d; update it",
                    driver / 1000, CUDART_VERSION / 1000);
    else
        error_write(why_none, HELIO_DEVICE_ERROR, "no CUDA device: %s%s",
                    cudaGetErrorString(status), cuda_mend(status));
    return 0;
}

bool cuda_device_info(uint32_t index, HelioDeviceInfo *out, HelioError *error)
{
    const uint32_t count = helio_cuda_device_count(error);
    if (count == 0)
        return false;
    if (index >= count)
        return error_set(error, HELIO_DEVICE_ERROR,
                         "no CUDA device %u: the last on this machine is cuda:%u", index,
                         count - 1);
    struct cudaDeviceProp properties;
    if (!cuda_check(cudaGetDeviceProperties(&properties, (int)index), "asking about a GPU", error))
        return false;
    *out = (HelioDeviceInfo){.memory_bytes = properties.totalGlobalMem};
    snprintf(out->id, sizeof out->id, "cuda:%u", index);
    snprintf(out->description, sizeof out->description, "%s", properties.name);
    return true;
}
