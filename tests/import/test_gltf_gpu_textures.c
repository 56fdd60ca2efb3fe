/* KHR_texture_basisu and MSFT_texture_dds. */
#include "image/gpu_textures.h"
#include "import/model_files.h"

#define TEXTURED(texture)                                                                          \
    GLTF("'meshes': [{'primitives': [{'material': 0, 'attributes': {'POSITION': 0, 'TEXCOORD_0': " \
         "1}}]}],"                                                                                 \
         "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"     \
         "  {'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC2'}],"                \
         "'extensionsUsed': ['KHR_texture_basisu', 'MSFT_texture_dds'],"                           \
         "'extensionsRequired': ['KHR_texture_basisu', 'MSFT_texture_dds'],"                       \
         "'images': [{'uri': 'plain.png'}, {'uri': 'gpu.ktx2', 'mimeType': 'image/ktx2'},"         \
         "  {'uri': 'gpu.dds'}], 'textures': [" texture "],"                                       \
         "'materials': [{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}]")

#define KTX2 "'KHR_texture_basisu': {'source': 1}"
#define DDS "'MSFT_texture_dds': {'source': 2}"

static void write_and_free(const char *name, Bytes file)
{
    scratch_write(name, file.data, file.size);
    bytes_free(&file);
}

static void check_red(const char *text, int red)
{
    Scene *scene = load_scene_text(text, NULL);
    assert_int_equal(red_of(scene, 0, SLOT_COLOR), red);
    CHECK(scene->images.count == 1);
    helio_scene_destroy(scene);
}

TEST(a_gpu_texture_is_read_unless_it_has_a_plain_fallback)
{
    write_pixel_image("plain.png", 10, 0, 0);
    write_and_free("gpu.ktx2", make_ktx2(43, 1, 1, LITERAL("\x14\0\0\xff")));
    write_and_free("gpu.dds", make_dds(29, 1, 1, LITERAL("\x1e\0\0\xff")));
    check_red(TEXTURED("{'extensions': {" KTX2 "}}"), 20);
    check_red(TEXTURED("{'extensions': {" DDS "}}"), 30);
    check_red(TEXTURED("{'extensions': {" DDS ", " KTX2 "}}"), 20);
    check_red(TEXTURED("{'source': 0, 'extensions': {" DDS ", " KTX2 "}}"), 10);
}

/* Most of this picture was (200, 60, 20) before it was compressed. */
TEST(an_etc1s_texture_gives_its_colour)
{
    write_and_free("gpu.ktx2", read_file("tests/fuzz/seeds/ktx2/etc1s_runs.ktx2"));
    Scene *scene = load_scene_text(TEXTURED("{'extensions': {" KTX2 "}}"), NULL);
    const Texture *texture = texture_of(scene, 0, SLOT_COLOR);
    const uint8_t *pixel = scene->images.items[texture->image].pixels;
    CHECK(texture->srgb && pixel[3] == 255);
    for (int channel = 0; channel < 3; channel++)
        CHECK_NEAR(pixel[channel], ((int[]){200, 60, 20})[channel], 4);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gpu_texture_is_read_unless_it_has_a_plain_fallback),
        cmocka_unit_test(an_etc1s_texture_gives_its_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
