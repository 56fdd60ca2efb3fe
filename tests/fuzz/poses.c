/* Pose files of every kind. */
#include "fuzz/fuzz.h"
#include "heliograph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In an input of the COLMAP target, this stands between the cameras and the images. */
#define SEPARATOR "====\n"

static void check_views(const HelioViewList *views)
{
    for (const HelioView *view = views->items; view < views->items + views->count; view++) {
        REQUIRE(view->lens.width > 0 && view->lens.height > 0 && !view->frame.given);
        for (int axis = 0; axis < 2; axis++) {
            REQUIRE(isfinite(view->lens.focal[axis]) && view->lens.focal[axis] > 0.0);
            REQUIRE(isfinite(view->lens.centre[axis]));
        }
        REQUIRE(fabs(hypot(hypot(view->pose.up[0], view->pose.up[1]), view->pose.up[2]) - 1.0) <
                1e-9);
    }
}

void fuzz_poses(FuzzInput input)
{
    static const HelioPoseReadOptions choices[] = {{.fov_degrees = 40}, {64, 48, .resizes = true}};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        HelioPoses poses = {(HelioPoseFormat)(input.size / 4 % (HELIO_POSES_NPY + 1)),
                            .normalization.scale = 1};
        if (!helio_poses_read(input.path, &choices[i], &poses.views, NULL))
            continue;
        check_views(&poses.views);
        char *text = helio_poses_encode(&poses, NULL);
        REQUIRE(text || !helio_poses_check(poses.format, &poses.views, NULL));
        free(text);
        free(poses.views.items);
    }
}

/* The input is read both as text and as binary. */
void fuzz_colmap(FuzzInput input)
{
    static const char *const names[] = {"cameras.txt", "images.txt", "cameras.bin", "images.bin"};
    static const char *paths[4];
    const uint8_t *end = input.data + input.size;
    const uint8_t *separator = memmem(input.data, input.size, SEPARATOR, strlen(SEPARATOR));
    const uint8_t *images = separator ? separator + strlen(SEPARATOR) : end;
    for (size_t i = 0; i < 4; i++)
        paths[i] = paths[i] ? paths[i] : fuzz_path(names[i]);
    for (size_t i = 0; i < 4; i += 2) {
        fuzz_write(paths[i], input.data, (size_t)((separator ? separator : end) - input.data));
        fuzz_write(paths[i + 1], images, (size_t)(end - images));
        fuzz_poses((FuzzInput){input.data, input.size, paths[i]});
    }
}
