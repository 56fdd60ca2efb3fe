/* One tar file of samples, and its index. All these functions report their failures.
 *
 * The index only saves reading the file. It is named after the file's size, time and last bytes, so
 * it survives a rename, and a file that has changed in any other way has none. */
#pragma once

#include "fingerprint.h"

#define INDEX_ENDING ".jsonl"

typedef struct TarShard {
    json_t *samples; /* A ledger of those that it is to keep, in the file's order. */
    Fingerprint settings;
    Fingerprint index;    /* The name of its index, or empty if it has none. */
    Fingerprint identity; /* Of the file when it was read. */
    bool needs_mending;   /* The file holds more than those samples, or lacks its end. */
} TarShard;

/* Changes whenever the file does. Empty if there is no regular file. */
Fingerprint tar_shard_identify(const char *path);

/* `indexes` is the folder of indexes. It fails if the file is not from a batch. */
bool tar_shard_read(TarShard *out, const char *path, const char *indexes);
/* For a file that a run was writing when it died, and that can hold anything. */
bool tar_shard_salvage(TarShard *out, const char *path);
void tar_shard_free(TarShard *shard);

/* Makes the file hold just its samples, on the disk, by way of a copy at `scratch`. A reader sees
 * either the old file or the new one. */
bool tar_shard_mend(TarShard *shard, const char *path, const char *scratch);
/* The same for a file that nobody reads. It needs no copy if only the end is to be cut off. */
bool tar_shard_close(TarShard *shard, const char *path, const char *scratch);

/* Unless it has one. Nothing depends on this, so a failure is only reported. */
void tar_shard_write_index(TarShard *shard, const char *path, const char *indexes);

/* Renames the file, and waits until a power cut could not undo that. */
bool tar_shard_move(const char *from, const char *to);
bool tar_shard_remove(const char *path);
