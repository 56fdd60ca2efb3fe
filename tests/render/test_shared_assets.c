/* The environment maps and the images that a renderer keeps from one picture to the next. */
#include "render/renderer.h"
#include "support/memory.h"
#include "support/pictures.h"
#include "support/props.h"
#include "support/scratch.h"

enum {
    SKY_WIDTH = 16,
    SKY_HEIGHT = 8,
    MOST_SIDE = 48,
};

typedef struct Stage {
    Scene *scene;
    HelioRenderOptions options;
    HelioRenderer *renderer;
} Stage;

static Stage stage_create(void)
{
    Stage stage = {new_scene(),
                   .options = view_options(test_device(), (Point){0, 9, 0.1}, (Point){0}, 30.0)};
    add_shape(stage.scene, GEOMETRY_SPHERE, material_lambert(vec3_splat(0.5f)),
              placed((Point){0}, 0.5));
    stage.options.samples = 2;
    HelioError error;
    stage.renderer = helio_renderer_create(stage.scene, &stage.options, &error);
    CHECK_OK(stage.renderer, error);
    return stage;
}

static void stage_free(Stage *stage)
{
    helio_renderer_destroy(stage->renderer);
    helio_scene_destroy(stage->scene);
}

static HelioImage take_picture(Stage *stage)
{
    HelioError error;
    HelioImage image = {0};
    CHECK_OK(helio_renderer_restart(stage->renderer, &stage->options, &error) &&
                 helio_renderer_render(stage->renderer, NULL, NULL, &image, &error),
             error);
    return image;
}

/* Whether the stage's picture is this one, which is then freed. */
static bool shows(Stage *stage, HelioImage expected)
{
    HelioImage image = take_picture(stage);
    const bool is_same = images_are_identical(&image, &expected) && image_mean(&image).x > 0.0;
    helio_image_free(&image);
    helio_image_free(&expected);
    return is_same;
}

static bool shows_fresh_picture(Stage *stage)
{
    return shows(stage, render_image(stage->scene, &stage->options, NULL));
}

static void restart(Stage *stage)
{
    HelioError error;
    CHECK_OK(helio_renderer_restart(stage->renderer, &stage->options, &error), error);
}

/* ---- Environments -------------------------------------------------------------------------- */

typedef struct Sky {
    float pixels[SKY_HEIGHT * SKY_WIDTH * 4];
} Sky;

/* Some values are negative, as in many files. */
static Sky random_sky(uint64_t seed)
{
    Random random = {seed};
    Sky sky;
    for (size_t i = 0; i < COUNT_OF(sky.pixels); i++)
        sky.pixels[i] = i % 4 == 3 ? 1.0f : random_between(&random, -0.1f, 2.0f);
    return sky;
}

static HelioEnvironment *use_array(Stage *stage, uint64_t seed)
{
    HelioError error;
    const Sky sky = random_sky(seed);
    HelioEnvironment *map = helio_environment_create(sky.pixels, SKY_WIDTH, SKY_HEIGHT, 4, &error);
    CHECK_OK(map, error);
    stage->options.world.environment = HELIO_ENVIRONMENT_MAP;
    stage->options.world.environment_map = map;
    return map;
}

static void use_file(Stage *stage, uint64_t seed)
{
    HelioError error;
    Sky sky = random_sky(seed);
    HelioWorldOptions *world = &stage->options.world;
    world->environment = HELIO_ENVIRONMENT_FILE;
    world->environment_path = scratch_path("sky.pfm");
    CHECK_OK(helio_image_write(&(HelioImage){SKY_WIDTH, SKY_HEIGHT, .pixels = sky.pixels},
                               world->environment_path, NULL, &error),
             error);
}

static size_t map_count(const Stage *stage)
{
    return stage->renderer->assets.environments.maps.count;
}

