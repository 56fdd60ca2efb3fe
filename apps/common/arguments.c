#include "arguments.h"

#include "report.h"
#include "suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Parser {
    Request *request;
    char **next;
    GivenOption *given; /* The next one to fill. */
} Parser;

/* Translates other renderers' names for options, where the nearest spelling would mislead. */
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

static bool refuse_unknown(const Command *command, const char *what, const char *word)
{
    OptionName name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(word, "="), word);
    Suggestion nearest = {.typed = our_name_for(name.text)};
    FOR_EACH_OPTION (option, command)
        suggestion_offer(&nearest, option->name);
    if (command_has_keys(command))
        suggestion_offer(&nearest, set_option.name);
    if (!nearest.best)
        return refuse("unknown %s '%s'; see heliograph %s --help", what, name.text, command->name);
    return refuse("unknown %s '%s'; did you mean %s%s?", what, name.text,
                  option_prefix(option_find(command, nearest.best)), nearest.best);
}

static bool refuse_missing_value(const HelioSetting *option)
{
    const HelioSettingText what = helio_setting_describe(option);
    const char *advice =
        strchr(what.text, '#') ? "; without quotes, a shell takes # for a comment" : "";
    return refuse("%s%s needs %s%s", option_prefix(option), option->name, what.text, advice);
}

/* Outputs and passes add up when their option is repeated. Other values replace the last one. */
static bool store(Parser *parser, const HelioSetting *option, const char *text)
{
    Request *request = parser->request;
    const uint32_t earlier_passes = request->settings.passes;
    HelioError error;
    if (option->offset != offsetof(Request, outputs)) {
        if (!option_parse(option, request, text, &error))
            return refuse("%s", error.message);
    } else if (text[0] && request->outputs.count < MAX_OUTPUTS) {
        request->outputs.paths[request->outputs.count++] = text;
    } else {
        return refuse("--%s takes %s, not '%s'", option->name, option->noun, text);
    }
    if (request->settings.passes)
        request->settings.passes |= earlier_passes;
    parser->given->option = option;
    parser->given->text = text;
    parser->given++;
    return true;
}

static const char *take_word(Parser *parser)
{
    return *parser->next ? *parser->next++ : NULL;
}

/* The text after an equals sign, or NULL. */
static const char *attached_value(const char *word)
{
    const char *equals = strchr(word, '=');
    return equals ? equals + 1 : NULL;
}

static bool parse_key(Parser *parser, const char *word)
{
    if (!word)
        return refuse("--set needs KEY=VALUE");
    const Command *command = parser->request->command;
    const HelioSetting *option = option_find(command, word);
    if (!option_is_key(option))
        return refuse_unknown(command, "--set key", word);
    const char *value = attached_value(word);
    return value ? store(parser, option, value) : refuse_missing_value(option);
}

/* A flag never takes the next word as its value. Another bare option does if it is a valid one. */
static bool parse_bare(Parser *parser, const HelioSetting *option)
{
    Request trial = *parser->request;
    const bool takes_next =
        option->form && helio_setting_parse(option, &trial, *parser->next, NULL);
    return store(parser, option, takes_next ? take_word(parser) : "");
}

static bool parse_pair(Parser *parser, const HelioSetting *option, const char *first)
{
    const char *second = take_word(parser);
    if (!second)
        return refuse("%s needs two whole numbers", option->alias);
    GivenOption *given = parser->given;
    snprintf(given->joined, sizeof given->joined, "%s%c%s", first, option->form[1], second);
    return store(parser, option, given->joined);
}

static bool parse_option(Parser *parser, const char *word)
{
    const Command *command = parser->request->command;
    const char *attached = attached_value(word);
    const HelioSetting *option = option_find(command, word);
    if (option == &set_option)
        return parse_key(parser, attached ? attached : take_word(parser));
    if (!option)
        return refuse_unknown(command, "option", word);
    if (!attached && option_is_bare(option))
        return parse_bare(parser, option);
    const char *value = attached ? attached : take_word(parser);
    /* In "--stats --quiet" the value was forgotten. One dash may start a negative number. */
    if (!value || (!attached && strncmp(value, "--", 2) == 0))
        return refuse_missing_value(option);
    return option_takes_two_words(option, word, value) ? parse_pair(parser, option, value)
                                                       : store(parser, option, value);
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

static bool check_complete(const Request *request)
{
    const Command *command = request->command;
    if (request->operand_count < command->operand_count)
        return refuse_with_usage(command, "missing", "argument");
    for (const char *const *name = command->required; *name; name++)
        if (!arguments_include(request, *name))
            return refuse_with_usage(command, "missing", *name);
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

static void set_defaults(Request *request)
{
    request->settings = helio_settings_default();
    FOR_EACH_OPTION (option, request->command)
        helio_setting_parse(option, request, option->preset, NULL);
}

Request arguments_defaults(const Command *command)
{
    Request request = {.command = command};
    set_defaults(&request);
    return request;
}

bool arguments_parse(char **words, Request *out)
{
    *out = (Request){.command = find_command(words[0]), .words = words + 1};
    while (out->words[out->word_count])
        out->word_count++;
    out->operands = calloc(out->word_count + 1, sizeof *out->operands);
    out->given = calloc(out->word_count + 1, sizeof *out->given);
    if (!out->operands || !out->given)
        return refuse("out of memory while reading the arguments");
    if (!out->command)
        return false;
    set_defaults(out);
    Parser parser = {out, out->words, out->given};
    return parse_words(&parser) && (out->help || check_complete(out));
}

void arguments_free(Request *request)
{
    free((void *)request->operands);
    free(request->given);
}

Request arguments_over_settings(const Request *request, const HelioSceneSettings *settings)
{
    Request result = *request;
    result.settings = *settings;
    HelioError unused; /* Every value has been parsed before. */
    for (const GivenOption *given = request->given; given->option; given++) {
        if (given->option->type == HELIO_TYPE_PASSES)
            result.settings.passes = request->settings.passes;
        else if (given->option->group != HELIO_GROUP_NONE)
            option_parse(given->option, &result, given->text, &unused);
    }
    return result;
}

bool arguments_include(const Request *request, const char *name)
{
    bool is_set = false;
    for (const GivenOption *given = request->given; given->option; given++)
        if (strcmp(option_name(given->option).text, name) == 0)
            is_set = given->option->type == HELIO_TYPE_TEXT || strcmp(given->text, "unset") != 0;
    return is_set;
}

bool option_is_listed(const char *list, const char *name)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(list, word);
}
