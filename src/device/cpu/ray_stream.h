/* Stream traversal of the CPU's BVH: many incoherent rays take queues, one node or leaf at a time.
 * A single ray stalls on memory and on unpredictable branches. Here its next child is prefetched
 * while the other rays work, and a node's step has no branch at all. */
#pragma once

#include "device/cpu/traverse.h"

#define STREAM_RAYS 32U

#ifdef __AVX2__

#define LEAST_STREAM_RAYS 4U          /* Fewer are quicker one after another. */
#define SLOT_BITS 7                   /* A child's rank carries its slot in these. */
#define END_OF_STACK CPU_CHILD_OBJECT /* Without CPU_CHILD_LEAF, so that no child is the same. */
/* It lies below an instance's children on the stack. No leaf is at offset 0, where a node is. */
#define END_OF_INSTANCE (CPU_CHILD_LEAF | CPU_CHILD_OBJECT)

#define MOST_CACHED_CAPSULES (1U << 19) /* Prefetching so few would cost more than it saves. */

typedef struct StreamRay {
    CpuSlabRay slab;
    PacketRay packet;
    const Ray *world;
    Ray local; /* Within an instance. The first two members are then in its space too. */
    Owner owner;
    uint32_t prefetches; /* How many turns it has spent on prefetching for its next leaf. */
    Search *search;
    const void *next;
    float limit;
    uint32_t next_child;
    size_t height;
    /* Children still to visit, and their distances. END_OF_STACK lies below them, an instance adds
     * two, and a node test always writes eight entries above them. */
    uint32_t children[STACK_SIZE + 11];
    uint32_t distances[STACK_SIZE + 11];
} StreamRay;

/* The rays whose next step is at a node, and those whose next is at a leaf. */
typedef struct StreamQueues {
    StreamRay **at_node, **at_leaf; /* The ends of the two lists. */
} StreamQueues;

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
static inline void stream_test_node(StreamRay *ray, bool is_shadow)
{
    const CpuNode *node = ray->next;
    const NodeSpans spans = node_spans(node, &ray->slab, ray->limit);
    const __m256i missed = _mm256_cmpgt_epi32(spans.enter, spans.leave);
    const __m256i rank_bits = _mm256_set1_epi32(INT32_MAX & ~SLOT_BITS);
    const __m256i ranks = is_shadow ? _mm256_andnot_si256(spans.enter, rank_bits)
                                    : _mm256_and_si256(spans.enter, rank_bits);
    const __m256i slots = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    const __m256i keys =
        sort_greatest_first(_mm256_or_si256(_mm256_or_si256(ranks, slots), missed));
    const __m256i children = _mm256_load_si256((const __m256i *)node->children);
    const size_t height = ray->height;
    _mm256_storeu_si256((__m256i *)&ray->children[height],
                        _mm256_permutevar8x32_epi32(children, keys));
    if (!is_shadow)
        _mm256_storeu_si256((__m256i *)&ray->distances[height], keys);
    const uint32_t misses = (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(missed));
    ray->height = height + 8 - (size_t)__builtin_popcount(misses);
}

static inline void stream_drop_beyond_limit(StreamRay *ray)
{
    const uint32_t farthest = float_to_bits(ray->limit) | SLOT_BITS;
    size_t kept = 1;
    for (size_t i = 1; i < ray->height; i++) {
        const uint32_t distance = ray->distances[i];
        ray->children[kept] = ray->children[i];
        ray->distances[kept] = distance;
        kept += distance <= farthest;
    }
    ray->height = kept;
}

static inline void stream_aim(StreamRay *ray, const Ray *aim, Owner owner)
{
    ray->slab = slab_ray(aim);
    ray->packet = packet_ray(aim);
    ray->owner = owner;
}

static inline void stream_push(StreamRay *ray, uint32_t child)
{
    ray->children[ray->height] = child;
    ray->distances[ray->height++] = 0;
}

/* Capsules are two lookups away from their leaf, so the ray spends a turn on prefetching each. */
static inline bool stream_prefetch_capsules(const KernelScene *scene, StreamRay *ray)
{
    if (scene->objects[ray->owner.object].triangle_count <= MOST_CACHED_CAPSULES)
        return false;
    const CpuLeaf *leaf = ray->next;
    const KernelTriangle *first = &scene->triangles[leaf->index[0]];
    ray->prefetches = (ray->prefetches + 1) % 3;
    if (ray->prefetches == 0)
        return false;
    for (const KernelTriangle *entry = first; entry < first + leaf->capsule_count[0]; entry++) {
        if (ray->prefetches == 1)
            __builtin_prefetch(entry);
        else
            __builtin_prefetch(&scene->vertices[entry->vertices[0]]);
    }
    stream_push(ray, ray->next_child);
    return true;
}

