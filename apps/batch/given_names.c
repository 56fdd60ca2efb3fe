/* Assets arrive with the names that they would get in an empty folder. Each step below names those
 * that the steps before could not. */
#include "given_names.h"

#include "escape.h"
#include "listed_names.h"
#include "name_set.h"
#include "record.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_LOOKALIKES = 64, /* Tried for one asset, among those whose own files start alike. */
};

typedef struct Naming {
    json_t *names;
    const Store *store;
    AssetList *assets;
    const AssetList *others;
    bool *is_named; /* For each of `assets`. */
    ListedNames listed;
    NameSet *proposals; /* The automatic names that assets arrived with, and their numbers. */
    NameSet *held;      /* The names whose assets are among the inputs. The rest are orphans. */
    NameSet *moves;     /* From one folder to another, each with the votes for it. */
    NameSet *taken;     /* In lower case: names with 1, and the folders above them with 0. */
    json_t *lookalikes; /* Lists of orphans, by their stems and the starts of their own files. */
    bool has_memory;
} Naming;

static bool set_line(json_t *names, const char *name, const char *place, const char *full_path,
                     bool is_listed)
{
    return ledger_set(names, name,
                      json_pack("{ss so so*}", "place", place, "path", escape_text(full_path),
                                "listed", is_listed ? json_true() : NULL));
}

static bool is_listed(const json_t *line)
{
    return json_is_true(json_object_get(line, "listed"));
}

bool given_names_set(json_t *names, const char *name, const char *place, const char *full_path)
{
    json_t *line = ledger_find(names, name);
    const bool ok = is_listed(line) || set_line(names, name, place, full_path, false);
    json_decref(line);
    return ok;
}

static void add(Naming *naming, NameSet **set, const char *name, int value)
{
    naming->has_memory &= name_set_add(set, name, value);
}

/* The shard's own assets are numbered first. */
static const Asset *input_at(const Naming *naming, size_t number)
{
    const size_t own = naming->assets->count;
    return number < own ? &naming->assets->items[number] : &naming->others->items[number - own];
}

static HelioPath path_of(const Naming *naming, const char *name)
{
    json_t *line = ledger_find(naming->names, name);
    const HelioPath path = unescape_text(text_of(line, "path"));
    json_decref(line);
    return path;
}

static json_t *read_record(const Naming *naming, const char *name, const char *file)
{
    return store_read_record(naming->store, name, file);
}

static bool is_given(const Naming *naming, const char *name)
{
    json_t *line = ledger_find(naming->names, name);
    json_decref(line);
    return line != NULL;
}

static bool is_orphan(const Naming *naming, const char *name)
{
    if (name_set_find(naming->held, name) || !asset_name_is_safe(name))
        return false;
    json_t *line = ledger_find(naming->names, name);
    const bool is_free = line && !is_listed(line) && !listed_names_find(&naming->listed, name);
    json_decref(line);
    return is_free;
}

static void give(Naming *naming, Asset *asset, const char *name)
{
    const HelioPath copy = path_format("%s", name); /* It may be the asset's own. */
    naming->is_named[asset - naming->assets->items] = true;
    add(naming, &naming->held, copy.text, 0);
    naming->has_memory &=
        asset_set_name(asset, copy.text) &&
        set_line(naming->names, copy.text, fingerprint_place(asset->full_path).text,
                 asset->full_path, false);
}

static void for_each_unnamed(Naming *naming, void (*step)(Naming *naming, Asset *asset))
{
    for (size_t i = 0; naming->has_memory && i < naming->assets->count; i++)
        if (!naming->is_named[i])
            step(naming, &naming->assets->items[i]);
}

/* ---- By path ------------------------------------------------------------------------------- */

static bool is_proposed_for(const Naming *naming, const char *name, const char *place)
{
    const NameSet *proposal = name_set_find(naming->proposals, name);
    return proposal &&
           strcmp(fingerprint_place(input_at(naming, (size_t)proposal->value)->full_path).text,
                  place) == 0;
}

/* An object from each place to its name. Format 1 could give one asset several, of which it used
 * the one that the inputs propose. So can a list, with another up axis or other poses for each, and
 * its names are for no asset that does not propose them. */
static json_t *index_places(const Naming *naming)
{
    json_t *names = naming->names;
    json_t *places = json_object();
    const char *key = NULL;
    json_t *text = NULL;
    json_object_foreach(names, key, text)
    {
        json_t *line = ledger_get(names, key);
        const char *place = text_of(line, "place");
        const HelioPath name = unescape_text(key);
        if (asset_name_is_safe(name.text) &&
            (is_listed(line) ? is_proposed_for(naming, name.text, place)
                             : !json_object_get(places, place) ||
                                   name_set_find(naming->proposals, name.text)) &&
            json_object_set_new(places, place, json_string(key)) != 0) {
            json_decref(places);
            places = NULL;
        }
        json_decref(line);
    }
    return places;
}

