/* Making textures from single channels of other images. */
#pragma once

#include "image/image.h"

typedef enum ImageChannel {
    CHANNEL_RED,
    CHANNEL_GREEN,
    CHANNEL_BLUE,
    CHANNEL_ALPHA,
    CHANNEL_GREY,
    CHANNEL_MASK, /* Alpha; or grey, in an image that is opaque all over. */
} ImageChannel;

/* Fills one of the four channels of `to`, resampling bilinearly if the sizes differ. `levels` has
 * what each stored value becomes. */
void image_copy_channel(const ByteImage *from, ImageChannel channel, const uint8_t levels[256],
                        ByteImage *to, ImageChannel to_channel);

/* Tangent-space normals average to a pale blue; heights are grey, or a copy of the colour map. */
bool image_looks_like_normal_map(const ByteImage *image);

/* Turns the heights in an image's alpha into normals in its colour, for a relief where white stands
 * `depth` of the longer side above black. So that gentle slopes keep their precision, they are
 * stored steeper: the result is the normal scale that undoes that. */
float image_normals_from_heights(ByteImage *image, float depth, bool repeats);
