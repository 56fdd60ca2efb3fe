/* A folder of numbered tar shards, in which no asset has two samples. Whoever reads or changes it
 * holds the dataset's lock. All these functions report their failures. */
#pragma once

#include "tar_shard.h"

typedef struct Shelf {
    HelioPath folder, indexes;
    HelioPath scratch; /* A file that this run may write, on the same file system. */
    TarShard *shards;  /* By number. Those that do not exist are zeroed. */
    size_t count;
    json_t *samples;  /* The lines of them all. Only their records are kept up to date. */
    bool has_dropped; /* Any sample, in this run. */
} Shelf;

HelioPath shelf_path(const Shelf *shelf, size_t number);

/* Catches up with the folder, which need not exist, and changes nothing there. Samples that were
 * dropped come back unless their shard has been mended. */
bool shelf_refresh(Shelf *shelf);
void shelf_free(Shelf *shelf);

/* Forgets the samples whose escaped names are keys of `names`. The files do not change yet. */
void shelf_drop(Shelf *shelf, json_t *names);
/* Removes the shards that have no sample left. */
bool shelf_remove_empty(Shelf *shelf);
/* The same, and writes again those that have lost some. */
bool shelf_mend(Shelf *shelf);

/* Takes over a sound shard and its file. Older samples of its assets go first. */
bool shelf_take(Shelf *shelf, TarShard *shard, const char *path);
/* Hands a shard to another shelf. */
bool shelf_give(Shelf *shelf, size_t number, Shelf *other);

/* Renumbers the last shards to fill any gaps, since readers often ask for a range of numbers. */
bool shelf_close_gaps(Shelf *shelf);
