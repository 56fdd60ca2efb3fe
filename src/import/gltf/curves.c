/* The curves that animation samplers and morph weights make. A bad channel is only a warning,
 * because the rest of the model is still worth seeing. */
#include "import/gltf/gltf.h"

const uint32_t gltf_property_widths[GLTF_PROPERTY_COUNT] = {3, 4, 3, 1, 1};

/* What a sampler's output must hold. */
typedef struct OutputShape {
    uint32_t fewest, most; /* Components. */
    bool is_color;         /* It may have an alpha that is not needed. */
    bool is_list;          /* Each key has any number of elements. */
} OutputShape;

static Interpolation read_interpolation(Gltf *gltf, const json_t *sampler)
{
    static const char *const names[] = {[INTERPOLATION_STEP] = "STEP",
                                        [INTERPOLATION_LINEAR] = "LINEAR",
                                        [INTERPOLATION_CUBIC] = "CUBICSPLINE"};
    const int index = gltf_keyword(gltf, sampler, "interpolation", names, COUNT_OF(names));
    if (index < 0 && gltf_has(sampler, "interpolation"))
        gltf_report(gltf, sampler, "interpolation", "must be LINEAR, STEP or CUBICSPLINE");
    return index < 0 ? INTERPOLATION_LINEAR : (Interpolation)index;
}

static bool allocate_curve(Gltf *gltf, Curve *curve, size_t value_count)
{
    curve->times = memory_zeroed(curve->key_count, sizeof *curve->times);
    curve->rows = memory_zeroed(value_count, sizeof *curve->rows);
    if (curve->times && curve->rows)
        return true;
    curve_free(curve);
    return gltf_out_of_memory(gltf);
}

static uint32_t keep_curve(Gltf *gltf, Curve *curve)
{
    Scene *scene = gltf->import->scene;
    if (!gltf_failed(gltf) && import_push(gltf->import, &scene->curves, *curve))
        return (uint32_t)scene->curves.count - 1;
    curve_free(curve);
    return NO_INDEX;
}

/* False when the times decrease, or a number is not finite. */
static bool read_keys(const Accessor *input, const Accessor *output, Curve *curve)
{
    for (uint32_t i = 0; i < curve->key_count; i++) {
        float time;
        accessor_read_floats(input, i, &time);
        if (!isfinite(time) || (i > 0 && time < curve->times[i - 1]))
            return false;
        curve->times[i] = time;
    }
    const size_t components = output->elements.components;
    for (uint32_t i = 0; i < output->elements.count; i++)
        accessor_read_floats(output, i, &curve->rows[i * components]);
    return floats_are_finite(curve->rows, output->elements.count * components);
}

static uint32_t read_sampler(Gltf *gltf, const json_t *sampler, OutputShape shape)
{
    Curve curve = {.interpolation = read_interpolation(gltf, sampler)};
    Accessor input;
    Accessor output;
    if (!gltf_open_accessor(gltf, sampler, "input", 1, 1, &input) ||
        !gltf_open_accessor(gltf, sampler, "output", shape.fewest, shape.is_color ? 4 : shape.most,
                            &output))
        return NO_INDEX;
    gltf_trim_accessor(gltf, &output, shape.most);
    const uint32_t components = output.elements.components;
    curve.key_count = input.elements.count;
    const size_t rows =
        (size_t)curve.key_count * (curve.interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    const size_t values = (size_t)output.elements.count * components;
    curve.width = shape.is_list && rows > 0 ? (uint32_t)(values / rows) : components;
    if (values == 0 || values != rows * curve.width) {
        gltf_report(gltf, sampler, NULL, "its times and values differ in number");
        return NO_INDEX;
    }
    if (!allocate_curve(gltf, &curve, values))
        return NO_INDEX;
    if (!read_keys(&input, &output, &curve))
        gltf_report(gltf, sampler, NULL, "its keys are out of order or not finite");
    return keep_curve(gltf, &curve);
}

static uint32_t read_channel(Gltf *gltf, const json_t *sampler, OutputShape shape)
{
    if (!sampler)
        return NO_INDEX;
    const GltfOptional outer = gltf_begin_optional(gltf, CHANNEL_IS_SKIPPED);
    const uint32_t curve = read_sampler(gltf, sampler, shape);
    gltf_end_optional(gltf, outer);
    return curve;
}

uint32_t gltf_animated_curve(Gltf *gltf, uint32_t node, int property)
{
    const json_t *json = gltf_entry(gltf, "nodes", node);
    const json_t *sampler = gltf->nodes[node].samplers[property];
    if (sampler && property < POSE_PART_COUNT && gltf_has_matrix(gltf, json)) {
        gltf_warn(gltf, json, NULL, "is placed by a matrix, so its animation is skipped");
        return NO_INDEX;
    }
    const uint32_t width = gltf_property_widths[property];
    return read_channel(gltf, sampler,
                        (OutputShape){width, width, .is_list = property == GLTF_WEIGHTS});
}

static uint32_t read_pointer(Gltf *gltf, GltfPointer *pointer, uint32_t width)
{
    const OutputShape shape = {min_uint(width, 3), width, .is_color = width >= 3};
    if (!pointer->is_read)
        pointer->curve = read_channel(gltf, pointer->sampler, shape);
    pointer->is_read = true;
    return pointer->curve;
}

uint32_t gltf_pointer_curve(Gltf *gltf, const char *pointer, uint32_t width)
{
    const size_t *index = map_find(&gltf->pointer_indices, pointer);
    return index ? read_pointer(gltf, &gltf->pointers.items[*index], width) : NO_INDEX;
}

uint32_t gltf_zero_curve(Gltf *gltf)
{
    Curve curve = {.key_count = 1, .width = 1};
    return allocate_curve(gltf, &curve, 1) ? keep_curve(gltf, &curve) : NO_INDEX;
}

uint32_t gltf_fixed_weights(Gltf *gltf, const json_t *owner)
{
    const json_t *weights = gltf_array(gltf, owner, "weights");
    Curve curve = {.key_count = 1};
    for (uint32_t i = 0; i < json_array_size(weights); i++) {
        if (json_number_value(json_array_get(weights, i)) != 0.0)
            curve.width = i + 1;
    }
    if (curve.width == 0 || !allocate_curve(gltf, &curve, curve.width))
        return NO_INDEX;
    for (uint32_t i = 0; i < curve.width; i++)
        curve.rows[i] = (float)json_number_value(json_array_get(weights, i));
    if (!floats_are_finite(curve.rows, curve.width))
        gltf_report(gltf, owner, "weights", "must be finite numbers");
    return keep_curve(gltf, &curve);
}

static int compare_channels(const void *left, const void *right)
{
    const uint32_t a = ((const Channel *)left)->first_value;
    const uint32_t b = ((const Channel *)right)->first_value;
    return (a > b) - (a < b);
}

ChannelRange gltf_single_weights(Gltf *gltf, uint32_t node)
{
    Scene *scene = gltf->import->scene;
    const size_t first = scene->channels.count;
    for (size_t i = 0; i < gltf->nodes[node].single_weights.count; i++) {
        GltfPointer *pointer = &gltf->pointers.items[gltf->nodes[node].single_weights.items[i]];
        if (read_pointer(gltf, pointer, 1) != NO_INDEX)
            import_push(gltf->import, &scene->channels, (Channel){pointer->curve, pointer->target});
    }
    const size_t count = scene->channels.count - first;
    if (count == 0)
        return (ChannelRange){0};
    qsort(&scene->channels.items[first], count, sizeof(Channel), compare_channels);
    return (ChannelRange){(uint32_t)first, (uint32_t)count};
}
