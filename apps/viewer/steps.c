#include "steps.h"

#include "report.h"

#include <math.h>
#include <string.h>

/* With no change for this long, a drag is taken to be over. */
#define REST_SECONDS 0.12

/* Each preview after the first has this many times the pixels. */
#define PREVIEW_GROWTH 5.0

/* The resolution of the depth pass from which the pivot is chosen. */
#define SURVEY_PIXELS 1024.0

#define SLICE_SECONDS 0.04
#define LONGEST_SHOWING_GAP 1.0

/* The largest share of the time that is spent denoising and sending unfinished pictures. */
#define SHOWING_SHARE 0.2

/* The edits that interrupt each kind of work. A move does not interrupt quick work, since a drag
 * would then never show a frame. */
#define QUICK_WORK EDIT_SETUP
#define SLOW_WORK (EDIT_SETUP | EDIT_POSE | EDIT_SLIDER)

/* A restart clears the renderer's interruption, so this checks for edits that came before it. */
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

/* `seconds` is the time that all of the picture's samples took. */
static Picture *take_picture(const Session *session, double seconds, HelioError *error)
{
    Picture *picture = picture_take(session->renderer, settings_pass(&session->settings), error);
    if (!picture)
        return NULL;
    const HelioBackground background = session->settings.values.render.world.background;
    picture->is_transparent = background == HELIO_BACKGROUND_TRANSPARENT;
    const HelioRenderStats stats = helio_renderer_stats(session->renderer);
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
    const double start = monotonic_seconds();
    Picture *picture = take_picture(session, refinement->seconds, error);
    if (!picture)
        return false;
    picture->facts.is_finished = is_finished;
    const double pixels = (double)picture->facts.width * picture->facts.height;

    Viewer *viewer = session->viewer;
    viewer_lock(viewer);
    const double cost = monotonic_seconds() - start + pixels * viewer->link_pixel_seconds;
    /* Updates become rarer as the picture converges, since each sample changes it less. */
    const double gap = fmin(0.25 * refinement->seconds, LONGEST_SHOWING_GAP);
    refinement->next_showing = refinement->seconds + fmax(gap, cost / SHOWING_SHARE);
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
    const double start = monotonic_seconds();
    bool is_finished = false;
    if (!sample(session, SLICE_SECONDS, &is_finished, error))
        return false;
    refinement->seconds += monotonic_seconds() - start;
    const bool is_due = refinement->seconds >= refinement->next_showing &&
                        helio_renderer_stats(session->renderer).samples > refinement->kept_samples;
    return !(is_due || is_finished) || show_progress(session, is_finished, error);
}

bool step_begin_refining(Session *session, HelioError *error)
{
    const HelioRenderOptions options = session_options(session);
    session->next = step_refine;
    return restart(session, &options, SLOW_WORK, error);
}

/* ---- Previews ------------------------------------------------------------------------------ */

/* One sample, with nothing that takes time to prepare. */
static HelioRenderOptions quick_options(const Session *session)
{
    HelioRenderOptions options = session->settings.values.render;
    options.flow_interval = helio_flow_interval(&session->settings.values);
    options.samples = 1;
    options.time_limit = 0.0;
    options.techniques.first_bounce_cache = false;
    options.cleaning = (HelioCleaningOptions){.clamp = options.cleaning.clamp};
    /* An automatic camera would frame the scene again, and for a slightly different shape. */
    const HelioCameraOptions *known = &session->viewpoint.camera;
    if (!options.camera.has_eye)
        memcpy(options.camera.eye, known->eye, sizeof known->eye);
    if (!options.camera.has_look_at)
        memcpy(options.camera.look_at, known->look_at, sizeof known->look_at);
    options.camera.fades_shadow = !options.camera.has_eye && known->fades_shadow;
    options.camera.has_eye = options.camera.has_look_at = true;
    return options;
}

/* The preview's time leaves out the restart, which a smaller picture would not shorten. */
static Picture *render_preview(Session *session, HelioRenderOptions options, unsigned interrupting,
                               HelioError *error)
{
    options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    options.cleaning.history = session->history;
    /* A small preview is not antialiased: one jittered ray a pixel looks ragged when enlarged. */
    options.techniques.antialias &= options.width == session->settings.values.render.width;
    if (!restart(session, &options, interrupting, error))
        return NULL;
    const double start = monotonic_seconds();
    for (bool is_finished = false; !is_finished;)
        if (!sample(session, SLICE_SECONDS, &is_finished, error))
            return NULL;
    Picture *picture = take_picture(session, monotonic_seconds() - start, error);
    if (picture) {
        picture->facts.is_preview = true;
        picture->facts.frame_seconds = monotonic_seconds() - start;
    }
    return picture;
}

