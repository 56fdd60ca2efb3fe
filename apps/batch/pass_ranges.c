#include "pass_ranges.h"

#include <math.h>

/* For rounding, for a wide lens, and for what moves while the shutter is open. */
#define MARGIN 1.05

static bool has_png_passes(const Shoot *shoot)
{
    const HelioSceneSettings *settings = &shoot->plan->request->settings;
    return settings->passes && settings->pass_files.format == HELIO_PASS_FORMAT_PNG;
}

/* How far the box reaches from a point, along one axis. */
static double reach(const HelioNormalization *placement, int axis, double from)
{
    return fmax(fabs(placement->box[0][axis] - from), fabs(placement->box[1][axis] - from));
}

void pass_ranges_measure(Shoot *shoot)
{
    const HelioNormalization *placement = &shoot->placement;
    shoot->farthest_corner = 0.0;
    for (uint32_t view = 0; view < shoot->views.count; view++) {
        const double *eye = shoot->views.items[view].pose.eye;
        const double distance =
            hypot(hypot(reach(placement, 0, eye[0]), reach(placement, 1, eye[1])),
                  reach(placement, 2, eye[2]));
        shoot->farthest_corner = fmax(shoot->farthest_corner, distance);
    }
}

double pass_range(const Shoot *shoot, HelioPass pass)
{
    if (!has_png_passes(shoot))
        return 0.0;
    const double max_depth = shoot->plan->request->settings.pass_files.max_depth;
    if (pass == HELIO_PASS_DEPTH || pass == HELIO_PASS_DISTANCE)
        return max_depth > 0.0 ? max_depth : MARGIN * shoot->farthest_corner;
    double largest = 0.0;
    for (int axis = 0; pass == HELIO_PASS_POSITION && axis < 3; axis++)
        largest = fmax(largest, reach(&shoot->placement, axis, 0.0));
    return MARGIN * largest;
}

bool pass_fits_its_file(const Shoot *shoot, const HelioPassImage *image, HelioError *error)
{
    return !has_png_passes(shoot) ||
           helio_pass_check_range(image, pass_range(shoot, image->pass), error);
}

bool pass_ranges_record(const Shoot *shoot, json_t *poses)
{
    if (!has_png_passes(shoot))
        return true;
    json_t *codings = json_object();
    bool ok = json_object_set_new(poses, "passes", codings) == 0;
    for (HelioPass pass = 0; ok && pass < HELIO_PASS_COUNT; pass++) {
        /* These have their scales in each file alone. */
        const bool is_own =
            pass == HELIO_PASS_ALBEDO || pass == HELIO_PASS_EMISSION || pass == HELIO_PASS_FLOW;
        const HelioPassCoding coding = helio_pass_coding(pass, pass_range(shoot, pass));
        ok = is_own || !plan_has_pass(shoot->plan, pass) ||
             json_object_set_new(codings, helio_pass_name(pass),
                                 json_pack("{si sf sf}", "bits", (int)coding.bits, "scale",
                                           coding.scale, "offset", coding.offset)) == 0;
    }
    return ok;
}
