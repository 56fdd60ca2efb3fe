/* The course leaves shading to each student, so its material keywords have no one meaning. These
 * rules suit the most files; docs/file-support.md sums them up. */
#include "import/course/course.h"
#include "import/model.h"

#define DEFAULT_IOR 1.5
/* A lobe this narrow cannot be told from a mirror. */
#define MIRROR_EXPONENT 1e6

bool course_open_material(Course *course, const Place *place, const char *name)
{
    const CourseMaterial material = {
        .place = *place,
        .name = import_keep_name(course->import, name),
        .color = vec3_splat(1.0f),
        .reflective = -1.0,
        .refractive = -1.0,
    };
    return import_check_memory(course->import,
                               material.name && array_push(&course->materials, material));
}

static bool set_type(CourseMaterial *material, const Entry *entry)
{
    const char *type = entry->text;
    material->type = COURSE_DIFFUSE;
    if (word_is(type, "SPECULAR MIRROR REFLECTIVE METAL"))
        material->type = COURSE_SPECULAR;
    else if (word_is(type, "GLASS REFRACTIVE REFRACT SPECULARTRANSMISSIVE DIELECTRIC"))
        material->type = COURSE_GLASS;
    else if (word_is(type, "PLASTIC"))
        material->type = COURSE_PLASTIC;
    else if (!word_is(type, "DIFFUSE EMITTING"))
        place_warn(&entry->place, "unknown material type \"%.60s\", shown as Diffuse", type);
    return true;
}

static bool set_map(const Entry *entry, const char **out)
{
    const bool is_none = !entry->text[0] || word_is(entry->text, "NULL NONE 0 -1");
    *out = is_none ? NULL : entry->text;
    return true;
}

static bool add_pattern_color(CourseMaterial *material, const Entry *entry)
{
    Vec3 color = {0};
    const bool ok = entry_color(entry, &color);
    material->pattern_sum = vec3_add(material->pattern_sum, color);
    material->pattern_count++;
    return ok;
}

static bool check_medium(const Entry *entry)
{
    if (entry->numbers[0] != 0.0)
        place_warn(&entry->place, "scattering media are not supported; only the surface is shown");
    return true;
}

bool course_set_material(Course *course, const Entry *entry)
{
    CourseMaterial *material = &course->materials.items[course->materials.count - 1];
    if (entry_is(entry, "TYPE"))
        return set_type(material, entry);
    if (entry_is(entry, "RGB"))
        return entry_color(entry, &material->color);
    if (entry_is(entry, "SPECRGB"))
        return entry_color(entry, &material->specular_color);
    if (entry_is(entry, "RGB1 RGB2 LIGHTRGB DARKRGB"))
        return add_pattern_color(material, entry);
    if (entry_is(entry, "SPECEX SPECX"))
        return entry_amount(entry, &material->exponent);
    if (entry_is(entry, "ROUGHNESS"))
        return entry_amount(entry, &material->roughness);
    if (entry_is(entry, "REFL REFLECTIVE"))
        return entry_amount(entry, &material->reflective);
    if (entry_is(entry, "REFR REFRACTIVE"))
        return entry_amount(entry, &material->refractive);
    if (entry_is(entry, "REFRIOR IOR ETA INDEXOFREFRACTION"))
        return entry_amount(entry, &material->ior);
    if (entry_is(entry, "EMITTANCE"))
        return entry_amount(entry, &material->emittance);
    if (entry_is(entry, "TRANS"))
        return entry_amount(entry, &material->translucency);
    if (entry_is(entry, "TEXTURE TEX MAP DIFFUSETEXTURE"))
        return set_map(entry, &material->color_map);
    if (entry_is(entry, "NORMALMAP NORMALTEXTURE BUMP"))
        return set_map(entry, &material->normal_map);
    if (entry_is(entry, "SCATTER"))
        return check_medium(entry);
    return entry_is(entry, "ABSCOEFF RSCTCOEFF") || entry_unknown(entry, "a material");
}

static bool is_black(Vec3 color)
{
    return vec3_max_component(color) == 0.0f;
}

static Vec3 limit_color(const CourseMaterial *material, Vec3 color)
{
    if (vec3_max_component(color) > 1.0f)
        place_warn(&material->place, "a colour above 1 would make light, and is cut to 1");
    return vec3_min(color, vec3_splat(1.0f));
}

/* Fills in what the file left out, and brings the rest into range. */
static CourseMaterial settle(CourseMaterial material)
{
    if (material.pattern_count > 0)
        material.color = vec3_scale(material.pattern_sum, 1.0f / (float)material.pattern_count);
    material.color = limit_color(&material, material.color);
    material.specular_color = limit_color(&material, material.specular_color);
    if (material.reflective < 0.0)
        material.reflective = material.type == COURSE_SPECULAR;
    if (material.refractive < 0.0)
        material.refractive = material.type == COURSE_GLASS;
    if (material.refractive > 1.0 && material.ior == 0.0)
        material.ior = material.refractive;
    material.refractive = fmin(material.refractive, 1.0);
    material.reflective = fmin(material.reflective, 1.0);
    material.roughness = fmin(material.roughness, 1.0);
    material.translucency = fmin(material.translucency, 1.0);
    return material;
}

static float index_of_refraction(const CourseMaterial *material)
{
    return (float)(material->ior > 0.0 ? fmin(fmax(material->ior, 0.1), 10.0) : DEFAULT_IOR);
}

/* Files leave black whichever of RGB and SPECRGB their program did not use, so take the other. */
static Vec3 specular_tint(const CourseMaterial *material)
{
    if (!is_black(material->specular_color))
        return material->specular_color;
    return is_black(material->color) ? vec3_splat(1.0f) : material->color;
}

