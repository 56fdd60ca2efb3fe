#include "render/identity.h"

#include "base/checksum.h"
#include "denoise/history.h"

bool identity_of_scene(const Scene *scene, uint32_t *checksum, HelioError *error)
{
    /* A plain sum, since the order in which a reader finds files is its own affair. */
    *checksum = scene->checksum;
    for (size_t i = 0; i < scene->files.count; i++) {
        uint32_t of_file = 0;
        if (!checksum_file(&of_file, scene->files.items[i], error))
            return false;
        *checksum += of_file;
    }
    return true;
}

static uint32_t checksum_camera(const HelioCameraOptions *camera)
{
    uint32_t sum = checksum_text(0, camera->name);
    sum = checksum_bytes(sum, camera->has_eye ? camera->eye : NULL, sizeof camera->eye);
    sum = checksum_bytes(sum, camera->has_look_at ? camera->look_at : NULL, sizeof camera->look_at);
    sum = checksum_bytes(sum, camera->has_up ? camera->up : NULL, sizeof camera->up);
    return checksum_numbers(sum, camera->has_eye, camera->has_look_at, camera->has_up,
                            camera->fov_degrees, camera->aperture, camera->focus_distance,
                            camera->frames_whole_animation, camera->focal[0], camera->focal[1],
                            camera->centre[0], camera->centre[1], camera->orthographic_height);
}

static bool checksum_world(const HelioWorldOptions *world, uint32_t *out, HelioError *error)
{
    uint32_t sum = checksum_numbers(0, world->environment, world->environment_strength,
                                    world->environment_rotation_degrees, world->background,
                                    world->clay, world->ground, world->ignores_punctual_lights);
    if (world->environment == HELIO_ENVIRONMENT_COLOR)
        sum = checksum_bytes(sum, world->environment_color, sizeof world->environment_color);
    if (world->background == HELIO_BACKGROUND_COLOR)
        sum = checksum_bytes(sum, world->background_color, sizeof world->background_color);
    if (world->clay)
        sum = checksum_bytes(sum, world->clay_color, sizeof world->clay_color);
    *out = sum;
    return world->environment != HELIO_ENVIRONMENT_FILE ||
           checksum_file(out, world->environment_path, error);
}

bool identity_of_picture(uint32_t scene_checksum, const HelioRenderOptions *options,
                         const Device *device, Identity *out, HelioError *error)
{
    const HelioTechniques *techniques = &options->techniques;
    const HelioCleaningOptions *denoising = &options->cleaning;
    const KernelFilm *film = &device->scene->film;
    *out = (Identity){{
        [FACT_SCENE] = scene_checksum,
        [FACT_DEVICE] = device->methods->layout == &gpu_bvh_layout,
        [FACT_RESOLUTION] = options->width << 16 | options->height,
        [FACT_SEED] = checksum_bytes(0, &options->seed, sizeof options->seed),
        [FACT_TIME] = checksum_numbers(0, options->time, options->shutter),
        [FACT_CAMERA] = checksum_camera(&options->camera),
        [FACT_TRANSPORT] = checksum_numbers(0, options->max_bounces, options->filter,
                                            options->integrator, techniques->light_sampling,
                                            techniques->lobe, techniques->light_samples,
                                            techniques->roulette, techniques->antialias),
        [FACT_DENOISING] =
            checksum_numbers(0, denoising->noise, denoising->clamp, denoising->radiance_cache,
                             !!film->squares, !!film->guides),
    }};
    /* Each frame's samples follow on from the last one's, so none of them can take more. */
    if (denoising->history)
        out->checksums[FACT_SEQUENCE] =
            checksum_numbers(0, history_next_sample(denoising->history), options->samples);
    return checksum_world(&options->world, &out->checksums[FACT_WORLD], error);
}

const char *identity_difference(const Identity *a, const Identity *b)
{
    static const char *const names[FACT_COUNT] = {
        [FACT_SCENE] = "scene, or another version of its files",
        [FACT_DEVICE] = "kind of device (CPU or GPU)",
        [FACT_RESOLUTION] = "resolution",
        [FACT_SEED] = "seed",
        [FACT_TIME] = "time or shutter",
        [FACT_CAMERA] = "camera",
        [FACT_WORLD] = "environment, background, ground or clay",
        [FACT_TRANSPORT] = "number of bounces, filter, integrator or way of sampling",
        [FACT_DENOISING] = "choice of --noise, --clamp, --denoise, --temporal or --radiance-cache",
        [FACT_SEQUENCE] = "choice of --temporal, or of its first frame or --spp",
    };
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        if (a->checksums[fact] != b->checksums[fact])
            return names[fact];
    }
    return NULL;
}
