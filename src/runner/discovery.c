#include "src/runner/discovery.h"
#include "src/device/drivers.h"
#include "src/os/signals.h"
#include "src/runner/device_choice.h"
#include "src/runner/opening.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_scouts *scouts;
    gpuc_names backends;
    gpuc_text *why;
} gpuc_discovery;

/* For the run's lifetime, since its drivers and devices point at them. */
static gpuc_discovery gpuc_the_discovery;

/* For the backend whose name comes next. */
static void gpuc_note_driver(void *listener, const char *name)
{
    gpuc_discovery *discovery = (gpuc_discovery *)listener;
    gpuc_run_driver *driver = GPUC_PUSH(gpuc_run_driver, discovery->run->drivers);
    memset(driver, 0, sizeof *driver);
    driver->backend_index = discovery->backends.count;
    driver->name = name && *name ? gpuc_copy_string(name) : NULL;
}

/* Follows its drivers, which begin at `first`. */
static void gpuc_note_backend(gpuc_discovery *discovery, const char *name, size_t first)
{
    gpuc_run *run = discovery->run;
    for (size_t i = 0; i < discovery->backends.count; i++)
        if (strcmp(discovery->backends.items[i], name) == 0)
            gpuc_text_printf(discovery->why, "two backends are named %s", name);
    /* The user's own library stands for all of them. */
    while (run->drivers.count > first && gpuc_library_for(discovery->options, name))
        free(run->drivers.items[--run->drivers.count].name);
    if (run->drivers.count == first) gpuc_note_driver(discovery, NULL);
    char *copy = gpuc_copy_string(name);
    *GPUC_PUSH(char *, discovery->backends) = copy;
    for (size_t i = first; i < run->drivers.count; i++)
        run->drivers.items[i].backend = copy;
}

static void gpuc_list_linked_backend(gpuc_discovery *discovery, const gpuc_backend *backend)
{
    gpuc_text flaw = GPUC_ZEROED;
    const size_t first = discovery->run->drivers.count;
    if (gpuc_check_backend(backend, &flaw)) {
        if (backend->list_drivers) backend->list_drivers(gpuc_note_driver, discovery);
        gpuc_note_backend(discovery, backend->name, first);
    } else {
        gpuc_text_printf(discovery->why, "cannot use a backend given to gpuc_add_backend: %s", flaw.data);
    }
    gpuc_text_free(&flaw);
}

static void gpuc_list_plugin(gpuc_discovery *discovery, const char *path)
{
    gpuc_link *link = gpuc_link_start();
    const size_t first = discovery->run->drivers.count;
    const gpuc_command command = {0, 0, 0, GPUC_COMMAND_NAME, (uint32_t)discovery->backends.count, 0, 0};
    gpuc_link_send(link, command, NULL, 0, gpuc_start_limit(discovery->options));
    gpuc_frame frame = GPUC_ZEROED;
    while (frame.kind != GPUC_FRAME_DONE && frame.kind != GPUC_FRAME_GONE) {
        if (gpuc_os_interruption()) return;
        if (!gpuc_link_next(link, &frame))
            gpuc_links_wait();
        else if (frame.kind == GPUC_FRAME_DRIVER)
            gpuc_note_driver(discovery, link->text.data);
    }
    if (frame.kind == GPUC_FRAME_DONE && frame.value == GPUC_OK) {
        gpuc_note_backend(discovery, link->text.data, first);
    } else {
        gpuc_text_printf(discovery->why, "cannot use the plug-in %s: %s%s", path,
                         frame.kind == GPUC_FRAME_GONE ? "the worker that loaded it " : "", link->text.data);
        gpuc_link_put_output(link, discovery->why);
    }
    gpuc_link_kill(link);
}

static void gpuc_check_library_flags(gpuc_discovery *discovery)
{
    const gpuc_option_values *libraries = &discovery->options->libraries;
    gpuc_text known = GPUC_ZEROED;
    for (size_t i = 0; i < discovery->backends.count; i++)
        gpuc_text_printf(&known, " %s", discovery->backends.items[i]);
    for (size_t i = 0; i < libraries->count && !discovery->why->size; i++) {
        char *backend = gpuc_copy_bytes(libraries->items[i], strcspn(libraries->items[i], "="));
        if (strchr(backend, ' ') || !gpuc_has_word(gpuc_text_string(&known), backend))
            gpuc_text_printf(discovery->why, "--library: no backend is named \"%s\"; there are:%s", backend,
                             gpuc_text_string(&known));
        free(backend);
    }
    gpuc_text_free(&known);
}

/* Drops the drivers that --device rules out. */
static void gpuc_send_scouts(gpuc_discovery *discovery)
{
    gpuc_run *run = discovery->run;
    size_t kept = 0;
    for (size_t i = 0; i < run->drivers.count; i++) {
        const gpuc_run_driver driver = run->drivers.items[i];
        if (!gpuc_choice_reaches(discovery->options->device, &discovery->backends, driver.backend, 0)) {
            free(driver.name);
            continue;
        }
        run->drivers.items[kept++] = driver;
        gpuc_link *link = gpuc_link_start();
        GPUC_PUSH(gpuc_scout, *discovery->scouts)->link = link;
        const gpuc_command command = {0, 0, 0, GPUC_COMMAND_DESCRIBE, (uint32_t)driver.backend_index, 0, 0};
        gpuc_link_send(link, command, driver.name, driver.name ? strlen(driver.name) : 0,
                       gpuc_start_limit(discovery->options));
    }
    run->drivers.count = kept;
}

