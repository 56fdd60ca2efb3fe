/* Texture lookups. Devices only fetch texels; the filtering is done here, so that they agree. */
#pragma once

#include "kernel/scene_data.h"

/* Eight bits cannot hold 0.5. Normal maps store 128 to mean zero, so 128 decodes to exactly 0. */
#define TEXEL_OF_ZERO (128.0f * (1.0f / 255.0f))

/* The interpolated attributes that texture lookups and alpha tests need. */
typedef struct SurfacePaint {
    Vec2 uv;    /* UV set 0. */
    Vec4 color; /* The vertex colour, or white if there is none. */
    /* For the other UV sets: the triangle (NO_INDEX on a shape) and the barycentric weights. */
    uint32_t triangle;
    Vec3 weights;
} SurfacePaint;

/* A shape has the same coordinates in every set. */
HELIO_KERNEL Vec2 paint_uv(const KernelScene *scene, const SurfacePaint *paint, uint32_t set)
{
    if (!KERNEL_HAS(FEATURE_LAYERS) || set == 0 || paint->triangle == NO_INDEX)
        return paint->uv;
    const size_t sets = scene->more_uv_sets;
    if (set > sets)
        return vec2(0.0f, 0.0f);
    const KernelTriangle triangle = scene->triangles[paint->triangle];
    const Vec2 a = scene->more_uvs[triangle.vertices[0] * sets + set - 1];
    const Vec2 b = scene->more_uvs[triangle.vertices[1] * sets + set - 1];
    const Vec2 c = scene->more_uvs[triangle.vertices[2] * sets + set - 1];
    return vec2(vec3_dot(vec3(a.x, b.x, c.x), paint->weights),
                vec3_dot(vec3(a.y, b.y, c.y), paint->weights));
}

#if TIER_HAS_WORLDS
/* The atlas that all worlds share, which each kernel stores here first. If it came from a world,
 * the compiler could not see that all lanes have the same one, and would make fetches take turns.
 */
static __shared__ uint64_t block_atlas;
#define ATLAS_OF(scene) block_atlas
#else
#define ATLAS_OF(scene) (scene)->atlas
#endif

/* One word of row `y`, which is `row_words` long. */
HELIO_KERNEL uint32_t texture_fetch_word(const KernelScene *scene, const KernelTexture *texture,
                                         int32_t row_words, int32_t x, int32_t y)
{
#ifdef __CUDACC__
    return tex2D<uint32_t>(ATLAS_OF(scene), (float)(texture->texels.corner.x + x),
                           (float)(texture->texels.corner.y + y));
#else
    (void)scene;
    const char *bytes = (const char *)texture->texels.memory;
    uint32_t word;
    memcpy(&word, bytes + 4 * ((size_t)y * row_words + x), sizeof word);
    return word;
#endif
}

HELIO_KERNEL uint32_t texel_fetch_bytes(const KernelScene *scene, const KernelTexture *texture,
                                        int32_t x, int32_t y)
{
    return texture_fetch_word(scene, texture, texture->width, x, y);
}

HELIO_KERNEL Vec3 texel_fetch_floats(Texels texels, int32_t width, int32_t x, int32_t y)
{
#ifdef __CUDACC__
    const float4 texel = __ldg((const float4 *)texels.memory + ((size_t)y * width + x));
    return vec3(texel.x, texel.y, texel.z);
#else
    const float *texel = (const float *)texels.memory + 4 * ((size_t)y * width + x);
    return vec3(texel[0], texel[1], texel[2]);
#endif
}

/* The two texels on either side of a coordinate, and the second one's weight. */
typedef struct TexelPair {
    int32_t first, second;
    float share;
} TexelPair;

HELIO_KERNEL TexelPair texel_pair(float coordinate, int32_t size, uint32_t wrap, bool nearest)
{
    if (wrap == WRAP_REPEAT)
        coordinate -= floorf(coordinate);
    else if (wrap == WRAP_MIRROR)
        coordinate = fabsf(coordinate - 2.0f * floorf(fmaf(coordinate, 0.5f, 0.5f)));
    const float place = fmaf(clamp_float(coordinate, 0.0f, 1.0f), (float)size, 0.5f);
    const int32_t after = (int32_t)place;
    TexelPair pair = {after - 1, after, place - (float)after};
    if (pair.first < 0)
        pair.first = wrap == WRAP_REPEAT ? size - 1 : 0;
    if (pair.second >= size)
        pair.second = wrap == WRAP_REPEAT ? 0 : size - 1;
    if (nearest)
        pair.share = pair.share < 0.5f ? 0.0f : 1.0f;
    return pair;
}

/* An 8-bit texel's red, green, blue and alpha. */
HELIO_KERNEL FourFloats texture_texel(const KernelScene *scene, const KernelTexture *texture,
                                      int32_t x, int32_t y)
{
    const uint32_t texel = texel_fetch_bytes(scene, texture, x, y);
    FourFloats channels = four_floats_from_bytes(texel, 1.0f / 255.0f);
    if (texture->srgb) {
        const float *linear = scene->tables->srgb_to_linear;
        channels =
            four_floats(linear[texel & 0xff], linear[(texel >> 8) & 0xff],
                        linear[(texel >> 16) & 0xff], (float)(texel >> 24) * (1.0f / 255.0f));
    }
    return channels;
}

