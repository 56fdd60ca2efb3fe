/* BUFFER_EMITTER_MEASURES has a LightGroup for each emitter of each object in turn: the power,
 * place and facing of a triangle or shape. The power is 0 only when it cannot give any light. The
 * buffer is empty when there are more than MAX_LIGHTS.
 *
 * Instances can multiply a small file into millions of emitters, which are never sampled if they
 * are faint. The buffer is then sparse: it has only a few triangles of each instance, which is
 * enough to judge the scene's brightness. The same goes for far fewer emitters if a program has
 * placed them, since it may move them in a thousand scenes before each render. */
#pragma once

#include "compile/compile.h"
#include "compile/light_group.h"
#include "kernel/kinds.h"

#define MAX_LIGHTS (1U << 28)
#define SPARSE_MEASURES 8U
#define LEAST_LABEL_TRIANGLES 256U

/* An infinite plane has none: it covers half of all directions, so scattered rays find it.
 * Points and lines have none either, and they too are found by scattered rays alone. */
static inline uint32_t object_emitter_count(const KernelObject *object)
{
    const bool has_any = (object->flags & (OBJECT_EMITS | OBJECT_CAPSULES)) == OBJECT_EMITS &&
                         object->geometry != GEOMETRY_PLANE;
    return has_any ? max_uint(object->triangle_count, 1) : 0;
}

/* NULL if the material has none. */
static inline const KernelTexture *emission_texture(const KernelScene *scene,
                                                    const KernelMaterial *material)
{
    const uint32_t index = material->textures[SLOT_EMISSION];
    return index == NO_INDEX ? NULL : &scene->textures[index];
}

/* A label is an instance of a large mesh that glows where a texture says, such as a model with lit
 * dials. It seldom lights anything, and listing its triangles as lights is slow. */
static inline bool object_is_label(const KernelScene *scene, const KernelObject *object)
{
    return (object->flags & OBJECT_INSTANCE) &&
           object_emitter_count(object) >= LEAST_LABEL_TRIANGLES &&
           emission_texture(scene, &scene->materials[object->material]);
}

/* Triangles on which an emission texture is black are marked, so that shading can skip it. This is
 * a hash of what the marks of a baked object depend on, or 0 if it gets none. */
uint64_t emission_darkness_key(const Scene *scene, const CompiledScene *compiled,
                               const KernelObject *object);

typedef struct EmitterCounts {
    uint64_t total;
    bool is_vast; /* Instances have made millions. */
    bool is_sparse;
} EmitterCounts;

EmitterCounts count_emitters(const CompiledScene *compiled);

/* How many entries of the buffer are the object's. */
static inline uint32_t object_measure_count(const KernelObject *object, EmitterCounts counts)
{
    const bool is_sparse = counts.is_sparse && (object->flags & OBJECT_INSTANCE);
    return min_uint(object_emitter_count(object), is_sparse ? SPARSE_MEASURES : UINT32_MAX);
}

void measure_emitters(const Compiler *compiler, const CompiledScene *compiled,
                      const KernelEmitter *emitters, size_t count, LightGroup *out);
