/* A block is an endpoint, which gives four colours, and a selector, which picks one of them for
 * each texel. Both come from codebooks, and a slice holds the indices of each block's pair. */
#include "image/blocks/basis_lz.h"

#include "base/error.h"
#include "image/blocks/huffman.h"
#include "image/blocks/texels.h"

enum {
    GLOBAL_HEADER_BYTES = 20,
    IMAGE_RECORD_BYTES = 20,
    HISTORY_SIZE_BITS = 13,
    MAX_BLOCKS_ACROSS = HELIO_MAX_IMAGE_SIDE / BLOCK_SIDE,
    REPEAT_PREDICTIONS = 256, /* The symbol that starts a run of the last predictions. */
    LONG_SELECTOR_RUN = 63,   /* The symbol after which a run's length is spelled out. */
    SHORTEST_RUN = 3,
};

/* Where a block's endpoint comes from. */
typedef enum Prediction {
    FROM_LEFT,
    FROM_ABOVE,
    FROM_ABOVE_LEFT,
    FROM_DELTA,
} Prediction;

typedef struct Codebooks {
    uint32_t endpoint_count, selector_count, history_size;
    uint32_t palettes[UINT16_MAX][4]; /* Each endpoint's colours, darkest first. */
    uint32_t selectors[UINT16_MAX];   /* Two bits for each texel, the first lowest. */
    HuffmanTable prediction_code, delta_code, selector_code, run_code;
} Codebooks;

typedef struct Slice {
    BitStream stream;
    uint32_t last_endpoint, last_predictions;
    uint64_t prediction_run, selector_run; /* What remains of each. */
    /* For each 2x2 blocks of this pair of rows, two bits a block. */
    uint8_t predictions[MAX_BLOCKS_ACROSS / 2];
    uint16_t endpoints[2][MAX_BLOCKS_ACROSS]; /* Of the even and the odd row. */
    /* Recent selectors. New ones go round its second half, and each use halves one's place. */
    uint16_t history[1 << HISTORY_SIZE_BITS];
    uint32_t history_added;
} Slice;

typedef struct Decoder {
    Codebooks books;
    HuffmanTable codebook_codes[4];
    Bytes slice_data[2]; /* Colour, and alpha or nothing. */
    Slice slices[2];
} Decoder;

static void fill_palette(const uint32_t base[3], uint32_t intensity, uint32_t palette[4])
{
    /* ETC1's intensity modifiers. */
    static const int near[] = {2, 5, 9, 13, 18, 24, 33, 47};
    static const int far[] = {8, 17, 29, 42, 60, 80, 106, 183};
    const int modifiers[4] = {-far[intensity], -near[intensity], near[intensity], far[intensity]};
    for (unsigned i = 0; i < 4; i++) {
        palette[i] = OPAQUE_ALPHA;
        for (unsigned channel = 0; channel < 3; channel++) {
            const int value = (int)widen_to_byte(base[channel], 5) + modifiers[i];
            palette[i] |= (uint32_t)(value < 0 ? 0 : value > 255 ? 255 : value) << 8 * channel;
        }
    }
}

/* Each endpoint is a difference from the last. Dark, middling and bright channels have a code
 * each, and the fourth code is the intensity's. */
static bool read_endpoints(BitStream stream, HuffmanTable codes[4], Codebooks *books)
{
    for (unsigned i = 0; i < 4; i++)
        huffman_read_table(&stream, &codes[i]);
    const bool is_grey = bit_stream_take(&stream, 1);
    uint32_t base[3] = {16, 16, 16}, intensity = 0;
    for (uint32_t i = 0; i < books->endpoint_count && bit_stream_is_sound(&stream); i++) {
        intensity = (intensity + huffman_take(&stream, &codes[3])) % 8;
        for (unsigned channel = 0; channel < 3; channel++) {
            const HuffmanTable *code = &codes[(base[channel] > 9) + (base[channel] > 21)];
            base[channel] = is_grey && channel > 0
                                ? base[0]
                                : (base[channel] + huffman_take(&stream, code)) % 32;
        }
        fill_palette(base, intensity, books->palettes[i]);
    }
    return bit_stream_is_sound(&stream);
}

