/* The CUDA runtime's calls, with errors turned into messages and memory accounted for. */
#include "device/cuda/cuda_device.h"

#include <stdio.h>

/* Memory left by one huge scene is freed, so that later scenes do not run out. */
#define LEAST_BYTES_WORTH_FREEING ((size_t)256 << 20)

/* A pool of paths takes at most this part of the free memory. The rest is left to the film, the
 * kernels' code, the denoiser, other renderers and the caller. */
#define POOL_SHARE_DIVISOR 4
#define LEAST_POOL_PATHS 1024U

/* A pixel of a film that views share needs this much free. With every buffer and the denoiser's
 * own it takes about two thirds of that, and in a plain render a twentieth. */
#define FREE_BYTES_A_FILM_PIXEL 1024U

bool cuda_is_wasteful(size_t held, size_t needed)
{
    return held >= LEAST_BYTES_WORTH_FREEING && held / 4 > needed;
}

const char *cuda_mend(cudaError_t status)
{
    switch (status) {
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
        return "; use a GPU from Turing on, and a build with its compute capability in "
               "CMAKE_CUDA_ARCHITECTURES";
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorCompatNotSupportedOnDevice:
        return "; update the NVIDIA driver";
    case cudaErrorSystemDriverMismatch:
        return "; restart the machine, so that it loads the driver that is installed";
    case cudaErrorInitializationError:
        return "; if this process was forked after CUDA had started, spawn it instead";
    case cudaErrorDevicesUnavailable:
        return "; wait for the process that holds it, or choose another with --device";
    case cudaErrorSystemNotReady:
    case cudaErrorOperatingSystem:
    case cudaErrorUnknown:
        return "; check the GPU and its driver with nvidia-smi";
    default:
        return "";
    }
}

bool cuda_check(cudaError_t status, const char *doing, HelioError *error)
{
    if (status == cudaSuccess)
        return true;
    cudaGetLastError();
    if (status == cudaErrorMemoryAllocation)
        return error_set(error, HELIO_OUT_OF_MEMORY,
                         "the GPU ran out of memory while %s; free some, or use --device cpu",
                         doing);
    return error_set(error, HELIO_DEVICE_ERROR, "CUDA failed while %s: %s%s", doing,
                     cudaGetErrorString(status), cuda_mend(status));
}

void cuda_release(Device *device, DeviceMemory *memory)
{
    if (memory->address)
        cudaFree(memory->address);
    device->memory_bytes -= memory->size;
    *memory = (DeviceMemory){0};
}

/* The driver would grant more than is free, and then page so hard that the GPU can hang. */
static cudaError_t allocate_unified(void **address, size_t size)
{
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    const cudaError_t status = cudaMemGetInfo(&free_bytes, &total_bytes);
    if (status != cudaSuccess)
        return status;
    return size > free_bytes ? cudaErrorMemoryAllocation
                             : cudaMallocManaged(address, size, cudaMemAttachGlobal);
}

/* True if an allocation that ended with `status` is now worth another try. */
static bool make_room(CudaDevice *gpu, cudaError_t status)
{
    DeviceMemory *pool = &gpu->scratch[SCRATCH_POOL];
    if (status != cudaErrorMemoryAllocation || !pool->address)
        return false;
    cudaGetLastError();
    cuda_release(&gpu->base, pool);
    return true;
}

static cudaError_t grow(CudaDevice *gpu, DeviceMemory *memory, size_t size, bool is_unified)
{
    if (size <= memory->size)
        return cudaSuccess;
    cuda_release(&gpu->base, memory);
    void *address = NULL;
    cudaError_t status = cudaSuccess;
    do
        status = (is_unified ? allocate_unified : cudaMalloc)(&address, size);
    while (make_room(gpu, status));
    if (status == cudaSuccess) {
        *memory = (DeviceMemory){.address = address, .size = size};
        gpu->base.memory_bytes += size;
    }
    return status;
}

static bool check_allocation(cudaError_t status, size_t size, HelioError *error)
{
    if (status == cudaSuccess)
        return true;
    char doing[64];
    snprintf(doing, sizeof doing, "allocating %zu MB", (size + 999999) / 1000000);
    return cuda_check(status, doing, error);
}

bool cuda_reserve(Device *device, DeviceMemory *memory, size_t size, MemoryFlags flags,
                  HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    const bool is_unified = gpu->unified_film && (flags & MEMORY_FOR_FILM);
    return check_allocation(grow(gpu, memory, size, is_unified), size, error) &&
           (!(flags & MEMORY_ZEROED) || cuda_clear(device, memory->address, size, error));
}

