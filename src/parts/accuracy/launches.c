/* Runs the expression on inputs that the host makes, and has the host's threads judge every result. */
#include "include/checks.h"
#include "src/buffer/readback.h"
#include "src/os/float_mode.h"
#include "src/parts/accuracy/sweep.h"
#include "src/verify/number.h"
#include "src/verify/poison.h"

#include <string.h>

gpuc_kernel *gpuc_sweep_kernel(const gpuc_sweep *sweep, const char *name, const char *body)
{
    const gpuc_accuracy *asked = &sweep->asked;
    const bool half = asked->type == GPUC_TYPE_HALF;
    const char *type = half ? "half" : gpuc_type_name(asked->type);
    const gpuc_source *source = gpuc_impl_source_printf(
        GPUC_SWEEP_AT(sweep), "accuracy", GPUC_OPENCL_C,
        "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n%s%s\n"
        "typedef %s gpuc_real;\n"
        "gpuc_real gpuc_tested(gpuc_real x, gpuc_real y) { return %s; }\n%s",
        half ? "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" : "", asked->source ? asked->source : "",
        type, asked->expression, body);
    return gpuc_impl_kernel(GPUC_SWEEP_AT(sweep), source, name, asked->options ? asked->options : "");
}

bool gpuc_read_raw(const gpuc_sweep *sweep, gpuc_buffer *buffer, void *to, size_t count)
{
    gpuc_running *test = gpuc_enter_device(GPUC_SWEEP_AT(sweep), "reading the results");
    gpuc_readback readback = gpuc_readback_of(test, buffer, "results", NULL, gpuc_equal());
    size_t left = count;
    if (readback.span && gpuc_start_readback(test, &readback, readback.span->element)) {
        const size_t size = readback.span->element.size;
        for (size_t piece; left && (piece = gpuc_next_to_read(&readback.reader, left)) != 0; left -= piece)
            memcpy((char *)to + (count - left) * size, readback.reader.piece, piece * size);
    }
    gpuc_close_readback(&readback);
    gpuc_leave();
    return left == 0 && !gpuc_stopped();
}

static void gpuc_apply(gpuc_sweep *sweep, gpuc_buffer *const *buffers, size_t count)
{
    if (!sweep->kernel)
        sweep->kernel = gpuc_sweep_kernel(sweep, "gpuc_apply",
                                          "kernel void gpuc_apply(global const gpuc_real *x, global const "
                                          "gpuc_real *y, global gpuc_real *got) {\n"
                                          "    const size_t i = get_global_id(0);\n"
                                          "    got[i] = gpuc_tested(x[i], y[i]);\n"
                                          "}\n");
    gpuc_arg arguments[3];
    for (size_t i = 0; i < 3; i++)
        arguments[i] = gpuc_arg_of(GPUC_ARG_BUFFER, sweep->rule.got, &buffers[i]);
    gpuc_launch_at(GPUC_SWEEP_AT(sweep), sweep->kernel, "range, x, y, got", gpuc_1d(count), arguments, 3);
}

static void gpuc_make_share(void *data, size_t index)
{
    const gpuc_sweep *sweep = (const gpuc_sweep *)data;
    const size_t size = sweep->rule.got.size;
    for (size_t slot = index; slot < sweep->queued; slot += sweep->threads) {
        const uint64_t run = sweep->queue[slot];
        const size_t start = slot * GPUC_RUN_INPUTS * size, count = gpuc_run_length(sweep, run);
        for (int argument = 0; argument < sweep->asked.reference.arguments; argument++) {
            unsigned char *to = sweep->arrays[argument] + start;
            for (size_t i = 0; i < count; i++) {
                const uint64_t bits = gpuc_sweep_input(sweep, run, i, argument);
                memcpy(to + i * size, &bits, size);
            }
        }
        /* A result of the last launch must not pass for one of this. */
        gpuc_poison_fill(sweep->asked.type, false, sweep->arrays[2] + start, GPUC_RUN_INPUTS * size);
    }
}

static void gpuc_judge_share(void *data, size_t index)
{
    gpuc_sweep *sweep = (gpuc_sweep *)data;
    gpuc_os_standard_float_mode();
    for (size_t slot = index; slot < sweep->queued; slot += sweep->threads)
        gpuc_judge_run(sweep, &sweep->shares[index], slot);
}

void gpuc_empty_queue(gpuc_sweep *sweep)
{
    const size_t count = sweep->queued * GPUC_RUN_INPUTS, room = sweep->room * GPUC_RUN_INPUTS;
    if (count && !gpuc_stopped()) {
        gpuc_os_in_parallel(sweep->threads, gpuc_make_share, sweep);
        for (size_t i = 0; i < 3; i++) {
            const bool unused = i == 1 && sweep->asked.reference.arguments == 1;
            if (!sweep->buffers[i])
                sweep->buffers[i] = unused ? sweep->buffers[0]
                                           : gpuc_impl_buffer(GPUC_SWEEP_AT(sweep), sweep->rule.got,
                                                              (int64_t)room, GPUC_IMPL_GUARDED);
            if (!unused)
                gpuc_impl_fill_array(GPUC_SWEEP_AT(sweep), sweep->buffers[i], "inputs", sweep->rule.got,
                                     sweep->arrays[i], (int64_t)room);
        }
        gpuc_apply(sweep, sweep->buffers, count);
        if (gpuc_read_raw(sweep, sweep->buffers[2], sweep->arrays[2], count))
            gpuc_os_in_parallel(sweep->threads, gpuc_judge_share, sweep);
    }
    sweep->queued = 0;
}

void gpuc_queue_run(gpuc_sweep *sweep, uint64_t run)
{
    sweep->queue[sweep->queued++] = run;
    if (sweep->queued == sweep->room) gpuc_empty_queue(sweep);
}

void gpuc_repeat_trial(gpuc_sweep *sweep, const gpuc_trial *trial)
{
    const gpuc_element real = sweep->rule.got;
    gpuc_buffer *buffers[3];
    for (size_t i = 0; i < 2; i++)
        buffers[i] = gpuc_impl_buffer_from(GPUC_SWEEP_AT(sweep), real, real, &trial->x[i], 1);
    buffers[2] = gpuc_impl_buffer(GPUC_SWEEP_AT(sweep), real, 1, GPUC_IMPL_GUARDED);
    gpuc_apply(sweep, buffers, 1);
    gpuc_impl_expect_array(GPUC_SWEEP_AT(sweep), buffers[2], "that input alone", sweep->rule.want,
                           trial->want, "the reference", 1,
                           trial->kind == GPUC_TRIAL_WRONG_ZERO ? gpuc_bits() : sweep->asked.tolerance);
}
