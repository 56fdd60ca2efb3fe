/* What only rays can tell about the changes since release 0.1.0, since it depends on how surfaces
 * lie and not on their materials. The rays are the same on every run. */
#pragma once

#include "device/device.h"

typedef struct RayEvidence {
    bool sees_back;   /* The camera culls something that is in view. */
    bool is_clipped;  /* So do its clipping planes. */
    bool solids_nest; /* Solids touch or overlap, or something lies within one that absorbs. */
    bool has_decal;   /* A surface with alpha lies in another's plane. */
} RayEvidence;

/* The device must have `compiled` loaded, with one view. */
bool gather_ray_evidence(Device *device, const CompiledScene *compiled, RayEvidence *out,
                         HelioError *error);
