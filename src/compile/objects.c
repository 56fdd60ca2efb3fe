/* Objects, and the vertices of their meshes. A still mesh is baked into world space unless it is
 * repeated too much; the rest keep their own space and are posed by the kernel. */
#include "compile/motion.h"
#include "compile/passes.h"
#include "scene/pose.h"
#include "scene/tangents.h"

/* In place of a UV set: the mesh is used as it is. */
#define NO_NEW_TANGENTS MAX_UV_SETS

/* A mesh as some of its objects need it: plain, or with tangents made from one of its UV sets. */
typedef struct MeshForm {
    const Mesh *mesh;
    uint32_t tangent_set;
    TangentMesh generated;
    bool has_instances; /* They share the triangles from `first_triangle` on. */
    uint32_t first_triangle;
} MeshForm;

/* One form's place in the vertex and triangle buffers. */
typedef struct MeshCopy {
    uint32_t form;
    Transform transform; /* To the kernel's coordinates. */
    uint32_t first_vertex, first_triangle;
} MeshCopy;

typedef struct MeshUse {
    uint64_t objects;
    bool is_baked;
    uint32_t forms[NO_NEW_TANGENTS + 1]; /* By tangent set: one more than its index, or 0. */
    bool has_bounds;                     /* Only moving objects need them. */
    Bounds bounds;
} MeshUse;

