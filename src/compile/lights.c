/* The lights of a scene, and the table or the tree from which one is chosen. */
#include "compile/distribution.h"
#include "compile/emitters.h"
#include "compile/light_tree.h"
#include "compile/passes.h"
#include "kernel/light/light_tree.h"

/* With fewer choices than this, a tree costs more time than it saves. */
#define LEAST_LIGHTS_FOR_TREE 3
#define FAINT_GLOW 3.0f /* Times the mean of the environment. */

/* A spot may be at full strength up to its rim, where the tree's estimate fades to nothing. */
#define SPOT_WIDENING 1.3f

typedef struct LightPass {
    const Compiler *compiler;
    CompiledScene *out;
    Brightness *brightness;
    ARRAY(KernelEmitter) emitters;
    LightGroup *lights; /* One for each. Of a distant light, only the power counts. */
    double *powers;     /* Beside them: the weights for the table. */
    uint32_t count;
    bool samples_everything; /* Otherwise only punctual lights, which no ray can hit. */
    double radius;
} LightPass;

static double sphere_area(double radius)
{
    return 4.0 * M_PI * radius * radius;
}

/* The distance from a light to what it shines on in the picture, to an order of magnitude. */
static double working_distance(const LightPass *pass, Vec3 position)
{
    const CompiledScene *out = pass->out;
    const Vec3 centre = point_to_vec3(point_sub(bounds_centre(&out->bounds), out->origin));
    const double to_camera =
        vec3_length(vec3_sub(position, affine_origin(&out->kernel.camera.pose)));
    return fmax(fmax(to_camera, vec3_length(vec3_sub(position, centre))), 1e-3 * pass->radius);
}

static KernelPunctual convert_punctual(const Light *light, Point origin)
{
    const double inner = cos(light->inner_cone_degrees * RADIANS_PER_DEGREE);
    const double outer = cos(light->outer_cone_degrees * RADIANS_PER_DEGREE);
    const double cone_scale = 1.0 / fmax(inner - outer, 1e-6);
    return (KernelPunctual){
        .kind = light->kind,
        .position = point_to_vec3(point_sub(light->position, origin)),
        .direction = point_to_vec3(point_normalize(light->direction)),
        .intensity = light->intensity,
        .attenuation = light->attenuation,
        .radius = light->kind == LIGHT_DIRECTIONAL ? 0.0f : light->radius,
        .inverse_range = light->range > 0.0f ? 1.0f / light->range : 0.0f,
        .cone_scale = (float)cone_scale,
        .cone_offset = (float)(-outer * cone_scale),
    };
}

static double punctual_power(LightPass *pass, const KernelPunctual *light)
{
    double irradiance = vec3_mean(light->intensity);
    double area = sphere_area(pass->radius) / 4.0;
    if (light->kind != LIGHT_DIRECTIONAL) {
        const double distance = working_distance(pass, light->position);
        const Vec3 falloff = light->attenuation;
        irradiance /= fmax(falloff.x + distance * (falloff.y + distance * falloff.z), 1e-20);
        area = sphere_area(distance);
    }
    if (light->kind == LIGHT_SPOT)
        area *= fmax(0.5 * (1.0 + light->cone_offset / light->cone_scale), 0.01);
    pass->brightness->typical += (float)(irradiance / M_PI);
    return irradiance * area;
}

static LightGroup punctual_group(const KernelPunctual *light, double power)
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

static bool add_distant_and_punctual(LightPass *pass)
{
    const Scene *scene = pass->compiler->scene;
    CompiledScene *out = pass->out;
    const bool is_whitted = out->kernel.integrator == INTEGRATOR_WHITTED;
    const bool samples_map =
        pass->samples_everything && !is_whitted && (out->kernel.features & FEATURE_ENVIRONMENT_MAP);
    const double radiance = samples_map ? vec3_mean(pass->brightness->environment_mean) : 0.0;
    pass->lights[LIGHT_ENVIRONMENT].power = M_PI * radiance * sphere_area(pass->radius);
    KernelPunctual *punctuals =
        buffer_allocate(&out->buffers[BUFFER_PUNCTUALS], scene->lights.count, sizeof *punctuals);
    if (!punctuals)
        return false;
    for (size_t i = 0; i < scene->lights.count; i++) {
        punctuals[i] = convert_punctual(&scene->lights.items[i], out->origin);
        const double power = punctual_power(pass, &punctuals[i]);
        if (!is_whitted) /* It visits each in turn. */
            pass->lights[FIRST_PUNCTUAL_LIGHT + i] = punctual_group(&punctuals[i], power);
        out->kernel.features |= FEATURE_PUNCTUAL_LIGHTS;
    }
    return true;
}

