/* A primitive's morph targets, joints and weights. */
#include "import/gltf/primitive.h"

#include "scene/deform.h"

#include <stdio.h>

enum {
    NAME_SIZE = 32,
    INFLUENCES_PER_SET = 4,
};

static void name_attribute(MorphAttribute attribute, char name[NAME_SIZE])
{
    static const char *const names[MORPH_FIRST_UV] = {"POSITION", "NORMAL", "TANGENT", "COLOR_0"};
    if (attribute < MORPH_FIRST_UV)
        snprintf(name, NAME_SIZE, "%s", names[attribute]);
    else
        snprintf(name, NAME_SIZE, "TEXCOORD_%d", attribute - MORPH_FIRST_UV);
}

/* Most targets move a small part of a mesh, so only the vertices that move are kept. */
static bool read_shifts(GltfPrimitive *primitive, const Accessor *accessor, Morph *morph)
{
    for (uint32_t i = 0; i < primitive->mesh.vertex_count; i++) {
        Shift shift = {.vertex = i};
        float *amount = shift.amount;
        accessor_read_floats(accessor, primitive->sources[i], amount);
        const bool moves = amount[0] != 0 || amount[1] != 0 || amount[2] != 0 || amount[3] != 0;
        if (moves && floats_are_finite(amount, 4) && !array_push(&morph->shifts, shift))
            return false;
    }
    return true;
}

static void read_morph(GltfPrimitive *primitive, const json_t *target, Morph morph)
{
    const MorphedValues base = mesh_morphed_values(&primitive->mesh, morph.attribute);
    char name[NAME_SIZE];
    name_attribute(morph.attribute, name);
    Accessor accessor;
    const GltfOptional outer = gltf_begin_optional(primitive->gltf, "the attribute is left out");
    const bool is_open =
        base.values && primitive_open_attribute(primitive, target, name, min_uint(base.width, 3),
                                                base.width, &accessor);
    gltf_end_optional(primitive->gltf, outer);
    if (!is_open)
        return;
    if (!read_shifts(primitive, &accessor, &morph) || !array_push(&primitive->rig.morphs, morph)) {
        array_free(&morph.shifts);
        gltf_out_of_memory(primitive->gltf);
    }
}

static void name_influence_set(uint32_t set, char joints[NAME_SIZE], char weights[NAME_SIZE])
{
    snprintf(joints, NAME_SIZE, "JOINTS_%u", set);
    snprintf(weights, NAME_SIZE, "WEIGHTS_%u", set);
}

static uint32_t count_influence_sets(const GltfPrimitive *primitive)
{
    for (uint32_t set = 0;; set++) {
        char joints[NAME_SIZE];
        char weights[NAME_SIZE];
        name_influence_set(set, joints, weights);
        if (!gltf_has(primitive->attributes, joints) || !gltf_has(primitive->attributes, weights))
            return set;
    }
}

static bool read_influence_set(GltfPrimitive *primitive, size_t set)
{
    char joints_name[NAME_SIZE];
    char weights_name[NAME_SIZE];
    name_influence_set(set, joints_name, weights_name);
    Accessor joints;
    Accessor weights;
    if (!primitive_open_attribute(primitive, primitive->attributes, joints_name, 1, 4, &joints) ||
        !primitive_open_attribute(primitive, primitive->attributes, weights_name, 1, 4, &weights))
        return false;
    if (weights.elements.components > joints.elements.components)
        return gltf_fail(primitive->gltf, joints.json, "type",
                         "has fewer joints than %s has weights", weights_name);
    joints.normalized = false;
    const Rig *rig = &primitive->rig;
    for (size_t i = 0; i < primitive->mesh.vertex_count; i++) {
        float joint[INFLUENCES_PER_SET] = {0};
        float weight[INFLUENCES_PER_SET] = {0};
        accessor_read_floats(&joints, primitive->sources[i], joint);
        accessor_read_floats(&weights, primitive->sources[i], weight);
        Influence *out =
            &rig->influences[i * rig->influences_per_vertex + set * INFLUENCES_PER_SET];
        for (int slot = 0; slot < INFLUENCES_PER_SET; slot++) {
            const bool counts = weight[slot] > 0.0f && isfinite(weight[slot]);
            out[slot].weight = counts ? weight[slot] : 0.0f;
            out[slot].joint = (uint32_t)fminf(fmaxf(joint[slot], 0.0f), (float)INT32_MAX);
        }
    }
    return true;
}

/* A vertex with no weight follows its first joint. A joint with no weight may be any number. */
static void settle_influences(Rig *rig, size_t vertex)
{
    Influence *influences = &rig->influences[vertex * rig->influences_per_vertex];
    bool has_weight = false;
    for (uint32_t i = 0; i < rig->influences_per_vertex; i++)
        has_weight = has_weight || influences[i].weight > 0.0f;
    if (!has_weight)
        influences[0].weight = 1.0f;
    for (uint32_t i = 0; i < rig->influences_per_vertex; i++) {
        if (influences[i].weight > 0.0f)
            rig->joint_count = max_uint(rig->joint_count, influences[i].joint + 1);
    }
}

static bool read_influences(GltfPrimitive *primitive)
{
    Rig *rig = &primitive->rig;
    const uint32_t sets = count_influence_sets(primitive);
    rig->influences_per_vertex = INFLUENCES_PER_SET * sets;
    const uint64_t count = (uint64_t)primitive->mesh.vertex_count * rig->influences_per_vertex;
    if (count == 0)
        return true;
    rig->influences = memory_zeroed(count, sizeof *rig->influences);
    if (!rig->influences)
        return gltf_out_of_memory(primitive->gltf);
    for (uint32_t set = 0; set < sets; set++) {
        if (!read_influence_set(primitive, set))
            return false;
    }
    for (size_t i = 0; i < primitive->mesh.vertex_count; i++)
        settle_influences(rig, i);
    return true;
}

bool primitive_read_rig(GltfPrimitive *primitive)
{
    Gltf *gltf = primitive->gltf;
    const json_t *targets = gltf_array(gltf, primitive->json, "targets");
    for (uint32_t i = 0; i < json_array_size(targets) && !gltf_failed(gltf); i++) {
        for (MorphAttribute attribute = 0; attribute < MORPH_ATTRIBUTE_COUNT; attribute++)
            read_morph(primitive, json_array_get(targets, i),
                       (Morph){.target = i, .attribute = attribute});
    }
    return !gltf_failed(gltf) && (gltf_count(gltf, "skins") == 0 || read_influences(primitive));
}
