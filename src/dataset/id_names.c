/* The names behind the id pass, as JSON. */
#include "base/error.h"
#include "base/file.h"

#include <jansson.h>
#include <stdlib.h>

/* Entries are written one by one, since a JSON object of a million would take 100 MB. */
static bool write_entries(const HelioScene *scene, FILE *stream)
{
    bool ok = fputc('{', stream) != EOF;
    const char *name = NULL;
    size_t count = 0;
    for (; ok && (name = helio_scene_list(scene, HELIO_SCENE_OBJECTS, count)); count++) {
        json_t *text = json_string(name);
        ok = fprintf(stream, "%s\n  \"%zu\": ", count > 0 ? "," : "", count + 1) > 0 &&
             json_dumpf(text, stream, JSON_ENCODE_ANY) == 0;
        json_decref(text);
    }
    return ok && fputs(count > 0 ? "\n}\n" : "}\n", stream) != EOF;
}

char *helio_scene_id_names(const HelioScene *scene, HelioError *error)
{
    if (!scene) {
        error_write(error, HELIO_BAD_ARGUMENT, "the names of ids need a scene");
        return NULL;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    const bool ok = stream && write_entries(scene, stream);
    if (stream && fclose(stream) == 0 && ok && text)
        return text;
    free(text);
    error_write(error, HELIO_OUT_OF_MEMORY, OUT_OF_MEMORY " while listing the names of ids");
    return NULL;
}

static bool starts_as_names(Bytes start)
{
    return bytes_start_with(start, "{\n  \"1\": \"") || bytes_start_with(start, "{}");
}

bool helio_id_names_check_replaceable(const char *path, HelioError *error)
{
    return file_check_kind(path, starts_as_names, "a list of the names of ids", error);
}
