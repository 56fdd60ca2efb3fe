#include "compile/environment_maps.h"

#include "base/error.h"
#include "base/hash.h"
#include "compile/assets.h"
#include "compile/studio.h"

#define MOST_MAPS_ON_TRIAL 16

/* ---- Dropping ------------------------------------------------------------------------------ */

static void free_map(EnvironmentMap *map)
{
    environment_note_keeper(map->source, false);
    helio_environment_release(map->source);
    buffer_free(&map->rows);
    buffer_free(&map->columns);
}

static void drop_map(EnvironmentStore *store, EnvironmentMap *map)
{
    store->dropped_keys[store->dropped_count++ % MOST_IDLE_MAPS] = map->key;
    EnvironmentMap dropped = *map;
    memmove(map, &store->maps.items[--store->maps.count], sizeof *map);
    free_map(&dropped);
}

static bool was_dropped(const EnvironmentStore *store, uint64_t key)
{
    for (size_t i = 0; i < MOST_IDLE_MAPS; i++) {
        if (store->dropped_keys[i] == key)
            return true;
    }
    return false;
}

typedef struct MapTally {
    size_t count;
    uint64_t bytes;
    EnvironmentMap *oldest;
} MapTally;

static void tally_map(MapTally *tally, EnvironmentMap *map)
{
    tally->count++;
    tally->bytes += environment_map_bytes(map);
    if (!tally->oldest || map->last_render < tally->oldest->last_render)
        tally->oldest = map;
}

/* The map to drop next, or NULL if the store is within its budget. */
static EnvironmentMap *choose_surplus(const EnvironmentStore *store, uint64_t render)
{
    MapTally idle = {0};
    MapTally on_trial = {0};
    for (size_t i = 0; i < store->maps.count; i++) {
        EnvironmentMap *map = &store->maps.items[i];
        if (map->last_render >= render)
            continue;
        tally_map(&idle, map);
        if (map->is_on_trial && !environment_is_held_by_program(map->source))
            tally_map(&on_trial, map);
    }
    if (on_trial.count > MOST_MAPS_ON_TRIAL)
        return on_trial.oldest;
    return idle.count > MOST_IDLE_MAPS || idle.bytes > store->budget ? idle.oldest : NULL;
}

void environment_store_trim(EnvironmentStore *store, uint64_t render)
{
    for (EnvironmentMap *map = NULL; (map = choose_surplus(store, render));)
        drop_map(store, map);
}

void environment_store_free(EnvironmentStore *store)
{
    for (size_t i = 0; i < store->maps.count; i++)
        free_map(&store->maps.items[i]);
    array_free(&store->maps);
}

/* ---- Finding and adding -------------------------------------------------------------------- */

/* A file that changed a moment ago could change again and keep its status. Its key then holds for
 * only one render. */
static uint64_t key_of_world(const HelioWorldOptions *world, uint64_t render)
{
    if (world->environment == HELIO_ENVIRONMENT_MAP)
        return world->environment_map->source.hash;
    struct stat file = {0};
    if (world->environment != HELIO_ENVIRONMENT_FILE || stat(world->environment_path, &file) != 0)
        return world->environment;
    const uint64_t facts[] = {file.st_dev, file.st_ino, (uint64_t)file.st_size,
                              file_is_settled(&file) ? 0 : render + 1};
    return hash_bytes(hash_bytes(0, facts, sizeof facts), &file.st_ctim, sizeof file.st_ctim);
}

static bool create_white_map(HelioImage *image, HelioError *error)
{
    if (!image_create(1, 16, image, error))
        return false;
    for (uint32_t i = 0; i < 4 * image->height; i++)
        image->pixels[i] = 1.0f;
    return true;
}

static HelioEnvironment *load_source(const HelioWorldOptions *world, HelioError *error)
{
    if (world->environment == HELIO_ENVIRONMENT_MAP)
        return helio_environment_retain(world->environment_map);
    if (world->environment == HELIO_ENVIRONMENT_FILE)
        return helio_environment_read(world->environment_path, error);
    HelioImage image;
    const bool is_studio = world->environment == HELIO_ENVIRONMENT_STUDIO;
    return (is_studio ? studio_create : create_white_map)(&image, error)
               ? environment_adopt(image, (RadianceFile){.hash = world->environment}, error)
               : NULL;
}

static void drop_earlier_versions(EnvironmentStore *store, uint64_t path_hash, uint64_t render)
{
    for (size_t i = store->maps.count; path_hash != 0 && i-- > 0;) {
        EnvironmentMap *map = &store->maps.items[i];
        if (map->path_hash == path_hash && map->last_render < render)
            drop_map(store, map);
    }
}

static EnvironmentMap *add_map(Assets *assets, const HelioWorldOptions *world, uint64_t key,
                               ThreadPool *pool, HelioError *error)
{
    EnvironmentStore *store = &assets->environments;
    const bool is_file = world->environment == HELIO_ENVIRONMENT_FILE;
    EnvironmentMap map = {
        .key = key,
        .path_hash = is_file ? hash_text(0, world->environment_path) : 0,
        .is_on_trial = world->environment == HELIO_ENVIRONMENT_MAP && !was_dropped(store, key),
    };
    if (store->budget == 0) {
        const uint64_t share = memory_available() / IDLE_MAP_SHARE_DIVISOR;
        store->budget = share < MOST_IDLE_MAP_BYTES ? share : MOST_IDLE_MAP_BYTES;
    }
    drop_earlier_versions(store, map.path_hash, assets->render);
    map.source = load_source(world, error);
    if (!map.source)
        return NULL;
    environment_note_keeper(map.source, true);
    if (environment_map_build(&map, pool) && array_push(&store->maps, map))
        return &store->maps.items[store->maps.count - 1];
    free_map(&map);
    (void)error_out_of_memory(error);
    return NULL;
}

EnvironmentMap *environment_store_find(const EnvironmentStore *store, uint64_t key)
{
    for (size_t i = 0; i < store->maps.count; i++) {
        if (store->maps.items[i].key == key)
            return &store->maps.items[i];
    }
    return NULL;
}

/* A hash of the world's path and of the render's number, or 0 if the world names no file. */
static uint64_t file_request(const HelioWorldOptions *world, uint64_t render)
{
    return world->environment == HELIO_ENVIRONMENT_FILE ? hash_text(render, world->environment_path)
                                                        : 0;
}

static EnvironmentMap *find_requested(const EnvironmentStore *store, uint64_t request)
{
    for (size_t i = 0; request != 0 && i < store->maps.count; i++) {
        if (store->maps.items[i].last_request == request)
            return &store->maps.items[i];
    }
    return NULL;
}

const EnvironmentMap *environment_store_get(Assets *assets, const HelioWorldOptions *world,
                                            ThreadPool *pool, HelioError *error)
{
    /* A render asks for a file's status once, however many worlds it has. */
    const uint64_t request = file_request(world, assets->render);
    EnvironmentMap *map = find_requested(&assets->environments, request);
    if (map)
        return map;
    const uint64_t key = key_of_world(world, assets->render);
    map = environment_store_find(&assets->environments, key);
    if (!map && !assets->is_frozen)
        map = add_map(assets, world, key, pool, error);
    if (map && map->last_render != assets->render) {
        map->last_render = assets->render;
        map->last_request = request;
    }
    return map;
}
