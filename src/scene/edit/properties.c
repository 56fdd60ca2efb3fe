/* The one table of properties, and setting and reading them. */
#include "scene/edit/properties.h"

#include "scene/driver.h"

#include <string.h>

typedef enum Storage {
    STORED_ELSEWHERE, /* It has no member of its own. */
    STORED_FLOATS,
    STORED_DOUBLES,
    STORED_RADIANS, /* One float. */
    STORED_INT,
    STORED_BOOL,
    STORED_OPPOSITE, /* One bool. */
} Storage;

/* Some materials or lights may lack a property that the others have. */
typedef enum Scope {
    FOR_ALL,
    FOR_PRINCIPLED,
    FOR_PUNCTUAL,
    FOR_AREA,
} Scope;

typedef struct Property {
    HelioPropertyInfo info;
    Scope scope;
    Storage storage;
    size_t offset; /* In a Material or a Lamp. */
} Property;

static const char *const light_types[] = {"point", "spot",   "directional", "rectangle",
                                          "disc",  "sphere", NULL};
static const char *const alpha_modes[] = {"opaque", "mask", "blend", NULL};

#define NUMBERS(count, least, most) HELIO_PROPERTY_IS_NUMBERS, count, least, most, NULL
#define SHARES(count) NUMBERS(count, 0, 1)
#define AMOUNTS(count) NUMBERS(count, 0, MAX_NUMBER)
#define SIGNED(count) NUMBERS(count, -MAX_NUMBER, MAX_NUMBER)
#define WHOLE(most) HELIO_PROPERTY_IS_WHOLE, 1, 0, most, NULL
#define FLAG HELIO_PROPERTY_IS_FLAG, 1, 0, 1, NULL
#define CHOICE(names, last) HELIO_PROPERTY_IS_CHOICE, 1, 0, last, names

#define PLACED(id, name) [HELIO_PROPERTY_##id] = {.info = {name, PLACED_KINDS, FLAG}}
#define LIGHT(id, name, values, scope, storage, member)                                            \
    [HELIO_PROPERTY_##id] = {{name, 1U << HELIO_KIND_LIGHT, values},                               \
                             FOR_##scope,                                                          \
                             STORED_##storage,                                                     \
                             offsetof(Lamp, member)}
#define MATERIAL(id, name, values, scope, storage, member)                                         \
    [HELIO_PROPERTY_##id] = {{name, 1U << HELIO_KIND_MATERIAL, values},                            \
                             FOR_##scope,                                                          \
                             STORED_##storage,                                                     \
                             offsetof(Material, member)}

