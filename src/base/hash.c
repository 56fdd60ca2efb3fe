#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL /* So that libxxhash is not needed at run time. */
#include <xxhash.h>

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, hash);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, text ? strlen(text) : 0);
}
