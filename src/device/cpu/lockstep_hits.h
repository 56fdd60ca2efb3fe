/* Shading a group's hits in lockstep: the lookups between the stages of lockstep.c. */
#pragma once

#include "device/cpu/lockstep_lights.h"
#include "kernel/integrator/stages.h"

#define MOST_CACHED_TEXELS 16384U /* Such a small texture needs no prefetching. */

/* Whether the lockstep stages have all that this hit needs. */
HELIO_KERNEL bool hit_suits_lockstep(const KernelScene *scene, const PathSlot *slot)
{
    const KernelObject *object = &scene->objects[slot->hit.object];
    const Path *path = &slot->path;
    return scene->materials[object->material].suits_lockstep && !path_is_in_solid(path) &&
           path_crossings(path) == 0 && path_bounce(path) < scene->max_bounces &&
           path_sight(scene, path, &slot->hit).kind == SIGHT_SEEN;
}

static void transpose_slots(Lockstep *lockstep, const Group *group, Way way)
{
    /* No stage uses the shadow catcher's tally or what follows it, so those are not moved. */
    const size_t words = whole_vectors(offsetof(PathSlot, path.catcher) / WORD_BYTES);
    PathSlot spare = {0};
    Rows rows;
    for (uint32_t lane = 0; lane < group->count; lane++)
        rows.at[lane] = group->slots[lane];
    rows_pad(&rows, group->count, &spare);
    if (way == INTO_ROWS) /* Each direction gets its own inlined copy. */
        transpose(&rows, group->count, lockstep->slots.words, words, INTO_ROWS);
    else
        transpose(&rows, group->count, lockstep->slots.words, words, INTO_COLUMNS);
}

static void find_surfaces(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
    uint32_t triangles[GROUP_PATHS];
    bool has_baked = false;
    for (uint32_t lane = 0; lane < group->count; lane++) {
        const Hit *hit = &group->slots[lane]->hit;
        const bool is_baked = !object_is_posed(&scene->objects[hit->object]);
        triangles[lane] = is_baked ? hit->triangle : 0;
        has_baked |= is_baked;
    }
    if (has_baked) {
        fetch_triangles(scene, lockstep, triangles);
        LOCKSTEP_STAGES.find_surfaces(scene, lockstep);
    }
}

/* Prefetches the texels that the filter will read. The guess assumes a repeating texture. */
HELIO_KERNEL void prefetch_texels(const KernelTexture *texture, Vec2 uv)
{
    if ((size_t)texture->width * (size_t)texture->height <= MOST_CACHED_TEXELS)
        return;
    const Vec3 place = vec3(uv.x, uv.y, 1.0f);
    const TexelPair x =
        texel_pair(vec3_dot(texture->to_u, place), texture->width, WRAP_REPEAT, false);
    const TexelPair y =
        texel_pair(vec3_dot(texture->to_v, place), texture->height, WRAP_REPEAT, false);
    const uint32_t *texels = texture->texels.memory;
    __builtin_prefetch(&texels[(size_t)y.first * (size_t)texture->width + (size_t)x.first]);
    __builtin_prefetch(&texels[(size_t)y.second * (size_t)texture->width + (size_t)x.second]);
}

HELIO_KERNEL void prefetch_textures(const KernelScene *scene, const Hit *hit, Vec2 uv)
{
    const KernelObject *object = &scene->objects[hit->object];
    const uint32_t *textures = scene->materials[object->material].textures;
    const uint32_t last = hit_is_dark(scene, object, hit) ? SLOT_NORMAL : SLOT_EMISSION;
    for (uint32_t slot = SLOT_COLOR; slot <= last; slot++) {
        if (textures[slot] != NO_INDEX)
            prefetch_texels(&scene->textures[textures[slot]], uv);
    }
}

static void note_emission(const KernelScene *scene, Lockstep *lockstep, uint32_t lane,
                          const KernelObject *object, const SurfacePaint *paint)
{
    PathSlot slot = LOAD(lockstep->slots, lane);
    Surface surface = LOAD(lockstep->surfaces, lane);
    surface.paint = *paint;
    path_add_emission(scene, &slot.path, object, &surface, &slot.hit);
    STORE(lockstep->slots, lane, slot);
}

/* This also finds the surfaces of shapes and instances, which the vectorized stage cannot. */
HELIO_KERNEL SurfacePaint find_paint(const KernelScene *scene, Lockstep *lockstep, uint32_t lane,
                                     const PathSlot *slot)
{
    const KernelObject *object = &scene->objects[slot->hit.object];
    if (object_is_posed(object)) {
        const Surface surface = surface_at(scene, object, &slot->path.ray, &slot->hit);
        STORE(lockstep->surfaces, lane, surface);
        return surface.paint;
    }
    const SurfacePaint white = {.color = vec4(vec3_splat(1.0f), 1.0f)};
    return SCENE_USES(scene, FEATURE_TEXTURES) ? triangle_paint(scene, object->flags, &slot->hit)
                                               : white;
}

