/* What BC6H and BC7, which are together known as BPTC, have in common. */
#pragma once

#include "image/blocks/block.h"

typedef struct BptcPartition {
    uint32_t pattern; /* For partition_subset. */
    uint32_t anchors; /* A bit for each texel whose index is stored without its top bit. */
} BptcPartition;

/* There are 1 to 3 subsets, and `index` is below 64. */
BptcPartition bptc_partition(unsigned subsets, unsigned index);

/* Reads each texel's index, of 2 to 4 bits, and gives its weight. */
void bptc_take_weights(BlockBits *bits, unsigned index_bits, uint32_t anchors,
                       uint8_t weights[BLOCK_TEXELS]);
