/* Saving a picture's samples, and going on from them. In a team, all call these together, and the
 * first member alone touches the file. */
#pragma once

#include "render/identity.h"
#include "render/sampling.h"

/* A zeroed one is off. */
typedef struct Checkpoint {
    char *path;
    double interval_seconds;
    HelioLog log;
    Identity identity;
    uint64_t saved_paths; /* The sampling's count when the file last held it all. */
    bool knows_scene;     /* Clear it when the scene changes. */
    uint32_t scene_checksum;
} Checkpoint;

/* For sampling that has just started, and whose film has all its arrays. Resumes it if the options
 * name a file that exists. */
bool checkpoint_start(Checkpoint *checkpoint, const Scene *scene, const HelioRenderOptions *options,
                      Sampling *sampling, HelioError *error);

/* If the file cannot be written, that is only a warning: the render is worth more than its copy. */
bool checkpoint_save(Checkpoint *checkpoint, const Sampling *sampling, bool is_announced,
                     HelioError *error);

void checkpoint_free(Checkpoint *checkpoint);