static void gpuc_hear_scout(gpuc_scout *scout, gpuc_run_driver *driver)
{
    gpuc_link *link = scout->link;
    gpuc_frame frame;
    while (!scout->answered && gpuc_link_next(link, &frame)) {
        if (frame.kind == GPUC_FRAME_DEVICE)
            *GPUC_PUSH(gpuc_device_info, scout->devices) = gpuc_unpack_device(&link->text);
        if (frame.kind != GPUC_FRAME_DONE && frame.kind != GPUC_FRAME_GONE) continue;
        const bool gone = frame.kind == GPUC_FRAME_GONE;
        scout->answered = true;
        scout->cost = gpuc_link_clock() - link->since;
        link->limit = 0;
        driver->status = gone || frame.value > GPUC_ABSENT ? GPUC_BROKEN : (gpuc_status)frame.value;
        gpuc_text_printf(&driver->log, "%s%s", gone ? "its worker " : "", gpuc_text_string(&link->text));
        if (driver->status == GPUC_OK) return;
        if (driver->status == GPUC_BROKEN) gpuc_link_put_output(link, &driver->log);
        gpuc_link_kill(link);
        scout->link = NULL;
    }
}

static bool gpuc_await_scouts(gpuc_discovery *discovery)
{
    for (bool waiting = true; waiting;) {
        gpuc_links_wait();
        if (gpuc_os_interruption()) return false;
        waiting = false;
        for (size_t i = 0; i < discovery->scouts->count; i++) {
            gpuc_hear_scout(&discovery->scouts->items[i], &discovery->run->drivers.items[i]);
            if (!discovery->scouts->items[i].answered) waiting = true;
        }
    }
    return true;
}

/* `number` is that of its first device. */
static void gpuc_judge_driver(gpuc_discovery *discovery, const gpuc_run_driver *driver, size_t number)
{
    const gpuc_options *options = discovery->options;
    const char *library = gpuc_library_for(options, driver->backend);
    if (driver->status == GPUC_BROKEN &&
        gpuc_choice_reaches(options->device, &discovery->backends, driver->backend, number))
        gpuc_run_error(discovery->run, "%s%s%s failed at discovery\n%s", driver->backend,
                       driver->name ? " driver " : "", driver->name ? driver->name : "", driver->log.data);
    if (driver->status == GPUC_ABSENT && library && !discovery->why->size)
        gpuc_text_printf(discovery->why, "--library: %s gives no %s device: %s", library, driver->backend,
                         driver->log.data);
}

static void gpuc_number_devices(gpuc_discovery *discovery)
{
    gpuc_run *run = discovery->run;
    size_t number = 0;
    for (size_t i = 0; i < run->drivers.count; i++) {
        const gpuc_run_driver *driver = &run->drivers.items[i];
        const gpuc_scout *scout = &discovery->scouts->items[i];
        if (i > 0 && driver[-1].backend != driver->backend) number = 0;
        gpuc_judge_driver(discovery, driver, number);
        for (size_t k = 0; k < scout->devices.count; k++) {
            gpuc_text id = GPUC_ZEROED;
            gpuc_text_printf(&id, "%s:%zu", driver->backend, number++);
            gpuc_run_device *device = GPUC_PUSH(gpuc_run_device, run->devices);
            device->info = scout->devices.items[k];
            device->info.id = id.data;
            device->info.backend = driver->backend;
            device->driver = i;
            device->index = (uint32_t)k;
        }
    }
}

static void gpuc_apply_device_choice(gpuc_discovery *discovery)
{
    gpuc_run *run = discovery->run;
    gpuc_text *why = discovery->why;
    if (gpuc_choose_devices(discovery->options->device, &discovery->backends, run, why)) return;
    if (run->errors.count) {
        /* What was asked for may well be behind the broken driver, so the user made no mistake. */
        gpuc_run_error(run, "%s", why->data);
        gpuc_text_truncate(why, 0);
        return;
    }
    for (size_t i = 0; i < run->devices.count; i++)
        run->devices.items[i].selected = true;
    gpuc_text_put(why, run->devices.count ? ". These were found:\n" : "\n");
    gpuc_put_device_list(why, run);
}

bool gpuc_discover(const gpuc_options *options, gpuc_run *run, gpuc_scouts *scouts, gpuc_text *why)
{
    gpuc_discovery *discovery = &gpuc_the_discovery;
    const gpuc_discovery fresh = {options, run, scouts, {NULL, 0, 0}, why};
    *discovery = fresh;
    for (size_t i = 0; gpuc_linked_backend(i) && !why->size; i++)
        gpuc_list_linked_backend(discovery, gpuc_linked_backend(i));
    for (size_t i = 0; i < options->plugins.count && !why->size; i++)
        gpuc_list_plugin(discovery, options->plugins.items[i]);
    if (!gpuc_os_interruption()) gpuc_check_library_flags(discovery);
    if (why->size) return false;
    if (!gpuc_os_interruption()) gpuc_send_scouts(discovery);
    if (!gpuc_await_scouts(discovery)) {
        run->drivers.count = 0;
        return true;
    }
    gpuc_number_devices(discovery);
    if (!why->size) gpuc_apply_device_choice(discovery);
    return !why->size;
}
