/* A program whose tests come from variables, to try the runner with:
 *
 *   PLAN      words of the form suite.name=action. With @ in place of =, it is a device test
 *   MANY      that many device tests, in suites of 100; an early one and the last note the memory in use
 *   IN_MAIN   an action to take in main, before gpuc_main
 *   AFTER_MAIN  one to take after it
 *   GROWS     adds one more test once SCRIPTED_TRIGGER exists
 *   NO_SCRIPTED_BACKEND  leaves out the backend of tests/drivers/scripted_backend.c */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#define GPUCHECK_IMPLEMENTATION
#include "gpucheck.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

GPUC_SOURCE(division, "kernel void divide(global int *v, int by) { v[0] = 7 / by; v[1] = 1; }\n");

static volatile int zero, seven = 7;
static void *volatile held;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static void hang(void)
{
    for (;;)
        pause();
}

static void leave_mark(const char *variable)
{
    FILE *file = fopen(setting(variable), "a");
    if (!file) abort();
    fprintf(file, "%d\n", (int)getpid());
    fclose(file);
}

/* Stops a chain of workers that each take themselves for the supervisor. */
static void limit_processes(void)
{
    struct stat marks;
    leave_mark("MARKS");
    if (stat(setting("MARKS"), &marks) != 0 || marks.st_size > 64) _exit(3);
}

static void transfer(void)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 4);
    GPUC_FILL(v, i, i);
    GPUC_EXPECT_EACH(v, i, i);
}

/* SHAPE is "ROWS COLUMNS FIRST END STEP", with 0 rows for a plain buffer. An element whose index is a
 * multiple of STEP, from FIRST to below END, is too large by 1 + its index % 8. */
static void go_wrong(void)
{
    long rows = 5, columns = 6, first = 8, end = 20, step = 1;
    sscanf(setting("SHAPE"), "%ld %ld %ld %ld %ld", &rows, &columns, &first, &end,
           &step); // NOLINT(cert-err34-c)
    gpuc_buffer *v = rows ? GPUC_MATRIX(int, rows, columns, columns + 3) : GPUC_BUFFER(int, columns);
    GPUC_FILL(v, i, i + (i >= first && i < end && i % step == 0 ? 1 + i % 8 : 0));
    GPUC_EXPECT_EACH(v, i, i);
}

static void *divide_on_host(void *unused)
{
    zero = seven / zero; // NOLINT(clang-analyzer-core.DivideZero)
    return unused;
}

static void divide_on_a_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, divide_on_host, NULL) == 0) pthread_join(thread, NULL);
}

static void divide_in_a_library(void)
{
    int (*divide)(int, int);
    *(void **)&divide = dlsym(dlopen(getenv("DIVIDER"), RTLD_NOW), "divide");
    divide(7, 0);
}

static void divide_in_a_kernel(void)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 2);
    GPUC_LAUNCH(GPUC_KERNEL(division, "divide"), gpuc_1d(1), v, 0);
    GPUC_EXPECT_EACH(gpuc_slice(v, 1, 1), i, 1);
}

static void start_opencl(void)
{
    int (*platforms)(unsigned, void **, unsigned *),
        (*devices)(void *, uint64_t, unsigned, void **, unsigned *);
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW), *platform, *device;
    *(void **)&platforms = dlsym(loader, "clGetPlatformIDs");
    *(void **)&devices = dlsym(loader, "clGetDeviceIDs");
    if (platforms(1, &platform, NULL) != 0 || devices(platform, 0xffffffff, 1, &device, NULL) != 0) abort();
}

static void flood(void)
{
    puts("the first line");
    for (int i = 0; i < 20000; i++)
        printf("%01000d\n", i);
    puts("the last line");
}

static void scribble(void)
{
    char noise[256];
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (char)(255 - i);
    for (int descriptor = 0; descriptor < 256; descriptor++)
        if (write(descriptor, noise, sizeof noise) < 0) continue;
}

static void close_from(int first, int end)
{
    while (first < end)
        close(first++);
}

static void wander(void)
{
    if (chdir("..") != 0 || setenv("TRAIL", getenv("TRAIL") ? "twice" : "once", 1) != 0) abort();
}

