/* From the materials of these formats, and of the programs that write them, to MTL's terms. */
#include "import/convert/helper/conversion.h"

#include <assimp/material.h>

/* assimp keeps the FBX properties that it does not know under "$raw." and their names. */
#define MAX_PHYSICAL "$raw.3dsMax|Parameters|"
#define MAX_PBR "$raw.3dsMax|main|"
#define MAYA "$raw.Maya|"

/* The properties in which a physically based shader keeps each quantity. Any may be NULL. */
typedef struct Shader {
    const char *color, *color_weight, *color_map;
    const char *roughness, *roughness_map;
    const char *is_glossiness; /* If this is 1, the roughness and its map are inverted. */
    const char *metallic, *metallic_map;
    const char *emission, *emission_weight, *emission_map;
    const char *opacity, *opacity_map, *normal_map;
    const char *transmission, *ior, *coat, *coat_roughness;
} Shader;

/* A material is of the first of these whose colour and roughness it has. */
static const Shader shaders[] = {
    {
        /* The Physical Material of 3ds Max. */
        .color = MAX_PHYSICAL "base_color",
        .color_weight = MAX_PHYSICAL "base_weight",
        .color_map = MAX_PHYSICAL "base_color_map",
        .roughness = MAX_PHYSICAL "roughness",
        .roughness_map = MAX_PHYSICAL "roughness_map",
        .is_glossiness = MAX_PHYSICAL "roughness_inv",
        .metallic = MAX_PHYSICAL "metalness",
        .metallic_map = MAX_PHYSICAL "metalness_map",
        .emission = MAX_PHYSICAL "emit_color",
        .emission_weight = MAX_PHYSICAL "emission",
        .emission_map = MAX_PHYSICAL "emit_color_map",
        .opacity_map = MAX_PHYSICAL "cutout_map",
        .normal_map = MAX_PHYSICAL "bump_map",
        .transmission = MAX_PHYSICAL "transparency",
        .ior = MAX_PHYSICAL "trans_ior",
        .coat = MAX_PHYSICAL "coating",
        .coat_roughness = MAX_PHYSICAL "coat_roughness",
    },
    {
        /* Its PBR Material (Metal/Rough). */
        .color = MAX_PBR "basecolor",
        .color_map = MAX_PBR "base_color_map",
        .roughness = MAX_PBR "roughness",
        .roughness_map = MAX_PBR "roughness_map",
        .is_glossiness = MAX_PBR "useGlossiness",
        .metallic = MAX_PBR "metalness",
        .metallic_map = MAX_PBR "metalness_map",
        .emission = MAX_PBR "emit_color",
        .emission_map = MAX_PBR "emit_color_map",
        .opacity_map = MAX_PBR "opacity_map",
        .normal_map = MAX_PBR "norm_map",
    },
    {
        /* Its PBR Material (Spec/Gloss), which is taken for a dielectric. */
        .color = MAX_PBR "basecolor",
        .color_map = MAX_PBR "base_color_map",
        .roughness = MAX_PBR "glossiness",
        .roughness_map = MAX_PBR "glossiness_map",
        .is_glossiness = MAX_PBR "useGlossiness",
        .emission = MAX_PBR "emit_color",
        .emission_map = MAX_PBR "emit_color_map",
        .opacity_map = MAX_PBR "opacity_map",
        .normal_map = MAX_PBR "norm_map",
    },
    {
        /* Maya's and Arnold's Standard Surface. */
        .color = MAYA "baseColor",
        .color_weight = MAYA "base",
        .color_map = MAYA "baseColor",
        .roughness = MAYA "specularRoughness",
        .roughness_map = MAYA "specularRoughness",
        .metallic = MAYA "metalness",
        .metallic_map = MAYA "metalness",
        .emission = MAYA "emissionColor",
        .emission_weight = MAYA "emission",
        .emission_map = MAYA "emissionColor",
        .opacity = MAYA "opacity",
        .opacity_map = MAYA "opacity",
        .normal_map = MAYA "normalCamera",
        .transmission = MAYA "transmission",
        .ior = MAYA "specularIOR",
        .coat = MAYA "coat",
        .coat_roughness = MAYA "coatRoughness",
    },
    {
        /* Maya's Stingray PBS, whose values assimp knows. */
        .color = "$clr.base",
        .color_map = MAYA "TEX_color_map",
        .roughness = "$mat.roughnessFactor",
        .roughness_map = MAYA "TEX_roughness_map",
        .metallic = "$mat.metallicFactor",
        .metallic_map = MAYA "TEX_metallic_map",
        .emission = "$clr.emissive",
        .emission_weight = "$mat.emissiveIntensity",
        .emission_map = MAYA "TEX_emissive_map",
        .normal_map = MAYA "TEX_normal_map",
    },
};

