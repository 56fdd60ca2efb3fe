/* The denoiser's layers on the CPU. The build defines CPU_CONVOLVE_STRIP. Each sum is a chain of
 * fused multiply-adds in one order, so every instruction set gives the same bits. */
#include "device/cpu/kernels.h"
#include "device/cpu/winograd.h"

#define MOST_VECTORS 3U
#define MOST_PIXELS (SUM_REGISTERS / 2)
#define SQUARES_AT_ONCE SUM_REGISTERS
#define LINE_FLOATS 16U /* In a line of the cache. */

/* Some outputs of some pixels of a row, whose sums fit in the registers. Its numbers of pixels and
 * vectors are constants wherever it is used. */
typedef struct Block {
    uint32_t row, x, pixels;
    uint32_t first_output, vectors;
} Block;

typedef Vector BlockSums[MOST_PIXELS][MOST_VECTORS];

HELIO_KERNEL void add_products(BlockSums sums, const Convolution *layer, Block block,
                               const float *const *sources, size_t count, const float *weights)
{
    const uint32_t left = layer->outputs - block.first_output;
#pragma GCC unroll 4
    for (size_t input = 0; input < count; input++, weights += layer->outputs) {
        Vector own[MOST_VECTORS];
        KERNEL_UNROLLED
        for (size_t i = 0; i < block.vectors; i++)
            own[i] = vector_load(weights + i * VECTOR_FLOATS, left - i * VECTOR_FLOATS);
        KERNEL_UNROLLED
        for (size_t pixel = 0; pixel < block.pixels; pixel++) {
            const Vector value = vector_splat(sources[pixel][input]);
            KERNEL_UNROLLED
            for (size_t i = 0; i < block.vectors; i++)
                sums[pixel][i] = vector_fma(value, own[i], sums[pixel][i]);
        }
    }
}

HELIO_KERNEL void store_sum(const Convolution *layer, size_t row, size_t x, uint32_t output,
                            Vector sum)
{
    float *to = (float *)layer->to + output;
    const uint32_t left = layer->outputs - output;
    if (layer->kind != NETWORK_ASCEND) {
        vector_store(to + (row * layer->width + x) * layer->outputs,
                     layer->kind == NETWORK_HEAD ? sum : vector_hard_swish(sum), left);
        return;
    }
    for (size_t part = 0; part < 4; part++) {
        float *finer = to + 2 * ((2 * row + part / 2) * layer->width + x) * layer->outputs +
                       part % 2 * layer->outputs;
        vector_store(finer, vector_load(finer, left) + sum, left);
    }
}

/* For a layer whose taps do not overlap: 1x1, or 2x2 with a stride of 2. */
HELIO_KERNEL void convolve_block(const Convolution *layer, Block block)
{
    const uint32_t side = layer_side(layer->kind);
    const size_t tap_size = (size_t)layer->inputs * layer->outputs;
    const float *weights = (const float *)layer->weights + block.first_output;
    const float *biases = weights + tap_size * side * side;
    BlockSums sums;
    KERNEL_UNROLLED
    for (size_t i = 0; i < block.vectors; i++) {
        KERNEL_UNROLLED
        for (size_t pixel = 0; pixel < block.pixels; pixel++)
            sums[pixel][i] = vector_load(biases + i * VECTOR_FLOATS,
                                         layer->outputs - block.first_output - i * VECTOR_FLOATS);
    }
    const size_t pixel_size = (size_t)side * layer->inputs;
    for (size_t down = 0; down < side; down++) {
        const float *row = (const float *)layer->from +
                           ((size_t)block.row * side + down) * layer->width * pixel_size;
        const float *sources[MOST_PIXELS];
        KERNEL_UNROLLED
        for (uint32_t pixel = 0; pixel < block.pixels; pixel++)
            sources[pixel] = row + min_uint(block.x + pixel, layer->width - 1) * pixel_size;
        add_products(sums, layer, block, sources, pixel_size, weights + down * side * tap_size);
    }
    KERNEL_UNROLLED
    for (uint32_t pixel = 0; pixel < block.pixels; pixel++) {
        KERNEL_UNROLLED
        for (uint32_t i = 0; i < block.vectors; i++) {
            if (block.x + pixel < layer->width)
                store_sum(layer, block.row, block.x + pixel, block.first_output + i * VECTOR_FLOATS,
                          sums[pixel][i]);
        }
    }
}

