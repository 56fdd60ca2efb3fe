/* Passes for common scenes, whose traversal is small enough to be inlined. The build defines
 * KERNEL_FEATURES and PASS_REGISTERS, and the name as PASS_KERNEL. */
#include "device/cuda/pixel_kernel.cuh"

const GpuPassKernel PASS_KERNEL = {KERNEL_FEATURES, (const void *)pixel_kernel<PIXEL_TRACE_PASS>};
