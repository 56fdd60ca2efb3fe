/* The walls that a camera sees through together.
 *
 * A path ignores an object whose back its camera ray has passed. If a room's walls and ceiling are
 * separate objects, the light would then come in by another opening on each side of their unseen
 * edges, and those edges would show. So a path that passes through any one of the largest surfaces
 * that turn their backs on the camera ignores them all. */
#define KERNEL_BUILDS_QUICKLY
#include "compile/chunks.h"
#include "compile/passes.h"
#include "kernel/geometry/object_list.h"
#include "scene/pose.h"

#define BOX_SIDES_IN_VIEW 3U
#define LEAST_WALL_SHARE 0.02 /* Of the area of the largest. */

typedef struct Wall {
    uint32_t object;
    Shell shell; /* In the world. */
} Wall;

/* The sums over some triangles, from which a Shell follows. */
typedef struct ShellSums {
    double area, outflow;
    Point centre, facing;
    Bounds bounds;
} ShellSums;

typedef struct ShellPass {
    const KernelScene *scene;
    ChunkList chunks; /* Their owners are objects. */
    ShellSums *sums;  /* One for each chunk. */
} ShellPass;

/* Instances that a file repeats are props and not walls, and there may be millions of them. */
static bool may_be_wall(const KernelObject *object, const ObjectSource *source)
{
    const uint32_t kinds = OBJECT_SINGLE_SIDED | OBJECT_CLOSED | OBJECT_SHAPE | OBJECT_UNSEEN |
                           (source->is_placed ? OBJECT_DEFORMS : OBJECT_INSTANCE);
    return (object->flags & kinds) == OBJECT_SINGLE_SIDED && object->pose_steps <= 1;
}

static void sum_chunk_task(void *context, size_t index)
{
    const ShellPass *pass = context;
    const Chunk chunk = pass->chunks.list.items[index];
    const uint32_t first = pass->scene->objects[chunk.owner].first_triangle;
    ShellSums sums = {.bounds = bounds_empty()};
    for (uint32_t i = chunk.begin; i < chunk.end; i++) {
        const TriangleVertices t = triangle_vertices(pass->scene, first + i);
        const Vec3 a = t.a.position;
        const Point across = point_scale(
            point_from_vec3(vec3_cross(vec3_sub(t.b.position, a), vec3_sub(t.c.position, a))), 0.5);
        const Point middle =
            point_from_vec3(vec3_combine(a, t.b.position, t.c.position, vec3_splat(1.0f / 3.0f)));
        const double size = point_length(across);
        sums.area += size;
        sums.outflow += point_dot(across, middle);
        sums.centre = point_add(sums.centre, point_scale(middle, size));
        sums.facing = point_add(sums.facing, across);
        bounds_grow(&sums.bounds, middle);
    }
    pass->sums[index] = sums;
}

static Shell shell_of_sums(const ShellSums *parts, size_t count)
{
    Shell shell = {.bounds = bounds_empty()};
    double area = 0.0;
    double outflow = 0.0;
    for (const ShellSums *part = parts; part < parts + count; part++) {
        area += part->area;
        outflow += part->outflow;
        shell.centre = point_add(shell.centre, part->centre);
        shell.facing = point_add(shell.facing, part->facing);
        bounds_grow(&shell.bounds, part->bounds.min);
        bounds_grow(&shell.bounds, part->bounds.max);
    }
    const double radius = bounds_radius(&shell.bounds);
    if (area > 0.0)
        shell.centre = point_scale(shell.centre, 1.0 / area);
    if (area > 0.0 && radius > 0.0)
        shell.hollowness = (point_dot(shell.facing, shell.centre) - outflow) / radius;
    return shell;
}

