#include "list_file.h"

#include "escape.h"
#include "list_record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

enum {
    MOST_LINE_MEBIBYTES = 16, /* Enough for 40,000 cameras. */
    MOST_LINE_BYTES = MOST_LINE_MEBIBYTES << 20,
    MOST_LINES = 50000000, /* Five times Objaverse-XL. */
};

typedef struct ListReader {
    FILE *file;
    ListPlace place;
    char *line;
    ListKeys keys;
    bool has_explained_paths;
    bool (*visit)(void *context, const ListEntry *entry);
    void *context;
} ListReader;

/* ---- Paths --------------------------------------------------------------------------------- */

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* Other programs take a list's paths to start from its own folder, so a user may have meant that.
 */
static void explain_missing(ListReader *reader, const char *path)
{
    const char *list = reader->place.list;
    const int length = (int)path_folder_length(list);
    if (reader->has_explained_paths || length == 0 || path[0] == '/' ||
        !exists(path_format("%.*s%s", length, list, path_on_disk(path).text).text) ||
        exists(path_on_disk(path).text))
        return;
    reader->has_explained_paths = true;
    report_line(REPORT_WARNING,
                "%s: there is no %s, but there is one beside the list. A list's paths start from "
                "the working directory, so run the batch in %.*s, or give whole paths",
                list_place_text(reader->place).text, path, length, list);
}

/* Turns the backslashes of a missing path into slashes. False if it cannot be a folder. */
static bool settle_path(ListReader *reader, char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0)
        return !S_ISREG(status.st_mode);
    char *backslash = strchr(path, '\\');
    if (!backslash) {
        explain_missing(reader, path);
        return false;
    }
    for (; backslash; backslash = strchr(backslash, '\\'))
        *backslash = '/';
    return settle_path(reader, path);
}

/* ---- Lines --------------------------------------------------------------------------------- */

/* Drops blanks and quotes from both ends. */
static char *trim(char *line)
{
    static const char padding[] = BLANKS "\"";
    line += strspn(line, padding);
    for (size_t end = strlen(line); end > 0 && strchr(padding, line[end - 1]); end--)
        line[end - 1] = '\0';
    return line;
}

/* A file's name may start with a bracket too, as "{6f9619ff}.glb" and "[draft] chair.glb" do. */
static bool looks_like_json(const char *line)
{
    const char *start = line + strspn(line, BLANKS);
    if (*start != '{' && *start != '[')
        return false;
    const char next = start[1 + strspn(start + 1, BLANKS)];
    const bool has_bare_key = *start == '{' && start[strcspn(start, ":}")] == ':';
    return (!next || has_bare_key || strchr("\"'{}", next)) && !exists(line);
}

static bool take_record(ListReader *reader, const char *line)
{
    ListRecord record;
    bool ok = list_record_parse(line, reader->place, &reader->keys, &record);
    if (ok) {
        if (record.poses_path)
            settle_path(reader, record.poses_path);
        const ListEntry entry = {
            reader->place,      record.path,    settle_path(reader, record.path),
            record.name,        record.up_axis, record.poses_path,
            record.inline_poses};
        ok = reader->visit(reader->context, &entry);
    }
    list_record_free(&record);
    return ok;
}

static bool take_line(ListReader *reader)
{
    /* Lists that were joined into one have a byte-order mark wherever one of them began. */
    char *line = reader->line + byte_order_mark_length(reader->line);
    if (looks_like_json(line))
        return take_record(reader, line);
    struct stat status;
    ListEntry entry = {reader->place, .path = line};
    if (lstat(line, &status) == 0) {
        entry.may_be_folder = !S_ISREG(status.st_mode);
    } else {
        entry.path = line = trim(line);
        if (line[0] == '\0' || line[0] == '#')
            return true;
        entry.may_be_folder = settle_path(reader, line);
    }
    return reader->visit(reader->context, &entry);
}

/* A line ends with a line feed, a carriage return or both. */
static bool read_line(ListReader *reader)
{
    if (reader->place.line++ > MOST_LINES)
        return refuse_line(reader->place, "a list may have %d lines; split it", MOST_LINES);
    size_t length = 0;
    int letter = 0;
    while ((letter = getc_unlocked(reader->file)) != EOF && letter != '\n' && letter != '\r') {
        if (letter == '\0')
            return refuse_line(reader->place,
                               "not a list in UTF-8; save it so, with one input on each line");
        if (length == MOST_LINE_BYTES)
            return refuse_line(reader->place,
                               "the line is over %d MiB; give one input on each line, and put "
                               "many poses in a file",
                               MOST_LINE_MEBIBYTES);
        reader->line[length++] = (char)letter;
    }
    reader->line[length] = '\0';
    if (letter == '\r' && (letter = getc_unlocked(reader->file)) != '\n')
        ungetc(letter, reader->file);
    return !ferror(reader->file) ||
           refuse("%s: cannot read: %s", reader->place.list, strerror(errno));
}

bool list_file_read(const char *path, bool (*visit)(void *context, const ListEntry *entry),
                    void *context)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return refuse("%s: cannot open: %s", path, strerror(errno));
    char *line = malloc(MOST_LINE_BYTES + 1);
    ListReader reader = {file, {.list = path}, line, .visit = visit, .context = context};
    bool ok = line || refuse("out of memory while reading %s", path);
    while (ok && !feof(file))
        ok = read_line(&reader) && take_line(&reader);
    if (ok)
        list_keys_report(&reader.keys, path);
    name_set_free(&reader.keys.others);
    free(line);
    fclose(file);
    return ok;
}
