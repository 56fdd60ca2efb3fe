/* For a program that runs a batch: a line of JSON on stdout for each thing that happens. */
#pragma once

#include <jansson.h>

/* Turns the lines on, and has the system send SIGTERM when the parent process ends. */
void events_start(void);

/* Prints {"event": KIND, ...}, if the lines are on. The members are given as to json_pack. */
void events_send(const char *kind, const char *format, ...);
