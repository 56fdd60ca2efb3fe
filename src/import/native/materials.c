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
    if (reference && import_image_file(field.place.import, reference, &texture.image))
        import_set_texture(field.place.import, material, slot, texture);
}

static void read_textures(Field field, Material *material)
{
    Record record = record_open(field);
    /* Only glTF has the last slot. */
    for (TextureSlot slot = 0; slot < SLOT_SPECULAR_GLOSSINESS; slot++)
        read_texture(record_get(&record, texture_slot_name(slot)), material, slot);
    record_close(&record);
}

static float read_share(Record *record, const char *key, float fallback)
{
    return (float)record_number(record, key, UNIT_RANGE, fallback);
}

static Vec3 read_tint(Record *record, const char *key, float fallback)
{
    return field_color(record_get(record, key), UNIT_RANGE, vec3_splat(fallback));
}

static float read_ior(Record *record)
{
    return (float)record_number(record, "ior", (NumberRange){0.1, 10, false}, 1.5);
}

static float read_exponent(Record *record)
{
    return (float)record_number(record, "exponent", (NumberRange){0, 1e6, false}, 64.0);
}

static int32_t read_priority(Record *record)
{
    return (int32_t)field_whole(record_get(record, "priority"), 0, 1000, 0);
}

static void read_volume(Record *record, Material *material)
{
    material->absorption =
        field_color(record_get(record, "absorption"), NOT_NEGATIVE, vec3_splat(0.0f));
    material->solid = field_bool(record_get(record, "solid"), true);
    material->priority = read_priority(record);
    material->dispersion = record_number(record, "dispersion", NOT_NEGATIVE, 0.0);
}

static void read_iridescence(Record *record, Material *material)
{
    material->iridescence = read_share(record, "iridescence", 0.0f);
    material->iridescence_ior = record_number(
        record, "iridescence_ior", (NumberRange){1, 10, false}, material->iridescence_ior);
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
        record_number(record, "clearcoat_normal_scale", ANY_NUMBER, 1.0);
    material->sheen_color = read_tint(record, "sheen_color", 0.0f);
    material->sheen_roughness = read_share(record, "sheen_roughness", 0.5f);
    material->anisotropy = read_share(record, "anisotropy", 0.0f);
    material->anisotropy_rotation =
        RADIANS_PER_DEGREE * record_number(record, "anisotropy_rotation", ANY_NUMBER, 0.0);
    read_iridescence(record, material);
    material->diffuse_transmission = read_share(record, "diffuse_transmission", 0.0f);
    material->diffuse_transmission_color = read_tint(record, "diffuse_transmission_color", 1.0f);
}

static void read_plastic(Record *record, Material *material)
{
    material->roughness = read_share(record, "roughness", 0.2f);
    material->ior = read_ior(record);
    material->specular_color = read_tint(record, "specular_color", 1.0f);
}

static void read_principled(Record *record, Material *material)
{
    read_plastic(record, material);
    material->metallic = read_share(record, "metallic", 0.0f);
    material->specular = read_share(record, "specular", 1.0f);
    material->transmission = read_share(record, "transmission", 0.0f);
    read_volume(record, material);
    read_layers(record, material);
}

static void read_slopes(Record *record, Material *material)
{
    double slopes[2] = {0.2, 0.2};
    field_spread(record_get(record, "roughness"), UNIT_RANGE, 2, slopes);
    material->roughness = (float)slopes[0];
    material->roughness_across = (float)slopes[1];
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
    for (size_t i = 0; i < field_length(parts); i++)
        material.parts[material.part_count++] = read_part(reader, field_item(parts, i));
    return material;
}

static Material read_scattering(NativeReader *reader, Record *record, int type)
{
    if (type == MATERIAL_MIX)
        return read_mix(reader, record);
    if (type == TYPE_EMITTER) {
        Light light = {0};
        native_light_strength(record, &light);
        return material_emitter(light.intensity);
    }
    const bool is_white = type == MATERIAL_MIRROR || type == MATERIAL_REFRACTION ||
                          type == TYPE_GLASS || type == TYPE_UNLIT;
    Material material = material_of_kind(type < TYPE_LAMBERT ? type : MATERIAL_PRINCIPLED);
    material.color = read_tint(record, "color", is_white ? 1.0f : DEFAULT_ALBEDO);
    material.unlit = type == TYPE_UNLIT;
    switch (type) {
    case TYPE_LAMBERT:
        return material_lambert(material.color);
    case TYPE_METAL:
        return material_metal(material.color, read_share(record, "roughness", 0.2f));
    case MATERIAL_OREN_NAYAR:
        material.roughness = read_share(record, "roughness", 0.5f);
        break;
    case MATERIAL_REFRACTION:
        material.ior = read_ior(record);
        material.priority = read_priority(record);
        break;
    case TYPE_GLASS:
        material.ior = read_ior(record);
        material =
            material_glass(material.color, material.ior, read_share(record, "roughness", 0.0f));
        read_volume(record, &material);
        break;
    case TYPE_PLASTIC:
        read_plastic(record, &material);
        break;
    case MATERIAL_PRINCIPLED:
        read_principled(record, &material);
        break;
    case MATERIAL_WARD:
        read_slopes(record, &material);
        break;
    case MATERIAL_PHONG:
    case MATERIAL_BLINN:
    case MATERIAL_MICROFACET:
    case MATERIAL_CHOSEN_LOBE:
        material.exponent = read_exponent(record);
        break;
    case MATERIAL_WHITTED:
        material.exponent = read_exponent(record);
        material.ambient = field_color(record_get(record, "ambient"), UNIT_RANGE, material.color);
        material.specular_color = read_tint(record, "specular_color", 0.0f);
        material.reflection = read_tint(record, "reflection", 0.0f);
        break;
    }
    return material;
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
    material->normal_scale = record_number(record, "normal_scale", ANY_NUMBER, 1.0);
    read_textures(record_get(record, "textures"), material);
}

static uint32_t define_material(NativeReader *reader, Field field, const char *name)
{
    Record record = record_open(field);
    const int type = field_choice(record_get(&record, "type"), TYPES, TYPE_LAMBERT);
    Material material = read_scattering(reader, &record, type);
    read_surface(&record, &material);
    record_close(&record);
    material.name = import_keep_name(reader->import, name);
    uint32_t index = NO_INDEX;
    return import_add_material(reader->import, material, &index) ? index : NO_INDEX;
}

/* Defines the material on its first use, so that a mix may name one that comes after it. */
static uint32_t named_material(NativeReader *reader, Field definition, const char *name)
{
    const size_t *known = map_find(&reader->material_indices, name);
    if (known)
        return (uint32_t)*known;
    const uint32_t index = define_material(reader, definition, name);
    import_check_memory(reader->import, map_set(&reader->material_indices, name, index));
    return index;
}

uint32_t native_material(NativeReader *reader, Field field)
{
    if (!field.value || import_failed(reader->import))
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
    if (reader->default_material == NO_INDEX)
        import_add_material(reader->import, grey, &reader->default_material);
    return reader->default_material;
}

void native_read_materials(NativeReader *reader, Field materials)
{
    reader->materials = materials;
    for (const char *name = NULL; (name = field_next_key(materials, name));)
        named_material(reader, field_member(materials, name), name);
}
