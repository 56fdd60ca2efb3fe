#include "import/files/names.h"
#include "import/shared.h"

#define NO_PARENT SIZE_MAX

typedef struct Surveyor {
    const Import *import;
    const Boundary *boundary;
    Survey *survey;
    size_t ring, next_to_expand;
    size_t folders_seen, names_seen;
    bool has_common_stem; /* Such as "model", which unrelated assets share. */
    char path[PATH_MAX];  /* Of the folder to visit. */
} Surveyor;

PathEnd path_end_of(const char *path)
{
    PathEnd end = {0};
    for (size_t length = strlen(path); length > 0 && end.count < MAX_PATH_PARTS;) {
        const size_t start = path_parent_length(path, length);
        const size_t size = strcspn(path + start, "/");
        if (size == 2 && strncmp(path + start, "..", size) == 0)
            break;
        if (size > 1 || (size == 1 && path[start] != '.'))
            end.keys[end.count++] = name_key(path + start, size);
        length = start;
    }
    return end;
}

size_t path_end_match(const PathEnd *end, const char *path)
{
    const PathEnd other = path_end_of(path);
    size_t count = 0;
    while (count < end->count && count < other.count && end->keys[count] == other.keys[count])
        count++;
    return count;
}

static bool has_entry(const Listing *listing, uint64_t key, EntryKind kind)
{
    return listing_next(listing, key, kind, NULL) != NULL;
}

static bool has_file(const Listing *listing, const char *name)
{
    return has_entry(listing, name_key(name, strlen(name)), ENTRY_FILE);
}

/* ---- Walking ------------------------------------------------------------------------------- */

/* A folder that has the same model in another format is not another asset's. */
static bool holds_other_model(const Surveyor *surveyor, const Listing *listing)
{
    const Survey *survey = surveyor->survey;
    return listing->model_count > 0 &&
           (surveyor->has_common_stem || !has_entry(listing, survey->stem_key, ENTRY_MODEL_STEM) ||
            has_file(listing, path_base_name(survey->model)));
}

static void mark_way_to_model(Survey *survey, size_t index)
{
    for (; index != NO_PARENT; index = survey->folders.items[index].parent)
        survey->folders.items[index].leads_to_model = true;
}

static bool has_room(const Surveyor *surveyor)
{
    const bool is_full =
        surveyor->folders_seen >= MAX_SURVEYED_FOLDERS || surveyor->names_seen >= MAX_LISTED_NAMES;
    surveyor->survey->is_partial |= is_full;
    return !is_full;
}

/* Adds the folder at the surveyor's path, unless it has been added or is to be left out. */
static bool visit(Surveyor *surveyor, size_t parent, bool is_common, const Listing *neighbour)
{
    Survey *survey = surveyor->survey;
    if (!has_room(surveyor))
        return false;
    Folder *folder =
        folders_list(surveyor->import, surveyor->path, surveyor->boundary->is_zip, neighbour);
    if (folder && folder->survey == survey->serial)
        return false;
    surveyor->folders_seen++;
    if (!folder || (!is_common && has_file(folder->listing, DATASET_MARK)))
        return false;
    folder->survey = survey->serial;
    const Listing *listing = folder->listing;
    surveyor->names_seen += listing->entries.count - listing->model_count;
    survey->is_partial |= listing->is_too_large;
    const SurveyedFolder added = {
        folder->path,   listing,   parent,
        surveyor->ring, is_common, .holds_model = holds_other_model(surveyor, listing)};
    if (!array_push(&survey->folders, added)) {
        surveyor->import->scene->has_lost_a_name = true;
        return false;
    }
    if (added.holds_model)
        mark_way_to_model(survey, survey->folders.count - 1);
    return true;
}

static bool aim(Surveyor *surveyor, const char *folder, size_t length, const char *name)
{
    return snprintf(surveyor->path, PATH_MAX, "%.*s%s%s", (int)length, folder, name,
                    *name ? "/" : "") < PATH_MAX;
}

/* Folders with usual names are searched to the bottom at once, so that thousands of others cannot
 * crowd them out. The others must be on the same file system, which keeps out /proc and the like.
 */
static void expand(Surveyor *surveyor, size_t index)
{
    Survey *survey = surveyor->survey;
    const SurveyedFolder folder = survey->folders.items[index];
    const Listing *listing = folder.listing;
    survey->folders.items[index].is_expanded = true;
    for (size_t i = 0; !folder.is_expanded && i < listing->subfolders.count; i++) {
        if (!has_room(surveyor)) {
            mark_way_to_model(survey, index);
            return;
        }
        const bool is_usual = i < listing->usual_count;
        const char *name = listing->names.items + listing->subfolders.items[i];
        if (aim(surveyor, folder.path, strlen(folder.path), name) &&
            visit(surveyor, index, false, is_usual ? NULL : listing) && is_usual)
            expand(surveyor, survey->folders.count - 1);
    }
}

static void visit_usual_siblings(Surveyor *surveyor, const char *path)
{
    const Boundary *boundary = surveyor->boundary;
    const size_t length = path_parent_length(path, strlen(path));
    aim(surveyor, path, length, "");
    if (length == 0 || (!boundary->allows_siblings && !boundary_holds(boundary, surveyor->path)))
        return;
    const Folder *parent = folders_list(surveyor->import, surveyor->path, boundary->is_zip, NULL);
    const Listing *listing = parent ? parent->listing : NULL;
    for (size_t i = 0; listing && i < listing->usual_count; i++) {
        if (aim(surveyor, path, length, listing->names.items + listing->subfolders.items[i]) &&
            boundary_holds(boundary, surveyor->path))
            visit(surveyor, NO_PARENT, false, NULL);
    }
}

