#include "import/native/native.h"

#include "scene/upright.h"

enum {
    AREA_LIGHT = LIGHT_DIRECTIONAL + 1
};

static const NamedValue LIGHT_TYPES[] = {
    {"point", LIGHT_POINT},
    {"spot", LIGHT_SPOT},
    {"directional", LIGHT_DIRECTIONAL},
    {"area", AREA_LIGHT},
    {0},
};

static const NamedValue AREA_SHAPES[] = {
    {"rectangle", GEOMETRY_RECTANGLE},
    {"disc", GEOMETRY_DISC},
    {0},
};

/* Reads what all lights have: a name, an intensity, a position and a direction. */
static void read_beam(Record *record, Light *light)
{
    light->name = native_name(record);
    native_light_strength(record, light);
    light->position = field_point(record_get(record, "position"), light->position);
    const Field direction = record_get(record, "direction");
    const Field look_at = record_get(record, "look_at");
    Point aim =
        field_direction(direction, point_from_upright(light->direction, native_up_axis(record)));
    if (look_at.value)
        aim = point_sub(field_point(look_at, aim), light->position);
    if (look_at.value && direction.value)
        field_fail(record->field, "has both \"direction\" and \"look_at\"; keep one");
    if (!(point_length(aim) > 0.0))
        field_fail(look_at, "is the light's own position; move one of them");
    light->direction = point_normalize(aim);
}

static void read_falloff(Record *record, Light *light)
{
    light->radius = record_number(record, "radius", NOT_NEGATIVE, light->radius);
    const Field field = record_get(record, "attenuation");
    double terms[3] = {light->attenuation.x, light->attenuation.y, light->attenuation.z};
    field_numbers(field, NOT_NEGATIVE, 3, terms);
    light->attenuation = vec3((float)terms[0], (float)terms[1], (float)terms[2]);
    if (vec3_max_component(light->attenuation) == 0.0f)
        field_fail(field, "would divide by zero; [1, 0, 0] is no fall-off, [0, 0, 1] the real one");
}

static void read_cone(Record *record, Light *light)
{
    light->outer_cone_degrees = record_number(record, "outer_angle", (NumberRange){0, 180, true},
                                              light->outer_cone_degrees);
    const NumberRange within = {0, light->outer_cone_degrees, false};
    light->inner_cone_degrees = record_number(record, "inner_angle", within, 0.0);
}

/* An area light is a flat shape that shines along `beam` from its front. */
static void add_area_light(Record *record, const Light *beam)
{
    const Import *import = record->field.place.import;
    const int shape = field_choice(record_get(record, "shape"), AREA_SHAPES, GEOMETRY_RECTANGLE);
    double size[2] = {1.0, 1.0};
    field_spread(record_get(record, "size"), POSITIVE, 2, size);
    const Point up =
        field_direction(record_get(record, "up"), up_direction(native_up_axis(record)));
    Object object = object_of_geometry(shape, NO_INDEX);
    object.casts_shadow = field_bool(record_get(record, "casts_shadow"), true);
    if (import_failed(import))
        return;

    Scene *scene = import->scene;
    const Lamp lamp = {*beam, (uint32_t)scene->objects.count, up, {size[0], size[1]}};
    const Placement placement = {lamp_shape_transform(&lamp, shape), NO_INDEX};
    object.name = beam->name;
    Material material = material_emitter(beam->intensity);
    material.emits_from_back = false;
    if (import_add_material(import, material, &object.material) &&
        place_object(import, &placement, object))
        import_check_memory(import, scene_cover_lights(scene) && array_push(&scene->lamps, lamp));
}

static void read_light(Field field)
{
    Record record = record_open(field);
    const Field type_field =
        field_required(record_get(&record, "type"), "point, spot, directional or area");
    const int type = field_choice(type_field, LIGHT_TYPES, LIGHT_POINT);
    Light light = light_of_kind(type == AREA_LIGHT ? LIGHT_POINT : type);
    read_beam(&record, &light);
    if (type == LIGHT_POINT || type == LIGHT_SPOT)
        read_falloff(&record, &light);
    if (type == LIGHT_SPOT)
        read_cone(&record, &light);
    if (type == AREA_LIGHT)
        add_area_light(&record, &light);
    else
        import_push(field.place.import, &field.place.import->scene->lights, light);
    record_close(&record);
}

void native_read_lights(NativeReader *reader, Field lights)
{
    for (size_t i = 0; i < field_length(lights); i++)
        read_light(field_item(lights, i));
    reader->has_own_light = reader->has_own_light || field_length(lights) > 0;
}
