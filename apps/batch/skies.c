#include "skies.h"

#include "escape.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>

enum {
    MOST_SKIES = 100000,
};

/* By their bytes, so that the order does not depend on the locale. */
static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Collections keep previews and thumbnails beside their maps, so 8-bit formats are passed over. */
static bool is_sky(const FTSENT *entry)
{
    return entry->fts_info == FTS_F &&
           fnmatch("*.@(hdr|exr|pfm)", entry->fts_name, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static bool list_skies(FTS *walk, Skies *skies, HelioError *error)
{
    const size_t start = strlen(path_join(skies->folder, "").text);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            return fail(error, HELIO_BAD_INPUT, "%s: cannot list: %s", entry->fts_path,
                        strerror(entry->fts_errno));
        else if (is_sky(entry) &&
                 json_array_append_new(skies->names, escape_text(entry->fts_path + start)) != 0)
            return fail_out_of_memory(error);
        if (json_array_size(skies->names) > MOST_SKIES)
            break;
    }
    return json_array_size(skies->names) - 1 < MOST_SKIES ||
           fail(error, HELIO_BAD_INPUT,
                "%s: a folder of environments must hold from 1 to %d .hdr, .exr or .pfm files",
                skies->folder, MOST_SKIES);
}

bool skies_find(const HelioWorldOptions *world, Skies *out, HelioError *error)
{
    *out = (Skies){0};
    if (world->environment != HELIO_ENVIRONMENT_FILE || !path_is_folder(world->environment_path))
        return true;
    *out = (Skies){world->environment_path, json_array()};
    HelioPath root = path_join(out->folder, "");
    FTS *walk = fts_open((char *[]){root.text, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return fail_out_of_memory(error);
    const bool ok = list_skies(walk, out, error);
    fts_close(walk);
    return ok;
}

void skies_free(Skies *skies)
{
    json_decref(skies->names);
}

static HelioPath sky_path(const Skies *skies, size_t index)
{
    return path_join(skies->folder, unescape_text(text_at(skies->names, index)).text);
}

Fingerprint skies_fingerprint(const Skies *skies)
{
    uint64_t hash = FNV_START;
    for (size_t i = 0; i < json_array_size(skies->names); i++)
        hash = fnv_text(fnv_text(hash, text_at(skies->names, i)),
                        fingerprint_digest((Sources){.path = sky_path(skies, i).text}).text);
    return fingerprint_of(hash);
}

bool skies_draw(const Skies *skies, const Dice *dice, bool is_per_view, bool keeps_rotation,
                HelioWorldOptions *world, HelioPath *path)
{
    const size_t count = json_array_size(skies->names);
    const size_t index = (size_t)(dice_roll(dice, "env", is_per_view) * (double)count);
    *path = sky_path(skies, index);
    world->environment_path = path->text;
    if (!dice_record(dice, "env", is_per_view, json_incref(json_array_get(skies->names, index))))
        return false;
    if (keeps_rotation)
        return true;
    const float degrees = (float)(360.0 * dice_roll(dice, "env-rotation", is_per_view));
    world->environment_rotation_degrees = degrees;
    return dice_record(dice, "env-rotation", is_per_view, json_real(degrees));
}
