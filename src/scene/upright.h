/* Between a scene's own coordinates and upright ones, which have +Y up and the front towards +Z.
 * The kernel works in upright coordinates. The turn only swaps and negates them, so it is exact. */
#pragma once

#include "scene/scene.h"

/* `wanted`, unless that is automatic; then the scene's own. The result is never automatic. */
HelioUpAxis scene_up_axis(const Scene *scene, HelioUpAxis wanted);

/* In the rest, an automatic axis counts as Y. */

/* The unit vector along the axis. */
Point up_direction(HelioUpAxis up);

/* These take points and directions alike. */
Point point_to_upright(Point point, HelioUpAxis up);
Point point_from_upright(Point point, HelioUpAxis up);

/* Applies `transform`, and then the turn. */
Transform transform_to_upright(const Transform *transform, HelioUpAxis up);
Transform transform_from_upright(const Transform *transform, HelioUpAxis up);

Bounds bounds_to_upright(const Bounds *bounds, HelioUpAxis up);
