/* More ways to get data in and out: other distributions, NumPy's files, and element types that are chosen at
 * run time. */
#ifndef GPUC_API_PUBLIC_DATA_H
#define GPUC_API_PUBLIC_DATA_H

#include "src/api/public/buffers.h"

GPUC_API void gpuc_fill_normal_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                  double mean, double deviation);
GPUC_API void gpuc_fill_edges_at(const char *file, int line, gpuc_buffer *buffer, const char *text);
GPUC_API const double *gpuc_read_doubles_at(const char *file, int line, gpuc_buffer *buffer,
                                            const char *text);
GPUC_API gpuc_buffer *gpuc_buffer_npy_at(const char *file, int line, const char *path);
GPUC_API void gpuc_fill_npy_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                               const char *path);
GPUC_API void gpuc_expect_npy_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                 const char *path, gpuc_tolerance tolerance);
GPUC_API void gpuc_save_npy_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                               const char *path);

/* Seeded as GPUC_FILL_RANDOM is. */
#define GPUC_FILL_NORMAL(buffer, mean, deviation) \
    gpuc_fill_normal_at(GPUC_HERE, buffer, #buffer, mean, deviation)
/* Zeros, denormals, infinities, NaN, extremes and neighbours of powers of two, among ordinary numbers. */
#define GPUC_FILL_EDGES(buffer) gpuc_fill_edges_at(GPUC_HERE, buffer, #buffer)

/* These take a gpuc_element, such as gpuc_axis_type or GPUC_ELEMENT(type) gives. */
#define GPUC_BUFFER_OF(element, count) gpuc_buffer_at(GPUC_HERE, element, GPUC_WHOLE(count), GPUC_GUARDED)
#define GPUC_MATRIX_OF(element, rows, columns, pitch) \
    gpuc_matrix_at(GPUC_HERE, element, GPUC_WHOLE(rows), GPUC_WHOLE(columns), GPUC_WHOLE(pitch), GPUC_GUARDED)
/* GPUC_READ for numbers of any type. */
#define GPUC_READ_DOUBLES(buffer) gpuc_read_doubles_at(GPUC_HERE, buffer, #buffer)

/* The path of a file to read starts at the folder of the file that holds this line. A new buffer has the
 * array's type, and is a matrix if that has more than one axis. */
#define GPUC_BUFFER_NPY(path) gpuc_buffer_npy_at(GPUC_HERE, path)
#define GPUC_FILL_NPY(buffer, path) gpuc_fill_npy_at(GPUC_HERE, buffer, #buffer, path)
/* GPUC_EXPECT_NPY(buffer, path) or GPUC_EXPECT_NPY(buffer, path, tolerance) */
#define GPUC_EXPECT_NPY(buffer, ...)                                           \
    gpuc_expect_npy_at(GPUC_HERE, buffer, #buffer, GPUC_FIRST(__VA_ARGS__, 0), \
                       GPUC_TOLERANCE_AFTER(__VA_ARGS__))
/* This path starts at the working folder. */
#define GPUC_SAVE_NPY(buffer, path) gpuc_save_npy_at(GPUC_HERE, buffer, #buffer, path)

#endif
