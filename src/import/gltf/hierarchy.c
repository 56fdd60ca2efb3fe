/* Finds the nodes of the chosen scene, and their parents. No buffer is read here. */
#include "import/gltf/gltf.h"

static bool is_hidden(Gltf *gltf, const json_t *node)
{
    const json_t *visibility = gltf_extension(gltf, node, "KHR_node_visibility");
    return gltf_has(visibility, "visible") && !gltf_flag(gltf, visibility, "visible");
}

static const json_t *children_of(Gltf *gltf, uint32_t index)
{
    return gltf_array(gltf, gltf_entry(gltf, "nodes", index), "children");
}

/* Returns the height of the node's subtree. `depth` is the number of its ancestors. */
static uint32_t measure_node(Gltf *gltf, uint32_t index, uint32_t depth)
{
    const json_t *json = gltf_entry(gltf, "nodes", index);
    GltfNode *node = &gltf->nodes[index];
    if (node->is_being_measured)
        gltf_report(gltf, json, NULL, "is in a cycle; nodes must form trees");
    if (depth + max_uint(node->levels, 1) > MAX_NODE_DEPTH)
        gltf_report(gltf, json, NULL, "is in a hierarchy nested more than %d deep", MAX_NODE_DEPTH);
    if (node->levels > 0)
        return node->levels;
    node->is_being_measured = true;
    uint32_t below = 0;
    const json_t *children = children_of(gltf, index);
    for (size_t i = 0; i < json_array_size(children) && !gltf_failed(gltf); i++) {
        const uint32_t child = gltf_index_at(gltf, children, i, "nodes");
        if (child != NO_INDEX)
            below = max_uint(below, measure_node(gltf, child, depth + 1));
    }
    node->is_being_measured = false;
    node->levels = below + 1;
    return node->levels;
}

/* This covers the whole document, since a skin may have joints outside the chosen scene. */
static bool find_parents(Gltf *gltf)
{
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes"); i++) {
        measure_node(gltf, i, 0);
        if (gltf_failed(gltf))
            return false;
        const json_t *children = children_of(gltf, i);
        for (size_t position = 0; position < json_array_size(children); position++) {
            GltfNode *child = &gltf->nodes[gltf_index_at(gltf, children, position, "nodes")];
            child->has_parent = true;
            child->parent = i;
        }
    }
    return !gltf_failed(gltf);
}

static void show_nodes(Gltf *gltf, const json_t *indices, uint32_t parent);

static void show_node(Gltf *gltf, uint32_t index, uint32_t parent)
{
    const json_t *json = gltf_entry(gltf, "nodes", index);
    GltfNode *node = &gltf->nodes[index];
    if (node->is_in_scene)
        gltf_report(gltf, json, NULL, "has two parents; nodes must form trees");
    node->is_in_scene = true;
    node->has_parent = parent != NO_INDEX;
    node->parent = parent;
    node->is_hidden = is_hidden(gltf, json) || (node->has_parent && gltf->nodes[parent].is_hidden);
    show_nodes(gltf, children_of(gltf, index), index);
}

static void show_nodes(Gltf *gltf, const json_t *indices, uint32_t parent)
{
    for (size_t i = 0; i < json_array_size(indices) && !gltf_failed(gltf); i++) {
        const uint32_t index = gltf_index_at(gltf, indices, i, "nodes");
        if (index != NO_INDEX)
            show_node(gltf, index, parent);
    }
}

void gltf_choose_nodes(Gltf *gltf)
{
    const json_t *scenes = gltf_array(gltf, gltf->root, "scenes");
    uint32_t chosen = gltf_choose(gltf, scenes, "scene", gltf->import->options.scene,
                                  &gltf->import->scene->scene_names);
    if (!find_parents(gltf))
        return;
    if (json_array_size(scenes) == 0) {
        for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
            if (!gltf->nodes[i].has_parent)
                show_node(gltf, i, NO_INDEX);
        }
    } else {
        if (chosen == NO_INDEX)
            chosen = gltf_index(gltf, gltf->root, "scene", "scenes");
        const json_t *scene = json_array_get(scenes, chosen == NO_INDEX ? 0 : chosen);
        show_nodes(gltf, gltf_array(gltf, scene, "nodes"), NO_INDEX);
    }
}
