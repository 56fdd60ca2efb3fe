#include "ledger.h"

#include "escape.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_LINE_START "{\"format\":1,\"name\":"
#define MOST_FILE_BYTES (8LL << 30)

enum {
    START_LENGTH = sizeof LEDGER_LINE_START - 1,
    LONGEST_LINE = 1 << 20,
};

static bool starts_as_ours(const char *line, size_t length)
{
    const size_t compared = length < START_LENGTH ? length : START_LENGTH;
    return memcmp(line, LEDGER_LINE_START, compared) == 0 ||
           memcmp(line, FIRST_LINE_START, compared) == 0;
}

/* False only without memory. */
static bool add_line(json_t *ledger, const char *line, size_t length)
{
    if (length < START_LENGTH || !starts_as_ours(line, length) || line[length - 1] != '}')
        return true;
    json_t *name = json_loadb(line + START_LENGTH, length - START_LENGTH,
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
    const bool ok =
        !json_is_string(name) || json_object_set_new(ledger, json_string_value(name),
                                                     json_stringn_nocheck(line, length)) == 0;
    json_decref(name);
    return ok;
}

static bool refuse_as_foreign(const char *path)
{
    return refuse("%s is in the way, and is not from a batch that this release knows; move it, or "
                  "give -o another folder",
                  path);
}

bool ledger_read(json_t *ledger, const char *path)
{
    struct stat status;
    FILE *file = path_open_regular(path, &status);
    if (!file)
        return access(path, F_OK) != 0 || refuse_as_foreign(path);
    char *line = malloc(LONGEST_LINE);
    bool ok =
        (line && ledger) || refuse("out of memory while reading or writing the assets' records");
    ok = ok && (status.st_size <= MOST_FILE_BYTES || refuse_as_foreign(path));
    for (bool is_first = true; ok && fgets(line, LONGEST_LINE, file); is_first = false) {
        const size_t length = strcspn(line, "\n");
        ok = (!is_first || starts_as_ours(line, length) || refuse_as_foreign(path)) &&
             (add_line(ledger, line, length) ||
              refuse("out of memory while reading or writing the assets' records"));
    }
    ok = ok && (!ferror(file) || refuse("%s: cannot read: %s", path, strerror(errno)));
    free(line);
    fclose(file);
    return ok;
}

static bool print_lines(json_t *ledger, FILE *file)
{
    bool ok = true;
    const char *key = NULL;
    json_t *line = NULL;
    json_object_foreach(ledger, key, line) ok =
        ok && fputs(json_string_value(line), file) != EOF && fputc('\n', file) != EOF;
    return ok;
}

bool ledger_write(json_t *ledger, const char *path)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool ok = stream && print_lines(ledger, stream);
    ok = (stream && fclose(stream) == 0 && ok && text) ||
         refuse("out of memory while reading or writing the assets' records");
    HelioError error;
    ok = ok && (helio_file_write(path, text, size, &error) || refuse("%s", error.message));
    free(text);
    return ok;
}

/* The file is opened each time, since another run may have replaced it. */
bool ledger_append(json_t *lines, const char *path)
{
    FILE *file = fopen(path, "a+e");
    const bool is_cut_short = file && fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
    const bool ok = file && fseek(file, 0, SEEK_END) == 0 &&
                    (!is_cut_short || fputc('\n', file) != EOF) && print_lines(lines, file);
    return (file && fclose(file) == 0 && ok) ||
           refuse("%s: cannot write: %s", path, strerror(errno));
}

json_t *ledger_get(const json_t *ledger, const char *key)
{
    const char *line = json_string_value(json_object_get(ledger, key));
    return line ? json_loads(line, 0, NULL) : NULL;
}

json_t *ledger_find(const json_t *ledger, const char *name)
{
    json_t *key = escape_text(name);
    json_t *line = ledger_get(ledger, json_string_value(key));
    json_decref(key);
    return line;
}

bool ledger_set(json_t *ledger, const char *name, json_t *members)
{
    json_t *line = json_pack("{si so}", "format", FOLDER_FORMAT, "name", escape_text(name));
    char *text = json_object_update_missing(line, members) == 0
                     ? json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(9))
                     : NULL;
    const bool ok =
        text && json_object_set_new(ledger, text_of(line, "name"), json_string_nocheck(text)) == 0;
    free(text);
    json_decref(line);
    json_decref(members);
    return ok || refuse("out of memory while reading or writing the assets' records");
}
