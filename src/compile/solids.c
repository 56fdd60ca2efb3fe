#define KERNEL_BUILDS_QUICKLY
#include "compile/solids.h"

#include "compile/passes.h"
#include "kernel/camera/camera.h"
#include "kernel/medium/stack.h"

/* The area vectors of a closed surface cancel. It counts as closed if they leave no more than this
 * share of its area, which allows for the small holes of a scan. */
#define LARGEST_OPENING 0.05

/* A point is under an open surface, such as a sea's, if its back fills half the sky or more. */
#define LEAST_WINDING_UNDER_SHEET 0.25

/* A mesh is far from its own origin if its coordinates are this many times its radius. A decal is
 * then lifted by this many of their rounding errors, which covers its own and its wall's. */
#define REMOTE_RADII 16.0
#define DECAL_LIFT (8.0 * ROUNDOFF)

typedef struct SurfaceMeasures {
    Point opening; /* The sum of the triangles' areas times their normals. */
    double area, volume;
} SurfaceMeasures;

static SurfaceMeasures measure_surface(const Mesh *mesh)
{
    const Point apex = point_from_vec3(mesh->positions[mesh->indices[0]]);
    Point opening = {0};
    double area = 0.0;
    double volume = 0.0;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i += 3) {
        const Point a = point_from_vec3(mesh->positions[mesh->indices[i]]);
        const Point b = point_from_vec3(mesh->positions[mesh->indices[i + 1]]);
        const Point c = point_from_vec3(mesh->positions[mesh->indices[i + 2]]);
        const Point across = point_cross(point_sub(b, a), point_sub(c, a));
        opening = point_add(opening, across);
        area += point_length(across);
        volume += point_dot(across, point_sub(a, apex)) / 6.0;
    }
    return (SurfaceMeasures){point_scale(opening, 0.5), 0.5 * area, volume};
}

double enclosed_volume(GeometryKind geometry, const Mesh *mesh)
{
    if (geometry != GEOMETRY_MESH)
        return geometry == GEOMETRY_SPHERE ? M_PI / 6.0 : (double)(geometry == GEOMETRY_BOX);
    if (mesh->radii) /* One bead's is enough to tell which of two solids is the smaller. */
        return 4.0 / 3.0 * M_PI * pow(mesh->radii[0], 3.0);
    const SurfaceMeasures surface = measure_surface(mesh);
    const bool is_closed = point_length(surface.opening) <= LARGEST_OPENING * surface.area;
    return is_closed ? fmax(surface.volume, 0.0) : 0.0;
}

Point decal_lift(const Mesh *mesh, const Bounds *bounds)
{
    const double remoteness = point_length(bounds_centre(bounds));
    if (remoteness <= REMOTE_RADII * bounds_radius(bounds))
        return (Point){0};
    const SurfaceMeasures surface = measure_surface(mesh);
    const bool is_flat = point_length(surface.opening) > (1.0 - LARGEST_OPENING) * surface.area;
    return point_scale(point_normalize(surface.opening), is_flat ? DECAL_LIFT * remoteness : 0.0);
}

/* The steps are wide, so that an animated solid seldom changes its class. A solid that lies within
 * one of its own class still wins, as the one that a path entered last. */
uint8_t volume_class(double volume)
{
    if (!(volume > 0.0))
        return BOUNDLESS_VOLUME;
    return (uint8_t)fmin(fmax(128.0 + 2.0 * log2(volume), 0.0), BOUNDLESS_VOLUME - 1);
}

/* ---- The solids round a point -------------------------------------------------------------- */

/* The box of the last mesh that was tested. Instances of one mesh are mostly adjacent. */
typedef struct LastMeshBox {
    uint32_t first_triangle;
    Aabb box;
} LastMeshBox;

static Aabb mesh_box(const KernelScene *scene, const KernelObject *object)
{
    Aabb box = {vec3_splat(INFINITY), vec3_splat(-INFINITY)};
    for (uint32_t i = 0; i < object->triangle_count; i++) {
        const TriangleVertices t = triangle_vertices(scene, object->first_triangle + i);
        box.min = vec3_min(vec3_min(box.min, t.a.position), vec3_min(t.b.position, t.c.position));
        box.max = vec3_max(vec3_max(box.max, t.a.position), vec3_max(t.b.position, t.c.position));
    }
    return box;
}

