/* From the film to the picture, through whichever denoisers were asked for. */
#pragma once

#include "denoise/history.h"
#include "denoise/oidn.h"
#include "film/caught_shadow.h"
#include "render/sampling.h"

/* A zeroed one is empty. Pointers to pixels are the device's. */
typedef struct Denoising {
    HelioDenoiser denoiser; /* Never HELIO_DENOISER_BEST. */
    Oidn *oidn;             /* Stays open once a picture has used it. */
    Temporal temporal;
    CaughtShadow shadow;
    GuidedPixel *guided;
    FilterGuide *filter_guides;
    Vec4 *signals[2], *noisy;
    Vec4 *picture;           /* NULL when the film's means are the picture. */
    bool has_no_blur;        /* Nothing is blurred by the lens or by motion. */
    bool has_joined_history; /* Which a frame must do only once. */
    double seconds;          /* Spent denoising. */
} Denoising;

/* Reports the choice. Fails when the denoiser that is named is absent. */
bool denoising_choose_denoiser(Denoising *denoising, const HelioRenderOptions *options,
                               HelioError *error);

/* Takes all the memory that it will need, and attaches its part to the device's film. */
bool denoising_start(Denoising *denoising, Device *device, const CompiledScene *compiled,
                     const HelioRenderOptions *options, HelioError *error);

/* Of the samples so far. */
bool denoising_read_picture(Denoising *denoising, const Sampling *sampling, HelioImage *out,
                            HelioError *error);

/* Before the device is closed. */
void denoising_free(Denoising *denoising);
