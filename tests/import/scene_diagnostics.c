/* Loads each scene whose path is a line of the standard input, and prints its error or its warnings
 * and then an empty line. test_scene_schema.py tries thousands of scenes, and under a sanitizer it
 * takes far longer to start a program than to load one. */
#include "heliograph.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* False if the scene loads but cannot be described. */
static bool print_diagnostics(const char *path)
{
    HelioError error;
    HelioScene *scene = helio_scene_load(path, NULL, &error);
    if (!scene) {
        printf("error: %s\n", error.message);
        return true;
    }
    for (size_t i = 0; helio_scene_list(scene, HELIO_SCENE_WARNINGS, i); i++)
        printf("warning: %s\n", helio_scene_list(scene, HELIO_SCENE_WARNINGS, i));
    const bool has_bounds = !isnan(helio_scene_info(scene).bounds[0][0]);
    helio_scene_destroy(scene);
    return has_bounds;
}

int main(void)
{
    char path[PATH_MAX];
    while (fgets(path, sizeof path, stdin)) {
        path[strcspn(path, "\n")] = '\0';
        if (!print_diagnostics(path) || puts("") == EOF || fflush(stdout) != 0)
            return 1;
    }
    return 0;
}
