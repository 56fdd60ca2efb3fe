/* Choosing the smallest kernels that can render a scene. */
#pragma once

#include "device/cuda/launch.h"

/* A tier of kernels, and how it runs best. */
typedef struct TunedTier {
    const GpuTier *kernels;
    uint32_t megakernel_idle_lanes;
    bool sorts;
} TunedTier;

const TunedTier *tier_for_scene(const KernelScene *scene);

/* The smallest that has a megakernel. With worlds there may be none, and it is then NULL. */
const TunedTier *tier_for_megakernel(const KernelScene *scene);

const void *tier_pixel_kernel(const KernelScene *scene, PixelKernelKind kind);
