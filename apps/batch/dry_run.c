#include "dry_run.h"

#include "escape.h"
#include "folder.h"

/* Prints it as a JSON string. That leaves some control characters, which would steer a terminal. */
static void print_name(const char *name)
{
    json_t *string = escape_text(name);
    char *text = json_dumps(string, JSON_ENCODE_ANY);
    helio_text_make_printable(text);
    fputs(text ? text : "?", stdout);
    free(text);
    json_decref(string);
}

static void print_line(const char *action, const Asset *asset)
{
    printf("%s ", action);
    print_name(asset->name);
    fputs(" from ", stdout);
    print_name(asset->path);
    putchar('\n');
}

static bool is_kept(const Dataset *dataset, Folder *folder)
{
    json_t *last = ledger_find(dataset->status, folder->asset->name), *facts = json_object();
    const bool is_finished = folder_is_finished(folder, last, facts);
    json_decref(last);
    json_decref(facts);
    return is_finished && !dataset_withdraws(dataset, folder->asset);
}

void dry_run_print(Dataset *dataset, const AssetList *assets, const AssetList *unsupported)
{
    size_t kept = 0, replaced = 0, withdrawn = dataset->withdrawn_samples;
    for (size_t i = 0; i < assets->count; i++) {
        Folder folder = dataset_folder(dataset, &assets->items[i]);
        json_t *record = store_read_record(&dataset->store, folder.asset->name, FOLDER_MARKER);
        if (is_kept(dataset, &folder)) {
            kept++;
        } else {
            replaced += record != NULL;
            print_line(record ? "replace" : "render", folder.asset);
        }
        json_decref(record);
    }
    for (size_t i = 0; i < unsupported->count; i++)
        print_line("unsupported", &unsupported->items[i]);
    for (const NameSet *asset = dataset->found; asset; asset = asset->hh.next)
        withdrawn += (size_t)asset->value;
    printf("%zu to render, %zu to replace, %zu finished and %zu unsupported\n",
           assets->count - kept - replaced, replaced, kept, unsupported->count);
    if (withdrawn > 0)
        printf("%zu of the folder's assets would first be marked unfinished\n", withdrawn);
}
