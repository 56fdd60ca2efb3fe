/* The lights of a scene, and the table or the tree from which one is chosen. */
#include "compile/distribution.h"
#include "compile/emitters.h"
#include "compile/lamps.h"
#include "compile/light_tree.h"
#include "compile/light_weights.h"
#include "kernel/light/light_tree.h"

/* With fewer lights than this, a light tree costs more time than it saves. */
#define LEAST_LIGHTS_FOR_TREE 3

/* A spot light may be at full strength right up to its rim, but the light tree's estimate fades to
 * zero at the edge of a cone. So the tree is given a wider cone. */
#define SPOT_WIDENING 1.3f

typedef struct LightPass {
    LightViewer viewer;
    CompiledScene *out;
    ARRAY(KernelEmitter) emitters;
    LightGroup *lights; /* One for each light. A distant one has only its power. */
    uint32_t count;
} LightPass;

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

static double sky_power(const LightViewer *viewer)
{
    return M_PI * viewer->sky_radiance * sphere_area(viewer->radius);
}

static bool add_distant_and_punctual(LightPass *pass)
{
    const LightViewer *viewer = &pass->viewer;
    const Scene *scene = viewer->compiler->scene;
    CompiledScene *out = pass->out;
    pass->lights[LIGHT_ENVIRONMENT].power = sky_power(viewer);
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
    for (uint32_t index = 0; index < compiled_object_count(out); index++) {
        KernelObject *object = (KernelObject *)objects->data + index;
        const Vec3 emission = out->kernel.materials[object->material].emission;
        const bool is_sampled = object_emitter_count(object) > 0 &&
                                pass->viewer.samples_everything &&
                                emission_is_sampled(&pass->viewer, vec3_max_component(emission),
                                                    object_is_label(&out->kernel, object));
        const uint32_t first_light =
            is_sampled ? out->kernel.lights.first_emitter + (uint32_t)pass->emitters.count
                       : NO_INDEX;
        if (object->first_light != first_light)
            buffer_note_change(objects, index * sizeof *object, (index + 1) * sizeof *object);
        object->first_light = first_light;
        if (!is_sampled)
            continue;
        out->light_features |= FEATURE_SAMPLED_EMITTERS;
        if (out->buffers[BUFFER_EMITTER_MEASURES].size == 0)
            return error_set(error, HELIO_BAD_INPUT,
                             "over %u triangles emit light; use light-sampling=off", MAX_LIGHTS);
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

static bool build_table(const double *powers, uint32_t count, CompiledScene *out)
{
    DistributionEntry *table =
        buffer_allocate(&out->buffers[BUFFER_LIGHT_TABLE], (size_t)count + 1, sizeof *table);
    if (table)
        distribution_build(powers, count, table);
    return table != NULL;
}

/* A distant light's power is what falls on the whole scene, which says little about what reaches
 * the view. So if there are near lights too, each kind gets a minimum share of the samples. */
static bool weigh_by_power(const LightPass *pass, const LightTotals *totals)
{
    double *powers = memory_allocate(pass->count * sizeof *powers);
    if (!powers)
        return false;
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
        powers[i] =
            pass->lights[i].power * (light_is_distant(pass, i) ? distant_scale : near_scale);
    const bool ok = build_table(powers, pass->count, pass->out);
    free(powers);
    return ok;
}

/* Beside a tree, the table holds only the distant lights. Nothing else depends on the sky. */
static bool build_distant_table(const LightViewer *viewer, CompiledScene *out)
{
    const uint32_t count = out->kernel.lights.first_emitter;
    double *powers = calloc(count, sizeof *powers);
    if (!powers)
        return false;
    double total = powers[LIGHT_ENVIRONMENT] = sky_power(viewer);
    const KernelPunctual *punctuals = out->buffers[BUFFER_PUNCTUALS].data;
    for (uint32_t i = FIRST_PUNCTUAL_LIGHT; i < count; i++) {
        const KernelPunctual *light = &punctuals[i - FIRST_PUNCTUAL_LIGHT];
        if (light->kind == LIGHT_DIRECTIONAL && !(out->kernel.features & FEATURE_WHITTED))
            powers[i] =
                punctual_group(out, *light, punctual_power(viewer, light, &(double){0})).power;
        total += powers[i];
    }
    /* This irradiance is averaged over all surface orientations. */
    const double irradiance = total / sphere_area(viewer->radius) / out->retained.near_power;
    out->kernel.lights.distant_irradiance =
        irradiance > 0.0 ? (float)fmin(fmax(irradiance, 1e-30), 1e30) : 0.0f;
    const bool ok = build_table(powers, count, out);
    free(powers);
    return ok;
}

/* The near lights go into the tree, with powers that sum to 1. */
static bool build_light_tree(LightPass *pass, const LightTotals *totals)
{
    CompiledScene *out = pass->out;
    for (uint32_t i = 0; i < pass->count; i++)
        pass->lights[i].power =
            light_is_distant(pass, i) ? 0.0 : pass->lights[i].power / totals->near;
    out->retained.near_power = totals->near;
    out->light_features |= FEATURE_LIGHT_TREE;
    return light_tree_build(pass->viewer.compiler->pool, pass->lights, pass->count,
                            &out->buffers[BUFFER_LIGHT_NODES],
                            &out->buffers[BUFFER_LIGHT_TRAILS]) &&
           build_distant_table(&pass->viewer, out);
}

/* False when memory runs out. */
static bool build_choices(LightPass *pass)
{
    CompiledScene *out = pass->out;
    KernelLights *lights = &out->kernel.lights;
    pass->count = lights->first_emitter + (uint32_t)pass->emitters.count;
    pass->lights = memory_zeroed(pass->count, sizeof *pass->lights);
    if (!pass->lights || !add_distant_and_punctual(pass))
        return false;
    add_emitters(pass);

    const LightTotals totals = total_lights(pass);
    const bool has_tree =
        pass->viewer.compiler->options->techniques.light_sampling == HELIO_LIGHT_SAMPLING_TREE &&
        totals.near_count + (totals.distant > 0.0) >= LEAST_LIGHTS_FOR_TREE;
    const bool has_power = totals.near + totals.distant > 0.0;
    out->retained.power_beside_sky =
        totals.near + (totals.distant - pass->lights[LIGHT_ENVIRONMENT].power);
    lights->count = has_power ? pass->count : lights->first_emitter;
    out->light_features |= has_power ? FEATURE_LIGHT_SAMPLING : 0U;
    return has_tree ? build_light_tree(pass, &totals) : weigh_by_power(pass, &totals);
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
    return ok;
}

static bool update_tables(const LightViewer *viewer, uint64_t inputs, CompiledScene *out)
{
    Retained *retained = &out->retained;
    const bool has_same_lights = retained->light_inputs == inputs;
    if (has_same_lights && retained->sky_radiance == viewer->sky_radiance)
        return true;
    /* Whether there is a sky can decide whether there is a tree. */
    const bool keeps_tree = has_same_lights && (out->light_features & FEATURE_LIGHT_TREE) &&
                            (retained->sky_radiance > 0.0) == (viewer->sky_radiance > 0.0);
    const bool ok = keeps_tree ? build_distant_table(viewer, out) ||
                                     error_out_of_memory(viewer->compiler->error)
                               : build_tables(viewer, out);
    retained->light_inputs = ok ? inputs : 0;
    retained->sky_radiance = viewer->sky_radiance;
    return ok;
}

bool compile_lights(const LightViewer *viewer, const Brightness *brightness, uint64_t inputs,
                    CompiledScene *out)
{
    const Compiler *compiler = viewer->compiler;
    if (!update_tables(viewer, inputs, out))
        return false;
    const HelioTechniques *techniques = &compiler->options->techniques;
    KernelLights *lights = &out->kernel.lights;
    lights->balanced = techniques->light_sampling != HELIO_LIGHT_SAMPLING_OFF;
    lights->whitted_samples = techniques->light_samples;
    lights->ambient = ambient_light(compiler->scene, brightness);
    out->kernel.features |= out->light_features;
    const double power = out->retained.power_beside_sky + sky_power(viewer);
    return compile_lamps(viewer, power / sphere_area(viewer->radius), out);
}
