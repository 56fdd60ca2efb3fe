/* Every truncation of small model files, and seeded edits to them. Each must give a sound scene or
 * a message; a sanitizer build also finds leaks, stray reads and huge allocations. */
#include "import/draco_squares.h"
#include "import/gltf_files.h"
#include "support/pictures.h"

#include <meshoptimizer.h>
#include <unistd.h>

enum {
    EDITED_COPIES = 1500,
    TIME_LIMIT_SECONDS = 600,
};

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "max_allocation_size_mb=32";
}
#endif

static const char library[] = "newmtl a\nKd .1 .2 .3\nKs 0.5\nNs 10\nd 0.5\nillum 2\n"
                              "map_Kd -s 1 2 -clamp on dot.png\nbump -bm 2 dot.png\n"
                              "newmtl b\nillum 7\nNi 1.5\nTf 1 0 0\nKe 1 2 3\nPr 0.5\n";

static const char model[] = "mtllib parts.mtl\nv 0 0 0 1 0 0\nv 2 1 0\nv 4e0 0 0\nv 2 3 0\n"
                            "#MRGB ff102030\nvt 0 1\nvn 0 0 1\nusemtl a\ns 1\nf 1/1 2/1 \\\n"
                            "3/1 4/1 1/1\nusemtl b\nf -1//1 -2//1 -3//1\nl 1 2\n";

static bool is_finite(Vec3 v)
{
    return point_is_finite(point_from_vec3(v));
}

static void check_mesh_is_sound(const Mesh *mesh)
{
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        CHECK(mesh->indices[i] < mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        CHECK(is_finite(mesh->positions[i]));
        CHECK(!mesh->normals || is_finite(mesh->normals[i]));
        CHECK(!mesh->uvs[0] || isfinite(mesh->uvs[0][i].x + mesh->uvs[0][i].y));
        CHECK(!mesh->colors || is_finite(vec4_xyz(mesh->colors[i])));
    }
}

static void check_scene_is_sound(const Scene *scene)
{
    CHECK(scene->objects.count > 0);
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        CHECK(object->mesh < scene->meshes.count && object->material < scene->materials.count);
        CHECK(transform_is_finite(&object->transform));
        check_mesh_is_sound(mesh_of(scene, i));
        const Material *material = material_of(scene, i);
        CHECK(is_finite(material->color) && is_finite(material->emission));
        CHECK(is_finite(material->absorption) && isfinite(material->roughness + material->ior));
        for (TextureSlot slot = 0; slot < SLOT_COUNT; slot++) {
            if (material->textures[slot] != NO_INDEX)
                CHECK(scene->images.items[texture_of(scene, i, slot)->image].pixels);
        }
    }
}

typedef struct Subject {
    const char *damaged_name, *scene_name;
    bool must_refuse_truncation;
} Subject;

static bool loads_soundly(const Subject *subject, const uint8_t *data, size_t size)
{
    scratch_write(subject->damaged_name, data, size);
    const char *path = scratch_path(subject->scene_name);
    HelioError error = {0};
    Scene *scene = helio_scene_load(path, &(HelioLoadOptions){.thread_count = 1}, &error);
    if (!scene) {
        assert_int_equal(error.status, HELIO_BAD_INPUT);
        CHECK_CONTAINS(error.message, path);
        return false;
    }
    check_scene_is_sound(scene);
    check_renders_or_is_refused(scene);
    helio_scene_destroy(scene);
    return true;
}

/* Half of the edits change a digit to another, which gets past the syntax to the meaning. */
static void edit_one_byte(uint8_t *data, size_t size, unsigned short *seed)
{
    static const char syntax[] = "-+.e/\\# \n\r\"[]{},:9";
    size_t position = (size_t)nrand48(seed) % size;
    const long choice = nrand48(seed);
    if (choice % 4 < 2) {
        while (position + 1 < size && (data[position] < '0' || data[position] > '9'))
            position++;
        data[position] = (uint8_t)('0' + choice / 4 % 10);
    } else {
        data[position] =
            (uint8_t)(choice % 4 == 2 ? syntax[choice / 4 % sizeof syntax] : choice / 4);
    }
}

