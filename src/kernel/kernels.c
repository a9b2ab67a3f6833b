/* Makes kernels, and checks that sources build or do not. */
#include "src/kernel/kernels.h"
#include "src/kernel/sources.h"
#include "src/running/needs.h"

#include <string.h>

gpuc_built_kernel *gpuc_find_kernel(gpuc_running *test, const gpuc_kernel *kernel, const char *text)
{
    return test ? (gpuc_built_kernel *)gpuc_find_owned(test, GPUC_OWNED_KERNEL, kernel, text) : NULL;
}

gpuc_kernel *gpuc_impl_kernel(const char *file, int line, const gpuc_source *source, const char *name,
                              const char *options)
{
    gpuc_running *test = gpuc_enter_device(file, line, "making a kernel");
    name = gpuc_given_string(test, name, "a kernel's name");
    gpuc_program *program = test && !test->stopped ? gpuc_build_source(test, source, options, false) : NULL;
    gpuc_built_kernel *kernel = program ? gpuc_get_kernel(program, name) : NULL;
    /* If the source never mentions the name, the mistake is the test's, and no baseline may excuse it. */
    if (program && !kernel && test->session->status == GPUC_REJECTED && !test->refusal &&
        !gpuc_mentions(program->code.code, name)) {
        gpuc_stop(test, "making a kernel failed: %s", gpuc_text_string(&test->session->log.text));
        gpuc_clear_status(test->session);
    }
    if (kernel && !test->mixes_types && !gpuc_find_pointees(kernel)) kernel = NULL;
    if (kernel && gpuc_peek_owned(test, GPUC_OWNED_KERNEL, kernel->test_handle) != kernel)
        kernel->test_handle = gpuc_own(test, GPUC_OWNED_KERNEL, kernel, NULL);
    gpuc_kernel *handle = kernel ? (gpuc_kernel *)kernel->test_handle : NULL;
    gpuc_leave();
    return handle;
}

void gpuc_impl_expect_build(const char *file, int line, const gpuc_source *source, const char *options)
{
    gpuc_running *test = gpuc_enter_device(file, line, "the build");
    /* One of piglit's build-only files lacks its header, and a baseline must be able to excuse it. */
    if (test && gpuc_build_source(test, source, options, gpuc_is_declarative(source))) test->checked = true;
    gpuc_leave();
}

/* Whether the text for the log was given as the options. The check would then pass for any source: the driver
 * refuses such options, and every log holds "". A declarative test may really mean to test bad options. */
static bool gpuc_looks_swapped(const gpuc_source *source, const char *options, const char *in_log)
{
    if (!options || (in_log && *in_log) || gpuc_is_declarative(source)) return false;
    options += strspn(options, " \t");
    return *options && *options != '-';
}

void gpuc_impl_expect_build_error(const char *file, int line, const gpuc_source *source, const char *options,
                                  const char *in_log)
{
    gpuc_running *test = gpuc_enter_device(file, line, "the build");
    if (test && gpuc_looks_swapped(source, options, in_log))
        gpuc_stop(test, "\"%s\" are not build options: the text to find in the log comes last", options);
    const gpuc_program *program = test && !test->stopped ? gpuc_try_source(test, source, options) : NULL;
    if (program) test->checked = true;
    if (program && program->status == GPUC_OK) {
        gpuc_fail(test, "%s builds, and was expected not to", program->code.name);
    } else if (program && in_log && !strstr(program->log, in_log)) {
        gpuc_text log = GPUC_ZEROED;
        gpuc_put_build_log(&log, source, program);
        gpuc_fail(test, "%s does not build, as expected, but its log lacks \"%s\"\n%s", program->code.name,
                  in_log, log.data);
        gpuc_text_free(&log);
    }
    gpuc_leave();
}

const gpuc_kernel_info *gpuc_kernel_attributes(gpuc_kernel *kernel)
{
    static const gpuc_kernel_info none = GPUC_ZEROED;
    const gpuc_built_kernel *built =
        gpuc_find_kernel(gpuc_enter(NULL, 0), kernel, "what gpuc_kernel_attributes was given");
    gpuc_leave();
    return built ? &built->info : &none;
}

void gpuc_impl_prefer_cache(const char *file, int line, gpuc_kernel *kernel, gpuc_cache_preference preference)
{
    gpuc_running *test = gpuc_enter_device(file, line, "setting the cache preference");
    gpuc_built_kernel *built = gpuc_find_kernel(test, kernel, "the kernel");
    if (built && gpuc_need(test, GPUC_CACHE_PREFERENCE) && gpuc_set_cache_preference(built, preference))
        test->checked = true;
    gpuc_leave();
}
