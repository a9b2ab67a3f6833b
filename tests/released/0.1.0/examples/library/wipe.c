#include "wipe.h"

#include <stdbool.h>
#include <string.h>

typedef int (*opencl_fill)(void *, void *, const void *, size_t, size_t, size_t, unsigned, void *, void *);
typedef int (*stream_fill)(void *, unsigned char, size_t, void *);

static struct {
    wipe_status state;
    bool opencl;
    wipe_function fill;
    void *queue;
} library = {.state = WIPE_NEVER_STARTED};

wipe_status wipe_start(const char *api, wipe_lookup lookup, void *queue)
{
    if (library.state == WIPE_OK) return WIPE_ALREADY_STARTED;
    library.opencl = strcmp(api, "opencl") == 0;
    library.fill = lookup(library.opencl            ? "clEnqueueFillBuffer"
                          : strcmp(api, "hip") == 0 ? "hipMemsetD8Async"
                                                    : "cuMemsetD8Async");
    library.queue = queue;
    return library.state = WIPE_OK;
}

wipe_status wipe_bytes(void *buffer, size_t count)
{
    static const unsigned char zero = 0;
    if (library.state != WIPE_OK) return library.state;
    const int error =
        library.opencl ? ((opencl_fill)library.fill)(library.queue, buffer, &zero, 1, 0, count, 0, NULL, NULL)
                       : ((stream_fill)library.fill)(buffer, zero, count, library.queue);
    return error ? WIPE_DRIVER_FAILED : WIPE_OK;
}

void wipe_stop(void)
{
    if (library.state == WIPE_OK) library.state = WIPE_STOPPED;
}
