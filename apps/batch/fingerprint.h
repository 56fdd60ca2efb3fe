/* A hash of all that decides an asset's pictures. It detects changes, not forgeries. */
#pragma once

#include "plan.h"

typedef uint64_t Fingerprint;

/* FNV-1a's, of nothing. */
#define FINGERPRINT_START 0xcbf29ce484222325U

/* Leaves out the device and the techniques that change only the speed. */
Fingerprint fingerprint_plan(const Plan *plan);

/* Each of these gives `before` with one thing more. */
Fingerprint fingerprint_text(Fingerprint before, const char *text);
Fingerprint fingerprint_file(Fingerprint before, const char *path); /* Its place, size and time. */
/* Its size and first bytes, which tell files apart wherever and whenever they were copied. */
Fingerprint fingerprint_content(Fingerprint before, const char *path);
