/* On NVIDIA's OpenCL, a program's variables are read from its PTX. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

typedef struct {
    const char *line;
    const char *name; /* "" for none */
    bool all_named;
} declaration;

static const declaration declarations[] = {
    {".visible .global .align 4 .u32 counter = 5;\n", "counter", true},
    {".global .align 16 .b8 table[32] = {1, 2};\n", "table", true},
    {"\t.global .f32 level;\n", "level", true},
    {".global .align 4 .u32 next_$_calls;\n", "", false},
    {".global .align 1 .b8 $str[3] = {104, 105};\n", "", true},
    {".global .align 4 .b8 __cudart_i2opi_f[24];\n", "", true},
    {".const .align 4 .b8 weights[8];\n", "", true},
    {"\t.param .u64 .ptr .global .align 4 add_param_0,\n", "", true},
    {"\tld.global.u32 %r1, [counter];\n", "", true},
    {".version 9.0\n.global .u32 later;\n", "", true},
    {"", "", true},
};

GPUC_HOST_TEST(opencl, ptx_lines)
{
    for (size_t i = 0; i < GPUC_COUNT_OF(declarations); i++) {
        gpuc_cl_variables found = GPUC_ZEROED;
        found.all_named = true;
        gpuc_cl_read_ptx_line(&found, declarations[i].line);
        GPUC_EXPECT_STREQ(found.names.count > 0 ? found.names.items[0] : "", declarations[i].name);
        GPUC_EXPECT_EQ(found.all_named, declarations[i].all_named);
        gpuc_names_free(&found.names);
    }
}
