#include "settings/value.h"

#include "base/error.h"
#include "base/guest.h"
#include "settings/hex_color.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* ---- The form ------------------------------------------------------------------------------ */

const char *setting_word(const HelioSetting *setting, uint32_t index, int *length)
{
    const char *word = setting->type == HELIO_TYPE_BOOL ? "off|on" : setting->form;
    for (; *word >= 'a' && *word <= 'z'; index--) {
        *length = (int)strcspn(word, "|[");
        if (index == 0)
            return word;
        word += *length + (word[*length] == '|');
    }
    return NULL;
}

uint32_t setting_word_count(const HelioSetting *setting)
{
    uint32_t count = 0;
    for (int length = 0; setting_word(setting, count, &length);)
        count++;
    return count;
}

int setting_find_word(const HelioSetting *setting, const char *text)
{
    const char *word = NULL;
    for (int index = 0, length = 0; (word = setting_word(setting, index, &length)); index++)
        if (strncmp(text, word, length) == 0 && text[length] == '\0')
            return index;
    return -1;
}

bool setting_takes_numbers(const HelioSetting *setting)
{
    return setting->type == HELIO_TYPE_UINT64 || setting->low < setting->high;
}

bool setting_takes_color(const HelioSetting *setting)
{
    return setting->form && strstr(setting->form, "R,G,B");
}

bool setting_is_whole(const HelioSetting *setting)
{
    return setting->type != HELIO_TYPE_FLOAT && setting->type != HELIO_TYPE_DOUBLE;
}

bool setting_is_in_range(const HelioSetting *setting, double number)
{
    if (setting->type == HELIO_TYPE_UINT64)
        return number >= 0.0 && number < 0x1p64;
    /* A limit that was stored in a float may have been rounded out of the range. */
    if (setting->type == HELIO_TYPE_FLOAT && number == (float)setting->high)
        number = setting->high;
    if (setting->type == HELIO_TYPE_FLOAT && number == (float)setting->low)
        number = setting->low;
    return (setting->flags & HELIO_SETTING_ABOVE ? number > setting->low
                                                 : number >= setting->low) &&
           (setting->flags & HELIO_SETTING_BELOW ? number < setting->high
                                                 : number <= setting->high);
}

/* ---- The member ---------------------------------------------------------------------------- */

double setting_number(const HelioSetting *setting, const void *values, uint32_t index)
{
    const void *member = (const char *)values + setting->offset;
    switch (setting->type) {
    case HELIO_TYPE_BOOL:
        return *(const bool *)member;
    case HELIO_TYPE_UINT64:
        return (double)*(const uint64_t *)member;
    case HELIO_TYPE_FLOAT:
        return ((const float *)member)[index];
    case HELIO_TYPE_DOUBLE:
        return ((const double *)member)[index];
    default:
        return ((const uint32_t *)member)[index];
    }
}

static void store_number(const HelioSetting *setting, void *values, uint32_t index, double number)
{
    void *member = (char *)values + setting->offset;
    if (setting->type == HELIO_TYPE_BOOL)
        *(bool *)member = number != 0.0;
    else if (setting->type == HELIO_TYPE_UINT64)
        *(uint64_t *)member = (uint64_t)number;
    else if (setting->type == HELIO_TYPE_FLOAT)
        ((float *)member)[index] = (float)number;
    else if (setting->type == HELIO_TYPE_DOUBLE)
        ((double *)member)[index] = number;
    else
        ((uint32_t *)member)[index] = (uint32_t)number;
}

const char *setting_text(const HelioSetting *setting, const void *values)
{
    if (setting->path &&
        MEMBER_AT(uint32_t, values, setting->kind) == setting_word_count(setting) + 1)
        return MEMBER_AT(const char *, values, setting->path);
    return setting->type == HELIO_TYPE_TEXT ? MEMBER_AT(const char *, values, setting->offset)
                                            : NULL;
}

