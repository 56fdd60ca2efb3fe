/* Placing models, instancing and removing. */
#include "base/text.h"
#include "scene/edit/editor.h"
#include "scene/pose.h"
#include "scene/upright.h"

#include <string.h>

/* ---- Models -------------------------------------------------------------------------------- */

HelioModel *model_from_scene(Scene *scene, const char *name, size_t name_length)
{
    Shared *shared = shared_create((Shared){.scene = scene, .text = strndup(name, name_length)});
    if (!shared || !shared->text || !editor_open(scene, NULL)) {
        shared_release(shared);
        return NULL;
    }
    text_make_printable(shared->text);
    /* Only what its objects, lights and materials use is placed. */
    for (Table table = NODE_TABLE_COUNT; table < TABLE_COUNT; table++) {
        for (size_t i = 0; i < table_count(scene, table); i++)
            record_of(scene, table, i)->is_kept = false;
    }
    scene_note_change(scene, editor_collect(scene));
    return (HelioModel *)shared;
}

void helio_model_release(HelioModel *model)
{
    shared_release((Shared *)model);
}

const HelioScene *helio_model_scene(const HelioModel *model)
{
    return model ? model->shared.scene : NULL;
}

bool helio_scene_set_up_axis(HelioScene *scene, HelioUpAxis up, HelioError *error)
{
    if (up != HELIO_UP_X && up != HELIO_UP_Y && up != HELIO_UP_Z)
        return error_set(error, HELIO_BAD_ARGUMENT, "the up axis must be x, y or z");
    if (!editor_open(scene, error))
        return false;
    if (scene->objects.count + scene->lamps.count > 0)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the scene is not empty; set its up axis before adding to it");
    scene->settings.render.world.up_axis = up;
    return editor_note(scene, CHANGE_ALL);
}

/* Gives a copied item a node like that of its original. An area light's object has one already. */
static Node *copy_node(Scene *scene, Table table, uint32_t index, const Node *original,
                       uint32_t owner)
{
    const uint32_t shape = table == TABLE_LAMPS ? scene->lamps.items[index].object : NO_INDEX;
    Node *node = shape == NO_INDEX ? node_create(scene, original->kind, original, owner)
                                   : node_of(scene, TABLE_OBJECTS, shape);
    node_attach(scene, node, table, index);
    return node;
}

static uint32_t add_offset(void *firsts, Table table, uint32_t index)
{
    return table == TABLE_SHARES ? index : index + ((const uint32_t *)firsts)[table];
}

/* A skin's joints hold indices, so it is the one item that cannot borrow its array. */
static bool copy_skins(Scene *scene, const Scene *model)
{
    bool ok = true;
    for (size_t i = 0; ok && i < model->skins.count; i++) {
        Skin skin = model->skins.items[i];
        skin.joints.capacity = skin.joints.count;
        skin.joints.items =
            copy_bytes(skin.joints.items, skin.joints.count * sizeof(Placement), &ok);
        table_push(scene, TABLE_SKINS, &skin, NO_INDEX);
    }
    return ok;
}

static void copy_tables(Scene *scene, const Scene *model, uint32_t firsts[TABLE_COUNT],
                        uint32_t share, uint32_t owner)
{
    for (Table table = 0; table < TABLE_COUNT; table++) {
        for (uint32_t i = 0; i < table_count(model, table); i++) {
            if (table != TABLE_SKINS)
                table_push(scene, table, table_item(model, table, i), share);
            table_visit(scene, table, firsts[table] + i, (ReferenceVisitor){add_offset, firsts});
            if (table >= NODE_TABLE_COUNT)
                continue;
            Node *node =
                copy_node(scene, table, firsts[table] + i, node_of(model, table, i), owner);
            if (table == TABLE_MATERIALS)
                scene->materials.items[firsts[table] + i].is_added = true;
            if (table == TABLE_OBJECTS)
                node->rest.track = node_object(scene, node)->track;
        }
    }
}

static uint32_t turn_track(Scene *scene, uint32_t track, const Transform *turn)
{
    const Track turned = {.kind = TRACK_COPY, .parent = {*turn, NO_INDEX}, .original = track};
    return table_push(scene, TABLE_TRACKS, &turned, NO_INDEX);
}

static void stand_up(Scene *scene, const Node *group, HelioUpAxis own, HelioUpAxis of_scene)
{
    const Transform identity = transform_identity();
    const Transform upright = transform_to_upright(&identity, own);
    const Transform turn = transform_from_upright(&upright, of_scene);
    const ItemRange objects = group->items[TABLE_OBJECTS];
    for (uint32_t i = 0; i < objects.count; i++) {
        Placement *rest = &node_of(scene, TABLE_OBJECTS, objects.first + i)->rest;
        if (rest->track == NO_INDEX)
            rest->transform = transform_multiply(&turn, &rest->transform);
        else
            rest->track = turn_track(scene, rest->track, &turn);
    }
    const ItemRange lamps = group->items[TABLE_LAMPS];
    for (uint32_t i = 0; i < lamps.count; i++) {
        Lamp *lamp = &scene->lamps.items[lamps.first + i];
        lamp->up = transform_direction(&turn, lamp->up);
        if (lamp->beam.track == NO_INDEX)
            lamp->beam = light_transformed(lamp->beam, &turn);
        else
            lamp->beam.track = turn_track(scene, lamp->beam.track, &turn);
    }
}

