/* Whichever allocation fails, from loading to writing, the result is the right picture or an error
 * that says why not. */
#include "base/array.h"
#include "reuse/crowded_stage.h"
#include "scene/edits.h"

#include <errno.h>
#include <malloc.h>
#include <unistd.h>

typedef struct Heap {
    long until_failure; /* Counts down; the allocation that takes it to 0 fails. */
    long blocks;
} Heap;

/* The library gets no threads here, so this needs no lock. */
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

/* The functions below are exported, and so serve the shared libraries too. */
static bool grant(bool is_new_block)
{
    const bool is_granted = --heap.until_failure != 0;
    heap.blocks += is_granted && is_new_block;
    if (!is_granted)
        errno = ENOMEM;
    return is_granted;
}

HELIO_API void *malloc(size_t size)
{
    return grant(true) ? real_malloc(size) : NULL;
}

HELIO_API void *calloc(size_t nmemb, size_t size)
{
    return grant(true) ? real_calloc(nmemb, size) : NULL;
}

HELIO_API void *realloc(void *ptr, size_t size)
{
    return grant(!ptr) ? real_realloc(ptr, size) : NULL;
}

HELIO_API void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    return realloc(ptr, nmemb * size);
}

HELIO_API int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    *memptr = grant(true) ? real_memalign(alignment, size) : NULL;
    return *memptr ? 0 : ENOMEM;
}

HELIO_API void free(void *ptr)
{
    heap.blocks -= ptr != NULL;
    real_free(ptr);
}
#endif

typedef struct Job {
    const char *scene_path;
    void (*adjust)(HelioRenderOptions *options);
    const char *output; /* Not an EXR: OpenEXR leaks a few small blocks when it runs out. */
} Job;

static bool render_and_write(const HelioScene *scene, const Job *job, HelioImage *image,
                             HelioError *error)
{
    HelioRenderOptions options = helio_scene_settings(scene).render;
    options.width = options.height = 12;
    options.samples = 1;
    options.device = (HelioDeviceOptions){.kind = HELIO_DEVICE_CPU, .thread_count = 1};
    options.world.environment = HELIO_ENVIRONMENT_COLOR;
    options.world.environment_color[1] = 1.0f;
    if (job->adjust)
        job->adjust(&options);
    HelioRenderer *renderer = helio_renderer_create(scene, &options, error);
    const bool ok = renderer && helio_renderer_render(renderer, NULL, NULL, image, error) &&
                    helio_image_write(image, job->output, NULL, error);
    helio_renderer_destroy(renderer);
    return ok;
}

static bool run_job(const Job *job, HelioImage *image, HelioError *error)
{
    unlink(job->output);
    HelioScene *scene =
        helio_scene_load(job->scene_path, &(HelioLoadOptions){.thread_count = 1}, error);
    const bool ok = scene && render_and_write(scene, job, image, error);
    helio_scene_destroy(scene);
    return ok;
}

static void require_own_heap(void)
{
    if (!OWNS_THE_HEAP) {
        print_message("the sanitizer has an allocator of its own\n");
        skip();
    }
}

static bool names_file_and_phase(const Job *job, const char *message)
{
    return (strstr(message, job->scene_path) || strstr(message, job->output)) &&
           (strstr(message, " while ") || strstr(message, ": cannot "));
}

static void fail_each_allocation(Job job)
{
    require_own_heap();
    job.output = scratch_path(job.output);
    HelioError error;
    HelioImage expected = {0};
    /* The first run also has the allocations that a library makes once. */
    for (int run = 0; run < 2; run++) {
        helio_image_free(&expected);
        heap.until_failure = 0;
        CHECK_OK(run_job(&job, &expected, &error), error);
    }
    const long allocations = -heap.until_failure;
    long failures = 0;
    for (long failing = 1; failing <= allocations; failing++) {
        HelioImage image = {0};
        heap = (Heap){.until_failure = failing};
        const bool ok = run_job(&job, &image, &error);
        heap.until_failure = 0;
        CHECK_MESSAGE(ok ? images_are_identical(&image, &expected)
                         : error.status == HELIO_OUT_OF_MEMORY,
                      "allocation %ld: %s", failing, ok ? "a wrong picture" : error.message);
        CHECK_MESSAGE(ok || names_file_and_phase(&job, error.message), "allocation %ld: %s",
                      failing, error.message);
        helio_image_free(&image);
        CHECK_MESSAGE(heap.blocks == 0, "the failure of allocation %ld leaks", failing);
        CHECK(ok == (access(job.output, F_OK) == 0));
        failures += !ok;
    }
    CHECK(failures > 20);
    helio_image_free(&expected);
}

