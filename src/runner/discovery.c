#include "src/runner/discovery.h"
#include "src/compile/store.h"
#include "src/device/drivers.h"
#include "src/os/signals.h"
#include "src/runner/device_choice.h"
#include "src/runner/opening.h"
#include "src/runner/sanitize.h"
#include "src/runner/variants.h"

#include <stdlib.h>
#include <string.h>

/* The run's drivers and devices point at these. */
static gpuc_names gpuc_backend_names;
/* The worker of each of the run's drivers. The wrapped drivers, which come last, have none. */
static GPUC_LIST(gpuc_link *) gpuc_discovery_workers;

gpuc_link *gpuc_take_discovery_worker(size_t driver)
{
    if (driver >= gpuc_discovery_workers.count) return NULL;
    gpuc_link *link = gpuc_discovery_workers.items[driver];
    gpuc_discovery_workers.items[driver] = NULL;
    return link;
}

static gpuc_link *gpuc_ask_new_worker(const gpuc_options *options, gpuc_command_kind kind, size_t backend,
                                      const char *driver, const gpuc_variant *variant)
{
    gpuc_link *link = gpuc_link_start(variant);
    const gpuc_command command = {(uint32_t)kind, (uint32_t)backend, 0, 0, 0, 0, 0};
    gpuc_link_send(link, command, driver, driver ? strlen(driver) : 0, gpuc_start_limit(options));
    return link;
}

/* Waits for the worker's next DEVICE, DONE or GONE. An interruption counts as GONE. */
static gpuc_frame gpuc_await_answer(gpuc_link *link)
{
    gpuc_frame next;
    while (!gpuc_os_interruption()) {
        if (!gpuc_link_next(link, &next))
            gpuc_links_wait();
        else if (next.kind == GPUC_FRAME_DEVICE || next.kind == GPUC_FRAME_DONE ||
                 next.kind == GPUC_FRAME_GONE)
            return next;
    }
    const gpuc_frame gone = {0, 0, 0, GPUC_FRAME_GONE, 0, 0};
    return gone;
}

static bool gpuc_has_backend(const char *name, size_t length)
{
    for (size_t i = 0; i < gpuc_backend_names.count; i++)
        if (strncmp(gpuc_backend_names.items[i], name, length) == 0 && !gpuc_backend_names.items[i][length])
            return true;
    return false;
}

/* Has a worker do gpuc_put_backend_names. On failure, `names` gets the reason. */
static bool gpuc_ask_for_names(const gpuc_options *options, size_t backend, const gpuc_variant *variant,
                               gpuc_text *names)
{
    gpuc_link *link = gpuc_ask_new_worker(options, GPUC_COMMAND_NAME, backend, NULL, variant);
    const gpuc_frame frame = gpuc_await_answer(link);
    const bool has_answered = frame.kind == GPUC_FRAME_DONE && frame.value == GPUC_OK;
    gpuc_text_put(names, frame.kind == GPUC_FRAME_GONE ? "the worker that loaded it " : "");
    gpuc_text_append(names, gpuc_text_string(&link->text), link->text.size);
    if (!has_answered) gpuc_link_put_output(link, names);
    gpuc_link_kill(link, GPUC_ENDED_BY_KILL, "");
    return has_answered;
}

/* `names` is from gpuc_put_backend_names. A backend that names no driver has a nameless one. */
static void gpuc_add_drivers(gpuc_run *run, const gpuc_text *names, const gpuc_variant *variant)
{
    /* The user's own library stands for all of the backend's drivers. */
    const char *at = names->data + strlen(names->data),
               *end = variant->library ? at : names->data + names->size;
    do {
        at += at < end;
        gpuc_run_driver *driver = GPUC_PUSH(gpuc_run_driver, run->drivers);
        driver->backend_index = gpuc_backend_names.count - 1;
        driver->backend = gpuc_backend_names.items[driver->backend_index];
        driver->name = *at ? gpuc_copy_string(at) : NULL;
        driver->variant = *variant;
    } while ((at += strlen(at)) < end);
}

