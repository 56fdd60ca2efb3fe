#include "manifest.h"

#include "arguments.h"
#include "escape.h"
#include "json_output.h"
#include "ledger.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEGREES_A_RADIAN (180.0 / M_PI)

enum {
    MOST_MANIFEST_BYTES = 1 << 20,
    LONGEST_SPELLED_VALUE = 120,
};

/* ---- The settings -------------------------------------------------------------------------- */

static bool set_text(json_t *settings, const char *name, const char *text)
{
    return json_object_set_new(settings, name, escape_text(text)) == 0;
}

/* A file is known by its content, wherever it lies. */
static bool set_file(json_t *settings, const char *name, Fingerprint content)
{
    return set_text(settings, name, path_format("file %s", content.text).text);
}

static bool set_option_value(json_t *settings, const HelioSetting *option, const Request *request,
                             const Skies *skies)
{
    HelioSettingText buffer;
    const char *text = helio_setting_format(option, request, &buffer);
    if (text && text == skies->folder)
        return set_text(settings, option->name,
                        path_format("folder %s", skies_fingerprint(skies).text).text);
    if (text && option->flags & HELIO_SETTING_PATH && text != buffer.text)
        return set_file(settings, option->name, fingerprint_digest((Sources){.path = text}));
    return !text || set_text(settings, option->name, text);
}

static bool set_poses(json_t *settings, const HelioViewList *views)
{
    uint64_t hash = FNV_START;
    for (const HelioView *view = views->items; view < views->items + views->count; view++) {
        const double lens[] = {view->lens.width,    view->lens.height,    view->lens.focal[0],
                               view->lens.focal[1], view->lens.centre[0], view->lens.centre[1]};
        hash = fnv_bytes(fnv_bytes(hash, &view->pose, sizeof view->pose), lens, sizeof lens);
    }
    return set_file(settings, "poses", fingerprint_of(hash));
}

/* The cameras are described as they came out, so that a default that is spelled out changes
 * nothing. Nine digits hide the differences between two machines' trigonometry. */
static bool set_cameras(json_t *settings, const Plan *plan)
{
    const BatchRequest *batch = &plan->request->batch;
    const uint32_t count = batch->poses_path ? plan->given_views.count : batch->layout.view_count;
    const HelioView *view = plan->views.items;
    const double *eye = view->pose.eye;
    const double fov = 2.0 * DEGREES_A_RADIAN * atan(0.5 * view->lens.height / view->lens.focal[1]);
    const double distance = hypot(hypot(eye[0], eye[1]), eye[2]);
    if (!set_text(settings, "views", path_format("%u", count).text) ||
        !set_text(settings, "resolution",
                  path_format("%ux%u", view->lens.width, view->lens.height).text))
        return false;
    if (batch->poses_path)
        return set_poses(settings, &plan->given_views);
    const bool has_fov = !view->lens.is_orthographic && batch->layout.fitted_radius == 0.0;
    return (!has_fov || set_text(settings, "fov", path_format("%.9g", fov).text)) &&
           set_text(settings, "distance", path_format("%.9g", distance).text);
}

/* A copy without comments and with every number real, so that neither changes its text. */
static json_t *plain_copy(const json_t *value)
{
    if (json_is_number(value))
        return json_real(json_number_value(value));
    json_t *copy = json_copy((json_t *)value);
    json_object_del(copy, "comment");
    json_object_del(copy, "name");
    bool ok = true;
    for (size_t i = 0; i < json_array_size(copy); i++)
        ok &= json_array_set_new(copy, i, plain_copy(json_array_get(copy, i))) == 0;
    for (void *at = json_object_iter(copy); at; at = json_object_iter_next(copy, at))
        ok &= json_object_iter_set_new(copy, at, plain_copy(json_object_iter_value(at))) == 0;
    if (ok)
        return copy;
    json_decref(copy);
    return NULL;
}

/* A long value, such as a rig, is known by its hash. */
static bool set_json(json_t *settings, const char *name, const json_t *value)
{
    json_t *copy = plain_copy(value);
    char *text = json_dumps(copy, JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(15));
    const size_t length = text ? strlen(text) : 0;
    const bool ok = text && (length > LONGEST_SPELLED_VALUE
                                 ? set_file(settings, name, fingerprint_bytes(text, length))
                                 : set_text(settings, name, text));
    free(text);
    json_decref(copy);
    return ok;
}

/* A choice of files is known by their content. */
static bool set_drawn(json_t *settings, const Recipe *recipe, const DrawnOption *drawn)
{
    const json_t *choice = json_object_get(drawn->value, "choice");
    if (!(drawn->option->flags & HELIO_SETTING_PATH) || !choice)
        return set_json(settings, drawn->option->name, drawn->value);
    uint64_t hash = fnv_text(FNV_START, drawn->varies_by_view ? "view" : "asset");
    for (uint32_t trial = 1; trial <= json_array_size(choice); trial++) {
        Request request = recipe->request;
        HelioPath path;
        HelioError error;
        if (!recipe_draw_option(recipe, drawn, &(Dice){.trial = trial}, &request, &path, &error) ||
            !set_option_value(settings, drawn->option, &request, &(Skies){0}))
            return false;
        hash = fnv_text(hash, text_of(settings, drawn->option->name));
    }
    return set_text(settings, drawn->option->name,
                    path_format("choice %s", fingerprint_of(hash).text).text);
}

