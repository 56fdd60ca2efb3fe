/* Ear clipping (Meisters 1975). A convex polygon becomes a fan round its first point. */
#include "import/mesh/triangulate.h"

/* This budget keeps the time linear in the size of the file. It is ample for 10,000 points. */
#define MAX_TESTS_A_POINT 20000U

bool triangulator_begin(Triangulator *triangulator, uint32_t count)
{
    triangulator->points.count = count;
    triangulator->reflex_points.count = 0;
    return array_reserve(&triangulator->points, count) &&
           array_reserve(&triangulator->reflex_points, count);
}

void triangulator_free(Triangulator *triangulator)
{
    array_free(&triangulator->points);
    array_free(&triangulator->reflex_points);
}

/* Projects the polygon to 2D, along the axis from which it has the most area. */
static void flatten(OutlinePoint *points, uint32_t count)
{
    Point normal = {0};
    for (uint32_t i = 2; i < count; i++)
        normal = point_add(normal, point_cross(point_sub(points[i - 1].position, points->position),
                                               point_sub(points[i].position, points->position)));
    const double areas[3] = {normal.x, normal.y, normal.z};
    int axis = 0;
    for (int other = 1; other < 3; other++)
        axis = fabs(areas[other]) > fabs(areas[axis]) ? other : axis;
    for (uint32_t i = 0; i < count; i++) {
        OutlinePoint *point = &points[i];
        const double position[3] = {point->position.x, point->position.y, point->position.z};
        point->x = position[(axis + 1) % 3];
        point->y = areas[axis] < 0.0 ? -position[(axis + 2) % 3] : position[(axis + 2) % 3];
        point->previous = i > 0 ? i - 1 : count - 1;
        point->next = i + 1 < count ? i + 1 : 0;
        point->is_clipped = false;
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

void triangulator_cut(Triangulator *triangulator, uint32_t *triangles)
{
    OutlinePoint *points = triangulator->points.items;
    const uint32_t count = (uint32_t)triangulator->points.count;
    flatten(points, count);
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
}
