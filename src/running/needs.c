#include "src/running/needs.h"
#include "include/device.h"
#include "src/device/drivers.h"
#include "src/running/rechecks.h"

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
                                        "a cache preference",
                                        "cooperative launches",
                                        "clusters of groups"};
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

/* Returns a copy of the next name in a list, and moves past it. NULL at the end. */
static char *gpuc_next_listed(const char **list)
{
    const char *name = *list + strspn(*list, ", ");
    *list = name + strcspn(name, ", ");
    return *name ? gpuc_copy_bytes(name, (size_t)(*list - name)) : NULL;
}

/* A name in another case, or with _ in place of -, must not skip the test everywhere. */
static bool gpuc_names_backend(const char *name, const char *backend)
{
    for (; *name && (gpuc_lower(*name) == *backend || (*name == '_' && *backend == '-')); name++)
        backend++;
    return !*name && !*backend;
}

/* An unknown name is no failure, since it may be that of a plug-in that this run lacks. */
static bool gpuc_need_backend(gpuc_running *test, const char *backends)
{
    bool met = false, all_known = true;
    const char *rest = backends;
    for (char *name; (name = gpuc_next_listed(&rest)) != NULL; free(name)) {
        bool known = gpuc_macro_leaving_out(name) != NULL;
        for (size_t i = 0; gpuc_linked_backend(i); i++)
            known |= gpuc_names_backend(name, gpuc_linked_backend(i)->name);
        all_known &= known;
        met |= gpuc_names_backend(name, test->session->info.backend);
    }
    gpuc_text hint = GPUC_ZEROED;
    for (size_t i = 0; !all_known && gpuc_linked_backend(i); i++)
        gpuc_text_printf(&hint, "%s%s",
                         i ? ", " : "; that is a mistake, unless it names a plug-in: this program has only ",
                         gpuc_linked_backend(i)->name);
    if (!met) gpuc_skip(test, "it needs the %s backend%s", backends, gpuc_text_string(&hint));
    gpuc_text_free(&hint);
    return met;
}

bool gpuc_impl_needs_backend(const char *file, int line, const char *backends)
{
    gpuc_running *test = gpuc_enter_device(file, line, "asking about the device");
    const bool met = test && gpuc_need_backend(test, gpuc_given_string(test, backends, "a list of backends"));
    gpuc_leave();
    return met;
}

bool gpuc_impl_needs_extension(const char *file, int line, const char *extensions)
{
    gpuc_running *test = gpuc_enter_device(file, line, "asking about the device");
    extensions = gpuc_given_string(test, extensions, "a list of extensions");
    bool met = test && !test->stopped;
    for (char *name; met && (name = gpuc_next_listed(&extensions)) != NULL; free(name)) {
        const gpuc_device_info *info = gpuc_device_features(test->session);
        met = gpuc_has_word(info->extensions, name) || gpuc_has_word(info->platform_extensions, name) ||
              gpuc_has_word(info->opencl_c_features, name);
        if (!met && test->session->status == GPUC_OK) gpuc_skip(test, "the device lacks %s", name);
    }
    gpuc_leave();
    return met;
}

bool gpuc_impl_needs_version(const char *file, int line, int64_t major, int64_t minor)
{
    gpuc_running *test = gpuc_enter_device(file, line, "asking about the device");
    const char *version = test ? test->session->info.api_version : "";
    const char *at = version + strcspn(version, "0123456789");
    uint64_t has_major = 0, has_minor = 0;
    if (gpuc_read_decimal(&at, INT32_MAX, &has_major) && gpuc_skip_prefix(&at, "."))
        gpuc_read_decimal(&at, INT32_MAX, &has_minor);
    const bool met =
        test && ((int64_t)has_major != major ? (int64_t)has_major > major : (int64_t)has_minor >= minor);
    if (test && !met)
        gpuc_skip(test, "it needs version %" PRId64 ".%" PRId64 " of the API, and the device has %s", major,
                  minor, version);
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
    if (met && condition == GPUC_FRESH_PROCESS) test->reruns->used_fresh_process = true;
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
    gpuc_running *test = gpuc_enter_host(file, line);
    if (test && seconds >= 0.001 && seconds <= 1e7) {
        const int64_t milliseconds = (int64_t)(seconds * 1000);
        gpuc_emit_data(GPUC_EVENT_TIME_LIMIT, &milliseconds, sizeof milliseconds);
    } else if (test) {
        gpuc_stop(test, "a time limit must be between 0.001 and 10000000 seconds");
    }
    gpuc_leave();
}
