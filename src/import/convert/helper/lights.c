/* Point, spot and directional lights. These formats have no physical units: a light of strength 1
 * makes a white surface white, which takes an irradiance of pi, and by default it does not fade. */
#include "import/convert/helper/conversion.h"

#define EXTENSION "KHR_lights_punctual"

/* What the file's light is divided by, at a distance in its own units. */
static double fading(const Conversion *conversion, const struct aiLight *light, double distance)
{
    const double linear = light->mAttenuationLinear;
    const double quadratic = light->mAttenuationQuadratic;
    if (conversion->format == CONVERTED_COLLADA)
        return light->mAttenuationConstant + distance * (linear + distance * quadratic);
    if (conversion->format != CONVERTED_FBX || !(linear > 0.0 || quadratic > 0.0))
        return 1.0;
    /* assimp derives its factors from the distance at which the light has its stated strength. */
    const double start = fmax(linear > 0.0 ? 2.0 / linear : sqrt(2.0 / quadratic), 1.0);
    return pow(distance / start, linear > 0.0 ? 1.0 : 2.0);
}

/* From the light's colour to candela, or to lux for a directional light. A light that does not fade
 * as real ones do is matched at the model's middle. Blender writes its own watts. */
static double unit_strength(const Conversion *conversion, const struct aiLight *light,
                            Point position)
{
    const bool is_blender = strstr(conversion->program, "Blender");
    if (light->mType == aiLightSource_DIRECTIONAL)
        return is_blender ? 1.0 : M_PI;
    if (is_blender)
        return 1.0 / (4.0 * M_PI);
    const Bounds *bounds = &conversion->bounds;
    const double distance =
        fmax(point_length(point_sub(position, bounds_centre(bounds))), 0.5 * bounds_radius(bounds));
    const double divisor = fading(conversion, light, distance / conversion->unit);
    return M_PI * distance * distance / (divisor > 0.0 ? divisor : 1.0);
}

/* The files give whole angles. In COLLADA, assimp's inner angle is where the light ends, and in 3DS
 * it adds the inner angle to the outer. */
static json_t *describe_cone(const Conversion *conversion, const struct aiLight *light)
{
    double inner = light->mAngleInnerCone;
    double outer = light->mAngleOuterCone;
    if (conversion->format == CONVERTED_COLLADA) {
        outer = inner;
        inner = 0.85 * outer; /* Blender's default, since COLLADA has no such angle. */
    } else if (conversion->format == CONVERTED_3DS) {
        outer -= inner;
    }
    return json_pack("{sf sf}", "innerConeAngle", fmin(inner, M_PI) / 2.0, "outerConeAngle",
                     fmin(outer, M_PI) / 2.0);
}

/* Where no camera shows that the author set up a picture, a lamp that was never moved is left out,
 * so that the studio lights the model. */
static void add_light(Conversion *conversion, const struct aiLight *light, const Node *node,
                      const char *type)
{
    Document *document = conversion->document;
    const Point direction = point_from_assimp(light->mDirection);
    const Transform pose = transform_look_along(
        point_from_assimp(light->mPosition),
        point_length(direction) > 0.0 ? direction : (Point){0, 0, -1}, (Point){0, 1, 0});
    const Point position = transform_point(&node->world, transform_column(&pose, 3));
    if (!json_object_get(document->root, "cameras") &&
        points_along(conversion, position, (Point){4.076, 5.904, -1.005}, 0.001)) {
        document_warn(document,
                      "skipped the light \"%.100s\", which is where Blender first puts it",
                      light->mName.data);
        return;
    }
    const struct aiColor3D color = light->mColorDiffuse;
    json_t *json = json_pack("{ss s[fff] sf}", "type", type, "color", color.r, color.g, color.b,
                             "intensity", fmin(unit_strength(conversion, light, position), 1e18));
    if (!json || !(color.r > 0.0f || color.g > 0.0f || color.b > 0.0f))
        return;
    if (light->mType == aiLightSource_SPOT)
        json_put(json, "spot", describe_cone(conversion, light));
    if (!json_object_get(document->root, "extensions"))
        json_put(document->root, "extensions", json_pack("{s{}}", EXTENSION));
    json_t *owner = json_object_get(json_object_get(document->root, "extensions"), EXTENSION);
    json_put(document_add_node(document, node->json, &pose, NULL), "extensions",
             json_pack("{s{si}}", EXTENSION, "light", json_append(owner, "lights", json)));
}

void convert_lights(Conversion *conversion)
{
    static const char *const types[] = {[aiLightSource_DIRECTIONAL] = "directional",
                                        [aiLightSource_POINT] = "point",
                                        [aiLightSource_SPOT] = "spot"};
    Map taken = {0};
    for (uint32_t i = 0; i < conversion->scene->mNumLights; i++) {
        const struct aiLight *light = conversion->scene->mLights[i];
        /* A 3DS light is in the world's coordinates, although its node repeats its position. */
        const Node *node = conversion->format == CONVERTED_3DS
                               ? conversion->nodes.items
                               : take_node(conversion, &taken, light->mName.data);
        const char *type = (size_t)light->mType < COUNT_OF(types) ? types[light->mType] : NULL;
        if (node && node->is_hidden)
            continue;
        if (node && type)
            add_light(conversion, light, node, type);
        else if (light->mType != aiLightSource_AMBIENT)
            document_warn(
                conversion->document,
                "skipped the light \"%.100s\", which is no point, spot or directional one",
                light->mName.data);
    }
    map_free(&taken);
}
