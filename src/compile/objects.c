/* Objects and their poses. A still mesh is baked into world space unless it is repeated too much;
 * the rest keep their own space and are posed by the kernel. */
#include "compile/deformation_plan.h"
#include "compile/meshes.h"
#include "compile/motion.h"
#include "compile/passes.h"
#include "compile/solids.h"
#include "compile/vertex_steps.h"
#include "scene/pose.h"
#include "scene/upright.h"

typedef struct MeshUse {
    uint64_t objects;
    bool is_baked;
    uint32_t forms[NO_NEW_TANGENTS + 1]; /* By tangent set: one more than its index, or 0. */
    bool has_bounds;                     /* Only objects that move or have alpha need them. */
    Bounds bounds;
    bool has_volume; /* Only solids and single-sided objects with alpha need it. */
    double volume;
    bool has_lift; /* Only objects with alpha need it. */
    Point lift;
} MeshUse;

typedef struct Flattener {
    const Compiler *compiler;
    CompiledScene *out;
    MeshUse *uses;
    DeformationPlan deformations;
    MeshList meshes;
    ARRAY(KernelObject) objects;
    ARRAY(Affine) poses;
    uint32_t flags_seen;
    uint32_t last_track; /* Objects on one track are mostly adjacent, and share its samples. */
    Motion track_motion;
    Motion motion; /* Of the object being added. */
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

/* The inverse is computed in double, so that no scale that fits a float can overflow. */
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
    const Transform pose = track_pose(flattener->compiler->scene, flattener->last_track, time);
    return transform_to_upright(&pose, flattener->out->up_axis);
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
        motion->steps[0] = transform_to_upright(&object->transform, flattener->out->up_axis);
        motion->count = 1;
        return;
    }
    Motion *track = &flattener->track_motion;
    if (object->track != flattener->last_track) {
        flattener->last_track = object->track;
        motion_sample(last_track_pose, flattener, options->time, options->shutter, track);
    }
    motion->count = track->count;
    for (uint32_t i = 0; i < track->count; i++)
        motion->steps[i] = transform_multiply(&track->steps[i], &object->transform);
    Bounds body = shape_bounds(GEOMETRY_BOX);
    if (motion->count > 1 && object->geometry == GEOMETRY_MESH)
        body = shared_mesh_bounds(flattener, object->mesh);
    motion_thin(motion, &body);
}

/* The UV set to generate tangents from. A flat-shaded mesh needs none for its first set, because
 * the kernel derives those from each triangle. */
static uint32_t choose_tangent_set(const Scene *scene, const Mesh *mesh, const KernelObject *object)
{
    if (!(object->flags & OBJECT_NEEDS_TANGENT) || mesh->tangents || mesh->radii)
        return NO_NEW_TANGENTS;
    const uint32_t *textures = scene->materials.items[object->material].textures;
    const uint32_t texture =
        textures[textures[SLOT_NORMAL] != NO_INDEX ? SLOT_NORMAL : SLOT_CLEARCOAT_NORMAL];
    const uint32_t set = texture == NO_INDEX ? 0 : scene->textures.items[texture].uv_set;
    return mesh->uvs[set] && (mesh->normals || set > 0) ? set : NO_NEW_TANGENTS;
}

static MeshForm new_form(const Flattener *flattener, const Object *source, uint32_t tangent_set)
{
    const Scene *scene = flattener->compiler->scene;
    const Mesh *mesh = &scene->meshes.items[source->mesh];
    MeshForm form = {
        mesh, mesh->revision, tangent_set, .instanced_copy = NO_INDEX,
        .step_count =
            mesh->radii ? 1 : deformation_plan_steps(&flattener->deformations, scene, source)};
    if (form.step_count > 1) {
        form.at_rest = object_at_rest(scene, source);
        form.revision = flattener->deformations.revision;
    }
    return form;
}

