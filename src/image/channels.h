/* Making textures from single channels of other images. */
#pragma once

#include "image/image.h"

typedef enum ImageChannel {
    CHANNEL_RED,
    CHANNEL_GREEN,
    CHANNEL_BLUE,
    CHANNEL_ALPHA,
    CHANNEL_GREY,
    CHANNEL_MASK, /* Alpha, or grey if the image is wholly opaque. */
} ImageChannel;

/* Changes a value, where white is 1: to `base` plus `gain` times it, and then by any curve. */
typedef struct ChannelLevels {
    float base, gain;
    float (*curve)(float value); /* May be NULL. */
    float curve_scale;           /* Multiplies what the curve is given. */
} ChannelLevels;

/* Fills one of the four channels of `to`, resampling bilinearly if the sizes differ. */
void image_copy_channel(const TextureImage *from, ImageChannel channel, const ChannelLevels *levels,
                        TextureImage *to, ImageChannel to_channel);

void image_whiten(TextureImage *image);

/* The least and the greatest alpha of an image's pixels, where 1 is opaque. */
typedef struct AlphaRange {
    float least, greatest;
} AlphaRange;

AlphaRange image_alpha_range(const TextureImage *image);

/* A normal map averages to pale blue, while a height map is grey or a copy of the colour map. */
bool image_looks_like_normal_map(const TextureImage *image);

/* Turns the heights in an image's alpha into normals in its RGB. White is `depth` times the longer
 * side above black. Slopes are rescaled to make good use of the bits, and the result is the normal
 * scale that undoes this. */
float image_normals_from_heights(TextureImage *image, float depth, bool repeats);
