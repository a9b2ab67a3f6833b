/* Queues a test's launch, under the run's conditions of order and local memory. A backend may bring those
 * about itself. Otherwise the launch goes to a twin of the source, if that is OpenCL C. */
#include "src/compile/headers.h"
#include "src/compile/twin.h"
#include "src/compile/workarounds.h"
#include "src/device/helper_kernel.h"

#include <stdlib.h>

enum {
    GPUC_ADVERSE_ORDER = GPUC_ADVERSE_ITEMS | GPUC_ADVERSE_GROUPS,
    GPUC_MOST_HELD_LAUNCHES = 64, /* of one kernel in one run, by a backend's waits */
    GPUC_DRIVERS_LOCAL_BYTES = 15 /* a driver may count a few of its own */
};

static uint32_t gpuc_conditions(const gpuc_session *session)
{
    return session->adversity.conditions |
           (session->adversity.zeroes_local ? (uint32_t)GPUC_ADVERSE_LOCAL : 0);
}

/* Gives four bytes, each of which fills eight bytes of local memory in turn. Three of them make a huge
 * number, or a hugely negative one, in every signed type. The fourth is for arithmetic that would hide those:
 * it makes NaN for a product with 0, or 0 for an unsigned minimum. */
static uint32_t gpuc_local_bytes(const gpuc_session *session)
{
    if (!(session->adversity.conditions & GPUC_ADVERSE_LOCAL)) return 0;
    return session->adversity.round == GPUC_ROUND_HIGH ? 0x7B7BFF7B : 0xE1E100E1;
}

static void gpuc_mark_useful(gpuc_session *session, uint32_t high, uint32_t low)
{
    session->found.useful[GPUC_ROUND_HIGH] |= high;
    session->found.useful[GPUC_ROUND_LOW] |= low;
}

static bool gpuc_uses_local_memory(const gpuc_built_kernel *kernel, const gpuc_launch_desc *desc,
                                   uint64_t beyond)
{
    bool uses = kernel->info.local_bytes > beyond;
    for (size_t i = 0; i < desc->argument_count; i++)
        uses |= desc->arguments[i].passing == GPUC_PASS_LOCAL;
    return uses;
}

static bool gpuc_send(gpuc_device_queue *queue, const gpuc_built_kernel *kernel, const gpuc_launch_desc *desc)
{
    return gpuc_begin_call(queue->context, "launch %s over " GPUC_TRIPLE " in groups of " GPUC_TRIPLE,
                           kernel->name, GPUC_THREE(desc->size), GPUC_THREE(desc->group)) &&
           GPUC_CALL_OR_SKIP(queue->context, launch, queue->handle, kernel->handle, desc);
}

/* An altered kernel that the driver refuses is no fault of the test's, but the summary must tell of it. */
static void gpuc_give_up_twin(gpuc_session *session, const char *kind, const char *name)
{
    gpuc_text what = gpuc_new_text("ran the %s %s as written, since it could not be altered "
                                   "to look for races and unset local memory",
                                   kind, name);
    gpuc_ignore_refusal(session, false);
    gpuc_work_around(what.data);
    gpuc_text_free(&what);
}

/* Only an OpenCL driver is sure to compile OpenCL C. On other backends the compiler may be broken, which must
 * not matter to a test that does not use it. */
static bool gpuc_has_opencl_compiler(const gpuc_context *context)
{
    bool has = *context->session->info.platform_extensions != '\0';
    for (size_t i = 0; i < context->programs.count; i++)
        has |=
            context->programs.items[i]->code.language == GPUC_OPENCL_C && context->programs.items[i]->handle;
    return has;
}

