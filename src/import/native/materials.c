#include "import/model.h"
#include "import/native/native.h"

#define DEFAULT_ALBEDO 0.8f

/* The values of "type" that are presets. Any other is a MaterialKind. */
enum {
    TYPE_LAMBERT = 0x100, /* Past every MaterialKind. */
    TYPE_GLASS,
    TYPE_PLASTIC,
    TYPE_METAL,
    TYPE_EMITTER,
    TYPE_UNLIT,
};

static const NamedValue TYPES[] = {
    {"lambert", TYPE_LAMBERT},
    {"oren-nayar", MATERIAL_OREN_NAYAR},
    {"mirror", MATERIAL_MIRROR},
    {"refraction", MATERIAL_REFRACTION},
    {"glass", TYPE_GLASS},
    {"plastic", TYPE_PLASTIC},
    {"metal", TYPE_METAL},
    {"principled", MATERIAL_PRINCIPLED},
    {"phong", MATERIAL_PHONG},
    {"blinn", MATERIAL_BLINN},
    {"microfacet", MATERIAL_MICROFACET},
    {"glossy", MATERIAL_CHOSEN_LOBE},
    {"ward", MATERIAL_WARD},
    {"whitted", MATERIAL_WHITTED},
    {"mix", MATERIAL_MIX},
    {"emitter", TYPE_EMITTER},
    {"unlit", TYPE_UNLIT},
    {0},
};

/* Only glTF has the specular-glossiness slot, which follows these. */
static const char *const SLOT_NAMES[] = {
    [SLOT_COLOR] = "color",
    [SLOT_METALLIC_ROUGHNESS] = "metallic_roughness",
    [SLOT_NORMAL] = "normal",
    [SLOT_EMISSION] = "emission",
    [SLOT_SPECULAR] = "specular",
    [SLOT_SPECULAR_COLOR] = "specular_color",
    [SLOT_TRANSMISSION] = "transmission",
    [SLOT_CLEARCOAT_NORMAL] = "clearcoat_normal",
    [SLOT_CLEARCOAT] = "clearcoat",
    [SLOT_CLEARCOAT_ROUGHNESS] = "clearcoat_roughness",
    [SLOT_SHEEN_COLOR] = "sheen_color",
    [SLOT_SHEEN_ROUGHNESS] = "sheen_roughness",
    [SLOT_ANISOTROPY] = "anisotropy",
    [SLOT_IRIDESCENCE] = "iridescence",
    [SLOT_IRIDESCENCE_THICKNESS] = "iridescence_thickness",
    [SLOT_DIFFUSE_TRANSMISSION] = "diffuse_transmission",
    [SLOT_DIFFUSE_TRANSMISSION_COLOR] = "diffuse_transmission_color",
};

static const NamedValue WRAP_MODES[] = {
    {"repeat", WRAP_REPEAT},
    {"clamp", WRAP_CLAMP},
    {"mirror", WRAP_MIRROR},
    {0},
};

static const NamedValue TEXTURE_FILTERS[] = {{"linear", false}, {"nearest", true}, {0}};

static const NamedValue ALPHA_MODES[] = {
    {"opaque", ALPHA_OPAQUE},
    {"mask", ALPHA_MASK},
    {"blend", ALPHA_BLEND},
    {0},
};

/* Reads a texture's options, and gives its "file". */
static Field read_texture_options(Field field, Texture *texture)
{
    Record record = record_open(field);
    const Field file = field_required(record_get(&record, "file"), "the path of an image");
    texture->wrap_u = field_choice(record_get(&record, "wrap"), WRAP_MODES, WRAP_REPEAT);
    texture->wrap_v = texture->wrap_u;
    texture->nearest = field_choice(record_get(&record, "filter"), TEXTURE_FILTERS, false);
    double scale[2] = {1.0, 1.0};
    double offset[2] = {0.0, 0.0};
    field_spread(record_get(&record, "scale"), ANY_NUMBER, 2, scale);
    field_spread(record_get(&record, "offset"), ANY_NUMBER, 2, offset);
    for (int axis = 0; axis < 2; axis++) {
        texture->uv_transform[axis][axis] = (float)scale[axis];
        texture->uv_transform[axis][2] = (float)offset[axis];
    }
    record_close(&record);
    return file;
}