TEST(an_array_gives_the_bits_of_a_file_and_a_changed_file_is_read_again)
{
    Stage stage = stage_create();
    for (uint64_t seed = 1; seed <= 4; seed++) {
        use_file(&stage, seed);
        HelioImage from_file = take_picture(&stage);
        HelioEnvironment *map = use_array(&stage, seed);
        CHECK(shows(&stage, from_file));
        CHECK(helio_renderer_inputs(stage.renderer).environment_hash ==
              helio_environment_info(map).hash);
        helio_environment_release(map);
    }
    CHECK(map_count(&stage) == 4 + 1);
    stage_free(&stage);
}

TEST(a_wrong_array_is_refused)
{
    HelioError error;
    Sky sky = random_sky(1);
    CHECK(!helio_environment_create(NULL, 4, 2, 3, &error));
    CHECK(!helio_environment_create(sky.pixels, 4, 2, 2, &error));
    CHECK(!helio_environment_create(sky.pixels, 0, 2, 3, NULL));
    CHECK(!helio_environment_create(sky.pixels, 1U << 20, 1U << 20, 3, &error));
    CHECK(error.status == HELIO_BAD_ARGUMENT && strstr(error.message, "limit"));
    sky.pixels[4 * (2 * SKY_WIDTH + 5) + 1] = NAN;
    CHECK(!helio_environment_create(sky.pixels, SKY_WIDTH, SKY_HEIGHT, 4, &error));
    CHECK(strstr(error.message, "row 2 and column 5"));
    Stage stage = stage_create();
    stage.options.world.environment = HELIO_ENVIRONMENT_MAP;
    CHECK(!helio_renderer_restart(stage.renderer, &stage.options, &error));
    CHECK(strstr(error.message, "environment_map"));
    stage_free(&stage);
}

static void pass_arrays(Stage *stage, uint64_t first_seed, uint64_t count)
{
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        HelioEnvironment *map = use_array(stage, seed);
        restart(stage);
        CHECK(seed % 37 != 0 || shows_fresh_picture(stage));
        helio_environment_release(map);
    }
}

TEST(passing_arrays_are_dropped_and_those_that_are_held_or_come_back_are_kept)
{
    Stage stage = stage_create();
    HelioEnvironment *held = use_array(&stage, 1);
    restart(&stage);
    pass_arrays(&stage, 100, 40);
    const size_t count = map_count(&stage);
    const uint64_t bytes = stage.renderer->device->memory_bytes;
    pass_arrays(&stage, 200, 100);
    CHECK(count < 20 && map_count(&stage) == count);
    CHECK(stage.renderer->device->memory_bytes == bytes);
    const EnvironmentStore *store = &stage.renderer->assets.environments;
    CHECK(environment_store_find(store, helio_environment_info(held).hash));
    pass_arrays(&stage, 100, 40);
    pass_arrays(&stage, 300, 40);
    CHECK(map_count(&stage) == count + 40);
    helio_environment_release(held);
    stage_free(&stage);
}

TEST(the_least_recently_used_maps_are_dropped_to_meet_the_budget)
{
    Stage stage = stage_create();
    EnvironmentStore *store = &stage.renderer->assets.environments;
    HelioEnvironment *maps[6];
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        maps[i] = use_array(&stage, i);
        restart(&stage);
        store->budget = 2 * environment_map_bytes(store->maps.items);
        stage.options.world.environment_map = maps[0];
        CHECK(shows_fresh_picture(&stage));
    }
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        const bool is_kept = environment_store_find(store, helio_environment_info(maps[i]).hash);
        CHECK(is_kept == (i == 0 || i >= 4));
    }
    store->budget = 1;
    CHECK(shows_fresh_picture(&stage) && map_count(&stage) == 1);
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        helio_environment_release(maps[i]);
    stage_free(&stage);
}

/* ---- Images -------------------------------------------------------------------------------- */

