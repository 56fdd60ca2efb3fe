/* A setting's value, and what it may be, as text. */
#include "base/error.h"
#include "settings/value.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PRINTF_LIKE(2) static void append(HelioSettingText *out, const char *format, ...)
{
    const size_t length = strlen(out->text);
    const locale_t host_locale = uselocale(setting_locale());
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->text + length, sizeof out->text - length, format, arguments);
    va_end(arguments);
    uselocale(host_locale);
}

void setting_append_numbers(HelioSettingText *out, const double *numbers, size_t count,
                            char separator, bool are_floats)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            append(out, "%c", separator);
        char *start = out->text + strlen(out->text);
        /* Starting at ten digits keeps any whole number of 32 bits free of an exponent. */
        for (int digits = are_floats ? FLT_DIG : 10; digits <= DBL_DECIMAL_DIG; digits++) {
            *start = '\0';
            append(out, "%.*g", digits, numbers[i]);
            const double read = strtod_l(start, NULL, setting_locale());
            if ((are_floats ? (float)read : read) == numbers[i])
                break;
        }
    }
}

static void append_passes(HelioSettingText *out, uint32_t passes, const char *separator)
{
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
        if (passes >> pass & 1U)
            append(out, "%s%s", passes & ((1U << pass) - 1) ? separator : "",
                   helio_pass_name(pass));
}

/* The word that the member stands for, or NULL. */
static const char *word_held(const HelioSetting *setting, const void *values, int *length)
{
    const double index = setting->kind ? MEMBER_AT(uint32_t, values, setting->kind)
                                       : setting_number(setting, values, 0);
    const bool is_word = index >= 0 && index < setting_word_count(setting) && index == floor(index);
    return is_word ? setting_word(setting, (uint32_t)index, length) : NULL;
}

const char *helio_setting_format(const HelioSetting *setting, const void *values,
                                 HelioSettingText *buffer)
{
    if (!setting || !values || !buffer || setting_is_unset(setting, values))
        return NULL;
    if (setting_holds_array(setting, values))
        return "array";
    if (setting->type == HELIO_TYPE_TEXT || setting_text(setting, values))
        return setting_text(setting, values);
    double numbers[MAX_SETTING_NUMBERS] = {0};
    for (uint32_t i = 0; i < setting->count; i++)
        numbers[i] = setting_number(setting, values, i);
    int length = 0;
    const char *word = word_held(setting, values, &length);
    buffer->text[0] = '\0';
    if (word && setting->type == HELIO_TYPE_DEVICE && word[length] == '[')
        append(buffer, "%.*s:%.0f", length, word, numbers[0]);
    else if (word)
        append(buffer, "%.*s", length, word);
    else if (setting->type == HELIO_TYPE_PASSES)
        append_passes(buffer, (uint32_t)numbers[0], ",");
    else if (setting->type == HELIO_TYPE_UINT64)
        append(buffer, "%" PRIu64, MEMBER_AT(uint64_t, values, setting->offset));
    else
        setting_append_numbers(buffer, numbers, setting->count,
                               (char)(setting->count == 2 ? setting->form[1] : ','),
                               setting->type == HELIO_TYPE_FLOAT);
    return buffer->text;
}

static void append_noun(HelioSettingText *out, const HelioSetting *setting)
{
    const char *whole = setting_is_whole(setting) ? "whole " : "";
    if (setting->noun) {
        append(out, "%s", setting->noun);
    } else if (setting->type == HELIO_TYPE_PASSES) {
        append(out, "a list of any of ");
        append_passes(out, UINT32_MAX, ", ");
    } else if (!setting_takes_numbers(setting)) {
        append(out, "%s", setting->form ? setting->form : "on|off");
    } else if (setting->count == 1) {
        append(out, "a %snumber%s", whole,
               setting->type == HELIO_TYPE_UINT64 ? " of up to 64 bits" : "");
    } else {
        append(out, "%s, %s %snumbers", setting->form, setting->count == 2 ? "two" : "three",
               whole);
    }
}

HelioSettingText helio_setting_describe(const HelioSetting *setting)
{
    HelioSettingText out = {""};
    if (setting)
        append_noun(&out, setting);
    if (!setting || setting->low >= setting->high)
        return out;
    const bool is_above = setting->flags & HELIO_SETTING_ABOVE;
    const char *up_to = is_above ? "and up to" : "to";
    append(&out, " %s %.10g", is_above ? "above" : "from", setting->low);
    if (isfinite(setting->high))
        append(&out, " %s %.10g", setting->flags & HELIO_SETTING_BELOW ? "and below" : up_to,
               setting->high);
    return out;
}
