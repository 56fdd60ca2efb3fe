#include "compile/light_weights.h"

#include "base/hash.h"
#include "compile/emitters.h"

#define FAINT_GLOW 3.0f /* Times the mean of the environment. */

/* An object with no more emitters than this is measured as quickly as it is bounded. */
#define FEW_EMITTERS 4U
#define ROUNDING_MARGIN 1e-4

/* An emissive object. */
typedef struct Glow {
    float emission;  /* The largest channel of its material's. */
    float peak;      /* The same, at the brightest texel. */
    double radiance; /* Its mean. */
    bool is_plane, has_emitters, is_label;
    uint32_t first_measure, measure_count;
    double scale; /* The emitters that each measure stands for. */
    double power; /* Of the measures, */
    Aabb centres; /* and where they are. */
} Glow;

/* ---- The viewer and the punctual lights ---------------------------------------------------- */

/* The distance from a light to what it shines on in the picture, to an order of magnitude. */
static double working_distance(const LightViewer *viewer, Vec3 to_eye, Vec3 to_centre)
{
    return fmax(max_float(vec3_length(to_eye), vec3_length(to_centre)), 1e-3 * viewer->radius);
}

static double distance_of_light(const LightViewer *viewer, Vec3 position)
{
    return working_distance(viewer, vec3_sub(position, viewer->eye),
                            vec3_sub(position, viewer->centre));
}

Vec2 spot_cone(double inner_degrees, double outer_degrees)
{
    const double inner = cos(inner_degrees * RADIANS_PER_DEGREE);
    const double outer = cos(outer_degrees * RADIANS_PER_DEGREE);
    const double scale = 1.0 / fmax(inner - outer, 1e-6);
    return vec2((float)scale, (float)(-outer * scale));
}

KernelPunctual convert_punctual(const Scene *scene, size_t index, const CompiledScene *compiled)
{
    const Light *light = &scene->lights.items[index];
    const KernelStep placement = light_placement(light, compiled);
    const Vec2 cone = spot_cone(light->inner_cone_degrees, light->outer_cone_degrees);
    return (KernelPunctual){
        .kind = light->kind,
        .position = placement.position,
        .direction = placement.direction,
        .intensity = light->intensity,
        .attenuation = light->attenuation,
        .radius = light->kind == LIGHT_DIRECTIONAL ? 0.0f : light->radius,
        .inverse_range = light->range > 0.0f ? 1.0f / light->range : 0.0f,
        .cone_scale = cone.x,
        .cone_offset = cone.y,
        .first_step = light_first_step(compiled, index),
    };
}

double punctual_power(const LightViewer *viewer, const KernelPunctual *light, double *irradiance)
{
    *irradiance = vec3_mean(light->intensity);
    double area = sphere_area(viewer->radius) / 4.0;
    if (light->kind != LIGHT_DIRECTIONAL) {
        const double distance = distance_of_light(viewer, light->position);
        const Vec3 falloff = light->attenuation;
        *irradiance /= fmax(falloff.x + distance * (falloff.y + distance * falloff.z), 1e-20);
        area = sphere_area(distance);
    }
    if (light->kind == LIGHT_SPOT)
        area *= fmax(0.5 * (1.0 + light->cone_offset / light->cone_scale), 0.01);
    return *irradiance * area;
}

/* A model that is seen from outside is lit by the sky. Scattered rays find a glow that is not much
 * brighter than the sky just as well, so aiming at it would only take samples from the sky. The
 * same holds for placed labels from anywhere, and beside lamps for those that are no brighter than
 * white.
 */
static void choose_faintest_emission(LightViewer *viewer, float sky_mean)
{
    const CompiledScene *compiled = viewer->compiled;
    const Point eye = point_add(point_from_vec3(viewer->eye), compiled->origin);
    const bool is_outside =
        point_length(point_sub(eye, bounds_centre(&compiled->bounds))) > viewer->radius;
    const bool may_choose =
        viewer->compiler->options->techniques.light_sampling == HELIO_LIGHT_SAMPLING_TREE &&
        !(compiled->kernel.features & (FEATURE_WHITTED | FEATURE_SHADOWLESS));
    const float faint = may_choose ? FAINT_GLOW * sky_mean : 0.0f;
    viewer->faintest_label = viewer->faintest_emission = is_outside ? faint : 0.0f;
    const bool has_lamps = compiled->has_lamp || viewer->compiler->scene->lights.count > 0;
    if (may_choose && compiled->has_placed_label)
        viewer->faintest_label = max_float(faint, has_lamps ? nextafterf(1.0f, 2.0f) : 0.0f);
}

