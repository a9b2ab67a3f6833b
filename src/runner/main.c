#include "src/runner/main.h"
#include "include/interface.h"
#include "src/compile/workarounds.h"
#include "src/os/signals.h"
#include "src/os/system.h"
#include "src/os/terminal.h"
#include "src/report/streams.h"
#include "src/runner/conclude.h"
#include "src/runner/expectations.h"
#include "src/runner/in_process.h"
#include "src/runner/plan.h"
#include "src/runner/recapture.h"
#include "src/runner/reporting.h"
#include "src/runner/supervisor.h"
#include "src/runner/worker.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A test may run a test program, but one that runs its own would do so without end. */
enum { GPUC_DEEPEST_WORKER = 4 };

/* Kept to the end of the process, for exit handlers and late threads. */
static struct {
    gpuc_options options;
    gpuc_run run;
    bool has_begun;
} gpuc_program_run;

/* Prints and frees the text, and returns `exit_code`. */
static int gpuc_print_listing(gpuc_text *text, int exit_code, gpuc_text *why)
{
    if (!gpuc_os_print(text)) gpuc_text_printf(why, "cannot write to standard output: %s", strerror(errno));
    gpuc_text_free(text);
    return exit_code;
}

static int gpuc_print_help(const gpuc_options *options, const gpuc_run *run, const gpuc_main_hooks *hooks,
                           gpuc_text *why)
{
    gpuc_text text = GPUC_ZEROED;
    if (options->help) {
        gpuc_text_printf(&text, "usage: %s [flags]%s%s\n\n", run->program, hooks->usage ? " " : "",
                         hooks->usage ? hooks->usage : "\nRuns this program's tests on every device.");
        gpuc_put_flag_help(&text);
        gpuc_text_put(&text, "\nEach flag is also a variable: --in-process is GPUCHECK_IN_PROCESS=1.\n"
                             "GoogleTest's --gtest_ flags and variables, and Bazel's, work too.\n"
                             "Exit codes: 0 passed, 1 failed, 2 cannot run as asked, 77 nothing ran.\n");
    } else {
        gpuc_text_put(&text, "gpucheck " GPUCHECK_VERSION "\n");
    }
    return gpuc_print_listing(&text, GPUC_EXIT_PASSED, why);
}

static int gpuc_print_tests(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    gpuc_text text = GPUC_ZEROED;
    /* A tool would take an empty list for a green run. */
    if (options->gtest && !gpuc_all_cases().count) gpuc_text_put(why, GPUC_NO_TESTS);
    if (options->gtest) gpuc_put_gtest_listing(&text, run);
    for (size_t i = 0; i < run->tests.count && !options->gtest; i++) {
        gpuc_put_printable(&text, run->tests.items[i].name, strlen(run->tests.items[i].name), NULL);
        gpuc_text_put(&text, "\n");
    }
    gpuc_run_end_reports(run);
    return gpuc_print_listing(&text, run->refused ? GPUC_EXIT_REFUSED : GPUC_EXIT_PASSED, why);
}

static int gpuc_print_devices(const gpuc_run *run, gpuc_text *why)
{
    gpuc_text text = GPUC_ZEROED;
    gpuc_put_device_list(&text, run);
    int exit_code = run->devices.count ? GPUC_EXIT_PASSED : GPUC_EXIT_NOTHING_RAN;
    if (run->errors.count) exit_code = GPUC_EXIT_FAILED;
    return gpuc_print_listing(&text, gpuc_os_interruption() ? gpuc_os_interruption() : exit_code, why);
}

static bool gpuc_needs_devices(const gpuc_options *options, const gpuc_run *run)
{
    for (size_t i = 0; i < run->tests.count; i++)
        if (!run->tests.items[i].host_only) return true;
    return options->device || options->plugins.count || options->libraries.count || options->sets.count ||
           options->sanitize;
}

/* TAP's and GoogleTest's tools fail exit code 77, so a skip is 0 to them, and having no device must fail. */
static bool gpuc_hides_skips(const gpuc_options *options, const gpuc_main_hooks *hooks)
{
    return (options->tap || options->gtest) && !hooks->exit_code;
}

