#include "scene/snapshot.h"

#include "base/hash.h"
#include "scene/deform.h"
#include "scene/pose.h"

#include <string.h>

/* Gives an array that was copied from the source its own items. On failure it has none. */
#define take_own_items(array, room)                                                                \
    ((array)->items = copy_items((array)->items, (array)->count, (array)->count + (room),          \
                                 sizeof *(array)->items))

static void *copy_items(const void *items, size_t count, size_t capacity, size_t item_size)
{
    void *copy = memory_zeroed(capacity, item_size);
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

static void pose_lights(Scene *snapshot, double time)
{
    for (size_t i = 0; i < snapshot->lights.count; i++) {
        Light *light = &snapshot->lights.items[i];
        if (light->track == NO_INDEX)
            continue;
        const Transform pose = track_pose(snapshot, light->track, time);
        *light = light_transformed(*light, &pose);
        light->track = NO_INDEX;
    }
}

/* Deformer N's mesh is the Nth after the source's own, and is made when first asked for. */
static bool deform_object(Scene *snapshot, Object *object, double time)
{
    const uint32_t deformed = (uint32_t)snapshot->source->meshes.count + object->deformer;
    Mesh *meshes = snapshot->meshes.items;
    if (!meshes[deformed].positions &&
        !mesh_deform(snapshot, &meshes[object->mesh], &snapshot->deformers.items[object->deformer],
                     time, NULL, &meshes[deformed]))
        return false;
    meshes[deformed].revision = hash_bytes(meshes[object->mesh].revision, &time, sizeof time);
    const Transform shift = transform_from_translation(meshes[deformed].origin);
    object->transform = transform_multiply(&object->transform, &shift);
    object->mesh = deformed;
    object->deformer = NO_INDEX;
    return true;
}

static bool deform_objects(Scene *snapshot, double time)
{
    bool ok = true;
    for (size_t i = 0; ok && i < snapshot->objects.count; i++) {
        Object *object = &snapshot->objects.items[i];
        ok = object->deformer == NO_INDEX || deform_object(snapshot, object, time);
    }
    return ok;
}

/* Tries every array even if one fails, so that snapshot_free never finds one that is borrowed. */
static bool take_arrays_that_change(Scene *snapshot)
{
    bool ok = snapshot->lights.count == 0 || take_own_items(&snapshot->lights, 0);
    if (snapshot->deformers.count > 0) {
        ok &= take_own_items(&snapshot->meshes, snapshot->deformers.count) != NULL;
        ok &= take_own_items(&snapshot->objects, 0) != NULL;
        snapshot->meshes.count += snapshot->deformers.count;
    }
    return ok;
}

bool scene_snapshot(const Scene *scene, double time, Scene *out)
{
    const Scene *source = scene->source ? scene->source : scene;
    *out = *source;
    out->source = source;
    out->time = time;
    const bool ok =
        take_arrays_that_change(out) && (source->deformers.count == 0 || deform_objects(out, time));
    if (ok)
        pose_lights(out, time);
    else
        snapshot_free(out);
    return ok;
}

void snapshot_free(Scene *snapshot)
{
    if (snapshot->deformers.count > 0) {
        for (size_t i = 1; snapshot->meshes.items && i <= snapshot->deformers.count; i++)
            mesh_free(&snapshot->meshes.items[snapshot->meshes.count - i]);
        free(snapshot->meshes.items);
        free(snapshot->objects.items);
    }
    if (snapshot->lights.count > 0)
        free(snapshot->lights.items);
    *snapshot = (Scene){0};
}
