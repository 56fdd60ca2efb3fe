/* What a GPU is sent for a film of many worlds. The stand-in's memory can be read directly. */
#include "fake_cuda.h"
#include "render/renderer.h"
#include "reuse/mixed_views.h"

static void start_on_gpu(Mix *mix, uint64_t seed)
{
    fake_reset(1);
    mix_start(mix, seed);
    mix->options.device.kind = HELIO_DEVICE_CUDA;
    mix->skies[2].environment = HELIO_ENVIRONMENT_STUDIO;
    mix->options.world.background = HELIO_BACKGROUND_TRANSPARENT;
}

static void begin(HelioRenderer *renderer, const Mix *mix, size_t first, size_t count)
{
    HelioError error;
    CHECK_OK(helio_renderer_restart_views(renderer, &mix->options, mix->views + first,
                                          &(size_t){count}, &error),
             error);
}

/* The stand-in aborts a copy from anything but the GPU's memory. */
static void check_same_on_gpu(Device *device, const void *table, const void *own, size_t size)
{
    CHECK(!table == !own);
    if (!table)
        return;
    HelioError error;
    void *copy = malloc(size);
    CHECK(copy);
    CHECK_OK(device->methods->download(device, copy, table, size, &error), error);
    CHECK(memcmp(copy, own, size) == 0);
    free(copy);
}

static void check_world(Device *device, const KernelScene *world, const HelioRenderer *alone)
{
    const KernelScene *own = alone->device->scene;
    const Buffer *buffers = alone->first->compiled.buffers;
    check_same_on_gpu(device, world->materials, own->materials, buffers[BUFFER_MATERIALS].size);
    check_same_on_gpu(device, world->poses, own->poses, buffers[BUFFER_POSES].size);
    check_same_on_gpu(device, world->lights.table, own->lights.table,
                      buffers[BUFFER_LIGHT_TABLE].size);
    check_same_on_gpu(device, world->lights.nodes, own->lights.nodes,
                      buffers[BUFFER_LIGHT_NODES].size);
    check_same_on_gpu(device, world->environment.rows, own->environment.rows,
                      (size_t)own->environment.height * sizeof(DistributionEntry));
    check_same_on_gpu(device, world->tables, own->tables, sizeof *own->tables);
    if (own->textures)
        check_same_on_gpu(device, &world->textures->width, &own->textures->width,
                          sizeof own->textures->width);
    const KernelScene *film = device->scene;
    CHECK(world->views == film->views && world->atlas == film->atlas && !world->worlds);
    CHECK(world->film.radiance == film->film.radiance && world->film.scale == own->film.scale);
    CHECK(world->film.unlit == (own->film.unlit ? film->film.unlit : NULL));
    CHECK(world->film.through_glass == (own->film.through_glass ? film->film.through_glass : NULL));
    CHECK(world->features == own->features && !(world->features & ~film->features));
}

TEST(each_world_has_the_tables_of_its_own_render)
{
    Mix mix;
    start_on_gpu(&mix, 1);
    HelioRenderer *renderer = open_for(&mix.options);
    HelioRenderer *alone = open_for(&mix.options);
    begin(renderer, &mix, 0, VIEWS);
    HelioImage image = finish_picture(renderer);
    helio_image_free(&image);
    const KernelScene *film = renderer->device->scene;
    CHECK(film->worlds && film->view_count == VIEWS);
    for (size_t i = 0; i < VIEWS; i++) {
        begin(alone, &mix, i, 1);
        check_world(renderer->device, &film->worlds[film->views[i].world], alone);
    }
    helio_renderer_destroy(alone);
    helio_renderer_destroy(renderer);
    CHECK(fake.gpus[0].used_bytes == 0);
    mix_free(&mix);
}

TEST(scenes_that_take_turns_each_get_their_own_tables)
{
    Mix mix;
    start_on_gpu(&mix, 2);
    HelioRenderer *renderer = open_for(&mix.options);
    for (size_t i = 0; i < 6; i++) {
        begin(renderer, &mix, i % 3, 1);
        const Buffer *materials = &renderer->first->compiled.buffers[BUFFER_MATERIALS];
        check_same_on_gpu(renderer->device, renderer->device->scene->materials, materials->data,
                          materials->size);
    }
    helio_renderer_destroy(renderer);
    mix_free(&mix);
}

TEST(an_unchanged_scene_sends_only_its_view_and_does_not_wait)
{
    Mix mix;
    start_on_gpu(&mix, 0);
    HelioRenderer *renderer = open_for(&mix.options);
    for (size_t i = 0; i < KINDS; i++) {
        begin(renderer, &mix, i, 1);
        HelioImage image = finish_picture(renderer);
        helio_image_free(&image);
        const FakeGpu before = fake.gpus[0];
        mix.views[i].seed++;
        begin(renderer, &mix, i, 1);
        assert_int_equal(fake.gpus[0].uploaded_bytes - before.uploaded_bytes, sizeof(KernelView));
        CHECK(fake.gpus[0].waits == before.waits && fake.gpus[0].allocations == before.allocations);
    }
    helio_renderer_destroy(renderer);
    mix_free(&mix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_world_has_the_tables_of_its_own_render),
        cmocka_unit_test(scenes_that_take_turns_each_get_their_own_tables),
        cmocka_unit_test(an_unchanged_scene_sends_only_its_view_and_does_not_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
