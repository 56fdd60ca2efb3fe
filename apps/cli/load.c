#include "load.h"

#include "report.h"

HelioScene *load_scene_quietly(const Request *request, HelioError *error)
{
    HelioLoadOptions options = request->load;
    options.thread_count = request->settings.render.device.thread_count;
    return helio_scene_load(request->operands[0], &options, error);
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
