#include "import/native/native.h"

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
    document_check_memory(field.document, array_push(&camera->keys, pose));
}

static void read_keys(Record *record, Camera *camera)
{
    CameraKey pose = read_pose(record, (CameraKey){.up = {0, 1, 0}});
    const Field keys = record_get(record, "keys");
    const size_t count = field_length(keys);
    if (count == 0)
        add_key(record->field, camera, pose);
    for (size_t i = 0; i < count; i++) {
        Record key = record_open(field_item(keys, i));
        pose.time = native_key_time(&key, i == 0 ? -INFINITY : pose.time);
        pose = read_pose(&key, pose);
        add_key(key.field, camera, pose);
        record_close(&key);
    }
}

static void read_camera(Field field)
{
    Scene *scene = field.document->import->scene;
    Record record = record_open(field);
    Camera camera = {0};
    const char *name = field_text(record_get(&record, "name"), NULL);
    if (name) {
        camera.name = scene_keep_name(scene, name, strlen(name));
        document_check_memory(field.document, camera.name != NULL);
    }
    read_keys(&record, &camera);
    camera.stepped = native_is_stepped(&record);
    camera.fov_degrees =
        field_number(record_get(&record, "fov"), (NumberRange){0, 180, true}, DEFAULT_FOV_DEGREES);
    camera.orthographic_height =
        field_number(record_get(&record, "orthographic_height"), POSITIVE, 0.0);
    camera.aperture = field_number(record_get(&record, "aperture"), NOT_NEGATIVE, 0.0);
    camera.focus_distance = field_number(record_get(&record, "focus_distance"), POSITIVE, 0.0);
    record_close(&record);
    if (field.document->failed ||
        !document_check_memory(field.document, array_push(&scene->cameras, camera)))
        array_free(&camera.keys);
}

void native_read_cameras(Field cameras)
{
    const size_t count = field_length(cameras);
    for (size_t i = 0; i < count; i++)
        read_camera(field_item(cameras, i));
}