/* Finishes the results that are not to run. */
static void gpuc_finish_unrunnable(const gpuc_options *options, const gpuc_main_hooks *hooks, gpuc_run *run)
{
    const bool needs_device = gpuc_hides_skips(options, hooks) && !options->allow_no_device;
    for (size_t i = 0; i < run->results.count; i++) {
        gpuc_test_result *result = &run->results.items[i];
        const char *name = result->test->name;
        if (options->gtest && !options->gtest_runs_disabled && !result->verdict &&
            (gpuc_starts_with(name, "DISABLED_") ||
             gpuc_starts_with(name + result->test->suite_length, ".DISABLED_"))) {
            gpuc_result_add(result, GPUC_VERDICT_SKIPPED, "its name says that it is disabled");
            result->expected = GPUC_VERDICT_NOT_RUN;
        } else if (run->lacks_device && !result->test->host_only) {
            gpuc_result_add(result, needs_device ? GPUC_VERDICT_FAILED : GPUC_VERDICT_SKIPPED,
                            needs_device ? "no device was found; --allow-no-device makes that a skip"
                                         : "no device was found");
        }
        if (result->verdict) gpuc_run_finish_result(run, result);
    }
}

/* Without an error, those tools would show the other devices' passes and hide that this one ran nothing. */
static void gpuc_fail_idle_devices(const gpuc_options *options, gpuc_run *run)
{
    if (options->allow_no_device || options->filter || options->shard.count ||
        run->counts.of[GPUC_VERDICT_PASSED] == run->host_counts.of[GPUC_VERDICT_PASSED])
        return;
    for (size_t i = 0; i < run->devices.count; i++)
        if (gpuc_is_idle_device(run, &run->devices.items[i]))
            gpuc_run_error(run, "--%s names %s, and every test skipped on it; --allow-no-device allows that",
                           run->devices.items[i].variant.tool ? "sanitize" : "device",
                           run->devices.items[i].info.id);
}

static int gpuc_run_tests(const gpuc_options *options, const gpuc_main_hooks *hooks, gpuc_run *run,
                          gpuc_text *why)
{
    if (gpuc_needs_devices(options, run) && !gpuc_discover(options, run, why)) return GPUC_EXIT_REFUSED;
    if (hooks->choose_devices) hooks->choose_devices(run, why);
    if (why->size || !gpuc_lay_out_results(options, run, why) || !gpuc_apply_expectations(options, run, why))
        return GPUC_EXIT_REFUSED;
    if (options->capture) gpuc_enable_recapture(options->capture, why);
    if (why->size) return GPUC_EXIT_REFUSED;
    if (gpuc_os_interruption()) run->lacks_device = false;
    gpuc_identify_build(options, run);
    gpuc_run_begin(run);
    gpuc_finish_unrunnable(options, hooks, run);
    if (!options->in_process) gpuc_supervise(options, run);
    gpuc_links_close();
    if (options->in_process && !gpuc_os_interruption()) {
        gpuc_os_supervise(false);
        gpuc_run_in_process(options, run);
    }
    run->interruption = gpuc_os_interruption();
    run->nanoseconds = gpuc_os_nanoseconds() - run->started;
    gpuc_abandon_conclusions(run);
    if (gpuc_hides_skips(options, hooks)) gpuc_fail_idle_devices(options, run);
    gpuc_run_end(run);
    const int exit_code = gpuc_run_exit_code(run);
    return exit_code == GPUC_EXIT_NOTHING_RAN && run->tests.count && gpuc_hides_skips(options, hooks)
               ? GPUC_EXIT_PASSED
               : exit_code;
}

static void gpuc_hear_outside_tests(gpuc_event event, const char *text, size_t size GPUC_IMPL_MAYBE_UNUSED)
{
    gpuc_run *run = &gpuc_program_run.run;
    if (event == GPUC_EVENT_STRAY) gpuc_report_stray(run->is_over ? NULL : run, text);
}

static void gpuc_hear_workaround_here(const char *what)
{
    gpuc_note_workaround(NULL, what);
}

/* Windows has no env command, and chooses its drivers in the registry. */
static void gpuc_put_driver_settings(gpuc_text *to, const char *backend)
{
    for (char *const *setting = gpuc_os_environment(); *setting && GPUC_OS_PICK(true, false); setting++) {
        if (!gpuc_is_driver_setting(*setting, backend)) continue;
        gpuc_text_printf(to, " %.*s=", (int)strcspn(*setting, "="), *setting);
        gpuc_os_quote(to, strchr(*setting, '=') ? strchr(*setting, '=') + 1 : "");
    }
}

