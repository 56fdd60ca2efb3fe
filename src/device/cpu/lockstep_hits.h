/* Shading a group's hits in lockstep: the lookups in the scene, between the stages of lockstep.c.
 */
#pragma once

#include "device/cpu/lockstep_sky.h"
#include "device/cpu/transpose.h"

/* Whether the lockstep stages have all that this hit needs. */
HELIO_KERNEL bool hit_suits_lockstep(const KernelScene *scene, const Member *member)
{
    const KernelObject *object = &scene->objects[member->hit.object];
    const KernelMaterial *material = &scene->materials[object->material];
    return material->kind == MATERIAL_PRINCIPLED && material->passage == PASSAGE_NONE &&
           material->layer_flags == 0 && member->path.medium == NO_INDEX &&
           path_bounce(&member->path) < scene->max_bounces &&
           (!(object->flags & OBJECT_EMITS) || hit_is_dark(scene, object, &member->hit));
}

static void transpose_members(Lockstep *lockstep, const Group *group, Way way)
{
    Member spare = {0};
    Rows rows;
    for (uint32_t lane = 0; lane < group->count; lane++)
        rows.at[lane] = group->members[lane];
    rows_pad(&rows, group->count, &spare);
    if (way == INTO_ROWS)
        transpose(&rows, group->count, lockstep->members.words, WORDS_IN(Member), INTO_ROWS);
    else
        transpose(&rows, group->count, lockstep->members.words, WORDS_IN(Member), INTO_COLUMNS);
}

/* A lane that has no triangle may be left any. */
static void fetch_triangles(const KernelScene *scene, Lockstep *lockstep, const uint32_t *triangles)
{
    for (size_t corner = 0; corner < 3; corner++) {
        Rows rows;
        for (uint32_t lane = 0; lane < lockstep->count; lane++)
            rows.at[lane] =
                (void *)&scene->vertices[scene->triangles[triangles[lane]].vertices[corner]];
        rows_pad(&rows, lockstep->count, rows.at[0]);
        transpose(&rows, lockstep->count,
                  lockstep->triangles.words + corner * WORDS_IN(KernelVertex),
                  WORDS_IN(KernelVertex), INTO_COLUMNS);
    }
}

/* ---- Surfaces and materials ---------------------------------------------------------------- */

static void find_surfaces(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
    uint32_t triangles[GROUP_PATHS];
    bool has_baked = false;
    for (uint32_t lane = 0; lane < group->count; lane++) {
        const Hit *hit = &group->members[lane]->hit;
        const bool is_baked = !object_is_posed(&scene->objects[hit->object]);
        triangles[lane] = is_baked ? hit->triangle : 0;
        has_baked |= is_baked;
    }
    if (has_baked) {
        fetch_triangles(scene, lockstep, triangles);
        LOCKSTEP_STAGES.find_surfaces(scene, lockstep);
    }
}

/* Where a texture's filter will read, unless it is at an edge or mirrored. */
HELIO_KERNEL void prefetch_texels(const KernelTexture *texture, Vec2 uv)
{
    const Vec3 place = vec3(uv.x, uv.y, 1.0f);
    const TexelPair x =
        texel_pair(vec3_dot(texture->to_u, place), texture->width, WRAP_REPEAT, false);
    const TexelPair y =
        texel_pair(vec3_dot(texture->to_v, place), texture->height, WRAP_REPEAT, false);
    const uint32_t *texels = texture->texels.memory;
    __builtin_prefetch(&texels[(size_t)y.first * (size_t)texture->width + (size_t)x.first]);
    __builtin_prefetch(&texels[(size_t)y.second * (size_t)texture->width + (size_t)x.second]);
}

/* What a hit has besides its geometry. */
typedef struct Finish {
    const KernelMaterial *material;
    SurfacePaint paint;
    Vec4 tangent;
} Finish;

/* Also finds the surfaces that the stage cannot: those of shapes and instances. */
HELIO_KERNEL Finish find_finish(const KernelScene *scene, Lockstep *lockstep, uint32_t lane,
                                const Member *member)
{
    const KernelObject *object = &scene->objects[member->hit.object];
    const KernelMaterial *material = &scene->materials[object->material];
    if (object_is_posed(object)) {
        const Surface surface = surface_at(scene, object, &member->path.ray, &member->hit);
        STORE(lockstep->surfaces, lane, surface);
        return (Finish){material, surface.paint, surface.tangent};
    }
    return (Finish){material, triangle_paint(scene, object->flags, &member->hit),
                    triangle_tangent(scene, object->flags, &member->hit)};
}

/* Returns whether it is Lambert. */
HELIO_KERNEL bool read_material(const KernelScene *scene, Lockstep *lockstep, uint32_t lane,
                                const Finish *finish)
{
    const KernelMaterial *material = finish->material;
    Relief relief = LOAD(lockstep->reliefs, lane);
    relief.is_lambert = material->is_lambert;
    relief.has_bumps = material_has_normal_map(material);
    if (relief.has_bumps) {
        relief.tilt = material_tilt(scene, material, &finish->paint);
        relief.tangent = finish->tangent;
    }
    STORE(lockstep->reliefs, lane, relief);
    PrincipledInputs inputs = LOAD(lockstep->materials, lane);
    if (!material->is_lambert) {
        inputs = material_principled_inputs(scene, material, &finish->paint);
        inputs.eta = material->ior;
    }
    inputs.color = material_color(scene, material, &finish->paint);
    STORE(lockstep->materials, lane, inputs);
    return material->is_lambert;
}

