/* The table of texel formats. sRGB and linear formats share a row, since a texture's use decides
 * how it is read. */
#include "base/array.h"
#include "image/blocks/texels.h"

/* clang-format off */
#define PLAIN(size, numbers, channels, ...) {size, NUMBER_##numbers, {channels}, NULL, {__VA_ARGS__}}
#define BLOCKS(size, numbers, channels, decoder) {size, NUMBER_##numbers, {channels}, decoder, {{0}}}

static const struct {
    uint8_t vulkan[2], dxgi[3]; /* 0 fills unused places. */
    TexelFormat format;
} formats[] = {
    {{9, 15},    {60, 61, 65}, PLAIN(1, UNSIGNED, "r001", {0, 8})},
    {{16, 22},   {48, 49},     PLAIN(2, UNSIGNED, "rg01", {0, 8}, {8, 8})},
    {{17},       {51},         PLAIN(2, SIGNED, "rg01", {0, 8}, {8, 8})},
    {{23, 29},   {0},          PLAIN(3, UNSIGNED, "rgb1", {0, 8}, {8, 8}, {16, 8})},
    {{30, 36},   {0},          PLAIN(3, UNSIGNED, "rgb1", {16, 8}, {8, 8}, {0, 8})},
    {{37, 43},   {27, 28, 29}, PLAIN(4, UNSIGNED, "rgba", {0, 8}, {8, 8}, {16, 8}, {24, 8})},
    {{38},       {31},         PLAIN(4, SIGNED, "rgba", {0, 8}, {8, 8}, {16, 8}, {24, 8})},
    {{44, 50},   {87, 90, 91}, PLAIN(4, UNSIGNED, "rgba", {16, 8}, {8, 8}, {0, 8}, {24, 8})},
    {{0},        {88, 92, 93}, PLAIN(4, UNSIGNED, "rgb1", {16, 8}, {8, 8}, {0, 8})},
    {{4},        {85},         PLAIN(2, UNSIGNED, "rgb1", {11, 5}, {5, 6}, {0, 5})},
    {{8},        {86},         PLAIN(2, UNSIGNED, "rgba", {10, 5}, {5, 5}, {0, 5}, {15, 1})},
    {{0},        {115},        PLAIN(2, UNSIGNED, "rgba", {8, 4}, {4, 4}, {0, 4}, {12, 4})},
    {{64},       {23, 24},     PLAIN(4, UNSIGNED, "rgba", {0, 10}, {10, 10}, {20, 10}, {30, 2})},
    {{70},       {56},         PLAIN(2, UNSIGNED, "r001", {0, 16})},
    {{77},       {35},         PLAIN(4, UNSIGNED, "rg01", {0, 16}, {16, 16})},
    {{78},       {37},         PLAIN(4, SIGNED, "rg01", {0, 16}, {16, 16})},
    {{84},       {0},          PLAIN(6, UNSIGNED, "rgb1", {0, 16}, {16, 16}, {32, 16})},
    {{91},       {11},         PLAIN(8, UNSIGNED, "rgba", {0, 16}, {16, 16}, {32, 16}, {48, 16})},
    {{122},      {26},         PLAIN(4, FLOAT, "rgb1", {0, 11}, {11, 11}, {22, 10})},
    {{76},       {54},         PLAIN(2, FLOAT, "r001", {0, 16})},
    {{83},       {34},         PLAIN(4, FLOAT, "rg01", {0, 16}, {16, 16})},
    {{90},       {0},          PLAIN(6, FLOAT, "rgb1", {0, 16}, {16, 16}, {32, 16})},
    {{97},       {10},         PLAIN(8, FLOAT, "rgba", {0, 16}, {16, 16}, {32, 16}, {48, 16})},
    {{100},      {41},         PLAIN(4, FLOAT, "r001", {0, 32})},
    {{103},      {16},         PLAIN(8, FLOAT, "rg01", {0, 32}, {32, 32})},
    {{106},      {6},          PLAIN(12, FLOAT, "rgb1", {0, 32}, {32, 32}, {64, 32})},
    {{109},      {2},          PLAIN(16, FLOAT, "rgba", {0, 32}, {32, 32}, {64, 32}, {96, 32})},
    {{131, 132}, {0},          BLOCKS(8, UNSIGNED, "rgb1", bc1_decode)},
    {{133, 134}, {70, 71, 72}, BLOCKS(8, UNSIGNED, "rgba", bc1_decode)},
    {{135, 136}, {73, 74, 75}, BLOCKS(16, UNSIGNED, "rgba", bc2_decode)},
    {{137, 138}, {76, 77, 78}, BLOCKS(16, UNSIGNED, "rgba", bc3_decode)},
    {{139},      {79, 80},     BLOCKS(8, UNSIGNED, "r001", bc4_decode)},
    {{140},      {81},         BLOCKS(8, SIGNED, "r001", bc4_signed_decode)},
    {{141},      {82, 83},     BLOCKS(16, UNSIGNED, "rg01", bc5_decode)},
    {{142},      {84},         BLOCKS(16, SIGNED, "rg01", bc5_signed_decode)},
    {{143},      {94, 95},     BLOCKS(16, FLOAT, "rgba", bc6h_decode)},
    {{144},      {96},         BLOCKS(16, FLOAT, "rgba", bc6h_signed_decode)},
    {{145, 146}, {97, 98, 99}, BLOCKS(16, UNSIGNED, "rgba", bc7_decode)},
};
/* clang-format on */

static bool find_format(uint32_t number, bool is_vulkan, TexelFormat *out)
{
    for (size_t i = 0; i < COUNT_OF(formats) && number > 0 && number <= UINT8_MAX; i++) {
        if (is_vulkan ? memchr(formats[i].vulkan, (int)number, sizeof formats[i].vulkan)
                      : memchr(formats[i].dxgi, (int)number, sizeof formats[i].dxgi)) {
            *out = formats[i].format;
            return true;
        }
    }
    return false;
}

bool texel_format_of_vulkan(uint32_t number, TexelFormat *out)
{
    return find_format(number, true, out);
}

bool texel_format_of_dxgi(uint32_t number, TexelFormat *out)
{
    return find_format(number, false, out);
}

SampleType texel_format_sample_type(const TexelFormat *format)
{
    if (format->numbers == NUMBER_FLOAT)
        return SAMPLE_FLOAT;
    for (size_t i = 0; i < COUNT_OF(format->fields); i++) {
        if (format->fields[i].width > 8)
            return SAMPLE_UINT16;
    }
    return SAMPLE_UINT8;
}

uint64_t texel_format_row_bytes(const TexelFormat *format, uint32_t width)
{
    return (uint64_t)texel_format_row_count(format, width) * format->size;
}

uint32_t texel_format_row_count(const TexelFormat *format, uint32_t height)
{
    return format->decode_block ? blocks_across(height) : height;
}
