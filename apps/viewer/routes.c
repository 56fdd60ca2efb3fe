#include "routes.h"

#include "command.h"
#include "embedded.h"
#include "status.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The longest wait for a frame. It is short so that a closed page is soon noticed. */
#define LONGEST_WAIT_SECONDS 1.0

static Reply typed_reply(unsigned status, const char *type, struct MHD_Response *response)
{
    if (response)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    return (Reply){status, response};
}

/* Takes `bytes`, which are NULL if memory ran out. */
static Reply owned_reply(const char *type, void *bytes, size_t size)
{
    struct MHD_Response *response =
        bytes ? MHD_create_response_from_buffer(size, bytes, MHD_RESPMEM_MUST_FREE) : NULL;
    if (!response)
        free(bytes);
    return typed_reply(MHD_HTTP_OK, type, response);
}

Reply routes_text(unsigned status, const char *text)
{
    return typed_reply(
        status, "text/plain; charset=utf-8",
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY));
}

/* Releases `root`. */
static char *json_line(json_t *root)
{
    char *line = json_dumps(root, JSON_COMPACT);
    json_decref(root);
    return line;
}

static Reply json_reply(json_t *root)
{
    char *line = json_line(root);
    return owned_reply("application/json", line, line ? strlen(line) : 0);
}

/* 0 if it is missing. */
static double query_number(const Call *call, const char *name)
{
    const char *text = MHD_lookup_connection_value(call->connection, MHD_GET_ARGUMENT_KIND, name);
    const double number = text ? strtod(text, NULL) : 0.0;
    return isfinite(number) ? number : 0.0;
}

/* The renderer works only while some page waits for it. */
static void begin_waiting(Viewer *viewer)
{
    viewer->waiting_pages++;
    pthread_cond_broadcast(&viewer->changed);
}

static void end_waiting(Viewer *viewer)
{
    viewer->waiting_pages--;
    viewer->page_time = monotonic_seconds();
}

/* ---- Routes, each called with the lock held ------------------------------------------------ */

/* Only the latest frame is ever sent, and only when asked for, so none can queue on a slow link. */
static Reply get_frame(const Call *call)
{
    Viewer *viewer = call->viewer;
    const double seen = query_number(call, "after");
    viewer->link_pixel_seconds = query_number(call, "pixelSeconds");
    const double deadline = monotonic_seconds() + LONGEST_WAIT_SECONDS;
    begin_waiting(viewer);
    while ((double)viewer->serial <= seen && !viewer->is_stopping && viewer_wait(viewer, deadline))
        continue;
    end_waiting(viewer);

    const Encoded *image = &viewer->frame.encoded;
    const size_t image_size = (double)viewer->frame.serial > seen ? image->size : 0;
    char *line = json_line(status_of_viewer(viewer));
    const size_t line_size = line ? strlen(line) + 1 : 0;
    char *body = line ? malloc(line_size + image_size) : NULL;
    if (body) {
        memcpy(body, line, line_size);
        body[line_size - 1] = '\n';
        if (image_size > 0)
            memcpy(body + line_size, image->bytes, image_size);
    }
    free(line);
    const Reply reply = owned_reply("application/octet-stream", body, line_size + image_size);
    char serial[24];
    snprintf(serial, sizeof serial, "%" PRIu64, viewer->serial);
    if (reply.response)
        MHD_add_response_header(reply.response, "Heliograph-Serial", serial);
    return reply;
}

static Reply get_options(const Call *call)
{
    (void)call;
    return json_reply(status_of_options());
}

static Reply get_command(const Call *call)
{
    char *line = command_spell(call->viewer->request->operands[0], &call->viewer->settings);
    return owned_reply("text/plain; charset=utf-8", line, line ? strlen(line) : 0);
}

