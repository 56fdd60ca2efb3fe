/* A light rig: the "lights" of a recipe, which are lamps in the normalised world. */
#pragma once

#include "draws.h"

/* Checks the list with every value that its draws can give. */
bool rig_check(const json_t *lights, DrawFacts *facts, HelioError *error);

/* Gives a lamp for each light of a list that has been checked. */
bool rig_draw(const json_t *lights, const Dice *dice, HelioLamp lamps[HELIO_MAX_LAMPS],
              HelioError *error);
