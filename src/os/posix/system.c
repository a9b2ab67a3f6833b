#include "src/os/system.h"

#include "src/os/posix/posix.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

void *gpuc_os_library(const char *name, gpuc_text *why)
{
    /* glibc's loader reads whole words of a library's search path, which Valgrind takes for an error. */
    gpuc_os_valgrind_mute(true);
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    gpuc_os_valgrind_mute(false);
    if (!library) gpuc_text_put(why, dlerror());
    return library;
}

gpuc_function gpuc_os_symbol(void *library, const char *name)
{
    /* ISO C has no cast from an object pointer to a function pointer. */
    void *address = dlsym(library, name);
    gpuc_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

const char *gpuc_os_library_file(gpuc_function function)
{
    /* Strict C hides dladdr and its Dl_info, which is four pointers with the file first. */
    int (*locate)(gpuc_function, const char **) =
        (int (*)(gpuc_function, const char **))gpuc_os_symbol(dlopen(NULL, RTLD_NOW), "dladdr");
    const char *info[4] = GPUC_ZEROED;
    return locate && locate(function, info) ? info[0] : NULL;
}

const char *gpuc_os_variable(const char *name)
{
    return getenv(name);
}

char *const *gpuc_os_environment(void)
{
    static char *const none = NULL;
    return environ ? environ : &none;
}

void gpuc_os_set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

/* glibc's tmpfile ignores TMPDIR. */
FILE *gpuc_os_temporary_file(void)
{
    const char *folder = getenv("TMPDIR");
    gpuc_text path = gpuc_new_text("%s/gpucheck-XXXXXX", folder && *folder ? folder : "/tmp");
    const int descriptor = mkstemp(path.data);
    if (descriptor >= 0) unlink(path.data);
    gpuc_text_free(&path);
    return descriptor >= 0 && fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? fdopen(descriptor, "w+") : NULL;
}

void gpuc_os_sleep(int milliseconds)
{
    poll(NULL, 0, milliseconds);
}

void gpuc_os_yield(void)
{
    sched_yield();
}

uint64_t gpuc_os_process_id(void)
{
    return (uint64_t)getpid();
}

int64_t gpuc_os_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(GPUC_CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static pthread_mutex_t gpuc_os_mutexes[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

void gpuc_os_acquire(gpuc_mutex mutex)
{
    pthread_mutex_lock(&gpuc_os_mutexes[mutex]);
}

void gpuc_os_release(gpuc_mutex mutex)
{
    pthread_mutex_unlock(&gpuc_os_mutexes[mutex]);
}

bool gpuc_os_is_locked(void)
{
    pthread_mutex_t *mutex = &gpuc_os_mutexes[GPUC_DEVICE_MUTEX];
    return pthread_mutex_trylock(mutex) != 0 || pthread_mutex_unlock(mutex) != 0;
}
