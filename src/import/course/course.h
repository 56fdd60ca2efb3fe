/* What the text and JSON formats of the CIS 565 course share. Each reader hands entries to the
 * blocks here, and course_finish turns the blocks into a scene, as docs/file-support.md
 * outlines. Strings in the entries must last until then. */
#pragma once

#include "import/course/entry.h"
#include "import/place.h"

/* A material's TYPE. The text format has none, and infers it from the numbers. */
typedef enum CourseType {
    COURSE_UNTYPED,
    COURSE_DIFFUSE,
    COURSE_SPECULAR,
    COURSE_GLASS,
    COURSE_PLASTIC,
} CourseType;

typedef struct CourseMaterial {
    Place place;
    const char *name;    /* From scene_keep_name. */
    bool is_in_sequence; /* Its number is the next in sequence, as the course's loader expects. */
    CourseType type;
    Vec3 color, specular_color;
    Vec3 pattern_sum; /* The sum of a procedural pattern's colours. */
    int pattern_count;
    double exponent, roughness, ior, emittance, translucency;
    double reflective, refractive; /* Negative until given. */
    const char *color_map, *normal_map;
} CourseMaterial;

typedef struct CourseCamera {
    Place place;
    Camera camera;
    bool has_frames, has_eye, has_aim;
    bool aims_along_view; /* Each key's `look_at` holds a direction until aim_keys runs. */
    HelioSwitch lens, blur;
    double iterations, samples_per_iteration;
} CourseCamera;

/* The change in translation, rotation or scale by the time that the shutter closes. */
typedef struct CourseChange {
    Point amount;
    bool is_goal; /* If true, `amount` is the end value. If false, it is added. */
} CourseChange;

typedef struct CourseObject {
    Place place, file_place;
    bool has_geometry;
    GeometryKind geometry;
    const char *file;
    bool ignores_nodes;   /* The one program that writes `gltf PATH` ignores node transforms. */
    const char *material; /* A name, or NULL. */
    Track track;          /* It always has at least one key. */
    bool has_frames;
    HelioSwitch blur;
    CourseChange move, turn, growth;
} CourseObject;

/* Students' programs that give the same keywords other meanings. */
typedef enum CourseDialect {
    DIALECT_COMMON,
    DIALECT_FLAGS,     /* REFR without REFL is pure refraction. */
    DIALECT_ROUGHNESS, /* SPECEX is always a roughness, and nothing is plastic. */
} CourseDialect;

typedef struct Course {
    const Import *import;
    CourseDialect dialect;
    ARRAY(CourseMaterial) materials;
    ARRAY(CourseObject) objects;
    CourseCamera camera;  /* Has no keys when the file has no camera. */
    Map material_indices; /* From a name to an index in the scene's materials. */
} Course;

/* The name by which a mesh keeps its own materials. */
#define OWN_MATERIALS "-1"

Course course_begin(const Import *import);
/* Fills the scene, unless the import has failed, and frees the course. */
bool course_finish(Course *course);

/* BACKGROUND_COLOR and the other keywords that set the sky. */
bool course_is_sky(const Entry *entry);
bool course_set_sky(Course *course, const Entry *entry);

/* Each `open` starts a block, and `set` gives an entry to the block last opened. */
bool course_open_material(Course *course, const Place *place, const char *name);
bool course_set_material(Course *course, const Entry *entry);
bool course_open_camera(Course *course, const Place *place);
bool course_set_camera(Course *course, const Entry *entry);
bool course_open_object(Course *course, const Place *place);
bool course_set_object(Course *course, const Entry *entry);

/* Whether the keyword is a mesh type or introduces a mesh file. */
bool course_is_mesh_keyword(const Entry *entry);

/* For a `frame N` entry: gives N, which must be later than the `previous` frame. */
bool course_frame_time(const Entry *entry, bool is_first, double previous, double *time);

/* The steps of course_finish. */
bool course_add_materials(Course *course);
bool course_add_camera(Course *course);
bool course_settle_motion(Course *course);
bool course_add_objects(Course *course);
void course_move_headlamps(const Import *import);

/* The part of course_set_object that reads poses and motion. */
bool course_set_motion(CourseObject *object, const Entry *entry);
