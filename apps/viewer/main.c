/* heliograph-view, which "heliograph view" starts with its own command line. */
#include "encoder.h"
#include "program.h"
#include "report.h"
#include "server.h"
#include "session.h"
#include "stopping.h"
#include "watcher.h"

typedef struct Task {
    void *(*run)(void *state);
    void *state;
    pthread_t thread;
} Task;

/* Renders on this thread until the viewer stops. */
static bool serve(Session *session, Server *server, FileWatcher *watcher, HelioError *error)
{
    Viewer *viewer = watcher->viewer = session->viewer;
    /* With two encoders, a slow PNG does not delay a preview, and encoding keeps up with a GPU. */
    Task tasks[] = {
        {watcher_run, .state = watcher},
        {encoder_run, .state = viewer},
        {encoder_run, .state = viewer},
    };
    const size_t count = sizeof tasks / sizeof *tasks;
    size_t started = 0;
    stopping_catch_signals();
    while (started < count && pthread_create(&tasks[started].thread, NULL, tasks[started].run,
                                             tasks[started].state) == 0)
        started++;
    const bool ok =
        (started == count || fail(error, HELIO_OUT_OF_MEMORY, "cannot start threads")) &&
        server_start(server, viewer, error);
    if (ok && !viewer->request->view.no_browser)
        server_open_browser(server);
    if (ok)
        session_run(session);

    viewer_lock(viewer);
    viewer_stop(viewer);
    viewer_unlock(viewer);
    while (started > 0)
        pthread_join(tasks[--started].thread, NULL);
    return ok;
}

static ExitCode run_viewer(const Request *request)
{
    if (request->command != &view_command) {
        report_error("this program is started by heliograph view");
        return EXIT_WRONG_CALL;
    }
    Server server = {0};
    FileWatcher watcher = {0};
    Viewer viewer = {0};
    Session session = {0};
    HelioError error;
    ExitCode code = server_open(&server, (uint16_t)request->view.port, &error)
                        ? EXIT_OK
                        : report_failure(&error);
    HelioScene *scene = code == EXIT_OK ? watcher_load_first(&watcher, request, &code) : NULL;
    if (scene) {
        viewer_init(&viewer, request, scene);
        if (!session_start(&session, &viewer, &error) ||
            !serve(&session, &server, &watcher, &error))
            code = report_failure(&error);
    }
    server_close(&server);
    session_free(&session);
    viewer_free(&viewer);
    name_set_free(&watcher.paths);
    name_set_free(&watcher.folders);
    return code;
}

int main(int argc, char **argv)
{
    return (int)program_run(argc, argv, run_viewer);
}
