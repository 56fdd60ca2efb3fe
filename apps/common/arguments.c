#include "arguments.h"

#include "options.h"
#include "report.h"
#include "suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SET_OPTION "--set"

enum {
    MAX_REQUIRED = 8, /* Options that one command cannot do without. */
};

typedef struct Parser {
    Request *request;
    char **next;
    const Option *required[MAX_REQUIRED]; /* Each is set to NULL once it is given. */
    OptionVisitor visit;                  /* May be NULL. */
    void *user;
} Parser;

/* "NAME=VALUE" or "NAME". */
typedef struct Assignment {
    char name[64];
    const char *value; /* NULL without an equals sign. */
} Assignment;

static Assignment split_assignment(const char *word)
{
    const size_t length = strcspn(word, "=");
    Assignment assignment = {.value = word[length] ? word + length + 1 : NULL};
    snprintf(assignment.name, sizeof assignment.name, "%.*s", (int)length, word);
    return assignment;
}

static bool has_keys(const Command *command)
{
    for (const OptionGroup *group = command->groups; group->title; group++)
        if (group->keys)
            return true;
    return false;
}

static const Option *find_option(const Command *command, bool is_key, const char *name)
{
    for (const OptionGroup *group = command->groups; group->title; group++)
        for (const Option *option = group->options; option->name; option++)
            if (group->keys == is_key && (strcmp(option->name, name) == 0 ||
                                          (option->alias && strcmp(option->alias, name) == 0)))
                return option;
    return NULL;
}

/* For what other renderers call an option, where the nearest spelling would mislead. */
static const char *our_name_for(const char *name)
{
    static const char *const synonyms[][2] = {
        {"--samples", "--spp"},     {"--width", "--resolution"},  {"--height", "--resolution"},
        {"--size", "--resolution"}, {"--resume", "--checkpoint"},
    };
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++)
        if (strcmp(name, synonyms[i][0]) == 0)
            return synonyms[i][1];
    return name;
}

static bool refuse_unknown(const Command *command, bool is_key, const char *name)
{
    Suggestion nearest = {.typed = our_name_for(name)};
    for (const OptionGroup *group = command->groups; group->title; group++)
        for (const Option *option = group->options; option->name; option++)
            suggestion_offer(&nearest, option->name);
    if (has_keys(command))
        suggestion_offer(&nearest, SET_OPTION);

    const char *what = is_key ? SET_OPTION " key" : "option";
    if (!nearest.best)
        return refuse("unknown %s '%s'; see heliograph %s --help", what, name, command->name);
    const bool best_is_key = nearest.best[0] != '-';
    return refuse("unknown %s '%s'; did you mean %s%s?", what, name,
                  best_is_key ? SET_OPTION " " : "", nearest.best);
}

/* `text` is NULL when the value is missing. */
static void explain_value(const Option *option, const char *text, HelioError *error)
{
    const char *prefix = option->name[0] == '-' ? "" : SET_OPTION " ";
    const char *noun = option->kind->noun ? option->kind->noun : option->value;
    char range[64] = "";
    if (option->low < option->high)
        snprintf(range, sizeof range, " from %.9g to %.9g", option->low, option->high);
    error->status = HELIO_BAD_ARGUMENT;
    if (text)
        snprintf(error->message, sizeof error->message, "%s%s takes %s%s, not '%s'", prefix,
                 option->name, noun, range, text);
    else
        snprintf(error->message, sizeof error->message, "%s%s needs %s%s", prefix, option->name,
                 noun, range);
}

static bool refuse_value(const Option *option, const char *text)
{
    HelioError error;
    explain_value(option, text, &error);
    return refuse("%s", error.message);
}

static bool parse_into(Request *request, const Option *option, const char *text)
{
    return option->kind->parse(option, text, (char *)request + option->field);
}

bool arguments_store(Request *request, const Option *option, const char *text, HelioError *error)
{
    if (option->flag)
        *(bool *)((char *)request + option->flag) = true;
    const bool ok = (option->kind->words != 0 || !text[0]) && parse_into(request, option, text);
    if (!ok)
        explain_value(option, text, error);
    return ok;
}

static bool store(const Parser *parser, const Option *option, const char *text)
{
    HelioError error;
    if (!arguments_store(parser->request, option, text, &error))
        return refuse("%s", error.message);
    if (parser->visit)
        parser->visit(parser->user, option, text);
    return true;
}

static const char *take_word(Parser *parser)
{
    return *parser->next ? *parser->next++ : NULL;
}

static bool parse_key(Parser *parser, const char *word)
{
    if (!word)
        return refuse(SET_OPTION " needs KEY=VALUE");
    const Command *command = parser->request->command;
    const Assignment key = split_assignment(word);
    const Option *option = find_option(command, true, key.name);
    if (!option)
        return refuse_unknown(command, true, key.name);
    return key.value ? store(parser, option, key.value) : refuse_value(option, NULL);
}

