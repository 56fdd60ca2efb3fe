/* A hash of all that decides an asset's pictures. It detects changes, not forgeries. */
#pragma once

#include "plan.h"

typedef struct Fingerprint {
    uint64_t hash;          /* XXH3, which records are written with. */
    uint64_t first_release; /* What release 0.1.0 computed, so that its records still match. */
} Fingerprint;

/* The fingerprint of no input. The second number is FNV-1a's offset basis. */
#define FINGERPRINT_START ((Fingerprint){0, 0xcbf29ce484222325U})

/* Leaves out the device and the techniques that change only the speed. */
Fingerprint fingerprint_plan(const Plan *plan);

/* Each of these hashes one more thing onto `before`. */
Fingerprint fingerprint_text(Fingerprint before, const char *text);
/* A file's real path, size and modification time. */
Fingerprint fingerprint_file(Fingerprint before, const char *path);
/* A file's size and first bytes, which stay the same when it is copied or moved. */
Fingerprint fingerprint_content(Fingerprint before, const char *path);
