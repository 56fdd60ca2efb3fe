/* Handles, properties, sharing and reading back, against exact answers. */
#include "scene/edits.h"
#include "scene/snapshot.h"
#include "support/memory.h"

#include <pthread.h>

static void check_dead(Scene *scene, HelioHandle handle, const char *words)
{
    const HelioVertices vertices = {4, .positions = tetrahedron_positions};
    double numbers[16] = {0};
    size_t count;
    HelioHandle other;
    assert_int_equal(helio_scene_kind(scene, handle), HELIO_KIND_NONE);
    REFUSED(helio_scene_parts(scene, &handle, HELIO_KIND_OBJECT, NULL, 0, &count, &error), words);
    REFUSED(helio_scene_find(scene, &handle, HELIO_KIND_OBJECT, "", &other, &error), words);
    REFUSED(helio_scene_owner(scene, handle, &other, &error), words);
    REFUSED(helio_scene_name(scene, handle, &error), words);
    REFUSED(helio_scene_set_name(scene, handle, "", &error), words);
    REFUSED(helio_scene_ids(scene, handle, NULL, 0, &count, &error), words);
    REFUSED(helio_scene_instance(scene, handle, NULL, NULL, &error), words);
    REFUSED(helio_scene_remove(scene, handle, &error), words);
    REFUSED(helio_scene_release(scene, handle, &error), words);
    REFUSED(helio_scene_set(scene, handle, HELIO_PROPERTY_VISIBLE, numbers, 1, &error), words);
    REFUSED(helio_scene_get(scene, handle, HELIO_PROPERTY_ALPHA, numbers, &error), words);
    REFUSED(helio_scene_set_transform(scene, handle, NULL, &error), words);
    REFUSED(helio_scene_transform(scene, handle, numbers, &error), words);
    REFUSED(helio_scene_assign_material(scene, handle, handle, &error), words);
    REFUSED(helio_scene_set_texture(scene, handle, 0, NULL, &error), words);
    REFUSED(helio_scene_texture(scene, handle, 0, &(HelioTextureMap){0}, &error), words);
    REFUSED(helio_scene_set_vertices(scene, handle, &vertices, &error), words);
    REFUSED(helio_scene_mesh(scene, handle, &(HelioMesh){0}, &error), words);
    REFUSED(helio_scene_triangles(scene, &handle, 0, &(HelioTriangles){0}, &error), words);
}

TEST(a_handle_that_names_nothing_is_an_error)
{
    Scene *scene = empty_scene();
    Scene *other = empty_scene();
    const HelioHandle object = add_tetrahedron(scene);
    const HelioHandle material = first_material(scene, object);
    check_dead(scene, (HelioHandle){0}, "empty");
    check_dead(other, object, "another scene");
    check_dead(NULL, object, "a scene");
    check_dead(scene, (HelioHandle){object.scene, UINT32_MAX, 1}, "another scene");
    REFUSED(helio_scene_set_transform(scene, material, NULL, &error), "names a material, but");
    MUST(helio_scene_remove(scene, object, &error));
    check_dead(scene, (HelioHandle){object.scene, object.slot, object.generation + 1}, "removed");
    add_tetrahedron(scene); /* It takes the same slots. */
    check_dead(scene, object, "removed");
    check_dead(scene, material, "removed");
    helio_scene_destroy(scene);
    helio_scene_destroy(other);
}

