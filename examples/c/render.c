/* Renders a scene to a picture: render SCENE PICTURE */
#include <heliograph.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: render SCENE PICTURE\n");
        return 2;
    }
    HelioError error;
    HelioImage image = {0};
    HelioScene *scene = helio_scene_load(argv[1], NULL, &error);
    bool ok = scene != NULL;
    if (ok) {
        HelioSceneSettings settings = helio_scene_settings(scene);
        HelioRenderer *renderer = helio_renderer_create(scene, &settings.render, &error);
        ok = renderer && helio_renderer_render(renderer, NULL, NULL, &image, &error);
        if (ok && settings.render.meters_exposure)
            settings.finish.exposure = helio_renderer_stats(renderer).exposure;
        ok = ok && helio_image_write(&image, argv[2], &settings.finish, &error);
        helio_renderer_destroy(renderer);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    helio_image_free(&image);
    helio_scene_destroy(scene);
    return ok ? 0 : 1;
}
