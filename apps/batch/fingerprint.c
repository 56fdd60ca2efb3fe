#include "fingerprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL /* So that libxxhash is not needed at run time. */
#include <xxhash.h>

#define FNV_PRIME 0x100000001b3U

enum {
    SAMPLED_BYTES = 1 << 16,
};

static Fingerprint add_bytes(Fingerprint print, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = 0;
        memcpy(&byte, (const char *)data + i, 1);
        print.first_release = (print.first_release ^ byte) * FNV_PRIME;
    }
    print.hash = XXH3_64bits_withSeed(data, size, print.hash);
    return print;
}

/* For numbers and arrays of them, which have no padding. */
#define ADD(print, value) ((print) = add_bytes(print, &(value), sizeof(value)))

Fingerprint fingerprint_text(Fingerprint before, const char *text)
{
    return add_bytes(before, text ? text : "", text ? strlen(text) + 1 : 1);
}

Fingerprint fingerprint_file(Fingerprint before, const char *path)
{
    char real_path[PATH_MAX];
    struct stat status;
    if (!realpath(path, real_path) || stat(real_path, &status) != 0)
        return fingerprint_text(before, NULL);
    const int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return add_bytes(fingerprint_text(before, real_path), stamp, sizeof stamp);
}

Fingerprint fingerprint_content(Fingerprint before, const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "rbe") : NULL;
    if (!file)
        return fingerprint_text(before, NULL);
    char start[SAMPLED_BYTES];
    const size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return add_bytes(ADD(before, status.st_size), start, size);
}

/* ---- Migration from release 0.1.0 ---------------------------------------------------------- */

/* This section is frozen: it repeats what that release hashed, in its order. */

static bool first_release_knew(const char *setting, const char *value)
{
    /* Every asset had these values, though they were not yet settings. */
    if (strcmp(setting, "up-axis") == 0)
        return strcmp(value, "y") == 0;
    if (strcmp(setting, "culling") == 0 || strcmp(setting, "glass-alpha") == 0 ||
        strcmp(setting, "deformation-blur") == 0)
        return strcmp(value, "off") == 0;
    char word[64];
    snprintf(word, sizeof word, " %s ", setting);
    return strstr(" spp time-limit noise max-bounces seed filter integrator scene animation variant"
                  " aperture focus-distance time shutter env env-strength env-rotation background"
                  " ground clay tonemap exposure gamma denoise radiance-cache clamp passes"
                  " light-sampling light-samples lobe roulette antialias ignores-punctual-lights ",
                  word);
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
    Fingerprint print = fingerprint_text(FINGERPRINT_START, "0.1.0");
    ADD(print, of_output);
    print = fingerprint_text(print, settings->load.scene);
    print = fingerprint_text(print, settings->load.animation);
    print = fingerprint_text(print, settings->load.variant);
    print = fingerprint_text(print, settings->load.asset_root);
    ADD(print, of_world);
    ADD(print, world->environment_color);
    ADD(print, world->background_color);
    ADD(print, world->clay_color);
    if (world->environment == HELIO_ENVIRONMENT_FILE)
        print = fingerprint_file(print, world->environment_path);
    ADD(print, of_sampling);
    return ADD(print, render->seed).first_release;
}

/* ---- The plan ------------------------------------------------------------------------------ */

/* Unlike in helio_identity, a setting at its default is left out, so that a new one does not make
 * finished assets stale. */
static Fingerprint add_setting(Fingerprint print, const HelioSetting *setting,
                               const HelioSceneSettings *settings)
{
    const HelioSceneSettings defaults = helio_settings_default();
    HelioSettingText buffer, default_buffer;
    const char *text = helio_setting_format(setting, settings, &buffer);
    const char *default_text = helio_setting_format(setting, &defaults, &default_buffer);
    if (!text || (default_text && strcmp(text, default_text) == 0))
        return print;
    const bool is_path = setting->flags & HELIO_SETTING_PATH && text != buffer.text;
    Fingerprint after = fingerprint_text(print, setting->name);
    after = is_path ? fingerprint_file(after, text) : fingerprint_text(after, text);
    /* The older hash already has the settings that release 0.1.0 knew. Any other is added to it, so
     * that the records of that release no longer match. */
    if (first_release_knew(setting->name, text))
        after.first_release = print.first_release;
    return after;
}

static Fingerprint add_views(Fingerprint print, const HelioViewList *views)
{
    for (uint32_t i = 0; i < views->count; i++) {
        const HelioView *view = &views->items[i];
        ADD(print, view->pose);
        ADD(print, view->lens.width);
        ADD(print, view->lens.height);
        ADD(print, view->lens.focal);
        ADD(print, view->lens.centre);
    }
    return print;
}

Fingerprint fingerprint_plan(const Plan *plan)
{
    const BatchRequest *batch = &plan->request->batch;
    HelioSceneSettings settings = plan->request->settings;
    settings.render = plan->options;
    /* The views hold the size and the field of view, however those were given. */
    const HelioRenderOptions defaults = helio_render_options_default();
    settings.render.width = defaults.width;
    settings.render.height = defaults.height;
    settings.render.camera.fov_degrees = defaults.camera.fov_degrees;

    const uint32_t of_batch[] = {batch->pose_format, batch->no_normalize};
    Fingerprint print = fingerprint_text(FINGERPRINT_START, settings.load.asset_root);
    ADD(print, of_batch);
    print.first_release = first_release_settings(&settings, batch);
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++)
        if (setting->flags & (HELIO_SETTING_SAMPLES | HELIO_SETTING_OUTPUT))
            print = add_setting(print, setting, &settings);
    if (batch->has_holdout)
        ADD(print, batch->holdout);
    return (Fingerprint){add_views(print, &plan->views).hash,
                         add_views(print, &plan->first_release_views).first_release};
}
