#include "import/files/archive.h"

#include "base/text.h"
#include "import/files/names.h"
#include "import/model.h"
#include "import/shared.h"

#include <fnmatch.h>

enum {
    MOST_NAMES_SHOWN = 6,
    MOST_INNER_ENTRIES = 200000, /* In all the zip files within one. */
    ENTRIES_FOR_AN_INNER_ZIP = 4,
};

/* ---- Listing ------------------------------------------------------------------------------- */

typedef struct Inventory {
    ARRAY(const char *) paths; /* Of models, unsupported ones, and zip files that are unreadable. */
    double stored_size;        /* Of the outermost file. */
    double inner_bytes;
    size_t inner_entries;
} Inventory;

static bool is_3mf(const Zip *zip)
{
    for (size_t i = 0; i < zip->members.count; i++) {
        if (fnmatch("3D/*.model", zip->members.items[i].name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static bool take_stock(const Import *import, size_t index, Inventory *inventory);

/* The inner file is closed again, since thousands of them would not fit in memory. */
static bool take_stock_of_inner(const Import *import, size_t index, Inventory *inventory)
{
    const char *path = sources_at(import, index)->path;
    inventory->inner_bytes += (double)sources_at(import, index)->member->size;
    inventory->inner_entries += ENTRIES_FOR_AN_INNER_ZIP;
    if (!unpack_check_size(inventory->inner_bytes, inventory->stored_size,
                           (FileLimit){UINT_MAX, ""}, import->error))
        return error_prefix(import->error, "%s: ", path);
    if (inventory->inner_entries > MOST_INNER_ENTRIES)
        return import_fail(import, "the zip files in it hold over %d files; unpack it",
                           MOST_INNER_ENTRIES);
    const bool was_open = sources_at(import, index)->zip;
    HelioError why;
    if (!sources_open_zip(import, index, &why))
        return import_check_memory(import, why.status != HELIO_OUT_OF_MEMORY) &&
               import_push(import, &inventory->paths, path);
    inventory->inner_entries += sources_at(import, index)->zip->members.count;
    const bool ok = take_stock(import, index, inventory);
    if (!was_open)
        sources_close_zip(import, index);
    return ok;
}

static bool take_stock(const Import *import, size_t index, Inventory *inventory)
{
    const Zip *zip = sources_at(import, index)->zip;
    if (is_3mf(zip))
        return import_push(import, &inventory->paths, sources_at(import, index)->path);
    bool ok = true;
    for (size_t i = 0; ok && i < zip->members.count; i++) {
        const ZipMember *member = &zip->members.items[i];
        const HelioFileKind kind = helio_file_kind(member->name);
        if (kind == HELIO_FILE_OTHER || member->name[0] == '.' || strstr(member->name, "/."))
            continue;
        size_t inner = 0;
        ok = import_check_memory(import, sources_add_member(import, index, member, &inner)) &&
             (kind == HELIO_FILE_ARCHIVE
                  ? take_stock_of_inner(import, inner, inventory)
                  : import_push(import, &inventory->paths, sources_at(import, inner)->path));
    }
    return ok;
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Lists the models in the import's file, in order of path. Free the paths even on failure. */
static bool list_models(const Import *import, Inventory *inventory)
{
    const size_t index = sources_find(import, import->path);
    if (!sources_open_zip(import, index, import->error))
        return false;
    const Source *source = sources_at(import, index);
    inventory->stored_size = (double)source->zip->cached.status.st_size * source->stored_share;
    const bool ok = take_stock(import, index, inventory);
    if (inventory->paths.items)
        qsort((void *)inventory->paths.items, inventory->paths.count, sizeof(char *), by_text);
    return ok;
}

bool archive_visit_models(const Import *import, HelioModelVisitor visit, void *context)
{
    Inventory inventory = {0};
    const bool ok = list_models(import, &inventory);
    for (size_t i = 0; ok && i < inventory.paths.count; i++) {
        const char *path = inventory.paths.items[i];
        const bool is_unsupported = helio_file_kind(path) == HELIO_FILE_UNSUPPORTED;
        visit(context, path, is_unsupported ? HELIO_FILE_UNSUPPORTED : HELIO_FILE_MODEL);
    }
    array_free(&inventory.paths);
    return ok;
}

/* ---- Choosing ------------------------------------------------------------------------------ */

static bool enter(Import *import, const char *inner_path)
{
    size_t member = NO_SOURCE;
    if (!sources_descend(import, sources_find(import, import->path), inner_path, &member,
                         import->error))
        return false;
    if (member == NO_SOURCE)
        return error_set(import->error, HELIO_IO_ERROR, "%s: it holds no file \"%.200s\"",
                         import->path, inner_path);
    if (!import_check_memory(import, references_add(import, "", member)))
        return false;
    import->path = import->model_path = sources_at(import, member)->path;
    import->scene->change_since_v1 = "a zip file is now unpacked";
    return true;
}

/* Keeps the paths of the first kind that has any. False if none is left. */
static bool keep_best_kind(Inventory *inventory)
{
    static const HelioFileKind kinds[] = {HELIO_FILE_MODEL, HELIO_FILE_ARCHIVE,
                                          HELIO_FILE_UNSUPPORTED};
    size_t kept = 0;
    for (size_t k = 0; kept == 0 && k < COUNT_OF(kinds); k++) {
        for (size_t i = 0; i < inventory->paths.count; i++) {
            if (helio_file_kind(inventory->paths.items[i]) == kinds[k])
                inventory->paths.items[kept++] = inventory->paths.items[i];
        }
    }
    inventory->paths.count = kept;
    return kept > 0;
}

/* What "OBJ/chair.obj" and "FBX/chair.fbx" have in common. */
static uint64_t identify_model(const char *path)
{
    const char *name = path_base_name(path);
    uint64_t sum = name_key(name, name_stem_length(name));
    for (const char *part = path; part < name; part += strcspn(part, "/") + 1) {
        const size_t length = strcspn(part, "/");
        sum = name_is_generic(part, length) ? sum : 3 * sum + name_key(part, length);
    }
    return sum;
}

/* The best format of a model that is there in several, or NULL if the models differ. */
static const char *choose_format(const Inventory *inventory)
{
    const char *best = inventory->paths.items[0];
    bool is_tied = false;
    for (size_t i = 1; i < inventory->paths.count; i++) {
        const char *path = inventory->paths.items[i];
        if (identify_model(path) != identify_model(best))
            return NULL;
        if (name_format_rank(path) <= name_format_rank(best)) {
            is_tied = name_format_rank(path) == name_format_rank(best);
            best = path;
        }
    }
    return is_tied ? NULL : best;
}

/* A ".zae" file names its main model in a manifest. */
static const char *read_zae_root(const Import *import, const Inventory *inventory)
{
    static const char tag[] = "<dae_root>";
    size_t manifest = NO_SOURCE;
    Bytes text = {0};
    HelioError why = {0};
    if (sources_descend(import, sources_find(import, import->path), "manifest.xml", &manifest,
                        &why) &&
        manifest != NO_SOURCE)
        import_fetch(import, sources_at(import, manifest)->path, MODEL_FILE_LIMIT, &text, &why);
    import->scene->has_lost_a_name |= why.status == HELIO_OUT_OF_MEMORY;
    char *root = text.data ? strstr((char *)text.data, tag) : NULL;
    if (root) {
        root += strlen(tag) + strspn(root + strlen(tag), "./ \t\r\n");
        root[strcspn(root, "#<\r\n")] = '\0';
        text_decode_percent(root, (uint8_t *)root);
    }
    const char *chosen = NULL;
    for (size_t i = 0; root && i < inventory->paths.count; i++) {
        if (strcmp(inventory->paths.items[i] + strlen(import->path) + 1, root) == 0)
            chosen = inventory->paths.items[i];
    }
    bytes_free(&text);
    return chosen;
}

static bool refuse_several(const Import *import, const Inventory *inventory)
{
    const size_t count = inventory->paths.count;
    HelioError names = {0};
    for (size_t i = 0; i < count && i < MOST_NAMES_SHOWN; i++)
        error_write(&names, HELIO_OK, "%s%s%s", names.message, i > 0 ? ", " : "",
                    inventory->paths.items[i] + strlen(import->path) + 1);
    return import_fail(import,
                       "it holds %zu models, so name one, as in \"%s\", or give it to "
                       "`heliograph batch`: %s%s",
                       count, inventory->paths.items[0], names.message,
                       count > MOST_NAMES_SHOWN ? " and more" : "");
}

/* A file that cannot be read is chosen if there is no other, so that reading it says why not. */
static bool enter_only_model(Import *import, Inventory *inventory)
{
    if (!keep_best_kind(inventory))
        return import_fail(import, "it holds no model in " HELIO_MODEL_FORMATS);
    const char *chosen = inventory->paths.items[0];
    if (inventory->paths.count > 1 && helio_file_kind(chosen) == HELIO_FILE_MODEL) {
        chosen = read_zae_root(import, inventory);
        if (!chosen && (chosen = choose_format(inventory)))
            import_warn(import, "it holds its model in %zu formats; took %s",
                        inventory->paths.count, chosen);
    }
    return chosen ? enter(import, chosen + strlen(import->path) + 1)
                  : refuse_several(import, inventory);
}

/* A zip file may follow other bytes, such as those of a program that unpacks it. */
static bool is_zip(const char *path, Bytes start)
{
    return zip_recognises(start) || (helio_file_kind(path) == HELIO_FILE_ARCHIVE &&
                                     memmem(start.data, start.size, "PK\3\4", 4));
}

bool archive_choose_model(Import *import, FileStart *start)
{
    for (;;) {
        const size_t index = sources_find(import, import->path);
        sources_at(import, index)->is_model = true;
        if (!import_fetch_start(import, import->path, start, import->error))
            return false;
        if (!is_zip(import->path, file_start_bytes(start)))
            return true;
        if (name_is_gzip(import->path))
            return import_fail(import, "a zip file inside a gzip file; unpack it with gunzip");
        if (!sources_open_zip(import, index, import->error))
            return false;
        if (is_3mf(sources_at(import, index)->zip))
            return true;
        Inventory inventory = {0};
        const bool ok = list_models(import, &inventory) && enter_only_model(import, &inventory);
        array_free(&inventory.paths);
        if (!ok)
            return false;
    }
}

bool archive_start_load(Import *import, const char *path)
{
    char file[PATH_MAX];
    const size_t length = helio_path_on_disk(path);
    snprintf(file, sizeof file, "%.*s", (int)length, path);
    size_t index = 0;
    if (!import_check_memory(import, sources_add_file(import, file, &index)))
        return false;
    import->path = import->model_path = sources_at(import, index)->path;
    return import_check_memory(import, references_add(import, "", index)) &&
           boundary_init(&import->shared->boundary, import->path, import->options.asset_root,
                         import->error) &&
           (!path[length] || enter(import, path + length + 1));
}

size_t helio_path_on_disk(const char *path)
{
    if (!path)
        return 0;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char start[PATH_MAX];
        struct stat status;
        snprintf(start, sizeof start, "%.*s", (int)(slash - path), path);
        if (helio_file_kind(start) == HELIO_FILE_ARCHIVE && stat(start, &status) == 0 &&
            S_ISREG(status.st_mode))
            return (size_t)(slash - path);
    }
    return strlen(path);
}
