/* Cutting polygons, concave ones too, into triangles. */
#pragma once

#include "import/mesh/polygons.h"

/* Reused from polygon to polygon. A zeroed one is ready. */
typedef struct Triangulator {
    ARRAY(struct OutlinePoint) points;
    ARRAY(uint32_t) reflex_points;
    bool gave_up; /* Some polygon used up its budget, and may be filled wrongly. */
} Triangulator;

/* The normal's length is twice the polygon's area. */
Point polygon_normal(const Point *positions, const Corner *corners, uint32_t count);

/* Writes count - 2 triangles, as indices into `corners`, wound as the polygon is. `count` is at
 * least 3. False if memory runs out. */
bool triangulator_cut(Triangulator *triangulator, const Point *positions, const Corner *corners,
                      uint32_t count, uint32_t *triangles);

void triangulator_free(Triangulator *triangulator);