LightViewer light_viewer(const Compiler *compiler, const CompiledScene *compiled, Vec3 eye,
                         const Brightness *brightness)
{
    const uint32_t features = compiled->kernel.features;
    const double radius = bounds_radius(&compiled->bounds);
    const float sky_mean = vec3_mean(brightness->environment_mean);
    const Vec3 centre =
        point_to_vec3(point_sub(bounds_centre(&compiled->bounds), compiled->origin));
    LightViewer viewer = {compiler, compiled, eye, centre, .radius = radius > 0.0 ? radius : 1.0};
    viewer.samples_everything =
        compiler->options->techniques.light_sampling != HELIO_LIGHT_SAMPLING_OFF ||
        (features & (FEATURE_WHITTED | FEATURE_SHADOWLESS | FEATURE_SHADOW_CATCHER));
    if (viewer.samples_everything && !(features & FEATURE_WHITTED) &&
        (features & FEATURE_ENVIRONMENT_MAP))
        viewer.sky_radiance = sky_mean;
    choose_faintest_emission(&viewer, sky_mean);
    return viewer;
}

/* ---- Emissive objects ---------------------------------------------------------------------- */

static Glow summarize_glow(const CompiledScene *compiled, const KernelObject *object,
                           uint32_t first_measure, EmitterCounts counts)
{
    const LightGroup *measures = compiled->buffers[BUFFER_EMITTER_MEASURES].data;
    const KernelMaterial *material = &compiled->kernel.materials[object->material];
    const KernelTexture *texture = emission_texture(&compiled->kernel, material);
    const float emission = vec3_max_component(material->emission);
    Glow glow = {
        .emission = emission,
        .peak = emission * (texture ? texture->brightest : 1.0f),
        .radiance = vec3_mean(material->emission) * (texture ? texture->mean : 1.0f),
        .is_plane = object->geometry == GEOMETRY_PLANE,
        .has_emitters = object_emitter_count(object) > 0,
        .is_label = object_is_label(&compiled->kernel, object),
        .first_measure = first_measure,
        .measure_count = measures ? object_measure_count(object, counts) : 0,
        .centres = {vec3_splat(INFINITY), vec3_splat(-INFINITY)},
    };
    glow.scale = (double)object_emitter_count(object) / max_uint(glow.measure_count, 1);
    for (uint32_t i = 0; i < glow.measure_count; i++) {
        const LightGroup *light = &measures[first_measure + i];
        if (light->power > 0.0) {
            glow.power += light->power;
            glow.centres = (Aabb){vec3_min(glow.centres.min, light->centre),
                                  vec3_max(glow.centres.max, light->centre)};
        }
    }
    return glow;
}

bool summarize_glows(CompiledScene *compiled)
{
    if (compiled->retained.light_inputs != 0)
        return true;
    const EmitterCounts counts = count_emitters(compiled);
    ARRAY(Glow) glows = {0};
    bool ok = true;
    for (uint32_t i = 0, measure = 0; ok && i < compiled_object_count(compiled); i++) {
        const KernelObject *object = &compiled->kernel.objects[i];
        if (!(object->flags & OBJECT_EMITS))
            continue;
        const Glow glow = summarize_glow(compiled, object, measure, counts);
        measure += glow.measure_count;
        ok = array_push(&glows, glow);
    }
    buffer_take_array(&compiled->buffers[BUFFER_GLOWS], &glows);
    return ok;
}

/* A light's radiance, times the share of the view that it covers. */
static double radiance_in_view(double power, double distance)
{
    return power / (M_PI * sphere_area(distance));
}

static Vec3 to_nearest_of_box(const Aabb *box, Vec3 point)
{
    return vec3_sub(vec3_min(vec3_max(point, box->min), box->max), point);
}

