/* Messages between the ranks. A rank that fails tells the rest, so that none is left waiting. */
#pragma once

#include "request.h"

typedef struct Ranks {
    int rank, size;
    bool has_ended;   /* Some rank has stopped, so no more messages are sent. */
    int first_failed; /* Then the lowest that failed, or `size`. */
    ExitCode code;    /* The highest of their exit codes. */
} Ranks;

Ranks ranks_start(void);

/* A team that sums over these ranks. */
HelioTeam ranks_team(Ranks *ranks);

/* Waits for the rest to end or to learn of this failure, and gives the code that all exit with. */
ExitCode ranks_finish(Ranks *ranks, ExitCode own);
