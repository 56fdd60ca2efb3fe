/* The views of one render, from Python's scenes, options and arrays. */
#pragma once

#include "native.h"

/* All of it borrows from the arguments that it was made from. A zeroed one is empty. */
typedef struct RenderPlan {
    size_t count;
    HelioRenderView *views;
    HelioRenderView *next_views; /* Their cameras are those that the flow leads to; or NULL. */
    const HelioSceneSettings **settings; /* For each view. Neighbours share them where they can. */
    HelioWorldOptions *environments;     /* For each view. */
    HelioViewReport *reports;            /* For the render to fill. */
} RenderPlan;

/* `scenes` is a tuple of one scene, or of one for each view. `arrays` is a ViewArrays, as in
 * _native.pyi. On failure it raises an exception and returns false. Free `plan` in either case. */
bool render_plan_make(PyObject *scenes, PyObject *options, PyObject *arrays, HelioLog log,
                      RenderPlan *plan);
void render_plan_free(RenderPlan *plan);
