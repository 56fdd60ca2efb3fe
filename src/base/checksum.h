/* CRC-32, which tells damage and accidental change. Checkpoints store these sums, so what goes into
 * one, and in what order, is part of their format. Each function carries on from `sum`, or from 0.
 */
#pragma once

#include "heliograph.h"

/* NULL adds nothing. */
uint32_t checksum_bytes(uint32_t sum, const void *data, size_t size);

/* NULL counts as "". */
uint32_t checksum_text(uint32_t sum, const char *text);

/* Numbers of any type, each taken as a double. */
#define checksum_numbers(sum, ...)                                                                 \
    checksum_bytes(sum, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}))
