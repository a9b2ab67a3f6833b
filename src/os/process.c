#include "src/os/process.h"

#include <stdlib.h>
#include <string.h>

#define GPUC_DEPTH_VARIABLE "GPUCHECK_WORKER_DEPTH"

long gpuc_os_worker_depth(void)
{
    const char *depth = gpuc_os_variable(GPUC_DEPTH_VARIABLE);
    return depth ? strtol(depth, NULL, 10) % 1000 : 0;
}

bool gpuc_is_overridden(const char *entry, const gpuc_names *settings, size_t first)
{
    for (size_t i = first; i < settings->count; i++)
        if (strncmp(entry, settings->items[i], strcspn(entry, "=") + 1) == 0) return true;
    return false;
}

/* The variable stays set, since a library may hold a second copy of gpucheck that must find it too. The child
 * appends its process id, so that the programs that it starts do not take themselves for children. */
bool gpuc_claim_child_pipes(int *pipes, int count)
{
    char *rest = (char *)(uintptr_t)gpuc_os_variable(GPUC_CHILD_VARIABLE);
    if (!rest) return false;
    gpuc_text claimed = GPUC_ZEROED, depth = gpuc_new_text("%ld", gpuc_os_worker_depth() + 1);
    for (int i = 0; i < count; i++) {
        pipes[i] = (int)strtol(rest, &rest, 10);
        gpuc_text_printf(&claimed, "%d ", pipes[i]);
    }
    gpuc_text_printf(&claimed, "%llu", (unsigned long long)gpuc_os_process_id());
    const bool is_new = !*rest, is_child = is_new || strtoull(rest, NULL, 10) == gpuc_os_process_id();
    if (is_new) gpuc_os_set_variable(GPUC_DEPTH_VARIABLE, depth.data);
    gpuc_os_set_variable(GPUC_CHILD_VARIABLE, is_child ? claimed.data : NULL);
    gpuc_text_free(&claimed);
    gpuc_text_free(&depth);
    return is_child;
}
