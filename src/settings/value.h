/* Reading and writing the member that a row describes. */
#pragma once

#include "heliograph.h"

#include <locale.h>

#define MAX_SETTING_NUMBERS 3

/* The member of this type that lies `offset` bytes into `values`. */
#define MEMBER_AT(Type, values, offset) (*(Type *)((char *)(values) + (offset)))

/* HelioSceneSettings starts with HelioRenderOptions, so such a row serves for that struct too. */
static inline bool setting_is_render_option(const HelioSetting *setting)
{
    _Static_assert(offsetof(HelioSceneSettings, render) == 0, "the offsets must agree");
    return setting->offset < sizeof(HelioRenderOptions);
}

/* The locale in which numbers are read and written, whatever the host program's is. The C library
 * keeps it in static memory, so this cannot fail and the result need not be freed. */
static inline locale_t setting_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Word `index` of the form, which is not terminated; or NULL if it has no such word. */
const char *setting_word(const HelioSetting *setting, uint32_t index, int *length);
uint32_t setting_word_count(const HelioSetting *setting);
/* The index of `text` among those words, or -1. */
int setting_find_word(const HelioSetting *setting, const char *text);

bool setting_takes_numbers(const HelioSetting *setting);
bool setting_takes_color(const HelioSetting *setting);
bool setting_is_whole(const HelioSetting *setting);
bool setting_is_in_range(const HelioSetting *setting, double number);

double setting_number(const HelioSetting *setting, const void *values, uint32_t index);
/* The name or path that the setting holds, or NULL. */
const char *setting_text(const HelioSetting *setting, const void *values);
/* Whether a setting whose form ends with FILE has been given that file's content in memory. */
bool setting_holds_array(const HelioSetting *setting, const void *values);
bool setting_is_unset(const HelioSetting *setting, const void *values);
/* Stores a path in a setting whose form ends with FILE, even one that looks like a word or a
 * number. It returns true. */
bool setting_store_path(const HelioSetting *setting, void *values, const char *path);

/* Appends the shortest text that reads back as the same doubles, or as the same floats. */
void setting_append_numbers(HelioSettingText *out, const double *numbers, size_t count,
                            char separator, bool are_floats);