/* The Phong exponent; infinite for a specular surface. A microfacet slope a matches an exponent of
 * 2 / a^2 - 2 (Walter et al. 2007), and a is the square of a roughness. */
static double lobe_exponent(const CourseMaterial *material, CourseDialect dialect)
{
    if (material->roughness > 0.0)
        return 2.0 / pow(material->roughness, 4.0) - 2.0;
    if (material->exponent == 0.0)
        return INFINITY;
    if (material->exponent < 1.0 || dialect == DIALECT_ROUGHNESS)
        return fmax(1.0 / material->exponent - 1.0, 0.0); /* The cosine is drawn as u^SPECEX. */
    return material->exponent;
}

static bool is_plastic(const CourseMaterial *material, CourseDialect dialect)
{
    if (material->type != COURSE_UNTYPED)
        return material->type == COURSE_PLASTIC;
    if (dialect == DIALECT_ROUGHNESS || material->refractive > 0.0 || material->ior <= 1.0 ||
        is_black(material->color))
        return false;
    const bool is_polished = material->reflective == 0.0 && !is_black(material->specular_color);
    return material->reflective == 1.0 || (is_polished && dialect != DIALECT_FLAGS);
}

static Material plastic_part(const CourseMaterial *material, CourseDialect dialect)
{
    const double exponent = lobe_exponent(material, dialect);
    const double roughness = exponent >= MIRROR_EXPONENT ? 0.0 : pow(2.0 / (exponent + 2.0), 0.25);
    Material plastic = material_plastic(material->color, (float)roughness);
    plastic.ior = index_of_refraction(material);
    if (!is_black(material->specular_color))
        plastic.specular_color = material->specular_color;
    return plastic;
}

static Material refracting_part(const CourseMaterial *material, CourseDialect dialect)
{
    Material glass = material_glass(specular_tint(material), index_of_refraction(material),
                                    (float)material->roughness);
    if (dialect == DIALECT_FLAGS && material->reflective == 0.0)
        glass.kind = MATERIAL_REFRACTION;
    return glass;
}

static Material reflecting_part(const CourseMaterial *material, CourseDialect dialect)
{
    const double exponent = lobe_exponent(material, dialect);
    const bool is_specular = exponent >= MIRROR_EXPONENT;
    Material lobe = material_of_kind(is_specular ? MATERIAL_MIRROR : MATERIAL_CHOSEN_LOBE);
    lobe.color = specular_tint(material);
    if (!is_specular)
        lobe.exponent = (float)exponent;
    return lobe;
}

static Material diffuse_part(const CourseMaterial *material)
{
    Material diffuse = material_lambert(material->color);
    diffuse.transmission = (float)material->translucency;
    return diffuse;
}

/* A colour map takes the place of RGB. */
static bool add_map(const Import *import, const char *reference, Material *material,
                    TextureSlot slot)
{
    if (!reference)
        return true;
    Texture texture = texture_of_image(NO_INDEX, slot == SLOT_COLOR);
    if (!import_image_file(import, reference, &texture.image))
        return false;
    if (slot == SLOT_COLOR && texture.image != NO_INDEX)
        material->color = vec3_splat(1.0f);
    return import_set_texture(import, material, slot, texture);
}

/* REFR is the share that refracts, REFL the share that reflects, as far as any is left, and the
 * rest is diffuse. */
static bool mix_parts(const Course *course, const CourseMaterial *material, Material diffuse,
                      Material *out)
{
    const double reflected = fmin(material->reflective, 1.0 - material->refractive);
    const double weights[] = {material->refractive, reflected,
                              1.0 - material->refractive - reflected};
    const Material parts[] = {
        refracting_part(material, course->dialect),
        reflecting_part(material, course->dialect),
        diffuse,
    };
    const double negligible = 1e-6;
    *out = material_of_kind(MATERIAL_MIX);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (weights[i] >= 1.0 - negligible) {
            *out = parts[i];
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (weights[i] < negligible)
            continue;
        MixPart *part = &out->parts[out->part_count++];
        part->weight = (float)weights[i];
        if (!import_add_material(course->import, parts[i], &part->material))
            return false;
    }
    return true;
}

static bool convert(const Course *course, const CourseMaterial *given, Material *out)
{
    if (given->emittance > 0.0) {
        *out = material_emitter(vec3_scale(given->color, (float)given->emittance));
        return true;
    }
    const CourseMaterial material = settle(*given);
    const bool plastic = is_plastic(&material, course->dialect);
    *out = plastic ? plastic_part(&material, course->dialect) : diffuse_part(&material);
    return add_map(course->import, material.color_map, out, SLOT_COLOR) &&
           (plastic || mix_parts(course, &material, *out, out)) &&
           add_map(course->import, material.normal_map, out, SLOT_NORMAL);
}

bool course_add_materials(Course *course)
{
    for (size_t i = 0; i < course->materials.count; i++) {
        const CourseMaterial *given = &course->materials.items[i];
        Material material;
        uint32_t index = NO_INDEX;
        if (!convert(course, given, &material))
            return false;
        material.name = given->name;
        if (!import_add_material(course->import, material, &index))
            return false;
        if (map_find(&course->material_indices, given->name)) {
            place_warn(&given->place, "material %s is defined twice; give each its own number",
                       given->name);
            if (!given->is_in_sequence)
                continue;
        }
        if (!map_set(&course->material_indices, given->name, index))
            return error_out_of_memory(course->import->error);
    }
    return true;
}
