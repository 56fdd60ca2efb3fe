#include "subfolders.h"

#include "assets.h"
#include "escape.h"
#include "name_set.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define HALF_WRITTEN ".heliograph-*.tmp" /* As helio_file_write names them. */

bool subfolders_hold(const char *folder, const char *name)
{
    bool is_within = asset_name_is_safe(name);
    for (const char *slash = name; is_within && (slash = strchr(slash + 1, '/'));) {
        struct stat status;
        is_within =
            lstat(path_format("%s/%.*s", folder, (int)(slash - name), name).text, &status) != 0 ||
            S_ISDIR(status.st_mode);
    }
    return is_within;
}

static void remove_half_written(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(HALF_WRITTEN, entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

void subfolders_remove_empty(const char *folder, const char *name)
{
    HelioPath subfolder = path_format("%s", name);
    for (char *slash = NULL; (slash = strrchr(subfolder.text, '/'));) {
        *slash = '\0';
        if (rmdir(path_join(folder, subfolder.text).text) != 0)
            return;
    }
}

void subfolders_tidy(const char *folder, const json_t *files)
{
    remove_half_written(folder);
    NameSet *tidied = NULL;
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *name = text_at(files, i);
        const HelioPath subfolder = path_format("%.*s", (int)path_folder_length(name), name);
        if (!subfolder.text[0] || name_set_find(tidied, subfolder.text) ||
            !subfolders_hold(folder, name) || !name_set_add(&tidied, subfolder.text, 0))
            continue;
        remove_half_written(path_join(folder, subfolder.text).text);
        subfolders_remove_empty(folder, name);
    }
    name_set_free(&tidied);
}
