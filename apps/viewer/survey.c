#include "survey.h"

#include <math.h>

static double distance_between(const double a[3], const double b[3])
{
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

double survey_target_distance(const HelioCameraOptions *camera)
{
    return distance_between(camera->eye, camera->look_at);
}

static int compare_floats(const void *a, const void *b)
{
    const float first = *(const float *)a;
    const float second = *(const float *)b;
    return (first > second) - (first < second);
}

/* Sorts the depths. */
static double choose_pivot(HelioPassImage *depth, double aimed_at)
{
    size_t count = 0;
    float *hits = depth->values;
    for (size_t i = 0; i < (size_t)depth->width * depth->height; i++)
        if (depth->values[i] > 0.0f)
            hits[count++] = depth->values[i];
    if (count == 0)
        return aimed_at;
    qsort(hits, count, sizeof *hits, compare_floats);
    const bool is_among_hits = aimed_at >= hits[0] && aimed_at <= 2.0 * hits[count - 1];
    return is_among_hits ? aimed_at : hits[count / 2];
}

/* Each hit is as far from the view axis as its pixel is from the middle of the picture. */
static double measure_height(const HelioPassImage *depth, const HelioPassImage *position,
                             const HelioCameraOptions *camera)
{
    const double reach = survey_target_distance(camera);
    double in_scene = 0.0;
    double in_pixels = 0.0;
    for (size_t y = 0, i = 0; y < depth->height; y++) {
        for (size_t x = 0; x < depth->width; x++, i++) {
            if (depth->values[i] <= 0.0f)
                continue;
            double hit[3];
            double on_axis[3];
            for (int axis = 0; axis < 3; axis++) {
                const double forward = (camera->look_at[axis] - camera->eye[axis]) / reach;
                on_axis[axis] = camera->eye[axis] + depth->values[i] * forward;
                hit[axis] = position->values[3 * i + axis];
            }
            in_scene += distance_between(hit, on_axis);
            in_pixels += hypot(x + 0.5 - 0.5 * depth->width, y + 0.5 - 0.5 * depth->height);
        }
    }
    return in_pixels > 0.0 ? depth->height * in_scene / in_pixels : 0.0;
}

bool survey_view(HelioRenderer *renderer, Viewpoint *viewpoint, HelioError *error)
{
    const HelioCameraOptions *camera = &viewpoint->camera;
    const bool is_orthographic = camera->fov_degrees == 0.0;
    HelioPassImage depth = {0};
    HelioPassImage position = {0};
    const bool ok =
        helio_renderer_pass(renderer, HELIO_PASS_DEPTH, &depth, error) &&
        (!is_orthographic || helio_renderer_pass(renderer, HELIO_PASS_POSITION, &position, error));
    if (ok) {
        viewpoint->orthographic_height =
            is_orthographic ? measure_height(&depth, &position, camera) : 0.0;
        viewpoint->pivot_distance = choose_pivot(&depth, survey_target_distance(camera));
    }
    helio_pass_free(&depth);
    helio_pass_free(&position);
    return ok;
}

bool survey_depth(HelioRenderer *renderer, const double place[2], double *out, HelioError *error)
{
    HelioPassImage depth = {0};
    if (!helio_renderer_pass(renderer, HELIO_PASS_DEPTH, &depth, error))
        return false;
    const size_t x = (size_t)fmin(place[0] * depth.width, depth.width - 1);
    const size_t y = (size_t)fmin(place[1] * depth.height, depth.height - 1);
    *out = depth.values[y * depth.width + x];
    helio_pass_free(&depth);
    return true;
}
