/* The supervisor's children, and the messages between them. */
#pragma once

#include "paths.h"

#include <sys/types.h>

/* The descriptors at which a child finds its socket and its file. */
enum {
    CHILD_SOCKET = 3,
    CHILD_FILE,
};

/* The most GPUs that one render process uses. */
#define MAX_DEVICES 16

typedef struct Child {
    pid_t id; /* 0 when there is none. */
    int socket;
} Child;

/* Forks a child that dies with this process, keeps no descriptors but the standard ones, its socket
 * and `file` (unless that is negative), and exits when `run` returns. A failure sets errno. */
bool child_start(Child *child, const char *name, int file, void (*run)(const void *context),
                 const void *context);

/* Kills the child, if it still runs, and gives its wait status. */
int child_end(Child *child);

/* Such as "crashed (Segmentation fault)". */
HelioPath child_describe_end(int status);

uint64_t process_resident_bytes(pid_t id);

/* To the render process, with the descriptor of the packed scene and its shoot. */
typedef struct Order {
    uint32_t job;
    HelioPath folder;
    bool is_retry; /* It failed among other assets, and now has the process to itself. */
} Order;

bool order_send(int socket, const Order *order, int pack);

/* In any thread of the render process. False once the supervisor has gone. */
bool order_receive(Order *order, int *pack);

typedef enum MessageKind {
    MESSAGE_NOTE,
    MESSAGE_WARNING,
    MESSAGE_READY,    /* The device is open. */
    MESSAGE_LOADED,   /* The scene is packed, and its folder claimed. */
    MESSAGE_SKIPPED,  /* The folder is finished already. */
    MESSAGE_PROGRESS, /* The first of these says that a job has begun. */
    MESSAGE_RENDERED, /* All its files are written. */
    MESSAGE_FAILED,
    MESSAGE_FATAL, /* The error would hit every asset, so the run ends. */
} MessageKind;

#define NO_JOB UINT32_MAX

/* To the supervisor. */
typedef struct Message {
    MessageKind kind;
    uint32_t job;           /* From the render process. */
    HelioError error;       /* Or the text of a note or a warning. */
    bool has_searched;      /* From a loader: it had to list folders or a zip file. */
    HelioRenderStats stats; /* When ready or rendered. */
    uint32_t device_count;  /* When ready. */
    double write_seconds;   /* When rendered. */
} Message;

void message_send(const Message *message);
void message_send_log(uint32_t job, HelioLogLevel level, const char *text);

/* False once the child has gone. */
bool message_receive(const Child *child, Message *out);