static void gpuc_add_backend_drivers(const gpuc_options *options, gpuc_run *run, const gpuc_text *names,
                                     gpuc_text *why)
{
    const size_t index = gpuc_backend_names.count;
    if (gpuc_has_backend(names->data, strlen(names->data)))
        gpuc_text_printf(why, "two backends are named %s", names->data);
    const char *backend = *GPUC_PUSH(char *, gpuc_backend_names) = gpuc_copy_string(names->data);
    const gpuc_variants variants = gpuc_list_variants(options, backend);
    for (size_t i = 0; i < variants.count && !why->size; i++) {
        const gpuc_variant *variant = &variants.items[i];
        gpuc_text own = GPUC_ZEROED; /* its variables may bring other drivers */
        if (!variant->variables.count || variant->library ||
            gpuc_ask_for_names(options, index, variant, &own))
            gpuc_add_drivers(run, own.size ? &own : names, variant);
        else if (!gpuc_os_interruption())
            gpuc_text_printf(why, "--env: cannot use %s under %s: %s", backend, variant->label, own.data);
        gpuc_text_free(&own);
    }
    free(variants.items);
    if (options->sanitize) gpuc_add_tool_drivers(run, backend, index);
}

static void gpuc_list_backends(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    for (size_t i = 0; gpuc_linked_backend(i) && !why->size; i++) {
        gpuc_text answer = GPUC_ZEROED;
        if (gpuc_check_backend(gpuc_linked_backend(i), &answer)) {
            gpuc_put_backend_names(&answer, gpuc_linked_backend(i));
            gpuc_add_backend_drivers(options, run, &answer, why);
        } else {
            gpuc_text_printf(why, "cannot use a backend given to gpuc_add_backend: %s", answer.data);
        }
        gpuc_text_free(&answer);
    }
    /* A worker loads each plug-in, since its code may crash. */
    for (size_t i = 0; i < options->plugins.count && !why->size && !gpuc_os_interruption(); i++) {
        gpuc_text answer = GPUC_ZEROED;
        if (gpuc_ask_for_names(options, gpuc_backend_names.count, NULL, &answer))
            gpuc_add_backend_drivers(options, run, &answer, why);
        else if (!gpuc_os_interruption())
            gpuc_text_printf(why, "cannot use the plug-in %s: %s", options->plugins.items[i], answer.data);
        gpuc_text_free(&answer);
    }
}

static void gpuc_check_library_flags(const gpuc_options *options, gpuc_text *why)
{
    for (size_t i = 0; i < options->libraries.count && !why->size; i++) {
        const char *value = options->libraries.items[i];
        const size_t length = strcspn(value, "@=");
        if (gpuc_has_backend(value, length) || gpuc_refuse_left_out("--library", value, why)) continue;
        gpuc_text_printf(why, "--library: no backend is named \"%.*s\"; there are:", (int)length, value);
        for (size_t k = 0; k < gpuc_backend_names.count; k++)
            gpuc_text_printf(why, " %s", gpuc_backend_names.items[k]);
    }
}

/* Starts a worker for each driver that --device allows, so that they all load at once. */
static void gpuc_start_discovery(const gpuc_options *options, gpuc_run *run)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->drivers.count; i++) {
        const gpuc_run_driver driver = run->drivers.items[i];
        if (!gpuc_choice_reaches(&driver, 0)) {
            free(driver.name);
            continue;
        }
        run->drivers.items[kept++] = driver;
        *GPUC_PUSH(gpuc_link *, gpuc_discovery_workers) = gpuc_ask_new_worker(
            options, GPUC_COMMAND_DESCRIBE, driver.backend_index, driver.name, &driver.variant);
    }
    run->drivers.count = kept;
}

