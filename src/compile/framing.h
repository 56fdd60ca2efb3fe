#pragma once

#include "scene/scene.h"

/* A three-quarter view that just holds the scene at time 0 and through its models' animation,
 * unless that travels far. So it is the same at every time. It keeps `target` in the middle unless
 * that is NULL. */
bool frame_scene(const Scene *scene, double fov_degrees, double aspect, Point up,
                 const Point *target, CameraKey *out, HelioError *error);
