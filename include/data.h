/* More ways to get data in and out: other distributions, NumPy's files, and element types that are chosen at
 * run time. */
#ifndef GPUC_INCLUDE_DATA_H
#define GPUC_INCLUDE_DATA_H

#include "include/buffers.h"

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

/* Seeded as GPUC_FILL_RANDOM is. */
#define GPUC_FILL_NORMAL(buffer, mean, deviation) \
    gpuc_impl_fill_normal(GPUC_HERE, buffer, #buffer, mean, deviation)
/* Zeros, denormals, infinities, NaN, extremes and neighbours of powers of two, among ordinary numbers. */
#define GPUC_FILL_EDGES(buffer) gpuc_impl_fill_edges(GPUC_HERE, buffer, #buffer)

/* These take a gpuc_element, such as gpuc_axis_type or GPUC_ELEMENT(type) gives. */
#define GPUC_BUFFER_OF(element, count) \
    gpuc_impl_buffer(GPUC_HERE, element, GPUC_IMPL_WHOLE(count), GPUC_IMPL_GUARDED)
#define GPUC_MATRIX_OF(element, rows, columns, pitch)                                     \
    gpuc_impl_matrix(GPUC_HERE, element, GPUC_IMPL_WHOLE(rows), GPUC_IMPL_WHOLE(columns), \
                     GPUC_IMPL_WHOLE(pitch), GPUC_IMPL_GUARDED)
/* GPUC_READ for numbers of any type. */
#define GPUC_READ_DOUBLES(buffer) gpuc_impl_read_doubles(GPUC_HERE, buffer, #buffer)

/* The path of a file to read starts at the folder of the file that holds this line. A new buffer has the
 * array's type, and is a matrix if that has more than one axis. */
#define GPUC_BUFFER_NPY(path) gpuc_impl_buffer_npy(GPUC_HERE, path)
#define GPUC_FILL_NPY(buffer, path) gpuc_impl_fill_npy(GPUC_HERE, buffer, #buffer, path)
/* GPUC_EXPECT_NPY(buffer, path) or GPUC_EXPECT_NPY(buffer, path, tolerance) */
#define GPUC_EXPECT_NPY(buffer, ...)                                                  \
    gpuc_impl_expect_npy(GPUC_HERE, buffer, #buffer, GPUC_IMPL_FIRST(__VA_ARGS__, 0), \
                         GPUC_IMPL_TOLERANCE_AFTER(__VA_ARGS__))
/* This path starts at the working folder. */
#define GPUC_SAVE_NPY(buffer, path) gpuc_impl_save_npy(GPUC_HERE, buffer, #buffer, path)

#endif
