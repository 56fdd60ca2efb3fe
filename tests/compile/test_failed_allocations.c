/* Compiles scenes again and again, with each allocation failing in turn. */
#include "compile/compile.h"
#include "support/check.h"

#include <errno.h>

typedef struct Heap {
    long until_failure; /* Counts down; the allocation that takes it to 0 fails. */
    long blocks;
} Heap;

/* The compiler gets no threads here, so this needs no lock. */
static Heap heap;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define OWNS_THE_HEAP false
#else
#define OWNS_THE_HEAP true

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void real_free(void *block) __asm__("__libc_free");

/* Symbols are hidden, so the functions below serve this program alone, and not shared libraries. */
static bool grant(bool is_new_block)
{
    const bool is_granted = --heap.until_failure != 0;
    heap.blocks += is_granted && is_new_block;
    return is_granted;
}

void *malloc(size_t size)
{
    return grant(true) ? real_malloc(size) : NULL;
}

void *calloc(size_t nmemb, size_t size)
{
    return grant(true) ? real_calloc(nmemb, size) : NULL;
}

void *realloc(void *ptr, size_t size)
{
    return grant(!ptr) ? real_realloc(ptr, size) : NULL;
}

void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    return realloc(ptr, nmemb * size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    *memptr = grant(true) ? real_memalign(alignment, size) : NULL;
    return *memptr ? 0 : ENOMEM;
}

void free(void *ptr)
{
    heap.blocks -= ptr != NULL;
    real_free(ptr);
}
#endif

static bool compile_once(const Compiler *compiler)
{
    CompiledScene compiled = {0};
    const bool ok = compile_geometry(compiler, &compiled) && compile_view(compiler, &compiled);
    compiled_scene_free(&compiled);
    return ok;
}

static void fail_each_allocation(const char *path, const TreeLayout *layout,
                                 HelioRenderOptions options)
{
    if (!OWNS_THE_HEAP) {
        print_message("the sanitizer has an allocator of its own\n");
        skip();
    }
    HelioError error;
    Scene *scene = helio_scene_load(path, &(HelioLoadOptions){.thread_count = 1}, &error);
    CHECK_OK(scene, error);
    const Compiler compiler = {scene, &options, layout, pool_create(1, &error), 0, &error};
    CHECK_OK(compiler.pool, error);
    heap.until_failure = 0;
    CHECK_OK(compile_once(&compiler), error);
    const long allocations = -heap.until_failure;
    CHECK(allocations > 20);

    for (long failing = 1; failing <= allocations; failing++) {
        error.status = HELIO_OK;
        heap = (Heap){.until_failure = failing};
        CHECK_MESSAGE(!compile_once(&compiler), "the failure of allocation %ld is hidden", failing);
        CHECK_MESSAGE(error.status == HELIO_OUT_OF_MEMORY, "%s", error.message);
        CHECK_MESSAGE(heap.blocks == 0, "the failure of allocation %ld leaks", failing);
    }
    pool_destroy(compiler.pool);
    helio_scene_destroy(scene);
}

static HelioRenderOptions plain_options(void)
{
    HelioRenderOptions options = helio_render_options_default();
    options.samples = 1;
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    return options;
}

TEST(instances_with_tangents_on_the_ground)
{
    HelioRenderOptions options = plain_options();
    options.world.ground = true;
    fail_each_allocation("examples/models.json", &cpu_tree_layout, options);
}

TEST(a_model_that_is_framed_about_its_centre)
{
    HelioRenderOptions options = plain_options();
    options.camera.orthographic_height = 2.0;
    fail_each_allocation("examples/models/vase.obj", &gpu_tree_layout, options);
}

TEST(a_tree_of_lights)
{
    fail_each_allocation("examples/lights.json", &cpu_tree_layout, plain_options());
}

TEST(whitted_materials_under_a_map)
{
    HelioRenderOptions options = plain_options();
    options.world.environment = HELIO_ENVIRONMENT_STUDIO;
    options.techniques.accel = HELIO_ACCEL_AABB;
    fail_each_allocation("examples/phong_room.json", &cpu_tree_layout, options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instances_with_tangents_on_the_ground),
        cmocka_unit_test(a_model_that_is_framed_about_its_centre),
        cmocka_unit_test(a_tree_of_lights),
        cmocka_unit_test(whitted_materials_under_a_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
