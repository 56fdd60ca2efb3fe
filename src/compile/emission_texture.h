/* How much light an emission texture lets an emitter give. */
#pragma once

#include "kernel/scene_data.h"

/* Estimates what the emission texture multiplies an emitter's power by. A few points would miss the
 * small, bright spots of a float texture, so deep ones are read whole where the budget allows.
 * `triangle` is NO_INDEX for a shape. */
double emission_texture_share(const KernelScene *scene, const KernelMaterial *material,
                              uint32_t triangle, size_t emitter_count);