static void add_ground_and_cleaning(HelioRenderOptions *options)
{
    options->world.ground = true;
    options->cleaning = (HelioCleaningOptions){.noise = 0.1f, .denoiser = HELIO_DENOISER_BUILTIN};
}

static void frame_about_centre(HelioRenderOptions *options)
{
    options->camera.orthographic_height = 2.0;
}

static void use_map_and_boxes(HelioRenderOptions *options)
{
    options->world.environment = HELIO_ENVIRONMENT_FILE;
    options->world.environment_path = "examples/models/checker.png";
    options->techniques.accel = HELIO_ACCEL_AABB;
}

TEST(a_scene_that_places_models)
{
    fail_each_allocation((Job){"examples/models.json", add_ground_and_cleaning, "out.png"});
}

/* No TIFF is here: libtiff 4.5 frees a wild pointer if it could not grow its list of tags. */
TEST(images_that_need_memory_besides_their_pixels)
{
    static const char *const names[] = {"offset.gif", "runs.psd", "runs.bmp", "progressive.jpg",
                                        "ycck.jpg"};
    require_own_heap();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char path[64];
        snprintf(path, sizeof path, "tests/fuzz/seeds/image/%s", names[i]);
        HelioImage expected;
        HelioError error;
        heap.until_failure = 0;
        CHECK_OK(helio_image_read(path, &expected, &error), error);
        for (long failing = -heap.until_failure; failing > 0; failing--) {
            HelioImage image = {0};
            heap = (Heap){.until_failure = failing};
            const bool ok = helio_image_read(path, &image, &error);
            heap.until_failure = 0;
            CHECK_MESSAGE(
                ok ? images_are_identical(&image, &expected) : error.status == HELIO_OUT_OF_MEMORY,
                "%s, allocation %ld: %s", path, failing, ok ? "wrong pixels" : error.message);
            helio_image_free(&image);
            CHECK_MESSAGE(heap.blocks == 0, "%s leaks when allocation %ld fails", path, failing);
        }
        helio_image_free(&expected);
    }
}

TEST(a_gltf_file_with_textures)
{
    fail_each_allocation((Job){"tests/render/truth/texture_alpha.gltf", NULL, "out.pfm"});
}

TEST(gltf_files_with_pointers_and_slips)
{
    fail_each_allocation((Job){"tests/fuzz/seeds/gltf/pointers.gltf", NULL, "out.pfm"});
    fail_each_allocation((Job){"tests/fuzz/seeds/gltf/slips.gltf", NULL, "out.pfm"});
}

TEST(a_model_that_the_helper_program_reads)
{
    fail_each_allocation((Job){"tests/import/square.dae", NULL, "out.pfm"});
    fail_each_allocation((Job){"tests/fuzz/seeds/off/colors.off", NULL, "out.pfm"});
}

TEST(a_model_that_is_framed)
{
    fail_each_allocation((Job){"examples/models/vase.obj", frame_about_centre, "out.jpg"});
}

TEST(a_download_with_a_zip_file_inside)
{
    fail_each_allocation((Job){"tests/fuzz/seeds/archive/download.zip", NULL, "out.ppm"});
}

TEST(a_packed_model_whose_texture_is_searched_for)
{
    fail_each_allocation((Job){"tests/import/scan/meshes/model.obj.gz", NULL, "out.ppm"});
}

