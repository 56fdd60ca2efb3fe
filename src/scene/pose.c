#include "scene/pose.h"

/* Past this many posed triangles, framing an army of instances would take longer than its build. */
#define MAX_POSED_TRIANGLES 20000000U

typedef struct KeySpan {
    size_t before, after;
    double share;
} KeySpan;

/* Both kinds of key begin with their time. */
static double key_time(const void *keys, size_t key_size, size_t index)
{
    return *(const double *)((const char *)keys + index * key_size);
}

static KeySpan find_span(const void *keys, size_t key_size, size_t count, bool stepped, double time)
{
    size_t before = 0;
    size_t after = count;
    while (after - before > 1) {
        const size_t middle = (before + after) / 2;
        if (key_time(keys, key_size, middle) <= time)
            before = middle;
        else
            after = middle;
    }
    const double start = key_time(keys, key_size, before);
    if (stepped || after == count || time <= start)
        return (KeySpan){before, before, 0.0};
    return (KeySpan){before, after, (time - start) / (key_time(keys, key_size, after) - start)};
}

Transform object_pose(const Scene *scene, const Object *object, double time)
{
    if (object->track == NO_INDEX)
        return object->transform;
    const Track *track = &scene->tracks.items[object->track];
    const Key *keys = track->keys.items;
    const KeySpan span = find_span(keys, sizeof *keys, track->keys.count, track->stepped, time);
    const Key *from = &keys[span.before];
    const Key *to = &keys[span.after];
    const Transform moved =
        transform_from_euler(point_mix(from->translation, to->translation, span.share),
                             point_mix(from->degrees, to->degrees, span.share),
                             point_mix(from->scale, to->scale, span.share));
    return transform_multiply(&moved, &object->transform);
}

CameraKey camera_pose(const Camera *camera, double time)
{
    const CameraKey *keys = camera->keys.items;
    const KeySpan span = find_span(keys, sizeof *keys, camera->keys.count, camera->stepped, time);
    const CameraKey *from = &keys[span.before];
    const CameraKey *to = &keys[span.after];
    return (CameraKey){
        .time = time,
        .eye = point_mix(from->eye, to->eye, span.share),
        .look_at = point_mix(from->look_at, to->look_at, span.share),
        .up = point_mix(from->up, to->up, span.share),
    };
}

Bounds mesh_bounds(const Mesh *mesh)
{
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        bounds_grow(&bounds, point_from_vec3(mesh->positions[mesh->indices[i]]));
    return bounds;
}

Bounds shape_bounds(GeometryKind geometry)
{
    if (geometry == GEOMETRY_PLANE)
        return bounds_empty();
    const double height = geometry == GEOMETRY_SPHERE || geometry == GEOMETRY_BOX ? 0.5 : 0.0;
    return (Bounds){{-0.5, -height, -0.5}, {0.5, height, 0.5}};
}

static void visit_box(Bounds box, const Transform *pose, PointVisitor visit, void *context)
{
    if (bounds_are_empty(&box))
        return;
    for (int corner = 0; corner < 8; corner++)
        visit(context, transform_point(pose, bounds_corner(&box, corner)));
}

/* Each vertex that a triangle uses, once. */
static bool visit_vertices(const Mesh *mesh, const Transform *pose, PointVisitor visit,
                           void *context)
{
    bool *is_used = calloc((size_t)mesh->vertex_count + 1, sizeof *is_used);
    if (!is_used)
        return false;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        is_used[mesh->indices[i]] = true;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        if (is_used[i])
            visit(context, transform_point(pose, point_from_vec3(mesh->positions[i])));
    }
    free(is_used);
    return true;
}

bool scene_visit_hull(const Scene *scene, double time, PointVisitor visit, void *context)
{
    struct {
        Bounds bounds;
        bool known;
    } *boxes = calloc(scene->meshes.count + 1, sizeof *boxes);
    if (!boxes)
        return false;
    uint64_t posed_triangles = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        const Transform pose = object_pose(scene, object, time);
        if (object->geometry != GEOMETRY_MESH) {
            visit_box(shape_bounds(object->geometry), &pose, visit, context);
            continue;
        }
        const Mesh *mesh = &scene->meshes.items[object->mesh];
        if (posed_triangles < MAX_POSED_TRIANGLES) {
            posed_triangles += mesh->triangle_count;
            ok = visit_vertices(mesh, &pose, visit, context);
            continue;
        }
        if (!boxes[object->mesh].known) {
            boxes[object->mesh].bounds = mesh_bounds(mesh);
            boxes[object->mesh].known = true;
        }
        visit_box(boxes[object->mesh].bounds, &pose, visit, context);
    }
    free(boxes);
    return ok;
}

static void grow_bounds(void *bounds, Point point)
{
    bounds_grow(bounds, point);
}

Bounds scene_bounds(const Scene *scene, double time)
{
    Bounds bounds = bounds_empty();
    if (!scene_visit_hull(scene, time, grow_bounds, &bounds) || bounds_are_empty(&bounds))
        return (Bounds){0};
    return bounds;
}
