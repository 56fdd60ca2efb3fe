#include "values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Numbers ------------------------------------------------------------------------------- */

static bool in_range(const Option *option, double number)
{
    const bool unlimited = option->low == 0.0 && option->high == 0.0;
    return isfinite(number) && (unlimited || (number >= option->low && number <= option->high));
}

/* Reads a whole number that `terminator` follows, and steps over both. */
static bool take_whole(const Option *option, const char **text, char terminator, uint64_t *out)
{
    if (!isdigit((unsigned char)**text)) /* strtoull would accept a minus sign. */
        return false;
    char *end = NULL;
    errno = 0;
    *out = strtoull(*text, &end, 10);
    *text = end + 1;
    return errno == 0 && *end == terminator && in_range(option, (double)*out);
}

static bool read_pair(const Option *option, const char *text, char separator, uint32_t *first,
                      uint32_t *second)
{
    uint64_t pair[2];
    if (!take_whole(option, &text, separator, &pair[0]) ||
        !take_whole(option, &text, '\0', &pair[1]))
        return false;
    *first = (uint32_t)pair[0];
    *second = (uint32_t)pair[1];
    return true;
}

/* Reads `count` numbers with commas between them. */
static bool read_reals(const Option *option, const char *text, int count, double *out)
{
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        out[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') || !in_range(option, out[i]))
            return false;
        text = end + 1;
    }
    return true;
}

static bool read_floats(const Option *option, const char *text, int count, float *out)
{
    double numbers[3];
    if (!read_reals(option, text, count, numbers))
        return false;
    for (int i = 0; i < count; i++)
        out[i] = (float)numbers[i];
    return true;
}

static bool parse_seed(const Option *option, const char *text, void *field)
{
    return take_whole(option, &text, '\0', field);
}

static bool parse_count(const Option *option, const char *text, void *field)
{
    uint64_t number = 0;
    if (!take_whole(option, &text, '\0', &number) || number > UINT32_MAX)
        return false;
    *(uint32_t *)field = (uint32_t)number;
    return true;
}

static bool parse_float(const Option *option, const char *text, void *field)
{
    return read_floats(option, text, 1, field);
}

static bool parse_double(const Option *option, const char *text, void *field)
{
    return read_reals(option, text, 1, field);
}

static bool parse_point(const Option *option, const char *text, void *field)
{
    return read_reals(option, text, 3, field);
}

static bool parse_color(const Option *option, const char *text, void *field)
{
    return read_floats(option, text, 3, field);
}

static bool parse_size(const Option *option, const char *text, void *field)
{
    HelioRenderOptions *render = field;
    if (option->kind->words == 2)
        return read_pair(option, text, ' ', &render->width, &render->height);
    return read_pair(option, text, strchr(text, 'X') ? 'X' : 'x', &render->width, &render->height);
}

static bool parse_block(const Option *option, const char *text, void *field)
{
    uint32_t *block = field;
    return read_pair(option, text, ' ', &block[0], &block[1]);
}

static bool parse_frames(const Option *option, const char *text, void *field)
{
    FrameRange *frames = field;
    frames->given = true;
    return read_pair(option, text, ':', &frames->first, &frames->last) &&
           frames->first <= frames->last;
}

/* ---- Words --------------------------------------------------------------------------------- */

/* The place of `text` in "a|b|c", or -1. */
static int find_choice(const char *choices, const char *text)
{
    for (int index = 0;; index++) {
        const size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncmp(choices, text, length) == 0)
            return index;
        if (choices[length] == '\0')
            return -1;
        choices += length + 1;
    }
}

static bool parse_flag(const Option *option, const char *text, void *field)
{
    (void)option;
    (void)text;
    *(bool *)field = true;
    return true;
}

static bool parse_on_off(const Option *option, const char *text, void *field)
{
    *(bool *)field = strcmp(text, "on") == 0;
    return find_choice(option->value, text) >= 0;
}

static bool parse_choice(const Option *option, const char *text, void *field)
{
    _Static_assert(sizeof(HelioFilter) == sizeof(int), "enums are stored as int");
    const int index = find_choice(option->value, text);
    memcpy(field, &index, sizeof index);
    return index >= 0;
}

static bool parse_text(const Option *option, const char *text, void *field)
{
    (void)option;
    *(const char **)field = text;
    return text[0] != '\0';
}

static bool parse_paths(const Option *option, const char *text, void *field)
{
    PathList *list = field;
    return list->count < MAX_OUTPUTS && parse_text(option, text, &list->paths[list->count++]);
}

