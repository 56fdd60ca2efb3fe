/* The table of settings, for programs that take them by name. Others can fill the typed structs. */
#ifndef HELIOGRAPH_SETTINGS_H
#define HELIOGRAPH_SETTINGS_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum HelioSettingGroup {
    HELIO_GROUP_NONE, /* Members that have no option on the command line. */
    HELIO_GROUP_PICTURE,
    HELIO_GROUP_MODEL,
    HELIO_GROUP_DEVICE,
    HELIO_GROUP_VIEWPOINT,
    HELIO_GROUP_LENS,
    HELIO_GROUP_SEQUENCE,
    HELIO_GROUP_WORLD,
    HELIO_GROUP_FINISH,
    HELIO_GROUP_CHECKPOINT,
    HELIO_GROUP_TECHNIQUES,
} HelioSettingGroup;

typedef enum HelioSettingType {
    HELIO_TYPE_BOOL,
    HELIO_TYPE_UINT32, /* Or an enum. */
    HELIO_TYPE_UINT64,
    HELIO_TYPE_FLOAT,
    HELIO_TYPE_DOUBLE,
    HELIO_TYPE_TEXT,
    HELIO_TYPE_PASSES, /* A uint32_t with a bit for each HelioPass. */
    HELIO_TYPE_DEVICE, /* A uint32_t that follows the word "cuda" and a colon. */
} HelioSettingType;

typedef enum HelioSettingFlag {
    HELIO_SETTING_SAMPLES = 1,  /* It changes the value of a sample. */
    HELIO_SETTING_OUTPUT = 2,   /* It changes the finished files, but no sample. */
    HELIO_SETTING_MACHINE = 4,  /* It chooses or tunes the device when a renderer is opened. */
    HELIO_SETTING_PATH = 8,     /* Its text names a file or a folder. */
    HELIO_SETTING_ABOVE = 16,   /* The range leaves out `low` itself. */
    HELIO_SETTING_BELOW = 32,   /* The range leaves out `high` itself. */
    HELIO_SETTING_BARE = 64,    /* On a command line its value may be left out, and is then "on". */
    HELIO_SETTING_POSE = 128,   /* A viewer changes it continuously as the camera moves. */
    HELIO_SETTING_SLIDER = 256, /* A viewer may change it continuously, as it is quick to apply. */
} HelioSettingFlag;

/* One row. The library's rows describe members of HelioSceneSettings. A program may describe its
 * own struct with rows of its own, and give those to the helio_setting_ functions. */
typedef struct HelioSetting {
    const char *name; /* Such as "max-bounces". */
    /* The value as help shows it, such as "srgb|G" or "X,Y,Z"; NULL for a flag. Lower-case words
     * come first and stand for 0, 1 and so on, and capitals stand for numbers or text. */
    const char *form;
    HelioSettingGroup group;
    HelioSettingType type;
    size_t offset;  /* Of the member. The other offsets below are 0 when they do not apply. */
    uint32_t count; /* How many numbers start at that offset, from 1 to 3. */
    uint32_t flags;
    const char *help;
    const char *preset; /* The default as text, or NULL if the setting is unset by default. */
    double low, high;   /* The range of each number. */
    double unset;       /* What an unset member holds. If negative, any negative is unset. */
    size_t given;       /* The offset of a bool that says whether it is set. */
    size_t clears;      /* The offset of a bool that setting it turns off. */
    size_t kind;        /* The offset of an enum that says which part of `form` is in use. */
    size_t path;        /* The offset of the text for the FILE that ends such a form. */
    bool (*accepts)(const double *numbers); /* A rule beyond the range, or NULL. */
    const char *noun;  /* How errors describe the value, where its type does not say enough. */
    const char *alias; /* A short option such as "-d", or NULL. */
    uint32_t changes;  /* For the library: the compiled data that a change invalidates. */
} HelioSetting;

/* In C, gives a row the type, offset and count of `number` members that start at `member`. */
#define HELIO_SETTING_MEMBER(Struct, member, number)                                               \
    .type = _Generic(((Struct *)0)->member, bool: HELIO_TYPE_BOOL, uint32_t: HELIO_TYPE_UINT32,    \
                     uint64_t: HELIO_TYPE_UINT64, float: HELIO_TYPE_FLOAT,                         \
                     double: HELIO_TYPE_DOUBLE, const char *: HELIO_TYPE_TEXT),                    \
    .offset = offsetof(Struct, member), .count = (number)

/* The library's rows, group by group, and then one with a NULL name. They are static. */
HELIO_API const HelioSetting *helio_settings(void);

/* NULL if there is no such row. */
HELIO_API const HelioSetting *helio_setting_find(const char *name);

HELIO_API HelioSceneSettings helio_settings_default(void);

/* These three set the member of `values` that `setting` describes. On a wrong value they fail with
 * a message that starts with the setting's name, and leave `values` alone. A member that holds text
 * borrows it. The text "unset" clears a setting that has no default and holds no text. */
HELIO_API bool helio_setting_parse(const HelioSetting *setting, void *values, const char *text,
                                   HelioError *error);
HELIO_API bool helio_setting_set_numbers(const HelioSetting *setting, void *values,
                                         const double *numbers, size_t count, HelioError *error);
/* For whole numbers that a double cannot hold, such as seeds. */
HELIO_API bool helio_setting_set_integer(const HelioSetting *setting, void *values, uint64_t number,
                                         HelioError *error);

typedef struct HelioSettingText {
    char text[512];
} HelioSettingText;

/* The value as text that parses to the same bits, or NULL if it is unset. The result lies in
 * `buffer`, or is the text that `values` borrows. A HelioEnvironment has no such text, and
 * gives "array". */
HELIO_API const char *helio_setting_format(const HelioSetting *setting, const void *values,
                                           HelioSettingText *buffer);

/* What the setting takes, such as "a whole number from 1 to 1024". */
HELIO_API HelioSettingText helio_setting_describe(const HelioSetting *setting);

/* The identity of a picture: a line "name=value" for each setting that is set and has one of the
 * flags in `scope`, which is HELIO_SETTING_SAMPLES, with or without HELIO_SETTING_OUTPUT. It is
 * exact, and the same on every machine. Any path or HelioEnvironment is written as "file", so add a
 * hash of its content. Free the text with free. On failure it is NULL. */
HELIO_API char *helio_identity(const HelioSceneSettings *settings, uint32_t scope,
                               HelioError *error);

/* Whether two identities differ; NULL counts as an empty one. If so, `name`, unless NULL, gets a
 * setting that does. An absent line stands for the default, so that a stored identity still matches
 * once the library has more settings. */
HELIO_API bool helio_identities_differ(const char *a, const char *b, HelioSettingText *name);

#ifdef __cplusplus
}
#endif

#endif
