/* Runs of bytes, and the numbers and signatures in them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct Bytes {
    uint8_t *data;
    size_t size;
} Bytes;

static inline bool bytes_start_with(Bytes bytes, const char *text)
{
    return bytes.size >= strlen(text) && memcmp(bytes.data, text, strlen(text)) == 0;
}

static inline uint32_t read_le16(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static inline uint32_t read_le32(const uint8_t *bytes)
{
    return read_le16(bytes) | read_le16(bytes + 2) << 16;
}

static inline uint64_t read_le64(const uint8_t *bytes)
{
    return read_le32(bytes) | (uint64_t)read_le32(bytes + 4) << 32;
}

/* Gives `size` bytes from `offset` on. False if they do not all lie within `whole`. */
static inline bool bytes_part(Bytes whole, uint64_t offset, uint64_t size, Bytes *out)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *out = (Bytes){whole.data + offset, size};
    return true;
}
