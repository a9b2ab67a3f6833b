/* Kernels, and checks on builds. */
#include "src/kernel/sources.h"
#include "src/running/needs.h"

#include <string.h>

static bool gpuc_is_name_letter(char letter)
{
    return letter == '_' || (letter >= '0' && letter <= '9') ||
           (gpuc_lower(letter) >= 'a' && gpuc_lower(letter) <= 'z');
}

static bool gpuc_may_define(const gpuc_program *program, const char *name)
{
    const char *code = program->code.code;
    for (const char *at = code; name && *name && (at = strstr(at, name)) != NULL; at++)
        if ((at == code || !gpuc_is_name_letter(at[-1])) && !gpuc_is_name_letter(at[strlen(name)]))
            return true;
    return false;
}

gpuc_kernel *gpuc_impl_kernel(const char *file, int line, const gpuc_source *source, const char *name,
                              const char *options)
{
    gpuc_running *test = gpuc_enter_device(file, line, "making a kernel");
    name = gpuc_given_string(test, name, "a kernel's name");
    gpuc_program *program = test && !test->stopped ? gpuc_build_source(test, source, options, false) : NULL;
    gpuc_built_kernel *kernel = program ? gpuc_get_kernel(program, name) : NULL;
    /* A kernel that the source does not name was renamed, which no baseline may excuse. */
    if (program && !kernel && test->session->status == GPUC_REJECTED && !gpuc_may_define(program, name)) {
        gpuc_stop(test, "making a kernel failed: %s", gpuc_text_string(&test->session->log.text));
        gpuc_clear_status(test->session);
    }
    if (kernel && gpuc_peek_owned(test, GPUC_OWNED_KERNEL, kernel->test_handle) != kernel)
        kernel->test_handle = gpuc_own(test, GPUC_OWNED_KERNEL, kernel, NULL);
    gpuc_kernel *handle = kernel ? (gpuc_kernel *)kernel->test_handle : NULL;
    gpuc_leave();
    return handle;
}

void gpuc_impl_expect_build(const char *file, int line, const gpuc_source *source, const char *options)
{
    gpuc_running *test = gpuc_enter_device(file, line, "the build");
    /* piglit's corpus has a file with no [test] that lacks its header, and baselines must be able to list it.
     */
    const bool is_declarative = source && source->code && source->path;
    if (test && gpuc_build_source(test, source, options, is_declarative)) test->checked = true;
    gpuc_leave();
}

/* A driver would refuse the text as options, and any log holds "". A declarative test may mean just that. */
static bool gpuc_looks_swapped(const gpuc_source *source, const char *options, const char *in_log)
{
    if (!options || (in_log && *in_log) || (source && source->code && source->path)) return false;
    options += strspn(options, " \t");
    return *options && *options != '-';
}

void gpuc_impl_expect_build_error(const char *file, int line, const gpuc_source *source, const char *options,
                                  const char *in_log)
{
    gpuc_running *test = gpuc_enter_device(file, line, "the build");
    const bool is_swapped = gpuc_looks_swapped(source, options, in_log);
    if (test && is_swapped)
        gpuc_stop(test, "\"%s\" are not build options: the text to find in the log comes last", options);
    const gpuc_program *program = test && !is_swapped ? gpuc_try_source(test, source, options) : NULL;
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
    gpuc_running *test = gpuc_enter(NULL, 0);
    const gpuc_built_kernel *built =
        test ? (const gpuc_built_kernel *)gpuc_find_owned(test, GPUC_OWNED_KERNEL, kernel,
                                                          "what gpuc_kernel_attributes was given")
             : NULL;
    gpuc_leave();
    return built ? &built->info : &none;
}

void gpuc_impl_prefer_cache(const char *file, int line, gpuc_kernel *kernel, gpuc_cache_preference preference)
{
    gpuc_running *test = gpuc_enter_device(file, line, "setting the cache preference");
    gpuc_built_kernel *built =
        test ? (gpuc_built_kernel *)gpuc_find_owned(test, GPUC_OWNED_KERNEL, kernel, "the kernel") : NULL;
    if (built && gpuc_need(test, GPUC_CACHE_PREFERENCE) && gpuc_set_cache_preference(built, preference))
        test->checked = true;
    gpuc_leave();
}
