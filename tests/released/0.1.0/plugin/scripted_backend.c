/* A backend in host memory, with no compiler, that misbehaves as these variables say:
 *
 *   SCRIPTED_DRIVERS  its drivers, each a letter and a count of devices: "a1 b2" (the default is "a1")
 *   SCRIPTED_FAULT    PLACE:KIND, or DRIVER:PLACE:KIND. Places: open, describe, context, finish, release,
 * exit. Kinds: crash, hang, error, refuse SCRIPTED_TRIGGER  a file: faults wait until it exists, and devices
 * change their names if the fault is "swap" SCRIPTED_LOG      a file that gets a line for each open and
 * context, with the process's id SCRIPTED_FLAW     "version" or "slot": a table that must be refused
 *
 * SCRIPTED_MODEL and SCRIPTED_VERSION name the devices and drivers. With SCRIPTED_TWINS, a driver's devices
 * are identical. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include "gpucheck.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef SCRIPTED_NAME
#define SCRIPTED_NAME "plugged"
#endif

static char opened[16]; /* empty for all of them */
static char device_names[32][32];

static const char *setting(const char *name, const char *usual)
{
    const char *value = getenv(name);
    return value ? value : usual;
}

static const char *fault(void)
{
    return access(setting("SCRIPTED_TRIGGER", "/"), F_OK) == 0 ? setting("SCRIPTED_FAULT", "") : "";
}

static gpuc_status reach(const char *place, gpuc_log *log)
{
    const char *wanted = fault();
    if (opened[0] && wanted[0] == opened[0] && wanted[1] == ':') wanted += 2;
    if (strncmp(wanted, place, strlen(place)) != 0) return GPUC_OK;
    const char *kind = wanted + strlen(place) + 1;
    printf("the driver's last words\n");
    if (strcmp(kind, "crash") == 0) raise(SIGSEGV);
    while (strcmp(kind, "hang") == 0)
        sleep(1);
    if (log) log->print(log, "scripted trouble in %s", place);
    return strcmp(kind, "refuse") == 0 ? GPUC_REJECTED : GPUC_BROKEN;
}

static void record(const char *what)
{
    FILE *file = fopen(setting("SCRIPTED_LOG", "/dev/null"), "a");
    if (!file) abort();
    fprintf(file, "%s %s %d\n", what, opened[0] ? opened : "all", (int)getpid());
    fclose(file);
}

static void list_drivers(void (*found)(void *listener, const char *driver), void *listener)
{
    char name[sizeof opened];
    int used;
    for (const char *at = setting("SCRIPTED_DRIVERS", "a1"); sscanf(at, "%15s%n", name, &used) == 1;
         at += used)
        found(listener, name);
}

/* Among all drivers the order is the reverse of the list's, as a vendor's loader may have it. */
static void add_devices(void *count, const char *driver)
{
    if (opened[0] && strcmp(opened, driver) != 0) return;
    for (int i = driver[1] - '0'; i-- > 0; ++*(uint32_t *)count) {
        memmove(device_names[1], device_names[0], sizeof device_names - sizeof device_names[0]);
        snprintf(device_names[0], sizeof device_names[0], "%s %c%d",
                 strcmp(fault(), "swap") == 0 ? "Impostor" : setting("SCRIPTED_MODEL", "Card"), driver[0],
                 getenv("SCRIPTED_TWINS") ? 0 : i);
    }
}

static void at_exit(void)
{
    if (reach("exit", NULL) != GPUC_OK) _exit(9);
}

static gpuc_status open_driver(const gpuc_driver_desc *desc, void **driver, uint32_t *count, gpuc_log *log)
{
    snprintf(opened, sizeof opened, "%s", desc->driver ? desc->driver : "");
    record(desc->validate ? "validated-open" : "open");
    if (desc->library && access(desc->library, F_OK) != 0) {
        log->print(log, "no such file");
        return GPUC_ABSENT;
    }
    atexit(at_exit);
    *driver = opened;
    *count = 0;
    list_drivers(add_devices, count);
    return reach("open", log);
}

