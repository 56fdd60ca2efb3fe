#include "draws.h"

#include "escape.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CHOICES = 10000,
    MOST_DEPTH = 8, /* A colour in a light in the list of lights has 3. */
};

/* A key from the file may be of any length, and is cut short here. */
typedef struct Key {
    char text[128];
} Key;

static Key member_key(const char *key, const char *member)
{
    Key inner;
    snprintf(inner.text, sizeof inner.text, "%.80s.%.40s", key, member);
    return inner;
}

static Key item_key(const char *key, size_t index)
{
    Key inner;
    snprintf(inner.text, sizeof inner.text, "%.100s[%zu]", key, index);
    return inner;
}

static bool is_draw(const json_t *value)
{
    return json_object_get(value, "range") || json_object_get(value, "choice");
}

static bool is_per_view(const json_t *draw)
{
    return strcmp(text_of(draw, "per"), "view") == 0;
}

static double power_of(const json_t *draw)
{
    const json_t *power = json_object_get(draw, "power");
    return power ? json_number_value(power) : 1.0;
}

/* ---- Checking ------------------------------------------------------------------------------ */

static bool check_range(const json_t *draw, const char *key, HelioError *error)
{
    double low = 0.0, high = 0.0;
    if (json_unpack((json_t *)draw, "{s[FF!]}", "range", &low, &high) != 0 || low > high ||
        !isfinite(high - low))
        return fail(error, HELIO_BAD_INPUT, "%s: a range is two numbers, the lower one first", key);
    const json_t *power = json_object_get(draw, "power");
    if (power && (!json_is_number(power) || fabs(power_of(draw)) > 10.0))
        return fail(error, HELIO_BAD_INPUT, "%s: a power is a number from -10 to 10", key);
    return power_of(draw) == 1.0 || low > 0.0 ||
           fail(error, HELIO_BAD_INPUT, "%s: a range with a power must start above 0", key);
}

static bool check_within(const json_t *value, const char *key, int depth, DrawFacts *facts,
                         HelioError *error);

static bool check_choice(const json_t *choice, const char *key, int depth, HelioError *error)
{
    if (json_array_size(choice) - 1 >= MOST_CHOICES)
        return fail(error, HELIO_BAD_INPUT, "%s: a choice is a list of 1 to %d values", key,
                    MOST_CHOICES);
    DrawFacts inner = {0};
    return check_within(choice, key, depth + 1, &inner, error) &&
           (!inner.has_any ||
            fail(error, HELIO_BAD_INPUT, "%s: a choice cannot hold a range or a choice", key));
}

static bool check_draw(const json_t *draw, const char *key, int depth, DrawFacts *facts,
                       HelioError *error)
{
    const json_t *choice = json_object_get(draw, "choice");
    const char *member = NULL;
    const json_t *value = NULL;
    json_object_foreach((json_t *)draw, member, value)
    {
        const bool is_known = choice ? strcmp(member, "choice") == 0
                                     : strcmp(member, "range") == 0 || strcmp(member, "power") == 0;
        if (!is_known && strcmp(member, "per") != 0 && strcmp(member, "comment") != 0)
            return fail(error, HELIO_BAD_INPUT, "%s: a %s has no key \"%.40s\"", key,
                        choice ? "choice" : "range", member);
    }
    if (json_object_get(draw, "per") && !is_per_view(draw) &&
        strcmp(text_of(draw, "per"), "asset") != 0)
        return fail(error, HELIO_BAD_INPUT, "%s: \"per\" is \"asset\" or \"view\"", key);
    if (!(choice ? check_choice(choice, key, depth, error) : check_range(draw, key, error)))
        return false;
    const uint32_t trials = choice ? (uint32_t)json_array_size(choice) : 2;
    facts->has_any = true;
    facts->varies_by_view |= is_per_view(draw);
    facts->trial_count = trials > facts->trial_count ? trials : facts->trial_count;
    return true;
}