void gpuc_fill_local_memory(gpuc_device_queue *queue)
{
    static const char source[] =
        "kernel void gpuc_fill(volatile local uint *words, uint count, uint bytes) {\n"
        "    for (uint i = get_local_id(0); i < count; i += get_local_size(0))\n"
        "        words[i] = (bytes >> (i / 2 + get_group_id(0)) % 4 * 8 & 255) * 0x01010101; }\n";
    gpuc_context *context = queue->context;
    gpuc_session *session = context->session;
    const gpuc_disturbance how = {false, false, false, true, gpuc_local_bytes(session)};
    if (!GPUC_HAS_LATER_SLOT(session, disturb) && !gpuc_has_opencl_compiler(context)) return;
    gpuc_mark_useful(session, GPUC_ADVERSE_LOCAL, GPUC_ADVERSE_LOCAL);
    if (!(gpuc_conditions(session) & GPUC_ADVERSE_LOCAL) || !gpuc_begin_call(context, "fill local memory"))
        return;
    queue->busy = true;
    if (GPUC_HAS_LATER_SLOT(session, disturb)) {
        gpuc_ignore_refusal(
            session, GPUC_CALL_OR_SKIP(context, disturb, context->handle, queue->handle, NULL, NULL, &how));
        return;
    }
    /* The driver is left a few bytes. There are enough groups to reach every compute unit, as a rule. */
    const uint32_t count = (uint32_t)GPUC_MIN(session->info.local_memory_bytes, 32768) / 4 / 64 * 63;
    const gpuc_launch_argument words = {GPUC_PASS_LOCAL, NULL, NULL, (size_t)count * 4};
    gpuc_helper_kernel helper;
    if (!count || !gpuc_start_helper_kernel(&helper, context, "gpuc_fill", source, "")) return;
    helper.queue = queue;
    helper.arguments[helper.count++] = words;
    GPUC_HELPER_VALUE(&helper, count);
    GPUC_HELPER_VALUE(&helper, how.local_bytes);
    gpuc_run_helper_kernel(&helper, (uint64_t)GPUC_MAX(session->info.compute_units, 1) * 16);
}

/* This and gpuc_send_twin return whether they have queued the launch, and record no failure unless the device
 * is broken. `relevant` has the conditions that could matter to the launch. */
static bool gpuc_send_disturbed(gpuc_device_queue *queue, gpuc_built_kernel *kernel,
                                const gpuc_launch_desc *desc, uint32_t relevant)
{
    gpuc_context *context = queue->context;
    gpuc_session *session = context->session;
    const uint32_t wanted = gpuc_conditions(session) & relevant;
    const bool holds = wanted & GPUC_ADVERSE_ORDER && kernel->held_launches++ < GPUC_MOST_HELD_LAUNCHES;
    /* A backend may have one setting for all queues, so every disturbed launch of a run fills, or none. */
    const bool fills =
        (holds || wanted & GPUC_ADVERSE_LOCAL) && gpuc_conditions(session) & GPUC_ADVERSE_LOCAL;
    const gpuc_disturbance how = {holds && wanted & GPUC_ADVERSE_ITEMS, holds && wanted & GPUC_ADVERSE_GROUPS,
                                  session->adversity.round == GPUC_ROUND_HIGH, fills,
                                  gpuc_local_bytes(session)};
    if (GPUC_CALL_OR_SKIP(context, disturb, context->handle, queue->handle, kernel->handle, desc, &how)) {
        gpuc_mark_useful(session, relevant, relevant);
        if (!wanted) return false;
        if (gpuc_send(queue, kernel, desc)) return true;
    }
    if (session->status == GPUC_REJECTED) {
        const gpuc_disturbance none = GPUC_ZEROED;
        gpuc_give_up_twin(session, "kernel", kernel->name);
        GPUC_CALL_OR_SKIP(context, disturb, context->handle, queue->handle, kernel->handle, desc, &none);
    }
    return gpuc_ignore_refusal(session, false);
}

