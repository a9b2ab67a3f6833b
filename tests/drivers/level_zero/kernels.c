/* Kernels, their arguments and launches. */
#include "stand_in.h"

typedef struct {
    bool set;
    object_kind kind;
    object *target; /* or NULL */
    size_t local_bytes;
} argument;

typedef struct {
    object base;
    cl_kernel kernel;
    const gpuc_parameter *parameters;
    size_t group[3], required_group[3], offset[3];
    cl_ulong local_bytes;
    cl_uint argument_count;
    argument arguments[];
} kernel;

static ze_result_t create_kernel(ze_module_handle_t parent, const ze_kernel_desc_t *desc,
                                 ze_kernel_handle_t *handle)
{
    MAY_FAIL(zeKernelCreate);
    REQUIRE_TAG(desc, KERNEL_DESC);
    cl_kernel made = clCreateKernel(((module *)live(MODULE, parent))->program, desc->pKernelName, NULL);
    if (!made) return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    cl_uint count = 0;
    CL(clGetKernelInfo(made, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    kernel *self = create(KERNEL, parent, sizeof *self + count * sizeof(argument));
    self->kernel = made;
    self->parameters =
        gpuc_spirv_find_kernel(&((module *)parent)->spirv, desc->pKernelName, NULL)->parameters.items;
    self->argument_count = count;
    CL(clGetKernelWorkGroupInfo(made, cpu, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof self->required_group,
                                self->required_group, NULL));
    CL(clGetKernelWorkGroupInfo(made, cpu, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong), &self->local_bytes,
                                NULL));
    *handle = (void *)self;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_kernel(ze_kernel_handle_t handle)
{
    kernel *self = live(KERNEL, handle);
    CL(clReleaseKernel(self->kernel));
    destroy(&self->base);
    MAY_FAIL(zeKernelDestroy);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_kernel_properties(ze_kernel_handle_t handle, ze_kernel_properties_t *properties)
{
    MAY_FAIL(zeKernelGetProperties);
    REQUIRE_TAG(properties, KERNEL_PROPERTIES);
    const kernel *self = live(KERNEL, handle);
    size_t width = 0;
    const size_t whole_group = MAX_GROUP_ITEMS;
    CL(clGetKernelSubGroupInfo(self->kernel, cpu, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                               sizeof whole_group, &whole_group, sizeof width, &width, NULL));
    cl_ulong private_bytes = 0;
    CL(clGetKernelWorkGroupInfo(self->kernel, cpu, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof private_bytes,
                                &private_bytes, NULL));
    *properties = (ze_kernel_properties_t){.stype = properties->stype,
                                           .numKernelArgs = self->argument_count,
                                           .requiredGroupSizeX = (uint32_t)self->required_group[0],
                                           .requiredGroupSizeY = (uint32_t)self->required_group[1],
                                           .requiredGroupSizeZ = (uint32_t)self->required_group[2],
                                           .maxSubgroupSize = (uint32_t)width,
                                           .maxNumSubgroups = (uint32_t)(whole_group / width),
                                           .localMemSize = (uint32_t)self->local_bytes,
                                           .privateMemSize = (uint32_t)private_bytes};
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_kernel_name(ze_kernel_handle_t handle, size_t *size, char *name)
{
    MAY_FAIL(zeKernelGetName);
    const kernel *self = live(KERNEL, handle);
    CL(clGetKernelInfo(self->kernel, CL_KERNEL_FUNCTION_NAME, name ? *size : 0, name, size));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_indirect_access(ze_kernel_handle_t handle, ze_kernel_indirect_access_flags_t flags)
{
    MAY_FAIL(zeKernelSetIndirectAccess);
    live(KERNEL, handle);
    return flags > 7 ? ZE_RESULT_ERROR_INVALID_ENUMERATION : ZE_RESULT_SUCCESS;
}

static ze_result_t set_cache_config(ze_kernel_handle_t handle, ze_cache_config_flags_t flags)
{
    MAY_FAIL(zeKernelSetCacheConfig);
    live(KERNEL, handle);
    if (is_bare()) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    return flags > 3 ? ZE_RESULT_ERROR_INVALID_ENUMERATION : ZE_RESULT_SUCCESS;
}

static cl_int set_handle(kernel *self, uint32_t index, object_kind kind, void *handle)
{
    argument *slot = &self->arguments[index];
    slot->kind = kind;
    if (kind == MEMORY) {
        slot->target = handle ? (object *)allocation_at(handle) : NULL;
        if (handle && !slot->target) return CL_INVALID_ARG_VALUE;
        return handle ? clSetKernelArgMemPointerINTEL(self->kernel, index, handle)
                      : clSetKernelArg(self->kernel, index, sizeof(cl_mem), NULL);
    }
    slot->target = live(kind, handle);
    return kind == IMAGE
               ? clSetKernelArg(self->kernel, index, sizeof(cl_mem), &((image *)handle)->image)
               : clSetKernelArg(self->kernel, index, sizeof(cl_sampler), &((sampler *)handle)->sampler);
}

static ze_result_t set_argument(ze_kernel_handle_t handle, uint32_t index, size_t size, const void *value)
{
    MAY_FAIL(zeKernelSetArgumentValue);
    kernel *self = live(KERNEL, handle);
    if (index >= self->argument_count) return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
    const gpuc_parameter_kind kind = self->parameters[index].kind;
    self->arguments[index] = (argument){.local_bytes = kind == GPUC_PARAMETER_LOCAL ? size : 0};
    cl_int error = CL_INVALID_ARG_SIZE;
    if (kind != GPUC_PARAMETER_BUFFER && kind != GPUC_PARAMETER_IMAGE && kind != GPUC_PARAMETER_SAMPLER)
        error = clSetKernelArg(self->kernel, index, size, value);
    else if (size == sizeof(void *))
        error = set_handle(self, index,
                           kind == GPUC_PARAMETER_BUFFER  ? MEMORY
                           : kind == GPUC_PARAMETER_IMAGE ? IMAGE
                                                          : SAMPLER,
                           value ? *(void *const *)value : NULL);
    self->arguments[index].set = !error;
    if (error == CL_INVALID_ARG_SIZE) return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
    return error ? ZE_RESULT_ERROR_INVALID_ARGUMENT : ZE_RESULT_SUCCESS;
}

static uint32_t largest_divisor(uint32_t number, uint32_t limit)
{
    while (number % limit != 0)
        limit--;
    return limit;
}

static ze_result_t suggest_group_size(ze_kernel_handle_t handle, uint32_t width, uint32_t height,
                                      uint32_t depth, uint32_t *x, uint32_t *y, uint32_t *z)
{
    MAY_FAIL(zeKernelSuggestGroupSize);
    live(KERNEL, handle);
    if (!width || !height || !depth) return ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION;
    *x = largest_divisor(width, 256);
    *y = largest_divisor(height, 256 / *x);
    *z = largest_divisor(depth, 256 / *x / *y);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_group_size(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z)
{
    MAY_FAIL(zeKernelSetGroupSize);
    kernel *self = live(KERNEL, handle);
    const size_t group[3] = {x, y, z};
    const double items = (double)x * y * z;
    if (items < 1 || items > MAX_GROUP_ITEMS ||
        (self->required_group[0] && memcmp(group, self->required_group, sizeof group) != 0))
        return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    memcpy(self->group, group, sizeof group);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_global_offset(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z)
{
    MAY_FAIL(zeKernelSetGlobalOffsetExp);
    REQUIRE(!is_bare());
    kernel *self = live(KERNEL, handle);
    memcpy(self->offset, (size_t[]){x, y, z}, sizeof self->offset);
    return ZE_RESULT_SUCCESS;
}

ze_result_t append_launch(ze_command_list_handle_t handle, ze_kernel_handle_t launched,
                          const ze_group_count_t *groups, ze_event_handle_t signal, uint32_t count,
                          ze_event_handle_t *waits)
{
    MAY_FAIL(zeCommandListAppendLaunchKernel);
    REQUIRE_NO_EVENTS(signal, count, waits);
    kernel *self = live(KERNEL, launched);
    const size_t size[3] = {groups->groupCountX * self->group[0], groups->groupCountY * self->group[1],
                            groups->groupCountZ * self->group[2]};
    REQUIRE(size[0] && size[1] && size[2]);
    cl_ulong local_bytes = self->local_bytes;
    for (cl_uint i = 0; i < self->argument_count; i++) {
        REQUIRE(self->arguments[i].set);
        local_bytes += self->arguments[i].local_bytes;
    }
    if (local_bytes > MAX_LOCAL_BYTES) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;

    command_list *list = begin_command(handle);
    use(list, &self->base);
    for (const argument *each = self->arguments; each < self->arguments + self->argument_count; each++)
        if (each->target) use(list, live(each->kind, each->target));
    /* A launch has no number of dimensions: Intel's driver counts up to the last that is in use. */
    const cl_uint dimensions = size[2] > 1 || self->offset[2] ? 3 : size[1] > 1 || self->offset[1] ? 2 : 1;
    CL(clEnqueueNDRangeKernel(list->queue, self->kernel, dimensions, self->offset, size, self->group, 0, NULL,
                              NULL));
    return end_command(list);
}

TABLE(Kernel, kernel)
{
    table->pfnCreate = create_kernel;
    table->pfnDestroy = destroy_kernel;
    table->pfnGetName = get_kernel_name;
    table->pfnGetProperties = get_kernel_properties;
    table->pfnSetIndirectAccess = set_indirect_access;
    table->pfnSetCacheConfig = set_cache_config;
    table->pfnSetArgumentValue = set_argument;
    table->pfnSuggestGroupSize = suggest_group_size;
    table->pfnSetGroupSize = set_group_size;
    return ZE_RESULT_SUCCESS;
}

TABLE(KernelExp, kernel_exp)
{
    table->pfnSetGlobalOffsetExp = set_global_offset;
    return ZE_RESULT_SUCCESS;
}
