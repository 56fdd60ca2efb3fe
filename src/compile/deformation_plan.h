/* Which skinned and morphed meshes deform while the shutter is open, and how many steps follow each
 * closely. This looks only at joints and morph weights, which is far quicker than moving vertices.
 */
#pragma once

#include "compile/compile.h"

typedef struct DeformationPlan {
    uint32_t *step_counts; /* For each deformer; under 2 if it is still. NULL if all must be. */
    uint64_t revision;     /* Differs whenever the steps of any mesh do. */
} DeformationPlan;

/* The caller frees `step_counts`, even after a failure. False without memory. */
bool deformation_plan_make(const Compiler *compiler, DeformationPlan *out);

/* The object of the snapshot's source that this one was made from. It has the mesh at rest. */
static inline const Object *object_at_rest(const Scene *snapshot, const Object *object)
{
    return &snapshot->source->objects.items[object - snapshot->objects.items];
}

/* 1 if the object does not deform, and otherwise one more than a power of two. */
uint32_t deformation_plan_steps(const DeformationPlan *plan, const Scene *snapshot,
                                const Object *object);
