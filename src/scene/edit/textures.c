/* Setting and reading the textures of materials. */
#include "base/hash.h"
#include "image/codec.h"
#include "scene/driver.h"
#include "scene/edit/arrays.h"

#include <assert.h>
#include <string.h>

static_assert((int)HELIO_TEXTURE_COUNT == SLOT_COUNT && (int)HELIO_WRAP_MIRROR == WRAP_MIRROR &&
                  (int)HELIO_SAMPLE_FLOAT == SAMPLE_FLOAT,
              "the public enums list the same values in the same order");

const char *helio_texture_slot_name(HelioTextureSlot slot)
{
    return (unsigned)slot >= HELIO_TEXTURE_COUNT ? NULL
           : slot == HELIO_TEXTURE_BASE_COLOR    ? "base_color"
                                                 : texture_slot_name((TextureSlot)slot);
}

HelioTextureMap helio_texture_map_default(void)
{
    return (HelioTextureMap){.channels = 4, .transform = {{1, 0, 0}, {0, 1, 0}}};
}

/* ---- Images -------------------------------------------------------------------------------- */

bool texture_check_pixels(const HelioTextureMap *map, TextureSlot slot, const char *name,
                          HelioError *error)
{
    HelioError why;
    if (!image_check_size(map->width, map->height, &why))
        return error_set(error, HELIO_BAD_ARGUMENT, "the texture: %s", why.message);
    if (map->channels < 1 || map->channels > 4 || (unsigned)map->type > HELIO_SAMPLE_FLOAT)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a texture has 1 to 4 channels, of 8 bits, 16 bits or floats");
    const Numbers numbers = {name,          map->pixels, map->width * map->height,
                             map->channels, 0,           slot == SLOT_EMISSION ? MAX_NUMBER : 1.0f};
    return map->type != HELIO_SAMPLE_FLOAT || numbers_check(&numbers, error);
}

static void expand_to_rgba(const HelioTextureMap *map, bool grey_is_alpha, uint8_t *out)
{
    static const float one = 1.0f;
    static const uint16_t full = UINT16_MAX;
    const size_t size = sample_size((SampleType)map->type);
    const void *opaque = map->type == HELIO_SAMPLE_FLOAT ? (const void *)&one : &full;
    const bool has_alpha = map->channels == 2 || grey_is_alpha;
    const uint8_t *pixel = map->pixels;
    for (size_t i = 0; i < map->width * map->height; i++, pixel += map->channels * size) {
        for (size_t channel = 0; channel < 3; channel++, out += size)
            memcpy(out, &pixel[map->channels < 3 ? 0 : channel * size], size);
        memcpy(out, has_alpha ? &pixel[(map->channels - 1) * size] : opaque, size);
        out += size;
    }
}

static Shared *share_pixels(const HelioTextureMap *map, TextureSlot slot)
{
    const bool reads_alpha =
        slot == SLOT_SPECULAR || slot == SLOT_SHEEN_ROUGHNESS || slot == SLOT_DIFFUSE_TRANSMISSION;
    const bool grey_is_alpha = reads_alpha && map->channels == 1;
    TextureImage image = {(uint32_t)map->width, (uint32_t)map->height,
                          .type = (SampleType)map->type};
    const uint64_t facts[] = {TABLE_IMAGES, map->width, map->height, map->type, grey_is_alpha};
    image.identity = hash_bytes(hash_bytes(0, facts, sizeof facts), map->pixels,
                                image_word_count(&image) * map->channels);
    Shared *known = shared_find(image.identity);
    if (known)
        return known;
    image.pixels = memory_allocate(image_byte_count(&image));
    if (!image.pixels)
        return NULL;
    if (map->channels == 4)
        memcpy(image.pixels, map->pixels, image_byte_count(&image));
    else
        expand_to_rgba(map, grey_is_alpha, image.pixels);
    return shared_create((Shared){.key = image.identity, .image = image});
}

static Shared *share_file(const char *path, TextureSlot slot, HelioError *error)
{
    Bytes bytes = {0};
    if (!file_read_within(path, IMAGE_FILE_LIMIT, &bytes, error))
        return NULL;
    const bool is_color = texture_slot_is_color(slot);
    const uint64_t identity = hash_bytes(is_color, bytes.data, bytes.size);
    const uint64_t key = hash_text(identity, path);
    Shared *shared = shared_find(key);
    TextureImage image = {0};
    if (!shared && !image_decode_texture(bytes, &image, error))
        error_prepend(error, "%s: ", path);
    bytes_free(&bytes);
    if (!image.pixels)
        return shared;
    if (is_color)
        image_prepare_colors(&image);
    image.identity = identity;
    char *text = strdup(path);
    if (text)
        shared = shared_create((Shared){.key = key, .image = image, .text = text});
    else
        free(image.pixels);
    if (!shared)
        (void)(error_out_of_memory(error) || error_during(error, path, "reading a texture"));
    return shared;
}

/* Takes the caller's reference, which may be NULL. NO_INDEX without memory. */
static uint32_t keep_image(Scene *scene, Shared *shared)
{
    uint32_t index = NO_INDEX;
    for (uint32_t i = 0; shared && i < scene->images.count; i++)
        index = scene->images.items[i].pixels == shared->image.pixels ? i : index;
    if (shared && index == NO_INDEX) {
        const uint32_t share = editor_borrow(scene, shared);
        if (share != NO_INDEX &&
            tables_reserve(scene, (const size_t[TABLE_COUNT]){[TABLE_IMAGES] = 1}))
            index = table_push(scene, TABLE_IMAGES, &shared->image, share);
    }
    shared_release(shared);
    return index;
}

