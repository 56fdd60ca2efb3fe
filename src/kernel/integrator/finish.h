/* The last stage of a path, which adds it to the film. */
#pragma once

#include "kernel/film/guides.h"
#include "kernel/integrator/shadow_catcher.h"

HELIO_KERNEL void path_finish(const KernelScene *scene, const Path *path)
{
    const KernelFilm *film = &scene->film;
    FilmPixel *sum = &film->radiance[path->pixel];
    film_add_color(&sum->radiance, path->radiance, film->scale);
    add_to_pixel(&sum->transparent_samples, (path->state & PATH_TRANSPARENT) ? 1U : 0U);
    if (KERNEL_HAS(FEATURE_DENOISING) && film->squares)
        film_add_square(&film->squares[path->pixel], path->radiance, film->scale);
    guides_note_finish(film, path);
    if (path_is_on_catcher(path))
        catcher_add_path(film, path);
}
