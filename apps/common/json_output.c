#include "json_output.h"

#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_output_real(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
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
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    json_decref(root);
    if (!text)
        return report_out_of_memory();
    const size_t size = strlen(text) + 1;
    text[size - 1] = '\n';
    ExitCode code = EXIT_OK;
    HelioError error;
    if (!path)
        fwrite(text, 1, size, stdout);
    else if (!helio_file_write(path, text, size, &error))
        code = report_failure(&error);
    free(text);
    return code;
}
