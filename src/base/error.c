#include "base/error.h"

#include "base/guest.h"

#include <stdio.h>
#include <string.h>

void message_format(char *out, size_t size, const char *format, va_list arguments)
{
    vsnprintf(out, size, format, arguments);
    helio_text_make_printable(out);
}

void error_write(HelioError *error, HelioStatus status, const char *format, ...)
{
    if (!error)
        return;
    HelioError result = {.status = status}; /* An argument may be the old message. */
    va_list arguments;
    va_start(arguments, format);
    message_format(result.message, sizeof result.message, format, arguments);
    va_end(arguments);
    *error = result;
}

void error_prepend(HelioError *error, const char *format, ...)
{
    if (!error)
        return;
    char prefix[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    message_format(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    error_write(error, error->status, "%s%s", prefix, error->message);
}

static bool ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text);
    return length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

void error_explain_memory(HelioError *error, const char *path, const char *phase)
{
    if (!error || error->status != HELIO_OUT_OF_MEMORY)
        return;
    if (ends_with(error->message, OUT_OF_MEMORY)) {
        const size_t bytes = memory_refused_bytes;
        const bool is_large = bytes >= 10000000;
        char size[64] = "";
        if (bytes > 0)
            snprintf(size, sizeof size, " (a request for %zu %s was refused)",
                     is_large ? bytes / 1000000 : bytes, is_large ? "MB" : "bytes");
        error_write(error, error->status, "%s while %s%s", error->message, phase, size);
    }
    if (!path)
        return;
    HelioError named;
    error_write(&named, error->status, "%s:", path);
    if (strncmp(error->message, named.message, strlen(named.message)) != 0)
        error_prepend(error, "%s: ", path);
}

typedef struct LogLine {
    const HelioLog *log;
    HelioLogLevel level;
    char message[1024];
} LogLine;

static void pass_on_line(void *context)
{
    const LogLine *line = context;
    line->log->write(line->log->user, line->level, line->message);
}

void log_write(const HelioLog *log, HelioLogLevel level, const char *format, ...)
{
    if (!log->write)
        return;
    LogLine line = {.log = log, .level = level};
    va_list arguments;
    va_start(arguments, format);
    message_format(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    guest_call_host(pass_on_line, &line);
}
