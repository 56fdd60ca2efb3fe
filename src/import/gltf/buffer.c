/* The bytes behind a document: URIs, buffers, buffer views and encoded images. */
#include "base/text.h"
#include "import/gltf/gltf.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>

enum {
    MAX_STRIDE = 1 << 12, /* The specification says 252, but some exporters exceed that. */
    NOT_BASE64 = 0xff,
};

/* Decodes in place. It accepts the URL-safe alphabet too, and skips line breaks. */
static bool decode_base64(Bytes *bytes)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256];
    memset(values, NOT_BASE64, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)alphabet[i]] = i;
    values['-'] = values['+'];
    values['_'] = values['/'];
    size_t size = 0;
    uint32_t bits = 0;
    int bit_count = 0;
    for (size_t i = 0; i < bytes->size; i++) {
        const uint8_t letter = bytes->data[i];
        if (values[letter] == NOT_BASE64) {
            if (letter != '=' && !isspace(letter))
                return false;
            continue;
        }
        bits = bits << 6 | values[letter];
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes->data[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    bytes->size = size;
    return true;
}

bool gltf_is_data_uri(const char *uri)
{
    return strncasecmp(uri, "data:", strlen("data:")) == 0;
}

static bool decode_data_uri(const char *uri, Bytes *out, HelioError *error)
{
    static const char marker[] = ";base64,";
    const size_t marker_length = strlen(marker);
    const char *comma = strchr(uri, ',');
    if (!comma)
        return error_set(error, HELIO_BAD_INPUT, "the data URI has no comma");
    const char *payload = comma + 1;
    const bool is_base64 = (size_t)(payload - uri) >= marker_length &&
                           strncasecmp(payload - marker_length, marker, marker_length) == 0;
    Bytes bytes = {.data = memory_allocate(strlen(payload) + 1)};
    if (!bytes.data)
        return error_out_of_memory(error);
    bytes.size = text_decode_percent(payload, bytes.data);
    if (is_base64 && !decode_base64(&bytes)) {
        bytes_free(&bytes);
        return error_set(error, HELIO_BAD_INPUT, "the data URI is not valid base64");
    }
    *out = bytes;
    return true;
}

/* Some exporters do not percent-encode file names, so the raw name is used if only it is found. */
static void uri_to_reference(const Gltf *gltf, const char *uri, char reference[PATH_MAX])
{
    snprintf(reference, PATH_MAX, "%s", uri);
    char decoded[PATH_MAX];
    const size_t length = text_decode_percent(reference, (uint8_t *)decoded);
    if (strcmp(decoded, reference) == 0 || strlen(decoded) < length) /* %00 would cut the name. */
        return;
    if (import_find_file(gltf->import, decoded, NULL) || !import_find_file(gltf->import, uri, NULL))
        snprintf(reference, PATH_MAX, "%s", decoded);
}

/* `out` is borrowed from `gltf->loaded`. */
static bool read_uri(Gltf *gltf, const char *uri, Bytes *out, HelioError *error)
{
    GltfLoaded loaded = {0};
    if (!gltf_is_data_uri(uri)) {
        char reference[PATH_MAX];
        uri_to_reference(gltf, uri, reference);
        loaded.path = import_find_file(gltf->import, reference, error);
        if (!loaded.path)
            return false;
    }
    for (size_t i = 0; loaded.path && i < gltf->loaded.count; i++) {
        if (gltf->loaded.items[i].path == loaded.path) {
            *out = gltf->loaded.items[i].bytes;
            return true;
        }
    }
    if (loaded.path ? !import_read_bytes(gltf->import, loaded.path, &loaded.bytes, error)
                    : !decode_data_uri(uri, &loaded.bytes, error))
        return false;
    if (!array_push(&gltf->loaded, loaded)) {
        bytes_free(&loaded.bytes);
        return error_out_of_memory(error);
    }
    *out = loaded.bytes;
    return true;
}

uint64_t gltf_buffer_file_bytes(Gltf *gltf)
{
    for (uint32_t i = 0; i < gltf_count(gltf, "buffers"); i++) {
        const char *uri = json_string_value(json_object_get(gltf_entry(gltf, "buffers", i), "uri"));
        if (uri && !gltf_is_data_uri(uri))
            read_uri(gltf, uri, &gltf->buffers[i], NULL);
    }
    uint64_t total = 0;
    for (size_t i = 0; i < gltf->loaded.count; i++)
        total += gltf->loaded.items[i].path ? gltf->loaded.items[i].bytes.size : 0;
    return total;
}

static void forgive_padding(Gltf *gltf, const json_t *owner)
{
    gltf->lacks_padding = true;
    gltf_warn(gltf, owner, "byteLength", "counts padding that is not there");
}

static bool open_buffer(Gltf *gltf, uint32_t index, Bytes *out)
{
    const json_t *buffer = gltf_entry(gltf, "buffers", index);
    const char *uri = gltf_string(gltf, buffer, "uri");
    uri = uri && *uri ? uri : NULL;
    Bytes *loaded = &gltf->buffers[index];
    HelioError why;
    if (uri && !loaded->data && !read_uri(gltf, uri, loaded, &why))
        return gltf_pass_on(gltf, buffer, "uri", &why);
    if (!uri && (index > 0 || !gltf->binary.bytes.data))
        return gltf_refuse(gltf, buffer, NULL, "has no \"uri\", and no GLB chunk holds it");
    *out = uri ? *loaded : gltf->binary.bytes;
    const uint64_t length = gltf_size(gltf, buffer, "byteLength", out->size);
    if (gltf_lacks_only_padding(length, out->size))
        forgive_padding(gltf, buffer);
    else if (length > out->size)
        return gltf_refuse(gltf, buffer, NULL, "%.200s is cut short at %zu of %zu bytes",
                           uri && !gltf_is_data_uri(uri) ? uri : "the data", out->size,
                           (size_t)length);
    return !gltf_failed(gltf);
}

bool gltf_open_range(Gltf *gltf, const json_t *owner, Bytes *out)
{
    gltf_require(gltf, owner, "buffer");
    gltf_require(gltf, owner, "byteLength");
    const uint32_t buffer_index = gltf_index(gltf, owner, "buffer", "buffers");
    const uint64_t offset = gltf_size(gltf, owner, "byteOffset", 0);
    uint64_t length = gltf_size(gltf, owner, "byteLength", 0);
    Bytes buffer = {0};
    if (gltf_failed(gltf) || !open_buffer(gltf, buffer_index, &buffer))
        return false;
    if (offset <= buffer.size && gltf_lacks_only_padding(offset + length, buffer.size)) {
        forgive_padding(gltf, owner);
        length = buffer.size - offset;
    }
    if (offset + length > buffer.size)
        return gltf_refuse(gltf, owner, NULL, "ends at byte %zu of a buffer that has %zu",
                           (size_t)(offset + length), buffer.size);
    *out = (Bytes){buffer.data + offset, length};
    return true;
}

bool gltf_open_view(Gltf *gltf, const json_t *owner, GltfView *view)
{
    gltf_require(gltf, owner, "bufferView");
    const uint32_t index = gltf_index(gltf, owner, "bufferView", "bufferViews");
    const json_t *json = gltf_entry(gltf, "bufferViews", index);
    view->stride = gltf_size(gltf, json, "byteStride", 0);
    if (view->stride > MAX_STRIDE)
        return gltf_fail(gltf, json, "byteStride", "is too large");
    return !gltf_failed(gltf) && gltf_decompress_view(gltf, index, &view->bytes) &&
           (view->bytes.data || gltf_open_range(gltf, json, &view->bytes));
}

/* Images are decoded after the document's buffers have gone, so this makes one copy of each view.
 */
static bool add_view_image(Gltf *gltf, const json_t *json, const char *name, uint32_t *image)
{
    const uint64_t key = gltf_view_identity(gltf, json);
    const size_t *known = map_find_bytes(&gltf->view_images, (const char *)&key, sizeof key);
    if (known) {
        *image = (uint32_t)*known;
        return true;
    }
    GltfView view;
    if (!gltf_open_view(gltf, json, &view))
        return false;
    const Bytes copy = {memory_zeroed(view.bytes.size + 1, 1), view.bytes.size};
    if (!copy.data)
        return gltf_out_of_memory(gltf);
    memcpy(copy.data, view.bytes.data, copy.size);
    return import_embedded_image(gltf->import, copy, name, image) &&
           import_check_memory(gltf->import, map_set_bytes(&gltf->view_images, (const char *)&key,
                                                           sizeof key, *image));
}

static bool read_image(Gltf *gltf, uint32_t index, uint32_t *image)
{
    const json_t *json = gltf_entry(gltf, "images", index);
    const char *uri = gltf_string(gltf, json, "uri");
    uri = uri && *uri ? uri : NULL;
    char name[PATH_MAX];
    if (uri && !gltf_is_data_uri(uri)) {
        uri_to_reference(gltf, uri, name);
        return import_image_file(gltf->import, name, image);
    }
    snprintf(name, sizeof name, "%s: images[%u]", gltf->import->path, index);
    Bytes encoded = {0};
    HelioError why = {.message = "has no data"};
    if (!uri && gltf_has(json, "bufferView"))
        return add_view_image(gltf, json, name, image);
    if (!uri || !decode_data_uri(uri, &encoded, &why)) {
        if (why.status == HELIO_OUT_OF_MEMORY)
            return gltf_out_of_memory(gltf);
        scene_warn(gltf->import->scene, "%s: %s; the texture is left out", name, why.message);
        return true;
    }
    return import_embedded_image(gltf->import, encoded, name, image);
}

uint32_t gltf_image(Gltf *gltf, uint32_t index)
{
    GltfImage *known = &gltf->images[index];
    if (!known->is_read) {
        *known = (GltfImage){.is_read = true, .index = NO_INDEX};
        read_image(gltf, index, &known->index);
    }
    return known->index;
}

static void note_files(Gltf *gltf, const char *list)
{
    for (size_t i = 0; i < gltf_count(gltf, list); i++) {
        const char *uri = json_string_value(json_object_get(gltf_entry(gltf, list, i), "uri"));
        if (uri && !gltf_is_data_uri(uri)) {
            char name[PATH_MAX];
            uri_to_reference(gltf, uri, name);
            import_find_file(gltf->import, name, NULL);
        }
    }
}

void gltf_note_unread_files(Gltf *gltf)
{
    note_files(gltf, "images");
    note_files(gltf, "buffers");
}
