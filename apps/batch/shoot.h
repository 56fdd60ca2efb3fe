/* The plan as it comes out for one asset: its views, and the settings and lamps of each.
 *
 * The loader makes it and appends it to the packed scene, from which the other processes take it.
 */
#pragma once

#include "assets.h"
#include "plan.h"

typedef struct Shoot {
    const Plan *plan;
    uint64_t seed;          /* Of the asset's draws. */
    HelioUpAxis up_axis;    /* From the list. Unless it is automatic, it replaces --up-axis. */
    bool has_given_cameras; /* They are from poses, and not laid out. */
    HelioNormalization placement; /* Zeroed until shoot_place. */
    HelioViewList views;          /* With frames: all the cameras of one frame, then of the next. */
    double farthest_corner;       /* Of the placement's box, from any view. */
} Shoot;

/* Lays out the views. `log` may be NULL. Free `out` even on failure, here and in shoot_load. */
bool shoot_begin(const Plan *plan, const Asset *asset, const HelioLog *log, Shoot *out,
                 HelioError *error);
void shoot_free(Shoot *shoot);

/* Normalises the scene, over all the times at which it is shown. */
bool shoot_place(Shoot *shoot, const HelioScene *scene, HelioError *error);

/* Packs the scene in each of its poses for this device, and appends the shoot. */
bool shoot_pack(const Shoot *shoot, const HelioScene *scene, const HelioDeviceOptions *device,
                const HelioLog *log, int pack, HelioError *error);
bool shoot_load(const Plan *plan, int pack, Shoot *out, HelioError *error);

/* All that one view is rendered with. It points into itself, so it cannot be copied. */
typedef struct Shot {
    Request request; /* With the values that were drawn for this view. */
    /* Once the shoot is placed, the camera and the lamps are in the scene's own space. */
    HelioRenderOptions options;
    HelioLamp lamps[HELIO_MAX_LAMPS];
    HelioPath environment_path;
} Shot;

bool shoot_take(const Shoot *shoot, uint32_t view, Shot *out, HelioError *error);

/* The camera that a view's flow leads to. In an animation it is the view's own. Otherwise it is the
 * next view's, and after the last comes the first. */
bool shoot_flow_camera(const Shoot *shoot, uint32_t view, HelioCameraOptions *out,
                       HelioError *error);

/* Whether a view needs another pose of the packed scene than the one before it. The first does. */
bool shoot_changes_pose(const Shoot *shoot, uint32_t view);
/* Whether it differs from the one before in more than its camera, its seed and its finish. */
bool shoot_changes_options(const Shoot *shoot, uint32_t view);

/* Adds what was drawn to the root and the frames of transforms.json. */
bool shoot_record_draws(const Shoot *shoot, json_t *poses, HelioError *error);

bool views_copy(const HelioViewList *views, HelioViewList *out, HelioError *error);
