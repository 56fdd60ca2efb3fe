/* The marker of a scene file, and duplicate keys. */
#include "import/model_files.h"

#define OBJECTS "'objects': [{'shape': 'box'}]"
#define LACKS_MARKER "lacks \"heliograph\": 1"

TEST(a_duplicate_key_is_named_with_its_line)
{
    check_scene_refused("{'heliograph': 1,\n" OBJECTS ",\n" OBJECTS "}",
                        "line 3: duplicate key \"objects\"");
    check_scene_refused(
        "{'heliograph': 1, 'objects': [{'shape': 'box',\r\n'scale': 1, 'scale': 1}]}",
        "line 2: duplicate key \"scale\"");
    check_scene_refused("\xef\xbb\xbf{'heliograph': 1, " OBJECTS ", 'materials': {"
                        "'the \\'very\\' long name of a caf\xc3\xa9': {},"
                        "'the \\'very\\' long name of a caf\xc3\xa9': {}}}",
                        "duplicate key \"the \\\"very\\\" long name of a caf\xc3\xa9\"");
    check_scene_refused("{'heliograph': 1, " OBJECTS ", 'comment': '', 'c\\u006fmment': ''}",
                        "duplicate key");
}

TEST(colons_in_strings_and_one_key_in_two_objects_are_no_duplicates)
{
    check_loads("{'heliograph': 1, 'comment': 'a: \\':\\\\', 'objects': [{'shape': 'box', "
                "'comment': ':'}, {'shape': 'box'}]}",
                NULL);
}

#define COURSE_CAMERA                                                                              \
    "{'RES': [8, 8], 'FOVY': 45, 'EYE': [0, 0, 5], 'LOOKAT': [0, 0, 0], 'UP': [0, 1, 0]}"

TEST(other_formats_keep_the_later_of_two_keys)
{
    check_loads(GLTF("'nodes': [{'mesh': 0}]"), NULL);
    Scene *scene = load_scene_text(
        "{'materials': {'m': {'RGB': [1, 0, 0], 'RGB': [0, 1, 0]}}, 'camera': " COURSE_CAMERA ","
        "'objects': [{'type': 'cube', 'material': 'm'}]}",
        NULL);
    CHECK_XYZ(material_of(scene, 0)->color, 0, 1, 0);
    helio_scene_destroy(scene);
}

TEST(a_scene_without_its_marker_is_told_so)
{
    check_scene_refused("{" OBJECTS "}", LACKS_MARKER ", which marks a scene file; add it");
    check_scene_refused("{'camera': " COURSE_CAMERA ", " OBJECTS "}", LACKS_MARKER);
    check_scene_refused("{'camera': {}, 'objects': [{'model': 'a.glb'}]}", LACKS_MARKER);
    check_scene_refused("{'hleiogarph': 1, " OBJECTS "}", LACKS_MARKER);
    check_scene_refused("{'Heliograph': 1, " OBJECTS "}", "write that in place of \"Heliograph\"");
    check_scene_refused("{'heliograf': 1}", "write that in place of \"heliograf\"");
    check_scene_refused("{'heliograph': '1', " OBJECTS "}",
                        "not a string; write \"heliograph\": 1");
    check_scene_refused("{'heliograph': true, " OBJECTS "}", "write \"heliograph\": 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_duplicate_key_is_named_with_its_line),
        cmocka_unit_test(colons_in_strings_and_one_key_in_two_objects_are_no_duplicates),
        cmocka_unit_test(other_formats_keep_the_later_of_two_keys),
        cmocka_unit_test(a_scene_without_its_marker_is_told_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
