/* The CUDA runtime's calls, with errors turned into messages and memory accounted for. */
#include "device/cuda/cuda_device.h"

/* Memory left by one huge scene is freed, so that later scenes do not run out. */
#define LEAST_BYTES_WORTH_FREEING ((size_t)256 << 20)

static bool is_wasteful(size_t held, size_t needed)
{
    return held >= LEAST_BYTES_WORTH_FREEING && held / 4 > needed;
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
    return error_set(error, HELIO_DEVICE_ERROR, "CUDA failed while %s: %s", doing,
                     cudaGetErrorString(status));
}

bool cuda_select(const CudaDevice *gpu, HelioError *error)
{
    return cuda_check(cudaSetDevice(gpu->index), "selecting the GPU", error);
}

void cuda_release(Device *device, DeviceMemory *memory)
{
    cuda_select((CudaDevice *)device, NULL);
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

bool cuda_reserve(Device *device, DeviceMemory *memory, size_t size, MemoryFlags flags,
                  HelioError *error)
{
    const CudaDevice *gpu = (CudaDevice *)device;
    if (size > memory->size) {
        cuda_release(device, memory);
        const bool is_unified = gpu->unified_film && (flags & MEMORY_FOR_FILM);
        if (!cuda_select(gpu, error) ||
            !cuda_check((is_unified ? allocate_unified : cudaMalloc)(&memory->address, size),
                        "allocating", error))
            return false;
        memory->size = size;
        device->memory_bytes += size;
    }
    return !(flags & MEMORY_ZEROED) || cuda_clear(device, memory->address, size, error);
}

void cuda_release_if_wasteful(Device *device, DeviceMemory *memory, size_t needed)
{
    if (is_wasteful(memory->size, needed))
        cuda_release(device, memory);
}

bool cuda_clear(Device *device, void *address, size_t size, HelioError *error)
{
    const CudaDevice *gpu = (CudaDevice *)device;
    return cuda_select(gpu, error) &&
           cuda_check(cudaMemsetAsync(address, 0, size, gpu->stream), "clearing memory", error);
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
    return image->width * image->height * image->texel_size;
}

bool cuda_image_reserve(CudaDevice *gpu, DeviceImage *image, size_t width, size_t height,
                        size_t texel_size, HelioError *error)
{
    const struct cudaChannelFormatDesc word = {32, 0, 0, 0, cudaChannelFormatKindUnsigned};
    const struct cudaChannelFormatDesc floats = {32, 32, 32, 32, cudaChannelFormatKindFloat};
    if (image->object && width <= image->width && height <= image->height &&
        !is_wasteful(image_size(image), width * height * texel_size))
        return true;
    cuda_image_release(gpu, image);
    if (!cuda_check(cudaMallocArray(&image->array, texel_size == 4 ? &word : &floats, width, height,
                                    cudaArrayDefault),
                    "allocating textures", error))
        return false;
    image->texel_size = texel_size;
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
