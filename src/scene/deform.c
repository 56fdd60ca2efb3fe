#include "scene/deform.h"

#include "base/memory.h"
#include "scene/curve.h"
#include "scene/pose.h"

#include <stdatomic.h>
#include <string.h>

#define VERTICES_A_TASK 2048U /* Their attributes stay in the cache from one step to the next. */
#define TRIANGLES_A_TASK 16384U

MorphedValues mesh_morphed_values(const Mesh *mesh, MorphAttribute attribute)
{
    switch (attribute) {
    case MORPH_POSITION:
        return (MorphedValues){(float *)mesh->positions, 3, 3};
    case MORPH_NORMAL:
        return (MorphedValues){(float *)mesh->normals, 3, 3};
    case MORPH_TANGENT:
        return (MorphedValues){(float *)mesh->tangents, 4, 3};
    case MORPH_COLOR:
        return (MorphedValues){(float *)mesh->colors, 4, 4};
    default:
        return (MorphedValues){(float *)mesh->uvs[attribute - MORPH_FIRST_UV], 2, 2};
    }
}

static int compare_first_value(const void *target, const void *channel)
{
    const uint32_t a = *(const uint32_t *)target;
    const uint32_t b = ((const Channel *)channel)->first_value;
    return (a > b) - (a < b);
}

double deformer_weight(const Scene *scene, const Deformer *deformer, uint32_t target, double time)
{
    const ChannelRange range = deformer->single_weights;
    const Channel *single = range.count == 0
                                ? NULL
                                : bsearch(&target, &scene->channels.items[range.first], range.count,
                                          sizeof *single, compare_first_value);
    const Curve *curve = &scene->curves.items[single ? single->curve : deformer->weights];
    const uint32_t column = single ? 0 : target;
    double weight = 0.0;
    if (column < curve->width)
        curve_sample(curve, time, column, 1, &weight);
    return weight;
}

/* ---- The vertices -------------------------------------------------------------------------- */

typedef struct Poser {
    PoseJob job;
    Mesh *mesh;
    bool owns[MORPH_ATTRIBUTE_COUNT]; /* The other attributes are those of the mesh at rest. */
    Skinning skinning;
    uint32_t *rewound_indices;
    Mesh posed; /* The attributes that another device has done, if any. */
    const bool *posed_mirroring;
    atomic_bool has_mirrored;
} Poser;

static const Shift *first_shift_from(const Morph *morph, uint32_t vertex)
{
    const Shift *first = morph->shifts.items;
    for (size_t count = morph->shifts.count; count > 0;) {
        const size_t half = count / 2;
        const bool is_before = first[half].vertex < vertex;
        first += is_before ? half + 1 : 0;
        count = is_before ? count - half - 1 : half;
    }
    return first;
}

static void morph_range(const Poser *poser, MorphAttribute attribute, uint32_t begin, uint32_t end)
{
    const MorphedValues own = mesh_morphed_values(poser->mesh, attribute);
    const float *posed = mesh_morphed_values(&poser->posed, attribute).values;
    const float *from = posed ? posed : mesh_morphed_values(poser->job.rest, attribute).values;
    const size_t start = (size_t)begin * own.width;
    memcpy(own.values + start, from + start, sizeof(float) * (end - begin) * own.width);
    for (size_t i = 0; !posed && i < poser->job.rig->morphs.count; i++) {
        const Morph *morph = &poser->job.rig->morphs.items[i];
        if (morph->attribute != attribute || poser->job.weights[i] == 0.0)
            continue;
        const Shift *last = first_shift_from(morph, end);
        for (const Shift *shift = first_shift_from(morph, begin); shift != last; shift++)
            morph_vertex(own, shift, poser->job.weights[i]);
    }
}

static void skin_range(Poser *poser, uint32_t begin, uint32_t end)
{
    const Skinning skinning = poser->skinning;
    float *radii = poser->mesh->radii;
    if (poser->posed_mirroring)
        memcpy(skinning.is_mirrored + begin, poser->posed_mirroring + begin, end - begin);
    for (uint32_t i = begin; !poser->posed_mirroring && i < end; i++) {
        const double growth = skin_vertex(&skinning, i);
        if (radii)
            radii[i] = narrow_limited(poser->job.rest->radii[i] * cbrt(fabs(growth)));
    }
    if (memchr(skinning.is_mirrored + begin, true, end - begin))
        poser->has_mirrored = true;
}

