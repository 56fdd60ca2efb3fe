/* The walls that a camera sees through together.
 *
 * A path ignores an object whose back its camera ray has passed. If a room's walls and ceiling are
 * separate objects, the light would then come in by another opening on each side of their unseen
 * edges, and those edges would show. So a path that passes through any one of the largest surfaces
 * that turn their backs on the camera ignores them all. */
#define KERNEL_BUILDS_QUICKLY
#include "compile/passes.h"
#include "kernel/geometry/object_list.h"

#define BOX_SIDES_IN_VIEW 3U
#define LEAST_WALL_SHARE 0.02 /* Of the area of the largest. */

/* What says how much of an object's back a camera would see, from wherever it stands. */
typedef struct Shell {
    uint32_t object;
    Point centre; /* Of its area. */
    Point facing; /* The sum of its triangles' areas times their normals. */
    /* About the area that it turns toward its own centre. It is negative if it faces outward. */
    double hollowness;
    Bounds bounds;
} Shell;

typedef struct ShellPass {
    const KernelScene *scene;
    Shell *shells;
} ShellPass;

static bool may_be_wall(const KernelObject *object)
{
    const uint32_t kinds =
        OBJECT_SINGLE_SIDED | OBJECT_CLOSED | OBJECT_SHAPE | OBJECT_INSTANCE | OBJECT_UNSEEN;
    return (object->flags & kinds) == OBJECT_SINGLE_SIDED;
}

static void measure_shell(void *context, size_t index)
{
    const ShellPass *pass = context;
    Shell *shell = &pass->shells[index];
    const KernelObject *object = &pass->scene->objects[shell->object];
    double area = 0.0;
    double outflow = 0.0;
    for (uint32_t i = 0; i < object->triangle_count; i++) {
        const TriangleVertices t = triangle_vertices(pass->scene, object->first_triangle + i);
        const Vec3 a = t.a.position;
        const Point across = point_scale(
            point_from_vec3(vec3_cross(vec3_sub(t.b.position, a), vec3_sub(t.c.position, a))), 0.5);
        const Point middle =
            point_from_vec3(vec3_combine(a, t.b.position, t.c.position, vec3_splat(1.0f / 3.0f)));
        const double size = point_length(across);
        area += size;
        outflow += point_dot(across, middle);
        shell->centre = point_add(shell->centre, point_scale(middle, size));
        shell->facing = point_add(shell->facing, across);
        bounds_grow(&shell->bounds, middle);
    }
    const double radius = bounds_radius(&shell->bounds);
    if (!(area > 0.0))
        return;
    shell->centre = point_scale(shell->centre, 1.0 / area);
    if (radius > 0.0)
        shell->hollowness = (point_dot(shell->facing, shell->centre) - outflow) / radius;
}

bool compile_shells(const Compiler *compiler, CompiledScene *out)
{
    ARRAY(Shell) shells = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < compiled_object_count(out); i++) {
        if (may_be_wall(&out->kernel.objects[i]))
            ok = array_push(&shells, (Shell){.object = i, .bounds = bounds_empty()});
    }
    if (!ok || shells.count < 2)
        array_free(&shells);
    pool_for(compiler->pool, shells.count, measure_shell, &(ShellPass){&out->kernel, shells.items});
    buffer_take_array(&out->buffers[BUFFER_SHELLS], &shells);
    return ok || error_out_of_memory(compiler->error);
}

static double area_of_back(const Shell *shell, const KernelCamera *camera)
{
    const Point eye = point_from_vec3(affine_origin(&camera->pose));
    const Point sight =
        camera->orthographic
            ? point_from_vec3(affine_direction(&camera->pose, vec3(0.0f, 0.0f, -1.0f)))
            : point_normalize(point_sub(shell->centre, eye));
    const Point low = point_sub(eye, shell->bounds.min);
    const Point high = point_sub(shell->bounds.max, eye);
    const bool is_outside =
        fmin(fmin(fmin(low.x, low.y), fmin(low.z, high.x)), fmin(high.y, high.z)) < 0.0;
    return fmax(point_dot(shell->facing, sight), 0.0) +
           (is_outside ? fmax(shell->hollowness, 0.0) : 0.0);
}

uint32_t cutaway_walls(const CompiledScene *compiled, const KernelCamera *camera)
{
    const KernelScene *scene = &compiled->kernel;
    const Shell *shells = compiled->buffers[BUFFER_SHELLS].data;
    const size_t count = compiled->buffers[BUFFER_SHELLS].size / sizeof *shells;
    /* Where the list is long enough, one place is kept for whatever else the ray passes. */
    const uint32_t places = 32 / scene->object_bits;
    const uint32_t most = places > BOX_SIDES_IN_VIEW ? places - 1 : places;
    uint32_t walls = 0;
    double least_area = 0.0;
    for (uint32_t taken = 0; taken < most; taken++) {
        const Shell *largest = NULL;
        double largest_area = least_area;
        for (size_t i = 0; i < count; i++) {
            const double area = area_of_back(&shells[i], camera);
            if (area > largest_area && !object_list_has(scene, walls, shells[i].object)) {
                largest = &shells[i];
                largest_area = area;
            }
        }
        if (!largest)
            break;
        least_area = fmax(least_area, LEAST_WALL_SHARE * largest_area);
        walls = (uint32_t)object_list_add(scene, walls, largest->object, 32);
    }
    return walls;
}
