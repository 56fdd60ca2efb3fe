/* Animations: which of them play, and what their channels animate. */
#include "import/gltf/gltf.h"

#include <ctype.h>

/* The end of a JSON pointer to each property of a node. All but the last are also channel paths. */
static const char *const node_paths[GLTF_PROPERTY_COUNT] = {
    "translation", "rotation", "scale", "weights", "extensions/KHR_node_visibility/visible"};

/* If `*text` starts with `prefix` and a number, moves it past them and gives the number. */
static uint32_t take_index(const char **text, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0 || !isdigit((uint8_t)(*text)[length]))
        return NO_INDEX;
    char *end = NULL;
    const unsigned long index = strtoul(*text + length, &end, 10);
    *text = end;
    return index < NO_INDEX ? (uint32_t)index : NO_INDEX;
}

/* The readers of materials, lights and cameras look their own pointers up. */
static const json_t **listed_slot(Gltf *gltf, const char *text, GltfPointer pointer)
{
    const size_t *known = map_find(&gltf->pointer_indices, text);
    if (known)
        return &gltf->pointers.items[*known].sampler;
    const size_t index = gltf->pointers.count;
    const bool ok =
        array_push(&gltf->pointers, pointer) && map_set(&gltf->pointer_indices, text, index);
    return import_check_memory(gltf->import, ok) ? &gltf->pointers.items[index].sampler : NULL;
}

static const json_t **pointer_slot(Gltf *gltf, const json_t *json)
{
    const char *text = gltf_string(gltf, json, "pointer");
    if (!text)
        return NULL;
    GltfPointer pointer = {json, .curve = NO_INDEX, .node = NO_INDEX};
    const char *rest = text;
    const uint32_t mesh = take_index(&rest, "/meshes/");
    if (mesh < gltf_count(gltf, "meshes") && strcmp(rest, "/weights") == 0)
        return &gltf->meshes[mesh].weight_sampler;
    rest = text;
    const uint32_t node = take_index(&rest, "/nodes/");
    if (node < gltf_count(gltf, "nodes") && *rest == '/') {
        const int property = text_index(rest + 1, node_paths, COUNT_OF(node_paths));
        if (property >= 0)
            return &gltf->nodes[node].samplers[property];
        pointer.target = take_index(&rest, "/weights/");
        pointer.node = pointer.target != NO_INDEX && !*rest ? node : NO_INDEX;
    }
    return listed_slot(gltf, text, pointer);
}

static const json_t *pointer_of(const json_t *channel)
{
    return gltf_peek_extension(json_object_get(channel, "target"), "KHR_animation_pointer");
}

/* Where the sampler of a channel's target is kept, until the next call; or NULL. */
static const json_t **channel_slot(Gltf *gltf, const json_t *channel)
{
    const json_t *target = gltf_object(gltf, channel, "target");
    const char *path = gltf_string(gltf, target, "path");
    if (path && strcmp(path, "pointer") == 0)
        return pointer_slot(gltf, pointer_of(channel));
    const uint32_t node = gltf_index(gltf, target, "node", "nodes");
    const int property = text_index(path, node_paths, GLTF_VISIBLE);
    return node != NO_INDEX && property >= 0 ? &gltf->nodes[node].samplers[property] : NULL;
}

static bool targets_are_free(Gltf *gltf, const json_t *animation)
{
    const json_t *channels = json_object_get(animation, "channels");
    bool are_free = true;
    for (size_t i = 0; are_free && i < json_array_size(channels); i++) {
        const GltfOptional outer = gltf_begin_optional(gltf, CHANNEL_IS_SKIPPED);
        const json_t **slot = channel_slot(gltf, json_array_get(channels, i));
        gltf_end_optional(gltf, outer);
        are_free = !slot || !*slot;
    }
    return are_free;
}

static void play(Gltf *gltf, const json_t *animation)
{
    const json_t *channels = gltf_array(gltf, animation, "channels");
    const json_t *samplers = gltf_array(gltf, animation, "samplers");
    for (size_t i = 0; i < json_array_size(channels); i++) {
        const json_t *channel = json_array_get(channels, i);
        const GltfOptional outer = gltf_begin_optional(gltf, CHANNEL_IS_SKIPPED);
        const json_t **slot = channel_slot(gltf, channel);
        if (slot)
            *slot = gltf_follow_within(gltf, channel, "sampler", samplers);
        if (gltf_end_optional(gltf, outer) && pointer_of(channel))
            gltf->import->scene->change_since_v1 = "KHR_animation_pointer is now played";
    }
}

/* Gives nodes the pointers to their single weights, and to the weights of their meshes. */
static void hand_weights_to_nodes(Gltf *gltf)
{
    for (uint32_t i = 0; i < gltf->pointers.count; i++) {
        const GltfPointer *pointer = &gltf->pointers.items[i];
        if (pointer->sampler && pointer->node != NO_INDEX)
            import_push(gltf->import, &gltf->nodes[pointer->node].single_weights, i);
    }
    for (uint32_t i = 0; i < gltf_count(gltf, "nodes"); i++) {
        const json_t *json = gltf_entry(gltf, "nodes", i);
        const json_t **sampler = &gltf->nodes[i].samplers[GLTF_WEIGHTS];
        if (!*sampler && !gltf_has(json, "weights") && gltf_peek(gltf, json, "mesh", "meshes"))
            *sampler = gltf->meshes[(size_t)json_number_value(json_object_get(json, "mesh"))]
                           .weight_sampler;
    }
}

void gltf_choose_animations(Gltf *gltf)
{
    const json_t *animations = gltf_array(gltf, gltf->root, "animations");
    const char *wanted = gltf->import->options.animation;
    const bool is_at_rest = wanted && strcmp(wanted, "none") == 0;
    const uint32_t chosen = gltf_choose(gltf, animations, "animation", is_at_rest ? NULL : wanted,
                                        &gltf->import->scene->animation_names);
    for (uint32_t i = 0; i < json_array_size(animations) && !gltf_failed(gltf); i++) {
        const json_t *animation = json_array_get(animations, i);
        const GltfOptional outer = gltf_begin_optional(gltf, "the animation is skipped");
        if (wanted ? i == chosen : targets_are_free(gltf, animation))
            play(gltf, animation);
        gltf_end_optional(gltf, outer);
    }
    hand_weights_to_nodes(gltf);
}

void gltf_warn_of_unread_pointers(Gltf *gltf)
{
    for (size_t i = 0; i < gltf->pointers.count; i++) {
        const GltfPointer *pointer = &gltf->pointers.items[i];
        const char *text = gltf_string(gltf, pointer->json, "pointer");
        /* Paths find the occlusion and the thickness, so nothing is lost without those textures. */
        if (pointer->sampler && !pointer->is_read && !strstr(text, "/occlusionTexture/") &&
            !strstr(text, "/thicknessTexture/"))
            gltf_warn(gltf, pointer->json, "pointer",
                      "%.200s is nothing that the picture shows; " CHANNEL_IS_SKIPPED, text);
    }
}
