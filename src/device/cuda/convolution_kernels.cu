/* The denoiser's layers, as matrix products on tensor cores. The instructions are those of Turing,
 * which every later GPU has too. One product takes 16 pixels of a row and 8 inputs to 8 outputs.
 *
 * A block copies its tile's inputs to shared memory, a few groups of channels at a time. Weights
 * are stored in the order that the lanes hold them, so they come straight from the cache. */
#include "device/cuda/convolution_kernels.h"

#include "device/cuda/threads.cuh"

#include <cuda_fp16.h>

#define WARP_ROWS (CONVOLUTION_TILE * WARP_SIZE / CONVOLUTION_THREADS)
#define STAGED_GROUPS 4U

/* A pixel's room in shared memory, in groups of 16 bytes. It is odd, so that eight pixels of a row
 * lie in different banks. */
#define PIXEL_GROUPS 5U

static_assert(WARP_ROWS == 4 && MOST_OUTPUT_GROUPS <= PIXEL_GROUPS);

typedef struct Tile {
    uint32_t left, top, view;
    uint32_t first_group; /* Of its outputs. */
} Tile;

/* For each of a warp's rows and each group of outputs, this lane's four of the 16x8 sums. */
template <uint32_t groups> struct Sums {
    float at[WARP_ROWS][groups][4];
};

HELIO_KERNEL Tile tile_of_block(const Convolution *layer, uint32_t groups)
{
    const uint32_t parts = layer->outputs / CHANNEL_GROUP / groups;
    const uint32_t across = divide_up(layer->width, CONVOLUTION_TILE);
    const uint32_t down = divide_up(layer->height, CONVOLUTION_TILE);
    const uint32_t tile = blockIdx.x / parts;
    return {tile % across * CONVOLUTION_TILE, tile / across % down * CONVOLUTION_TILE,
            tile / across / down, blockIdx.x % parts * groups};
}

/* Copies `count` groups of each pixel's inputs. A descending layer takes the channels of its four
 * finer pixels for those of one. */
template <uint32_t border>
HELIO_KERNEL void stage_inputs(const Convolution *layer, Tile tile, uint32_t first, uint32_t count,
                               uint4 *staged)
{
    const uint32_t side = CONVOLUTION_TILE + 2 * border;
    const uint32_t stride = border == 0 && layer->kind == NETWORK_DESCEND ? 2 : 1;
    const uint32_t row_groups = stride * layer->inputs / CHANNEL_GROUP;
    const uint32_t own = threadIdx.x % STAGED_GROUPS;
    const uint32_t finer_row = first + own >= row_groups;
    const uint4 *from = (const uint4 *)layer->from + (first + own - finer_row * row_groups);
    const uint32_t step = CONVOLUTION_THREADS / STAGED_GROUPS;
    const uint32_t rounds = (side * side + step - 1) / step;
    uint4 values[rounds]; /* All are asked for before any is waited for. */
#pragma unroll
    for (uint32_t round = 0; round < rounds; round++) {
        const uint32_t pixel = round * step + threadIdx.x / STAGED_GROUPS;
        const uint32_t x = tile.left + pixel % side - border;
        const uint32_t y = tile.top + pixel / side - border;
        const uint32_t row = (tile.view * layer->height + y) * stride + finer_row;
        values[round] = make_uint4(0, 0, 0, 0);
        if (own < count && pixel < side * side && x < layer->width && y < layer->height)
            values[round] = __ldg(from + (row * layer->width + x) * row_groups);
    }
#pragma unroll
    for (uint32_t round = 0; round < rounds; round++) {
        const uint32_t pixel = round * step + threadIdx.x / STAGED_GROUPS;
        if (pixel < side * side)
            staged[pixel * PIXEL_GROUPS + own] = values[round];
    }
}

/* Loads one group of channels of two rows of 16 pixels. Each lane gives one pixel's address. */
HELIO_KERNEL void load_two_rows(const uint4 *pixel, uint32_t (*rows)[2])
{
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(rows[0][0]), "=r"(rows[0][1]), "=r"(rows[1][0]), "=r"(rows[1][1])
                 : "r"((uint32_t)__cvta_generic_to_shared(pixel))
                 : "memory");
}

HELIO_KERNEL void multiply_add(float *sums, const uint32_t *inputs, uint32_t weights)
{
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(inputs[0]), "r"(inputs[1]), "r"(weights));
}

/* Adds one staged group of inputs, at every tap. `weights` are this lane's for the first tap. */
template <uint32_t border, uint32_t groups>
HELIO_KERNEL void add_group(Sums<groups> *sums, const uint4 *staged, const uint32_t *weights,
                            uint32_t tap_words)
{
    const uint32_t side = CONVOLUTION_TILE + 2 * border;
    const uint32_t taps = 1 + 2 * border;
    const uint32_t first_row = threadIdx.x / WARP_SIZE * WARP_ROWS + lane_index() / 16;
    staged += (first_row * side + lane_index() % 16) * PIXEL_GROUPS;
    uint32_t own[taps * taps][groups];
#pragma unroll
    for (uint32_t i = 0; i < taps * taps * groups; i++)
        own[i / groups][i % groups] =
            __ldg(weights + i / groups * tap_words + i % groups * WARP_SIZE);
#pragma unroll
    for (uint32_t across = 0; across < taps; across++) {
        uint32_t rows[WARP_ROWS + 2 * border][2];
#pragma unroll
        for (uint32_t row = 0; row < WARP_ROWS + 2 * border; row += 2)
            load_two_rows(staged + (row * side + across) * PIXEL_GROUPS, rows + row);
#pragma unroll
        for (uint32_t down = 0; down < taps; down++) {
#pragma unroll
            for (uint32_t i = 0; i < WARP_ROWS * groups; i++)
                multiply_add(sums->at[i / groups][i % groups], rows[i / groups + down],
                             own[down * taps + across][i % groups]);
        }
    }
}

