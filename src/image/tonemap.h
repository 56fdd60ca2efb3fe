/* Radiance to 8-bit colour: exposure, a tone curve, then the display's transfer curve. An image's
 * untoned colour takes only the last of these. */
#pragma once

#include "image/image.h"

typedef enum AlphaUse {
    ALPHA_STRAIGHT,   /* Colour is divided by alpha before the tone curve. */
    ALPHA_OVER_BLACK, /* The result is opaque. */
} AlphaUse;

bool tonemap_check(const HelioFinishOptions *finish, HelioError *error);

/* The tables for a finish that has been checked, whatever its exposure. Free them with free. */
struct ToneMapping *tonemap_prepare(const HelioFinishOptions *finish, HelioError *error);

/* The caller frees `out->pixels`. */
bool tonemap_image(const HelioImage *image, const HelioFinishOptions *finish, AlphaUse alpha_use,
                   ByteImage *out, HelioError *error);
