/* The kernels that build and refit BVHs. CUDA loads them only when one is first launched. */
#include "device/cuda/bvh_cluster.cuh"
#include "device/cuda/bvh_collapse.cuh"
#include "device/cuda/bvh_refit.cuh"

const GpuBvhKernels gpu_bvh_kernels = {(const void *)make_leaves, (const void *)make_codes,
                                       (const void *)cluster,     (const void *)collapse,
                                       (const void *)place,       (const void *)begin_refit,
                                       (const void *)refit};