/* A ray stays in the stream within an instance, unless that deforms. */
static __attribute__((noinline)) void stream_test_object(const KernelScene *scene, StreamRay *ray)
{
    const CpuLeaf *leaf = ray->next;
    if (ray->next_child == END_OF_INSTANCE) {
        stream_aim(ray, ray->world, (Owner){0});
    } else if (primitive_is_capsules(leaf->flags[0])) {
        if (!stream_prefetch_capsules(scene, ray))
            search_object(scene, leaf, &ray->local, ray->owner, ray->search);
    } else if ((leaf->flags[0] & OBJECT_SHAPE) || object_deforms(leaf->flags[0])) {
        search_object(scene, leaf, ray->world, (Owner){0}, ray->search);
    } else {
        ray->local = ray_for_object(scene, &scene->objects[leaf->object[0]], ray->world);
        stream_aim(ray, &ray->local, (Owner){leaf->object[0], leaf->flags[0]});
        stream_push(ray, END_OF_INSTANCE);
        if (slab_ray_is_finite(&ray->slab))
            stream_push(ray, cpu_node_child(leaf->index[0]));
    }
}

static inline __attribute__((always_inline)) void stream_test_leaf(const KernelScene *scene,
                                                                   StreamRay *ray, bool is_shadow)
{
    Search *search = ray->search;
    if (__builtin_expect(ray->next_child & CPU_CHILD_OBJECT, 0))
        stream_test_object(scene, ray);
    else
        search_triangles(scene, ray->next, &ray->packet,
                         KERNEL_HAS(FEATURE_INSTANCES) ? ray->owner : (Owner){0}, search);
    if (is_shadow) {
        ray->height = search_is_over(search) ? 1 : ray->height;
    } else if (search_reach(search) < ray->limit) {
        ray->limit = search_reach(search);
        stream_drop_beyond_limit(ray);
    }
}

/* Pops the ray's next child, and queues the ray for a node or a leaf, unless it has finished. */
static inline void stream_advance(const char *bvh, StreamRay *ray, StreamQueues *queues)
{
    const uint32_t child = ray->children[--ray->height];
    ray->next_child = child;
    ray->next = cpu_child_address(bvh, child);
    prefetch_child(ray->next);
    *queues->at_node = *queues->at_leaf = ray;
    queues->at_node += child < END_OF_STACK;
    queues->at_leaf += child >= CPU_CHILD_LEAF;
}

/* False if the ray need not traverse the BVH. */
static inline bool stream_start(const KernelScene *scene, StreamRay *ray, const Ray *world,
                                Search *search)
{
    search_loose_objects(scene, search, world);
    stream_aim(ray, world, (Owner){0});
    ray->prefetches = 0;
    ray->world = world;
    ray->search = search;
    ray->next = cpu_child_address(scene->nodes, cpu_node_child(scene->root));
    ray->limit = search_reach(search);
    ray->children[0] = END_OF_STACK;
    ray->height = 1;
    return !search_is_over(search) && slab_ray_is_finite(&ray->slab);
}

static inline __attribute__((always_inline)) void stream_traverse(const KernelScene *scene,
                                                                  const Query *queries,
                                                                  uint32_t count, bool are_shadows,
                                                                  Search *results)
{
    StreamRay rays[STREAM_RAYS];
    StreamRay *at_node[STREAM_RAYS + 1];
    StreamRay *at_leaf[STREAM_RAYS + 1];
    StreamQueues queues = {at_node, at_leaf};
    for (uint32_t i = 0; i < count; i++) {
        search_begin(&results[i], &queries[i], are_shadows);
        *queues.at_node = &rays[i];
        queues.at_node += stream_start(scene, &rays[i], &queries[i].ray, &results[i]);
    }
    const char *bvh = scene->nodes;
    while (queues.at_node > at_node || queues.at_leaf > at_leaf) {
        StreamRay **end = queues.at_node;
        queues.at_node = at_node;
        for (StreamRay **turn = at_node; turn < end; turn++)
            stream_test_node(*turn, are_shadows);
        for (StreamRay **turn = at_node; turn < end; turn++)
            stream_advance(bvh, *turn, &queues);
        end = queues.at_leaf;
        queues.at_leaf = at_leaf;
        for (StreamRay **turn = at_leaf; turn < end; turn++) {
            StreamRay *ray = *turn;
            stream_test_leaf(scene, ray, are_shadows);
            stream_advance(bvh, ray, &queues);
        }
    }
}

#endif

/* As cpu_search for each of at most STREAM_RAYS queries. */
static inline __attribute__((always_inline)) void stream_search(const KernelScene *scene,
                                                                const Query *queries,
                                                                uint32_t count, bool are_shadows,
                                                                Search *results)
{
#ifdef __AVX2__
    if (count >= LEAST_STREAM_RAYS) {
        if (are_shadows)
            stream_traverse(scene, queries, count, true, results);
        else
            stream_traverse(scene, queries, count, false, results);
        return;
    }
#endif
    for (uint32_t i = 0; i < count; i++)
        results[i] = cpu_search(scene, &queries[i], are_shadows);
}
