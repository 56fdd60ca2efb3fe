/* Scenes from files. */
#ifndef HELIOGRAPH_SCENE_H
#define HELIOGRAPH_SCENE_H

#include "image.h"
#include "options.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct HelioScene HelioScene;

/* The model formats that can be read, for messages. */
#define HELIO_MODEL_FORMATS "glTF, OBJ, PLY, STL, FBX, COLLADA, 3MF, OFF or 3DS"

/* Zeroes are defaults. */
typedef struct HelioLoadOptions {
    const char *asset_root; /* The folder that referenced files must lie under. */
    uint32_t thread_count;  /* 0 uses every core that the process may. */
    /* Choices within a glTF file, each a name or an index. */
    const char *scene;     /* NULL takes the file's default. */
    const char *animation; /* NULL takes the first, and others that move other things. "none" is the
                              rest pose. */
    const char *variant;   /* Of the materials. NULL takes none. */
    double
        point_radius; /* Of points and lines, in the model's units. 0 sizes them automatically. */
} HelioLoadOptions;

typedef struct HelioFrameRange {
    bool given;
    uint32_t first, last; /* Inclusive. */
} HelioFrameRange;

/* The defaults, overlaid with what the scene file itself asks for. */
typedef struct HelioSceneSettings {
    HelioRenderOptions render;
    HelioFinishOptions finish;
    double frames_per_second; /* Frame N is at time N / frames_per_second. */
    const char *output_name;  /* A base name with no folder or extension, or NULL. */
    /* A renderer reads none of the rest: they say what its caller should ask of it. */
    uint32_t passes; /* A bit for each HelioPass. */
    HelioFrameRange frames;
    bool temporal;           /* Whether the frames share a HelioHistory. */
    HelioLoadOptions load;   /* A scene file never sets these. */
    bool takes_camera_shape; /* Nothing has set the resolution, and a camera has a shape. */
    HelioPassFileOptions pass_files;
} HelioSceneSettings;

typedef struct HelioSceneInfo {
    uint64_t triangles; /* Each instance counts. */
    uint64_t shapes;    /* Analytic ones. */
    uint64_t objects;
    uint64_t emissive_objects;
    uint64_t lights; /* Point, spot and directional. */
    uint64_t images;
    double bounds[2][3]; /* As helio_scene_bounds gives them at time 0. */
    double duration;     /* The time of the last key frame, in seconds. */
    uint64_t points, lines;
} HelioSceneInfo;

typedef enum HelioSceneList {
    HELIO_SCENE_MATERIALS, /* Names, which may be empty. */
    HELIO_SCENE_CAMERAS,   /* Names, which may be empty. */
    HELIO_SCENE_WARNINGS,
    HELIO_SCENE_FILES, /* Every file on disk that the scene refers to, its own first. */
    /* Names, which may be empty, of what HelioLoadOptions can choose. */
    HELIO_SCENE_SCENES,
    HELIO_SCENE_ANIMATIONS,
    HELIO_SCENE_VARIANTS,
    /* The folders that were searched for files which were not where the scene said. A new file in
     * one of them may change the scene. */
    HELIO_SCENE_SEARCHED,
    /* The names behind the `id` pass, which may be empty: entry N is that of the id N + 1. An
     * object with no name of its own has its model's. */
    HELIO_SCENE_OBJECTS,
} HelioSceneList;

/* Reads a scene in any supported format, told by its content. `path` may name a zip file with one
 * model, or a model in one, as "a.zip/chair.obj" does. `options` may be NULL. */
HELIO_API HelioScene *helio_scene_load(const char *path, const HelioLoadOptions *options,
                                       HelioError *error);
HELIO_API void helio_scene_destroy(HelioScene *scene);

/* Strings returned by these three live until the scene is edited or destroyed. */
HELIO_API HelioSceneSettings helio_scene_settings(const HelioScene *scene);
HELIO_API HelioSceneInfo helio_scene_info(const HelioScene *scene);
/* Returns entry `index` of a list, as valid UTF-8, or NULL past its end. Files keep their bytes. */
HELIO_API const char *helio_scene_list(const HelioScene *scene, HelioSceneList list, size_t index);

/* A scene's settings have the shape of its first camera, if that has one. After choosing another,
 * call this to take that one's shape: the largest such picture within the default resolution. It
 * does nothing unless `takes_camera_shape` is set. */
HELIO_API void helio_scene_fit_resolution(const HelioScene *scene, HelioSceneSettings *settings);

/* The minimum and maximum of the posed scene at `time`, without infinite planes. False, with
 * NaNs, for a bad argument or without memory. */
HELIO_API bool helio_scene_bounds(const HelioScene *scene, double time, double bounds[2][3]);

/* Writes a sphere list of `count` random spheres, whole or not at all. */
HELIO_API bool helio_generate_spheres(const char *path, uint32_t count, uint64_t seed,
                                      HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