/* A preview is never saved: this waits for the first picture at full size. */
static Reply get_picture(const Call *call)
{
    Viewer *viewer = call->viewer;
    begin_waiting(viewer);
    while (!viewer_has_full_picture(viewer) && !viewer->is_stopping && !viewer->is_stuck)
        viewer_wait(viewer, INFINITY);
    end_waiting(viewer);
    if (!viewer->picture || viewer->picture->facts.is_preview)
        return routes_text(MHD_HTTP_CONFLICT, "there is no picture to save");

    Picture *picture = picture_share(viewer->picture);
    const HelioFinishOptions finish = viewer->settings.values.finish;
    viewer_unlock(viewer);
    Encoded encoded;
    HelioError error;
    const bool ok = picture_encode(picture, call->name, &finish, false, &encoded, &error);
    picture_release(picture);
    viewer_lock(viewer);
    if (!ok)
        return routes_text(MHD_HTTP_INTERNAL_SERVER_ERROR, error.message);
    return owned_reply(strstr(call->name, ".png") ? "image/png" : "image/x-exr", encoded.bytes,
                       encoded.size);
}

/* Replies with the count of edits, by which the page knows the statuses that include its own. */
static Reply acknowledge(const Viewer *viewer)
{
    return json_reply(json_pack("{sI sI}", "version", (json_int_t)viewer->version, "edition",
                                (json_int_t)viewer->edition));
}

static Reply post_settings(const Call *call)
{
    Viewer *viewer = call->viewer;
    HelioError error;
    Settings given = viewer->settings;
    if (!settings_edit(&given, call->body, &viewer->start, &viewer->camera_names, &error))
        return routes_text(MHD_HTTP_BAD_REQUEST, error.message);
    const unsigned changes = viewer_put_settings(viewer, &given);
    viewer->edition++;
    viewer->setting_error.status = HELIO_OK;
    viewer->wants_reload |= (changes & EDIT_SETUP) && viewer->scene_error.status != HELIO_OK;
    viewer_note_changes(viewer, changes);
    if (changes == 0 || changes & EDIT_SETUP) /* No new frame will report it soon. */
        viewer_announce(viewer);
    return acknowledge(viewer);
}

static Reply post_focus(const Call *call)
{
    double x = 0.0;
    double y = 0.0;
    if (json_unpack(call->body, "{sF sF}", "x", &x, "y", &y) != 0 || fmin(x, y) < 0.0 ||
        fmax(x, y) > 1.0)
        return routes_text(MHD_HTTP_BAD_REQUEST, "give x and y, each from 0 to 1");
    Viewer *viewer = call->viewer;
    viewer->click[0] = x;
    viewer->click[1] = y;
    viewer->has_click = true;
    viewer_announce(viewer);
    return acknowledge(viewer);
}

static Reply post_pause(const Call *call)
{
    int is_paused = 0;
    if (json_unpack(call->body, "{sb}", "isPaused", &is_paused) != 0)
        return routes_text(MHD_HTTP_BAD_REQUEST, "give isPaused, as true or false");
    call->viewer->is_paused = is_paused;
    viewer_announce(call->viewer);
    return acknowledge(call->viewer);
}

static Reply post_quit(const Call *call)
{
    viewer_stop(call->viewer);
    return acknowledge(call->viewer);
}

typedef struct Route {
    const char *method;
    const char *name;
    Reply (*answer)(const Call *call);
} Route;

static const Route routes[] = {
    {"GET", "frame", get_frame},         {"GET", "options", get_options},
    {"GET", "command", get_command},     {"GET", "picture.png", get_picture},
    {"GET", "picture.exr", get_picture}, {"POST", "settings", post_settings},
    {"POST", "focus", post_focus},       {"POST", "pause", post_pause},
    {"POST", "quit", post_quit},         {0},
};

Reply routes_answer(const Call *call)
{
    const bool is_get = strcmp(call->method, "GET") == 0;
    for (const Route *route = routes; route->name; route++) {
        if (strcmp(route->method, call->method) != 0 || strcmp(route->name, call->name) != 0)
            continue;
        if (!is_get && !json_is_object(call->body))
            return routes_text(MHD_HTTP_BAD_REQUEST, "the body must be a JSON object");
        viewer_lock(call->viewer);
        const Reply reply = route->answer(call);
        viewer_unlock(call->viewer);
        return reply;
    }
    extern const EmbeddedFile page_files[];
    const EmbeddedFile *file = embedded_find(page_files, call->name[0] ? call->name : "index.html");
    if (is_get && file)
        return typed_reply(MHD_HTTP_OK, file->type,
                           MHD_create_response_from_buffer(file->size, (void *)file->bytes,
                                                           MHD_RESPMEM_PERSISTENT));
    return routes_text(MHD_HTTP_NOT_FOUND, "the viewer has no such page");
}
