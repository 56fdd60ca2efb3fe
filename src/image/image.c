/* Making and freeing images, within the limits. */
#include "base/error.h"
#include "base/memory.h"
#include "image/codec.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

bool image_check_size(uint64_t width, uint64_t height, HelioError *error)
{
    if (width == 0 || height == 0)
        return error_set(error, HELIO_BAD_INPUT, "the image has no pixels");
    if (width > HELIO_MAX_IMAGE_SIDE || height > HELIO_MAX_IMAGE_SIDE ||
        width * height > HELIO_MAX_IMAGE_PIXELS)
        return error_set(error, HELIO_BAD_INPUT,
                         "%" PRIu64 "x%" PRIu64 " is past the limit of %u pixels a side and %u in "
                         "all; use a smaller image",
                         width, height, HELIO_MAX_IMAGE_SIDE, HELIO_MAX_IMAGE_PIXELS);
    return true;
}

bool raster_check_header(uint64_t width, uint64_t height, SampleType type, uint64_t least_bytes,
                         uint64_t bytes, Raster *out, HelioError *error)
{
    if (!image_check_size(width, height, error))
        return false;
    if (bytes < least_bytes)
        return error_set(error, HELIO_BAD_INPUT,
                         "truncated: too short for the %" PRIu64 "x%" PRIu64
                         " pixels that its header promises",
                         width, height);
    out->width = (uint32_t)width;
    out->height = (uint32_t)height;
    out->type = type;
    return !out->wants_size_only;
}

bool raster_create(uint64_t width, uint64_t height, SampleType type, Raster *out, HelioError *error)
{
    if (!image_check_size(width, height, error))
        return false;
    void *samples = memory_zeroed(width * height, 4 * sample_size(type));
    if (!samples)
        return error_out_of_memory(error);
    memory_prefer_huge_pages(samples, width * height * 4 * sample_size(type));
    *out = (Raster){(uint32_t)width, (uint32_t)height, type, .samples = samples};
    return true;
}

bool image_create(uint32_t width, uint32_t height, HelioImage *out, HelioError *error)
{
    Raster raster;
    if (!raster_create(width, height, SAMPLE_FLOAT, &raster, error))
        return false;
    *out = (HelioImage){width, height, .pixels = raster.samples};
    return true;
}

void helio_image_free(HelioImage *image)
{
    if (!image)
        return;
    free(image->pixels);
    free(image->untoned);
    *image = (HelioImage){0};
}

/* IEC 61966-2-1. */
float srgb_to_linear(float encoded)
{
    return (float)(encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4));
}
