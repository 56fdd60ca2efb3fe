#include "dataset/surface_color.h"

#include "kernel/bsdf/texture.h"

/* A blended surface that is fainter than this counts as cut away. */
#define FAINTEST_ALPHA 0.05f

static Vec3 texture_place(const MeshPlace *place, uint32_t uv_set)
{
    const Vec2 *uvs = place->mesh->uvs[uv_set];
    Vec3 sum = vec3(0.0f, 0.0f, 1.0f);
    for (int i = 0; uvs && i < 3; i++) {
        const Vec2 uv = uvs[place->corners[i]];
        sum = vec3_add_scaled(sum, vec3(uv.x, uv.y, 0.0f), place->weights[i]);
    }
    return sum;
}

static size_t nearest_texel(const float row[3], Vec3 place, uint32_t size, WrapMode wrap)
{
    const float coordinate = vec3_dot(vec3(row[0], row[1], row[2]), place);
    const TexelPair pair = texel_pair(coordinate, (int32_t)size, wrap, true);
    return (size_t)(pair.share > 0.0f ? pair.second : pair.first);
}

static float sample_value(const TextureImage *image, size_t index)
{
    const void *samples = image->pixels;
    if (image->type == SAMPLE_FLOAT)
        return ((const float *)samples)[index];
    return image->type == SAMPLE_UINT16 ? (float)((const uint16_t *)samples)[index] / UINT16_MAX
                                        : (float)image->pixels[index] / UINT8_MAX;
}

/* White where the material has no such texture. */
static Vec4 texel_at(const Scene *scene, const Material *material, TextureSlot slot,
                     const MeshPlace *place)
{
    const uint32_t index = material->textures[slot];
    const Texture *texture = index == NO_INDEX ? NULL : &scene->textures.items[index];
    const TextureImage *image = texture ? &scene->images.items[texture->image] : NULL;
    if (!image || !image->pixels)
        return vec4(vec3_splat(1.0f), 1.0f);
    const Vec3 uv = texture_place(place, texture->uv_set);
    const size_t x = nearest_texel(texture->uv_transform[0], uv, image->width, texture->wrap_u);
    const size_t y = nearest_texel(texture->uv_transform[1], uv, image->height, texture->wrap_v);
    float values[4];
    for (size_t i = 0; i < 4; i++) {
        values[i] = sample_value(image, 4 * (y * image->width + x) + i);
        if (i < 3 && texture->srgb && image->type != SAMPLE_FLOAT)
            values[i] = srgb_to_linear(values[i]);
    }
    return vec4(vec3(values[0], values[1], values[2]), values[3]);
}

static Vec4 vertex_color(const MeshPlace *place)
{
    const Vec4 *colors = place->mesh->colors;
    Vec4 sum = colors ? vec4(vec3_splat(0.0f), 0.0f) : vec4(vec3_splat(1.0f), 1.0f);
    for (int i = 0; colors && i < 3; i++) {
        const Vec4 color = colors[place->corners[i]];
        sum = vec4(vec3_add_scaled(vec4_xyz(sum), vec4_xyz(color), place->weights[i]),
                   sum.w + color.w * place->weights[i]);
    }
    return sum;
}

static Vec3 material_base_color(const Scene *scene, const Material *material,
                                const MeshPlace *place)
{
    const bool is_mix = material->kind == MATERIAL_MIX;
    Vec3 sum = vec3_splat(0.0f);
    for (uint32_t i = 0; i < (is_mix ? material->part_count : 1U); i++) {
        const Material *part =
            is_mix ? &scene->materials.items[material->parts[i].material] : material;
        const Vec3 texel = vec4_xyz(texel_at(scene, part, SLOT_COLOR, place));
        sum = vec3_add_scaled(sum, vec3_mul(part->color, texel),
                              is_mix ? material->parts[i].weight : 1.0f);
    }
    return sum;
}

static uint8_t srgb_byte(float linear)
{
    const float value = fminf(fmaxf(linear, 0.0f), 1.0f);
    const float encoded =
        value <= 0.0031308f ? 12.92f * value : 1.055f * powf(value, 1.0f / 2.4f) - 0.055f;
    return (uint8_t)lroundf(UINT8_MAX * encoded);
}

bool surface_color_at(const Scene *scene, const Material *material, const MeshPlace *place,
                      uint8_t out[3])
{
    const Vec4 tint = vertex_color(place);
    const Vec3 emission =
        vec3_mul(material->emission, vec4_xyz(texel_at(scene, material, SLOT_EMISSION, place)));
    const Vec3 color =
        vec3_add(vec3_mul(material_base_color(scene, material, place), vec4_xyz(tint)), emission);
    for (uint32_t i = 0; i < 3; i++)
        out[i] = srgb_byte(vec3_component(color, i));
    if (material->alpha_mode == ALPHA_OPAQUE)
        return true;
    const float alpha = material->alpha * tint.w * texel_at(scene, material, SLOT_COLOR, place).w;
    return alpha >= (material->alpha_mode == ALPHA_MASK ? material->alpha_cutoff : FAINTEST_ALPHA);
}
