#include "compile/shared_arrays.h"

#include "base/memory.h"

#include <string.h>

/* Spare room costs nothing until it is touched. It keeps a large array from being moved for the
 * sake of the small BVH that follows it. */
#define SPARE_SHARE 16
#define LEAST_SPARE_ELEMENTS 64

static size_t span_end(Span span)
{
    return (size_t)span.first + span.count;
}

static bool move_to_larger(SharedArray *array, size_t capacity, HelioError *error)
{
    if (array->element_size == 0 || capacity <= array->capacity)
        return true;
    void *data = memory_for_table(capacity, array->element_size);
    if (!data)
        return error_out_of_memory(error);
    if (array->data)
        memcpy(data, array->data, array->count * array->element_size);
    free(array->data);
    array->data = data;
    array->capacity = capacity;
    return true;
}

bool shared_reserve(SharedArrays *arrays, SharedArrayName name, size_t element_size, size_t count,
                    HelioError *error)
{
    SharedArray *array = &arrays->of[name];
    const size_t needed = array->count + count;
    if (needed >= NO_INDEX)
        return error_set(error, HELIO_BAD_INPUT,
                         "the scene has over %u vertices or triangles; simplify it", NO_INDEX);
    array->element_size = element_size;
    if (needed <= array->capacity)
        return true;
    const size_t capacity = needed + array->count + count / SPARE_SHARE + LEAST_SPARE_ELEMENTS;
    /* The attributes go first, so that they are never smaller than the vertices. */
    for (int i = FIRST_ATTRIBUTE; name == SHARED_VERTICES && i < SHARED_ARRAY_COUNT; i++) {
        if (!move_to_larger(&arrays->of[i], capacity, error))
            return false;
    }
    return move_to_larger(array, capacity, error);
}

static void set_count(SharedArrays *arrays, SharedArrayName name, size_t count)
{
    arrays->of[name].count = count;
    for (int i = FIRST_ATTRIBUTE; name == SHARED_VERTICES && i < SHARED_ARRAY_COUNT; i++)
        arrays->of[i].count = arrays->of[i].data ? count : 0;
}

static void remove_gap(SpanList *gaps, size_t index)
{
    gaps->count--;
    memmove(&gaps->items[index], &gaps->items[index + 1], (gaps->count - index) * sizeof(Span));
}

bool shared_take(SharedArrays *arrays, SharedArrayName name, size_t element_size, size_t count,
                 Span *out, HelioError *error)
{
    *out = (Span){0};
    if (count == 0)
        return true;
    SharedArray *array = &arrays->of[name];
    arrays->bytes_taken += count * element_size;
    for (size_t i = 0; i < array->gaps.count; i++) {
        Span *gap = &array->gaps.items[i];
        if (gap->count < count)
            continue;
        *out = (Span){gap->first, (uint32_t)count};
        *gap = (Span){gap->first + out->count, gap->count - out->count};
        if (gap->count == 0)
            remove_gap(&array->gaps, i);
        return true;
    }
    if (!shared_reserve(arrays, name, element_size, count, error))
        return false;
    *out = (Span){(uint32_t)array->count, (uint32_t)count};
    set_count(arrays, name, array->count + count);
    return true;
}

void shared_give_back(SharedArrays *arrays, SharedArrayName name, Span span)
{
    SpanList *gaps = &arrays->of[name].gaps;
    /* Without the memory to list it, the span stays unused until the arrays are freed. */
    if (span.count == 0 || !array_reserve(gaps, gaps->count + 1))
        return;
    size_t place = gaps->count;
    while (place > 0 && gaps->items[place - 1].first > span.first)
        place--;
    if (place < gaps->count && gaps->items[place].first == span_end(span)) {
        span.count += gaps->items[place].count;
        remove_gap(gaps, place);
    }
    if (place > 0 && span_end(gaps->items[place - 1]) == span.first) {
        span = (Span){gaps->items[place - 1].first, gaps->items[place - 1].count + span.count};
        remove_gap(gaps, --place);
    }
    if (span_end(span) == arrays->of[name].count) {
        set_count(arrays, name, span.first);
        return;
    }
    memmove(&gaps->items[place + 1], &gaps->items[place], (gaps->count++ - place) * sizeof(Span));
    gaps->items[place] = span;
}