/* The scene's image whose own pixels the map has, from helio_scene_texture; or NO_INDEX. */
static uint32_t find_lent_image(const Scene *scene, const HelioTextureMap *map)
{
    for (uint32_t i = 0; map->pixels && map->channels == 4 && i < scene->images.count; i++) {
        const TextureImage *image = &scene->images.items[i];
        if (image->pixels == map->pixels && image->width == map->width &&
            image->height == map->height && image->type == (SampleType)map->type)
            return i;
    }
    return NO_INDEX;
}

/* ---- Textures ------------------------------------------------------------------------------ */

static uint32_t add_texture_of(Scene *scene, uint32_t image, const HelioTextureMap *map,
                               TextureSlot slot)
{
    if (image == NO_INDEX ||
        !tables_reserve(scene, (const size_t[TABLE_COUNT]){[TABLE_TEXTURES] = 1}))
        return NO_INDEX;
    Texture texture = {image,
                       map->uv_set,
                       (WrapMode)map->wrap_u,
                       (WrapMode)map->wrap_v,
                       map->nearest,
                       .srgb = texture_slot_is_color(slot)};
    memcpy(texture.uv_transform, map->transform, sizeof texture.uv_transform);
    return table_push(scene, TABLE_TEXTURES, &texture, NO_INDEX);
}

uint32_t texture_add(Scene *scene, const HelioTextureMap *map, TextureSlot slot)
{
    return add_texture_of(scene, keep_image(scene, share_pixels(map, slot)), map, slot);
}

static bool check_map(const HelioTextureMap *map, HelioError *error)
{
    if (!map->pixels == !map->path)
        return error_set(error, HELIO_BAD_ARGUMENT, "a texture needs either pixels or a path");
    if ((unsigned)map->wrap_u > HELIO_WRAP_MIRROR || (unsigned)map->wrap_v > HELIO_WRAP_MIRROR)
        return error_set(error, HELIO_BAD_ARGUMENT, "a texture's wrap is repeat, clamp or mirror");
    if (map->uv_set >= MAX_UV_SETS)
        return error_set(error, HELIO_BAD_ARGUMENT, "a texture's UV set is from 0 to %d, not %u",
                         MAX_UV_SETS - 1, map->uv_set);
    const Numbers transform = {
        "the texture's transform", (const float *)map->transform, 1, 6, -MAX_NUMBER, MAX_NUMBER};
    return numbers_check(&transform, error);
}

static bool add_any_texture(Scene *scene, const HelioTextureMap *map, TextureSlot slot,
                            uint32_t *texture, HelioError *error)
{
    if (!check_map(map, error))
        return false;
    uint32_t image = find_lent_image(scene, map);
    if (map->path) {
        Shared *shared = share_file(map->path, slot, error);
        if (!shared)
            return false;
        image = keep_image(scene, shared);
    } else if (image == NO_INDEX) {
        if (!texture_check_pixels(map, slot, "pixels", error))
            return false;
        image = keep_image(scene, share_pixels(map, slot));
    }
    *texture = add_texture_of(scene, image, map, slot);
    return *texture != NO_INDEX || editor_give_up(scene, "setting a texture", error);
}

static bool check_slot(HelioTextureSlot slot, HelioError *error)
{
    return helio_texture_slot_name(slot) ||
           error_set(error, HELIO_BAD_ARGUMENT, "%d is not a texture slot", (int)slot);
}

bool helio_scene_set_texture(HelioScene *scene, HelioHandle material, HelioTextureSlot slot,
                             const HelioTextureMap *map, HelioError *error)
{
    uint32_t texture = NO_INDEX;
    if (!editor_open_at(scene, material, KIND_BIT(MATERIAL), error) || !check_slot(slot, error) ||
        (map && !add_any_texture(scene, map, (TextureSlot)slot, &texture, error)))
        return false;
    Node *node = node_at(scene, material.slot);
    Material *target = node_material(scene, node);
    target->textures[slot] = texture;
    driver_fix(scene, target->driver, offsetof(Material, textures), sizeof target->textures);
    if (slot == HELIO_TEXTURE_BASE_COLOR && node->source == 0) {
        node->alpha.has_clear_texture =
            map && !texture_is_opaque(&scene->images.items[scene->textures.items[texture].image]);
        material_refresh_alpha(scene, node);
    }
    return editor_note(scene, editor_collect(scene) | CHANGE_TEXTURES | CHANGE_MATERIALS);
}

bool helio_scene_texture(const HelioScene *scene, HelioHandle material, HelioTextureSlot slot,
                         HelioTextureMap *out, HelioError *error)
{
    const Node *node = editor_find(scene, material, KIND_BIT(MATERIAL), error);
    if (!node || !check_slot(slot, error))
        return false;
    if (!out)
        return error_set(error, HELIO_BAD_ARGUMENT, "room for the texture is needed");
    *out = helio_texture_map_default();
    const uint32_t index = node_material(scene, node)->textures[slot];
    if (index == NO_INDEX)
        return true;
    Texture texture = scene->textures.items[index];
    driver_apply(scene, texture.driver, 0.0, &texture);
    const TextureImage *image = &scene->images.items[texture.image];
    *out = (HelioTextureMap){
        .pixels = image->pixels,
        .width = image->width,
        .height = image->height,
        .channels = 4,
        .type = (HelioSampleType)image->type,
        .wrap_u = (HelioWrap)texture.wrap_u,
        .wrap_v = (HelioWrap)texture.wrap_v,
        .nearest = texture.nearest,
        .uv_set = texture.uv_set,
    };
    memcpy(out->transform, texture.uv_transform, sizeof out->transform);
    return true;
}
