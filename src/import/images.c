/* Images are decoded only once the whole scene is read: those in use, in parallel, and equal ones
 * once. */
#include "base/hash.h"
#include "base/pool.h"
#include "import/model.h"
#include "import/shared.h"

#include <pthread.h>

/* Takes what `pending` owns, even on failure. */
static bool add_pending(const Import *import, PendingImage pending, uint32_t *image)
{
    pending.image = (uint32_t)import->scene->images.count;
    if (pending.name && array_push(&import->scene->images, (TextureImage){0}) &&
        array_push(&import->shared->images, pending)) {
        *image = pending.image;
        return true;
    }
    if (!pending.is_borrowed)
        bytes_free(&pending.encoded);
    return error_out_of_memory(import->error);
}

bool import_find_texture(const Import *import, const char *reference, const char **path)
{
    HelioError why;
    *path = import_find_file(import, reference, &why);
    if (!*path && why.status == HELIO_OUT_OF_MEMORY)
        return error_out_of_memory(import->error);
    if (!*path)
        import_warn(import, "a texture is left out: %s", why.message);
    return true;
}

static bool fetch_image(const Import *import, const char *path, Bytes *out, HelioError *error)
{
    FileStart start;
    return import_fetch_start(import, path, &start, error) &&
           (image_check_start(file_start_bytes(&start), error) ||
            error_prefix(error, "%s: ", path)) &&
           import_fetch(import, path, IMAGE_FILE_LIMIT, out, error);
}

bool import_read_texture(const Import *import, const char *path, TextureImage *out, uint64_t *hash,
                         HelioError *error)
{
    Bytes encoded = {0};
    if (!fetch_image(import, path, &encoded, error))
        return false;
    *hash = hash_bytes(0, encoded.data, encoded.size);
    const bool ok = image_decode_texture(encoded, out, error) || error_prefix(error, "%s: ", path);
    bytes_free(&encoded);
    return ok;
}

TextureImage import_measure_texture(const Import *import, const char *path)
{
    Bytes encoded = {0};
    const bool is_read = fetch_image(import, path, &encoded, NULL);
    const TextureImage header = is_read ? image_measure(encoded) : (TextureImage){0};
    bytes_free(&encoded);
    return header;
}

bool import_note_image_failure(Scene *scene, const HelioError *failure, HelioError *error)
{
    if (failure->status == HELIO_OUT_OF_MEMORY) {
        error_write(error, HELIO_OUT_OF_MEMORY, "%s", failure->message);
        return error_during(error, NULL, "preparing a texture");
    }
    if (failure->status != HELIO_OK)
        scene_warn(scene, "%s; the texture is left out", failure->message);
    return true;
}

bool import_image_file(const Import *import, const char *reference, uint32_t *image)
{
    *image = NO_INDEX;
    const char *path = NULL;
    if (!import_find_texture(import, reference, &path))
        return false;
    if (!path)
        return true;
    char real_path[PATH_MAX];
    if (sources_at(import, sources_find(import, path))->member)
        snprintf(real_path, sizeof real_path, "%s", path);
    else if (!realpath(path, real_path))
        return error_out_of_memory(import->error);
    Map *indices = &import->shared->image_indices;
    const size_t *known = map_find(indices, real_path);
    const size_t count = import->shared->images.count;
    if (!known)
        return add_pending(import, (PendingImage){.name = path, .is_file = true}, image) &&
               import_check_memory(import, map_set(indices, real_path, count));
    const PendingImage *pending = &import->shared->images.items[*known];
    *image = pending->image;
    return pending->name == path ||
           import_check_memory(import, references_add_alias(import, reference, pending->name));
}

