#include "recipe.h"

#include "arguments.h"
#include "recipe_file.h"
#include "rig.h"
#include "suggest.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A recipe holds what decides the files, and not where or how quickly they are made. */
static bool suits_recipe(const HelioSetting *option)
{
    return option->flags & (HELIO_SETTING_SAMPLES | HELIO_SETTING_OUTPUT) ||
           option_is_listed(" views distance poses ", option->name);
}

/* All of a dataset's assets have the same kinds of files. */
static bool can_be_drawn(const HelioSetting *option)
{
    return !option_is_listed(
        " seed denoise passes pass-format pose-format holdout poses export-mesh "
        "metadata pack no-normalize env-per max-depth ",
        option->name);
}

static bool can_vary_by_view(const HelioSetting *option)
{
    return option->group != HELIO_GROUP_MODEL && option->group != HELIO_GROUP_SEQUENCE &&
           !option_is_listed(" views layout up-axis plain-color punctual-lights ", option->name);
}

static bool was_typed(const Request *typed, const char *list)
{
    bool found = false;
    for (const GivenOption *given = typed->given; given->option; given++)
        found |= option_is_listed(list, given->option->name);
    return found;
}

/* An option on the command line also replaces those that it would contradict. */
static bool is_overridden(const Request *typed, const char *name)
{
    static const struct {
        const char *typed, *replaced;
    } rules[] = {
        {" poses ", LAYOUT_OPTIONS},
        {LAYOUT_OPTIONS, " poses "},
        {" fov fit-radius ortho-height ", " fov fit-radius ortho-height "},
        {" time frames ", " time frames "},
    };
    bool is_replaced = was_typed(typed, path_format(" %s ", name).text);
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        is_replaced |=
            was_typed(typed, rules[i].typed) && option_is_listed(rules[i].replaced, name);
    return is_replaced ||
           (strcmp(name, "elevation") == 0 && typed->batch.layout.layout != HELIO_LAYOUT_RING);
}

/* ---- Values -------------------------------------------------------------------------------- */

/* Appends a value as a command line would have it. */
static bool append_text(const json_t *value, HelioPath *text)
{
    char *end = text->text + strlen(text->text);
    const size_t room = sizeof text->text - (size_t)(end - text->text);
    if (json_is_integer(value))
        snprintf(end, room, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        snprintf(end, room, "%.17g", json_real_value(value));
    else if (json_is_boolean(value))
        snprintf(end, room, "%s", json_is_true(value) ? "on" : "off");
    else if (json_is_string(value))
        snprintf(end, room, "%s", json_string_value(value));
    return json_is_number(value) || json_is_boolean(value) || json_string_length(value) > 0;
}

/* One number stands for all of a colour or a size. */
static bool spell(const HelioSetting *option, const json_t *value, HelioPath *text)
{
    const bool is_list = json_is_array(value);
    const bool repeats = json_is_number(value) && option->group != HELIO_GROUP_SEQUENCE;
    const size_t count = is_list ? json_array_size(value) : repeats ? option->count : 1;
    *text = path_format("%s", count == 0 && option->type == HELIO_TYPE_PASSES ? "unset" : "");
    bool ok = !is_list || option->count > 1 || option->type == HELIO_TYPE_PASSES;
    for (size_t i = 0; ok && i < count; i++) {
        if (i > 0)
            *text = path_format("%s%c", text->text, option->count == 2 ? option->form[1] : ',');
        const json_t *item = is_list ? json_array_get(value, i) : value;
        ok = (!is_list || json_is_number(item) || option->type == HELIO_TYPE_PASSES) &&
             append_text(item, text);
    }
    return ok && text->text[0];
}

static bool holds_path(const HelioSetting *option, const Request *request, const char *text)
{
    HelioSettingText buffer;
    return option->flags & HELIO_SETTING_PATH &&
           helio_setting_format(option, request, &buffer) == text;
}

/* Afterwards `request` may borrow from `value` or from `text`, but only a path from `text`. */
static bool give_value(const Recipe *recipe, const HelioSetting *option, const json_t *value,
                       Request *request, HelioPath *text, HelioError *error)
{
    if (!spell(option, value, text))
        return fail(error, HELIO_BAD_INPUT,
                    "%s takes %s; to draw it, write {\"range\": [A, B]} or {\"choice\": [...]}",
                    option->name, helio_setting_describe(option).text);
    if (!helio_setting_parse(option, request, text->text, error))
        return false;
    if (holds_path(option, request, text->text)) {
        if (text->text[0] != '/')
            *text = path_format("%s%s", recipe->folder.text, text->text);
    } else if (option->type == HELIO_TYPE_TEXT && json_is_string(value)) {
        return helio_setting_parse(option, request, json_string_value(value), error);
    } else if (option->type == HELIO_TYPE_TEXT) {
        return fail(error, HELIO_BAD_INPUT, "%s takes text; put its value in quotes", option->name);
    }
    return true;
}

bool recipe_draw_option(const Recipe *recipe, const DrawnOption *drawn, const Dice *dice,
                        Request *request, HelioPath *path, HelioError *error)
{
    const HelioSetting *option = drawn->option;
    json_t *value =
        draws_resolve(drawn->value, option->name, option->type == HELIO_TYPE_UINT32, dice);
    HelioPath text;
    const bool ok = value ? give_value(recipe, option, value, request,
                                       option->flags & HELIO_SETTING_PATH ? path : &text, error)
                          : fail_out_of_memory(error);
    json_decref(value);
    return ok;
}

bool recipe_draw(const Recipe *recipe, const Dice *dice, Request *request, HelioPath *path,
                 HelioError *error)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < recipe->drawn_count; i++)
        ok = recipe_draw_option(recipe, &recipe->drawn[i], dice, request, path, error);
    return ok;
}

