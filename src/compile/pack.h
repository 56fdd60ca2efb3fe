/* Compiled geometry as the bytes of a file, to pass from one process of a program to another. */
#pragma once

#include "compile/compile.h"

/* Writes `compiled`, which `compiler` made, with the lights that its views will need. */
bool pack_write(const Compiler *compiler, const CompiledScene *compiled, int descriptor);

/* Replaces the geometry of `out`, and gives an empty `scene` the lights. `options` are what it was
 * compiled with, less their pointers. Fails unless its trees have this `layout`. */
bool pack_read(int descriptor, const BvhLayout *layout, CompiledScene *out, Scene *scene,
               HelioRenderOptions *options, HelioError *error);
