#include "import/diagnostic.h"

void import_diagnose(const Import *import, Severity severity, const char *place, const char *format,
                     va_list arguments)
{
    if (import_failed(import))
        return;
    char message[sizeof import->error->message];
    message_format(message, sizeof message, format, arguments);
    const char *separator = place ? ": " : "";
    if (place && !*place)
        place = "top level";
    place = place ? place : "";
    if (severity == SEVERITY_ERROR)
        error_write(import->error, HELIO_BAD_INPUT, "%s%s%s: %s", import->path, separator, place,
                    message);
    else
        scene_warn(import->scene, "%s%s%s: %s", import->path, separator, place, message);
}

void import_report(const Import *import, Severity severity, const char *place, const char *format,
                   ...)
{
    va_list arguments;
    va_start(arguments, format);
    import_diagnose(import, severity, place, format, arguments);
    va_end(arguments);
}

Place place_create(const Import *import, const char *format, ...)
{
    Place place = {.import = import};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place.name, sizeof place.name, format, arguments);
    va_end(arguments);
    return place;
}
