#include "list_record.h"

#include "assets.h"
#include "inline_poses.h"
#include "suggest.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As reals, the 64-bit hashes of other columns do not overflow. */
#define JSON_FLAGS (JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL)

enum {
    LONGEST_NAME = 1024,
    LONGEST_PATH = PATH_MAX - 1,
    MOST_OTHER_KEYS = 1000, /* That are checked for misspellings. */
    MOST_NOTED_KEYS = 20,
    LIKE_NONE = -1,
};

static const char *const known_keys[] = {"path", "name", "up_axis", "poses", NULL};

void list_record_free(ListRecord *record)
{
    free(record->path);
    free(record->name);
    free(record->poses_path);
    free(record->inline_poses);
}

static bool refuse_for_memory(ListPlace place)
{
    return refuse("out of memory while reading %s", place.list);
}

/* ---- The line ------------------------------------------------------------------------------ */

/* Python writes an empty cell of a table as NaN, and may write Infinity, neither of which is JSON.
 * This gives a copy with null for both, or NULL without memory. */
static char *replace_non_numbers(const char *line)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity", NULL};
    char *copy = malloc(2 * strlen(line) + 1), *end = copy;
    for (bool is_in_string = false; copy && *line;) {
        const char *const *word = words;
        while (*word && (is_in_string || strncmp(line, *word, strlen(*word)) != 0))
            word++;
        if (*word) {
            end = stpcpy(end, "null");
            line += strlen(*word);
            continue;
        }
        is_in_string ^= *line == '"';
        if (*line == '\\' && line[1])
            *end++ = *line++;
        *end++ = *line++;
    }
    if (copy)
        *end = '\0';
    return copy;
}

static json_t *parse_object(const char *line, ListPlace place)
{
    const bool is_standard = !strstr(line, "NaN") && !strstr(line, "Infinity");
    char *copy = is_standard ? NULL : replace_non_numbers(line);
    json_error_t problem;
    json_t *root = json_loads(copy ? copy : line, JSON_FLAGS, &problem);
    free(copy);
    if (json_is_object(root))
        return root;
    if (!root && json_error_code(&problem) == json_error_out_of_memory)
        refuse_for_memory(place);
    else if (!root && json_error_code(&problem) == json_error_invalid_utf8)
        refuse_line(place, "the line is not UTF-8; save the list so");
    else if (line[strspn(line, " \t")] == '[')
        refuse_line(place, "this is a JSON array; write each asset's object on a line of its own, "
                           "with no brackets or commas round it");
    else
        refuse_line(place,
                    "not valid JSON at column %d: %s; write each asset's whole object on a line of "
                    "its own, as in {\"path\": \"chair.glb\"}",
                    problem.column, problem.text);
    json_decref(root);
    return NULL;
}

/* ---- Other keys ---------------------------------------------------------------------------- */

/* The known key that this may be meant for. A lens beside the poses is meant for them. */
static int find_like(const char *key)
{
    HelioPath typed = path_format("%s", key);
    for (char *letter = typed.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    Suggestion nearest = {.typed = strcmp(typed.text, "up") == 0 ? "up_axis" : typed.text};
    int like = LIKE_NONE;
    for (int i = 0; known_keys[i]; i++) {
        suggestion_offer(&nearest, known_keys[i]);
        like = nearest.best == known_keys[i] ? i : like;
    }
    return like;
}

static bool is_known(const char *key)
{
    const char *const *known = known_keys;
    while (*known && strcmp(key, *known) != 0)
        known++;
    return *known != NULL;
}

/* A table's other columns are no error. One that is like a key which the line lacks may be. */
static bool review_key(const json_t *root, const char *key, ListPlace place, ListKeys *keys)
{
    NameSet *other = name_set_find(keys->others, key);
    if (!other && HASH_COUNT(keys->others) < MOST_OTHER_KEYS) {
        if (!name_set_add(&keys->others, key, find_like(key)))
            return refuse_for_memory(place);
        other = name_set_find(keys->others, key);
        if (inline_poses_is_lens_key(key))
            report_line(REPORT_WARNING,
                        "%s: \"%s\" is not used here; a lens goes inside \"poses\", beside its "
                        "\"frames\"",
                        list_place_text(place).text, key);
    }
    if (other && other->value != LIKE_NONE && !json_object_get(root, known_keys[other->value])) {
        report_line(REPORT_WARNING, "%s: the key \"%.80s\" is not used; did you mean %s?",
                    list_place_text(place).text, key, known_keys[other->value]);
        other->value = LIKE_NONE;
    }
    return true;
}

static bool review_keys(json_t *root, ListPlace place, ListKeys *keys)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(root, key, value)
    {
        if (!is_known(key) && !review_key(root, key, place, keys))
            return false;
    }
    return true;
}

