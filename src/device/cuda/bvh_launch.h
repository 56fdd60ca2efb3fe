/* What the host hands to the kernels that build and refit BVHs. Valid as C17 and as CUDA. */
#pragma once

#include "bvh/layout_gpu.h"
#include "bvh/mesh_bvh.h"

#include <cuda_runtime_api.h>

/* The kernels that work on wide nodes give each slot a thread. */
#define TEAM_SIZE 8U

#define MORTON_BITS_AN_AXIS 21

/* Device addresses. */
typedef struct GpuGeometry {
    const KernelVertex *vertices;
    const KernelTriangle *triangles;
    GpuNode *nodes;
    Primitive *primitives;
} GpuGeometry;

typedef struct NumberedRun {
    TriangleRun run;
    uint32_t first_leaf; /* The number of triangles in the runs before it. */
} NumberedRun;

/* A node of the binary BVH. The leaves come first, with one triangle each. */
typedef struct ClusterNode {
    alignas(16) Vec3 min;
    union {
        uint32_t left, triangle;
    };
    Vec3 max;
    union {
        uint32_t right, run;
    };
} ClusterNode;

/* How an inner binary node is best collapsed, as in bvh/plan.h. */
typedef struct ClusterPlan {
    alignas(16) float costs[TEAM_SIZE - 1]; /* Cost K is for when it may fill K + 1 slots. */
    uint32_t choices;                       /* See bvh_plan.cuh. */
} ClusterPlan;

/* A subtree that has no parent yet. There is one inner node fewer than there are leaves, so each
 * cluster brings the index of an unused one, and merging needs no counter. */
typedef struct Cluster {
    alignas(8) uint32_t node;
    uint32_t spare_node;
} Cluster;

/* What is needed to write a wide node, once the BVH has a place. */
typedef struct WideRecipe {
    alignas(16) uint32_t source; /* A binary node. */
    uint32_t first_child, first_primitive;
    uint32_t slots; /* Three bits for each member of its team. */
} WideRecipe;

typedef struct WideLevel {
    uint32_t first_node, node_count;
} WideLevel;

/* What a build or a refit adds up. It starts as zeros. */
typedef struct BvhTotals {
    uint32_t centre_bounds[2][3]; /* The greatest of minus and of plus each coordinate, as keys. */
    WideLevel levels[3]; /* By depth modulo 3: this one, the next, and one being cleared. */
    uint32_t root;       /* Of the binary BVH. */
    uint32_t depth, primitive_count;
    uint32_t unused; /* It leaves no padding, so that the host copies no unwritten bytes. */
    Aabb box;
    double summed_areas;
} BvhTotals;

/* Each array has one item for each triangle, unless it says otherwise. */
typedef struct BvhBuild {
    GpuGeometry geometry;
    uint32_t count, run_count;
    float leaf_cost, triangle_cost;
    BvhTotals *totals;
    NumberedRun *runs;
    ClusterNode *nodes; /* Two for each. */
    ClusterPlan *plans; /* For the second half of `nodes`. */
    uint64_t *codes;    /* Morton codes. */
    uint32_t *order;    /* The leaves that those belong to. */
    /* The sort goes back and forth between the two above and these two. Then these hold, for each
     * range of the sorted leaves, its clusters at its start; and for each gap between two leaves,
     * the far end of the first range to reach it. */
    Cluster *clusters;
    uint32_t *far_ends;
    WideRecipe *recipes; /* They take the place of `codes` and `clusters`. */
    uint32_t level;      /* The one to collapse. */
    BvhPlace place;
} BvhBuild;

typedef struct RefitNode {
    Aabb box;
    uint32_t parent;
    uint32_t waiting; /* The inner children that are not yet done. */
} RefitNode;

typedef struct BvhRefit {
    GpuGeometry geometry;
    BvhPlace place;
    BvhTotals *totals;
    RefitNode *nodes; /* From the root on. */
} BvhRefit;

typedef struct GpuBvhKernels {
    const void *make_leaves, *make_codes, *cluster, *collapse, *place; /* Each takes a BvhBuild. */
    const void *begin_refit, *refit;                                   /* Each takes a BvhRefit. */
} GpuBvhKernels;

#ifdef __cplusplus
extern "C" {
#endif

extern const GpuBvhKernels gpu_bvh_kernels;

/* Sorts `codes` and `order`, which may trade places with `clusters` and `far_ends`. If `workspace`
 * is NULL, it only says how many bytes that needs. */
cudaError_t gpu_sort_codes(BvhBuild *build, void *workspace, size_t *workspace_size,
                           cudaStream_t stream);

#ifdef __cplusplus
}
#endif
