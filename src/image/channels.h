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

/* Fills one of the four channels of `to`, resampling bilinearly if the sizes differ. `levels` is a
 * lookup table that is applied to each value. */
void image_copy_channel(const ByteImage *from, ImageChannel channel, const uint8_t levels[256],
                        ByteImage *to, ImageChannel to_channel);

/* A normal map averages to pale blue, while a height map is grey or a copy of the colour map. */
bool image_looks_like_normal_map(const ByteImage *image);

/* Turns the heights in an image's alpha into normals in its RGB. White is `depth` times the longer
 * side above black. Slopes are rescaled to make good use of 8 bits, and the result is the normal
 * scale that undoes this. */
float image_normals_from_heights(ByteImage *image, float depth, bool repeats);
