/* Textures. Kernel texture N is scene texture N, and borrows the pixels of the scene's image. */
#include "base/hash.h"
#include "compile/passes.h"

uint32_t texture_features(const Scene *scene, uint32_t index)
{
    const Texture *texture = &scene->textures.items[index];
    const bool is_deep = scene->images.items[texture->image].type != SAMPLE_UINT8;
    return FEATURE_TEXTURES | (texture->uv_set ? FEATURE_LAYERS : 0) |
           (is_deep ? FEATURE_DEEP_TEXTURES : 0);
}

typedef struct ImageBrightness {
    float mean, brightest;
} ImageBrightness;

static ImageBrightness measure_brightness(const TextureImage *image)
{
    if (image->type != SAMPLE_FLOAT)
        return (ImageBrightness){1.0f, 1.0f};
    const size_t count = (size_t)image->width * image->height;
    const float *pixels = (const float *)image->pixels;
    double sum = 0.0;
    float brightest = 0.0f;
    for (size_t i = 0; i < count; i++) {
        const Vec3 color = vec3_max(vec3_from_array(&pixels[4 * i]), vec3_splat(0.0f));
        sum += vec3_mean(color);
        brightest = max_float(brightest, vec3_max_component(color));
    }
    return (ImageBrightness){(float)(sum / (double)count), brightest};
}

uint64_t image_key(const Scene *scene, uint32_t index)
{
    const TextureImage *image = &scene->images.items[index];
    const uint64_t facts[] = {
        image->width, image->height,           image->type, image->identity, scene->serial,
        index,        (uintptr_t)image->pixels};
    return hash_bytes(0, facts, (image->identity ? 4 : COUNT_OF(facts)) * sizeof *facts);
}

void compile_textures_key(CompiledScene *out)
{
    const KernelTexture *textures = out->buffers[BUFFER_TEXTURES].data;
    const uint64_t *keys = out->buffers[BUFFER_IMAGE_KEYS].data;
    out->textures_key = 0;
    for (size_t i = 0; i < compiled_texture_count(out); i++) {
        KernelTexture named = textures[i];
        named.texels.key = keys[i];
        out->textures_key = hash_bytes(out->textures_key, &named, /* Without its padding. */
                                       offsetof(KernelTexture, brightest) + sizeof named.brightest);
    }
}

/* For each image, its brightness if the last compilation measured it, and otherwise NAN. */
static ImageBrightness *recall_measures(const Scene *scene, const CompiledScene *compiled)
{
    ImageBrightness *measures = memory_for_table(scene->images.count, sizeof *measures);
    for (size_t i = 0; measures && i < scene->images.count; i++)
        measures[i].mean = NAN;
    const KernelTexture *textures = compiled->buffers[BUFFER_TEXTURES].data;
    const uint64_t *keys = compiled->buffers[BUFFER_IMAGE_KEYS].data;
    for (size_t i = 0;
         measures && i < compiled_texture_count(compiled) && i < scene->textures.count; i++) {
        const uint32_t image = scene->textures.items[i].image;
        if (textures[i].texel_words == sizeof(float) && keys[i] == image_key(scene, image))
            measures[image] = (ImageBrightness){textures[i].mean, textures[i].brightest};
    }
    return measures;
}

static KernelTexture convert_texture(const Texture *texture, const TextureImage *image,
                                     ImageBrightness brightness)
{
    return (KernelTexture){
        .texels = {.memory = image->pixels},
        .width = (int32_t)image->width,
        .height = (int32_t)image->height,
        .to_u = vec3_from_array(texture->uv_transform[0]),
        .to_v = vec3_from_array(texture->uv_transform[1]),
        .wrap_u = (uint8_t)texture->wrap_u,
        .wrap_v = (uint8_t)texture->wrap_v,
        .nearest = texture->nearest,
        .srgb = texture->srgb,
        .uv_set = (uint16_t)texture->uv_set,
        .texel_words = (uint16_t)sample_size(image->type),
        .mean = brightness.mean,
        .brightest = brightness.brightest,
    };
}

static bool list_textures(const Scene *scene, ImageBrightness *measures, CompiledScene *out)
{
    const size_t count = scene->textures.count;
    uint64_t *keys = buffer_allocate(&out->buffers[BUFFER_IMAGE_KEYS], count, sizeof *keys);
    KernelTexture *textures =
        keys ? buffer_allocate(&out->buffers[BUFFER_TEXTURES], count, sizeof *textures) : NULL;
    for (size_t i = 0; textures && i < count; i++) {
        const Texture *texture = &scene->textures.items[i];
        const TextureImage *image = &scene->images.items[texture->image];
        if (isnan(measures[texture->image].mean))
            measures[texture->image] = measure_brightness(image);
        textures[i] = convert_texture(texture, image, measures[texture->image]);
        keys[i] = image_key(scene, texture->image);
    }
    return textures != NULL;
}

bool compile_textures(const Scene *scene, CompiledScene *out)
{
    const bool has_textures = out->material_features & FEATURE_TEXTURES;
    ImageBrightness *measures = has_textures ? recall_measures(scene, out) : NULL;
    buffer_free(&out->buffers[BUFFER_TEXTURES]);
    buffer_free(&out->buffers[BUFFER_IMAGE_KEYS]);
    const bool ok = !has_textures || (measures && list_textures(scene, measures, out));
    free(measures);
    compile_textures_key(out);
    return ok;
}
