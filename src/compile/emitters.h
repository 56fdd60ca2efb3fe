/* BUFFER_EMITTER_MEASURES has a LightGroup for each emitter of each object in turn: the power,
 * place and facing of a triangle or shape. The power is 0 only when it cannot give any light. The
 * buffer is empty when there are more than MAX_LIGHTS. */
#pragma once

#include "compile/light_group.h"
#include "kernel/kinds.h"

#define MAX_LIGHTS (1U << 28)

/* An infinite plane has none: it covers half of all directions, so scattered rays find it. */
static inline uint32_t object_emitter_count(const KernelObject *object)
{
    const bool has_any = (object->flags & OBJECT_EMITS) && object->geometry != GEOMETRY_PLANE;
    return has_any ? max_uint(object->triangle_count, 1) : 0;
}

/* NULL if the material has none. */
static inline const KernelTexture *emission_texture(const KernelScene *scene,
                                                    const KernelMaterial *material)
{
    const uint32_t index = material->textures[SLOT_EMISSION];
    return index == NO_INDEX ? NULL : &scene->textures[index];
}