/* Adds the devices of one driver, numbered from `*number` on, and records how its discovery went. */
static void gpuc_collect_devices(gpuc_run *run, size_t index, size_t *number)
{
    gpuc_run_driver *driver = &run->drivers.items[index];
    gpuc_link *link = gpuc_discovery_workers.items[index];
    gpuc_frame frame;
    for (uint32_t k = 0; (frame = gpuc_await_answer(link)).kind == GPUC_FRAME_DEVICE; k++) {
        gpuc_run_device *device = GPUC_PUSH(gpuc_run_device, run->devices);
        device->info = gpuc_unpack_device(&link->text);
        gpuc_text id = gpuc_new_text("%s:%zu", driver->backend, (*number)++);
        if (driver->variant.label) gpuc_text_printf(&id, "@%s", driver->variant.label);
        device->info.id = id.data;
        device->variant = driver->variant;
        device->info.backend = driver->backend;
        device->driver = index;
        device->index = k;
    }
    const bool gone = frame.kind == GPUC_FRAME_GONE;
    link->discovery_time = link->heard_at - link->since;
    link->limit = 0;
    driver->status = gone || frame.value > GPUC_ABSENT ? GPUC_BROKEN : (gpuc_status)frame.value;
    gpuc_text_printf(&driver->log, "%s%s", gone ? "its worker " : "", gpuc_text_string(&link->text));
    if (driver->status == GPUC_BROKEN) gpuc_link_put_output(link, &driver->log);
    if (driver->status != GPUC_OK) gpuc_link_kill(gpuc_take_discovery_worker(index), GPUC_ENDED_BY_KILL, "");
}

static void gpuc_finish_discovery(gpuc_run *run, gpuc_text *why)
{
    size_t number = 0;
    for (size_t i = 0; i < run->drivers.count; i++) {
        const gpuc_run_driver *driver = &run->drivers.items[i];
        const gpuc_variant *variant = &driver->variant;
        if (i > 0 && (driver[-1].backend != driver->backend || driver[-1].variant.label != variant->label))
            number = 0;
        const bool is_wanted = gpuc_choice_reaches(driver, number);
        const char *file = driver->name ? driver->name : variant->label ? variant->library : NULL;
        gpuc_collect_devices(run, i, &number);
        if (gpuc_os_interruption()) return;
        if (driver->status == GPUC_BROKEN && is_wanted)
            gpuc_run_error(run, "%s%s%s%s%s failed at discovery\n%s", driver->backend,
                           variant->label ? "@" : "", variant->label ? variant->label : "",
                           file ? " driver " : "", file ? file : "", driver->log.data);
        if (driver->status == GPUC_ABSENT && variant->library && !why->size)
            gpuc_text_printf(why, "--%s: %s gives no %s device: %s", variant->tool ? "sanitize" : "library",
                             variant->library, driver->backend, driver->log.data);
    }
}

/* A mistyped variable may hide every device, and that set would then go untried in a green run. */
static void gpuc_check_labelled(const gpuc_options *options, const gpuc_run *run, gpuc_text *why)
{
    for (size_t i = 0; i < run->drivers.count && !why->size && !run->errors.count; i++) {
        const gpuc_variant *variant = &run->drivers.items[i].variant;
        bool has_device = !variant->variables.count;
        for (size_t k = 0; k < run->devices.count; k++)
            has_device |= run->devices.items[k].variant.variables.items == variant->variables.items;
        if (!has_device) gpuc_text_printf(why, "--env: there is no device under %s", variant->label);
        if (variant->label && options->in_process && !why->size)
            gpuc_text_put(
                why, "--in-process has no labels: give it one --library, and set the variables yourself");
    }
}

bool gpuc_discover(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    gpuc_store_examine();
    gpuc_list_backends(options, run, why);
    if (!gpuc_os_interruption()) {
        gpuc_check_library_flags(options, why);
        gpuc_read_device_choice(options->device, &gpuc_backend_names, why);
        if (why->size) return false;
        gpuc_start_discovery(options, run);
        gpuc_finish_discovery(run, why);
        if (!gpuc_os_interruption()) gpuc_check_labelled(options, run, why);
        if (options->sanitize) gpuc_add_wrapped_devices(run);
    }
    if (gpuc_os_interruption()) {
        run->drivers.count = run->devices.count = 0;
    } else if (why->size || gpuc_choose_devices(run, why)) {
        if (options->sanitize && !why->size) gpuc_choose_tools(run, why);
    } else if (run->errors.count) {
        /* What was asked for may well be behind the broken driver, so the user made no mistake. */
        gpuc_run_error(run, "%s", why->data);
        gpuc_text_truncate(why, 0);
    } else {
        for (size_t i = 0; i < run->devices.count; i++)
            run->devices.items[i].selected = true;
        gpuc_text_put(why, run->devices.count ? ". These were found:\n" : "\n");
        gpuc_put_device_list(why, run);
    }
    return !why->size;
}
