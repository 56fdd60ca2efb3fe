/* The render's lamps, in the kernel's coordinates. */
#include "compile/lamps.h"

#include "kernel/light/lamp.h"
#include "scene/upright.h"

/* A ball or a sun whose half angle has a smaller sine is taken to have no size, since floats could
 * not tell whether a ray meets it. From within the scene, the distance is the second share of it.
 */
#define LEAST_SINE 1e-4
#define LEAST_DISTANCE_IN_RADII 1e-3

static Point upright_direction(const double direction[3], HelioUpAxis up_axis)
{
    const Point given = point_to_upright(point_from_array(direction), up_axis);
    return point_length(given) > 0.0 ? point_normalize(given) : given;
}

/* Unless the lamp says otherwise, its height runs upward, or backward if it faces up or down. */
static void orient_lamp(const HelioLamp *lamp, HelioUpAxis up_axis, KernelLamp *out)
{
    const Point direction = lamp->type == HELIO_LAMP_POINT
                                ? (Point){0, -1, 0}
                                : upright_direction(lamp->direction, up_axis);
    Point up = lamp_is_flat(out) ? upright_direction(lamp->up, up_axis) : (Point){0};
    if (point_length(up) == 0.0)
        up = hypot(direction.x, direction.z) > 1e-6 ? (Point){0, 1, 0} : (Point){0, 0, -1};
    const Point across = point_normalize(point_cross(up, direction));
    out->direction = point_to_vec3(direction);
    out->across = point_to_vec3(across);
    out->up = point_to_vec3(point_cross(direction, across));
}

/* The radius of a ball, or for a sun the sine of its half angle. */
static double round_lamp_radius(const LightViewer *viewer, const HelioLamp *lamp, Vec3 position)
{
    if (lamp->type == HELIO_LAMP_DIRECTIONAL) {
        const double sine = sin(0.5 * lamp->angle_degrees * RADIANS_PER_DEGREE);
        return sine >= LEAST_SINE ? sine : 0.0;
    }
    const double distance = fmax(vec3_length(vec3_sub(position, viewer->centre)) - viewer->radius,
                                 LEAST_DISTANCE_IN_RADII * viewer->radius);
    return lamp->radius >= LEAST_SINE * distance ? lamp->radius : 0.0;
}

static KernelLamp convert_lamp(const LightViewer *viewer, const HelioLamp *lamp)
{
    static const LampShape shapes[] = {
        [HELIO_LAMP_POINT] = LAMP_BALL,      [HELIO_LAMP_SPOT] = LAMP_BALL,
        [HELIO_LAMP_DIRECTIONAL] = LAMP_SUN, [HELIO_LAMP_RECTANGLE] = LAMP_RECTANGLE,
        [HELIO_LAMP_DISC] = LAMP_DISC,
    };
    const CompiledScene *compiled = viewer->compiled;
    KernelLamp out = {
        .shape = shapes[lamp->type], .casts_shadow = !lamp->casts_no_shadow, .cone_offset = 1.0f};
    if (out.shape != LAMP_SUN)
        out.position = point_to_vec3(
            point_sub(point_to_upright(point_from_array(lamp->position), compiled->up_axis),
                      compiled->origin));
    orient_lamp(lamp, compiled->up_axis, &out);
    if (lamp->type == HELIO_LAMP_SPOT) {
        const Vec2 cone = spot_cone(lamp->inner_degrees, lamp->outer_degrees);
        out.cone_scale = cone.x;
        out.cone_offset = cone.y;
    }

    Point emission = point_from_array(lamp->intensity);
    double intensity = (emission.x + emission.y + emission.z) / 3.0;
    double area = 0.0;
    if (lamp_is_flat(&out)) {
        out.half_size = vec2((float)(0.5 * lamp->size[0]), (float)(0.5 * lamp->size[1]));
        area = lamp->size[0] * lamp->size[1] * (out.shape == LAMP_DISC ? 0.25 * M_PI : 1.0);
        intensity *= area;
    } else {
        const double radius = round_lamp_radius(viewer, lamp, out.position);
        out.half_size = vec2((float)radius, (float)radius);
        area = M_PI * radius * radius;
        emission = point_scale(emission, radius > 0.0 ? 1.0 / area : 1.0);
    }
    out.area = (float)area;
    out.emission = vec3_min(point_to_vec3(emission), vec3_splat(1e35f));
    out.intensity = (float)fmin(intensity, 1e37);
    return out;
}

static uint32_t lamp_count(const LightViewer *viewer)
{
    const HelioRenderOptions *options = viewer->compiler->options;
    return options->integrator == HELIO_INTEGRATOR_NORMALS ? 0 : options->world.lamp_count;
}

/* At the scene's centre, to an order of magnitude. The camera has no part in it, so that views with
 * one rig can share a world. */
static double lamp_irradiance(const LightViewer *viewer, const KernelLamp *lamp)
{
    if (lamp->shape == LAMP_SUN)
        return lamp->intensity;
    const double distance =
        fmax(vec3_length(vec3_sub(lamp->position, viewer->centre)), 0.1 * viewer->radius);
    return lamp->intensity / (distance * distance + lamp->area / M_PI);
}

float weigh_lamps(const LightViewer *viewer, float *brightest)
{
    double irradiance = 0.0;
    for (uint32_t i = 0; i < lamp_count(viewer); i++) {
        const KernelLamp lamp = convert_lamp(viewer, &viewer->compiler->options->world.lamps[i]);
        irradiance += lamp_irradiance(viewer, &lamp);
        if (lamp_has_size(&lamp))
            *brightest = max_float(*brightest, vec3_max_component(lamp.emission));
    }
    return (float)fmin(irradiance / M_PI, 1e30);
}

bool compile_lamps(const LightViewer *viewer, double other_irradiance, CompiledScene *out)
{
    const uint32_t count = lamp_count(viewer);
    out->kernel.lamps = (KernelLamps){0};
    buffer_free(&out->buffers[BUFFER_LAMPS]);
    if (count == 0)
        return true;
    KernelLamp *lamps = buffer_allocate(&out->buffers[BUFFER_LAMPS], count, sizeof *lamps);
    if (!lamps)
        return error_out_of_memory(viewer->compiler->error);
    const HelioRenderOptions *options = viewer->compiler->options;
    for (uint32_t i = 0; i < count; i++) {
        lamps[i] = convert_lamp(viewer, &options->world.lamps[i]);
        if (!lamp_has_size(&lamps[i]))
            out->kernel.features |= FEATURE_PUNCTUAL_LIGHTS; /* For their glints. */
        else if (!viewer->samples_everything)
            lamps[i].intensity = 0.0f;
    }
    out->kernel.lamps.count = count;
    out->kernel.lamps.skips_empty_rays = !options->cleaning.radiance_cache;
    if (out->light_features & FEATURE_LIGHT_SAMPLING)
        out->kernel.lamps.other_irradiance = (float)fmin(fmax(other_irradiance, 1e-30), 1e30);
    out->kernel.features |= FEATURE_LAMPS | FEATURE_LIGHT_SAMPLING;
    return true;
}
