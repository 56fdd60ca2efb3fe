/* Text models that are cut short say so, and whole ones with no final newline do not. */
#include "import/model_files.h"

#define CUT "cut short"

/* Whether the error or a warning says that the file is, or may be, cut short. */
static bool is_called_cut(const char *path)
{
    HelioError error;
    Scene *scene = helio_scene_load(path, NULL, &error);
    bool says_so = !scene && strstr(error.message, CUT);
    for (size_t i = 0; scene && i < scene->warnings.count; i++)
        says_so |= strstr(scene->warnings.items[i], CUT) != NULL;
    helio_scene_destroy(scene);
    return says_so;
}

static const char *write_start(const char *name, const char *text, size_t size, size_t zero_count)
{
    char *bytes = calloc(size + zero_count + 1, 1);
    CHECK(bytes);
    memcpy(bytes, text, size);
    const char *path = scratch_write(name, bytes, size + zero_count);
    free(bytes);
    return path;
}

/* Cuts at each byte from the first `from` to the first `to`, with and without a tail of zeros. */
static void check_each_cut(const char *text, const char *from, const char *to)
{
    CHECK(strstr(text, from) && strstr(text, from) < strstr(text, to));
    for (const char *end = strstr(text, from); end <= strstr(text, to); end++) {
        for (size_t zeros = 0; zeros <= 100; zeros += 100)
            CHECK_MESSAGE(is_called_cut(write_start("cut", text, (size_t)(end - text), zeros)),
                          "silent before \"%s\", with %zu zeros", end, zeros);
    }
    CHECK(!is_called_cut(write_start("cut", text, strlen(text), 0)));
    CHECK(!is_called_cut(write_start("cut", text, strlen(text) - 1, 0)));
}

#define SQUARE                                                                                     \
    "v 0.000 0.000 0.000\nv 1.000 0.000 0.000\nv 1.000 1.000 0.000\nv 0.000 1.000 -0.250\n"

TEST(an_obj_with_counts_says_so_wherever_it_is_cut)
{
    static const char *const headers[] = {"# Vertices: 4\n# Faces: 2\n", "#Face Count 2\r\n",
                                          "# face count = 2\n", "# 2 triangles\n"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        char text[300];
        snprintf(text, sizeof text, "%s" SQUARE "vn 0 0 1\nf 1//1 2//1 3//1\nf 1//1 3//1 4//1\n",
                 headers[i]);
        check_each_cut(text, ".000", "4//1");
    }
}

TEST(an_obj_without_counts_says_so_when_its_last_line_is_broken)
{
    check_each_cut(SQUARE "f 1 2 3\nf 1 3 4\n", " 1 3 4", "4\n");
    check_each_cut(SQUARE "vt 0 0\nf 1/1 2/1 3/1\nf 1/1 3/1 4/1\n", " 1/1 3/1 4", "/1 4");
    check_each_cut(SQUARE "f 1 2 3\nv 0.500 0.125 -0.625\nf 1 2 5\n", " 0.500", "5\nf 1 2 5");
    check_loads(SQUARE "vt 0 0\nf 1/1 2/1 3/1\nf 1/1 3/1 4", "middle of a statement");
    check_loads(SQUARE "vt 0 0\nf 1/1 2/1 3/1\nf 1/1 3/1 4/", "middle of a statement");
    check_scene_refused(SQUARE "f 1 2 3\nv 1 2",
                        "line 6: has 2 of the 3 numbers it needs; the file "
                        "ends within this line, so it may be cut short");
    check_scene_refused("f 1 2 9\n" SQUARE, "the file has 4, so it may be cut short");
    check_loads(SQUARE "f 1 2 3\n" SQUARE SQUARE SQUARE SQUARE "f 1 2 3", "its last vertices");
    check_loads(SQUARE "f 1 2 3\n" SQUARE SQUARE SQUARE SQUARE "vn 0 0 1\n\n# 1 normal\n",
                "its last vertices");
    check_loads(SQUARE "f 1 2 3\n" SQUARE SQUARE SQUARE SQUARE "f 1 2 3\n", NULL);
}

