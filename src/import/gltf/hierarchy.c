/* Finds the nodes of the chosen scene, and their parents. No buffer is read here. */
#include "import/gltf/gltf.h"

bool gltf_is_invisible(Gltf *gltf, const json_t *node)
{
    const json_t *visibility = gltf_extension(gltf, node, "KHR_node_visibility");
    return gltf_has(visibility, "visible") && !gltf_flag(gltf, visibility, "visible");
}

/* NO_INDEX for an entry of null or -1, which exporters write for a node that they left out. */
static uint32_t node_at(Gltf *gltf, const json_t *indices, size_t position)
{
    const json_t *entry = json_array_get(indices, position);
    if (!json_is_null(entry) && !gltf_is_minus_one(entry))
        return gltf_index_at(gltf, indices, position, "nodes");
    gltf_warn(gltf, indices, NULL, "entry %zu names no node, and is left out", position);
    return NO_INDEX;
}

/* For any node of the document. A bad child is an error only once its parent is shown. */
static uint32_t any_child(Gltf *gltf, const json_t *node, size_t position)
{
    const GltfOptional outer = gltf_begin_optional(gltf, "the child is left out");
    const uint32_t child = node_at(gltf, json_object_get(node, "children"), position);
    gltf_end_optional(gltf, outer);
    return child;
}

static size_t child_count(const json_t *node)
{
    return json_array_size(json_object_get(node, "children"));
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
    for (size_t i = 0; i < child_count(json) && !gltf_failed(gltf); i++) {
        const uint32_t child = any_child(gltf, json, i);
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
        const json_t *json = gltf_entry(gltf, "nodes", i);
        for (size_t position = 0; position < child_count(json); position++) {
            const uint32_t child = any_child(gltf, json, position);
            if (child == NO_INDEX)
                continue;
            gltf->nodes[child].has_parent = true;
            gltf->nodes[child].parent = i;
        }
    }
    return !gltf_failed(gltf);
}

static void show_node(Gltf *gltf, uint32_t index, uint32_t parent)
{
    const json_t *json = gltf_entry(gltf, "nodes", index);
    GltfNode *node = &gltf->nodes[index];
    if (node->is_in_scene)
        gltf_report(gltf, json, NULL, "has two parents; nodes must form trees");
    node->is_in_scene = true;
    node->has_parent = parent != NO_INDEX;
    node->parent = parent;
    node->is_hidden = (gltf_is_invisible(gltf, json) && !node->samplers[GLTF_VISIBLE]) ||
                      (node->has_parent && gltf->nodes[parent].is_hidden);
    const json_t *children = gltf_array(gltf, json, "children");
    for (size_t i = 0; i < json_array_size(children) && !gltf_failed(gltf); i++) {
        const uint32_t child = node_at(gltf, children, i);
        if (child != NO_INDEX)
            show_node(gltf, child, index);
    }
}

static bool has_listed_ancestor(const Gltf *gltf, const GltfNode *node)
{
    while (node->has_parent) {
        node = &gltf->nodes[node->parent];
        if (node->is_listed)
            return true;
    }
    return false;
}

/* Some exporters list every node in the scene, and not only the roots. */
static void show_scene(Gltf *gltf, const json_t *scene)
{
    const json_t *roots = gltf_array(gltf, scene, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        const uint32_t index = node_at(gltf, roots, i);
        if (index != NO_INDEX)
            gltf->nodes[index].is_listed = true;
    }
    for (size_t i = 0; i < json_array_size(roots) && !gltf_failed(gltf); i++) {
        const uint32_t index = node_at(gltf, roots, i);
        if (index == NO_INDEX)
            continue;
        if (gltf->nodes[index].is_in_scene || has_listed_ancestor(gltf, &gltf->nodes[index]))
            gltf_warn(gltf, roots, NULL, "lists nodes[%u], which is in the scene already", index);
        else
            show_node(gltf, index, NO_INDEX);
    }
}

static uint32_t default_scene(Gltf *gltf)
{
    const bool is_alone = gltf_count(gltf, "scenes") == 1;
    const GltfOptional outer =
        gltf_begin_optional(gltf, is_alone ? "the only scene is shown" : NULL);
    const uint32_t index = gltf_index(gltf, gltf->root, "scene", "scenes");
    gltf_end_optional(gltf, outer);
    return index == NO_INDEX ? 0 : index;
}

void gltf_choose_nodes(Gltf *gltf)
{
    const json_t *scenes = gltf_array(gltf, gltf->root, "scenes");
    const uint32_t chosen = gltf_choose(gltf, scenes, "scene", gltf->import->options.scene,
                                        &gltf->import->scene->scene_names);
    if (!find_parents(gltf))
        return;
    if (json_array_size(scenes) > 0) {
        show_scene(gltf, json_array_get(scenes, chosen == NO_INDEX ? default_scene(gltf) : chosen));
        return;
    }
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes") && !gltf_failed(gltf); i++) {
        if (!gltf->nodes[i].has_parent)
            show_node(gltf, i, NO_INDEX);
    }
}
