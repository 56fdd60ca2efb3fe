/* Generated tangents, against exact answers and against those that exporters ship. */
#include "scene/tangents.h"
#include "support/check.h"

#include <unistd.h>

#define CHECK_TANGENT(tangent, expected, sign)                                                     \
    do {                                                                                           \
        CHECK_BELOW(vec3_length(vec3_sub(vec4_xyz(tangent), expected)), 1e-5);                     \
        CHECK((tangent).w == (sign));                                                              \
    } while (0)

/* Two triangles in z = 0 that share the edge up the y axis: one to its right, one to its left. */
typedef struct Kite {
    Vec3 positions[4], normals[4];
    Vec2 uvs[4];
    uint32_t indices[6];
} Kite;

static const Kite plain_kite = {
    .positions = {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {-1, 0, 0}},
    .normals = {{0, 0, 2}, {0, 0, 2}, {0, 0, 2}, {0, 0, 2}},
    .uvs = {{0, 0}, {0, -1}, {1, 0}, {-1, 0}},
    .indices = {0, 2, 1, 0, 1, 3},
};

static TangentMesh generate(const Mesh *mesh, uint32_t uv_set)
{
    TangentMesh made;
    CHECK(tangents_generate(mesh, uv_set, &made));
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        CHECK(made.indices[i] < made.vertex_count &&
              made.sources[made.indices[i]] == mesh->indices[i]);
    return made;
}

/* Gives the number of vertices, and each corner's tangent. */
static uint32_t kite_tangents(Kite kite, bool is_smooth, Vec4 tangents[6])
{
    const Mesh mesh = {.vertex_count = 4,
                       .triangle_count = 2,
                       .indices = kite.indices,
                       .positions = kite.positions,
                       .normals = is_smooth ? kite.normals : NULL,
                       .uvs[1] = kite.uvs};
    TangentMesh made = generate(&mesh, 1);
    for (int i = 0; i < 6; i++)
        tangents[i] = made.tangents[made.indices[i]];
    const uint32_t count = made.vertex_count;
    tangent_mesh_free(&made);
    return count;
}

TEST(vertices_are_split_only_where_the_texture_is_mirrored)
{
    Vec4 tangents[6];
    Kite kite = plain_kite;
    assert_int_equal(kite_tangents(kite, true, tangents), 4);
    for (int i = 0; i < 6; i++)
        CHECK_TANGENT(tangents[i], vec3(1, 0, 0), 1.0f);
    kite.uvs[3].x = 1.0f;
    assert_int_equal(kite_tangents(kite, true, tangents), 6);
    for (int i = 0; i < 3; i++) {
        CHECK_TANGENT(tangents[i], vec3(1, 0, 0), 1.0f);
        CHECK_TANGENT(tangents[i + 3], vec3(-1, 0, 0), -1.0f);
    }
}

TEST(the_image_stays_upright_on_a_face_wound_against_its_normals)
{
    Vec4 tangents[6];
    Kite kite = plain_kite;
    kite.indices[1] = 1;
    kite.indices[2] = 2;
    assert_int_equal(kite_tangents(kite, true, tangents), 4);
    CHECK_TANGENT(tangents[2], vec3(1, 0, 0), 1.0f);
}

TEST(faces_count_by_their_angle_unless_shading_is_flat)
{
    Vec4 tangents[6];
    Kite kite = plain_kite;
    kite.positions[3] = vec3(-5, 5, 0); /* 45 degrees at the origin, beside the other's 90. */
    const Vec3 right = vec3(1, 0, 0);
    const Vec3 left = vec3_normalize(vec3(1, -1, 0));
    kite_tangents(kite, true, tangents);
    CHECK_TANGENT(tangents[0], vec3_normalize(vec3_add_scaled(left, right, 2.0f)), 1.0f);
    kite_tangents(kite, false, tangents);
    CHECK_TANGENT(tangents[0], right, 1.0f);
    CHECK_TANGENT(tangents[3], left, 1.0f);
}

