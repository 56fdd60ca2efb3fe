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

typedef struct Media {
    ObjectList solids;
    uint32_t material; /* Of the one that fills the space, or NO_INDEX if there is none. */
} Media;

HELIO_KERNEL Media media_none(void)
{
    const Media media = {0, NO_INDEX};
    return media;
}

HELIO_KERNEL Media media_of_one(uint32_t object, uint32_t material)
{
    const Media media = {(ObjectList)object + 1, material};
    return media;
}

/* Of equals, the newest wins. */
HELIO_KERNEL Media media_of_solids(const KernelScene *scene, ObjectList solids)
{
    const KernelObject *winner = NULL;
    for (ObjectList rest = solids; rest != 0; rest >>= scene->object_bits) {
        const KernelObject *older = &scene->objects[object_list_newest(scene, rest)];
        winner = !winner || solid_displaces(scene, older, winner) ? older : winner;
    }
    const Media media = {solids, winner ? winner->material : NO_INDEX};
    return media;
}

HELIO_KERNEL float medium_ior(const KernelScene *scene, uint32_t material)
{
    return material == NO_INDEX ? 1.0f : scene->materials[material].ior;
}

/* One solid may be made of several objects, and even of several materials. So this takes out the
 * object itself, or else one of its material, or else the newest. */
HELIO_KERNEL ObjectList solids_leave(const KernelScene *scene, ObjectList solids, uint32_t object)
{
    const uint32_t bits = scene->object_bits;
    uint32_t place = 0;
    uint32_t best_likeness = 0;
    ObjectList rest = solids;
    for (uint32_t shift = 0; rest != 0; rest >>= bits, shift += bits) {
        const uint32_t entry = object_list_newest(scene, rest);
        const uint32_t likeness =
            (uint32_t)(entry == object) +
            (uint32_t)(scene->objects[entry].material == scene->objects[object].material);
        place = likeness > best_likeness ? shift : place;
        best_likeness = max_uint(likeness, best_likeness);
    }
    return (solids >> place >> bits << place) | (solids & (((ObjectList)1 << place) - 1));
}

HELIO_KERNEL ObjectList solids_cross(const KernelScene *scene, ObjectList solids, uint32_t object,
                                     bool enters)
{
    return enters ? object_list_add(scene, solids, object, MEDIA_BITS)
                  : solids_leave(scene, solids, object);
}

typedef struct Boundary {
    Media beyond;
    /* The material of another solid's face that lies here too and is crossed at the same time, or
     * NO_INDEX. */
    uint32_t touched;
} Boundary;

/* `hit` is on a solid of `material`, and `near` holds the solids on the ray's side. `eta` is as in
 * Surface, and is left alone if the face just parts its own material from empty space. */
HELIO_KERNEL Boundary boundary_of_solid(const KernelScene *scene, Media near, const Hit *hit,
                                        uint32_t material, bool enters, float *eta)
{
    /* From empty space, a back face just behind a front one belongs to a thin solid. */
    const bool has_contact =
        hit->contact != NO_FACE && (face_is_front(hit->contact) || near.solids != 0);
    const Media alone = media_of_one(hit->object, material);
    Boundary boundary = {enters ? alone : media_none(), NO_INDEX};
    if (!has_contact && near.solids == (enters ? 0 : alone.solids))
        return boundary;
    ObjectList solids = near.solids;
    for (uint32_t i = 0; i <= (uint32_t)has_contact; i++) {
        const uint32_t face = i == 0 ? face_of_object(hit->object, enters) : hit->contact;
        solids = solids_cross(scene, solids, face_object(face), face_is_front(face));
    }
    boundary.beyond = media_of_solids(scene, solids);
    if (has_contact)
        boundary.touched = scene->objects[face_object(hit->contact)].material;
    *eta = near.material == boundary.beyond.material
               ? 1.0f
               : medium_ior(scene, boundary.beyond.material) / medium_ior(scene, near.material);
    return boundary;
}
