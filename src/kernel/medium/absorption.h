/* What the inside of a solid absorbs, by the Beer-Lambert law. */
#pragma once

#include "kernel/scene_data.h"

/* `medium` is the solid's material, or NO_INDEX for empty space. */
HELIO_KERNEL Vec3 medium_transmittance(const KernelScene *scene, uint32_t medium, float distance)
{
    if (!KERNEL_HAS(FEATURE_TRANSMISSION) || medium == NO_INDEX)
        return vec3_splat(1.0f);
    const Vec3 depth = vec3_scale(scene->materials[medium].absorption, -distance);
    return vec3(expf(depth.x), expf(depth.y), expf(depth.z));
}