TEST(the_start_of_a_mesh_is_not_taken_for_a_point_cloud)
{
    check_scene_refused("# Faces: 2\n" SQUARE,
                        "no faces, and its header counts some: the file is " CUT);
    check_scene_refused(SQUARE "vt 0 0\nvn 0 0 1\n", "no faces, and it has texture coordinates");
    scratch_write_text("paint.mtl", "newmtl paint\n");
    check_loads("mtllib paint.mtl\n" SQUARE,
                "no faces for its materials or normals, so it may be " CUT);
    check_loads(SQUARE "vn 0 0 1\n", "no faces for its materials or normals");
}

TEST(whole_obj_files_are_not_called_cut)
{
    scratch_write_text("paint.mtl", "newmtl paint\n");
    static const char *const texts[] = {
        SQUARE "vn 0 0 1\nvn 0 0 1\nvn 0 0 1\nvn 0 0 1\n",
        "# Vertices: 4\n# Faces: 0\nmtllib paint.mtl\n" SQUARE "vt 0 0\n",
        "mtllib paint.mtl\n" SQUARE "vt 0 0\nl 1 2\n",
        "v 0.1234 0.2345 0.3456\nv 0.4567 0.5678 0.679\n",
        "# Faces: 1\n" SQUARE "f 1 2 3 4\n",
        "# Faces: 2\n#UV Vertex Count 9\n# 9 vertex normals\n" SQUARE "f 1 2 3 4\n",
        SQUARE "f 1/ 2/ 3/\n",
        SQUARE "f 1 2 3\ng\n",
        SQUARE "f 1 2 3\n# 1 face, and no f\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        for (size_t zeros = 0; zeros <= 1; zeros++) {
            const size_t size = strlen(texts[i]);
            CHECK_MESSAGE(!is_called_cut(write_start("whole", texts[i], size, zeros)) &&
                              !is_called_cut(write_start("whole", texts[i], size - 1, zeros)),
                          "%s", texts[i]);
        }
    }
}

TEST(a_cut_material_library_says_so)
{
    write_pixel_image("a.png", 1, 2, 3);
    const char *model = scratch_write_text("model.obj", "mtllib paint.mtl\n" SQUARE "f 1 2 3\n");
    static const struct {
        const char *text;
        bool is_cut;
    } cases[] = {
        {"newmtl a\nKd 0.500 0.250 0.1", true},
        {"newmtl a\nKd 0.5 0.25", true},
        {"newmtl a\nmap_", true},
        {"newmtl a\nmap_Kd -s 1.5 1.5 a.p", true},
        {"# Blender\n# Material Count: 2\nnewmtl a\nd 1", true},
        {"# Blender\n# Material Count: 1\nnewmtl a\nd 1", false},
        {"newmtl a\nKd 0.500 0.250 0.125", false},
        {"newmtl a\nKd 0.5", false},
        {"newmtl a\nmap_Kd a.png -clamp on", false},
        {"newmtl a\nmap_Kd gone.png", false},
        {"newmtl a", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write_text("paint.mtl", cases[i].text);
        CHECK_MESSAGE(is_called_cut(model) == cases[i].is_cut, "%s", cases[i].text);
        write_start("paint.mtl", cases[i].text, strlen(cases[i].text), 100);
        CHECK(is_called_cut(model));
    }
}

TEST(text_ply_and_stl_say_so_wherever_they_are_cut)
{
    check_each_cut("ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                   "property float z\nelement face 1\nproperty list uchar int vertex_indices\n"
                   "end_header\n0 0 -1e-3\n1 0 0\n0 1 0\n3 0 1 2\n",
                   "format", "2\n");
#define FACET                                                                                      \
    "facet normal 0 0 1\nouter loop\nvertex 0 0 -1e-3\nvertex 1 0 0\nvertex 0 1 "                  \
    "0\nendloop\nendfacet\n"
    check_each_cut("solid part\n" FACET FACET "endsolid\n", "facet", "d\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_obj_with_counts_says_so_wherever_it_is_cut),
        cmocka_unit_test(an_obj_without_counts_says_so_when_its_last_line_is_broken),
        cmocka_unit_test(the_start_of_a_mesh_is_not_taken_for_a_point_cloud),
        cmocka_unit_test(whole_obj_files_are_not_called_cut),
        cmocka_unit_test(a_cut_material_library_says_so),
        cmocka_unit_test(text_ply_and_stl_say_so_wherever_they_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
