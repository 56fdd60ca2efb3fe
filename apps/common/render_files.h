/* The files that heliograph render writes: naming, checking and writing them. */
#pragma once

#include "paths.h"
#include "stats.h"

/* One picture, with the passes that were asked for. */
typedef struct FrameImages {
    uint32_t frame, samples;
    HelioImage picture;
    HelioPassImage passes[HELIO_PASS_COUNT];
    size_t pass_count;
} FrameImages;

void frame_images_free(FrameImages *images);

HelioPath render_files_default_name(const Request *request);

/* The request must have a checkpoint. Each frame of a sequence has its own, with its number. */
HelioPath render_files_checkpoint(const Request *request, uint32_t frame);

/* A sequence with a checkpoint has a record of its finished frames, and with --temporal a history.
 * Both are named so that a pattern for the frames' checkpoints matches them too. */
bool render_files_have_record(const Request *request);
HelioPath render_files_record(const Request *request);
HelioPath render_files_history(const Request *request, uint32_t frame);

/* A hash of all the frame's pictures and passes, or 0 if one cannot be read. They are synced to
 * disk as well, since the frame's checkpoint may then be removed. */
uint64_t render_files_hash(const Request *request, uint32_t frame);

/* Reports any failure. `scene` is NULL before loading, when its own files are not known yet. */
ExitCode render_files_check(const Request *request, const HelioScene *scene);

/* It prints nothing, so any thread may call it. */
bool render_files_write(const Request *request, const FrameImages *images, HelioError *error);

/* With the id pass, writes the names behind its ids, once for all frames, and reports the files. */
bool render_files_write_id_names(const Request *request, const HelioScene *scene,
                                 HelioError *error);

/* Names the files that render_files_write wrote. */
void render_files_report(const Request *request, const FrameImages *images);

/* Writes NAME.partial.EXT for each output, and reports each, or why it could not. */
void render_files_write_partial(const Request *request, const HelioScene *scene, uint32_t frame,
                                const HelioImage *picture);