static bool read_selectors(BitStream stream, HuffmanTable *code, Codebooks *books)
{
    if (bit_stream_take(&stream, 2) != 0)
        return false;
    const bool is_raw = bit_stream_take(&stream, 1);
    if (!is_raw)
        huffman_read_table(&stream, code);
    for (uint32_t i = 0; i < books->selector_count && bit_stream_is_sound(&stream); i++) {
        const bool is_whole = is_raw || i == 0;
        uint32_t selector = is_whole ? 0 : books->selectors[i - 1];
        for (unsigned row = 0; row < BLOCK_SIDE; row++) {
            const uint32_t bits =
                is_whole ? bit_stream_take(&stream, 8) : huffman_take(&stream, code);
            selector ^= (bits & UINT8_MAX) << 8 * row;
        }
        books->selectors[i] = selector;
    }
    return bit_stream_is_sound(&stream);
}

static bool read_slice_codes(BitStream stream, Codebooks *books)
{
    huffman_read_table(&stream, &books->prediction_code);
    huffman_read_table(&stream, &books->delta_code);
    huffman_read_table(&stream, &books->selector_code);
    huffman_read_table(&stream, &books->run_code);
    books->history_size = bit_stream_take(&stream, HISTORY_SIZE_BITS);
    return bit_stream_is_sound(&stream);
}

static bool read_global_data(Bytes data, uint32_t image_count, Bytes level, Decoder *decoder)
{
    uint64_t at = GLOBAL_HEADER_BYTES + (uint64_t)image_count * IMAGE_RECORD_BYTES;
    if (data.size < at)
        return false;
    Codebooks *books = &decoder->books;
    books->endpoint_count = read_le16(data.data);
    books->selector_count = read_le16(data.data + 2);
    BitStream sections[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        if (!bytes_part(data, at, read_le32(data.data + 4 + 4 * i), &sections[i].bytes))
            return false;
        at += sections[i].bytes.size;
    }
    const uint8_t *image = data.data + GLOBAL_HEADER_BYTES;
    return bytes_part(level, read_le32(image + 4), read_le32(image + 8), &decoder->slice_data[0]) &&
           bytes_part(level, read_le32(image + 12), read_le32(image + 16),
                      &decoder->slice_data[1]) &&
           read_endpoints(sections[0], decoder->codebook_codes, books) &&
           read_selectors(sections[1], decoder->codebook_codes, books) &&
           read_slice_codes(sections[2], books);
}

/* A number in chunks, the lowest first. A bit after each chunk says whether another follows. */
static uint64_t take_chunked_number(BitStream *stream, unsigned chunk_bits)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 32; shift += chunk_bits) {
        number |= (uint64_t)bit_stream_take(stream, chunk_bits) << shift;
        if (!bit_stream_take(stream, 1))
            return number;
    }
    stream->is_damaged = true;
    return 0;
}

static Prediction take_prediction(const Codebooks *books, Slice *slice, uint32_t x, uint32_t y)
{
    if (x % 2 == 0 && y % 2 == 0) {
        if (slice->prediction_run > 0) {
            slice->prediction_run--;
        } else {
            const uint32_t symbol = huffman_take(&slice->stream, &books->prediction_code);
            if (symbol == REPEAT_PREDICTIONS)
                slice->prediction_run = take_chunked_number(&slice->stream, 4) + SHORTEST_RUN - 1;
            else
                slice->last_predictions = symbol;
        }
        slice->predictions[x / 2] = (uint8_t)slice->last_predictions;
    }
    return (Prediction)(slice->predictions[x / 2] >> (2 * (x % 2) + 4 * (y % 2)) & 3);
}

/* An index that is not valid marks the slice as damaged, and becomes 0. */
static uint32_t check_index(Slice *slice, uint32_t index, uint32_t count)
{
    slice->stream.is_damaged |= index >= count;
    return index < count ? index : 0;
}

static uint32_t take_endpoint(const Codebooks *books, Slice *slice, uint32_t x, uint32_t y)
{
    const Prediction prediction = take_prediction(books, slice, x, y);
    uint32_t endpoint = slice->last_endpoint;
    if (prediction == FROM_DELTA) {
        endpoint += huffman_take(&slice->stream, &books->delta_code);
        endpoint -= endpoint >= books->endpoint_count ? books->endpoint_count : 0;
    } else {
        const uint32_t from_x = x - (prediction != FROM_ABOVE);
        const uint32_t from_y = y - (prediction != FROM_LEFT);
        const bool is_outside = from_x > x || from_y > y;
        endpoint = is_outside ? UINT32_MAX : slice->endpoints[from_y % 2][from_x];
    }
    slice->last_endpoint = check_index(slice, endpoint, books->endpoint_count);
    slice->endpoints[y % 2][x] = (uint16_t)slice->last_endpoint;
    return slice->last_endpoint;
}

