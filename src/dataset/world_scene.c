#include "dataset/world_scene.h"

#include "dataset/shape_mesh.h"
#include "dataset/views.h"
#include "scene/pose.h"
#include "scene/snapshot.h"
#include "scene/upright.h"

bool object_is_exported(const Object *object)
{
    return !object->is_hidden && !object->is_hidden_from_camera &&
           object->geometry != GEOMETRY_PLANE;
}

bool world_scene_open(const Scene *scene, double time, const HelioNormalization *normalization,
                      WorldScene *out, HelioError *error)
{
    if (!scene || !isfinite(time))
        return error_set(error, HELIO_BAD_ARGUMENT, "exporting needs a scene and a finite time");
    if (!normalization_check(normalization, error))
        return false;
    *out = (WorldScene){.normalization = *normalization};
    bool ok = scene_snapshot(scene, time, &out->snapshot);
    for (size_t i = 0; ok && i < out->snapshot.objects.count; i++) {
        const Object *object = &out->snapshot.objects.items[i];
        const GeometryKind geometry = object->geometry;
        if (object_is_exported(object) && geometry != GEOMETRY_MESH &&
            !out->shapes[geometry].positions)
            ok = shape_mesh_make(geometry, &out->shapes[geometry]);
    }
    if (!ok)
        world_scene_close(out);
    return ok || error_out_of_memory(error);
}

void world_scene_close(WorldScene *world)
{
    for (size_t i = 0; i < COUNT_OF(world->shapes); i++)
        mesh_free(&world->shapes[i]);
    snapshot_free(&world->snapshot);
}

size_t world_scene_mesh_count(const WorldScene *world)
{
    return world->snapshot.meshes.count + COUNT_OF(world->shapes);
}

/* The offset is added to the object's translation and not to each vertex, so that the two cancel
 * before they can round the vertex. */
static Transform pose_in_world(const WorldScene *world, const Object *object)
{
    const HelioNormalization *normalization = &world->normalization;
    const Transform own = object_pose(&world->snapshot, object, world->snapshot.time);
    const Transform upright = transform_to_upright(&own, normalization->up_axis);
    Transform pose = transform_from_upright(&upright, HELIO_UP_Z);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            pose.rows[row][column] *= normalization->scale;
        pose.rows[row][3] += normalization->offset[row];
    }
    return pose;
}

/* Animations often hide an object by scaling it to nothing. */
static bool is_collapsed(const Transform *pose)
{
    bool has_area = false;
    for (int i = 0; i < 3; i++)
        has_area |= !point_equals(
            point_cross(transform_column(pose, i), transform_column(pose, (i + 1) % 3)),
            (Point){0});
    return !has_area;
}

bool world_scene_object(const WorldScene *world, size_t index, WorldObject *out)
{
    const Scene *scene = &world->snapshot;
    const Object *object = &scene->objects.items[index];
    if (!object_is_exported(object))
        return false;
    const bool is_mesh = object->geometry == GEOMETRY_MESH;
    *out = (WorldObject){
        .mesh = is_mesh ? &scene->meshes.items[object->mesh] : &world->shapes[object->geometry],
        .mesh_number = is_mesh ? object->mesh : scene->meshes.count + object->geometry,
        .pose = pose_in_world(world, object),
        .material = &scene->materials.items[object->material],
    };
    out->is_mirrored = transform_determinant(&out->pose) < 0.0;
    return out->mesh->triangle_count > 0 && !is_collapsed(&out->pose);
}
