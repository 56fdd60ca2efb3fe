/* How large a preview can be, judged from the time that the last ones took. */
#pragma once

#include "heliograph.h"

typedef struct Pace {
    double paths_a_second; /* Denoising included. 0 before the first frame. */
    double pixels;         /* Of the last preview. The next keeps this size if it is near enough. */
} Pace;

/* Turns the options of a full picture into those of a frame in motion. */
void pace_fit(Pace *pace, double link_pixel_seconds, HelioRenderOptions *options);

/* Learns from a frame that pace_fit sized. */
void pace_record(Pace *pace, const HelioRenderOptions *options, double seconds);

/* Shrinks the picture to about so many pixels, if it has more, and keeps its shape. */
void pace_shrink(HelioRenderOptions *options, double pixels);
