/* Hashes of inputs and settings, as 16 hexadecimal digits. They detect changes, not forgeries.
 * Folders store them, so what each one covers must never change. */
#pragma once

#include "paths.h"

#include <jansson.h>

#define FNV_START 0xcbf29ce484222325U

typedef struct Fingerprint {
    char text[17]; /* Empty if there is none. */
} Fingerprint;

/* An asset's own file, and a list, which may be NULL, of the files that it refers to. */
typedef struct Sources {
    const char *path;
    const json_t *references; /* Escaped, and relative to the asset's folder unless absolute. */
} Sources;

/* File 0 is the asset's own, or the zip file that holds it. The count is at least 1. */
size_t sources_count(Sources sources);
HelioPath sources_path(Sources sources, size_t index);
bool sources_are_readable(Sources sources);
/* Whether any was written between `time`, on the real-time clock, and now. */
bool sources_changed_since(Sources sources, double time);

/* FNV-1a, which release 0.1.0 hashed with. NULL text counts as empty. */
uint64_t fnv_bytes(uint64_t hash, const void *data, size_t size);
uint64_t fnv_text(uint64_t hash, const char *text);

Fingerprint fingerprint_of(uint64_t hash);
Fingerprint fingerprint_bytes(const void *data, size_t size);
/* Whether `object`, which may be NULL, holds this fingerprint under `key`. None matches nothing. */
bool fingerprint_is_at(const json_t *object, const char *key, Fingerprint print);

/* Of a path from the root. */
Fingerprint fingerprint_place(const char *full_path);
/* Of each file's size and first 64 KiB. */
Fingerprint fingerprint_heads(Sources sources);
/* Of every byte of each file, tied to the name that the asset gives it. */
Fingerprint fingerprint_digest(Sources sources);
/* Of `digest` and each file's inode, size and times, so that files need not be read again while it
 * stays the same. There is none if a file changed so shortly before `read_time`, when the digest
 * was begun, that another change could have the same time. */
Fingerprint fingerprint_stamp(Sources sources, const char *digest, double read_time);
