/* Choosing a schedule for a batch of paths, and launching its kernels. */
#include "device/cuda/cuda_device.h"
#include "device/cuda/tiers.h"

#define MAX_BATCH_ITEMS (1U << 30)

/* The pool's paths for each multiprocessor. A large pool amortises the end of each bounce, when the
 * last rays leave the GPU half idle. A single view uses instances to save memory, so its pool is
 * smaller, which is 5% slower. */
#define POOL_PATHS 49152U
#define POOL_PATHS_WITH_INSTANCES 16384U
#define WAVEFRONT_IDLE_LANES 10U
#define ITEMS_PER_FETCH 64U

/* Up to this many paths for each multiprocessor, one launch of a megakernel is done sooner than a
 * wavefront's launches and waits for every bounce. */
#define FEW_PATHS 1024U

typedef struct BatchRun {
    GpuCounters counters;
    CudaDevice *gpu;
    const TunedTier *tier, *megakernel_tier;
    GpuScene scene;
    Batch batch;
    Wave wave;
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

/* Launches as many threads as the GPU holds at once, which then fetch their own items. A warp takes
 * as long as all the branches of its lanes together, so a few items are spread over many warps. */
static bool launch_persistent(BatchRun *run, const void *kernel, uint32_t items)
{
    if (items == 0)
        return true;
    uint32_t block_threads = 0;
    int blocks = 0;
    if (!choose_block(run, kernel, &block_threads) ||
        !cuda_check(
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, (int)block_threads, 0),
            "loading a kernel", run->error))
        return false;
    const uint32_t resident =
        max_uint((uint32_t)blocks, 1) * run->gpu->multiprocessors * block_threads;
    const uint32_t warps = resident / WARP_SIZE;
    const uint32_t lanes = min_uint((items - 1) / warps + 1, WARP_SIZE);
    run->scene.working_lanes = lanes;
    run->scene.items_per_fetch = items / warps < 2 * ITEMS_PER_FETCH ? lanes : ITEMS_PER_FETCH;
    const uint64_t working_warps = min_uint((items - 1) / lanes + 1, warps);
    return launch(run, kernel, working_warps * WARP_SIZE, block_threads);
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
    run->gpu->base.rays += run->counters.rays + run->wave.new_count - run->counters.untraced;
    return device_check_interrupt(&run->gpu->base, run->error);
}

bool cuda_run_pixel_kernel(Device *device, const PixelKernel *args, HelioError *error)
{
    CudaDevice *gpu = (CudaDevice *)device;
    BatchRun run = {.gpu = gpu, .scene = gpu->scene, .error = error};
    const void *kernel = tier_pixel_kernel(&gpu->scene.kernel, args->kind);
    void *arguments[] = {&run.scene, (void *)args};
    /* A pass reports no rays, so nothing has to wait for it. */
    const bool counts_rays = args->kind >= FIRST_TRACING_KERNEL && args->kind != PIXEL_TRACE_PASS;
    return device_check_interrupt(device, error) && (!counts_rays || clear_counters(&run)) &&
           cuda_launch(gpu, kernel, args->count, DEFAULT_BLOCK_THREADS, arguments, error) &&
           (!counts_rays || collect_counters(&run));
}

/* It takes the paths of the wave if there are any, and otherwise those of the batch. */
static bool run_megakernel(BatchRun *run)
{
    const TunedTier *tier = run->megakernel_tier;
    run->scene.idle_lanes = tier->megakernel_idle_lanes;
    run->wave.new_count = 0;
    if (run->wave.count > 0)
        run->batch.item_count = run->wave.count;
    return clear_counters(run) &&
           launch_persistent(run, tier->kernels->megakernel, run->batch.item_count) &&
           collect_counters(run);
}

static bool is_schedule_automatic(const HelioTechniques *techniques)
{
    return techniques->schedule == HELIO_SCHEDULE_AUTO &&
           techniques->compaction == HELIO_SWITCH_AUTO &&
           techniques->material_sort == HELIO_SWITCH_AUTO;
}

/* The megakernel with every feature is too slow to load and to run for this. */
static bool has_few_paths(const BatchRun *run, uint32_t paths)
{
    const TunedTier *tier = run->megakernel_tier;
    return is_schedule_automatic(&run->gpu->techniques) && tier &&
           tier->kernels->features != FEATURES_ALL &&
           paths <= FEW_PATHS * run->gpu->multiprocessors;
}

/* One allocation holds the pool, then the survivors, then the order. Its size changes no picture.
 */