bool import_embedded_image(const Import *import, Bytes encoded, const char *name, uint32_t *image)
{
    ImportShared *shared = import->shared;
    PendingImage pending = {.name = scene_keep_text(import->scene, name, strlen(name)),
                            .encoded = encoded,
                            .hash = hash_bytes(0, encoded.data, encoded.size)};
    const char *key = (const char *)&pending.hash;
    const size_t *known = map_find_bytes(&shared->embedded_indices, key, sizeof pending.hash);
    if (known) {
        bytes_free(&encoded);
        shared->images.items[*known].is_lent = pending.is_borrowed = true;
        pending.encoded = shared->images.items[*known].encoded;
    }
    return add_pending(import, pending, image) &&
           import_check_memory(import, known || map_set_bytes(&shared->embedded_indices, key,
                                                              sizeof pending.hash,
                                                              shared->images.count - 1));
}

static void mark_images_of(const Scene *scene, uint32_t material, ImageUse *uses)
{
    for (TextureSlot slot = 0; slot < SLOT_COUNT; slot++) {
        const uint32_t texture = scene->materials.items[material].textures[slot];
        if (texture == NO_INDEX || scene->textures.items[texture].image == NO_INDEX)
            continue;
        ImageUse *use = &uses[scene->textures.items[texture].image];
        use->is_used = true;
        use->holds_colors |= texture_slot_is_color(slot);
    }
}

static bool mark_used_images(const Scene *scene, ImportShared *shared, HelioError *error)
{
    ImageUse *uses = calloc(scene->images.count, sizeof *uses);
    if (!uses)
        return error_out_of_memory(error);
    for (size_t i = 0; i < scene->objects.count; i++) {
        const uint32_t index = scene->objects.items[i].material;
        const Material *material = &scene->materials.items[index];
        mark_images_of(scene, index, uses);
        for (uint32_t part = 0; part < material->part_count; part++)
            mark_images_of(scene, material->parts[part].material, uses);
    }
    for (size_t i = 0; i < shared->images.count; i++)
        shared->images.items[i].use = uses[shared->images.items[i].image];
    free(uses);
    return true;
}

/* One parallel pass over the images in use, which takes up only one of each set of equal ones. */
typedef struct ImagePass {
    const Import *import;
    bool only_measures;
    pthread_mutex_t mutex;
    Map originals; /* From an image's content to the pending image that came to it first. */
} ImagePass;

static bool find_original(ImagePass *pass, size_t index, Bytes encoded)
{
    PendingImage *pending = &pass->import->shared->images.items[index];
    /* Only float images are changed when they are prepared as colours. */
    const bool is_changed =
        pending->use.holds_colors && image_measure(encoded).type == SAMPLE_FLOAT;
    const uint64_t content[] = {pending->hash, encoded.size, is_changed};
    const char *key = (const char *)content;
    pthread_mutex_lock(&pass->mutex);
    const size_t *known = map_find_bytes(&pass->originals, key, sizeof content);
    pending->original = known ? *known : index;
    const bool ok = known || map_set_bytes(&pass->originals, key, sizeof content, index);
    pthread_mutex_unlock(&pass->mutex);
    return ok || error_out_of_memory(&pending->failure);
}

static void take_up_one(void *context, size_t index)
{
    ImagePass *pass = context;
    const Import *import = pass->import;
    PendingImage *pending = &import->shared->images.items[index];
    pending->original = NO_SOURCE;
    pending->failure = (HelioError){0};
    Bytes encoded = pending->encoded;
    if (!pending->use.is_used ||
        (pending->is_file && !fetch_image(import, pending->name, &encoded, &pending->failure)))
        return;
    if (pending->is_file)
        pending->hash = hash_bytes(0, encoded.data, encoded.size);
    const bool is_original = find_original(pass, index, encoded) && pending->original == index;
    TextureImage *image = &import->scene->images.items[pending->image];
    if (is_original && pass->only_measures) {
        const TextureImage header = image_measure(encoded);
        pending->word_count = image_word_count(&header);
    } else if (is_original && image_decode_texture(encoded, image, &pending->failure) &&
               pending->use.holds_colors) {
        image_prepare_colors(image);
    }
    if (pending->is_file)
        bytes_free(&encoded);
    else if (!pass->only_measures && !pending->is_lent && !pending->is_borrowed)
        bytes_free(&pending->encoded);
}

