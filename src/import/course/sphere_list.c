/* Sphere lists: a count, then "x y z radius" for each sphere, separated by any white space. */
#include "import/course/lines.h"
#include "import/limit.h"
#include "import/place.h"

#include <stdio.h>

enum {
    RECOGNITION_BYTES = 1024
};

/* The list has no materials, so the spheres cycle through these colours. */
static const Vec3 PALETTE[] = {
    {0.80f, 0.22f, 0.16f}, {0.85f, 0.62f, 0.15f}, {0.22f, 0.58f, 0.25f},
    {0.16f, 0.32f, 0.75f}, {0.55f, 0.25f, 0.62f}, {0.80f, 0.80f, 0.80f},
};

typedef struct Words {
    const Import *import;
    Lines lines;
    char *rest; /* The rest of the current line, or NULL. */
} Words;

static char *next_word(Words *words)
{
    char *word = words->rest ? strtok_r(NULL, BLANKS, &words->rest) : NULL;
    if (word)
        return word;
    char *line = lines_next(&words->lines);
    words->rest = NULL;
    return line ? strtok_r(line, BLANKS, &words->rest) : NULL;
}

bool sphere_list_recognises(Bytes bytes)
{
    char head[RECOGNITION_BYTES];
    snprintf(head, sizeof head, "%.*s", (int)sizeof head - 1, (const char *)bytes.data);
    Words words = {.lines = {.rest = head}};
    const char *count = next_word(&words);
    return count && strspn(count, "0123456789") == strlen(count);
}

/* Sets the error, naming the present line, and is false. */
static bool refuse(const Words *words, const char *word, const char *what)
{
    const Place place = lines_place(&words->lines, words->import);
    return place_fail(&place, "\"%.60s\" is not %s", word, what);
}

static bool read_sphere(Words *words, size_t index, size_t count, Transform *out)
{
    double numbers[4];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *word = next_word(words);
        if (!word)
            return import_fail(words->import,
                               "the list ends after %zu of its %zu spheres; mend the count at its "
                               "start, or fetch the file again",
                               index, count);
        char *end = NULL;
        numbers[i] = strtod(word, &end);
        if (*end || !(fabs(numbers[i]) <= LARGEST_COURSE_NUMBER))
            return refuse(words, word,
                          "a usable number; write x y z radius, with spaces between them and a "
                          "point for decimals");
        if (i == 3 && numbers[i] < 0.0)
            return refuse(words, word, "a radius; make it positive");
    }
    const double across = 2.0 * numbers[3];
    *out = transform_from_euler((Point){numbers[0], numbers[1], numbers[2]}, (Point){0},
                                (Point){across, across, across});
    return true;
}

static bool read_spheres(Words *words)
{
    const Import *import = words->import;
    const char *first_word = next_word(words);
    const size_t count = first_word ? strtoull(first_word, NULL, 10) : 0;
    if (!limit_claim(import, LIMIT_OBJECTS, (double)count))
        return false;
    for (size_t i = 0; i < count; i++) {
        Object sphere = object_of_geometry(GEOMETRY_SPHERE, i % COUNT_OF(PALETTE));
        if (i < COUNT_OF(PALETTE) &&
            !import_add_material(import, material_lambert(PALETTE[i]), &sphere.material))
            return false;
        if (!read_sphere(words, i, count, &sphere.transform) ||
            !import_push(import, &import->scene->objects, sphere))
            return false;
    }
    if (next_word(words)) {
        const Place place = lines_place(&words->lines, import);
        place_warn(&place, "the count is %zu, so the spheres from here on are left out", count);
    }
    return true;
}

static void set_defaults(HelioSceneSettings *settings)
{
    HelioRenderOptions *render = &settings->render;
    render->integrator = HELIO_INTEGRATOR_NORMALS;
    render->width = 800;
    render->height = 600;
    render->samples = 1;
    render->techniques.antialias = false;
    render->world.environment = HELIO_ENVIRONMENT_COLOR;
    memcpy(render->world.environment_color, (const float[]){0.5f, 0.7f, 1.0f},
           sizeof render->world.environment_color);
    settings->finish = (HelioFinishOptions){.tone_mapper = HELIO_TONEMAP_NONE, .gamma = 1.0f};
}

static bool add_camera(const Import *import)
{
    Camera camera = {.fov_degrees = 90.0};
    if (array_push(&camera.keys, (CameraKey){.look_at = {0, 0, -1}, .up = {0, 1, 0}}) &&
        array_push(&import->scene->cameras, camera))
        return true;
    array_free(&camera.keys);
    return error_out_of_memory(import->error);
}

bool sphere_list_read(const Import *import)
{
    char *text = lines_copy_text(import);
    Words words = {.import = import, .lines = {.rest = text}};
    set_defaults(&import->scene->settings);
    const bool ok = text && read_spheres(&words) && add_camera(import);
    free(text);
    return ok;
}
