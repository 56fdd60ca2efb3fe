#include "dataset.h"

#include "contact_sheet.h"
#include "first_format.h"
#include "given_names.h"
#include "locks.h"
#include "manifest.h"
#include "survey.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static HelioPath file_in(const Dataset *dataset, const char *name)
{
    return path_join(dataset->folder, name);
}

/* ---- Opening ------------------------------------------------------------------------------- */

static bool take_locks(Dataset *dataset, Shard shard)
{
    if (path_make_folders(dataset->folder))
        dataset->lock_file =
            open(file_in(dataset, LOCK_FILE).text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (dataset->lock_file < 0)
        return refuse("%s: cannot write: %s", dataset->folder, strerror(errno));
    /* A shard's lock has the name that release 0.1.0 gave it. */
    const HelioPath name = path_format("status.%u-of-%u.jsonl", shard.index, shard.count);
    if (!lock_try(dataset->lock_file, shard.count > 1 ? name.text : STATUS_FILE, F_WRLCK))
        return refuse("%s: another run is at work on this shard; wait for it, or give each run its "
                      "own --shard",
                      dataset->folder);
    lock_wait(dataset->lock_file, LOCK_OF_DATASET);
    lock_try(dataset->lock_file, LOCK_OF_RUNS, F_RDLCK);
    return true;
}

static bool check_alone(const Dataset *dataset)
{
    return lock_try(dataset->lock_file, LOCK_OF_RUNS, F_WRLCK) ||
           refuse("%s: another run is at work with other settings; wait for it before you replace "
                  "them",
                  dataset->folder);
}

/* After a first run in which every asset failed, as with a misspelt option, nothing can be lost. */
static bool holds_only_failures(const Dataset *dataset, const json_t *stored)
{
    const json_t *totals = json_object_get(stored, "assets");
    return json_integer_value(json_object_get(totals, "failed")) > 0 && !dataset->found &&
           packer_count_others(&dataset->store.packer, (Fingerprint){0}) == 0 &&
           lock_try(dataset->lock_file, LOCK_OF_RUNS, F_WRLCK);
}

static bool agree_with_manifest(Dataset *dataset, json_t *stored, bool replaces)
{
    const HelioPath differences = manifest_differences(stored, dataset->manifest);
    if (!differences.text[0]) {
        json_decref(dataset->manifest);
        dataset->manifest = json_incref(stored);
        name_set_free(&dataset->found);
        return true;
    }
    if (!survey_find(dataset->folder, &dataset->found))
        return false;
    if (!replaces && !holds_only_failures(dataset, stored))
        return refuse("%s has other settings: %s. Nothing was changed; give the same options, "
                      "another -o, or --replace to render its assets again",
                      file_in(dataset, MANIFEST_NAME).text, differences.text);
    for (NameSet *asset = dataset->found; asset; asset = asset->hh.next)
        asset->value = 1;
    dataset->replaced = json_incref(stored);
    return check_alone(dataset);
}

/* Without a manifest, as in format 1, only the assets' own records say which settings they have. */
static bool agree_with_records(Dataset *dataset, const Plan *plan, const json_t *former_names)
{
    const Judgement judgement =
        survey_judge(dataset->found, (const json_t *const[]){former_names, dataset->names}, plan,
                     manifest_settings(dataset->manifest));
    if (judgement.differing > 0 && !plan->request->batch.replace)
        return refuse("%s has other settings in %zu of its assets: %s. Nothing was changed; give "
                      "the same options, another -o, or --replace to render those again",
                      dataset->folder, judgement.differing, judgement.example.text);
    if (judgement.unproven > 0)
        report_line(REPORT_WARNING,
                    "%s: keeping %zu assets of release 0.1.0 whose inputs have moved or been "
                    "touched. Their cameras and passes are this run's, and their other options "
                    "cannot be checked; if those differ, remove the assets' folders",
                    dataset->folder, judgement.unproven);
    if (judgement.of_first_format > 0 && first_plan_is_outdated(plan))
        report_line(REPORT_WARNING,
                    "%s: the assets of release 0.1.0 keep their cameras and splits, though this "
                    "command now gives others; remove their folders to make them all alike",
                    dataset->folder);
    return judgement.differing == 0 || check_alone(dataset);
}

/* The manifest may be lost, or a shard copied in from another dataset. */
static bool agree_with_shards(Dataset *dataset, bool replaces)
{
    Packer *packer = &dataset->store.packer;
    packer->settings = manifest_settings(dataset->manifest);
    dataset->withdrawn_samples = packer_count_others(packer, packer->settings);
    if (dataset->withdrawn_samples > 0 && !replaces)
        return refuse("%s has other settings in %zu of the assets in its tar shards. Nothing was "
                      "changed; give the same options, another -o, or --replace to render those "
                      "again",
                      dataset->folder, dataset->withdrawn_samples);
    return dataset->withdrawn_samples == 0 || check_alone(dataset);
}

static bool withdraws_any(const Dataset *dataset)
{
    const NameSet *asset = dataset->found;
    while (asset && !asset->value)
        asset = asset->hh.next;
    return asset || dataset->withdrawn_samples > 0;
}

/* A mistyped input must not cost the folder its finished assets. */
static bool check_present(const AssetList *assets)
{
    for (size_t i = 0; i < assets->count; i++)
        if (access(assets->items[i].path, F_OK) != 0)
            return refuse("%s: %s. Nothing was changed, since --replace needs every input",
                          assets->items[i].path, strerror(errno));
    return true;
}

static bool agree(Dataset *dataset, const Plan *plan, AssetList *assets, json_t *stored)
{
    const bool replaces = plan->request->batch.replace;
    const bool needs_survey = !stored || json_object_size(dataset->names) == 0;
    json_t *stored_names = json_copy(dataset->names);
    bool ok = !needs_survey || (survey_find(dataset->folder, &dataset->found) &&
                                survey_recall_names(&dataset->store, dataset->found,
                                                    dataset->status, dataset->names));
    json_t *former_names = stored ? NULL : json_copy(dataset->names);
    ok = ok && (!stored || agree_with_manifest(dataset, stored, replaces)) &&
         agree_with_shards(dataset, replaces) &&
         given_names_apply(dataset->names, &dataset->store, assets, &dataset->others);
    /* A record has only a hash of its asset's path. */
    for (size_t i = 0; ok && needs_survey && i < assets->count; i++) {
        const Asset *asset = &assets->items[i];
        ok = given_names_set(dataset->names, asset->name, fingerprint_place(asset->full_path).text,
                             asset->full_path);
    }
    ok = ok && (stored || agree_with_records(dataset, plan, former_names));
    ok = ok &&
         (!withdraws_any(dataset) || (check_present(assets) && check_present(&dataset->others)));
    HelioError error;
    for (const NameSet *asset = dataset->found; ok && asset; asset = asset->hh.next)
        ok = !asset->value ||
             folder_check_withdrawal(plan, file_in(dataset, asset->name).text, &error) ||
             refuse("%s", error.message);
    dataset->has_new_names = !json_equal(stored_names, dataset->names);
    json_decref(stored_names);
    json_decref(former_names);
    return ok;
}

bool dataset_open(Dataset *dataset, const Plan *plan, AssetList *assets)
{
    const BatchRequest *batch = &plan->request->batch;
    *dataset = (Dataset){batch->folder,
                         plan,
                         .store = {.folder = batch->folder},
                         .lock_file = -1,
                         .manifest = manifest_make(plan),
                         .names = json_object(),
                         .status = json_object(),
                         .fresh = json_object()};
    if (!dataset->manifest || !dataset->names || !dataset->status || !dataset->fresh ||
        !assets_keep_shard(assets, batch->shard, &dataset->others))
        return refuse("out of memory while updating the dataset's records");
    json_t *stored = NULL;
    const bool ok = (batch->dry_run || take_locks(dataset, batch->shard)) &&
                    manifest_read(file_in(dataset, MANIFEST_NAME).text, &stored) &&
                    ledger_read(dataset->names, file_in(dataset, NAMES_FILE).text) &&
                    status_read(dataset->status, dataset->folder) &&
                    packer_open(&dataset->store.packer, plan, dataset->lock_file) &&
                    agree(dataset, plan, assets, stored);
    json_decref(stored);
    dataset->settings = manifest_settings(dataset->manifest);
    return ok;
}

Folder dataset_folder(Dataset *dataset, const Asset *asset)
{
    Folder folder = folder_of(dataset->plan, dataset->settings, asset);
    if (dataset->store.packer.is_packing) {
        folder.packer = &dataset->store.packer;
        folder.path = packer_stage(folder.packer, asset);
    }
    return folder;
}

bool dataset_withdraws(const Dataset *dataset, const Asset *asset)
{
    const NameSet *found = name_set_find(dataset->found, asset->name);
    return found && found->value;
}

/* ---- Changing ------------------------------------------------------------------------------ */

static bool write_as_incomplete(const Dataset *dataset, json_t *manifest)
{
    json_object_set_new(manifest, "complete", json_false());
    json_object_del(manifest, "assets");
    return manifest_write(manifest, file_in(dataset, MANIFEST_NAME).text);
}

static bool withdraw(Dataset *dataset)
{
    if (!dataset->replaced && !withdraws_any(dataset))
        return true;
    if (dataset->replaced)
        report_note("replacing %s",
                    manifest_differences(dataset->replaced, dataset->manifest).text);
    /* The lines of assets that stay finished are made again from their records. */
    json_object_clear(dataset->status);
    bool ok = (!dataset->replaced || write_as_incomplete(dataset, dataset->replaced)) &&
              status_write(dataset->status, dataset->folder);
    if (ok)
        contact_sheet_write(dataset->plan, dataset->manifest, dataset->status);
    HelioError error;
    for (const NameSet *asset = dataset->found; ok && asset; asset = asset->hh.next)
        ok = !asset->value || folder_withdraw(file_in(dataset, asset->name).text, &error) ||
             refuse("%s", error.message);
    return ok;
}

bool dataset_commit(Dataset *dataset)
{
    dataset->is_committed = (!dataset->has_new_names ||
                             ledger_write(dataset->names, file_in(dataset, NAMES_FILE).text)) &&
                            withdraw(dataset) && packer_withdraw(&dataset->store.packer) &&
                            write_as_incomplete(dataset, dataset->manifest) &&
                            packer_commit(&dataset->store.packer);
    name_set_free(&dataset->found);
    json_object_clear(dataset->names); /* Each fork would pay for them. */
    lock_try(dataset->lock_file, LOCK_OF_RUNS, F_RDLCK);
    lock_release(dataset->lock_file, LOCK_OF_DATASET);
    return dataset->is_committed;
}

bool dataset_record(Dataset *dataset, const char *name, json_t *members, bool is_urgent)
{
    if (!is_urgent || !dataset->is_committed)
        return ledger_set(dataset->fresh, name, members);
    json_t *line = json_object();
    lock_wait(dataset->lock_file, LOCK_OF_STATUS);
    const bool ok =
        ledger_set(line, name, members) && ledger_append(line, file_in(dataset, STATUS_FILE).text);
    lock_release(dataset->lock_file, LOCK_OF_STATUS);
    json_decref(line);
    return ok;
}

static bool write_totals(Dataset *dataset, const Totals *totals)
{
    json_t *counts = json_pack(
        "{sI sI sI sI sI sI sI}", "finished", (json_int_t)totals->finished, "failed",
        (json_int_t)totals->failed, "unfinished", (json_int_t)totals->unfinished, "unsupported",
        (json_int_t)totals->unsupported, "untextured", (json_int_t)totals->untextured, "empty",
        (json_int_t)totals->empty, "black", (json_int_t)totals->black);
    json_object_set_new(dataset->manifest, "assets", counts);
    json_object_set_new(dataset->manifest, "complete",
                        json_boolean(totals->failed == 0 && totals->unfinished == 0 &&
                                     dataset->store.packer.is_alone));
    return manifest_write(dataset->manifest, file_in(dataset, MANIFEST_NAME).text);
}

/* Both ledgers are read again, for what other runs have added. */
bool dataset_conclude(Dataset *dataset, Totals *totals)
{
    bool ok = packer_conclude(&dataset->store.packer); /* This takes the dataset's lock. */
    lock_wait(dataset->lock_file, LOCK_OF_STATUS);
    json_t *status = dataset->status;
    json_object_clear(status);
    ok = ok && ledger_read(dataset->names, file_in(dataset, NAMES_FILE).text) &&
         status_read(status, dataset->folder) &&
         (json_object_update(status, dataset->fresh) == 0 ||
          refuse("out of memory while updating the dataset's records")) &&
         status_settle(status, dataset->fresh, dataset->names, &dataset->store, totals);
    if (ok)
        totals->unfinished += given_names_count_missing(dataset->names, &dataset->others);
    ok = ok && status_write(status, dataset->folder) && write_totals(dataset, totals);
    lock_release(dataset->lock_file, LOCK_OF_STATUS);
    if (ok)
        contact_sheet_write(dataset->plan, dataset->manifest, status);
    lock_release(dataset->lock_file, LOCK_OF_DATASET);
    return ok;
}

void dataset_close(Dataset *dataset)
{
    packer_close(&dataset->store.packer);
    if (dataset->folder && dataset->lock_file >= 0)
        close(dataset->lock_file);
    json_decref(dataset->manifest);
    json_decref(dataset->names);
    json_decref(dataset->status);
    json_decref(dataset->fresh);
    json_decref(dataset->replaced);
    name_set_free(&dataset->found);
    asset_list_free(&dataset->others);
    *dataset = (Dataset){0};
}
