/* Builds a binary BVH by H-PLOC (Benthin, Meister, Barczak, Mehalwal, Tsakok and Kensler 2024).
 *
 * Threads climb the radix tree of the sorted Morton codes. Of the two that reach a node, the second
 * goes on, so none ever waits. Whenever a node has more clusters than half a warp, the warp merges
 * those that are each other's nearest neighbours until it has no more. */
#pragma once

#include "device/cuda/bvh_plan.cuh"

#define KEPT_CLUSTERS (WARP_SIZE / 2)

/* How many clusters on each side are tried as the nearest. */
#define SEARCH_RADIUS 8U

/* ---- Leaves and their codes ---------------------------------------------------------------- */

HELIO_KERNEL Vec3 cluster_centre(ClusterNode node)
{
    return vec3_add(vec3_scale(node.min, 0.5f), vec3_scale(node.max, 0.5f));
}

HELIO_KERNEL uint32_t run_of_leaf(const BvhBuild *build, uint32_t leaf)
{
    uint32_t low = 0;
    for (uint32_t high = build->run_count; high - low > 1;) {
        const uint32_t middle = (low + high) / 2;
        if (build->runs[middle].first_leaf <= leaf)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The block must be whole warps, and threads past the end repeat the last leaf. */
static __global__ void make_leaves(const __grid_constant__ BvhBuild build)
{
    const uint32_t leaf = min_uint(thread_index(), build.count - 1);
    const uint32_t run = run_of_leaf(&build, leaf);
    const uint32_t triangle =
        build.runs[run].run.first_triangle + leaf - build.runs[run].first_leaf;
    const Aabb box = padded_triangle_box(primitive_of_triangle(&build.geometry, triangle, 0, 0));
    const ClusterNode node = {box.min, {triangle}, box.max, {run}};
    if (leaf == thread_index())
        build.nodes[leaf] = node;
    for (uint32_t i = 0; i < 6; i++) {
        const float coordinate = vec3_component(cluster_centre(node), i % 3);
        uint32_t key = key_of_float(i < 3 ? -coordinate : coordinate);
        for (uint32_t reach = 1; reach < WARP_SIZE; reach *= 2)
            key = max_uint(key, __shfl_xor_sync(ALL_LANES, key, reach));
        uint32_t *bound = &build.totals->centre_bounds[i / 3][i % 3];
        if (lane_index() == 0 && key > __ldcg(bound))
            atomicMax(bound, key);
    }
}

/* Puts two zeros before each of the low 21 bits. */
HELIO_KERNEL uint64_t spread_bits(uint64_t x)
{
    x = (x | x << 32) & 0x001f00000000ffffULL;
    x = (x | x << 16) & 0x001f0000ff0000ffULL;
    x = (x | x << 8) & 0x100f00f00f00f00fULL;
    x = (x | x << 4) & 0x10c30c30c30c30c3ULL;
    return (x | x << 2) & 0x1249249249249249ULL;
}

/* The cells are cubes, so that a flat scene is not split across its thickness first. */
static __global__ void make_codes(const __grid_constant__ BvhBuild build)
{
    const uint32_t leaf = thread_index();
    if (leaf >= build.count)
        return;
    float offsets[3];
    float extent = 0.0f;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float low = -float_of_key(build.totals->centre_bounds[0][axis]);
        extent = fmaxf(extent, float_of_key(build.totals->centre_bounds[1][axis]) - low);
        offsets[axis] = vec3_component(cluster_centre(build.nodes[leaf]), axis) - low;
    }
    const float last_cell = (1U << MORTON_BITS_AN_AXIS) - 1;
    uint64_t code = 0;
    for (uint32_t axis = 0; axis < 3; axis++) /* Saturating makes 0 of a NaN. */
        code |= spread_bits((uint32_t)(__saturatef(offsets[axis] / extent) * last_cell)) << axis;
    build.codes[leaf] = code;
    build.order[leaf] = leaf;
}

/* ---- Merging, by a whole warp that has one cluster in each of its first lanes -------------- */

typedef struct LaneCluster {
    Cluster cluster;
    Aabb box;
} LaneCluster;

template <typename Value> HELIO_KERNEL Value warp_read(Value value, uint32_t lane)
{
    uint32_t words[sizeof value / sizeof(uint32_t)];
    memcpy(words, &value, sizeof value);
    for (uint32_t &word : words)
        word = __shfl_sync(ALL_LANES, word, lane);
    memcpy(&value, words, sizeof value);
    return value;
}

/* Moves the clusters that are kept to the first lanes, and returns their count. */
HELIO_KERNEL uint32_t keep_clusters(LaneCluster *own, bool is_kept)
{
    const uint32_t kept = __ballot_sync(ALL_LANES, is_kept);
    uint32_t source = 0; /* The last lane that has no more kept before it than this one's index. */
    for (uint32_t step = WARP_SIZE / 2; step > 0; step /= 2)
        source += __popc(kept & ((1U << (source + step)) - 1)) <= lane_index() ? step : 0;
    *own = warp_read(*own, source);
    return __popc(kept);
}

/* The lane whose box makes the smallest union with this one's. Ties go by the exclusive or of the
 * two lanes. That is the same from both sides, so the best pair of all always choose each other;
 * and equal boxes pair off into a balanced tree, and not into a chain. */
HELIO_KERNEL uint32_t nearest_lane(Aabb box, uint32_t count)
{
    const uint32_t lane = lane_index();
    uint32_t best = UINT32_MAX;
    for (uint32_t reach = 1; reach <= SEARCH_RADIUS && reach < count; reach++) {
        const float area = cost_area(aabb_union(box, warp_read(box, lane + reach)));
        const uint32_t key = lane + reach < count
                                 ? (float_to_bits(area) & 0x7fffffe0U) | (lane ^ (lane + reach))
                                 : UINT32_MAX;
        /* The lanes below `reach` get their own key again. */
        best = min_uint(best, min_uint(key, __shfl_up_sync(ALL_LANES, key, reach)));
    }
    return lane ^ (best % WARP_SIZE);
}

HELIO_KERNEL uint32_t merge_neighbours(const BvhBuild *build, LaneCluster *own, uint32_t count)
{
    const uint32_t lane = lane_index();
    const uint32_t nearest = nearest_lane(own->box, count);
    const bool is_mutual = warp_read(nearest, nearest) == lane && lane < count;
    const LaneCluster other = warp_read(*own, nearest);
    if (is_mutual && lane < nearest) {
        const uint32_t parent = other.cluster.spare_node;
        const Aabb box = aabb_union(own->box, other.box);
        build->nodes[parent] = {box.min, {own->cluster.node}, box.max, {other.cluster.node}};
        build->plans[parent - build->count] =
            plan_parent(build, box, plan_of(build, own->cluster.node, own->box),
                        plan_of(build, other.cluster.node, other.box));
        own->cluster.node = parent;
        own->box = box;
    }
    __syncwarp(); /* Other lanes may read those plans next. */
    return keep_clusters(own, lane < count && !(is_mutual && lane > nearest));
}

/* The sorted leaves from `begin` up to `end`, which the radix tree divides before `split`. */
typedef struct LeafRange {
    uint32_t begin, split, end;
} LeafRange;

/* One of the clusters of a range. A short range has not been merged, and has only its leaves. */
HELIO_KERNEL Cluster cluster_of_range(const BvhBuild *build, uint32_t begin, uint32_t end,
                                      uint32_t rank)
{
    const uint32_t index = begin + rank;
    if (end - begin > KEPT_CLUSTERS)
        return build->clusters[index];
    return {index < end ? build->order[index] : NO_INDEX, build->count + index};
}

HELIO_KERNEL void merge_range(const BvhBuild *build, LeafRange range)
{
    const uint32_t lane = lane_index();
    LaneCluster own = {};
    own.cluster = lane < KEPT_CLUSTERS
                      ? cluster_of_range(build, range.begin, range.split, lane)
                      : cluster_of_range(build, range.split, range.end, lane - KEPT_CLUSTERS);
    if (own.cluster.node != NO_INDEX)
        own.box = cluster_box(build->nodes[own.cluster.node]);
    uint32_t count = keep_clusters(&own, own.cluster.node != NO_INDEX);
    const bool is_root = range.end - range.begin == build->count;
    while (count > (is_root ? 1 : KEPT_CLUSTERS))
        count = merge_neighbours(build, &own, count);
    if (is_root && lane == 0) {
        build->totals->root = own.cluster.node;
        build->totals->box = own.box;
        build->totals->levels[0].node_count = 1;
    } else if (!is_root && lane < KEPT_CLUSTERS) {
        build->clusters[range.begin + lane] = {lane < count ? own.cluster.node : NO_INDEX,
                                               own.cluster.spare_node};
    }
}

/* ---- Climbing the radix tree --------------------------------------------------------------- */

/* Whether the leaves on the two sides of a range's end differ less than those at its beginning.
 * Equal codes are told apart by their places. */
HELIO_KERNEL bool is_left_child(const BvhBuild *build, LeafRange range)
{
    if (range.begin == 0 || range.end == build->count)
        return range.begin == 0;
    const uint64_t at_begin = build->codes[range.begin - 1] ^ build->codes[range.begin];
    const uint64_t at_end = build->codes[range.end - 1] ^ build->codes[range.end];
    return at_end != at_begin ? at_end < at_begin
                              : ((range.end - 1) ^ range.end) < ((range.begin - 1) ^ range.begin);
}

/* Widens a range to its parent's. False if its sibling is not done, and will do that instead. */
HELIO_KERNEL bool climb(const BvhBuild *build, LeafRange *range)
{
    const bool is_left = is_left_child(build, *range);
    range->split = is_left ? range->end : range->begin;
    /* The ends are stored plus one, because the array starts as zeros. */
    const uint32_t far_end =
        atomicExch(&build->far_ends[range->split], 1 + (is_left ? range->begin : range->end));
    range->begin = is_left ? range->begin : far_end - 1;
    range->end = is_left ? far_end - 1 : range->end;
    return far_end != 0;
}

static __global__ void cluster(const __grid_constant__ BvhBuild build)
{
    LeafRange range = {thread_index(), thread_index() + 1, thread_index() + 1};
    bool is_climbing = thread_index() < build.count;
    while (__any_sync(ALL_LANES, is_climbing)) {
        is_climbing = is_climbing && (build.count == 1 || climb(&build, &range));
        const uint32_t size = range.end - range.begin;
        uint32_t waiting =
            __ballot_sync(ALL_LANES, is_climbing && (size > KEPT_CLUSTERS || size == build.count));
        is_climbing = is_climbing && size < build.count;
        if (waiting == 0)
            continue;
        /* The fences order what is merged after its children's climbs, and before its own. */
        __threadfence();
        __syncwarp();
        for (; waiting != 0; waiting &= waiting - 1)
            merge_range(&build, warp_read(range, __ffs(waiting) - 1));
        __syncwarp();
        __threadfence();
    }
}