HELIO_KERNEL void convolve_outputs(const Convolution *layer, uint32_t row, uint32_t first_output,
                                   uint32_t vectors)
{
    const uint32_t pixels = SUM_REGISTERS / vectors;
    for (uint32_t x = 0; x < layer->width; x += pixels)
        convolve_block(layer, (Block){row, x, pixels, first_output, vectors});
}

/* No layer has fewer than two vectors of outputs, so blocks of two and of three can cover any. */
HELIO_KERNEL void convolve_row(const Convolution *layer, uint32_t row)
{
    const uint32_t count = divide_up(layer->outputs, VECTOR_FLOATS);
    uint32_t done = 0;
    for (; (count - done) % 3 != 0; done += 2)
        convolve_outputs(layer, row, done * VECTOR_FLOATS, 2);
    for (; done < count; done += 3)
        convolve_outputs(layer, row, done * VECTOR_FLOATS, 3);
}

/* Asks for one of `parts` equal parts of the pixels in a rectangle of a map. */
HELIO_KERNEL void prefetch_part(const Convolution *layer, const float *map, uint32_t channels,
                                Square first, uint32_t row, uint32_t part, uint32_t parts)
{
    const size_t pixel = square_pixel(layer, first, 0, row);
    const size_t size = (size_t)SQUARES_AT_ONCE * first.side * channels;
    for (size_t i = part * size / parts; pixel != NO_INDEX && i < (part + 1) * size / parts;
         i += LINE_FLOATS)
        __builtin_prefetch(map + pixel * channels + i, 0, 2);
}

/* Each product is a 1x1 layer, whose pixels are the squares. Its results take the place of the
 * previous product's inputs, so that all of them stay in the cache. */
HELIO_KERNEL void convolve_squares(const Convolution *layer, Square first)
{
    const uint32_t side = first.side;
    const uint32_t span = side + 2;
    const uint32_t count = min_uint(divide_up(layer->width - first.left, side), SQUARES_AT_ONCE);
    const size_t stride =
        (size_t)SQUARES_AT_ONCE * max_uint(layer->inputs, layer->outputs) + LINE_FLOATS;
    alignas(64) float
        products[(MOST_SPAN * MOST_SPAN + 1) * (SQUARES_AT_ONCE * MOST_CHANNELS / 2 + LINE_FLOATS)];
    Square square = first;
    for (size_t i = 0; i < count; i++, square.left += side)
        winograd_read_square(layer, square, products + stride + i * layer->inputs, stride);
    const size_t product_size = (size_t)(layer->inputs + 1) * layer->outputs;
    for (uint32_t i = 0; i < span * span; i++) {
        prefetch_part(layer, layer->from, layer->inputs, square, i / span - 1, i % span, span);
        if (i / span < side)
            prefetch_part(layer, layer->to, layer->outputs, first, i / span, i % span, span);
        const Convolution product = {
            .kind = NETWORK_HEAD,
            .inputs = layer->inputs,
            .outputs = layer->outputs,
            .width = count,
            .weights = (const float *)layer->weights + i * product_size,
            .from = products + (i + 1) * stride,
            .to = products + i * stride,
        };
        convolve_row(&product, 0);
    }
    square = first;
    for (size_t i = 0; i < count; i++, square.left += side)
        winograd_write_square(layer, square, products + i * layer->outputs, stride);
}

HELIO_KERNEL void convolve_strip_of_squares(const Convolution *layer, uint32_t strip, uint32_t side)
{
    const uint32_t strips = divide_up(layer->height, side);
    Square first = {side, strip / strips, strip % strips * side, 0};
    for (; first.left < layer->width; first.left += SQUARES_AT_ONCE * side)
        convolve_squares(layer, first);
}

void CPU_CONVOLVE_STRIP(const Convolution *shared, uint32_t strip)
{
    const Convolution layer = *shared; /* The compiler can then see that no store changes it. */
    if (layer.kind != NETWORK_CONVOLVE)
        convolve_row(&layer, strip);
    else if (winograd_side(layer.level) == LARGE_SQUARE)
        convolve_strip_of_squares(&layer, strip, LARGE_SQUARE);
    else
        convolve_strip_of_squares(&layer, strip, SMALL_SQUARE);
}
