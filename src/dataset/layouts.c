/* The layouts of cameras round an asset. */
#include "dataset/views.h"

#include <stdlib.h>

#define DEFAULT_FOV_DEGREES 40.0

/* The radius of the sphere round a unit cube, with 3% more for the pixel filter. */
#define FRAMED_RADIUS (1.03 * 0.8660254037844386)

static double radical_inverse(uint32_t index)
{
    double sum = 0.0;
    for (int bit = 0; index >> bit; bit++)
        sum += ldexp((index >> bit) & 1, -1 - bit);
    return sum;
}

/* In radians. An azimuth of 0 is the asset's front, towards -Y. It grows anticlockwise from above.
 */
typedef struct Bearing {
    double azimuth, elevation;
} Bearing;

static double draw_signed(const HelioLayoutOptions *options, const char *purpose, uint32_t index)
{
    return 2.0 * helio_view_random(options->seed, purpose, index) - 1.0;
}

static Bearing cube_bearing(const HelioLayoutOptions *options, uint32_t index)
{
    const double x = draw_signed(options, "cube x", index);
    const double y = draw_signed(options, "cube y", index);
    const double z = draw_signed(options, "cube z", index);
    return (Bearing){atan2(x, -y), atan2(z, hypot(x, y))};
}

/* TRELLIS measures its yaw from +X. */
static Bearing trellis_bearing(const HelioLayoutOptions *options, uint32_t index)
{
    const double even = (index + helio_view_random(options->seed, "rise", 0)) / options->view_count;
    const double height = even < 0.25 ? 2.0 * even : (2.0 * even + 1.0) / 3.0;
    const double turns = radical_inverse(index) + helio_view_random(options->seed, "turn", 0);
    return (Bearing){2.0 * M_PI * (turns + 0.25), asin(fmin(2.0 * height - 1.0, 1.0))};
}

static Bearing layout_bearing(const HelioLayoutOptions *options, uint32_t index)
{
    const uint32_t count = options->view_count;
    switch (options->layout) {
    case HELIO_LAYOUT_RING:
        return (Bearing){2.0 * M_PI * ((double)index / count),
                         options->elevation_degrees * RADIANS_PER_DEGREE};
    case HELIO_LAYOUT_SPHERE:
        return (Bearing){2.0 * M_PI * radical_inverse(index),
                         asin(1.0 - (2.0 * index + 1.0) / count)};
    case HELIO_LAYOUT_RANDOM:
        return (Bearing){M_PI * draw_signed(options, "turn", index),
                         asin(draw_signed(options, "rise", index))};
    case HELIO_LAYOUT_CUBE:
        return cube_bearing(options, index);
    default:
        return trellis_bearing(options, index);
    }
}

static Bearing view_bearing(const HelioLayoutOptions *options, uint32_t index)
{
    Bearing bearing = layout_bearing(options, index);
    bearing.azimuth += options->azimuth_degrees * RADIANS_PER_DEGREE;
    if (options->jitter_degrees > 0.0) {
        const double reach = options->jitter_degrees * RADIANS_PER_DEGREE;
        bearing.azimuth += reach * draw_signed(options, "jitter round", index);
        bearing.elevation += reach * draw_signed(options, "jitter up", index);
        bearing.elevation = fmax(-M_PI_2, fmin(bearing.elevation, M_PI_2));
    }
    if (options->stays_above)
        bearing.elevation = fabs(bearing.elevation);
    return bearing;
}

static HelioPose orbit(Bearing bearing, double distance)
{
    const double azimuth = bearing.azimuth, elevation = bearing.elevation;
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

static bool check_layout(const HelioLayoutOptions *options, bool has_out, HelioError *error)
{
    if (!options || !has_out || (unsigned)options->layout > HELIO_LAYOUT_TRELLIS ||
        options->view_count - 1 >= HELIO_MAX_VIEWS)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a layout is of a known kind, and fills a list with 1 to %u views",
                         HELIO_MAX_VIEWS);
    if (!(options->fov_degrees >= 0.0 && options->fov_degrees < 180.0))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a layout needs a field of view under 180 degrees");
    if (!(fabs(options->elevation_degrees) <= 90.0))
        return error_set(error, HELIO_BAD_ARGUMENT, "a layout needs an elevation from -90 to 90");
    if (!(options->distance >= 0.0))
        return error_set(error, HELIO_BAD_ARGUMENT, "a layout's distance cannot be negative");
    if (!(isfinite(options->azimuth_degrees) && options->jitter_degrees >= 0.0 &&
          options->jitter_degrees <= 180.0))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a layout needs a finite azimuth, and a jitter from 0 to 180");
    if (!(options->fitted_radius >= 0.0 && options->orthographic_height >= 0.0) ||
        (options->fitted_radius > 0.0 && options->orthographic_height > 0.0))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a layout may fit a radius or be parallel, with a length above 0");
    return (unsigned)options->format <= HELIO_POSES_NPY ||
           error_set(error, HELIO_BAD_ARGUMENT, "a layout needs a known pose format");
}

bool helio_view_lay_out(const HelioLayoutOptions *options, uint32_t index, HelioView *out,
                        HelioError *error)
{
    if (!check_layout(options, out, error))
        return false;
    if (index >= options->view_count)
        return error_set(error, HELIO_BAD_ARGUMENT, "a layout of %u views has no view %u",
                         options->view_count, index);
    HelioIntrinsics lens = layout_lens(options);
    const double distance =
        options->distance > 0.0 ? options->distance : default_distance(&lens, options->format);
    const double radius = options->fitted_radius;
    if (radius >= distance)
        return error_set(
            error, HELIO_BAD_ARGUMENT,
            "no lens holds a ball of radius %g from a distance of %g; stand further off", radius,
            distance);
    if (radius > 0.0)
        lens.focal[0] = fmin(lens.centre[0], lens.centre[1]) / tan(asin(radius / distance));
    lens.is_orthographic = options->orthographic_height > 0.0;
    if (lens.is_orthographic)
        lens.focal[0] = lens.height / options->orthographic_height;
    lens.focal[1] = lens.focal[0];
    const HelioView view = {orbit(view_bearing(options, index), distance), .lens = lens};
    if (!view_check(&view, error))
        return false;
    *out = view;
    return true;
}

bool helio_views_lay_out(const HelioLayoutOptions *options, HelioViewList *out, HelioError *error)
{
    if (!check_layout(options, out, error))
        return false;
    HelioView *views = calloc(options->view_count, sizeof *views);
    bool ok = views || error_out_of_memory(error);
    for (uint32_t i = 0; ok && i < options->view_count; i++)
        ok = helio_view_lay_out(options, i, &views[i], error);
    if (ok)
        *out = (HelioViewList){views, options->view_count};
    else
        free(views);
    return ok;
}
