/* For a denoiser that knows nothing of alpha. It would take the fall to black at a transparent edge
 * for part of the picture, smooth that, and leave a dark fringe. */
#pragma once

#include "kernel/film/guided_pixel.h"

/* Divides colour, albedo and normal by alpha, and carries them a few pixels into what is clear.
 * Alpha is kept, so multiplying the colour by it undoes both. */
void straighten_alpha(GuidedPixel *pixels, uint32_t width, uint32_t height);