typedef struct Flattener {
    const Compiler *compiler;
    CompiledScene *out;
    MeshUse *uses;
    ARRAY(MeshForm) forms;
    ARRAY(MeshCopy) copies;
    ARRAY(KernelObject) objects;
    ARRAY(Affine) poses;
    uint64_t vertex_count, triangle_count;
    uint32_t flags_seen;
    uint32_t last_track; /* Objects on one track mostly come in a row, and share its samples. */
    Motion track_motion;
    Motion motion; /* Of the object in hand. */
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

static bool add_copy(Flattener *flattener, uint32_t form, Transform transform, uint32_t *first)
{
    const Mesh *mesh = flattener->forms.items[form].mesh;
    *first = (uint32_t)flattener->triangle_count;
    const MeshCopy copy = {.form = form, .transform = transform, .first_triangle = *first};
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
    object->pose_steps = (uint16_t)motion->count;
    for (uint32_t i = 0; i < motion->count; i++) {
        const Transform pose = thicken(motion->steps[i]);
        if (!array_push(&flattener->poses, affine_from_transform(&pose, origin)) ||
            (motion->count == 1 && !array_push(&flattener->poses, inverse_pose(&pose, origin))))
            return false;
    }
    flattener->out->kernel.features |= motion->count > 1 ? FEATURE_MOTION : 0;
    return true;
}

static Transform last_track_pose(const void *context, double time)
{
    const Flattener *flattener = context;
    return track_pose(flattener->compiler->scene, flattener->last_track, time);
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
    Motion *motion = &flattener->motion;
    if (object->track == NO_INDEX) {
        motion->steps[0] = object->transform;
        motion->count = 1;
        return;
    }
    Motion *track = &flattener->track_motion;
    if (object->track != flattener->last_track) {
        flattener->last_track = object->track;
        motion_sample_finely(last_track_pose, flattener, options->time, options->shutter, track);
    }
    motion->count = track->count;
    for (uint32_t i = 0; i < track->count; i++)
        motion->steps[i] = transform_multiply(&track->steps[i], &object->transform);
    Bounds body = shape_bounds(GEOMETRY_BOX);
    if (motion->count > 1 && object->geometry == GEOMETRY_MESH)
        body = shared_mesh_bounds(flattener, object->mesh);
    motion_thin(motion, &body);
}

/* A flat mesh needs none for its first UV set, where the kernel finds each triangle's own. */
static uint32_t choose_tangent_set(const Scene *scene, const Mesh *mesh, const KernelObject *object)
{
    if (!(object->flags & OBJECT_NEEDS_TANGENT) || mesh->tangents)
        return NO_NEW_TANGENTS;
    const uint32_t *textures = scene->materials.items[object->material].textures;
    const uint32_t texture =
        textures[textures[SLOT_NORMAL] != NO_INDEX ? SLOT_NORMAL : SLOT_CLEARCOAT_NORMAL];
    const uint32_t set = texture == NO_INDEX ? 0 : scene->textures.items[texture].uv_set;
    return mesh->uvs[set] && (mesh->normals || set > 0) ? set : NO_NEW_TANGENTS;
}

static bool place_mesh(Flattener *flattener, uint32_t mesh_index, KernelObject *object)
{
    const Mesh *mesh = &flattener->compiler->scene->meshes.items[mesh_index];
    MeshUse *use = &flattener->uses[mesh_index];
    object->triangle_count = mesh->triangle_count;
    const uint32_t set = choose_tangent_set(flattener->compiler->scene, mesh, object);
    if (use->forms[set] == 0) {
        if (!array_push(&flattener->forms, (MeshForm){.mesh = mesh, .tangent_set = set}))
            return false;
        use->forms[set] = (uint32_t)flattener->forms.count;
    }
    const uint32_t form_index = use->forms[set] - 1;
    if ((mesh->tangents || set != NO_NEW_TANGENTS) && (object->flags & OBJECT_NEEDS_TANGENT))
        object->flags |= OBJECT_HAS_TANGENTS;
    if (mesh->colors && !flattener->compiler->options->world.clay)
        object->flags |= OBJECT_HAS_COLORS;

    if (use->is_baked && flattener->motion.count == 1) {
        const Transform shift =
            transform_from_translation(point_scale(flattener->out->origin, -1.0));
        return add_copy(flattener, form_index,
                        transform_multiply(&shift, &flattener->motion.steps[0]),
                        &object->first_triangle);
    }
    MeshForm *form = &flattener->forms.items[form_index];
    if (!form->has_instances &&
        !add_copy(flattener, form_index, transform_identity(), &form->first_triangle))
        return false;
    form->has_instances = true;
    object->flags |= OBJECT_INSTANCE;
    object->first_triangle = form->first_triangle;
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
        .id = (uint32_t)(source - flattener->compiler->scene->objects.items) + 1,
        .geometry = (uint16_t)source->geometry,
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

static uint32_t form_vertex_count(const MeshForm *form)
{
    return form->generated.sources ? form->generated.vertex_count : form->mesh->vertex_count;
}

static void generate_tangents_task(void *context, size_t index)
{
    MeshForm *form = (MeshForm *)context + index;
    if (form->tangent_set != NO_NEW_TANGENTS)
        tangents_generate(form->mesh, form->tangent_set, &form->generated);
}

/* New tangents split vertices, so these are counted only once they are made. */
static bool number_vertices(Flattener *flattener)
{
    pool_for(flattener->compiler->pool, flattener->forms.count, generate_tangents_task,
             flattener->forms.items);
    for (size_t i = 0; i < flattener->copies.count; i++) {
        MeshCopy *copy = &flattener->copies.items[i];
        const MeshForm *form = &flattener->forms.items[copy->form];
        if (form->tangent_set != NO_NEW_TANGENTS && !form->generated.sources)
            return false;
        copy->first_vertex = (uint32_t)flattener->vertex_count;
        flattener->vertex_count += form_vertex_count(form);
    }
    return true;
}

static void copy_more_uvs(const CompiledScene *out, const Mesh *mesh, uint32_t source, size_t place)
{
    const size_t sets = out->kernel.more_uv_sets;
    Vec2 *more_uvs = out->buffers[BUFFER_MORE_UVS].data;
    for (size_t set = 0; set < sets; set++) {
        const Vec2 *uvs = mesh->uvs[set + 1];
        more_uvs[place * sets + set] = uvs ? uvs[source] : vec2(0.0f, 0.0f);
    }
}

static void copy_mesh_task(void *context, size_t index)
{
    const Flattener *flattener = context;
    const MeshCopy *copy = &flattener->copies.items[index];
    const MeshForm *form = &flattener->forms.items[copy->form];
    const Mesh *mesh = form->mesh;
    const uint32_t *sources = form->generated.sources;
    const uint32_t *indices = sources ? form->generated.indices : mesh->indices;
    const Vec4 *own_tangents = sources ? form->generated.tangents : mesh->tangents;
    const Buffer *buffers = flattener->out->buffers;
    KernelVertex *vertices = buffers[BUFFER_VERTICES].data;
    Vec4 *tangents = buffers[BUFFER_TANGENTS].data;
    Vec4 *colors = buffers[BUFFER_COLORS].data;
    const bool is_smooth = mesh->normals && !flattener->compiler->options->world.clay;
    const bool is_mirrored = transform_determinant(&copy->transform) < 0.0;
    const Vec4 unused = vec4(vec3_splat(1.0f), 1.0f);

    for (uint32_t i = 0, count = form_vertex_count(form); i < count; i++) {
        const uint32_t source = sources ? sources[i] : i;
        const uint32_t place = copy->first_vertex + i;
        const Point position =
            transform_point(&copy->transform, point_from_vec3(mesh->positions[source]));
        KernelVertex vertex = {.position = point_to_vec3(position)};
        if (is_smooth)
            vertex.normal = unit_or_zero(
                transform_normal(&copy->transform, point_from_vec3(mesh->normals[source])));
        if (mesh->uvs[0]) {
            vertex.u = mesh->uvs[0][source].x;
            vertex.v = mesh->uvs[0][source].y;
        }
        vertices[place] = vertex;
        copy_more_uvs(flattener->out, mesh, source, place);
        if (colors)
            colors[place] = mesh->colors ? mesh->colors[source] : unused;
        if (tangents) {
            const Vec4 tangent = own_tangents ? own_tangents[i] : unused;
            const Point along =
                transform_direction(&copy->transform, point_from_vec3(vec4_xyz(tangent)));
            tangents[place] = vec4(unit_or_zero(along), is_mirrored ? -tangent.w : tangent.w);
        }
    }
    /* A mirror image winds the other way, so two corners swap to keep the front outside. */
    KernelTriangle *triangles = buffers[BUFFER_TRIANGLES].data;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &indices[3 * i];
        triangles[copy->first_triangle + i] =
            (KernelTriangle){.vertices = {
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
    Flattener flattener = {.compiler = compiler, .out = out, .last_track = NO_INDEX};
    flattener.uses = calloc(scene->meshes.count + 1, sizeof *flattener.uses);
    bool has_memory = flattener.uses != NULL;
    if (has_memory)
        choose_baked_meshes(&flattener);
    for (size_t i = 0; has_memory && i < scene->objects.count; i++)
        has_memory = add_object(&flattener, &scene->objects.items[i]);
    has_memory = has_memory && number_vertices(&flattener);
    const bool fits = flattener.vertex_count < NO_INDEX && flattener.triangle_count < NO_INDEX;
    has_memory = has_memory && (!fits || copy_meshes(&flattener));

    out->kernel.features |= features_of_flags(flattener.flags_seen);
    out->kernel.has_alpha = flattener.flags_seen & OBJECT_ALPHA;
    buffer_take_array(&out->buffers[BUFFER_OBJECTS], &flattener.objects);
    buffer_take_array(&out->buffers[BUFFER_POSES], &flattener.poses);
    for (size_t i = 0; i < flattener.forms.count; i++)
        tangent_mesh_free(&flattener.forms.items[i].generated);
    array_free(&flattener.forms);
    array_free(&flattener.copies);
    free(flattener.uses);
    if (!fits)
        return error_set(compiler->error, HELIO_BAD_INPUT,
                         "the scene has over %u vertices or triangles; simplify it", NO_INDEX);
    return has_memory || error_out_of_memory(compiler->error);
}
