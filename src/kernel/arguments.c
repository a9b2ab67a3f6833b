#include "src/kernel/arguments.h"
#include "src/kernel/slices.h"
#include "src/verify/number.h"

#include <inttypes.h>
#include <string.h>

static gpuc_arg gpuc_make_arg(gpuc_arg_kind kind, size_t size, const void *pointer)
{
    const gpuc_arg argument = {
        kind, {GPUC_TYPE_BYTES, size}, pointer, {false, GPUC_ADDRESS_NONE, GPUC_FILTER_NEAREST}};
    return argument;
}

gpuc_arg gpuc_local(size_t bytes)
{
    return gpuc_make_arg(GPUC_ARG_LOCAL, bytes, NULL);
}

gpuc_arg gpuc_bytes(const void *pointer, size_t size)
{
    return gpuc_make_arg(GPUC_ARG_VALUE, size, pointer);
}

gpuc_arg gpuc_native_arg(void *handle)
{
    return gpuc_make_arg(GPUC_ARG_NATIVE, 0, handle);
}

gpuc_arg gpuc_sampler(bool normalized, gpuc_addressing addressing, gpuc_filtering filtering)
{
    gpuc_arg argument = gpuc_make_arg(GPUC_ARG_SAMPLER, 0, NULL);
    const gpuc_sampler_desc sampler = {normalized, addressing, filtering};
    argument.sampler = sampler;
    return argument;
}

gpuc_arg gpuc_arg_of(gpuc_arg_kind kind, gpuc_element element, const void *value)
{
    if (kind == GPUC_ARG_READY) return *(const gpuc_arg *)value;
    gpuc_arg argument = gpuc_make_arg(kind, element.size, value);
    argument.element = element;
    if (kind != GPUC_ARG_VALUE) memcpy(&argument.pointer, value, sizeof argument.pointer);
    if (kind == GPUC_ARG_HOST_POINTER && !argument.pointer) argument.kind = GPUC_ARG_NATIVE;
    return argument;
}

const gpuc_parameter *gpuc_parameter_at(const gpuc_call *call, size_t index)
{
    static const gpuc_parameter unknown = {GPUC_PARAMETER_UNKNOWN, 0, NULL, NULL};
    const gpuc_kernel_info *info = &call->kernel->info;
    return info->parameters && index < info->parameter_count ? &info->parameters[index] : &unknown;
}

static const gpuc_pointee *gpuc_pointee_at(const gpuc_call *call, size_t index)
{
    const gpuc_kernel_info *info = &call->kernel->info;
    if (!info->pointees || index >= info->parameter_count) return NULL;
    return gpuc_parameter_at(call, index)->kind == GPUC_PARAMETER_IMAGE ? NULL : &info->pointees[index];
}

static void gpuc_put_parameter(gpuc_text *to, const gpuc_call *call, size_t index)
{
    const gpuc_parameter *parameter = gpuc_parameter_at(call, index);
    gpuc_text_printf(to, "parameter %zu", index);
    if (parameter->type || parameter->name)
        gpuc_text_printf(to, " (%s%s%s)", parameter->type ? parameter->type : "",
                         parameter->type && parameter->name ? " " : "",
                         parameter->name ? parameter->name : "");
}

static bool gpuc_is_integer_for_integer(const gpuc_arg *argument, const gpuc_parameter *parameter)
{
    return argument->kind == GPUC_ARG_VALUE && argument->pointer && argument->element.size <= 8 &&
           argument->element.type >= GPUC_TYPE_I8 && argument->element.type <= GPUC_TYPE_U64 &&
           parameter->kind == GPUC_PARAMETER_INTEGER;
}

/* Gives an integer the size of its parameter, if that holds its value. Hosts are little-endian. Where the
 * parameter's type is not spelled out, it may be signed or not. */
