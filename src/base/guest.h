/* Keeping the library and its host program out of each other's way. cmake/EntryPoints.cmake sends
 * every public function through here, so no other code needs to think of the caller's thread. */
#pragma once

#include "heliograph.h"

#include <pthread.h>

typedef void (*GuestWork)(void *context);

/* Runs `work` in the default floating-point environment, and then restores the caller's rounding
 * mode, traps and flags. It is for functions that need little stack and make no callback. */
void guest_run_in_place(GuestWork work, void *context);

/* The same for any other function. If the caller's stack is small, `work` runs on another thread
 * while the caller waits. If that thread cannot start, this fills `error` and runs nothing. */
void guest_run(GuestWork work, void *context, HelioError *error);

/* Runs a callback on the thread that called the library, in its own floating-point environment. */
void guest_call_host(GuestWork callback, void *context);

/* Starts a thread with enough stack for the library, whatever the default. Gives 0 or an errno. */
int guest_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument);
