/* Declares sources, and makes kernels from them. */
#ifndef GPUC_INCLUDE_KERNELS_H
#define GPUC_INCLUDE_KERNELS_H

#include "include/backend.h"
#include "include/values.h"

/* Declares OpenCL C text, for every backend. The other macros refer to it by `id`. */
#define GPUC_SOURCE(id, text)                                                                   \
    GPUC_IMPL_DEFINE_SOURCE(gpuc_source_of_##id, #id, GPUC_OPENCL_C, "" text, sizeof(text) - 1, \
                            GPUC_IMPL_NULL)
/* Declares CUDA C++ text. A test that uses it is skipped except on CUDA and HIP. */
#define GPUC_SOURCE_CUDA(id, text)                                                              \
    GPUC_IMPL_DEFINE_SOURCE(gpuc_source_of_##id, #id, GPUC_CUDA_CPP, "" text, sizeof(text) - 1, \
                            GPUC_IMPL_NULL)
/* Declares a .cl, .cu, .hip, .spv, .ptx, .cubin or .hsaco file. The path starts at the folder of the C file
 * that names it. */
#define GPUC_SOURCE_FILE(id, path) \
    GPUC_IMPL_DEFINE_SOURCE(gpuc_source_of_##id, path, GPUC_OPENCL_C, GPUC_IMPL_NULL, 0, path)
/* Inside a test, declares a source in a gpuc_language, with its text formatted as by printf. */
#define GPUC_SOURCE_PRINTF(id, language, ...)      \
    const gpuc_source *const gpuc_source_of_##id = \
        gpuc_impl_source_printf(GPUC_HERE, #id, language, __VA_ARGS__)
/* Inside a test, declares a source from bytes, which are copied. */
#define GPUC_SOURCE_BYTES(id, language, code, size) \
    const gpuc_source *const gpuc_source_of_##id = gpuc_impl_source(GPUC_HERE, #id, language, code, size)

/* A kernel that is ready to launch. The running test owns it. */
typedef struct gpuc_kernel gpuc_kernel;

/* GPUC_KERNEL(id, "name") builds a source and gives one of its kernels. Build options may follow. */
#define GPUC_KERNEL(id, ...)                                                          \
    gpuc_impl_kernel(GPUC_HERE, gpuc_source_of_##id, GPUC_IMPL_FIRST(__VA_ARGS__, 0), \
                     GPUC_IMPL_OPTIONAL("", __VA_ARGS__))
/* Gives a kernel's limits and parameters. It is never NULL. */
GPUC_API const gpuc_kernel_info *gpuc_kernel_attributes(gpuc_kernel *kernel);
/* Sets a gpuc_cache_preference until the test ends, and checks that the driver takes it. */
#define GPUC_PREFER_CACHE(kernel, preference) gpuc_impl_prefer_cache(GPUC_HERE, kernel, preference)

/* Checks that a source builds with these options. */
#define GPUC_EXPECT_BUILD(id, options) gpuc_impl_expect_build(GPUC_HERE, gpuc_source_of_##id, options)
/* Checks that the compiler refuses a source, with the text `in_log` in its log. */
#define GPUC_EXPECT_BUILD_ERROR(id, options, in_log) \
    gpuc_impl_expect_build_error(GPUC_HERE, gpuc_source_of_##id, options, in_log)

/* ---- What the macros above are made of. Tests need none of these names. ---- */

typedef struct {
    const char *name; /* what build logs call it */
    const char *file; /* where it was declared */
    int line;
    gpuc_language language;
    const char *code; /* NULL: read `path`, whose ending gives the language */
    size_t size;
    const char *path; /* with code, optional: the file that it came from, whose folder has its includes */
} gpuc_source;

/* These two give a copy that the running test owns. */
GPUC_API const gpuc_source *gpuc_impl_source(const char *file, int line, const char *name,
                                             gpuc_language language, const void *code, size_t size);
GPUC_API const gpuc_source *gpuc_impl_source_printf(const char *file, int line, const char *name,
                                                    gpuc_language language, const char *format, ...)
    GPUC_PRINTF(5, 6);

GPUC_API gpuc_kernel *gpuc_impl_kernel(const char *file, int line, const gpuc_source *source,
                                       const char *name, const char *options);
GPUC_API void gpuc_impl_expect_build(const char *file, int line, const gpuc_source *source,
                                     const char *options);
GPUC_API void gpuc_impl_expect_build_error(const char *file, int line, const gpuc_source *source,
                                           const char *options, const char *in_log);
GPUC_API void gpuc_impl_prefer_cache(const char *file, int line, gpuc_kernel *kernel,
                                     gpuc_cache_preference preference);

/* An array of one, so that the variable's name is a pointer, as it is for a source made at run time. */
#define GPUC_IMPL_DEFINE_SOURCE(variable, name, language, code, size, path)             \
    GPUC_IMPL_EXTENSION GPUC_IMPL_MAYBE_UNUSED static const gpuc_source variable[1] = { \
        {name, GPUC_HERE, language, code, size, path}}

#endif
