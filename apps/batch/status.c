#include "status.h"

#include "escape.h"
#include "record.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *const outcome_names[OUTCOME_COUNT] = {"done", "skipped", "failed", "unsupported"};

static int is_of_shard(const struct dirent *entry)
{
    return fnmatch("status.+([0-9])-of-+([0-9]).jsonl", entry->d_name, FNM_EXTMATCH) == 0;
}

/* Reads the shards' files into `status`, or removes them if that is NULL. */
static bool visit_shard_files(const char *folder, json_t *status)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_of_shard, alphasort);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const HelioPath path = path_join(folder, entries[i]->d_name);
        if (status)
            ok = ok && ledger_read(status, path.text);
        else
            unlink(path.text);
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

bool status_read(json_t *status, const char *folder)
{
    return visit_shard_files(folder, status) &&
           ledger_read(status, path_join(folder, STATUS_FILE).text);
}

bool status_write(json_t *status, const char *folder)
{
    return ledger_write(status, path_join(folder, STATUS_FILE).text) &&
           visit_shard_files(folder, NULL);
}

Outcome status_outcome(const json_t *line)
{
    Outcome outcome = 0;
    while (outcome < OUTCOME_COUNT && strcmp(text_of(line, "status"), outcome_names[outcome]) != 0)
        outcome++;
    return outcome;
}

/* Format 1 left each shard's failures behind, even once the asset was finished. */
static bool is_outdated(const json_t *line, const Store *store, const char *key)
{
    const Outcome outcome = status_outcome(line);
    if (outcome == OUTCOME_FAILED)
        return record_is_first_format(line) && store_has_file(store, key, FOLDER_MARKER);
    return outcome == OUTCOME_COUNT ||
           (outcome != OUTCOME_UNSUPPORTED && !store_may_have_finished(store, key));
}

static void count_line(const json_t *line, Totals *totals)
{
    const Outcome outcome = status_outcome(line);
    const json_t *flaws = json_object_get(line, "flaws");
    const bool is_finished = outcome == OUTCOME_DONE || outcome == OUTCOME_SKIPPED;
    totals->finished += is_finished;
    totals->unexamined += is_finished && !flaws;
    totals->failed += outcome == OUTCOME_FAILED;
    totals->unsupported += outcome == OUTCOME_UNSUPPORTED;
    totals->untextured += text_is_in(flaws, "untextured");
    totals->empty += text_is_in(flaws, "empty");
    totals->black += text_is_in(flaws, "black");
}

/* A name without a line is finished after all, or unfinished, or gone with both its input and its
 * folder. */
static bool settle_name(json_t *status, const json_t *names, const char *key, const Store *store,
                        Totals *totals)
{
    const HelioPath name = unescape_text(key);
    json_t *given = ledger_get(names, key);
    json_t *record = store_read_record(store, name.text, FOLDER_MARKER);
    const char *input = text_of(given, "path");
    bool ok = true;
    if (record) {
        json_t *line = json_pack(
            "{ss ss sO* sO* sO* sO* sf}", "input", input, "status", outcome_names[OUTCOME_SKIPPED],
            "warnings", json_object_get(record, "warnings"), "flaws",
            json_object_get(record, "flaws"), "device", json_object_get(record, "device"),
            "thumbnails", json_object_get(record, "thumbnails"), "seconds", 0.0);
        count_line(line, totals);
        ok = ledger_set(status, name.text, line);
    } else {
        totals->unfinished += store_has_file(store, key, FOLDER_DRAFT) ||
                              access(unescape_text(input).text, F_OK) == 0;
    }
    json_decref(record);
    json_decref(given);
    return ok;
}

bool status_settle(json_t *status, const json_t *fresh, json_t *names, const Store *store,
                   Totals *out)
{
    *out = (Totals){0};
    const char *key = NULL;
    json_t *text = NULL;
    void *next = NULL;
    json_object_foreach_safe(status, next, key, text)
    {
        json_t *line = ledger_get(status, key);
        if (!json_object_get(fresh, key) && is_outdated(line, store, key))
            json_object_del(status, key);
        else
            count_line(line, out);
        json_decref(line);
    }
    bool ok = true;
    json_object_foreach(names, key, text) ok =
        ok && (json_object_get(status, key) || settle_name(status, names, key, store, out));
    return ok;
}
