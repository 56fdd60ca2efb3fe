/* Large copies that a loop repeats. One thread copies far more slowly than the bus does, so they go
 * in parts, and the pool's threads fill or empty pinned memory while the bus moves another part. */
#include "device/cuda/cuda_device.h"

#define PART_BYTES ((size_t)8 << 20)
#define TASK_BYTES ((size_t)128 << 10)
#define LEAST_BULK_UPLOAD_BYTES ((size_t)1 << 20)

typedef struct Part {
    char *to;
    const char *from;
    size_t size;
} Part;

static void copy_task(void *context, size_t task)
{
    const Part *part = context;
    const size_t rest = part->size - task * TASK_BYTES;
    memcpy(part->to + task * TASK_BYTES, part->from + task * TASK_BYTES,
           rest < TASK_BYTES ? rest : TASK_BYTES);
}

static void copy_part(const CudaDevice *gpu, Part part)
{
    pool_for(gpu->base.pool, (part.size + TASK_BYTES - 1) / TASK_BYTES, copy_task, &part);
}

/* The half of the pinned memory that the last part did not use; or NULL. */
static char *next_half(CudaDevice *gpu, HelioError *error)
{
    if (!gpu->bulk_staging &&
        !cuda_check(cudaMallocHost((void **)&gpu->bulk_staging, 2 * PART_BYTES),
                    "allocating pinned memory", error))
        return NULL;
    return gpu->bulk_staging + gpu->bulk_parts++ % 2 * PART_BYTES;
}

bool cuda_upload_bulk(CudaDevice *gpu, void *address, const void *data, size_t size,
                      HelioError *error)
{
    if (size < LEAST_BULK_UPLOAD_BYTES)
        return cuda_upload(&gpu->base, address, data, size, error);
    for (size_t done = 0; done < size; done += PART_BYTES) {
        const size_t part = size - done < PART_BYTES ? size - done : PART_BYTES;
        char *pinned = next_half(gpu, error);
        if (!pinned)
            return false;
        copy_part(gpu, (Part){pinned, (const char *)data + done, part});
        /* The wait frees the other half for the next part. */
        if (!cuda_wait(gpu, "uploading", error) ||
            !cuda_check(cudaMemcpyAsync((char *)address + done, pinned, part,
                                        cudaMemcpyHostToDevice, gpu->stream),
                        "uploading", error))
            return false;
    }
    return true;
}

bool cuda_download_bulk(CudaDevice *gpu, void *data, const void *address, size_t size,
                        HelioError *error)
{
    if (size < 2 * PART_BYTES)
        return cuda_download(&gpu->base, data, address, size, error);
    Part arrived = {0};
    for (size_t done = 0; done < size; done += PART_BYTES) {
        const size_t part = size - done < PART_BYTES ? size - done : PART_BYTES;
        char *pinned = next_half(gpu, error);
        if (!pinned || !cuda_check(cudaMemcpyAsync(pinned, (const char *)address + done, part,
                                                   cudaMemcpyDeviceToHost, gpu->stream),
                                   "downloading", error))
            return false;
        copy_part(gpu, arrived);
        if (!cuda_wait(gpu, "rendering", error))
            return false;
        arrived = (Part){(char *)data + done, pinned, part};
    }
    copy_part(gpu, arrived);
    return true;
}