/* A single number fills all three parts. */
static Point color_or(const MaterialConversion *material, const char *key, double fallback)
{
    ai_real values[4];
    unsigned count = COUNT_OF(values);
    if (!key ||
        aiGetMaterialFloatArray(material->source, key, 0, 0, values, &count) != AI_SUCCESS ||
        count == 0)
        return (Point){fallback, fallback, fallback};
    return count < 3 ? (Point){values[0], values[0], values[0]}
                     : (Point){values[0], values[1], values[2]};
}

/* material_put ignores NAN, so as a fallback it leaves a keyword out. */
static double number_or(const MaterialConversion *material, const char *key, double fallback)
{
    return color_or(material, key, fallback).x;
}

static bool has(const MaterialConversion *material, const char *key)
{
    return !isnan(number_or(material, key, NAN));
}

static json_t *put_shader_map(MaterialConversion *material, const char *keyword, const char *key)
{
    return key ? put_property_map(material, keyword, key) : NULL;
}

static void describe_shader(MaterialConversion *material, const Shader *shader)
{
    json_t *json = material->json;
    material_put(json, "Kd",
                 point_scale(color_or(material, shader->color, NAN),
                             number_or(material, shader->color_weight, 1.0)));
    put_shader_map(material, "map_Kd", shader->color_map);
    const bool is_glossiness = number_or(material, shader->is_glossiness, 0.0) == 1.0;
    const double roughness = number_or(material, shader->roughness, NAN);
    material_put_number(json, "Pr", is_glossiness ? 1.0 - roughness : roughness);
    json_t *roughness_map = put_shader_map(material, "map_Pr", shader->roughness_map);
    if (roughness_map)
        json_put(roughness_map, "inverted", json_boolean(is_glossiness));
    material_put_number(json, "Pm", number_or(material, shader->metallic, 0.0));
    put_shader_map(material, "map_Pm", shader->metallic_map);
    const double glow = number_or(material, shader->emission_weight, 1.0);
    if (glow > 0.0 && put_shader_map(material, "map_Ke", shader->emission_map))
        material_put_number(json, "Ke", glow);
    else
        material_put(json, "Ke", point_scale(color_or(material, shader->emission, 0.0), glow));
    const bool has_mask = put_shader_map(material, "map_d", shader->opacity_map);
    const double opacity = number_or(material, shader->opacity, 1.0);
    material_put_number(json, "d", has_mask || opacity <= 0.0 ? 1.0 : opacity);
    put_shader_map(material, "map_Bump", shader->normal_map);
    json_put(json, "transmission",
             json_real(fmin(number_or(material, shader->transmission, 0), 1)));
    material_put_number(json, "Ni", number_or(material, shader->ior, NAN));
    material_put_number(json, "Pc", number_or(material, shader->coat, NAN));
    material_put_number(json, "Pcr", number_or(material, shader->coat_roughness, NAN));
}

/* Blender writes its Principled shader into the properties of FBX's Phong. */
static void describe_blender_highlight(MaterialConversion *material)
{
    json_t *json = material->json;
    material_put_number(json, "Ks", 2.0 * number_or(material, "$mat.shinpercent", 0.25));
    material_put_number(json, "Pr", 1.0 - sqrt(number_or(material, "$mat.shininess", 25.0)) / 10.0);
    material_put_number(json, "Pm", number_or(material, "$mat.reflectivity", 0.0));
    put_map(material, "map_Pr", aiTextureType_SHININESS);
    put_map(material, "map_Pm", aiTextureType_METALNESS);
}

static void describe_highlight(MaterialConversion *material)
{
    const ConvertedFormat format = material->conversion->format;
    if (format == CONVERTED_FBX && strstr(material->conversion->program, "Blender")) {
        describe_blender_highlight(material);
        return;
    }
    /* This is what assimp calls Lambert's model, for which it still gives a specular colour. */
    if (number_or(material, "$mat.shadingm", 0.0) == aiShadingMode_Gouraud)
        return;
    double exponent = number_or(material, "$mat.shininess", NAN);
    if (format == CONVERTED_3DS) /* It is a glossiness in percent, which 3ds Max takes this way. */
        exponent = exp2(exponent / 10.0);
    material_put_number(material->json, "Ns", exponent);
    material_put(material->json, "Ks",
                 point_scale(color_or(material, "$clr.specular", 0.0),
                             number_or(material, "$mat.shinpercent", 1.0)));
    put_map(material, "map_Ks", aiTextureType_SPECULAR);
    put_map(material, "map_Ns", aiTextureType_SHININESS);
}

/* Exporters disagree on whether 1 is clear or opaque, and no author means a material that cannot be
 * seen. Under COLLADA's RGB_ZERO, white in a map is clear, and assimp then gives a colour. */
