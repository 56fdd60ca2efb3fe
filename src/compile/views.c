#include "compile/views.h"

#include "base/hash.h"
#include "compile/lamps.h"
#include "compile/solids.h"
#include "kernel/film/film.h"
#include "kernel/geometry/ray.h"
#include "kernel/sample/sampler.h"
#include "scene/upright.h"

static float choose_film_scale(const CompiledScene *compiled, float typical, float brightest)
{
    if (compiled->kernel.integrator == INTEGRATOR_NORMALS)
        typical = 1.0f;
    if (compiled->has_unlit_material)
        typical = max_float(typical, 1.0f);
    /* The brightest light takes at most a quarter of a sample's range. */
    const float for_brightest = brightest * (8.0f * FILM_TYPICAL_UNITS / FILM_SAMPLE_RANGE);
    const float reference = clamp_float(max_float(typical, for_brightest), 1e-25f, 1e30f);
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
    kernel->free_refractions = options->free_refractions;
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

/* ---- The views of one scene ---------------------------------------------------------------- */

static bool begin_pass(const Compiler *compiler, CompiledScene *out)
{
    KernelScene *kernel = &out->kernel;
    out->techniques = compiler->options->techniques;
    point_to_array(out->origin, kernel->origin);
    for (int i = 0; i < 3; i++)
        kernel->scene_axes[i] =
            point_to_vec3(point_from_upright((Point){i == 0, i == 1, i == 2}, out->up_axis));
    /* Another scene may have moved the assets. */
    compiled_scene_bind_to_host(out);
    return summarize_glows(out) || error_out_of_memory(compiler->error);
}

/* Leaves the kernel's scene with all but its lights. */
static bool choose_sky(ViewPass *pass, const Compiler *compiler)
{
    KernelScene *kernel = &pass->compiled->kernel;
    const uint64_t hash = hash_bytes(0, &compiler->options->world, sizeof(HelioWorldOptions));
    if (pass->world_count == 0 || hash != pass->sky_hash) {
        kernel->features = pass->compiled->geometry_features;
        apply_settings(compiler->options, kernel);
        if (!compile_environment(compiler, pass->compiled, &pass->sky))
            return false;
        pass->sky_hash = hash;
        pass->sky_features = kernel->features;
    }
    kernel->features = pass->sky_features;
    return true;
}

/* The lights, as they are weighed for one camera. */
typedef struct Weighing {
    LightViewer viewer;
    Brightness brightness;
    uint64_t light_inputs;
    float film_scale;
    bool camera_moves;
} Weighing;

/* Returns a hash of all that the view's world would be made from. */
static uint64_t weigh_view(const ViewPass *pass, const Compiler *compiler,
                           const KernelCamera *camera, Weighing *out)
{
    const CompiledScene *compiled = pass->compiled;
    Brightness *brightness = &out->brightness;
    out->viewer = light_viewer(compiler, compiled, affine_origin(&camera->pose), &pass->sky);
    out->camera_moves = camera->step_count > 1;
    /* Where there is no sky, the shadow catcher's light is measured against `typical`. Otherwise
     * only its power of two matters, which its bounds usually settle. */
    const bool needs_typical =
        (compiled->kernel.features & FEATURE_SHADOW_CATCHER) && pass->sky.sky_irradiance == 0.0f;
    for (bool is_exact = needs_typical;; is_exact = true) {
        *brightness = pass->sky;
        brightness->typical += weigh_lamps(&out->viewer, &brightness->brightest);
        out->light_inputs = weigh_lights(&out->viewer, is_exact, brightness);
        out->film_scale = choose_film_scale(compiled, brightness->typical, brightness->brightest);
        if (is_exact || out->film_scale == choose_film_scale(compiled, brightness->most_typical,
                                                             brightness->brightest))
            break;
    }
    if (!needs_typical)
        brightness->typical = 0.0f;
    const uint64_t inputs[] = {pass->sky_hash, float_to_bits(out->film_scale),
                               float_to_bits(brightness->typical), out->camera_moves};
    return hash_bytes(out->light_inputs, inputs, sizeof inputs);
}

static WorldTraits traits_of(const CompiledScene *compiled)
{
    return (WorldTraits){compiled->has_glass, compiled->has_unlit_material,
                         compiled->has_blended_alpha};
}

/* Copies the newest world out of the compiled scene, and makes it the last view's. */
static bool store_world(ViewPass *pass)
{
    const CompiledScene *compiled = pass->compiled;
    const Retained *retained = &compiled->retained;
    const uint64_t lights =
        hash_bytes(retained->light_inputs, &retained->sky_radiance, sizeof retained->sky_radiance);
    /* The objects say which of them are sampled as lights. */
    const BufferName first = pass->stored_lights == 0        ? FIRST_WORLD_BUFFER
                             : pass->stored_lights != lights ? BUFFER_OBJECTS
                                                             : FIRST_FILM_BUFFER;
    pass->stored_lights = lights;
    if (!worlds_store_tables(pass->worlds, compiled, first, &pass->tables))
        return false;
    const World world = {pass->tables, compiled->textures_key, traits_of(compiled)};
    return worlds_add(pass->worlds, &pass->newest, &world, &pass->last_number) &&
           map_set_bytes(&pass->numbers, (const char *)&pass->last_key, sizeof pass->last_key,
                         pass->last_number);
}

static bool make_world(ViewPass *pass, const Weighing *weighing, uint64_t key)
{
    CompiledScene *out = pass->compiled;
    HelioError *error = weighing->viewer.compiler->error;
    if (pass->is_whole_film && pass->world_count == 1 && !store_world(pass))
        return error_out_of_memory(error);
    const bool ok =
        compile_lights(&weighing->viewer, &weighing->brightness, weighing->light_inputs, out);
    compiled_scene_bind_to_host(out);
    if (!ok)
        return false;
    out->kernel.features |= weighing->camera_moves ? FEATURE_MOTION : 0;
    out->kernel.film.scale = weighing->film_scale;
    compile_catcher_light(out, &weighing->brightness);
    pass->newest = out->kernel;
    pass->last_key = key;
    pass->world_count++;
    return (pass->is_whole_film && pass->world_count == 1) || store_world(pass) ||
           error_out_of_memory(error);
}

static bool find_world(ViewPass *pass, const Weighing *weighing, uint64_t key)
{
    if (pass->world_count > 0 && key == pass->last_key)
        return true;
    const size_t *known = map_find_bytes(&pass->numbers, (const char *)&key, sizeof key);
    if (!known)
        return make_world(pass, weighing, key);
    pass->last_key = key;
    pass->last_number = (uint32_t)*known;
    return true;
}

bool view_pass_add(ViewPass *pass, const Compiler *compiler, KernelView *out,
                   HelioCameraOptions *chosen)
{
    CompiledScene *compiled = pass->compiled;
    const uint64_t seed = compiler->options->seed;
    *out = (KernelView){.seed = hash_pair(hash_uint((uint32_t)(seed >> 32) + 1), (uint32_t)seed)};
    if ((pass->world_count == 0 && !begin_pass(compiler, compiled)) ||
        !choose_sky(pass, compiler) ||
        !compile_camera(compiler, compiled, pass->camera_steps, &out->camera, chosen))
        return false;
    out->fades_shadow = chosen->fades_shadow;
    out->solids = solids_round_camera(compiled, &out->camera);
    out->walls = cutaway_walls(compiled, &out->camera);
    Weighing weighing;
    const uint64_t key = weigh_view(pass, compiler, &out->camera, &weighing);
    const bool ok = find_world(pass, &weighing, key);
    out->world = pass->last_number;
    return ok;
}

void view_pass_end(ViewPass *pass)
{
    map_free(&pass->numbers);
    if (pass->world_count == 0)
        return;
    KernelScene *kernel = &pass->compiled->kernel;
    kernel->features = pass->newest.features;
    kernel->environment = pass->newest.environment;
}

/* ---- The film ------------------------------------------------------------------------------ */

bool compile_film(CompiledScene *first, const KernelView *views, size_t count,
                  AffineList *camera_steps, Worlds *worlds)
{
    KernelScene *kernel = &first->kernel;
    buffer_take_array(&first->buffers[BUFFER_CAMERA_STEPS], camera_steps);
    buffer_free(&first->buffers[BUFFER_VIEW_FLOWS]);
    KernelView *own = buffer_allocate(&first->buffers[BUFFER_VIEWS], count, sizeof *own);
    compiled_scene_bind_to_host(first);
    kernel->view_count = own ? (uint32_t)count : 0;
    for (uint32_t i = 0; i < kernel->view_count; i++) {
        own[i] = views[i];
        own[i].first_pixel = i * kernel->width * kernel->height;
        note_clipping(&own[i].camera, kernel);
    }
    first->worlds = worlds->list.count > 1 ? worlds : NULL;
    WorldTraits *any = &first->film_traits;
    *any = traits_of(first);
    for (size_t i = 0; i < worlds->list.count; i++) {
        const WorldTraits *traits = &worlds->list.items[i].traits;
        kernel->features |= worlds->kernels.items[i].features;
        any->has_glass |= traits->has_glass;
        any->has_unlit_material |= traits->has_unlit_material;
        any->has_blended_alpha |= traits->has_blended_alpha;
    }
    return own != NULL;
}

bool compile_views(const Compiler *compiler, const HelioCameraOptions *cameras, size_t count,
                   Worlds *worlds, CompiledScene *out)
{
    HelioRenderOptions options = *compiler->options;
    Compiler own = *compiler;
    own.options = &options;
    worlds_clear(worlds);
    AffineList steps = {0};
    ViewPass pass = {out, worlds, &steps, .is_whole_film = true};
    KernelView views[MOST_COMPILED_VIEWS];
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        options.camera = cameras[i];
        ok = view_pass_add(&pass, &own, &views[i], &out->camera);
    }
    view_pass_end(&pass);
    ok = ok &&
         (compile_film(out, views, count, &steps, worlds) || error_out_of_memory(compiler->error));
    array_free(&steps);
    return ok;
}

bool compile_view(const Compiler *compiler, CompiledScene *out)
{
    return compile_views(compiler, &compiler->options->camera, 1, &(Worlds){0}, out);
}
