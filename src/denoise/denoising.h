/* Denoising a developed film, with whichever denoisers were asked for. */
#pragma once

#include "denoise/history.h"
#include "denoise/network.h"
#include "denoise/oidn.h"
#include "film/composite.h"

/* A zeroed one is empty. Pointers to pixels are the device's. */
typedef struct Denoising {
    HelioDenoiser denoiser; /* Never HELIO_DENOISER_BEST. */
    Network network;
    Oidn *oidn; /* Stays open once a picture has used it. */
    Temporal temporal;
    const GuidedPixel *guided; /* What the denoiser reads: the film's, or its blend with history. */
    /* The shadow catcher's floor, as a picture of its own. The network denoises it, whichever
     * denoiser the picture has. Both are NULL without a shadow catcher. */
    GuidedPixel *floor;
    Vec4 *clean_floor;
    bool has_joined_history; /* A frame must join its history only once. */
    double seconds;          /* Spent denoising. */
} Denoising;

/* Reports the choice. Fails when the denoiser that is named is absent. */
bool denoising_choose_denoiser(Denoising *denoising, Device *device,
                               const HelioRenderOptions *options, HelioError *error);

/* Takes all the memory that it will need, and adds the guides to the film if it needs them. */
bool denoising_start(Denoising *denoising, Film *film, const CompiledScene *compiled,
                     HelioHistory *history, HelioError *error);

/* For a film with guides: develops and denoises the samples so far, into its colour buffer and the
 * shadow of `composite`. */
bool denoising_run(Denoising *denoising, Film *film, const Composite *composite, uint32_t samples,
                   HelioError *error);

/* Call it before the device is closed. */
void denoising_free(Denoising *denoising, Device *device);