/* Adds the folder that the first `length` bytes of `path` name, and all below it. */
static void add_ring(Surveyor *surveyor, const char *path, size_t length, bool with_siblings)
{
    aim(surveyor, path, length, "");
    visit(surveyor, NO_PARENT, true, NULL);
    if (with_siblings)
        visit_usual_siblings(surveyor, path);
    const Survey *survey = surveyor->survey;
    /* The siblings go first, since the model's own folder may be huge. */
    const size_t seed_count = survey->folders.count;
    for (size_t i = surveyor->next_to_expand + 1; i < seed_count; i++) {
        if (survey->folders.items[i].listing->subfolders.count < MAX_SURVEYED_FOLDERS / 4)
            expand(surveyor, i);
    }
    while (surveyor->next_to_expand < survey->folders.count)
        expand(surveyor, surveyor->next_to_expand++);
    surveyor->ring++;
}

const Survey *survey_get(const Import *import, const Boundary *boundary)
{
    Survey *survey = &import->shared->survey;
    if (survey->model == import->model_path && survey->top == boundary->scene_path)
        return survey;
    survey->top = boundary->scene_path;
    const char *model = survey->model = import->model_path;
    const char *name = path_base_name(model);
    const size_t stem_length = name_stem_length(name);
    survey->serial++;
    survey->folders.count = 0;
    survey->is_partial = false;
    survey->stem_key = name_key(name, stem_length);
    if (boundary->is_zip)
        snprintf(survey->origin, PATH_MAX, "%.*s", (int)(name - model), model);
    else if (!path_resolve_folder(model, survey->origin))
        return survey;
    survey->own_path = path_end_of(survey->origin);

    Surveyor surveyor = {import, boundary, survey,
                         .has_common_stem = name_is_generic(name, stem_length) ||
                                            survey->stem_key == name_key("scene", strlen("scene"))};
    const char *origin = survey->origin;
    for (size_t length = strlen(origin); length > 0; length = path_parent_length(origin, length)) {
        if (!aim(&surveyor, origin, length, "") || !boundary_holds(boundary, surveyor.path))
            break;
        add_ring(&surveyor, origin, length, surveyor.ring == 0);
    }
    for (size_t i = 0; i < COUNT_OF(boundary->folders); i++)
        add_ring(&surveyor, boundary->folders[i], strlen(boundary->folders[i]), true);
    return survey;
}

/* ---- Whose a file is ----------------------------------------------------------------------- */

static bool is_on_own_path(const Survey *survey, uint64_t key)
{
    for (size_t i = 0; i < survey->own_path.count; i++) {
        if (survey->own_path.keys[i] == key)
            return true;
    }
    return false;
}

/* Exporters name a model's folder after it, as in "chair", "chair.fbm" or "chair_textures". */
static bool is_named_after_other_model(const Survey *survey, const SurveyedFolder *folder,
                                       const char *name, size_t length)
{
    const Listing *beside_model = survey->folders.items[0].listing;
    const Listing *beside_folder =
        folder->parent == NO_PARENT ? beside_model : survey->folders.items[folder->parent].listing;
    for (size_t end = length; end > 0; end--) {
        if (end < length && !strchr("._- ", name[end]))
            continue;
        const uint64_t key = name_key(name, end);
        if (key == survey->stem_key)
            return false;
        if (has_entry(beside_model, key, ENTRY_MODEL_STEM) ||
            has_entry(beside_folder, key, ENTRY_MODEL_STEM))
            return true;
    }
    return false;
}

/* With "oak/bark.png" wanted and a folder "oak" at hand, the "bark.png" in "elm" is not meant. */
static bool stands_beside_wanted_folder(const Survey *survey, const SurveyedFolder *folder,
                                        const PathEnd *wanted)
{
    if (wanted->count < 2 || folder->parent == NO_PARENT)
        return false;
    const Listing *listing = survey->folders.items[folder->parent].listing;
    const ListingEntry *entry = listing_next(listing, wanted->keys[1], ENTRY_FOLDER, NULL);
    const char *name = entry ? listing_name(listing, entry) : NULL;
    return name && !name_is_generic(name, strlen(name));
}

/* The folders from the file's upwards are looked at. The first with a name of its own that leads to
 * another model is that asset's, and so is any that holds one. The reference may still name them.
 */
bool survey_is_foreign(const Survey *survey, const SurveyedFolder *folder, const PathEnd *wanted,
                       size_t matched)
{
    for (size_t height = 1; folder && !folder->is_common; height++) {
        const size_t end = strlen(folder->path);
        const size_t start = path_parent_length(folder->path, end);
        const char *name = folder->path + start;
        const size_t length = end - 1 - start;
        const bool is_named = matched > height;
        const bool has_own_name =
            !name_is_generic(name, length) && !is_on_own_path(survey, name_key(name, length));
        if (has_own_name &&
            (folder->leads_to_model || is_named_after_other_model(survey, folder, name, length)))
            return !is_named;
        if (!is_named &&
            (folder->holds_model ||
             (has_own_name && height == 1 && stands_beside_wanted_folder(survey, folder, wanted))))
            return true;
        folder = folder->parent == NO_PARENT ? NULL : &survey->folders.items[folder->parent];
    }
    return false;
}
