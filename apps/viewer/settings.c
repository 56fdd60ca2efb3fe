#include "settings.h"

#include "report.h"

#include <string.h>

bool settings_are_open(const HelioSetting *option)
{
    return option && option->group != HELIO_GROUP_NONE && option->group != HELIO_GROUP_MODEL &&
           option->group != HELIO_GROUP_DEVICE &&
           !(option->type == HELIO_TYPE_TEXT && option->flags & HELIO_SETTING_PATH);
}

bool settings_hold_path(const Settings *settings, const HelioSetting *option)
{
    HelioSettingText buffer;
    const char *text = helio_setting_format(option, &settings->values, &buffer);
    return option->flags & HELIO_SETTING_PATH && text && text != buffer.text;
}

const char *settings_spell(const Settings *settings, const HelioSetting *option,
                           HelioSettingText *buffer)
{
    if (settings->sources[option->offset] == SOURCE_SCENE)
        return NULL;
    const char *text = helio_setting_format(option, &settings->values, buffer);
    return text ? text : "unset";
}

HelioPass settings_pass(const Settings *settings)
{
    HelioPass pass = 0;
    while (pass < HELIO_PASS_COUNT && !(settings->values.passes & 1U << pass))
        pass++;
    return pass;
}

bool settings_give(Settings *settings, const HelioSetting *option, const char *text,
                   HelioError *error)
{
    settings->sources[option->offset] = SOURCE_USER;
    return option_parse(option, &settings->values, text, error);
}

static void copy_option(Settings *to, const Settings *from, const HelioSetting *option)
{
    HelioSettingText buffer;
    const char *text = settings_spell(from, option, &buffer);
    if (text)
        helio_setting_parse(option, &to->values, text, NULL);
    to->sources[option->offset] = from->sources[option->offset];
}

Settings settings_from_command_line(const Request *request)
{
    Settings settings = {0};
    HelioError unused; /* Every value has been parsed before. */
    for (const GivenOption *given = request->given; given->option; given++)
        if (given->option->group != HELIO_GROUP_NONE)
            settings_give(&settings, given->option, given->text, &unused);
    return settings;
}

/* ---- Over a scene -------------------------------------------------------------------------- */

static void apply_choice(Settings *settings, const Settings *chosen, const char *name)
{
    const HelioSetting *option = helio_setting_find(name);
    const bool is_given = settings->sources[option->offset] == SOURCE_USER;
    copy_option(settings, chosen, option);
    if (is_given) /* Such as --env auto, which must still override a reloaded scene's own. */
        settings->sources[option->offset] = SOURCE_USER;
}

Settings settings_make(const HelioScene *scene, const Settings *given, const Settings *chosen)
{
    Settings settings = {.values = helio_scene_settings(scene)};
    /* A scene file's passes are files to write, and must not take the picture's place. */
    settings.values.passes = 0;
    for (const HelioSetting *option = helio_settings(); option->name; option++)
        if (given->sources[option->offset] == SOURCE_USER)
            copy_option(&settings, given, option);
    helio_scene_fit_resolution(scene, &settings.values);
    if (settings.values.render.world.environment == HELIO_ENVIRONMENT_AUTO)
        apply_choice(&settings, chosen, "env");
    if (settings.values.render.meters_exposure)
        apply_choice(&settings, chosen, "exposure");
    return settings;
}

static bool is_chosen(const Settings *settings, const char *name)
{
    return settings->sources[helio_setting_find(name)->offset] == SOURCE_RENDERER;
}

HelioRenderOptions settings_for_renderer(const Settings *settings)
{
    HelioRenderOptions options = settings->values.render;
    if (is_chosen(settings, "env"))
        options.world.environment = HELIO_ENVIRONMENT_AUTO;
    options.flow_interval = helio_flow_interval(&settings->values);
    options.meters_exposure |= is_chosen(settings, "exposure");
    return options;
}