TEST(null_and_nonsense_are_errors)
{
    Scene *scene = empty_scene();
    const HelioHandle object = add_tetrahedron(scene);
    const HelioHandle material = first_material(scene, object);
    const HelioTextureMap blank = helio_texture_map_default();
    size_t count;
    REFUSED(helio_model_load(NULL, NULL, &error), "no scene file");
    REFUSED(helio_scene_add_model(scene, NULL, HELIO_UP_AUTO, NULL, NULL, &error), "needed");
    REFUSED(helio_scene_add_object(scene, NULL, NULL, NULL, &error), "needed");
    REFUSED(helio_scene_add_shape(scene, 5, NULL, NULL, NULL, &error), "not a shape");
    REFUSED(helio_scene_add_shape(NULL, 0, NULL, NULL, NULL, &error), "needed");
    REFUSED(helio_scene_add_light(scene, 6, NULL, &error), "not a type");
    REFUSED(helio_scene_add_material(NULL, NULL, NULL, &error), "needed");
    REFUSED(helio_scene_set_up_axis(scene, HELIO_UP_AUTO, &error), "x, y or z");
    REFUSED(helio_scene_parts(scene, NULL, 0, NULL, 0, &count, &error), "not a kind");
    REFUSED(helio_scene_parts(scene, NULL, HELIO_KIND_LIGHT, NULL, 1, &count, &error), "needed");
    REFUSED(helio_scene_find(scene, NULL, HELIO_KIND_LIGHT, NULL, NULL, &error), "needed");
    REFUSED(helio_scene_owner(scene, object, NULL, &error), "needed");
    REFUSED(helio_scene_ids(scene, object, NULL, 0, NULL, &error), "needed");
    REFUSED(helio_scene_set(scene, object, HELIO_PROPERTY_COUNT, &(double){0}, 1, &error),
            "needed");
    REFUSED(helio_scene_get(scene, object, HELIO_PROPERTY_VISIBLE, NULL, &error), "needed");
    REFUSED(helio_scene_transform(scene, object, NULL, &error), "needed");
    REFUSED(helio_set_transforms(NULL, &object, NULL, 1, &error), "needed");
    REFUSED(helio_scene_set_texture(scene, material, 0, &blank, &error), "pixels or a path");
    REFUSED(helio_scene_set_texture(scene, material, HELIO_TEXTURE_COUNT, NULL, &error), "slot");
    REFUSED(helio_scene_texture(scene, material, 0, NULL, &error), "needed");
    REFUSED(helio_scene_set_vertices(scene, object, NULL, &error), "0 were given");
    REFUSED(helio_scene_mesh(scene, object, NULL, &error), "needed");
    REFUSED(helio_scene_triangles(scene, NULL, NAN, &(HelioTriangles){0}, &error), "finite time");
    helio_triangles_free(NULL);
    helio_model_release(NULL);
    CHECK(!helio_model_scene(NULL));
    helio_scene_destroy(scene);
}

TEST(every_property_is_read_back_as_it_was_set_and_checked)
{
    Scene *scene = empty_scene();
    const HelioHandle material = first_material(scene, add_tetrahedron(scene));
    const HelioHandle spot = add_light_of(scene, HELIO_LIGHT_SPOT);
    const HelioHandle area = add_light_of(scene, HELIO_LIGHT_DISC);
    for (HelioProperty id = 0; id < HELIO_PROPERTY_COUNT; id++) {
        const HelioPropertyInfo *info = helio_property_info(id);
        const bool needs_area = id <= HELIO_PROPERTY_CASTS_SHADOW || id >= HELIO_PROPERTY_SIZE;
        const HelioHandle handle = id >= HELIO_PROPERTY_BASE_COLOR ? material
                                   : needs_area                    ? area
                                                                   : spot;
        double values[3] = {0.48, 0.6, 0.64}; /* A unit vector. */
        if (info->type != HELIO_PROPERTY_IS_NUMBERS)
            values[0] = first_number(scene, handle, id) == 0.0;
        for (int i = 0; i < 3; i++) /* The light is at the first of these when it looks. */
            values[i] += id == HELIO_PROPERTY_LOOK_AT ? values[i] : info->least >= 1 ? 1 : 0;
        MUST(helio_scene_set(scene, handle, id, values, info->count, &error));
        REFUSED(helio_scene_set(scene, handle, id, &(double){NAN}, 1, &error), info->name);
        REFUSED(helio_scene_set(scene, handle, id, &(double){2 * info->most}, 1, &error), "from");
        REFUSED(helio_scene_set(scene, handle, id, values, 4, &error), "not 4");
        double read[3];
        MUST(helio_scene_get(scene, handle, id, read, &error));
        CHECK(info->count <= COUNT_OF(read));
        for (uint32_t i = 0; i < info->count; i++)
            CHECK_MESSAGE(fabs(read[i] - values[i]) < 1e-6, "%s is %g", info->name, read[i]);
    }
    CHECK(!helio_property_info(HELIO_PROPERTY_COUNT));
    CHECK_NEAR(scene->materials.items[0].film_thickness, 0.6, 1e-6);
    const double zero[3] = {0};
    REFUSED(helio_scene_set(scene, spot, HELIO_PROPERTY_DIRECTION, zero, 3, &error), "not be zero");
    REFUSED(helio_scene_set(scene, spot, HELIO_PROPERTY_UP, zero, 3, &error), "only an area light");
    REFUSED(helio_scene_set(scene, area, HELIO_PROPERTY_TYPE, zero, 1, &error), "cannot change");
    helio_scene_destroy(scene);
}

