#include "help.h"

#include "json_output.h"

#include <stdio.h>
#include <string.h>

enum {
    HELP_COLUMN = 28,
    LINE_WIDTH = 100,
};

HelioSettingText help_synopsis(const HelioSetting *option)
{
    HelioSettingText out;
    if (option_is_key(option))
        snprintf(out.text, sizeof out.text, "--set %s=%s", option->name, option->form);
    else if (option->flags & HELIO_SETTING_BARE)
        snprintf(out.text, sizeof out.text, "--%s [=%s]", option->name, option->form);
    else
        snprintf(out.text, sizeof out.text, "%s%s--%s%s%s", option->alias ? option->alias : "",
                 option->alias ? ", " : "", option->name, option->form ? " " : "",
                 option->form ? option->form : "");
    return out;
}

HelioSettingText help_meaning(const HelioSetting *option)
{
    HelioSettingText out;
    if (option->type == HELIO_TYPE_PASSES)
        snprintf(out.text, sizeof out.text, "%s It takes %.300s, with commas between.",
                 option->help, helio_setting_describe(option).text);
    else if (option->alias && option->count == 2)
        snprintf(out.text, sizeof out.text, "%s It may also be given as %s %c %c.", option->help,
                 option->alias, option->form[0], option->form[2]);
    else
        snprintf(out.text, sizeof out.text, "%s", option->help);
    return out;
}

const char *help_default(const HelioSetting *option)
{
    return option->form ? option->preset : NULL;
}

static void print_usage(const char *lead, const Command *command)
{
    printf("%sheliograph %s%s%s\n", lead, command->name, command->usage[0] ? " " : "",
           command->usage);
}

bool help_starts_section(const Command *command, const OptionGroup *group)
{
    return group == command->groups || strcmp(group[-1].title, group->title) != 0;
}

const Command *help_first_command_with(const OptionGroup *wanted)
{
    for (const Command *const *command = commands; *command; command++)
        for (const OptionGroup *group = (*command)->groups; group->title; group++)
            if (group->own == wanted->own && group->shared == wanted->shared)
                return *command;
    return NULL;
}

/* ---- For a terminal ------------------------------------------------------------------------ */

/* Prints words in the help column, on a line that has reached `column` already. */
static void print_wrapped(const char *text, int column)
{
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        const int padding = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        column += printf("%*s%.*s", padding, "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_option(const HelioSetting *option)
{
    const int column = printf("  %s", help_synopsis(option).text);
    char text[2 * sizeof(HelioSettingText)];
    const char *preset = help_default(option);
    snprintf(text, sizeof text, "%s%s%s%s", help_meaning(option).text, preset ? " [" : "",
             preset ? preset : "", preset ? "]" : "");
    print_wrapped(text, column + 2 > HELP_COLUMN ? LINE_WIDTH : column);
}

void help_print_command(const Command *command)
{
    print_usage("Usage: ", command);
    printf("\n%s Defaults are in square brackets.\n", command->summary);
    for (const OptionGroup *group = command->groups; group->title; group++) {
        if (help_starts_section(command, group))
            printf("\n%s:\n", group->title);
        FOR_EACH_IN_GROUP (option, group)
            print_option(option);
    }
    if (command->details)
        printf("\n%s", command->details);
}

void help_print_overview(void)
{
    printf("Heliograph %s, a physically based path tracer for NVIDIA GPUs and CPUs.\n\n",
           helio_version());
    for (const Command *const *command = commands; *command; command++) {
        print_usage("  ", *command);
        printf("      %s\n", (*command)->summary);
    }
    printf("\n%s", general_details);
}

/* ---- As Markdown --------------------------------------------------------------------------- */

static void print_table_row(const HelioSetting *option)
{
    const HelioSettingText synopsis = help_synopsis(option);
    printf("| `");
    for (const char *letter = synopsis.text; *letter; letter++)
        printf(*letter == '|' ? "\\%c" : "%c", *letter);
    printf("` | %s | %s |\n", help_default(option) ? option->preset : "",
           help_meaning(option).text);
}

/* Only the first command has enough options of its own to need a heading for each group. */
static void print_own_options(const Command *command)
{
    const bool has_headings = command == commands[0];
    for (const OptionGroup *group = command->groups; group->title; group++) {
        const bool starts_section = has_headings && help_starts_section(command, group);
        if (starts_section)
            printf("\n### %s\n", group->title);
        if (starts_section || group == command->groups)
            printf("\n| Option | Default | Meaning |\n|---|---|---|\n");
        if (help_first_command_with(group) != command)
            continue;
        FOR_EACH_IN_GROUP (option, group)
            print_table_row(option);
    }
}

static void print_shared_options(const Command *command)
{
    bool has_any = false;
    for (const OptionGroup *group = command->groups; group->title; group++) {
        if (help_first_command_with(group) == command)
            continue;
        printf("%s", has_any ? ",\n" : "\nIt also takes these, as above:\n");
        has_any = true;
        if (group->shared == HELIO_GROUP_TECHNIQUES) {
            printf("`--set`");
            continue;
        }
        FOR_EACH_IN_GROUP (option, group)
            printf("`--%s`%s", option->name, option_next(group, option) ? ", " : "");
    }
    if (has_any)
        printf(".\n");
}

static void print_section(const Command *command)
{
    printf("\n## %s\n\n", command->name);
    print_usage("    ", command);
    printf("\n%s\n", command->summary);
    if (command->details)
        printf("\n%s", command->details);
    print_own_options(command);
    print_shared_options(command);
}

void help_print_reference(void)
{
    printf("<!-- Made from the tables of options by scripts/sync_settings.py. -->\n\n"
           "# Command line\n\n%s",
           general_details);
    for (const Command *const *command = commands; *command; command++)
        print_section(*command);
}

/* ---- As JSON ------------------------------------------------------------------------------- */

static void add_row(json_t *rows, const HelioSetting *row)
{
    json_array_append_new(rows, json_pack("{ss ss? si si si si ss ss? sf so}", "name", row->name,
                                          "form", row->form, "group", row->group, "type", row->type,
                                          "count", row->count, "flags", row->flags, "help",
                                          row->help, "default", row->preset, "low", row->low,
                                          "high", json_output_real(row->high)));
}

ExitCode help_print_settings(const char *command_name)
{
    json_t *rows = json_array();
    for (const HelioSetting *row = helio_settings(); !command_name && row->name; row++)
        add_row(rows, row);
    for (const Command *const *command = commands; command_name && *command; command++)
        if (strcmp((*command)->name, command_name) == 0)
            FOR_EACH_OPTION (option, *command)
                add_row(rows, option);
    return json_output_write(rows, NULL);
}
