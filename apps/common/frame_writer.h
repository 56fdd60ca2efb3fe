/* Encodes and writes finished frames on other threads, while the next ones render. Messages and
 * failures come back on the caller's thread, in the order of the frames. */
#pragma once

#include "render_files.h"

#include <pthread.h>

enum {
    MAX_PENDING_FRAMES = 8,
};

typedef struct PendingFrame {
    Request request; /* As it was for this frame. */
    FrameImages images;
    pthread_t thread;
    HelioError error;
} PendingFrame;

/* A zeroed one is idle. */
typedef struct FrameWriter {
    PendingFrame frames[MAX_PENDING_FRAMES];
    uint32_t started, finished;
    double waited_seconds; /* How long the caller has waited for frames to be written. */
    HelioError error;      /* The first failure. */
} FrameWriter;

/* Takes over the images, and waits first if too many frames are pending. These three are false once
 * any frame has failed. */
bool frame_writer_add(FrameWriter *writer, const Request *request, FrameImages images);

/* Reports the frames that have been written by now. */
bool frame_writer_poll(FrameWriter *writer);

/* Waits for them all. */
bool frame_writer_finish(FrameWriter *writer);
