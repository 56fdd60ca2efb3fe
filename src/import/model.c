#include "import/model.h"

void material_use_fallback(Material *material, TextureSlot slot)
{
    /* With these two maps exporters leave the factor at 1, which without the map would make the
     * whole model glow or turn to metal. */
    if (slot == SLOT_EMISSION)
        material->emission = vec3_splat(0.0f);
    if (slot == SLOT_METALLIC_ROUGHNESS)
        material->metallic = 0.0f;
    material->textures[slot] = NO_INDEX;
}

Material material_for_bare_mesh(bool has_colors)
{
    Material material = material_plastic(vec3_splat(has_colors ? 1.0f : 0.5f), 0.5f);
    material.name = "default";
    return material;
}

Material material_for_bare_points(bool has_colors)
{
    Material material = material_lambert(vec3_splat(has_colors ? 1.0f : 0.5f));
    material.name = "default";
    return material;
}

bool import_set_texture(const Import *import, Material *material, TextureSlot slot, Texture texture)
{
    if (texture.image == NO_INDEX) {
        material_use_fallback(material, slot);
        return true;
    }
    material->textures[slot] = (uint32_t)import->scene->textures.count;
    return import_push(import, &import->scene->textures, texture);
}

static bool is_usable(float value)
{
    return fabsf(value) <= MAX_NUMBER;
}

static bool is_usable_vector(Vec3 v)
{
    return is_usable(v.x) && is_usable(v.y) && is_usable(v.z);
}

static void drop_unusable_triangles(Mesh *mesh)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * i];
        bool usable = true;
        for (int corner = 0; corner < 3; corner++)
            usable = usable && is_usable_vector(mesh->positions[corners[corner]]);
        if (usable)
            memmove(&mesh->indices[3 * (size_t)kept++], corners, 3 * sizeof *corners);
    }
    mesh->triangle_count = kept;
}

static const char *const topology_names[] = {
    [TOPOLOGY_TRIANGLES] = "triangles", [TOPOLOGY_POINTS] = "points", [TOPOLOGY_LINES] = "lines"};

static void repair_positions(const Import *import, Mesh *mesh)
{
    bool repaired = false;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        if (is_usable_vector(mesh->positions[i]))
            continue;
        if (!repaired)
            drop_unusable_triangles(mesh);
        /* The bounds of points and lines hold all their vertices, used or not. */
        const bool must_lie_within =
            mesh->topology != TOPOLOGY_TRIANGLES && mesh->triangle_count > 0;
        mesh->positions[i] = must_lie_within ? mesh->positions[mesh->indices[0]] : vec3_splat(0.0f);
        repaired = true;
    }
    if (repaired)
        import_warn(import, "skipped the %s at vertices that are not finite",
                    topology_names[mesh->topology]);
}

static Vec4 clamp_color(Vec4 color)
{
    const Vec3 rgb = vec3_clamp(vec4_xyz(color), 0.0f, 1.0f);
    return vec4(rgb, clamp_float(color.w, 0.0f, 1.0f));
}

/* This does not warn: exporters write NaN for the normals and tangents of degenerate triangles. */
static void repair_attributes(Mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        if (mesh->normals && !is_usable_vector(mesh->normals[i]))
            mesh->normals[i] = vec3_splat(0.0f);
        for (int set = 0; set < MAX_UV_SETS; set++) {
            Vec2 *uvs = mesh->uvs[set];
            if (uvs && !(is_usable(uvs[i].x) && is_usable(uvs[i].y)))
                uvs[i] = vec2(0.0f, 0.0f);
        }
        if (mesh->colors)
            mesh->colors[i] = clamp_color(mesh->colors[i]);
        if (mesh->tangents) {
            const Vec3 tangent = vec4_xyz(mesh->tangents[i]);
            mesh->tangents[i] = vec4(is_usable_vector(tangent) ? tangent : vec3_splat(0.0f),
                                     mesh->tangents[i].w < 0.0f ? -1.0f : 1.0f);
        }
    }
}

bool import_add_mesh(const Import *import, Mesh *mesh, uint32_t *index)
{
    repair_positions(import, mesh);
    repair_attributes(mesh);
    *index = NO_INDEX;
    const bool is_empty = mesh->triangle_count == 0;
    const bool has_radii = mesh->topology != TOPOLOGY_TRIANGLES;
    if (is_empty ||
        (has_radii && !(mesh->radii = memory_zeroed(mesh->vertex_count, sizeof(float)))) ||
        !array_push(&import->scene->meshes, *mesh)) {
        mesh_free(mesh);
        return is_empty || error_out_of_memory(import->error);
    }
    *index = (uint32_t)import->scene->meshes.count - 1;
    *mesh = (Mesh){0};
    return true;
}

void import_meter_lights(const Import *import)
{
    Scene *scene = import->scene;
    bool has_light = scene->lights.count > 0;
    for (size_t i = 0; i < scene->objects.count; i++)
        has_light |= material_emits(&scene->materials.items[scene->objects.items[i].material]);
    scene->settings.render.meters_exposure = has_light;
}
