#include "viewer.h"

#include <math.h>
#include <time.h>

/* A page asks for the next frame as soon as it has one, so this long a silence means it closed. */
#define PAGE_ABSENCE_SECONDS 0.5

void viewer_init(Viewer *viewer, const Request *request, HelioScene *scene)
{
    *viewer = (Viewer){
        .request = request,
        .start = settings_from_command_line(request),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .serial = 1,
        .scene = scene,
        .next_scene = scene,
        .version = 1,
        .changes = EDIT_SETUP,
        .next_look = 1,
        .page_time = -INFINITY,
    };
    viewer->settings = settings_make(scene, &viewer->start, &viewer->chosen);
}

void viewer_free(Viewer *viewer)
{
    helio_scene_destroy(viewer->next_scene);
    json_decref(viewer->scene_facts);
    name_set_free(&viewer->camera_names);
    name_set_free(&viewer->warnings);
    picture_release(viewer->picture);
    free(viewer->frame.encoded.bytes);
}

void viewer_lock(Viewer *viewer)
{
    pthread_mutex_lock(&viewer->lock);
}

void viewer_unlock(Viewer *viewer)
{
    pthread_mutex_unlock(&viewer->lock);
}

bool viewer_wait(Viewer *viewer, double deadline)
{
    if (isinf(deadline))
        return pthread_cond_wait(&viewer->changed, &viewer->lock) == 0;
    const struct timespec time = monotonic_deadline(deadline);
    return pthread_cond_clockwait(&viewer->changed, &viewer->lock, CLOCK_MONOTONIC, &time) == 0;
}

void viewer_announce(Viewer *viewer)
{
    viewer->serial++;
    pthread_cond_broadcast(&viewer->changed);
}

bool viewer_is_watched(const Viewer *viewer)
{
    return viewer->waiting_pages > 0 ||
           monotonic_seconds() < viewer->page_time + PAGE_ABSENCE_SECONDS;
}

void viewer_stop(Viewer *viewer)
{
    viewer->is_stopping = true;
    if (viewer->renderer)
        helio_renderer_interrupt(viewer->renderer);
    viewer_announce(viewer);
}

static void change_look(Viewer *viewer)
{
    viewer->look++;
    viewer->look_time = monotonic_seconds();
}

/* Pages are not told here, as the next frame tells them and a reply now would delay that frame. */
void viewer_note_changes(Viewer *viewer, unsigned changes)
{
    if (changes & EDIT_FINISH)
        change_look(viewer);
    changes &= ~(unsigned)EDIT_FINISH;
    viewer->version += changes != 0;
    viewer->changes |= changes;
    if (changes & viewer->interrupting)
        helio_renderer_interrupt(viewer->renderer);
    pthread_cond_broadcast(&viewer->changed);
}

unsigned viewer_put_settings(Viewer *viewer, const Settings *given)
{
    const Settings before = viewer->settings;
    viewer->settings = settings_make(viewer->scene, given, &viewer->chosen);
    return settings_compare(&before, &viewer->settings);
}

void viewer_put_picture(Viewer *viewer, Picture *picture)
{
    picture_release(viewer->picture);
    viewer->picture = picture;
    change_look(viewer);
    pthread_cond_broadcast(&viewer->changed);
}

bool viewer_has_full_picture(const Viewer *viewer)
{
    const Picture *picture = viewer->picture;
    return picture && !picture->facts.is_preview && picture->facts.version == viewer->version;
}

bool viewer_is_at_rest(const Viewer *viewer)
{
    return viewer_has_full_picture(viewer) &&
           (viewer->picture->facts.is_finished || viewer->is_paused);
}
