#include "denoise/weights.h"

#include <Imath/half.h>

#define HEADER_WORDS 4

/* The build defines WEIGHTS_FILE. */
__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        ".hidden denoiser_weights_file\n"
        "denoiser_weights_file:\n"
        ".incbin \"" WEIGHTS_FILE "\"\n"
        ".popsection");
extern const uint16_t denoiser_weights_file[] __attribute__((visibility("hidden")));

static size_t fan_in(const NetworkLayer *layer)
{
    return (size_t)layer_side(layer->kind) * layer_side(layer->kind) * layer->inputs;
}

NetworkLayers network_layers(void)
{
    return (NetworkLayers){(const NetworkLayer *)(denoiser_weights_file + HEADER_WORDS),
                           denoiser_weights_file[0]};
}

static size_t unpacked_count(const NetworkLayer *layer, HelioDeviceKind kind)
{
    const size_t span = winograd_side(layer->level) + 2;
    if (kind == HELIO_DEVICE_CPU && layer->kind == NETWORK_CONVOLVE)
        return span * span * (layer->inputs + 1U) * layer->outputs;
    return (fan_in(layer) + 1) * layer->outputs;
}

size_t layer_unpacked_size(const NetworkLayer *layer, HelioDeviceKind kind)
{
    return unpacked_count(layer, kind) *
           (kind == HELIO_DEVICE_CPU ? sizeof(float) : sizeof(uint16_t));
}

size_t weights_unpacked_size(HelioDeviceKind kind)
{
    const NetworkLayers layers = network_layers();
    size_t size = 0;
    for (size_t i = 0; i < layers.count; i++)
        size += layer_unpacked_size(&layers.items[i], kind);
    return size;
}

typedef struct StoredLayer {
    const NetworkLayer *shape;
    const float *scales, *biases;
    const int8_t *weights;
} StoredLayer;

static float stored_weight(const StoredLayer *layer, size_t output, size_t input)
{
    return layer->scales[output] * (float)layer->weights[output * fan_in(layer->shape) + input];
}

static void unpack_halves(const StoredLayer *layer, uint16_t *out)
{
    const size_t outputs = layer->shape->outputs;
    for (size_t group = 0; group < fan_in(layer->shape); group += CHANNEL_GROUP) {
        for (size_t i = 0; i < outputs * CHANNEL_GROUP; i++)
            *out++ = imath_float_to_half(
                stored_weight(layer, i / CHANNEL_GROUP, group + i % CHANNEL_GROUP));
    }
    for (size_t output = 0; output < outputs; output++)
        *out++ = imath_float_to_half(layer->biases[output]);
}

static void unpack_floats(const StoredLayer *layer, float *out)
{
    for (size_t input = 0; input < fan_in(layer->shape); input++) {
        for (size_t output = 0; output < layer->shape->outputs; output++)
            *out++ = stored_weight(layer, output, input);
    }
    memcpy(out, layer->biases, layer->shape->outputs * sizeof *out);
}

/* The matrices G of F(4, 3) and F(2, 3) in Lavin and Gray 2016. */
static const float large_square_taps[][3] = {{1 / 4.0f, 0.0f, 0.0f},
                                             {-1 / 6.0f, -1 / 6.0f, -1 / 6.0f},
                                             {-1 / 6.0f, 1 / 6.0f, -1 / 6.0f},
                                             {1 / 24.0f, 1 / 12.0f, 1 / 6.0f},
                                             {1 / 24.0f, -1 / 12.0f, 1 / 6.0f},
                                             {0.0f, 0.0f, 1.0f}};
static const float small_square_taps[][3] = {
    {1.0f, 0.0f, 0.0f}, {0.5f, 0.5f, 0.5f}, {0.5f, -0.5f, 0.5f}, {0.0f, 0.0f, 1.0f}};

/* The product in the second row and column is added once to every output, so it has the biases. */
static void unpack_winograd(const StoredLayer *layer, float *out)
{
    const size_t side = winograd_side(layer->shape->level);
    const size_t span = side + 2;
    const float(*taps)[3] = side == LARGE_SQUARE ? large_square_taps : small_square_taps;
    const size_t inputs = layer->shape->inputs;
    const size_t outputs = layer->shape->outputs;
    const size_t stride = (inputs + 1) * outputs;
    memset(out, 0, layer_unpacked_size(layer->shape, HELIO_DEVICE_CPU));
    memcpy(out + (span + 1) * stride + inputs * outputs, layer->biases, outputs * sizeof *out);
    for (size_t row = 0; row < 9 * inputs; row++) {
        const size_t tap = row / inputs;
        float weights[MOST_CHANNELS];
        for (size_t output = 0; output < outputs; output++)
            weights[output] = stored_weight(layer, output, row);
        for (size_t product = 0; product < span * span; product++) {
            const float share = taps[product / span][tap / 3] * taps[product % span][tap % 3];
            float *sums = out + product * stride + row % inputs * outputs;
            for (size_t output = 0; share != 0.0f && output < outputs; output++)
                sums[output] += share * weights[output];
        }
    }
}

void weights_unpack(HelioDeviceKind kind, void *out)
{
    const NetworkLayers layers = network_layers();
    const void *next = layers.items + layers.count;
    for (const NetworkLayer *shape = layers.items; shape < layers.items + layers.count; shape++) {
        StoredLayer layer = {shape, .scales = next};
        layer.biases = layer.scales + shape->outputs;
        layer.weights = (const int8_t *)(layer.biases + shape->outputs);
        if (kind != HELIO_DEVICE_CPU)
            unpack_halves(&layer, out);
        else if (shape->kind == NETWORK_CONVOLVE)
            unpack_winograd(&layer, out);
        else
            unpack_floats(&layer, out);
        next = layer.weights + fan_in(shape) * shape->outputs;
        out = (char *)out + layer_unpacked_size(shape, kind);
    }
}
