/* A 64-bit hash of content (XXH3), the same on every machine. It detects changes, not forgeries.
 * Each function takes the hash of what came before, or 0, so that calls can be chained. */
#pragma once

#include "heliograph.h"

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

/* NULL counts as "". */
uint64_t hash_text(uint64_t hash, const char *text);
