/* A scene that is compiled with no renderer, to see what each change rewrites. */
#pragma once

#include "compile/passes.h"
#include "reuse/crowded_stage.h"

#define BUFFER_BIT(name) (UINT64_C(1) << BUFFER_##name)
#define SHARED_BIT(name) (UINT64_C(1) << (BUFFER_COUNT + SHARED_##name))
#define SLOW_BUFFERS                                                                               \
    (SHARED_BIT(VERTICES) | SHARED_BIT(TRIANGLES) | SHARED_BIT(NODES) | BUFFER_BIT(MATERIALS) |    \
     BUFFER_BIT(TEXTURES) | BUFFER_BIT(EMITTER_MEASURES))

/* A compiled scene, and copies that get only the bytes that a GPU would be sent. */
typedef struct Bench {
    Stage stage;
    ThreadPool *pool;
    Assets *assets;
    CompiledScene compiled;
    Buffer copies[BUFFER_COUNT], shared_copies[SHARED_ARRAY_COUNT];
    size_t written[SHARED_ARRAY_COUNT]; /* The elements that the last update wrote. */
} Bench;

static inline Bench bench_of(Stage stage)
{
    Assets *assets = calloc(1, sizeof *assets);
    CHECK(assets);
    return (Bench){stage, pool_create(1, NULL), assets, .compiled = {.assets = assets}};
}

static inline void bench_free(Bench *bench)
{
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffer_free(&bench->copies[i]);
    for (int i = 0; i < SHARED_ARRAY_COUNT; i++)
        buffer_free(&bench->shared_copies[i]);
    compiled_scene_free(&bench->compiled);
    assets_free(bench->assets);
    free(bench->assets);
    pool_destroy(bench->pool);
    stage_free(&bench->stage);
}

/* Does to `copy` what a GPU does to its memory, which it replaces only when that is too small. */
static inline bool upload_changes(Buffer *host, Buffer *copy)
{
    size_t begin = host->unchanged_head;
    size_t end = host->size - host->unchanged_tail;
    const bool has_changed = begin < end;
    if (!copy->data || copy->capacity < host->capacity) {
        CHECK(buffer_allocate(copy, host->capacity, 1));
        begin = 0;
        end = host->size;
    }
    if (begin < end)
        memcpy((char *)copy->data + begin, (const char *)host->data + begin, end - begin);
    host->unchanged_head = host->unchanged_tail = host->size;
    return has_changed;
}

static inline size_t upload_spans(SharedArray *array, Buffer *copy)
{
    const size_t size = array->element_size;
    if (copy->size < array->count * size) {
        CHECK(copy->data = realloc(copy->data, array->count * size));
        copy->size = array->count * size;
    }
    CHECK(shared_list_changes(array, NULL));
    size_t total = 0;
    for (size_t i = 0; i < array->written.count; i++) {
        const Span span = array->written.items[i];
        memcpy((char *)copy->data + span.first * size, (char *)array->data + span.first * size,
               span.count * size);
        total += span.count;
    }
    array->written.count = 0;
    return total;
}

/* Returns a bit for each buffer and each shared array that was written. */
static inline uint64_t update(Bench *bench)
{
    static_assert(BUFFER_COUNT + SHARED_ARRAY_COUNT <= 64, "each has a bit");
    HelioError error;
    const Stage *stage = &bench->stage;
    const BvhLayout *layout =
        stage->options.device.kind == HELIO_DEVICE_CUDA ? &gpu_bvh_layout : &cpu_bvh_layout;
    const Compiler compiler = {stage->scene, &stage->options,     layout,
                               bench->pool,  DEFAULT_COPY_BUDGET, .error = &error};
    const uint32_t changes =
        compiled_scene_changes(&bench->compiled, stage->scene, &stage->options);
    assets_begin_render(bench->assets);
    CHECK_OK(compile_geometry(&compiler, changes, &bench->compiled), error);
    CHECK_OK(compile_view(&compiler, &bench->compiled), error);
    uint64_t written = 0;
    for (int i = 0; i < BUFFER_COUNT; i++)
        written |= (uint64_t)upload_changes(&bench->compiled.buffers[i], &bench->copies[i]) << i;
    for (int i = 0; i < SHARED_ARRAY_COUNT; i++) {
        bench->written[i] =
            upload_spans(&bench->assets->geometry.arrays.of[i], &bench->shared_copies[i]);
        written |= (uint64_t)(bench->written[i] > 0) << (BUFFER_COUNT + i);
    }
    return written;
}

static inline size_t stored(const Bench *bench, SharedArrayName name)
{
    return bench->assets->geometry.arrays.of[name].count;
}

/* A large still ball, and last of all a small cube. */
static inline Stage ball_and_cube(HelioDeviceKind device)
{
    Stage stage = ball_on_checks(device, 16, 2);
    stage.options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    stage.options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_TREE;
    add_instance(stage.scene, add_ball_mesh(stage.scene, 40, true),
                 material_metal(vec3_splat(0.8f), 0.3f), placed((Point){-1, 0.4, 0}, 0.8));
    add_instance(stage.scene, add_cube_mesh(stage.scene), material_lambert(vec3(0.8f, 0.2f, 0.2f)),
                 placed((Point){1, 0.4, 0.5}, 0.6));
    return stage;
}

static inline Object *last_object(const Scene *scene)
{
    return &scene->objects.items[scene->objects.count - 1];
}
