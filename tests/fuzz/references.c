/* Whatever a reference says, it never leads to a file outside the boundary. */
#include "base/array.h"
#include "fuzz/fuzz.h"
#include "heliograph.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define IMAGE "P3 1 1 255 1 2 3\n"

/* A name with no content is a folder. */
static const struct {
    const char *name, *content;
} tree[] = {
    {"private", NULL},
    {"private/key.png", IMAGE},
    {"key.png", IMAGE},
    {"meshes", NULL},
    {"meshes/a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"},
    {"meshes/a.mtl", ""},
    {"meshes/bad.zip", "PK\3\4"},
    {"meshes/oak", NULL},
    {"meshes/oak/t.png", IMAGE},
    {"meshes/oak/T.png", IMAGE},
    {"meshes/b", NULL},
    {"meshes/b/b.obj", ""},
    {"meshes/b/u.png", IMAGE},
    {"textures", NULL},
    {"textures/t.png", IMAGE},
    {"textures/tu\xcc\x88r.png", IMAGE},
};

enum {
    MODEL = 4,
    LIBRARY = 5,
};

static const char *paths[COUNT_OF(tree)], *links[2];

static void write_tree(void)
{
    for (size_t i = 0; i < COUNT_OF(tree); i++) {
        paths[i] = fuzz_path(tree[i].name);
        if (tree[i].content)
            fuzz_write(paths[i], tree[i].content, strlen(tree[i].content));
        else
            REQUIRE(mkdir(paths[i], 0700) == 0);
    }
    links[0] = fuzz_path("meshes/door");
    links[1] = fuzz_path("textures/key.png");
    REQUIRE(symlink("../private", links[0]) == 0 && symlink("../key.png", links[1]) == 0);
}

void fuzz_reference(FuzzInput input)
{
    if (!paths[0])
        write_tree();
    char text[8192];
    snprintf(text, sizeof text, "newmtl paint\nmap_Kd %.*s\n", (int)input.size, input.data);
    fuzz_write(paths[LIBRARY], text, strlen(text));
    HelioScene *scene =
        helio_scene_load(paths[MODEL], &(HelioLoadOptions){.thread_count = 1}, NULL);
    const char *path = NULL;
    for (size_t i = 0; (path = helio_scene_list(scene, HELIO_SCENE_FILES, i)); i++) {
        char *real = realpath(path, NULL);
        REQUIRE(real && !strstr(real, "key.png"));
        REQUIRE(strstr(real, "/meshes/") || strstr(real, "/textures/"));
        free(real);
    }
    helio_scene_destroy(scene);
}
