#include "base/checksum.h"

#include "base/file.h"

#include <libdeflate.h>
#include <string.h>

uint32_t checksum_bytes(uint32_t sum, const void *data, size_t size)
{
    return data ? libdeflate_crc32(sum, data, size) : sum;
}

uint32_t checksum_text(uint32_t sum, const char *text)
{
    return checksum_bytes(sum, text ? text : "", text ? strlen(text) + 1 : 1);
}

bool checksum_file(uint32_t *sum, const char *path, HelioError *error)
{
    Bytes bytes = {0};
    if (!file_read(path, &bytes, error))
        return false;
    *sum = checksum_bytes(*sum, bytes.data, bytes.size);
    bytes_free(&bytes);
    return true;
}
