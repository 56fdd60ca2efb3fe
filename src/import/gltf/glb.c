/* The binary container, which VRM avatars use too. */
#include "import/gltf/gltf.h"

enum {
    GLB_HEADER_SIZE = 12,
    GLB_CHUNK_HEADER_SIZE = 8,
};

bool glb_recognises(Bytes bytes)
{
    return bytes_start_with(bytes, "glTF");
}

static bool is_chunk_at(Bytes file, size_t offset, const char *type)
{
    return offset + GLB_CHUNK_HEADER_SIZE <= file.size &&
           memcmp(file.data + offset + 4, type, 4) == 0;
}

/* Some exporters leave the padding out of a chunk's length, and some leave it out of the file. */
static size_t next_chunk(Bytes file, size_t end)
{
    const size_t padded = (end + MAX_PADDING) / 4 * 4;
    return is_chunk_at(file, padded, "BIN") ? padded : end;
}

/* The chunks' own lengths are believed before the header's, which exporters often miscount. */
static bool find_chunks(const Import *import, Bytes *json, GlbBinary *binary)
{
    const Bytes file = import->bytes;
    const uint32_t length = read_le32(file.data + 8);
    size_t offset = GLB_HEADER_SIZE;
    while (!(json->data && binary->bytes.data) && offset + GLB_CHUNK_HEADER_SIZE <= file.size) {
        const bool is_binary = is_chunk_at(file, offset, "BIN");
        const bool is_json = is_chunk_at(file, offset, "JSON");
        if (offset + GLB_CHUNK_HEADER_SIZE > length && !is_binary && !is_json)
            break;
        const size_t start = offset + GLB_CHUNK_HEADER_SIZE;
        Bytes chunk = {file.data + start, read_le32(file.data + offset)};
        if (is_binary && gltf_lacks_only_padding(chunk.size, file.size - start)) {
            binary->is_short = true;
            chunk.size = file.size - start;
        }
        if (chunk.size > file.size - start)
            return length <= file.size &&
                   import_fail(import, "the chunk at byte %zu runs past the end of the file",
                               offset);
        if (is_json && !json->data)
            *json = chunk;
        else if (is_binary && !binary->bytes.data)
            binary->bytes = chunk;
        offset = next_chunk(file, start + chunk.size);
    }
    if (length > file.size && !binary->bytes.data && !gltf_lacks_only_padding(length, file.size))
        return false;
    if (length > file.size || length < offset || binary->is_short)
        import_warn(import, "the lengths in its GLB headers do not add up to the file's");
    return json->data || import_fail(import, "has no JSON chunk");
}

bool glb_read(const Import *import)
{
    const Bytes file = import->bytes;
    if (file.size < GLB_HEADER_SIZE)
        return import_fail(import, "cut short inside the GLB header");
    const uint32_t version = read_le32(file.data + 4);
    if (version != 2)
        return import_fail(import, "GLB version %u is not supported; export glTF 2.0", version);
    Bytes json = {0};
    GlbBinary binary = {0};
    if (!find_chunks(import, &json, &binary)) /* An error that it reported is kept. */
        return import_fail(import, "cut short at %zu of %u bytes; fetch or export it again",
                           file.size, read_le32(file.data + 8));
    while (json.size > 0 && json.data[json.size - 1] == 0) /* Some pad with zeros, not spaces. */
        json.size--;
    if (bytes_start_with(json, "\xef\xbb\xbf"))
        json = (Bytes){json.data + 3, json.size - 3};
    json_t *root = import_parse_json(import, json);
    const bool ok = root && gltf_read_document(import, root, binary);
    json_decref(root);
    return ok;
}
