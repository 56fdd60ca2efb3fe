/* Passes as the whole numbers of a PNG. */
#pragma once

#include "image/codec.h"

typedef struct RangedPass {
    const HelioPassImage *image;
    double range; /* As helio_pass_write_in_range takes it. */
} RangedPass;

static inline bool pass_is_whole(const HelioPassImage *image)
{
    return image && image->values && helio_pass_name(image->pass) &&
           image_check_size(image->width, image->height, NULL);
}

/* A StreamEncoder for a RangedPass. */
bool pass_encode_png(const void *context, FILE *stream, HelioError *error);