/* The generalised winding number (Jacobson et al. 2013): 1 inside and 0 outside, and near those if
 * the mesh has holes. Each solid angle is by Van Oosterom and Strackee's formula. */
static double winding_number(const KernelScene *scene, const KernelObject *object, Point point)
{
    double angle = 0.0;
    for (uint32_t i = 0; i < object->triangle_count; i++) {
        const TriangleVertices t = triangle_vertices(scene, object->first_triangle + i);
        const Point a = point_normalize(point_sub(point_from_vec3(t.a.position), point));
        const Point b = point_normalize(point_sub(point_from_vec3(t.b.position), point));
        const Point c = point_normalize(point_sub(point_from_vec3(t.c.position), point));
        angle += 2.0 * atan2(point_dot(a, point_cross(b, c)),
                             1.0 + point_dot(a, b) + point_dot(b, c) + point_dot(c, a));
    }
    return angle / (4.0 * M_PI);
}

static bool solid_holds(const KernelScene *scene, const KernelObject *object, Vec3 point,
                        LastMeshBox *last)
{
    if (object->flags & OBJECT_CAPSULES)
        return false;
    if (object->flags & (OBJECT_SHAPE | OBJECT_INSTANCE)) {
        const Affine to_local = object_to_local(scene, object, MID_SHUTTER);
        point = affine_point_to_local(&to_local, point);
    }
    if (object->geometry == GEOMETRY_SPHERE)
        return vec3_length(point) < 0.5f;
    if (object->geometry == GEOMETRY_BOX)
        return vec3_max_component(vec3_abs(point)) < 0.5f;
    if (object->geometry != GEOMETRY_MESH)
        return object->geometry == GEOMETRY_PLANE && point.y < 0.0f;
    if (last->first_triangle != object->first_triangle)
        *last = (LastMeshBox){object->first_triangle, mesh_box(scene, object)};
    const Vec3 margins = vec3_min(vec3_sub(point, last->box.min), vec3_sub(last->box.max, point));
    /* An open surface cannot fill that much of the sky from further outside its box than this. */
    const bool is_open = object->volume_class == BOUNDLESS_VOLUME;
    const float reach = is_open ? 0.5f * vec3_length(vec3_sub(last->box.max, last->box.min)) : 0.0f;
    return vec3_min_component(margins) > -reach &&
           winding_number(scene, object, point_from_vec3(point)) >
               (is_open ? LEAST_WINDING_UNDER_SHEET : 0.5);
}

/* A parallel view's rays start all over a rectangle, so each of its corners is tested. */
static bool solid_holds_camera(const KernelScene *scene, const KernelObject *object,
                               const KernelCamera *camera, LastMeshBox *last)
{
    const Vec2 half = camera->orthographic ? camera->half_view : vec2(0.0f, 0.0f);
    bool holds = true;
    for (int corner = 0; holds && corner < (camera->orthographic ? 4 : 1); corner++) {
        const Vec3 local = vec3(corner & 1 ? half.x : -half.x, corner & 2 ? half.y : -half.y, 0.0f);
        holds = solid_holds(scene, object, affine_point_to_world(&camera->pose, local), last);
    }
    return holds;
}

ObjectList solids_round_camera(const CompiledScene *compiled, const KernelCamera *camera)
{
    const KernelScene *scene = &compiled->kernel;
    if (!(scene->features & FEATURE_TRANSMISSION))
        return 0;
    const Point eye = point_add(point_from_vec3(affine_origin(&camera->pose)), compiled->origin);
    const bool is_in_scene = point_length(point_sub(eye, bounds_centre(&compiled->bounds))) <=
                             bounds_radius(&compiled->bounds);
    LastMeshBox last = {.first_triangle = NO_INDEX};
    ObjectList media = 0;
    for (uint32_t i = 0; i < compiled_object_count(compiled); i++) {
        const KernelObject *object = &scene->objects[i];
        if ((object->flags & (OBJECT_SOLID | OBJECT_UNSEEN)) == OBJECT_SOLID &&
            (is_in_scene || object->geometry == GEOMETRY_PLANE) &&
            solid_holds_camera(scene, object, camera, &last))
            media = solids_cross(scene, media, i, true);
    }
    return media;
}
