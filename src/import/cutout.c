#include "import/cutout.h"

#include "base/pool.h"
#include "image/channels.h"
#include "import/shared.h"

/* Lossy formats and resampling leave an alpha that was all 0 or all 1 a few steps of 255 off. */
#define ALPHA_NOISE 0.02f

typedef struct AlphaJob {
    TextureImage *image; /* NULL if no cutout needs it. */
    AlphaRange range;
} AlphaJob;

bool cutouts_add(const Import *import, uint32_t material, const char *map_name)
{
    return import_push(import, &import->shared->cutouts,
                       (Cutout){material, import->path, map_name});
}

/* NULL if the material has none, as when its image could not be decoded. */
static const Texture *color_texture(const Scene *scene, uint32_t material)
{
    const uint32_t texture = scene->materials.items[material].textures[SLOT_COLOR];
    return texture == NO_INDEX ? NULL : &scene->textures.items[texture];
}

/* A mesh with no UVs shows one texel all over, and would vanish if that texel were a hole. */
static void find_mapped_materials(const Scene *scene, bool *is_mapped)
{
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        const Texture *texture = color_texture(scene, object->material);
        if (texture && object->geometry == GEOMETRY_MESH &&
            scene->meshes.items[object->mesh].uvs[texture->uv_set])
            is_mapped[object->material] = true;
    }
}

static bool is_empty(AlphaRange range)
{
    return range.greatest <= ALPHA_NOISE;
}

/* An empty alpha is filled, since a material that is partly clear would still multiply by it. */
static void examine_alpha(void *jobs, size_t index)
{
    AlphaJob *job = (AlphaJob *)jobs + index;
    if (!job->image)
        return;
    job->range = image_alpha_range(job->image);
    if (is_empty(job->range))
        image_copy_channel(job->image, CHANNEL_ALPHA, &(ChannelLevels){.base = 1.0f}, job->image,
                           CHANNEL_ALPHA);
}

static void settle(Scene *scene, const Cutout *cutout, AlphaRange range)
{
    if (range.least >= 1.0f - ALPHA_NOISE)
        return;
    Material *material = &scene->materials.items[cutout->material];
    if (is_empty(range)) {
        scene_warn(scene, "%s: the alpha of %s is zero throughout, so it is ignored", cutout->path,
                   cutout->map_name);
        if (material->alpha_mode == ALPHA_OPAQUE)
            return;
    } else {
        scene_warn(scene,
                   "%s: with no opacity map, the alpha of %s cuts the surface out; if it should "
                   "not, save the image without alpha",
                   cutout->path, cutout->map_name);
        material->alpha_mode = ALPHA_BLEND;
    }
    scene->change_since_v1 = "the alpha of a colour map is now read in another way";
}

bool cutouts_settle(const Import *import)
{
    Scene *scene = import->scene;
    const Cutout *cutouts = import->shared->cutouts.items;
    const size_t count = import->shared->cutouts.count;
    if (count == 0)
        return true;
    bool *is_mapped = memory_zeroed(scene->materials.count, sizeof *is_mapped);
    AlphaJob *jobs = memory_zeroed(scene->images.count, sizeof *jobs);
    ThreadPool *pool = NULL;
    if (import_check_memory(import, is_mapped && jobs))
        pool = pool_create(import->options.thread_count, import->error);
    if (pool && is_mapped && jobs) {
        find_mapped_materials(scene, is_mapped);
        for (const Cutout *cutout = cutouts; cutout < cutouts + count; cutout++) {
            if (!is_mapped[cutout->material])
                continue;
            const uint32_t image = color_texture(scene, cutout->material)->image;
            jobs[image].image = &scene->images.items[image];
        }
        pool_for(pool, scene->images.count, examine_alpha, jobs);
        for (const Cutout *cutout = cutouts; cutout < cutouts + count; cutout++) {
            if (is_mapped[cutout->material])
                settle(scene, cutout, jobs[color_texture(scene, cutout->material)->image].range);
        }
    }
    pool_destroy(pool);
    free(jobs);
    free(is_mapped);
    return !import_failed(import);
}
