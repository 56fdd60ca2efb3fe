/* Kernels that are not worth a copy in each tier. Any block size suits all but the scan. */
#include "device/cuda/path_pool.cuh"
#include "device/cuda/pixel_kernel.cuh"

#define WAVE_KERNEL(name)                                                                          \
    static __global__ void name(const __grid_constant__ GpuScene scene,                            \
                                const __grid_constant__ Batch batch,                               \
                                const __grid_constant__ Wave wave)

/* Paths with nothing to shade come first, then misses, then each material. */
HELIO_KERNEL uint32_t sort_bucket(const GpuScene *scene, const Wave *wave, uint32_t slot)
{
    const PathPool *pool = &wave->pool;
    const bool is_new = slot >= wave->count;
    if (!is_new && !(pool_state(pool, slot) & (PATH_NEEDS_HIT | PATH_NEEDS_SHADING)))
        return 0;
    const uint32_t object = pool_result(pool, slot)->hit_object;
    if (object == NO_INDEX)
        return 1;
    const KernelScene *world = &scene->kernel;
    if (world->worlds)
        world = world_of_pixel(world,
                               is_new ? pool_new_path(pool, slot)->pixel : pool_pixel(pool, slot));
    return 2 + world->objects[object].material % (SORT_BUCKETS - 2);
}

/* The counting sort runs this twice: first to count, and then from each bucket's start to place. A
 * block counts in shared memory first, because few materials would make global atomics contend. */
HELIO_KERNEL uint32_t sort_take_place(const GpuScene *scene, const Wave *wave)
{
    __shared__ uint32_t in_block[SORT_BUCKETS];
    for (uint32_t i = threadIdx.x; i < SORT_BUCKETS; i += blockDim.x)
        in_block[i] = 0;
    __syncthreads();
    const bool has_slot = thread_index() < wave->count + scene->counters->begun;
    const uint32_t bucket = has_slot ? sort_bucket(scene, wave, thread_index()) : 0;
    const uint32_t rank = has_slot ? atomicAdd(&in_block[bucket], 1) : 0;
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < SORT_BUCKETS; i += blockDim.x) {
        if (in_block[i] != 0)
            in_block[i] = atomicAdd(&wave->bucket_ends[i], in_block[i]);
    }
    __syncthreads();
    return in_block[bucket] + rank;
}

WAVE_KERNEL(sort_count)
{
    sort_take_place(&scene, &wave);
}

/* One warp turns the counts into each bucket's start. */
WAVE_KERNEL(sort_scan)
{
    const uint32_t share = SORT_BUCKETS / WARP_SIZE;
    uint32_t *buckets = wave.bucket_ends + lane_index() * share;
    uint32_t own_total = 0;
    for (uint32_t i = 0; i < share; i++)
        own_total += buckets[i];
    uint32_t running = own_total;
    for (uint32_t reach = 1; reach < WARP_SIZE; reach *= 2) {
        const uint32_t below = __shfl_up_sync(ALL_LANES, running, reach);
        running += lane_index() >= reach ? below : 0;
    }
    running -= own_total;
    for (uint32_t i = 0; i < share; i++) {
        const uint32_t count = buckets[i];
        buckets[i] = running;
        running += count;
    }
}

WAVE_KERNEL(sort_place)
{
    const uint32_t place = sort_take_place(&scene, &wave);
    if (thread_index() < wave.count + scene.counters->begun)
        wave.order[place] = thread_index();
}

static __global__ void search(const __grid_constant__ GpuScene scene, const Query *queries,
                              uint32_t count, bool are_shadows, Search *results)
{
    if (thread_index() < count)
        results[thread_index()] =
            search_to_the_end(&scene.kernel, &queries[thread_index()], are_shadows);
}

const GpuUtilities gpu_utilities = {(const void *)sort_count, (const void *)sort_scan,
                                    (const void *)sort_place, (const void *)search};

#define POINT_AT_KERNEL(NAME, function, member) (const void *)pixel_kernel<PIXEL_##NAME>,

const void *const gpu_pixel_kernels[PIXEL_TRAIN_CACHE] = {PLAIN_PIXEL_KERNELS(
    POINT_AT_KERNEL) DENOISING_KERNELS(POINT_AT_KERNEL) TRACING_PIXEL_KERNELS(POINT_AT_KERNEL)};
