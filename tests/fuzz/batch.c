/* What heliograph batch reads besides its assets: a pose file, and the folder of an earlier run. */
#include "arguments.h"
#include "batch/journal.h"
#include "fuzz/fuzz.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void check_views(const HelioViewList *views)
{
    for (const HelioView *view = views->items; view < views->items + views->count; view++) {
        REQUIRE(view->lens.width > 0 && view->lens.height > 0);
        for (int axis = 0; axis < 2; axis++) {
            REQUIRE(isfinite(view->lens.focal[axis]) && view->lens.focal[axis] > 0.0);
            REQUIRE(isfinite(view->lens.centre[axis]));
        }
        REQUIRE(fabs(hypot(hypot(view->pose.up[0], view->pose.up[1]), view->pose.up[2]) - 1.0) <
                1e-9);
    }
}

void fuzz_poses(FuzzInput input)
{
    for (int resizes = 0; resizes < 2; resizes++) {
        HelioPoses poses = {(HelioPoseFormat)(input.size / 4 % (HELIO_POSES_TRELLIS + 1)),
                            .normalization.scale = 1};
        if (!helio_poses_read(input.path,
                              resizes ? &(HelioPoseReadOptions){64, 48, .resizes = true} : NULL,
                              &poses.views, NULL))
            continue;
        check_views(&poses.views);
        char *text = helio_poses_encode(&poses, NULL);
        REQUIRE(text || !helio_poses_check(poses.format, &poses.views, NULL));
        free(text);
        free(poses.views.items);
    }
}

/* A run of one view of one asset. */
static struct {
    Request request;
    Plan plan;
    Asset asset;
    HelioScene *scene;
    Folder folder;
    const char *marker, *draft, *picture, *status;
    char fingerprint[17];
} run;

static void write_pictures(json_t *warnings)
{
    HelioError error;
    if (!folder_claim(&run.folder, run.scene, &(HelioNormalization){.scale = 1}, warnings, &error))
        return;
    fuzz_write(run.picture, "pixels", 6);
    REQUIRE(folder_finish(&run.folder, &(HelioNormalization){.scale = 1}, &error));
}

static void start_run(void)
{
    char *path = (char *)fuzz_path("asset.txt");
    fuzz_write(path, "1\n0 0 0 1\n", 10);
    run.asset = (Asset){.path = path, .full_path = path, .name = "asset"};
    run.scene = helio_scene_load(path, NULL, NULL);
    static char *words[] = {"batch", "asset.txt", "--views=1", "-o", NULL, NULL};
    words[4] = (char *)fuzz_path("out");
    REQUIRE(run.scene && arguments_parse(words, &run.request));
    REQUIRE(plan_make(&run.request, &run.plan) == EXIT_OK);
    run.folder = folder_of(&run.plan, FINGERPRINT_START, &run.asset);
    run.marker = fuzz_path("out/asset/transforms.json");
    run.draft = fuzz_path("out/asset/.heliograph-unfinished.json");
    run.picture = fuzz_path("out/asset/000.png");
    run.status = fuzz_path("out/status.jsonl");

    json_t *warnings = json_array();
    write_pictures(warnings);
    json_decref(warnings);
    json_t *poses = json_load_file(run.marker, 0, NULL);
    const char *print = NULL;
    REQUIRE(json_unpack(poses, "{s{ss}}", "heliograph", "fingerprint", &print) == 0);
    snprintf(run.fingerprint, sizeof run.fingerprint, "%s", print);
    json_decref(poses);
}

/* No fuzzer would guess the fingerprint, so a run of zeroes stands for it. */
static void write_record(const char *path, FuzzInput input)
{
    uint8_t *copy = malloc(input.size + 1);
    REQUIRE(copy);
    memcpy(copy, input.data, input.size);
    void *zeroes = memmem(copy, input.size, "0000000000000000", sizeof run.fingerprint - 1);
    if (zeroes)
        memcpy(zeroes, run.fingerprint, sizeof run.fingerprint - 1);
    fuzz_write(path, copy, input.size);
    free(copy);
}

static void write_journal(json_t *warnings)
{
    Journal journal = {.lock_file = -1};
    if (journal_open(&journal, &run.plan, &(AssetList){&run.asset, 1, 1}))
        REQUIRE(journal_record(&journal, &run.asset, OUTCOME_SKIPPED, NULL, warnings, 0.0));
    journal_close(&journal);
}

/* The input is found as the status file, as the finished record, and as the unfinished one. */
void fuzz_batch_folder(FuzzInput input)
{
    if (!run.scene)
        start_run();
    json_t *warnings = json_array();
    fuzz_write(run.status, input.data, input.size);
    write_journal(warnings);
    remove(run.status);
    for (int is_finished = 0; is_finished < 2; is_finished++) {
        remove(is_finished ? run.draft : run.marker);
        write_record(is_finished ? run.marker : run.draft, input);
        fuzz_write(run.picture, "pixels", 6);
        HelioError error;
        if (folder_is_finished(&run.folder, warnings))
            write_journal(warnings);
        else if (folder_is_current(&run.folder, run.scene))
            REQUIRE(folder_restore(&run.folder, &error));
        else
            write_pictures(warnings);
        folder_abandon(&run.folder);
    }
    json_decref(warnings);
}
