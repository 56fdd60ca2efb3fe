/* Finding the files that a scene refers to: what a reference may look like, and the order in which
 * places are tried. docs/file-support.md gives the rules. */
#include "base/text.h"
#include "import/files/names.h"
#include "import/files/search.h"
#include "import/model.h"
#include "import/shared.h"

#include <ctype.h>
#include <strings.h>

enum {
    MAX_SPELLINGS = 5,
    MAX_NEIGHBOURS = 3,
};

typedef enum Anchor {
    ANCHOR_RELATIVE,
    ANCHOR_ABSOLUTE, /* A path on the author's machine. */
    ANCHOR_PACKAGE,  /* It starts with the name of a Gazebo model or a ROS package. */
} Anchor;

typedef struct Resolver {
    Search search;
    Boundary zip_boundary;
    Anchor anchor;
    char spellings[MAX_SPELLINGS][PATH_MAX]; /* The first is as it was written. */
    size_t spelling_count;
    const char *neighbours[MAX_NEIGHBOURS]; /* Relative paths start from these files' folders. */
    size_t neighbour_count;
    char link_target[PATH_MAX];
    HelioError tried;  /* The paths, for a message. */
    bool is_as_of_old; /* Release 0.1.0 found the same file. */
} Resolver;

/* ---- Spellings ----------------------------------------------------------------------------- */

/* Trims blanks and quotes from both ends, and replaces backslashes with slashes. */
static void tidy_reference(const char *reference, char tidy[PATH_MAX])
{
    static const char padding[] = " \t\r\n\"";
    snprintf(tidy, PATH_MAX, "%s", reference + strspn(reference, padding));
    for (size_t end = strlen(tidy); end > 0 && strchr(padding, tidy[end - 1]); end--)
        tidy[end - 1] = '\0';
    for (char *backslash = strchr(tidy, '\\'); backslash; backslash = strchr(backslash, '\\'))
        *backslash = '/';
}

static bool skip_prefix(const char **text, const char *prefix)
{
    const bool has_it = strncasecmp(*text, prefix, strlen(prefix)) == 0;
    *text += has_it ? strlen(prefix) : 0;
    return has_it;
}

/* The path without its scheme or drive, or NULL for a URL that names no local file. */
static const char *take_anchor(const char *path, Anchor *anchor)
{
    *anchor = ANCHOR_PACKAGE;
    if (skip_prefix(&path, "model://") || skip_prefix(&path, "package://"))
        return path;
    if (skip_prefix(&path, "file:"))
        skip_prefix(&path, "//");
    const char *drive = path + (*path == '/');
    const bool has_drive = isalpha((unsigned char)drive[0]) && drive[1] == ':';
    *anchor = has_drive || *path == '/' ? ANCHOR_ABSOLUTE : ANCHOR_RELATIVE;
    if (has_drive)
        return drive + 2;
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    return strstr(path, "://") ? NULL : path;
}

static void add_spelling(Resolver *resolver, const char *path, size_t length, const char *ending)
{
    char *spelling = resolver->spellings[resolver->spelling_count];
    resolver->spelling_count +=
        snprintf(spelling, PATH_MAX, "%.*s%s", (int)length, path, ending) < PATH_MAX;
}

static void list_spellings(Resolver *resolver, const char *path)
{
    char decoded[PATH_MAX];
    const size_t length = text_decode_percent(path, (uint8_t *)decoded);
    add_spelling(resolver, path, strlen(path), "");
    if (length < strlen(path) && length == strlen(decoded)) /* %00 would cut the name. */
        add_spelling(resolver, decoded, length, "");
    for (size_t i = 0, count = resolver->spelling_count; i < count; i++)
        add_spelling(resolver, resolver->spellings[i], strlen(resolver->spellings[i]), ".gz");
    /* Sketchfab gives the JPEG files in its downloads the longer extension. */
    if (strcasecmp(path_extension(path), ".jpg") == 0)
        add_spelling(resolver, path, name_stem_length(path), ".jpeg");
}

/* ---- Places -------------------------------------------------------------------------------- */

static void add_neighbour(Resolver *resolver, const char *path)
{
    const size_t length = (size_t)(path_base_name(path) - path);
    for (size_t i = 0; i < resolver->neighbour_count; i++) {
        const char *known = resolver->neighbours[i];
        if (path_base_name(known) == known + length && strncmp(known, path, length) == 0)
            return;
    }
    resolver->neighbours[resolver->neighbour_count++] = path;
}

