#include "report.h"

#include "commands.h"
#include "events.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"

enum {
    LONG_BAR = 40,
    SHORT_BAR = 14, /* Leaves room for text in 80 columns. */
};

static bool is_quiet;
static const Request *request_in_hand;
static int percent_shown = -1; /* Negative while there is no bar. */

void report_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

void report_set_request(const Request *request)
{
    request_in_hand = request;
}

void report_line(ReportKind kind, const char *format, ...)
{
    static const char *const labels[] = {"", "warning: ", "error: "};
    if (is_quiet && kind == REPORT_NOTE)
        return;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    helio_text_make_printable(message);
    report_end_progress();
    fprintf(stderr, "heliograph: %s%s\n", labels[kind], message);
}

ExitCode report_failure(const HelioError *error)
{
    report_error("%s", error->message);
    events_send("failure", "{si}", "status", error->status);
    return error->status == HELIO_BAD_ARGUMENT ? EXIT_WRONG_CALL : EXIT_FAILED;
}

void describe_lack_of_memory(HelioError *error)
{
    const Request *request = request_in_hand;
    if (request && request->operand_count == 1)
        fail(error, HELIO_OUT_OF_MEMORY, "%s: out of memory while running heliograph %s",
             request->operands[0], request->command->name);
    else
        fail(error, HELIO_OUT_OF_MEMORY, "out of memory while running the command");
}

ExitCode report_out_of_memory(void)
{
    HelioError error;
    describe_lack_of_memory(&error);
    return report_failure(&error);
}

bool fail(HelioError *error, HelioStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return false;
}

void report_log(HelioLogLevel level, const char *message)
{
    report_line(level == HELIO_LOG_NOTE ? REPORT_NOTE : REPORT_WARNING, "%s", message);
}

static void draw_bar(int percent, int width)
{
    static const char bar[] = "########################################";
    percent_shown = percent;
    fprintf(stderr, WIPE_LINE "[%-*.*s] %3d%%", width, width * percent / 100, bar, percent);
}

void report_progress(double fraction, double elapsed_seconds)
{
    const int percent = (int)(100.0 * fraction);
    if (is_quiet || percent == percent_shown || !isatty(STDERR_FILENO))
        return;
    draw_bar(percent, LONG_BAR);
    if (percent > 0)
        fprintf(stderr, "  %.0f s left", elapsed_seconds * (1.0 - fraction) / fraction);
}

void report_progress_with_text(double fraction, const char *text)
{
    if (is_quiet || !isatty(STDERR_FILENO))
        return;
    draw_bar((int)(100.0 * fraction), SHORT_BAR);
    fprintf(stderr, "  %s", text);
}

void report_end_progress(void)
{
    if (percent_shown >= 0)
        fputs(WIPE_LINE, stderr);
    percent_shown = -1;
}
