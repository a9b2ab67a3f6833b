#include "backends/cuda/disturb.h"

#include <string.h>

/* Two neighbouring warps are held apart for longer than a load from memory takes. A warp's waits after
 * barriers come to at most 2^25 cycles in one launch, which is about 20 ms. */
enum { GPUC_CU_WARP_CYCLES = 2000, GPUC_CU_MOST_CYCLES = 1 << 25 };

/* A toolkit is often newer than the driver, and most of its PTX needs nothing of the later minor version. */
static bool gpuc_cu_lower_version(gpuc_text *ptx)
{
    char *version = strstr(ptx->data, "\n.version "), *minor = version ? strchr(version + 2, '.') : NULL;
    if (!minor || minor[1] <= '0' || minor[1] > '9') return false;
    minor[1]--;
    return true;
}

/* A module may have hundreds of kernels, so a twin has just those of this run and the last. Its `waits` stay
 * NULL if it cannot stand for the program. */
static gpuc_status gpuc_cu_load_twin(gpuc_cu_program *program, gpuc_log *log)
{
    const gpuc_cu_calls *calls = &program->context->driver->calls;
    const gpuc_text *code = &program->module.code;
    const char *ptx = program->language == GPUC_CUDA_CPP ? gpuc_cu_ptx_of(code) : code->data;
    gpuc_text adapted = GPUC_ZEROED, disturbed = GPUC_ZEROED, symbols = GPUC_ZEROED;
    gpuc_cu_retire_twin(program);
    for (size_t i = 0; i < program->kernels.count; i++)
        program->kernels.items[i]->is_in_twin = program->runs < program->kernels.items[i]->wanted_before;
    /* A function's address in a variable would lead into the other module. Options for ptxas, and what the
     * linker added, would be lost. */
    if ((program->module.info.variables.count && strstr(ptx, ".callprototype")) ||
        (program->options && strstr(program->options, "ptxas")) || GPUC_CU_NEEDS_LINKER(ptx))
        return GPUC_OK;
    for (size_t i = 0; i < program->kernels.count; i++)
        if (program->kernels.items[i]->is_in_twin)
            gpuc_text_printf(&symbols, "%s%s", symbols.size ? " " : "", program->kernels.items[i]->symbol);
    if (program->language == GPUC_OPENCL_C && gpuc_cu_adapt_ptx(ptx, &adapted, log)) ptx = adapted.data;
    program->twin.has_barriers = gpuc_cu_disturb_ptx(ptx, symbols.data, &disturbed) > 0;
    int result;
    gpuc_note_call("cuModuleLoadDataEx, of PTX with gpucheck's waits");
    do
        result = calls->load(&program->twin.handle, disturbed.data, 0, NULL, NULL);
    while (result == GPUC_CU_UNSUPPORTED_PTX_VERSION && gpuc_cu_lower_version(&disturbed));
    size_t size;
    if (result != 0)
        program->twin.handle = NULL;
    else if (calls->variable(&program->twin.waits, &size, program->twin.handle, "gpuc_waits") != 0)
        program->twin.waits = NULL;
    gpuc_text_free(&adapted);
    gpuc_text_free(&disturbed);
    gpuc_text_free(&symbols);
    /* These errors are an earlier kernel's faults. */
    return result / 100 == GPUC_CU_ILLEGAL_ADDRESS / 100
               ? GPUC_CU_CHECK(program->context->driver, load, result, log)
               : GPUC_OK;
}

static gpuc_cu_waits gpuc_cu_plan_waits(const gpuc_launch_desc *desc, const gpuc_disturbance *how,
                                        bool has_barriers)
{
    gpuc_cu_waits waits = GPUC_ZEROED;
    uint64_t groups = 1, items = 1;
    for (size_t d = 0; d < 3; d++) {
        groups *= desc->size[d] / desc->group[d];
        items *= desc->group[d];
    }
    const int32_t warps = (int32_t)GPUC_MIN((items + 31) / 32, 32), last = (int32_t)GPUC_MIN(groups, 5) - 1;
    waits.middle_groups = (uint32_t)(GPUC_MAX(groups, (uint64_t)GPUC_CU_HELD_GROUPS) - GPUC_CU_HELD_GROUPS);
    waits.last_middle = (uint32_t)(GPUC_MAX(groups, 5) - 3);
    waits.cooperative = desc->cooperative ? UINT32_MAX : 0;
    waits.local_bytes = how->fills_local ? how->local_bytes : UINT32_MAX;
    const int32_t step = has_barriers ? GPUC_CU_WARP_CYCLES : GPUC_CU_WARP_CYCLES / 2;
    if (how->holds_items && warps > 1) {
        waits.passes = (uint32_t)(GPUC_CU_MOST_CYCLES / step / warps);
        waits.first_warp = how->last_goes_first ? (warps - 1) * step : 0;
        waits.warp_step = how->last_goes_first ? -step : step;
    }
    /* Groups must be further apart than the warps of one are, over its first few barriers. */
    const int32_t span = (GPUC_MAX(warps, 8) * (has_barriers ? 12 : 4) + 12) * step;
    for (int32_t i = 0; how->holds_groups && last && i <= last; i++)
        waits.group_waits[i] = (how->last_goes_first ? last - i : i) * (span / last);
    return waits;
}

