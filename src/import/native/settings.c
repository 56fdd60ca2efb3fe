/* Settings, which are the rows of the library's table under the command line's names. */
#include "import/native/native.h"
#include "settings/value.h"

#include <stdio.h>

/* The largest whole number up to which every JSON reader keeps them all exactly. */
#define MAX_EXACT_WHOLE ((1ULL << 53) - 1)

enum {
    KEY_SIZE = 40,
};

/* The other key that a setting has in the format, after the one that the table gives it. */
static const char *const SECOND_KEYS[][2] = {
    {"env", "environment"},
    {"env_strength", "strength"},
    {"env_rotation", "rotation"},
};

static const char *section_of(const HelioSetting *setting)
{
    switch (setting->group) {
    case HELIO_GROUP_NONE:
        return "";
    case HELIO_GROUP_WORLD:
        return "world";
    case HELIO_GROUP_FINISH:
        return "finish";
    case HELIO_GROUP_TECHNIQUES:
        return "techniques";
    default:
        return "render";
    }
}

/* A scene file is untrusted, so it has no say in the device, in checkpoints or in what is read. */
static bool is_only_for_the_user(const HelioSetting *setting)
{
    return setting->flags & HELIO_SETTING_MACHINE || setting->group == HELIO_GROUP_MODEL ||
           setting->group == HELIO_GROUP_CHECKPOINT ||
           (setting->flags & HELIO_SETTING_PATH && setting->type == HELIO_TYPE_TEXT);
}

/* These give false when the value is wrong, unless they have reported that themselves. */

static bool read_numbers(Field field, const HelioSetting *setting, HelioSceneSettings *settings)
{
    const NumberRange any = {-INFINITY, INFINITY, false};
    double numbers[MAX_SETTING_NUMBERS] = {0};
    if (setting_takes_color(setting)) {
        const Vec3 color =
            field_color(field, (NumberRange){setting->low, setting->high, false}, vec3_splat(0.0f));
        memcpy(numbers, (double[]){color.x, color.y, color.z}, sizeof numbers);
    } else if (setting->type == HELIO_TYPE_UINT64) {
        numbers[0] = (double)field_whole(field, 0, MAX_EXACT_WHOLE, 0);
    } else if (setting->count > 1) {
        field_numbers(field, any, setting->count, numbers);
    } else {
        numbers[0] = json_is_number(field.value) ? json_number_value(field.value) : NAN;
    }
    return helio_setting_set_numbers(setting, settings, numbers, setting->count, NULL);
}

static bool read_passes(Field list, const HelioSetting *setting, HelioSceneSettings *settings)
{
    uint32_t passes = 0;
    for (size_t i = 0; i < field_length(list); i++) {
        const char *name = json_string_value(field_item(list, i).value);
        if (!helio_setting_parse(setting, settings, name, NULL) || !settings->passes)
            return false;
        passes |= settings->passes;
    }
    settings->passes = passes;
    return true;
}

static bool read_name(Field field, const HelioSetting *setting, Scene *scene)
{
    char index[KEY_SIZE] = "";
    if (json_is_number(field.value))
        snprintf(index, sizeof index, "%u", (uint32_t)field_whole(field, 0, UINT32_MAX, 0));
    const char *text = json_is_string(field.value) ? json_string_value(field.value) : index;
    const char *kept = import_keep_name(field.place.import, text);
    return import_check_memory(field.place.import, kept != NULL) &&
           helio_setting_parse(setting, &scene->settings, kept, NULL);
}

static bool read_image(Field field, const HelioSetting *setting, HelioSceneSettings *settings)
{
    HelioError why = {0};
    const char *path = import_find_file(field.place.import, json_string_value(field.value), &why);
    if (!path)
        field_fail(field, "must be auto, studio, none, a colour or an image: %s", why.message);
    return path && setting_store_path(setting, settings, path);
}

