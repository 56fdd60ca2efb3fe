#include "survey.h"

#include "escape.h"
#include "first_format.h"
#include "given_names.h"
#include "locks.h"
#include "record.h"
#include "status.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

static int may_be_folder(const struct dirent *entry)
{
    return (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
           strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* Another dataset's folder may lie inside this one, and is left alone. */
static bool is_dataset(const char *path)
{
    struct stat status;
    return lstat(path_join(path, LOCK_FILE).text, &status) == 0;
}

static bool find_within(const char *folder, const char *name, NameSet **found)
{
    const HelioPath path = path_join(folder, name);
    if (strcmp(name, PACKER_FOLDER) == 0 || (name[0] && is_dataset(path.text)))
        return true;
    for (int is_finished = 1; name[0] && is_finished >= 0; is_finished--) {
        json_t *record =
            record_read(path_join(path.text, is_finished ? FOLDER_MARKER : FOLDER_DRAFT).text);
        json_decref(record);
        if (record && !name_set_add(found, name, is_finished))
            return false;
        if (record)
            break;
    }
    /* Format 1 could put one asset's folder inside another's. */
    struct dirent **entries = NULL;
    const int count = scandir(path.text, &entries, may_be_folder, alphasort);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && find_within(folder, path_join(name, entries[i]->d_name).text, found);
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

bool survey_find(const char *folder, NameSet **found)
{
    return find_within(folder, "", found) ||
           refuse("out of memory while searching the output folder");
}

/* ---- Names --------------------------------------------------------------------------------- */

/* The full path of a status line's input, if it was given from this working folder. */
static HelioPath find_input(const json_t *line)
{
    const HelioPath input = unescape_text(text_of(line, "input"));
    const size_t length = path_folder_length(input.text);
    char folder[PATH_MAX];
    if (!input.text[0] || !realpath(path_format("%.*s.", (int)length, input.text).text, folder))
        return input;
    return path_join(folder, input.text + length);
}

static bool recall_name(const Store *store, const char *name, const json_t *status, json_t *names)
{
    json_t *given = ledger_find(names, name), *line = ledger_find(status, name);
    bool ok = true;
    if (!given && status_outcome(line) != OUTCOME_UNSUPPORTED && asset_name_is_safe(name)) {
        json_t *record = store_read_record(store, name, FOLDER_MARKER);
        const HelioPath input = find_input(line);
        const Fingerprint place = fingerprint_place(input.text);
        ok = given_names_set(names, name, record ? text_of(record, "place") : place.text,
                             input.text);
        json_decref(record);
    }
    json_decref(given);
    json_decref(line);
    return ok;
}

bool survey_recall_names(const Store *store, NameSet *found, json_t *status, json_t *names)
{
    bool ok = true;
    for (const NameSet *asset = found; ok && asset; asset = asset->hh.next)
        ok = recall_name(store, asset->name, status, names);
    const char *key = NULL;
    json_t *text = NULL;
    json_object_foreach(status, key, text) ok =
        ok && recall_name(store, unescape_text(key).text, status, names);
    json_object_foreach(store->packer.published.samples, key, text) ok =
        ok && recall_name(store, unescape_text(key).text, status, names);
    return ok;
}

/* ---- Settings ------------------------------------------------------------------------------ */

/* Its asset is tried where it was first rendered from, and where it is now. */
static Verdict judge_first_format(const FirstPlan *first, const char *marker, const char *name,
                                  const json_t *const ledgers[2])
{
    Verdict verdict = VERDICT_LIKELY;
    for (int i = 0; i < 2 && verdict == VERDICT_LIKELY; i++) {
        json_t *given = ledger_find(ledgers[i], name);
        verdict = first_plan_judge(first, marker, unescape_text(text_of(given, "path")).text);
        json_decref(given);
    }
    return verdict;
}

Judgement survey_judge(NameSet *found, const json_t *const ledgers[2], const Plan *plan,
                       Fingerprint settings)
{
    static const char *const differences[] = {
        [VERDICT_OTHER_CAMERAS] = "other cameras (--views, --resolution, --layout or the like)",
        [VERDICT_OTHER_FILES] = "other --passes or another --pose-format",
        [VERDICT_OTHER_OPTIONS] = "other options, of which the folder keeps only a hash",
        [VERDICT_LIKELY] = "options that cannot be checked",
    };
    const BatchRequest *batch = &plan->request->batch;
    Judgement judgement = {0};
    const FirstPlan first = first_plan_make(plan);
    for (NameSet *asset = found; asset; asset = asset->hh.next) {
        const HelioPath marker =
            path_join(path_join(batch->folder, asset->name).text, FOLDER_MARKER);
        json_t *record = record_read(marker.text);
        Verdict verdict = VERDICT_SAME;
        if (record_is_first_format(record))
            verdict = judge_first_format(&first, marker.text, asset->name, ledgers);
        else if (record && !fingerprint_is_at(record, "settings", settings))
            verdict = VERDICT_OTHER_OPTIONS;
        judgement.of_first_format += record_is_first_format(record) && verdict <= VERDICT_LIKELY;
        json_decref(record);
        asset->value = verdict != VERDICT_SAME && (verdict != VERDICT_LIKELY || batch->replace);
        judgement.unproven += verdict == VERDICT_LIKELY && !asset->value;
        if (asset->value && judgement.differing++ == 0)
            judgement.example = path_format("%s has %s", asset->name, differences[verdict]);
    }
    return judgement;
}
