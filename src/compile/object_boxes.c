#include "compile/object_boxes.h"

#include "bvh/box.h"
#include "compile/capsules.h"
#include "compile/sweep.h"
#include "kernel/geometry/deformation.h"
#include "kernel/geometry/ray.h"
#include "scene/pose.h"

/* A posed object is intersected in its own space, so its world box must allow for the rounding in
 * transforming the ray. */
#define POSED_MARGIN 0x1p-11f

Aabb object_mesh_box(const KernelScene *scene, const KernelObject *object)
{
    if (object->flags & OBJECT_CAPSULES)
        return capsules_box(scene, object);
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < object->triangle_count; i++) {
        if (object_deforms(object->flags)) {
            box = aabb_union(box, sweep_triangle(scene, object, object->first_triangle + i));
            continue;
        }
        const TriangleVertices t = triangle_vertices(scene, object->first_triangle + i);
        box.min = vec3_min(vec3_min(box.min, t.a.position), vec3_min(t.b.position, t.c.position));
        box.max = vec3_max(vec3_max(box.max, t.a.position), vec3_max(t.b.position, t.c.position));
    }
    return box;
}

static Vec3 box_centre(Aabb box)
{
    return vec3_scale(vec3_add(box.min, box.max), 0.5f);
}

float radius_in_box(const KernelVertex *vertices, uint32_t count, Aabb box)
{
    const Point centre = point_from_vec3(box_centre(box));
    double squared = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        const Point offset = point_sub(point_from_vec3(vertices[i].position), centre);
        squared = fmax(squared, point_dot(offset, offset));
    }
    return (float)sqrt(squared);
}

static float row_length(Vec4 row)
{
    return (float)point_length(point_from_vec3(vec4_xyz(row)));
}

static Aabb posed_box(const KernelScene *scene, const KernelObject *object, MeshBounds local)
{
    const Vec3 centre = box_centre(local.box);
    const Vec3 half = vec3_scale(vec3_sub(local.box.max, local.box.min), 0.5f);
    Aabb box = aabb_empty();
    for (uint32_t step = 0; step < object->pose_steps; step++) {
        const Affine *pose = &scene->poses[object->first_pose + step];
        Vec3 reach = affine_reach(pose, half);
        if (local.radius > 0.0f)
            reach = vec3_min(reach, vec3_scale(vec3(row_length(pose->x), row_length(pose->y),
                                                    row_length(pose->z)),
                                               local.radius));
        const Vec3 middle = affine_point_to_world(pose, centre);
        const float margin = POSED_MARGIN * vec3_max_component(reach) +
                             BOX_SLACK * vec3_max_component(affine_reach(pose, vec3_abs(centre)));
        box = aabb_union(
            box, aabb_padded((Aabb){vec3_sub(middle, reach), vec3_add(middle, reach)}, margin));
    }
    return box;
}

bool object_primitive(const KernelScene *scene, uint32_t index, MeshBounds mesh, uint32_t root,
                      Primitive *out, HelioError *error)
{
    const KernelObject *object = &scene->objects[index];
    Aabb box = {vec3_splat(-FAR_AWAY), vec3_splat(FAR_AWAY)};
    if (object->flags & OBJECT_INSTANCE) {
        box = posed_box(scene, object, mesh);
    } else if (object->geometry == GEOMETRY_MESH) {
        box = aabb_padded(mesh.box,
                          BOX_SLACK * vec3_max_component(vec3_sub(mesh.box.max, mesh.box.min)));
    } else if (object->geometry != GEOMETRY_PLANE) {
        const Bounds local = shape_bounds((GeometryKind)object->geometry);
        box = posed_box(scene, object,
                        (MeshBounds){{point_to_vec3(local.min), point_to_vec3(local.max)},
                                     object->geometry == GEOMETRY_SPHERE ? 0.5f : 0.0f});
    }
    *out = (Primitive){
        .a = box.min, .index = root, .b = box.max, .object = index, .flags = object->flags};
    const float reach = vec3_length(box.min) + vec3_length(box.max);
    return object->geometry == GEOMETRY_PLANE || reach < 1e15f ||
           error_set(error, HELIO_BAD_INPUT,
                     "an object goes over 1e15 units from the rest; check its scale and motion");
}
