/* Saving a picture's samples, and going on from them. All ranks call these together, and only rank
 * 0 touches the file. */
#pragma once

#include "render/sampling.h"

/* A zeroed one is off. */
typedef struct Checkpoint {
    char *path;
    double interval_seconds;
    HelioLog log;
    char *identity;       /* Of the picture. It is made only for a checkpoint or for ranks. */
    uint64_t saved_paths; /* The sampling's count of paths at the last save. */
    HelioInputs inputs;
    bool is_outdated;      /* The file is of a picture that has changed since it was written. */
    const char *change;    /* On rank 0, a clause that says how. */
    float former_exposure; /* Of that picture. */
} Checkpoint;

/* For sampling that has just started, and whose film has all its sums. It gives the sampling its
 * `picture_hash`, and resumes it if the options name a file that exists. An outdated file
 * finishes the sampling instead, and is never written again. */
bool checkpoint_start(Checkpoint *checkpoint, const Scene *scene, const CompiledScene *compiled,
                      const HelioRenderOptions *options, Sampling *sampling, HelioError *error);

/* If the file cannot be written, that is only a warning, so that the render itself is not lost. */
bool checkpoint_save(Checkpoint *checkpoint, const Sampling *sampling, bool is_announced,
                     HelioError *error);

void checkpoint_free(Checkpoint *checkpoint);
