#include "scene/edit/tables.h"

#include "scene/edit/editor.h"

#include <string.h>

/* Every ARRAY has this layout. */
typedef struct __attribute__((may_alias)) AnyArray {
    char *items;
    size_t count, capacity;
} AnyArray;

#define LAYOUT(member, Type)                                                                       \
    {                                                                                              \
        offsetof(Scene, member), sizeof(Type)                                                      \
    }

static const struct {
    size_t offset, item_size;
} layouts[TABLE_COUNT] = {
    [TABLE_OBJECTS] = LAYOUT(objects, Object),
    [TABLE_LAMPS] = LAYOUT(lamps, Lamp),
    [TABLE_MATERIALS] = LAYOUT(materials, Material),
    [TABLE_CAMERAS] = LAYOUT(cameras, Camera),
    [TABLE_TEXTURES] = LAYOUT(textures, Texture),
    [TABLE_DEFORMERS] = LAYOUT(deformers, Deformer),
    [TABLE_SKINS] = LAYOUT(skins, Skin),
    [TABLE_TRACKS] = LAYOUT(tracks, Track),
    [TABLE_VISIBILITIES] = LAYOUT(visibilities, VisibilityTrack),
    [TABLE_DRIVERS] = LAYOUT(drivers, Driver),
    [TABLE_CHANNELS] = LAYOUT(channels, Channel),
    [TABLE_CURVES] = LAYOUT(curves, Curve),
    [TABLE_RIGS] = LAYOUT(rigs, Rig),
    [TABLE_MESHES] = LAYOUT(meshes, Mesh),
    [TABLE_IMAGES] = LAYOUT(images, TextureImage),
    [TABLE_SHARES] = LAYOUT(shares, Shared *),
};

static AnyArray *array_of(const Scene *scene, Table table)
{
    return (AnyArray *)((const char *)scene + layouts[table].offset);
}

size_t table_count(const Scene *scene, Table table)
{
    return array_of(scene, table)->count;
}

void *table_item(const Scene *scene, Table table, size_t index)
{
    return array_of(scene, table)->items + index * layouts[table].item_size;
}

bool tables_reserve(Scene *scene, const size_t more[TABLE_COUNT])
{
    Editor *editor = scene->editor;
    /* The arrays may move, even if the edit then fails, and renderers' snapshots point into them.
     */
    scene_note_change(scene, 0);
    for (Table table = 0; table < TABLE_COUNT; table++) {
        AnyArray *array = array_of(scene, table);
        const size_t needed = array->count + more[table];
        if (!array_reserve(&editor->records[table], needed) ||
            (needed > array->capacity &&
             !array_grow(&array->items, &array->capacity, needed, layouts[table].item_size)))
            return false;
    }
    const size_t nodes = more[TABLE_OBJECTS] + more[TABLE_LAMPS] + more[TABLE_MATERIALS];
    return array_reserve(&scene->lights, scene->lamps.count + more[TABLE_LAMPS]) &&
           array_reserve(&editor->nodes, editor->nodes.count + nodes + 1); /* One for a model. */
}

uint32_t table_push(Scene *scene, Table table, const void *item, uint32_t share)
{
    const size_t index = array_of(scene, table)->count++;
    memcpy(table_item(scene, table, index), item, layouts[table].item_size);
    scene->editor->records[table].count++;
    *record_of(scene, table, index) =
        (Record){NO_INDEX, share, .is_kept = table < NODE_TABLE_COUNT};
    return (uint32_t)index;
}

/* ---- References ---------------------------------------------------------------------------- */

static void follow(ReferenceVisitor visitor, Table table, uint32_t *index)
{
    if (*index != NO_INDEX)
        *index = visitor.visit(visitor.context, table, *index);
}

static void follow_from_one(ReferenceVisitor visitor, Table table, uint32_t *number)
{
    if (*number != 0)
        *number = visitor.visit(visitor.context, table, *number - 1) + 1;
}

static void follow_channels(ReferenceVisitor visitor, ChannelRange *range)
{
    for (uint32_t i = 1; i < range->count; i++)
        visitor.visit(visitor.context, TABLE_CHANNELS, range->first + i);
    if (range->count > 0)
        follow(visitor, TABLE_CHANNELS, &range->first);
}

