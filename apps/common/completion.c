#include "completion.h"

#include "commands.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The unfinished word. Only `rest` is completed, which follows a prefix such as "--tonemap=". */
typedef struct Typed {
    const char *word, *rest;
} Typed;

static void offer_part(Typed typed, const char *text, size_t length, const char *ending,
                       const char *meaning)
{
    const size_t typed_length = strlen(typed.rest);
    if (typed_length > length || strncmp(text, typed.rest, typed_length) != 0)
        return;
    char prefix[1024];
    snprintf(prefix, sizeof prefix, "%.*s", (int)(typed.rest - typed.word), typed.word);
    helio_text_make_printable(prefix);
    printf("%s%.*s%s\t%s\n", prefix, (int)length, text, ending, meaning);
}

static void offer(Typed typed, const char *text, const char *meaning)
{
    offer_part(typed, text, strlen(text), "", meaning);
}

static void offer_options(const Command *command, Typed typed)
{
    if (command_has_keys(command))
        offer(typed, option_name(&set_option).text, set_option.help);
    FOR_EACH_OPTION (option, command) {
        if (!option_is_key(option))
            offer(typed, option_name(option).text, option->help);
        if (option->alias)
            offer(typed, option->alias, option->help);
    }
}

static void offer_keys(const Command *command, Typed typed)
{
    FOR_EACH_OPTION (option, command)
        if (option_is_key(option))
            offer_part(typed, option->name, strlen(option->name), "=", option->help);
}

static void offer_passes(Typed typed)
{
    const char *comma = strrchr(typed.rest, ',');
    if (comma)
        typed.rest = comma + 1;
    for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
        offer(typed, helio_pass_name(pass), "");
}

/* In a form such as "auto|cuda[:N]|FILE", the lower-case words are offered. A path comes last. */
static void offer_choices(const char *choices, Typed typed)
{
    while (*choices) {
        choices += *choices == '|';
        if (islower((unsigned char)choices[0]))
            offer_part(typed, choices, strcspn(choices, "|["), "", "");
        else if (strcmp(choices, "FILE") == 0)
            puts("<files>");
        else if (strcmp(choices, "DIR") == 0)
            puts("<folders>");
        choices += strcspn(choices, "|");
    }
}

static void offer_values(const Command *command, const HelioSetting *option, Typed typed)
{
    while (option == &set_option) {
        const char *equals = strchr(typed.rest, '=');
        if (!equals) {
            offer_keys(command, typed);
            return;
        }
        option = option_find(command, typed.rest);
        typed.rest = equals + 1;
    }
    if (option && option->type == HELIO_TYPE_PASSES)
        offer_passes(typed);
    else if (option && option->form)
        offer_choices(option->form, typed);
}

static void offer_operands(const Command *command, Typed typed)
{
    if (islower((unsigned char)command->usage[0]))
        offer_part(typed, command->usage, strcspn(command->usage, " "), "", "");
    else
        puts("<files>");
}

/* `words` follow the command's name. */
static void complete_command(const Command *command, char **words)
{
    const HelioSetting *option = NULL;
    int words_owed = 0; /* How many more words belong to the value of `option`. */
    int operand_count = 0;
    bool options_ended = false;
    for (; words[1]; words++) {
        if (words_owed > 0) {
            words_owed--;
        } else if (options_ended || words[0][0] != '-') {
            operand_count++;
        } else if (strcmp(words[0], "--") == 0) {
            options_ended = true;
        } else if ((option = option_find(command, words[0])) && !option_is_bare(option)) {
            words_owed =
                !strchr(words[0], '=') + option_takes_two_words(option, words[0], words[1]);
        }
    }

    const Typed typed = {words[0], words[0]};
    const char *equals = strchr(typed.word, '=');
    const bool is_option = typed.word[0] == '-' && !options_ended;
    const bool wants_operand =
        command->takes_more_operands || operand_count < command->operand_count;
    if (words_owed > 0)
        offer_values(command, option, typed);
    else if (is_option && equals)
        offer_values(command, option_find(command, typed.word), (Typed){typed.word, equals + 1});
    else if (!is_option && wants_operand)
        offer_operands(command, typed);
    else if (!options_ended)
        offer_options(command, typed);
}

void completion_print(char **words)
{
    if (!words[0])
        return;
    const Typed first = {words[0], words[0]};
    for (const Command *const *command = commands; *command; command++) {
        if (!words[1])
            offer(first, (*command)->name, (*command)->summary);
        else if (strcmp(words[0], (*command)->name) == 0)
            complete_command(*command, words + 1);
    }
    if (!words[1] && first.word[0] == '-') {
        offer(first, "--help", "List the commands.");
        offer(first, "--version", "Print the version.");
    }
}
