#pragma once

#include "base/pool.h"
#include "kernel/film/film.h"
#include "kernel/scene_data.h"

/* Turns a film that the host can read into RGBA means. */
void film_resolve_on_host(const KernelScene *scene, uint32_t samples, ThreadPool *pool,
                          float *pixels);
