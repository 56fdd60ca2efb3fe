/* Errors and warnings about one place in a scene file, as "FILE: PLACE: MESSAGE". */
#pragma once

#include "import/import.h"

typedef enum Severity {
    SEVERITY_WARNING,
    SEVERITY_ERROR, /* Sets the import's error. */
} Severity;

void import_diagnose(const Import *import, Severity severity, const char *place, const char *format,
                     va_list arguments);
