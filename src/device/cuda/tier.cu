/* The entry points of one tier. The build defines its name as TIER, its KERNEL_FEATURES, and each
 * kernel's register limit, and may define TIER_HAS_WORLDS. A limit of 0 leaves out the megakernel
 * and the cache's training. */
#include "device/cuda/megakernel.cuh"
#include "device/cuda/pixel_kernel.cuh"
#include "device/cuda/wavefront.cuh"

#define JOIN_NOW(a, b) a##_##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define ENTRY_POINT(name, registers)                                                               \
    extern "C" __global__ void __maxnreg__(registers)                                              \
        JOIN(TIER, name)(const __grid_constant__ GpuScene scene,                                   \
                         const __grid_constant__ Batch batch, const __grid_constant__ Wave wave)

HELIO_KERNEL void share_atlas(const GpuScene *scene)
{
#if TIER_HAS_WORLDS
    if (threadIdx.x == 0)
        block_atlas = scene->kernel.atlas;
    __syncthreads();
#endif
}

#if MEGAKERNEL_REGISTERS > 0
ENTRY_POINT(megakernel, MEGAKERNEL_REGISTERS)
{
    share_atlas(&scene);
    run_megakernel(&scene, &batch, &wave);
}
#endif

ENTRY_POINT(wave_begin, TRACE_REGISTERS)
{
    share_atlas(&scene);
    run_wave_begin(&scene, &batch, &wave);
}

ENTRY_POINT(wave_trace, TRACE_REGISTERS)
{
    share_atlas(&scene);
    run_wave_trace(&scene, &wave);
}

ENTRY_POINT(wave_pass_panes, SHADE_REGISTERS)
{
    share_atlas(&scene);
    if (KERNEL_HAS(FEATURE_TRANSMISSION))
        run_wave_pass_panes(&scene, &wave);
}

ENTRY_POINT(wave_shade, SHADE_REGISTERS)
{
    share_atlas(&scene);
    run_wave_shade(&scene, &batch, &wave);
}

const GpuTier TIER = {
    KERNEL_FEATURES,
    (const void *)JOIN(TIER, wave_begin),
    (const void *)JOIN(TIER, wave_trace),
    (const void *)JOIN(TIER, wave_pass_panes),
    (const void *)JOIN(TIER, wave_shade),
#if MEGAKERNEL_REGISTERS > 0
    (const void *)JOIN(TIER, megakernel),
#endif
#if MEGAKERNEL_REGISTERS > 0 && KERNEL_HAS(FEATURE_DENOISING) && !TIER_HAS_WORLDS
    (const void *)pixel_kernel<PIXEL_TRAIN_CACHE>,
#endif
};
