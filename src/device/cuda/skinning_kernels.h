/* The kernels that morph and skin vertices. It is both C and CUDA. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef struct GpuSkinning {
    const void *morph; /* (MorphedValues, const Shift *, uint32_t count, double weight) */
    const void *skin;  /* (Skinning, uint32_t count) */
} GpuSkinning;

extern const GpuSkinning gpu_skinning;

#ifdef __cplusplus
}
#endif
