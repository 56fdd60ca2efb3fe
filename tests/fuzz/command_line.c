/* Options, one on each line. They are parsed, and no command is run. */
#include "arguments.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORDS = 64,
};

/* The viewer gives the values from its page to arguments_store, one at a time. */
static void store_alone(void *user, const HelioSetting *option, const char *text)
{
    (void)user;
    HelioError error;
    REQUIRE(arguments_store(&(Request){0}, option, text, &error));
}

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
        arguments_visit(&request, store_alone, NULL);
    }
    arguments_free(&request);
    for (char **word = words; *word; word++)
        free(*word);
}