/* Fails if a list wants a name that is still another input's. */
static bool name_by_place(Naming *naming)
{
    const size_t own = naming->assets->count, count = own + naming->others->count;
    for (size_t i = 0; i < count; i++)
        if (!input_at(naming, i)->name_is_listed)
            add(naming, &naming->proposals, input_at(naming, i)->name, (int)i);
    if (!naming->proposals)
        return true;
    json_t *places = index_places(naming);
    naming->has_memory &= places != NULL;
    bool ok = true;
    for (size_t i = 0; ok && naming->has_memory && i < count; i++) {
        const Asset *asset = input_at(naming, i);
        const char *key = text_of(places, fingerprint_place(asset->full_path).text);
        if (!key[0] || asset->name_is_listed)
            continue;
        const HelioPath name = unescape_text(key);
        const Asset *listed = listed_names_find(&naming->listed, name.text);
        if (listed) {
            ok = (strcmp(listed->full_path, asset->full_path) == 0 &&
                  strcmp(listed->name, name.text) == 0) ||
                 listed_names_refuse(listed, naming->store->folder, name.text, asset->path);
            continue;
        }
        add(naming, &naming->held, name.text, 0);
        if (i < own) {
            naming->has_memory &= asset_set_name(&naming->assets->items[i], name.text);
            naming->is_named[i] = true;
        }
    }
    json_decref(places);
    return ok;
}

/* ---- By a list ----------------------------------------------------------------------------- */

static bool has_record(const Naming *naming, const char *name, const char *file)
{
    json_t *record = read_record(naming, name, file);
    json_decref(record);
    return record != NULL;
}

/* A list may say that a name is now another file's. But it cannot put an asset inside another's
 * folder, round it, or beside it with only another letter case. */
static bool check_listed(const Naming *naming)
{
    const char *key = NULL;
    json_t *text = NULL;
    json_object_foreach(naming->listed.count > 0 ? naming->names : NULL, key, text)
    {
        const HelioPath name = unescape_text(key);
        const Asset *listed = listed_names_find(&naming->listed, name.text);
        if (listed && strcmp(listed->name, name.text) != 0 &&
            (has_record(naming, name.text, FOLDER_MARKER) ||
             has_record(naming, name.text, FOLDER_DRAFT)))
            return listed_names_refuse(listed, naming->store->folder, name.text,
                                       path_of(naming, name.text).text);
    }
    return true;
}

static void name_if_listed(Naming *naming, Asset *asset)
{
    if (!asset->name_is_listed)
        return;
    naming->is_named[asset - naming->assets->items] = true;
    naming->has_memory &=
        set_line(naming->names, asset->name, fingerprint_place(asset->full_path).text,
                 asset->full_path, true);
}

/* ---- By content ---------------------------------------------------------------------------- */

/* A finished folder that was copied in has no line, though its name is in use. */
static void notice_copied_folder(Naming *naming, Asset *asset)
{
    json_t *record =
        is_given(naming, asset->name) ? NULL : read_record(naming, asset->name, FOLDER_MARKER);
    if (fingerprint_is_at(record, "place", fingerprint_place(asset->full_path)))
        give(naming, asset, asset->name);
    else if (record)
        naming->has_memory &=
            given_names_set(naming->names, asset->name, text_of(record, "place"), "");
    json_decref(record);
}

/* The other input that arrived with this name, if it is still in need of one. */
static const Asset *find_rival(const Naming *naming, const Asset *asset, const char *name)
{
    const NameSet *proposal = name_set_find(naming->proposals, name);
    const size_t number = proposal ? (size_t)proposal->value : 0;
    if (!proposal || (number < naming->assets->count && naming->is_named[number]))
        return NULL;
    return input_at(naming, number) == asset ? NULL : input_at(naming, number);
}

/* The two folders, if the orphan was moved from one to the other and became this asset. */
static HelioPath describe_move(const Naming *naming, const Asset *asset, const char *name)
{
    const HelioPath from = path_of(naming, name);
    size_t before = strlen(from.text), now = strlen(asset->full_path);
    for (; before > 0 && now > 0 && from.text[before - 1] == asset->full_path[now - 1]; now--)
        before--;
    return path_format("%.*s\n%.*s", (int)before, from.text, (int)now, asset->full_path);
}

