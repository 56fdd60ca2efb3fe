/* Morphing and skinning one vertex. All arithmetic is in double precision, which every device
 * rounds alike, so the CPU and the GPU give the same bits. */
#pragma once

#include "kernel/util/point.h"

/* Far past any real coordinate or strength, and small enough that a float holds its products. */
#define MAX_NUMBER 1e18f

/* What a morph target adds to one vertex, at a weight of 1. */
typedef struct Shift {
    uint32_t vertex;
    float amount[4];
} Shift;

typedef struct Influence {
    uint32_t joint;
    float weight;
} Influence;

/* The floats of one attribute, `width` a vertex, of which a morph changes the first `morphed`. */
typedef struct MorphedValues {
    float *values; /* NULL when the mesh lacks it. */
    uint32_t width, morphed;
} MorphedValues;

/* Vertices that are skinned in place. */
typedef struct Skinning {
    Vec3 *positions;
    Vec3 *normals; /* These two may be NULL. */
    Vec4 *tangents;
    bool *is_mirrored;
    const Influence *influences;
    const Transform *joints;
    uint32_t influences_per_vertex;
    Point origin; /* The positions are measured from it afterward. */
} Skinning;

/* The GPU's code is built to flush denormal floats to zero, so its conversions are spelt out. */
HELIO_KERNEL double widen(float value)
{
#ifdef __CUDA_ARCH__
    double wide;
    asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(value));
    return wide;
#else
    return value;
#endif
}

HELIO_KERNEL float narrow_limited(double value)
{
    const double limited =
        value > -MAX_NUMBER ? (value < MAX_NUMBER ? value : MAX_NUMBER) : -MAX_NUMBER;
#ifdef __CUDA_ARCH__
    float narrow;
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(narrow) : "d"(limited));
    return narrow;
#else
    return (float)limited;
#endif
}

HELIO_KERNEL Point widen_vector(Vec3 v)
{
    const Point wide = {widen(v.x), widen(v.y), widen(v.z)};
    return wide;
}

HELIO_KERNEL Vec3 narrow_vector(Point p)
{
    return vec3(narrow_limited(p.x), narrow_limited(p.y), narrow_limited(p.z));
}

HELIO_KERNEL void morph_vertex(MorphedValues attribute, const Shift *shift, double weight)
{
    float *values = &attribute.values[(size_t)shift->vertex * attribute.width];
    for (uint32_t part = 0; part < attribute.morphed; part++)
        values[part] = narrow_limited(widen(values[part]) + weight * widen(shift->amount[part]));
}

/* Weights are normalised in double: far from the origin, a float's rounding of their sum shows. */
HELIO_KERNEL Transform blend_joints(const Skinning *skinning, size_t vertex)
{
    const uint32_t count = skinning->influences_per_vertex;
    const Influence *influences = &skinning->influences[vertex * count];
    double total = 0.0;
    for (uint32_t i = 0; i < count; i++)
        total += widen(influences[i].weight);
    Transform blend = {{{0.0}}};
    for (uint32_t i = 0; i < count; i++) {
        const double share = widen(influences[i].weight) / total;
        if (!(share > 0.0))
            continue;
        const Transform *joint = &skinning->joints[influences[i].joint];
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 4; column++)
                blend.rows[row][column] += share * joint->rows[row][column];
        }
    }
    return blend;
}

/* Returns the factor by which volumes grow there, which is negative in a mirror image. */
HELIO_KERNEL double skin_vertex(const Skinning *skinning, size_t vertex)
{
    const Transform blend = blend_joints(skinning, vertex);
    const double determinant = transform_determinant(&blend);
    const Point position = transform_point(&blend, widen_vector(skinning->positions[vertex]));
    skinning->positions[vertex] = narrow_vector(point_sub(position, skinning->origin));
    skinning->is_mirrored[vertex] = determinant < 0.0;
    if (skinning->normals) {
        const Point normal = transform_normal(&blend, widen_vector(skinning->normals[vertex]));
        skinning->normals[vertex] = narrow_vector(point_normalize(normal));
    }
    if (skinning->tangents) {
        const Vec4 tangent = skinning->tangents[vertex];
        const Point along = transform_direction(&blend, widen_vector(vec4_xyz(tangent)));
        const uint32_t flip = determinant < 0.0 ? 0x80000000U : 0U;
        skinning->tangents[vertex] = vec4(narrow_vector(point_normalize(along)),
                                          float_from_bits(float_to_bits(tangent.w) ^ flip));
    }
    return determinant;
}
