/* Objects and their poses. A still mesh is baked into world space unless it is repeated too much;
 * the rest keep their own space and are posed by the kernel. So do those that a program has placed.
 * None of this depends on the scene's past, so an edited scene has the bits of a fresh one. */
#include "compile/objects.h"

#include "base/hash.h"
#include "compile/deformation_plan.h"
#include "compile/emitters.h"
#include "compile/mesh_facts.h"
#include "compile/motion.h"
#include "compile/passes.h"
#include "compile/solids.h"
#include "scene/pose.h"
#include "scene/upright.h"

/* Forms are numbered by the UV set that their tangents are made from, and then come these. */
enum {
    FORM_PLAIN = NO_NEW_TANGENTS,
    FORM_OWN_TANGENTS,
    FORM_COUNT,
};

typedef struct MeshUse {
    uint64_t objects;
    bool is_baked;
    uint32_t forms[FORM_COUNT]; /* One more than its index, or 0. */
} MeshUse;

typedef struct Flattener {
    const Compiler *compiler;
    CompiledScene *out;
    const Bounds *boxes;
    ObjectSources *sources;
    MeshUse *uses;
    DeformationPlan deformations;
    ARRAY(KernelObject) objects;
    ARRAY(Affine) poses;
    uint32_t flags_seen;
    uint32_t last_track; /* Objects on one track are mostly adjacent, and share its samples. */
    Motion *track_motion;
    Motion *motion; /* Of the object being added. */
} Flattener;

