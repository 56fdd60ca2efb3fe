/* How the library talks to heliograph-importer, the helper program that reads FBX, COLLADA, 3DS and
 * 3MF files in a process of its own.
 *
 * The helper's standard input is a socket. The library sends a Request and then the model's bytes.
 * The helper sends an Answer, a text and binary data, and ends. After a failure the text is a
 * message. Otherwise it is a glTF document whose one buffer is the binary data, with these changes:
 *
 * - Vertex colours are sRGB.
 * - "upAxis" is a HelioUpAxis, "warnings" is a list of messages, and the flag "singleSided" holds
 * for all materials.
 * - A material is described by MTL's keywords. A value such as "Kd" is three numbers. It may also
 *   have "transmission", and the flags "unlit" and "srgb", which says that its colours are sRGB.
 * - A map such as "map_Kd" has a "bufferView". With the flag "embedded" that holds an image, which
 *   has a "name". Otherwise it holds a file's path, since that need not be UTF-8. A map also has a
 *   "set" of UVs, the six numbers of their "transform", two WrapModes in "wrap", a bump "strength",
 *   and the flag "inverted". */
#pragma once

#include <stdint.h>

#define HELPER_NAME "heliograph-importer"

typedef enum ConvertedFormat {
    CONVERTED_FBX,
    CONVERTED_COLLADA,
    CONVERTED_3DS,
    CONVERTED_3MF,
    CONVERTED_FORMAT_COUNT,
} ConvertedFormat;

typedef struct Request {
    uint32_t format; /* A ConvertedFormat. */
    uint32_t size;   /* Of the model, in bytes. assimp takes no more than fits here. */
} Request;

typedef struct Answer {
    uint64_t is_failure;
    uint64_t text_size, binary_size;
} Answer;

/* The address space that the helper may use, in bytes. Compressed and instanced data can take
 * hundreds of times the room that they have in a file. */
static inline uint64_t helper_memory_limit(Request request)
{
    return (128U << 20) + 1000 * (uint64_t)request.size;
}

/* The CPU time that it may use. Real files take under a twentieth of this. */
static inline uint64_t helper_seconds_limit(Request request)
{
    return 2 + request.size / 200000;
}
