/* The table from which one light is chosen, in proportion to its power. */
#include "compile/distribution.h"
#include "compile/passes.h"
#include "kernel/surface.h"
#include "kernel/warp.h"

#define MAX_LIGHTS (1U << 28)
#define TEXTURE_PROBES 3 /* Squared, on each textured emitter. */
#define UNSEEN_TEXEL_SHARE 1e-3f

/* Light from afar is weighed by what falls on the whole scene, which says little of what reaches
 * the view. So when there are near lights too, neither kind gets less than this share. */
#define LEAST_GROUP_SHARE 0.1

typedef struct LightPass {
    const Compiler *compiler;
    CompiledScene *out;
    Brightness *brightness;
    ARRAY(double) powers;
    ARRAY(KernelEmitter) emitters;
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

static bool add_distant_and_punctual(LightPass *pass)
{
    const Scene *scene = pass->compiler->scene;
    CompiledScene *out = pass->out;
    const bool is_whitted = out->kernel.integrator == INTEGRATOR_WHITTED;
    const bool samples_map =
        pass->samples_everything && !is_whitted && (out->kernel.features & FEATURE_ENVIRONMENT_MAP);
    const double radiance = samples_map ? vec3_mean(pass->brightness->environment_mean) : 0.0;
    KernelPunctual *punctuals =
        buffer_allocate(&out->buffers[BUFFER_PUNCTUALS], scene->lights.count, sizeof *punctuals);
    if (!punctuals || !array_push(&pass->powers, M_PI * radiance * sphere_area(pass->radius)))
        return false;
    for (size_t i = 0; i < scene->lights.count; i++) {
        punctuals[i] = convert_punctual(&scene->lights.items[i], out->origin);
        const double power = punctual_power(pass, &punctuals[i]);
        if (!array_push(&pass->powers, is_whitted ? 0.0 : power)) /* Whitted visits each in turn. */
            return false;
        out->kernel.features |= FEATURE_PUNCTUAL_LIGHTS;
    }
    return true;
}

/* The mean of the emission texture over a triangle, from a few points. */
static float textured_share(const KernelScene *scene, const KernelObject *object, uint32_t triangle)
{
    const KernelMaterial *material = &scene->materials[object->material];
    if (material->textures[SLOT_EMISSION] == NO_INDEX)
        return 1.0f;
    float sum = 0.0f;
    for (int row = 0; row < TEXTURE_PROBES; row++) {
        for (int column = 0; column < TEXTURE_PROBES; column++) {
            const Vec3 weights = warp_to_triangle(vec2(((float)column + 0.5f) / TEXTURE_PROBES,
                                                       ((float)row + 0.5f) / TEXTURE_PROBES));
            const Hit hit = {.u = weights.y, .v = weights.z, .triangle = triangle};
            const SurfacePaint paint = triangle_paint(scene, 0, &hit);
            sum += vec3_mean(vec4_xyz(material_texture(scene, material, SLOT_EMISSION, &paint)));
        }
    }
    return sum / (TEXTURE_PROBES * TEXTURE_PROBES) + UNSEEN_TEXEL_SHARE;
}

typedef struct Patch {
    double area; /* That emits, counting each side that can be seen. */
    Vec3 position;
} Patch;

static double parallelogram_area(const Affine *pose, Vec3 side, Vec3 other_side)
{
    return point_length(point_cross(point_from_vec3(affine_direction(pose, side)),
                                    point_from_vec3(affine_direction(pose, other_side))));
}

static Patch emitter_patch(const KernelScene *scene, const KernelObject *object, uint32_t triangle)
{
    const Affine identity = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    const Affine pose = object_is_posed(object) ? object_to_world(scene, object, 0.5f) : identity;
    const double sides = scene->materials[object->material].emits_from_back ? 2.0 : 1.0;
    if (!object_is_shape(object)) {
        const uint32_t *corners = scene->triangles[triangle].vertices;
        const Vec3 a = scene->vertices[corners[0]].position;
        const double area =
            0.5 * parallelogram_area(&pose, vec3_sub(scene->vertices[corners[1]].position, a),
                                     vec3_sub(scene->vertices[corners[2]].position, a));
        return (Patch){sides * area * textured_share(scene, object, triangle),
                       vec3_add(affine_direction(&pose, a), affine_origin(&pose))};
    }
    const double top = parallelogram_area(&pose, vec3(1, 0, 0), vec3(0, 0, 1));
    const double box = 2.0 * (top + parallelogram_area(&pose, vec3(1, 0, 0), vec3(0, 1, 0)) +
                              parallelogram_area(&pose, vec3(0, 1, 0), vec3(0, 0, 1)));
    const double areas[] = {
        [GEOMETRY_SPHERE] = box * M_PI / 6.0,
        [GEOMETRY_BOX] = box,
        [GEOMETRY_RECTANGLE] = sides * top,
        [GEOMETRY_DISC] = sides * top * M_PI / 4.0,
    };
    return (Patch){areas[object->geometry], affine_origin(&pose)};
}

static bool add_emitters(LightPass *pass, uint32_t index, KernelObject *object)
{
    const KernelScene *scene = &pass->out->kernel;
    Brightness *brightness = pass->brightness;
    const Vec3 emission = scene->materials[object->material].emission;
    brightness->brightest = max_float(brightness->brightest, vec3_max_component(emission));
    if (object->geometry == GEOMETRY_PLANE) { /* It fills half of every view, so rays find it. */
        brightness->typical += vec3_mean(emission);
        return true;
    }
    if (pass->samples_everything)
        object->first_light = (uint32_t)pass->powers.count;
    double share_of_view = 0.0;
    for (uint32_t i = 0; i < max_uint(object->triangle_count, 1); i++) {
        const KernelEmitter emitter = {index, object->first_triangle + i};
        const Patch patch = emitter_patch(scene, object, emitter.triangle);
        share_of_view += patch.area / sphere_area(working_distance(pass, patch.position));
        if (pass->samples_everything &&
            (!array_push(&pass->emitters, emitter) ||
             !array_push(&pass->powers, M_PI * vec3_mean(emission) * patch.area)))
            return false;
    }
    brightness->typical += vec3_mean(emission) * (float)fmin(share_of_view, 1.0);
    return true;
}

static bool light_is_distant(const LightPass *pass, size_t index)
{
    const Scene *scene = pass->compiler->scene;
    const size_t punctual = index - FIRST_PUNCTUAL_LIGHT;
    return index == LIGHT_ENVIRONMENT || (punctual < scene->lights.count &&
                                          scene->lights.items[punctual].kind == LIGHT_DIRECTIONAL);
}

static void balance_distant_and_near(LightPass *pass)
{
    double totals[2] = {0.0, 0.0};
    for (size_t i = 0; i < pass->powers.count; i++)
        totals[light_is_distant(pass, i)] += pass->powers.items[i];
    if (totals[0] <= 0.0 || totals[1] <= 0.0)
        return;
    const double distant_share =
        fmin(fmax(totals[1] / (totals[0] + totals[1]), LEAST_GROUP_SHARE), 1.0 - LEAST_GROUP_SHARE);
    for (size_t i = 0; i < pass->powers.count; i++)
        pass->powers.items[i] *= light_is_distant(pass, i) ? distant_share / totals[1]
                                                           : (1.0 - distant_share) / totals[0];
}

static bool build_table(LightPass *pass)
{
    CompiledScene *out = pass->out;
    HelioError *error = pass->compiler->error;
    if (!add_distant_and_punctual(pass))
        return error_out_of_memory(error);
    out->kernel.lights.first_emitter = (uint32_t)pass->powers.count;
    KernelObject *objects = out->buffers[BUFFER_OBJECTS].data;
    for (uint32_t i = 0; i < compiled_object_count(out); i++) {
        objects[i].first_light = NO_INDEX;
        if (!(objects[i].flags & OBJECT_EMITS))
            continue;
        if (pass->powers.count + objects[i].triangle_count > MAX_LIGHTS)
            return error_set(error, HELIO_BAD_INPUT,
                             "over %u triangles emit light; use light-sampling=off", MAX_LIGHTS);
        if (!add_emitters(pass, i, &objects[i]))
            return error_out_of_memory(error);
    }
    balance_distant_and_near(pass);
    const uint32_t count = out->kernel.lights.count = (uint32_t)pass->powers.count;
    DistributionEntry *table =
        buffer_allocate(&out->buffers[BUFFER_LIGHT_TABLE], (size_t)count + 1, sizeof *table);
    if (!table)
        return error_out_of_memory(error);
    if (distribution_build(pass->powers.items, count, table) > 0.0)
        out->kernel.features |= FEATURE_LIGHT_SAMPLING;
    else
        out->kernel.lights.count = out->kernel.lights.first_emitter;
    return true;
}

bool compile_lights(const Compiler *compiler, CompiledScene *out, Brightness *brightness)
{
    const HelioTechniques *techniques = &compiler->options->techniques;
    const bool is_whitted = out->kernel.integrator == INTEGRATOR_WHITTED;
    const Scene *scene = compiler->scene;
    out->kernel.lights = (KernelLights){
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
        .samples_everything = out->kernel.lights.balanced || is_whitted ||
                              (out->kernel.features & FEATURE_SHADOWLESS),
        .radius = radius > 0.0 ? radius : 1.0,
    };
    const bool ok = build_table(&pass);
    buffer_take_array(&out->buffers[BUFFER_EMITTERS], &pass.emitters);
    array_free(&pass.powers);
    return ok;
}