/* A path starts beside the referring file, beside its target if it is a link, or beside the top
 * file, which in a zip file is the model. */
static void resolver_init(Resolver *resolver, const Import *import)
{
    const size_t referrer = sources_find(import, import->path);
    const size_t outermost = sources_outermost(import, referrer);
    const bool is_in_zip = outermost != referrer;
    if (is_in_zip)
        boundary_init_zip(&resolver->zip_boundary, sources_at(import, outermost)->path);
    resolver->search.import = import;
    resolver->search.boundary = is_in_zip ? &resolver->zip_boundary : &import->shared->boundary;
    add_neighbour(resolver, import->path);
    struct stat status;
    if (lstat(import->path, &status) == 0 && S_ISLNK(status.st_mode) &&
        realpath(import->path, resolver->link_target))
        add_neighbour(resolver, resolver->link_target);
    if (!is_in_zip)
        add_neighbour(resolver, import->shared->boundary.scene_path);
    else if (sources_outermost(import, sources_find(import, import->model_path)) == outermost)
        add_neighbour(resolver, import->model_path);
}

static bool try_each_neighbour(Resolver *resolver, const char *relative, bool is_reported)
{
    Search *search = &resolver->search;
    for (size_t i = 0; i < resolver->neighbour_count; i++) {
        if (search_try_beside(search, resolver->neighbours[i], relative)) {
            resolver->is_as_of_old = is_reported && !search->has_folded_unicode;
            return true;
        }
        const char *tried = resolver->tried.message;
        if (is_reported)
            error_write(&resolver->tried, HELIO_OK, "%s%s%s", tried, *tried ? ", " : "",
                        search->path);
    }
    return false;
}

/* A package is a folder beside the model's, or beside one above that. */
static bool try_each_ancestor(Search *search, const char *path)
{
    char origin[PATH_MAX];
    if (!path_resolve_folder(search->import->model_path, origin))
        return false;
    for (size_t length = strlen(origin); length > 0; length = path_parent_length(origin, length)) {
        char candidate[2 * PATH_MAX];
        snprintf(candidate, sizeof candidate, "%.*s%s", (int)length, origin, path);
        if (search_try_real_path(search, candidate))
            return true;
    }
    return false;
}

static bool try_whole_path(Resolver *resolver, size_t spelling)
{
    Search *search = &resolver->search;
    const char *path = resolver->spellings[spelling];
    if (resolver->anchor == ANCHOR_RELATIVE)
        return try_each_neighbour(resolver, path, spelling == 0);
    if (search->boundary->is_zip)
        return false;
    if (resolver->anchor == ANCHOR_PACKAGE)
        return try_each_ancestor(search, path);
    /* A scene must not learn from a message which files exist elsewhere on this machine. */
    const bool is_found = path[0] == '/' && search_try_real_path(search, path);
    search->obstacle = (HelioError){0};
    return is_found;
}

/* Tries each shorter end of the path, from the longest. */
static bool try_ends(Resolver *resolver, size_t spelling, size_t most_parts)
{
    const char *path = resolver->spellings[spelling];
    for (size_t parts = most_parts; parts > 0; parts--) {
        size_t start = strlen(path);
        for (size_t i = 0; i < parts; i++)
            start = path_parent_length(path, start);
        const bool was_tried = start == 0 && resolver->anchor == ANCHOR_RELATIVE;
        if (!was_tried && path[start] != '/' &&
            try_each_neighbour(resolver, path + start, spelling == 0 && parts == 1))
            return true;
    }
    return false;
}

static bool try_longest_end(Resolver *resolver, size_t spelling, bool is_forbidden)
{
    Search *search = &resolver->search;
    const PathEnd wanted = path_end_of(resolver->spellings[spelling]);
    /* The file that is meant exists but may not be used, so only a copy at hand stands in. */
    if (is_forbidden || wanted.count == 0)
        return try_ends(resolver, spelling, 1);
    const bool is_beside = try_ends(resolver, spelling, wanted.count);
    if (search->tie.status != HELIO_OK)
        return true;
    char real_path[PATH_MAX];
    const bool is_real = is_beside && realpath(search->path, real_path);
    const size_t matched = is_beside ? path_end_match(&wanted, search->path) : 0;
    const size_t really_matched = is_real ? path_end_match(&wanted, real_path) : 0;
    const size_t to_beat = matched > really_matched ? matched : really_matched;
    if (to_beat == wanted.count || !search_try_anywhere(search, &wanted, to_beat))
        return is_beside;
    resolver->is_as_of_old = false;
    return true;
}

