#include "scene/transform.h"

Point point_from_vec3(Vec3 v)
{
    return (Point){v.x, v.y, v.z};
}

Point point_from_array(const double values[3])
{
    return (Point){values[0], values[1], values[2]};
}

void point_to_array(Point p, double out[3])
{
    out[0] = p.x;
    out[1] = p.y;
    out[2] = p.z;
}

Vec3 point_to_vec3(Point p)
{
    return vec3((float)p.x, (float)p.y, (float)p.z);
}

Point point_mix(Point from, Point to, double share)
{
    return point_add(from, point_scale(point_sub(to, from), share));
}

bool point_is_finite(Point p)
{
    return isfinite(p.x) && isfinite(p.y) && isfinite(p.z);
}

bool point_equals(Point a, Point b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

bool transform_equals(const Transform *a, const Transform *b)
{
    bool equal = true;
    for (int column = 0; column < 4; column++)
        equal &= point_equals(transform_column(a, column), transform_column(b, column));
    return equal;
}

Transform transform_identity(void)
{
    return (Transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

Transform transform_from_translation(Point translation)
{
    return transform_from_columns((Point){1, 0, 0}, (Point){0, 1, 0}, (Point){0, 0, 1},
                                  translation);
}

/* Exact at quarter turns, so that walls placed by them stay aligned with the axes. */
static Transform rotation_about(int axis, double degrees)
{
    double cosine = cos(degrees * RADIANS_PER_DEGREE);
    double sine = sin(degrees * RADIANS_PER_DEGREE);
    if (fmod(degrees, 90.0) == 0.0) {
        cosine = round(cosine);
        sine = round(sine);
    }
    const int first = (axis + 1) % 3;
    const int second = (axis + 2) % 3;
    Transform rotation = transform_identity();
    rotation.rows[first][first] = cosine;
    rotation.rows[first][second] = -sine;
    rotation.rows[second][first] = sine;
    rotation.rows[second][second] = cosine;
    return rotation;
}

static Transform scale_turn_move(Point scale, const Transform *rotation, Point translation)
{
    return transform_from_columns(point_scale(transform_column(rotation, 0), scale.x),
                                  point_scale(transform_column(rotation, 1), scale.y),
                                  point_scale(transform_column(rotation, 2), scale.z), translation);
}

Transform transform_from_euler(Point translation, Point degrees, Point scale)
{
    const Transform about_x = rotation_about(0, degrees.x);
    const Transform about_y = rotation_about(1, degrees.y);
    const Transform about_z = rotation_about(2, degrees.z);
    const Transform z_then_y = transform_multiply(&about_y, &about_z);
    const Transform rotation = transform_multiply(&about_x, &z_then_y);
    return scale_turn_move(scale, &rotation, translation);
}

Transform transform_from_quaternion(Point translation, const double rotation[4], Point scale)
{
    const double x = rotation[0];
    const double y = rotation[1];
    const double z = rotation[2];
    const double w = rotation[3];
    const double norm = x * x + y * y + z * z + w * w;
    const double s = norm > 0.0 ? 2.0 / norm : 0.0;
    const Transform matrix = {{
        {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0},
        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0},
        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0},
    }};
    return scale_turn_move(scale, &matrix, translation);
}

Transform transform_look_along(Point eye, Point forward, Point up)
{
    const Point back = point_normalize(point_scale(forward, -1.0));
    Point right = point_cross(point_normalize(up), back);
    if (point_length(right) < 1e-9) {
        const Point other_up = fabs(back.y) > 0.9 ? (Point){0, 0, -back.y} : (Point){0, 1, 0};
        right = point_cross(other_up, back);
    }
    right = point_normalize(right);
    return transform_from_columns(right, point_cross(back, right), back, eye);
}

Transform transform_multiply(const Transform *outer, const Transform *inner)
{
    return transform_from_columns(transform_direction(outer, transform_column(inner, 0)),
                                  transform_direction(outer, transform_column(inner, 1)),
                                  transform_direction(outer, transform_column(inner, 2)),
                                  transform_point(outer, transform_column(inner, 3)));
}

bool transform_is_finite(const Transform *transform)
{
    for (int column = 0; column < 4; column++) {
        if (!point_is_finite(transform_column(transform, column)))
            return false;
    }
    return true;
}

Bounds bounds_empty(void)
{
    return (Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

bool bounds_are_empty(const Bounds *bounds)
{
    return bounds->min.x > bounds->max.x;
}

static void interval_grow(double *low, double *high, double value)
{
    *low = value < *low ? value : *low;
    *high = value > *high ? value : *high;
}

void bounds_grow(Bounds *bounds, Point point)
{
    interval_grow(&bounds->min.x, &bounds->max.x, point.x);
    interval_grow(&bounds->min.y, &bounds->max.y, point.y);
    interval_grow(&bounds->min.z, &bounds->max.z, point.z);
}

Point bounds_centre(const Bounds *bounds)
{
    return point_mix(bounds->min, bounds->max, 0.5);
}

double bounds_radius(const Bounds *bounds)
{
    return 0.5 * point_length(point_sub(bounds->max, bounds->min));
}

Point bounds_corner(const Bounds *bounds, int corner)
{
    return (Point){(corner & 1) ? bounds->max.x : bounds->min.x,
                   (corner & 2) ? bounds->max.y : bounds->min.y,
                   (corner & 4) ? bounds->max.z : bounds->min.z};
}
