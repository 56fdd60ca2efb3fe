/* What every program does around its command: the version, help, parsing and the exit code. */
#pragma once

#include "request.h"

typedef ExitCode (*Runner)(const Request *request);

/* Replaces this process with the program `name` from the same folder, with the same command line.
 * It returns only on failure, which it reports together with the advice in `mend`. */
ExitCode program_hand_over(const char *name, const Request *request, const char *mend);

/* Gives the parsed request to `runner`, unless the call is wrong or asks only for help. */
ExitCode program_run(int argc, char **argv, Runner runner);