static void show_place(void)
{
    char folder[4096];
    GPUC_NOTE("in %s, trail %s", getcwd(folder, sizeof folder), getenv("TRAIL") ? getenv("TRAIL") : "none");
}

static void show_memory(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", 6) == 0) GPUC_NOTE("resident %ld", strtol(line + 6, NULL, 10));
    if (status) fclose(status);
}

/* Every test that takes this lock meanwhile makes the exclusive one fail. */
static void hold_lock(int kind)
{
    const int file = open(setting("MARKS"), O_CREAT | O_RDWR, 0600);
    GPUC_EXPECT(flock(file, kind | LOCK_NB) == 0);
    usleep(150000);
    close(file);
}

/* Passes only if another test is in here at the same time. */
static void meet(void)
{
    leave_mark("MARKS");
    for (int lines = 0; lines < 2; usleep(1000)) {
        FILE *file = fopen(setting("MARKS"), "r");
        lines = 0;
        for (int letter; (letter = fgetc(file)) != EOF;)
            lines += letter == '\n';
        fclose(file);
    }
}

static void check_late(void)
{
    GPUC_EXPECT(true);
}

static void *fail_later(void *unused)
{
    usleep(200000);
    GPUC_FAIL("too late");
    return unused;
}

/* As the threads of a pool do. */
static void *stay_idle(void *unused)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    for (pthread_mutex_lock(&lock);;)
        pthread_cond_wait(&never, &lock);
    return unused;
}

/* As a GPU driver's threads do. It leaves a mark if the process is still there much later. */
static void *poll_for_long(void *unused)
{
    poll(NULL, 0, 2000);
    leave_mark("MARKS");
    return unused;
}

static void *tick(void *unused)
{
    for (;;)
        usleep(10000);
    return unused;
}

static void detach(void *(*work)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0 || pthread_detach(thread) != 0) abort();
}

static void read_past_heap_block(void)
{
    held = calloc(4, 1);
    zero = ((volatile char *)held)[seven] * zero;
    free(held);
    held = NULL;
}

static int tests_run;

#define ON(word, ...)                   \
    if (strcmp(action, word) == 0) do { \
            __VA_ARGS__;                \
            return true;                \
    } while (0)

static void need_fresh(void)
{
    GPUC_NEEDS_FRESH_PROCESS();
    GPUC_EXPECT(tests_run == 0);
}

static void need_alone(void)
{
    GPUC_NEEDS_DEVICE_ALONE();
    hold_lock(LOCK_EX);
}

static void skip_with(const char *reason)
{
    GPUC_SKIP("%s", reason);
}

static void skip(void)
{
    skip_with("not today");
}

static bool misbehave(const char *action)
{
    ON("segv", printf("no newline yet"), *(volatile int *)held = 1);
    ON("exit", exit(0));
    ON("_exit", _exit(0));
    ON("quick_exit", quick_exit(0));
    ON("hang", hang());
    ON("mark", leave_mark("MARKS"));
    ON("divide", divide_on_host(NULL));
    ON("divide-thread", divide_on_a_thread());
    ON("divide-library", divide_in_a_library());
    ON("flood", flood());
    ON("babble", for (;;) puts("and on"));
    ON("scribble", scribble());
    ON("close-all", close_from(0, 256));
    ON("close-high", close_from(3, 256));
    ON("close-output", close_from(0, 3));
    ON("escapes", printf("\033[2J\rFAIL forged.test\n\xff\xc2\x9b é\n"),
       GPUC_FAIL("bell\a\nPASS forged.test"));
    ON("wrong", go_wrong());
    ON("say", puts(setting("TEXT")), GPUC_FAIL("%s", setting("TEXT")));
    ON("say-skip", skip_with(setting("TEXT")));
    ON("child-hangs", if (fork() == 0) leave_mark("MARKS"), hang());
    ON("child-returns", if (fork() != 0) wait(NULL), _exit(0));
    ON("child-fails", if (fork() == 0) GPUC_FAIL("in the child"), _exit(0); wait(NULL));
    ON("child-skips", if (fork() == 0) skip(), _exit(0); wait(NULL));
    ON("late", atexit(check_late));
    ON("late-thread", detach(fail_later));
    ON("idle-thread", detach(stay_idle));
    ON("polling-thread", detach(poll_for_long));
    ON("endless-thread", detach(tick));
    ON("over-read", read_past_heap_block());
    ON("leak", for (int i = 0; i < 9; i++) held = malloc(77); held = NULL);
    ON("overflow", zero = seven * 0x7fffffff);
    ON("trigger", leave_mark("SCRIPTED_TRIGGER"));
    if (strncmp(action, "raise", 5) != 0) return false;
    return raise((int)strtol(action + 5, NULL, 10)) == 0;
}