static void gpuc_resize_integer(gpuc_arg *argument, const gpuc_parameter *parameter, void *room)
{
    const size_t from = argument->element.size, to = parameter->size;
    if (!gpuc_is_integer_for_integer(argument, parameter) || !from || from == to || !to || to > 8) return;
    const char *type = parameter->type ? parameter->type : "?";
    const bool is_signed = gpuc_has_word("char short int long", type) || gpuc_starts_with(type, "signed");
    const bool is_unsigned =
        gpuc_has_word("uchar ushort uint ulong", type) || gpuc_starts_with(type, "unsigned");
    const bool is_negative = (argument->element.type - GPUC_TYPE_I8) % 2 == 0 &&
                             ((const signed char *)argument->pointer)[from - 1] < 0;
    uint64_t word = is_negative ? UINT64_MAX : 0;
    memcpy(&word, argument->pointer, from);
    const uint64_t most = UINT64_MAX >> (64 - 8 * to);
    if (is_negative ? is_unsigned || ~word > most / 2 : word > (is_signed ? most / 2 : most)) return;
    const int doublings = (to > 1) + (to > 2) + (to > 4);
    argument->element.type = (gpuc_type)(GPUC_TYPE_I8 + 2 * doublings + !(is_signed || is_negative));
    argument->element.size = to;
    argument->pointer = memcpy(room, &word, sizeof word);
}

gpuc_arg *gpuc_resize_integers(const gpuc_running *test, const gpuc_call *call)
{
    gpuc_arg *arguments = (gpuc_arg *)gpuc_allocate(call->count, sizeof *arguments + sizeof(uint64_t));
    char *words = (char *)(arguments + call->count);
    for (size_t i = 0; i < call->count; i++) {
        arguments[i] = call->arguments[i];
        if (!test->mixes_types && !test->session->expects_refusal)
            gpuc_resize_integer(&arguments[i], gpuc_parameter_at(call, i), words + i * sizeof(uint64_t));
    }
    return arguments;
}

static bool gpuc_value_fits(gpuc_element value, const gpuc_parameter *parameter)
{
    if (value.type == GPUC_TYPE_LONG_DOUBLE || (parameter->size && parameter->size != value.size))
        return false;
    const bool raw = value.type == GPUC_TYPE_BYTES, real = gpuc_type_is_real(value.type);
    switch (parameter->kind) {
    case GPUC_PARAMETER_UNKNOWN: return true;
    case GPUC_PARAMETER_INTEGER: return !real;
    case GPUC_PARAMETER_REAL: return raw || real;
    /* The 8- and 16-bit reals are structs in CUDA C++. */
    case GPUC_PARAMETER_BYTES: return raw || (real && value.size <= 2);
    default: return false;
    }
}

static bool gpuc_argument_fits(const gpuc_arg *argument, const gpuc_span *span,
                               const gpuc_parameter *parameter)
{
    const gpuc_parameter_kind kind = parameter->kind;
    const bool may_be_handle =
        kind == GPUC_PARAMETER_UNKNOWN && (parameter->size == 0 || parameter->size == sizeof(void *));
    switch (argument->kind) {
    case GPUC_ARG_VALUE: return gpuc_value_fits(argument->element, parameter);
    case GPUC_ARG_BUFFER:
        return may_be_handle || kind == (span->storage->image ? GPUC_PARAMETER_IMAGE : GPUC_PARAMETER_BUFFER);
    case GPUC_ARG_LOCAL: return may_be_handle || kind == GPUC_PARAMETER_LOCAL;
    case GPUC_ARG_SAMPLER: return may_be_handle || kind == GPUC_PARAMETER_SAMPLER;
    case GPUC_ARG_NATIVE:
        return may_be_handle || kind == GPUC_PARAMETER_BUFFER ||
               (argument->pointer && (kind == GPUC_PARAMETER_IMAGE || kind == GPUC_PARAMETER_SAMPLER));
    default: return false;
    }
}

