#pragma once

#include "scene/scene.h"

/* The time of the pose that an automatic camera looks at. */
double framing_time(const Scene *scene, const HelioRenderOptions *options);

/* A three-quarter view that just holds what the picture shows; or, if the options ask for it, the
 * whole animation of the scene's models, unless that travels far. It keeps `target` in the middle
 * unless that is NULL. */
bool frame_scene(const Scene *scene, const HelioRenderOptions *options, double fov_degrees,
                 Point up, const Point *target, CameraKey *out, HelioError *error);
