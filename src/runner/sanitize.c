#include "src/runner/sanitize.h"
#include "src/runner/variants.h"

#include <stdlib.h>
#include <string.h>

void gpuc_add_tool_drivers(gpuc_run *run, const char *backend, size_t backend_index)
{
    const gpuc_tool *tool;
    for (size_t i = 0; (tool = gpuc_tool_at(i)) != NULL; i++) {
        gpuc_names words = GPUC_ZEROED;
        if (tool->wraps || strcmp(tool->backend, backend) != 0 || !gpuc_locate_tool(tool, &words)) continue;
        gpuc_run_driver *driver = GPUC_PUSH(gpuc_run_driver, run->drivers);
        driver->backend = backend;
        driver->backend_index = backend_index;
        driver->variant.label = driver->variant.tool = tool->label;
        driver->variant.library = words.items[0];
        free(words.items);
    }
}

/* Each copy gets a driver of its own, which no worker has opened yet. */
static void gpuc_wrap_device(gpuc_run *run, gpuc_run_device device, const gpuc_tool *tool)
{
    gpuc_run_driver driver = run->drivers.items[device.driver];
    if (!gpuc_locate_tool(tool, &driver.variant.wrapper)) return;
    driver.variant.tool = tool->label;
    driver.variant.label = gpuc_join_labels(driver.variant.label, tool->label);
    driver.status = GPUC_OK;
    memset(&driver.log, 0, sizeof driver.log);
    const char *id = device.info.id;
    device.info.id = gpuc_new_text("%.*s@%s", (int)strcspn(id, "@"), id, driver.variant.label).data;
    device.variant = driver.variant;
    device.driver = run->drivers.count;
    *GPUC_PUSH(gpuc_run_driver, run->drivers) = driver;
    *GPUC_PUSH(gpuc_run_device, run->devices) = device;
}

void gpuc_add_wrapped_devices(gpuc_run *run)
{
    const gpuc_tool *tool;
    for (size_t i = 0, found = run->devices.count; i < found; i++)
        for (size_t k = 0; (tool = gpuc_tool_at(k)) != NULL; k++)
            if (tool->wraps && strcmp(tool->backend, run->devices.items[i].info.backend) == 0)
                gpuc_wrap_device(run, run->devices.items[i], tool);
}

/* Makes what the tool printed the first message, since a driver's error after it is only its effect. */
static void gpuc_state_tool_report(gpuc_test_result *result)
{
    gpuc_text report = GPUC_ZEROED;
    /* A test with drawn sizes is judged after each draw, and again at its end. */
    if (gpuc_read_tool_output(&result->output, &report) &&
        !(result->messages.count && strcmp(result->messages.items[0].text, report.data) == 0)) {
        if (result->messages.count &&
            gpuc_starts_with(result->messages.items[result->messages.count - 1].text, "a sanitizer "))
            free(result->messages.items[--result->messages.count].text);
        gpuc_result_say(result, GPUC_VERDICT_FAILED, "%s", report.data);
        gpuc_result_message *all = result->messages.items, stated = all[result->messages.count - 1];
        memmove(all + 1, all, (result->messages.count - 1) * sizeof *all);
        all[0] = stated;
    }
    gpuc_text_free(&report);
}

/* A wrapper changes only the timing on a real device, so a wrong answer there is the kernel's fault too. */
static bool gpuc_shows_fault(const gpuc_test_result *result, const char *text)
{
    return gpuc_is_tool_finding(text) ||
           (result->device->variant.wrapper.count && strstr(text, " elements differ"));
}

static bool gpuc_has_finding(const gpuc_test_result *result)
{
    for (size_t i = 0; i < result->messages.count; i++)
        if (result->messages.items[i].verdict && gpuc_shows_fault(result, result->messages.items[i].text))
            return true;
    return gpuc_is_tool_finding(gpuc_text_string(&result->output)) || /* one from amid a flood */
           (result->first_report && gpuc_shows_fault(result, result->first_report));
}

/* With no other device to judge the test's own checks, every failure stands. */
static void gpuc_judge_under_lone_tool(gpuc_test_result *result)
{
    gpuc_names_free(&result->timings); /* they would be the tool's */
    gpuc_state_tool_report(result);
}

/* Tools are slow, and simulators lack much. So a failure without a finding only leaves the test unchecked. */
static void gpuc_judge_under_tool(gpuc_test_result *result)
{
    gpuc_judge_under_lone_tool(result);
    if (!result->attempts || gpuc_has_finding(result)) return;
    result->first_failure = GPUC_VERDICT_NOT_RUN;
    if (result->verdict < GPUC_VERDICT_FAILED) return;
    const gpuc_result_message *cause = result->messages.items;
    while (cause->verdict < GPUC_VERDICT_FAILED)
        cause++;
    gpuc_text reason = gpuc_new_text("not checked, since it cannot pass here: %.600s", cause->text);
    gpuc_result_reset(result);
    gpuc_result_add(result, GPUC_VERDICT_SKIPPED, reason.data);
    gpuc_text_free(&reason);
}

/* A wrapped device shares its strings with the one that it is a copy of. */
static bool gpuc_has_selected_original(const gpuc_run *run, const gpuc_run_device *copy)
{
    for (const gpuc_run_device *other = run->devices.items; other < copy; other++)
        if (other->info.name == copy->info.name) return other->selected;
    return true;
}

/* Says what to install for each backend that has no tool; with `only_in_use`, only if it has a selected
 * device too. */
static void gpuc_put_missing_tools(gpuc_text *to, const gpuc_run *run, bool only_in_use)
{
    const gpuc_tool *tool;
    for (size_t i = 0; (tool = gpuc_tool_at(i)) != NULL; i++) {
        bool is_wanted = !only_in_use, is_there = i && gpuc_tool_at(i - 1)->install == tool->install;
        for (size_t k = 0; k < run->devices.count; k++) {
            const gpuc_run_device *device = &run->devices.items[k];
            if (!device->selected || strcmp(device->info.backend, tool->backend) != 0) continue;
            is_wanted = true;
            is_there |= device->variant.tool || gpuc_tool_watching(&device->info);
        }
        if (is_wanted && !is_there)
            gpuc_text_printf(to, "\n  for %s, install %s%s", tool->backend, tool->install,
                             tool->wraps && !only_in_use ? "; it needs a device" : "");
    }
}

void gpuc_choose_tools(gpuc_run *run, gpuc_text *why)
{
    gpuc_run_device *const first = run->devices.items, *const end = first + run->devices.count;
    bool is_named = false, has_other = false, has_tool = false;
    for (const gpuc_run_device *device = first; device < end; device++)
        *(device->variant.tool ? &is_named : &has_other) |= device->selected;
    for (gpuc_run_device *device = first; device < end; device++) {
        if (device->variant.tool && !is_named) {
            device->selected = gpuc_has_selected_original(run, device);
            device->named_by = GPUC_NAMED_BY_SANITIZE;
        }
        if (device->variant.tool)
            device->judge = has_other ? gpuc_judge_under_tool : gpuc_judge_under_lone_tool;
        has_tool |= device->selected && (device->variant.tool || gpuc_tool_watching(&device->info));
    }
    gpuc_text missing = GPUC_ZEROED;
    gpuc_put_missing_tools(&missing, run, has_tool);
    if (!has_tool)
        gpuc_text_printf(why, "--sanitize found no tool:%s", missing.data);
    else if (missing.size)
        gpuc_console_note("--sanitize lacks a tool:%s", missing.data);
    gpuc_text_free(&missing);
}
