/* The files that heliograph render writes: naming, checking and writing them. */
#pragma once

#include "stats.h"

#include <limits.h>

enum {
    PATH_SIZE = PATH_MAX + 32, /* So a path that is cut short is still refused as too long. */
};

/* One picture, with the passes that were asked for. */
typedef struct FrameImages {
    HelioImage picture;
    HelioPassImage passes[HELIO_PASS_COUNT];
    size_t pass_count;
} FrameImages;

void frame_images_free(FrameImages *images);

void render_files_default_name(const Request *request, char out[PATH_SIZE]);

/* Reports any failure. `scene` is NULL before loading, when its own files are not known yet. */
ExitCode render_files_check(const Request *request, const HelioScene *scene);

bool render_files_write(const Request *request, uint32_t frame, const FrameImages *images,
                        Stats *stats, HelioError *error);
