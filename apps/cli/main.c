/* The heliograph command. */
#include "arguments.h"
#include "help.h"
#include "options.h"
#include "report.h"
#include "stats.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static ExitCode run_command(char **words)
{
    Request request;
    if (!arguments_parse(words, &request))
        return EXIT_WRONG_CALL;
    if (request.help) {
        help_print_command(request.command);
        return EXIT_OK;
    }
    report_set_quiet(request.quiet);
    return request.command->run(&request);
}

static bool asks_for_version(char **words)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "--version") == 0)
            return true;
    return false;
}

static ExitCode run(char **words)
{
    if (asks_for_version(words))
        printf("heliograph %s\n", helio_version());
    else if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        help_print_overview();
    else if (strcmp(words[0], "--help=markdown") == 0)
        help_print_reference();
    else
        return run_command(words);
    return EXIT_OK;
}

int main(int argc, char **argv)
{
    stats_start_clock();
    if (argc < 2) {
        report_error("missing command; try heliograph render SCENE, or see heliograph --help");
        return EXIT_WRONG_CALL;
    }
    const ExitCode code = run(argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report_error("cannot write to stdout: %s", strerror(errno));
        return EXIT_FAILED;
    }
    return code;
}
