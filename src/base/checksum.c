#include "base/checksum.h"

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
