#include "render/checkpoint_v1_picture.h"

#include "render/checkpoint_v1.h"
#include "render/checkpoint_v1_changes.h"
#include "render/probe.h"
#include "scene/cameras.h"
#include "scene/upright.h"

/* It points into itself, so it must not move. */
typedef struct FormerView {
    Scene scene;
    Camera camera;
    HelioRenderOptions options;
    Compiler compiler;
} FormerView;

static void describe_former_view(const Compiler *compiler, FormerView *out)
{
    *out = (FormerView){*compiler->scene, .options = *compiler->options, .compiler = *compiler};
    out->compiler.scene = &out->scene;
    HelioRenderOptions *options = &out->options;
    out->compiler.options = options;
    const Camera *own = scene_find_camera(compiler->scene, options->camera.name);
    if (own) {
        out->camera = *own;
        out->camera.aspect_ratio = (double)options->width / options->height;
        out->camera.near_clip = out->camera.far_clip = 0.0;
        out->scene.cameras.items = &out->camera;
        out->scene.cameras.count = 1;
        options->camera.name = NULL;
    }
    options->techniques.culling = options->techniques.glass_alpha = false;
    options->techniques.deformation_blur = false;
    /* The floor is part of the geometry, so this takes it only out of the framing. */
    options->world.ground = options->camera.fades_shadow = false;
    /* The film held a background colour as it holds the environment. */
    if (options->world.background == HELIO_BACKGROUND_COLOR)
        options->world.background = HELIO_BACKGROUND_ENVIRONMENT;
}

bool compile_former_view(const Compiler *compiler, CompiledScene *out)
{
    FormerView former;
    describe_former_view(compiler, &former);
    return compile_view(&former.compiler, out);
}

/* The release metered the view itself, and only in a scene with punctual lights. */
static bool meter_former_view(HelioRenderer *renderer, const Compiler *compiler, float *exposure)
{
    const HelioRenderOptions *options = compiler->options;
    const Scene *scene = renderer->first->scene;
    *exposure = 0.0f;
    if (!options->meters_exposure || scene->lights.count == 0 ||
        options->integrator == HELIO_INTEGRATOR_NORMALS)
        return true;
    FormerView former;
    describe_former_view(compiler, &former);
    Probe probe = {former.compiler, .compiled = &renderer->first->compiled,
                   .worlds = &renderer->views.worlds, .film = &renderer->film};
    for (size_t i = 0; i < scene->materials.count; i++)
        probe.brightest_emission = max_float(
            probe.brightest_emission, vec3_max_component(scene->materials.items[i].emission));
    Reading reading;
    if (!probe_read(&probe, &former.options.camera, 1, &reading))
        return false;
    const bool is_aimed = scene->cameras.count > 0 || options->camera.has_eye;
    const Survey survey = {
        .can_brighten = true,
        .can_darken = true,
        .is_washed_out = reading.white_share > (is_aimed ? SMALL_SHARE : LARGE_SHARE),
        .highlight = reading.highlight,
    };
    *exposure = meter_exposure(&survey, options->world.environment);
    return true;
}

static bool compare_views(HelioRenderer *renderer, const Compiler *compiler, const char **change)
{
    CompiledScene *compiled = &renderer->first->compiled;
    Device *device = renderer->device;
    HelioError *error = compiler->error;
    if (!compile_former_view(compiler, compiled))
        return false;
    const KernelCamera former = compiled->kernel.views->camera;
    return compile_view(compiler, compiled) && device->methods->load(device, compiled, error) &&
           film_start(&renderer->film, error) &&
           composite_start(&renderer->composite, &renderer->film, compiled, error) &&
           find_change_since_v1(renderer, compiler->options, &former, change, error);
}

/* `lighting` is what today's options are given. */
static const char *change_of_choices(const Scene *scene, const HelioRenderOptions *today,
                                     const Lighting *lighting, const HelioRenderOptions *former)
{
    if (scene_up_axis(scene, today->world.up_axis) != HELIO_UP_Y)
        return "the model now has another up axis (--up-axis y undoes that)";
    if (today->width != former->width || today->height != former->height)
        return "it now has the camera's shape (--resolution 1280x720 undoes that)";
    if (lighting->environment != former->world.environment)
        return lighting->environment == HELIO_ENVIRONMENT_NONE
                   ? "the scene's own lights now light it (--env studio undoes that)"
                   : "the studio now lights it (--env none undoes that)";
    return lighting->enters_room ? "the automatic camera now stands inside the room" : NULL;
}

/* What rank 0 tells the others, through a sum to which they add zeroes. */
enum {
    IS_OUTDATED,
    WIDTH,
    HEIGHT,
    ENVIRONMENT,
    EXPOSURE_BITS,
    VERDICT_WORDS
};

static bool judge(HelioRenderer *renderer, HelioRenderOptions today,
                  uint64_t verdict[VERDICT_WORDS], HelioError *error)
{
    Checkpoint *checkpoint = &renderer->checkpoint;
    today.log = (HelioLog){0};
    HelioRenderOptions former = today;
    if (!checkpoint_v1_recall_choices(renderer->first->scene, &former))
        return true;
    /* The release kept the first frame's exposure, so that a sequence did not flicker. */
    const bool keeps_exposure = checkpoint->is_outdated && today.camera.frames_whole_animation;
    float exposure = checkpoint->former_exposure;
    Lighting lighting;
    Compiler compiler = renderer_compiler(renderer, NULL, &former, error);
    if (!choose_lighting(renderer, renderer->first, &today, &lighting, error) ||
        !renderer_update_geometry(renderer, renderer->first, compiler))
        return false;
    const Scene lit = scene_state_lit(renderer->first, &former);
    compiler.scene = &lit;
    if (!compare_views(renderer, &compiler, &checkpoint->change))
        return false;
    if (!checkpoint->change)
        checkpoint->change = change_of_choices(renderer->first->scene, &today, &lighting, &former);
    if (checkpoint->change && !keeps_exposure && !meter_former_view(renderer, &compiler, &exposure))
        return false;
    verdict[IS_OUTDATED] = checkpoint->change != NULL;
    verdict[WIDTH] = former.width;
    verdict[HEIGHT] = former.height;
    verdict[ENVIRONMENT] = former.world.environment;
    verdict[EXPOSURE_BITS] = float_to_bits(exposure);
    return true;
}

bool checkpoint_v1_examine(HelioRenderer *renderer, HelioRenderOptions *options, HelioError *error)
{
    const HelioTeam *ranks = &options->team;
    uint64_t verdict[VERDICT_WORDS] = {0};
    if (options->checkpoint.path &&
        !(ranks_all_succeeded(ranks, ranks->rank > 0 || judge(renderer, *options, verdict, error),
                              error) &&
          ranks_sum(ranks, verdict, VERDICT_WORDS, error)))
        return false;
    renderer->checkpoint.is_outdated = verdict[IS_OUTDATED];
    if (!verdict[IS_OUTDATED])
        return true;
    options->width = (uint32_t)verdict[WIDTH];
    options->height = (uint32_t)verdict[HEIGHT];
    options->world.up_axis = HELIO_UP_Y;
    options->techniques.deformation_blur = false;
    renderer->checkpoint.former_exposure = float_from_bits((uint32_t)verdict[EXPOSURE_BITS]);
    *renderer_lighting(renderer) = (Lighting){(HelioEnvironmentKind)verdict[ENVIRONMENT],
                                              .exposure = renderer->checkpoint.former_exposure};
    lighting_report(renderer_lighting(renderer), options);
    return true;
}
