/* More ways to get data in and out: other distributions, NumPy's files, and element types that are chosen at
 * run time. */
#ifndef GPUC_INCLUDE_DATA_H
#define GPUC_INCLUDE_DATA_H

#include "include/buffers.h"

/* Fills with reals from a normal distribution, seeded as GPUC_FILL_RANDOM is. */
#define GPUC_FILL_NORMAL(buffer, mean, deviation) \
    gpuc_impl_fill_normal(GPUC_HERE, buffer, #buffer, mean, deviation)
/* Fills with zeros, denormals, infinities, NaN, extremes, neighbours of powers of two and other numbers. */
#define GPUC_FILL_EDGES(buffer) gpuc_impl_fill_edges(GPUC_HERE, buffer, #buffer)

/* These are GPUC_BUFFER and GPUC_MATRIX for a gpuc_element, such as gpuc_axis_type gives. */
#define GPUC_BUFFER_OF(element, count) \
    gpuc_impl_buffer(GPUC_HERE, element, GPUC_IMPL_WHOLE(count), GPUC_IMPL_GUARDED)
#define GPUC_MATRIX_OF(element, rows, columns, pitch)                                     \
    gpuc_impl_matrix(GPUC_HERE, element, GPUC_IMPL_WHOLE(rows), GPUC_IMPL_WHOLE(columns), \
                     GPUC_IMPL_WHOLE(pitch), GPUC_IMPL_GUARDED)
/* Is GPUC_READ for numbers of any type, which it converts to double. */
#define GPUC_READ_DOUBLES(buffer) gpuc_impl_read_doubles(GPUC_HERE, buffer, #buffer)

/* Makes a buffer from a .npy file. It has the array's type, and is a matrix if the array has several axes.
 * The path of a file to read starts at the folder of the C file that names it. */
#define GPUC_BUFFER_NPY(path) gpuc_impl_buffer_npy(GPUC_HERE, path)
/* Fills a buffer from a .npy file, converting as C does. */
#define GPUC_FILL_NPY(buffer, path) gpuc_impl_fill_npy(GPUC_HERE, buffer, #buffer, path)
/* GPUC_EXPECT_NPY(buffer, path) compares a buffer with a .npy file. A tolerance may follow. */
#define GPUC_EXPECT_NPY(buffer, ...)                                                  \
    gpuc_impl_expect_npy(GPUC_HERE, buffer, #buffer, GPUC_IMPL_FIRST(__VA_ARGS__, 0), \
                         GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__))
/* Saves a buffer as a .npy file. This path starts at the working folder. */
#define GPUC_SAVE_NPY(buffer, path) gpuc_impl_save_npy(GPUC_HERE, buffer, #buffer, path)

/* ---- What the macros above are made of. Tests need none of these names. ---- */

GPUC_API void gpuc_impl_fill_normal(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                    double mean, double deviation);
GPUC_API void gpuc_impl_fill_edges(const char *file, int line, gpuc_buffer *buffer, const char *text);
GPUC_API const double *gpuc_impl_read_doubles(const char *file, int line, gpuc_buffer *buffer,
                                              const char *text);
GPUC_API gpuc_buffer *gpuc_impl_buffer_npy(const char *file, int line, const char *path);
GPUC_API void gpuc_impl_fill_npy(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                 const char *path);
GPUC_API void gpuc_impl_expect_npy(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                   const char *path, gpuc_tolerance tolerance);
GPUC_API void gpuc_impl_save_npy(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                 const char *path);

#endif
