/* Pixel kernels on the CPU. The build defines CPU_PIXEL_KERNEL. */
#define KERNEL_BUILDS_QUICKLY /* Few paths are traced here, and inlining all of one takes long. */

#include "device/cpu/traverse.h"
#include "kernel/pixel_kernel.h"

HELIO_KERNEL Search trace_query(const KernelScene *scene, const Query *query, bool is_shadow)
{
    return cpu_search((const CpuScene *)scene, query, is_shadow);
}

static __attribute__((flatten, noinline)) void
run_plain_steps(const KernelScene *scene, const PixelKernel *args, uint32_t begin, uint32_t end)
{
    for (uint32_t index = begin; index < end; index++)
        pixel_kernel_plain_step(scene, args, args->kind, index);
}

uint64_t CPU_PIXEL_KERNEL(const CpuScene *scene, const PixelKernel *args, uint32_t begin,
                          uint32_t end)
{
    if (args->kind < FIRST_TRACING_KERNEL) {
        run_plain_steps(&scene->kernel, args, begin, end);
        return 0;
    }
    uint64_t rays = 0;
    for (uint32_t index = begin; index < end; index++)
        rays += pixel_kernel_tracing_step(&scene->kernel, args, args->kind, index);
    return rays;
}
