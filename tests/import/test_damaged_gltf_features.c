/* Damage to glTF skins, animations and compressed data. */
#include "import/damage.h"
#include "import/draco_squares.h"
#include "import/gltf_files.h"

#include <meshoptimizer.h>

/* Frees `glb`. Its JSON is most of it, so the data is also damaged by itself. */
static void damage_glb_and_its_data(Blob glb, size_t data_size)
{
    const Subject subject = {"model.glb", "model.glb", .must_refuse_truncation = true};
    damage_copies(subject, glb.items, glb.count, EDITED_COPIES / 3);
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
        &arrays,
        "'nodes':[{'mesh':0,'skin':0,'weights':[1]},{'children':[2]},{'camera':0,'mesh':0,"
        "'extensions':{'KHR_lights_punctual':{'light':0},'EXT_mesh_gpu_instancing':{'attributes':"
        "{'TRANSLATION':0}}}}],'skins':[{'joints':[1,2]}],'cameras':[{'perspective':{'yfov':1}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':1e1}]}},"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':0,'JOINTS_0':2,'WEIGHTS_0':"
        "2},"
        "'targets':[{'POSITION':0}]}]}],'animations':[" ANIMATION(
            1, "rotation", 3, "LINEAR") "," ANIMATION(2, "scale", 4,
                                                      "CUBICSPLINE") "," ANIMATION(0, "weights", 1,
                                                                                   "STEP") "]");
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
    snprintf(json, sizeof json,
             GLTF("'buffers':[{}],'bufferViews':[{'extensions':{'EXT_meshopt_compression':"
                  "{'buffer':0,'byteLength':%zu,'byteStride':12,'count':3,'mode':'ATTRIBUTES'}}}]"),
             size);
    damage_glb_and_its_data(make_glb(json, packed, (uint32_t)size), size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_skins_and_animations_do_no_harm),
        cmocka_unit_test(damaged_compressed_data_does_no_harm),
    };
    alarm(TIME_LIMIT_SECONDS); /* A hang fails. */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
