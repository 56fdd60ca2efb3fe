#include "import/native/native.h"

#include "scene/upright.h"

#define DEFAULT_FOV_DEGREES 40.0

/* What `record` leaves out stays as in `pose`. */
static CameraKey read_pose(Record *record, CameraKey pose)
{
    pose.eye = field_point(record_get(record, "eye"), pose.eye);
    pose.look_at = field_point(record_get(record, "look_at"), pose.look_at);
    pose.up = field_direction(record_get(record, "up"), pose.up);
    return pose;
}

static void add_key(Field field, Camera *camera, CameraKey pose)
{
    if (!(point_length(point_sub(pose.look_at, pose.eye)) > 0.0))
        field_fail(field, "\"eye\" and \"look_at\" are the same point; move one of them");
    import_push(field.place.import, &camera->keys, pose);
}

static void read_keys(Record *record, Camera *camera)
{
    CameraKey pose = read_pose(record, (CameraKey){.up = up_direction(native_up_axis(record))});
    camera->has_default_up = !field_member(record->field, "up").value;
    const Field keys = record_get(record, "keys");
    if (field_length(keys) == 0)
        add_key(record->field, camera, pose);
    for (size_t i = 0; i < field_length(keys); i++) {
        Record key = record_open(field_item(keys, i));
        pose.time = native_key_time(&key, i == 0 ? -INFINITY : pose.time);
        pose = read_pose(&key, pose);
        camera->has_default_up &= !field_member(key.field, "up").value;
        add_key(key.field, camera, pose);
        record_close(&key);
    }
}

static void read_camera(Field field)
{
    const Import *import = field.place.import;
    Record record = record_open(field);
    Camera camera = {.name =
                         import_keep_name(import, field_text(record_get(&record, "name"), NULL))};
    read_keys(&record, &camera);
    camera.stepped = native_is_stepped(&record);
    camera.fov_degrees =
        record_number(&record, "fov", (NumberRange){0, 180, true}, DEFAULT_FOV_DEGREES);
    camera.orthographic_height = record_number(&record, "orthographic_height", POSITIVE, 0.0);
    camera.aperture = record_number(&record, "aperture", NOT_NEGATIVE, 0.0);
    camera.focus_distance = record_number(&record, "focus_distance", POSITIVE, 0.0);
    record_close(&record);
    if (!import_push(import, &import->scene->cameras, camera))
        array_free(&camera.keys);
}

void native_read_cameras(Field cameras)
{
    for (size_t i = 0; i < field_length(cameras); i++)
        read_camera(field_item(cameras, i));
}
