/* KHR_lights_punctual. Our lights use the same units and spot falloff, so nothing is converted. */
#include "import/gltf/property.h"

#include "scene/pose.h"

#include <float.h>

#define EXTENSION "KHR_lights_punctual"

/* A light's values. */
enum {
    VALUE_COLOR = 0,
    VALUE_INTENSITY = 3,
    VALUE_RANGE,
    VALUE_INNER_CONE,
    VALUE_OUTER_CONE,
};

static LightKind read_kind(Gltf *gltf, const json_t *json)
{
    static const char *const types[] = {"directional", "point", "spot"};
    const int type = gltf_keyword(gltf, json, "type", types, COUNT_OF(types));
    if (type < 0)
        gltf_report(gltf, json, "type", "must be directional, point or spot");
    return type == 0 ? LIGHT_DIRECTIONAL : type == 2 ? LIGHT_SPOT : LIGHT_POINT;
}

static float cone_degrees(double radians, double most_degrees)
{
    return (float)fmin(fmax(radians / RADIANS_PER_DEGREE, 0.0), most_degrees);
}

static void apply_light(const double *values, void *target)
{
    Light *light = target;
    double color[3];
    for (int i = 0; i < 3; i++)
        color[i] = fmin(fmax(values[VALUE_COLOR + i] * values[VALUE_INTENSITY], 0.0), MAX_NUMBER);
    light->intensity = point_to_vec3(point_from_array(color));
    light->color =
        vec3_clamp(point_to_vec3(point_from_array(&values[VALUE_COLOR])), 0.0f, MAX_NUMBER);
    light->strength = (float)fmin(fmax(values[VALUE_INTENSITY], 0.0), MAX_NUMBER);
    light->range = (float)fmin(fmax(values[VALUE_RANGE], 0.0), FLT_MAX);
    light->outer_cone_degrees = cone_degrees(values[VALUE_OUTER_CONE], 90.0);
    light->inner_cone_degrees = cone_degrees(values[VALUE_INNER_CONE], light->outer_cone_degrees);
}

static Light read_light(Gltf *gltf, json_t *json, uint32_t index)
{
    Light light = light_of_kind(read_kind(gltf, json));
    light.direction = (Point){0, 0, -1};
    GltfProperties properties = {gltf, json, "/extensions/" EXTENSION "/lights", index,
                                 .driver = {apply_light, .changes = CHANGE_LIGHTS}};
    gltf_read_property(&properties, "color", VALUE_COLOR, 3, 1.0);
    gltf_read_property(&properties, "intensity", VALUE_INTENSITY, 1, 1.0);
    gltf_read_property(&properties, "range", VALUE_RANGE, 1, 0.0);
    gltf_read_property(&properties, "spot/innerConeAngle", VALUE_INNER_CONE, 1, 0.0);
    gltf_read_property(&properties, "spot/outerConeAngle", VALUE_OUTER_CONE, 1, M_PI_4);
    light.driver = gltf_apply_properties(&properties, &light);
    return light;
}

void gltf_add_light(Gltf *gltf, uint32_t node)
{
    const json_t *use = gltf_extension(gltf, gltf_entry(gltf, "nodes", node), EXTENSION);
    if (!gltf_has(use, "light") || !gltf_place_node(gltf, node))
        return;
    const json_t *lights = gltf_array(gltf, gltf_extension(gltf, gltf->root, EXTENSION), "lights");
    const Placement *placement = &gltf->nodes[node].placement;
    json_t *json = gltf_follow_within(gltf, use, "light", lights);
    Light light = read_light(gltf, json, (uint32_t)gltf_size(gltf, use, "light", 0));
    light = light_transformed(light, &placement->transform);
    light.name = gltf_name(gltf, gltf_entry(gltf, "nodes", node));
    light.name = light.name ? light.name : gltf_name(gltf, json);
    light.track = placement->track;
    light.visibility = gltf->nodes[node].visibility;
    import_push(gltf->import, &gltf->import->scene->lights, light);
}
