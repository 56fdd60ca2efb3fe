#include "outputs.h"

#include "name_set.h"
#include "report.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    IDENTITY_SIZE = NAME_MAX + 64,
};

/* Gives the same text for every name of one file: its device and inode, or, if it does not exist
 * yet, those of its folder and its own name. False for a device or a pipe, because writing to one
 * replaces nothing. */
static bool identify(const char *path, char identity[IDENTITY_SIZE])
{
    struct stat status;
    const char *name = "";
    if (stat(path, &status) != 0) {
        char folder[PATH_MAX + 1];
        name = basename(path); /* The GNU one, which points into `path`. */
        snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
        if (stat(folder, &status) != 0)
            return false;
    } else if (!S_ISREG(status.st_mode)) {
        return false;
    }
    snprintf(identity, IDENTITY_SIZE, "%ju:%ju/%s", (uintmax_t)status.st_dev,
             (uintmax_t)status.st_ino, name);
    return true;
}

static void claim(OutputCheck *check, const char *path, bool is_output)
{
    char identity[IDENTITY_SIZE];
    if (check->code != EXIT_OK || !identify(path, identity))
        return;
    const NameSet *earlier = name_set_find(check->claims, identity);
    if (is_output && earlier && earlier->value) {
        report_error("%s: two outputs are this one file; give each its own name", path);
        check->code = EXIT_WRONG_CALL;
    } else if (is_output && earlier) {
        report_error("%s: this would overwrite an input; give the output another name", path);
        check->code = EXIT_FAILED;
    } else if (!name_set_add(&check->claims, identity, is_output)) {
        check->code = report_out_of_memory();
    }
}

OutputCheck outputs_start(void)
{
    return (OutputCheck){.code = EXIT_OK};
}

void outputs_protect_input(OutputCheck *check, const char *path)
{
    claim(check, path, false);
}

static void check_output(OutputCheck *check, const char *path,
                         bool (*can_write)(const char *path, HelioError *error))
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

ExitCode outputs_finish(OutputCheck *check)
{
    name_set_free(&check->claims);
    return check->code;
}

bool outputs_are_one_file(const char *a, const char *b)
{
    char identities[2][IDENTITY_SIZE];
    return identify(a, identities[0]) && identify(b, identities[1]) &&
           strcmp(identities[0], identities[1]) == 0;
}
