/* Reads what CUDA and HIP load: PTX, a cubin or an AMD code object, and the C++ symbols in them. */
#ifndef GPUC_COMPILE_CODE_OBJECT_H
#define GPUC_COMPILE_CODE_OBJECT_H

#include "src/compile/code_info.h"

/* False if the code is damaged. */
GPUC_INTERNAL bool gpuc_read_code_object(const gpuc_text *code, gpuc_code_info *info);
GPUC_INTERNAL bool gpuc_code_has_parameter(const gpuc_code_kernel *kernel, gpuc_parameter_kind kind);
GPUC_INTERNAL bool gpuc_code_takes_images(const gpuc_code_kernel *kernel);

/* Appends "ns::sum<float, 64>" to `name`, and "float const*, int" to `types`. Either may be NULL. False if
 * what was asked for cannot be read; a name is then appended as it is. */
GPUC_INTERNAL bool gpuc_demangle(const char *symbol, gpuc_text *name, gpuc_text *types);
/* The same for the name alone, and true for one that is not mangled. */
GPUC_INTERNAL bool gpuc_demangle_name(const char *symbol, gpuc_text *name);
/* Adds a parameter for each of such types, up to a closing bracket, and returns where they end. The kind and
 * size of a struct or an enum stay unknown. */
GPUC_INTERNAL const char *gpuc_read_cpp_types(const char *types, gpuc_code_kernel *kernel);
/* In these two, `name` is a symbol or a name in the source. The second gives NULL for an overloaded name. */
GPUC_INTERNAL bool gpuc_symbol_has_name(const char *symbol, const char *name);
GPUC_INTERNAL gpuc_code_kernel *gpuc_code_find_name(const gpuc_code_info *info, const char *name);

#endif
