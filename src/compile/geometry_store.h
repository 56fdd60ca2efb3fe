/* The meshes and BVHs of all a renderer's scenes, and what has been measured of them. Each item is
 * found by a hash of what it was made from. */
#pragma once

#include "base/map.h"
#include "bvh/mesh_bvh.h"
#include "compile/shared_arrays.h"
#include "scene/transform.h"

typedef struct Assets Assets;

/* What says how much of a surface's back a camera would see, from wherever it stands. */
typedef struct Shell {
    Point centre; /* Of its area. */
    Point facing; /* The sum of its triangles' areas times their normals. */
    /* About the area that it turns toward its own centre. It is negative if it faces outward. */
    double hollowness;
    Bounds bounds;
} Shell;

/* A mesh's vertices and triangles, either baked into the world or in its own space. */
typedef struct StoredMesh {
    uint64_t topology; /* Meshes that agree in this can take each other's place. */
    bool has_shell;
    Shell shell;
} StoredMesh;

typedef struct StoredBvh {
    BvhPlace place;
    uint32_t depth; /* 0 if it is empty. */
    Aabb box;
    float radius;     /* As in MeshBounds, for an instanced mesh. */
    uint64_t runs;    /* A hash of its TriangleRuns if it can be refitted, and otherwise 0. */
    float built_cost; /* As in BvhSummary, before any refit. */
    /* A BVH that was refitted or built by a GPU is slower to trace. This counts down the paths
     * after which the host's would have been cheaper. It is INT64_MAX for the host's own. */
    _Atomic int64_t paths_left;
} StoredBvh;

typedef struct StoreItem {
    uint64_t key;
    uint64_t serial; /* It tells this item from others that have had its key, or its room. */
    _Atomic uint64_t last_render;
    Span spans[FIRST_ATTRIBUTE]; /* Its room in each array. */
    union {
        StoredMesh mesh;
        StoredBvh bvh;
        Bounds bounds;
        Point lift;
        double volume;
    };
} StoreItem;

/* Items are dropped without notice, so a scene keeps these and not pointers. */
typedef struct StoreLink {
    uint64_t key, serial;
} StoreLink;

/* A zeroed one is empty. */
typedef struct GeometryStore {
    SharedArrays arrays;
    ARRAY(StoreItem *) items;
    Map indices; /* From a key to its place in `items`. */
    uint64_t serials;
    uint64_t serials_at_sweep; /* When unused items were last looked for. */
} GeometryStore;

/* These two give NULL if there is no such item. They are safe while the assets are frozen. */
StoreItem *store_find(const Assets *assets, uint64_t key);
StoreItem *store_follow(const Assets *assets, StoreLink link);

/* Keeps an item as it is until the next render. Returns it, and lets NULL pass. */
StoreItem *store_use(const Assets *assets, StoreItem *item);
bool store_is_in_use(const Assets *assets, const StoreItem *item);

/* Fails if the assets are frozen. Call it before any work that would end in a new item. */
bool store_check_thawed(const Assets *assets, HelioError *error);

/* A zeroed item that is in use; or NULL. The key must be new. If the caller cannot fill the item,
 * it must drop it. */
StoreItem *store_add(Assets *assets, uint64_t key, HelioError *error);

/* The same, but the new item takes over all that `old` holds, which must not be in use. After a
 * failure both are gone. */
StoreItem *store_succeed(Assets *assets, StoreItem *old, uint64_t key, HelioError *error);

void store_drop(GeometryStore *store, StoreItem *item);

/* Drops the items that have long been unused, and the oldest if unused ones take much memory. */
void store_sweep(GeometryStore *store, uint64_t render);

void store_clear(GeometryStore *store);

static inline StoreLink store_link(const StoreItem *item)
{
    return item ? (StoreLink){item->key, item->serial} : (StoreLink){0};
}
