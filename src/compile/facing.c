#include "compile/facing.h"

#include "scene/pose.h"
#include "scene/snapshot.h"

/* Instances can make so many triangles that visiting them would take longer than their BVH. */
#define MAX_MEASURED_TRIANGLES 20000000U

static bool is_worth_measuring(const Scene *scene)
{
    uint64_t triangles = 0;
    bool has_culling = false;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        if (object->geometry == GEOMETRY_MESH) {
            triangles += scene->meshes.items[object->mesh].triangle_count;
            has_culling |= material_culls_back(&scene->materials.items[object->material]);
        }
    }
    return has_culling && triangles <= MAX_MEASURED_TRIANGLES;
}

/* The view is taken into the mesh's own space, so that no vertex has to be transformed. */
static void measure_mesh(const Mesh *mesh, const Transform *pose, bool is_culled, Point back,
                         Facing *facing)
{
    const Point view = {point_dot(back, transform_normal(pose, (Point){1, 0, 0})),
                        point_dot(back, transform_normal(pose, (Point){0, 1, 0})),
                        point_dot(back, transform_normal(pose, (Point){0, 0, 1}))};
    Point front = {0};
    double projected = 0.0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * i];
        const Vec3 first = mesh->positions[corners[0]];
        const Vec3 normal = vec3_cross(vec3_sub(mesh->positions[corners[1]], first),
                                       vec3_sub(mesh->positions[corners[2]], first));
        front = (Point){front.x + normal.x, front.y + normal.y, front.z + normal.z};
        projected += fabs(normal.x * view.x + normal.y * view.y + normal.z * view.z);
    }
    /* A cross product is twice its triangle's area. */
    projected *= 0.5;
    front = point_scale(front, 0.5);
    facing->projected += projected;
    if (is_culled) {
        facing->culled += 0.5 * (projected - point_dot(front, view));
        facing->front = point_add(facing->front, transform_normal(pose, front));
    }
}

bool measure_facing(const Scene *scene, double time, Point back, Facing *out)
{
    *out = (Facing){0};
    if (!is_worth_measuring(scene))
        return true;
    Scene snapshot = {0};
    if (!scene->source || scene->time != time) {
        if (!scene_snapshot(scene, time, &snapshot))
            return false;
        scene = &snapshot;
    }
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        if (object->geometry != GEOMETRY_MESH || object->is_hidden_from_camera)
            continue;
        const Transform pose = object_pose(scene, object, time);
        measure_mesh(&scene->meshes.items[object->mesh], &pose,
                     material_culls_back(&scene->materials.items[object->material]), back, out);
    }
    snapshot_free(&snapshot);
    return true;
}
