/* Pixel kernels on the CPU. The build defines CPU_PIXEL_KERNEL. */
#define KERNEL_BUILDS_QUICKLY /* Few paths are traced here, and inlining all of one takes long. */

#include "device/cpu/traverse.h"
#include "kernel/pixel_kernel.h"

/* Inlines all that a function calls. Under a sanitizer that would only slow the build. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define FLATTENED
#else
#define FLATTENED __attribute__((flatten, noinline))
#endif

HELIO_KERNEL Search trace_query(const KernelScene *scene, const Query *query, bool is_shadow)
{
    return cpu_search(scene, query, is_shadow);
}

static FLATTENED void run_plain_steps(const KernelScene *scene, const PixelKernel *args,
                                      uint32_t begin, uint32_t end)
{
    for (uint32_t index = begin; index < end; index++)
        pixel_kernel_plain_step(scene, args, args->kind, index);
}

/* The first-bounce cache is there for speed, and filling it is much slower unless flattened. */
static FLATTENED uint64_t run_first_hits(const KernelScene *scene, const FirstHitArgs *args,
                                         uint32_t begin, uint32_t end)
{
    for (uint32_t index = begin; index < end; index++)
        trace_first_hit(world_of_pixel(scene, index), args, index);
    return end - begin;
}

uint64_t CPU_PIXEL_KERNEL(const KernelScene *scene, const PixelKernel *args, uint32_t begin,
                          uint32_t end)
{
    if (args->kind < FIRST_TRACING_KERNEL) {
        run_plain_steps(scene, args, begin, end);
        return 0;
    }
    if (args->kind == PIXEL_TRACE_FIRST_HITS)
        return run_first_hits(scene, &args->of.first_hits, begin, end);
    uint64_t rays = 0;
    for (uint32_t index = begin; index < end; index++)
        rays += pixel_kernel_tracing_step(scene, args, args->kind, index);
    return rays;
}
