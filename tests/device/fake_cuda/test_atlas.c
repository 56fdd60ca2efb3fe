/* Where a GPU's atlas puts images, and which it uploads, against the stand-in for CUDA. */
#include "device/cuda/cuda_device.h"
#include "fake_cuda.h"
#include "support/check.h"

#define MOST_SIDE 64
#define FULL_BYTES ((size_t)4 * MOST_SIDE * MOST_SIDE)

static CudaDevice *gpu;
static Atlas *atlas;

static int open_gpu(void **state)
{
    (void)state;
    fake_reset(1);
    gpu = (CudaDevice *)cuda_device_open(&(HelioDeviceOptions){0}, 0, NULL);
    atlas = gpu ? &gpu->assets.atlas : NULL;
    return !gpu;
}

static int close_gpu(void **state)
{
    (void)state;
    device_close(&gpu->base);
    return fake.gpus[0].used_bytes != 0;
}

/* An even key is of the full size, and an odd one of any. */
static KernelTexture texture_of_key(uint64_t key)
{
    static const uint32_t texels[MOST_SIDE * MOST_SIDE];
    const uint32_t bits = key % 2 ? hash_uint((uint32_t)key) : UINT32_MAX;
    return (KernelTexture){.texels.memory = texels,
                           .width = (int32_t)(1 + bits % MOST_SIDE),
                           .height = (int32_t)(1 + bits / MOST_SIDE % MOST_SIDE),
                           .texel_words = 1};
}

static bool lies_before(uint64_t first, uint64_t second)
{
    const KernelTexture size = texture_of_key(first);
    const Texels a = atlas_corner(atlas, first);
    const Texels b = atlas_corner(atlas, second);
    return a.corner.x + size.width <= b.corner.x || a.corner.y + size.height <= b.corner.y;
}

/* Checks that the images are apart and within the array. Returns the bytes that were uploaded. */
static size_t show(const uint64_t *keys, size_t count)
{
    const size_t before = fake.gpus[0].texel_bytes_sent;
    HelioError error;
    atlas_begin_update(atlas);
    for (size_t i = 0; i < count; i++) {
        const KernelTexture texture = texture_of_key(keys[i]);
        CHECK(atlas_want(atlas, keys[i], &texture));
    }
    CHECK_OK(atlas_finish_update(gpu, atlas, &error), error);
    for (size_t i = 0; i < count; i++) {
        const KernelTexture size = texture_of_key(keys[i]);
        const Texels place = atlas_corner(atlas, keys[i]);
        CHECK(place.corner.x + size.width <= (int32_t)atlas->image.width &&
              place.corner.y + size.height <= (int32_t)atlas->image.height);
        for (size_t k = 0; k < i; k++)
            CHECK(keys[k] == keys[i] || lies_before(keys[i], keys[k]) ||
                  lies_before(keys[k], keys[i]));
    }
    return fake.gpus[0].texel_bytes_sent - before;
}

TEST(only_new_images_are_sent_and_memory_stays_flat)
{
    uint64_t keys[12];
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        keys[i] = 2 * i;
        CHECK(show(keys, i + 1) == FULL_BYTES);
    }
    for (uint64_t key = 100; key < 10100; key++) {
        const KernelTexture size = texture_of_key(key);
        keys[hash_uint((uint32_t)key) % COUNT_OF(keys)] = key;
        CHECK(show(keys, COUNT_OF(keys)) == (size_t)4 * size.width * size.height);
        CHECK(4 * atlas->image.width * atlas->image.height <= 2 * COUNT_OF(keys) * FULL_BYTES);
    }
    CHECK(atlas->entries.count < 2500);
}

TEST(images_that_keep_coming_back_are_kept)
{
    for (int round = 0; round < 4; round++) {
        for (uint64_t key = 1; key <= 50; key++)
            CHECK(show((uint64_t[]){key, 1000, key}, 3) == 0 || round < 3);
    }
}

TEST(one_model_after_another_reuses_the_array)
{
    show((uint64_t[]){2, 4, 6, 8, 10, 12}, 6);
    const size_t used = fake.gpus[0].used_bytes;
    for (uint64_t key = 100; key < 400; key += 4)
        show((uint64_t[]){key, key + 1, key + 2, key + 3}, 1 + key / 4 % 4);
    CHECK(fake.gpus[0].used_bytes == used);
}

TEST(a_full_gpu_gives_up_the_former_array_first)
{
    const uint64_t keys[] = {2, 4, 6, 8, 10, 12};
    show(keys, 4);
    fake.gpus[0].total_bytes = fake.gpus[0].used_bytes + 2 * FULL_BYTES;
    CHECK(show(keys, 6) == 6 * FULL_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(only_new_images_are_sent_and_memory_stays_flat, open_gpu,
                                        close_gpu),
        cmocka_unit_test_setup_teardown(images_that_keep_coming_back_are_kept, open_gpu, close_gpu),
        cmocka_unit_test_setup_teardown(one_model_after_another_reuses_the_array, open_gpu,
                                        close_gpu),
        cmocka_unit_test_setup_teardown(a_full_gpu_gives_up_the_former_array_first, open_gpu,
                                        close_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
