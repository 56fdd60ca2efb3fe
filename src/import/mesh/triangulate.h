/* Cutting polygons, concave ones too, into triangles. */
#pragma once

#include "base/array.h"
#include "scene/transform.h"

typedef struct OutlinePoint {
    Point position; /* The caller sets only this. */
    double x, y;    /* In the polygon's plane, where it runs anticlockwise. */
    uint32_t previous, next;
    bool is_clipped;
} OutlinePoint;

/* Reused from polygon to polygon. A zeroed one is ready. */
typedef struct Triangulator {
    ARRAY(OutlinePoint) points;
    ARRAY(uint32_t) reflex_points;
    bool gave_up; /* Some polygon used up its budget, and may be filled wrongly. */
} Triangulator;

/* Makes room for `count` points, which is at least 3. False if memory runs out. */
bool triangulator_begin(Triangulator *triangulator, uint32_t count);

/* Writes count - 2 triangles, as indices of the points, wound as the polygon is. */
void triangulator_cut(Triangulator *triangulator, uint32_t *triangles);

void triangulator_free(Triangulator *triangulator);