static void damage(Subject subject, const void *original, size_t size)
{
    write_pixel_image("dot.png", 128, 128, 255);
    CHECK(loads_soundly(&subject, original, size));
    for (size_t length = 0; length < size; length++) {
        const bool loads = loads_soundly(&subject, original, length);
        CHECK_MESSAGE(!loads || !subject.must_refuse_truncation, "loads at %zu bytes", length);
    }
    uint8_t *copy = malloc(size + 1);
    CHECK(copy);
    unsigned short seed[3] = {4, 5, 6};
    for (int i = 0; size > 0 && i < EDITED_COPIES; i++) {
        memcpy(copy, original, size);
        for (int edit = 0; edit <= i % 3; edit++)
            edit_one_byte(copy, size, seed);
        loads_soundly(&subject, copy, size);
    }
    free(copy);
}

TEST(damaged_glb_files_do_no_harm)
{
    const struct {
        float positions[12];
        uint16_t indices[4];
    } data = {{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}, {0, 1, 2, 3}};
    Blob glb = make_glb(
        "{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0]}],'nodes':[{'children':[1],"
        "'rotation':[0,0,0,1],'camera':0},{'mesh':0,'scale':[1,2,3e1]}],'cameras':[{'type':"
        "'perspective','perspective':{'yfov':1}}],'meshes':[{'primitives':[{'attributes':"
        "{'POSITION':0,'NORMAL':0,'COLOR_0':0,'TEXCOORD_0':2},'indices':1,'mode':5,'material':0}]}"
        "],'materials':[{'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0},'normalTexture':"
        "{'index':1}}],'textures':[{'source':0},{'source':1}],'images':[{'uri':'do%74.png'},"
        "{'uri':'data:;base64,AAAA'}],'accessors':[{'bufferView':0,'componentType':5126,'count':4,"
        "'type':'VEC3','sparse':{'count':2,'indices':{'bufferView':1,'componentType':5123},"
        "'values':{'bufferView':0}}},{'bufferView':1,'componentType':5123,'count':4,'type':"
        "'SCALAR'},{'bufferView':0,'byteOffset':4,'componentType':5122,'count':4,'type':'VEC2'}],"
        "'bufferViews':[{'buffer':0,'byteLength':48,'byteStride':12},{'buffer':0,'byteOffset':48,"
        "'byteLength':8}],'buffers':[{'byteLength':56}]}",
        &data, sizeof data);
    damage((Subject){"model.glb", "model.glb", true}, glb.items, glb.count);
    array_free(&glb);
}

/* Frees `glb`. Its JSON is most of it, so the data is also damaged by itself. */
static void damage_glb_and_its_data(Blob glb, size_t data_size)
{
    const Subject subject = {"model.glb", "model.glb", true};
    damage(subject, glb.items, glb.count);
    for (size_t i = glb.count - data_size; i < glb.count; i++) {
        const uint8_t original = glb.items[i];
        const uint8_t edits[] = {0, 0x7e, 0xff, original + 1};
        for (size_t edit = 0; edit < COUNT_OF(edits); edit++) {
            glb.items[i] = edits[edit];
            loads_soundly(&subject, glb.items, glb.count);
        }
        glb.items[i] = original;
    }
    array_free(&glb);
}

