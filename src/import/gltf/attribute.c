/* The attributes of a primitive's vertices, from accessors or from Draco's data. */
#include "import/gltf/primitive.h"

/* Draco's data overrides the accessor, whose count some exporters write before they compress. */
static bool open_draco_attribute(GltfPrimitive *primitive, const char *name, uint32_t fewest,
                                 Accessor *accessor)
{
    Gltf *gltf = primitive->gltf;
    const json_t *json = gltf_follow(gltf, primitive->attributes, name, "accessors");
    *accessor = (Accessor){.json = json, .normalized = gltf_flag(gltf, json, "normalized")};
    const uint64_t id = gltf_size(gltf, primitive->draco_attributes, name, 0);
    HelioError why;
    if (!draco_attribute(primitive->draco, id, &accessor->elements, &why))
        return why.status == HELIO_OUT_OF_MEMORY
                   ? gltf_out_of_memory(gltf)
                   : gltf_fail(gltf, primitive->draco_attributes, name, "%s", why.message);
    const uint32_t components = accessor->elements.components;
    if (components < fewest)
        return gltf_fail(gltf, primitive->draco_attributes, name, "has %u components", components);
    return !gltf_failed(gltf);
}

bool primitive_open_attribute(GltfPrimitive *primitive, const json_t *attributes, const char *name,
                              uint32_t fewest, uint32_t most, Accessor *accessor)
{
    Gltf *gltf = primitive->gltf;
    if (!gltf_has(attributes, name))
        return false;
    const bool is_compressed =
        attributes == primitive->attributes && gltf_has(primitive->draco_attributes, name);
    if (is_compressed ? !open_draco_attribute(primitive, name, fewest, accessor)
                      : !gltf_open_accessor(gltf, attributes, name, fewest, 4, accessor))
        return false;
    gltf_trim_accessor(gltf, accessor, most);
    return accessor->elements.count >= primitive->source_count ||
           gltf_fail(gltf, attributes, name, "has %u elements for %u positions",
                     accessor->elements.count, primitive->source_count);
}

/* Whole numbers above 1 are colours only if they are normalised, which some exporters do not say.
 */
static void normalize_colors(GltfPrimitive *primitive, Accessor *accessor)
{
    const ComponentType type = accessor->elements.type;
    const bool is_narrow = type == COMPONENT_UINT8 || type == COMPONENT_UINT16;
    for (size_t i = 0; is_narrow && !accessor->normalized && i < primitive->mesh.vertex_count;
         i++) {
        float color[4] = {0};
        accessor_read_floats(accessor, primitive->sources[i], color);
        if (color[0] <= 1.0f && color[1] <= 1.0f && color[2] <= 1.0f && color[3] <= 1.0f)
            continue;
        accessor->normalized = true;
        gltf_warn(primitive->gltf, accessor->json, NULL,
                  "holds colours, so it is read as normalized");
        primitive->gltf->import->scene->change_since_v1 = "vertex colours are now normalised";
    }
}

void *primitive_read_attribute(GltfPrimitive *primitive, const char *name, uint32_t fewest,
                               uint32_t width)
{
    Accessor accessor;
    if (!primitive_open_attribute(primitive, primitive->attributes, name, fewest, width, &accessor))
        return NULL;
    if (strcmp(name, "COLOR_0") == 0)
        normalize_colors(primitive, &accessor);
    float *values = memory_zeroed(primitive->mesh.vertex_count + 1, width * sizeof *values);
    if (!values) {
        gltf_out_of_memory(primitive->gltf);
        return NULL;
    }
    for (size_t i = 0; i < primitive->mesh.vertex_count; i++) {
        values[i * width + width - 1] = 1.0f;
        accessor_read_floats(&accessor, primitive->sources[i], &values[i * width]);
    }
    return values;
}

void *primitive_read_optional(GltfPrimitive *primitive, const char *name, uint32_t fewest,
                              uint32_t width)
{
    const GltfOptional outer = gltf_begin_optional(primitive->gltf, "the attribute is left out");
    void *values = primitive_read_attribute(primitive, name, fewest, width);
    gltf_end_optional(primitive->gltf, outer);
    return values;
}
