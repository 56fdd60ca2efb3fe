/* Messages between the ranks. A rank that fails tells the rest, so that none is left waiting. */
#pragma once

#include "request.h"

typedef struct Ranks {
    int rank, size;
    bool has_ended;   /* Some rank has stopped, so no more messages are sent. */
    int first_failed; /* Once it has: the lowest rank that failed, or `size`. */
    ExitCode code;    /* The highest of their exit codes. */
} Ranks;

Ranks ranks_start(void);

/* What the library needs to sum over these ranks. */
HelioTeam ranks_team(Ranks *ranks);

/* Waits until the other ranks end or learn that this one failed, and gives the job's exit code. */
ExitCode ranks_finish(Ranks *ranks, ExitCode own);