TEST(an_edit_notes_only_what_it_touches)
{
    Scene *scene = empty_scene();
    const HelioHandle object = add_tetrahedron(scene);
    const HelioHandle light = add_light_of(scene, HELIO_LIGHT_POINT);
    uint64_t revision = scene->revision;
    uint64_t hash = helio_scene_hash(scene);
#define CHECK_NOTES(edit, changes)                                                                 \
    edit;                                                                                          \
    assert_int_equal(scene_changes_since(scene, revision), changes);                               \
    CHECK(helio_scene_hash(scene) != hash);                                                        \
    revision = scene->revision, hash = helio_scene_hash(scene)
    CHECK_NOTES(SET(scene, first_material(scene, object), METALLIC, 1), CHANGE_MATERIALS);
    CHECK_NOTES(SET(scene, light, INTENSITY, 5), CHANGE_LIGHTS);
    CHECK_NOTES(MUST(helio_scene_set_transform(scene, light, SHIFT(1, 0, 0), &error)),
                CHANGE_LIGHTS);
    CHECK_NOTES(MUST(helio_scene_set_transform(scene, object, SHIFT(1, 0, 0), &error)),
                CHANGE_POSES);
    const HelioVertices moved = {4, .positions = (const float[12]){[3] = 2, [7] = 2, [11] = 2}};
    CHECK_NOTES(MUST(helio_scene_set_vertices(scene, object, &moved, &error)), CHANGE_POSES);
    CHECK_NOTES(SET(scene, object, VISIBLE, false), CHANGE_POSES);
    CHECK(revision > 0 && hash != 0 && helio_scene_info(scene).triangles == 0);
    helio_scene_destroy(scene);
}

/* Where the first vertex of a part is. */
static Vec3 first_corner(const Scene *scene, HelioHandle handle, double time)
{
    HelioTriangles triangles;
    MUST(helio_scene_triangles(scene, &handle, time, &triangles, &error));
    const Vec3 corner =
        vec3(triangles.positions[0], triangles.positions[1], triangles.positions[2]);
    helio_triangles_free(&triangles);
    return corner;
}

