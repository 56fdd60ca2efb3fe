/* Compiled geometry as the bytes of a file, to pass from one process of a program to another. */
#pragma once

#include "compile/compile.h"

#include <sys/types.h>

/* The arrays of one pose: the shared ones, the geometry's buffers, and these. */
enum {
    PART_FIRST_BUFFER = SHARED_ARRAY_COUNT,
    PART_LIGHTS = PART_FIRST_BUFFER + FIRST_VIEW_BUFFER,
    PART_IMAGE_STARTS,
    PART_TEXELS,
    PART_COUNT,
};

typedef struct PackPart {
    off_t offset;
    size_t size;
} PackPart;

/* To make one, set the first two members and zero the rest. */
typedef struct PackWriter {
    int descriptor;
    size_t pose_count;
    size_t next_pose;
    off_t end;
    uint64_t texels_key;
    PackPart parts[PART_COUNT]; /* Of the last pose. */
    uint64_t hashes[PART_COUNT];
} PackWriter;

/* Writes `compiled`, which `compiler` made, as the next pose, with the lights that its views will
 * need. All poses must have the same images. */
bool pack_write(PackWriter *writer, const Compiler *compiler, const CompiledScene *compiled);

/* Replaces the geometry of `out`, and gives an empty `scene` the lights. It fails unless the scene
 * was packed for this kind of device. */
bool pack_read(int descriptor, size_t pose, HelioDeviceKind kind, CompiledScene *out, Scene *scene,
               HelioError *error);
