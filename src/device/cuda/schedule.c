/* Choosing the kernels for a scene, and launching them. */
#include "device/cuda/cuda_device.h"

#define MAX_BATCH_ITEMS (1U << 30)
#define SORT_BLOCK_THREADS 1024U

/* The pool's paths for each multiprocessor. A large pool amortises the end of each bounce, when the
 * last rays leave the GPU half idle. Instances are used to save memory, so with them the pool is
 * smaller, which is 5% slower. */
#define POOL_PATHS 49152U
#define POOL_PATHS_WITH_INSTANCES 16384U
#define WAVEFRONT_IDLE_LANES 10U

/* A tier of kernels, and how it runs best. */
typedef struct TunedTier {
    const GpuTier *kernels;
    uint32_t megakernel_idle_lanes;
    bool prefers_wavefront, sorts;
} TunedTier;

/* Smallest first, each with the settings that were fastest on an H100. Once shading outgrows the
 * instruction cache, a megakernel's warps evict each other's code and a wavefront wins. Sorting
 * pays only where materials run different code. The last tier has every feature and kernel. */
static const TunedTier tiers[] = {
    {&gpu_tier_plain, .megakernel_idle_lanes = 13},
    {&gpu_tier_culling, .megakernel_idle_lanes = 13},
    {&gpu_tier_diffuse, .megakernel_idle_lanes = 20},
    {&gpu_tier_surface, .megakernel_idle_lanes = 30, .prefers_wavefront = true},
    {&gpu_tier_lit, .megakernel_idle_lanes = 30, .prefers_wavefront = true},
    {&gpu_tier_glass, .prefers_wavefront = true},
    {&gpu_tier_layered, .prefers_wavefront = true, .sorts = true},
    {&gpu_tier_shapes, .megakernel_idle_lanes = 30, .prefers_wavefront = true, .sorts = true},
    {&gpu_tier_glass_shapes, .prefers_wavefront = true, .sorts = true},
    {&gpu_tier_unlayered, .prefers_wavefront = true, .sorts = true},
    {&gpu_tier_shadow_catcher, .prefers_wavefront = true},
    {&gpu_tier_no_capsules, .prefers_wavefront = true, .sorts = true},
    {&gpu_tier_full, .megakernel_idle_lanes = 30, .prefers_wavefront = true, .sorts = true},
};

/* The first tier from `tier` on that has all the loaded scene's features. */
static const TunedTier *find_tier(const CudaDevice *gpu, const TunedTier *tier)
{
    while (gpu->scene.kernel.features & ~tier->kernels->features)
        tier++;
    return tier;
}

static const void *cache_training_kernel(const CudaDevice *gpu)
{
    const TunedTier *tier = find_tier(gpu, tiers);
    while (!tier->kernels->train_cache)
        tier = find_tier(gpu, tier + 1);
    return tier->kernels->train_cache;
}

typedef struct BatchRun {
    CudaDevice *gpu;
    const TunedTier *tier;
    GpuScene scene;
    Batch batch;
    Wave wave;
    GpuCounters counters;
    HelioError *error;
} BatchRun;

static bool launch(BatchRun *run, const void *kernel, uint64_t threads, uint32_t block_threads)
{
    void *arguments[] = {&run->scene, &run->batch, &run->wave};
    return cuda_launch(run->gpu, kernel, threads, block_threads, arguments, run->error);
}

/* The size of block that was asked for, or the largest that the kernel's registers allow. */
static bool choose_block(const BatchRun *run, const void *kernel, uint32_t *threads)
{
    struct cudaFuncAttributes attributes = {.maxThreadsPerBlock = DEFAULT_BLOCK_THREADS};
    const bool ok =
        run->gpu->block_threads <= DEFAULT_BLOCK_THREADS ||
        cuda_check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel", run->error);
    *threads = min_uint(run->gpu->block_threads, (uint32_t)attributes.maxThreadsPerBlock);
    return ok;
}

static bool launch_stage(BatchRun *run, const void *kernel, uint64_t threads)
{
    uint32_t block_threads = 0;
    return choose_block(run, kernel, &block_threads) && launch(run, kernel, threads, block_threads);
}