TEST(lights_and_other_formats)
{
    fail_each_allocation((Job){"examples/lights.json", NULL, "out.ppm"});
    fail_each_allocation((Job){"examples/phong_room.json", use_map_and_boxes, "out.ppm"});
    fail_each_allocation((Job){"examples/course_room.txt", NULL, "out.ppm"});
    fail_each_allocation((Job){"examples/spheres.txt", NULL, "out.pfm"});
}

static const char *ktx2_path;

static void use_ktx2_map(HelioRenderOptions *options)
{
    options->world.environment = HELIO_ENVIRONMENT_FILE;
    options->world.environment_path = ktx2_path;
}

TEST(each_supercompression_of_ktx2)
{
    static const char *const paths[] = {"tests/fuzz/seeds/ktx2/etc1s_alpha.ktx2",
                                        "tests/fuzz/seeds/ktx2/uastc.ktx2",
                                        "tests/fuzz/seeds/ktx2/rgba_zlib.ktx2"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        ktx2_path = paths[i];
        fail_each_allocation((Job){"examples/phong_room.json", use_ktx2_map, "out.ppm"});
    }
}

/* One renderer, and a scene with a mesh that moves. */
typedef struct Session {
    HelioScene *scene;
    HelioRenderer *renderer;
    HelioRenderOptions options;
} Session;

static Session session_start(void)
{
    Stage stage = crowded_stage(HELIO_DEVICE_CPU);
    stage.options.width = stage.options.height = 8;
    stage.options.samples = 1;
    stage.options.device.thread_count = 1;
    stage.options.world.environment = HELIO_ENVIRONMENT_NONE;
    Object *lamp = add_instance(stage.scene, add_cube_mesh(stage.scene),
                                material_emitter(vec3_splat(3.0f)), placed((Point){1, 1, 0}, 0.5));
    set_in_motion(stage.scene, lamp, (Point){-1, 0, 0}, (Point){0, 40, 0});
    HelioError error;
    /* Adding a mesh must then move the scene's arrays. */
    Scene *scene = stage.scene;
    scene->meshes.capacity = scene->meshes.count;
    scene->objects.capacity = scene->objects.count;
    scene->materials.capacity = scene->materials.count;
    Session session = {scene, helio_renderer_create(scene, &stage.options, &error), stage.options};
    CHECK_OK(session.renderer, error);
    return session;
}

/* Fails each allocation of `change` in turn. The renderer must then restart as if it were new. */
static void recover_from_each_failure(bool (*change)(Session *session, HelioError *error))
{
    require_own_heap();
    mallopt(M_PERTURB, 0x5a); /* Freed memory is overwritten, so that a use of it shows. */
    bool ok = false;
    long failing = 1;
    for (; !ok; failing++) {
        Session session = session_start();
        const HelioSceneInfo before = helio_scene_info(session.scene);
        HelioError error;
        heap.until_failure = failing;
        ok = change(&session, &error);
        heap.until_failure = 0;
        CHECK_OK(ok || error.status == HELIO_OUT_OF_MEMORY, error);
        const HelioSceneInfo after = helio_scene_info(session.scene);
        CHECK(ok || (after.objects == before.objects && after.images == before.images));
        CHECK_OK(helio_renderer_restart(session.renderer, &session.options, &error), error);
        check_is_what_a_new_renderer_gives(finish_picture(session.renderer),
                                           &(Stage){session.scene, .options = session.options});
        helio_renderer_destroy(session.renderer);
        helio_scene_destroy(session.scene);
    }
    CHECK(failing > 5);
}

static bool add_a_mesh(Session *session, HelioError *error)
{
    const HelioMesh mesh = {3, 1, (const float[]){0, 0, 1, 1, 0, 1, 0, 1, 1},
                            (const uint32_t[]){0, 1, 2}, .uvs = (const float[]){0, 0, 1, 0, 0, 1}};
    HelioMaterial material = helio_material_default();
    material.texture = (HelioTexture){1, 1, (const uint8_t[]){250, 20, 20, 255}};
    session->options.techniques.lobe = HELIO_LOBE_BLINN; /* So that the objects are read again. */
    return helio_scene_add_mesh(session->scene, &mesh, &material, error);
}

