/* Building and refitting BVHs over triangles on the GPU. These work on the device's stream, and
 * must be called between cuda_enter and cuda_leave. */
#pragma once

#include "device/cuda/bvh_launch.h"
#include "device/cuda/cuda_device.h"

/* Builds into scratch memory, and waits for the sizes. Every triangle is kept, collapsed ones too,
 * since a refit may open them. There must be at least one. */
bool cuda_bvh_build(CudaDevice *gpu, const GpuGeometry *geometry, const TriangleRun *runs,
                    size_t run_count, BuiltBvh *out, HelioError *error);

/* Copies the last build to its place, with its links rebased. `geometry` may have moved since. It
 * does not wait. */
bool cuda_bvh_place(CudaDevice *gpu, const GpuGeometry *geometry, BvhPlace place,
                    HelioError *error);

/* Call this in place of cuda_bvh_place if the last build is not wanted. Like that, it frees the
 * scratch memory if that is large, which does wait. */
void cuda_bvh_discard(CudaDevice *gpu);

/* Reads each primitive's corners again by its `index`, and redoes the boxes. It works on the host's
 * trees too, spatial splits included. */
bool cuda_bvh_refit(CudaDevice *gpu, const GpuGeometry *geometry, BvhPlace place, BvhSummary *out,
                    HelioError *error);
