/* From the film to the picture, through whichever denoisers were asked for. */
#pragma once

#include "render/history.h"
#include "render/oidn.h"
#include "render/sampling.h"

/* A zeroed one is empty. Pointers to pixels are the device's. */
typedef struct Cleaning {
    HelioDenoiser denoiser; /* Never HELIO_DENOISER_BEST. */
    Oidn *oidn;
    Temporal temporal;
    GuidedPixel *guided;
    FilterGuide *filter_guides;
    Vec4 *signals[2], *noisy;
    Vec4 *picture; /* NULL when the film's means are the picture. */
    bool is_sharp; /* Nothing is blurred by the lens or by motion. */
    bool is_developed;
    double seconds; /* Spent denoising. */
} Cleaning;

/* Reports the choice. Fails when the denoiser that is named is absent. */
bool cleaning_choose_denoiser(Cleaning *cleaning, const HelioRenderOptions *options,
                              HelioError *error);

/* Takes all the memory that it will need, and attaches its part to the device's film. */
bool cleaning_start(Cleaning *cleaning, Device *device, const CompiledScene *compiled,
                    const HelioRenderOptions *options, HelioError *error);

/* Once sampling is finished. */
bool cleaning_read_picture(Cleaning *cleaning, const Sampling *sampling, HelioImage *out,
                           HelioError *error);

void cleaning_free(Cleaning *cleaning);
