#include "encoder.h"

#include "viewer.h"

#include <math.h>

/* Every frame is sent as a JPEG, which is quick. One that stays this long is resent as a PNG. */
#define LOSSLESS_AFTER_SECONDS 0.15

/* False when the viewer stops. */
static bool wait_for_work(Viewer *viewer, bool *is_lossless)
{
    while (!viewer->is_stopping) {
        *is_lossless = viewer->look < viewer->next_look;
        if (viewer->picture && !*is_lossless)
            return true;
        const bool owes_lossless =
            viewer_is_at_rest(viewer) && viewer->look >= viewer->next_lossless_look;
        const double due = owes_lossless ? viewer->look_time + LOSSLESS_AFTER_SECONDS : INFINITY;
        if (monotonic_seconds() >= due)
            return true;
        viewer_wait(viewer, due);
    }
    return false;
}

/* Another encoder may have overtaken this one. */
static bool is_newer(const EncodedFrame *frame, const EncodedFrame *shown)
{
    return frame->look > shown->look || (frame->look == shown->look && frame->is_lossless);
}

static void encode_look(Viewer *viewer, bool is_lossless)
{
    Picture *picture = picture_share(viewer->picture);
    const HelioFinishOptions finish = viewer->settings.values.finish;
    EncodedFrame frame = {
        .facts = picture->facts, .is_lossless = is_lossless, .look = viewer->look};
    *(is_lossless ? &viewer->next_lossless_look : &viewer->next_look) = viewer->look + 1;
    viewer_unlock(viewer);

    HelioError error;
    const char *name = is_lossless ? "frame.png" : "frame.jpg";
    const bool ok = picture_encode(picture, name, &finish, true, &frame.encoded, &error);
    picture_release(picture);

    viewer_lock(viewer);
    if (!ok) {
        viewer->setting_error = error;
        viewer_announce(viewer);
    } else if (is_newer(&frame, &viewer->frame)) {
        viewer_announce(viewer);
        free(viewer->frame.encoded.bytes);
        frame.serial = viewer->serial;
        viewer->frame = frame;
    } else {
        free(frame.encoded.bytes);
    }
}

void *encoder_run(void *shared)
{
    Viewer *viewer = shared;
    viewer_lock(viewer);
    for (bool is_lossless = false; wait_for_work(viewer, &is_lossless);)
        encode_look(viewer, is_lossless);
    viewer_unlock(viewer);
    return NULL;
}