TEST(a_placed_model_moves_and_keeps_its_animation)
{
    Scene *scene = empty_scene();
    HelioModel *model = load_model(write_moving_model());
    const HelioHandle first = place(scene, model, NULL);
    const HelioHandle second = place(scene, model, SHIFT(10, 0, 0));
    helio_model_release(model);
    HelioHandle copy;
    HelioHandle sail;
    MUST(helio_scene_instance(scene, second, SHIFT(20, 0, 0), &copy, &error));
    MUST(helio_scene_remove(scene, first, &error));
    MUST(helio_scene_find(scene, &copy, HELIO_KIND_OBJECT, "Sail", &sail, &error));
    MUST(helio_scene_set_transform(scene, sail, SHIFT(0, 0, 3), &error));
    CHECK_XYZ(first_corner(scene, second, 0.5), 10, 0.5, 0);
    CHECK_XYZ(first_corner(scene, sail, 0.5), 20, 0.5, 5);
    uint32_t ids[2];
    size_t count;
    MUST(helio_scene_ids(scene, copy, ids, 2, &count, &error));
    CHECK(count == 2 && ids[0] == 3 && ids[1] == 4);
    assert_string_equal(helio_scene_list(scene, HELIO_SCENE_OBJECTS, 2), "Flag");
    assert_string_equal(helio_scene_name(scene, copy, NULL), "moving");

    SET(scene, first_material(scene, copy), ROUGHNESS, 0.125);
    SET(scene, part_of(scene, &copy, HELIO_KIND_LIGHT, 0), COLOR, 0.5);
    Scene posed;
    CHECK(scene_snapshot(scene, 0.5, &posed));
    CHECK(material_of(&posed, 0)->roughness == 0.5f && material_of(&posed, 2)->roughness == 0.125f);
    CHECK(material_of(&posed, 2)->metallic == 0.5f);
    CHECK_XYZ(posed.lights.items[0].position, 10, 0.5, 2);
    CHECK_XYZ(posed.lights.items[1].position, 20, 0.5, 2);
    CHECK(posed.lights.items[0].intensity.x == 2.0f && posed.lights.items[1].intensity.x == 0.5f);
    snapshot_free(&posed);

    MUST(helio_scene_remove(scene, second, &error));
    CHECK_XYZ(first_corner(scene, sail, 1.0), 20, 1, 5);
    CHECK_CONTAINS(helio_scene_list(scene, HELIO_SCENE_FILES, 0), "moving.glb");
    MUST(helio_scene_remove(scene, copy, &error));
    check_dead(scene, sail, "removed");
    CHECK(helio_scene_info(scene).duration == 0.0 &&
          !helio_scene_list(scene, HELIO_SCENE_FILES, 0));
    helio_scene_destroy(scene);
}

TEST(equal_meshes_of_any_scenes_have_one_identity)
{
    const char *path = write_moving_model();
    Scene *loaded = load_file(path);
    Scene *built = empty_scene();
    HelioModel *model = load_model(path);
    place(built, model, SHIFT(1, 0, 0));
    Scene poses[3];
    CHECK(scene_snapshot(loaded, 0.5, &poses[0]) && scene_snapshot(built, 0.5, &poses[1]) &&
          scene_snapshot(built, 0.75, &poses[2]));
    for (size_t object = 0; object < 2; object++) {
        const Mesh *mesh = mesh_of(&poses[0], object);
        CHECK(mesh->identity != 0 && mesh->identity == mesh_of(&poses[1], object)->identity);
        CHECK(mesh->revision == mesh_of(&poses[1], object)->revision);
    }
    CHECK(mesh_of(&poses[1], 1)->identity != mesh_of(built, 1)->identity);
    CHECK(mesh_of(&poses[1], 1)->revision != mesh_of(&poses[2], 1)->revision);
    for (size_t i = 0; i < COUNT_OF(poses); i++)
        snapshot_free(&poses[i]);
    helio_model_release(model);
    helio_scene_destroy(loaded);
    helio_scene_destroy(built);
}

TEST(a_model_stands_upright_and_brings_its_warnings)
{
    HelioModel *stl = load_model(scratch_write_text(
        "tall.stl", "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 2\nvertex 1 0 0\n"
                    "vertex 0 0 0\nendloop\nendfacet\nendsolid\n"));
    HelioModel *obj = load_model(
        scratch_write_text("lost.obj", "mtllib none.mtl\nusemtl a\n" OBJ_CORNERS "f 1 2 3\n"));
    Scene *scene = empty_scene();
    CHECK_XYZ(first_corner(scene, place(scene, stl, SHIFT(5, 0, 0)), 0), 5, 2, 0);
    assert_string_equal(helio_scene_list(scene, HELIO_SCENE_OBJECTS, 0), "tall");
    REFUSED(helio_scene_set_up_axis(scene, HELIO_UP_Z, &error), "not empty");
    place(scene, obj, NULL);
    const size_t warnings = scene->warnings.count;
    place(scene, obj, NULL);
    check_warned(scene, "none.mtl");
    assert_int_equal(scene->warnings.count, warnings);
    helio_scene_destroy(scene);

    scene = empty_scene();
    MUST(helio_scene_set_up_axis(scene, HELIO_UP_Z, &error));
    CHECK_XYZ(first_corner(scene, place(scene, stl, NULL), 0), 0, 0, 2);
    helio_scene_destroy(scene);
    helio_model_release(stl);
    helio_model_release(obj);
}

