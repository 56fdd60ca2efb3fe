/* What stands behind a scene's handles. Renderers never read it: each edit is written through to
 * the scene's own arrays, as a function of the present state and never of the edits before. */
#pragma once

#include "scene/edit/shared.h"
#include "scene/edit/tables.h"

#define KIND_BIT(kind) (1U << HELIO_KIND_##kind)
#define PLACED_KINDS (KIND_BIT(MODEL) | KIND_BIT(OBJECT) | KIND_BIT(LIGHT))
#define ANY_KIND (PLACED_KINDS | KIND_BIT(MATERIAL))

typedef struct ItemRange {
    uint32_t first, count;
} ItemRange;

/* What decides a material's alpha mode. */
typedef struct AlphaRule {
    uint8_t stated; /* An AlphaMode, from a file or a program. */
    bool is_final;  /* A program has stated it, so nothing else counts. */
    bool has_clear_texture, has_clear_vertices;
} AlphaRule;

/* The thing that a handle names. */
typedef struct Node {
    uint32_t generation; /* It rises when the node is freed. */
    HelioKind kind;      /* HELIO_KIND_NONE while it is free. */
    /* Its model, or the object that a material came with; or NO_INDEX. In a free node, the next. */
    uint32_t owner;
    uint32_t twin; /* The next in the ring of an object and its instances, which may be itself. */
    ItemRange items[NODE_TABLE_COUNT]; /* Its own item, an area light's two, or a model's parts. */
    uint8_t lacks;                     /* The bit 1 << property for each of its flags that is 0. */
    bool is_moved;                     /* Its transform is not the identity. */
    AlphaRule alpha;
    uint32_t carrier;    /* A track that applies its transform after its own track; or NO_INDEX. */
    Transform transform; /* The program's. */
    Placement rest;      /* Where an object is without that. */
    uint32_t light;      /* A lamp's place among the scene's lights; or NO_INDEX. */
    uint64_t source;     /* A hash of the file that gave it and its place there; or 0. */
    Shared *name;        /* NULL unless a program named it, or it is a model. */
} Node;

typedef struct Editor {
    ARRAY(Node) nodes;
    uint32_t first_free_node;
    ARRAY(Record) records[TABLE_COUNT]; /* One for each item. */
    size_t own_files, own_warnings;     /* Those of the scene's shares come after them. */
    uint32_t load_checksum;
    bool is_edited; /* Otherwise the scene's checksum covers all that was done to it. */
} Editor;

static inline Record *record_of(const Scene *scene, Table table, size_t index)
{
    return &scene->editor->records[table].items[index];
}

static inline Node *node_at(const Scene *scene, uint32_t slot)
{
    return &scene->editor->nodes.items[slot];
}

static inline Node *node_of(const Scene *scene, Table table, size_t index)
{
    return node_at(scene, record_of(scene, table, index)->node);
}

static inline uint32_t node_slot(const Scene *scene, const Node *node)
{
    return (uint32_t)(node - scene->editor->nodes.items);
}

/* These three give NULL for a node that has none, and for a model. */

static inline Object *node_object(const Scene *scene, const Node *node)
{
    const ItemRange range = node->items[TABLE_OBJECTS];
    return node->kind != HELIO_KIND_MODEL && range.count ? &scene->objects.items[range.first]
                                                         : NULL;
}

static inline Lamp *node_lamp(const Scene *scene, const Node *node)
{
    return node->kind == HELIO_KIND_LIGHT ? &scene->lamps.items[node->items[TABLE_LAMPS].first]
                                          : NULL;
}

static inline Material *node_material(const Scene *scene, const Node *node)
{
    return node->kind == HELIO_KIND_MATERIAL
               ? &scene->materials.items[node->items[TABLE_MATERIALS].first]
               : NULL;
}

/* The model that it is part of, or NULL. */
static inline Node *node_model(const Scene *scene, const Node *node)
{
    Node *owner = node->owner == NO_INDEX ? NULL : node_at(scene, node->owner);
    return owner && owner->kind == HELIO_KIND_MODEL ? owner : NULL;
}

/* ---- editor.c ------------------------------------------------------------------------------ */

/* Gives records and nodes to what readers have put in the scene, which may be NULL. It changes
 * nothing that a renderer reads. It and tables_reserve may move the nodes. */
bool editor_open(Scene *scene, HelioError *error);

void editor_free(Editor *editor);

/* The node of a handle, or NULL with an error unless it is alive and of one of the `kinds`. */
Node *editor_find(const Scene *scene, HelioHandle handle, uint32_t kinds, HelioError *error);

/* The same, after editor_open. */
Node *editor_open_at(Scene *scene, HelioHandle handle, uint32_t kinds, HelioError *error);

/* As scene_note_change, for an edit that the scene's checksum does not cover. It is always true. */
bool editor_note(Scene *scene, uint32_t changes);

/* Drops what is no longer used, and gives the CHANGE_ bits for that. */
uint32_t editor_collect(Scene *scene);

/* Lets the scene borrow from `shared`, until no record names the result. NO_INDEX without memory.
 */
uint32_t editor_borrow(Scene *scene, Shared *shared);

/* Drops what a failed edit added, and reports that memory ran out. It is always false. */
bool editor_give_up(Scene *scene, const char *phase, HelioError *error);

/* Opens the scene, and fails unless it may have that many more objects. */
bool editor_open_for(Scene *scene, size_t objects, HelioError *error);

/* These need room from tables_reserve. The first makes a node like `pattern`, or a plain one for
 * NULL, with no items. The second gives a node an item, which also joins the node's model. */
Node *node_create(Scene *scene, HelioKind kind, const Node *pattern, uint32_t owner);
void node_attach(Scene *scene, Node *node, Table table, uint32_t index);

void node_free(Scene *scene, Node *node);

/* `out` may be NULL. */
void node_give_handle(const Scene *scene, const Node *node, HelioHandle *out);

/* ---- placing.c ----------------------------------------------------------------------------- */

/* NULL passes. */
bool transform_check(const double *matrix, HelioError *error);

/* Takes a matrix that was checked, or NULL. Call node_refresh afterwards. */
void node_take_transform(Node *node, const double *matrix);

/* Gives an animated node, or a model's animated parts, the tracks that a transform needs. It does
 * not move the nodes. False without memory. */
bool node_prepare_to_move(Scene *scene, Node *node);

/* Writes the transform and flags of a node, or of a model's parts, through to the scene. Gives the
 * CHANGE_ bits for a move. */
uint32_t node_refresh(Scene *scene, Node *node);

/* Makes the scene's lights afresh, from the lamps that show. */
void lights_refresh(Scene *scene);

/* ---- The rest ------------------------------------------------------------------------------ */

/* Sets a material's alpha mode by its rule. */
void material_refresh_alpha(const Scene *scene, const Node *node);

/* Takes the scene, even on failure. NULL without memory. */
HelioModel *model_from_scene(Scene *scene, const char *name, size_t name_length);