static void pose_task(void *context, size_t task)
{
    Poser *poser = context;
    Mesh *mesh = poser->mesh;
    const uint32_t begin = (uint32_t)task * VERTICES_A_TASK;
    const uint32_t end = min_uint(begin + VERTICES_A_TASK, mesh->vertex_count);
    for (MorphAttribute attribute = 0; attribute < MORPH_ATTRIBUTE_COUNT; attribute++) {
        if (poser->owns[attribute])
            morph_range(poser, attribute, begin, end);
    }
    for (uint32_t i = begin; poser->owns[MORPH_COLOR] && i < end; i++) {
        const Vec4 color = mesh->colors[i];
        mesh->colors[i] =
            vec4(vec3_clamp(vec4_xyz(color), 0.0f, 1.0f), clamp_float(color.w, 0.0f, 1.0f));
    }
    if (poser->job.joints)
        skin_range(poser, begin, end);
}

/* A mirror image winds the other way, so two corners swap to keep the front outside. */
static void rewind_task(void *context, size_t task)
{
    const Poser *poser = context;
    const Mesh *rest = poser->job.rest;
    const bool *is_mirrored = poser->skinning.is_mirrored;
    const uint32_t begin = (uint32_t)task * TRIANGLES_A_TASK;
    for (size_t i = begin; i < min_uint(begin + TRIANGLES_A_TASK, rest->triangle_count); i++) {
        const uint32_t *from = &rest->indices[3 * i];
        const bool swaps = is_mirrored[from[0]] + is_mirrored[from[1]] + is_mirrored[from[2]] >= 2;
        const uint32_t corners[] = {from[0], from[swaps ? 2 : 1], from[swaps ? 1 : 2]};
        memcpy(&poser->rewound_indices[3 * i], corners, sizeof corners);
    }
}

/* ---- The mesh ------------------------------------------------------------------------------ */

/* Hands out the next part of a block. With a NULL block, it only counts the bytes. */
static void *take_part(char *block, size_t *used, size_t size)
{
    char *part = block ? block + *used : NULL;
    *used += (size + sizeof(Vec4) - 1) / sizeof(Vec4) * sizeof(Vec4);
    return part;
}

/* All that a deformed mesh owns is one block, which starts with its positions. Returns its size. */
static size_t lay_out_block(Poser *poser, char *block)
{
    Mesh *mesh = poser->mesh;
    const size_t count = mesh->vertex_count;
    size_t used = 0;
    mesh->positions = take_part(block, &used, count * sizeof(Vec3));
    if (poser->owns[MORPH_NORMAL])
        mesh->normals = take_part(block, &used, count * sizeof(Vec3));
    if (poser->owns[MORPH_TANGENT])
        mesh->tangents = take_part(block, &used, count * sizeof(Vec4));
    if (poser->owns[MORPH_COLOR])
        mesh->colors = take_part(block, &used, count * sizeof(Vec4));
    for (int set = 0; set < MAX_UV_SETS; set++) {
        if (poser->owns[MORPH_FIRST_UV + set])
            mesh->uvs[set] = take_part(block, &used, count * sizeof(Vec2));
    }
    if (!poser->job.joints)
        return used;
    if (poser->job.rest->radii)
        mesh->radii = take_part(block, &used, count * sizeof(float));
    const Rig *rig = poser->job.rig;
    poser->skinning = (Skinning){mesh->positions,
                                 mesh->normals,
                                 mesh->tangents,
                                 take_part(block, &used, count),
                                 rig->influences,
                                 poser->job.joints,
                                 .influences_per_vertex = rig->influences_per_vertex};
    /* These pages are touched only if a joint is mirrored. */
    poser->rewound_indices = take_part(block, &used, 3 * sizeof(uint32_t) * mesh->triangle_count);
    return used;
}

