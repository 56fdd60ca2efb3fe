/* Textures. Kernel texture N is scene texture N, and borrows the pixels of the scene's image. */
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

/* Time changes only transforms. Writing just those tells a device that the images are as they were.
 */
static void update_transforms(const Scene *scene, Buffer *buffer)
{
    static_assert(offsetof(KernelTexture, to_u) > 0, "a change at byte 0 means new images");
    KernelTexture *textures = buffer->data;
    for (size_t i = 0; i < buffer->size / sizeof *textures; i++) {
        const Texture *texture = &scene->textures.items[i];
        if (texture->driver == 0)
            continue;
        textures[i].to_u = vec3_from_array(texture->uv_transform[0]);
        textures[i].to_v = vec3_from_array(texture->uv_transform[1]);
        buffer_note_change(buffer, i * sizeof *textures + offsetof(KernelTexture, to_u),
                           (i + 1) * sizeof *textures);
    }
}

bool compile_textures(const Scene *scene, CompiledScene *out)
{
    if (out->buffers[BUFFER_TEXTURES].data) {
        update_transforms(scene, &out->buffers[BUFFER_TEXTURES]);
        return true;
    }
    ImageBrightness *measures = memory_for_table(scene->images.count, sizeof *measures);
    if (!measures)
        return false;
    for (size_t i = 0; i < scene->images.count; i++)
        measures[i] = measure_brightness(&scene->images.items[i]);
    KernelTexture *textures =
        buffer_allocate(&out->buffers[BUFFER_TEXTURES], scene->textures.count, sizeof *textures);
    for (size_t i = 0; textures && i < scene->textures.count; i++) {
        const Texture *texture = &scene->textures.items[i];
        const TextureImage *image = &scene->images.items[texture->image];
        textures[i] = (KernelTexture){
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
            .mean = measures[texture->image].mean,
            .brightest = measures[texture->image].brightest,
        };
    }
    free(measures);
    return textures != NULL;
}
