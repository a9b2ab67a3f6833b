/* Neither compiler tells the types of a kernel's parameters, and an extern "C" symbol has none. So a template
 * turns each into a number, size * 8 + kind, and these end up in the symbol of an empty kernel. */
#include "backends/cuda/compile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gpuc_cu_add_probe(gpuc_text *source, size_t index, const char *kernel)
{
    if (index == 0)
        gpuc_text_printf(source,
                         "\n\n#line 1 \"gpucheck's probe\"\n"
                         "template <unsigned...> struct gpuc_codes {};\n"
                         "template <class gpuc_t> struct gpuc_kind {\n"
                         "    enum { gpuc_is = __is_class(gpuc_t) || __is_union(gpuc_t) ? %d : %d };\n"
                         "};\n"
                         "template <class gpuc_t> struct gpuc_kind<gpuc_t *> { enum { gpuc_is = %d }; };\n"
                         "template <> struct gpuc_kind<float> { enum { gpuc_is = %d }; };\n"
                         "template <> struct gpuc_kind<double> : gpuc_kind<float> {};\n"
                         "#ifdef __HIP__\n"
                         "template <> struct gpuc_kind<_Float16> : gpuc_kind<float> {};\n"
                         "#endif\n"
                         "template <class... gpuc_t> __device__\n"
                         "gpuc_codes<(sizeof(gpuc_t) * 8 + gpuc_kind<gpuc_t>::gpuc_is)...> "
                         "gpuc_codes_of(void (*)(gpuc_t...));\n"
                         "template <int, class> __global__ void gpuc_probe() {}\n",
                         GPUC_PARAMETER_BYTES, GPUC_PARAMETER_INTEGER, GPUC_PARAMETER_BUFFER,
                         GPUC_PARAMETER_REAL);
    gpuc_text_printf(source, "template __global__ void gpuc_probe<%zu, decltype(gpuc_codes_of(%s))>();\n",
                     index, kernel);
}

bool gpuc_cu_read_probe(const gpuc_code_info *image, size_t index, gpuc_code_kernel *entry)
{
    char prefix[64];
    const size_t size = (size_t)snprintf(prefix, sizeof prefix, "_Z10gpuc_probeILi%zuE10gpuc_codesIJ", index);
    for (size_t i = 0; i < image->kernels.count; i++) {
        char *at = (char *)(uintptr_t)image->kernels.items[i].symbol;
        if (!gpuc_starts_with(at, prefix)) continue;
        entry->has_parameters = entry->is_declared = true;
        entry->parameters.count = 0;
        for (at += size; gpuc_starts_with(at, "Lj"); at += *at == 'E') {
            const size_t code = strtoul(at + 2, &at, 10);
            const gpuc_parameter parameter = {(gpuc_parameter_kind)(code % 8), code / 8, NULL, NULL};
            *GPUC_PUSH(gpuc_parameter, entry->parameters) = parameter;
        }
        return true;
    }
    return false;
}
