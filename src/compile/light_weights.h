/* How much each light matters to a camera, and what the lights add up to. */
#pragma once

#include "compile/passes.h"

/* The camera and the settings that the lights' weights depend on. */
typedef struct LightViewer {
    const Compiler *compiler;
    const CompiledScene *compiled;
    Vec3 eye;
    Vec3 centre;             /* Of the scene, */
    double radius;           /* as is this. */
    bool samples_everything; /* Otherwise only punctual lights, which no ray can hit. */
    double sky_radiance;     /* Its mean, or 0 if it is not sampled. */
    float faintest_emission; /* Dimmer emitters are not sampled. */
    float faintest_label;    /* It replaces that for labels. */
} LightViewer;

static inline bool emission_is_sampled(const LightViewer *viewer, float emission, bool is_label)
{
    return !(emission < (is_label ? viewer->faintest_label : viewer->faintest_emission));
}

LightViewer light_viewer(const Compiler *compiler, const CompiledScene *compiled, Vec3 eye,
                         const Brightness *brightness);

/* The scale and the offset that spot_strength takes. */
Vec2 spot_cone(double inner_degrees, double outer_degrees);

KernelPunctual convert_punctual(const Scene *scene, size_t index, const CompiledScene *compiled);

/* Also gives the irradiance at its working distance. */
double punctual_power(const LightViewer *viewer, const KernelPunctual *light, double *irradiance);

static inline double sphere_area(double radius)
{
    return 4.0 * M_PI * radius * radius;
}

static inline Vec3 ambient_light(const Scene *scene, const Brightness *brightness)
{
    return scene->has_ambient ? scene->ambient : brightness->environment_mean;
}

/* Sums up each emissive object for weigh_lights, unless they are as they were when the light tables
 * were built. False without memory. */
bool summarize_glows(CompiledScene *compiled);

/* Adds the lights to `brightness`. It returns a hash of all but the sky that the light tables
 * would be built from, so two viewers with one hash can share them. Only if `is_exact` does it
 * visit each emissive triangle, and close the gap between `typical` and `most_typical`. */
uint64_t weigh_lights(const LightViewer *viewer, bool is_exact, Brightness *brightness);

/* Builds the tables, unless they were last built for the same sky and `inputs` from weigh_lights.
 */
bool compile_lights(const LightViewer *viewer, const Brightness *brightness, uint64_t inputs,
                    CompiledScene *out);