/* Returns its LANE_ flags. */
HELIO_KERNEL uint32_t read_material(const KernelScene *scene, Lockstep *lockstep, uint32_t lane,
                                    const Hit *hit, const SurfacePaint *paint)
{
    const KernelObject *object = &scene->objects[hit->object];
    const KernelMaterial *material = &scene->materials[object->material];
    uint32_t kind = 0;
    const Vec3 color = material_color(scene, material, paint);
    STORE(lockstep->colors, lane, color);
    if (material_has_normal_map(material)) {
        const Vec4 tangent = object_is_posed(object) ? LOAD(lockstep->surfaces, lane).tangent
                                                     : triangle_tangent(scene, object->flags, hit);
        const Bump bump = {material_tilt(scene, material, paint), vec4_xyz(tangent), tangent.w};
        STORE(lockstep->bumps, lane, bump);
        kind |= LANE_BUMPY;
    }
    if (!material->is_lambert) {
        PrincipledInputs gloss = material_principled_inputs(scene, material, paint);
        gloss.color = color;
        gloss.eta = material->ior;
        STORE(lockstep->glosses, lane, gloss);
        kind |= LANE_GLOSSY;
    }
    STORE(lockstep->kinds, lane, kind);
    if ((object->flags & OBJECT_EMITS) && !hit_is_dark(scene, object, hit))
        note_emission(scene, lockstep, lane, object, paint);
    return kind;
}

/* Returns the LANE_ flags that any lane has. */
static uint32_t read_materials(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
    SurfacePaint paints[GROUP_PATHS];
    for (uint32_t lane = 0; lane < group->count; lane++) {
        const PathSlot *slot = group->slots[lane];
        paints[lane] = find_paint(scene, lockstep, lane, slot);
        if (SCENE_USES(scene, FEATURE_TEXTURES))
            prefetch_textures(scene, &slot->hit, paints[lane].uv);
    }
    uint32_t kinds = 0;
    for (uint32_t lane = 0; lane < group->count; lane++)
        kinds |= read_material(scene, lockstep, lane, &group->slots[lane]->hit, &paints[lane]);
    return kinds;
}

static void note_guides(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
    uint32_t lanes = 0;
    bool needs_surfaces = false;
    for (uint32_t lane = 0; lane < group->count; lane++) {
        lanes |= (uint32_t)path_arrival_adds_guides(scene, &group->slots[lane]->path) << lane;
        needs_surfaces |= path_owes_guides(scene, &group->slots[lane]->path);
    }
    if (needs_surfaces)
        LOCKSTEP_STAGES.find_guides(scene, lockstep);
    FOR_EACH_LANE (lane, lanes) {
        PathSlot slot = LOAD(lockstep->slots, lane);
        guides_note_arrival(scene, &slot.path, &slot.hit);
        if (!path_owes_guides(scene, &slot.path))
            continue;
        guides_note_surface(scene, &slot.path, LOAD(lockstep->guides, lane),
                            LOAD(lockstep->normals, lane));
        STORE(lockstep->slots, lane, slot);
    }
}

/* As path_shade, for hits that suit it. */
static void shade_hits(const KernelScene *scene, Lockstep *lockstep, const Group *group)
{
    lockstep->count = group->count;
    lockstep->hits_shaded += group->count;
    const bool has_lamps = SCENE_USES(scene, FEATURE_LAMPS);
    for (uint32_t i = 0; has_lamps && i < group->count; i++)
        path_cross_lamps(scene, &group->slots[i]->path, group->slots[i]->hit.distance);
    transpose_slots(lockstep, group, INTO_COLUMNS);
    find_surfaces(scene, lockstep, group);
    const uint32_t kinds = read_materials(scene, lockstep, group);
    if (kinds)
        LOCKSTEP_STAGES.find_normals(scene, lockstep);
    else
        LOCKSTEP_STAGES.find_plain_normals(scene, lockstep);
    if (scene->film.guides)
        note_guides(scene, lockstep, group);
    if (has_lamps)
        sample_lights_with_lamps(scene, lockstep);
    else if (SCENE_USES(scene, FEATURE_LIGHT_SAMPLING))
        sample_lights(scene, lockstep, first_lanes(group->count));
    if ((kinds & LANE_GLOSSY) && SCENE_USES(scene, FEATURE_PUNCTUAL_LIGHTS))
        LOCKSTEP_STAGES.scatter_with_glints(scene, lockstep);
    else if (kinds & LANE_GLOSSY)
        LOCKSTEP_STAGES.scatter(scene, lockstep);
    else
        LOCKSTEP_STAGES.scatter_lambert(scene, lockstep);
    transpose_slots(lockstep, group, INTO_ROWS);
    for (uint32_t i = 0; has_lamps && i < group->count; i++)
        path_skip_empty_shadow(scene, &group->slots[i]->path);
}
