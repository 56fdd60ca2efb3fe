/* Objects, and the vertices of their meshes. A still mesh is baked into world space unless it is
 * repeated too much; the rest keep their own space and are posed by the kernel. */
#include "compile/motion.h"
#include "compile/passes.h"
#include "scene/pose.h"

/* One mesh's place in the vertex and triangle buffers. */
typedef struct MeshCopy {
    const Mesh *mesh;
    Transform transform; /* To the kernel's coordinates. */
    uint32_t first_vertex, first_triangle;
} MeshCopy;

typedef struct MeshUse {
    uint64_t objects;
    bool is_baked;
    bool has_instances; /* They share the triangles from `first_triangle` on. */
    uint32_t first_triangle;
    bool has_bounds; /* Only moving objects need them. */
    Bounds bounds;
} MeshUse;

typedef struct Flattener {
    const Compiler *compiler;
    CompiledScene *out;
    MeshUse *uses;
    ARRAY(MeshCopy) copies;
    ARRAY(KernelObject) objects;
    ARRAY(Affine) poses;
    uint64_t vertex_count, triangle_count;
    uint32_t flags_seen;
    const Object *current;
    Motion motion;
} Flattener;

static void choose_baked_meshes(Flattener *flattener)
{
    const Scene *scene = flattener->compiler->scene;
    for (size_t i = 0; i < scene->objects.count; i++) {
        if (scene->objects.items[i].geometry == GEOMETRY_MESH)
            flattener->uses[scene->objects.items[i].mesh].objects++;
    }
    uint64_t budget = flattener->compiler->copy_budget;
    for (size_t i = 0; i < scene->meshes.count; i++) {
        MeshUse *use = &flattener->uses[i];
        const uint64_t repeats = use->objects > 0 ? use->objects - 1 : 0;
        const uint64_t added = repeats * scene->meshes.items[i].triangle_count;
        use->is_baked = added <= budget;
        budget -= use->is_baked ? added : 0;
    }
}

static bool add_copy(Flattener *flattener, const Mesh *mesh, Transform transform, uint32_t *first)
{
    *first = (uint32_t)flattener->triangle_count;
    const MeshCopy copy = {mesh, transform, (uint32_t)flattener->vertex_count, *first};
    flattener->vertex_count += mesh->vertex_count;
    KernelScene *kernel = &flattener->out->kernel;
    for (uint32_t set = kernel->more_uv_sets + 1; set < MAX_UV_SETS; set++) {
        if (mesh->uvs[set])
            kernel->more_uv_sets = set;
    }
    flattener->triangle_count += mesh->triangle_count;
    return array_push(&flattener->copies, copy);
}

/* An object squashed flat is given a sliver of thickness, so that its pose has an inverse. */
static Transform thicken(Transform pose)
{
    Point axes[3];
    for (int i = 0; i < 3; i++)
        axes[i] = transform_column(&pose, i);
    for (int i = 0; i < 3; i++) {
        const Point across = point_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
        const double thickness = 1e-6 * sqrt(point_length(across));
        if (point_length(axes[i]) < 1e-3 * thickness)
            axes[i] = point_scale(point_normalize(across), thickness);
    }
    return transform_from_columns(axes[0], axes[1], axes[2], transform_column(&pose, 3));
}

/* In double, where no scale that a float can hold overflows. */
static Affine inverse_pose(const Transform *pose, Point origin)
{
    const double scale = 1.0 / fabs(transform_determinant(pose));
    const Point x = point_scale(transform_normal(pose, (Point){1, 0, 0}), scale);
    const Point y = point_scale(transform_normal(pose, (Point){0, 1, 0}), scale);
    const Point z = point_scale(transform_normal(pose, (Point){0, 0, 1}), scale);
    const Transform inverse = {{{x.x, x.y, x.z, pose->rows[0][3]},
                                {y.x, y.y, y.z, pose->rows[1][3]},
                                {z.x, z.y, z.z, pose->rows[2][3]}}};
    return affine_from_transform(&inverse, origin);
}

static bool add_poses(Flattener *flattener, KernelObject *object)
{
    const Motion *motion = &flattener->motion;
    const Point origin = flattener->out->origin;
    object->first_pose = (uint32_t)flattener->poses.count;
    object->pose_steps = motion->count;
    for (uint32_t i = 0; i < motion->count; i++) {
        const Transform pose = thicken(motion->steps[i]);
        if (!array_push(&flattener->poses, affine_from_transform(&pose, origin)) ||
            (motion->count == 1 && !array_push(&flattener->poses, inverse_pose(&pose, origin))))
            return false;
    }
    flattener->out->kernel.features |= motion->count > 1 ? FEATURE_MOTION : 0;
    return true;
}

