/* --pack tar. An asset is rendered into a folder as usual, which is then added to this run's open
 * shard and removed. That shard is hidden until it is full or the run ends. It is then synced, and
 * renamed into the dataset's folder once no shard there has an older sample of its assets. So
 * readers see only whole samples, and one for each asset.
 *
 *     shard-000000.tar ...
 *     .heliograph-shards/HASH.jsonl, HASH.js ...   indexes and thumbnails
 *     .heliograph-shards/run.I-of-N/               a run's open shard, and its assets' folders
 *     .heliograph-shards/replaced/                 the shards that --replace has withdrawn
 *
 * What a run that died has left is published by the next one to begin or end. A run without --pack
 * has a packer too, since the folder may have shards with other settings. Functions with no `error`
 * report their failures. */
#pragma once

#include "plan.h"
#include "samples.h"
#include "shelf.h"

#define PACKER_FOLDER ".heliograph-shards"

typedef struct Leftover Leftover;

typedef struct Packer {
    bool is_packing;
    bool is_in_use; /* It is packing, or an earlier run was. */
    int lock_file;
    Fingerprint settings; /* The dataset's. Set this before the commit. */
    HelioPath own_folder, run_folder;
    Shelf published, replaced;
    Leftover *leftovers; /* A list of what dead runs have left. */
    bool is_alone;       /* No other run had an open shard when the packer last looked. */
    bool has_run_folder;

    TarShard open_shard;
    SampleWriter writer;
    Fingerprint thumbnails; /* The name of the files that are being filled. */
    json_t *outdated;       /* Has the escaped names whose samples are to go without a successor. */
} Packer;

/* Reads the folder, and changes nothing. Close the packer even on failure. Hold the dataset's lock
 * from here until after the commit. */
bool packer_open(Packer *packer, const Plan *plan, int lock_file);

/* How many samples have other settings than these. */
size_t packer_count_others(const Packer *packer, Fingerprint settings);
/* A new reference, or NULL. With `is_finished` false it is that of a withdrawn sample. */
json_t *packer_read_record(const Packer *packer, const char *name, bool is_finished);
/* Whether this escaped name has a sample that is not withdrawn. */
bool packer_has(const Packer *packer, const char *key);

/* Withdraws the shards with other settings than the dataset's. */
bool packer_withdraw(Packer *packer);
/* Once those settings are written: publishes whatever is hidden and has them. */
bool packer_commit(Packer *packer);

/* Where the asset is rendered. */
HelioPath packer_stage(const Packer *packer, const Asset *asset);
void packer_clear_stage(const Packer *packer, const Asset *asset);
/* Adds the finished asset there to the open shard. */
bool packer_add(Packer *packer, const Asset *asset, HelioError *error);
/* Publishes the open shard if it is full. */
bool packer_advance(Packer *packer);
/* The asset's sample goes when the run ends. */
void packer_outdate(Packer *packer, const Asset *asset);

/* Publishes the rest and tidies up. It leaves the dataset locked. */
bool packer_conclude(Packer *packer);
/* If the run ended in an error, this still tries to publish what it finished. */
void packer_close(Packer *packer);
