/* Finding the files that a scene refers to. Scenes are untrusted, so each must lie inside a
 * boundary; docs/file-support.md gives the rule. */
#include "import/shared.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    MAX_CANDIDATES = 6 /* Two forms of a reference, in three folders. */
};

static const char *const usual_sibling_names[] = {
    "assets", "buffers", "geometry",     "gltf",    "image",     "images",    "img",      "imgs",
    "map",    "maps",    "mesh",         "meshes",  "material",  "materials", "model",    "models",
    "mtl",    "mtls",    "obj",          "objects", "objs",      "ply",       "env",      "envmaps",
    "hdr",    "hdri",    "sourceimages", "tex",     "resources", "texture",   "textures",
};

typedef struct FileSearch {
    const Boundary *boundary;
    char tried[MAX_CANDIDATES][PATH_MAX]; /* On success, the last is the file. */
    size_t tried_count;
    HelioError obstacle; /* Why the first candidate that exists may not be opened. */
} FileSearch;

/* Keeps the last slash, so that a name can follow; a bare name gives "". */
static void copy_folder(const char *path, char folder[PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%.*s", (int)(path_base_name(path) - path), path);
}

static bool resolve_folder(const char *folder, char resolved[PATH_MAX])
{
    char real[PATH_MAX];
    if (!realpath(*folder ? folder : ".", real))
        return false;
    return snprintf(resolved, PATH_MAX, "%s/", strcmp(real, "/") == 0 ? "" : real) < PATH_MAX;
}

bool boundary_init(Boundary *boundary, const char *scene_path, const char *asset_root,
                   HelioError *error)
{
    boundary->scene_path = scene_path;
    boundary->allows_siblings = !asset_root;
    if (asset_root) {
        char inside[PATH_MAX];
        snprintf(inside, sizeof inside, "%s/.", *asset_root ? asset_root : ".");
        if (!resolve_folder(inside, boundary->folders[0]))
            return error_set(error, HELIO_BAD_ARGUMENT, "%s: cannot be the asset root: %s",
                             asset_root, strerror(errno));
        memcpy(boundary->folders[1], boundary->folders[0], PATH_MAX);
        return true;
    }
    char folder[PATH_MAX];
    char real_path[PATH_MAX];
    copy_folder(scene_path, folder);
    if (!resolve_folder(folder, boundary->folders[0]) || !realpath(scene_path, real_path))
        return error_set(error, HELIO_IO_ERROR, "%s: cannot open: %s", scene_path, strerror(errno));
    copy_folder(real_path, boundary->folders[1]);
    return true;
}

static bool lies_under_usual_sibling(const char *real_path, const char *folder)
{
    size_t parent_length = strlen(folder) - 1;
    while (parent_length > 0 && folder[parent_length - 1] != '/')
        parent_length--;
    if (strncmp(real_path, folder, parent_length) != 0)
        return false;
    const char *sibling = real_path + parent_length;
    for (size_t i = 0; i < COUNT_OF(usual_sibling_names); i++) {
        const size_t length = strlen(usual_sibling_names[i]);
        if (strncasecmp(sibling, usual_sibling_names[i], length) == 0 && sibling[length] == '/')
            return true;
    }
    return false;
}

static bool boundary_holds(const Boundary *boundary, const char *real_path)
{
    for (size_t i = 0; i < COUNT_OF(boundary->folders); i++) {
        const char *folder = boundary->folders[i];
        if (strncmp(real_path, folder, strlen(folder)) == 0)
            return true;
        if (boundary->allows_siblings && lies_under_usual_sibling(real_path, folder))
            return true;
    }
    return false;
}

/* Changes the letter case of the last part of `path` to match its folder. Of several matches the
 * first in byte order wins, so that the choice does not depend on the file system. */
static void match_case_of_last_part(char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0)
        return;
    char folder[PATH_MAX];
    copy_folder(path, folder);
    DIR *listing = opendir(*folder ? folder : ".");
    if (!listing)
        return;
    char *name = path + strlen(folder);
    bool matched = false;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (strcasecmp(entry->d_name, name) != 0 || (matched && strcmp(entry->d_name, name) > 0))
            continue;
        memcpy(name, entry->d_name, strlen(entry->d_name) + 1);
        matched = true;
    }
    closedir(listing);
}

