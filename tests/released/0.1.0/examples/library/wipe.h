/* A small library to test. It zeroes device memory, and must be started first. */
#ifndef WIPE_H
#define WIPE_H

#include <stddef.h>

typedef enum {
    WIPE_OK,
    WIPE_NEVER_STARTED,
    WIPE_ALREADY_STARTED,
    WIPE_STOPPED,
    WIPE_DRIVER_FAILED
} wipe_status;

/* Finds a function of the driver by its name. */
typedef void (*wipe_function)(void);
typedef wipe_function (*wipe_lookup)(const char *name);

/* `api` is "opencl", "cuda" or "hip". */
wipe_status wipe_start(const char *api, wipe_lookup lookup, void *queue);
wipe_status wipe_bytes(void *buffer, size_t count);
void wipe_stop(void);

#endif
