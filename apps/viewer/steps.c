#include "steps.h"

#include "setup.h"
#include "survey.h"
#include "text.h"

#include <math.h>

/* With no change for this long, a drag is taken to be over. */
#define REST_SECONDS 0.12

/* Each preview after the first has this many times the pixels. */
#define PREVIEW_GROWTH 5.0

#define SLICE_SECONDS 0.04
#define LONGEST_SHOWING_GAP 1.0

/* Of the time, the most that goes on denoising unfinished pictures. */
#define SHOWING_SHARE 0.2

/* Work that is quick is finished whatever moves, or a drag would show no frame at all. */
#define QUICK_WORK CHANGE_SETUP
#define SLOW_WORK (CHANGE_SETUP | CHANGE_MOTION)

static double pixel_count(const HelioRenderOptions *options)
{
    return (double)options->width * options->height;
}

/* A restart clears interruptions, so one that came before it has to be looked for here. */
static bool restart(Session *session, const HelioRenderOptions *options, unsigned interrupting,
                    HelioError *error)
{
    if (!helio_renderer_restart(session->renderer, options, error))
        return false;
    Viewer *viewer = session->viewer;
    viewer_lock(viewer);
    viewer->interrupting = interrupting;
    const bool is_stale = (viewer->changes & interrupting) || viewer->is_stopping;
    viewer_unlock(viewer);
    return !is_stale || fail(error, HELIO_CANCELLED, "the view has changed");
}

/* `seconds` went on all of its samples. */
static Picture *take_picture(const Session *session, double seconds, HelioError *error)
{
    Picture *picture = picture_take(session->renderer, settings_pass(&session->settings), error);
    const HelioRenderStats stats = helio_renderer_stats(session->renderer);
    if (picture)
        picture->facts = (PictureFacts){
            .version = session->version,
            .width = picture->image.width,
            .height = picture->image.height,
            .samples = stats.samples,
            .frame_seconds = seconds / fmax(stats.samples, 1.0),
            .rays_a_second = seconds > 0.0 ? (double)stats.rays / seconds : 0.0,
        };
    return picture;
}

/* A pass needs no samples, and is finished at once. */
static bool sample(const Session *session, double seconds, bool *is_finished, HelioError *error)
{
    *is_finished = true;
    return settings_pass(&session->settings) != HELIO_PASS_COUNT ||
           helio_renderer_advance(session->renderer, seconds, is_finished, error);
}

/* ---- The full picture ---------------------------------------------------------------------- */

static bool show_progress(Session *session, bool is_finished, HelioError *error)
{
    Refinement *refinement = &session->refinement;
    const double start = viewer_time();
    Picture *picture = take_picture(session, refinement->seconds, error);
    if (!picture)
        return false;
    picture->facts.is_finished = is_finished;
    /* Ever less changes from one sample to the next. */
    const double gap = fmin(0.25 * refinement->seconds, LONGEST_SHOWING_GAP);
    refinement->next_showing =
        refinement->seconds + fmax(gap, (viewer_time() - start) / SHOWING_SHARE);

    Viewer *viewer = session->viewer;
    viewer_lock(viewer);
    if (viewer_is_at_rest(viewer)) { /* It was paused meanwhile. */
        picture_release(picture);
    } else {
        viewer_put_picture(viewer, picture);
        session->next = is_finished ? NULL : session->next;
    }
    viewer_unlock(viewer);
    return true;
}

static bool step_refine(Session *session, HelioError *error)
{
    Refinement *refinement = &session->refinement;
    const double start = viewer_time();
    bool is_finished = false;
    if (!sample(session, SLICE_SECONDS, &is_finished, error))
        return false;
    refinement->seconds += viewer_time() - start;
    const bool is_due = refinement->seconds >= refinement->next_showing &&
                        helio_renderer_stats(session->renderer).samples > refinement->kept_samples;
    return !(is_due || is_finished) || show_progress(session, is_finished, error);
}

bool step_begin_refining(Session *session, HelioError *error)
{
    const HelioRenderOptions options = setup_options(session);
    session->next = step_refine;
    return restart(session, &options, SLOW_WORK, error);
}

/* ---- Previews ------------------------------------------------------------------------------ */

/* One sample, with nothing that takes time to prepare. */
static HelioRenderOptions quick_options(const Session *session)
{
    HelioRenderOptions options = session->settings.request.settings.render;
    options.samples = 1;
    options.time_limit = 0.0;
    options.techniques.first_bounce_cache = false;
    options.cleaning = (HelioCleaningOptions){.clamp = options.cleaning.clamp};
    return options;
}

