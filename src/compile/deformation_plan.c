#include "compile/deformation_plan.h"

#include "base/hash.h"
#include "compile/motion.h"
#include "compile/passes.h"
#include "scene/deform.h"
#include "scene/pose.h"

/* The meshes that share a skin, or else a curve of weights, are parts of one body. They get the
 * same steps, so that the seams between them stay closed. */
typedef struct Body {
    Bounds bounds;         /* Round its meshes at rest. */
    uint32_t *joint_steps; /* For each joint of its skin; 0 until a vertex is found to use it. */
    uint32_t step_count;
} Body;

typedef struct Planner {
    const Compiler *compiler;
    const Scene *scene;  /* The snapshot's source. */
    const Mesh **meshes; /* At rest, for each deformer that an object uses. */
    Body *bodies;        /* One for each skin, and then one for each curve. */
} Planner;

static Body *body_of(const Planner *planner, const Deformer *deformer)
{
    return &planner->bodies[deformer->skin != NO_INDEX
                                ? deformer->skin
                                : planner->scene->skins.count + deformer->weights];
}

static uint32_t steps_to_follow(const Planner *planner, PoseAtTime pose, const void *context,
                                const Bounds *bounds)
{
    const HelioRenderOptions *options = planner->compiler->options;
    Motion motion;
    motion_sample(pose, context, options->time, options->shutter, &motion);
    motion_thin(&motion, bounds);
    return motion.count;
}

/* ---- Morphs -------------------------------------------------------------------------------- */

typedef struct MorphWeight {
    const Scene *scene;
    const Deformer *deformer;
    uint32_t target;
} MorphWeight;

/* A morph moves vertices along straight lines, as this moves a unit box. */
static Transform weight_as_pose(const void *context, double time)
{
    const MorphWeight *weight = context;
    return transform_from_translation(
        (Point){deformer_weight(weight->scene, weight->deformer, weight->target, time), 0, 0});
}

static uint32_t steps_for_morphs(const Planner *planner, const Deformer *deformer)
{
    const Rig *rig = &planner->scene->rigs.items[deformer->rig];
    const Bounds unit = shape_bounds(GEOMETRY_BOX);
    uint32_t steps = 1;
    for (size_t i = 0; deformer->weights != NO_INDEX && i < rig->morphs.count; i++) {
        const Morph *morph = &rig->morphs.items[i];
        const MorphWeight weight = {planner->scene, deformer, morph->target};
        if ((morph->attribute == MORPH_POSITION || morph->attribute == MORPH_NORMAL) &&
            morph->shifts.count > 0)
            steps = max_uint(steps, steps_to_follow(planner, weight_as_pose, &weight, &unit));
    }
    return steps;
}

/* ---- Skins --------------------------------------------------------------------------------- */

typedef struct JointSurvey {
    const Planner *planner;
    const Skin *skin;
    Body *body;
    bool *is_used; /* For each joint, by the mesh in hand. */
    size_t joint;
} JointSurvey;

static Transform joint_pose(const void *context, double time)
{
    const JointSurvey *survey = context;
    return placement_pose_within(survey->planner->scene, &survey->skin->joints.items[survey->joint],
                                 survey->skin->root, time);
}

static void survey_joint_task(void *context, size_t index)
{
    JointSurvey survey = *(const JointSurvey *)context;
    survey.joint = index;
    Body *body = survey.body;
    if (survey.is_used[index] && body->joint_steps[index] == 0)
        body->joint_steps[index] =
            steps_to_follow(survey.planner, joint_pose, &survey, &body->bounds);
}

