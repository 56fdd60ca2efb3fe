#include "survey.h"

#include <math.h>

double survey_target_distance(const HelioCameraOptions *camera)
{
    const double *eye = camera->eye;
    const double *target = camera->look_at;
    return hypot(hypot(eye[0] - target[0], eye[1] - target[1]), eye[2] - target[2]);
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

bool survey_view(HelioRenderer *renderer, Viewpoint *viewpoint, HelioError *error)
{
    HelioPassImage depth = {0};
    if (!helio_renderer_pass(renderer, HELIO_PASS_DEPTH, &depth, error))
        return false;
    viewpoint->pivot_distance = choose_pivot(&depth, survey_target_distance(&viewpoint->camera));
    helio_pass_free(&depth);
    return true;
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
