#include "scene/pose.h"

#include "scene/curve.h"
#include "scene/snapshot.h"

#define MAX_CAPSULE_BOXES 32768U

/* A long animation is sampled at this many times, or at fewer when it moves many triangles. */
#define MAX_ANIMATION_POSES 32U
#define MAX_ANIMATED_TRIANGLES 1000000U

/* Scales multiply down a hierarchy, so they can overflow. */
#define LARGEST_POSE 1e30

static Transform keyed_motion(const Track *track, double time)
{
    const Key *keys = track->keys.items;
    const KeySpan span =
        keys_find_span(keys, sizeof *keys, track->keys.count, track->stepped, time);
    const Key *from = &keys[span.before];
    const Key *to = &keys[span.after];
    return transform_from_euler(point_mix(from->translation, to->translation, span.share),
                                point_mix(from->degrees, to->degrees, span.share),
                                point_mix(from->scale, to->scale, span.share));
}

static Transform node_motion(const Scene *scene, const NodeMotion *node, double time)
{
    NodePose pose = node->rest;
    for (PosePart part = 0; part < POSE_PART_COUNT; part++) {
        if (node->curves[part] == NO_INDEX)
            continue;
        const Curve *curve = &scene->curves.items[node->curves[part]];
        if (part == POSE_ROTATION)
            curve_sample_rotation(curve, time, pose.parts[part]);
        else
            curve_sample(curve, time, 0, 3, pose.parts[part]);
    }
    return node_pose_transform(&pose);
}

/* A pose that is too large to represent becomes zero, so its object is not drawn. */
static Transform collapse_if_huge(Transform pose)
{
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            if (!(fabs(pose.rows[row][column]) <= LARGEST_POSE))
                return (Transform){0};
        }
    }
    return pose;
}

static Transform track_pose_within(const Scene *scene, uint32_t index, uint32_t root, double time)
{
    const Track *track = &scene->tracks.items[index];
    if (track->kind == TRACK_KEYS)
        return keyed_motion(track, time);
    const Transform motion = track->kind == TRACK_NODE ? node_motion(scene, &track->node, time)
                                                       : track_pose(scene, track->original, time);
    const Transform parent = placement_pose_within(scene, &track->parent, root, time);
    return collapse_if_huge(transform_multiply(&parent, &motion));
}

Transform track_pose(const Scene *scene, uint32_t track, double time)
{
    return track_pose_within(scene, track, NO_INDEX, time);
}

Transform placement_pose_within(const Scene *scene, const Placement *placement, uint32_t root,
                                double time)
{
    if (placement->track == root)
        return placement->transform;
    const Transform moved = track_pose_within(scene, placement->track, root, time);
    return transform_multiply(&moved, &placement->transform);
}

Transform object_pose(const Scene *scene, const Object *object, double time)
{
    const Placement placement = {object->transform, object->track};
    return placement_pose_within(scene, &placement, NO_INDEX, time);
}

Light light_transformed(Light light, const Transform *transform)
{
    const Point direction = transform_direction(transform, light.direction);
    light.position = transform_point(transform, light.position);
    if (point_length(direction) > 0.0)
        light.direction = point_normalize(direction);
    return light;
}

CameraKey camera_pose(const Camera *camera, double time)
{
    const CameraKey *keys = camera->keys.items;
    const KeySpan span =
        keys_find_span(keys, sizeof *keys, camera->keys.count, camera->stepped, time);
    const CameraKey *from = &keys[span.before];
    const CameraKey *to = &keys[span.after];
    return (CameraKey){
        .time = time,
        .eye = point_mix(from->eye, to->eye, span.share),
        .look_at = point_mix(from->look_at, to->look_at, span.share),
        .up = point_mix(from->up, to->up, span.share),
    };
}

CameraKey camera_world_pose(const Scene *scene, const Camera *camera, double time)
{
    CameraKey key = camera_pose(camera, time);
    if (camera->has_track) {
        const Transform pose = track_pose(scene, camera->track, time);
        key.eye = transform_point(&pose, key.eye);
        key.look_at = transform_point(&pose, key.look_at);
        key.up = transform_direction(&pose, key.up);
    }
    return key;
}

/* Round the points or line ends from `first` up to `end`, with their radii. */
static Bounds capsule_bounds(const Mesh *mesh, uint32_t first, uint32_t end)
{
    Vec3 least = vec3_splat(INFINITY);
    Vec3 most = vec3_splat(-INFINITY);
    for (uint32_t i = first; i < end; i++) {
        least = vec3_min(least, vec3_sub(mesh->positions[i], vec3_splat(mesh->radii[i])));
        most = vec3_max(most, vec3_add(mesh->positions[i], vec3_splat(mesh->radii[i])));
    }
    return (Bounds){point_from_vec3(least), point_from_vec3(most)};
}

Bounds mesh_bounds(const Mesh *mesh)
{
    if (mesh->radii)
        return capsule_bounds(mesh, 0, mesh->vertex_count);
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

void box_visit_hull(Bounds box, const Transform *pose, HullVisitor visitor)
{
    if (bounds_are_empty(&box))
        return;
    for (int corner = 0; corner < 8; corner++)
        visitor.visit(visitor.context, transform_point(pose, bounds_corner(&box, corner)));
}

/* Vertices that follow each other lie close together, so those of a large mesh share boxes. */
static void visit_capsules(const Mesh *mesh, const Transform *pose, HullVisitor visitor)
{
    uint32_t group = 1; /* A power of two, since a cloud is sorted in such groups. */
    while (mesh->vertex_count / group > MAX_CAPSULE_BOXES)
        group *= 2;
    for (uint32_t first = 0; first < mesh->vertex_count; first += group)
        box_visit_hull(capsule_bounds(mesh, first, min_uint(first + group, mesh->vertex_count)),
                       pose, visitor);
}

bool mesh_visit_hull(const Mesh *mesh, const Transform *pose, HullVisitor visitor)
{
    if (mesh->radii) {
        visit_capsules(mesh, pose, visitor);
        return true;
    }
    bool *is_used = memory_zeroed((size_t)mesh->vertex_count + 1, sizeof *is_used);
    if (!is_used)
        return false;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        is_used[mesh->indices[i]] = true;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        if (is_used[i])
            visitor.visit(visitor.context,
                          transform_point(pose, point_from_vec3(mesh->positions[i])));
    }
    free(is_used);
    return true;
}