TEST(objects_of_files_have_names)
{
    write_two_part_model();
    Scene *scene = load_scene_text("mtllib parts.mtl\n" OBJ_CORNERS "g Leg\nusemtl Paint\nf 1 2 3\n"
                                   "o Seat\ng part\nusemtl Trim\nf 1 2 3\n",
                                   NULL);
    HelioHandle seat;
    assert_string_equal(helio_scene_list(scene, HELIO_SCENE_OBJECTS, 0), "Leg");
    MUST(helio_scene_find(scene, NULL, HELIO_KIND_OBJECT, "Seat", &seat, &error));
    REFUSED(helio_scene_find(scene, NULL, HELIO_KIND_LIGHT, "Seat", &seat, &error), "no light is");
    MUST(helio_scene_set_name(scene, seat, "Lid", &error));
    MUST(helio_scene_remove(scene, part_of(scene, NULL, HELIO_KIND_OBJECT, 0), &error));
    assert_string_equal(helio_scene_list(scene, HELIO_SCENE_OBJECTS, 0), "Lid");
    CHECK(!helio_scene_list(scene, HELIO_SCENE_OBJECTS, 1));
    helio_scene_destroy(scene);
}

TEST(equal_arrays_are_stored_once_until_they_are_edited)
{
    Scene *scenes[] = {empty_scene(), empty_scene()};
    const HelioHandle objects[] = {add_tetrahedron(scenes[0]), add_tetrahedron(scenes[1])};
    HelioHandle copy;
    MUST(helio_scene_instance(scenes[0], objects[0], SHIFT(0, 0, 1), &copy, &error));
    CHECK(mesh_of(scenes[0], 0)->positions == mesh_of(scenes[1], 0)->positions);
    CHECK(scenes[0]->objects.items[0].is_placed && !scenes[1]->objects.items[0].is_placed);
    const HelioVertices moved = {4, (const float[12]){7}, .origin = {1e6}};
    MUST(helio_scene_set_vertices(scenes[0], objects[0], &moved, &error));
    CHECK_XYZ(first_corner(scenes[0], copy, 0), 1e6 + 7, 0, 1);
    CHECK_XYZ(first_corner(scenes[1], objects[1], 0), 0, 0, 0);
    MUST(helio_scene_set_vertices(scenes[1], objects[1], &moved, &error));
    CHECK(mesh_of(scenes[0], 0)->identity == mesh_of(scenes[1], 0)->identity);
    CHECK(mesh_of(scenes[0], 0)->revision != mesh_of(scenes[1], 0)->revision);
    REFUSED(helio_scene_set_vertices(scenes[0], copy, &(HelioVertices){.count = 3}, &error),
            "has 4");
    const HelioVertices bad = {4, .positions = (const float[12]){[11] = INFINITY}};
    REFUSED(helio_scene_set_vertices(scenes[0], copy, &bad, &error), "positions[3] holds inf");

    double transforms[2][16];
    memcpy(transforms[0], SHIFT(0, 4, 0), sizeof transforms[0]);
    memcpy(transforms[1], SHIFT(NAN, 0, 0), sizeof transforms[1]);
    REFUSED(helio_set_transforms(scenes, objects, transforms[0], 2, &error), "entry 1");
    CHECK_XYZ(first_corner(scenes[0], objects[0], 0), 1e6 + 7, 0, 0);
    transforms[1][3] = -1e6;
    MUST(helio_set_transforms(scenes, objects, transforms[0], 2, &error));
    CHECK_XYZ(first_corner(scenes[0], objects[0], 0), 1e6 + 7, 4, 0);
    CHECK_XYZ(first_corner(scenes[1], objects[1], 0), 7, 0, 0);
    helio_scene_destroy(scenes[0]);
    helio_scene_destroy(scenes[1]);
}

