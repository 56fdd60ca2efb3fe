#include "scene/snapshot.h"

#include "base/hash.h"
#include "scene/driver.h"
#include "scene/pose.h"

#include <string.h>

/* Gives an array that was copied from the source its own items. On failure it has none. */
#define take_own_items(array, room)                                                                \
    ((array)->items = copy_items((array)->items, (array)->count, (array)->count + (room),          \
                                 sizeof *(array)->items))

static void *copy_items(const void *items, size_t count, size_t capacity, size_t item_size)
{
    void *copy = memory_zeroed(capacity, item_size);
    return copy && count > 0 ? memcpy(copy, items, count * item_size) : copy;
}

static void pose_lights(Scene *snapshot, double time)
{
    for (size_t i = 0; i < snapshot->lights.count; i++) {
        Light *light = &snapshot->lights.items[i];
        driver_apply(snapshot, light->driver, time, light);
        if (!visibility_at(snapshot, light->visibility, time))
            light->intensity = vec3_splat(0.0f);
        light->driver = light->visibility = 0;
        if (light->track == NO_INDEX)
            continue;
        const Transform pose = track_pose(snapshot, light->track, time);
        *light = light_transformed(*light, &pose);
        light->track = NO_INDEX;
    }
}

/* Deformer N's mesh is the Nth after the source's own, and is made when first asked for. */
static bool deform_object(Scene *snapshot, Object *object, double time, Skinner skinner)
{
    const uint32_t deformed = (uint32_t)snapshot->source->meshes.count + object->deformer;
    Mesh *meshes = snapshot->meshes.items;
    if (!meshes[deformed].positions &&
        !mesh_deform(snapshot, &meshes[object->mesh], &snapshot->deformers.items[object->deformer],
                     time, NULL, skinner, &meshes[deformed]))
        return false;
    const Mesh *rest = &meshes[object->mesh];
    const uint64_t deformer = snapshot->deformers.items[object->deformer].identity;
    meshes[deformed].identity =
        rest->identity && deformer ? hash_bytes(rest->identity, &deformer, sizeof deformer) : 0;
    meshes[deformed].revision = hash_bytes(rest->revision, &time, sizeof time);
    const Transform shift = transform_from_translation(meshes[deformed].origin);
    object->transform = transform_multiply(&object->transform, &shift);
    object->mesh = deformed;
    object->deformer = NO_INDEX;
    return true;
}

/* After the source's meshes comes one for each deformer, and then an empty one if any can hide. */
static size_t added_mesh_count(const Scene *snapshot)
{
    return snapshot->deformers.count + snapshot->has_empty_mesh;
}

static bool may_hide_objects(const Scene *scene)
{
    for (size_t i = 0; i < scene->objects.count; i++) {
        if (scene->objects.items[i].is_hidden)
            return true;
    }
    return scene->visibilities.count > 0;
}

static bool change_objects(Scene *snapshot, double time, Skinner skinner)
{
    bool ok = true;
    for (size_t i = 0; ok && i < snapshot->objects.count; i++) {
        Object *object = &snapshot->objects.items[i];
        if (object->is_hidden || !visibility_at(snapshot, object->visibility, time)) {
            object->geometry = GEOMETRY_MESH;
            object->mesh = (uint32_t)snapshot->meshes.count - 1;
            object->deformer = NO_INDEX;
        } else if (object->deformer < snapshot->deformers.count) {
            ok = deform_object(snapshot, object, time, skinner);
        }
    }
    return ok;
}

static void apply_drivers(Scene *snapshot, double time)
{
    for (size_t i = 0; i < snapshot->materials.count; i++) {
        Material *material = &snapshot->materials.items[i];
        driver_apply(snapshot, material->driver, time, material);
    }
    for (size_t i = 0; i < snapshot->textures.count; i++) {
        Texture *texture = &snapshot->textures.items[i];
        driver_apply(snapshot, texture->driver, time, texture);
    }
    for (size_t i = 0; i < snapshot->cameras.count; i++) {
        Camera *camera = &snapshot->cameras.items[i];
        driver_apply(snapshot, camera->driver, time, camera);
    }
}

/* Tries every array even if one fails, so that snapshot_free never finds one that is borrowed. */
static bool take_arrays_that_change(Scene *snapshot)
{
    bool ok = snapshot->lights.count == 0 || take_own_items(&snapshot->lights, 0);
    if (added_mesh_count(snapshot) > 0) {
        ok &= take_own_items(&snapshot->meshes, added_mesh_count(snapshot)) != NULL;
        ok &= take_own_items(&snapshot->objects, 1) != NULL;
        snapshot->meshes.count += added_mesh_count(snapshot);
    }
    if (snapshot->drivers.count > 0) {
        ok &= take_own_items(&snapshot->materials, 1) != NULL;
        ok &= take_own_items(&snapshot->textures, 1) != NULL;
        ok &= take_own_items(&snapshot->cameras, 1) != NULL;
    }
    return ok;
}

bool scene_snapshot(const Scene *scene, double time, Scene *out)
{
    return scene_snapshot_with(scene, time, (Skinner){0}, out);
}

bool scene_snapshot_with(const Scene *scene, double time, Skinner skinner, Scene *out)
{
    const Scene *source = scene->source ? scene->source : scene;
    *out = *source;
    out->source = source;
    out->time = time;
    out->has_empty_mesh = may_hide_objects(source);
    if (!take_arrays_that_change(out) ||
        (added_mesh_count(out) > 0 && !change_objects(out, time, skinner))) {
        snapshot_free(out);
        return false;
    }
    pose_lights(out, time);
    if (out->drivers.count > 0)
        apply_drivers(out, time);
    return true;
}

void snapshot_free(Scene *snapshot)
{
    if (added_mesh_count(snapshot) > 0) {
        for (size_t i = 1; snapshot->meshes.items && i <= added_mesh_count(snapshot); i++)
            deformed_mesh_free(&snapshot->meshes.items[snapshot->meshes.count - i]);
        free(snapshot->meshes.items);
        free(snapshot->objects.items);
    }
    if (snapshot->drivers.count > 0) {
        free(snapshot->materials.items);
        free(snapshot->textures.items);
        free(snapshot->cameras.items);
    }
    if (snapshot->lights.count > 0)
        free(snapshot->lights.items);
    *snapshot = (Scene){0};
}
