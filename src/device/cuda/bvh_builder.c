#include "device/cuda/bvh_builder.h"

#include "bvh/layout.h"
#include "bvh/reference.h"

#define SCRATCH_ALIGNMENT ((size_t)256)

/* A build needs 120 bytes for each triangle. More than this is not kept for the next one. */
#define MOST_KEPT_BYTES ((size_t)64 << 20)

/* Only the GPU knows the depth, so levels are launched in rounds. This many more than a full tree
 * would have nearly always make one round enough. */
#define SPARE_LEVELS 6U
#define COLLAPSE_THREADS_A_MULTIPROCESSOR 1024U

static void *take(uintptr_t *next, size_t count, size_t item_size)
{
    const uintptr_t start = *next;
    *next += (count * item_size + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
    return (void *)start; /* NOLINT(performance-no-int-to-ptr): the host never follows it. */
}

/* Lays out a build's arrays from `*next` on, and leaves that at their end. The runs come last, so
 * that placing the BVH can find every array without knowing their number. */
static BvhBuild lay_out(uintptr_t *next, const GpuGeometry *geometry, uint32_t count,
                        size_t run_count)
{
    BvhBuild build = {.geometry = *geometry,
                      .count = count,
                      .run_count = (uint32_t)run_count,
                      .leaf_cost = gpu_bvh_layout.costs.leaf,
                      .triangle_cost = gpu_bvh_layout.costs.triangle};
    build.totals = take(next, 1, sizeof *build.totals);
    build.nodes = take(next, 2 * (size_t)count, sizeof *build.nodes);
    build.plans = take(next, count, sizeof *build.plans);
    build.codes = take(next, count, sizeof *build.codes);
    build.clusters = take(next, count, sizeof *build.clusters);
    build.recipes = (WideRecipe *)build.codes;
    build.order = take(next, count, sizeof *build.order);
    build.far_ends = take(next, count, sizeof *build.far_ends);
    build.runs = take(next, run_count, sizeof *build.runs);
    return build;
}

static bool launch(CudaDevice *gpu, const void *kernel, uint64_t threads, void *argument,
                   HelioError *error)
{
    return cuda_launch(gpu, kernel, threads, DEFAULT_BLOCK_THREADS, &argument, error);
}

static bool upload_runs(CudaDevice *gpu, const BvhBuild *build, const TriangleRun *runs,
                        HelioError *error)
{
    NumberedRun *numbered = memory_allocate(build->run_count * sizeof *numbered);
    if (!numbered)
        return error_out_of_memory(error);
    for (uint32_t i = 0, first_leaf = 0; i < build->run_count; first_leaf += runs[i++].count)
        numbered[i] = (NumberedRun){runs[i], first_leaf};
    const bool ok =
        cuda_upload(&gpu->base, build->runs, numbered, build->run_count * sizeof *numbered, error);
    free(numbered);
    return ok;
}

static bool build_binary(CudaDevice *gpu, BvhBuild *build, void *workspace, size_t workspace_size,
                         HelioError *error)
{
    const GpuBvhKernels *kernels = &gpu_bvh_kernels;
    return cuda_clear(&gpu->base, build->totals, sizeof *build->totals, error) &&
           launch(gpu, kernels->make_leaves, build->count, build, error) &&
           launch(gpu, kernels->make_codes, build->count, build, error) &&
           cuda_check(gpu_sort_codes(build, workspace, &workspace_size, gpu->stream),
                      "sorting triangles", error) &&
           cuda_clear(&gpu->base, build->far_ends, build->count * sizeof *build->far_ends, error) &&
           launch(gpu, kernels->cluster, build->count, build, error);
}

static bool collapse(CudaDevice *gpu, BvhBuild *build, BuiltBvh *out, HelioError *error)
{
    const uint32_t threads =
        min_uint(build->count + 1, gpu->multiprocessors * COLLAPSE_THREADS_A_MULTIPROCESSOR);
    const uint32_t levels_a_round = (uint32_t)ilogb(build->count) / 3 + SPARE_LEVELS;
    BvhTotals totals;
    do {
        for (uint32_t i = 0; i < levels_a_round; i++, build->level++) {
            if (!launch(gpu, gpu_bvh_kernels.collapse, threads, build, error))
                return false;
        }
        if (!cuda_download(&gpu->base, &totals, build->totals, sizeof totals, error))
            return false;
    } while (totals.levels[build->level % 3].node_count > 0);
    *out = (BuiltBvh){.node_count = totals.levels[build->level % 3].first_node,
                      .primitive_count = build->count,
                      .depth = totals.depth,
                      .summary = bvh_summary(totals.box, totals.summed_areas)};
    return true;
}

bool cuda_bvh_build(CudaDevice *gpu, const GpuGeometry *geometry, const TriangleRun *runs,
                    size_t run_count, BuiltBvh *out, HelioError *error)
{
    uint64_t count = 0;
    for (size_t i = 0; i < run_count; i++)
        count += runs[i].count;
    if (count == 0 || count > MAX_BVH_PRIMITIVES)
        return error_set(error, HELIO_BAD_INPUT,
                         "a BVH on the GPU holds from 1 to %u triangles, and not %llu",
                         MAX_BVH_PRIMITIVES, (unsigned long long)count);
    DeviceMemory *scratch = &gpu->scratch[SCRATCH_BVH_BUILD];
    uintptr_t size = 0;
    size_t workspace_size = 0;
    BvhBuild build = lay_out(&size, geometry, (uint32_t)count, run_count);
    if (!cuda_check(gpu_sort_codes(&build, NULL, &workspace_size, gpu->stream), "sorting triangles",
                    error) ||
        !cuda_reserve(&gpu->base, scratch, size + workspace_size, 0, error))
        return false;
    uintptr_t next = (uintptr_t)scratch->address;
    build = lay_out(&next, geometry, (uint32_t)count, run_count);
    return upload_runs(gpu, &build, runs, error) &&
           build_binary(gpu, &build, take(&next, workspace_size, 1), workspace_size, error) &&
           collapse(gpu, &build, out, error);
}

void cuda_bvh_discard(CudaDevice *gpu)
{
    if (gpu->scratch[SCRATCH_BVH_BUILD].size > MOST_KEPT_BYTES)
        cuda_release(&gpu->base, &gpu->scratch[SCRATCH_BVH_BUILD]);
}

bool cuda_bvh_place(CudaDevice *gpu, const GpuGeometry *geometry, BvhPlace place, HelioError *error)
{
    uintptr_t next = (uintptr_t)gpu->scratch[SCRATCH_BVH_BUILD].address;
    BvhBuild build = lay_out(&next, geometry, place.primitive_count, 0);
    build.place = place;
    const bool ok =
        launch(gpu, gpu_bvh_kernels.place, (uint64_t)place.node_count * TEAM_SIZE, &build, error);
    cuda_bvh_discard(gpu);
    return ok;
}

bool cuda_bvh_refit(CudaDevice *gpu, const GpuGeometry *geometry, BvhPlace place, BvhSummary *out,
                    HelioError *error)
{
    DeviceMemory *scratch = &gpu->scratch[SCRATCH_BVH_REFIT];
    const size_t size = sizeof(BvhTotals) + place.node_count * sizeof(RefitNode);
    cuda_release_if_wasteful(&gpu->base, scratch, size);
    if (!cuda_reserve(&gpu->base, scratch, size, 0, error))
        return false;
    BvhRefit refit = {.geometry = *geometry, .place = place, .totals = scratch->address};
    refit.nodes = (RefitNode *)(refit.totals + 1);
    BvhTotals totals;
    if (!launch(gpu, gpu_bvh_kernels.begin_refit, max_uint(place.primitive_count, place.node_count),
                &refit, error) ||
        !launch(gpu, gpu_bvh_kernels.refit, (uint64_t)place.node_count * TEAM_SIZE, &refit,
                error) ||
        !cuda_download(&gpu->base, &totals, refit.totals, sizeof totals, error))
        return false;
    *out = bvh_summary(totals.box, totals.summed_areas);
    return true;
}
