/* Meshes, points and counts from scenes that no small file gives, and wrong calls. */
#include "scene/scene.h"
#include "support/refusal.h"
#include "support/scratch.h"

#include <unistd.h>

static const HelioNormalization unmoved = {1, .box = {{-9, -9, -9}, {9, 9, 9}}, HELIO_UP_Z};

/* Instance N lies at z = N, and is a triangle of area 1/2 that is there many times. */
static Scene *stack_of_triangles(uint32_t triangle_count, uint32_t instance_count)
{
    Scene *scene = scene_create();
    const Vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    bool ok = true;
    const Mesh mesh = {3, triangle_count, malloc(3 * sizeof(uint32_t) * triangle_count),
                       .positions = copy_bytes(corners, sizeof corners, &ok)};
    CHECK(ok && scene && mesh.indices && array_push(&scene->meshes, mesh));
    for (uint32_t i = 0; i < 3 * triangle_count; i++)
        mesh.indices[i] = i % 3;
    CHECK(array_push(&scene->materials, material_lambert(vec3(1.0f, 0.0f, 0.0f))));
    for (uint32_t i = 0; i < instance_count; i++) {
        Object object = object_of_geometry(GEOMETRY_MESH, 0);
        object.mesh = 0;
        object.transform = transform_from_translation((Point){0, 0, i});
        CHECK(array_push(&scene->objects, object));
    }
    return scene;
}

TEST(too_many_instances_are_counted_but_refused_as_one_mesh)
{
    Scene *scene = stack_of_triangles(100000, 3000);
    HelioSceneCounts counts;
    HelioError error;
    CHECK_OK(helio_scene_count(scene, &counts, &error), error);
    CHECK(counts.triangles == 300000000 && counts.edges == 9000 && counts.materials == 1);
    CHECK(!helio_scene_write_mesh(scene, 0, &unmoved, scratch_path("large.ply"), &error));
    CHECK(error.status == HELIO_BAD_INPUT && access(scratch_path("large.ply"), F_OK) != 0);
    helio_scene_destroy(scene);
}

TEST(points_cover_many_instances_evenly)
{
    enum {
        INSTANCES = 300,
        EACH = 4
    };
    Scene *scene = stack_of_triangles(100000, INSTANCES);
    HelioPointList points;
    CHECK(helio_scene_sample_points(scene, 0, &unmoved, EACH * INSTANCES, 1, &points, NULL));
    CHECK(points.count == EACH * INSTANCES);
    for (uint32_t i = 0; i < points.count; i++) {
        const HelioSurfacePoint *point = &points.items[i];
        const uint32_t instance = i / EACH;
        CHECK(point->position[2] == instance && point->normal[2] == 1 && point->color[0] == 255);
    }
    free(points.items);
    helio_scene_destroy(scene);
}

TEST(what_the_camera_cannot_see_is_left_out)
{
    Scene *scene = stack_of_triangles(1, 3);
    scene->objects.items[0].is_hidden = scene->objects.items[2].is_hidden_from_camera = true;
    HelioSceneCounts counts;
    HelioPointList points;
    CHECK(helio_scene_count(scene, &counts, NULL) && counts.triangles == 1);
    CHECK(helio_scene_sample_points(scene, 0, &unmoved, 10, 0, &points, NULL));
    CHECK(points.count == 10 && points.items[0].position[2] == 1 &&
          points.items[9].position[2] == 1);
    free(points.items);
    scene->objects.items[1].is_hidden = true;
    CHECK(helio_scene_sample_points(scene, 0, &unmoved, 10, 0, &points, NULL) && points.count == 0);
    free(points.items);
    helio_scene_destroy(scene);
}

TEST(bad_arguments_for_exports_are_refused)
{
    Scene *scene = stack_of_triangles(1, 1);
    const char *path = scratch_path("a.ply");
    HelioPointList points;
    size_t size = 0;
    CHECK_REFUSED(helio_scene_write_mesh(NULL, 0, &unmoved, path, error));
    CHECK_REFUSED(helio_scene_write_mesh(scene, NAN, &unmoved, path, error));
    CHECK_REFUSED(helio_scene_write_mesh(scene, 0, NULL, path, error));
    CHECK_REFUSED(helio_scene_write_mesh(scene, 0, &unmoved, NULL, error));
    CHECK_REFUSED(helio_scene_write_mesh(scene, 0, &unmoved, scratch_path("."), error));
    CHECK_REFUSED(helio_scene_sample_points(NULL, 0, &unmoved, 1, 0, &points, error));
    CHECK_REFUSED(helio_scene_sample_points(scene, 0, &unmoved, 0, 0, &points, error));
    CHECK_REFUSED(helio_scene_sample_points(scene, 0, &unmoved, UINT32_MAX, 0, &points, error));
    CHECK_REFUSED(helio_scene_sample_points(scene, 0, &unmoved, 1, 0, NULL, error));
    CHECK_REFUSED(helio_scene_count(NULL, &(HelioSceneCounts){0}, error));
    CHECK_REFUSED(helio_scene_count(scene, NULL, error));
    CHECK_REFUSED(helio_archive_read(NULL, &size, error));
    CHECK_REFUSED(helio_archive_read("absent.zip/a.obj", &size, error));
    CHECK(!helio_poses_file(NULL, 0).text[0]);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_many_instances_are_counted_but_refused_as_one_mesh),
        cmocka_unit_test(points_cover_many_instances_evenly),
        cmocka_unit_test(what_the_camera_cannot_see_is_left_out),
        cmocka_unit_test(bad_arguments_for_exports_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
