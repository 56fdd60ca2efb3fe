/* Transforms and flags: from the nodes that a program sets to the objects and lights that show. */
#include "scene/edit/editor.h"
#include "scene/pose.h"

#include <string.h>

bool transform_check(const double *matrix, HelioError *error)
{
    if (!matrix)
        return true;
    for (int i = 0; i < 12; i++) {
        if (!(fabs(matrix[i]) <= MAX_NUMBER))
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "the transform holds %.9g; it must be from %g to %g", matrix[i],
                             -MAX_NUMBER, MAX_NUMBER);
    }
    /* Inverting or multiplying matrices in single precision may leave this much. */
    const double rounding = 1e-5;
    const double *last = &matrix[12];
    return fabs(last[0]) + fabs(last[1]) + fabs(last[2]) + fabs(last[3] - 1.0) <= rounding ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "the transform's last row must be 0, 0, 0, 1; is it transposed?");
}

void node_take_transform(Node *node, const double *matrix)
{
    static const double identity[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    node->is_moved = false;
    for (int i = 0; matrix && i < 12 && !node->is_moved; i++)
        node->is_moved = matrix[i] != identity[i];
    memcpy(node->transform.rows, node->is_moved ? matrix : identity, sizeof identity);
}

static bool add_carrier(Scene *scene, Node *node)
{
    const Lamp *lamp = node_lamp(scene, node);
    const uint32_t track = lamp ? lamp->beam.track : node->rest.track;
    if (track == NO_INDEX || node->carrier != NO_INDEX)
        return true;
    /* This does not call tables_reserve, which may move the nodes. */
    scene_note_change(scene, 0);
    if (!array_reserve(&scene->tracks, scene->tracks.count + 1) ||
        !array_reserve(&scene->editor->records[TABLE_TRACKS], scene->tracks.count + 1))
        return false;
    const Track carrier = {
        .kind = TRACK_COPY, .parent = {transform_identity(), NO_INDEX}, .original = track};
    node->carrier = table_push(scene, TABLE_TRACKS, &carrier, NO_INDEX);
    return true;
}

bool node_prepare_to_move(Scene *scene, Node *node)
{
    for (Table table = TABLE_OBJECTS; scene->tracks.count > 0 && table <= TABLE_LAMPS; table++) {
        for (uint32_t i = 0; i < node->items[table].count; i++) {
            if (!add_carrier(scene, node_of(scene, table, node->items[table].first + i)))
                return false;
        }
    }
    return true;
}

/* All that a program has moved the node by, or NULL for nothing. `product` is working space. */
static const Transform *program_transform(const Node *node, const Node *model, Transform *product)
{
    if (!model || !model->is_moved)
        return node->is_moved ? &node->transform : NULL;
    if (!node->is_moved)
        return &model->transform;
    *product = transform_multiply(&model->transform, &node->transform);
    return product;
}

static uint32_t carry(Scene *scene, const Node *node, const Transform *transform)
{
    scene->tracks.items[node->carrier].parent.transform = *transform;
    return node->carrier;
}

static bool lacks(const Node *node, const Node *model, HelioProperty flag)
{
    return (node->lacks | (model ? model->lacks : 0)) >> flag & 1U;
}

static void refresh_object(Scene *scene, const Node *node)
{
    Object *object = &scene->objects.items[node->items[TABLE_OBJECTS].first];
    const Node *model = node_model(scene, node);
    Transform product;
    const Transform *moved = program_transform(node, model, &product);
    const bool is_still = node->rest.track == NO_INDEX;
    object->transform =
        moved && is_still ? transform_multiply(moved, &node->rest.transform) : node->rest.transform;
    object->track = moved && !is_still ? carry(scene, node, moved) : node->rest.track;
    object->is_placed = moved || node_at(scene, node->twin) != node;
    object->is_hidden = lacks(node, model, HELIO_PROPERTY_VISIBLE);
    object->is_hidden_from_camera = lacks(node, model, HELIO_PROPERTY_VISIBLE_TO_CAMERA);
    object->casts_shadow = !lacks(node, model, HELIO_PROPERTY_CASTS_SHADOW);
}

static void refresh_light(Scene *scene, const Node *node)
{
    if (node->light == NO_INDEX)
        return;
    Light light = scene->lamps.items[node->items[TABLE_LAMPS].first].beam;
    light.inner_cone_degrees = min_float(light.inner_cone_degrees, light.outer_cone_degrees);
    Transform product;
    const Transform *moved = program_transform(node, node_model(scene, node), &product);
    if (moved && light.track == NO_INDEX)
        light = light_transformed(light, moved);
    else if (moved)
        light.track = carry(scene, node, moved);
    scene->lights.items[node->light] = light;
}

uint32_t node_refresh(Scene *scene, Node *node)
{
    const ItemRange objects = node->items[TABLE_OBJECTS];
    const ItemRange lamps = node->items[TABLE_LAMPS];
    const bool is_model = node->kind == HELIO_KIND_MODEL;
    for (uint32_t i = 0; i < objects.count; i++)
        refresh_object(scene, is_model ? node_of(scene, TABLE_OBJECTS, objects.first + i) : node);
    for (uint32_t i = 0; i < lamps.count; i++)
        refresh_light(scene, node_of(scene, TABLE_LAMPS, lamps.first + i));
    const bool has_light = is_model ? lamps.count > 0 : node->light != NO_INDEX;
    return (objects.count > 0 ? CHANGE_POSES : 0) | (has_light ? CHANGE_LIGHTS : 0);
}

/* A hidden light is left out, so that the scene is lit and sampled as one that never had it. */
void lights_refresh(Scene *scene)
{
    scene->lights.count = 0;
    for (size_t i = 0; i < scene->lamps.count; i++) {
        Node *node = node_of(scene, TABLE_LAMPS, i);
        const bool shows = scene->lamps.items[i].object == NO_INDEX &&
                           !lacks(node, node_model(scene, node), HELIO_PROPERTY_VISIBLE);
        node->light = shows ? (uint32_t)scene->lights.count++ : NO_INDEX;
        refresh_light(scene, node);
    }
    scene->lamp_lights = scene->lights.count;
}

/* A thousand worlds do not fit in the cache, so a list of transforms fetches what it will need this
 * many entries ahead. That halves its time. */
#define PREFETCH_DISTANCE 8

static void prefetch_bytes(const void *start, size_t size)
{
    const size_t cache_line = 64;
    for (size_t offset = 0; offset < size; offset += cache_line)
        __builtin_prefetch((const char *)start + offset);
}

/* The handle need not be valid. */
static void prefetch_node(const Scene *scene, HelioHandle handle)
{
    if (scene && scene->editor && handle.slot < scene->editor->nodes.count)
        prefetch_bytes(node_at(scene, handle.slot), sizeof(Node));
}

static void prefetch_first_object(const Scene *scene, HelioHandle handle)
{
    const ItemRange objects = node_at(scene, handle.slot)->items[TABLE_OBJECTS];
    if (objects.count == 0)
        return;
    prefetch_bytes(&scene->objects.items[objects.first], sizeof(Object));
    prefetch_bytes(node_of(scene, TABLE_OBJECTS, objects.first), sizeof(Node));
}

bool helio_set_transforms(HelioScene *const *scenes, const HelioHandle *handles,
                          const double *transforms, size_t count, HelioError *error)
{
    if (count > 0 && (!scenes || !handles || !transforms))
        return error_set(error, HELIO_BAD_ARGUMENT, "scenes, handles and transforms are needed");
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            prefetch_node(scenes[i + PREFETCH_DISTANCE], handles[i + PREFETCH_DISTANCE]);
        Node *node = editor_find(scenes[i], handles[i], PLACED_KINDS, error);
        if (!node || !transform_check(&transforms[16 * i], error))
            return count > 1 && error_prefix(error, "entry %zu: ", i);
        if (!node_prepare_to_move(scenes[i], node))
            return error_out_of_memory(error) || error_during(error, NULL, "setting a transform");
    }
    uint32_t changes = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            prefetch_node(scenes[i + PREFETCH_DISTANCE], handles[i + PREFETCH_DISTANCE]);
        const size_t nearer = i + PREFETCH_DISTANCE / 2; /* Its node has arrived by now. */
        if (nearer < count)
            prefetch_first_object(scenes[nearer], handles[nearer]);
        Node *node = node_at(scenes[i], handles[i].slot);
        node_take_transform(node, &transforms[16 * i]);
        changes |= node_refresh(scenes[i], node);
        if (i + 1 == count || scenes[i + 1] != scenes[i]) {
            editor_note(scenes[i], changes);
            changes = 0;
        }
    }
    return true;
}

bool helio_scene_set_transform(HelioScene *scene, HelioHandle handle, const double *transform,
                               HelioError *error)
{
    static const double identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    return helio_set_transforms(&scene, &handle, transform ? transform : identity, 1, error);
}

bool helio_scene_transform(const HelioScene *scene, HelioHandle handle, double transform[16],
                           HelioError *error)
{
    const Node *node = editor_find(scene, handle, PLACED_KINDS, error);
    if (!node)
        return false;
    if (!transform)
        return error_set(error, HELIO_BAD_ARGUMENT, "room for the transform is needed");
    memcpy(transform, node->transform.rows, sizeof node->transform.rows);
    memcpy(&transform[12], (const double[]){0, 0, 0, 1}, 4 * sizeof(double));
    return true;
}
