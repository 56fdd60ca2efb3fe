/* Memory, streams and kernels. The GPUs' memory is the host's, and is mapped only when touched. */
#include "device/cuda/bvh_launch.h"
#include "device/cuda/convolution_kernels.h"
#include "device/cuda/launch.h"
#include "device/cuda/skinning_kernels.h"
#include "fake_cuda.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The runtime's header names the parameters, and a stand-in has no use for most. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,misc-unused-parameters) */

typedef struct Block {
    char *address;
    size_t size;
    FakeGpu *gpu;
} Block;

static Block blocks[4096];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void require(bool condition, const char *rule)
{
    if (!condition) {
        fprintf(stderr, "the stand-in for CUDA requires %s\n", rule);
        abort();
    }
}

/* Begins each call that needs a context and can fail. */
static cudaError_t begin_call(void)
{
    fake_current_gpu();
    const bool fails = (fake.has_failed && fake.keeps_failing) ||
                       (fake.calls_until_failure >= 0 && fake.calls_until_failure-- == 0);
    if (fails)
        fake.has_failed = true;
    return fails ? cudaErrorLaunchFailure : cudaSuccess;
}

static cudaError_t begin_call_on(cudaStream_t stream)
{
    require(!stream || (FakeGpu *)stream == fake_current_gpu(), "a stream of the current GPU");
    return begin_call();
}

/* ---- The machine --------------------------------------------------------------------------- */

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = fake.gpu_count;
    if (fake.driver_version < CUDART_VERSION)
        return cudaErrorInsufficientDriver;
    return fake.gpu_count > 0 ? fake.start_error : cudaErrorNoDevice;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = fake.driver_version;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    *properties = (struct cudaDeviceProp){"Fake", .totalGlobalMem = fake.gpus[device].total_bytes};
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    require(attribute == cudaDevAttrMultiProcessorCount, "a known attribute");
    *value = fake.gpus[device].multiprocessors;
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
    return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t status)
{
    return "a fake error";
}

/* ---- Memory -------------------------------------------------------------------------------- */

static Block *find_block(const void *address, size_t size)
{
    pthread_mutex_lock(&lock);
    const uintptr_t begin = (uintptr_t)address;
    Block *found = NULL;
    for (Block *block = blocks; !found && block < blocks + sizeof blocks / sizeof *block; block++)
        if (begin >= (uintptr_t)block->address && begin < (uintptr_t)block->address + block->size &&
            begin + size <= (uintptr_t)block->address + block->size)
            found = block;
    require(found && found->gpu == fake_current_gpu(), "memory of the current GPU");
    pthread_mutex_unlock(&lock);
    return found;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    const FakeGpu *gpu = fake_current_gpu();
    fake.memory_queries++;
    *total_bytes = gpu->total_bytes;
    *free_bytes = gpu->total_bytes - gpu->used_bytes;
    return begin_call();
}

