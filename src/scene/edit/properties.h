/* Moving a property's numbers in and out of the Material or Lamp that has it. */
#pragma once

#include "scene/edit/editor.h"

/* Of what must be above 0. */
#define SMALLEST_SIZE 1e-18

/* Gives the number of bytes written. */
size_t property_store(HelioProperty id, const double *values, void *target);
void property_load(HelioProperty id, const void *source, double *values);

/* For a light's own properties. The values that are set must be within their range. */
bool lamp_set(Scene *scene, Node *node, HelioProperty id, const double *values, HelioError *error);
void lamp_get(const Scene *scene, const Node *node, HelioProperty id, double *values);