bool cuda_reserve_pool(CudaDevice *gpu, size_t path_size, uint32_t *paths, HelioError *error)
{
    DeviceMemory *pool = &gpu->scratch[SCRATCH_POOL];
    const size_t wanted = *paths * path_size;
    if (wanted <= pool->size)
        return true;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    if (!cuda_check(cudaMemGetInfo(&free_bytes, &total_bytes), "allocating", error))
        return false;
    const size_t share = (free_bytes + pool->size) / POOL_SHARE_DIVISOR;
    if (share < wanted) {
        /* Freeing stalls the GPU, so a pool that stays short is replaced only to double it. */
        const size_t size = share / 2 > pool->size ? share : pool->size;
        *paths = min_uint(*paths, max_uint((uint32_t)(size / path_size), LEAST_POOL_PATHS));
    }
    /* The free memory may be in pieces, or another thread or process may take it first. */
    cudaError_t status = cudaSuccess;
    while ((status = grow(gpu, pool, *paths * path_size, false)) == cudaErrorMemoryAllocation &&
           *paths > LEAST_POOL_PATHS) {
        cudaGetLastError();
        *paths /= 2;
    }
    return check_allocation(status, *paths * path_size, error);
}

void cuda_allow_larger_film(CudaDevice *gpu, uint64_t wanted)
{
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    if (!cuda_check(cudaMemGetInfo(&free_bytes, &total_bytes), "allocating", NULL))
        return; /* The next call will report it. */
    const uint64_t room = free_bytes / FREE_BYTES_A_FILM_PIXEL;
    const uint64_t useful =
        wanted < gpu->base.first_batch_paths ? wanted : gpu->base.first_batch_paths;
    gpu->film_pixels = max_uint(gpu->film_pixels, (uint32_t)(room < useful ? room : useful));
}

void cuda_release_if_wasteful(Device *device, DeviceMemory *memory, size_t needed)
{
    if (cuda_is_wasteful(memory->size, needed))
        cuda_release(device, memory);
}

bool cuda_clear(Device *device, void *address, size_t size, HelioError *error)
{
    const CudaDevice *gpu = (CudaDevice *)device;
    return cuda_check(cudaMemsetAsync(address, 0, size, gpu->stream), "clearing memory", error);
}

bool cuda_load_kernel(const void *kernel, HelioError *error)
{
    struct cudaFuncAttributes attributes;
    return cuda_check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel", error);
}

bool cuda_launch(const CudaDevice *gpu, const void *kernel, uint64_t threads,
                 uint32_t block_threads, void **arguments, HelioError *error)
{
    if (threads == 0)
        return true;
    const dim3 grid = {(unsigned)((threads + block_threads - 1) / block_threads), 1, 1};
    const dim3 block = {block_threads, 1, 1};
    return cuda_check(cudaLaunchKernel(kernel, grid, block, arguments, 0, gpu->stream),
                      "starting a kernel", error);
}

static size_t image_size(const DeviceImage *image)
{
    return image->width * image->height * sizeof(uint32_t);
}

bool cuda_image_reserve(CudaDevice *gpu, DeviceImage *image, size_t width, size_t height,
                        HelioError *error)
{
    const struct cudaChannelFormatDesc word = {32, 0, 0, 0, cudaChannelFormatKindUnsigned};
    const size_t size = width * height * sizeof(uint32_t);
    if (image->object && width <= image->width && height <= image->height &&
        !cuda_is_wasteful(image_size(image), size))
        return true;
    cuda_image_release(gpu, image);
    cudaError_t status = cudaSuccess;
    do
        status = cudaMallocArray(&image->array, &word, width, height, cudaArrayDefault);
    while (make_room(gpu, status));
    if (!check_allocation(status, size, error))
        return false;
    image->width = width;
    image->height = height;
    gpu->base.memory_bytes += image_size(image);
    const struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray,
                                              .res = {.array = {image->array}}};
    const struct cudaTextureDesc sampling = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = cudaFilterModePoint,
        .readMode = cudaReadModeElementType,
    };
    return cuda_check(cudaCreateTextureObject(&image->object, &resource, &sampling, NULL),
                      "making a texture", error);
}

void cuda_image_release(CudaDevice *gpu, DeviceImage *image)
{
    if (image->object)
        cudaDestroyTextureObject(image->object);
    if (image->array)
        cudaFreeArray(image->array);
    gpu->base.memory_bytes -= image_size(image);
    *image = (DeviceImage){0};
}
