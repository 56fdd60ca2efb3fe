#include "base/guest.h"

#include "base/error.h"

#include <fenv.h>
#include <semaphore.h>
#include <string.h>

/* Tracing takes about 200 KB of stack, and so does parsing the most deeply nested JSON. The rest of
 * the first number is a margin for drivers, decoders and sanitizers. */
#define LEAST_STACK_BYTES ((size_t)1 << 20)
#define THREAD_STACK_BYTES ((size_t)8 << 20)

/* One call of a public function. */
typedef struct Call {
    GuestWork work;
    void *context;
    fenv_t host_environment;

    /* A helper thread and the caller take turns. The helper hands over a callback to run, or NULL
     * when the work is done. */
    bool has_helper;
    sem_t callers_turn, helpers_turn;
    GuestWork callback;
    void *callback_context;
} Call;

/* The call that this thread is working on. It is NULL while the host's own code runs. */
static _Thread_local Call *current_call;

int guest_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    const int failure = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return failure;
}

/* A coroutine's stack lies outside its thread's. Its size is unknown, so it counts as small. */
static bool has_enough_stack(void)
{
    static _Thread_local void *lowest;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    const uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return room >= LEAST_STACK_BYTES && room <= size;
}

static void enter_library(fenv_t *host_environment)
{
    fegetenv(host_environment);
    fesetenv(FE_DFL_ENV);
}

void guest_run_in_place(GuestWork work, void *context)
{
    fenv_t host_environment;
    enter_library(&host_environment);
    work(context);
    fesetenv(&host_environment);
}

static void run_call(Call *call)
{
    memory_refused_bytes = 0;
    current_call = call;
    enter_library(&call->host_environment);
    call->work(call->context);
    fesetenv(&call->host_environment);
    current_call = NULL;
}

static void wait_for_turn(sem_t *turn)
{
    while (sem_wait(turn) != 0) /* A signal interrupts the wait. */
        continue;
}

static void *run_helper(void *argument)
{
    Call *call = argument;
    run_call(call);
    call->callback = NULL;
    sem_post(&call->callers_turn);
    return NULL;
}

static void run_on_helper(Call *call, HelioError *error)
{
    sem_init(&call->callers_turn, 0, 0);
    sem_init(&call->helpers_turn, 0, 0);
    pthread_t helper;
    const int failure = guest_start_thread(&helper, run_helper, call);
    if (failure) {
        error_write(error, HELIO_OUT_OF_MEMORY,
                    "cannot start a thread (%s); call from one that has 2 MB of stack",
                    strerror(failure));
    } else {
        for (wait_for_turn(&call->callers_turn); call->callback;
             wait_for_turn(&call->callers_turn)) {
            call->callback(call->callback_context);
            sem_post(&call->helpers_turn);
        }
        pthread_join(helper, NULL);
    }
    sem_destroy(&call->helpers_turn);
    sem_destroy(&call->callers_turn);
}

void guest_run(GuestWork work, void *context, HelioError *error)
{
    Call call = {.work = work, .context = context, .has_helper = !has_enough_stack()};
    if (call.has_helper)
        run_on_helper(&call, error);
    else
        run_call(&call);
}

void guest_call_host(GuestWork callback, void *context)
{
    Call *call = current_call;
    if (!call) {
        callback(context);
    } else if (call->has_helper) {
        call->callback = callback;
        call->callback_context = context;
        sem_post(&call->callers_turn);
        wait_for_turn(&call->helpers_turn);
    } else {
        current_call = NULL;
        fesetenv(&call->host_environment);
        callback(context);
        enter_library(&call->host_environment);
        current_call = call;
    }
}
