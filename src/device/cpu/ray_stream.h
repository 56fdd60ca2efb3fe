/* Many unrelated rays through the CPU's tree in turns, a node or a leaf each. A ray alone waits for
 * memory and for branches that cannot be guessed. Here its next child is fetched while the others
 * work, and a node's step has no branch at all. */
#pragma once

#include "device/cpu/traverse.h"

#define STREAM_RAYS 32U

#ifdef __AVX2__

#define LEAST_STREAM_RAYS 4U          /* Fewer are quicker one after another. */
#define SLOT_BITS 7                   /* A child's rank carries its slot in these. */
#define END_OF_STACK CPU_CHILD_OBJECT /* Without CPU_CHILD_LEAF, so that no child is the same. */

typedef struct Flier {
    CpuSlabRay slab;
    PacketRay packet;
    const Ray *ray;
    Search *search;
    const void *next;
    float limit;
    uint32_t next_child;
    size_t height;
    /* Children still to visit, and their distances. The end lies below them, and each node writes
     * eight above. */
    uint32_t children[STACK_SIZE + 9];
    uint32_t distances[STACK_SIZE + 9];
} Flier;

/* The rays whose next step is at a node, and those whose next is at a leaf. */
typedef struct Turns {
    Flier **at_node, **at_leaf; /* The ends of the two lists. */
} Turns;

/* A macro, since the mask must be a constant. */
#define SORTING_STEP(keys, partners, lanes_for_lesser)                                             \
    _mm256_blend_epi32(_mm256_max_epi32(keys, partners), _mm256_min_epi32(keys, partners),         \
                       lanes_for_lesser)

/* Batcher's bitonic network. */
static inline __m256i sort_greatest_first(__m256i keys)
{
    enum {
        SWAP_NEIGHBOURS = _MM_SHUFFLE(2, 3, 0, 1),
        SWAP_PAIRS = _MM_SHUFFLE(1, 0, 3, 2),
    };
    keys = SORTING_STEP(keys, _mm256_shuffle_epi32(keys, SWAP_NEIGHBOURS), 0x66);
    keys = SORTING_STEP(keys, _mm256_shuffle_epi32(keys, SWAP_PAIRS), 0x3c);
    keys = SORTING_STEP(keys, _mm256_shuffle_epi32(keys, SWAP_NEIGHBOURS), 0x5a);
    keys = SORTING_STEP(keys, _mm256_permute2x128_si256(keys, keys, 1), 0xf0);
    keys = SORTING_STEP(keys, _mm256_shuffle_epi32(keys, SWAP_PAIRS), 0xcc);
    return SORTING_STEP(keys, _mm256_shuffle_epi32(keys, SWAP_NEIGHBOURS), 0xaa);
}

/* Stacks the children that the ray meets, in the order of take_child's ranks. */
static inline void flier_test_node(Flier *flier, bool is_shadow)
{
    const CpuNode *node = flier->next;
    const NodeSpans spans = node_spans(node, &flier->slab, flier->limit);
    const __m256i missed = _mm256_cmpgt_epi32(spans.enter, spans.leave);
    const __m256i rank_bits = _mm256_set1_epi32(INT32_MAX & ~SLOT_BITS);
    const __m256i ranks = is_shadow ? _mm256_andnot_si256(spans.enter, rank_bits)
                                    : _mm256_and_si256(spans.enter, rank_bits);
    const __m256i slots = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const __m256i keys =
        sort_greatest_first(_mm256_or_si256(_mm256_or_si256(ranks, slots), missed));
    const __m256i children = _mm256_load_si256((const __m256i *)node->children);
    const size_t height = flier->height;
    _mm256_storeu_si256((__m256i *)&flier->children[height],
                        _mm256_permutevar8x32_epi32(children, keys));
    if (!is_shadow)
        _mm256_storeu_si256((__m256i *)&flier->distances[height], keys);
    const uint32_t misses = (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(missed));
    flier->height = height + 8 - (size_t)__builtin_popcount(misses);
}

