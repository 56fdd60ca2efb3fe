/* Walking and searching a command's options. */
#include "commands.h"

#include <stdio.h>
#include <string.h>

_Static_assert(offsetof(Request, settings) == 0, "the library's rows must serve for a Request");

const HelioSetting *option_next(const OptionGroup *group, const HelioSetting *previous)
{
    const HelioSetting *first = group->own ? group->own : helio_settings();
    const HelioSetting *option = previous ? previous + 1 : first;
    while (option->name && option->group != group->shared)
        option++;
    return option->name ? option : NULL;
}

bool option_is_key(const HelioSetting *option)
{
    return option && option->group == HELIO_GROUP_TECHNIQUES;
}

bool option_is_bare(const HelioSetting *option)
{
    return !option->form || option->flags & HELIO_SETTING_BARE;
}

OptionName option_name(const HelioSetting *option)
{
    OptionName name;
    snprintf(name.text, sizeof name.text, "%s%s", option_is_key(option) ? "" : "--", option->name);
    return name;
}

static bool is_named(const char *word, const char *name)
{
    const size_t length = strcspn(word, "=");
    return name && strncmp(word, name, length) == 0 && name[length] == '\0';
}

const HelioSetting *option_find(const Command *command, const char *word)
{
    FOR_EACH_OPTION (option, command)
        if (is_named(word, option_name(option).text) || is_named(word, option->alias))
            return option;
    return NULL;
}

bool command_has_keys(const Command *command)
{
    FOR_EACH_OPTION (option, command)
        if (option_is_key(option))
            return true;
    return false;
}
