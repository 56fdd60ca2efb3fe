/* Listing, finding and naming the things in a scene. */
#include "base/text.h"
#include "scene/edit/editor.h"

#include <string.h>

HelioKind helio_scene_kind(const HelioScene *scene, HelioHandle handle)
{
    const Node *node = editor_find(scene, handle, ANY_KIND, NULL);
    return node ? node->kind : HELIO_KIND_NONE;
}

static const char *name_of(const Scene *scene, const Node *node)
{
    const Object *object = node_object(scene, node);
    const Lamp *lamp = node_lamp(scene, node);
    const Material *material = node_material(scene, node);
    const char *name = object     ? object->name
                       : lamp     ? lamp->beam.name
                       : material ? material->name
                                  : node->name->text;
    return name ? name : "";
}

/* The things of one kind in a scene or in a node. */
typedef struct Parts {
    const Scene *scene;
    HelioKind kind;
    Table table;
    ItemRange left; /* Of the table; or of the nodes, for models. */
} Parts;

static bool open_parts(Scene *scene, const HelioHandle *handle, HelioKind kind, Parts *out,
                       HelioError *error)
{
    if (kind < HELIO_KIND_MODEL || kind > HELIO_KIND_LIGHT)
        return error_set(error, HELIO_BAD_ARGUMENT, "%d is not a kind of thing", (int)kind);
    if (!editor_open(scene, error))
        return false;
    const Node *owner = handle ? editor_find(scene, *handle, ANY_KIND, error) : NULL;
    if (handle && !owner)
        return false;
    const Table table = kind == HELIO_KIND_OBJECT  ? TABLE_OBJECTS
                        : kind == HELIO_KIND_LIGHT ? TABLE_LAMPS
                                                   : TABLE_MATERIALS;
    *out = (Parts){scene, kind, table, {0, (uint32_t)table_count(scene, table)}};
    if (kind == HELIO_KIND_MODEL)
        out->left.count = owner ? 0 : (uint32_t)scene->editor->nodes.count;
    else if (owner && kind == HELIO_KIND_MATERIAL && node_object(scene, owner))
        out->left = (ItemRange){node_object(scene, owner)->material, 1};
    else if (owner)
        out->left = owner->items[table];
    return true;
}

static const Node *next_part(Parts *parts)
{
    while (parts->left.count > 0) {
        parts->left.count--;
        const uint32_t index = parts->left.first++;
        if (parts->kind != HELIO_KIND_MODEL)
            return node_of(parts->scene, parts->table, index);
        if (node_at(parts->scene, index)->kind == HELIO_KIND_MODEL)
            return node_at(parts->scene, index);
    }
    return NULL;
}

static bool check_list(const void *items, size_t capacity, const size_t *count, HelioError *error)
{
    return (count && (items || capacity == 0)) ||
           error_set(error, HELIO_BAD_ARGUMENT, "room for the list and its count is needed");
}

bool helio_scene_parts(HelioScene *scene, const HelioHandle *owner, HelioKind kind,
                       HelioHandle *parts, size_t capacity, size_t *count, HelioError *error)
{
    Parts all;
    if (!check_list(parts, capacity, count, error) || !open_parts(scene, owner, kind, &all, error))
        return false;
    *count = 0;
    for (const Node *node; (node = next_part(&all)); ++*count)
        node_give_handle(scene, node, *count < capacity ? &parts[*count] : NULL);
    return true;
}

bool helio_scene_find(HelioScene *scene, const HelioHandle *owner, HelioKind kind, const char *name,
                      HelioHandle *out, HelioError *error)
{
    static const char *const words[] = {"", "model", "object", "material", "light"};
    Parts all;
    if (!name || !out)
        return error_set(error, HELIO_BAD_ARGUMENT, "a name and room for the handle are needed");
    if (!open_parts(scene, owner, kind, &all, error))
        return false;
    for (const Node *node; (node = next_part(&all));) {
        if (strcmp(name_of(scene, node), name) == 0) {
            node_give_handle(scene, node, out);
            return true;
        }
    }
    return error_set(error, HELIO_BAD_ARGUMENT,
                     "no %s is called \"%.200s\"; list them to see their names", words[kind], name);
}

bool helio_scene_owner(const HelioScene *scene, HelioHandle handle, HelioHandle *out,
                       HelioError *error)
{
    const Node *node = editor_find(scene, handle, ANY_KIND, error);
    if (!node)
        return false;
    if (!out)
        return error_set(error, HELIO_BAD_ARGUMENT, "room for the handle is needed");
    *out = (HelioHandle){0};
    if (node_model(scene, node))
        node_give_handle(scene, node_model(scene, node), out);
    return true;
}

const char *helio_scene_name(const HelioScene *scene, HelioHandle handle, HelioError *error)
{
    const Node *node = editor_find(scene, handle, ANY_KIND, error);
    return node ? name_of(scene, node) : NULL;
}

bool helio_scene_set_name(HelioScene *scene, HelioHandle handle, const char *name,
                          HelioError *error)
{
    Node *node = editor_find(scene, handle, ANY_KIND, error);
    if (!node)
        return false;
    char *text = strdup(name ? name : "");
    Shared *shared = text ? shared_create((Shared){.text = text}) : NULL;
    if (!shared)
        return error_out_of_memory(error) || error_during(error, NULL, "setting a name");
    text_make_printable(shared->text);
    shared_release(node->name);
    node->name = shared;
    if (node_object(scene, node))
        node_object(scene, node)->name = shared->text;
    if (node_lamp(scene, node))
        node_lamp(scene, node)->beam.name = shared->text;
    if (node_material(scene, node))
        node_material(scene, node)->name = shared->text;
    node_refresh(scene, node);
    scene_note_change(scene, 0); /* Snapshots may have copies of the old pointer. */
    return true;
}

bool helio_scene_ids(const HelioScene *scene, HelioHandle handle, uint32_t *ids, size_t capacity,
                     size_t *count, HelioError *error)
{
    const Node *node = editor_find(scene, handle, PLACED_KINDS, error);
    if (!node || !check_list(ids, capacity, count, error))
        return false;
    *count = node->items[TABLE_OBJECTS].count;
    for (uint32_t i = 0; i < *count && i < capacity; i++)
        ids[i] = node->items[TABLE_OBJECTS].first + i + 1;
    return true;
}
