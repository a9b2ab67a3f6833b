/* POSIX calls that strict C hides. A feature macro cannot bring them back once the user has included a
 * libc header, so they are declared again here. */
#ifndef GPUC_OS_POSIX_POSIX_H
#define GPUC_OS_POSIX_POSIX_H

#include "src/base/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#ifndef __cplusplus
extern char **environ;
extern long syscall(long, ...);
extern int fileno(FILE *);
extern int mkstemp(char *);
extern FILE *fdopen(int, const char *);
extern int setenv(const char *, const char *, int);
extern int unsetenv(const char *);
extern char *realpath(const char *, char *);
#endif

#ifdef CLOCK_MONOTONIC
#define GPUC_CLOCK_MONOTONIC CLOCK_MONOTONIC
#else
#define GPUC_CLOCK_MONOTONIC 1
extern int clock_gettime(int, struct timespec *);
#endif

/* Waits for room if it must, but not for long after an interruption. */
GPUC_INTERNAL bool gpuc_write_fully(int descriptor, const void *bytes, size_t size);
/* While Valgrind is muted, it sees no error on this thread. */
GPUC_INTERNAL void gpuc_os_valgrind_mute(bool on);
/* Makes Valgrind follow this process through its next exec. Safe between fork and exec. */
GPUC_INTERNAL void gpuc_os_valgrind_follow_exec(void);
/* Whether any thread holds gpuc_os_lock. */
GPUC_INTERNAL bool gpuc_os_is_locked(void);

#endif
