/* Chooses a compiler for CUDA C++. The run-time one is many times faster, so it is tried first. */
#include "backends/cuda/compile.h"
#include "backends/tools.h"
#include "src/compile/options.h"
#include "src/compile/workarounds.h"

#include <stdlib.h>
#include <string.h>

/* The header that a compiler's log says is missing, or an empty text. */
static gpuc_text gpuc_cu_missing_header(const char *errors)
{
    /* As NVRTC, clang and GCC word it. */
    static const char *const wordings[][2] = {{"open source file \"", "\""},
                                              {"fatal error: '", "' file not found"},
                                              {"fatal error: ", ": No such file"}};
    gpuc_text header = GPUC_ZEROED;
    for (size_t i = 0; i < GPUC_COUNT_OF(wordings) && !header.size; i++) {
        const char *start = strstr(errors, wordings[i][0]);
        const char *end = start ? strstr(start += strlen(wordings[i][0]), wordings[i][1]) : NULL;
        if (end) gpuc_text_append(&header, start, (size_t)(end - start));
    }
    return header;
}

/* Whether the run-time compiler refused the source for its standard headers, its host code or a link. */
static bool gpuc_cu_needs_host(const char *errors)
{
    gpuc_text header = gpuc_cu_missing_header(errors);
    const char *name = gpuc_text_string(&header);
    const bool is_standard =
        (*name && !strpbrk(name, "./")) ||
        gpuc_has_word("assert.h ctype.h errno.h float.h inttypes.h limits.h math.h stdarg.h stdbool.h "
                      "stddef.h stdint.h stdio.h stdlib.h string.h time.h unistd.h",
                      name);
    gpuc_text_free(&header);
    return is_standard || strstr(errors, "not allowed in JIT mode") || strstr(errors, "CallConfiguration") ||
           strstr(errors, "cannot link the device runtime");
}

/* Called with the run-time compiler's verdict and log, and replaces them if the offline compiler works. */
static gpuc_status gpuc_cu_try_offline(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                       const gpuc_names *names, const char *what, gpuc_status refusal,
                                       gpuc_cache_entry *entry)
{
    gpuc_text *first = &entry->notes.text;
    const bool needs_host = refusal == GPUC_ABSENT || gpuc_cu_needs_host(gpuc_text_string(first));
    /* A file may rely on what nvcc includes by itself, such as INFINITY. A source in the test that includes
     * nothing is not given a second compile, so that a check for a build error stays quick. */
    if (!needs_host && !desc->folder && !strstr(desc->code, "#include")) return refusal;
    if (gpuc_is_verbatim()) {
        gpuc_text_put(first, "--verbatim makes no second attempt with the offline compiler\n");
        return needs_host ? GPUC_ABSENT : refusal;
    }
    gpuc_text_log second = gpuc_new_text_log();
    gpuc_text_free(&entry->code);
    gpuc_status status = gpuc_cu_compile_offline(device, desc, names, what, &entry->code, &second.log);
    /* The first log stays where it may say something else that is true. */
    char *opening = gpuc_copy_bytes(gpuc_text_string(first), strcspn(gpuc_text_string(first), "\n"));
    if (status == GPUC_ABSENT) {
        gpuc_text_put(first, second.text.data);
        if (!needs_host) status = refusal;
    } else {
        if (status && !needs_host && !strstr(opening, "unrecognized option") &&
            !strstr(gpuc_text_string(&second.text), opening))
            gpuc_text_printf(&second.text, "%s refused it too:\n%s", device->driver->vendor->rtc_name,
                             gpuc_text_string(first));
        gpuc_text_truncate(first, 0);
        gpuc_text_put(first, gpuc_text_string(&second.text));
    }
    gpuc_text header = gpuc_cu_missing_header(gpuc_text_string(first));
    if (status == GPUC_REJECTED && header.size)
        gpuc_text_printf(first,
                         "if %s is part of %s's toolkit, install %s; if not, name its folder with -I\n",
                         header.data, device->driver->vendor->api, device->rtc->offline->headers);
    free(opening);
    gpuc_text_free(&header);
    gpuc_text_free(&second.text);
    return status;
}

gpuc_status gpuc_cu_compile_cpp(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                const gpuc_names *names, gpuc_names *symbols, gpuc_text *code, gpuc_log *log)
{
    /* The compiler's possible places are part of the key, so that a new toolkit is noticed. */
    gpuc_text what = gpuc_new_text("CUDA C++%s", gpuc_under_compute_sanitizer() ? " with lines" : "");
    gpuc_cu_search search = GPUC_ZEROED;
    device->driver->vendor->add_rtc_places(device->driver, &search);
    for (size_t i = 0; i < search.places.count; i++)
        gpuc_text_printf(&what, "\n%s", search.places.items[i]);
    for (size_t i = 0; i < names->count; i++)
        gpuc_text_printf(&what, "\n%zu %s", strlen(names->items[i]), names->items[i]);
    gpuc_cache_entry entry = GPUC_ZEROED;
    gpuc_status status = GPUC_OK;
    if (!gpuc_cu_recall_offline(device, desc, what.data, code) &&
        !gpuc_cache_lookup(&entry, &device->cache, desc, what.data)) {
        if (!device->rtc) device->rtc = gpuc_cu_find_rtc(device, &search);
        status = gpuc_cu_run_rtc(device, desc, names, &entry);
        if (!status) gpuc_cache_save(&entry);
        if (status == GPUC_REJECTED || device->rtc->status == GPUC_ABSENT)
            status = gpuc_cu_try_offline(device, desc, names, what.data, status, &entry);
    }
    for (size_t i = 0; symbols && i < names->count; i++)
        gpuc_add_word(symbols, i < entry.facts.count ? entry.facts.items[i] : "");
    gpuc_cache_close(&entry, code, log);
    gpuc_cu_end_search(&search);
    gpuc_text_free(&what);
    return status;
}
