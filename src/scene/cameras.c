#include "scene/cameras.h"

#include <string.h>

const Camera *scene_find_camera(const Scene *scene, const char *name)
{
    const Camera *cameras = scene->cameras.items;
    if (!name)
        return scene->cameras.count > 0 ? cameras : NULL;
    for (size_t i = 0; i < scene->cameras.count; i++) {
        if (cameras[i].name && strcmp(cameras[i].name, name) == 0)
            return &cameras[i];
    }
    char *end = NULL;
    const unsigned long index = strtoul(name, &end, 10);
    return end != name && *end == '\0' && index < scene->cameras.count ? &cameras[index] : NULL;
}

void helio_scene_fit_resolution(const HelioScene *scene, HelioSceneSettings *settings)
{
    if (!scene || !settings || !settings->takes_camera_shape)
        return;
    const HelioRenderOptions box = helio_render_options_default();
    const Camera *camera = scene_find_camera(scene, settings->render.camera.name);
    const double aspect = camera && camera->aspect_ratio > 0.0 ? camera->aspect_ratio
                                                               : (double)box.width / box.height;
    settings->render.width = (uint32_t)fmax(round(fmin(box.height * aspect, box.width)), 1.0);
    settings->render.height = (uint32_t)fmax(round(fmin(box.width / aspect, box.height)), 1.0);
}
