/* Lists of views, and the layouts that make them. */
#include "dataset/views.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_FOV_DEGREES 40.0

/* The radius of the sphere round a unit cube, with 3% more for the pixel filter. */
#define FRAMED_RADIUS (1.03 * 0.8660254037844386)

bool view_check(const HelioView *view, HelioError *error)
{
    bool ok = view && view->lens.width - 1 < HELIO_MAX_IMAGE_SIDE &&
              view->lens.height - 1 < HELIO_MAX_IMAGE_SIDE;
    for (int i = 0; ok && i < 2; i++)
        ok = view->lens.focal[i] > 0.0 && isfinite(view->lens.focal[i] + view->lens.centre[i]);
    for (int i = 0; ok && i < 3; i++)
        ok = isfinite(view->pose.right[i] + view->pose.up[i] + view->pose.back[i] +
                      view->pose.eye[i]);
    return ok || error_set(error, HELIO_BAD_ARGUMENT,
                           "a view needs a finite pose, a focal length and sides of 1 to %u pixels",
                           HELIO_MAX_IMAGE_SIDE);
}

uint64_t helio_view_seed(uint64_t dataset_seed, const char *asset_name, uint32_t view)
{
    /* The numbers are hashed as text, which has no byte order. */
    char numbers[48];
    snprintf(numbers, sizeof numbers, "%" PRIu64 " %" PRIu32, dataset_seed, view);
    return hash_text(hash_text(0, numbers), asset_name) & HELIO_MAX_VIEW_SEED;
}

HelioPath helio_view_picture_name(uint32_t view)
{
    HelioPath name;
    snprintf(name.text, sizeof name.text, "%03u.png", view);
    return name;
}

HelioPath helio_views_picture_name(const HelioViewList *views, uint32_t index)
{
    HelioPath name = {0};
    if (!views || !views->items || index >= views->count)
        return name;
    const HelioViewFrame *frame = &views->items[index].frame;
    if (!frame->given)
        return helio_view_picture_name(index);
    snprintf(name.text, sizeof name.text, "%03u.%04u.png", frame->camera, frame->number);
    return name;
}

static double radical_inverse(uint32_t index)
{
    double sum = 0.0;
    for (int bit = 0; index >> bit; bit++)
        sum += ldexp((index >> bit) & 1, -1 - bit);
    return sum;
}

/* An azimuth of 0 is the asset's front, towards -Y. It grows anticlockwise from above. */
static HelioPose orbit(double azimuth, double elevation, double distance)
{
    HelioPose pose = {
        .right = {cos(azimuth), sin(azimuth), 0.0},
        .back = {sin(azimuth) * cos(elevation), -cos(azimuth) * cos(elevation), sin(elevation)},
    };
    const Point back = point_from_array(pose.back);
    point_to_array(point_cross(back, point_from_array(pose.right)), pose.up);
    point_to_array(point_scale(back, distance), pose.eye);
    return pose;
}

static HelioIntrinsics layout_lens(const HelioLayoutOptions *options)
{
    uint32_t width = options->width, height = options->height;
    if (width == 0 && height == 0) {
        const HelioRenderOptions defaults = helio_render_options_default();
        const bool is_trellis = options->format == HELIO_POSES_TRELLIS;
        width = is_trellis ? TRELLIS_SIDE : defaults.width;
        height = is_trellis ? TRELLIS_SIDE : defaults.height;
    }
    const double fov = options->fov_degrees > 0.0 ? options->fov_degrees : DEFAULT_FOV_DEGREES;
    const double focal = 0.5 * height / tan(0.5 * fov * RADIANS_PER_DEGREE);
    return (HelioIntrinsics){width, height, {focal, focal}, .centre = {0.5 * width, 0.5 * height}};
}

static double default_distance(const HelioIntrinsics *lens, HelioPoseFormat format)
{
    const double narrowest = atan(fmin(lens->centre[0], lens->centre[1]) / lens->focal[0]);
    const double framing = FRAMED_RADIUS / sin(narrowest);
    return format == HELIO_POSES_NERF ? fmax(framing, NERF_NEAR + FRAMED_RADIUS) : framing;
}

bool helio_views_lay_out(const HelioLayoutOptions *options, HelioViewList *out, HelioError *error)
{
    if (!options || !out || (unsigned)options->layout > HELIO_LAYOUT_SPHERE ||
        options->view_count - 1 >= HELIO_MAX_VIEWS)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a layout is a ring or a sphere, and fills a list with 1 to %u views",
                         HELIO_MAX_VIEWS);
    if (!(options->fov_degrees >= 0.0 && options->fov_degrees < 180.0))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a layout needs a field of view under 180 degrees");
    if (!(fabs(options->elevation_degrees) <= 90.0))
        return error_set(error, HELIO_BAD_ARGUMENT, "a layout needs an elevation from -90 to 90");
    if (!(options->distance >= 0.0))
        return error_set(error, HELIO_BAD_ARGUMENT, "a layout's distance cannot be negative");
    if (!helio_poses_file_name(options->format, 0))
        return error_set(error, HELIO_BAD_ARGUMENT, "a layout needs a known pose format");

    const uint32_t count = options->view_count;
    const HelioIntrinsics lens = layout_lens(options);
    const double distance =
        options->distance > 0.0 ? options->distance : default_distance(&lens, options->format);
    if (!view_check(&(HelioView){orbit(0.0, 0.0, distance), .lens = lens}, error))
        return false;

    HelioView *views = calloc(count, sizeof *views);
    if (!views)
        return error_out_of_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        const bool is_ring = options->layout == HELIO_LAYOUT_RING;
        const double turns = is_ring ? (double)i / count : radical_inverse(i);
        const double elevation = is_ring ? options->elevation_degrees * RADIANS_PER_DEGREE
                                         : asin(1.0 - (2.0 * i + 1.0) / count);
        views[i] = (HelioView){orbit(2.0 * M_PI * turns, elevation, distance), .lens = lens};
    }
    *out = (HelioViewList){views, count};
    return true;
}
