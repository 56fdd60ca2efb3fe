/* The lights of a scene, and the table or the tree from which one is chosen. */
#include "base/hash.h"
#include "compile/distribution.h"
#include "compile/emitters.h"
#include "compile/light_tree.h"
#include "compile/passes.h"
#include "kernel/light/light_tree.h"

/* With fewer lights than this, a light tree costs more time than it saves. */
#define LEAST_LIGHTS_FOR_TREE 3
#define FAINT_GLOW 3.0f /* Times the mean of the environment. */

/* A spot light may be at full strength right up to its rim, but the light tree's estimate fades to
 * zero at the edge of a cone. So the tree is given a wider cone. */
#define SPOT_WIDENING 1.3f

/* The camera and the settings that the lights' weights depend on. */
typedef struct LightViewer {
    const Compiler *compiler;
    const CompiledScene *compiled;
    Vec3 eye;
    double radius;           /* Of the scene. */
    bool samples_everything; /* Otherwise only punctual lights, which no ray can hit. */
    double sky_radiance;     /* Its mean, or 0 if it is not sampled. */
    float faintest_emission; /* Dimmer emitters are not sampled. */
} LightViewer;

typedef struct LightPass {
    LightViewer viewer;
    CompiledScene *out;
    ARRAY(KernelEmitter) emitters;
    LightGroup *lights; /* One for each light. A distant one has only its power. */
    double *powers;     /* Each light's weight in the table. */
    uint32_t count;
} LightPass;

static double sphere_area(double radius)
{
    return 4.0 * M_PI * radius * radius;
}

/* The distance from a light to what it shines on in the picture, to an order of magnitude. */
static double working_distance(const LightViewer *viewer, Vec3 position)
{
    const CompiledScene *compiled = viewer->compiled;
    const Vec3 centre =
        point_to_vec3(point_sub(bounds_centre(&compiled->bounds), compiled->origin));
    const double to_camera = vec3_length(vec3_sub(position, viewer->eye));
    return fmax(fmax(to_camera, vec3_length(vec3_sub(position, centre))), 1e-3 * viewer->radius);
}

static KernelPunctual convert_punctual(const Scene *scene, size_t index,
                                       const CompiledScene *compiled)
{
    const Light *light = &scene->lights.items[index];
    const KernelStep placement = light_placement(light, compiled);
    const double inner = cos(light->inner_cone_degrees * RADIANS_PER_DEGREE);
    const double outer = cos(light->outer_cone_degrees * RADIANS_PER_DEGREE);
    const double cone_scale = 1.0 / fmax(inner - outer, 1e-6);
    return (KernelPunctual){
        .kind = light->kind,
        .position = placement.position,
        .direction = placement.direction,
        .intensity = light->intensity,
        .attenuation = light->attenuation,
        .radius = light->kind == LIGHT_DIRECTIONAL ? 0.0f : light->radius,
        .inverse_range = light->range > 0.0f ? 1.0f / light->range : 0.0f,
        .cone_scale = (float)cone_scale,
        .cone_offset = (float)(-outer * cone_scale),
        .first_step = light_first_step(compiled, index),
    };
}

/* Also gives the irradiance at its working distance. */
static double punctual_power(const LightViewer *viewer, const KernelPunctual *light,
                             double *irradiance)
{
    *irradiance = vec3_mean(light->intensity);
    double area = sphere_area(viewer->radius) / 4.0;
    if (light->kind != LIGHT_DIRECTIONAL) {
        const double distance = working_distance(viewer, light->position);
        const Vec3 falloff = light->attenuation;
        *irradiance /= fmax(falloff.x + distance * (falloff.y + distance * falloff.z), 1e-20);
        area = sphere_area(distance);
    }
    if (light->kind == LIGHT_SPOT)
        area *= fmax(0.5 * (1.0 + light->cone_offset / light->cone_scale), 0.01);
    return *irradiance * area;
}

