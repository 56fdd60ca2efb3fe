/* Resuming --frames with --checkpoint: which frames to skip, and which files to keep.
 *
 * A checkpoint is many times the size of its frame's pictures, so it is removed once the next frame
 * is finished, and a line in the record stands for it. Only checkpoints that the record calls
 * temporary are removed: never those of release 0.1.0 or of --keep-checkpoints. With --temporal,
 * the last finished frame also leaves its history, which is all that later frames need.
 *
 * All ranks call these together, and only rank 0 touches files. */
#pragma once

#include "frame_record.h"

/* A zeroed one is off: it skips nothing, and its functions do nothing. */
typedef struct Sequence {
    const Request *request;
    FrameRecord record;
    struct json_t *finish; /* A string for FrameSettings. */
    uint64_t *states;      /* FRAME_ bits for each frame, as the run found it. */
    bool has_past;         /* Some frame has been finished before, perhaps with other settings. */
    bool has_explained;
} Sequence;

/* Borrows the request, whose exposure must not have been metered yet. Close it even on failure. */
bool sequence_open(Sequence *sequence, const Request *request, HelioError *error);
void sequence_close(Sequence *sequence);

/* Call it if there is a past, with a renderer that has any frame. It fails if a frame was finished
 * as another picture, or with more samples, as that frame's checkpoint would have. */
bool sequence_find_finished(Sequence *sequence, const HelioRenderer *renderer, HelioError *error);

/* The first frame from `frame` on that needs rendering, or one past the last. If frames are skipped
 * and more follow, --temporal needs the history of the frame before it. */
uint32_t sequence_next_frame(const Sequence *sequence, uint32_t frame);
void sequence_distrust_history(Sequence *sequence, uint32_t frame);
void sequence_skip(Sequence *sequence, uint32_t frame, uint32_t end);

void sequence_begin_frame(Sequence *sequence, uint32_t frame);

/* Call it once the frame's outputs are written, while the renderer still has the frame. */
void sequence_finish_frame(Sequence *sequence, HelioRenderer *renderer, uint32_t frame);
