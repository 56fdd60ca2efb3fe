/* A picture or a pass as the renderer gave it, shared among the threads that encode it. */
#pragma once

#include "heliograph.h"

#include <stdatomic.h>

typedef struct PictureFacts {
    uint64_t version; /* Of the view that it shows. */
    uint32_t width, height;
    uint32_t samples;
    bool is_preview;
    bool is_finished;
    double frame_seconds; /* For a whole preview, or else for one sample of every pixel. */
    double rays_a_second;
} PictureFacts;

typedef struct Picture {
    atomic_int owners;
    PictureFacts facts;
    HelioPass pass; /* HELIO_PASS_COUNT for radiance. */
    bool is_transparent;
    HelioImage image; /* A pass of one channel is grey. */
} Picture;

typedef struct Encoded {
    void *bytes;
    size_t size;
} Encoded;

/* Takes the renderer's picture so far, or traces `pass`. The caller fills in the other facts. */
Picture *picture_take(HelioRenderer *renderer, HelioPass pass, HelioError *error);

/* Both accept NULL. */
Picture *picture_share(Picture *picture);
void picture_release(Picture *picture);

/* The format is that of `name`. An EXR holds a pass's values, and any other shows them as colours.
 * With `shows_checks`, transparency is laid over a grey checkerboard. Free the bytes. */
bool picture_encode(const Picture *picture, const char *name, const HelioFinishOptions *finish,
                    bool shows_checks, Encoded *out, HelioError *error);