static LightGroup still_punctual_group(const KernelPunctual *light, double power)
{
    const float rim = acosf(clamp_float(-light->cone_offset / light->cone_scale, -1.0f, 1.0f));
    return (LightGroup){
        .power = power,
        .bounds = {vec3_sub(light->position, vec3_splat(light->radius)),
                   vec3_add(light->position, vec3_splat(light->radius))},
        .centre = light->position,
        .variance = 0.5f * square(light->radius),
        .axis = light->direction,
        .half_angle = light->kind == LIGHT_SPOT ? SPOT_WIDENING * rim : PI,
    };
}

/* A light that moves is the group of its steps. A spot's cone is widened by its farthest turn. That
 * holds its axis between the steps too, as long as the turn is under a right angle. */
static LightGroup punctual_group(const CompiledScene *compiled, KernelPunctual light, double power)
{
    const LightGroup opening = still_punctual_group(&light, power);
    if (light.first_step == NO_INDEX || !(power > 0.0))
        return opening;
    const KernelStep *steps =
        (const KernelStep *)compiled->buffers[BUFFER_LIGHT_STEPS].data + light.first_step;
    LightGroup group = still_punctual_group(&light, power / LIGHT_STEPS);
    float cosine = 1.0f;
    for (uint32_t i = 1; i < LIGHT_STEPS; i++) {
        light.position = steps[i].position;
        const LightGroup pair[] = {group, still_punctual_group(&light, power / LIGHT_STEPS)};
        group = light_group_merge(pair, 2);
        cosine = min_float(cosine, vec3_dot(opening.axis, steps[i].direction));
    }
    group.axis = opening.axis;
    group.half_angle = cosine > 0.0f ? opening.half_angle + acosf(cosine) : PI;
    return group;
}

/* A model that is seen from outside is lit by the sky. Scattered rays find a glow that is not much
 * brighter than the sky just as well, so aiming at it would only take samples from the sky. */
static float faintest_sampled_emission(const LightViewer *viewer, float sky_mean)
{
    const CompiledScene *compiled = viewer->compiled;
    const Point eye = point_add(point_from_vec3(viewer->eye), compiled->origin);
    const bool is_outside =
        point_length(point_sub(eye, bounds_centre(&compiled->bounds))) > viewer->radius;
    const bool may_choose =
        viewer->compiler->options->techniques.light_sampling == HELIO_LIGHT_SAMPLING_TREE &&
        !(compiled->kernel.features & (FEATURE_WHITTED | FEATURE_SHADOWLESS));
    return is_outside && may_choose ? FAINT_GLOW * sky_mean : 0.0f;
}

static LightViewer light_viewer(const Compiler *compiler, const CompiledScene *compiled, Vec3 eye,
                                const Brightness *brightness)
{
    const uint32_t features = compiled->kernel.features;
    const double radius = bounds_radius(&compiled->bounds);
    const float sky_mean = vec3_mean(brightness->environment_mean);
    LightViewer viewer = {compiler, compiled, eye, .radius = radius > 0.0 ? radius : 1.0};
    viewer.samples_everything =
        compiler->options->techniques.light_sampling != HELIO_LIGHT_SAMPLING_OFF ||
        (features & (FEATURE_WHITTED | FEATURE_SHADOWLESS | FEATURE_SHADOW_CATCHER));
    if (viewer.samples_everything && !(features & FEATURE_WHITTED) &&
        (features & FEATURE_ENVIRONMENT_MAP))
        viewer.sky_radiance = sky_mean;
    viewer.faintest_emission = faintest_sampled_emission(&viewer, sky_mean);
    return viewer;
}

static Vec3 ambient_light(const Scene *scene, const Brightness *brightness)
{
    return scene->has_ambient ? scene->ambient : brightness->environment_mean;
}

/* The lights' radiance, times the share of the view that they cover. */
static double radiance_in_view(const LightViewer *viewer, const LightGroup *lights, uint32_t count)
{
    double radiance = 0.0;
    for (const LightGroup *light = lights; light < lights + count; light++) {
        if (light->power > 0.0)
            radiance +=
                light->power / (M_PI * sphere_area(working_distance(viewer, light->centre)));
    }
    return radiance;
}