static inline void flier_drop_beyond_limit(Flier *flier)
{
    const uint32_t farthest = float_to_bits(flier->limit) | SLOT_BITS;
    size_t kept = 1;
    for (size_t i = 1; i < flier->height; i++) {
        const uint32_t distance = flier->distances[i];
        flier->children[kept] = flier->children[i];
        flier->distances[kept] = distance;
        kept += distance <= farthest;
    }
    flier->height = kept;
}

static inline __attribute__((always_inline)) void flier_test_leaf(const CpuScene *scene,
                                                                  Flier *flier, bool is_shadow)
{
    Search *search = flier->search;
    if (__builtin_expect(flier->next_child & CPU_CHILD_OBJECT, 0))
        search_object(scene, flier->next, flier->ray, search);
    else
        search_triangles(scene, flier->next, &flier->packet, (Owner){0}, search);
    if (is_shadow) {
        flier->height = search_is_over(search) ? 1 : flier->height;
    } else if (search->best.distance < flier->limit) {
        flier->limit = search->best.distance;
        flier_drop_beyond_limit(flier);
    }
}

/* Takes the next child off the stack, and joins the list for its kind; or at the end, neither. */
static inline void flier_move_on(const char *tree, Flier *flier, Turns *turns)
{
    const uint32_t child = flier->children[--flier->height];
    flier->next_child = child;
    flier->next = cpu_child_address(tree, child);
    prefetch_child(flier->next);
    *turns->at_node = *turns->at_leaf = flier;
    turns->at_node += child < END_OF_STACK;
    turns->at_leaf += child >= CPU_CHILD_LEAF;
}

/* False if the ray has no need of the tree. */
static inline bool flier_start(const CpuScene *scene, Flier *flier, const Ray *ray, Search *search)
{
    search_loose_objects(&scene->kernel, search, ray);
    flier->slab = slab_ray(ray);
    flier->packet = packet_ray(ray);
    flier->ray = ray;
    flier->search = search;
    flier->next = cpu_child_address(scene->tree, cpu_node_child(scene->root));
    flier->limit = search->best.distance;
    flier->children[0] = END_OF_STACK;
    flier->height = 1;
    return !search_is_over(search) && slab_ray_is_finite(&flier->slab);
}

static inline __attribute__((always_inline)) void
fly(const CpuScene *scene, const Query *queries, uint32_t count, bool are_shadows, Search *results)
{
    Flier fliers[STREAM_RAYS];
    Flier *at_node[STREAM_RAYS + 1];
    Flier *at_leaf[STREAM_RAYS + 1];
    Turns turns = {at_node, at_leaf};
    for (uint32_t i = 0; i < count; i++) {
        results[i] = search_begin(&queries[i], are_shadows);
        *turns.at_node = &fliers[i];
        turns.at_node += flier_start(scene, &fliers[i], &queries[i].ray, &results[i]);
    }
    const char *tree = scene->tree;
    while (turns.at_node > at_node || turns.at_leaf > at_leaf) {
        Flier **end = turns.at_node;
        turns.at_node = at_node;
        for (Flier **turn = at_node; turn < end; turn++)
            flier_test_node(*turn, are_shadows);
        for (Flier **turn = at_node; turn < end; turn++)
            flier_move_on(tree, *turn, &turns);
        end = turns.at_leaf;
        turns.at_leaf = at_leaf;
        for (Flier **turn = at_leaf; turn < end; turn++) {
            Flier *flier = *turn;
            flier_test_leaf(scene, flier, are_shadows);
            flier_move_on(tree, flier, &turns);
        }
    }
}

#endif

/* As cpu_search for each of at most STREAM_RAYS queries. */
static inline __attribute__((always_inline)) void stream_search(const CpuScene *scene,
                                                                const Query *queries,
                                                                uint32_t count, bool are_shadows,
                                                                Search *results)
{
#ifdef __AVX2__
    if (count >= LEAST_STREAM_RAYS) {
        if (are_shadows)
            fly(scene, queries, count, true, results);
        else
            fly(scene, queries, count, false, results);
        return;
    }
#endif
    for (uint32_t i = 0; i < count; i++)
        results[i] = cpu_search(scene, &queries[i], are_shadows);
}
