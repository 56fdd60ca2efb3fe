/* Clips a reference with planes perpendicular to one axis, for spatial splits. */
#pragma once

#include "bvh/reference.h"

/* Moves along the axis, and cuts off one slice after another. */
typedef struct Cutter {
    Reference reference;
    int axis;
    bool follows_triangle; /* If false, only the box is cut. */
    Float4 corners[3];     /* The triangle's vertices, sorted along the axis. */
    float places[3];       /* Their coordinates on that axis. */
    Box section;           /* The bounds of the triangle's cross-section at the last cut. */
    float last_plane;
} Cutter;

/* With `primitives` NULL, the slices are quicker to make, and looser. */
static inline Cutter cutter_start(Reference reference, const Primitive *primitives, int axis)
{
    const uint32_t tag = reference_tag(reference);
    Cutter cutter;
    cutter.reference = reference;
    cutter.axis = axis;
    cutter.last_plane = -INFINITY;
    cutter.follows_triangle = primitives && !(tag & TAG_NOT_TRIANGLE);
    if (!cutter.follows_triangle)
        return cutter;
    const Primitive *triangle = &primitives[tag];
    const Float4 a = float4_of_point(triangle->a);
    const Float4 b = float4_of_point(triangle->b);
    const Float4 c = float4_of_point(triangle->c);
    const Float4 corners[3] = {a, b, c};
    const float places[3] = {a[axis], b[axis], c[axis]};
    const int ranks[3] = {(places[0] > places[1]) + (places[0] > places[2]),
                          (places[1] >= places[0]) + (places[1] > places[2]),
                          (places[2] >= places[0]) + (places[2] >= places[1])};
    for (int i = 0; i < 3; i++) {
        cutter.corners[ranks[i]] = corners[i];
        cutter.places[ranks[i]] = places[i];
    }
    cutter.section = (Box){cutter.corners[0], cutter.corners[0]};
    return cutter;
}

/* The point of an edge that is nearest to the plane; its start if it lies in the plane. */
static inline Float4 cutter_crossing(const Cutter *cutter, int from, int to, float plane)
{
    const float along =
        (plane - cutter->places[from]) / (cutter->places[to] - cutter->places[from]);
    const Float4 share =
        float4_min(float4_max(float4_splat(along), float4_splat(0.0f)), float4_splat(1.0f));
    return cutter->corners[from] + (cutter->corners[to] - cutter->corners[from]) * share;
}

/* Rounding must never make a slice vanish, so it is clamped to the reference, not intersected. */
static inline Box box_clamped(Box box, Box within)
{
    return (Box){float4_min(float4_max(box.min, within.min), within.max),
                 float4_max(float4_min(box.max, within.max), within.min)};
}

/* The bounds of the part between the last plane and this one. An infinite plane takes the rest. */
static inline Box cutter_slice(Cutter *cutter, float plane)
{
    Box slice = cutter->reference;
    if (cutter->follows_triangle) {
        const int short_edge = plane >= cutter->places[1];
        const Float4 on_long = cutter_crossing(cutter, 0, 2, plane);
        const Float4 on_short = cutter_crossing(cutter, short_edge, short_edge + 1, plane);
        const Box section = box_including((Box){on_long, on_long}, on_short);
        const int32_t holds_middle = short_edge & (cutter->last_plane <= cutter->places[1]);
        slice =
            box_including(box_union(cutter->section, section),
                          float4_select((Int4){0} - holds_middle, cutter->corners[1], on_short));
        cutter->section = section;
    }
    const Int4 is_axis = (Int4){0, 1, 2, 3} == cutter->axis;
    slice.min = float4_select(is_axis, float4_splat(cutter->last_plane), slice.min);
    slice.max = float4_select(is_axis, float4_splat(plane), slice.max);
    cutter->last_plane = plane;
    return box_clamped(slice, cutter->reference);
}
