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

size_t layer_weight_count(const NetworkLayer *layer)
{
    return (fan_in(layer) + 1) * layer->outputs;
}

NetworkWeights network_weights(void)
{
    NetworkWeights weights = {(const NetworkLayer *)(denoiser_weights_file + HEADER_WORDS),
                              .layer_count = denoiser_weights_file[0]};
    weights.halves = (const uint16_t *)(weights.layers + weights.layer_count);
    for (size_t i = 0; i < weights.layer_count; i++)
        weights.count += layer_weight_count(&weights.layers[i]);
    return weights;
}

void weights_unpack(const NetworkWeights *weights, float *out)
{
    const uint16_t *halves = weights->halves;
    for (size_t i = 0; i < weights->layer_count; i++) {
        const NetworkLayer *layer = &weights->layers[i];
        const size_t outputs = layer->outputs;
        for (size_t group = 0; group < fan_in(layer); group += CHANNEL_GROUP) {
            for (size_t output = 0; output < outputs; output++) {
                for (size_t input = 0; input < CHANNEL_GROUP; input++)
                    out[input * outputs + output] = imath_half_to_float(*halves++);
            }
            out += CHANNEL_GROUP * outputs;
        }
        for (size_t output = 0; output < outputs; output++)
            *out++ = imath_half_to_float(*halves++);
    }
}
