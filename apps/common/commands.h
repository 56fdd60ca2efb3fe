/* The commands and their options, which drive parsing, help, the man page and completion. An option
 * is a row of the library's table of settings, or one of the same kind for a member of Request. */
#pragma once

#include "request.h"

#define MEMBERS(first, count) HELIO_SETTING_MEMBER(Request, first, count)
#define MEMBER(member) MEMBERS(member, 1)
#define RANGE(least, most) .low = (least), .high = (most)

#define HELP_OPTION "help", NULL, MEMBER(help), .help = "Show this help.", .alias = "-h"
#define QUIET_OPTION                                                                               \
    "quiet", NULL, MEMBER(quiet), .help = "Hide notes and progress, but not warnings or errors."

/* Every list here ends with an entry whose first member is NULL. */
typedef struct OptionGroup {
    const char *title;        /* Neighbours with the same title are shown as one group. */
    HelioSettingGroup shared; /* Chooses rows of the library's table, if `own` is NULL. */
    const HelioSetting *own;  /* Rows for members of Request. */
    const char *left_out;     /* The name of a row that the command does not take, or NULL. */
} OptionGroup;

struct Command {
    const char *name;
    const char *usage;
    const char *summary;
    const char *details; /* Markdown, wrapped to suit a terminal. */
    int operand_count;
    bool takes_more_operands;
    const OptionGroup *groups;
    const char *required[3]; /* Options that must be given, such as "--output". */
};

extern const Command render_command, batch_command, view_command, info_command, compare_command,
    generate_command, devices_command;
extern const Command *const commands[];
extern const char general_details[];
extern const HelioSetting set_option; /* The tables hold its keys, but not --set itself. */

/* The group's option after `previous`, or its first if that is NULL; and NULL after the last. */
const HelioSetting *option_next(const OptionGroup *group, const HelioSetting *previous);

#define FOR_EACH_IN_GROUP(option, group)                                                           \
    for (const HelioSetting *option = NULL; ((option) = option_next(group, option));)
#define FOR_EACH_OPTION(option, command)                                                           \
    for (const OptionGroup *its_group = (command)->groups; its_group->title; its_group++)          \
        FOR_EACH_IN_GROUP (option, its_group)

/* Whether it is given as --set NAME=VALUE. */
bool option_is_key(const HelioSetting *option);
/* Whether it may be given without a value. */
bool option_is_bare(const HelioSetting *option);
/* Whether `value` is the first of two numbers that follow a short `word`, as in "-d 640 480". */
bool option_takes_two_words(const HelioSetting *option, const char *word, const char *value);
/* What is typed before its name: "--set " for a key, or else "--". */
const char *option_prefix(const HelioSetting *option);

typedef struct OptionName {
    char text[64];
} OptionName;

/* As it is typed: "--spp", or "accel" for a key. */
OptionName option_name(const HelioSetting *option);

/* The option that `word` names, in full or by its alias, up to any equals sign; or NULL. */
const HelioSetting *option_find(const Command *command, const char *word);

/* Like helio_setting_parse, but empty text turns a bare option on. `error` must not be NULL. */
bool option_parse(const HelioSetting *option, void *values, const char *text, HelioError *error);

bool command_has_keys(const Command *command);
