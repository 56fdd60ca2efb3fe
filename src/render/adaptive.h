/* Adaptive sampling: at fixed sample counts, the pixels whose noise is low enough stop. */
#pragma once

#include "film/film.h"

typedef struct Adaptive {
    AdaptiveArgs args;
    uint32_t next_review; /* The sample count at which adaptive_review is due. */
    uint32_t open_pixels;
} Adaptive;

bool adaptive_start(Adaptive *adaptive, Film *film, float threshold, HelioError *error);
bool adaptive_review(Adaptive *adaptive, Device *device, HelioError *error);
