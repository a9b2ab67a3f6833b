/* Buffers over device memory that gpucheck did not make: a program's variable, or the test's own memory. */
#include "include/data.h"
#include "src/buffer/inspect.h"
#include "src/buffer/transfer.h"
#include "src/kernel/native.h"
#include "src/kernel/sources.h"
#include "src/running/needs.h"

static gpuc_storage *gpuc_global_storage(gpuc_running *test, const gpuc_source *source, const char *name,
                                         const gpuc_storage_desc *desc)
{
    gpuc_code code;
    if (!name) gpuc_stop(test, "GPUC_GLOBAL needs a name, not NULL");
    if (desc->columns == 0) gpuc_stop(test, "a device global has at least one element");
    if (test->stopped || !gpuc_need(test, GPUC_DEVICE_GLOBALS) || !gpuc_load_source(test, source, &code))
        return NULL;
    gpuc_program *program = gpuc_program_in_use(test->queue->context, &code);
    if (!program) program = gpuc_build_source(test, source, "", false);
    gpuc_storage *storage = program ? gpuc_new_storage(test, program->context, desc) : NULL;
    if (!storage || !gpuc_prepare(test, storage) || !gpuc_wait_for_all(test, &program->context->queue))
        return NULL;
    test->has_globals = true;
    storage->program = program;
    storage->global = gpuc_copy_string(name);
    storage->name = gpuc_copy_string(name);
    if (!gpuc_mirror(storage, GPUC_TO_REGION)) return NULL;
    gpuc_tell_notes(test, program);
    return storage;
}

gpuc_buffer *gpuc_impl_global(const char *file, int line, const gpuc_source *source, const char *name,
                              gpuc_element element, int64_t count)
{
    const gpuc_storage_desc desc = {element, 1, count, count, false, GPUC_IMPL_STAGED};
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_storage *storage = test && gpuc_can_use_device(test, "reaching a device global")
                                ? gpuc_global_storage(test, source, name, &desc)
                                : NULL;
    gpuc_buffer *buffer = gpuc_own_span(test, storage, element, 0, count);
    gpuc_leave();
    return buffer;
}

gpuc_buffer *gpuc_impl_native_buffer(const char *file, int line, gpuc_element element, const void *handle,
                                     int64_t count)
{
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_storage *storage = NULL;
    if (test && gpuc_can_use_device(test, "taking a native buffer")) {
        gpuc_go_native(test);
        storage = gpuc_adopt_storage(test, test->queue->context, element, handle, count);
    }
    if (storage) storage->native = true;
    gpuc_buffer *buffer = gpuc_own_span(test, storage, element, 0, count);
    gpuc_leave();
    return buffer;
}
