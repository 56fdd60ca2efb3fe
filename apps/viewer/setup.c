#include "setup.h"

#include "report.h"
#include "status.h"
#include "text.h"

/* Until the first scene is in, there is no page, and messages go to the terminal too. */
static void pass_message_on(void *user, HelioLogLevel level, const char *message)
{
    const Session *session = user;
    if (!session->scene)
        report_log(level, message);
    if (level != HELIO_LOG_WARNING)
        return;
    viewer_lock(session->viewer);
    json_object_set_new_nocheck(session->viewer->warnings, message, json_true());
    viewer_unlock(session->viewer);
}

HelioRenderOptions setup_options(const Session *session)
{
    HelioRenderOptions options = session->settings.request.settings.render;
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
    const HelioRenderOptions options = setup_options(session);
    if (!open_device(session, &options, error))
        return false;
    if (session->is_loaded && !next_scene)
        return helio_renderer_restart(session->renderer, &options, error);
    const HelioScene *scene = next_scene ? next_scene : session->scene;
    session->is_loaded = helio_renderer_load(session->renderer, scene, &options, error);
    return session->is_loaded;
}

/* Makes the scene the viewer's, and the renderer's choices part of the settings. */
static void adopt(Session *session, HelioScene *next_scene)
{
    Viewer *viewer = session->viewer;
    const HelioRenderStats stats = helio_renderer_stats(session->renderer);
    json_t *facts = next_scene ? status_of_scene(next_scene, viewer->request->operands[0]) : NULL;
    Settings before = session->settings;

    viewer_lock(viewer);
    if (next_scene) {
        viewer->scene = next_scene;
        json_decref(viewer->scene_facts);
        viewer->scene_facts = facts;
        viewer->setting_error.status = HELIO_OK; /* Its cause may have been a file. */
    }
    viewer->device = stats.device;
    settings_note_choices(&before, &stats, viewer->chosen);
    viewer_put_settings(viewer, viewer->settings.given);
    session->settings = settings_make(viewer->scene, before.given, viewer->chosen);
    settings_free(&before);
    viewer_unlock(viewer);

    if (next_scene) {
        helio_scene_destroy(session->scene);
        session->scene = next_scene;
    }
}

/* The temporal history is dropped, as it may show other lighting or other surfaces. */
static bool forget_history(Session *session, HelioError *error)
{
    helio_history_destroy(session->history);
    session->history = helio_history_create();
    return session->history || fail_for_memory(error);
}

bool setup_apply(Session *session, HelioScene *next_scene, HelioError *error)
{
    viewer_lock(session->viewer);
    json_object_clear(session->viewer->warnings);
    viewer_unlock(session->viewer);
    if (!begin_full_picture(session, next_scene, error) || !forget_history(session, error))
        return false;
    adopt(session, next_scene);
    return true;
}
