#include "compile/studio.h"

#include "base/array.h"
#include "image/image.h"
#include "scene/transform.h"

enum {
    STUDIO_WIDTH = 256,
    STUDIO_HEIGHT = 128,
};

/* Azimuth runs from +Z toward +X. Sizes are tangents of half angles. */
typedef struct Softbox {
    double azimuth_degrees, elevation_degrees;
    double half_width, half_height;
    double radiance;
} Softbox;

/* All are well above the horizon, and so out of a view that looks level or down. */
static const Softbox softboxes[] = {
    {-15.0, 45.0, 0.36, 0.28, 7.5}, /* Key. */
    {100.0, 32.0, 0.30, 0.30, 2.6}, /* Fill. */
    {205.0, 52.0, 0.55, 0.16, 5.5}, /* Rim. */
};

static double smooth_step(double from, double to, double x)
{
    const double share = fmin(fmax((x - from) / (to - from), 0.0), 1.0);
    return share * share * (3.0 - 2.0 * share);
}

static Point direction_at(double azimuth, double elevation)
{
    return (Point){sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)};
}

static double softbox_radiance(const Softbox *box, const Transform *frame, Point direction)
{
    const double depth = -point_dot(direction, transform_column(frame, 2));
    if (depth <= 0.0)
        return 0.0;
    const double x = fabs(point_dot(direction, transform_column(frame, 0))) / depth;
    const double y = fabs(point_dot(direction, transform_column(frame, 1))) / depth;
    return box->radiance * smooth_step(1.15, 0.85, x / box->half_width) *
           smooth_step(1.15, 0.85, y / box->half_height);
}

bool studio_create(HelioImage *out, HelioError *error)
{
    if (!image_create(STUDIO_WIDTH, STUDIO_HEIGHT, out, error))
        return false;
    Transform frames[COUNT_OF(softboxes)];
    for (size_t i = 0; i < COUNT_OF(softboxes); i++) {
        const Point toward = direction_at(softboxes[i].azimuth_degrees * RADIANS_PER_DEGREE,
                                          softboxes[i].elevation_degrees * RADIANS_PER_DEGREE);
        frames[i] = transform_look_along((Point){0}, toward, (Point){0, 1, 0});
    }
    float *pixel = out->pixels;
    for (int y = 0; y < STUDIO_HEIGHT; y++) {
        for (int x = 0; x < STUDIO_WIDTH; x++, pixel += 4) {
            /* The centre column faces +X, and u grows toward +Z. */
            const double azimuth = 2.0 * M_PI * (0.75 - (x + 0.5) / STUDIO_WIDTH);
            const Point direction = direction_at(azimuth, M_PI * (0.5 - (y + 0.5) / STUDIO_HEIGHT));
            double radiance = 0.22 + 0.26 * smooth_step(-0.9, 0.3, direction.y);
            for (size_t i = 0; i < COUNT_OF(softboxes); i++)
                radiance += softbox_radiance(&softboxes[i], &frames[i], direction);
            pixel[0] = pixel[1] = pixel[2] = (float)radiance;
            pixel[3] = 1.0f;
        }
    }
    return true;
}
