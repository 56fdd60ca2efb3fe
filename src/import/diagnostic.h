/* Errors and warnings about one place in a scene file, as "FILE: PLACE: MESSAGE". The first
 * error is kept, and whatever is reported after it is dropped. */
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

typedef struct Place {
    const Import *import;
    char name[160]; /* Such as "line 12" or "Objects[3].TRANS". */
} Place;

/* A name that is too long is cut short. */
Place place_create(const Import *import, const char *format, ...) PRINTF_LIKE(2);

#define place_warn(at, ...) import_report((at)->import, SEVERITY_WARNING, (at)->name, __VA_ARGS__)
/* Sets the import's error, and is false. */
#define place_fail(at, ...)                                                                        \
    (import_report((at)->import, SEVERITY_ERROR, (at)->name, __VA_ARGS__), error_result())
