/* The picture that a version 1 checkpoint is of. If that is no longer today's picture, then the
 * checkpoint is outdated: the renderer shows the former picture, and takes no samples. */
#pragma once

#include "render/renderer.h"

/* Sets `is_outdated` in the renderer's checkpoint. If it is, this chooses the renderer's lighting,
 * and gives `options` the former size and up axis. All ranks call it together. It may use the film,
 * and leave the geometry compiled for other options. */
bool checkpoint_v1_examine(HelioRenderer *renderer, HelioRenderOptions *options, HelioError *error);

/* Like compile_view, but the camera and the compositing are those of release 0.1.0. The result
 * serves to develop that release's samples and to trace passes that match them. */
bool compile_former_view(const Compiler *compiler, CompiledScene *out);