/* Adds either the emissive infinite planes or all other emissive objects to `brightness`. */
static void weigh_emitters(const LightViewer *viewer, bool of_planes, Brightness *brightness)
{
    const CompiledScene *compiled = viewer->compiled;
    const LightGroup *measures = compiled->buffers[BUFFER_EMITTER_MEASURES].data;
    const EmitterCounts counts = count_emitters(compiled);
    for (uint32_t index = 0; index < compiled_object_count(compiled); index++) {
        const KernelObject *object = &compiled->kernel.objects[index];
        if (!(object->flags & OBJECT_EMITS) || (object->geometry == GEOMETRY_PLANE) != of_planes)
            continue;
        const KernelMaterial *material = &compiled->kernel.materials[object->material];
        const KernelTexture *texture = emission_texture(&compiled->kernel, material);
        const float peak =
            vec3_max_component(material->emission) * (texture ? texture->brightest : 1.0f);
        brightness->brightest = max_float(brightness->brightest, peak);
        double radiance = vec3_mean(material->emission) * (texture ? texture->mean : 1.0f);
        if (measures && object_emitter_count(object) > 0) {
            const uint32_t count = object_measure_count(object, counts);
            const double scale = (double)object_emitter_count(object) / count;
            radiance = fmin(radiance, scale * radiance_in_view(viewer, measures, count));
            measures += count;
        }
        brightness->typical += (float)radiance;
    }
}

uint64_t weigh_lights(const Compiler *compiler, const CompiledScene *compiled, Vec3 eye,
                      Brightness *brightness)
{
    const Scene *scene = compiler->scene;
    const LightViewer viewer = light_viewer(compiler, compiled, eye, brightness);
    const bool is_whitted = compiled->kernel.features & FEATURE_WHITTED;
    const double inputs[] = {viewer.radius,       viewer.samples_everything,
                             viewer.sky_radiance, viewer.faintest_emission,
                             is_whitted,          compiler->options->techniques.light_sampling};
    uint64_t hash = hash_bytes(0, inputs, sizeof inputs);
    if (is_whitted)
        brightness->typical += vec3_mean(ambient_light(scene, brightness));
    weigh_emitters(&viewer, true, brightness);
    for (size_t i = 0; i < scene->lights.count; i++) {
        const KernelPunctual light = convert_punctual(scene, i, compiled);
        double irradiance = 0.0;
        const double power = punctual_power(&viewer, &light, &irradiance);
        brightness->typical += (float)(irradiance / M_PI);
        hash = hash_bytes(hash, &power, sizeof power);
        hash = hash_bytes(hash, &light, sizeof light);
    }
    weigh_emitters(&viewer, false, brightness);
    return hash;
}

static bool add_distant_and_punctual(LightPass *pass)
{
    const LightViewer *viewer = &pass->viewer;
    const Scene *scene = viewer->compiler->scene;
    CompiledScene *out = pass->out;
    pass->lights[LIGHT_ENVIRONMENT].power =
        M_PI * viewer->sky_radiance * sphere_area(viewer->radius);
    KernelPunctual *punctuals =
        buffer_allocate(&out->buffers[BUFFER_PUNCTUALS], scene->lights.count, sizeof *punctuals);
    if (!punctuals)
        return false;
    for (size_t i = 0; i < scene->lights.count; i++) {
        punctuals[i] = convert_punctual(scene, i, out);
        const double power = punctual_power(viewer, &punctuals[i], &(double){0});
        if (!(out->kernel.features & FEATURE_WHITTED)) /* That integrator visits each in turn. */
            pass->lights[FIRST_PUNCTUAL_LIGHT + i] = punctual_group(out, punctuals[i], power);
        out->light_features |=
            FEATURE_PUNCTUAL_LIGHTS | (punctuals[i].first_step != NO_INDEX ? FEATURE_MOTION : 0);
    }
    return true;
}

