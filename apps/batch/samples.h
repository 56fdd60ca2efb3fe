/* An asset as a WebDataset sample: consecutive members of a tar file, named KEY.000.png and so on.
 *
 * The last is KEY.transforms.json. Its header's comment has a checksum of the whole sample, and the
 * name of its thumbnails. So a tar file alone shows which assets it holds whole.
 *
 * Samples are listed in ledgers. A line has the sample's `offset` and `size` in its tar file, and
 * the asset's `record`, which has `thumbnails` in place of its list of files. */
#pragma once

#include "assets.h"
#include "fingerprint.h"

/* A tar file that is being written. */
typedef struct SampleWriter {
    HelioPath path;
    uint64_t end; /* Of its last whole sample. */
} SampleWriter;

/* Adds the finished asset in `folder` to the file and to `samples`. The file then ends as a tar
 * file must, unless this fails: with HELIO_IO_ERROR if the disk is at fault. */
bool sample_append(SampleWriter *writer, const Asset *asset, const char *folder,
                   Fingerprint thumbnails, json_t *samples, HelioError *error);

typedef struct SampleScan {
    Fingerprint settings; /* Of all the samples. */
    bool is_foreign;      /* Some of the file is not from a batch, or is from two. */
    bool is_sound;        /* It is whole samples and an end, and nothing else. */
} SampleScan;

/* Reads the whole file, and adds the samples that are whole to `samples`. It fails, and reports
 * that, only if the file cannot be read. */
bool samples_scan(const char *path, json_t *samples, SampleScan *out);

/* A new reference to the record of an escaped name, or NULL. */
json_t *samples_get_record(const json_t *samples, const char *key);
