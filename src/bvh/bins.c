#include "bvh/bins.h"

#include "bvh/cut.h"

#define CHUNK_COUNT 16

typedef struct Bins {
    Box boxes[MAX_BINS][3];
    Int4 entries[MAX_BINS], exits[MAX_BINS]; /* By axis, the references that begin and end there. */
} Bins;

static Int4 bins_of(const BinMap *map, Float4 point)
{
    const Float4 place = float4_max(bin_places(map, point), float4_splat(0.0f));
    return __builtin_convertvector(float4_min(place, float4_splat((float)(map->count - 1))), Int4);
}

static void bin_whole(const Binning *binning, uint32_t begin, uint32_t end, Bins *restrict bins)
{
    const BinMap map = binning->map;
    const Reference *references = binning->references;
    const uint32_t stride = binning->stride;
    for (uint32_t i = begin + (-begin & (stride - 1)); i < end; i += stride) {
        const Reference reference = references[i];
        const Int4 bin = bins_of(&map, reference.min + reference.max);
        for (int axis = 0; axis < 3; axis++) {
            const uint32_t at = (uint32_t)bin[axis];
            bins->boxes[at][axis] = box_union(reference, bins->boxes[at][axis]);
            bins->entries[at][axis]++;
        }
    }
}

static void chop(const Binning *binning, Reference reference, int axis, int first, int last,
                 Bins *restrict bins)
{
    const bool is_large = box_area(reference) > binning->least_clipped_area;
    Cutter cutter = cutter_start(reference, is_large ? binning->primitives : NULL, axis);
    for (int bin = first; bin <= last; bin++) {
        const float plane = bin < last ? bin_boundary(&binning->map, axis, bin + 1) : INFINITY;
        bins->boxes[bin][axis] = box_union(bins->boxes[bin][axis], cutter_slice(&cutter, plane));
    }
}

/* Stich, Friedrich and Dietrich (2009): chop each reference into the bins that it crosses. */
static void bin_chopped(const Binning *binning, uint32_t begin, uint32_t end, Bins *restrict bins)
{
    const BinMap map = binning->map;
    for (uint32_t i = begin; i < end; i++) {
        const Reference reference = binning->references[i];
        const Int4 first = bins_of(&map, reference.min);
        const Int4 last = bins_of(&map, reference.max);
        for (int axis = 0; axis < 3; axis++) {
            bins->entries[first[axis]][axis]++;
            bins->exits[last[axis]][axis]++;
            Box *box = &bins->boxes[first[axis]][axis];
            if (first[axis] == last[axis])
                *box = box_union(reference, *box);
            else
                chop(binning, reference, axis, first[axis], last[axis], bins);
        }
    }
}

static void fill_bins(const Binning *binning, uint32_t begin, uint32_t end, Bins *bins)
{
    for (int bin = 0; bin < binning->map.count; bin++) {
        for (int axis = 0; axis < 3; axis++)
            bins->boxes[bin][axis] = box_empty();
        bins->entries[bin] = bins->exits[bin] = (Int4){0};
    }
    if (binning->is_spatial)
        bin_chopped(binning, begin, end, bins);
    else
        bin_whole(binning, begin, end, bins);
}

/* The union of the bins on one side of a split, for all three axes at once. */
typedef struct BinSide {
    Box boxes[3];
    Int4 counts;
} BinSide;

/* Adds a bin to the side, and returns the side's SAH costs, which are NaN where it is empty. */
static inline Float4 side_include(BinSide *side, const Box boxes[3], Int4 counts)
{
    for (int axis = 0; axis < 3; axis++)
        side->boxes[axis] = box_union(side->boxes[axis], boxes[axis]);
    side->counts += counts;
    return box_areas(side->boxes[0], side->boxes[1], side->boxes[2]) *
           __builtin_convertvector(side->counts, Float4);
}

static Split sweep(const Binning *binning, const Bins *bins)
{
    const int count = binning->map.count;
    const Int4 *exits = binning->is_spatial ? bins->exits : bins->entries;
    const BinSide empty = {{box_empty(), box_empty(), box_empty()}, {0}};
    Float4 costs_above[MAX_BINS];
    Int4 counts_above[MAX_BINS];
    BinSide side = empty;
    for (int bin = count - 1; bin > 0; bin--) {
        costs_above[bin] = side_include(&side, bins->boxes[bin], exits[bin]);
        counts_above[bin] = side.counts;
    }
    side = empty;
    Float4 least = float4_splat(INFINITY);
    Int4 best = {0};
    for (int bin = 1; bin < count; bin++) {
        const Float4 costs =
            side_include(&side, bins->boxes[bin - 1], bins->entries[bin - 1]) + costs_above[bin];
        const Int4 is_better =
            (costs < least) & (side.counts + counts_above[bin] <= (int32_t)binning->room);
        least = float4_select(is_better, costs, least);
        best = (is_better & bin) | (~is_better & best);
    }
    int axis = least[1] < least[0] ? 1 : 0;
    axis = least[2] < least[axis] ? 2 : axis;
    Split split = {least[axis], axis, best[axis], {box_empty(), box_empty()}, {0, 0}};
    for (int bin = 0; bin < count && binning->room > binning->count; bin++) {
        const bool is_upper = bin >= split.bin;
        split.boxes[is_upper] = box_union(split.boxes[is_upper], bins->boxes[bin][axis]);
        split.counts[is_upper] += (uint32_t)(is_upper ? exits : bins->entries)[bin][axis];
    }
    return split;
}

typedef struct BinChunks {
    const Binning *binning;
    Bins bins[CHUNK_COUNT];
} BinChunks;

static void fill_chunk_task(void *context, size_t index)
{
    BinChunks *chunks = context;
    const uint64_t count = chunks->binning->count;
    fill_bins(chunks->binning, (uint32_t)(count * index / CHUNK_COUNT),
              (uint32_t)(count * (index + 1) / CHUNK_COUNT), &chunks->bins[index]);
}

static __attribute__((noinline)) void fill_bins_in_parallel(const Binning *binning,
                                                            ThreadPool *pool, Bins *bins)
{
    BinChunks chunks;
    chunks.binning = binning;
    pool_for(pool, CHUNK_COUNT, fill_chunk_task, &chunks);
    *bins = chunks.bins[0];
    for (const Bins *chunk = chunks.bins + 1; chunk < chunks.bins + CHUNK_COUNT; chunk++) {
        for (int bin = 0; bin < binning->map.count; bin++) {
            for (int axis = 0; axis < 3; axis++)
                bins->boxes[bin][axis] = box_union(bins->boxes[bin][axis], chunk->boxes[bin][axis]);
            bins->entries[bin] += chunk->entries[bin];
            bins->exits[bin] += chunk->exits[bin];
        }
    }
}

Split binning_best_split(const Binning *binning, ThreadPool *pool)
{
    Bins bins;
    if (pool)
        fill_bins_in_parallel(binning, pool, &bins);
    else
        fill_bins(binning, 0, binning->count, &bins);
    return sweep(binning, &bins);
}
