#include "contact_sheet.h"

#include "embedded.h"
#include "escape.h"
#include "packer.h"

#include <stdlib.h>

#define SHEET_FILE "index.html"
#define SIGNATURE "<!doctype html>\n<!-- Heliograph's contact sheet."

extern const EmbeddedFile contact_sheet_files[];

/* A power cut can leave the file empty, or full of zeroes. */
static bool may_write(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || path_starts_with(path, SIGNATURE))
        return true;
    FILE *file = S_ISREG(status.st_mode) ? path_open_regular(path, &status) : NULL;
    if (!file)
        return false;
    int byte = 0;
    while (byte == 0)
        byte = fgetc(file);
    fclose(file);
    return byte == EOF;
}

/* Only "<" could end a script element, and JSON has it only within strings. */
static void print_json(const char *text, FILE *out)
{
    for (const char *bracket; (bracket = strchr(text, '<')); text = bracket + 1) {
        fwrite(text, 1, (size_t)(bracket - text), out);
        fputs("\\u003c", out);
    }
    fputs(text, out);
}

static char *describe_dataset(const Plan *plan, json_t *manifest)
{
    const HelioViewList *views = &plan->views;
    const HelioViewFrame *first = &views->items[0].frame;
    const HelioViewFrame *last = &views->items[views->count - 1].frame;
    json_t *frames = first->given
                         ? json_pack("[II]", (json_int_t)first->number, (json_int_t)last->number)
                         : NULL;
    json_t *facts = json_pack("{sO sI so* ss*}", "manifest", manifest, "views",
                              (json_int_t)views->count, "frames", frames, "thumbnails",
                              plan->request->batch.packing == PACKING_TAR ? PACKER_FOLDER : NULL);
    char *text = json_dumps(facts, JSON_COMPACT);
    json_decref(facts);
    return text;
}

static void print_element(const char *tag, const char *name, FILE *out)
{
    const EmbeddedFile *file = embedded_find(contact_sheet_files, name);
    fprintf(out, "<%s>\n%.*s</%s>\n", tag, (int)file->size, (const char *)file->bytes, tag);
}

static void print_page(const char *facts, json_t *status, FILE *out)
{
    const EmbeddedFile *page = embedded_find(contact_sheet_files, "page.html");
    const char *start = (const char *)page->bytes, *end = start + page->size;
    const char *head_end = memmem(start, page->size, "</head>", strlen("</head>"));
    const char *body_end = memmem(start, page->size, "</body>", strlen("</body>"));
    fwrite(start, 1, (size_t)(head_end - start), out);
    print_element("style", "page.css", out);
    fwrite(head_end, 1, (size_t)(body_end - head_end), out);
    fputs("<script id=\"data\" type=\"application/json\">[", out);
    print_json(facts, out);
    for (void *at = json_object_iter(status); at; at = json_object_iter_next(status, at)) {
        fputs(",\n", out);
        print_json(json_string_value(json_object_iter_value(at)), out);
    }
    fputs("]</script>\n", out);
    print_element("script", "page.js", out);
    fwrite(body_end, 1, (size_t)(end - body_end), out);
}

void contact_sheet_write(const Plan *plan, json_t *manifest, json_t *status)
{
    const HelioPath path = path_join(plan->request->batch.folder, SHEET_FILE);
    if (!may_write(path.text)) {
        report_line(REPORT_WARNING, "%s is not from a batch; move it to get a contact sheet",
                    path.text);
        return;
    }
    char *facts = describe_dataset(plan, manifest), *text = NULL;
    size_t size = 0;
    FILE *stream = facts ? open_memstream(&text, &size) : NULL;
    if (stream)
        print_page(facts, status, stream);
    const bool is_whole = stream && !ferror(stream);
    HelioError error;
    if (!(((stream && fclose(stream) == 0 && is_whole && text) || fail_out_of_memory(&error)) &&
          helio_file_write(path.text, text, size, &error)))
        report_line(REPORT_WARNING, "the contact sheet is out of date: %s", error.message);
    free(facts);
    free(text);
}