static bool play_two_frames(Session *session, HelioError *error)
{
    session->options.world.ground = true;
    bool ok = true;
    for (int frame = 0; ok && frame < 2; frame++) {
        session->options.time += 0.25;
        ok = helio_renderer_restart(session->renderer, &session->options, error);
    }
    return ok;
}

typedef struct Workshop {
    Scene *scene;
    const char *model_path;
    HelioHandle model, object, material;
} Workshop;

static bool place_a_model(Workshop *shop, HelioError *error)
{
    HelioModel *model =
        helio_model_load(shop->model_path, &(HelioLoadOptions){.thread_count = 1}, error);
    const bool ok = model && helio_scene_add_model(shop->scene, model, HELIO_UP_AUTO, NULL,
                                                   &shop->model, error);
    helio_model_release(model);
    return ok;
}

enum {
    EDIT_STEPS = 13
};

static bool make_edit(Workshop *shop, int step, HelioError *error)
{
    Scene *scene = shop->scene;
    const HelioMesh mesh = tetrahedron_mesh();
    const HelioVertices vertices = {4, mesh.positions, .normals = mesh.positions};
    HelioTextureMap map = helio_texture_map_default();
    map.path = step == 6 ? "examples/models/checker.png" : NULL;
    map.pixels = step == 6 ? NULL : mesh.positions;
    map.width = map.height = 1;
    HelioTriangles triangles;
    switch (step) {
    case 0:
        return helio_scene_find(scene, NULL, HELIO_KIND_OBJECT, "Flag", &shop->object, error);
    case 1:
        return helio_scene_set_transform(scene, shop->object, SHIFT(1, 0, 0), error);
    case 2:
        return place_a_model(shop, error);
    case 3:
        return helio_scene_instance(scene, shop->model, SHIFT(2, 0, 0), NULL, error);
    case 4:
        return helio_scene_add_object(scene, &mesh, NULL, &shop->object, error);
    case 5:
        return helio_scene_add_material(scene, NULL, &shop->material, error);
    case 6:
    case 7:
        return helio_scene_set_texture(scene, shop->material, HELIO_TEXTURE_NORMAL, &map, error);
    case 8:
        return helio_scene_set_vertices(scene, shop->object, &vertices, error);
    case 9:
        return helio_scene_set_name(scene, shop->object, "Pyramid", error);
    case 10:
        return helio_scene_add_light(scene, HELIO_LIGHT_DISC, NULL, error);
    case 11:
        return helio_scene_add_shape(scene, HELIO_SHAPE_BOX, NULL, NULL, NULL, error);
    default:
        return helio_scene_triangles(scene, NULL, 0.5, &triangles, error) &&
               (helio_triangles_free(&triangles), true);
    }
}

static uint64_t fingerprint(const Scene *scene)
{
    return helio_scene_hash(scene) + scene->files.count + scene->textures.count +
           scene->images.count + scene->materials.count + scene->skins.count;
}

TEST(an_edit_that_fails_changes_nothing_and_can_be_made_again)
{
    require_own_heap();
    const char *path = write_moving_model();
    uint64_t expected = 0;
    long failures = 0;
    bool is_done = false;
    for (long failing = 0; !is_done; failing++) {
        heap = (Heap){0};
        Workshop shop = {helio_scene_load(path, &(HelioLoadOptions){.thread_count = 1}, NULL),
                         .model_path = path};
        heap.until_failure = failing;
        for (int step = 0; step < EDIT_STEPS; step++) {
            const uint64_t before = fingerprint(shop.scene);
            HelioError why;
            if (make_edit(&shop, step, &why))
                continue;
            failures++;
            CHECK_OK(why.status == HELIO_OUT_OF_MEMORY, why);
            CHECK_MESSAGE(fingerprint(shop.scene) == before, "step %d left a trace", step);
            CHECK_OK(make_edit(&shop, step, &why), why);
        }
        is_done = heap.until_failure > 0;
        heap.until_failure = 0;
        expected = failing == 0 ? fingerprint(shop.scene) : expected;
        CHECK_MESSAGE(fingerprint(shop.scene) == expected, "allocation %ld", failing);
        helio_scene_destroy(shop.scene);
        CHECK_MESSAGE(failing == 0 || heap.blocks == 0, "allocation %ld leaks", failing);
    }
    CHECK(failures > 100);
}

