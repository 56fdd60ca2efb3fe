#include "report.h"
#include "shared_options.h"

static ExitCode run(const Request *request)
{
    report_error("%s is not written yet", request->command->name);
    return EXIT_FAILED;
}

static const Option options[] = {HELP_OPTION, {0}};
static const OptionGroup groups[] = {{"Options", .options = options}, {0}};

const Command batch_command = {"batch", "", "Not written yet.", .groups = groups, .run = run};
