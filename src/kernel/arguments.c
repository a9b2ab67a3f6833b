#include "src/kernel/arguments.h"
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

static const gpuc_parameter *gpuc_parameter_at(const gpuc_call *call, size_t index)
{
    static const gpuc_parameter unknown = {GPUC_PARAMETER_UNKNOWN, 0, NULL, NULL};
    const gpuc_kernel_info *info = &call->kernel->info;
    return info->parameters && index < info->parameter_count ? &info->parameters[index] : &unknown;
}

gpuc_parameter_kind gpuc_parameter_kind_at(const gpuc_call *call, size_t index)
{
    return gpuc_parameter_at(call, index)->kind;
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

bool gpuc_refuse_argument(gpuc_running *test, const gpuc_call *call, size_t index, const char *format, ...)
{
    gpuc_text message = GPUC_ZEROED;
    gpuc_text_printf(&message, "%s: ", call->kernel->name);
    gpuc_put_parameter(&message, call, index);
    gpuc_text_put(&message, call->text ? " cannot take " : " cannot take its argument");
    if (call->text) gpuc_put_argument(&message, call->text, index + 1);
    gpuc_text_put(&message, ": ");
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&message, format, arguments);
    va_end(arguments);
    gpuc_stop(test, "%s", message.data);
    gpuc_text_free(&message);
    return false;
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

static bool gpuc_refuse_kind(gpuc_running *test, const gpuc_call *call, size_t index, const gpuc_span *span)
{
    static const char *const wanted[] = {"a value",    "a buffer",      "gpuc_local(bytes)",
                                         "an integer", "a real number", "a struct or vector",
                                         "an image",   "a sampler"};
    static const char *const given[] = {"a value",        "a buffer",
                                        "local memory",   "a native handle",
                                        "a sampler",      "a host pointer; gpuc_native_arg passes a device's",
                                        "not an argument"};
    const gpuc_arg *argument = &call->arguments[index];
    const gpuc_parameter *parameter = gpuc_parameter_at(call, index);
    gpuc_text both = GPUC_ZEROED;
    gpuc_text_put(&both, wanted[parameter->kind]);
    if (parameter->size &&
        (parameter->kind == GPUC_PARAMETER_UNKNOWN ||
         (parameter->kind >= GPUC_PARAMETER_INTEGER && parameter->kind <= GPUC_PARAMETER_BYTES)))
        gpuc_text_printf(&both, " of %zu bytes", parameter->size);
    gpuc_text_printf(&both, ", and this is %s",
                     span && span->storage->image ? "an image" : given[argument->kind]);
    if (argument->kind == GPUC_ARG_VALUE) gpuc_text_printf(&both, " of %zu bytes", argument->element.size);
    if (argument->kind == GPUC_ARG_VALUE && argument->element.type != GPUC_TYPE_BYTES)
        gpuc_text_printf(&both, " (%s)", gpuc_type_name(argument->element.type));
    gpuc_refuse_argument(test, call, index, "it needs %s", both.data);
    gpuc_text_free(&both);
    return false;
}

static bool gpuc_check_argument(gpuc_running *test, const gpuc_call *call, size_t index)
{
    const gpuc_arg *argument = &call->arguments[index];
    const gpuc_span *span = gpuc_argument_span(test, argument);
    const char *fault = NULL;
    if (argument->kind == GPUC_ARG_BUFFER && !span)
        fault = argument->pointer ? "it is not a buffer of this test; what a test makes ends with it"
                                  : "it is NULL, not a buffer";
    else if (argument->kind == GPUC_ARG_VALUE && (!argument->pointer || !argument->element.size))
        fault = "it has no bytes";
    else if (argument->kind == GPUC_ARG_LOCAL && argument->element.size > INT32_MAX)
        fault = "its size is negative, or 2 GiB or more";
    else if (span && span->storage->freed)
        fault = "it has been freed";
    else if (span && span->storage->block->context != test->queue->context)
        fault = "the buffer belongs to another context";
    else if (span && span->storage->global)
        fault = "kernels reach a device global by its name";
    else if (span && span->storage->image && !gpuc_is_whole(span))
        fault = "an image can only be passed whole";
    if (fault) return gpuc_refuse_argument(test, call, index, "%s", fault);
    return gpuc_argument_fits(argument, span, gpuc_parameter_at(call, index)) ||
           gpuc_refuse_kind(test, call, index, span);
}

static bool gpuc_check_count(gpuc_running *test, const gpuc_call *call)
{
    const gpuc_kernel_info *info = &call->kernel->info;
    const gpuc_language language = call->kernel->program->code.language;
    const bool has_local_parameters =
        language == GPUC_OPENCL_C || language == GPUC_SPIRV || language == GPUC_OPENCL_BINARY;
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
    if (!gpuc_check_count(test, call)) return false;
    const uint64_t limit = test->session->info.local_memory_bytes;
    uint64_t room = limit - GPUC_MIN(call->kernel->info.local_bytes, limit);
    for (size_t index = 0; index < call->count; index++) {
        if (!gpuc_check_argument(test, call, index)) return false;
        if (gpuc_parameter_kind_at(call, index) != GPUC_PARAMETER_LOCAL || limit == 0) continue;
        const size_t bytes = call->arguments[index].element.size;
        if (bytes == 0 || bytes > room)
            return gpuc_refuse_argument(
                test, call, index, "it asks for %zu bytes of local memory, and 1 to %" PRIu64 " are left",
                bytes, room);
        room -= bytes;
    }
    return true;
}
