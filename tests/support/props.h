/* Building scenes in code. Anything that goes wrong fails the test. */
#pragma once

#include "scene/scene.h"

/* Seeded random numbers that owe nothing to the renderer's sampler. */
typedef struct Random {
    uint64_t state;
} Random;

uint32_t random_bits(Random *random);
float random_between(Random *random, float low, float high);
Vec3 random_in_cube(Random *random, float half_side);

Scene *new_scene(void);
uint32_t add_material(Scene *scene, Material material);

/* `texels` are RGBA. */
uint32_t add_texture(Scene *scene, uint32_t width, uint32_t height, const uint8_t *texels,
                     bool srgb);

/* Meshes of the same size and place as the analytic shapes. */
uint32_t add_square_mesh(Scene *scene);
uint32_t add_cube_mesh(Scene *scene);
uint32_t add_ball_mesh(Scene *scene, uint32_t rings, bool is_smooth);
/* Three positions a triangle. */
uint32_t add_triangles(Scene *scene, const Vec3 *positions, uint32_t triangle_count);

/* The pointer lasts until the next object is added. */
Object *add_shape(Scene *scene, GeometryKind geometry, Material material, Transform transform);
Object *add_instance(Scene *scene, uint32_t mesh, Material material, Transform transform);

Transform placed(Point position, double size);

/* Moves the object by `travel`, and turns it by `degrees`, between times 0 and 1. */
void set_in_motion(Scene *scene, Object *object, Point travel, Point degrees);

/* A small square picture with a box filter and no environment, looking from `eye` at `target`. */
HelioRenderOptions view_options(HelioDeviceKind device, Point eye, Point target,
                                double fov_degrees);
void set_uniform_sky(HelioRenderOptions *options, float radiance);

/* Writes a grey environment map, top row first, and has the options use it. */
void set_sky_map(HelioRenderOptions *options, uint32_t width, uint32_t height, const float *texels);