static const Property properties[HELIO_PROPERTY_COUNT] = {
    PLACED(VISIBLE, "visible"),
    PLACED(VISIBLE_TO_CAMERA, "visible_to_camera"),
    PLACED(CASTS_SHADOW, "casts_shadow"),

    LIGHT(TYPE, "type", CHOICE(light_types, HELIO_LIGHT_SPHERE), ALL, ELSEWHERE, beam),
    LIGHT(COLOR, "color", AMOUNTS(3), ALL, FLOATS, beam.color),
    LIGHT(INTENSITY, "intensity", AMOUNTS(1), ALL, FLOATS, beam.strength),
    LIGHT(POSITION, "position", SIGNED(3), ALL, DOUBLES, beam.position),
    LIGHT(DIRECTION, "direction", SIGNED(3), ALL, DOUBLES, beam.direction),
    LIGHT(LOOK_AT, "look_at", SIGNED(3), ALL, DOUBLES, beam.direction),
    LIGHT(RADIUS, "radius", AMOUNTS(1), ALL, FLOATS, beam.radius),
    LIGHT(RANGE, "range", AMOUNTS(1), PUNCTUAL, FLOATS, beam.range),
    LIGHT(ATTENUATION, "attenuation", AMOUNTS(3), PUNCTUAL, FLOATS, beam.attenuation),
    LIGHT(INNER_ANGLE, "inner_angle", NUMBERS(1, 0, 180), PUNCTUAL, FLOATS,
          beam.inner_cone_degrees),
    LIGHT(OUTER_ANGLE, "outer_angle", NUMBERS(1, SMALLEST_SIZE, 180), PUNCTUAL, FLOATS,
          beam.outer_cone_degrees),
    LIGHT(SIZE, "size", NUMBERS(2, SMALLEST_SIZE, MAX_NUMBER), AREA, DOUBLES, size),
    LIGHT(UP, "up", SIGNED(3), AREA, DOUBLES, up),

    MATERIAL(BASE_COLOR, "base_color", SHARES(3), ALL, FLOATS, color),
    MATERIAL(ALPHA, "alpha", SHARES(1), ALL, FLOATS, alpha),
    MATERIAL(ALPHA_MODE, "alpha_mode", CHOICE(alpha_modes, ALPHA_BLEND), ALL, INT, alpha_mode),
    MATERIAL(ALPHA_CUTOFF, "alpha_cutoff", SHARES(1), ALL, FLOATS, alpha_cutoff),
    MATERIAL(EMISSION, "emission", AMOUNTS(3), ALL, FLOATS, emission),
    MATERIAL(EMITS_FROM_BACK, "emits_from_back", FLAG, ALL, BOOL, emits_from_back),
    MATERIAL(DOUBLE_SIDED, "double_sided", FLAG, ALL, OPPOSITE, is_single_sided),
    MATERIAL(NORMAL_SCALE, "normal_scale", SIGNED(1), ALL, FLOATS, normal_scale),
    MATERIAL(ROUGHNESS, "roughness", SHARES(1), ALL, FLOATS, roughness),
    MATERIAL(IOR, "ior", NUMBERS(1, 0.1, 10), ALL, FLOATS, ior),
    MATERIAL(SPECULAR_COLOR, "specular_color", AMOUNTS(3), ALL, FLOATS, specular_color),
    MATERIAL(PRIORITY, "priority", WHOLE(1000), ALL, INT, priority),
    MATERIAL(UNLIT, "unlit", FLAG, PRINCIPLED, BOOL, unlit),
    MATERIAL(METALLIC, "metallic", SHARES(1), PRINCIPLED, FLOATS, metallic),
    MATERIAL(SPECULAR, "specular", SHARES(1), PRINCIPLED, FLOATS, specular),
    MATERIAL(TRANSMISSION, "transmission", SHARES(1), PRINCIPLED, FLOATS, transmission),
    MATERIAL(SOLID, "solid", FLAG, PRINCIPLED, BOOL, solid),
    MATERIAL(ABSORPTION, "absorption", AMOUNTS(3), PRINCIPLED, FLOATS, absorption),
    MATERIAL(DISPERSION, "dispersion", AMOUNTS(1), PRINCIPLED, FLOATS, dispersion),
    MATERIAL(CLEARCOAT, "clearcoat", SHARES(1), PRINCIPLED, FLOATS, clearcoat),
    MATERIAL(CLEARCOAT_ROUGHNESS, "clearcoat_roughness", SHARES(1), PRINCIPLED, FLOATS,
             clearcoat_roughness),
    MATERIAL(CLEARCOAT_NORMAL_SCALE, "clearcoat_normal_scale", SIGNED(1), PRINCIPLED, FLOATS,
             clearcoat_normal_scale),
    MATERIAL(SHEEN_COLOR, "sheen_color", SHARES(3), PRINCIPLED, FLOATS, sheen_color),
    MATERIAL(SHEEN_ROUGHNESS, "sheen_roughness", SHARES(1), PRINCIPLED, FLOATS, sheen_roughness),
    MATERIAL(ANISOTROPY, "anisotropy", SHARES(1), PRINCIPLED, FLOATS, anisotropy),
    MATERIAL(ANISOTROPY_ROTATION, "anisotropy_rotation", SIGNED(1), PRINCIPLED, RADIANS,
             anisotropy_rotation),
    MATERIAL(IRIDESCENCE, "iridescence", SHARES(1), PRINCIPLED, FLOATS, iridescence),
    MATERIAL(IRIDESCENCE_IOR, "iridescence_ior", NUMBERS(1, 1, 10), PRINCIPLED, FLOATS,
             iridescence_ior),
    MATERIAL(IRIDESCENCE_THICKNESS, "iridescence_thickness", AMOUNTS(2), PRINCIPLED, FLOATS,
             least_film_thickness),
    MATERIAL(DIFFUSE_TRANSMISSION, "diffuse_transmission", SHARES(1), PRINCIPLED, FLOATS,
             diffuse_transmission),
    MATERIAL(DIFFUSE_TRANSMISSION_COLOR, "diffuse_transmission_color", SHARES(3), PRINCIPLED,
             FLOATS, diffuse_transmission_color),
    MATERIAL(SPECULAR_GLOSSINESS, "specular_glossiness", FLAG, PRINCIPLED, BOOL,
             specular_glossiness),
};

