/* What every program does around its command: the version, help, parsing and the exit code. */
#pragma once

#include "request.h"

typedef ExitCode (*Runner)(const Request *request);

/* Gives the parsed request to `runner` or, if that is NULL, to the command's own. */
ExitCode program_run(int argc, char **argv, Runner runner);
