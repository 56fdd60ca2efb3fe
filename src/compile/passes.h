/* The compiler's passes, in the order in which they run. Each may read what earlier ones made. */
#pragma once

#include "compile/objects.h"

bool compile_materials(const Compiler *compiler, CompiledScene *out);
/* Notes whether any material has alpha or is unlit. Both change the last bits of all the picture.
 */
void compile_material_traits(const Scene *scene, CompiledScene *out);
/* compile_objects comes here. */
bool compile_object_flows(const Compiler *compiler, const ObjectSources *sources,
                          CompiledScene *out);
bool compile_shadow_catcher(const Compiler *compiler, CompiledScene *out);
bool compile_emitters(const Compiler *compiler, const ObjectSources *sources, CompiledScene *out);
bool compile_walls(const Compiler *compiler, const ObjectSources *sources, CompiledScene *out);
bool compile_bvhs(const Compiler *compiler, const ObjectSources *sources, CompiledScene *out);
bool compile_light_steps(const Compiler *compiler, CompiledScene *out);

/* The position and direction of a light that has been posed, in the kernel's coordinates. */
KernelStep light_placement(const Light *light, const CompiledScene *compiled);
/* Where a light's steps start, or NO_INDEX if it does not move. */
uint32_t light_first_step(const CompiledScene *compiled, size_t index);

/* What the lights add up to, for weighing them against each other and for scaling the film. */
typedef struct Brightness {
    Vec3 environment_mean;
    float sky_irradiance; /* On a level floor, from the environment. */
    float typical;        /* A rough radiance for the picture; good to a few orders of magnitude. */
    float most_typical;   /* Where that has only been bounded from below, its upper bound. */
    float brightest;      /* The most that a ray can see directly. */
} Brightness;

typedef ARRAY(Affine) AffineList;

/* Appends the camera's poses through the exposure to `steps`, and describes it in `chosen`. */
bool compile_camera(const Compiler *compiler, CompiledScene *out, AffineList *steps,
                    KernelCamera *compiled, HelioCameraOptions *chosen);
/* The flow leads to the camera `next`, or if that is NULL to the options' own. */
bool compile_view_flow(const Compiler *compiler, CompiledScene *out, const HelioCameraOptions *next,
                       KernelViewFlow *flow);
/* KernelView.walls, from BUFFER_WALLS. */
uint32_t cutaway_walls(const CompiledScene *compiled, const KernelCamera *camera);
bool compile_environment(const Compiler *compiler, CompiledScene *out, Brightness *brightness);

void compile_catcher_light(CompiledScene *out, const Brightness *brightness);

/* These two serve compile_materials. The second fails only if memory runs out. */
uint32_t texture_features(const Scene *scene, uint32_t index);
bool compile_textures(const Scene *scene, CompiledScene *out);
/* Sets `textures_key`, from the textures and the keys of their images. */
void compile_textures_key(CompiledScene *out);

/* Equal for equal images of any scenes. */
uint64_t image_key(const Scene *scene, uint32_t index);

/* The OBJECT_ flags that a compiled material gives to its objects. */
uint32_t material_object_flags(const CompiledScene *compiled, uint32_t index);

static inline size_t compiled_object_count(const CompiledScene *compiled)
{
    return compiled->buffers[BUFFER_OBJECTS].size / sizeof(KernelObject);
}

/* Whether skins, morphs and punctual lights are followed through the exposure. */
static inline bool blurs_deformation(const HelioRenderOptions *options)
{
    return options->shutter > 0.0 && options->techniques.deformation_blur;
}

/* The time of the rays that find the surfaces at the pixels' centres. */
static inline double mid_shutter_time(const HelioRenderOptions *options)
{
    return options->time + 0.5 * options->shutter;
}

static inline Vec3 vec3_from_array(const float values[3])
{
    return vec3(values[0], values[1], values[2]);
}