const HelioPropertyInfo *helio_property_info(HelioProperty property)
{
    return (unsigned)property < HELIO_PROPERTY_COUNT ? &properties[property].info : NULL;
}

/* ---- Members ------------------------------------------------------------------------------- */

size_t property_store(HelioProperty id, const double *values, void *target)
{
    const Property *property = &properties[id];
    char *member = (char *)target + property->offset;
    const Storage storage = property->storage;
    size_t size = 0;
    for (uint32_t i = 0; i < property->info.count; i++) {
        const float single =
            (float)(values[i] * (storage == STORED_RADIANS ? RADIANS_PER_DEGREE : 1));
        if (storage == STORED_FLOATS || storage == STORED_RADIANS)
            memcpy(member + size, &single, sizeof single);
        else if (storage == STORED_DOUBLES)
            memcpy(member + size, &values[i], sizeof *values);
        else if (storage == STORED_INT)
            memcpy(member, &(int32_t){(int32_t)values[i]}, sizeof(int32_t));
        else if (storage != STORED_ELSEWHERE)
            *(bool *)member = (values[i] != 0.0) == (storage == STORED_BOOL);
        size += storage == STORED_DOUBLES ? sizeof(double) : storage >= STORED_BOOL ? 1 : 4;
    }
    return size;
}

void property_load(HelioProperty id, const void *source, double *values)
{
    const Property *property = &properties[id];
    const void *member = (const char *)source + property->offset;
    const Storage storage = property->storage;
    for (uint32_t i = 0; i < property->info.count; i++) {
        if (storage == STORED_FLOATS)
            values[i] = ((const float *)member)[i];
        else if (storage == STORED_RADIANS)
            values[i] = *(const float *)member / RADIANS_PER_DEGREE;
        else if (storage == STORED_DOUBLES)
            values[i] = ((const double *)member)[i];
        else if (storage == STORED_INT)
            values[i] = *(const int32_t *)member;
        else if (storage != STORED_ELSEWHERE)
            values[i] = *(const bool *)member == (storage == STORED_BOOL);
    }
}

/* ---- Materials and flags ------------------------------------------------------------------- */

void material_refresh_alpha(const Scene *scene, const Node *node)
{
    Material *material = node_material(scene, node);
    const AlphaRule rule = node->alpha;
    const bool is_clear =
        material->alpha < 1.0f || rule.has_clear_texture || rule.has_clear_vertices;
    material->alpha_mode = !rule.is_final && rule.stated == ALPHA_OPAQUE && is_clear
                               ? ALPHA_BLEND
                               : (AlphaMode)rule.stated;
}

static bool set_on_material(Scene *scene, Node *node, HelioProperty id, const double *values)
{
    Material *material = node_material(scene, node);
    driver_fix(scene, material->driver, properties[id].offset,
               property_store(id, values, material));
    /* A driver drops the textures of a layer that it finds switched off. */
    driver_fix(scene, material->driver, offsetof(Material, textures), sizeof material->textures);
    if (id == HELIO_PROPERTY_ALPHA_MODE)
        node->alpha = (AlphaRule){(uint8_t)material->alpha_mode, .is_final = true};
    if (id == HELIO_PROPERTY_ALPHA)
        material_refresh_alpha(scene, node);
    return editor_note(scene, CHANGE_MATERIALS);
}

/* A compiled material depends on whether the meshes that show it have tangents. */
static bool has_tangents(const Scene *scene, ItemRange objects)
{
    for (uint32_t i = 0; i < objects.count; i++) {
        const Object *object = &scene->objects.items[objects.first + i];
        if (object->geometry == GEOMETRY_MESH && scene->meshes.items[object->mesh].tangents)
            return true;
    }
    return false;
}

