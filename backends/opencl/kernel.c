/* Creates and launches kernels. */
#include "backends/opencl/program.h"

#include "backends/opencl/variables.h"

#include <stdlib.h>

gpuc_cl_query gpuc_cl_kernel_query(const gpuc_cl_program *program, gpuc_cl_subject subject, void *kernel,
                                   gpuc_log *log)
{
    const gpuc_cl_query query = {program->api, subject, kernel, program->context->device->id, 0,
                                 GPUC_OK,      log};
    return query;
}

gpuc_status gpuc_cl_make_kernel(const gpuc_cl_api *api, void *program, const char *name, void **native,
                                gpuc_log *log)
{
    int32_t error = GPUC_CL_SUCCESS;
    *native = api->CreateKernel(program, name, &error);
    const gpuc_status status = gpuc_cl_check_made(*native, error, "clCreateKernel", log);
    return error == GPUC_CL_INVALID_KERNEL_NAME ? GPUC_REJECTED : status;
}

gpuc_status gpuc_cl_drop_kernel(const gpuc_cl_api *api, void **native, gpuc_log *log)
{
    void *kernel = *native;
    *native = NULL;
    return kernel ? gpuc_cl_check(api->ReleaseKernel(kernel), "clReleaseKernel", log) : GPUC_OK;
}

/* CL_PROGRAM_KERNEL_NAMES would need OpenCL 1.2. */
gpuc_status gpuc_cl_list_kernels(const gpuc_cl_program *program, gpuc_names *names, gpuc_log *log)
{
    const gpuc_cl_api *api = program->api;
    uint32_t count = 0;
    GPUC_CL_TRY(gpuc_cl_check(api->CreateKernelsInProgram(program->native, 0, NULL, &count),
                              "clCreateKernelsInProgram", log));
    if (count == 0) return GPUC_OK;
    void **kernels = GPUC_NEW(void *, count);
    const int32_t error = api->CreateKernelsInProgram(program->native, count, kernels, NULL);
    gpuc_status status = gpuc_cl_check_made(kernels[count - 1], error, "clCreateKernelsInProgram", log);
    if (status != GPUC_OK) count = 0;
    for (uint32_t i = 0; i < count; i++) {
        gpuc_cl_query query = gpuc_cl_kernel_query(program, GPUC_CL_OF_KERNEL, kernels[i], log);
        *GPUC_PUSH(char *, *names) = gpuc_cl_ask(&query, GPUC_CL_KERNEL_FUNCTION_NAME, NULL);
        status =
            gpuc_cl_worse(status, gpuc_cl_worse(query.status, gpuc_cl_drop_kernel(api, &kernels[i], log)));
    }
    free(kernels);
    return status;
}

static gpuc_status gpuc_cl_refuse_name(const gpuc_cl_program *program, const char *name, gpuc_log *log)
{
    gpuc_names names = GPUC_ZEROED;
    const gpuc_status status = gpuc_cl_list_kernels(program, &names, log);
    log->print(log, "there is no kernel named %s; the program has:", name);
    for (size_t i = 0; i < names.count; i++)
        if (!gpuc_starts_with(names.items[i], "gpuc_")) log->print(log, " %s", names.items[i]);
    log->print(log, "%s\n", names.count > 0 ? "" : " none");
    gpuc_names_free(&names);
    return gpuc_cl_worse(status, GPUC_REJECTED);
}

