#include "import/diagnostic.h"

void import_diagnose(const Import *import, Severity severity, const char *place, const char *format,
                     va_list arguments)
{
    char message[sizeof import->error->message];
    message_format(message, sizeof message, format, arguments);
    if (severity == SEVERITY_ERROR)
        error_write(import->error, HELIO_BAD_INPUT, "%s: %s: %s", import->path, place, message);
    else
        scene_warn(import->scene, "%s: %s: %s", import->path, place, message);
}