static void show_preview(Session *session, Picture *preview)
{
    session->preview_pixels = (double)preview->facts.width * preview->facts.height;
    viewer_lock(session->viewer);
    viewer_put_picture(session->viewer, preview);
    viewer_unlock(session->viewer);
}

/* Shows ever larger previews, since on a slow device the first full sample can take seconds. */
static bool step_enlarge(Session *session, HelioError *error)
{
    HelioRenderOptions options = quick_options(session);
    const double pixels = PREVIEW_GROWTH * session->preview_pixels;
    if (2.0 * pixels > (double)options.width * options.height)
        return step_begin_refining(session, error);
    pace_shrink(&options, pixels);
    Picture *preview = render_preview(session, options, SLOW_WORK, error);
    if (preview)
        show_preview(session, preview);
    return preview != NULL;
}

/* From the eye to the point that it looks at. */
static double target_distance(const HelioCameraOptions *camera)
{
    const double *eye = camera->eye;
    const double *target = camera->look_at;
    return hypot(hypot(eye[0] - target[0], eye[1] - target[1]), eye[2] - target[2]);
}

static void share_viewpoint(Session *session)
{
    Viewpoint *viewpoint = &session->viewpoint;
    viewpoint->version = session->version;
    viewpoint->camera = helio_renderer_camera(session->renderer);
    if (session->settings.values.render.camera.has_look_at)
        viewpoint->pivot_distance = target_distance(&viewpoint->camera);
    viewer_lock(session->viewer);
    session->viewer->viewpoint = *viewpoint;
    viewer_unlock(session->viewer);
}

bool step_follow(Session *session, HelioError *error)
{
    viewer_lock(session->viewer);
    const double link_pixel_seconds = session->viewer->link_pixel_seconds;
    viewer_unlock(session->viewer);
    HelioRenderOptions options = quick_options(session);
    pace_fit(&session->pace, link_pixel_seconds, &options);
    Picture *preview = render_preview(session, options, QUICK_WORK, error);
    if (!preview)
        return false;
    pace_record(&session->pace, &options, preview->facts.frame_seconds);
    share_viewpoint(session);
    show_preview(session, preview);
    session->refinement = (Refinement){0};
    session->next = step_enlarge;
    session->next_time = monotonic_seconds() + REST_SECONDS;
    return true;
}

/* ---- Choosing the point to orbit ----------------------------------------------------------- */

static int compare_floats(const void *a, const void *b)
{
    const float first = *(const float *)a;
    const float second = *(const float *)b;
    return (first > second) - (first < second);
}

/* The distance to a pivot among the surfaces in view, which a file's camera need not aim at. It
 * sorts the depths. */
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

bool step_survey(Session *session, HelioError *error)
{
    Viewpoint *viewpoint = &session->viewpoint;
    viewpoint->camera = helio_renderer_camera(session->renderer);
    HelioRenderOptions options = quick_options(session);
    pace_shrink(&options, SURVEY_PIXELS);
    HelioPassImage depth = {0};
    if (!restart(session, &options, QUICK_WORK, error) ||
        !helio_renderer_pass(session->renderer, HELIO_PASS_DEPTH, &depth, error))
        return false;
    viewpoint->pivot_distance = choose_pivot(&depth, target_distance(&viewpoint->camera));
    helio_pass_free(&depth);
    return step_follow(session, error);
}

/* ---- Focusing ------------------------------------------------------------------------------ */

static void focus_at(Viewer *viewer, double depth)
{
    Settings given = viewer->settings;
    char text[32];
    snprintf(text, sizeof text, "%.6g", depth);
    if (!settings_give(&given, helio_setting_find("focus-distance"), text, &viewer->setting_error))
        return;
    const unsigned changes = viewer_put_settings(viewer, &given);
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
    HelioPassImage depths = {0};
    if (!helio_renderer_pass(session->renderer, HELIO_PASS_DEPTH, &depths, error))
        return false;
    const size_t x = (size_t)fmin(place[0] * depths.width, depths.width - 1);
    const size_t y = (size_t)fmin(place[1] * depths.height, depths.height - 1);
    const double depth = depths.values[y * depths.width + x];
    helio_pass_free(&depths);
    viewer_lock(viewer);
    if (depth > 0.0)
        focus_at(viewer, depth);
    viewer->focus_count++;
    viewer->focus_depth = depth;
    viewer_announce(viewer);
    viewer_unlock(viewer);
    return true;
}