const DrawnOption *recipe_find_drawn(const Recipe *recipe, const char *name)
{
    for (uint32_t i = 0; i < recipe->drawn_count; i++)
        if (strcmp(recipe->drawn[i].option->name, name) == 0)
            return &recipe->drawn[i];
    return NULL;
}

/* ---- Reading ------------------------------------------------------------------------------- */

typedef struct Reader {
    Recipe *recipe;
    const Request *typed;
    const HelioSetting *seen[MOST_RECIPE_OPTIONS];
    size_t seen_count;
    GivenOption *next_given;
    HelioError *error;
} Reader;

static const HelioSetting *find_option(const char *key, HelioError *error)
{
    char name[64];
    snprintf(name, sizeof name, "%s", key);
    for (char *underscore = name; (underscore = strchr(underscore, '_'));)
        *underscore = '-';
    Suggestion nearest = {.typed = name};
    FOR_EACH_OPTION (option, &batch_command) {
        if (strcmp(option->name, name) != 0) {
            if (suits_recipe(option))
                suggestion_offer(&nearest, option->name);
        } else if (suits_recipe(option)) {
            return option;
        } else {
            fail(error, HELIO_BAD_INPUT, "%s is not for a recipe; give %s%s on the command line",
                 key, option_prefix(option), name);
            return NULL;
        }
    }
    if (nearest.best)
        fail(error, HELIO_BAD_INPUT, "unknown key \"%.80s\"; did you mean %s?", key, nearest.best);
    else
        fail(error, HELIO_BAD_INPUT, "unknown key \"%.80s\"; see heliograph batch --help", key);
    return NULL;
}

static bool check_once(Reader *reader, const HelioSetting *option)
{
    for (size_t i = 0; i < reader->seen_count; i++)
        if (reader->seen[i] == option)
            return fail(reader->error, HELIO_BAD_INPUT, "%s is given twice", option->name);
    reader->seen[reader->seen_count++] = option;
    return true;
}

static bool try_values(const Reader *reader, const DrawnOption *drawn, const DrawFacts *facts,
                       HelioPath *text)
{
    const HelioSetting *option = drawn->option;
    if (facts->has_any && !can_be_drawn(option))
        return fail(reader->error, HELIO_BAD_INPUT,
                    "%s is the same for all assets, and cannot be a range or a choice",
                    option->name);
    if (facts->varies_by_view && !can_vary_by_view(option))
        return fail(reader->error, HELIO_BAD_INPUT, "%s can be drawn only for each asset",
                    option->name);
    bool ok = true;
    for (uint32_t trial = facts->trial_count; ok && trial > 0; trial--) {
        Request unused = *reader->typed;
        ok = recipe_draw_option(reader->recipe, drawn, &(Dice){.trial = trial}, &unused, text,
                                reader->error);
        /* Otherwise only the assets that drew the missing file would show it, by failing. */
        if (ok && facts->has_any && holds_path(option, &unused, text->text) &&
            access(text->text, R_OK) != 0)
            return fail(reader->error, HELIO_BAD_INPUT, "%s: cannot open %s: %s", option->name,
                        text->text, strerror(errno));
    }
    return ok;
}

