#include "paths.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

HelioPath path_format(const char *format, ...)
{
    HelioPath path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

HelioPath path_join(const char *folder, const char *name)
{
    const bool needs_slash = folder[0] && folder[strlen(folder) - 1] != '/';
    return path_format("%s%s%s", folder, needs_slash ? "/" : "", name);
}

size_t path_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

size_t path_stem_length(const char *path)
{
    const char *dot = strrchr(path + path_folder_length(path), '.');
    return dot ? (size_t)(dot - path) : strlen(path);
}

size_t path_model_stem_length(const char *path)
{
    const size_t stem = path_stem_length(path);
    const bool is_packed = strcasecmp(path + stem, ".gz") == 0;
    return is_packed ? path_stem_length(path_format("%.*s", (int)stem, path).text) : stem;
}

HelioPath path_on_disk(const char *path)
{
    return path_format("%.*s", (int)helio_path_on_disk(path), path);
}

HelioPath path_with_part(const char *path, const char *part)
{
    const size_t stem = path_stem_length(path);
    return path_format("%.*s.%s%s", (int)stem, path, part, path + stem);
}

bool path_is_same_file(const char *path, const char *other)
{
    struct stat first, second;
    return other && stat(path, &first) == 0 && stat(other, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

FILE *path_standard_stream(const char *path)
{
    if (path_is_same_file(path, "/dev/stdout"))
        return stdout;
    return path_is_same_file(path, "/dev/stderr") ? stderr : NULL;
}

bool path_starts_with(const char *path, const char *text)
{
    struct stat status;
    FILE *file = path_open_regular(path, &status);
    if (!file)
        return false;
    while (*text && fgetc(file) == (unsigned char)*text)
        text++;
    fclose(file);
    return !*text;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

FILE *path_open_regular(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) ? fopen(path, "re") : NULL;
}

bool path_make_folders(const char *path)
{
    HelioPath part = path_format("%s/", path);
    for (char *slash = strchr(part.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(part.text, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return path_is_folder(part.text); /* With the trailing slash, a regular file sets ENOTDIR. */
}
