/* Runs one test for each combination of several lists of values. */
#ifndef GPUC_INCLUDE_GRIDS_H
#define GPUC_INCLUDE_GRIDS_H

#include "include/tests.h"

/* Defines such a test. Each further argument is an axis: "type = half, float", "n = 1..4, 1000" or
 * "rows columns = 1 7, 33 65". A case is named by its values: suite.name/type_half/n_3/rows_33/columns_65.
 * The case n_any of "n = any 1..5000" runs at many drawn values, and a failure is shrunk to the least. */
#define GPUC_TEST_GRID(suite, name, ...) \
    GPUC_IMPL_DEFINE_GRID(gpuc_##suite##_test_##name, #suite, #name, __VA_ARGS__)
/* Adds a grid at run time, as gpuc_add_test adds a test. The axes are copied. */
GPUC_API void gpuc_add_grid(const gpuc_test *test, const char *const *axes, size_t count);

/* These give the running case's value on an axis: as it was written, as an int, and as a double. */
GPUC_API const char *gpuc_axis(const char *name);
GPUC_API int gpuc_axis_int(const char *name);
GPUC_API double gpuc_axis_real(const char *name);
/* Gives the type that the value names: char uchar short ushort int uint long ulong half bf16 e4m3 e5m2 float
 * or double. */
GPUC_API gpuc_element gpuc_axis_type(const char *name);
/* Gives the text with each {name} replaced by its value, as in "-DT={type} {options}". The test owns it. */
GPUC_API const char *gpuc_with_axes(const char *text);

/* ---- What the macros above are made of. Tests need none of these names. ---- */

#define GPUC_IMPL_DEFINE_GRID(id, suite, name, ...)                                  \
    static void id(void);                                                            \
    static void id##_call(const void *gpuc_row GPUC_IMPL_MAYBE_UNUSED,               \
                          void *gpuc_self GPUC_IMPL_MAYBE_UNUSED)                    \
    {                                                                                \
        id();                                                                        \
    }                                                                                \
    GPUC_IMPL_AT_START(id##_add)                                                     \
    {                                                                                \
        static const char *const gpuc_axes[] = {__VA_ARGS__};                        \
        gpuc_test gpuc_added = gpuc_test_of(suite, name, id##_call, GPUC_IMPL_NULL); \
        gpuc_added.file = __FILE__;                                                  \
        gpuc_added.line = __LINE__;                                                  \
        gpuc_add_grid(&gpuc_added, gpuc_axes, GPUC_COUNT_OF(gpuc_axes));             \
    }                                                                                \
    static void id(void)

#endif
