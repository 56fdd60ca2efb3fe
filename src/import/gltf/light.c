/* KHR_lights_punctual. Our lights use the same units and spot falloff, so nothing is converted. */
#include "import/gltf/gltf.h"

#include "scene/pose.h"

#include <float.h>

#define EXTENSION "KHR_lights_punctual"

static LightKind read_kind(Gltf *gltf, const json_t *json)
{
    const char *type = gltf_string(gltf, json, "type");
    if (type && strcmp(type, "directional") == 0)
        return LIGHT_DIRECTIONAL;
    if (type && strcmp(type, "spot") == 0)
        return LIGHT_SPOT;
    if (!type || strcmp(type, "point") != 0)
        gltf_report(gltf, json, "type", "must be directional, point or spot");
    return LIGHT_POINT;
}

static float read_cone(Gltf *gltf, const json_t *spot, const char *key, double fallback,
                       double most_degrees)
{
    const double degrees = gltf_number(gltf, spot, key, fallback) / RADIANS_PER_DEGREE;
    return (float)fmin(fmax(degrees, 0.0), most_degrees);
}

static Light read_light(Gltf *gltf, const json_t *json)
{
    Light light = light_of_kind(read_kind(gltf, json));
    light.direction = (Point){0, 0, -1};
    double color[3] = {1, 1, 1};
    gltf_numbers(gltf, json, "color", color, 3);
    const double intensity = gltf_number(gltf, json, "intensity", 1.0);
    for (int i = 0; i < 3; i++)
        color[i] = fmin(fmax(color[i] * intensity, 0.0), MAX_NUMBER);
    light.intensity = point_to_vec3(point_from_array(color));
    light.range = (float)fmin(fmax(gltf_number(gltf, json, "range", 0.0), 0.0), FLT_MAX);
    const json_t *spot = gltf_object(gltf, json, "spot");
    light.outer_cone_degrees = read_cone(gltf, spot, "outerConeAngle", M_PI_4, 90.0);
    light.inner_cone_degrees =
        read_cone(gltf, spot, "innerConeAngle", 0.0, light.outer_cone_degrees);
    return light;
}

void gltf_add_light(Gltf *gltf, uint32_t node)
{
    const json_t *use = gltf_extension(gltf, gltf_entry(gltf, "nodes", node), EXTENSION);
    if (!use)
        return;
    const json_t *lights = gltf_array(gltf, gltf_extension(gltf, gltf->root, EXTENSION), "lights");
    const Placement *placement = &gltf->nodes[node].placement;
    Light light = read_light(gltf, gltf_follow_within(gltf, use, "light", lights));
    light = light_transformed(light, &placement->transform);
    light.track = placement->track;
    import_push(gltf->import, &gltf->import->scene->lights, light);
}