void list_keys_report(const ListKeys *keys, const char *list)
{
    HelioPath text = {0};
    const NameSet *key = keys->others;
    for (int i = 0; key && i < MOST_NOTED_KEYS; i++, key = key->hh.next)
        text = path_format("%s%s%.40s", text.text, i > 0 ? ", " : "", key->name);
    if (keys->others)
        report_note("%s: passing over the keys %s%s", list, text.text, key ? " and more" : "");
}

/* ---- Values -------------------------------------------------------------------------------- */

/* A table's empty cell is null, and counts as absent. */
static json_t *find(const json_t *root, const char *key)
{
    json_t *value = json_object_get(root, key);
    return json_is_null(value) ? NULL : value;
}

static bool take_text(const json_t *value, const char *key, size_t longest, ListPlace place,
                      char **out)
{
    const size_t length = json_string_length(value);
    if (length == 0 || length > longest || strlen(json_string_value(value)) != length)
        return refuse_line(place, "\"%s\" takes text in quotes, of 1 to %zu bytes", key, longest);
    *out = strdup(json_string_value(value));
    return *out || refuse_for_memory(place);
}

static bool take_path(const json_t *value, ListPlace place, char **out)
{
    return value ? take_text(value, "path", LONGEST_PATH, place, out)
                 : refuse_line(place, "there is no \"path\"; give the model's file under that key");
}

/* What is wrong with the name, or NULL. */
static const char *find_fault(const char *name)
{
    if (!asset_name_is_safe(name))
        return "must lead to a folder within the output; leave out any \".\" and \"..\", and any "
               "slash that is first, last or doubled";
    if (asset_name_is_reserved(name))
        return "is kept for one of the dataset's own files; choose another";
    if (name[0] == ' ' || name[strlen(name) - 1] == ' ')
        return "starts or ends with a space; remove it";
    size_t part_length = 0;
    for (const char *letter = name; *letter; letter++) {
        if (iscntrl((unsigned char)*letter) || *letter == '\\')
            return "has a backslash or a control character; put / between folders";
        part_length = *letter == '/' ? 0 : part_length + 1;
        if (part_length > NAME_MAX)
            return "has over 255 bytes between slashes, which no folder may have; shorten it";
    }
    return NULL;
}

/* A table's ids may be whole numbers, which are exact below 2^53. */
static bool take_name(const json_t *value, ListPlace place, char **out)
{
    const double number = json_number_value(value);
    if (json_is_number(value) && number >= 0.0 && number < 0x1p53 && number == floor(number))
        return (*out = strdup(path_format("%.0f", number).text)) || refuse_for_memory(place);
    if (!take_text(value, "name", LONGEST_NAME, place, out))
        return false;
    const char *fault = find_fault(*out);
    return !fault || refuse_line(place, "the name \"%.200s\" %s", *out, fault);
}

static bool take_up_axis(const json_t *value, ListPlace place, HelioUpAxis *out)
{
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    HelioPath word = path_format("%s", text + (text[0] == '+'));
    word.text[0] = (char)tolower((unsigned char)word.text[0]);
    HelioSceneSettings settings = {0};
    if (!helio_setting_parse(helio_setting_find("up-axis"), &settings, word.text, NULL))
        return refuse_line(place, "\"up_axis\" takes \"x\", \"y\", \"z\" or \"auto\"");
    *out = settings.render.world.up_axis;
    return true;
}

static bool take_poses(json_t *value, ListPlace place, ListRecord *out)
{
    if (json_is_string(value))
        return take_text(value, "poses", LONGEST_PATH, place, &out->poses_path);
    HelioError error;
    out->inline_poses = inline_poses_take(value, &error);
    return out->inline_poses || refuse_line(place, "%s", error.message);
}

bool list_record_parse(const char *line, ListPlace place, ListKeys *keys, ListRecord *out)
{
    *out = (ListRecord){0};
    json_t *root = parse_object(line, place);
    json_t *name = find(root, "name"), *axis = find(root, "up_axis"), *poses = find(root, "poses");
    const bool ok = root && review_keys(root, place, keys) &&
                    take_path(find(root, "path"), place, &out->path) &&
                    (!name || take_name(name, place, &out->name)) &&
                    (!axis || take_up_axis(axis, place, &out->up_axis)) &&
                    (!poses || take_poses(poses, place, out));
    json_decref(root);
    return ok;
}