static void run_pass(const Import *import, ThreadPool *pool, bool only_measures)
{
    ImagePass pass = {import, only_measures, .mutex = PTHREAD_MUTEX_INITIALIZER};
    pool_for(pool, import->shared->images.count, take_up_one, &pass);
    map_free(&pass.originals);
}

/* Measuring reads each file again, so it is skipped if the images are too few to pass the limit. */
static bool check_total_size(const Import *import, ThreadPool *pool)
{
    ImportShared *shared = import->shared;
    const double most_words = (double)HELIO_MAX_IMAGE_PIXELS * (double)sample_size(SAMPLE_FLOAT);
    if (limit_has_room(import, LIMIT_PIXELS, (double)shared->images.count * most_words))
        return true;
    run_pass(import, pool, true);
    double total = 0.0;
    for (size_t i = 0; i < shared->images.count; i++)
        total += (double)shared->images.items[i].word_count;
    return limit_check(import, LIMIT_PIXELS, total);
}

/* Points every texture at the first of the images that equal its own. The pixels are moved there,
 * since which of them was decoded depends on the threads. */
static bool join_equal_images(const Import *import)
{
    Scene *scene = import->scene;
    const ImportShared *shared = import->shared;
    uint32_t *homes = memory_allocate(scene->images.count * sizeof *homes);
    if (!homes)
        return error_out_of_memory(import->error);
    for (uint32_t i = 0; i < scene->images.count; i++)
        homes[i] = i;
    for (size_t i = 0; i < shared->images.count; i++) {
        const PendingImage *pending = &shared->images.items[i];
        if (pending->original == NO_SOURCE)
            continue;
        const uint32_t decoded = shared->images.items[pending->original].image;
        if (pending->image < homes[decoded]) {
            scene->images.items[pending->image] = scene->images.items[decoded];
            scene->images.items[decoded] = (TextureImage){0};
            homes[decoded] = pending->image;
        }
        homes[pending->image] = homes[decoded];
    }
    for (size_t i = 0; i < scene->textures.count; i++) {
        uint32_t *image = &scene->textures.items[i].image;
        *image = *image == NO_INDEX ? NO_INDEX : homes[*image];
    }
    free(homes);
    return true;
}

static bool note_outcome(const Import *import, const PendingImage *pending)
{
    HelioError failure = pending->failure;
    if (pending->original != NO_SOURCE) {
        failure = import->shared->images.items[pending->original].failure;
        if (failure.status != HELIO_OK)
            error_prepend(&failure, "%s: ", pending->name);
    }
    if (pending->is_file)
        import_note_content(import, pending->name, pending->hash);
    return import_note_image_failure(import->scene, &failure, import->error);
}

static void drop_undecoded_textures(Scene *scene)
{
    for (size_t i = 0; i < scene->materials.count; i++) {
        Material *material = &scene->materials.items[i];
        for (TextureSlot slot = 0; slot < SLOT_COUNT; slot++) {
            if (material->textures[slot] == NO_INDEX)
                continue;
            const uint32_t image = scene->textures.items[material->textures[slot]].image;
            if (image == NO_INDEX || !scene->images.items[image].pixels)
                material_use_fallback(material, slot);
        }
    }
}

bool images_decode(const Import *import)
{
    Scene *scene = import->scene;
    ImportShared *shared = import->shared;
    if (shared->images.count == 0)
        return true;
    if (!mark_used_images(scene, shared, import->error))
        return false;
    ThreadPool *pool = pool_create(import->options.thread_count, import->error);
    const bool fits = pool && check_total_size(import, pool);
    if (fits)
        run_pass(import, pool, false);
    pool_destroy(pool);
    if (!fits || !join_equal_images(import))
        return false;
    for (size_t i = 0; i < shared->images.count; i++) {
        if (!note_outcome(import, &shared->images.items[i]))
            return false;
    }
    drop_undecoded_textures(scene);
    return true;
}
