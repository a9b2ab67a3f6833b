/* OpenCL C runs here by conventions that no vendor documents, so a kernel must first show that they hold. */
#include "backends/cuda/program.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* There are 6 x 6 x 10 items in groups of 2 x 3 x 2. Each writes six words a dimension, and six more. */
enum {
    GPUC_CU_PROOF_ITEMS = 360,
    GPUC_CU_PROOF_GROUP = 12,
    GPUC_CU_PROOF_WORDS = 24,
    GPUC_CU_PROOF_SEED = 77
};
static const char gpuc_cu_proof[] =
    "kernel void proof(global uint *out, local uint *a, constant uint *seed, local uint *b, uint last) {\n"
    "    local uint c[12];\n"
    "    const size_t own = (get_local_id(2) * 3 + get_local_id(1)) * 2 + get_local_id(0);\n"
    "    size_t item = 0;\n"
    "    for (uint d = 3; d-- > 0;) item = item * 6 + get_global_id(d) - get_global_offset(d);\n"
    "    a[own] = 100 + own, b[own] = 200 + own, c[own] = 300 + own;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (item >= 360) return;\n"
    "    out += item * 24;\n"
    "    for (uint d = 0; d < 3; d++, out += 6) {\n"
    "        out[0] = get_global_id(d), out[1] = get_global_size(d), out[2] = get_global_offset(d);\n"
    "        out[3] = get_group_id(d), out[4] = get_num_groups(d), out[5] = get_local_size(d);\n"
    "    }\n"
    "    out[0] = get_work_dim(), out[1] = a[last - own], out[2] = b[last - own], out[3] = c[last - own];\n"
    "    out[4] = *seed, out[5] = last;\n"
    "}\n";

static bool gpuc_cu_proof_holds(const gpuc_launch_desc *desc, const uint32_t *got, gpuc_log *log)
{
    for (uint64_t item = 0; item < GPUC_CU_PROOF_ITEMS; item++) {
        uint64_t want[GPUC_CU_PROOF_WORDS], rest = item, own = 0, stride = 1;
        for (size_t d = 0; d < 3; rest /= desc->size[d], stride *= desc->group[d], d++) {
            const uint64_t at = rest % desc->size[d], group = desc->group[d];
            const uint64_t ids[] = {at + desc->offset[d], desc->size[d],         desc->offset[d],
                                    at / group,           desc->size[d] / group, group};
            memcpy(want + 6 * d, ids, sizeof ids);
            own += at % group * stride;
        }
        const uint64_t last = GPUC_CU_PROOF_GROUP - 1, other = last - own;
        const uint64_t tail[] = {3, 100 + other, 200 + other, 300 + other, GPUC_CU_PROOF_SEED, last};
        memcpy(want + 18, tail, sizeof tail);
        for (size_t i = 0; i < GPUC_CU_PROOF_WORDS; i++, got++) {
            if (*got == want[i]) continue;
            log->print(log, "work-item %" PRIu64 " has %" PRIu32 " in word %zu, not %" PRIu64 "\n", item,
                       *got, i, want[i]);
            return false;
        }
    }
    return true;
}