static void choose_baked_meshes(Flattener *flattener)
{
    const Scene *scene = flattener->compiler->scene;
    for (size_t i = 0; i < scene->objects.count; i++) {
        if (scene->objects.items[i].geometry == GEOMETRY_MESH && !scene->objects.items[i].is_placed)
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

static bool add_poses(Flattener *flattener, KernelObject *object)
{
    const Motion *motion = flattener->motion;
    const Point origin = flattener->out->origin;
    object->first_pose = (uint32_t)flattener->poses.count;
    object->pose_steps = (uint16_t)motion->count;
    for (uint32_t i = 0; i < motion->count; i++) {
        const Transform pose = pose_thickened(motion->steps[i]);
        if (!array_push(&flattener->poses, affine_from_transform(&pose, origin)) ||
            (motion->count == 1 &&
             !array_push(&flattener->poses, affine_inverse_of(&pose, origin))))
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

static void sample_motion(Flattener *flattener, const Object *object)
{
    const HelioRenderOptions *options = flattener->compiler->options;
    Motion *motion = flattener->motion;
    if (object->track == NO_INDEX) {
        motion->steps[0] = transform_to_upright(&object->transform, flattener->out->up_axis);
        motion->count = 1;
        return;
    }
    Motion *track = flattener->track_motion;
    if (object->track != flattener->last_track) {
        flattener->last_track = object->track;
        motion_sample(last_track_pose, flattener, options->time, options->shutter, track);
    }
    motion->count = track->count;
    for (uint32_t i = 0; i < track->count; i++)
        motion->steps[i] = transform_multiply(&track->steps[i], &object->transform);
    Bounds body = shape_bounds(GEOMETRY_BOX);
    if (motion->count > 1 && object->geometry == GEOMETRY_MESH)
        body = flattener->boxes[object->mesh];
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

static MeshForm new_form(const Flattener *flattener, const Object *source, uint32_t tangent_set,
                         uint32_t flags)
{
    const Scene *scene = flattener->compiler->scene;
    const Mesh *mesh = &scene->meshes.items[source->mesh];
    MeshForm form = {
        mesh,
        mesh_identity(scene, source->mesh),
        mesh_key(scene, source->mesh),
        tangent_set,
        .has_tangents = flags & OBJECT_HAS_TANGENTS,
        .has_colors = flags & OBJECT_HAS_COLORS,
        .instanced_copy = NO_INDEX,
        .step_count =
            mesh->radii ? 1 : deformation_plan_steps(&flattener->deformations, scene, source),
    };
    if (form.step_count > 1) {
        form.at_rest = object_at_rest(scene, source);
        form.key = hash_bytes(form.key, &flattener->deformations.revision, sizeof(uint64_t));
    }
    return form;
}

/* Also gives the object's copy. False without memory. */
static bool place_mesh(Flattener *flattener, const Object *source, KernelObject *object,
                       uint32_t *copy)
{
    const Scene *scene = flattener->compiler->scene;
    const Mesh *mesh = &scene->meshes.items[source->mesh];
    MeshUse *use = &flattener->uses[source->mesh];
    MeshList *meshes = &flattener->sources->meshes;
    object->triangle_count = mesh->triangle_count;
    const uint32_t set = choose_tangent_set(scene, mesh, object);
    if ((mesh->tangents || set != NO_NEW_TANGENTS) && (object->flags & OBJECT_NEEDS_TANGENT))
        object->flags |= OBJECT_HAS_TANGENTS;
    if (mesh->tangents)
        object->flags &= ~OBJECT_TURNS_TANGENTS;
    if (mesh->colors && !flattener->compiler->options->world.clay)
        object->flags |= OBJECT_HAS_COLORS;
    uint32_t *known =
        &use->forms[mesh->tangents && (object->flags & OBJECT_HAS_TANGENTS) ? FORM_OWN_TANGENTS
                                                                            : set];
    if (*known == 0) {
        if (!array_push(&meshes->forms, new_form(flattener, source, set, object->flags)))
            return false;
        *known = (uint32_t)meshes->forms.count;
    }

    MeshForm *form = &meshes->forms.items[*known - 1];
    if (mesh->radii) {
        object->flags = (object->flags & ~OBJECT_SINGLE_SIDED) | OBJECT_CAPSULES;
    } else if (form->at_rest) {
        object->flags |= OBJECT_DEFORMS;
    } else if (use->is_baked && !source->is_placed && flattener->motion->count == 1) {
        const Transform shift =
            transform_from_translation(point_scale(flattener->out->origin, -1.0));
        *copy = (uint32_t)meshes->copies.count;
        return array_push(
            &meshes->copies,
            (MeshCopy){*known - 1, transform_multiply(&shift, &flattener->motion->steps[0]),
                       .darkness = emission_darkness_key(scene, flattener->out, object)});
    }
    if (form->instanced_copy == NO_INDEX) {
        form->instanced_copy = (uint32_t)meshes->copies.count;
        if (!array_push(&meshes->copies, (MeshCopy){*known - 1, .transform = transform_identity()}))
            return false;
    }
    *copy = form->instanced_copy;
    object->flags |= OBJECT_INSTANCE;
    return add_poses(flattener, object);
}

/* Sets what depends on the volume that the object encloses in the world. */
static bool note_volume(const Flattener *flattener, const Object *source, KernelObject *object)
{
    const bool may_be_closed =
        (object->flags & OBJECT_SINGLE_SIDED) && (object->flags & OBJECT_ALPHA);
    if (!may_be_closed && !(object->flags & OBJECT_SOLID))
        return true;
    double volume = 0.0;
    if (source->geometry != GEOMETRY_MESH)
        volume = enclosed_volume(source->geometry, NULL);
    else if (!facts_volume(flattener->compiler, flattener->out->assets, source->mesh, &volume))
        return false;
    volume *= fabs(transform_determinant(&flattener->motion->steps[0]));
    if (object->flags & OBJECT_SOLID)
        object->volume_class = volume_class(volume);
    if (may_be_closed && volume > 0.0)
        object->flags |= OBJECT_CLOSED;
    return true;
}

static bool lift_decal(const Flattener *flattener, uint32_t mesh)
{
    Point shift;
    if (!facts_lift(flattener->compiler, flattener->out->assets, mesh, &flattener->boxes[mesh],
                    &shift))
        return false;
    const Transform lift = transform_from_translation(shift);
    Motion *motion = flattener->motion;
    for (uint32_t i = 0; point_length(shift) > 0.0 && i < motion->count; i++)
        motion->steps[i] = transform_multiply(&motion->steps[i], &lift);
    return true;
}

static bool push_object(Flattener *flattener, KernelObject object, ObjectSource source)
{
    flattener->flags_seen |= object.flags;
    return (array_push(&flattener->objects, object) &&
            array_push(&flattener->sources->objects, source)) ||
           error_out_of_memory(flattener->compiler->error);
}

static bool add_object(Flattener *flattener, const Object *source)
{
    const uint32_t id = (uint32_t)(source - flattener->compiler->scene->objects.items) + 1;
    /* A hidden object keeps its place, because the BVHs hold the numbers of those after it. */
    if (source->is_hidden)
        return push_object(flattener,
                           (KernelObject){.material = source->material,
                                          .first_light = NO_INDEX,
                                          .id = id,
                                          .geometry = GEOMETRY_MESH},
                           (ObjectSource){NO_INDEX, .is_hidden = true});
    const bool is_mesh = source->geometry == GEOMETRY_MESH;
    if (is_mesh && flattener->compiler->scene->meshes.items[source->mesh].triangle_count == 0)
        return true;
    sample_motion(flattener, source);
    const Transform first_pose = pose_thickened(flattener->motion->steps[0]);
    const bool is_collapsed =
        flattener->motion->count == 1 && transform_determinant(&first_pose) == 0.0;
    if (is_collapsed)
        return true;
    KernelObject object = {
        .flags = material_object_flags(flattener->out, source->material) |
                 (source->casts_shadow ? 0 : OBJECT_SHADOWLESS) | (is_mesh ? 0 : OBJECT_SHAPE),
        .material = source->material,
        .first_light = NO_INDEX,
        .id = id,
        .geometry = (uint8_t)source->geometry,
    };
    if (source->is_hidden_from_camera)
        object.flags |= OBJECT_UNSEEN;
    if (!source->casts_shadow)
        object.flags &= ~OBJECT_PANE;
    const bool may_be_decal =
        is_mesh && (object.flags & OBJECT_ALPHA) && source->deformer == NO_INDEX;
    if (!note_volume(flattener, source, &object) ||
        (may_be_decal && !lift_decal(flattener, source->mesh)))
        return false;
    ObjectSource origin = {NO_INDEX, .is_placed = source->is_placed};
    if (!(is_mesh ? place_mesh(flattener, source, &object, &origin.copy)
                  : add_poses(flattener, &object)))
        return error_out_of_memory(flattener->compiler->error);
    return push_object(flattener, object, origin);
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

/* Tells the objects where the store has put their meshes. */
static bool link_meshes(Flattener *flattener)
{
    const ObjectSources *sources = flattener->sources;
    Buffer *table = &flattener->out->buffers[BUFFER_DEFORMATIONS];
    buffer_free(table);
    if (flattener->flags_seen & OBJECT_DEFORMS) {
        if (!buffer_allocate(table, flattener->compiler->scene->objects.count,
                             sizeof(KernelDeformation)))
            return error_out_of_memory(flattener->compiler->error);
        memset(table->data, 0, table->size);
    }
    for (size_t i = 0; i < flattener->objects.count; i++) {
        KernelObject *object = &flattener->objects.items[i];
        const StoreItem *item = object_mesh_item(sources, i);
        if (!item)
            continue;
        const Span *spans = item->spans;
        object->first_triangle = spans[SHARED_TRIANGLES].first;
        if (table->data && (object->flags & OBJECT_DEFORMS))
            ((KernelDeformation *)table->data)[object->id - 1] = (KernelDeformation){
                spans[SHARED_VERTEX_STEPS].first, spans[SHARED_VERTICES].first,
                .step_count = spans[SHARED_VERTEX_STEPS].count / spans[SHARED_VERTICES].count};
    }
    for (size_t i = 0; i < sources->meshes.forms.count; i++) {
        if (mesh_is_smooth(flattener->compiler, sources->meshes.forms.items[i].mesh))
            flattener->out->kernel.features |= FEATURE_VERTEX_NORMALS;
    }
    return true;
}

static bool list_alpha_offsets(const Flattener *flattener)
{
    Buffer *table = &flattener->out->buffers[BUFFER_ALPHA_OFFSETS];
    buffer_free(table);
    if (!flattener->out->has_blended_alpha)
        return true;
    uint32_t *offsets = buffer_allocate(table, flattener->objects.count, sizeof *offsets);
    const ObjectSources *sources = flattener->sources;
    for (size_t i = 0; offsets && i < flattener->objects.count; i++) {
        const uint32_t copy = sources->objects.items[i].copy;
        offsets[i] = copy == NO_INDEX ? 0
                                      : sources->meshes.copies.items[copy].triangles_before -
                                            flattener->objects.items[i].first_triangle;
    }
    return offsets || error_out_of_memory(flattener->compiler->error);
}

/* These stay right if the light tables are kept, and are set again if they are not. */
static void keep_first_lights(Flattener *flattener)
{
    const KernelObject *old = flattener->out->buffers[BUFFER_OBJECTS].data;
    const size_t count = compiled_object_count(flattener->out);
    for (size_t i = 0; i < count && i < flattener->objects.count; i++)
        flattener->objects.items[i].first_light = old[i].first_light;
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

/* Growing an array takes one of malloc's locks, for which the threads that compile worlds would
 * queue. An edited scene mostly needs as many poses as it had. */
static bool reserve_lists(Flattener *flattener)
{
    const Scene *scene = flattener->compiler->scene;
    ObjectSources *sources = flattener->sources;
    return array_reserve(&flattener->objects, scene->objects.count) &&
           array_reserve(&sources->objects, scene->objects.count) &&
           array_reserve(&sources->meshes.forms, scene->meshes.count) &&
           array_reserve(&sources->meshes.copies, scene->meshes.count) &&
           array_reserve(&flattener->poses,
                         flattener->out->buffers[BUFFER_POSES].size / sizeof(Affine));
}

bool compile_objects(const Compiler *compiler, const Bounds *boxes, CompiledScene *out,
                     ObjectSources *sources)
{
    const Scene *scene = compiler->scene;
    Motion motions[2];
    Flattener flattener = {compiler,
                           out,
                           boxes,
                           sources,
                           .uses = memory_zeroed(scene->meshes.count + 1, sizeof(MeshUse)),
                           .last_track = NO_INDEX,
                           &motions[0],
                           &motions[1]};
    bool ok = (flattener.uses && reserve_lists(&flattener) &&
               deformation_plan_make(compiler, &flattener.deformations)) ||
              error_out_of_memory(compiler->error);
    if (ok)
        choose_baked_meshes(&flattener);
    for (size_t i = 0; ok && i < scene->objects.count; i++)
        ok = add_object(&flattener, &scene->objects.items[i]);
    free(flattener.uses);
    free(flattener.deformations.step_counts);
    if (!ok || !meshes_store(compiler, &sources->meshes, out) || !link_meshes(&flattener) ||
        !list_alpha_offsets(&flattener)) {
        array_free(&flattener.objects);
        array_free(&flattener.poses);
        return false;
    }
    keep_first_lights(&flattener);
    out->kernel.features |= features_of_flags(flattener.flags_seen);
    out->kernel.has_alpha = flattener.flags_seen & OBJECT_ALPHA;
    out->has_glass = flattener.flags_seen & OBJECT_GLASS;
    out->kernel.has_panes = flattener.flags_seen & OBJECT_PANE;
    out->kernel.unseen_flag = flattener.flags_seen & OBJECT_UNSEEN;
    lay_out_object_lists((uint32_t)flattener.objects.count, &out->kernel);
    buffer_take_array(&out->buffers[BUFFER_OBJECTS], &flattener.objects);
    buffer_take_array(&out->buffers[BUFFER_POSES], &flattener.poses);
    return true;
}

StoreItem *object_mesh_item(const ObjectSources *sources, size_t object)
{
    const uint32_t copy = sources->objects.items[object].copy;
    return copy == NO_INDEX ? NULL : sources->meshes.copies.items[copy].item;
}

uint64_t hash_object_poses(uint64_t hash, const KernelScene *scene, const KernelObject *object)
{
    return object->pose_steps == 0 ? hash
                                   : hash_bytes(hash, &scene->poses[object->first_pose],
                                                object->pose_steps * sizeof(Affine));
}

void object_sources_free(ObjectSources *sources)
{
    meshes_free(&sources->meshes);
    array_free(&sources->objects);
}
