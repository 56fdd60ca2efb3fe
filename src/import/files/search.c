#include "import/files/search.h"

#include "import/shared.h"

#include <strings.h>

static HelioError *first_obstacle(Search *search)
{
    return search->obstacle.status == HELIO_OK ? &search->obstacle : NULL;
}

/* `status` is set on success. */
static bool may_open(Search *search, const char *path, struct stat *status)
{
    char real_path[PATH_MAX];
    if (!realpath(path, real_path) || stat(real_path, status) != 0)
        return false;
    if (!S_ISREG(status->st_mode))
        return error_set(first_obstacle(search), HELIO_BAD_INPUT, "%s is not a regular file", path);
    return boundary_holds(search->boundary, real_path) ||
           error_set(first_obstacle(search), HELIO_BAD_INPUT,
                     "%s lies outside %s, so it is not opened; allow it with --asset-root DIR",
                     path, search->boundary->folders[0]);
}

/* ---- In a zip file ------------------------------------------------------------------------- */

/* Takes out each "." and "..". False if the path climbs above its start. */
static bool simplify(char *path)
{
    size_t length = 0;
    for (const char *part = path; *part; part += strspn(part, "/")) {
        const size_t size = strcspn(part, "/");
        if (size == 2 && strncmp(part, "..", size) == 0) {
            if (length == 0)
                return false;
            length = path_parent_length(path, length);
        } else if (size > 1 || (size == 1 && *part != '.')) {
            const size_t copied = size + (part[size] == '/');
            memmove(path + length, part, copied);
            length += copied;
        }
        part += size;
    }
    path[length] = '\0';
    return true;
}

static bool try_in_zip(Search *search, size_t zip, const char *inner_path)
{
    const Import *import = search->import;
    const char *zip_path = sources_at(import, zip)->path;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", inner_path);
    if (!simplify(path))
        return error_set(first_obstacle(search), HELIO_BAD_INPUT,
                         "it climbs out of %s, so it is not opened", zip_path);
    HelioError why;
    if (sources_descend(import, zip, path, &search->member, &why))
        return search->member != NO_SOURCE;
    search->member = NO_SOURCE;
    import->scene->has_lost_a_name |= why.status == HELIO_OUT_OF_MEMORY;
    search->tie = why; /* A damaged zip file ends the search as a tie does. */
    return true;
}

static bool try_in_own_zip(Search *search)
{
    const Boundary *boundary = search->boundary;
    return try_in_zip(search, sources_find(search->import, boundary->scene_path),
                      search->path + strlen(boundary->folders[0]));
}

/* ---- On disk ------------------------------------------------------------------------------- */

/* Respells the last part of the search's path as its folder has it. False if nothing there fits. */
static bool match_last_part(Search *search)
{
    char real_folder[PATH_MAX];
    const Folder *folder = path_resolve_folder(search->path, real_folder)
                               ? folders_list(search->import, real_folder, false, NULL)
                               : NULL;
    char *name = (char *)path_base_name(search->path);
    const ListingEntry *twin = NULL;
    const ListingEntry *entry = folder ? listing_match(folder->listing, name, &twin) : NULL;
    if (!entry)
        return false;
    const char *spelling = listing_name(folder->listing, entry);
    if (twin)
        return error_set(&search->tie, HELIO_BAD_INPUT, "%.*s" TIE_MESSAGE,
                         (int)(name - search->path), search->path, spelling,
                         listing_name(folder->listing, twin));
    search->has_folded_unicode |= strcasecmp(name, spelling) != 0;
    memcpy(name, spelling, strlen(spelling) + 1);
    return true;
}

static bool try_through_zip(Search *search, const char *inner_path)
{
    struct stat status;
    size_t zip = 0;
    if (!may_open(search, search->path, &status))
        return false;
    if (sources_add_file(search->import, search->path, &zip))
        return try_in_zip(search, zip, inner_path);
    search->import->scene->has_lost_a_name = true;
    return false;
}

/* The search's path starts as the folder. If nothing is found it ends with all of `rest`. */
static bool walk(Search *search, const char *rest)
{
    char *path = search->path;
    struct stat status;
    while (*rest && strlen(path) < PATH_MAX) {
        const size_t size = strspn(rest, "/") + strcspn(rest + strspn(rest, "/"), "/");
        strncat(path, rest, size);
        rest += size;
        if (lstat(path, &status) != 0 && !match_last_part(search))
            break;
        if (!*rest)
            return may_open(search, path, &status);
        if (helio_file_kind(path) != HELIO_FILE_ARCHIVE || stat(path, &status) != 0 ||
            S_ISDIR(status.st_mode))
            continue;
        if (try_through_zip(search, rest))
            return true;
        break;
    }
    strncat(path, rest, sizeof search->path - 1 - strlen(path));
    return search->tie.status != HELIO_OK;
}

