#include "rig.h"

#include "escape.h"
#include "suggest.h"

#include <math.h>
#include <string.h>

#define LARGEST 1e15

/* The kinds of light that have a key. */
enum {
    POINT = 1,
    SPOT = 2,
    DIRECTIONAL = 4,
    AREA = 8,
    AIMED = SPOT | DIRECTIONAL | AREA,
    ANY = POINT | AIMED,
};

static const char *const type_names[] = {"point", "spot", "directional", "area"};

static const struct {
    const char *name;
    unsigned kinds;
} keys[] = {
    {"type", ANY},          {"name", ANY},
    {"comment", ANY},       {"color", ANY},
    {"intensity", ANY},     {"watts", POINT | SPOT | AREA},
    {"position", ANY},      {"direction", AIMED},
    {"look_at", AIMED},     {"rotation", AIMED},
    {"up", AREA},           {"shape", AREA},
    {"size", AREA},         {"radius", POINT | SPOT},
    {"angle", DIRECTIONAL}, {"inner_angle", SPOT},
    {"outer_angle", SPOT},  {"casts_shadow", ANY},
};

/* One light, with its draws resolved. */
typedef struct Entry {
    const json_t *json;
    size_t index;
    HelioError *error;
} Entry;

static bool has(const Entry *entry, const char *key)
{
    return json_object_get(entry->json, key) != NULL;
}

static bool refuse_key(const Entry *entry, const char *key, const char *rule)
{
    return fail(entry->error, HELIO_BAD_INPUT, "lights[%zu].%.40s %s", entry->index, key, rule);
}

/* Leaves `out` alone if the key is absent. One number may stand for all of a size or a colour. */
static bool read_numbers(const Entry *entry, const char *key, size_t count, double low, double high,
                         double *out)
{
    const json_t *value = json_object_get(entry->json, key);
    const bool is_single = json_is_number(value) && (count == 1 || low == 0.0);
    bool ok = is_single || (count > 1 && json_array_size(value) == count);
    for (size_t i = 0; ok && i < count; i++) {
        const json_t *number = is_single ? value : json_array_get(value, i);
        out[i] = json_number_value(number);
        ok = json_is_number(number) && out[i] >= low && out[i] <= high;
    }
    const char *amount = count == 1 ? "a number" : count == 2 ? "two numbers" : "three numbers";
    return ok || !value ||
           refuse_key(entry, key, path_format("takes %s from %g to %g", amount, low, high).text);
}

static bool read_vector(const Entry *entry, const char *key, double out[3])
{
    return read_numbers(entry, key, 3, -LARGEST, LARGEST, out);
}

/* Blender's words, where the nearest spelling would mislead. */
static const char *our_key_for(const char *key)
{
    static const char *const synonyms[][2] = {
        {"location", "position"},
        {"energy", "watts"},
        {"power", "watts"},
        {"strength", "intensity"},
        {"rotation_euler", "rotation"},
        {"shadow_soft_size", "radius"},
        {"use_shadow", "casts_shadow"},
    };
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++)
        if (strcmp(key, synonyms[i][0]) == 0)
            return synonyms[i][1];
    return key;
}

static bool refuse_unknown_key(const Entry *entry, const char *name)
{
    Suggestion nearest = {.typed = our_key_for(name)};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        suggestion_offer(&nearest, keys[i].name);
    return refuse_key(entry, name,
                      nearest.best ? path_format("is unknown; did you mean %s?", nearest.best).text
                                   : "is unknown");
}

static bool check_keys(const Entry *entry, unsigned kind)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach((json_t *)entry->json, name, value)
    {
        unsigned kinds = 0;
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
            kinds |= strcmp(name, keys[i].name) == 0 ? keys[i].kinds : 0;
        if (!kinds)
            return refuse_unknown_key(entry, name);
        if (!(kinds & kind))
            return refuse_key(entry, name,
                              strcmp(name, "watts") == 0
                                  ? "is not for a directional light; give its strength as intensity"
                                  : "is not for this type of light");
    }
    return true;
}

static bool read_type(const Entry *entry, HelioLamp *lamp)
{
    unsigned type = 0;
    while (type <= HELIO_LAMP_RECTANGLE &&
           strcmp(text_of(entry->json, "type"), type_names[type]) != 0)
        type++;
    if (type > HELIO_LAMP_RECTANGLE)
        return refuse_key(entry, "type", "takes point, spot, directional or area");
    const char *shape = has(entry, "shape") ? text_of(entry->json, "shape") : "rectangle";
    lamp->type = strcmp(shape, "disc") == 0 ? HELIO_LAMP_DISC : (HelioLampType)type;
    return check_keys(entry, 1U << type) &&
           (lamp->type == HELIO_LAMP_DISC || strcmp(shape, "rectangle") == 0 ||
            refuse_key(entry, "shape", "takes rectangle or disc"));
}

/* Blender's Euler angles: about X, then Y, then Z. */
static void rotate(double vector[3], const double radians[3])
{
    for (int axis = 0; axis < 3; axis++) {
        double *u = &vector[(axis + 1) % 3], *v = &vector[(axis + 2) % 3];
        const double turned = cos(radians[axis]) * *u - sin(radians[axis]) * *v;
        *v = sin(radians[axis]) * *u + cos(radians[axis]) * *v;
        *u = turned;
    }
}

