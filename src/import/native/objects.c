/* Placed shapes and model files. */
#include "import/native/native.h"

#include "scene/upright.h"

static const NamedValue SHAPES[] = {
    {"sphere", GEOMETRY_SPHERE}, {"box", GEOMETRY_BOX},     {"rectangle", GEOMETRY_RECTANGLE},
    {"disc", GEOMETRY_DISC},     {"plane", GEOMETRY_PLANE}, {0},
};

static const NamedValue UP_AXES[] = {{"x", HELIO_UP_X}, {"y", HELIO_UP_Y}, {"z", HELIO_UP_Z}, {0}};

/* What shapes and models have in common. */
typedef struct Placing {
    const char *name;
    Placement placement;
    uint32_t material; /* NO_INDEX when none is given. */
    bool casts_shadow;
} Placing;

/* What `record` leaves out stays as in `pose`. */
static Key read_pose(Record *record, Key pose)
{
    pose.translation = field_point(record_get(record, "position"), pose.translation);
    pose.degrees = field_point(record_get(record, "rotation"), pose.degrees);
    double scale[3] = {pose.scale.x, pose.scale.y, pose.scale.z};
    field_spread(record_get(record, "scale"), ANY_NUMBER, 3, scale);
    pose.scale = point_from_array(scale);
    return pose;
}

static Placement read_placement(Record *record)
{
    const Import *import = record->field.place.import;
    Key pose = read_pose(record, (Key){.scale = {1, 1, 1}});
    const Field keys = record_get(record, "keys");
    Track track = {.stepped = native_is_stepped(record)};
    if (field_length(keys) == 0)
        import_push(import, &track.keys, pose);
    for (size_t i = 0; i < field_length(keys); i++) {
        Record key = record_open(field_item(keys, i));
        pose.time = native_key_time(&key, i == 0 ? -INFINITY : pose.time);
        pose = read_pose(&key, pose);
        import_push(import, &track.keys, pose);
        record_close(&key);
    }
    Placement placement = {transform_identity(), NO_INDEX};
    if (!import_failed(import))
        placement_from_track(import, &track, &placement);
    array_free(&track.keys);
    return placement;
}

/* Reads a material that an object uses. If it emits, the file counts as having its own light. */
static uint32_t use_material(NativeReader *reader, Field field)
{
    const uint32_t index = native_material(reader, field);
    const Scene *scene = reader->import->scene;
    if (index != NO_INDEX && material_emits(&scene->materials.items[index]))
        reader->has_own_light = true;
    return index;
}

static void add_shape(NativeReader *reader, Record *record, const Placing *placing)
{
    const int shape = field_choice(record_get(record, "shape"), SHAPES, GEOMETRY_SPHERE);
    const bool has_material = placing->material != NO_INDEX;
    Object object = object_of_geometry(shape, has_material ? placing->material
                                                           : native_default_material(reader));
    object.name = placing->name;
    object.casts_shadow = placing->casts_shadow;
    if (shape == GEOMETRY_SPHERE || shape == GEOMETRY_DISC) {
        const double across = 2.0 * record_number(record, "radius", POSITIVE, 0.5);
        object.transform =
            transform_from_euler((Point){0}, (Point){0}, (Point){across, across, across});
    }
    place_object(reader->import, &placing->placement, object);
}

static const Model *fetch_model(NativeReader *reader, Field field)
{
    const char *reference = field_text(field, NULL);
    HelioError why = {0};
    Model *model =
        reference ? model_cache_find(&reader->cache, reader->import, reference, &why) : NULL;
    if (reference && !model)
        field_fail(field, "%s", why.message);
    return model && model_read(model, reader->import, field.place.name) ? model : NULL;
}

/* `placed` are the copies of the model's objects, in the same order. */
static void replace_material(NativeReader *reader, Field field, const char *name,
                             const Model *model, Object *placed)
{
    const uint32_t replacement = use_material(reader, field);
    const Material *materials = reader->import->scene->materials.items;
    bool found = false;
    for (size_t i = 0; replacement != NO_INDEX && i < model->objects.count; i++) {
        const char *own_name = materials[model->objects.items[i].material].name;
        if (own_name && strcmp(own_name, name) == 0) {
            placed[i].material = replacement;
            found = true;
        }
    }
    if (!found)
        field_warn(field,
                   "the model uses no material of this name; `heliograph info %s` lists them",
                   model->path);
}

/* Turns an object of a model, with its animation, so that the model's up axis is the scene's. */
static bool stand_up(const Import *import, HelioUpAxis own, HelioUpAxis of_scene, Object *object)
{
    const Transform identity = transform_identity();
    const Transform upright = transform_to_upright(&identity, own);
    const Placement turn = {transform_from_upright(&upright, of_scene), NO_INDEX};
    return own == of_scene || move_object(import, &turn, object);
}

static void add_model(NativeReader *reader, Record *record, const Placing *placing)
{
    const Import *import = reader->import;
    const Model *model = fetch_model(reader, record_get(record, "model"));
    const Field replacements = record_get(record, "materials");
    const HelioUpAxis scene_up = native_up_axis(record);
    const HelioUpAxis usual_up =
        model && model->up_axis != HELIO_UP_AUTO ? model->up_axis : scene_up;
    const HelioUpAxis own_up = field_choice(record_get(record, "up_axis"), UP_AXES, (int)usual_up);
    if (!model)
        return;
    const size_t first = import->scene->objects.count;
    for (size_t i = 0; i < model->objects.count && !import_failed(import); i++) {
        Object object = model->objects.items[i];
        object.name = placing->name ? placing->name : object.name;
        object.casts_shadow = placing->casts_shadow;
        if (placing->material != NO_INDEX)
            object.material = placing->material;
        if (stand_up(import, own_up, scene_up, &object))
            place_object(import, &placing->placement, object);
    }
    for (const char *name = NULL; (name = field_next_key(replacements, name));)
        replace_material(reader, field_member(replacements, name), name, model,
                         &import->scene->objects.items[first]);
}

static void read_object(NativeReader *reader, Field field)
{
    Record record = record_open(field);
    const bool is_shape = field_member(field, "shape").value != NULL;
    const bool is_model = field_member(field, "model").value != NULL;
    if (is_shape == is_model)
        field_fail(field, "needs either a \"shape\", such as \"sphere\", or a \"model\" file");
    Placing placing = {.placement = read_placement(&record)};
    placing.name = native_name(&record);
    placing.material = use_material(reader, record_get(&record, "material"));
    placing.casts_shadow = field_bool(record_get(&record, "casts_shadow"), true);
    if (is_shape)
        add_shape(reader, &record, &placing);
    else
        add_model(reader, &record, &placing);
    record_close(&record);
}

void native_read_objects(NativeReader *reader, Field objects)
{
    for (size_t i = 0; i < field_length(objects); i++) {
        const json_t *model = json_object_get(json_array_get(objects.value, i), "model");
        model_cache_expect(&reader->cache, reader->import, json_string_value(model));
    }
    for (size_t i = 0; i < field_length(objects); i++)
        read_object(reader, field_item(objects, i));
}
