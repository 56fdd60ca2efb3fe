/* What is the same for every asset of a batch. */
#pragma once

#include "paths.h"

typedef struct Plan {
    const Request *request;
    /* The supervisor fills in the device and the denoiser once it knows which it got. */
    HelioRenderOptions options;
    HelioViewList views;
    uint32_t cores;
    uint64_t memory_bytes; /* The memory that the run may use. */
} Plan;

/* Checks the request, and reports what is wrong with it. Free its views even on failure. */
ExitCode plan_make(const Request *request, Plan *out);

/* The plan's options with the size and camera of one view. */
bool plan_view_options(const Plan *plan, uint32_t view, const HelioNormalization *placement,
                       HelioRenderOptions *out, HelioError *error);

bool plan_has_pass(const Plan *plan, HelioPass pass);

/* Whether `path` is the environment, the pose file or the list. */
bool plan_reads(const Plan *plan, const char *path);
