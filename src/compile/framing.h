#pragma once

#include "scene/scene.h"

/* The time of the pose that an automatic camera looks at. */
double framing_time(const Scene *scene, const HelioRenderOptions *options);

/* Whether an automatic camera with these options makes room for the ground's shadow. */
bool framing_holds_shadow(const HelioRenderOptions *options);

/* Finds a three-quarter view that the scene just fits, from a side that culling does not empty. If
 * the options ask for it, the view fits the whole animation of the scene's models, unless they
 * travel far. It keeps `target` in the middle unless that is NULL. */
bool frame_scene(const Scene *scene, const HelioRenderOptions *options, double fov_degrees,
                 Point up, const Point *target, CameraKey *out, HelioError *error);