/* The same for a deep texel, whose RGB is kept from 0 to `ceiling`. */
HELIO_KERNEL FourFloats texture_deep_texel(const KernelScene *scene, const KernelTexture *texture,
                                           int32_t x, int32_t y, float ceiling)
{
    const int32_t row_words = texture->width * texture->texel_words;
    const int32_t start = x * texture->texel_words;
    const uint32_t first = texture_fetch_word(scene, texture, row_words, start, y);
    const uint32_t second = texture_fetch_word(scene, texture, row_words, start + 1, y);
    if (texture->texel_words == sizeof(float)) {
        const uint32_t blue = texture_fetch_word(scene, texture, row_words, start + 2, y);
        const uint32_t alpha = texture_fetch_word(scene, texture, row_words, start + 3, y);
        return four_floats(clamp_float(float_from_bits(first), 0.0f, ceiling),
                           clamp_float(float_from_bits(second), 0.0f, ceiling),
                           clamp_float(float_from_bits(blue), 0.0f, ceiling),
                           clamp_float(float_from_bits(alpha), 0.0f, 1.0f));
    }
    const float step = 1.0f / 65535.0f;
    const float alpha = (float)(second >> 16) * step;
    if (!texture->srgb)
        return four_floats((float)(first & 0xffff) * step, (float)(first >> 16) * step,
                           (float)(second & 0xffff) * step, alpha);
    const float *linear = scene->tables->srgb16_to_linear;
    return four_floats(linear[first & 0xffff], linear[first >> 16], linear[second & 0xffff], alpha);
}

/* Only emission may pass 1, so that no surface gains energy. Directions have their zero at one
 * half, and are moved to TEXEL_OF_ZERO so that callers can treat all textures alike. */
HELIO_KERNEL_RARE Vec4 texture_filter_deep(const KernelScene *scene, const KernelTexture *texture,
                                           uint32_t slot, TexelPair x, TexelPair y)
{
    const float ceiling = slot == SLOT_EMISSION ? texture->brightest : 1.0f;
    FourFloats left = four_floats(0.0f, 0.0f, 0.0f, 0.0f);
    FourFloats upper = left;
    FourFloats lower = left;
    /* This is inlined many times on the GPU, so the four corners share one copy of the decoding. */
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int corner = 0; corner < 4; corner++) {
        const FourFloats texel = texture_deep_texel(scene, texture, corner & 1 ? x.second : x.first,
                                                    corner & 2 ? y.second : y.first, ceiling);
        if (corner & 1) {
            upper = lower;
            lower = four_floats_mix(left, texel, x.share);
        }
        left = texel;
    }
    const FourFloats mixed = four_floats_mix(upper, lower, y.share);
    const bool is_normal = slot == SLOT_NORMAL || slot == SLOT_CLEARCOAT_NORMAL;
    const float shift = is_normal || slot == SLOT_ANISOTROPY ? TEXEL_OF_ZERO - 0.5f : 0.0f;
    return vec4(
        vec3(mixed.at[0] + shift, mixed.at[1] + shift, mixed.at[2] + (is_normal ? shift : 0.0f)),
        mixed.at[3]);
}

/* The material must have a texture in that slot. */
HELIO_KERNEL Vec4 texture_sample(const KernelScene *scene, const KernelMaterial *material,
                                 uint32_t slot, const SurfacePaint *paint)
{
    const uint32_t index = material->textures[slot];
    const KernelTexture texture = scene->textures[index];
    const Vec2 uv = paint_uv(scene, paint, texture.uv_set);
    const Vec3 place = vec3(uv.x, uv.y, 1.0f);
    const TexelPair x =
        texel_pair(vec3_dot(texture.to_u, place), texture.width, texture.wrap_u, texture.nearest);
    const TexelPair y =
        texel_pair(vec3_dot(texture.to_v, place), texture.height, texture.wrap_v, texture.nearest);
    if (KERNEL_HAS(FEATURE_DEEP_TEXTURES) && texture.texel_words > 1)
        return texture_filter_deep(scene, &scene->textures[index], slot, x, y);
    const FourFloats upper =
        four_floats_mix(texture_texel(scene, &texture, x.first, y.first),
                        texture_texel(scene, &texture, x.second, y.first), x.share);
    const FourFloats lower =
        four_floats_mix(texture_texel(scene, &texture, x.first, y.second),
                        texture_texel(scene, &texture, x.second, y.second), x.share);
    const FourFloats mixed = four_floats_mix(upper, lower, y.share);
    return vec4(vec3(mixed.at[0], mixed.at[1], mixed.at[2]), mixed.at[3]);
}

/* White where the material has no texture in that slot. */
HELIO_KERNEL Vec4 material_texture(const KernelScene *scene, const KernelMaterial *material,
                                   uint32_t slot, const SurfacePaint *paint)
{
    if (!KERNEL_HAS(FEATURE_TEXTURES) || material->textures[slot] == NO_INDEX)
        return vec4(vec3_splat(1.0f), 1.0f);
    return texture_sample(scene, material, slot, paint);
}
