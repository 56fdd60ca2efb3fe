/* A scene at one time, as meshes that are placed in the dataset's world. */
#pragma once

#include "scene/scene.h"

typedef struct WorldScene {
    Scene snapshot;
    HelioNormalization normalization;
    Mesh shapes[GEOMETRY_PLANE]; /* By their kind. Only those that the scene has are made. */
} WorldScene;

typedef struct WorldObject {
    const Mesh *mesh;
    size_t mesh_number; /* Objects that share a mesh share this. Below world_scene_mesh_count. */
    Transform pose;     /* From the mesh's space. */
    bool is_mirrored;
    const Material *material;
} WorldObject;

/* Checks the arguments of a public function. `out` needs closing only on success. */
bool world_scene_open(const Scene *scene, double time, const HelioNormalization *normalization,
                      WorldScene *out, HelioError *error);
void world_scene_close(WorldScene *world);

size_t world_scene_mesh_count(const WorldScene *world);

/* Whether a camera can see the object at any time, and it has an end. */
bool object_is_exported(const Object *object);

/* Gives the snapshot's object of that index, or is false if it has nothing to show. */
bool world_scene_object(const WorldScene *world, size_t index, WorldObject *out);
