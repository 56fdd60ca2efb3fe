/* What heliograph batch reads besides its assets: the folder of an earlier run. */
#include "arguments.h"
#include "batch/given_names.h"
#include "batch/journal.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

/* A run of one view of one asset. */
static struct {
    Request request;
    Plan plan;
    Asset asset;
    HelioScene *scene;
    Shoot shoot;
    Folder folder;
    const char *marker, *draft, *picture;
    const char *own_files[3]; /* The dataset's settings, names and status. */
    char digest[17];
} run;

static void write_pictures(json_t *warnings)
{
    HelioError error;
    if (!folder_claim(&run.folder, run.scene, &run.shoot, warnings, &error))
        return;
    fuzz_write(run.picture, "pixels", 6);
    REQUIRE(folder_finish(&run.folder, &run.shoot, "cpu", warnings, &error));
}

static void start_run(void)
{
    char *path = (char *)fuzz_path("asset.txt");
    fuzz_write(path, "1\n0 0 0 1\n", 10);
    run.asset = (Asset){.path = path, .full_path = path, .name = "asset"};
    run.scene = helio_scene_load(path, NULL, NULL);
    static char *words[] = {"batch", NULL, "--views=1", "-o", NULL, NULL};
    words[1] = path;
    words[4] = (char *)fuzz_path("out");
    REQUIRE(run.scene && arguments_parse(words, &run.request));
    REQUIRE(plan_make(&run.request, &run.plan) == EXIT_OK);
    HelioError error;
    REQUIRE(shoot_begin(&run.plan, &run.asset, NULL, &run.shoot, &error) &&
            shoot_place(&run.shoot, run.scene, &error));
    run.folder = folder_of(&run.plan, fingerprint_of(1), &run.asset);
    run.marker = fuzz_path("out/asset/transforms.json");
    run.draft = fuzz_path("out/asset/.heliograph-unfinished.json");
    run.picture = fuzz_path("out/asset/000.png");
    run.own_files[0] = fuzz_path("out/dataset.json");
    run.own_files[1] = fuzz_path("out/" NAMES_FILE);
    run.own_files[2] = fuzz_path("out/" STATUS_FILE);

    json_t *warnings = json_array();
    write_pictures(warnings);
    json_decref(warnings);
    json_t *poses = json_load_file(run.marker, 0, NULL);
    const char *print = NULL;
    REQUIRE(json_unpack(poses, "{s{ss}}", "heliograph", "digest", &print) == 0);
    snprintf(run.digest, sizeof run.digest, "%s", print);
    json_decref(poses);
}

/* No fuzzer would guess the digest, so a run of zeroes stands for it. */
static void write_record(const char *path, FuzzInput input)
{
    uint8_t *copy = malloc(input.size + 1);
    REQUIRE(copy);
    memcpy(copy, input.data, input.size);
    void *zeroes = memmem(copy, input.size, "0000000000000000", sizeof run.digest - 1);
    if (zeroes)
        memcpy(zeroes, run.digest, sizeof run.digest - 1);
    fuzz_write(path, copy, input.size);
    free(copy);
}

/* Opens the dataset and concludes it, and then removes its own files. */
static void run_on_dataset(json_t *facts, bool replaces)
{
    AssetList assets, unsupported;
    Journal journal = {0};
    run.plan.recipe->request.batch.replace = replaces;
    REQUIRE(assets_find(&run.request, &assets, &unsupported) == EXIT_OK);
    if (journal_open(&journal, &run.plan, &assets) && dataset_commit(&journal.dataset)) {
        REQUIRE(asset_name_is_safe(assets.items->name));
        REQUIRE(journal_record(&journal, assets.items, OUTCOME_DONE, NULL, facts, 0.0));
        Totals totals;
        REQUIRE(dataset_conclude(&journal.dataset, &totals));
    }
    journal_close(&journal);
    asset_list_free(&assets);
    asset_list_free(&unsupported);
    for (int i = 0; i < 3; i++)
        remove(run.own_files[i]);
}

/* The input is found as dataset.json, as the names, and as the status. */
void fuzz_dataset(FuzzInput input)
{
    if (!run.scene)
        start_run();
    for (int i = 0; i < 3; i++) {
        fuzz_write(run.own_files[i], input.data, input.size);
        run_on_dataset(NULL, input.size % 2);
    }
}

/* The input is found as the unfinished record, and as the finished one. */
void fuzz_batch_folder(FuzzInput input)
{
    if (!run.scene)
        start_run();
    json_t *warnings = json_array(), *facts = json_object();
    for (int is_finished = 0; is_finished < 2; is_finished++) {
        remove(is_finished ? run.draft : run.marker);
        write_record(is_finished ? run.marker : run.draft, input);
        fuzz_write(run.picture, "pixels", 6);
        HelioError error;
        const bool is_skipped = folder_is_finished(&run.folder, NULL, facts);
        run_on_dataset(facts, input.size % 2);
        if (!is_skipped && folder_is_current(&run.folder, run.scene))
            REQUIRE(folder_restore(&run.folder, &error));
        else if (!is_skipped)
            write_pictures(warnings);
        folder_abandon(&run.folder);
    }
    json_decref(warnings);
    json_decref(facts);
}
