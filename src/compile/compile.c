#include "compile/passes.h"

#include "kernel/film/film.h"
#include "kernel/sample/sampler.h"
#include "scene/pose.h"

#define LARGEST_SCENE_RADIUS 1e12

KernelScene compiled_scene_bind(const CompiledScene *compiled, void *const addresses[BUFFER_COUNT])
{
    KernelScene scene = compiled->kernel;
    scene.vertices = addresses[BUFFER_VERTICES];
    scene.tangents = addresses[BUFFER_TANGENTS];
    scene.colors = addresses[BUFFER_COLORS];
    scene.more_uvs = addresses[BUFFER_MORE_UVS];
    scene.triangles = addresses[BUFFER_TRIANGLES];
    scene.objects = addresses[BUFFER_OBJECTS];
    scene.poses = addresses[BUFFER_POSES];
    scene.loose_objects = addresses[BUFFER_LOOSE_OBJECTS];
    scene.loose_bounds = addresses[BUFFER_LOOSE_BOUNDS];
    scene.materials = addresses[BUFFER_MATERIALS];
    scene.textures = addresses[BUFFER_TEXTURES];
    scene.lights.table = addresses[BUFFER_LIGHT_TABLE];
    scene.lights.punctuals = addresses[BUFFER_PUNCTUALS];
    scene.lights.emitters = addresses[BUFFER_EMITTERS];
    scene.lights.nodes = addresses[BUFFER_LIGHT_NODES];
    scene.lights.trails = addresses[BUFFER_LIGHT_TRAILS];
    scene.environment.rows = addresses[BUFFER_ENVIRONMENT_ROWS];
    scene.environment.columns = addresses[BUFFER_ENVIRONMENT_COLUMNS];
    scene.camera.steps = addresses[BUFFER_CAMERA_STEPS];
    return scene;
}

void compiled_scene_bind_to_host(CompiledScene *compiled)
{
    void *addresses[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++)
        addresses[i] = compiled->buffers[i].data;
    compiled->kernel = compiled_scene_bind(compiled, addresses);
    compiled->kernel.tables = &kernel_tables;
}

void compiled_scene_clear(CompiledScene *compiled)
{
    CompiledScene cleared = {.environment = compiled->environment};
    for (int i = 0; i < BUFFER_COUNT; i++) {
        if (i < FIRST_ENVIRONMENT_BUFFER)
            buffer_free(&compiled->buffers[i]);
        cleared.buffers[i] = compiled->buffers[i];
    }
    buffer_free(&compiled->texels);
    *compiled = cleared;
}

void compiled_scene_free(CompiledScene *compiled)
{
    compiled_scene_clear(compiled);
    for (int i = FIRST_ENVIRONMENT_BUFFER; i < BUFFER_COUNT; i++)
        buffer_free(&compiled->buffers[i]);
    helio_image_free(&compiled->environment.image);
    *compiled = (CompiledScene){0};
}

static bool same_clay(const HelioWorldOptions *a, const HelioWorldOptions *b)
{
    bool same = a->clay == b->clay;
    for (int i = 0; a->clay && i < 3; i++)
        same &= a->clay_color[i] == b->clay_color[i];
    return same;
}

bool options_share_geometry(const HelioRenderOptions *a, const HelioRenderOptions *b)
{
    const bool same_ground =
        a->world.ground == b->world.ground &&
        (!a->world.ground || a->camera.frames_whole_animation == b->camera.frames_whole_animation);
    return a->time == b->time && a->shutter == b->shutter && same_clay(&a->world, &b->world) &&
           same_ground && a->techniques.lobe == b->techniques.lobe &&
           a->techniques.accel == b->techniques.accel &&
           a->techniques.spatial_splits == b->techniques.spatial_splits &&
           (a->integrator == HELIO_INTEGRATOR_WHITTED) ==
               (b->integrator == HELIO_INTEGRATOR_WHITTED);
}

