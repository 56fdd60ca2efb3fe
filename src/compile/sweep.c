#include "compile/sweep.h"

#include "bvh/box.h"
#include "compile/motion.h"
#include "kernel/geometry/deformation.h"
#include "kernel/geometry/ray.h"

#define NODES_PER_TASK 64

/* A stand-in lies this far from its place in mid-shutter towards its mean place. That spreads out a
 * part that has shrunk to a point just then, so that the builder can still sort it. */
#define MEAN_SHARE 0.0625f

static const KernelStep *corner_steps(const KernelScene *scene,
                                      const KernelDeformation *deformation, uint32_t triangle,
                                      int corner)
{
    return vertex_steps(scene, deformation, scene->triangles[triangle].vertices[corner]);
}

Aabb sweep_triangle(const KernelScene *scene, const KernelObject *object, uint32_t triangle)
{
    const KernelDeformation deformation = object_deformation(scene, object);
    Box box = box_empty();
    for (int corner = 0; corner < 3; corner++) {
        const KernelStep *steps = corner_steps(scene, &deformation, triangle, corner);
        for (uint32_t step = 0; step < deformation.step_count; step++)
            box = box_including(box, float4_of_point(steps[step].position));
    }
    return box_to_aabb(box);
}

Primitive sweep_stand_in(const KernelScene *scene, const KernelObject *object, uint32_t triangle)
{
    const KernelDeformation deformation = object_deformation(scene, object);
    Vec3 points[3];
    for (int corner = 0; corner < 3; corner++) {
        const KernelStep *steps = corner_steps(scene, &deformation, triangle, corner);
        Vec3 sum = vec3_splat(0.0f);
        for (uint32_t step = 0; step < deformation.step_count; step++)
            sum = vec3_add(sum, steps[step].position);
        points[corner] =
            vec3_mix(steps[deformation.step_count / 2].position,
                     vec3_scale(sum, 1.0f / (float)deformation.step_count), MEAN_SHARE);
    }
    return (Primitive){.a = points[0], .b = points[1], .c = points[2], .index = triangle};
}

typedef struct Refit {
    const KernelScene *scene;
    KernelDeformation deformation;
    const WideBvh *wide;
    KernelNodeStep *steps; /* Those of the root, and then of each other node. */
} Refit;

static float *plane_of(KernelNodeStep *step, int axis, int side, int slot)
{
    return &step->planes[axis][side][slot / 4].four.at[slot % 4];
}

/* Pads the boxes for the triangle test's rounding, and for that of interpolating both them and the
 * vertices, which grows with the coordinates at either step. An unused slot's box is inverted, and
 * finite so that it can be interpolated. */
static void store_slot(const Refit *refit, size_t node, int slot, const Box *boxes)
{
    const uint32_t count = refit->deformation.step_count;
    Float4 magnitude = float4_splat(0.0f);
    for (uint32_t step = 0; boxes && step < count; step++)
        magnitude = float4_max(magnitude, float4_max(-boxes[step].min, boxes[step].max));
    for (uint32_t step = 0; step < count; step++) {
        Box box = {float4_splat(FAR_AWAY), float4_splat(-FAR_AWAY)};
        if (boxes) {
            const Float4 size = boxes[step].max - boxes[step].min;
            const Float4 margin = magnitude * (8.0f * ROUNDOFF) +
                                  BOX_SLACK * max_float(size[0], max_float(size[1], size[2]));
            box = (Box){boxes[step].min - margin, boxes[step].max + margin};
        }
        for (int axis = 0; axis < 3; axis++) {
            *plane_of(&refit->steps[node * count + step], axis, 0, slot) = box.min[axis];
            *plane_of(&refit->steps[node * count + step], axis, 1, slot) = box.max[axis];
        }
    }
}

static void refit_leaves_task(void *context, size_t index)
{
    const Refit *refit = context;
    const WideNode *node = &refit->wide->nodes.items[index];
    const Primitive *triangle = &refit->wide->primitives.items[node->first_primitive];
    const uint32_t count = refit->deformation.step_count;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        Box boxes[MAX_MOTION_STEPS];
        for (uint32_t step = 0; step < count; step++)
            boxes[step] = box_empty();
        for (int i = 0; i < 3 * node->leaf_sizes[slot]; i++) {
            const KernelStep *steps =
                corner_steps(refit->scene, &refit->deformation, triangle[i / 3].index, i % 3);
            for (uint32_t step = 0; step < count; step++)
                boxes[step] = box_including(boxes[step], float4_of_point(steps[step].position));
        }
        triangle += node->leaf_sizes[slot];
        store_slot(refit, index, slot, node->leaf_sizes[slot] > 0 ? boxes : NULL);
    }
}

static Box box_round_slots(KernelNodeStep *step)
{
    Box box = {float4_splat(0.0f), float4_splat(0.0f)};
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = INFINITY;
        box.max[axis] = -INFINITY;
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            box.min[axis] = min_float(box.min[axis], *plane_of(step, axis, 0, slot));
            box.max[axis] = max_float(box.max[axis], *plane_of(step, axis, 1, slot));
        }
    }
    return box;
}

static void refit_inner_slots(const Refit *refit, size_t index)
{
    const WideNode *node = &refit->wide->nodes.items[index];
    const uint32_t count = refit->deformation.step_count;
    size_t child = node->first_child;
    for (uint32_t slots = node->inner_slots; slots; slots &= slots - 1, child++) {
        Box boxes[MAX_MOTION_STEPS];
        for (uint32_t step = 0; step < count; step++)
            boxes[step] = box_round_slots(&refit->steps[child * count + step]);
        store_slot(refit, index, __builtin_ctz(slots), boxes);
    }
}

void sweep_nodes(const KernelScene *scene, const KernelObject *object, const WideBvh *wide,
                 ThreadPool *pool, KernelNodeStep *out)
{
    Refit refit = {scene, object_deformation(scene, object), wide, out};
    pool_for_small(pool, wide->nodes.count, NODES_PER_TASK, refit_leaves_task, &refit);
    /* Children come after their parents. */
    for (size_t i = wide->nodes.count; i-- > 0;)
        refit_inner_slots(&refit, i);
}