static void read_texture(Field field, Material *material, TextureSlot slot)
{
    Texture texture = texture_of_image(NO_INDEX, texture_slot_is_color(slot));
    const Field file = json_is_object(field.value) ? read_texture_options(field, &texture) : field;
    const char *reference = field_text(file, NULL);
    const Import *import = field.document->import;
    if (reference && !field.document->failed)
        document_check(field.document, import_image_file(import, reference, &texture.image) &&
                                           import_set_texture(import, material, slot, texture));
}

static void read_textures(Field field, Material *material)
{
    Record record = record_open(field);
    for (TextureSlot slot = 0; slot < COUNT_OF(SLOT_NAMES); slot++)
        read_texture(record_get(&record, SLOT_NAMES[slot]), material, slot);
    record_close(&record);
}

static float read_share(Record *record, const char *key, float fallback)
{
    return (float)field_number(record_get(record, key), UNIT_RANGE, fallback);
}

static Vec3 read_tint(Record *record, const char *key, float fallback)
{
    return field_color(record_get(record, key), UNIT_RANGE, vec3_splat(fallback));
}

static float read_ior(Record *record)
{
    return (float)field_number(record_get(record, "ior"), (NumberRange){0.1, 10, false}, 1.5);
}

static Material read_tinted(Record *record, MaterialKind kind, float default_color)
{
    Material material = material_of_kind(kind);
    material.color = read_tint(record, "color", default_color);
    return material;
}

static Material read_oren_nayar(Record *record)
{
    Material material = read_tinted(record, MATERIAL_OREN_NAYAR, DEFAULT_ALBEDO);
    material.roughness = read_share(record, "roughness", 0.5f);
    return material;
}

static Material read_refraction(Record *record)
{
    Material material = read_tinted(record, MATERIAL_REFRACTION, 1.0f);
    material.ior = read_ior(record);
    return material;
}

static void read_volume(Record *record, Material *material)
{
    material->absorption =
        field_color(record_get(record, "absorption"), NOT_NEGATIVE, vec3_splat(0.0f));
    material->solid = field_bool(record_get(record, "solid"), true);
    material->dispersion = field_number(record_get(record, "dispersion"), NOT_NEGATIVE, 0.0);
}

static Material read_glass(Record *record)
{
    const Vec3 tint = read_tint(record, "color", 1.0f);
    const float ior = read_ior(record);
    Material material = material_glass(tint, ior, read_share(record, "roughness", 0.0f));
    read_volume(record, &material);
    return material;
}

static Material read_plastic(Record *record)
{
    const Vec3 color = read_tint(record, "color", DEFAULT_ALBEDO);
    Material material = material_plastic(color, read_share(record, "roughness", 0.2f));
    material.ior = read_ior(record);
    material.specular_color = read_tint(record, "specular_color", 1.0f);
    return material;
}

static Material read_metal(Record *record)
{
    const Vec3 color = read_tint(record, "color", DEFAULT_ALBEDO);
    return material_metal(color, read_share(record, "roughness", 0.2f));
}

static void read_iridescence(Record *record, Material *material)
{
    material->iridescence = read_share(record, "iridescence", 0.0f);
    material->iridescence_ior =
        field_number(record_get(record, "iridescence_ior"), (NumberRange){1, 10, false},
                     material->iridescence_ior);
    double thicknesses[2] = {material->least_film_thickness, material->film_thickness};
    field_spread(record_get(record, "iridescence_thickness"), NOT_NEGATIVE, 2, thicknesses);
    material->least_film_thickness = (float)thicknesses[0];
    material->film_thickness = (float)thicknesses[1];
}

