/* A hash of all that decides an asset's pictures. It detects changes, not forgeries. */
#pragma once

#include "plan.h"

typedef struct Fingerprint {
    uint64_t hash;          /* XXH3, which records are written with. */
    uint64_t first_release; /* What release 0.1.0 computed, so that its records still match. */
} Fingerprint;

/* Of nothing. The second is FNV-1a's offset basis. */
#define FINGERPRINT_START ((Fingerprint){0, 0xcbf29ce484222325U})

/* Leaves out the device and the techniques that change only the speed. */
Fingerprint fingerprint_plan(const Plan *plan);

/* Each of these gives `before` with one thing more. */
Fingerprint fingerprint_text(Fingerprint before, const char *text);
Fingerprint fingerprint_file(Fingerprint before, const char *path); /* Its place, size and time. */
/* Its size and first bytes, which tell files apart wherever and whenever they were copied. */
Fingerprint fingerprint_content(Fingerprint before, const char *path);
