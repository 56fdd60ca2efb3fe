#include "import/course/entry.h"

static bool word_matches(const char *word, const char *spelling, size_t length)
{
    size_t matched = 0;
    for (; *word; word++) {
        if (*word == '_' || *word == ' ')
            continue;
        const int capital = *word >= 'a' && *word <= 'z' ? *word - 'a' + 'A' : *word;
        if (matched == length || spelling[matched] != capital)
            return false;
        matched++;
    }
    return matched == length;
}

bool word_is(const char *word, const char *spellings)
{
    while (*spellings) {
        const size_t length = strcspn(spellings, " ");
        if (word_matches(word, spellings, length))
            return true;
        spellings += length + strspn(spellings + length, " ");
    }
    return false;
}

bool entry_is(const Entry *entry, const char *spellings)
{
    return word_is(entry->keyword, spellings);
}

bool entry_unknown(const Entry *entry, const char *block)
{
    place_warn(&entry->place, "unknown keyword \"%.60s\" in %s, ignored", entry->keyword, block);
    return true;
}

bool entry_numbers(const Entry *entry, int count)
{
    if (entry->flaw == NUMBERS_WITH_COMMA)
        return place_fail(&entry->place,
                          "cannot tell what the commas in \"%.60s\" mean; write decimals with a "
                          "point, and put spaces between numbers",
                          entry->text);
    if (entry->number_count < count)
        return place_fail(&entry->place, "%s needs %d number%s, and has %d", entry->keyword, count,
                          count == 1 ? "" : "s", entry->number_count);
    for (int i = 0; i < count; i++) {
        if (!(fabs(entry->numbers[i]) <= LARGEST_COURSE_NUMBER))
            return place_fail(&entry->place, "%s is %g; keep numbers within %g of zero",
                              entry->keyword, entry->numbers[i], LARGEST_COURSE_NUMBER);
    }
    if (entry->flaw == NUMBERS_WITH_TAIL)
        place_warn(&entry->place,
                   "\"%.60s\" has stray characters after a number, which are ignored", entry->text);
    return true;
}

bool entry_number(const Entry *entry, double *out)
{
    *out = entry->numbers[0];
    return entry_numbers(entry, 1);
}

static bool check_not_negative(const Entry *entry, double least)
{
    return least >= 0.0 ||
           place_fail(&entry->place, "%s must be 0 or more, not %g", entry->keyword, least);
}

bool entry_amount(const Entry *entry, double *out)
{
    return entry_number(entry, out) && check_not_negative(entry, *out);
}

bool entry_point(const Entry *entry, Point *out)
{
    *out = (Point){entry->numbers[0], entry->numbers[1], entry->numbers[2]};
    return entry_numbers(entry, 3);
}

bool entry_spread(const Entry *entry, Point *out)
{
    if (entry->number_count != 1)
        return entry_point(entry, out);
    *out = (Point){entry->numbers[0], entry->numbers[0], entry->numbers[0]};
    return entry_numbers(entry, 1);
}

bool entry_color(const Entry *entry, Vec3 *out)
{
    Point rgb;
    if (!entry_point(entry, &rgb))
        return false;
    *out = point_to_vec3(rgb);
    return check_not_negative(entry, vec3_min_component(*out));
}

bool entry_switch(const Entry *entry, HelioSwitch *out)
{
    *out = entry->numbers[0] != 0.0 ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
    return entry_numbers(entry, 1);
}