/* Room was reserved for the tracks that this needs, so it cannot fail. */
static bool finish_placing(Scene *scene, Node *node, const double *transform, uint32_t changes,
                           HelioHandle *out)
{
    node_take_transform(node, transform);
    node_prepare_to_move(scene, node);
    if (node->items[TABLE_LAMPS].count > 0)
        lights_refresh(scene);
    changes |= node_refresh(scene, node);
    node_give_handle(scene, node, out);
    return editor_note(scene, changes | (changes & CHANGE_POSES ? CHANGE_OBJECTS : 0));
}

bool helio_scene_add_model(HelioScene *scene, HelioModel *model, HelioUpAxis up,
                           const double *transform, HelioHandle *out, HelioError *error)
{
    if (!scene || !model)
        return error_set(error, HELIO_BAD_ARGUMENT, "a scene and a model are needed");
    if ((unsigned)up > HELIO_UP_Z)
        return error_set(error, HELIO_BAD_ARGUMENT, "%d is not an up axis", (int)up);
    const Scene *source = model->shared.scene;
    if (!transform_check(transform, error) || !editor_open_for(scene, source->objects.count, error))
        return false;
    size_t more[TABLE_COUNT];
    uint32_t firsts[TABLE_COUNT];
    for (Table table = 0; table < TABLE_COUNT; table++) {
        more[table] = table_count(source, table);
        firsts[table] = (uint32_t)table_count(scene, table);
    }
    if (source->tracks.count > 0) /* A part may need one track to turn it and one to move it. */
        more[TABLE_TRACKS] += 2 * (source->objects.count + source->lamps.count);
    const uint32_t share = editor_borrow(scene, &model->shared);
    if (share == NO_INDEX || !tables_reserve(scene, more) || !copy_skins(scene, source))
        return editor_give_up(scene, "placing a model", error);

    Node *group = node_create(scene, HELIO_KIND_MODEL, NULL, NO_INDEX);
    group->name = shared_retain(&model->shared);
    copy_tables(scene, source, firsts, share, node_slot(scene, group));
    const HelioUpAxis own_up = scene_up_axis(source, up);
    if (own_up != scene_up_axis(scene, HELIO_UP_AUTO))
        stand_up(scene, group, own_up, scene_up_axis(scene, HELIO_UP_AUTO));
    const uint32_t changes = CHANGE_MATERIALS | (source->textures.count > 0 ? CHANGE_TEXTURES : 0);
    return finish_placing(scene, group, transform, changes, out);
}

/* ---- Instances ----------------------------------------------------------------------------- */

/* Those that are copied with it. */
static ItemRange own_materials(const Scene *scene, const Node *node)
{
    const Object *object = node_object(scene, node);
    return object ? (ItemRange){object->material, 1} : node->items[TABLE_MATERIALS];
}

typedef struct Instancer {
    Scene *scene;
    ItemRange originals[NODE_TABLE_COUNT];
    uint32_t firsts[NODE_TABLE_COUNT]; /* Of the copies. */
} Instancer;

/* An instance shares all else with its original. Textures are never changed in place. */
static uint32_t copy_or_share(void *context, Table table, uint32_t index)
{
    Instancer *instancer = context;
    Scene *scene = instancer->scene;
    if (table == TABLE_DRIVERS)
        return table_push(scene, table, table_item(scene, table, index), NO_INDEX);
    if (table >= NODE_TABLE_COUNT)
        return index;
    const uint32_t place = index - instancer->originals[table].first;
    return place < instancer->originals[table].count ? instancer->firsts[table] + place : index;
}

/* Gives the node of the first copy. */
static Node *copy_items(Instancer *instancer, Table table, uint32_t owner)
{
    Scene *scene = instancer->scene;
    const ItemRange range = instancer->originals[table];
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const uint32_t index = table_push(scene, table, table_item(scene, table, i),
                                          record_of(scene, table, i)->share);
        table_visit(scene, table, index, (ReferenceVisitor){copy_or_share, instancer});
        Node *original = node_of(scene, table, i);
        Node *node = copy_node(scene, table, index, original, owner);
        if (table == TABLE_OBJECTS) {
            node->twin = original->twin;
            original->twin = node_slot(scene, node);
        }
    }
    return range.count > 0 ? node_of(scene, table, instancer->firsts[table]) : NULL;
}

