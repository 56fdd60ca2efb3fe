/* Packs all of a scene's images into one CUDA array, in rows (shelves), tallest first. Its
 * elements are 32-bit words, and a deep texel takes two or four that lie side by side. */
#include "device/cuda/cuda_device.h"

/* The limits of a two-dimensional texture, on every supported GPU. The widest float image just
 * fits. */
#define MAX_ATLAS_WIDTH 131072U
#define MAX_ATLAS_HEIGHT 65536U

typedef struct AtlasPlace {
    KernelTexture *texture;
    const void *texels; /* In the host's memory. In `texture`, the corner replaces this address. */
} AtlasPlace;

static size_t row_words(const KernelTexture *texture)
{
    return (size_t)texture->width * texture->texel_words;
}

/* Textures that share an image end up next to each other. */
static int compare_tallest_first(const void *first, const void *second)
{
    const AtlasPlace *a = first;
    const AtlasPlace *b = second;
    if (a->texture->height != b->texture->height)
        return b->texture->height - a->texture->height;
    return ((uintptr_t)a->texels > (uintptr_t)b->texels) -
           ((uintptr_t)a->texels < (uintptr_t)b->texels);
}

static bool repeats_image(const AtlasPlace *placements, size_t index)
{
    return index > 0 && placements[index].texels == placements[index - 1].texels;
}

/* A multiple of the widest image, near the side of a square that would hold them all. */
static size_t choose_width(const AtlasPlace *placements, size_t count)
{
    double area = 0.0;
    double widest = 1.0;
    for (size_t i = 0; i < count; i++) {
        const KernelTexture *texture = placements[i].texture;
        area += repeats_image(placements, i) ? 0.0 : (double)row_words(texture) * texture->height;
        widest = fmax(widest, (double)row_words(texture));
    }
    const double wanted = fmax(sqrt(area), 2.0 * area / MAX_ATLAS_HEIGHT);
    return (size_t)fmin(widest * fmax(round(wanted / widest), 1.0), MAX_ATLAS_WIDTH);
}

/* Returns the height of the shelves. */
static size_t place_on_shelves(AtlasPlace *placements, size_t count, size_t width)
{
    size_t x = width;
    size_t y = 0;
    size_t height = 0;
    for (size_t i = 0; i < count; i++) {
        KernelTexture *texture = placements[i].texture;
        if (repeats_image(placements, i)) {
            x = (size_t)placements[i - 1].texture->texels.corner.x;
        } else if (x + row_words(texture) > width) {
            x = 0;
            y = height;
            height += (size_t)texture->height;
        }
        texture->texels.corner.x = (int32_t)x;
        texture->texels.corner.y = (int32_t)y;
        x += row_words(texture);
    }
    return height;
}

/* The same images always get the same places, so only new ones are written. */
static bool fill_atlas(CudaDevice *gpu, AtlasPlace *placements, size_t count, bool are_new,
                       HelioError *error)
{
    qsort(placements, count, sizeof *placements, compare_tallest_first);
    const size_t width = choose_width(placements, count);
    const size_t height = place_on_shelves(placements, count, width);
    if (!are_new)
        return true;
    if (height > MAX_ATLAS_HEIGHT)
        return error_set(
            error, HELIO_OUT_OF_MEMORY,
            "the textures pass the GPU's limit of 32 GB; shrink them, or use --device cpu");
    bool ok = cuda_image_reserve(gpu, &gpu->atlas, width, height, 4, error);
    for (size_t i = 0; ok && i < count; i++) {
        const KernelTexture *texture = placements[i].texture;
        ok = repeats_image(placements, i) ||
             cuda_image_write(gpu, &gpu->atlas, (size_t)texture->texels.corner.x,
                              (size_t)texture->texels.corner.y, placements[i].texels,
                              row_words(texture), (size_t)texture->height, error);
    }
    return ok;
}

bool cuda_upload_textures(CudaDevice *gpu, const Buffer *host, HelioError *error)
{
    const size_t count = host->size / sizeof(KernelTexture);
    KernelTexture *textures = memory_for_table(count, sizeof *textures);
    AtlasPlace *placements = memory_for_table(count, sizeof *placements);
    bool ok = (textures && placements) || error_out_of_memory(error);
    size_t placed = 0;
    for (size_t i = 0; ok && i < count; i++) {
        textures[i] = ((const KernelTexture *)host->data)[i];
        if (textures[i].texels.memory)
            placements[placed++] = (AtlasPlace){&textures[i], textures[i].texels.memory};
    }
    ok = ok &&
         (placed == 0 || fill_atlas(gpu, placements, placed, host->unchanged_head == 0, error)) &&
         cuda_store(&gpu->base, &gpu->buffers[BUFFER_TEXTURES], textures, host->size, error);
    free(placements);
    free(textures);
    return ok;
}