/* A symbol is a selector's index, or else a place in the history, or else starts a run of the
 * history's first. */
static uint32_t take_selector(const Codebooks *books, Slice *slice)
{
    uint16_t *history = slice->history;
    if (slice->selector_run > 0) {
        slice->selector_run--;
        return history[0];
    }
    const uint32_t symbol = huffman_take(&slice->stream, &books->selector_code);
    if (symbol < books->selector_count) {
        const uint32_t middle = books->history_size / 2;
        history[middle + slice->history_added++] = (uint16_t)symbol;
        if (middle + slice->history_added >= books->history_size)
            slice->history_added = 0;
        return symbol;
    }
    uint32_t place = symbol - books->selector_count;
    if (place == books->history_size) {
        const uint32_t run = huffman_take(&slice->stream, &books->run_code);
        slice->selector_run =
            SHORTEST_RUN - 1 +
            (run == LONG_SELECTOR_RUN ? take_chunked_number(&slice->stream, 7) : run);
        place = 0;
    }
    place = check_index(slice, place, books->history_size);
    const uint16_t selector = history[place];
    history[place] = history[place / 2];
    history[place / 2] = selector;
    return selector;
}

static void take_block(const Codebooks *books, Slice *slice, uint32_t x, uint32_t y,
                       BlockTexels *out)
{
    const uint32_t *palette = books->palettes[take_endpoint(books, slice, x, y)];
    uint32_t selector = books->selectors[take_selector(books, slice)];
    for (unsigned texel = 0; texel < BLOCK_TEXELS; texel++, selector >>= 2)
        out->words[texel] = palette[selector & 3];
}

/* Without samples in `out`, this only checks that the slices hold a picture of its size. */
static bool decode_slices(Decoder *decoder, Raster *out)
{
    Slice *color = &decoder->slices[0], *alpha = &decoder->slices[1];
    for (size_t i = 0; i < 2; i++) {
        memset(&decoder->slices[i], 0, sizeof decoder->slices[i]);
        decoder->slices[i].stream.bytes = decoder->slice_data[i];
    }
    for (uint32_t y = 0; y < blocks_across(out->height); y++) {
        for (uint32_t x = 0; x < blocks_across(out->width); x++) {
            BlockTexels texels, alphas;
            take_block(&decoder->books, color, x, y, &texels);
            if (alpha->stream.bytes.size > 0) {
                take_block(&decoder->books, alpha, x, y, &alphas);
                for (unsigned texel = 0; texel < BLOCK_TEXELS; texel++)
                    texels.bytes[texel][3] = alphas.bytes[texel][1];
            }
            if (out->samples)
                raster_put_block(out, x, y, &texels);
        }
        if (!bit_stream_is_sound(&color->stream) || !bit_stream_is_sound(&alpha->stream))
            return false;
    }
    return true;
}

static bool refuse(HelioError *error)
{
    return error_set(error, HELIO_BAD_INPUT, "bad KTX2: its ETC1S data is damaged");
}

bool basis_lz_decode(Bytes global_data, uint32_t image_count, Bytes level, Raster *out,
                     HelioError *error)
{
    Decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder)
        return error_out_of_memory(error);
    /* Runs let a few bytes hold a flat picture of any size. A level with under a bit for each block
     * must therefore prove its size before the memory for that is taken. */
    const bool is_doubtful =
        8 * level.size < (size_t)blocks_across(out->width) * blocks_across(out->height);
    const bool is_plausible = read_global_data(global_data, image_count, level, decoder) &&
                              (!is_doubtful || decode_slices(decoder, out));
    const bool ok = (is_plausible || refuse(error)) &&
                    raster_create(out->width, out->height, SAMPLE_UINT8, out, error) &&
                    (decode_slices(decoder, out) || refuse(error));
    free(decoder);
    return ok;
}
