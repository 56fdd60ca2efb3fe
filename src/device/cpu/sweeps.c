/* Sweeps on the CPU. The build defines CPU_SWEEP. */
#define KERNEL_BUILDS_QUICKLY /* Few paths are traced here, and inlining all of one takes long. */

#include "device/cpu/traverse.h"
#include "kernel/sweeps/sweep.h"

struct Tracer {
    const CpuScene *scene;
};

static __attribute__((noinline)) Search search_once(const CpuScene *scene, const Query *query,
                                                    bool is_shadow)
{
    return cpu_search(scene, query, is_shadow);
}

HELIO_KERNEL Search tracer_search(const Tracer *tracer, const Query *query, bool is_shadow)
{
    return search_once(tracer->scene, query, is_shadow);
}

static __attribute__((flatten, noinline)) void
run_plain_steps(const KernelScene *scene, const Sweep *sweep, uint32_t begin, uint32_t end)
{
    for (uint32_t index = begin; index < end; index++)
        sweep_plain_step(scene, sweep, sweep->kind, index);
}

uint64_t CPU_SWEEP(const CpuScene *scene, const Sweep *sweep, uint32_t begin, uint32_t end)
{
    if (sweep->kind < FIRST_TRACING_SWEEP) {
        run_plain_steps(&scene->kernel, sweep, begin, end);
        return 0;
    }
    const Tracer tracer = {scene};
    uint64_t rays = 0;
    for (uint32_t index = begin; index < end; index++)
        rays += sweep_step(&tracer, &scene->kernel, sweep, sweep->kind, index);
    return rays;
}
