/* A recipe with the command line laid over it. A recipe gives options by their names, and each may
 * be drawn at random; docs/recipes.md describes it. */
#pragma once

#include "draws.h"

enum {
    MOST_RECIPE_OPTIONS = 128, /* More than the command has. */
};

typedef struct DrawnOption {
    const HelioSetting *option;
    const json_t *value;
    bool varies_by_view;
} DrawnOption;

typedef struct Recipe {
    /* As if the recipe's options had been typed too. A drawn one has its first or lowest value. */
    Request request;
    DrawnOption drawn[MOST_RECIPE_OPTIONS];
    uint32_t drawn_count;
    const json_t *lights; /* NULL if there is no rig. */
    bool lights_vary_by_view;
    HelioPath folder; /* What the recipe's paths are relative to, with its last slash. */
    json_t *kept;     /* Owns all the JSON and the texts above. */
} Recipe;

/* Reads --recipe and --lights, if they are given. It borrows from `request`. Close the recipe even
 * on failure. */
bool recipe_open(const Request *request, Recipe *out, HelioError *error);
void recipe_close(Recipe *recipe);

/* Gives `request` a value for each drawn option. It borrows any file's name from `path`. */
bool recipe_draw(const Recipe *recipe, const Dice *dice, Request *request, HelioPath *path,
                 HelioError *error);

/* The same for one option. */
bool recipe_draw_option(const Recipe *recipe, const DrawnOption *drawn, const Dice *dice,
                        Request *request, HelioPath *path, HelioError *error);

/* NULL unless the option of this name is drawn. */
const DrawnOption *recipe_find_drawn(const Recipe *recipe, const char *name);
