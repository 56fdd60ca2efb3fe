/* The built-in denoiser's layers and weights, which scripts/denoiser/train.py writes to
 * weights.bin.
 *
 * The file is of 16-bit words. It starts with the number of layers and three zeroes, and then has a
 * NetworkLayer for each. Each layer's weights follow, as halves: by row, column, group of inputs,
 * output and input within the group; and then its biases.
 *
 * A layer has up to 256 channels. Its outputs are a multiple of 24, 32 or 40, which are the sizes
 * that a GPU's block can take. */
#pragma once

#include "kernel/filter/network_data.h"

#include <stddef.h>

typedef struct NetworkLayer {
    uint16_t kind, level, inputs, outputs;
} NetworkLayer;

typedef struct NetworkWeights {
    const NetworkLayer *layers;
    size_t layer_count;
    const uint16_t *halves;
    size_t count; /* Of all layers' weights and biases. */
} NetworkWeights;

NetworkWeights network_weights(void);

/* With its biases. */
size_t layer_weight_count(const NetworkLayer *layer);

/* Writes them all as floats, in the order that a Convolution has on the CPU. */
void weights_unpack(const NetworkWeights *weights, float *out);
