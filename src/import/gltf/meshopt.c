/* Buffer views under EXT_meshopt_compression and KHR_meshopt_compression. */
#include "import/gltf/gltf.h"

#include <meshoptimizer.h>

#define EXT_NAME "EXT_meshopt_compression"
#define KHR_NAME "KHR_meshopt_compression"

enum {
    MAX_ELEMENT_SIZE = 256,
    MAX_EXPANSION = 1024, /* No mode of the format compresses more than this. */
    ATTRIBUTES_VERSION_1 = 0xa1,
};

/* meshoptimizer only asserts its rules on sizes, so they are checked here first. */
typedef struct Mode {
    const char *name;
    int (*decode)(void *out, size_t count, size_t stride, const unsigned char *in, size_t size);
    uint64_t stride_step, largest_stride, count_step;
} Mode;

typedef struct Filter {
    const char *name;
    void (*decode)(void *data, size_t count, size_t stride);
    uint64_t stride_step, largest_stride;
} Filter;

static const Mode modes[] = {
    {"ATTRIBUTES", meshopt_decodeVertexBuffer, 4, MAX_ELEMENT_SIZE, 1},
    {"TRIANGLES", meshopt_decodeIndexBuffer, 2, 4, 3},
    {"INDICES", meshopt_decodeIndexSequence, 2, 4, 1},
};

static const Filter filters[] = {
    {"NONE", NULL, 1, MAX_ELEMENT_SIZE},
    {"OCTAHEDRAL", meshopt_decodeFilterOct, 4, 8},
    {"QUATERNION", meshopt_decodeFilterQuat, 8, 8},
    {"EXPONENTIAL", meshopt_decodeFilterExp, 4, MAX_ELEMENT_SIZE},
};

static const Mode *read_mode(Gltf *gltf, const json_t *json)
{
    const char *name = gltf_string(gltf, json, "mode");
    for (size_t i = 0; name && i < COUNT_OF(modes); i++) {
        if (strcmp(name, modes[i].name) == 0)
            return &modes[i];
    }
    gltf_report(gltf, json, "mode", "must be ATTRIBUTES, TRIANGLES or INDICES");
    return modes;
}

/* NULL for one that is not supported. */
static const Filter *read_filter(Gltf *gltf, const json_t *json)
{
    const char *name = gltf_string(gltf, json, "filter");
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        if (!name || strcmp(name, filters[i].name) == 0)
            return &filters[i];
    }
    return NULL;
}

/* True when the view can be read from its uncompressed copy instead. */
static bool fall_back(Gltf *gltf, const json_t *view, const json_t *json, const char *what)
{
    return gltf_has(gltf_follow(gltf, view, "buffer", "buffers"), "uri") ||
           gltf_refuse(gltf, json, NULL,
                       "%s is not supported; export the model with EXT_meshopt_compression", what);
}

static bool decompress(Gltf *gltf, const json_t *view, const json_t *json, Bytes *out)
{
    const Mode *mode = read_mode(gltf, json);
    const Filter *filter = read_filter(gltf, json);
    gltf_require(gltf, json, "count");
    const uint64_t count = gltf_size(gltf, json, "count", 0);
    const uint64_t stride = gltf_size(gltf, json, "byteStride", 0);
    Bytes packed;
    if (!gltf_open_range(gltf, json, &packed))
        return false;
    if (!filter)
        return fall_back(gltf, view, json, "its filter");
    if (stride == 0 || stride % mode->stride_step != 0 || stride > mode->largest_stride ||
        stride % filter->stride_step != 0 || stride > filter->largest_stride)
        return gltf_fail(gltf, json, "byteStride", "does not suit the mode and the filter");
    if (count % mode->count_step != 0 || count * stride > MAX_EXPANSION * packed.size)
        return gltf_fail(gltf, json, "count", "does not suit the mode and the length of the data");
    *out = (Bytes){memory_allocate(count * stride + 1), count * stride};
    if (!out->data)
        return gltf_out_of_memory(gltf);
    if (mode->decode(out->data, count, stride, packed.data, packed.size) == 0) {
        if (filter->decode)
            filter->decode(out->data, count, stride);
        return true;
    }
    bytes_free(out);
    if (packed.size > 0 && packed.data[0] == ATTRIBUTES_VERSION_1)
        return fall_back(gltf, view, json, "version 1 of the attribute codec");
    return gltf_refuse(gltf, json, NULL,
                       "the compressed data is damaged; fetch or export it again");
}

double gltf_decompressed_size(const json_t *view)
{
    const json_t *extensions = json_object_get(view, "extensions");
    const char *name = gltf_has(extensions, EXT_NAME) ? EXT_NAME : KHR_NAME;
    const json_t *json = json_object_get(extensions, name);
    const double size = json_number_value(json_object_get(json, "count")) *
                        json_number_value(json_object_get(json, "byteStride"));
    const double packed = json_number_value(json_object_get(json, "byteLength"));
    return size > 0.0 && size <= MAX_EXPANSION * packed ? size : 0.0;
}

bool gltf_decompress_view(Gltf *gltf, uint32_t index, Bytes *out)
{
    const json_t *view = gltf_entry(gltf, "bufferViews", index);
    const json_t *json = gltf_extension(gltf, view, EXT_NAME);
    if (!json)
        json = gltf_extension(gltf, view, KHR_NAME);
    Bytes *known = &gltf->decompressed_views[index];
    if (json && !known->data && !decompress(gltf, view, json, known))
        return false;
    *out = *known;
    return !gltf_failed(gltf);
}