bool object_moves(const Object *object)
{
    return !object->is_hidden &&
           (object->track != NO_INDEX || object->deformer != NO_INDEX || object->visibility != 0);
}

bool scene_has_moving_objects(const Scene *scene)
{
    for (size_t i = 0; i < scene->objects.count; i++) {
        if (object_moves(&scene->objects.items[i]))
            return true;
    }
    return false;
}

static void hold_point(void *bounds, Point point)
{
    bounds_grow(bounds, point);
}

HullVisitor hull_visitor_that_grows(Bounds *bounds)
{
    return (HullVisitor){hold_point, bounds, .known = bounds};
}

/* Whether a visit to what lies in `box` can be skipped, as it is for most instances among many. */
static bool lies_within(Bounds box, const Transform *pose, const Bounds *known)
{
    if (!known)
        return false;
    Bounds grown = *known;
    box_visit_hull(box, pose, hull_visitor_that_grows(&grown));
    return point_equals(grown.min, known->min) && point_equals(grown.max, known->max);
}

typedef struct MeshBox {
    Bounds bounds;
    bool is_known, was_visited;
} MeshBox;

/* `scene` is a snapshot. */
static bool visit_objects(const Scene *scene, bool only_moving, HullVisitor visitor)
{
    MeshBox *boxes = memory_zeroed(scene->meshes.count + 1, sizeof *boxes);
    if (!boxes)
        return false;
    uint64_t posed_triangles = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        if (object->is_hidden_from_camera ||
            (only_moving && !object_moves(&scene->source->objects.items[i])))
            continue;
        const Transform pose = object_pose(scene, object, scene->time);
        if (object->geometry != GEOMETRY_MESH) {
            box_visit_hull(shape_bounds(object->geometry), &pose, visitor);
            continue;
        }
        const Mesh *mesh = &scene->meshes.items[object->mesh];
        const bool is_exact = posed_triangles < MAX_POSED_TRIANGLES;
        posed_triangles += mesh->triangle_count;
        MeshBox *box = &boxes[object->mesh];
        if (!box->is_known && (box->was_visited || !is_exact))
            *box = (MeshBox){mesh_bounds(mesh), .is_known = true};
        box->was_visited = true;
        if (!is_exact)
            box_visit_hull(box->bounds, &pose, visitor);
        else if (!box->is_known || !lies_within(box->bounds, &pose, visitor.known))
            ok = mesh_visit_hull(mesh, &pose, visitor);
    }
    free(boxes);
    return ok;
}

static bool visit_at(const Scene *scene, double time, bool only_moving, HullVisitor visitor)
{
    if (scene->source && scene->time == time)
        return visit_objects(scene, only_moving, visitor);
    Scene snapshot;
    if (!scene_snapshot(scene, time, &snapshot))
        return false;
    const bool ok = visit_objects(&snapshot, only_moving, visitor);
    snapshot_free(&snapshot);
    return ok;
}

bool scene_visit_hull(const Scene *scene, double time, HullVisitor visitor)
{
    return visit_at(scene, time, false, visitor);
}

double scene_animation_end(const Scene *scene)
{
    double end = 0.0;
    for (size_t i = 0; i < scene->curves.count; i++) {
        const Curve *curve = &scene->curves.items[i];
        end = fmax(end, curve->times[curve->key_count - 1]);
    }
    return end;
}

double scene_duration(const Scene *scene)
{
    double last = scene_animation_end(scene);
    for (size_t i = 0; i < scene->tracks.count; i++) {
        const Track *track = &scene->tracks.items[i];
        if (track->kind == TRACK_KEYS)
            last = fmax(last, track->keys.items[track->keys.count - 1].time);
    }
    for (size_t i = 0; i < scene->cameras.count; i++) {
        const Camera *camera = &scene->cameras.items[i];
        last = fmax(last, camera->keys.items[camera->keys.count - 1].time);
    }
    return last;
}

bool scene_visit_animation(const Scene *scene, HullVisitor visitor)
{
    const double end = scene_animation_end(scene);
    if (end == 0.0)
        return true;
    const Scene *source = scene->source ? scene->source : scene;
    uint64_t triangles = 1;
    for (size_t i = 0; i < source->objects.count; i++) {
        const Object *object = &source->objects.items[i];
        if (object->geometry == GEOMETRY_MESH && object_moves(object))
            triangles += source->meshes.items[object->mesh].triangle_count;
    }
    const uint32_t poses =
        min_uint(MAX_ANIMATION_POSES, (uint32_t)(MAX_ANIMATED_TRIANGLES / triangles));
    for (uint32_t i = 1; i <= poses; i++) {
        if (!visit_at(source, end * i / poses, true, visitor))
            return false;
    }
    return true;
}

bool scene_measure(const Scene *scene, double time, Bounds *out, HelioError *error)
{
    Bounds bounds = bounds_empty();
    if (!scene_visit_hull(scene, time, hull_visitor_that_grows(&bounds)))
        return error_out_of_memory(error);
    *out = bounds_are_empty(&bounds) ? (Bounds){0} : bounds;
    return true;
}
