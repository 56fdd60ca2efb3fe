#pragma once

#include "request.h"

/* Loads the request's scene, and reports nothing. */
HelioScene *load_scene_quietly(const Request *request, HelioError *error);

/* Loads the request's scene and reports its warnings. On failure reports why, and sets `code`. */
HelioScene *load_scene(const Request *request, ExitCode *code);
