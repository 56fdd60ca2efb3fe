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