/* A model that is seen from outside is lit by the sky, and scattered rays find a glow that is not
 * much brighter as well as they find that. Aiming at it would only take samples from the sky. */
static float faintest_sampled_radiance(const LightPass *pass)
{
    const CompiledScene *out = pass->out;
    const Point eye =
        point_add(point_from_vec3(affine_origin(&out->kernel.camera.pose)), out->origin);
    const bool is_outside =
        point_length(point_sub(eye, bounds_centre(&out->bounds))) > pass->radius;
    const bool may_choose =
        pass->compiler->options->techniques.light_sampling == HELIO_LIGHT_SAMPLING_TREE &&
        !(out->kernel.features & (FEATURE_WHITTED | FEATURE_SHADOWLESS));
    return is_outside && may_choose ? FAINT_GLOW * vec3_mean(pass->brightness->environment_mean)
                                    : 0.0f;
}

static bool list_emitters(LightPass *pass)
{
    CompiledScene *out = pass->out;
    Brightness *brightness = pass->brightness;
    KernelObject *objects = out->buffers[BUFFER_OBJECTS].data;
    const float faintest = faintest_sampled_radiance(pass);
    for (uint32_t index = 0; index < compiled_object_count(out); index++) {
        KernelObject *object = &objects[index];
        object->first_light = NO_INDEX;
        if (!(object->flags & OBJECT_EMITS))
            continue;
        const Vec3 emission = out->kernel.materials[object->material].emission;
        brightness->brightest = max_float(brightness->brightest, vec3_max_component(emission));
        if (object->geometry == GEOMETRY_PLANE) {
            brightness->typical += vec3_mean(emission);
            continue;
        }
        if (!pass->samples_everything || vec3_max_component(emission) < faintest)
            continue;
        out->kernel.features |= FEATURE_SAMPLED_EMITTERS;
        if (out->buffers[BUFFER_EMITTER_MEASURES].size == 0)
            return error_set(pass->compiler->error, HELIO_BAD_INPUT,
                             "over %u triangles emit light; use light-sampling=off", MAX_LIGHTS);
        object->first_light = out->kernel.lights.first_emitter + (uint32_t)pass->emitters.count;
        for (uint32_t i = 0; i < object_emitter_count(object); i++) {
            if (!array_push(&pass->emitters, (KernelEmitter){index, object->first_triangle + i}))
                return error_out_of_memory(pass->compiler->error);
        }
    }
    return true;
}

/* Their radiance times their share of the view. */
static double radiance_in_view(const LightPass *pass, const LightGroup *lights, uint32_t count)
{
    double radiance = 0.0;
    for (const LightGroup *light = lights; light < lights + count; light++) {
        if (light->power > 0.0)
            radiance += light->power / (M_PI * sphere_area(working_distance(pass, light->centre)));
    }
    return radiance;
}

static void add_emitters(LightPass *pass)
{
    const KernelScene *scene = &pass->out->kernel;
    const LightGroup *measures = pass->out->buffers[BUFFER_EMITTER_MEASURES].data;
    for (uint32_t index = 0; index < compiled_object_count(pass->out); index++) {
        const KernelObject *object = &scene->objects[index];
        const uint32_t count = object_emitter_count(object);
        if (count == 0)
            continue;
        double radiance = vec3_mean(scene->materials[object->material].emission);
        if (measures) {
            if (object->first_light != NO_INDEX)
                memcpy(&pass->lights[object->first_light], measures, count * sizeof *measures);
            radiance = fmin(radiance, radiance_in_view(pass, measures, count));
            measures += count;
        }
        pass->brightness->typical += (float)radiance;
    }
}

