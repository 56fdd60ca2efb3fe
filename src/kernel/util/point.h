/* Points and affine maps in double precision. The host places a scene with them, and every device
 * skins with them. */
#pragma once

#include "kernel/util/vec.h"

typedef struct Point {
    double x, y, z;
} Point;

/* An affine map on column vectors. The last column is the translation. */
typedef struct Transform {
    double rows[3][4];
} Transform;

HELIO_KERNEL Point point_add(Point a, Point b)
{
    const Point sum = {a.x + b.x, a.y + b.y, a.z + b.z};
    return sum;
}

HELIO_KERNEL Point point_sub(Point a, Point b)
{
    const Point difference = {a.x - b.x, a.y - b.y, a.z - b.z};
    return difference;
}

HELIO_KERNEL Point point_scale(Point p, double factor)
{
    const Point scaled = {p.x * factor, p.y * factor, p.z * factor};
    return scaled;
}

HELIO_KERNEL Point point_cross(Point a, Point b)
{
    const Point across = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return across;
}

HELIO_KERNEL double point_dot(Point a, Point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

HELIO_KERNEL double point_length(Point p)
{
    return sqrt(point_dot(p, p));
}

HELIO_KERNEL Point point_normalize(Point p)
{
    const double length = point_length(p);
    return length > 0.0 ? point_scale(p, 1.0 / length) : p;
}

/* The map that takes the axes to `x`, `y` and `z`, and the origin to `origin`. */
HELIO_KERNEL Transform transform_from_columns(Point x, Point y, Point z, Point origin)
{
    const Transform transform = {{
        {x.x, y.x, z.x, origin.x},
        {x.y, y.y, z.y, origin.y},
        {x.z, y.z, z.z, origin.z},
    }};
    return transform;
}

HELIO_KERNEL Point transform_column(const Transform *transform, int column)
{
    const double(*rows)[4] = transform->rows;
    const Point point = {rows[0][column], rows[1][column], rows[2][column]};
    return point;
}

HELIO_KERNEL Point transform_direction(const Transform *transform, Point direction)
{
    const Point along_x = point_scale(transform_column(transform, 0), direction.x);
    const Point along_y = point_scale(transform_column(transform, 1), direction.y);
    const Point along_z = point_scale(transform_column(transform, 2), direction.z);
    return point_add(point_add(along_x, along_y), along_z);
}

HELIO_KERNEL Point transform_point(const Transform *transform, Point point)
{
    return point_add(transform_direction(transform, point), transform_column(transform, 3));
}

HELIO_KERNEL double transform_determinant(const Transform *transform)
{
    const Point across =
        point_cross(transform_column(transform, 1), transform_column(transform, 2));
    return point_dot(transform_column(transform, 0), across);
}

/* Keeps a normal perpendicular and on its side, under flattening maps too. Not unit. */
HELIO_KERNEL Point transform_normal(const Transform *transform, Point normal)
{
    const Point x = transform_column(transform, 0);
    const Point y = transform_column(transform, 1);
    const Point z = transform_column(transform, 2);
    const Point zero = {0.0, 0.0, 0.0};
    const Transform cofactors =
        transform_from_columns(point_cross(y, z), point_cross(z, x), point_cross(x, y), zero);
    const double side = transform_determinant(transform) < 0.0 ? -1.0 : 1.0;
    return point_scale(transform_direction(&cofactors, normal), side);
}