static bool behave(const char *action)
{
    ON("pass", (void)0);
    ON("fail", GPUC_FAIL("as planned"));
    ON("unbuilt", GPUC_FAIL("k does not build\nerror %d", tests_run % 100));
    ON("skip", skip());
    ON("print", puts("some output"));
    ON("nap", usleep(300000));
    ON("patient", GPUC_TIMEOUT(60));
    ON("hasty", GPUC_TIMEOUT(0.125));
    ON("transfer", transfer());
    ON("unwritten", GPUC_EXPECT(GPUC_READ(uint8_t, GPUC_BUFFER(uint8_t, 1))));
    ON("divide-kernel", divide_in_a_kernel());
    ON("opencl", start_opencl());
    ON("few-processes", limit_processes());
    ON("nested", GPUC_EXPECT(system(setting("NESTED")) == 0)); // NOLINT(cert-env33-c)
    ON("locale", if (!setlocale(LC_ALL, "") || *localeconv()->decimal_point != ',') abort());
    ON("wander", wander());
    ON("place", show_place());
    ON("pid", GPUC_NOTE("pid %d", (int)getpid()));
    ON("seed", GPUC_NOTE("seed %llu", (unsigned long long)gpuc_seed()));
    ON("name", GPUC_NOTE("%s is %s", gpuc_device()->id, gpuc_device()->name));
    ON("memory", show_memory());
    ON("fresh", need_fresh());
    ON("alone", need_alone());
    ON("share", hold_lock(LOCK_SH));
    ON("meet", meet());
    return false;
}

/* "new?" holds until a test has left a mark, "old?" after that, and "?b0" on the device "Card b0". */
static bool holds(const char *condition)
{
    if (*condition == '?') return strstr(gpuc_device()->name, condition + 1) != NULL;
    return (access(setting("MARKS"), F_OK) == 0) == (*condition == 'o');
}

/* Actions may be joined with commas. Those after a condition are taken only if it holds. */
static void act(const char *actions)
{
    char action[64];
    bool applies = true;
    for (int used; sscanf(actions, "%63[^,]%n", action, &used) == 1; actions += used + (actions[used] == ','))
        if (strchr(action, '?'))
            applies = holds(action);
        else if (applies && !behave(action) && !misbehave(action))
            abort();
}

static void body(const void *actions, void *self GPUC_IMPL_MAYBE_UNUSED)
{
    GPUC_EXPECT(true);
    act(actions);
    tests_run++;
}

static void add(const char *suite, const char *name, const char *sign)
{
    gpuc_test test = gpuc_test_of(suite, name, body, sign + 1);
    test.host_only = *sign == '=';
    gpuc_add_test(&test);
}

int main(int argc, char **argv)
{
    char suite[64], name[64];
    act(setting("IN_MAIN"));
    if (!getenv("NO_SCRIPTED_BACKEND")) gpuc_add_backend(gpuc_plugin_backend());
    static char *plan;
    plan = strdup(setting("PLAN"));
    const long many = strtol(setting("MANY"), NULL, 10);
    for (long i = 0; i < many; i++) {
        snprintf(suite, sizeof suite, "many%ld", i / 100);
        snprintf(name, sizeof name, "t%ld", i);
        add(suite, name, i == 1000 || i == many - 1 ? "@transfer,memory" : "@transfer");
    }
    for (const char *word = strtok(plan, " "); word; word = strtok(NULL, " "))
        if (sscanf(word, "%63[^.].%63[^=@]", suite, name) == 2) add(suite, name, strpbrk(word, "=@"));
    if (getenv("GROWS") && access(setting("SCRIPTED_TRIGGER"), F_OK) == 0) add("one", "more", "=pass");
    const int exit_code = gpuc_main(argc, argv);
    act(setting("AFTER_MAIN"));
    return exit_code;
}
