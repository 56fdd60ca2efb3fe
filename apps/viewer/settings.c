#include "settings.h"

#include "arguments.h"
#include "text.h"

#include <string.h>

bool settings_are_open(const HelioSetting *option)
{
    return option && option->group != HELIO_GROUP_NONE && option->group != HELIO_GROUP_MODEL &&
           option->group != HELIO_GROUP_DEVICE &&
           !(option->type == HELIO_TYPE_TEXT && option->flags & HELIO_SETTING_PATH);
}

bool settings_hold_path(const HelioSetting *option, const Request *request)
{
    HelioSettingText buffer;
    const char *text = helio_setting_format(option, request, &buffer);
    return option->flags & HELIO_SETTING_PATH && text && text != buffer.text;
}

/* Moves the option to the end, as later options override earlier ones. A NULL value removes it. */
static void put(json_t *options, const char *name, json_t *value)
{
    json_object_del(options, name);
    if (value)
        json_object_set(options, name, value);
}

/* The viewer's own options, which are in no group, do not bear on the picture. */
static void keep_option(void *options, const HelioSetting *option, const char *text)
{
    json_t *value = json_string_nocheck(text);
    if (option->group != HELIO_GROUP_NONE)
        put(options, option_name(option).text, value);
    json_decref(value);
}

json_t *settings_from_command_line(const Request *request)
{
    json_t *options = json_object();
    arguments_visit(request, keep_option, options);
    return options;
}

/* ---- Over a scene -------------------------------------------------------------------------- */

/* Every value has passed the parser before. */
static void store_all(Request *request, json_t *options)
{
    const char *name = NULL;
    json_t *value = NULL;
    HelioError unused;
    json_object_foreach(options, name, value)
    {
        arguments_store(request, option_find(&view_command, name), json_string_value(value),
                        &unused);
    }
}

static bool leaves_environment_open(const Request *request)
{
    return request->settings.render.world.environment == HELIO_ENVIRONMENT_AUTO;
}

Settings settings_make(const HelioScene *scene, json_t *given, const json_t *chosen)
{
    Settings settings = {
        .given = json_incref(given),
        .complete = json_copy(given),
        .request = {.settings = helio_scene_settings(scene)},
    };
    /* A scene file's passes are files to write, and must not take the picture's place. */
    settings.request.settings.passes = 0;
    store_all(&settings.request, given);
    if (leaves_environment_open(&settings.request))
        put(settings.complete, "--env", json_object_get(chosen, "--env"));
    if (settings.request.settings.render.meters_exposure)
        put(settings.complete, "--exposure", json_object_get(chosen, "--exposure"));
    store_all(&settings.request, settings.complete);
    return settings;
}

Settings settings_share(const Settings *settings)
{
    json_incref(settings->given);
    json_incref(settings->complete);
    return *settings;
}

void settings_free(Settings *settings)
{
    json_decref(settings->given);
    json_decref(settings->complete);
    *settings = (Settings){0};
}

void settings_note_choices(const Settings *settings, const HelioRenderStats *stats, json_t *chosen)
{
    if (settings->request.settings.render.integrator == HELIO_INTEGRATOR_NORMALS)
        return; /* That integrator chooses no lighting. */
    const bool is_studio = stats->environment == HELIO_ENVIRONMENT_STUDIO;
    if (leaves_environment_open(&settings->request))
        json_object_set_new(chosen, "--env", json_string(is_studio ? "studio" : "none"));
    if (settings->request.settings.render.meters_exposure)
        json_object_set_new(chosen, "--exposure", json_sprintf("%.9g", stats->exposure));
}

HelioPass settings_pass(const Settings *settings)
{
    HelioPass pass = 0;
    while (pass < HELIO_PASS_COUNT && !(settings->request.settings.passes & 1U << pass))
        pass++;
    return pass;
}

/* ---- Changes ------------------------------------------------------------------------------- */

static bool names_a_file(const HelioSetting *option, const json_t *value)
{
    Request trial = {0};
    HelioError unused;
    return json_is_string(value) &&
           arguments_store(&trial, option, json_string_value(value), &unused) &&
           settings_hold_path(option, &trial);
}

static bool apply_edit(json_t *options, const char *name, json_t *edit, const json_t *start,
                       HelioError *error)
{
    const HelioSetting *option = option_find(&view_command, name);
    if (!settings_are_open(option) || strcmp(name, option_name(option).text) != 0)
        return fail(error, HELIO_BAD_ARGUMENT, "'%s' is not a setting of the page", name);
    json_t *at_start = json_object_get(start, name);
    const char *text = json_string_value(edit);
    Request trial = {0};
    if (json_is_null(edit) || json_is_false(edit)) {
        put(options, name, json_is_null(edit) ? at_start : NULL);
    } else if (!text) {
        return fail(error, HELIO_BAD_ARGUMENT, "give the value of %s as text", name);
    } else if (names_a_file(option, edit)) {
        if (strcmp(text, KNOWN_FILE) != 0)
            return fail(error, HELIO_BAD_ARGUMENT,
                        "the page cannot open files; start the viewer with %s FILE", name);
        put(options, name, names_a_file(option, at_start) ? at_start : NULL);
    } else if (arguments_store(&trial, option, text, error)) {
        json_t *own = json_string(text); /* A request's body is freed without the lock. */
        put(options, name, own);
        json_decref(own);
    } else {
        return false;
    }
    return true;
}

json_t *settings_edit(const Settings *settings, json_t *edits, const json_t *start,
                      HelioError *error)
{
    json_t *options = json_copy(settings->given);
    bool ok = options || fail_for_memory(error);
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach(edits, name, edit)
    {
        ok = ok && apply_edit(options, name, edit, start, error);
    }
    if (ok)
        return options;
    json_decref(options);
    return NULL;
}

static Change change_of(const char *name)
{
    const HelioSetting *option = option_find(&view_command, name);
    if (option->offset - offsetof(HelioSceneSettings, finish) < sizeof(HelioFinishOptions))
        return CHANGE_FINISH;
    if (option->flags & HELIO_SETTING_POSE)
        return CHANGE_POSE;
    return option->flags & HELIO_SETTING_SLIDER ? CHANGE_SLIDER : CHANGE_SETUP;
}

static bool differ_in(const json_t *a, const json_t *b, const char *name)
{
    const json_t *in_a = json_object_get(a, name);
    const json_t *in_b = json_object_get(b, name);
    return in_a != in_b && !json_equal(in_a, in_b);
}

/* Holds the names that either holds. */
static json_t *union_of(json_t *a, json_t *b)
{
    json_t *both = json_copy(a);
    json_object_update(both, b);
    return both;
}

json_t *settings_undo(json_t *current, json_t *good, json_t *bad)
{
    json_t *options = json_copy(current);
    json_t *names = union_of(good, bad);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(names, name, value)
    {
        if (change_of(name) != CHANGE_FINISH && differ_in(good, bad, name) &&
            !differ_in(current, bad, name))
            put(options, name, json_object_get(good, name));
    }
    json_decref(names);
    return options;
}

unsigned settings_compare(const Settings *before, const Settings *after)
{
    unsigned changes = 0;
    json_t *names = union_of(before->complete, after->complete);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(names, name, value)
    {
        if (differ_in(before->complete, after->complete, name))
            changes |= change_of(name);
    }
    json_decref(names);
    return changes;
}