static bool try_same_content(Naming *naming, Asset *asset, const char *name)
{
    json_t *record = read_record(naming, name, FOLDER_MARKER);
    if (!record)
        record = read_record(naming, name, FOLDER_DRAFT);
    if (!record)
        return false;
    const Asset *rival = find_rival(naming, asset, name);
    const bool is_same =
        record_is_of(record, asset->path) && !(rival && record_is_of(record, rival->path));
    json_decref(record);
    const HelioPath move = describe_move(naming, asset, name);
    add(naming, &naming->moves, move.text, 0);
    if (naming->has_memory)
        name_set_find(naming->moves, move.text)->value += is_same ? 1 : -1;
    if (is_same)
        give(naming, asset, name);
    return is_same;
}

/* Tries the orphans whose names this asset's path could have led to, the longest first. */
static void try_orphans(Naming *naming, Asset *asset,
                        bool (*try)(Naming *naming, Asset *asset, const char *name))
{
    const HelioPath proposal = path_format("%s", asset->name);
    if (is_orphan(naming, proposal.text) && try(naming, asset, proposal.text))
        return;
    HelioPath path = path_format("%s", asset->full_path);
    char *dot = path.text + path_stem_length(path.text);
    const char *endings = *dot ? "-" : "";
    for (size_t i = 0; i <= strlen(endings); i++) {
        *dot = endings[i]; /* First with the extension, and then without. */
        for (const char *slash = strchr(path.text, '/'); slash; slash = strchr(slash + 1, '/'))
            if (strcmp(slash + 1, proposal.text) != 0 && is_orphan(naming, slash + 1) &&
                try(naming, asset, slash + 1))
                return;
    }
}

static void name_by_content(Naming *naming, Asset *asset)
{
    try_orphans(naming, asset, try_same_content);
}

static HelioPath stem_of(const char *path)
{
    const size_t start = path_folder_length(path);
    return path_format("%.*s", (int)(path_stem_length(path) - start), path + start);
}

/* Only orphans with the stem of an unnamed asset are read. */
static void index_lookalikes(Naming *naming)
{
    NameSet *stems = NULL;
    for (size_t i = 0; i < naming->assets->count; i++)
        if (!naming->is_named[i])
            add(naming, &stems, stem_of(naming->assets->items[i].path).text, 0);
    const char *key = NULL;
    json_t *text = NULL;
    json_object_foreach(naming->names, key, text)
    {
        const HelioPath name = unescape_text(key);
        if (!stems || !is_orphan(naming, name.text))
            continue;
        const HelioPath path = path_of(naming, name.text);
        const HelioPath stem = stem_of(path.text[0] ? path.text : name.text);
        if (!name_set_find(stems, stem.text))
            continue;
        json_t *record = read_record(naming, name.text, FOLDER_MARKER);
        const HelioPath look =
            path_format("%s/%s", stem.text,
                        text_of(record, record_is_first_format(record) ? "content" : "head"));
        if (!json_object_get(naming->lookalikes, look.text))
            json_object_set_new_nocheck(naming->lookalikes, look.text, json_array());
        naming->has_memory &= json_array_append_new(json_object_get(naming->lookalikes, look.text),
                                                    json_string(key)) == 0;
        json_decref(record);
    }
    name_set_free(&stems);
}

/* A name may hold a folder that its asset no longer lies in. */
static void name_by_lookalike(Naming *naming, Asset *asset)
{
    if (json_object_size(naming->lookalikes) == 0)
        return;
    const HelioPath look = path_format("%s/%s", stem_of(asset->path).text,
                                       fingerprint_heads((Sources){.path = asset->path}).text);
    const json_t *keys = json_object_get(naming->lookalikes, look.text);
    for (size_t i = 0; i < json_array_size(keys) && i < MOST_LOOKALIKES; i++) {
        const HelioPath name = unescape_text(text_at(keys, i));
        if (is_orphan(naming, name.text) && try_same_content(naming, asset, name.text))
            return;
    }
}

/* An orphan with other content is still this asset if most of its neighbours moved the same way
 * unchanged. If half did, or it has no finished pictures to lose, it is so unless its own file is
 * still there, and differs. */
static bool try_edited(Naming *naming, Asset *asset, const char *name)
{
    const NameSet *move = name_set_find(naming->moves, describe_move(naming, asset, name).text);
    json_t *record = read_record(naming, name, FOLDER_MARKER);
    const HelioPath before = path_of(naming, name);
    const bool may_be_same = ((move && move->value == 0) || !text_of(record, "place")[0]) &&
                             (access(before.text, F_OK) != 0 ||
                              strcmp(fingerprint_heads((Sources){.path = before.text}).text,
                                     fingerprint_heads((Sources){.path = asset->path}).text) == 0);
    json_decref(record);
    const bool is_same =
        ((move && move->value > 0) || may_be_same) && !find_rival(naming, asset, name);
    if (is_same)
        give(naming, asset, name);
    return is_same;
}