static void choose_own_attributes(Poser *poser, bool has_weights)
{
    const Rig *rig = poser->job.rig;
    poser->owns[MORPH_NORMAL] = poser->owns[MORPH_TANGENT] = poser->job.joints != NULL;
    poser->owns[MORPH_COLOR] = has_weights;
    for (size_t i = 0; i < rig->morphs.count; i++)
        poser->owns[rig->morphs.items[i].attribute] |= poser->job.weights[i] != 0.0;
    for (MorphAttribute attribute = 0; attribute < MORPH_ATTRIBUTE_COUNT; attribute++)
        poser->owns[attribute] &= mesh_morphed_values(poser->job.rest, attribute).values != NULL;
    poser->owns[MORPH_POSITION] = true;
}

/* Where the first corner of the first triangle goes. */
static Point choose_origin(const Poser *poser)
{
    const uint32_t corner = poser->mesh->indices[0];
    morph_range(poser, MORPH_POSITION, corner, corner + 1);
    const Transform blend = blend_joints(&poser->skinning, corner);
    return transform_point(&blend, point_from_vec3(poser->mesh->positions[corner]));
}

static void run_tasks(ThreadPool *pool, uint32_t count, uint32_t grain, PoolTask task, Poser *poser)
{
    const size_t tasks = ((size_t)count + grain - 1) / grain;
    if (pool)
        pool_for(pool, tasks, task, poser);
    for (size_t i = 0; !pool && i < tasks; i++)
        task(poser, i);
}

static bool pose_mesh(Poser *poser, const Point *origin, Skinner skinner)
{
    Mesh *mesh = poser->mesh;
    char *block = memory_for_table(lay_out_block(poser, NULL), 1);
    if (!block)
        return false;
    lay_out_block(poser, block);
    if (poser->job.joints)
        mesh->origin = origin ? *origin : choose_origin(poser);
    poser->job.origin = poser->skinning.origin = mesh->origin;
    poser->job.host_threads = skinner.pool ? pool_thread_count(skinner.pool) : 1;
    /* Radii take a cube root, which devices round differently. */
    Skinning posed = {0};
    if (skinner.pose && !mesh->radii && skinner.pose(skinner.device, &poser->job, &posed)) {
        poser->posed = (Mesh){
            .positions = posed.positions, .normals = posed.normals, .tangents = posed.tangents};
        poser->posed_mirroring = posed.is_mirrored;
    }
    run_tasks(skinner.pool, mesh->vertex_count, VERTICES_A_TASK, pose_task, poser);
    if (poser->has_mirrored) {
        run_tasks(skinner.pool, mesh->triangle_count, TRIANGLES_A_TASK, rewind_task, poser);
        mesh->indices = poser->rewound_indices;
        mesh->is_rewound = true;
    }
    return true;
}

bool mesh_deform(const Scene *scene, const Mesh *rest, const Deformer *deformer, double time,
                 const Point *origin, Skinner skinner, Mesh *out)
{
    const Rig *rig = &scene->rigs.items[deformer->rig];
    const Skin *skin = deformer->skin == NO_INDEX ? NULL : &scene->skins.items[deformer->skin];
    const bool has_weights = deformer->weights != NO_INDEX;
    double *weights = memory_zeroed(rig->morphs.count + 1, sizeof *weights);
    Transform *joints = skin ? memory_zeroed(rig->joint_count, sizeof *joints) : NULL;
    Mesh mesh = *rest;
    bool ok = weights && (joints || !skin);
    if (ok) {
        for (size_t i = 0; has_weights && i < rig->morphs.count; i++)
            weights[i] = deformer_weight(scene, deformer, rig->morphs.items[i].target, time);
        for (uint32_t i = 0; skin && i < rig->joint_count; i++)
            joints[i] = placement_pose_within(scene, &skin->joints.items[i], skin->root, time);
        Poser poser = {.job = {scene->serial, rest, rig, weights, .joints = joints}, .mesh = &mesh};
        choose_own_attributes(&poser, has_weights);
        ok = pose_mesh(&poser, origin, skinner);
    }
    *out = ok ? mesh : (Mesh){0};
    free(weights);
    free(joints);
    return ok;
}

void deformed_mesh_free(Mesh *mesh)
{
    free(mesh->positions);
    *mesh = (Mesh){0};
}