bool search_try_beside(Search *search, const char *neighbour, const char *relative)
{
    const int folder_length = (int)(path_base_name(neighbour) - neighbour);
    search->member = NO_SOURCE;
    if (snprintf(search->path, PATH_MAX, "%.*s%s", folder_length, neighbour, relative) >= PATH_MAX)
        return false;
    if (search->boundary->is_zip)
        return try_in_own_zip(search);
    struct stat status;
    if (lstat(search->path, &status) == 0)
        return may_open(search, search->path, &status);
    search->path[folder_length] = '\0';
    return walk(search, relative);
}

/* The path is spelled from the model's folder, as the user spelled that, so that messages are short
 * and a batch's records hold when the folder moves. */
static void spell_from_model(const Search *search, const char *real_path, char path[2 * PATH_MAX])
{
    const char *model = search->import->model_path;
    char origin[PATH_MAX] = "/";
    if (search->boundary->is_zip || !path_resolve_folder(model, origin)) {
        snprintf(path, PATH_MAX, "%s", real_path);
        return;
    }
    snprintf(path, PATH_MAX, "%.*s", (int)(path_base_name(model) - model), model);
    size_t common = strlen(origin);
    for (; strncmp(origin, real_path, common) != 0; common = path_parent_length(origin, common))
        strncat(path, "../", 2 * PATH_MAX - 1 - strlen(path));
    strncat(path, real_path + common, 2 * PATH_MAX - 1 - strlen(path));
}

bool search_try_real_path(Search *search, const char *real_path)
{
    struct stat status;
    char folder[PATH_MAX];
    char resolved[2 * PATH_MAX];
    search->member = NO_SOURCE;
    if (!may_open(search, real_path, &status) || !path_resolve_folder(real_path, folder))
        return false;
    snprintf(resolved, sizeof resolved, "%s%s", folder, path_base_name(real_path));
    spell_from_model(search, resolved, search->path);
    return true;
}

/* ---- Anywhere ------------------------------------------------------------------------------ */

typedef struct Match {
    char path[PATH_MAX]; /* Real. It is empty if there is no match. */
    size_t parts, ring;
    struct stat status;
} Match;

typedef struct Ranking {
    Match best;
    char rival[PATH_MAX];   /* Another file that fits as well as the best, or empty. */
    char foreign[PATH_MAX]; /* The nearest that was passed over as another asset's, or empty. */
} Ranking;

/* Folders come nearest first, so a later file never wins by its ring. */
static void rank(Search *search, Ranking *ranking, Match *match)
{
    Match *best = &ranking->best;
    const bool is_equal = best->path[0] && match->parts == best->parts && match->ring == best->ring;
    if (is_equal ? ranking->rival[0] : match->parts <= best->parts)
        return;
    const bool is_zip = search->boundary->is_zip;
    if (!is_zip && !may_open(search, match->path, &match->status))
        return;
    if (!is_equal) {
        *best = *match;
        ranking->rival[0] = '\0';
    } else if (is_zip || match->status.st_ino != best->status.st_ino ||
               match->status.st_dev != best->status.st_dev) {
        memcpy(ranking->rival, match->path, PATH_MAX);
    }
}

static void rank_folder(Search *search, const Survey *survey, const SurveyedFolder *folder,
                        const PathEnd *wanted, Ranking *ranking)
{
    const ListingEntry *entry = NULL;
    while ((entry = listing_next(folder->listing, wanted->keys[0], ENTRY_FILE, entry))) {
        Match match = {.ring = folder->ring};
        if (snprintf(match.path, PATH_MAX, "%s%s", folder->path,
                     listing_name(folder->listing, entry)) >= PATH_MAX)
            continue;
        match.parts = path_end_match(wanted, match.path);
        if (!survey_is_foreign(survey, folder, wanted, match.parts))
            rank(search, ranking, &match);
        else if (!ranking->foreign[0])
            memcpy(ranking->foreign, match.path, PATH_MAX);
    }
}

bool search_try_anywhere(Search *search, const PathEnd *wanted, size_t parts_to_beat)
{
    const Survey *survey = survey_get(search->import, search->boundary);
    Ranking ranking = {.best.parts = parts_to_beat};
    for (size_t i = 0; i < survey->folders.count; i++)
        rank_folder(search, survey, &survey->folders.items[i], wanted, &ranking);
    char other[2 * PATH_MAX];
    if (!ranking.best.path[0] && ranking.foreign[0]) {
        spell_from_model(search, ranking.foreign, other);
        error_write(first_obstacle(search), HELIO_BAD_INPUT,
                    "it is missing, and %s seems to be another model's; if that is meant, name its "
                    "path in the reference",
                    other);
    }
    if (!ranking.best.path[0])
        return false;
    search->member = NO_SOURCE;
    spell_from_model(search, ranking.best.path, search->path);
    if (!ranking.rival[0])
        return !search->boundary->is_zip || try_in_own_zip(search);
    spell_from_model(search, ranking.rival, other);
    error_write(&search->tie, HELIO_BAD_INPUT, TIE_MESSAGE, search->path, other);
    return true;
}
