#include "program.h"

#include "arguments.h"
#include "completion.h"
#include "events.h"
#include "help.h"
#include "report.h"
#include "stats.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ExitCode program_hand_over(const char *name, const Request *request, const char *mend)
{
    char path[PATH_MAX + NAME_MAX];
    if (!realpath("/proc/self/exe", path)) {
        report_error("cannot find this program's folder: %s", strerror(errno));
        return EXIT_FAILED;
    }
    snprintf(basename(path), NAME_MAX, "%s", name);

    char **words = calloc(request->word_count + 3, sizeof *words);
    if (!words)
        return report_out_of_memory();
    words[0] = path;
    words[1] = (char *)request->command->name;
    memcpy((void *)(words + 2), (void *)request->words, request->word_count * sizeof *words);
    execv(path, words);
    report_error("cannot start %s: %s; %s", path, strerror(errno), mend);
    free((void *)words);
    return EXIT_FAILED;
}

static ExitCode run_command(char **words, Runner runner)
{
    Request request;
    ExitCode code = arguments_parse(words, &request) ? EXIT_OK : EXIT_WRONG_CALL;
    if (code == EXIT_OK && request.help) {
        help_print_command(request.command);
    } else if (code == EXIT_OK) {
        report_set_quiet(request.quiet);
        report_set_request(&request);
        if (request.batch.events)
            events_start();
        code = runner(&request);
        report_set_request(NULL);
    }
    arguments_free(&request);
    return code;
}

static bool asks_for_version(char **words)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "--version") == 0)
            return true;
    return false;
}

static ExitCode run(char **words, Runner runner)
{
    if (strcmp(words[0], "--complete") == 0)
        completion_print(words + 1);
    else if (asks_for_version(words))
        printf("heliograph %s\n", helio_version());
    else if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        help_print_overview();
    else if (strcmp(words[0], "--help=markdown") == 0)
        help_print_reference();
    else if (strcmp(words[0], "--help=json") == 0)
        return help_print_settings(words[1]);
    else if (strcmp(words[0], "--help=man") == 0)
        help_print_man_page();
    else
        return run_command(words, runner);
    return EXIT_OK;
}

ExitCode program_run(int argc, char **argv, Runner runner)
{
    stats_start_clock();
    if (argc < 2) {
        report_error("missing command; try heliograph render SCENE, or see heliograph --help");
        return EXIT_WRONG_CALL;
    }
    const ExitCode code = run(argv + 1, runner);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report_error("cannot write to stdout: %s", strerror(errno));
        return EXIT_FAILED;
    }
    return code;
}