/* Launches as many threads as the GPU holds at once, which then fetch their own work. */
static bool launch_persistent(BatchRun *run, const void *kernel, uint64_t most_threads)
{
    uint32_t block_threads = 0;
    int blocks = 0;
    if (!choose_block(run, kernel, &block_threads) ||
        !cuda_check(
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, (int)block_threads, 0),
            "loading a kernel", run->error))
        return false;
    const uint64_t resident =
        (uint64_t)max_uint((uint32_t)blocks, 1) * run->gpu->multiprocessors * block_threads;
    return launch(run, kernel, resident < most_threads ? resident : most_threads, block_threads);
}

static bool clear_counters(BatchRun *run)
{
    return cuda_clear(&run->gpu->base, run->scene.counters, sizeof(GpuCounters), run->error);
}

static bool collect_counters(BatchRun *run)
{
    if (!cuda_download(&run->gpu->base, &run->counters, run->scene.counters, sizeof run->counters,
                       run->error))
        return false;
    run->gpu->base.rays += run->counters.rays;
    return device_check_interrupt(&run->gpu->base, run->error);
}

bool cuda_run_pixel_kernel(Device *device, const PixelKernel *args, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    BatchRun run = {.gpu = gpu, .scene = gpu->scene, .error = error};
    const void *kernel = args->kind == PIXEL_TRAIN_CACHE ? cache_training_kernel(gpu)
                                                         : gpu_pixel_kernels[args->kind];
    void *arguments[] = {&run.scene, (void *)args};
    const bool counts_rays = args->kind >= FIRST_TRACING_KERNEL;
    return device_check_interrupt(device, error) && (!counts_rays || clear_counters(&run)) &&
           cuda_launch(gpu, kernel, args->count, DEFAULT_BLOCK_THREADS, arguments, error) &&
           (!counts_rays || collect_counters(&run));
}

static bool run_megakernel(BatchRun *run)
{
    while (!run->tier->kernels->megakernel)
        run->tier = find_tier(run->gpu, run->tier + 1);
    run->scene.idle_lanes = run->tier->megakernel_idle_lanes;
    return clear_counters(run) &&
           launch_persistent(run, run->tier->kernels->megakernel, run->batch.item_count) &&
           collect_counters(run);
}

/* One allocation holds the pool, then the survivors, then the order. Its size changes no picture.
 */
static bool reserve_wave(BatchRun *run, bool compacts, bool sorts)
{
    CudaDevice *gpu = run->gpu;
    DeviceMemory *buckets = &gpu->scratch[SCRATCH_BUCKETS];
    const bool has_instances = run->scene.kernel.features & FEATURE_INSTANCES;
    const uint32_t paths = has_instances ? POOL_PATHS_WITH_INSTANCES : POOL_PATHS;
    uint32_t capacity = min_uint(run->batch.item_count, paths * gpu->multiprocessors);
    const bool has_catcher = run->scene.kernel.features & FEATURE_SHADOW_CATCHER;
    const bool has_glass = run->scene.kernel.features & FEATURE_TRANSMISSION;
    const size_t fields = has_glass ? POOL_FIELD_COUNT : POOL_CATCHER + (size_t)has_catcher;
    const size_t all_fields = compacts ? 2 * fields : fields;
    const size_t path_size = all_fields * sizeof(Vec4) + (sorts ? sizeof(uint32_t) : 0);
    if (!cuda_reserve(&gpu->base, buckets, SORT_BUCKETS * sizeof(uint32_t), 0, run->error) ||
        !cuda_reserve_pool(gpu, path_size, &capacity, run->error))
        return false;
    capacity -= capacity % WARP_SIZE; /* So that each field's array is aligned. */
    Vec4 *pool = gpu->scratch[SCRATCH_POOL].address;
    run->wave = (Wave){
        .pool = {pool, capacity},
        .survivors = {pool + (all_fields - fields) * capacity, capacity},
        .order = sorts ? (uint32_t *)(pool + all_fields * capacity) : NULL,
        .bucket_ends = buckets->address,
    };
    return true;
}

static bool sort_by_material(BatchRun *run)
{
    return cuda_clear(&run->gpu->base, run->wave.bucket_ends, SORT_BUCKETS * sizeof(uint32_t),
                      run->error) &&
           launch(run, gpu_utilities.sort_count, run->wave.count, SORT_BLOCK_THREADS) &&
           launch(run, gpu_utilities.sort_scan, WARP_SIZE, WARP_SIZE) &&
           launch(run, gpu_utilities.sort_place, run->wave.count, SORT_BLOCK_THREADS);
}

