/* The node hierarchy: first where each node is, then what it carries. Only a node that is animated
 * gets a track; the rest are a fixed transform from the nearest such parent, or from the world. */
#include "import/gltf/gltf.h"

enum {
    MAX_DEPTH = 1024
};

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
    if (!array_push(&scene->tracks, track))
        gltf_out_of_memory(gltf);
    return placement;
}

/* Places its parents first. `climbed` counts the children that wait for it. */
static bool place_node(Gltf *gltf, uint32_t index, uint32_t climbed)
{
    const json_t *json = gltf_entry(gltf, "nodes", index);
    GltfNode *node = &gltf->nodes[index];
    if (node->is_placed)
        return true;
    Placement parent = {transform_identity(), NO_INDEX};
    if (node->has_parent) {
        if (climbed >= MAX_DEPTH)
            return gltf_fail(gltf, json, NULL, "is in a cycle, or nested more than %d deep",
                             MAX_DEPTH);
        if (!place_node(gltf, node->parent, climbed + 1))
            return false;
        parent = gltf->nodes[node->parent].placement;
        node->depth = gltf->nodes[node->parent].depth + 1;
    }
    if (node->depth >= MAX_DEPTH)
        return gltf_fail(gltf, json, NULL, "is nested more than %d deep", MAX_DEPTH);
    node->placement = place_within(gltf, index, parent);
    node->is_placed = true;
    if (!transform_is_finite(&node->placement.transform))
        return gltf_fail(gltf, json, NULL, "its transform overflows");
    return !gltf->failed;
}

bool gltf_place_node(Gltf *gltf, uint32_t index)
{
    return place_node(gltf, index, 0);
}

static bool is_hidden(Gltf *gltf, const json_t *node)
{
    const json_t *visibility = gltf_extension(gltf, node, "KHR_node_visibility");
    return gltf_has(visibility, "visible") && !gltf_flag(gltf, visibility, "visible");
}

static void show_nodes(Gltf *gltf, const json_t *indices, uint32_t parent);

static void show_node(Gltf *gltf, uint32_t index, uint32_t parent)
{
    const json_t *json = gltf_entry(gltf, "nodes", index);
    GltfNode *node = &gltf->nodes[index];
    if (node->is_in_scene)
        gltf_report(gltf, json, NULL, "is in a cycle, or has two parents; nodes must form trees");
    node->is_in_scene = true;
    node->has_parent = parent != NO_INDEX;
    node->parent = parent;
    node->is_hidden = is_hidden(gltf, json) || (node->has_parent && gltf->nodes[parent].is_hidden);
    if (gltf_place_node(gltf, index))
        show_nodes(gltf, gltf_array(gltf, json, "children"), index);
}

static void show_nodes(Gltf *gltf, const json_t *indices, uint32_t parent)
{
    for (size_t i = 0; i < json_array_size(indices) && !gltf->failed; i++) {
        const uint32_t index = gltf_index_at(gltf, indices, i, "nodes");
        if (index != NO_INDEX)
            show_node(gltf, index, parent);
    }
}

/* For the whole document, since a skin may have joints outside the scene on show. */
static void find_parents(Gltf *gltf)
{
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes"); i++) {
        const json_t *children = gltf_array(gltf, gltf_entry(gltf, "nodes", i), "children");
        for (size_t position = 0; position < json_array_size(children); position++) {
            const uint32_t child = gltf_index_at(gltf, children, position, "nodes");
            if (child != NO_INDEX) {
                gltf->nodes[child].has_parent = true;
                gltf->nodes[child].parent = i;
            }
        }
    }
}

static bool show_chosen_scene(Gltf *gltf)
{
    const json_t *scenes = gltf_array(gltf, gltf->root, "scenes");
    uint32_t chosen = gltf_choose(gltf, scenes, "scene", gltf->import->options.scene,
                                  &gltf->import->scene->scene_names);
    find_parents(gltf);
    if (json_array_size(scenes) == 0) {
        for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf->failed; i++) {
            if (!gltf->nodes[i].has_parent)
                show_node(gltf, i, NO_INDEX);
        }
    } else {
        if (chosen == NO_INDEX)
            chosen = gltf_index(gltf, gltf->root, "scene", "scenes");
        const json_t *scene = json_array_get(scenes, chosen == NO_INDEX ? 0 : chosen);
        show_nodes(gltf, gltf_array(gltf, scene, "nodes"), NO_INDEX);
    }
    return !gltf->failed;
}

bool gltf_read_nodes(Gltf *gltf)
{
    if (!show_chosen_scene(gltf))
        return false;
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes"); i++) {
        const bool is_visible = gltf->nodes[i].is_in_scene && !gltf->nodes[i].is_hidden;
        if (is_visible && !(gltf_add_objects(gltf, i) && gltf_add_light(gltf, i)))
            return false;
    }
    return gltf_add_cameras(gltf);
}
