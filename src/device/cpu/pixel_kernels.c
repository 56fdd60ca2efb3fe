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

/* A function for each kernel, so that what all its steps share is lifted out of the loop. */
#define DEFINE_STEPS(NAME, function, member)                                                       \
    static FLATTENED void run_##function(const KernelScene *restrict scene,                        \
                                         const PixelKernel *restrict args, uint32_t begin,         \
                                         uint32_t end)                                             \
    {                                                                                              \
        for (uint32_t index = begin; index < end; index++)                                         \
            pixel_kernel_plain_step(scene, args, PIXEL_##NAME, index);                             \
    }
PLAIN_PIXEL_KERNELS(DEFINE_STEPS)
DENOISING_KERNELS(DEFINE_STEPS)

#define LIST_STEPS(NAME, function, member) [PIXEL_##NAME] = run_##function,
static void (*const plain_steps[])(const KernelScene *, const PixelKernel *, uint32_t, uint32_t) = {
    PLAIN_PIXEL_KERNELS(LIST_STEPS) DENOISING_KERNELS(LIST_STEPS)};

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
        plain_steps[args->kind](scene, args, begin, end);
        return 0;
    }
    if (args->kind == PIXEL_TRACE_FIRST_HITS)
        return run_first_hits(scene, &args->of.first_hits, begin, end);
    uint64_t rays = 0;
    for (uint32_t index = begin; index < end; index++)
        rays += pixel_kernel_tracing_step(scene, args, args->kind, index);
    return rays;
}
