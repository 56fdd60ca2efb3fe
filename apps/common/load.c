#include "load.h"

#include "paths.h"

HelioScene *load_scene_quietly(const Request *request, HelioError *error)
{
    const char *path = request->operands[0];
    if (path_is_folder(path)) {
        fail(error, HELIO_IO_ERROR,
             "%s is a folder; name a file in it, or render them all with heliograph batch", path);
        return NULL;
    }
    HelioLoadOptions options = request->settings.load;
    options.thread_count = request->settings.render.device.thread_count;
    return helio_scene_load(path, &options, error);
}

HelioScene *load_scene(const Request *request, ExitCode *code)
{
    HelioError error;
    HelioScene *scene = load_scene_quietly(request, &error);
    if (!scene) {
        *code = report_failure(&error);
        return NULL;
    }
    const char *warning = NULL;
    for (size_t i = 0; (warning = helio_scene_list(scene, HELIO_SCENE_WARNINGS, i)); i++)
        report_log(HELIO_LOG_WARNING, warning);
    return scene;
}