static void visit_object(ReferenceVisitor visitor, Object *object)
{
    if (object->geometry == GEOMETRY_MESH)
        follow(visitor, TABLE_MESHES, &object->mesh);
    follow(visitor, TABLE_MATERIALS, &object->material);
    follow(visitor, TABLE_TRACKS, &object->track);
    follow(visitor, TABLE_DEFORMERS, &object->deformer);
    follow_from_one(visitor, TABLE_VISIBILITIES, &object->visibility);
}

static void visit_lamp(ReferenceVisitor visitor, Lamp *lamp)
{
    follow(visitor, TABLE_OBJECTS, &lamp->object);
    follow(visitor, TABLE_TRACKS, &lamp->beam.track);
    follow_from_one(visitor, TABLE_DRIVERS, &lamp->beam.driver);
    follow_from_one(visitor, TABLE_VISIBILITIES, &lamp->beam.visibility);
}

static void visit_material(ReferenceVisitor visitor, Material *material)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        follow(visitor, TABLE_TEXTURES, &material->textures[slot]);
    for (uint32_t i = 0; i < material->part_count; i++)
        follow(visitor, TABLE_MATERIALS, &material->parts[i].material);
    follow_from_one(visitor, TABLE_DRIVERS, &material->driver);
}

static void visit_camera(ReferenceVisitor visitor, Camera *camera)
{
    if (camera->has_track)
        follow(visitor, TABLE_TRACKS, &camera->track);
    follow_from_one(visitor, TABLE_DRIVERS, &camera->driver);
}

static void visit_deformer(ReferenceVisitor visitor, Deformer *deformer)
{
    follow(visitor, TABLE_RIGS, &deformer->rig);
    follow(visitor, TABLE_SKINS, &deformer->skin);
    follow(visitor, TABLE_CURVES, &deformer->weights);
    follow_channels(visitor, &deformer->single_weights);
}

static void visit_skin(ReferenceVisitor visitor, Skin *skin)
{
    for (size_t i = 0; i < skin->joints.count; i++)
        follow(visitor, TABLE_TRACKS, &skin->joints.items[i].track);
    follow(visitor, TABLE_TRACKS, &skin->root);
}

static void visit_track(ReferenceVisitor visitor, Track *track)
{
    if (track->kind != TRACK_KEYS)
        follow(visitor, TABLE_TRACKS, &track->parent.track);
    if (track->kind == TRACK_COPY)
        follow(visitor, TABLE_TRACKS, &track->original);
    for (int part = 0; track->kind == TRACK_NODE && part < POSE_PART_COUNT; part++)
        follow(visitor, TABLE_CURVES, &track->node.curves[part]);
}

static void visit_item(ReferenceVisitor visitor, Table table, void *item)
{
    if (table == TABLE_OBJECTS) {
        visit_object(visitor, item);
    } else if (table == TABLE_LAMPS) {
        visit_lamp(visitor, item);
    } else if (table == TABLE_MATERIALS) {
        visit_material(visitor, item);
    } else if (table == TABLE_CAMERAS) {
        visit_camera(visitor, item);
    } else if (table == TABLE_TEXTURES) {
        follow(visitor, TABLE_IMAGES, &((Texture *)item)->image);
        follow_from_one(visitor, TABLE_DRIVERS, &((Texture *)item)->driver);
    } else if (table == TABLE_DEFORMERS) {
        visit_deformer(visitor, item);
    } else if (table == TABLE_SKINS) {
        visit_skin(visitor, item);
    } else if (table == TABLE_TRACKS) {
        visit_track(visitor, item);
    } else if (table == TABLE_VISIBILITIES) {
        follow(visitor, TABLE_CURVES, &((VisibilityTrack *)item)->curve);
        follow_from_one(visitor, TABLE_VISIBILITIES, &((VisibilityTrack *)item)->parent);
    } else if (table == TABLE_DRIVERS) {
        follow_channels(visitor, &((Driver *)item)->channels);
    } else if (table == TABLE_CHANNELS) {
        follow(visitor, TABLE_CURVES, &((Channel *)item)->curve);
    }
}

void table_visit(Scene *scene, Table table, size_t index, ReferenceVisitor visitor)
{
    visit_item(visitor, table, table_item(scene, table, index));
    Record *record = record_of(scene, table, index);
    follow(visitor, TABLE_SHARES, &record->share);
    if (record->node == NO_INDEX)
        return;
    /* An area light's node is visited twice, but it has no tracks. */
    Node *node = node_of(scene, table, index);
    follow(visitor, TABLE_TRACKS, &node->rest.track);
    follow(visitor, TABLE_TRACKS, &node->carrier);
}

