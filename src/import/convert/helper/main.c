/* heliograph-importer: hears a request on its standard input, and answers it there. */
#include "import/convert/helper/helper.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define MESSAGE_SIZE 512
#define MEND "export it again, or as glTF"

/* These are written in advance, since a signal handler may not format text. */
static char memory_message[MESSAGE_SIZE], time_message[MESSAGE_SIZE];

static void write_all(const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(STDIN_FILENO, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            _exit(EXIT_FAILURE);
        done += written > 0 ? (size_t)written : 0;
    }
}

static void read_all(void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(read(STDIN_FILENO, (char *)data + done, size - done));
        if (got <= 0)
            _exit(EXIT_FAILURE);
        done += (size_t)got;
    }
}

static _Noreturn void answer(bool is_failure, const char *text, Bytes binary)
{
    signal(SIGXCPU, SIG_IGN); /* Its handler would put a second answer inside this one. */
    const Answer header = {is_failure, strlen(text), binary.size};
    write_all(&header, sizeof header);
    write_all(text, header.text_size);
    write_all(binary.data, binary.size);
    _exit(EXIT_SUCCESS);
}

void fail(const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    answer(true, message, (Bytes){0});
}

void fail_for_memory(void)
{
    answer(true, memory_message, (Bytes){0});
}

void *allocate(size_t count, size_t item_size)
{
    void *memory = calloc(count + 1, item_size);
    require_memory(memory);
    return memory;
}

static void *allocate_for_json(size_t size)
{
    void *memory = malloc(size);
    require_memory(memory);
    return memory;
}

static void report_signal(int number)
{
    const char *crash =
        "damaged, or beyond what the reader understands, which crashed on it; " MEND;
    answer(true,
           number == SIGXCPU ? time_message
           : errno == ENOMEM ? memory_message
                             : crash,
           (Bytes){0});
}

/* The handler has a stack of its own, since endless recursion is one way to crash. */
static void catch_signals(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_handler = report_signal, .sa_flags = SA_ONSTACK};
    const int numbers[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

int main(void)
{
    if (isatty(STDIN_FILENO)) {
        fputs(HELPER_NAME " is a part of Heliograph's library, and not a command\n", stderr);
        return 2;
    }
    Request request;
    read_all(&request, sizeof request);
    const Allowance allowed = confine(request);
    snprintf(memory_message, MESSAGE_SIZE, "reading it takes over the %.0f MiB allowed; %s",
             (double)allowed.bytes / (1 << 20),
             allowed.is_set_by_host ? "allow more with --asset-memory in a batch, or with ulimit"
                                    : "it may be damaged, so " MEND);
    snprintf(time_message, MESSAGE_SIZE,
             "reading it takes over the %.0f s allowed; it may be damaged, so " MEND,
             (double)allowed.seconds);
    catch_signals();
    json_set_alloc_funcs(allocate_for_json, free);

    const Bytes model = {allocate(request.size, 1), request.size};
    read_all(model.data, model.size);
    Document document = document_create();
    if (request.format == CONVERTED_3MF) {
        FILE *stream = fmemopen(model.data, model.size, "rb");
        require_memory(stream);
        three_mf_convert(&document, stream);
    } else {
        assimp_convert(&document, request.format, model);
    }
    json_append(document.root, "buffers",
                json_pack("{sI}", "byteLength", (json_int_t)document.binary.count));
    const char *text = json_dumps(document.root, JSON_COMPACT);
    require_memory(text);
    answer(false, text, (Bytes){document.binary.items, document.binary.count});
}
