#include "compile/capsules.h"

#include "bvh/box.h"
#include "kernel/geometry/capsule.h"

/* Covers the rounding of a grazing ray's test, as a share of the radius. */
#define GRAZING_MARGIN 0x1p-8f

/* A leaf for each point would take three times the memory of the points themselves. So a leaf has a
 * run of capsules, for as long as its box stays within this many radii each way. In a cloud that is
 * large enough for memory to matter, runs are whole however small the points are. */
#define MOST_RUN_RADII 16.0f
#define LARGE_CLOUD (1U << 20)

/* A slanting line fills little of its box, so it is cut into pieces that each refer to all of it.
 * They are about this many radii long, within these limits for a line and for a mesh. */
#define PIECE_RADII 32.0f
#define MOST_LINE_PIECES 32U
#define MOST_MESH_PIECES (1U << 21)

/* `from` and `to` are shares of the axis. */
static Aabb piece_box(const Capsule *capsule, float from, float to)
{
    const Vec3 a = vec3_add_scaled(capsule->start, capsule->axis, from);
    const Vec3 b = vec3_add_scaled(capsule->start, capsule->axis, to);
    return aabb_padded((Aabb){vec3_min(a, b), vec3_max(a, b)},
                       capsule->radius * (1.0f + GRAZING_MARGIN) +
                           BOX_SLACK * vec3_max_component(vec3_abs(capsule->axis)));
}

Aabb capsules_box(const KernelScene *scene, const KernelObject *object)
{
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < object->triangle_count; i++) {
        const Capsule capsule = capsule_at(scene, object->first_triangle + i);
        box = aabb_union(box, piece_box(&capsule, 0.0f, 1.0f));
    }
    return box;
}

static Primitive run_primitive(Aabb box, uint32_t first, uint32_t count)
{
    return (Primitive){.a = box.min,
                       .b = box.max,
                       .index = first,
                       .capsule_count = count,
                       .flags = OBJECT_CAPSULES};
}

/* The run that starts with the capsule `first`. It stays within one of the sorted runs. */
static Primitive gather_run(const KernelScene *scene, const KernelObject *object, uint32_t first)
{
    const uint32_t done = first - object->first_triangle;
    const uint32_t most = min_uint(object->triangle_count - done, CAPSULE_RUN - done % CAPSULE_RUN);
    Aabb box = aabb_empty();
    uint32_t count = 0;
    for (; count < most; count++) {
        const Capsule capsule = capsule_at(scene, first + count);
        const Aabb grown = aabb_union(box, piece_box(&capsule, 0.0f, 1.0f));
        const float size = vec3_max_component(vec3_sub(grown.max, grown.min));
        const bool is_in_large_cloud =
            object->triangle_count > LARGE_CLOUD && capsule_is_point(&capsule);
        if (count > 0 && !is_in_large_cloud && size > MOST_RUN_RADII * capsule.radius)
            break;
        box = grown;
    }
    return run_primitive(box, first, count);
}

size_t capsules_make_primitives(const KernelScene *scene, const KernelObject *object,
                                Primitive *out)
{
    const uint32_t end = object->first_triangle + object->triangle_count;
    const float most_pieces =
        (float)min_uint(MOST_MESH_PIECES / object->triangle_count, MOST_LINE_PIECES);
    size_t count = 0;
    for (uint32_t first = object->first_triangle; first < end;) {
        const Capsule capsule = capsule_at(scene, first);
        const uint32_t pieces = (uint32_t)fminf(
            vec3_length(capsule.axis) / (PIECE_RADII * capsule.radius), most_pieces);
        const Primitive run = gather_run(scene, object, first);
        for (uint32_t i = 0; out && pieces > 1 && i < pieces; i++) {
            const float share = 1.0f / (float)pieces;
            out[count + i] = run_primitive(
                piece_box(&capsule, (float)i * share, (float)(i + 1) * share), first, 1);
        }
        if (out && pieces <= 1)
            out[count] = run;
        count += max_uint(pieces, 1);
        first += pieces > 1 ? 1 : run.capsule_count;
    }
    return count;
}
