#include "compile/bvh/split.h"

enum {
    MAX_BINS = 32,
    SPATIAL_BINS = 16,
    LEAST_FOR_SPATIAL_SPLIT = 8,
    MAX_HEURISTIC_DEPTH = 48, /* Deeper ranges are halved, which bounds the height of the tree. */
};

typedef struct Bins {
    Box boxes[MAX_BINS];
    uint32_t entries[MAX_BINS], exits[MAX_BINS]; /* References that begin, and end, in each. */
} Bins;

typedef struct BinMap {
    Float4 origin, scale;
    int count;
} BinMap;

typedef struct Split {
    float cost;
    int axis;
    int bin; /* The first on the upper side. */
    Box boxes[2];
    uint32_t counts[2];
} Split;

Box primitive_box(const Primitive *primitive)
{
    const Float4 a = float4_of_point(primitive->a);
    const Box box = box_including((Box){a, a}, float4_of_point(primitive->b));
    return primitive_is_triangle(primitive->flags)
               ? box_including(box, float4_of_point(primitive->c))
               : box;
}

static BinMap bin_map(Box over, int count)
{
    const Float4 size = over.max - over.min;
    const Int4 is_wide = size > float4_splat(1e-30f);
    const Float4 scale = (float)count / float4_max(size, float4_splat(1e-30f));
    return (BinMap){over.min, (Float4)((Int4)scale & is_wide), count};
}

static Int4 bins_of(const BinMap *map, Float4 point)
{
    const Float4 place = float4_max((point - map->origin) * map->scale, float4_splat(0.0f));
    return __builtin_convertvector(float4_min(place, float4_splat((float)(map->count - 1))), Int4);
}

static void bins_clear(Bins *bins, int count)
{
    for (int i = 0; i < count; i++) {
        bins->boxes[i] = box_empty();
        bins->entries[i] = bins->exits[i] = 0;
    }
}

/* Improves `best` with any boundary between bins that leaves at most `room` references. */
static void sweep(const Bins *bins, const uint32_t *exits, int count, int axis, uint32_t room,
                  Split *best)
{
    Box above[MAX_BINS];
    uint32_t count_above[MAX_BINS];
    Box box = box_empty();
    uint32_t total = 0;
    for (int bin = count - 1; bin > 0; bin--) {
        above[bin] = box = box_union(box, bins->boxes[bin]);
        count_above[bin] = total += exits[bin];
    }
    box = box_empty();
    total = 0;
    for (int bin = 1; bin < count; bin++) {
        box = box_union(box, bins->boxes[bin - 1]);
        total += bins->entries[bin - 1];
        if (total == 0 || count_above[bin] == 0 || total + count_above[bin] > room)
            continue;
        const float cost =
            box_area(box) * (float)total + box_area(above[bin]) * (float)count_above[bin];
        if (cost < best->cost)
            *best = (Split){cost, axis, bin, {box, above[bin]}, {total, count_above[bin]}};
    }
}

static Split find_object_split(const Splitter *splitter, const Range *range, const BinMap *map)
{
    Bins bins[3];
    for (int axis = 0; axis < 3; axis++)
        bins_clear(&bins[axis], map->count);
    for (uint32_t i = range->begin; i < range->end; i++) {
        const Reference reference = splitter->references[i];
        const Int4 bin = bins_of(map, reference.min + reference.max);
        for (int axis = 0; axis < 3; axis++) {
            bins[axis].boxes[bin[axis]] = box_union(bins[axis].boxes[bin[axis]], reference);
            bins[axis].entries[bin[axis]]++;
        }
    }
    Split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++)
        sweep(&bins[axis], bins[axis].entries, map->count, axis, UINT32_MAX, &best);
    return best;
}

