#include "backends/cuda/program.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each `local` parameter is aligned for a long16. */
enum { GPUC_CU_LOCAL_ALIGNMENT = 128 };

typedef struct {
    const gpuc_cu_queue *queue;
    gpuc_cu_kernel *kernel;
    const gpuc_launch_desc *desc;
    void **arguments;
    size_t dynamic_bytes;
    uint64_t most_groups[3]; /* in one grid */
    gpuc_cu_range range;
} gpuc_cu_launch_plan;

/* `words` holds the addresses and offsets. Hosts are little-endian, so a word can stand for a `uint` too. */
static gpuc_status gpuc_cu_place_arguments(gpuc_cu_launch_plan *plan, uint64_t *words, gpuc_log *log)
{
    const gpuc_cu_kernel *kernel = plan->kernel;
    const gpuc_cu_device *device = kernel->program->context->device;
    const bool opencl = kernel->program->language == GPUC_OPENCL_C;
    const size_t limit = (size_t)device->limits[GPUC_CU_LOCAL_BYTES];
    /* A wrapper takes a `local` pointer as an address, and adapted PTX as an offset into dynamic memory. */
    const size_t start = device->driver->vendor->quirks & GPUC_CU_WRAPS_LOCALS ? kernel->static_bytes : 0;
    for (size_t i = 0; i < plan->desc->argument_count; i++) {
        const gpuc_launch_argument *argument = &plan->desc->arguments[i];
        words[i] = (uintptr_t)argument->handle;
        plan->arguments[i] =
            argument->passing == GPUC_PASS_VALUE ? (void *)(uintptr_t)argument->value : &words[i];
        if (argument->passing != GPUC_PASS_LOCAL) continue;
        if (!opencl && i + 1 < plan->desc->argument_count) {
            log->print(log,
                       "gpuc_local must come last, where it sizes the kernel's extern __shared__ array\n");
            return GPUC_REJECTED;
        }
        if (opencl) plan->dynamic_bytes += (0 - start - plan->dynamic_bytes) % GPUC_CU_LOCAL_ALIGNMENT;
        words[i] = start + plan->dynamic_bytes;
        plan->dynamic_bytes += GPUC_MIN(argument->size, limit + 1);
        if (kernel->static_bytes + plan->dynamic_bytes <= limit) continue;
        log->print(log, "with %zu bytes more, the kernel needs more local memory than the device's %zu\n",
                   argument->size, limit);
        return GPUC_REJECTED;
    }
    return GPUC_OK;
}

/* On CUDA, more than 48 KiB of shared memory must be allowed first. */
static gpuc_status gpuc_cu_allow_dynamic_bytes(gpuc_cu_kernel *kernel, size_t bytes, gpuc_log *log)
{
    const gpuc_cu_device *device = kernel->program->context->device;
    if (bytes <= kernel->allowed_dynamic_bytes ||
        kernel->static_bytes + bytes <= (size_t)device->limits[GPUC_CU_USUAL_LOCAL_BYTES])
        return GPUC_OK;
    const int result = device->driver->calls.set_function_attribute(
        kernel->function, GPUC_CU_FUNCTION_DYNAMIC_BYTES, (int)bytes);
    if (result == 0) kernel->allowed_dynamic_bytes = bytes;
    kernel->program->is_changed = true; /* the next test must not find the attribute set */
    if (!GPUC_CU_CHECK(device->driver, set_function_attribute, result, log)) return GPUC_OK;
    return result == GPUC_CU_INVALID_VALUE ? GPUC_REJECTED : GPUC_BROKEN;
}