TEST(damaged_skins_and_animations_do_no_harm)
{
    Arrays arrays = {0};
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0);
    ADD_FLOATS(&arrays, "SCALAR", -1, 3);
    ADD_ARRAY(&arrays, "VEC4", uint8_t, UINT8, false, 1, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0);
    ADD_FLOATS(&arrays, "VEC4", 0, 0, 0, 1, 0, 1, 0, 1);
    ADD_FLOATS(&arrays, "VEC3", [3] = 1, 1, 1, [12] = 2, 2, 2, [17] = 0);
    const size_t data_size = arrays.binary.count;
    const Blob glb = finish_glb(
        &arrays, "'nodes':[{'mesh':0,'skin':0,'weights':[1]},{'children':[2]},{'camera':0,'mesh':0,"
        "'extensions':{'KHR_lights_punctual':{'light':0},'EXT_mesh_gpu_instancing':{'attributes':"
        "{'TRANSLATION':0}}}}],'skins':[{'joints':[1,2]}],'cameras':[{'perspective':{'yfov':1}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':1e1}]}},"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':0,'JOINTS_0':2,'WEIGHTS_0':2},"
        "'targets':[{'POSITION':0}]}]}],'animations':[" ANIMATION(1, "rotation", 3, "LINEAR") ","
        ANIMATION(2, "scale", 4, "CUBICSPLINE") "," ANIMATION(0, "weights", 1, "STEP") "]");
    damage_glb_and_its_data(glb, data_size);
}

TEST(damaged_compressed_data_does_no_harm)
{
    const Bytes squares[] = {{(uint8_t *)sequential_square, sizeof sequential_square},
                             {(uint8_t *)edgebreaker_square, sizeof edgebreaker_square}};
    for (size_t i = 0; i < COUNT_OF(squares); i++) {
        Arrays arrays = {0};
        add_view(&arrays, squares[i].data, squares[i].size);
        damage_glb_and_its_data(finish_glb(&arrays, DRACO_SQUARE("", "")), squares[i].size);
    }
    uint8_t packed[256];
    const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    const size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, corners, 3, 12);
    char json[1024];
    snprintf(json, sizeof json, GLTF("'buffers':[{}],'bufferViews':[{'extensions':{'EXT_meshopt_compression':"
             "{'buffer':0,'byteLength':%zu,'byteStride':12,'count':3,'mode':'ATTRIBUTES'}}}]"), size);
    damage_glb_and_its_data(make_glb(json, packed, (uint32_t)size), size);
}

TEST(damaged_gltf_buffers_do_no_harm)
{
    write_node_model();
    const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    damage((Subject){"node.bin", "node.gltf", true}, positions, sizeof positions);
}

TEST(damaged_obj_and_mtl_files_do_no_harm)
{
    scratch_write_text("parts.mtl", library);
    damage((Subject){"parts.obj", "parts.obj", false}, model, strlen(model));
    scratch_write_text("parts.obj", model);
    damage((Subject){"parts.mtl", "parts.obj", false}, library, strlen(library));
}

TEST(damaged_ply_files_do_no_harm)
{
    static const char text[] =
        "ply\nformat ascii 1.0\ncomment TextureFile dot.png\nelement vertex 4\nproperty float x\n"
        "property float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_index\n"
        "property list uchar float texcoord\nproperty int texnumber\nelement tristrips 1\n"
        "property list int int vertex_indices\nend_header\n0 0 0\n2 1 0\n4 0 0\n2 3 0\n"
        "4 0 1 2 3 8 0 0 0 1 1 1 1 0 0\n5 0 1 2 3 -1\n";
    damage((Subject){"text.ply", "text.ply", false}, text, strlen(text));

    Blob ply = {0};
    blob_add_text(&ply, "ply\nformat binary_little_endian 1.0\nelement vertex 3\n"
                        "property float x\nproperty float y\nproperty float z\nelement face 1\n"
                        "property list int int vertex_indices\nproperty char r\nproperty uchar g\n"
                        "property ushort b\nend_header\n");
    blob_add(&ply, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36);
    blob_add(&ply, (int32_t[]){3, 0, 1, 2, -1}, 20);
    damage((Subject){"binary.ply", "binary.ply", true}, ply.items, ply.count);
    array_free(&ply);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_glb_files_do_no_harm),
        cmocka_unit_test(damaged_skins_and_animations_do_no_harm),
        cmocka_unit_test(damaged_compressed_data_does_no_harm),
        cmocka_unit_test(damaged_gltf_buffers_do_no_harm),
        cmocka_unit_test(damaged_obj_and_mtl_files_do_no_harm),
        cmocka_unit_test(damaged_ply_files_do_no_harm),
    };
    alarm(TIME_LIMIT_SECONDS); /* A hang fails. */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
