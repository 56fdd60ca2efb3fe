#include "support/scratch.h"

#include "base/array.h"
#include "heliograph.h"
#include "support/check.h"
#include "support/remove_tree.h"

#include <stdio.h>
#include <sys/stat.h>

static char root[] = "/tmp/heliograph-test-XXXXXX";
static ARRAY(char *) paths;

static void remove_root(void)
{
    remove_tree(root);
    for (size_t i = 0; i < paths.count; i++)
        free(paths.items[i]);
    array_free(&paths);
}

const char *scratch_path(const char *name)
{
    if (paths.count == 0)
        CHECK(mkdtemp(root) && atexit(remove_root) == 0);
    char *path = NULL;
    CHECK(asprintf(&path, "%s/%s", root, name) > 0 && array_push(&paths, path));
    for (char *slash = strchr(path + sizeof root, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return path;
}

const char *scratch_write(const char *name, const void *data, size_t size)
{
    const char *path = scratch_path(name);
    HelioError error;
    CHECK_OK(helio_file_write(path, data, size, &error), error);
    return path;
}

const char *scratch_write_text(const char *name, const char *text)
{
    return scratch_write(name, text, strlen(text));
}