static bool try_everything(Resolver *resolver, bool may_search)
{
    for (size_t i = 0; i < resolver->spelling_count; i++) {
        if (try_whole_path(resolver, i))
            return true;
    }
    const bool is_forbidden = resolver->search.obstacle.status != HELIO_OK;
    for (size_t i = 0; may_search && i < resolver->spelling_count; i++) {
        if (try_longest_end(resolver, i, is_forbidden))
            return true;
    }
    return false;
}

/* ---- The outcome --------------------------------------------------------------------------- */

static void explain_failure(const Resolver *resolver, const char *reference, HelioError *why)
{
    const Search *search = &resolver->search;
    const HelioError *cause = search->tie.status != HELIO_OK ? &search->tie : &search->obstacle;
    if (cause->status != HELIO_OK)
        error_write(why, HELIO_BAD_INPUT, "cannot use \"%.200s\": %s", reference, cause->message);
    else
        error_write(why, HELIO_IO_ERROR, "cannot find \"%.200s\"; tried %s%s", reference,
                    resolver->tried.message,
                    search->import->shared->survey.is_partial
                        ? ", and the nearest of too many folders to search"
                        : "");
}

/* Whether the path's last folder has a name of its own, unlike "textures". It gives that name's
 * key. */
static bool lies_in_named_folder(const char *path, uint64_t *key)
{
    const size_t end = (size_t)(path_base_name(path) - path);
    const size_t start = path_parent_length(path, end);
    if (end < start + 2 || path[start] == '.')
        return false;
    *key = name_key(path + start, end - 1 - start);
    return !name_is_generic(path + start, end - 1 - start);
}

/* For "wood/diffuse.png", a "metal/diffuse.png" may be the file renamed, or may be the wrong one.
 */
static void warn_if_doubtful(const Resolver *resolver, const char *reference)
{
    const Search *search = &resolver->search;
    uint64_t wanted = 0;
    uint64_t found = 0;
    if (resolver->anchor == ANCHOR_RELATIVE && !resolver->is_as_of_old &&
        lies_in_named_folder(resolver->spellings[0], &wanted) &&
        lies_in_named_folder(search->path, &found) && wanted != found)
        import_warn(search->import, "\"%.200s\" is missing, so %s stands in for it", reference,
                    search->path);
}

static const char *resolve(const Import *import, const char *text, const char *reference,
                           bool may_search, HelioError *why)
{
    Resolver resolver = {0};
    const char *path = take_anchor(text, &resolver.anchor);
    if (!path) {
        error_write(why, HELIO_BAD_INPUT,
                    "\"%.200s\" is a URL, which is never opened; use a relative path", reference);
        return NULL;
    }
    resolver_init(&resolver, import);
    list_spellings(&resolver, path);
    const Search *search = &resolver.search;
    const bool is_over = try_everything(&resolver, may_search);
    const bool is_found = is_over && search->tie.status == HELIO_OK;
    Scene *scene = import->scene;
    size_t index = search->member;
    if (is_found)
        scene->has_lost_a_name |=
            (index == NO_SOURCE && !sources_add_file(import, search->path, &index)) ||
            !references_add(import, text, index);
    if (scene->has_lost_a_name) {
        (void)error_out_of_memory(why);
        return NULL;
    }
    if (is_over && (!is_found || !resolver.is_as_of_old || strstr(text, "://")))
        scene->change_since_v1 = "files that are not where the model says are now searched for";
    if (is_found)
        warn_if_doubtful(&resolver, reference);
    else
        explain_failure(&resolver, reference, why);
    return is_found ? sources_at(import, index)->path : NULL;
}

const char *import_find_file(const Import *import, const char *reference, HelioError *why)
{
    char text[PATH_MAX];
    tidy_reference(reference, text);
    if (*text)
        return resolve(import, text, reference, true, why);
    error_write(why, HELIO_BAD_INPUT, "a file name is empty");
    return NULL;
}

const char *import_find_namesake(const Import *import, const char *extension)
{
    const char *name = path_base_name(import->path);
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%.*s%s", (int)name_stem_length(name), name, extension);
    return resolve(import, text, text, false, NULL);
}
