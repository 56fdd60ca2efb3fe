/* Memory that is shared with the caller's own CUDA code. */
#include "device/cuda/cuda_device.h"

#include <stdio.h>

static void *context_of(const Device *device)
{
    return ((const CudaDevice *)device)->context;
}

static bool finish(Device *device, HelioError *error)
{
    return cuda_enter(device, error) &&
           cuda_leave(cuda_wait((CudaDevice *)device, "rendering", error));
}

static bool download(Device *device, void *data, const void *address, size_t size,
                     HelioError *error)
{
    return cuda_enter(device, error) &&
           cuda_leave(cuda_download_bulk((CudaDevice *)device, data, address, size, error));
}

static bool allocate(void *context, void **address, size_t size, HelioError *error)
{
    char doing[64];
    snprintf(doing, sizeof doing, "allocating a tensor of %zu MB", (size + 999999) / 1000000);
    return cuda_enter_context(context, error) &&
           cuda_leave(cuda_check(cudaMalloc(address, size), doing, error));
}

static void free_memory(void *context, void *address)
{
    if (cuda_enter_context(context, NULL))
        cuda_leave(cuda_check(cudaFree(address), "freeing a tensor", NULL));
}

static bool copy_on_stream(void *context, void *to, const void *from, size_t size,
                           cudaStream_t stream, HelioError *error)
{
    const char *doing = "copying a tensor";
    return cuda_enter_context(context, error) &&
           cuda_leave(cuda_check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream), doing,
                                 error) &&
                      cuda_check(cudaStreamSynchronize(stream), doing, error));
}

static bool copy(void *context, void *to, const void *from, size_t size, HelioError *error)
{
    return copy_on_stream(context, to, from, size, NULL, error);
}

/* A tensor's users may work on any stream, and may destroy it before they let go. So the fence
 * covers the whole context, and names no stream. */
static bool set_fence(void *context, void **fence, HelioError *error)
{
    return cuda_enter_context(context, error) &&
           cuda_leave((*fence || cuda_check(cudaEventCreateWithFlags((cudaEvent_t *)fence,
                                                                     cudaEventDisableTiming),
                                            "making an event", error)) &&
                      cuda_record_all_streams(context, *fence, error));
}

static bool is_fence_passed(void *context, void *fence)
{
    return cuda_enter_context(context, NULL) && cuda_leave(cudaEventQuery(fence) == cudaSuccess);
}

static bool wait_for_fence(void *context, void *fence, HelioError *error)
{
    return cuda_enter_context(context, error) &&
           cuda_leave(cuda_check(cudaEventSynchronize(fence), "waiting for a tensor", error));
}

static void free_fence(void *context, void *fence)
{
    if (cuda_enter_context(context, NULL))
        cuda_leave(cuda_check(cudaEventDestroy(fence), "freeing an event", NULL));
}

const TensorMemory cuda_tensor_memory = {
    .context_of = context_of,
    .finish = finish,
    .download = download,
    .allocate = allocate,
    .free = free_memory,
    .copy = copy,
    .set_fence = set_fence,
    .is_fence_passed = is_fence_passed,
    .wait_for_fence = wait_for_fence,
    .free_fence = free_fence,
};

bool helio_cuda_read(void *data, const void *address, size_t size, void *stream, HelioError *error)
{
    if (!data || !address)
        return error_set(error, HELIO_BAD_ARGUMENT, "a copy needs two addresses");
    struct CUctx_st *context = NULL;
    return helio_cuda_device_count(error) > 0 &&
           cuda_context_of_address(address, &context, error) &&
           copy_on_stream(context, data, address, size, stream, error);
}
