/* A scene's arrays, treated alike as tables whose items refer to each other by index. That is all
 * that it takes to copy one scene into another, and to drop what nothing uses any more. */
#pragma once

#include "scene/scene.h"

/* An item refers only to later tables and to earlier items of its own, but for two cases: an area
 * light refers to its object, and a mixture to any materials that are not mixtures. */
typedef enum Table {
    TABLE_OBJECTS,
    TABLE_LAMPS,
    TABLE_MATERIALS,
    TABLE_CAMERAS,
    TABLE_TEXTURES,
    TABLE_DEFORMERS,
    TABLE_SKINS,
    TABLE_TRACKS,
    TABLE_VISIBILITIES,
    TABLE_DRIVERS,
    TABLE_CHANNELS,
    TABLE_CURVES,
    TABLE_RIGS,
    TABLE_MESHES,
    TABLE_IMAGES,
    TABLE_SHARES,
    TABLE_COUNT,
    NODE_TABLE_COUNT = TABLE_CAMERAS, /* The items of these have handles. */
} Table;

/* What the editor knows of an item. */
typedef struct Record {
    uint32_t node;          /* Or NO_INDEX. */
    uint32_t share;         /* What owns the item's pointers, or NO_INDEX if the scene does. */
    uint32_t place;         /* Working space, for where the item is going. */
    bool is_kept;           /* It stays even if nothing refers to it. */
    bool has_given_normals; /* Of a mesh, which then keeps them when its positions change. */
} Record;

size_t table_count(const Scene *scene, Table table);
void *table_item(const Scene *scene, Table table, size_t index);

/* The rest, except tables_free, need a scene that editor_open has opened. */

/* Makes room for so many more items in each table, and for their handles. */
bool tables_reserve(Scene *scene, const size_t more[TABLE_COUNT]);

/* Copies an item into room that was reserved, and gives its index. */
uint32_t table_push(Scene *scene, Table table, const void *item, uint32_t share);

typedef struct ReferenceVisitor {
    uint32_t (*visit)(void *context, Table table, uint32_t index);
    void *context;
} ReferenceVisitor;

/* Replaces each index that an item holds by what the visitor gives for it. */
void table_visit(Scene *scene, Table table, size_t index, ReferenceVisitor visitor);

/* Sets each record's `place` to NO_INDEX, unless its item is kept or a kept one leads to it. */
void tables_mark(Scene *scene);

/* Drops the items that tables_mark finds unused, and closes the gaps. Gives the bit 1 << table for
 * each table that lost any. It needs no memory. */
uint32_t tables_collect(Scene *scene);

void tables_free(Scene *scene);
