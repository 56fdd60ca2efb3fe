#pragma once

#include "scene/scene.h"

/* A three-quarter view that just holds the scene as it stands at time 0, so that the camera stays
 * put through an animation. It keeps `target` in the middle unless that is NULL. */
bool frame_scene(const Scene *scene, double fov_degrees, double aspect, Point up,
                 const Point *target, CameraKey *out, HelioError *error);
