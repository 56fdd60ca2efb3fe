/* The steps before and after the products of Winograd's convolutions F(4x4, 3x3) and F(2x2, 3x3),
 * with the matrices of Lavin and Gray 2016. A square's side is a constant wherever it is used. */
#pragma once

#include "device/cpu/channel_vector.h"
#include "kernel/filter/network_data.h"

#define MOST_SPAN (LARGE_SQUARE + 2) /* The side of a square's inputs. */

/* Where a square's first output is. */
typedef struct Square {
    uint32_t side;
    uint32_t view, top, left;
} Square;

/* Multiplies by the transpose of B. */
HELIO_KERNEL void transform_inputs(uint32_t side, const Vector *in, Vector *out)
{
    if (side == SMALL_SQUARE) {
        out[0] = in[0] - in[2];
        out[1] = in[1] + in[2];
        out[2] = in[2] - in[1];
        out[3] = in[3] - in[1];
        return;
    }
    const Vector four = vector_splat(4.0f);
    const Vector even = vector_fma(-four, in[2], in[4]);
    const Vector odd = vector_fma(-four, in[1], in[3]);
    const Vector even_step = in[4] - in[2];
    const Vector odd_step = in[3] - in[1];
    out[0] = vector_fma(four, in[0] - in[2], even_step);
    out[1] = even + odd;
    out[2] = even - odd;
    out[3] = vector_fma(vector_splat(2.0f), odd_step, even_step);
    out[4] = vector_fma(vector_splat(-2.0f), odd_step, even_step);
    out[5] = vector_fma(-four, odd_step, in[5] - in[3]);
}

/* Multiplies by the transpose of A. */
HELIO_KERNEL void transform_results(uint32_t side, const Vector *in, Vector *out)
{
    if (side == SMALL_SQUARE) {
        out[0] = in[0] + in[1] + in[2];
        out[1] = in[1] - in[2] + in[3];
        return;
    }
    const Vector sums[] = {in[1] + in[2], in[3] + in[4]};
    const Vector differences[] = {in[1] - in[2], in[3] - in[4]};
    out[0] = in[0] + sums[0] + sums[1];
    out[1] = vector_fma(vector_splat(2.0f), differences[1], differences[0]);
    out[2] = vector_fma(vector_splat(4.0f), sums[1], sums[0]);
    out[3] = vector_fma(vector_splat(8.0f), differences[1], differences[0]) + in[5];
}

/* NO_INDEX if the place, which is counted from the square's first output, is off the view. */
HELIO_KERNEL uint32_t square_pixel(const Convolution *layer, Square square, uint32_t x, uint32_t y)
{
    const bool is_inside = square.top + y < layer->height && square.left + x < layer->width;
    return is_inside
               ? (square.view * layer->height + square.top + y) * layer->width + square.left + x
               : NO_INDEX;
}

/* Each product's channels are `stride` floats after the last one's. */
HELIO_KERNEL void winograd_read_square(const Convolution *layer, Square square, float *products,
                                       size_t stride)
{
    static const float zeroes[MOST_CHANNELS];
    const uint32_t channels = layer->inputs;
    const size_t span = square.side + 2;
    const float *pixels[MOST_SPAN][MOST_SPAN];
    KERNEL_UNROLLED
    for (uint32_t y = 0; y < span; y++) {
        KERNEL_UNROLLED
        for (uint32_t x = 0; x < span; x++) {
            const size_t pixel = square_pixel(layer, square, x - 1, y - 1);
            pixels[y][x] =
                pixel == NO_INDEX ? zeroes : (const float *)layer->from + pixel * channels;
        }
    }
    for (uint32_t first = 0; first < channels; first += VECTOR_FLOATS) {
        Vector rows[MOST_SPAN][MOST_SPAN];
        Vector line[MOST_SPAN];
        Vector column[MOST_SPAN];
        KERNEL_UNROLLED
        for (size_t y = 0; y < span; y++) {
            KERNEL_UNROLLED
            for (size_t x = 0; x < span; x++)
                line[x] = vector_load(pixels[y][x] + first, channels - first);
            transform_inputs(square.side, line, rows[y]);
        }
        KERNEL_UNROLLED
        for (size_t x = 0; x < span; x++) {
            KERNEL_UNROLLED
            for (size_t y = 0; y < span; y++)
                line[y] = rows[y][x];
            transform_inputs(square.side, line, column);
            KERNEL_UNROLLED
            for (size_t y = 0; y < span; y++)
                vector_store(products + (y * span + x) * stride + first, column[y],
                             channels - first);
        }
    }
}

/* It applies the activation. */
HELIO_KERNEL void winograd_write_square(const Convolution *layer, Square square,
                                        const float *products, size_t stride)
{
    const uint32_t channels = layer->outputs;
    const size_t span = square.side + 2;
    for (uint32_t first = 0; first < channels; first += VECTOR_FLOATS) {
        Vector rows[MOST_SPAN][LARGE_SQUARE];
        Vector line[MOST_SPAN];
        Vector column[LARGE_SQUARE];
        KERNEL_UNROLLED
        for (size_t y = 0; y < span; y++) {
            KERNEL_UNROLLED
            for (size_t x = 0; x < span; x++)
                line[x] = vector_load(products + (y * span + x) * stride + first, channels - first);
            transform_results(square.side, line, rows[y]);
        }
        KERNEL_UNROLLED
        for (uint32_t x = 0; x < square.side; x++) {
            KERNEL_UNROLLED
            for (size_t y = 0; y < span; y++)
                line[y] = rows[y][x];
            transform_results(square.side, line, column);
            KERNEL_UNROLLED
            for (uint32_t y = 0; y < square.side; y++) {
                const size_t pixel = square_pixel(layer, square, x, y);
                if (pixel != NO_INDEX)
                    vector_store((float *)layer->to + pixel * channels + first,
                                 vector_hard_swish(column[y]), channels - first);
            }
        }
    }
}