static bool run_bounce(BatchRun *run)
{
    const GpuTier *tier = run->tier->kernels;
    const Wave *wave = &run->wave;
    const bool has_panes = scene_has_panes(&run->scene.kernel);
    return clear_counters(run) &&
           launch_stage(run, tier->wave_begin, wave->count - wave->first_new) &&
           launch_persistent(run, tier->wave_trace, 2 * (uint64_t)wave->first_new) &&
           (!has_panes || launch_stage(run, tier->wave_pass_panes, wave->first_new)) &&
           (!wave->order || sort_by_material(run)) &&
           launch_stage(run, tier->wave_shade, wave->count) && collect_counters(run);
}

/* With compaction, new paths fill the room behind the survivors at every bounce. Without it, the
 * pool keeps its gaps until its last path has ended. */
static bool run_wavefront(BatchRun *run)
{
    const HelioTechniques *techniques = &run->gpu->techniques;
    const bool compacts = techniques->compaction != HELIO_SWITCH_OFF;
    const bool sorts = techniques->material_sort == HELIO_SWITCH_AUTO
                           ? run->tier->sorts
                           : techniques->material_sort == HELIO_SWITCH_ON;
    if (!reserve_wave(run, compacts, sorts))
        return false;
    run->scene.idle_lanes = WAVEFRONT_IDLE_LANES;
    Wave *wave = &run->wave;
    while (wave->count > 0 || wave->first_item < run->batch.item_count) {
        const uint32_t room = compacts || wave->count == 0 ? wave->pool.capacity - wave->count : 0;
        const uint32_t new_paths = min_uint(room, run->batch.item_count - wave->first_item);
        wave->first_new = wave->count;
        wave->count += new_paths;
        if (!run_bounce(run))
            return false;
        wave->first_item += new_paths;
        if (compacts || run->counters.survivors == 0)
            wave->count = run->counters.survivors;
        const PathPool emptied = wave->pool;
        wave->pool = wave->survivors;
        wave->survivors = emptied;
    }
    return true;
}

static bool prefers_wavefront(const CudaDevice *gpu, const TunedTier *tier)
{
    const HelioTechniques *techniques = &gpu->techniques;
    if (techniques->schedule != HELIO_SCHEDULE_AUTO)
        return techniques->schedule == HELIO_SCHEDULE_WAVEFRONT;
    if (techniques->compaction != HELIO_SWITCH_AUTO ||
        techniques->material_sort != HELIO_SWITCH_AUTO)
        return true;
    return tier->prefers_wavefront && gpu->scene.kernel.integrator != INTEGRATOR_NORMALS;
}

static Divisor divisor_of(uint32_t value)
{
    return (Divisor){UINT64_MAX / value, value};
}

bool cuda_render(Device *device, uint32_t first_sample, uint32_t count, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    const KernelScene *kernel = &gpu->scene.kernel;
    const uint32_t across = (kernel->width + WARP_TILE_WIDTH - 1) / WARP_TILE_WIDTH;
    const uint32_t down = (kernel->height + WARP_TILE_HEIGHT - 1) / WARP_TILE_HEIGHT;
    const uint32_t tiles = kernel->film.open_pixels
                               ? (kernel->film.open_count + WARP_SIZE - 1) / WARP_SIZE
                               : across * down * kernel->view_count;
    const uint32_t items_a_sample = tiles * WARP_SIZE;
    bool ok = true;
    for (uint32_t done = 0; ok && done < count;) {
        const uint32_t samples = min_uint(count - done, MAX_BATCH_ITEMS / items_a_sample);
        BatchRun run = {
            .gpu = gpu,
            .tier = find_tier(gpu, tiers),
            .scene = gpu->scene,
            .batch = {first_sample + done, samples * items_a_sample, divisor_of(samples),
                      divisor_of(across), divisor_of(down)},
            .error = error,
        };
        ok = prefers_wavefront(gpu, run.tier) ? run_wavefront(&run) : run_megakernel(&run);
        done += samples;
    }
    return ok;
}
