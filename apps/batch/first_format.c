/* The hashes here are frozen: they repeat what release 0.1.0 hashed, in its order. */
#include "first_format.h"

#include "arguments.h"
#include "escape.h"
#include "record.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For numbers and arrays of them, which have no padding. */
#define ADD(print, value) ((print) = fnv_bytes(print, &(value), sizeof(value)))

#define POSE_TOLERANCE 1e-9

static uint64_t add_file(uint64_t print, const char *path)
{
    char real_path[PATH_MAX];
    struct stat status;
    if (!realpath(path, real_path) || stat(real_path, &status) != 0)
        return fnv_text(print, NULL);
    const int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return fnv_bytes(fnv_text(print, real_path), stamp, sizeof stamp);
}

/* ---- The plan ------------------------------------------------------------------------------ */

static bool first_release_knew(const char *setting, const char *value)
{
    /* Every asset had these values, though they were not yet settings. */
    if (strcmp(setting, "up-axis") == 0)
        return strcmp(value, "y") == 0;
    if (strcmp(setting, "culling") == 0 || strcmp(setting, "glass-alpha") == 0 ||
        strcmp(setting, "deformation-blur") == 0)
        return strcmp(value, "off") == 0;
    return option_is_listed(
        " spp time-limit noise max-bounces seed filter integrator scene animation variant"
        " aperture focus-distance time shutter env env-strength env-rotation background"
        " ground clay tonemap exposure gamma denoise radiance-cache clamp passes"
        " light-sampling light-samples lobe roulette antialias"
        " resolution fov no-normalize layout elevation pose-format holdout"
        " punctual-lights ",
        setting);
}

static uint64_t first_release_settings(const HelioSceneSettings *settings,
                                       const BatchRequest *batch)
{
    const HelioRenderOptions *render = &settings->render;
    const HelioFinishOptions *finish = &settings->finish;
    const HelioWorldOptions *world = &render->world;
    const HelioTechniques *techniques = &render->techniques;
    const HelioCleaningOptions *denoising = &render->cleaning;
    /* clang-format off */
    const double of_output[] = {
        finish->tone_mapper, finish->exposure, finish->gamma, settings->passes, batch->pose_format,
        batch->no_normalize};
    const double of_world[] = {
        world->environment, world->environment_strength, world->environment_rotation_degrees,
        world->background, world->clay, world->ignores_punctual_lights, world->ground};
    const double of_sampling[] = {
        render->samples, render->max_bounces, render->filter, render->integrator, render->time,
        render->shutter, render->time_limit, render->camera.aperture, render->camera.focus_distance,
        techniques->light_sampling, techniques->lobe, techniques->light_samples,
        techniques->roulette, techniques->antialias, denoising->noise, denoising->clamp,
        denoising->denoiser, denoising->radiance_cache};
    /* clang-format on */
    uint64_t print = fnv_text(FNV_START, "0.1.0");
    ADD(print, of_output);
    print = fnv_text(print, settings->load.scene);
    print = fnv_text(print, settings->load.animation);
    print = fnv_text(print, settings->load.variant);
    print = fnv_text(print, settings->load.asset_root);
    ADD(print, of_world);
    ADD(print, world->environment_color);
    ADD(print, world->background_color);
    ADD(print, world->clay_color);
    if (world->environment == HELIO_ENVIRONMENT_FILE)
        print = add_file(print, world->environment_path);
    ADD(print, of_sampling);
    return ADD(print, render->seed);
}

FirstPlan first_plan_make(const Plan *plan)
{
    const BatchRequest *batch = &plan->request->batch;
    Request request = *plan->request;
    request.settings.render = plan->options;
    const Recipe *recipe = plan->recipe;
    FirstPlan first = {plan, .hash = first_release_settings(&request.settings, batch),
                       .is_possible = (!batch->has_holdout || batch->holdout == 0) &&
                                      recipe->drawn_count == 0 && !recipe->lights};
    const Request defaults = arguments_defaults(&batch_command);
    FOR_EACH_OPTION (option, &batch_command) {
        HelioSettingText buffer, default_buffer;
        const char *text = helio_setting_format(option, &request, &buffer);
        const char *usual = helio_setting_format(option, &defaults, &default_buffer);
        if (option->flags & (HELIO_SETTING_SAMPLES | HELIO_SETTING_OUTPUT) && text &&
            (!usual || strcmp(text, usual) != 0))
            first.is_possible &= first_release_knew(option->name, text);
    }
    for (uint32_t i = 0; i < plan->first_release_views.count; i++) {
        const HelioView *view = &plan->first_release_views.items[i];
        ADD(first.hash, view->pose);
        ADD(first.hash, view->lens.width);
        ADD(first.hash, view->lens.height);
        ADD(first.hash, view->lens.focal);
        ADD(first.hash, view->lens.centre);
    }
    return first;
}

