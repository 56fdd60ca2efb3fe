/* Placement in double precision, so that a scene far from the origin keeps its shape. */
#pragma once

#include "kernel/util/vec.h"

#define RADIANS_PER_DEGREE (M_PI / 180.0)

typedef struct Point {
    double x, y, z;
} Point;

/* An affine map on column vectors. The last column is the translation. */
typedef struct Transform {
    double rows[3][4];
} Transform;

typedef struct Bounds {
    Point min, max;
} Bounds;

Point point_from_vec3(Vec3 v);
Point point_from_array(const double values[3]);
void point_to_array(Point p, double out[3]);
Vec3 point_to_vec3(Point p);
Point point_add(Point a, Point b);
Point point_sub(Point a, Point b);
Point point_scale(Point p, double factor);
Point point_mix(Point from, Point to, double share);
Point point_cross(Point a, Point b);
double point_dot(Point a, Point b);
double point_length(Point p);
Point point_normalize(Point p);
bool point_is_finite(Point p);
bool point_equals(Point a, Point b);

Transform transform_identity(void);
bool transform_equals(const Transform *a, const Transform *b);
Transform transform_from_translation(Point translation);
/* The map that takes the axes to `x`, `y` and `z`, and the origin to `origin`. */
Transform transform_from_columns(Point x, Point y, Point z, Point origin);
/* Scales, turns about z, then y, then x, and moves. */
Transform transform_from_euler(Point translation, Point degrees, Point scale);
/* Scales, turns by the quaternion (x, y, z, w), which need not be unit, and moves. */
Transform transform_from_quaternion(Point translation, const double rotation[4], Point scale);
/* Looks down its -Z along `forward`, which is not zero. Copes with an `up` along the view. */
Transform transform_look_along(Point eye, Point forward, Point up);

/* Applies `inner`, then `outer`. */
Transform transform_multiply(const Transform *outer, const Transform *inner);
Point transform_column(const Transform *transform, int column);
Point transform_point(const Transform *transform, Point point);
Point transform_direction(const Transform *transform, Point direction);
/* Keeps a normal perpendicular and on its side, under flattening maps too. Not unit. */
Point transform_normal(const Transform *transform, Point normal);
double transform_determinant(const Transform *transform);
bool transform_is_finite(const Transform *transform);

Bounds bounds_empty(void);
bool bounds_are_empty(const Bounds *bounds);
void bounds_grow(Bounds *bounds, Point point);
Point bounds_centre(const Bounds *bounds);
/* Half the diagonal. */
double bounds_radius(const Bounds *bounds);
/* Bits 0, 1 and 2 of `corner` choose the maximum in x, y and z. */
Point bounds_corner(const Bounds *bounds, int corner);