static bool read_value(Field field, const HelioSetting *setting, Scene *scene)
{
    HelioSceneSettings *settings = &scene->settings;
    if (setting->type == HELIO_TYPE_TEXT)
        return read_name(field, setting, scene);
    if (setting->type == HELIO_TYPE_PASSES)
        return read_passes(field, setting, settings);
    const char *text = json_string_value(field.value);
    const char *word = text ? text : "";
    if (json_is_boolean(field.value) && setting_find_word(setting, "on") >= 0)
        word = json_is_true(field.value) ? "on" : "off";
    else if (strcmp(word, "environment") == 0)
        word = "env";
    if (setting_find_word(setting, word) >= 0)
        return helio_setting_parse(setting, settings, word, NULL);
    if (setting->path && text && text[0] != '#')
        return read_image(field, setting, settings);
    /* A mistyped word gets a message that lists the words, not one about colours. */
    const bool is_wrong_word = text && text[0] != '#' && setting_word_count(setting) > 0;
    return setting_takes_numbers(setting) && !is_wrong_word &&
           read_numbers(field, setting, settings);
}

/* A plain choice is described by its form, as "a|b", and its words are listed instead. */
static void refuse_value(Field field, const HelioSetting *setting)
{
    const HelioSettingText what = helio_setting_describe(setting);
    if (setting->type == HELIO_TYPE_BOOL) {
        field_fail(field, "must be true or false");
    } else if (setting->type == HELIO_TYPE_TEXT || !strchr(what.text, '|')) {
        field_fail(field, "must be %s%s", what.text, setting->count > 1 ? ", in a list" : "");
    } else {
        char words[sizeof what.text] = "";
        int length = 0;
        for (uint32_t i = 0; i < setting_word_count(setting); i++) {
            const char *word = setting_word(setting, i, &length);
            snprintf(words + strlen(words), sizeof words - strlen(words), "%s%.*s", i ? ", " : "",
                     length, word);
        }
        field_fail(field, "must be one of %s", words);
    }
}

static Field read_key(Record *record, const char *key, const HelioSetting *setting)
{
    const Field field = record_get(record, key);
    if (field.value && !read_value(field, setting, field.place.import->scene))
        refuse_value(field, setting);
    return field;
}

/* `key` must last until the record is closed. */
static void read_setting(Record *record, const HelioSetting *setting, char key[KEY_SIZE])
{
    snprintf(key, KEY_SIZE, "%s", setting->name);
    for (char *dash = NULL; (dash = strchr(key, '-'));)
        *dash = '_';
    if (!is_only_for_the_user(setting)) {
        const Field first = read_key(record, key, setting);
        for (size_t i = 0; i < COUNT_OF(SECOND_KEYS); i++) {
            if (strcmp(key, SECOND_KEYS[i][0]) == 0 &&
                read_key(record, SECOND_KEYS[i][1], setting).value && first.value)
                field_warn(first, "ignored, since \"%s\" is the same setting; keep one",
                           SECOND_KEYS[i][1]);
        }
    } else if (json_object_del(record->field.value, key) == 0) {
        const Field ignored = field_member(record->field, key);
        field_warn(ignored,
                   "ignored, since a scene file may not choose the device, a checkpoint or how "
                   "files are read; give it as an option");
    }
}

static void read_section(Record *root, const char *name)
{
    Scene *scene = root->field.place.import->scene;
    Record record = record_open(record_get(root, name));
    char keys[COUNT_OF(record.known_keys)][KEY_SIZE];
    for (const HelioSetting *setting = helio_settings(); setting->name; setting++)
        if (strcmp(section_of(setting), name) == 0)
            read_setting(&record, setting, keys[record.known_count]);
    if (strcmp(name, "world") == 0) {
        const Field ambient = record_get(&record, "ambient");
        scene->has_ambient = ambient.value != NULL;
        scene->ambient = field_color(ambient, NOT_NEGATIVE, scene->ambient);
    }
    record_close(&record);
}

void native_read_settings(Record *root)
{
    static const char *const sections[] = {"render", "world", "finish", "techniques"};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        read_section(root, sections[i]);
}
