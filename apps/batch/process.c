#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Closes every other descriptor. One that was inherited for another asset's packed scene would keep
 * that memory allocated for as long as this child lives. */
static bool keep_only(int socket, int file)
{
    const int kept[] = {socket, file};
    const int count = file < 0 ? 1 : 2;
    int copies[2];
    for (int i = 0; i < count; i++)
        copies[i] = fcntl(kept[i], F_DUPFD, CHILD_SOCKET + count);
    for (int i = 0; i < count; i++)
        if (copies[i] < 0 || dup2(copies[i], CHILD_SOCKET + i) < 0)
            return false;
    closefrom(CHILD_SOCKET + count);
    return true;
}

bool child_start(Child *child, const char *name, int file, void (*run)(const void *context),
                 const void *context)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return false;
    const pid_t parent = getpid();
    const pid_t id = fork();
    if (id == 0) {
        /* A terminal or a scheduler signals every process of a job. The children ignore that, and
         * the supervisor stops them. */
        signal(SIGINT, SIG_IGN);
        signal(SIGTERM, SIG_IGN);
        prctl(PR_SET_NAME, name);
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
            !keep_only(sockets[1], file))
            _exit(EXIT_FAILED);
        run(context);
        _exit(EXIT_OK);
    }
    close(sockets[1]);
    if (id < 0) {
        close(sockets[0]);
        return false;
    }
    *child = (Child){id, sockets[0]};
    return true;
}

int child_end(Child *child)
{
    int status = 0;
    if (child->id == 0)
        return status;
    kill(child->id, SIGKILL);
    (void)TEMP_FAILURE_RETRY(waitpid(child->id, &status, 0));
    close(child->socket);
    *child = (Child){0};
    return status;
}

HelioPath child_describe_end(int status)
{
    if (!WIFSIGNALED(status))
        return path_format("crashed (exit code %d)", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGKILL)
        return path_format("was killed, perhaps for want of memory");
    return path_format("crashed (%s)", strsignal(WTERMSIG(status)));
}

uint64_t process_resident_bytes(pid_t id)
{
    FILE *file = fopen(path_format("/proc/%d/statm", (int)id).text, "re");
    if (!file)
        return 0;
    char line[128];
    const char *second = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

/* ---- Messages ------------------------------------------------------------------------------ */

typedef struct Parcel {
    struct iovec body;
    struct msghdr header;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} Parcel;

static void parcel_start(Parcel *parcel, Order *order)
{
    *parcel = (Parcel){.body = {order, sizeof *order},
                       .header = {.msg_iov = &parcel->body,
                                  .msg_iovlen = 1,
                                  .msg_control = parcel->control,
                                  .msg_controllen = sizeof parcel->control}};
}

bool order_send(int socket, const Order *order, int pack)
{
    Parcel parcel;
    parcel_start(&parcel, (Order *)order);
    struct cmsghdr *rights = (struct cmsghdr *)parcel.control;
    rights->cmsg_len = CMSG_LEN(sizeof pack);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &pack, sizeof pack);
    return sendmsg(socket, &parcel.header, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof *order;
}

bool order_receive(Order *order, int *pack)
{
    Parcel parcel;
    parcel_start(&parcel, order);
    if (TEMP_FAILURE_RETRY(recvmsg(CHILD_SOCKET, &parcel.header, 0)) != sizeof *order)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&parcel.header);
    *pack = -1;
    if (rights)
        memcpy(pack, CMSG_DATA(rights), sizeof *pack);
    return true;
}

void message_send(const Message *message)
{
    if (TEMP_FAILURE_RETRY(send(CHILD_SOCKET, message, sizeof *message, MSG_NOSIGNAL)) < 0)
        _exit(EXIT_FAILED);
}

void message_send_log(uint32_t job, HelioLogLevel level, const char *text)
{
    Message message = {level == HELIO_LOG_NOTE ? MESSAGE_NOTE : MESSAGE_WARNING, .job = job};
    snprintf(message.error.message, sizeof message.error.message, "%s", text);
    message_send(&message);
}

bool message_receive(const Child *child, Message *out)
{
    return TEMP_FAILURE_RETRY(recv(child->socket, out, sizeof *out, 0)) == sizeof *out;
}
