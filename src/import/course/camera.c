/* The camera block, which holds the render settings too. */
#include "import/course/course.h"

#define DEFAULT_HALF_ANGLE 45.0

bool course_open_camera(Course *course, const Place *place)
{
    CourseCamera *block = &course->camera;
    if (block->camera.keys.count > 0)
        place_warn(place, "a second camera takes the place of the first");
    array_free(&block->camera.keys);
    *block = (CourseCamera){
        .place = *place,
        .camera = {.stepped = true, .fov_degrees = 2.0 * DEFAULT_HALF_ANGLE},
        .iterations = course->import->scene->settings.render.samples,
        .samples_per_iteration = 1.0,
    };
    return import_push(course->import, &block->camera.keys, (CameraKey){.up = {0, 1, 0}});
}

static bool check_count(const Entry *entry, double count, double most)
{
    return (count >= 1.0 && count <= most) ||
           place_fail(&entry->place, "%s must be from 1 to %.0f, not %g", entry->keyword, most,
                      count);
}

static bool set_count(const Entry *entry, double most, double *out)
{
    return entry_number(entry, out) && check_count(entry, *out, most);
}

static bool set_resolution(HelioRenderOptions *render, const Entry *entry)
{
    if (!entry_numbers(entry, 2) || !check_count(entry, entry->numbers[0], HELIO_MAX_IMAGE_SIDE) ||
        !check_count(entry, entry->numbers[1], HELIO_MAX_IMAGE_SIDE))
        return false;
    render->width = (uint32_t)entry->numbers[0];
    render->height = (uint32_t)entry->numbers[1];
    return true;
}

/* DEPTH counts the camera's ray too. */
static bool set_depth(HelioRenderOptions *render, const Entry *entry)
{
    double rays = 0.0;
    if (!set_count(entry, LARGEST_COURSE_NUMBER, &rays))
        return false;
    render->max_bounces = (uint32_t)fmin(rays - 1.0, HELIO_MAX_BOUNCES);
    return true;
}

static bool set_half_angle(Camera *camera, const Entry *entry)
{
    double half = 0.0;
    if (!entry_number(entry, &half))
        return false;
    camera->fov_degrees = 2.0 * half;
    return (half > 0.0 && half < 90.0) ||
           place_fail(&entry->place,
                      "FOVY is half the vertical angle of view, so it must be above 0 and below "
                      "90, not %g",
                      half);
}

/* Keeps the base name alone, so that a scene cannot choose where its picture goes. */
static bool set_output_name(const Import *import, const Entry *entry)
{
    const char *name = entry->text;
    for (const char *letter = name; *letter; letter++) {
        if (strchr("/\\:", *letter))
            name = letter + 1;
    }
    name += strspn(name, ".");
    size_t length = strlen(name);
    const char *extension = path_extension(name);
    if (word_is(extension, ".BMP .PNG .JPG .JPEG .HDR .PPM"))
        length -= strlen(extension);
    if (length == 0)
        return true;
    import->scene->settings.output_name = scene_keep_name(import->scene, name, length);
    return import->scene->settings.output_name || error_out_of_memory(import->error);
}

static bool set_diameter(Camera *camera, const Entry *entry)
{
    const bool ok = entry_amount(entry, &camera->aperture);
    camera->aperture /= 2.0;
    return ok;
}

/* DOF is a radius and a distance, or a switch (0 or 1), or a distance alone. */
static bool set_depth_of_field(CourseCamera *block, const Entry *entry)
{
    const double first = entry->numbers[0];
    if (entry->number_count >= 2) {
        block->camera.focus_distance = fmax(entry->numbers[1], 0.0);
        return entry_numbers(entry, 2) && entry_amount(entry, &block->camera.aperture);
    }
    if (first == 0.0 || first == 1.0)
        return entry_switch(entry, &block->lens);
    return entry_amount(entry, &block->camera.focus_distance);
}

static bool begin_frame(CourseCamera *block, const Entry *entry)
{
    Camera *camera = &block->camera;
    CameraKey key = camera->keys.items[camera->keys.count - 1];
    if (!course_frame_time(entry, !block->has_frames, key.time, &key.time))
        return false;
    if (!block->has_frames)
        camera->keys.count = 0;
    block->has_frames = true;
    return import_push(entry->place.import, &camera->keys, key);
}

