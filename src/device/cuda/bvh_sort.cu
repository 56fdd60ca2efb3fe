/* The sort by Morton code. It has a file to itself because CUB is slow to compile. */
#define CCCL_DISABLE_NVTX
#include <cub/device/device_radix_sort.cuh>

#include "device/cuda/bvh_launch.h"

cudaError_t gpu_sort_codes(BvhBuild *build, void *workspace, size_t *workspace_size,
                           cudaStream_t stream)
{
    cub::DoubleBuffer<uint64_t> codes(build->codes, (uint64_t *)build->clusters);
    cub::DoubleBuffer<uint32_t> order(build->order, build->far_ends);
    const cudaError_t status = cub::DeviceRadixSort::SortPairs(
        workspace, *workspace_size, codes, order, build->count, 0, 3 * MORTON_BITS_AN_AXIS, stream);
    build->codes = codes.Current();
    build->clusters = (Cluster *)codes.Alternate();
    build->order = order.Current();
    build->far_ends = order.Alternate();
    return status;
}
