/* Where a thread is in its launch. */
#pragma once

#include "device/cuda/launch.h"

#define ALL_LANES 0xffffffffU

HELIO_KERNEL uint32_t thread_index(void)
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

HELIO_KERNEL uint32_t lane_index(void)
{
    return threadIdx.x % WARP_SIZE;
}
