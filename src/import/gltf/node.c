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

bool gltf_has_matrix(Gltf *gltf, const json_t *node)
{
    return json_array_size(gltf_array(gltf, node, "matrix")) > 0;
}

static Transform read_local_transform(Gltf *gltf, const json_t *node)
{
    if (gltf_has_matrix(gltf, node)) {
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
    const Transform local = read_local_transform(gltf, json);
    bool is_animated = false;
    for (PosePart part = 0; part < POSE_PART_COUNT && !gltf_failed(gltf); part++) {
        track.node.curves[part] = gltf_animated_curve(gltf, index, part);
        is_animated = is_animated || track.node.curves[part] != NO_INDEX;
    }
    if (!is_animated)
        return (Placement){transform_multiply(&parent.transform, &local), parent.track};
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
    Placement parent = {gltf->to_world, NO_INDEX};
    if (node->has_parent) {
        if (!gltf_place_node(gltf, node->parent))
            return false;
        parent = gltf->nodes[node->parent].placement;
    }
    node->placement = place_within(gltf, index, parent);
    if (!transform_is_finite(&node->placement.transform))
        gltf_report(gltf, gltf_entry(gltf, "nodes", index), NULL, "its transform overflows");
    node->is_placed = !gltf_failed(gltf);
    return node->is_placed;
}

/* Gives a node and its ancestors their visibilities. */
static void find_visibility(Gltf *gltf, uint32_t index)
{
    Scene *scene = gltf->import->scene;
    GltfNode *node = &gltf->nodes[index];
    if (node->has_visibility)
        return;
    node->has_visibility = true;
    if (node->has_parent) {
        find_visibility(gltf, node->parent);
        node->visibility = gltf->nodes[node->parent].visibility;
    }
    uint32_t curve = gltf_animated_curve(gltf, index, GLTF_VISIBLE);
    if (curve == NO_INDEX && gltf_is_invisible(gltf, gltf_entry(gltf, "nodes", index)))
        curve = gltf_zero_curve(gltf); /* Its channel was skipped. */
    if (curve == NO_INDEX || !import_push(gltf->import, &scene->visibilities,
                                          (VisibilityTrack){curve, node->visibility}))
        return;
    node->visibility = (uint32_t)scene->visibilities.count;
    Interpolation *interpolation = &scene->curves.items[curve].interpolation;
    if (*interpolation == INTERPOLATION_LINEAR) /* The specification allows only steps. */
        *interpolation = INTERPOLATION_STEP;
}

void gltf_read_nodes(Gltf *gltf)
{
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
        /* What a node carries places it again, and then a fault is an error. */
        const GltfOptional outer = gltf_begin_optional(gltf, "the node is left out");
        if (gltf->nodes[i].is_in_scene)
            gltf_place_node(gltf, i);
        gltf_end_optional(gltf, outer);
    }
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
        if (gltf->nodes[i].is_in_scene && !gltf->nodes[i].is_hidden) {
            find_visibility(gltf, i);
            gltf_add_objects(gltf, i);
            gltf_add_light(gltf, i);
        }
    }
    gltf_add_cameras(gltf);
}
