/* The properties of lights, several of which depend on each other. */
#include "scene/driver.h"
#include "scene/edit/properties.h"
#include "scene/pose.h"

#include <string.h>

/* In the order of their HelioLightTypes. */
static const GeometryKind area_shapes[] = {GEOMETRY_RECTANGLE, GEOMETRY_DISC, GEOMETRY_SPHERE};

/* As it is at time 0, and with no track. */
static Lamp lamp_at_start(const Scene *scene, const Node *node)
{
    Lamp lamp = *node_lamp(scene, node);
    driver_apply(scene, lamp.beam.driver, 0.0, &lamp.beam);
    if (lamp.beam.track != NO_INDEX) {
        const Transform pose = track_pose(scene, lamp.beam.track, 0.0);
        lamp.beam = light_transformed(lamp.beam, &pose);
        lamp.beam.track = NO_INDEX;
    }
    return lamp;
}

void lamp_get(const Scene *scene, const Node *node, HelioProperty id, double *values)
{
    const Lamp lamp = lamp_at_start(scene, node);
    const Object *shape = node_object(scene, node);
    property_load(id, &lamp, values);
    if (id == HELIO_PROPERTY_LOOK_AT)
        point_to_array(point_add(lamp.beam.position, lamp.beam.direction), values);
    if (id == HELIO_PROPERTY_RADIUS && shape)
        values[0] = 0.5 * lamp.size[0];
    if (id != HELIO_PROPERTY_TYPE)
        return;
    values[0] = lamp.beam.kind;
    for (size_t i = 0; shape && i < COUNT_OF(area_shapes); i++)
        values[0] =
            shape->geometry == area_shapes[i] ? HELIO_LIGHT_RECTANGLE + (double)i : values[0];
}

/* What is wrong with a value that is within its range, or NULL. */
static const char *light_fault(const Lamp *lamp, HelioProperty id, const double *values)
{
    const bool is_area = lamp->object != NO_INDEX;
    if (id == HELIO_PROPERTY_TYPE && is_area != (values[0] >= HELIO_LIGHT_RECTANGLE))
        return "cannot change between an area light and another; remove it and add a new one";
    if (id == HELIO_PROPERTY_RADIUS && is_area && values[0] < SMALLEST_SIZE)
        return "must be above 0 for an area light";
    if (id == HELIO_PROPERTY_ATTENUATION && (float)(values[0] + values[1] + values[2]) == 0.0f)
        return "would divide by zero; (1, 0, 0) is no fall-off, and (0, 0, 1) the real one";
    if ((id == HELIO_PROPERTY_DIRECTION || id == HELIO_PROPERTY_UP) &&
        point_length(point_from_array(values)) == 0.0)
        return "must not be zero";
    if (id == HELIO_PROPERTY_LOOK_AT &&
        point_length(point_sub(point_from_array(values), lamp->beam.position)) == 0.0)
        return "is the light's own position; move one of them";
    return NULL;
}

/* Takes the members from `first` up to `end` from `start`, and stops their animation. */
#define FIX_BEAM(first, end)                                                                       \
    fix_beam(scene, beam, &start.beam, offsetof(Light, first), offsetof(Light, end))

static void fix_beam(Scene *scene, Light *beam, const Light *start, size_t first, size_t end)
{
    memcpy((char *)beam + first, (const char *)start + first, end - first);
    driver_fix(scene, beam->driver, first, end - first);
}

/* Brings its shape and material up to date with one property, and gives the CHANGE_ bits. */
static uint32_t refresh_area_light(Scene *scene, Node *node, HelioProperty id, double value)
{
    Lamp *lamp = node_lamp(scene, node);
    Object *shape = node_object(scene, node);
    if (id == HELIO_PROPERTY_COLOR || id == HELIO_PROPERTY_INTENSITY) {
        scene->materials.items[shape->material].emission = lamp->beam.intensity;
        return CHANGE_MATERIALS;
    }
    if (id == HELIO_PROPERTY_TYPE)
        shape->geometry = area_shapes[(int)value - HELIO_LIGHT_RECTANGLE];
    if (id == HELIO_PROPERTY_RADIUS)
        lamp->size[0] = lamp->size[1] = 2.0 * value;
    node->rest.transform = lamp_shape_transform(lamp, shape->geometry);
    return node_refresh(scene, node) | (id == HELIO_PROPERTY_TYPE ? CHANGE_OBJECTS : 0);
}

bool lamp_set(Scene *scene, Node *node, HelioProperty id, const double *values, HelioError *error)
{
    const Lamp start = lamp_at_start(scene, node);
    const char *fault = light_fault(&start, id, values);
    if (fault)
        return error_set(error, HELIO_BAD_ARGUMENT, "%s %s", helio_property_info(id)->name, fault);
    Lamp *lamp = node_lamp(scene, node);
    Light *beam = &lamp->beam;
    const bool shines = id == HELIO_PROPERTY_COLOR || id == HELIO_PROPERTY_INTENSITY;
    const bool aims = id == HELIO_PROPERTY_DIRECTION || id == HELIO_PROPERTY_LOOK_AT;
    const bool stops = (aims || id == HELIO_PROPERTY_POSITION) && beam->track != NO_INDEX;
    if (shines)
        FIX_BEAM(intensity, attenuation);
    if (id == HELIO_PROPERTY_RANGE)
        FIX_BEAM(range, inner_cone_degrees);
    if (id == HELIO_PROPERTY_INNER_ANGLE || id == HELIO_PROPERTY_OUTER_ANGLE)
        FIX_BEAM(inner_cone_degrees, track);
    if (stops) {
        FIX_BEAM(position, intensity);
        beam->track = node->carrier = NO_INDEX;
    }

    property_store(id, values, lamp);
    if (id == HELIO_PROPERTY_LOOK_AT)
        beam->direction = point_sub(beam->direction, beam->position);
    if (aims)
        beam->direction = point_normalize(beam->direction);
    if (shines)
        light_set_strength(beam, beam->color, beam->strength);
    if (lamp->object != NO_INDEX)
        return editor_note(scene, refresh_area_light(scene, node, id, values[0]));
    if (id == HELIO_PROPERTY_TYPE)
        beam->kind = (LightKind)values[0];
    node_refresh(scene, node);
    return editor_note(scene, CHANGE_LIGHTS | (stops ? editor_collect(scene) : 0));
}
