#pragma once

#include "film/film.h"

typedef struct Lighting {
    HelioEnvironmentKind environment; /* Never automatic. */
    float exposure;                   /* Metered, in stops; or 0. */
} Lighting;

/* Makes and reports the choices that the options leave open. The geometry must be compiled.
 * It may render a small picture on `film`. */
bool choose_lighting(const Compiler *compiler, CompiledScene *compiled, Film *film, Lighting *out);