/* The other scene is destroyed while the renderer keeps its state. */
static bool show_several_worlds(Session *session, HelioError *error)
{
    const long until_failure = heap.until_failure;
    heap.until_failure = 0;
    Scene *other = crowded_stage(HELIO_DEVICE_CPU).scene;
    heap.until_failure = until_failure;
    const HelioCameraOptions camera = session->options.camera;
    HelioWorldOptions gray = session->options.world;
    gray.environment = HELIO_ENVIRONMENT_COLOR;
    const HelioRenderView views[] = {{camera, .scene = other},
                                     {camera, .has_time = true, .time = 0.5},
                                     {camera, .seed = 1},
                                     {camera, .scene = other, .environment = &gray}};
    size_t count = COUNT_OF(views);
    const bool ok =
        helio_renderer_restart_views(session->renderer, &session->options, views, &count, error);
    helio_scene_destroy(other);
    return ok;
}

TEST(a_renderer_recovers_from_worlds_that_could_not_be_made)
{
    recover_from_each_failure(show_several_worlds);
}

static bool render_tensors(Session *session, HelioError *error)
{
    HelioSceneSettings settings = {session->options, .passes = 1U << HELIO_PASS_DEPTH};
    settings.render.world.background = HELIO_BACKGROUND_COLOR;
    const HelioRenderView views[] = {{settings.render.camera, .seed = 1},
                                     {settings.render.camera, .seed = 2}};
    const HelioTensorOptions options = {.has_rgba8 = true, .has_untoned = true};
    HelioTensors tensors = {0};
    const bool ok = helio_renderer_render_tensors(session->renderer, &settings, views, 2, &options,
                                                  &tensors, error);
    HelioTensor *copy = ok ? helio_tensor_copy(tensors.rgba8, 1, 1, true, error) : NULL;
    helio_tensor_release(copy);
    helio_tensors_free(&tensors);
    return copy != NULL;
}

TEST(a_renderer_recovers_from_tensors_that_could_not_be_made)
{
    recover_from_each_failure(render_tensors);
}

TEST(a_renderer_recovers_from_a_mesh_that_could_not_be_added)
{
    recover_from_each_failure(add_a_mesh);
}

TEST(a_renderer_recovers_from_an_update_that_failed_half_way)
{
    recover_from_each_failure(play_two_frames);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scene_that_places_models),
        cmocka_unit_test(images_that_need_memory_besides_their_pixels),
        cmocka_unit_test(a_gltf_file_with_textures),
        cmocka_unit_test(gltf_files_with_pointers_and_slips),
        cmocka_unit_test(a_model_that_the_helper_program_reads),
        cmocka_unit_test(a_model_that_is_framed),
        cmocka_unit_test(a_download_with_a_zip_file_inside),
        cmocka_unit_test(a_packed_model_whose_texture_is_searched_for),
        cmocka_unit_test(lights_and_other_formats),
        cmocka_unit_test(each_supercompression_of_ktx2),
        cmocka_unit_test(an_edit_that_fails_changes_nothing_and_can_be_made_again),
        cmocka_unit_test(a_renderer_recovers_from_worlds_that_could_not_be_made),
        cmocka_unit_test(a_renderer_recovers_from_tensors_that_could_not_be_made),
        cmocka_unit_test(a_renderer_recovers_from_a_mesh_that_could_not_be_added),
        cmocka_unit_test(a_renderer_recovers_from_an_update_that_failed_half_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
