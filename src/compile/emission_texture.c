#include "compile/emission_texture.h"

#include "compile/emitters.h"
#include "kernel/geometry/surface.h"
#include "kernel/sample/warp.h"

#define TEXTURE_PROBES 3 /* Along each side of the grid that samples a textured emitter. */
#define UNSEEN_TEXEL_SHARE 1e-3f
#define TEXEL_BUDGET                                                                               \
    0x1p29f /* For reading all that lies under triangles, among all the emitters. */
#define DEEP_TEXEL_COST 8.0f /* What a deep texel takes of that budget. */

static SurfacePaint paint_at(const KernelScene *scene, uint32_t triangle, Vec3 weights)
{
    const Hit hit = {.u = weights.y, .v = weights.z, .triangle = triangle};
    return triangle_paint(scene, 0, &hit);
}

static int32_t wrap_texel(int32_t index, int32_t size, uint32_t wrap)
{
    if (index >= 0 && index < size)
        return index;
    const float centre = ((float)index + 0.5f) / (float)size;
    const TexelPair pair = texel_pair(centre, size, wrap, true);
    return pair.share > 0.0f ? pair.second : pair.first;
}

static bool row_is_black(const KernelScene *scene, const KernelTexture *texture, int32_t left,
                         int32_t right, int32_t row)
{
    uint32_t bits = 0;
    if (left >= 0 && right < texture->width) { /* A separate loop, so that it vectorises. */
        for (int32_t x = left; x <= right; x++)
            bits |= texel_fetch_bytes(scene, texture, x, row);
    } else {
        for (int32_t x = left; x <= right; x++)
            bits |= texel_fetch_bytes(scene, texture,
                                      wrap_texel(x, texture->width, texture->wrap_u), row);
    }
    return (bits & 0xffffffU) == 0;
}

/* Inclusive, and before wrapping. */
typedef struct TexelBox {
    int32_t left, right, top, bottom;
} TexelBox;

/* Bounds the texels that filtering can reach from the triangle. False if they are too many. */
static bool find_texel_box(const KernelScene *scene, const KernelTexture *texture,
                           uint32_t triangle, float texel_limit, TexelBox *out)
{
    Vec3 low = vec3_splat(INFINITY);
    Vec3 high = vec3_splat(-INFINITY);
    for (int corner = 0; corner < 3; corner++) {
        const SurfacePaint paint =
            paint_at(scene, triangle, vec3(corner == 0, corner == 1, corner == 2));
        const Vec2 uv = paint_uv(scene, &paint, texture->uv_set);
        const Vec3 place = vec3(uv.x, uv.y, 1.0f);
        const Vec3 texel = vec3(vec3_dot(texture->to_u, place) * (float)texture->width,
                                vec3_dot(texture->to_v, place) * (float)texture->height, 0.0f);
        if (!(fabsf(texel.x) + fabsf(texel.y) < 1e6f))
            return false;
        low = vec3_min(low, vec3_sub(texel, vec3_splat(1.0f)));
        high = vec3_max(high, vec3_add(texel, vec3_splat(1.0f)));
    }
    *out = (TexelBox){(int32_t)floorf(low.x), (int32_t)floorf(high.x), (int32_t)floorf(low.y),
                      (int32_t)floorf(high.y)};
    return (high.x - low.x) * (high.y - low.y) <= texel_limit;
}

static bool box_is_black(const KernelScene *scene, const KernelTexture *texture, TexelBox box)
{
    for (int32_t y = box.top; y <= box.bottom; y++) {
        if (!row_is_black(scene, texture, box.left, box.right,
                          wrap_texel(y, texture->height, texture->wrap_v)))
            return false;
    }
    return true;
}

static double deep_box_mean(const KernelScene *scene, const KernelTexture *texture, TexelBox box)
{
    double sum = 0.0;
    for (int32_t y = box.top; y <= box.bottom; y++) {
        const int32_t row = wrap_texel(y, texture->height, texture->wrap_v);
        for (int32_t x = box.left; x <= box.right; x++) {
            const FourFloats texel =
                texture_deep_texel(scene, texture, wrap_texel(x, texture->width, texture->wrap_u),
                                   row, texture->brightest);
            sum += texel.at[0] + texel.at[1] + texel.at[2];
        }
    }
    return sum / (3.0 * (box.right - box.left + 1) * (box.bottom - box.top + 1));
}

/* The mean of the emission texture over a triangle, from a few points. */
static float probe_emission(const KernelScene *scene, const KernelMaterial *material,
                            uint32_t triangle)
{
    float sum = 0.0f;
    for (int row = 0; row < TEXTURE_PROBES; row++) {
        for (int column = 0; column < TEXTURE_PROBES; column++) {
            const Vec3 weights = warp_to_triangle(vec2(((float)column + 0.5f) / TEXTURE_PROBES,
                                                       ((float)row + 0.5f) / TEXTURE_PROBES));
            const SurfacePaint paint = paint_at(scene, triangle, weights);
            sum += vec3_mean(vec4_xyz(material_texture(scene, material, SLOT_EMISSION, &paint)));
        }
    }
    return sum / (TEXTURE_PROBES * TEXTURE_PROBES);
}

double emission_texture_share(const KernelScene *scene, const KernelMaterial *material,
                              uint32_t triangle, size_t emitter_count)
{
    const KernelTexture *texture = emission_texture(scene, material);
    if (!texture)
        return 1.0;
    if (triangle == NO_INDEX)
        return texture->mean;
    const bool is_deep = texture->texel_words > 1;
    const float limit = TEXEL_BUDGET / (float)emitter_count / (is_deep ? DEEP_TEXEL_COST : 1.0f);
    TexelBox box;
    if (find_texel_box(scene, texture, triangle, limit, &box)) {
        if (is_deep)
            return deep_box_mean(scene, texture, box);
        if (box_is_black(scene, texture, box))
            return 0.0;
    }
    const float probed = probe_emission(scene, material, triangle);
    return texture->texel_words == sizeof(float) ? 0.5 * probed + 0.5 * texture->mean
                                                 : probed + UNSEEN_TEXEL_SHARE;
}
