/* Reading the checkpoints that release 0.1.0 wrote. After its header, such a file has each pixel's
 * radiance; then its squares and its shadow catcher's sums together, if it has either; then its
 * guides, if it has those; and then its marks, padded to 8 bytes. That layout is frozen. */
#pragma once

#include "film/checkpoint_file.h"
#include "render/resume_state.h"

#define V1_FACT_COUNT 10

typedef struct HeaderV1 {
    char magic[16];
    uint32_t version;
    uint32_t facts[V1_FACT_COUNT]; /* Checksums of what the picture is of. */
    ResumeState state;
    uint32_t body_checksum;
    uint32_t header_checksum; /* Of all before it. */
} HeaderV1;

/* Whether the options name a version 1 checkpoint that may be of them. If so, this gives them the
 * size, the environment and the up axis that the release chose where those were left open. It reads
 * only the header, and leaves any fault for checkpoint_v1_read to report. */
bool checkpoint_v1_recall_choices(const Scene *scene, HelioRenderOptions *options);

/* Fills the chunks of `file`, which was made for `film`. It fails if the checkpoint is damaged, or
 * is not of this scene with these options. */
bool checkpoint_v1_read(FILE *stream, const Scene *scene, const HelioInputs *inputs,
                        const HelioRenderOptions *options, const Film *film,
                        const CheckpointFile *file, HelioError *error);