static bool set_flag(Scene *scene, Node *node, HelioProperty id, bool value, HelioError *error)
{
    const ItemRange objects = node->items[TABLE_OBJECTS];
    if (id == HELIO_PROPERTY_CASTS_SHADOW && node->kind == HELIO_KIND_LIGHT && objects.count == 0 &&
        !value)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "only an area light has casts_shadow; set it on the objects instead");
    if ((node->lacks >> id & 1U) != value)
        return true;
    node->lacks ^= 1U << id;
    uint32_t changes = node_refresh(scene, node);
    if (id != HELIO_PROPERTY_VISIBLE)
        return editor_note(scene, objects.count > 0 ? CHANGE_OBJECTS : 0);
    if (node->items[TABLE_LAMPS].count > 0) {
        lights_refresh(scene);
        changes |= CHANGE_LIGHTS;
    }
    return editor_note(scene, changes | (has_tangents(scene, objects) ? CHANGE_MATERIALS : 0));
}

/* ---- The public functions ------------------------------------------------------------------ */

static Node *find_holder(const Scene *scene, HelioHandle handle, HelioProperty id,
                         const double *values, HelioError *error)
{
    const HelioPropertyInfo *info = helio_property_info(id);
    if (!info || !values) {
        error_write(error, HELIO_BAD_ARGUMENT, "a property and its values are needed");
        return NULL;
    }
    Node *node = editor_find(scene, handle, info->kinds, error);
    if (!node)
        error_prepend(error, "%s: ", info->name);
    return node;
}

static bool check_value(const HelioPropertyInfo *info, double value, HelioError *error)
{
    if (!(value >= info->least && value <= info->most))
        return error_set(error, HELIO_BAD_ARGUMENT, "%s holds %.9g; it must be from %g to %g",
                         info->name, value, info->least, info->most);
    return info->type == HELIO_PROPERTY_IS_NUMBERS || value == floor(value) ||
           error_set(error, HELIO_BAD_ARGUMENT, "%s holds %.9g; it must be a whole number",
                     info->name, value);
}

static bool check_scope(const Scene *scene, const Node *node, const Property *property,
                        HelioError *error)
{
    const Material *material = node_material(scene, node);
    const bool is_area = node_object(scene, node) != NULL;
    const char *name = property->info.name;
    if (property->scope == FOR_PRINCIPLED && material && material->kind != MATERIAL_PRINCIPLED)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "only a principled material has %s; give the object a new material", name);
    if (property->scope == FOR_AREA && !is_area)
        return error_set(error, HELIO_BAD_ARGUMENT, "only an area light has %s", name);
    return property->scope != FOR_PUNCTUAL || !is_area ||
           error_set(error, HELIO_BAD_ARGUMENT, "an area light has no %s", name);
}

bool helio_scene_set(HelioScene *scene, HelioHandle handle, HelioProperty property,
                     const double *values, size_t count, HelioError *error)
{
    Node *node =
        editor_open(scene, error) ? find_holder(scene, handle, property, values, error) : NULL;
    if (!node || !check_scope(scene, node, &properties[property], error))
        return false;
    const HelioPropertyInfo *info = &properties[property].info;
    if (count != 1 && count != info->count)
        return error_set(error, HELIO_BAD_ARGUMENT, "%s takes %u number%s, not %zu", info->name,
                         info->count, info->count > 1 ? "s" : "", count);
    double all[3] = {0};
    for (uint32_t i = 0; i < info->count; i++) {
        all[i] = values[count == 1 ? 0 : i];
        if (!check_value(info, all[i], error))
            return false;
    }
    if (info->kinds == PLACED_KINDS)
        return set_flag(scene, node, property, all[0] != 0.0, error);
    return node->kind == HELIO_KIND_LIGHT ? lamp_set(scene, node, property, all, error)
                                          : set_on_material(scene, node, property, all);
}

bool helio_scene_get(const HelioScene *scene, HelioHandle handle, HelioProperty property,
                     double *values, HelioError *error)
{
    const Node *node = find_holder(scene, handle, property, values, error);
    if (!node)
        return false;
    if (properties[property].info.kinds == PLACED_KINDS) {
        values[0] = !(node->lacks >> property & 1U);
    } else if (node->kind == HELIO_KIND_LIGHT) {
        lamp_get(scene, node, property, values);
    } else {
        Material material = *node_material(scene, node);
        driver_apply(scene, material.driver, 0.0, &material);
        property_load(property, &material, values);
    }
    return true;
}