static bool light_is_distant(const LightPass *pass, size_t index)
{
    const Scene *scene = pass->compiler->scene;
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

/* Light from afar is weighed by what falls on the whole scene, which says little of what reaches
 * the view. So when there are near lights too, each kind has a least share. */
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
static bool plant_tree(LightPass *pass, const LightTotals *totals)
{
    CompiledScene *out = pass->out;
    for (uint32_t i = 0; i < pass->count; i++) {
        const bool is_distant = light_is_distant(pass, i);
        pass->powers[i] = is_distant ? pass->lights[i].power : 0.0;
        pass->lights[i].power = is_distant ? 0.0 : pass->lights[i].power / totals->near;
    }
    /* The mean over all the ways that a surface can face. */
    const double irradiance = totals->distant / sphere_area(pass->radius) / totals->near;
    if (irradiance > 0.0)
        out->kernel.lights.distant_irradiance = (float)fmin(fmax(irradiance, 1e-30), 1e30);
    out->kernel.features |= FEATURE_LIGHT_TREE;
    return light_tree_build(pass->compiler->pool, pass->lights, pass->count,
                            &out->buffers[BUFFER_LIGHT_NODES], &out->buffers[BUFFER_LIGHT_TRAILS]);
}

/* False when memory runs out. */
static bool build_choices(LightPass *pass)
{
    CompiledScene *out = pass->out;
    KernelLights *lights = &out->kernel.lights;
    pass->count = lights->first_emitter + (uint32_t)pass->emitters.count;
    pass->lights = calloc(pass->count, sizeof *pass->lights);
    pass->powers = malloc(pass->count * sizeof *pass->powers);
    if (!pass->lights || !pass->powers || !add_distant_and_punctual(pass))
        return false;
    add_emitters(pass);

    const LightTotals totals = total_lights(pass);
    const bool has_tree =
        pass->compiler->options->techniques.light_sampling == HELIO_LIGHT_SAMPLING_TREE &&
        totals.near_count + (totals.distant > 0.0) >= LEAST_LIGHTS_FOR_TREE;
    if (!has_tree)
        weigh_by_power(pass, &totals);
    else if (!plant_tree(pass, &totals))
        return false;
    const uint32_t choices = has_tree ? lights->first_emitter : pass->count;
    DistributionEntry *table =
        buffer_allocate(&out->buffers[BUFFER_LIGHT_TABLE], (size_t)choices + 1, sizeof *table);
    if (!table)
        return false;
    distribution_build(pass->powers, choices, table);
    const bool has_power = totals.near + totals.distant > 0.0;
    lights->count = has_power ? pass->count : lights->first_emitter;
    out->kernel.features |= has_power ? FEATURE_LIGHT_SAMPLING : 0U;
    return true;
}

bool compile_lights(const Compiler *compiler, CompiledScene *out, Brightness *brightness)
{
    const HelioTechniques *techniques = &compiler->options->techniques;
    const bool is_whitted = out->kernel.integrator == INTEGRATOR_WHITTED;
    const Scene *scene = compiler->scene;
    out->kernel.lights = (KernelLights){
        .first_emitter = FIRST_PUNCTUAL_LIGHT + (uint32_t)scene->lights.count,
        .balanced = techniques->light_sampling != HELIO_LIGHT_SAMPLING_OFF,
        .whitted_samples = techniques->light_samples,
        .ambient = scene->has_ambient ? scene->ambient : brightness->environment_mean,
    };
    if (is_whitted)
        brightness->typical += vec3_mean(out->kernel.lights.ambient);
    const double radius = bounds_radius(&out->bounds);
    LightPass pass = {
        .compiler = compiler,
        .out = out,
        .brightness = brightness,
        .samples_everything =
            out->kernel.lights.balanced || is_whitted ||
            (out->kernel.features & (FEATURE_SHADOWLESS | FEATURE_SHADOW_CATCHER)),
        .radius = radius > 0.0 ? radius : 1.0,
    };
    buffer_free(&out->buffers[BUFFER_LIGHT_NODES]);
    buffer_free(&out->buffers[BUFFER_LIGHT_TRAILS]);
    const bool ok =
        list_emitters(&pass) && (build_choices(&pass) || error_out_of_memory(compiler->error));
    buffer_take_array(&out->buffers[BUFFER_EMITTERS], &pass.emitters);
    free(pass.lights);
    free(pass.powers);
    return ok;
}
