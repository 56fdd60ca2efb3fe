/* The file that says which frames of a sequence are finished, and with what settings. It is JSON
 * lines, and is only added to, so runs of different frames may share it. A frame's last line holds.
 * A line that is damaged or lost only makes its frame render again. */
#pragma once

#include "request.h"

#include <stdio.h>

typedef struct FrameEntry {
    bool is_temporary; /* Its checkpoint may be removed once the next frame is finished. */
    uint32_t samples;  /* 0 if it has never been finished. */
    uint64_t settings; /* The key of those that it was finished with. */
    uint64_t outputs;  /* A hash of its files; 0 while it is being rendered. */
} FrameEntry;

/* Two texts like those of helio_identity. */
typedef struct FrameSettings {
    const char *picture; /* What its samples are of. */
    const char *finish;  /* What else decides its files. */
} FrameSettings;

typedef struct FrameRecord {
    HelioPath path;
    HelioFrameRange frames;
    FrameEntry *entries; /* For those frames. */
    struct json_t *settings;
    bool ends_within_line; /* A kill left it so. */
    bool has_failed;       /* A line could not be written, which has been reported. */
} FrameRecord;

bool frame_record_recognises(FILE *file);

/* An absent file is an empty record. Free the record even on failure. */
bool frame_record_read(FrameRecord *record, const char *path, HelioFrameRange frames,
                       HelioError *error);
void frame_record_free(FrameRecord *record);

FrameEntry frame_record_get(const FrameRecord *record, uint32_t frame);

/* The record owns the texts. They are NULL if it lacks the key. */
FrameSettings frame_record_settings(const FrameRecord *record, uint64_t key);

/* These write a line if they have anything new, and warn if they cannot. The second gives a key. */
void frame_record_set(FrameRecord *record, uint32_t frame, FrameEntry entry);
uint64_t frame_record_add_settings(FrameRecord *record, FrameSettings settings);
