#include "base/error.h"

#include "base/text.h"

#include <stdio.h>

void message_format(char *out, size_t size, const char *format, va_list arguments)
{
    vsnprintf(out, size, format, arguments);
    text_make_printable(out);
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

void log_write(const HelioLog *log, HelioLogLevel level, const char *format, ...)
{
    if (!log->write)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    message_format(message, sizeof message, format, arguments);
    va_end(arguments);
    log->write(log->user, level, message);
}
