#include "src/os/process.h"

#include "src/os/file.h"
#include "src/os/posix/signal_calls.h"
#include "src/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#ifndef CPU_COUNT
extern int sched_getaffinity(pid_t, size_t, void *);
#define GPUC_PROCESSOR_SET void
#else
#define GPUC_PROCESSOR_SET cpu_set_t
#endif
/* Linux's numbers, which strict C hides. */
enum { GPUC_F_SETOWN = 8, GPUC_F_SETSIG = 10, GPUC_F_DUPFD_CLOEXEC = 1030, GPUC_O_ASYNC = 020000 };

/* Nothing is written to the lifeline: its closing kills the child's process group. */
enum { GPUC_PIPE_COMMANDS, GPUC_PIPE_REPORTS, GPUC_PIPE_LIFELINE, GPUC_PIPE_COUNT };

struct gpuc_child {
    pid_t id;
    int pipes[GPUC_PIPE_COUNT];
    bool hung_up, reaped;
};

/* How this process began. */
static struct {
    gpuc_names arguments, environment;
    gpuc_text folder;
    bool has_parent;
    int pipes[GPUC_PIPE_COUNT];
} gpuc_origin;

/* Runs before main and the user's constructors, which may change all this or start programs of their own. */
GPUC_IMPL_BEFORE_START(gpuc_note_origin)
{
    int *pipes = gpuc_origin.pipes;
    gpuc_origin.has_parent = gpuc_claim_child_pipes(pipes, GPUC_PIPE_COUNT);
    /* A child that has lost its pipes stays a child, and fails: as a parent it would start endless copies. */
    for (int i = 0; gpuc_origin.has_parent && i < GPUC_PIPE_COUNT; i++)
        if (fcntl(pipes[i], F_SETFD, FD_CLOEXEC) != 0) pipes[i] = -1;
    if (gpuc_origin.has_parent) return;
    gpuc_text words = GPUC_ZEROED;
    if (gpuc_os_read_file("/proc/self/cmdline", SIZE_MAX, &words))
        for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
            *GPUC_PUSH(char *, gpuc_origin.arguments) = gpuc_copy_string(words.data + at);
    gpuc_text_free(&words);
    for (char **entry = environ; entry && *entry; entry++)
        *GPUC_PUSH(char *, gpuc_origin.environment) = gpuc_copy_string(*entry);
    gpuc_os_real_path(".", &gpuc_origin.folder);
}

/* Tests and shells use the low numbers freely, so a descriptor moves above them if the limit allows. */
static int gpuc_move_descriptor(int low)
{
    const int high = fcntl(low, GPUC_F_DUPFD_CLOEXEC, 32);
    if (high < 0)
        fcntl(low, F_SETFD, FD_CLOEXEC);
    else
        close(low);
    return high < 0 ? low : high;
}

static bool gpuc_open_pipe(int *reader, int *writer)
{
    int ends[2];
    if (pipe(ends) != 0) return false;
    *reader = gpuc_move_descriptor(ends[0]);
    *writer = gpuc_move_descriptor(ends[1]);
    return true;
}

static void gpuc_close_pipes(const int *pipes)
{
    for (int i = 0; i < GPUC_PIPE_COUNT; i++)
        if (pipes[i] >= 0) close(pipes[i]);
}

/* Runs between fork and exec, so it may not allocate. */
static void gpuc_become_child(const char *program, char *const *arguments, char *const *environment,
                              const int *pipes, pid_t parent)
{
    static const char complaint[] = "gpucheck: cannot run this program again in its first working folder\n";
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
    fcntl(pipes[GPUC_PIPE_LIFELINE], GPUC_F_SETOWN, -getpid());
    fcntl(pipes[GPUC_PIPE_LIFELINE], GPUC_F_SETSIG, SIGKILL);
    fcntl(pipes[GPUC_PIPE_LIFELINE], F_SETFL, GPUC_O_ASYNC);
    for (int number = 1; number < 32; number++)
        gpuc_set_signal(number, SIG_DFL);
    for (int i = 0; i < GPUC_PIPE_COUNT; i++)
        fcntl(pipes[i], F_SETFD, 0);
    dup2(pipes[GPUC_PIPE_REPORTS], 1);
    dup2(pipes[GPUC_PIPE_REPORTS], 2);
    gpuc_os_valgrind_follow_exec();
    close(0);
    if (open("/dev/null", O_RDONLY) == 0 && getppid() == parent &&
        (!gpuc_origin.folder.data || chdir(gpuc_origin.folder.data) == 0))
        execve(program, arguments, environment);
    gpuc_write_fully(2, complaint, sizeof complaint - 1);
    _exit(127);
}

