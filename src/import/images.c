/* Images are decoded only once the whole scene is read: those in use, and in parallel. */
#include "base/hash.h"
#include "base/pool.h"
#include "import/model.h"
#include "import/shared.h"

/* Takes what `pending` owns, even on failure. */
static bool add_pending(const Import *import, PendingImage pending, uint32_t *image)
{
    pending.image = (uint32_t)import->scene->images.count;
    if (pending.name && array_push(&import->scene->images, (TextureImage){0}) &&
        array_push(&import->shared->images, pending)) {
        *image = pending.image;
        return true;
    }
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
    if (!realpath(path, real_path))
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
    const char *kept = scene_keep_text(import->scene, name, strlen(name));
    return add_pending(import, (PendingImage){.name = kept, .encoded = encoded}, image);
}

void import_shared_free(ImportShared *shared)
{
    for (size_t i = 0; i < shared->images.count; i++)
        bytes_free(&shared->images.items[i].encoded);
    array_free(&shared->images);
    map_free(&shared->image_indices);
    map_free(&shared->file_indices);
    array_free(&shared->references);
    array_free(&shared->composites);
    array_free(&shared->cutouts);
    map_free(&shared->known_references);
    map_free(&shared->first_references);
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

static void measure_one(void *context, size_t index)
{
    const Import *import = context;
    PendingImage *pending = &import->shared->images.items[index];
    if (!pending->use.is_used)
        return;
    const TextureImage header = pending->is_file ? import_measure_texture(import, pending->name)
                                                 : image_measure(pending->encoded);
    pending->word_count = image_word_count(&header);
}

/* Measuring reads each file again, so it is skipped if the images are too few to pass the limit. */
static bool check_total_size(const Import *import, ThreadPool *pool)
{
    ImportShared *shared = import->shared;
    const double most_words = (double)HELIO_MAX_IMAGE_PIXELS * (double)sample_size(SAMPLE_FLOAT);
    if (limit_has_room(import, LIMIT_PIXELS, (double)shared->images.count * most_words))
        return true;
    pool_for(pool, shared->images.count, measure_one, (void *)import);
    double total = 0.0;
    for (size_t i = 0; i < shared->images.count; i++)
        total += (double)shared->images.items[i].word_count;
    return limit_check(import, LIMIT_PIXELS, total);
}

static void decode_one(void *context, size_t index)
{
    const Import *import = context;
    PendingImage *pending = &import->shared->images.items[index];
    if (!pending->use.is_used)
        return;
    TextureImage *image = &import->scene->images.items[pending->image];
    if (pending->is_file)
        import_read_texture(import, pending->name, image, &pending->file_hash, &pending->failure);
    else if (!image_decode_texture(pending->encoded, image, &pending->failure))
        error_prepend(&pending->failure, "%s: ", pending->name);
    bytes_free(&pending->encoded);
    if (pending->use.holds_colors)
        image_prepare_colors(image);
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
        pool_for(pool, shared->images.count, decode_one, (void *)import);
    pool_destroy(pool);
    if (!fits)
        return false;
    for (size_t i = 0; i < shared->images.count; i++) {
        const PendingImage *pending = &shared->images.items[i];
        import_note_content(import, pending->name, pending->file_hash);
        if (!import_note_image_failure(scene, &pending->failure, import->error))
            return false;
    }
    drop_undecoded_textures(scene);
    return true;
}