/* Raises `steps` to what the joints that move the mesh need. False without memory. */
static bool add_steps_for_skin(const Planner *planner, const Deformer *deformer, const Mesh *mesh,
                               uint32_t *steps)
{
    const Rig *rig = &planner->scene->rigs.items[deformer->rig];
    const Skin *skin = &planner->scene->skins.items[deformer->skin];
    Body *body = body_of(planner, deformer);
    if (!body->joint_steps && !(body->joint_steps = calloc(skin->joints.count, sizeof(uint32_t))))
        return false;
    JointSurvey survey = {planner, skin, body, .is_used = calloc(rig->joint_count, sizeof(bool))};
    if (!survey.is_used)
        return false;
    for (size_t i = 0; i < (size_t)mesh->vertex_count * rig->influences_per_vertex; i++) {
        if (rig->influences[i].weight > 0.0f)
            survey.is_used[rig->influences[i].joint] = true;
    }
    pool_for(planner->compiler->pool, rig->joint_count, survey_joint_task, &survey);
    for (uint32_t i = 0; i < rig->joint_count; i++)
        *steps = max_uint(*steps, survey.is_used[i] ? body->joint_steps[i] : 1);
    free(survey.is_used);
    return true;
}

/* ---- The plan ------------------------------------------------------------------------------ */

static void find_meshes(Planner *planner)
{
    const Scene *scene = planner->scene;
    for (size_t i = 0; i < scene->skins.count; i++)
        planner->bodies[i].bounds = bounds_empty();
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        if (object->deformer == NO_INDEX || planner->meshes[object->deformer])
            continue;
        const Mesh *mesh = planner->meshes[object->deformer] = &scene->meshes.items[object->mesh];
        const uint32_t skin = scene->deformers.items[object->deformer].skin;
        for (uint32_t k = 0; skin != NO_INDEX && k < mesh->vertex_count; k++)
            bounds_grow(&planner->bodies[skin].bounds, point_from_vec3(mesh->positions[k]));
    }
}

static bool count_steps(const Planner *planner, DeformationPlan *out)
{
    const Scene *scene = planner->scene;
    const Deformer *deformers = scene->deformers.items;
    uint32_t *counts = out->step_counts;
    for (size_t i = 0; i < scene->deformers.count; i++) {
        const Mesh *mesh = planner->meshes[i];
        if (!mesh)
            continue;
        counts[i] = steps_for_morphs(planner, &deformers[i]);
        if (deformers[i].skin != NO_INDEX &&
            !add_steps_for_skin(planner, &deformers[i], mesh, &counts[i]))
            return false;
        if (counts[i] > 1) {
            Body *body = body_of(planner, &deformers[i]);
            body->step_count = max_uint(body->step_count, counts[i]);
            out->revision = hash_bytes(out->revision, &mesh->revision, sizeof mesh->revision);
        }
    }
    for (size_t i = 0; i < scene->deformers.count; i++) {
        if (counts[i] > 1)
            counts[i] = body_of(planner, &deformers[i])->step_count;
    }
    return true;
}

bool deformation_plan_make(const Compiler *compiler, DeformationPlan *out)
{
    const Scene *scene = compiler->scene->source;
    const double interval[] = {compiler->options->time, compiler->options->shutter};
    *out = (DeformationPlan){.revision = hash_bytes(0, interval, sizeof interval)};
    if (!scene || scene->deformers.count == 0 || !blurs_deformation(compiler->options))
        return true;
    const size_t body_count = scene->skins.count + scene->curves.count;
    Planner planner = {compiler, scene, calloc(scene->deformers.count, sizeof(const Mesh *)),
                       calloc(body_count + 1, sizeof(Body))};
    out->step_counts = calloc(scene->deformers.count, sizeof *out->step_counts);
    bool ok = planner.meshes && planner.bodies && out->step_counts;
    if (ok) {
        find_meshes(&planner);
        ok = count_steps(&planner, out);
        for (size_t i = 0; i < scene->skins.count; i++)
            free(planner.bodies[i].joint_steps);
    }
    free((void *)planner.meshes);
    free(planner.bodies);
    return ok;
}

uint32_t deformation_plan_steps(const DeformationPlan *plan, const Scene *snapshot,
                                const Object *object)
{
    const uint32_t deformer =
        plan->step_counts ? object_at_rest(snapshot, object)->deformer : NO_INDEX;
    return deformer == NO_INDEX ? 1 : plan->step_counts[deformer];
}
