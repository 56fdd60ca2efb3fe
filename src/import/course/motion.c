/* An object's poses: its frames, which are separate stills, and the keywords for motion blur. */
#include "import/course/course.h"

/* An end pose is reached after this many seconds, as the shutter closes. */
#define END_POSE_TIME 1.0

static Key *last_key(const CourseObject *object)
{
    return &object->track.keys.items[object->track.keys.count - 1];
}

static bool begin_frame(CourseObject *object, const Entry *entry)
{
    Key key = *last_key(object);
    if (!course_frame_time(entry, !object->has_frames, key.time, &key.time))
        return false;
    if (!object->has_frames)
        object->track.keys.count = 0;
    object->has_frames = true;
    return import_push(entry->place.import, &object->track.keys, key);
}

static bool set_change(const Entry *entry, bool is_goal, CourseChange *change)
{
    change->is_goal = is_goal;
    return entry_point(entry, &change->amount);
}

bool course_set_motion(CourseObject *object, const Entry *entry)
{
    if (entry_is(entry, "TRANS"))
        return entry_point(entry, &last_key(object)->translation);
    if (entry_is(entry, "ROTAT"))
        return entry_point(entry, &last_key(object)->degrees);
    if (entry_is(entry, "SCALE"))
        return entry_spread(entry, &last_key(object)->scale);
    if (entry_is(entry, "FRAME"))
        return begin_frame(object, entry);
    if (entry_is(entry, "BLUR ISMOVE"))
        return entry_switch(entry, &object->blur);
    if (entry_is(entry, "SPEED") && entry->number_count == 1)
        return true; /* A speed toward an end pose is ignored, as the pose is always reached. */
    if (entry_is(entry, "MOTION MOVE MBV ATRANS SPEED VELOCITY"))
        return set_change(entry, false, &object->move);
    if (entry_is(entry, "MOVETO MOVEGOAL TRANSEND TRANSDST TRANSGOAL"))
        return set_change(entry, true, &object->move);
    if (entry_is(entry, "AROTAT ROTATEND ROTATDST ROTATGOAL"))
        return set_change(entry, !entry_is(entry, "AROTAT"), &object->turn);
    if (entry_is(entry, "ASCALE SCALEEND SCALEDST SCALEGOAL"))
        return set_change(entry, !entry_is(entry, "ASCALE"), &object->growth);
    return entry_unknown(entry, "an object");
}

static Point apply_change(Point start, CourseChange change)
{
    return change.is_goal ? change.amount : point_add(start, change.amount);
}

static bool add_end_pose(CourseObject *object)
{
    const Key start = *last_key(object);
    const Key end = {
        .time = start.time + END_POSE_TIME,
        .translation = apply_change(start.translation, object->move),
        .degrees = apply_change(start.degrees, object->turn),
        .scale = apply_change(start.scale, object->growth),
    };
    return import_push(object->place.import, &object->track.keys, end);
}

static bool settle_track(CourseObject *object)
{
    Track *track = &object->track;
    if (object->blur == HELIO_SWITCH_OFF)
        track->keys.count = 1;
    else if (track->keys.count == 1)
        return add_end_pose(object);
    else
        track->stepped = object->blur == HELIO_SWITCH_AUTO;
    return true;
}

/* Detects objects that were copied and moved, but kept the original's end pose. The author of such
 * a scene had motion blur switched off. */
static bool share_a_goal(const CourseObject *a, const CourseObject *b)
{
    return a->move.is_goal && b->move.is_goal && point_equals(a->move.amount, b->move.amount) &&
           !point_equals(a->track.keys.items[0].translation, b->track.keys.items[0].translation);
}

bool course_settle_motion(Course *course)
{
    double shutter = 0.0;
    const CourseObject *previous_mover = NULL;
    const CourseObject *copied = NULL;
    for (size_t i = 0; i < course->objects.count; i++) {
        CourseObject *object = &course->objects.items[i];
        if (!settle_track(object))
            return false;
        if (object->track.stepped || !track_moves(&object->track))
            continue;
        shutter = fmax(shutter, last_key(object)->time);
        if (!copied && previous_mover && share_a_goal(previous_mover, object))
            copied = object;
        previous_mover = object;
    }
    if (copied)
        place_warn(&copied->place,
                   "objects move to the very same place, as if left over from copying, so motion "
                   "blur is off; --shutter %g turns it on",
                   shutter);
    else if (course->camera.blur != HELIO_SWITCH_OFF)
        course->import->scene->settings.render.shutter = shutter;
    return true;
}
