/* heliograph info */
#include "json_output.h"
#include "load.h"
#include "report.h"
#include "runners.h"

#include <inttypes.h>
#include <math.h>

enum {
    NAMES_SHOWN = 8,
};

static const struct {
    const char *title;
    HelioSceneList list;
} name_lists[] = {
    {"materials", HELIO_SCENE_MATERIALS}, {"cameras", HELIO_SCENE_CAMERAS},
    {"scenes", HELIO_SCENE_SCENES},       {"animations", HELIO_SCENE_ANIMATIONS},
    {"variants", HELIO_SCENE_VARIANTS},
};

static json_t *info_as_json(const HelioScene *scene, const HelioSceneInfo *info)
{
    json_t *root = json_object();
    json_output_set_count(root, "triangles", info->triangles);
    json_output_set_count(root, "points", info->points);
    json_output_set_count(root, "lines", info->lines);
    json_output_set_count(root, "shapes", info->shapes);
    json_output_set_count(root, "objects", info->objects);
    json_output_set_count(root, "emissive_objects", info->emissive_objects);
    json_output_set_count(root, "lights", info->lights);
    json_output_set_count(root, "images", info->images);
    json_object_set_new(
        root, "bounds",
        json_pack("[oo]", json_output_point(info->bounds[0]), json_output_point(info->bounds[1])));
    json_object_set_new(root, "duration", json_output_real(info->duration));
    for (size_t i = 0; i < sizeof name_lists / sizeof *name_lists; i++)
        json_object_set_new(root, name_lists[i].title,
                            json_output_list(scene, name_lists[i].list, SIZE_MAX));
    json_object_set_new(root, "warnings", json_output_list(scene, HELIO_SCENE_WARNINGS, SIZE_MAX));
    return root;
}

static void print_names(const char *title, const HelioScene *scene, HelioSceneList list)
{
    size_t count = 0;
    while (helio_scene_list(scene, list, count))
        count++;
    printf("%-10s %zu", title, count);
    for (size_t i = 0; i < count && i < NAMES_SHOWN; i++) {
        char name[1024];
        snprintf(name, sizeof name, "%s", helio_scene_list(scene, list, i));
        helio_text_make_printable(name);
        printf("%s%s", i == 0 ? ": " : ", ", name[0] ? name : "(unnamed)");
    }
    puts(count > NAMES_SHOWN ? ", ..." : "");
}

static void print_info(const HelioScene *scene, const HelioSceneInfo *info)
{
    const double *low = info->bounds[0];
    const double *high = info->bounds[1];
    printf("triangles  %" PRIu64 "\n", info->triangles);
    printf("points     %" PRIu64 "\n", info->points);
    printf("lines      %" PRIu64 "\n", info->lines);
    printf("shapes     %" PRIu64 "\n", info->shapes);
    printf("objects    %" PRIu64 " (%" PRIu64 " emissive)\n", info->objects,
           info->emissive_objects);
    printf("lights     %" PRIu64 "\n", info->lights);
    printf("images     %" PRIu64 "\n", info->images);
    printf("bounds     %g,%g,%g to %g,%g,%g\n", low[0], low[1], low[2], high[0], high[1], high[2]);
    printf("duration   %g s\n", info->duration);
    for (size_t i = 0; i < sizeof name_lists / sizeof *name_lists; i++)
        print_names(name_lists[i].title, scene, name_lists[i].list);
}

ExitCode run_info(const Request *request)
{
    ExitCode code = EXIT_OK;
    HelioScene *scene = load_scene(request, &code);
    if (!scene)
        return code;
    const HelioSceneInfo info = helio_scene_info(scene);
    if (isnan(info.bounds[0][0]))
        code = report_out_of_memory();
    else if (request->json)
        code = json_output_write(info_as_json(scene, &info), NULL);
    else
        print_info(scene, &info);
    helio_scene_destroy(scene);
    return code;
}