void settings_note_choices(const Settings *settings, const HelioRenderStats *stats,
                           Settings *chosen)
{
    const HelioRenderOptions options = settings_for_renderer(settings);
    if (options.integrator == HELIO_INTEGRATOR_NORMALS)
        return; /* That integrator chooses no lighting. */
    if (options.world.environment == HELIO_ENVIRONMENT_AUTO) {
        chosen->values.render.world.environment = stats->environment;
        chosen->sources[helio_setting_find("env")->offset] = SOURCE_RENDERER;
    }
    if (options.meters_exposure) {
        chosen->values.finish.exposure = stats->exposure;
        chosen->sources[helio_setting_find("exposure")->offset] = SOURCE_RENDERER;
    }
}

/* ---- Edits --------------------------------------------------------------------------------- */

static bool apply_edit(Settings *settings, const char *name, const json_t *edit,
                       const Settings *start, NameSet **names, HelioError *error)
{
    const HelioSetting *option = option_find(&view_command, name);
    if (!settings_are_open(option) || strcmp(name, option_name(option).text) != 0)
        return fail(error, HELIO_BAD_ARGUMENT, "'%s' is not a setting of the page", name);
    bool is_as_at_start = json_is_null(edit);
    if (!json_is_null(edit) && !json_is_false(edit)) {
        const char *text = json_string_value(edit);
        if (!text)
            return fail(error, HELIO_BAD_ARGUMENT, "give the value of %s as text", name);
        if (option->type == HELIO_TYPE_TEXT) { /* It must outlive the request's body. */
            if (!name_set_add(names, text, 0))
                return fail_out_of_memory(error);
            text = name_set_find(*names, text)->name;
        }
        if (!settings_give(settings, option, text, error))
            return false;
        if (!settings_hold_path(settings, option))
            return true;
        if (strcmp(text, KNOWN_FILE) != 0)
            return fail(error, HELIO_BAD_ARGUMENT,
                        "the page cannot open files; start the viewer with %s FILE", name);
        is_as_at_start = settings_hold_path(start, option);
    }
    settings->sources[option->offset] = SOURCE_SCENE;
    if (is_as_at_start)
        copy_option(settings, start, option);
    return true;
}

bool settings_edit(Settings *settings, json_t *edits, const Settings *start, NameSet **names,
                   HelioError *error)
{
    for (void *at = json_object_iter(edits); at; at = json_object_iter_next(edits, at))
        if (!apply_edit(settings, json_object_iter_key(at), json_object_iter_value(at), start,
                        names, error))
            return false;
    return true;
}

static EditKind kind_of_edit(const HelioSetting *option)
{
    if (option->offset - offsetof(HelioSceneSettings, finish) < sizeof(HelioFinishOptions))
        return EDIT_FINISH;
    if (option->flags & HELIO_SETTING_POSE)
        return EDIT_POSE;
    return option->flags & HELIO_SETTING_SLIDER ? EDIT_SLIDER : EDIT_SETUP;
}

static bool differ_in(const Settings *a, const Settings *b, const HelioSetting *option)
{
    HelioSettingText buffers[2];
    const char *in_a = settings_spell(a, option, &buffers[0]);
    const char *in_b = settings_spell(b, option, &buffers[1]);
    return in_a && in_b ? strcmp(in_a, in_b) != 0 : in_a != in_b;
}

void settings_undo(Settings *settings, const Settings *good, const Settings *bad)
{
    for (const HelioSetting *option = helio_settings(); option->name; option++)
        if (kind_of_edit(option) != EDIT_FINISH && differ_in(good, bad, option) &&
            !differ_in(settings, bad, option))
            copy_option(settings, good, option);
}

unsigned settings_compare(const Settings *before, const Settings *after)
{
    unsigned changes = 0;
    for (const HelioSetting *option = helio_settings(); option->name; option++)
        if (differ_in(before, after, option))
            changes |= kind_of_edit(option);
    return changes;
}