static void gpuc_examine_source(gpuc_program *program)
{
    const gpuc_code *code = &program->code;
    const gpuc_program_desc desc = {code->language, code->code, code->size, program->options,
                                    *code->folder ? code->folder : NULL};
    gpuc_twin *twin = &program->twin;
    gpuc_text_put(&twin->text, code->code);
    gpuc_put_headers(&twin->text, &desc);
    gpuc_blank_comments(twin->text.data);
    const char *text = twin->text.data;
    twin->is_examined = true;
    if (gpuc_may_have_variables(text)) return;
    /* A GPU runs items and groups at once, so mirrored ids would show nothing there. */
    const bool is_cpu = program->context->session->info.kind == GPUC_DEVICE_CPU;
    if (is_cpu && gpuc_can_mirror(text, program->options, true)) twin->possible |= GPUC_ADVERSE_ITEMS;
    if (is_cpu && gpuc_can_mirror(text, program->options, false)) twin->possible |= GPUC_ADVERSE_GROUPS;
    const gpuc_twin_fills fills = gpuc_put_twin(&twin->code, code->code, text, false, false, true);
    if (fills.has_any) twin->possible |= GPUC_ADVERSE_LOCAL;
    twin->has_late_arrays = fills.has_late;
}

/* Gives the twin for this launch, or NULL. A twin that does not build is tried again without its fills. To
 * save builds, the twin also mirrors the ids that cannot matter to this launch, and in the second round keeps
 * the mirrors that passed in the first, unless they would leave arrays unfilled. */
static gpuc_program *gpuc_get_twin(gpuc_program *program, uint32_t relevant)
{
    gpuc_session *session = program->context->session;
    gpuc_twin *twin = &program->twin;
    const bool is_low = session->adversity.round == GPUC_ROUND_LOW;
    if (!is_low) twin->mirrors = gpuc_conditions(session) & GPUC_ADVERSE_ORDER;
    while (session->status == GPUC_OK) {
        uint32_t wanted =
            gpuc_conditions(session) & twin->possible & (is_low ? (uint32_t)GPUC_ADVERSE_LOCAL : ~0U);
        if (!wanted) return NULL;
        if (twin->mirrors & twin->possible && !(is_low && twin->has_late_arrays))
            wanted |= (twin->mirrors | (GPUC_ADVERSE_ORDER & ~relevant)) & twin->possible;
        if (twin->program && wanted == twin->conditions) break;
        if (wanted != twin->conditions) {
            gpuc_text_truncate(&twin->code, 0);
            gpuc_put_twin(&twin->code, program->code.code, twin->text.data, wanted & GPUC_ADVERSE_ITEMS,
                          wanted & GPUC_ADVERSE_GROUPS, wanted & GPUC_ADVERSE_LOCAL);
            twin->conditions = wanted;
        }
        gpuc_code code = program->code;
        code.code = twin->code.data;
        code.size = twin->code.size;
        twin->program = gpuc_get_program(program->context, &code, program->options);
        if (!twin->program || twin->program->status == GPUC_OK) break;
        twin->program = NULL;
        twin->possible &= wanted & GPUC_ADVERSE_LOCAL ? GPUC_ADVERSE_ORDER : 0;
        gpuc_give_up_twin(session, "source", program->code.name);
    }
    return session->status == GPUC_OK ? twin->program : NULL;
}

/* Adds the arguments that twin.h describes, and returns how many there are. `sizes` has room for each. */
static size_t gpuc_add_fill_arguments(const gpuc_launch_desc *desc, uint32_t *sizes, gpuc_launch_argument *to)
{
    const gpuc_launch_argument first = {GPUC_PASS_VALUE, NULL, sizes, sizeof *sizes};
    size_t count = 0;
    to[count++] = first;
    for (size_t i = 0; i < desc->argument_count; i++) {
        to[count++] = desc->arguments[i];
        if (desc->arguments[i].passing != GPUC_PASS_LOCAL) continue;
        *++sizes = (uint32_t)desc->arguments[i].size;
        to[count] = first;
        to[count++].value = sizes;
    }
    return count;
}

/* A twin may need more registers, and keeps local arrays that the kernel as written does not use. */
static bool gpuc_twin_fits(const gpuc_session *session, const gpuc_kernel_info *info,
                           const gpuc_launch_desc *desc)
{
    uint64_t bytes = info->local_bytes;
    for (size_t i = 0; i < desc->argument_count; i++)
        if (desc->arguments[i].passing == GPUC_PASS_LOCAL) bytes += desc->arguments[i].size;
    return bytes <= session->info.local_memory_bytes &&
           (!info->max_group_items ||
            desc->group[0] * desc->group[1] * desc->group[2] <= info->max_group_items);
}

