/* Denoising a developed film, with whichever denoisers were asked for. */
#pragma once

#include "denoise/history.h"
#include "denoise/oidn.h"
#include "film/film.h"

/* A zeroed one is empty. Pointers to pixels are the device's. */
typedef struct Denoising {
    HelioDenoiser denoiser; /* Never HELIO_DENOISER_BEST. */
    Oidn *oidn;             /* Stays open once a picture has used it. */
    Device *oidn_device;    /* The render's, which every call of `oidn` enters. */
    Temporal temporal;
    const GuidedPixel *guided; /* What the denoiser reads: the film's, or its blend with history. */
    FilterGuide *filter_guides;
    Vec4 *signals[2], *noisy;
    const KernelView *views; /* In the host's memory. */
    bool has_joined_history; /* A frame must join its history only once. */
    double seconds;          /* Spent denoising. */
} Denoising;

/* Reports the choice. Fails when the denoiser that is named is absent. */
bool denoising_choose_denoiser(Denoising *denoising, Device *device,
                               const HelioRenderOptions *options, HelioError *error);

/* Takes all the memory that it will need, and adds the guides to the film if it needs them. */
bool denoising_start(Denoising *denoising, Film *film, const CompiledScene *compiled,
                     HelioHistory *history, HelioError *error);

/* For a film with guides: develops and denoises the samples so far, into its colour buffer. Open
 * Image Denoise works on the host, so it fills the `count` images instead. */
bool denoising_run(Denoising *denoising, Film *film, uint32_t samples, HelioImage *images,
                   size_t count, HelioError *error);

/* Call it before the device is closed. */
void denoising_free(Denoising *denoising);