TEST(normals_follow_the_positions_until_they_are_set)
{
    Scene *scene = load_scene_text(OBJ_CORNERS "vn 0 0 1\nf 1//1 2//1 3//1\n", NULL);
    const HelioHandle object = part_of(scene, NULL, HELIO_KIND_OBJECT, 0);
    const HelioVertices turned = {3, .positions = (const float[9]){[4] = 1e-12f, [8] = 1e-12f}};
    const HelioVertices normals = {3, .normals = (const float[9]){0, 1, 0, 0, 1, 0, 0, 1, 0}};
    MUST(helio_scene_set_vertices(scene, object, &turned, &error));
    CHECK_XYZ(mesh_of(scene, 0)->normals[2], 1, 0, 0);
    MUST(helio_scene_set_vertices(scene, object, &normals, &error));
    MUST(helio_scene_set_vertices(scene, object, &turned, &error));
    CHECK_XYZ(mesh_of(scene, 0)->normals[2], 0, 1, 0);

    HelioTriangles mirrored;
    MUST(helio_scene_set_transform(scene, object, (double[16]){-1, [5] = 1, [10] = 1, [15] = 1},
                                   &error));
    MUST(helio_scene_triangles(scene, NULL, 0, &mirrored, &error));
    CHECK_INDICES(&mirrored, 0, 2, 1);
    assert_int_equal(mirrored.ids[0], 1);
    helio_triangles_free(&mirrored);
    helio_scene_destroy(scene);
}

TEST(textures_are_set_from_pixels_and_files)
{
    Scene *scene = empty_scene();
    const HelioHandle material = first_material(scene, add_tetrahedron(scene));
    HelioTextureMap map = helio_texture_map_default();
    HelioTextureMap read;
    map.pixels = (const uint16_t[]){1000, 2000};
    map.width = map.height = map.channels = 1;
    map.type = HELIO_SAMPLE_UINT16;
    MUST(helio_scene_set_texture(scene, material, HELIO_TEXTURE_SPECULAR, &map, &error));
    MUST(helio_scene_texture(scene, material, HELIO_TEXTURE_SPECULAR, &read, &error));
    assert_memory_equal(read.pixels, ((uint16_t[]){1000, 1000, 1000, 1000}), 8);
    read.wrap_v = HELIO_WRAP_MIRROR;
    MUST(helio_scene_set_texture(scene, material, HELIO_TEXTURE_SPECULAR, &read, &error));
    CHECK(texture_of(scene, 0, SLOT_SPECULAR)->wrap_v == WRAP_MIRROR && scene->images.count == 1);

    map.channels = 2;
    MUST(helio_scene_set_texture(scene, material, HELIO_TEXTURE_BASE_COLOR, &map, &error));
    assert_int_equal(material_of(scene, 0)->alpha_mode, ALPHA_BLEND);
    map.type = HELIO_SAMPLE_FLOAT;
    map.pixels = (const float[]){5, 1};
    REFUSED(helio_scene_set_texture(scene, material, HELIO_TEXTURE_NORMAL, &map, &error),
            "holds 5");
    MUST(helio_scene_set_texture(scene, material, HELIO_TEXTURE_EMISSION, &map, &error));

    write_pixel_image("pixel.png", 12, 34, 56);
    map = helio_texture_map_default();
    map.path = scratch_path("pixel.png");
    MUST(helio_scene_set_texture(scene, material, HELIO_TEXTURE_BASE_COLOR, &map, &error));
    CHECK(red_of(scene, 0, SLOT_COLOR) == 12 && material_of(scene, 0)->alpha_mode == ALPHA_OPAQUE);
    assert_string_equal(helio_scene_list(scene, HELIO_SCENE_FILES, 0), map.path);
    map.path = scratch_write_text("words.png", "words");
    REFUSED(helio_scene_set_texture(scene, material, 0, &map, &error), "words.png");
    for (HelioTextureSlot slot = 0; helio_texture_slot_name(slot); slot++)
        MUST(helio_scene_set_texture(scene, material, slot, NULL, &error));
    assert_int_equal(scene->images.count + scene->textures.count + scene->files.count, 0);
    helio_scene_destroy(scene);
}