static void read_layers(Record *record, Material *material)
{
    material->clearcoat = read_share(record, "clearcoat", 0.0f);
    material->clearcoat_roughness = read_share(record, "clearcoat_roughness", 0.0f);
    material->clearcoat_normal_scale =
        field_number(record_get(record, "clearcoat_normal_scale"), ANY_NUMBER, 1.0);
    material->sheen_color = read_tint(record, "sheen_color", 0.0f);
    material->sheen_roughness = read_share(record, "sheen_roughness", 0.5f);
    material->anisotropy = read_share(record, "anisotropy", 0.0f);
    material->anisotropy_rotation =
        RADIANS_PER_DEGREE *
        field_number(record_get(record, "anisotropy_rotation"), ANY_NUMBER, 0.0);
    read_iridescence(record, material);
    material->diffuse_transmission = read_share(record, "diffuse_transmission", 0.0f);
    material->diffuse_transmission_color = read_tint(record, "diffuse_transmission_color", 1.0f);
}

static Material read_principled(Record *record)
{
    Material material = read_plastic(record);
    material.metallic = read_share(record, "metallic", 0.0f);
    material.specular = read_share(record, "specular", 1.0f);
    material.transmission = read_share(record, "transmission", 0.0f);
    read_volume(record, &material);
    read_layers(record, &material);
    return material;
}

static Material read_unlit(Record *record)
{
    Material material = read_tinted(record, MATERIAL_PRINCIPLED, 1.0f);
    material.unlit = true;
    return material;
}

static Material read_lobe(Record *record, MaterialKind kind)
{
    Material material = read_tinted(record, kind, DEFAULT_ALBEDO);
    material.exponent =
        field_number(record_get(record, "exponent"), (NumberRange){0, 1e6, false}, 64.0);
    return material;
}

static Material read_ward(Record *record)
{
    Material material = read_tinted(record, MATERIAL_WARD, DEFAULT_ALBEDO);
    double slopes[2] = {0.2, 0.2};
    field_spread(record_get(record, "roughness"), UNIT_RANGE, 2, slopes);
    material.roughness = (float)slopes[0];
    material.roughness_across = (float)slopes[1];
    return material;
}

static Material read_whitted(Record *record)
{
    Material material = read_lobe(record, MATERIAL_WHITTED);
    material.ambient = field_color(record_get(record, "ambient"), UNIT_RANGE, material.color);
    material.specular_color = read_tint(record, "specular_color", 0.0f);
    material.reflection = read_tint(record, "reflection", 0.0f);
    return material;
}

static bool is_mix_definition(Field field)
{
    return field_match(field_member(field, "type"), TYPES) == MATERIAL_MIX;
}

static MixPart read_part(NativeReader *reader, Field field)
{
    Record record = record_open(field);
    const Field material = field_required(record_get(&record, "material"), "the part's material");
    const char *name = json_string_value(material.value);
    if (is_mix_definition(name ? field_member(reader->materials, name) : material))
        field_fail(material, "is a mix within a mix; list its parts here instead");
    MixPart part = {.material = native_material(reader, material)};
    part.weight = field_number(field_required(record_get(&record, "weight"), "a share from 0 to 1"),
                               UNIT_RANGE, 0.0);
    record_close(&record);
    return part;
}

static Material read_mix(NativeReader *reader, Record *record)
{
    Material material = material_of_kind(MATERIAL_MIX);
    const Field parts = record_get(record, "parts");
    const size_t count = field_length(parts);
    if (count < 1 || count > MAX_MIX_PARTS)
        field_fail(parts, "must list 1 to %d parts, each with a \"material\" and a \"weight\"",
                   MAX_MIX_PARTS);
    for (size_t i = 0; i < count && !parts.document->failed; i++)
        material.parts[material.part_count++] = read_part(reader, field_item(parts, i));
    return material;
}

