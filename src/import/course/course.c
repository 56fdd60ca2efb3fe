#include "import/course/course.h"

Course course_begin(const Import *import)
{
    HelioSceneSettings *settings = &import->scene->settings;
    settings->render.world.environment = HELIO_ENVIRONMENT_NONE;
    settings->frames_per_second = 1.0; /* This makes a frame's number its time. */
    return (Course){.import = import};
}

bool course_is_sky(const Entry *entry)
{
    return entry_is(entry, "BACKGROUNDCOLOR ENVIRONMENT SKYBOX");
}

bool course_set_sky(Course *course, const Entry *entry)
{
    HelioWorldOptions *world = &course->import->scene->settings.render.world;
    if (entry->number_count == 0 && !entry_is(entry, "BACKGROUNDCOLOR")) {
        HelioError why = {0};
        world->environment_path = import_find_file(course->import, entry->text, &why);
        if (world->environment_path)
            world->environment = HELIO_ENVIRONMENT_FILE;
        else
            place_warn(&entry->place, "the sky is left black: %s", why.message);
        return true;
    }
    Vec3 color = {0};
    if (!entry_color(entry, &color))
        return false;
    world->environment = HELIO_ENVIRONMENT_COLOR;
    world->environment_color[0] = color.x;
    world->environment_color[1] = color.y;
    world->environment_color[2] = color.z;
    return true;
}

bool course_frame_time(const Entry *entry, bool is_first, double previous, double *time)
{
    if (!entry_number(entry, time))
        return false;
    return is_first || *time > previous ||
           place_fail(&entry->place, "frame %g comes after frame %g; put the frames in order",
                      *time, previous);
}

bool course_finish(Course *course)
{
    const bool ok = !import_failed(course->import) && course_add_camera(course) &&
                    course_settle_motion(course) && course_add_materials(course) &&
                    course_add_objects(course);
    if (ok)
        course_move_headlamps(course->import);
    map_free(&course->material_indices);
    for (size_t i = 0; i < course->objects.count; i++)
        array_free(&course->objects.items[i].track.keys);
    array_free(&course->objects);
    array_free(&course->materials);
    array_free(&course->camera.camera.keys);
    return ok;
}
