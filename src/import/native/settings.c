/* Render settings. Keys and choices are those of the command line. */
#include "import/native/native.h"

/* The largest run of whole numbers that every JSON reader keeps exactly. */
#define MAX_SEED ((1ULL << 53) - 1)

static const NamedValue FILTERS[] = {
    {"blackman-harris", HELIO_FILTER_BLACKMAN_HARRIS},
    {"box", HELIO_FILTER_BOX},
    {0},
};

static const NamedValue INTEGRATORS[] = {
    {"path", HELIO_INTEGRATOR_PATH},
    {"whitted", HELIO_INTEGRATOR_WHITTED},
    {"normals", HELIO_INTEGRATOR_NORMALS},
    {0},
};

static const NamedValue ENVIRONMENTS[] = {
    {"auto", HELIO_ENVIRONMENT_AUTO},
    {"studio", HELIO_ENVIRONMENT_STUDIO},
    {"none", HELIO_ENVIRONMENT_NONE},
    {0},
};

static const NamedValue BACKGROUNDS[] = {
    {"environment", HELIO_BACKGROUND_ENVIRONMENT},
    {"transparent", HELIO_BACKGROUND_TRANSPARENT},
    {0},
};

static const NamedValue TONE_MAPPERS[] = {
    {"neutral", HELIO_TONEMAP_NEUTRAL}, {"agx", HELIO_TONEMAP_AGX},
    {"aces", HELIO_TONEMAP_ACES},       {"reinhard", HELIO_TONEMAP_REINHARD},
    {"none", HELIO_TONEMAP_NONE},       {0},
};

static const NamedValue ACCELS[] = {
    {"bvh", HELIO_ACCEL_BVH},
    {"aabb", HELIO_ACCEL_AABB},
    {"none", HELIO_ACCEL_NONE},
    {0},
};

static const NamedValue SCHEDULES[] = {
    {"auto", HELIO_SCHEDULE_AUTO},
    {"megakernel", HELIO_SCHEDULE_MEGAKERNEL},
    {"wavefront", HELIO_SCHEDULE_WAVEFRONT},
    {0},
};

static const NamedValue LIGHT_SAMPLINGS[] = {
    {"tree", HELIO_LIGHT_SAMPLING_TREE},
    {"power", HELIO_LIGHT_SAMPLING_POWER},
    {"off", HELIO_LIGHT_SAMPLING_OFF},
    {0},
};

static const NamedValue LOBES[] = {
    {"phong", HELIO_LOBE_PHONG},
    {"blinn", HELIO_LOBE_BLINN},
    {"microfacet", HELIO_LOBE_MICROFACET},
    {0},
};

static void read_resolution(Field field, HelioRenderOptions *render)
{
    if (field.value && json_array_size(field.value) != 2)
        field_fail(field, "must be [width, height], in pixels");
    render->width = field_whole(field_item(field, 0), 1, HELIO_MAX_IMAGE_SIDE, render->width);
    render->height = field_whole(field_item(field, 1), 1, HELIO_MAX_IMAGE_SIDE, render->height);
}

static void read_render(Field field, HelioSceneSettings *settings)
{
    HelioRenderOptions *render = &settings->render;
    Record record = record_open(field);
    read_resolution(record_get(&record, "resolution"), render);
    render->samples =
        field_whole(record_get(&record, "spp"), 1, HELIO_MAX_SAMPLES, render->samples);
    render->max_bounces =
        field_whole(record_get(&record, "max_bounces"), 0, HELIO_MAX_BOUNCES, render->max_bounces);
    render->seed = field_whole(record_get(&record, "seed"), 0, MAX_SEED, render->seed);
    render->filter = field_choice(record_get(&record, "filter"), FILTERS, render->filter);
    render->integrator =
        field_choice(record_get(&record, "integrator"), INTEGRATORS, render->integrator);
    render->time = field_number(record_get(&record, "time"), ANY_NUMBER, render->time);
    render->shutter = field_number(record_get(&record, "shutter"), NOT_NEGATIVE, render->shutter);
    settings->frames_per_second =
        field_number(record_get(&record, "fps"), POSITIVE, settings->frames_per_second);
    record_close(&record);
}

static void read_rgb(Field field, NumberRange range, float out[3])
{
    const Vec3 color = field_color(field, range, vec3(out[0], out[1], out[2]));
    out[0] = color.x;
    out[1] = color.y;
    out[2] = color.z;
}

/* Text that is not a colour, as the name of a choice or of a file is. */
static bool is_name(Field field)
{
    return json_is_string(field.value) && json_string_value(field.value)[0] != '#';
}

