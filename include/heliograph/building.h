/* Scenes from arrays. */
#ifndef HELIOGRAPH_BUILDING_H
#define HELIOGRAPH_BUILDING_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif

#endif