static bool is_pass(HelioPass pass, const char *word, size_t length)
{
    const char *name = helio_pass_name(pass);
    return strlen(name) == length && strncmp(name, word, length) == 0;
}

static bool parse_passes(const Option *option, const char *text, void *field)
{
    (void)option;
    for (const char *word = text;; word++) {
        word += strspn(word, " ");
        const size_t length = strcspn(word, ",");
        HelioPass pass = 0;
        while (pass < HELIO_PASS_COUNT && !is_pass(pass, word, length))
            pass++;
        if (pass == HELIO_PASS_COUNT)
            return false;
        *(uint32_t *)field |= 1U << pass;
        word += length;
        if (*word == '\0')
            return true;
    }
}

/* ---- Words or numbers ---------------------------------------------------------------------- */

static bool parse_gamma(const Option *option, const char *text, void *field)
{
    *(float *)field = 0.0f;
    return strcmp(text, "srgb") == 0 || parse_float(option, text, field);
}

static bool parse_denoiser(const Option *option, const char *text, void *field)
{
    (void)option;
    const int index = find_choice("oidn|builtin|", text);
    *(HelioDenoiser *)field = (HelioDenoiser)(HELIO_DENOISER_OIDN + index);
    return index >= 0;
}

static bool parse_device(const Option *option, const char *text, void *field)
{
    static const char prefix[] = "cuda:";
    HelioDeviceOptions *device = field;
    device->index = 0;
    if (strncmp(text, prefix, strlen(prefix)) == 0) {
        device->kind = HELIO_DEVICE_CUDA;
        return parse_count(option, text + strlen(prefix), &device->index);
    }
    const int kind = find_choice("auto|cpu|cuda", text);
    device->kind = (HelioDeviceKind)kind;
    return kind >= 0;
}

static bool parse_environment(const Option *option, const char *text, void *field)
{
    HelioWorldOptions *world = field;
    const int kind = find_choice("auto|studio|none", text);
    if (kind >= 0) {
        world->environment = (HelioEnvironmentKind)kind;
        return true;
    }
    /* So "1,1" is a wrong colour, not a missing file. */
    if (text[strspn(text, "0123456789.,+-eE ")] == '\0') {
        world->environment = HELIO_ENVIRONMENT_COLOR;
        return parse_color(option, text, world->environment_color);
    }
    world->environment = HELIO_ENVIRONMENT_FILE;
    world->environment_path = text;
    return true;
}

static bool parse_background(const Option *option, const char *text, void *field)
{
    HelioWorldOptions *world = field;
    const int kind = find_choice("env|transparent", text);
    world->background = kind >= 0 ? (HelioBackground)kind : HELIO_BACKGROUND_COLOR;
    return kind >= 0 || parse_color(option, text, world->background_color);
}

const ValueKind value_flag = {parse_flag, "no value", 0};
const ValueKind value_on_off = {parse_on_off, NULL, 1};
const ValueKind value_choice = {parse_choice, NULL, 1};
const ValueKind value_text = {parse_text, NULL, 1};
const ValueKind value_paths = {parse_paths, "a file name, at most 16 times", 1};
const ValueKind value_count = {parse_count, "a whole number", 1};
const ValueKind value_seed = {parse_seed, "a whole number of up to 64 bits", 1};
const ValueKind value_float = {parse_float, "a number", 1};
const ValueKind value_double = {parse_double, "a number", 1};
const ValueKind value_point = {parse_point, "X,Y,Z, three numbers", 1};
const ValueKind value_color = {parse_color, "R,G,B, three numbers", 1};
const ValueKind value_gamma = {parse_gamma, "srgb or a number", 1};
const ValueKind value_size = {parse_size, "WxH, two whole numbers", 1};
const ValueKind value_size_words = {parse_size, "two whole numbers", 2};
const ValueKind value_block = {parse_block, "two whole numbers", 2};
const ValueKind value_frames = {parse_frames, "A:B, with A no more than B and both", 1};
const ValueKind value_passes = {
    parse_passes, "a list of albedo, normal, camera-normal, depth, distance, position or id", 1};
const ValueKind value_denoiser = {parse_denoiser, "oidn or builtin", OPTIONAL_WORD};
const ValueKind value_device = {parse_device, NULL, 1};
const ValueKind value_environment = {parse_environment,
                                     "auto, studio, none, a file or R,G,B, three numbers", 1};
const ValueKind value_background = {parse_background, "env, transparent or R,G,B, three numbers",
                                    1};
