#include "import/files/boundary.h"

#include "base/array.h"
#include "base/error.h"
#include "base/file.h"
#include "import/files/names.h"

#include <errno.h>

bool path_resolve_folder(const char *path, char resolved[PATH_MAX])
{
    char folder[PATH_MAX];
    char real[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(path_base_name(path) - path), path);
    return realpath(folder, real) &&
           snprintf(resolved, PATH_MAX, "%s/", strcmp(real, "/") == 0 ? "" : real) < PATH_MAX;
}

size_t path_parent_length(const char *path, size_t length)
{
    const char *slash = length > 0 ? memrchr(path, '/', length - 1) : NULL;
    return slash ? (size_t)(slash + 1 - path) : 0;
}

bool boundary_init(Boundary *boundary, const char *scene_path, const char *asset_root,
                   HelioError *error)
{
    boundary->scene_path = scene_path;
    boundary->allows_siblings = !asset_root;
    char path[PATH_MAX];
    if (asset_root) {
        snprintf(path, sizeof path, "%s/", *asset_root ? asset_root : ".");
        if (!path_resolve_folder(path, boundary->folders[0]))
            return error_set(error, HELIO_BAD_ARGUMENT, "%s: cannot be the asset root: %s",
                             asset_root, strerror(errno));
        memcpy(boundary->folders[1], boundary->folders[0], PATH_MAX);
        return true;
    }
    return (path_resolve_folder(scene_path, boundary->folders[0]) && realpath(scene_path, path) &&
            path_resolve_folder(path, boundary->folders[1])) ||
           error_set(error, HELIO_IO_ERROR, "%s: cannot open: %s", scene_path, strerror(errno));
}

void boundary_init_zip(Boundary *boundary, const char *zip_path)
{
    *boundary = (Boundary){.scene_path = zip_path, .is_zip = true};
    for (size_t i = 0; i < COUNT_OF(boundary->folders); i++)
        snprintf(boundary->folders[i], PATH_MAX, "%s/", zip_path);
}

static bool lies_under_usual_sibling(const char *real_path, const char *folder)
{
    const size_t parent_length = path_parent_length(folder, strlen(folder));
    if (strncmp(real_path, folder, parent_length) != 0)
        return false;
    const char *sibling = real_path + parent_length;
    const size_t length = strcspn(sibling, "/");
    return sibling[length] == '/' && name_is_usual(sibling, length);
}

bool boundary_holds(const Boundary *boundary, const char *real_path)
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
