/* Memory that a test made: a cl_mem, or an address in SVM or in Intel's USM. */
#include "backends/opencl/context.h"

#include "src/os/pages.h"

bool gpuc_cl_is_usm(const gpuc_cl_context *context, const void *address)
{
    const gpuc_clGetMemAllocInfoINTEL ask = context->device->api.GetMemAllocInfoINTEL;
    uint32_t type = GPUC_CL_MEM_TYPE_UNKNOWN_INTEL;
    if (ask) ask(context->native, address, GPUC_CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, NULL);
    return type != GPUC_CL_MEM_TYPE_UNKNOWN_INTEL;
}

/* No query is safe on a pointer that may be no object. But all of a driver's objects start with the address
 * of its dispatch table, unless it is no ICD. */
bool gpuc_cl_is_address(const gpuc_cl_context *context, void *handle)
{
    const gpuc_cl_device *device = context->device;
    if (gpuc_cl_is_usm(context, handle)) return true;
    if (!device->api.SVMAlloc) return false;
    void *first = NULL, *table = *(void **)context->native, *owner = NULL;
    if (!gpuc_os_peek(handle, &first) || (first != table && table == *(void **)device->id)) return true;
    return device->api.GetMemObjectInfo(handle, GPUC_CL_MEM_CONTEXT, sizeof owner, &owner, NULL) !=
           GPUC_CL_SUCCESS;
}

gpuc_status gpuc_cl_adopt_memory(void *context, void *memory, size_t bytes, void **address, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    if (gpuc_cl_is_address(owner, memory)) {
        *address = *GPUC_PUSH(void *, owner->adopted) = memory;
        return GPUC_OK;
    }
    gpuc_cl_query query = {owner->device, GPUC_CL_OF_MEMORY, memory, 0, GPUC_OK, log};
    void *its_context = NULL;
    gpuc_cl_ask_into(&query, GPUC_CL_MEM_CONTEXT, &its_context, sizeof its_context);
    const bool is_buffer = gpuc_cl_ask_uint(&query, GPUC_CL_MEM_TYPE) == GPUC_CL_MEM_OBJECT_BUFFER;
    const size_t size = gpuc_cl_ask_size(&query, GPUC_CL_MEM_SIZE);
    if (!is_buffer || its_context != owner->native)
        log->print(log, "the handle is no buffer of the current queue's context\n");
    else if (size < bytes)
        log->print(log, "the cl_mem has %zu bytes, not %zu\n", size, bytes);
    else
        return GPUC_CL_CALL(owner->device, log, RetainMemObject, memory);
    return GPUC_REJECTED;
}

size_t gpuc_cl_adopted_index(const gpuc_cl_context *context, const void *memory)
{
    size_t at = 0;
    while (at < context->adopted.count && context->adopted.items[at] != memory)
        at++;
    return at;
}

gpuc_status gpuc_cl_copy_by_address(gpuc_cl_queue *queue, const void *memory, void *to, const void *from,
                                    size_t bytes, gpuc_log *log)
{
    if (gpuc_cl_is_usm(queue->context, memory))
        return GPUC_CL_ENQUEUE(queue, log, EnqueueMemcpyINTEL, false, to, from, bytes);
    return GPUC_CL_ENQUEUE(queue, log, EnqueueSVMMemcpy, false, to, from, bytes);
}
