/* The --list file of heliograph batch, read among a few models, folders and links. */
#include "batch/asset_choices.h"
#include "commands.h"
#include "fuzz/fuzz.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORKING_FOLDER "a/b/c"

enum {
    WORKING_DEPTH = 3,
};

static void make_folders(const char *const *names)
{
    for (; *names; names++)
        REQUIRE(mkdir(*names, 0700) == 0);
}

/* Gives a descriptor of the folder that the list's paths start from. */
static int make_models(void)
{
    REQUIRE(chdir(fuzz_folder()) == 0);
    make_folders((const char *const[]){"a", "a/b", WORKING_FOLDER, NULL});
    REQUIRE(chdir(WORKING_FOLDER) == 0);
    make_folders((const char *const[]){"m", "m/x", "M", "n", "out", NULL});
    static const char *const files[] = {"x.obj",   "x.ply",   "m/x.obj", "m/x/y.glb",
                                        "M/X.OBJ", "n/x.stl", NULL};
    for (const char *const *file = files; *file; file++)
        fuzz_write(*file, "", 0);
    REQUIRE(symlink("..", "m/loop") == 0 && symlink("../n", "m/aside") == 0);
    return open(".", O_PATH);
}

/* A list that named the root would have the whole machine searched. */
static bool stays_among_models(FuzzInput input)
{
    int steps_up = 0;
    int before = '\n';
    for (const uint8_t *letter = input.data; letter < input.data + input.size; letter++) {
        const bool is_slash = *letter == '/' || *letter == '\\';
        if (is_slash && !isalnum(before) && before != '.')
            return false;
        steps_up += *letter == '.' && before == '.';
        /* JSON's escapes could spell a slash or a dot. */
        if (before == '\\' && *letter == 'u')
            return false;
        before = *letter;
    }
    return steps_up <= WORKING_DEPTH;
}

/* Each asset must get a folder of its own, within the output folder. */
static void check_names(const AssetList *assets)
{
    const Asset *end = assets->items + assets->count;
    for (const Asset *asset = assets->items; asset < end; asset++) {
        const HelioPath folder = path_format("/%s/", asset->name);
        REQUIRE(!strstr(folder.text, "//") && !strstr(folder.text, "/./"));
        REQUIRE(!strstr(folder.text, "/../"));
        const size_t length = strlen(asset->name);
        for (const Asset *other = assets->items; other < end; other++) {
            if (other != asset && strncasecmp(other->name, asset->name, length) == 0)
                REQUIRE(other->name[length] != '\0' && other->name[length] != '/');
        }
    }
}

static void read_poses(const AssetList *assets)
{
    for (const Asset *asset = assets->items; asset < assets->items + assets->count; asset++) {
        HelioViewList views = {0};
        HelioError error;
        if (asset_has_poses(asset) &&
            asset_read_poses(asset, &(HelioPoseReadOptions){0}, &views, &error))
            REQUIRE(views.count > 0 && asset_choices(asset).text[0]);
        free(views.items);
    }
}

void fuzz_asset_list(FuzzInput input)
{
    static int models = -1;
    if (!stays_among_models(input))
        return;
    const int home = open(".", O_PATH);
    if (models < 0)
        models = make_models();
    REQUIRE(fchdir(models) == 0);
    GivenOption given[2] = {{option_find(&batch_command, "--list"), input.path}};
    const Request request = {.given = given, .batch = {.folder = "out", .shard = {.count = 1}}};
    AssetList assets, unsupported;
    if (assets_find(&request, &assets, &unsupported) == EXIT_OK) {
        check_names(&assets);
        read_poses(&assets);
    }
    asset_list_free(&assets);
    asset_list_free(&unsupported);
    REQUIRE(fchdir(home) == 0 && close(home) == 0);
}
