/* Truncations of small scene and model files, and seeded edits to them. Each must give a sound
 * scene that renders, or a message; a sanitizer build also finds leaks, stray reads and huge
 * allocations. */
#pragma once

#include "import/model_files.h"
#include "import/soundness.h"
#include "support/pictures.h"

#include <unistd.h>

enum {
    EDITED_COPIES = 1500,
    TIME_LIMIT_SECONDS = 600,
};

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "max_allocation_size_mb=32";
}
#endif

typedef struct Subject {
    const char *damaged_name, *scene_name;
    bool must_refuse_truncation;
    size_t bytes_between_cuts; /* 0 cuts at every byte. */
} Subject;

static inline bool loads_soundly(const Subject *subject, const uint8_t *data, size_t size)
{
    scratch_write(subject->damaged_name, data, size);
    const char *path = scratch_path(subject->scene_name);
    HelioError error = {0};
    Scene *scene = helio_scene_load(path, &(HelioLoadOptions){.thread_count = 1}, &error);
    if (!scene) {
        assert_int_equal(error.status, HELIO_BAD_INPUT);
        CHECK_CONTAINS(error.message, path);
        return false;
    }
    const char *flaw = scene_flaw(scene);
    CHECK_MESSAGE(!flaw, "%s is false", flaw);
    check_renders_or_is_refused(scene);
    helio_scene_destroy(scene);
    return true;
}

/* Half of the edits change a digit to another, which gets past the syntax to the meaning. */
static inline void edit_one_byte(uint8_t *data, size_t size, unsigned short *seed)
{
    static const char syntax[] = "-+.e/\\# \n\r\"[]{},:9";
    size_t position = (size_t)nrand48(seed) % size;
    const long choice = nrand48(seed);
    if (choice % 4 < 2) {
        while (position + 1 < size && (data[position] < '0' || data[position] > '9'))
            position++;
        data[position] = (uint8_t)('0' + choice / 4 % 10);
    } else {
        data[position] =
            (uint8_t)(choice % 4 == 2 ? syntax[choice / 4 % sizeof syntax] : choice / 4);
    }
}

static inline void damage_copies(Subject subject, const void *original, size_t size, int copies)
{
    write_pixel_image("dot.png", 128, 128, 255);
    CHECK(loads_soundly(&subject, original, size));
    for (size_t length = 0; length < size; length += 1 + subject.bytes_between_cuts) {
        const bool loads = loads_soundly(&subject, original, length);
        CHECK_MESSAGE(!loads || !subject.must_refuse_truncation, "loads at %zu bytes", length);
    }
    uint8_t *copy = malloc(size + 1);
    CHECK(copy);
    unsigned short seed[3] = {4, 5, 6};
    int survivors = 0;
    for (int i = 0; size > 0 && i < copies; i++) {
        memcpy(copy, original, size);
        for (int edit = 0; edit <= i % 3; edit++)
            edit_one_byte(copy, size, seed);
        survivors += loads_soundly(&subject, copy, size);
    }
    free(copy);
    CHECK(survivors > 0);
}

static inline void damage(Subject subject, const void *original, size_t size)
{
    damage_copies(subject, original, size, EDITED_COPIES);
}
