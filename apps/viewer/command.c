#include "command.h"

#include "json_output.h"
#include "paths.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool is_plain(const char *word)
{
    for (const char *letter = word; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("_-+.,:/@%", *letter))
            return false;
    return word[0] != '\0';
}

static bool survives_clipboard(const char *word)
{
    for (const char *letter = word; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            return false;
    return json_output_is_utf8(word, strlen(word));
}

static void put_quoted(FILE *line, const char *word)
{
    if (is_plain(word)) {
        fputs(word, line);
        return;
    }
    const bool needs_escapes = !survives_clipboard(word);
    fputs(needs_escapes ? "$'" : "'", line);
    for (const unsigned char *byte = (const unsigned char *)word; *byte; byte++) {
        if (needs_escapes && (!isprint(*byte) || *byte == '\'' || *byte == '\\'))
            fprintf(line, "\\%03o", *byte);
        else if (*byte == '\'')
            fputs("'\\''", line);
        else
            fputc(*byte, line);
    }
    fputc('\'', line);
}

/* Symbolic links are not resolved, since a scene's folder decides which files it may read. */
static void put_path(FILE *line, const char *path)
{
    char folder[PATH_MAX];
    const bool is_relative = path[0] != '/' && getcwd(folder, sizeof folder);
    const HelioPath absolute = is_relative ? path_join(folder, path) : path_format("%s", path);
    put_quoted(line, absolute.text);
}

static void put_option(FILE *line, const Settings *settings, const HelioSetting *option)
{
    HelioSettingText buffer;
    const char *text = settings_spell(settings, option, &buffer);
    if (!text)
        return;
    fprintf(line, " %s%s", option_prefix(option), option->name);
    if (option_is_bare(option) && strcmp(text, "on") == 0)
        return;
    const bool is_attached =
        option_is_key(option) || option_is_bare(option) || strncmp(text, "--", 2) == 0;
    fputc(is_attached ? '=' : ' ', line);
    if (settings_hold_path(settings, option))
        put_path(line, text);
    else
        put_quoted(line, text);
}

char *command_spell(const char *scene_path, const Settings *settings)
{
    char *text = NULL;
    size_t size = 0;
    FILE *line = open_memstream(&text, &size);
    if (!line)
        return NULL;
    fputs("heliograph render ", line);
    put_path(line, scene_path);
    for (const HelioSetting *option = helio_settings(); option->name; option++)
        put_option(line, settings, option);
    /* The viewer shows one picture even if the scene file asks for a sequence. */
    if (settings->values.frames.given)
        fputs(" --frames unset", line);
    fclose(line);
    return text;
}
