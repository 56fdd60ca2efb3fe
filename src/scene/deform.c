#include "scene/deform.h"

#include "scene/curve.h"
#include "scene/pose.h"

static float limited(double value)
{
    return (float)fmin(fmax(value, -MAX_NUMBER), MAX_NUMBER);
}

static Vec3 limited_vector(Point p)
{
    return vec3(limited(p.x), limited(p.y), limited(p.z));
}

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

static void add_morph(Mesh *mesh, const Morph *morph, double weight)
{
    const MorphedValues attribute = mesh_morphed_values(mesh, morph->attribute);
    for (size_t i = 0; attribute.values && i < morph->shifts.count; i++) {
        const Shift *shift = &morph->shifts.items[i];
        float *values = &attribute.values[(size_t)shift->vertex * attribute.width];
        for (uint32_t part = 0; part < attribute.morphed; part++)
            values[part] = limited(values[part] + weight * shift->amount[part]);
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

static void apply_morphs(const Scene *scene, Mesh *mesh, const Deformer *deformer, double time)
{
    const Rig *rig = &scene->rigs.items[deformer->rig];
    for (size_t i = 0; i < rig->morphs.count; i++) {
        const Morph *morph = &rig->morphs.items[i];
        const double weight = deformer_weight(scene, deformer, morph->target, time);
        if (weight != 0.0)
            add_morph(mesh, morph, weight);
    }
    for (uint32_t i = 0; mesh->colors && i < mesh->vertex_count; i++) {
        const Vec4 color = mesh->colors[i];
        mesh->colors[i] =
            vec4(vec3_clamp(vec4_xyz(color), 0.0f, 1.0f), clamp_float(color.w, 0.0f, 1.0f));
    }
}

/* Weights are normalised in double: far from the origin, a float's rounding of their sum shows. */
static Transform blend_joints(const Rig *rig, const Transform *joints, size_t vertex)
{
    const Influence *influences = &rig->influences[vertex * rig->influences_per_vertex];
    double total = 0.0;
    for (uint32_t i = 0; i < rig->influences_per_vertex; i++)
        total += influences[i].weight;
    Transform blend = {0};
    for (uint32_t i = 0; i < rig->influences_per_vertex; i++) {
        const double share = influences[i].weight / total;
        for (int row = 0; share > 0.0 && row < 3; row++) {
            for (int column = 0; column < 4; column++)
                blend.rows[row][column] += share * joints[influences[i].joint].rows[row][column];
        }
    }
    return blend;
}

/* Returns whether the vertex is mirrored. */
static bool skin_vertex(Mesh *mesh, uint32_t vertex, const Transform *blend)
{
    const bool is_mirrored = transform_determinant(blend) < 0.0;
    const Point position = transform_point(blend, point_from_vec3(mesh->positions[vertex]));
    mesh->positions[vertex] = limited_vector(point_sub(position, mesh->origin));
    if (mesh->radii)
        mesh->radii[vertex] =
            limited(mesh->radii[vertex] * cbrt(fabs(transform_determinant(blend))));
    if (mesh->normals) {
        const Point normal = transform_normal(blend, point_from_vec3(mesh->normals[vertex]));
        mesh->normals[vertex] = limited_vector(point_normalize(normal));
    }
    if (mesh->tangents) {
        const Vec4 tangent = mesh->tangents[vertex];
        const Point along = transform_direction(blend, point_from_vec3(vec4_xyz(tangent)));
        mesh->tangents[vertex] =
            vec4(limited_vector(point_normalize(along)), is_mirrored ? -tangent.w : tangent.w);
    }
    return is_mirrored;
}

/* A mirror image winds the other way, so two corners swap to keep the front outside. */
static void rewind_mirrored_triangles(Mesh *mesh, const bool *is_mirrored)
{
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t *corners = &mesh->indices[3 * i];
        if (is_mirrored[corners[0]] + is_mirrored[corners[1]] + is_mirrored[corners[2]] < 2)
            continue;
        const uint32_t second = corners[1];
        corners[1] = corners[2];
        corners[2] = second;
    }
}

static bool apply_skin(const Scene *scene, Mesh *mesh, const Rig *rig, const Skin *skin,
                       double time, const Point *origin)
{
    Transform *joints = memory_zeroed(rig->joint_count, sizeof *joints);
    bool *is_mirrored = memory_zeroed(mesh->vertex_count, sizeof *is_mirrored);
    const bool ok = joints && is_mirrored;
    if (ok) {
        for (uint32_t i = 0; i < rig->joint_count; i++)
            joints[i] = placement_pose_within(scene, &skin->joints.items[i], skin->root, time);
        const Transform first = blend_joints(rig, joints, mesh->indices[0]);
        const Point corner = point_from_vec3(mesh->positions[mesh->indices[0]]);
        mesh->origin = origin ? *origin : transform_point(&first, corner);
        for (uint32_t i = 0; i < mesh->vertex_count; i++) {
            const Transform blend = blend_joints(rig, joints, i);
            is_mirrored[i] = skin_vertex(mesh, i, &blend);
        }
        rewind_mirrored_triangles(mesh, is_mirrored);
    }
    free(joints);
    free(is_mirrored);
    return ok;
}

bool mesh_deform(const Scene *scene, const Mesh *rest, const Deformer *deformer, double time,
                 const Point *origin, Mesh *out)
{
    const Rig *rig = &scene->rigs.items[deformer->rig];
    bool ok = mesh_copy(rest, out);
    if (ok && deformer->weights != NO_INDEX)
        apply_morphs(scene, out, deformer, time);
    if (ok && deformer->skin != NO_INDEX)
        ok = apply_skin(scene, out, rig, &scene->skins.items[deformer->skin], time, origin);
    if (!ok)
        mesh_free(out);
    return ok;
}