static bool list_emitters(LightPass *pass)
{
    CompiledScene *out = pass->out;
    HelioError *error = pass->viewer.compiler->error;
    Buffer *objects = &out->buffers[BUFFER_OBJECTS];
    buffer_note_change(objects, 0, objects->size);
    for (uint32_t index = 0; index < compiled_object_count(out); index++) {
        KernelObject *object = (KernelObject *)objects->data + index;
        const Vec3 emission = out->kernel.materials[object->material].emission;
        object->first_light = NO_INDEX;
        if (object_emitter_count(object) == 0 || !pass->viewer.samples_everything ||
            vec3_max_component(emission) < pass->viewer.faintest_emission)
            continue;
        out->light_features |= FEATURE_SAMPLED_EMITTERS;
        if (out->buffers[BUFFER_EMITTER_MEASURES].size == 0)
            return error_set(error, HELIO_BAD_INPUT,
                             "over %u triangles emit light; use light-sampling=off", MAX_LIGHTS);
        object->first_light = out->kernel.lights.first_emitter + (uint32_t)pass->emitters.count;
        for (uint32_t i = 0; i < object_emitter_count(object); i++) {
            if (!array_push(&pass->emitters, (KernelEmitter){index, object->first_triangle + i}))
                return error_out_of_memory(error);
        }
    }
    return true;
}

static void add_emitters(LightPass *pass)
{
    if (count_emitters(pass->out).is_sparse) {
        measure_emitters(pass->viewer.compiler, pass->out, pass->emitters.items,
                         pass->emitters.count,
                         pass->lights + pass->out->kernel.lights.first_emitter);
        return;
    }
    const LightGroup *measures = pass->out->buffers[BUFFER_EMITTER_MEASURES].data;
    for (uint32_t index = 0; measures && index < compiled_object_count(pass->out); index++) {
        const KernelObject *object = &pass->out->kernel.objects[index];
        const uint32_t count = object_emitter_count(object);
        if (object->first_light != NO_INDEX)
            memcpy(&pass->lights[object->first_light], measures, count * sizeof *measures);
        measures += count;
    }
}

static bool light_is_distant(const LightPass *pass, size_t index)
{
    const Scene *scene = pass->viewer.compiler->scene;
    const size_t punctual = index - FIRST_PUNCTUAL_LIGHT;
    return index == LIGHT_ENVIRONMENT || (punctual < scene->lights.count &&
                                          scene->lights.items[punctual].kind == LIGHT_DIRECTIONAL);
}

/* The powers of all the near lights, and of all the distant ones. */
typedef struct LightTotals {
    double near, distant;
    uint32_t near_count;
} LightTotals;

static LightTotals total_lights(const LightPass *pass)
{
    LightTotals totals = {0};
    for (uint32_t i = 0; i < pass->count; i++) {
        const double power = pass->lights[i].power;
        if (light_is_distant(pass, i)) {
            totals.distant += power;
        } else {
            totals.near += power;
            totals.near_count += power > 0.0;
        }
    }
    return totals;
}

/* A distant light's power is what falls on the whole scene, which says little about what reaches
 * the view. So if there are near lights too, each kind gets a minimum share of the samples. */
static void weigh_by_power(LightPass *pass, const LightTotals *totals)
{
    double near_scale = 1.0;
    double distant_scale = 1.0;
    if (totals->near > 0.0 && totals->distant > 0.0) {
        const double share =
            clamp_float((float)(totals->distant / (totals->near + totals->distant)),
                        LEAST_GROUP_SHARE, 1.0f - LEAST_GROUP_SHARE);
        near_scale = (1.0 - share) / totals->near;
        distant_scale = share / totals->distant;
    }
    for (uint32_t i = 0; i < pass->count; i++)
        pass->powers[i] =
            pass->lights[i].power * (light_is_distant(pass, i) ? distant_scale : near_scale);
}

