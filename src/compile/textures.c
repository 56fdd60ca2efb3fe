/* Textures. Kernel texture N is scene texture N, and borrows the pixels of the scene's image. */
#include "compile/passes.h"

uint32_t texture_features(const Scene *scene, uint32_t index)
{
    return FEATURE_TEXTURES | (scene->textures.items[index].uv_set ? FEATURE_LAYERS : 0);
}

bool compile_textures(const Scene *scene, CompiledScene *out)
{
    KernelTexture *textures =
        buffer_allocate(&out->buffers[BUFFER_TEXTURES], scene->textures.count, sizeof *textures);
    for (size_t i = 0; textures && i < scene->textures.count; i++) {
        const Texture *texture = &scene->textures.items[i];
        const ByteImage *image = &scene->images.items[texture->image];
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
            .uv_set = texture->uv_set,
        };
    }
    return textures != NULL;
}