/* ---- Dropping what is unused --------------------------------------------------------------- */

static uint32_t mark_used(void *scene, Table table, uint32_t index)
{
    record_of(scene, table, index)->place = 0;
    return index;
}

static void mark_from(Scene *scene, Table table)
{
    for (size_t i = table_count(scene, table); i-- > 0;) {
        if (record_of(scene, table, i)->place != NO_INDEX)
            table_visit(scene, table, i, (ReferenceVisitor){mark_used, scene});
    }
}

void tables_mark(Scene *scene)
{
    for (Table table = 0; table < TABLE_COUNT; table++) {
        for (size_t i = 0; i < table_count(scene, table); i++)
            record_of(scene, table, i)->place = record_of(scene, table, i)->is_kept ? 0 : NO_INDEX;
    }
    for (Table table = 0; table < TABLE_COUNT; table++) {
        mark_from(scene, table);
        if (table == TABLE_MATERIALS) /* A part of a mixture may come after it. */
            mark_from(scene, table);
    }
}

static void free_item(Scene *scene, Table table, size_t index)
{
    const Editor *editor = scene->editor;
    if (editor && index < editor->records[table].count &&
        record_of(scene, table, index)->share != NO_INDEX)
        return;
    void *item = table_item(scene, table, index);
    if (table == TABLE_CAMERAS)
        array_free(&((Camera *)item)->keys);
    else if (table == TABLE_SKINS)
        array_free(&((Skin *)item)->joints);
    else if (table == TABLE_TRACKS)
        array_free(&((Track *)item)->keys);
    else if (table == TABLE_CURVES)
        curve_free(item);
    else if (table == TABLE_RIGS)
        rig_free(item);
    else if (table == TABLE_MESHES)
        mesh_free(item);
    else if (table == TABLE_IMAGES)
        free(((TextureImage *)item)->pixels);
    else if (table == TABLE_SHARES)
        shared_release(*(Shared **)item);
}

/* Gives each used item its new place, and says whether any is unused. */
static bool free_unused(Scene *scene, Table table)
{
    uint32_t used = 0;
    for (size_t i = 0; i < table_count(scene, table); i++) {
        Record *record = record_of(scene, table, i);
        if (record->place != NO_INDEX) {
            record->place = used++;
            continue;
        }
        free_item(scene, table, i);
        if (record->node != NO_INDEX && node_of(scene, table, i)->kind != HELIO_KIND_NONE)
            node_free(scene, node_of(scene, table, i));
    }
    return used < table_count(scene, table);
}

static uint32_t new_place(void *scene, Table table, uint32_t index)
{
    return record_of(scene, table, index)->place;
}

static void close_gaps(Scene *scene, Table table)
{
    size_t used = 0;
    for (size_t i = 0; i < table_count(scene, table); i++) {
        if (record_of(scene, table, i)->place == NO_INDEX)
            continue;
        if (used < i) {
            *record_of(scene, table, used) = *record_of(scene, table, i);
            memcpy(table_item(scene, table, used), table_item(scene, table, i),
                   layouts[table].item_size);
        }
        used++;
    }
    array_of(scene, table)->count = scene->editor->records[table].count = used;
}

uint32_t tables_collect(Scene *scene)
{
    tables_mark(scene);
    uint32_t shrunk = 0;
    for (Table table = 0; table < TABLE_COUNT; table++)
        shrunk |= (uint32_t)free_unused(scene, table) << table;
    for (Table table = 0; shrunk && table < TABLE_COUNT; table++) {
        for (size_t i = 0; i < table_count(scene, table); i++) {
            if (record_of(scene, table, i)->place != NO_INDEX)
                table_visit(scene, table, i, (ReferenceVisitor){new_place, scene});
        }
    }
    for (Table table = 0; table < TABLE_COUNT; table++) {
        if (shrunk >> table & 1U)
            close_gaps(scene, table);
    }
    return shrunk;
}

void tables_free(Scene *scene)
{
    for (Table table = 0; table < TABLE_COUNT; table++) {
        for (size_t i = 0; i < table_count(scene, table); i++)
            free_item(scene, table, i);
        array_free(array_of(scene, table));
    }
}
