#include "dataset/holdout.h"

#define CAMERAS_PER_HOLDOUT 8U /* As in the evaluations of LLFF and Mip-NeRF 360. */

static uint32_t camera_of(const HelioViewList *views, uint32_t view)
{
    const HelioViewFrame *frame = &views->items[view].frame;
    return frame->given ? frame->camera : view;
}

Holdout holdout_of(const HelioPoses *poses)
{
    Holdout holdout = {.views = &poses->views};
    for (uint32_t i = 0; i < poses->views.count; i++)
        if (camera_of(&poses->views, i) >= holdout.camera_count)
            holdout.camera_count = camera_of(&poses->views, i) + 1;
    if (poses->has_holdout)
        holdout.held_count = poses->holdout;
    else if (poses->format == HELIO_POSES_NERF && holdout.camera_count > 1)
        holdout.held_count = (holdout.camera_count - 1) / CAMERAS_PER_HOLDOUT + 1;
    return holdout;
}

/* The cameras are cut into even runs, and one of each is held out. Its place in the run moves on by
 * the golden ratio, because every eighth Hammersley point lies in the same eighth of the sphere. */
static bool is_held_out(const Holdout *holdout, uint32_t camera)
{
    const uint64_t count = holdout->camera_count, runs = holdout->held_count;
    if (runs == 0)
        return false;
    const uint64_t run = camera * runs / count;
    const uint64_t first = (run * count + runs - 1) / runs;
    const uint64_t end = ((run + 1) * count + runs - 1) / runs;
    const uint32_t fraction = 0x80000000U + (uint32_t)run * 0x9E3779B9U;
    return camera == first + (fraction * (end - first) >> 32);
}

bool split_has_view(Split split, const Holdout *holdout, uint32_t view)
{
    return split == SPLIT_ALL ||
           is_held_out(holdout, camera_of(holdout->views, view)) == (split == SPLIT_HELD_OUT);
}