static bool check_within(const json_t *value, const char *key, int depth, DrawFacts *facts,
                         HelioError *error)
{
    if (depth > MOST_DEPTH)
        return fail(error, HELIO_BAD_INPUT, "%s: it is nested too deeply", key);
    if (is_draw(value))
        return check_draw(value, key, depth, facts, error);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(value); i++)
        ok = check_within(json_array_get(value, i), item_key(key, i).text, depth + 1, facts, error);
    const char *name = NULL;
    const json_t *member = NULL;
    json_object_foreach((json_t *)value, name, member)
    {
        ok = ok && check_within(member, member_key(key, name).text, depth + 1, facts, error);
    }
    return ok;
}

bool draws_check(const json_t *value, const char *key, DrawFacts *facts, HelioError *error)
{
    facts->trial_count = facts->trial_count > 0 ? facts->trial_count : 1;
    return check_within(value, key, 0, facts, error);
}

/* ---- Drawing ------------------------------------------------------------------------------- */

double dice_roll(const Dice *dice, const char *key, bool is_per_view)
{
    return helio_view_random(dice->seed, key, is_per_view ? dice->camera : UINT32_MAX);
}

bool dice_record(const Dice *dice, const char *key, bool is_per_view, json_t *value)
{
    json_t *record = is_per_view ? dice->view_record : dice->asset_record;
    const bool ok = value && (!record || json_object_set(record, key, value) == 0);
    json_decref(value);
    return ok;
}

/* The number whose `power` is `share` of the way between those of the ends. A power of 0 stands for
 * the logarithm. */
static double interpolate(double low, double high, double power, double share)
{
    if (power == 1.0)
        return low + share * (high - low);
    if (power == 0.0)
        return low * pow(high / low, share);
    return low * pow(1.0 + share * (pow(high / low, power) - 1.0), 1.0 / power);
}

static json_t *draw_from_range(const json_t *draw, double share, bool is_whole)
{
    const json_t *range = json_object_get(draw, "range");
    const double low = json_number_value(json_array_get(range, 0));
    const double high = json_number_value(json_array_get(range, 1));
    /* Each whole number takes the stretch up to the next, so the last is as likely as the rest. */
    double number = interpolate(low, is_whole ? high + 1.0 : high, power_of(draw), share);
    number = fmax(low, fmin(is_whole ? floor(number) : number, high));
    return is_whole && number == floor(number) && fabs(number) < 0x1p53
               ? json_integer((json_int_t)number)
               : json_real(number);
}

static json_t *draw_value(const json_t *draw, const char *key, bool is_whole, const Dice *dice)
{
    const json_t *choice = json_object_get(draw, "choice");
    const size_t count = json_array_size(choice);
    const double share =
        dice->trial ? (double)((dice->trial - 1) % 2) : dice_roll(dice, key, is_per_view(draw));
    const size_t index = dice->trial ? dice->trial - 1 : (size_t)(share * (double)count);
    json_t *value = choice ? json_incref(json_array_get(choice, index % count))
                           : draw_from_range(draw, share, is_whole);
    if (dice_record(dice, key, is_per_view(draw), json_incref(value)))
        return value;
    json_decref(value);
    return NULL;
}

json_t *draws_resolve(const json_t *value, const char *key, bool is_whole, const Dice *dice)
{
    if (is_draw(value))
        return draw_value(value, key, is_whole, dice);
    if (!json_is_array(value) && !json_is_object(value))
        return json_incref((json_t *)value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(value); i++)
        ok = json_array_append_new(copy, draws_resolve(json_array_get(value, i),
                                                       item_key(key, i).text, is_whole, dice)) == 0;
    const char *name = NULL;
    const json_t *member = NULL;
    json_object_foreach((json_t *)value, name, member)
    {
        ok = ok && json_object_set_new(
                       copy, name,
                       draws_resolve(member, member_key(key, name).text, is_whole, dice)) == 0;
    }
    if (ok)
        return copy;
    json_decref(copy);
    return NULL;
}