static bool read_option(Reader *reader, const char *key, const json_t *value)
{
    Recipe *recipe = reader->recipe;
    const HelioSetting *option = find_option(key, reader->error);
    DrawFacts facts = {0};
    if (!option || !check_once(reader, option) ||
        !draws_check(value, option->name, &facts, reader->error))
        return false;
    const DrawnOption drawn = {option, value, facts.varies_by_view};
    HelioPath path = {0};
    if (!try_values(reader, &drawn, &facts, &path))
        return false;
    if (is_overridden(reader->typed, option->name))
        return true;
    if (facts.has_any)
        recipe->drawn[recipe->drawn_count++] = drawn;
    const bool is_unset = json_is_string(value) && strcmp(json_string_value(value), "unset") == 0;
    *reader->next_given++ = (GivenOption){option, .text = is_unset ? "unset" : ""};
    if (!recipe_draw_option(recipe, &drawn, &(Dice){.trial = 1}, &recipe->request, &path,
                            reader->error))
        return false;
    if (!holds_path(option, &recipe->request, path.text))
        return true;
    json_t *lasting = json_string_nocheck(path.text);
    return (json_array_append_new(recipe->kept, lasting) == 0 ||
            fail_out_of_memory(reader->error)) &&
           helio_setting_parse(option, &recipe->request, json_string_value(lasting), reader->error);
}

/* The sections are for the reader's sake: any of them may hold any option. */
static bool read_sections(Reader *reader, const json_t *root)
{
    static const char *const sections[] = {"settings", "cameras", "outputs"};
    bool ok = true;
    for (size_t i = 0; ok && i < sizeof sections / sizeof *sections; i++) {
        json_t *section = json_object_get(root, sections[i]);
        if (section && !json_is_object(section))
            return fail(reader->error, HELIO_BAD_INPUT, "%s takes an object of options",
                        sections[i]);
        const char *key = NULL;
        const json_t *value = NULL;
        json_object_foreach(section, key, value)
        {
            ok = ok && (strcmp(key, "comment") == 0 || read_option(reader, key, value));
        }
    }
    return ok;
}

static bool read_lights(Recipe *recipe, const json_t *root, HelioError *error)
{
    const json_t *lights = json_object_get(root, "lights");
    DrawFacts facts = {0};
    if (lights && !rig_check(lights, &facts, error))
        return false;
    recipe->lights = json_array_size(lights) > 0 ? lights : NULL;
    recipe->lights_vary_by_view = facts.varies_by_view;
    return true;
}

static const json_t *keep_file(Recipe *recipe, const char *name, HelioError *error)
{
    json_t *root = recipe_file_read(name, error);
    if (root && json_array_append_new(recipe->kept, root) != 0) {
        describe_lack_of_memory(error);
        return NULL;
    }
    return root;
}

static bool name_file(const char *name, HelioError *error)
{
    const HelioError inner = *error;
    const bool is_memory = inner.status == HELIO_OUT_OF_MEMORY;
    return fail(error, is_memory ? inner.status : HELIO_BAD_INPUT, "%s: %s", name, inner.message);
}

static bool read_recipe(Reader *reader, const char *name)
{
    Recipe *recipe = reader->recipe;
    /* A pipe has no folder of its own. */
    if (!recipe_is_built_in(name) && strncmp(name, "/dev/", strlen("/dev/")) != 0)
        recipe->folder = path_format("%.*s", (int)path_folder_length(name), name);
    const json_t *root = keep_file(recipe, name, reader->error);
    return root && ((read_sections(reader, root) && read_lights(recipe, root, reader->error)) ||
                    name_file(name, reader->error));
}

static bool read_rig(Recipe *recipe, const char *name, HelioError *error)
{
    if (strcmp(name, "none") == 0)
        return read_lights(recipe, NULL, error);
    const json_t *root = keep_file(recipe, name, error);
    if (root && !json_object_get(root, "lights"))
        return fail(error, HELIO_BAD_INPUT, "%s: it has no lights", name);
    return root && (read_lights(recipe, root, error) || name_file(name, error));
}

bool recipe_open(const Request *request, Recipe *out, HelioError *error)
{
    *out = (Recipe){*request, .kept = json_array()};
    out->request.given = calloc(MOST_RECIPE_OPTIONS + request->word_count + 1, sizeof(GivenOption));
    if (!out->kept || !out->request.given)
        return fail_out_of_memory(error);
    Reader reader = {out, request, .next_given = out->request.given, .error = error};
    const BatchRequest *batch = &request->batch;
    if (batch->recipe && !read_recipe(&reader, batch->recipe))
        return false;
    for (const GivenOption *given = request->given; given->option; given++)
        *reader.next_given++ = *given;
    return !batch->lights || read_rig(out, batch->lights, error);
}

void recipe_close(Recipe *recipe)
{
    free(recipe->request.given);
    json_decref(recipe->kept);
}