static bool read_aim(const Entry *entry, HelioLamp *lamp)
{
    if (has(entry, "direction") + has(entry, "look_at") + has(entry, "rotation") > 1 ||
        (has(entry, "rotation") && has(entry, "up")))
        return refuse_key(entry, "direction",
                          "is given twice; use one of direction, look_at and rotation, and no up "
                          "with a rotation");
    double radians[3] = {0};
    if (!read_vector(entry, "position", lamp->position) ||
        !read_vector(entry, has(entry, "look_at") ? "look_at" : "direction", lamp->direction) ||
        !read_vector(entry, "rotation", radians))
        return false;
    if (fmax(fabs(radians[0]), fmax(fabs(radians[1]), fabs(radians[2]))) > 4.0 * M_PI)
        return refuse_key(entry, "rotation", "is over two turns; give it in radians, not degrees");
    for (int i = 0; has(entry, "look_at") && i < 3; i++)
        lamp->direction[i] -= lamp->position[i];
    const double *way = lamp->direction;
    if (way[0] == 0.0 && way[1] == 0.0 && way[2] == 0.0)
        return refuse_key(entry, has(entry, "look_at") ? "look_at" : "direction", "points nowhere");
    lamp->up[way[0] == 0.0 && way[1] == 0.0 ? 1 : 2] = 1.0;
    rotate(lamp->direction, radians);
    rotate(lamp->up, radians);
    return read_vector(entry, "up", lamp->up);
}

static bool read_form(const Entry *entry, HelioLamp *lamp)
{
    const json_t *casts_shadow = json_object_get(entry->json, "casts_shadow");
    lamp->casts_no_shadow = json_is_false(casts_shadow);
    return (!casts_shadow || json_is_boolean(casts_shadow) ||
            refuse_key(entry, "casts_shadow", "takes true or false")) &&
           read_numbers(entry, "size", 2, 0.0, LARGEST, lamp->size) &&
           (lamp->size[0] * lamp->size[1] > 0.0 || refuse_key(entry, "size", "must be above 0")) &&
           read_numbers(entry, "radius", 1, 0.0, LARGEST, &lamp->radius) &&
           read_numbers(entry, "angle", 1, 0.0, 180.0, &lamp->angle_degrees) &&
           read_numbers(entry, "outer_angle", 1, 0.0, 90.0, &lamp->outer_degrees) &&
           read_numbers(entry, "inner_angle", 1, 0.0, lamp->outer_degrees, &lamp->inner_degrees);
}

/* Blender spreads a spot's watts over all directions, as it does a point's. */
static double intensity_of_a_watt(const HelioLamp *lamp)
{
    if (lamp->type == HELIO_LAMP_POINT || lamp->type == HELIO_LAMP_SPOT)
        return 1.0 / (4.0 * M_PI);
    const double share = lamp->type == HELIO_LAMP_DISC ? M_PI_4 : 1.0;
    return 1.0 / (M_PI * share * lamp->size[0] * lamp->size[1]);
}

static bool read_color(const Entry *entry, HelioLamp *lamp)
{
    static const HelioSetting color = {
        "color", "R,G,B", HELIO_SETTING_MEMBER(HelioLamp, intensity[0], 3), .high = LARGEST};
    const char *text = text_of(entry->json, "color");
    return (text[0] == '#' && helio_setting_parse(&color, lamp, text, NULL)) ||
           read_numbers(entry, "color", 3, 0.0, LARGEST, lamp->intensity);
}

static bool read_strength(const Entry *entry, HelioLamp *lamp)
{
    if (has(entry, "watts") && has(entry, "intensity"))
        return refuse_key(entry, "watts", "cannot be given with an intensity");
    double strength = 1.0;
    if (!read_color(entry, lamp) ||
        !read_numbers(entry, has(entry, "watts") ? "watts" : "intensity", 1, 0.0, LARGEST,
                      &strength))
        return false;
    for (int i = 0; i < 3; i++)
        lamp->intensity[i] *= has(entry, "watts") ? strength * intensity_of_a_watt(lamp) : strength;
    return true;
}

bool rig_draw(const json_t *lights, const Dice *dice, HelioLamp lamps[HELIO_MAX_LAMPS],
              HelioError *error)
{
    json_t *drawn = draws_resolve(lights, "lights", false, dice);
    bool ok = drawn || fail_out_of_memory(error);
    for (size_t i = 0; ok && i < json_array_size(drawn); i++) {
        const Entry entry = {json_array_get(drawn, i), i, error};
        lamps[i] = (HelioLamp){
            .intensity = {1, 1, 1}, .direction = {0, 0, -1}, .size = {1, 1}, .outer_degrees = 45};
        ok = read_type(&entry, &lamps[i]) && read_aim(&entry, &lamps[i]) &&
             read_form(&entry, &lamps[i]) && read_strength(&entry, &lamps[i]);
    }
    json_decref(drawn);
    return ok;
}

bool rig_check(const json_t *lights, DrawFacts *facts, HelioError *error)
{
    if (!json_is_array(lights) || json_array_size(lights) > HELIO_MAX_LAMPS)
        return fail(error, HELIO_BAD_INPUT, "lights takes a list of up to %u lights",
                    HELIO_MAX_LAMPS);
    bool ok = draws_check(lights, "lights", facts, error);
    HelioLamp lamps[HELIO_MAX_LAMPS];
    for (uint32_t trial = 1; ok && trial <= facts->trial_count; trial++)
        ok = rig_draw(lights, &(Dice){.trial = trial}, lamps, error);
    return ok;
}
