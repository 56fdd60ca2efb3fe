#include "support/probe_kernel.h"

static __global__ void run(const __grid_constant__ KernelScene scene, ProbeSetting setting,
                           Probe *probes, size_t count)
{
    const size_t index = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        probe_run(&scene, &setting, &probes[index]);
}

extern "C" const void *const gpu_probe_kernel = (const void *)run;
