/* More ways to get data in and out: other distributions, views, the test's own memory, NumPy's files, and
 * element types that are chosen at run time. */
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

/* Gives the same memory as elements of another type. */
#define GPUC_VIEW_AS(type, buffer) gpuc_impl_view_as(GPUC_HERE, GPUC_ELEMENT(type), buffer, #buffer)
/* Gives one member of each struct in a buffer of `type`, or all the elements of a member that is an array. */
#define GPUC_FIELD(buffer, type, member)                                              \
    gpuc_impl_field(GPUC_HERE, buffer, #buffer, sizeof(type), offsetof(type, member), \
                    sizeof(GPUC_IMPL_MEMBER(type, member)),                           \
                    GPUC_IMPL_ELEMENT_IN(GPUC_IMPL_MEMBER(type, member)))
/* GPUC_STRIDED(type, rank, sizes, strides) makes an array of one to four axes, from arrays of int64_t.
 * Strides are in elements, and in any order. The gaps are guard, and the index counts along the last axis
 * first. */
#define GPUC_STRIDED(type, rank, ...) \
    gpuc_impl_strided(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_WHOLE(rank), __VA_ARGS__)

/* These give memory that the test made, and will free, as a buffer. It keeps its values and has no guards.
 * Host memory is filled and checked at once, with no wait for the device, and in host tests too. */
#define GPUC_HOST_BUFFER(type, pointer, count)                                                      \
    gpuc_impl_host_buffer(GPUC_HERE, GPUC_ELEMENT(type), pointer,                                   \
                          gpuc_impl_count_in(GPUC_HERE, GPUC_IMPL_WHOLE(count), GPUC_ELEMENT(type), \
                                             GPUC_IMPL_OBJECT_SIZE(pointer)))
/* `handle` is a cl_mem, a device address, or an SVM or USM pointer, of the current context. */
#define GPUC_BUFFER_NATIVE(type, handle, count) \
    gpuc_impl_native_buffer(GPUC_HERE, GPUC_ELEMENT(type), GPUC_IMPL_ADDRESS(handle), GPUC_IMPL_WHOLE(count))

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

#ifdef __cplusplus
extern "C++" {
template <class Handle> const void *gpuc_impl_address(Handle handle)
{
    if constexpr (std::is_integral_v<Handle>)
        return reinterpret_cast<void *>(static_cast<uintptr_t>(handle));
    else
        return handle;
}
}
#define GPUC_IMPL_ADDRESS(handle) gpuc_impl_address(handle)
#define GPUC_IMPL_MEMBER(type, member) static_cast<type *>(nullptr)->member
#define GPUC_IMPL_ELEMENT_IN(value) \
    gpuc_impl_element_for<std::remove_all_extents_t<std::remove_reference_t<decltype(value)>>>()
#else
#define GPUC_IMPL_ADDRESS(handle) ((void *)(uintptr_t)(handle))
#define GPUC_IMPL_MEMBER(type, member) ((type *)0)->member
/* Only an array's address is no pointer to the type that it decays to. */
/* clang-format off */
#define GPUC_IMPL_ELEMENT_IN(value) GPUC_IMPL_ELEMENT_BEHIND(_Generic(&(value), \
    GPUC_IMPL_TYPEOF(value) *: (GPUC_IMPL_TYPEOF(value) *)0,                    \
    const GPUC_IMPL_TYPEOF(value) *: (GPUC_IMPL_TYPEOF(value) *)0, default: (value)))
/* clang-format on */
#endif

GPUC_API gpuc_buffer *gpuc_impl_view_as(const char *file, int line, gpuc_element element, gpuc_buffer *buffer,
                                        const char *text);
GPUC_API gpuc_buffer *gpuc_impl_field(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                      size_t struct_size, size_t offset, size_t bytes, gpuc_element element);
GPUC_API gpuc_buffer *gpuc_impl_strided(const char *file, int line, gpuc_element element, int64_t rank,
                                        const int64_t *sizes, const int64_t *strides);
GPUC_API gpuc_buffer *gpuc_impl_host_buffer(const char *file, int line, gpuc_element element,
                                            const void *memory, int64_t count);
GPUC_API gpuc_buffer *gpuc_impl_native_buffer(const char *file, int line, gpuc_element element,
                                              const void *handle, int64_t count);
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