static pid_t gpuc_fork_child(char *program, const gpuc_names *settings, const gpuc_names *wrapper,
                             const int *pipes)
{
    gpuc_names words = GPUC_ZEROED, environment = GPUC_ZEROED; /* they only borrow their strings */
    char variable[96];
    snprintf(variable, sizeof variable, GPUC_CHILD_VARIABLE "=%d %d %d", pipes[0], pipes[1], pipes[2]);
    *GPUC_PUSH(char *, environment) = variable;
    for (size_t i = 0; i < gpuc_origin.environment.count; i++)
        if (!gpuc_is_overridden(gpuc_origin.environment.items[i], settings, 0))
            *GPUC_PUSH(char *, environment) = gpuc_origin.environment.items[i];
    for (size_t i = 0; i < settings->count; i++)
        if (!gpuc_is_overridden(settings->items[i], settings, i + 1))
            *GPUC_PUSH(char *, environment) = settings->items[i];
    *GPUC_PUSH(char *, environment) = NULL;
    for (size_t i = 0; i < wrapper->count; i++)
        *GPUC_PUSH(char *, words) = wrapper->items[i];
    for (size_t i = 0; i < gpuc_origin.arguments.count; i++)
        *GPUC_PUSH(char *, words) = i == 0 && wrapper->count ? program : gpuc_origin.arguments.items[i];
    *GPUC_PUSH(char *, words) = NULL;
    const pid_t parent = getpid(), id = fork();
    if (id == 0)
        gpuc_become_child(wrapper->count ? wrapper->items[0] : program, words.items, environment.items, pipes,
                          parent);
    free(words.items);
    free(environment.items);
    return id;
}

gpuc_child *gpuc_os_start_child(const gpuc_names *settings, const gpuc_names *wrapper, gpuc_text *why)
{
    gpuc_child ours = {-1, {-1, -1, -1}, false, false};
    int theirs[GPUC_PIPE_COUNT] = {-1, -1, -1};
    gpuc_text program = GPUC_ZEROED;
    /* The real path keeps the process's name; the link still works once a rebuild has replaced the file. */
    if (!gpuc_os_program_path(&program)) gpuc_text_put(&program, "/proc/self/exe");
    if (gpuc_open_pipe(&theirs[GPUC_PIPE_COMMANDS], &ours.pipes[GPUC_PIPE_COMMANDS]) &&
        gpuc_open_pipe(&ours.pipes[GPUC_PIPE_REPORTS], &theirs[GPUC_PIPE_REPORTS]) &&
        gpuc_open_pipe(&theirs[GPUC_PIPE_LIFELINE], &ours.pipes[GPUC_PIPE_LIFELINE]))
        ours.id = gpuc_fork_child(program.data, settings, wrapper, theirs);
    if (ours.id < 0) gpuc_text_put(why, strerror(errno));
    gpuc_text_free(&program);
    gpuc_close_pipes(theirs);
    if (ours.id < 0) {
        gpuc_close_pipes(ours.pipes);
        return NULL;
    }
    fcntl(ours.pipes[GPUC_PIPE_REPORTS], F_SETFL, O_NONBLOCK);
    gpuc_child *child = GPUC_NEW(gpuc_child, 1);
    *child = ours;
    return child;
}

void gpuc_os_tell_child(gpuc_child *child, const void *bytes, size_t size)
{
    gpuc_write_fully(child->pipes[GPUC_PIPE_COMMANDS], bytes, size);
}

bool gpuc_os_hear_child(gpuc_child *child, gpuc_text *heard)
{
    static char bytes[1 << 16];
    const ssize_t size = read(child->pipes[GPUC_PIPE_REPORTS], bytes, sizeof bytes);
    if (size == 0) child->hung_up = true;
    if (size > 0) gpuc_text_append(heard, bytes, (size_t)size);
    return size > 0;
}

