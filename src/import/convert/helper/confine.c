/* A damaged or hostile model may make assimp do anything, so the process first gives up all that it
 * does not need. */
#include "import/convert/helper/helper.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __aarch64__
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE AUDIT_ARCH_X86_64
#endif

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define ALLOW(call)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1),                                         \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Any other call fails. That includes the one by which abort() signals, which then crashes. */
static void filter_system_calls(void)
{
    struct sock_filter steps[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0),
        REFUSE,
        LOAD(nr),
        ALLOW(read),
        ALLOW(write),
        ALLOW(brk),
        ALLOW(mmap),
        ALLOW(mremap),
        ALLOW(munmap),
        ALLOW(futex),
        ALLOW(getrandom),
        ALLOW(rt_sigaction),
        ALLOW(rt_sigprocmask),
        ALLOW(sigaltstack),
        ALLOW(exit_group),
        REFUSE,
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(steps), steps});
}

static uint64_t lower_to_inherited(uint64_t wanted, int resource)
{
    struct rlimit inherited;
    const bool is_lower = getrlimit(resource, &inherited) == 0 && inherited.rlim_cur < wanted;
    return is_lower ? inherited.rlim_cur : wanted;
}

Allowance confine(Request request)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    closefrom(STDOUT_FILENO);
    /* Linux does not enforce RLIMIT_RSS. A batch passes on its cap for each asset through it. */
    const uint64_t usual = helper_memory_limit(request);
    const uint64_t bytes = lower_to_inherited(lower_to_inherited(usual, RLIMIT_AS), RLIMIT_RSS);
    const uint64_t seconds = lower_to_inherited(helper_seconds_limit(request), RLIMIT_CPU);
    setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
    /* The first limit raises SIGXCPU, which is reported, and the second kills. */
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 2});
    /* This keeps files shut even where the system has no filters. */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    filter_system_calls();
    return (Allowance){bytes, seconds, bytes < usual};
}
