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

static json_t *list_as_json(const HelioScene *scene, HelioSceneList list)
{
    json_t *entries = json_array();
    const char *entry = NULL;
    for (size_t i = 0; (entry = helio_scene_list(scene, list, i)); i++)
        json_array_append_new(entries, json_string(entry));
    return entries;
}

static json_t *point_as_json(const double point[3])
{
    return json_pack("[ooo]", json_output_real(point[0]), json_output_real(point[1]),
                     json_output_real(point[2]));
}

static json_t *info_as_json(const HelioScene *scene, const HelioSceneInfo *info)
{
    json_t *root = json_object();
    json_output_set_count(root, "triangles", info->triangles);
    json_output_set_count(root, "shapes", info->shapes);
    json_output_set_count(root, "objects", info->objects);
    json_output_set_count(root, "emissive_objects", info->emissive_objects);
    json_output_set_count(root, "lights", info->lights);
    json_output_set_count(root, "images", info->images);
    json_object_set_new(
        root, "bounds",
        json_pack("[oo]", point_as_json(info->bounds[0]), point_as_json(info->bounds[1])));
    json_object_set_new(root, "duration", json_output_real(info->duration));
    json_object_set_new(root, "materials", list_as_json(scene, HELIO_SCENE_MATERIALS));
    json_object_set_new(root, "cameras", list_as_json(scene, HELIO_SCENE_CAMERAS));
    json_object_set_new(root, "scenes", list_as_json(scene, HELIO_SCENE_SCENES));
    json_object_set_new(root, "animations", list_as_json(scene, HELIO_SCENE_ANIMATIONS));
    json_object_set_new(root, "variants", list_as_json(scene, HELIO_SCENE_VARIANTS));
    json_object_set_new(root, "warnings", list_as_json(scene, HELIO_SCENE_WARNINGS));
    return root;
}

static void print_names(const char *title, const HelioScene *scene, HelioSceneList list)
{
    size_t count = 0;
    while (helio_scene_list(scene, list, count))
        count++;
    printf("%-10s %zu", title, count);
    for (size_t i = 0; i < count && i < NAMES_SHOWN; i++) {
        const char *name = helio_scene_list(scene, list, i);
        printf("%s%s", i == 0 ? ": " : ", ", name[0] ? name : "(unnamed)");
    }
    puts(count > NAMES_SHOWN ? ", ..." : "");
}

static void print_info(const HelioScene *scene, const HelioSceneInfo *info)
{
    const double *low = info->bounds[0];
    const double *high = info->bounds[1];
    printf("triangles  %" PRIu64 "\n", info->triangles);
    printf("shapes     %" PRIu64 "\n", info->shapes);
    printf("objects    %" PRIu64 " (%" PRIu64 " emissive)\n", info->objects,
           info->emissive_objects);
    printf("lights     %" PRIu64 "\n", info->lights);
    printf("images     %" PRIu64 "\n", info->images);
    printf("bounds     %g,%g,%g to %g,%g,%g\n", low[0], low[1], low[2], high[0], high[1], high[2]);
    printf("duration   %g s\n", info->duration);
    print_names("materials", scene, HELIO_SCENE_MATERIALS);
    print_names("cameras", scene, HELIO_SCENE_CAMERAS);
    print_names("scenes", scene, HELIO_SCENE_SCENES);
    print_names("animations", scene, HELIO_SCENE_ANIMATIONS);
    print_names("variants", scene, HELIO_SCENE_VARIANTS);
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