static bool place_mesh(Flattener *flattener, const Object *source, KernelObject *object)
{
    const Mesh *mesh = &flattener->compiler->scene->meshes.items[source->mesh];
    MeshUse *use = &flattener->uses[source->mesh];
    MeshList *meshes = &flattener->meshes;
    object->triangle_count = mesh->triangle_count;
    const uint32_t set = choose_tangent_set(flattener->compiler->scene, mesh, object);
    if (use->forms[set] == 0) {
        if (!array_push(&meshes->forms, new_form(flattener, source, set)))
            return false;
        use->forms[set] = (uint32_t)meshes->forms.count;
    }
    const uint32_t form_index = use->forms[set] - 1;
    if ((mesh->tangents || set != NO_NEW_TANGENTS) && (object->flags & OBJECT_NEEDS_TANGENT))
        object->flags |= OBJECT_HAS_TANGENTS;
    if (mesh->tangents)
        object->flags &= ~OBJECT_TURNS_TANGENTS;
    if (mesh->colors && !flattener->compiler->options->world.clay)
        object->flags |= OBJECT_HAS_COLORS;

    MeshForm *form = &meshes->forms.items[form_index];
    if (mesh->radii) {
        object->flags = (object->flags & ~OBJECT_SINGLE_SIDED) | OBJECT_CAPSULES;
    } else if (form->at_rest) {
        object->flags |= OBJECT_DEFORMS;
    } else if (use->is_baked && flattener->motion.count == 1) {
        const Transform shift =
            transform_from_translation(point_scale(flattener->out->origin, -1.0));
        const MeshCopy copy = {form_index, (uint32_t)flattener->objects.count,
                               .transform =
                                   transform_multiply(&shift, &flattener->motion.steps[0])};
        return meshes_add_copy(meshes, copy, &object->first_triangle);
    }
    if (form->instanced_copy == NO_INDEX) {
        form->instanced_copy = (uint32_t)meshes->copies.count;
        const MeshCopy copy = {form_index, NO_INDEX, .transform = transform_identity()};
        if (!meshes_add_copy(meshes, copy, &object->first_triangle))
            return false;
    }
    object->flags |= OBJECT_INSTANCE;
    object->first_triangle = meshes->copies.items[form->instanced_copy].first_triangle;
    return add_poses(flattener, object);
}

/* The volume that an object encloses in the world, or 0. */
static double object_volume(Flattener *flattener, const Object *object)
{
    const double scale = fabs(transform_determinant(&flattener->motion.steps[0]));
    if (object->geometry != GEOMETRY_MESH)
        return scale * enclosed_volume(object->geometry, NULL);
    MeshUse *use = &flattener->uses[object->mesh];
    if (!use->has_volume)
        use->volume =
            enclosed_volume(GEOMETRY_MESH, &flattener->compiler->scene->meshes.items[object->mesh]);
    use->has_volume = true;
    return scale * use->volume;
}

static void lift_decal(Flattener *flattener, uint32_t mesh)
{
    MeshUse *use = &flattener->uses[mesh];
    if (!use->has_lift) {
        const Bounds bounds = shared_mesh_bounds(flattener, mesh);
        use->lift = decal_lift(&flattener->compiler->scene->meshes.items[mesh], &bounds);
    }
    use->has_lift = true;
    const Transform lift = transform_from_translation(use->lift);
    Motion *motion = &flattener->motion;
    for (uint32_t i = 0; point_length(use->lift) > 0.0 && i < motion->count; i++)
        motion->steps[i] = transform_multiply(&motion->steps[i], &lift);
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
        .geometry = (uint8_t)source->geometry,
    };
    if (source->is_hidden_from_camera)
        object.flags |= OBJECT_UNSEEN;
    if (!source->casts_shadow)
        object.flags &= ~OBJECT_PANE;
    if (object.flags & OBJECT_SOLID)
        object.volume_class = volume_class(object_volume(flattener, source));
    if ((object.flags & OBJECT_SINGLE_SIDED) && (object.flags & OBJECT_ALPHA) &&
        object_volume(flattener, source) > 0.0)
        object.flags |= OBJECT_CLOSED;
    if (is_mesh && (object.flags & OBJECT_ALPHA) && source->deformer == NO_INDEX)
        lift_decal(flattener, source->mesh);
    const bool ok =
        is_mesh ? place_mesh(flattener, source, &object) : add_poses(flattener, &object);
    flattener->flags_seen |= object.flags;
    return ok && array_push(&flattener->objects, object);
}

static uint32_t features_of_flags(uint32_t flags)
{
    return ((flags & OBJECT_SHAPE) ? FEATURE_SHAPES : 0) |
           ((flags & OBJECT_INSTANCE) ? FEATURE_INSTANCES : 0) |
           ((flags & OBJECT_CAPSULES) ? FEATURE_CAPSULES : 0) |
           ((flags & OBJECT_DEFORMS) ? FEATURE_MOTION : 0) |
           ((flags & OBJECT_SHADOWLESS) ? FEATURE_SHADOWLESS : 0) |
           ((flags & (OBJECT_SINGLE_SIDED | OBJECT_UNSEEN)) ? FEATURE_CULLING : 0) |
           ((flags & OBJECT_HAS_COLORS) ? FEATURE_TEXTURES : 0);
}

/* Whether the objects are those that were compiled last, apart from where they are. */
static bool has_same_objects(const Flattener *flattener)
{
    const KernelObject *old = flattener->out->buffers[BUFFER_OBJECTS].data;
    bool same = flattener->objects.count == compiled_object_count(flattener->out) &&
                flattener->meshes.copies.count == flattener->out->retained.meshes.copies.count;
    for (size_t i = 0; same && i < flattener->objects.count; i++) {
        const KernelObject *now = &flattener->objects.items[i];
        same = now->id == old[i].id && now->flags == old[i].flags &&
               now->material == old[i].material && now->first_triangle == old[i].first_triangle &&
               now->triangle_count == old[i].triangle_count;
    }
    return same;
}

