/* Compiling a scene for a renderer in another process. */
#include "compile/pack.h"
#include "render/renderer.h"
#include "settings/settings.h"

static bool pack_pose(SceneState *state, Compiler compiler, PackWriter *writer)
{
    CompiledScene *compiled = &state->compiled;
    const uint32_t changes = compiled_scene_changes(compiled, state->scene, compiler.options);
    assets_begin_render(compiled->assets);
    compiler.scene = &state->snapshot;
    return scene_state_pose(state, compiler.options->time, (Skinner){0}, compiler.error) &&
           compile_geometry(&compiler, changes, compiled) &&
           pack_write(writer, &compiler, compiled);
}

static bool check_packing(const HelioScene *scene, const HelioRenderOptions *options, size_t count,
                          HelioError *error)
{
    if (!options || count == 0)
        return error_set(error, HELIO_BAD_ARGUMENT, "packing needs options for at least one pose");
    for (size_t i = 0; i < count; i++) {
        if (!render_options_check(&options[i], error))
            return false;
        const HelioDeviceKind kind = options[i].device.kind;
        if (!scene || (kind != HELIO_DEVICE_CPU && kind != HELIO_DEVICE_CUDA) ||
            kind != options->device.kind)
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "packing needs a scene and a kind of device");
    }
    return true;
}

bool helio_scene_pack_poses(const HelioScene *scene, const HelioRenderOptions *options,
                            size_t count, int descriptor, HelioError *error)
{
    if (!check_packing(scene, options, count, error))
        return false;
    Assets assets = {0};
    SceneState state = {.scene = scene, .compiled.assets = &assets};
    PackWriter writer = {descriptor, .pose_count = count};
    Compiler compiler = {
        .layout = options->device.kind == HELIO_DEVICE_CUDA ? &gpu_bvh_layout : &cpu_bvh_layout,
        .pool = pool_create(options->device.thread_count, error),
        .copy_budget = DEFAULT_COPY_BUDGET,
        .error = error,
    };
    bool ok = compiler.pool != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        compiler.options = &options[i];
        ok = pack_pose(&state, compiler, &writer);
    }
    scene_state_free(&state);
    assets_free(&assets);
    pool_destroy(compiler.pool);
    return ok || error_during(error, scene_path(scene), COMPILING);
}

bool helio_scene_pack(const HelioScene *scene, const HelioRenderOptions *options, int descriptor,
                      HelioError *error)
{
    return helio_scene_pack_poses(scene, options, 1, descriptor, error);
}
