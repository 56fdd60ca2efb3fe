/* What is the same for every asset of a batch. */
#pragma once

#include "recipe.h"
#include "skies.h"

typedef struct Plan {
    const Request *request; /* The recipe's, with the command line laid over it. */
    Recipe *recipe;
    Skies skies;
    /* The supervisor fills in the device once it knows which it got. */
    HelioRenderOptions options;
    HelioViewList given_views; /* Those of --poses, or none. */
    /* Those of an asset with no name. Others have the same, except for what is drawn at random. */
    HelioViewList views;
    HelioViewList first_release_views; /* What release 0.1.0 made of the same command. */
    uint32_t cores;
    uint64_t memory_bytes; /* The memory that the run may use. */
} Plan;

/* Checks the request, and reports what is wrong with it. Free the plan even on failure. */
ExitCode plan_make(const Request *request, Plan *out);
void plan_free(Plan *plan);

/* How to read a pose file, so that --resolution and --fov apply to it. */
HelioPoseReadOptions plan_pose_reading(const Request *request);

/* The render options of a request, as a batch uses them. */
HelioRenderOptions plan_render_options(const Plan *plan, const Request *request);

bool plan_has_pass(const Plan *plan, HelioPass pass);

/* Whether `path` may be one of the files that these poses are read from. `poses_path` may be NULL.
 */
bool poses_include(const char *poses_path, const char *path);

/* Whether `path` is the environment, a pose file, a list, the recipe or the rig. */
bool plan_reads(const Plan *plan, const char *path);
