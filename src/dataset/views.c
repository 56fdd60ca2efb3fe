/* Checking views, and their seeds and names. */
#include "dataset/views.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>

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

double helio_view_random(uint64_t seed, const char *purpose, uint32_t view)
{
    return (double)helio_view_seed(seed, purpose, view) / (double)(HELIO_MAX_VIEW_SEED + 1);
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
