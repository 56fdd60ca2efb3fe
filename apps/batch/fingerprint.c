#include "fingerprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FNV_PRIME 0x100000001b3U

enum {
    SAMPLED_BYTES = 1 << 16,
};

static Fingerprint add_bytes(Fingerprint print, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = 0;
        memcpy(&byte, (const char *)data + i, 1);
        print = (print ^ byte) * FNV_PRIME;
    }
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

static Fingerprint add_world(Fingerprint print, const HelioWorldOptions *world)
{
    const double numbers[] = {
        world->environment,
        world->environment_strength,
        world->environment_rotation_degrees,
        world->background,
        world->clay,
        world->ignores_punctual_lights,
        world->ground,
    };
    ADD(print, numbers);
    ADD(print, world->environment_color);
    ADD(print, world->background_color);
    ADD(print, world->clay_color);
    const bool has_file = world->environment == HELIO_ENVIRONMENT_FILE;
    return has_file ? fingerprint_file(print, world->environment_path) : print;
}

static Fingerprint add_sampling(Fingerprint print, const HelioRenderOptions *options)
{
    const HelioTechniques *techniques = &options->techniques;
    const HelioCleaningOptions *cleaning = &options->cleaning;
    const double numbers[] = {
        options->samples,
        options->max_bounces,
        options->filter,
        options->integrator,
        options->time,
        options->shutter,
        options->time_limit,
        options->camera.aperture,
        options->camera.focus_distance,
        techniques->light_sampling,
        techniques->lobe,
        techniques->light_samples,
        techniques->roulette,
        techniques->antialias,
        cleaning->noise,
        cleaning->clamp,
        cleaning->denoiser,
        cleaning->radiance_cache,
    };
    ADD(print, numbers);
    return ADD(print, options->seed);
}

static Fingerprint add_view(Fingerprint print, const HelioView *view)
{
    ADD(print, view->pose);
    ADD(print, view->lens.width);
    ADD(print, view->lens.height);
    ADD(print, view->lens.focal);
    return ADD(print, view->lens.centre);
}

Fingerprint fingerprint_plan(const Plan *plan)
{
    const Request *request = plan->request;
    const HelioFinishOptions *finish = &request->settings.finish;
    const double numbers[] = {
        finish->tone_mapper,      finish->exposure,       finish->gamma,
        request->settings.passes, request->batch.dialect, request->batch.no_normalize,
    };
    Fingerprint print = fingerprint_text(FINGERPRINT_START, helio_version());
    ADD(print, numbers);
    print = fingerprint_text(print, request->settings.load.scene);
    print = fingerprint_text(print, request->settings.load.animation);
    print = fingerprint_text(print, request->settings.load.variant);
    print = fingerprint_text(print, request->settings.load.asset_root);
    print = add_sampling(add_world(print, &plan->options.world), &plan->options);
    for (uint32_t i = 0; i < plan->views.count; i++)
        print = add_view(print, &plan->views.items[i]);
    return print;
}
