/* What every program does around its command: the version, help, parsing and the exit code. */
#pragma once

#include "request.h"

typedef ExitCode (*Runner)(const Request *request);

/* Becomes the program called `name` in this one's folder, for the request's command and words. It
 * returns only if it cannot, and has then reported why, and `mend`. */
ExitCode program_hand_over(const char *name, const Request *request, const char *mend);

/* Gives the parsed request to `runner`, unless it is wrong or asks only for help. */
ExitCode program_run(int argc, char **argv, Runner runner);