/* The image's size and pixels follow from its identity. */
static void set_image(Scene *scene, size_t index, uint64_t identity, bool has_any_size)
{
    Random random = {identity};
    TextureImage *image = &scene->images.items[index];
    free(image->pixels);
    *image = (TextureImage){MOST_SIDE, MOST_SIDE, .identity = identity};
    if (has_any_size) {
        image->width = 1 + random_bits(&random) % MOST_SIDE;
        image->height = 1 + random_bits(&random) % MOST_SIDE;
        image->type = random_bits(&random) % 4 ? SAMPLE_UINT8 : SAMPLE_UINT16;
    }
    image->pixels = malloc(image_byte_count(image));
    CHECK(image->pixels);
    for (size_t i = 0; i < image_byte_count(image); i++)
        image->pixels[i] = (uint8_t)random_bits(&random);
    scene_note_change(scene, CHANGE_TEXTURES);
}

static void add_tile(Stage *stage, uint64_t identity)
{
    Scene *scene = stage->scene;
    const size_t index = scene->images.count;
    const size_t row = index / 4;
    Material material = material_lambert(vec3_splat(1.0f));
    material.textures[SLOT_COLOR] = add_texture(scene, 1, 1, (uint8_t[4]){0}, true);
    add_instance(scene, add_square_mesh(scene), material,
                 placed((Point){(double)(index % 4) - 1.5, 0, (double)row - 1.5}, 1.0));
    set_image(scene, index, identity, false);
    scene_note_change(scene, CHANGE_MATERIALS | CHANGE_OBJECTS);
    set_uniform_sky(&stage->options, 1.0f);
}

/* Some images are new, some come back, and some are in two places at once. */
TEST(edited_images_give_the_picture_of_a_fresh_scene)
{
    Stage stage = stage_create();
    Random random = {7};
    for (uint64_t step = 0; step < 160; step++) {
        if (step % 10 == 0)
            add_tile(&stage, 1000 + step);
        for (uint32_t edits = random_bits(&random) % 4; edits > 0; edits--) {
            const uint32_t choice = random_bits(&random);
            set_image(stage.scene, random_bits(&random) % stage.scene->images.count,
                      choice % 2 ? 1 + choice % 31 : choice | 1U << 20, true);
        }
        restart(&stage);
        CHECK(step % 5 != 4 || shows_fresh_picture(&stage));
    }
    stage_free(&stage);
}

/* The first image is spoilt behind the renderer's back, so the picture tells if it is sent again.
 */
TEST(a_gpu_is_sent_only_new_images_and_its_memory_stays_flat)
{
    require_gpu();
    Stage stage = stage_create();
    add_tile(&stage, 1);
    restart(&stage);
    const TextureImage first = stage.scene->images.items[0];
    memset(first.pixels, 0, image_byte_count(&first));
    for (uint64_t identity = 2; identity <= 12; identity++) {
        add_tile(&stage, identity);
        restart(&stage);
    }
    const uint64_t bytes = stage.renderer->device->memory_bytes;
    for (uint64_t identity = 100; identity < 6000; identity++) {
        set_image(stage.scene, 1 + identity % 11, identity, identity % 2);
        restart(&stage);
    }
    CHECK(stage.renderer->device->memory_bytes <= bytes + 16 * image_byte_count(&first));
    HelioImage picture = take_picture(&stage);
    set_image(stage.scene, 0, 1, false);
    HelioImage expected = render_image(stage.scene, &stage.options, NULL);
    CHECK(images_are_identical(&picture, &expected));
    helio_image_free(&picture);
    helio_image_free(&expected);
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_gives_the_bits_of_a_file_and_a_changed_file_is_read_again),
        cmocka_unit_test(a_wrong_array_is_refused),
        cmocka_unit_test(passing_arrays_are_dropped_and_those_that_are_held_or_come_back_are_kept),
        cmocka_unit_test(the_least_recently_used_maps_are_dropped_to_meet_the_budget),
        cmocka_unit_test(edited_images_give_the_picture_of_a_fresh_scene),
        cmocka_unit_test(a_gpu_is_sent_only_new_images_and_its_memory_stays_flat),
    };
    return run_on_each_device(tests);
}