TEST(a_material_stays_while_an_object_shows_it)
{
    Scene *scene = empty_scene();
    const HelioHandle first = add_tetrahedron(scene);
    const HelioHandle second = add_tetrahedron(scene);
    const HelioHandle own = first_material(scene, second);
    const HelioHandle lent = first_material(scene, first);
    MUST(helio_scene_assign_material(scene, second, lent, &error));
    MUST(helio_scene_remove(scene, first, &error));
    REFUSED(helio_scene_remove(scene, lent, &error), "in use");
    SET(scene, lent, METALLIC, 1);
    CHECK(material_of(scene, 0)->metallic == 1.0f);
    MUST(helio_scene_assign_material(scene, second, own, &error));
    check_dead(scene, lent, "removed");
    helio_scene_destroy(scene);
}

/* It makes 13 edits, and leaves one object with a new material. */
static void edit_everything(Scene *scene, HelioModel *model, HelioHandle kept, uint32_t round)
{
    const HelioHandle placed = place(scene, model, SHIFT(round, 0, 0));
    const HelioHandle light = add_light_of(scene, round % 6);
    HelioHandle copy;
    HelioHandle material;
    HelioTextureMap map = helio_texture_map_default();
    map.pixels = &round;
    map.width = map.height = 1;
    const HelioVertices vertices = {4, .positions = (const float[12]){(float)round}};
    MUST(helio_scene_instance(scene, placed, NULL, &copy, &error));
    MUST(helio_scene_set_transform(scene, copy, SHIFT(0, 1, 0), &error));
    MUST(helio_scene_add_material(scene, NULL, &material, &error));
    MUST(helio_scene_set_texture(scene, material, round % HELIO_TEXTURE_COUNT, &map, &error));
    MUST(helio_scene_assign_material(scene, kept, material, &error));
    MUST(helio_scene_release(scene, material, &error));
    MUST(helio_scene_set_name(scene, kept, "kept", &error));
    MUST(helio_scene_set_vertices(scene, kept, &vertices, &error));
    MUST(helio_scene_remove(scene, placed, &error));
    MUST(helio_scene_remove(scene, light, &error));
    MUST(helio_scene_remove(scene, copy, &error));
}

TEST(memory_is_flat_over_100000_edits)
{
    require_measurable_memory();
    Scene *scene = empty_scene();
    HelioModel *model = load_model(write_moving_model());
    const HelioHandle kept = add_tetrahedron(scene);
    uint64_t settled = 0;
    for (uint32_t round = 0; round < 8000; round++) {
        edit_everything(scene, model, kept, round);
        settled = round == 100 ? allocated_bytes() : settled;
    }
    CHECK_BELOW(allocated_bytes(), settled + 4096);
    helio_model_release(model);
    helio_scene_destroy(scene);
}

static void *edit_own_scene(void *model)
{
    Scene *scene = empty_scene();
    const HelioHandle kept = add_tetrahedron(scene);
    for (uint32_t round = 0; round < 200; round++)
        edit_everything(scene, model, kept, round);
    return scene;
}

TEST(threads_share_a_model)
{
    HelioModel *model = load_model(write_moving_model());
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, edit_own_scene, model) == 0);
    Scene *expected = edit_own_scene(model);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *scene = NULL;
        CHECK(pthread_join(threads[i], &scene) == 0);
        CHECK(helio_scene_hash(scene) == helio_scene_hash(expected));
        helio_scene_destroy(scene);
    }
    helio_scene_destroy(expected);
    helio_model_release(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handle_that_names_nothing_is_an_error),
        cmocka_unit_test(null_and_nonsense_are_errors),
        cmocka_unit_test(every_property_is_read_back_as_it_was_set_and_checked),
        cmocka_unit_test(an_edit_notes_only_what_it_touches),
        cmocka_unit_test(a_placed_model_moves_and_keeps_its_animation),
        cmocka_unit_test(equal_meshes_of_any_scenes_have_one_identity),
        cmocka_unit_test(a_model_stands_upright_and_brings_its_warnings),
        cmocka_unit_test(objects_of_files_have_names),
        cmocka_unit_test(equal_arrays_are_stored_once_until_they_are_edited),
        cmocka_unit_test(normals_follow_the_positions_until_they_are_set),
        cmocka_unit_test(textures_are_set_from_pixels_and_files),
        cmocka_unit_test(a_material_stays_while_an_object_shows_it),
        cmocka_unit_test(memory_is_flat_over_100000_edits),
        cmocka_unit_test(threads_share_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
