/* Accessors: typed arrays, read an element at a time so that no whole one is ever copied. */
#include "import/gltf/gltf.h"

/* An accessor without a buffer view needs its own limit, since no data bounds its length. */
#define MAX_UNBACKED_ELEMENTS (1U << 22)

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF data is read as it lies");

static size_t component_size(uint64_t type)
{
    switch (type) {
    case COMPONENT_INT8:
    case COMPONENT_UINT8:
        return 1;
    case COMPONENT_INT16:
    case COMPONENT_UINT16:
        return 2;
    case COMPONENT_INT32:
    case COMPONENT_UINT32:
    case COMPONENT_FLOAT:
        return 4;
    default:
        return 0;
    }
}

bool component_is_unsigned(ComponentType type)
{
    return type == COMPONENT_UINT8 || type == COMPONENT_UINT16 || type == COMPONENT_UINT32;
}

static ComponentType read_component_type(Gltf *gltf, const json_t *owner)
{
    const uint64_t type = gltf_size(gltf, owner, "componentType", 0);
    if (component_size(type) > 0)
        return (ComponentType)type;
    gltf_report(gltf, owner, "componentType", "must be 5120 to 5123, 5125 or 5126");
    return COMPONENT_FLOAT;
}

static uint32_t component_count(const json_t *accessor)
{
    static const char *const names[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"};
    const char *type = json_string_value(json_object_get(accessor, "type"));
    const int index = text_index(type, names, COUNT_OF(names));
    return index == 4 ? 16 : (uint32_t)(index + 1);
}

size_t gltf_element_size(const json_t *accessor)
{
    const double type = json_number_value(json_object_get(accessor, "componentType"));
    return component_size((uint64_t)fmin(fmax(type, 0.0), UINT16_MAX)) * component_count(accessor);
}

static uint32_t read_count(Gltf *gltf, const json_t *owner, uint32_t limit)
{
    gltf_require(gltf, owner, "count");
    const uint64_t count = gltf_size(gltf, owner, "count", 0);
    if (count <= limit)
        return (uint32_t)count;
    gltf_report(gltf, owner, "count", "must be at most %u here", limit);
    return 0;
}

/* Points `elements`, whose count and type are set, at the data that `owner` names. */
static bool locate_elements(Gltf *gltf, const json_t *owner, Elements *elements)
{
    const uint64_t offset = gltf_size(gltf, owner, "byteOffset", 0);
    GltfView view;
    if (!gltf_open_view(gltf, owner, &view))
        return false;
    const size_t size = component_size(elements->type) * elements->components;
    elements->stride = view.stride > 0 ? view.stride : size;
    if (elements->stride < size)
        return gltf_fail(gltf, owner, NULL, "has elements of %zu bytes, but a stride of %zu", size,
                         elements->stride);
    const size_t span = elements->count > 0 ? (elements->count - 1) * elements->stride + size : 0;
    if (offset + span > view.bytes.size) {
        /* What was taken for missing padding is then missing data. */
        gltf_diagnose(gltf, gltf->lacks_padding ? GLTF_DAMAGE : GLTF_FAULT, owner, NULL,
                      "ends at byte %zu of a buffer view that has %zu%s", (size_t)(offset + span),
                      view.bytes.size, gltf->lacks_padding ? "; the file is cut short" : "");
        return false;
    }
    elements->data = view.bytes.data + offset;
    return true;
}

static uint32_t read_unsigned(const uint8_t *bytes, ComponentType type)
{
    if (component_size(type) == 1)
        return bytes[0];
    return component_size(type) == 2 ? read_le16(bytes) : read_le32(bytes);
}

static uint32_t read_index(const uint8_t *bytes, ComponentType type)
{
    if (type != COMPONENT_FLOAT)
        return read_unsigned(bytes, type);
    float value;
    memcpy(&value, bytes, sizeof value);
    return value >= 0.0f && value < (float)MAX_ELEMENTS && value == floorf(value) ? (uint32_t)value
                                                                                  : NO_INDEX;
}

static uint32_t sparse_index(const Accessor *accessor, uint32_t position)
{
    const Elements *indices = &accessor->sparse_indices;
    return read_index(indices->data + position * indices->stride, indices->type);
}

static bool open_sparse(Gltf *gltf, const json_t *sparse, Accessor *accessor)
{
    gltf_require(gltf, sparse, "indices");
    gltf_require(gltf, sparse, "values");
    const json_t *indices = gltf_object(gltf, sparse, "indices");
    const uint32_t count = read_count(gltf, sparse, accessor->elements.count);
    const ComponentType index_type = read_component_type(gltf, indices);
    accessor->sparse_indices = (Elements){.count = count, .type = index_type, .components = 1};
    accessor->sparse_values = accessor->elements;
    accessor->sparse_values.count = count;
    if (!locate_elements(gltf, indices, &accessor->sparse_indices) ||
        !locate_elements(gltf, gltf_object(gltf, sparse, "values"), &accessor->sparse_values))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = sparse_index(accessor, i);
        if (index >= accessor->elements.count || (i > 0 && index <= sparse_index(accessor, i - 1)))
            return gltf_fail(gltf, indices, NULL, "must rise, and stay below the accessor's count");
    }
    return true;
}