/* "it needs an integer of 4 bytes, and this is a value of 8 bytes (double)" */
static void gpuc_put_misfit(gpuc_text *to, const gpuc_arg *argument, const gpuc_span *span,
                            const gpuc_parameter *parameter)
{
    static const char *const wanted[] = {"a value",    "a buffer",      "gpuc_local(bytes)",
                                         "an integer", "a real number", "a struct or vector",
                                         "an image",   "a sampler"};
    static const char *const given[] = {"a value",        "a buffer",
                                        "local memory",   "a native handle",
                                        "a sampler",      "a host pointer; gpuc_native_arg passes a device's",
                                        "not an argument"};
    const gpuc_parameter_kind kind = parameter->kind;
    const bool takes_value =
        kind == GPUC_PARAMETER_UNKNOWN || (kind >= GPUC_PARAMETER_INTEGER && kind <= GPUC_PARAMETER_BYTES);
    gpuc_text_printf(to, "it needs %s", wanted[kind]);
    if (takes_value && parameter->size) gpuc_text_printf(to, " of %zu bytes", parameter->size);
    gpuc_text_printf(to, ", and this is %s",
                     span && span->storage->image ? "an image" : given[argument->kind]);
    if (argument->kind != GPUC_ARG_VALUE) return;
    gpuc_text_printf(to, " of %zu bytes", argument->element.size);
    if (argument->element.type != GPUC_TYPE_BYTES)
        gpuc_text_printf(to, " (%s)", gpuc_type_name(argument->element.type));
    if (gpuc_is_integer_for_integer(argument, parameter)) {
        gpuc_text_put(to, " that the parameter cannot hold: ");
        gpuc_number_spell(to, argument->element.type, argument->pointer);
    }
}

/* Any memory may be taken as bytes or structs, and a 16-bit real is often stored as an integer. */
static bool gpuc_elements_fit(gpuc_element element, const gpuc_pointee *pointee)
{
    const bool real = gpuc_type_is_real(element.type);
    if (element.type == GPUC_TYPE_BYTES || (element.size == 1 && !real)) return true;
    if (pointee->kind == GPUC_PARAMETER_UNKNOWN || pointee->size <= 1) return true;
    if (element.size != pointee->size) return false;
    if (real != (pointee->kind == GPUC_PARAMETER_REAL)) return element.size == 2;
    return (element.type == GPUC_TYPE_BF16) == pointee->is_bfloat;
}

static void gpuc_put_element_misfit(gpuc_text *to, gpuc_element element, const gpuc_pointee *pointee)
{
    const bool real = pointee->kind == GPUC_PARAMETER_REAL;
    if (real && pointee->size == 2)
        gpuc_text_printf(to, "it points to %s", pointee->is_bfloat ? "bfloat16" : "half");
    else
        gpuc_text_printf(to, "it points to %s of %zu bytes", real ? "real numbers" : "integers",
                         pointee->size);
    gpuc_text_printf(to, ", and this is a buffer of %s; if that is meant, pass GPUC_VIEW_AS(type, buffer)",
                     gpuc_type_name(element.type));
}

static bool gpuc_holds_buffer(const gpuc_running *test, const gpuc_arg *value)
{
    for (size_t at = 0; at + sizeof(void *) <= value->element.size; at++) {
        const void *handle;
        memcpy(&handle, (const char *)value->pointer + at, sizeof handle);
        if (gpuc_peek_owned(test, GPUC_OWNED_BUFFER, handle)) return true;
    }
    return false;
}

/* Says why no kernel could take this argument, or gives NULL. */
static const char *gpuc_argument_fault(const gpuc_running *test, const gpuc_arg *argument,
                                       const gpuc_span *span)
{
    if (argument->kind == GPUC_ARG_VALUE && (!argument->pointer || !argument->element.size))
        return "it has no bytes";
    if (argument->kind == GPUC_ARG_VALUE && argument->element.type == GPUC_TYPE_BYTES &&
        gpuc_holds_buffer(test, argument))
        return "it holds a gpuc_buffer *, which is no address; store gpuc_native_buffer(buffer) there, "
               "which on OpenCL needs a GPUC_BUFFER_SHARED, or make the buffer an argument of its own";
    if (argument->kind == GPUC_ARG_LOCAL && argument->element.size > INT32_MAX)
        return "its size is negative, or 2 GiB or more";
    if (argument->kind != GPUC_ARG_BUFFER) return NULL;
    if (!argument->pointer) return "it is NULL, not a buffer";
    if (!span) return "it is not a buffer of this test; what a test makes ends with it";
    return gpuc_why_unfit(test, span);
}

