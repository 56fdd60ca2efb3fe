/* The part of a compiled scene that belongs to one render: its settings, cameras and lights. */
#include "base/hash.h"
#include "compile/passes.h"
#include "compile/solids.h"
#include "kernel/film/film.h"
#include "kernel/geometry/ray.h"
#include "kernel/sample/sampler.h"
#include "scene/upright.h"

static float choose_film_scale(const CompiledScene *compiled, Brightness brightness)
{
    if (compiled->kernel.integrator == INTEGRATOR_NORMALS)
        brightness.typical = 1.0f;
    if (compiled->has_unlit_material)
        brightness.typical = max_float(brightness.typical, 1.0f);
    /* The brightest light takes at most a quarter of a sample's range. */
    const float for_brightest =
        brightness.brightest * (8.0f * FILM_TYPICAL_UNITS / FILM_SAMPLE_RANGE);
    const float reference =
        clamp_float(max_float(brightness.typical, for_brightest), 1e-25f, 1e30f);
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
    kernel->roulette = options->techniques.roulette;
    kernel->culls = options->techniques.culling;
    kernel->unclipped = vec2(0.0f, FAR_AWAY);
    const HelioCleaningOptions *cleaning = &options->cleaning;
    kernel->film.clamp = cleaning->clamp;
    if (cleaning->noise > 0.0f || cleaning->clamp > 0.0f || cleaning->radiance_cache ||
        cleaning->denoiser != HELIO_DENOISER_NONE || cleaning->history)
        kernel->features |= FEATURE_DENOISING;
}

/* Along a ray to a corner of the picture, from the rim of the lens, the near plane is farthest. */
static void note_clipping(const KernelCamera *camera, KernelScene *kernel)
{
    if (camera->near_clip == 0.0f && camera->far_clip == 0.0f)
        return;
    kernel->features |= FEATURE_CLIPPING;
    Vec2 *range = &kernel->unclipped;
    float slope = camera->aperture > 0.0f ? camera->aperture / camera->focus_distance : 0.0f;
    if (!camera->orthographic)
        slope += hypotf(camera->half_view.x + fabsf(camera->view_centre.x),
                        camera->half_view.y + fabsf(camera->view_centre.y));
    /* The pixel filter reaches past the picture's edge, by up to three times its size if it is
     * tiny. */
    range->x = max_float(range->x, camera->near_clip * hypotf(1.0f, 4.0f * slope));
    if (camera->far_clip > 0.0f)
        range->y = min_float(range->y, camera->far_clip);
}

typedef struct ViewPass {
    const Compiler *compiler;
    CompiledScene *out;
    Brightness sky;
    ARRAY(KernelView) views;
    AffineList steps;
} ViewPass;

/* One view, with the lights weighed for its camera. */
typedef struct WeighedView {
    KernelView view;
    HelioCameraOptions chosen;
    Brightness brightness;
    uint64_t light_inputs;
    uint64_t shared_state; /* A hash of all that the views of one render must agree on. */
} WeighedView;

static bool weigh_view(ViewPass *pass, const HelioRenderView *given, WeighedView *out)
{
    CompiledScene *compiled = pass->out;
    HelioRenderOptions options = *pass->compiler->options;
    options.camera = given->camera;
    Compiler compiler = *pass->compiler;
    compiler.options = &options;
    out->view = (KernelView){
        .seed = hash_pair(hash_uint((uint32_t)(given->seed >> 32) + 1), (uint32_t)given->seed),
        .first_pixel = (uint32_t)pass->views.count * options.width * options.height,
    };
    const KernelCamera *camera = &out->view.camera;
    if (!compile_camera(&compiler, compiled, &pass->steps, &out->view.camera, &out->chosen))
        return false;
    out->view.fades_shadow = out->chosen.fades_shadow;
    out->view.solids = solids_round_camera(compiled, camera);
    out->view.walls = cutaway_walls(compiled, camera);
    note_clipping(camera, &compiled->kernel);
    Brightness *brightness = &out->brightness;
    *brightness = pass->sky;
    out->light_inputs = weigh_lights(&compiler, compiled, affine_origin(&camera->pose), brightness);
    /* Where there is no sky, the shadow catcher's light is measured against `typical`. */
    const bool needs_typical =
        (compiled->kernel.features & FEATURE_SHADOW_CATCHER) && brightness->sky_irradiance == 0.0f;
    const float state[] = {choose_film_scale(compiled, *brightness),
                           needs_typical ? brightness->typical : 0.0f, camera->step_count > 1,
                           camera->aperture > 0.0f, given->camera.frames_whole_animation};
    out->shared_state = hash_bytes(out->light_inputs, state, sizeof state);
    return true;
}

static bool list_views(ViewPass *pass, const HelioRenderView *views, size_t count,
                       WeighedView *first)
{
    for (size_t i = 0; i < count; i++) {
        WeighedView next;
        if (!weigh_view(pass, &views[i], &next))
            return false;
        if (i == 0)
            *first = next;
        if (next.shared_state != first->shared_state)
            break;
        if (!array_push(&pass->views, next.view))
            return error_out_of_memory(pass->compiler->error);
    }
    return true;
}

bool compile_views(const Compiler *compiler, const HelioRenderView *views, size_t *count,
                   CompiledScene *out)
{
    KernelScene *kernel = &out->kernel;
    kernel->features = out->geometry_features;
    out->techniques = compiler->options->techniques;
    apply_settings(compiler->options, kernel);
    point_to_array(out->origin, kernel->origin);
    for (int i = 0; i < 3; i++)
        kernel->scene_axes[i] =
            point_to_vec3(point_from_upright((Point){i == 0, i == 1, i == 2}, out->up_axis));
    ViewPass pass = {.compiler = compiler, .out = out};
    WeighedView first = {0};
    const bool ok = compile_environment(compiler, out, &pass.sky) &&
                    list_views(&pass, views, *count, &first) &&
                    compile_lights(compiler, affine_origin(&first.view.camera.pose),
                                   &first.brightness, first.light_inputs, out);
    *count = kernel->view_count = (uint32_t)pass.views.count;
    buffer_take_array(&out->buffers[BUFFER_VIEWS], &pass.views);
    buffer_take_array(&out->buffers[BUFFER_CAMERA_STEPS], &pass.steps);
    compiled_scene_bind_to_host(out);
    if (!ok)
        return false;
    out->camera = first.chosen;
    kernel->features |= first.view.camera.step_count > 1 ? FEATURE_MOTION : 0;
    kernel->film.scale = choose_film_scale(out, first.brightness);
    compile_catcher_light(out, &first.brightness);
    return true;
}

bool compile_view(const Compiler *compiler, CompiledScene *out)
{
    const HelioRenderView view = {compiler->options->camera, .seed = compiler->options->seed};
    return compile_views(compiler, &view, &(size_t){1}, out);
}
