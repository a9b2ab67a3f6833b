/* The part of <signal.h> that strict C hides, as Linux lays it out. */
#ifndef GPUC_OS_POSIX_SIGNAL_CALLS_H
#define GPUC_OS_POSIX_SIGNAL_CALLS_H

#include "src/os/posix/posix.h"

#include <signal.h>
#include <spawn.h> /* for sigset_t */

#ifdef SA_NOCLDSTOP
typedef struct sigaction gpuc_signal_action;
#define GPUC_SIGNAL_HANDLER(action) (action).sa_handler
#define GPUC_SA_SIGINFO SA_SIGINFO
#define GPUC_SIG_SETMASK SIG_SETMASK
#else
typedef struct {
    void (*handler)(int);
    sigset_t sa_mask;
    int sa_flags;
    void (*restorer)(void);
} gpuc_signal_action;
#define GPUC_SIGNAL_HANDLER(action) (action).handler
#define GPUC_SA_SIGINFO 4
#define GPUC_SIG_SETMASK 2
extern int sigaction(int, const gpuc_signal_action *, gpuc_signal_action *);
extern int sigprocmask(int, const sigset_t *, sigset_t *);
extern int kill(pid_t, int);
#endif

/* Tells a worker that its time is up. Programs seldom use it, and with no handler it ends them quietly. */
#define GPUC_TIME_OUT_SIGNAL SIGVTALRM

/* Safe in a signal handler, and between fork and exec. */
GPUC_INTERNAL void gpuc_set_signal(int number, void (*handler)(int));

#endif
