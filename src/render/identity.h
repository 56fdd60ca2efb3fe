/* What a picture is of, so that samples are added only to their like. It is taken from the inputs,
 * not from what they compile to, and so outlasts a release. Paths are left out, and so is whatever
 * does not change a sample: threads, trees, schedules and the tone curve. */
#pragma once

#include "device/device.h"

typedef enum Fact {
    FACT_SCENE,
    FACT_DEVICE,
    FACT_RESOLUTION,
    FACT_SEED,
    FACT_TIME,
    FACT_CAMERA,
    FACT_WORLD,
    FACT_TRANSPORT,
    FACT_DENOISING,
    FACT_SEQUENCE,
    FACT_COUNT,
} Fact;

typedef struct Identity {
    uint32_t checksums[FACT_COUNT];
} Identity;

/* Reads the scene's files again, so keep the result. */
bool identity_of_scene(const Scene *scene, uint32_t *checksum, HelioError *error);

/* Of the view that `device` has loaded. The environment must not be left automatic. */
bool identity_of_picture(uint32_t scene_checksum, const HelioRenderOptions *options,
                         const Device *device, Identity *out, HelioError *error);

/* The first thing that differs, as a message would name it; or NULL. */
const char *identity_difference(const Identity *a, const Identity *b);
