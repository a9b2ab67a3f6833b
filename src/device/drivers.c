#include "src/device/drivers.h"
#include "src/device/builtin.h"
#include "src/os/file.h"
#include "src/os/system.h"

#include <string.h>

static GPUC_LIST(const gpuc_backend *) gpuc_added_backends;

void gpuc_add_backend(const gpuc_backend *backend)
{
    /* NULL would end the list; this is refused when it is checked. */
    static const gpuc_backend empty = GPUC_ZEROED;
    *GPUC_PUSH(const gpuc_backend *, gpuc_added_backends) = backend ? backend : &empty;
}

const gpuc_backend *gpuc_linked_backend(size_t index)
{
    size_t builtin = 0;
    while (gpuc_builtin_backend(builtin))
        builtin++;
    if (index < builtin) return gpuc_builtin_backend(index);
    return index - builtin < gpuc_added_backends.count ? gpuc_added_backends.items[index - builtin] : NULL;
}

// clang-format off
#define GPUC_REQUIRED_SLOTS(X) \
    X(open) X(describe) X(create_context) X(create_queue) X(finish) X(allocate) X(write) X(read) X(copy) \
    X(build) X(reset_program) X(create_kernel) X(launch) X(release) X(native) X(symbol) X(error_name)
// clang-format on

bool gpuc_check_backend(const gpuc_backend *backend, gpuc_text *why)
{
    if (backend->version < 1 || backend->version > GPUC_BACKEND_VERSION) {
        gpuc_text_printf(why,
                         "it is for version %u of the backend interface, and this program has version %d",
                         (unsigned)backend->version, GPUC_BACKEND_VERSION);
        return false;
    }
    const char *name = backend->name;
    if (!name || !*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")]) {
        gpuc_text_put(why, "its name must be made of lower-case letters, digits, - and _");
        return false;
    }
    size_t missing = 0;
#define GPUC_CHECK_SLOT(slot) \
    if (!backend->slot) gpuc_text_printf(why, "%s " #slot, missing++ ? "," : "it lacks required slots:");
    GPUC_REQUIRED_SLOTS(GPUC_CHECK_SLOT)
    return missing == 0;
}

const gpuc_backend *gpuc_load_plugin(const char *path, gpuc_text *why)
{
    /* A bare name means the file here, if there is one: the system's search would pass it by. */
    gpuc_text real = GPUC_ZEROED;
    void *library = gpuc_os_library(gpuc_os_real_path(path, &real) ? real.data : path, why);
    gpuc_text_free(&real);
    if (!library) return NULL;
    const gpuc_function entry = gpuc_os_symbol(library, "gpuc_plugin_backend");
    const gpuc_backend *backend = entry ? ((const gpuc_backend *(*)(void))entry)() : NULL;
    if (!backend)
        gpuc_text_put(why, entry ? "its gpuc_plugin_backend returned NULL" : "it has no gpuc_plugin_backend");
    return backend && gpuc_check_backend(backend, why) ? backend : NULL;
}
