/* Compiled geometry as the bytes of a file, to pass from one process of a program to another. */
#pragma once

#include "compile/compile.h"

/* Writes `compiled`, which `compiler` made, with the lights that its views will need. */
bool pack_write(const Compiler *compiler, const CompiledScene *compiled, int descriptor);

/* Replaces the geometry of `out`, and gives an empty `scene` the lights. It fails unless the scene
 * was packed for this kind of device. */
bool pack_read(int descriptor, HelioDeviceKind kind, CompiledScene *out, Scene *scene,
               HelioError *error);