/* `attached` is the text after an equals sign, or NULL. */
static bool parse_value(Parser *parser, const Option *option, const char *attached)
{
    if (option->kind->words == 0)
        return attached ? refuse_value(option, attached) : store(parser, option, "");
    if (option->kind->words == OPTIONAL_WORD && !attached) {
        Request trial = *parser->request;
        const bool takes_next = *parser->next && parse_into(&trial, option, *parser->next);
        return store(parser, option, takes_next ? take_word(parser) : "");
    }
    const char *first = attached ? attached : take_word(parser);
    /* In "--stats --quiet" the value was forgotten. One dash may start a negative number. */
    if (!first || (!attached && strncmp(first, "--", 2) == 0))
        return refuse_value(option, NULL);
    if (option->kind->words != 2)
        return store(parser, option, first);
    const char *second = take_word(parser);
    if (!second)
        return refuse_value(option, NULL);
    char joined[256];
    snprintf(joined, sizeof joined, "%s %s", first, second);
    return store(parser, option, joined);
}

static bool parse_option(Parser *parser, const char *word)
{
    const Command *command = parser->request->command;
    const Assignment given = split_assignment(word);
    if (strcmp(given.name, SET_OPTION) == 0 && has_keys(command))
        return parse_key(parser, given.value ? given.value : take_word(parser));
    const Option *option = find_option(command, false, given.name);
    if (!option)
        return refuse_unknown(command, false, given.name);
    for (size_t i = 0; i < MAX_REQUIRED; i++)
        if (parser->required[i] == option)
            parser->required[i] = NULL;
    return parse_value(parser, option, given.value);
}

static bool refuse_with_usage(const Command *command, const char *problem, const char *word)
{
    return refuse("%s %s; usage: heliograph %s %s", problem, word, command->name, command->usage);
}

static bool parse_words(Parser *parser)
{
    Request *request = parser->request;
    bool options_ended = false;
    for (const char *word; !request->help && (word = take_word(parser));) {
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && word[0] == '-') {
            if (!parse_option(parser, word))
                return false;
        } else if (request->operand_count < request->command->operand_count ||
                   request->command->takes_more_operands) {
            request->operands[request->operand_count++] = word;
        } else {
            return refuse_with_usage(request->command, "unexpected argument", word);
        }
    }
    return true;
}

static bool check_complete(const Parser *parser)
{
    const Command *command = parser->request->command;
    if (parser->request->operand_count < command->operand_count)
        return refuse_with_usage(command, "missing", "argument");
    for (size_t i = 0; i < MAX_REQUIRED; i++)
        if (parser->required[i])
            return refuse_with_usage(command, "missing", parser->required[i]->name);
    return true;
}

static bool start_from_table(Parser *parser)
{
    size_t required_count = 0;
    for (const OptionGroup *group = parser->request->command->groups; group->title; group++) {
        for (const Option *option = group->options; option->name; option++) {
            if (option->required)
                parser->required[required_count++] = option;
            if (option->preset && !parse_into(parser->request, option, option->preset))
                return refuse_value(option, option->preset);
        }
    }
    return true;
}

static const Command *find_command(const char *name)
{
    Suggestion nearest = {.typed = name};
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        suggestion_offer(&nearest, (*command)->name);
    }
    if (nearest.best)
        report_error("unknown command '%s'; did you mean %s?", name, nearest.best);
    else if (strchr(name, '.'))
        report_error("unknown command '%s'; did you mean heliograph render %s?", name, name);
    else
        report_error("unknown command '%s'; see heliograph --help", name);
    return NULL;
}

bool arguments_parse(char **words, Request *out)
{
    *out = (Request){.command = find_command(words[0]), .words = words + 1};
    while (out->words[out->word_count])
        out->word_count++;
    out->operands = calloc(out->word_count + 1, sizeof *out->operands);
    if (!out->operands)
        return refuse("out of memory");
    Parser parser = {.request = out, .next = out->words};
    return out->command && start_from_table(&parser) && parse_words(&parser) &&
           (out->help || check_complete(&parser));
}

void arguments_free(Request *request)
{
    free((void *)request->operands);
    request->operands = NULL;
}

/* It cannot fail: these words have passed once. */
static void parse_again(Request *request, OptionVisitor visit, void *user)
{
    request->operand_count = 0;
    request->outputs.count = 0;
    Parser parser = {.request = request, .next = request->words, .visit = visit, .user = user};
    parse_words(&parser);
}

Request arguments_over_settings(const Request *request, const HelioSceneSettings *settings)
{
    Request result = *request;
    result.settings = *settings;
    parse_again(&result, NULL, NULL);
    return result;
}

void arguments_visit(const Request *request, OptionVisitor visit, void *user)
{
    Request copy = *request;
    parse_again(&copy, visit, user);
}
