/* The denoiser's layers on the CPU. The build defines CPU_CONVOLVE_ROW. Each sum is a chain of
 * fused multiply-adds in one order, so every instruction set gives the same bits. */
#include "device/cpu/kernels.h"
#include "kernel/util/float4.h"

#if defined(__AVX512F__)
#define VECTOR_FLOATS 16U
#define SUM_REGISTERS 24U
typedef __m512 Vector;
#define vector_splat _mm512_set1_ps
#define vector_fma _mm512_fmadd_ps
#define vector_max _mm512_max_ps
#elif defined(__AVX2__)
#define VECTOR_FLOATS 8U
#define SUM_REGISTERS 12U
typedef __m256 Vector;
#define vector_splat _mm256_set1_ps
#define vector_fma _mm256_fmadd_ps
#define vector_max _mm256_max_ps
#else
#define VECTOR_FLOATS 4U
#define SUM_REGISTERS 12U
typedef Float4 Vector;
#define vector_splat float4_splat
#define vector_fma float4_fma
#define vector_max float4_max
#endif

#define MOST_VECTORS 3U
#define MOST_PIXELS (SUM_REGISTERS / 2)
#define MOST_CHANNELS 256U

static const float zeroes[MOST_CHANNELS];

/* `count` is the number of floats that are left, which with AVX-512 may be half a vector. */
HELIO_KERNEL Vector vector_load(const float *values, uint32_t count)
{
#ifdef __AVX512F__
    return _mm512_maskz_loadu_ps(count < VECTOR_FLOATS ? 0xff : 0xffff, values);
#else
    (void)count;
    Vector vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
#endif
}

HELIO_KERNEL void vector_store(float *values, Vector vector, uint32_t count)
{
#ifdef __AVX512F__
    _mm512_mask_storeu_ps(values, count < VECTOR_FLOATS ? 0xff : 0xffff, vector);
#else
    (void)count;
    memcpy(values, &vector, sizeof vector);
#endif
}

/* Some outputs of some pixels of a row, whose sums fit in the registers. Its numbers of pixels and
 * vectors are constants wherever it is used. */
typedef struct Block {
    uint32_t row, x, pixels;
    uint32_t first_output, vectors;
} Block;

typedef Vector BlockSums[MOST_PIXELS][MOST_VECTORS];

HELIO_KERNEL void add_tap(BlockSums sums, const Convolution *layer, Block block,
                          const float *const *sources, const float *weights)
{
    const uint32_t left = layer->outputs - block.first_output;
#pragma GCC unroll 4
    for (size_t input = 0; input < layer->inputs; input++, weights += layer->outputs) {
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
                     layer->kind == NETWORK_HEAD ? sum : vector_max(sum, vector_splat(0.0f)), left);
        return;
    }
    for (size_t part = 0; part < 4; part++) {
        float *finer = to + 2 * ((2 * row + part / 2) * layer->width + x) * layer->outputs +
                       part % 2 * layer->outputs;
        vector_store(finer, vector_load(finer, left) + sum, left);
    }
}

HELIO_KERNEL void convolve_block(const Convolution *layer, Block block)
{
    const uint32_t side = layer_side(layer->kind);
    const uint32_t stride = layer->kind == NETWORK_DESCEND ? 2 : 1;
    const uint32_t border = layer->kind == NETWORK_CONVOLVE ? 1 : 0;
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
    const uint32_t y = block.row % layer->height;
    const size_t source_width = (size_t)layer->width * stride;
    for (uint32_t down = 0; down < side; down++) {
        if (y * stride + down - border >= layer->height * stride)
            continue;
        const float *row = (const float *)layer->from +
                           (block.row * stride + down - border) * source_width * layer->inputs;
        for (uint32_t across = 0; across < side; across++) {
            const float *sources[MOST_PIXELS];
            KERNEL_UNROLLED
            for (uint32_t pixel = 0; pixel < block.pixels; pixel++) {
                const size_t x = (block.x + pixel) * stride + across - border;
                sources[pixel] = x < source_width ? row + x * layer->inputs : zeroes;
            }
            add_tap(sums, layer, block, sources, weights + (down * side + across) * tap_size);
        }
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
void CPU_CONVOLVE_ROW(const Convolution *shared, uint32_t row)
{
    const Convolution layer = *shared; /* The compiler can then see that no store changes it. */
    const uint32_t count = (layer.outputs + VECTOR_FLOATS - 1) / VECTOR_FLOATS;
    uint32_t done = 0;
    for (; (count - done) % 3 != 0; done += 2)
        convolve_outputs(&layer, row, done * VECTOR_FLOATS, 2);
    for (; done < count; done += 3)
        convolve_outputs(&layer, row, done * VECTOR_FLOATS, 3);
}
