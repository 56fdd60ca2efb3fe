/* The threads refit the subtrees at one depth, and the caller then refits the few nodes above. */
#include "bvh/refit_cpu.h"

#include "bvh/reference.h"
#include "bvh/wide.h"

/* The subtrees are about this small, unless they are MAX_SUBTREE_DEPTH down. */
#define NODES_PER_SUBTREE 256U
#define MAX_SUBTREE_DEPTH 4

typedef struct Fit {
    Box box;
    double summed_areas; /* Of all the boxes within it. */
} Fit;

typedef struct SubtreeFit {
    CpuNode *root;
    Fit fit;
} SubtreeFit;

typedef struct Refitter {
    char *buffer;
    const KernelVertex *vertices;
    const KernelTriangle *triangles;
    ARRAY(SubtreeFit) subtrees;
    size_t subtrees_taken;
} Refitter;

static void *child_address(const Refitter *refitter, uint32_t child)
{
    return (void *)cpu_child_address(refitter->buffer, child);
}

/* An unused slot holds 0, which can only be a root's address. */
static bool is_inner(uint32_t child)
{
    return child != 0 && !(child & CPU_CHILD_LEAF);
}

static Box refit_leaf(const Refitter *refitter, CpuLeaf *leaf)
{
    Box box = box_empty();
    for (uint32_t lane = 0; lane < 4 && !isnan(leaf->coordinates[0][0][lane]); lane++) {
        const uint32_t *corners = refitter->triangles[leaf->index[lane]].vertices;
        Vec3 points[3];
        for (int corner = 0; corner < 3; corner++) {
            points[corner] = refitter->vertices[corners[corner]].position;
            for (uint32_t axis = 0; axis < 3; axis++)
                leaf->coordinates[axis][corner][lane] = vec3_component(points[corner], axis);
        }
        const Primitive triangle = {.a = points[0], .b = points[1], .c = points[2]};
        box = box_union(box, reference_padded(reference_create(&triangle, 0)));
    }
    return box;
}

/* The nodes `levels` below this one take the threads' results, in the order of list_subtrees. If
 * `levels` is negative, none do. */
static Fit refit_node(Refitter *refitter, CpuNode *node, int levels)
{
    if (levels == 0)
        return refitter->subtrees.items[refitter->subtrees_taken++].fit;
    Fit fit = {box_empty(), 0.0};
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        const uint32_t child = node->children[slot];
        if (child == 0)
            continue;
        void *address = child_address(refitter, child);
        const Fit part = is_inner(child) ? refit_node(refitter, address, levels - 1)
                                         : (Fit){refit_leaf(refitter, address), 0.0};
        for (int axis = 0; axis < 3; axis++) {
            node->planes[axis][0][slot] = part.box.min[axis];
            node->planes[axis][1][slot] = part.box.max[axis];
        }
        fit.box = box_union(fit.box, part.box);
        fit.summed_areas += part.summed_areas + aabb_area(box_to_aabb(part.box));
    }
    return fit;
}

static bool list_subtrees(Refitter *refitter, CpuNode *node, int levels)
{
    if (levels == 0)
        return array_push(&refitter->subtrees, (SubtreeFit){.root = node});
    bool ok = true;
    for (int slot = 0; ok && slot < BVH_WIDTH; slot++) {
        const uint32_t child = node->children[slot];
        ok =
            !is_inner(child) || list_subtrees(refitter, child_address(refitter, child), levels - 1);
    }
    return ok;
}

static void refit_subtree_task(void *context, size_t index)
{
    Refitter *refitter = context;
    SubtreeFit *subtree = &refitter->subtrees.items[index];
    subtree->fit = refit_node(refitter, subtree->root, -1);
}

bool cpu_bvh_refit(void *nodes, BvhPlace place, const KernelVertex *vertices,
                   const KernelTriangle *triangles, ThreadPool *pool, BvhSummary *out)
{
    Refitter refitter = {.buffer = nodes, .vertices = vertices, .triangles = triangles};
    CpuNode *root = (CpuNode *)nodes + place.first_node;
    int levels = 0;
    for (uint32_t size = place.node_count; size > NODES_PER_SUBTREE && levels < MAX_SUBTREE_DEPTH;
         size /= BVH_WIDTH)
        levels++;
    const bool ok = list_subtrees(&refitter, root, levels);
    if (ok) {
        pool_for(pool, refitter.subtrees.count, refit_subtree_task, &refitter);
        const Fit fit = refit_node(&refitter, root, levels);
        *out = bvh_summary(box_to_aabb(fit.box), fit.summed_areas);
    }
    array_free(&refitter.subtrees);
    return ok;
}