static gpuc_status gpuc_cu_plan_range(gpuc_cu_launch_plan *plan, gpuc_log *log)
{
    const gpuc_launch_desc *desc = plan->desc;
    const gpuc_cu_device *device = plan->kernel->program->context->device;
    const bool opencl = plan->kernel->program->language == GPUC_OPENCL_C;
    plan->range.dimensions = desc->dimensions;
    for (int d = 0; d < 3; d++) {
        const uint64_t groups = plan->range.groups[d] = desc->size[d] / desc->group[d];
        uint64_t most = (uint32_t)device->limits[GPUC_CU_GRID_X + d];
        if (device->driver->vendor->quirks & GPUC_CU_GRID_COUNTS_ITEMS)
            most = GPUC_MIN(most, UINT32_MAX / desc->group[d]);
        plan->most_groups[d] = most = GPUC_MAX(most, 1);
        const uint64_t declared = plan->kernel->declared.cluster[d];
        const uint64_t cluster = GPUC_MAX(declared ? declared : desc->cluster[d], 1);
        const uint64_t last_part = (groups - 1) / most * most * desc->group[d];
        if (!opencl && desc->offset[d])
            log->print(log, "only OpenCL C has a global offset: pass it to this kernel as an argument\n");
        else if (groups % cluster)
            log->print(log, "%" PRIu64 " groups in %c do not make whole clusters of %" PRIu64 "\n", groups,
                       "xyz"[d], cluster);
        else if (desc->cluster[0] && desc->cluster[d] != cluster)
            log->print(log, "the kernel requires clusters of %" PRIu64 " in %c\n", cluster, "xyz"[d]);
        else if ((!opencl || desc->cooperative) && groups > most)
            log->print(log, "%" PRIu64 " groups in %c are more than a grid's %" PRIu64 "\n", groups, "xyz"[d],
                       most);
        else if (opencl && device->route->kind->has_signed_ids && desc->offset[d] + last_part > INT32_MAX)
            log->print(log, "%s keeps an offset in 31 bits, and this range needs more in %c\n",
                       device->route->kind->name, "xyz"[d]);
        else
            continue;
        return GPUC_REJECTED;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_cu_send_range(const gpuc_cu_launch_plan *plan, gpuc_log *log)
{
    gpuc_cu_program *program = plan->kernel->program;
    const gpuc_cu_queue *queue = plan->queue;
    if (!program->range_address) return GPUC_OK;
    /* There is one variable for all queues, so they take turns. */
    if (program->last_queue && program->last_queue != queue &&
        GPUC_CU_CALL(queue->driver, wait_for_device, (), log))
        return GPUC_BROKEN;
    program->last_queue = queue;
    if (memcmp(&program->range, &plan->range, sizeof plan->range) == 0) return GPUC_OK;
    program->range = plan->range;
    /* The source may be on the stack: both APIs read pageable memory before they return. */
    return GPUC_CU_CALL(queue->driver, to_device,
                        (program->range_address, &plan->range, sizeof plan->range, queue->stream), log);
}

/* Gives the driver's error. */
static int gpuc_cu_call_launch(const gpuc_cu_launch_plan *plan, gpuc_cu_launch_config config, gpuc_log *log)
{
    const gpuc_cu_driver *driver = plan->queue->driver;
    const unsigned *grid = config.grid, *group = config.group;
    const uint64_t *size = plan->desc->cluster;
    const gpuc_cu_launch_attribute attributes[] = {
        {GPUC_CU_LAUNCH_COOPERATIVE, {plan->desc->cooperative}},
        {GPUC_CU_LAUNCH_CLUSTER, {(unsigned)size[0], (unsigned)size[1], (unsigned)size[2]}}};
    const bool names_cluster = size[0] && !plan->kernel->declared.cluster[0];
    void *function = plan->kernel->function;
    int result = 0;
    config.attributes = attributes;
    config.attribute_count = names_cluster ? 2 : 1;
    if (names_cluster && size[0] * size[1] * size[2] > 8) {
        plan->kernel->program->is_changed = true; /* the next test must not find the attribute set */
        GPUC_CU_CALL(driver, set_function_attribute, (function, GPUC_CU_FUNCTION_LARGE_CLUSTERS, 1), log);
    }
    if (names_cluster || plan->desc->cooperative)
        GPUC_CU_RESULT(result, driver, launch_with_attributes, (&config, function, plan->arguments, NULL),
                       log);
    else
        GPUC_CU_RESULT(result, driver, launch,
                       (function, grid[0], grid[1], grid[2], group[0], group[1], group[2],
                        config.dynamic_bytes, config.stream, plan->arguments, NULL),
                       log);
    return result;
}

static gpuc_status gpuc_cu_launch_part(gpuc_cu_launch_plan *plan, gpuc_log *log)
{
    const gpuc_code_kernel *declared = &plan->kernel->declared;
    gpuc_cu_range *range = &plan->range;
    gpuc_cu_launch_config config = {{0}, {0}, (unsigned)plan->dynamic_bytes, plan->queue->stream, NULL, 0};
    for (int d = 0; d < 3; d++) {
        config.grid[d] = (unsigned)GPUC_MIN(range->groups[d] - range->first_group[d], plan->most_groups[d]);
        if (declared->grid_counts_clusters && declared->cluster[d])
            config.grid[d] /= (unsigned)declared->cluster[d];
        config.group[d] = (unsigned)plan->desc->group[d];
        range->first_id[d] = plan->desc->offset[d] + range->first_group[d] * config.group[d];
    }
    if (gpuc_cu_send_range(plan, log)) return GPUC_BROKEN;
    switch (gpuc_cu_call_launch(plan, config, log)) {
    case 0: return GPUC_OK;
    case GPUC_CU_INVALID_CLUSTER:
        log->print(log, "the kernel needs gpuc_cluster(range, x, y, z), or this device cannot run clusters "
                        "of that size\n");
        return GPUC_REJECTED;
    case GPUC_CU_TOO_MANY_GROUPS:
        log->print(log, "the groups of a cooperative launch must all fit on the device at once\n");
        return GPUC_REJECTED;
    case GPUC_CU_INVALID_VALUE:
    case GPUC_CU_INVALID_CONFIGURATION:
    case GPUC_CU_OUT_OF_RESOURCES: return GPUC_REJECTED;
    default: return GPUC_BROKEN;
    }
}

static bool gpuc_cu_next_part(gpuc_cu_launch_plan *plan)
{
    for (int d = 0; d < 3; d++) {
        plan->range.first_group[d] += plan->most_groups[d];
        if (plan->range.first_group[d] < plan->range.groups[d]) return true;
        plan->range.first_group[d] = 0;
    }
    return false;
}

gpuc_status gpuc_cu_launch(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    gpuc_cu_launch_plan plan = GPUC_ZEROED;
    plan.queue = (const gpuc_cu_queue *)queue;
    plan.kernel = (gpuc_cu_kernel *)kernel;
    plan.desc = desc;
    plan.arguments = GPUC_NEW(void *, desc->argument_count + 1);
    uint64_t *words = GPUC_NEW(uint64_t, desc->argument_count + 1);
    gpuc_cu_program *program = plan.kernel->program;
    program->is_changed |= program->module.info.is_writable;

    gpuc_status status = gpuc_cu_plan_range(&plan, log);
    if (!status) status = gpuc_cu_place_arguments(&plan, words, log);
    if (!status) status = gpuc_cu_allow_dynamic_bytes(plan.kernel, plan.dynamic_bytes, log);
    for (bool more = true; more && !status; more = gpuc_cu_next_part(&plan))
        status = gpuc_cu_launch_part(&plan, log);
    free(words);
    free(plan.arguments);
    return status;
}