/* Returns whether all are Lambert. */
static bool read_materials(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
    Finish finishes[GROUP_PATHS];
    for (uint32_t lane = 0; lane < group->count; lane++) {
        finishes[lane] = find_finish(scene, lockstep, lane, group->members[lane]);
        const uint32_t *textures = finishes[lane].material->textures;
        for (uint32_t slot = 0; SCENE_USES(scene, FEATURE_TEXTURES) && slot < FIRST_LAYER_SLOT;
             slot++) {
            if (textures[slot] != NO_INDEX && slot != SLOT_EMISSION)
                prefetch_texels(&scene->textures[textures[slot]], finishes[lane].paint.uv);
        }
    }
    bool are_all_lambert = true;
    for (uint32_t lane = 0; lane < group->count; lane++)
        are_all_lambert &= read_material(scene, lockstep, lane, &finishes[lane]);
    return are_all_lambert;
}

static void note_guides(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < group->count; lane++)
        lanes |= (uint32_t)path_owes_guides(scene, &group->members[lane]->path) << lane;
    if (lanes)
        LOCKSTEP_STAGES.find_guides(scene, lockstep);
    FOR_EACH_LANE(lane, lanes)
    {
        Member member = LOAD(lockstep->members, lane);
        guides_note_arrival(scene, &member.path, &member.hit);
        guides_note_surface(scene, &member.path, LOAD(lockstep->guides, lane),
                            LOAD(lockstep->normals, lane));
        STORE(lockstep->members, lane, member);
    }
}

/* ---- Lights -------------------------------------------------------------------------------- */

/* False when the emitter is no Lamp. */
HELIO_KERNEL bool fetch_lamp(const KernelScene *scene, Lockstep *lockstep, uint32_t lane,
                             KernelEmitter emitter)
{
    const KernelObject *object = &scene->objects[emitter.object];
    const KernelMaterial *material = &scene->materials[object->material];
    const Vec3 back = material->emits_from_back ? material->emission : vec3_splat(0.0f);
    const Lamp lamp = {emitter.object, emitter.triangle, object->flags, material->emission, back};
    STORE(lockstep->lamps, lane, lamp);
    return !object_is_posed(object) && !has_alpha(object->flags) && material->layer_flags == 0 &&
           material->textures[SLOT_EMISSION] == NO_INDEX;
}

static void sample_lights(const KernelScene *scene, Lockstep *lockstep)
{
    uint32_t sky_lanes = 0;
    uint32_t lamp_lanes = 0;
    uint32_t triangles[GROUP_PATHS] = {0};
    for (uint32_t lane = 0; lane < lockstep->count; lane++) {
        const Surface surface = LOAD(lockstep->surfaces, lane);
        LightChoice chosen;
        chosen.receiver = receiver_at(scene, &surface, LOAD(lockstep->normals, lane), false);
        chosen.choice = light_choose(scene, &chosen.receiver, LOAD(lockstep->light_bits, lane));
        STORE(lockstep->choices, lane, chosen);
        if (chosen.choice.probability == 0.0f)
            continue;
        sky_lanes |= (uint32_t)(chosen.choice.index == LIGHT_ENVIRONMENT) << lane;
        if (!choice_is_emitter(scene, chosen.choice))
            continue;
        const KernelEmitter emitter =
            scene->lights.emitters[chosen.choice.index - scene->lights.first_emitter];
        if (fetch_lamp(scene, lockstep, lane, emitter)) {
            lamp_lanes |= 1U << lane;
            triangles[lane] = emitter.triangle;
        }
    }
    if (sky_lanes)
        sample_sky(scene, lockstep, sky_lanes);
    if (lamp_lanes) {
        for (uint32_t lane = 0; lane < GROUP_PATHS; lane++)
            STORE(lockstep->has_lamps, lane, lamp_lanes >> lane & 1);
        fetch_triangles(scene, lockstep, triangles);
        LOCKSTEP_STAGES.aim_at_lamps(scene, lockstep);
        lamp_lanes = 0;
        for (uint32_t lane = 0; lane < GROUP_PATHS; lane++)
            lamp_lanes |= LOAD(lockstep->has_lamps, lane) << lane;
    }
    FOR_EACH_LANE(lane, all_lanes(lockstep) & ~sky_lanes & ~lamp_lanes)
    {
        const Surface surface = LOAD(lockstep->surfaces, lane);
        const LightChoice chosen = LOAD(lockstep->choices, lane);
        const float time = LOAD(lockstep->members, lane).path.ray.time;
        const SampleBits bits = LOAD(lockstep->light_bits, lane);
        const LightSample light =
            light_sample_chosen(scene, &surface, &chosen.receiver, time, bits, chosen.choice);
        STORE(lockstep->lights, lane, light);
    }
}

/* As path_shade, for hits that suit it. */
static void shade_hits(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
    lockstep->count = group->count;
    transpose_members(lockstep, group, INTO_COLUMNS);
    find_surfaces(scene, lockstep, group);
    const bool are_all_lambert = read_materials(scene, lockstep, group);
    LOCKSTEP_STAGES.find_normals(scene, lockstep);
    if (scene->film.guides)
        note_guides(scene, lockstep, group);
    if (SCENE_USES(scene, FEATURE_LIGHT_SAMPLING))
        sample_lights(scene, lockstep);
    (are_all_lambert ? LOCKSTEP_STAGES.scatter_lambert : LOCKSTEP_STAGES.scatter)(scene, lockstep);
    transpose_members(lockstep, group, INTO_ROWS);
}
