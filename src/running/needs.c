/* What a test asks of its device and of the runner. */
#include "src/running/needs.h"
#include "include/device.h"
#include "src/device/drivers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const gpuc_device_info *gpuc_device(void)
{
    static gpuc_device_info none;
    gpuc_running *test = gpuc_enter(NULL, 0);
    if (test) gpuc_can_use_device(test, "asking about the device");
    if (!none.id) none = gpuc_blank_device_info();
    const gpuc_device_info *info = test && test->session ? gpuc_device_features(test->session) : &none;
    gpuc_leave();
    return info;
}

bool gpuc_has(uint32_t capabilities)
{
    return (gpuc_device()->capabilities & capabilities) == capabilities;
}

bool gpuc_need(gpuc_running *test, uint32_t capabilities)
{
    static const char *const names[] = {"half-precision arithmetic",
                                        "double precision",
                                        "64-bit integers",
                                        "64-bit atomics",
                                        "denormal floats",
                                        "images",
                                        "program-scope variables",
                                        "get_global_linear_id",
                                        "sub-groups",
                                        "groups that do not divide the range",
                                        "memory shared with the host",
                                        "a cache preference"};
    if (capabilities == 0 || capabilities >> GPUC_COUNT_OF(names))
        return gpuc_stop(test, "%#" PRIx32 " is not a set of capabilities", capabilities);
    const uint32_t missing = capabilities & ~gpuc_device_features(test->session)->capabilities;
    if (test->session->status != GPUC_OK) return false;
    for (size_t bit = 0; bit < GPUC_COUNT_OF(names); bit++)
        if (missing >> bit & 1) return gpuc_skip(test, "the device lacks %s", names[bit]);
    return true;
}

uint32_t gpuc_impl_capabilities(const char *file, int line, int64_t capabilities, const char *text)
{
    /* A condition that holds is 1, which would be taken for GPUC_FP16. */
    if (capabilities == 1 && !strchr(text, '?') &&
        (strpbrk(text, "<=!") || strstr(text, " > ") || strstr(text, "||") || strstr(text, "&&") ||
         strstr(text, "gpuc_has")))
        gpuc_stop_at(file, line, "%s is a condition, not capabilities joined with |", text);
    return (uint32_t)capabilities;
}

bool gpuc_impl_needs(const char *file, int line, uint32_t capabilities)
{
    gpuc_running *test = gpuc_enter_device(file, line, "asking about the device");
    const bool met = test && gpuc_need(test, capabilities);
    gpuc_leave();
    return met;
}

/* A name in another case, or with spaces or an underscore, must not skip the test everywhere. */
static bool gpuc_lists_backend(const char *backends, const char *backend)
{
    gpuc_text words = GPUC_ZEROED;
    for (const char *at = backends; *at; at++)
        gpuc_text_printf(&words, "%c",
                         *at == ','                            ? ' '
                         : *at == '_' && !strchr(backend, '_') ? '-'
                                                               : gpuc_lower(*at));
    const bool listed = gpuc_has_word(gpuc_text_string(&words), backend);
    gpuc_text_free(&words);
    return listed;
}

/* An unknown name is no failure, since it may be that of a plug-in that this run lacks. */
static bool gpuc_skip_for_backend(gpuc_running *test, const char *backends)
{
    gpuc_text known = GPUC_ZEROED;
    size_t unknown = 0;
    for (const char *at = backends; *(at += strspn(at, ", ")); at += strcspn(at, ", "))
        unknown++;
    for (size_t i = 0; gpuc_linked_backend(i); i++) {
        gpuc_text_printf(&known, "%s%s", i ? ", " : "", gpuc_linked_backend(i)->name);
        unknown -= unknown && gpuc_lists_backend(backends, gpuc_linked_backend(i)->name);
    }
    gpuc_skip(test, "it needs the %s backend%s%s", backends,
              unknown ? "; that is a mistake, unless it names a plug-in: this program has only " : "",
              unknown ? gpuc_text_string(&known) : "");
    gpuc_text_free(&known);
    return false;
}

bool gpuc_impl_needs_backend(const char *file, int line, const char *backends)
{
    gpuc_running *test = gpuc_enter_device(file, line, "asking about the device");
    backends = gpuc_given_string(test, backends, "a list of backends");
    const bool met = test && (gpuc_lists_backend(backends, test->session->info.backend) ||
                              gpuc_skip_for_backend(test, backends));
    gpuc_leave();
    return met;
}

static bool gpuc_need_extension(gpuc_running *test, const char *extension)
{
    const gpuc_device_info *info = gpuc_device_features(test->session);
    return gpuc_has_word(info->extensions, extension) ||
           gpuc_has_word(info->platform_extensions, extension) ||
           gpuc_has_word(info->opencl_c_features, extension) ||
           (test->session->status == GPUC_OK && gpuc_skip(test, "the device lacks %s", extension));
}

bool gpuc_impl_needs_extension(const char *file, int line, const char *extensions)
{
    gpuc_running *test = gpuc_enter_device(file, line, "asking about the device");
    extensions = gpuc_given_string(test, extensions, "a list of extensions");
    bool met = test && !test->stopped;
    for (const char *at = extensions; met && *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        char *extension = gpuc_copy_bytes(at, strcspn(at, ", "));
        met = gpuc_need_extension(test, extension);
        free(extension);
    }
    gpuc_leave();
    return met;
}

static bool gpuc_needs_condition(const char *file, int line, gpuc_condition condition)
{
    gpuc_running *test = gpuc_enter(file, line);
    if (test && !test->stopped && !(test->execution->conditions & (uint32_t)condition)) {
        test->outcome.unmet |= (uint32_t)condition;
        test->stopped = true;
    }
    const bool met = test && !test->stopped;
    if (met && condition == GPUC_FRESH_PROCESS) test->used_fresh_process = true;
    gpuc_leave();
    return met;
}

bool gpuc_impl_needs_fresh_process(const char *file, int line)
{
    return gpuc_needs_condition(file, line, GPUC_FRESH_PROCESS);
}

bool gpuc_impl_needs_device_alone(const char *file, int line)
{
    return gpuc_needs_condition(file, line, GPUC_DEVICE_ALONE);
}

void gpuc_impl_timeout(const char *file, int line, double seconds)
{
    gpuc_running *test = gpuc_enter(file, line);
    if (test && seconds >= 0.001 && seconds <= 1e7) {
        const int64_t milliseconds = (int64_t)(seconds * 1000);
        gpuc_emit_data(GPUC_EVENT_TIME_LIMIT, &milliseconds, sizeof milliseconds);
    } else if (test) {
        gpuc_stop(test, "a time limit must be between 0.001 and 10000000 seconds");
    }
    gpuc_leave();
}
