#include "arguments.h"

#include "report.h"
#include "suggest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SET_OPTION "--set"

typedef struct Parser {
    Request *request;
    char **next;
    uint32_t passes;     /* Each --passes adds to those before it, but not to a scene file's. */
    OptionVisitor visit; /* May be NULL. */
    void *user;
} Parser;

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

static bool refuse_unknown(const Command *command, const char *what, const char *word)
{
    OptionName name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(word, "="), word);
    Suggestion nearest = {.typed = our_name_for(name.text)};
    FOR_EACH_OPTION (option, command)
        suggestion_offer(&nearest, option->name);
    if (command_has_keys(command))
        suggestion_offer(&nearest, "set");
    if (!nearest.best)
        return refuse("unknown %s '%s'; see heliograph %s --help", what, name.text, command->name);
    return refuse("unknown %s '%s'; did you mean %s%s?", what, name.text,
                  option_find(command, nearest.best) ? SET_OPTION " " : "--", nearest.best);
}

static const char *prefix_of(const HelioSetting *option)
{
    return option_is_key(option) ? SET_OPTION " " : "--";
}

static bool refuse_missing_value(const HelioSetting *option)
{
    return refuse("%s%s needs %s", prefix_of(option), option->name,
                  helio_setting_describe(option).text);
}

bool arguments_store(Request *request, const HelioSetting *option, const char *text,
                     HelioError *error)
{
    PathList *outputs = &request->outputs;
    if (option->offset != offsetof(Request, outputs)) {
        if (helio_setting_parse(option, request, !text[0] && option_is_bare(option) ? "on" : text,
                                NULL))
            return true;
    } else if (text[0] && outputs->count < MAX_OUTPUTS) {
        outputs->paths[outputs->count++] = text;
        return true;
    }
    return fail(error, HELIO_BAD_ARGUMENT, "%s%s takes %s%s, not '%s'", prefix_of(option),
                option->name, option->form ? "" : "no value or ",
                helio_setting_describe(option).text, text);
}

static bool store(Parser *parser, const HelioSetting *option, const char *text)
{
    HelioError error;
    if (!arguments_store(parser->request, option, text, &error))
        return refuse("%s", error.message);
    uint32_t *passes = &parser->request->settings.passes;
    if (option->type == HELIO_TYPE_PASSES)
        *passes = parser->passes = *passes ? *passes | parser->passes : 0;
    if (parser->visit)
        parser->visit(parser->user, option, text);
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
        return refuse(SET_OPTION " needs KEY=VALUE");
    const Command *command = parser->request->command;
    const HelioSetting *option = option_find(command, word);
    if (!option_is_key(option))
        return refuse_unknown(command, SET_OPTION " key", word);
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

/* After a short option, two numbers may be two words, as in "-d 640 480". */
static bool parse_pair(Parser *parser, const HelioSetting *option, const char *first)
{
    const char *second = take_word(parser);
    if (!second)
        return refuse("%s needs two whole numbers", option->alias);
    char joined[256];
    snprintf(joined, sizeof joined, "%s%c%s", first, option->form[1], second);
    /* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): numbers do not borrow the text. */
    return store(parser, option, joined);
}

static bool parse_option(Parser *parser, const char *word)
{
    const Command *command = parser->request->command;
    const char *attached = attached_value(word);
    if (strcspn(word, "=") == strlen(SET_OPTION) &&
        strncmp(word, SET_OPTION, strlen(SET_OPTION)) == 0 && command_has_keys(command))
        return parse_key(parser, attached ? attached : take_word(parser));
    const HelioSetting *option = option_find(command, word);
    if (!option)
        return refuse_unknown(command, "option", word);
    if (!attached && option_is_bare(option))
        return parse_bare(parser, option);
    const char *value = attached ? attached : take_word(parser);
    /* In "--stats --quiet" the value was forgotten. One dash may start a negative number. */
    if (!value || (!attached && strncmp(value, "--", 2) == 0))
        return refuse_missing_value(option);
    const bool is_pair = word[1] != '-' && option->count == 2 && !strchr(value, option->form[1]);
    return is_pair ? parse_pair(parser, option, value) : store(parser, option, value);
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

static void set_defaults(Request *request)
{
    request->settings = helio_settings_default();
    FOR_EACH_OPTION (option, request->command) {
        helio_setting_parse(option, request, option->preset, NULL);
        if (option->given)
            *(bool *)((char *)request + option->given) = false;
    }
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
    if (!out->command)
        return false;
    set_defaults(out);
    Parser parser = {.request = out, .next = out->words};
    return parse_words(&parser) && (out->help || check_complete(out));
}

void arguments_free(Request *request)
{
    free((void *)request->operands);
    request->operands = NULL;
}

/* It cannot fail, because these words have been parsed successfully before. */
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

static void cross_off(void *user, const HelioSetting *option, const char *text)
{
    (void)text;
    const HelioSetting **wanted = user;
    if (*wanted == option)
        *wanted = NULL;
}

bool arguments_include(const Request *request, const char *name)
{
    const HelioSetting *wanted = option_find(request->command, name);
    arguments_visit(request, cross_off, (void *)&wanted);
    return !wanted;
}
