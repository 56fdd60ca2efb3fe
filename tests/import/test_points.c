/* Points and lines: reading them, and choosing their radii. */
#include "import/model_files.h"
#include "scene/point_cloud.h"
#include "support/props.h"

#define PLY_POSITIONS "property float x\nproperty float y\nproperty float z\n"
#define PLY_COLORS "property uchar red\nproperty uchar green\nproperty uchar blue\n"
#define TEXT_PLY(header, body) "ply\nformat ascii 1.0\n" header "end_header\n" body
#define GLTF_MODE(mode) "{'primitives': [{'attributes': {'POSITION': 0}, 'mode': " #mode "}]}"

/* Its red tells where each point is, so that it can be followed through the sorting. */
static const char *write_cloud(const Vec3 *points, uint32_t count)
{
    char header[256];
    snprintf(header, sizeof header,
             "ply\nformat binary_little_endian 1.0\nelement vertex %u\n" PLY_POSITIONS PLY_COLORS
             "end_header\n",
             count);
    Blob blob = {0};
    blob_add_text(&blob, header);
    for (uint32_t i = 0; i < count; i++) {
        blob_add(&blob, &points[i], sizeof *points);
        blob_add(&blob, (uint8_t[]){points[i].x < 0.0f ? 255 : 0, 0, 0}, 3);
    }
    const char *path = scratch_write("cloud.ply", blob.items, blob.count);
    array_free(&blob);
    return path;
}

static void fill_grid(Vec3 *points, int side, float spacing)
{
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++)
            *points++ = vec3((float)(2 * column - side) * 0.5f * spacing, (float)row * spacing, 0);
    }
}

static size_t count_radii_near(const Mesh *mesh, double radius)
{
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        count += fabs(mesh->radii[i] / radius - 1.0) < 1e-3;
    return count;
}

TEST(a_grid_is_closed_keeps_its_colours_and_is_not_swayed_by_strays)
{
    enum {
        SIDE = 100,
        COUNT = SIDE * SIDE + 40
    };
    static Vec3 points[COUNT];
    fill_grid(points, SIDE, 0.5f);
    Random random = {3};
    for (int i = SIDE * SIDE; i < COUNT; i++)
        points[i] = random_in_cube(&random, 500.0f);
    points[COUNT - 1].y = NAN;
    Scene *scene = load_file(write_cloud(points, COUNT));
    check_warned(scene, "skipped the points at vertices that are not finite");
    check_warned(scene, "a few points lie far from the rest");
    const Mesh *mesh = mesh_of(scene, 0);
    const HelioSceneInfo info = helio_scene_info(scene);
    CHECK(info.points == COUNT - 1 && info.triangles == 0 && mesh->vertex_count == COUNT - 1);
    CHECK(count_radii_near(mesh, 0.75 * 0.5) > 0.99 * COUNT);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        CHECK(mesh->radii[i] >= 0.374f && mesh->radii[i] <= 4 * 0.376f);
        CHECK_NEAR(mesh->colors[i].x, mesh->positions[i].x < 0.0f, 1e-6);
    }
    helio_scene_destroy(scene);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double fourth_distance(const CloudPoint *points, uint32_t count, uint32_t from)
{
    double nearest[5] = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        const float *a = points[i].position;
        const float *b = points[from].position;
        nearest[4] = point_length((Point){a[0] - b[0], a[1] - b[1], a[2] - b[2]});
        if (nearest[4] > 0.0 && nearest[4] < nearest[3])
            qsort(nearest, 5, sizeof *nearest, compare_doubles);
    }
    return nearest[3];
}

TEST(spacings_match_a_search_of_all_points_with_any_number_of_threads)
{
    enum {
        COUNT = 20003
    };
    static CloudPoint points[2][COUNT];
    static float spacings[2][COUNT];
    for (int run = 0; run < 2; run++) {
        Random random = {5};
        for (uint32_t i = 0; i < COUNT; i++) {
            const Vec3 p = random_in_cube(&random, i % 3 ? 1.0f : 0.1f);
            points[run][i] = (CloudPoint){{p.x, i % 2 ? 0.0f : p.y, roundf(p.z * 50) / 50}, i};
        }
        ThreadPool *pool = pool_create(run ? 5 : 1, NULL);
        CHECK(pool && cloud_sort(points[run], COUNT, pool, spacings[run]));
        pool_destroy(pool);
    }
    assert_memory_equal(points[0], points[1], sizeof points[0]);
    assert_memory_equal(spacings[0], spacings[1], sizeof spacings[0]);
    static bool seen[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        CHECK(!seen[points[0][i].vertex]);
        seen[points[0][i].vertex] = true;
    }
    for (uint32_t first = 0; first + CAPSULE_RUN < COUNT; first += 25 * CAPSULE_RUN) {
        double three[] = {fourth_distance(points[0], COUNT, first),
                          fourth_distance(points[0], COUNT, first + 3),
                          fourth_distance(points[0], COUNT, first + 7)};
        qsort(three, 3, sizeof *three, compare_doubles);
        CHECK_NEAR(spacings[0][first / CAPSULE_RUN], three[1], 1e-6);
    }
}

