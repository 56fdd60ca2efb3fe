/* Compositing a developed picture with its backdrop, its caught shadow and its unlit colours. These
 * stay apart from the radiance until the end, so that no denoiser or tone curve changes them. */
#pragma once

#include "film/film.h"

typedef struct Composite {
    bool is_needed;      /* Otherwise the film's colour buffer is the picture. */
    bool is_filtered;    /* Whether the shadow and what shows through glass are denoised. */
    ShadowPixel *shadow; /* NULL without a shadow catcher. */
} Composite;

/* Adds the buffers that the compiled scene needs to the film. */
bool composite_start(Composite *composite, Film *film, const CompiledScene *compiled,
                     HelioError *error);

/* Fills the film's composite buffer, and its untoned one if it has that, from its colour buffer.
 * If the shadow is denoised, that must have been done. */
bool composite_run(const Composite *composite, const Film *film, uint32_t samples,
                   HelioError *error);