/* With a reason in `why`, the exit code is 2 whatever this returns. */
static int gpuc_do_as_asked(int argc, char **argv, const gpuc_main_hooks *hooks, gpuc_text *why)
{
    gpuc_options *options = &gpuc_program_run.options;
    gpuc_run *run = &gpuc_program_run.run;
    run->started = gpuc_os_nanoseconds();
    run->program = argc > 0 ? argv[0] : "";
    run->date = (int64_t)time(NULL);
    gpuc_read_options(argc, argv, hooks->flag, options, why);
    /* Old reports are removed even if the run is refused, so that none is mistaken for its result. */
    if (!gpuc_os_has_parent()) gpuc_open_report_files(options, run, why);
    if (why->size) return GPUC_EXIT_REFUSED;
    if (options->help || options->version) return gpuc_print_help(options, run, hooks, why);
    if (hooks->configure) hooks->configure(options, why);
    gpuc_set_listener(gpuc_hear_outside_tests);
    if (options->operands.count && !why->size)
        gpuc_text_printf(why, "unexpected argument \"%s\"; to choose tests, use --filter",
                         options->operands.items[0]);
    if (why->size) return GPUC_EXIT_REFUSED;
    gpuc_all_cases();
    gpuc_watch_workarounds(options->session.verbatim, gpuc_hear_workaround_here);
    if (gpuc_os_has_parent()) gpuc_serve_as_worker(options);
    run->filter = options->filter;
    run->shard = options->shard;
    run->seed = options->seed;
    run->repetitions = options->repeat;
    run->variables = options->variables;
    run->replay_flags = options->replay_flags;
    run->put_settings = gpuc_put_driver_settings;
    if (!options->list_devices && !gpuc_choose_tests(options, run, why)) return GPUC_EXIT_REFUSED;
    /* A listing exits 0, so one that a forgotten variable asked for must say so. */
    const char *variables = gpuc_text_string(&options->variables);
    if ((strstr(variables, " GPUCHECK_LIST") || strstr(variables, " GTEST_LIST")) &&
        (options->list || options->list_devices))
        fprintf(stderr, "from the environment:%s\n", options->variables.data);
    if (options->list && !options->list_devices) return gpuc_print_tests(options, run, why);
    if (gpuc_os_worker_depth() >= GPUC_DEEPEST_WORKER) {
        gpuc_text_printf(why, "tests have started test programs %d deep: one may be running itself",
                         GPUC_DEEPEST_WORKER);
        return GPUC_EXIT_REFUSED;
    }
    gpuc_os_supervise(true);
    if (options->list_devices)
        return gpuc_discover(options, run, why) ? gpuc_print_devices(run, why) : GPUC_EXIT_REFUSED;
    run->reporter = gpuc_usual_reporter(options);
    return gpuc_run_tests(options, hooks, run, why);
}

void gpuc_print_refusal(const gpuc_options *options, const gpuc_text *why)
{
    gpuc_text text = GPUC_ZEROED, relayed = GPUC_ZEROED;
    gpuc_put_printable(&text, why->data, why->size, "");
    if (options->variables.size)
        gpuc_text_printf(&text, "\nfrom the environment:%s", options->variables.data);
    if (options->gtest) gpuc_put_unbracketed(&relayed, text.data);
    fprintf(stderr, "gpucheck: %s\n", gpuc_text_string(options->gtest ? &relayed : &text));
    gpuc_text_free(&text);
    gpuc_text_free(&relayed);
}

int gpuc_main_with(int argc, char **argv, const gpuc_main_hooks *hooks)
{
    gpuc_text why = GPUC_ZEROED;
    int exit_code = GPUC_EXIT_REFUSED;
    gpuc_os_secure_streams();
    if (gpuc_program_run.has_begun) {
        /* A worker ends in the first call, and would never reach a second one. */
        gpuc_text_put(&why, "gpuc_main can be called only once in a process");
    } else {
        gpuc_program_run.has_begun = true;
        exit_code = gpuc_do_as_asked(argc, gpuc_os_arguments(argc, argv), hooks, &why);
        gpuc_links_close();
    }
    if (why.size) {
        gpuc_print_refusal(&gpuc_program_run.options, &why);
        exit_code = GPUC_EXIT_REFUSED;
    }
    gpuc_text_free(&why);
    gpuc_close_report_files();
    gpuc_os_supervise(false);
    if (gpuc_os_has_parent()) exit(GPUC_EXIT_REFUSED);
    return hooks->exit_code ? hooks->exit_code(&gpuc_program_run.run, exit_code) : exit_code;
}

int gpuc_main(int argc, char **argv)
{
    const gpuc_main_hooks none = GPUC_ZEROED;
    return gpuc_main_with(argc, argv, &none);
}
