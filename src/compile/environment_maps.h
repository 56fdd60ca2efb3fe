/* The environment maps that a renderer has seen, with the tables that sample them. A map is slow to
 * read and to build tables for, so it is kept for later renders, within a budget. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/pool.h"
#include "image/environment.h"
#include "kernel/light/light_data.h"

#include <stdatomic.h>

/* The most that is kept of maps that the present render does not use. They also take at most this
 * part of the host's memory, and their copies the same part of a GPU's. */
#define MOST_IDLE_MAP_BYTES ((uint64_t)2 << 30)
#define MOST_IDLE_MAPS 1024
#define IDLE_MAP_SHARE_DIVISOR 8

typedef struct EnvironmentMap {
    uint64_t key;       /* A hash of what it was made from. */
    uint64_t path_hash; /* 0 unless it is from a file. */
    HelioEnvironment *source;
    Buffer rows, columns;
    float pdf_scale;
    Vec3 mean;
    float brightest, irradiance;
    _Atomic uint64_t last_render;
    _Atomic uint64_t last_request; /* Of that render and the path that it found the map by. */
    /* It is from an array that has never come back after being dropped. A program may make a new
     * array for every picture, so few such maps are kept once the program has let go of them. */
    bool is_on_trial;
} EnvironmentMap;

/* A zeroed store is empty. */
typedef struct EnvironmentStore {
    ARRAY(EnvironmentMap) maps;
    uint64_t budget;                       /* In bytes. It is 0 until the first map is added. */
    uint64_t dropped_keys[MOST_IDLE_MAPS]; /* A ring of the latest. */
    size_t dropped_count;
} EnvironmentStore;

typedef struct Assets Assets;

/* The map that `world` names, which is then in use by the present render; or NULL on failure. The
 * pointer lasts until a map is added or dropped, and the map's arrays for the whole render. */
const EnvironmentMap *environment_store_get(Assets *assets, const HelioWorldOptions *world,
                                            ThreadPool *pool, HelioError *error);

/* NULL if the store has no such map. */
EnvironmentMap *environment_store_find(const EnvironmentStore *store, uint64_t key);

/* Brings the maps that were last used before `render` within the budget, dropping the oldest. */
void environment_store_trim(EnvironmentStore *store, uint64_t render);

void environment_store_free(EnvironmentStore *store);

/* Fills the tables and the measures of a map that has its source. False without memory. */
bool environment_map_build(EnvironmentMap *map, ThreadPool *pool);

static inline size_t environment_map_bytes(const EnvironmentMap *map)
{
    const HelioImage *image = &map->source->image;
    return sizeof(Vec4) * image->width * image->height + map->rows.size + map->columns.size;
}
