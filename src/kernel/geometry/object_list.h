/* A short list of objects, packed into one word so that a path can carry it cheaply. Each entry is
 * an object's index plus 1 in the scene's `object_bits` bits, and the newest is lowest. */
#pragma once

#include "kernel/scene_data.h"

/* The list must not be empty. */
HELIO_KERNEL uint32_t object_list_newest(const KernelScene *scene, ObjectList list)
{
    return ((uint32_t)list & ((1U << scene->object_bits) - 1)) - 1;
}

/* If the list would outgrow `width` bits, the object replaces the newest entry. */
HELIO_KERNEL ObjectList object_list_add(const KernelScene *scene, ObjectList list, uint32_t object,
                                        uint32_t width)
{
    if (list >> (width - scene->object_bits) != 0)
        list >>= scene->object_bits;
    return list << scene->object_bits | (object + 1);
}

/* Traversal calls this, so it tests all entries at once and has no branch. An entry that matches
 * becomes zero, and subtracting 1 from each entry then sets the top bit of that one. */
HELIO_KERNEL WideBool object_list_has(const KernelScene *scene, uint32_t list, uint32_t object)
{
    const uint32_t differences = list ^ (object + 1) * scene->entry_ones;
    return (differences - scene->entry_ones) & ~differences & scene->entry_tops;
}
