/* Building glTF files with animation, skins and compressed data, and posing what comes of them. */
#pragma once

#include "import/model_files.h"
#include "scene/snapshot.h"

enum {
    INT8 = 5120,
    UINT8 = 5121,
    INT16 = 5122,
    UINT16 = 5123,
    FLOAT = 5126,
};

/* The data of a GLB file, with a buffer view and an accessor for each array, counted from 0. */
typedef struct Arrays {
    Blob binary, views, accessors;
    uint32_t count;
} Arrays;

static inline void add_view(Arrays *arrays, const void *data, size_t size)
{
    char text[128];
    snprintf(text, sizeof text, "%s{'buffer':0,'byteOffset':%zu,'byteLength':%zu}",
             arrays->count++ > 0 ? "," : "", arrays->binary.count, size);
    blob_add_text(&arrays->views, text);
    blob_add(&arrays->binary, data, size);
}

static inline void add_array(Arrays *arrays, const char *type, int component, bool normalized,
                             const void *data, size_t size)
{
    const size_t width = type[0] == 'S' ? 1 : type[0] == 'M' ? 16 : (size_t)(type[3] - '0');
    const size_t component_size = component == FLOAT ? 4 : component >= INT16 ? 2 : 1;
    char text[160];
    snprintf(text, sizeof text, "%s{'bufferView':%u,'componentType':%d,'count':%zu,'type':'%s'%s}",
             arrays->accessors.count > 0 ? "," : "", arrays->count, component,
             size / (width * component_size), type, normalized ? ",'normalized':true" : "");
    blob_add_text(&arrays->accessors, text);
    add_view(arrays, data, size);
}

#define ADD_ARRAY(arrays, type, Type, component, normalized, ...)                                  \
    add_array(arrays, type, component, normalized, (Type[]){__VA_ARGS__},                          \
              sizeof((Type[]){__VA_ARGS__}))
#define ADD_FLOATS(arrays, type, ...) ADD_ARRAY(arrays, type, float, FLOAT, false, __VA_ARGS__)

/* Accessor 0 is the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0), and accessor 1 the times 1 and 3. */
static inline Arrays triangle_and_times(void)
{
    Arrays arrays = {0};
    ADD_FLOATS(&arrays, "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0);
    ADD_FLOATS(&arrays, "SCALAR", 1, 3);
    return arrays;
}

/* Frees `arrays`. Unless `fields` replace them, there is one node, with accessor 0 as its mesh. */
static inline Blob finish_glb(Arrays *arrays, const char *fields)
{
    Blob json = {0};
    blob_add_text(&json, "{'asset':{'version':'2.0'},'nodes':[{'mesh':0}],'buffers':[{}],"
                         "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'accessors':[");
    if (arrays->accessors.count > 0)
        blob_add(&json, arrays->accessors.items, arrays->accessors.count);
    blob_add_text(&json, "],'bufferViews':[");
    blob_add(&json, arrays->views.items, arrays->views.count);
    blob_add_text(&json, "],");
    blob_add_text(&json, fields);
    blob_add(&json, "}", 2);
    const Blob glb =
        make_glb((const char *)json.items, arrays->binary.items, (uint32_t)arrays->binary.count);
    array_free(&json);
    array_free(&arrays->binary);
    array_free(&arrays->views);
    array_free(&arrays->accessors);
    return glb;
}

/* Likewise, as the file model.glb. */
static inline const char *write_glb(Arrays *arrays, const char *fields)
{
    Blob glb = finish_glb(arrays, fields);
    const char *path = scratch_write("model.glb", glb.items, glb.count);
    array_free(&glb);
    return path;
}

static inline Scene *load_glb(Arrays *arrays, const char *fields)
{
    Scene *scene = load_file(write_glb(arrays, fields));
    CHECK_MESSAGE(scene->warnings.count == 0, "%s", scene->warnings.items[0]);
    return scene;
}

static inline Scene *load_choosing(const char *path, HelioLoadOptions options)
{
    HelioError error;
    Scene *scene = helio_scene_load(path, &options, &error);
    CHECK_OK(scene, error);
    return scene;
}

static inline void check_choice_refused(const char *path, HelioLoadOptions options,
                                        HelioStatus status, const char *message)
{
    HelioError error;
    CHECK_MESSAGE(!helio_scene_load(path, &options, &error), "loaded, with no word of %s", message);
    assert_int_equal(error.status, status);
    CHECK_CONTAINS(error.message, path);
    CHECK_CONTAINS(error.message, message);
}

static inline void check_glb_refused(Arrays *arrays, const char *fields, const char *message)
{
    check_choice_refused(write_glb(arrays, fields), (HelioLoadOptions){0}, HELIO_BAD_INPUT,
                         message);
}

/* Free it with snapshot_free. */
static inline Scene snapshot_at(const Scene *scene, double time)
{
    Scene snapshot;
    CHECK(scene_snapshot(scene, time, &snapshot));
    return snapshot;
}

/* Where a vertex is in the world, bent and moved. */
static inline Point posed_vertex(const Scene *scene, size_t object, uint32_t vertex, double time)
{
    Scene snapshot = snapshot_at(scene, time);
    const Point local = point_from_vec3(mesh_of(&snapshot, object)->positions[vertex]);
    const Point world = world_point(&snapshot, object, time, local);
    snapshot_free(&snapshot);
    return world;
}

/* An animation whose only channel takes its times from accessor 1. */
#define ANIMATION(node, path, output, interpolation)                                               \
    "{'name':'" path "-" #output "','channels':[{'sampler':0,'target':{'node':" #node              \
    ",'path':'" path "'}}],'samplers':[{'input':1,'output':" #output                               \
    ",'interpolation':'" interpolation "'}]}"