bool shared_add_attribute(SharedArrays *arrays, SharedArrayName name, size_t element_size,
                          HelioError *error)
{
    SharedArray *array = &arrays->of[name];
    const SharedArray *vertices = &arrays->of[SHARED_VERTICES];
    if (element_size <= array->element_size)
        return true;
    char *data = memory_for_table(vertices->capacity, element_size);
    if (!data)
        return error_out_of_memory(error);
    memset(data, 0, vertices->count * element_size);
    for (size_t i = 0; i < array->count; i++)
        memcpy(data + i * element_size, shared_element(arrays, name, i), array->element_size);
    free(array->data);
    array_free(&array->written);
    *array = (SharedArray){data, element_size, vertices->count, .capacity = vertices->capacity};
    return true;
}

bool shared_note_written(SharedArrays *arrays, SharedArrayName name, Span span, HelioError *error)
{
    SharedArray *array = &arrays->of[name];
    if (!array->is_mirrored || !array->data || span.count == 0)
        return true;
    while (atomic_exchange(&arrays->is_noting, true))
        continue;
    const bool ok = array_push(&array->written, span);
    arrays->is_noting = false;
    return ok || error_out_of_memory(error);
}

static int compare_spans(const void *a, const void *b)
{
    const uint32_t first = ((const Span *)a)->first;
    const uint32_t second = ((const Span *)b)->first;
    return (first > second) - (first < second);
}

bool shared_list_changes(SharedArray *array, HelioError *error)
{
    SpanList *list = &array->written;
    if (!array->is_mirrored && array->count > 0 &&
        !array_push(list, (Span){0, (uint32_t)array->count}))
        return error_out_of_memory(error);
    array->is_mirrored = true;
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(Span), compare_spans);
    size_t kept = 0;
    /* What was written may since have been given back. */
    for (size_t i = 0; i < list->count && list->items[i].first < array->count; i++) {
        const uint32_t first = list->items[i].first;
        const uint32_t end = min_uint((uint32_t)span_end(list->items[i]), (uint32_t)array->count);
        if (kept == 0 || first > span_end(list->items[kept - 1]))
            list->items[kept++] = (Span){first, 0};
        Span *last = &list->items[kept - 1];
        last->count = max_uint(last->count, end - last->first);
    }
    list->count = kept;
    return true;
}

void shared_bind_like(KernelScene *scene, const KernelScene *other)
{
    scene->vertices = other->vertices;
    scene->triangles = other->triangles;
    scene->vertex_steps = other->vertex_steps;
    scene->nodes = other->nodes;
    scene->leaves = other->leaves;
    scene->node_steps = other->node_steps;
    scene->tangents = other->tangents;
    scene->colors = other->colors;
    scene->more_uvs = other->more_uvs;
    scene->more_uv_sets = other->more_uv_sets;
}

void shared_bind(const SharedArrays *arrays, void *const addresses[SHARED_ARRAY_COUNT],
                 KernelScene *scene)
{
    const KernelScene bound = {
        .vertices = addresses[SHARED_VERTICES],
        .triangles = addresses[SHARED_TRIANGLES],
        .vertex_steps = addresses[SHARED_VERTEX_STEPS],
        .nodes = addresses[SHARED_NODES],
        .leaves = addresses[SHARED_PRIMITIVES],
        .node_steps = addresses[SHARED_NODE_STEPS],
        .tangents = addresses[SHARED_TANGENTS],
        .colors = addresses[SHARED_COLORS],
        .more_uvs = addresses[SHARED_MORE_UVS],
        .more_uv_sets = (uint32_t)(arrays->of[SHARED_MORE_UVS].element_size / sizeof(Vec2)),
    };
    shared_bind_like(scene, &bound);
}

void shared_bind_to_host(const SharedArrays *arrays, KernelScene *scene)
{
    void *addresses[SHARED_ARRAY_COUNT];
    for (int i = 0; i < SHARED_ARRAY_COUNT; i++)
        addresses[i] = arrays->of[i].data;
    shared_bind(arrays, addresses, scene);
}

void shared_free(SharedArrays *arrays)
{
    for (int i = 0; i < SHARED_ARRAY_COUNT; i++) {
        free(arrays->of[i].data);
        array_free(&arrays->of[i].gaps);
        array_free(&arrays->of[i].written);
        arrays->of[i] = (SharedArray){0};
    }
}
