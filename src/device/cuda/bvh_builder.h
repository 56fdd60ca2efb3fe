/* Building and refitting BVHs over triangles on the GPU. These work on the device's stream, and
 * must be called between cuda_enter and cuda_leave. */
#pragma once

#include "bvh/mesh_bvh.h"
#include "device/cuda/cuda_device.h"

/* Device addresses. */
typedef struct GpuGeometry {
    const KernelVertex *vertices;
    const KernelTriangle *triangles;
    GpuNode *nodes;
    Primitive *primitives;
} GpuGeometry;

/* Builds into scratch memory, and waits for the sizes. Every triangle is kept, collapsed ones too,
 * since a refit may open them. There must be at least one. */
bool cuda_bvh_build(CudaDevice *gpu, const GpuGeometry *geometry, const TriangleRun *runs,
                    size_t run_count, BuiltBvh *out, HelioError *error);

/* Copies the last build to its place, with its links rebased. `geometry` may have moved since. It
 * does not wait. */
bool cuda_bvh_place(CudaDevice *gpu, const GpuGeometry *geometry, BvhPlace place,
                    HelioError *error);

/* Reads each primitive's corners again by its `index`, and redoes the boxes. It works on the host's
 * trees too, spatial splits included. */
bool cuda_bvh_refit(CudaDevice *gpu, const GpuGeometry *geometry, BvhPlace place, BvhSummary *out,
                    HelioError *error);
