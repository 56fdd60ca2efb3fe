/* Options, one on each line. They are parsed, and no command is run. */
#include "arguments.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORDS = 64,
};

void fuzz_options(FuzzInput input)
{
    char *text = strndup((const char *)input.data, input.size);
    char *words[MAX_WORDS + 1] = {0};
    char *rest = text;
    for (size_t i = 0; rest && i < MAX_WORDS; i++)
        words[i] = strdup(strsep(&rest, "\n")); /* Apart, so that reading past one is seen. */
    free(text);
    Request request;
    if (arguments_parse(words, &request)) {
        arguments_over_settings(&request, &(HelioSceneSettings){0});
        /* The viewer parses the values from its page one at a time. */
        HelioError error;
        for (const GivenOption *given = request.given; given->option; given++)
            REQUIRE(option_parse(given->option, &(Request){0}, given->text, &error));
    }
    arguments_free(&request);
    for (char **word = words; *word; word++)
        free(*word);
}