/* ---- One record ---------------------------------------------------------------------------- */

/* The hash ends with a word for each warning from reading, which are the first in the record. */
static bool has_fingerprint(const FirstPlan *first, const json_t *record, Sources sources)
{
    uint64_t print = first->hash;
    for (size_t i = 0; i < sources_count(sources); i++)
        print = add_file(print, sources_path(sources, i).text);
    for (size_t i = 0; i <= json_array_size(json_object_get(record, "warnings")); i++) {
        if (fingerprint_is_at(record, "fingerprint", fingerprint_of(print)))
            return true;
        print = fnv_text(print, "warning");
    }
    return false;
}

static bool is_newer(const char *path, const struct stat *other)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return status.st_mtim.tv_sec == other->st_mtim.tv_sec
               ? status.st_mtim.tv_nsec > other->st_mtim.tv_nsec
               : status.st_mtim.tv_sec > other->st_mtim.tv_sec;
}

/* Whether the files are as they were, so that only the options can have changed the hash. */
static bool is_untouched(const FirstPlan *first, const char *marker, const json_t *record,
                         Sources sources)
{
    const HelioWorldOptions *world = &first->plan->options.world;
    struct stat written;
    bool ok = stat(marker, &written) == 0 &&
              fingerprint_is_at(record, "place", fingerprint_place(sources.path)) &&
              fingerprint_is_at(record, "content", fingerprint_heads(sources)) &&
              (world->environment != HELIO_ENVIRONMENT_FILE ||
               !is_newer(world->environment_path, &written));
    for (size_t i = 0; ok && i < sources_count(sources); i++)
        ok = !is_newer(sources_path(sources, i).text, &written);
    return ok;
}

static bool is_near(double a, double b)
{
    return fabs(a - b) <= POSE_TOLERANCE * (1.0 + fabs(a));
}

static bool is_same_view(const HelioView *a, const HelioView *b)
{
    bool ok = a->lens.width == b->lens.width && a->lens.height == b->lens.height &&
              is_near(a->lens.focal[0], b->lens.focal[0]);
    for (int axis = 0; axis < 3; axis++)
        ok = ok && is_near(a->pose.eye[axis], b->pose.eye[axis]) &&
             is_near(a->pose.back[axis], b->pose.back[axis]);
    return ok;
}

bool first_plan_is_outdated(const Plan *plan)
{
    const BatchRequest *batch = &plan->request->batch;
    return !is_same_view(plan->views.items, plan->first_release_views.items) ||
           (batch->pose_format == HELIO_POSES_NERF && !batch->has_holdout && plan->views.count > 1);
}

static bool has_views(const FirstPlan *first, const char *marker)
{
    HelioViewList views = {0};
    bool ok = helio_poses_read(marker, NULL, &views, NULL) &&
              views.count == first->plan->first_release_views.count;
    for (uint32_t i = 0; ok && i < views.count; i++)
        ok = is_same_view(&views.items[i], &first->plan->first_release_views.items[i]);
    free(views.items);
    return ok;
}

static bool has_files(const FirstPlan *first, const json_t *record)
{
    const json_t *files = json_object_get(record, "files");
    const HelioPath picture = helio_view_picture_name(0);
    bool ok = text_is_in(files, "transforms_train.json") ==
              (first->plan->request->batch.pose_format == HELIO_POSES_NERF);
    for (HelioPass pass = 0; ok && pass < HELIO_PASS_COUNT; pass++)
        ok = text_is_in(files, helio_pass_path(picture.text, pass).text) ==
             plan_has_pass(first->plan, pass);
    return ok;
}

Verdict first_plan_judge(const FirstPlan *first, const char *marker, const char *input)
{
    json_t *record = record_read(marker);
    const Sources sources = record_sources(record, input);
    Verdict verdict = VERDICT_LIKELY;
    if (first->is_possible && has_fingerprint(first, record, sources))
        verdict = VERDICT_SAME;
    else if (!has_views(first, marker))
        verdict = VERDICT_OTHER_CAMERAS;
    else if (!has_files(first, record))
        verdict = VERDICT_OTHER_FILES;
    else if (!first->is_possible || is_untouched(first, marker, record, sources))
        verdict = VERDICT_OTHER_OPTIONS;
    json_decref(record);
    return verdict;
}