static gpuc_status gpuc_cl_describe_kernel(gpuc_cl_kernel *kernel, gpuc_kernel_info *info, gpuc_log *log)
{
    gpuc_cl_query query = gpuc_cl_kernel_query(kernel->program, GPUC_CL_OF_GROUP, kernel->native, log);
    size_t required[3] = {0, 0, 0};
    gpuc_cl_ask_into(&query, GPUC_CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required, sizeof required);
    for (size_t i = 0; i < 3; i++)
        info->required_group[i] = required[i];
    info->max_group_items = gpuc_cl_ask_size(&query, GPUC_CL_KERNEL_WORK_GROUP_SIZE);
    info->group_multiple = gpuc_cl_ask_size(&query, GPUC_CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    info->local_bytes = gpuc_cl_ask_ulong(&query, GPUC_CL_KERNEL_LOCAL_MEM_SIZE);
    info->private_bytes = gpuc_cl_ask_ulong(&query, GPUC_CL_KERNEL_PRIVATE_MEM_SIZE);
    query.subject = GPUC_CL_OF_KERNEL;
    kernel->parameter_count = gpuc_cl_ask_uint(&query, GPUC_CL_KERNEL_NUM_ARGS);
    GPUC_CL_TRY(query.status);
    kernel->parameters = GPUC_NEW(gpuc_parameter, kernel->parameter_count + 1);
    info->parameter_count = kernel->parameter_count;
    info->parameters = kernel->parameters;
    return gpuc_cl_find_parameters(kernel, log);
}

static gpuc_status gpuc_cl_make_wrapper(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    const gpuc_cl_program *program = kernel->program;
    gpuc_text name = GPUC_ZEROED;
    gpuc_text_printf(&name, GPUC_CL_WRAPPER_PREFIX "%s", kernel->name);
    const gpuc_status status =
        gpuc_cl_make_kernel(program->api, program->variables.wrapped, name.data, &kernel->wrapper, log);
    gpuc_text_free(&name);
    return status;
}

/* A kernel may find pointers in a buffer or a struct, and the driver must keep what they point to in reach.
 */
static gpuc_status gpuc_cl_declare_usm(const gpuc_cl_kernel *kernel, gpuc_log *log)
{
    static const uint32_t kinds[] = {GPUC_CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                     GPUC_CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                     GPUC_CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL};
    const gpuc_cl_device *device = kernel->program->context->device;
    const uint32_t yes = 1;
    for (size_t i = 0; device->usm.allocate && device->api->SetKernelExecInfo && i < GPUC_COUNT_OF(kinds);
         i++)
        GPUC_CL_TRY(gpuc_cl_check(device->api->SetKernelExecInfo(kernel->native, kinds[i], sizeof yes, &yes),
                                  "clSetKernelExecInfo", log));
    return GPUC_OK;
}

/* SVM has no such switch: each allocation must be listed, and none that has been freed. */
static gpuc_status gpuc_cl_declare_svm(gpuc_cl_kernel *kernel, void *native, gpuc_log *log)
{
    const gpuc_cl_context *context = kernel->program->context;
    if (context->shared.count <= 1 && !kernel->knows_svm) return GPUC_OK;
    kernel->knows_svm = context->shared.count > 1;
    return gpuc_cl_check(context->api->SetKernelExecInfo(native, GPUC_CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                                         context->shared.count * sizeof(void *),
                                                         context->shared.items),
                         "clSetKernelExecInfo", log);
}

gpuc_status gpuc_cl_create_kernel(void *program, const char *name, void **kernel, gpuc_kernel_info *info,
                                  gpuc_log *log)
{
    gpuc_cl_program *owner = (gpuc_cl_program *)program;
    void *native = NULL;
    gpuc_status status = gpuc_cl_make_kernel(owner->api, owner->native, name, &native, log);
    if (status != GPUC_OK) return status == GPUC_REJECTED ? gpuc_cl_refuse_name(owner, name, log) : status;
    gpuc_cl_kernel *made = GPUC_NEW(gpuc_cl_kernel, 1);
    made->program = owner;
    made->name = gpuc_copy_string(name);
    made->native = native;
    *GPUC_PUSH(gpuc_cl_kernel *, owner->kernels) = made;
    status = gpuc_cl_describe_kernel(made, info, log);
    if (status == GPUC_OK) status = gpuc_cl_declare_usm(made, log);
    if (status == GPUC_OK && owner->variables.wrapped) status = gpuc_cl_make_wrapper(made, log);
    if (status != GPUC_OK) return gpuc_cl_worse(status, gpuc_cl_release_kernel(made, log));
    *kernel = made;
    return GPUC_OK;
}

gpuc_status gpuc_cl_release_kernel(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    gpuc_cl_program *program = kernel->program;
    gpuc_cl_kernel **entry = program->kernels.items;
    while (*entry != kernel)
        entry++;
    *entry = program->kernels.items[--program->kernels.count];
    gpuc_status status = gpuc_cl_drop_kernel(program->api, &kernel->native, log);
    status = gpuc_cl_worse(status, gpuc_cl_drop_kernel(program->api, &kernel->wrapper, log));
    gpuc_names_free(&kernel->strings);
    free(kernel->parameters);
    free(kernel->name);
    free(kernel);
    return status;
}

static gpuc_status gpuc_cl_check_passed(int32_t error, const char *call, size_t index, gpuc_log *log)
{
    if (error != GPUC_CL_SUCCESS) log->print(log, "argument %zu: ", index + 1);
    return gpuc_cl_check_request(error, call, log);
}

gpuc_status gpuc_cl_pass(const gpuc_cl_api *api, void *kernel, size_t index, size_t size, const void *value,
                         gpuc_log *log)
{
    return gpuc_cl_check_passed(api->SetKernelArg(kernel, (uint32_t)index, size, value), "clSetKernelArg",
                                index, log);
}

static bool gpuc_cl_is_addressed(const gpuc_cl_context *context, const void *address)
{
    for (size_t i = 0; i < context->addressed.count; i++)
        if ((uintptr_t)address - (uintptr_t)context->addressed.items[i].host <
            context->addressed.items[i].bytes)
            return true;
    return false;
}

static gpuc_status gpuc_cl_pass_argument(const gpuc_cl_context *context, void *kernel, size_t index,
                                         const gpuc_launch_argument *argument, gpuc_log *log)
{
    const gpuc_cl_device *device = context->device;
    const gpuc_cl_api *api = device->api;
    switch (argument->passing) {
    case GPUC_PASS_VALUE: return gpuc_cl_pass(api, kernel, index, argument->size, argument->value, log);
    case GPUC_PASS_LOCAL: return gpuc_cl_pass(api, kernel, index, argument->size, NULL, log);
    case GPUC_PASS_SHARED:
        if (device->usm.allocate && !gpuc_cl_is_addressed(context, argument->handle))
            return gpuc_cl_check_passed(device->usm.pass(kernel, (uint32_t)index, argument->handle),
                                        "clSetKernelArgMemPointerINTEL", index, log);
        return gpuc_cl_check_passed(api->SetKernelArgSVMPointer(kernel, (uint32_t)index, argument->handle),
                                    "clSetKernelArgSVMPointer", index, log);
    default: return gpuc_cl_pass(api, kernel, index, sizeof argument->handle, &argument->handle, log);
    }
}

gpuc_status gpuc_cl_run(gpuc_cl_queue *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    size_t offset[3], size[3], group[3];
    for (size_t i = 0; i < 3; i++) {
        offset[i] = (size_t)desc->offset[i];
        size[i] = (size_t)desc->size[i];
        group[i] = (size_t)desc->group[i];
    }
    return GPUC_CL_ENQUEUE(queue, log, EnqueueNDRangeKernel, kernel, desc->dimensions, offset, size,
                           group[0] ? group : NULL);
}

static gpuc_status gpuc_cl_launch_as(gpuc_cl_queue *queue, gpuc_cl_kernel *kernel, void *native,
                                     const gpuc_launch_desc *desc, gpuc_log *log)
{
    for (size_t i = 0; i < desc->argument_count; i++)
        GPUC_CL_TRY(gpuc_cl_pass_argument(queue->context, native, i, &desc->arguments[i], log));
    GPUC_CL_TRY(gpuc_cl_declare_svm(kernel, native, log));
    return native == kernel->wrapper ? gpuc_cl_run_wrapped(queue, kernel, desc, log)
                                     : gpuc_cl_run(queue, native, desc, log);
}

gpuc_status gpuc_cl_launch(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    gpuc_cl_kernel *launched = (gpuc_cl_kernel *)kernel;
    bool has_svm = false;
    for (size_t i = 0; i < desc->argument_count; i++)
        has_svm |= desc->arguments[i].passing == GPUC_PASS_SHARED;
    if (!has_svm || !(own->context->device->quirks & GPUC_CL_STICKY_SVM))
        return gpuc_cl_launch_as(own, launched, launched->wrapper ? launched->wrapper : launched->native,
                                 desc, log);

    /* A kernel object for this launch alone, which the driver keeps until it has run. */
    void *native = NULL;
    GPUC_CL_TRY(gpuc_cl_make_kernel(own->api, launched->program->native, launched->name, &native, log));
    const gpuc_status status = gpuc_cl_launch_as(own, launched, native, desc, log);
    return gpuc_cl_worse(status, gpuc_cl_drop_kernel(own->api, &native, log));
}
