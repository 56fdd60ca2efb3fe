#include "loader.h"

#include "escape.h"
#include "plain_color.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static void keep_warning(void *warnings, HelioLogLevel level, const char *text)
{
    if (level != HELIO_LOG_WARNING)
        return;
    json_array_append_new(warnings, escape_text(text));
    message_send_log(NO_JOB, level, text);
}

/* Makes the kernel's out-of-memory killer choose a loader before the supervisor. */
static void volunteer_for_killing(void)
{
    FILE *file = fopen("/proc/self/oom_score_adj", "we");
    if (file) {
        fputs("1000", file);
        fclose(file);
    }
}

void loader_release(const Child *child)
{
    send(child->socket, "", 1, MSG_NOSIGNAL);
}

/* The socket of a supervisor that is killed closes a moment before its children are killed too, and
 * that must not pass for a release. */
static void wait_for_release(void)
{
    static bool is_released;
    char byte = 0;
    is_released = is_released || TEMP_FAILURE_RETRY(recv(CHILD_SOCKET, &byte, 1, 0)) == 1;
    if (!is_released)
        _exit(EXIT_FAILED);
}

static bool check_not_overwritten(const Request *request, const HelioScene *scene,
                                  HelioError *error)
{
    const char *path = NULL;
    for (size_t i = 0; (path = helio_scene_list(scene, HELIO_SCENE_FILES, i)); i++)
        if (path_is_same_file(path, request->stats_path))
            return fail(error, HELIO_BAD_INPUT,
                        "%s: this would overwrite an input; give --stats another name", path);
    return true;
}

static bool pack(const LoaderTask *task, HelioScene *scene, const BatchRequest *drawn, Shoot *shoot,
                 const HelioLog *log, HelioError *error)
{
    HelioDeviceOptions device = shoot->plan->options.device;
    device.kind = task->kind;
    device.thread_count = task->thread_count;
    return (!drawn->has_plain_color || !plain_color_suits(scene, task->folder->asset->path) ||
            plain_color_apply(scene, drawn->plain_color, error)) &&
           shoot_place(shoot, scene, error) &&
           shoot_pack(shoot, scene, &device, log, CHILD_FILE, error);
}

/* The process ends straight after, which frees the scene quicker than destroying it would. */
static MessageKind load(const LoaderTask *task, Message *message)
{
    HelioError *error = &message->error;
    const Folder *folder = task->folder;
    const Plan *plan = folder->plan;
    json_t *warnings = json_array();
    const HelioLog log = {keep_warning, warnings};
    Shoot shoot;
    Shot first;
    if (!shoot_begin(plan, folder->asset, &log, &shoot, error) ||
        !shoot_take(&shoot, 0, &first, error))
        return MESSAGE_FAILED;
    HelioLoadOptions load_options = first.request.settings.load;
    load_options.thread_count = task->thread_count;
    HelioScene *scene = helio_scene_load(folder->asset->path, &load_options, error);
    const char *path = folder->asset->path;
    message->has_searched = !scene || path[helio_path_on_disk(path)] ||
                            helio_scene_list(scene, HELIO_SCENE_SEARCHED, 0);
    if (!scene)
        return MESSAGE_FAILED;
    if (!check_not_overwritten(plan->request, scene, error))
        return MESSAGE_FATAL;
    const char *warning = NULL;
    for (size_t i = 0; (warning = helio_scene_list(scene, HELIO_SCENE_WARNINGS, i)); i++)
        keep_warning(warnings, HELIO_LOG_WARNING, warning);
    if (folder_is_current(folder, scene)) {
        wait_for_release();
        return folder_restore(folder, error) ? MESSAGE_SKIPPED : MESSAGE_FAILED;
    }
    if (!pack(task, scene, &first.request.batch, &shoot, &log, error))
        return MESSAGE_FAILED;
    wait_for_release();
    if (!folder_claim(folder, scene, &shoot, warnings, error))
        return error->status == HELIO_IO_ERROR ? MESSAGE_FATAL : MESSAGE_FAILED;
    return MESSAGE_LOADED;
}

static void run(const void *context)
{
    const LoaderTask *task = context;
    volunteer_for_killing();
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + task->niceness);
    /* The supervisor watches only this process. The library's helper program obeys this limit. */
    const rlim_t most_bytes = task->most_bytes < 0x1p63 ? (rlim_t)task->most_bytes : RLIM_INFINITY;
    setrlimit(RLIMIT_RSS, &(struct rlimit){most_bytes, most_bytes});
    Message message = {0};
    message.kind = load(task, &message);
    wait_for_release();
    message_send(&message);
}

bool loader_start(Child *child, const LoaderTask *task, int pack)
{
    return child_start(child, "helio-load", pack, run, task);
}
