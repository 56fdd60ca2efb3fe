#include "json_output.h"

#include "paths.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_output_real(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_output_point(const double point[3])
{
    return json_pack("[ooo]", json_output_real(point[0]), json_output_real(point[1]),
                     json_output_real(point[2]));
}

json_t *json_output_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *mended = strdup(text);
    for (char *letter = mended; letter && *letter; letter++)
        if (!isascii((unsigned char)*letter))
            *letter = '?';
    string = json_string(mended);
    free(mended);
    return string;
}

json_t *json_output_list(const HelioScene *scene, HelioSceneList list, size_t most)
{
    json_t *entries = json_array();
    const char *entry = NULL;
    for (size_t i = 0; i < most && (entry = helio_scene_list(scene, list, i)); i++)
        json_array_append_new(entries, json_output_text(entry));
    return entries;
}

bool json_output_is_utf8(const char *text, size_t length)
{
    json_t *string = json_stringn(text, length);
    const bool is_valid = string != NULL;
    json_decref(string);
    return is_valid;
}

void json_output_set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

ExitCode json_output_write(json_t *root, const char *path)
{
    /* Letters beyond ASCII are escaped, since some of them would steer a terminal. */
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(12) | JSON_ENSURE_ASCII);
    json_decref(root);
    if (!text)
        return report_out_of_memory();
    const size_t size = strlen(text) + 1;
    text[size - 1] = '\n';
    ExitCode code = EXIT_OK;
    HelioError error;
    /* A job's output may be a log file, which must be added to and not replaced. */
    FILE *stream = path ? path_standard_stream(path) : stdout;
    if (stream)
        fwrite(text, 1, size, stream);
    else if (!helio_file_write(path, text, size, &error))
        code = report_failure(&error);
    free(text);
    return code;
}
