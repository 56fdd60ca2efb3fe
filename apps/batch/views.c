#include "views.h"

#include <math.h>
#include <stdlib.h>

#define RADIANS_PER_DEGREE (M_PI / 180.0)
#define DEFAULT_FOV_DEGREES 40.0

/* The ball round a unit cube, and a little for the pixel filter. */
#define FRAMED_RADIUS (1.03 * 0.8660254037844386)

double vector_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void vector_cross(const double a[3], const double b[3], double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* ---- Layouts ------------------------------------------------------------------------------- */

static double radical_inverse(uint32_t index)
{
    double sum = 0.0;
    for (int bit = 0; index >> bit; bit++)
        sum += ldexp((index >> bit) & 1, -1 - bit);
    return sum;
}

/* An azimuth of 0 is the asset's front, towards -Y. It grows anticlockwise from above. */
static View orbit(double azimuth, double elevation, double distance)
{
    View view = {.pose = {
                     [POSE_RIGHT] = {cos(azimuth), sin(azimuth), 0.0},
                     [POSE_BACK] = {sin(azimuth) * cos(elevation), -cos(azimuth) * cos(elevation),
                                    sin(elevation)},
                 }};
    vector_cross(view.pose[POSE_BACK], view.pose[POSE_RIGHT], view.pose[POSE_UP]);
    for (int i = 0; i < 3; i++)
        view.pose[POSE_EYE][i] = distance * view.pose[POSE_BACK][i];
    return view;
}

bool views_lay_out(const Request *request, ViewList *out)
{
    const BatchRequest *batch = &request->batch;
    const HelioRenderOptions *render = &request->settings.render;
    *out = (ViewList){calloc(batch->view_count, sizeof(View)), batch->view_count};
    if (!out->items)
        return refuse("out of memory");

    const double fov =
        render->camera.fov_degrees > 0.0 ? render->camera.fov_degrees : DEFAULT_FOV_DEGREES;
    const double focal = 0.5 * render->height / tan(0.5 * fov * RADIANS_PER_DEGREE);
    const Intrinsics lens = {
        render->width, render->height, {focal, focal}, {0.5 * render->width, 0.5 * render->height}};
    const double narrowest = atan(fmin(lens.centre[0], lens.centre[1]) / focal);
    const double distance =
        batch->distance > 0.0 ? batch->distance : FRAMED_RADIUS / sin(narrowest);

    for (uint32_t i = 0; i < out->count; i++) {
        const bool is_ring = batch->layout == LAYOUT_RING;
        const double turns = is_ring ? (double)i / out->count : radical_inverse(i);
        const double elevation = is_ring ? batch->elevation_degrees * RADIANS_PER_DEGREE
                                         : asin(1.0 - (2.0 * i + 1.0) / out->count);
        out->items[i] = orbit(2.0 * M_PI * turns, elevation, distance);
        out->items[i].lens = lens;
    }
    return true;
}

/* ---- Between the asset's space and the world ----------------------------------------------- */

static void turn_to_world(double vector[3])
{
    const double y = vector[1];
    vector[1] = 0.0 - vector[2]; /* Unlike negation, this makes no negative zero. */
    vector[2] = y;
}

static void turn_to_asset(double vector[3])
{
    const double z = vector[2];
    vector[2] = -vector[1];
    vector[1] = z;
}

bool placement_normalizing(double bounds[2][3], Normalization *out)
{
    double longest = 0.0;
    for (int i = 0; i < 3; i++)
        longest = fmax(longest, bounds[1][i] - bounds[0][i]);
    if (!isnormal(longest))
        return false;
    *out = (Normalization){.scale = 1.0 / longest, .box = {{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}}};
    for (int i = 0; i < 3; i++)
        out->offset[i] = 0.0 - out->scale * 0.5 * (bounds[0][i] + bounds[1][i]);
    turn_to_world(out->offset);
    return true;
}

Normalization placement_unchanged(double bounds[2][3])
{
    /* The turn reverses z, so the two corners swap it. */
    Normalization placement = {.scale = 1.0,
                               .box = {{bounds[0][0], bounds[0][1], bounds[1][2]},
                                       {bounds[1][0], bounds[1][1], bounds[0][2]}}};
    turn_to_world(placement.box[0]);
    turn_to_world(placement.box[1]);
    return placement;
}

HelioRenderOptions view_options(const View *view, const Normalization *placement,
                                const HelioRenderOptions *options)
{
    const double *eye = view->pose[POSE_EYE], *back = view->pose[POSE_BACK];
    const double origin_depth = vector_dot(eye, back);
    double focus = options->camera.focus_distance;
    if (focus == 0.0)
        focus = origin_depth > 0.0 ? origin_depth : 1.0;
    /* A target too near the eye would lose the direction to rounding. */
    const double reach = fmax(1.0, sqrt(vector_dot(eye, eye)));

    HelioCameraOptions camera = {
        .has_eye = true,
        .has_look_at = true,
        .has_up = true,
        .aperture = options->camera.aperture / placement->scale,
        .focus_distance = focus / placement->scale,
        .focal = {view->lens.focal[0], view->lens.focal[1]},
        .centre = {view->lens.centre[0], view->lens.centre[1]},
    };
    for (int i = 0; i < 3; i++) {
        camera.eye[i] = (eye[i] - placement->offset[i]) / placement->scale;
        camera.look_at[i] = camera.eye[i] - back[i] * reach / placement->scale;
        camera.up[i] = view->pose[POSE_UP][i];
    }
    turn_to_asset(camera.eye);
    turn_to_asset(camera.look_at);
    turn_to_asset(camera.up);

    HelioRenderOptions result = *options;
    result.width = view->lens.width;
    result.height = view->lens.height;
    result.camera = camera;
    return result;
}

static void turn_normal(float value[3])
{
    double normal[3] = {value[0], value[1], value[2]};
    turn_to_world(normal);
    for (int i = 0; i < 3; i++)
        value[i] = (float)normal[i];
}

static void place_on_ray(const View *view, size_t pixel, double depth, float out[3])
{
    const Intrinsics *lens = &view->lens;
    const size_t column = pixel % lens->width, row = pixel / lens->width;
    const double right = (column + 0.5 - lens->centre[0]) / lens->focal[0];
    const double down = (row + 0.5 - lens->centre[1]) / lens->focal[1];
    for (int i = 0; i < 3; i++) {
        const double along = right * view->pose[POSE_RIGHT][i] - down * view->pose[POSE_UP][i] -
                             view->pose[POSE_BACK][i];
        out[i] = (float)(view->pose[POSE_EYE][i] + depth * along);
    }
}

void view_convert_pass(const View *view, const Normalization *placement, HelioPassImage *image,
                       const HelioPassImage *depth)
{
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        if (image->pass == HELIO_PASS_DEPTH || image->pass == HELIO_PASS_DISTANCE)
            image->values[i] = (float)(placement->scale * image->values[i]);
        else if (image->pass == HELIO_PASS_NORMAL)
            turn_normal(&image->values[3 * i]);
        else if (image->pass == HELIO_PASS_POSITION && depth->values[i] > 0.0f)
            place_on_ray(view, i, placement->scale * depth->values[i], &image->values[3 * i]);
    }
}