static void read_environment(Field field, HelioWorldOptions *world)
{
    if (!field.value)
        return;
    if (field_match(field, ENVIRONMENTS) >= 0) {
        world->environment = field_match(field, ENVIRONMENTS);
    } else if (is_name(field)) {
        HelioError why = {0};
        world->environment = HELIO_ENVIRONMENT_FILE;
        world->environment_path =
            import_find_file(field.document->import, json_string_value(field.value), &why);
        if (!world->environment_path)
            field_fail(field, "must be auto, studio, none, a colour or an image: %s", why.message);
    } else {
        world->environment = HELIO_ENVIRONMENT_COLOR;
        read_rgb(field, NOT_NEGATIVE, world->environment_color);
    }
}

static void read_background(Field field, HelioWorldOptions *world)
{
    if (is_name(field)) {
        world->background = field_choice(field, BACKGROUNDS, world->background);
    } else if (field.value) {
        world->background = HELIO_BACKGROUND_COLOR;
        read_rgb(field, NOT_NEGATIVE, world->background_color);
    }
}

static void read_world(Field field, Scene *scene)
{
    HelioWorldOptions *world = &scene->settings.render.world;
    Record record = record_open(field);
    read_environment(record_get(&record, "environment"), world);
    world->environment_strength =
        field_number(record_get(&record, "strength"), NOT_NEGATIVE, world->environment_strength);
    world->environment_rotation_degrees = field_number(record_get(&record, "rotation"), ANY_NUMBER,
                                                       world->environment_rotation_degrees);
    read_background(record_get(&record, "background"), world);
    world->ground = field_bool(record_get(&record, "ground"), world->ground);

    const Field clay = record_get(&record, "clay");
    world->clay = clay.value != NULL;
    read_rgb(clay, UNIT_RANGE, world->clay_color);

    const Field ambient = record_get(&record, "ambient");
    scene->has_ambient = ambient.value != NULL;
    scene->ambient = field_color(ambient, NOT_NEGATIVE, scene->ambient);
    record_close(&record);
}

static void read_finish(Field field, HelioFinishOptions *finish)
{
    static const NamedValue curves[] = {{"srgb", 0}, {0}};
    Record record = record_open(field);
    finish->tone_mapper =
        field_choice(record_get(&record, "tonemap"), TONE_MAPPERS, finish->tone_mapper);
    finish->exposure = field_number(record_get(&record, "exposure"), (NumberRange){-64, 64, false},
                                    finish->exposure);
    const Field gamma = record_get(&record, "gamma");
    if (json_is_string(gamma.value))
        finish->gamma = (float)field_choice(gamma, curves, 0);
    else
        finish->gamma = field_number(gamma, (NumberRange){0.1, 10, false}, finish->gamma);
    record_close(&record);
}

static HelioSwitch read_switch(Field field, HelioSwitch fallback)
{
    if (!field.value)
        return fallback;
    return field_bool(field, false) ? HELIO_SWITCH_ON : HELIO_SWITCH_OFF;
}

static void read_techniques(Field field, HelioTechniques *set)
{
    Record record = record_open(field);
    set->accel = field_choice(record_get(&record, "accel"), ACCELS, set->accel);
    set->spatial_splits = read_switch(record_get(&record, "spatial_splits"), set->spatial_splits);
    set->schedule = field_choice(record_get(&record, "schedule"), SCHEDULES, set->schedule);
    set->compaction = read_switch(record_get(&record, "compaction"), set->compaction);
    set->material_sort = read_switch(record_get(&record, "material_sort"), set->material_sort);
    set->light_sampling =
        field_choice(record_get(&record, "light_sampling"), LIGHT_SAMPLINGS, set->light_sampling);
    set->lobe = field_choice(record_get(&record, "lobe"), LOBES, set->lobe);
    set->light_samples = field_whole(record_get(&record, "light_samples"), 1,
                                     HELIO_MAX_LIGHT_SAMPLES, set->light_samples);
    set->first_bounce_cache =
        field_bool(record_get(&record, "first_bounce_cache"), set->first_bounce_cache);
    set->roulette = field_bool(record_get(&record, "roulette"), set->roulette);
    set->antialias = field_bool(record_get(&record, "antialias"), set->antialias);
    record_close(&record);
}

void native_read_settings(Record *root)
{
    Scene *scene = root->field.document->import->scene;
    read_render(record_get(root, "render"), &scene->settings);
    read_world(record_get(root, "world"), scene);
    read_finish(record_get(root, "finish"), &scene->settings.finish);
    read_techniques(record_get(root, "techniques"), &scene->settings.render.techniques);
}
