/* A hash of all that decides an asset's pictures. It detects changes, not forgeries. */
#pragma once

#include "plan.h"

typedef uint64_t Fingerprint;

/* Leaves out the device and the techniques that change only the speed. */
Fingerprint fingerprint_plan(const Plan *plan);

/* Each of these gives `before` with one thing more. */
Fingerprint fingerprint_text(Fingerprint before, const char *text);
Fingerprint fingerprint_file(Fingerprint before, const char *path); /* Its place, size and time. */
