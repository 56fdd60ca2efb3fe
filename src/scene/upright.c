#include "scene/upright.h"

HelioUpAxis scene_up_axis(const Scene *scene, HelioUpAxis wanted)
{
    if (wanted == HELIO_UP_AUTO)
        wanted = scene->settings.render.world.up_axis;
    return wanted == HELIO_UP_AUTO ? HELIO_UP_Y : wanted;
}

Point up_direction(HelioUpAxis up)
{
    return point_from_upright((Point){0, 1, 0}, up);
}

/* The conventions are COLLADA's. With Z up the front is -Y, and with X up it is +Z. Subtracting
 * from zero, unlike negation, makes no negative zero. */
Point point_to_upright(Point point, HelioUpAxis up)
{
    if (up == HELIO_UP_X)
        return (Point){0.0 - point.y, point.x, point.z};
    return up == HELIO_UP_Z ? (Point){point.x, point.z, 0.0 - point.y} : point;
}

Point point_from_upright(Point point, HelioUpAxis up)
{
    if (up == HELIO_UP_X)
        return (Point){point.y, 0.0 - point.x, point.z};
    return up == HELIO_UP_Z ? (Point){point.x, 0.0 - point.z, point.y} : point;
}

static Transform turn_columns(const Transform *transform, Point (*turn)(Point, HelioUpAxis),
                              HelioUpAxis up)
{
    Point columns[4];
    for (int i = 0; i < 4; i++)
        columns[i] = turn(transform_column(transform, i), up);
    return transform_from_columns(columns[0], columns[1], columns[2], columns[3]);
}

Transform transform_to_upright(const Transform *transform, HelioUpAxis up)
{
    return turn_columns(transform, point_to_upright, up);
}

Transform transform_from_upright(const Transform *transform, HelioUpAxis up)
{
    return turn_columns(transform, point_from_upright, up);
}

Bounds bounds_to_upright(const Bounds *bounds, HelioUpAxis up)
{
    Bounds turned = bounds_empty();
    if (!bounds_are_empty(bounds)) {
        bounds_grow(&turned, point_to_upright(bounds->min, up));
        bounds_grow(&turned, point_to_upright(bounds->max, up));
    }
    return turned;
}
