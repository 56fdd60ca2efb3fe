#include "import/mesh/composite.h"

#include "base/map.h"
#include "base/pool.h"
#include "import/shared.h"

/* The height of white above black, as a share of the map's longer side, so that it suits any size.
 * MTL does not define it. G3D, which prepared many published scenes, measures it this way too. */
#define BUMP_DEPTH 0.01f

/* The work for one composite, which shares nothing with the others. */
typedef struct CompositeJob {
    const Import *import;
    Composite *composite;
    TextureImage files[COMPOSITE_CHANNELS]; /* Stored at the first channel that names the file. */
    uint64_t hashes[COMPOSITE_CHANNELS];
    HelioError failures[COMPOSITE_CHANNELS];
    TextureImage image;
} CompositeJob;

/* What tells one image from another. NULL for no image. */
static const void *identity_of(const MapImage *image)
{
    return image->embedded.data ? (const void *)image->embedded.data : image->path;
}

/* The bytes that a finished composite borrowed are gone, and others may now have their address. */
static bool can_serve_as(const Composite *known, const Composite *wanted)
{
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        const ChannelSource *a = &known->sources[i];
        const ChannelSource *b = &wanted->sources[i];
        if (identity_of(&a->image) != identity_of(&b->image) ||
            (known->is_made && a->image.embedded.data) || a->channel != b->channel ||
            a->levels.base != b->levels.base || a->levels.gain != b->levels.gain ||
            a->levels.curve != b->levels.curve || a->levels.curve_scale != b->levels.curve_scale)
            return false;
    }
    return known->is_bump == wanted->is_bump && known->repeats == wanted->repeats;
}

bool composites_add(const Import *import, const Composite *composite, uint32_t *index)
{
    ImportShared *shared = import->shared;
    for (*index = 0; *index < shared->composites.count; ++*index) {
        if (can_serve_as(&shared->composites.items[*index], composite))
            return true;
    }
    return import_push(import, &shared->composites, *composite);
}

const Composite *composites_get(const Import *import, uint32_t index)
{
    return index == NO_INDEX ? NULL : &import->shared->composites.items[index];
}

static TextureImage *file_of(CompositeJob *job, int channel)
{
    const ChannelSource *sources = job->composite->sources;
    int first = 0;
    while (identity_of(&sources[first].image) != identity_of(&sources[channel].image))
        first++;
    return &job->files[first];
}

static void decode_source(CompositeJob *job, int channel)
{
    const MapImage *image = &job->composite->sources[channel].image;
    HelioError *failure = &job->failures[channel];
    if (!image->embedded.data)
        import_read_texture(job->import, image->path, &job->files[channel], &job->hashes[channel],
                            failure);
    else if (!image_decode_texture(image->embedded, &job->files[channel], failure))
        error_prepend(failure, "%s: ", image->path);
}

static void read_files(CompositeJob *job)
{
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        const TextureImage *file = file_of(job, i);
        if (job->composite->sources[i].image.path && file == &job->files[i])
            decode_source(job, i);
        job->composite->has[i] = file->pixels != NULL;
    }
    /* Only colour maps fill red. */
    image_prepare_colors(&job->files[CHANNEL_RED]);
}

/* A composite has the size of its largest file, and the precision of its finest. But integer
 * colours are sRGB and floats are linear, so a float mask takes such colours only to 16 bits. */
static TextureImage choose_format(const TextureImage files[COMPOSITE_CHANNELS])
{
    TextureImage format = {0};
    for (const TextureImage *file = files; file < files + COMPOSITE_CHANNELS; file++) {
        if ((size_t)file->width * file->height > (size_t)format.width * format.height) {
            format.width = file->width;
            format.height = file->height;
        }
        format.type = file->type > format.type ? file->type : format.type;
        format.traits.differs_from_v1 |= file->traits.differs_from_v1;
    }
    const TextureImage *colors = &files[CHANNEL_RED];
    if (format.type == SAMPLE_FLOAT && colors->width > 0 && colors->type != SAMPLE_FLOAT)
        format.type = SAMPLE_UINT16;
    return format;
}

