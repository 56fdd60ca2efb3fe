#include "import/mesh/composite.h"

#include "base/map.h"
#include "base/pool.h"
#include "import/limit.h"

/* The height of white above black, as a share of the map's longer side, so that it suits any size.
 * MTL does not define it. G3D, which prepared many published scenes, measures it this way too. */
#define BUMP_DEPTH 0.01f

/* The work for one composite, which shares nothing with the others. */
typedef struct CompositeJob {
    Composite *composite;
    ByteImage files[COMPOSITE_CHANNELS]; /* Stored at the first channel that names the file. */
    HelioError failures[COMPOSITE_CHANNELS];
    ByteImage image;
} CompositeJob;

static bool are_equal(const Composite *first, const Composite *second)
{
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        const ChannelSource *a = &first->sources[i];
        const ChannelSource *b = &second->sources[i];
        if (a->path != b->path || a->channel != b->channel ||
            memcmp(a->levels, b->levels, sizeof a->levels) != 0)
            return false;
    }
    return first->is_bump == second->is_bump && first->repeats == second->repeats;
}

bool composites_add(Composites *composites, const Composite *composite, uint32_t *index)
{
    for (*index = 0; *index < composites->count; ++*index) {
        if (are_equal(&composites->items[*index], composite))
            return true;
    }
    return array_push(composites, *composite);
}

static ByteImage *file_of(CompositeJob *job, int channel)
{
    const ChannelSource *sources = job->composite->sources;
    int first = 0;
    while (sources[first].path != sources[channel].path)
        first++;
    return &job->files[first];
}

/* Reads the files, and returns the one with the most pixels. */
static ByteImage *read_files(CompositeJob *job)
{
    ByteImage *largest = job->files;
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        const char *path = job->composite->sources[i].path;
        ByteImage *file = file_of(job, i);
        if (path && file == &job->files[i])
            image_read_bytes(path, file, &job->failures[i]);
        job->composite->has[i] = file->pixels != NULL;
        if ((size_t)file->width * file->height > (size_t)largest->width * largest->height)
            largest = file;
    }
    return largest;
}

static void compose(CompositeJob *job, uint32_t width, uint32_t height)
{
    Composite *composite = job->composite;
    const size_t size = (size_t)width * height * COMPOSITE_CHANNELS;
    job->image = (ByteImage){width, height, malloc(size)};
    if (!job->image.pixels) {
        error_out_of_memory(job->failures);
        return;
    }
    memset(job->image.pixels, UINT8_MAX, size);
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        const ChannelSource *source = &composite->sources[i];
        if (composite->has[i])
            image_copy_channel(file_of(job, i), source->channel, source->levels, &job->image,
                               (ImageChannel)i);
    }
    composite->had_heights = composite->is_bump;
    if (composite->is_bump)
        composite->normal_scale =
            image_normals_from_heights(&job->image, BUMP_DEPTH, composite->repeats);
}

static void make_one(void *context, size_t index)
{
    CompositeJob *job = (CompositeJob *)context + index;
    ByteImage *largest = read_files(job);
    if (!largest->pixels)
        return;
    if (job->composite->is_bump && image_looks_like_normal_map(largest)) {
        job->image = *largest;
        return;
    }
    compose(job, largest->width, largest->height);
    for (int i = 0; i < COMPOSITE_CHANNELS; i++)
        free(job->files[i].pixels);
}

/* Takes the image only on success. */
static bool add_to_scene(const Import *import, CompositeJob *job)
{
    Scene *scene = import->scene;
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        if (!import_note_image_failure(scene, &job->failures[i], import->error))
            return false;
    }
    job->composite->image = job->image.pixels ? (uint32_t)scene->images.count : NO_INDEX;
    return !job->image.pixels || import_push(import, &scene->images, job->image);
}

/* Every composite counts, since many materials can ask for variations of one large file. */
static bool claim_pixels(const Import *import, const Composites *composites)
{
    Map sizes = {0};
    bool ok = true;
    double total = 0.0;
    for (size_t i = 0; i < composites->count; i++) {
        double largest = 0.0;
        for (int channel = 0; channel < COMPOSITE_CHANNELS; channel++) {
            const char *path = composites->items[i].sources[channel].path;
            if (path && !map_find(&sizes, path))
                ok = ok && map_set(&sizes, path, image_measure_file(path));
            if (path && ok)
                largest = fmax(largest, (double)*map_find(&sizes, path));
        }
        total += largest;
    }
    map_free(&sizes);
    return ok ? limit_claim(import, LIMIT_PIXELS, total) : error_out_of_memory(import->error);
}

bool composites_make(const Import *import, Composites *composites)
{
    if (composites->count == 0)
        return true;
    CompositeJob *jobs = calloc(composites->count, sizeof *jobs);
    ThreadPool *pool = NULL;
    if (import_check_memory(import, jobs != NULL) && claim_pixels(import, composites))
        pool = pool_create(import->options.thread_count, import->error);
    if (pool) {
        for (size_t i = 0; i < composites->count; i++)
            jobs[i].composite = &composites->items[i];
        pool_for(pool, composites->count, make_one, jobs);
        for (size_t i = 0; i < composites->count; i++) {
            if (import_failed(import) || !add_to_scene(import, &jobs[i]))
                free(jobs[i].image.pixels);
        }
    }
    pool_destroy(pool);
    free(jobs);
    return !import_failed(import);
}
