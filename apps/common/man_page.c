/* The table of options as the manual page heliograph(1). */
#include "help.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char closing_sections[] =
    ".SH ENVIRONMENT\n"
    ".TP\n"
    ".B HELIO_OIDN_LIBRARY\n"
    "The path of libOpenImageDenoise.so.2, where the loader would not find it.\n"
    ".TP\n"
    ".B CUDA_VISIBLE_DEVICES\n"
    "The GPUs that may be used.\n"
    ".SH SEE ALSO\n"
    "The manual and the example scenes are in share/doc/heliograph, under the prefix\n"
    "that holds this page. Its page datasets.md tells of\n"
    ".BR heliograph\\-mpi .\n";

/* Prints one line of text, in which `code` is bold and [a link](page) is "a link (page)". */
static void print_line(const char *line, size_t length)
{
    bool in_code = false;
    if (line[0] == '.' || line[0] == '\'') /* roff would take the line for a request. */
        printf("\\&");
    for (size_t i = 0; i < length; i++) {
        const char *bracket = strchr(line + i, ']');
        const bool marks_link = !in_code && bracket && bracket[1] == '(';
        if (line[i] == '`') {
            in_code = !in_code;
            printf(in_code ? "\\fB" : "\\fR");
        } else if (line[i] == '-') {
            printf("\\-");
        } else if (line[i] == '\\') {
            printf("\\e");
        } else if (marks_link && line[i] == ']') {
            putchar(' ');
        } else if (!marks_link || line[i] != '[') {
            putchar(line[i]);
        }
    }
    putchar('\n');
}

/* Takes the Markdown that the tables use: paragraphs, and lists of one level. */
static void print_text(const char *text)
{
    while (*text) {
        if (strncmp(text, "- ", 2) == 0) {
            puts(".IP \\(bu 2");
            text += 2;
        }
        text += strspn(text, " ");
        const size_t length = strcspn(text, "\n");
        if (length > 0)
            print_line(text, length);
        else if (strncmp(text, "\n- ", 3) != 0)
            puts(".PP");
        text += length + (text[length] == '\n');
    }
}

static void print_usage(const Command *command)
{
    printf(".B heliograph %s\n", command->name);
    print_text(command->usage);
}

static void print_option(const HelioSetting *option)
{
    printf(".TP\n.B ");
    print_text(help_synopsis(option).text);
    print_text(help_meaning(option).text);
    if (help_default(option)) {
        printf("Default: ");
        print_text(option->preset);
    }
}

/* Options that an earlier command explains are only named. */
static void print_group(const Command *command, const OptionGroup *group)
{
    const Command *explainer = help_first_command_with(group);
    if (explainer == command) {
        FOR_EACH_IN_GROUP (option, group)
            print_option(option);
        return;
    }
    if (!help_starts_section(command, group))
        puts(".PP");
    printf("As for %s:%s\n", explainer->name,
           group->shared == HELIO_GROUP_TECHNIQUES ? " the \\-\\-set keys" : "");
    FOR_EACH_IN_GROUP (option, group) {
        char name[2 * sizeof(OptionName)];
        snprintf(name, sizeof name, "`%s`%c", option_name(option).text,
                 option_next(group, option) ? ',' : '.');
        print_text(name);
    }
}

static void print_command(const Command *command)
{
    printf(".SH \"heliograph %s\"\n", command->name);
    print_text(command->summary);
    if (command->details) {
        puts(".PP");
        print_text(command->details);
    }
    for (const OptionGroup *group = command->groups; group->title; group++) {
        if (help_starts_section(command, group))
            printf(".SS %s\n", group->title);
        print_group(command, group);
    }
}

static void print_title(void)
{
    const char *epoch = getenv("SOURCE_DATE_EPOCH");
    const time_t now = epoch ? (time_t)strtoll(epoch, NULL, 10) : time(NULL);
    struct tm day = {0};
    gmtime_r(&now, &day);
    char date[32] = "";
    strftime(date, sizeof date, "%F", &day);
    printf(".TH HELIOGRAPH 1 %s \"Heliograph %s\"\n", date, helio_version());
    puts(".nh\n.ad l"); /* No hyphenation, since a hyphen would look like part of an option. */
}

void help_print_man_page(void)
{
    print_title();
    puts(".SH NAME\nheliograph \\- a physically based path tracer for NVIDIA GPUs and CPUs");
    puts(".SH SYNOPSIS");
    for (const Command *const *command = commands; *command; command++) {
        if (command != commands)
            puts(".br");
        print_usage(*command);
    }
    puts(".SH DESCRIPTION");
    print_text(general_details);
    for (const Command *const *command = commands; *command; command++)
        print_command(*command);
    fputs(closing_sections, stdout);
}
