#include "import/shared.h"

#include <unistd.h>

/* The innermost open zip file whose path starts `path` has the folder, if any does. */
static const Listing *find_in_zip(const Import *import, const char *path)
{
    for (size_t length = strlen(path); length > 0; length = path_parent_length(path, length)) {
        const size_t *source = map_find_bytes(&import->shared->sources.by_path, path, length - 1);
        const Zip *zip = source ? sources_at(import, *source)->zip : NULL;
        const size_t *index = zip ? map_find(&zip->folder_indices, path + length) : NULL;
        if (index)
            return &zip->folders.items[*index];
    }
    return NULL;
}

static bool is_beside(const Listing *neighbour, const struct stat *status)
{
    return !neighbour || neighbour->cached.status.st_dev == status->st_dev;
}

/* A running batch changes its folder all the time, so that is told without listing it. */
static bool is_dataset(const char *path)
{
    char mark[PATH_MAX + sizeof DATASET_MARK];
    snprintf(mark, sizeof mark, "%s" DATASET_MARK, path);
    return access(mark, F_OK) == 0;
}

Folder *folders_list(const Import *import, const char *path, bool is_in_zip,
                     const Listing *neighbour)
{
    Folders *folders = &import->shared->folders;
    Scene *scene = import->scene;
    const size_t *index = map_find(&folders->indices, path);
    if (index) {
        Folder *known = &folders->listed.items[*index];
        return is_beside(neighbour, &known->listing->cached.status) ? known : NULL;
    }
    Folder folder = {.listing = is_in_zip ? find_in_zip(import, path) : NULL};
    struct stat status;
    if (is_in_zip ? !folder.listing : stat(path, &status) != 0 || !is_beside(neighbour, &status))
        return NULL;
    if (!is_in_zip) {
        folder.reference = cache_find(&status);
        folder.is_fresh = !folder.reference;
        if (folder.is_fresh && neighbour && is_dataset(path))
            return NULL;
        if (folder.is_fresh)
            folder.reference = (Cached *)listing_read(path, &status);
        folder.listing = (const Listing *)folder.reference;
    }
    folder.path = scene_keep_text(scene, path, strlen(path));
    const size_t count = folders->listed.count;
    const bool is_kept = folder.listing && folder.path && array_push(&folders->listed, folder);
    if (is_kept && map_set(&folders->indices, path, count) &&
        (is_in_zip || array_push(&scene->searched_folders, folder.path)))
        return &folders->listed.items[count];
    if (!is_kept)
        cached_release(folder.reference);
    scene->has_lost_a_name = true;
    return NULL;
}

void folders_free(Folders *folders)
{
    size_t work = 0;
    for (size_t i = 0; i < folders->listed.count; i++)
        work += folders->listed.items[i].is_fresh ? folders->listed.items[i].reference->weight : 0;
    for (size_t i = 0; i < folders->listed.count; i++) {
        const Folder *folder = &folders->listed.items[i];
        if (folder->is_fresh && work >= CACHE_LEAST_WEIGHT)
            cache_keep(folder->reference);
        cached_release(folder->reference);
    }
    array_free(&folders->listed);
    map_free(&folders->indices);
}
