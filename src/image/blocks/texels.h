/* The texel formats of GPUs, plain or in blocks, which KTX2 and DDS files both hold. */
#pragma once

#include "image/blocks/block.h"
#include "image/codec.h"

typedef enum NumberKind {
    NUMBER_UNSIGNED,
    NUMBER_SIGNED, /* -1 to 1 is read as 0 to 1, as normal maps have it. */
    NUMBER_FLOAT,
} NumberKind;

/* Where a plain texel has one channel, in bits. The width is 0 if it has none. */
typedef struct BitField {
    uint8_t offset, width;
} BitField;

/* A swizzle says where R, G, B and A come from, as one of the characters "rgba01" each. */
typedef struct Swizzle {
    char from[5];
} Swizzle;

typedef struct TexelFormat {
    uint8_t size; /* The bytes of a block, or else of a texel. */
    NumberKind numbers;
    Swizzle channels;           /* What the decoded channels mean. */
    BlockDecoder *decode_block; /* NULL if the texels are plain. */
    BitField fields[4];
} TexelFormat;

/* These find a format by its number in Vulkan or in Direct3D 10. False if it is not supported. */
bool texel_format_of_vulkan(uint32_t number, TexelFormat *out);
bool texel_format_of_dxgi(uint32_t number, TexelFormat *out);

SampleType texel_format_sample_type(const TexelFormat *format);

/* The bytes of one row of texels or of blocks, and the number of such rows. */
uint64_t texel_format_row_bytes(const TexelFormat *format, uint32_t width);
uint32_t texel_format_row_count(const TexelFormat *format, uint32_t height);

/* Fills a raster of the format's sample type, from rows that start `pitch` bytes apart. */
bool texels_decode(const TexelFormat *format, const uint8_t *rows, size_t pitch, Raster *out,
                   HelioError *error);

/* Stores as much of the block in column `x` and row `y` as lies within the raster. */
void raster_put_block(Raster *raster, uint32_t x, uint32_t y, const BlockTexels *block);

/* The swizzle that has the effect of `first` and then of `second`. */
Swizzle swizzle_then(Swizzle first, Swizzle second);

/* Turns decoded texels into what a Raster promises. One channel becomes grey, and two integer
 * channels are taken for a normal map's X and Y, and get its Z. */
void texels_finish(Raster *raster, Swizzle channels, bool is_premultiplied);

/* Is false, with the message for a file that holds several pictures, such as a "cube map". */
bool texels_refuse_shape(const char *container, const char *shape, HelioError *error);
