/* Walking, searching and parsing a command's options. */
#include "commands.h"
#include "report.h"

#include <stdio.h>
#include <string.h>

_Static_assert(offsetof(Request, settings) == 0, "the library's rows must serve for a Request");

const HelioSetting set_option = {"set", "KEY=VALUE", .count = 1, .help = "Set a technique."};

const HelioSetting *option_next(const OptionGroup *group, const HelioSetting *previous)
{
    const HelioSetting *first = group->own ? group->own : helio_settings();
    const HelioSetting *option = previous ? previous + 1 : first;
    while (option->name && (option->group != group->shared ||
                            (group->left_out && strcmp(option->name, group->left_out) == 0)))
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

bool option_takes_two_words(const HelioSetting *option, const char *word, const char *value)
{
    return word[1] != '-' && option->count == 2 && !strchr(value, option->form[1]);
}

const char *option_prefix(const HelioSetting *option)
{
    return option_is_key(option) ? "--set " : "--";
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
    return is_named(word, "--set") && command_has_keys(command) ? &set_option : NULL;
}

bool option_parse(const HelioSetting *option, void *values, const char *text, HelioError *error)
{
    const bool means_on = !text[0] && option_is_bare(option);
    return helio_setting_parse(option, values, means_on ? "on" : text, NULL) ||
           fail(error, HELIO_BAD_ARGUMENT, "%s%s takes %s%s, not '%s'", option_prefix(option),
                option->name, option->form ? "" : "no value or ",
                helio_setting_describe(option).text, text);
}

bool command_has_keys(const Command *command)
{
    FOR_EACH_OPTION (option, command)
        if (option_is_key(option))
            return true;
    return false;
}
