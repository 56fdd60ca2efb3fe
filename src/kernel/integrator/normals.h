/* The integrator that shows the first surface's shading normal as a colour. */
#pragma once

#include "kernel/film/guides.h"

HELIO_KERNEL void normals_shade(const KernelScene *scene, Path *path, const KernelObject *object,
                                const Surface *surface, const Hit *hit)
{
    const Vec3 normal = shading_outward_normal(scene, &scene->materials[object->material], surface);
    const Vec3 *axes = scene->scene_axes;
    path->radiance =
        vec3_add_scaled(vec3_splat(0.5f), vec3_combine(axes[0], axes[1], axes[2], normal), 0.5f);
    guides_note_arrival(scene, path, hit);
}