TEST(a_heap_of_identical_points_and_a_lone_one_get_a_size)
{
    enum {
        COUNT = 200000
    };
    static Vec3 points[COUNT];
    const uint32_t counts[] = {1, COUNT};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        Scene *scene = load_file(write_cloud(points, counts[i]));
        assert_int_equal(count_radii_near(mesh_of(scene, 0), 0.03), counts[i]);
        helio_scene_destroy(scene);
    }
}

TEST(a_given_radius_is_in_the_models_units_and_counts_in_its_bounds)
{
    const char *documents[] = {
        GLTF("'nodes': [{'mesh': 0, 'scale': [2, 6, 1]}], 'meshes': [" GLTF_MODE(0) "]"),
        GLTF("'nodes': [{'mesh': 0, 'scale': [2, 6, 1]}], 'meshes': [" GLTF_MODE(3) "]"),
        GLTF("'scenes': [{'nodes': [0, 1]}], 'meshes': [" GLTF_MODE(
            0) "], 'nodes': ["
               "{'mesh': 0, 'scale': [2, 2, 2]},"
               "{'mesh': 0, 'scale': [2, 2, 2], 'translation': [0, 4, 0]}]"),
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        Scene *automatic = load_scene_text(documents[i], NULL);
        HelioError error;
        Scene *scene = helio_scene_load(scratch_path("scene"),
                                        &(HelioLoadOptions){.point_radius = 0.25}, &error);
        CHECK_OK(scene, error);
        const HelioSceneInfo info = helio_scene_info(scene);
        CHECK_XYZ(point_from_array(info.bounds[0]), -0.25, -0.25, -0.25);
        CHECK_XYZ(point_from_array(info.bounds[1]), 2.25, 6.25, 0.25);
        CHECK(scene->checksum != automatic->checksum); /* So no checkpoint mixes the two. */
        helio_scene_destroy(scene);
        helio_scene_destroy(automatic);
    }
    HelioError error;
    CHECK(
        !helio_scene_load(scratch_path("scene"), &(HelioLoadOptions){.point_radius = NAN}, &error));
    assert_int_equal(error.status, HELIO_BAD_ARGUMENT);
}

TEST(gltf_has_lines_loops_and_strips)
{
    Scene *scene = load_scene_text(
        GLTF("'scenes': [{'nodes': [0, 1, 2]}], 'nodes': [{'mesh': 0}, {'mesh': 1}, {'mesh': 2}],"
             "'meshes': [" GLTF_MODE(1) "," GLTF_MODE(2) "," GLTF_MODE(3) "]"),
        NULL);
    CHECK_INDICES(mesh_of(scene, 0), 0, 1, 1);
    CHECK_INDICES(mesh_of(scene, 1), 0, 1, 1, 1, 2, 2, 2, 0, 0);
    CHECK_INDICES(mesh_of(scene, 2), 0, 1, 1, 1, 2, 2);
    assert_int_equal(helio_scene_info(scene).lines, 6);
    CHECK_NEAR(mesh_of(scene, 0)->radii[0], 0.003 * M_SQRT2, 1e-7);
    helio_scene_destroy(scene);
}

TEST(the_interleaved_parts_of_a_cloud_are_sized_as_one)
{
    enum {
        SIDE = 64
    };
    static Vec3 points[SIDE * SIDE];
    fill_grid(points, SIDE, 1.0f);
    Scene *scene = load_blob(make_glb(
        GLTF("'scenes': [{'nodes': [0, 1]}],"
             "'nodes': [{'mesh': 0}, {'mesh': 1, 'translation': [0.5, 0.5, 0]}],"
             "'meshes': [" GLTF_MODE(
                 0) ", {'primitives': [{'attributes': {'POSITION': 1}, 'mode': 0}]}],"
                    "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4096, 'type': "
                    "'VEC3'},"
                    "  {'bufferView': 0, 'componentType': 5126, 'count': 4095, 'type': 'VEC3'}],"
                    "'bufferViews': [{'buffer': 0, 'byteLength': 49152}],"
                    "'buffers': [{'byteLength': 49152}]"),
        points, sizeof points));
    assert_int_equal(scene->objects.count, 1);
    assert_int_equal(helio_scene_info(scene).points, 8191);
    CHECK(count_radii_near(mesh_of(scene, 0), 0.75 * M_SQRT1_2) > 7500);
    helio_scene_destroy(scene);
}

