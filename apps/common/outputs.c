#include "outputs.h"

#include "name_set.h"
#include "paths.h"

#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_STATS_FILE (1 << 20) /* With the most trials, one has some 25 kB. */

/* Gives the same text for every name of one file: its device and inode, or, if it does not exist
 * yet, those of its folder and its own name. It is empty for a device or a pipe, because writing to
 * one replaces nothing. */
static HelioPath identify(const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    const size_t folder_length = path_folder_length(path);
    if (exists ? !S_ISREG(status.st_mode)
               : stat(path_format("%.*s.", (int)folder_length, path).text, &status) != 0)
        return (HelioPath){0};
    return path_format("%ju:%ju/%s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                       exists ? "" : path + folder_length);
}

static void claim(OutputCheck *check, const char *path, bool is_output)
{
    const HelioPath identity = identify(path);
    if (check->code != EXIT_OK || !identity.text[0])
        return;
    const NameSet *earlier = name_set_find(check->claims, identity.text);
    if (is_output && earlier && earlier->value) {
        report_error("%s: two outputs are this one file; give each its own name", path);
        check->code = EXIT_WRONG_CALL;
    } else if (is_output && earlier) {
        report_error("%s: this would overwrite an input; give the output another name", path);
        check->code = EXIT_FAILED;
    } else if (!name_set_add(&check->claims, identity.text, is_output)) {
        check->code = report_out_of_memory();
    }
}

void outputs_protect_input(OutputCheck *check, const char *path)
{
    claim(check, path, false);
}

static void check_output(OutputCheck *check, const char *path, PathCheck can_write)
{
    HelioError error;
    if (check->code == EXIT_OK && !can_write(path, &error))
        check->code = report_failure(&error);
    claim(check, path, true);
}

void outputs_check_image(OutputCheck *check, const char *path)
{
    check_output(check, path, helio_image_check_output);
}

void outputs_check_file(OutputCheck *check, const char *path)
{
    check_output(check, path, helio_file_check_output);
}

static void check_replaceable(OutputCheck *check, const char *path, PathCheck can_replace)
{
    HelioError error;
    if (check->code == EXIT_OK && !check->is_early && !can_replace(path, &error))
        check->code = report_failure(&error);
}

void outputs_check_side_image(OutputCheck *check, const char *path)
{
    outputs_check_image(check, path);
    check_replaceable(check, path, helio_image_check_replaceable);
}

void outputs_check_side_file(OutputCheck *check, const char *path, PathCheck can_replace)
{
    outputs_check_file(check, path);
    check_replaceable(check, path, can_replace);
}

void outputs_check_kind(OutputCheck *check, const char *path, bool (*recognises)(FILE *file),
                        const char *kind)
{
    outputs_check_file(check, path);
    struct stat status;
    if (check->code != EXIT_OK || check->is_early || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size == 0)
        return;
    FILE *file = fopen(path, "rbe");
    if (!file || !recognises(file)) {
        report_error("%s: this would overwrite a file that is not %s; remove it, or give the "
                     "output another name",
                     path, kind);
        check->code = EXIT_FAILED;
    }
    if (file)
        fclose(file);
}

static bool holds_stats(FILE *file)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || status.st_size > LARGEST_STATS_FILE)
        return false;
    json_t *root = json_loadf(file, 0, NULL);
    const bool has_keys = json_object_get(root, "paths") && json_object_get(root, "rays") &&
                          json_object_get(root, "seconds");
    json_decref(root);
    return has_keys;
}

void outputs_check_stats(OutputCheck *check, const char *path)
{
    if (path_standard_stream(path))
        claim(check, path, true);
    else
        outputs_check_kind(check, path, holds_stats, "from --stats");
}

ExitCode outputs_finish(OutputCheck *check)
{
    name_set_free(&check->claims);
    return check->code;
}

bool outputs_are_one_file(const char *a, const char *b)
{
    const HelioPath identity = identify(a);
    return identity.text[0] && strcmp(identity.text, identify(b).text) == 0;
}
