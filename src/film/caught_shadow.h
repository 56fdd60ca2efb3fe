/* Compositing the shadow catcher's shadow over a finished picture. */
#pragma once

#include "film/film.h"

/* Pointers are the device's. */
typedef struct CaughtShadow {
    ShadowPixel *layers[2];
    Vec4 *shadowed; /* The result; NULL when the scene has no shadow catcher. */
    bool is_filtered;
} CaughtShadow;

/* Adds the catcher's buffers to the film, if the scene has one. */
bool caught_shadow_start(CaughtShadow *shadow, Film *film, bool is_filtered, HelioError *error);

/* Fills `shadowed` from the film's colour buffer, which stays as it is. */
bool caught_shadow_lay(const CaughtShadow *shadow, const Film *film, uint32_t samples,
                       HelioError *error);
