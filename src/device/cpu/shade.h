/* Shading paths on the CPU: those that can go in lockstep do, and the rest one at a time. */
#pragma once

#include "device/cpu/lockstep.h"
#include "kernel/integrator/stages.h"

static __attribute__((noinline)) void shade_alone(const KernelScene *scene, PathSlot *slot)
{
    path_shade(scene, &slot->path, &slot->hit);
}

#ifdef LOCKSTEP_STAGES

#include "device/cpu/lockstep_hits.h"

#define LEAST_LOCKSTEP_PATHS 3U /* Fewer are faster one at a time. */

typedef void GroupShader(const KernelScene *scene, Lockstep *lockstep, const Group *group);

HELIO_KERNEL void shade_group(const KernelScene *scene, Lockstep *lockstep, Group *group,
                              GroupShader *shader)
{
    if (group->count >= LEAST_LOCKSTEP_PATHS) {
        shader(scene, lockstep, group);
    } else {
        for (uint32_t i = 0; i < group->count; i++)
            shade_alone(scene, group->slots[i]);
    }
    group->count = 0;
}

HELIO_KERNEL void prefetch_vertices(const KernelScene *scene, const Hit *hit)
{
    const KernelObject *object = &scene->objects[hit->object];
    for (size_t corner = 0; !object_is_shape(object) && corner < 3; corner++) {
        const uint32_t vertex = scene->triangles[hit->triangle].vertices[corner];
        __builtin_prefetch(&scene->vertices[vertex]);
        if (object->flags & OBJECT_HAS_TANGENTS)
            __builtin_prefetch(&scene->tangents[vertex]);
    }
}

HELIO_KERNEL bool path_needs_sky_map(const KernelScene *scene, const Path *path)
{
    return SCENE_USES(scene, FEATURE_ENVIRONMENT_MAP) && !path_faces_backdrop(scene, path);
}

static void shade_slots(const KernelScene *scene, Lockstep *lockstep, PathSlot *const *slots,
                        uint32_t count)
{
    const bool has_plain_hits = scene->integrator == INTEGRATOR_PATH && !scene->cache.cells &&
                                (scene->features & ~FEATURES_BESIDE_LOCKSTEP) == 0;
    Group hits;
    Group escapes;
    hits.count = escapes.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        PathSlot *slot = slots[i];
        if (!(slot->path.state & PATH_BUSY))
            continue;
        if (slot->hit.object == NO_INDEX) {
            if (path_needs_sky_map(scene, &slot->path))
                escapes.slots[escapes.count++] = slot;
            else
                path_shade_miss(scene, &slot->path, NULL);
        } else if (has_plain_hits && hit_suits_lockstep(scene, slot)) {
            prefetch_vertices(scene, &slot->hit);
            hits.slots[hits.count++] = slot;
        } else {
            shade_alone(scene, slot);
        }
        if (hits.count == GROUP_PATHS)
            shade_group(scene, lockstep, &hits, shade_hits);
        if (escapes.count == GROUP_PATHS)
            shade_group(scene, lockstep, &escapes, shade_escapes);
    }
    shade_group(scene, lockstep, &hits, shade_hits);
    shade_group(scene, lockstep, &escapes, shade_escapes);
}

#else

static void shade_slots(const KernelScene *scene, Lockstep *lockstep, PathSlot *const *slots,
                        uint32_t count)
{
    (void)lockstep;
    for (uint32_t i = 0; i < count; i++) {
        if (slots[i]->path.state & PATH_BUSY)
            shade_alone(scene, slots[i]);
    }
}

#endif
