/* The last stage of a path: what it leaves on the film. */
#pragma once

#include "kernel/film.h"
#include "kernel/path.h"

/* What to add to the path's pixel. */
HELIO_KERNEL FilmPixel path_finish(const KernelScene *scene, const Path *path)
{
    const FilmPixel sample = {film_quantize(path->radiance.x, scene->film_scale),
                              film_quantize(path->radiance.y, scene->film_scale),
                              film_quantize(path->radiance.z, scene->film_scale),
                              (path->state & PATH_TRANSPARENT) ? 1U : 0U};
    return sample;
}
