/* Finding the name that a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

typedef struct Suggestion {
    const char *typed;
    const char *best; /* NULL until a name near enough is offered. */
    size_t best_distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);