/* Measures the walls' meshes, unless the store knows their shells. */
static bool measure_shells(const Compiler *compiler, const ObjectSources *sources,
                           const CompiledScene *out, const Wall *walls, size_t count)
{
    ShellPass pass = {.scene = &out->kernel};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        StoredMesh *mesh = &object_mesh_item(sources, walls[i].object)->mesh;
        if (mesh->has_shell)
            continue;
        ok = store_check_thawed(out->assets, compiler->error) &&
             (chunks_add(&pass.chunks, walls[i].object,
                         out->kernel.objects[walls[i].object].triangle_count) ||
              error_out_of_memory(compiler->error));
        if (ok) /* So that a second instance does not list it again. */
            mesh->has_shell = true;
    }
    const Chunk *chunks = pass.chunks.list.items;
    const size_t chunk_count = pass.chunks.list.count;
    ok =
        ok && (chunk_count == 0 || (pass.sums = memory_for_table(chunk_count, sizeof(ShellSums))) ||
               error_out_of_memory(compiler->error));
    if (ok)
        pool_for_small(compiler->pool, chunk_count, chunks_grain(&pass.chunks), sum_chunk_task,
                       &pass);
    for (size_t begin = 0, end = 1; begin < chunk_count; end++) {
        if (end < chunk_count && chunks[end].begin > 0)
            continue;
        StoredMesh *mesh = &object_mesh_item(sources, chunks[begin].owner)->mesh;
        mesh->has_shell = ok;
        if (ok)
            mesh->shell = shell_of_sums(&pass.sums[begin], end - begin);
        begin = end;
    }
    array_free(&pass.chunks.list);
    free(pass.sums);
    return ok;
}

static Shell pose_shell(const Shell *shell, const Affine *affine)
{
    Transform pose;
    const Vec4 rows[] = {affine->x, affine->y, affine->z};
    for (int i = 0; i < 3; i++)
        memcpy(pose.rows[i], (double[]){rows[i].x, rows[i].y, rows[i].z, rows[i].w},
               sizeof pose.rows[i]);
    Shell posed = {transform_point(&pose, shell->centre), transform_normal(&pose, shell->facing),
                   shell->hollowness * pow(fabs(transform_determinant(&pose)), 2.0 / 3.0),
                   bounds_empty()};
    box_visit_hull(shell->bounds, &pose, hull_visitor_that_grows(&posed.bounds));
    return posed;
}

bool compile_walls(const Compiler *compiler, const ObjectSources *sources, CompiledScene *out)
{
    const KernelScene *scene = &out->kernel;
    ARRAY(Wall) walls = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < sources->objects.count; i++) {
        if (may_be_wall(&scene->objects[i], &sources->objects.items[i]))
            ok = array_push(&walls, (Wall){.object = i}) || error_out_of_memory(compiler->error);
    }
    ok =
        ok && (walls.count < 2 || measure_shells(compiler, sources, out, walls.items, walls.count));
    if (!ok || walls.count < 2)
        array_free(&walls);
    for (size_t i = 0; i < walls.count; i++) {
        const KernelObject *object = &scene->objects[walls.items[i].object];
        const Shell *shell = &object_mesh_item(sources, walls.items[i].object)->mesh.shell;
        walls.items[i].shell =
            object->pose_steps > 0 ? pose_shell(shell, &scene->poses[object->first_pose]) : *shell;
    }
    buffer_take_array(&out->buffers[BUFFER_WALLS], &walls);
    return ok;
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
    const Wall *candidates = compiled->buffers[BUFFER_WALLS].data;
    const size_t count = compiled->buffers[BUFFER_WALLS].size / sizeof *candidates;
    /* Where the list is long enough, one place is kept for whatever else the ray passes. */
    const uint32_t places = 32 / scene->object_bits;
    const uint32_t most = places > BOX_SIDES_IN_VIEW ? places - 1 : places;
    /* The largest so far, in falling order, with a place for the one that drops out. */
    struct {
        double area;
        uint32_t object;
    } largest[33] = {0};
    for (size_t i = 0; i < count; i++) {
        const double area = area_of_back(&candidates[i].shell, camera);
        uint32_t place = most;
        for (; place > 0 && area > largest[place - 1].area; place--)
            largest[place] = largest[place - 1];
        largest[place].area = area;
        largest[place].object = candidates[i].object;
    }
    uint32_t walls = 0;
    for (uint32_t i = 0; i < most && largest[i].area > LEAST_WALL_SHARE * largest[0].area; i++)
        walls = (uint32_t)object_list_add(scene, walls, largest[i].object, 32);
    return walls;
}
