/* Linked with --wrap=execve. Under qemu-user a program cannot run another of its kind, unless the machine has
 * been set up for that, so this has the emulator run it. */
#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_execve(const char *program, const char *const *arguments, const char *const *environment);
int __wrap_execve(const char *program, const char *const *arguments, const char *const *environment);

int __wrap_execve(const char *program, const char *const *arguments, const char *const *environment)
{
    const char *command[256] = {"/usr/bin/qemu-aarch64", "-0", arguments[0], program};
    for (size_t i = 1; arguments[i] && i < 250; i++)
        command[3 + i] = arguments[i];
    return __real_execve(command[0], command, environment);
}
// NOLINTEND(bugprone-reserved-identifier)
