#include "src/compile/standards.h"
#include "src/base/log.h"
#include "src/compile/options.h"
#include "src/compile/workarounds.h"

#include <string.h>

gpuc_status gpuc_build_trial(const gpuc_compiler *compiler, const char *standard, gpuc_log *log)
{
    /* An empty kernel would build even where the compiler's built-in header is missing. */
    static const char source[] = "__kernel void gpuc_trial(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n";
    static const gpuc_program_desc desc = {GPUC_OPENCL_C, source, sizeof source - 1, "", NULL};
    gpuc_text code = GPUC_ZEROED;
    const gpuc_status status = compiler->build(compiler->self, standard, &desc, &code, log);
    gpuc_text_free(&code);
    if (status != GPUC_REJECTED) return status;
    log->print(log, "the compiler cannot build even an empty kernel%s%s\n", *standard ? " with " : "",
               standard);
    return GPUC_ABSENT;
}

static bool gpuc_names_standard(const char *options)
{
    gpuc_names words = GPUC_ZEROED;
    gpuc_parse_options(options, &words, NULL);
    const bool named = gpuc_last_option(&words, "-cl-std=") != NULL;
    gpuc_names_free(&words);
    return named;
}

/* A log that names no error helps least, so it counts as SIZE_MAX. */
static size_t gpuc_count_errors(const gpuc_text *log)
{
    size_t count = 0;
    for (const char *at = gpuc_text_string(log); (at = strstr(at, "error:")) != NULL; at++)
        count++;
    return count ? count : SIZE_MAX;
}

static void gpuc_note_standard(const gpuc_compiler *compiler, const char *refusal, gpuc_log *log)
{
    const char *error = strstr(refusal, "error:");
    while (error && error > refusal && error[-1] != '\n')
        error--;
    if (!error) error = refusal;
    log->print(log, "built with %.*s, since the compiler refuses it with %s: %.*s\n",
               (int)strcspn(compiler->second, " "), compiler->second,
               *compiler->first ? compiler->first : "no -cl-std", (int)strcspn(error, "\r\n"), error);
}

gpuc_status gpuc_build_opencl_c(const gpuc_compiler *compiler, const gpuc_program_desc *desc, gpuc_text *code,
                                gpuc_log *log)
{
    gpuc_text_log first = gpuc_new_text_log(), second = gpuc_new_text_log();
    const gpuc_text *shown = &first.text;
    gpuc_status status = compiler->build(compiler->self, compiler->first, desc, code, &first.log);
    const gpuc_status trial =
        status == GPUC_REJECTED ? gpuc_build_trial(compiler, compiler->first, &second.log) : GPUC_OK;
    if (trial) {
        /* A compiler that works with the other standard is not missing: it has a fault. */
        const bool faulty = compiler->second && !gpuc_build_trial(compiler, compiler->second, &first.log);
        status = faulty ? GPUC_BROKEN : trial;
        shown = &second.text;
    } else if (status == GPUC_REJECTED && compiler->second && !gpuc_names_standard(desc->options) &&
               !gpuc_is_verbatim()) {
        gpuc_text_truncate(&second.text, 0);
        status = compiler->build(compiler->self, compiler->second, desc, code, &second.log);
        if (!status) gpuc_note_standard(compiler, gpuc_text_string(&first.text), log);
        /* If both refuse it, the one with fewer errors is nearer to what the author meant. */
        if (status != GPUC_REJECTED || gpuc_count_errors(&second.text) < gpuc_count_errors(&first.text))
            shown = &second.text;
    }
    log->print(log, "%s", gpuc_text_string(shown));
    gpuc_text_free(&first.text);
    gpuc_text_free(&second.text);
    return status;
}