static Material read_scattering(NativeReader *reader, Record *record, int type)
{
    switch (type) {
    case MATERIAL_OREN_NAYAR:
        return read_oren_nayar(record);
    case MATERIAL_MIRROR:
        return read_tinted(record, MATERIAL_MIRROR, 1.0f);
    case MATERIAL_REFRACTION:
        return read_refraction(record);
    case TYPE_GLASS:
        return read_glass(record);
    case TYPE_PLASTIC:
        return read_plastic(record);
    case TYPE_METAL:
        return read_metal(record);
    case MATERIAL_PRINCIPLED:
        return read_principled(record);
    case MATERIAL_PHONG:
    case MATERIAL_BLINN:
    case MATERIAL_MICROFACET:
    case MATERIAL_CHOSEN_LOBE:
        return read_lobe(record, type);
    case MATERIAL_WARD:
        return read_ward(record);
    case MATERIAL_WHITTED:
        return read_whitted(record);
    case MATERIAL_MIX:
        return read_mix(reader, record);
    case TYPE_EMITTER:
        return material_emitter(native_light_strength(record));
    case TYPE_UNLIT:
        return read_unlit(record);
    default:
        return material_lambert(read_tint(record, "color", DEFAULT_ALBEDO));
    }
}

/* The keys that every type takes. */
static void read_surface(Record *record, Material *material)
{
    material->emission =
        field_color(record_get(record, "emission"), NOT_NEGATIVE, material->emission);
    material->emits_from_back = field_bool(record_get(record, "emits_from_back"), true);
    material->alpha = read_share(record, "alpha", 1.0f);
    material->alpha_mode = field_choice(record_get(record, "alpha_mode"), ALPHA_MODES,
                                        material->alpha < 1.0f ? ALPHA_BLEND : ALPHA_OPAQUE);
    material->alpha_cutoff = read_share(record, "alpha_cutoff", material->alpha_cutoff);
    material->normal_scale = field_number(record_get(record, "normal_scale"), ANY_NUMBER, 1.0);
    read_textures(record_get(record, "textures"), material);
}

static uint32_t define_material(NativeReader *reader, Field field, const char *name)
{
    Document *document = &reader->document;
    Record record = record_open(field);
    const int type = field_choice(record_get(&record, "type"), TYPES, TYPE_LAMBERT);
    Material material = read_scattering(reader, &record, type);
    read_surface(&record, &material);
    record_close(&record);
    if (name) {
        material.name = scene_keep_name(document->import->scene, name, strlen(name));
        document_check_memory(document, material.name != NULL);
    }
    uint32_t index = NO_INDEX;
    if (!document->failed)
        document_check(document, import_add_material(document->import, material, &index));
    return document->failed ? NO_INDEX : index;
}

/* Defines the material on its first use, so that a mix may name one that comes after it. */
static uint32_t named_material(NativeReader *reader, Field definition, const char *name)
{
    const size_t *known = map_find(&reader->material_indices, name);
    if (known)
        return (uint32_t)*known;
    const uint32_t index = define_material(reader, definition, name);
    if (index != NO_INDEX)
        document_check_memory(&reader->document, map_set(&reader->material_indices, name, index));
    return index;
}

uint32_t native_material(NativeReader *reader, Field field)
{
    if (!field.value || reader->document.failed)
        return NO_INDEX;
    if (json_is_object(field.value))
        return define_material(reader, field, NULL);
    const char *name = json_string_value(field.value);
    if (!name) {
        field_fail(field, "must be the name of a material, or a material in { }");
        return NO_INDEX;
    }
    const Field definition = field_member(reader->materials, name);
    if (definition.value)
        return named_material(reader, definition, name);
    field_fail(field, "no material is called \"%s\"; add it to \"materials\"", name);
    return NO_INDEX;
}

uint32_t native_default_material(NativeReader *reader)
{
    const Material grey = material_lambert(vec3_splat(DEFAULT_ALBEDO));
    if (reader->default_material == NO_INDEX && !reader->document.failed)
        document_check(&reader->document, import_add_material(reader->document.import, grey,
                                                              &reader->default_material));
    return reader->default_material;
}

void native_read_materials(NativeReader *reader, Field materials)
{
    reader->materials = materials;
    const char *name = NULL;
    const json_t *value = NULL;
    if (!field_is_map(materials))
        return;
    json_object_foreach(materials.value, name, value)
    {
        named_material(reader, field_member(materials, name), name);
    }
}
