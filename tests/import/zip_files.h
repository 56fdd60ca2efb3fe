/* Writing zip and gzip files, honest or not. */
#pragma once

#include "import/refusals.h"

#include <libdeflate.h>

typedef struct ZipEntry {
    const char *name; /* NULL ends a list. */
    const char *text;
    Blob data; /* Instead of text. */
    bool is_stored;
    /* The rest make it unusual or false. */
    uint32_t stated_size, method, flags, unix_mode;
    uint32_t copies; /* Further entries in the directory for the same data. */
} ZipEntry;

static inline Blob deflated(const void *data, size_t size, bool as_gzip)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    Blob out = {0};
    CHECK(compressor && array_reserve(&out, libdeflate_gzip_compress_bound(compressor, size)) &&
          out.items);
    out.count = (as_gzip ? libdeflate_gzip_compress : libdeflate_deflate_compress)(
        compressor, data, size, out.items, out.capacity);
    libdeflate_free_compressor(compressor);
    return out;
}

static inline const char *write_gzip(const char *name, const char *text)
{
    return write_blob(name, deflated(text, strlen(text), true));
}

static inline void blob_add_16(Blob *blob, size_t value)
{
    blob_add(blob, (uint8_t[]){(uint8_t)value, (uint8_t)(value >> 8)}, 2);
}

static inline void blob_add_32(Blob *blob, size_t value)
{
    blob_add_16(blob, value);
    blob_add_16(blob, value >> 16);
}

/* The fields that a member's two headers share. */
static inline void add_member_fields(Blob *blob, const ZipEntry *entry, Bytes plain, size_t packed,
                                     const char *name)
{
    blob_add_16(blob, 20);
    blob_add_16(blob, entry->flags);
    blob_add_16(blob, entry->method ? entry->method : entry->is_stored ? 0 : 8);
    blob_add_32(blob, 0);
    blob_add_32(blob, libdeflate_crc32(0, plain.data, plain.size));
    blob_add_32(blob, packed);
    blob_add_32(blob, entry->stated_size ? entry->stated_size : plain.size);
    blob_add_16(blob, strlen(name));
    blob_add_16(blob, 0);
}

/* Frees each entry's `data`. */
static inline Blob make_zip(ZipEntry *entries)
{
    Blob zip = {0}, directory = {0};
    size_t count = 0;
    for (ZipEntry *entry = entries; entry->name; entry++) {
        const Bytes plain = entry->text ? (Bytes){(uint8_t *)entry->text, strlen(entry->text)}
                                        : (Bytes){(uint8_t *)entry->data.items, entry->data.count};
        CHECK(plain.data);
        Blob packed = deflated(plain.data, plain.size, false);
        const size_t size = entry->is_stored ? plain.size : packed.count, offset = zip.count;
        blob_add_text(&zip, "PK\3\4");
        add_member_fields(&zip, entry, plain, size, entry->name);
        blob_add_text(&zip, entry->name);
        blob_add(&zip, entry->is_stored ? plain.data : (uint8_t *)packed.items, size);
        for (uint32_t copy = 0; copy <= entry->copies; copy++, count++) {
            char name[256];
            snprintf(name, sizeof name, "%.0u%s", copy, entry->name);
            blob_add_text(&directory, "PK\1\2\24\3");
            add_member_fields(&directory, entry, plain, size, name);
            blob_add(&directory, (uint8_t[8]){0}, 8);
            blob_add_16(&directory, entry->unix_mode);
            blob_add_32(&directory, offset);
            blob_add_text(&directory, name);
        }
        array_free(&packed);
        array_free(&entry->data);
    }
    const size_t start = zip.count;
    if (directory.items)
        blob_add(&zip, directory.items, directory.count);
    blob_add(&zip, "PK\5\6\0\0\0\0", 8);
    blob_add_16(&zip, count);
    blob_add_16(&zip, count);
    blob_add_32(&zip, directory.count);
    blob_add_32(&zip, start);
    blob_add_16(&zip, 0);
    array_free(&directory);
    return zip;
}

#define ZIP(...) make_zip((ZipEntry[]){__VA_ARGS__, {0}})