bool gltf_open_accessor(Gltf *gltf, const json_t *owner, const char *key, uint32_t fewest,
                        uint32_t most, Accessor *accessor)
{
    gltf_require(gltf, owner, key);
    const json_t *json = gltf_follow(gltf, owner, key, "accessors");
    const bool has_view = gltf_has(json, "bufferView");
    *accessor = (Accessor){.json = json, .normalized = gltf_flag(gltf, json, "normalized")};
    Elements *elements = &accessor->elements;
    elements->count = read_count(gltf, json, has_view ? MAX_ELEMENTS : MAX_UNBACKED_ELEMENTS);
    elements->type = read_component_type(gltf, json);
    elements->components = component_count(json);
    if (elements->count == 0) /* Exporters leave the rest of an empty one unset. */
        elements->components = fewest;
    if (elements->components < fewest || elements->components > most)
        return gltf_fail(gltf, json, "type", "does not suit %s", key);
    const json_t *sparse = gltf_object(gltf, json, "sparse");
    return !gltf_failed(gltf) &&
           (!has_view || elements->count == 0 || locate_elements(gltf, json, elements)) &&
           (!sparse || open_sparse(gltf, sparse, accessor));
}

void gltf_trim_accessor(Gltf *gltf, Accessor *accessor, uint32_t most)
{
    if (accessor->elements.components <= most)
        return;
    gltf_warn(gltf, accessor->json, NULL, "has %u components, of which the first %u are used",
              accessor->elements.components, most);
    accessor->elements.components = most;
}

static const uint8_t *find_element(const Accessor *accessor, uint32_t element)
{
    static const uint8_t zeroes[16 * sizeof(float)];
    uint32_t low = 0;
    uint32_t high = accessor->sparse_indices.count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        const uint32_t index = sparse_index(accessor, middle);
        if (index == element)
            return accessor->sparse_values.data + middle * accessor->sparse_values.stride;
        if (index < element)
            low = middle + 1;
        else
            high = middle;
    }
    const Elements *elements = &accessor->elements;
    return elements->data ? elements->data + element * elements->stride : zeroes;
}

static float read_integer(const uint8_t *bytes, ComponentType type, bool normalized)
{
    const size_t bit_count = 8 * component_size(type);
    if (component_is_unsigned(type)) {
        const float value = (float)read_unsigned(bytes, type);
        return normalized ? value / (float)((1ULL << bit_count) - 1) : value;
    }
    if (type == COMPONENT_INT32)
        return (float)(int32_t)read_le32(bytes) / (normalized ? (float)INT32_MAX : 1.0f);
    const float value = type == COMPONENT_INT8 ? (int8_t)bytes[0] : (int16_t)read_le16(bytes);
    const float largest = type == COMPONENT_INT8 ? INT8_MAX : INT16_MAX;
    return normalized ? max_float(value / largest, -1.0f) : value;
}

void accessor_read_floats(const Accessor *accessor, uint32_t element, float *values)
{
    const uint8_t *bytes = find_element(accessor, element);
    const ComponentType type = accessor->elements.type;
    for (uint32_t i = 0; i < accessor->elements.components; i++) {
        if (type == COMPONENT_FLOAT)
            memcpy(&values[i], bytes + i * sizeof *values, sizeof *values);
        else
            values[i] = read_integer(bytes + i * component_size(type), type, accessor->normalized);
    }
}

uint32_t accessor_read_index(const Accessor *accessor, uint32_t element)
{
    return read_index(find_element(accessor, element), accessor->elements.type);
}

bool floats_are_finite(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return false;
    }
    return true;
}
