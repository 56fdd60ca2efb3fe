/* The worlds of a film. A world is a kernel's scene for the views that have one scene, time,
 * environment, weighing of the lights and film scale. Large data is in the assets; the small tables
 * of all the worlds are copied into one block, where equal ones are stored once. */
#pragma once

#include "base/map.h"
#include "compile/compile.h"

/* Memory for more tables than this is not kept for a film that does not need it. */
#define MOST_SPARE_WORLD_BYTES ((size_t)32 << 20)

/* Where a world's tables are in the block. */
typedef struct WorldTables {
    size_t starts[FIRST_FILM_BUFFER], sizes[FIRST_FILM_BUFFER];
} WorldTables;

typedef struct World {
    WorldTables tables;
    uint64_t textures_key;
    WorldTraits traits;
} World;

/* Zeroed worlds are empty. Unless there are two, the compiled scene serves in their place. */
typedef struct Worlds {
    ARRAY(KernelScene) kernels; /* Their pointers mean nothing until worlds_bind. */
    ARRAY(World) list;          /* One for each of those. */
    ARRAY(char) block;
    Map table_starts, numbers; /* By a hash of a table, and of a world. */
} Worlds;

/* The textures of a world, in the host's memory. */
typedef struct TextureSet {
    uint64_t key; /* Sets with one key are equal. */
    const KernelTexture *textures;
    const uint64_t *image_keys;
    size_t count;
} TextureSet;

/* 0 if the scene that stands for a film is its only world. */
static inline size_t film_world_count(const CompiledScene *film)
{
    return film->worlds ? film->worlds->list.count : 0;
}

/* A `world` that is their count gives those of the scene itself. */
TextureSet film_textures(const CompiledScene *film, size_t world);

/* Keeps the memory for the next film. */
void worlds_clear(Worlds *worlds);
void worlds_free(Worlds *worlds);

/* Copies the buffers from `first` on into the block. This and the next two fail only if memory runs
 * out. */
bool worlds_store_tables(Worlds *worlds, const CompiledScene *compiled, BufferName first,
                         WorldTables *tables);

/* Gives the number of the world, which is that of an equal one if there is any. */
bool worlds_add(Worlds *worlds, const KernelScene *kernel, const World *world, uint32_t *number);

/* The worlds of `more` take the next numbers. */
bool worlds_append(Worlds *worlds, const Worlds *more);

/* Points each world at its tables in a copy of the block, and at what it shares with `film`, which
 * is the scene that the device has loaded. `film` then gets what any of the worlds has. */
void worlds_bind(Worlds *worlds, char *block, KernelScene *film);

/* Gives each world those of the film's buffers that it would have if it were rendered alone. */
void worlds_attach_film(Worlds *worlds, const KernelScene *film);
