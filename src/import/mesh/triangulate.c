/* Ear clipping (Meisters 1975). A convex polygon becomes a fan round its first point. */
#include "import/mesh/triangulate.h"

/* This budget keeps the time linear in the size of the file. It is ample for 10,000 points. */
#define MAX_TESTS_A_POINT 20000U

typedef struct OutlinePoint {
    double x, y; /* In the polygon's plane, where it runs anticlockwise. */
    uint32_t previous, next;
    bool is_clipped;
} OutlinePoint;

Point polygon_normal(const Point *positions, const Corner *corners, uint32_t count)
{
    const Point first = positions[corners[0].position];
    Point sum = {0};
    for (uint32_t i = 2; i < count; i++)
        sum = point_add(sum, point_cross(point_sub(positions[corners[i - 1].position], first),
                                         point_sub(positions[corners[i].position], first)));
    return sum;
}

void triangulator_free(Triangulator *triangulator)
{
    array_free(&triangulator->points);
    array_free(&triangulator->reflex_points);
}

/* Projects the polygon to 2D, along the axis from which it has the most area. */
static void flatten(const Point *positions, const Corner *corners, uint32_t count,
                    OutlinePoint *points)
{
    double areas[3];
    point_to_array(polygon_normal(positions, corners, count), areas);
    int axis = 0;
    for (int other = 1; other < 3; other++)
        axis = fabs(areas[other]) > fabs(areas[axis]) ? other : axis;
    for (uint32_t i = 0; i < count; i++) {
        const Point *corner = &positions[corners[i].position];
        const double position[3] = {corner->x, corner->y, corner->z};
        points[i] = (OutlinePoint){
            .x = position[(axis + 1) % 3],
            .y = areas[axis] < 0.0 ? -position[(axis + 2) % 3] : position[(axis + 2) % 3],
            .previous = i > 0 ? i - 1 : count - 1,
            .next = i + 1 < count ? i + 1 : 0,
        };
    }
}

/* Positive for a turn to the left. */
static double turn(const OutlinePoint *a, const OutlinePoint *b, const OutlinePoint *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const OutlinePoint *a, const OutlinePoint *b)
{
    return a->x == b->x && a->y == b->y;
}

static bool is_ear(const Triangulator *triangulator, uint32_t index)
{
    const OutlinePoint *points = triangulator->points.items;
    const OutlinePoint *tip = &points[index];
    const OutlinePoint *before = &points[tip->previous];
    const OutlinePoint *after = &points[tip->next];
    if (coincide(before, tip) || coincide(tip, after) || coincide(before, after))
        return true;
    if (turn(before, tip, after) <= 0.0)
        return false;
    for (size_t i = 0; i < triangulator->reflex_points.count; i++) {
        const OutlinePoint *other = &points[triangulator->reflex_points.items[i]];
        /* An outline with a hole visits both ends of the bridge to that hole twice. */
        if (other->is_clipped || coincide(other, before) || coincide(other, tip) ||
            coincide(other, after))
            continue;
        if (turn(before, tip, other) >= 0.0 && turn(tip, after, other) >= 0.0 &&
            turn(after, before, other) >= 0.0)
            return false;
    }
    return true;
}

/* An outline that crosses itself may have no ear; then any point will do. */
static uint32_t find_ear(Triangulator *triangulator, uint32_t start, uint64_t *budget)
{
    const size_t cost = triangulator->reflex_points.count + 1;
    uint32_t index = start;
    do {
        if (*budget < cost) {
            triangulator->gave_up = true;
            break;
        }
        *budget -= cost;
        if (is_ear(triangulator, index))
            return index;
        index = triangulator->points.items[index].next;
    } while (index != start);
    return start;
}

bool triangulator_cut(Triangulator *triangulator, const Point *positions, const Corner *corners,
                      uint32_t count, uint32_t *triangles)
{
    if (!array_reserve(&triangulator->points, count) ||
        !array_reserve(&triangulator->reflex_points, count))
        return false;
    OutlinePoint *points = triangulator->points.items;
    flatten(positions, corners, count, points);
    triangulator->reflex_points.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (turn(&points[points[i].previous], &points[i], &points[points[i].next]) <= 0.0)
            triangulator->reflex_points.items[triangulator->reflex_points.count++] = i;
    }
    uint64_t budget = (uint64_t)MAX_TESTS_A_POINT * count;
    uint32_t index = 1;
    for (uint32_t remaining = count; remaining >= 3; remaining--) {
        if (remaining > 3)
            index = find_ear(triangulator, index, &budget);
        OutlinePoint *tip = &points[index];
        *triangles++ = tip->previous;
        *triangles++ = index;
        *triangles++ = tip->next;
        points[tip->previous].next = tip->next;
        points[tip->next].previous = tip->previous;
        tip->is_clipped = true;
        index = tip->next;
    }
    return true;
}
