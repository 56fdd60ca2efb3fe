/* Places the chosen scene's nodes, and then adds what they carry. Only an animated node gets a
 * track. Any other has a fixed transform from its nearest animated ancestor, or from the world. */
#include "import/gltf/gltf.h"

Transform gltf_transform_of_matrix(const double columns[16])
{
    return transform_from_columns(point_from_array(columns), point_from_array(columns + 4),
                                  point_from_array(columns + 8), point_from_array(columns + 12));
}

static NodePose read_pose(Gltf *gltf, const json_t *node)
{
    NodePose pose = node_pose_identity();
    gltf_numbers(gltf, node, "translation", pose.parts[POSE_TRANSLATION], 3);
    gltf_numbers(gltf, node, "rotation", pose.parts[POSE_ROTATION], 4);
    gltf_numbers(gltf, node, "scale", pose.parts[POSE_SCALE], 3);
    return pose;
}

static Transform read_local_transform(Gltf *gltf, const json_t *node)
{
    if (gltf_has(node, "matrix")) {
        double columns[16] = {0};
        gltf_numbers(gltf, node, "matrix", columns, 16);
        return gltf_transform_of_matrix(columns);
    }
    const NodePose pose = read_pose(gltf, node);
    return node_pose_transform(&pose);
}

static Placement place_within(Gltf *gltf, uint32_t index, Placement parent)
{
    const json_t *json = gltf_entry(gltf, "nodes", index);
    Track track = {.kind = TRACK_NODE, .parent = parent};
    bool is_animated = false;
    for (PosePart part = 0; part < POSE_PART_COUNT; part++) {
        track.node.curves[part] = gltf_animated_curve(gltf, index, part);
        is_animated = is_animated || track.node.curves[part] != NO_INDEX;
    }
    if (!is_animated) {
        const Transform local = read_local_transform(gltf, json);
        return (Placement){transform_multiply(&parent.transform, &local), parent.track};
    }
    Scene *scene = gltf->import->scene;
    track.node.rest = read_pose(gltf, json);
    const Placement placement = {transform_identity(), (uint32_t)scene->tracks.count};
    import_push(gltf->import, &scene->tracks, track);
    return placement;
}

bool gltf_place_node(Gltf *gltf, uint32_t index)
{
    GltfNode *node = &gltf->nodes[index];
    if (node->is_placed)
        return true;
    Placement parent = {transform_identity(), NO_INDEX};
    if (node->has_parent) {
        if (!gltf_place_node(gltf, node->parent))
            return false;
        parent = gltf->nodes[node->parent].placement;
    }
    node->placement = place_within(gltf, index, parent);
    node->is_placed = true;
    if (!transform_is_finite(&node->placement.transform))
        return gltf_fail(gltf, gltf_entry(gltf, "nodes", index), NULL, "its transform overflows");
    return !gltf_failed(gltf);
}

void gltf_read_nodes(Gltf *gltf)
{
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
        if (gltf->nodes[i].is_in_scene)
            gltf_place_node(gltf, i);
    }
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
        if (gltf->nodes[i].is_in_scene && !gltf->nodes[i].is_hidden) {
            gltf_add_objects(gltf, i);
            gltf_add_light(gltf, i);
        }
    }
    gltf_add_cameras(gltf);
}