/* The boxes round what lies of a primitive, within `box`, on each side of a plane. */
static void cut_reference(const Primitive *primitive, Box box, int axis, float plane, Box parts[2])
{
    parts[0] = parts[1] = box;
    if (primitive_is_triangle(primitive->flags)) {
        const Float4 corners[4] = {float4_of_point(primitive->a), float4_of_point(primitive->b),
                                   float4_of_point(primitive->c), float4_of_point(primitive->a)};
        Box sides[2] = {box_empty(), box_empty()};
        for (int i = 0; i < 3; i++) {
            const Float4 from = corners[i];
            const Float4 to = corners[i + 1];
            const bool is_above = from[axis] > plane;
            sides[is_above] = box_including(sides[is_above], from);
            if (is_above != (to[axis] > plane)) {
                const Float4 crossing =
                    from + (to - from) * ((plane - from[axis]) / (to[axis] - from[axis]));
                sides[0] = box_including(sides[0], crossing);
                sides[1] = box_including(sides[1], crossing);
            }
        }
        /* Clamped, not intersected: rounding must never make a part vanish. */
        for (int side = 0; side < 2; side++) {
            if (box_is_empty(sides[side]))
                continue;
            parts[side].min = float4_min(float4_max(sides[side].min, box.min), box.max);
            parts[side].max = float4_max(float4_min(sides[side].max, box.max), box.min);
        }
    }
    parts[0].max[axis] = clamp_float(plane, parts[0].min[axis], parts[0].max[axis]);
    parts[1].min[axis] = clamp_float(plane, parts[1].min[axis], parts[1].max[axis]);
}

static float bin_boundary(const BinMap *map, int axis, int bin)
{
    return map->origin[axis] + (float)bin / map->scale[axis];
}

/* Stich, Friedrich and Dietrich (2009): chop each reference into the bins that it crosses. */
static Split find_spatial_split(const Splitter *splitter, const Range *range, const BinMap *map)
{
    Bins bins[3];
    for (int axis = 0; axis < 3; axis++)
        bins_clear(&bins[axis], map->count);
    for (uint32_t i = range->begin; i < range->end; i++) {
        const Reference reference = splitter->references[i];
        const Primitive *primitive = &splitter->primitives[reference_primitive(reference)];
        const Int4 first = bins_of(map, reference.min);
        const Int4 last = bins_of(map, reference.max);
        for (int axis = 0; axis < 3; axis++) {
            Box *boxes = bins[axis].boxes;
            Box parts[2] = {reference, reference};
            for (int bin = first[axis]; bin < last[axis]; bin++) {
                cut_reference(primitive, parts[1], axis, bin_boundary(map, axis, bin + 1), parts);
                boxes[bin] = box_union(boxes[bin], parts[0]);
            }
            boxes[last[axis]] = box_union(boxes[last[axis]], parts[1]);
            bins[axis].entries[first[axis]]++;
            bins[axis].exits[last[axis]]++;
        }
    }
    Split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++)
        sweep(&bins[axis], bins[axis].exits, map->count, axis, range->limit - range->begin, &best);
    return best;
}

static void swap_references(Reference *a, Reference *b)
{
    const Reference held = *a;
    *a = *b;
    *b = held;
}

/* Each partition leaves the lower half in [begin, middle) and the upper in [middle, end). */
typedef struct Partition {
    uint32_t middle, end;
} Partition;

static Partition partition_objects(const Splitter *splitter, const Range *range, const BinMap *map,
                                   const Split *split)
{
    Reference *references = splitter->references;
    uint32_t middle = range->begin;
    for (uint32_t i = range->begin; i < range->end; i++) {
        const Int4 bin = bins_of(map, references[i].min + references[i].max);
        swap_references(&references[i], &references[middle]); /* Always, to spare a branch. */
        middle += bin[split->axis] < split->bin;
    }
    return (Partition){middle, range->end};
}

typedef enum Side {
    SIDE_LOWER,
    SIDE_UPPER,
    SIDE_BOTH,
} Side;

