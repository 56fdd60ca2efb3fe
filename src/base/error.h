/* Reporting failures and messages to the caller. */
#pragma once

#include "base/memory.h"
#include "heliograph.h"

#include <stdarg.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Formats into one line of valid UTF-8: control characters and stray bytes become '?'. */
void message_format(char *out, size_t size, const char *format, va_list arguments);

void error_write(HelioError *error, HelioStatus status, const char *format, ...) PRINTF_LIKE(3);

/* Puts text before the message of an error that is already set. */
void error_prepend(HelioError *error, const char *format, ...) PRINTF_LIKE(2);

#define OUT_OF_MEMORY "out of memory"

/* If the error is a lack of memory, adds what its message still lacks: the file, unless `path` is
 * NULL, the phase, such as "building a BVH", and the size that was refused, if that is known. */
void error_explain_memory(HelioError *error, const char *path, const char *phase);

static inline bool error_result(void)
{
    return false;
}

/* These fill `error`, which may be NULL, and are false, so that a caller can return them. They are
 * macros because static analysis does not look inside variadic functions. */
#define error_set(...) (error_write(__VA_ARGS__), error_result())
#define error_prefix(...) (error_prepend(__VA_ARGS__), error_result())
#define error_out_of_memory(error) error_set(error, HELIO_OUT_OF_MEMORY, OUT_OF_MEMORY)
#define error_during(...) (error_explain_memory(__VA_ARGS__), error_result())

void log_write(const HelioLog *log, HelioLogLevel level, const char *format, ...) PRINTF_LIKE(3);
