/* The top level of a scene in our own format. */
#include "import/native/native.h"

#include "import/model.h"
#include "scene/upright.h"

/* A file with lights or emitters of its own gets no environment unless it names one. */
static void settle_environment(const NativeReader *reader, const json_t *root)
{
    const json_t *world = json_object_get(root, "world");
    const bool given = json_object_get(world, "env") || json_object_get(world, "environment");
    if (!given && reader->has_own_light)
        reader->import->scene->settings.render.world.environment = HELIO_ENVIRONMENT_NONE;
}

/* A file that sets neither lights nor an exposure is metered for the emitters of its models. */
static void settle_exposure(const NativeReader *reader, const json_t *root)
{
    if (!reader->has_own_light && !json_object_get(json_object_get(root, "render"), "exposure"))
        import_meter_lights(reader->import);
}

bool native_json_read(const Import *import, json_t *root)
{
    if (!native_check_document(import, root))
        return false;
    NativeReader reader = {.import = import, .default_material = NO_INDEX};
    Record top = record_open((Field){{import, ""}, root});
    record_get(&top, "heliograph"); /* This makes it a known key. */
    field_text(record_get(&top, "$schema"), NULL);
    native_read_settings(&top);
    native_read_cameras(record_get(&top, "cameras"));
    native_read_materials(&reader, record_get(&top, "materials"));
    native_read_objects(&reader, record_get(&top, "objects"));
    native_read_lights(&reader, record_get(&top, "lights"));
    record_close(&top);
    settle_environment(&reader, root);
    if (!import_failed(import))
        settle_exposure(&reader, root);
    model_cache_free(&reader.cache);
    map_free(&reader.material_indices);
    return !import_failed(import);
}

void native_light_strength(Record *record, Light *light)
{
    const Vec3 color = field_color(record_get(record, "color"), NOT_NEGATIVE, vec3_splat(1.0f));
    const double intensity = record_number(record, "intensity", NOT_NEGATIVE, 1.0);
    light_set_strength(light, color, (float)intensity);
}

const char *native_name(Record *record)
{
    return import_keep_name(record->field.place.import,
                            field_text(record_get(record, "name"), NULL));
}

HelioUpAxis native_up_axis(const Record *record)
{
    return scene_up_axis(record->field.place.import->scene, HELIO_UP_AUTO);
}

bool native_is_stepped(Record *record)
{
    static const NamedValue choices[] = {{"linear", false}, {"step", true}, {0}};
    return field_choice(record_get(record, "interpolation"), choices, false);
}

double native_key_time(Record *key, double previous)
{
    const Field field = field_required(record_get(key, "time"), "the key's time in seconds");
    const double time = field_number(field, ANY_NUMBER, 0.0);
    if (time <= previous)
        field_fail(field, "must be later than the key before, at %g; put the keys in order",
                   previous);
    return time;
}