cudaError_t cudaMalloc(void **address, size_t size)
{
    cudaError_t status = begin_call();
    FakeGpu *gpu = fake_current_gpu();
    pthread_mutex_lock(&lock);
    if (size > gpu->largest_block || size > gpu->total_bytes - gpu->used_bytes)
        status = cudaErrorMemoryAllocation;
    if (status == cudaSuccess) {
        Block *block = blocks;
        while (block->address)
            block++;
        *address = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        require(*address != MAP_FAILED, "address space");
        *block = (Block){*address, size, gpu};
        gpu->used_bytes += size;
        gpu->allocations++;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

cudaError_t cudaFree(void *address)
{
    Block *block = find_block(address, 0);
    pthread_mutex_lock(&lock);
    munmap(block->address, block->size);
    block->gpu->used_bytes -= block->size;
    *block = (Block){0};
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

cudaError_t cudaMallocManaged(void **address, size_t size, unsigned flags)
{
    return cudaMalloc(address, size);
}

cudaError_t cudaMallocHost(void **address, size_t size)
{
    const cudaError_t status = begin_call();
    *address = status == cudaSuccess ? malloc(size) : NULL;
    return status;
}

cudaError_t cudaFreeHost(void *address)
{
    fake_current_gpu();
    free(address);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *address, int value, size_t size, cudaStream_t stream)
{
    find_block(address, size);
    memset(address, value, size);
    return begin_call_on(stream);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    if (kind != cudaMemcpyDefault)
        find_block(kind == cudaMemcpyHostToDevice ? to : from, size);
    if (kind == cudaMemcpyHostToDevice)
        fake_current_gpu()->uploaded_bytes += size;
    memcpy(to, from, size);
    return begin_call_on(stream);
}

/* ---- Textures ------------------------------------------------------------------------------ */

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags)
{
    const size_t bits = (size_t)format->x + format->y + format->z + format->w;
    return cudaMalloc((void **)array, width * height * bits / 8);
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
    return cudaFree(array);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t array, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream)
{
    find_block(array, width * height)->gpu->texel_bytes_sent += width * height;
    return begin_call_on(stream);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream)
{
    find_block(copy->srcArray, 4 * copy->extent.width * copy->extent.height);
    find_block(copy->dstArray, 4 * copy->extent.width * copy->extent.height);
    return begin_call_on(stream);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view)
{
    *object = (uintptr_t)find_block(resource->res.array.array, 0)->gpu;
    return begin_call();
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object)
{
    require(object == (uintptr_t)fake_current_gpu(), "a texture of the current GPU");
    return cudaSuccess;
}

/* ---- Streams and kernels ------------------------------------------------------------------- */

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    *stream = (cudaStream_t)fake_current_gpu();
    return begin_call();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    fake_current_gpu()->waits++;
    return begin_call_on(stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return begin_call_on(stream);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    const cudaError_t status = begin_call();
    if (status == cudaSuccess)
        *event = (cudaEvent_t)fake_current_gpu();
    return status;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return fake_current_gpu()->is_busy ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    fake_current_gpu()->event_waits++;
    return begin_call_on((cudaStream_t)event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return begin_call_on((cudaStream_t)event);
}

static const char wave_begin, megakernel, other_kernel;

#define FAKE_TIER(features, megakernel)                                                            \
    {                                                                                              \
        features, &wave_begin, &other_kernel, &other_kernel, &other_kernel, megakernel,            \
            &other_kernel                                                                          \
    }

/* Each scene gets one of these three, because the others have no features. */
const GpuTier gpu_tier_plain = FAKE_TIER(FEATURES_SHAPES, &megakernel),
              gpu_tier_full = FAKE_TIER(FEATURES_ALL, &megakernel),
              gpu_tier_worlds_full = FAKE_TIER(FEATURES_ALL, NULL);
const GpuTier gpu_tier_culling, gpu_tier_diffuse, gpu_tier_surface, gpu_tier_lit, gpu_tier_lamps,
    gpu_tier_glass, gpu_tier_layered, gpu_tier_shapes, gpu_tier_glass_shapes, gpu_tier_unlayered,
    gpu_tier_shadow_catcher, gpu_tier_no_capsules, gpu_tier_worlds_lit, gpu_tier_worlds_instances,
    gpu_tier_worlds_shapes;
const GpuPassKernel gpu_passes_surface, gpu_passes_instances;
const GpuUtilities gpu_utilities;
static const char collapse, place;
const GpuBvhKernels gpu_bvh_kernels = {.collapse = &collapse, .place = &place};
const GpuSkinning gpu_skinning;
const void *const gpu_convolutions[2][MOST_OUTPUT_GROUPS - FEWEST_OUTPUT_GROUPS + 1];
const void *const gpu_pixel_kernels[PIXEL_TRAIN_CACHE];

cudaError_t gpu_sort_codes(BvhBuild *build, void *workspace, size_t *workspace_size,
                           cudaStream_t stream)
{
    *workspace_size = build->count;
    return begin_call_on(stream);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    attributes->maxThreadsPerBlock = 1024;
    return fake_current_gpu()->lacks_kernels ? cudaErrorNoKernelImageForDevice : begin_call();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *kernel,
                                                          int block_threads, size_t shared_bytes)
{
    *count = 4;
    return begin_call();
}

static void begin_wave(const Batch *batch, const Wave *wave)
{
    const size_t capacity = wave->pool.capacity;
    const size_t least_size = POOL_CATCHER * capacity * sizeof(Vec4);
    require(wave->count + wave->new_count <= capacity, "a wave that fits its pool");
    find_block(wave->pool.fields, least_size);
    find_block(wave->survivors.fields, least_size);
    if (wave->order)
        find_block(wave->order, capacity * sizeof *wave->order);
    FakeGpu *gpu = fake_current_gpu();
    if (gpu->paths_begun == 0)
        gpu->first_batch_paths = batch->item_count;
    gpu->paths_begun += wave->new_count;
    gpu->last_pool_paths = wave->pool.capacity;
}

/* The BVH has one node on each level. */
static void collapse_level(const FakeGpu *gpu, const BvhBuild *build)
{
    find_block(build->recipes, build->count * sizeof *build->recipes);
    find_block(build->runs, build->run_count * sizeof *build->runs);
    const uint32_t depth = min_uint(build->level, gpu->extra_bvh_depth) + 1;
    build->totals->depth = depth;
    build->totals->levels[(build->level + 1) % 3] =
        (WideLevel){depth, build->level < gpu->extra_bvh_depth};
}

static void place_bvh(FakeGpu *gpu, const BvhBuild *build)
{
    const BvhPlace room = build->place;
    require(room.node_count == build->totals->depth, "a place of the size that was built");
    find_block(build->geometry.nodes + room.first_node, room.node_count * sizeof(GpuNode));
    find_block(build->geometry.primitives + room.first_primitive, build->count * sizeof(Primitive));
    gpu->placed_bvhs++;
}

/* With FAKE_CUDA_TRACE set, each wave takes a while and names its GPU on standard error. */
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    FakeGpu *gpu = fake_current_gpu();
    gpu->launches++;
    if (kernel == &wave_begin && gpu->is_too_full)
        return cudaErrorMemoryAllocation;
    if (kernel == &megakernel) {
        const GpuScene *scene = arguments[0];
        require(scene->working_lanes > 0 && scene->working_lanes <= scene->items_per_fetch,
                "an item for each working lane");
        gpu->megakernel_paths += ((const Batch *)arguments[1])->item_count;
        gpu->megakernel_warps = grid.x * block.x / WARP_SIZE;
    }
    if (kernel == &collapse)
        collapse_level(gpu, arguments[0]);
    if (kernel == &place)
        place_bvh(gpu, arguments[0]);
    if (kernel == &wave_begin)
        begin_wave(arguments[1], arguments[2]);
    if (kernel == &wave_begin && getenv("FAKE_CUDA_TRACE")) {
        fprintf(stderr, "wave on GPU %d\n", fake_current_context()->gpu);
        usleep(50000);
    }
    return begin_call_on(stream);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name,misc-unused-parameters) */