/* Floats are densest near zero, so a scene that lies far from it is moved there. */
static bool choose_origin(const Compiler *compiler, CompiledScene *out)
{
    if (!scene_measure(compiler->scene, compiler->options->time, &out->bounds, compiler->error))
        return false;
    const Point centre = bounds_centre(&out->bounds);
    const double radius = bounds_radius(&out->bounds);
    if (!(radius <= LARGEST_SCENE_RADIUS))
        return error_set(compiler->error, HELIO_BAD_INPUT,
                         "the scene is %g units across, and the limit is %g; scale it down",
                         2.0 * radius, 2.0 * LARGEST_SCENE_RADIUS);
    out->origin = point_length(centre) > 2.0 * radius ? centre : (Point){0};
    return true;
}

bool compile_geometry(const Compiler *compiler, CompiledScene *out)
{
    compiled_scene_clear(out);
    if (!choose_origin(compiler, out) || !compile_materials(compiler, out) ||
        !compile_objects(compiler, out) || !compile_shadow_catcher(compiler, out))
        return false;
    compiled_scene_bind_to_host(out);
    const bool ok = compile_emitters(compiler, out) && compile_bvhs(compiler, out);
    out->geometry_features = out->kernel.features;
    compiled_scene_bind_to_host(out);
    return ok;
}

static float choose_film_scale(const Brightness *brightness)
{
    /* The brightest light takes at most a quarter of a sample's range. */
    const float for_brightest =
        brightness->brightest * (8.0f * FILM_TYPICAL_UNITS / FILM_SAMPLE_RANGE);
    const float reference =
        clamp_float(max_float(brightness->typical, for_brightest), 1e-25f, 1e30f);
    return ldexpf(FILM_TYPICAL_UNITS, -ilogbf(reference));
}

static void apply_settings(const HelioRenderOptions *options, KernelScene *kernel)
{
    static const KernelIntegrator integrators[] = {
        [HELIO_INTEGRATOR_PATH] = INTEGRATOR_PATH,
        [HELIO_INTEGRATOR_WHITTED] = INTEGRATOR_WHITTED,
        [HELIO_INTEGRATOR_NORMALS] = INTEGRATOR_NORMALS,
    };
    kernel->width = options->width;
    kernel->height = options->height;
    kernel->integrator = integrators[options->integrator];
    if (options->integrator == HELIO_INTEGRATOR_WHITTED)
        kernel->features |= FEATURE_WHITTED;
    kernel->filter = options->filter == HELIO_FILTER_BOX ? FILTER_BOX : FILTER_BLACKMAN_HARRIS;
    if (!options->techniques.antialias)
        kernel->filter = FILTER_CENTRE;
    kernel->max_bounces = options->max_bounces;
    kernel->seed =
        hash_pair(hash_uint((uint32_t)(options->seed >> 32) + 1), (uint32_t)options->seed);
    kernel->roulette = options->techniques.roulette;
    const HelioCleaningOptions *cleaning = &options->cleaning;
    kernel->film.clamp = cleaning->clamp;
    if (cleaning->noise > 0.0f || cleaning->clamp > 0.0f || cleaning->radiance_cache ||
        cleaning->denoiser != HELIO_DENOISER_NONE || cleaning->history)
        kernel->features |= FEATURE_DENOISING;
}

bool compile_view(const Compiler *compiler, CompiledScene *out)
{
    out->kernel.features = out->geometry_features;
    out->techniques = compiler->options->techniques;
    apply_settings(compiler->options, &out->kernel);
    Brightness brightness = {0};
    if (!compile_camera(compiler, out) || !compile_environment(compiler, out, &brightness) ||
        !compile_lights(compiler, out, &brightness))
        return false;
    compile_catcher_light(out, &brightness);
    if (compiler->options->integrator == HELIO_INTEGRATOR_NORMALS)
        brightness.typical = 1.0f;
    if (out->has_unlit_material)
        brightness.typical = max_float(brightness.typical, 1.0f);
    out->kernel.film.scale = choose_film_scale(&brightness);
    compiled_scene_bind_to_host(out);
    return true;
}
