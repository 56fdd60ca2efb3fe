/* How far one image is from another. */
#include "base/error.h"
#include "image/codec.h"

#include <math.h>

/* Keeps dark pixels from dominating the relative error (Rousselle et al. 2011). */
#define RELATIVE_FLOOR 0.01

/* A NaN is infinitely far from everything, so that no tolerance passes it. */
static double channel_error(float value, float reference)
{
    if (value == reference)
        return 0.0;
    const double distance = fabs((double)value - reference);
    return isnan(distance) ? INFINITY : distance;
}

static bool is_usable(const HelioImage *image)
{
    return image && image->pixels && image_check_size(image->width, image->height, NULL);
}

bool helio_image_compare(const HelioImage *image, const HelioImage *reference, double tolerance,
                         HelioComparison *out, HelioImage *difference, HelioError *error)
{
    if (!is_usable(image) || !is_usable(reference) || !out || !(tolerance >= 0.0))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a comparison needs two images, a result and a tolerance of 0 or more");
    if (image->width != reference->width || image->height != reference->height)
        return error_set(error, HELIO_BAD_INPUT, "the sizes differ: %ux%u and %ux%u", image->width,
                         image->height, reference->width, reference->height);
    if (difference && !image_create(image->width, image->height, difference, error))
        return false;

    HelioComparison result = {.pixels = (uint64_t)image->width * image->height};
    double squares = 0.0;
    double relative_squares = 0.0;
    for (size_t i = 0; i < result.pixels * 4; i += 4) {
        /* Alpha can make a pixel mismatch, but the means are over colour alone. */
        double worst = channel_error(image->pixels[i + 3], reference->pixels[i + 3]);
        for (size_t sample = i; sample < i + 3; sample++) {
            const double expected = reference->pixels[sample];
            const double distance = channel_error(image->pixels[sample], reference->pixels[sample]);
            worst = fmax(worst, distance);
            squares += distance * distance;
            relative_squares += distance * distance / (expected * expected + RELATIVE_FLOOR);
            if (difference)
                difference->pixels[sample] = (float)distance;
        }
        if (difference)
            difference->pixels[i + 3] = 1.0f;
        result.mismatched_pixels += worst > tolerance;
        result.max_error = fmax(result.max_error, worst);
    }
    result.rmse = sqrt(squares / (3.0 * (double)result.pixels));
    result.relative_mse = relative_squares / (3.0 * (double)result.pixels);
    *out = result;
    return true;
}