static bool reserve_wave(BatchRun *run, bool compacts, bool has_order)
{
    CudaDevice *gpu = run->gpu;
    DeviceMemory *buckets = &gpu->scratch[SCRATCH_BUCKETS];
    const bool saves_memory =
        (run->scene.kernel.features & FEATURE_INSTANCES) && run->scene.kernel.view_count == 1;
    const uint32_t paths = saves_memory ? POOL_PATHS_WITH_INSTANCES : POOL_PATHS;
    uint32_t capacity = min_uint(run->batch.item_count, paths * gpu->multiprocessors);
    const bool has_catcher = run->scene.kernel.features & FEATURE_SHADOW_CATCHER;
    const bool has_glass = run->scene.kernel.features & FEATURE_TRANSMISSION;
    const size_t fields = has_glass ? POOL_FIELD_COUNT : POOL_CATCHER + (size_t)has_catcher;
    const size_t all_fields = compacts ? 2 * fields : fields;
    const size_t path_size = all_fields * sizeof(Vec4) + (has_order ? sizeof(uint32_t) : 0);
    if (!cuda_reserve(&gpu->base, buckets, SORT_BUCKETS * sizeof(uint32_t), 0, run->error) ||
        !cuda_reserve_pool(gpu, path_size, &capacity, run->error))
        return false;
    capacity -= capacity % WARP_SIZE; /* So that each field's array is aligned. */
    Vec4 *pool = gpu->scratch[SCRATCH_POOL].address;
    run->wave = (Wave){
        .pool = {pool, capacity},
        .survivors = {pool + (all_fields - fields) * capacity, capacity},
        .order = has_order ? (uint32_t *)(pool + all_fields * capacity) : NULL,
        .bucket_ends = buckets->address,
    };
    return true;
}

static bool sort_by_material(BatchRun *run, uint32_t slots)
{
    return cuda_clear(&run->gpu->base, run->wave.bucket_ends, SORT_BUCKETS * sizeof(uint32_t),
                      run->error) &&
           launch(run, gpu_utilities.sort_count, slots, MOST_BLOCK_THREADS) &&
           launch(run, gpu_utilities.sort_scan, WARP_SIZE, WARP_SIZE) &&
           launch(run, gpu_utilities.sort_place, slots, MOST_BLOCK_THREADS);
}

static bool run_bounce(BatchRun *run)
{
    const GpuTier *tier = run->tier->kernels;
    const Wave *wave = &run->wave;
    const bool has_panes = scene_has_panes(&run->scene.kernel);
    const uint32_t most_slots = wave->count + wave->new_count;
    const uint32_t sifted = wave->sifts ? wave->count : 0;
    return clear_counters(run) && launch_persistent(run, tier->wave_trace, 2 * wave->count) &&
           (!has_panes || launch_stage(run, tier->wave_pass_panes, wave->count)) &&
           launch_stage(run, tier->wave_begin, max_uint(wave->new_count, sifted)) &&
           (wave->sifts || !wave->order || sort_by_material(run, most_slots)) &&
           launch_stage(run, tier->wave_shade, most_slots) && collect_counters(run);
}

static bool wants_sort(const BatchRun *run)
{
    const HelioSwitch choice = run->gpu->techniques.material_sort;
    const bool materials_share_code = !(run->scene.kernel.features & ~FEATURES_PRINCIPLED_SHAPES);
    return choice == HELIO_SWITCH_AUTO ? run->tier->sorts && !materials_share_code
                                       : choice == HELIO_SWITCH_ON;
}

/* With compaction, new paths fill the room behind the survivors at every bounce. Without it, the
 * pool keeps its gaps until its last path has ended. */
static bool run_wavefront(BatchRun *run)
{
    const bool compacts = run->gpu->techniques.compaction != HELIO_SWITCH_OFF;
    const bool sorts = wants_sort(run);
    /* With a shadow catcher, a ray that misses may still land on it. */
    const bool sifts = compacts && !sorts && !(run->scene.kernel.features & FEATURE_SHADOW_CATCHER);
    if (!reserve_wave(run, compacts, sorts || sifts))
        return false;
    run->scene.idle_lanes = WAVEFRONT_IDLE_LANES;
    Wave *wave = &run->wave;
    wave->sifts = sifts;
    while (wave->count > 0 || wave->first_item < run->batch.item_count) {
        const uint32_t items_left = run->batch.item_count - wave->first_item;
        if (items_left == 0 && has_few_paths(run, wave->count))
            return run_megakernel(run);
        const uint32_t room = compacts || wave->count == 0 ? wave->pool.capacity - wave->count : 0;
        wave->new_count = min_uint(room - room % WARP_SIZE, items_left);
        if (!run_bounce(run))
            return false;
        wave->first_item += wave->new_count;
        wave->count += run->counters.begun;
        if (compacts || run->counters.survivors == 0)
            wave->count = run->counters.survivors;
        const PathPool emptied = wave->pool;
        wave->pool = wave->survivors;
        wave->survivors = emptied;
    }
    return true;
}

static bool prefers_megakernel(const BatchRun *run)
{
    const HelioTechniques *techniques = &run->gpu->techniques;
    if (!run->megakernel_tier)
        return false;
    if (!is_schedule_automatic(techniques))
        return techniques->schedule == HELIO_SCHEDULE_MEGAKERNEL;
    return !(run->tier->kernels->features & FEATURES_OF_WAVEFRONTS) ||
           run->scene.kernel.integrator == INTEGRATOR_NORMALS ||
           has_few_paths(run, run->batch.item_count);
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
            .tier = tier_for_scene(kernel),
            .megakernel_tier = tier_for_megakernel(kernel),
            .scene = gpu->scene,
            .batch = {first_sample + done, samples * items_a_sample, divisor_of(samples),
                      divisor_of(across), divisor_of(down)},
            .error = error,
        };
        run.scene.view_pixels = divisor_of(kernel->width * kernel->height);
        ok = prefers_megakernel(&run) ? run_megakernel(&run) : run_wavefront(&run);
        done += samples;
    }
    return ok;
}
