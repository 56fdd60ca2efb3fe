#include "session.h"

#include "setup.h"
#include "steps.h"

#include <math.h>

/* What the renderer has taken from the viewer, to act on. */
typedef struct News {
    unsigned changes;
    HelioScene *scene; /* Or NULL. */
    Settings former_settings;
    uint64_t former_version;
} News;

static News take_news(Session *session)
{
    Viewer *viewer = session->viewer;
    viewer_lock(viewer);
    const News news = {viewer->changes, viewer->next_scene, session->settings, session->version};
    session->settings = news.scene
                            ? settings_make(news.scene, viewer->settings.given, viewer->chosen)
                            : settings_share(&viewer->settings);
    session->version = viewer->version;
    viewer->changes = viewer->interrupting = 0;
    viewer->next_scene = NULL;
    viewer->is_stuck = false;
    viewer_unlock(viewer);
    session->next_time = 0.0;
    return news;
}

/* Whether a preview can start at once. A drag gives the camera's pose, but after a reset the
 * renderer has to work it out. */
static bool is_only_a_move(const Session *session, const News *news)
{
    const HelioCameraOptions *camera = &session->settings.request.settings.render.camera;
    const bool knows_pose =
        !(news->changes & CHANGE_POSE) || (camera->has_eye && camera->has_look_at);
    return knows_pose && !(news->changes & CHANGE_SETUP) && session->is_loaded &&
           session->next != step_survey;
}

static bool set_up(Session *session, const News *news, HelioError *error)
{
    const HelioRenderOptions *former = &news->former_settings.request.settings.render;
    const HelioRenderOptions *options = &session->settings.request.settings.render;
    if (news->scene || former->techniques.accel != options->techniques.accel)
        session->pace = (Pace){0}; /* The new settings may be far slower. */
    session->next = step_survey;
    return setup_apply(session, news->scene, error);
}

/* Goes back to the scene and settings that last worked, and leaves their picture on the page. */
static bool retreat(Session *session, const News *news, const HelioError *cause, HelioError *error)
{
    Viewer *viewer = session->viewer;
    viewer_lock(viewer);
    *(news->scene ? &viewer->scene_error : &viewer->setting_error) = *cause;
    json_t *given =
        settings_undo(viewer->settings.given, news->former_settings.given, session->settings.given);
    viewer_put_settings(viewer, given);
    json_decref(given);
    PictureFacts *kept = viewer->picture ? &viewer->picture->facts : NULL;
    const bool keeps_picture = kept && !kept->is_preview && kept->version == news->former_version;
    if (keeps_picture) {
        kept->version = viewer->viewpoint.version = session->version;
        viewer_put_picture(viewer, picture_share(viewer->picture)); /* Its frame says so too. */
        session->refinement = (Refinement){.kept_samples = kept->samples};
    }
    session->next = keeps_picture ? step_begin_refining : step_survey;
    settings_free(&session->settings);
    session->settings = settings_share(&news->former_settings);
    viewer_announce(viewer);
    viewer_unlock(viewer);

    const bool ok = setup_apply(session, NULL, error);
    helio_scene_destroy(news->scene);
    return ok;
}

/* This step also renders the first frame, since during a drag the next change would come first. */
static bool step_take_changes(Session *session, HelioError *error)
{
    News news = take_news(session);
    HelioError cause;
    const bool is_move = is_only_a_move(session, &news);
    bool ok = is_move ? step_follow(session, &cause) || cause.status == HELIO_CANCELLED
                      : set_up(session, &news, &cause);
    if (!ok)
        ok = retreat(session, &news, &cause, error);
    else if (!is_move)
        ok = step_survey(session, error);
    viewer_lock(session->viewer);
    settings_free(&news.former_settings);
    viewer_unlock(session->viewer);
    return ok;
}

bool session_start(Session *session, Viewer *viewer, HelioError *error)
{
    *session = (Session){.viewer = viewer};
    const News news = take_news(session);
    const bool ok = set_up(session, &news, error);
    if (!ok)
        session->scene = news.scene; /* To be freed after the renderer. */
    return ok;
}

/* NULL when the viewer stops. */
static Step wait_for_step(const Session *session)
{
    Viewer *viewer = session->viewer;
    while (!viewer->is_stopping) {
        const bool is_watched = viewer_is_watched(viewer);
        if (is_watched && viewer->changes)
            return step_take_changes;
        if (is_watched && viewer->has_click && !viewer->is_stuck)
            return step_focus;
        const bool has_work = is_watched && session->next && !viewer_is_at_rest(viewer);
        if (has_work && monotonic_seconds() >= session->next_time)
            return session->next;
        viewer_wait(viewer, has_work ? session->next_time : INFINITY);
    }
    return NULL;
}

void session_run(Session *session)
{
    Viewer *viewer = session->viewer;
    viewer_lock(viewer);
    for (Step step; (step = wait_for_step(session));) {
        viewer_unlock(viewer);
        HelioError error;
        const bool ok = step(session, &error);
        viewer_lock(viewer);
        if (!ok && error.status != HELIO_CANCELLED) {
            session->next = NULL;
            viewer->is_stuck = true;
            viewer->setting_error = error;
            viewer_announce(viewer);
        }
    }
    viewer_unlock(viewer);
}

void session_free(Session *session)
{
    helio_renderer_destroy(session->renderer);
    helio_history_destroy(session->history);
    settings_free(&session->settings);
    helio_scene_destroy(session->scene);
}