bool setting_holds_array(const HelioSetting *setting, const void *values)
{
    return setting->path &&
           MEMBER_AT(uint32_t, values, setting->kind) == setting_word_count(setting) + 2;
}

bool setting_is_unset(const HelioSetting *setting, const void *values)
{
    if (setting->preset)
        return false;
    if (setting->given)
        return !MEMBER_AT(bool, values, setting->given);
    if (setting->type == HELIO_TYPE_TEXT)
        return !setting_text(setting, values);
    const double number = setting_number(setting, values, 0);
    return setting->unset < 0.0 ? number < 0.0 : number == setting->unset;
}

/* Records that the member now holds alternative `kind` of the form. It returns true. */
static bool mark_given(const HelioSetting *setting, void *values, uint32_t kind)
{
    if (setting->kind)
        MEMBER_AT(uint32_t, values, setting->kind) = kind;
    if (setting->given)
        MEMBER_AT(bool, values, setting->given) = true;
    if (setting->clears)
        MEMBER_AT(bool, values, setting->clears) = false;
    return true;
}

typedef struct RuleCheck {
    const HelioSetting *setting;
    const double *numbers;
    bool is_met;
} RuleCheck;

static void check_rule(void *context)
{
    RuleCheck *check = context;
    check->is_met = check->setting->accepts(check->numbers);
}

static bool store_numbers(const HelioSetting *setting, void *values, const double *numbers)
{
    for (uint32_t i = 0; i < setting->count; i++)
        if (!setting_is_in_range(setting, numbers[i]) ||
            (setting_is_whole(setting) && numbers[i] != floor(numbers[i])))
            return false;
    RuleCheck check = {setting, numbers, setting_takes_numbers(setting)};
    if (check.is_met && setting->accepts)
        guest_call_host(check_rule, &check);
    if (!check.is_met)
        return false;
    for (uint32_t i = 0; i < setting->count; i++)
        store_number(setting, values, i, numbers[i]);
    return mark_given(setting, values, setting_word_count(setting));
}

bool setting_store_path(const HelioSetting *setting, void *values, const char *path)
{
    MEMBER_AT(const char *, values, setting->path) = path;
    return mark_given(setting, values, setting_word_count(setting) + 1);
}

static bool store_integer(const HelioSetting *setting, void *values, uint64_t number)
{
    if (setting->type != HELIO_TYPE_UINT64)
        return setting->count == 1 &&
               store_numbers(setting, values, (double[MAX_SETTING_NUMBERS]){(double)number});
    MEMBER_AT(uint64_t, values, setting->offset) = number;
    return mark_given(setting, values, 0);
}

/* ---- Parsing ------------------------------------------------------------------------------- */

static bool parse_integer(const char *text, uint64_t *number)
{
    errno = 0;
    *number = strtoull(text, NULL, 10);
    return text[0] && !text[strspn(text, DIGITS)] && errno == 0;
}

static bool parse_numbers(const HelioSetting *setting, void *values, const char *text)
{
    uint64_t integer = 0;
    if (setting->type == HELIO_TYPE_UINT64)
        return parse_integer(text, &integer) && store_integer(setting, values, integer);
    /* Two numbers are joined as the form shows, as in "WxH" or "A:B". */
    const char *separator = setting->count == 2 ? setting->form + 1 : ",";
    double numbers[MAX_SETTING_NUMBERS] = {0};
    for (uint32_t i = 0; i < setting->count; i++) {
        char *end = NULL;
        numbers[i] = setting_is_whole(setting) ? (double)strtoull(text, &end, 10)
                                               : strtod_l(text, &end, setting_locale());
        const bool is_last = i + 1 == setting->count;
        if (end == text || (setting_is_whole(setting) && text + strspn(text, DIGITS) != end) ||
            (is_last ? *end : strncasecmp_l(end, separator, 1, setting_locale())))
            return false;
        text = end + 1;
    }
    return store_numbers(setting, values, numbers);
}

