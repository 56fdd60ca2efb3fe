#include "completion.h"

#include "commands.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The unfinished word. What lies before `rest`, such as "--tonemap=", is settled. */
typedef struct Typed {
    const char *word, *rest;
} Typed;

/* The tables hold its keys, but not the option itself. */
static const HelioSetting set_option = {"--set", "KEY=VALUE", .count = 1,
                                        .help = "Set a technique."};

static void offer_part(Typed typed, const char *text, size_t length, const char *ending,
                       const char *meaning)
{
    const size_t typed_length = strlen(typed.rest);
    if (typed_length <= length && strncmp(text, typed.rest, typed_length) == 0)
        printf("%.*s%.*s%s\t%s\n", (int)(typed.rest - typed.word), typed.word, (int)length, text,
               ending, meaning);
}

static void offer(Typed typed, const char *text, const char *meaning)
{
    offer_part(typed, text, strlen(text), "", meaning);
}

static bool spells(const char *text, size_t length, const char *name)
{
    return name && strlen(name) == length && strncmp(text, name, length) == 0;
}

/* The option or the key that `word` names, up to any equals sign; or NULL. */
static const HelioSetting *option_named(const Command *command, const char *word)
{
    const bool is_set = spells(word, strcspn(word, "="), set_option.name);
    return is_set && command_has_keys(command) ? &set_option : option_find(command, word);
}

static void offer_options(const Command *command, Typed typed)
{
    if (command_has_keys(command))
        offer(typed, set_option.name, set_option.help);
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

/* In a value such as "auto|cuda[:N]|FILE", small letters are typed as they stand. */
static void offer_choices(const char *choices, Typed typed)
{
    while (*choices) {
        choices += *choices == '|';
        const size_t length = strcspn(choices, "|[");
        if (islower((unsigned char)choices[0]))
            offer_part(typed, choices, length, "", "");
        else if (spells(choices, length, "FILE"))
            puts("<files>");
        else if (spells(choices, length, "DIR"))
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
        option = option_named(command, typed.rest);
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

/* How many of the words after the first, which names the option, are its value. */
static int count_value_words(const HelioSetting *option, char **words)
{
    const bool is_pair =
        words[0][1] != '-' && option->count == 2 && !strchr(words[1], option->form[1]);
    return 1 + is_pair - (strchr(words[0], '=') != NULL);
}

/* `words` follow the command's name. */
static void complete_command(const Command *command, char **words)
{
    const HelioSetting *option = NULL;
    int words_owed = 0; /* To `option`, as its value. */
    int operand_count = 0;
    bool options_ended = false;
    for (; words[1]; words++) {
        if (words_owed > 0) {
            words_owed--;
        } else if (options_ended || words[0][0] != '-') {
            operand_count++;
        } else if (strcmp(words[0], "--") == 0) {
            options_ended = true;
        } else {
            option = option_named(command, words[0]);
            words_owed = option && !option_is_bare(option) ? count_value_words(option, words) : 0;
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
        offer_values(command, option_named(command, typed.word), (Typed){typed.word, equals + 1});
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