/* The near lights go into the tree, with powers that sum to 1. The table keeps the rest. */
static bool build_light_tree(LightPass *pass, const LightTotals *totals)
{
    CompiledScene *out = pass->out;
    for (uint32_t i = 0; i < pass->count; i++) {
        const bool is_distant = light_is_distant(pass, i);
        pass->powers[i] = is_distant ? pass->lights[i].power : 0.0;
        pass->lights[i].power = is_distant ? 0.0 : pass->lights[i].power / totals->near;
    }
    /* This irradiance is averaged over all surface orientations. */
    const double irradiance = totals->distant / sphere_area(pass->viewer.radius) / totals->near;
    if (irradiance > 0.0)
        out->kernel.lights.distant_irradiance = (float)fmin(fmax(irradiance, 1e-30), 1e30);
    out->light_features |= FEATURE_LIGHT_TREE;
    return light_tree_build(pass->viewer.compiler->pool, pass->lights, pass->count,
                            &out->buffers[BUFFER_LIGHT_NODES], &out->buffers[BUFFER_LIGHT_TRAILS]);
}

/* False when memory runs out. */
static bool build_choices(LightPass *pass)
{
    CompiledScene *out = pass->out;
    KernelLights *lights = &out->kernel.lights;
    pass->count = lights->first_emitter + (uint32_t)pass->emitters.count;
    pass->lights = memory_zeroed(pass->count, sizeof *pass->lights);
    pass->powers = memory_allocate(pass->count * sizeof *pass->powers);
    if (!pass->lights || !pass->powers || !add_distant_and_punctual(pass))
        return false;
    add_emitters(pass);

    const LightTotals totals = total_lights(pass);
    const bool has_tree =
        pass->viewer.compiler->options->techniques.light_sampling == HELIO_LIGHT_SAMPLING_TREE &&
        totals.near_count + (totals.distant > 0.0) >= LEAST_LIGHTS_FOR_TREE;
    if (!has_tree)
        weigh_by_power(pass, &totals);
    else if (!build_light_tree(pass, &totals))
        return false;
    const uint32_t choices = has_tree ? lights->first_emitter : pass->count;
    DistributionEntry *table =
        buffer_allocate(&out->buffers[BUFFER_LIGHT_TABLE], (size_t)choices + 1, sizeof *table);
    if (!table)
        return false;
    distribution_build(pass->powers, choices, table);
    const bool has_power = totals.near + totals.distant > 0.0;
    lights->count = has_power ? pass->count : lights->first_emitter;
    out->light_features |= has_power ? FEATURE_LIGHT_SAMPLING : 0U;
    return true;
}

static bool build_tables(const LightViewer *viewer, CompiledScene *out)
{
    const Compiler *compiler = viewer->compiler;
    out->kernel.lights = (KernelLights){.first_emitter = FIRST_PUNCTUAL_LIGHT +
                                                         (uint32_t)compiler->scene->lights.count};
    out->light_features = 0;
    buffer_free(&out->buffers[BUFFER_LIGHT_NODES]);
    buffer_free(&out->buffers[BUFFER_LIGHT_TRAILS]);
    LightPass pass = {.viewer = *viewer, .out = out};
    const bool ok =
        list_emitters(&pass) && (build_choices(&pass) || error_out_of_memory(compiler->error));
    buffer_take_array(&out->buffers[BUFFER_EMITTERS], &pass.emitters);
    free(pass.lights);
    free(pass.powers);
    return ok;
}

bool compile_lights(const Compiler *compiler, Vec3 eye, const Brightness *brightness,
                    uint64_t inputs, CompiledScene *out)
{
    if (out->retained.light_inputs != inputs) {
        const LightViewer viewer = light_viewer(compiler, out, eye, brightness);
        out->retained.light_inputs = 0;
        if (!build_tables(&viewer, out))
            return false;
        out->retained.light_inputs = inputs;
    }
    const HelioTechniques *techniques = &compiler->options->techniques;
    KernelLights *lights = &out->kernel.lights;
    lights->balanced = techniques->light_sampling != HELIO_LIGHT_SAMPLING_OFF;
    lights->whitted_samples = techniques->light_samples;
    lights->ambient = ambient_light(compiler->scene, brightness);
    out->kernel.features |= out->light_features;
    return true;
}
