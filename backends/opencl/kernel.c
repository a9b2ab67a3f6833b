/* Creates and launches kernels. */
#include "backends/opencl/program.h"

#include <stdlib.h>

static gpuc_status gpuc_cl_refuse_name(const gpuc_names *names, const char *name, gpuc_log *log)
{
    log->print(log, "there is no kernel named %s; the program has:", name);
    for (size_t i = 0; i < names->count; i++)
        log->print(log, " %s", names->items[i]);
    log->print(log, "%s\n", names->count > 0 ? "" : " none");
    return GPUC_REJECTED;
}

static gpuc_status gpuc_cl_describe_kernel(gpuc_cl_kernel *kernel, gpuc_kernel_info *info, gpuc_log *log)
{
    gpuc_cl_query query = {kernel->program->device, GPUC_CL_OF_GROUP, kernel->native, 0, GPUC_OK, log};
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
    info->pointees = kernel->pointees = GPUC_NEW(gpuc_pointee, kernel->parameter_count + 1);
    info->parameter_count = kernel->parameter_count;
    info->parameters = kernel->parameters;
    return gpuc_cl_find_parameters(kernel, log);
}

static gpuc_status gpuc_cl_make_wrapper(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    const gpuc_cl_program *program = kernel->program;
    gpuc_text name = gpuc_new_text(GPUC_CL_WRAPPER_PREFIX "%s", kernel->name);
    const gpuc_status status = GPUC_CL_CREATE(program->device, log, kernel->wrapper, CreateKernel,
                                              program->variables.wrapped, name.data);
    gpuc_text_free(&name);
    return status;
}

/* A kernel that follows pointers in a buffer or a struct must be given a list of the SVM that exists. */
static gpuc_status gpuc_cl_declare_svm(gpuc_cl_kernel *kernel, void *native, gpuc_log *log)
{
    const gpuc_cl_context *context = kernel->program->context;
    if (context->shared.count <= 1 && !kernel->knows_svm) return GPUC_OK;
    kernel->knows_svm = context->shared.count > 1;
    return GPUC_CL_CALL(context->device, log, SetKernelExecInfo, native, GPUC_CL_KERNEL_EXEC_INFO_SVM_PTRS,
                        context->shared.count * sizeof(void *), context->shared.items);
}

gpuc_status gpuc_cl_wrap_kernel(gpuc_cl_program *program, const char *name, void *native, void **kernel,
                                gpuc_kernel_info *info, gpuc_log *log)
{
    gpuc_cl_kernel *made = GPUC_NEW(gpuc_cl_kernel, 1);
    made->program = program;
    made->name = gpuc_copy_string(name);
    made->native = native;
    *GPUC_PUSH(gpuc_cl_kernel *, program->kernels) = made;
    gpuc_status status = native ? GPUC_OK : gpuc_cl_renew_kernel(made, log);
    if (status == GPUC_OK) status = gpuc_cl_describe_kernel(made, info, log);
    if (status == GPUC_OK && program->variables.wrapped) status = gpuc_cl_make_wrapper(made, log);
    if (status != GPUC_OK) return gpuc_cl_worse(status, gpuc_cl_release_kernel(made, log));
    *kernel = made;
    return GPUC_OK;
}

gpuc_status gpuc_cl_create_kernel(void *program, const char *name, void **kernel, gpuc_kernel_info *info,
                                  gpuc_log *log)
{
    gpuc_cl_program *owner = (gpuc_cl_program *)program;
    const gpuc_status status = gpuc_cl_wrap_kernel(owner, name, NULL, kernel, info, log);
    if (status == GPUC_OK || owner->device->error != GPUC_CL_INVALID_KERNEL_NAME) return status;
    if (!owner->kernel_names.count && gpuc_cl_find_kernels(owner, "", log)) return GPUC_BROKEN;
    return gpuc_cl_refuse_name(&owner->kernel_names, name, log);
}

gpuc_status gpuc_cl_release_kernel(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    gpuc_cl_program *program = kernel->program;
    gpuc_cl_kernel **entry = program->kernels.items;
    while (*entry != kernel)
        entry++;
    *entry = program->kernels.items[--program->kernels.count];
    gpuc_status status = gpuc_cl_drop_kernel(program->device, &kernel->native, GPUC_OK, log);
    status = gpuc_cl_drop_kernel(program->device, &kernel->wrapper, status, log);
    free(kernel->parameters);
    free(kernel->pointees);
    free(kernel->name);
    free(kernel);
    return status;
}

gpuc_status gpuc_cl_set_arguments(void *kernel, const gpuc_launch_argument *arguments, size_t count,
                                  gpuc_log *log)
{
    gpuc_cl_kernel *own = (gpuc_cl_kernel *)kernel;
    if (own->is_stale) GPUC_CL_TRY(gpuc_cl_renew_kernel(own, log));
    GPUC_CL_TRY(gpuc_cl_pass(own->program->context, own->native, 0, arguments, count, log));
    return gpuc_cl_declare_svm(own, own->native, log);
}

static gpuc_status gpuc_cl_launch_as(gpuc_cl_queue *queue, gpuc_cl_kernel *kernel, void *native,
                                     const gpuc_launch_desc *desc, gpuc_log *log)
{
    GPUC_CL_TRY(gpuc_cl_pass(queue->context, native, 0, desc->arguments, desc->argument_count, log));
    GPUC_CL_TRY(gpuc_cl_declare_svm(kernel, native, log));
    if (native == kernel->native) kernel->is_stale = false;
    return native == kernel->wrapper ? gpuc_cl_run_wrapped(queue, kernel, desc, log)
                                     : gpuc_cl_run(queue, native, desc, log);
}

gpuc_status gpuc_cl_launch(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    gpuc_cl_kernel *launched = (gpuc_cl_kernel *)kernel;
    const bool is_sticky =
        own->device->runtime.quirks & GPUC_CL_STICKY_SVM && !launched->program->is_as_written;
    bool has_svm = false;
    for (size_t i = 0; is_sticky && i < desc->argument_count; i++)
        has_svm |= gpuc_cl_passes_address(own->context, &desc->arguments[i]);
    if (!has_svm ||
        !gpuc_work_around("made a kernel anew for SVM, after which the driver refuses it buffers"))
        return gpuc_cl_launch_as(own, launched, launched->wrapper ? launched->wrapper : launched->native,
                                 desc, log);

    /* This launch gets a kernel object of its own, which the driver keeps until it has run. */
    void *native = NULL;
    GPUC_CL_TRY(GPUC_CL_CREATE(own->device, log, native, CreateKernel, launched->program->source.native,
                               launched->name));
    return gpuc_cl_drop_kernel(own->device, &native, gpuc_cl_launch_as(own, launched, native, desc, log),
                               log);
}