static void match_case(char *path, size_t folder_length)
{
    for (char *slash = strchr(path + folder_length, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        match_case_of_last_part(path);
        *slash = '/';
    }
    match_case_of_last_part(path);
}

static bool may_open(FileSearch *search, const char *path)
{
    char real_path[PATH_MAX];
    struct stat status;
    if (!realpath(path, real_path) || stat(real_path, &status) != 0)
        return false;
    HelioError *obstacle = search->obstacle.status == HELIO_OK ? &search->obstacle : NULL;
    if (!S_ISREG(status.st_mode))
        return error_set(obstacle, HELIO_BAD_INPUT, "%s is not a regular file", path);
    if (!boundary_holds(search->boundary, real_path))
        return error_set(obstacle, HELIO_BAD_INPUT,
                         "%s lies outside %s, so it is not opened; allow it with --asset-root DIR",
                         path, search->boundary->folders[0]);
    return true;
}

static bool try_beside(FileSearch *search, const char *neighbour, const char *relative)
{
    char *path = search->tried[search->tried_count];
    const int folder_length = (int)(path_base_name(neighbour) - neighbour);
    if (snprintf(path, PATH_MAX, "%.*s%s", folder_length, neighbour, relative) >= PATH_MAX)
        return false;
    match_case(path, (size_t)folder_length);
    for (size_t i = 0; i < search->tried_count; i++) {
        if (strcmp(search->tried[i], path) == 0)
            return false;
    }
    search->tried_count++;
    return may_open(search, path);
}

/* Looks beside the referring file, beside its target if it is a link, and beside the scene. */
static bool try_each_folder(FileSearch *search, const char *referrer, const char *relative)
{
    if (try_beside(search, referrer, relative))
        return true;
    char target[PATH_MAX];
    struct stat status;
    const bool is_link = lstat(referrer, &status) == 0 && S_ISLNK(status.st_mode);
    if (is_link && realpath(referrer, target) && try_beside(search, target, relative))
        return true;
    return try_beside(search, search->boundary->scene_path, relative);
}

/* Trims blanks and quotes from both ends, and replaces backslashes with slashes. */
static void tidy_reference(const char *reference, char tidy[PATH_MAX])
{
    static const char padding[] = " \t\r\n\"";
    snprintf(tidy, PATH_MAX, "%s", reference + strspn(reference, padding));
    for (size_t end = strlen(tidy); end > 0 && strchr(padding, tidy[end - 1]); end--)
        tidy[end - 1] = '\0';
    for (char *backslash = strchr(tidy, '\\'); backslash; backslash = strchr(backslash, '\\'))
        *backslash = '/';
}

static bool has_drive_letter(const char *path)
{
    return isalpha((unsigned char)path[0]) && path[1] == ':';
}

static bool search_for(FileSearch *search, const char *referrer, const char *path)
{
    const bool is_absolute = path[0] == '/' || has_drive_letter(path);
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    if (!is_absolute && try_each_folder(search, referrer, path))
        return true;
    const char *last_part = path_base_name(has_drive_letter(path) ? path + 2 : path);
    return try_each_folder(search, referrer, last_part);
}

static void explain_failure(const FileSearch *search, const char *reference, HelioError *why)
{
    HelioError paths = {0};
    for (size_t i = 0; i < search->tried_count; i++)
        error_write(&paths, HELIO_OK, "%s%s%s", paths.message, i > 0 ? ", " : "", search->tried[i]);
    if (search->obstacle.status != HELIO_OK)
        error_write(why, HELIO_BAD_INPUT, "cannot use \"%.200s\": %s", reference,
                    search->obstacle.message);
    else
        error_write(why, HELIO_IO_ERROR, "cannot find \"%.200s\"; tried %s", reference,
                    paths.message);
}

/* A folder's path is resolved, since each of its many spellings would read the file again. A link
 * to a file is not resolved, because that file's own references are looked for beside the link. */
static bool note_once(const Import *import, const char *path, size_t *index)
{
    Scene *scene = import->scene;
    *index = 0;
    if (strcmp(path, scene->files.items[0].path) == 0)
        return true;
    char folder[PATH_MAX];
    char real_folder[PATH_MAX];
    char place[2 * PATH_MAX];
    copy_folder(path, folder);
    snprintf(place, sizeof place, "%s%s",
             resolve_folder(folder, real_folder) ? real_folder : folder, path_base_name(path));
    Map *indices = &import->shared->file_indices;
    const size_t *known = map_find(indices, place);
    *index = known ? *known : scene->files.count;
    return known || (scene_note_file(scene, path, NULL) && map_set(indices, place, *index));
}

static const char *note_reference(const Import *import, const char *text, const char *path,
                                  HelioError *error)
{
    size_t index = 0;
    if (note_once(import, path, &index) && references_add(import, text, index))
        return import->scene->files.items[index].path;
    import->scene->has_lost_a_name = true;
    (void)error_out_of_memory(error);
    return NULL;
}

const char *import_find_file(const Import *import, const char *reference, HelioError *why)
{
    char path[PATH_MAX];
    tidy_reference(reference, path);
    if (!*path) {
        error_write(why, HELIO_BAD_INPUT, "a file name is empty");
        return NULL;
    }
    if (strstr(path, "://") && !has_drive_letter(path)) {
        error_write(why, HELIO_BAD_INPUT,
                    "\"%.200s\" is a URL, which is never opened; use a relative path", reference);
        return NULL;
    }
    FileSearch search = {.boundary = &import->shared->boundary};
    if (search_for(&search, import->path, path))
        return note_reference(import, path, search.tried[search.tried_count - 1], why);
    explain_failure(&search, reference, why);
    return NULL;
}
