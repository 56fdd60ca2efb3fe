/* Binary FBX files from big-endian machines, which assimp cannot read, are written again. */
#include "import/convert/helper/conversion.h"
#include "import/convert/helper/fbx_records.h"

#include <libdeflate.h>

enum {
    BYTE_ORDER_AT = 22,
    MAX_DEFLATE_RATIO = 1032,
};

typedef struct Rewrite {
    Bytes in;
    size_t at;
    size_t width; /* Of a record's numbers. */
    ARRAY(uint8_t) out;
    struct libdeflate_decompressor *inflater;
} Rewrite;

static void require_sound(const Rewrite *rewrite, bool is_sound)
{
    if (!is_sound)
        fail("damaged or cut short at byte %zu; fetch or export it again", rewrite->at);
}

static const uint8_t *take(Rewrite *rewrite, size_t size)
{
    require_sound(rewrite, size <= rewrite->in.size - rewrite->at);
    rewrite->at += size;
    return rewrite->in.data + rewrite->at - size;
}

static uint8_t *extend(Rewrite *rewrite, size_t size)
{
    require_memory(array_reserve(&rewrite->out, rewrite->out.count + size + 1) &&
                   rewrite->out.items);
    rewrite->out.count += size;
    return rewrite->out.items + rewrite->out.count - size;
}

static void copy_text(Rewrite *rewrite, size_t size)
{
    const uint8_t *text = take(rewrite, size);
    memcpy(extend(rewrite, size), text, size);
}

static uint64_t take_number(Rewrite *rewrite, size_t width)
{
    const uint8_t *bytes = take(rewrite, width);
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++)
        number = number << 8 | bytes[i];
    return number;
}

static void store_number(uint8_t *to, uint64_t number, size_t width)
{
    for (size_t i = 0; i < width; i++)
        to[i] = (uint8_t)(number >> 8 * i);
}

static uint64_t copy_number(Rewrite *rewrite, size_t width)
{
    const uint64_t number = take_number(rewrite, width);
    store_number(extend(rewrite, width), number, width);
    return number;
}

/* An array has a count, a flag for compression, and a size. It is written uncompressed. */
static void copy_array(Rewrite *rewrite, size_t width)
{
    const size_t size = copy_number(rewrite, 4) * width;
    const bool is_compressed = take_number(rewrite, 4) != 0;
    const size_t stored_size = take_number(rewrite, 4);
    const uint8_t *stored = take(rewrite, stored_size);
    require_sound(rewrite, size <= MAX_DEFLATE_RATIO * stored_size);
    store_number(extend(rewrite, 8), (uint64_t)size << 32, 8);
    uint8_t *values = extend(rewrite, size);
    require_sound(rewrite, is_compressed ? libdeflate_zlib_decompress(rewrite->inflater, stored,
                                                                      stored_size, values, size,
                                                                      NULL) == LIBDEFLATE_SUCCESS
                                         : stored_size == size && memcpy(values, stored, size));
    Rewrite elements = {.in = {values, size}};
    for (size_t i = 0; i < size; i += width)
        store_number(values + i, take_number(&elements, width), width);
}

/* A letter gives the type. Capitals are single values, and small letters are arrays. */
static void copy_value(Rewrite *rewrite)
{
    static const char types[] = "CYIFDLbcifdlSR";
    static const uint8_t widths[] = {1, 2, 4, 4, 8, 8, 1, 1, 4, 4, 8, 8, 0, 0};
    const char *type = memchr(types, (int)copy_number(rewrite, 1), sizeof widths);
    require_sound(rewrite, type);
    const size_t width = widths[type - types];
    if (width == 0)
        copy_text(rewrite, copy_number(rewrite, 4));
    else if (*type >= 'a')
        copy_array(rewrite, width);
    else
        copy_number(rewrite, width);
}

/* False for the record that ends a list. */
static bool copy_record(Rewrite *rewrite, uint32_t depth)
{
    const size_t width = rewrite->width;
    const size_t start = rewrite->out.count;
    const uint64_t end = copy_number(rewrite, width);
    const uint64_t value_count = copy_number(rewrite, width);
    copy_number(rewrite, width);
    copy_text(rewrite, copy_number(rewrite, 1));
    if (end == 0)
        return false;
    require_sound(rewrite, depth < MAX_NODE_DEPTH);
    const size_t values_start = rewrite->out.count;
    for (uint64_t i = 0; i < value_count; i++)
        copy_value(rewrite);
    store_number(rewrite->out.items + start + 2 * width, rewrite->out.count - values_start, width);
    while (rewrite->at < end)
        copy_record(rewrite, depth + 1);
    store_number(rewrite->out.items + start, rewrite->out.count, width);
    return true;
}

Bytes fbx_make_little_endian(Bytes model)
{
    if (model.size < FBX_HEADER_SIZE || model.data[BYTE_ORDER_AT] != 1)
        return model;
    Rewrite rewrite = {.in = model, .inflater = libdeflate_alloc_decompressor()};
    require_memory(rewrite.inflater);
    copy_text(&rewrite, BYTE_ORDER_AT + 1);
    rewrite.out.items[BYTE_ORDER_AT] = 0;
    rewrite.width = copy_number(&rewrite, 4) >= FBX_FIRST_WIDE_VERSION ? 8 : 4;
    while (copy_record(&rewrite, 0))
        continue;
    libdeflate_free_decompressor(rewrite.inflater);
    *extend(&rewrite, 0) = '\0';
    return (Bytes){rewrite.out.items, rewrite.out.count};
}
