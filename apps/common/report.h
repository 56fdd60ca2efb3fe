/* Messages and the progress bar, on stderr. Each message is one line. */
#pragma once

#include "request.h"

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* Hides notes and progress. */
void report_set_quiet(bool quiet);

/* Borrows the request, or NULL, whose file and command are named when memory runs out. */
void report_set_request(const Request *request);

typedef enum ReportKind {
    REPORT_NOTE,
    REPORT_WARNING,
    REPORT_ERROR,
} ReportKind;

void report_line(ReportKind kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define report_note(...) report_line(REPORT_NOTE, __VA_ARGS__)
#define report_error(...) report_line(REPORT_ERROR, __VA_ARGS__)

/* Reports the library's error, and gives the exit code for it. */
ExitCode report_failure(const HelioError *error);
ExitCode report_out_of_memory(void);

/* Reports an error and is false, so that a check can return it. */
#define refuse(...) (report_error(__VA_ARGS__), false)

/* Fills `error` and is false. */
bool fail(HelioError *error, HelioStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void describe_lack_of_memory(HelioError *error);
#define fail_out_of_memory(error) (describe_lack_of_memory(error), false)

/* Passes the library's messages on. */
void report_log(HelioLogLevel level, const char *message);

/* Draws the bar when stderr is a terminal. Any message, or report_end_progress, wipes it. */
void report_progress(double fraction, double elapsed_seconds);
void report_progress_with_text(double fraction, const char *text);
void report_end_progress(void);
