/* Small files that ask for a great deal are refused before it is made. */
#include "import/mesh/recipes.h"
#include "import/model_files.h"
#include "import/place.h"
#include "import/shared.h"

/* Accessor 0 is a triangle. Accessors 1 and 2 have no data, and are long lists of zeroes. */
#define LONG_ACCESSORS                                                                             \
    "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"          \
    "  {'componentType': 5125, 'count': 4194303, 'type': 'SCALAR'},"                               \
    "  {'componentType': 5126, 'count': 4194303, 'type': 'VEC3'}], 'scenes': [],"

/* Puts `count` copies of `item` in place of the @ in `text`. */
static void check_repeats_refused(const char *text, const char *item, int count,
                                  const char *message)
{
    const char *mark = strchr(text, '@');
    CHECK(mark);
    Blob file = {0};
    blob_add(&file, text, (size_t)(mark - text));
    for (int i = 0; i < count; i++) {
        blob_add_text(&file, i > 0 ? "," : " ");
        blob_add_text(&file, item);
    }
    blob_add(&file, mark + 1, strlen(mark));
    check_scene_refused((const char *)file.items, message);
    array_free(&file);
}

TEST(primitives_may_not_repeat_an_accessor_without_end)
{
    const char *text = GLTF(LONG_ACCESSORS "'meshes': [{'primitives': [@]}]");
    const char *message = "unpack to over 1073741824 numbers";
    check_repeats_refused(text, "{'attributes': {'POSITION': 2}}", 300, message);
    check_repeats_refused(text, "{'attributes': {'POSITION': 0}, 'indices': 1, 'mode': 5}", 100,
                          message);
}

TEST(the_triangles_of_each_bent_copy_count)
{
    check_repeats_refused(GLTF(LONG_ACCESSORS
                               "'nodes': [@], 'meshes': [{'primitives': [{'indices': 1,"
                               "  'attributes': {'POSITION': 0}, 'targets': [{'POSITION': 0}]}]}]"),
                          "{'mesh': 0, 'weights': [1]}", 300, "unpack to over");
}

TEST(instances_times_primitives_are_limited)
{
    check_repeats_refused(
        GLTF(LONG_ACCESSORS "'meshes': [{'primitives': [@]}], 'nodes': [{'mesh': 0, 'extensions':"
                            "  {'EXT_mesh_gpu_instancing': {'attributes': {'SCALE': 2}}}}]"),
        "{'attributes': {'POSITION': 0}}", 5, "nodes[0]: makes more than 16777216 objects");
}

TEST(a_full_scene_takes_no_more_objects)
{
    Scene scene = {.objects.count = MAX_OBJECTS};
    HelioError error;
    const Import import = {.scene = &scene, .path = "crowd.json", .error = &error};
    CHECK(!place_object(&import, &(Placement){transform_identity(), NO_INDEX},
                        object_of_geometry(GEOMETRY_BOX, 0)));
    CHECK_CONTAINS(error.message, "crowd.json: more than 16777216 objects");
}

TEST(composed_images_are_limited_over_the_whole_scene)
{
    write_pixel_image("mask.png", 1, 2, 3);
    Recipe recipe = {.ingredients[CHANNEL_ALPHA].path = scratch_path("mask.png")};
    Recipes recipes = {.items = &recipe, .count = 1};
    ImportShared shared = {.composed_pixels = MAX_COMPOSED_PIXELS - 1};
    HelioError error;
    const Import import = {
        .scene = scene_create(), .path = "leaves.obj", .error = &error, .shared = &shared};
    CHECK_OK(recipes_make(&import, &recipes), error);
    CHECK(!recipes_make(&import, &recipes));
    CHECK_CONTAINS(error.message, "leaves.obj: its materials' maps combine into over 2147483648");
    assert_int_equal(import.scene->images.count, 1);
    helio_scene_destroy(import.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(primitives_may_not_repeat_an_accessor_without_end),
        cmocka_unit_test(the_triangles_of_each_bent_copy_count),
        cmocka_unit_test(instances_times_primitives_are_limited),
        cmocka_unit_test(a_full_scene_takes_no_more_objects),
        cmocka_unit_test(composed_images_are_limited_over_the_whole_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
