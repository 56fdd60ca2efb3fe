#include "scene/edit/editor.h"

#include "base/checksum.h"
#include "base/hash.h"

/* ---- Nodes --------------------------------------------------------------------------------- */

Node *node_create(Scene *scene, HelioKind kind, const Node *pattern, uint32_t owner)
{
    Editor *editor = scene->editor;
    const bool reuses = editor->first_free_node != NO_INDEX;
    const uint32_t slot = reuses ? editor->first_free_node : (uint32_t)editor->nodes.count++;
    Node *node = node_at(scene, slot);
    const uint32_t generation = reuses ? node->generation : 1;
    if (reuses)
        editor->first_free_node = node->owner;
    *node = pattern ? *pattern
                    : (Node){.transform = transform_identity(),
                             .rest = {transform_identity(), NO_INDEX}};
    node->generation = generation;
    node->kind = kind;
    node->owner = owner;
    node->twin = slot;
    node->carrier = node->light = NO_INDEX;
    for (Table table = 0; table < NODE_TABLE_COUNT; table++)
        node->items[table] = (ItemRange){0};
    shared_retain(node->name);
    return node;
}

/* A model's parts are added together, so they lie side by side in each table. */
static void extend_range(Node *node, Table table, uint32_t index)
{
    if (node && node->items[table].count++ == 0)
        node->items[table].first = index;
}

void node_attach(Scene *scene, Node *node, Table table, uint32_t index)
{
    record_of(scene, table, index)->node = node_slot(scene, node);
    extend_range(node, table, index);
    extend_range(node_model(scene, node), table, index);
}

void node_free(Scene *scene, Node *node)
{
    shared_release(node->name);
    *node = (Node){.generation = node->generation + 1, .owner = scene->editor->first_free_node};
    scene->editor->first_free_node = node_slot(scene, node);
}

void node_give_handle(const Scene *scene, const Node *node, HelioHandle *out)
{
    if (out)
        *out = (HelioHandle){scene->serial, node_slot(scene, node), node->generation};
}

static const char *kinds_in_words(uint32_t kinds)
{
    static const char *const words[] = {
        [KIND_BIT(MODEL)] = "a model",
        [KIND_BIT(OBJECT)] = "an object",
        [KIND_BIT(MATERIAL)] = "a material",
        [KIND_BIT(LIGHT)] = "a light",
        [KIND_BIT(MODEL) | KIND_BIT(OBJECT)] = "a model or an object",
        [PLACED_KINDS] = "a model, an object or a light",
    };
    return words[kinds];
}

Node *editor_find(const Scene *scene, HelioHandle handle, uint32_t kinds, HelioError *error)
{
    const char *fault = NULL;
    if (!scene)
        fault = "a scene is needed";
    else if (handle.scene == 0)
        fault = "the handle is empty; take one from a call that adds or finds something";
    else if (handle.scene != scene->serial || !scene->editor ||
             handle.slot >= scene->editor->nodes.count)
        fault = "the handle belongs to another scene";
    else if (node_at(scene, handle.slot)->generation != handle.generation ||
             node_at(scene, handle.slot)->kind == HELIO_KIND_NONE)
        fault = "the handle names something that was removed from the scene";
    if (fault) {
        error_write(error, HELIO_BAD_ARGUMENT, "%s", fault);
        return NULL;
    }
    Node *node = node_at(scene, handle.slot);
    if (kinds >> node->kind & 1U)
        return node;
    error_write(error, HELIO_BAD_ARGUMENT, "the handle names %s, but this needs %s",
                kinds_in_words(1U << node->kind), kinds_in_words(kinds));
    return NULL;
}

Node *editor_open_at(Scene *scene, HelioHandle handle, uint32_t kinds, HelioError *error)
{
    return editor_open(scene, error) ? editor_find(scene, handle, kinds, error) : NULL;
}

/* ---- Taking over what readers made --------------------------------------------------------- */

