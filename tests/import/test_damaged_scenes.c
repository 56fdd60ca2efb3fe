/* Damage to a small file of each scene format. */
#include "import/damage.h"

enum {
    CUTS = 200,
};

static void damage_text(const char *text)
{
    const Subject subject = {"damaged", "damaged", .bytes_between_cuts = strlen(text) / CUTS};
    damage_copies(subject, text, strlen(text), EDITED_COPIES / 2);
}

static void damage_example(const char *path)
{
    Bytes text = {0};
    HelioError error;
    CHECK_OK(file_read(path, &text, &error), error);
    damage_text((const char *)text.data);
    bytes_free(&text);
}

TEST(our_own_format)
{
    write_grey_image("models/checker.png");
    damage_example("examples/materials.json");
    damage_example("examples/lights.json");
    damage_example("examples/camera_motion.json");
}

TEST(course_text)
{
    write_two_part_model();
    damage_text(
        "BACKGROUND_COLOR 1 1 1\nMATERIAL 0\nRGB 1 1 1\nEMITTANCE 5\nMATERIAL 1\nRGB .5 .5 .5\n"
        "SPECEX 0.2\nREFL 0.2\nREFR 0.5\nREFRIOR 1.5\nCAMERA\nRES 80 80\nFOVY 45\nDEPTH 8\n"
        "ITERATIONS 50\nFILE a.bmp\nDOF 0.1 5\nframe 0\nEYE 0 5 9\nVIEW 0 0 -1\nframe 1\nUP 0 1 0\n"
        "OBJECT 0\ncube\nmaterial 0\nTRANS 0 5 9\nSCALE 1 1 1\nOBJECT 1\nsphere\nmaterial 1\n"
        "BLUR 1\nframe 0\nTRANS 1 1 1\nframe 1\nROTAT 0 90 0\n"
        "OBJECT 2\nmesh\nparts.obj\nmaterial -1\nMOVETO 1 2 3\n");
}

TEST(course_json)
{
    damage_text(
        "{\"Materials\": {\"m\": {\"TYPE\": \"Specular\", \"RGB\": [1.0, 0.5, 0.25],"
        " \"ROUGHNESS\": 0.125}}, \"Camera\": {\"RES\": [800, 800], \"FOVY\": 45.0,"
        " \"EYE\": [0.0, 5.0, 10.5], \"LOOKAT\": [0.0, 5.0, 0.0]},"
        " \"Objects\": [{\"TYPE\": \"cube\", \"MATERIAL\": \"m\", \"SCALE\": [3.0, 0.3, 3.0],"
        " \"FRAMES\": [{\"T\": 0.0}, {\"T\": 1.5, \"TRANS\": [1.0, 7.0, 1.0]}]}]}");
}

TEST(sphere_list)
{
    damage_example("examples/spheres.txt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_own_format),
        cmocka_unit_test(course_text),
        cmocka_unit_test(course_json),
        cmocka_unit_test(sphere_list),
    };
    alarm(TIME_LIMIT_SECONDS); /* A hang fails. */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