static void compose(CompositeJob *job)
{
    Composite *composite = job->composite;
    job->image = choose_format(job->files);
    if (job->image.width == 0)
        return;
    job->image.pixels = memory_allocate(image_byte_count(&job->image));
    if (!job->image.pixels) {
        error_out_of_memory(job->failures);
        return;
    }
    image_whiten(&job->image);
    for (ImageChannel i = 0; i < COMPOSITE_CHANNELS; i++) {
        const ChannelSource *source = &composite->sources[i];
        if (composite->has[i])
            image_copy_channel(file_of(job, (int)i), source->channel, &source->levels, &job->image,
                               i);
    }
    composite->had_heights = composite->is_bump;
    if (composite->is_bump)
        composite->normal_scale =
            image_normals_from_heights(&job->image, BUMP_DEPTH, composite->repeats);
}

static void make_one(void *context, size_t index)
{
    CompositeJob *job = (CompositeJob *)context + index;
    read_files(job);
    const TextureImage *heights = &job->files[CHANNEL_ALPHA];
    if (job->composite->is_bump && heights->pixels && image_looks_like_normal_map(heights)) {
        job->image = *heights;
        return;
    }
    compose(job);
    for (int i = 0; i < COMPOSITE_CHANNELS; i++)
        free(job->files[i].pixels);
}

/* Takes the image only on success. */
static bool add_to_scene(const Import *import, CompositeJob *job)
{
    Scene *scene = import->scene;
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        import_note_content(import, job->composite->sources[i].image.path, job->hashes[i]);
        if (!import_note_image_failure(scene, &job->failures[i], import->error))
            return false;
    }
    job->composite->is_made = true;
    job->composite->image = job->image.pixels ? (uint32_t)scene->images.count : NO_INDEX;
    return !job->image.pixels || import_push(import, &scene->images, job->image);
}

static TextureImage measure_source(const Import *import, const MapImage *image)
{
    return image->embedded.data ? image_measure(image->embedded)
                                : import_measure_texture(import, image->path);
}

/* Every composite counts, since many materials can ask for variations of one large file. */
static bool claim_pixels(const Import *import, const Composite *composites, size_t count)
{
    Map indices = {0}; /* From an image to its place among the headers, so that it is read once. */
    ARRAY(TextureImage) headers = {0};
    bool ok = true;
    double total = 0.0;
    for (size_t i = 0; i < count; i++) {
        TextureImage files[COMPOSITE_CHANNELS] = {0};
        for (int channel = 0; channel < COMPOSITE_CHANNELS; channel++) {
            const MapImage *image = &composites[i].sources[channel].image;
            const void *identity = identity_of(image);
            const char *key = (const char *)&identity;
            if (identity && !map_find_bytes(&indices, key, sizeof identity))
                ok = ok && map_set_bytes(&indices, key, sizeof identity, headers.count) &&
                     array_push(&headers, measure_source(import, image));
            if (identity && ok && headers.items)
                files[channel] = headers.items[*map_find_bytes(&indices, key, sizeof identity)];
        }
        const TextureImage format = choose_format(files);
        total += (double)image_word_count(&format);
    }
    map_free(&indices);
    array_free(&headers);
    return ok ? limit_claim(import, LIMIT_PIXELS, total) : error_out_of_memory(import->error);
}

bool composites_make(const Import *import)
{
    Composite *all = import->shared->composites.items;
    size_t first = import->shared->composites.count;
    while (first > 0 && !all[first - 1].is_made)
        first--;
    const size_t count = import->shared->composites.count - first;
    if (count == 0)
        return true;
    CompositeJob *jobs = memory_zeroed(count, sizeof *jobs);
    ThreadPool *pool = NULL;
    if (import_check_memory(import, jobs != NULL) && claim_pixels(import, all + first, count))
        pool = pool_create(import->options.thread_count, import->error);
    if (pool) {
        for (size_t i = 0; i < count; i++)
            jobs[i] = (CompositeJob){.import = import, .composite = &all[first + i]};
        pool_for(pool, count, make_one, jobs);
        for (size_t i = 0; i < count; i++) {
            if (import_failed(import) || !add_to_scene(import, &jobs[i]))
                free(jobs[i].image.pixels);
        }
    }
    pool_destroy(pool);
    free(jobs);
    return !import_failed(import);
}
