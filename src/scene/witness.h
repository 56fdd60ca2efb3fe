/* A witness outlives its scene, to tell the renderers that have compiled it that it is gone. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct Witness {
    atomic_size_t other_holders; /* All but one. */
    atomic_bool is_destroyed;
} Witness;

static inline Witness *witness_hold(Witness *witness)
{
    witness->other_holders++;
    return witness;
}

/* NULL is ignored. */
static inline void witness_release(Witness *witness)
{
    if (witness && witness->other_holders-- == 0)
        free(witness);
}
