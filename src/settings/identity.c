/* The text that says whether two sets of settings give the same picture. */
#include "base/error.h"
#include "base/text.h"
#include "settings/value.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A name may hold any byte, so those that could be taken for the end of a line are escaped. */
static bool write_line(FILE *stream, const char *name, const char *value)
{
    bool ok = fprintf(stream, "%s=", name) >= 0;
    for (const unsigned char *byte = (const unsigned char *)value; *byte; byte++)
        ok &= fprintf(stream, *byte < ' ' || *byte == '%' ? "%%%02X" : "%c", *byte) >= 0;
    return ok && fputc('\n', stream) != EOF;
}

char *helio_identity(const HelioSceneSettings *settings, uint32_t scope, HelioError *error)
{
    if (!settings || scope & ~(HELIO_SETTING_SAMPLES | HELIO_SETTING_OUTPUT)) {
        error_write(error, HELIO_BAD_ARGUMENT, "an identity needs settings and a valid scope");
        return NULL;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool ok = stream;
    for (const HelioSetting *setting = helio_settings(); ok && setting->name; setting++) {
        HelioSettingText buffer;
        const char *value =
            setting->flags & scope ? helio_setting_format(setting, settings, &buffer) : NULL;
        const bool is_path = setting->flags & HELIO_SETTING_PATH && value != buffer.text;
        ok = !value || write_line(stream, setting->name, is_path ? "file" : value);
    }
    if (stream && fclose(stream) == 0 && ok && text)
        return text;
    free(text);
    error_write(error, HELIO_OUT_OF_MEMORY, OUT_OF_MEMORY " while listing the settings");
    return NULL;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* The value on the line that has this name, or else the default, or else NULL. */
static const char *find_value(const char *identity, const char *name, HelioSettingText *buffer)
{
    const size_t length = strlen(name);
    for (const char *line = identity; line && *line; line = next_line(line))
        if (strncmp(line, name, length) == 0 && line[length] == '=')
            return line + length + 1;
    const HelioSceneSettings defaults = helio_settings_default();
    return helio_setting_format(helio_setting_find(name), &defaults, buffer);
}

/* Whether `b` contradicts a line of `a`. `name` gets the name on the first such line. */
static bool find_contradicted(const char *a, const char *b, HelioSettingText *name)
{
    for (const char *line = a; line && *line; line = next_line(line)) {
        const size_t name_length = strcspn(line, "=\n");
        snprintf(name->text, sizeof name->text, "%.*s", (int)name_length, line);
        HelioSettingText buffer;
        const char *other = find_value(b, name->text, &buffer);
        const char *own = line + name_length + (line[name_length] == '=');
        const size_t length = strcspn(own, "\n");
        if (!other || strcspn(other, "\n") != length || strncmp(own, other, length) != 0)
            return true;
    }
    return false;
}

bool helio_identities_differ(const char *a, const char *b, HelioSettingText *name)
{
    HelioSettingText in_a;
    HelioSettingText in_b;
    const bool a_has_one = find_contradicted(a, b, &in_a);
    const bool b_has_one = find_contradicted(b, a, &in_b);
    if (name && (a_has_one || b_has_one)) {
        /* Of the two, name the one that comes first in the table. */
        const HelioSetting *first = a_has_one ? helio_setting_find(in_a.text) : NULL;
        const HelioSetting *second = b_has_one ? helio_setting_find(in_b.text) : NULL;
        *name = !a_has_one || (first && second && second < first) ? in_b : in_a;
        text_make_printable(name->text);
    }
    return a_has_one || b_has_one;
}
