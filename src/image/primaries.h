/* Converting linear colours with other primaries to Rec. 709. */
#pragma once

#include "image/image.h"

typedef struct Chromaticity {
    double x, y;
} Chromaticity;

typedef struct Primaries {
    Chromaticity red, green, blue, white;
} Primaries;

extern const Primaries rec709_primaries;
extern const Primaries xyz_primaries; /* With equal energy as its white. */

/* Notes how to convert such colours so that `neutral` becomes Rec. 709's white. If that is NULL it
 * is the primaries' white, except in XYZ, whose colours are taken as measured. Rec. 709 itself and
 * impossible primaries, such as the zeroes that some programs write, leave `traits` alone. */
void traits_set_primaries(ImageTraits *traits, const Primaries *primaries,
                          const Chromaticity *neutral);

/* Converts `count` RGBA pixels if `traits` asks for it, and notes there that it is done. */
void colors_to_rec709(ImageTraits *traits, float *pixels, size_t count);