void gpuc_os_await_children(gpuc_child *const *children, size_t count, int milliseconds)
{
    struct pollfd *pipes = GPUC_NEW(struct pollfd, count);
    for (size_t i = 0; i < count; i++) {
        /* A process closes its files a moment before it can be reaped. */
        if (children[i]->hung_up) milliseconds = GPUC_MIN(milliseconds, 1);
        pipes[i].fd = children[i]->hung_up ? -1 : children[i]->pipes[GPUC_PIPE_REPORTS];
        pipes[i].events = POLLIN;
    }
    poll(pipes, (nfds_t)count, milliseconds);
    free(pipes);
}

static const char *gpuc_name_signal(int number)
{
    switch (number) {
    case SIGSEGV: return "SIGSEGV (a bad address)";
    case SIGBUS: return "SIGBUS (a bad address)";
    case SIGABRT: return "SIGABRT (an abort or a failed assert)";
    case SIGFPE: return "SIGFPE (an arithmetic fault, such as a division by zero)";
    case SIGILL: return "SIGILL (an illegal instruction)";
    case SIGKILL: return "SIGKILL (killed, perhaps for want of memory)";
    case SIGXCPU: return "SIGXCPU (the limit on processor time)";
    case SIGXFSZ: return "SIGXFSZ (the limit on file size)";
    case SIGTRAP: return "SIGTRAP";
    case SIGPIPE: return "SIGPIPE";
    case SIGALRM: return "SIGALRM";
    case SIGQUIT: return "SIGQUIT";
    case SIGTERM: return "SIGTERM";
    case SIGINT: return "SIGINT";
    default: return NULL;
    }
}

gpuc_child_state gpuc_os_child_state(gpuc_child *child, gpuc_text *how)
{
    int status = 0;
    const pid_t found = waitpid(child->id, &status, WNOHANG);
    if (found == 0) return GPUC_CHILD_ALIVE;
    child->reaped = true;
    kill(-child->id, SIGKILL);
    if (found < 0)
        gpuc_text_put(how, "ended, and another thread took its status");
    else if (!WIFSIGNALED(status))
        gpuc_text_printf(how, "exited with code %d", WEXITSTATUS(status));
    else if (gpuc_name_signal(WTERMSIG(status)))
        gpuc_text_printf(how, "crashed with %s", gpuc_name_signal(WTERMSIG(status)));
    else
        gpuc_text_printf(how, "crashed with signal %d", WTERMSIG(status));
    return found > 0 && status == 0 ? GPUC_CHILD_SUCCEEDED : GPUC_CHILD_FAILED;
}

void gpuc_os_kill_child(gpuc_child *child)
{
    if (child->reaped) return;
    kill(child->id, SIGKILL); /* it may not have made its group yet, or may have left it */
    kill(-child->id, SIGKILL);
}

void gpuc_os_interrupt_child(gpuc_child *child)
{
    if (!child->reaped) kill(child->id, GPUC_TIME_OUT_SIGNAL);
}

void gpuc_os_free_child(gpuc_child *child)
{
    gpuc_os_kill_child(child);
    gpuc_close_pipes(child->pipes);
    free(child);
}

bool gpuc_os_has_parent(void)
{
    return gpuc_origin.has_parent;
}

bool gpuc_os_hear_parent(void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = read(gpuc_origin.pipes[GPUC_PIPE_COMMANDS], (char *)bytes + done, size - done);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool gpuc_os_tell_parent(const void *bytes, size_t size)
{
    return gpuc_write_fully(gpuc_origin.pipes[GPUC_PIPE_REPORTS], bytes, size);
}

void gpuc_os_reclaim_output(void)
{
    fflush(stdout);
    fflush(stderr);
    dup2(gpuc_origin.pipes[GPUC_PIPE_REPORTS], 1);
    dup2(gpuc_origin.pipes[GPUC_PIPE_REPORTS], 2);
}

uint32_t gpuc_os_processors(void)
{
    unsigned long allowed[128] = {0};
    uint32_t count = 0;
    if (sched_getaffinity(0, sizeof allowed, (GPUC_PROCESSOR_SET *)(void *)allowed) == 0)
        for (size_t i = 0; i < GPUC_COUNT_OF(allowed); i++)
            count += (uint32_t)__builtin_popcountl(allowed[i]);
    return GPUC_MAX(count, 1);
}

bool gpuc_os_at_any_exit(void (*handler)(void))
{
    return atexit(handler) == 0 && at_quick_exit(handler) == 0;
}

bool gpuc_os_has_sanitizer(void)
{
    void *program = gpuc_os_library(NULL, NULL);
    return program && gpuc_os_symbol(program, "__sanitizer_set_report_path");
}