HELIO_KERNEL float hard_swish(float x)
{
    return x * __saturatef(fmaf(x, 0.5f, 0.5f));
}

/* A lane has two neighbouring outputs of two pixels that are eight apart. */
template <uint32_t groups>
HELIO_KERNEL void stage_outputs(const Sums<groups> *sums, const __half2 *biases, bool activates,
                                uint4 *staged)
{
    const uint32_t first =
        threadIdx.x / WARP_SIZE * WARP_ROWS * CONVOLUTION_TILE + lane_index() / 4;
#pragma unroll
    for (uint32_t group = 0; group < groups; group++) {
        const float2 bias = __half22float2(biases[4 * group + lane_index() % 4]);
#pragma unroll
        for (uint32_t part = 0; part < 2 * WARP_ROWS; part++) {
            const float *pair = sums->at[part / 2][group] + part % 2 * 2;
            __half2 *to = (__half2 *)&staged[(first + 8 * part) * PIXEL_GROUPS + group];
            const float2 sum = {pair[0] + bias.x, pair[1] + bias.y};
            to[lane_index() % 4] = __float22half2_rn(
                activates ? make_float2(hard_swish(sum.x), hard_swish(sum.y)) : sum);
        }
    }
}

HELIO_KERNEL uint4 add_halves(uint4 a, uint4 b)
{
    __half2 sums[4], more[4];
    memcpy(sums, &a, sizeof a);
    memcpy(more, &b, sizeof b);
    for (int i = 0; i < 4; i++)
        sums[i] = __hadd2(sums[i], more[i]);
    memcpy(&a, sums, sizeof a);
    return a;
}

template <uint32_t groups>
HELIO_KERNEL void store_outputs(const Convolution *layer, Tile tile, bool ascends,
                                const uint4 *staged)
{
    const uint32_t pixel_groups = layer->outputs / CHANNEL_GROUP;
    for (uint32_t item = threadIdx.x; item < CONVOLUTION_TILE * CONVOLUTION_TILE * groups;
         item += CONVOLUTION_THREADS) {
        const uint32_t pixel = item / groups;
        const uint32_t x = tile.left + pixel % CONVOLUTION_TILE;
        const uint32_t y = tile.top + pixel / CONVOLUTION_TILE;
        if (x >= layer->width || y >= layer->height)
            continue;
        const uint4 value = staged[pixel * PIXEL_GROUPS + item % groups];
        const uint32_t row_start = (tile.view * layer->height + y) * layer->width;
        uint4 *to = (uint4 *)layer->to + tile.first_group + item % groups;
        if (!ascends) {
            to[(row_start + x) * pixel_groups] = value;
            continue;
        }
        uint4 *upper = to + (4 * row_start + 2 * x) * pixel_groups;
        uint4 *lower = upper + 2 * layer->width * pixel_groups;
        const uint4 before[] = {upper[0], upper[pixel_groups], lower[0], lower[pixel_groups]};
        for (uint32_t i = 0; i < 4; i++)
            (i < 2 ? upper : lower)[i % 2 * pixel_groups] = add_halves(before[i], value);
    }
}

template <uint32_t border, uint32_t groups>
static __global__ void __launch_bounds__(CONVOLUTION_THREADS, 4)
    convolve(const __grid_constant__ Convolution layer)
{
    const uint32_t side = CONVOLUTION_TILE + 2 * border;
    __shared__ uint4 staged[side * side * PIXEL_GROUPS];
    const Tile tile = tile_of_block(&layer, groups);
    const uint32_t input_groups =
        (layer.kind == NETWORK_DESCEND ? 4 : 1) * layer.inputs / CHANNEL_GROUP;
    const uint32_t group_words = layer.outputs * CHANNEL_GROUP / 2;
    const uint32_t tap_words = input_groups * group_words;
    const uint32_t *weights =
        (const uint32_t *)layer.weights + tile.first_group * WARP_SIZE + lane_index();
    Sums<groups> sums = {};
    for (uint32_t first = 0; first < input_groups; first += STAGED_GROUPS) {
        const uint32_t count = min(input_groups - first, STAGED_GROUPS);
        stage_inputs<border>(&layer, tile, first, count, staged);
        __syncthreads();
#pragma unroll 1
        for (uint32_t i = 0; i < count; i++)
            add_group<border>(&sums, staged + i, weights + (first + i) * group_words, tap_words);
        __syncthreads();
    }
    const __half2 *biases = (const __half2 *)layer.weights + (border ? 9 : 1) * tap_words;
    stage_outputs(&sums, biases + 4 * tile.first_group,
                  border != 0 || layer.kind == NETWORK_DESCEND, staged);
    __syncthreads();
    store_outputs<groups>(&layer, tile, border == 0 && layer.kind == NETWORK_ASCEND, staged);
}

const void *const gpu_convolutions[2][MOST_OUTPUT_GROUPS - FEWEST_OUTPUT_GROUPS + 1] = {
    {(const void *)convolve<0, 3>, (const void *)convolve<0, 4>, (const void *)convolve<0, 5>},
    {(const void *)convolve<1, 3>, (const void *)convolve<1, 4>, (const void *)convolve<1, 5>},
};
