#include "help.h"

#include <stdio.h>
#include <string.h>

enum {
    HELP_COLUMN = 28,
    LINE_WIDTH = 100,
};

void help_format_synopsis(const OptionGroup *group, const Option *option, char out[HELP_TEXT_SIZE])
{
    if (group->keys)
        snprintf(out, HELP_TEXT_SIZE, "--set %s=%s", option->name, option->value);
    else
        snprintf(out, HELP_TEXT_SIZE, "%s%s%s%s%s", option->alias ? option->alias : "",
                 option->alias ? ", " : "", option->name, option->value ? " " : "",
                 option->value ? option->value : "");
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
            if (group->options == wanted->options)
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

static void print_option(const OptionGroup *group, const Option *option)
{
    char text[HELP_TEXT_SIZE];
    help_format_synopsis(group, option, text);
    const int column = printf("  %s", text);
    if (option->preset)
        snprintf(text, sizeof text, "%s [%s]", option->help, option->preset);
    else
        snprintf(text, sizeof text, "%s", option->help);
    print_wrapped(text, column + 2 > HELP_COLUMN ? LINE_WIDTH : column);
}

void help_print_command(const Command *command)
{
    print_usage("Usage: ", command);
    printf("\n%s Defaults are in square brackets.\n", command->summary);
    for (const OptionGroup *group = command->groups; group->title; group++) {
        if (help_starts_section(command, group))
            printf("\n%s:\n", group->title);
        for (const Option *option = group->options; option->name; option++)
            print_option(group, option);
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

static void print_table_row(const OptionGroup *group, const Option *option)
{
    char synopsis[HELP_TEXT_SIZE];
    help_format_synopsis(group, option, synopsis);
    printf("| `");
    for (const char *letter = synopsis; *letter; letter++)
        printf(*letter == '|' ? "\\%c" : "%c", *letter);
    printf("` | %s | %s |\n", option->preset ? option->preset : "", option->help);
}

/* The first command has so many that each group gets a heading. */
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
        for (const Option *option = group->options; option->name; option++)
            print_table_row(group, option);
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
        if (group->keys) {
            printf("`--set`");
            continue;
        }
        for (const Option *option = group->options; option->name; option++)
            printf("`%s`%s", option->name, option[1].name ? ", " : "");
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
    printf("<!-- Made from the tables in apps/cli by: "
           "build/heliograph --help=markdown > docs/command-line.md -->\n\n"
           "# Command line\n\n%s",
           general_details);
    for (const Command *const *command = commands; *command; command++)
        print_section(*command);
}
