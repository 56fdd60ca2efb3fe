/* Ctrl-C and SIGTERM as requests to stop, which a render answers once it has saved its work. */
#pragma once

#include "heliograph.h"

/* After this the signals only set a flag, but a second Ctrl-C ends the program at once. */
void stopping_catch_signals(void);

bool stopping_is_asked(void);

/* The signal that any rank has received, or 0. All ranks must call it together. */
int stopping_agree(const HelioTeam *team);

/* If a signal was received, raises it again, so that a shell's loop stops too. */
void stopping_pass_on(void);
