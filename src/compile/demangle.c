/* Reads names and parameters from symbols that the Itanium C++ ABI has mangled. */
#include "src/compile/code_object.h"

#include <stdlib.h>
#include <string.h>

/* Returns what follows the name in the symbol, or NULL where gpuc_demangle_name is false. */
static const char *gpuc_demangle(const char *symbol, gpuc_text *name)
{
    const size_t start = name->size;
    const bool mangled = gpuc_starts_with(symbol, "_Z"), nested = gpuc_starts_with(symbol, "_ZN");
    const char *at = mangled ? symbol + 2 + nested : "";
    do {
        if (*at == 'L') at++;
        char *word;
        const size_t size = *at >= '1' && *at <= '9' ? strtoul(at, &word, 10) : 0;
        if (size == 0 || size > strlen(word)) break;
        at = word + size;
        /* The source has no name for an unnamed namespace, or for the one that NVRTC puts statics in. */
        if (gpuc_starts_with(word, "_GLOBAL__N") || gpuc_starts_with(word, "_INTERNAL_")) continue;
        if (name->size > start) gpuc_text_put(name, "::");
        gpuc_text_append(name, word, size);
    } while (nested);
    if (name->size > start) return (nested ? *at == 'E' : *at != 'I') ? at + nested : NULL;
    gpuc_text_put(name, symbol);
    return mangled ? NULL : "";
}

bool gpuc_demangle_name(const char *symbol, gpuc_text *name)
{
    return gpuc_demangle(symbol, name) != NULL;
}

/* Returns what follows the parameter, or NULL if its type has a name. */
static const char *gpuc_demangle_parameter(const char *at, gpuc_parameter *parameter)
{
    static const char letters[] = "bcahstijlmxyfdv";
    static const size_t sizes[] = {1, 1, 1, 1, 2, 2, 4, 4, sizeof(long), sizeof(long), 8, 8, 4, 8, 0};
    /* S repeats an earlier type that is not built in. Only a pointer can have come before. */
    const bool is_pointer = *at == 'P' || *at == 'S';
    if (is_pointer) at += strspn(at, "PrVK");
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (*at == 'S') at += 1 + strspn(at + 1, "0123456789");
    if (!letter && (!is_pointer || *at != '_')) return NULL;
    parameter->kind = is_pointer                 ? GPUC_PARAMETER_BUFFER
                      : *at == 'f' || *at == 'd' ? GPUC_PARAMETER_REAL
                                                 : GPUC_PARAMETER_INTEGER;
    parameter->size = is_pointer ? sizeof(void *) : sizes[letter - letters];
    return at + 1;
}

bool gpuc_demangle_parameters(gpuc_code_kernel *kernel)
{
    gpuc_text name = GPUC_ZEROED;
    const char *const types = gpuc_demangle(kernel->symbol, &name), *at = types;
    gpuc_text_free(&name);
    gpuc_parameter parameter = GPUC_ZEROED;
    while (at && *at)
        at = gpuc_demangle_parameter(at, &parameter);
    if (!at || !*types) return false;
    kernel->has_parameters = kernel->is_declared = true;
    kernel->parameters.count = 0;
    for (at = types; at && *at;) {
        at = gpuc_demangle_parameter(at, &parameter);
        if (parameter.size) *GPUC_PUSH(gpuc_parameter, kernel->parameters) = parameter;
    }
    return true;
}

bool gpuc_symbol_has_name(const char *symbol, const char *name)
{
    gpuc_text plain = GPUC_ZEROED;
    if (gpuc_starts_with(name, "::")) name += 2;
    const bool same =
        strcmp(symbol, name) == 0 || (gpuc_demangle_name(symbol, &plain) && strcmp(plain.data, name) == 0);
    gpuc_text_free(&plain);
    return same;
}

gpuc_code_kernel *gpuc_code_find_name(const gpuc_code_info *info, const char *name)
{
    gpuc_code_kernel *found = NULL;
    for (size_t i = 0; i < info->kernels.count; i++) {
        if (!gpuc_symbol_has_name(info->kernels.items[i].symbol, name)) continue;
        if (found) return NULL;
        found = &info->kernels.items[i];
    }
    return found;
}
