#include "device/cuda/skinning_kernels.h"

#include "kernel/geometry/skinning.h"

static __global__ void morph(MorphedValues attribute, const Shift *shifts, uint32_t count,
                             double weight)
{
    const uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        morph_vertex(attribute, &shifts[index], weight);
}

static __global__ void skin(const __grid_constant__ Skinning skinning, uint32_t count)
{
    const uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        skin_vertex(&skinning, index);
}

const GpuSkinning gpu_skinning = {(const void *)morph, (const void *)skin};
