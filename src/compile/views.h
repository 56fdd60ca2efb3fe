/* The part of a compiled scene that belongs to one render: its settings, cameras, environment and
 * lights. These differ from view to view, and each combination of them is a world. */
#pragma once

#include "compile/passes.h"
#include "compile/worlds.h"

/* Compiles the views of a scene whose geometry stays as it is. Set the first four members, and zero
 * the rest. */
typedef struct ViewPass {
    CompiledScene *compiled;
    Worlds *worlds;
    AffineList *camera_steps;
    /* The film has no other views. Its first world is then stored only if there is a second. */
    bool is_whole_film;

    uint64_t sky_hash; /* Of the last view's world options, which the next two were made from. */
    uint32_t sky_features;
    Brightness sky;

    uint32_t world_count;
    uint64_t last_key; /* A hash of what the last view's world was made from. */
    uint32_t last_number;
    Map numbers;            /* Of the stored worlds, by that hash. */
    KernelScene newest;     /* The world that the compiled scene has the tables of. */
    WorldTables tables;     /* Of the last world that was stored, */
    uint64_t stored_lights; /* and the inputs of its lights. */
} ViewPass;

/* Compiles the view that the compiler's options describe, and describes its camera in `chosen`.
 * From one view to the next, only the camera, the seed and the environment may differ. That must
 * not be left automatic. */
bool view_pass_add(ViewPass *pass, const Compiler *compiler, KernelView *out,
                   HelioCameraOptions *chosen);

/* Call it after a failure too. */
void view_pass_end(ViewPass *pass);

/* Makes the scene of the first view stand for the whole film: it gets all the views, their cameras'
 * steps, which it takes, and the worlds, which it borrows, with all their features. False without
 * memory. */
bool compile_film(CompiledScene *first, const KernelView *views, size_t count,
                  AffineList *camera_steps, Worlds *worlds);

#define MOST_COMPILED_VIEWS 10

/* All of the above, for the compiler's options with each of up to that many cameras. It replaces
 * `worlds`. */
bool compile_views(const Compiler *compiler, const HelioCameraOptions *cameras, size_t count,
                   Worlds *worlds, CompiledScene *out);
