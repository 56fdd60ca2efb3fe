/* Animations: which of them play, and the curves that their samplers make. */
#include "import/gltf/gltf.h"

const uint32_t gltf_property_widths[GLTF_PROPERTY_COUNT] = {3, 4, 3, 1};

/* The sampler that drives a channel's target; NULL when the target is not a node's property. */
static const json_t **channel_slot(Gltf *gltf, const json_t *channel)
{
    static const char *const paths[GLTF_PROPERTY_COUNT] = {"translation", "rotation", "scale",
                                                           "weights"};
    const json_t *target = gltf_object(gltf, channel, "target");
    const uint32_t node = gltf_index(gltf, target, "node", "nodes");
    const int property = text_index(gltf_string(gltf, target, "path"), paths, COUNT_OF(paths));
    return node != NO_INDEX && property >= 0 ? &gltf->nodes[node].samplers[property] : NULL;
}

static bool targets_are_free(Gltf *gltf, const json_t *animation)
{
    const json_t *channels = gltf_array(gltf, animation, "channels");
    for (size_t i = 0; i < json_array_size(channels); i++) {
        const json_t **slot = channel_slot(gltf, json_array_get(channels, i));
        if (slot && *slot)
            return false;
    }
    return true;
}

static void play(Gltf *gltf, const json_t *animation)
{
    const json_t *channels = gltf_array(gltf, animation, "channels");
    const json_t *samplers = gltf_array(gltf, animation, "samplers");
    for (size_t i = 0; i < json_array_size(channels); i++) {
        const json_t *channel = json_array_get(channels, i);
        const json_t **slot = channel_slot(gltf, channel);
        if (slot)
            *slot = gltf_follow_within(gltf, channel, "sampler", samplers);
    }
}

void gltf_choose_animations(Gltf *gltf)
{
    const json_t *animations = gltf_array(gltf, gltf->root, "animations");
    const char *wanted = gltf->import->options.animation;
    const bool is_at_rest = wanted && strcmp(wanted, "none") == 0;
    const uint32_t chosen = gltf_choose(gltf, animations, "animation", is_at_rest ? NULL : wanted,
                                        &gltf->import->scene->animation_names);
    for (uint32_t i = 0; i < json_array_size(animations) && !gltf_failed(gltf); i++) {
        const json_t *animation = json_array_get(animations, i);
        if (wanted ? i == chosen : targets_are_free(gltf, animation))
            play(gltf, animation);
    }
}

static Interpolation read_interpolation(Gltf *gltf, const json_t *sampler)
{
    const char *name = gltf_string(gltf, sampler, "interpolation");
    if (!name || strcmp(name, "LINEAR") == 0)
        return INTERPOLATION_LINEAR;
    if (strcmp(name, "CUBICSPLINE") == 0)
        return INTERPOLATION_CUBIC;
    if (strcmp(name, "STEP") != 0)
        gltf_report(gltf, sampler, "interpolation", "must be LINEAR, STEP or CUBICSPLINE");
    return INTERPOLATION_STEP;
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
    if (import_push(gltf->import, &scene->curves, *curve))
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

/* A bad channel is only a warning, because the rest of the model is still worth seeing. */
static uint32_t skip_channel(Gltf *gltf, uint32_t node, const char *reason)
{
    import_warn(gltf->import, "skipped an animation of nodes[%u], since %s", node, reason);
    return NO_INDEX;
}

uint32_t gltf_animated_curve(Gltf *gltf, uint32_t node, int property)
{
    const uint32_t components = gltf_property_widths[property];
    const bool is_weights = property == GLTF_WEIGHTS;
    const json_t *sampler = gltf->nodes[node].samplers[property];
    if (!sampler)
        return NO_INDEX;
    if (!is_weights && gltf_has(gltf_entry(gltf, "nodes", node), "matrix"))
        return skip_channel(gltf, node, "the node is placed by a matrix");
    Curve curve = {.interpolation = read_interpolation(gltf, sampler)};
    Accessor input;
    Accessor output;
    if (!gltf_open_accessor(gltf, sampler, "input", 1, 1, &input) ||
        !gltf_open_accessor(gltf, sampler, "output", components, components, &output))
        return NO_INDEX;
    curve.key_count = input.elements.count;
    const size_t rows =
        (size_t)curve.key_count * (curve.interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    const size_t values = (size_t)output.elements.count * components;
    curve.width = is_weights && rows > 0 ? (uint32_t)(values / rows) : components;
    if (values == 0 || values != rows * curve.width)
        return skip_channel(gltf, node, "its times and values differ in number");
    if (!allocate_curve(gltf, &curve, values))
        return NO_INDEX;
    if (read_keys(&input, &output, &curve))
        return keep_curve(gltf, &curve);
    curve_free(&curve);
    return skip_channel(gltf, node, "its keys are out of order or not finite");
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