/* Returns the STALE_ flags of the parts that are out of date now that this object has moved. */
static uint32_t note_move(const Flattener *flattener, uint32_t index)
{
    bool *has_moved = &flattener->out->retained.has_moved[index];
    const uint32_t stale =
        STALE_MOVING_BVH | (*has_moved ? 0 : STALE_STILL_BVHS) |
        ((flattener->objects.items[index].flags & OBJECT_EMITS) ? STALE_EMITTERS : 0);
    *has_moved = true;
    return stale;
}

/* Compares each object with its last compilation. False without memory. */
static bool find_moves(const Flattener *flattener, uint32_t *stale)
{
    CompiledScene *out = flattener->out;
    if (!out->retained.has_moved &&
        !(out->retained.has_moved = memory_zeroed(flattener->objects.count + 1, sizeof(bool))))
        return false;
    for (size_t i = 0; i < flattener->meshes.copies.count; i++) {
        const MeshCopy *copy = &flattener->meshes.copies.items[i];
        if (copy->has_changed)
            *stale |=
                copy->object == NO_INDEX ? STALE_EVERYTHING : note_move(flattener, copy->object);
    }
    const Affine *old_poses = out->buffers[BUFFER_POSES].data;
    for (uint32_t i = 0; i < flattener->objects.count; i++) {
        KernelObject *now = &flattener->objects.items[i];
        const KernelObject *old = (const KernelObject *)out->buffers[BUFFER_OBJECTS].data + i;
        now->first_light = old->first_light;
        if (now->pose_steps != old->pose_steps ||
            (now->pose_steps > 0 &&
             /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what counts. */
             memcmp(&flattener->poses.items[now->first_pose], &old_poses[old->first_pose],
                    now->pose_steps * sizeof(Affine)) != 0))
            *stale |= note_move(flattener, i);
    }
    return true;
}

static bool write_objects(Flattener *flattener, bool may_keep_layout, uint32_t *stale)
{
    const Compiler *compiler = flattener->compiler;
    CompiledScene *out = flattener->out;
    bool is_in_place = may_keep_layout && has_same_objects(flattener);
    if (!meshes_write(&flattener->meshes, flattener->flags_seen, compiler, out, &is_in_place))
        return false;
    if (!is_in_place) {
        free(out->retained.has_moved);
        out->retained.has_moved = NULL;
        *stale |= STALE_EVERYTHING;
    } else if (!find_moves(flattener, stale)) {
        return error_out_of_memory(compiler->error);
    }
    /* The index also says where the BVHs are, so it is kept for as long as they are. */
    return !(*stale & STALE_STILL_BVHS) ||
           vertex_steps_index(&flattener->meshes, flattener->objects.items,
                              flattener->objects.count, out) ||
           error_out_of_memory(compiler->error);
}

static void lay_out_object_lists(uint32_t object_count, KernelScene *kernel)
{
    uint32_t bits = 32 - (uint32_t)__builtin_clz(object_count | 1U);
    while (kernel->unseen_flag && 32 % bits == 0)
        bits++;
    kernel->object_bits = bits;
    kernel->entry_ones = 0;
    for (uint32_t shift = 0; shift + bits <= 32; shift += bits)
        kernel->entry_ones |= 1U << shift;
    kernel->entry_tops = kernel->entry_ones << (bits - 1);
}

bool compile_objects(const Compiler *compiler, bool may_keep_layout, CompiledScene *out,
                     uint32_t *stale)
{
    const Scene *scene = compiler->scene;
    Flattener flattener = {.compiler = compiler, .out = out, .last_track = NO_INDEX};
    flattener.uses = memory_zeroed(scene->meshes.count + 1, sizeof *flattener.uses);
    bool has_memory = flattener.uses && deformation_plan_make(compiler, &flattener.deformations);
    if (has_memory)
        choose_baked_meshes(&flattener);
    for (size_t i = 0; has_memory && i < scene->objects.count; i++)
        has_memory = add_object(&flattener, &scene->objects.items[i]);
    const bool ok = has_memory ? write_objects(&flattener, may_keep_layout, stale)
                               : error_out_of_memory(compiler->error);

    out->kernel.features |= features_of_flags(flattener.flags_seen);
    out->kernel.has_alpha = flattener.flags_seen & OBJECT_ALPHA;
    out->has_glass = flattener.flags_seen & OBJECT_GLASS;
    out->kernel.has_panes = flattener.flags_seen & OBJECT_PANE;
    out->kernel.unseen_flag = flattener.flags_seen & OBJECT_UNSEEN;
    lay_out_object_lists((uint32_t)flattener.objects.count, &out->kernel);
    buffer_take_array(&out->buffers[BUFFER_OBJECTS], &flattener.objects);
    buffer_take_array(&out->buffers[BUFFER_POSES], &flattener.poses);
    meshes_free(&out->retained.meshes);
    out->retained.meshes = flattener.meshes;
    free(flattener.uses);
    free(flattener.deformations.step_counts);
    return ok;
}