static gpuc_status gpuc_cu_run_proof(gpuc_cu_context *context, void *kernel, uint32_t *memory, gpuc_log *log)
{
    const gpuc_cu_driver *driver = context->driver;
    const size_t words = (size_t)GPUC_CU_PROOF_ITEMS * GPUC_CU_PROOF_WORDS,
                 local = GPUC_CU_PROOF_GROUP * sizeof(uint32_t);
    const uint32_t last = GPUC_CU_PROOF_GROUP - 1;
    const gpuc_launch_argument arguments[] = {{GPUC_PASS_MEMORY, memory, NULL, 0},
                                              {GPUC_PASS_LOCAL, NULL, NULL, local},
                                              {GPUC_PASS_MEMORY, memory + words, NULL, 0},
                                              {GPUC_PASS_LOCAL, NULL, NULL, local},
                                              {GPUC_PASS_VALUE, NULL, &last, sizeof last}};
    static const uint64_t size[] = {6, 6, 10}, group[] = {2, 3, 2}, offset[] = {5, 700, 90000};
    gpuc_launch_desc desc = GPUC_ZEROED;
    desc.dimensions = 3;
    memcpy(desc.size, size, sizeof size);
    memcpy(desc.group, group, sizeof group);
    memcpy(desc.offset, offset, sizeof offset);
    desc.arguments = arguments;
    desc.argument_count = GPUC_COUNT_OF(arguments);
    gpuc_cu_queue queue = {driver, NULL, {NULL, NULL}};
    gpuc_status status = GPUC_CU_CALL(driver, fill, (memory, GPUC_CU_PROOF_SEED, words + 1, NULL), log);

    /* Pretending that the device's grid is small tests the launch in parts too. */
    int *grid = &context->device->limits[GPUC_CU_GRID_X], real[3];
    memcpy(real, grid, sizeof real);
    grid[0] = 2, grid[1] = 1, grid[2] = 3;
    if (!status) status = gpuc_cu_launch(&queue, kernel, &desc, log);
    memcpy(grid, real, sizeof real);

    uint32_t *got = GPUC_NEW(uint32_t, words);
    if (!status) status = GPUC_CU_CALL(driver, to_host, (got, memory, words * sizeof *got, NULL), log);
    if (GPUC_CU_CALL(driver, wait_for_device, (), log)) status = GPUC_BROKEN;
    if (!status && !gpuc_cu_proof_holds(&desc, got, log)) status = GPUC_REJECTED;
    free(got);
    return status;
}

static gpuc_status gpuc_cu_test_route(gpuc_cu_context *context, gpuc_log *log)
{
    const gpuc_program_desc desc = {GPUC_OPENCL_C, gpuc_cu_proof, sizeof gpuc_cu_proof - 1, "", NULL};
    const size_t bytes = ((size_t)GPUC_CU_PROOF_ITEMS * GPUC_CU_PROOF_WORDS + 1) * sizeof(uint32_t);
    gpuc_kernel_info info = GPUC_ZEROED;
    void *program = NULL, *kernel = NULL, *memory = NULL;
    gpuc_status status = gpuc_cu_build_program(context, &desc, &program, log);
    if (!status) status = gpuc_cu_create_kernel(program, "proof", &kernel, &info, log);
    if (!status) status = GPUC_CU_CALL(context->driver, allocate, (&memory, bytes), log);
    if (!status) status = gpuc_cu_run_proof(context, kernel, (uint32_t *)memory, log);
    if (memory && GPUC_CU_CALL(context->driver, release, (memory), log)) status = GPUC_BROKEN;
    if (kernel) gpuc_cu_release_kernel((gpuc_cu_kernel *)kernel);
    if (program && gpuc_cu_release_program((gpuc_cu_program *)program, log)) status = GPUC_BROKEN;
    /* Wrong results may be the driver's fault, so they must fail the test and not skip it. */
    return status == GPUC_REJECTED ? GPUC_BROKEN : status;
}

gpuc_status gpuc_cu_prove_route(gpuc_cu_context *context, gpuc_log *log)
{
    gpuc_cu_route *route = gpuc_cu_find_route(context->device);
    if (!route->status && !route->is_proven) {
        gpuc_text_log proof = gpuc_new_text_log();
        gpuc_text_printf(&proof.text, "OpenCL C through %s failed its self-test on this device\n",
                         route->kind->name);
        route->status = gpuc_cu_test_route(context, &proof.log);
        route->is_proven = !route->status;
        gpuc_text_free(&route->problem);
        route->problem = proof.text;
    }
    log->print(log, "%s", gpuc_text_string(route->status ? &route->problem : &route->note));
    return route->status;
}
