/* Copies between the host and the GPU, through the device's own pinned buffer. The driver would
 * stage pageable memory too, but would block other threads' kernels meanwhile. */
#include "device/cuda/cuda_device.h"

#define STAGING_ALIGNMENT ((size_t)256)

/* The GPU reads one part while the host copies the next, so a full buffer waits for only one. */
#define UPLOAD_PART_BYTES (STAGING_BYTES / 4)

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

bool cuda_wait(CudaDevice *gpu, const char *doing, HelioError *error)
{
    gpu->staged_bytes = 0;
    return cuda_check(cudaStreamSynchronize(gpu->stream), doing, error);
}

/* Returns a pinned copy of `data`, which lasts until the stream has read it; or NULL. */
static const void *stage(CudaDevice *gpu, const void *data, size_t size, HelioError *error)
{
    if (gpu->staged_bytes + size > STAGING_BYTES && !cuda_wait(gpu, "uploading", error))
        return NULL;
    char *copy = gpu->staging + gpu->staged_bytes;
    gpu->staged_bytes += (size + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
    return memcpy(copy, data, size);
}

bool cuda_upload(Device *device, void *address, const void *data, size_t size, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    bool ok = true;
    for (size_t done = 0; ok && done < size; done += UPLOAD_PART_BYTES) {
        const size_t part = at_most(size - done, UPLOAD_PART_BYTES);
        const void *staged = stage(gpu, (const char *)data + done, part, error);
        ok = staged && cuda_check(cudaMemcpyAsync((char *)address + done, staged, part,
                                                  cudaMemcpyHostToDevice, gpu->stream),
                                  "uploading", error);
    }
    return ok;
}

bool cuda_store(Device *device, DeviceMemory *memory, const void *data, size_t size,
                HelioError *error)
{
    cuda_release_if_wasteful(device, memory, size);
    return cuda_reserve(device, memory, size, 0, error) &&
           cuda_upload(device, memory->address, data, size, error);
}

bool cuda_image_write(CudaDevice *gpu, const DeviceImage *image, size_t x, size_t y,
                      const void *texels, size_t width, size_t height, HelioError *error)
{
    const size_t row_size = width * sizeof(uint32_t);
    const size_t rows_a_part = STAGING_BYTES / 2 / row_size;
    bool ok = true;
    for (size_t row = 0; ok && row < height; row += rows_a_part) {
        const size_t rows = at_most(height - row, rows_a_part);
        const void *staged =
            stage(gpu, (const char *)texels + row * row_size, rows * row_size, error);
        ok = staged && cuda_check(cudaMemcpy2DToArrayAsync(
                                      image->array, x * sizeof(uint32_t), y + row, staged, row_size,
                                      row_size, rows, cudaMemcpyHostToDevice, gpu->stream),
                                  "uploading a texture", error);
    }
    return ok;
}

/* The stream finishes earlier uploads from the staging buffer before it writes there. */
bool cuda_download(Device *device, void *data, const void *address, size_t size, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    bool ok = true;
    for (size_t done = 0; ok && done < size; done += STAGING_BYTES) {
        const size_t part = at_most(size - done, STAGING_BYTES);
        ok = cuda_check(cudaMemcpyAsync(gpu->staging, (const char *)address + done, part,
                                        cudaMemcpyDeviceToHost, gpu->stream),
                        "rendering", error) &&
             cuda_wait(gpu, "rendering", error);
        if (ok)
            memcpy((char *)data + done, gpu->staging, part);
    }
    return ok;
}
