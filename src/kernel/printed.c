#include "src/kernel/printed.h"
#include "include/device.h"
#include "src/os/output.h"

#include <errno.h>
#include <string.h>

static bool gpuc_program_checks_output, gpuc_is_watching_output;

void gpuc_impl_checks_output(void)
{
    gpuc_program_checks_output = true;
}

static void gpuc_stop_watching_output(void *object GPUC_IMPL_MAYBE_UNUSED)
{
    gpuc_os_restore_output(NULL);
    gpuc_is_watching_output = false;
}

static bool gpuc_may_print(const gpuc_program *program)
{
    const gpuc_code *code = &program->code;
    return (code->language != GPUC_OPENCL_C && code->language != GPUC_CUDA_CPP) || *program->options ||
           strstr(code->code, "printf") || strstr(code->code, "include");
}

static void gpuc_divert_output(gpuc_running *test)
{
    if (!gpuc_is_watching_output) gpuc_own(test, GPUC_OWNED_OTHER, NULL, gpuc_stop_watching_output);
    gpuc_is_watching_output = true;
    if (!gpuc_os_divert_output()) gpuc_stop(test, "what kernels print cannot be kept: %s", strerror(errno));
}

void gpuc_watch_output(gpuc_running *test, const gpuc_program *program)
{
    if (gpuc_program_checks_output && !gpuc_is_watching_output && (!program || gpuc_may_print(program)))
        gpuc_divert_output(test);
}

/* Whether a number goes on across this place in the text, by its digits, its sign or its point. */
static bool gpuc_is_inside_number(const char *text, const char *at)
{
    if (at == text) return false;
    if (*at == '.') return GPUC_IS_DIGIT(at[-1]) && GPUC_IS_DIGIT(at[1]);
    return GPUC_IS_DIGIT(*at) && strchr("-.0123456789", at[-1]);
}

/* "n is 4" is not found in "n is 42". */
static bool gpuc_was_printed(const char *text, const char *wanted)
{
    for (const char *at = text; (at = strstr(at, wanted)) != NULL; at++)
        if (!gpuc_is_inside_number(text, at) && !gpuc_is_inside_number(text, at + strlen(wanted)))
            return true;
    return false;
}

static void gpuc_check_printed(gpuc_running *test, const char *wanted)
{
    enum { GPUC_MOST_PRINTED_SHOWN = 1000 };
    gpuc_text printed = GPUC_ZEROED;
    gpuc_divert_output(test); /* CUDA prints only when it is waited for, whoever launched */
    if (test->stopped || !gpuc_finish_device(test->session)) return;
    gpuc_os_restore_output(&printed);
    gpuc_divert_output(test);
    test->checked = true;
    const char *text = gpuc_text_string(&printed);
    if (*wanted ? !gpuc_was_printed(text, wanted) : printed.size != 0)
        gpuc_fail(test, "kernels were expected to print%s%s\nbut printed%s%.*s%s",
                  *wanted ? ":\n" : " nothing", wanted, printed.size ? ":\n" : " nothing",
                  GPUC_MOST_PRINTED_SHOWN, text, printed.size > GPUC_MOST_PRINTED_SHOWN ? "..." : "");
    gpuc_text_free(&printed);
}

void gpuc_impl_expect_printed(const char *file, int line, const char *text)
{
    gpuc_running *test = gpuc_enter_device(file, line, "waiting for what kernels print");
    text = gpuc_given_string(test, text, "the text");
    if (test) gpuc_check_printed(test, text);
    gpuc_leave();
}
