/* Polygons with holes. Each hole is joined to the outline by a bridge that is walked both ways,
 * which leaves one outline to be cut into triangles (Eberly, "Triangulation by Ear Clipping"). */
#include "import/convert/helper/conversion.h"

typedef struct Ring {
    uint32_t first, count;
    uint32_t outermost; /* The corner that is furthest along the sweep. */
    double reach;       /* How far that is. */
} Ring;

typedef ARRAY(Ring) Rings;

typedef struct Plane {
    const Point *points;
    Point normal;
} Plane;

/* Positive for a turn to the left. */
static double turn(const Plane *plane, uint32_t a, uint32_t b, uint32_t c)
{
    const Point *points = plane->points;
    return point_dot(plane->normal,
                     point_cross(point_sub(points[b], points[a]), point_sub(points[c], points[a])));
}

/* Leaves `rings` empty unless the points have the form that mend_collada gives them. */
static void find_rings(const Point *points, uint32_t count, Rings *rings)
{
    uint32_t first = 1;
    for (uint32_t i = 4; point_equals(points[0], points[1]) && i < count; i++) {
        if (i >= first + 3 && point_equals(points[i], points[first])) {
            push(rings, (Ring){.first = first, .count = i - first});
            first = i + 1;
        }
    }
    rings->count = first == count ? rings->count : 0;
}

static Point ring_normal(const Point *points, const Ring *ring)
{
    const Point *own = points + ring->first;
    Point sum = {0};
    for (uint32_t i = 2; i < ring->count; i++)
        sum = point_add(sum, point_cross(point_sub(own[i - 1], own[0]), point_sub(own[i], own[0])));
    return sum;
}

static int compare_reaches(const void *a, const void *b)
{
    const double difference = ((const Ring *)b)->reach - ((const Ring *)a)->reach;
    return (difference > 0.0) - (difference < 0.0);
}

/* Whether a bridge from `from` reaches that corner of the outline from inside, crossing no edge. */
static bool can_see(const Plane *plane, const Outline *outline, uint32_t from, size_t place)
{
    const size_t count = outline->count;
    const uint32_t before = outline->items[(place + count - 1) % count].position;
    const uint32_t to = outline->items[place].position;
    const uint32_t after = outline->items[(place + 1) % count].position;
    const int sides = (turn(plane, before, to, from) > 0.0) + (turn(plane, to, after, from) > 0.0);
    bool is_clear = sides >= (turn(plane, before, to, after) > 0.0 ? 2 : 1);
    for (size_t i = 0; is_clear && i < count; i++) {
        const uint32_t a = outline->items[i].position;
        const uint32_t b = outline->items[(i + 1) % count].position;
        is_clear = turn(plane, from, to, a) * turn(plane, from, to, b) >= 0.0 ||
                   turn(plane, a, b, from) * turn(plane, a, b, to) >= 0.0;
    }
    return is_clear;
}

/* The bridge goes onward along the sweep, where no hole that is yet to be joined can be. */
static void join_hole(const Plane *plane, Point sweep, const Ring *hole, Outline *outline)
{
    const uint32_t from = hole->first + hole->outermost;
    size_t best = 0;
    double least = INFINITY;
    for (size_t place = outline->count; place-- > 0;) {
        const Point step =
            point_sub(plane->points[outline->items[place].position], plane->points[from]);
        const double distance = point_dot(step, step);
        if (distance < least && point_dot(step, sweep) > 0.0 &&
            can_see(plane, outline, from, place)) {
            least = distance;
            best = place;
        }
    }
    const size_t added = (size_t)hole->count + 2;
    require_memory(array_reserve(outline, outline->count + added) && outline->items);
    Corner *at = outline->items + best;
    memmove(at + added, at, (outline->count - best) * sizeof *at);
    outline->count += added;
    const bool runs_backward = point_dot(ring_normal(plane->points, hole), plane->normal) > 0.0;
    for (uint32_t i = 0; i <= hole->count; i++) {
        const uint32_t steps = runs_backward ? hole->count - i : i;
        at[i + 1] = (Corner){.position = hole->first + (hole->outermost + steps) % hole->count};
    }
}

void join_holes(const Point *points, Outline *outline)
{
    Rings rings = {0};
    find_rings(points, (uint32_t)outline->count, &rings);
    if (rings.count > 1) {
        const Plane plane = {points, ring_normal(points, rings.items)};
        /* It is askew, so that the rows of windows in a wall do not line up with it. */
        const Point sweep = point_cross(plane.normal, (Point){0.5381, 0.3119, 0.7831});
        for (Ring *hole = rings.items + 1; hole < rings.items + rings.count; hole++) {
            hole->reach = -INFINITY;
            for (uint32_t i = 0; i < hole->count; i++) {
                const double reach = point_dot(points[hole->first + i], sweep);
                hole->outermost = reach > hole->reach ? i : hole->outermost;
                hole->reach = fmax(reach, hole->reach);
            }
        }
        qsort(rings.items + 1, rings.count - 1, sizeof *rings.items, compare_reaches);
        outline->count = rings.items->count;
        for (uint32_t i = 0; i < outline->count; i++)
            outline->items[i].position = rings.items->first + i;
        for (size_t i = 1; i < rings.count; i++)
            join_hole(&plane, sweep, &rings.items[i], outline);
    }
    array_free(&rings);
}
