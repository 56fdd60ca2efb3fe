/* Placement in double precision, so that a scene far from the origin keeps its shape. */
#pragma once

#include "kernel/util/point.h"

#define RADIANS_PER_DEGREE (M_PI / 180.0)

typedef struct Bounds {
    Point min, max;
} Bounds;

Point point_from_vec3(Vec3 v);
Point point_from_array(const double values[3]);
void point_to_array(Point p, double out[3]);
Vec3 point_to_vec3(Point p);
Point point_mix(Point from, Point to, double share);
bool point_is_finite(Point p);
bool point_equals(Point a, Point b);

Transform transform_identity(void);
bool transform_equals(const Transform *a, const Transform *b);
Transform transform_from_translation(Point translation);
/* Scales, turns about z, then y, then x, and moves. */
Transform transform_from_euler(Point translation, Point degrees, Point scale);
/* Scales, turns by the quaternion (x, y, z, w), which need not be unit, and moves. */
Transform transform_from_quaternion(Point translation, const double rotation[4], Point scale);
/* Looks down its -Z along `forward`, which is not zero. Copes with an `up` along the view. */
Transform transform_look_along(Point eye, Point forward, Point up);

/* Applies `inner`, then `outer`. */
Transform transform_multiply(const Transform *outer, const Transform *inner);
bool transform_is_finite(const Transform *transform);

Bounds bounds_empty(void);
bool bounds_are_empty(const Bounds *bounds);
void bounds_grow(Bounds *bounds, Point point);
Point bounds_centre(const Bounds *bounds);
/* Half the diagonal. */
double bounds_radius(const Bounds *bounds);
/* Bits 0, 1 and 2 of `corner` choose the maximum in x, y and z. */
Point bounds_corner(const Bounds *bounds, int corner);
