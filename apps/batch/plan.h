/* What is the same for every asset of a batch. */
#pragma once

#include "paths.h"

typedef struct Plan {
    const Request *request;
    /* The supervisor fills in the device and the denoiser once it knows which it got. */
    HelioRenderOptions options;
    HelioViewList views;
    HelioViewList first_release_views; /* What release 0.1.0 made of the same command. */
    uint32_t cores;
    uint64_t memory_bytes; /* The memory that the run may use. */
} Plan;

/* Checks the request, and reports what is wrong with it. Free the plan even on failure. */
ExitCode plan_make(const Request *request, Plan *out);
void plan_free(Plan *plan);

/* The plan's options with the size and camera of one view. */
bool plan_view_options(const Plan *plan, uint32_t view, const HelioNormalization *placement,
                       HelioRenderOptions *out, HelioError *error);

uint64_t plan_view_seed(const Plan *plan, const char *asset_name, uint32_t view);

/* helio_poses_encode for one asset, with the seeds of its views. */
char *plan_encode_poses(const Plan *plan, const char *asset_name,
                        const HelioNormalization *placement, HelioError *error);

/* Writes an asset's pose files other than transforms.json. */
bool plan_write_splits(const Plan *plan, const char *asset_name,
                       const HelioNormalization *placement, const char *folder, HelioError *error);

bool plan_has_pass(const Plan *plan, HelioPass pass);

/* Whether `path` is the environment, the pose file or the list. */
bool plan_reads(const Plan *plan, const char *path);
