/* From the film to the picture, through whichever denoisers were asked for. */
#pragma once

#include "render/ground.h"
#include "render/history.h"
#include "render/oidn.h"
#include "render/sampling.h"

/* A zeroed one is empty. Pointers to pixels are the device's. */
typedef struct Cleaning {
    HelioDenoiser denoiser; /* Never HELIO_DENOISER_BEST. */
    Oidn *oidn;             /* Stays open once a picture has used it. */
    Temporal temporal;
    GroundShadow shadow;
    GuidedPixel *guided;
    FilterGuide *filter_guides;
    Vec4 *signals[2], *noisy;
    Vec4 *picture;           /* NULL when the film's means are the picture. */
    bool is_sharp;           /* Nothing is blurred by the lens or by motion. */
    bool has_joined_history; /* Which a frame must do only once. */
    double seconds;          /* Spent denoising. */
} Cleaning;

/* Reports the choice. Fails when the denoiser that is named is absent. */
bool cleaning_choose_denoiser(Cleaning *cleaning, const HelioRenderOptions *options,
                              HelioError *error);

/* Takes all the memory that it will need, and attaches its part to the device's film. */
bool cleaning_start(Cleaning *cleaning, Device *device, const CompiledScene *compiled,
                    const HelioRenderOptions *options, HelioError *error);

/* Of the samples so far. */
bool cleaning_read_picture(Cleaning *cleaning, const Sampling *sampling, HelioImage *out,
                           HelioError *error);

/* Before the device is closed. */
void cleaning_free(Cleaning *cleaning);