static bool set_pose(CourseCamera *block, const Entry *entry)
{
    CameraKey *key = &block->camera.keys.items[block->camera.keys.count - 1];
    if (entry_is(entry, "FRAME"))
        return begin_frame(block, entry);
    if (entry_is(entry, "UP"))
        return entry_point(entry, &key->up);
    if (entry_is(entry, "EYE")) {
        block->has_eye = true;
        return entry_point(entry, &key->eye);
    }
    if (entry_is(entry, "VIEW LOOKAT")) {
        block->has_aim = true;
        block->aims_along_view = entry_is(entry, "VIEW");
        return entry_point(entry, &key->look_at);
    }
    return entry_unknown(entry, "the camera");
}

bool course_set_camera(Course *course, const Entry *entry)
{
    CourseCamera *block = &course->camera;
    HelioRenderOptions *render = &course->import->scene->settings.render;
    if (entry_is(entry, "RES"))
        return set_resolution(render, entry);
    if (entry_is(entry, "FOVY"))
        return set_half_angle(&block->camera, entry);
    if (entry_is(entry, "ITERATIONS"))
        return set_count(entry, LARGEST_COURSE_NUMBER, &block->iterations);
    if (entry_is(entry, "SPP"))
        return set_count(entry, LARGEST_COURSE_NUMBER, &block->samples_per_iteration);
    if (entry_is(entry, "DEPTH"))
        return set_depth(render, entry);
    if (entry_is(entry, "FILE"))
        return set_output_name(course->import, entry);
    if (entry_is(entry, "APERTURE APERATURE APERTURERADIUS APER APTR AR LENSRADIUS LENSRAD RADIUS "
                        "DOFR DOFX DOFAPER"))
        return entry_amount(entry, &block->camera.aperture);
    if (entry_is(entry, "LENSDIAMETER"))
        return set_diameter(&block->camera, entry);
    if (entry_is(entry, "FOCAL FOCALD FOCALDIST FOCALDISTANCE FOCUSDISTANCE FOCALLEN FOCALLENGTH "
                        "FOCL FD DOFL DOFY DOFDIST"))
        return entry_amount(entry, &block->camera.focus_distance);
    if (entry_is(entry, "DOF"))
        return set_depth_of_field(block, entry);
    if (entry_is(entry, "BLUR"))
        return entry_switch(entry, &block->blur);
    return set_pose(block, entry);
}

static bool aim_keys(CourseCamera *block)
{
    if (!block->has_eye || !block->has_aim)
        return place_fail(&block->place, "the camera needs EYE, and LOOKAT or VIEW");
    for (size_t i = 0; i < block->camera.keys.count; i++) {
        CameraKey *key = &block->camera.keys.items[i];
        if (block->aims_along_view)
            key->look_at = point_add(key->eye, point_normalize(key->look_at));
        if (!(point_length(point_sub(key->look_at, key->eye)) > 0.0))
            return place_fail(&block->place, "the camera looks nowhere; %s",
                              block->aims_along_view ? "give VIEW a length"
                                                     : "move LOOKAT away from EYE");
    }
    return true;
}

static void settle_lens(CourseCamera *block)
{
    Camera *camera = &block->camera;
    if (block->lens == HELIO_SWITCH_OFF)
        camera->aperture = 0.0;
    if (camera->focus_distance > 0.0 && camera->aperture >= camera->focus_distance) {
        place_warn(&block->place,
                   "an aperture of %g cannot be a lens radius when the focus is %g away, so it is "
                   "ignored; --aperture sets one",
                   camera->aperture, camera->focus_distance);
        camera->aperture = 0.0;
    }
}

bool course_add_camera(Course *course)
{
    CourseCamera *block = &course->camera;
    Scene *scene = course->import->scene;
    if (block->camera.keys.count == 0)
        return true;
    if (!aim_keys(block))
        return false;
    settle_lens(block);
    const double samples = floor(block->iterations) * floor(block->samples_per_iteration);
    if (samples > HELIO_MAX_SAMPLES)
        place_warn(&block->place, "ITERATIONS is cut to the limit of %u", HELIO_MAX_SAMPLES);
    scene->settings.render.samples = (uint32_t)fmin(samples, HELIO_MAX_SAMPLES);
    if (!array_push(&scene->cameras, block->camera))
        return error_out_of_memory(course->import->error);
    block->camera = (Camera){0};
    return true;
}
