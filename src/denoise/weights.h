/* The built-in denoiser's layers and weights, which scripts/denoiser/train.py writes to
 * weights.bin.
 *
 * The file starts with four 16-bit words: the number of layers and three zeroes. A NetworkLayer for
 * each follows. Then each layer has a float for each output that scales its weights; a float for
 * each output's bias; and its weights as signed bytes, by output, row, column and input.
 *
 * A layer's channels are limited by MOST_CHANNELS. Its outputs are a multiple of 24, 32 or 40,
 * which are the sizes that a GPU's block can take. */
#pragma once

#include "device/device.h"

#include <stddef.h>

typedef struct NetworkLayer {
    uint16_t kind, level, inputs, outputs;
} NetworkLayer;

typedef struct NetworkLayers {
    const NetworkLayer *items;
    size_t count;
} NetworkLayers;

NetworkLayers network_layers(void);

/* The bytes that a layer's weights and biases take on a kind of device. */
size_t layer_unpacked_size(const NetworkLayer *layer, HelioDeviceKind kind);

size_t weights_unpacked_size(HelioDeviceKind kind);

/* Writes each layer's weights in turn, each followed by its biases.
 *
 * The CPU's are floats, by row, column, input and output; but a 3x3 layer has those of a 1x1 layer
 * for each of Winograd's products. A GPU's are halves, by row, column, group of inputs,
 * output and input within the group. */
void weights_unpack(HelioDeviceKind kind, void *out);