static bool set_recipe(json_t *settings, const Recipe *recipe)
{
    bool ok = !recipe->lights || set_json(settings, "lights", recipe->lights);
    for (uint32_t i = 0; ok && i < recipe->drawn_count; i++)
        ok = set_drawn(settings, recipe, &recipe->drawn[i]);
    return ok;
}

static json_t *list_settings(const Plan *plan)
{
    Request request = *plan->request;
    request.settings.render = plan->options;
    json_t *settings = json_object();
    bool ok = true;
    FOR_EACH_OPTION (option, &batch_command)
        if (option->flags & (HELIO_SETTING_SAMPLES | HELIO_SETTING_OUTPUT))
            ok = ok && set_option_value(settings, option, &request, &plan->skies);
    /* A folder of maps turns each at random, unless a rotation is given. */
    if (plan->skies.folder && !arguments_include(&request, "--env-rotation"))
        ok = ok && set_text(settings, "env-rotation", "random");
    if (ok && set_cameras(settings, plan) && set_recipe(settings, plan->recipe))
        return settings;
    json_decref(settings);
    return NULL;
}

/* Empty without memory. */
static Fingerprint hash_settings(const json_t *settings)
{
    char *text = json_dumps(settings, JSON_SORT_KEYS);
    const Fingerprint print = text ? fingerprint_bytes(text, strlen(text)) : (Fingerprint){0};
    free(text);
    return print;
}

json_t *manifest_make(const Plan *plan)
{
    json_t *settings = list_settings(plan);
    const Fingerprint print = hash_settings(settings);
    json_t *manifest = print.text[0] ? json_pack("{si ss sb sO ss}", "format", FOLDER_FORMAT,
                                                 "version", helio_version(), "complete", false,
                                                 "settings", settings, "settings_hash", print.text)
                                     : NULL;
    json_decref(settings);
    return manifest;
}

Fingerprint manifest_settings(const json_t *manifest)
{
    Fingerprint print;
    snprintf(print.text, sizeof print.text, "%s", text_of(manifest, "settings_hash"));
    return print;
}

/* ---- Comparing ----------------------------------------------------------------------------- */

static const HelioSetting *find_option(const char *name)
{
    FOR_EACH_OPTION (option, &batch_command)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

/* An absent setting has its default, so a folder still matches once there are more settings. */
static const char *value_of(const json_t *settings, const char *name)
{
    const HelioSetting *option = find_option(name);
    if (json_object_get(settings, name))
        return text_of(settings, name);
    if (option && option->preset)
        return option->preset;
    return option && !option->form ? "off" : "unset";
}

HelioPath manifest_differences(const json_t *stored, const json_t *own)
{
    json_t *before = json_object_get(stored, "settings"), *now = json_object_get(own, "settings");
    json_t *both = json_copy(now);
    if (json_object_update_missing(both, before) != 0) {
        json_decref(both);
        return path_format("they cannot be compared without more memory");
    }
    HelioPath list = {0};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(both, name, value)
    {
        if (strcmp(value_of(before, name), value_of(now, name)) != 0)
            list = path_format("%s%s%s%.80s %.200s (this run: %.200s)", list.text,
                               list.text[0] ? ", " : "", option_prefix(find_option(name)), name,
                               value_of(before, name), value_of(now, name));
    }
    json_decref(both);
    return list;
}

/* ---- The file ------------------------------------------------------------------------------ */

static json_t *parse_file(FILE *file)
{
    char start[4];
    if (!fgets(start, sizeof start, file) || byte_order_mark_length(start) == 0)
        rewind(file);
    return json_loadf(file, 0, NULL);
}

bool manifest_read(const char *path, json_t **out)
{
    *out = NULL;
    struct stat status;
    FILE *file = path_open_regular(path, &status);
    /* A power cut can leave the file empty. The assets' records then say which settings they have.
     */
    const bool is_absent = file ? status.st_size == 0 : access(path, F_OK) != 0;
    json_t *root = file && status.st_size <= MOST_MANIFEST_BYTES ? parse_file(file) : NULL;
    if (file)
        fclose(file);
    const json_t *settings = json_object_get(root, "settings");
    const bool is_known = json_integer_value(json_object_get(root, "format")) == FOLDER_FORMAT &&
                          json_is_object(settings) &&
                          strlen(text_of(root, "settings_hash")) == sizeof(Fingerprint) - 1;
    /* Settings that were edited no longer describe the assets, so again the records decide. */
    if (is_known && strcmp(hash_settings(settings).text, manifest_settings(root).text) == 0)
        *out = json_incref(root);
    json_decref(root);
    return is_known || is_absent ||
           refuse("%s is in the way, and is not from a batch that this release knows; move it, or "
                  "give -o another folder",
                  path);
}

bool manifest_write(json_t *manifest, const char *path)
{
    return json_output_write(json_incref(manifest), path) == EXIT_OK;
}