/* `seconds` leaves out the restart, which a smaller picture would not shorten. */
static bool show_preview(Session *session, HelioRenderOptions options, unsigned interrupting,
                         double *seconds, HelioError *error)
{
    options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    options.cleaning.history = session->history;
    if (!restart(session, &options, interrupting, error))
        return false;
    const double start = viewer_time();
    for (bool is_finished = false; !is_finished;)
        if (!sample(session, SLICE_SECONDS, &is_finished, error))
            return false;
    Picture *picture = take_picture(session, viewer_time() - start, error);
    if (!picture)
        return false;
    picture->facts.is_preview = true;
    picture->facts.frame_seconds = *seconds = viewer_time() - start;
    session->preview_pixels = pixel_count(&options);
    viewer_lock(session->viewer);
    viewer_put_picture(session->viewer, picture);
    viewer_unlock(session->viewer);
    return true;
}

/* On a slow device, the first full sample can take seconds. */
static bool step_sharpen(Session *session, HelioError *error)
{
    HelioRenderOptions options = quick_options(session);
    const double pixels = PREVIEW_GROWTH * session->preview_pixels;
    if (2.0 * pixels > pixel_count(&options))
        return step_begin_refining(session, error);
    pace_shrink(&options, pixels);
    double seconds = 0.0;
    return show_preview(session, options, SLOW_WORK, &seconds, error);
}

static void share_viewpoint(const Session *session, Viewpoint viewpoint)
{
    viewpoint.version = session->version;
    if (session->settings.request.settings.render.camera.has_look_at)
        viewpoint.pivot_distance = survey_target_distance(&viewpoint.camera);
    viewer_lock(session->viewer);
    session->viewer->viewpoint = viewpoint;
    viewer_unlock(session->viewer);
}

bool step_survey(Session *session, HelioError *error)
{
    Viewpoint viewpoint = {.camera = helio_renderer_camera(session->renderer)};
    HelioRenderOptions options = quick_options(session);
    pace_shrink(&options, SURVEY_PIXELS);
    session->next = step_follow;
    if (!restart(session, &options, QUICK_WORK, error) ||
        !survey_view(session->renderer, &viewpoint, error))
        return false;
    share_viewpoint(session, viewpoint);
    return true;
}

bool step_follow(Session *session, HelioError *error)
{
    viewer_lock(session->viewer);
    const double link_pixel_seconds = session->viewer->link_pixel_seconds;
    viewer_unlock(session->viewer);
    HelioRenderOptions options = quick_options(session);
    pace_fit(&session->pace, link_pixel_seconds, &options);
    double seconds = 0.0;
    if (!show_preview(session, options, QUICK_WORK, &seconds, error))
        return false;
    pace_record(&session->pace, &options, seconds);
    if (options.camera.has_eye) { /* An automatic camera would follow the preview's shape. */
        Viewpoint viewpoint = session->viewer->viewpoint; /* No other thread writes it. */
        viewpoint.camera = helio_renderer_camera(session->renderer);
        share_viewpoint(session, viewpoint);
    }
    session->refinement = (Refinement){0};
    session->next = step_sharpen;
    session->next_time = viewer_time() + REST_SECONDS;
    return true;
}

/* ---- Focusing ------------------------------------------------------------------------------ */

static void focus_at(Viewer *viewer, double depth)
{
    json_t *edit = json_pack("{so}", "--focus-distance", json_sprintf("%.6g", depth));
    json_t *given = settings_edit(&viewer->settings, edit, viewer->start, &viewer->setting_error);
    json_decref(edit);
    if (!given)
        return;
    const unsigned changes = viewer_put_settings(viewer, given);
    json_decref(given);
    viewer->viewpoint.camera.focus_distance = depth;
    /* A pinhole's picture is the same at any focus, so a stray click does not lose its samples. */
    if (viewer->viewpoint.camera.aperture > 0.0)
        viewer_note_changes(viewer, changes);
}

bool step_focus(Session *session, HelioError *error)
{
    Viewer *viewer = session->viewer;
    viewer_lock(viewer);
    const double place[2] = {viewer->click[0], viewer->click[1]};
    viewer->has_click = false;
    viewer_unlock(viewer);
    double depth = 0.0;
    if (!survey_depth(session->renderer, place, &depth, error))
        return false;
    viewer_lock(viewer);
    if (depth > 0.0)
        focus_at(viewer, depth);
    viewer->focus_count++;
    viewer->focus_depth = depth;
    viewer_announce(viewer);
    viewer_unlock(viewer);
    return true;
}
