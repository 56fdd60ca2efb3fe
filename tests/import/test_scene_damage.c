/* Cut and corrupted scene files must load as sound scenes or fail with a message. The sanitizers
 * watch for the rest. */
#include "base/file.h"
#include "import/scene_files.h"
#include "support/pictures.h"

enum {
    EDITS = 600,
    CUTS = 200,
};

static void check_sound(const Scene *scene)
{
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        CHECK(object->material < scene->materials.count);
        CHECK(object->geometry != GEOMETRY_MESH || object->mesh < scene->meshes.count);
        const Transform pose = object_pose(scene, object, 0.5);
        CHECK(transform_is_finite(&pose));
    }
    for (size_t i = 0; i < scene->materials.count; i++) {
        const Material *material = &scene->materials.items[i];
        CHECK(vec3_min_component(material->color) >= 0 && vec3_max_component(material->color) <= 1);
        CHECK(isfinite(vec3_mean(material->emission)) && isfinite(material->exponent));
        for (uint32_t part = 0; part < material->part_count; part++)
            CHECK(scene->materials.items[material->parts[part].material].kind != MATERIAL_MIX);
    }
    for (size_t i = 0; i < scene->cameras.count; i++) {
        const CameraKey *key = &scene->cameras.items[i].keys.items[0];
        CHECK(point_is_finite(key->eye) && !point_equals(key->eye, key->look_at));
    }
}

static bool loads(const char *path, const void *data, size_t size)
{
    HelioError error;
    CHECK_OK(helio_file_write(path, data, size, &error), error);
    Scene *scene = helio_scene_load(path, NULL, &error);
    if (!scene) {
        CHECK_CONTAINS(error.message, path);
        return false;
    }
    check_sound(scene);
    check_renders_or_is_refused(scene);
    helio_scene_destroy(scene);
    return true;
}

static void damage(const char *text)
{
    /* Bytes that often leave a file readable, so that the damage reaches the later stages. */
    static const char replacements[] = "0123456789-.e 0123456789\n\r,\"[]{}/#\0\xff";
    const char *path = scratch_path("damaged");
    const size_t size = strlen(text);
    CHECK(loads(path, text, size));
    for (size_t cut = 0; cut < CUTS; cut++)
        loads(path, text, cut * size / CUTS);

    unsigned short seed[3] = {1, 2, 3};
    size_t survivors = 0;
    for (int edit = 0; edit < EDITS; edit++) {
        char *copy = strdup(text);
        CHECK(copy);
        for (int change = 0; change <= edit % 3; change++) {
            const size_t at = (size_t)nrand48(seed) % size;
            copy[at] = replacements[(size_t)nrand48(seed) % (sizeof replacements - 1)];
        }
        survivors += loads(path, copy, size);
        free(copy);
    }
    CHECK(survivors > 0 && survivors < EDITS);
}

static void damage_example(const char *path)
{
    Bytes text = {0};
    HelioError error;
    CHECK_OK(file_read(path, &text, &error), error);
    damage((const char *)text.data);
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
    damage(
        "BACKGROUND_COLOR 1 1 1\nMATERIAL 0\nRGB 1 1 1\nEMITTANCE 5\nMATERIAL 1\nRGB .5 .5 .5\n"
        "SPECEX 0.2\nREFL 0.2\nREFR 0.5\nREFRIOR 1.5\nCAMERA\nRES 80 80\nFOVY 45\nDEPTH 8\n"
        "ITERATIONS 50\nFILE a.bmp\nDOF 0.1 5\nframe 0\nEYE 0 5 9\nVIEW 0 0 -1\nframe 1\nUP 0 1 0\n"
        "OBJECT 0\ncube\nmaterial 0\nTRANS 0 5 9\nSCALE 1 1 1\nOBJECT 1\nsphere\nmaterial 1\n"
        "BLUR 1\nframe 0\nTRANS 1 1 1\nframe 1\nROTAT 0 90 0\n"
        "OBJECT 2\nmesh\nparts.obj\nmaterial -1\nMOVETO 1 2 3\n");
}

TEST(course_json)
{
    damage("{\"Materials\": {\"m\": {\"TYPE\": \"Specular\", \"RGB\": [1.0, 0.5, 0.25],"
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
    return cmocka_run_group_tests(tests, NULL, NULL);
}