static bool parse_passes(const HelioSetting *setting, void *values, const char *text)
{
    uint32_t passes = 0;
    do {
        text += strspn(text, " ");
        const size_t length = strcspn(text, ",");
        HelioPass pass = 0;
        const char *name = NULL;
        while ((name = helio_pass_name(pass)) && (strncmp(name, text, length) != 0 || name[length]))
            pass++;
        if (!name)
            return false;
        passes |= 1U << pass;
        text += length;
    } while (*text++);
    store_number(setting, values, 0, passes);
    return true;
}

static bool parse_device(const HelioSetting *setting, void *values, const char *text)
{
    static const char prefix[] = "cuda:";
    const bool has_index = strncmp(text, prefix, strlen(prefix)) == 0;
    const int kind = has_index ? HELIO_DEVICE_CUDA : setting_find_word(setting, text);
    uint64_t index = 0;
    if (kind < 0 || (has_index && !parse_integer(text + strlen(prefix), &index)) ||
        index > UINT32_MAX)
        return false;
    store_number(setting, values, 0, (double)index);
    return mark_given(setting, values, kind);
}

static bool parse(const HelioSetting *setting, void *values, const char *text)
{
    if (!text[0])
        return false;
    if (setting->type == HELIO_TYPE_TEXT) {
        MEMBER_AT(const char *, values, setting->offset) = text;
        return mark_given(setting, values, 0);
    }
    if (!setting->preset && strcmp(text, "unset") == 0) {
        for (uint32_t i = 0; i < setting->count; i++)
            store_number(setting, values, i, setting->unset);
        if (setting->given)
            MEMBER_AT(bool, values, setting->given) = false;
        return true;
    }
    if (setting->type == HELIO_TYPE_PASSES)
        return parse_passes(setting, values, text);
    if (setting->type == HELIO_TYPE_DEVICE)
        return parse_device(setting, values, text);
    const int word = setting_find_word(setting, text);
    if (word >= 0 && !setting->kind)
        store_number(setting, values, 0, word);
    if (word >= 0)
        return mark_given(setting, values, word);
    double color[MAX_SETTING_NUMBERS];
    if (setting_takes_color(setting) && hex_color_parse(text, color))
        return store_numbers(setting, values, color);
    /* Text such as "1,1" is a wrong colour, not the name of a missing file. */
    if (!setting->path || !text[strspn(text, DIGITS ".,+-eE ")])
        return parse_numbers(setting, values, text);
    return setting_store_path(setting, values, text);
}

/* ---- The public functions ------------------------------------------------------------------ */

static bool check_arguments(const HelioSetting *setting, const void *values, bool has_value,
                            HelioError *error)
{
    return (setting && values && has_value) ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "there is no such setting, or no struct or value for it");
}

static bool refuse(const HelioSetting *setting, const char *text, HelioError *error)
{
    return error_set(error, HELIO_BAD_ARGUMENT, "%s takes %s, not '%s'", setting->name,
                     helio_setting_describe(setting).text, text);
}

bool helio_setting_parse(const HelioSetting *setting, void *values, const char *text,
                         HelioError *error)
{
    return check_arguments(setting, values, text, error) &&
           (parse(setting, values, text) || refuse(setting, text, error));
}

bool helio_setting_set_numbers(const HelioSetting *setting, void *values, const double *numbers,
                               size_t count, HelioError *error)
{
    if (!check_arguments(setting, values, numbers, error))
        return false;
    if (count == setting->count && store_numbers(setting, values, numbers))
        return true;
    HelioSettingText given = {""};
    setting_append_numbers(&given, numbers, count, ',', false);
    return refuse(setting, given.text, error);
}

bool helio_setting_set_integer(const HelioSetting *setting, void *values, uint64_t number,
                               HelioError *error)
{
    return check_arguments(setting, values, true, error) &&
           (store_integer(setting, values, number) ||
            helio_setting_set_numbers(setting, values, &(double){(double)number}, 1, error));
}
