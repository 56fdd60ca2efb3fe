/* Writing the answer's glTF document. */
#include "base/text.h"
#include "import/convert/helper/helper.h"

#include <stdio.h>

enum {
    COMPONENT_UINT32 = 5125,
    COMPONENT_FLOAT = 5126,
    MAX_WARNINGS = 100,
};

Document document_create(void)
{
    return (Document){.root = json_pack("{s{ss}}", "asset", "version", "2.0")};
}

void json_put(json_t *owner, const char *key, json_t *value)
{
    if (json_object_set_new(owner, key, value) != 0)
        fail("holds a number that is not finite; export it again");
}

uint32_t json_append(json_t *owner, const char *key, json_t *entry)
{
    if (!entry || !json_object_get(owner, key))
        json_put(owner, key, entry ? json_array() : NULL);
    json_t *list = json_object_get(owner, key);
    json_array_append_new(list, entry);
    return (uint32_t)json_array_size(list) - 1;
}

json_t *json_name(const char *text)
{
    char printable[1024];
    snprintf(printable, sizeof printable, "%s", text);
    text_make_printable(printable);
    return json_string(printable);
}

json_t *json_numbers(const double *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(list, json_real(numbers[i])) != 0)
            return NULL;
    }
    return list;
}

void document_warn(Document *document, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    json_t *warning = json_name(message);
    const json_t *known = json_object_get(document->root, "warnings");
    bool is_wanted = json_array_size(known) < MAX_WARNINGS;
    for (size_t i = 0; is_wanted && i < json_array_size(known); i++)
        is_wanted = !json_equal(json_array_get(known, i), warning);
    if (is_wanted)
        json_append(document->root, "warnings", warning);
    else
        json_decref(warning);
}

uint32_t document_add_view(Document *document, const void *data, size_t size)
{
    const size_t offset = document->binary.count;
    const size_t padded = (size / 4 + 1) * 4;
    require_memory(array_reserve(&document->binary, offset + padded) && document->binary.items);
    memset(document->binary.items + offset + padded - 4, 0, 4);
    memcpy(document->binary.items + offset, data, size);
    document->binary.count += padded;
    return json_append(document->root, "bufferViews",
                       json_pack("{si sI sI}", "buffer", 0, "byteOffset", (json_int_t)offset,
                                 "byteLength", (json_int_t)size));
}

static uint32_t add_accessor(Document *document, const void *data, size_t count, uint32_t width,
                             int component)
{
    const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    const uint32_t view = document_add_view(document, data, 4 * count * width);
    return json_append(document->root, "accessors",
                       json_pack("{si si sI ss}", "bufferView", view, "componentType", component,
                                 "count", (json_int_t)count, "type", types[width]));
}

uint32_t document_add_floats(Document *document, const float *values, size_t count, uint32_t width)
{
    return add_accessor(document, values, count, width, COMPONENT_FLOAT);
}

uint32_t document_add_indices(Document *document, const uint32_t *indices, size_t count)
{
    return add_accessor(document, indices, count, 1, COMPONENT_UINT32);
}

void transform_to_columns(const Transform *transform, double columns[16])
{
    for (int i = 0; i < 16; i++)
        columns[i] = i % 4 < 3 ? transform->rows[i % 4][i / 4] : i == 15;
}

Transform transform_from_scale(double factor)
{
    return (Transform){{{factor, 0, 0, 0}, {0, factor, 0, 0}, {0, 0, factor, 0}}};
}

json_t *document_add_node(Document *document, json_t *parent, const Transform *transform,
                          uint32_t *index)
{
    json_t *node = json_object();
    const Transform identity = transform_identity();
    if (transform && !transform_equals(transform, &identity)) {
        double columns[16];
        transform_to_columns(transform, columns);
        json_put(node, "matrix", json_numbers(columns, 16));
    }
    const uint32_t added = json_append(document->root, "nodes", node);
    if (parent)
        json_append(parent, "children", json_integer(added));
    if (index)
        *index = added;
    return node;
}

void material_put(json_t *material, const char *keyword, Point value)
{
    if (point_is_finite(value))
        json_put(material, keyword, json_pack("[fff]", value.x, value.y, value.z));
}

void material_put_number(json_t *material, const char *keyword, double value)
{
    material_put(material, keyword, (Point){value, value, value});
}

json_t *material_for_bare_faces(bool has_colors)
{
    json_t *material = json_pack("{ss}", "name", "default");
    material_put_number(material, "Kd", has_colors ? 1.0 : 0.5);
    material_put_number(material, "Ks", 0.5);
    return material;
}
