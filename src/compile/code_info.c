#include "src/compile/code_info.h"

#include <stdlib.h>
#include <string.h>

void gpuc_code_free_parameters(gpuc_code_kernel *kernel)
{
    free(kernel->parameters.items);
    free(kernel->pointees.items);
    memset(&kernel->parameters, 0, sizeof kernel->parameters);
    memset(&kernel->pointees, 0, sizeof kernel->pointees);
}

void gpuc_code_info_free(gpuc_code_info *info)
{
    for (size_t i = 0; i < info->kernels.count; i++)
        gpuc_code_free_parameters(&info->kernels.items[i]);
    free(info->kernels.items);
    gpuc_names_free(&info->variables);
    gpuc_names_free(&info->imports);
    gpuc_names_free(&info->strings);
    memset(info, 0, sizeof *info);
}

gpuc_code_kernel *gpuc_code_find_symbol(const gpuc_code_info *info, const char *symbol)
{
    for (size_t i = 0; i < info->kernels.count; i++)
        if (strcmp(info->kernels.items[i].symbol, symbol) == 0) return &info->kernels.items[i];
    return NULL;
}

void gpuc_code_describe(const gpuc_code_kernel *kernel, gpuc_kernel_info *info)
{
    static const gpuc_parameter none = GPUC_ZEROED;
    info->parameter_count = kernel->parameters.count;
    if (kernel->has_parameters)
        info->parameters = kernel->parameters.count ? kernel->parameters.items : &none;
    if (kernel->pointees.count == kernel->parameters.count) info->pointees = kernel->pointees.items;
    memcpy(info->required_group, kernel->required_group, sizeof info->required_group);
    memcpy(info->cluster, kernel->cluster, sizeof info->cluster);
}

gpuc_pointee gpuc_pointee_of_type(const char *type, bool is_const)
{
    static const char *const names[] = {"char", "short", "int", "long", "half", "float", "double"};
    static const size_t sizes[] = {1, 2, 4, 8, 2, 4, 8};
    gpuc_pointee pointee = {GPUC_PARAMETER_UNKNOWN, 0, is_const, false};
    for (size_t i = 0; type && i < GPUC_COUNT_OF(names); i++) {
        const char *at = type;
        if (i < 4 && !gpuc_skip_prefix(&at, "unsigned ")) gpuc_skip_prefix(&at, "u");
        if (!gpuc_skip_prefix(&at, names[i])) continue;
        /* Other numbers than a vector's make the name of a typedef, such as float32. */
        char *rest = gpuc_copy_bytes(at, strcspn(at, " *"));
        at += strlen(rest);
        if ((!*rest || gpuc_has_word("2 3 4 8 16", rest)) && strcmp(at + strspn(at, " "), "*") == 0) {
            pointee.kind = i < 4 ? GPUC_PARAMETER_INTEGER : GPUC_PARAMETER_REAL;
            pointee.size = sizes[i];
        }
        free(rest);
    }
    return pointee;
}

void gpuc_code_add_parameter(gpuc_code_kernel *kernel, gpuc_parameter parameter, gpuc_pointee pointee)
{
    *GPUC_PUSH(gpuc_parameter, kernel->parameters) = parameter;
    *GPUC_PUSH(gpuc_pointee, kernel->pointees) = pointee;
}

void gpuc_code_add_variable(gpuc_code_info *info, const char *symbol, size_t size, bool writable)
{
    /* String literals, and the tables and marks that compilers and gpucheck add. */
    static const char *const made_up[] = {".",
                                          "$",
                                          "_$",
                                          "__cudart",
                                          "__hip",
                                          "__oclc_",
                                          "__ockl",
                                          "__const.",
                                          "__unnamed_",
                                          "_ZL20__amdgcn",
                                          GPUC_RANGE_VARIABLE};
    info->has_range |= gpuc_starts_with(symbol, GPUC_RANGE_VARIABLE);
    for (size_t i = 0; i < GPUC_COUNT_OF(made_up); i++)
        if (gpuc_starts_with(symbol, made_up[i])) return;
    /* NVIDIA's headers define empty objects, such as cuda::std::begin and thrust::seq, in every module. */
    char *name = gpuc_copy_bytes(symbol, size);
    if (strstr(name, "_INTERNAL_") && (strstr(name, "4cuda3std") || strstr(name, "6thrust"))) {
        free(name);
        return;
    }
    *GPUC_PUSH(char *, info->variables) = name;
    info->is_writable |= writable;
}

char *gpuc_code_keep(gpuc_code_info *info, const void *bytes, size_t size)
{
    return *GPUC_PUSH(char *, info->strings) = gpuc_copy_bytes(bytes, size);
}
