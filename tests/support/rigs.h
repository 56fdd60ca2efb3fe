/* Morphs and skins for scenes that are built in code. */
#pragma once

#include "support/check.h"
#include "support/props.h"

static inline void add_deformer(Scene *scene, Object *object, Rig rig, uint32_t skin,
                                uint32_t weights)
{
    object->deformer = (uint32_t)scene->deformers.count;
    CHECK(array_push(&scene->deformers,
                     (Deformer){(uint32_t)scene->rigs.count, skin, .weights = weights}));
    CHECK(array_push(&scene->rigs, rig));
}

/* A morph that moves every vertex by `shift`, in the mesh's space. */
static inline void add_slide(Scene *scene, Object *object, Vec3 shift, Curve weights)
{
    Morph morph = {.attribute = MORPH_POSITION};
    for (uint32_t i = 0; i < scene->meshes.items[object->mesh].vertex_count; i++)
        CHECK(array_push(&morph.shifts, (Shift){i, {shift.x, shift.y, shift.z}}));
    Rig rig = {0};
    CHECK(array_push(&rig.morphs, morph));
    bool ok = true;
    weights.times = copy_bytes(weights.times, weights.key_count * sizeof(double), &ok);
    weights.rows = copy_bytes(weights.rows, weights.key_count * sizeof(float), &ok);
    add_deformer(scene, object, rig, NO_INDEX, (uint32_t)scene->curves.count);
    CHECK(ok && array_push(&scene->curves, weights));
}

#define RISING ((Curve){INTERPOLATION_LINEAR, 2, 1, (double[]){0, 1}, (float[]){0, 1}})
/* It is at rest at 0, 0.5 and 1, where a few even probes would look. */
#define BLINKING                                                                                   \
    ((Curve){INTERPOLATION_LINEAR, 3, 1, (double[]){0.55, 0.7, 0.85}, (float[]){0, 1, 0}})

/* A skin whose top follows a joint that turns and shifts between times 0 and 1. */
static inline void add_bend(Scene *scene, Object *object, Point travel, Point degrees)
{
    const Mesh *mesh = &scene->meshes.items[object->mesh];
    Rig rig = {.influences_per_vertex = 2, .joint_count = 2};
    rig.influences = calloc(mesh->vertex_count, 2 * sizeof(Influence));
    CHECK(rig.influences);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float share = clamp_float(mesh->positions[i].y + 0.6f, 0.0f, 1.0f);
        rig.influences[2 * i] = (Influence){0, 1.0f - share};
        rig.influences[2 * i + 1] = (Influence){1, share};
    }
    Object joint = {0};
    set_in_motion(scene, &joint, travel, degrees);
    Skin skin = {.root = NO_INDEX};
    CHECK(array_push(&skin.joints, (Placement){transform_identity(), NO_INDEX}));
    CHECK(array_push(&skin.joints, (Placement){transform_identity(), joint.track}));
    add_deformer(scene, object, rig, (uint32_t)scene->skins.count, NO_INDEX);
    CHECK(array_push(&scene->skins, skin));
}
