/* Any scene or model file must give a sound scene, or a message that names it. */
#include "fuzz/fuzz.h"
#include "import/soundness.h"

#include <sys/stat.h>

#define IMAGE "P3 2 1 255 128 128 255 9 99 199\n"
#define CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 1\n"
#define FACES                                                                                      \
    "usemtl a\nf 1/1 2/2 3/1\nusemtl b\nf 1 2 4\nusemtl Paint\nf 1 3 4\nusemtl Rim\nf 2 3 4\n"

/* Small stand-ins for the files that the seeds refer to. Content tells a format, not the name. */
static const struct {
    const char *name, *content;
} parts[] = {
    {"dot.png", IMAGE},
    {"mask.png", "P3 1 2 255 0 0 0 255 255 255\n"},
    {"models/checker.png", IMAGE},
    {"parts.mtl", "newmtl a\nmap_Kd dot.png\nnewmtl b\nKe 1 1 1\nnewmtl Paint\nnewmtl Rim\n"},
    {"parts.obj", "mtllib parts.mtl\n" CORNERS FACES},
    {"models/vase.obj", "mtllib ../parts.mtl\n" CORNERS FACES},
    {"models/knot.ply", CORNERS "f 1 2 3\n"},
    {"library.obj", "mtllib input.mtl\n" CORNERS FACES},
};

static void write_parts_once(void)
{
    static const char *folder, *paths[COUNT_OF(parts)];
    if (folder)
        return;
    folder = fuzz_path("models");
    REQUIRE(mkdir(folder, 0700) == 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        paths[i] = fuzz_path(parts[i].name);
        fuzz_write(paths[i], parts[i].content, strlen(parts[i].content));
    }
}

static void load(const char *path)
{
    write_parts_once();
    HelioError error = {0};
    Scene *scene = helio_scene_load(path, &(HelioLoadOptions){.thread_count = 1}, &error);
    if (!scene) {
        REQUIRE(error.status == HELIO_BAD_INPUT || error.status == HELIO_IO_ERROR);
        REQUIRE(strstr(error.message, "heliograph-fuzz-"));
        return;
    }
    const char *flaw = scene_flaw(scene);
    if (flaw)
        fuzz_fail(flaw, __FILE__, __LINE__);
    double bounds[2][3];
    helio_scene_bounds(scene, 0.6 * helio_scene_info(scene).duration, bounds);
    helio_scene_destroy(scene);
}

void fuzz_scene(FuzzInput input)
{
    load(input.path);
}

void fuzz_material_library(FuzzInput input)
{
    (void)input;
    static const char *model;
    if (!model)
        model = fuzz_path("library.obj");
    load(model);
}

static void load_member(void *count, const char *path, HelioFileKind kind)
{
    (void)kind;
    if (++*(int *)count <= 4)
        load(path);
}

void fuzz_archive(FuzzInput input)
{
    load(input.path);
    int count = 0;
    helio_archive_list(input.path, load_member, &count, NULL);
}
