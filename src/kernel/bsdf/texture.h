/* Texture lookups. Devices only fetch texels; the filtering is done here, so that they agree. */
#pragma once

#include "kernel/scene_data.h"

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

HELIO_KERNEL uint32_t texel_fetch_bytes(const KernelScene *scene, const KernelTexture *texture,
                                        int32_t x, int32_t y)
{
#ifdef __CUDACC__
    return tex2D<uint32_t>(scene->atlas, (float)(texture->texels.corner.x + x),
                           (float)(texture->texels.corner.y + y));
#else
    (void)scene;
    const char *bytes = (const char *)texture->texels.memory;
    uint32_t texel;
    memcpy(&texel, bytes + 4 * ((size_t)y * texture->width + x), sizeof texel);
    return texel;
#endif
}

HELIO_KERNEL Vec3 texel_fetch_floats(Texels texels, int32_t width, int32_t x, int32_t y)
{
#ifdef __CUDACC__
    const float4 texel = tex2D<float4>(texels.texture_object, (float)x, (float)y);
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

/* A texel's red, green, blue and alpha. */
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

HELIO_KERNEL Vec4 texture_sample(const KernelScene *scene, uint32_t index,
                                 const SurfacePaint *paint)
{
    const KernelTexture texture = scene->textures[index];
    const Vec2 uv = paint_uv(scene, paint, texture.uv_set);
    const Vec3 place = vec3(uv.x, uv.y, 1.0f);
    const TexelPair x =
        texel_pair(vec3_dot(texture.to_u, place), texture.width, texture.wrap_u, texture.nearest);
    const TexelPair y =
        texel_pair(vec3_dot(texture.to_v, place), texture.height, texture.wrap_v, texture.nearest);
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
    return texture_sample(scene, material->textures[slot], paint);
}