static void adopt_item(Scene *scene, Table table, uint32_t index)
{
    static const HelioKind kinds[] = {HELIO_KIND_OBJECT, HELIO_KIND_LIGHT, HELIO_KIND_MATERIAL};
    const uint32_t shape = table == TABLE_LAMPS ? scene->lamps.items[index].object : NO_INDEX;
    Node *node = shape == NO_INDEX ? node_create(scene, kinds[table], NULL, NO_INDEX)
                                   : node_of(scene, TABLE_OBJECTS, shape);
    node->kind = kinds[table];
    node_attach(scene, node, table, index);
    const uint64_t facts[] = {scene->editor->load_checksum, table, index};
    node->source = hash_bytes(scene->files_hash, facts, sizeof facts);
    if (table == TABLE_OBJECTS) {
        const Object *object = &scene->objects.items[index];
        node->rest = (Placement){object->transform, object->track};
        node->lacks = (uint8_t)(!object->casts_shadow << HELIO_PROPERTY_CASTS_SHADOW |
                                object->is_hidden_from_camera << HELIO_PROPERTY_VISIBLE_TO_CAMERA);
    } else if (table == TABLE_MATERIALS) {
        node->alpha.stated = (uint8_t)scene->materials.items[index].alpha_mode;
    }
}

static void adopt_items(Scene *scene)
{
    size_t firsts[TABLE_COUNT];
    for (Table table = 0; table < TABLE_COUNT; table++) {
        firsts[table] = scene->editor->records[table].count;
        scene->editor->records[table].count = table_count(scene, table);
        for (size_t i = firsts[table]; i < table_count(scene, table); i++) {
            *record_of(scene, table, i) =
                (Record){NO_INDEX, NO_INDEX, .is_kept = table <= TABLE_CAMERAS};
            if (table < NODE_TABLE_COUNT)
                adopt_item(scene, table, (uint32_t)i);
        }
    }
    uint32_t lights = 0;
    for (size_t i = 0; i < scene->lamps.count; i++) {
        Node *node = node_of(scene, TABLE_LAMPS, i);
        if (i >= firsts[TABLE_LAMPS] ? !node_object(scene, node) : node->light != NO_INDEX)
            node->light = lights++;
    }
    /* What the file leaves unused stays, or an unrelated removal would change its duration. */
    tables_mark(scene);
    for (Table table = 0; table < TABLE_COUNT; table++) {
        for (size_t i = firsts[table]; i < table_count(scene, table); i++)
            record_of(scene, table, i)->is_kept |= record_of(scene, table, i)->place == NO_INDEX;
    }
}

static bool adopt(Scene *scene)
{
    if (!scene->editor) {
        scene->editor = malloc(sizeof *scene->editor);
        if (!scene->editor)
            return false;
        *scene->editor = (Editor){.first_free_node = NO_INDEX,
                                  .own_files = scene->files.count,
                                  .own_warnings = scene->warnings.count,
                                  .load_checksum = scene->checksum};
    }
    Editor *editor = scene->editor;
    if (!scene_cover_lights(scene))
        return false;
    size_t items = 0;
    size_t nodes = 0;
    for (Table table = 0; table < TABLE_COUNT; table++) {
        const size_t added = table_count(scene, table) - editor->records[table].count;
        items += added;
        nodes += table < NODE_TABLE_COUNT ? added : 0;
        if (!array_reserve(&editor->records[table], table_count(scene, table)))
            return false;
    }
    if (!array_reserve(&editor->nodes, editor->nodes.count + nodes))
        return false;
    if (items > 0)
        adopt_items(scene);
    return true;
}

bool editor_open(Scene *scene, HelioError *error)
{
    if (!scene)
        return error_set(error, HELIO_BAD_ARGUMENT, "a scene is needed");
    return adopt(scene) || error_out_of_memory(error) ||
           error_during(error, NULL, "making the scene's handles");
}

bool editor_open_for(Scene *scene, size_t objects, HelioError *error)
{
    return editor_open(scene, error) &&
           (scene->objects.count + objects <= MAX_OBJECTS ||
            error_set(error, HELIO_BAD_ARGUMENT, "more than %u objects; join some", MAX_OBJECTS));
}

void editor_free(Editor *editor)
{
    if (!editor)
        return;
    for (size_t i = 0; i < editor->nodes.count; i++)
        shared_release(editor->nodes.items[i].name);
    array_free(&editor->nodes);
    for (Table table = 0; table < TABLE_COUNT; table++)
        array_free(&editor->records[table]);
    free(editor);
}

