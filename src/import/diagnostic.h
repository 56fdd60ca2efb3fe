/* Errors and warnings about one place in a scene file, as "FILE: PLACE: MESSAGE". */
#pragma once

#include "import/import.h"

typedef enum Severity {
    SEVERITY_WARNING,
    SEVERITY_ERROR, /* Sets the import's error. */
} Severity;

/* `place` may be NULL, for a message about the whole file. */
void import_diagnose(const Import *import, Severity severity, const char *place, const char *format,
                     va_list arguments);

/* The same with variable arguments. The macros report on the whole file, and import_fail is false.
 */
void import_report(const Import *import, Severity severity, const char *place, const char *format,
                   ...) PRINTF_LIKE(4);
#define import_warn(import, ...) import_report(import, SEVERITY_WARNING, NULL, __VA_ARGS__)
#define import_fail(import, ...)                                                                   \
    (import_report(import, SEVERITY_ERROR, NULL, __VA_ARGS__), error_result())
