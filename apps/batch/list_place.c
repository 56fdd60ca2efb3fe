#include "list_place.h"

#include <inttypes.h>
#include <stdarg.h>

HelioPath list_place_text(ListPlace place)
{
    return path_format("%s:%" PRIu32, place.list, place.line);
}

bool refuse_line(ListPlace place, const char *format, ...)
{
    HelioError error;
    char text[sizeof error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fail(&error, HELIO_BAD_INPUT, "%s: %s", list_place_text(place).text, text);
    report_failure(&error);
    return false;
}