/* Stops the test with a message that names the argument and its parameter. Frees the reason. */
static bool gpuc_refuse_argument(gpuc_running *test, const gpuc_call *call, size_t index, gpuc_text *why)
{
    gpuc_text subject = GPUC_ZEROED;
    gpuc_put_parameter(&subject, call, index);
    gpuc_text_put(&subject, call->text ? " cannot take " : " cannot take its argument");
    if (call->text) gpuc_put_argument(&subject, call->text, index + 1);
    gpuc_stop(test, "%s: %s: %s", call->kernel->name, subject.data, why->data);
    gpuc_text_free(&subject);
    gpuc_text_free(why);
    return false;
}

static bool gpuc_check_count(gpuc_running *test, const gpuc_call *call)
{
    const gpuc_kernel_info *info = &call->kernel->info;
    const gpuc_language language = call->kernel->program->code.language;
    const bool has_local_parameters =
        language == GPUC_OPENCL_C || language == GPUC_SPIRV || language == GPUC_OPENCL_BINARY;
    /* In CUDA C++, a last gpuc_local is no parameter: it sizes `extern __shared__`. */
    const bool sizes_shared =
        !has_local_parameters && call->count && call->arguments[call->count - 1].kind == GPUC_ARG_LOCAL;
    const size_t count = call->count - sizes_shared;
    if (!info->parameters || count == info->parameter_count) return true;
    gpuc_text missing = GPUC_ZEROED;
    if (count < info->parameter_count) {
        gpuc_text_put(&missing, ": there is none for ");
        gpuc_put_parameter(&missing, call, count);
    }
    gpuc_stop(test, "%s takes %zu argument%s, not %zu%s", call->kernel->name, info->parameter_count,
              info->parameter_count == 1 ? "" : "s", count, gpuc_text_string(&missing));
    gpuc_text_free(&missing);
    return false;
}

bool gpuc_check_arguments(gpuc_running *test, const gpuc_call *call)
{
    const bool is_left_to_driver =
        test->session->expects_refusal && gpuc_kernels_keep_arguments(test->session);
    if (!is_left_to_driver && !gpuc_check_count(test, call)) return false;
    const uint64_t limit = test->session->info.local_memory_bytes;
    uint64_t room = limit - GPUC_MIN(call->kernel->info.local_bytes, limit);
    for (size_t index = 0; index < call->count; index++) {
        const gpuc_arg *argument = &call->arguments[index];
        const gpuc_parameter *parameter = gpuc_parameter_at(call, index);
        const gpuc_span *span = gpuc_argument_span(test, argument);
        const char *fault = gpuc_argument_fault(test, argument, span);
        const bool is_local = parameter->kind == GPUC_PARAMETER_LOCAL && limit != 0;
        const size_t bytes = argument->element.size;
        const gpuc_pointee *pointee = span && !test->mixes_types ? gpuc_pointee_at(call, index) : NULL;
        gpuc_text why = GPUC_ZEROED;
        if (fault)
            gpuc_text_put(&why, fault);
        else if (is_left_to_driver)
            continue;
        else if (!gpuc_argument_fits(argument, span, parameter))
            gpuc_put_misfit(&why, argument, span, parameter);
        else if (pointee && !gpuc_elements_fit(span->element, pointee))
            gpuc_put_element_misfit(&why, span->element, pointee);
        else if (is_local && (bytes == 0 || bytes > room))
            gpuc_text_printf(&why, "it asks for %zu bytes of local memory, and 1 to %" PRIu64 " are left",
                             bytes, room);
        if (why.size) return gpuc_refuse_argument(test, call, index, &why);
        if (is_local) room -= bytes;
    }
    return true;
}