static gpuc_status describe(void *driver GPUC_MAYBE_UNUSED, uint32_t device, gpuc_device_info *info,
                            gpuc_log *log)
{
    info->name = device_names[device];
    info->platform = "Make-believe";
    info->driver_version = setting("SCRIPTED_VERSION", "");
    info->memory_bytes = info->max_buffer_bytes = 1 << 30;
    info->view_alignment = 16;
    return reach("describe", log);
}

static gpuc_status create_context(void *driver, uint32_t device GPUC_MAYBE_UNUSED,
                                  bool primary GPUC_MAYBE_UNUSED, void **context, gpuc_log *log)
{
    record("context");
    *context = driver;
    return reach("context", log);
}

static gpuc_status create_queue(void *context, void **queue, gpuc_log *log GPUC_MAYBE_UNUSED)
{
    *queue = context;
    return GPUC_OK;
}

static gpuc_status finish(void *queue GPUC_MAYBE_UNUSED, gpuc_log *log)
{
    return reach("finish", log);
}

static gpuc_status allocate(void *context GPUC_MAYBE_UNUSED, gpuc_memory_kind kind, size_t bytes,
                            void **memory, gpuc_log *log GPUC_MAYBE_UNUSED)
{
    if (kind != GPUC_MEMORY_DEVICE) return GPUC_ABSENT;
    *memory = malloc(bytes);
    return *memory ? GPUC_OK : GPUC_REJECTED;
}

static gpuc_status write_region(void *queue GPUC_MAYBE_UNUSED, gpuc_region to, const void *host,
                                gpuc_log *log GPUC_MAYBE_UNUSED)
{
    memcpy((char *)to.memory + to.offset, host, to.bytes);
    return GPUC_OK;
}

static gpuc_status read_region(void *queue GPUC_MAYBE_UNUSED, gpuc_region from, void *host,
                               gpuc_log *log GPUC_MAYBE_UNUSED)
{
    memcpy(host, (char *)from.memory + from.offset, from.bytes);
    return GPUC_OK;
}

static gpuc_status copy_region(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log)
{
    return write_region(queue, to, (char *)from.memory + from.offset, log);
}

static gpuc_status build(void *context GPUC_MAYBE_UNUSED, const gpuc_program_desc *desc GPUC_MAYBE_UNUSED,
                         void **program GPUC_MAYBE_UNUSED, gpuc_log *log)
{
    log->print(log, "there is no compiler");
    return GPUC_ABSENT;
}

static gpuc_status release(void *context GPUC_MAYBE_UNUSED, gpuc_handle_kind kind, void *handle,
                           gpuc_log *log)
{
    if (kind == GPUC_HANDLE_MEMORY) free(handle);
    return kind == GPUC_HANDLE_CONTEXT ? reach("release", log) : GPUC_OK;
}

/* For required slots that nothing here reaches. */
#define UNREACHED(slot) backend.slot = (__typeof__(backend.slot))(gpuc_function)abort

const gpuc_backend *gpuc_plugin_backend(void)
{
    static gpuc_backend backend = {.name = SCRIPTED_NAME,
                                   .list_drivers = list_drivers,
                                   .open = open_driver,
                                   .describe = describe,
                                   .create_context = create_context,
                                   .create_queue = create_queue,
                                   .finish = finish,
                                   .allocate = allocate,
                                   .write = write_region,
                                   .read = read_region,
                                   .copy = copy_region,
                                   .build = build,
                                   .release = release};
    const char *flaw = setting("SCRIPTED_FLAW", "");
    backend.version = GPUC_BACKEND_VERSION + (strcmp(flaw, "version") == 0);
    if (strcmp(flaw, "slot") != 0) UNREACHED(launch);
    UNREACHED(reset_program);
    UNREACHED(create_kernel);
    UNREACHED(native);
    UNREACHED(symbol);
    UNREACHED(error_name);
    if (strcmp(SCRIPTED_NAME, "plugged") == 0) record("load");
    return &backend;
}
