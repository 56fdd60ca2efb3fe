/* The punctual lights that move while the shutter is open. Their steps are compiled with the
 * geometry, so that a packed scene, which has no tracks, keeps them. */
#include "compile/motion.h"
#include "compile/passes.h"
#include "scene/pose.h"
#include "scene/upright.h"

/* Over all lights: 100 MB, for some 16,000 of them. Any more stay as the shutter finds them. */
#define MAX_LIGHT_STEPS (1U << 22)

KernelStep light_placement(const Light *light, const CompiledScene *compiled)
{
    const Point position = point_to_upright(light->position, compiled->up_axis);
    const Point direction = point_to_upright(light->direction, compiled->up_axis);
    return (KernelStep){point_to_vec3(point_sub(position, compiled->origin)),
                        point_to_vec3(point_normalize(direction))};
}

/* Returns whether the light moves in a way that can be seen. */
static bool sample_light(const Compiler *compiler, const CompiledScene *compiled,
                         const Light *light, KernelStep steps[LIGHT_STEPS])
{
    const HelioRenderOptions *options = compiler->options;
    const bool has_position = light->kind != LIGHT_DIRECTIONAL;
    const bool has_direction = light->kind != LIGHT_POINT || light->radius > 0.0f;
    bool moves = false;
    for (uint32_t i = 0; i < LIGHT_STEPS; i++) {
        const double time = motion_step_time(options->time, options->shutter, i, LIGHT_STEPS);
        const Transform pose = track_pose(compiler->scene, light->track, time);
        const Light posed = light_transformed(*light, &pose);
        steps[i] = light_placement(&posed, compiled);
        moves |= (has_position && !points_coincide(steps[i].position, steps[0].position)) ||
                 (has_direction && !points_coincide(steps[i].direction, steps[0].direction));
    }
    return moves;
}

bool compile_light_steps(const Compiler *compiler, CompiledScene *out)
{
    /* A snapshot's own lights are already posed, and have lost their tracks. */
    const Scene *scene = compiler->scene->source;
    const size_t count = scene && blurs_deformation(compiler->options) ? scene->lights.count : 0;
    ARRAY(KernelStep) steps = {0};
    ARRAY(uint32_t) firsts = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const Light *light = &scene->lights.items[i];
        KernelStep own[LIGHT_STEPS];
        const bool moves = light->track != NO_INDEX && steps.count < MAX_LIGHT_STEPS &&
                           sample_light(compiler, out, light, own);
        ok = array_push(&firsts, moves ? (uint32_t)steps.count : NO_INDEX);
        for (uint32_t step = 0; ok && moves && step < LIGHT_STEPS; step++)
            ok = array_push(&steps, own[step]);
    }
    if (steps.count > 0 || out->buffers[BUFFER_LIGHT_STEPS].size > 0)
        out->retained.light_inputs = 0;
    buffer_take_array(&out->buffers[BUFFER_LIGHT_STEPS], &steps);
    buffer_take_array(&out->buffers[BUFFER_FIRST_LIGHT_STEPS], &firsts);
    return ok || error_out_of_memory(compiler->error);
}

uint32_t light_first_step(const CompiledScene *compiled, size_t index)
{
    const Buffer *firsts = &compiled->buffers[BUFFER_FIRST_LIGHT_STEPS];
    return index < firsts->size / sizeof(uint32_t) ? ((const uint32_t *)firsts->data)[index]
                                                   : NO_INDEX;
}