/* ---- Edits --------------------------------------------------------------------------------- */

bool editor_note(Scene *scene, uint32_t changes)
{
    if (!scene->editor->is_edited) /* The oldest checkpoints compare only the checksum. */
        scene->checksum = checksum_text(scene->editor->load_checksum, "edited");
    scene->editor->is_edited = true;
    scene_note_change(scene, changes);
    return true;
}

/* There is room for them. */
static void list_files_and_warnings(Scene *scene, const Shared *shared)
{
    const Scene *model = shared->scene;
    if (!model && shared->text)
        scene->files.items[scene->files.count++] = (SceneFile){.path = shared->text};
    for (size_t i = 0; model && i < model->files.count; i++)
        scene->files.items[scene->files.count++] = model->files.items[i];
    for (size_t i = 0; model && i < model->warnings.count; i++)
        scene->warnings.items[scene->warnings.count++] = model->warnings.items[i];
}

uint32_t editor_borrow(Scene *scene, Shared *shared)
{
    for (uint32_t i = 0; shared->text && i < scene->shares.count; i++) {
        if (scene->shares.items[i] == shared) /* Its files are listed once. */
            return i;
    }
    const Scene *model = shared->scene;
    const size_t files = model ? model->files.count : shared->text != NULL;
    const size_t warnings = model ? model->warnings.count : 0;
    if (!tables_reserve(scene, (const size_t[TABLE_COUNT]){[TABLE_SHARES] = 1}) ||
        !array_reserve(&scene->files, scene->files.count + files) ||
        !array_reserve(&scene->warnings, scene->warnings.count + warnings))
        return NO_INDEX;
    list_files_and_warnings(scene, shared_retain(shared));
    return table_push(scene, TABLE_SHARES, (const void *)&shared, NO_INDEX);
}

static void find_items_again(Scene *scene, Table table)
{
    for (size_t i = 0; i < scene->editor->nodes.count; i++)
        scene->editor->nodes.items[i].items[table] = (ItemRange){0};
    for (uint32_t i = 0; i < table_count(scene, table); i++)
        node_attach(scene, node_of(scene, table, i), table, i);
}

uint32_t editor_collect(Scene *scene)
{
    /* The parts that hold indices into each table. */
    static const uint32_t readers[TABLE_COUNT] = {
        [TABLE_OBJECTS] = CHANGE_OBJECTS,
        [TABLE_LAMPS] = CHANGE_LIGHTS,
        [TABLE_MATERIALS] = CHANGE_MATERIALS | CHANGE_OBJECTS,
        [TABLE_TEXTURES] = CHANGE_TEXTURES | CHANGE_MATERIALS,
        [TABLE_IMAGES] = CHANGE_TEXTURES | CHANGE_MATERIALS,
        [TABLE_MESHES] = CHANGE_OBJECTS,
        [TABLE_DEFORMERS] = CHANGE_OBJECTS,
    };
    const uint32_t shrunk = tables_collect(scene);
    uint32_t changes = 0;
    for (Table table = 0; table < TABLE_COUNT; table++) {
        if (!(shrunk >> table & 1U))
            continue;
        changes |= readers[table];
        if (table < NODE_TABLE_COUNT)
            find_items_again(scene, table);
    }
    if (shrunk & (1U << TABLE_IMAGES | 1U << TABLE_MESHES))
        scene->last_freeing = scene->revision + 1;
    if (shrunk)
        lights_refresh(scene);
    if (shrunk >> TABLE_SHARES & 1U) {
        scene->files.count = scene->editor->own_files;
        scene->warnings.count = scene->editor->own_warnings;
        for (size_t i = 0; i < scene->shares.count; i++)
            list_files_and_warnings(scene, scene->shares.items[i]);
    }
    return changes;
}

bool editor_give_up(Scene *scene, const char *phase, HelioError *error)
{
    const uint64_t last_freeing = scene->last_freeing;
    editor_collect(scene);
    scene->last_freeing = last_freeing; /* No renderer has seen what goes. */
    return error_out_of_memory(error) || error_during(error, NULL, phase);
}