static void describe_opacity(MaterialConversion *material)
{
    const double opacity = number_or(material, "$mat.opacity", 1.0);
    const bool is_white_clear = material->conversion->format == CONVERTED_COLLADA &&
                                has(material, "$clr.transparent") && opacity < 1.0;
    const bool has_mask =
        put_map(material, is_white_clear ? "map_Tr" : "map_d", aiTextureType_OPACITY);
    material_put_number(material->json, "d", has_mask || opacity <= 0.0 ? 1.0 : opacity);
    if (opacity <= 0.0 && !has_mask)
        document_warn(material->conversion->document,
                      "materials that would be wholly invisible are drawn as opaque");
}

static void describe_phong(MaterialConversion *material)
{
    json_t *json = material->json;
    const ConvertedFormat format = material->conversion->format;
    /* These two keep the bytes that were shown on a screen. */
    json_put(
        json, "srgb",
        json_boolean(format == CONVERTED_3DS || strstr(material->conversion->program, "SketchUp")));
    describe_opacity(material);
    const Point color = color_or(material, "$clr.diffuse", NAN);
    Point emission = color_or(material, "$clr.emissive", 0.0);
    /* COLLADA's <constant>, which scanners use, shows its emission whatever the light. */
    if (number_or(material, "$mat.shadingm", 0.0) == aiShadingMode_NoShading &&
        (put_map(material, "map_Kd", aiTextureType_EMISSIVE) || point_length(emission) > 0.0)) {
        json_put(json, "unlit", json_true());
        material_put(json, "Kd", emission);
        return;
    }
    /* assimp gives white beside a COLLADA texture, which would glare if that were missing. */
    if (format != CONVERTED_COLLADA || !put_map(material, "map_Kd", aiTextureType_DIFFUSE))
        material_put(json, "Kd", color);
    if (!put_map(material, "map_Ke", aiTextureType_EMISSIVE) && format == CONVERTED_3DS &&
        emission.x > 0.0) { /* Self-illumination is a share of the surface's own colour. */
        const bool is_mapped = put_map(material, "map_Ke", aiTextureType_DIFFUSE);
        emission = is_mapped ? emission : point_scale(color, emission.x);
    }
    /* Blender writes white in place of an emission map, which would hide the colour map. */
    if (format == CONVERTED_COLLADA && strstr(material->conversion->program, "Blender") &&
        json_object_get(json, "map_Kd") && point_equals(emission, (Point){1, 1, 1}))
        document_warn(material->conversion->document,
                      "ignored a white glow, which Blender writes in place of an emission map");
    else
        material_put(json, "Ke", emission);
    describe_highlight(material);
}

/* A physically based shader may leave these in the Phong properties too. */
static void describe_common_maps(MaterialConversion *material)
{
    put_map(material, "map_Kd", aiTextureType_DIFFUSE);
    /* COLLADA has one slot for both kinds, and a bump map's pixels tell which it is. */
    const bool may_be_heights = material->conversion->format == CONVERTED_COLLADA;
    json_t *map = put_map(material, may_be_heights ? "map_Bump" : "norm", aiTextureType_NORMALS);
    if (!map)
        map = put_map(material, "map_Bump", aiTextureType_HEIGHT);
    const double strength = number_or(material, "$mat.bumpscaling", 0.0);
    if (map && strength != 0.0 && isfinite(strength))
        json_put(map, "strength", json_real(strength));
}

static void describe(MaterialConversion *material)
{
    const Shader *shader = shaders;
    while (shader < shaders + COUNT_OF(shaders) &&
           !(has(material, shader->roughness) && has(material, shader->color)))
        shader++;
    if (shader < shaders + COUNT_OF(shaders))
        describe_shader(material, shader);
    else
        describe_phong(material);
    describe_common_maps(material);
}

const Cached *convert_material(Conversion *conversion, uint32_t index, bool has_colors)
{
    const struct aiScene *scene = conversion->scene;
    if (index >= scene->mNumMaterials)
        fail("a mesh names material %u of only %u", index, scene->mNumMaterials);
    MaterialConversion material = {.conversion = conversion, .source = scene->mMaterials[index]};
    struct aiString name = {0};
    aiGetMaterialString(material.source, AI_MATKEY_NAME, &name);
    const bool is_bare =
        strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0 || strcmp(name.data, "%%%DEFAULT") == 0;
    Cached *cached = &conversion->materials[2 * (size_t)index + (is_bare && has_colors)];
    if (!cached->is_converted) {
        material.json = is_bare ? material_for_bare_faces(has_colors)
                                : json_pack("{so}", "name", json_name(name.data));
        if (!is_bare)
            describe(&material);
        *cached = (Cached){.is_converted = true, .uv_sets = material.uv_sets};
        cached->index = json_append(conversion->document->root, "materials", material.json);
    }
    return cached;
}