bool helio_scene_instance(HelioScene *scene, HelioHandle original, const double *transform,
                          HelioHandle *out, HelioError *error)
{
    const Node *node = editor_open_at(scene, original, PLACED_KINDS, error);
    if (!node || !transform_check(transform, error))
        return false;
    Instancer instancer = {scene,
                           .originals = {node->items[TABLE_OBJECTS], node->items[TABLE_LAMPS],
                                         own_materials(scene, node)}};
    size_t more[TABLE_COUNT] = {0};
    for (Table table = 0; table < NODE_TABLE_COUNT; table++) {
        more[table] = instancer.originals[table].count;
        instancer.firsts[table] = (uint32_t)table_count(scene, table);
    }
    if (scene->tracks.count > 0)
        more[TABLE_TRACKS] = more[TABLE_OBJECTS] + more[TABLE_LAMPS];
    if (scene->drivers.count > 0)
        more[TABLE_DRIVERS] = more[TABLE_MATERIALS] + more[TABLE_LAMPS];
    if (!editor_open_for(scene, more[TABLE_OBJECTS], error))
        return false;
    if (!tables_reserve(scene, more))
        return editor_give_up(scene, "adding an instance", error);

    Node *source = node_at(scene, original.slot);
    Node *group = source->kind == HELIO_KIND_MODEL
                      ? node_create(scene, HELIO_KIND_MODEL, source, NO_INDEX)
                      : NULL;
    const uint32_t owner = group ? node_slot(scene, group) : NO_INDEX;
    Node *object = copy_items(&instancer, TABLE_OBJECTS, owner);
    Node *lamp = copy_items(&instancer, TABLE_LAMPS, owner);
    Node *copy = group ? group : object ? object : lamp;
    copy_items(&instancer, TABLE_MATERIALS, node_slot(scene, copy));
    node_refresh(scene, source);
    return finish_placing(scene, copy, transform, more[TABLE_MATERIALS] ? CHANGE_MATERIALS : 0,
                          out);
}

/* ---- Removing ------------------------------------------------------------------------------ */

static void leave_twins(Scene *scene, Node *node)
{
    Node *before = node;
    while (node_at(scene, before->twin) != node)
        before = node_at(scene, before->twin);
    before->twin = node->twin;
    node_refresh(scene, before);
}

static bool is_in_use(Scene *scene, const Node *material)
{
    Record *record = record_of(scene, TABLE_MATERIALS, material->items[TABLE_MATERIALS].first);
    const bool was_kept = record->is_kept;
    record->is_kept = false;
    tables_mark(scene);
    record->is_kept = was_kept;
    return record->place != NO_INDEX;
}

bool helio_scene_remove(HelioScene *scene, HelioHandle handle, HelioError *error)
{
    Node *node = editor_open_at(scene, handle, ANY_KIND, error);
    if (!node)
        return false;
    if (node->kind == HELIO_KIND_MATERIAL && is_in_use(scene, node))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the material is in use; give its objects another one first");
    for (Table table = 0; table < NODE_TABLE_COUNT; table++) {
        const ItemRange range = node->items[table];
        for (uint32_t i = range.first; i < range.first + range.count; i++) {
            record_of(scene, table, i)->is_kept = false;
            if (table == TABLE_OBJECTS)
                leave_twins(scene, node_of(scene, table, i));
        }
    }
    for (size_t i = 0; i < scene->materials.count; i++) {
        Node *material = node_of(scene, TABLE_MATERIALS, i);
        if (material->owner == handle.slot) {
            material->owner = NO_INDEX;
            record_of(scene, TABLE_MATERIALS, i)->is_kept = false;
        }
    }
    if (node->kind == HELIO_KIND_MODEL)
        node_free(scene, node);
    return editor_note(scene, editor_collect(scene));
}

bool helio_scene_release(HelioScene *scene, HelioHandle material, HelioError *error)
{
    const Node *node = editor_open_at(scene, material, KIND_BIT(MATERIAL), error);
    if (!node)
        return false;
    record_of(scene, TABLE_MATERIALS, node->items[TABLE_MATERIALS].first)->is_kept = false;
    return editor_note(scene, editor_collect(scene));
}

bool helio_scene_assign_material(HelioScene *scene, HelioHandle handle, HelioHandle material,
                                 HelioError *error)
{
    const Node *node = editor_open_at(scene, handle, KIND_BIT(MODEL) | KIND_BIT(OBJECT), error);
    const Node *shown = node ? editor_find(scene, material, KIND_BIT(MATERIAL), error) : NULL;
    if (!shown)
        return false;
    const ItemRange range = node->items[TABLE_OBJECTS];
    bool may_free = false;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        Object *object = &scene->objects.items[i];
        if (node_of(scene, TABLE_OBJECTS, i)->kind == HELIO_KIND_LIGHT)
            continue;
        may_free |= !record_of(scene, TABLE_MATERIALS, object->material)->is_kept;
        object->material = shown->items[TABLE_MATERIALS].first;
    }
    const uint32_t changes = may_free ? editor_collect(scene) : 0;
    return editor_note(scene, changes | CHANGE_OBJECTS | CHANGE_MATERIALS);
}