static Transform current_pose(const void *context, double time)
{
    const Flattener *flattener = context;
    return object_pose(flattener->compiler->scene, flattener->current, time);
}

static Bounds shared_mesh_bounds(Flattener *flattener, uint32_t mesh_index)
{
    MeshUse *use = &flattener->uses[mesh_index];
    if (!use->has_bounds)
        use->bounds = mesh_bounds(&flattener->compiler->scene->meshes.items[mesh_index]);
    use->has_bounds = true;
    return use->bounds;
}

static void sample_motion(Flattener *flattener, const Object *object)
{
    const HelioRenderOptions *options = flattener->compiler->options;
    const double shutter = object->track == NO_INDEX ? 0.0 : options->shutter;
    Bounds body = shape_bounds(GEOMETRY_BOX);
    if (shutter > 0.0 && object->geometry == GEOMETRY_MESH)
        body = shared_mesh_bounds(flattener, object->mesh);
    flattener->current = object;
    motion_sample(current_pose, flattener, options->time, shutter, &body, &flattener->motion);
}

static bool place_mesh(Flattener *flattener, uint32_t mesh_index, KernelObject *object)
{
    const Mesh *mesh = &flattener->compiler->scene->meshes.items[mesh_index];
    MeshUse *use = &flattener->uses[mesh_index];
    object->triangle_count = mesh->triangle_count;
    if (mesh->tangents && (object->flags & OBJECT_NEEDS_TANGENT))
        object->flags |= OBJECT_HAS_TANGENTS;
    if (mesh->colors && !flattener->compiler->options->world.clay)
        object->flags |= OBJECT_HAS_COLORS;

    if (use->is_baked && flattener->motion.count == 1) {
        const Transform shift =
            transform_from_translation(point_scale(flattener->out->origin, -1.0));
        return add_copy(flattener, mesh, transform_multiply(&shift, &flattener->motion.steps[0]),
                        &object->first_triangle);
    }
    if (!use->has_instances &&
        !add_copy(flattener, mesh, transform_identity(), &use->first_triangle))
        return false;
    use->has_instances = true;
    object->flags |= OBJECT_INSTANCE;
    object->first_triangle = use->first_triangle;
    return add_poses(flattener, object);
}

static bool add_object(Flattener *flattener, const Object *source)
{
    const bool is_mesh = source->geometry == GEOMETRY_MESH;
    if (is_mesh && flattener->compiler->scene->meshes.items[source->mesh].triangle_count == 0)
        return true;
    sample_motion(flattener, source);
    const Transform first_pose = thicken(flattener->motion.steps[0]);
    const bool is_collapsed =
        flattener->motion.count == 1 && transform_determinant(&first_pose) == 0.0;
    if (is_collapsed)
        return true;
    KernelObject object = {
        .flags = material_object_flags(flattener->out, source->material) |
                 (source->casts_shadow ? 0 : OBJECT_SHADOWLESS) | (is_mesh ? 0 : OBJECT_SHAPE),
        .material = source->material,
        .first_light = NO_INDEX,
        .geometry = source->geometry,
    };
    const bool ok =
        is_mesh ? place_mesh(flattener, source->mesh, &object) : add_poses(flattener, &object);
    flattener->flags_seen |= object.flags;
    return ok && array_push(&flattener->objects, object);
}

static Vec3 unit_or_zero(Point direction)
{
    return point_to_vec3(point_normalize(direction));
}

static void copy_more_uvs(const CompiledScene *out, const MeshCopy *copy)
{
    const size_t sets = out->kernel.more_uv_sets;
    Vec2 *more_uvs = out->buffers[BUFFER_MORE_UVS].data;
    for (size_t set = 0; set < sets; set++) {
        const Vec2 *uvs = copy->mesh->uvs[set + 1];
        for (size_t i = 0; i < copy->mesh->vertex_count; i++)
            more_uvs[(copy->first_vertex + i) * sets + set] = uvs ? uvs[i] : vec2(0.0f, 0.0f);
    }
}

