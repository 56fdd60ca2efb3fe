/* Nested solids. A path carries a stack of the solids that it is inside, and one of them fills the
 * space where they overlap (Schmidt and Budge 2002). A face refracts only if crossing it changes
 * which one that is. */
#pragma once

#include "kernel/geometry/object_list.h"
#include "kernel/geometry/ray.h"

#define MEDIA_BITS 64U

/* Without priorities the smaller solid wins. So ice shows in a drink and a bubble in the ice, while
 * a drink that is modelled into the wall of its glass ends at that wall. */
HELIO_KERNEL bool solid_displaces(const KernelScene *scene, const KernelObject *solid,
                                  const KernelObject *other)
{
    const int32_t priority = scene->materials[solid->material].priority;
    const int32_t other_priority = scene->materials[other->material].priority;
    return priority != other_priority ? priority > other_priority
                                      : solid->volume_class < other->volume_class;
}

/* The material that fills the space, or NO_INDEX if it is empty. Of equals, the newest wins. */
HELIO_KERNEL uint32_t media_material(const KernelScene *scene, ObjectList media)
{
    if (!KERNEL_HAS(FEATURE_TRANSMISSION) || media == 0)
        return NO_INDEX;
    const KernelObject *winner = &scene->objects[object_list_newest(scene, media)];
    while ((media >>= scene->object_bits) != 0) {
        const KernelObject *older = &scene->objects[object_list_newest(scene, media)];
        winner = solid_displaces(scene, older, winner) ? older : winner;
    }
    return winner->material;
}

HELIO_KERNEL float medium_ior(const KernelScene *scene, uint32_t material)
{
    return material == NO_INDEX ? 1.0f : scene->materials[material].ior;
}

/* One solid may be made of several objects, and even of several materials. So this takes out the
 * object itself, or else one of its material, or else the newest. */
HELIO_KERNEL ObjectList media_leave(const KernelScene *scene, ObjectList media, uint32_t object)
{
    const uint32_t bits = scene->object_bits;
    uint32_t place = 0;
    uint32_t best_likeness = 0;
    ObjectList rest = media;
    for (uint32_t shift = 0; rest != 0; rest >>= bits, shift += bits) {
        const uint32_t entry = object_list_newest(scene, rest);
        const uint32_t likeness =
            (uint32_t)(entry == object) +
            (uint32_t)(scene->objects[entry].material == scene->objects[object].material);
        place = likeness > best_likeness ? shift : place;
        best_likeness = max_uint(likeness, best_likeness);
    }
    return (media >> place >> bits << place) | (media & (((ObjectList)1 << place) - 1));
}

HELIO_KERNEL ObjectList media_cross(const KernelScene *scene, ObjectList media, uint32_t object,
                                    bool enters)
{
    return enters ? object_list_add(scene, media, object, MEDIA_BITS)
                  : media_leave(scene, media, object);
}

/* What lies across a surface. */
typedef struct Boundary {
    ObjectList media;
    /* The far side's index of refraction over the near side's. It is 0 if the surface just parts
     * its own material from empty space. */
    float eta;
    bool is_contact; /* Another solid's face lies here too, and is crossed at the same time. */
    Vec3 tint;       /* The colour of that face. */
} Boundary;

HELIO_KERNEL Boundary boundary_within(ObjectList media)
{
    const Boundary boundary = {media, 0.0f, false, vec3_splat(1.0f)};
    return boundary;
}

/* `hit` is on a solid, and `media` holds the solids on the near side. */
HELIO_KERNEL Boundary boundary_of_solid(const KernelScene *scene, ObjectList media, const Hit *hit,
                                        bool enters)
{
    Boundary boundary = boundary_within(media_cross(scene, media, hit->object, enters));
    const uint32_t touched = face_object(hit->contact);
    const bool enters_touched = face_is_front(hit->contact);
    /* From empty space, a back face just behind a front one belongs to a thin solid. */
    boundary.is_contact = hit->contact != NO_FACE && (enters_touched || media != 0);
    if (boundary.is_contact) {
        boundary.media = media_cross(scene, boundary.media, touched, enters_touched);
        boundary.tint = scene->materials[scene->objects[touched].material].color;
    }
    const uint32_t own = scene->objects[hit->object].material;
    const uint32_t near = media_material(scene, media);
    const uint32_t far = media_material(scene, boundary.media);
    if ((enters ? near : far) != NO_INDEX || (enters ? far : near) != own)
        boundary.eta = medium_ior(scene, far) / medium_ior(scene, near);
    return boundary;
}
