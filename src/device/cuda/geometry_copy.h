/* The GPU's copy of the shared arrays of meshes and BVHs. */
#pragma once

#include "device/cuda/cuda_device.h"

/* Copies what has changed. Call it between cuda_enter and cuda_leave. */
bool cuda_update_geometry(CudaDevice *gpu, SharedArrays *arrays, HelioError *error);

/* Points a scene at the copy. */
void cuda_bind_geometry(const CudaDevice *gpu, const SharedArrays *arrays, KernelScene *scene);

/* Its context is a CudaDevice. */
extern const DeviceBuilder cuda_bvh_builder;
