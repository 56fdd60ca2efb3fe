/* Damage to a small file of each model format. */
#include "import/damage.h"

static const char library[] = "newmtl a\nKd .1 .2 .3\nKs 0.5\nNs 10\nd 0.5\nillum 2\n"
                              "map_Kd -s 1 2 -clamp on dot.png\nbump -bm 2 dot.png\n"
                              "newmtl b\nillum 7\nNi 1.5\nTf 1 0 0\nKe 1 2 3\nPr 0.5\n";

static const char model[] = "mtllib parts.mtl\nv 0 0 0 1 0 0\nv 2 1 0\nv 4e0 0 0\nv 2 3 0\n"
                            "#MRGB ff102030\nvt 0 1\nvn 0 0 1\nusemtl a\ns 1\nf 1/1 2/1 \\\n"
                            "3/1 4/1 1/1\nusemtl b\nf -1//1 -2//1 -3//1\nl 1 2\n";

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
    damage((Subject){"model.glb", "model.glb", .must_refuse_truncation = true}, glb.items,
           glb.count);
    array_free(&glb);
}

TEST(damaged_gltf_buffers_do_no_harm)
{
    write_node_model();
    const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    damage((Subject){"node.bin", "node.gltf", .must_refuse_truncation = true}, positions,
           sizeof positions);
}

TEST(damaged_obj_and_mtl_files_do_no_harm)
{
    scratch_write_text("parts.mtl", library);
    damage((Subject){"parts.obj", "parts.obj", .must_refuse_truncation = false}, model,
           strlen(model));
    scratch_write_text("parts.obj", model);
    damage((Subject){"parts.mtl", "parts.obj", .must_refuse_truncation = false}, library,
           strlen(library));
}

TEST(damaged_ply_files_do_no_harm)
{
    static const char text[] =
        "ply\nformat ascii 1.0\ncomment TextureFile dot.png\nelement vertex 4\nproperty float x\n"
        "property float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_index\n"
        "property list uchar float texcoord\nproperty int texnumber\nelement tristrips 1\n"
        "property list int int vertex_indices\nend_header\n0 0 0\n2 1 0\n4 0 0\n2 3 0\n"
        "4 0 1 2 3 8 0 0 0 1 1 1 1 0 0\n5 0 1 2 3 -1\n";
    damage((Subject){"text.ply", "text.ply", .must_refuse_truncation = false}, text, strlen(text));

    Blob ply = {0};
    blob_add_text(&ply, "ply\nformat binary_little_endian 1.0\nelement vertex 3\n"
                        "property float x\nproperty float y\nproperty float z\nelement face 1\n"
                        "property list int int vertex_indices\nproperty char r\nproperty uchar g\n"
                        "property ushort b\nend_header\n");
    blob_add(&ply, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36);
    blob_add(&ply, (int32_t[]){3, 0, 1, 2, -1}, 20);
    damage((Subject){"binary.ply", "binary.ply", .must_refuse_truncation = true}, ply.items,
           ply.count);
    array_free(&ply);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_glb_files_do_no_harm),
        cmocka_unit_test(damaged_gltf_buffers_do_no_harm),
        cmocka_unit_test(damaged_obj_and_mtl_files_do_no_harm),
        cmocka_unit_test(damaged_ply_files_do_no_harm),
    };
    alarm(TIME_LIMIT_SECONDS); /* A hang fails. */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
