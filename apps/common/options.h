/* The table of commands and options, which drives parsing, --help and the reference page. */
#pragma once

#include "request.h"

typedef struct Option Option;

/* The next word is such an option's value only if it is a valid one. */
#define OPTIONAL_WORD (-1)

typedef struct ValueKind {
    /* Stores the value that `text` spells in `field`, or is false. */
    bool (*parse)(const Option *option, const char *text, void *field);
    /* What errors say was expected. NULL says it with the option's `value`. */
    const char *noun;
    int words; /* How many the value takes on the command line. Two arrive joined by a space. */
} ValueKind;

struct Option {
    const char *name;
    const char *value; /* As help shows it. Choices are in the order of their enum. */
    const ValueKind *kind;
    size_t field; /* An offset in Request. */
    const char *help;
    const char *preset; /* The default, spelled as a user would; or NULL. */
    double low, high;   /* The range of each number, unless both are 0. */
    size_t flag;        /* Unless 0, the offset of a bool that is set when the option is given. */
    const char *alias;
    bool required;
};

/* Every list here ends with an entry whose first member is NULL. */
typedef struct OptionGroup {
    const char *title; /* Neighbours with one title are shown as one group. */
    const Option *options;
    bool keys; /* These are given as --set NAME=VALUE. */
} OptionGroup;

struct Command {
    const char *name;
    const char *usage;
    const char *summary;
    const char *details; /* Markdown, wrapped to suit a terminal. */
    int operand_count;
    bool takes_more_operands;
    const OptionGroup *groups;
    ExitCode (*run)(const Request *request);
};

extern const Command batch_command, view_command;
extern const Command *const commands[]; /* Ending with NULL. */
extern const char general_details[];
