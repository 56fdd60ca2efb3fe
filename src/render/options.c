#include "render/options.h"

#include "base/array.h"
#include "base/error.h"

#include <math.h>

#define LARGEST_COORDINATE 1e15
#define LARGEST_RADIANCE 1e30

/* Holds when least <= value <= most, which a NaN never is. */
typedef struct Limit {
    const char *name;
    double value, least, most;
} Limit;

static bool check_limits(const Limit *limits, size_t count, HelioError *error)
{
    for (const Limit *limit = limits; limit < limits + count; limit++) {
        if (!(limit->value >= limit->least && limit->value <= limit->most))
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "%s is %.10g; it must be from %.10g to %.10g", limit->name,
                             limit->value, limit->least, limit->most);
    }
    return true;
}

static bool check_vectors(const HelioRenderOptions *options, HelioError *error)
{
    const HelioCameraOptions *camera = &options->camera;
    const HelioWorldOptions *world = &options->world;
    for (int i = 0; i < 3; i++) {
        const Limit limits[] = {
            {"the eye", camera->eye[i], -LARGEST_COORDINATE, LARGEST_COORDINATE},
            {"the look-at point", camera->look_at[i], -LARGEST_COORDINATE, LARGEST_COORDINATE},
            {"the up vector", camera->up[i], -LARGEST_COORDINATE, LARGEST_COORDINATE},
            {"the environment's colour", world->environment_color[i], 0, LARGEST_RADIANCE},
            {"the background's colour", world->background_color[i], 0, LARGEST_RADIANCE},
            {"the clay's colour", world->clay_color[i], 0, 1},
        };
        if (!check_limits(limits, COUNT_OF(limits), error))
            return false;
    }
    if (camera->has_up && camera->up[0] == 0.0 && camera->up[1] == 0.0 && camera->up[2] == 0.0)
        return error_set(error, HELIO_BAD_ARGUMENT, "the up vector is zero; give it a direction");
    return true;
}

static bool check_projection(const HelioCameraOptions *camera, HelioError *error)
{
    const bool has_intrinsics = camera->focal[0] != 0.0 || camera->focal[1] != 0.0;
    if (camera->orthographic_height > 0.0 && (has_intrinsics || camera->fov_degrees > 0.0))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "an orthographic view has no %s; leave that out, or the height",
                         has_intrinsics ? "focal length" : "field of view");
    for (int i = 0; has_intrinsics && i < 2; i++) {
        const Limit limits[] = {
            {"the focal length in pixels", camera->focal[i], 1e-3, 1e12},
            {"the principal point", camera->centre[i], -1e9, 1e9},
        };
        if (!check_limits(limits, COUNT_OF(limits), error))
            return false;
    }
    return true;
}

bool device_options_check(const HelioDeviceOptions *device, HelioError *error)
{
    const Limit limits[] = {
        {"the device kind", device->kind, 0, HELIO_DEVICE_CUDA},
        {"the instruction set", device->instruction_set, 0, HELIO_ISA_AVX512},
        {"the number of threads in a block", (double)device->block[0] * device->block[1],
         device->block[0] || device->block[1], HELIO_MAX_BLOCK_THREADS},
    };
    return check_limits(limits, COUNT_OF(limits), error);
}

bool render_options_check(const HelioRenderOptions *options, HelioError *error)
{
    if (!options)
        return error_set(error, HELIO_BAD_ARGUMENT, "a renderer needs options");
    const HelioWorldOptions *world = &options->world;
    const HelioTechniques *techniques = &options->techniques;
    const Limit limits[] = {
        {"the width", options->width, 1, HELIO_MAX_IMAGE_SIDE},
        {"the height", options->height, 1, HELIO_MAX_IMAGE_SIDE},
        {"the number of pixels", (double)options->width * options->height, 1,
         HELIO_MAX_IMAGE_PIXELS},
        {"the number of samples", options->samples, 1, HELIO_MAX_SAMPLES},
        {"the number of bounces", options->max_bounces, 0, HELIO_MAX_BOUNCES},
        {"the time limit", options->time_limit, 0, INFINITY},
        {"the checkpoint's interval", options->checkpoint.interval_seconds, 0, INFINITY},
        {"the noise threshold", options->cleaning.noise, 0, LARGEST_RADIANCE},
        {"the clamp", options->cleaning.clamp, 0, LARGEST_RADIANCE},
        {"the denoiser", options->cleaning.denoiser, 0, HELIO_DENOISER_BEST},
        {"the filter", options->filter, 0, HELIO_FILTER_BOX},
        {"the integrator", options->integrator, 0, HELIO_INTEGRATOR_NORMALS},
        {"the time", options->time, -LARGEST_COORDINATE, LARGEST_COORDINATE},
        {"the shutter", options->shutter, 0, LARGEST_COORDINATE},
        {"the rank in the team", options->team.rank, 0, fmax(options->team.size, 1.0) - 1.0},
        {"the field of view", options->camera.fov_degrees, 0, nextafter(180.0, 0.0)},
        {"the orthographic height", options->camera.orthographic_height, 0, LARGEST_COORDINATE},
        {"the aperture", options->camera.aperture, -INFINITY, LARGEST_COORDINATE},
        {"the focus distance", options->camera.focus_distance, 0, LARGEST_COORDINATE},
        {"the environment kind", world->environment, 0, HELIO_ENVIRONMENT_FILE},
        {"the environment's strength", world->environment_strength, 0, LARGEST_RADIANCE},
        {"the environment's rotation", world->environment_rotation_degrees, -1e9, 1e9},
        {"the background kind", world->background, 0, HELIO_BACKGROUND_COLOR},
        {"accel", techniques->accel, 0, HELIO_ACCEL_NONE},
        {"spatial-splits", techniques->spatial_splits, 0, HELIO_SWITCH_OFF},
        {"schedule", techniques->schedule, 0, HELIO_SCHEDULE_WAVEFRONT},
        {"compaction", techniques->compaction, 0, HELIO_SWITCH_OFF},
        {"material-sort", techniques->material_sort, 0, HELIO_SWITCH_OFF},
        {"light-sampling", techniques->light_sampling, 0, HELIO_LIGHT_SAMPLING_OFF},
        {"lobe", techniques->lobe, 0, HELIO_LOBE_MICROFACET},
        {"light-samples", techniques->light_samples, 1, HELIO_MAX_LIGHT_SAMPLES},
    };
    if (world->environment == HELIO_ENVIRONMENT_FILE && !world->environment_path)
        return error_set(error, HELIO_BAD_ARGUMENT, "the environment is a file, but has no path");
    if (options->team.size > 1 && !options->team.sum)
        return error_set(error, HELIO_BAD_ARGUMENT, "a team needs a function that sums over it");
    return check_limits(limits, COUNT_OF(limits), error) && check_vectors(options, error) &&
           check_projection(&options->camera, error);
}
