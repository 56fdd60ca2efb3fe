/* Ctrl-C and SIGTERM as requests to stop, which a render answers once it has saved its work. */
#pragma once

#include "heliograph.h"

/* From here on they only ask, but a second Ctrl-C ends the program at once. */
void stopping_catch_signals(void);

bool stopping_is_asked(void);

/* The signal that any member of the team has had, or 0. All members call it in step. */
int stopping_agree(const HelioTeam *team);

/* If there was a signal, dies of it, so that a shell's loop stops too. */
void stopping_pass_on(void);
