#include "src/compile/code_info.h"

#include <stdlib.h>
#include <string.h>

void gpuc_code_info_free(gpuc_code_info *info)
{
    for (size_t i = 0; i < info->kernels.count; i++)
        free(info->kernels.items[i].parameters.items);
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
    memcpy(info->required_group, kernel->required_group, sizeof info->required_group);
    memcpy(info->cluster, kernel->cluster, sizeof info->cluster);
}

void gpuc_code_add_variable(gpuc_code_info *info, const char *symbol, size_t size, bool writable)
{
    /* String literals, and the tables and marks that compilers and gpucheck add. */
    static const char *const made_up[] = {
        ".",       "$",      "_$",       "__cudart",      "__hip",
        "__oclc_", "__ockl", "__const.", "_ZL20__amdgcn", GPUC_RANGE_VARIABLE};
    info->has_range |= gpuc_starts_with(symbol, GPUC_RANGE_VARIABLE);
    for (size_t i = 0; i < GPUC_COUNT_OF(made_up); i++)
        if (gpuc_starts_with(symbol, made_up[i])) return;
    *GPUC_PUSH(char *, info->variables) = gpuc_copy_bytes(symbol, size);
    info->is_writable |= writable;
}

char *gpuc_code_keep(gpuc_code_info *info, const void *bytes, size_t size)
{
    return *GPUC_PUSH(char *, info->strings) = gpuc_copy_bytes(bytes, size);
}
