#include "manifest.h"

#include "commands.h"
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

static bool set_option_value(json_t *settings, const HelioSetting *option, const Request *request)
{
    HelioSettingText buffer;
    const char *text = helio_setting_format(option, request, &buffer);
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
    const HelioView *view = plan->views.items;
    const double *eye = view->pose.eye;
    const double fov = 2.0 * DEGREES_A_RADIAN * atan(0.5 * view->lens.height / view->lens.focal[1]);
    const double distance = hypot(hypot(eye[0], eye[1]), eye[2]);
    if (!set_text(settings, "views", path_format("%u", plan->views.count).text) ||
        !set_text(settings, "resolution",
                  path_format("%ux%u", view->lens.width, view->lens.height).text))
        return false;
    if (plan->request->batch.poses_path)
        return set_poses(settings, &plan->views);
    return set_text(settings, "fov", path_format("%.9g", fov).text) &&
           set_text(settings, "distance", path_format("%.9g", distance).text);
}

static json_t *list_settings(const Plan *plan)
{
    Request request = *plan->request;
    request.settings.render = plan->options;
    json_t *settings = json_object();
    bool ok = true;
    FOR_EACH_OPTION (option, &batch_command)
        if (option->flags & (HELIO_SETTING_SAMPLES | HELIO_SETTING_OUTPUT))
            ok = ok && set_option_value(settings, option, &request);
    if (ok && set_cameras(settings, plan))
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
