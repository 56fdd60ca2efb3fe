/* The checkpoint's format: a header, then each of the film's arrays, then the marks of a resume
 * state. Users keep these files. A change to any of it needs a new version, and code to read the
 * old. */
#pragma once

#include "base/file.h"
#include "render/identity.h"
#include "render/resume_state.h"

#define CHECKPOINT_VERSION 1U

typedef struct CheckpointHeader {
    char magic[16];
    uint32_t version;
    Identity identity;
    ResumeState state;
    uint32_t body_checksum;
    uint32_t header_checksum; /* Of all before it. */
} CheckpointHeader;

static_assert(sizeof(CheckpointHeader) == 96 && sizeof(FilmPixel) == 32 &&
                  sizeof(SquareSum) == 72 && sizeof(GuideSum) == 104 &&
                  __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "this is the layout of version 1");

/* Fills in the header's magic, version and checksums. `file` starts with that header. */
void checkpoint_file_seal(Bytes file);

/* Fills `file`, which has the size that a checkpoint of this picture has. Fails if the one at
 * `path` is of another picture, or is damaged. */
bool checkpoint_file_read(const char *path, const Identity *identity, Bytes file,
                          HelioError *error);

/* Fills `error` and is false. */
bool checkpoint_file_refuse_damage(const char *path, HelioError *error);
