/* All the environments that exist are in one list, so that a program that passes the same array for
 * every picture pays for its hash, but not for another copy. */
#include "image/environment.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/process_lock.h"
#include "image/cube_map.h"

#include <math.h>
#include <stdlib.h>

static HelioEnvironment *environments;

/* A new reference to the environment with this hash, or NULL. */
static HelioEnvironment *find_environment(uint64_t hash)
{
    process_lock();
    HelioEnvironment *found = environments;
    while (found && found->source.hash != hash)
        found = found->next;
    if (found)
        found->references++;
    process_unlock();
    return found;
}

HelioEnvironment *environment_adopt(HelioImage image, RadianceFile source, HelioError *error)
{
    HelioEnvironment *twin = find_environment(source.hash);
    HelioEnvironment *made = twin ? NULL : malloc(sizeof *made);
    if (!made) {
        helio_image_free(&image);
        if (!twin)
            (void)error_out_of_memory(error);
        return twin;
    }
    process_lock();
    *made = (HelioEnvironment){image, source, 1, 0, environments, &environments};
    if (environments)
        environments->link = &made->next;
    environments = made;
    process_unlock();
    return made;
}

void environment_note_keeper(HelioEnvironment *environment, bool is_keeping)
{
    process_lock();
    environment->keepers = is_keeping ? environment->keepers + 1 : environment->keepers - 1;
    process_unlock();
}

bool environment_is_held_by_program(const HelioEnvironment *environment)
{
    process_lock();
    const bool is_held = environment->references > environment->keepers;
    process_unlock();
    return is_held;
}

static bool copy_radiance(const float *pixels, uint32_t channels, Raster *out, HelioError *error)
{
    float *texel = out->samples;
    for (size_t i = 0; i < (size_t)out->width * out->height; i++, pixels += channels, texel += 4) {
        for (int channel = 0; channel < 3; channel++) {
            if (!isfinite(pixels[channel]))
                return error_set(error, HELIO_BAD_ARGUMENT,
                                 "the environment has a value that is not finite, in row %zu and "
                                 "column %zu; replace it with a number",
                                 i / out->width, i % out->width);
            texel[channel] = pixels[channel] < 0.0f ? 0.0f : pixels[channel];
        }
        texel[3] = 1.0f;
    }
    return true;
}

static bool check_array(const float *pixels, uint32_t width, uint32_t height, uint32_t channels,
                        HelioError *error)
{
    if (!image_check_size(width, height, error)) {
        if (error)
            error->status = HELIO_BAD_ARGUMENT;
        return error_prefix(error, "the environment: ");
    }
    return (pixels && (channels == 3 || channels == 4)) ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "an environment needs pixels of 3 or 4 floats each: RGB or RGBA");
}

HelioEnvironment *helio_environment_create(const float *pixels, uint32_t width, uint32_t height,
                                           uint32_t channels, HelioError *error)
{
    if (!check_array(pixels, width, height, channels, error))
        return NULL;
    const uint32_t shape[] = {width, height, channels};
    const uint64_t hash = hash_bytes(hash_bytes(0, shape, sizeof shape), pixels,
                                     (size_t)width * height * channels * sizeof *pixels);
    HelioEnvironment *known = find_environment(hash);
    if (known)
        return known;
    Raster raster = {0};
    if (raster_create(width, height, SAMPLE_FLOAT, &raster, error) &&
        copy_radiance(pixels, channels, &raster, error) && cube_map_unwrap(&raster, error))
        return environment_adopt(
            (HelioImage){raster.width, raster.height, .pixels = raster.samples},
            (RadianceFile){hash, .differs_from_v1 = true}, error);
    free(raster.samples);
    return NULL;
}

HelioEnvironment *helio_environment_read(const char *path, HelioError *error)
{
    HelioImage image;
    RadianceFile file;
    if (!path)
        error_write(error, HELIO_BAD_ARGUMENT, "reading an environment needs a file's name");
    return path && image_read_radiance(path, &image, &file, error)
               ? environment_adopt(image, file, error)
               : NULL;
}

HelioEnvironment *helio_environment_retain(const HelioEnvironment *environment)
{
    HelioEnvironment *counted = (HelioEnvironment *)environment;
    if (counted) {
        process_lock();
        counted->references++;
        process_unlock();
    }
    return counted;
}

void helio_environment_release(HelioEnvironment *environment)
{
    if (!environment)
        return;
    process_lock();
    const bool is_last = --environment->references == 0;
    if (is_last) {
        *environment->link = environment->next;
        if (environment->next)
            environment->next->link = environment->link;
    }
    process_unlock();
    if (is_last) {
        helio_image_free(&environment->image);
        free(environment);
    }
}

HelioEnvironmentInfo helio_environment_info(const HelioEnvironment *environment)
{
    if (!environment)
        return (HelioEnvironmentInfo){0};
    return (HelioEnvironmentInfo){environment->image.width, environment->image.height,
                                  environment->source.hash};
}