/* A reference across the plane stays whole where growing one side costs less than being in both. */
static Side side_of_straddler(Split *split, Reference reference)
{
    float change[2];
    for (int side = 0; side < 2; side++) {
        const float growth =
            box_area(box_union(split->boxes[side], reference)) - box_area(split->boxes[side]);
        const bool may_leave_other = split->counts[1 - side] > 1;
        change[side] = may_leave_other
                           ? growth * (float)split->counts[side] - box_area(split->boxes[1 - side])
                           : INFINITY;
    }
    const Side side = change[0] < change[1] ? SIDE_LOWER : SIDE_UPPER;
    if (!(change[side] < 0.0f))
        return SIDE_BOTH;
    split->boxes[side] = box_union(split->boxes[side], reference);
    split->counts[1 - side]--;
    return side;
}

static Partition partition_space(const Splitter *splitter, const Range *range, const BinMap *map,
                                 Split split)
{
    Reference *references = splitter->references;
    Partition partition = {range->begin, range->end};
    for (uint32_t i = range->begin; i < range->end; i++) {
        const Reference reference = references[i];
        Side side = bins_of(map, reference.max)[split.axis] < split.bin ? SIDE_LOWER : SIDE_UPPER;
        if (side == SIDE_UPPER && bins_of(map, reference.min)[split.axis] < split.bin)
            side = side_of_straddler(&split, reference);
        if (side == SIDE_BOTH) {
            const uint32_t primitive = reference_primitive(reference);
            Box parts[2];
            cut_reference(&splitter->primitives[primitive], reference, split.axis,
                          bin_boundary(map, split.axis, split.bin), parts);
            references[i] = reference_create(parts[0], primitive);
            references[partition.end++] = reference_create(parts[1], primitive);
        }
        if (side != SIDE_UPPER)
            swap_references(&references[i], &references[partition.middle++]);
    }
    return partition;
}

static Partition partition_range(const Splitter *splitter, const Range *range)
{
    const uint32_t count = range->end - range->begin;
    const Partition halved = {range->begin + count / 2, range->end};
    if (count == 2 || range->depth >= MAX_HEURISTIC_DEPTH)
        return halved;
    const BinMap by_centre = bin_map(range->centres, (int)min_uint(4 + count / 4, MAX_BINS));
    const Split by_object = find_object_split(splitter, range, &by_centre);
    if (by_object.cost == INFINITY)
        return halved;

    const Box overlap = box_intersection(by_object.boxes[0], by_object.boxes[1]);
    if (range->limit > range->end && count >= LEAST_FOR_SPATIAL_SPLIT && !box_is_empty(overlap) &&
        box_area(overlap) > splitter->least_overlap) {
        const BinMap by_extent = bin_map(range->bounds, SPATIAL_BINS);
        const Split by_space = find_spatial_split(splitter, range, &by_extent);
        if (by_space.cost < by_object.cost)
            return partition_space(splitter, range, &by_extent, by_space);
    }
    return partition_objects(splitter, range, &by_centre, &by_object);
}

static Range measure_range(const Reference *references, uint32_t begin, uint32_t end)
{
    Range range = {.bounds = box_empty(), .centres = box_empty(), .begin = begin, .end = end};
    for (uint32_t i = begin; i < end; i++)
        range_include(&range, references[i]);
    return range;
}

void range_split(const Splitter *splitter, const Range *range, Range halves[2])
{
    const Partition partition = partition_range(splitter, range);
    const uint32_t lower_count = partition.middle - range->begin;
    const uint32_t upper_count = partition.end - partition.middle;
    const uint64_t room = range->limit - partition.end;
    const uint32_t lower_room = (uint32_t)(room * lower_count / (lower_count + upper_count));

    /* Order does not matter, so the upper half shifts by moving its front to its back. */
    Reference *references = splitter->references;
    const uint32_t moved = min_uint(lower_room, upper_count);
    for (uint32_t i = 0; i < moved; i++)
        references[partition.end + lower_room - 1 - i] = references[partition.middle + i];

    halves[0] = measure_range(references, range->begin, partition.middle);
    halves[1] =
        measure_range(references, partition.middle + lower_room, partition.end + lower_room);
    halves[0].limit = halves[1].begin;
    halves[1].limit = range->limit;
    halves[0].depth = halves[1].depth = range->depth + 1;
}