TEST(obj_has_points_and_lines_in_their_materials_or_is_a_cloud)
{
    write_two_part_model();
    Scene *scene = load_scene_text("mtllib parts.mtl\n" OBJ_CORNERS
                                   "usemtl Trim\nl 1 2 -1\nusemtl Paint\np 3 1\nf 1 2 3\n",
                                   NULL);
    HelioSceneInfo info = helio_scene_info(scene);
    CHECK(info.lines == 2 && info.points == 2 && info.triangles == 1);
    CHECK_INDICES(mesh_of(scene, 0), 0, 1, 1, 1, 2, 2);
    CHECK_XYZ(material_of(scene, 0)->color, 0, 1, 0);
    CHECK_XYZ(material_of(scene, 2)->color, 1, 0, 0);
    CHECK_NEAR(mesh_of(scene, 2)->radii[0], 0.005 * M_SQRT2, 1e-7);
    helio_scene_destroy(scene);
    scene = load_scene_text("v 0 0 0 0 0 1\nv 1 0 0 0 0 1\nv 0 1 0 0 0 1\n", NULL);
    assert_int_equal(helio_scene_info(scene).points, 3);
    CHECK_XYZ(mesh_of(scene, 0)->colors[2], 0, 0, 1);
    helio_scene_destroy(scene);
    check_scene_refused(OBJ_CORNERS "l 1 4\n", "number 4");
}

TEST(ply_has_edges_with_colours_of_their_own)
{
    Scene *scene = load_scene_text(
        TEXT_PLY("element vertex 3\n" PLY_POSITIONS
                 "element edge 2\nproperty int vertex1\nproperty int vertex2\n" PLY_COLORS,
                 "0 0 0\n1 0 0\n0 1 0\n0 1 255 0 0\n1 2 0 255 0\n"),
        NULL);
    const Mesh *mesh = mesh_of(scene, 0);
    CHECK_INDICES(mesh, 0, 1, 1, 2, 3, 3);
    CHECK_XYZ(mesh->colors[1], 1, 0, 0);
    CHECK_XYZ(mesh->colors[2], 0, 1, 0);
    CHECK_XYZ(mesh->positions[3], 0, 1, 0);
    helio_scene_destroy(scene);
}

TEST(eight_bit_colours_in_sixteen_bits_are_not_black)
{
#define SHORT_COLORS(values)                                                                       \
    TEXT_PLY("element vertex 1\n" PLY_POSITIONS                                                    \
             "property ushort red\nproperty ushort green\nproperty ushort blue\n",                 \
             "0 0 0 " values "\n")
    const char *files[] = {SHORT_COLORS("255 0 255"), SHORT_COLORS("65535 0 65535")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Scene *scene = load_scene_text(files[i], i == 0 ? "read as 8-bit" : NULL);
        CHECK_XYZ(mesh_of(scene, 0)->colors[0], 1, 0, 1);
        helio_scene_destroy(scene);
    }
}

TEST(gaussian_splats_are_named_and_not_drawn_as_points)
{
    check_scene_refused(TEXT_PLY("element vertex 1\n" PLY_POSITIONS
                                 "property float f_dc_0\nproperty float rot_3\n",
                                 "0 0 0 1 1\n"),
                        "Gaussian splats");
    check_scene_refused(TEXT_PLY("element chunk 1\nproperty float min_x\nelement vertex 1\n"
                                 "property uint packed_position\nproperty uint packed_rotation\n",
                                 "0\n1 1\n"),
                        "Gaussian splats");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_is_closed_keeps_its_colours_and_is_not_swayed_by_strays),
        cmocka_unit_test(spacings_match_a_search_of_all_points_with_any_number_of_threads),
        cmocka_unit_test(a_heap_of_identical_points_and_a_lone_one_get_a_size),
        cmocka_unit_test(a_given_radius_is_in_the_models_units_and_counts_in_its_bounds),
        cmocka_unit_test(gltf_has_lines_loops_and_strips),
        cmocka_unit_test(the_interleaved_parts_of_a_cloud_are_sized_as_one),
        cmocka_unit_test(obj_has_points_and_lines_in_their_materials_or_is_a_cloud),
        cmocka_unit_test(ply_has_edges_with_colours_of_their_own),
        cmocka_unit_test(eight_bit_colours_in_sixteen_bits_are_not_black),
        cmocka_unit_test(gaussian_splats_are_named_and_not_drawn_as_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
