#include "render_plan.h"

#include <string.h>

/* What differs from view to view. A block with no data leaves that to the options. */
typedef struct ViewArrays {
    Py_ssize_t count;
    Block matrices, poses, lenses, seeds, fovs, times, rotations, strengths;
    PyObject *environments; /* A tuple of values for `env`, or None. */
    int fades_shadow;
    Block orthographic_heights, next_matrices;
    int flows_to_next_view;
} ViewArrays;

/* The settings of the scene that was looked at last. */
typedef struct SceneCursor {
    const HelioScene *scene;
    HelioSceneSettings own;     /* As the scene has them. */
    HelioSceneSettings applied; /* With the options. */
} SceneCursor;

static bool parse_arrays(PyObject *tuple, ViewArrays *out)
{
    return PyArg_ParseTuple(
        tuple, "nO&O&O&O&O&O&O&O&OpO&O&p", &out->count, convert_block, &out->matrices,
        convert_block, &out->poses, convert_block, &out->lenses, convert_block, &out->seeds,
        convert_block, &out->fovs, convert_block, &out->times, convert_block, &out->rotations,
        convert_block, &out->strengths, &out->environments, &out->fades_shadow, convert_block,
        &out->orthographic_heights, convert_block, &out->next_matrices, &out->flows_to_next_view);
}

/* Copies a view's row of `block` to `out`, if there are any rows. */
static bool take_row(Block block, size_t view, void *out, size_t size)
{
    const bool has_row = block.size >= (view + 1) * size;
    if (has_row)
        memcpy(out, (const char *)block.data + view * size, size);
    return has_row;
}

static void take_camera(const ViewArrays *arrays, size_t view, HelioCameraOptions *camera)
{
    double pose[3][3], lens[2][2];
    if (take_row(arrays->poses, view, pose, sizeof pose)) {
        camera->has_eye = camera->has_look_at = camera->has_up = true;
        memcpy(camera->eye, pose[0], sizeof camera->eye);
        memcpy(camera->look_at, pose[1], sizeof camera->look_at);
        memcpy(camera->up, pose[2], sizeof camera->up);
        camera->fades_shadow |= arrays->fades_shadow != 0;
    }
    if (take_row(arrays->lenses, view, lens, sizeof lens)) {
        memcpy(camera->focal, lens[0], sizeof camera->focal);
        memcpy(camera->centre, lens[1], sizeof camera->centre);
    }
    take_row(arrays->fovs, view, &camera->fov_degrees, sizeof(double));
    take_row(arrays->orthographic_heights, view, &camera->orthographic_height, sizeof(double));
}

static bool take_cameras(const ViewArrays *arrays, const RenderPlan *plan)
{
    HelioError error;
    const Block matrices = arrays->matrices;
    if (matrices.data && plan->count > 0 &&
        !helio_views_set_poses(plan->views, plan->count, matrices.data,
                               matrices.size / plan->count / sizeof(double[4]), &error))
        return raise_error(&error);
    for (size_t i = 0; i < plan->count; i++)
        take_camera(arrays, i, &plan->views[i].camera);
    return true;
}

/* A pose that the flow leads to has the lens of its view. */
static bool take_flow_cameras(const ViewArrays *arrays, RenderPlan *plan)
{
    for (size_t i = 0; arrays->flows_to_next_view && i < plan->count; i++)
        plan->views[i].flow_camera = &plan->views[(i + 1) % plan->count].camera;
    const Block matrices = arrays->next_matrices;
    if (!matrices.data || plan->count == 0)
        return true;
    plan->next_views = PyMem_Calloc(plan->count, sizeof *plan->next_views);
    if (!plan->next_views)
        return PyErr_NoMemory();
    for (size_t i = 0; i < plan->count; i++) {
        plan->next_views[i] = plan->views[i];
        plan->views[i].flow_camera = &plan->next_views[i].camera;
    }
    HelioError error;
    if (helio_views_set_poses(plan->next_views, plan->count, matrices.data,
                              matrices.size / plan->count / sizeof(double[4]), &error))
        return true;
    PyErr_Format(PyExc_ValueError, "next_camera_to_world: %s", error.message);
    return false;
}

static bool take_environment(const ViewArrays *arrays, size_t view,
                             const HelioSceneSettings *settings, HelioWorldOptions *out)
{
    *out = settings->render.world;
    PyObject *value = arrays->environments == Py_None
                          ? Py_None
                          : PyTuple_GetItem(arrays->environments, (Py_ssize_t)view);
    if (value != Py_None) {
        HelioSceneSettings own = *settings;
        if (!value || !option_apply("env", value, &own))
            return false;
        *out = own.render.world;
    }
    double number = 0.0;
    if (take_row(arrays->rotations, view, &number, sizeof number))
        out->environment_rotation_degrees = (float)number;
    if (take_row(arrays->strengths, view, &number, sizeof number))
        out->environment_strength = (float)number;
    return true;
}