static void copy_mesh_task(void *context, size_t index)
{
    const Flattener *flattener = context;
    const MeshCopy *copy = &flattener->copies.items[index];
    const Mesh *mesh = copy->mesh;
    const Buffer *buffers = flattener->out->buffers;
    KernelVertex *vertices = buffers[BUFFER_VERTICES].data;
    Vec4 *tangents = buffers[BUFFER_TANGENTS].data;
    Vec4 *colors = buffers[BUFFER_COLORS].data;
    const bool is_smooth = mesh->normals && !flattener->compiler->options->world.clay;
    const bool is_mirrored = transform_determinant(&copy->transform) < 0.0;
    const Vec4 unused = vec4(vec3_splat(1.0f), 1.0f);

    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const Point position =
            transform_point(&copy->transform, point_from_vec3(mesh->positions[i]));
        KernelVertex vertex = {.position = point_to_vec3(position)};
        if (is_smooth)
            vertex.normal =
                unit_or_zero(transform_normal(&copy->transform, point_from_vec3(mesh->normals[i])));
        if (mesh->uvs[0]) {
            vertex.u = mesh->uvs[0][i].x;
            vertex.v = mesh->uvs[0][i].y;
        }
        vertices[copy->first_vertex + i] = vertex;
        if (colors)
            colors[copy->first_vertex + i] = mesh->colors ? mesh->colors[i] : unused;
        if (tangents) {
            const Vec4 tangent = mesh->tangents ? mesh->tangents[i] : unused;
            const Point along =
                transform_direction(&copy->transform, point_from_vec3(vec4_xyz(tangent)));
            tangents[copy->first_vertex + i] =
                vec4(unit_or_zero(along), is_mirrored ? -tangent.w : tangent.w);
        }
    }
    copy_more_uvs(flattener->out, copy);
    /* A mirror image winds the other way, so two corners swap to keep the front outside. */
    KernelTriangle *triangles = buffers[BUFFER_TRIANGLES].data;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * i];
        triangles[copy->first_triangle + i] = (KernelTriangle){{
            copy->first_vertex + corners[0],
            copy->first_vertex + corners[is_mirrored ? 2 : 1],
            copy->first_vertex + corners[is_mirrored ? 1 : 2],
        }};
    }
}

static bool copy_meshes(Flattener *flattener)
{
    Buffer *buffers = flattener->out->buffers;
    const size_t vertex_count = flattener->vertex_count;
    const bool ok =
        buffer_allocate(&buffers[BUFFER_VERTICES], vertex_count, sizeof(KernelVertex)) &&
        buffer_allocate(&buffers[BUFFER_MORE_UVS],
                        vertex_count * flattener->out->kernel.more_uv_sets, sizeof(Vec2)) &&
        buffer_allocate(&buffers[BUFFER_TRIANGLES], flattener->triangle_count,
                        sizeof(KernelTriangle)) &&
        (!(flattener->flags_seen & OBJECT_HAS_TANGENTS) ||
         buffer_allocate(&buffers[BUFFER_TANGENTS], vertex_count, sizeof(Vec4))) &&
        (!(flattener->flags_seen & OBJECT_HAS_COLORS) ||
         buffer_allocate(&buffers[BUFFER_COLORS], vertex_count, sizeof(Vec4)));
    if (ok)
        pool_for(flattener->compiler->pool, flattener->copies.count, copy_mesh_task, flattener);
    return ok;
}

static uint32_t features_of_flags(uint32_t flags)
{
    return ((flags & OBJECT_SHAPE) ? FEATURE_SHAPES : 0) |
           ((flags & OBJECT_INSTANCE) ? FEATURE_INSTANCES : 0) |
           ((flags & OBJECT_SHADOWLESS) ? FEATURE_SHADOWLESS : 0) |
           ((flags & OBJECT_HAS_COLORS) ? FEATURE_TEXTURES : 0);
}

bool compile_objects(const Compiler *compiler, CompiledScene *out)
{
    const Scene *scene = compiler->scene;
    Flattener flattener = {.compiler = compiler, .out = out};
    flattener.uses = calloc(scene->meshes.count + 1, sizeof *flattener.uses);
    bool has_memory = flattener.uses != NULL;
    if (has_memory)
        choose_baked_meshes(&flattener);
    for (size_t i = 0; has_memory && i < scene->objects.count; i++)
        has_memory = add_object(&flattener, &scene->objects.items[i]);
    const bool fits = flattener.vertex_count < NO_INDEX && flattener.triangle_count < NO_INDEX;
    has_memory = has_memory && (!fits || copy_meshes(&flattener));

    out->kernel.features |= features_of_flags(flattener.flags_seen);
    buffer_take_array(&out->buffers[BUFFER_OBJECTS], &flattener.objects);
    buffer_take_array(&out->buffers[BUFFER_POSES], &flattener.poses);
    array_free(&flattener.copies);
    free(flattener.uses);
    if (!fits)
        return error_set(compiler->error, HELIO_BAD_INPUT,
                         "the scene has over %u vertices or triangles; simplify it", NO_INDEX);
    return has_memory || error_out_of_memory(compiler->error);
}
