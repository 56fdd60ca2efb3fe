#include "recipe_file.h"

#include "embedded.h"
#include "escape.h"
#include "suggest.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECIPE_VERSION = 1,
    MOST_RECIPE_BYTES = 1 << 20,
};

extern const EmbeddedFile recipe_files[];

static const EmbeddedFile *find_built_in(const char *name)
{
    return embedded_find(recipe_files, path_format("%s.json", name).text);
}

bool recipe_is_built_in(const char *name)
{
    return find_built_in(name) != NULL;
}

static json_t *parse(const char *name, const char *text, size_t size, HelioError *error)
{
    json_error_t problem;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem);
    if (root)
        return root;
    if (memchr(text, '\0', size))
        fail(error, HELIO_BAD_INPUT, "%s: it is not text in UTF-8; save it so", name);
    else
        fail(error, HELIO_BAD_INPUT, "%s:%d:%d: not valid JSON: %s", name, problem.line,
             problem.column, problem.text);
    return NULL;
}

static void fail_to_open(const char *name, HelioError *error)
{
    const char *reason = strerror(errno);
    HelioPath list = {0};
    for (const EmbeddedFile *file = recipe_files; file->name; file++)
        list = path_format("%s%s%.*s", list.text, list.text[0] ? ", " : "",
                           (int)path_stem_length(file->name), file->name);
    fail(error, HELIO_BAD_INPUT, "%s: cannot open: %s; the built-in recipes are %s", name, reason,
         list.text);
}

static json_t *read_file(const char *path, HelioError *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        fail_to_open(path, error);
        return NULL;
    }
    char *text = calloc(MOST_RECIPE_BYTES + 2, 1);
    const size_t size = text ? fread(text, 1, MOST_RECIPE_BYTES + 1, file) : 0;
    json_t *root = NULL;
    if (!text)
        describe_lack_of_memory(error);
    else if (ferror(file))
        fail(error, HELIO_BAD_INPUT, "%s: cannot read: %s", path, strerror(errno));
    else if (size > MOST_RECIPE_BYTES)
        fail(error, HELIO_BAD_INPUT, "%s: a recipe may have at most 1 MiB", path);
    else
        root = parse(path, text + byte_order_mark_length(text), size - byte_order_mark_length(text),
                     error);
    free(text);
    fclose(file);
    return root;
}

static bool check_key(const char *name, const char *key, HelioError *error)
{
    static const char *const known[] = {"$schema", "version", "comment", "settings",
                                        "cameras", "lights",  "outputs"};
    Suggestion nearest = {.typed = key};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(key, known[i]) == 0)
            return true;
        suggestion_offer(&nearest, known[i]);
    }
    if (nearest.best)
        return fail(error, HELIO_BAD_INPUT, "%s: unknown key \"%.80s\"; did you mean %s?", name,
                    key, nearest.best);
    return fail(error, HELIO_BAD_INPUT,
                "%s: unknown key \"%.80s\"; a recipe has settings, cameras, lights and outputs",
                name, key);
}

static bool check_outline(const char *name, json_t *root, HelioError *error)
{
    const json_t *version = json_object_get(root, "version");
    if (version && json_number_value(version) != RECIPE_VERSION)
        return fail(error, HELIO_BAD_INPUT, "%s: this release reads only recipes of version %d",
                    name, RECIPE_VERSION);
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(root, key, value)
    {
        if (!check_key(name, key, error))
            return false;
    }
    return true;
}

json_t *recipe_file_read(const char *name, HelioError *error)
{
    const EmbeddedFile *built_in = find_built_in(name);
    json_t *root = built_in ? parse(name, (const char *)built_in->bytes, built_in->size, error)
                            : read_file(name, error);
    if (json_is_array(root) && !(root = json_pack("{so}", "lights", root)))
        describe_lack_of_memory(error);
    if (root && check_outline(name, root, error))
        return root;
    json_decref(root);
    return NULL;
}