static void name_if_edited(Naming *naming, Asset *asset)
{
    try_orphans(naming, asset, try_edited);
}

/* ---- New names ----------------------------------------------------------------------------- */

static HelioPath fold_case(const char *name)
{
    HelioPath folded = path_format("%s", name);
    for (char *letter = folded.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return folded;
}

static void take(Naming *naming, const char *name)
{
    HelioPath folded = fold_case(name);
    add(naming, &naming->taken, folded.text, 1);
    for (char *slash = NULL; (slash = strrchr(folded.text, '/'));) {
        *slash = '\0';
        add(naming, &naming->taken, folded.text, 0);
    }
}

static void name_if_free(Naming *naming, Asset *asset)
{
    HelioPath folded = fold_case(asset->name);
    bool is_taken = name_set_find(naming->taken, folded.text) ||
                    listed_names_find(&naming->listed, asset->name);
    for (char *slash = NULL; !is_taken && (slash = strrchr(folded.text, '/'));) {
        *slash = '\0';
        const NameSet *above = name_set_find(naming->taken, folded.text);
        is_taken = above && above->value;
    }
    if (!is_taken) {
        give(naming, asset, asset->name);
        take(naming, asset->name);
    }
}

/* As in an empty folder, a name grows by its extension beside its namesake, or else by a parent
 * folder, or else by a number. */
static void name_anew(Naming *naming, Asset *asset)
{
    const bool *is_named = &naming->is_named[asset - naming->assets->items];
    const HelioPath holder = path_of(naming, asset->name);
    const size_t length = path_folder_length(asset->full_path);
    const bool is_beside = path_folder_length(holder.text) == length &&
                           strncmp(holder.text, asset->full_path, length) == 0;
    const HelioPath flat = asset_flat_name(asset);
    if (is_beside && !asset->name_has_extension)
        naming->has_memory &= asset_add_extension(asset);
    else if (asset_has_parent(asset))
        naming->has_memory &= asset_add_parent(asset);
    for (size_t number = 2; naming->has_memory; number++) {
        name_if_free(naming, asset);
        if (*is_named)
            return;
        naming->has_memory &= asset_set_name(asset, path_format("%s-%zu", flat.text, number).text);
    }
}

static void name_the_rest(Naming *naming)
{
    for_each_unnamed(naming, notice_copied_folder);
    for_each_unnamed(naming, name_by_content);
    index_lookalikes(naming);
    for_each_unnamed(naming, name_by_lookalike);
    for_each_unnamed(naming, name_if_edited);
    const char *key = NULL;
    json_t *text = NULL;
    json_object_foreach(naming->names, key, text) take(naming, unescape_text(key).text);
    for_each_unnamed(naming, name_if_free);
    for_each_unnamed(naming, name_anew);
}

bool given_names_apply(json_t *names, const Store *store, AssetList *assets,
                       const AssetList *others)
{
    Naming naming = {names,
                     store,
                     assets,
                     others,
                     calloc(assets->count + 1, sizeof(bool)),
                     .lookalikes = json_object()};
    naming.has_memory =
        listed_names_gather(assets, others, &naming.listed) && naming.is_named && naming.lookalikes;
    const bool ok = naming.has_memory && check_listed(&naming) && name_by_place(&naming);
    if (ok)
        for_each_unnamed(&naming, name_if_listed);
    if (ok && naming.has_memory && memchr(naming.is_named, false, assets->count))
        name_the_rest(&naming);
    free((void *)naming.listed.assets);
    free(naming.is_named);
    name_set_free(&naming.proposals);
    name_set_free(&naming.held);
    name_set_free(&naming.moves);
    name_set_free(&naming.taken);
    json_decref(naming.lookalikes);
    return (naming.has_memory || refuse("out of memory while naming the assets")) && ok;
}

size_t given_names_count_missing(json_t *names, const AssetList *others)
{
    const Naming naming = {names, .assets = &(AssetList){0}, .others = others};
    json_t *places = others->count > 0 ? index_places(&naming) : NULL;
    size_t count = 0;
    for (size_t i = 0; i < others->count; i++) {
        const Asset *asset = &others->items[i];
        json_t *line = ledger_find(names, asset->name);
        count += !line && (asset->name_is_listed ||
                           !json_object_get(places, fingerprint_place(asset->full_path).text));
        json_decref(line);
    }
    json_decref(places);
    return count;
}
