#include "bvh/split.h"

#include "bvh/cut.h"

#include <float.h>

#define MAX_SPATIAL_BINS 16U
/* Such ranges are subsampled, unless a spatial split needs exact boxes. */
#define MIN_SAMPLED_RANGE 2048U
#define SAMPLE_STRIDE 4U
#define MIN_FOR_SPATIAL_SPLIT 8U

/* A triangle is clipped if its box's area is over this share of `least_overlap`. */
#define CLIPPED_SHARE 0.3f

static bool halves_overlap(const Splitter *splitter, const Split *split)
{
    const Box overlap = box_intersection(split->boxes[0], split->boxes[1]);
    return !box_is_empty(overlap) && box_area(overlap) > splitter->least_overlap;
}

Division range_choose_division(const Splitter *splitter, const ReferenceRange *range,
                               ThreadPool *pool)
{
    if (range->depth >= MAX_HEURISTIC_DEPTH)
        return (Division){.split.cost = INFINITY};
    const uint32_t count = range_size(range);
    const uint32_t useful_bins = 4 + count / 4;
    Binning binning = {
        .map = bin_map(range->extent.centres, (int)min_uint(useful_bins, MAX_BINS)),
        .primitives = splitter->primitives,
        .least_clipped_area = CLIPPED_SHARE * splitter->least_overlap,
        .references = splitter->references + range->begin,
        .count = count,
        .stride = range->limit == range->end && count >= MIN_SAMPLED_RANGE ? SAMPLE_STRIDE : 1,
        .room = range->limit - range->begin,
    };
    Division by_object = {binning.map, binning_best_split(&binning, pool), false};
    if (by_object.split.cost == INFINITY && binning.stride > 1) {
        binning.stride = 1; /* The subsample may have missed the few distinct centroids. */
        by_object.split = binning_best_split(&binning, pool);
    }
    if (binning.room == count || by_object.split.cost == INFINITY ||
        !halves_overlap(splitter, &by_object.split))
        return by_object;
    binning.map = bin_map(range->extent.bounds, (int)min_uint(useful_bins, MAX_SPATIAL_BINS));
    binning.is_spatial = true;
    const Division by_space = {binning.map, binning_best_split(&binning, pool), true};
    return by_space.split.cost < by_object.split.cost ? by_space : by_object;
}

static void swap_references(Reference *a, Reference *b)
{
    const Reference held = *a;
    *a = *b;
    *b = held;
}

static bool lies_below(const Division *division, Float4 point)
{
    const Int4 is_below = bin_places(&division->map, point) < (float)division->split.bin;
    return float4_lanes(is_below) >> division->split.axis & 1;
}

/* Each partition leaves the lower half in [begin, middle) and the upper in [middle, end). */
typedef struct Partition {
    uint32_t middle, end;
} Partition;

static Partition partition_objects(Reference *references, ReferenceRange range, Division division)
{
    uint32_t middle = range.begin;
    for (uint32_t i = range.begin; i < range.end; i++) {
        const bool is_lower = lies_below(&division, references[i].min + references[i].max);
        /* Unconditional, to avoid a branch. */
        swap_references(&references[i], &references[middle]);
        middle += is_lower;
    }
    return (Partition){middle, range.end};
}

typedef enum SplitSide {
    SIDE_LOWER,
    SIDE_UPPER,
    SIDE_BOTH,
} SplitSide;

/* Stich's reference unsplitting: a straddler stays whole if that is cheaper than being in both. */
static SplitSide side_of_straddler(Split *split, Reference reference)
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
    const SplitSide side = change[0] < change[1] ? SIDE_LOWER : SIDE_UPPER;
    if (!(change[side] < 0.0f))
        return SIDE_BOTH;
    split->boxes[side] = box_union(split->boxes[side], reference);
    split->counts[1 - side]--;
    return side;
}

static Partition partition_space(const Splitter *splitter, const ReferenceRange *range,
                                 Division division)
{
    Reference *references = splitter->references;
    Split *split = &division.split;
    Partition partition = {range->begin, range->end};
    for (uint32_t i = range->begin; i < range->end; i++) {
        const Reference reference = references[i];
        SplitSide side = lies_below(&division, reference.max) ? SIDE_LOWER : SIDE_UPPER;
        if (side == SIDE_UPPER && lies_below(&division, reference.min))
            side = side_of_straddler(split, reference);
        if (side == SIDE_BOTH) {
            Cutter cutter = cutter_start(reference, splitter->primitives, split->axis);
            const float plane = bin_boundary(&division.map, split->axis, split->bin);
            references[i] = box_with_payload_of(reference, cutter_slice(&cutter, plane));
            references[partition.end++] =
                box_with_payload_of(reference, cutter_slice(&cutter, INFINITY));
        }
        if (side != SIDE_UPPER)
            swap_references(&references[i], &references[partition.middle++]);
    }
    return partition;
}

static Partition partition_range(const Splitter *splitter, const ReferenceRange *range,
                                 const Division *division)
{
    if (division->split.cost == INFINITY)
        return (Partition){range->begin + range_size(range) / 2, range->end};
    return division->is_spatial ? partition_space(splitter, range, *division)
                                : partition_objects(splitter->references, *range, *division);
}

static void measure_range(const Reference *references, uint32_t begin, uint32_t end,
                          ReferenceRange *range)
{
    Extent extent = extent_empty();
    for (uint32_t i = begin; i < end; i++)
        extent = extent_including(extent, references[i]);
    range->extent = extent;
    range->begin = begin;
    range->limit = range->end = end;
}

/* A range's weight in sharing out spare room. It grows with both its area and its references. */
static double room_weight(const Splitter *splitter, const ReferenceRange *range)
{
    const float area = box_area(range->extent.bounds);
    return range_size(range) >= MIN_FOR_SPATIAL_SPLIT && area > splitter->least_overlap
               ? sqrt((double)min_float(area, FLT_MAX) * range_size(range))
               : 0.0;
}

static void share_room(const Splitter *splitter, ReferenceRange halves[2], uint32_t room)
{
    const double weights[2] = {room_weight(splitter, &halves[0]),
                               room_weight(splitter, &halves[1])};
    const uint32_t lower_room =
        weights[0] > 0.0 ? (uint32_t)(weights[0] / (weights[0] + weights[1]) * room) : 0;
    Reference *references = splitter->references;

    /* Order does not matter, so the upper half shifts by moving its front to its back. */
    const uint32_t moved = min_uint(lower_room, range_size(&halves[1]));
    for (uint32_t i = 0; i < moved; i++)
        references[halves[1].end + lower_room - 1 - i] = references[halves[1].begin + i];
    halves[0].limit = halves[1].begin += lower_room;
    halves[1].end += lower_room;
    halves[1].limit = halves[1].end + (weights[1] > 0.0 ? room - lower_room : 0);
}

void range_divide(const Splitter *splitter, const ReferenceRange *range, const Division *division,
                  ReferenceRange halves[2])
{
    const Partition partition = partition_range(splitter, range, division);
    measure_range(splitter->references, range->begin, partition.middle, &halves[0]);
    measure_range(splitter->references, partition.middle, partition.end, &halves[1]);
    halves[0].depth = halves[1].depth = range->depth + 1;
    if (range->limit > partition.end)
        share_room(splitter, halves, range->limit - partition.end);
}
