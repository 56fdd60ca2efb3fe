/* The views of one film: sorting them by scene and time, and compiling them into its worlds. */
#pragma once

#include "compile/views.h"
#include "render/lighting.h"

/* Views that share a scene's geometry are linked into a pose, and the poses into their scene. Each
 * list is in the order of the views, and ends with NO_INDEX. */
typedef struct FilmView {
    Lighting lighting;
    HelioCameraOptions camera; /* As it was chosen. */
    uint32_t scene;
    uint32_t next_in_pose;
    uint32_t next_pose, last_in_pose; /* In the first view of a pose, which stands for it. */
} FilmView;

typedef struct FilmScene {
    SceneState *state;
    uint32_t first_pose, last_pose;
    uint32_t part; /* Counted from 1; or 0 if it was compiled into the film's own worlds. */
} FilmScene;

/* What one task makes of a run of the scenes. */
typedef struct FilmPart {
    Worlds worlds;
    AffineList camera_steps;
    uint32_t first_world, first_step; /* Once the parts are joined. */
} FilmPart;

#define MOST_WORLD_BYTES ((size_t)256 << 20)

/* Zeroed ones are empty. The memory is kept from one film to the next. */
typedef struct FilmViews {
    ARRAY(FilmView) list;
    ARRAY(KernelView) kernels;
    ARRAY(KernelViewFlow) flows; /* Empty unless some view can have flow. */
    ARRAY(FilmScene) scenes;
    ARRAY(FilmPart) parts;
    Worlds worlds;
    atomic_size_t world_bytes; /* Their tables, and the meshes posed for them. */
    /* Past this, a film takes no more worlds of a scene that has had its share, and past twice this
     * it takes none at all. Sharing keeps the first scene from using it all when the scenes
     * alternate. */
    size_t most_world_bytes;
} FilmViews;

/* Replaces the camera, the seed, the time and the environment in `out` with those of the view. */
void options_take_view(const HelioRenderOptions *shared, const HelioRenderView *view,
                       HelioRenderOptions *out);

/* Finds the state of each view's scene, and makes that of the first the renderer's `first`. */
bool film_views_sort(HelioRenderer *renderer, const HelioRenderOptions *shared,
                     const HelioRenderView *views, size_t count, HelioError *error);

/* Chooses the lighting of the sorted views, and compiles them into the renderer's first scene. If
 * their worlds grow too large, it leaves some of the last views out of the list. */
bool film_views_compile(HelioRenderer *renderer, const HelioRenderOptions *shared,
                        const HelioRenderView *views, HelioError *error);

void film_views_free(FilmViews *film);