/* Equal bytes are equal settings. If only their padding differs, that costs time and no more. */
static bool are_same(const void *settings, const void *others)
{
    return memcmp(settings, others, sizeof(HelioSceneSettings)) == 0;
}

/* Sets `has_changed` unless the cursor's settings stay as they were. */
static bool move_cursor(SceneCursor *cursor, const HelioScene *scene, PyObject *options,
                        HelioLog log, bool *has_changed)
{
    const bool is_first = !cursor->scene;
    if (scene == cursor->scene)
        return true;
    cursor->scene = scene;
    const HelioSceneSettings own = helio_scene_settings(scene);
    if (!is_first && !own.takes_camera_shape && are_same(&own, &cursor->own))
        return true;
    *has_changed = true;
    memcpy(&cursor->own, &own, sizeof own);
    memcpy(&cursor->applied, &own, sizeof own);
    if (!options_apply(options, &cursor->applied))
        return false;
    helio_scene_fit_resolution(scene, &cursor->applied);
    cursor->applied.render.log = log;
    cursor->applied.render.shown_exposure = cursor->applied.finish.exposure;
    return true;
}

/* Whether two sets of settings differ only in what each view has for itself. */
static bool can_share(const HelioSceneSettings *shared, const HelioSceneSettings *settings)
{
    HelioSceneSettings other;
    memcpy(&other, settings, sizeof other);
    const HelioRenderOptions *from = &shared->render;
    HelioRenderOptions *to = &other.render;
    memcpy(&to->camera, &from->camera, sizeof to->camera);
    to->seed = from->seed;
    to->time = from->time;
    /* The members that describe the environment come first, except for its map. */
    memcpy(&to->world, &from->world, offsetof(HelioWorldOptions, background));
    to->world.environment_map = from->world.environment_map;
    other.output_name = shared->output_name;
    return are_same(shared, &other);
}

static bool choose_settings(RenderPlan *plan, size_t view, const HelioSceneSettings *applied,
                            bool has_changed)
{
    if (view > 0 && (!has_changed || can_share(plan->settings[view - 1], applied))) {
        plan->settings[view] = plan->settings[view - 1];
        return true;
    }
    HelioSceneSettings *copy = PyMem_Malloc(sizeof *copy);
    plan->settings[view] = copy ? memcpy(copy, applied, sizeof *copy) : (void *)PyErr_NoMemory();
    return copy;
}

bool render_plan_make(PyObject *scenes, PyObject *options, PyObject *arrays, HelioLog log,
                      RenderPlan *plan)
{
    ViewArrays rows;
    if (!parse_arrays(arrays, &rows))
        return false;
    const size_t count = (size_t)rows.count;
    *plan = (RenderPlan){
        .views = PyMem_Calloc(count, sizeof *plan->views),
        .settings = (const HelioSceneSettings **)PyMem_Calloc(count, sizeof(void *)),
        .environments = PyMem_Calloc(count, sizeof *plan->environments),
        .reports = PyMem_Calloc(count, sizeof *plan->reports),
    };
    if (!plan->views || !plan->settings || !plan->environments || !plan->reports)
        return PyErr_NoMemory();
    plan->count = count;
    SceneCursor cursor = {0};
    const HelioRenderOptions *own = &cursor.applied.render;
    const bool has_one_scene = PyTuple_Size(scenes) == 1;
    for (size_t i = 0; i < count; i++) {
        PyObject *capsule = PyTuple_GetItem(scenes, has_one_scene ? 0 : (Py_ssize_t)i);
        HelioScene *scene = NULL;
        bool has_changed = false;
        if (!capsule || !convert_scene(capsule, (void *)&scene) ||
            !move_cursor(&cursor, scene, options, log, &has_changed) ||
            !choose_settings(plan, i, &cursor.applied, has_changed) ||
            !take_environment(&rows, i, &cursor.applied, &plan->environments[i]))
            return false;
        HelioRenderView *view = &plan->views[i];
        *view = (HelioRenderView){own->camera, own->seed, scene,
                                  true,        own->time, .environment = &plan->environments[i]};
        take_row(rows.seeds, i, &view->seed, sizeof view->seed);
        take_row(rows.times, i, &view->time, sizeof view->time);
    }
    return take_cameras(&rows, plan) && take_flow_cameras(&rows, plan);
}

void render_plan_free(RenderPlan *plan)
{
    for (size_t i = plan->count; i-- > 0;)
        if (i == 0 || plan->settings[i] != plan->settings[i - 1])
            PyMem_Free((void *)plan->settings[i]);
    PyMem_Free(plan->views);
    PyMem_Free(plan->next_views);
    PyMem_Free((void *)plan->settings);
    PyMem_Free(plan->environments);
    PyMem_Free(plan->reports);
}
