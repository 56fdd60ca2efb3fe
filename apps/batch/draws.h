/* Values in a recipe that are drawn at random: {"range": [1, 2]} and {"choice": [3, 5]}.
 *
 * Each is known by its key, such as "distance" or "lights[0].color[2]". What it gives depends only
 * on that key, the seed, the asset's name and, if it has "per": "view", the camera's number. */
#pragma once

#include "paths.h"

#include <jansson.h>

typedef struct DrawFacts {
    bool has_any, varies_by_view;
    /* Trials 1 to this one give every choice, and both ends of every range. */
    uint32_t trial_count;
} DrawFacts;

/* Checks the draws anywhere within `value`, and adds to what `facts` already holds. */
bool draws_check(const json_t *value, const char *key, DrawFacts *facts, HelioError *error);

typedef struct Dice {
    uint64_t seed; /* The asset's. */
    uint32_t camera;
    uint32_t trial; /* Unless it is 0, nothing is random. */
    /* Objects that get each key and its value, unless they are NULL. */
    json_t *asset_record, *view_record;
} Dice;

/* A new reference to `value`, which has been checked, with every draw in it replaced by what it
 * gives. Its strings are those of `value` itself. NULL without memory. */
json_t *draws_resolve(const json_t *value, const char *key, bool is_whole, const Dice *dice);

/* A number from 0 up to 1, for a draw that no recipe spells out, and a way to record its result.
 * The second releases `value`, and is false without memory. */
double dice_roll(const Dice *dice, const char *key, bool is_per_view);
bool dice_record(const Dice *dice, const char *key, bool is_per_view, json_t *value);