static gpuc_status gpuc_cu_disturb_kernel(const gpuc_cu_queue *queue, gpuc_cu_kernel *kernel,
                                          const gpuc_launch_desc *desc, const gpuc_disturbance *how,
                                          gpuc_log *log)
{
    gpuc_cu_program *program = kernel->program;
    const bool has_ptx = program->language == GPUC_CUDA_CPP || program->module.info.ptx_target;
    /* A twin would not share its variables and attributes with a kernel that the test holds. */
    if (!has_ptx || program->is_given_out) return GPUC_ABSENT;
    kernel->wanted_before = program->runs + 2;
    if (!how->holds_items && !how->holds_groups && !how->fills_local)
        return gpuc_cu_use_twin(program, false, log);
    if (!kernel->is_in_twin && (gpuc_cu_use_twin(program, false, log) || gpuc_cu_load_twin(program, log)))
        return GPUC_BROKEN;
    const gpuc_status status = program->twin.waits ? gpuc_cu_use_twin(program, true, log) : GPUC_REJECTED;
    if (status) return status;
    /* All queues share the words. Another launch's waits do no harm, but its kind would make this one trap.
     */
    if (program->twin.is_cooperative != desc->cooperative &&
        GPUC_CU_CALL(queue->driver, wait_for_device, (), log))
        return GPUC_BROKEN;
    program->twin.is_cooperative = desc->cooperative;
    const gpuc_cu_waits waits = gpuc_cu_plan_waits(desc, how, program->twin.has_barriers);
    return GPUC_CU_CALL(queue->driver, to_device, (program->twin.waits, &waits, sizeof waits, queue->stream),
                        log);
}

/* Shared memory keeps what the last kernel left. So this launches the twin of an empty kernel, in groups that
 * each take all of a multiprocessor's. */
static gpuc_status gpuc_cu_fill_shared(gpuc_cu_context *context, void *queue, const gpuc_disturbance *how,
                                       gpuc_log *log)
{
    static const char ptx[] =
        ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry gpuc_fill() { ret; }";
    const gpuc_program_desc source = {GPUC_PTX, ptx, sizeof ptx - 1, "", NULL};
    const gpuc_launch_argument all = {GPUC_PASS_LOCAL, NULL, NULL,
                                      (size_t)context->device->limits[GPUC_CU_LOCAL_BYTES]};
    gpuc_kernel_info info = GPUC_ZEROED;
    gpuc_launch_desc desc = GPUC_ZEROED;
    desc.dimensions = 1;
    for (size_t d = 0; d < 3; d++) {
        desc.group[d] = d ? 1 : 1024;
        desc.size[d] = d ? 1 : 1024 * GPUC_CU_HELD_GROUPS;
    }
    desc.arguments = &all;
    desc.argument_count = 1;
    gpuc_status status =
        context->filler ? GPUC_OK : gpuc_cu_build_program(context, &source, &context->filler, log);
    gpuc_cu_program *program = (gpuc_cu_program *)context->filler;
    void *kernel = status || !program->kernels.count ? NULL : program->kernels.items[0];
    if (!status && !kernel) status = gpuc_cu_create_kernel(program, "gpuc_fill", &kernel, &info, log);
    if (!status)
        status = gpuc_cu_disturb_kernel((gpuc_cu_queue *)queue, (gpuc_cu_kernel *)kernel, &desc, how, log);
    return status ? status : gpuc_cu_launch(queue, kernel, &desc, log);
}

gpuc_status gpuc_cu_disturb(void *context, void *queue, void *kernel, const gpuc_launch_desc *desc,
                            const gpuc_disturbance *how, gpuc_log *log)
{
    return kernel ? gpuc_cu_disturb_kernel((gpuc_cu_queue *)queue, (gpuc_cu_kernel *)kernel, desc, how, log)
                  : gpuc_cu_fill_shared((gpuc_cu_context *)context, queue, how, log);
}