static bool gpuc_send_twin(gpuc_device_queue *queue, const gpuc_built_kernel *kernel,
                           const gpuc_launch_desc *desc, uint32_t relevant)
{
    gpuc_session *session = queue->context->session;
    gpuc_program *program = kernel->program;
    if (program->code.language != GPUC_OPENCL_C || !kernel->info.parameters || session->expects_refusal)
        return false;
    if (!program->twin.is_examined) gpuc_examine_source(program);
    /* Some drivers do not count a kernel's own arrays as its local memory. */
    const uint32_t possible = (relevant | GPUC_ADVERSE_LOCAL) & program->twin.possible;
    gpuc_mark_useful(session, possible, possible & GPUC_ADVERSE_LOCAL);
    gpuc_program *built = possible & gpuc_conditions(session) ? gpuc_get_twin(program, relevant) : NULL;
    if (!built) return false;

    const gpuc_built_kernel *twin = gpuc_get_kernel(built, kernel->name);
    gpuc_launch_desc filling = *desc;
    gpuc_launch_argument *arguments = GPUC_NEW(gpuc_launch_argument, 2 * desc->argument_count + 1);
    uint32_t *words = GPUC_NEW(uint32_t, desc->argument_count + 1);
    words[0] = gpuc_local_bytes(session);
    filling.arguments = arguments;
    filling.argument_count = gpuc_add_fill_arguments(desc, words, arguments);
    /* A macro or a header may have hidden the kernel's local memory, or some of its `local` pointers. */
    const size_t count = twin ? twin->info.parameter_count : 0;
    const bool fills = count == filling.argument_count;
    const bool fits =
        twin && (fills || count == desc->argument_count) && gpuc_twin_fits(session, &twin->info, desc);
    if (fits && !fills && gpuc_uses_local_memory(kernel, desc, GPUC_DRIVERS_LOCAL_BYTES))
        gpuc_fill_local_memory(queue);
    const bool sent = fits && gpuc_send(queue, twin, fills ? &filling : desc);
    if (!sent) gpuc_give_up_twin(session, "kernel", kernel->name);
    free(arguments);
    free(words);
    return sent;
}

/* A group's size is unknown if the driver picks it. */
static uint32_t gpuc_relevant_conditions(const gpuc_built_kernel *kernel, const gpuc_launch_desc *desc)
{
    const uint64_t items = desc->size[0] * desc->size[1] * desc->size[2];
    const uint64_t group = desc->group[0] * desc->group[1] * desc->group[2];
    return (uint32_t)((items > 1 && group != 1 ? GPUC_ADVERSE_ITEMS : 0) |
                      (items > GPUC_MAX(group, 1) ? GPUC_ADVERSE_GROUPS : 0) |
                      (gpuc_uses_local_memory(kernel, desc, 0) ? GPUC_ADVERSE_LOCAL : 0));
}

bool gpuc_queue_launch(gpuc_device_queue *queue, const gpuc_built_kernel *kernel,
                       const gpuc_launch_desc *desc, bool *reached_driver)
{
    gpuc_session *session = queue->context->session;
    if (!gpuc_await_transfers(queue) || !gpuc_activate(queue->context)) return false;
    *reached_driver = queue->busy = true;
    if (session->quick || session->verbatim) return gpuc_send(queue, kernel, desc);
    const uint32_t relevant = session->expects_refusal ? 0 : gpuc_relevant_conditions(kernel, desc);
    const bool by_backend = GPUC_HAS_LATER_SLOT(session, disturb);
    if (by_backend ? gpuc_send_disturbed(queue, (gpuc_built_kernel *)(uintptr_t)kernel, desc, relevant)
                   : gpuc_send_twin(queue, kernel, desc, relevant))
        return true;
    if (relevant & GPUC_ADVERSE_LOCAL &&
        gpuc_uses_local_memory(kernel, desc, by_backend ? 0 : GPUC_DRIVERS_LOCAL_BYTES))
        gpuc_fill_local_memory(queue);
    return gpuc_send(queue, kernel, desc);
}
