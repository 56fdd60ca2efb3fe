/* Getting a BVH into the geometry store in the cheapest way: by finding it there, by refitting the
 * one that it replaces, or by building it on a GPU or on the host. No picture depends on which. */
#pragma once

#include "compile/compile.h"

typedef ARRAY(Primitive) Primitives;

typedef struct BvhContent {
    uint64_t key; /* A hash of it all. */
    ARRAY(TriangleRun) runs;
    Primitives others; /* Whole objects, or capsules. */
    /* With this, the one run belongs to an object that deforms while the shutter is open. */
    const KernelObject *deforming;
    bool forbids_splits;
    double past_paths; /* Traced through a quicker BVH. As many are expected again. */
} BvhContent;

typedef struct BvhMaker {
    const Compiler *compiler;
    CompiledScene *out;
    uint64_t triangle_count; /* Of the scene, with each instanced mesh once. */
    size_t next_old;         /* In the retained BVHs. */
} BvhMaker;

/* Marks the BVH as in use, and counts this render's paths against it. False if it is time for the
 * host to build a better one. */
bool stored_bvh_use(const Compiler *compiler, const Assets *assets, StoreItem *item);

/* The BVH of that key, now in use; or NULL if it has to be made. */
StoreItem *stored_bvh_find(const BvhMaker *maker, uint64_t key);

/* NULL on failure. It may move the shared arrays. */
StoreItem *stored_bvh_make(BvhMaker *maker, const BvhContent *content);

/* Builds a BVH on the host, and appends it to `wide`. */
bool stored_bvh_build_wide(const BvhMaker *maker, const BvhContent *content, WideBvh *wide,
                           StoredBvh *out);

/* Packs `wide` as the item's BVH. An item that has too little room gets `spare` times the room. */
bool stored_bvh_pack(const BvhMaker *maker, const WideBvh *wide, uint32_t spare, StoreItem *item);

void bvh_content_free(BvhContent *content);
