/* Reads what CUDA and HIP load: PTX, a cubin or an AMD code object, and the C++ symbols in them. */
#ifndef GPUC_COMPILE_CODE_OBJECT_H
#define GPUC_COMPILE_CODE_OBJECT_H

#include "src/compile/code_info.h"

/* False if the code is damaged. */
GPUC_INTERNAL bool gpuc_read_code_object(const gpuc_text *code, gpuc_code_info *info);
GPUC_INTERNAL bool gpuc_code_has_parameter(const gpuc_code_kernel *kernel, gpuc_parameter_kind kind);
GPUC_INTERNAL bool gpuc_code_takes_images(const gpuc_code_kernel *kernel);

/* Appends "ns::sum" for _ZN2ns3sumEPf. False for a template, whose arguments are left out, and for a symbol
 * that cannot be read, which is appended as it is. */
GPUC_INTERNAL bool gpuc_demangle_name(const char *symbol, gpuc_text *name);
/* Sets a C++ kernel's parameters from its symbol. False unless all are of built-in types or point to such. */
GPUC_INTERNAL bool gpuc_demangle_parameters(gpuc_code_kernel *kernel);
/* In these two, `name` is a symbol or a name in the source. The second gives NULL for an overloaded name. */
GPUC_INTERNAL bool gpuc_symbol_has_name(const char *symbol, const char *name);
GPUC_INTERNAL gpuc_code_kernel *gpuc_code_find_name(const gpuc_code_info *info, const char *name);

#endif