TEST(collapsed_faces_and_uvs_borrow_their_neighbours_tangents)
{
    for (int variant = 0; variant < 4; variant++) {
        Vec4 tangents[6];
        Kite kite = plain_kite;
        const float sign = variant & 1 ? -1.0f : 1.0f;
        kite.uvs[2].x = sign;
        if (variant & 2)
            kite.positions[3] = kite.positions[1];
        else
            kite.uvs[3] = kite.uvs[1];
        assert_int_equal(kite_tangents(kite, true, tangents), 4);
        for (int i = 0; i < 5; i++)
            CHECK_TANGENT(tangents[i], vec3(sign, 0, 0), sign);
        CHECK(vec3_length(vec4_xyz(tangents[5])) == 0.0f);
    }
}

/* Each triangle has its own vertices, so only welding can cancel the faces' tilt. */
TEST(an_unwelded_tube_of_any_size_gets_its_circles_tangents)
{
    enum {
        SIDES = 7,
        CORNERS = 6 * SIDES
    };
    static const int quad[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    static const float sizes[] = {1e-15f, 1.0f, 1e15f};
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        Vec3 positions[CORNERS];
        Vec3 normals[CORNERS];
        Vec2 uvs[CORNERS];
        uint32_t indices[CORNERS];
        for (uint32_t i = 0; i < CORNERS; i++) {
            const uint32_t step = i / 6 + (uint32_t)quad[i % 6][0];
            const float angle = 0.5f * (float)step;
            const Vec3 up = vec3(0, (float)quad[i % 6][1], 0);
            normals[i] = vec3(sinf(angle), 0, cosf(angle));
            positions[i] = vec3_scale(vec3_add(normals[i], up), sizes[size]);
            uvs[i] = vec2(angle, -up.y);
            indices[i] = i;
        }
        const Mesh mesh = {.vertex_count = CORNERS,
                           .triangle_count = CORNERS / 3,
                           .indices = indices,
                           .positions = positions,
                           .normals = normals,
                           .uvs[0] = uvs};
        TangentMesh made = generate(&mesh, 0);
        for (int i = 0; i < CORNERS; i++)
            CHECK_TANGENT(made.tangents[made.indices[i]], vec3(normals[i].z, 0, -normals[i].x),
                          1.0f);
        tangent_mesh_free(&made);
    }
}

/* The share of corners whose tangent is within a degree of the file's, with `sign` times its sign.
 */
static double agreement_with_file(const char *path, float sign)
{
    if (access(path, R_OK) != 0)
        skip();
    HelioError error;
    Scene *scene = helio_scene_load(path, NULL, &error);
    CHECK_OK(scene, error);
    double corners = 0.0;
    double agreeing = 0.0;
    for (const Mesh *mesh = scene->meshes.items; mesh < scene->meshes.items + scene->meshes.count;
         mesh++) {
        if (!mesh->tangents || !mesh->normals || !mesh->uvs[0])
            continue;
        TangentMesh made = generate(mesh, 0);
        for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
            const Vec4 ours = made.tangents[made.indices[i]];
            const Vec4 theirs = mesh->tangents[mesh->indices[i]];
            agreeing +=
                ours.w == sign * theirs.w && vec3_dot(vec4_xyz(ours), vec4_xyz(theirs)) > 0.99985f;
            corners++;
        }
        tangent_mesh_free(&made);
    }
    helio_scene_destroy(scene);
    return agreeing / corners;
}

#define SCENES "../shared/scenes/"
#define KHRONOS(name) SCENES "gltf/khronos/" name "/glTF-Binary/" name ".glb"

TEST(they_agree_with_files_that_ship_mikktspace_tangents)
{
    CHECK_NEAR(agreement_with_file(KHRONOS("NormalTangentMirrorTest"), 1.0f), 1.0, 0.0);
    CHECK_NEAR(agreement_with_file(KHRONOS("AnisotropyRotationTest"), 1.0f), 1.0, 0.0);
    /* Its bitangents all point down the image, as when v is taken to run upward. */
    CHECK_NEAR(agreement_with_file(SCENES "bench/sponza/Sponza.gltf", -1.0f), 1.0, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vertices_are_split_only_where_the_texture_is_mirrored),
        cmocka_unit_test(the_image_stays_upright_on_a_face_wound_against_its_normals),
        cmocka_unit_test(faces_count_by_their_angle_unless_shading_is_flat),
        cmocka_unit_test(collapsed_faces_and_uvs_borrow_their_neighbours_tangents),
        cmocka_unit_test(an_unwelded_tube_of_any_size_gets_its_circles_tangents),
        cmocka_unit_test(they_agree_with_files_that_ship_mikktspace_tangents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
