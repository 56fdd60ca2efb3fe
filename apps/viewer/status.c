#include "status.h"

#include "json_output.h"

#include <string.h>

enum {
    MOST_LISTED = 200, /* Of a scene's cameras or warnings, which go with every frame. */
};

/* ---- Options ------------------------------------------------------------------------------- */

/* The words of "a|b|c". */
static json_t *split_choices(const char *choices)
{
    json_t *words = json_array();
    for (const char *word = choices; *word;) {
        const size_t length = strcspn(word, "|");
        json_array_append_new(words, json_stringn(word, length));
        word += length + (word[length] == '|');
    }
    return words;
}

static json_t *list_choices(const HelioSetting *option)
{
    const bool is_choice = option->type == HELIO_TYPE_BOOL || option->type == HELIO_TYPE_UINT32;
    if (is_choice && option->form && option->low == option->high)
        return split_choices(option->form);
    if (option->type != HELIO_TYPE_PASSES)
        return NULL;
    json_t *names = json_array();
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
        json_array_append_new(names, json_string(helio_pass_name(pass)));
    return names;
}

json_t *status_of_options(void)
{
    json_t *options = json_object();
    FOR_EACH_OPTION (option, &view_command)
        if (settings_are_open(option))
            json_object_set_new(options, option_name(option).text,
                                json_pack("{ss so* sb}", "help", option->help, "choices",
                                          list_choices(option), "isKey", option_is_key(option)));
    return options;
}

/* The value, whether given or the scene's own, as an edit would spell it; or NULL if unset. */
static json_t *spell_value(const HelioSetting *option, const Settings *settings)
{
    HelioSettingText buffer;
    const char *text = helio_setting_format(option, &settings->values, &buffer);
    if (settings_hold_path(settings, option))
        text = KNOWN_FILE;
    else if (option->type == HELIO_TYPE_PASSES)
        text = helio_pass_name(settings_pass(settings));
    return text ? json_output_text(text) : NULL;
}

static json_t *spell_values(const Settings *settings)
{
    json_t *values = json_object();
    FOR_EACH_OPTION (option, &view_command)
        if (settings_are_open(option))
            json_object_set_new(values, option_name(option).text, spell_value(option, settings));
    return values;
}

/* ---- The scene ----------------------------------------------------------------------------- */

json_t *status_of_scene(const HelioScene *scene, const char *path)
{
    const HelioSceneInfo info = helio_scene_info(scene);
    return json_pack("{so sI sI sI sI sf so so}", "name", json_output_text(basename(path)),
                     "triangles", (json_int_t)info.triangles, "points", (json_int_t)info.points,
                     "lines", (json_int_t)info.lines, "shapes", (json_int_t)info.shapes, "duration",
                     info.duration, "cameras",
                     json_output_list(scene, HELIO_SCENE_CAMERAS, MOST_LISTED), "warnings",
                     json_output_list(scene, HELIO_SCENE_WARNINGS, MOST_LISTED));
}

/* ---- The viewer ---------------------------------------------------------------------------- */

static json_t *name_environment_file(const Viewer *viewer)
{
    HelioWorldOptions world = viewer->request->settings.render.world;
    if (world.environment != HELIO_ENVIRONMENT_FILE)
        world = helio_scene_settings(viewer->scene).render.world;
    return world.environment == HELIO_ENVIRONMENT_FILE
               ? json_output_text(basename(world.environment_path))
               : NULL;
}

static json_t *describe_viewpoint(const Viewpoint *viewpoint)
{
    const HelioCameraOptions *camera = &viewpoint->camera;
    return json_pack("{sI so so so sf sf sf sf sf}", "version", (json_int_t)viewpoint->version,
                     "eye", json_output_point(camera->eye), "lookAt",
                     json_output_point(camera->look_at), "up", json_output_point(camera->up), "fov",
                     camera->fov_degrees, "aperture", camera->aperture, "focusDistance",
                     camera->focus_distance, "pivotDistance", viewpoint->pivot_distance,
                     "orthographicHeight", camera->orthographic_height);
}

static json_t *describe_frame(const EncodedFrame *frame)
{
    const PictureFacts *facts = &frame->facts;
    if (!frame->encoded.bytes)
        return NULL;
    return json_pack("{sI si si si sb sb sb sf sf}", "version", (json_int_t)facts->version, "width",
                     facts->width, "height", facts->height, "samples", facts->samples, "isPreview",
                     facts->is_preview, "isFinished", facts->is_finished, "isLossless",
                     frame->is_lossless, "seconds", facts->frame_seconds, "raysASecond",
                     facts->rays_a_second);
}

static json_t *describe_error(const HelioError *error)
{
    return error->status == HELIO_OK ? NULL : json_output_text(error->message);
}

static json_t *list_warnings(const NameSet *warnings)
{
    json_t *list = json_array();
    for (; warnings; warnings = warnings->hh.next)
        json_array_append_new(list, json_output_text(warnings->name));
    return list;
}

json_t *status_of_viewer(const Viewer *viewer)
{
    const EncodedFrame *frame = &viewer->frame;
    const bool is_settled =
        viewer_is_at_rest(viewer) && frame->look == viewer->look && frame->is_lossless;
    json_t *status = json_pack(
        "{sI sI sb sb sb sO* s{ss ss} s{sI sf}}", "serial", (json_int_t)viewer->serial, "version",
        (json_int_t)viewer->version, "isPaused", viewer->is_paused, "isSettled", is_settled,
        "isStopping", viewer->is_stopping, "scene", viewer->scene_facts, "device", "id",
        viewer->device.id, "description", viewer->device.description, "focus", "count",
        (json_int_t)viewer->focus_count, "depth", viewer->focus_depth);
    /* A NULL value leaves its key out. */
    json_object_set_new(status, "isStuck", json_boolean(viewer->is_stuck));
    json_object_set_new(status, "edition", json_integer((json_int_t)viewer->edition));
    json_object_set_new(status, "values", spell_values(&viewer->settings));
    json_object_set_new(status, "environmentFile", name_environment_file(viewer));
    json_object_set_new(status, "camera", describe_viewpoint(&viewer->viewpoint));
    json_object_set_new(status, "frame", describe_frame(frame));
    json_object_set_new(status, "sceneError", describe_error(&viewer->scene_error));
    json_object_set_new(status, "settingError", describe_error(&viewer->setting_error));
    json_object_set_new(status, "warnings", list_warnings(viewer->warnings));
    return status;
}