static Vec3 to_farthest_of_box(const Aabb *box, Vec3 point)
{
    return vec3_max(vec3_sub(box->max, point), vec3_sub(point, box->min));
}

/* Bounds the sum of radiance_in_view over the object's measures. */
static void bound_glow(const LightViewer *viewer, const Glow *glow, bool is_exact, double *least,
                       double *most)
{
    if (is_exact || glow->measure_count <= FEW_EMITTERS) {
        const LightGroup *lights = viewer->compiled->buffers[BUFFER_EMITTER_MEASURES].data;
        double sum = 0.0;
        for (uint32_t i = 0; i < glow->measure_count; i++) {
            const LightGroup *light = &lights[glow->first_measure + i];
            if (light->power > 0.0)
                sum += radiance_in_view(light->power, distance_of_light(viewer, light->centre));
        }
        *least = *most = sum;
        return;
    }
    const Aabb *box = &glow->centres;
    const double farthest = working_distance(viewer, to_farthest_of_box(box, viewer->eye),
                                             to_farthest_of_box(box, viewer->centre));
    const double nearest = working_distance(viewer, to_nearest_of_box(box, viewer->eye),
                                            to_nearest_of_box(box, viewer->centre));
    *least = (1.0 - ROUNDING_MARGIN) * radiance_in_view(glow->power, farthest);
    *most = (1.0 + ROUNDING_MARGIN) * radiance_in_view(glow->power, nearest);
}

static void add_to_typical(Brightness *brightness, double least, double most)
{
    brightness->typical += (float)least;
    brightness->most_typical += (float)most;
}

/* Adds either the infinite planes or all the other emissive objects to `brightness`, and returns
 * how many of them are bright enough to sample, with each label counted as MAX_OBJECTS. */
static double weigh_glows(const LightViewer *viewer, bool of_planes, bool is_exact,
                          Brightness *brightness)
{
    const Buffer *buffer = &viewer->compiled->buffers[BUFFER_GLOWS];
    double bright_count = 0.0;
    for (size_t i = 0; i < buffer->size / sizeof(Glow); i++) {
        const Glow *glow = (const Glow *)buffer->data + i;
        if (glow->is_plane != of_planes)
            continue;
        brightness->brightest = max_float(brightness->brightest, glow->peak);
        if (glow->has_emitters && emission_is_sampled(viewer, glow->emission, glow->is_label))
            bright_count += glow->is_label ? MAX_OBJECTS : 1;
        double least = INFINITY, most = INFINITY;
        if (glow->measure_count > 0)
            bound_glow(viewer, glow, is_exact, &least, &most);
        add_to_typical(brightness, fmin(glow->radiance, glow->scale * least),
                       fmin(glow->radiance, glow->scale * most));
    }
    return bright_count;
}

uint64_t weigh_lights(const LightViewer *viewer, bool is_exact, Brightness *brightness)
{
    const Scene *scene = viewer->compiler->scene;
    const bool is_whitted = viewer->compiled->kernel.features & FEATURE_WHITTED;
    brightness->most_typical = brightness->typical;
    const float ambient = is_whitted ? vec3_mean(ambient_light(scene, brightness)) : 0.0f;
    add_to_typical(brightness, ambient, ambient);
    weigh_glows(viewer, true, is_exact, brightness);
    uint64_t hash = 0;
    for (size_t i = 0; i < scene->lights.count; i++) {
        const KernelPunctual light = convert_punctual(scene, i, viewer->compiled);
        double irradiance = 0.0;
        const double power = punctual_power(viewer, &light, &irradiance);
        add_to_typical(brightness, irradiance / M_PI, irradiance / M_PI);
        hash = hash_bytes(hash, &power, sizeof power);
        hash = hash_bytes(hash, &light, sizeof light);
    }
    /* Those that are sampled are the brightest of their kind, so their number says which they are.
     */
    const double inputs[] = {weigh_glows(viewer, false, is_exact, brightness), viewer->radius,
                             viewer->samples_everything, is_whitted,
                             viewer->compiler->options->techniques.light_sampling};
    return hash_bytes(hash, inputs, sizeof inputs);
}
