/* The compiler's passes, in the order in which they run. Each may read what earlier ones made. */
#pragma once

#include "compile/compile.h"

bool compile_materials(const Compiler *compiler, CompiledScene *out);
bool compile_objects(const Compiler *compiler, CompiledScene *out);
bool compile_shadow_catcher(const Compiler *compiler, CompiledScene *out);
bool compile_emitters(const Compiler *compiler, CompiledScene *out);
bool compile_bvhs(const Compiler *compiler, CompiledScene *out);

/* What the lights add up to, for weighing them against each other and for scaling the film. */
typedef struct Brightness {
    Vec3 environment_mean;
    float sky_irradiance; /* On a level floor. */
    float typical;        /* A rough radiance for the picture; good to a few orders of magnitude. */
    float brightest;      /* The most that a ray can see directly. */
} Brightness;

bool compile_camera(const Compiler *compiler, CompiledScene *out);
bool compile_environment(const Compiler *compiler, CompiledScene *out, Brightness *brightness);
bool compile_lights(const Compiler *compiler, CompiledScene *out, Brightness *brightness);
void compile_catcher_light(CompiledScene *out, const Brightness *brightness);

/* The OBJECT_ flags that a compiled material gives to its objects. */
uint32_t material_object_flags(const CompiledScene *compiled, uint32_t index);

static inline size_t compiled_object_count(const CompiledScene *compiled)
{
    return compiled->buffers[BUFFER_OBJECTS].size / sizeof(KernelObject);
}

static inline Vec3 vec3_from_array(const float values[3])
{
    return vec3(values[0], values[1], values[2]);
}
