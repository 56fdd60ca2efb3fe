/* The arrays that hold the meshes and BVHs of all a renderer's scenes, and the room within them. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "kernel/scene_data.h"

#include <stdatomic.h>

typedef enum SharedArrayName {
    SHARED_VERTICES,
    SHARED_TRIANGLES,
    SHARED_VERTEX_STEPS,
    SHARED_NODES,
    SHARED_PRIMITIVES,
    SHARED_NODE_STEPS,
    /* The rest are optional attributes, with an element for each vertex. */
    SHARED_TANGENTS,
    SHARED_COLORS,
    SHARED_MORE_UVS,
    SHARED_ARRAY_COUNT,
    FIRST_ATTRIBUTE = SHARED_TANGENTS,
} SharedArrayName;

typedef struct Span {
    uint32_t first, count;
} Span;

typedef ARRAY(Span) SpanList;

typedef struct SharedArray {
    void *data;
    size_t element_size; /* 0 until the array is first needed. */
    size_t count, capacity;
    SpanList gaps;    /* The free spans below `count`, in order. */
    SpanList written; /* Since a device last copied it, in any order. */
    /* A device has a copy, and needs only what has been written. That copy may also hold BVHs that
     * the device built, of which the host has only the roots. */
    bool is_mirrored;
} SharedArray;

/* Zeroed ones are empty. */
typedef struct SharedArrays {
    SharedArray of[SHARED_ARRAY_COUNT];
    uint64_t bytes_taken;  /* So far, whatever has been given back. */
    atomic_bool is_noting; /* A lock on the `written` lists. */
} SharedArrays;

/* Makes room for `count` more elements, so that taking them in parts moves the array only once. */
bool shared_reserve(SharedArrays *arrays, SharedArrayName name, size_t element_size, size_t count,
                    HelioError *error);

/* Takes `count` uninitialised elements of an array that is not an attribute. It may move them all.
 */
bool shared_take(SharedArrays *arrays, SharedArrayName name, size_t element_size, size_t count,
                 Span *out, HelioError *error);
void shared_give_back(SharedArrays *arrays, SharedArrayName name, Span span);

/* Gives every vertex at least this many bytes of the attribute, of which the new ones are zeroes.
 */
bool shared_add_attribute(SharedArrays *arrays, SharedArrayName name, size_t element_size,
                          HelioError *error);

/* Call it after writing to a span. Unlike the rest, it may be called on many threads at once. */
bool shared_note_written(SharedArrays *arrays, SharedArrayName name, Span span, HelioError *error);

/* Sorts and joins the spans that have been written, for a device to copy. If the array is not
 * mirrored yet, they become all of it. The device then empties the list. */
bool shared_list_changes(SharedArray *array, HelioError *error);

/* Points a scene at the arrays, when they are at these addresses. */
void shared_bind(const SharedArrays *arrays, void *const addresses[SHARED_ARRAY_COUNT],
                 KernelScene *scene);
void shared_bind_to_host(const SharedArrays *arrays, KernelScene *scene);

/* Points a scene at the same arrays as `other`. */
void shared_bind_like(KernelScene *scene, const KernelScene *other);

void shared_free(SharedArrays *arrays);

static inline void *shared_element(const SharedArrays *arrays, SharedArrayName name, size_t index)
{
    const SharedArray *array = &arrays->of[name];
    return array->data ? (char *)array->data + index * array->element_size : NULL;
}
