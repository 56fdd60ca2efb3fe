/* Images composed from the channels of several files, since MTL has a file for each quantity and
 * a material here has glTF's packed textures. */
#pragma once

#include "image/channels.h"
#include "import/model.h"

#define RECIPE_CHANNELS 4

/* Where one channel comes from. */
typedef struct Ingredient {
    const char *path; /* From import_find_file. With none, or a damaged one, it is white. */
    ImageChannel channel;
    uint8_t levels[256]; /* What each stored value becomes. */
} Ingredient;

typedef struct Recipe {
    Ingredient ingredients[RECIPE_CHANNELS];
    /* Then alpha is a height, to turn into normals; unless its file proves to hold normals. */
    bool is_bump;
    bool repeats;

    /* What came of it. */
    uint32_t image; /* The scene's; NO_INDEX when no file could be read. */
    bool has[RECIPE_CHANNELS];
    bool had_heights;
    float normal_scale; /* For heights. */
} Recipe;

typedef ARRAY(Recipe) Recipes;

/* Finds an equal recipe, or adds this one. False only without memory. */
bool recipes_add(Recipes *recipes, const Recipe *recipe, uint32_t *index);

/* Makes their images side by side, and adds them to the scene. A damaged file is a warning. */
bool recipes_make(const Import *import, Recipes *recipes);
