#include "session.h"

#include "report.h"
#include "status.h"
#include "steps.h"

#include <math.h>

/* ---- Giving the renderer a scene and settings ---------------------------------------------- */

/* Until the first scene has been compiled there is no page, so messages go to the terminal too. */
static void pass_message_on(void *user, HelioLogLevel level, const char *message)
{
    const Session *session = user;
    if (!session->scene)
        report_log(level, message);
    if (level != HELIO_LOG_WARNING)
        return;
    viewer_lock(session->viewer);
    name_set_add(&session->viewer->warnings, message, 0);
    viewer_unlock(session->viewer);
}

HelioRenderOptions session_options(const Session *session)
{
    HelioRenderOptions options = settings_for_renderer(&session->settings);
    options.log = (HelioLog){pass_message_on, (void *)session};
    return options;
}

static bool open_device(Session *session, const HelioRenderOptions *options, HelioError *error)
{
    if (session->renderer && session->instruction_set == options->device.instruction_set)
        return true;
    HelioRenderer *renderer = helio_renderer_open(&options->device, &options->log, error);
    if (!renderer)
        return false;
    viewer_lock(session->viewer);
    session->viewer->renderer = renderer;
    viewer_unlock(session->viewer);
    helio_renderer_destroy(session->renderer);
    session->renderer = renderer;
    session->instruction_set = options->device.instruction_set;
    session->is_loaded = false;
    return true;
}

static bool begin_full_picture(Session *session, const HelioScene *next_scene, HelioError *error)
{
    const HelioRenderOptions options = session_options(session);
    if (!open_device(session, &options, error))
        return false;
    if (session->is_loaded && !next_scene)
        return helio_renderer_restart(session->renderer, &options, error);
    const HelioScene *scene = next_scene ? next_scene : session->scene;
    session->is_loaded = helio_renderer_load(session->renderer, scene, &options, error);
    return session->is_loaded;
}

/* Makes any new scene the current one, and adds the renderer's choices to the settings. */
static void adopt(Session *session, HelioScene *next_scene)
{
    Viewer *viewer = session->viewer;
    const HelioRenderStats stats = helio_renderer_stats(session->renderer);
    json_t *facts = next_scene ? status_of_scene(next_scene, viewer->request->operands[0]) : NULL;

    viewer_lock(viewer);
    if (next_scene) {
        viewer->scene = next_scene;
        json_decref(viewer->scene_facts);
        viewer->scene_facts = facts;
        viewer->setting_error.status = HELIO_OK; /* Its cause may have been a file. */
    }
    viewer->device = stats.device;
    settings_note_choices(&session->settings, &stats, &viewer->chosen);
    viewer_put_settings(viewer, &viewer->settings);
    session->settings = settings_make(viewer->scene, &session->settings, &viewer->chosen);
    viewer_unlock(viewer);

    if (next_scene) {
        helio_scene_destroy(session->scene);
        session->scene = next_scene;
    }
}

/* Begins the full picture with the session's settings, which shows that they are valid. On success
 * the session takes `next_scene`, unless that is NULL. */
static bool apply_settings(Session *session, HelioScene *next_scene, HelioError *error)
{
    viewer_lock(session->viewer);
    name_set_free(&session->viewer->warnings);
    viewer_unlock(session->viewer);
    /* The temporal history is replaced, as it may show other lighting or other surfaces. The new
     * one is made first, so that nothing can fail once the renderer has borrowed the new scene. */
    HelioHistory *history = helio_history_create();
    const bool ok =
        history ? begin_full_picture(session, next_scene, error) : fail_out_of_memory(error);
    helio_history_destroy(ok ? session->history : history);
    if (!ok)
        return false;
    session->history = history;
    adopt(session, next_scene);
    return true;
}

/* ---- Following changes --------------------------------------------------------------------- */

/* The changes that the renderer's thread has taken from the viewer, and what they replace. */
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
    session->settings = news.scene ? settings_make(news.scene, &viewer->settings, &viewer->chosen)
                                   : viewer->settings;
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
    const HelioCameraOptions *camera = &session->settings.values.render.camera;
    const bool knows_pose =
        !(news->changes & EDIT_POSE) || (camera->has_eye && camera->has_look_at);
    return knows_pose && !(news->changes & EDIT_SETUP) && session->is_loaded &&
           session->next != step_survey;
}

static bool set_up(Session *session, const News *news, HelioError *error)
{
    const HelioAccel former_accel = news->former_settings.values.render.techniques.accel;
    if (news->scene || former_accel != session->settings.values.render.techniques.accel)
        session->pace = (Pace){0}; /* The new settings may be far slower. */
    session->next = step_survey;
    return apply_settings(session, news->scene, error);
}

/* Goes back to the scene and settings that last worked, and leaves their picture on the page. */
static bool roll_back(Session *session, const News *news, const HelioError *cause,
                      HelioError *error)
{
    Viewer *viewer = session->viewer;
    viewer_lock(viewer);
    *(news->scene ? &viewer->scene_error : &viewer->setting_error) = *cause;
    Settings given = viewer->settings;
    settings_undo(&given, &news->former_settings, &session->settings);
    viewer_put_settings(viewer, &given);
    PictureFacts *kept = viewer->picture ? &viewer->picture->facts : NULL;
    const bool keeps_picture = kept && !kept->is_preview && kept->version == news->former_version;
    if (keeps_picture) {
        kept->version = viewer->viewpoint.version = session->version;
        viewer_put_picture(viewer, picture_share(viewer->picture)); /* To send its new version. */
        session->refinement = (Refinement){.kept_samples = kept->samples};
    }
    session->next = keeps_picture ? step_begin_refining : step_survey;
    session->settings = news->former_settings;
    viewer_announce(viewer);
    viewer_unlock(viewer);

    const bool ok = apply_settings(session, NULL, error);
    helio_scene_destroy(news->scene);
    return ok;
}

/* This step also renders the first frame, since during a drag the next change would come first. */
static bool step_take_changes(Session *session, HelioError *error)
{
    const News news = take_news(session);
    HelioError cause;
    const bool is_move = is_only_a_move(session, &news);
    const bool ok = is_move ? step_follow(session, &cause) || cause.status == HELIO_CANCELLED
                            : set_up(session, &news, &cause);
    if (!ok)
        return roll_back(session, &news, &cause, error);
    return is_move || step_survey(session, error);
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
    helio_scene_destroy(session->scene);
}
