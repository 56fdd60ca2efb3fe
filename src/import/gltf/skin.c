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

static bool read_skin(Gltf *gltf, const json_t *json, Skin *skin)
{
    gltf_require(gltf, json, "joints");
    const json_t *joints = gltf_array(gltf, json, "joints");
    const bool has_matrices = gltf_has(json, "inverseBindMatrices");
    Accessor matrices;
    if (has_matrices && !gltf_open_accessor(gltf, json, "inverseBindMatrices", 16, 16, &matrices))
        return false;
    if (has_matrices && matrices.elements.count < json_array_size(joints))
        return gltf_fail(gltf, json, "inverseBindMatrices", "has %u matrices for %zu joints",
                         matrices.elements.count, json_array_size(joints));
    for (uint32_t i = 0; i < json_array_size(joints); i++) {
        const uint32_t node = gltf_index_at(gltf, joints, i, "nodes");
        if (gltf_failed(gltf) || !gltf_place_node(gltf, node))
            return false;
        Placement joint = gltf->nodes[node].placement;
        const Transform unbind = has_matrices ? read_matrix(&matrices, i) : transform_identity();
        joint.transform = transform_multiply(&joint.transform, &unbind);
        if (!transform_is_finite(&joint.transform))
            return gltf_fail(gltf, json, "inverseBindMatrices", "matrix %u is not finite", i);
        skin->root =
            i == 0 ? joint.track : shared_track(gltf->import->scene, skin->root, joint.track);
        if (!import_push(gltf->import, &skin->joints, joint))
            return false;
    }
    return !gltf_failed(gltf);
}

uint32_t gltf_skin(Gltf *gltf, uint32_t index)
{
    Scene *scene = gltf->import->scene;
    GltfCached *known = &gltf->skins[index];
    if (known->is_read)
        return known->index;
    *known = (GltfCached){.is_read = true, .index = NO_INDEX};
    Skin skin = {.root = NO_INDEX};
    if (read_skin(gltf, gltf_entry(gltf, "skins", index), &skin) &&
        import_push(gltf->import, &scene->skins, skin))
        known->index = (uint32_t)scene->skins.count - 1;
    else
        array_free(&skin.joints);
    return known->index;
}
