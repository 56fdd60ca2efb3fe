/* The parts of the reader of our own scene format, which docs/scene-format.md describes. */
#pragma once

#include "import/field.h"
#include "import/place.h"

typedef struct NativeReader {
    const Import *import;
    Field materials;
    Map material_indices;      /* From a name in `materials` to an index in the scene. */
    uint32_t default_material; /* NO_INDEX until a shape needs it. */
    bool has_own_light;        /* The file itself, not a model in it, has a light or an emitter. */
    ModelCache cache;
} NativeReader;

/* Reads "render", "world", "finish" and "techniques". */
/* Refuses a file that lacks "heliograph": 1, or that has a duplicate key. */
bool native_check_document(const Import *import, json_t *root);

void native_read_settings(Record *root);
void native_read_cameras(Field cameras);
void native_read_lights(NativeReader *reader, Field lights);
void native_read_materials(NativeReader *reader, Field materials);
void native_read_objects(NativeReader *reader, Field objects);

/* The material that `field` names or defines in place; NO_INDEX when absent or wrong. */
uint32_t native_material(NativeReader *reader, Field field);
uint32_t native_default_material(NativeReader *reader);

/* "color" times "intensity", which are both 1 unless given. */
void native_light_strength(Record *record, Light *light);

/* Its "name", or NULL. */
const char *native_name(Record *record);

/* Whether "interpolation" holds each key until the next. */
bool native_is_stepped(Record *record);
/* That of the file which holds `record`. */
HelioUpAxis native_up_axis(const Record *record);

/* A key's "time", which must come after `previous`. */
double native_key_time(Record *key, double previous);
