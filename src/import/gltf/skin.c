/* Skins: for each joint, the transform that it applies to the mesh in its bind pose. */
#include "import/gltf/gltf.h"

/* The nearest common ancestor of two tracks. A parent's index is always lower than its child's. */
static uint32_t shared_track(const Scene *scene, uint32_t a, uint32_t b)
{
    while (a != b && a != NO_INDEX && b != NO_INDEX) {
        uint32_t *later = a > b ? &a : &b;
        *later = scene->tracks.items[*later].parent.track;
    }
    return a == b ? a : NO_INDEX;
}

static Transform read_matrix(const Accessor *accessor, uint32_t element)
{
    float values[16];
    accessor_read_floats(accessor, element, values);
    double columns[16];
    for (int i = 0; i < 16; i++)
        columns[i] = values[i];
    return gltf_transform_of_matrix(columns);
}

/* `matrices` has no JSON if the skin gives none. */
static bool open_matrices(Gltf *gltf, const json_t *json, Accessor *matrices)
{
    *matrices = (Accessor){0};
    return !gltf_has(json, "inverseBindMatrices") ||
           gltf_open_accessor(gltf, json, "inverseBindMatrices", 16, 16, matrices);
}

static bool read_joint(Gltf *gltf, const json_t *json, const Accessor *matrices, uint32_t position,
                       Placement *out)
{
    const json_t *joints = json_object_get(json, "joints");
    if (matrices->json && position >= matrices->elements.count)
        return gltf_fail(gltf, json, "inverseBindMatrices", "has %u matrices for %zu joints",
                         matrices->elements.count, json_array_size(joints));
    const uint32_t node = gltf_index_at(gltf, joints, position, "nodes");
    if (gltf_failed(gltf) || !gltf_place_node(gltf, node))
        return false;
    Placement joint = gltf->nodes[node].placement;
    const Transform unbind =
        matrices->json ? read_matrix(matrices, position) : transform_identity();
    joint.transform = transform_multiply(&joint.transform, &unbind);
    if (!transform_is_finite(&joint.transform))
        return gltf_fail(gltf, json, "inverseBindMatrices", "matrix %u is not finite", position);
    *out = joint;
    return true;
}

/* A joint that cannot be read stays at the skin's root, and is an error if a vertex follows it. */
static bool read_skin(Gltf *gltf, const json_t *json, GltfSkin *known, Skin *skin)
{
    gltf_require(gltf, json, "joints");
    const size_t count = json_array_size(gltf_array(gltf, json, "joints"));
    Accessor matrices;
    if (!open_matrices(gltf, json, &matrices))
        return false;
    bool has_root = false;
    for (uint32_t i = 0; i < count && !gltf_failed(gltf); i++) {
        Placement joint = {transform_identity(), NO_INDEX};
        const GltfOptional outer = gltf_begin_optional(gltf, "the joint is left out");
        read_joint(gltf, json, &matrices, i, &joint);
        if (gltf_end_optional(gltf, outer)) {
            skin->root =
                has_root ? shared_track(gltf->import->scene, skin->root, joint.track) : joint.track;
            has_root = true;
        } else {
            if (!known->broken_joints && !(known->broken_joints = calloc(count, sizeof(bool))))
                return gltf_out_of_memory(gltf);
            known->broken_joints[i] = true;
        }
        import_push(gltf->import, &skin->joints, joint);
    }
    for (size_t i = 0; known->broken_joints && i < skin->joints.count; i++) {
        if (known->broken_joints[i])
            skin->joints.items[i].track = skin->root;
    }
    return !gltf_failed(gltf);
}

uint32_t gltf_skin(Gltf *gltf, uint32_t index)
{
    Scene *scene = gltf->import->scene;
    GltfSkin *known = &gltf->skins[index];
    if (known->is_read)
        return known->index;
    *known = (GltfSkin){.is_read = true, .index = NO_INDEX};
    Skin skin = {.root = NO_INDEX};
    if (read_skin(gltf, gltf_entry(gltf, "skins", index), known, &skin) &&
        import_push(gltf->import, &scene->skins, skin))
        known->index = (uint32_t)scene->skins.count - 1;
    else
        array_free(&skin.joints);
    return known->index;
}

bool gltf_check_joints(Gltf *gltf, uint32_t skin, const GltfGeometry *geometry)
{
    const Scene *scene = gltf->import->scene;
    const GltfSkin *known = &gltf->skins[skin];
    const Rig *rig = &scene->rigs.items[geometry->rig];
    const size_t count =
        (size_t)scene->meshes.items[geometry->mesh].vertex_count * rig->influences_per_vertex;
    for (size_t i = 0; known->broken_joints && i < count; i++) {
        const Influence *influence = &rig->influences[i];
        if (influence->weight == 0.0f ||
            influence->joint >= scene->skins.items[known->index].joints.count ||
            !known->broken_joints[influence->joint])
            continue;
        const json_t *json = gltf_entry(gltf, "skins", skin);
        Accessor matrices;
        Placement joint;
        return open_matrices(gltf, json, &matrices) &&
               read_joint(gltf, json, &matrices, influence->joint, &joint);
    }
    return true;
}
