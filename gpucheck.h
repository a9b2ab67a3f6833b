/* Assembled by `make gpucheck.h`. Edit the parts, not this file. */
#ifndef GPUC_INTERNAL
#define GPUC_INTERNAL static
#endif
/* gpucheck: write a GPU kernel test once, and run it on every OpenCL, CUDA, HIP and Level Zero device.
 *
 *     #define GPUCHECK_MAIN        in one file; or GPUCHECK_IMPLEMENTATION, and call gpuc_main yourself
 *     #include "gpucheck.h"
 *
 * The interface comes first and the implementation after it. Each part opens with its path in the project.
 * Copyright (c) 2027 The gpucheck authors. SPDX-License-Identifier: MIT */
#ifndef GPUCHECK_H
#define GPUCHECK_H

#define GPUCHECK_VERSION_MAJOR 0
#define GPUCHECK_VERSION_MINOR 1
#define GPUCHECK_VERSION_PATCH 0
#define GPUCHECK_VERSION "0.1.0"


/* ==== src/api/public/tests.h ==== */
/* Tests, rows and fixtures. */
#ifndef GPUC_API_PUBLIC_TESTS_H
#define GPUC_API_PUBLIC_TESTS_H


/* ==== src/api/public/values.h ==== */
/* How the macros learn a value's type: _Generic in C, templates in C++. Tests need none of these names. */
#ifndef GPUC_API_PUBLIC_VALUES_H
#define GPUC_API_PUBLIC_VALUES_H


/* ==== src/verify/types.h ==== */
/* Element types and tolerances. */
#ifndef GPUC_VERIFY_TYPES_H
#define GPUC_VERIFY_TYPES_H


/* ==== src/os/compiler.h ==== */
/* What differs between compilers, and between C and C++. */
#ifndef GPUC_OS_COMPILER_H
#define GPUC_OS_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks what the parts share. The assembled header makes it static. */
#ifndef GPUC_INTERNAL
#define GPUC_INTERNAL extern
#endif

#ifdef __cplusplus
#define GPUC_API extern "C"
#define GPUC_CAST(type, value) static_cast<type>(value)
#define GPUC_NULL nullptr
#define GPUC_ALIGNOF(type) alignof(type)
#define GPUC_ZEROED \
    {               \
    }
#else
#define GPUC_API extern
#define GPUC_CAST(type, value) ((type)(value))
#define GPUC_NULL NULL
#define GPUC_ALIGNOF(type) _Alignof(type)
#define GPUC_ZEROED \
    {               \
        0           \
    }
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define GPUC_PRINTF(format_at, first_at)
#define GPUC_MAYBE_UNUSED
#define GPUC_EXTENSION
#else
#ifdef __MINGW32__
#define GPUC_PRINTF(format_at, first_at) __attribute__((__format__(__gnu_printf__, format_at, first_at)))
#else
#define GPUC_PRINTF(format_at, first_at) __attribute__((__format__(__printf__, format_at, first_at)))
#endif
#define GPUC_MAYBE_UNUSED __attribute__((__unused__))
#define GPUC_EXTENSION __extension__
#endif

/* Opens the definition of a function that runs before main. */
#if defined(__cplusplus)
#define GPUC_AT_START(function)                                             \
    static void function(void);                                             \
    [[maybe_unused]] static const bool function##_ran = (function(), true); \
    static void function(void)
#elif defined(_MSC_VER) && !defined(__clang__)
#pragma section(".CRT$XCU", read)
#define GPUC_AT_START(function)                                                                 \
    static void function(void);                                                                 \
    __declspec(allocate(".CRT$XCU")) static void (*volatile function##_entry)(void) = function; \
    static void function(void)
#else
#define GPUC_AT_START(function) __attribute__((__constructor__)) static void function(void)
#endif

#define GPUC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Any function; cast it to its real type before the call. */
typedef void (*gpuc_function)(void);

#endif

typedef enum {
    GPUC_TYPE_BYTES, /* a struct, or anything else that is not a number */
    GPUC_TYPE_I8,
    GPUC_TYPE_U8,
    GPUC_TYPE_I16,
    GPUC_TYPE_U16,
    GPUC_TYPE_I32,
    GPUC_TYPE_U32,
    GPUC_TYPE_I64,
    GPUC_TYPE_U64,
    GPUC_TYPE_HALF,
    GPUC_TYPE_BF16,
    GPUC_TYPE_FLOAT,
    GPUC_TYPE_DOUBLE,
    GPUC_TYPE_LONG_DOUBLE /* for expected values only */
} gpuc_type;

typedef struct {
    gpuc_type type;
    size_t size;
} gpuc_element;

typedef struct {
    uint16_t bits;
} gpuc_half;

typedef struct {
    uint16_t bits;
} gpuc_bf16;

/* Rounded once, to nearest even. */
GPUC_API gpuc_half gpuc_to_half(double value);
GPUC_API gpuc_bf16 gpuc_to_bf16(double value);
GPUC_API float gpuc_from_half(gpuc_half value);
GPUC_API float gpuc_from_bf16(gpuc_bf16 value);

/* One number of any type but bytes, exactly as it was given. */
typedef struct {
    gpuc_type type;
    unsigned char bytes[16];
} gpuc_number;

typedef enum {
    GPUC_WITHIN_EQUAL,
    GPUC_WITHIN_BITS,
    GPUC_WITHIN_ULP,
    GPUC_WITHIN_ABS,
    GPUC_WITHIN_REL,
    GPUC_WITHIN_CLOSE
} gpuc_tolerance_kind;

typedef struct {
    gpuc_tolerance_kind kind;
    double ulp, rel, abs;
} gpuc_tolerance;

/* The default: the expected value, rounded once to the element's type. */
GPUC_API gpuc_tolerance gpuc_equal(void);
/* Also tells +0 from -0, and one NaN from another. */
GPUC_API gpuc_tolerance gpuc_bits(void);
GPUC_API gpuc_tolerance gpuc_ulp(double ulp);
GPUC_API gpuc_tolerance gpuc_abs(double abs);
GPUC_API gpuc_tolerance gpuc_rel(double rel);
/* Allows abs + rel * the expected magnitude. */
GPUC_API gpuc_tolerance gpuc_close(double rel, double abs);

#endif

#define GPUC_HERE __FILE__, __LINE__
#define GPUC_FIRST(first, ...) first
#define GPUC_SECOND(first, second, ...) second

GPUC_API gpuc_element gpuc_element_of(gpuc_type type, size_t size);

GPUC_API gpuc_number gpuc_number_signed(long long value);
GPUC_API gpuc_number gpuc_number_unsigned(unsigned long long value);
GPUC_API gpuc_number gpuc_number_half(gpuc_half value);
GPUC_API gpuc_number gpuc_number_bf16(gpuc_bf16 value);
GPUC_API gpuc_number gpuc_number_float(float value);
GPUC_API gpuc_number gpuc_number_double(double value);
GPUC_API gpuc_number gpuc_number_long_double(long double value);
/* Has the type bytes, and holds the address as a uint64_t. */
GPUC_API gpuc_number gpuc_number_pointer(const volatile void *value);

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

template <class Value> constexpr gpuc_type gpuc_type_of()
{
    using Plain = std::remove_cv_t<Value>;
    if constexpr (std::is_enum_v<Plain>) {
        return gpuc_type_of<std::underlying_type_t<Plain>>();
    } else if constexpr (std::is_integral_v<Plain> && sizeof(Plain) <= 8) {
        constexpr int doublings = (sizeof(Plain) > 1) + (sizeof(Plain) > 2) + (sizeof(Plain) > 4);
        return static_cast<gpuc_type>(GPUC_TYPE_I8 + 2 * doublings + std::is_unsigned_v<Plain>);
    } else {
        return std::is_same_v<Plain, gpuc_half>     ? GPUC_TYPE_HALF
               : std::is_same_v<Plain, gpuc_bf16>   ? GPUC_TYPE_BF16
               : std::is_same_v<Plain, float>       ? GPUC_TYPE_FLOAT
               : std::is_same_v<Plain, double>      ? GPUC_TYPE_DOUBLE
               : std::is_same_v<Plain, long double> ? GPUC_TYPE_LONG_DOUBLE
                                                    : GPUC_TYPE_BYTES;
    }
}

template <class Value> gpuc_element gpuc_element_for()
{
    if constexpr (std::is_void_v<Value>) {
        return {GPUC_TYPE_BYTES, 0};
    } else {
        static_assert(std::is_trivially_copyable_v<Value>, "a device takes only plain data");
        return {gpuc_type_of<Value>(), sizeof(Value)};
    }
}

template <class Value> gpuc_element gpuc_element_behind(const Value *)
{
    return gpuc_element_for<Value>();
}

template <class Value> gpuc_number gpuc_number_of(Value value)
{
    if constexpr (std::is_enum_v<Value>)
        return gpuc_number_of(static_cast<std::underlying_type_t<Value>>(value));
    else if constexpr (std::is_same_v<Value, gpuc_half>)
        return gpuc_number_half(value);
    else if constexpr (std::is_same_v<Value, gpuc_bf16>)
        return gpuc_number_bf16(value);
    else if constexpr (std::is_same_v<Value, float>)
        return gpuc_number_float(value);
    else if constexpr (std::is_same_v<Value, double>)
        return gpuc_number_double(value);
    else if constexpr (std::is_same_v<Value, long double>)
        return gpuc_number_long_double(value);
    else if constexpr (std::is_integral_v<Value> && sizeof(Value) <= 8 && std::is_signed_v<Value>)
        return gpuc_number_signed(value);
    else if constexpr (std::is_integral_v<Value> && sizeof(Value) <= 8)
        return gpuc_number_unsigned(value);
    else
        return gpuc_number_pointer(value);
}
}

#define GPUC_ELEMENT(type) gpuc_element_for<type>()
#define GPUC_ELEMENT_BEHIND(pointer) gpuc_element_behind(pointer)
#define GPUC_NUMBER(value) gpuc_number_of(value)
#else
/* The comma drops qualifiers and turns an array into a pointer. */
#define GPUC_TYPEOF(value) __typeof__((void)0, (value))

/* clang-format off */
#define GPUC_TYPE_OF(value) _Generic((value),                                   \
    _Bool: GPUC_TYPE_U8,                                                        \
    char: ((char)-1 < 1 ? GPUC_TYPE_I8 : GPUC_TYPE_U8),                         \
    signed char: GPUC_TYPE_I8, unsigned char: GPUC_TYPE_U8,                     \
    short: GPUC_TYPE_I16, unsigned short: GPUC_TYPE_U16,                        \
    int: GPUC_TYPE_I32, unsigned: GPUC_TYPE_U32,                                \
    long: (sizeof(long) == 8 ? GPUC_TYPE_I64 : GPUC_TYPE_I32),                  \
    unsigned long: (sizeof(long) == 8 ? GPUC_TYPE_U64 : GPUC_TYPE_U32),         \
    long long: GPUC_TYPE_I64, unsigned long long: GPUC_TYPE_U64,                \
    gpuc_half: GPUC_TYPE_HALF, gpuc_bf16: GPUC_TYPE_BF16,                       \
    float: GPUC_TYPE_FLOAT, double: GPUC_TYPE_DOUBLE,                           \
    long double: GPUC_TYPE_LONG_DOUBLE,                                         \
    default: GPUC_TYPE_BYTES)

/* The conditional promotes small integers and bit-fields, and leaves pointers and structs alone. */
#define GPUC_NUMBER(value) _Generic(1 ? (value) : (value),                                              \
    int: gpuc_number_signed, long: gpuc_number_signed, long long: gpuc_number_signed,                   \
    unsigned: gpuc_number_unsigned, unsigned long: gpuc_number_unsigned,                                \
    unsigned long long: gpuc_number_unsigned,                                                           \
    gpuc_half: gpuc_number_half, gpuc_bf16: gpuc_number_bf16,                                           \
    float: gpuc_number_float, double: gpuc_number_double, long double: gpuc_number_long_double,         \
    default: gpuc_number_pointer)(value)

/* Behind a void pointer there are bytes of no size, which take on the buffer's own type. */
typedef struct { char unused; } gpuc_untyped;
#define GPUC_TARGET(pointer) \
    (*_Generic((pointer), void *: (gpuc_untyped *)0, const void *: (gpuc_untyped *)0, default: (pointer)))
#define GPUC_ELEMENT_BEHIND(pointer) gpuc_element_of(GPUC_TYPE_OF(GPUC_TARGET(pointer)), \
    _Generic(GPUC_TARGET(pointer), gpuc_untyped: 0, default: sizeof(GPUC_TARGET(pointer))))
/* clang-format on */

#define GPUC_ELEMENT(type) gpuc_element_of(GPUC_TYPE_OF(*(type *)0), sizeof(type))
#endif

#endif

/* Runs the tests as the command line asks, and returns the exit code. Workers are this program run again, so
 * it must add the same tests each time. */
GPUC_API int gpuc_main(int argc, char **argv);

/* How to make a fixture's fields. The functions are for C++. */
typedef struct {
    size_t size, alignment;
    void (*construct)(void *self);
    void (*destroy)(void *self);
} gpuc_layout;

typedef struct gpuc_fixture {
    const char *name;
    const char *file;
    int line;
    struct gpuc_fixture *base;
    gpuc_layout base_layout;
    void (*setup)(void *self);
    void (*teardown)(void *self);
} gpuc_fixture;

/* A test can report that others could not be added. A filter that might have chosen those then chooses it. */
typedef enum { GPUC_ITSELF, GPUC_ITS_SUITE, GPUC_ANY_TEST } gpuc_stands_for;

typedef struct {
    const char *suite;
    const char *name;
    const char *file;
    int line;
    bool host_only;
    gpuc_stands_for stands_for;
    void (*body)(const void *row, void *self);
    const void *rows; /* with a count of 0: one case, which gets this pointer as it is */
    size_t row_size, row_count;
    gpuc_fixture *fixture;
    gpuc_layout layout;
} gpuc_test;

/* Adds a test at run time: before gpuc_main, or in a GPUC_ADD_TESTS block. The struct and its strings are
 * copied; the rows are not. */
GPUC_API void gpuc_add_test(const gpuc_test *test);
/* A device test with one case, and zeros elsewhere. */
GPUC_API gpuc_test gpuc_test_of(const char *suite, const char *name,
                                void (*body)(const void *data, void *self), const void *data);

GPUC_API void gpuc_add_adder(void (*adder)(void));
GPUC_API void gpuc_add_fixture(const gpuc_fixture *fixture);
GPUC_API void *gpuc_base_at(const char *file, int line, const gpuc_fixture *fixture, size_t size);

/* Calls `function(pointer)` when the test ends, however it ends: last first, before the teardown of the
 * fixture around it, and with the device idle. */
GPUC_API void gpuc_defer(void (*function)(void *), void *pointer);

/* This test's own seed: it depends only on --seed and the test's name. */
GPUC_API uint64_t gpuc_seed(void);

#ifdef __cplusplus
extern "C++" {
#include <new>

template <class Fields> static void gpuc_construct(void *self)
{
    ::new (self) Fields();
}

template <class Fields> static void gpuc_destroy(void *self)
{
    static_cast<Fields *>(self)->~Fields();
}

template <class Row, size_t Count> constexpr size_t gpuc_row_count(const Row (&)[Count])
{
    return Count;
}
}
#define GPUC_LAYOUT(type)                                                     \
    {                                                                         \
        sizeof(type), alignof(type), gpuc_construct<type>, gpuc_destroy<type> \
    }
#define GPUC_ROW_COUNT(type, rows) gpuc_row_count<type>(rows)
#else
#define GPUC_LAYOUT(type)                        \
    {                                            \
        sizeof(type), _Alignof(type), NULL, NULL \
    }
/* Compiles only if the rows have that type. */
#define GPUC_ROW_COUNT(type, rows) \
    _Generic(&(rows)[0], type * : GPUC_COUNT_OF(rows), type const * : GPUC_COUNT_OF(rows))
#endif
#define GPUC_NO_LAYOUT             \
    {                              \
        0, 0, GPUC_NULL, GPUC_NULL \
    }

/* Registers the function `id`, called with `arguments`, and opens its definition. */
#define GPUC_DEFINE_TEST(id, suite, name, host_only, parameters, arguments, ...)                     \
    static void id parameters;                                                                       \
    static void id##_call(const void *gpuc_row GPUC_MAYBE_UNUSED, void *gpuc_self GPUC_MAYBE_UNUSED) \
    {                                                                                                \
        id arguments;                                                                                \
    }                                                                                                \
    GPUC_AT_START(id##_add)                                                                          \
    {                                                                                                \
        static const gpuc_test gpuc_added = {suite,       name,      GPUC_HERE,  host_only,          \
                                             GPUC_ITSELF, id##_call, __VA_ARGS__};                   \
        gpuc_add_test(&gpuc_added);                                                                  \
    }                                                                                                \
    static void id parameters

/* Runs once on each device. */
#define GPUC_TEST(suite, name)                                                                      \
    GPUC_DEFINE_TEST(gpuc_##suite##_test_##name, #suite, #name, false, (void), (), GPUC_NULL, 0, 0, \
                     GPUC_NULL, GPUC_NO_LAYOUT)

/* Runs once, with no device. */
#define GPUC_HOST_TEST(suite, name)                                                                \
    GPUC_DEFINE_TEST(gpuc_##suite##_test_##name, #suite, #name, true, (void), (), GPUC_NULL, 0, 0, \
                     GPUC_NULL, GPUC_NO_LAYOUT)

/* Runs for each row of a static array, which it sees as `param`. */
#define GPUC_TEST_EACH(suite, name, type, rows)                                                        \
    GPUC_DEFINE_TEST(gpuc_##suite##_test_##name, #suite, #name, false,                                 \
                     (type const *param GPUC_MAYBE_UNUSED), (GPUC_CAST(type const *, gpuc_row)), rows, \
                     sizeof(type), GPUC_ROW_COUNT(type, rows), GPUC_NULL, GPUC_NO_LAYOUT)

/* Runs on each device between the fixture's setup and teardown, and sees its fields as `self`. */
#define GPUC_TEST_F(fixture, name)                                                               \
    GPUC_DEFINE_TEST(gpuc_##fixture##_test_##name, #fixture, #name, false,                       \
                     (struct gpuc_fields_of_##fixture * self GPUC_MAYBE_UNUSED),                 \
                     (GPUC_CAST(struct gpuc_fields_of_##fixture *, gpuc_self)), GPUC_NULL, 0, 0, \
                     &gpuc_fixture_of_##fixture, GPUC_LAYOUT(struct gpuc_fields_of_##fixture))

/* GPUC_FIXTURE(f) { fields }; */
#define GPUC_FIXTURE(fixture)                                                  \
    GPUC_MAYBE_UNUSED static gpuc_fixture gpuc_fixture_of_##fixture = {        \
        #fixture, GPUC_HERE, GPUC_NULL, GPUC_NO_LAYOUT, GPUC_NULL, GPUC_NULL}; \
    struct gpuc_fields_of_##fixture

/* A fixture that is set up after `base` and torn down before it. */
#define GPUC_FIXTURE_ON(fixture, base)                                                            \
    GPUC_MAYBE_UNUSED static gpuc_fixture gpuc_fixture_of_##fixture = {                           \
        #fixture,  GPUC_HERE, &gpuc_fixture_of_##base, GPUC_LAYOUT(struct gpuc_fields_of_##base), \
        GPUC_NULL, GPUC_NULL};                                                                    \
    struct gpuc_fields_of_##fixture

/* The fields of any fixture that the running test is built on. */
#define GPUC_BASE(fixture)                       \
    GPUC_CAST(struct gpuc_fields_of_##fixture *, \
              gpuc_base_at(GPUC_HERE, &gpuc_fixture_of_##fixture, sizeof(struct gpuc_fields_of_##fixture)))

#define GPUC_DEFINE_STEP(id, fixture, step, fields) \
    static void id(fields *self);                   \
    static void id##_call(void *gpuc_self)          \
    {                                               \
        id(GPUC_CAST(fields *, gpuc_self));         \
    }                                               \
    GPUC_AT_START(id##_add)                         \
    {                                               \
        fixture.step = id##_call;                   \
        gpuc_add_fixture(&fixture);                 \
    }                                               \
    static void id(fields *self GPUC_MAYBE_UNUSED)

#define GPUC_SETUP(fixture)                                                     \
    GPUC_DEFINE_STEP(gpuc_setup_of_##fixture, gpuc_fixture_of_##fixture, setup, \
                     struct gpuc_fields_of_##fixture)
#define GPUC_TEARDOWN(fixture)                                                        \
    GPUC_DEFINE_STEP(gpuc_teardown_of_##fixture, gpuc_fixture_of_##fixture, teardown, \
                     struct gpuc_fields_of_##fixture)

/* GPUC_ADD_TESTS(name) { ... } runs as gpuc_main starts, to call gpuc_add_test. */
#define GPUC_ADD_TESTS(name)                  \
    static void gpuc_adder_of_##name(void);   \
    GPUC_AT_START(gpuc_adder_of_##name##_add) \
    {                                         \
        gpuc_add_adder(gpuc_adder_of_##name); \
    }                                         \
    static void gpuc_adder_of_##name(void)

#endif


/* ==== src/api/public/checks.h ==== */
/* Checks on host values, skips, and what a test needs. REQUIRE, SKIP and NEEDS return from their function. */
#ifndef GPUC_API_PUBLIC_CHECKS_H
#define GPUC_API_PUBLIC_CHECKS_H


/* ==== backends/backend.h ==== */
/* The contract between gpucheck and a vendor API. Built-in backends and plug-ins fill the same table.
 *
 * For every slot:
 * - It runs in a worker process, except list_drivers. Calls come one at a time, from any thread, and the
 *   context that owns their handles has been activated on that thread.
 * - It returns GPUC_OK only if every vendor call that it made succeeded. Otherwise it writes the cause to
 *   `log`, naming the vendor's call and error, and leaves nothing to release.
 * - It copies what it keeps of its arguments. What it returns lives as long as the handle that it describes.
 * - It is required, unless it says what NULL means. */
#ifndef GPUC_BACKEND_H
#define GPUC_BACKEND_H

/* Goes up with every change to the layout or meaning of anything in this part. */
#define GPUC_BACKEND_VERSION 1

typedef enum {
    GPUC_OK,
    GPUC_ABSENT,   /* no such library, hardware, compiler or feature: a skip. Say what to install */
    GPUC_REJECTED, /* the request is at fault and the device is sound: the test fails */
    GPUC_BROKEN    /* the driver failed or its state is unknown: the test fails and the worker is replaced */
} gpuc_status;

/* Takes a slot's explanation, in as many pieces as it likes. */
typedef struct gpuc_log gpuc_log;
struct gpuc_log {
    void (*print)(gpuc_log *log, const char *format, ...) GPUC_PRINTF(2, 3);
};

/* Devices */

/* What a kernel built with no options can use, and what the backend can do. */
typedef enum {
    GPUC_FP16 = 1 << 0, /* arithmetic on half; loads and stores of it need nothing */
    GPUC_FP64 = 1 << 1,
    GPUC_INT64 = 1 << 2,
    GPUC_INT64_ATOMICS = 1 << 3,
    GPUC_DENORMALS = 1 << 4, /* for float */
    GPUC_IMAGES = 1 << 5,
    GPUC_DEVICE_GLOBALS = 1 << 6,
    GPUC_LINEAR_IDS = 1 << 7, /* get_global_linear_id and get_local_linear_id */
    GPUC_SUB_GROUPS = 1 << 8,
    GPUC_UNEVEN_GROUPS = 1 << 9,  /* a group size that does not divide the range */
    GPUC_SHARED_MEMORY = 1 << 10, /* one address for host and device */
    GPUC_CACHE_PREFERENCE = 1 << 11
} gpuc_capability;

typedef enum { GPUC_DEVICE_OTHER, GPUC_DEVICE_CPU, GPUC_DEVICE_GPU } gpuc_device_kind;

/* Arrives zeroed, with empty strings. Version numbers are times ten: 12 is 1.2. */
typedef struct {
    const char *id;      /* "cuda:0"; gpucheck sets it */
    const char *backend; /* "cuda"; gpucheck sets it */
    const char *name;
    const char *vendor;
    const char *platform;
    const char *driver_version;
    const char *api_version; /* as the driver words it */
    gpuc_device_kind kind;
    uint32_t compute_units;
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t local_memory_bytes;
    uint64_t max_group_items;
    uint64_t max_group_size[3];
    uint32_t view_alignment; /* in bytes, a power of two: what the offset of a view must be a multiple of */

    /* The rest may wait for describe_features. */
    uint32_t capabilities;     /* of gpuc_capability */
    uint32_t opencl_c_version; /* the lowest of language, device and platform; 0 with no such compiler */
    const char *extensions;    /* OpenCL C's, between spaces */
    const char *platform_extensions; /* between spaces */
    const char *opencl_c_features;   /* "__opencl_c_int64" and the like; empty before OpenCL 3.0 */
} gpuc_device_info;

typedef struct {
    const char *driver;  /* a name from list_drivers; NULL for all that the vendor's loader finds */
    const char *library; /* the user's own library file, to load in place of the usual one; or NULL */
    bool validate;       /* turn on the vendor's validation layer, if it has one */
} gpuc_driver_desc;

/* Memory */

typedef enum {
    GPUC_MEMORY_DEVICE,
    GPUC_MEMORY_SHARED, /* needs GPUC_SHARED_MEMORY; the host may touch it while the queues are idle */
    GPUC_MEMORY_STAGING /* host memory that transfers are fastest with; GPUC_ABSENT if malloc's is as good */
} gpuc_memory_kind;

typedef struct {
    void *memory;
    size_t offset;
    size_t bytes; /* never 0 */
} gpuc_region;

typedef enum { GPUC_FROM_REGION, GPUC_TO_REGION } gpuc_direction;

/* These four have OpenCL's numbers. */
typedef enum {
    GPUC_CHANNELS_R = 0x10B0,
    GPUC_CHANNELS_A,
    GPUC_CHANNELS_RG,
    GPUC_CHANNELS_RA,
    GPUC_CHANNELS_RGB,
    GPUC_CHANNELS_RGBA,
    GPUC_CHANNELS_BGRA,
    GPUC_CHANNELS_ARGB,
    GPUC_CHANNELS_INTENSITY,
    GPUC_CHANNELS_LUMINANCE,
    GPUC_CHANNELS_RX,
    GPUC_CHANNELS_RGX,
    GPUC_CHANNELS_RGBX
} gpuc_channels;

typedef enum {
    GPUC_SNORM_INT8 = 0x10D0,
    GPUC_SNORM_INT16,
    GPUC_UNORM_INT8,
    GPUC_UNORM_INT16,
    GPUC_UNORM_SHORT_565,
    GPUC_UNORM_SHORT_555,
    GPUC_UNORM_INT_101010,
    GPUC_SIGNED_INT8,
    GPUC_SIGNED_INT16,
    GPUC_SIGNED_INT32,
    GPUC_UNSIGNED_INT8,
    GPUC_UNSIGNED_INT16,
    GPUC_UNSIGNED_INT32,
    GPUC_HALF_FLOAT,
    GPUC_FLOAT
} gpuc_channel_type;

typedef enum {
    GPUC_ADDRESS_NONE = 0x1130,
    GPUC_ADDRESS_CLAMP_TO_EDGE,
    GPUC_ADDRESS_CLAMP,
    GPUC_ADDRESS_REPEAT,
    GPUC_ADDRESS_MIRRORED_REPEAT
} gpuc_addressing;

typedef enum { GPUC_FILTER_NEAREST = 0x1140, GPUC_FILTER_LINEAR } gpuc_filtering;

typedef struct {
    gpuc_channels channels;
    gpuc_channel_type channel_type;
    size_t width, height;
} gpuc_image_desc;

typedef struct {
    bool normalized;
    gpuc_addressing addressing;
    gpuc_filtering filtering;
} gpuc_sampler_desc;

/* Programs */

typedef enum { GPUC_OPENCL_C, GPUC_CUDA_CPP, GPUC_SPIRV, GPUC_PTX, GPUC_CUBIN, GPUC_HSACO } gpuc_language;

typedef struct {
    gpuc_language language;
    const char *code; /* a NUL follows it. OpenCL C and CUDA C++ open with a #line that names the source */
    size_t size;
    const char *options; /* the user's, never NULL; double quotes keep spaces in a word */
    const char *folder;  /* absolute, where #include "..." looks first; it may hold spaces; or NULL */
} gpuc_program_desc;

typedef enum {
    GPUC_PARAMETER_UNKNOWN, /* anything of the right size fits */
    GPUC_PARAMETER_BUFFER,
    GPUC_PARAMETER_LOCAL,
    GPUC_PARAMETER_INTEGER,
    GPUC_PARAMETER_REAL,
    GPUC_PARAMETER_BYTES, /* a struct or a vector */
    GPUC_PARAMETER_IMAGE,
    GPUC_PARAMETER_SAMPLER
} gpuc_parameter_kind;

/* Through typedefs, as far as the backend can tell. */
typedef struct {
    gpuc_parameter_kind kind;
    size_t size;      /* of a value; 0 if unknown */
    const char *name; /* or NULL */
    const char *type; /* as the source spells it, or NULL */
} gpuc_parameter;

/* Arrives zeroed. */
typedef struct {
    size_t parameter_count;
    const gpuc_parameter *parameters; /* NULL if not even the count is known */
    uint64_t max_group_items;
    uint64_t required_group[3]; /* zeros if the kernel names none */
    uint64_t group_multiple;    /* the warp or SIMD width; 0 if unknown */
    uint64_t local_bytes;       /* declared in the kernel */
    uint64_t private_bytes;
    uint32_t registers; /* 0 if unknown */
} gpuc_kernel_info;

typedef enum { GPUC_PREFER_NONE, GPUC_PREFER_LOCAL, GPUC_PREFER_L1, GPUC_PREFER_EQUAL } gpuc_cache_preference;

/* Launches */

typedef enum {
    GPUC_PASS_VALUE,  /* `size` bytes at `value` */
    GPUC_PASS_MEMORY, /* `handle` is a view, a whole allocation or the user's native buffer; NULL for null */
    GPUC_PASS_SHARED, /* `handle` is an address inside shared memory */
    GPUC_PASS_LOCAL,  /* `size` bytes. CUDA C++ has no such parameter: it is then an extra last argument,
                         and sizes `extern __shared__` */
    GPUC_PASS_IMAGE,
    GPUC_PASS_SAMPLER
} gpuc_passing;

typedef struct {
    gpuc_passing passing;
    void *handle;
    const void *value;
    size_t size;
} gpuc_launch_argument;

/* Unused dimensions have a size and group of 1 and an offset of 0. */
typedef struct {
    uint32_t dimensions;
    uint64_t size[3];  /* work-items, each at least 1; exactly this many must run */
    uint64_t group[3]; /* divides `size` unless GPUC_UNEVEN_GROUPS; zeros only with `chooses_groups` */
    uint64_t offset[3];
    const gpuc_launch_argument *arguments; /* already checked against gpuc_kernel_info */
    size_t argument_count;
} gpuc_launch_desc;

typedef enum {
    GPUC_HANDLE_DEVICE, /* for `native` only, and the handle is a context */
    GPUC_HANDLE_CONTEXT,
    GPUC_HANDLE_QUEUE,
    GPUC_HANDLE_MEMORY,
    GPUC_HANDLE_SHARED_MEMORY,
    GPUC_HANDLE_STAGING_MEMORY,
    GPUC_HANDLE_VIEW,
    GPUC_HANDLE_IMAGE,
    GPUC_HANDLE_SAMPLER,
    GPUC_HANDLE_PROGRAM,
    GPUC_HANDLE_KERNEL
} gpuc_handle_kind;

typedef struct {
    uint32_t version;    /* GPUC_BACKEND_VERSION; first in every version */
    const char *name;    /* lower case; device ids are "name:0" and up */
    bool chooses_groups; /* the driver picks a group size where the test gives none */

    /* Names the drivers that can be opened apart, so that one's crash spares the others. It runs in the
     * supervisor and must load nothing. NULL, or no name, means one driver, opened as NULL. */
    void (*list_drivers)(void (*found)(void *listener, const char *driver), void *listener);
    /* Loads the driver for the rest of the process. GPUC_ABSENT, with all that was tried, if there is no
     * library or no hardware behind it, however the vendor spells that. */
    gpuc_status (*open)(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count, gpuc_log *log);
    /* Quick: it makes no context and compiles nothing. */
    gpuc_status (*describe)(void *driver, uint32_t device, gpuc_device_info *info, gpuc_log *log);
    /* Adds what is slow to find out, once, when a test first asks. NULL if describe gives everything. */
    gpuc_status (*describe_features)(void *context, gpuc_device_info *info, gpuc_log *log);

    /* The primary context is the one that the vendor's own libraries use, where the API has such a thing. */
    gpuc_status (*create_context)(void *driver, uint32_t device, bool primary, void **context, gpuc_log *log);
    /* Makes it current on the calling thread. NULL if the API has no current context. */
    gpuc_status (*activate)(void *context, gpuc_log *log);
    /* Runs its commands in order. */
    gpuc_status (*create_queue)(void *context, void **queue, gpuc_log *log);
    /* Blocks until all that was queued is done, and reports any of it that failed. */
    gpuc_status (*finish)(void *queue, gpuc_log *log);
    /* The same for queues that the user made natively. NULL if the API cannot wait for them. */
    gpuc_status (*finish_context)(void *context, gpuc_log *log);

    /* Contents are undefined. Shared and staging memory's handle is its host address. GPUC_REJECTED if
     * there is no room. */
    gpuc_status (*allocate)(void *context, gpuc_memory_kind kind, size_t bytes, void **memory, gpuc_log *log);
    /* The native handle of part of some device memory. NULL if memory handles are device addresses. */
    gpuc_status (*create_view)(void *context, gpuc_region region, void **view, gpuc_log *log);
    /* These four queue a command on device memory and need not wait: `host` stays valid and untouched
     * until the queue is finished. */
    gpuc_status (*write)(void *queue, gpuc_region to, const void *host, gpuc_log *log);
    gpuc_status (*read)(void *queue, gpuc_region from, void *host, gpuc_log *log);
    gpuc_status (*copy)(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log);
    /* Repeats four bytes; offset and size are multiples of four. NULL or GPUC_ABSENT: gpucheck writes. */
    gpuc_status (*fill)(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log);

    /* NULL without GPUC_IMAGES. GPUC_ABSENT for a format that the device lacks. */
    gpuc_status (*create_image)(void *context, const gpuc_image_desc *desc, void **image, gpuc_log *log);
    gpuc_status (*create_sampler)(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                  gpuc_log *log);
    /* Queues a copy of the whole image, in rows with no padding. */
    gpuc_status (*copy_image)(void *queue, void *image, const gpuc_image_desc *desc, gpuc_direction direction,
                              gpuc_region region, gpuc_log *log);

    /* GPUC_REJECTED, with the compiler's log, means only that a working compiler refused this source or
     * these options. A language or compiler that is missing is GPUC_ABSENT. */
    gpuc_status (*build)(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log);
    /* Called before a later test uses the program, with none of its kernels queued: its variables get their
     * initial values, in this queue's order. Its kernels stay valid. Near free for a program with no variables. */
    gpuc_status (*reset_program)(void *queue, void *program, gpuc_log *log);
    /* `name` is as in the source, "ns::sum<float>" too. GPUC_REJECTED if there is none; list those there are.
     */
    gpuc_status (*create_kernel)(void *program, const char *name, void **kernel, gpuc_kernel_info *info,
                                 gpuc_log *log);
    /* Queues a copy of a whole program-scope variable, which all of the program's kernels share.
     * GPUC_REJECTED if there is none, or if its size is not the region's. NULL without GPUC_DEVICE_GLOBALS.
     */
    gpuc_status (*copy_global)(void *queue, void *program, const char *name, gpuc_direction direction,
                               gpuc_region region, gpuc_log *log);
    /* NULL without GPUC_CACHE_PREFERENCE. */
    gpuc_status (*set_cache_preference)(void *kernel, gpuc_cache_preference preference, gpuc_log *log);
    /* Queues it. GPUC_REJECTED for a range or an argument that this kernel cannot take. */
    gpuc_status (*launch)(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log);

    /* Called with the queues idle, and on what a handle contains before the handle itself. */
    gpuc_status (*release)(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log);

    /* The vendor's handle for a device, context, queue or kernel. Those of memory, views, images and
     * samplers are the vendor's own already. */
    void *(*native)(gpuc_handle_kind kind, void *handle);
    /* A vendor function by its exported or extension name, or NULL. */
    gpuc_function (*symbol)(void *context, const char *name);
    /* "CL_INVALID_VALUE" for -30, or NULL. Success is 0 in every API. */
    const char *(*error_name)(void *context, int64_t code);
} gpuc_backend;

/* A plug-in is a shared library that defines this; --plugin=FILE loads it, in workers only. */
GPUC_API const gpuc_backend *gpuc_plugin_backend(void);
/* Compiles a backend in. Call it before gpuc_main. */
GPUC_API void gpuc_add_backend(const gpuc_backend *backend);

#endif

typedef enum { GPUC_IS_EQ, GPUC_IS_NE, GPUC_IS_LT, GPUC_IS_LE, GPUC_IS_GT, GPUC_IS_GE } gpuc_relation;

/* Each returns whether it held. A `required` one that does not also stops the test. */
GPUC_API bool gpuc_check_at(const char *file, int line, bool required, bool holds, const char *text);
GPUC_API bool gpuc_check_numbers_at(const char *file, int line, bool required, gpuc_relation relation,
                                    gpuc_number a, gpuc_number b, const char *a_text, const char *b_text);
GPUC_API bool gpuc_check_strings_at(const char *file, int line, bool required, const char *a, const char *b,
                                    const char *a_text, const char *b_text);

GPUC_API void gpuc_fail_at(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);
GPUC_API void gpuc_note_at(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);
GPUC_API void gpuc_skip_at(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);

/* Whether the test has skipped, or failed in a way that makes its later operations do nothing. */
GPUC_API bool gpuc_stopped(void);

/* Each returns whether the test may go on. */
GPUC_API bool gpuc_needs_at(const char *file, int line, uint32_t capabilities);
GPUC_API bool gpuc_needs_backend_at(const char *file, int line, const char *backends);
GPUC_API bool gpuc_needs_extension_at(const char *file, int line, const char *extension);
GPUC_API bool gpuc_needs_fresh_process_at(const char *file, int line);
GPUC_API bool gpuc_needs_device_alone_at(const char *file, int line);
GPUC_API void gpuc_timeout_at(const char *file, int line, double seconds);

#define GPUC_RETURN_UNLESS(holds) \
    do {                          \
        if (!(holds)) return;     \
    } while (0)
#define GPUC_RELATE(required, relation, a, b, a_text, b_text) \
    gpuc_check_numbers_at(GPUC_HERE, required, relation, GPUC_NUMBER(a), GPUC_NUMBER(b), a_text, b_text)

#define GPUC_EXPECT(...) gpuc_check_at(GPUC_HERE, false, !!(__VA_ARGS__), #__VA_ARGS__)
#define GPUC_EXPECT_EQ(a, b) GPUC_RELATE(false, GPUC_IS_EQ, a, b, #a, #b)
#define GPUC_EXPECT_NE(a, b) GPUC_RELATE(false, GPUC_IS_NE, a, b, #a, #b)
#define GPUC_EXPECT_LT(a, b) GPUC_RELATE(false, GPUC_IS_LT, a, b, #a, #b)
#define GPUC_EXPECT_LE(a, b) GPUC_RELATE(false, GPUC_IS_LE, a, b, #a, #b)
#define GPUC_EXPECT_GT(a, b) GPUC_RELATE(false, GPUC_IS_GT, a, b, #a, #b)
#define GPUC_EXPECT_GE(a, b) GPUC_RELATE(false, GPUC_IS_GE, a, b, #a, #b)
#define GPUC_EXPECT_STREQ(a, b) gpuc_check_strings_at(GPUC_HERE, false, a, b, #a, #b)

#define GPUC_REQUIRE(...) GPUC_RETURN_UNLESS(gpuc_check_at(GPUC_HERE, true, !!(__VA_ARGS__), #__VA_ARGS__))
#define GPUC_REQUIRE_EQ(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_EQ, a, b, #a, #b))
#define GPUC_REQUIRE_NE(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_NE, a, b, #a, #b))
#define GPUC_REQUIRE_LT(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_LT, a, b, #a, #b))
#define GPUC_REQUIRE_LE(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_LE, a, b, #a, #b))
#define GPUC_REQUIRE_GT(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_GT, a, b, #a, #b))
#define GPUC_REQUIRE_GE(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_GE, a, b, #a, #b))
#define GPUC_REQUIRE_STREQ(a, b) GPUC_RETURN_UNLESS(gpuc_check_strings_at(GPUC_HERE, true, a, b, #a, #b))

#define GPUC_FAIL(...) gpuc_fail_at(GPUC_HERE, __VA_ARGS__)
#define GPUC_NOTE(...) gpuc_note_at(GPUC_HERE, __VA_ARGS__)
#define GPUC_SKIP(...)                        \
    do {                                      \
        gpuc_skip_at(GPUC_HERE, __VA_ARGS__); \
        return;                               \
    } while (0)

/* Capabilities may be joined with |. */
#define GPUC_NEEDS(capabilities) \
    GPUC_RETURN_UNLESS(gpuc_needs_at(GPUC_HERE, GPUC_CAST(uint32_t, capabilities)))
/* One backend, or any of a list: "cuda,hip". */
#define GPUC_NEEDS_BACKEND(backends) GPUC_RETURN_UNLESS(gpuc_needs_backend_at(GPUC_HERE, backends))
#define GPUC_NEEDS_EXTENSION(extension) GPUC_RETURN_UNLESS(gpuc_needs_extension_at(GPUC_HERE, extension))

/* Where these two do not yet hold, the test stops and is started again so that they do. Put them first. */
#define GPUC_NEEDS_FRESH_PROCESS() GPUC_RETURN_UNLESS(gpuc_needs_fresh_process_at(GPUC_HERE))
#define GPUC_NEEDS_DEVICE_ALONE() GPUC_RETURN_UNLESS(gpuc_needs_device_alone_at(GPUC_HERE))

/* This test's time limit, in place of --timeout. */
#define GPUC_TIMEOUT(seconds) gpuc_timeout_at(GPUC_HERE, seconds)

#endif


/* ==== src/api/public/launch.h ==== */
/* Ranges, arguments and launches. */
#ifndef GPUC_API_PUBLIC_LAUNCH_H
#define GPUC_API_PUBLIC_LAUNCH_H


/* ==== src/api/public/buffers.h ==== */
/* Buffers: making, filling, reading and verifying them. */
#ifndef GPUC_API_PUBLIC_BUFFERS_H
#define GPUC_API_PUBLIC_BUFFERS_H


/* ==== src/api/public/kernels.h ==== */
/* Sources and the kernels in them. */
#ifndef GPUC_API_PUBLIC_KERNELS_H
#define GPUC_API_PUBLIC_KERNELS_H

typedef struct {
    const char *name; /* what build logs call it */
    const char *file; /* where it was declared */
    int line;
    gpuc_language language;
    const char *code; /* NULL: read `path`, whose ending gives the language */
    size_t size;
    const char *path; /* with code, optional: the file that it came from, whose folder has its includes */
} gpuc_source;

typedef struct gpuc_kernel gpuc_kernel;

/* A copy that the running test owns. */
GPUC_API const gpuc_source *gpuc_source_at(const char *file, int line, const char *name,
                                           gpuc_language language, const void *code, size_t size);
GPUC_API const gpuc_source *gpuc_source_printf_at(const char *file, int line, const char *name,
                                                  gpuc_language language, const char *format, ...)
    GPUC_PRINTF(5, 6);

GPUC_API gpuc_kernel *gpuc_kernel_at(const char *file, int line, const gpuc_source *source, const char *name,
                                     const char *options);
GPUC_API void gpuc_expect_build_at(const char *file, int line, const gpuc_source *source,
                                   const char *options);
GPUC_API void gpuc_expect_build_error_at(const char *file, int line, const gpuc_source *source,
                                         const char *options, const char *in_log);

/* Its limits and parameters. Never NULL. */
GPUC_API const gpuc_kernel_info *gpuc_kernel_attributes(gpuc_kernel *kernel);
GPUC_API void gpuc_prefer_cache_at(const char *file, int line, gpuc_kernel *kernel,
                                   gpuc_cache_preference preference);

/* An array of one, so that the name is a pointer, as that of a source made at run time is. */
#define GPUC_DEFINE_SOURCE(variable, name, language, code, size, path)        \
    GPUC_EXTENSION GPUC_MAYBE_UNUSED static const gpuc_source variable[1] = { \
        {name, GPUC_HERE, language, code, size, path}}

#define GPUC_SOURCE(id, text) \
    GPUC_DEFINE_SOURCE(gpuc_source_of_##id, #id, GPUC_OPENCL_C, "" text, sizeof(text) - 1, GPUC_NULL)
#define GPUC_SOURCE_CUDA(id, text) \
    GPUC_DEFINE_SOURCE(gpuc_source_of_##id, #id, GPUC_CUDA_CPP, "" text, sizeof(text) - 1, GPUC_NULL)
/* The path starts at the folder of the file that holds this line. */
#define GPUC_SOURCE_FILE(id, path) \
    GPUC_DEFINE_SOURCE(gpuc_source_of_##id, path, GPUC_OPENCL_C, GPUC_NULL, 0, path)

/* These two declare a source inside a test. */
#define GPUC_SOURCE_PRINTF(id, language, ...)      \
    const gpuc_source *const gpuc_source_of_##id = \
        gpuc_source_printf_at(GPUC_HERE, #id, language, __VA_ARGS__)
#define GPUC_SOURCE_BYTES(id, language, code, size) \
    const gpuc_source *const gpuc_source_of_##id = gpuc_source_at(GPUC_HERE, #id, language, code, size)

/* GPUC_KERNEL(id, "name") or GPUC_KERNEL(id, "name", "options") */
#define GPUC_KERNEL(id, ...)                                                   \
    gpuc_kernel_at(GPUC_HERE, gpuc_source_of_##id, GPUC_FIRST(__VA_ARGS__, 0), \
                   GPUC_SECOND(__VA_ARGS__, "", 0))

#define GPUC_EXPECT_BUILD(id, options) gpuc_expect_build_at(GPUC_HERE, gpuc_source_of_##id, options)
#define GPUC_EXPECT_BUILD_ERROR(id, options, in_log) \
    gpuc_expect_build_error_at(GPUC_HERE, gpuc_source_of_##id, options, in_log)

/* Checks that the driver takes it. It lasts until the test ends. */
#define GPUC_PREFER_CACHE(kernel, preference) gpuc_prefer_cache_at(GPUC_HERE, kernel, preference)

#endif

typedef struct gpuc_buffer gpuc_buffer;

typedef enum {
    GPUC_GUARDED = 0,
    GPUC_NO_GUARDS = 1 << 0,
    GPUC_HOST_VISIBLE = 1 << 1, /* in shared memory */
    GPUC_LOOSE_PADDING = 1 << 2 /* a kernel may write between the rows, as storing a float3 does */
} gpuc_buffer_flag;

GPUC_API gpuc_buffer *gpuc_buffer_at(const char *file, int line, gpuc_element element, int64_t count,
                                     uint32_t flags);
GPUC_API gpuc_buffer *gpuc_matrix_at(const char *file, int line, gpuc_element element, int64_t rows,
                                     int64_t columns, int64_t pitch, uint32_t flags);
GPUC_API gpuc_buffer *gpuc_buffer_from_at(const char *file, int line, gpuc_element element, gpuc_element from,
                                          const void *values, int64_t count);
GPUC_API gpuc_buffer *gpuc_slice_at(const char *file, int line, gpuc_buffer *buffer, int64_t first,
                                    int64_t count);
GPUC_API gpuc_buffer *gpuc_global_at(const char *file, int line, const gpuc_source *source, const char *name,
                                     gpuc_element element, int64_t count);
GPUC_API gpuc_buffer *gpuc_image_at(const char *file, int line, gpuc_element element, gpuc_channels channels,
                                    gpuc_channel_type channel_type, int64_t width, int64_t height);

GPUC_API int64_t gpuc_count(gpuc_buffer *buffer);
/* What reports call it, in place of the text that the test passed it by. The name is copied. */
GPUC_API void gpuc_name_buffer(gpuc_buffer *buffer, const char *name);

/* `text` is the buffer as the test spelled it. */
GPUC_API void gpuc_fill_array_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                 gpuc_element from, const void *values, int64_t count);
GPUC_API void gpuc_fill_random_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                  gpuc_number low, gpuc_number high);
GPUC_API const void *gpuc_read_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                  gpuc_element as);
GPUC_API void gpuc_expect_array_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                   gpuc_element want, const void *values, const char *values_text,
                                   int64_t count, gpuc_tolerance tolerance);
/* The opposite: it fails if every element matches. */
GPUC_API void gpuc_expect_mismatch_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                      gpuc_element want, const void *values, const char *values_text,
                                      int64_t count, gpuc_tolerance tolerance);
GPUC_API void gpuc_expect_buffer_at(const char *file, int line, gpuc_buffer *got, const char *got_text,
                                    gpuc_buffer *want, const char *want_text, gpuc_tolerance tolerance);

/* Carries the values of an expression to a buffer or a comparison, a piece at a time. */
typedef struct {
    int64_t first, end; /* the indices to work out next */
    void *values;       /* where they go */
    void *state;
} gpuc_stream;

GPUC_API gpuc_stream gpuc_fill_stream_at(const char *file, int line, gpuc_buffer *buffer, const char *text);
GPUC_API gpuc_stream gpuc_expect_stream_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                           const char *want_text, gpuc_tolerance tolerance);
/* Takes the last piece, and returns whether it wants another. */
GPUC_API bool gpuc_stream_next(gpuc_stream *stream, gpuc_element element);

#ifdef __cplusplus
extern "C++" {
template <class Expression> void gpuc_stream_all(gpuc_stream stream, Expression expression)
{
    using Value = decltype(expression(0));
    while (gpuc_stream_next(&stream, gpuc_element_for<Value>())) {
        Value *to = static_cast<Value *>(stream.values);
        for (int64_t index = stream.first, end = stream.end; index < end; index++)
            *to++ = expression(index);
    }
}
}
#define GPUC_STREAM(stream, i, expression) \
    gpuc_stream_all(stream, [&]([[maybe_unused]] int64_t i) { return (expression); })
#else
/* Tests are built at -O0, where `register` still keeps the loop out of memory. */
#define GPUC_STREAM(stream, i, expression)                                  \
    do {                                                                    \
        gpuc_stream gpuc_piece = stream;                                    \
        register int64_t i = 0;                                             \
        typedef GPUC_TYPEOF(expression) gpuc_value;                         \
        while (gpuc_stream_next(&gpuc_piece, GPUC_ELEMENT(gpuc_value))) {   \
            register gpuc_value *gpuc_to = (gpuc_value *)gpuc_piece.values; \
            register const int64_t gpuc_end = gpuc_piece.end;               \
            for (i = gpuc_piece.first; i < gpuc_end; i++)                   \
                *gpuc_to++ = (expression);                                  \
        }                                                                   \
    } while (0)
#endif

#define GPUC_I64(value) GPUC_CAST(int64_t, value)
#define GPUC_TOLERANCE_AFTER(...) GPUC_SECOND(__VA_ARGS__, gpuc_equal(), 0)

#define GPUC_BUFFER(type, count) gpuc_buffer_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_I64(count), GPUC_GUARDED)
/* No guards, so on OpenCL it is no sub-buffer and can be divided. */
#define GPUC_BUFFER_PLAIN(type, count) \
    gpuc_buffer_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_I64(count), GPUC_NO_GUARDS)
/* gpuc_native_buffer gives an address that the host can use too, after gpuc_sync. */
#define GPUC_BUFFER_SHARED(type, count) \
    gpuc_buffer_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_I64(count), GPUC_HOST_VISIBLE)
#define GPUC_BUFFER_FROM(type, pointer, count) \
    gpuc_buffer_from_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_ELEMENT_BEHIND(pointer), pointer, GPUC_I64(count))
/* Row-major, with rows `pitch` elements apart. The padding is guard, and indices leave it out. */
#define GPUC_MATRIX(type, rows, columns, pitch)                                                       \
    gpuc_matrix_at(GPUC_HERE, GPUC_ELEMENT(type), GPUC_I64(rows), GPUC_I64(columns), GPUC_I64(pitch), \
                   GPUC_GUARDED)
/* A program-scope variable, by its name in the source. */
#define GPUC_GLOBAL(id, name, type, count) \
    gpuc_global_at(GPUC_HERE, gpuc_source_of_##id, name, GPUC_ELEMENT(type), GPUC_I64(count))
/* A 2-D image, filled and checked as a buffer of its stored channels. */
#define GPUC_IMAGE(type, channels, channel_type, width, height) \
    gpuc_image_at(GPUC_HERE, GPUC_ELEMENT(type), channels, channel_type, GPUC_I64(width), GPUC_I64(height))
/* The same memory, not a copy. */
#define gpuc_slice(buffer, first, count) gpuc_slice_at(GPUC_HERE, buffer, GPUC_I64(first), GPUC_I64(count))

#define GPUC_FILL(buffer, i, ...) \
    GPUC_STREAM(gpuc_fill_stream_at(GPUC_HERE, buffer, #buffer), i, (__VA_ARGS__))
#define GPUC_FILL_ARRAY(buffer, pointer, count) \
    gpuc_fill_array_at(GPUC_HERE, buffer, #buffer, GPUC_ELEMENT_BEHIND(pointer), pointer, GPUC_I64(count))
#define GPUC_FILL_RANDOM(buffer, low, high) \
    gpuc_fill_random_at(GPUC_HERE, buffer, #buffer, GPUC_NUMBER(low), GPUC_NUMBER(high))
/* A snapshot that the test owns. Never NULL. */
#define GPUC_READ(type, buffer) \
    GPUC_CAST(type const *, gpuc_read_at(GPUC_HERE, buffer, #buffer, GPUC_ELEMENT(type)))

/* Each takes a tolerance as an optional last argument. */
#define GPUC_EXPECT_EACH(buffer, i, ...)                                                                    \
    GPUC_STREAM(                                                                                            \
        gpuc_expect_stream_at(GPUC_HERE, buffer, #buffer, #__VA_ARGS__, GPUC_TOLERANCE_AFTER(__VA_ARGS__)), \
        i, GPUC_FIRST(__VA_ARGS__, 0))
#define GPUC_EXPECT_ARRAY(buffer, pointer, ...)                                                       \
    gpuc_expect_array_at(GPUC_HERE, buffer, #buffer, GPUC_ELEMENT_BEHIND(pointer), pointer, #pointer, \
                         GPUC_I64(GPUC_FIRST(__VA_ARGS__, 0)), GPUC_TOLERANCE_AFTER(__VA_ARGS__))
#define GPUC_EXPECT_BUFFER(got, ...)                                                      \
    gpuc_expect_buffer_at(GPUC_HERE, got, #got, GPUC_FIRST(__VA_ARGS__, 0), #__VA_ARGS__, \
                          GPUC_TOLERANCE_AFTER(__VA_ARGS__))

#endif

/* Counts work-items, on every backend. */
typedef struct {
    uint32_t dimensions;
    bool has_group;
    int64_t size[3], group[3], offset[3];
} gpuc_range;

GPUC_API gpuc_range gpuc_range_of(uint32_t dimensions, int64_t x, int64_t y, int64_t z);
GPUC_API gpuc_range gpuc_range_with_group(gpuc_range range, int64_t x, int64_t y, int64_t z);
GPUC_API gpuc_range gpuc_range_with_offset(gpuc_range range, int64_t x, int64_t y, int64_t z);

#define gpuc_1d(x) gpuc_range_of(1, GPUC_I64(x), 1, 1)
#define gpuc_2d(x, y) gpuc_range_of(2, GPUC_I64(x), GPUC_I64(y), 1)
#define gpuc_3d(x, y, z) gpuc_range_of(3, GPUC_I64(x), GPUC_I64(y), GPUC_I64(z))
/* Numbers past the range's dimensions are ignored. */
#define gpuc_group(range, x, y, z) gpuc_range_with_group(range, GPUC_I64(x), GPUC_I64(y), GPUC_I64(z))
#define gpuc_offset(range, x, y, z) gpuc_range_with_offset(range, GPUC_I64(x), GPUC_I64(y), GPUC_I64(z))

typedef enum {
    GPUC_ARG_VALUE, /* `pointer` leads to it */
    GPUC_ARG_BUFFER,
    GPUC_ARG_LOCAL,
    GPUC_ARG_NATIVE,
    GPUC_ARG_SAMPLER,
    GPUC_ARG_HOST_POINTER, /* a mistake, unless it is NULL */
    GPUC_ARG_READY         /* only for gpuc_arg_of: the value is a gpuc_arg already */
} gpuc_arg_kind;

typedef struct {
    gpuc_arg_kind kind;
    gpuc_element element;
    const void *pointer;
    gpuc_sampler_desc sampler;
} gpuc_arg;

GPUC_API gpuc_arg gpuc_local(size_t bytes);
/* A value of any type of that size. It is read at the launch. */
GPUC_API gpuc_arg gpuc_bytes(const void *pointer, size_t size);
/* The vendor's own buffer handle or device address, or NULL. */
GPUC_API gpuc_arg gpuc_native_arg(void *handle);
GPUC_API gpuc_arg gpuc_sampler(bool normalized, gpuc_addressing addressing, gpuc_filtering filtering);
/* `value` leads to a variable that holds the argument. */
GPUC_API gpuc_arg gpuc_arg_of(gpuc_arg_kind kind, gpuc_element element, const void *value);

/* `text` is the range and the arguments as the test spelled them, between commas; or NULL. */
GPUC_API void gpuc_launch_at(const char *file, int line, gpuc_kernel *kernel, const char *text,
                             gpuc_range range, const gpuc_arg *arguments, size_t count);

#ifdef __cplusplus
extern "C++" {
template <class Value> gpuc_arg gpuc_arg_for(const Value &value)
{
    constexpr gpuc_arg_kind kind = std::is_same_v<Value, gpuc_arg>        ? GPUC_ARG_READY
                                   : std::is_same_v<Value, gpuc_buffer *> ? GPUC_ARG_BUFFER
                                   : std::is_pointer_v<Value>             ? GPUC_ARG_HOST_POINTER
                                                                          : GPUC_ARG_VALUE;
    if constexpr (std::is_null_pointer_v<Value>)
        return gpuc_native_arg(value);
    else
        return gpuc_arg_of(kind, gpuc_element_for<Value>(), &value);
}

template <class... Values>
void gpuc_launch_with(const char *file, int line, gpuc_kernel *kernel, const char *text, gpuc_range range,
                      Values... values)
{
    const gpuc_arg arguments[] = {gpuc_arg_for(values)..., gpuc_arg()};
    gpuc_launch_at(file, line, kernel, text, range, arguments, sizeof...(values));
}
}
#define GPUC_LAUNCH(kernel, ...) gpuc_launch_with(GPUC_HERE, kernel, #__VA_ARGS__, __VA_ARGS__)
#else
/* clang-format off */
#define GPUC_ARG(value) gpuc_arg_of(                                                                    \
    _Generic((value), gpuc_arg: GPUC_ARG_READY, gpuc_buffer *: GPUC_ARG_BUFFER,                         \
             void *: GPUC_ARG_HOST_POINTER, default: GPUC_ARG_VALUE),                                   \
    GPUC_ELEMENT(GPUC_TYPEOF(value)), (GPUC_TYPEOF(value)[1]){value})

/* GPUC_ARGS_n(range, n arguments) wraps each argument. */
#define GPUC_ARGS_0(r)
#define GPUC_ARGS_1(r, a) GPUC_ARG(a),
#define GPUC_ARGS_2(r, a, ...) GPUC_ARG(a), GPUC_ARGS_1(r, __VA_ARGS__)
#define GPUC_ARGS_3(r, a, ...) GPUC_ARG(a), GPUC_ARGS_2(r, __VA_ARGS__)
#define GPUC_ARGS_4(r, a, ...) GPUC_ARG(a), GPUC_ARGS_3(r, __VA_ARGS__)
#define GPUC_ARGS_5(r, a, ...) GPUC_ARG(a), GPUC_ARGS_4(r, __VA_ARGS__)
#define GPUC_ARGS_6(r, a, ...) GPUC_ARG(a), GPUC_ARGS_5(r, __VA_ARGS__)
#define GPUC_ARGS_7(r, a, ...) GPUC_ARG(a), GPUC_ARGS_6(r, __VA_ARGS__)
#define GPUC_ARGS_8(r, a, ...) GPUC_ARG(a), GPUC_ARGS_7(r, __VA_ARGS__)
#define GPUC_ARGS_9(r, a, ...) GPUC_ARG(a), GPUC_ARGS_8(r, __VA_ARGS__)
#define GPUC_ARGS_10(r, a, ...) GPUC_ARG(a), GPUC_ARGS_9(r, __VA_ARGS__)
#define GPUC_ARGS_11(r, a, ...) GPUC_ARG(a), GPUC_ARGS_10(r, __VA_ARGS__)
#define GPUC_ARGS_12(r, a, ...) GPUC_ARG(a), GPUC_ARGS_11(r, __VA_ARGS__)
#define GPUC_ARGS_13(r, a, ...) GPUC_ARG(a), GPUC_ARGS_12(r, __VA_ARGS__)
#define GPUC_ARGS_14(r, a, ...) GPUC_ARG(a), GPUC_ARGS_13(r, __VA_ARGS__)
#define GPUC_ARGS_15(r, a, ...) GPUC_ARG(a), GPUC_ARGS_14(r, __VA_ARGS__)
#define GPUC_ARGS_16(r, a, ...) GPUC_ARG(a), GPUC_ARGS_15(r, __VA_ARGS__)
#define GPUC_ARGS_17(r, a, ...) GPUC_ARG(a), GPUC_ARGS_16(r, __VA_ARGS__)
#define GPUC_ARGS_18(r, a, ...) GPUC_ARG(a), GPUC_ARGS_17(r, __VA_ARGS__)
#define GPUC_ARGS_19(r, a, ...) GPUC_ARG(a), GPUC_ARGS_18(r, __VA_ARGS__)
#define GPUC_ARGS_20(r, a, ...) GPUC_ARG(a), GPUC_ARGS_19(r, __VA_ARGS__)
#define GPUC_ARGS_21(r, a, ...) GPUC_ARG(a), GPUC_ARGS_20(r, __VA_ARGS__)
#define GPUC_ARGS_22(r, a, ...) GPUC_ARG(a), GPUC_ARGS_21(r, __VA_ARGS__)
#define GPUC_ARGS_23(r, a, ...) GPUC_ARG(a), GPUC_ARGS_22(r, __VA_ARGS__)
#define GPUC_ARGS_24(r, a, ...) GPUC_ARG(a), GPUC_ARGS_23(r, __VA_ARGS__)
#define GPUC_ARGS_25(r, a, ...) GPUC_ARG(a), GPUC_ARGS_24(r, __VA_ARGS__)
#define GPUC_ARGS_26(r, a, ...) GPUC_ARG(a), GPUC_ARGS_25(r, __VA_ARGS__)
#define GPUC_ARGS_27(r, a, ...) GPUC_ARG(a), GPUC_ARGS_26(r, __VA_ARGS__)
#define GPUC_ARGS_28(r, a, ...) GPUC_ARG(a), GPUC_ARGS_27(r, __VA_ARGS__)
#define GPUC_ARGS_29(r, a, ...) GPUC_ARG(a), GPUC_ARGS_28(r, __VA_ARGS__)
#define GPUC_ARGS_30(r, a, ...) GPUC_ARG(a), GPUC_ARGS_29(r, __VA_ARGS__)
#define GPUC_ARGS_31(r, a, ...) GPUC_ARG(a), GPUC_ARGS_30(r, __VA_ARGS__)
#define GPUC_ARGS_32(r, a, ...) GPUC_ARG(a), GPUC_ARGS_31(r, __VA_ARGS__)
#define GPUC_PICK_COUNT(r, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, \
    a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, count, ...) count
#define GPUC_ARG_COUNT(...) GPUC_PICK_COUNT(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, \
    19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0)
/* clang-format on */
#define GPUC_ARGS_NAMED(count) GPUC_ARGS_##count
#define GPUC_ARGS(count) GPUC_ARGS_NAMED(count)

/* GPUC_LAUNCH(kernel, range, up to 32 arguments) */
#define GPUC_LAUNCH(kernel, ...)                                                                          \
    gpuc_launch_at(GPUC_HERE, kernel, #__VA_ARGS__, GPUC_FIRST(__VA_ARGS__, 0),                           \
                   (const gpuc_arg[]){GPUC_ARGS(GPUC_ARG_COUNT(__VA_ARGS__))(__VA_ARGS__) gpuc_local(0)}, \
                   GPUC_ARG_COUNT(__VA_ARGS__))
#endif

#endif


/* ==== src/api/public/device.h ==== */
/* The running test's device: its facts, further contexts and queues, and the vendor's own API. */
#ifndef GPUC_API_PUBLIC_DEVICE_H
#define GPUC_API_PUBLIC_DEVICE_H

/* Never NULL. */
GPUC_API const gpuc_device_info *gpuc_device(void);
/* Whether it has all of these gpuc_capability bits. */
GPUC_API bool gpuc_has(uint32_t capabilities);

/* Waits for the whole device and inspects every guard. */
GPUC_API void gpuc_sync(void);

/* A queue belongs to a context. Buffers and kernels are made in the current queue's context, and launches go
 * to the current queue. Work in two queues may overlap until gpuc_sync, a fill or a check. */
typedef struct gpuc_queue gpuc_queue;

GPUC_API gpuc_queue *gpuc_current_queue(void);
/* Another queue in the current context. */
GPUC_API gpuc_queue *gpuc_new_queue(void);
/* The queue of another context on the same device. */
GPUC_API gpuc_queue *gpuc_new_context(void);
GPUC_API void gpuc_use_queue(gpuc_queue *queue);

/* The vendor's handles. Once a test has taken one, each fill is finished before it returns. */
GPUC_API void *gpuc_native_device(void);
GPUC_API void *gpuc_native_context(void);
GPUC_API void *gpuc_native_queue(void);
GPUC_API void *gpuc_native_buffer(gpuc_buffer *buffer);
GPUC_API void *gpuc_native_kernel(gpuc_kernel *kernel);
/* Never NULL: a missing function fails the test, and a stand-in that returns -1 takes its place. */
GPUC_API gpuc_function gpuc_symbol(const char *name);

GPUC_API bool gpuc_check_call_at(const char *file, int line, bool required, int64_t got, int64_t want,
                                 const char *text);

/* Requires success, and names the vendor's error. */
#define GPUC_CALL(...) \
    GPUC_RETURN_UNLESS(gpuc_check_call_at(GPUC_HERE, true, GPUC_I64(__VA_ARGS__), 0, #__VA_ARGS__))
#define GPUC_EXPECT_ERROR(call, code) \
    gpuc_check_call_at(GPUC_HERE, false, GPUC_I64(call), GPUC_I64(code), #call)

#endif


/* ==== src/api/public/files.h ==== */
/* Declarative tests: kernel files that state their own inputs and results. */
#ifndef GPUC_API_PUBLIC_FILES_H
#define GPUC_API_PUBLIC_FILES_H

/* Adds the tests of a file, or of every test file below a folder. Call it before gpuc_main, or in a
 * GPUC_ADD_TESTS block. A relative path starts at the folder of `file`. */
GPUC_API void gpuc_add_files_at(const char *file, const char *path);

#define gpuc_add_files(path) gpuc_add_files_at(__FILE__, path)

/* The same, outside any function: GPUC_TEST_FILES(kernels, "kernels/"); */
#define GPUC_TEST_FILES(id, path)     \
    GPUC_AT_START(gpuc_files_of_##id) \
    {                                 \
        gpuc_add_files(path);         \
    }                                 \
    struct gpuc_files_end_of_##id

#endif

#endif

#if (defined(GPUCHECK_MAIN) || defined(GPUCHECK_IMPLEMENTATION)) && !defined(GPUC_IMPLEMENTED)
#define GPUC_IMPLEMENTED

/* ==== backends/builtin.c ==== */

/* ==== backends/builtin.h ==== */
/* The backends that come with gpucheck. */
#ifndef GPUC_BACKENDS_BUILTIN_H
#define GPUC_BACKENDS_BUILTIN_H

/* In the order in which devices are listed; NULL past the last. */
GPUC_INTERNAL const gpuc_backend *gpuc_builtin_backend(size_t index);

#endif


/* ==== backends/cuda/cuda.h ==== */
/* CUDA's driver API and HIP: one implementation, with a table of names and numbers for each. */
#ifndef GPUC_BACKENDS_CUDA_H
#define GPUC_BACKENDS_CUDA_H

GPUC_INTERNAL const gpuc_backend *gpuc_cuda_backend(void);
GPUC_INTERNAL const gpuc_backend *gpuc_hip_backend(void);

#endif

/* ==== backends/level_zero/level_zero.h ==== */
/* The backend for oneAPI Level Zero. */
#ifndef GPUC_LEVEL_ZERO_H
#define GPUC_LEVEL_ZERO_H

GPUC_INTERNAL const gpuc_backend *gpuc_level_zero_backend(void);

#endif

/* ==== backends/opencl/opencl.h ==== */
/* The OpenCL backend, for every platform from 1.1 on. */
#ifndef GPUC_OPENCL_H
#define GPUC_OPENCL_H

/* Its `native` also gives the cl_program of a GPUC_HANDLE_PROGRAM, and `open` may be called again. */
GPUC_INTERNAL const gpuc_backend *gpuc_opencl_backend(void);

#endif

typedef const gpuc_backend *(*gpuc_backend_getter)(void);

/* In this order: opencl, cuda, hip, level-zero. */
static const gpuc_backend_getter gpuc_builtin_getters[] = {
    gpuc_opencl_backend, gpuc_cuda_backend, gpuc_hip_backend, gpuc_level_zero_backend, NULL,
};

GPUC_INTERNAL const gpuc_backend *gpuc_builtin_backend(size_t index)
{
    return index + 1 < GPUC_COUNT_OF(gpuc_builtin_getters) ? gpuc_builtin_getters[index]() : NULL;
}

/* ==== backends/cuda/amd_metadata.c ==== */
/* The MessagePack note in which an AMD code object, of version 3 or later, describes its kernels. */

/* ==== backends/cuda/image.h ==== */
/* What compiled code holds, read from the code itself: PTX, a cubin or an AMD code object. */
#ifndef GPUC_CUDA_IMAGE_H
#define GPUC_CUDA_IMAGE_H


/* ==== src/os/file.h ==== */
/* Files and folders. Paths are UTF-8. A call that fails leaves its reason in errno. */
#ifndef GPUC_OS_FILE_H
#define GPUC_OS_FILE_H


/* ==== src/base/memory.h ==== */
/* The harness's own bookkeeping memory. Running out of it aborts, which the supervisor reports as a crash.
 * Sizes that a user chose go through malloc instead, so that a refusal is an ordinary failure. */
#ifndef GPUC_BASE_MEMORY_H
#define GPUC_BASE_MEMORY_H

/* Zeroed; release it with free. */
GPUC_INTERNAL void *gpuc_allocate(size_t count, size_t size);
#define GPUC_NEW(type, count) ((type *)gpuc_allocate(count, sizeof(type)))

/* A copy with a NUL after it. */
GPUC_INTERNAL char *gpuc_copy_bytes(const void *bytes, size_t size);
GPUC_INTERNAL char *gpuc_copy_string(const char *string);

/* Makes room for `needed` items, at least doubling. New items are zeroed. */
GPUC_INTERNAL void *gpuc_reserve(void *items, size_t *capacity, size_t needed, size_t size);

/* A growing array that starts zeroed. GPUC_PUSH gives a pointer to one more item, at the end. */
#define GPUC_LIST(type)  \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }
#define GPUC_PUSH(type, list)                                                                             \
    ((list).items = (type *)gpuc_reserve((list).items, &(list).capacity, (list).count + 1, sizeof(type)), \
     &(list).items[(list).count++])

/* Takes items out of a list, and keeps the order of the rest. */
#define GPUC_REMOVE(type, list, first, removed) \
    gpuc_remove((list).items, &(list).count, first, removed, sizeof(type))
GPUC_INTERNAL void gpuc_remove(void *items, size_t *count, size_t first, size_t removed, size_t size);

/* The least one that is at least `size`. */
GPUC_INTERNAL size_t gpuc_power_of_two_above(size_t size);

#define GPUC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GPUC_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif

/* ==== src/base/text.h ==== */
/* Growing text, and small questions about strings. */
#ifndef GPUC_BASE_TEXT_H
#define GPUC_BASE_TEXT_H

#include <stdarg.h>

/* Starts zeroed. It may hold any bytes, and once `data` is set a NUL follows them. */
typedef struct {
    char *data;
    size_t size;
    size_t capacity;
} gpuc_text;

GPUC_INTERNAL void gpuc_text_append(gpuc_text *text, const void *bytes, size_t size);
GPUC_INTERNAL void gpuc_text_put(gpuc_text *text, const char *string);
/* Not for %f, %g or %e, which follow the locale: see gpuc_text_real. */
GPUC_INTERNAL void gpuc_text_printf(gpuc_text *text, const char *format, ...) GPUC_PRINTF(2, 3);
GPUC_INTERNAL void gpuc_text_vprintf(gpuc_text *text, const char *format, va_list arguments)
    GPUC_PRINTF(2, 0);
/* Like %.*Lg, with a decimal point in every locale. */
GPUC_INTERNAL void gpuc_text_real(gpuc_text *text, long double value, int digits);
/* Never NULL. */
GPUC_INTERNAL const char *gpuc_text_string(const gpuc_text *text);
GPUC_INTERNAL void gpuc_text_truncate(gpuc_text *text, size_t size);
/* Leaves the text empty and usable. */
GPUC_INTERNAL void gpuc_text_free(gpuc_text *text);

GPUC_INTERNAL bool gpuc_starts_with(const char *string, const char *prefix);
GPUC_INTERNAL bool gpuc_ends_with(const char *string, const char *suffix);
/* Whether `word` is one of the space-separated `words`. */
GPUC_INTERNAL bool gpuc_has_word(const char *words, const char *word);
/* ASCII only, whatever the locale. */
GPUC_INTERNAL char gpuc_lower(char letter);
/* How many letters must be added, dropped or changed to make the first word of `name`, which is in lower
 * case. Only the first 31 that were typed count. */
GPUC_INTERNAL size_t gpuc_edit_distance(const char *typed, size_t length, const char *name);

#endif

typedef enum { GPUC_PATH_MISSING, GPUC_PATH_FILE, GPUC_PATH_FOLDER, GPUC_PATH_OTHER } gpuc_path_kind;
typedef GPUC_LIST(char *) gpuc_names;

/* Follows links. */
GPUC_INTERNAL gpuc_path_kind gpuc_os_path_kind(const char *path);
/* Appends the whole file. One of more than `limit` bytes fails with EFBIG. */
GPUC_INTERNAL bool gpuc_os_read_file(const char *path, size_t limit, gpuc_text *contents);
/* Adds the folder's entries, without . and .., in byte order. */
GPUC_INTERNAL bool gpuc_os_list_folder(const char *path, gpuc_names *names);
GPUC_INTERNAL void gpuc_names_free(gpuc_names *names);
/* Appends the absolute form of a path that exists, with links resolved. */
GPUC_INTERNAL bool gpuc_os_real_path(const char *path, gpuc_text *real);
/* Appends the absolute path of the running program. */
GPUC_INTERNAL bool gpuc_os_program_path(gpuc_text *path);

GPUC_INTERNAL bool gpuc_path_is_absolute(const char *path);
/* Where the last component starts. */
GPUC_INTERNAL const char *gpuc_path_name(const char *path);

#endif

typedef struct {
    char *symbol;
    bool has_parameters; /* false if not even their number is known */
    bool is_probed;      /* their kinds are those of its C++ declaration */
    GPUC_LIST(gpuc_parameter) parameters;
    uint64_t constant_pointers[4]; /* a bit for each of the first parameters that points to `constant` */
    uint64_t required_group[3];
} gpuc_cu_entry;

/* Starts zeroed. */
typedef struct {
    GPUC_LIST(gpuc_cu_entry) entries;
    gpuc_names variables; /* the source's own, by symbol */
    gpuc_names imports;   /* functions that PTX declares and does not define */
    gpuc_names strings;   /* what the parameters' names and types point to */
    bool is_ptx;
    bool is_opaque;   /* a container that only the driver can read */
    bool is_writable; /* a kernel can change a variable */
} gpuc_cu_image;

/* False if the code is damaged. */
GPUC_INTERNAL bool gpuc_cu_read_image(const gpuc_text *code, gpuc_cu_image *image);
GPUC_INTERNAL void gpuc_cu_free_image(gpuc_cu_image *image);
GPUC_INTERNAL gpuc_cu_entry *gpuc_cu_find_entry(const gpuc_cu_image *image, const char *symbol);
GPUC_INTERNAL bool gpuc_cu_has_parameter(const gpuc_cu_entry *entry, gpuc_parameter_kind kind);
GPUC_INTERNAL bool gpuc_cu_takes_images(const gpuc_cu_entry *entry);
GPUC_INTERNAL bool gpuc_cu_is_constant(const gpuc_cu_entry *entry, size_t parameter);

/* Appends "ns::sum" for _ZN2ns3sumEPf. False for a template, whose arguments are left out, and for what it
 * cannot read, which is appended as it is. */
GPUC_INTERNAL bool gpuc_cu_source_name(const char *symbol, gpuc_text *name);
/* Whether `name` is the symbol or its name in the source. */
GPUC_INTERNAL bool gpuc_cu_is_named(const char *symbol, const char *name);

/* For the readers of each format. */
GPUC_INTERNAL bool gpuc_cu_read_elf(const char *code, size_t size, gpuc_cu_image *image);
GPUC_INTERNAL bool gpuc_cu_read_amd_metadata(const char *bytes, size_t size, gpuc_cu_image *image);
GPUC_INTERNAL void gpuc_cu_add_variable(gpuc_cu_image *image, const char *symbol, size_t size, bool writable);
GPUC_INTERNAL const char *gpuc_cu_keep_string(gpuc_cu_image *image, const char *bytes, size_t size);
GPUC_INTERNAL void gpuc_cu_mark_constant(gpuc_cu_entry *entry, size_t parameter);

#endif

#include <string.h>

typedef struct {
    const uint8_t *at, *end;
    bool damaged;
} gpuc_pack;

typedef struct {
    uint64_t number;   /* its value, or the length of a string, an array or a map */
    uint64_t children; /* how many of the values that follow belong to it */
    const char *string;
} gpuc_pack_value;

static const uint8_t *gpuc_pack_take(gpuc_pack *pack, uint64_t size)
{
    if (size > (size_t)(pack->end - pack->at)) pack->damaged = true;
    if (pack->damaged) return NULL;
    pack->at += size;
    return pack->at - size;
}

static uint64_t gpuc_pack_number(gpuc_pack *pack, unsigned size)
{
    const uint8_t *bytes = gpuc_pack_take(pack, size);
    uint64_t number = 0;
    for (unsigned i = 0; bytes && i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static gpuc_pack_value gpuc_pack_next(gpuc_pack *pack)
{
    gpuc_pack_value value = GPUC_ZEROED;
    const unsigned tag = (unsigned)gpuc_pack_number(pack, 1);
    if (tag < 0xc0)
        value.number = tag < 0x80 ? tag : tag < 0xa0 ? tag & 15 : tag & 31;
    else if (tag >= 0xca && tag <= 0xd3)
        value.number = gpuc_pack_number(pack, 1U << (tag & 3));
    else if (tag >= 0xd9 && tag <= 0xdb)
        value.number = gpuc_pack_number(pack, 1U << (tag - 0xd9));
    else if (tag >= 0xdc && tag <= 0xdf)
        value.number = gpuc_pack_number(pack, 2U << (tag & 1));
    else if (tag > 0xc3 && tag < 0xe0)
        pack->damaged = true;

    if (tag >> 5 == 5 || (tag >= 0xd9 && tag <= 0xdb))
        value.string = (const char *)gpuc_pack_take(pack, value.number);
    if (tag >> 4 == 9 || tag == 0xdc || tag == 0xdd) value.children = value.number;
    if (tag >> 4 == 8 || tag == 0xde || tag == 0xdf) value.children = 2 * value.number;
    return value;
}

static void gpuc_pack_skip(gpuc_pack *pack, uint64_t count)
{
    for (; count > 0 && !pack->damaged; count--)
        count += gpuc_pack_next(pack).children;
}

static bool gpuc_pack_is(gpuc_pack_value value, const char *string)
{
    return value.string && value.number == strlen(string) && memcmp(value.string, string, value.number) == 0;
}

static const char *gpuc_pack_keep(gpuc_pack_value value, gpuc_cu_image *image)
{
    return value.string ? gpuc_cu_keep_string(image, value.string, value.number) : NULL;
}

static gpuc_parameter_kind gpuc_amd_kind(const char *passing, const char *type)
{
    if (strcmp(passing, "global_buffer") == 0) return GPUC_PARAMETER_BUFFER;
    if (strcmp(passing, "dynamic_shared_pointer") == 0) return GPUC_PARAMETER_LOCAL;
    if (strcmp(passing, "image") == 0) return GPUC_PARAMETER_IMAGE;
    if (strcmp(passing, "sampler") == 0) return GPUC_PARAMETER_SAMPLER;
    if (type && gpuc_has_word("half float double", type)) return GPUC_PARAMETER_REAL;
    if (type && gpuc_has_word("char uchar short ushort int uint long ulong", type))
        return GPUC_PARAMETER_INTEGER;
    return GPUC_PARAMETER_UNKNOWN;
}

static void gpuc_amd_read_parameter(gpuc_pack *pack, gpuc_cu_entry *entry, gpuc_cu_image *image)
{
    gpuc_parameter parameter = GPUC_ZEROED;
    const char *passing = NULL;
    bool constant = false;
    for (uint64_t left = gpuc_pack_next(pack).children / 2; left > 0 && !pack->damaged; left--) {
        const gpuc_pack_value key = gpuc_pack_next(pack), value = gpuc_pack_next(pack);
        if (gpuc_pack_is(key, ".size")) parameter.size = value.number;
        if (gpuc_pack_is(key, ".name")) parameter.name = gpuc_pack_keep(value, image);
        if (gpuc_pack_is(key, ".type_name")) parameter.type = gpuc_pack_keep(value, image);
        if (gpuc_pack_is(key, ".value_kind")) passing = gpuc_pack_keep(value, image);
        if (gpuc_pack_is(key, ".address_space")) constant = gpuc_pack_is(value, "constant");
        gpuc_pack_skip(pack, value.children);
    }
    if (!passing) pack->damaged = true;
    if (!passing || gpuc_starts_with(passing, "hidden_")) return;
    parameter.kind = gpuc_amd_kind(passing, parameter.type);
    if (constant) gpuc_cu_mark_constant(entry, entry->parameters.count);
    *GPUC_PUSH(gpuc_parameter, entry->parameters) = parameter;
}

static void gpuc_amd_read_kernel(gpuc_pack *pack, gpuc_cu_image *image)
{
    gpuc_cu_entry *entry = GPUC_PUSH(gpuc_cu_entry, image->entries);
    entry->has_parameters = true;
    for (uint64_t left = gpuc_pack_next(pack).children / 2; left > 0 && !pack->damaged; left--) {
        const gpuc_pack_value key = gpuc_pack_next(pack), value = gpuc_pack_next(pack);
        if (gpuc_pack_is(key, ".name") && value.string && !entry->symbol)
            entry->symbol = gpuc_copy_bytes(value.string, value.number);
        for (uint64_t i = 0; i < value.children && !pack->damaged; i++) {
            if (gpuc_pack_is(key, ".args"))
                gpuc_amd_read_parameter(pack, entry, image);
            else if (gpuc_pack_is(key, ".reqd_workgroup_size") && i < 3)
                entry->required_group[i] = gpuc_pack_next(pack).number;
            else
                gpuc_pack_skip(pack, 1);
        }
    }
    if (!entry->symbol) pack->damaged = true;
}

bool gpuc_cu_read_amd_metadata(const char *bytes, size_t size, gpuc_cu_image *image)
{
    gpuc_pack pack = {(const uint8_t *)bytes, (const uint8_t *)bytes + size, false};
    for (uint64_t left = gpuc_pack_next(&pack).children / 2; left > 0 && !pack.damaged; left--) {
        const gpuc_pack_value key = gpuc_pack_next(&pack), value = gpuc_pack_next(&pack);
        for (uint64_t i = 0; i < value.children && !pack.damaged; i++) {
            if (gpuc_pack_is(key, "amdhsa.kernels"))
                gpuc_amd_read_kernel(&pack, image);
            else
                gpuc_pack_skip(&pack, 1);
        }
    }
    return !pack.damaged;
}

/* ==== backends/cuda/comgr.c ==== */
/* OpenCL C to an AMD code object by comgr, the compiler library under HIP. */

/* ==== backends/cuda/compile.h ==== */
/* From source to the bytes that the driver loads. Nothing here needs a context, or a device but its name. */
#ifndef GPUC_CUDA_COMPILE_H
#define GPUC_CUDA_COMPILE_H


/* ==== backends/cuda/device.h ==== */
/* The driver, its devices, contexts and queues. */
#ifndef GPUC_CUDA_DEVICE_H
#define GPUC_CUDA_DEVICE_H


/* ==== backends/cuda/api.h ==== */
/* What we use of the vendors' libraries. tests/programs/cuda_declarations.cpp holds each row against their
 * headers. Every function returns an int. Handles and device addresses are pointers: both APIs are 64-bit. */
#ifndef GPUC_CUDA_API_H
#define GPUC_CUDA_API_H

/* clang-format off */

/* Field, CUDA's symbol, HIP's symbol, parameters. A bare name that has a _v2 is an older ABI. */
#define GPUC_CU_CALLS(X)                                                                                     \
    X(init, cuInit, hipInit, (unsigned))                                                                     \
    X(version, cuDriverGetVersion, hipRuntimeGetVersion, (int *))                                            \
    X(device_count, cuDeviceGetCount, hipGetDeviceCount, (int *))                                            \
    X(device, cuDeviceGet, hipDeviceGet, (int *, int))                                                       \
    X(device_name, cuDeviceGetName, hipDeviceGetName, (char *, int, int))                                    \
    X(device_attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, (int *, int, int))                      \
    X(device_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, (size_t *, int))                                \
    X(retain_primary, cuDevicePrimaryCtxRetain, hipDevicePrimaryCtxRetain, (void **, int))                   \
    X(release_primary, cuDevicePrimaryCtxRelease_v2, hipDevicePrimaryCtxRelease, (int))                      \
    X(wait_for_device, cuCtxSynchronize, hipDeviceSynchronize, (void))                                       \
    X(create_stream, cuStreamCreate, hipStreamCreateWithFlags, (void **, unsigned))                          \
    X(destroy_stream, cuStreamDestroy_v2, hipStreamDestroy, (void *))                                        \
    X(wait_for_stream, cuStreamSynchronize, hipStreamSynchronize, (void *))                                  \
    X(allocate, cuMemAlloc_v2, hipMalloc, (void **, size_t))                                                 \
    X(allocate_managed, cuMemAllocManaged, hipMallocManaged, (void **, size_t, unsigned))                    \
    X(allocate_pinned, cuMemHostAlloc, hipHostMalloc, (void **, size_t, unsigned))                           \
    X(release, cuMemFree_v2, hipFree, (void *))                                                              \
    X(release_pinned, cuMemFreeHost, hipHostFree, (void *))                                                  \
    X(to_device, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (void *, const void *, size_t, void *))           \
    X(to_host, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, (void *, void *, size_t, void *))                   \
    X(copy, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, (void *, void *, size_t, void *))                      \
    X(fill, cuMemsetD32Async, hipMemsetD32Async, (void *, unsigned, size_t, void *))                         \
    X(load, cuModuleLoadDataEx, hipModuleLoadDataEx, (void **, const void *, unsigned, int *, void **))      \
    X(unload, cuModuleUnload, hipModuleUnload, (void *))                                                     \
    X(function, cuModuleGetFunction, hipModuleGetFunction, (void **, void *, const char *))                  \
    X(variable, cuModuleGetGlobal_v2, hipModuleGetGlobal, (void **, size_t *, void *, const char *))         \
    X(function_attribute, cuFuncGetAttribute, hipFuncGetAttribute, (int *, int, void *))                     \
    X(prefer_cache, cuFuncSetCacheConfig, hipFuncSetCacheConfig, (void *, int))                              \
    X(launch, cuLaunchKernel, hipModuleLaunchKernel,                                                         \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **))

/* One vendor's alone. The last rows of each came with later versions and may be missing. */
#define GPUC_CU_CUDA_CALLS(X)                                                                                \
    X(error_string, cuGetErrorName, , (int, const char **))                                                  \
    X(create_context, cuCtxCreate_v2, , (void **, unsigned, int))                                            \
    X(destroy_context, cuCtxDestroy_v2, , (void *))                                                          \
    X(pop_context, cuCtxPopCurrent_v2, , (void **))                                                          \
    X(set_context, cuCtxSetCurrent, , (void *))                                                              \
    X(set_function_attribute, cuFuncSetAttribute, , (void *, int, int))                                      \
    X(parameter_info, cuFuncGetParamInfo, , (void *, size_t, size_t *, size_t *))
#define GPUC_CU_HIP_CALLS(X)                                                                                 \
    X(set_device, , hipSetDevice, (int))                                                                     \
    X(properties_5, , hipGetDeviceProperties, (void *, int))                                                 \
    X(properties_6, , hipGetDevicePropertiesR0600, (void *, int))

#define GPUC_CU_RTC_CALLS(X)                                                                                 \
    X(create, nvrtcCreateProgram, hiprtcCreateProgram,                                                       \
      (void **, const char *, const char *, int, const char *const *, const char *const *))                  \
    X(destroy, nvrtcDestroyProgram, hiprtcDestroyProgram, (void **))                                         \
    X(add_name, nvrtcAddNameExpression, hiprtcAddNameExpression, (void *, const char *))                     \
    X(compile, nvrtcCompileProgram, hiprtcCompileProgram, (void *, int, const char *const *))                \
    X(lowered_name, nvrtcGetLoweredName, hiprtcGetLoweredName, (void *, const char *, const char **))        \
    X(log_size, nvrtcGetProgramLogSize, hiprtcGetProgramLogSize, (void *, size_t *))                         \
    X(log, nvrtcGetProgramLog, hiprtcGetProgramLog, (void *, char *))                                        \
    X(code_size, nvrtcGetCUBINSize, hiprtcGetCodeSize, (void *, size_t *))                                   \
    X(code, nvrtcGetCUBIN, hiprtcGetCode, (void *, char *))
#define GPUC_CU_NVRTC_CALLS(X)                                                                               \
    X(ptx_size, nvrtcGetPTXSize, , (void *, size_t *))                                                       \
    X(ptx, nvrtcGetPTX, , (void *, char *))                                                                  \
    X(target_count, nvrtcGetNumSupportedArchs, , (int *))                                                    \
    X(targets, nvrtcGetSupportedArchs, , (int *))

typedef struct { uint64_t handle; } gpuc_comgr_handle;
#define GPUC_COMGR_CALLS(X)                                                                                  \
    X(create_data, , amd_comgr_create_data, (int, gpuc_comgr_handle *))                                      \
    X(release_data, , amd_comgr_release_data, (gpuc_comgr_handle))                                           \
    X(set_data, , amd_comgr_set_data, (gpuc_comgr_handle, size_t, const char *))                             \
    X(name_data, , amd_comgr_set_data_name, (gpuc_comgr_handle, const char *))                               \
    X(get_data, , amd_comgr_get_data, (gpuc_comgr_handle, size_t *, char *))                                 \
    X(create_set, , amd_comgr_create_data_set, (gpuc_comgr_handle *))                                        \
    X(destroy_set, , amd_comgr_destroy_data_set, (gpuc_comgr_handle))                                        \
    X(add_to_set, , amd_comgr_data_set_add, (gpuc_comgr_handle, gpuc_comgr_handle))                          \
    X(take_from_set, , amd_comgr_action_data_get_data, (gpuc_comgr_handle, int, size_t, gpuc_comgr_handle *)) \
    X(create_action, , amd_comgr_create_action_info, (gpuc_comgr_handle *))                                  \
    X(destroy_action, , amd_comgr_destroy_action_info, (gpuc_comgr_handle))                                  \
    X(set_target, , amd_comgr_action_info_set_isa_name, (gpuc_comgr_handle, const char *))                   \
    X(set_language, , amd_comgr_action_info_set_language, (gpuc_comgr_handle, int))                          \
    X(set_options, , amd_comgr_action_info_set_option_list, (gpuc_comgr_handle, const char *const *, size_t)) \
    X(set_logging, , amd_comgr_action_info_set_logging, (gpuc_comgr_handle, bool))                           \
    X(act, , amd_comgr_do_action, (int, gpuc_comgr_handle, gpuc_comgr_handle, gpuc_comgr_handle))

/* Our name, then CUDA's number and name, then HIP's. */
#define GPUC_CU_ATTRIBUTES(X)                                                                                \
    X(GROUP_ITEMS, 1, MAX_THREADS_PER_BLOCK, 56, MaxThreadsPerBlock)                                         \
    X(GROUP_X, 2, MAX_BLOCK_DIM_X, 26, MaxBlockDimX)                                                         \
    X(GROUP_Y, 3, MAX_BLOCK_DIM_Y, 27, MaxBlockDimY)                                                         \
    X(GROUP_Z, 4, MAX_BLOCK_DIM_Z, 28, MaxBlockDimZ)                                                         \
    X(GRID_X, 5, MAX_GRID_DIM_X, 29, MaxGridDimX)                                                            \
    X(GRID_Y, 6, MAX_GRID_DIM_Y, 30, MaxGridDimY)                                                            \
    X(GRID_Z, 7, MAX_GRID_DIM_Z, 31, MaxGridDimZ)                                                            \
    X(USUAL_LOCAL_BYTES, 8, MAX_SHARED_MEMORY_PER_BLOCK, 74, MaxSharedMemoryPerBlock)                        \
    X(LOCAL_BYTES, 97, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 74, MaxSharedMemoryPerBlock)                       \
    X(WARP, 10, WARP_SIZE, 87, WarpSize)                                                                     \
    X(UNITS, 16, MULTIPROCESSOR_COUNT, 63, MultiprocessorCount)                                              \
    X(MAJOR, 75, COMPUTE_CAPABILITY_MAJOR, 23, ComputeCapabilityMajor)                                       \
    X(MINOR, 76, COMPUTE_CAPABILITY_MINOR, 61, ComputeCapabilityMinor)                                       \
    X(MANAGED, 83, MANAGED_MEMORY, 24, ManagedMemory)

/* clang-format on */

#define GPUC_CU_AS_ENUMERATOR(ours, cuda, cuda_name, hip, hip_name) GPUC_CU_##ours,
enum { GPUC_CU_ATTRIBUTES(GPUC_CU_AS_ENUMERATOR) GPUC_CU_ATTRIBUTE_COUNT };

/* The same in both APIs, where both have them. */
enum {
    GPUC_CU_INVALID_VALUE = 1,
    GPUC_CU_OUT_OF_MEMORY = 2,
    GPUC_CU_INVALID_CONFIGURATION = 9,
    GPUC_CU_STUB_LIBRARY = 34,
    GPUC_CU_NO_DEVICE = 100,
    GPUC_CU_INVALID_DEVICE = 101,
    GPUC_CU_INVALID_IMAGE = 200,
    GPUC_CU_NO_BINARY_FOR_GPU = 209,
    GPUC_CU_INVALID_PTX = 218,
    GPUC_CU_UNSUPPORTED_PTX_VERSION = 222,
    GPUC_CU_INVALID_SOURCE = 300,
    GPUC_CU_NOT_FOUND = 500,
    GPUC_CU_OUT_OF_RESOURCES = 701,

    GPUC_CU_FUNCTION_GROUP_ITEMS = 0,
    GPUC_CU_FUNCTION_LOCAL_BYTES = 1,
    GPUC_CU_FUNCTION_PRIVATE_BYTES = 3,
    GPUC_CU_FUNCTION_REGISTERS = 4,
    GPUC_CU_FUNCTION_DYNAMIC_BYTES = 8,
    GPUC_CU_JIT_ERRORS = 5,
    GPUC_CU_JIT_ERRORS_SIZE = 6,
    GPUC_CU_ATTACH_GLOBAL = 1,

    GPUC_CU_RTC_INVALID_OPTION = 5,
    GPUC_CU_RTC_COMPILATION = 6,

    /* Where hipDeviceProp_t keeps gcnArchName. Each layout belongs to one symbol, for good. */
    GPUC_CU_TARGET_AT_5 = 396,
    GPUC_CU_TARGET_AT_6 = 1160,
    GPUC_CU_PROPERTIES_BYTES = 2048
};

enum {
    GPUC_COMGR_ERROR = 1,
    GPUC_COMGR_OPENCL_1_2 = 1,
    GPUC_COMGR_OPENCL_2_0 = 2,
    GPUC_COMGR_SOURCE = 1,
    GPUC_COMGR_LOG = 5,
    GPUC_COMGR_EXECUTABLE = 8
};
/* Compile with the device libraries, link, generate code, link. comgr 3 numbers them anew. */
#define GPUC_COMGR_2_STEPS 15, 4, 6, 9
#define GPUC_COMGR_3_STEPS 12, 3, 4, 7

#define GPUC_CU_AS_FIELD(field, cuda, hip, parameters) int(*field) parameters;
#define GPUC_CU_AS_CUDA_NAME(field, cuda, hip, parameters) #cuda,
#define GPUC_CU_AS_HIP_NAME(field, cuda, hip, parameters) #hip,

/* Each is a row of function pointers, after the names that they were loaded by. */
typedef struct {
    const char *const *names;
    GPUC_CU_CALLS(GPUC_CU_AS_FIELD)
    GPUC_CU_CUDA_CALLS(GPUC_CU_AS_FIELD)
    GPUC_CU_HIP_CALLS(GPUC_CU_AS_FIELD)
} gpuc_cu_calls;

typedef struct {
    const char *const *names;
    GPUC_CU_RTC_CALLS(GPUC_CU_AS_FIELD)
    GPUC_CU_NVRTC_CALLS(GPUC_CU_AS_FIELD)
} gpuc_cu_rtc_calls;

typedef struct {
    const char *const *names;
    GPUC_COMGR_CALLS(GPUC_CU_AS_FIELD)
} gpuc_comgr_calls;

/* The symbol behind a field of one of those. */
#define GPUC_CU_NAME(calls, field) \
    (calls).names[(size_t)((const char *)&(calls).field - (const char *)&(calls)) / sizeof(gpuc_function) - 1]

#endif

typedef struct gpuc_cu_device gpuc_cu_device;
typedef struct gpuc_cu_rtc gpuc_cu_rtc;
typedef struct gpuc_cu_route gpuc_cu_route;

typedef struct {
    bool hip;
    void *library;
    gpuc_cu_calls calls;
    int major, minor;
    char version[32];
    gpuc_cu_device *devices;
} gpuc_cu_driver;

struct gpuc_cu_device {
    const gpuc_cu_driver *driver;
    int ordinal, handle;
    char name[256];
    char target[256]; /* "sm_90", or "gfx90a:sramecc+:xnack-"; empty until the device is described */
    char api_version[320];
    size_t memory_bytes;
    int limits[GPUC_CU_ATTRIBUTE_COUNT];
    /* The compilers of CUDA C++ and OpenCL C, looked for when first needed. */
    gpuc_cu_rtc *rtc;
    gpuc_cu_route *route;
};

typedef struct {
    const gpuc_cu_driver *driver;
    gpuc_cu_device *device;
    void *handle;
    bool primary;
} gpuc_cu_context;

typedef struct {
    const gpuc_cu_driver *driver;
    void *stream;
} gpuc_cu_queue;

/* GPUC_BROKEN, with the call and its error in the log, for any result but success. */
GPUC_INTERNAL gpuc_status gpuc_cu_check(const gpuc_cu_driver *driver, const char *call, int result,
                                        gpuc_log *log);
#define GPUC_CU_CHECK(driver, field, result, log) \
    gpuc_cu_check(driver, GPUC_CU_NAME((driver)->calls, field), result, log)
#define GPUC_CU_CALL(driver, field, arguments, log) \
    GPUC_CU_CHECK(driver, field, (driver)->calls.field arguments, log)

GPUC_INTERNAL gpuc_status gpuc_cu_open(bool hip, const gpuc_driver_desc *desc, void **driver,
                                       uint32_t *device_count, gpuc_log *log);
/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_cu_describe(void *driver, uint32_t device, gpuc_device_info *info,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_create_context(void *driver, uint32_t device, bool primary, void **context,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_activate(void *context, gpuc_log *log);
GPUC_INTERNAL const char *gpuc_cu_error_name(void *context, int64_t code);

#endif

/* Adds the user's options as words, and the source's folder. "-D X" becomes "-DX". */
GPUC_INTERNAL gpuc_status gpuc_cu_option_words(const gpuc_program_desc *desc, gpuc_names *words,
                                               gpuc_log *log);
/* The last word that starts with `prefix`, or NULL. */
GPUC_INTERNAL const char *gpuc_cu_find_option(const gpuc_names *words, const char *prefix);

/* CUDA C++, by NVRTC or hipRTC. Templates are instantiated for each of `names`. `symbols` gets one for each
 * name, empty where the compiler cannot tell. */
GPUC_INTERNAL gpuc_status gpuc_cu_compile_cpp(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                              const gpuc_names *names, gpuc_names *symbols, gpuc_text *code,
                                              gpuc_log *log);

/* Appends C++ to a source. It compiles to an empty kernel, whose symbol spells out the parameters of
 * `kernel`. */
GPUC_INTERNAL void gpuc_cu_add_probe(gpuc_text *source, size_t index, const char *kernel);
/* Sets the parameters of `entry` to what that probe found. False if the image lacks it. */
GPUC_INTERNAL bool gpuc_cu_read_probe(const gpuc_cu_image *image, size_t index, gpuc_cu_entry *entry);

/* What every OpenCL C compiler here has. */
#define GPUC_CU_EXTENSIONS                                                        \
    "cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics " \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "       \
    "cl_khr_local_int32_extended_atomics"

/* A way to compile OpenCL C for one device. */
struct gpuc_cu_route {
    gpuc_status (*compile)(const gpuc_cu_device *device, const gpuc_program_desc *desc, gpuc_text *code,
                           gpuc_log *log);
    void *compiler;
    const char *name;
    const char *extensions;
    uint32_t version;
    uint32_t capabilities; /* beyond those that every device has */
    bool has_signed_ids;   /* its code reads the range as 32-bit integers */
    bool is_proven;
    gpuc_status status; /* of the search for it, and later of its self-test */
    gpuc_text problem;  /* why that is not GPUC_OK */
};

/* Each fills the route and returns GPUC_OK, or says why not. */
GPUC_INTERNAL gpuc_status gpuc_cu_find_nvidia_opencl(const gpuc_cu_device *device, gpuc_cu_route *route,
                                                     gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_find_libclc(const gpuc_cu_device *device, gpuc_cu_route *route,
                                              gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_find_comgr(const gpuc_cu_device *device, gpuc_cu_route *route,
                                             gpuc_log *log);

/* Appends the source, after OpenCL C that has its work-item functions read GPUC_CU_RANGE_VARIABLE. */
GPUC_INTERNAL void gpuc_cu_put_ranged_source(gpuc_text *source, const gpuc_program_desc *desc);

/* The device's route, which is looked for the first time. */
GPUC_INTERNAL gpuc_cu_route *gpuc_cu_find_route(gpuc_cu_device *device);

/* HIP cannot size a `local` parameter, so a kernel that has one is launched through another, named with this
 * prefix, that takes addresses as `uint`. */
#define GPUC_CU_WRAPPER "gpuc_with_locals_"

#endif

/* ==== backends/cuda/library.h ==== */
/* Finds a vendor's library and loads one of the tables in api.h from it. */
#ifndef GPUC_CUDA_LIBRARY_H
#define GPUC_CUDA_LIBRARY_H

/* Adds each place where `file` may be: the system's search path, beside `neighbour` if that is not NULL, and
 * the toolkit's folders. */
GPUC_INTERNAL void gpuc_cu_add_places(gpuc_names *places, bool hip, const char *file,
                                      gpuc_function neighbour);

/* NULL if it cannot be loaded or lacks a function, with a line about that in `tried`. `names` has one for
 * each function in `calls`; those that are empty or among the `optional` words may be missing. */
GPUC_INTERNAL void *gpuc_cu_load_library(const char *path, const char *const *names, const char *optional,
                                         void *calls, size_t size, gpuc_text *tried);

/* Appends the folder of the library that holds the function, with a slash after it. */
GPUC_INTERNAL bool gpuc_cu_library_folder(gpuc_function function, gpuc_text *folder);

#endif

/* ==== src/compile/options.h ==== */
/* A kernel compiler's options, as words. */
#ifndef GPUC_COMPILE_OPTIONS_H
#define GPUC_COMPILE_OPTIONS_H

/* Adds the words of `options`. White space parts them, except between double quotes, which are dropped.
 * Inside quotes or out, \" is a quote that is kept. False if a quote is left open. */
GPUC_INTERNAL bool gpuc_split_options(const char *options, gpuc_names *words);
/* Adds a copy of one word. */
GPUC_INTERNAL void gpuc_add_word(gpuc_names *words, const char *word);

#endif

/* ==== src/os/system.h ==== */
/* Libraries, the environment, the clock and the one lock. */
#ifndef GPUC_OS_SYSTEM_H
#define GPUC_OS_SYSTEM_H

/* Picks between two values, such as a library's file names. */
#ifdef _WIN32
#define GPUC_OS_PICK(on_unix, on_windows) on_windows
#else
#define GPUC_OS_PICK(on_unix, on_windows) on_unix
#endif

/* Binds locally. NULL on failure, with the system's reason added to `why`. Libraries stay loaded, since
 * drivers leave threads and exit handlers behind. */
GPUC_INTERNAL void *gpuc_os_library(const char *name, gpuc_text *why);
/* NULL if the library lacks it. */
GPUC_INTERNAL gpuc_function gpuc_os_symbol(void *library, const char *name);
/* The file of the library that holds a function, or NULL. */
GPUC_INTERNAL const char *gpuc_os_library_file(gpuc_function function);

/* A NULL value removes the variable. */
GPUC_INTERNAL void gpuc_os_set_variable(const char *name, const char *value);

/* Never goes back; its zero is arbitrary. */
GPUC_INTERNAL int64_t gpuc_os_nanoseconds(void);

/* Serialises the threads of a test. Not recursive. */
GPUC_INTERNAL void gpuc_os_lock(void);
GPUC_INTERNAL void gpuc_os_unlock(void);
/* By any thread. */
GPUC_INTERNAL bool gpuc_os_is_locked(void);

#endif

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gpuc_comgr_calls calls;
    const int *steps;
    gpuc_text target;
} gpuc_comgr;

/* After a call fails, the later ones are left out. */
typedef struct {
    const gpuc_comgr_calls *calls;
    gpuc_status status;
    gpuc_log *log;
} gpuc_comgr_job;

static void gpuc_comgr_check(gpuc_comgr_job *job, const char *call, int result)
{
    if (result == 0) return;
    job->log->print(job->log, "%s: error %d\n", call, result);
    job->status = GPUC_BROKEN;
}
#define GPUC_COMGR_ALWAYS(job, field, arguments) \
    gpuc_comgr_check(job, GPUC_CU_NAME(*(job)->calls, field), (job)->calls->field arguments)
#define GPUC_COMGR(job, field, arguments) ((job)->status ? (void)0 : GPUC_COMGR_ALWAYS(job, field, arguments))

static void gpuc_comgr_take(gpuc_comgr_job *job, gpuc_comgr_handle set, int kind, gpuc_text *text)
{
    gpuc_comgr_handle data = {0};
    size_t size = 0;
    GPUC_COMGR(job, take_from_set, (set, kind, 0, &data));
    GPUC_COMGR(job, get_data, (data, &size, NULL));
    char *bytes = GPUC_NEW(char, size + 1);
    GPUC_COMGR(job, get_data, (data, &size, bytes));
    gpuc_text_append(text, bytes, size);
    free(bytes);
    if (data.handle) GPUC_COMGR_ALWAYS(job, release_data, (data));
}

/* Replaces `set` with the step's results. */
static void gpuc_comgr_step(gpuc_comgr_job *job, int step, gpuc_comgr_handle action, gpuc_comgr_handle *set)
{
    gpuc_comgr_handle results = {0};
    GPUC_COMGR(job, create_set, (&results));
    if (job->status) return;
    const int result = job->calls->act(step, action, *set, results);
    if (result == GPUC_COMGR_ERROR) {
        gpuc_text errors = GPUC_ZEROED;
        gpuc_comgr_take(job, results, GPUC_COMGR_LOG, &errors);
        job->log->print(job->log, "%s", errors.data);
        gpuc_text_free(&errors);
        if (!job->status) job->status = GPUC_REJECTED;
    } else {
        gpuc_comgr_check(job, GPUC_CU_NAME(*job->calls, act), result);
    }
    GPUC_COMGR_ALWAYS(job, destroy_set, (*set));
    *set = results;
}

static gpuc_status gpuc_comgr_build(const gpuc_comgr *comgr, const gpuc_text *source,
                                    const gpuc_names *options, gpuc_text *code, gpuc_log *log)
{
    gpuc_comgr_job job = {&comgr->calls, GPUC_OK, log};
    gpuc_comgr_handle data = {0}, set = {0}, action = {0};
    const char *standard = gpuc_cu_find_option(options, "-cl-std=");
    const bool old = standard && strstr(standard, "1.");
    GPUC_COMGR(&job, create_data, (GPUC_COMGR_SOURCE, &data));
    GPUC_COMGR(&job, set_data, (data, source->size, source->data));
    GPUC_COMGR(&job, name_data, (data, "kernels.cl"));
    GPUC_COMGR(&job, create_set, (&set));
    GPUC_COMGR(&job, add_to_set, (set, data));
    GPUC_COMGR(&job, create_action, (&action));
    GPUC_COMGR(&job, set_target, (action, comgr->target.data));
    GPUC_COMGR(&job, set_language, (action, old ? GPUC_COMGR_OPENCL_1_2 : GPUC_COMGR_OPENCL_2_0));
    GPUC_COMGR(&job, set_logging, (action, true));
    for (size_t i = 0; i < 4; i++) {
        /* The first option is the level of optimisation, which generating code takes too. */
        const size_t count = i == 0 ? options->count : i == 2;
        GPUC_COMGR(&job, set_options, (action, (const char *const *)options->items, count));
        gpuc_comgr_step(&job, comgr->steps[i], action, &set);
    }
    gpuc_text_truncate(code, 0);
    gpuc_comgr_take(&job, set, GPUC_COMGR_EXECUTABLE, code);
    if (action.handle) GPUC_COMGR_ALWAYS(&job, destroy_action, (action));
    if (set.handle) GPUC_COMGR_ALWAYS(&job, destroy_set, (set));
    if (data.handle) GPUC_COMGR_ALWAYS(&job, release_data, (data));
    return job.status;
}

/* ROCm's runtime gives every `local` parameter four bytes when HIP launches the kernel, whatever is passed.
 */
static void gpuc_comgr_put_wrapper(gpuc_text *source, const gpuc_cu_entry *entry)
{
    const uint64_t *group = entry->required_group;
    gpuc_text call = GPUC_ZEROED;
    gpuc_text_put(source, "\n\n__kernel ");
    if (group[0])
        gpuc_text_printf(source,
                         "__attribute__((reqd_work_group_size(%" PRIu64 ", %" PRIu64 ", %" PRIu64 "))) ",
                         group[0], group[1], group[2]);
    gpuc_text_printf(source, "void " GPUC_CU_WRAPPER "%s(", entry->symbol);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const gpuc_parameter *parameter = &entry->parameters.items[i];
        const bool local = parameter->kind == GPUC_PARAMETER_LOCAL;
        const char *type = local ? "uint" : parameter->type ? parameter->type : "?";
        if (parameter->kind == GPUC_PARAMETER_BUFFER)
            type = gpuc_cu_is_constant(entry, i) ? "__constant void *" : "__global void *";
        gpuc_text_printf(source, "%s%s gpuc_%zu", i ? ", " : "", type, i);
        gpuc_text_printf(&call, "%s%sgpuc_%zu", i ? ", " : "", local ? "(__local void *)(size_t)" : "", i);
    }
    gpuc_text_printf(source, ") { %s(%s); }\n", entry->symbol, call.data);
    gpuc_text_free(&call);
}

static bool gpuc_comgr_add_wrappers(gpuc_text *source, const gpuc_text *code)
{
    const size_t size = source->size;
    gpuc_cu_image image = GPUC_ZEROED;
    const bool sound = gpuc_cu_read_image(code, &image);
    for (size_t i = 0; sound && i < image.entries.count; i++) {
        const gpuc_cu_entry *entry = &image.entries.items[i];
        if (gpuc_cu_has_parameter(entry, GPUC_PARAMETER_LOCAL) && !gpuc_cu_takes_images(entry))
            gpuc_comgr_put_wrapper(source, entry);
    }
    gpuc_cu_free_image(&image);
    return source->size > size;
}

static gpuc_status gpuc_cu_compile_by_comgr(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                            gpuc_text *code, gpuc_log *log)
{
    const gpuc_comgr *comgr = (const gpuc_comgr *)device->route->compiler;
    gpuc_text source = GPUC_ZEROED;
    gpuc_names options = GPUC_ZEROED;
    gpuc_split_options("-O3 -cl-kernel-arg-info -cl-uniform-work-group-size -Xclang -finclude-default-header",
                       &options);
    gpuc_cu_put_ranged_source(&source, desc);
    gpuc_status status = gpuc_cu_option_words(desc, &options, log);
    if (!status) status = gpuc_comgr_build(comgr, &source, &options, code, log);
    if (!status && gpuc_comgr_add_wrappers(&source, code) &&
        gpuc_comgr_build(comgr, &source, &options, code, log)) {
        log->print(log, "the source builds, but not the kernels that pass it its local memory\n");
        status = GPUC_BROKEN;
    }
    gpuc_text_free(&source);
    gpuc_names_free(&options);
    return status;
}

gpuc_status gpuc_cu_find_comgr(const gpuc_cu_device *device, gpuc_cu_route *route, gpuc_log *log)
{
    static const char *const names[] = {GPUC_COMGR_CALLS(GPUC_CU_AS_HIP_NAME)};
    static const int steps[][4] = {{GPUC_COMGR_2_STEPS}, {GPUC_COMGR_3_STEPS}};
    const gpuc_cu_driver *driver = device->driver;
    /* The one that this runtime uses itself: version 3 came with ROCm 6.4. */
    const bool third = driver->major * 100 + driver->minor >= 604;
    gpuc_names places = GPUC_ZEROED;
    gpuc_cu_add_places(&places, true,
                       third ? GPUC_OS_PICK("libamd_comgr.so.3", "amd_comgr_3.dll")
                             : GPUC_OS_PICK("libamd_comgr.so.2", "amd_comgr_2.dll"),
                       (gpuc_function)driver->calls.init);
    gpuc_comgr comgr = {GPUC_ZEROED, steps[third], GPUC_ZEROED};
    gpuc_text tried = GPUC_ZEROED;
    bool found = false;
    for (size_t i = 0; i < places.count && !found; i++)
        found = gpuc_cu_load_library(places.items[i], names, "", &comgr.calls, sizeof comgr.calls, &tried) !=
                NULL;
    if (!found) log->print(log, "%s", tried.data);
    gpuc_text_free(&tried);
    gpuc_names_free(&places);
    if (!found) return GPUC_ABSENT;

    gpuc_text_printf(&comgr.target, "amdgcn-amd-amdhsa--%s", device->target);
    route->compile = gpuc_cu_compile_by_comgr;
    route->compiler = memcpy(GPUC_NEW(gpuc_comgr, 1), &comgr, sizeof comgr);
    route->name = "comgr";
    route->extensions =
        GPUC_CU_EXTENSIONS " cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_fp16";
    route->version = 20;
    route->capabilities = GPUC_FP16;
    return GPUC_OK;
}

/* ==== backends/cuda/cuda.c ==== */
/* The two tables, and the slots that are little more than one call. */

/* ==== backends/cuda/program.h ==== */
/* Programs and kernels. A program's module is loaded anew to reset its variables, and replaced to add an
 * instance of a template, so a kernel looks its function up again whenever the module has changed. */
#ifndef GPUC_CUDA_PROGRAM_H
#define GPUC_CUDA_PROGRAM_H


/* ==== backends/cuda/ptx.h ==== */
/* PTX as text: what it declares, and the changes that let CUDA launch what was compiled for OpenCL. */
#ifndef GPUC_CUDA_PTX_H
#define GPUC_CUDA_PTX_H

/* OpenCL C reads what CUDA and HIP do not tell a kernel from this variable: 64-bit words, in the order of
 * the %envreg registers that NVIDIA's OpenCL has them in. A range too large for one grid is launched in
 * parts. */
#define GPUC_CU_RANGE_VARIABLE "gpuc_launch"
typedef struct {
    uint64_t first_group[3]; /* of this part */
    uint64_t first_id[3];    /* of this part, with the range's offset */
    uint64_t groups[3];      /* of the whole range */
    uint64_t dimensions;
} gpuc_cu_range;

/* Where a note on an earlier kernel starts. Notes are comments that keep what PTX has no place for:
 *     parameter KERNEL INDEX NAME TYPE
 *     group KERNEL X Y Z */
#define GPUC_PTX_NOTE "\n//gpuc "

/* False if it is no PTX. */
GPUC_INTERNAL bool gpuc_ptx_read(const char *ptx, gpuc_cu_image *image);

/* Appends the adapted text, in which a `local` pointer parameter is an offset into dynamic shared memory.
 * False, with the reason in `log`, for a use of those or of %envreg that it does not know. */
GPUC_INTERNAL bool gpuc_ptx_adapt(const char *ptx, gpuc_text *adapted, gpuc_log *log);

#endif

typedef struct {
    gpuc_text code;
    gpuc_cu_image image;
    void *handle;
} gpuc_cu_module;

typedef struct gpuc_cu_kernel gpuc_cu_kernel;

typedef struct {
    gpuc_cu_context *context;
    gpuc_language language;
    gpuc_cu_module module;
    GPUC_LIST(void *) retired; /* replaced modules, to which the running test may hold pointers */
    GPUC_LIST(gpuc_cu_kernel *) kernels;
    bool is_changed; /* its variables may not have their initial values */

    /* OpenCL C only */
    void *range_address; /* NULL if no kernel asks for its range */
    gpuc_cu_range range; /* what is there */
    const gpuc_cu_queue *last_queue;

    /* CUDA C++ only */
    char *source, *options, *folder;
    gpuc_names instances; /* the names that the module was compiled with */
    gpuc_names instance_symbols;
    bool is_probed;
} gpuc_cu_program;

struct gpuc_cu_kernel {
    gpuc_cu_program *program;
    char *symbol;
    void *function;
    GPUC_LIST(gpuc_parameter) parameters;
    bool has_parameters;
    size_t static_bytes;
    size_t allowed_dynamic_bytes; /* as last set on `function` */
    gpuc_cache_preference preference;
};

/* Reads the module's code and loads it. The driver's refusal of code that we compiled is its own fault. */
GPUC_INTERNAL gpuc_status gpuc_cu_load_module(const gpuc_cu_program *program, gpuc_cu_module *module,
                                              gpuc_log *log);
/* Frees its memory; the handle is the caller's to unload. */
GPUC_INTERNAL void gpuc_cu_free_module(gpuc_cu_module *module);
/* Finds the range variable and every kernel in the program's present module. */
GPUC_INTERNAL gpuc_status gpuc_cu_bind_program(gpuc_cu_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_bind_kernel(gpuc_cu_kernel *kernel, gpuc_log *log);
/* Builds with no self-test. */
GPUC_INTERNAL gpuc_status gpuc_cu_build_program(gpuc_cu_context *context, const gpuc_program_desc *desc,
                                                void **program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_release_program(gpuc_cu_program *program, gpuc_log *log);
GPUC_INTERNAL void gpuc_cu_release_kernel(gpuc_cu_kernel *kernel);

/* CUDA C++: makes sure that the module has this kernel, with its parameters known, or this variable. `symbol`
 * lasts until the next call. */
GPUC_INTERNAL gpuc_status gpuc_cu_instantiate(gpuc_cu_program *program, const char *name, bool is_kernel,
                                              const char **symbol, gpuc_log *log);

/* GPUC_OK once OpenCL C has been seen to get its ids, offsets and local memory right on this device. */
GPUC_INTERNAL gpuc_status gpuc_cu_prove_route(gpuc_cu_context *context, gpuc_log *log);

/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_cu_reset_program(void *queue, void *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_copy_global(void *queue, void *program, const char *name,
                                              gpuc_direction direction, gpuc_region region, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_create_kernel(void *program, const char *name, void **kernel,
                                                gpuc_kernel_info *info, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_set_cache_preference(void *kernel, gpuc_cache_preference preference,
                                                       gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_launch(void *queue, void *kernel, const gpuc_launch_desc *desc,
                                         gpuc_log *log);

#endif

#include <stdlib.h>
#include <string.h>

static gpuc_status gpuc_cu_open_cuda(const gpuc_driver_desc *desc, void **driver, uint32_t *count,
                                     gpuc_log *log)
{
    return gpuc_cu_open(false, desc, driver, count, log);
}

static gpuc_status gpuc_cu_open_hip(const gpuc_driver_desc *desc, void **driver, uint32_t *count,
                                    gpuc_log *log)
{
    return gpuc_cu_open(true, desc, driver, count, log);
}

static gpuc_status gpuc_cu_describe_features(void *context, gpuc_device_info *info, gpuc_log *log)
{
    const gpuc_cu_route *route = gpuc_cu_find_route(((gpuc_cu_context *)context)->device);
    if (route->status == GPUC_ABSENT) return GPUC_OK;
    if (route->status) {
        log->print(log, "%s", route->problem.data);
        return GPUC_BROKEN;
    }
    info->capabilities |= route->capabilities;
    info->opencl_c_version = route->version;
    info->extensions = route->extensions;
    return GPUC_OK;
}

/* Not a non-blocking one, so that it keeps its order with the default stream of a user's library. */
static gpuc_status gpuc_cu_create_queue(void *context, void **queue, gpuc_log *log)
{
    gpuc_cu_queue made = {((gpuc_cu_context *)context)->driver, NULL};
    if (GPUC_CU_CALL(made.driver, create_stream, (&made.stream, 0), log)) return GPUC_BROKEN;
    *queue = memcpy(GPUC_NEW(gpuc_cu_queue, 1), &made, sizeof made);
    return GPUC_OK;
}

static gpuc_status gpuc_cu_finish(void *queue, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, wait_for_stream, (on->stream), log);
}

static gpuc_status gpuc_cu_finish_context(void *context, gpuc_log *log)
{
    return GPUC_CU_CALL(((gpuc_cu_context *)context)->driver, wait_for_device, (), log);
}

static gpuc_status gpuc_cu_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory,
                                    gpuc_log *log)
{
    const gpuc_cu_driver *driver = ((gpuc_cu_context *)context)->driver;
    int result;
    if (kind == GPUC_MEMORY_DEVICE)
        GPUC_CU_CHECK(driver, allocate, result = driver->calls.allocate(memory, bytes), log);
    else if (kind == GPUC_MEMORY_SHARED)
        GPUC_CU_CHECK(driver, allocate_managed,
                      result = driver->calls.allocate_managed(memory, bytes, GPUC_CU_ATTACH_GLOBAL), log);
    else
        GPUC_CU_CHECK(driver, allocate_pinned, result = driver->calls.allocate_pinned(memory, bytes, 0), log);
    return result == 0 ? GPUC_OK : result == GPUC_CU_OUT_OF_MEMORY ? GPUC_REJECTED : GPUC_BROKEN;
}

static void *gpuc_cu_address(gpuc_region region)
{
    return (char *)region.memory + region.offset;
}

static gpuc_status gpuc_cu_write(void *queue, gpuc_region to, const void *host, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, to_device, (gpuc_cu_address(to), host, to.bytes, on->stream), log);
}

static gpuc_status gpuc_cu_read(void *queue, gpuc_region from, void *host, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, to_host, (host, gpuc_cu_address(from), from.bytes, on->stream), log);
}

static gpuc_status gpuc_cu_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, copy, (gpuc_cu_address(to), gpuc_cu_address(from), to.bytes, on->stream),
                        log);
}

static gpuc_status gpuc_cu_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    return GPUC_CU_CALL(on->driver, fill, (gpuc_cu_address(to), pattern, to.bytes / 4, on->stream), log);
}

static gpuc_status gpuc_cu_build(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log)
{
    gpuc_cu_context *owner = (gpuc_cu_context *)context;
    const gpuc_status status = desc->language == GPUC_OPENCL_C ? gpuc_cu_prove_route(owner, log) : GPUC_OK;
    return status ? status : gpuc_cu_build_program(owner, desc, program, log);
}

static gpuc_status gpuc_cu_release(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log)
{
    const gpuc_cu_context *owner = (const gpuc_cu_context *)context;
    const gpuc_cu_driver *driver = owner->driver;
    gpuc_status status = GPUC_OK;
    switch (kind) {
    case GPUC_HANDLE_MEMORY:
    case GPUC_HANDLE_SHARED_MEMORY: return GPUC_CU_CALL(driver, release, (handle), log);
    case GPUC_HANDLE_STAGING_MEMORY: return GPUC_CU_CALL(driver, release_pinned, (handle), log);
    case GPUC_HANDLE_PROGRAM: return gpuc_cu_release_program((gpuc_cu_program *)handle, log);
    case GPUC_HANDLE_KERNEL: gpuc_cu_release_kernel((gpuc_cu_kernel *)handle); return GPUC_OK;
    case GPUC_HANDLE_QUEUE:
        status = GPUC_CU_CALL(driver, destroy_stream, (((gpuc_cu_queue *)handle)->stream), log);
        break;
    case GPUC_HANDLE_CONTEXT:
        status = owner->primary ? GPUC_CU_CALL(driver, release_primary, (owner->device->handle), log)
                                : GPUC_CU_CALL(driver, destroy_context, (owner->handle), log);
        break;
    default: return GPUC_OK;
    }
    free(handle);
    return status;
}

static void *gpuc_cu_native(gpuc_handle_kind kind, void *handle)
{
    if (kind == GPUC_HANDLE_DEVICE) return (void *)(intptr_t)((gpuc_cu_context *)handle)->device->handle;
    if (kind == GPUC_HANDLE_CONTEXT) return ((gpuc_cu_context *)handle)->handle;
    if (kind == GPUC_HANDLE_QUEUE) return ((gpuc_cu_queue *)handle)->stream;
    if (kind != GPUC_HANDLE_KERNEL) return handle;
    /* The test may launch it, or set its attributes. */
    gpuc_cu_kernel *kernel = (gpuc_cu_kernel *)handle;
    kernel->program->is_changed = true;
    return kernel->function;
}

static gpuc_function gpuc_cu_symbol(void *context, const char *name)
{
    const gpuc_cu_driver *driver = ((gpuc_cu_context *)context)->driver;
    return gpuc_os_symbol(driver->library, name);
}

/* clang-format off */
#define GPUC_CU_BACKEND(name, open)                                                                          \
    {GPUC_BACKEND_VERSION, name, false, NULL, open, gpuc_cu_describe, gpuc_cu_describe_features,             \
     gpuc_cu_create_context, gpuc_cu_activate, gpuc_cu_create_queue, gpuc_cu_finish, gpuc_cu_finish_context, \
     gpuc_cu_allocate, NULL, gpuc_cu_write, gpuc_cu_read, gpuc_cu_copy, gpuc_cu_fill, NULL, NULL, NULL,      \
     gpuc_cu_build, gpuc_cu_reset_program, gpuc_cu_create_kernel, gpuc_cu_copy_global,                       \
     gpuc_cu_set_cache_preference, gpuc_cu_launch, gpuc_cu_release, gpuc_cu_native, gpuc_cu_symbol,          \
     gpuc_cu_error_name}
/* clang-format on */

const gpuc_backend *gpuc_cuda_backend(void)
{
    static const gpuc_backend backend = GPUC_CU_BACKEND("cuda", gpuc_cu_open_cuda);
    return &backend;
}

const gpuc_backend *gpuc_hip_backend(void)
{
    static const gpuc_backend backend = GPUC_CU_BACKEND("hip", gpuc_cu_open_hip);
    return &backend;
}

/* ==== backends/cuda/device.c ==== */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *gpuc_cu_name_of_error(const gpuc_cu_driver *driver, int code)
{
    const char *name = NULL;
    if (!driver->hip) return driver->calls.error_string(code, &name) == 0 ? name : NULL;
    /* The one function that does not return an int. */
    const char *(*get)(int) = (const char *(*)(int))gpuc_os_symbol(driver->library, "hipGetErrorName");
    return get ? get(code) : NULL;
}

const char *gpuc_cu_error_name(void *context, int64_t code)
{
    const gpuc_cu_driver *driver = ((gpuc_cu_context *)context)->driver;
    return code < 0 || code > INT_MAX ? NULL : gpuc_cu_name_of_error(driver, (int)code);
}

gpuc_status gpuc_cu_check(const gpuc_cu_driver *driver, const char *call, int result, gpuc_log *log)
{
    if (result == 0) return GPUC_OK;
    const char *name = gpuc_cu_name_of_error(driver, result);
    log->print(log, "%s: %s (%d)\n", call, name ? name : "error", result);
    return GPUC_BROKEN;
}

static bool gpuc_cu_load_driver(gpuc_cu_driver *driver, const char *library, gpuc_log *log)
{
#define GPUC_CU_DRIVER_ROWS(X) GPUC_CU_CALLS(X) GPUC_CU_CUDA_CALLS(X) GPUC_CU_HIP_CALLS(X)
    static const char *const cuda_names[] = {GPUC_CU_DRIVER_ROWS(GPUC_CU_AS_CUDA_NAME)};
    static const char *const hip_names[] = {GPUC_CU_DRIVER_ROWS(GPUC_CU_AS_HIP_NAME)};
    static const char *const hip_files[] = {GPUC_OS_PICK("libamdhip64.so.7", "amdhip64_7.dll"),
                                            GPUC_OS_PICK("libamdhip64.so.6", "amdhip64_6.dll"),
                                            GPUC_OS_PICK("libamdhip64.so.5", "amdhip64.dll")};
    gpuc_names places = GPUC_ZEROED;
    if (library || !driver->hip)
        gpuc_add_word(&places, library ? library : GPUC_OS_PICK("libcuda.so.1", "nvcuda.dll"));
    for (size_t i = 0; !library && driver->hip && i < GPUC_COUNT_OF(hip_files); i++)
        gpuc_cu_add_places(&places, true, hip_files[i], NULL);

    gpuc_text tried = GPUC_ZEROED;
    for (size_t i = 0; i < places.count && !driver->library; i++)
        driver->library = gpuc_cu_load_library(places.items[i], driver->hip ? hip_names : cuda_names,
                                               "cuFuncGetParamInfo hipGetDevicePropertiesR0600",
                                               &driver->calls, sizeof driver->calls, &tried);
    if (!driver->library) log->print(log, "%s", tried.data);
    gpuc_text_free(&tried);
    gpuc_names_free(&places);
    return driver->library != NULL;
}

static gpuc_status gpuc_cu_start(gpuc_cu_driver *driver, int *count, gpuc_log *log)
{
    int result = driver->calls.init(0), version = 0;
    gpuc_status status = GPUC_CU_CHECK(driver, init, result, log);
    if (!status)
        status = GPUC_CU_CHECK(driver, device_count, result = driver->calls.device_count(count), log);
    /* With no hardware, HIP 5.2 says "invalid device", and the toolkit's libcuda that it is a stub. */
    if (result == GPUC_CU_NO_DEVICE ||
        result == (driver->hip ? GPUC_CU_INVALID_DEVICE : GPUC_CU_STUB_LIBRARY))
        return GPUC_ABSENT;
    if (!status && *count <= 0) {
        log->print(log, "%s found no device\n", GPUC_CU_NAME(driver->calls, device_count));
        return GPUC_ABSENT;
    }
    if (!status) status = GPUC_CU_CALL(driver, version, (&version), log);
    driver->major = version / (driver->hip ? 10000000 : 1000);
    driver->minor = version / (driver->hip ? 100000 : 10) % 100;
    snprintf(driver->version, sizeof driver->version, "%d.%d", driver->major, driver->minor);
    return status;
}

gpuc_status gpuc_cu_open(bool hip, const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                         gpuc_log *log)
{
    gpuc_cu_driver *opened = GPUC_NEW(gpuc_cu_driver, 1);
    int count = 0;
    opened->hip = hip;
    const gpuc_status status =
        gpuc_cu_load_driver(opened, desc->library, log) ? gpuc_cu_start(opened, &count, log) : GPUC_ABSENT;
    if (status) {
        free(opened);
        return status;
    }
    opened->devices = GPUC_NEW(gpuc_cu_device, (size_t)count);
    for (int i = 0; i < count; i++) {
        opened->devices[i].driver = opened;
        opened->devices[i].ordinal = i;
    }
    *driver = opened;
    *device_count = (uint32_t)count;
    return GPUC_OK;
}

static gpuc_status gpuc_cu_find_amd_target(gpuc_cu_device *device, gpuc_log *log)
{
    const gpuc_cu_driver *driver = device->driver;
    uint64_t properties[GPUC_CU_PROPERTIES_BYTES / 8] = GPUC_ZEROED;
    const bool recent = driver->calls.properties_6 != NULL;
    if (recent ? GPUC_CU_CALL(driver, properties_6, (properties, device->ordinal), log)
               : GPUC_CU_CALL(driver, properties_5, (properties, device->ordinal), log))
        return GPUC_BROKEN;
    const char *target = (const char *)properties + (recent ? GPUC_CU_TARGET_AT_6 : GPUC_CU_TARGET_AT_5);
    if (!gpuc_starts_with(target, "gfx")) {
        log->print(log, "hipGetDeviceProperties gave no gfx name for the device\n");
        return GPUC_BROKEN;
    }
    memcpy(device->target, target, sizeof device->target - 1);
    return GPUC_OK;
}

static gpuc_status gpuc_cu_query_device(gpuc_cu_device *device, gpuc_log *log)
{
#define GPUC_CU_AS_NUMBERS(ours, cuda, cuda_name, hip, hip_name) {cuda, hip},
    static const int attributes[][2] = {GPUC_CU_ATTRIBUTES(GPUC_CU_AS_NUMBERS)};
    const gpuc_cu_driver *driver = device->driver;
    int *limits = device->limits;
    if (device->target[0]) return GPUC_OK;
    if (GPUC_CU_CALL(driver, device, (&device->handle, device->ordinal), log) ||
        GPUC_CU_CALL(driver, device_name, (device->name, (int)sizeof device->name - 1, device->handle),
                     log) ||
        GPUC_CU_CALL(driver, device_memory, (&device->memory_bytes, device->handle), log))
        return GPUC_BROKEN;
    for (size_t i = 0; i < GPUC_COUNT_OF(attributes); i++)
        if (GPUC_CU_CALL(driver, device_attribute, (&limits[i], attributes[i][driver->hip], device->handle),
                         log))
            return GPUC_BROKEN;
    limits[GPUC_CU_LOCAL_BYTES] = GPUC_MAX(limits[GPUC_CU_LOCAL_BYTES], limits[GPUC_CU_USUAL_LOCAL_BYTES]);
    if (!driver->hip)
        snprintf(device->target, sizeof device->target, "sm_%d%d", limits[GPUC_CU_MAJOR],
                 limits[GPUC_CU_MINOR]);
    else if (gpuc_cu_find_amd_target(device, log))
        return GPUC_BROKEN;
    snprintf(device->api_version, sizeof device->api_version, "%s %s, %s", driver->hip ? "HIP" : "CUDA",
             driver->version, device->target);
    return GPUC_OK;
}

gpuc_status gpuc_cu_describe(void *driver, uint32_t device, gpuc_device_info *info, gpuc_log *log)
{
    const gpuc_cu_driver *opened = (const gpuc_cu_driver *)driver;
    gpuc_cu_device *found = &opened->devices[device];
    if (gpuc_cu_query_device(found, log)) return GPUC_BROKEN;
    info->name = found->name;
    info->vendor = opened->hip ? "AMD" : "NVIDIA";
    info->platform = opened->hip ? "HIP" : "CUDA";
    info->driver_version = opened->version;
    info->api_version = found->api_version;
    info->kind = GPUC_DEVICE_GPU;
    info->compute_units = (uint32_t)found->limits[GPUC_CU_UNITS];
    info->memory_bytes = info->max_buffer_bytes = found->memory_bytes;
    info->local_memory_bytes = (uint32_t)found->limits[GPUC_CU_LOCAL_BYTES];
    info->max_group_items = (uint32_t)found->limits[GPUC_CU_GROUP_ITEMS];
    for (int i = 0; i < 3; i++)
        info->max_group_size[i] = (uint32_t)found->limits[GPUC_CU_GROUP_X + i];
    info->view_alignment = 256;
    info->capabilities = GPUC_FP64 | GPUC_INT64 | GPUC_INT64_ATOMICS | GPUC_DENORMALS | GPUC_DEVICE_GLOBALS |
                         GPUC_LINEAR_IDS | GPUC_CACHE_PREFERENCE;
    if (found->limits[GPUC_CU_MANAGED]) info->capabilities |= GPUC_SHARED_MEMORY;
    return GPUC_OK;
}

gpuc_status gpuc_cu_create_context(void *driver, uint32_t device, bool primary, void **context, gpuc_log *log)
{
    const gpuc_cu_driver *opened = (const gpuc_cu_driver *)driver;
    gpuc_cu_context made = {opened, &opened->devices[device], NULL, primary || opened->hip};
    if (gpuc_cu_query_device(made.device, log)) return GPUC_BROKEN;
    /* HIP has one context for each device. A new one of CUDA's starts out current, in place of the caller's.
     */
    if (made.primary ? GPUC_CU_CALL(opened, retain_primary, (&made.handle, made.device->handle), log)
                     : GPUC_CU_CALL(opened, create_context, (&made.handle, 0, made.device->handle), log))
        return GPUC_BROKEN;
    if (!made.primary && GPUC_CU_CALL(opened, pop_context, (&made.handle), log)) return GPUC_BROKEN;
    *context = memcpy(GPUC_NEW(gpuc_cu_context, 1), &made, sizeof made);
    return GPUC_OK;
}

gpuc_status gpuc_cu_activate(void *context, gpuc_log *log)
{
    const gpuc_cu_context *wanted = (const gpuc_cu_context *)context;
    const gpuc_cu_driver *driver = wanted->driver;
    return driver->hip ? GPUC_CU_CALL(driver, set_device, (wanted->device->ordinal), log)
                       : GPUC_CU_CALL(driver, set_context, (wanted->handle), log);
}

/* ==== backends/cuda/elf.c ==== */
/* The kernels and variables of a cubin or an AMD code object. The drivers are given no size with the code, so
 * this is also what keeps them from reading past the end of a file that was cut short. */

#include <string.h>

enum {
    GPUC_ELF_AMD = 224,
    GPUC_ELF_SYMBOLS = 2,
    GPUC_ELF_NOTES = 7,
    GPUC_ELF_NO_BITS = 8,
    GPUC_ELF_DYNAMIC_SYMBOLS = 11,
    GPUC_ELF_OBJECT = 1,
    GPUC_ELF_FUNCTION = 2,
    GPUC_ELF_CUDA_OBJECT = 13,
    GPUC_ELF_CUDA_ENTRY = 0x10,
    GPUC_ELF_AMD_METADATA = 32
};

typedef struct {
    uint32_t name, type;
    uint64_t flags, address, offset, size;
    uint32_t link, info;
    uint64_t alignment, entry_size;
} gpuc_elf_section;

typedef struct {
    uint32_t name;
    uint8_t info, other;
    uint16_t section;
    uint64_t value, size;
} gpuc_elf_symbol;

typedef struct {
    uint8_t identity[16];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, segments_at, sections_at;
    uint32_t flags;
    uint16_t size, segment_size, segment_count, section_size, section_count, names;
} gpuc_elf_header;

typedef struct {
    const char *code;
    size_t size;
    gpuc_elf_header header;
} gpuc_elf;

static bool gpuc_elf_holds(const gpuc_elf *elf, uint64_t offset, uint64_t size)
{
    return offset <= elf->size && size <= elf->size - offset;
}

/* Empty if there is none. */
static gpuc_elf_section gpuc_elf_section_at(const gpuc_elf *elf, size_t index)
{
    gpuc_elf_section section = GPUC_ZEROED;
    if (index < elf->header.section_count)
        memcpy(&section, elf->code + elf->header.sections_at + index * sizeof section, sizeof section);
    return section;
}

/* Safe for any offset, since a NUL follows the code. */
static const char *gpuc_elf_string(const gpuc_elf *elf, size_t table, uint32_t offset)
{
    const gpuc_elf_section strings = gpuc_elf_section_at(elf, table);
    return gpuc_elf_holds(elf, strings.offset, offset) ? elf->code + strings.offset + offset : "";
}

static void gpuc_elf_read_symbols(const gpuc_elf *elf, gpuc_elf_section table, gpuc_cu_image *image)
{
    const bool amd = elf->header.machine == GPUC_ELF_AMD;
    gpuc_elf_symbol symbol;
    for (size_t at = 0; at + sizeof symbol <= table.size; at += sizeof symbol) {
        memcpy(&symbol, elf->code + table.offset + at, sizeof symbol);
        const char *name = gpuc_elf_string(elf, table.link, symbol.name);
        const char *home =
            gpuc_elf_string(elf, elf->header.names, gpuc_elf_section_at(elf, symbol.section).name);
        const int type = symbol.info & 15;
        if (!amd && type == GPUC_ELF_FUNCTION && symbol.other & GPUC_ELF_CUDA_ENTRY)
            GPUC_PUSH(gpuc_cu_entry, image->entries)->symbol = gpuc_copy_string(name);
        if ((type != GPUC_ELF_OBJECT && type != GPUC_ELF_CUDA_OBJECT) || gpuc_ends_with(name, ".kd"))
            continue;
        const bool writable = gpuc_starts_with(home, ".nv.global") || gpuc_starts_with(home, ".data") ||
                              gpuc_starts_with(home, ".bss");
        const bool exported = symbol.info >> 4 != 0;
        if (writable || strcmp(home, ".nv.constant3") == 0 || (exported && strcmp(home, ".rodata") == 0))
            gpuc_cu_add_variable(image, name, strlen(name), writable);
    }
}

static bool gpuc_elf_read_notes(const gpuc_elf *elf, gpuc_elf_section notes, gpuc_cu_image *image)
{
    uint32_t note[3]; /* the sizes of its owner's name and of its contents, and its type */
    for (uint64_t at = 0; at + sizeof note <= notes.size;) {
        memcpy(note, elf->code + notes.offset + at, sizeof note);
        const uint64_t contents = at + sizeof note + (note[0] + (uint64_t)3) / 4 * 4;
        if (contents + note[1] > notes.size) return false;
        if (note[2] == GPUC_ELF_AMD_METADATA &&
            !gpuc_cu_read_amd_metadata(elf->code + notes.offset + contents, note[1], image))
            return false;
        at = contents + (note[1] + (uint64_t)3) / 4 * 4;
    }
    return true;
}

bool gpuc_cu_read_elf(const char *code, size_t size, gpuc_cu_image *image)
{
    gpuc_elf elf = GPUC_ZEROED;
    elf.code = code;
    elf.size = size;
    const gpuc_elf_header *header = &elf.header;
    if (size < sizeof *header) return false;
    memcpy(&elf.header, code, sizeof *header);
    if (header->section_size != sizeof(gpuc_elf_section) ||
        !gpuc_elf_holds(&elf, header->sections_at, (uint64_t)header->section_count * header->section_size) ||
        !gpuc_elf_holds(&elf, header->segments_at, (uint64_t)header->segment_count * header->segment_size))
        return false;

    gpuc_elf_section symbols = GPUC_ZEROED;
    for (size_t i = 0; i < header->section_count; i++) {
        const gpuc_elf_section section = gpuc_elf_section_at(&elf, i);
        /* A cubin has types of its own for memory that takes no room in the file. */
        if (section.type == GPUC_ELF_NO_BITS || section.type > GPUC_ELF_DYNAMIC_SYMBOLS) continue;
        if (!gpuc_elf_holds(&elf, section.offset, section.size)) return false;
        if (section.type == GPUC_ELF_SYMBOLS || (section.type == GPUC_ELF_DYNAMIC_SYMBOLS && !symbols.size))
            symbols = section;
        if (section.type == GPUC_ELF_NOTES && header->machine == GPUC_ELF_AMD &&
            !gpuc_elf_read_notes(&elf, section, image))
            return false;
    }
    gpuc_elf_read_symbols(&elf, symbols, image);
    return true;
}

/* ==== backends/cuda/image.c ==== */

#include <stdlib.h>
#include <string.h>

bool gpuc_cu_read_image(const gpuc_text *code, gpuc_cu_image *image)
{
    const char *start = gpuc_text_string(code);
    /* hipcc --genco bundles one code object for each target, all with the same contents. */
    const size_t search = gpuc_starts_with(start, "__CLANG_OFFLOAD_BUNDLE__") ? code->size : 1;
    for (size_t at = 0; at < search; at++)
        if (gpuc_starts_with(start + at, "\177ELF"))
            return gpuc_cu_read_elf(start + at, code->size - at, image);
    /* A compressed bundle, or NVIDIA's fatbin. */
    if (gpuc_starts_with(start, "CCOB") || gpuc_starts_with(start, "\x50\xed\x55\xba"))
        return image->is_opaque = image->is_writable = true;
    return gpuc_ptx_read(start, image);
}

void gpuc_cu_free_image(gpuc_cu_image *image)
{
    for (size_t i = 0; i < image->entries.count; i++) {
        free(image->entries.items[i].symbol);
        free(image->entries.items[i].parameters.items);
    }
    free(image->entries.items);
    gpuc_names_free(&image->variables);
    gpuc_names_free(&image->imports);
    gpuc_names_free(&image->strings);
    memset(image, 0, sizeof *image);
}

gpuc_cu_entry *gpuc_cu_find_entry(const gpuc_cu_image *image, const char *symbol)
{
    for (size_t i = 0; i < image->entries.count; i++)
        if (strcmp(image->entries.items[i].symbol, symbol) == 0) return &image->entries.items[i];
    return NULL;
}

bool gpuc_cu_has_parameter(const gpuc_cu_entry *entry, gpuc_parameter_kind kind)
{
    for (size_t i = 0; i < entry->parameters.count; i++)
        if (entry->parameters.items[i].kind == kind) return true;
    return false;
}

bool gpuc_cu_takes_images(const gpuc_cu_entry *entry)
{
    return gpuc_cu_has_parameter(entry, GPUC_PARAMETER_IMAGE) ||
           gpuc_cu_has_parameter(entry, GPUC_PARAMETER_SAMPLER);
}

bool gpuc_cu_is_constant(const gpuc_cu_entry *entry, size_t parameter)
{
    return parameter / 64 < GPUC_COUNT_OF(entry->constant_pointers) &&
           entry->constant_pointers[parameter / 64] >> parameter % 64 & 1;
}

void gpuc_cu_add_variable(gpuc_cu_image *image, const char *symbol, size_t size, bool writable)
{
    /* String literals, and the tables and marks that compilers and we add. */
    static const char *const made_up[] = {".",       "$",      "_$",       "__cudart",      "__hip",
                                          "__oclc_", "__ockl", "__const.", "_ZL20__amdgcn", "gpuc_launch"};
    for (size_t i = 0; i < GPUC_COUNT_OF(made_up); i++)
        if (gpuc_starts_with(symbol, made_up[i])) return;
    *GPUC_PUSH(char *, image->variables) = gpuc_copy_bytes(symbol, size);
    image->is_writable |= writable;
}

const char *gpuc_cu_keep_string(gpuc_cu_image *image, const char *bytes, size_t size)
{
    return *GPUC_PUSH(char *, image->strings) = gpuc_copy_bytes(bytes, size);
}

void gpuc_cu_mark_constant(gpuc_cu_entry *entry, size_t parameter)
{
    if (parameter / 64 < GPUC_COUNT_OF(entry->constant_pointers))
        entry->constant_pointers[parameter / 64] |= (uint64_t)1 << parameter % 64;
}

bool gpuc_cu_source_name(const char *symbol, gpuc_text *name)
{
    const size_t start = name->size;
    const bool mangled = gpuc_starts_with(symbol, "_Z"), nested = gpuc_starts_with(symbol, "_ZN");
    const char *at = mangled ? symbol + 2 + nested : "";
    do {
        if (*at == 'L') at++;
        char *word;
        const size_t size = *at >= '1' && *at <= '9' ? strtoul(at, &word, 10) : 0;
        if (size == 0 || size > strlen(word)) break;
        at = word + size;
        /* The source has no name for an unnamed namespace, or for the one that NVRTC puts statics in. */
        if (gpuc_starts_with(word, "_GLOBAL__N") || gpuc_starts_with(word, "_INTERNAL_")) continue;
        if (name->size > start) gpuc_text_put(name, "::");
        gpuc_text_append(name, word, size);
    } while (nested);
    if (name->size > start) return nested ? *at == 'E' : *at != 'I';
    gpuc_text_put(name, symbol);
    return !mangled;
}

bool gpuc_cu_is_named(const char *symbol, const char *name)
{
    gpuc_text plain = GPUC_ZEROED;
    if (gpuc_starts_with(name, "::")) name += 2;
    const bool same =
        strcmp(symbol, name) == 0 || (gpuc_cu_source_name(symbol, &plain) && strcmp(plain.data, name) == 0);
    gpuc_text_free(&plain);
    return same;
}

/* ==== backends/cuda/instances.c ==== */
/* CUDA C++ is compiled again when a test names a kernel: with probes, to learn its parameters, and with the
 * name, in case it is an instance of a template that the module lacks. */

/* ==== src/base/log.h ==== */
/* A gpuc_log that collects into text. */
#ifndef GPUC_BASE_LOG_H
#define GPUC_BASE_LOG_H

typedef struct {
    gpuc_log log; /* first, so that `print` can find the text */
    gpuc_text text;
} gpuc_text_log;

/* Empty. Free its text when done. */
GPUC_INTERNAL gpuc_text_log gpuc_new_text_log(void);

#endif

#include <stdlib.h>
#include <string.h>

typedef struct {
    void *from, *to;
    size_t size;
} gpuc_cu_move;
typedef GPUC_LIST(gpuc_cu_move) gpuc_cu_moves;

static gpuc_status gpuc_cu_plan_moves(const gpuc_cu_program *program, void *to, gpuc_cu_moves *moves,
                                      gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    const gpuc_names *variables = &program->module.image.variables;
    for (size_t i = 0; i < variables->count; i++) {
        gpuc_cu_move *move = GPUC_PUSH(gpuc_cu_move, *moves);
        size_t size = 0;
        int result =
            driver->calls.variable(&move->from, &move->size, program->module.handle, variables->items[i]);
        if (result == 0) result = driver->calls.variable(&move->to, &size, to, variables->items[i]);
        if (result != 0 && result != GPUC_CU_NOT_FOUND) return GPUC_CU_CHECK(driver, variable, result, log);
        if (result == 0 && size == move->size) continue;
        log->print(
            log, "the value of %s would be lost: name each instance of a template before the first launch\n",
            variables->items[i]);
        return GPUC_REJECTED;
    }
    return GPUC_OK;
}

/* A variable that points into another must point into that one's successor. */
static void gpuc_cu_relocate(char *bytes, size_t size, const gpuc_cu_moves *moves)
{
    for (size_t at = 0; at + sizeof(uintptr_t) <= size; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, bytes + at, sizeof word);
        for (size_t i = 0; i < moves->count; i++) {
            const uintptr_t offset = word - (uintptr_t)moves->items[i].from;
            const uintptr_t moved = (uintptr_t)moves->items[i].to + offset;
            if (offset < moves->items[i].size) memcpy(bytes + at, &moved, sizeof moved);
        }
    }
}

static gpuc_status gpuc_cu_move_variables(const gpuc_cu_program *program, void *to, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    gpuc_cu_moves moves = GPUC_ZEROED;
    gpuc_status status = gpuc_cu_plan_moves(program, to, &moves, log);
    if (!status) status = GPUC_CU_CALL(driver, wait_for_device, (), log);
    for (size_t i = 0; i < moves.count && !status; i++) {
        const gpuc_cu_move *move = &moves.items[i];
        char *bytes = GPUC_NEW(char, move->size + 1);
        status = GPUC_CU_CALL(driver, to_host, (bytes, move->from, move->size, NULL), log);
        if (!status) status = GPUC_CU_CALL(driver, wait_for_device, (), log);
        gpuc_cu_relocate(bytes, move->size, &moves);
        if (!status) status = GPUC_CU_CALL(driver, to_device, (move->to, bytes, move->size, NULL), log);
        if (!status) status = GPUC_CU_CALL(driver, wait_for_device, (), log);
        free(bytes);
    }
    free(moves.items);
    return status;
}

/* On success the two modules have changed places. */
static gpuc_status gpuc_cu_replace_module(gpuc_cu_program *program, gpuc_cu_module *next, gpuc_log *log)
{
    gpuc_status status = gpuc_cu_load_module(program, next, log);
    if (status) return status;
    if (program->is_changed) status = gpuc_cu_move_variables(program, next->handle, log);
    *GPUC_PUSH(void *, program->retired) = status ? next->handle : program->module.handle;
    if (status) return status;

    const gpuc_cu_module last = program->module;
    for (size_t i = 0; i < last.image.entries.count; i++) {
        gpuc_cu_entry *known = &last.image.entries.items[i],
                      *entry = gpuc_cu_find_entry(&next->image, known->symbol);
        if (!entry || !known->is_probed || entry->is_probed) continue;
        const gpuc_cu_entry unprobed = *entry;
        *entry = *known;
        *known = unprobed;
    }
    program->module = *next;
    *next = last;
    return gpuc_cu_bind_program(program, log);
}

/* Compiles the source with the program's instances and a probe for each of `kernels`. */
static gpuc_status gpuc_cu_recompile(gpuc_cu_program *program, const gpuc_names *kernels,
                                     gpuc_cu_module *module, gpuc_names *symbols, gpuc_log *log)
{
    gpuc_text source = GPUC_ZEROED;
    gpuc_text_put(&source, program->source);
    for (size_t i = 0; i < kernels->count; i++)
        gpuc_cu_add_probe(&source, i, kernels->items[i]);
    const gpuc_program_desc desc = {GPUC_CUDA_CPP, source.data, source.size, program->options,
                                    program->folder};
    gpuc_status status = gpuc_cu_compile_cpp(program->context->device, &desc, &program->instances, symbols,
                                             &module->code, log);
    if (!status && !gpuc_cu_read_image(&module->code, &module->image)) {
        log->print(log, "the compiler's output is damaged\n");
        status = GPUC_BROKEN;
    }
    gpuc_text_free(&source);
    return status;
}

/* One compile serves all kernels with a plain name. An overloaded one spoils it, and then each gets its own.
 */
static gpuc_status gpuc_cu_probe_all(gpuc_cu_program *program, gpuc_log *log)
{
    const gpuc_cu_image *image = &program->module.image;
    gpuc_names kernels = GPUC_ZEROED, symbols = GPUC_ZEROED;
    GPUC_LIST(gpuc_cu_entry *) entries = GPUC_ZEROED;
    for (size_t i = 0; i < image->entries.count; i++) {
        gpuc_text name = GPUC_ZEROED;
        if (gpuc_cu_source_name(image->entries.items[i].symbol, &name)) {
            gpuc_add_word(&kernels, name.data);
            *GPUC_PUSH(gpuc_cu_entry *, entries) = &image->entries.items[i];
        }
        gpuc_text_free(&name);
    }
    gpuc_cu_module probed = GPUC_ZEROED;
    gpuc_text_log errors = gpuc_new_text_log();
    const gpuc_status status = gpuc_cu_recompile(program, &kernels, &probed, &symbols, &errors.log);
    for (size_t i = 0; i < entries.count && !status; i++)
        gpuc_cu_read_probe(&probed.image, i, entries.items[i]);
    if (status == GPUC_BROKEN) log->print(log, "%s", errors.text.data);
    program->is_probed = true;
    gpuc_text_free(&errors.text);
    gpuc_cu_free_module(&probed);
    gpuc_names_free(&kernels);
    gpuc_names_free(&symbols);
    free(entries.items);
    return status == GPUC_BROKEN ? status : GPUC_OK;
}

/* hipRTC 5.2 finds a symbol only if the name is spelled as its demangler would: not for put<unsigned>. */
static const char *gpuc_cu_guess_symbol(const gpuc_cu_image *before, const gpuc_cu_image *after,
                                        const char *name)
{
    const char *added = "";
    size_t count = 0;
    for (size_t i = 0; i < after->entries.count; i++) {
        const char *symbol = after->entries.items[i].symbol;
        if (gpuc_cu_is_named(symbol, name)) return symbol;
        if (strstr(symbol, "gpuc_probe") || gpuc_cu_find_entry(before, symbol)) continue;
        added = symbol;
        count++;
    }
    return count == 1 ? added : "";
}

static gpuc_status gpuc_cu_add_instance(gpuc_cu_program *program, const char *name, bool is_kernel,
                                        gpuc_log *log)
{
    gpuc_names kernels = GPUC_ZEROED, symbols = GPUC_ZEROED;
    gpuc_cu_module next = GPUC_ZEROED;
    if (is_kernel) gpuc_add_word(&kernels, name);
    gpuc_status status = gpuc_cu_recompile(program, &kernels, &next, &symbols, log);
    const char *found = status ? "" : symbols.items[symbols.count - 1];
    if (is_kernel && !*found) found = gpuc_cu_guess_symbol(&program->module.image, &next.image, name);
    char *symbol = gpuc_copy_string(found);
    gpuc_cu_entry *loaded = gpuc_cu_find_entry(&program->module.image, symbol);
    gpuc_cu_entry *entry = loaded ? loaded : gpuc_cu_find_entry(&next.image, symbol);
    if (!status && (!*symbol || (is_kernel && (!entry || !gpuc_cu_read_probe(&next.image, 0, entry))))) {
        log->print(log, "the compiler gave no symbol for %s\n", name);
        status = GPUC_REJECTED;
    }
    if (!status && !loaded) status = gpuc_cu_replace_module(program, &next, log);
    if (!status) gpuc_add_word(&program->instance_symbols, symbol);
    free(symbol);
    gpuc_cu_free_module(&next);
    gpuc_names_free(&kernels);
    gpuc_names_free(&symbols);
    return status;
}

gpuc_status gpuc_cu_instantiate(gpuc_cu_program *program, const char *name, bool is_kernel,
                                const char **symbol, gpuc_log *log)
{
    const gpuc_cu_image *image = &program->module.image;
    for (size_t i = 0; is_kernel && i < image->entries.count; i++) {
        if (!gpuc_cu_is_named(image->entries.items[i].symbol, name)) continue;
        if (!program->is_probed && gpuc_cu_probe_all(program, log)) return GPUC_BROKEN;
        *symbol = image->entries.items[i].symbol;
        if (image->entries.items[i].is_probed) return GPUC_OK;
    }

    gpuc_names *instances = &program->instances;
    gpuc_text expression = GPUC_ZEROED;
    gpuc_text_printf(&expression, "%s%s", is_kernel ? "" : "&", name);
    size_t index = 0;
    while (index < instances->count && strcmp(instances->items[index], expression.data) != 0)
        index++;
    gpuc_status status = GPUC_OK;
    if (index == instances->count) {
        gpuc_add_word(instances, expression.data);
        status = gpuc_cu_add_instance(program, name, is_kernel, log);
        if (status) free(instances->items[--instances->count]);
    }
    gpuc_text_free(&expression);
    if (!status) *symbol = program->instance_symbols.items[index];
    return status;
}

/* ==== backends/cuda/kernel.c ==== */

#include <stdlib.h>
#include <string.h>

gpuc_status gpuc_cu_set_cache_preference(void *kernel, gpuc_cache_preference preference, gpuc_log *log)
{
    gpuc_cu_kernel *chosen = (gpuc_cu_kernel *)kernel;
    chosen->preference = preference;
    return GPUC_CU_CALL(chosen->program->context->driver, prefer_cache, (chosen->function, (int)preference),
                        log);
}

gpuc_status gpuc_cu_bind_kernel(gpuc_cu_kernel *kernel, gpuc_log *log)
{
    const gpuc_cu_driver *driver = kernel->program->context->driver;
    const int result =
        driver->calls.function(&kernel->function, kernel->program->module.handle, kernel->symbol);
    kernel->allowed_dynamic_bytes = 0;
    if (GPUC_CU_CHECK(driver, function, result, log))
        return result == GPUC_CU_NOT_FOUND ? GPUC_REJECTED : GPUC_BROKEN;
    return kernel->preference ? gpuc_cu_set_cache_preference(kernel, kernel->preference, log) : GPUC_OK;
}

void gpuc_cu_release_kernel(gpuc_cu_kernel *kernel)
{
    gpuc_cu_program *program = kernel->program;
    for (size_t i = 0; i < program->kernels.count; i++)
        if (program->kernels.items[i] == kernel)
            program->kernels.items[i] = program->kernels.items[--program->kernels.count];
    free(kernel->parameters.items);
    free(kernel->symbol);
    free(kernel);
}

static void gpuc_cu_list_kernels(const gpuc_cu_image *image, const char *wanted, gpuc_log *log)
{
    gpuc_text names = GPUC_ZEROED;
    for (size_t i = 0; i < image->entries.count; i++) {
        const char *symbol = image->entries.items[i].symbol;
        if (strstr(symbol, "gpuc_probe") || gpuc_starts_with(symbol, GPUC_CU_WRAPPER)) continue;
        gpuc_text_put(&names, names.size ? ", " : "");
        if (!gpuc_cu_source_name(symbol, &names)) gpuc_text_printf(&names, "<...> (%s)", symbol);
    }
    log->print(log, "%s does not name one kernel; the program has %s\n", wanted,
               names.size ? names.data : "none");
    gpuc_text_free(&names);
}

/* `entry` stays NULL for code that only the driver can read. */
static gpuc_status gpuc_cu_choose_entry(gpuc_cu_program *program, const char *name,
                                        const gpuc_cu_entry **entry, gpuc_log *log)
{
    const gpuc_cu_image *image = &program->module.image;
    gpuc_status status = GPUC_OK;
    if (program->language == GPUC_CUDA_CPP) {
        const char *symbol = NULL;
        status = gpuc_cu_instantiate(program, name, true, &symbol, log);
        if (!status) *entry = gpuc_cu_find_entry(image, symbol);
    } else if (!image->is_opaque) {
        size_t count = 0;
        for (size_t i = 0; i < image->entries.count; i++)
            if (gpuc_cu_is_named(image->entries.items[i].symbol, name) && count++ == 0)
                *entry = &image->entries.items[i];
        if (count != 1) status = GPUC_REJECTED;
    }
    if (status == GPUC_REJECTED) gpuc_cu_list_kernels(image, name, log);
    return status;
}

/* From CUDA 12.4 on, the driver tells a cubin's sizes. It ends the list with "invalid value". */
static gpuc_status gpuc_cu_ask_parameters(gpuc_cu_kernel *kernel, gpuc_log *log)
{
    const gpuc_cu_driver *driver = kernel->program->context->driver;
    kernel->has_parameters = driver->calls.parameter_info != NULL;
    for (size_t offset, size; kernel->has_parameters;) {
        const int result =
            driver->calls.parameter_info(kernel->function, kernel->parameters.count, &offset, &size);
        if (result == GPUC_CU_INVALID_VALUE) break;
        if (GPUC_CU_CHECK(driver, parameter_info, result, log)) return GPUC_BROKEN;
        GPUC_PUSH(gpuc_parameter, kernel->parameters)->size = size;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_cu_describe_kernel(gpuc_cu_kernel *kernel, const gpuc_cu_entry *entry,
                                           gpuc_kernel_info *info, gpuc_log *log)
{
    static const int attributes[] = {GPUC_CU_FUNCTION_GROUP_ITEMS, GPUC_CU_FUNCTION_LOCAL_BYTES,
                                     GPUC_CU_FUNCTION_PRIVATE_BYTES, GPUC_CU_FUNCTION_REGISTERS};
    static const gpuc_parameter none = GPUC_ZEROED;
    const gpuc_cu_context *context = kernel->program->context;
    int values[GPUC_COUNT_OF(attributes)];
    for (size_t i = 0; i < GPUC_COUNT_OF(attributes); i++)
        if (GPUC_CU_CALL(context->driver, function_attribute, (&values[i], attributes[i], kernel->function),
                         log))
            return GPUC_BROKEN;
    kernel->has_parameters = entry && entry->has_parameters;
    for (size_t i = 0; entry && i < entry->parameters.count; i++)
        *GPUC_PUSH(gpuc_parameter, kernel->parameters) = entry->parameters.items[i];
    if (!kernel->has_parameters && gpuc_cu_ask_parameters(kernel, log)) return GPUC_BROKEN;

    info->parameter_count = kernel->parameters.count;
    if (kernel->has_parameters)
        info->parameters = kernel->parameters.count ? kernel->parameters.items : &none;
    if (entry) memcpy(info->required_group, entry->required_group, sizeof info->required_group);
    info->max_group_items = (uint32_t)values[0];
    info->local_bytes = kernel->static_bytes = (uint32_t)values[1];
    info->private_bytes = (uint32_t)values[2];
    info->registers = (uint32_t)values[3];
    info->group_multiple = (uint32_t)context->device->limits[GPUC_CU_WARP];
    return GPUC_OK;
}

gpuc_status gpuc_cu_create_kernel(void *program, const char *name, void **kernel, gpuc_kernel_info *info,
                                  gpuc_log *log)
{
    gpuc_cu_program *owner = (gpuc_cu_program *)program;
    const gpuc_cu_entry *entry = NULL;
    gpuc_status status = gpuc_cu_choose_entry(owner, name, &entry, log);
    if (status) return status;
    const bool has_locals = entry && gpuc_cu_has_parameter(entry, GPUC_PARAMETER_LOCAL);
    if ((entry && gpuc_cu_takes_images(entry)) || (has_locals && owner->language != GPUC_OPENCL_C)) {
        log->print(log, "%s takes images, samplers or a binary's local memory, which only OpenCL can pass\n",
                   name);
        return GPUC_ABSENT;
    }

    gpuc_text symbol = GPUC_ZEROED;
    gpuc_text_printf(&symbol, "%s%s", has_locals && owner->context->driver->hip ? GPUC_CU_WRAPPER : "",
                     entry ? entry->symbol : name);
    gpuc_cu_kernel *made = *GPUC_PUSH(gpuc_cu_kernel *, owner->kernels) = GPUC_NEW(gpuc_cu_kernel, 1);
    made->program = owner;
    made->symbol = symbol.data;
    status = gpuc_cu_bind_kernel(made, log);
    if (!status) status = gpuc_cu_describe_kernel(made, entry, info, log);
    if (status)
        gpuc_cu_release_kernel(made);
    else
        *kernel = made;
    return status;
}

/* ==== backends/cuda/launch.c ==== */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Of a `local` parameter: enough for a long16. */
enum { GPUC_CU_LOCAL_ALIGNMENT = 128 };

typedef struct {
    const gpuc_cu_queue *queue;
    gpuc_cu_kernel *kernel;
    const gpuc_launch_desc *desc;
    void **arguments;
    size_t dynamic_bytes;
    uint64_t most_groups[3]; /* in one grid */
    gpuc_cu_range range;
} gpuc_cu_launch_plan;

/* `words` holds what the arguments point to. Hosts are little-endian, so one can stand for a `uint` too. */
static gpuc_status gpuc_cu_place_arguments(gpuc_cu_launch_plan *plan, uint64_t *words, gpuc_log *log)
{
    const gpuc_cu_kernel *kernel = plan->kernel;
    const gpuc_cu_device *device = kernel->program->context->device;
    const bool opencl = kernel->program->language == GPUC_OPENCL_C;
    const size_t limit = (size_t)device->limits[GPUC_CU_LOCAL_BYTES];
    /* On HIP it is an address, and dynamic memory follows the kernel's own. Adapted PTX takes an offset. */
    const size_t start = device->driver->hip ? kernel->static_bytes : 0;
    for (size_t i = 0; i < plan->desc->argument_count; i++) {
        const gpuc_launch_argument *argument = &plan->desc->arguments[i];
        words[i] = (uintptr_t)argument->handle;
        plan->arguments[i] =
            argument->passing == GPUC_PASS_VALUE ? (void *)(uintptr_t)argument->value : &words[i];
        if (argument->passing != GPUC_PASS_LOCAL) continue;
        if (!opencl && i + 1 < plan->desc->argument_count) {
            log->print(log,
                       "gpuc_local must come last, where it sizes the kernel's extern __shared__ array\n");
            return GPUC_REJECTED;
        }
        if (opencl) plan->dynamic_bytes += (0 - start - plan->dynamic_bytes) % GPUC_CU_LOCAL_ALIGNMENT;
        words[i] = start + plan->dynamic_bytes;
        plan->dynamic_bytes += GPUC_MIN(argument->size, limit + 1);
        if (kernel->static_bytes + plan->dynamic_bytes <= limit) continue;
        log->print(log, "with %zu bytes more, the kernel needs more local memory than the device's %zu\n",
                   argument->size, limit);
        return GPUC_REJECTED;
    }
    return GPUC_OK;
}

/* Past 48 KiB, CUDA wants to be asked first. */
static gpuc_status gpuc_cu_allow_dynamic_bytes(gpuc_cu_kernel *kernel, size_t bytes, gpuc_log *log)
{
    const gpuc_cu_device *device = kernel->program->context->device;
    if (bytes <= kernel->allowed_dynamic_bytes ||
        kernel->static_bytes + bytes <= (size_t)device->limits[GPUC_CU_USUAL_LOCAL_BYTES])
        return GPUC_OK;
    const int result = device->driver->calls.set_function_attribute(
        kernel->function, GPUC_CU_FUNCTION_DYNAMIC_BYTES, (int)bytes);
    if (result == 0) kernel->allowed_dynamic_bytes = bytes;
    if (!GPUC_CU_CHECK(device->driver, set_function_attribute, result, log)) return GPUC_OK;
    return result == GPUC_CU_INVALID_VALUE ? GPUC_REJECTED : GPUC_BROKEN;
}

static gpuc_status gpuc_cu_plan_range(gpuc_cu_launch_plan *plan, gpuc_log *log)
{
    const gpuc_launch_desc *desc = plan->desc;
    const gpuc_cu_device *device = plan->kernel->program->context->device;
    const bool opencl = plan->kernel->program->language == GPUC_OPENCL_C;
    plan->range.dimensions = desc->dimensions;
    for (int d = 0; d < 3; d++) {
        const uint64_t groups = plan->range.groups[d] = desc->size[d] / desc->group[d];
        uint64_t most = (uint32_t)device->limits[GPUC_CU_GRID_X + d];
        /* AMD's grid counts work-items, in 32 bits. */
        if (device->driver->hip) most = GPUC_MIN(most, UINT32_MAX / desc->group[d]);
        plan->most_groups[d] = most = GPUC_MAX(most, 1);
        const uint64_t last_part = (groups - 1) / most * most * desc->group[d];
        if (!opencl && desc->offset[d])
            log->print(log, "only OpenCL C has a global offset: pass it to this kernel as an argument\n");
        else if (!opencl && groups > most)
            log->print(log, "%" PRIu64 " groups in %c are more than a grid's %" PRIu64 "\n", groups, "xyz"[d],
                       most);
        else if (opencl && device->route->has_signed_ids && desc->offset[d] + last_part > INT32_MAX)
            log->print(log, "%s keeps an offset in 31 bits, and this range needs more in %c\n",
                       device->route->name, "xyz"[d]);
        else
            continue;
        return GPUC_REJECTED;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_cu_send_range(const gpuc_cu_launch_plan *plan, gpuc_log *log)
{
    gpuc_cu_program *program = plan->kernel->program;
    const gpuc_cu_queue *queue = plan->queue;
    if (!program->range_address) return GPUC_OK;
    /* There is one variable for all queues, so they take turns. */
    if (program->last_queue && program->last_queue != queue &&
        GPUC_CU_CALL(queue->driver, wait_for_device, (), log))
        return GPUC_BROKEN;
    program->last_queue = queue;
    if (memcmp(&program->range, &plan->range, sizeof plan->range) == 0) return GPUC_OK;
    program->range = plan->range;
    /* Both APIs have read pageable memory by the time that they return. */
    return GPUC_CU_CALL(queue->driver, to_device,
                        (program->range_address, &plan->range, sizeof plan->range, queue->stream), log);
}

static gpuc_status gpuc_cu_launch_part(gpuc_cu_launch_plan *plan, gpuc_log *log)
{
    const gpuc_cu_driver *driver = plan->queue->driver;
    gpuc_cu_range *range = &plan->range;
    unsigned grid[3], group[3];
    for (int d = 0; d < 3; d++) {
        grid[d] = (unsigned)GPUC_MIN(range->groups[d] - range->first_group[d], plan->most_groups[d]);
        group[d] = (unsigned)plan->desc->group[d];
        range->first_id[d] = plan->desc->offset[d] + range->first_group[d] * group[d];
    }
    if (gpuc_cu_send_range(plan, log)) return GPUC_BROKEN;
    const int result =
        driver->calls.launch(plan->kernel->function, grid[0], grid[1], grid[2], group[0], group[1], group[2],
                             (unsigned)plan->dynamic_bytes, plan->queue->stream, plan->arguments, NULL);
    if (!GPUC_CU_CHECK(driver, launch, result, log)) return GPUC_OK;
    return result == GPUC_CU_INVALID_VALUE || result == GPUC_CU_INVALID_CONFIGURATION ||
                   result == GPUC_CU_OUT_OF_RESOURCES
               ? GPUC_REJECTED
               : GPUC_BROKEN;
}

static bool gpuc_cu_next_part(gpuc_cu_launch_plan *plan)
{
    for (int d = 0; d < 3; d++) {
        plan->range.first_group[d] += plan->most_groups[d];
        if (plan->range.first_group[d] < plan->range.groups[d]) return true;
        plan->range.first_group[d] = 0;
    }
    return false;
}

gpuc_status gpuc_cu_launch(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    gpuc_cu_launch_plan plan = GPUC_ZEROED;
    plan.queue = (const gpuc_cu_queue *)queue;
    plan.kernel = (gpuc_cu_kernel *)kernel;
    plan.desc = desc;
    plan.arguments = GPUC_NEW(void *, desc->argument_count + 1);
    uint64_t *words = GPUC_NEW(uint64_t, desc->argument_count + 1);
    gpuc_cu_program *program = plan.kernel->program;
    program->is_changed |= program->module.image.is_writable;

    gpuc_status status = gpuc_cu_plan_range(&plan, log);
    if (!status) status = gpuc_cu_place_arguments(&plan, words, log);
    if (!status) status = gpuc_cu_allow_dynamic_bytes(plan.kernel, plan.dynamic_bytes, log);
    for (bool more = true; more && !status; more = gpuc_cu_next_part(&plan))
        status = gpuc_cu_launch_part(&plan, log);
    free(words);
    free(plan.arguments);
    return status;
}

/* ==== backends/cuda/libclc.c ==== */
/* OpenCL C to PTX by clang and libclc, where NVIDIA's OpenCL is missing. */

/* ==== src/compile/clang.h ==== */
/* OpenCL C through an installed clang, for devices whose own software has no such compiler. */
#ifndef GPUC_COMPILE_CLANG_H
#define GPUC_COMPILE_CLANG_H

/* The paths last for the rest of the process. */
typedef struct {
    const char *path;
    const char *companion; /* NULL if none was asked for */
} gpuc_clang;

/* The newest clang-N on PATH, or else clang. A `companion`, such as "llvm-spirv", must be there with the same
 * ending, since LLVM's tools cannot read a later version's output. GPUC_ABSENT says what to install. */
GPUC_INTERNAL gpuc_status gpuc_find_clang(const char *companion, gpuc_clang *clang, gpuc_log *log);

/* Appends what clang makes of the source. `target` ends with NULL and says what to make ("-target", "spir64",
 * "-c", "-emit-llvm"); the user's options come after it, so their -cl-std wins. GPUC_REJECTED if clang
 * refuses the source or the options, GPUC_ABSENT if it cannot build for this target at all, GPUC_BROKEN if it
 * crashes. */
GPUC_INTERNAL gpuc_status gpuc_run_clang(const gpuc_clang *clang, const char *const *target,
                                         const gpuc_program_desc *desc, gpuc_text *output, gpuc_log *log);

/* Runs one of LLVM's tools and appends its output. GPUC_REJECTED if it refuses its input, else GPUC_BROKEN.
 */
GPUC_INTERNAL gpuc_status gpuc_run_llvm_tool(const char *const *command, const void *input, size_t size,
                                             gpuc_text *output, gpuc_log *log);

/* OpenCL C that any working compiler takes. */
GPUC_INTERNAL gpuc_program_desc gpuc_faultless_program(void);

#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gpuc_clang clang;
    gpuc_text library;
} gpuc_cu_libclc;

/* The operands of the metadata node that `key` names in a line of LLVM IR, or NULL. */
static const char *gpuc_cu_ir_node(const char *line, const char *key)
{
    const char *use = strstr(line, key);
    if (!use || use > line + strcspn(line, "\n")) return NULL;
    char head[48];
    snprintf(head, sizeof head, "\n!%lu = !{", strtoul(use + strlen(key), NULL, 10));
    const char *node = strstr(line, head);
    return node ? node + strlen(head) : NULL;
}

/* The next quoted string of a node, up to its closing quote; NULL after the last. */
static const char *gpuc_cu_ir_string(const char *at, int *size)
{
    if (!at || *(at += strcspn(at, "\"\n")) != '"') return NULL;
    *size = (int)strcspn(at + 1, "\"\n");
    return at + 1;
}

/* LLVM 15 keeps a required group size, and the parameters' names, in its IR but not in PTX. */
static void gpuc_cu_note_ir_metadata(const char *ir, gpuc_text *code)
{
    for (const char *line = ir; (line = strstr(line, "\ndefine ")) != NULL;) {
        const char *kernel = strchr(++line, '@');
        if (!kernel) break;
        const int size = (int)strcspn(++kernel, "(");
        const char *group = gpuc_cu_ir_node(line, "!reqd_work_group_size !");
        if (group) gpuc_text_printf(code, GPUC_PTX_NOTE "group %.*s", size, kernel);
        for (char *end; group && (group = strstr(group, "i32 ")) != NULL; group = *end == ',' ? end : NULL)
            gpuc_text_printf(code, " %lu", strtoul(group + 4, &end, 10));

        const char *name = gpuc_cu_ir_node(line, "!kernel_arg_name !");
        const char *type = gpuc_cu_ir_node(line, "!kernel_arg_type !");
        int name_size = 0, type_size = 0;
        for (unsigned i = 0; (name = gpuc_cu_ir_string(name, &name_size)) != NULL &&
                             (type = gpuc_cu_ir_string(type, &type_size)) != NULL;
             i++, name += name_size + 1, type += type_size + 1)
            gpuc_text_printf(code, GPUC_PTX_NOTE "parameter %.*s %u %.*s %.*s", size, kernel, i, name_size,
                             name, type_size, type);
    }
    gpuc_text_put(code, "\n");
}

/* A built-in function's symbol is mangled. What else is undefined is the source's fault, at the load. */
static gpuc_status gpuc_cu_check_built_ins(const gpuc_text *code, gpuc_log *log)
{
    gpuc_cu_image image = GPUC_ZEROED;
    gpuc_status status = GPUC_OK;
    gpuc_cu_read_image(code, &image);
    for (size_t i = 0; i < image.imports.count && !status; i++) {
        const char *symbol = image.imports.items[i];
        if (!gpuc_starts_with(symbol, "_Z") && !gpuc_starts_with(symbol, "__") &&
            strcmp(symbol, "printf") != 0)
            continue;
        gpuc_text name = GPUC_ZEROED;
        gpuc_cu_source_name(symbol, &name);
        log->print(log, "libclc has no %s for this device: it needs NVIDIA's OpenCL driver\n", name.data);
        gpuc_text_free(&name);
        status = GPUC_ABSENT;
    }
    gpuc_cu_free_image(&image);
    return status;
}

static gpuc_status gpuc_cu_compile_by_clang(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                            gpuc_text *code, gpuc_log *log)
{
    const gpuc_cu_libclc *libclc = (const gpuc_cu_libclc *)device->route->compiler;
    /* The driver compiles PTX for any later device, and every clang knows these. */
    const int major = device->limits[GPUC_CU_MAJOR];
    const char *arch = major >= 8 ? "-march=sm_80" : major == 7 ? "-march=sm_70" : "-march=sm_50";
    /* Of the triples that run, only nvcl has pointer parameters marked with their address space. */
#define GPUC_CU_CLANG_TARGET                                                                           \
    "-target", "nvptx64-unknown-nvcl", arch, "-S", "-cl-std=CL3.0", "-Xclang",                         \
        "-cl-ext=+__opencl_c_program_scope_global_variables,+cl_khr_int64_base_atomics,+cl_khr_int64_" \
        "extended_atomics"
    const char *const to_ir[] = {GPUC_CU_CLANG_TARGET, "-emit-llvm", "-O0", "-cl-kernel-arg-info", NULL};
    const char *const to_ptx[] = {GPUC_CU_CLANG_TARGET,     "-O2",     "-Wno-linker-warnings", "-Xclang",
                                  "-mlink-builtin-bitcode", "-Xclang", libclc->library.data,   NULL};
    gpuc_text source = GPUC_ZEROED, ir = GPUC_ZEROED;
    gpuc_cu_put_ranged_source(&source, desc);
    const gpuc_program_desc ranged = {GPUC_OPENCL_C, source.data, source.size, desc->options, desc->folder};
    gpuc_status status = gpuc_run_clang(&libclc->clang, to_ir, &ranged, &ir, log);
    if (!status) status = gpuc_run_clang(&libclc->clang, to_ptx, &ranged, code, log);
    if (!status) status = gpuc_cu_check_built_ins(code, log);
    if (!status) gpuc_cu_note_ir_metadata(ir.data, code);
    gpuc_text_free(&source);
    gpuc_text_free(&ir);
    return status;
}

/* Under the prefix that clang is installed in, or else the system's. */
static bool gpuc_cu_find_libclc_file(gpuc_cu_libclc *libclc)
{
    static const char *const folders[] = {"lib/clc", "lib64/clc", "share/clc"};
    const int bin = (int)(gpuc_path_name(libclc->clang.path) - libclc->clang.path);
    for (size_t i = 0; i < 2 * GPUC_COUNT_OF(folders); i++) {
        const bool own = i < GPUC_COUNT_OF(folders);
        gpuc_text_truncate(&libclc->library, 0);
        gpuc_text_printf(&libclc->library, "%.*s%s%s/nvptx64--nvidiacl.bc", own ? bin : 0, libclc->clang.path,
                         own ? "../" : "/usr/", folders[i % GPUC_COUNT_OF(folders)]);
        if (gpuc_os_path_kind(libclc->library.data) == GPUC_PATH_FILE) return true;
    }
    gpuc_text_free(&libclc->library);
    return false;
}

gpuc_status gpuc_cu_find_libclc(const gpuc_cu_device *device, gpuc_cu_route *route, gpuc_log *log)
{
    (void)device;
    gpuc_cu_libclc libclc = GPUC_ZEROED;
    if (gpuc_find_clang(NULL, &libclc.clang, log)) return GPUC_ABSENT;
    if (!gpuc_cu_find_libclc_file(&libclc)) {
        log->print(log, "install libclc: there is no clc/nvptx64--nvidiacl.bc for %s\n", libclc.clang.path);
        return GPUC_ABSENT;
    }
    route->compile = gpuc_cu_compile_by_clang;
    route->compiler = memcpy(GPUC_NEW(gpuc_cu_libclc, 1), &libclc, sizeof libclc);
    route->name = "clang and libclc";
    route->extensions = GPUC_CU_EXTENSIONS;
    route->version = 12;
    return GPUC_OK;
}

/* ==== backends/cuda/library.c ==== */

#include <stdlib.h>
#include <string.h>

bool gpuc_cu_library_folder(gpuc_function function, gpuc_text *folder)
{
    const char *file = gpuc_os_library_file(function);
    if (!file || !gpuc_os_real_path(file, folder)) return false;
    gpuc_text_truncate(folder, (size_t)(gpuc_path_name(folder->data) - folder->data));
    return true;
}

static void gpuc_cu_add_file(gpuc_names *places, const char *root, const char *folder, const char *file)
{
    gpuc_text path = GPUC_ZEROED;
    gpuc_text_printf(&path, "%s%s%s", root, folder, file);
    if (gpuc_os_path_kind(path.data) == GPUC_PATH_FILE) gpuc_add_word(places, path.data);
    gpuc_text_free(&path);
}

static void gpuc_cu_add_toolkit(gpuc_names *places, const char *root, const char *file)
{
    if (!root || !*root) return;
    gpuc_cu_add_file(places, root, GPUC_OS_PICK("/lib64/", "/bin/x64/"), file);
    gpuc_cu_add_file(places, root, GPUC_OS_PICK("/lib/", "/bin/"), file);
}

/* Such as /usr/local/cuda and /usr/local/cuda-12.4. */
static void gpuc_cu_add_toolkits_in(gpuc_names *places, const char *parent, const char *stem,
                                    const char *file)
{
    gpuc_names entries = GPUC_ZEROED;
    gpuc_text root = GPUC_ZEROED;
    gpuc_os_list_folder(parent, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        if (!gpuc_starts_with(entries.items[i], stem)) continue;
        gpuc_text_truncate(&root, 0);
        gpuc_text_printf(&root, "%s/%s", parent, entries.items[i]);
        gpuc_cu_add_toolkit(places, root.data, file);
    }
    gpuc_text_free(&root);
    gpuc_names_free(&entries);
}

void gpuc_cu_add_places(gpuc_names *places, bool hip, const char *file, gpuc_function neighbour)
{
    gpuc_text folder = GPUC_ZEROED;
    if (neighbour && gpuc_cu_library_folder(neighbour, &folder))
        gpuc_cu_add_file(places, folder.data, "", file);
    gpuc_text_free(&folder);
    gpuc_cu_add_toolkit(places, getenv(hip ? "HIP_PATH" : "CUDA_HOME"), file);
    gpuc_cu_add_toolkit(places, getenv(hip ? "ROCM_PATH" : "CUDA_PATH"), file);
    gpuc_add_word(places, file);
    gpuc_cu_add_toolkit(places, getenv("CONDA_PREFIX"), file);
    gpuc_cu_add_toolkits_in(places, "/usr/local", hip ? "rocm" : "cuda", file);
    gpuc_cu_add_toolkits_in(places, "/opt", hip ? "rocm" : "cuda", file);
}

void *gpuc_cu_load_library(const char *path, const char *const *names, const char *optional, void *calls,
                           size_t size, gpuc_text *tried)
{
    void *library = gpuc_os_library(path, tried);
    memcpy(calls, &names, sizeof names);
    for (size_t at = sizeof names; library && at < size; at += sizeof(gpuc_function), names++) {
        const gpuc_function function = **names ? gpuc_os_symbol(library, *names) : NULL;
        memcpy((char *)calls + at, &function, sizeof function);
        if (function || !**names || gpuc_has_word(optional, *names)) continue;
        gpuc_text_printf(tried, "%s lacks %s", path, *names);
        library = NULL;
    }
    if (!library) gpuc_text_put(tried, "\n");
    return library;
}

/* ==== backends/cuda/nvidia_opencl.c ==== */
/* OpenCL C to PTX by NVIDIA's own OpenCL compiler, which comes with the driver. */

/* ==== backends/opencl/api.h ==== */
/* The OpenCL calls that gpucheck makes. Every object is a void pointer here. A test compares these
 * declarations with Khronos's headers. */
#ifndef GPUC_OPENCL_API_H
#define GPUC_OPENCL_API_H


/* ==== backends/opencl/constants.h ==== */
/* The OpenCL numbers that gpucheck uses: GPUC_CL_X is CL_X. A test compares them with Khronos's headers. */
#ifndef GPUC_OPENCL_CONSTANTS_H
#define GPUC_OPENCL_CONSTANTS_H

#define GPUC_CL_ERRORS(X)                             \
    X(SUCCESS, 0)                                     \
    X(DEVICE_NOT_FOUND, -1)                           \
    X(DEVICE_NOT_AVAILABLE, -2)                       \
    X(COMPILER_NOT_AVAILABLE, -3)                     \
    X(MEM_OBJECT_ALLOCATION_FAILURE, -4)              \
    X(OUT_OF_RESOURCES, -5)                           \
    X(OUT_OF_HOST_MEMORY, -6)                         \
    X(PROFILING_INFO_NOT_AVAILABLE, -7)               \
    X(MEM_COPY_OVERLAP, -8)                           \
    X(IMAGE_FORMAT_MISMATCH, -9)                      \
    X(IMAGE_FORMAT_NOT_SUPPORTED, -10)                \
    X(BUILD_PROGRAM_FAILURE, -11)                     \
    X(MAP_FAILURE, -12)                               \
    X(MISALIGNED_SUB_BUFFER_OFFSET, -13)              \
    X(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
    X(COMPILE_PROGRAM_FAILURE, -15)                   \
    X(LINKER_NOT_AVAILABLE, -16)                      \
    X(LINK_PROGRAM_FAILURE, -17)                      \
    X(DEVICE_PARTITION_FAILED, -18)                   \
    X(KERNEL_ARG_INFO_NOT_AVAILABLE, -19)             \
    X(INVALID_VALUE, -30)                             \
    X(INVALID_DEVICE_TYPE, -31)                       \
    X(INVALID_PLATFORM, -32)                          \
    X(INVALID_DEVICE, -33)                            \
    X(INVALID_CONTEXT, -34)                           \
    X(INVALID_QUEUE_PROPERTIES, -35)                  \
    X(INVALID_COMMAND_QUEUE, -36)                     \
    X(INVALID_HOST_PTR, -37)                          \
    X(INVALID_MEM_OBJECT, -38)                        \
    X(INVALID_IMAGE_FORMAT_DESCRIPTOR, -39)           \
    X(INVALID_IMAGE_SIZE, -40)                        \
    X(INVALID_SAMPLER, -41)                           \
    X(INVALID_BINARY, -42)                            \
    X(INVALID_BUILD_OPTIONS, -43)                     \
    X(INVALID_PROGRAM, -44)                           \
    X(INVALID_PROGRAM_EXECUTABLE, -45)                \
    X(INVALID_KERNEL_NAME, -46)                       \
    X(INVALID_KERNEL_DEFINITION, -47)                 \
    X(INVALID_KERNEL, -48)                            \
    X(INVALID_ARG_INDEX, -49)                         \
    X(INVALID_ARG_VALUE, -50)                         \
    X(INVALID_ARG_SIZE, -51)                          \
    X(INVALID_KERNEL_ARGS, -52)                       \
    X(INVALID_WORK_DIMENSION, -53)                    \
    X(INVALID_WORK_GROUP_SIZE, -54)                   \
    X(INVALID_WORK_ITEM_SIZE, -55)                    \
    X(INVALID_GLOBAL_OFFSET, -56)                     \
    X(INVALID_EVENT_WAIT_LIST, -57)                   \
    X(INVALID_EVENT, -58)                             \
    X(INVALID_OPERATION, -59)                         \
    X(INVALID_GL_OBJECT, -60)                         \
    X(INVALID_BUFFER_SIZE, -61)                       \
    X(INVALID_MIP_LEVEL, -62)                         \
    X(INVALID_GLOBAL_WORK_SIZE, -63)                  \
    X(INVALID_PROPERTY, -64)                          \
    X(INVALID_IMAGE_DESCRIPTOR, -65)                  \
    X(INVALID_COMPILER_OPTIONS, -66)                  \
    X(INVALID_LINKER_OPTIONS, -67)                    \
    X(INVALID_DEVICE_PARTITION_COUNT, -68)            \
    X(INVALID_PIPE_SIZE, -69)                         \
    X(INVALID_DEVICE_QUEUE, -70)                      \
    X(INVALID_SPEC_ID, -71)                           \
    X(MAX_SIZE_RESTRICTION_EXCEEDED, -72)             \
    X(PLATFORM_NOT_FOUND_KHR, -1001)

#define GPUC_CL_CONSTANTS(X)                                                    \
    X(PLATFORM_VERSION, 0x0901)                                                 \
    X(PLATFORM_NAME, 0x0902)                                                    \
    X(PLATFORM_EXTENSIONS, 0x0904)                                              \
    X(DEVICE_TYPE, 0x1000)                                                      \
    X(DEVICE_TYPE_CPU, 1 << 1)                                                  \
    X(DEVICE_TYPE_GPU, 1 << 2)                                                  \
    X(DEVICE_MAX_COMPUTE_UNITS, 0x1002)                                         \
    X(DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)                                       \
    X(DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                                       \
    X(DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                                        \
    X(DEVICE_IMAGE_SUPPORT, 0x1016)                                             \
    X(DEVICE_MAX_PARAMETER_SIZE, 0x1017)                                        \
    X(DEVICE_MEM_BASE_ADDR_ALIGN, 0x1019)                                       \
    X(DEVICE_SINGLE_FP_CONFIG, 0x101B)                                          \
    X(DEVICE_GLOBAL_MEM_SIZE, 0x101F)                                           \
    X(DEVICE_LOCAL_MEM_SIZE, 0x1023)                                            \
    X(DEVICE_COMPILER_AVAILABLE, 0x1028)                                        \
    X(DEVICE_NAME, 0x102B)                                                      \
    X(DEVICE_VENDOR, 0x102C)                                                    \
    X(DRIVER_VERSION, 0x102D)                                                   \
    X(DEVICE_PROFILE, 0x102E)                                                   \
    X(DEVICE_VERSION, 0x102F)                                                   \
    X(DEVICE_EXTENSIONS, 0x1030)                                                \
    X(DEVICE_HOST_UNIFIED_MEMORY, 0x1035 /* deprecated */)                      \
    X(DEVICE_OPENCL_C_VERSION, 0x103D)                                          \
    X(DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 0x104D)                                  \
    X(DEVICE_SVM_CAPABILITIES, 0x1053)                                          \
    X(DEVICE_IL_VERSION, 0x105B)                                                \
    X(DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, 0x1065)                            \
    X(DEVICE_OPENCL_C_FEATURES, 0x106F)                                         \
    X(DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, 0x4192)               \
    X(FP_DENORM, 1 << 0)                                                        \
    X(DEVICE_SVM_FINE_GRAIN_BUFFER, 1 << 1)                                     \
    X(MEM_READ_WRITE, 1 << 0)                                                   \
    X(MEM_ALLOC_HOST_PTR, 1 << 4)                                               \
    X(MEM_SVM_FINE_GRAIN_BUFFER, (1 << 10) /* used by cl_svm_mem_flags only */) \
    X(MAP_READ, 1 << 0)                                                         \
    X(MAP_WRITE, 1 << 1)                                                        \
    X(BUFFER_CREATE_TYPE_REGION, 0x1220)                                        \
    X(PROGRAM_BINARY_SIZES, 0x1165)                                             \
    X(PROGRAM_BINARIES, 0x1166)                                                 \
    X(PROGRAM_BUILD_LOG, 0x1183)                                                \
    X(PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, 0x1185)                         \
    X(KERNEL_FUNCTION_NAME, 0x1190)                                             \
    X(KERNEL_NUM_ARGS, 0x1191)                                                  \
    X(KERNEL_ARG_ADDRESS_QUALIFIER, 0x1196)                                     \
    X(KERNEL_ARG_ACCESS_QUALIFIER, 0x1197)                                      \
    X(KERNEL_ARG_TYPE_NAME, 0x1198)                                             \
    X(KERNEL_ARG_NAME, 0x119A)                                                  \
    X(KERNEL_ARG_ADDRESS_LOCAL, 0x119C)                                         \
    X(KERNEL_ARG_ADDRESS_CONSTANT, 0x119D)                                      \
    X(KERNEL_ARG_ADDRESS_PRIVATE, 0x119E)                                       \
    X(KERNEL_ARG_ACCESS_WRITE_ONLY, 0x11A1)                                     \
    X(KERNEL_ARG_ACCESS_READ_WRITE, 0x11A2)                                     \
    X(KERNEL_ARG_ACCESS_NONE, 0x11A3)                                           \
    X(KERNEL_WORK_GROUP_SIZE, 0x11B0)                                           \
    X(KERNEL_COMPILE_WORK_GROUP_SIZE, 0x11B1)                                   \
    X(KERNEL_LOCAL_MEM_SIZE, 0x11B2)                                            \
    X(KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 0x11B3)                        \
    X(KERNEL_PRIVATE_MEM_SIZE, 0x11B4)                                          \
    X(EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)                                   \
    X(COMPLETE, 0x0)

#define GPUC_CL_AS_ENUMERATOR(name, value) GPUC_CL_##name = (value),
enum { GPUC_CL_ERRORS(GPUC_CL_AS_ENUMERATOR) GPUC_CL_CONSTANTS(GPUC_CL_AS_ENUMERATOR) };

#define GPUC_CL_DEVICE_TYPE_ALL 0xFFFFFFFFu

#endif

typedef struct {
    uint32_t image_channel_order;
    uint32_t image_channel_data_type;
} gpuc_cl_image_format;

typedef struct {
    size_t origin;
    size_t size;
} gpuc_cl_buffer_region;

typedef struct {
    uint32_t version;
    char name[64];
} gpuc_cl_name_version;

/* What queries end with: the room for the answer, the answer and its size. */
#define GPUC_CL_ANSWER size_t, void *, size_t *
/* What commands end with: the events to wait for and the command's own. */
#define GPUC_CL_EVENTS uint32_t, void *const *, void **

/* X(result, name after "cl", parameters). OpenCL 1.1 has all of these. */
#define GPUC_CL_CORE_CALLS(X)                                                                                \
    X(int32_t, GetPlatformIDs, (uint32_t, void **, uint32_t *))                                              \
    X(int32_t, GetPlatformInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                          \
    X(int32_t, GetDeviceIDs, (void *, uint64_t, uint32_t, void **, uint32_t *))                              \
    X(int32_t, GetDeviceInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                            \
    X(void *, GetExtensionFunctionAddress, (const char *))                                                   \
    X(void *, CreateContext,                                                                                 \
      (const intptr_t *, uint32_t, void *const *, void (*)(const char *, const void *, size_t, void *),      \
       void *, int32_t *))                                                                                   \
    X(int32_t, ReleaseContext, (void *))                                                                     \
    X(void *, CreateCommandQueue, (void *, void *, uint64_t, int32_t *))                                     \
    X(int32_t, ReleaseCommandQueue, (void *))                                                                \
    X(int32_t, Finish, (void *))                                                                             \
    X(int32_t, GetEventInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                             \
    X(int32_t, WaitForEvents, (uint32_t, void *const *))                                                     \
    X(int32_t, ReleaseEvent, (void *))                                                                       \
    X(void *, CreateBuffer, (void *, uint64_t, size_t, void *, int32_t *))                                   \
    X(void *, CreateSubBuffer, (void *, uint64_t, uint32_t, const void *, int32_t *))                        \
    X(void *, CreateImage2D,                                                                                 \
      (void *, uint64_t, const gpuc_cl_image_format *, size_t, size_t, size_t, void *, int32_t *))           \
    X(int32_t, ReleaseMemObject, (void *))                                                                   \
    X(void *, CreateSampler, (void *, uint32_t, uint32_t, uint32_t, int32_t *))                              \
    X(int32_t, ReleaseSampler, (void *))                                                                     \
    X(int32_t, EnqueueWriteBuffer, (void *, void *, uint32_t, size_t, size_t, const void *, GPUC_CL_EVENTS)) \
    X(int32_t, EnqueueReadBuffer, (void *, void *, uint32_t, size_t, size_t, void *, GPUC_CL_EVENTS))        \
    X(int32_t, EnqueueCopyBuffer, (void *, void *, void *, size_t, size_t, size_t, GPUC_CL_EVENTS))          \
    X(int32_t, EnqueueCopyBufferToImage,                                                                     \
      (void *, void *, void *, size_t, const size_t *, const size_t *, GPUC_CL_EVENTS))                      \
    X(int32_t, EnqueueCopyImageToBuffer,                                                                     \
      (void *, void *, void *, const size_t *, const size_t *, size_t, GPUC_CL_EVENTS))                      \
    X(void *, EnqueueMapBuffer,                                                                              \
      (void *, void *, uint32_t, uint64_t, size_t, size_t, GPUC_CL_EVENTS, int32_t *))                       \
    X(int32_t, EnqueueUnmapMemObject, (void *, void *, void *, GPUC_CL_EVENTS))                              \
    X(int32_t, EnqueueNDRangeKernel,                                                                         \
      (void *, void *, uint32_t, const size_t *, const size_t *, const size_t *, GPUC_CL_EVENTS))            \
    X(void *, CreateProgramWithSource, (void *, uint32_t, const char **, const size_t *, int32_t *))         \
    X(int32_t, BuildProgram,                                                                                 \
      (void *, uint32_t, void *const *, const char *, void (*)(void *, void *), void *))                     \
    X(int32_t, GetProgramInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                           \
    X(int32_t, GetProgramBuildInfo, (void *, void *, uint32_t, GPUC_CL_ANSWER))                              \
    X(int32_t, ReleaseProgram, (void *))                                                                     \
    X(void *, CreateKernel, (void *, const char *, int32_t *))                                               \
    X(int32_t, CreateKernelsInProgram, (void *, uint32_t, void **, uint32_t *))                              \
    X(int32_t, GetKernelInfo, (void *, uint32_t, GPUC_CL_ANSWER))                                            \
    X(int32_t, GetKernelWorkGroupInfo, (void *, void *, uint32_t, GPUC_CL_ANSWER))                           \
    X(int32_t, SetKernelArg, (void *, uint32_t, size_t, const void *))                                       \
    X(int32_t, ReleaseKernel, (void *))

/* Later versions added these. A loader has them whatever the platform, so check its version as well. */
#define GPUC_CL_LATER_CALLS(X)                                                                            \
    X(void *, GetExtensionFunctionAddressForPlatform, (void *, const char *))                             \
    X(int32_t, GetKernelArgInfo, (void *, uint32_t, uint32_t, GPUC_CL_ANSWER))                            \
    X(int32_t, EnqueueFillBuffer, (void *, void *, const void *, size_t, size_t, size_t, GPUC_CL_EVENTS)) \
    X(void *, SVMAlloc, (void *, uint64_t, size_t, uint32_t))                                             \
    X(void, SVMFree, (void *, void *))                                                                    \
    X(int32_t, SetKernelArgSVMPointer, (void *, uint32_t, const void *))                                  \
    X(void *, CreateProgramWithIL, (void *, const void *, size_t, int32_t *))

/* A platform or driver hands these out by name. */
#define GPUC_CL_EXTENSION_CALLS(X)                                                                  \
    X(int32_t, IcdGetPlatformIDsKHR, (uint32_t, void **, uint32_t *))                               \
    X(void *, CreateProgramWithILKHR, (void *, const void *, size_t, int32_t *))                    \
    X(void *, SharedMemAllocINTEL, (void *, void *, const uint64_t *, size_t, uint32_t, int32_t *)) \
    X(int32_t, MemBlockingFreeINTEL, (void *, void *))                                              \
    X(int32_t, SetKernelArgMemPointerINTEL, (void *, uint32_t, const void *))

#define GPUC_CL_CALLS(X) GPUC_CL_CORE_CALLS(X) GPUC_CL_LATER_CALLS(X) GPUC_CL_EXTENSION_CALLS(X)

#define GPUC_CL_AS_TYPE(result, name, parameters) typedef result(*gpuc_cl##name) parameters;
GPUC_CL_CALLS(GPUC_CL_AS_TYPE)

#define GPUC_CL_AS_FIELD(result, name, parameters) gpuc_cl##name name;
typedef struct {
    GPUC_CL_CORE_CALLS(GPUC_CL_AS_FIELD)
    GPUC_CL_LATER_CALLS(GPUC_CL_AS_FIELD)
} gpuc_cl_api;

#endif

#include <stdlib.h>
#include <string.h>

typedef struct {
    void *context;
    gpuc_clGetProgramInfo program_info;
    gpuc_clCreateKernel create_kernel;
    gpuc_clGetKernelArgInfo parameter_info;
    gpuc_clReleaseKernel release_kernel;
} gpuc_cu_opencl;

static bool gpuc_cu_take_ptx(const gpuc_cu_opencl *opencl, void *program, gpuc_text *code)
{
    size_t size = 0;
    if (opencl->program_info(program, GPUC_CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != 0)
        return false;
    char *ptx = GPUC_NEW(char, size + 1);
    const bool taken = opencl->program_info(program, GPUC_CL_PROGRAM_BINARIES, sizeof ptx, &ptx, NULL) == 0;
    gpuc_text_put(code, ptx);
    free(ptx);
    return taken;
}

/* PTX has each parameter's kind and size, through typedefs too. Names only make messages better. */
static bool gpuc_cu_note_names(const gpuc_cu_opencl *opencl, void *program, const gpuc_cu_entry *entry,
                               gpuc_text *code)
{
    int32_t error = 0;
    void *kernel = opencl->create_kernel(program, entry->symbol, &error);
    for (uint32_t i = 0; kernel && i < entry->parameters.count; i++) {
        char name[256] = "", type[256] = "";
        if (opencl->parameter_info(kernel, i, GPUC_CL_KERNEL_ARG_NAME, sizeof name - 1, name, NULL) == 0 &&
            *name &&
            opencl->parameter_info(kernel, i, GPUC_CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type, NULL) == 0)
            gpuc_text_printf(code, GPUC_PTX_NOTE "parameter %s %u %s %s\n", entry->symbol, (unsigned)i, name,
                             type);
    }
    return !kernel || opencl->release_kernel(kernel) == 0;
}

static gpuc_status gpuc_cu_compile_by_opencl(const gpuc_cu_device *device, const gpuc_program_desc *desc,
                                             gpuc_text *code, gpuc_log *log)
{
    const gpuc_backend *backend = gpuc_opencl_backend();
    const gpuc_cu_opencl *opencl = (const gpuc_cu_opencl *)device->route->compiler;
    void *built = NULL;
    const gpuc_status status = backend->build(opencl->context, desc, &built, log);
    if (status) return status;

    void *program = backend->native(GPUC_HANDLE_PROGRAM, built);
    gpuc_cu_image image = GPUC_ZEROED;
    bool sound = gpuc_cu_take_ptx(opencl, program, code) && gpuc_cu_read_image(code, &image);
    for (size_t i = 0; sound && i < image.entries.count; i++)
        sound = gpuc_cu_note_names(opencl, program, &image.entries.items[i], code);
    gpuc_cu_free_image(&image);
    if (!sound) log->print(log, "NVIDIA's OpenCL built the program, but gave no PTX for it\n");
    return backend->release(opencl->context, GPUC_HANDLE_PROGRAM, built, log) || !sound ? GPUC_BROKEN
                                                                                        : GPUC_OK;
}

/* Any device of the same model will do, since it only compiles. */
static gpuc_status gpuc_cu_open_twin(const gpuc_cu_device *device, gpuc_device_info *info, void **context,
                                     gpuc_log *log)
{
    const gpuc_backend *backend = gpuc_opencl_backend();
    const gpuc_driver_desc desc = {GPUC_OS_PICK("libnvidia-opencl.so.1", NULL), NULL, false};
    gpuc_text why = GPUC_ZEROED;
    /* WSL and Jetson lack it, which is no fault of theirs. */
    const bool installed = !desc.driver || gpuc_os_library(desc.driver, &why);
    if (!installed) log->print(log, "%s\n", why.data);
    gpuc_text_free(&why);

    void *driver = NULL;
    uint32_t count = 0;
    gpuc_status status = installed ? backend->open(&desc, &driver, &count, log) : GPUC_ABSENT;
    for (uint32_t i = 0; !status && i < count; i++) {
        status = backend->describe(driver, i, info, log);
        if (!status && gpuc_starts_with(device->name, info->name))
            return backend->create_context(driver, i, true, context, log);
    }
    if (!status) log->print(log, "NVIDIA's OpenCL has no device named %s\n", device->name);
    return status ? status : GPUC_ABSENT;
}

gpuc_status gpuc_cu_find_nvidia_opencl(const gpuc_cu_device *device, gpuc_cu_route *route, gpuc_log *log)
{
    const gpuc_backend *backend = gpuc_opencl_backend();
    gpuc_device_info info = GPUC_ZEROED;
    gpuc_cu_opencl opencl = GPUC_ZEROED;
    const gpuc_status status = gpuc_cu_open_twin(device, &info, &opencl.context, log);
    if (status) return status;
    opencl.program_info = (gpuc_clGetProgramInfo)backend->symbol(opencl.context, "clGetProgramInfo");
    opencl.create_kernel = (gpuc_clCreateKernel)backend->symbol(opencl.context, "clCreateKernel");
    opencl.parameter_info = (gpuc_clGetKernelArgInfo)backend->symbol(opencl.context, "clGetKernelArgInfo");
    opencl.release_kernel = (gpuc_clReleaseKernel)backend->symbol(opencl.context, "clReleaseKernel");
    if (!opencl.program_info || !opencl.create_kernel || !opencl.parameter_info || !opencl.release_kernel) {
        log->print(log, "NVIDIA's OpenCL lacks functions of OpenCL 1.2\n");
        return GPUC_BROKEN;
    }
    route->compile = gpuc_cu_compile_by_opencl;
    route->compiler = memcpy(GPUC_NEW(gpuc_cu_opencl, 1), &opencl, sizeof opencl);
    route->name = "NVIDIA's OpenCL compiler";
    route->extensions = GPUC_CU_EXTENSIONS " cl_khr_int64_base_atomics cl_khr_int64_extended_atomics";
    route->version = 12;
    route->has_signed_ids = true;
    return GPUC_OK;
}

/* ==== backends/cuda/probe.c ==== */
/* Neither compiler tells the types of a kernel's parameters, and an extern "C" symbol has none. So a template
 * turns each into a number, size * 8 + kind, and these end up in the symbol of an empty kernel. */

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

bool gpuc_cu_read_probe(const gpuc_cu_image *image, size_t index, gpuc_cu_entry *entry)
{
    char prefix[64];
    const size_t size = (size_t)snprintf(prefix, sizeof prefix, "_Z10gpuc_probeILi%zuE10gpuc_codesIJ", index);
    for (size_t i = 0; i < image->entries.count; i++) {
        char *at = image->entries.items[i].symbol;
        if (!gpuc_starts_with(at, prefix)) continue;
        entry->has_parameters = entry->is_probed = true;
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

/* ==== backends/cuda/program.c ==== */

#include <stdlib.h>
#include <string.h>

static gpuc_status gpuc_cu_load_code(const gpuc_cu_program *program, const gpuc_cu_module *module,
                                     void **handle, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    const bool adapts = program->language == GPUC_OPENCL_C && !driver->hip;
    gpuc_text adapted = GPUC_ZEROED;
    if (adapts && !gpuc_ptx_adapt(module->code.data, &adapted, log)) {
        gpuc_text_free(&adapted);
        return GPUC_ABSENT;
    }
    char errors[4096] = "";
    int options[] = {GPUC_CU_JIT_ERRORS, GPUC_CU_JIT_ERRORS_SIZE};
    void *values[] = {errors, (void *)(sizeof errors - 1)};
    const int result = driver->calls.load(handle, adapts ? adapted.data : module->code.data,
                                          driver->hip ? 0 : 2, options, values);
    gpuc_text_free(&adapted);
    if (!GPUC_CU_CHECK(driver, load, result, log)) return GPUC_OK;
    if (*errors) log->print(log, "%s\n", errors);

    const bool compiled = program->language == GPUC_OPENCL_C || program->language == GPUC_CUDA_CPP;
    if (result == GPUC_CU_UNSUPPORTED_PTX_VERSION || (result == GPUC_CU_NO_BINARY_FOR_GPU && !compiled)) {
        log->print(log, "the code is for another device than %s, or needs a later driver\n",
                   program->context->device->target);
        return GPUC_ABSENT;
    }
    /* Compilers leave some faults of a source, such as an undefined function, for the driver to find in PTX.
     */
    const bool invalid = result == GPUC_CU_INVALID_IMAGE || result == GPUC_CU_INVALID_SOURCE;
    return result == GPUC_CU_INVALID_PTX || (invalid && !compiled) ? GPUC_REJECTED : GPUC_BROKEN;
}

gpuc_status gpuc_cu_load_module(const gpuc_cu_program *program, gpuc_cu_module *module, gpuc_log *log)
{
    if (module->image.entries.count > 0 || gpuc_cu_read_image(&module->code, &module->image))
        return gpuc_cu_load_code(program, module, &module->handle, log);
    log->print(log, "the code is cut short or damaged, or is not %s\n",
               program->context->driver->hip ? "a code object" : "PTX or a cubin");
    return GPUC_REJECTED;
}

void gpuc_cu_free_module(gpuc_cu_module *module)
{
    gpuc_text_free(&module->code);
    gpuc_cu_free_image(&module->image);
}

gpuc_status gpuc_cu_bind_program(gpuc_cu_program *program, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    for (size_t i = 0; i < program->kernels.count; i++)
        if (gpuc_cu_bind_kernel(program->kernels.items[i], log)) return GPUC_BROKEN;
    if (program->language != GPUC_OPENCL_C) return GPUC_OK;

    size_t size = 0;
    memset(&program->range, 0, sizeof program->range);
    const int result = driver->calls.variable(&program->range_address, &size, program->module.handle,
                                              GPUC_CU_RANGE_VARIABLE);
    if (result != GPUC_CU_NOT_FOUND) return GPUC_CU_CHECK(driver, variable, result, log);
    program->range_address = NULL;
    return GPUC_OK;
}

static gpuc_status gpuc_cu_unload_all(gpuc_cu_program *program, gpuc_log *log)
{
    gpuc_status status = GPUC_OK;
    if (program->module.handle) *GPUC_PUSH(void *, program->retired) = program->module.handle;
    for (size_t i = 0; i < program->retired.count; i++)
        if (GPUC_CU_CALL(program->context->driver, unload, (program->retired.items[i]), log))
            status = GPUC_BROKEN;
    program->retired.count = 0;
    program->module.handle = NULL;
    return status;
}

gpuc_status gpuc_cu_release_program(gpuc_cu_program *program, gpuc_log *log)
{
    const gpuc_status status = gpuc_cu_unload_all(program, log);
    gpuc_cu_free_module(&program->module);
    gpuc_names_free(&program->instances);
    gpuc_names_free(&program->instance_symbols);
    free(program->retired.items);
    free(program->kernels.items);
    free(program->source);
    free(program->options);
    free(program->folder);
    free(program);
    return status;
}

static gpuc_status gpuc_cu_make_code(gpuc_cu_program *program, const gpuc_program_desc *desc, gpuc_log *log)
{
    gpuc_cu_device *device = program->context->device;
    gpuc_text *code = &program->module.code;
    const bool hip = device->driver->hip;
    if (desc->language == GPUC_OPENCL_C) return device->route->compile(device, desc, code, log);
    if (desc->language == GPUC_CUDA_CPP) {
        program->source = gpuc_copy_bytes(desc->code, desc->size);
        program->options = gpuc_copy_string(desc->options);
        program->folder = desc->folder ? gpuc_copy_string(desc->folder) : NULL;
        return gpuc_cu_compile_cpp(device, desc, &program->instances, &program->instance_symbols, code, log);
    }
    if (desc->language == GPUC_SPIRV || hip != (desc->language == GPUC_HSACO)) {
        log->print(log, "%s\n",
                   hip ? "HIP runs no binary but AMD code objects"
                       : "CUDA runs no binary but PTX and cubins");
        return GPUC_ABSENT;
    }
    const size_t mark = desc->language == GPUC_PTX && gpuc_starts_with(desc->code, "\xef\xbb\xbf") ? 3 : 0;
    gpuc_text_append(code, desc->code + mark, desc->size - mark);
    return GPUC_OK;
}

gpuc_status gpuc_cu_build_program(gpuc_cu_context *context, const gpuc_program_desc *desc, void **program,
                                  gpuc_log *log)
{
    gpuc_cu_program *made = GPUC_NEW(gpuc_cu_program, 1);
    made->context = context;
    made->language = desc->language;
    gpuc_status status = gpuc_cu_make_code(made, desc, log);
    if (!status) status = gpuc_cu_load_module(made, &made->module, log);
    if (!status) status = gpuc_cu_bind_program(made, log);
    if (status) return gpuc_cu_release_program(made, log) ? GPUC_BROKEN : status;
    *program = made;
    return GPUC_OK;
}

gpuc_status gpuc_cu_reset_program(void *queue, void *program, gpuc_log *log)
{
    (void)queue;
    gpuc_cu_program *used = (gpuc_cu_program *)program;
    used->last_queue = NULL;
    if (!used->is_changed) return GPUC_OK;
    used->is_changed = false;
    if (gpuc_cu_unload_all(used, log) || gpuc_cu_load_code(used, &used->module, &used->module.handle, log))
        return GPUC_BROKEN;
    return gpuc_cu_bind_program(used, log);
}

static gpuc_status gpuc_cu_find_variable(gpuc_cu_program *program, const char *name, void **address,
                                         size_t *size, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    const gpuc_names *variables = &program->module.image.variables;
    const char *symbol = program->module.image.is_opaque ? name : NULL;
    for (size_t i = 0; i < variables->count && !symbol; i++)
        if (gpuc_cu_is_named(variables->items[i], name)) symbol = variables->items[i];
    if (!symbol && program->language == GPUC_CUDA_CPP) {
        const gpuc_status status = gpuc_cu_instantiate(program, name, false, &symbol, log);
        if (status) return status;
    }
    const int result =
        symbol ? driver->calls.variable(address, size, program->module.handle, symbol) : (int)GPUC_CU_NOT_FOUND;
    if (result != GPUC_CU_NOT_FOUND) return GPUC_CU_CHECK(driver, variable, result, log);
    log->print(log, "the program has no variable named %s that the host can reach\n", name);
    return GPUC_REJECTED;
}

gpuc_status gpuc_cu_copy_global(void *queue, void *program, const char *name, gpuc_direction direction,
                                gpuc_region region, gpuc_log *log)
{
    const gpuc_cu_queue *on = (const gpuc_cu_queue *)queue;
    gpuc_cu_program *owner = (gpuc_cu_program *)program;
    void *variable = NULL, *memory = (char *)region.memory + region.offset;
    size_t size = 0;
    const gpuc_status status = gpuc_cu_find_variable(owner, name, &variable, &size, log);
    if (status) return status;
    if (size != region.bytes) {
        log->print(log, "%s has %zu bytes, not %zu\n", name, size, region.bytes);
        return GPUC_REJECTED;
    }
    const bool writes = direction == GPUC_FROM_REGION;
    owner->is_changed |= writes;
    return GPUC_CU_CALL(on->driver, copy,
                        (writes ? variable : memory, writes ? memory : variable, size, on->stream), log);
}

/* ==== backends/cuda/ptx.c ==== */

#include <stdlib.h>
#include <string.h>

/* A word, a directive with its dot, a string or one other character. Empty at the end. */
typedef struct {
    const char *start, *end;
} gpuc_ptx_token;

static bool gpuc_ptx_in_word(char letter)
{
    const char lower = gpuc_lower(letter);
    return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_' ||
           letter == '$';
}

static gpuc_ptx_token gpuc_ptx_token_at(const char *at)
{
    for (;;) {
        while (*at && (unsigned char)*at <= ' ')
            at++;
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*')) break;
        const char *close = at[1] == '/' ? "\n" : "*/", *end = strstr(at + 2, close);
        at = end ? end + strlen(close) : at + strlen(at);
    }
    gpuc_ptx_token token = {at, *at ? at + 1 : at};
    if (*at == '"') {
        token.end += strcspn(token.end, "\"\n");
        if (*token.end) token.end++;
    } else if (*at == '.' || *at == '%' || gpuc_ptx_in_word(*at)) {
        while (gpuc_ptx_in_word(*token.end))
            token.end++;
    }
    return token;
}

static gpuc_ptx_token gpuc_ptx_after(gpuc_ptx_token token)
{
    return gpuc_ptx_token_at(token.end);
}

static size_t gpuc_ptx_size(gpuc_ptx_token token)
{
    return (size_t)(token.end - token.start);
}

static bool gpuc_ptx_is(gpuc_ptx_token token, const char *word)
{
    return *token.start == *word && strncmp(token.start, word, gpuc_ptx_size(token)) == 0 &&
           word[gpuc_ptx_size(token)] == '\0';
}

/* The first token from here on that starts with one of `marks`, or the end. */
static gpuc_ptx_token gpuc_ptx_find(gpuc_ptx_token token, const char *marks)
{
    while (!strchr(marks, *token.start))
        token = gpuc_ptx_after(token);
    return token;
}

/* The name that a declaration gives, after its directives, their numbers and a function's result. */
static gpuc_ptx_token gpuc_ptx_declared(gpuc_ptx_token token)
{
    for (;; token = gpuc_ptx_after(token)) {
        if (*token.start == '(') token = gpuc_ptx_find(token, ")");
        if (!*token.start || !strchr(".)0123456789", *token.start)) return token;
    }
}

/* Reading */

/* From ".param" to the comma or bracket after it. */
static gpuc_ptx_token gpuc_ptx_read_parameter(gpuc_ptx_token token, bool marks_pointers, gpuc_cu_entry *entry)
{
    gpuc_parameter *parameter = GPUC_PUSH(gpuc_parameter, entry->parameters);
    for (; !strchr(",)", *token.start); token = gpuc_ptx_after(token)) {
        const char *word = token.start;
        if (word[0] == '.' && word[1] && strchr("usfb", word[1]) && word[2] >= '1' && word[2] <= '9') {
            parameter->size = strtoul(word + 2, NULL, 10) / 8;
            if (word[1] == 'f')
                parameter->kind = GPUC_PARAMETER_REAL;
            else if (word[1] != 'b' && (marks_pointers || parameter->size < 8))
                parameter->kind = GPUC_PARAMETER_INTEGER;
        } else if (*word == '[') {
            parameter->size *= strtoul(word + 1, NULL, 0);
            parameter->kind = GPUC_PARAMETER_BYTES;
        }
        if (gpuc_ptx_is(token, ".ptr")) parameter->kind = GPUC_PARAMETER_BUFFER;
        if (gpuc_ptx_is(token, ".const")) gpuc_cu_mark_constant(entry, entry->parameters.count - 1);
        if (gpuc_ptx_is(token, ".shared")) parameter->kind = GPUC_PARAMETER_LOCAL;
        if (gpuc_ptx_is(token, ".texref") || gpuc_ptx_is(token, ".surfref"))
            parameter->kind = GPUC_PARAMETER_IMAGE;
        if (gpuc_ptx_is(token, ".samplerref")) parameter->kind = GPUC_PARAMETER_SAMPLER;
    }
    return token;
}

/* One to three numbers, with commas between them or not. */
static void gpuc_ptx_read_group(gpuc_ptx_token token, gpuc_cu_entry *entry)
{
    for (size_t i = 0; i < 3; i++) {
        const uint64_t size = strtoull(token.start, NULL, 0);
        entry->required_group[i] = size ? size : 1;
        if (size) token = gpuc_ptx_after(token);
        if (*token.start == ',') token = gpuc_ptx_after(token);
    }
}

/* From a kernel's name to its body. */
static gpuc_ptx_token gpuc_ptx_read_entry(gpuc_ptx_token token, bool marks_pointers, gpuc_cu_image *image)
{
    if (*gpuc_ptx_find(token, "{;").start == ';') return token;
    gpuc_cu_entry *entry = GPUC_PUSH(gpuc_cu_entry, image->entries);
    entry->symbol = gpuc_copy_bytes(token.start, gpuc_ptx_size(token));
    entry->has_parameters = true;
    for (; !strchr("{", *gpuc_ptx_after(token).start); token = gpuc_ptx_after(token)) {
        if (gpuc_ptx_is(token, ".param")) token = gpuc_ptx_read_parameter(token, marks_pointers, entry);
        if (gpuc_ptx_is(token, ".reqntid")) gpuc_ptx_read_group(gpuc_ptx_after(token), entry);
        if (*gpuc_ptx_after(token).start == '{') break;
    }
    return token;
}

static void gpuc_ptx_read_note(const char *note, gpuc_cu_image *image)
{
    const gpuc_ptx_token kind = gpuc_ptx_token_at(note), kernel = gpuc_ptx_after(kind);
    const gpuc_ptx_token number = gpuc_ptx_after(kernel), name = gpuc_ptx_after(number);
    char *symbol = gpuc_copy_bytes(kernel.start, gpuc_ptx_size(kernel));
    gpuc_cu_entry *entry = gpuc_cu_find_entry(image, symbol);
    const size_t index = strtoul(number.start, NULL, 10);
    free(symbol);
    if (entry && gpuc_ptx_is(kind, "group")) {
        gpuc_ptx_read_group(number, entry);
    } else if (entry && index < entry->parameters.count && *name.end == ' ') {
        entry->parameters.items[index].name = gpuc_cu_keep_string(image, name.start, gpuc_ptx_size(name));
        entry->parameters.items[index].type =
            gpuc_cu_keep_string(image, name.end + 1, strcspn(name.end + 1, "\n"));
    }
}

bool gpuc_ptx_read(const char *ptx, gpuc_cu_image *image)
{
    /* Only PTX for OpenCL marks every pointer as one. */
    bool marks_pointers = false;
    size_t depth = 0;
    for (gpuc_ptx_token token = gpuc_ptx_token_at(ptx); *token.start; token = gpuc_ptx_after(token)) {
        if (*token.start == '{') depth++;
        if (*token.start == '}' && depth > 0) depth--;
        if (gpuc_ptx_is(token, ".version")) image->is_ptx = true;
        if (gpuc_ptx_is(token, "texmode_independent")) marks_pointers = true;
        if (*token.start != '.') continue;
        const bool global = gpuc_ptx_is(token, ".global");
        /* Inside a function a declaration has white space before it, unlike the .global of ld.global. */
        if ((global || gpuc_ptx_is(token, ".const")) &&
            (depth == 0 || (token.start[-1] <= ' ' && gpuc_ptx_is(gpuc_ptx_after(token), ".align")))) {
            token = gpuc_ptx_declared(token);
            gpuc_cu_add_variable(image, token.start, gpuc_ptx_size(token), global);
        } else if (gpuc_ptx_is(token, ".entry")) {
            token = gpuc_ptx_read_entry(gpuc_ptx_after(token), marks_pointers, image);
        } else if (gpuc_ptx_is(token, ".extern") && gpuc_ptx_is(gpuc_ptx_after(token), ".func")) {
            token = gpuc_ptx_declared(token);
            *GPUC_PUSH(char *, image->imports) = gpuc_copy_bytes(token.start, gpuc_ptx_size(token));
        }
    }
    for (const char *note = ptx; (note = strstr(note, GPUC_PTX_NOTE)) != NULL;)
        gpuc_ptx_read_note(note += strlen(GPUC_PTX_NOTE), image);
    return image->is_ptx;
}

/* Adapting. Nothing adds a line, so that the driver's errors give the lines of the original. */

typedef struct {
    const char *copied; /* the text before this is in `output` */
    gpuc_text *output;
    gpuc_text locals; /* the names of the current kernel's `local` pointers, between spaces */
} gpuc_ptx_editor;

/* Copies up to `from` and leaves out from there to `to`. */
static void gpuc_ptx_cut(gpuc_ptx_editor *editor, const char *from, const char *to)
{
    gpuc_text_append(editor->output, editor->copied, (size_t)(from - editor->copied));
    editor->copied = to;
}

static bool gpuc_ptx_is_local(const gpuc_ptx_editor *editor, gpuc_ptx_token token)
{
    for (const char *at = gpuc_text_string(&editor->locals); *at; at = strchr(at, ' ') + 1)
        if (strncmp(at, token.start, gpuc_ptx_size(token)) == 0 && at[gpuc_ptx_size(token)] == ' ')
            return true;
    return false;
}

/* "mov.b32 %r1, %envreg3;" and "ld.param.u64 %rd1, [k_param_0];". Returns the last token that it dealt with.
 */
static gpuc_ptx_token gpuc_ptx_adapt_read(gpuc_ptx_editor *editor, gpuc_ptx_token opcode)
{
    const bool load = gpuc_ptx_is(opcode, "ld");
    const gpuc_ptx_token type = gpuc_ptx_after(load ? gpuc_ptx_after(opcode) : opcode);
    const gpuc_ptx_token target = gpuc_ptx_after(type), source = gpuc_ptx_after(gpuc_ptx_after(target));
    const int size = (int)gpuc_ptx_size(target);
    const bool wide = gpuc_ptx_is(type, ".u64") || gpuc_ptx_is(type, ".b64");
    if (!wide && !gpuc_ptx_is(type, ".u32") && !gpuc_ptx_is(type, ".b32")) return opcode;

    if (!load && !wide && gpuc_ptx_size(source) == 8 && gpuc_starts_with(source.start, "%envreg")) {
        gpuc_ptx_cut(editor, opcode.start, source.end);
        gpuc_text_printf(editor->output, "ld.const.b32 %.*s, [" GPUC_CU_RANGE_VARIABLE "+%d]", size,
                         target.start, (source.start[7] - '0') * 8);
        return source;
    }
    const gpuc_ptx_token name = gpuc_ptx_after(source);
    if (!load || *source.start != '[' || !gpuc_starts_with(name.end, "];") ||
        !gpuc_ptx_is_local(editor, name))
        return opcode;
    const int bits = wide ? 64 : 32;
    gpuc_ptx_cut(editor, name.end + 2, name.end + 2);
    gpuc_text_printf(editor->output,
                     " { .reg .b%d %%gpuc; mov.u%d %%gpuc, gpuc_local; add.u%d %.*s, %.*s, %%gpuc; }", bits,
                     bits, bits, size, target.start, size, target.start);
    return name;
}

bool gpuc_ptx_adapt(const char *ptx, gpuc_text *adapted, gpuc_log *log)
{
    gpuc_ptx_editor editor = {ptx, adapted, GPUC_ZEROED};
    gpuc_ptx_token token = gpuc_ptx_token_at(ptx);
    for (; *token.start && !gpuc_ptx_is(token, ".metadata_section"); token = gpuc_ptx_after(token)) {
        if (gpuc_ptx_is(token, "ld") || gpuc_ptx_is(token, "mov")) {
            token = gpuc_ptx_adapt_read(&editor, token);
        } else if (gpuc_ptx_is(token, ".address_size")) {
            token = gpuc_ptx_after(token);
            gpuc_ptx_cut(&editor, token.end, token.end);
            gpuc_text_put(adapted, " .extern .shared .align 128 .b8 gpuc_local[];");
            if (strstr(ptx, "%envreg"))
                gpuc_text_printf(adapted, " .const .align 8 .b8 " GPUC_CU_RANGE_VARIABLE "[%zu];",
                                 sizeof(gpuc_cu_range));
        } else if (gpuc_ptx_is(token, ".entry")) {
            gpuc_text_truncate(&editor.locals, 0);
        } else if (gpuc_ptx_is(token, ".ptr") && gpuc_ptx_is(gpuc_ptx_after(token), ".shared")) {
            /* Driver 580 refuses the mark, with CUDA_ERROR_INVALID_IMAGE and an empty log. */
            const gpuc_ptx_token name = gpuc_ptx_declared(token);
            gpuc_ptx_cut(&editor, token.start, name.start);
            gpuc_text_printf(&editor.locals, "%.*s ", (int)gpuc_ptx_size(name), name.start);
            token = name;
        } else if (gpuc_ptx_is(token, ".extern")) {
            token = gpuc_ptx_after(token);
        } else if (gpuc_ptx_is(token, ".func") && gpuc_ptx_is(gpuc_ptx_declared(token), "vprintf")) {
            /* Driver 580 crashes on the declaration as its own OpenCL compiler writes it. */
            gpuc_ptx_cut(&editor, token.start, token.start);
            gpuc_text_put(adapted, ".extern ");
        } else if (gpuc_starts_with(token.start, "%envreg") || gpuc_ptx_is_local(&editor, token)) {
            log->print(log, "this OpenCL compiler's PTX uses %.*s in a way that cannot be adapted to CUDA\n",
                       (int)gpuc_ptx_size(token), token.start);
            gpuc_text_free(&editor.locals);
            return false;
        }
    }
    gpuc_ptx_cut(&editor, token.start, token.start);
    gpuc_text_free(&editor.locals);
    return true;
}

/* ==== backends/cuda/route.c ==== */
/* Chooses a device's OpenCL C compiler, and holds what the two that are built on clang share. */

void gpuc_cu_put_ranged_source(gpuc_text *source, const gpuc_program_desc *desc)
{
    /* The variable is weak so that the compiler does not take its zeros for granted. */
    gpuc_text_put(
        source,
        "__attribute__((weak, visibility(\"protected\"))) __constant ulong " GPUC_CU_RANGE_VARIABLE
        "[10] = {0};\n"
        "#define GPUC_QUERY static inline __attribute__((unused, always_inline))\n"
        "#define GPUC_RANGE(at, beyond) (gpuc_d < 3 ? " GPUC_CU_RANGE_VARIABLE "[at + gpuc_d] : beyond)\n"
        "GPUC_QUERY uint gpuc_work_dim(void) { return (uint)" GPUC_CU_RANGE_VARIABLE "[9]; }\n"
        "GPUC_QUERY size_t gpuc_local_size(uint gpuc_d) { return gpuc_d < 3 ? get_local_size(gpuc_d) : 1; }\n"
        "GPUC_QUERY size_t gpuc_num_groups(uint gpuc_d) { return GPUC_RANGE(6, 1); }\n"
        "GPUC_QUERY size_t gpuc_group_id(uint gpuc_d) { return GPUC_RANGE(0, 0) + get_group_id(gpuc_d); }\n"
        "GPUC_QUERY size_t gpuc_global_size(uint gpuc_d) { return GPUC_RANGE(6, 1) * "
        "gpuc_local_size(gpuc_d); }\n"
        "GPUC_QUERY size_t gpuc_global_offset(uint gpuc_d) {\n"
        "    return GPUC_RANGE(3, 0) - GPUC_RANGE(0, 0) * get_local_size(gpuc_d); }\n"
        "GPUC_QUERY size_t gpuc_global_id(uint gpuc_d) {\n"
        "    return GPUC_RANGE(3, 0) + get_group_id(gpuc_d) * get_local_size(gpuc_d) + get_local_id(gpuc_d); "
        "}\n"
        "#define GPUC_INDEX(d) (gpuc_global_id(d) - gpuc_global_offset(d))\n"
        "GPUC_QUERY size_t gpuc_global_linear_id(void) {\n"
        "    return (GPUC_INDEX(2) * gpuc_global_size(1) + GPUC_INDEX(1)) * gpuc_global_size(0) + "
        "GPUC_INDEX(0); }\n"
        "GPUC_QUERY size_t gpuc_local_linear_id(void) {\n"
        "    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + "
        "get_local_id(0); }\n");
    static const char *const queries[] = {"work_dim",  "local_size",       "num_groups",
                                          "group_id",  "global_size",      "global_offset",
                                          "global_id", "global_linear_id", "local_linear_id"};
    for (size_t i = 0; i < GPUC_COUNT_OF(queries); i++)
        gpuc_text_printf(source, "#define get_%s gpuc_%s\n", queries[i], queries[i]);
    gpuc_text_append(source, desc->code, desc->size);
}

gpuc_cu_route *gpuc_cu_find_route(gpuc_cu_device *device)
{
    if (device->route) return device->route;
    gpuc_cu_route *route = device->route = GPUC_NEW(gpuc_cu_route, 1);
    gpuc_text_log log = gpuc_new_text_log();
    const bool hip = device->driver->hip;
    gpuc_text_printf(&log.text, "OpenCL C needs %s\n",
                     hip ? "comgr, which comes with ROCm"
                         : "NVIDIA's OpenCL driver, or else clang and libclc");
    route->status = (hip ? gpuc_cu_find_comgr : gpuc_cu_find_nvidia_opencl)(device, route, &log.log);
    if (!hip && route->status == GPUC_ABSENT) route->status = gpuc_cu_find_libclc(device, route, &log.log);
    route->problem = log.text;
    return route;
}

/* ==== backends/cuda/rtc.c ==== */
/* CUDA C++ through NVRTC and hipRTC. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gpuc_cu_rtc {
    gpuc_cu_rtc_calls calls;
    bool is_found;
    gpuc_text tried;
    gpuc_text target; /* as an option */
    gpuc_names includes;
};

gpuc_status gpuc_cu_option_words(const gpuc_program_desc *desc, gpuc_names *words, gpuc_log *log)
{
    gpuc_names given = GPUC_ZEROED;
    if (desc->folder) {
        gpuc_add_word(&given, "-I");
        gpuc_add_word(&given, desc->folder);
    }
    const bool closed = gpuc_split_options(desc->options, &given);
    if (!closed) log->print(log, "a double quote is left open in the options: %s\n", desc->options);
    for (size_t i = 0; i < given.count; i++) {
        gpuc_text word = GPUC_ZEROED;
        gpuc_text_put(&word, given.items[i]);
        if (word.size == 2 && i + 1 < given.count && gpuc_has_word("-D -U -I", word.data))
            gpuc_text_put(&word, given.items[++i]);
        gpuc_add_word(words, gpuc_text_string(&word));
        gpuc_text_free(&word);
    }
    gpuc_names_free(&given);
    return closed ? GPUC_OK : GPUC_REJECTED;
}

const char *gpuc_cu_find_option(const gpuc_names *words, const char *prefix)
{
    for (size_t i = words->count; i-- > 0;)
        if (gpuc_starts_with(words->items[i], prefix)) return words->items[i];
    return NULL;
}

/* Machine code if NVRTC knows the device. Else PTX for the newest older one, which the driver compiles. */
static bool gpuc_cu_choose_nvidia_target(const gpuc_cu_device *device, gpuc_cu_rtc *rtc)
{
    const int wanted = device->limits[GPUC_CU_MAJOR] * 10 + device->limits[GPUC_CU_MINOR];
    int known[256], count = 0, best = 0;
    if (rtc->calls.target_count(&count) || count > (int)GPUC_COUNT_OF(known) || rtc->calls.targets(known))
        count = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= wanted) best = GPUC_MAX(best, known[i]);
    if (best)
        gpuc_text_printf(&rtc->target, "--gpu-architecture=%s_%d", best == wanted ? "sm" : "compute", best);
    return best != 0;
}

/* Where toolkits, conda and pip keep cuda_fp16.h, seen from NVRTC's folder. */
static void gpuc_cu_find_nvidia_headers(gpuc_cu_rtc *rtc)
{
    static const char *const folders[] = {"../include", "../../include", "../../cuda_runtime/include"};
    gpuc_text home = GPUC_ZEROED, option = GPUC_ZEROED;
    const bool known = gpuc_cu_library_folder((gpuc_function)rtc->calls.compile, &home);
    for (size_t i = 0; known && i < GPUC_COUNT_OF(folders) && !rtc->includes.count; i++) {
        gpuc_text_truncate(&option, 0);
        gpuc_text_printf(&option, "-I%s%s/cuda_fp16.h", home.data, folders[i]);
        if (gpuc_os_path_kind(option.data + 2) != GPUC_PATH_FILE) continue;
        gpuc_text_truncate(&option, option.size - strlen("cuda_fp16.h"));
        gpuc_add_word(&rtc->includes, option.data);
        gpuc_text_put(&option, "cccl");
        gpuc_add_word(&rtc->includes, option.data);
    }
    gpuc_text_free(&home);
    gpuc_text_free(&option);
}

static void gpuc_cu_list_rtc_places(const gpuc_cu_driver *driver, gpuc_names *places)
{
    char file[64];
    if (driver->hip) {
        snprintf(file, sizeof file, GPUC_OS_PICK("libhiprtc.so.%d", "hiprtc%04d.dll"),
                 GPUC_OS_PICK(driver->major, driver->major * 100 + driver->minor));
        gpuc_cu_add_places(places, true, file, (gpuc_function)driver->calls.init);
        /* Early in ROCm 5 it is part of the runtime. */
        const char *runtime = gpuc_os_library_file((gpuc_function)driver->calls.init);
        if (runtime) gpuc_add_word(places, runtime);
        return;
    }
    /* A driver cannot load the output of a later major version. All of 11.2 to 11.8 are named 11.2. */
    for (int major = driver->major; major >= 11; major--) {
        snprintf(file, sizeof file, GPUC_OS_PICK("libnvrtc.so.%d%s", "nvrtc64_%d%s_0.dll"), major,
                 major == 11 ? GPUC_OS_PICK(".2", "2") : GPUC_OS_PICK("", "0"));
        gpuc_cu_add_places(places, false, file, NULL);
    }
}

static gpuc_cu_rtc *gpuc_cu_find_rtc(const gpuc_cu_device *device)
{
#define GPUC_CU_RTC_ROWS(X) GPUC_CU_RTC_CALLS(X) GPUC_CU_NVRTC_CALLS(X)
    static const char *const cuda_names[] = {GPUC_CU_RTC_ROWS(GPUC_CU_AS_CUDA_NAME)};
    static const char *const hip_names[] = {GPUC_CU_RTC_ROWS(GPUC_CU_AS_HIP_NAME)};
    const bool hip = device->driver->hip;
    gpuc_cu_rtc *rtc = GPUC_NEW(gpuc_cu_rtc, 1);
    gpuc_names places = GPUC_ZEROED;
    gpuc_cu_list_rtc_places(device->driver, &places);
    for (size_t i = 0; i < places.count && !rtc->is_found; i++) {
        if (!gpuc_cu_load_library(places.items[i], hip ? hip_names : cuda_names, "", &rtc->calls,
                                  sizeof rtc->calls, &rtc->tried))
            continue;
        rtc->is_found = hip || gpuc_cu_choose_nvidia_target(device, rtc);
        if (!rtc->is_found)
            gpuc_text_printf(&rtc->tried, "%s cannot build for %s\n", places.items[i], device->target);
    }
    gpuc_names_free(&places);
    if (hip) gpuc_text_printf(&rtc->target, "--offload-arch=%s", device->target);
    if (!hip && rtc->is_found) gpuc_cu_find_nvidia_headers(rtc);
    return rtc;
}

static gpuc_status gpuc_cu_rtc_check(const char *call, int result, gpuc_log *log)
{
    if (result != 0) log->print(log, "%s: error %d\n", call, result);
    return result == 0 ? GPUC_OK : GPUC_BROKEN;
}
#define GPUC_CU_RTC_CALL(rtc, field, arguments, log) \
    gpuc_cu_rtc_check(GPUC_CU_NAME((rtc)->calls, field), (rtc)->calls.field arguments, log)

/* Appends a program's code or log. Returns the compiler's error. */
static int gpuc_cu_rtc_fetch(void *program, int (*measure)(void *, size_t *), int (*get)(void *, char *),
                             gpuc_text *text)
{
    size_t size = 0;
    int result = measure(program, &size);
    if (result != 0 || size == 0) return result;
    char *bytes = GPUC_NEW(char, size + 1);
    result = get(program, bytes);
    gpuc_text_append(text, bytes, size);
    free(bytes);
    return result;
}

static gpuc_status gpuc_cu_rtc_build(const gpuc_cu_rtc *rtc, void *program, const gpuc_names *options,
                                     gpuc_text *code, gpuc_log *log)
{
    const gpuc_cu_rtc_calls *calls = &rtc->calls;
    int result = calls->compile(program, (int)options->count, (const char *const *)options->items);
    if (result != 0) {
        gpuc_text errors = GPUC_ZEROED;
        gpuc_cu_rtc_fetch(program, calls->log_size, calls->log, &errors);
        log->print(log, "%s", gpuc_text_string(&errors));
        gpuc_text_free(&errors);
        if (result == GPUC_CU_RTC_COMPILATION || result == GPUC_CU_RTC_INVALID_OPTION) return GPUC_REJECTED;
        return gpuc_cu_rtc_check(GPUC_CU_NAME(*calls, compile), result, log);
    }
    result = gpuc_cu_rtc_fetch(program, calls->code_size, calls->code, code);
    if (result == 0 && code->size == 0 && calls->ptx)
        result = gpuc_cu_rtc_fetch(program, calls->ptx_size, calls->ptx, code);
    return gpuc_cu_rtc_check(GPUC_CU_NAME(*calls, code), result, log);
}

static gpuc_status gpuc_cu_rtc_options(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc,
                                       gpuc_names *words, gpuc_log *log)
{
    const gpuc_status status = gpuc_cu_option_words(desc, words, log);
    if (!gpuc_cu_find_option(words, "-arch") && !gpuc_cu_find_option(words, "--gpu-architecture") &&
        !gpuc_cu_find_option(words, "--offload-arch"))
        gpuc_add_word(words, rtc->target.data);
    if (!gpuc_cu_find_option(words, "-std") && !gpuc_cu_find_option(words, "--std"))
        gpuc_add_word(words, "-std=c++17");
    for (size_t i = 0; i < rtc->includes.count; i++)
        gpuc_add_word(words, rtc->includes.items[i]);
    return status;
}

static gpuc_status gpuc_cu_rtc_compile(const gpuc_cu_rtc *rtc, const gpuc_program_desc *desc,
                                       const gpuc_names *names, gpuc_names *symbols, gpuc_text *code,
                                       gpuc_log *log)
{
    /* What kernels need of these is built in, and the files are for host compilers. */
    static const char *const headers[] = {"cuda_runtime.h", "hip/hip_runtime.h"}, *const empty[] = {"\n",
                                                                                                    "\n"};
    gpuc_names options = GPUC_ZEROED;
    void *program = NULL;
    gpuc_status status = gpuc_cu_rtc_options(rtc, desc, &options, log);
    if (!status)
        status = GPUC_CU_RTC_CALL(rtc, create, (&program, desc->code, "kernels.cu", 2, empty, headers), log);
    for (size_t i = 0; i < names->count && !status; i++)
        status = GPUC_CU_RTC_CALL(rtc, add_name, (program, names->items[i]), log);
    if (!status) status = gpuc_cu_rtc_build(rtc, program, &options, code, log);
    for (size_t i = 0; i < names->count && !status; i++) {
        const char *symbol = NULL;
        const bool known = rtc->calls.lowered_name(program, names->items[i], &symbol) == 0 && symbol;
        gpuc_add_word(symbols, known ? symbol : "");
    }
    if (program && GPUC_CU_RTC_CALL(rtc, destroy, (&program), log)) status = GPUC_BROKEN;
    gpuc_names_free(&options);
    return status;
}

/* A refusal says something of the source only if the compiler takes a faultless one. */
static bool gpuc_cu_rtc_works(const gpuc_cu_rtc *rtc)
{
    static const char faultless[] = "__global__ void empty() {}\n";
    const gpuc_program_desc desc = {GPUC_CUDA_CPP, faultless, sizeof faultless - 1, "", NULL};
    gpuc_names none = GPUC_ZEROED;
    gpuc_text_log ignored = gpuc_new_text_log();
    const bool works = gpuc_cu_rtc_compile(rtc, &desc, &none, &none, &ignored.text, &ignored.log) == GPUC_OK;
    gpuc_text_free(&ignored.text);
    return works;
}

gpuc_status gpuc_cu_compile_cpp(gpuc_cu_device *device, const gpuc_program_desc *desc,
                                const gpuc_names *names, gpuc_names *symbols, gpuc_text *code, gpuc_log *log)
{
    const char *compiler =
        device->driver->hip ? "hipRTC, which comes with ROCm" : "NVRTC, from CUDA 11.2 or later";
    if (!device->rtc) device->rtc = gpuc_cu_find_rtc(device);
    if (!device->rtc->is_found) {
        log->print(log, "CUDA C++ needs %s: install it, or set %s to its toolkit's folder\n%s", compiler,
                   device->driver->hip ? "ROCM_PATH" : "CUDA_HOME", gpuc_text_string(&device->rtc->tried));
        return GPUC_ABSENT;
    }
    const gpuc_status status = gpuc_cu_rtc_compile(device->rtc, desc, names, symbols, code, log);
    if (status != GPUC_REJECTED || gpuc_cu_rtc_works(device->rtc)) return status;
    log->print(log, "this version of %s, cannot build for %s\n", compiler, device->target);
    return GPUC_ABSENT;
}

/* ==== backends/cuda/self_test.c ==== */
/* OpenCL C runs here by conventions that no vendor documents, so a kernel must first show that they hold. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* It runs on 6 x 6 x 10 items in groups of 2 x 3 x 2. Each writes six words for each dimension, and six more.
 */
enum {
    GPUC_CU_PROOF_ITEMS = 360,
    GPUC_CU_PROOF_GROUP = 12,
    GPUC_CU_PROOF_WORDS = 24,
    GPUC_CU_PROOF_SEED = 77
};
static const char gpuc_cu_proof[] =
    "kernel void proof(global uint *out, local uint *a, constant uint *seed, local uint *b, uint last) {\n"
    "    local uint c[12];\n"
    "    const size_t own = (get_local_id(2) * 3 + get_local_id(1)) * 2 + get_local_id(0);\n"
    "    size_t item = 0;\n"
    "    for (uint d = 3; d-- > 0;) item = item * 6 + get_global_id(d) - get_global_offset(d);\n"
    "    a[own] = 100 + own, b[own] = 200 + own, c[own] = 300 + own;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (item >= 360) return;\n"
    "    out += item * 24;\n"
    "    for (uint d = 0; d < 3; d++, out += 6) {\n"
    "        out[0] = get_global_id(d), out[1] = get_global_size(d), out[2] = get_global_offset(d);\n"
    "        out[3] = get_group_id(d), out[4] = get_num_groups(d), out[5] = get_local_size(d);\n"
    "    }\n"
    "    out[0] = get_work_dim(), out[1] = a[last - own], out[2] = b[last - own], out[3] = c[last - own];\n"
    "    out[4] = *seed, out[5] = last;\n"
    "}\n";

static bool gpuc_cu_proof_holds(const gpuc_launch_desc *desc, const uint32_t *got, gpuc_log *log)
{
    for (uint64_t item = 0; item < GPUC_CU_PROOF_ITEMS; item++) {
        uint64_t want[GPUC_CU_PROOF_WORDS], rest = item, own = 0, stride = 1;
        for (size_t d = 0; d < 3; rest /= desc->size[d], stride *= desc->group[d], d++) {
            const uint64_t at = rest % desc->size[d], group = desc->group[d];
            const uint64_t ids[] = {at + desc->offset[d], desc->size[d],         desc->offset[d],
                                    at / group,           desc->size[d] / group, group};
            memcpy(want + 6 * d, ids, sizeof ids);
            own += at % group * stride;
        }
        const uint64_t last = GPUC_CU_PROOF_GROUP - 1, other = last - own;
        const uint64_t tail[] = {3, 100 + other, 200 + other, 300 + other, GPUC_CU_PROOF_SEED, last};
        memcpy(want + 18, tail, sizeof tail);
        for (size_t i = 0; i < GPUC_CU_PROOF_WORDS; i++, got++) {
            if (*got == want[i]) continue;
            log->print(log, "work-item %" PRIu64 " has %" PRIu32 " in word %zu, not %" PRIu64 "\n", item,
                       *got, i, want[i]);
            return false;
        }
    }
    return true;
}

static gpuc_status gpuc_cu_run_proof(gpuc_cu_context *context, void *kernel, uint32_t *memory, gpuc_log *log)
{
    const gpuc_cu_driver *driver = context->driver;
    const size_t words = (size_t)GPUC_CU_PROOF_ITEMS * GPUC_CU_PROOF_WORDS,
                 local = GPUC_CU_PROOF_GROUP * sizeof(uint32_t);
    const uint32_t last = GPUC_CU_PROOF_GROUP - 1;
    const gpuc_launch_argument arguments[] = {{GPUC_PASS_MEMORY, memory, NULL, 0},
                                              {GPUC_PASS_LOCAL, NULL, NULL, local},
                                              {GPUC_PASS_MEMORY, memory + words, NULL, 0},
                                              {GPUC_PASS_LOCAL, NULL, NULL, local},
                                              {GPUC_PASS_VALUE, NULL, &last, sizeof last}};
    const gpuc_launch_desc desc = {
        3, {6, 6, 10}, {2, 3, 2}, {5, 700, 90000}, arguments, GPUC_COUNT_OF(arguments)};
    gpuc_cu_queue queue = {driver, NULL};
    gpuc_status status = GPUC_CU_CALL(driver, fill, (memory, GPUC_CU_PROOF_SEED, words + 1, NULL), log);

    /* A small grid has it launched in parts. */
    int *grid = &context->device->limits[GPUC_CU_GRID_X], real[3];
    memcpy(real, grid, sizeof real);
    grid[0] = 2, grid[1] = 1, grid[2] = 3;
    if (!status) status = gpuc_cu_launch(&queue, kernel, &desc, log);
    memcpy(grid, real, sizeof real);

    uint32_t *got = GPUC_NEW(uint32_t, words);
    if (!status) status = GPUC_CU_CALL(driver, to_host, (got, memory, words * sizeof *got, NULL), log);
    if (GPUC_CU_CALL(driver, wait_for_device, (), log)) status = GPUC_BROKEN;
    if (!status && !gpuc_cu_proof_holds(&desc, got, log)) status = GPUC_REJECTED;
    free(got);
    return status;
}

static gpuc_status gpuc_cu_test_route(gpuc_cu_context *context, gpuc_log *log)
{
    const gpuc_program_desc desc = {GPUC_OPENCL_C, gpuc_cu_proof, sizeof gpuc_cu_proof - 1, "", NULL};
    const size_t bytes = ((size_t)GPUC_CU_PROOF_ITEMS * GPUC_CU_PROOF_WORDS + 1) * sizeof(uint32_t);
    gpuc_kernel_info info = GPUC_ZEROED;
    void *program = NULL, *kernel = NULL, *memory = NULL;
    gpuc_status status = gpuc_cu_build_program(context, &desc, &program, log);
    /* So that is a compiler which cannot build for this device. */
    if (status == GPUC_REJECTED) return GPUC_ABSENT;
    if (!status) status = gpuc_cu_create_kernel(program, "proof", &kernel, &info, log);
    if (!status) status = GPUC_CU_CALL(context->driver, allocate, (&memory, bytes), log);
    if (!status) status = gpuc_cu_run_proof(context, kernel, (uint32_t *)memory, log);
    if (memory && GPUC_CU_CALL(context->driver, release, (memory), log)) status = GPUC_BROKEN;
    if (kernel) gpuc_cu_release_kernel((gpuc_cu_kernel *)kernel);
    if (program && gpuc_cu_release_program((gpuc_cu_program *)program, log)) status = GPUC_BROKEN;
    /* Wrong results may as well be the driver's fault as ours, and must not pass for a skip. */
    return status == GPUC_REJECTED ? GPUC_BROKEN : status;
}

gpuc_status gpuc_cu_prove_route(gpuc_cu_context *context, gpuc_log *log)
{
    gpuc_cu_route *route = gpuc_cu_find_route(context->device);
    if (!route->status && !route->is_proven) {
        gpuc_text_log proof = gpuc_new_text_log();
        gpuc_text_printf(&proof.text, "OpenCL C through %s failed its self-test on this device\n",
                         route->name);
        route->status = gpuc_cu_test_route(context, &proof.log);
        route->is_proven = !route->status;
        gpuc_text_free(&route->problem);
        route->problem = proof.text;
    }
    if (route->status) log->print(log, "%s", route->problem.data);
    return route->status;
}

/* ==== backends/level_zero/compile.c ==== */

/* ==== backends/level_zero/compile.h ==== */
/* OpenCL C to SPIR-V, which is all that a Level Zero driver takes. */
#ifndef GPUC_LEVEL_ZERO_COMPILE_H
#define GPUC_LEVEL_ZERO_COMPILE_H


/* ==== backends/level_zero/driver.h ==== */
/* The Level Zero loader, its errors and its devices. */
#ifndef GPUC_LEVEL_ZERO_DRIVER_H
#define GPUC_LEVEL_ZERO_DRIVER_H


/* ==== backends/level_zero/api.h ==== */
/* The part of Level Zero's C interface that gpucheck uses. gpuc_ze_x is the vendor's ze_x_t, GPUC_ZE_X is
 * ZE_X, and fields keep their names: a test relies on that to compare all of it with the real header. */
#ifndef GPUC_LEVEL_ZERO_API_H
#define GPUC_LEVEL_ZERO_API_H

typedef uint32_t gpuc_ze_result;
typedef void *gpuc_ze_driver_handle, *gpuc_ze_device_handle, *gpuc_ze_context_handle,
    *gpuc_ze_command_list_handle, *gpuc_ze_event_handle, *gpuc_ze_image_handle, *gpuc_ze_sampler_handle,
    *gpuc_ze_module_handle, *gpuc_ze_module_build_log_handle, *gpuc_ze_kernel_handle;

/* Each is ZE_RESULT_ERROR_ and its name. */
#define GPUC_ZE_ERRORS(X)                         \
    X(DEVICE_LOST, 0x70000001)                    \
    X(OUT_OF_HOST_MEMORY, 0x70000002)             \
    X(OUT_OF_DEVICE_MEMORY, 0x70000003)           \
    X(MODULE_BUILD_FAILURE, 0x70000004)           \
    X(MODULE_LINK_FAILURE, 0x70000005)            \
    X(DEVICE_REQUIRES_RESET, 0x70000006)          \
    X(DEVICE_IN_LOW_POWER_STATE, 0x70000007)      \
    X(INSUFFICIENT_PERMISSIONS, 0x70010000)       \
    X(NOT_AVAILABLE, 0x70010001)                  \
    X(DEPENDENCY_UNAVAILABLE, 0x70020000)         \
    X(UNINITIALIZED, 0x78000001)                  \
    X(UNSUPPORTED_VERSION, 0x78000002)            \
    X(UNSUPPORTED_FEATURE, 0x78000003)            \
    X(INVALID_ARGUMENT, 0x78000004)               \
    X(INVALID_NULL_HANDLE, 0x78000005)            \
    X(HANDLE_OBJECT_IN_USE, 0x78000006)           \
    X(INVALID_NULL_POINTER, 0x78000007)           \
    X(INVALID_SIZE, 0x78000008)                   \
    X(UNSUPPORTED_SIZE, 0x78000009)               \
    X(UNSUPPORTED_ALIGNMENT, 0x7800000a)          \
    X(INVALID_SYNCHRONIZATION_OBJECT, 0x7800000b) \
    X(INVALID_ENUMERATION, 0x7800000c)            \
    X(UNSUPPORTED_ENUMERATION, 0x7800000d)        \
    X(UNSUPPORTED_IMAGE_FORMAT, 0x7800000e)       \
    X(INVALID_NATIVE_BINARY, 0x7800000f)          \
    X(INVALID_GLOBAL_NAME, 0x78000010)            \
    X(INVALID_KERNEL_NAME, 0x78000011)            \
    X(INVALID_FUNCTION_NAME, 0x78000012)          \
    X(INVALID_GROUP_SIZE_DIMENSION, 0x78000013)   \
    X(INVALID_GLOBAL_WIDTH_DIMENSION, 0x78000014) \
    X(INVALID_KERNEL_ARGUMENT_INDEX, 0x78000015)  \
    X(INVALID_KERNEL_ARGUMENT_SIZE, 0x78000016)   \
    X(INVALID_KERNEL_ATTRIBUTE_VALUE, 0x78000017) \
    X(INVALID_MODULE_UNLINKED, 0x78000018)        \
    X(INVALID_COMMAND_LIST_TYPE, 0x78000019)      \
    X(OVERLAPPING_REGIONS, 0x7800001a)            \
    X(UNKNOWN, 0x7ffffffe)
#define GPUC_ZE_AS_CONSTANT(name, value) GPUC_ZE_RESULT_ERROR_##name = value,
enum { GPUC_ZE_ERRORS(GPUC_ZE_AS_CONSTANT) GPUC_ZE_RESULT_NOT_READY = 1 };

enum {
    GPUC_ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES = 0x1,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES = 0x3,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES = 0x4,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES = 0x5,
    GPUC_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES = 0x6,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES = 0x7,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES = 0x8,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES = 0xa,
    GPUC_ZE_STRUCTURE_TYPE_CONTEXT_DESC = 0xd,
    GPUC_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC = 0xe,
    GPUC_ZE_STRUCTURE_TYPE_IMAGE_DESC = 0x13,
    GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC = 0x15,
    GPUC_ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC = 0x16,
    GPUC_ZE_STRUCTURE_TYPE_MODULE_DESC = 0x1b,
    GPUC_ZE_STRUCTURE_TYPE_KERNEL_DESC = 0x1d,
    GPUC_ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES = 0x1e,
    GPUC_ZE_STRUCTURE_TYPE_SAMPLER_DESC = 0x1f,

    GPUC_ZE_DEVICE_TYPE_GPU = 1,
    GPUC_ZE_DEVICE_TYPE_CPU = 2,
    GPUC_ZE_DEVICE_TYPE_VPU = 5,
    GPUC_ZE_DEVICE_MODULE_FLAG_FP16 = 1,
    GPUC_ZE_DEVICE_MODULE_FLAG_FP64 = 2,
    GPUC_ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS = 4,
    GPUC_ZE_DEVICE_FP_FLAG_DENORM = 1,
    GPUC_ZE_MEMORY_ACCESS_CAP_FLAG_RW = 1,

    GPUC_ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE = 1,
    GPUC_ZE_COMMAND_QUEUE_FLAG_IN_ORDER = 2,
    GPUC_ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS = 1,
    GPUC_ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS = 2,

    GPUC_ZE_IMAGE_FLAG_KERNEL_WRITE = 1,
    GPUC_ZE_IMAGE_TYPE_2D = 2,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_8 = 0,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_16 = 1,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_32 = 2,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_8_8 = 3,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8 = 4,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_16_16 = 5,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16 = 6,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_32_32 = 7,
    GPUC_ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32 = 8,
    GPUC_ZE_IMAGE_FORMAT_TYPE_UINT = 0,
    GPUC_ZE_IMAGE_FORMAT_TYPE_SINT = 1,
    GPUC_ZE_IMAGE_FORMAT_TYPE_UNORM = 2,
    GPUC_ZE_IMAGE_FORMAT_TYPE_SNORM = 3,
    GPUC_ZE_IMAGE_FORMAT_TYPE_FLOAT = 4,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_R = 0,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_G = 1,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_B = 2,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_A = 3,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_0 = 4,
    GPUC_ZE_IMAGE_FORMAT_SWIZZLE_1 = 5,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_NONE = 0,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_REPEAT = 1,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_CLAMP = 2,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER = 3,
    GPUC_ZE_SAMPLER_ADDRESS_MODE_MIRROR = 4,
    GPUC_ZE_SAMPLER_FILTER_MODE_LINEAR = 1,

    GPUC_ZE_MODULE_FORMAT_IL_SPIRV = 0,
    GPUC_ZE_MODULE_FORMAT_NATIVE = 1,
    GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST = 1,
    GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE = 2,
    GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED = 4,
    GPUC_ZE_CACHE_CONFIG_FLAG_LARGE_SLM = 1,
    GPUC_ZE_CACHE_CONFIG_FLAG_LARGE_DATA = 2
};

#define GPUC_ZE_GLOBAL_OFFSET_EXP_NAME "ZE_experimental_global_offset"

/* How nearly every struct opens. */
#define GPUC_ZE_TAGGED \
    uint32_t stype;    \
    const void *pNext

typedef struct {
    GPUC_ZE_TAGGED;
    uint8_t uuid[16];
    uint32_t driverVersion;
} gpuc_ze_driver_properties;

typedef struct {
    char name[256];
    uint32_t version;
} gpuc_ze_driver_extension_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t type, vendorId, deviceId, flags, subdeviceId, coreClockRate;
    uint64_t maxMemAllocSize;
    uint32_t maxHardwareContexts, maxCommandQueuePriority, numThreadsPerEU, physicalEUSimdWidth;
    uint32_t numEUsPerSubslice, numSubslicesPerSlice, numSlices;
    uint64_t timerResolution;
    uint32_t timestampValidBits, kernelTimestampValidBits;
    uint8_t uuid[16];
    char name[256];
} gpuc_ze_device_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t maxTotalGroupSize, maxGroupSizeX, maxGroupSizeY, maxGroupSizeZ;
    uint32_t maxGroupCountX, maxGroupCountY, maxGroupCountZ;
    uint32_t maxSharedLocalMemory, numSubGroupSizes, subGroupSizes[8];
} gpuc_ze_device_compute_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t spirvVersionSupported, flags, fp16flags, fp32flags, fp64flags, maxArgumentsSize,
        printfBufferSize;
    uint8_t nativeKernelSupported[16];
} gpuc_ze_device_module_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags;
    size_t maxMemoryFillPatternSize;
    uint32_t numQueues;
} gpuc_ze_command_queue_group_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags, maxClockRate, maxBusWidth;
    uint64_t totalSize;
    char name[256];
} gpuc_ze_device_memory_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t hostAllocCapabilities, deviceAllocCapabilities, sharedSingleDeviceAllocCapabilities;
    uint32_t sharedCrossDeviceAllocCapabilities, sharedSystemAllocCapabilities;
} gpuc_ze_device_memory_access_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t maxImageDims1D, maxImageDims2D, maxImageDims3D;
    uint64_t maxImageBufferSize;
    uint32_t maxImageArraySlices, maxSamplers, maxReadImageArgs, maxWriteImageArgs;
} gpuc_ze_device_image_properties;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags;
} gpuc_ze_context_desc, gpuc_ze_host_mem_alloc_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags, ordinal;
} gpuc_ze_device_mem_alloc_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t ordinal, index, flags, mode, priority;
} gpuc_ze_command_queue_desc;

typedef struct {
    uint32_t layout, type, x, y, z, w;
} gpuc_ze_image_format;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags, type;
    gpuc_ze_image_format format;
    uint64_t width;
    uint32_t height, depth, arraylevels, miplevels;
} gpuc_ze_image_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t addressMode, filterMode;
    uint8_t isNormalized;
} gpuc_ze_sampler_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t format;
    size_t inputSize;
    const uint8_t *pInputModule;
    const char *pBuildFlags;
    const void *pConstants;
} gpuc_ze_module_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t flags;
    const char *pKernelName;
} gpuc_ze_kernel_desc;

typedef struct {
    GPUC_ZE_TAGGED;
    uint32_t numKernelArgs, requiredGroupSizeX, requiredGroupSizeY, requiredGroupSizeZ;
    uint32_t requiredNumSubGroups, requiredSubgroupSize, maxSubgroupSize, maxNumSubgroups;
    uint32_t localMemSize, privateMemSize, spillMemSize;
    uint8_t uuid[32];
} gpuc_ze_kernel_properties;

typedef struct {
    uint32_t groupCountX, groupCountY, groupCountZ;
} gpuc_ze_group_count;

typedef struct gpuc_ze_image_region gpuc_ze_image_region;

/* Every command ends with the events to signal and to wait for. In-order lists need none. */
#define GPUC_ZE_EVENTS gpuc_ze_event_handle, uint32_t, gpuc_ze_event_handle *
#define GPUC_ZE_NO_EVENTS NULL, 0, NULL

/* Name, whether every loader has it, parameters. Each returns a gpuc_ze_result. */
#define GPUC_ZE_CALLS(X)                                                                                     \
    X(zeInit, true, (uint32_t))                                                                              \
    X(zeDriverGet, true, (uint32_t *, gpuc_ze_driver_handle *))                                              \
    X(zeDriverGetApiVersion, true, (gpuc_ze_driver_handle, uint32_t *))                                      \
    X(zeDriverGetProperties, true, (gpuc_ze_driver_handle, gpuc_ze_driver_properties *))                     \
    X(zeDriverGetExtensionProperties, true,                                                                  \
      (gpuc_ze_driver_handle, uint32_t *, gpuc_ze_driver_extension_properties *))                            \
    X(zeDriverGetExtensionFunctionAddress, true, (gpuc_ze_driver_handle, const char *, void **))             \
    X(zeDeviceGet, true, (gpuc_ze_driver_handle, uint32_t *, gpuc_ze_device_handle *))                       \
    X(zeDeviceGetProperties, true, (gpuc_ze_device_handle, gpuc_ze_device_properties *))                     \
    X(zeDeviceGetComputeProperties, true, (gpuc_ze_device_handle, gpuc_ze_device_compute_properties *))      \
    X(zeDeviceGetModuleProperties, true, (gpuc_ze_device_handle, gpuc_ze_device_module_properties *))        \
    X(zeDeviceGetCommandQueueGroupProperties, true,                                                          \
      (gpuc_ze_device_handle, uint32_t *, gpuc_ze_command_queue_group_properties *))                         \
    X(zeDeviceGetMemoryProperties, true,                                                                     \
      (gpuc_ze_device_handle, uint32_t *, gpuc_ze_device_memory_properties *))                               \
    X(zeDeviceGetMemoryAccessProperties, true,                                                               \
      (gpuc_ze_device_handle, gpuc_ze_device_memory_access_properties *))                                    \
    X(zeDeviceGetImageProperties, true, (gpuc_ze_device_handle, gpuc_ze_device_image_properties *))          \
    X(zeContextCreate, true,                                                                                 \
      (gpuc_ze_driver_handle, const gpuc_ze_context_desc *, gpuc_ze_context_handle *))                       \
    X(zeContextGetStatus, true, (gpuc_ze_context_handle))                                                    \
    X(zeContextDestroy, true, (gpuc_ze_context_handle))                                                      \
    X(zeCommandListCreateImmediate, true,                                                                    \
      (gpuc_ze_context_handle, gpuc_ze_device_handle, const gpuc_ze_command_queue_desc *,                    \
       gpuc_ze_command_list_handle *))                                                                       \
    X(zeCommandListHostSynchronize, false, (gpuc_ze_command_list_handle, uint64_t))                          \
    X(zeCommandListDestroy, true, (gpuc_ze_command_list_handle))                                             \
    X(zeCommandListAppendMemoryCopy, true,                                                                   \
      (gpuc_ze_command_list_handle, void *, const void *, size_t, GPUC_ZE_EVENTS))                           \
    X(zeCommandListAppendMemoryFill, true,                                                                   \
      (gpuc_ze_command_list_handle, void *, const void *, size_t, size_t, GPUC_ZE_EVENTS))                   \
    X(zeCommandListAppendImageCopyToMemory, true,                                                            \
      (gpuc_ze_command_list_handle, void *, gpuc_ze_image_handle, const gpuc_ze_image_region *,              \
       GPUC_ZE_EVENTS))                                                                                      \
    X(zeCommandListAppendImageCopyFromMemory, true,                                                          \
      (gpuc_ze_command_list_handle, gpuc_ze_image_handle, const void *, const gpuc_ze_image_region *,        \
       GPUC_ZE_EVENTS))                                                                                      \
    X(zeCommandListAppendLaunchKernel, true,                                                                 \
      (gpuc_ze_command_list_handle, gpuc_ze_kernel_handle, const gpuc_ze_group_count *, GPUC_ZE_EVENTS))     \
    X(zeMemAllocDevice, true,                                                                                \
      (gpuc_ze_context_handle, const gpuc_ze_device_mem_alloc_desc *, size_t, size_t, gpuc_ze_device_handle, \
       void **))                                                                                             \
    X(zeMemAllocShared, true,                                                                                \
      (gpuc_ze_context_handle, const gpuc_ze_device_mem_alloc_desc *, const gpuc_ze_host_mem_alloc_desc *,   \
       size_t, size_t, gpuc_ze_device_handle, void **))                                                      \
    X(zeMemAllocHost, true,                                                                                  \
      (gpuc_ze_context_handle, const gpuc_ze_host_mem_alloc_desc *, size_t, size_t, void **))                \
    X(zeMemFree, true, (gpuc_ze_context_handle, void *))                                                     \
    X(zeImageCreate, true,                                                                                   \
      (gpuc_ze_context_handle, gpuc_ze_device_handle, const gpuc_ze_image_desc *, gpuc_ze_image_handle *))   \
    X(zeImageDestroy, true, (gpuc_ze_image_handle))                                                          \
    X(zeSamplerCreate, true,                                                                                 \
      (gpuc_ze_context_handle, gpuc_ze_device_handle, const gpuc_ze_sampler_desc *,                          \
       gpuc_ze_sampler_handle *))                                                                            \
    X(zeSamplerDestroy, true, (gpuc_ze_sampler_handle))                                                      \
    X(zeModuleCreate, true,                                                                                  \
      (gpuc_ze_context_handle, gpuc_ze_device_handle, const gpuc_ze_module_desc *, gpuc_ze_module_handle *,  \
       gpuc_ze_module_build_log_handle *))                                                                   \
    X(zeModuleDynamicLink, true, (uint32_t, gpuc_ze_module_handle *, gpuc_ze_module_build_log_handle *))     \
    X(zeModuleGetNativeBinary, true, (gpuc_ze_module_handle, size_t *, uint8_t *))                           \
    X(zeModuleGetGlobalPointer, true, (gpuc_ze_module_handle, const char *, size_t *, void **))              \
    X(zeModuleDestroy, true, (gpuc_ze_module_handle))                                                        \
    X(zeModuleBuildLogGetString, true, (gpuc_ze_module_build_log_handle, size_t *, char *))                  \
    X(zeModuleBuildLogDestroy, true, (gpuc_ze_module_build_log_handle))                                      \
    X(zeKernelCreate, true, (gpuc_ze_module_handle, const gpuc_ze_kernel_desc *, gpuc_ze_kernel_handle *))   \
    X(zeKernelGetProperties, true, (gpuc_ze_kernel_handle, gpuc_ze_kernel_properties *))                     \
    X(zeKernelSetIndirectAccess, true, (gpuc_ze_kernel_handle, uint32_t))                                    \
    X(zeKernelSetCacheConfig, true, (gpuc_ze_kernel_handle, uint32_t))                                       \
    X(zeKernelSetArgumentValue, true, (gpuc_ze_kernel_handle, uint32_t, size_t, const void *))               \
    X(zeKernelSuggestGroupSize, true,                                                                        \
      (gpuc_ze_kernel_handle, uint32_t, uint32_t, uint32_t, uint32_t *, uint32_t *, uint32_t *))             \
    X(zeKernelSetGroupSize, true, (gpuc_ze_kernel_handle, uint32_t, uint32_t, uint32_t))                     \
    X(zeKernelSetGlobalOffsetExp, false, (gpuc_ze_kernel_handle, uint32_t, uint32_t, uint32_t))              \
    X(zeKernelDestroy, true, (gpuc_ze_kernel_handle))

/* From libocloc, the OpenCL C compiler that comes with Intel's driver. */
typedef int (*gpuc_ocloc_invoke)(unsigned, const char **, uint32_t, const uint8_t **, const uint64_t *,
                                 const char **, uint32_t, const uint8_t **, const uint64_t *, const char **,
                                 uint32_t *, uint8_t ***, uint64_t **, char ***);
typedef int (*gpuc_ocloc_free_output)(uint32_t *, uint8_t ***, uint64_t **, char ***);

#endif

enum { GPUC_ZE_INTEL = 0x8086 };

#define GPUC_ZE_AS_FIELD(name, required, parameters) gpuc_ze_result(*name) parameters;
typedef struct {
    void *library;
    GPUC_ZE_CALLS(GPUC_ZE_AS_FIELD)
} gpuc_ze_loader;

/* Filled by gpuc_ze_open. */
GPUC_INTERNAL gpuc_ze_loader *gpuc_ze(void);

typedef struct {
    gpuc_ze_driver_handle driver;
    gpuc_ze_device_handle handle;
    gpuc_ze_device_properties properties;
    gpuc_ze_device_compute_properties compute;
    uint32_t api_version, spirv_version; /* the major number is in the upper half */
    uint32_t capabilities, max_image_size, queue_group;
    uint64_t memory_bytes;
    bool has_offsets, has_fills;
    char vendor[16], driver_version[16], api_name[32];

    bool ocloc_fails;
    gpuc_clang clang;
    gpuc_text extensions, features;
} gpuc_ze_device;

typedef struct {
    gpuc_ze_device *device;
    gpuc_ze_context_handle handle;
} gpuc_ze_context;

/* Any error is GPUC_BROKEN. */
GPUC_INTERNAL gpuc_status gpuc_ze_check(gpuc_ze_result result, const char *call, gpuc_log *log);
#define GPUC_ZE_MUST(log, call, ...) gpuc_ze_check(gpuc_ze()->call(__VA_ARGS__), #call, log)
/* For calls that pass on what a test asked for: a refused argument or size is GPUC_REJECTED. */
GPUC_INTERNAL gpuc_status gpuc_ze_check_request(gpuc_ze_result result, const char *call, gpuc_log *log);
#define GPUC_ZE_ASK(log, call, ...) gpuc_ze_check_request(gpuc_ze()->call(__VA_ARGS__), #call, log)

/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_ze_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                                       gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_describe(void *driver, uint32_t index, gpuc_device_info *info,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_create_context(void *driver, uint32_t index, bool primary, void **context,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_function gpuc_ze_symbol(void *context, const char *name);
GPUC_INTERNAL const char *gpuc_ze_error_name(void *context, int64_t code);

#endif

/* By Intel's libocloc if it knows the device, else by clang and llvm-spirv. Appends the module. */
GPUC_INTERNAL gpuc_status gpuc_ze_compile(gpuc_ze_device *device, const gpuc_program_desc *desc,
                                          gpuc_text *spirv, gpuc_log *log);
/* A slot of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_ze_describe_features(void *context, gpuc_device_info *info, gpuc_log *log);

#endif

/* ==== src/compile/spirv.h ==== */
/* What a SPIR-V module says of its own kernels. */
#ifndef GPUC_COMPILE_SPIRV_H
#define GPUC_COMPILE_SPIRV_H

typedef struct {
    const char *name;
    gpuc_parameter *parameters; /* never NULL */
    size_t parameter_count;
    uint64_t required_group[3]; /* zeros if the kernel names none */
    uint32_t function;
    char *type_names;
} gpuc_spirv_kernel;

typedef struct {
    GPUC_LIST(gpuc_spirv_kernel) kernels;
    bool has_variables;   /* at program scope, that a kernel can change */
    bool asks_dimensions; /* some kernel calls get_work_dim */
    uint32_t *words;      /* a copy of the module, which the names point into */
    size_t size;          /* of that, in bytes */
} gpuc_spirv;

/* Takes any bytes. GPUC_REJECTED, with the cause and nothing to free, unless they are a module of kernels. */
GPUC_INTERNAL gpuc_status gpuc_spirv_read(const void *bytes, size_t size, gpuc_spirv *module, gpuc_log *log);
/* NULL if there is none; then the log lists those there are. */
GPUC_INTERNAL const gpuc_spirv_kernel *gpuc_spirv_find_kernel(const gpuc_spirv *module, const char *name,
                                                              gpuc_log *log);
GPUC_INTERNAL void gpuc_spirv_free(gpuc_spirv *module);

#endif

#include <stdio.h>
#include <string.h>

/* Level Zero cannot say whether a device has these. Only ocloc, which knows each device, offers them. */
#define GPUC_ZE_IF_OCLOC (UINT32_C(1) << 31)

/* OpenCL C's extensions and features, each with the capabilities that it needs. */
static const struct {
    const char *name;
    uint32_t needs;
} gpuc_ze_features[] = {
    {"cl_khr_byte_addressable_store", 0},
    {"cl_khr_global_int32_base_atomics", 0},
    {"cl_khr_global_int32_extended_atomics", 0},
    {"cl_khr_local_int32_base_atomics", 0},
    {"cl_khr_local_int32_extended_atomics", 0},
    {"cl_khr_int64_base_atomics", GPUC_INT64_ATOMICS},
    {"cl_khr_int64_extended_atomics", GPUC_INT64_ATOMICS},
    {"cl_khr_fp16", GPUC_FP16},
    {"cl_khr_fp64", GPUC_FP64},
    {"cl_khr_subgroups", GPUC_SUB_GROUPS},
    {"cl_khr_subgroup_ballot", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_clustered_reduce", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_extended_types", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_non_uniform_arithmetic", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_non_uniform_vote", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_shuffle", GPUC_ZE_IF_OCLOC},
    {"cl_khr_subgroup_shuffle_relative", GPUC_ZE_IF_OCLOC},
    {"cl_intel_required_subgroup_size", GPUC_ZE_IF_OCLOC},
    {"cl_intel_subgroups", GPUC_ZE_IF_OCLOC},
    {"__opencl_c_atomic_order_acq_rel", 0},
    {"__opencl_c_atomic_order_seq_cst", 0},
    {"__opencl_c_atomic_scope_device", 0},
    {"__opencl_c_fp64", GPUC_FP64},
    {"__opencl_c_generic_address_space", 0},
    {"__opencl_c_images", GPUC_IMAGES},
    {"__opencl_c_int64", GPUC_INT64},
    {"__opencl_c_program_scope_global_variables", GPUC_DEVICE_GLOBALS},
    {"__opencl_c_read_write_images", GPUC_IMAGES},
    {"__opencl_c_subgroups", GPUC_SUB_GROUPS},
    {"__opencl_c_work_group_collective_functions", 0},
};

static struct {
    bool tried;
    gpuc_ocloc_invoke invoke;
    gpuc_ocloc_free_output free_output;
} gpuc_ocloc;

static bool gpuc_ze_uses_ocloc(const gpuc_ze_device *device)
{
    if (device->properties.vendorId != GPUC_ZE_INTEL || device->ocloc_fails) return false;
    if (!gpuc_ocloc.tried) {
        gpuc_text why = GPUC_ZEROED;
        void *library = gpuc_os_library(GPUC_OS_PICK("libocloc.so", "ocloc64.dll"), &why);
        gpuc_text_free(&why);
        gpuc_ocloc.tried = true;
        if (!library) return false;
        gpuc_ocloc.invoke = (gpuc_ocloc_invoke)gpuc_os_symbol(library, "oclocInvoke");
        gpuc_ocloc.free_output = (gpuc_ocloc_free_output)gpuc_os_symbol(library, "oclocFreeOutput");
    }
    return gpuc_ocloc.invoke && gpuc_ocloc.free_output;
}

static gpuc_status gpuc_ze_run_ocloc(const gpuc_ze_device *device, const gpuc_program_desc *desc,
                                     gpuc_text *spirv, gpuc_log *log)
{
    const int refused_source = -11, refused_options = -43;
    char id[16];
    snprintf(id, sizeof id, "0x%04x", (unsigned)device->properties.deviceId);
    gpuc_text options = GPUC_ZEROED;
    /* -s says where the source lies. Without it, a header in the working folder hides one in the source's. */
    if (desc->folder)
        gpuc_text_printf(&options, "-s \"%s/gpucheck-source.cl\" -I \"%s\" ", desc->folder, desc->folder);
    gpuc_text_printf(&options, "%s%s", strstr(desc->options, "-cl-std=") ? "" : "-cl-std=CL3.0 ",
                     desc->options);
    const char *file = "kernel.cl";
    const char *command[] = {"ocloc",     "compile", "-q", "-file",    file,
                             "-spv_only", "-device", id,   "-options", options.data};
    const uint8_t *source = (const uint8_t *)desc->code;
    const uint64_t size = desc->size + 1;
    uint32_t count = 0;
    uint8_t **outputs = NULL;
    uint64_t *sizes = NULL;
    char **names = NULL;
    const int error = gpuc_ocloc.invoke(GPUC_COUNT_OF(command), command, 1, &source, &size, &file, 0, NULL,
                                        NULL, NULL, &count, &outputs, &sizes, &names);
    const size_t before = spirv->size;
    for (uint32_t i = 0; i < count; i++) {
        if (!error && gpuc_ends_with(names[i], ".spv")) gpuc_text_append(spirv, outputs[i], (size_t)sizes[i]);
        if (error && gpuc_ends_with(names[i], ".log"))
            log->print(log, "%.*s\n", (int)sizes[i], (const char *)outputs[i]);
    }
    if (outputs) gpuc_ocloc.free_output(&count, &outputs, &sizes, &names);
    gpuc_text_free(&options);
    if (!error && spirv->size > before) return GPUC_OK;
    if (error == refused_source || error == refused_options) return GPUC_REJECTED;
    log->print(log, "oclocInvoke made no SPIR-V, and returned %d\n", error);
    return GPUC_BROKEN;
}

/* An ocloc that is older than the device, or lacks its front end, refuses everything. */
static gpuc_status gpuc_ze_try_ocloc(gpuc_ze_device *device, const gpuc_program_desc *desc, gpuc_text *spirv,
                                     gpuc_log *log)
{
    gpuc_text_log said = gpuc_new_text_log(), ignored = gpuc_new_text_log();
    const gpuc_status status = gpuc_ze_run_ocloc(device, desc, spirv, &said.log);
    const gpuc_program_desc faultless = gpuc_faultless_program();
    device->ocloc_fails = status && gpuc_ze_run_ocloc(device, &faultless, &ignored.text, &ignored.log);
    if (status && !device->ocloc_fails) log->print(log, "%s", gpuc_text_string(&said.text));
    gpuc_text_free(&said.text);
    gpuc_text_free(&ignored.text);
    return status;
}

static gpuc_status gpuc_ze_translate(const gpuc_ze_device *device, const gpuc_text *bitcode, gpuc_text *spirv,
                                     gpuc_log *log)
{
    /* llvm-spirv 14 and 15 know nothing later than 1.4. */
    char version[32];
    snprintf(version, sizeof version, "--spirv-max-version=1.%u",
             (unsigned)GPUC_MIN(device->spirv_version & 0xffff, 4));
    const char *command[] = {device->clang.companion,
                             version,
                             "--preserve-ocl-kernel-arg-type-metadata-through-string",
                             "-o",
                             "-",
                             NULL};
    /* clang has accepted the source, so a refusal here is no fault of it. */
    return gpuc_run_llvm_tool(command, bitcode->data, bitcode->size, spirv, log) ? GPUC_BROKEN : GPUC_OK;
}

static gpuc_status gpuc_ze_run_clang(gpuc_ze_device *device, const gpuc_program_desc *desc, gpuc_text *spirv,
                                     gpuc_log *log)
{
    if (!device->clang.path && gpuc_find_clang("llvm-spirv", &device->clang, log)) {
        log->print(log,
                   "or, for an Intel GPU, a libocloc that knows it: Level Zero has no OpenCL C compiler\n");
        return GPUC_ABSENT;
    }
    gpuc_text features = GPUC_ZEROED, bitcode = GPUC_ZEROED;
    gpuc_text_put(&features, "-cl-ext=-all");
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_ze_features); i++)
        if (!(gpuc_ze_features[i].needs & ~device->capabilities))
            gpuc_text_printf(&features, ",+%s", gpuc_ze_features[i].name);
    /* Optimising is left to the driver: LLVM's passes make integers of odd widths, which SPIR-V lacks. As
     * nothing is inlined, inline functions need GNU's rule to get a body. */
    const char *target[] = {"-target",
                            "spir64",
                            "-c",
                            "-emit-llvm",
                            "-cl-std=CL3.0",
                            "-Xclang",
                            features.data,
                            "-Xclang",
                            "-disable-llvm-passes",
                            "-fgnu89-inline",
                            "-fno-discard-value-names",
                            "-D__OPENCL_VERSION__=300",
                            device->capabilities & GPUC_IMAGES ? "-D__IMAGE_SUPPORT__=1"
                                                               : "-U__IMAGE_SUPPORT__",
                            NULL};
    gpuc_status status = gpuc_run_clang(&device->clang, target, desc, &bitcode, log);
    if (!status) status = gpuc_ze_translate(device, &bitcode, spirv, log);
    gpuc_text_free(&features);
    gpuc_text_free(&bitcode);
    return status;
}

gpuc_status gpuc_ze_compile(gpuc_ze_device *device, const gpuc_program_desc *desc, gpuc_text *spirv,
                            gpuc_log *log)
{
    if (gpuc_ze_uses_ocloc(device)) {
        const gpuc_status status = gpuc_ze_try_ocloc(device, desc, spirv, log);
        if (!device->ocloc_fails) return status;
    }
    return gpuc_ze_run_clang(device, desc, spirv, log);
}

/* Each feature that the compiler has becomes a kernel, whose name tells of it. */
static gpuc_status gpuc_ze_probe_features(gpuc_ze_device *device, gpuc_spirv *module, gpuc_log *log)
{
    gpuc_text source = GPUC_ZEROED, spirv = GPUC_ZEROED;
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_ze_features); i++)
        gpuc_text_printf(&source, "#ifdef %s\nkernel void has_%s(void) {}\n#endif\n",
                         gpuc_ze_features[i].name, gpuc_ze_features[i].name);
    const gpuc_program_desc desc = {GPUC_OPENCL_C, source.data, source.size, "", NULL};
    gpuc_status status = gpuc_ze_compile(device, &desc, &spirv, log);
    if (!status) status = gpuc_spirv_read(spirv.data, spirv.size, module, log);
    gpuc_text_free(&source);
    gpuc_text_free(&spirv);
    return status;
}

static bool gpuc_ze_probe_found(const gpuc_spirv *module, const char *feature)
{
    for (size_t i = 0; i < module->kernels.count; i++)
        if (strcmp(module->kernels.items[i].name + strlen("has_"), feature) == 0) return true;
    return false;
}

/* A feature is listed only if both the device and the compiler have it. */
gpuc_status gpuc_ze_describe_features(void *context, gpuc_device_info *info, gpuc_log *log)
{
    gpuc_ze_device *device = ((gpuc_ze_context *)context)->device;
    gpuc_spirv module;
    const gpuc_status status =
        device->spirv_version ? gpuc_ze_probe_features(device, &module, log) : GPUC_ABSENT;
    if (status) return status == GPUC_ABSENT ? GPUC_OK : GPUC_BROKEN;

    const uint32_t offered = device->capabilities | (gpuc_ze_uses_ocloc(device) ? GPUC_ZE_IF_OCLOC : 0);
    uint32_t probed = 0, found = 0;
    gpuc_text_truncate(&device->extensions, 0);
    gpuc_text_truncate(&device->features, 0);
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_ze_features); i++) {
        const char *name = gpuc_ze_features[i].name;
        probed |= gpuc_ze_features[i].needs;
        if (gpuc_ze_features[i].needs & ~offered || !gpuc_ze_probe_found(&module, name)) continue;
        found |= gpuc_ze_features[i].needs;
        gpuc_text *list = name[0] == '_' ? &device->features : &device->extensions;
        gpuc_text_printf(list, "%s%s", list->size ? " " : "", name);
    }
    gpuc_spirv_free(&module);
    info->capabilities = device->capabilities & (found | ~probed);
    info->opencl_c_version = 30;
    info->extensions = gpuc_text_string(&device->extensions);
    info->opencl_c_features = gpuc_text_string(&device->features);
    return GPUC_OK;
}

/* ==== backends/level_zero/driver.c ==== */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef GPUC_LIST(gpuc_ze_device) gpuc_ze_devices;

/* Of drivers, and of one driver's devices. */
#define GPUC_ZE_MOST_LISTED 256U

gpuc_ze_loader *gpuc_ze(void)
{
    static gpuc_ze_loader loader;
    return &loader;
}

const char *gpuc_ze_error_name(void *context, int64_t code)
{
#define GPUC_ZE_AS_CASE(name, value) \
    case value: return "ZE_RESULT_ERROR_" #name;
    (void)context;
    switch (code) {
        GPUC_ZE_ERRORS(GPUC_ZE_AS_CASE)
    case 0: return "ZE_RESULT_SUCCESS";
    case GPUC_ZE_RESULT_NOT_READY: return "ZE_RESULT_NOT_READY";
    default: return NULL;
    }
}

gpuc_status gpuc_ze_check(gpuc_ze_result result, const char *call, gpuc_log *log)
{
    if (result == 0) return GPUC_OK;
    const char *name = gpuc_ze_error_name(NULL, result);
    log->print(log, "%s: %s (0x%x)\n", call, name ? name : "an unknown error", (unsigned)result);
    return GPUC_BROKEN;
}

gpuc_status gpuc_ze_check_request(gpuc_ze_result result, const char *call, gpuc_log *log)
{
    const gpuc_status status = gpuc_ze_check(result, call, log);
    const bool too_large = result == GPUC_ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
                           result == GPUC_ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    const bool invalid =
        result >= GPUC_ZE_RESULT_ERROR_INVALID_ARGUMENT && result <= GPUC_ZE_RESULT_ERROR_OVERLAPPING_REGIONS;
    return too_large || invalid ? GPUC_REJECTED : status;
}

/* The user's library is either a loader, or a driver to put under the usual loader. */
static gpuc_status gpuc_ze_find_loader(const char *own, gpuc_log *log)
{
    gpuc_text why = GPUC_ZEROED;
    const char *usual = GPUC_OS_PICK("libze_loader.so.1", "ze_loader.dll");
    void *library = gpuc_os_library(own ? own : usual, &why);
    if (own && !library) {
        log->print(log, "cannot load %s\n", gpuc_text_string(&why));
        gpuc_text_free(&why);
        return GPUC_BROKEN;
    }
    if (own && !gpuc_os_symbol(library, "zelLoaderGetVersions")) {
        if (!gpuc_os_symbol(library, "zeGetGlobalProcAddrTable") || strchr(own, ',')) {
            log->print(log, "%s is not a Level Zero loader, or a driver with no comma in its path\n", own);
            return GPUC_BROKEN;
        }
        gpuc_os_set_variable("ZE_ENABLE_ALT_DRIVERS", own);
        library = gpuc_os_library(usual, &why);
    }
    if (!library) log->print(log, "%s; install the Level Zero loader and a driver\n", gpuc_text_string(&why));
    gpuc_text_free(&why);
    gpuc_ze()->library = library;
    return library ? GPUC_OK : GPUC_ABSENT;
}

static gpuc_status gpuc_ze_load_calls(gpuc_log *log)
{
#define GPUC_ZE_AS_ROW(name, required, parameters) {#name, required, offsetof(gpuc_ze_loader, name)},
    static const struct {
        const char *name;
        bool required;
        size_t offset;
    } calls[] = {GPUC_ZE_CALLS(GPUC_ZE_AS_ROW)};
    for (size_t i = 0; i < GPUC_COUNT_OF(calls); i++) {
        const gpuc_function function = gpuc_os_symbol(gpuc_ze()->library, calls[i].name);
        memcpy((char *)gpuc_ze() + calls[i].offset, &function, sizeof function);
        if (function || !calls[i].required) continue;
        log->print(log, "the Level Zero loader lacks %s\n", calls[i].name);
        return GPUC_BROKEN;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_ze_add_devices(gpuc_ze_driver_handle driver, gpuc_ze_devices *devices, gpuc_log *log)
{
    gpuc_ze_device_handle handles[GPUC_ZE_MOST_LISTED];
    uint32_t count = 0;
    /* Intel's driver (22.43) crashes if asked for more devices than it has. */
    if (GPUC_ZE_MUST(log, zeDeviceGet, driver, &count, NULL)) return GPUC_BROKEN;
    count = GPUC_MIN(count, GPUC_ZE_MOST_LISTED);
    if (GPUC_ZE_MUST(log, zeDeviceGet, driver, &count, handles)) return GPUC_BROKEN;
    for (uint32_t i = 0; i < count; i++) {
        gpuc_ze_device device = GPUC_ZEROED;
        device.driver = driver;
        device.handle = handles[i];
        device.properties.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES;
        if (GPUC_ZE_MUST(log, zeDeviceGetProperties, device.handle, &device.properties)) return GPUC_BROKEN;
        /* A neural processor runs graphs, not kernels. */
        if (device.properties.type != GPUC_ZE_DEVICE_TYPE_VPU) *GPUC_PUSH(gpuc_ze_device, *devices) = device;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_ze_find_devices(gpuc_ze_devices *devices, gpuc_log *log)
{
    gpuc_ze_driver_handle drivers[GPUC_ZE_MOST_LISTED];
    uint32_t count = 0;
    const gpuc_ze_result result = gpuc_ze()->zeInit(0);
    if (result != GPUC_ZE_RESULT_ERROR_UNINITIALIZED) {
        if (gpuc_ze_check(result, "zeInit", log) || GPUC_ZE_MUST(log, zeDriverGet, &count, NULL))
            return GPUC_BROKEN;
        count = GPUC_MIN(count, GPUC_ZE_MOST_LISTED);
        if (GPUC_ZE_MUST(log, zeDriverGet, &count, drivers)) return GPUC_BROKEN;
        for (uint32_t i = 0; i < count; i++)
            if (gpuc_ze_add_devices(drivers[i], devices, log)) return GPUC_BROKEN;
    }
    if (devices->count) return GPUC_OK;
    log->print(log, "the Level Zero loader found no driver with a device\n");
    return GPUC_ABSENT;
}

gpuc_status gpuc_ze_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count, gpuc_log *log)
{
    if (desc->validate) {
        /* Not ZE_ENABLE_HANDLE_LIFETIME: with it, loader 1.33 refuses every launch on an immediate list. */
        gpuc_os_set_variable("ZE_ENABLE_VALIDATION_LAYER", "1");
        gpuc_os_set_variable("ZE_ENABLE_PARAMETER_VALIDATION", "1");
    }
    gpuc_ze_devices devices = GPUC_ZEROED;
    gpuc_status status = gpuc_ze_find_loader(desc->library, log);
    if (!status) status = gpuc_ze_load_calls(log);
    if (!status) status = gpuc_ze_find_devices(&devices, log);
    if (status) {
        free(devices.items);
        return status;
    }
    *driver = devices.items;
    *device_count = (uint32_t)devices.count;
    return GPUC_OK;
}

static gpuc_status gpuc_ze_query_driver(gpuc_ze_device *device, gpuc_log *log)
{
    gpuc_ze_driver_properties properties = GPUC_ZEROED;
    properties.stype = GPUC_ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES;
    uint32_t count = 0;
    if (GPUC_ZE_MUST(log, zeDriverGetProperties, device->driver, &properties) ||
        GPUC_ZE_MUST(log, zeDriverGetApiVersion, device->driver, &device->api_version) ||
        GPUC_ZE_MUST(log, zeDriverGetExtensionProperties, device->driver, &count, NULL))
        return GPUC_BROKEN;
    /* The number is opaque, but this is how Intel packs it. */
    const unsigned version = properties.driverVersion, api = device->api_version;
    snprintf(device->driver_version, sizeof device->driver_version, "%u.%u.%u", version >> 24,
             version >> 16 & 0xff, version & 0xffff);
    snprintf(device->api_name, sizeof device->api_name, "Level Zero %u.%u", api >> 16, api & 0xffff);

    gpuc_ze_driver_extension_properties *extensions = GPUC_NEW(gpuc_ze_driver_extension_properties, count);
    const gpuc_status status =
        GPUC_ZE_MUST(log, zeDriverGetExtensionProperties, device->driver, &count, extensions);
    for (uint32_t i = 0; !status && i < count; i++)
        if (strcmp(extensions[i].name, GPUC_ZE_GLOBAL_OFFSET_EXP_NAME) == 0)
            device->has_offsets = gpuc_ze()->zeKernelSetGlobalOffsetExp != NULL;
    free(extensions);
    return status;
}

static gpuc_status gpuc_ze_query_memory(gpuc_ze_device *device, gpuc_log *log)
{
    uint32_t count = 0;
    if (GPUC_ZE_MUST(log, zeDeviceGetMemoryProperties, device->handle, &count, NULL)) return GPUC_BROKEN;
    gpuc_ze_device_memory_properties *memories = GPUC_NEW(gpuc_ze_device_memory_properties, count);
    for (uint32_t i = 0; i < count; i++)
        memories[i].stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES;
    const gpuc_status status =
        GPUC_ZE_MUST(log, zeDeviceGetMemoryProperties, device->handle, &count, memories);
    device->memory_bytes = 0;
    for (uint32_t i = 0; !status && i < count; i++)
        device->memory_bytes += memories[i].totalSize;
    free(memories);
    return status;
}

static gpuc_status gpuc_ze_query_queues(gpuc_ze_device *device, gpuc_log *log)
{
    uint32_t count = 0, at = 0;
    if (GPUC_ZE_MUST(log, zeDeviceGetCommandQueueGroupProperties, device->handle, &count, NULL))
        return GPUC_BROKEN;
    gpuc_ze_command_queue_group_properties *groups = GPUC_NEW(gpuc_ze_command_queue_group_properties, count);
    for (uint32_t i = 0; i < count; i++)
        groups[i].stype = GPUC_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
    const gpuc_status status =
        GPUC_ZE_MUST(log, zeDeviceGetCommandQueueGroupProperties, device->handle, &count, groups);
    while (at < count && !(groups[at].flags & GPUC_ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
        at++;
    device->queue_group = at;
    device->has_fills = at < count && groups[at].maxMemoryFillPatternSize >= sizeof(uint32_t);
    free(groups);
    if (status || at < count) return status;
    log->print(log, "%s has no queue that runs kernels\n", device->properties.name);
    return GPUC_BROKEN;
}

static gpuc_status gpuc_ze_query_capabilities(gpuc_ze_device *device, gpuc_log *log)
{
    gpuc_ze_device_module_properties module = GPUC_ZEROED;
    gpuc_ze_device_memory_access_properties access = GPUC_ZEROED;
    gpuc_ze_device_image_properties images = GPUC_ZEROED;
    module.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES;
    access.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES;
    images.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES;
    device->compute.stype = GPUC_ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES;
    if (GPUC_ZE_MUST(log, zeDeviceGetComputeProperties, device->handle, &device->compute) ||
        GPUC_ZE_MUST(log, zeDeviceGetModuleProperties, device->handle, &module) ||
        GPUC_ZE_MUST(log, zeDeviceGetMemoryAccessProperties, device->handle, &access) ||
        GPUC_ZE_MUST(log, zeDeviceGetImageProperties, device->handle, &images))
        return GPUC_BROKEN;
    device->spirv_version = module.spirvVersionSupported;
    device->max_image_size = images.maxImageDims2D;

    uint32_t found = GPUC_INT64 | GPUC_DEVICE_GLOBALS | GPUC_LINEAR_IDS | GPUC_CACHE_PREFERENCE;
    if (module.flags & GPUC_ZE_DEVICE_MODULE_FLAG_FP16) found |= GPUC_FP16;
    if (module.flags & GPUC_ZE_DEVICE_MODULE_FLAG_FP64) found |= GPUC_FP64;
    if (module.flags & GPUC_ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS) found |= GPUC_INT64_ATOMICS;
    if (module.fp32flags & GPUC_ZE_DEVICE_FP_FLAG_DENORM) found |= GPUC_DENORMALS;
    if (images.maxImageDims2D) found |= GPUC_IMAGES;
    if (device->compute.numSubGroupSizes) found |= GPUC_SUB_GROUPS;
    if (access.sharedSingleDeviceAllocCapabilities & GPUC_ZE_MEMORY_ACCESS_CAP_FLAG_RW)
        found |= GPUC_SHARED_MEMORY;
    device->capabilities = found;
    return GPUC_OK;
}

static gpuc_status gpuc_ze_query(gpuc_ze_device *device, gpuc_log *log)
{
    if (device->capabilities) return GPUC_OK;
    const bool failed = gpuc_ze_query_driver(device, log) || gpuc_ze_query_memory(device, log) ||
                        gpuc_ze_query_queues(device, log) || gpuc_ze_query_capabilities(device, log);
    return failed ? GPUC_BROKEN : GPUC_OK;
}

gpuc_status gpuc_ze_describe(void *driver, uint32_t index, gpuc_device_info *info, gpuc_log *log)
{
    gpuc_ze_device *device = (gpuc_ze_device *)driver + index;
    if (gpuc_ze_query(device, log)) return GPUC_BROKEN;
    const gpuc_ze_device_properties *properties = &device->properties;
    snprintf(device->vendor, sizeof device->vendor, "0x%04x", (unsigned)properties->vendorId);
    info->name = properties->name;
    info->vendor = properties->vendorId == GPUC_ZE_INTEL ? "Intel" : device->vendor;
    info->platform = "Level Zero";
    info->driver_version = device->driver_version;
    info->api_version = device->api_name;
    if (properties->type == GPUC_ZE_DEVICE_TYPE_GPU) info->kind = GPUC_DEVICE_GPU;
    if (properties->type == GPUC_ZE_DEVICE_TYPE_CPU) info->kind = GPUC_DEVICE_CPU;
    info->compute_units =
        properties->numSlices * properties->numSubslicesPerSlice * properties->numEUsPerSubslice;
    info->memory_bytes = device->memory_bytes;
    info->max_buffer_bytes = properties->maxMemAllocSize;
    info->local_memory_bytes = device->compute.maxSharedLocalMemory;
    info->max_group_items = device->compute.maxTotalGroupSize;
    info->max_group_size[0] = device->compute.maxGroupSizeX;
    info->max_group_size[1] = device->compute.maxGroupSizeY;
    info->max_group_size[2] = device->compute.maxGroupSizeZ;
    info->view_alignment = 1;
    info->capabilities = device->capabilities;
    return GPUC_OK;
}

gpuc_status gpuc_ze_create_context(void *driver, uint32_t index, bool primary, void **context, gpuc_log *log)
{
    (void)primary;
    const gpuc_ze_context_desc desc = {GPUC_ZE_STRUCTURE_TYPE_CONTEXT_DESC, NULL, 0};
    gpuc_ze_context made = {(gpuc_ze_device *)driver + index, NULL};
    if (gpuc_ze_query(made.device, log) ||
        GPUC_ZE_MUST(log, zeContextCreate, made.device->driver, &desc, &made.handle))
        return GPUC_BROKEN;
    *context = gpuc_copy_bytes(&made, sizeof made);
    return GPUC_OK;
}

gpuc_function gpuc_ze_symbol(void *context, const char *name)
{
    gpuc_function function = gpuc_os_symbol(gpuc_ze()->library, name);
    gpuc_ze_driver_handle driver = ((gpuc_ze_context *)context)->device->driver;
    void *address = NULL;
    if (!function && gpuc_ze()->zeDriverGetExtensionFunctionAddress(driver, name, &address) == 0)
        memcpy(&function, &address, sizeof function);
    return function;
}

/* ==== backends/level_zero/level_zero.c ==== */

/* ==== backends/level_zero/program.h ==== */
/* Level Zero modules, their variables and kernels, and launches. */
#ifndef GPUC_LEVEL_ZERO_PROGRAM_H
#define GPUC_LEVEL_ZERO_PROGRAM_H

typedef struct gpuc_ze_kernel gpuc_ze_kernel;

typedef struct {
    gpuc_ze_context *context;
    gpuc_ze_module_handle module;
    gpuc_spirv spirv;
    uint8_t *binary; /* the driver's own form, once a reset has needed it */
    size_t binary_size;
    gpuc_ze_kernel *kernels;
} gpuc_ze_program;

struct gpuc_ze_kernel {
    gpuc_ze_program *program;
    gpuc_ze_kernel_handle handle;
    const gpuc_spirv_kernel *spirv;
    gpuc_ze_kernel *next;
};

GPUC_INTERNAL gpuc_status gpuc_ze_release_program(gpuc_ze_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_release_kernel(gpuc_ze_kernel *kernel, gpuc_log *log);

/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_ze_build(void *context, const gpuc_program_desc *desc, void **program,
                                        gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_reset_program(void *queue, void *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_create_kernel(void *program, const char *name, void **kernel,
                                                gpuc_kernel_info *info, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_copy_global(void *queue, void *program, const char *name,
                                              gpuc_direction direction, gpuc_region region, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_set_cache_preference(void *kernel, gpuc_cache_preference preference,
                                                       gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_launch(void *queue, void *kernel, const gpuc_launch_desc *desc,
                                         gpuc_log *log);

#endif

/* ==== backends/level_zero/queue.h ==== */
/* Level Zero queues, and the memory and images that they move. */
#ifndef GPUC_LEVEL_ZERO_QUEUE_H
#define GPUC_LEVEL_ZERO_QUEUE_H

typedef struct {
    gpuc_ze_context *context;
    gpuc_ze_command_list_handle list; /* an immediate one */
    bool synchronous;
} gpuc_ze_queue;

/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_ze_create_queue(void *context, void **queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_finish(void *queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_write(void *queue, gpuc_region to, const void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_read(void *queue, gpuc_region from, void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_create_image(void *context, const gpuc_image_desc *desc, void **image,
                                               gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_create_sampler(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_copy_image(void *queue, void *image, const gpuc_image_desc *desc,
                                             gpuc_direction direction, gpuc_region region, gpuc_log *log);

#endif

#include <stdlib.h>

static void *gpuc_ze_native(gpuc_handle_kind kind, void *handle)
{
    if (kind == GPUC_HANDLE_DEVICE) return ((gpuc_ze_context *)handle)->device->handle;
    if (kind == GPUC_HANDLE_CONTEXT) return ((gpuc_ze_context *)handle)->handle;
    if (kind == GPUC_HANDLE_QUEUE) return ((gpuc_ze_queue *)handle)->list;
    return kind == GPUC_HANDLE_KERNEL ? ((gpuc_ze_kernel *)handle)->handle : handle;
}

static gpuc_status gpuc_ze_release(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log)
{
    if (kind == GPUC_HANDLE_PROGRAM) return gpuc_ze_release_program((gpuc_ze_program *)handle, log);
    if (kind == GPUC_HANDLE_KERNEL) return gpuc_ze_release_kernel((gpuc_ze_kernel *)handle, log);
    if (kind == GPUC_HANDLE_IMAGE) return GPUC_ZE_MUST(log, zeImageDestroy, handle);
    if (kind == GPUC_HANDLE_SAMPLER) return GPUC_ZE_MUST(log, zeSamplerDestroy, handle);
    if (kind != GPUC_HANDLE_CONTEXT && kind != GPUC_HANDLE_QUEUE)
        return GPUC_ZE_MUST(log, zeMemFree, ((gpuc_ze_context *)context)->handle, handle);
    void *native = gpuc_ze_native(kind, handle);
    free(handle);
    return kind == GPUC_HANDLE_QUEUE ? GPUC_ZE_MUST(log, zeCommandListDestroy, native)
                                     : GPUC_ZE_MUST(log, zeContextDestroy, native);
}

const gpuc_backend *gpuc_level_zero_backend(void)
{
    static gpuc_backend backend;
    backend.version = GPUC_BACKEND_VERSION;
    backend.name = "level-zero";
    backend.chooses_groups = true;
    backend.open = gpuc_ze_open;
    backend.describe = gpuc_ze_describe;
    backend.describe_features = gpuc_ze_describe_features;
    backend.create_context = gpuc_ze_create_context;
    backend.create_queue = gpuc_ze_create_queue;
    backend.finish = gpuc_ze_finish;
    backend.allocate = gpuc_ze_allocate;
    backend.write = gpuc_ze_write;
    backend.read = gpuc_ze_read;
    backend.copy = gpuc_ze_copy;
    backend.fill = gpuc_ze_fill;
    backend.create_image = gpuc_ze_create_image;
    backend.create_sampler = gpuc_ze_create_sampler;
    backend.copy_image = gpuc_ze_copy_image;
    backend.build = gpuc_ze_build;
    backend.reset_program = gpuc_ze_reset_program;
    backend.create_kernel = gpuc_ze_create_kernel;
    backend.copy_global = gpuc_ze_copy_global;
    backend.set_cache_preference = gpuc_ze_set_cache_preference;
    backend.launch = gpuc_ze_launch;
    backend.release = gpuc_ze_release;
    backend.native = gpuc_ze_native;
    backend.symbol = gpuc_ze_symbol;
    backend.error_name = gpuc_ze_error_name;
    return &backend;
}

/* ==== backends/level_zero/program.c ==== */

#include <stdlib.h>
#include <string.h>

static gpuc_status gpuc_ze_print_build_log(gpuc_ze_module_build_log_handle build_log, gpuc_log *log)
{
    size_t size = 0;
    if (GPUC_ZE_MUST(log, zeModuleBuildLogGetString, build_log, &size, NULL)) return GPUC_BROKEN;
    char *text = GPUC_NEW(char, size + 1);
    const gpuc_status status = GPUC_ZE_MUST(log, zeModuleBuildLogGetString, build_log, &size, text);
    if (*text) log->print(log, "%s\n", text);
    free(text);
    return status;
}

/* Takes the log, if the call gave one. */
static gpuc_status gpuc_ze_check_build(gpuc_ze_result result, const char *call,
                                       gpuc_ze_module_build_log_handle build_log, gpuc_log *log)
{
    gpuc_status status = gpuc_ze_check(result, call, log);
    if (result == GPUC_ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ||
        result == GPUC_ZE_RESULT_ERROR_MODULE_LINK_FAILURE)
        status = GPUC_REJECTED;
    if (!build_log) return status;
    if (status && gpuc_ze_print_build_log(build_log, log)) status = GPUC_BROKEN;
    return GPUC_ZE_MUST(log, zeModuleBuildLogDestroy, build_log) ? GPUC_BROKEN : status;
}

static gpuc_status gpuc_ze_create_module(gpuc_ze_program *program, uint32_t format, const void *bytes,
                                         size_t size, const char *flags, gpuc_log *log)
{
    const gpuc_ze_context *context = program->context;
    const gpuc_ze_module_desc desc = {
        GPUC_ZE_STRUCTURE_TYPE_MODULE_DESC, NULL, format, size, (const uint8_t *)bytes, flags, NULL};
    gpuc_ze_module_handle module = NULL;
    gpuc_ze_module_build_log_handle build_log = NULL, link_log = NULL;
    gpuc_ze_result result =
        gpuc_ze()->zeModuleCreate(context->handle, context->device->handle, &desc, &module, &build_log);
    if (result == 0) program->module = module;
    const gpuc_status status = gpuc_ze_check_build(result, "zeModuleCreate", build_log, log);
    if (status) return status;
    /* A module that calls an undefined function is made all the same. Only linking refuses it. */
    result = gpuc_ze()->zeModuleDynamicLink(1, &module, &link_log);
    return gpuc_ze_check_build(result, "zeModuleDynamicLink", link_log, log);
}

static void gpuc_ze_module_flags(const gpuc_ze_device *device, const gpuc_program_desc *desc,
                                 gpuc_text *flags)
{
    if (desc->language == GPUC_SPIRV) gpuc_text_put(flags, desc->options);
    if (device->properties.vendorId != GPUC_ZE_INTEL) return;
    /* Without it, Intel's driver (22.43) finds no variable by name. */
    gpuc_text_put(flags, " -ze-take-global-address");
    /* Options such as -cl-denorms-are-zero act after SPIR-V, and Intel's driver takes them as they are. */
    gpuc_names words = GPUC_ZEROED;
    if (desc->language == GPUC_OPENCL_C) gpuc_split_options(desc->options, &words);
    for (size_t i = 0; i < words.count; i++)
        if (gpuc_starts_with(words.items[i], "-cl-") && !strchr(words.items[i], '='))
            gpuc_text_printf(flags, " %s", words.items[i]);
    gpuc_names_free(&words);
}

/* `spirv` is the source itself, or what gpuc_ze_compile made of it. */
static gpuc_status gpuc_ze_load(gpuc_ze_context *context, const gpuc_program_desc *desc, const void *spirv,
                                size_t size, void **loaded, gpuc_log *log)
{
    gpuc_ze_program *program = GPUC_NEW(gpuc_ze_program, 1);
    program->context = context;
    gpuc_text flags = GPUC_ZEROED;
    gpuc_ze_module_flags(context->device, desc, &flags);
    gpuc_status status = gpuc_spirv_read(spirv, size, &program->spirv, log);
    if (status && desc->language != GPUC_SPIRV) status = GPUC_BROKEN;
    if (!status)
        status = gpuc_ze_create_module(program, GPUC_ZE_MODULE_FORMAT_IL_SPIRV, program->spirv.words, size,
                                       gpuc_text_string(&flags), log);
    gpuc_text_free(&flags);
    if (status) return gpuc_ze_release_program(program, log) ? GPUC_BROKEN : status;
    *loaded = program;
    return GPUC_OK;
}

gpuc_status gpuc_ze_build(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log)
{
    gpuc_ze_context *self = (gpuc_ze_context *)context;
    if (!self->device->spirv_version || (desc->language != GPUC_OPENCL_C && desc->language != GPUC_SPIRV)) {
        log->print(log, self->device->spirv_version ? "Level Zero takes only OpenCL C and SPIR-V\n"
                                                    : "this device takes no SPIR-V\n");
        return GPUC_ABSENT;
    }
    if (desc->language == GPUC_SPIRV) return gpuc_ze_load(self, desc, desc->code, desc->size, program, log);
    gpuc_text spirv = GPUC_ZEROED;
    gpuc_status status = gpuc_ze_compile(self->device, desc, &spirv, log);
    if (!status) status = gpuc_ze_load(self, desc, spirv.data, spirv.size, program, log);
    gpuc_text_free(&spirv);
    return status;
}

static gpuc_status gpuc_ze_destroy_module(gpuc_ze_program *program, gpuc_log *log)
{
    gpuc_ze_module_handle module = program->module;
    program->module = NULL;
    return module ? GPUC_ZE_MUST(log, zeModuleDestroy, module) : GPUC_OK;
}

gpuc_status gpuc_ze_release_program(gpuc_ze_program *program, gpuc_log *log)
{
    const gpuc_status status = gpuc_ze_destroy_module(program, log);
    gpuc_spirv_free(&program->spirv);
    free(program->binary);
    free(program);
    return status;
}

static gpuc_status gpuc_ze_open_kernel(gpuc_ze_kernel *kernel, gpuc_log *log)
{
    const gpuc_ze_kernel_desc desc = {GPUC_ZE_STRUCTURE_TYPE_KERNEL_DESC, NULL, 0, kernel->spirv->name};
    gpuc_ze_kernel_handle handle = NULL;
    const gpuc_status status = GPUC_ZE_ASK(log, zeKernelCreate, kernel->program->module, &desc, &handle);
    if (status) return status;
    kernel->handle = handle;
    /* Else only the memory that arguments point to is sure to be there, not that behind a stored pointer. */
    return GPUC_ZE_MUST(log, zeKernelSetIndirectAccess, handle,
                        GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                            GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                            GPUC_ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
}

static gpuc_status gpuc_ze_close_kernel(gpuc_ze_kernel *kernel, gpuc_log *log)
{
    gpuc_ze_kernel_handle handle = kernel->handle;
    kernel->handle = NULL;
    return handle ? GPUC_ZE_MUST(log, zeKernelDestroy, handle) : GPUC_OK;
}

gpuc_status gpuc_ze_release_kernel(gpuc_ze_kernel *kernel, gpuc_log *log)
{
    gpuc_ze_kernel **link = &kernel->program->kernels;
    while (*link != kernel)
        link = &(*link)->next;
    *link = kernel->next;
    const gpuc_status status = gpuc_ze_close_kernel(kernel, log);
    free(kernel);
    return status;
}

gpuc_status gpuc_ze_create_kernel(void *program, const char *name, void **kernel, gpuc_kernel_info *info,
                                  gpuc_log *log)
{
    gpuc_ze_program *self = (gpuc_ze_program *)program;
    const gpuc_spirv_kernel *spirv = gpuc_spirv_find_kernel(&self->spirv, name, log);
    if (!spirv) return GPUC_REJECTED;
    gpuc_ze_kernel *made = GPUC_NEW(gpuc_ze_kernel, 1);
    made->program = self;
    made->spirv = spirv;
    made->next = self->kernels;
    self->kernels = made;
    gpuc_ze_kernel_properties properties = GPUC_ZEROED;
    properties.stype = GPUC_ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES;
    gpuc_status status = gpuc_ze_open_kernel(made, log);
    if (!status) status = GPUC_ZE_MUST(log, zeKernelGetProperties, made->handle, &properties);
    if (status) return gpuc_ze_release_kernel(made, log) ? GPUC_BROKEN : status;

    const uint64_t on_device = self->context->device->compute.maxTotalGroupSize;
    const uint64_t in_sub_groups = (uint64_t)properties.maxSubgroupSize * properties.maxNumSubgroups;
    info->parameter_count = spirv->parameter_count;
    info->parameters = spirv->parameters;
    info->max_group_items = in_sub_groups ? GPUC_MIN(in_sub_groups, on_device) : on_device;
    memcpy(info->required_group, spirv->required_group, sizeof info->required_group);
    info->group_multiple = properties.maxSubgroupSize;
    info->local_bytes = properties.localMemSize;
    info->private_bytes = (uint64_t)properties.privateMemSize + properties.spillMemSize;
    *kernel = made;
    return GPUC_OK;
}

static gpuc_status gpuc_ze_keep_binary(gpuc_ze_program *program, gpuc_log *log)
{
    if (program->binary) return GPUC_OK;
    if (GPUC_ZE_MUST(log, zeModuleGetNativeBinary, program->module, &program->binary_size, NULL))
        return GPUC_BROKEN;
    program->binary = GPUC_NEW(uint8_t, program->binary_size);
    return GPUC_ZE_MUST(log, zeModuleGetNativeBinary, program->module, &program->binary_size,
                        program->binary);
}

/* Static variables have no name to write them by, so the module is loaded again, with no compiling. */
gpuc_status gpuc_ze_reset_program(void *queue, void *program, gpuc_log *log)
{
    (void)queue;
    gpuc_ze_program *self = (gpuc_ze_program *)program;
    if (!self->spirv.has_variables) return GPUC_OK;
    if (gpuc_ze_keep_binary(self, log)) return GPUC_BROKEN;
    for (gpuc_ze_kernel *kernel = self->kernels; kernel; kernel = kernel->next)
        if (gpuc_ze_close_kernel(kernel, log)) return GPUC_BROKEN;
    if (gpuc_ze_destroy_module(self, log) ||
        gpuc_ze_create_module(self, GPUC_ZE_MODULE_FORMAT_NATIVE, self->binary, self->binary_size, "", log))
        return GPUC_BROKEN;
    for (gpuc_ze_kernel *kernel = self->kernels; kernel; kernel = kernel->next)
        if (gpuc_ze_open_kernel(kernel, log)) return GPUC_BROKEN;
    return GPUC_OK;
}

gpuc_status gpuc_ze_copy_global(void *queue, void *program, const char *name, gpuc_direction direction,
                                gpuc_region region, gpuc_log *log)
{
    gpuc_region variable = GPUC_ZEROED;
    const gpuc_status status =
        GPUC_ZE_ASK(log, zeModuleGetGlobalPointer, ((gpuc_ze_program *)program)->module, name,
                    &variable.bytes, &variable.memory);
    if (status == GPUC_REJECTED) log->print(log, "the program exports no variable named %s\n", name);
    if (status) return status;
    if (variable.bytes != region.bytes) {
        log->print(log, "%s has %zu bytes, not %zu\n", name, variable.bytes, region.bytes);
        return GPUC_REJECTED;
    }
    return direction == GPUC_TO_REGION ? gpuc_ze_copy(queue, region, variable, log)
                                       : gpuc_ze_copy(queue, variable, region, log);
}

gpuc_status gpuc_ze_set_cache_preference(void *kernel, gpuc_cache_preference preference, gpuc_log *log)
{
    /* No flag is the driver's own, even split. */
    uint32_t flags = 0;
    if (preference == GPUC_PREFER_LOCAL) flags = GPUC_ZE_CACHE_CONFIG_FLAG_LARGE_SLM;
    if (preference == GPUC_PREFER_L1) flags = GPUC_ZE_CACHE_CONFIG_FLAG_LARGE_DATA;
    return GPUC_ZE_ASK(log, zeKernelSetCacheConfig, ((gpuc_ze_kernel *)kernel)->handle, flags);
}

static gpuc_status gpuc_ze_set_arguments(gpuc_ze_kernel_handle kernel, const gpuc_launch_desc *desc,
                                         gpuc_log *log)
{
    for (uint32_t i = 0; i < desc->argument_count; i++) {
        const gpuc_launch_argument *argument = &desc->arguments[i];
        const bool sized = argument->passing == GPUC_PASS_VALUE || argument->passing == GPUC_PASS_LOCAL;
        const void *value = !sized && argument->handle ? &argument->handle : NULL;
        if (argument->passing == GPUC_PASS_VALUE) value = argument->value;
        const gpuc_status status = GPUC_ZE_ASK(log, zeKernelSetArgumentValue, kernel, i,
                                               sized ? argument->size : sizeof(void *), value);
        if (!status) continue;
        log->print(log, "for argument %u\n", (unsigned)i + 1);
        return status;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_ze_check_range(const gpuc_ze_kernel *kernel, const gpuc_launch_desc *desc,
                                       gpuc_log *log)
{
    for (int axis = 0; axis < 3; axis++) {
        if (desc->size[axis] <= UINT32_MAX && desc->offset[axis] <= UINT32_MAX - desc->size[axis] + 1)
            continue;
        log->print(log, "Level Zero counts work-items in 32 bits, and this range goes past that\n");
        return GPUC_REJECTED;
    }
    if ((desc->offset[0] || desc->offset[1] || desc->offset[2]) &&
        !kernel->program->context->device->has_offsets) {
        log->print(log, "a range with an offset needs a driver with " GPUC_ZE_GLOBAL_OFFSET_EXP_NAME "\n");
        return GPUC_ABSENT;
    }
    if (kernel->program->spirv.asks_dimensions && desc->dimensions > 1 &&
        desc->size[desc->dimensions - 1] == 1) {
        log->print(
            log, "the program calls get_work_dim, and Level Zero cannot count a last dimension of size 1\n");
        return GPUC_ABSENT;
    }
    return GPUC_OK;
}

static gpuc_status gpuc_ze_set_groups(const gpuc_ze_kernel *kernel, const gpuc_launch_desc *desc,
                                      gpuc_ze_group_count *groups, gpuc_log *log)
{
    const gpuc_ze_device_compute_properties *limits = &kernel->program->context->device->compute;
    const uint32_t most[3] = {limits->maxGroupCountX, limits->maxGroupCountY, limits->maxGroupCountZ};

    uint32_t size[3], group[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = (uint32_t)desc->size[axis];
        group[axis] = (uint32_t)desc->group[axis];
    }
    if (!group[0] && GPUC_ZE_MUST(log, zeKernelSuggestGroupSize, kernel->handle, size[0], size[1], size[2],
                                  &group[0], &group[1], &group[2]))
        return GPUC_BROKEN;
    for (int axis = 0; axis < 3; axis++) {
        if (group[axis] && size[axis] % group[axis] == 0 && size[axis] / group[axis] <= most[axis]) continue;
        log->print(log, "%u work-items do not make whole groups of %u, or make more than %u\n",
                   (unsigned)size[axis], (unsigned)group[axis], (unsigned)most[axis]);
        return GPUC_REJECTED;
    }
    groups->groupCountX = size[0] / group[0];
    groups->groupCountY = size[1] / group[1];
    groups->groupCountZ = size[2] / group[2];
    return GPUC_ZE_ASK(log, zeKernelSetGroupSize, kernel->handle, group[0], group[1], group[2]);
}

gpuc_status gpuc_ze_launch(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    const gpuc_ze_kernel *self = (gpuc_ze_kernel *)kernel;
    const bool has_offsets = self->program->context->device->has_offsets;
    gpuc_ze_group_count groups = GPUC_ZEROED;
    gpuc_status status = gpuc_ze_check_range(self, desc, log);
    if (!status) status = gpuc_ze_set_groups(self, desc, &groups, log);
    if (!status) status = gpuc_ze_set_arguments(self->handle, desc, log);
    if (!status && has_offsets)
        status = GPUC_ZE_MUST(log, zeKernelSetGlobalOffsetExp, self->handle, (uint32_t)desc->offset[0],
                              (uint32_t)desc->offset[1], (uint32_t)desc->offset[2]);
    if (status) return status;
    status = GPUC_ZE_ASK(log, zeCommandListAppendLaunchKernel, ((gpuc_ze_queue *)queue)->list, self->handle,
                         &groups, GPUC_ZE_NO_EVENTS);
    /* The kernel would keep its offset for a launch through the native handle. */
    if (has_offsets && GPUC_ZE_MUST(log, zeKernelSetGlobalOffsetExp, self->handle, 0, 0, 0))
        return GPUC_BROKEN;
    return status;
}

/* ==== backends/level_zero/queue.c ==== */

/* A plain command list may overlap its commands. Both kinds here keep their order with no barriers, so the
 * user's own commands on the native handle do too: an in-order list, new in Level Zero 1.7, or else one on
 * which each command ends before its call returns. */
gpuc_status gpuc_ze_create_queue(void *context, void **queue, gpuc_log *log)
{
    gpuc_ze_queue made = {(gpuc_ze_context *)context, NULL, false};
    const gpuc_ze_device *device = made.context->device;
    made.synchronous = device->api_version < (1 << 16 | 7) || !gpuc_ze()->zeCommandListHostSynchronize;
    gpuc_ze_command_queue_desc desc = GPUC_ZEROED;
    desc.stype = GPUC_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC;
    desc.ordinal = device->queue_group;
    desc.flags = made.synchronous ? 0 : GPUC_ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
    desc.mode =
        made.synchronous ? GPUC_ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS : GPUC_ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
    if (GPUC_ZE_MUST(log, zeCommandListCreateImmediate, made.context->handle, device->handle, &desc,
                     &made.list))
        return GPUC_BROKEN;
    *queue = gpuc_copy_bytes(&made, sizeof made);
    return GPUC_OK;
}

gpuc_status gpuc_ze_finish(void *queue, gpuc_log *log)
{
    const gpuc_ze_queue *self = (gpuc_ze_queue *)queue;
    return self->synchronous ? GPUC_ZE_MUST(log, zeContextGetStatus, self->context->handle)
                             : GPUC_ZE_MUST(log, zeCommandListHostSynchronize, self->list, UINT64_MAX);
}

gpuc_status gpuc_ze_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory, gpuc_log *log)
{
    const size_t alignment = 128; /* that of long16 */
    const gpuc_ze_context *self = (gpuc_ze_context *)context;
    const gpuc_ze_device_mem_alloc_desc device = {GPUC_ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, NULL, 0, 0};
    const gpuc_ze_host_mem_alloc_desc host = {GPUC_ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, NULL, 0};
    if (kind == GPUC_MEMORY_STAGING)
        return GPUC_ZE_ASK(log, zeMemAllocHost, self->handle, &host, bytes, alignment, memory);
    if (kind == GPUC_MEMORY_SHARED)
        return GPUC_ZE_ASK(log, zeMemAllocShared, self->handle, &device, &host, bytes, alignment,
                           self->device->handle, memory);
    return GPUC_ZE_ASK(log, zeMemAllocDevice, self->handle, &device, bytes, alignment, self->device->handle,
                       memory);
}

static void *gpuc_ze_address(gpuc_region region)
{
    return (char *)region.memory + region.offset;
}

gpuc_status gpuc_ze_read(void *queue, gpuc_region from, void *host, gpuc_log *log)
{
    const gpuc_region to = {host, 0, from.bytes};
    return gpuc_ze_copy(queue, to, from, log);
}

gpuc_status gpuc_ze_write(void *queue, gpuc_region to, const void *host, gpuc_log *log)
{
    return GPUC_ZE_MUST(log, zeCommandListAppendMemoryCopy, ((gpuc_ze_queue *)queue)->list,
                        gpuc_ze_address(to), host, to.bytes, GPUC_ZE_NO_EVENTS);
}

gpuc_status gpuc_ze_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log)
{
    return gpuc_ze_write(queue, to, gpuc_ze_address(from), log);
}

gpuc_status gpuc_ze_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log)
{
    const gpuc_ze_queue *self = (gpuc_ze_queue *)queue;
    if (!self->context->device->has_fills) return GPUC_ABSENT;
    return GPUC_ZE_MUST(log, zeCommandListAppendMemoryFill, self->list, gpuc_ze_address(to), &pattern,
                        sizeof pattern, to.bytes, GPUC_ZE_NO_EVENTS);
}

/* Only the orders whose meaning the specification's swizzles leave in no doubt. */
static bool gpuc_ze_find_format(const gpuc_image_desc *desc, gpuc_ze_image_format *format)
{
    static const struct {
        gpuc_channel_type channel_type;
        uint32_t type, width; /* 0, 1 and 2 stand for 8, 16 and 32 bits */
    } types[] = {{GPUC_SNORM_INT8, GPUC_ZE_IMAGE_FORMAT_TYPE_SNORM, 0},
                 {GPUC_SNORM_INT16, GPUC_ZE_IMAGE_FORMAT_TYPE_SNORM, 1},
                 {GPUC_UNORM_INT8, GPUC_ZE_IMAGE_FORMAT_TYPE_UNORM, 0},
                 {GPUC_UNORM_INT16, GPUC_ZE_IMAGE_FORMAT_TYPE_UNORM, 1},
                 {GPUC_SIGNED_INT8, GPUC_ZE_IMAGE_FORMAT_TYPE_SINT, 0},
                 {GPUC_SIGNED_INT16, GPUC_ZE_IMAGE_FORMAT_TYPE_SINT, 1},
                 {GPUC_SIGNED_INT32, GPUC_ZE_IMAGE_FORMAT_TYPE_SINT, 2},
                 {GPUC_UNSIGNED_INT8, GPUC_ZE_IMAGE_FORMAT_TYPE_UINT, 0},
                 {GPUC_UNSIGNED_INT16, GPUC_ZE_IMAGE_FORMAT_TYPE_UINT, 1},
                 {GPUC_UNSIGNED_INT32, GPUC_ZE_IMAGE_FORMAT_TYPE_UINT, 2},
                 {GPUC_HALF_FLOAT, GPUC_ZE_IMAGE_FORMAT_TYPE_FLOAT, 1},
                 {GPUC_FLOAT, GPUC_ZE_IMAGE_FORMAT_TYPE_FLOAT, 2}};
    static const uint32_t layouts[3][3] = {
        {GPUC_ZE_IMAGE_FORMAT_LAYOUT_8, GPUC_ZE_IMAGE_FORMAT_LAYOUT_8_8, GPUC_ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8},
        {GPUC_ZE_IMAGE_FORMAT_LAYOUT_16, GPUC_ZE_IMAGE_FORMAT_LAYOUT_16_16,
         GPUC_ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16},
        {GPUC_ZE_IMAGE_FORMAT_LAYOUT_32, GPUC_ZE_IMAGE_FORMAT_LAYOUT_32_32,
         GPUC_ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32}};
    const bool reversed = desc->channels == GPUC_CHANNELS_BGRA;
    const bool four = reversed || desc->channels == GPUC_CHANNELS_RGBA;
    const bool two = desc->channels == GPUC_CHANNELS_RG;
    if (!four && !two && desc->channels != GPUC_CHANNELS_R) return false;
    format->x = reversed ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_B : GPUC_ZE_IMAGE_FORMAT_SWIZZLE_R;
    format->y = four || two ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_G : GPUC_ZE_IMAGE_FORMAT_SWIZZLE_0;
    format->z = reversed ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_R
                : four   ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_B
                         : GPUC_ZE_IMAGE_FORMAT_SWIZZLE_0;
    format->w = four ? GPUC_ZE_IMAGE_FORMAT_SWIZZLE_A : GPUC_ZE_IMAGE_FORMAT_SWIZZLE_1;
    for (size_t i = 0; i < GPUC_COUNT_OF(types); i++) {
        if (types[i].channel_type != desc->channel_type) continue;
        format->type = types[i].type;
        format->layout = layouts[types[i].width][four ? 2 : two];
        return true;
    }
    return false;
}

gpuc_status gpuc_ze_create_image(void *context, const gpuc_image_desc *desc, void **image, gpuc_log *log)
{
    const gpuc_ze_context *self = (gpuc_ze_context *)context;
    gpuc_ze_image_desc native = GPUC_ZEROED;
    if (!gpuc_ze_find_format(desc, &native.format)) {
        log->print(log, "Level Zero images are R, RG, RGBA or BGRA, with channels of 8, 16 or 32 bits\n");
        return GPUC_ABSENT;
    }
    if (GPUC_MAX(desc->width, desc->height) > self->device->max_image_size) {
        log->print(log, "an image has at most %u pixels a side on this device\n",
                   (unsigned)self->device->max_image_size);
        return GPUC_REJECTED;
    }
    native.stype = GPUC_ZE_STRUCTURE_TYPE_IMAGE_DESC;
    native.flags = GPUC_ZE_IMAGE_FLAG_KERNEL_WRITE;
    native.type = GPUC_ZE_IMAGE_TYPE_2D;
    native.width = desc->width;
    native.height = (uint32_t)desc->height;
    native.depth = 1;
    const gpuc_ze_result result =
        gpuc_ze()->zeImageCreate(self->handle, self->device->handle, &native, image);
    const gpuc_status status = gpuc_ze_check_request(result, "zeImageCreate", log);
    return result == GPUC_ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT ? GPUC_ABSENT : status;
}

gpuc_status gpuc_ze_create_sampler(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                   gpuc_log *log)
{
    const gpuc_ze_context *self = (gpuc_ze_context *)context;
    gpuc_ze_sampler_desc native = {GPUC_ZE_STRUCTURE_TYPE_SAMPLER_DESC, NULL,
                                   GPUC_ZE_SAMPLER_ADDRESS_MODE_NONE, 0, desc->normalized};
    /* The two APIs mean different things by "clamp". */
    if (desc->addressing == GPUC_ADDRESS_CLAMP_TO_EDGE)
        native.addressMode = GPUC_ZE_SAMPLER_ADDRESS_MODE_CLAMP;
    if (desc->addressing == GPUC_ADDRESS_CLAMP)
        native.addressMode = GPUC_ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    if (desc->addressing == GPUC_ADDRESS_REPEAT) native.addressMode = GPUC_ZE_SAMPLER_ADDRESS_MODE_REPEAT;
    if (desc->addressing == GPUC_ADDRESS_MIRRORED_REPEAT)
        native.addressMode = GPUC_ZE_SAMPLER_ADDRESS_MODE_MIRROR;
    if (desc->filtering == GPUC_FILTER_LINEAR) native.filterMode = GPUC_ZE_SAMPLER_FILTER_MODE_LINEAR;
    return GPUC_ZE_ASK(log, zeSamplerCreate, self->handle, self->device->handle, &native, sampler);
}

gpuc_status gpuc_ze_copy_image(void *queue, void *image, const gpuc_image_desc *desc,
                               gpuc_direction direction, gpuc_region region, gpuc_log *log)
{
    (void)desc;
    gpuc_ze_command_list_handle list = ((gpuc_ze_queue *)queue)->list;
    void *memory = gpuc_ze_address(region);
    return direction == GPUC_TO_REGION ? GPUC_ZE_MUST(log, zeCommandListAppendImageCopyToMemory, list, memory,
                                                      image, NULL, GPUC_ZE_NO_EVENTS)
                                       : GPUC_ZE_MUST(log, zeCommandListAppendImageCopyFromMemory, list,
                                                      image, memory, NULL, GPUC_ZE_NO_EVENTS);
}

/* ==== backends/opencl/build_log.c ==== */

/* ==== backends/opencl/program.h ==== */
/* Programs, their variables and their kernels. */
#ifndef GPUC_OPENCL_PROGRAM_H
#define GPUC_OPENCL_PROGRAM_H


/* ==== backends/opencl/context.h ==== */
/* Contexts, queues, and the memory that they hold and move. */
#ifndef GPUC_OPENCL_CONTEXT_H
#define GPUC_OPENCL_CONTEXT_H


/* ==== backends/opencl/driver.h ==== */
/* Finding and loading OpenCL drivers, and describing their devices. */
#ifndef GPUC_OPENCL_DRIVER_H
#define GPUC_OPENCL_DRIVER_H


/* ==== backends/opencl/calls.h ==== */
/* Judging what OpenCL calls return. A driver may claim success and do nothing, so answers are checked too. */
#ifndef GPUC_OPENCL_CALLS_H
#define GPUC_OPENCL_CALLS_H

/* Returns any status but GPUC_OK. */
#define GPUC_CL_TRY(step)                             \
    do {                                              \
        const gpuc_status gpuc_tried = (step);        \
        if (gpuc_tried != GPUC_OK) return gpuc_tried; \
    } while (0)

GPUC_INTERNAL const char *gpuc_cl_error_name(void *context, int64_t code);

/* Any error is the driver's fault. */
GPUC_INTERNAL gpuc_status gpuc_cl_check(int32_t error, const char *call, gpuc_log *log);
/* For a call that carries the user's sizes, arguments or code, where some errors are the user's fault. */
GPUC_INTERNAL gpuc_status gpuc_cl_check_request(int32_t error, const char *call, gpuc_log *log);
/* The same, for a call that makes an object. */
GPUC_INTERNAL gpuc_status gpuc_cl_check_made(const void *object, int32_t error, const char *call,
                                             gpuc_log *log);
/* For a sequence that goes on after a failure. */
GPUC_INTERNAL gpuc_status gpuc_cl_worse(gpuc_status one, gpuc_status other);

typedef enum {
    GPUC_CL_OF_PLATFORM,
    GPUC_CL_OF_DEVICE,
    GPUC_CL_OF_PROGRAM,
    GPUC_CL_OF_BUILD,
    GPUC_CL_OF_KERNEL,
    GPUC_CL_OF_GROUP,
    GPUC_CL_OF_ARGUMENT
} gpuc_cl_subject;

/* Questions to one object. After a failure the rest answer zero or "", so one look at `status` serves all. */
typedef struct {
    const gpuc_cl_api *api;
    gpuc_cl_subject subject;
    void *object;
    void *device;      /* for a build or a group */
    uint32_t argument; /* for an argument */
    gpuc_status status;
    gpuc_log *log;
} gpuc_cl_query;

/* An answer of any size, with a NUL after it, for the caller to free. `size` may be NULL. */
GPUC_INTERNAL char *gpuc_cl_ask(gpuc_cl_query *query, uint32_t name, size_t *size);
/* An answer of exactly this size. */
GPUC_INTERNAL void gpuc_cl_ask_into(gpuc_cl_query *query, uint32_t name, void *answer, size_t size);
GPUC_INTERNAL uint32_t gpuc_cl_ask_uint(gpuc_cl_query *query, uint32_t name);
GPUC_INTERNAL uint64_t gpuc_cl_ask_ulong(gpuc_cl_query *query, uint32_t name);
GPUC_INTERNAL size_t gpuc_cl_ask_size(gpuc_cl_query *query, uint32_t name);

#endif

/* Runtimes that do more or less than they report. */
typedef enum {
    GPUC_CL_AS_REPORTED,
    GPUC_CL_NVIDIA,   /* 580: has program-scope variables and reports none; its binaries are PTX */
    GPUC_CL_OCLGRIND, /* 21.10: reports 1.2 and builds CL2.0; only logs faults; hangs on SPIR-V */
    GPUC_CL_OLD_POCL  /* 3.1: builds variables under CL2.0 only, and gives each kernel a copy of its own */
} gpuc_cl_runtime;

typedef struct {
    const gpuc_cl_api *api;
    void *library; /* that `api` came from */
    void *platform;
    void *id;

    /* The rest is set by gpuc_cl_examine. */
    bool examined;
    gpuc_device_info info;
    gpuc_cl_runtime runtime;
    uint32_t version; /* the lower of the device's and the platform's, times ten */
    size_t max_parameter_bytes;
    bool has_compiler;
    bool is_discrete;
    gpuc_clCreateProgramWithIL load_spirv; /* NULL if the device runs none */
    struct {
        gpuc_clSharedMemAllocINTEL allocate; /* where NULL, shared memory is fine-grained SVM */
        gpuc_clMemBlockingFreeINTEL release;
        gpuc_clSetKernelArgMemPointerINTEL pass;
    } usm;
} gpuc_cl_device;

typedef struct gpuc_cl_driver gpuc_cl_driver;
struct gpuc_cl_driver {
    gpuc_cl_api api;
    GPUC_LIST(gpuc_cl_device) devices;
    gpuc_cl_driver *previous;
};

GPUC_INTERNAL void gpuc_cl_list_drivers(void (*found)(void *listener, const char *driver), void *listener);
GPUC_INTERNAL gpuc_status gpuc_cl_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                                       gpuc_log *log);
/* An extension function of the device's platform, or NULL. */
GPUC_INTERNAL gpuc_function gpuc_cl_extension(const gpuc_cl_device *device, const char *name);
#define GPUC_CL_EXTENSION(device, name) ((gpuc_cl##name)gpuc_cl_extension(device, "cl" #name))

/* Sets an environment variable for the length of a call. The second takes what the first returned. */
GPUC_INTERNAL char *gpuc_cl_swap_variable(const char *name, const char *value);
GPUC_INTERNAL void gpuc_cl_restore_variable(const char *name, char *saved);

GPUC_INTERNAL gpuc_status gpuc_cl_examine(gpuc_cl_device *device, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_describe(void *driver, uint32_t device, gpuc_device_info *info,
                                           gpuc_log *log);

#endif

/* ==== src/os/alias.h ==== */
/* Plain names for folders and scratch files, for drivers that take a path and nothing else. An alias holds no
 * space or quote, works in this process only, and leaves nothing behind when the process dies. */
#ifndef GPUC_OS_ALIAS_H
#define GPUC_OS_ALIAS_H

typedef struct {
    intptr_t handle;
    char path[272];
} gpuc_alias;

/* These two leave their reason in errno. */
GPUC_INTERNAL bool gpuc_os_alias_folder(const char *folder, gpuc_alias *alias);
GPUC_INTERNAL bool gpuc_os_alias_new_file(gpuc_alias *alias);
GPUC_INTERNAL void gpuc_os_close_alias(const gpuc_alias *alias);

#endif

typedef struct gpuc_cl_context gpuc_cl_context;

typedef struct {
    void *event;
    const char *call;
} gpuc_cl_command;

typedef struct {
    const gpuc_cl_api *api;
    gpuc_cl_context *context;
    void *native;
    void *event; /* where the next command leaves its event for gpuc_cl_queued */
    GPUC_LIST(gpuc_cl_command) pending;
} gpuc_cl_queue;

typedef struct {
    void *host;
    void *buffer;
} gpuc_cl_mapping;

struct gpuc_cl_context {
    const gpuc_cl_api *api;
    const gpuc_cl_device *device;
    void *native;
    gpuc_cl_queue *own_queue;
    bool compiler_works;
    GPUC_LIST(gpuc_cl_mapping) staging;
    gpuc_alias fault_log; /* Oclgrind's; its path is empty on other runtimes */
};

GPUC_INTERNAL gpuc_status gpuc_cl_create_context(void *driver, uint32_t device, bool primary, void **context,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_context(gpuc_cl_context *context, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_queue(void *context, void **queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_queue(gpuc_cl_queue *queue, gpuc_log *log);
/* Makes `own_queue`, for the backend's own commands, unless it is there. */
GPUC_INTERNAL gpuc_status gpuc_cl_need_own_queue(gpuc_cl_context *context, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_finish(void *queue, gpuc_log *log);

/* Queues a command and keeps its event, since clFinish need not report a command that failed. */
#define GPUC_CL_ENQUEUE(queue, log, name, ...)                                                        \
    gpuc_cl_queued(queue, (queue)->api->name((queue)->native, __VA_ARGS__, 0, NULL, &(queue)->event), \
                   "cl" #name, log)
GPUC_INTERNAL gpuc_status gpuc_cl_queued(gpuc_cl_queue *queue, int32_t error, const char *call,
                                         gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_buffer(const gpuc_cl_context *context, void *buffer, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_shared(const gpuc_cl_context *context, void *memory, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_staging(gpuc_cl_context *context, void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_view(void *context, gpuc_region region, void **view, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_write(void *queue, gpuc_region to, const void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_read(void *queue, gpuc_region from, void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_image(void *context, const gpuc_image_desc *desc, void **image,
                                               gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_sampler(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_copy_image(void *queue, void *image, const gpuc_image_desc *desc,
                                             gpuc_direction direction, gpuc_region region, gpuc_log *log);

#endif

typedef struct gpuc_cl_program gpuc_cl_program;

typedef struct {
    gpuc_cl_program *program;
    char *name;
    void *native;
    void *wrapper; /* on GPUC_CL_OLD_POCL, what runs in its place if the program has variables */
    gpuc_parameter *parameters;
    size_t parameter_count;
    gpuc_names strings; /* that the parameters point to */
} gpuc_cl_kernel;

typedef struct {
    gpuc_alias alias;
    char *path;
} gpuc_cl_folder;

typedef struct {
    char *name;
    gpuc_parameter_kind kind;
    size_t size;
} gpuc_cl_type;

/* A program's writable variables. */
typedef struct {
    gpuc_names names;
    bool all_named; /* else only a new build resets them */
    uint64_t *sizes;
    gpuc_text prefix, suffix; /* the generated code around the source */
    void *accessor;
    void *wrapped; /* on GPUC_CL_OLD_POCL, the build that has the wrappers */
    void *state;   /* their initial values, one after another; with wrappers, their current ones */
} gpuc_cl_variables;

struct gpuc_cl_program {
    const gpuc_cl_api *api;
    gpuc_cl_context *context;
    bool is_spirv;
    gpuc_spirv spirv;
    gpuc_text code;                    /* after the macros that could not go as options */
    gpuc_text options;                 /* without -cl-std */
    char *user_standard;               /* the user's -cl-std, or NULL */
    const char *standard;              /* the -cl-std that the code was built with, or "" */
    GPUC_LIST(gpuc_cl_folder) folders; /* include paths that the options name by an alias */
    void *native;
    GPUC_LIST(gpuc_cl_kernel *) kernels;
    GPUC_LIST(gpuc_cl_type) types; /* that a probe has resolved */
    gpuc_cl_variables variables;
};

GPUC_INTERNAL gpuc_status gpuc_cl_build(void *context, const gpuc_program_desc *desc, void **program,
                                        gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_program(gpuc_cl_program *program, gpuc_log *log);
/* Builds the program's code between two pieces of OpenCL C. A refusal goes to `refusal` and not to `log`. */
GPUC_INTERNAL gpuc_status gpuc_cl_compile(const gpuc_cl_program *program, const char *prefix,
                                          const char *suffix, void **native, gpuc_text *refusal,
                                          gpuc_log *log);
/* Appends the log of a build of `source`, with files and lines as the user knows them. */
GPUC_INTERNAL gpuc_status gpuc_cl_read_build_log(const gpuc_cl_program *program, void *native,
                                                 const char *source, gpuc_text *out, gpuc_log *log);
/* These two take NULL, and leave it. */
GPUC_INTERNAL gpuc_status gpuc_cl_drop_program(const gpuc_cl_api *api, void **native, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_drop_kernel(const gpuc_cl_api *api, void **native, gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_make_kernel(const gpuc_cl_api *api, void *program, const char *name,
                                              void **native, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_list_kernels(const gpuc_cl_program *program, gpuc_names *names,
                                               gpuc_log *log);
/* Questions to a kernel, its group or its arguments. */
GPUC_INTERNAL gpuc_cl_query gpuc_cl_kernel_query(const gpuc_cl_program *program, gpuc_cl_subject subject,
                                                 void *kernel, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_kernel(void *program, const char *name, void **kernel,
                                                gpuc_kernel_info *info, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_kernel(gpuc_cl_kernel *kernel, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_pass(const gpuc_cl_api *api, void *kernel, size_t index, size_t size,
                                       const void *value, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_launch(void *queue, void *kernel, const gpuc_launch_desc *desc,
                                         gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_find_parameters(gpuc_cl_kernel *kernel, gpuc_log *log);

#endif

#include <stdlib.h>
#include <string.h>

/* A #line in the source. Asked for lines in rising order, as a log mostly has them, it reads the source once.
 */
typedef struct {
    const char *next;
    unsigned long next_number;
    const char *name; /* NULL before the first #line */
    unsigned long shift;
} gpuc_cl_line_map;

static bool gpuc_cl_put_place(gpuc_cl_line_map *map, const char *source, unsigned long line, gpuc_text *out)
{
    if (line < map->next_number) {
        const gpuc_cl_line_map start = {source, 1, NULL, 0};
        *map = start;
    }
    for (; map->next_number < line && *map->next; map->next_number++) {
        if (gpuc_starts_with(map->next, "#line ")) {
            char *rest = NULL;
            map->shift = strtoul(map->next + strlen("#line "), &rest, 10) - (map->next_number + 1);
            if (gpuc_starts_with(rest, " \"")) map->name = rest + 2;
        }
        map->next += strcspn(map->next, "\n");
        map->next += *map->next != '\0';
    }
    if (map->name)
        gpuc_text_printf(out, "%.*s:%lu", (int)strcspn(map->name, "\"\n"), map->name, line + map->shift);
    return map->name != NULL;
}

/* Returns what follows the alias, or `text` if it starts with none. */
static const char *gpuc_cl_put_folder(const gpuc_cl_program *program, const char *text, gpuc_text *out)
{
    for (size_t i = 0; i < program->folders.count; i++) {
        const gpuc_cl_folder *folder = &program->folders.items[i];
        if (!gpuc_starts_with(text, folder->alias.path) || text[strlen(folder->alias.path)] != '/') continue;
        gpuc_text_put(out, folder->path);
        return text + strlen(folder->alias.path);
    }
    return text;
}

gpuc_status gpuc_cl_read_build_log(const gpuc_cl_program *program, void *native, const char *source,
                                   gpuc_text *out, gpuc_log *log)
{
    const gpuc_cl_device *device = program->context->device;
    gpuc_cl_query query = {program->api, GPUC_CL_OF_BUILD, native, device->id, 0, GPUC_OK, log};
    gpuc_cl_line_map map = {source, 1, NULL, 0};
    char *text = gpuc_cl_ask(&query, GPUC_CL_PROGRAM_BUILD_LOG, NULL);
    for (const char *at = text; *at;) {
        /* Oclgrind 21.10 pays no heed to #line. */
        if (device->runtime == GPUC_CL_OCLGRIND && gpuc_starts_with(at, "input.cl:")) {
            char *rest = NULL;
            if (gpuc_cl_put_place(&map, source, strtoul(at + strlen("input.cl:"), &rest, 10), out)) {
                at = rest;
                continue;
            }
        }
        at = gpuc_cl_put_folder(program, at, out);
        gpuc_text_append(out, at++, 1);
    }
    free(text);
    return query.status;
}

/* ==== backends/opencl/calls.c ==== */

const char *gpuc_cl_error_name(void *context, int64_t code)
{
#define GPUC_CL_AS_NAMED(name, value) {value, "CL_" #name},
    static const struct {
        int32_t code;
        const char *name;
    } errors[] = {GPUC_CL_ERRORS(GPUC_CL_AS_NAMED)};
    (void)context;
    for (size_t i = 0; i < GPUC_COUNT_OF(errors); i++)
        if (errors[i].code == code) return errors[i].name;
    return NULL;
}

gpuc_status gpuc_cl_check(int32_t error, const char *call, gpuc_log *log)
{
    if (error == GPUC_CL_SUCCESS) return GPUC_OK;
    const char *name = gpuc_cl_error_name(NULL, error);
    log->print(log, "%s: %s (%d)\n", call, name ? name : "unknown error", (int)error);
    return GPUC_BROKEN;
}

gpuc_status gpuc_cl_check_request(int32_t error, const char *call, gpuc_log *log)
{
    if (gpuc_cl_check(error, call, log) == GPUC_OK) return GPUC_OK;
    switch (error) {
    case GPUC_CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case GPUC_CL_INVALID_VALUE:
    case GPUC_CL_INVALID_BUFFER_SIZE:
    case GPUC_CL_INVALID_IMAGE_FORMAT_DESCRIPTOR:
    case GPUC_CL_INVALID_IMAGE_SIZE:
    case GPUC_CL_INVALID_MEM_OBJECT:
    case GPUC_CL_INVALID_SAMPLER:
    case GPUC_CL_INVALID_ARG_INDEX:
    case GPUC_CL_INVALID_ARG_VALUE:
    case GPUC_CL_INVALID_ARG_SIZE:
    case GPUC_CL_INVALID_WORK_GROUP_SIZE:
    case GPUC_CL_INVALID_WORK_ITEM_SIZE:
    case GPUC_CL_INVALID_GLOBAL_OFFSET:
    case GPUC_CL_INVALID_GLOBAL_WORK_SIZE: return GPUC_REJECTED;
    default: return GPUC_BROKEN;
    }
}

gpuc_status gpuc_cl_check_made(const void *object, int32_t error, const char *call, gpuc_log *log)
{
    GPUC_CL_TRY(gpuc_cl_check_request(error, call, log));
    if (object) return GPUC_OK;
    log->print(log, "%s reported success and made nothing\n", call);
    return GPUC_BROKEN;
}

gpuc_status gpuc_cl_worse(gpuc_status one, gpuc_status other)
{
    return GPUC_MAX(one, other);
}

static int32_t gpuc_cl_call_query(const gpuc_cl_query *query, uint32_t name, size_t room, void *answer,
                                  size_t *size)
{
    const gpuc_cl_api *api = query->api;
    void *object = query->object;
    switch (query->subject) {
    case GPUC_CL_OF_PLATFORM: return api->GetPlatformInfo(object, name, room, answer, size);
    case GPUC_CL_OF_DEVICE: return api->GetDeviceInfo(object, name, room, answer, size);
    case GPUC_CL_OF_PROGRAM: return api->GetProgramInfo(object, name, room, answer, size);
    case GPUC_CL_OF_BUILD: return api->GetProgramBuildInfo(object, query->device, name, room, answer, size);
    case GPUC_CL_OF_KERNEL: return api->GetKernelInfo(object, name, room, answer, size);
    case GPUC_CL_OF_GROUP:
        return api->GetKernelWorkGroupInfo(object, query->device, name, room, answer, size);
    default: return api->GetKernelArgInfo(object, query->argument, name, room, answer, size);
    }
}

/* With no `answer` it returns the answer's size. */
static size_t gpuc_cl_put_query(gpuc_cl_query *query, uint32_t name, void *answer, size_t room)
{
    static const char *const calls[] = {
        "clGetPlatformInfo", "clGetDeviceInfo",          "clGetProgramInfo",  "clGetProgramBuildInfo",
        "clGetKernelInfo",   "clGetKernelWorkGroupInfo", "clGetKernelArgInfo"};
    if (query->status != GPUC_OK) return 0;
    size_t size = SIZE_MAX;
    const int32_t error = gpuc_cl_call_query(query, name, room, answer, &size);
    if (error == GPUC_CL_SUCCESS && size != SIZE_MAX) return size;
    query->status = GPUC_BROKEN;
    query->log->print(query->log, "query 0x%X of ", (unsigned)name);
    if (gpuc_cl_check(error, calls[query->subject], query->log) == GPUC_OK)
        query->log->print(query->log, "%s reported success and gave no answer\n", calls[query->subject]);
    return 0;
}

char *gpuc_cl_ask(gpuc_cl_query *query, uint32_t name, size_t *size)
{
    const size_t room = gpuc_cl_put_query(query, name, NULL, 0);
    char *answer = GPUC_NEW(char, room + 1);
    if (room > 0) gpuc_cl_put_query(query, name, answer, room);
    if (size) *size = query->status == GPUC_OK ? room : 0;
    return answer;
}

void gpuc_cl_ask_into(gpuc_cl_query *query, uint32_t name, void *answer, size_t size)
{
    gpuc_cl_put_query(query, name, answer, size);
}

uint32_t gpuc_cl_ask_uint(gpuc_cl_query *query, uint32_t name)
{
    uint32_t answer = 0;
    gpuc_cl_ask_into(query, name, &answer, sizeof answer);
    return answer;
}

uint64_t gpuc_cl_ask_ulong(gpuc_cl_query *query, uint32_t name)
{
    uint64_t answer = 0;
    gpuc_cl_ask_into(query, name, &answer, sizeof answer);
    return answer;
}

size_t gpuc_cl_ask_size(gpuc_cl_query *query, uint32_t name)
{
    size_t answer = 0;
    gpuc_cl_ask_into(query, name, &answer, sizeof answer);
    return answer;
}

/* ==== backends/opencl/context.c ==== */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_CL_FAULT_BYTES_SHOWN = 1200 };

static gpuc_status gpuc_cl_make_context(gpuc_cl_context *context, gpuc_log *log)
{
    /* The device implies its platform, which the loader does not know if it was started with other drivers.
     */
    int32_t error = GPUC_CL_SUCCESS;
    context->native = context->api->CreateContext(NULL, 1, &context->device->id, NULL, NULL, &error);
    return gpuc_cl_check_made(context->native, error, "clCreateContext", log) == GPUC_OK ? GPUC_OK
                                                                                         : GPUC_BROKEN;
}

/* Oclgrind reports a kernel's faults only in a log, which each context opens for itself. */
static gpuc_status gpuc_cl_make_logged_context(gpuc_cl_context *context, gpuc_log *log)
{
    if (!gpuc_os_alias_new_file(&context->fault_log)) {
        log->print(log, "cannot make a file for Oclgrind's log: %s\n", strerror(errno));
        return GPUC_BROKEN;
    }
    char *saved = gpuc_cl_swap_variable("OCLGRIND_LOG", context->fault_log.path);
    const gpuc_status status = gpuc_cl_make_context(context, log);
    gpuc_cl_restore_variable("OCLGRIND_LOG", saved);
    if (status != GPUC_OK) gpuc_os_close_alias(&context->fault_log);
    return status;
}

static gpuc_status gpuc_cl_check_fault_log(const gpuc_cl_context *context, gpuc_log *log)
{
    FILE *file = fopen(context->fault_log.path, "rb");
    if (!file) {
        log->print(log, "cannot read Oclgrind's log: %s\n", strerror(errno));
        return GPUC_BROKEN;
    }
    char entries[GPUC_CL_FAULT_BYTES_SHOWN];
    const size_t size = fread(entries, 1, sizeof entries, file);
    fclose(file);
    if (size == 0) return GPUC_OK;
    log->print(log, "Oclgrind reports:%.*s%s\n", (int)size, entries, size == sizeof entries ? "..." : "");
    /* It falls silent after a number of entries, so the next test needs a new process. */
    return GPUC_BROKEN;
}

gpuc_status gpuc_cl_create_context(void *driver, uint32_t device, bool primary, void **context, gpuc_log *log)
{
    (void)primary;
    gpuc_cl_device *chosen = &((gpuc_cl_driver *)driver)->devices.items[device];
    GPUC_CL_TRY(gpuc_cl_examine(chosen, log));
    gpuc_cl_context *made = GPUC_NEW(gpuc_cl_context, 1);
    made->api = chosen->api;
    made->device = chosen;
    const gpuc_status status = chosen->runtime == GPUC_CL_OCLGRIND ? gpuc_cl_make_logged_context(made, log)
                                                                   : gpuc_cl_make_context(made, log);
    if (status == GPUC_OK)
        *context = made;
    else
        free(made);
    return status;
}

gpuc_status gpuc_cl_release_context(gpuc_cl_context *context, gpuc_log *log)
{
    gpuc_status status = context->own_queue ? gpuc_cl_release_queue(context->own_queue, log) : GPUC_OK;
    status = gpuc_cl_worse(
        status, gpuc_cl_check(context->api->ReleaseContext(context->native), "clReleaseContext", log));
    if (context->fault_log.path[0]) gpuc_os_close_alias(&context->fault_log);
    free(context->staging.items);
    free(context);
    return status;
}

gpuc_status gpuc_cl_create_queue(void *context, void **queue, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    int32_t error = GPUC_CL_SUCCESS;
    void *native = owner->api->CreateCommandQueue(owner->native, owner->device->id, 0, &error);
    GPUC_CL_TRY(gpuc_cl_check_made(native, error, "clCreateCommandQueue", log));
    gpuc_cl_queue *made = GPUC_NEW(gpuc_cl_queue, 1);
    made->api = owner->api;
    made->context = owner;
    made->native = native;
    *queue = made;
    return GPUC_OK;
}

gpuc_status gpuc_cl_need_own_queue(gpuc_cl_context *context, gpuc_log *log)
{
    void *queue = context->own_queue;
    if (!queue) GPUC_CL_TRY(gpuc_cl_create_queue(context, &queue, log));
    context->own_queue = (gpuc_cl_queue *)queue;
    return GPUC_OK;
}

gpuc_status gpuc_cl_release_queue(gpuc_cl_queue *queue, gpuc_log *log)
{
    gpuc_status status = queue->pending.count > 0 ? gpuc_cl_finish(queue, log) : GPUC_OK;
    status = gpuc_cl_worse(
        status, gpuc_cl_check(queue->api->ReleaseCommandQueue(queue->native), "clReleaseCommandQueue", log));
    free(queue->pending.items);
    free(queue);
    return status;
}

gpuc_status gpuc_cl_queued(gpuc_cl_queue *queue, int32_t error, const char *call, gpuc_log *log)
{
    const gpuc_cl_command command = {queue->event, call};
    queue->event = NULL;
    GPUC_CL_TRY(gpuc_cl_check_made(command.event, error, call, log));
    *GPUC_PUSH(gpuc_cl_command, queue->pending) = command;
    return GPUC_OK;
}

static gpuc_status gpuc_cl_ask_state(const gpuc_cl_api *api, void *event, int32_t *state, gpuc_log *log)
{
    const int32_t error =
        api->GetEventInfo(event, GPUC_CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state, NULL);
    return gpuc_cl_check(error, "clGetEventInfo", log);
}

static gpuc_status gpuc_cl_check_done(const gpuc_cl_api *api, const gpuc_cl_command *command, gpuc_log *log)
{
    int32_t state = INT32_MAX;
    GPUC_CL_TRY(gpuc_cl_ask_state(api, command->event, &state, log));
    if (state > 0) { /* rusticl 22.3 can return from clFinish before it has marked earlier commands done */
        GPUC_CL_TRY(gpuc_cl_check(api->WaitForEvents(1, &command->event), "clWaitForEvents", log));
        GPUC_CL_TRY(gpuc_cl_ask_state(api, command->event, &state, log));
    }
    if (state == GPUC_CL_COMPLETE) return GPUC_OK;
    if (state > 0) {
        log->print(log, "clFinish returned, yet the command of %s is not reported done\n", command->call);
        return GPUC_BROKEN;
    }
    log->print(log, "a command failed after it was queued by ");
    return gpuc_cl_check(state, command->call, log);
}

gpuc_status gpuc_cl_finish(void *queue, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    const gpuc_cl_api *api = own->api;
    gpuc_status status = gpuc_cl_check(api->Finish(own->native), "clFinish", log);
    for (size_t i = 0; i < own->pending.count; i++) {
        if (status == GPUC_OK) status = gpuc_cl_check_done(api, &own->pending.items[i], log);
        const int32_t error = api->ReleaseEvent(own->pending.items[i].event);
        if (status == GPUC_OK) status = gpuc_cl_check(error, "clReleaseEvent", log);
    }
    own->pending.count = 0;
    if (status == GPUC_OK && own->context->fault_log.path[0])
        return gpuc_cl_check_fault_log(own->context, log);
    return status;
}

/* ==== backends/opencl/describe.c ==== */
/* What a device is, and what works on it under the language versions that program.c picks. */

#include <stdlib.h>
#include <string.h>

/* 12 for "OpenCL C 1.2 PoCL"; 0 if there is no number. */
static uint32_t gpuc_cl_version_in(const char *text)
{
    text += strcspn(text, "0123456789");
    if (!text[0] || text[1] != '.' || text[2] < '0' || text[2] > '9') return 0;
    return (uint32_t)((text[0] - '0') * 10 + (text[2] - '0'));
}

/* Intel pads its names with spaces. */
static char *gpuc_cl_ask_trimmed(gpuc_cl_query *query, uint32_t name)
{
    char *text = gpuc_cl_ask(query, name, NULL);
    const size_t start = strspn(text, " ");
    size_t size = strlen(text + start);
    while (size > 0 && text[start + size - 1] == ' ')
        size--;
    memmove(text, text + start, size);
    text[size] = '\0';
    return text;
}

static uint32_t gpuc_cl_ask_version(gpuc_cl_query *query, uint32_t name)
{
    char *text = gpuc_cl_ask(query, name, NULL);
    const uint32_t version = gpuc_cl_version_in(text);
    free(text);
    return version;
}

static bool gpuc_cl_answer_holds(gpuc_cl_query *query, uint32_t name, const char *part)
{
    char *text = gpuc_cl_ask(query, name, NULL);
    const bool holds = strstr(text, part) != NULL;
    free(text);
    return holds;
}

static char *gpuc_cl_ask_features(gpuc_cl_query *query)
{
    size_t size = 0;
    char *list = gpuc_cl_ask(query, GPUC_CL_DEVICE_OPENCL_C_FEATURES, &size);
    gpuc_text words = GPUC_ZEROED;
    for (size_t at = 0; at + sizeof(gpuc_cl_name_version) <= size; at += sizeof(gpuc_cl_name_version))
        gpuc_text_printf(&words, "%s%.64s", at > 0 ? " " : "",
                         list + at + offsetof(gpuc_cl_name_version, name));
    free(list);
    return words.data ? words.data : gpuc_copy_string("");
}

static void gpuc_cl_ask_limits(gpuc_cl_query *query, gpuc_device_info *info)
{
    /* Oclgrind claims every type at once, and runs on the CPU. */
    const uint64_t type = gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_TYPE);
    if (type & GPUC_CL_DEVICE_TYPE_GPU) info->kind = GPUC_DEVICE_GPU;
    if (type & GPUC_CL_DEVICE_TYPE_CPU) info->kind = GPUC_DEVICE_CPU;
    info->compute_units = gpuc_cl_ask_uint(query, GPUC_CL_DEVICE_MAX_COMPUTE_UNITS);
    info->memory_bytes = gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_buffer_bytes = gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->local_memory_bytes = gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_LOCAL_MEM_SIZE);
    info->max_group_items = gpuc_cl_ask_size(query, GPUC_CL_DEVICE_MAX_WORK_GROUP_SIZE);
    const uint32_t alignment_bits = gpuc_cl_ask_uint(query, GPUC_CL_DEVICE_MEM_BASE_ADDR_ALIGN);
    info->view_alignment = GPUC_MAX(alignment_bits / 8, 1U);

    size_t size = 0, sides[3] = {1, 1, 1};
    char *reported = gpuc_cl_ask(query, GPUC_CL_DEVICE_MAX_WORK_ITEM_SIZES, &size);
    memcpy(sides, reported, GPUC_MIN(size, sizeof sides));
    free(reported);
    for (size_t i = 0; i < 3; i++)
        info->max_group_size[i] = sides[i];
}

static gpuc_cl_runtime gpuc_cl_runtime_of(const gpuc_device_info *info, bool reports_variables)
{
    if (strcmp(info->platform, "NVIDIA CUDA") == 0) return GPUC_CL_NVIDIA;
    if (strcmp(info->platform, "Oclgrind") == 0) return GPUC_CL_OCLGRIND;
    const bool is_pocl = strcmp(info->platform, "Portable Computing Language") == 0;
    return is_pocl && info->kind == GPUC_DEVICE_CPU && !reports_variables ? GPUC_CL_OLD_POCL
                                                                          : GPUC_CL_AS_REPORTED;
}

static bool gpuc_cl_find_shared_memory(gpuc_cl_query *query, gpuc_cl_device *device)
{
    if (gpuc_has_word(device->info.extensions, "cl_intel_unified_shared_memory") &&
        gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL) != 0) {
        device->usm.release = GPUC_CL_EXTENSION(device, MemBlockingFreeINTEL);
        device->usm.pass = GPUC_CL_EXTENSION(device, SetKernelArgMemPointerINTEL);
        if (device->usm.release && device->usm.pass)
            device->usm.allocate = GPUC_CL_EXTENSION(device, SharedMemAllocINTEL);
    }
    return device->usm.allocate || (device->version >= 20 && device->api->SVMAlloc &&
                                    (gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_SVM_CAPABILITIES) &
                                     GPUC_CL_DEVICE_SVM_FINE_GRAIN_BUFFER));
}

static gpuc_clCreateProgramWithIL gpuc_cl_find_spirv(gpuc_cl_query *query, const gpuc_cl_device *device)
{
    const bool in_core = device->version >= 21;
    if (device->runtime == GPUC_CL_OCLGRIND ||
        !(in_core || gpuc_has_word(device->info.extensions, "cl_khr_il_program")) ||
        !gpuc_cl_answer_holds(query, GPUC_CL_DEVICE_IL_VERSION, "SPIR-V"))
        return NULL;
    return in_core ? device->api->CreateProgramWithIL : GPUC_CL_EXTENSION(device, CreateProgramWithILKHR);
}

static uint32_t gpuc_cl_ask_capabilities(gpuc_cl_query *query, gpuc_cl_device *device, uint32_t language)
{
    const char *extensions = device->info.extensions, *features = device->info.opencl_c_features;
    const bool is_3 = device->version >= 30, is_2 = !is_3 && device->version >= 20 && language >= 20;
    const bool variables =
        (is_2 || is_3) && gpuc_cl_ask_size(query, GPUC_CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE) > 0;
    device->runtime = gpuc_cl_runtime_of(&device->info, variables);
    const bool builds_2 = device->runtime == GPUC_CL_OCLGRIND || device->runtime == GPUC_CL_OLD_POCL;

    uint32_t found = 0;
    if (gpuc_has_word(extensions, "cl_khr_fp16")) found |= GPUC_FP16;
    if (gpuc_has_word(extensions, "cl_khr_fp64")) found |= GPUC_FP64;
    if (gpuc_cl_answer_holds(query, GPUC_CL_DEVICE_PROFILE, "FULL") ||
        gpuc_has_word(extensions, "cles_khr_int64") || gpuc_has_word(features, "__opencl_c_int64"))
        found |= GPUC_INT64;
    if (gpuc_has_word(extensions, "cl_khr_int64_base_atomics")) found |= GPUC_INT64_ATOMICS;
    if (gpuc_cl_ask_ulong(query, GPUC_CL_DEVICE_SINGLE_FP_CONFIG) & GPUC_CL_FP_DENORM)
        found |= GPUC_DENORMALS;
    /* Clover 22.3 claims images, and aborts while it compiles a kernel that reads one. */
    if (gpuc_cl_ask_uint(query, GPUC_CL_DEVICE_IMAGE_SUPPORT) && strcmp(device->info.platform, "Clover") != 0)
        found |= GPUC_IMAGES;
    if (variables || builds_2 || (is_3 && device->runtime == GPUC_CL_NVIDIA)) found |= GPUC_DEVICE_GLOBALS;
    if (is_2 || is_3 || builds_2) found |= GPUC_LINEAR_IDS;
    if (gpuc_has_word(extensions, "cl_intel_subgroups") || gpuc_has_word(features, "__opencl_c_subgroups") ||
        ((is_2 || is_3) && gpuc_has_word(extensions, "cl_khr_subgroups")))
        found |= GPUC_SUB_GROUPS;
    if (is_2 || (is_3 && gpuc_cl_ask_uint(query, GPUC_CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT)))
        found |= GPUC_UNEVEN_GROUPS;
    if (gpuc_cl_find_shared_memory(query, device)) found |= GPUC_SHARED_MEMORY;
    return found;
}

gpuc_status gpuc_cl_examine(gpuc_cl_device *device, gpuc_log *log)
{
    if (device->examined) return GPUC_OK;
    gpuc_device_info *info = &device->info;
    gpuc_cl_query query = {device->api, GPUC_CL_OF_PLATFORM, device->platform, NULL, 0, GPUC_OK, log};
    info->platform = gpuc_cl_ask_trimmed(&query, GPUC_CL_PLATFORM_NAME);
    info->platform_extensions = gpuc_cl_ask_trimmed(&query, GPUC_CL_PLATFORM_EXTENSIONS);
    const uint32_t platform_version = gpuc_cl_ask_version(&query, GPUC_CL_PLATFORM_VERSION);

    query.subject = GPUC_CL_OF_DEVICE;
    query.object = device->id;
    info->name = gpuc_cl_ask_trimmed(&query, GPUC_CL_DEVICE_NAME);
    info->vendor = gpuc_cl_ask_trimmed(&query, GPUC_CL_DEVICE_VENDOR);
    info->driver_version = gpuc_cl_ask_trimmed(&query, GPUC_CL_DRIVER_VERSION);
    info->api_version = gpuc_cl_ask_trimmed(&query, GPUC_CL_DEVICE_VERSION);
    info->extensions = gpuc_cl_ask_trimmed(&query, GPUC_CL_DEVICE_EXTENSIONS);
    device->version = GPUC_MIN(platform_version, gpuc_cl_version_in(info->api_version));
    info->opencl_c_features = device->version >= 30 ? gpuc_cl_ask_features(&query) : "";
    gpuc_cl_ask_limits(&query, info);

    const uint32_t language = gpuc_cl_ask_version(&query, GPUC_CL_DEVICE_OPENCL_C_VERSION);
    device->has_compiler = gpuc_cl_ask_uint(&query, GPUC_CL_DEVICE_COMPILER_AVAILABLE) != 0;
    info->opencl_c_version = device->has_compiler ? GPUC_MIN(language, device->version) : 0;
    info->capabilities = gpuc_cl_ask_capabilities(&query, device, language);
    device->max_parameter_bytes = gpuc_cl_ask_size(&query, GPUC_CL_DEVICE_MAX_PARAMETER_SIZE);
    device->is_discrete = !gpuc_cl_ask_uint(&query, GPUC_CL_DEVICE_HOST_UNIFIED_MEMORY);
    device->load_spirv = gpuc_cl_find_spirv(&query, device);
    device->examined = query.status == GPUC_OK;
    return query.status;
}

gpuc_status gpuc_cl_describe(void *driver, uint32_t device, gpuc_device_info *info, gpuc_log *log)
{
    gpuc_cl_device *described = &((gpuc_cl_driver *)driver)->devices.items[device];
    GPUC_CL_TRY(gpuc_cl_examine(described, log));
    described->info.id = info->id;
    described->info.backend = info->backend;
    *info = described->info;
    return GPUC_OK;
}

/* ==== backends/opencl/driver.c ==== */

#include <stdlib.h>
#include <string.h>

/* Every driver that was opened: they stay for the rest of the process. */
static gpuc_cl_driver *gpuc_cl_last_driver;

static gpuc_function gpuc_cl_as_function(void *address)
{
    gpuc_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

gpuc_function gpuc_cl_extension(const gpuc_cl_device *device, const char *name)
{
    const gpuc_cl_api *api = device->api;
    return gpuc_cl_as_function(device->version >= 12 && api->GetExtensionFunctionAddressForPlatform
                                   ? api->GetExtensionFunctionAddressForPlatform(device->platform, name)
                                   : api->GetExtensionFunctionAddress(name));
}

static void *gpuc_cl_load(const char *name, const char *advice, gpuc_log *log)
{
    gpuc_text why = GPUC_ZEROED;
    void *library = gpuc_os_library(name, &why);
    if (!library) log->print(log, "cannot load %s: %s%s\n", name, gpuc_text_string(&why), advice);
    gpuc_text_free(&why);
    return library;
}

static gpuc_status gpuc_cl_bind(gpuc_cl_api *api, void *library, gpuc_log *log)
{
#define GPUC_CL_AS_NAME(result, name, parameters) "cl" #name,
    static const char *const core[] = {GPUC_CL_CORE_CALLS(GPUC_CL_AS_NAME)};
    for (size_t i = 0; i < GPUC_COUNT_OF(core); i++) {
        if (gpuc_os_symbol(library, core[i])) continue;
        log->print(log, "the library is neither an ICD nor a whole OpenCL 1.1: it lacks %s\n", core[i]);
        return GPUC_BROKEN;
    }
#define GPUC_CL_AS_BINDING(result, name, parameters) \
    api->name = (gpuc_cl##name)gpuc_os_symbol(library, "cl" #name);
    GPUC_CL_CORE_CALLS(GPUC_CL_AS_BINDING)
    GPUC_CL_LATER_CALLS(GPUC_CL_AS_BINDING)
    return GPUC_OK;
}

static gpuc_clGetExtensionFunctionAddress gpuc_cl_function_finder(void *library)
{
    return (gpuc_clGetExtensionFunctionAddress)gpuc_os_symbol(library, "clGetExtensionFunctionAddress");
}

/* NULL if the library is no ICD. */
static gpuc_clIcdGetPlatformIDsKHR gpuc_cl_icd_entry(void *library)
{
    const gpuc_clGetExtensionFunctionAddress find = gpuc_cl_function_finder(library);
    return find ? (gpuc_clIcdGetPlatformIDsKHR)gpuc_cl_as_function(find("clIcdGetPlatformIDsKHR")) : NULL;
}

char *gpuc_cl_swap_variable(const char *name, const char *value)
{
    const char *current = getenv(name);
    char *saved = current ? gpuc_copy_string(current) : NULL;
    gpuc_os_set_variable(name, value);
    return saved;
}

void gpuc_cl_restore_variable(const char *name, char *saved)
{
    gpuc_os_set_variable(name, saved);
    free(saved);
}

/* A loader reads these variables once, at its first call: ocl-icd the first, Khronos's both. What it returns
 * is of no use, since it hides a driver's errors and may have been started before with other drivers. */
static void gpuc_cl_start_loader(const gpuc_cl_api *api, const char *icd)
{
    char *vendors = gpuc_cl_swap_variable("OCL_ICD_VENDORS", icd);
    char *filenames = gpuc_cl_swap_variable("OCL_ICD_FILENAMES", icd);
    uint32_t count = 0;
    api->GetPlatformIDs(0, NULL, &count);
    gpuc_cl_restore_variable("OCL_ICD_VENDORS", vendors);
    gpuc_cl_restore_variable("OCL_ICD_FILENAMES", filenames);
}

static gpuc_status gpuc_cl_check_count(uint32_t count, int32_t error, const char *call, gpuc_log *log)
{
    GPUC_CL_TRY(gpuc_cl_check(error, call, log));
    if (count != UINT32_MAX) return GPUC_OK;
    log->print(log, "%s reported success and gave no count\n", call);
    return GPUC_BROKEN;
}

static gpuc_status gpuc_cl_add_devices(gpuc_cl_driver *driver, void *library, void *platform, gpuc_log *log)
{
    const gpuc_cl_api *api = &driver->api;
    uint32_t count = UINT32_MAX;
    int32_t error = api->GetDeviceIDs(platform, GPUC_CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (error == GPUC_CL_DEVICE_NOT_FOUND || (error == GPUC_CL_SUCCESS && count == 0)) return GPUC_OK;
    GPUC_CL_TRY(gpuc_cl_check_count(count, error, "clGetDeviceIDs", log));
    void **ids = GPUC_NEW(void *, count);
    error = api->GetDeviceIDs(platform, GPUC_CL_DEVICE_TYPE_ALL, count, ids, NULL);
    const gpuc_status status = gpuc_cl_check_made(ids[count - 1], error, "clGetDeviceIDs", log);
    for (uint32_t i = 0; status == GPUC_OK && i < count; i++) {
        gpuc_cl_device *device = GPUC_PUSH(gpuc_cl_device, driver->devices);
        device->api = api;
        device->library = library;
        device->platform = platform;
        device->id = ids[i];
    }
    free(ids);
    return status;
}

static gpuc_status gpuc_cl_add_platforms(gpuc_cl_driver *driver, void *library, gpuc_clGetPlatformIDs list,
                                         gpuc_log *log)
{
    uint32_t count = UINT32_MAX;
    int32_t error = list(0, NULL, &count);
    if (error == GPUC_CL_PLATFORM_NOT_FOUND_KHR || (error == GPUC_CL_SUCCESS && count == 0)) return GPUC_OK;
    GPUC_CL_TRY(gpuc_cl_check_count(count, error, "clGetPlatformIDs", log));
    void **platforms = GPUC_NEW(void *, count);
    error = list(count, platforms, NULL);
    gpuc_status status = gpuc_cl_check_made(platforms[count - 1], error, "clGetPlatformIDs", log);
    for (uint32_t i = 0; status == GPUC_OK && i < count; i++)
        status = gpuc_cl_add_devices(driver, library, platforms[i], log);
    free(platforms);
    return status == GPUC_OK ? GPUC_OK : GPUC_BROKEN;
}

/* The user's own library takes the place of the ICD or of the loader, whichever it is. */
static gpuc_status gpuc_cl_load_driver(gpuc_cl_driver *driver, const gpuc_driver_desc *desc, gpuc_log *log)
{
    const char *icd = desc->driver;
    void *loader = NULL;
    if (desc->library) {
        void *own = gpuc_cl_load(desc->library, "", log);
        if (!own) return GPUC_BROKEN;
        if (gpuc_cl_icd_entry(own))
            icd = desc->library;
        else
            loader = own;
    }
    void *library = NULL;
    gpuc_clGetPlatformIDs list = NULL;
    if (icd && !loader) {
        /* Loaded here first, since a loader drops a driver without saying why. */
        library = gpuc_cl_load(icd, "", log);
        if (!library) return GPUC_ABSENT;
        list = gpuc_cl_icd_entry(library);
        if (!list) {
            log->print(log, "%s is no OpenCL ICD: it lacks clIcdGetPlatformIDsKHR\n", icd);
            return GPUC_BROKEN;
        }
    }
    if (!loader)
        loader = gpuc_cl_load(GPUC_OS_PICK("libOpenCL.so.1", "OpenCL.dll"),
                              "; install an OpenCL loader, such as ocl-icd-libopencl1", log);
    if (!loader) return GPUC_ABSENT;
    GPUC_CL_TRY(gpuc_cl_bind(&driver->api, loader, log));
    if (list) {
        gpuc_cl_start_loader(&driver->api, icd);
        /* The loader cannot tell which OpenCL 1.1 driver a KHR function is wanted from. */
        driver->api.GetExtensionFunctionAddress = gpuc_cl_function_finder(library);
    }
    GPUC_CL_TRY(gpuc_cl_add_platforms(driver, loader, list ? list : driver->api.GetPlatformIDs, log));
    if (driver->devices.count > 0) return GPUC_OK;
    if (list)
        log->print(log, "%s has no device\n", icd);
    else
        log->print(log, "the OpenCL loader found no device; pocl-opencl-icd gives one that needs no GPU\n");
    return GPUC_ABSENT;
}

gpuc_status gpuc_cl_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count, gpuc_log *log)
{
    gpuc_cl_driver *opened = GPUC_NEW(gpuc_cl_driver, 1);
    const gpuc_status status = gpuc_cl_load_driver(opened, desc, log);
    if (status != GPUC_OK) {
        free(opened->devices.items);
        free(opened);
        return status;
    }
    opened->previous = gpuc_cl_last_driver;
    gpuc_cl_last_driver = opened;
    *driver = opened;
    *device_count = (uint32_t)opened->devices.count;
    return GPUC_OK;
}

/* ==== backends/opencl/icds.c ==== */
/* Names the installed drivers as ocl-icd and Khronos's loader find them, without loading any. */

#include <stdlib.h>
#include <string.h>

enum { GPUC_CL_ICD_FILE_LIMIT = 1 << 16 };

static bool gpuc_cl_is_same_library(const char *one, const char *other)
{
    /* The system's search may resolve a bare name to the other path. */
    if (strcmp(one, gpuc_path_name(other)) == 0 || strcmp(gpuc_path_name(one), other) == 0) return true;
    gpuc_text real = GPUC_ZEROED, other_real = GPUC_ZEROED;
    const bool same = gpuc_os_real_path(one, &real) && gpuc_os_real_path(other, &other_real)
                          ? strcmp(real.data, other_real.data) == 0
                          : strcmp(one, other) == 0;
    gpuc_text_free(&real);
    gpuc_text_free(&other_real);
    return same;
}

static void gpuc_cl_add_library(gpuc_names *libraries, const char *name, size_t size)
{
    while (size > 0 && (name[size - 1] == ' ' || name[size - 1] == '\t'))
        size--;
    char *library = gpuc_copy_bytes(name, size);
    bool wanted = size > 0;
    for (size_t i = 0; wanted && i < libraries->count; i++)
        wanted = !gpuc_cl_is_same_library(libraries->items[i], library);
    if (wanted)
        *GPUC_PUSH(char *, *libraries) = library;
    else
        free(library);
}

/* A NULL folder leaves the name as it is. */
static bool gpuc_cl_read_icd_file(gpuc_names *libraries, const char *folder, const char *name)
{
    gpuc_text path = GPUC_ZEROED, contents = GPUC_ZEROED;
    if (folder) gpuc_text_printf(&path, "%s/", folder);
    gpuc_text_put(&path, name);
    const bool readable = gpuc_os_read_file(path.data, GPUC_CL_ICD_FILE_LIMIT, &contents);
    if (readable) {
        const char *line = gpuc_text_string(&contents);
        if (gpuc_starts_with(line, "\xEF\xBB\xBF")) line += 3;
        line += strspn(line, " \t\r\n");
        gpuc_cl_add_library(libraries, line, strcspn(line, "\r\n"));
    }
    gpuc_text_free(&path);
    gpuc_text_free(&contents);
    return readable;
}

static bool gpuc_cl_read_icd_folder(gpuc_names *libraries, const char *folder)
{
    gpuc_names files = GPUC_ZEROED;
    const bool readable = gpuc_os_list_folder(folder, &files);
    for (size_t i = 0; i < files.count; i++)
        if (gpuc_ends_with(files.items[i], ".icd")) gpuc_cl_read_icd_file(libraries, folder, files.items[i]);
    gpuc_names_free(&files);
    return readable;
}

static const char *gpuc_cl_setting(const char *variable, const char *usual)
{
    const char *value = getenv(variable);
    return value && *value ? value : usual;
}

static void gpuc_cl_find_libraries(gpuc_names *libraries)
{
    for (const char *list = gpuc_cl_setting("OCL_ICD_FILENAMES", ""); *list; list += *list == ':') {
        const size_t size = strcspn(list, ":");
        gpuc_cl_add_library(libraries, list, size);
        list += size;
    }
    const char *folder = gpuc_cl_setting("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *choice = gpuc_cl_setting("OCL_ICD_VENDORS", NULL);
    if (gpuc_cl_read_icd_folder(libraries, choice ? choice : folder) || !choice) return;
    if (!gpuc_ends_with(choice, ".icd"))
        gpuc_cl_add_library(libraries, choice, strlen(choice));
    else if (strchr(choice, '/') || !gpuc_cl_read_icd_file(libraries, folder, choice))
        gpuc_cl_read_icd_file(libraries, NULL, choice);
}

void gpuc_cl_list_drivers(void (*found)(void *listener, const char *driver), void *listener)
{
    /* Windows keeps its drivers in the registry, where only its loader looks. */
    if (GPUC_OS_PICK(false, true)) return;
    gpuc_names libraries = GPUC_ZEROED;
    gpuc_cl_find_libraries(&libraries);
    for (size_t i = 0; i < libraries.count; i++)
        found(listener, libraries.items[i]);
    gpuc_names_free(&libraries);
}

/* ==== backends/opencl/kernel.c ==== */
/* Creates and launches kernels. */


/* ==== backends/opencl/variables.h ==== */
/* Program-scope variables, which OpenCL has no call for. A program that has any is built again with a
 * generated kernel that copies them, before any of its own kernels runs. */
#ifndef GPUC_OPENCL_VARIABLES_H
#define GPUC_OPENCL_VARIABLES_H

/* What generated kernels are told to do. */
typedef enum { GPUC_CL_RUN, GPUC_CL_LOAD, GPUC_CL_STORE, GPUC_CL_MEASURE } gpuc_cl_step;

#define GPUC_CL_WRAPPER_PREFIX "gpuc_run_"

/* Sets `names` and `all_named`. Some names may turn out to be a function's own. */
GPUC_INTERNAL gpuc_status gpuc_cl_find_variables(gpuc_cl_program *program, gpuc_log *log);
/* Adds GPUC_REBASE to `suffix`, which lets one variable point to another where kernels have wrappers. */
GPUC_INTERNAL void gpuc_cl_write_rebase(gpuc_cl_variables *variables);
/* Adds a wrapper for each kernel to `prefix` and `suffix`. */
GPUC_INTERNAL gpuc_status gpuc_cl_write_wrappers(gpuc_cl_program *program, gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_prepare_variables(gpuc_cl_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_variables(gpuc_cl_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_reset_program(void *queue, void *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_copy_global(void *queue, void *program, const char *name,
                                              gpuc_direction direction, gpuc_region region, gpuc_log *log);

#endif

#include <stdlib.h>

gpuc_cl_query gpuc_cl_kernel_query(const gpuc_cl_program *program, gpuc_cl_subject subject, void *kernel,
                                   gpuc_log *log)
{
    const gpuc_cl_query query = {program->api, subject, kernel, program->context->device->id, 0,
                                 GPUC_OK,      log};
    return query;
}

gpuc_status gpuc_cl_make_kernel(const gpuc_cl_api *api, void *program, const char *name, void **native,
                                gpuc_log *log)
{
    int32_t error = GPUC_CL_SUCCESS;
    *native = api->CreateKernel(program, name, &error);
    const gpuc_status status = gpuc_cl_check_made(*native, error, "clCreateKernel", log);
    return error == GPUC_CL_INVALID_KERNEL_NAME ? GPUC_REJECTED : status;
}

gpuc_status gpuc_cl_drop_kernel(const gpuc_cl_api *api, void **native, gpuc_log *log)
{
    void *kernel = *native;
    *native = NULL;
    return kernel ? gpuc_cl_check(api->ReleaseKernel(kernel), "clReleaseKernel", log) : GPUC_OK;
}

/* CL_PROGRAM_KERNEL_NAMES would need OpenCL 1.2. */
gpuc_status gpuc_cl_list_kernels(const gpuc_cl_program *program, gpuc_names *names, gpuc_log *log)
{
    const gpuc_cl_api *api = program->api;
    uint32_t count = 0;
    GPUC_CL_TRY(gpuc_cl_check(api->CreateKernelsInProgram(program->native, 0, NULL, &count),
                              "clCreateKernelsInProgram", log));
    if (count == 0) return GPUC_OK;
    void **kernels = GPUC_NEW(void *, count);
    const int32_t error = api->CreateKernelsInProgram(program->native, count, kernels, NULL);
    gpuc_status status = gpuc_cl_check_made(kernels[count - 1], error, "clCreateKernelsInProgram", log);
    if (status != GPUC_OK) count = 0;
    for (uint32_t i = 0; i < count; i++) {
        gpuc_cl_query query = gpuc_cl_kernel_query(program, GPUC_CL_OF_KERNEL, kernels[i], log);
        *GPUC_PUSH(char *, *names) = gpuc_cl_ask(&query, GPUC_CL_KERNEL_FUNCTION_NAME, NULL);
        status =
            gpuc_cl_worse(status, gpuc_cl_worse(query.status, gpuc_cl_drop_kernel(api, &kernels[i], log)));
    }
    free(kernels);
    return status;
}

static gpuc_status gpuc_cl_refuse_name(const gpuc_cl_program *program, const char *name, gpuc_log *log)
{
    gpuc_names names = GPUC_ZEROED;
    const gpuc_status status = gpuc_cl_list_kernels(program, &names, log);
    log->print(log, "there is no kernel named %s; the program has:", name);
    for (size_t i = 0; i < names.count; i++)
        if (!gpuc_starts_with(names.items[i], "gpuc_")) log->print(log, " %s", names.items[i]);
    log->print(log, "%s\n", names.count > 0 ? "" : " none");
    gpuc_names_free(&names);
    return gpuc_cl_worse(status, GPUC_REJECTED);
}

static gpuc_status gpuc_cl_describe_kernel(gpuc_cl_kernel *kernel, gpuc_kernel_info *info, gpuc_log *log)
{
    gpuc_cl_query query = gpuc_cl_kernel_query(kernel->program, GPUC_CL_OF_GROUP, kernel->native, log);
    size_t required[3] = {0, 0, 0};
    gpuc_cl_ask_into(&query, GPUC_CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required, sizeof required);
    for (size_t i = 0; i < 3; i++)
        info->required_group[i] = required[i];
    info->max_group_items = gpuc_cl_ask_size(&query, GPUC_CL_KERNEL_WORK_GROUP_SIZE);
    info->group_multiple = gpuc_cl_ask_size(&query, GPUC_CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    info->local_bytes = gpuc_cl_ask_ulong(&query, GPUC_CL_KERNEL_LOCAL_MEM_SIZE);
    info->private_bytes = gpuc_cl_ask_ulong(&query, GPUC_CL_KERNEL_PRIVATE_MEM_SIZE);
    query.subject = GPUC_CL_OF_KERNEL;
    kernel->parameter_count = gpuc_cl_ask_uint(&query, GPUC_CL_KERNEL_NUM_ARGS);
    GPUC_CL_TRY(query.status);
    kernel->parameters = GPUC_NEW(gpuc_parameter, kernel->parameter_count + 1);
    info->parameter_count = kernel->parameter_count;
    info->parameters = kernel->parameters;
    return gpuc_cl_find_parameters(kernel, log);
}

static gpuc_status gpuc_cl_make_wrapper(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    const gpuc_cl_program *program = kernel->program;
    gpuc_text name = GPUC_ZEROED;
    gpuc_text_printf(&name, GPUC_CL_WRAPPER_PREFIX "%s", kernel->name);
    const gpuc_status status =
        gpuc_cl_make_kernel(program->api, program->variables.wrapped, name.data, &kernel->wrapper, log);
    gpuc_text_free(&name);
    return status;
}

gpuc_status gpuc_cl_create_kernel(void *program, const char *name, void **kernel, gpuc_kernel_info *info,
                                  gpuc_log *log)
{
    gpuc_cl_program *owner = (gpuc_cl_program *)program;
    void *native = NULL;
    gpuc_status status = gpuc_cl_make_kernel(owner->api, owner->native, name, &native, log);
    if (status != GPUC_OK) return status == GPUC_REJECTED ? gpuc_cl_refuse_name(owner, name, log) : status;
    gpuc_cl_kernel *made = GPUC_NEW(gpuc_cl_kernel, 1);
    made->program = owner;
    made->name = gpuc_copy_string(name);
    made->native = native;
    *GPUC_PUSH(gpuc_cl_kernel *, owner->kernels) = made;
    status = gpuc_cl_describe_kernel(made, info, log);
    if (status == GPUC_OK && owner->variables.wrapped) status = gpuc_cl_make_wrapper(made, log);
    if (status != GPUC_OK) return gpuc_cl_worse(status, gpuc_cl_release_kernel(made, log));
    *kernel = made;
    return GPUC_OK;
}

gpuc_status gpuc_cl_release_kernel(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    gpuc_cl_program *program = kernel->program;
    gpuc_cl_kernel **entry = program->kernels.items;
    while (*entry != kernel)
        entry++;
    *entry = program->kernels.items[--program->kernels.count];
    gpuc_status status = gpuc_cl_drop_kernel(program->api, &kernel->native, log);
    status = gpuc_cl_worse(status, gpuc_cl_drop_kernel(program->api, &kernel->wrapper, log));
    gpuc_names_free(&kernel->strings);
    free(kernel->parameters);
    free(kernel->name);
    free(kernel);
    return status;
}

static gpuc_status gpuc_cl_check_passed(int32_t error, const char *call, size_t index, gpuc_log *log)
{
    if (error != GPUC_CL_SUCCESS) log->print(log, "argument %zu: ", index + 1);
    return gpuc_cl_check_request(error, call, log);
}

gpuc_status gpuc_cl_pass(const gpuc_cl_api *api, void *kernel, size_t index, size_t size, const void *value,
                         gpuc_log *log)
{
    return gpuc_cl_check_passed(api->SetKernelArg(kernel, (uint32_t)index, size, value), "clSetKernelArg",
                                index, log);
}

static gpuc_status gpuc_cl_pass_argument(const gpuc_cl_device *device, void *kernel, size_t index,
                                         const gpuc_launch_argument *argument, gpuc_log *log)
{
    const gpuc_cl_api *api = device->api;
    switch (argument->passing) {
    case GPUC_PASS_VALUE: return gpuc_cl_pass(api, kernel, index, argument->size, argument->value, log);
    case GPUC_PASS_LOCAL: return gpuc_cl_pass(api, kernel, index, argument->size, NULL, log);
    case GPUC_PASS_SHARED:
        if (device->usm.allocate)
            return gpuc_cl_check_passed(device->usm.pass(kernel, (uint32_t)index, argument->handle),
                                        "clSetKernelArgMemPointerINTEL", index, log);
        return gpuc_cl_check_passed(api->SetKernelArgSVMPointer(kernel, (uint32_t)index, argument->handle),
                                    "clSetKernelArgSVMPointer", index, log);
    default: return gpuc_cl_pass(api, kernel, index, sizeof argument->handle, &argument->handle, log);
    }
}

static gpuc_status gpuc_cl_run(gpuc_cl_queue *queue, void *kernel, const gpuc_launch_desc *desc,
                               gpuc_log *log)
{
    size_t offset[3], size[3], group[3];
    for (size_t i = 0; i < 3; i++) {
        offset[i] = (size_t)desc->offset[i];
        size[i] = (size_t)desc->size[i];
        group[i] = (size_t)desc->group[i];
    }
    return GPUC_CL_ENQUEUE(queue, log, EnqueueNDRangeKernel, kernel, desc->dimensions, offset, size,
                           group[0] ? group : NULL);
}

static gpuc_status gpuc_cl_run_wrapped(gpuc_cl_queue *queue, const gpuc_cl_kernel *kernel,
                                       const gpuc_launch_desc *desc, gpuc_log *log)
{
    static const int32_t steps[] = {GPUC_CL_LOAD, GPUC_CL_RUN, GPUC_CL_STORE};
    const size_t extra = kernel->parameter_count;
    GPUC_CL_TRY(gpuc_cl_pass(queue->api, kernel->wrapper, extra, sizeof(void *),
                             &kernel->program->variables.state, log));
    for (size_t i = 0; i < GPUC_COUNT_OF(steps); i++) {
        GPUC_CL_TRY(gpuc_cl_pass(queue->api, kernel->wrapper, extra + 1, sizeof steps[i], &steps[i], log));
        GPUC_CL_TRY(gpuc_cl_run(queue, kernel->wrapper, desc, log));
    }
    return GPUC_OK;
}

gpuc_status gpuc_cl_launch(void *queue, void *kernel, const gpuc_launch_desc *desc, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    const gpuc_cl_kernel *launched = (const gpuc_cl_kernel *)kernel;
    void *native = launched->wrapper ? launched->wrapper : launched->native;
    for (size_t i = 0; i < desc->argument_count; i++)
        GPUC_CL_TRY(gpuc_cl_pass_argument(own->context->device, native, i, &desc->arguments[i], log));
    return launched->wrapper ? gpuc_cl_run_wrapped(own, launched, desc, log)
                             : gpuc_cl_run(own, native, desc, log);
}

/* ==== backends/opencl/memory.c ==== */
/* Buffers, images and samplers, and the commands that move their contents. */

static gpuc_status gpuc_cl_make_buffer(const gpuc_cl_context *context, uint64_t flags, size_t bytes,
                                       void **buffer, gpuc_log *log)
{
    int32_t error = GPUC_CL_SUCCESS;
    *buffer =
        context->api->CreateBuffer(context->native, GPUC_CL_MEM_READ_WRITE | flags, bytes, NULL, &error);
    return gpuc_cl_check_made(*buffer, error, "clCreateBuffer", log);
}

gpuc_status gpuc_cl_release_buffer(const gpuc_cl_context *context, void *buffer, gpuc_log *log)
{
    return gpuc_cl_check(context->api->ReleaseMemObject(buffer), "clReleaseMemObject", log);
}

static gpuc_status gpuc_cl_allocate_shared(const gpuc_cl_context *context, size_t bytes, void **memory,
                                           gpuc_log *log)
{
    const gpuc_cl_device *device = context->device;
    if (!(device->info.capabilities & GPUC_SHARED_MEMORY)) {
        log->print(log, "the device has neither fine-grained SVM nor unified shared memory\n");
        return GPUC_ABSENT;
    }
    if (device->usm.allocate) {
        int32_t error = GPUC_CL_SUCCESS;
        *memory = device->usm.allocate(context->native, device->id, NULL, bytes, 0, &error);
        return gpuc_cl_check_made(*memory, error, "clSharedMemAllocINTEL", log);
    }
    *memory = context->api->SVMAlloc(context->native,
                                     GPUC_CL_MEM_READ_WRITE | GPUC_CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0);
    if (*memory) return GPUC_OK;
    log->print(log, "clSVMAlloc refused %zu bytes\n", bytes);
    return GPUC_REJECTED;
}

gpuc_status gpuc_cl_release_shared(const gpuc_cl_context *context, void *memory, gpuc_log *log)
{
    if (context->device->usm.allocate)
        return gpuc_cl_check(context->device->usm.release(context->native, memory), "clMemBlockingFreeINTEL",
                             log);
    context->api->SVMFree(context->native, memory);
    return GPUC_OK;
}

/* A mapped buffer is how OpenCL hands out pinned memory. */
static gpuc_status gpuc_cl_allocate_staging(gpuc_cl_context *context, size_t bytes, void **memory,
                                            gpuc_log *log)
{
    if (!context->device->is_discrete) return GPUC_ABSENT;
    GPUC_CL_TRY(gpuc_cl_need_own_queue(context, log));
    gpuc_cl_mapping mapping = {NULL, NULL};
    GPUC_CL_TRY(gpuc_cl_make_buffer(context, GPUC_CL_MEM_ALLOC_HOST_PTR, bytes, &mapping.buffer, log));
    int32_t error = GPUC_CL_SUCCESS;
    mapping.host =
        context->api->EnqueueMapBuffer(context->own_queue->native, mapping.buffer, true,
                                       GPUC_CL_MAP_READ | GPUC_CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &error);
    const gpuc_status status = gpuc_cl_check_made(mapping.host, error, "clEnqueueMapBuffer", log);
    if (status != GPUC_OK) return gpuc_cl_worse(status, gpuc_cl_release_buffer(context, mapping.buffer, log));
    *GPUC_PUSH(gpuc_cl_mapping, context->staging) = mapping;
    *memory = mapping.host;
    return GPUC_OK;
}

gpuc_status gpuc_cl_release_staging(gpuc_cl_context *context, void *host, gpuc_log *log)
{
    gpuc_cl_mapping *mapping = context->staging.items;
    while (mapping->host != host)
        mapping++;
    void *buffer = mapping->buffer;
    *mapping = context->staging.items[--context->staging.count];
    gpuc_status status = GPUC_CL_ENQUEUE(context->own_queue, log, EnqueueUnmapMemObject, buffer, host);
    if (status == GPUC_OK) status = gpuc_cl_finish(context->own_queue, log);
    return gpuc_cl_worse(status, gpuc_cl_release_buffer(context, buffer, log));
}

gpuc_status gpuc_cl_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    if (kind == GPUC_MEMORY_SHARED) return gpuc_cl_allocate_shared(owner, bytes, memory, log);
    if (kind == GPUC_MEMORY_STAGING) return gpuc_cl_allocate_staging(owner, bytes, memory, log);
    return gpuc_cl_make_buffer(owner, 0, bytes, memory, log);
}

gpuc_status gpuc_cl_create_view(void *context, gpuc_region region, void **view, gpuc_log *log)
{
    const gpuc_cl_buffer_region part = {region.offset, region.bytes};
    int32_t error = GPUC_CL_SUCCESS;
    *view = ((gpuc_cl_context *)context)
                ->api->CreateSubBuffer(region.memory, GPUC_CL_MEM_READ_WRITE,
                                       GPUC_CL_BUFFER_CREATE_TYPE_REGION, &part, &error);
    return gpuc_cl_check_made(*view, error, "clCreateSubBuffer", log);
}

gpuc_status gpuc_cl_write(void *queue, gpuc_region to, const void *host, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    return GPUC_CL_ENQUEUE(own, log, EnqueueWriteBuffer, to.memory, false, to.offset, to.bytes, host);
}

gpuc_status gpuc_cl_read(void *queue, gpuc_region from, void *host, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    return GPUC_CL_ENQUEUE(own, log, EnqueueReadBuffer, from.memory, false, from.offset, from.bytes, host);
}

gpuc_status gpuc_cl_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    return GPUC_CL_ENQUEUE(own, log, EnqueueCopyBuffer, from.memory, to.memory, from.offset, to.offset,
                           to.bytes);
}

gpuc_status gpuc_cl_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    if (own->context->device->version < 12 || !own->api->EnqueueFillBuffer) return GPUC_ABSENT;
    return GPUC_CL_ENQUEUE(own, log, EnqueueFillBuffer, to.memory, &pattern, sizeof pattern, to.offset,
                           to.bytes);
}

gpuc_status gpuc_cl_create_image(void *context, const gpuc_image_desc *desc, void **image, gpuc_log *log)
{
    const gpuc_cl_context *owner = (const gpuc_cl_context *)context;
    const gpuc_cl_image_format format = {(uint32_t)desc->channels, (uint32_t)desc->channel_type};
    int32_t error = GPUC_CL_SUCCESS;
    *image = owner->api->CreateImage2D(owner->native, GPUC_CL_MEM_READ_WRITE, &format, desc->width,
                                       desc->height, 0, NULL, &error);
    const gpuc_status status = gpuc_cl_check_made(*image, error, "clCreateImage2D", log);
    return error == GPUC_CL_IMAGE_FORMAT_NOT_SUPPORTED ? GPUC_ABSENT : status;
}

gpuc_status gpuc_cl_create_sampler(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                   gpuc_log *log)
{
    const gpuc_cl_context *owner = (const gpuc_cl_context *)context;
    int32_t error = GPUC_CL_SUCCESS;
    *sampler = owner->api->CreateSampler(owner->native, desc->normalized, (uint32_t)desc->addressing,
                                         (uint32_t)desc->filtering, &error);
    return gpuc_cl_check_made(*sampler, error, "clCreateSampler", log);
}

gpuc_status gpuc_cl_copy_image(void *queue, void *image, const gpuc_image_desc *desc,
                               gpuc_direction direction, gpuc_region region, gpuc_log *log)
{
    gpuc_cl_queue *own = (gpuc_cl_queue *)queue;
    const size_t origin[3] = {0, 0, 0}, extent[3] = {desc->width, desc->height, 1};
    if (direction == GPUC_FROM_REGION)
        return GPUC_CL_ENQUEUE(own, log, EnqueueCopyBufferToImage, region.memory, image, region.offset,
                               origin, extent);
    return GPUC_CL_ENQUEUE(own, log, EnqueueCopyImageToBuffer, image, region.memory, origin, extent,
                           region.offset);
}

/* ==== backends/opencl/opencl.c ==== */

/* `describe` gives these too. This serves a backend that borrows the compiler, and keeps its own name. */
static gpuc_status gpuc_cl_describe_features(void *context, gpuc_device_info *info, gpuc_log *log)
{
    const gpuc_device_info *own = &((gpuc_cl_context *)context)->device->info;
    (void)log;
    info->capabilities = own->capabilities;
    info->opencl_c_version = own->opencl_c_version;
    info->extensions = own->extensions;
    info->platform_extensions = own->platform_extensions;
    info->opencl_c_features = own->opencl_c_features;
    return GPUC_OK;
}

static gpuc_status gpuc_cl_release(void *context, gpuc_handle_kind kind, void *handle, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    switch (kind) {
    case GPUC_HANDLE_CONTEXT: return gpuc_cl_release_context((gpuc_cl_context *)handle, log);
    case GPUC_HANDLE_QUEUE: return gpuc_cl_release_queue((gpuc_cl_queue *)handle, log);
    case GPUC_HANDLE_SHARED_MEMORY: return gpuc_cl_release_shared(owner, handle, log);
    case GPUC_HANDLE_STAGING_MEMORY: return gpuc_cl_release_staging(owner, handle, log);
    case GPUC_HANDLE_SAMPLER:
        return gpuc_cl_check(owner->api->ReleaseSampler(handle), "clReleaseSampler", log);
    case GPUC_HANDLE_PROGRAM: return gpuc_cl_release_program((gpuc_cl_program *)handle, log);
    case GPUC_HANDLE_KERNEL: return gpuc_cl_release_kernel((gpuc_cl_kernel *)handle, log);
    default: return gpuc_cl_release_buffer(owner, handle, log);
    }
}

static void *gpuc_cl_native(gpuc_handle_kind kind, void *handle)
{
    switch (kind) {
    case GPUC_HANDLE_DEVICE: return ((gpuc_cl_context *)handle)->device->id;
    case GPUC_HANDLE_CONTEXT: return ((gpuc_cl_context *)handle)->native;
    case GPUC_HANDLE_QUEUE: return ((gpuc_cl_queue *)handle)->native;
    case GPUC_HANDLE_PROGRAM: return ((gpuc_cl_program *)handle)->native;
    case GPUC_HANDLE_KERNEL: return ((gpuc_cl_kernel *)handle)->native;
    default: return handle;
    }
}

static gpuc_function gpuc_cl_symbol(void *context, const char *name)
{
    const gpuc_cl_device *device = ((gpuc_cl_context *)context)->device;
    const gpuc_function exported = gpuc_os_symbol(device->library, name);
    return exported ? exported : gpuc_cl_extension(device, name);
}

const gpuc_backend *gpuc_opencl_backend(void)
{
    static const gpuc_backend backend = {
        GPUC_BACKEND_VERSION,
        "opencl",
        true, /* chooses_groups */
        gpuc_cl_list_drivers,
        gpuc_cl_open,
        gpuc_cl_describe,
        gpuc_cl_describe_features,
        gpuc_cl_create_context,
        NULL, /* activate */
        gpuc_cl_create_queue,
        gpuc_cl_finish,
        NULL, /* finish_context */
        gpuc_cl_allocate,
        gpuc_cl_create_view,
        gpuc_cl_write,
        gpuc_cl_read,
        gpuc_cl_copy,
        gpuc_cl_fill,
        gpuc_cl_create_image,
        gpuc_cl_create_sampler,
        gpuc_cl_copy_image,
        gpuc_cl_build,
        gpuc_cl_reset_program,
        gpuc_cl_create_kernel,
        gpuc_cl_copy_global,
        NULL, /* set_cache_preference */
        gpuc_cl_launch,
        gpuc_cl_release,
        gpuc_cl_native,
        gpuc_cl_symbol,
        gpuc_cl_error_name,
    };
    return &backend;
}

/* ==== backends/opencl/parameters.c ==== */
/* Finds the kind and size of a kernel's parameters. Drivers cannot be left to check them: PoCL takes a value
 * of any size for a typedef or a struct, and none tells an int from a float. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool gpuc_cl_resolve_built_in(gpuc_parameter *parameter)
{
    static const struct {
        const char *name;
        gpuc_parameter_kind kind;
        size_t size;
    } scalars[] = {{"char", GPUC_PARAMETER_INTEGER, 1}, {"short", GPUC_PARAMETER_INTEGER, 2},
                   {"int", GPUC_PARAMETER_INTEGER, 4},  {"long", GPUC_PARAMETER_INTEGER, 8},
                   {"half", GPUC_PARAMETER_REAL, 2},    {"float", GPUC_PARAMETER_REAL, 4},
                   {"double", GPUC_PARAMETER_REAL, 8}};
    for (size_t i = 0; i < GPUC_COUNT_OF(scalars); i++) {
        const char *type = parameter->type;
        if (scalars[i].kind == GPUC_PARAMETER_INTEGER)
            type += gpuc_starts_with(type, "unsigned ") ? strlen("unsigned ") : *type == 'u';
        if (!gpuc_starts_with(type, scalars[i].name)) continue;
        const char *suffix = type + strlen(scalars[i].name);
        if (*suffix && !gpuc_has_word("2 3 4 8 16", suffix)) continue;
        const size_t lanes = *suffix ? strtoul(suffix, NULL, 10) : 1;
        parameter->kind = lanes == 1 ? scalars[i].kind : GPUC_PARAMETER_BYTES;
        parameter->size = scalars[i].size * (lanes == 3 ? 4 : lanes);
        return true;
    }
    return false;
}

static gpuc_status gpuc_cl_ask_parameter(gpuc_cl_kernel *kernel, uint32_t index, gpuc_log *log)
{
    gpuc_parameter *parameter = &kernel->parameters[index];
    gpuc_cl_query query = gpuc_cl_kernel_query(kernel->program, GPUC_CL_OF_ARGUMENT, kernel->native, log);
    query.argument = index;
    parameter->name = *GPUC_PUSH(char *, kernel->strings) =
        gpuc_cl_ask(&query, GPUC_CL_KERNEL_ARG_NAME, NULL);
    parameter->type = *GPUC_PUSH(char *, kernel->strings) =
        gpuc_cl_ask(&query, GPUC_CL_KERNEL_ARG_TYPE_NAME, NULL);
    const uint32_t space = gpuc_cl_ask_uint(&query, GPUC_CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (gpuc_starts_with(parameter->type, "image") &&
        gpuc_cl_ask_uint(&query, GPUC_CL_KERNEL_ARG_ACCESS_QUALIFIER) != GPUC_CL_KERNEL_ARG_ACCESS_NONE)
        parameter->kind = GPUC_PARAMETER_IMAGE;
    else if (strcmp(parameter->type, "sampler_t") == 0)
        parameter->kind = GPUC_PARAMETER_SAMPLER;
    else if (space == GPUC_CL_KERNEL_ARG_ADDRESS_LOCAL)
        parameter->kind = GPUC_PARAMETER_LOCAL;
    else if (space != GPUC_CL_KERNEL_ARG_ADDRESS_PRIVATE)
        parameter->kind = GPUC_PARAMETER_BUFFER;
    else
        gpuc_cl_resolve_built_in(parameter);
    return query.status;
}

/* The compiler answers in a kernel's required group size, so nothing has to run: the first side is the size,
 * and the second is 1 for an integer or enum, 2 for a real and 3 for the rest. */
static gpuc_status gpuc_cl_probe_types(gpuc_cl_program *program, size_t first, size_t end, gpuc_log *log)
{
    gpuc_text probes = GPUC_ZEROED, refusal = GPUC_ZEROED;
    gpuc_text_put(&probes, "#define GPUC_CLASS(type) __builtin_classify_type(*(__global type *)0)\n");
    for (size_t i = first; i < end; i++) {
        const char *type = program->types.items[i].name;
        gpuc_text_printf(
            &probes,
            "__kernel __attribute__((reqd_work_group_size(sizeof(%s), GPUC_CLASS(%s) == 8 ? 2 : "
            "GPUC_CLASS(%s) >= 1 && GPUC_CLASS(%s) <= 3 ? 1 : 3, 1))) void gpuc_probe_%zu(void) {}\n",
            type, type, type, type, i);
    }
    void *native = NULL;
    gpuc_status status = gpuc_cl_compile(program, "", probes.data, &native, &refusal, log);
    gpuc_text_free(&probes);
    gpuc_text_free(&refusal);
    for (size_t i = first; status == GPUC_OK && i < end; i++) {
        char name[32];
        snprintf(name, sizeof name, "gpuc_probe_%zu", i);
        gpuc_cl_query query = gpuc_cl_kernel_query(program, GPUC_CL_OF_GROUP, NULL, log);
        query.status = gpuc_cl_make_kernel(program->api, native, name, &query.object, log);
        size_t sides[3] = {0, 0, 0};
        gpuc_cl_ask_into(&query, GPUC_CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sides, sizeof sides);
        gpuc_cl_type *type = &program->types.items[i];
        type->size = sides[0];
        if (sides[1] > 0)
            type->kind = sides[1] == 1   ? GPUC_PARAMETER_INTEGER
                         : sides[1] == 2 ? GPUC_PARAMETER_REAL
                                         : GPUC_PARAMETER_BYTES;
        if (gpuc_cl_worse(query.status, gpuc_cl_drop_kernel(program->api, &query.object, log)) != GPUC_OK)
            status = GPUC_BROKEN;
    }
    return gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, &native, log));
}

/* Adds it, unresolved, the first time. */
static const gpuc_cl_type *gpuc_cl_named_type(gpuc_cl_program *program, const char *name)
{
    for (size_t i = 0; i < program->types.count; i++)
        if (strcmp(program->types.items[i].name, name) == 0) return &program->types.items[i];
    gpuc_cl_type *type = GPUC_PUSH(gpuc_cl_type, program->types);
    type->name = gpuc_copy_string(name);
    return type;
}

static gpuc_status gpuc_cl_resolve_named_types(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    gpuc_cl_program *program = kernel->program;
    const size_t first = program->types.count;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].kind == GPUC_PARAMETER_UNKNOWN)
            gpuc_cl_named_type(program, kernel->parameters[i].type);
    const size_t end = program->types.count;
    const gpuc_status together = end > first ? gpuc_cl_probe_types(program, first, end, log) : GPUC_OK;
    if (together == GPUC_BROKEN) return GPUC_BROKEN;
    /* A type that cannot be probed, such as a sampler's typedef, stays unknown and must not hide the others.
     */
    for (size_t i = first; together != GPUC_OK && end - first > 1 && i < end; i++)
        if (gpuc_cl_probe_types(program, i, i + 1, log) == GPUC_BROKEN) return GPUC_BROKEN;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        gpuc_parameter *parameter = &kernel->parameters[i];
        if (parameter->kind != GPUC_PARAMETER_UNKNOWN) continue;
        const gpuc_cl_type *type = gpuc_cl_named_type(program, parameter->type);
        parameter->kind = type->kind;
        parameter->size = type->size;
    }
    return GPUC_OK;
}

/* OpenCL 1.1 has no query for this, but what clSetKernelArg refuses tells pointers from values, and sizes. */
static void gpuc_cl_try_parameter(const gpuc_cl_kernel *kernel, uint32_t index)
{
    const gpuc_clSetKernelArg set = kernel->program->api->SetKernelArg;
    const size_t limit = kernel->program->context->device->max_parameter_bytes;
    gpuc_parameter *parameter = &kernel->parameters[index];
    if (set(kernel->native, index, 1, NULL) == GPUC_CL_SUCCESS)
        parameter->kind = GPUC_PARAMETER_LOCAL;
    else if (set(kernel->native, index, sizeof(void *), NULL) == GPUC_CL_SUCCESS)
        parameter->kind = GPUC_PARAMETER_BUFFER;
    if (parameter->kind != GPUC_PARAMETER_UNKNOWN) return;
    char *zeros = GPUC_NEW(char, limit);
    int32_t error = GPUC_CL_INVALID_ARG_SIZE;
    size_t size = 0;
    while (error == GPUC_CL_INVALID_ARG_SIZE && size < limit)
        error = set(kernel->native, index, ++size, zeros);
    free(zeros);
    if (error == GPUC_CL_SUCCESS) parameter->size = size;
    if (error == GPUC_CL_INVALID_MEM_OBJECT) parameter->kind = GPUC_PARAMETER_IMAGE;
    if (error == GPUC_CL_INVALID_SAMPLER) parameter->kind = GPUC_PARAMETER_SAMPLER;
}

static gpuc_status gpuc_cl_reflect_parameters(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    const gpuc_spirv_kernel *declared = gpuc_spirv_find_kernel(&kernel->program->spirv, kernel->name, log);
    if (!declared) return GPUC_REJECTED;
    memcpy(kernel->parameters, declared->parameters,
           GPUC_MIN(declared->parameter_count, kernel->parameter_count) * sizeof(gpuc_parameter));
    return GPUC_OK;
}

gpuc_status gpuc_cl_find_parameters(gpuc_cl_kernel *kernel, gpuc_log *log)
{
    const gpuc_cl_program *program = kernel->program;
    if (program->is_spirv) return gpuc_cl_reflect_parameters(kernel, log);
    const bool can_ask = program->context->device->version >= 12 && program->api->GetKernelArgInfo;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        if (can_ask)
            GPUC_CL_TRY(gpuc_cl_ask_parameter(kernel, i, log));
        else
            gpuc_cl_try_parameter(kernel, i);
    }
    return can_ask ? gpuc_cl_resolve_named_types(kernel, log) : GPUC_OK;
}

/* ==== backends/opencl/program.c ==== */
/* Builds a program, with its options and under a language version that suits it. */

#include <stdlib.h>
#include <string.h>

gpuc_status gpuc_cl_drop_program(const gpuc_cl_api *api, void **native, gpuc_log *log)
{
    void *program = *native;
    *native = NULL;
    return program ? gpuc_cl_check(api->ReleaseProgram(program), "clReleaseProgram", log) : GPUC_OK;
}

/* Each driver reads quotes in its own way, and rusticl 22.3 crashes on a quoted space. */
static bool gpuc_cl_is_plain_word(const char *word)
{
    return !strpbrk(word, " \t\"'\\");
}

static void gpuc_cl_add_macro(gpuc_cl_program *program, const char *definition)
{
    const size_t name = strcspn(definition, "=");
    if (gpuc_cl_is_plain_word(definition))
        gpuc_text_printf(&program->options, " -D%s", definition);
    else if (!program->is_spirv)
        gpuc_text_printf(&program->code, "#define %.*s %s\n", (int)name, definition,
                         definition[name] ? definition + name + 1 : "1");
}

static void gpuc_cl_add_folder(gpuc_cl_program *program, const char *path)
{
    gpuc_cl_folder folder;
    if (gpuc_cl_is_plain_word(path)) {
        gpuc_text_printf(&program->options, " -I %s", path);
    } else if (gpuc_os_alias_folder(path,
                                    &folder.alias)) { /* a compiler, too, passes over a missing folder */
        folder.path = gpuc_copy_string(path);
        *GPUC_PUSH(gpuc_cl_folder, program->folders) = folder;
        gpuc_text_printf(&program->options, " -I %s", folder.alias.path);
    }
}

static gpuc_status gpuc_cl_take_options(gpuc_cl_program *program, const gpuc_program_desc *desc,
                                        gpuc_log *log)
{
    gpuc_names words = GPUC_ZEROED;
    const bool closed = gpuc_split_options(desc->options, &words);
    if (!closed) log->print(log, "a quote is left open in the options: %s\n", desc->options);
    if (!program->is_spirv) {
        if (program->context->device->version >= 12) gpuc_text_put(&program->options, " -cl-kernel-arg-info");
        if (desc->folder) gpuc_cl_add_folder(program, desc->folder);
    }
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (gpuc_starts_with(word, "-cl-std=")) {
            free(program->user_standard);
            program->user_standard = gpuc_copy_string(word);
        } else if (gpuc_starts_with(word, "-I") && (word[2] || i + 1 < words.count)) {
            gpuc_cl_add_folder(program, word[2] ? word + 2 : words.items[++i]);
        } else if (gpuc_starts_with(word, "-D") && (word[2] || i + 1 < words.count)) {
            gpuc_cl_add_macro(program, word[2] ? word + 2 : words.items[++i]);
        } else {
            gpuc_text_printf(&program->options, " %s", word);
        }
    }
    gpuc_names_free(&words);
    return closed ? GPUC_OK : GPUC_REJECTED;
}

static gpuc_status gpuc_cl_make_program(const gpuc_cl_program *program, const gpuc_text *code, void **native,
                                        gpuc_log *log)
{
    const gpuc_cl_context *context = program->context;
    const char *text = code->data;
    int32_t error = GPUC_CL_SUCCESS;
    if (program->is_spirv) {
        *native = context->device->load_spirv(context->native, text, code->size, &error);
        return gpuc_cl_check_made(*native, error, "clCreateProgramWithIL", log);
    }
    *native = program->api->CreateProgramWithSource(context->native, 1, &text, &code->size, &error);
    return gpuc_cl_check_made(*native, error, "clCreateProgramWithSource", log) == GPUC_OK ? GPUC_OK
                                                                                           : GPUC_BROKEN;
}

static gpuc_status gpuc_cl_compile_whole(const gpuc_cl_program *program, const gpuc_text *code, void **native,
                                         gpuc_text *refusal, gpuc_log *log)
{
    GPUC_CL_TRY(gpuc_cl_make_program(program, code, native, log));
    gpuc_text options = GPUC_ZEROED;
    gpuc_text_printf(&options, "%s%s", program->standard, gpuc_text_string(&program->options));
    const int32_t error = program->api->BuildProgram(*native, 1, &program->context->device->id,
                                                     gpuc_text_string(&options), NULL, NULL);
    gpuc_text_free(&options);
    if (error == GPUC_CL_SUCCESS) return GPUC_OK;

    gpuc_status status = GPUC_REJECTED;
    gpuc_text_truncate(refusal, 0);
    if (error == GPUC_CL_INVALID_BUILD_OPTIONS)
        gpuc_text_put(refusal, "clBuildProgram: CL_INVALID_BUILD_OPTIONS\n");
    if (error == GPUC_CL_BUILD_PROGRAM_FAILURE || error == GPUC_CL_INVALID_BUILD_OPTIONS)
        status = gpuc_cl_worse(status, gpuc_cl_read_build_log(program, *native, code->data, refusal, log));
    else
        status = gpuc_cl_check(error, "clBuildProgram", log);
    return gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, native, log));
}

gpuc_status gpuc_cl_compile(const gpuc_cl_program *program, const char *prefix, const char *suffix,
                            void **native, gpuc_text *refusal, gpuc_log *log)
{
    if (program->is_spirv) return gpuc_cl_compile_whole(program, &program->code, native, refusal, log);
    gpuc_text source = GPUC_ZEROED;
    gpuc_text_printf(&source, "%s%s", prefix, gpuc_text_string(&program->code));
    /* The second line end stops a final backslash from joining the suffix on. */
    if (*suffix) gpuc_text_printf(&source, "\n\n%s", suffix);
    /* Mesa 22.3 keys its own cache on this text and not on the files that it includes; others may too. */
    if (strstr(source.data, "include"))
        gpuc_text_printf(&source, "\n\n// %lld\n", (long long)gpuc_os_nanoseconds());
    const gpuc_status status = gpuc_cl_compile_whole(program, &source, native, refusal, log);
    gpuc_text_free(&source);
    return status;
}

/* The -cl-std values to try in turn, up to a NULL. Plain 1.2 code can break under a later version, where
 * pointers are generic; and two runtimes have features under CL2.0 only. */
static const char *const *gpuc_cl_standards(const gpuc_cl_program *program)
{
    static const char *const plain[] = {"", NULL};
    static const char *const from_2[] = {"-cl-std=CL2.0", "-cl-std=CL1.2", NULL};
    static const char *const from_3[] = {"-cl-std=CL3.0", "-cl-std=CL1.2", NULL};
    static const char *const oclgrind[] = {"", "-cl-std=CL2.0", NULL};
    /* Under CL2.0, PoCL 3.1 has no generic pointers, and without this macro no vload for other pointers. */
    static const char *const old_pocl[] = {"", "-cl-std=CL2.0 -D__opencl_c_named_address_space_builtins=1",
                                           NULL};
    const gpuc_cl_device *device = program->context->device;
    if (program->is_spirv) return plain;
    if (device->runtime == GPUC_CL_OCLGRIND) return oclgrind;
    if (device->runtime == GPUC_CL_OLD_POCL) return old_pocl;
    if (device->version >= 30) return from_3;
    return device->info.opencl_c_version >= 20 ? from_2 : plain;
}

static size_t gpuc_cl_count_errors(const gpuc_text *refusal)
{
    size_t count = 0;
    for (const char *at = gpuc_text_string(refusal); (at = strstr(at, "error:")) != NULL; at++)
        count++;
    return count;
}

/* A compiler that cannot write its cache, or lacks its headers, refuses everything in the same words. */
static gpuc_status gpuc_cl_prove_compiler(gpuc_cl_context *context, gpuc_log *log)
{
    if (context->compiler_works) return GPUC_OK;
    gpuc_cl_program trial = GPUC_ZEROED;
    trial.api = context->api;
    trial.context = context;
    trial.standard = "";
    gpuc_text refusal = GPUC_ZEROED;
    const gpuc_status status =
        gpuc_cl_compile(&trial, "", "__kernel void gpuc_nothing(void) {}\n", &trial.native, &refusal, log);
    gpuc_text_free(&refusal);
    if (status != GPUC_OK) {
        log->print(log, "the driver cannot build even an empty kernel\n");
        return GPUC_BROKEN;
    }
    context->compiler_works = true;
    return gpuc_cl_drop_program(trial.api, &trial.native, log);
}

/* If every version is refused, the one with the fewest errors is nearest to what the author meant. */
static gpuc_status gpuc_cl_compile_user_code(gpuc_cl_program *program, gpuc_log *log)
{
    const char *const chosen[] = {program->user_standard, NULL};
    gpuc_text nearest = GPUC_ZEROED, refusal = GPUC_ZEROED;
    gpuc_status status = GPUC_REJECTED;
    for (const char *const *standard = chosen[0] ? chosen : gpuc_cl_standards(program);
         *standard && status == GPUC_REJECTED; standard++) {
        program->standard = *standard;
        status = gpuc_cl_compile(program, "", "", &program->native, &refusal, log);
        const size_t errors = gpuc_cl_count_errors(&refusal);
        if (nearest.size > 0 && (errors == 0 || errors >= gpuc_cl_count_errors(&nearest))) continue;
        gpuc_text_truncate(&nearest, 0);
        gpuc_text_put(&nearest, gpuc_text_string(&refusal));
    }
    if (status == GPUC_REJECTED)
        log->print(log, "%s",
                   nearest.size > 0 ? nearest.data : "the driver refused the program and left no log\n");
    gpuc_text_free(&nearest);
    gpuc_text_free(&refusal);
    if (status != GPUC_REJECTED || program->is_spirv) return status;
    return gpuc_cl_worse(status, gpuc_cl_prove_compiler(program->context, log));
}

gpuc_status gpuc_cl_release_program(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_status status = gpuc_cl_release_variables(program, log);
    status = gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, &program->native, log));
    for (size_t i = 0; i < program->folders.count; i++) {
        gpuc_os_close_alias(&program->folders.items[i].alias);
        free(program->folders.items[i].path);
    }
    for (size_t i = 0; i < program->types.count; i++)
        free(program->types.items[i].name);
    free(program->folders.items);
    free(program->types.items);
    free(program->kernels.items);
    free(program->user_standard);
    gpuc_spirv_free(&program->spirv);
    gpuc_text_free(&program->code);
    gpuc_text_free(&program->options);
    free(program);
    return status;
}

static const char *gpuc_cl_why_no_compiler(const gpuc_cl_device *device, gpuc_language language)
{
    if (language == GPUC_OPENCL_C) return device->has_compiler ? NULL : "the driver has no OpenCL C compiler";
    if (language == GPUC_SPIRV) return device->load_spirv ? NULL : "the driver does not run SPIR-V";
    return "OpenCL runs only OpenCL C and SPIR-V";
}

gpuc_status gpuc_cl_build(void *context, const gpuc_program_desc *desc, void **program, gpuc_log *log)
{
    gpuc_cl_context *owner = (gpuc_cl_context *)context;
    const char *lack = gpuc_cl_why_no_compiler(owner->device, desc->language);
    if (lack) {
        log->print(log, "%s\n", lack);
        return GPUC_ABSENT;
    }
    gpuc_cl_program *made = GPUC_NEW(gpuc_cl_program, 1);
    made->api = owner->api;
    made->context = owner;
    made->is_spirv = desc->language == GPUC_SPIRV;
    gpuc_status status = gpuc_cl_take_options(made, desc, log);
    gpuc_text_append(&made->code, desc->code, desc->size);
    if (status == GPUC_OK && made->is_spirv)
        status = gpuc_spirv_read(desc->code, desc->size, &made->spirv, log);
    if (status == GPUC_OK) status = gpuc_cl_compile_user_code(made, log);
    if (status == GPUC_OK) status = gpuc_cl_prepare_variables(made, log);
    if (status != GPUC_OK) return gpuc_cl_worse(status, gpuc_cl_release_program(made, log));
    *program = made;
    return GPUC_OK;
}

/* ==== backends/opencl/variable_names.c ==== */
/* Learns from the compiler which writable variables a program has, whatever macro or file declared them. */

#include <stdlib.h>
#include <string.h>

static void gpuc_cl_add_variable(gpuc_cl_variables *variables, const char *name, size_t size)
{
    char *copy = gpuc_copy_bytes(name, size);
    for (size_t i = 0; i < variables->names.count; i++) {
        if (strcmp(variables->names.items[i], copy) != 0) continue;
        variables->all_named = false; /* one of the two belongs to a function */
        free(copy);
        return;
    }
    *GPUC_PUSH(char *, variables->names) = copy;
}

/* Puts every variable in one read-only section, so that Clang objects to each writable one by name. It comes
 * to gpuc_last after all others: without that name the list was cut short, or this is no Clang. */
static gpuc_status gpuc_cl_names_from_errors(gpuc_cl_program *program, gpuc_log *log)
{
    static const char prefix[] =
        "#define constant const __constant\n#define __constant const __constant\n"
        "#pragma clang attribute push(__attribute__((section(\"gpuc\"))), apply_to = variable(is_global))\n"
        "constant int gpuc_first = 0;\n";
    static const char suffix[] = "__global int gpuc_last;\n#pragma clang attribute pop\n";
    static const char objection[] = "' causes a section type conflict";
    gpuc_cl_variables *variables = &program->variables;
    gpuc_text refusal = GPUC_ZEROED;
    void *native = NULL;
    const gpuc_status status = gpuc_cl_compile(program, prefix, suffix, &native, &refusal, log);
    const char *text = gpuc_text_string(&refusal);
    variables->all_named = strstr(text, "'gpuc_last' causes") != NULL;
    for (const char *end = text; (end = strstr(end, objection)) != NULL; end++) {
        const char *name = end;
        while (name > text && name[-1] != '\'')
            name--;
        if (!gpuc_starts_with(name, "gpuc_last'"))
            gpuc_cl_add_variable(variables, name, (size_t)(end - name));
    }
    gpuc_text_free(&refusal);
    return status == GPUC_BROKEN ? status : gpuc_cl_drop_program(program->api, &native, log);
}

/* A variable is a line such as ".visible .global .align 4 .b8 table[16] = {1, 2};". */
static void gpuc_cl_read_ptx_line(gpuc_cl_variables *variables, const char *line)
{
    bool is_global = false;
    for (line += strspn(line, " \t"); *line == '.' || (*line >= '0' && *line <= '9');
         line += strspn(line, " \t")) {
        if (gpuc_starts_with(line, ".param") || gpuc_starts_with(line, ".samplerref")) return;
        is_global = is_global || gpuc_starts_with(line, ".global");
        line += strcspn(line, " \t\n");
    }
    const size_t size = strcspn(line, " \t\n[=;");
    /* The compiler's own strings and tables never change. */
    if (!is_global || *line == '$' || gpuc_starts_with(line, "_$") || gpuc_starts_with(line, "__")) return;
    if (memchr(line, '$', size))
        variables->all_named = false;
    else
        gpuc_cl_add_variable(variables, line, size);
}

static gpuc_status gpuc_cl_names_from_ptx(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_cl_query query = {program->api, GPUC_CL_OF_PROGRAM, program->native, NULL, 0, GPUC_OK, log};
    char *ptx = GPUC_NEW(char, gpuc_cl_ask_size(&query, GPUC_CL_PROGRAM_BINARY_SIZES) + 1);
    gpuc_cl_ask_into(&query, GPUC_CL_PROGRAM_BINARIES, &ptx, sizeof ptx);
    for (const char *line = ptx; (line = strchr(line, '\n')) != NULL;)
        gpuc_cl_read_ptx_line(&program->variables, ++line);
    free(ptx);
    return query.status;
}

gpuc_status gpuc_cl_find_variables(gpuc_cl_program *program, gpuc_log *log)
{
    const gpuc_cl_device *device = program->context->device;
    gpuc_cl_variables *variables = &program->variables;
    variables->all_named = !program->spirv.has_variables;
    gpuc_cl_query query = {program->api, GPUC_CL_OF_BUILD, program->native, device->id, 0, GPUC_OK, log};
    if (program->is_spirv || !(device->info.capabilities & GPUC_DEVICE_GLOBALS)) {
        /* There is no source to add to, or nothing to find. */
    } else if (device->runtime == GPUC_CL_NVIDIA) {
        query.status = gpuc_cl_names_from_ptx(program, log);
    } else if (device->runtime == GPUC_CL_AS_REPORTED
                   ? !strstr(program->standard, "CL1.") &&
                         gpuc_cl_ask_size(&query, GPUC_CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) > 0
                   : strstr(program->standard, "CL2.") != NULL) {
        query.status = gpuc_cl_names_from_errors(program, log);
    }
    return query.status;
}

/* ==== backends/opencl/variables.c ==== */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_CL_ALL_VARIABLES = -1, GPUC_CL_ACCESSOR_ITEMS = 64 };

static bool gpuc_cl_needs_wrappers(const gpuc_cl_program *program)
{
    return program->context->device->runtime == GPUC_CL_OLD_POCL;
}

/* Each work-item takes a share of one variable. */
static void gpuc_cl_write_mover(gpuc_text *code)
{
    gpuc_text_printf(
        code,
        "__global uchar *gpuc_move(__global uchar *gpuc_at, __global uchar *gpuc_own, ulong gpuc_size,\n"
        "                          int gpuc_step) {\n"
        "size_t gpuc_i = get_global_linear_id();\n"
        "const size_t gpuc_items = get_global_size(0) * get_global_size(1) * get_global_size(2);\n"
        "if (gpuc_step == %d) {\n"
        "  if (gpuc_i == 0) *(__global ulong *)gpuc_at = gpuc_size;\n"
        "  return gpuc_at + 8;\n"
        "}\n"
        "#ifdef GPUC_REBASE\n"
        "typedef __global struct __attribute__((packed)) { ulong gpuc_bits; } *gpuc_words;\n"
        "const bool gpuc_in = gpuc_step == %d;\n"
        "gpuc_words gpuc_from = (gpuc_words)(gpuc_in ? gpuc_at : gpuc_own);\n"
        "gpuc_words gpuc_to = (gpuc_words)(gpuc_in ? gpuc_own : gpuc_at);\n"
        "if (gpuc_size %% 8 == 0) for (; gpuc_i < gpuc_size / 8; gpuc_i += gpuc_items) {\n"
        "  gpuc_to[gpuc_i].gpuc_bits = GPUC_REBASE(gpuc_from[gpuc_i].gpuc_bits, gpuc_in);\n"
        "} else\n"
        "#endif\n"
        "for (; gpuc_i < gpuc_size; gpuc_i += gpuc_items) {\n"
        "  if (gpuc_step == %d) gpuc_own[gpuc_i] = gpuc_at[gpuc_i];\n"
        "  else gpuc_at[gpuc_i] = gpuc_own[gpuc_i];\n"
        "}\n"
        "return gpuc_at + gpuc_size;\n"
        "}\n",
        GPUC_CL_MEASURE, GPUC_CL_LOAD, GPUC_CL_LOAD);
}

/* Variable i is on line i + 1 of "gpuc_variable", so that an error tells which one is out of reach. */
static void gpuc_cl_write_accessor(gpuc_cl_variables *variables)
{
    gpuc_text *code = &variables->suffix;
    gpuc_cl_write_mover(code);
    gpuc_text_put(code, "void gpuc_move_all(__global uchar *gpuc_at, int gpuc_only, int gpuc_step) {\n"
                        "#line 1 \"gpuc_variable\"\n");
    for (size_t i = 0; i < variables->names.count; i++)
        gpuc_text_printf(code,
                         "if (gpuc_only < 0 || gpuc_only == %zu) "
                         "gpuc_at = gpuc_move(gpuc_at, (__global uchar *)&%s, sizeof %s, gpuc_step);\n",
                         i, variables->names.items[i], variables->names.items[i]);
    gpuc_text_put(code,
                  "#line 1 \"gpuc_generated\"\n}\n"
                  "__kernel void gpuc_access(__global uchar *gpuc_at, ulong gpuc_offset, int gpuc_only,\n"
                  "                          int gpuc_step) {\n"
                  "gpuc_move_all(gpuc_at + gpuc_offset, gpuc_only, gpuc_step);\n}\n");
}

/* A function's static variables cannot be named from outside it. Returns whether there were any. */
static bool gpuc_cl_forget_refused(gpuc_cl_variables *variables, const char *refusal)
{
    const size_t count = variables->names.count;
    variables->names.count = 0;
    for (size_t i = 0; i < count; i++) {
        char place[48];
        snprintf(place, sizeof place, "gpuc_variable:%zu:", i + 1);
        if (strstr(refusal, place))
            free(variables->names.items[i]);
        else
            variables->names.items[variables->names.count++] = variables->names.items[i];
    }
    if (variables->names.count == count) return false;
    variables->all_named = false;
    return true;
}

static gpuc_status gpuc_cl_compile_generated(const gpuc_cl_program *program, void **native,
                                             gpuc_text *refusal, gpuc_log *log)
{
    const gpuc_cl_variables *variables = &program->variables;
    return gpuc_cl_compile(program, gpuc_text_string(&variables->prefix),
                           gpuc_text_string(&variables->suffix), native, refusal, log);
}

/* The user's code has built already, so a refusal here must not pass for the build error that a test expects.
 */
static gpuc_status gpuc_cl_blame_generated(gpuc_status status, gpuc_text *refusal, gpuc_log *log)
{
    if (status == GPUC_REJECTED)
        log->print(log, "the code that reaches the program's variables did not build:\n%s",
                   gpuc_text_string(refusal));
    gpuc_text_free(refusal);
    return status == GPUC_REJECTED ? GPUC_BROKEN : status;
}

static gpuc_status gpuc_cl_build_accessor(gpuc_cl_program *program, void **native, gpuc_log *log)
{
    gpuc_cl_variables *variables = &program->variables;
    gpuc_text refusal = GPUC_ZEROED;
    gpuc_status status = GPUC_OK;
    do {
        if (gpuc_cl_needs_wrappers(program) && !variables->all_named) {
            log->print(log, "this PoCL cannot keep a function's static variable: move it to program scope, "
                            "or use a newer PoCL\n");
            status = GPUC_ABSENT;
            break;
        }
        gpuc_text_truncate(&variables->suffix, 0);
        if (gpuc_cl_needs_wrappers(program)) gpuc_cl_write_rebase(variables);
        gpuc_cl_write_accessor(variables);
        status = gpuc_cl_needs_wrappers(program) ? gpuc_cl_write_wrappers(program, log) : GPUC_OK;
        if (status == GPUC_OK) status = gpuc_cl_compile_generated(program, native, &refusal, log);
    } while (status == GPUC_REJECTED && gpuc_cl_forget_refused(variables, gpuc_text_string(&refusal)));
    return gpuc_cl_blame_generated(status, &refusal, log);
}

static gpuc_status gpuc_cl_access(gpuc_cl_queue *queue, const gpuc_cl_program *program, gpuc_cl_step step,
                                  int32_t only, void *memory, uint64_t offset, gpuc_log *log)
{
    void *accessor = program->variables.accessor;
    const int32_t step_number = (int32_t)step;
    const size_t items = GPUC_CL_ACCESSOR_ITEMS;
    GPUC_CL_TRY(gpuc_cl_pass(program->api, accessor, 0, sizeof memory, &memory, log));
    GPUC_CL_TRY(gpuc_cl_pass(program->api, accessor, 1, sizeof offset, &offset, log));
    GPUC_CL_TRY(gpuc_cl_pass(program->api, accessor, 2, sizeof only, &only, log));
    GPUC_CL_TRY(gpuc_cl_pass(program->api, accessor, 3, sizeof step_number, &step_number, log));
    return GPUC_CL_ENQUEUE(queue, log, EnqueueNDRangeKernel, accessor, 1, NULL, &items, NULL);
}

static gpuc_status gpuc_cl_access_state(gpuc_cl_queue *queue, const gpuc_cl_program *program,
                                        gpuc_cl_step step, gpuc_log *log)
{
    GPUC_CL_TRY(
        gpuc_cl_access(queue, program, step, GPUC_CL_ALL_VARIABLES, program->variables.state, 0, log));
    return gpuc_cl_finish(queue, log);
}

/* Where variable `index` starts in the state; for their count, the state's size. */
static size_t gpuc_cl_state_offset(const gpuc_cl_variables *variables, size_t index)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < index; i++)
        offset += variables->sizes[i];
    return (size_t)offset;
}

static gpuc_status gpuc_cl_save_variables(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_cl_context *context = program->context;
    gpuc_cl_variables *variables = &program->variables;
    const size_t count = variables->names.count;
    GPUC_CL_TRY(gpuc_cl_need_own_queue(context, log));
    variables->sizes = GPUC_NEW(uint64_t, count);
    gpuc_region sizes = {NULL, 0, count * sizeof(uint64_t)};
    GPUC_CL_TRY(gpuc_cl_allocate(context, GPUC_MEMORY_DEVICE, sizes.bytes, &sizes.memory, log));
    gpuc_status status = gpuc_cl_access(context->own_queue, program, GPUC_CL_MEASURE, GPUC_CL_ALL_VARIABLES,
                                        sizes.memory, 0, log);
    if (status == GPUC_OK) status = gpuc_cl_read(context->own_queue, sizes, variables->sizes, log);
    status = gpuc_cl_worse(status, gpuc_cl_finish(context->own_queue, log));
    GPUC_CL_TRY(gpuc_cl_worse(status, gpuc_cl_release_buffer(context, sizes.memory, log)));
    GPUC_CL_TRY(gpuc_cl_allocate(context, GPUC_MEMORY_DEVICE, gpuc_cl_state_offset(variables, count),
                                 &variables->state, log));
    return gpuc_cl_access_state(context->own_queue, program, GPUC_CL_STORE, log);
}

/* Moves the program and its kernels over to a new build, which it takes. */
static gpuc_status gpuc_cl_adopt_build(gpuc_cl_program *program, void *native, gpuc_log *log)
{
    const gpuc_cl_api *api = program->api;
    gpuc_cl_variables *variables = &program->variables;
    void **slot = gpuc_cl_needs_wrappers(program) ? &variables->wrapped : &program->native;
    const gpuc_status dropped = gpuc_cl_drop_program(api, slot, log);
    *slot = native;
    GPUC_CL_TRY(dropped);
    for (size_t i = 0; i < program->kernels.count; i++) {
        gpuc_cl_kernel *kernel = program->kernels.items[i];
        GPUC_CL_TRY(gpuc_cl_drop_kernel(api, &kernel->native, log));
        GPUC_CL_TRY(gpuc_cl_make_kernel(api, native, kernel->name, &kernel->native, log));
    }
    GPUC_CL_TRY(gpuc_cl_drop_kernel(api, &variables->accessor, log));
    return variables->names.count > 0
               ? gpuc_cl_make_kernel(api, native, "gpuc_access", &variables->accessor, log)
               : GPUC_OK;
}

gpuc_status gpuc_cl_prepare_variables(gpuc_cl_program *program, gpuc_log *log)
{
    GPUC_CL_TRY(gpuc_cl_find_variables(program, log));
    if (program->variables.names.count == 0) return GPUC_OK;
    void *native = NULL;
    GPUC_CL_TRY(gpuc_cl_build_accessor(program, &native, log));
    gpuc_status status = gpuc_cl_adopt_build(program, native, log);
    if (status == GPUC_OK && program->variables.names.count > 0)
        status = gpuc_cl_save_variables(program, log);
    return status == GPUC_OK ? GPUC_OK : GPUC_BROKEN;
}

gpuc_status gpuc_cl_release_variables(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_cl_variables *variables = &program->variables;
    gpuc_status status = gpuc_cl_drop_kernel(program->api, &variables->accessor, log);
    status = gpuc_cl_worse(status, gpuc_cl_drop_program(program->api, &variables->wrapped, log));
    if (variables->state)
        status = gpuc_cl_worse(status, gpuc_cl_release_buffer(program->context, variables->state, log));
    gpuc_names_free(&variables->names);
    gpuc_text_free(&variables->prefix);
    gpuc_text_free(&variables->suffix);
    free(variables->sizes);
    return status;
}

gpuc_status gpuc_cl_reset_program(void *queue, void *program, gpuc_log *log)
{
    gpuc_cl_program *own = (gpuc_cl_program *)program;
    if (own->variables.all_named) {
        if (!own->variables.state) return GPUC_OK;
        /* With wrappers nothing ever changes the accessor's own copy. */
        return gpuc_cl_access_state((gpuc_cl_queue *)queue, own,
                                    own->variables.wrapped ? GPUC_CL_STORE : GPUC_CL_LOAD, log);
    }
    void *native = NULL;
    gpuc_text refusal = GPUC_ZEROED;
    GPUC_CL_TRY(
        gpuc_cl_blame_generated(gpuc_cl_compile_generated(own, &native, &refusal, log), &refusal, log));
    return gpuc_cl_adopt_build(own, native, log) == GPUC_OK ? GPUC_OK : GPUC_BROKEN;
}

static gpuc_status gpuc_cl_refuse_variable(const gpuc_cl_program *program, const char *name, gpuc_log *log)
{
    const gpuc_names *names = &program->variables.names;
    if (program->is_spirv || !(program->context->device->info.capabilities & GPUC_DEVICE_GLOBALS)) {
        log->print(log, "%s\n",
                   program->is_spirv ? "OpenCL cannot reach the variables of a SPIR-V module"
                                     : "the device has no program-scope variables");
        return GPUC_ABSENT;
    }
    log->print(log, "there is no writable program-scope variable named %s; the program has:", name);
    for (size_t i = 0; i < names->count; i++)
        log->print(log, " %s", names->items[i]);
    log->print(log, "%s\n", names->count > 0 ? "" : " none");
    return GPUC_REJECTED;
}

gpuc_status gpuc_cl_copy_global(void *queue, void *program, const char *name, gpuc_direction direction,
                                gpuc_region region, gpuc_log *log)
{
    const gpuc_cl_program *own = (const gpuc_cl_program *)program;
    const gpuc_cl_variables *variables = &own->variables;
    size_t index = 0;
    while (index < variables->names.count && strcmp(variables->names.items[index], name) != 0)
        index++;
    if (index == variables->names.count) return gpuc_cl_refuse_variable(own, name, log);
    if (variables->sizes[index] != region.bytes) {
        log->print(log, "%s has %zu bytes, not %zu\n", name, (size_t)variables->sizes[index], region.bytes);
        return GPUC_REJECTED;
    }
    const bool inward = direction == GPUC_FROM_REGION;
    if (!variables->wrapped)
        return gpuc_cl_access((gpuc_cl_queue *)queue, own, inward ? GPUC_CL_LOAD : GPUC_CL_STORE,
                              (int32_t)index, region.memory, region.offset, log);
    const gpuc_region kept = {variables->state, gpuc_cl_state_offset(variables, index), region.bytes};
    return gpuc_cl_copy(queue, inward ? kept : region, inward ? region : kept, log);
}

/* ==== backends/opencl/wrappers.c ==== */
/* PoCL 3.1 compiles a kernel into a library of its own for each group size, with a private copy of the
 * program's variables that outlives the program. So the variables live in a buffer, and a kernel runs inside
 * a wrapper, launched three times over the same range: to load that copy, to run, and to store it. */

#include <stdlib.h>

/* An address in one copy means nothing in the next, so the buffer holds an offset from an unlikely number. */
void gpuc_cl_write_rebase(gpuc_cl_variables *variables)
{
    gpuc_text_put(
        &variables->suffix,
        "#define GPUC_REBASE gpuc_rebase\n"
        "#define GPUC_TRY(variable) \\\n"
        "  gpuc_shift = (ulong)&variable - gpuc_tag; \\\n"
        "  if (gpuc_in && gpuc_word - gpuc_tag < sizeof variable) return gpuc_word + gpuc_shift; \\\n"
        "  if (!gpuc_in && gpuc_word - (ulong)&variable < sizeof variable) return gpuc_word - gpuc_shift; "
        "\\\n"
        "  gpuc_tag += sizeof variable;\n"
        "ulong gpuc_rebase(ulong gpuc_word, bool gpuc_in) {\n"
        "ulong gpuc_tag = 0x6D1F9A53C7E20000, gpuc_shift;\n");
    for (size_t i = 0; i < variables->names.count; i++)
        gpuc_text_printf(&variables->suffix, "GPUC_TRY(%s)\n", variables->names.items[i]);
    gpuc_text_put(&variables->suffix, "return gpuc_word;\n}\n");
}

static void gpuc_cl_write_parameter(gpuc_text *code, gpuc_cl_query *query)
{
    const uint32_t space = gpuc_cl_ask_uint(query, GPUC_CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const uint32_t access = gpuc_cl_ask_uint(query, GPUC_CL_KERNEL_ARG_ACCESS_QUALIFIER);
    char *type = gpuc_cl_ask(query, GPUC_CL_KERNEL_ARG_TYPE_NAME, NULL);
    if (access == GPUC_CL_KERNEL_ARG_ACCESS_WRITE_ONLY) gpuc_text_put(code, "__write_only ");
    if (access == GPUC_CL_KERNEL_ARG_ACCESS_READ_WRITE) gpuc_text_put(code, "__read_write ");
    if (access != GPUC_CL_KERNEL_ARG_ACCESS_NONE || space == GPUC_CL_KERNEL_ARG_ADDRESS_PRIVATE)
        gpuc_text_put(code, type);
    else if (space == GPUC_CL_KERNEL_ARG_ADDRESS_LOCAL)
        gpuc_text_put(code, "__local void *");
    else
        gpuc_text_put(code,
                      space == GPUC_CL_KERNEL_ARG_ADDRESS_CONSTANT ? "__constant void *" : "__global void *");
    gpuc_text_printf(code, " gpuc_%u, ", (unsigned)query->argument);
    free(type);
}

static gpuc_status gpuc_cl_write_wrapper(gpuc_cl_program *program, const char *name, gpuc_log *log)
{
    gpuc_text *code = &program->variables.suffix;
    gpuc_cl_query query = gpuc_cl_kernel_query(program, GPUC_CL_OF_GROUP, NULL, log);
    GPUC_CL_TRY(gpuc_cl_make_kernel(program->api, program->native, name, &query.object, log));
    /* PoCL takes as a kernel's local variables those whose symbols start with its name and a dot. */
    if (gpuc_cl_ask_ulong(&query, GPUC_CL_KERNEL_LOCAL_MEM_SIZE) > 0) {
        gpuc_text_printf(&program->variables.prefix,
                         "#define %s(...) %s(__VA_ARGS__) __asm__(\"" GPUC_CL_WRAPPER_PREFIX
                         "%s.body\"); __kernel void %s(__VA_ARGS__)\n",
                         name, name, name, name);
        gpuc_text_printf(code, "#undef %s\n", name);
    }
    query.subject = GPUC_CL_OF_KERNEL;
    const uint32_t count = gpuc_cl_ask_uint(&query, GPUC_CL_KERNEL_NUM_ARGS);
    query.subject = GPUC_CL_OF_ARGUMENT;
    gpuc_text_printf(code, "__kernel void " GPUC_CL_WRAPPER_PREFIX "%s(", name);
    for (query.argument = 0; query.argument < count; query.argument++)
        gpuc_cl_write_parameter(code, &query);
    gpuc_text_printf(code,
                     "__global uchar *gpuc_at, int gpuc_step) {\n"
                     "if (gpuc_step != %d) gpuc_move_all(gpuc_at, -1, gpuc_step); else %s(",
                     GPUC_CL_RUN, name);
    for (uint32_t i = 0; i < count; i++)
        gpuc_text_printf(code, "%sgpuc_%u", i > 0 ? ", " : "", (unsigned)i);
    gpuc_text_put(code, ");\n}\n");
    return gpuc_cl_worse(query.status, gpuc_cl_drop_kernel(program->api, &query.object, log));
}

gpuc_status gpuc_cl_write_wrappers(gpuc_cl_program *program, gpuc_log *log)
{
    gpuc_names kernels = GPUC_ZEROED;
    gpuc_status status = gpuc_cl_list_kernels(program, &kernels, log);
    for (size_t i = 0; status == GPUC_OK && i < kernels.count; i++)
        status = gpuc_cl_write_wrapper(program, kernels.items[i], log);
    gpuc_names_free(&kernels);
    return status;
}

/* ==== src/api/arguments.c ==== */

/* ==== src/api/arguments.h ==== */
/* Whether a launch's arguments fit its kernel. Drivers accept many that do not. */
#ifndef GPUC_API_ARGUMENTS_H
#define GPUC_API_ARGUMENTS_H


/* ==== src/api/storage.h ==== */
/* The memory behind a buffer: a guard, the elements in rows with padding between them, and another guard. */
#ifndef GPUC_API_STORAGE_H
#define GPUC_API_STORAGE_H


/* ==== src/api/running.h ==== */
/* The test that is running: its state, what it owns, and how operations report to it. */
#ifndef GPUC_API_RUNNING_H
#define GPUC_API_RUNNING_H


/* ==== src/api/execute.h ==== */
/* Runs one case in this process: fixtures, body, clean-up and the last look at the device. */
#ifndef GPUC_API_EXECUTE_H
#define GPUC_API_EXECUTE_H


/* ==== src/api/registry.h ==== */
/* The program's list of tests, as the runner sees it. */
#ifndef GPUC_API_REGISTRY_H
#define GPUC_API_REGISTRY_H

typedef struct {
    const char *name;    /* "suite.name" or "suite.name/3" */
    size_t suite_length; /* of the part before the dot */
    const gpuc_test *test;
    size_t row;
} gpuc_case;

typedef struct {
    const gpuc_case *items;
    size_t count;
} gpuc_cases;

/* Runs the GPUC_ADD_TESTS blocks and gives every case, in the order of registration. Names may repeat. The
 * list is made once, and lives as long as the process. */
GPUC_INTERNAL gpuc_cases gpuc_all_cases(void);

/* A fixture declared in a header has a copy in each file that includes it, and its steps in any of them. */
GPUC_INTERNAL bool gpuc_same_fixture(const gpuc_fixture *a, const gpuc_fixture *b);
GPUC_INTERNAL gpuc_fixture gpuc_complete_fixture(const gpuc_fixture *fixture);

#endif

/* ==== src/device/session.h ==== */
/* One opened device, kept for all the tests of a worker. */
#ifndef GPUC_DEVICE_SESSION_H
#define GPUC_DEVICE_SESSION_H

typedef struct gpuc_session gpuc_session;

typedef struct {
    const gpuc_backend *backend;
    void *driver;    /* from backend->open */
    uint32_t device; /* within that driver */
    const char *id;  /* "opencl:2" */
    bool trace;      /* name each call into the backend on standard error */
} gpuc_session_desc;

/* Makes the primary context and its queue. NULL on failure, with the reason. */
GPUC_INTERNAL gpuc_session *gpuc_session_open(const gpuc_session_desc *desc, gpuc_text *why);
/* Releases everything. False, with the reason, if the driver objects. */
GPUC_INTERNAL bool gpuc_session_close(gpuc_session *session, gpuc_text *why);

/* Zeroed, with empty strings: what `describe` expects. */
GPUC_INTERNAL gpuc_device_info gpuc_blank_device_info(void);

#endif

typedef enum {
    GPUC_EVENT_FAILURE, /* "scale.c:16: y: ...", then lines of detail indented by two; no last newline */
    GPUC_EVENT_SKIP,    /* the reason. A failure, earlier or later, outranks it */
    GPUC_EVENT_NOTE,
    GPUC_EVENT_TIME_LIMIT, /* the test's own limit, in milliseconds as decimal digits, counted from its start
                            */
    GPUC_EVENT_STRAY       /* a check or operation made while no test ran: it fails the run */
} gpuc_event;

/* Hears each event at once, one call at a time, on the thread that caused it. */
GPUC_INTERNAL void gpuc_set_listener(void (*listener)(gpuc_event event, const char *text));

typedef enum {
    GPUC_FRESH_PROCESS = 1 << 0, /* no test has run in this process, and none will after it */
    GPUC_DEVICE_ALONE = 1 << 1   /* no other test runs on this device meanwhile */
} gpuc_condition;

typedef struct {
    const gpuc_case *test_case;
    gpuc_session *session; /* NULL for a host test */
    uint64_t seed;
    uint32_t conditions; /* the gpuc_condition bits that hold */
} gpuc_execution;

/* The verdict is in the events: with no failure, no skip and nothing unmet, the case passed. */
typedef struct {
    uint32_t unmet;    /* it stopped for want of these conditions: run it again with them, unless it failed */
    bool spent_worker; /* the process or the device can no longer be trusted, or the test had it fresh */
} gpuc_outcome;

GPUC_INTERNAL gpuc_outcome gpuc_execute(const gpuc_execution *execution);

/* Runs a small kernel, or only a transfer if the device has no compiler, to tell a dying device from a bad
 * test. It reports through the listener, as a case does. */
GPUC_INTERNAL gpuc_outcome gpuc_execute_health_check(gpuc_session *session);

#endif

/* ==== src/device/device.h ==== */
/* An open device, as the api sees it: contexts, queues and the outcome of calls into the backend.
 *
 * The first call that fails is kept in the session. Until the api has reported and cleared it, and for good
 * once the device is broken, every function in src/device does nothing and returns false or NULL. */
#ifndef GPUC_DEVICE_DEVICE_H
#define GPUC_DEVICE_DEVICE_H

typedef struct gpuc_context gpuc_context;
typedef struct gpuc_block gpuc_block;
typedef struct gpuc_parcel gpuc_parcel;
typedef struct gpuc_program gpuc_program;

typedef struct {
    gpuc_context *context;
    void *handle;
    bool busy;
    bool transferring; /* some of its work is not a launch, and launches in other queues must wait for it */
    void *test_handle; /* what the api last gave out for it */
} gpuc_device_queue;

struct gpuc_context {
    gpuc_session *session;
    void *handle;
    gpuc_device_queue queue; /* transfers go here */
    GPUC_LIST(gpuc_device_queue *) more_queues;
    GPUC_LIST(gpuc_block *) spare_blocks;
    GPUC_LIST(gpuc_parcel *) spare_parcels;
    GPUC_LIST(gpuc_parcel *) travelling_parcels; /* the queue may still read or write these */
    size_t travelling_bytes;
    GPUC_LIST(gpuc_program *) programs; /* most recently used last */
};

struct gpuc_session {
    const gpuc_backend *backend;
    void *driver;
    uint32_t device;
    char *id;
    bool trace;
    gpuc_device_info info;
    bool features_known;

    GPUC_LIST(gpuc_context *) contexts; /* the primary one first; the others last for one test */
    gpuc_context *active;               /* NULL whenever the thread may have changed */
    uint64_t test_number;
    uint64_t transfer_number;

    gpuc_status status;
    bool broken;
    gpuc_text_log log;
};

/* Keeps a slot's status, and returns whether it succeeded. Only `may` lets GPUC_ABSENT become a skip. */
GPUC_INTERNAL bool gpuc_must(gpuc_session *session, gpuc_status status);
GPUC_INTERNAL bool gpuc_may(gpuc_session *session, gpuc_status status);
/* Forgets a failure that has been dealt with. */
GPUC_INTERNAL void gpuc_clear_status(gpuc_session *session);

/* Comes before each call into the backend: it activates the context and, under --trace, names the call. */
GPUC_INTERNAL bool gpuc_about_to(gpuc_context *context, const char *format, ...) GPUC_PRINTF(2, 3);
GPUC_INTERNAL bool gpuc_activate(gpuc_context *context);
/* Does nothing with NULL. */
GPUC_INTERNAL void gpuc_release(gpuc_context *context, gpuc_handle_kind kind, void *handle);

/* With the facts that are slow to find out. */
GPUC_INTERNAL const gpuc_device_info *gpuc_device_features(gpuc_session *session);

GPUC_INTERNAL gpuc_context *gpuc_add_context(gpuc_session *session);
GPUC_INTERNAL gpuc_device_queue *gpuc_add_queue(gpuc_context *context);

/* Marks it as busy with a transfer, and gives its handle. */
GPUC_INTERNAL void *gpuc_transfer_queue(gpuc_context *context);
/* Waits for what gpucheck has queued there. */
GPUC_INTERNAL bool gpuc_finish(gpuc_device_queue *queue);
/* The same for every queue but `except`, which may be NULL. */
GPUC_INTERNAL bool gpuc_finish_others(gpuc_session *session, const gpuc_device_queue *except);
/* Also waits for what a test queued through the vendor's API. */
GPUC_INTERNAL bool gpuc_finish_device(gpuc_session *session);

/* With the device idle: drops the contexts and queues that a test added, and trims what is kept. */
GPUC_INTERNAL void gpuc_session_end_test(gpuc_session *session);

#endif

/* ==== src/verify/compare.h ==== */
/* The comparator. It takes a buffer in pieces, in order, and keeps only what its report needs. */
#ifndef GPUC_VERIFY_COMPARE_H
#define GPUC_VERIFY_COMPARE_H

typedef struct {
    int64_t first, count;
} gpuc_index_run;

/* Elements that passed, yet equal their poison, which an integer, a struct or a 16-bit real can do by chance.
 * One that does so again under the flipped poison was never written. Ascending, and capped in size. */
typedef GPUC_LIST(gpuc_index_run) gpuc_suspects;

typedef struct {
    gpuc_element got;
    gpuc_element want;
    bool want_nothing; /* only look for poison, as reading a buffer does */
    gpuc_tolerance tolerance;
    int64_t count;
    int64_t columns; /* if not 0, places are given as row and column */

    bool got_was_poisoned;  /* false if the host filled all of it: then only the reals are searched */
    bool want_was_poisoned; /* the expected values are a buffer too, and this holds for it */
    bool flipped;           /* the second run: `suspects` is read, where the first run adds to it */
    gpuc_suspects *suspects;

    const char *got_name;
    const char *want_name;
} gpuc_comparison_desc;

typedef struct gpuc_comparison gpuc_comparison;

/* NULL, with the reason, if it cannot be made: no elements, a negative or NaN tolerance, or types and a
 * tolerance that do not go together. */
GPUC_INTERNAL gpuc_comparison *gpuc_comparison_begin(const gpuc_comparison_desc *desc, gpuc_text *why);
/* The next `count` elements. `want` is NULL with `want_nothing`. */
GPUC_INTERNAL void gpuc_comparison_feed(gpuc_comparison *comparison, const void *got, const void *want,
                                        size_t count);

typedef struct {
    int64_t mismatches; /* unwritten ones, and any that were never fed, included */
    int64_t unwritten;
    int64_t unexpected_nans; /* other than poison itself */
} gpuc_comparison_result;

/* Frees it. After a mismatch the report is appended, in lines with no indent and no last newline:
 * "y: 24 of 1000 elements differ from 1.5 * i (allowed: 1 ulp)", then the details. */
GPUC_INTERNAL gpuc_comparison_result gpuc_comparison_end(gpuc_comparison *comparison, gpuc_text *report);

#endif

typedef struct {
    const char *file;
    int line;
} gpuc_place;

typedef struct {
    uint64_t number; /* from 1 within the test; 0 for none */
    const char *kernel;
    gpuc_place place;
} gpuc_launch_record;

typedef enum {
    GPUC_OWNED_BUFFER,
    GPUC_OWNED_KERNEL,
    GPUC_OWNED_QUEUE,
    GPUC_OWNED_STREAM,
    GPUC_OWNED_OTHER
} gpuc_owned_kind;

typedef struct {
    gpuc_owned_kind kind;
    void *object;
    void (*drop)(void *object); /* or NULL */
} gpuc_owned;

typedef struct {
    void (*function)(void *);
    void *pointer;
} gpuc_deferred;

typedef struct {
    const gpuc_fixture *fixture;
    void *self;
} gpuc_live_fixture;

/* The suspects of one look at one buffer, carried from a test's first run to its second. */
typedef struct {
    uint64_t look;
    gpuc_suspects suspects;
} gpuc_doubt;

typedef struct {
    GPUC_LIST(gpuc_doubt) looks;
    size_t last_found;
    bool in_a_read;
} gpuc_doubts;

typedef struct gpuc_storage gpuc_storage;

typedef struct {
    const gpuc_execution *execution;
    gpuc_session *session; /* NULL in a host test */
    gpuc_device_queue *queue;
    uint64_t seed;
    uint64_t random_fills;

    gpuc_place place;  /* of the operation under way */
    const char *doing; /* "the launch", for a driver's failure in it */

    uint64_t failures;
    bool checked;
    bool skipped;
    bool stopped;
    bool used_fresh_process;
    gpuc_outcome outcome;

    bool flipped; /* this is the second run */
    bool muted;   /* the first run failed, and this one only looks for reads of unwritten elements */
    gpuc_doubts *doubts;

    GPUC_LIST(gpuc_owned) owned;
    GPUC_LIST(gpuc_deferred) deferred;
    GPUC_LIST(gpuc_live_fixture) fixtures;
    GPUC_LIST(gpuc_storage *) storages;
    GPUC_LIST(gpuc_storage *) exposed; /* those whose guards are due for inspection */

    bool has_globals;
    bool native; /* the test can reach the device behind our back */
    gpuc_launch_record last_launch;
    uint64_t launches_waited_for;
    uint32_t early_inspections;
} gpuc_running;

/* Every public function runs between one of these and gpuc_leave, which hold the lock. A NULL file means the
 * test's own place. NULL if no test is running, which fails the run. */
GPUC_INTERNAL gpuc_running *gpuc_enter(const char *file, int line);
/* Also NULL if the test has stopped, or has no device. */
GPUC_INTERNAL gpuc_running *gpuc_enter_device(const char *file, int line, const char *doing);
/* Turns a failure that the session has kept into the test's failure or skip. */
GPUC_INTERNAL void gpuc_leave(void);

GPUC_INTERNAL void gpuc_begin_running(gpuc_running *test);
/* With the lock held. Drops all that the test owns, last first. */
GPUC_INTERNAL void gpuc_end_running(gpuc_running *test);

/* Whether device operations may go on. In a host test it is a failure to ask. */
GPUC_INTERNAL bool gpuc_can_use_device(gpuc_running *test, const char *doing);

GPUC_INTERNAL void gpuc_emit(gpuc_event event, const char *text);
/* Puts the operation's place before the text, and indents its later lines. */
GPUC_INTERNAL void gpuc_emit_at(gpuc_event event, gpuc_place place, const char *text);
GPUC_INTERNAL void gpuc_fail(gpuc_running *test, const char *format, ...) GPUC_PRINTF(2, 3);
/* Fails, and makes the test's later operations do nothing. Returns false. */
GPUC_INTERNAL bool gpuc_stop(gpuc_running *test, const char *format, ...) GPUC_PRINTF(2, 3);
/* Returns false. */
GPUC_INTERNAL bool gpuc_skip(gpuc_running *test, const char *format, ...) GPUC_PRINTF(2, 3);

/* A handle is a number that no other test gets, so one kept from an earlier test is noticed, not followed. */
GPUC_INTERNAL void *gpuc_own(gpuc_running *test, gpuc_owned_kind kind, void *object, void (*drop)(void *));
/* NULL if the handle is not one of this test's. */
GPUC_INTERNAL void *gpuc_peek_owned(const gpuc_running *test, gpuc_owned_kind kind, const void *handle);
/* The same, but NULL also stops the test. */
GPUC_INTERNAL void *gpuc_find_owned(gpuc_running *test, gpuc_owned_kind kind, const void *handle,
                                    const char *text);
GPUC_INTERNAL void gpuc_drop_owned(gpuc_running *test, const void *handle);
/* Zeroed memory that lasts until the test ends. */
GPUC_INTERNAL void *gpuc_own_memory(gpuc_running *test, size_t bytes);

/* Appends one of the arguments in a macro's text, counting from 0. */
GPUC_INTERNAL void gpuc_put_argument(gpuc_text *to, const char *arguments, size_t index);
/* "launch 2, of scale at blas.c:15" */
GPUC_INTERNAL void gpuc_put_launch(gpuc_text *to, const gpuc_launch_record *launch);

#endif

/* ==== src/device/block.h ==== */
/* Device memory. Small blocks are reused, since allocating can cost more than a whole test. */
#ifndef GPUC_DEVICE_BLOCK_H
#define GPUC_DEVICE_BLOCK_H

struct gpuc_block {
    gpuc_context *context;
    void *memory;
    size_t capacity;
    bool shared;
    bool reusable; /* clear it when a test gets the vendor's handle, which it could keep or alter */
    gpuc_region viewed;
    void *view;
};

typedef enum {
    GPUC_BLOCK_ROOMY, /* it may be larger than asked */
    GPUC_BLOCK_EXACT,
    GPUC_BLOCK_SHARED
} gpuc_block_kind;

GPUC_INTERNAL gpuc_block *gpuc_take_block(gpuc_context *context, gpuc_block_kind kind, size_t bytes);
/* With the device idle. Does nothing with NULL. */
GPUC_INTERNAL void gpuc_return_block(gpuc_block *block);
GPUC_INTERNAL void gpuc_trim_blocks(gpuc_context *context, size_t kept_bytes);

GPUC_INTERNAL gpuc_region gpuc_region_of(const gpuc_block *block, size_t offset, size_t bytes);
/* Whether a kernel can be given the block from this offset on. */
GPUC_INTERNAL bool gpuc_can_view(const gpuc_block *block, size_t offset);
/* The vendor's handle for part of a block. If `*owned` is then set, release it as a view. */
GPUC_INTERNAL void *gpuc_new_view(gpuc_block *block, size_t offset, size_t bytes, void **owned);
/* The same, but the block keeps it, for one part at a time. */
GPUC_INTERNAL void *gpuc_main_view(gpuc_block *block, size_t offset, size_t bytes);

GPUC_INTERNAL bool gpuc_copy_region(gpuc_context *context, gpuc_region to, gpuc_region from);
/* False with no failure kept if the device cannot. */
GPUC_INTERNAL bool gpuc_fill_block(gpuc_block *block, size_t offset, size_t bytes, uint32_t pattern);

#endif

/* ==== src/device/parcel.h ==== */
/* Host memory on its way to or from a block. Transfers are queued, so that a test needs only one wait. */
#ifndef GPUC_DEVICE_PARCEL_H
#define GPUC_DEVICE_PARCEL_H

struct gpuc_parcel {
    gpuc_context *context;
    char *data;
    size_t bytes;
    size_t capacity;
    bool staging; /* the backend's memory, not malloc's */
    bool travelling;
    uint64_t receipt; /* planted at both ends before a read, which must overwrite it */
};

GPUC_INTERNAL gpuc_parcel *gpuc_take_parcel(gpuc_context *context, size_t bytes);
/* It is not reused until its queue has finished. Does nothing with NULL. */
GPUC_INTERNAL void gpuc_return_parcel(gpuc_parcel *parcel);

/* Queues a write, and returns the parcel. */
GPUC_INTERNAL bool gpuc_send_parcel(gpuc_parcel *parcel, gpuc_block *to, size_t offset);
/* Queues a read. What a driver leaves of a parcel too small for a receipt is `filler`, repeated. */
GPUC_INTERNAL gpuc_parcel *gpuc_order_parcel(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler);
/* Waits for it. A driver that reports success and delivers nothing is broken. */
GPUC_INTERNAL bool gpuc_receive_parcel(gpuc_parcel *parcel);

GPUC_INTERNAL void gpuc_parcels_arrived(gpuc_context *context);
GPUC_INTERNAL void gpuc_trim_parcels(gpuc_context *context, size_t kept_bytes);

#endif

/* ==== src/device/program.h ==== */
/* Programs and kernels, kept from test to test so that a source is built once in each worker. */
#ifndef GPUC_DEVICE_PROGRAM_H
#define GPUC_DEVICE_PROGRAM_H

typedef struct {
    const char *name; /* for build logs */
    gpuc_language language;
    const char *code;
    size_t size;
    const char *folder; /* empty if there is none */
} gpuc_code;

typedef struct {
    gpuc_program *program;
    char *name;
    void *handle;
    gpuc_kernel_info info;
    bool has_preference;
    void *test_handle; /* what the api last gave out for it */
} gpuc_built_kernel;

struct gpuc_program {
    gpuc_context *context;
    gpuc_code code; /* these strings lie in `strings` */
    const char *options;
    gpuc_text strings;
    gpuc_status status; /* a refusal is kept too, with its log */
    char *log;
    void *handle;
    GPUC_LIST(gpuc_built_kernel *) kernels;
    bool given_out;       /* a test had a native kernel, and may have left arguments or attributes on it */
    uint64_t test_number; /* of its last use */
};

GPUC_INTERNAL bool gpuc_same_code(const gpuc_code *a, const gpuc_code *b);
/* Builds it, or finds it and puts it back as it was built. See its `status`. NULL if the driver failed. */
GPUC_INTERNAL gpuc_program *gpuc_get_program(gpuc_context *context, const gpuc_code *code,
                                             const char *options);
/* The build of this code, with any options, that the running test used last; or NULL. */
GPUC_INTERNAL gpuc_program *gpuc_program_in_use(gpuc_context *context, const gpuc_code *code);
GPUC_INTERNAL gpuc_built_kernel *gpuc_get_kernel(gpuc_program *program, const char *name);
GPUC_INTERNAL bool gpuc_set_cache_preference(gpuc_built_kernel *kernel, gpuc_cache_preference preference);
GPUC_INTERNAL void gpuc_trim_programs(gpuc_context *context, size_t kept);

#endif

/* ==== src/verify/guard.h ==== */
/* What lies around a buffer and between its rows, so that a stray write shows.
 *
 * Two buffers' guards differ in every element, so copying one overrun onto another shows too. Around reals
 * they are signalling NaNs: any arithmetic changes one, and a stray read spreads to the result. */
#ifndef GPUC_VERIFY_GUARD_H
#define GPUC_VERIFY_GUARD_H

typedef struct {
    gpuc_type type;
    uint32_t phase; /* consecutive numbers give different patterns */
} gpuc_guard;

/* `offset` is in bytes from the buffer's first element, and negative before it. */
GPUC_INTERNAL void gpuc_guard_fill(gpuc_guard guard, int64_t offset, void *to, size_t bytes);

typedef struct {
    int64_t bytes;       /* how many changed */
    int64_t first, last; /* their offsets */
} gpuc_guard_damage;

/* Adds to `damage`. Go in ascending order. */
GPUC_INTERNAL void gpuc_guard_inspect(gpuc_guard guard, int64_t offset, const void *found, size_t bytes,
                                      gpuc_guard_damage *damage);

#endif

/* A launch that was given the storage, and how the test spelled that argument. */
typedef struct {
    gpuc_launch_record launch;
    const char *arguments;
    size_t index;
} gpuc_use;

struct gpuc_storage {
    gpuc_element element;
    int64_t count;
    int64_t columns, pitch; /* a flat buffer is one row */
    bool is_matrix;
    bool loose_padding;
    size_t guard_bytes; /* on each side */
    size_t bytes;       /* between the guards */
    gpuc_guard guard;
    uint32_t poison;
    gpuc_block *block;

    /* An image or a device global lives elsewhere, and the block is how values get there and back. */
    void *image;
    gpuc_image_desc image_desc;
    gpuc_program *program;
    char *global;

    uint32_t ordinal;
    uint32_t looks;
    gpuc_place made;
    char *name; /* or NULL */

    bool fresh;    /* the block holds nothing yet: a whole fill spares it the poison */
    bool poisoned; /* the host has not filled all of it */
    bool native;   /* the test has the vendor's handle */
    bool exposed;
    bool damaged;
    uint64_t sound_after;         /* the launch after which its guards were last known to be whole */
    gpuc_use first_use, last_use; /* since then */

    bool keeps_snapshot;
    gpuc_parcel *snapshot; /* all of a small storage, or the front guard of a large one */
    gpuc_parcel *back_guard;
};

/* What a gpuc_buffer handle stands for. */
typedef struct {
    gpuc_storage *storage; /* NULL in a stopped test */
    gpuc_element element;
    int64_t first, count;
    void *view;
    void *owned_view;
    gpuc_storage *stand_in; /* the copy that kernels get where no view can start */
} gpuc_span;

typedef struct {
    gpuc_element element;
    int64_t rows, columns, pitch;
    bool is_matrix;
    uint32_t flags; /* of gpuc_buffer_flag */
} gpuc_storage_desc;

/* The test owns it. NULL after a failure. */
GPUC_INTERNAL gpuc_storage *gpuc_new_storage(gpuc_running *test, gpuc_context *context,
                                             const gpuc_storage_desc *desc);

/* NULL if `test` is, or has stopped. It stops if the handle is not one of its buffers. */
GPUC_INTERNAL gpuc_span *gpuc_find_span(gpuc_running *test, const gpuc_buffer *buffer, const char *text);

/* Small enough that moving all of it, guards too, costs no more than moving a part. */
GPUC_INTERNAL bool gpuc_is_small(const gpuc_storage *storage);
/* In bytes from the first element. The index may be `count`. */
GPUC_INTERNAL size_t gpuc_offset_of(const gpuc_storage *storage, int64_t index);
/* From a span's first element to the end of its last, or of all the storage. */
GPUC_INTERNAL gpuc_region gpuc_span_region(const gpuc_span *span);
GPUC_INTERNAL bool gpuc_is_whole(const gpuc_span *span);
/* The vendor's handle. The span must start where a view can. */
GPUC_INTERNAL void *gpuc_span_view(gpuc_span *span);
/* The name that the test gave it, or else `text`. */
GPUC_INTERNAL const char *gpuc_span_name(const gpuc_span *span, const char *text);

/* Copies between the block and the image or global. Does nothing for other storage. */
GPUC_INTERNAL bool gpuc_mirror(gpuc_storage *storage, gpuc_direction direction);

#endif

typedef struct {
    const gpuc_built_kernel *kernel;
    const char *text; /* or NULL */
    const gpuc_arg *arguments;
    size_t count;
} gpuc_call;

/* False, with the test stopped, if they do not. */
GPUC_INTERNAL bool gpuc_check_arguments(gpuc_running *test, const gpuc_call *call);
/* Stops the test with a message that names this argument and its parameter. Returns false. */
GPUC_INTERNAL bool gpuc_refuse_argument(gpuc_running *test, const gpuc_call *call, size_t index,
                                        const char *format, ...) GPUC_PRINTF(4, 5);

/* NULL unless the argument is one of the test's buffers. */
GPUC_INTERNAL gpuc_span *gpuc_argument_span(const gpuc_running *test, const gpuc_arg *argument);
GPUC_INTERNAL gpuc_parameter_kind gpuc_parameter_kind_at(const gpuc_call *call, size_t index);

#endif

/* ==== src/verify/number.h ==== */
/* Numbers of any element type: conversion, order and spelling. Nothing here depends on compiler flags or on
 * the floating-point mode. */
#ifndef GPUC_VERIFY_NUMBER_H
#define GPUC_VERIFY_NUMBER_H

/* "float", "uint8_t", "bytes". */
GPUC_INTERNAL const char *gpuc_type_name(gpuc_type type);
/* 0 for bytes. */
GPUC_INTERNAL size_t gpuc_type_size(gpuc_type type);
GPUC_INTERNAL bool gpuc_type_is_real(gpuc_type type);

/* Converts as a C assignment does: reals round once, integers wrap, and a real loses its fraction in an
 * integer. Equal types copy bits. Returns `count`, or the index of the first real that the integer type
 * cannot hold. Neither type is bytes. */
GPUC_INTERNAL size_t gpuc_convert(gpuc_type to_type, void *to, gpuc_type from_type, const void *from,
                                  size_t count);

typedef enum {
    GPUC_ORDER_LESS = 1,
    GPUC_ORDER_EQUAL = 2,
    GPUC_ORDER_GREATER = 4,
    GPUC_ORDER_NONE = 8
} gpuc_order;

/* By exact value, whatever the two types. A NaN has no order. */
GPUC_INTERNAL gpuc_order gpuc_number_order(const gpuc_number *a, const gpuc_number *b);
/* With the fewest digits that tell it from its neighbours. */
GPUC_INTERNAL void gpuc_number_spell(gpuc_text *text, gpuc_type type, const void *value);

#endif

#include <inttypes.h>
#include <string.h>

static gpuc_arg gpuc_make_arg(gpuc_arg_kind kind, size_t size, const void *pointer)
{
    const gpuc_arg argument = {
        kind, {GPUC_TYPE_BYTES, size}, pointer, {false, GPUC_ADDRESS_NONE, GPUC_FILTER_NEAREST}};
    return argument;
}

gpuc_arg gpuc_local(size_t bytes)
{
    return gpuc_make_arg(GPUC_ARG_LOCAL, bytes, NULL);
}

gpuc_arg gpuc_bytes(const void *pointer, size_t size)
{
    return gpuc_make_arg(GPUC_ARG_VALUE, size, pointer);
}

gpuc_arg gpuc_native_arg(void *handle)
{
    return gpuc_make_arg(GPUC_ARG_NATIVE, 0, handle);
}

gpuc_arg gpuc_sampler(bool normalized, gpuc_addressing addressing, gpuc_filtering filtering)
{
    gpuc_arg argument = gpuc_make_arg(GPUC_ARG_SAMPLER, 0, NULL);
    const gpuc_sampler_desc sampler = {normalized, addressing, filtering};
    argument.sampler = sampler;
    return argument;
}

gpuc_arg gpuc_arg_of(gpuc_arg_kind kind, gpuc_element element, const void *value)
{
    if (kind == GPUC_ARG_READY) return *(const gpuc_arg *)value;
    gpuc_arg argument = gpuc_make_arg(kind, element.size, value);
    argument.element = element;
    if (kind != GPUC_ARG_VALUE) memcpy(&argument.pointer, value, sizeof argument.pointer);
    if (kind == GPUC_ARG_HOST_POINTER && !argument.pointer) argument.kind = GPUC_ARG_NATIVE;
    return argument;
}

gpuc_span *gpuc_argument_span(const gpuc_running *test, const gpuc_arg *argument)
{
    return argument->kind == GPUC_ARG_BUFFER
               ? (gpuc_span *)gpuc_peek_owned(test, GPUC_OWNED_BUFFER, argument->pointer)
               : NULL;
}

static const gpuc_parameter *gpuc_parameter_at(const gpuc_call *call, size_t index)
{
    static const gpuc_parameter unknown = {GPUC_PARAMETER_UNKNOWN, 0, NULL, NULL};
    const gpuc_kernel_info *info = &call->kernel->info;
    return info->parameters && index < info->parameter_count ? &info->parameters[index] : &unknown;
}

gpuc_parameter_kind gpuc_parameter_kind_at(const gpuc_call *call, size_t index)
{
    return gpuc_parameter_at(call, index)->kind;
}

static void gpuc_put_parameter(gpuc_text *to, const gpuc_call *call, size_t index)
{
    const gpuc_parameter *parameter = gpuc_parameter_at(call, index);
    gpuc_text_printf(to, "parameter %zu", index);
    if (parameter->type || parameter->name)
        gpuc_text_printf(to, " (%s%s%s)", parameter->type ? parameter->type : "",
                         parameter->type && parameter->name ? " " : "",
                         parameter->name ? parameter->name : "");
}

bool gpuc_refuse_argument(gpuc_running *test, const gpuc_call *call, size_t index, const char *format, ...)
{
    gpuc_text message = GPUC_ZEROED;
    gpuc_text_printf(&message, "%s: ", call->kernel->name);
    gpuc_put_parameter(&message, call, index);
    gpuc_text_put(&message, call->text ? " cannot take " : " cannot take its argument");
    if (call->text) gpuc_put_argument(&message, call->text, index + 1);
    gpuc_text_put(&message, ": ");
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&message, format, arguments);
    va_end(arguments);
    gpuc_stop(test, "%s", message.data);
    gpuc_text_free(&message);
    return false;
}

static bool gpuc_value_fits(gpuc_element value, const gpuc_parameter *parameter)
{
    if (value.type == GPUC_TYPE_LONG_DOUBLE || (parameter->size && parameter->size != value.size))
        return false;
    const bool raw = value.type == GPUC_TYPE_BYTES, real = gpuc_type_is_real(value.type);
    switch (parameter->kind) {
    case GPUC_PARAMETER_UNKNOWN: return true;
    case GPUC_PARAMETER_INTEGER: return !real;
    case GPUC_PARAMETER_REAL: return raw || real;
    /* The 16-bit reals are structs in CUDA C++. */
    case GPUC_PARAMETER_BYTES: return raw || (real && value.size == 2);
    default: return false;
    }
}

static bool gpuc_argument_fits(const gpuc_arg *argument, const gpuc_span *span,
                               const gpuc_parameter *parameter)
{
    const gpuc_parameter_kind kind = parameter->kind;
    const bool may_be_handle =
        kind == GPUC_PARAMETER_UNKNOWN && (parameter->size == 0 || parameter->size == sizeof(void *));
    switch (argument->kind) {
    case GPUC_ARG_VALUE: return gpuc_value_fits(argument->element, parameter);
    case GPUC_ARG_BUFFER:
        return may_be_handle || kind == (span->storage->image ? GPUC_PARAMETER_IMAGE : GPUC_PARAMETER_BUFFER);
    case GPUC_ARG_LOCAL: return may_be_handle || kind == GPUC_PARAMETER_LOCAL;
    case GPUC_ARG_SAMPLER: return may_be_handle || kind == GPUC_PARAMETER_SAMPLER;
    case GPUC_ARG_NATIVE:
        return may_be_handle || kind == GPUC_PARAMETER_BUFFER ||
               (argument->pointer && (kind == GPUC_PARAMETER_IMAGE || kind == GPUC_PARAMETER_SAMPLER));
    default: return false;
    }
}

static bool gpuc_refuse_kind(gpuc_running *test, const gpuc_call *call, size_t index, const gpuc_span *span)
{
    static const char *const wanted[] = {"a value",    "a buffer",      "gpuc_local(bytes)",
                                         "an integer", "a real number", "a struct or vector",
                                         "an image",   "a sampler"};
    static const char *const given[] = {"a value",        "a buffer",
                                        "local memory",   "a native handle",
                                        "a sampler",      "a host pointer; gpuc_native_arg passes a device's",
                                        "not an argument"};
    const gpuc_arg *argument = &call->arguments[index];
    const gpuc_parameter *parameter = gpuc_parameter_at(call, index);
    gpuc_text both = GPUC_ZEROED;
    gpuc_text_put(&both, wanted[parameter->kind]);
    if (parameter->size &&
        (parameter->kind == GPUC_PARAMETER_UNKNOWN ||
         (parameter->kind >= GPUC_PARAMETER_INTEGER && parameter->kind <= GPUC_PARAMETER_BYTES)))
        gpuc_text_printf(&both, " of %zu bytes", parameter->size);
    gpuc_text_printf(&both, ", and this is %s",
                     span && span->storage->image ? "an image" : given[argument->kind]);
    if (argument->kind == GPUC_ARG_VALUE) gpuc_text_printf(&both, " of %zu bytes", argument->element.size);
    if (argument->kind == GPUC_ARG_VALUE && argument->element.type != GPUC_TYPE_BYTES)
        gpuc_text_printf(&both, " (%s)", gpuc_type_name(argument->element.type));
    gpuc_refuse_argument(test, call, index, "it needs %s", both.data);
    gpuc_text_free(&both);
    return false;
}

static bool gpuc_check_argument(gpuc_running *test, const gpuc_call *call, size_t index)
{
    const gpuc_arg *argument = &call->arguments[index];
    const gpuc_span *span = gpuc_argument_span(test, argument);
    const char *fault = NULL;
    if (argument->kind == GPUC_ARG_BUFFER && !span)
        fault = argument->pointer ? "it is not a buffer of this test; what a test makes ends with it"
                                  : "it is NULL, not a buffer";
    else if (argument->kind == GPUC_ARG_VALUE && (!argument->pointer || !argument->element.size))
        fault = "it has no bytes";
    else if (span && span->storage->block->context != test->queue->context)
        fault = "the buffer belongs to another context";
    else if (span && span->storage->global)
        fault = "kernels reach a device global by its name";
    else if (span && span->storage->image && !gpuc_is_whole(span))
        fault = "an image can only be passed whole";
    if (fault) return gpuc_refuse_argument(test, call, index, "%s", fault);
    return gpuc_argument_fits(argument, span, gpuc_parameter_at(call, index)) ||
           gpuc_refuse_kind(test, call, index, span);
}

static bool gpuc_check_count(gpuc_running *test, const gpuc_call *call)
{
    const gpuc_kernel_info *info = &call->kernel->info;
    const gpuc_language language = call->kernel->program->code.language;
    const bool has_local_parameters = language == GPUC_OPENCL_C || language == GPUC_SPIRV;
    const bool sizes_shared =
        !has_local_parameters && call->count && call->arguments[call->count - 1].kind == GPUC_ARG_LOCAL;
    const size_t count = call->count - sizes_shared;
    if (!info->parameters || count == info->parameter_count) return true;
    gpuc_text missing = GPUC_ZEROED;
    if (count < info->parameter_count) {
        gpuc_text_put(&missing, ": there is none for ");
        gpuc_put_parameter(&missing, call, count);
    }
    gpuc_stop(test, "%s takes %zu argument%s, not %zu%s", call->kernel->name, info->parameter_count,
              info->parameter_count == 1 ? "" : "s", count, gpuc_text_string(&missing));
    gpuc_text_free(&missing);
    return false;
}

bool gpuc_check_arguments(gpuc_running *test, const gpuc_call *call)
{
    if (!gpuc_check_count(test, call)) return false;
    const uint64_t limit = test->session->info.local_memory_bytes;
    uint64_t room = limit - GPUC_MIN(call->kernel->info.local_bytes, limit);
    for (size_t index = 0; index < call->count; index++) {
        if (!gpuc_check_argument(test, call, index)) return false;
        if (gpuc_parameter_kind_at(call, index) != GPUC_PARAMETER_LOCAL || limit == 0) continue;
        const size_t bytes = call->arguments[index].element.size;
        if (bytes == 0 || bytes > room)
            return gpuc_refuse_argument(
                test, call, index, "it asks for %zu bytes of local memory, and 1 to %" PRIu64 " are left",
                bytes, room);
        room -= bytes;
    }
    return true;
}

/* ==== src/api/buffers.c ==== */
/* Making buffers of each kind. */

/* ==== src/api/inspect.h ==== */
/* Waiting for the device, and inspecting the guards that a launch could have reached. */
#ifndef GPUC_API_INSPECT_H
#define GPUC_API_INSPECT_H

/* Waits for all the test's work but that in `except`, which needs no wait if the next command goes there too.
 */
GPUC_INTERNAL bool gpuc_wait_for_all(gpuc_running *test, const gpuc_device_queue *except);

/* Makes its guards due for inspection. */
GPUC_INTERNAL void gpuc_expose(gpuc_running *test, gpuc_storage *storage);
/* Waits for all work, and fails the test for each guard that is due and has changed. False if the device
 * failed. */
GPUC_INTERNAL bool gpuc_inspect(gpuc_running *test);
/* At a test's end, also one that stopped: every guard that any launch came after. */
GPUC_INTERNAL void gpuc_inspect_last(gpuc_running *test);

/* Appends the name that the test gave it or last launched it by, or else where it was made. */
GPUC_INTERNAL void gpuc_put_storage_name(gpuc_text *to, const gpuc_storage *storage);

#endif

/* ==== src/api/needs.h ==== */
/* Skipping for want of a capability, which some operations do by themselves. */
#ifndef GPUC_API_NEEDS_H
#define GPUC_API_NEEDS_H

/* Returns whether the test may go on. */
GPUC_INTERNAL bool gpuc_need(gpuc_running *test, uint32_t capabilities);

#endif

/* ==== src/api/sources.h ==== */
/* From a source, as a test declares it, to a built program. */
#ifndef GPUC_API_SOURCES_H
#define GPUC_API_SOURCES_H

/* Finds a file or folder that `declared_in`, a __FILE__, names by a path from its own folder, whatever the
 * working folder is. On failure `found` lists the places tried. */
GPUC_INTERNAL bool gpuc_locate(const char *declared_in, const char *path, gpuc_text *found);

/* Reads the file, if it is in one. The code lasts until the test ends. */
GPUC_INTERNAL bool gpuc_load_source(gpuc_running *test, const gpuc_source *source, gpuc_code *code);

/* NULL after a failure or a skip. The first gives a program that the compiler refused too. */
GPUC_INTERNAL gpuc_program *gpuc_try_source(gpuc_running *test, const gpuc_source *source,
                                            const char *options);
GPUC_INTERNAL gpuc_program *gpuc_build_source(gpuc_running *test, const gpuc_source *source,
                                              const char *options);

/* Appends the compiler's log, and quotes the lines that its errors point at. */
GPUC_INTERNAL void gpuc_put_build_log(gpuc_text *to, const gpuc_source *source, const gpuc_program *program);

#endif

/* ==== src/api/transfer.h ==== */
/* Elements going to and from storage in windows of a few MiB, so that host memory stays small at any size.
 * Callers see them packed; the padding between rows is put in and taken out here. */
#ifndef GPUC_API_TRANSFER_H
#define GPUC_API_TRANSFER_H

typedef struct {
    gpuc_storage *storage;
    int64_t next, end;
    gpuc_parcel *parcel; /* holds the window, whose first element is at `data` */
    char *data;
    int64_t window_first, window_end;
    gpuc_parcel *coming;        /* a reader's next window, already on its way */
    gpuc_guard_damage *padding; /* if set, a reader inspects the padding as it goes */
} gpuc_cursor;

/* Gives fresh storage its guards and poison. */
GPUC_INTERNAL bool gpuc_prepare(gpuc_running *test, gpuc_storage *storage);

GPUC_INTERNAL gpuc_cursor gpuc_start_writing(gpuc_running *test, gpuc_storage *storage, int64_t first,
                                             int64_t count);
/* How many elements may go to `*to`. 0 at the end, or after a failure. */
GPUC_INTERNAL size_t gpuc_writer_room(gpuc_cursor *writer, void **to);
GPUC_INTERNAL void gpuc_writer_advance(gpuc_cursor *writer, size_t count);

/* Takes over the snapshot, if the storage has kept one. */
GPUC_INTERNAL gpuc_cursor gpuc_start_reading(gpuc_storage *storage, int64_t first, int64_t count);
/* How many elements are at `*from`; add those used to `next`. 0 at the end, or after a failure. */
GPUC_INTERNAL size_t gpuc_reader_peek(gpuc_cursor *reader, const void **from);

GPUC_INTERNAL void gpuc_close_cursor(gpuc_cursor *cursor);

/* Inspects the padding in all of a storage's bytes, as they lie on the device. */
GPUC_INTERNAL void gpuc_inspect_padding(const gpuc_storage *storage, const char *bytes,
                                        gpuc_guard_damage *damage);

#endif

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void gpuc_drop_span(void *object)
{
    gpuc_span *span = (gpuc_span *)object;
    if (span->owned_view) gpuc_release(span->storage->block->context, GPUC_HANDLE_VIEW, span->owned_view);
    free(span);
}

/* A stopped test still gets a buffer, with no storage, so that its size and a read of it stay usable. */
static gpuc_buffer *gpuc_own_span(gpuc_running *test, gpuc_storage *storage, gpuc_element element,
                                  int64_t first, int64_t count)
{
    if (!test) return NULL;
    gpuc_span *span = GPUC_NEW(gpuc_span, 1);
    span->storage = storage;
    span->element = element;
    span->first = first;
    span->count = GPUC_MAX(count, 0);
    return (gpuc_buffer *)gpuc_own(test, GPUC_OWNED_BUFFER, span, gpuc_drop_span);
}

static int64_t gpuc_product_or_zero(int64_t a, int64_t b)
{
    return a > 0 && b > 0 && a <= INT64_MAX / b ? a * b : 0;
}

static gpuc_buffer *gpuc_new_buffer(const char *file, int line, const gpuc_storage_desc *desc)
{
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_storage *storage = NULL;
    if (test && gpuc_can_use_device(test, "making a buffer") &&
        (!(desc->flags & GPUC_HOST_VISIBLE) || gpuc_need(test, GPUC_SHARED_MEMORY)))
        storage = gpuc_new_storage(test, test->queue->context, desc);
    gpuc_buffer *buffer =
        gpuc_own_span(test, storage, desc->element, 0, gpuc_product_or_zero(desc->rows, desc->columns));
    gpuc_leave();
    return buffer;
}

gpuc_buffer *gpuc_buffer_at(const char *file, int line, gpuc_element element, int64_t count, uint32_t flags)
{
    const gpuc_storage_desc desc = {element, 1, count, count, false, flags};
    return gpuc_new_buffer(file, line, &desc);
}

gpuc_buffer *gpuc_matrix_at(const char *file, int line, gpuc_element element, int64_t rows, int64_t columns,
                            int64_t pitch, uint32_t flags)
{
    const gpuc_storage_desc desc = {element, rows, columns, pitch, true, flags};
    return gpuc_new_buffer(file, line, &desc);
}

gpuc_buffer *gpuc_buffer_from_at(const char *file, int line, gpuc_element element, gpuc_element from,
                                 const void *values, int64_t count)
{
    gpuc_buffer *buffer = gpuc_buffer_at(file, line, element, count, GPUC_GUARDED);
    gpuc_fill_array_at(file, line, buffer, "the new buffer", from, values, count);
    return buffer;
}

gpuc_buffer *gpuc_slice_at(const char *file, int line, gpuc_buffer *buffer, int64_t first, int64_t count)
{
    gpuc_running *test = gpuc_enter(file, line);
    const gpuc_span *whole = test ? (const gpuc_span *)gpuc_find_owned(test, GPUC_OWNED_BUFFER, buffer,
                                                                       "what gpuc_slice was given")
                                  : NULL;
    gpuc_buffer *slice = NULL;
    if (whole) {
        const bool fits = first >= 0 && count >= 1 && count <= whole->count - first;
        if (!fits)
            gpuc_stop(test,
                      "a slice of %" PRId64 " elements from %" PRId64
                      " must have at least one, and lie within the buffer's %" PRId64,
                      count, first, whole->count);
        slice = gpuc_own_span(test, fits ? whole->storage : NULL, whole->element,
                              fits ? whole->first + first : 0, count);
    }
    gpuc_leave();
    return slice;
}

static gpuc_storage *gpuc_global_storage(gpuc_running *test, const gpuc_source *source, const char *name,
                                         const gpuc_storage_desc *desc)
{
    gpuc_code code;
    if (!gpuc_need(test, GPUC_DEVICE_GLOBALS) || !gpuc_load_source(test, source, &code)) return NULL;
    gpuc_program *program = gpuc_program_in_use(test->queue->context, &code);
    if (!program) program = gpuc_build_source(test, source, "");
    gpuc_storage *storage = program ? gpuc_new_storage(test, program->context, desc) : NULL;
    if (!storage || !gpuc_prepare(test, storage) || !gpuc_wait_for_all(test, &program->context->queue))
        return NULL;
    test->has_globals = true;
    storage->program = program;
    storage->global = gpuc_copy_string(name);
    storage->name = gpuc_copy_string(name);
    return gpuc_mirror(storage, GPUC_TO_REGION) ? storage : NULL;
}

gpuc_buffer *gpuc_global_at(const char *file, int line, const gpuc_source *source, const char *name,
                            gpuc_element element, int64_t count)
{
    const gpuc_storage_desc desc = {element, 1, count, count, false, GPUC_GUARDED};
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_storage *storage = test && gpuc_can_use_device(test, "reaching a device global")
                                ? gpuc_global_storage(test, source, name, &desc)
                                : NULL;
    gpuc_buffer *buffer = gpuc_own_span(test, storage, element, 0, count);
    gpuc_leave();
    return buffer;
}

/* 0 for a format that there is not. */
static int64_t gpuc_pixel_bytes(gpuc_channels channels, gpuc_channel_type type)
{
    static const uint8_t channel_counts[] = {1, 1, 2, 2, 3, 4, 4, 4, 1, 1, 2, 3, 4};
    static const uint8_t type_bytes[] = {1, 2, 1, 2, 2, 2, 4, 1, 2, 4, 1, 2, 4, 2, 4};
    const size_t order = (size_t)channels - GPUC_CHANNELS_R, kind = (size_t)type - GPUC_SNORM_INT8;
    if (order >= sizeof channel_counts || kind >= sizeof type_bytes) return 0;
    const bool packed = type >= GPUC_UNORM_SHORT_565 && type <= GPUC_UNORM_INT_101010;
    return (int64_t)type_bytes[kind] * (packed ? 1 : channel_counts[order]);
}

static gpuc_storage *gpuc_image_storage(gpuc_running *test, const gpuc_image_desc *image_desc,
                                        const gpuc_storage_desc *desc)
{
    gpuc_context *context = test->queue->context;
    gpuc_session *session = test->session;
    if (desc->rows < 1 || desc->columns < 1) {
        gpuc_stop(test,
                  "an image needs a width, a height, a known format, and a type that divides its pixel");
        return NULL;
    }
    gpuc_storage *storage = gpuc_need(test, GPUC_IMAGES) ? gpuc_new_storage(test, context, desc) : NULL;
    void *image = NULL;
    if (!storage ||
        !gpuc_about_to(context, "create an image of %zu x %zu", image_desc->width, image_desc->height) ||
        !gpuc_may(session,
                  session->backend->create_image(context->handle, image_desc, &image, &session->log.log)))
        return NULL;
    storage->image = image;
    storage->image_desc = *image_desc;
    return gpuc_prepare(test, storage) && gpuc_mirror(storage, GPUC_FROM_REGION) ? storage : NULL;
}

gpuc_buffer *gpuc_image_at(const char *file, int line, gpuc_element element, gpuc_channels channels,
                           gpuc_channel_type channel_type, int64_t width, int64_t height)
{
    const int64_t pixel = gpuc_pixel_bytes(channels, channel_type), size = (int64_t)element.size;
    const int64_t columns = size && pixel % size == 0 ? gpuc_product_or_zero(width, pixel / size) : 0;
    const gpuc_image_desc image_desc = {channels, channel_type, (size_t)width, (size_t)height};
    const gpuc_storage_desc desc = {element, height, columns, columns, true, GPUC_GUARDED};
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_storage *storage = test && gpuc_can_use_device(test, "making an image")
                                ? gpuc_image_storage(test, &image_desc, &desc)
                                : NULL;
    gpuc_buffer *buffer = gpuc_own_span(test, storage, element, 0, gpuc_product_or_zero(height, columns));
    gpuc_leave();
    return buffer;
}

int64_t gpuc_count(gpuc_buffer *buffer)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    const gpuc_span *span = test ? (const gpuc_span *)gpuc_find_owned(test, GPUC_OWNED_BUFFER, buffer,
                                                                      "what gpuc_count was given")
                                 : NULL;
    const int64_t count = span ? span->count : 0;
    gpuc_leave();
    return count;
}

void gpuc_name_buffer(gpuc_buffer *buffer, const char *name)
{
    const gpuc_span *span = gpuc_find_span(gpuc_enter_device(NULL, 0, "naming a buffer"), buffer, name);
    if (span) {
        free(span->storage->name);
        span->storage->name = gpuc_copy_string(name);
    }
    gpuc_leave();
}

/* ==== src/api/build_log.c ==== */
/* Leads from a compiler's message to the line that it means, in the file where that line was typed. */

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_QUOTED_LINES = 3, GPUC_LARGEST_HOST_FILE = 16 << 20 };

static const char *gpuc_nth_line(const char *text, long number)
{
    for (; text && number > 1; number--) {
        text = strchr(text, '\n');
        if (text) text++;
    }
    return text;
}

/* The line of the host file that holds this text, within or after the source's declaration; or 0. */
static long gpuc_host_line(const gpuc_source *source, const char *text)
{
    gpuc_text path = GPUC_ZEROED, host = GPUC_ZEROED, opening = GPUC_ZEROED;
    long number = 0;
    gpuc_text_printf(&opening, "(%s,", source->name);
    if (source->file && gpuc_locate(source->file, gpuc_path_name(source->file), &path) &&
        gpuc_os_read_file(path.data, GPUC_LARGEST_HOST_FILE, &host)) {
        const char *declaration = strstr(host.data, opening.data);
        const char *found = declaration ? strstr(declaration, text) : NULL;
        for (const char *at = host.data; found && at <= found; at++)
            number += at == host.data || at[-1] == '\n';
    }
    gpuc_text_free(&path);
    gpuc_text_free(&host);
    gpuc_text_free(&opening);
    return number;
}

static void gpuc_quote_line(gpuc_text *to, const gpuc_source *source, const gpuc_code *code, long number)
{
    const char *line = gpuc_nth_line(code->code, number);
    if (!line) return;
    line += strspn(line, " \t");
    char *text = gpuc_copy_bytes(line, GPUC_MIN(strcspn(line, "\r\n"), 200));
    const long host_line = *text && !source->path ? gpuc_host_line(source, text) : 0;
    gpuc_text_printf(to, "\nline %ld of %s", number, code->name);
    if (host_line) gpuc_text_printf(to, " is at %s:%ld", source->file, host_line);
    gpuc_text_printf(to, ": %s", text);
    free(text);
}

void gpuc_put_build_log(gpuc_text *to, const gpuc_source *source, const gpuc_program *program)
{
    const gpuc_code *code = &program->code;
    const size_t name_length = strlen(code->name);
    gpuc_text_put(to, *program->log ? program->log : "the compiler gave no log");
    long last = 0;
    int quoted = 0;
    /* clang writes NAME:LINE: and NVRTC writes NAME(LINE): */
    for (const char *at = program->log;
         name_length && quoted < GPUC_MOST_QUOTED_LINES && (at = strstr(at, code->name)) != NULL; at++) {
        const char *after = at + name_length;
        const long number = *after == ':' || *after == '(' ? strtol(after + 1, NULL, 10) : 0;
        if (number <= last) continue;
        gpuc_quote_line(to, source, code, number);
        last = number;
        quoted++;
    }
}

/* ==== src/api/checks.c ==== */
/* Checks on host values, and a test's own messages. */

#include <inttypes.h>
#include <string.h>

/* Counts a check, and returns the test if it must now report a failure. Call gpuc_leave afterwards. */
static gpuc_running *gpuc_enter_check(const char *file, int line, bool required, bool holds)
{
    gpuc_running *test = gpuc_enter(file, line);
    if (!test || test->stopped) return NULL;
    test->checked = true;
    test->stopped = required && !holds;
    return holds ? NULL : test;
}

bool gpuc_check_at(const char *file, int line, bool required, bool holds, const char *text)
{
    gpuc_running *test = gpuc_enter_check(file, line, required, holds);
    if (test) gpuc_fail(test, "expected %s", text);
    gpuc_leave();
    return holds;
}

/* Leaves out a line that would only say "3 is 3". */
static void gpuc_put_operand(gpuc_text *to, const char *text, gpuc_text *value)
{
    if (strcmp(text, value->data) != 0) gpuc_text_printf(to, "\n%s is %s", text, value->data);
    gpuc_text_free(value);
}

static void gpuc_put_number(gpuc_text *to, const char *text, const gpuc_number *number)
{
    gpuc_text value = GPUC_ZEROED;
    uint64_t address;
    memcpy(&address, number->bytes, sizeof address);
    if (number->type != GPUC_TYPE_BYTES)
        gpuc_number_spell(&value, number->type, number->bytes);
    else
        gpuc_text_printf(&value, address ? "0x%" PRIx64 : "NULL", address);
    gpuc_put_operand(to, text, &value);
}

bool gpuc_check_numbers_at(const char *file, int line, bool required, gpuc_relation relation, gpuc_number a,
                           gpuc_number b, const char *a_text, const char *b_text)
{
    static const struct {
        const char *sign;
        int orders;
    } relations[] = {{"==", GPUC_ORDER_EQUAL},  {"!=", ~GPUC_ORDER_EQUAL},
                     {"<", GPUC_ORDER_LESS},    {"<=", GPUC_ORDER_LESS | GPUC_ORDER_EQUAL},
                     {">", GPUC_ORDER_GREATER}, {">=", GPUC_ORDER_GREATER | GPUC_ORDER_EQUAL}};
    gpuc_number left = a, right = b;
    if (left.type == GPUC_TYPE_BYTES) left.type = GPUC_TYPE_U64;
    if (right.type == GPUC_TYPE_BYTES) right.type = GPUC_TYPE_U64;
    const bool holds = (relations[relation].orders & (int)gpuc_number_order(&left, &right)) != 0;

    gpuc_running *test = gpuc_enter_check(file, line, required, holds);
    if (test) {
        gpuc_text values = GPUC_ZEROED;
        gpuc_put_number(&values, a_text, &a);
        gpuc_put_number(&values, b_text, &b);
        gpuc_fail(test, "expected %s %s %s%s", a_text, relations[relation].sign, b_text,
                  gpuc_text_string(&values));
        gpuc_text_free(&values);
    }
    gpuc_leave();
    return holds;
}

static void gpuc_put_string(gpuc_text *to, const char *text, const char *string)
{
    gpuc_text value = GPUC_ZEROED;
    gpuc_text_put(&value, string ? "\"" : "NULL");
    for (const char *at = string; at && *at; at++) {
        static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
        const char *escaped = strchr(special, *at);
        if (escaped)
            gpuc_text_printf(&value, "\\%c", letters[escaped - special]);
        else
            gpuc_text_append(&value, at, 1);
    }
    if (string) gpuc_text_put(&value, "\"");
    gpuc_put_operand(to, text, &value);
}

bool gpuc_check_strings_at(const char *file, int line, bool required, const char *a, const char *b,
                           const char *a_text, const char *b_text)
{
    const bool holds = a && b ? strcmp(a, b) == 0 : a == b;
    gpuc_running *test = gpuc_enter_check(file, line, required, holds);
    if (test) {
        gpuc_text values = GPUC_ZEROED;
        gpuc_put_string(&values, a_text, a);
        gpuc_put_string(&values, b_text, b);
        gpuc_fail(test, "expected %s to equal %s%s", a_text, b_text, gpuc_text_string(&values));
        gpuc_text_free(&values);
    }
    gpuc_leave();
    return holds;
}

GPUC_PRINTF(4, 0)
static void gpuc_say(gpuc_event event, const char *file, int line, const char *format, va_list arguments)
{
    gpuc_text message = GPUC_ZEROED;
    gpuc_text_vprintf(&message, format, arguments);
    gpuc_running *test = gpuc_enter(file, line);
    if (test && event == GPUC_EVENT_FAILURE && !test->stopped) gpuc_fail(test, "%s", message.data);
    if (test && event == GPUC_EVENT_SKIP) gpuc_skip(test, "%s", message.data);
    if (test && event == GPUC_EVENT_NOTE && !test->stopped && !test->flipped)
        gpuc_emit_at(event, test->place, message.data);
    gpuc_leave();
    gpuc_text_free(&message);
}

void gpuc_fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_say(GPUC_EVENT_FAILURE, file, line, format, arguments);
    va_end(arguments);
}

void gpuc_note_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_say(GPUC_EVENT_NOTE, file, line, format, arguments);
    va_end(arguments);
}

void gpuc_skip_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_say(GPUC_EVENT_SKIP, file, line, format, arguments);
    va_end(arguments);
}

static void gpuc_put_error(gpuc_text *to, const gpuc_running *test, int64_t code)
{
    const char *name =
        code && test->session ? test->session->backend->error_name(test->queue->context->handle, code) : NULL;
    if (name)
        gpuc_text_printf(to, "%s (%" PRId64 ")", name, code);
    else
        gpuc_text_printf(to, code ? "%" PRId64 : "success", code);
}

bool gpuc_check_call_at(const char *file, int line, bool required, int64_t got, int64_t want,
                        const char *text)
{
    gpuc_running *test = gpuc_enter_check(file, line, required, got == want);
    if (test) {
        gpuc_text codes = GPUC_ZEROED;
        gpuc_put_error(&codes, test, got);
        gpuc_text_put(&codes, ", not ");
        gpuc_put_error(&codes, test, want);
        gpuc_fail(test, "%s returned %s", text, codes.data);
        gpuc_text_free(&codes);
    }
    gpuc_leave();
    return got == want;
}

/* ==== src/api/execute.c ==== */

/* ==== src/base/hash.h ==== */
/* Quick, well-mixed hashes that are the same on every platform. Not for secrets. */
#ifndef GPUC_BASE_HASH_H
#define GPUC_BASE_HASH_H

/* A bijection in which every input bit reaches every output bit. */
GPUC_INTERNAL uint64_t gpuc_mix(uint64_t bits);
GPUC_INTERNAL uint64_t gpuc_hash_string(uint64_t seed, const char *string);

#endif

/* ==== src/os/float_mode.h ==== */
/* The calling thread's floating-point mode, which -ffast-math, libraries and drivers change. */
#ifndef GPUC_OS_FLOAT_MODE_H
#define GPUC_OS_FLOAT_MODE_H

typedef struct {
    uint64_t vector_control;
    uint16_t x87_control;
} gpuc_float_mode;

/* Rounds to nearest, keeps denormals and masks traps. Returns the mode that was in force. */
GPUC_INTERNAL gpuc_float_mode gpuc_os_standard_float_mode(void);
GPUC_INTERNAL void gpuc_os_restore_float_mode(gpuc_float_mode mode);

#endif

#include <stdlib.h>

void gpuc_defer(void (*function)(void *), void *pointer)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    const gpuc_deferred deferred = {function, pointer};
    if (test) *GPUC_PUSH(gpuc_deferred, test->deferred) = deferred;
    gpuc_leave();
}

uint64_t gpuc_seed(void)
{
    const gpuc_running *test = gpuc_enter(NULL, 0);
    const uint64_t seed = test ? test->seed : 0;
    gpuc_leave();
    return seed;
}

void *gpuc_base_at(const char *file, int line, const gpuc_fixture *fixture, size_t size)
{
    gpuc_running *test = gpuc_enter(file, line);
    void *self = NULL;
    for (size_t i = 0; test && i < test->fixtures.count; i++)
        if (gpuc_same_fixture(test->fixtures.items[i].fixture, fixture)) self = test->fixtures.items[i].self;
    if (test && !self) {
        gpuc_stop(test, "the fixture %s is not set up: this test is not built on it", fixture->name);
        self = gpuc_own_memory(test, size);
    }
    gpuc_leave();
    return self;
}

/* Clean-up code may free what a kernel still uses, so it waits for the device, even in a stopped test. */
static void gpuc_wait_before_clean_up(void)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    test->doing = "waiting for the device";
    if (test->session) gpuc_wait_for_all(test, NULL);
    gpuc_leave();
}

static void gpuc_run_deferred(size_t kept)
{
    for (;;) {
        gpuc_running *test = gpuc_enter(NULL, 0);
        gpuc_deferred next = GPUC_ZEROED;
        const bool more = test->deferred.count > kept;
        if (more) next = test->deferred.items[--test->deferred.count];
        gpuc_leave();
        if (!more) return;
        gpuc_wait_before_clean_up();
        next.function(next.pointer);
    }
}

typedef struct {
    bool may_go_on;
    size_t deferred;
} gpuc_checkpoint;

static gpuc_checkpoint gpuc_take_checkpoint(void)
{
    const gpuc_running *test = gpuc_enter(NULL, 0);
    const gpuc_checkpoint checkpoint = {!test->stopped && !test->failures, test->deferred.count};
    gpuc_leave();
    return checkpoint;
}

static void gpuc_run_body(const gpuc_case *test_case, void *self)
{
    const gpuc_test *test = test_case->test;
    const gpuc_checkpoint before = gpuc_take_checkpoint();
    if (!before.may_go_on) return;
    test->body(test->row_count ? (const char *)test->rows + test_case->row * test->row_size : test->rows,
               self);
    gpuc_run_deferred(before.deferred);
}

static void *gpuc_make_fields(const gpuc_fixture *fixture, const gpuc_layout *layout)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    char *memory = (char *)gpuc_own_memory(test, layout->size + layout->alignment);
    const gpuc_live_fixture live = {fixture, memory + (0 - (uintptr_t)memory) % layout->alignment};
    *GPUC_PUSH(gpuc_live_fixture, test->fixtures) = live;
    gpuc_leave();
    if (layout->construct) layout->construct(live.self);
    return live.self;
}

/* Sets up the fixture `depth` steps below the test's own, runs what is built on it, and tears it down. */
static void gpuc_run_fixture(const gpuc_case *test_case, size_t depth)
{
    const gpuc_fixture *declared = test_case->test->fixture;
    const gpuc_layout *layout = &test_case->test->layout;
    for (size_t step = 0; step < depth; step++, declared = declared->base)
        layout = &declared->base_layout;
    const gpuc_checkpoint before = gpuc_take_checkpoint();
    if (!before.may_go_on) return;

    const gpuc_fixture fixture = gpuc_complete_fixture(declared);
    void *self = gpuc_make_fields(declared, layout);
    if (fixture.setup) fixture.setup(self);
    if (depth)
        gpuc_run_fixture(test_case, depth - 1);
    else
        gpuc_run_body(test_case, self);
    if (fixture.teardown || layout->destroy) gpuc_wait_before_clean_up();
    if (fixture.teardown) fixture.teardown(self);
    gpuc_run_deferred(before.deferred);
    if (layout->destroy) layout->destroy(self);
}

static void gpuc_run_once(gpuc_running *test)
{
    const gpuc_case *test_case = test->execution->test_case;
    gpuc_os_standard_float_mode();
    gpuc_begin_running(test);
    gpuc_enter(NULL, 0);
    test->doing = "making the device current";
    if (test->session && test->session->broken)
        gpuc_stop(test, "the device was lost in an earlier test");
    else if (test->session)
        gpuc_activate(test->queue->context);
    gpuc_leave();

    if (test_case->test->fixture) {
        size_t depth = 0;
        for (const gpuc_fixture *base = test_case->test->fixture->base; base; base = base->base)
            depth++;
        gpuc_run_fixture(test_case, depth);
    } else {
        gpuc_run_body(test_case, NULL);
    }
    gpuc_run_deferred(0);

    gpuc_enter(NULL, 0);
    if (test->session) gpuc_inspect_last(test);
    for (size_t i = 0; i < test->owned.count; i++)
        if (test->owned.items[i].kind == GPUC_OWNED_STREAM && test->owned.items[i].object)
            gpuc_stop(test, "a GPUC_FILL or GPUC_EXPECT_EACH was left before its last element");
    if (!test->checked && !test->failures) gpuc_stop(test, "the test made no check and no launch");
    gpuc_end_running(test);
    gpuc_leave();
}

gpuc_outcome gpuc_execute(const gpuc_execution *execution)
{
    gpuc_doubts doubts = GPUC_ZEROED;
    gpuc_running first = GPUC_ZEROED;
    first.execution = execution;
    first.session = execution->session;
    first.queue = first.session ? &first.session->contexts.items[0]->queue : NULL;
    first.seed = gpuc_hash_string(execution->seed, execution->test_case->name);
    first.doubts = &doubts;
    gpuc_running second = first;
    gpuc_run_once(&first);

    gpuc_outcome outcome = first.outcome;
    const bool undecided = first.failures ? doubts.in_a_read : !first.stopped;
    if (doubts.looks.count && undecided && !outcome.spent_worker) {
        second.flipped = true;
        second.muted = first.failures > 0;
        gpuc_run_once(&second);
        outcome = second.outcome;
    }
    outcome.spent_worker |= first.used_fresh_process;
    for (size_t i = 0; i < doubts.looks.count; i++)
        free(doubts.looks.items[i].suspects.items);
    free(doubts.looks.items);
    return outcome;
}

/* ==== src/api/expect.c ==== */

/* ==== src/api/expect.h ==== */
/* Looking at a buffer's elements: to compare them, or to read them. */
#ifndef GPUC_API_EXPECT_H
#define GPUC_API_EXPECT_H

typedef struct {
    const gpuc_span *span;
    const char *name;
    const char *want_text; /* its first macro argument names the expected values; NULL for a read */
    gpuc_tolerance tolerance;

    const gpuc_span *want_span; /* if they are in a buffer */
    uint64_t key;
    gpuc_text want_name;
    gpuc_suspects suspects;
    bool had_suspects; /* in the first run */
    gpuc_cursor reader;
    gpuc_comparison *comparison;
} gpuc_look;

GPUC_INTERNAL gpuc_look gpuc_look_at(const gpuc_span *span, const char *name, const char *want_text,
                                     gpuc_tolerance tolerance);
/* Waits for the device and inspects the guards. These two return false once the look cannot go on. */
GPUC_INTERNAL bool gpuc_start_look(gpuc_running *test, gpuc_look *look, gpuc_element want);
/* Compares the next `count` elements. */
GPUC_INTERNAL bool gpuc_compare_with(gpuc_look *look, gpuc_element want, const void *values, size_t count);
/* Fails the test if any differed. */
GPUC_INTERNAL void gpuc_judge_look(gpuc_running *test, gpuc_look *look);
/* Call it however the look ended. */
GPUC_INTERNAL void gpuc_close_look(gpuc_look *look);

#endif

/* ==== src/api/fill.h ==== */
/* Filling a buffer from the host, a piece at a time. */
#ifndef GPUC_API_FILL_H
#define GPUC_API_FILL_H

typedef struct {
    const gpuc_span *span;
    const char *name;
    gpuc_cursor writer;
} gpuc_filling;

/* Values with no type of their own, behind a void pointer, take the buffer's. */
GPUC_INTERNAL gpuc_element gpuc_element_or(gpuc_element given, gpuc_element otherwise);

/* Each returns false once the test cannot go on. Close the writer however it ends. */
GPUC_INTERNAL bool gpuc_start_filling(gpuc_running *test, gpuc_filling *filling, gpuc_element from);
/* The last piece ends the fill. */
GPUC_INTERNAL bool gpuc_fill_with(gpuc_running *test, gpuc_filling *filling, gpuc_element from,
                                  const void *values, size_t count);

#endif

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The second run makes the same looks in the same order, so the search starts where the last one ended. */
static gpuc_suspects *gpuc_earlier_suspects(gpuc_doubts *doubts, uint64_t key)
{
    for (size_t step = 0; step < doubts->looks.count; step++) {
        const size_t at = (doubts->last_found + step) % doubts->looks.count;
        if (doubts->looks.items[at].look != key) continue;
        doubts->last_found = at;
        return &doubts->looks.items[at].suspects;
    }
    return NULL;
}

static bool gpuc_ready_to_read(gpuc_running *test, gpuc_storage *storage)
{
    if (!gpuc_prepare(test, storage)) return false;
    if (gpuc_is_small(storage)) {
        storage->keeps_snapshot = true;
        gpuc_expose(test, storage);
    }
    return !(storage->image || storage->global) ||
           (gpuc_wait_for_all(test, &storage->block->context->queue) && gpuc_mirror(storage, GPUC_TO_REGION));
}

bool gpuc_start_look(gpuc_running *test, gpuc_look *look, gpuc_element want)
{
    const gpuc_span *span = look->span;
    gpuc_storage *storage = span->storage;
    look->name = gpuc_span_name(span, look->name);
    look->key = (uint64_t)storage->ordinal << 32 | storage->looks++;
    if (look->want_text) gpuc_put_argument(&look->want_name, look->want_text, 0);
    gpuc_suspects *earlier = test->flipped ? gpuc_earlier_suspects(test->doubts, look->key) : NULL;
    look->had_suspects = earlier != NULL;

    gpuc_comparison_desc desc = GPUC_ZEROED;
    desc.got = span->element;
    desc.want = want;
    desc.want_nothing = !look->want_text;
    desc.tolerance = look->tolerance;
    desc.count = span->count;
    desc.columns = storage->is_matrix && gpuc_is_whole(span) ? storage->columns : 0;
    desc.got_was_poisoned = storage->poisoned;
    desc.want_was_poisoned = look->want_span && look->want_span->storage->poisoned;
    desc.flipped = test->flipped;
    desc.suspects = earlier ? earlier : &look->suspects;
    desc.got_name = look->name;
    desc.want_name = gpuc_text_string(&look->want_name);
    gpuc_text why = GPUC_ZEROED;
    look->comparison = gpuc_comparison_begin(&desc, &why);
    if (!look->comparison) gpuc_fail(test, "%s", gpuc_text_string(&why));
    gpuc_text_free(&why);

    if (!look->comparison || !gpuc_ready_to_read(test, storage)) return false;
    if (look->want_span && !gpuc_ready_to_read(test, look->want_span->storage)) return false;
    if (!gpuc_inspect(test)) return false;
    look->reader = gpuc_start_reading(storage, span->first, span->count);
    return true;
}

bool gpuc_compare_with(gpuc_look *look, gpuc_element want, const void *values, size_t count)
{
    for (size_t done = 0; done < count;) {
        const void *got = NULL;
        const size_t ready = gpuc_reader_peek(&look->reader, &got), piece = GPUC_MIN(ready, count - done);
        if (piece == 0) return false;
        gpuc_comparison_feed(look->comparison, got, (const char *)values + done * want.size, piece);
        look->reader.next += (int64_t)piece;
        done += piece;
    }
    return true;
}

/* A GPU's arithmetic drops a NaN's payload, so the comparator cannot always see that it came from poison. */
static void gpuc_put_nan_hint(gpuc_text *report, const gpuc_running *test)
{
    enum { GPUC_MOST_NAMED = 4 };
    int named = 0;
    for (size_t i = 0; i < test->storages.count && named < GPUC_MOST_NAMED; i++) {
        const gpuc_storage *storage = test->storages.items[i];
        if (!storage->poisoned || !storage->last_use.launch.number ||
            !gpuc_type_is_real(storage->element.type))
            continue;
        gpuc_text_put(
            report,
            named++ ? ", "
                    : "\na kernel gets NaN if it reads past a buffer, or from one that is unfilled (here: ");
        gpuc_put_storage_name(report, storage);
    }
    gpuc_text_put(report, named ? ")" : "\na kernel gets NaN if it reads past a buffer");
}

static gpuc_comparison_result gpuc_end_comparison(gpuc_look *look, gpuc_text *report)
{
    gpuc_comparison *comparison = look->comparison;
    look->comparison = NULL;
    return gpuc_comparison_end(comparison, report);
}

void gpuc_judge_look(gpuc_running *test, gpuc_look *look)
{
    const bool is_read = !look->want_text;
    gpuc_text report = GPUC_ZEROED;
    const gpuc_comparison_result result = gpuc_end_comparison(look, &report);
    test->checked |= !is_read;
    if (result.mismatches) {
        if (result.unexpected_nans) gpuc_put_nan_hint(&report, test);
        const bool muted = test->muted;
        test->muted = muted && !(is_read && look->had_suspects);
        gpuc_fail(test, "%s", report.data);
        test->muted = muted;
    } else if (look->suspects.count && !test->flipped) {
        const gpuc_doubt doubt = {look->key, look->suspects};
        *GPUC_PUSH(gpuc_doubt, test->doubts->looks) = doubt;
        test->doubts->in_a_read |= is_read;
        look->suspects.items = NULL;
    }
    gpuc_text_free(&report);
}

void gpuc_close_look(gpuc_look *look)
{
    gpuc_text unused = GPUC_ZEROED;
    if (look->comparison) gpuc_end_comparison(look, &unused);
    gpuc_text_free(&unused);
    gpuc_text_free(&look->want_name);
    gpuc_close_cursor(&look->reader);
    free(look->suspects.items);
}

gpuc_look gpuc_look_at(const gpuc_span *span, const char *name, const char *want_text,
                       gpuc_tolerance tolerance)
{
    gpuc_look look = GPUC_ZEROED;
    look.span = span;
    look.name = name;
    look.want_text = want_text;
    look.tolerance = tolerance;
    return look;
}

static bool gpuc_same_length(gpuc_running *test, const gpuc_look *look, int64_t count)
{
    if (count == look->span->count) return true;
    gpuc_text want = GPUC_ZEROED;
    gpuc_put_argument(&want, look->want_text, 0);
    gpuc_fail(test, "%s has %" PRId64 " elements and %s has %" PRId64 "; gpuc_slice gives a part",
              gpuc_span_name(look->span, look->name), look->span->count, gpuc_text_string(&want), count);
    gpuc_text_free(&want);
    return false;
}

static bool gpuc_compare_array(gpuc_running *test, gpuc_look *look, gpuc_element given, const void *values,
                               int64_t count)
{
    if (!look->span || !gpuc_same_length(test, look, count)) return false;
    if (!values) return gpuc_stop(test, "%s is NULL", look->want_text);
    const gpuc_element want = gpuc_element_or(given, look->span->element);
    return gpuc_start_look(test, look, want) && gpuc_compare_with(look, want, values, (size_t)count);
}

void gpuc_expect_array_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                          gpuc_element want, const void *values, const char *values_text, int64_t count,
                          gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_device(file, line, "checking a buffer");
    gpuc_look look = gpuc_look_at(gpuc_find_span(test, buffer, text), text, values_text, tolerance);
    if (gpuc_compare_array(test, &look, want, values, count)) gpuc_judge_look(test, &look);
    gpuc_close_look(&look);
    gpuc_leave();
}

void gpuc_expect_mismatch_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                             gpuc_element want, const void *values, const char *values_text, int64_t count,
                             gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_device(file, line, "checking a buffer");
    gpuc_look look = gpuc_look_at(gpuc_find_span(test, buffer, text), text, values_text, tolerance);
    if (gpuc_compare_array(test, &look, want, values, count)) {
        gpuc_text unused = GPUC_ZEROED;
        test->checked = true;
        if (gpuc_end_comparison(&look, &unused).mismatches == 0)
            gpuc_fail(test, "%s matches %s, and was expected not to", look.name, values_text);
        gpuc_text_free(&unused);
    }
    gpuc_close_look(&look);
    gpuc_leave();
}

static void gpuc_compare_buffers(gpuc_running *test, gpuc_look *look)
{
    const gpuc_span *want = look->want_span;
    if (want->storage == look->span->storage && want->first == look->span->first) {
        gpuc_fail(test, "%s is compared with itself", look->name);
        return;
    }
    if (!gpuc_start_look(test, look, want->element)) return;
    gpuc_cursor reader = gpuc_start_reading(want->storage, want->first, want->count);
    const void *values = NULL;
    for (size_t count; (count = gpuc_reader_peek(&reader, &values)) != 0 &&
                       gpuc_compare_with(look, want->element, values, count);)
        reader.next += (int64_t)count;
    if (reader.next == reader.end) gpuc_judge_look(test, look);
    gpuc_close_cursor(&reader);
}

void gpuc_expect_buffer_at(const char *file, int line, gpuc_buffer *got, const char *got_text,
                           gpuc_buffer *want, const char *want_text, gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_device(file, line, "checking a buffer");
    gpuc_look look = gpuc_look_at(gpuc_find_span(test, got, got_text), got_text, want_text, tolerance);
    look.want_span = gpuc_find_span(test, want, want_text);
    if (look.span && look.want_span && gpuc_same_length(test, &look, look.want_span->count))
        gpuc_compare_buffers(test, &look);
    gpuc_close_look(&look);
    gpuc_leave();
}

/* Bits may be read as an integer of their size, unsigned if they are a real's; and vectors as what they hold.
 */
static bool gpuc_can_read_as(gpuc_element held, gpuc_element as, int64_t count)
{
    if (held.type == GPUC_TYPE_BYTES || as.type == GPUC_TYPE_BYTES)
        return (uint64_t)count * held.size % as.size == 0;
    if (held.size != as.size || gpuc_type_is_real(as.type)) return held.type == as.type;
    return !gpuc_type_is_real(held.type) || (as.type - GPUC_TYPE_I8) % 2 == 1;
}

static void gpuc_read_into(gpuc_running *test, const gpuc_span *span, const char *text, char *copy)
{
    gpuc_look look = gpuc_look_at(span, text, NULL, gpuc_equal());
    if (gpuc_start_look(test, &look, span->element)) {
        const void *got = NULL;
        for (size_t count; (count = gpuc_reader_peek(&look.reader, &got)) != 0;
             look.reader.next += (int64_t)count) {
            memcpy(copy + (size_t)(look.reader.next - span->first) * span->element.size, got,
                   count * span->element.size);
            gpuc_comparison_feed(look.comparison, got, NULL, count);
        }
        if (look.reader.next == look.reader.end) gpuc_judge_look(test, &look);
    }
    gpuc_close_look(&look);
}

const void *gpuc_read_at(const char *file, int line, gpuc_buffer *buffer, const char *text, gpuc_element as)
{
    enum { GPUC_COPY_ALIGNMENT = 128 }; /* that of the widest OpenCL vector */
    static long double nothing[4096];
    gpuc_running *test = gpuc_enter(file, line);
    const gpuc_span *span =
        test ? (const gpuc_span *)gpuc_find_owned(test, GPUC_OWNED_BUFFER, buffer, text) : NULL;
    char *copy = NULL;
    if (span) {
        const bool readable = gpuc_can_read_as(span->element, as, span->count);
        const size_t size = readable ? span->element.size : GPUC_MAX(span->element.size, as.size);
        if ((uint64_t)span->count < SIZE_MAX / 2 / size)
            copy = (char *)calloc((size_t)span->count * size + GPUC_COPY_ALIGNMENT, 1);
        gpuc_own(test, GPUC_OWNED_OTHER, copy, free);
        if (copy) copy += (0 - (uintptr_t)copy) % GPUC_COPY_ALIGNMENT;
        if (!readable)
            gpuc_stop(test, "%s holds %s, and cannot be read as %s", text, gpuc_type_name(span->element.type),
                      gpuc_type_name(as.type));
        else if (!copy)
            gpuc_stop(test, "there is no host memory for a copy of %s", text);
        else if (gpuc_can_use_device(test, "reading a buffer"))
            gpuc_read_into(test, span, text, copy);
    }
    gpuc_leave();
    return copy ? (const void *)copy : nothing;
}

/* ==== src/api/fill.c ==== */

/* ==== src/verify/random.h ==== */
/* Seeded input. An element depends only on the stream and its index, on every platform. */
#ifndef GPUC_VERIFY_RANDOM_H
#define GPUC_VERIFY_RANDOM_H

typedef struct {
    gpuc_type type; /* not bytes */
    uint64_t stream;
    gpuc_number low, high; /* inclusive */
} gpuc_uniform;

/* False, with the reason, if a bound is not finite or out of the type's range, or no value lies between. */
GPUC_INTERNAL bool gpuc_uniform_check(const gpuc_uniform *uniform, gpuc_text *why);
/* Writes elements first .. first + count - 1. */
GPUC_INTERNAL void gpuc_uniform_fill(const gpuc_uniform *uniform, int64_t first, size_t count, void *to);

#endif

#include <inttypes.h>
#include <string.h>

gpuc_element gpuc_element_or(gpuc_element given, gpuc_element otherwise)
{
    return given.size ? given : otherwise;
}

bool gpuc_start_filling(gpuc_running *test, gpuc_filling *filling, gpuc_element from)
{
    const gpuc_span *span = filling->span;
    gpuc_storage *storage = span->storage;
    const gpuc_element to = span->element;
    if ((to.type == GPUC_TYPE_BYTES || from.type == GPUC_TYPE_BYTES) &&
        (to.type != from.type || to.size != from.size))
        return gpuc_stop(test, "%s holds %s (%zu bytes each), and cannot be filled with %s (%zu bytes each)",
                         filling->name, gpuc_type_name(to.type), to.size, gpuc_type_name(from.type),
                         from.size);
    /* A fill writes the padding anew, which would hide a stray write there. */
    if (storage->exposed && storage->pitch != storage->columns && !gpuc_inspect(test)) return false;
    if (!gpuc_wait_for_all(test, &storage->block->context->queue)) return false;
    if (!gpuc_is_whole(span) && !gpuc_mirror(storage, GPUC_TO_REGION)) return false;
    filling->writer = gpuc_start_writing(test, storage, span->first, span->count);
    return test->session->status == GPUC_OK;
}

static bool gpuc_end_filling(gpuc_running *test, const gpuc_filling *filling)
{
    gpuc_storage *storage = filling->span->storage;
    if (gpuc_is_whole(filling->span)) storage->poisoned = false;
    return gpuc_mirror(storage, GPUC_FROM_REGION) &&
           (!test->native || gpuc_finish(&storage->block->context->queue));
}

bool gpuc_fill_with(gpuc_running *test, gpuc_filling *filling, gpuc_element from, const void *values,
                    size_t count)
{
    gpuc_cursor *writer = &filling->writer;
    const gpuc_type type = filling->span->element.type;
    for (size_t done = 0; done < count;) {
        void *to = NULL;
        const size_t room = gpuc_writer_room(writer, &to), piece = GPUC_MIN(room, count - done);
        if (piece == 0) return false;
        const char *next = (const char *)values + done * from.size;
        size_t converted = piece;
        if (type == GPUC_TYPE_BYTES)
            memcpy(to, next, piece * from.size);
        else
            converted = gpuc_convert(type, to, from.type, next, piece);
        if (converted < piece) {
            gpuc_text value = GPUC_ZEROED;
            gpuc_number_spell(&value, from.type, next + converted * from.size);
            gpuc_stop(test, "%s holds %s, and element %" PRId64 " cannot be %s", filling->name,
                      gpuc_type_name(type), writer->next + (int64_t)converted - filling->span->first,
                      value.data);
            gpuc_text_free(&value);
            return false;
        }
        gpuc_writer_advance(writer, piece);
        done += piece;
    }
    return test->session->status == GPUC_OK &&
           (writer->next < writer->end || gpuc_end_filling(test, filling));
}

static void gpuc_fill_array(gpuc_running *test, gpuc_filling *filling, gpuc_element from, const void *values,
                            int64_t count)
{
    if (count != filling->span->count)
        gpuc_stop(test, "%s has %" PRId64 " elements, and cannot be filled with %" PRId64, filling->name,
                  filling->span->count, count);
    else if (!values)
        gpuc_stop(test, "%s cannot be filled from NULL", filling->name);
    else if (gpuc_start_filling(test, filling, from))
        gpuc_fill_with(test, filling, from, values, (size_t)count);
}

void gpuc_fill_array_at(const char *file, int line, gpuc_buffer *buffer, const char *text, gpuc_element from,
                        const void *values, int64_t count)
{
    gpuc_running *test = gpuc_enter_device(file, line, "filling a buffer");
    gpuc_filling filling = {gpuc_find_span(test, buffer, text), text, GPUC_ZEROED};
    if (filling.span)
        gpuc_fill_array(test, &filling, gpuc_element_or(from, filling.span->element), values, count);
    gpuc_close_cursor(&filling.writer);
    gpuc_leave();
}

static void gpuc_fill_uniform(gpuc_running *test, gpuc_filling *filling, const gpuc_uniform *uniform)
{
    gpuc_text why = GPUC_ZEROED;
    if (uniform->type == GPUC_TYPE_BYTES || uniform->low.type == GPUC_TYPE_BYTES ||
        uniform->high.type == GPUC_TYPE_BYTES)
        gpuc_stop(test, "%s cannot be filled at random: its elements and the bounds must be numbers",
                  filling->name);
    else if (!gpuc_uniform_check(uniform, &why))
        gpuc_stop(test, "%s cannot be filled at random: %s", filling->name, gpuc_text_string(&why));
    gpuc_text_free(&why);
    if (test->stopped || !gpuc_start_filling(test, filling, filling->span->element)) return;

    gpuc_cursor *writer = &filling->writer;
    void *to = NULL;
    for (size_t room; (room = gpuc_writer_room(writer, &to)) != 0; gpuc_writer_advance(writer, room))
        gpuc_uniform_fill(uniform, writer->next - filling->span->first, room, to);
    gpuc_end_filling(test, filling);
}

void gpuc_fill_random_at(const char *file, int line, gpuc_buffer *buffer, const char *text, gpuc_number low,
                         gpuc_number high)
{
    gpuc_running *test = gpuc_enter_device(file, line, "filling a buffer");
    gpuc_filling filling = {gpuc_find_span(test, buffer, text), text, GPUC_ZEROED};
    if (filling.span) {
        const gpuc_uniform uniform = {filling.span->element.type, gpuc_mix(test->seed + test->random_fills++),
                                      low, high};
        gpuc_fill_uniform(test, &filling, &uniform);
    }
    gpuc_leave();
}

/* ==== src/api/health.c ==== */
/* The smallest test that a working device passes. */

GPUC_SOURCE(gpuc_health, "kernel void next(global int *v) { v[get_global_id(0)] += 1; }\n");

static void gpuc_health_body(const void *row GPUC_MAYBE_UNUSED, void *self GPUC_MAYBE_UNUSED)
{
    const int32_t before[] = {1, 2, 3, 4}, after[] = {2, 3, 4, 5};
    gpuc_buffer *v = GPUC_BUFFER_FROM(int32_t, before, 4);
    GPUC_EXPECT_ARRAY(v, before, 4);
    GPUC_LAUNCH(GPUC_KERNEL(gpuc_health, "next"), gpuc_1d(4), v);
    GPUC_EXPECT_ARRAY(v, after, 4);
}

gpuc_outcome gpuc_execute_health_check(gpuc_session *session)
{
    const gpuc_test test = gpuc_test_of("gpucheck", "health", gpuc_health_body, NULL);
    const gpuc_case test_case = {"gpucheck.health", sizeof "gpucheck" - 1, &test, 0};
    const gpuc_execution execution = {&test_case, session, 0, 0};
    return gpuc_execute(&execution);
}

/* ==== src/api/inspect.c ==== */

#include <inttypes.h>

bool gpuc_wait_for_all(gpuc_running *test, const gpuc_device_queue *except)
{
    return test->native ? gpuc_finish_device(test->session) : gpuc_finish_others(test->session, except);
}

void gpuc_expose(gpuc_running *test, gpuc_storage *storage)
{
    if (storage->exposed) return;
    storage->exposed = true;
    *GPUC_PUSH(gpuc_storage *, test->exposed) = storage;
}

void gpuc_put_storage_name(gpuc_text *to, const gpuc_storage *storage)
{
    if (storage->name)
        gpuc_text_put(to, storage->name);
    else if (storage->last_use.arguments)
        gpuc_put_argument(to, storage->last_use.arguments, storage->last_use.index + 1);
    else
        gpuc_text_printf(to, "the buffer made at %s:%d", storage->made.file, storage->made.line);
}

static int64_t gpuc_element_at(const gpuc_storage *storage, int64_t offset)
{
    const int64_t size = (int64_t)storage->element.size;
    return offset >= 0 ? offset / size : -((size - 1 - offset) / size);
}

static void gpuc_put_culprit(gpuc_text *to, const gpuc_running *test, const gpuc_storage *storage)
{
    const gpuc_launch_record *first = &storage->first_use.launch, *last = &storage->last_use.launch;
    if (first->number > storage->sound_after) {
        gpuc_text_put(to,
                      first->number == last->number ? "\nwritten by " : "\nwritten by one of those from ");
        gpuc_put_launch(to, first);
        if (first->number != last->number) {
            gpuc_text_put(to, " to ");
            gpuc_put_launch(to, last);
        }
        if (storage->native) gpuc_text_put(to, ", or through the native handle");
    } else if (storage->native) {
        gpuc_text_put(to, "\nwritten through the native handle");
    } else if (test->last_launch.number) {
        gpuc_text_put(to, "\nno launch was given it since it was last whole; the last was ");
        gpuc_put_launch(to, &test->last_launch);
    } else {
        gpuc_text_put(to, "\nnothing was launched, so the driver's transfers are at fault");
    }
}

/* `found` holds the zone's bytes, from offset `zone` on; NULL for padding. */
static void gpuc_report_damage(gpuc_running *test, gpuc_storage *storage, const char *where,
                               const gpuc_guard_damage *damage, const char *found, int64_t zone)
{
    if (damage->bytes == 0) return;
    const int64_t first = gpuc_element_at(storage, damage->first),
                  last = gpuc_element_at(storage, damage->last);
    gpuc_text report = GPUC_ZEROED;
    gpuc_put_storage_name(&report, storage);
    gpuc_text_printf(&report, ": written %s, at element%s %" PRId64, where, first == last ? "" : "s", first);
    if (first != last) gpuc_text_printf(&report, "..%" PRId64, last);
    gpuc_text_printf(&report, " of %zu (%" PRId64 " guard bytes changed, from byte offset %" PRId64 ")",
                     storage->bytes / storage->element.size, damage->bytes, damage->first);
    if (storage->is_matrix && first >= 0)
        gpuc_text_printf(&report,
                         "\nthe first is at row %" PRId64 ", column %" PRId64 " of %" PRId64 " x %" PRId64
                         ", with rows %" PRId64 " apart",
                         first / storage->pitch, first % storage->pitch, storage->count / storage->columns,
                         storage->columns, storage->pitch);
    if (found && storage->element.type != GPUC_TYPE_BYTES) {
        gpuc_text_printf(&report, "\nat %" PRId64 ": found ", first);
        gpuc_number_spell(&report, storage->element.type,
                          found + (first * (int64_t)storage->element.size - zone));
    }
    gpuc_put_culprit(&report, test, storage);
    gpuc_text_printf(&report, "\nthe buffer was made at %s:%d", storage->made.file, storage->made.line);

    const gpuc_place operation = test->place;
    if (storage->first_use.launch.number > storage->sound_after)
        test->place = storage->first_use.launch.place;
    gpuc_fail(test, "%s", report.data);
    test->place = operation;
    gpuc_text_free(&report);
    storage->damaged = true;
    test->outcome.spent_worker =
        true; /* on a CPU the stray write may have gone further, into our own memory */
}

static void gpuc_order_guards(gpuc_storage *storage)
{
    const size_t guard = storage->guard_bytes;
    if (gpuc_is_small(storage)) {
        storage->snapshot = gpuc_order_parcel(storage->block, 0, storage->bytes + 2 * guard, storage->poison);
    } else if (guard) {
        storage->snapshot = gpuc_order_parcel(storage->block, 0, guard, 0);
        storage->back_guard = gpuc_order_parcel(storage->block, guard + storage->bytes, guard, 0);
    }
}

static void gpuc_inspect_zone(gpuc_running *test, gpuc_storage *storage, const char *where, const char *found,
                              int64_t zone)
{
    gpuc_guard_damage damage = GPUC_ZEROED;
    gpuc_guard_inspect(storage->guard, zone, found, storage->guard_bytes, &damage);
    gpuc_report_damage(test, storage, where, &damage, found, zone);
}

static void gpuc_inspect_all_padding(gpuc_running *test, gpuc_storage *storage)
{
    if (storage->pitch == storage->columns || storage->loose_padding) return;
    gpuc_guard_damage damage = GPUC_ZEROED;
    if (gpuc_is_small(storage) && storage->snapshot) {
        gpuc_inspect_padding(storage, storage->snapshot->data + storage->guard_bytes, &damage);
    } else {
        gpuc_cursor reader = gpuc_start_reading(storage, 0, storage->count);
        reader.padding = &damage;
        const void *unused = NULL;
        for (size_t count; (count = gpuc_reader_peek(&reader, &unused)) != 0;)
            reader.next += (int64_t)count;
        gpuc_close_cursor(&reader);
    }
    gpuc_report_damage(test, storage, "between its rows", &damage, NULL, 0);
}

static bool gpuc_inspect_storage(gpuc_running *test, gpuc_storage *storage)
{
    if (storage->snapshot && !gpuc_receive_parcel(storage->snapshot)) return false;
    if (storage->back_guard && !gpuc_receive_parcel(storage->back_guard)) return false;
    if (!storage->damaged) {
        if (storage->snapshot) {
            const char *front = storage->snapshot->data;
            const char *back = storage->back_guard ? storage->back_guard->data
                                                   : front + storage->guard_bytes + storage->bytes;
            gpuc_inspect_zone(test, storage, "before its start", front, -(int64_t)storage->guard_bytes);
            gpuc_inspect_zone(test, storage, "past its end", back, (int64_t)storage->bytes);
        }
        gpuc_inspect_all_padding(test, storage);
    }
    storage->sound_after = test->last_launch.number;
    gpuc_return_parcel(storage->back_guard);
    storage->back_guard = NULL;
    if (!storage->keeps_snapshot) {
        gpuc_return_parcel(storage->snapshot);
        storage->snapshot = NULL;
    }
    return test->session->status == GPUC_OK;
}

bool gpuc_inspect(gpuc_running *test)
{
    enum { GPUC_INSPECTED_AT_ONCE = 64 };
    gpuc_session *session = test->session;
    const gpuc_device_queue *transfers =
        session->contexts.count == 1 ? &session->contexts.items[0]->queue : NULL;
    if (!gpuc_wait_for_all(test, transfers)) return false;

    gpuc_storage **exposed = test->exposed.items;
    size_t still_exposed = 0;
    for (size_t first = 0; first < test->exposed.count; first += GPUC_INSPECTED_AT_ONCE) {
        const size_t end = GPUC_MIN(first + GPUC_INSPECTED_AT_ONCE, test->exposed.count);
        for (size_t i = first; i < end; i++)
            gpuc_order_guards(exposed[i]);
        if (!gpuc_finish_others(session, NULL)) return false;
        test->launches_waited_for = test->last_launch.number;
        for (size_t i = first; i < end; i++) {
            if (!gpuc_inspect_storage(test, exposed[i])) return false;
            exposed[i]->exposed = exposed[i]->native;
            if (exposed[i]->exposed) exposed[still_exposed++] = exposed[i];
        }
    }
    test->exposed.count = still_exposed;
    if (!gpuc_finish_others(session, NULL)) return false;
    test->launches_waited_for = test->last_launch.number;
    return true;
}

void gpuc_inspect_last(gpuc_running *test)
{
    gpuc_session *session = test->session;
    test->doing = "waiting for the device";
    /* A library can use the primary context with no handle from us, and its fault must not reach the next
     * test. */
    if (session->backend->finish_context && !test->native && !gpuc_finish_device(session)) return;
    test->exposed.count = 0;
    for (size_t i = 0; i < test->storages.count; i++) {
        gpuc_storage *storage = test->storages.items[i];
        gpuc_return_parcel(storage->snapshot);
        gpuc_return_parcel(storage->back_guard);
        storage->snapshot = storage->back_guard = NULL;
        storage->exposed = storage->keeps_snapshot = false;
        if (!storage->fresh && (test->native || storage->sound_after < test->last_launch.number))
            gpuc_expose(test, storage);
    }
    /* What the test owns is about to be freed, so the queues must be idle even after a refusal. */
    if (!gpuc_inspect(test) && !session->broken) gpuc_must(session, GPUC_BROKEN);
}

/* ==== src/api/kernels.c ==== */
/* Kernels, and checks on builds. */

#include <string.h>

gpuc_kernel *gpuc_kernel_at(const char *file, int line, const gpuc_source *source, const char *name,
                            const char *options)
{
    gpuc_running *test = gpuc_enter_device(file, line, "making a kernel");
    gpuc_program *program = test ? gpuc_build_source(test, source, options) : NULL;
    gpuc_built_kernel *kernel = program ? gpuc_get_kernel(program, name ? name : "") : NULL;
    if (kernel && gpuc_peek_owned(test, GPUC_OWNED_KERNEL, kernel->test_handle) != kernel)
        kernel->test_handle = gpuc_own(test, GPUC_OWNED_KERNEL, kernel, NULL);
    gpuc_kernel *handle = kernel ? (gpuc_kernel *)kernel->test_handle : NULL;
    gpuc_leave();
    return handle;
}

void gpuc_expect_build_at(const char *file, int line, const gpuc_source *source, const char *options)
{
    gpuc_running *test = gpuc_enter_device(file, line, "the build");
    if (test && gpuc_build_source(test, source, options)) test->checked = true;
    gpuc_leave();
}

void gpuc_expect_build_error_at(const char *file, int line, const gpuc_source *source, const char *options,
                                const char *in_log)
{
    gpuc_running *test = gpuc_enter_device(file, line, "the build");
    const gpuc_program *program = test ? gpuc_try_source(test, source, options) : NULL;
    if (program) test->checked = true;
    if (program && program->status == GPUC_OK) {
        gpuc_fail(test, "%s builds, and was expected not to", source->name);
    } else if (program && in_log && !strstr(program->log, in_log)) {
        gpuc_text log = GPUC_ZEROED;
        gpuc_put_build_log(&log, source, program);
        gpuc_fail(test, "%s does not build, as expected, but its log lacks \"%s\"\n%s", source->name, in_log,
                  log.data);
        gpuc_text_free(&log);
    }
    gpuc_leave();
}

const gpuc_kernel_info *gpuc_kernel_attributes(gpuc_kernel *kernel)
{
    static const gpuc_kernel_info none = GPUC_ZEROED;
    gpuc_running *test = gpuc_enter(NULL, 0);
    const gpuc_built_kernel *built =
        test ? (const gpuc_built_kernel *)gpuc_find_owned(test, GPUC_OWNED_KERNEL, kernel,
                                                          "what gpuc_kernel_attributes was given")
             : NULL;
    gpuc_leave();
    return built ? &built->info : &none;
}

void gpuc_prefer_cache_at(const char *file, int line, gpuc_kernel *kernel, gpuc_cache_preference preference)
{
    gpuc_running *test = gpuc_enter_device(file, line, "setting the cache preference");
    gpuc_built_kernel *built =
        test ? (gpuc_built_kernel *)gpuc_find_owned(test, GPUC_OWNED_KERNEL, kernel, "the kernel") : NULL;
    if (built && gpuc_need(test, GPUC_CACHE_PREFERENCE) && gpuc_set_cache_preference(built, preference))
        test->checked = true;
    gpuc_leave();
}

/* ==== src/api/launch.c ==== */
/* Launching: the arguments become the backend's, and their buffers become due for inspection. */

/* ==== src/api/range.h ==== */
/* From a range, as a test gives it, to one that a backend can launch. */
#ifndef GPUC_API_RANGE_H
#define GPUC_API_RANGE_H

/* Sets the dimensions, size, group and offset. False, with the test stopped, if the kernel cannot run so. */
GPUC_INTERNAL bool gpuc_resolve_range(gpuc_running *test, const gpuc_built_kernel *kernel,
                                      const gpuc_range *range, gpuc_launch_desc *desc);

#endif

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_EARLY_INSPECTIONS = 16 };

typedef struct {
    gpuc_context *context;
    void *handle;
} gpuc_owned_sampler;

static void gpuc_drop_sampler(void *object)
{
    gpuc_owned_sampler *sampler = (gpuc_owned_sampler *)object;
    gpuc_release(sampler->context, GPUC_HANDLE_SAMPLER, sampler->handle);
    free(sampler);
}

static void *gpuc_new_sampler(gpuc_running *test, const gpuc_sampler_desc *desc)
{
    gpuc_session *session = test->session;
    gpuc_owned_sampler made = {test->queue->context, NULL};
    if (!gpuc_need(test, GPUC_IMAGES) || !gpuc_about_to(made.context, "create sampler") ||
        !gpuc_may(session, session->backend->create_sampler(made.context->handle, desc, &made.handle,
                                                            &session->log.log)))
        return NULL;
    gpuc_own(test, GPUC_OWNED_OTHER, gpuc_copy_bytes(&made, sizeof made), gpuc_drop_sampler);
    return made.handle;
}

static void gpuc_record_use(gpuc_running *test, gpuc_storage *storage, const gpuc_use *use)
{
    if (storage->first_use.launch.number <= storage->sound_after) storage->first_use = *use;
    storage->last_use = *use;
    gpuc_expose(test, storage);
}

/* Inspecting after every launch would cost a wait each. It is enough to inspect when a buffer goes on to a
 * launch from another line, and only so often in a test, for a stray write to be traced to its line. */
static bool gpuc_inspect_earlier_launches(gpuc_running *test, const gpuc_call *call)
{
    if (test->early_inspections == GPUC_MOST_EARLY_INSPECTIONS || test->queue->context->more_queues.count ||
        test->native)
        return true;
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        const gpuc_launch_record *last = span ? &span->storage->last_use.launch : NULL;
        if (!last || last->number <= span->storage->sound_after) continue;
        if (last->kernel == call->kernel->name && last->place.line == test->place.line) continue;
        test->early_inspections++;
        return gpuc_inspect(test);
    }
    return true;
}

/* Each build of a source has variables of its own, so a global that the test holds follows the launches. */
static bool gpuc_move_globals(gpuc_running *test, gpuc_program *program)
{
    for (size_t i = 0; test->has_globals && i < test->storages.count; i++) {
        gpuc_storage *storage = test->storages.items[i];
        if (!storage->global || storage->program == program ||
            storage->program->context != program->context ||
            !gpuc_same_code(&storage->program->code, &program->code))
            continue;
        if (!gpuc_wait_for_all(test, &program->context->queue) || !gpuc_mirror(storage, GPUC_TO_REGION))
            return false;
        storage->program = program;
        if (!gpuc_mirror(storage, GPUC_FROM_REGION)) return false;
    }
    return true;
}

static bool gpuc_overlaps_another(const gpuc_running *test, const gpuc_call *call, size_t index)
{
    const gpuc_span *span = gpuc_argument_span(test, &call->arguments[index]);
    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *other = gpuc_argument_span(test, &call->arguments[i]);
        if (other && other != span && other->storage == span->storage &&
            other->first < span->first + span->count && span->first < other->first + other->count)
            return true;
    }
    return false;
}

/* Where a view cannot start at a slice, the kernel gets a guarded copy, which is copied back afterwards. */
static gpuc_storage *gpuc_stand_in_for(gpuc_running *test, const gpuc_call *call, size_t index,
                                       gpuc_span *span)
{
    gpuc_context *context = test->queue->context;
    const gpuc_region region = gpuc_span_region(span);
    if (gpuc_overlaps_another(test, call, index)) {
        gpuc_refuse_argument(
            test, call, index,
            "on this device, a slice that overlaps another argument must start at a multiple of %" PRIu32
            " bytes",
            test->session->info.view_alignment);
        return NULL;
    }
    if (!span->stand_in) {
        const int64_t count = (int64_t)(region.bytes / span->element.size);
        const gpuc_storage_desc desc = {span->element, 1, count, count, false, GPUC_GUARDED};
        span->stand_in = gpuc_new_storage(test, context, &desc);
    }
    gpuc_storage *copy = span->stand_in;
    if (!copy || !gpuc_prepare(test, copy) || !gpuc_wait_for_all(test, &context->queue)) return NULL;
    copy->poisoned = span->storage->poisoned;
    return gpuc_copy_region(context, gpuc_region_of(copy->block, copy->guard_bytes, copy->bytes), region)
               ? copy
               : NULL;
}

static bool gpuc_pass_buffer(gpuc_running *test, const gpuc_call *call, const gpuc_use *use,
                             gpuc_launch_argument *passed)
{
    gpuc_span *span = gpuc_argument_span(test, &call->arguments[use->index]);
    gpuc_storage *storage = span->storage;
    if (!gpuc_prepare(test, storage)) return false;
    gpuc_record_use(test, storage, use);
    passed->passing = storage->image           ? GPUC_PASS_IMAGE
                      : storage->block->shared ? GPUC_PASS_SHARED
                                               : GPUC_PASS_MEMORY;
    if (storage->image) {
        passed->handle = storage->image;
    } else if (gpuc_can_view(storage->block, gpuc_span_region(span).offset)) {
        passed->handle = gpuc_span_view(span);
    } else {
        gpuc_storage *copy = gpuc_stand_in_for(test, call, use->index, span);
        if (!copy) return false;
        gpuc_record_use(test, copy, use);
        passed->handle = gpuc_main_view(copy->block, copy->guard_bytes, copy->bytes);
    }
    return passed->handle != NULL;
}

static bool gpuc_pass(gpuc_running *test, const gpuc_call *call, const gpuc_use *use,
                      gpuc_launch_argument *passed)
{
    const gpuc_arg *argument = &call->arguments[use->index];
    const gpuc_parameter_kind kind = gpuc_parameter_kind_at(call, use->index);
    switch (argument->kind) {
    case GPUC_ARG_BUFFER: return gpuc_pass_buffer(test, call, use, passed);
    case GPUC_ARG_SAMPLER:
        passed->passing = GPUC_PASS_SAMPLER;
        passed->handle = gpuc_new_sampler(test, &argument->sampler);
        return passed->handle != NULL;
    case GPUC_ARG_NATIVE:
        passed->passing = kind == GPUC_PARAMETER_IMAGE     ? GPUC_PASS_IMAGE
                          : kind == GPUC_PARAMETER_SAMPLER ? GPUC_PASS_SAMPLER
                                                           : GPUC_PASS_MEMORY;
        passed->handle = (void *)(uintptr_t)argument->pointer;
        return true;
    default:
        passed->passing = argument->kind == GPUC_ARG_LOCAL ? GPUC_PASS_LOCAL : GPUC_PASS_VALUE;
        passed->value = argument->pointer;
        passed->size = argument->element.size;
        return true;
    }
}

static void gpuc_queue_launch(gpuc_running *test, const gpuc_call *call, const gpuc_launch_record *record,
                              const gpuc_launch_desc *desc)
{
    gpuc_session *session = test->session;
    gpuc_device_queue *queue = test->queue, *transfers = &queue->context->queue;
    if (queue != transfers && transfers->transferring && !gpuc_finish(transfers)) return;
    if (!gpuc_about_to(queue->context,
                       "launch %s over %" PRIu64 " x %" PRIu64 " x %" PRIu64 " in groups of %" PRIu64
                       " x %" PRIu64 " x %" PRIu64,
                       record->kernel, desc->size[0], desc->size[1], desc->size[2], desc->group[0],
                       desc->group[1], desc->group[2]))
        return;
    queue->busy = true;
    const gpuc_status status =
        session->backend->launch(queue->handle, call->kernel->handle, desc, &session->log.log);
    test->last_launch = *record;
    if (!gpuc_may(session, status)) return;
    test->checked = true;

    for (size_t i = 0; i < call->count; i++) {
        const gpuc_span *span = gpuc_argument_span(test, &call->arguments[i]);
        const gpuc_storage *copy = span ? span->stand_in : NULL;
        if (copy && (queue == transfers || gpuc_finish(queue)))
            gpuc_copy_region(queue->context, gpuc_span_region(span),
                             gpuc_region_of(copy->block, copy->guard_bytes, copy->bytes));
    }
}

static void gpuc_launch_call(gpuc_running *test, const gpuc_call *call, const gpuc_range *range)
{
    gpuc_launch_desc desc = GPUC_ZEROED;
    if (call->kernel->program->context != test->queue->context) {
        gpuc_stop(test, "%s was made in another context than the current queue's", call->kernel->name);
        return;
    }
    if (!gpuc_resolve_range(test, call->kernel, range, &desc) || !gpuc_check_arguments(test, call)) return;
    if (!gpuc_inspect_earlier_launches(test, call) || !gpuc_move_globals(test, call->kernel->program)) return;

    gpuc_launch_argument *passed = GPUC_NEW(gpuc_launch_argument, call->count);
    gpuc_use use = {{test->last_launch.number + 1, call->kernel->name, test->place}, call->text, 0};
    while (use.index < call->count && gpuc_pass(test, call, &use, &passed[use.index]))
        use.index++;
    desc.arguments = passed;
    desc.argument_count = call->count;
    if (use.index == call->count) gpuc_queue_launch(test, call, &use.launch, &desc);
    free(passed);
}

void gpuc_launch_at(const char *file, int line, gpuc_kernel *kernel, const char *text, gpuc_range range,
                    const gpuc_arg *arguments, size_t count)
{
    gpuc_running *test = gpuc_enter_device(file, line, "the launch");
    const gpuc_call call = {
        test ? (const gpuc_built_kernel *)gpuc_find_owned(test, GPUC_OWNED_KERNEL, kernel, "the kernel")
             : NULL,
        text, arguments, count};
    if (call.kernel) gpuc_launch_call(test, &call, &range);
    gpuc_leave();
}

/* ==== src/api/native.c ==== */
/* Further queues and contexts, and the vendor's own handles. */

#include <inttypes.h>

void gpuc_sync(void)
{
    gpuc_running *test = gpuc_enter_device(NULL, 0, "waiting for the device");
    if (test && (test->native || gpuc_finish_device(test->session))) gpuc_inspect(test);
    gpuc_leave();
}

static gpuc_queue *gpuc_leave_with_queue(gpuc_running *test, gpuc_device_queue *queue)
{
    if (queue && gpuc_peek_owned(test, GPUC_OWNED_QUEUE, queue->test_handle) != queue)
        queue->test_handle = gpuc_own(test, GPUC_OWNED_QUEUE, queue, NULL);
    gpuc_queue *handle = queue ? (gpuc_queue *)queue->test_handle : NULL;
    gpuc_leave();
    return handle;
}

gpuc_queue *gpuc_current_queue(void)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    if (test) gpuc_can_use_device(test, "a queue");
    return gpuc_leave_with_queue(test, test ? test->queue : NULL);
}

gpuc_queue *gpuc_new_queue(void)
{
    gpuc_running *test = gpuc_enter_device(NULL, 0, "making a queue");
    return gpuc_leave_with_queue(test, test ? gpuc_add_queue(test->queue->context) : NULL);
}

gpuc_queue *gpuc_new_context(void)
{
    gpuc_running *test = gpuc_enter_device(NULL, 0, "making a context");
    gpuc_context *context = test ? gpuc_add_context(test->session) : NULL;
    return gpuc_leave_with_queue(test, context ? &context->queue : NULL);
}

/* Works in a stopped test too, so that a teardown finds its own context. */
void gpuc_use_queue(gpuc_queue *queue)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    gpuc_device_queue *found = test ? (gpuc_device_queue *)gpuc_find_owned(test, GPUC_OWNED_QUEUE, queue,
                                                                           "what gpuc_use_queue was given")
                                    : NULL;
    if (found) {
        test->queue = found;
        test->doing = "making the context current";
        gpuc_activate(found->context);
    }
    gpuc_leave();
}

/* From here on the test can reach the device behind our back. A stopped test gets real handles too, since
 * the native calls that follow still run. */
static gpuc_running *gpuc_enter_native(void)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    if (!test || (!gpuc_can_use_device(test, "giving a native handle") && !test->session)) return NULL;
    if (!test->native) gpuc_finish_others(test->session, NULL);
    test->native = true;
    gpuc_activate(test->queue->context);
    return test;
}

static void *gpuc_native_handle(gpuc_handle_kind kind)
{
    const gpuc_running *test = gpuc_enter_native();
    void *handle =
        test ? test->session->backend->native(kind, kind == GPUC_HANDLE_QUEUE ? test->queue->handle
                                                                              : test->queue->context->handle)
             : NULL;
    gpuc_leave();
    return handle;
}

void *gpuc_native_device(void)
{
    return gpuc_native_handle(GPUC_HANDLE_DEVICE);
}

void *gpuc_native_context(void)
{
    return gpuc_native_handle(GPUC_HANDLE_CONTEXT);
}

void *gpuc_native_queue(void)
{
    return gpuc_native_handle(GPUC_HANDLE_QUEUE);
}

static void *gpuc_give_out(gpuc_running *test, gpuc_span *span)
{
    gpuc_storage *storage = span->storage;
    if (storage->global || (storage->image && !gpuc_is_whole(span))) {
        gpuc_stop(test, "a device global, or a part of an image, has no native handle");
        return NULL;
    }
    if (!gpuc_can_view(storage->block, gpuc_span_region(span).offset)) {
        gpuc_stop(test,
                  "on this device, a slice has a native handle only if it starts at a multiple of %" PRIu32
                  " bytes",
                  test->session->info.view_alignment);
        return NULL;
    }
    if (!gpuc_prepare(test, storage) || !gpuc_finish_others(test->session, NULL)) return NULL;
    storage->native = true;
    storage->block->reusable = false;
    gpuc_expose(test, storage);
    return storage->image ? storage->image : gpuc_span_view(span);
}

void *gpuc_native_buffer(gpuc_buffer *buffer)
{
    gpuc_running *test = gpuc_enter_native();
    gpuc_span *span = test ? (gpuc_span *)gpuc_find_owned(test, GPUC_OWNED_BUFFER, buffer,
                                                          "what gpuc_native_buffer was given")
                           : NULL;
    void *handle = span && span->storage ? gpuc_give_out(test, span) : NULL;
    gpuc_leave();
    return handle;
}

void *gpuc_native_kernel(gpuc_kernel *kernel)
{
    gpuc_running *test = gpuc_enter_native();
    const gpuc_built_kernel *built =
        test ? (const gpuc_built_kernel *)gpuc_find_owned(test, GPUC_OWNED_KERNEL, kernel,
                                                          "what gpuc_native_kernel was given")
             : NULL;
    void *handle = NULL;
    if (built && gpuc_finish_others(test->session, NULL)) {
        built->program->given_out = true;
        handle = test->session->backend->native(GPUC_HANDLE_KERNEL, built->handle);
    }
    gpuc_leave();
    return handle;
}

static int gpuc_missing_function(void)
{
    return -1;
}

gpuc_function gpuc_symbol(const char *name)
{
    gpuc_running *test = gpuc_enter_native();
    const gpuc_function function =
        test ? test->session->backend->symbol(test->queue->context->handle, name) : NULL;
    if (test && !function)
        gpuc_stop(test, "the %s driver has no function %s", test->session->info.backend, name);
    gpuc_leave();
    return function ? function : (gpuc_function)gpuc_missing_function;
}

/* ==== src/api/needs.c ==== */
/* What a test asks of its device and of the runner. */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const gpuc_device_info *gpuc_device(void)
{
    static gpuc_device_info none;
    gpuc_running *test = gpuc_enter(NULL, 0);
    if (test) gpuc_can_use_device(test, "asking about the device");
    if (!none.id) none = gpuc_blank_device_info();
    const gpuc_device_info *info = test && test->session ? gpuc_device_features(test->session) : &none;
    gpuc_leave();
    return info;
}

bool gpuc_has(uint32_t capabilities)
{
    return (gpuc_device()->capabilities & capabilities) == capabilities;
}

bool gpuc_need(gpuc_running *test, uint32_t capabilities)
{
    static const char *const names[] = {"half-precision arithmetic",
                                        "double precision",
                                        "64-bit integers",
                                        "64-bit atomics",
                                        "denormal floats",
                                        "images",
                                        "program-scope variables",
                                        "get_global_linear_id",
                                        "sub-groups",
                                        "groups that do not divide the range",
                                        "memory shared with the host",
                                        "a cache preference"};
    if (capabilities == 0 || capabilities >> GPUC_COUNT_OF(names))
        return gpuc_stop(test, "%#" PRIx32 " is not a set of capabilities", capabilities);
    const uint32_t missing = capabilities & ~gpuc_device_features(test->session)->capabilities;
    if (test->session->status != GPUC_OK) return false;
    for (size_t bit = 0; bit < GPUC_COUNT_OF(names); bit++)
        if (missing >> bit & 1) return gpuc_skip(test, "the device lacks %s", names[bit]);
    return true;
}

bool gpuc_needs_at(const char *file, int line, uint32_t capabilities)
{
    gpuc_running *test = gpuc_enter_device(file, line, "asking about the device");
    const bool met = test && gpuc_need(test, capabilities);
    gpuc_leave();
    return met;
}

/* A name in another case, or with spaces or an underscore, must not skip the test everywhere. */
static bool gpuc_lists_backend(const char *backends, const char *backend)
{
    gpuc_text words = GPUC_ZEROED;
    for (const char *at = backends; *at; at++)
        gpuc_text_printf(&words, "%c",
                         *at == ','                            ? ' '
                         : *at == '_' && !strchr(backend, '_') ? '-'
                                                               : gpuc_lower(*at));
    const bool listed = gpuc_has_word(gpuc_text_string(&words), backend);
    gpuc_text_free(&words);
    return listed;
}

bool gpuc_needs_backend_at(const char *file, int line, const char *backends)
{
    gpuc_running *test = gpuc_enter_device(file, line, "asking about the device");
    const bool met = test && (gpuc_lists_backend(backends, test->session->info.backend) ||
                              gpuc_skip(test, "it needs the %s backend", backends));
    gpuc_leave();
    return met;
}

bool gpuc_needs_extension_at(const char *file, int line, const char *extension)
{
    gpuc_running *test = gpuc_enter_device(file, line, "asking about the device");
    bool met = false;
    if (test) {
        const gpuc_device_info *info = gpuc_device_features(test->session);
        met = gpuc_has_word(info->extensions, extension) ||
              gpuc_has_word(info->platform_extensions, extension) ||
              gpuc_has_word(info->opencl_c_features, extension);
        if (!met && test->session->status == GPUC_OK) gpuc_skip(test, "the device lacks %s", extension);
    }
    gpuc_leave();
    return met;
}

static bool gpuc_needs_condition(const char *file, int line, gpuc_condition condition)
{
    gpuc_running *test = gpuc_enter(file, line);
    if (test && !test->stopped && !(test->execution->conditions & (uint32_t)condition)) {
        test->outcome.unmet |= (uint32_t)condition;
        test->stopped = true;
    }
    const bool met = test && !test->stopped;
    if (met && condition == GPUC_FRESH_PROCESS) test->used_fresh_process = true;
    gpuc_leave();
    return met;
}

bool gpuc_needs_fresh_process_at(const char *file, int line)
{
    return gpuc_needs_condition(file, line, GPUC_FRESH_PROCESS);
}

bool gpuc_needs_device_alone_at(const char *file, int line)
{
    return gpuc_needs_condition(file, line, GPUC_DEVICE_ALONE);
}

void gpuc_timeout_at(const char *file, int line, double seconds)
{
    gpuc_running *test = gpuc_enter(file, line);
    if (test && seconds >= 0.001 && seconds <= 1e7) {
        char milliseconds[24];
        snprintf(milliseconds, sizeof milliseconds, "%" PRId64, (int64_t)(seconds * 1000));
        gpuc_emit(GPUC_EVENT_TIME_LIMIT, milliseconds);
    } else if (test) {
        gpuc_stop(test, "a time limit must be between 0.001 and 10000000 seconds");
    }
    gpuc_leave();
}

/* ==== src/api/range.c ==== */

#include <inttypes.h>

#define GPUC_TRIPLE "%" PRIu64 " x %" PRIu64 " x %" PRIu64

gpuc_range gpuc_range_of(uint32_t dimensions, int64_t x, int64_t y, int64_t z)
{
    const gpuc_range range = {dimensions, false, {x, y, z}, {1, 1, 1}, {0, 0, 0}};
    return range;
}

gpuc_range gpuc_range_with_group(gpuc_range range, int64_t x, int64_t y, int64_t z)
{
    range.has_group = true;
    range.group[0] = x;
    range.group[1] = y;
    range.group[2] = z;
    return range;
}

gpuc_range gpuc_range_with_offset(gpuc_range range, int64_t x, int64_t y, int64_t z)
{
    range.offset[0] = x;
    range.offset[1] = y;
    range.offset[2] = z;
    return range;
}

/* A limit of 0 is one that the backend does not know. */
static uint64_t gpuc_within(uint64_t value, uint64_t limit)
{
    return limit ? GPUC_MIN(value, limit) : value;
}

/* A group that divides the range, so that no item runs beyond it. */
static void gpuc_choose_group(const gpuc_device_info *device, const gpuc_kernel_info *kernel,
                              gpuc_launch_desc *desc)
{
    enum { GPUC_USUAL_GROUP = 256 };
    uint64_t room =
        gpuc_within(gpuc_within(GPUC_USUAL_GROUP, kernel->max_group_items), device->max_group_items);
    for (size_t d = 0; d < 3; d++) {
        uint64_t group = gpuc_within(GPUC_MIN(room, desc->size[d]), device->max_group_size[d]);
        while (group > 1 && desc->size[d] % group)
            group--;
        desc->group[d] = group;
        room /= GPUC_MAX(group, 1);
    }
}

static bool gpuc_check_group(gpuc_running *test, const gpuc_built_kernel *kernel,
                             const gpuc_launch_desc *desc)
{
    const gpuc_device_info *device = &test->session->info;
    const uint64_t *group = desc->group, *size = desc->size, *required = kernel->info.required_group;
    const uint64_t most =
        gpuc_within(gpuc_within(UINT32_MAX, kernel->info.max_group_items), device->max_group_items);
    uint64_t room = most;
    bool uneven = false;
    for (size_t d = 0; d < 3; d++) {
        if (required[0] && group[d] != required[d])
            return gpuc_stop(test, "%s requires groups of " GPUC_TRIPLE ", not " GPUC_TRIPLE, kernel->name,
                             required[0], required[1], required[2], group[0], group[1], group[2]);
        if (group[d] > gpuc_within(room, device->max_group_size[d]))
            return gpuc_stop(test,
                             "a group of " GPUC_TRIPLE " is too large: %s takes %" PRIu64
                             " items here, within " GPUC_TRIPLE,
                             group[0], group[1], group[2], kernel->name, most, device->max_group_size[0],
                             device->max_group_size[1], device->max_group_size[2]);
        room /= group[d];
        uneven |= size[d] % group[d] != 0;
    }
    if (!uneven || gpuc_device_features(test->session)->capabilities & GPUC_UNEVEN_GROUPS) return true;
    if (test->session->status != GPUC_OK) return false;
    return gpuc_stop(
        test, "groups of " GPUC_TRIPLE " do not divide the range, " GPUC_TRIPLE ", which counts work-items",
        group[0], group[1], group[2], size[0], size[1], size[2]);
}

bool gpuc_resolve_range(gpuc_running *test, const gpuc_built_kernel *kernel, const gpuc_range *range,
                        gpuc_launch_desc *desc)
{
    if (range->dimensions < 1 || range->dimensions > 3)
        return gpuc_stop(test, "a range has 1 to 3 dimensions, not %" PRIu32, range->dimensions);
    desc->dimensions = range->dimensions;
    uint64_t room = SIZE_MAX;
    for (size_t d = 0; d < 3; d++) {
        const bool used = d < range->dimensions;
        const int64_t size = used ? range->size[d] : 1, offset = used ? range->offset[d] : 0;
        const int64_t group = used && range->has_group ? range->group[d] : 1;
        if (size < 1 || group < 1 || offset < 0 || (uint64_t)size > room ||
            (uint64_t)offset > SIZE_MAX - (uint64_t)size)
            return gpuc_stop(test,
                             "dimension %zu of the range has %" PRId64 " items, groups of %" PRId64
                             " and an offset of %" PRId64
                             ": sizes start at 1 and offsets at 0, and all must fit in a size_t",
                             d, size, group, offset);
        room /= (uint64_t)size;
        desc->size[d] = (uint64_t)size;
        desc->offset[d] = (uint64_t)offset;
        desc->group[d] = range->has_group ? (uint64_t)group : kernel->info.required_group[d];
    }
    if (desc->group[0]) return gpuc_check_group(test, kernel, desc);
    if (!test->session->backend->chooses_groups) gpuc_choose_group(&test->session->info, &kernel->info, desc);
    return true;
}

/* ==== src/api/registry.c ==== */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    GPUC_LIST(gpuc_test) tests;
    GPUC_LIST(gpuc_function) adders;
    GPUC_LIST(const gpuc_fixture *) fixtures;
    GPUC_LIST(gpuc_case) cases;
    gpuc_text names;
    bool closed;
} gpuc_registry;

void gpuc_add_test(const gpuc_test *test)
{
    if (gpuc_registry.closed || !test->suite || !test->name || !test->body) {
        fputs(
            "gpucheck: gpuc_add_test needs a suite, a name and a body, and must come before the tests run\n",
            stderr);
        exit(2);
    }
    gpuc_test *added = GPUC_PUSH(gpuc_test, gpuc_registry.tests);
    *added = *test;
    added->suite = gpuc_copy_string(test->suite);
    added->name = gpuc_copy_string(test->name);
    added->file = test->file ? gpuc_copy_string(test->file) : NULL;
}

gpuc_test gpuc_test_of(const char *suite, const char *name, void (*body)(const void *data, void *self),
                       const void *data)
{
    gpuc_test test = GPUC_ZEROED;
    test.suite = suite;
    test.name = name;
    test.body = body;
    test.rows = data;
    return test;
}

void gpuc_add_adder(void (*adder)(void))
{
    *GPUC_PUSH(gpuc_function, gpuc_registry.adders) = adder;
}

void gpuc_add_fixture(const gpuc_fixture *fixture)
{
    *GPUC_PUSH(const gpuc_fixture *, gpuc_registry.fixtures) = fixture;
}

bool gpuc_same_fixture(const gpuc_fixture *a, const gpuc_fixture *b)
{
    return a->line == b->line && strcmp(a->name, b->name) == 0 &&
           strcmp(gpuc_path_name(a->file), gpuc_path_name(b->file)) == 0;
}

/* Whether `other` may lend its steps. Only a header can declare one fixture in several files. */
static bool gpuc_shares_steps(const gpuc_fixture *fixture, const gpuc_fixture *other)
{
    const char *ending = strrchr(fixture->file, '.');
    return gpuc_same_fixture(fixture, other) &&
           !(ending && gpuc_has_word(".c .cc .cpp .cxx .cu .hip", ending));
}

gpuc_fixture gpuc_complete_fixture(const gpuc_fixture *fixture)
{
    gpuc_fixture complete = *fixture;
    for (size_t i = 0; i < gpuc_registry.fixtures.count && !(complete.setup && complete.teardown); i++) {
        const gpuc_fixture *other = gpuc_registry.fixtures.items[i];
        if (!gpuc_shares_steps(fixture, other)) continue;
        if (!complete.setup) complete.setup = other->setup;
        if (!complete.teardown) complete.teardown = other->teardown;
    }
    return complete;
}

static void gpuc_add_cases(const gpuc_test *test)
{
    const size_t suite_length = strlen(test->suite);
    for (size_t row = 0; row < GPUC_MAX(test->row_count, 1); row++) {
        const gpuc_case added = {NULL, suite_length, test, row};
        *GPUC_PUSH(gpuc_case, gpuc_registry.cases) = added;
        if (test->row_count)
            gpuc_text_printf(&gpuc_registry.names, "%s.%s/%zu%c", test->suite, test->name, row, 0);
        else
            gpuc_text_printf(&gpuc_registry.names, "%s.%s%c", test->suite, test->name, 0);
    }
}

gpuc_cases gpuc_all_cases(void)
{
    if (!gpuc_registry.closed) {
        for (size_t i = 0; i < gpuc_registry.adders.count; i++)
            gpuc_registry.adders.items[i]();
        gpuc_registry.closed = true;
        for (size_t i = 0; i < gpuc_registry.tests.count; i++)
            gpuc_add_cases(&gpuc_registry.tests.items[i]);
        const char *name = gpuc_registry.names.data;
        for (size_t i = 0; i < gpuc_registry.cases.count; i++, name += strlen(name) + 1)
            gpuc_registry.cases.items[i].name = name;
    }
    const gpuc_cases cases = {gpuc_registry.cases.items, gpuc_registry.cases.count};
    return cases;
}

/* ==== src/api/running.c ==== */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_FAILURES_SHOWN = 20 };

static void (*gpuc_event_listener)(gpuc_event event, const char *text);
static gpuc_running *gpuc_running_now;
static uintptr_t gpuc_first_handle = 1;

void gpuc_set_listener(void (*listener)(gpuc_event event, const char *text))
{
    gpuc_event_listener = listener;
}

void gpuc_emit(gpuc_event event, const char *text)
{
    /* Before gpuc_main nobody listens, and a check made there must not be lost. */
    static gpuc_text unheard;
    if (!gpuc_event_listener) {
        if (!unheard.size) gpuc_text_put(&unheard, text);
        return;
    }
    if (unheard.size) gpuc_event_listener(GPUC_EVENT_STRAY, unheard.data);
    gpuc_text_free(&unheard);
    if (text) gpuc_event_listener(event, text);
}

void gpuc_emit_at(gpuc_event event, gpuc_place place, const char *text)
{
    gpuc_text message = GPUC_ZEROED;
    if (place.file) gpuc_text_printf(&message, "%s:%d: ", place.file, place.line);
    for (;;) {
        const size_t length = strcspn(text, "\n");
        gpuc_text_append(&message, text, length);
        text += length + strspn(text + length, "\n");
        if (!*text) break;
        gpuc_text_put(&message, "\n  ");
    }
    gpuc_emit(event, message.data);
    gpuc_text_free(&message);
}

GPUC_PRINTF(2, 0) static void gpuc_vfail(gpuc_running *test, const char *format, va_list arguments)
{
    if (++test->failures > GPUC_MOST_FAILURES_SHOWN + 1 || test->muted) return;
    gpuc_text text = GPUC_ZEROED;
    if (test->failures > GPUC_MOST_FAILURES_SHOWN)
        gpuc_text_put(&text, "one more failure; no later ones are shown");
    else
        gpuc_text_vprintf(&text, format, arguments);
    gpuc_emit_at(GPUC_EVENT_FAILURE, test->place, gpuc_text_string(&text));
    gpuc_text_free(&text);
}

void gpuc_fail(gpuc_running *test, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_vfail(test, format, arguments);
    va_end(arguments);
}

bool gpuc_stop(gpuc_running *test, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!test->stopped) gpuc_vfail(test, format, arguments);
    va_end(arguments);
    test->stopped = true;
    return false;
}

bool gpuc_skip(gpuc_running *test, const char *format, ...)
{
    if (test->stopped) return false;
    gpuc_text reason = GPUC_ZEROED;
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&reason, format, arguments);
    va_end(arguments);
    const gpuc_place nowhere = {NULL, 0};
    gpuc_emit_at(GPUC_EVENT_SKIP, nowhere, gpuc_text_string(&reason));
    gpuc_text_free(&reason);
    test->skipped = test->stopped = true;
    return false;
}

gpuc_running *gpuc_enter(const char *file, int line)
{
    gpuc_os_lock();
    gpuc_running *test = gpuc_running_now;
    const gpuc_place place = {file, line};
    if (!test) {
        gpuc_emit_at(
            GPUC_EVENT_STRAY, place,
            "gpucheck was used while no test was running: before one began, or by a thread that outlived it");
        return NULL;
    }
    test->place = place;
    if (!file) {
        test->place.file = test->execution->test_case->test->file;
        test->place.line = test->execution->test_case->test->line;
    }
    if (test->session) test->session->active = NULL;
    return test;
}

bool gpuc_can_use_device(gpuc_running *test, const char *doing)
{
    if (!test->session) return gpuc_stop(test, "a host test has no device, which %s needs", doing);
    test->doing = doing;
    return !test->stopped;
}

gpuc_running *gpuc_enter_device(const char *file, int line, const char *doing)
{
    gpuc_running *test = gpuc_enter(file, line);
    return test && gpuc_can_use_device(test, doing) ? test : NULL;
}

/* A driver's failure is reported even after a skip: it may be that of an earlier launch. */
static void gpuc_report_session(gpuc_running *test)
{
    gpuc_session *session = test->session;
    if (session->status == GPUC_OK) return;
    gpuc_text *log = &session->log.text;
    if (session->status == GPUC_ABSENT) {
        gpuc_skip(test, "%s", gpuc_text_string(log));
    } else {
        const uint64_t unfinished = test->last_launch.number - test->launches_waited_for;
        if (session->broken && unfinished) {
            gpuc_text_put(log, unfinished == 1 ? "\nthe device was running " : "\nthe last work queued was ");
            gpuc_put_launch(log, &test->last_launch);
        }
        gpuc_fail(test, "%s failed: %s", test->doing, gpuc_text_string(log));
    }
    test->stopped = true;
    test->outcome.spent_worker |= session->broken;
    gpuc_clear_status(session);
}

void gpuc_leave(void)
{
    gpuc_running *test = gpuc_running_now;
    if (test && test->session) {
        if (test->session->active) gpuc_activate(test->queue->context);
        gpuc_report_session(test);
    }
    gpuc_os_unlock();
}

bool gpuc_stopped(void)
{
    gpuc_os_lock();
    const bool stopped = !gpuc_running_now || gpuc_running_now->stopped;
    gpuc_os_unlock();
    return stopped;
}

void gpuc_begin_running(gpuc_running *test)
{
    gpuc_os_lock();
    gpuc_emit(GPUC_EVENT_STRAY, NULL);
    gpuc_running_now = test;
    gpuc_os_unlock();
}

void gpuc_end_running(gpuc_running *test)
{
    if (test->session) gpuc_report_session(test);
    test->doing = "releasing what the test made";
    for (size_t i = test->owned.count; i-- > 0;)
        if (test->owned.items[i].drop) test->owned.items[i].drop(test->owned.items[i].object);
    gpuc_first_handle += test->owned.count;
    if (test->session) {
        gpuc_session_end_test(test->session);
        gpuc_report_session(test);
    }
    free(test->owned.items);
    free(test->deferred.items);
    free(test->fixtures.items);
    free(test->storages.items);
    free(test->exposed.items);
    gpuc_running_now = NULL;
}

void *gpuc_own(gpuc_running *test, gpuc_owned_kind kind, void *object, void (*drop)(void *))
{
    const gpuc_owned owned = {kind, object, drop};
    *GPUC_PUSH(gpuc_owned, test->owned) = owned;
    return (void *)(gpuc_first_handle + test->owned.count - 1);
}

void *gpuc_peek_owned(const gpuc_running *test, gpuc_owned_kind kind, const void *handle)
{
    const uintptr_t index = (uintptr_t)handle - gpuc_first_handle;
    return index < test->owned.count && test->owned.items[index].kind == kind
               ? test->owned.items[index].object
               : NULL;
}

void *gpuc_find_owned(gpuc_running *test, gpuc_owned_kind kind, const void *handle, const char *text)
{
    static const char *const kinds[] = {"buffer", "kernel", "queue", "loop"};
    void *object = gpuc_peek_owned(test, kind, handle);
    if (!object)
        gpuc_stop(test,
                  handle ? "%s is not a %s of this test; what a test makes ends with it"
                         : "%s is NULL, not a %s",
                  text, kinds[kind]);
    return object;
}

void gpuc_drop_owned(gpuc_running *test, const void *handle)
{
    gpuc_owned *owned = &test->owned.items[(uintptr_t)handle - gpuc_first_handle];
    owned->drop(owned->object);
    owned->object = NULL;
    owned->drop = NULL;
    if (owned == &test->owned.items[test->owned.count - 1]) test->owned.count--;
}

void *gpuc_own_memory(gpuc_running *test, size_t bytes)
{
    void *memory = gpuc_allocate(bytes, 1);
    gpuc_own(test, GPUC_OWNED_OTHER, memory, free);
    return memory;
}

/* Like the preprocessor, it splits at commas outside parentheses and quotes. */
void gpuc_put_argument(gpuc_text *to, const char *arguments, size_t index)
{
    const size_t start = to->size;
    int depth = 0;
    char quote = 0;
    for (const char *at = arguments; *at; at++) {
        const size_t length = quote && *at == '\\' && at[1] ? 2 : 1;
        if (quote || *at == '"' || *at == '\'') {
            if (!quote)
                quote = *at;
            else if (*at == quote)
                quote = 0;
        } else if (*at == ',' && depth == 0) {
            if (index-- == 0) break;
            continue;
        } else {
            depth += (*at == '(') - (*at == ')');
        }
        if (index == 0 && (*at != ' ' || to->size > start)) gpuc_text_append(to, at, length);
        at += length - 1;
    }
}

void gpuc_put_launch(gpuc_text *to, const gpuc_launch_record *launch)
{
    gpuc_text_printf(to, "launch %" PRIu64 ", of %s at %s:%d", launch->number, launch->kernel,
                     launch->place.file, launch->place.line);
}

/* ==== src/api/sources.c ==== */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_SOURCE = 256 << 20 };

static bool gpuc_try_path(gpuc_text *found, gpuc_text *tried, const char *base, size_t base_length,
                          const char *rest)
{
    gpuc_text path = GPUC_ZEROED;
    gpuc_text_printf(&path, "%.*s%s", (int)base_length, base, rest);
    const bool exists = gpuc_os_real_path(path.data, found);
    gpuc_text_printf(tried, "%s%s", tried->size ? ", " : "", path.data);
    gpuc_text_free(&path);
    return exists;
}

/* A relative __FILE__ starts where the compiler ran, which is usually the program's folder or one above it.
 */
bool gpuc_locate(const char *declared_in, const char *path, gpuc_text *found)
{
    gpuc_text beside = GPUC_ZEROED, program = GPUC_ZEROED, tried = GPUC_ZEROED;
    if (declared_in && !gpuc_path_is_absolute(path))
        gpuc_text_append(&beside, declared_in, (size_t)(gpuc_path_name(declared_in) - declared_in));
    gpuc_text_put(&beside, path);
    const char *folders = gpuc_os_program_path(&program) ? program.data : "";
    const size_t own_folder = (size_t)(gpuc_path_name(folders) - folders);

    bool exists = false;
    for (size_t end = gpuc_path_is_absolute(beside.data) ? 0 : own_folder; end > 0 && !exists; end--)
        if (folders[end - 1] == folders[own_folder - 1])
            exists = gpuc_try_path(found, &tried, folders, end, beside.data);
    if (!exists) exists = gpuc_try_path(found, &tried, "", 0, beside.data);
    if (!exists && strcmp(beside.data, path) != 0)
        exists = gpuc_try_path(found, &tried, folders, own_folder, path) ||
                 gpuc_try_path(found, &tried, "", 0, path);
    if (!exists) gpuc_text_put(found, tried.data);
    gpuc_text_free(&beside);
    gpuc_text_free(&program);
    gpuc_text_free(&tried);
    return exists;
}

static bool gpuc_language_of(const char *path, gpuc_language *language)
{
    static const struct {
        const char *ending;
        gpuc_language language;
    } endings[] = {{".cl", GPUC_OPENCL_C}, {".cu", GPUC_CUDA_CPP}, {".hip", GPUC_CUDA_CPP},
                   {".spv", GPUC_SPIRV},   {".ptx", GPUC_PTX},     {".cubin", GPUC_CUBIN},
                   {".hsaco", GPUC_HSACO}};
    char ending[8] = "";
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && dot[i] && i + 1 < sizeof ending; i++)
        ending[i] = gpuc_lower(dot[i]);
    for (size_t i = 0; i < GPUC_COUNT_OF(endings); i++) {
        *language = endings[i].language;
        if (strcmp(ending, endings[i].ending) == 0) return true;
    }
    return false;
}

/* A path that a source names. It is looked up, and read, once in a process. */
typedef struct {
    char *declared_in, *path;
    gpuc_text folder;
    gpuc_text contents;
} gpuc_source_file;

static const gpuc_source_file *gpuc_open_source_file(gpuc_running *test, const gpuc_source *source)
{
    static GPUC_LIST(gpuc_source_file) files;
    const char *declared_in = source->code || !source->file ? "" : source->file;
    for (size_t i = files.count; i-- > 0;) {
        const gpuc_source_file *file = &files.items[i];
        if (strcmp(file->path, source->path) == 0 && strcmp(file->declared_in, declared_in) == 0 &&
            (source->code || file->contents.data))
            return file;
    }

    gpuc_source_file file = GPUC_ZEROED;
    if (source->code ? !gpuc_os_real_path(source->path, &file.folder)
                     : !gpuc_locate(declared_in, source->path, &file.folder))
        gpuc_stop(test, "%s is not found; tried %s", source->path,
                  source->code ? source->path : file.folder.data);
    else if (!source->code && !gpuc_os_read_file(file.folder.data, GPUC_LARGEST_SOURCE, &file.contents))
        gpuc_stop(test, "%s cannot be read: %s", file.folder.data,
                  errno == EFBIG ? "it is larger than 256 MiB" : strerror(errno));
    if (test->stopped) {
        gpuc_text_free(&file.folder);
        gpuc_text_free(&file.contents);
        return NULL;
    }
    gpuc_text_truncate(&file.folder,
                       GPUC_MAX((size_t)(gpuc_path_name(file.folder.data) - file.folder.data) - 1, 1));
    file.declared_in = gpuc_copy_string(declared_in);
    file.path = gpuc_copy_string(source->path);
    gpuc_source_file *kept = GPUC_PUSH(gpuc_source_file, files);
    *kept = file;
    return kept;
}

bool gpuc_load_source(gpuc_running *test, const gpuc_source *source, gpuc_code *code)
{
    const gpuc_code given = {source->name, source->language, source->code, source->size, ""};
    *code = given;
    if (!source->code && !source->path) return gpuc_stop(test, "the source %s has no code", source->name);
    if (!source->code && !gpuc_language_of(source->path, &code->language))
        return gpuc_stop(test, "%s must end in .cl, .cu, .hip, .spv, .ptx, .cubin or .hsaco", source->path);
    if (source->path) {
        const gpuc_source_file *file = gpuc_open_source_file(test, source);
        if (!file) return false;
        code->folder = file->folder.data;
        if (!source->code) {
            code->code = file->contents.data;
            code->size = file->contents.size;
        }
    }
    if (code->language != GPUC_OPENCL_C && code->language != GPUC_CUDA_CPP && code->language != GPUC_PTX)
        return true;

    /* A byte order mark is no longer first once the #line is there. */
    if (code->size >= 3 && memcmp(code->code, "\xEF\xBB\xBF", 3) == 0) {
        code->code += 3;
        code->size -= 3;
    }
    if (code->size && code->code[code->size - 1] == '\0') code->size--;
    if (memchr(code->code, 0, code->size))
        return gpuc_stop(test, "%s holds a NUL byte, as a file saved as UTF-16 does; save it as UTF-8",
                         source->name);
    return true;
}

gpuc_program *gpuc_try_source(gpuc_running *test, const gpuc_source *source, const char *options)
{
    gpuc_code code;
    if (!gpuc_load_source(test, source, &code)) return NULL;
    gpuc_program *program = gpuc_get_program(test->queue->context, &code, options ? options : "");
    if (!program || program->status != GPUC_ABSENT) return program;
    gpuc_skip(test, "%s", program->log);
    return NULL;
}

gpuc_program *gpuc_build_source(gpuc_running *test, const gpuc_source *source, const char *options)
{
    gpuc_program *program = gpuc_try_source(test, source, options);
    if (!program || program->status == GPUC_OK) return program;
    gpuc_text log = GPUC_ZEROED;
    gpuc_put_build_log(&log, source, program);
    gpuc_stop(test, "%s does not build%s%s\n%s", source->name, *program->options ? " with " : "",
              program->options, log.data);
    gpuc_text_free(&log);
    return NULL;
}

const gpuc_source *gpuc_source_at(const char *file, int line, const char *name, gpuc_language language,
                                  const void *code, size_t size)
{
    gpuc_running *test = gpuc_enter(file, line);
    gpuc_source *source = NULL;
    if (test) {
        source = (gpuc_source *)gpuc_own_memory(test, sizeof *source + size + 1 + strlen(name) + 1);
        char *copy = (char *)(source + 1);
        if (code) memcpy(copy, code, size);
        memcpy(copy + size + 1, name, strlen(name) + 1);
        const gpuc_source made = {copy + size + 1, file, line, language, code ? copy : NULL, size, NULL};
        *source = made;
    }
    gpuc_leave();
    return source;
}

const gpuc_source *gpuc_source_printf_at(const char *file, int line, const char *name, gpuc_language language,
                                         const char *format, ...)
{
    gpuc_text code = GPUC_ZEROED;
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&code, format, arguments);
    va_end(arguments);
    const gpuc_source *source = gpuc_source_at(file, line, name, language, code.data, code.size);
    gpuc_text_free(&code);
    return source;
}

/* ==== src/api/storage.c ==== */

/* ==== src/verify/poison.h ==== */
/* What a new buffer holds, so that an element that nothing wrote can be told from a result. */
#ifndef GPUC_VERIFY_POISON_H
#define GPUC_VERIFY_POISON_H

/* Poison is these four bytes, repeated from the buffer's start, so a device can fill it in. For the real
 * types each element is a signalling NaN. A test's second run uses the flipped one. */
GPUC_INTERNAL uint32_t gpuc_poison_pattern(gpuc_type type, bool flipped);
/* `to` is at the start of an element. */
GPUC_INTERNAL void gpuc_poison_fill(gpuc_type type, bool flipped, void *to, size_t bytes);

/* An element holds poison, or a NaN that arithmetic made of it, if its bits under `mask` are `bits`. For a
 * struct they stand for each eight of its bytes. */
typedef struct {
    uint64_t bits, mask;
    uint64_t untouched; /* as it was filled in */
} gpuc_poison;

GPUC_INTERNAL gpuc_poison gpuc_poison_of(gpuc_element element, bool flipped);

#endif

#include <inttypes.h>
#include <stdlib.h>

enum {
    GPUC_SMALL_STORAGE = 32 << 10,
    GPUC_NARROW_GUARD = 4 << 10,
    GPUC_WIDE_GUARD = 64 << 10,
    GPUC_LARGEST_STEP = 16 << 20 /* an element, or a row's padding, must fit in a transfer */
};

static void gpuc_drop_storage(void *object)
{
    gpuc_storage *storage = (gpuc_storage *)object;
    gpuc_return_parcel(storage->snapshot);
    gpuc_return_parcel(storage->back_guard);
    gpuc_release(storage->block->context, GPUC_HANDLE_IMAGE, storage->image);
    gpuc_return_block(storage->block);
    free(storage->global);
    free(storage->name);
    free(storage);
}

static bool gpuc_check_shape(gpuc_running *test, const gpuc_storage_desc *desc)
{
    const size_t size = desc->element.size;
    if (size == 0 || size > GPUC_LARGEST_STEP || desc->element.type == GPUC_TYPE_LONG_DOUBLE)
        return gpuc_stop(test, "a buffer's elements must be of 1 byte to 16 MiB, and not long double");
    if (!desc->is_matrix && desc->columns < 1)
        return gpuc_stop(test, "a buffer needs at least one element, not %" PRId64, desc->columns);
    if (desc->rows < 1 || desc->columns < 1 || desc->pitch < desc->columns ||
        (uint64_t)(desc->pitch - desc->columns) > GPUC_LARGEST_STEP / size)
        return gpuc_stop(test,
                         "a matrix of %" PRId64 " x %" PRId64 " with rows %" PRId64
                         " apart cannot be: it needs a row and a column, and "
                         "rows at least their length apart, with at most 16 MiB between them",
                         desc->rows, desc->columns, desc->pitch);
    const uint64_t device_limit = test->session->info.max_buffer_bytes;
    const uint64_t limit = GPUC_MIN(device_limit ? device_limit : UINT64_MAX, (uint64_t)SIZE_MAX / 2);
    if ((uint64_t)desc->pitch > limit / size / (uint64_t)desc->rows)
        return gpuc_stop(test,
                         "%" PRId64 " x %" PRId64
                         " elements of %zu bytes are more than the device's largest buffer, %" PRIu64
                         " bytes",
                         desc->rows, desc->pitch, size, limit);
    return true;
}

gpuc_storage *gpuc_new_storage(gpuc_running *test, gpuc_context *context, const gpuc_storage_desc *desc)
{
    if (!gpuc_check_shape(test, desc)) return NULL;
    const size_t bytes = (size_t)(desc->rows * desc->pitch) * desc->element.size;
    const size_t usual_guard = bytes <= GPUC_SMALL_STORAGE ? GPUC_NARROW_GUARD : GPUC_WIDE_GUARD;
    const size_t guard_bytes =
        desc->flags & GPUC_NO_GUARDS ? 0 : GPUC_MAX(usual_guard, test->session->info.view_alignment);
    const gpuc_block_kind kind = desc->flags & GPUC_HOST_VISIBLE ? GPUC_BLOCK_SHARED
                                 : guard_bytes                   ? GPUC_BLOCK_ROOMY
                                                                 : GPUC_BLOCK_EXACT;
    gpuc_block *block = gpuc_take_block(context, kind, bytes + 2 * guard_bytes);
    if (!block) return NULL;

    gpuc_storage *storage = GPUC_NEW(gpuc_storage, 1);
    storage->element = desc->element;
    storage->count = desc->rows * desc->columns;
    storage->columns = desc->columns;
    storage->pitch = desc->pitch;
    storage->is_matrix = desc->is_matrix;
    storage->loose_padding = (desc->flags & GPUC_LOOSE_PADDING) != 0;
    storage->guard_bytes = guard_bytes;
    storage->bytes = bytes;
    storage->ordinal = (uint32_t)test->storages.count;
    storage->guard.type = desc->element.type;
    storage->guard.phase = (uint16_t)test->seed + storage->ordinal + test->flipped;
    storage->poison = gpuc_poison_pattern(desc->element.type, test->flipped);
    storage->block = block;
    storage->made = test->place;
    storage->fresh = storage->poisoned = true;
    *GPUC_PUSH(gpuc_storage *, test->storages) = storage;
    gpuc_own(test, GPUC_OWNED_OTHER, storage, gpuc_drop_storage);
    return storage;
}

gpuc_span *gpuc_find_span(gpuc_running *test, const gpuc_buffer *buffer, const char *text)
{
    return test && !test->stopped ? (gpuc_span *)gpuc_find_owned(test, GPUC_OWNED_BUFFER, buffer, text)
                                  : NULL;
}

bool gpuc_is_small(const gpuc_storage *storage)
{
    return storage->bytes <= GPUC_SMALL_STORAGE;
}

size_t gpuc_offset_of(const gpuc_storage *storage, int64_t index)
{
    return (size_t)(index / storage->columns * storage->pitch + index % storage->columns) *
           storage->element.size;
}

bool gpuc_is_whole(const gpuc_span *span)
{
    return span->count == span->storage->count;
}

gpuc_region gpuc_span_region(const gpuc_span *span)
{
    const gpuc_storage *storage = span->storage;
    const size_t start = gpuc_offset_of(storage, span->first);
    const size_t end = gpuc_is_whole(span)
                           ? storage->bytes
                           : gpuc_offset_of(storage, span->first + span->count - 1) + storage->element.size;
    return gpuc_region_of(storage->block, storage->guard_bytes + start, end - start);
}

void *gpuc_span_view(gpuc_span *span)
{
    if (span->view) return span->view;
    const gpuc_region region = gpuc_span_region(span);
    gpuc_block *block = span->storage->block;
    span->view = gpuc_is_whole(span) ? gpuc_main_view(block, region.offset, region.bytes)
                                     : gpuc_new_view(block, region.offset, region.bytes, &span->owned_view);
    return span->view;
}

const char *gpuc_span_name(const gpuc_span *span, const char *text)
{
    return span->storage->name && gpuc_is_whole(span) ? span->storage->name : text;
}

bool gpuc_mirror(gpuc_storage *storage, gpuc_direction direction)
{
    if (!storage->image && !storage->global) return true;
    gpuc_context *context = storage->block->context;
    gpuc_session *session = context->session;
    if (!gpuc_about_to(context, "copy %s %s", direction == GPUC_TO_REGION ? "from" : "to",
                       storage->image ? "an image" : storage->global))
        return false;
    const gpuc_region region = gpuc_region_of(storage->block, storage->guard_bytes, storage->bytes);
    void *queue = gpuc_transfer_queue(context);
    return gpuc_may(session,
                    storage->image
                        ? session->backend->copy_image(queue, storage->image, &storage->image_desc, direction,
                                                       region, &session->log.log)
                        : session->backend->copy_global(queue, storage->program->handle, storage->global,
                                                        direction, region, &session->log.log));
}

/* ==== src/api/stream.c ==== */
/* The library's half of GPUC_FILL and GPUC_EXPECT_EACH. The test's expression runs between calls, with the
 * lock free, so it may use gpucheck too. */

#include <stdlib.h>

enum { GPUC_STREAM_BYTES = 64 << 10, GPUC_STREAM_ALIGNMENT = 128 };

typedef struct {
    gpuc_place place;
    bool fills;
    gpuc_filling filling;
    gpuc_look look;
    char *memory;
} gpuc_stream_state;

static void gpuc_drop_stream(void *object)
{
    gpuc_stream_state *state = (gpuc_stream_state *)object;
    gpuc_close_cursor(&state->filling.writer);
    gpuc_close_look(&state->look);
    free(state->memory);
    free(state);
}

/* With no `want_text`, it fills. */
static gpuc_stream gpuc_open_stream(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                    const char *want_text, gpuc_tolerance tolerance)
{
    gpuc_stream stream = GPUC_ZEROED;
    gpuc_running *test = gpuc_enter_device(file, line, want_text ? "checking a buffer" : "filling a buffer");
    const gpuc_span *span = gpuc_find_span(test, buffer, text);
    if (span) {
        gpuc_stream_state *state = GPUC_NEW(gpuc_stream_state, 1);
        state->place = test->place;
        state->fills = !want_text;
        state->filling.span = span;
        state->filling.name = text;
        state->look = gpuc_look_at(span, text, want_text, tolerance);
        stream.state = gpuc_own(test, GPUC_OWNED_STREAM, state, gpuc_drop_stream);
    }
    gpuc_leave();
    return stream;
}

gpuc_stream gpuc_fill_stream_at(const char *file, int line, gpuc_buffer *buffer, const char *text)
{
    return gpuc_open_stream(file, line, buffer, text, NULL, gpuc_equal());
}

gpuc_stream gpuc_expect_stream_at(const char *file, int line, gpuc_buffer *buffer, const char *text,
                                  const char *want_text, gpuc_tolerance tolerance)
{
    return gpuc_open_stream(file, line, buffer, text, want_text, tolerance);
}

static bool gpuc_step_stream(gpuc_running *test, gpuc_stream_state *state, gpuc_stream *stream,
                             gpuc_element element)
{
    const int64_t count = state->look.span->count;
    const int64_t piece = GPUC_MIN((int64_t)GPUC_MAX(GPUC_STREAM_BYTES / element.size, 1), count);
    const size_t done = (size_t)(stream->end - stream->first);
    if (!state->memory) {
        if (!(state->fills ? gpuc_start_filling(test, &state->filling, element)
                           : gpuc_start_look(test, &state->look, element)))
            return false;
        state->memory = GPUC_NEW(char, (size_t)piece *element.size + GPUC_STREAM_ALIGNMENT);
        stream->values = state->memory + (0 - (uintptr_t)state->memory) % GPUC_STREAM_ALIGNMENT;
    } else if (!(state->fills ? gpuc_fill_with(test, &state->filling, element, stream->values, done)
                              : gpuc_compare_with(&state->look, element, stream->values, done))) {
        return false;
    }
    stream->first = stream->end;
    stream->end += GPUC_MIN(piece, count - stream->first);
    if (stream->first == count && !state->fills) gpuc_judge_look(test, &state->look);
    return stream->first < count;
}

bool gpuc_stream_next(gpuc_stream *stream, gpuc_element element)
{
    if (!stream->state) return false;
    gpuc_running *test = gpuc_enter(NULL, 0);
    gpuc_stream_state *state =
        test ? (gpuc_stream_state *)gpuc_find_owned(test, GPUC_OWNED_STREAM, stream->state,
                                                    "a thread's GPUC_FILL or GPUC_EXPECT_EACH")
             : NULL;
    bool more = false;
    if (state) {
        test->place = state->place;
        more = gpuc_can_use_device(test, state->fills ? "filling a buffer" : "checking a buffer") &&
               gpuc_step_stream(test, state, stream, element);
        if (!more) gpuc_drop_owned(test, stream->state);
    }
    gpuc_leave();
    return more;
}

/* ==== src/api/transfer.c ==== */

#include <string.h>

enum { GPUC_WINDOW_BYTES = 2 << 20 };

/* Where a window that starts at `first` ends. It takes in the padding after its last element. */
static int64_t gpuc_window_end(const gpuc_cursor *cursor, int64_t first)
{
    const gpuc_storage *storage = cursor->storage;
    const int64_t place =
        (int64_t)((gpuc_offset_of(storage, first) + GPUC_WINDOW_BYTES) / storage->element.size);
    const int64_t reach =
        place / storage->pitch * storage->columns + GPUC_MIN(place % storage->pitch, storage->columns - 1);
    return GPUC_MIN(GPUC_MAX(reach, first + 1), cursor->end);
}

static size_t gpuc_bytes_between(const gpuc_storage *storage, int64_t first, int64_t end)
{
    return gpuc_offset_of(storage, end) - gpuc_offset_of(storage, first);
}

static gpuc_cursor gpuc_cursor_over(gpuc_storage *storage, int64_t first, int64_t count)
{
    gpuc_cursor cursor = GPUC_ZEROED;
    cursor.storage = storage;
    cursor.next = cursor.window_first = cursor.window_end = first;
    cursor.end = first + count;
    return cursor;
}

void gpuc_close_cursor(gpuc_cursor *cursor)
{
    gpuc_return_parcel(cursor->parcel);
    gpuc_return_parcel(cursor->coming);
    cursor->parcel = cursor->coming = NULL;
}

/* The part of one row that lies in a window. Offsets are bytes from the window's start. */
typedef struct {
    size_t packed, spread, bytes, padding;
} gpuc_row_part;

static gpuc_row_part gpuc_row_in_window(const gpuc_storage *storage, int64_t first, int64_t end, int64_t row)
{
    const size_t size = storage->element.size;
    const int64_t row_end = (row + 1) * storage->columns;
    const int64_t from = GPUC_MAX(first, row_end - storage->columns), to = GPUC_MIN(end, row_end);
    const gpuc_row_part part = {(size_t)(from - first) * size, gpuc_bytes_between(storage, first, from),
                                (size_t)(to - from) * size,
                                to == row_end ? (size_t)(storage->pitch - storage->columns) * size : 0};
    return part;
}

static void gpuc_spread_rows(const gpuc_storage *storage, char *data, int64_t first, int64_t end)
{
    if (storage->pitch == storage->columns) return;
    const size_t start = gpuc_offset_of(storage, first);
    for (int64_t row = (end - 1) / storage->columns; row >= first / storage->columns; row--) {
        const gpuc_row_part part = gpuc_row_in_window(storage, first, end, row);
        const size_t after = part.spread + part.bytes;
        memmove(data + part.spread, data + part.packed, part.bytes);
        gpuc_guard_fill(storage->guard, (int64_t)(start + after), data + after, part.padding);
    }
}

static void gpuc_inspect_rows(const gpuc_storage *storage, const char *data, int64_t first, int64_t end,
                              gpuc_guard_damage *damage)
{
    if (storage->pitch == storage->columns || storage->loose_padding) return;
    const size_t start = gpuc_offset_of(storage, first);
    for (int64_t row = first / storage->columns; row * storage->columns < end; row++) {
        const gpuc_row_part part = gpuc_row_in_window(storage, first, end, row);
        const size_t after = part.spread + part.bytes;
        gpuc_guard_inspect(storage->guard, (int64_t)(start + after), data + after, part.padding, damage);
    }
}

void gpuc_inspect_padding(const gpuc_storage *storage, const char *bytes, gpuc_guard_damage *damage)
{
    gpuc_inspect_rows(storage, bytes, 0, storage->count, damage);
}

static void gpuc_pack_rows(const gpuc_storage *storage, char *data, int64_t first, int64_t end)
{
    if (storage->pitch == storage->columns) return;
    for (int64_t row = first / storage->columns; row * storage->columns < end; row++) {
        const gpuc_row_part part = gpuc_row_in_window(storage, first, end, row);
        memmove(data + part.packed, data + part.spread, part.bytes);
    }
}

static bool gpuc_send_guard(gpuc_storage *storage, int64_t offset)
{
    if (storage->guard_bytes == 0) return true;
    gpuc_parcel *parcel = gpuc_take_parcel(storage->block->context, storage->guard_bytes);
    if (!parcel) return false;
    gpuc_guard_fill(storage->guard, offset, parcel->data, storage->guard_bytes);
    return gpuc_send_parcel(parcel, storage->block, (size_t)(offset + (int64_t)storage->guard_bytes));
}

static bool gpuc_send_guards(gpuc_storage *storage)
{
    storage->fresh = false;
    return gpuc_send_guard(storage, -(int64_t)storage->guard_bytes) &&
           gpuc_send_guard(storage, (int64_t)storage->bytes);
}

gpuc_cursor gpuc_start_writing(gpuc_running *test, gpuc_storage *storage, int64_t first, int64_t count)
{
    if (storage->fresh) storage->sound_after = test->last_launch.number;
    if (count < storage->count)
        gpuc_prepare(test, storage);
    else if (storage->fresh && !gpuc_is_small(storage))
        gpuc_send_guards(storage);
    return gpuc_cursor_over(storage, first, count);
}

size_t gpuc_writer_room(gpuc_cursor *writer, void **to)
{
    const gpuc_storage *storage = writer->storage;
    if (writer->next == writer->end) return 0;
    if (!writer->parcel) {
        /* Small fresh storage goes in one write, with its guards. */
        const size_t margin = storage->fresh ? storage->guard_bytes : 0;
        writer->window_first = writer->next;
        writer->window_end = gpuc_window_end(writer, writer->next);
        writer->parcel =
            gpuc_take_parcel(storage->block->context,
                             gpuc_bytes_between(storage, writer->next, writer->window_end) + 2 * margin);
        if (!writer->parcel) return 0;
        writer->data = writer->parcel->data + margin;
    }
    *to = writer->data + (size_t)(writer->next - writer->window_first) * storage->element.size;
    return (size_t)(writer->window_end - writer->next);
}

void gpuc_writer_advance(gpuc_cursor *writer, size_t count)
{
    gpuc_storage *storage = writer->storage;
    writer->next += (int64_t)count;
    if (writer->next < writer->window_end) return;
    gpuc_spread_rows(storage, writer->data, writer->window_first, writer->window_end);
    const size_t margin = (size_t)(writer->data - writer->parcel->data);
    gpuc_guard_fill(storage->guard, -(int64_t)margin, writer->parcel->data, margin);
    gpuc_guard_fill(storage->guard, (int64_t)storage->bytes,
                    writer->parcel->data + writer->parcel->bytes - margin, margin);
    gpuc_send_parcel(writer->parcel, storage->block,
                     storage->guard_bytes + gpuc_offset_of(storage, writer->window_first) - margin);
    writer->parcel = NULL;
    storage->fresh = false;
}

bool gpuc_prepare(gpuc_running *test, gpuc_storage *storage)
{
    if (!storage->fresh) return true;
    storage->sound_after = test->last_launch.number;
    /* A fill comes in fours of bytes. What it writes past the end, the back guard then covers. */
    const size_t rounded = (storage->bytes + 3) / 4 * 4;
    if (!gpuc_is_small(storage) && storage->pitch == storage->columns &&
        rounded <= storage->bytes + storage->guard_bytes &&
        gpuc_fill_block(storage->block, storage->guard_bytes, rounded, storage->poison))
        return gpuc_send_guards(storage);

    gpuc_cursor writer = gpuc_start_writing(test, storage, 0, storage->count);
    void *to = NULL;
    for (size_t room; (room = gpuc_writer_room(&writer, &to)) != 0; gpuc_writer_advance(&writer, room))
        gpuc_poison_fill(storage->element.type, test->flipped, to, room * storage->element.size);
    return test->session->status == GPUC_OK;
}

gpuc_cursor gpuc_start_reading(gpuc_storage *storage, int64_t first, int64_t count)
{
    gpuc_cursor reader = gpuc_cursor_over(storage, first, count);
    if (storage->keeps_snapshot && storage->snapshot) {
        reader.parcel = storage->snapshot;
        reader.data = reader.parcel->data + storage->guard_bytes + gpuc_offset_of(storage, first);
        reader.window_end = reader.end;
        gpuc_pack_rows(storage, reader.data, first, reader.end);
        storage->snapshot = NULL;
    }
    storage->keeps_snapshot = false;
    return reader;
}

static gpuc_parcel *gpuc_order_window(const gpuc_cursor *reader, int64_t first)
{
    const gpuc_storage *storage = reader->storage;
    if (first == reader->end) return NULL;
    return gpuc_order_parcel(storage->block, storage->guard_bytes + gpuc_offset_of(storage, first),
                             gpuc_bytes_between(storage, first, gpuc_window_end(reader, first)),
                             storage->poison);
}

static bool gpuc_next_window(gpuc_cursor *reader)
{
    gpuc_return_parcel(reader->parcel);
    reader->parcel = reader->coming ? reader->coming : gpuc_order_window(reader, reader->next);
    reader->coming = NULL;
    if (!reader->parcel || !gpuc_receive_parcel(reader->parcel)) return false;
    reader->data = reader->parcel->data;
    reader->window_first = reader->next;
    reader->window_end = gpuc_window_end(reader, reader->next);
    reader->coming = gpuc_order_window(reader, reader->window_end);
    if (reader->padding)
        gpuc_inspect_rows(reader->storage, reader->data, reader->window_first, reader->window_end,
                          reader->padding);
    gpuc_pack_rows(reader->storage, reader->data, reader->window_first, reader->window_end);
    return true;
}

size_t gpuc_reader_peek(gpuc_cursor *reader, const void **from)
{
    if (reader->next == reader->end || (reader->next == reader->window_end && !gpuc_next_window(reader)))
        return 0;
    *from = reader->data + (size_t)(reader->next - reader->window_first) * reader->storage->element.size;
    return (size_t)(reader->window_end - reader->next);
}

/* ==== src/api/values.c ==== */

#include <string.h>

gpuc_element gpuc_element_of(gpuc_type type, size_t size)
{
    const gpuc_element element = {type, size};
    return element;
}

static gpuc_number gpuc_number_holding(gpuc_type type, const void *value, size_t size)
{
    gpuc_number number = {type, {0}};
    memcpy(number.bytes, value, size);
    return number;
}

gpuc_number gpuc_number_signed(long long value)
{
    return gpuc_number_holding(GPUC_TYPE_I64, &value, sizeof value);
}

gpuc_number gpuc_number_unsigned(unsigned long long value)
{
    return gpuc_number_holding(GPUC_TYPE_U64, &value, sizeof value);
}

gpuc_number gpuc_number_half(gpuc_half value)
{
    return gpuc_number_holding(GPUC_TYPE_HALF, &value, sizeof value);
}

gpuc_number gpuc_number_bf16(gpuc_bf16 value)
{
    return gpuc_number_holding(GPUC_TYPE_BF16, &value, sizeof value);
}

gpuc_number gpuc_number_float(float value)
{
    return gpuc_number_holding(GPUC_TYPE_FLOAT, &value, sizeof value);
}

gpuc_number gpuc_number_double(double value)
{
    return gpuc_number_holding(GPUC_TYPE_DOUBLE, &value, sizeof value);
}

gpuc_number gpuc_number_long_double(long double value)
{
    return gpuc_number_holding(GPUC_TYPE_LONG_DOUBLE, &value, sizeof value);
}

gpuc_number gpuc_number_pointer(const volatile void *value)
{
    const uint64_t address = (uintptr_t)value;
    return gpuc_number_holding(GPUC_TYPE_BYTES, &address, sizeof address);
}

/* ==== src/base/hash.c ==== */

/* The constants are those of SplitMix64 (Steele, Lea and Flood). */
uint64_t gpuc_mix(uint64_t bits)
{
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

uint64_t gpuc_hash_string(uint64_t seed, const char *string)
{
    uint64_t hash = gpuc_mix(seed);
    for (; *string; string++)
        hash = gpuc_mix(hash ^ (unsigned char)*string);
    return hash;
}

/* ==== src/base/log.c ==== */

GPUC_PRINTF(2, 3) static void gpuc_text_log_print(gpuc_log *log, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&((gpuc_text_log *)(void *)log)->text, format, arguments);
    va_end(arguments);
}

gpuc_text_log gpuc_new_text_log(void)
{
    const gpuc_text_log log = {{gpuc_text_log_print}, {NULL, 0, 0}};
    return log;
}

/* ==== src/base/memory.c ==== */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *gpuc_or_abort(void *memory)
{
    if (memory) return memory;
    fputs("gpucheck: out of memory\n", stderr);
    abort();
}

void *gpuc_allocate(size_t count, size_t size)
{
    return gpuc_or_abort(calloc(count ? count : 1, size ? size : 1));
}

char *gpuc_copy_bytes(const void *bytes, size_t size)
{
    char *copy = GPUC_NEW(char, size + 1);
    if (size) memcpy(copy, bytes, size);
    return copy;
}

char *gpuc_copy_string(const char *string)
{
    return gpuc_copy_bytes(string, strlen(string));
}

void *gpuc_reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity) return items;
    const size_t grown = GPUC_MAX(needed, 2 * *capacity + 4);
    char *larger = (char *)gpuc_or_abort(grown <= SIZE_MAX / size ? realloc(items, grown * size) : NULL);
    memset(larger + *capacity * size, 0, (grown - *capacity) * size);
    *capacity = grown;
    return larger;
}

void gpuc_remove(void *items, size_t *count, size_t first, size_t removed, size_t size)
{
    *count -= removed;
    if (removed)
        memmove((char *)items + first * size, (char *)items + (first + removed) * size,
                (*count - first) * size);
}

size_t gpuc_power_of_two_above(size_t size)
{
    size_t power = 1;
    while (power < size)
        power *= 2;
    return power;
}

/* ==== src/base/text.c ==== */

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lengthens the text and returns where the new bytes go. */
static char *gpuc_text_extend(gpuc_text *text, size_t size)
{
    text->data = (char *)gpuc_reserve(text->data, &text->capacity, text->size + size + 1, 1);
    text->size += size;
    text->data[text->size] = '\0';
    return text->data + text->size - size;
}

void gpuc_text_append(gpuc_text *text, const void *bytes, size_t size)
{
    char *end = gpuc_text_extend(text, size);
    if (size) memcpy(end, bytes, size);
}

void gpuc_text_put(gpuc_text *text, const char *string)
{
    gpuc_text_append(text, string, strlen(string));
}

void gpuc_text_printf(gpuc_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void gpuc_text_vprintf(gpuc_text *text, const char *format, va_list arguments)
{
    char usual[256];
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(usual, sizeof usual, format, arguments);
    if (length < 0)
        gpuc_text_put(text, format);
    else if ((size_t)length < sizeof usual)
        gpuc_text_append(text, usual, (size_t)length);
    else
        vsnprintf(gpuc_text_extend(text, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
}

void gpuc_text_real(gpuc_text *text, long double value, int digits)
{
    char number[96];
    snprintf(number, sizeof number, "%.*Lg", digits, value);
    const char *separator = localeconv()->decimal_point;
    const char *at = strstr(number, separator);
    if (at)
        gpuc_text_printf(text, "%.*s.%s", (int)(at - number), number, at + strlen(separator));
    else
        gpuc_text_put(text, number);
}

const char *gpuc_text_string(const gpuc_text *text)
{
    return text->data ? text->data : "";
}

void gpuc_text_truncate(gpuc_text *text, size_t size)
{
    if (size >= text->size) return;
    text->size = size;
    text->data[size] = '\0';
}

void gpuc_text_free(gpuc_text *text)
{
    free(text->data);
    memset(text, 0, sizeof *text);
}

bool gpuc_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool gpuc_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

bool gpuc_has_word(const char *words, const char *word)
{
    const size_t length = strlen(word);
    if (length == 0) return false;
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) return true;
    return false;
}

char gpuc_lower(char letter)
{
    if (letter < 'A' || letter > 'Z') return letter;
    return (char)(letter - 'A' + 'a');
}

size_t gpuc_edit_distance(const char *typed, size_t length, const char *name)
{
    size_t row[32];
    length = GPUC_MIN(length, GPUC_COUNT_OF(row) - 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *name && *name != ' '; name++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t changed = diagonal + (gpuc_lower(typed[j - 1]) != *name);
            diagonal = row[j];
            row[j] = GPUC_MIN(changed, GPUC_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* ==== src/clfile/argument.c ==== */
/* The value of an arg_in or arg_out key. */

/* ==== src/clfile/numbers.h ==== */
/* The numbers of a test file: their spelling, and their values in any locale. */
#ifndef GPUC_CLFILE_NUMBERS_H
#define GPUC_CLFILE_NUMBERS_H


/* ==== src/clfile/format.h ==== */
/* A declarative test file, parsed. Its values are checked, but stay text until a test needs them. */
#ifndef GPUC_CLFILE_FORMAT_H
#define GPUC_CLFILE_FORMAT_H


/* ==== src/clfile/words.h ==== */
/* Reads a test file's values word by word, in any letter case, and words what is wrong with them. */
#ifndef GPUC_CLFILE_WORDS_H
#define GPUC_CLFILE_WORDS_H

/* A word ends at a blank; a square bracket is a word of its own. */
typedef struct {
    const char *word; /* the current one, in a string; where an error lies */
    size_t size;      /* 0 at the string's end */
    gpuc_text *why;
} gpuc_clf_reader;

GPUC_INTERNAL bool gpuc_clf_is_blank(char letter);
/* At the first word. */
GPUC_INTERNAL gpuc_clf_reader gpuc_clf_read(const char *string, gpuc_text *why);
GPUC_INTERNAL void gpuc_clf_advance(gpuc_clf_reader *reader);
/* The place of the bytes among lower-case, space-separated `choices`, or -1. */
GPUC_INTERNAL int gpuc_clf_find(const char *word, size_t size, const char *choices);
/* Passes the word if it is this one. */
GPUC_INTERNAL bool gpuc_clf_accept(gpuc_clf_reader *reader, const char *word);

/* These return false, with the reason. */
GPUC_INTERNAL bool gpuc_clf_refuse(gpuc_clf_reader *reader, const char *format, ...) GPUC_PRINTF(2, 3);
GPUC_INTERNAL bool gpuc_clf_expected(gpuc_clf_reader *reader, const char *what);
/* Names the nearest of the choices. */
GPUC_INTERNAL bool gpuc_clf_unknown(gpuc_clf_reader *reader, const char *what, const char *choices);

/* Each of these passes a word, or refuses. */
GPUC_INTERNAL bool gpuc_clf_require(gpuc_clf_reader *reader, const char *word);
GPUC_INTERNAL bool gpuc_clf_choose(gpuc_clf_reader *reader, const char *what, const char *choices,
                                   int *place);
GPUC_INTERNAL bool gpuc_clf_boolean(gpuc_clf_reader *reader, bool *value);

#endif

enum { GPUC_CLF_MAX_FILE = 64 << 20, GPUC_CLF_MAX_BUFFER = 1 << 30, GPUC_CLF_MAX_INDEX = 1023 };
#define GPUC_CLF_BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef enum { GPUC_CLF_VALUE, GPUC_CLF_BUFFER, GPUC_CLF_IMAGE, GPUC_CLF_SAMPLER } gpuc_clf_kind;
typedef enum { GPUC_CLF_LISTED, GPUC_CLF_REPEAT, GPUC_CLF_RANDOM, GPUC_CLF_NULL } gpuc_clf_data;

/* One arg_in or arg_out. */
typedef struct {
    int line;
    bool output;
    size_t index;
    gpuc_clf_kind kind;
    gpuc_clf_data data;
    gpuc_element lane;
    size_t lanes, stored_lanes; /* of one element: 3 are stored as 4 */
    size_t count;               /* of elements */
    const char *values;
    size_t value_count;
    gpuc_tolerance tolerance;
    gpuc_image_desc image;
    gpuc_sampler_desc sampler;
} gpuc_clf_argument;

typedef struct gpuc_clf_file gpuc_clf_file;

typedef struct {
    const gpuc_clf_file *file;
    int line;
    const char *name;   /* or NULL */
    const char *kernel; /* NULL only in the defaults */
    gpuc_range range;
    bool expect_fail;
    size_t first_argument, argument_count;
} gpuc_clf_test;

typedef enum {
    GPUC_CLF_EMBEDDED, /* a program with its configuration in a comment */
    GPUC_CLF_ALONE,    /* a configuration that holds or names its program */
    GPUC_CLF_BESIDE    /* a configuration whose program is given with it */
} gpuc_clf_form;

/* Strings are NULL where the file gives none. */
struct gpuc_clf_file {
    gpuc_text path; /* as messages give it */
    gpuc_text text;
    char *values; /* owns the strings below */
    gpuc_text error;
    int error_line;
    bool is_folder; /* one that could not be searched, or may be one: its tests could have any name */

    bool has_block;
    gpuc_clf_test defaults;
    uint64_t version_min, version_max;
    const char *platform_regex, *device_regex;
    const char *platform_extensions, *device_extensions, *device_features;
    const char *build_options;
    bool needs_images, expect_build_fail;

    int program_line; /* of the key or section that gives the program; 0 with none */
    bool program_is_binary;
    const char *program_name; /* a file's, or NULL for part of `text` */
    size_t program_start, program_size;

    /* Loading adds these. */
    gpuc_text program;      /* unless all of `text` is the program */
    gpuc_text program_path; /* absolute: of the file that holds it */
    gpuc_source source;

    GPUC_LIST(gpuc_clf_test) tests;
    GPUC_LIST(gpuc_clf_argument) arguments;
};

GPUC_INTERNAL gpuc_clf_file *gpuc_clf_new(const char *path);
/* Fills the rest from `text`. On failure `error` and `error_line` say why. It touches no file. */
GPUC_INTERNAL bool gpuc_clf_parse(gpuc_clf_file *file, gpuc_clf_form form);
GPUC_INTERNAL void gpuc_clf_free(gpuc_clf_file *file);

/* `output` is set already. It stops at the first word that is no part of the argument. */
GPUC_INTERNAL bool gpuc_clf_parse_argument(gpuc_clf_reader *reader, gpuc_clf_argument *argument);
GPUC_INTERNAL size_t gpuc_clf_bytes(const gpuc_clf_argument *argument);

#endif

/* Whether the word is a value of that type. */
GPUC_INTERNAL bool gpuc_clf_is_value(const gpuc_clf_reader *reader, gpuc_type type);
/* Of a word that is a value of a real type. */
GPUC_INTERNAL double gpuc_clf_real(const gpuc_clf_reader *reader);
/* Passes a whole number within the bounds, or refuses. */
GPUC_INTERNAL bool gpuc_clf_whole(gpuc_clf_reader *reader, const char *what, uint64_t least, uint64_t most,
                                  uint64_t *value);
/* Writes all of the argument's elements, `stride` lanes apart. */
GPUC_INTERNAL void gpuc_clf_convert(const gpuc_clf_argument *argument, size_t stride, uint64_t seed,
                                    void *to);

#endif

#include <string.h>

size_t gpuc_clf_bytes(const gpuc_clf_argument *argument)
{
    return argument->count * argument->stored_lanes * argument->lane.size;
}

static bool gpuc_clf_parse_type(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    static const char names[] = "char uchar short ushort int uint long ulong half float double";
    static const gpuc_type reals[] = {GPUC_TYPE_HALF, GPUC_TYPE_FLOAT, GPUC_TYPE_DOUBLE};
    static const size_t widths[] = {1, 2, 3, 4, 8, 16};
    if (!reader->size) return gpuc_clf_expected(reader, "a type");
    size_t letters = 0;
    while (letters < reader->size && reader->word[letters] > '9')
        letters++;
    const int name = gpuc_clf_find(reader->word, letters, names);
    const int width = 1 + gpuc_clf_find(reader->word + letters, reader->size - letters, "2 3 4 8 16");
    if (name < 0 && argument->kind != GPUC_CLF_VALUE) return gpuc_clf_unknown(reader, "type", names);
    if (name < 0) return gpuc_clf_expected(reader, "buffer, image, sampler or a type");
    if (width == 0 && letters < reader->size) return gpuc_clf_expected(reader, "a width of 2, 3, 4, 8 or 16");
    argument->lane.type = name < 8 ? (gpuc_type)(GPUC_TYPE_I8 + name) : reals[name - 8];
    argument->lane.size = gpuc_type_size(argument->lane.type);
    argument->lanes = widths[width];
    argument->stored_lanes = argument->lanes == 3 ? 4 : argument->lanes;
    argument->count = 1;
    gpuc_clf_advance(reader);
    return true;
}

/* Multiplies the count of elements, within the limit on a buffer's size. */
static bool gpuc_clf_parse_extent(gpuc_clf_reader *reader, gpuc_clf_argument *argument, size_t *extent)
{
    uint64_t value;
    if (!gpuc_clf_whole(reader, "a count", 1, GPUC_CLF_MAX_BUFFER / gpuc_clf_bytes(argument), &value))
        return gpuc_clf_refuse(reader, " (an argument holds up to %d GiB)", GPUC_CLF_MAX_BUFFER >> 30);
    *extent = (size_t)value;
    argument->count *= *extent;
    return true;
}

static bool gpuc_clf_parse_data(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    const gpuc_clf_data data =
        (gpuc_clf_data)(1 + gpuc_clf_find(reader->word, reader->size, "repeat random null"));
    const bool listed = data == GPUC_CLF_LISTED || data == GPUC_CLF_REPEAT;
    if ((!listed && argument->output) || (data == GPUC_CLF_NULL && argument->kind == GPUC_CLF_IMAGE) ||
        (data != GPUC_CLF_LISTED && data != GPUC_CLF_NULL && argument->kind == GPUC_CLF_VALUE))
        return gpuc_clf_expected(reader, "values");
    if (data != GPUC_CLF_LISTED) gpuc_clf_advance(reader);
    argument->data = data;
    argument->values = reader->word;
    if (!listed) return true;
    for (; gpuc_clf_is_value(reader, argument->lane.type); gpuc_clf_advance(reader))
        argument->value_count++;
    if (!reader->size || gpuc_clf_find(reader->word, reader->size, "tolerance image_type") >= 0) return true;
    gpuc_clf_expected(reader, "a value");
    return gpuc_clf_refuse(reader, " (the type is %s)", gpuc_type_name(argument->lane.type));
}

static bool gpuc_clf_check_count(gpuc_clf_reader *reader, const gpuc_clf_argument *argument)
{
    const size_t given = argument->value_count, room = argument->count * argument->lanes;
    if (argument->data == GPUC_CLF_LISTED && given != room)
        return gpuc_clf_refuse(reader, "expected %zu value%s, not %zu", room, room == 1 ? "" : "s", given);
    if (argument->data == GPUC_CLF_REPEAT && (given == 0 || given > room))
        return gpuc_clf_refuse(reader, "expected 1 to %zu values to repeat, not %zu", room, given);
    return true;
}

static bool gpuc_clf_parse_field(gpuc_clf_reader *reader, const char *field, const char *choices, int *place)
{
    return gpuc_clf_require(reader, field) && gpuc_clf_choose(reader, field, choices, place);
}

/* Here and for samplers, the choices are in the order of their enum. */
static bool gpuc_clf_parse_image(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    gpuc_image_desc *image = &argument->image;
    int order, type;
    if (!gpuc_clf_require(reader, "image_type") || !gpuc_clf_require(reader, "2d") ||
        !gpuc_clf_require(reader, "image_width") || !gpuc_clf_parse_extent(reader, argument, &image->width) ||
        !gpuc_clf_require(reader, "image_height") ||
        !gpuc_clf_parse_extent(reader, argument, &image->height) ||
        !gpuc_clf_parse_field(reader, "image_channel_order",
                              "r a rg ra rgb rgba bgra argb intensity luminance rx rgx rgbx", &order) ||
        !gpuc_clf_parse_field(reader, "image_channel_data_type",
                              "snorm_int8 snorm_int16 unorm_int8 unorm_int16 unorm_short_565 unorm_short_555 "
                              "unorm_int_101010 signed_int8 signed_int16 signed_int32 unsigned_int8 "
                              "unsigned_int16 unsigned_int32 half_float float",
                              &type))
        return false;
    image->channels = (gpuc_channels)(GPUC_CHANNELS_R + order);
    image->channel_type = (gpuc_channel_type)(GPUC_SNORM_INT8 + type);
    return true;
}

static bool gpuc_clf_parse_sampler(gpuc_clf_reader *reader, gpuc_sampler_desc *sampler)
{
    int addressing, filtering;
    if (!gpuc_clf_require(reader, "normalized_coords") || !gpuc_clf_boolean(reader, &sampler->normalized) ||
        !gpuc_clf_parse_field(reader, "addressing_mode", "none clamp_to_edge clamp repeat mirrored_repeat",
                              &addressing) ||
        !gpuc_clf_parse_field(reader, "filter_mode", "nearest linear", &filtering))
        return false;
    sampler->addressing = (gpuc_addressing)(GPUC_ADDRESS_NONE + addressing);
    sampler->filtering = (gpuc_filtering)(GPUC_FILTER_NEAREST + filtering);
    return true;
}

static bool gpuc_clf_parse_tolerance(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    const bool real = gpuc_type_is_real(argument->lane.type);
    gpuc_clf_reader unit = *reader;
    gpuc_clf_advance(&unit);
    const bool in_ulp = gpuc_clf_accept(&unit, "ulp");
    if (in_ulp && !real) return gpuc_clf_refuse(reader, "a tolerance in ulp needs a floating-point type");
    if (real && !in_ulp) {
        const char first = gpuc_lower(reader->word[*reader->word == '+']);
        if (!gpuc_clf_is_value(reader, GPUC_TYPE_DOUBLE) || first == '-' || first == 'n')
            return gpuc_clf_expected(reader, "a tolerance from 0 up");
        argument->tolerance = gpuc_abs(gpuc_clf_real(reader));
    } else {
        uint64_t whole;
        if (!gpuc_clf_whole(reader, "a whole tolerance", 0, UINT64_MAX, &whole)) return false;
        /* A double must not round it up. */
        const double bound = (double)(whole >> 53 ? whole >> 11 << 11 : whole);
        if (whole) argument->tolerance = in_ulp ? gpuc_ulp(bound) : gpuc_abs(bound);
    }
    *reader = unit;
    return true;
}

bool gpuc_clf_parse_argument(gpuc_clf_reader *reader, gpuc_clf_argument *argument)
{
    uint64_t index;
    if (!gpuc_clf_whole(reader, "a parameter's index", 0, GPUC_CLF_MAX_INDEX, &index)) return false;
    argument->index = (size_t)index;
    argument->tolerance = gpuc_equal();
    const gpuc_clf_kind kind =
        (gpuc_clf_kind)(1 + gpuc_clf_find(reader->word, reader->size, "buffer image sampler"));
    if (argument->output && kind != GPUC_CLF_BUFFER && kind != GPUC_CLF_IMAGE)
        return gpuc_clf_expected(reader, "buffer or image in arg_out");
    argument->kind = kind;
    if (kind != GPUC_CLF_VALUE) gpuc_clf_advance(reader);
    if (kind == GPUC_CLF_SAMPLER) return gpuc_clf_parse_sampler(reader, &argument->sampler);

    size_t length;
    if (!gpuc_clf_parse_type(reader, argument)) return false;
    if (kind == GPUC_CLF_BUFFER &&
        !(gpuc_clf_require(reader, "[") && gpuc_clf_parse_extent(reader, argument, &length) &&
          gpuc_clf_require(reader, "]")))
        return false;
    if (!gpuc_clf_parse_data(reader, argument)) return false;
    if (kind == GPUC_CLF_IMAGE && !gpuc_clf_parse_image(reader, argument)) return false;
    if (!gpuc_clf_check_count(reader, argument)) return false;
    return !argument->output || !gpuc_clf_accept(reader, "tolerance") ||
           gpuc_clf_parse_tolerance(reader, argument);
}

/* ==== src/clfile/collect.c ==== */

/* ==== src/clfile/collect.h ==== */
/* Finds test files, and adds their tests to the program. */
#ifndef GPUC_CLFILE_COLLECT_H
#define GPUC_CLFILE_COLLECT_H

/* Notes a file or a folder, from the working folder, and returns how many files that makes. What cannot be
 * read counts, and will fail. */
GPUC_INTERNAL size_t gpuc_clf_collect(const char *path);
/* Notes, and takes over, a file that is loaded already. It is `named` unless it was only met in a folder. */
GPUC_INTERNAL void gpuc_clf_note(gpuc_clf_file *file, bool named);
/* Adds the tests of all that were noted. The data of each is its gpuc_clf_test. */
GPUC_INTERNAL void gpuc_clf_add_tests(void);

#endif

/* ==== src/clfile/load.h ==== */
/* Reads a test file and its program from disk. */
#ifndef GPUC_CLFILE_LOAD_H
#define GPUC_CLFILE_LOAD_H

/* The first two are the usual ones, which a suite's name leaves out. */
typedef enum {
    GPUC_CLF_CL,
    GPUC_CLF_PROGRAM_TEST,
    GPUC_CLF_CU,
    GPUC_CLF_HIP,
    GPUC_CLF_OTHER
} gpuc_clf_ending;

GPUC_INTERNAL gpuc_clf_ending gpuc_clf_ending_of(const char *path);

/* `config` is a .program_test file that stands in for the program's own block, or NULL. Never NULL: a file
 * that cannot be used has an `error`. */
GPUC_INTERNAL gpuc_clf_file *gpuc_clf_load(const char *path, const char *config);

#endif

/* ==== src/clfile/names.h ==== */
/* Names for files and tests that are safe in filters, CSV and command lines. */
#ifndef GPUC_CLFILE_NAMES_H
#define GPUC_CLFILE_NAMES_H

typedef struct {
    gpuc_text text;
    const char *source; /* what it is made from */
    size_t repeats;     /* set below: how many earlier ones had the same text */
    bool clashes;       /* and whether any other has */
} gpuc_clf_name;

GPUC_INTERNAL void gpuc_clf_find_repeats(gpuc_clf_name *names, size_t count);
/* Sources are the absolute paths of different files. Folders go in front only of names that would clash. */
GPUC_INTERNAL void gpuc_clf_name_suites(gpuc_clf_name *names, size_t count);
/* Sources are the names of one file's tests, or NULL. */
GPUC_INTERNAL void gpuc_clf_name_tests(gpuc_clf_name *names, size_t count);

#endif

/* ==== src/clfile/run.h ==== */
/* Runs a parsed test through the public interface. */
#ifndef GPUC_CLFILE_RUN_H
#define GPUC_CLFILE_RUN_H

/* The body of a gpuc_test whose data is a gpuc_clf_test: one of a file's tests, or its defaults to build it.
 */
GPUC_INTERNAL void gpuc_clf_run(const void *data, void *self);

/* The reason of the one skip that is a test's own, and not its whole file's. */
#define GPUC_CLF_GROUP_TOO_LARGE "local_size is above the device's limits"

#endif

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gpuc_text real_path;
    gpuc_clf_file *file;
    bool named, dropped;
} gpuc_clf_found;

static GPUC_LIST(gpuc_clf_found) gpuc_clf_pending;

void gpuc_clf_note(gpuc_clf_file *file, bool named)
{
    gpuc_clf_found *found = GPUC_PUSH(gpuc_clf_found, gpuc_clf_pending);
    found->file = file;
    found->named = named;
    if (!gpuc_os_real_path(file->path.data, &found->real_path))
        gpuc_text_put(&found->real_path, file->path.data);
}

static void gpuc_clf_note_fault(const char *path, const char *why)
{
    gpuc_clf_file *file = gpuc_clf_new(path);
    gpuc_text_put(&file->error, why);
    file->is_folder = true;
    gpuc_clf_note(file, true);
}

/* Most CUDA and HIP files are no tests. */
static void gpuc_clf_note_if_test(const char *path)
{
    const gpuc_clf_ending ending = gpuc_clf_ending_of(path);
    if (ending == GPUC_CLF_OTHER) return;
    gpuc_clf_file *file = gpuc_clf_load(path, NULL);
    if (ending <= GPUC_CLF_PROGRAM_TEST || file->has_block || file->error.size)
        gpuc_clf_note(file, false);
    else
        gpuc_clf_free(file);
}

typedef struct gpuc_clf_ancestor {
    gpuc_text real_path;
    const struct gpuc_clf_ancestor *parent;
} gpuc_clf_ancestor;

static void gpuc_clf_search(const char *folder, const gpuc_clf_ancestor *parent)
{
    gpuc_clf_ancestor self = {GPUC_ZEROED, parent};
    gpuc_names entries = GPUC_ZEROED;
    bool enter = gpuc_os_real_path(folder, &self.real_path) && gpuc_os_list_folder(folder, &entries);
    if (!enter) gpuc_clf_note_fault(folder, strerror(errno));
    /* A link may lead back up. */
    for (; parent && enter; parent = parent->parent)
        enter = strcmp(parent->real_path.data, self.real_path.data) != 0;
    for (size_t i = 0; i < entries.count && enter; i++) {
        if (entries.items[i][0] == '.') continue;
        gpuc_text path = GPUC_ZEROED;
        gpuc_text_printf(&path, "%s%s%s", folder, *gpuc_path_name(folder) ? "/" : "", entries.items[i]);
        if (gpuc_os_path_kind(path.data) == GPUC_PATH_FOLDER)
            gpuc_clf_search(path.data, &self);
        else
            gpuc_clf_note_if_test(path.data);
        gpuc_text_free(&path);
    }
    gpuc_names_free(&entries);
    gpuc_text_free(&self.real_path);
}

size_t gpuc_clf_collect(const char *path)
{
    const size_t before = gpuc_clf_pending.count;
    if (gpuc_os_path_kind(path) == GPUC_PATH_FOLDER)
        gpuc_clf_search(path, NULL);
    else
        gpuc_clf_note(gpuc_clf_load(path, NULL), true);
    return gpuc_clf_pending.count - before;
}

static void gpuc_clf_fail(const void *data, void *self GPUC_MAYBE_UNUSED)
{
    const gpuc_clf_file *file = ((const gpuc_clf_test *)data)->file;
    gpuc_fail_at(file->path.data, GPUC_MAX(file->error_line, 1), "%s", file->error.data);
}

static void gpuc_clf_add_test(const char *suite, const char *name, const gpuc_clf_test *test)
{
    const bool refused = test->file->error.size > 0;
    gpuc_test added = gpuc_test_of(suite, name, refused ? gpuc_clf_fail : gpuc_clf_run, test);
    added.file = test->file->path.data;
    added.line = test->line;
    added.host_only = refused;
    added.stands_for = !refused ? GPUC_ITSELF : test->file->is_folder ? GPUC_ANY_TEST : GPUC_ITS_SUITE;
    gpuc_add_test(&added);
}

static void gpuc_clf_add_file(const char *suite, const gpuc_clf_file *file)
{
    const size_t count = file->error.size ? 0 : file->tests.count;
    if (!count) gpuc_clf_add_test(suite, file->error.size ? "malformed" : "build", &file->defaults);
    gpuc_clf_name *names = GPUC_NEW(gpuc_clf_name, count);
    for (size_t i = 0; i < count; i++)
        names[i].source = file->tests.items[i].name;
    gpuc_clf_name_tests(names, count);
    for (size_t i = 0; i < count; i++) {
        gpuc_clf_add_test(suite, names[i].text.data, &file->tests.items[i]);
        gpuc_text_free(&names[i].text);
    }
    free(names);
}

static int gpuc_clf_by_path(const void *a, const void *b)
{
    return strcmp(((const gpuc_clf_found *)a)->real_path.data, ((const gpuc_clf_found *)b)->real_path.data);
}

/* Keeps one of each file, and leaves out a program with no block that a .program_test builds its own way. */
static size_t gpuc_clf_weed(gpuc_clf_found *found, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!kept || gpuc_clf_by_path(&found[kept - 1], &found[i]) != 0) {
            found[kept++] = found[i];
            continue;
        }
        found[kept - 1].named |= found[i].named;
        gpuc_clf_free(found[i].file);
        gpuc_text_free(&found[i].real_path);
    }
    for (size_t i = 0; i < kept; i++) {
        const gpuc_clf_found key = {found[i].file->program_path, NULL, false, false};
        if (!found[i].file->program_name || found[i].file->error.size) continue;
        gpuc_clf_found *program = (gpuc_clf_found *)bsearch(&key, found, kept, sizeof key, gpuc_clf_by_path);
        if (program)
            program->dropped = !program->named && !program->file->values && !program->file->error.size;
    }
    return kept;
}

void gpuc_clf_add_tests(void)
{
    gpuc_clf_found *found = gpuc_clf_pending.items;
    if (!found) return;
    qsort(found, gpuc_clf_pending.count, sizeof *found, gpuc_clf_by_path);
    const size_t count = gpuc_clf_weed(found, gpuc_clf_pending.count);
    memset(&gpuc_clf_pending, 0, sizeof gpuc_clf_pending);
    gpuc_clf_name *suites = GPUC_NEW(gpuc_clf_name, count);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (!found[i].dropped) suites[used++].source = found[i].real_path.data;
    gpuc_clf_name_suites(suites, used);
    for (size_t i = 0, next = 0; i < count; i++) {
        if (found[i].dropped) {
            gpuc_clf_free(found[i].file);
        } else {
            gpuc_clf_add_file(suites[next].text.data, found[i].file);
            gpuc_text_free(&suites[next++].text);
        }
        gpuc_text_free(&found[i].real_path);
    }
    free(suites);
    free(found);
}

void gpuc_add_files_at(const char *file, const char *path)
{
    gpuc_text found = GPUC_ZEROED, why = GPUC_ZEROED;
    if (!gpuc_clf_pending.count) gpuc_add_adder(gpuc_clf_add_tests);
    if (!gpuc_locate(file, path, &found))
        gpuc_text_printf(&why, "it is not found; tried %s", found.data);
    else if (!gpuc_clf_collect(found.data))
        gpuc_text_printf(&why, "%s holds no test file", found.data);
    if (why.size) gpuc_clf_note_fault(path, why.data);
    gpuc_text_free(&found);
    gpuc_text_free(&why);
}

/* ==== src/clfile/keys.c ==== */

/* ==== src/clfile/keys.h ==== */
/* What the keys of [config] and [test] mean. */
#ifndef GPUC_CLFILE_KEYS_H
#define GPUC_CLFILE_KEYS_H

GPUC_INTERNAL bool gpuc_clf_is_key(const char *word, size_t size);
/* Applies "key: value" to the last test, or to the whole file while it has none. The reader's word is the
 * key. The file keeps pointers into the value. */
GPUC_INTERNAL bool gpuc_clf_apply_key(gpuc_clf_file *file, gpuc_clf_reader *reader, const char *value,
                                      int line);

#endif

/* ==== src/os/regex.h ==== */
/* POSIX extended regular expressions. */
#ifndef GPUC_OS_REGEX_H
#define GPUC_OS_REGEX_H

typedef enum { GPUC_REGEX_MALFORMED, GPUC_REGEX_ABSENT, GPUC_REGEX_FOUND } gpuc_regex_result;

/* Searches the whole subject, minding case. What is wrong with a malformed pattern is added to `why`. */
GPUC_INTERNAL gpuc_regex_result gpuc_os_regex_search(const char *pattern, const char *subject,
                                                     gpuc_text *why);

#endif

#include <string.h>

static const char gpuc_clf_keys[] =
    "arg_in arg_out name kernel_name dimensions global_size local_size global_offset expect_test_fail "
    "clc_version_min clc_version_max platform_regex device_regex require_platform_extensions "
    "require_device_extensions require_device_features need_image_support expect_build_fail build_options "
    "program_source_file program_binary_file";

typedef enum {
    GPUC_CLF_ARG_IN, /* two for [test] alone */
    GPUC_CLF_ARG_OUT,
    GPUC_CLF_NAME, /* for both */
    GPUC_CLF_KERNEL_NAME,
    GPUC_CLF_DIMENSIONS,
    GPUC_CLF_GLOBAL_SIZE,
    GPUC_CLF_LOCAL_SIZE,
    GPUC_CLF_GLOBAL_OFFSET,
    GPUC_CLF_EXPECT_TEST_FAIL,
    GPUC_CLF_VERSION_MIN, /* the rest for [config] alone */
    GPUC_CLF_VERSION_MAX,
    GPUC_CLF_PLATFORM_REGEX,
    GPUC_CLF_DEVICE_REGEX,
    GPUC_CLF_PLATFORM_EXTENSIONS,
    GPUC_CLF_DEVICE_EXTENSIONS,
    GPUC_CLF_DEVICE_FEATURES,
    GPUC_CLF_NEED_IMAGES,
    GPUC_CLF_EXPECT_BUILD_FAIL,
    GPUC_CLF_BUILD_OPTIONS,
    GPUC_CLF_SOURCE_FILE,
    GPUC_CLF_BINARY_FILE
} gpuc_clf_key;

bool gpuc_clf_is_key(const char *word, size_t size)
{
    return gpuc_clf_find(word, size, gpuc_clf_keys) >= 0;
}

static bool gpuc_clf_take_rest(gpuc_clf_reader *reader, const char **text)
{
    *text = reader->word;
    *reader = gpuc_clf_read(*text + strlen(*text), reader->why);
    return true;
}

static bool gpuc_clf_take_regex(gpuc_clf_reader *reader, const char **pattern)
{
    if (gpuc_os_regex_search(reader->word, "", reader->why) == GPUC_REGEX_MALFORMED)
        return gpuc_clf_refuse(reader, " in this regular expression");
    return gpuc_clf_take_rest(reader, pattern);
}

static bool gpuc_clf_take_three(gpuc_clf_reader *reader, int64_t numbers[3])
{
    for (int axis = 0; axis < 3; axis++) {
        uint64_t number;
        if (!gpuc_clf_whole(reader, "three numbers", 0, INT64_MAX, &number)) return false;
        numbers[axis] = (int64_t)number;
    }
    return true;
}

/* An index may come twice only as a buffer that is filled and then checked. */
static bool gpuc_clf_check_pair(gpuc_clf_reader *reader, const gpuc_clf_argument *first,
                                const gpuc_clf_argument *second)
{
    const char *fault = first->output == second->output ? "is given twice"
                        : first->kind != GPUC_CLF_BUFFER || second->kind != GPUC_CLF_BUFFER
                            ? "is both in and out, as only a buffer can be"
                        : gpuc_clf_bytes(first) != gpuc_clf_bytes(second)
                            ? "has another size in arg_in than in arg_out"
                            : NULL;
    return !fault ||
           gpuc_clf_refuse(reader, "argument %zu %s: see line %d", first->index, fault, first->line);
}

static bool gpuc_clf_take_argument(gpuc_clf_file *file, gpuc_clf_test *test, gpuc_clf_reader *reader,
                                   bool output, int line)
{
    gpuc_clf_argument *argument = GPUC_PUSH(gpuc_clf_argument, file->arguments);
    argument->line = line;
    argument->output = output;
    test->argument_count++;
    if (!gpuc_clf_parse_argument(reader, argument)) return false;
    for (const gpuc_clf_argument *other = &file->arguments.items[test->first_argument]; other < argument;
         other++)
        if (other->index == argument->index && !gpuc_clf_check_pair(reader, other, argument)) return false;
    return true;
}

static bool gpuc_clf_take_test_key(gpuc_clf_test *test, gpuc_clf_key key, gpuc_clf_reader *reader)
{
    gpuc_range *range = &test->range;
    uint64_t dimensions;
    switch (key) {
    case GPUC_CLF_NAME:
        if (strpbrk(reader->word, "/%")) return gpuc_clf_refuse(reader, "a name cannot hold / or %%");
        return gpuc_clf_take_rest(reader, &test->name);
    case GPUC_CLF_KERNEL_NAME:
        test->kernel = NULL;
        return gpuc_clf_accept(reader, "null") || gpuc_clf_take_rest(reader, &test->kernel);
    case GPUC_CLF_DIMENSIONS:
        if (!gpuc_clf_whole(reader, "dimensions", 1, 3, &dimensions)) return false;
        range->dimensions = (uint32_t)dimensions;
        return true;
    case GPUC_CLF_GLOBAL_SIZE: return gpuc_clf_take_three(reader, range->size);
    case GPUC_CLF_LOCAL_SIZE:
        range->has_group = !gpuc_clf_accept(reader, "null");
        return !range->has_group || gpuc_clf_take_three(reader, range->group);
    case GPUC_CLF_GLOBAL_OFFSET:
        memset(range->offset, 0, sizeof range->offset);
        return gpuc_clf_accept(reader, "null") || gpuc_clf_take_three(reader, range->offset);
    default: return gpuc_clf_boolean(reader, &test->expect_fail);
    }
}

static bool gpuc_clf_take_file_key(gpuc_clf_file *file, gpuc_clf_key key, gpuc_clf_reader *reader, int line)
{
    switch (key) {
    case GPUC_CLF_VERSION_MIN:
        return gpuc_clf_whole(reader, "a version times ten", 0, 99, &file->version_min);
    case GPUC_CLF_VERSION_MAX:
        return gpuc_clf_whole(reader, "a version times ten", 10, 99, &file->version_max);
    case GPUC_CLF_PLATFORM_REGEX: return gpuc_clf_take_regex(reader, &file->platform_regex);
    case GPUC_CLF_DEVICE_REGEX: return gpuc_clf_take_regex(reader, &file->device_regex);
    case GPUC_CLF_PLATFORM_EXTENSIONS: return gpuc_clf_take_rest(reader, &file->platform_extensions);
    case GPUC_CLF_DEVICE_EXTENSIONS: return gpuc_clf_take_rest(reader, &file->device_extensions);
    case GPUC_CLF_DEVICE_FEATURES: return gpuc_clf_take_rest(reader, &file->device_features);
    case GPUC_CLF_NEED_IMAGES: return gpuc_clf_boolean(reader, &file->needs_images);
    case GPUC_CLF_EXPECT_BUILD_FAIL: return gpuc_clf_boolean(reader, &file->expect_build_fail);
    case GPUC_CLF_BUILD_OPTIONS: return gpuc_clf_take_rest(reader, &file->build_options);
    default:
        if (file->program_line &&
            (!file->program_name || file->program_is_binary != (key == GPUC_CLF_BINARY_FILE)))
            return gpuc_clf_refuse(reader, "line %d gave the program already", file->program_line);
        file->program_line = line;
        file->program_is_binary = key == GPUC_CLF_BINARY_FILE;
        return gpuc_clf_take_rest(reader, &file->program_name);
    }
}

bool gpuc_clf_apply_key(gpuc_clf_file *file, gpuc_clf_reader *reader, const char *value, int line)
{
    const int place = gpuc_clf_find(reader->word, reader->size, gpuc_clf_keys);
    if (place < 0) return gpuc_clf_unknown(reader, "key", gpuc_clf_keys);
    const gpuc_clf_key key = (gpuc_clf_key)place;
    const bool in_test = file->tests.count > 0;
    if (in_test ? key >= GPUC_CLF_VERSION_MIN : key <= GPUC_CLF_ARG_OUT)
        return gpuc_clf_refuse(reader, "%.*s belongs in %s", (int)reader->size, reader->word,
                               in_test ? "[config]" : "a [test]");
    *reader = gpuc_clf_read(value, reader->why);
    if (!reader->size) return gpuc_clf_expected(reader, "a value");

    gpuc_clf_test *test = in_test ? &file->tests.items[file->tests.count - 1] : &file->defaults;
    const bool taken = key <= GPUC_CLF_ARG_OUT
                           ? gpuc_clf_take_argument(file, test, reader, key == GPUC_CLF_ARG_OUT, line)
                       : key < GPUC_CLF_VERSION_MIN ? gpuc_clf_take_test_key(test, key, reader)
                                                    : gpuc_clf_take_file_key(file, key, reader, line);
    if (!taken) return false;
    if (file->version_max && file->version_max < file->version_min)
        return gpuc_clf_refuse(reader, "clc_version_max is below clc_version_min");
    return !reader->size || gpuc_clf_expected(reader, "the end of the line");
}

/* ==== src/clfile/load.c ==== */

#include <errno.h>
#include <string.h>

gpuc_clf_ending gpuc_clf_ending_of(const char *path)
{
    const char *dot = strrchr(gpuc_path_name(path), '.');
    const int place = dot ? gpuc_clf_find(dot, strlen(dot), ".cl .program_test .cu .hip") : -1;
    return place < 0 ? GPUC_CLF_OTHER : (gpuc_clf_ending)place;
}

static bool gpuc_clf_read_file(gpuc_clf_file *file, const char *path, gpuc_text *contents)
{
    /* Opening a pipe would wait for ever. */
    const bool special = gpuc_os_path_kind(path) == GPUC_PATH_OTHER;
    gpuc_text_free(&file->program_path);
    if (!special && gpuc_os_read_file(path, GPUC_CLF_MAX_FILE, contents) &&
        gpuc_os_real_path(path, &file->program_path))
        return true;
    if (!special && errno == EFBIG)
        gpuc_text_printf(&file->error, "%s is over the limit of %d MiB", path, GPUC_CLF_MAX_FILE >> 20);
    else
        gpuc_text_printf(&file->error, "cannot read %s: %s", path,
                         special ? "not a regular file" : strerror(errno));
    gpuc_text_free(contents);
    return false;
}

/* By its first bytes, since these files have no telling names. */
static bool gpuc_clf_choose_binary(gpuc_clf_file *file)
{
    enum { GPUC_ELF_MACHINE_AT = 18, GPUC_ELF_CUDA = 190, GPUC_ELF_AMDGPU = 224 };
    gpuc_source *source = &file->source;
    const bool is_elf = source->size > GPUC_ELF_MACHINE_AT && gpuc_starts_with(source->code, "\177ELF");
    const int machine = is_elf ? (unsigned char)source->code[GPUC_ELF_MACHINE_AT] : 0;
    source->language = machine == GPUC_ELF_CUDA                             ? GPUC_CUBIN
                       : machine == GPUC_ELF_AMDGPU                         ? GPUC_HSACO
                       : gpuc_starts_with(source->code, "\x03\x02\x23\x07") ? GPUC_SPIRV
                                                                            : GPUC_PTX;
    if (source->language != GPUC_PTX || strstr(source->code, ".version")) return true;
    gpuc_text_put(&file->error, "the binary is not SPIR-V, PTX, a cubin or an AMD code object");
    return false;
}

/* Blank lines in front keep the line numbers of build logs right. */
static void gpuc_clf_cut_program(gpuc_clf_file *file)
{
    for (int line = 0; line < file->program_line && !file->program_is_binary; line++)
        gpuc_text_put(&file->program, "\n");
    gpuc_text_append(&file->program, file->text.data + file->program_start, file->program_size);
}

static bool gpuc_clf_read_named_program(gpuc_clf_file *file)
{
    gpuc_text path = GPUC_ZEROED;
    const char *own = file->program_path.data;
    if (!gpuc_path_is_absolute(file->program_name))
        gpuc_text_append(&path, own, (size_t)(gpuc_path_name(own) - own));
    gpuc_text_put(&path, file->program_name);
    const bool read = gpuc_clf_read_file(file, path.data, &file->program);
    gpuc_text_free(&path);
    return read;
}

static bool gpuc_clf_load_program(gpuc_clf_file *file, const char *path, gpuc_clf_form form)
{
    file->error_line = file->program_line;
    if (form == GPUC_CLF_BESIDE) {
        file->program_is_binary = gpuc_clf_ending_of(path) == GPUC_CLF_OTHER;
        if (!gpuc_clf_read_file(file, path, &file->program)) return false;
    } else if (file->program_name) {
        path = file->program_name;
        if (!gpuc_clf_read_named_program(file)) return false;
    } else if (form == GPUC_CLF_ALONE) {
        gpuc_clf_cut_program(file);
    }
    const gpuc_text *program = form == GPUC_CLF_EMBEDDED ? &file->text : &file->program;
    const size_t mark = gpuc_starts_with(program->data, GPUC_CLF_BYTE_ORDER_MARK) ? 3 : 0;
    const gpuc_clf_ending ending = gpuc_clf_ending_of(path);
    gpuc_source *source = &file->source;
    source->file = file->path.data;
    source->line = file->defaults.line;
    source->path = file->program_path.data;
    source->name = file->program_name || form == GPUC_CLF_BESIDE ? source->path : source->file;
    source->language = ending == GPUC_CLF_CU || ending == GPUC_CLF_HIP ? GPUC_CUDA_CPP : GPUC_OPENCL_C;
    source->code = program->data + mark;
    source->size = program->size - mark;
    return !file->program_is_binary || gpuc_clf_choose_binary(file);
}

gpuc_clf_file *gpuc_clf_load(const char *path, const char *config)
{
    const gpuc_clf_ending ending = gpuc_clf_ending_of(path);
    const gpuc_clf_form form = config                            ? GPUC_CLF_BESIDE
                               : ending == GPUC_CLF_PROGRAM_TEST ? GPUC_CLF_ALONE
                                                                 : GPUC_CLF_EMBEDDED;
    gpuc_clf_file *file = gpuc_clf_new(config ? config : path);
    if (!gpuc_clf_read_file(file, file->path.data, &file->text)) return file;
    if (!config && ending == GPUC_CLF_OTHER)
        gpuc_text_put(&file->error, "a test file's name ends in .cl, .program_test, .cu or .hip");
    else if (gpuc_clf_parse(file, form))
        gpuc_clf_load_program(file, path, form);
    return file;
}

/* ==== src/clfile/names.c ==== */

#include <stdlib.h>
#include <string.h>

static int gpuc_clf_by_text(const void *a, const void *b)
{
    const gpuc_clf_name *left = *(gpuc_clf_name *const *)a, *right = *(gpuc_clf_name *const *)b;
    const int order = strcmp(left->text.data, right->text.data);
    return order ? order : (left > right) - (left < right);
}

void gpuc_clf_find_repeats(gpuc_clf_name *names, size_t count)
{
    gpuc_clf_name **sorted = (gpuc_clf_name **)gpuc_allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &names[i];
    qsort(sorted, count, sizeof(void *), gpuc_clf_by_text);
    for (size_t i = 0; i < count; i++) {
        sorted[i]->clashes = i > 0 && strcmp(sorted[i - 1]->text.data, sorted[i]->text.data) == 0;
        sorted[i]->repeats = sorted[i]->clashes ? sorted[i - 1]->repeats + 1 : 0;
        if (sorted[i]->clashes) sorted[i - 1]->clashes = true;
    }
    free(sorted);
}

static bool gpuc_clf_is_letter(char letter)
{
    return gpuc_lower(letter) >= 'a' && gpuc_lower(letter) <= 'z';
}

/* Joins its words with _. Operators are words too, since often nothing else tells two tests apart. */
static void gpuc_clf_put_words(gpuc_text *to, const char *start, const char *end, bool has_minus)
{
    static const char operators[] = "+-*=<>!&|^~";
    static const char *const spoken[] = {"plus", "minus", "times", "eq",  "lt",   "gt",
                                         "not",  "and",   "or",    "xor", "tilde"};
    const size_t empty = to->size;
    for (const char *at = start; at < end;) {
        const char *word = at;
        while (at < end && (gpuc_clf_is_letter(*at) || (*at >= '0' && *at <= '9') || *at == '_'))
            at++;
        size_t size = (size_t)(at - word);
        if (!size) {
            const bool hyphen =
                *at == '-' &&
                (!has_minus || (at > start && gpuc_clf_is_letter(at[-1]) && gpuc_clf_is_letter(at[1])));
            const char *sign = strchr(operators, *at++);
            if (!sign || hyphen) continue;
            word = spoken[sign - operators];
            size = strlen(word);
        }
        if (to->size > empty) gpuc_text_put(to, "_");
        gpuc_text_append(to, word, size);
    }
    if (to->size == empty) gpuc_text_put(to, "unnamed");
}

static void gpuc_clf_number_repeats(gpuc_clf_name *names, size_t count)
{
    gpuc_clf_find_repeats(names, count);
    for (size_t i = 0; i < count; i++)
        if (names[i].repeats) gpuc_text_printf(&names[i].text, "/%zu", names[i].repeats + 1);
}

void gpuc_clf_name_tests(gpuc_clf_name *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *source = names[i].source ? names[i].source : "";
        gpuc_clf_put_words(&names[i].text, source, source + strlen(source), true);
    }
    gpuc_clf_number_repeats(names, count);
}

/* Puts the last of the folders in front. */
static void gpuc_clf_add_folder(gpuc_clf_name *name, const char *folders)
{
    const char *folder = gpuc_path_name(folders);
    gpuc_text longer = GPUC_ZEROED;
    gpuc_clf_put_words(&longer, folder, folder + strlen(folder), false);
    gpuc_text_printf(&longer, "/%s", name->text.data);
    gpuc_text_free(&name->text);
    name->text = longer;
}

/* Drops the last component, and the separator before it. */
static void gpuc_clf_go_up(gpuc_text *path)
{
    const size_t size = (size_t)(gpuc_path_name(path->data) - path->data);
    gpuc_text_truncate(path, size ? size - 1 : 0);
}

void gpuc_clf_name_suites(gpuc_clf_name *names, size_t count)
{
    gpuc_text *folders = GPUC_NEW(gpuc_text, count);
    for (size_t i = 0; i < count; i++) {
        const char *name = gpuc_path_name(names[i].source);
        const bool usual = gpuc_clf_ending_of(name) <= GPUC_CLF_PROGRAM_TEST;
        gpuc_clf_put_words(&names[i].text, name, usual ? strrchr(name, '.') : name + strlen(name), false);
        gpuc_text_put(&folders[i], names[i].source);
        gpuc_clf_go_up(&folders[i]);
    }
    /* Neighbours that clash, such as a-b.cl and a_b.cl, are numbered: no folder would part them. */
    gpuc_clf_name *places = GPUC_NEW(gpuc_clf_name, count);
    for (size_t i = 0; i < count; i++)
        gpuc_text_printf(&places[i].text, "%s/%s", folders[i].data, names[i].text.data);
    gpuc_clf_find_repeats(places, count);
    for (size_t i = 0; i < count; i++) {
        if (places[i].repeats) gpuc_text_printf(&names[i].text, "/%zu", places[i].repeats + 1);
        gpuc_text_free(&places[i].text);
    }
    for (bool grew = true; grew;) {
        grew = false;
        gpuc_clf_find_repeats(names, count);
        for (size_t i = 0; i < count; i++) {
            if (!names[i].clashes || !folders[i].size) continue;
            gpuc_clf_add_folder(&names[i], folders[i].data);
            gpuc_clf_go_up(&folders[i]);
            grew = true;
        }
    }
    gpuc_clf_number_repeats(names, count);
    for (size_t i = 0; i < count; i++)
        gpuc_text_free(&folders[i]);
    free(folders);
    free(places);
}

/* ==== src/clfile/numbers.c ==== */

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* 16 or more if it is none. */
static unsigned gpuc_clf_digit(char letter)
{
    if (letter >= '0' && letter <= '9') return (unsigned)(letter - '0');
    return (unsigned char)(letter | 0x20) >= 'a' ? (unsigned char)(letter | 0x20) - 'a' + 10u : 16;
}

static const char *gpuc_clf_after_sign(const char *at)
{
    return at + (*at == '-' || *at == '+');
}

static bool gpuc_clf_is_hex(const char *at)
{
    return at[0] == '0' && (at[1] == 'x' || at[1] == 'X');
}

/* Gives two's complement. False also if the magnitude needs more than 64 bits. */
static bool gpuc_clf_integer(const gpuc_clf_reader *reader, uint64_t *bits)
{
    const char *at = gpuc_clf_after_sign(reader->word), *end = reader->word + reader->size;
    const unsigned base = gpuc_clf_is_hex(at) ? 16 : *at == '0' ? 8 : 10;
    if (base == 16) at += 2;
    *bits = 0;
    if (at == end) return false;
    for (; at < end; at++) {
        const unsigned digit = gpuc_clf_digit(*at);
        if (digit >= base || (*bits >> 59 && *bits > (UINT64_MAX - digit) / base)) return false;
        *bits = *bits * base + digit;
    }
    if (*reader->word == '-') *bits = 0 - *bits;
    return true;
}

static size_t gpuc_clf_pass_digits(const char **at, unsigned base)
{
    const char *start = *at;
    while (gpuc_clf_digit(**at) < base)
        ++*at;
    return (size_t)(*at - start);
}

/* Where the real number that starts the word ends, before any suffix; NULL if there is none. */
static const char *gpuc_clf_real_end(const gpuc_clf_reader *reader)
{
    const char *at = gpuc_clf_after_sign(reader->word), *end = reader->word + reader->size;
    if (*at > '9') return gpuc_clf_find(at, (size_t)(end - at), "inf infinity nan") < 0 ? NULL : end;
    const unsigned base = gpuc_clf_is_hex(at) ? 16 : 10;
    if (base == 16) at += 2;
    size_t digits = gpuc_clf_pass_digits(&at, base);
    if (*at == '.') {
        at++;
        digits += gpuc_clf_pass_digits(&at, base);
    }
    if (!digits) return NULL;
    if (gpuc_lower(*at) != (base == 16 ? 'p' : 'e')) return at;
    at = gpuc_clf_after_sign(at + 1);
    return gpuc_clf_pass_digits(&at, 10) ? at : NULL;
}

bool gpuc_clf_is_value(const gpuc_clf_reader *reader, gpuc_type type)
{
    if (gpuc_type_is_real(type)) {
        const char *end = gpuc_clf_real_end(reader);
        return end && end + (gpuc_lower(*end) == 'f') == reader->word + reader->size;
    }
    uint64_t bits;
    const bool is_unsigned = (type - GPUC_TYPE_I8) % 2 == 1;
    return gpuc_clf_integer(reader, &bits) && !(is_unsigned && *reader->word == '-');
}

double gpuc_clf_real(const gpuc_clf_reader *reader)
{
    const char *end = gpuc_clf_real_end(reader);
    const char *point = (const char *)memchr(reader->word, '.', reader->size);
    gpuc_text local = GPUC_ZEROED;
    gpuc_text_append(&local, reader->word, (size_t)((point ? point : end) - reader->word));
    if (point) {
        gpuc_text_put(&local, localeconv()->decimal_point);
        gpuc_text_append(&local, point + 1, (size_t)(end - point - 1));
    }
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    double value;
    if (gpuc_lower(*end) == 'f') {
        const float narrow = strtof(local.data, NULL);
        gpuc_convert(GPUC_TYPE_DOUBLE, &value, GPUC_TYPE_FLOAT, &narrow, 1);
    } else {
        value = strtod(local.data, NULL);
    }
    gpuc_os_restore_float_mode(mode);
    gpuc_text_free(&local);
    return value;
}

bool gpuc_clf_whole(gpuc_clf_reader *reader, const char *what, uint64_t least, uint64_t most, uint64_t *value)
{
    if (gpuc_clf_integer(reader, value) && *reader->word != '-' && *value >= least && *value <= most) {
        gpuc_clf_advance(reader);
        return true;
    }
    gpuc_text wanted = GPUC_ZEROED;
    gpuc_text_printf(&wanted, "%s from %llu", what, (unsigned long long)least);
    gpuc_text_printf(&wanted, most < INT64_MAX ? " to %llu" : " up", (unsigned long long)most);
    gpuc_clf_expected(reader, wanted.data);
    gpuc_text_free(&wanted);
    return false;
}

/* A random real lies from -1 to 1; a random integer is any. */
static void gpuc_clf_convert_one(const gpuc_clf_reader *reader, gpuc_type type, uint64_t random, void *to)
{
    if (gpuc_type_is_real(type)) {
        const double value = reader ? gpuc_clf_real(reader) : (double)(random >> 11) * 0x1p-52 - 1;
        gpuc_convert(type, to, GPUC_TYPE_DOUBLE, &value, 1);
    } else {
        uint64_t bits = random;
        if (reader) gpuc_clf_integer(reader, &bits);
        gpuc_convert(type, to, GPUC_TYPE_U64, &bits, 1);
    }
}

void gpuc_clf_convert(const gpuc_clf_argument *argument, size_t stride, uint64_t seed, void *to)
{
    char *bytes = (char *)to;
    const size_t size = argument->lane.size, lanes = argument->lanes, total = argument->count * lanes;
    const bool random = argument->data == GPUC_CLF_RANDOM;
    size_t done = random ? total : argument->value_count;
    gpuc_clf_reader reader = gpuc_clf_read(argument->values, NULL);
    for (size_t i = 0; i < done; i++, gpuc_clf_advance(&reader))
        gpuc_clf_convert_one(random ? NULL : &reader, argument->lane.type, gpuc_mix(gpuc_mix(seed) + i),
                             bytes + i * size);
    for (; done < total; done *= 2)
        memcpy(bytes + done * size, bytes, GPUC_MIN(done, total - done) * size);
    for (size_t element = argument->count; stride != lanes && element-- > 0;) {
        memmove(bytes + element * stride * size, bytes + element * lanes * size, lanes * size);
        memset(bytes + (element * stride + lanes) * size, 0, size);
    }
}

/* ==== src/clfile/parse.c ==== */
/* A test file's block, lines and sections. */

#include <stdlib.h>
#include <string.h>

typedef enum { GPUC_CLF_NO_SECTION, GPUC_CLF_KEYS, GPUC_CLF_PROGRAM } gpuc_clf_section;

typedef struct {
    gpuc_clf_file *file;
    gpuc_clf_reader reader;
    const char *next, *end; /* what is left of the configuration */
    const char *raw;        /* where the current line starts */
    char newline;
    int line;
    char *joined,
        *free_space; /* in file->values: the current line with its continuations, and what follows */
    GPUC_LIST(const char *) continuations; /* where each starts in `joined` */
    gpuc_clf_section section;
    bool has_config;
} gpuc_clf_parser;

static int gpuc_clf_line_of(const gpuc_clf_parser *parser, const char *place)
{
    int line = 1;
    for (const char *at = parser->file->text.data; at < place; at++)
        line += *at == parser->newline;
    return line;
}

static bool gpuc_clf_refuse_at(gpuc_clf_parser *parser, int line, const char *why)
{
    parser->file->error_line = line;
    return gpuc_clf_refuse(&parser->reader, "%s", why);
}

/* Appends the next line to `joined`, without its comment and last blanks, and gives where it starts. */
static char *gpuc_clf_take_line(gpuc_clf_parser *parser)
{
    const char *start = parser->raw = parser->next;
    const char *end = (const char *)memchr(start, parser->newline, (size_t)(parser->end - start));
    parser->next = end ? end + 1 : parser->end;
    parser->line++;
    const char *comment = (const char *)memchr(start, '#', (size_t)(parser->next - start));
    end = comment ? comment : parser->next;
    while (end > start && gpuc_clf_is_blank(end[-1]))
        end--;
    char *copy = parser->free_space;
    memcpy(copy, start, (size_t)(end - start));
    parser->free_space += end - start;
    *parser->free_space = '\0';
    return copy;
}

/* Shaped like "[words]". */
static bool gpuc_clf_is_header(const char *line)
{
    gpuc_clf_reader reader = gpuc_clf_read(line, NULL);
    if (!gpuc_clf_accept(&reader, "[") || gpuc_lower(*reader.word) < 'a') return false;
    const char *end = strchr(reader.word, ']');
    return end && !end[1];
}

/* Makes the line's key the reader's word, and gives what follows the colon; NULL if it has no such shape. */
static const char *gpuc_clf_split_key(gpuc_clf_reader *reader)
{
    const char *colon = (const char *)memchr(reader->word, ':', reader->size);
    if (colon) reader->size = (size_t)(colon - reader->word);
    gpuc_clf_reader after = *reader;
    gpuc_clf_advance(&after);
    return *after.word == ':' ? after.word + 1 : NULL;
}

static bool gpuc_clf_join_continuations(gpuc_clf_parser *parser)
{
    for (const char *line = parser->joined; parser->free_space > line && parser->free_space[-1] == '\\';) {
        parser->free_space--;
        line = gpuc_clf_take_line(parser);
        gpuc_clf_reader next = gpuc_clf_read(line, NULL);
        if (next.size) *GPUC_PUSH(const char *, parser->continuations) = line;
        if (gpuc_clf_is_header(line) || (gpuc_clf_split_key(&next) && gpuc_clf_is_key(next.word, next.size)))
            return gpuc_clf_refuse_at(parser, parser->line - 1,
                                      "the \\ that ends this line would swallow the next key or section");
    }
    while (parser->free_space > parser->joined && gpuc_clf_is_blank(parser->free_space[-1]))
        *--parser->free_space = '\0';
    return true;
}

static bool gpuc_clf_parse_key(gpuc_clf_parser *parser)
{
    const int line = parser->line;
    gpuc_clf_reader *reader = &parser->reader;
    if (!gpuc_clf_join_continuations(parser)) return false;
    *reader = gpuc_clf_read(parser->joined, reader->why);
    parser->file->error_line = line;
    if (*reader->word == '>')
        return gpuc_clf_refuse(reader, "this line is quoted, as in a mail: remove the >");
    const char *value = gpuc_clf_split_key(reader);
    if (parser->section == GPUC_CLF_NO_SECTION) return gpuc_clf_expected(reader, "[config]");
    if (!value) {
        gpuc_clf_expected(reader, "\"key: value\" or \"[section]\"");
        return gpuc_clf_refuse(reader, "; a line that goes on must end in \\");
    }
    parser->free_space++;
    if (gpuc_clf_apply_key(parser->file, reader, value, line)) return true;
    for (size_t i = 0; i < parser->continuations.count; i++)
        parser->file->error_line += parser->continuations.items[i] <= reader->word;
    return false;
}

static bool gpuc_clf_parse_header(gpuc_clf_parser *parser)
{
    enum { GPUC_CLF_IN_CONFIG, GPUC_CLF_IN_TEST, GPUC_CLF_IN_PROGRAM };
    gpuc_clf_file *file = parser->file;
    gpuc_clf_reader *reader = &parser->reader;
    int section, binary = 0;
    file->error_line = parser->line;
    gpuc_clf_advance(reader);
    if (!gpuc_clf_choose(reader, "section", "config test program", &section) ||
        (section == GPUC_CLF_IN_PROGRAM &&
         !gpuc_clf_choose(reader, "kind of program", "source binary", &binary)) ||
        !gpuc_clf_require(reader, "]"))
        return false;
    parser->section = section == GPUC_CLF_IN_PROGRAM ? GPUC_CLF_PROGRAM : GPUC_CLF_KEYS;
    if (section == GPUC_CLF_IN_CONFIG) {
        if (parser->has_config) return gpuc_clf_refuse(reader, "a file has only one [config]");
        parser->has_config = true;
        file->defaults.line = parser->line;
    } else if (section == GPUC_CLF_IN_TEST) {
        if (!parser->has_config) return gpuc_clf_refuse(reader, "[config] must come before any [test]");
        gpuc_clf_test *test = GPUC_PUSH(gpuc_clf_test, file->tests);
        *test = file->defaults;
        test->line = parser->line;
        test->name = NULL;
        test->first_argument = file->arguments.count;
    } else {
        if (file->program_line)
            return gpuc_clf_refuse(reader, "line %d gave the program already", file->program_line);
        file->program_line = parser->line;
        file->program_is_binary = binary == 1;
        file->program_start = (size_t)(parser->next - file->text.data);
    }
    return true;
}

static bool gpuc_clf_parse_lines(gpuc_clf_parser *parser)
{
    gpuc_clf_file *file = parser->file;
    while (parser->next < parser->end) {
        parser->continuations.count = 0;
        parser->joined = gpuc_clf_take_line(parser);
        parser->reader = gpuc_clf_read(parser->joined, &file->error);
        if (gpuc_clf_is_header(parser->joined)) {
            if (!gpuc_clf_parse_header(parser)) return false;
        } else if (parser->section == GPUC_CLF_PROGRAM) {
            file->program_size += (size_t)(parser->next - parser->raw);
        } else if (parser->reader.size && !gpuc_clf_parse_key(parser)) {
            return false;
        }
    }
    return true;
}

/* A program with no block is only built, so one whose block has lost a mark must not count as such. */
static bool gpuc_clf_check_no_block(gpuc_clf_parser *parser, const char *opening)
{
    for (const char *at = parser->next; (at = strchr(at, '[')) != NULL; at++) {
        const char *before = at;
        while (before > parser->next && before[-1] != parser->newline && strchr(" \t>/*!", before[-1]))
            before--;
        if (before > parser->next && before[-1] != parser->newline) continue;
        gpuc_clf_reader reader = gpuc_clf_read(at + 1, NULL);
        if (!gpuc_clf_accept(&reader, "config test") || *reader.word != ']') continue;
        if (opening && opening < at)
            return gpuc_clf_refuse_at(parser, gpuc_clf_line_of(parser, opening),
                                      "no !*/ closes the block that opens here");
        return gpuc_clf_refuse_at(parser, gpuc_clf_line_of(parser, at),
                                  "no /*! opens a block before this section");
    }
    return true;
}

/* Narrows the parser to the block, or to nothing. */
static bool gpuc_clf_find_block(gpuc_clf_parser *parser)
{
    const char *opening = strstr(parser->next, "/*!"), *closing = NULL;
    for (const char *at = opening ? opening + 3 : parser->end; (at = strstr(at, "!*/")) != NULL; at++)
        closing = at;
    parser->file->has_block = closing != NULL;
    if (!closing) return gpuc_clf_check_no_block(parser, opening);
    parser->line = gpuc_clf_line_of(parser, opening) - 1;
    parser->next = opening + 3;
    parser->end = closing;
    return true;
}

static bool gpuc_clf_check_whole(gpuc_clf_parser *parser, gpuc_clf_form form)
{
    gpuc_clf_file *file = parser->file;
    if (!parser->has_config) return gpuc_clf_refuse_at(parser, file->defaults.line, "there is no [config]");
    if (form == GPUC_CLF_ALONE && !file->program_line)
        return gpuc_clf_refuse_at(parser, file->defaults.line,
                                  "there is no program: give program_source_file or [program source]");
    if (form != GPUC_CLF_ALONE && file->program_line)
        return gpuc_clf_refuse_at(parser, file->program_line,
                                  "only a .program_test file that runs alone can give a program");
    if (file->expect_build_fail && (file->tests.count || file->defaults.kernel))
        return gpuc_clf_refuse_at(parser, file->defaults.line,
                                  "expect_build_fail rules out kernel_name and [test]");
    for (size_t i = 0; i < file->tests.count; i++) {
        gpuc_clf_test *test = &file->tests.items[i];
        if (!test->kernel) test->kernel = file->defaults.kernel;
        if (!test->kernel)
            return gpuc_clf_refuse_at(parser, test->line,
                                      "neither this [test] nor [config] has a kernel_name");
    }
    return true;
}

bool gpuc_clf_parse(gpuc_clf_file *file, gpuc_clf_form form)
{
    gpuc_clf_parser parser = GPUC_ZEROED;
    parser.file = file;
    parser.reader.why = &file->error;
    parser.next = file->text.data + (gpuc_starts_with(file->text.data, GPUC_CLF_BYTE_ORDER_MARK) ? 3 : 0);
    parser.end = file->text.data + file->text.size;
    parser.newline = strchr(parser.next, '\r') && !strchr(parser.next, '\n') ? '\r' : '\n';
    const char *zero = parser.next + strlen(parser.next);
    if (zero < parser.end)
        return gpuc_clf_refuse_at(&parser, gpuc_clf_line_of(&parser, zero),
                                  "this is not text, or not UTF-8: it holds a zero byte");
    if (!gpuc_clf_read(parser.next, NULL).size) return gpuc_clf_refuse_at(&parser, 1, "the file is empty");
    if (form == GPUC_CLF_EMBEDDED) {
        if (!gpuc_clf_find_block(&parser)) return false;
        if (!file->has_block) return true;
    }
    file->defaults.line = parser.line + 1;
    file->values = parser.free_space = GPUC_NEW(char, (size_t)(parser.end - parser.next) + 2);
    const bool parsed = gpuc_clf_parse_lines(&parser) && gpuc_clf_check_whole(&parser, form);
    free(parser.continuations.items);
    return parsed;
}

gpuc_clf_file *gpuc_clf_new(const char *path)
{
    static const gpuc_range one_item = {1, true, {1, 1, 1}, {1, 1, 1}, {0, 0, 0}};
    gpuc_clf_file *file = GPUC_NEW(gpuc_clf_file, 1);
    gpuc_text_put(&file->path, path);
    gpuc_text_put(&file->text, "");
    file->defaults.file = file;
    file->defaults.line = 1;
    file->defaults.range = one_item;
    return file;
}

void gpuc_clf_free(gpuc_clf_file *file)
{
    gpuc_text_free(&file->path);
    gpuc_text_free(&file->text);
    gpuc_text_free(&file->error);
    gpuc_text_free(&file->program);
    gpuc_text_free(&file->program_path);
    free(file->values);
    free(file->tests.items);
    free(file->arguments.items);
    free(file);
}

/* ==== src/clfile/run.c ==== */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The skips below belong to the whole file, so they point at its [config]. */
#define GPUC_CLF_CONFIG(file) (file)->path.data, (file)->defaults.line

static void gpuc_clf_need_match(const gpuc_clf_file *file, const char *pattern, const char *name)
{
    gpuc_text why = GPUC_ZEROED;
    const gpuc_regex_result result = pattern ? gpuc_os_regex_search(pattern, name, &why) : GPUC_REGEX_FOUND;
    if (result == GPUC_REGEX_ABSENT)
        gpuc_skip_at(GPUC_CLF_CONFIG(file), "\"%s\" does not match %s", name, pattern);
    if (result == GPUC_REGEX_MALFORMED) gpuc_fail_at(GPUC_CLF_CONFIG(file), "%s: %s", pattern, why.data);
    gpuc_text_free(&why);
}

static void gpuc_clf_need_words(const gpuc_clf_file *file, const char *needed, const char *prefix,
                                const char *present)
{
    gpuc_text word = GPUC_ZEROED;
    for (gpuc_clf_reader reader = gpuc_clf_read(needed ? needed : "", NULL); reader.size && !gpuc_stopped();
         gpuc_clf_advance(&reader)) {
        gpuc_text_truncate(&word, 0);
        gpuc_text_put(&word, gpuc_starts_with(reader.word, prefix) ? "" : prefix);
        gpuc_text_append(&word, reader.word, reader.size);
        if (!gpuc_has_word(present, word.data)) gpuc_skip_at(GPUC_CLF_CONFIG(file), "needs %s", word.data);
    }
    gpuc_text_free(&word);
}

static void gpuc_clf_check_gates(const gpuc_clf_file *file, const gpuc_device_info *device)
{
    gpuc_clf_need_match(file, file->platform_regex, device->platform);
    gpuc_clf_need_match(file, file->device_regex, device->name);
    gpuc_clf_need_words(file, file->platform_extensions, "", device->platform_extensions);
    gpuc_clf_need_words(file, file->device_extensions, "", device->extensions);
    if (*device->opencl_c_features)
        gpuc_clf_need_words(file, file->device_features, "__opencl_c_", device->opencl_c_features);
    if (file->needs_images) gpuc_needs_at(GPUC_CLF_CONFIG(file), GPUC_IMAGES);
}

/* The file's options, and the language version that piglit would choose. */
static void gpuc_clf_choose_options(const gpuc_clf_file *file, const gpuc_device_info *device,
                                    gpuc_text *options)
{
    gpuc_text_put(options, file->build_options ? file->build_options : "");
    /* With no compiler it is the build that skips, and says what to install. */
    if (file->source.language != GPUC_OPENCL_C || !device->opencl_c_version) return;
    uint64_t most = GPUC_MAX(file->version_min, 20);
    if (file->version_max) most = GPUC_MIN(most, file->version_max);
    const unsigned version = (unsigned)GPUC_MIN(most, device->opencl_c_version),
                   least = (unsigned)file->version_min;
    if (version < least)
        gpuc_skip_at(GPUC_CLF_CONFIG(file), "needs OpenCL C %u.%u, not %u.%u", least / 10, least % 10,
                     version / 10, version % 10);
    if (version > 10 && !strstr(options->data, "-cl-std"))
        gpuc_text_printf(options, "%s-cl-std=CL%u.%u", options->size ? " " : "", version / 10, version % 10);
}

static bool gpuc_clf_group_fits(const gpuc_range *range, const gpuc_device_info *device)
{
    uint64_t room = device->max_group_items;
    for (int axis = 0; axis < 3 && range->has_group; axis++) {
        const uint64_t size = (uint64_t)GPUC_MAX(range->group[axis], 1);
        if (size > device->max_group_size[axis] || size > room) return false;
        room /= size;
    }
    return true;
}

/* What a test gives for one parameter. */
typedef struct {
    const gpuc_clf_argument *in, *out;
    gpuc_buffer *buffer;
    size_t stride; /* how many of the buffer's elements make one of the argument's */
    char name[24];
} gpuc_clf_slot;

/* The test owns them. NULL if it has stopped. */
static char *gpuc_clf_values(const char *path, const gpuc_clf_argument *argument, size_t stride)
{
    if (gpuc_stopped()) return NULL;
    char *values = (char *)malloc(gpuc_clf_bytes(argument));
    if (!values) {
        gpuc_check_at(path, argument->line, true, false, "the host has memory for these values");
        return NULL;
    }
    gpuc_clf_convert(argument, stride, gpuc_seed() + argument->index, values);
    gpuc_defer(free, values);
    return values;
}

/* Its type is that of arg_out, if there is one; arg_in then gives only bytes. */
static void gpuc_clf_make_buffer(const char *path, gpuc_clf_slot *slot, const gpuc_clf_argument *shape)
{
    const gpuc_image_desc *image = &shape->image;
    const bool filled = slot->in && slot->in->data != GPUC_CLF_NULL;
    const int64_t count = (int64_t)shape->count, stored = (int64_t)shape->stored_lanes;
    slot->stride = shape->stored_lanes;
    if (shape->kind == GPUC_CLF_IMAGE) {
        slot->buffer = gpuc_image_at(path, shape->line, shape->lane, image->channels, image->channel_type,
                                     (int64_t)image->width, (int64_t)image->height);
    } else if (shape->lanes > 1 && !(filled && shape->lanes == 3)) {
        slot->stride = shape->lanes;
        slot->buffer = gpuc_matrix_at(path, shape->line, shape->lane, count, (int64_t)shape->lanes, stored,
                                      GPUC_LOOSE_PADDING);
    } else {
        slot->buffer = gpuc_buffer_at(path, shape->line, shape->lane, count * stored, GPUC_GUARDED);
    }
    snprintf(slot->name, sizeof slot->name, "argument %u", (unsigned)shape->index);
    gpuc_name_buffer(slot->buffer, slot->name);
    const char *values = filled ? gpuc_clf_values(path, slot->in, slot->in->stored_lanes) : NULL;
    if (values)
        gpuc_fill_array_at(path, slot->in->line, slot->buffer, slot->name, shape->lane, values,
                           count * stored);
}

static gpuc_arg gpuc_clf_make_argument(const char *path, gpuc_clf_slot *slot, const gpuc_parameter *parameter)
{
    const gpuc_clf_argument *in = slot->in;
    if (slot->out ||
        (in->data != GPUC_CLF_NULL && (in->kind == GPUC_CLF_BUFFER || in->kind == GPUC_CLF_IMAGE))) {
        gpuc_clf_make_buffer(path, slot, slot->out ? slot->out : in);
        return gpuc_arg_of(GPUC_ARG_BUFFER, gpuc_element_of(GPUC_TYPE_BYTES, sizeof(void *)), &slot->buffer);
    }
    if (in->kind == GPUC_CLF_SAMPLER)
        return gpuc_sampler(in->sampler.normalized, in->sampler.addressing, in->sampler.filtering);
    const size_t bytes = gpuc_clf_bytes(in);
    if (in->data != GPUC_CLF_NULL) return gpuc_bytes(gpuc_clf_values(path, in, in->stored_lanes), bytes);
    if (in->kind == GPUC_CLF_VALUE) return gpuc_local(bytes);
    /* piglit gives every local buffer 8 bytes, so files may count on that many. */
    return parameter && parameter->kind == GPUC_PARAMETER_LOCAL ? gpuc_local(GPUC_MAX(bytes, 8))
                                                                : gpuc_native_arg(NULL);
}

static void gpuc_clf_check_output(const char *path, const gpuc_clf_slot *slot, bool expect_fail)
{
    const gpuc_clf_argument *out = slot->out;
    char *want = gpuc_clf_values(path, out, slot->stride);
    if (!want) return;
    if (slot->stride != out->lanes) {
        /* The fourth lane of three is never compared. */
        const size_t size = out->lane.size;
        const char *got = (const char *)gpuc_read_at(path, out->line, slot->buffer, slot->name, out->lane);
        for (size_t element = 0; element < out->count && !gpuc_stopped(); element++)
            memcpy(want + (4 * element + 3) * size, got + (4 * element + 3) * size, size);
    }
    (expect_fail ? gpuc_expect_mismatch_at
                 : gpuc_expect_array_at)(path, out->line, slot->buffer, slot->name, out->lane, want,
                                         "arg_out", (int64_t)(out->count * slot->stride), out->tolerance);
}

static void gpuc_clf_launch(const gpuc_clf_test *test, gpuc_kernel *kernel, gpuc_clf_slot *slots,
                            gpuc_arg *arguments, size_t count)
{
    const char *path = test->file->path.data;
    const gpuc_kernel_info *info = gpuc_kernel_attributes(kernel);
    for (size_t i = 0; i < count; i++) {
        const gpuc_parameter *parameter =
            info->parameters && i < info->parameter_count ? &info->parameters[i] : NULL;
        if (!slots[i].in && !slots[i].out) {
            const char *name = parameter && parameter->name ? parameter->name : "unnamed";
            gpuc_fail_at(path, test->line, "no arg_in or arg_out gives parameter %zu (%s) of %s", i, name,
                         test->kernel);
            return;
        }
        arguments[i] = gpuc_clf_make_argument(path, &slots[i], parameter);
    }
    const int64_t *size = test->range.size, *group = test->range.group, *offset = test->range.offset;
    const uint32_t dimensions = test->range.dimensions;
    gpuc_range range =
        gpuc_range_of(dimensions, size[0], dimensions > 1 ? size[1] : 1, dimensions > 2 ? size[2] : 1);
    range = gpuc_range_with_offset(range, offset[0], offset[1], offset[2]);
    if (test->range.has_group) range = gpuc_range_with_group(range, group[0], group[1], group[2]);
    gpuc_launch_at(path, test->line, kernel, NULL, range, arguments, count);

    size_t outputs = 0;
    for (size_t i = 0; i < count; i++) {
        if (slots[i].out) gpuc_clf_check_output(path, &slots[i], test->expect_fail);
        outputs += slots[i].out != NULL;
    }
    if (!outputs && test->expect_fail)
        gpuc_fail_at(path, test->line, "expect_test_fail needs an arg_out to differ");
    if (!outputs) gpuc_note_at(path, test->line, "this test has no arg_out, so no output was checked");
}

static void gpuc_clf_run_kernel(const gpuc_clf_test *test, gpuc_kernel *kernel)
{
    const gpuc_clf_argument *given = test->file->arguments.items;
    const size_t end = test->first_argument + test->argument_count;
    size_t count = gpuc_kernel_attributes(kernel)->parameter_count;
    for (size_t i = test->first_argument; i < end; i++)
        count = GPUC_MAX(count, given[i].index + 1);
    gpuc_clf_slot *slots = GPUC_NEW(gpuc_clf_slot, count);
    gpuc_arg *arguments = GPUC_NEW(gpuc_arg, count);
    for (size_t i = test->first_argument; i < end; i++)
        *(given[i].output ? &slots[given[i].index].out : &slots[given[i].index].in) = &given[i];
    gpuc_clf_launch(test, kernel, slots, arguments, count);
    gpuc_defer(free, slots);
    free(arguments);
}

static void gpuc_clf_build_and_run(const gpuc_clf_test *test, const gpuc_device_info *device,
                                   const char *options)
{
    const gpuc_clf_file *file = test->file;
    const char *path = file->path.data;
    if (file->expect_build_fail)
        gpuc_expect_build_error_at(path, test->line, &file->source, options, "");
    else if (test == &file->defaults)
        gpuc_expect_build_at(path, test->line, &file->source, options);
    gpuc_kernel *kernel =
        test->kernel ? gpuc_kernel_at(path, test->line, &file->source, test->kernel, options) : NULL;
    if (test == &file->defaults || gpuc_stopped()) return;
    if (gpuc_clf_group_fits(&test->range, device))
        gpuc_clf_run_kernel(test, kernel);
    else
        gpuc_skip_at(path, test->line, GPUC_CLF_GROUP_TOO_LARGE);
}

void gpuc_clf_run(const void *data, void *self GPUC_MAYBE_UNUSED)
{
    const gpuc_clf_test *test = (const gpuc_clf_test *)data;
    const gpuc_device_info *device = gpuc_device();
    gpuc_text options = GPUC_ZEROED;
    gpuc_clf_check_gates(test->file, device);
    gpuc_clf_choose_options(test->file, device, &options);
    if (!gpuc_stopped()) gpuc_clf_build_and_run(test, device, options.data);
    gpuc_text_free(&options);
}

/* ==== src/clfile/words.c ==== */

#include <string.h>

enum { GPUC_CLF_SHOWN = 40 };

bool gpuc_clf_is_blank(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

gpuc_clf_reader gpuc_clf_read(const char *string, gpuc_text *why)
{
    gpuc_clf_reader reader = {string, 0, why};
    gpuc_clf_advance(&reader);
    return reader;
}

void gpuc_clf_advance(gpuc_clf_reader *reader)
{
    const char *at = reader->word + reader->size;
    while (gpuc_clf_is_blank(*at))
        at++;
    reader->word = at;
    while (*at && *at != '[' && *at != ']' && !gpuc_clf_is_blank(*at))
        at++;
    reader->size = at == reader->word && *at ? 1 : (size_t)(at - reader->word);
}

int gpuc_clf_find(const char *word, size_t size, const char *choices)
{
    for (int place = 0; choices; place++) {
        size_t same = 0;
        while (same < size && choices[same] > ' ' && gpuc_lower(word[same]) == choices[same])
            same++;
        if (same == size && choices[same] <= ' ') return place;
        choices = strchr(choices + same, ' ');
        if (choices) choices++;
    }
    return -1;
}

bool gpuc_clf_accept(gpuc_clf_reader *reader, const char *word)
{
    if (gpuc_clf_find(reader->word, reader->size, word) < 0) return false;
    gpuc_clf_advance(reader);
    return true;
}

bool gpuc_clf_refuse(gpuc_clf_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(reader->why, format, arguments);
    va_end(arguments);
    return false;
}

/* Spells out what is not ASCII, since a no-break space or a typeset minus looks right. */
static void gpuc_clf_quote(const gpuc_clf_reader *reader)
{
    gpuc_text_put(reader->why, "\"");
    for (size_t i = 0; i < reader->size && i < GPUC_CLF_SHOWN; i++) {
        const unsigned char byte = (unsigned char)reader->word[i];
        gpuc_text_printf(reader->why, byte < ' ' || byte > '~' ? "\\x%02x" : "%c", byte);
    }
    gpuc_text_put(reader->why, reader->size > GPUC_CLF_SHOWN ? "...\"" : "\"");
}

bool gpuc_clf_expected(gpuc_clf_reader *reader, const char *what)
{
    gpuc_clf_refuse(reader, "expected %s, %s", what, reader->size ? "not " : "but the line ends");
    if (reader->size) gpuc_clf_quote(reader);
    return false;
}

bool gpuc_clf_unknown(gpuc_clf_reader *reader, const char *what, const char *choices)
{
    gpuc_clf_reader nearest = gpuc_clf_read(choices, NULL);
    size_t least = SIZE_MAX;
    for (gpuc_clf_reader choice = nearest; choice.size; gpuc_clf_advance(&choice)) {
        const size_t distance = gpuc_edit_distance(reader->word, reader->size, choice.word);
        if (distance < least) nearest = choice;
        least = GPUC_MIN(least, distance);
    }
    gpuc_clf_refuse(reader, "unknown %s ", what);
    gpuc_clf_quote(reader);
    return gpuc_clf_refuse(reader, "; the nearest is %.*s", (int)nearest.size, nearest.word);
}

bool gpuc_clf_require(gpuc_clf_reader *reader, const char *word)
{
    return gpuc_clf_accept(reader, word) || gpuc_clf_expected(reader, word);
}

bool gpuc_clf_choose(gpuc_clf_reader *reader, const char *what, const char *choices, int *place)
{
    *place = gpuc_clf_find(reader->word, reader->size, choices);
    if (!reader->size) return gpuc_clf_refuse(reader, "the line ends before the %s", what);
    if (*place < 0) return gpuc_clf_unknown(reader, what, choices);
    gpuc_clf_advance(reader);
    return true;
}

bool gpuc_clf_boolean(gpuc_clf_reader *reader, bool *value)
{
    *value = gpuc_clf_accept(reader, "true 1");
    return *value || gpuc_clf_accept(reader, "false 0") || gpuc_clf_expected(reader, "true or false");
}

/* ==== src/compile/clang.c ==== */

/* ==== src/os/run.h ==== */
/* Running a tool, such as a compiler, to its end. No shell is involved, and any thread may do it. */
#ifndef GPUC_OS_RUN_H
#define GPUC_OS_RUN_H

/* Starts zeroed. Free both texts when done. */
typedef struct {
    int exit_code; /* minus the signal's number, if one ended it */
    gpuc_text output;
    gpuc_text errors;
} gpuc_tool_result;

/* Appends the path of a program on PATH. */
GPUC_INTERNAL bool gpuc_os_find_tool(const char *name, gpuc_text *path);
/* `command` ends with NULL; its first word is a path, or a name on PATH. False, with the reason in errno, if
 * the tool could not be started or followed to its end. */
GPUC_INTERNAL bool gpuc_os_run_tool(const char *const *command, const void *input, size_t input_size,
                                    gpuc_tool_result *result);

#endif

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Before 14, clang lacks OpenCL C 3.0. */
enum { GPUC_OLDEST_CLANG = 14, GPUC_NEWEST_CLANG = 40 };

static bool gpuc_find_versioned_tool(const char *name, int version, gpuc_text *path)
{
    char versioned[64];
    snprintf(versioned, sizeof versioned, "%s-%d", name, version);
    gpuc_text_truncate(path, 0);
    return gpuc_os_find_tool(version < GPUC_OLDEST_CLANG ? name : versioned, path);
}

gpuc_status gpuc_find_clang(const char *companion, gpuc_clang *clang, gpuc_log *log)
{
    gpuc_text path = GPUC_ZEROED, other = GPUC_ZEROED;
    for (int version = GPUC_NEWEST_CLANG; version >= GPUC_OLDEST_CLANG - 1; version--) {
        if (!gpuc_find_versioned_tool("clang", version, &path)) continue;
        if (companion && !gpuc_find_versioned_tool(companion, version, &other)) continue;
        clang->path = path.data;
        clang->companion = other.data;
        return GPUC_OK;
    }
    gpuc_text_free(&path);
    gpuc_text_free(&other);
    log->print(log, "install clang %d or later", GPUC_OLDEST_CLANG);
    if (companion) log->print(log, " and %s of the same version", companion);
    log->print(log, ", on PATH\n");
    return GPUC_ABSENT;
}

/* clang's driver may exit with 1 after the compiler proper has crashed. */
static bool gpuc_llvm_tool_crashed(const gpuc_tool_result *result)
{
    const char *errors = gpuc_text_string(&result->errors);
    return result->exit_code != 1 || strstr(errors, "PLEASE submit a bug report") ||
           strstr(errors, "error in backend") || strstr(errors, "command failed due to signal");
}

gpuc_status gpuc_run_llvm_tool(const char *const *command, const void *input, size_t size, gpuc_text *output,
                               gpuc_log *log)
{
    gpuc_tool_result result = GPUC_ZEROED;
    gpuc_status status = GPUC_BROKEN;
    if (!gpuc_os_run_tool(command, input, size, &result)) {
        log->print(log, "cannot run %s: %s\n", command[0], strerror(errno));
    } else if (result.exit_code == 0 && result.output.size > 0) {
        gpuc_text_append(output, result.output.data, result.output.size);
        status = GPUC_OK;
    } else {
        log->print(log, "%s", gpuc_text_string(&result.errors));
        if (gpuc_llvm_tool_crashed(&result))
            log->print(log, "%s made nothing, and ended with %s %d\n", command[0],
                       result.exit_code < 0 ? "signal" : "exit code",
                       GPUC_MAX(result.exit_code, -result.exit_code));
        else
            status = GPUC_REJECTED;
    }
    gpuc_text_free(&result.output);
    gpuc_text_free(&result.errors);
    return status;
}

/* For a source on standard input, #include "..." looks first in clang's working folder, so that must be the
 * source's. The user's -I folders still start at ours. */
static void gpuc_clang_work_in(const char *folder, gpuc_names *command)
{
    for (size_t i = 1; i < command->count; i++) {
        char **word = &command->items[i];
        const bool joined = gpuc_starts_with(*word, "-I") && (*word)[2];
        if (!joined && strcmp(word[-1], "-I") != 0) continue;
        gpuc_text absolute = GPUC_ZEROED;
        gpuc_text_put(&absolute, joined ? "-I" : "");
        if (gpuc_os_real_path(*word + absolute.size, &absolute)) {
            free(*word);
            *word = gpuc_copy_string(absolute.data);
        }
        gpuc_text_free(&absolute);
    }
    gpuc_split_options("-Xclang -working-directory -Xclang", command);
    gpuc_add_word(command, folder);
}

static gpuc_status gpuc_run_clang_once(const gpuc_clang *clang, const char *const *target,
                                       const gpuc_program_desc *desc, gpuc_text *output, gpuc_log *log)
{
    gpuc_names command = GPUC_ZEROED;
    gpuc_add_word(&command, clang->path);
    gpuc_split_options("-x cl -fno-crash-diagnostics -fno-color-diagnostics -o - -", &command);
    for (; *target; target++)
        gpuc_add_word(&command, *target);
    if (desc->folder) {
        gpuc_add_word(&command, "-I");
        gpuc_add_word(&command, desc->folder);
    }
    gpuc_status status = GPUC_REJECTED;
    if (gpuc_split_options(desc->options, &command)) {
        if (desc->folder) gpuc_clang_work_in(desc->folder, &command);
        *GPUC_PUSH(char *, command) = NULL;
        status = gpuc_run_llvm_tool((const char *const *)command.items, desc->code, desc->size, output, log);
    } else {
        log->print(log, "a double quote is left open in the options: %s\n", desc->options);
    }
    gpuc_names_free(&command);
    return status;
}

gpuc_program_desc gpuc_faultless_program(void)
{
    static const char source[] = "kernel void empty(void) {}\n";
    const gpuc_program_desc desc = {GPUC_OPENCL_C, source, sizeof source - 1, "", NULL};
    return desc;
}

gpuc_status gpuc_run_clang(const gpuc_clang *clang, const char *const *target, const gpuc_program_desc *desc,
                           gpuc_text *output, gpuc_log *log)
{
    gpuc_status status = gpuc_run_clang_once(clang, target, desc, output, log);
    if (status != GPUC_REJECTED) return status;

    /* A refusal says something of the source only if this clang takes a faultless one. */
    const gpuc_program_desc probe = gpuc_faultless_program();
    gpuc_text_log ignored = gpuc_new_text_log();
    if (gpuc_run_clang_once(clang, target, &probe, &ignored.text, &ignored.log) != GPUC_OK) {
        log->print(log, "%s cannot build for this device: install a later clang\n", clang->path);
        status = GPUC_ABSENT;
    }
    gpuc_text_free(&ignored.text);
    return status;
}

/* ==== src/compile/options.c ==== */

#include <string.h>

void gpuc_add_word(gpuc_names *words, const char *word)
{
    *GPUC_PUSH(char *, *words) = gpuc_copy_string(word);
}

bool gpuc_split_options(const char *options, gpuc_names *words)
{
    static const char spaces[] = " \t\r\n\f\v";
    gpuc_text word = GPUC_ZEROED;
    bool quoted = false;
    for (const char *at = options; *(at += strspn(at, spaces));) {
        for (; *at && (quoted || !strchr(spaces, *at)); at++) {
            if (*at == '"') {
                quoted = !quoted;
                continue;
            }
            if (at[0] == '\\' && at[1] == '"') at++;
            gpuc_text_append(&word, at, 1);
        }
        gpuc_add_word(words, gpuc_text_string(&word));
        gpuc_text_truncate(&word, 0);
    }
    gpuc_text_free(&word);
    return !quoted;
}

/* ==== src/compile/spirv.c ==== */

#include <stdlib.h>
#include <string.h>

/* Numbers from the SPIR-V specification. */
enum {
    GPUC_SPV_MAGIC = 0x07230203,
    GPUC_SPV_HEADER_WORDS = 5,
    GPUC_SPV_MAX_BOUND = 4194303,

    GPUC_SPV_NAME = 5,
    GPUC_SPV_STRING = 7,
    GPUC_SPV_MEMORY_MODEL = 14,
    GPUC_SPV_ENTRY_POINT = 15,
    GPUC_SPV_EXECUTION_MODE = 16,
    GPUC_SPV_TYPE_INT = 21,
    GPUC_SPV_TYPE_FLOAT = 22,
    GPUC_SPV_TYPE_VECTOR = 23,
    GPUC_SPV_TYPE_IMAGE = 25,
    GPUC_SPV_TYPE_SAMPLER = 26,
    GPUC_SPV_TYPE_ARRAY = 28,
    GPUC_SPV_TYPE_STRUCT = 30,
    GPUC_SPV_TYPE_POINTER = 32,
    GPUC_SPV_CONSTANT = 43,
    GPUC_SPV_FUNCTION = 54,
    GPUC_SPV_FUNCTION_PARAMETER = 55,
    GPUC_SPV_FUNCTION_END = 56,
    GPUC_SPV_VARIABLE = 59,
    GPUC_SPV_DECORATE = 71,
    GPUC_SPV_GROUP_DECORATE = 74,

    GPUC_SPV_MODEL_KERNEL = 6,
    GPUC_SPV_ADDRESSING_32 = 1,
    GPUC_SPV_MODE_LOCAL_SIZE = 17,
    GPUC_SPV_STORAGE_LOCAL = 4,
    GPUC_SPV_STORAGE_GLOBAL = 5,
    GPUC_SPV_STORAGE_FUNCTION = 7,
    GPUC_SPV_DECORATION_PACKED = 10,
    GPUC_SPV_DECORATION_BUILT_IN = 11,
    GPUC_SPV_DECORATION_CONSTANT = 22,
    GPUC_SPV_BUILT_IN_WORK_DIM = 30
};

/* What is known of one id. Each type is worked out where it is declared, from earlier ones. */
typedef struct {
    const char *name;
    const uint32_t *group; /* a function's required size */
    uint32_t first, count; /* a function's parameters, in the reader's list */
    uint32_t size, align;  /* a type's; 0 if unknown. A constant's value is its size */
    uint32_t passed_size;  /* of a parameter of this type */
    gpuc_parameter_kind kind;
    bool packed, constant, is_function;
} gpuc_spirv_id;

typedef struct {
    gpuc_spirv *module;
    gpuc_spirv_id *ids;
    uint32_t bound, pointer_size;
    gpuc_spirv_id *function; /* the one being read */
    GPUC_LIST(gpuc_parameter) parameters;
    GPUC_LIST(const char *) type_lists;
    const uint32_t *words; /* the instruction being read */
    uint32_t count;
    const char *fault;
} gpuc_spirv_reader;

/* These three give something harmless for a damaged instruction, and note the fault. */
static uint32_t gpuc_spirv_word(gpuc_spirv_reader *reader, uint32_t at)
{
    if (at < reader->count) return reader->words[at];
    reader->fault = "an instruction lacks an operand";
    return 0;
}

static gpuc_spirv_id *gpuc_spirv_operand(gpuc_spirv_reader *reader, uint32_t at)
{
    const uint32_t id = gpuc_spirv_word(reader, at);
    if (id < reader->bound) return &reader->ids[id];
    reader->fault = "an id is out of bounds";
    return reader->ids;
}

static const char *gpuc_spirv_string(gpuc_spirv_reader *reader, uint32_t at)
{
    if (at < reader->count && memchr(reader->words + at, 0, (size_t)(reader->count - at) * 4))
        return (const char *)(reader->words + at);
    reader->fault = "a string has no end";
    return "";
}

static void gpuc_spirv_set_type(gpuc_spirv_id *type, gpuc_parameter_kind kind, uint64_t size, uint32_t align)
{
    type->kind = kind;
    type->size = type->passed_size = size <= UINT32_MAX ? (uint32_t)size : 0;
    type->align = align;
}

/* Natural alignment is enough: compilers spell out any further padding as members. */
static void gpuc_spirv_read_struct(gpuc_spirv_reader *reader, gpuc_spirv_id *type)
{
    uint64_t size = 0;
    uint32_t widest = 1;
    bool known = true;
    for (uint32_t at = 2; at < reader->count; at++) {
        const gpuc_spirv_id *member = gpuc_spirv_operand(reader, at);
        const uint32_t align = type->packed ? 1 : GPUC_MAX(member->align, 1);
        known = known && member->size;
        size = (size + align - 1) / align * align + member->size;
        widest = GPUC_MAX(widest, align);
    }
    gpuc_spirv_set_type(type, GPUC_PARAMETER_BYTES, known ? (size + widest - 1) / widest * widest : 0,
                        widest);
}

static void gpuc_spirv_read_pointer(gpuc_spirv_reader *reader, gpuc_spirv_id *type)
{
    const uint32_t storage = gpuc_spirv_word(reader, 2);
    const gpuc_parameter_kind kind = storage == GPUC_SPV_STORAGE_LOCAL      ? GPUC_PARAMETER_LOCAL
                                     : storage == GPUC_SPV_STORAGE_FUNCTION ? GPUC_PARAMETER_BYTES
                                                                            : GPUC_PARAMETER_BUFFER;
    gpuc_spirv_set_type(type, kind, reader->pointer_size, reader->pointer_size);
    /* A kernel takes a struct as a pointer to its private copy. */
    type->passed_size = kind == GPUC_PARAMETER_BYTES ? gpuc_spirv_operand(reader, 3)->size : 0;
}

static void gpuc_spirv_read_type(gpuc_spirv_reader *reader, uint32_t opcode)
{
    gpuc_spirv_id *type = gpuc_spirv_operand(reader, 1);
    if (opcode == GPUC_SPV_TYPE_INT || opcode == GPUC_SPV_TYPE_FLOAT) {
        const uint32_t size = gpuc_spirv_word(reader, 2) / 8;
        gpuc_spirv_set_type(type, opcode == GPUC_SPV_TYPE_INT ? GPUC_PARAMETER_INTEGER : GPUC_PARAMETER_REAL,
                            size, size);
    } else if (opcode == GPUC_SPV_TYPE_VECTOR) {
        const uint32_t lanes = gpuc_spirv_word(reader, 3);
        const uint64_t size = (uint64_t)gpuc_spirv_operand(reader, 2)->size * (lanes == 3 ? 4 : lanes);
        gpuc_spirv_set_type(type, GPUC_PARAMETER_BYTES, size, (uint32_t)size);
    } else if (opcode == GPUC_SPV_TYPE_ARRAY) {
        const gpuc_spirv_id *element = gpuc_spirv_operand(reader, 2);
        gpuc_spirv_set_type(type, GPUC_PARAMETER_BYTES,
                            (uint64_t)element->size * gpuc_spirv_operand(reader, 3)->size, element->align);
    } else if (opcode == GPUC_SPV_TYPE_IMAGE || opcode == GPUC_SPV_TYPE_SAMPLER) {
        type->kind = opcode == GPUC_SPV_TYPE_IMAGE ? GPUC_PARAMETER_IMAGE : GPUC_PARAMETER_SAMPLER;
    } else if (opcode == GPUC_SPV_TYPE_STRUCT) {
        gpuc_spirv_read_struct(reader, type);
    } else if (opcode == GPUC_SPV_TYPE_POINTER) {
        gpuc_spirv_read_pointer(reader, type);
    }
}

static void gpuc_spirv_read_decoration(gpuc_spirv_reader *reader, uint32_t opcode)
{
    gpuc_spirv_id *id = gpuc_spirv_operand(reader, 1);
    if (opcode == GPUC_SPV_GROUP_DECORATE) {
        for (uint32_t at = 2; at < reader->count; at++) {
            if (id->packed) gpuc_spirv_operand(reader, at)->packed = true;
            if (id->constant) gpuc_spirv_operand(reader, at)->constant = true;
        }
        return;
    }
    const uint32_t decoration = gpuc_spirv_word(reader, 2);
    if (decoration == GPUC_SPV_DECORATION_PACKED) id->packed = true;
    if (decoration == GPUC_SPV_DECORATION_CONSTANT) id->constant = true;
    if (decoration == GPUC_SPV_DECORATION_BUILT_IN &&
        gpuc_spirv_word(reader, 3) == GPUC_SPV_BUILT_IN_WORK_DIM)
        reader->module->asks_dimensions = true;
}

static void gpuc_spirv_read_function(gpuc_spirv_reader *reader, uint32_t opcode)
{
    if ((opcode == GPUC_SPV_FUNCTION) != (reader->function == NULL)) {
        reader->fault = "a function's parts are out of order";
    } else if (opcode == GPUC_SPV_FUNCTION) {
        reader->function = gpuc_spirv_operand(reader, 2);
        reader->function->is_function = true;
        reader->function->first = (uint32_t)reader->parameters.count;
        reader->function->count = 0;
    } else if (opcode == GPUC_SPV_FUNCTION_END) {
        reader->function = NULL;
    } else {
        const gpuc_spirv_id *type = gpuc_spirv_operand(reader, 1);
        const gpuc_parameter parameter = {type->kind, type->passed_size, gpuc_spirv_operand(reader, 2)->name,
                                          NULL};
        *GPUC_PUSH(gpuc_parameter, reader->parameters) = parameter;
        reader->function->count++;
    }
}

static void gpuc_spirv_read_instruction(gpuc_spirv_reader *reader, uint32_t opcode)
{
    static const char type_list[] = "kernel_arg_type.";
    if (opcode == GPUC_SPV_NAME) {
        gpuc_spirv_operand(reader, 1)->name = gpuc_spirv_string(reader, 2);
    } else if (opcode == GPUC_SPV_STRING && gpuc_starts_with(gpuc_spirv_string(reader, 2), type_list)) {
        *GPUC_PUSH(const char *, reader->type_lists) = gpuc_spirv_string(reader, 2) + strlen(type_list);
    } else if (opcode == GPUC_SPV_MEMORY_MODEL) {
        reader->pointer_size = gpuc_spirv_word(reader, 1) == GPUC_SPV_ADDRESSING_32 ? 4 : 8;
    } else if (opcode == GPUC_SPV_ENTRY_POINT) {
        if (gpuc_spirv_word(reader, 1) != GPUC_SPV_MODEL_KERNEL)
            reader->fault = "it holds a shader, not kernels";
        gpuc_spirv_kernel *kernel = GPUC_PUSH(gpuc_spirv_kernel, reader->module->kernels);
        kernel->function = (uint32_t)(gpuc_spirv_operand(reader, 2) - reader->ids);
        kernel->name = gpuc_spirv_string(reader, 3);
    } else if (opcode == GPUC_SPV_EXECUTION_MODE && gpuc_spirv_word(reader, 2) == GPUC_SPV_MODE_LOCAL_SIZE) {
        if (gpuc_spirv_word(reader, 5)) gpuc_spirv_operand(reader, 1)->group = reader->words + 3;
    } else if (opcode == GPUC_SPV_DECORATE || opcode == GPUC_SPV_GROUP_DECORATE) {
        gpuc_spirv_read_decoration(reader, opcode);
    } else if (opcode >= GPUC_SPV_TYPE_INT && opcode <= GPUC_SPV_TYPE_POINTER) {
        gpuc_spirv_read_type(reader, opcode);
    } else if (opcode == GPUC_SPV_CONSTANT) {
        const bool fits = reader->count <= 4 || reader->words[4] == 0;
        gpuc_spirv_operand(reader, 2)->size = fits ? gpuc_spirv_word(reader, 3) : 0;
    } else if (opcode == GPUC_SPV_VARIABLE && gpuc_spirv_word(reader, 3) == GPUC_SPV_STORAGE_GLOBAL) {
        if (!gpuc_spirv_operand(reader, 2)->constant) reader->module->has_variables = true;
    } else if (opcode >= GPUC_SPV_FUNCTION && opcode <= GPUC_SPV_FUNCTION_END) {
        gpuc_spirv_read_function(reader, opcode);
    }
}

/* LLVM's translator can list a kernel's types in a string: "name.int*,real,". The lists come in the
 * kernels' order. */
static void gpuc_spirv_name_types(gpuc_spirv_kernel *kernel, const char *list)
{
    const size_t length = strlen(kernel->name);
    if (strncmp(list, kernel->name, length) != 0 || list[length] != '.') return;
    char *type = kernel->type_names = gpuc_copy_string(list + length + 1);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        char *comma = strchr(type, ',');
        if (!comma) return;
        *comma = '\0';
        kernel->parameters[i].type = type;
        type = comma + 1;
    }
}

static void gpuc_spirv_describe_kernels(gpuc_spirv_reader *reader)
{
    size_t parameters_in_all = 0;
    for (size_t i = 0; i < reader->module->kernels.count; i++) {
        gpuc_spirv_kernel *kernel = &reader->module->kernels.items[i];
        const gpuc_spirv_id *function = &reader->ids[kernel->function];
        parameters_in_all += function->count;
        if (!function->is_function) reader->fault = "a kernel has no code";
        /* Only entry points that share one function could make more of them than the module has bytes. */
        if (parameters_in_all > reader->module->size) reader->fault = "too many kernels share a function";
        if (reader->fault) return;
        kernel->parameter_count = function->count;
        kernel->parameters = GPUC_NEW(gpuc_parameter, function->count);
        for (uint32_t at = 0; at < function->count; at++)
            kernel->parameters[at] = reader->parameters.items[function->first + at];
        for (int axis = 0; function->group && axis < 3; axis++)
            kernel->required_group[axis] = function->group[axis];
        if (i < reader->type_lists.count) gpuc_spirv_name_types(kernel, reader->type_lists.items[i]);
    }
}

/* Returns how many words it has read. */
static size_t gpuc_spirv_read_body(gpuc_spirv_reader *reader)
{
    const size_t total = reader->module->size / 4;
    size_t at = GPUC_SPV_HEADER_WORDS;
    for (; at < total; at += reader->count) {
        reader->words = reader->module->words + at;
        reader->count = reader->words[0] >> 16;
        if (reader->count == 0 || reader->count > total - at)
            reader->fault = "an instruction has a wrong length";
        else
            gpuc_spirv_read_instruction(reader, reader->words[0] & 0xffff);
        if (reader->fault) return at;
    }
    if (reader->function || !reader->pointer_size) reader->fault = "it ends too soon";
    gpuc_spirv_describe_kernels(reader);
    return at;
}

gpuc_status gpuc_spirv_read(const void *bytes, size_t size, gpuc_spirv *module, gpuc_log *log)
{
    memset(module, 0, sizeof *module);
    module->words = (uint32_t *)(void *)gpuc_copy_bytes(bytes, size);
    module->size = size;
    gpuc_spirv_reader reader = GPUC_ZEROED;
    reader.module = module;
    size_t at = 0;
    if (size / 4 < GPUC_SPV_HEADER_WORDS || module->words[0] != GPUC_SPV_MAGIC) {
        reader.fault = "it does not start as SPIR-V in this machine's byte order does";
    } else if (size % 4 != 0) {
        reader.fault = "its size is not a multiple of four";
    } else if (module->words[3] > GPUC_SPV_MAX_BOUND) {
        reader.fault = "it has more ids than the limit of 4194303";
    } else {
        reader.bound = module->words[3];
        reader.ids = GPUC_NEW(gpuc_spirv_id, reader.bound);
        at = gpuc_spirv_read_body(&reader);
    }
    free(reader.ids);
    free(reader.parameters.items);
    free(reader.type_lists.items);
    if (!reader.fault) return GPUC_OK;
    log->print(log, "cannot read the SPIR-V module, at byte %zu: %s\n", at * 4, reader.fault);
    gpuc_spirv_free(module);
    return GPUC_REJECTED;
}

const gpuc_spirv_kernel *gpuc_spirv_find_kernel(const gpuc_spirv *module, const char *name, gpuc_log *log)
{
    for (size_t i = 0; i < module->kernels.count; i++)
        if (strcmp(module->kernels.items[i].name, name) == 0) return &module->kernels.items[i];
    log->print(log, "there is no kernel named %s; the program has%s", name,
               module->kernels.count ? "" : " none");
    for (size_t i = 0; i < module->kernels.count; i++)
        log->print(log, "%s %s", i ? "," : "", module->kernels.items[i].name);
    log->print(log, "\n");
    return NULL;
}

void gpuc_spirv_free(gpuc_spirv *module)
{
    for (size_t i = 0; i < module->kernels.count; i++) {
        free(module->kernels.items[i].parameters);
        free(module->kernels.items[i].type_names);
    }
    free(module->kernels.items);
    free(module->words);
    memset(module, 0, sizeof *module);
}

/* ==== src/device/block.c ==== */

#include <stdlib.h>
#include <string.h>

enum { GPUC_LARGEST_REUSED_BLOCK = 16 << 20, GPUC_MOST_SPARE_BLOCKS = 128 };

gpuc_block *gpuc_take_block(gpuc_context *context, gpuc_block_kind kind, size_t bytes)
{
    gpuc_session *session = context->session;
    const bool reusable = kind == GPUC_BLOCK_ROOMY && bytes <= GPUC_LARGEST_REUSED_BLOCK;
    const size_t capacity = reusable ? gpuc_power_of_two_above(bytes) : bytes;
    for (size_t i = context->spare_blocks.count; reusable && i-- > 0;) {
        gpuc_block *spare = context->spare_blocks.items[i];
        if (spare->capacity != capacity) continue;
        GPUC_REMOVE(gpuc_block *, context->spare_blocks, i, 1);
        return spare;
    }

    void *memory = NULL;
    const bool shared = kind == GPUC_BLOCK_SHARED;
    if (!gpuc_about_to(context, "allocate %zu bytes%s", capacity, shared ? " of shared memory" : ""))
        return NULL;
    const gpuc_status status =
        session->backend->allocate(context->handle, shared ? GPUC_MEMORY_SHARED : GPUC_MEMORY_DEVICE,
                                   capacity, &memory, &session->log.log);
    if (!(shared ? gpuc_may(session, status) : gpuc_must(session, status))) return NULL;
    gpuc_block *block = GPUC_NEW(gpuc_block, 1);
    block->context = context;
    block->memory = memory;
    block->capacity = capacity;
    block->shared = shared;
    block->reusable = reusable;
    return block;
}

static void gpuc_destroy_block(gpuc_block *block)
{
    gpuc_release(block->context, GPUC_HANDLE_VIEW, block->view);
    gpuc_release(block->context, block->shared ? GPUC_HANDLE_SHARED_MEMORY : GPUC_HANDLE_MEMORY,
                 block->memory);
    free(block);
}

void gpuc_return_block(gpuc_block *block)
{
    if (!block) return;
    if (block->reusable)
        *GPUC_PUSH(gpuc_block *, block->context->spare_blocks) = block;
    else
        gpuc_destroy_block(block);
}

void gpuc_trim_blocks(gpuc_context *context, size_t kept_bytes)
{
    size_t dropped = context->spare_blocks.count;
    for (size_t kept = 0; dropped && kept < GPUC_MOST_SPARE_BLOCKS; dropped--, kept++) {
        const size_t capacity = context->spare_blocks.items[dropped - 1]->capacity;
        if (capacity > kept_bytes) break;
        kept_bytes -= capacity;
    }
    for (size_t i = 0; i < dropped; i++)
        gpuc_destroy_block(context->spare_blocks.items[i]);
    GPUC_REMOVE(gpuc_block *, context->spare_blocks, 0, dropped);
}

gpuc_region gpuc_region_of(const gpuc_block *block, size_t offset, size_t bytes)
{
    const gpuc_region region = {block->memory, offset, bytes};
    return region;
}

static bool gpuc_is_address(const gpuc_block *block)
{
    return block->shared || !block->context->session->backend->create_view;
}

bool gpuc_can_view(const gpuc_block *block, size_t offset)
{
    return gpuc_is_address(block) || offset % GPUC_MAX(block->context->session->info.view_alignment, 1) == 0;
}

void *gpuc_new_view(gpuc_block *block, size_t offset, size_t bytes, void **owned)
{
    gpuc_session *session = block->context->session;
    if (gpuc_is_address(block) || bytes == block->capacity)
        return (void *)((uintptr_t)block->memory + offset);
    void *view = NULL;
    if (!gpuc_about_to(block->context, "view %zu bytes at %zu of %p", bytes, offset, block->memory) ||
        !gpuc_must(session,
                   session->backend->create_view(block->context->handle, gpuc_region_of(block, offset, bytes),
                                                 &view, &session->log.log)))
        return NULL;
    return *owned = view;
}

void *gpuc_main_view(gpuc_block *block, size_t offset, size_t bytes)
{
    if (block->view && block->viewed.offset == offset && block->viewed.bytes == bytes) return block->view;
    gpuc_release(block->context, GPUC_HANDLE_VIEW, block->view);
    block->view = NULL;
    block->viewed = gpuc_region_of(block, offset, bytes);
    return gpuc_new_view(block, offset, bytes, &block->view);
}

bool gpuc_copy_region(gpuc_context *context, gpuc_region to, gpuc_region from)
{
    gpuc_session *session = context->session;
    if (!gpuc_about_to(context, "copy %zu bytes from %p to %p", to.bytes, from.memory, to.memory))
        return false;
    return gpuc_must(session,
                     session->backend->copy(gpuc_transfer_queue(context), to, from, &session->log.log));
}

bool gpuc_fill_block(gpuc_block *block, size_t offset, size_t bytes, uint32_t pattern)
{
    gpuc_context *context = block->context;
    gpuc_session *session = context->session;
    if (block->shared || !session->backend->fill) return false;
    if (!gpuc_about_to(context, "fill %zu bytes at %zu of %p", bytes, offset, block->memory)) return false;
    const gpuc_status status = session->backend->fill(
        gpuc_transfer_queue(context), gpuc_region_of(block, offset, bytes), pattern, &session->log.log);
    if (status != GPUC_ABSENT) return gpuc_must(session, status);
    gpuc_clear_status(session);
    return false;
}

/* ==== src/device/calls.c ==== */
/* The way into the backend and back, and waiting. */

#include <stdio.h>

bool gpuc_may(gpuc_session *session, gpuc_status status)
{
    if (status == GPUC_OK) {
        gpuc_text_truncate(&session->log.text, 0);
        return true;
    }
    session->status = status == GPUC_ABSENT || status == GPUC_REJECTED ? status : GPUC_BROKEN;
    session->broken |= session->status == GPUC_BROKEN;
    if (session->trace) fprintf(stderr, "%s:   %s\n", session->id, gpuc_text_string(&session->log.text));
    return false;
}

bool gpuc_must(gpuc_session *session, gpuc_status status)
{
    return gpuc_may(session, status == GPUC_ABSENT ? GPUC_BROKEN : status);
}

void gpuc_clear_status(gpuc_session *session)
{
    session->status = GPUC_OK;
    gpuc_text_truncate(&session->log.text, 0);
}

bool gpuc_activate(gpuc_context *context)
{
    gpuc_session *session = context->session;
    if (session->broken || session->status != GPUC_OK) return false;
    if (session->active == context || !context->handle || !session->backend->activate) return true;
    session->active = context;
    return gpuc_must(session, session->backend->activate(context->handle, &session->log.log));
}

bool gpuc_about_to(gpuc_context *context, const char *format, ...)
{
    if (!gpuc_activate(context)) return false;
    if (!context->session->trace) return true;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", context->session->id);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return true;
}

void gpuc_release(gpuc_context *context, gpuc_handle_kind kind, void *handle)
{
    static const char *const kinds[] = {"device",        "context",        "queue", "memory",
                                        "shared memory", "staging memory", "view",  "image",
                                        "sampler",       "program",        "kernel"};
    gpuc_session *session = context->session;
    if (!handle || !gpuc_about_to(context, "release %s %p", kinds[kind], handle)) return;
    if (session->backend->release(context->handle, kind, handle, &session->log.log) != GPUC_OK)
        gpuc_must(session, GPUC_BROKEN);
}

void *gpuc_transfer_queue(gpuc_context *context)
{
    context->queue.busy = context->queue.transferring = true;
    return context->queue.handle;
}

bool gpuc_finish(gpuc_device_queue *queue)
{
    gpuc_context *context = queue->context;
    gpuc_session *session = context->session;
    if (!queue->busy) return !session->broken && session->status == GPUC_OK;
    if (!gpuc_about_to(context, "finish queue %p", queue->handle)) return false;
    /* Whatever the backend calls it, a wait that failed leaves commands in an unknown state. */
    if (session->backend->finish(queue->handle, &session->log.log) != GPUC_OK)
        return gpuc_must(session, GPUC_BROKEN);
    queue->busy = queue->transferring = false;
    if (queue == &context->queue) gpuc_parcels_arrived(context);
    return true;
}

static bool gpuc_finish_queues(gpuc_context *context, const gpuc_device_queue *except, bool even_if_idle)
{
    for (size_t i = 0; i <= context->more_queues.count; i++) {
        gpuc_device_queue *queue = i ? context->more_queues.items[i - 1] : &context->queue;
        queue->busy |= even_if_idle;
        if (queue != except && !gpuc_finish(queue)) return false;
    }
    return true;
}

bool gpuc_finish_others(gpuc_session *session, const gpuc_device_queue *except)
{
    for (size_t i = 0; i < session->contexts.count; i++)
        if (!gpuc_finish_queues(session->contexts.items[i], except, false)) return false;
    return !session->broken && session->status == GPUC_OK;
}

bool gpuc_finish_device(gpuc_session *session)
{
    for (size_t i = 0; i < session->contexts.count; i++) {
        gpuc_context *context = session->contexts.items[i];
        if (!gpuc_finish_queues(context, NULL, true)) return false;
        if (!session->backend->finish_context) continue;
        if (!gpuc_about_to(context, "finish context %p", context->handle)) return false;
        if (session->backend->finish_context(context->handle, &session->log.log) != GPUC_OK)
            return gpuc_must(session, GPUC_BROKEN);
    }
    return true;
}

/* ==== src/device/drivers.c ==== */

/* ==== src/device/drivers.h ==== */
/* The list of backends: the built-in ones, then those of gpuc_add_backend. Plug-ins come after them. */
#ifndef GPUC_DEVICE_DRIVERS_H
#define GPUC_DEVICE_DRIVERS_H

/* NULL past the end. */
GPUC_INTERNAL const gpuc_backend *gpuc_linked_backend(size_t index);
/* False, with the reason, for another version, a bad name or a required slot that is empty. */
GPUC_INTERNAL bool gpuc_check_backend(const gpuc_backend *backend, gpuc_text *why);
/* Loads and checks it. NULL on failure, with the reason. */
GPUC_INTERNAL const gpuc_backend *gpuc_load_plugin(const char *path, gpuc_text *why);

#endif

#include <string.h>

static GPUC_LIST(const gpuc_backend *) gpuc_added_backends;

void gpuc_add_backend(const gpuc_backend *backend)
{
    /* NULL would end the list; this is refused when it is checked. */
    static const gpuc_backend empty = GPUC_ZEROED;
    *GPUC_PUSH(const gpuc_backend *, gpuc_added_backends) = backend ? backend : &empty;
}

const gpuc_backend *gpuc_linked_backend(size_t index)
{
    size_t builtin = 0;
    while (gpuc_builtin_backend(builtin))
        builtin++;
    if (index < builtin) return gpuc_builtin_backend(index);
    return index - builtin < gpuc_added_backends.count ? gpuc_added_backends.items[index - builtin] : NULL;
}

// clang-format off
#define GPUC_REQUIRED_SLOTS(X) \
    X(open) X(describe) X(create_context) X(create_queue) X(finish) X(allocate) X(write) X(read) X(copy) \
    X(build) X(reset_program) X(create_kernel) X(launch) X(release) X(native) X(symbol) X(error_name)
// clang-format on

bool gpuc_check_backend(const gpuc_backend *backend, gpuc_text *why)
{
    if (backend->version != GPUC_BACKEND_VERSION) {
        gpuc_text_printf(why,
                         "it is for version %u of the backend interface, and this program has version %d",
                         (unsigned)backend->version, GPUC_BACKEND_VERSION);
        return false;
    }
    const char *name = backend->name;
    if (!name || !*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")]) {
        gpuc_text_put(why, "its name must be made of lower-case letters, digits, - and _");
        return false;
    }
    size_t missing = 0;
#define GPUC_CHECK_SLOT(slot) \
    if (!backend->slot) gpuc_text_printf(why, "%s " #slot, missing++ ? "," : "it lacks required slots:");
    GPUC_REQUIRED_SLOTS(GPUC_CHECK_SLOT)
    return missing == 0;
}

const gpuc_backend *gpuc_load_plugin(const char *path, gpuc_text *why)
{
    /* A bare name means the file here, if there is one: the system's search would pass it by. */
    gpuc_text real = GPUC_ZEROED;
    void *library = gpuc_os_library(gpuc_os_real_path(path, &real) ? real.data : path, why);
    gpuc_text_free(&real);
    if (!library) return NULL;
    const gpuc_function entry = gpuc_os_symbol(library, "gpuc_plugin_backend");
    const gpuc_backend *backend = entry ? ((const gpuc_backend *(*)(void))entry)() : NULL;
    if (!backend)
        gpuc_text_put(why, entry ? "its gpuc_plugin_backend returned NULL" : "it has no gpuc_plugin_backend");
    return backend && gpuc_check_backend(backend, why) ? backend : NULL;
}

/* ==== src/device/parcel.c ==== */

#include <stdlib.h>
#include <string.h>

enum { GPUC_SMALLEST_PARCEL = 16 << 10, GPUC_MOST_TRAVELLING_BYTES = 12 << 20 };

static gpuc_parcel *gpuc_new_parcel(gpuc_context *context, size_t capacity)
{
    gpuc_session *session = context->session;
    void *memory = NULL;
    if (!gpuc_about_to(context, "allocate %zu bytes of staging memory", capacity)) return NULL;
    const gpuc_status status = session->backend->allocate(context->handle, GPUC_MEMORY_STAGING, capacity,
                                                          &memory, &session->log.log);
    if (!gpuc_must(session, status == GPUC_ABSENT ? GPUC_OK : status)) return NULL;
    gpuc_parcel *parcel = GPUC_NEW(gpuc_parcel, 1);
    parcel->context = context;
    parcel->staging = status == GPUC_OK;
    parcel->data = parcel->staging ? (char *)memory : GPUC_NEW(char, capacity);
    parcel->capacity = capacity;
    return parcel;
}

gpuc_parcel *gpuc_take_parcel(gpuc_context *context, size_t bytes)
{
    if (context->travelling_bytes >= GPUC_MOST_TRAVELLING_BYTES && !gpuc_finish(&context->queue)) return NULL;
    const size_t capacity = gpuc_power_of_two_above(GPUC_MAX(bytes, (size_t)GPUC_SMALLEST_PARCEL));
    gpuc_parcel *parcel = NULL;
    for (size_t i = context->spare_parcels.count; !parcel && i-- > 0;) {
        if (context->spare_parcels.items[i]->capacity != capacity) continue;
        parcel = context->spare_parcels.items[i];
        GPUC_REMOVE(gpuc_parcel *, context->spare_parcels, i, 1);
    }
    if (!parcel) parcel = gpuc_new_parcel(context, capacity);
    if (parcel) {
        parcel->bytes = bytes;
        parcel->travelling = false;
    }
    return parcel;
}

void gpuc_return_parcel(gpuc_parcel *parcel)
{
    if (!parcel) return;
    gpuc_context *context = parcel->context;
    if (parcel->travelling && context->queue.busy) {
        *GPUC_PUSH(gpuc_parcel *, context->travelling_parcels) = parcel;
        context->travelling_bytes += parcel->capacity;
    } else {
        *GPUC_PUSH(gpuc_parcel *, context->spare_parcels) = parcel;
    }
}

void gpuc_parcels_arrived(gpuc_context *context)
{
    while (context->travelling_parcels.count)
        *GPUC_PUSH(gpuc_parcel *, context->spare_parcels) =
            context->travelling_parcels.items[--context->travelling_parcels.count];
    context->travelling_bytes = 0;
}

void gpuc_trim_parcels(gpuc_context *context, size_t kept_bytes)
{
    size_t kept = 0;
    for (size_t i = 0; i < context->spare_parcels.count; i++) {
        gpuc_parcel *parcel = context->spare_parcels.items[i];
        if (parcel->capacity <= kept_bytes) {
            kept_bytes -= parcel->capacity;
            context->spare_parcels.items[kept++] = parcel;
            continue;
        }
        if (parcel->staging)
            gpuc_release(context, GPUC_HANDLE_STAGING_MEMORY, parcel->data);
        else
            free(parcel->data);
        free(parcel);
    }
    context->spare_parcels.count = kept;
}

static bool gpuc_transfer(gpuc_parcel *parcel, gpuc_direction direction, gpuc_block *block, size_t offset)
{
    gpuc_context *context = block->context;
    gpuc_session *session = context->session;
    const bool writes = direction == GPUC_TO_REGION;
    if (block->shared) {
        if (!gpuc_finish_others(session, NULL)) return false;
        char *shared = (char *)block->memory + offset;
        memcpy(writes ? shared : parcel->data, writes ? parcel->data : shared, parcel->bytes);
        return true;
    }
    if (!gpuc_about_to(context, "%s %zu bytes at %zu of %p", writes ? "write" : "read", parcel->bytes, offset,
                       block->memory))
        return false;
    parcel->travelling = true;
    void *queue = gpuc_transfer_queue(context);
    const gpuc_region region = gpuc_region_of(block, offset, parcel->bytes);
    return gpuc_must(session, writes
                                  ? session->backend->write(queue, region, parcel->data, &session->log.log)
                                  : session->backend->read(queue, region, parcel->data, &session->log.log));
}

bool gpuc_send_parcel(gpuc_parcel *parcel, gpuc_block *to, size_t offset)
{
    const bool sent = gpuc_transfer(parcel, GPUC_TO_REGION, to, offset);
    gpuc_return_parcel(parcel);
    return sent;
}

gpuc_parcel *gpuc_order_parcel(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler)
{
    gpuc_parcel *parcel = gpuc_take_parcel(from->context, bytes);
    if (!parcel) return NULL;
    const size_t size = sizeof parcel->receipt;
    if (bytes >= 2 * size) {
        parcel->receipt = gpuc_mix(~from->context->session->transfer_number++);
        memcpy(parcel->data, &parcel->receipt, size);
        memcpy(parcel->data + bytes - size, &parcel->receipt, size);
    } else {
        const uint32_t fillers[] = {filler, filler, filler, filler};
        memcpy(parcel->data, fillers, sizeof fillers);
    }
    if (gpuc_transfer(parcel, GPUC_FROM_REGION, from, offset)) return parcel;
    gpuc_return_parcel(parcel);
    return NULL;
}

bool gpuc_receive_parcel(gpuc_parcel *parcel)
{
    gpuc_session *session = parcel->context->session;
    if (!gpuc_finish(&parcel->context->queue)) return false;
    const size_t size = sizeof parcel->receipt;
    if (parcel->bytes < 2 * size ||
        (memcmp(parcel->data, &parcel->receipt, size) != 0 &&
         memcmp(parcel->data + parcel->bytes - size, &parcel->receipt, size) != 0)) {
        parcel->travelling = false;
        return true;
    }
    gpuc_text_printf(&session->log.text,
                     "the driver reported a read of %zu bytes as done, but did not deliver them",
                     parcel->bytes);
    parcel->context->queue.busy = true;
    return gpuc_must(session, GPUC_BROKEN);
}

/* ==== src/device/program.c ==== */

#include <stdlib.h>
#include <string.h>

bool gpuc_same_code(const gpuc_code *a, const gpuc_code *b)
{
    return a->size == b->size && a->language == b->language && strcmp(a->name, b->name) == 0 &&
           strcmp(a->folder, b->folder) == 0 && memcmp(a->code, b->code, a->size) == 0;
}

static void gpuc_keep_code(gpuc_program *program, const gpuc_code *code, const char *options)
{
    gpuc_text *strings = &program->strings;
    gpuc_text_printf(strings, "%s%c%s%c%s%c", code->name, 0, code->folder, 0, options, 0);
    gpuc_text_append(strings, code->code, code->size);
    program->code = *code;
    program->code.name = strings->data;
    program->code.folder = program->code.name + strlen(code->name) + 1;
    program->options = program->code.folder + strlen(code->folder) + 1;
    program->code.code = program->options + strlen(options) + 1;
}

static gpuc_status gpuc_build(gpuc_program *program)
{
    gpuc_session *session = program->context->session;
    const gpuc_code *code = &program->code;
    gpuc_text text = GPUC_ZEROED;
    if (code->language == GPUC_OPENCL_C || code->language == GPUC_CUDA_CPP) {
        gpuc_text_put(&text, "#line 1 \"");
        for (const char *letter = code->name; *letter; letter++)
            gpuc_text_append(&text, strchr("\"\\\r\n", *letter) ? "_" : letter, 1);
        gpuc_text_put(&text, "\"\n");
    }
    gpuc_text_append(&text, code->code, code->size);
    const gpuc_program_desc desc = {code->language, text.data, text.size, program->options,
                                    *code->folder ? code->folder : NULL};
    void *handle = NULL;
    const gpuc_status status =
        session->backend->build(program->context->handle, &desc, &handle, &session->log.log);
    if (status == GPUC_OK) program->handle = handle;
    gpuc_text_free(&text);
    return status;
}

static gpuc_program *gpuc_new_program(gpuc_context *context, const gpuc_code *code, const char *options)
{
    gpuc_session *session = context->session;
    if (!gpuc_about_to(context, "build %s with \"%s\"", code->name, options)) return NULL;
    gpuc_program *program = GPUC_NEW(gpuc_program, 1);
    *GPUC_PUSH(gpuc_program *, context->programs) = program;
    program->context = context;
    program->test_number = session->test_number;
    gpuc_keep_code(program, code, options);
    program->status = gpuc_build(program);
    program->log = gpuc_copy_string(gpuc_text_string(&session->log.text));
    gpuc_may(session, program->status);
    if (session->broken) return NULL;
    gpuc_clear_status(session);
    return program;
}

static bool gpuc_reset_program(gpuc_program *program)
{
    gpuc_context *context = program->context;
    gpuc_session *session = context->session;
    if (program->test_number == session->test_number || !program->handle) return true;
    for (size_t i = 0; i < program->kernels.count; i++) {
        gpuc_built_kernel *kernel = program->kernels.items[i];
        if (kernel->has_preference && !gpuc_set_cache_preference(kernel, GPUC_PREFER_NONE)) return false;
    }
    if (!gpuc_about_to(context, "reset program %s", program->code.name)) return false;
    return gpuc_must(session, session->backend->reset_program(gpuc_transfer_queue(context), program->handle,
                                                              &session->log.log));
}

gpuc_program *gpuc_get_program(gpuc_context *context, const gpuc_code *code, const char *options)
{
    for (size_t i = context->programs.count; i-- > 0;) {
        gpuc_program *program = context->programs.items[i];
        if (strcmp(program->options, options) != 0 || !gpuc_same_code(&program->code, code)) continue;
        if (!gpuc_reset_program(program)) return NULL;
        program->test_number = context->session->test_number;
        GPUC_REMOVE(gpuc_program *, context->programs, i, 1);
        *GPUC_PUSH(gpuc_program *, context->programs) = program;
        return program;
    }
    return gpuc_new_program(context, code, options);
}

gpuc_program *gpuc_program_in_use(gpuc_context *context, const gpuc_code *code)
{
    for (size_t i = context->programs.count; i-- > 0;) {
        gpuc_program *program = context->programs.items[i];
        if (program->test_number != context->session->test_number) break;
        if (program->handle && gpuc_same_code(&program->code, code)) return program;
    }
    return NULL;
}

gpuc_built_kernel *gpuc_get_kernel(gpuc_program *program, const char *name)
{
    gpuc_session *session = program->context->session;
    for (size_t i = program->kernels.count; i-- > 0;)
        if (strcmp(program->kernels.items[i]->name, name) == 0) return program->kernels.items[i];
    gpuc_built_kernel made = GPUC_ZEROED;
    if (!gpuc_about_to(program->context, "create kernel %s", name) ||
        !gpuc_may(session, session->backend->create_kernel(program->handle, name, &made.handle, &made.info,
                                                           &session->log.log)))
        return NULL;
    gpuc_built_kernel *kernel = GPUC_NEW(gpuc_built_kernel, 1);
    *kernel = made;
    kernel->program = program;
    kernel->name = gpuc_copy_string(name);
    *GPUC_PUSH(gpuc_built_kernel *, program->kernels) = kernel;
    return kernel;
}

bool gpuc_set_cache_preference(gpuc_built_kernel *kernel, gpuc_cache_preference preference)
{
    gpuc_session *session = kernel->program->context->session;
    if (!gpuc_about_to(kernel->program->context, "set cache preference %d on %s", (int)preference,
                       kernel->name) ||
        !gpuc_may(session,
                  session->backend->set_cache_preference(kernel->handle, preference, &session->log.log)))
        return false;
    kernel->has_preference = preference != GPUC_PREFER_NONE;
    return true;
}

void gpuc_trim_programs(gpuc_context *context, size_t kept)
{
    const size_t count = context->programs.count;
    context->programs.count = 0;
    for (size_t i = 0; i < count; i++) {
        gpuc_program *program = context->programs.items[i];
        if (count - i <= kept && !program->given_out) {
            context->programs.items[context->programs.count++] = program;
            continue;
        }
        for (size_t k = 0; k < program->kernels.count; k++) {
            gpuc_release(context, GPUC_HANDLE_KERNEL, program->kernels.items[k]->handle);
            free(program->kernels.items[k]->name);
            free(program->kernels.items[k]);
        }
        gpuc_release(context, GPUC_HANDLE_PROGRAM, program->handle);
        gpuc_text_free(&program->strings);
        free(program->kernels.items);
        free(program->log);
        free(program);
    }
}

/* ==== src/device/session.c ==== */
/* The lives of a session, its contexts and their queues. */

#include <stdlib.h>

gpuc_device_info gpuc_blank_device_info(void)
{
    gpuc_device_info info = GPUC_ZEROED;
    info.id = info.backend = info.name = info.vendor = info.platform = info.driver_version =
        info.api_version = "";
    info.extensions = info.platform_extensions = info.opencl_c_features = "";
    return info;
}

const gpuc_device_info *gpuc_device_features(gpuc_session *session)
{
    gpuc_context *context = session->contexts.items[0];
    if (!session->features_known && gpuc_about_to(context, "describe features"))
        session->features_known = gpuc_must(
            session, session->backend->describe_features(context->handle, &session->info, &session->log.log));
    return &session->info;
}

static bool gpuc_start_queue(gpuc_context *context, gpuc_device_queue *queue)
{
    gpuc_session *session = context->session;
    void *handle = NULL;
    queue->context = context;
    if (!gpuc_about_to(context, "create queue") ||
        !gpuc_must(session, session->backend->create_queue(context->handle, &handle, &session->log.log)))
        return false;
    queue->handle = handle;
    return true;
}

gpuc_device_queue *gpuc_add_queue(gpuc_context *context)
{
    gpuc_device_queue started = GPUC_ZEROED;
    if (!gpuc_start_queue(context, &started)) return NULL;
    gpuc_device_queue *queue = GPUC_NEW(gpuc_device_queue, 1);
    *queue = started;
    *GPUC_PUSH(gpuc_device_queue *, context->more_queues) = queue;
    return queue;
}

gpuc_context *gpuc_add_context(gpuc_session *session)
{
    const bool primary = session->contexts.count == 0;
    gpuc_context *context = GPUC_NEW(gpuc_context, 1);
    context->session = session;
    if (!gpuc_about_to(context, "create context") ||
        !gpuc_may(session, session->backend->create_context(session->driver, session->device, primary,
                                                            &context->handle, &session->log.log))) {
        free(context);
        return NULL;
    }
    session->active = NULL;
    *GPUC_PUSH(gpuc_context *, session->contexts) = context;
    if (gpuc_start_queue(context, &context->queue)) return context;
    gpuc_must(session, GPUC_BROKEN); /* a context with no queue cannot even be waited for */
    return NULL;
}

static void gpuc_drop_more_queues(gpuc_context *context)
{
    while (context->more_queues.count) {
        gpuc_device_queue *queue = context->more_queues.items[--context->more_queues.count];
        gpuc_release(context, GPUC_HANDLE_QUEUE, queue->handle);
        free(queue);
    }
}

static void gpuc_drop_last_context(gpuc_session *session)
{
    gpuc_context *context = session->contexts.items[--session->contexts.count];
    gpuc_trim_programs(context, 0);
    gpuc_trim_blocks(context, 0);
    gpuc_trim_parcels(context, 0);
    gpuc_drop_more_queues(context);
    gpuc_release(context, GPUC_HANDLE_QUEUE, context->queue.handle);
    gpuc_release(context, GPUC_HANDLE_CONTEXT, context->handle);
    session->active = NULL;
    free(context->more_queues.items);
    free(context->spare_blocks.items);
    free(context->spare_parcels.items);
    free(context->travelling_parcels.items);
    free(context->programs.items);
    free(context);
}

void gpuc_session_end_test(gpuc_session *session)
{
    enum { GPUC_KEPT_PROGRAMS = 64, GPUC_KEPT_DEVICE_BYTES = 64 << 20, GPUC_KEPT_HOST_BYTES = 32 << 20 };
    session->test_number++;
    if (session->broken) return;
    while (session->contexts.count > 1)
        gpuc_drop_last_context(session);
    gpuc_context *context = session->contexts.items[0];
    gpuc_drop_more_queues(context);
    gpuc_trim_programs(context, GPUC_KEPT_PROGRAMS);
    gpuc_trim_blocks(context, GPUC_KEPT_DEVICE_BYTES);
    gpuc_trim_parcels(context, GPUC_KEPT_HOST_BYTES);
}

gpuc_session *gpuc_session_open(const gpuc_session_desc *desc, gpuc_text *why)
{
    gpuc_session *session = GPUC_NEW(gpuc_session, 1);
    session->backend = desc->backend;
    session->driver = desc->driver;
    session->device = desc->device;
    session->id = gpuc_copy_string(desc->id);
    session->trace = desc->trace;
    session->features_known = !desc->backend->describe_features;
    session->log = gpuc_new_text_log();
    session->info = gpuc_blank_device_info();
    if (gpuc_must(session,
                  desc->backend->describe(desc->driver, desc->device, &session->info, &session->log.log)) &&
        gpuc_add_context(session)) {
        session->info.id = session->id;
        session->info.backend = desc->backend->name;
        return session;
    }
    gpuc_session_close(session, why);
    return NULL;
}

bool gpuc_session_close(gpuc_session *session, gpuc_text *why)
{
    /* A broken driver may still touch what it was given, so that stays allocated, and known to leak checkers.
     */
    static GPUC_LIST(gpuc_session *) abandoned;
    const bool was_broken = session->broken;
    session->active = NULL;
    while (session->contexts.count && !was_broken)
        gpuc_drop_last_context(session);
    const bool closed = session->status == GPUC_OK;
    if (!closed) gpuc_text_put(why, gpuc_text_string(&session->log.text));
    if (was_broken) {
        *GPUC_PUSH(gpuc_session *, abandoned) = session;
        return closed;
    }
    gpuc_text_free(&session->log.text);
    free(session->contexts.items);
    free(session->id);
    free(session);
    return closed;
}

/* ==== src/os/file.c ==== */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool gpuc_os_read_file(const char *path, size_t limit, gpuc_text *contents)
{
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    char block[16384];
    size_t total = 0, got;
    do {
        got = fread(block, 1, sizeof block, file);
        gpuc_text_append(contents, block, got);
        total += got;
    } while (got == sizeof block && total <= limit);
    const int error = ferror(file) ? errno : total > limit ? EFBIG : 0;
    fclose(file);
    errno = error;
    return error == 0;
}

void gpuc_names_free(gpuc_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    memset(names, 0, sizeof *names);
}

static bool gpuc_is_separator(char letter)
{
    return letter == '/' || GPUC_OS_PICK(false, letter == '\\');
}

bool gpuc_path_is_absolute(const char *path)
{
    return gpuc_is_separator(path[0]) || GPUC_OS_PICK(false, path[0] && path[1] == ':');
}

const char *gpuc_path_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !gpuc_is_separator(name[-1]))
        name--;
    return name;
}

/* ==== src/os/float_mode.c ==== */

/* fenv.h lives in libm, which a bare `cc test.c` does not link, and it cannot undo flush-to-zero. */
#if defined(__x86_64__) || defined(__i386__)
gpuc_float_mode gpuc_os_standard_float_mode(void)
{
    const gpuc_float_mode standard = {0x1f80, 0x037f};
    gpuc_float_mode old;
    uint32_t mxcsr;
    __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(mxcsr), "=m"(old.x87_control) : : "memory");
    old.vector_control = mxcsr;
    gpuc_os_restore_float_mode(standard);
    return old;
}

void gpuc_os_restore_float_mode(gpuc_float_mode mode)
{
    const uint32_t mxcsr = (uint32_t)mode.vector_control;
    __asm__ volatile("ldmxcsr %0\n\tfnclex\n\tfldcw %1" : : "m"(mxcsr), "m"(mode.x87_control) : "memory");
}
#elif defined(__aarch64__)
gpuc_float_mode gpuc_os_standard_float_mode(void)
{
    const gpuc_float_mode standard = {0, 0};
    gpuc_float_mode old = standard;
    __asm__ volatile("mrs %0, fpcr" : "=r"(old.vector_control) : : "memory");
    gpuc_os_restore_float_mode(standard);
    return old;
}

void gpuc_os_restore_float_mode(gpuc_float_mode mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode.vector_control) : "memory");
}
#else
#error "gpucheck cannot set this processor's floating-point mode, which its verdicts depend on"
#endif

/* ==== src/os/posix/alias.c ==== */

#ifndef _WIN32

/* ==== src/os/posix/posix.h ==== */
/* POSIX calls that strict C hides. A feature macro cannot bring them back once the user has included a
 * libc header, so they are declared again here. */
#ifndef GPUC_OS_POSIX_H
#define GPUC_OS_POSIX_H

#include <stdlib.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#ifndef __cplusplus
extern int setenv(const char *, const char *, int);
extern int unsetenv(const char *);
extern char *realpath(const char *, char *);
#endif

#ifdef CLOCK_MONOTONIC
#define GPUC_CLOCK_MONOTONIC CLOCK_MONOTONIC
#else
#define GPUC_CLOCK_MONOTONIC 1
extern int clock_gettime(int, struct timespec *);
#endif

#endif

#include <fcntl.h>
#include <stdio.h>

#ifndef __cplusplus
extern int fileno(FILE *);
#endif

static bool gpuc_os_alias_descriptor(int descriptor, gpuc_alias *alias)
{
    if (descriptor < 0) return false;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    alias->handle = descriptor;
    snprintf(alias->path, sizeof alias->path, "/proc/self/fd/%d", descriptor);
    return true;
}

bool gpuc_os_alias_folder(const char *folder, gpuc_alias *alias)
{
    return gpuc_os_alias_descriptor(open(folder, O_RDONLY), alias);
}

bool gpuc_os_alias_new_file(gpuc_alias *alias)
{
    FILE *file = tmpfile();
    if (!file) return false;
    const bool made = gpuc_os_alias_descriptor(dup(fileno(file)), alias);
    fclose(file);
    return made;
}

void gpuc_os_close_alias(const gpuc_alias *alias)
{
    close((int)alias->handle);
}
#endif

/* ==== src/os/posix/file.c ==== */

#ifndef _WIN32

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

gpuc_path_kind gpuc_os_path_kind(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) return GPUC_PATH_MISSING;
    if (S_ISDIR(status.st_mode)) return GPUC_PATH_FOLDER;
    return S_ISREG(status.st_mode) ? GPUC_PATH_FILE : GPUC_PATH_OTHER;
}

static int gpuc_by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool gpuc_os_list_folder(const char *path, gpuc_names *names)
{
    DIR *folder = opendir(path);
    if (!folder) return false;
    const size_t first = names->count;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            *GPUC_PUSH(char *, *names) = gpuc_copy_string(entry->d_name);
    closedir(folder);
    if (names->count > first) qsort(names->items + first, names->count - first, sizeof(char *), gpuc_by_name);
    return true;
}

bool gpuc_os_real_path(const char *path, gpuc_text *real)
{
    char *resolved = realpath(path, NULL);
    if (!resolved) return false;
    gpuc_text_put(real, resolved);
    free(resolved);
    return true;
}

bool gpuc_os_program_path(gpuc_text *path)
{
    return gpuc_os_real_path("/proc/self/exe", path);
}
#endif

/* ==== src/os/posix/process.c ==== */

/* ==== src/os/process.h ==== */
/* Running this program again as a child, and both ends of the conversation with it. */
#ifndef GPUC_OS_PROCESS_H
#define GPUC_OS_PROCESS_H

typedef struct gpuc_child gpuc_child;

/* The child gets the arguments, folder and environment that this process began with, and no input. It and all
 * that it starts end when this process does, however that happens. NULL on failure, with the reason. */
GPUC_INTERNAL gpuc_child *gpuc_os_start_child(gpuc_text *why);
/* Up to 4 KiB never block. A child that does not listen shows by ending, or by its silence. */
GPUC_INTERNAL void gpuc_os_tell_child(gpuc_child *child, const void *bytes, size_t size);
/* Adds some of what the child sent or printed: one stream, in order. False if nothing is waiting. */
GPUC_INTERNAL bool gpuc_os_hear_child(gpuc_child *child, gpuc_text *heard);
/* Returns early when one of them has something to say, or on an interruption. */
GPUC_INTERNAL void gpuc_os_await_children(gpuc_child *const *children, size_t count, int milliseconds);

typedef enum { GPUC_CHILD_ALIVE, GPUC_CHILD_SUCCEEDED, GPUC_CHILD_FAILED } gpuc_child_state;

/* Never waits. Ask no more once it has ended: `how` then reads "exited with code 3" or "crashed with ...". */
GPUC_INTERNAL gpuc_child_state gpuc_os_child_state(gpuc_child *child, gpuc_text *how);
/* With all that it started. */
GPUC_INTERNAL void gpuc_os_kill_child(gpuc_child *child);
GPUC_INTERNAL void gpuc_os_free_child(gpuc_child *child);

/* In the child. */

GPUC_INTERNAL bool gpuc_os_has_parent(void);
/* Waits for exactly that many bytes. */
GPUC_INTERNAL bool gpuc_os_hear_parent(void *bytes, size_t size);
/* Up to this many bytes arrive in one piece, whatever other threads print. */
#define GPUC_OS_WHOLE_MESSAGE 4096
GPUC_INTERNAL bool gpuc_os_tell_parent(const void *bytes, size_t size);
/* Flushes standard output and error, and points them at the parent again. */
GPUC_INTERNAL void gpuc_os_reclaim_output(void);

/* In any process. */

GPUC_INTERNAL uint64_t gpuc_os_process_id(void);
/* How many this process may use. */
GPUC_INTERNAL uint32_t gpuc_os_processors(void);
GPUC_INTERNAL bool gpuc_os_has_sanitizer(void);

#endif

#ifndef _WIN32

/* ==== src/os/posix/descriptors.h ==== */
/* What the POSIX parts share about file descriptors. */
#ifndef GPUC_OS_POSIX_DESCRIPTORS_H
#define GPUC_OS_POSIX_DESCRIPTORS_H

/* Waits for room if it must, but not for long after an interruption. */
GPUC_INTERNAL bool gpuc_write_fully(int descriptor, const void *bytes, size_t size);

#endif

/* ==== src/os/posix/signal_calls.h ==== */
/* The part of <signal.h> that strict C hides, as Linux lays it out. */
#ifndef GPUC_OS_POSIX_SIGNAL_CALLS_H
#define GPUC_OS_POSIX_SIGNAL_CALLS_H

#include <signal.h>
#include <spawn.h> /* for sigset_t */

#ifdef SA_NOCLDSTOP
typedef struct sigaction gpuc_signal_action;
#define GPUC_SIGNAL_HANDLER(action) (action).sa_handler
#define GPUC_SA_SIGINFO SA_SIGINFO
#define GPUC_SIG_SETMASK SIG_SETMASK
#else
typedef struct {
    void (*handler)(int);
    sigset_t sa_mask;
    int sa_flags;
    void (*restorer)(void);
} gpuc_signal_action;
#define GPUC_SIGNAL_HANDLER(action) (action).handler
#define GPUC_SA_SIGINFO 4
#define GPUC_SIG_SETMASK 2
extern int sigaction(int, const gpuc_signal_action *, gpuc_signal_action *);
extern int sigprocmask(int, const sigset_t *, sigset_t *);
extern int kill(pid_t, int);
#endif

/* Safe in a signal handler, and between fork and exec. */
GPUC_INTERNAL void gpuc_set_signal(int number, void (*handler)(int));

#endif

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#ifndef __cplusplus
extern char **environ;
#endif
#ifndef CPU_COUNT
extern int sched_getaffinity(pid_t, size_t, void *);
#define GPUC_PROCESSOR_SET void
#else
#define GPUC_PROCESSOR_SET cpu_set_t
#endif
/* Linux's numbers, which strict C hides. */
enum { GPUC_F_SETOWN = 8, GPUC_F_SETSIG = 10, GPUC_F_DUPFD_CLOEXEC = 1030, GPUC_O_ASYNC = 020000 };

/* Nothing is written to the lifeline: its closing kills the child's process group. */
enum { GPUC_PIPE_COMMANDS, GPUC_PIPE_REPORTS, GPUC_PIPE_LIFELINE, GPUC_PIPE_COUNT };
#define GPUC_CHILD_VARIABLE "GPUCHECK_WORKER_PIPES"

struct gpuc_child {
    pid_t id;
    int pipes[GPUC_PIPE_COUNT];
    bool hung_up, reaped;
};

/* How this process began. The lists end with NULL; the environment's first place is for the child's mark. */
static struct {
    gpuc_names arguments, environment;
    gpuc_text folder;
    bool has_parent;
    int pipes[GPUC_PIPE_COUNT];
} gpuc_origin;

/* Runs before main and the user's constructors, which may change all this or start programs of their own. */
__attribute__((__constructor__(101))) static void gpuc_note_origin(void)
{
    char *mark = getenv(GPUC_CHILD_VARIABLE);
    if (mark) {
        gpuc_origin.has_parent = true;
        for (int i = 0; i < GPUC_PIPE_COUNT; i++) {
            gpuc_origin.pipes[i] = (int)strtol(mark, &mark, 10);
            if (gpuc_origin.pipes[i] <= 2 || fcntl(gpuc_origin.pipes[i], F_SETFD, FD_CLOEXEC) != 0)
                gpuc_origin.has_parent = false;
        }
        unsetenv(GPUC_CHILD_VARIABLE);
        if (gpuc_origin.has_parent) return;
    }
    gpuc_text words = GPUC_ZEROED;
    if (gpuc_os_read_file("/proc/self/cmdline", SIZE_MAX, &words))
        for (size_t at = 0; at < words.size; at += strlen(words.data + at) + 1)
            *GPUC_PUSH(char *, gpuc_origin.arguments) = gpuc_copy_string(words.data + at);
    gpuc_text_free(&words);
    *GPUC_PUSH(char *, gpuc_origin.arguments) = NULL;
    *GPUC_PUSH(char *, gpuc_origin.environment) = NULL;
    for (char **entry = environ; entry && *entry; entry++)
        *GPUC_PUSH(char *, gpuc_origin.environment) = gpuc_copy_string(*entry);
    *GPUC_PUSH(char *, gpuc_origin.environment) = NULL;
    gpuc_os_real_path(".", &gpuc_origin.folder);
}

/* Both ends are moved clear of the low numbers, which tests and shells use freely. */
static bool gpuc_open_pipe(int *reader, int *writer)
{
    int ends[2];
    if (pipe(ends) != 0) return false;
    *reader = fcntl(ends[0], GPUC_F_DUPFD_CLOEXEC, 32);
    *writer = fcntl(ends[1], GPUC_F_DUPFD_CLOEXEC, 32);
    close(ends[0]);
    close(ends[1]);
    return *reader >= 0 && *writer >= 0;
}

static void gpuc_close_pipes(const int *pipes)
{
    for (int i = 0; i < GPUC_PIPE_COUNT; i++)
        if (pipes[i] >= 0) close(pipes[i]);
}

/* Between fork and exec, so it may not allocate. */
static void gpuc_become_child(const char *program, const int *pipes, pid_t parent)
{
    static const char excuse[] = "gpucheck: cannot run this program again in its first working folder\n";
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
    fcntl(pipes[GPUC_PIPE_LIFELINE], GPUC_F_SETOWN, -getpid());
    fcntl(pipes[GPUC_PIPE_LIFELINE], GPUC_F_SETSIG, SIGKILL);
    fcntl(pipes[GPUC_PIPE_LIFELINE], F_SETFL, GPUC_O_ASYNC);
    for (int number = 1; number < 32; number++)
        gpuc_set_signal(number, SIG_DFL);
    for (int i = 0; i < GPUC_PIPE_COUNT; i++)
        fcntl(pipes[i], F_SETFD, 0);
    dup2(pipes[GPUC_PIPE_REPORTS], 1);
    dup2(pipes[GPUC_PIPE_REPORTS], 2);
    close(0);
    if (open("/dev/null", O_RDONLY) == 0 && getppid() == parent &&
        (!gpuc_origin.folder.data || chdir(gpuc_origin.folder.data) == 0))
        execve(program, gpuc_origin.arguments.items, gpuc_origin.environment.items);
    gpuc_write_fully(2, excuse, sizeof excuse - 1);
    _exit(127);
}

gpuc_child *gpuc_os_start_child(gpuc_text *why)
{
    gpuc_child ours = {-1, {-1, -1, -1}, false, false};
    int theirs[GPUC_PIPE_COUNT] = {-1, -1, -1};
    char mark[96];
    gpuc_text program = GPUC_ZEROED;
    /* The real path keeps the process's name; the link still works once a rebuild has replaced the file. */
    if (!gpuc_os_program_path(&program)) gpuc_text_put(&program, "/proc/self/exe");
    if (gpuc_open_pipe(&theirs[GPUC_PIPE_COMMANDS], &ours.pipes[GPUC_PIPE_COMMANDS]) &&
        gpuc_open_pipe(&ours.pipes[GPUC_PIPE_REPORTS], &theirs[GPUC_PIPE_REPORTS]) &&
        gpuc_open_pipe(&theirs[GPUC_PIPE_LIFELINE], &ours.pipes[GPUC_PIPE_LIFELINE])) {
        const pid_t parent = getpid();
        snprintf(mark, sizeof mark, GPUC_CHILD_VARIABLE "=%d %d %d", theirs[0], theirs[1], theirs[2]);
        gpuc_origin.environment.items[0] = mark;
        ours.id = fork();
        if (ours.id == 0) gpuc_become_child(program.data, theirs, parent);
        gpuc_origin.environment.items[0] = NULL;
    }
    if (ours.id < 0) gpuc_text_put(why, strerror(errno));
    gpuc_text_free(&program);
    gpuc_close_pipes(theirs);
    if (ours.id < 0) {
        gpuc_close_pipes(ours.pipes);
        return NULL;
    }
    fcntl(ours.pipes[GPUC_PIPE_REPORTS], F_SETFL, O_NONBLOCK);
    gpuc_child *child = GPUC_NEW(gpuc_child, 1);
    *child = ours;
    return child;
}

void gpuc_os_tell_child(gpuc_child *child, const void *bytes, size_t size)
{
    gpuc_write_fully(child->pipes[GPUC_PIPE_COMMANDS], bytes, size);
}

bool gpuc_os_hear_child(gpuc_child *child, gpuc_text *heard)
{
    static char bytes[1 << 16];
    const ssize_t size = read(child->pipes[GPUC_PIPE_REPORTS], bytes, sizeof bytes);
    if (size == 0) child->hung_up = true;
    if (size > 0) gpuc_text_append(heard, bytes, (size_t)size);
    return size > 0;
}

void gpuc_os_await_children(gpuc_child *const *children, size_t count, int milliseconds)
{
    struct pollfd *pipes = GPUC_NEW(struct pollfd, count);
    for (size_t i = 0; i < count; i++) {
        /* A process closes its files a moment before it can be reaped. */
        if (children[i]->hung_up) milliseconds = GPUC_MIN(milliseconds, 1);
        pipes[i].fd = children[i]->hung_up ? -1 : children[i]->pipes[GPUC_PIPE_REPORTS];
        pipes[i].events = POLLIN;
    }
    poll(pipes, (nfds_t)count, milliseconds);
    free(pipes);
}

static void gpuc_describe_signal(int number, gpuc_text *how)
{
    static const struct {
        int number;
        const char *name;
    } known[] = {{SIGSEGV, "SIGSEGV (a bad address)"},
                 {SIGBUS, "SIGBUS (a bad address)"},
                 {SIGABRT, "SIGABRT (an abort or a failed assert)"},
                 {SIGFPE, "SIGFPE (an arithmetic fault, such as a division by zero)"},
                 {SIGILL, "SIGILL (an illegal instruction)"},
                 {SIGKILL, "SIGKILL (killed, perhaps for want of memory)"},
                 {SIGXCPU, "SIGXCPU (the limit on processor time)"},
                 {SIGXFSZ, "SIGXFSZ (the limit on file size)"},
                 {SIGTRAP, "SIGTRAP"},
                 {SIGPIPE, "SIGPIPE"},
                 {SIGALRM, "SIGALRM"},
                 {SIGQUIT, "SIGQUIT"},
                 {SIGTERM, "SIGTERM"},
                 {SIGINT, "SIGINT"}};
    for (size_t i = 0; i < GPUC_COUNT_OF(known); i++)
        if (known[i].number == number) {
            gpuc_text_printf(how, "crashed with %s", known[i].name);
            return;
        }
    gpuc_text_printf(how, "crashed with signal %d", number);
}

gpuc_child_state gpuc_os_child_state(gpuc_child *child, gpuc_text *how)
{
    int status = 0;
    const pid_t found = waitpid(child->id, &status, WNOHANG);
    if (found == 0) return GPUC_CHILD_ALIVE;
    child->reaped = true;
    kill(-child->id, SIGKILL);
    if (found < 0)
        gpuc_text_put(how, "ended, and another thread took its status");
    else if (WIFSIGNALED(status))
        gpuc_describe_signal(WTERMSIG(status), how);
    else
        gpuc_text_printf(how, "exited with code %d", WEXITSTATUS(status));
    return found > 0 && status == 0 ? GPUC_CHILD_SUCCEEDED : GPUC_CHILD_FAILED;
}

void gpuc_os_kill_child(gpuc_child *child)
{
    if (child->reaped) return;
    kill(child->id, SIGKILL); /* it may not have made its group yet, or may have left it */
    kill(-child->id, SIGKILL);
}

void gpuc_os_free_child(gpuc_child *child)
{
    gpuc_os_kill_child(child);
    gpuc_close_pipes(child->pipes);
    free(child);
}

bool gpuc_os_has_parent(void)
{
    return gpuc_origin.has_parent;
}

bool gpuc_os_hear_parent(void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = read(gpuc_origin.pipes[GPUC_PIPE_COMMANDS], (char *)bytes + done, size - done);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool gpuc_os_tell_parent(const void *bytes, size_t size)
{
    return gpuc_write_fully(gpuc_origin.pipes[GPUC_PIPE_REPORTS], bytes, size);
}

void gpuc_os_reclaim_output(void)
{
    fflush(stdout);
    fflush(stderr);
    dup2(gpuc_origin.pipes[GPUC_PIPE_REPORTS], 1);
    dup2(gpuc_origin.pipes[GPUC_PIPE_REPORTS], 2);
}

uint64_t gpuc_os_process_id(void)
{
    return (uint64_t)getpid();
}

uint32_t gpuc_os_processors(void)
{
    unsigned long allowed[128] = {0};
    uint32_t count = 0;
    if (sched_getaffinity(0, sizeof allowed, (GPUC_PROCESSOR_SET *)(void *)allowed) == 0)
        for (size_t i = 0; i < GPUC_COUNT_OF(allowed); i++)
            count += (uint32_t)__builtin_popcountl(allowed[i]);
    return GPUC_MAX(count, 1);
}

bool gpuc_os_has_sanitizer(void)
{
    gpuc_text why = GPUC_ZEROED;
    void *program = gpuc_os_library(NULL, &why);
    gpuc_text_free(&why);
    return program && gpuc_os_symbol(program, "__sanitizer_set_report_path");
}
#endif

/* ==== src/os/posix/regex.c ==== */

#ifndef _WIN32

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define GPUC_REGEX_LIMIT 256ul

/* glibc copies what is repeated, so nested repeats take time and memory by their product; and it can
 * overflow the stack on a back-reference, which POSIX's extended syntax lacks anyway. */
static bool gpuc_regex_is_tame(const char *pattern)
{
    unsigned long copies = 1;
    for (const char *at = pattern; *at && copies <= GPUC_REGEX_LIMIT; at++) {
        if (*at == '\\' && at[1] >= '1' && at[1] <= '9') return false;
        if (at > pattern && strchr("*+?", *at) && strchr(")}*+?", at[-1])) copies *= 4;
        if (*at != '{') continue;
        char *end;
        const unsigned long least = strtoul(at + 1, &end, 10);
        const unsigned long most = *end == ',' ? strtoul(end + 1, NULL, 10) : 0;
        copies *= GPUC_MIN(GPUC_MAX(least, most), GPUC_REGEX_LIMIT) + 1;
    }
    return copies <= GPUC_REGEX_LIMIT && strlen(pattern) <= GPUC_REGEX_LIMIT;
}

gpuc_regex_result gpuc_os_regex_search(const char *pattern, const char *subject, gpuc_text *why)
{
    if (!gpuc_regex_is_tame(pattern)) {
        gpuc_text_printf(why, "it has a back-reference, or more than %lu bytes or repeats", GPUC_REGEX_LIMIT);
        return GPUC_REGEX_MALFORMED;
    }
    regex_t compiled;
    int status = regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (status == 0) {
        status = regexec(&compiled, subject, 0, NULL, 0);
        regfree(&compiled);
    }
    if (status == 0) return GPUC_REGEX_FOUND;
    if (status == REG_NOMATCH) return GPUC_REGEX_ABSENT;
    char reason[128];
    regerror(status, NULL, reason, sizeof reason);
    gpuc_text_put(why, reason);
    return GPUC_REGEX_MALFORMED;
}
#endif

/* ==== src/os/posix/run.c ==== */

#ifndef _WIN32

#include <errno.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#ifndef __cplusplus
extern char **environ;
#endif

enum { GPUC_TOOL_STREAMS = 3 };

bool gpuc_os_find_tool(const char *name, gpuc_text *path)
{
    const size_t start = path->size;
    for (const char *folder = getenv("PATH"); folder && *(folder += strspn(folder, ":"));) {
        const size_t length = strcspn(folder, ":");
        gpuc_text_printf(path, "%.*s/%s", (int)length, folder, name);
        const char *file = path->data + start;
        if (access(file, X_OK) == 0 && gpuc_os_path_kind(file) == GPUC_PATH_FILE) return true;
        gpuc_text_truncate(path, start);
        folder += length;
    }
    return false;
}

/* The streams are sockets: unlike a pipe, one can be written after the tool has gone without a SIGPIPE.
 * Returns an errno value. */
static int gpuc_start_tool(const char *const *command, struct pollfd *ours, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    int theirs[GPUC_TOOL_STREAMS], made = 0;
    while (made < GPUC_TOOL_STREAMS && !error) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
            error = errno;
            break;
        }
        ours[made].fd = ends[0];
        theirs[made] = ends[1];
        error = posix_spawn_file_actions_adddup2(&actions, ends[1], made++);
    }
    if (!error) error = posix_spawnp(child, command[0], &actions, NULL, (char **)(uintptr_t)command, environ);
    while (made > 0)
        close(theirs[--made]);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void gpuc_close_tool_stream(struct pollfd *stream)
{
    if (stream->fd >= 0) close(stream->fd);
    stream->fd = -1;
}

/* Feeds and drains at once, so that neither side can block the other. Returns an errno value. */
static int gpuc_talk_to_tool(struct pollfd *streams, const char *input, size_t left, gpuc_tool_result *result)
{
    while (streams[1].fd >= 0 || streams[2].fd >= 0) {
        if (left == 0) gpuc_close_tool_stream(&streams[0]);
        if (poll(streams, GPUC_TOOL_STREAMS, -1) < 0) {
            if (errno == EINTR) continue;
            return errno;
        }
        if (streams[0].revents) {
            const ssize_t sent = send(streams[0].fd, input, left, MSG_NOSIGNAL | MSG_DONTWAIT);
            if (sent >= 0) {
                input += sent;
                left -= (size_t)sent;
            } else if (errno != EINTR && errno != EAGAIN) {
                left = 0; /* It has stopped reading, and its exit code will say why. */
            }
        }
        for (int i = 1; i < GPUC_TOOL_STREAMS; i++) {
            if (!streams[i].revents) continue;
            char block[16384];
            const ssize_t got = read(streams[i].fd, block, sizeof block);
            if (got < 0 && errno != EINTR) return errno;
            if (got == 0) gpuc_close_tool_stream(&streams[i]);
            if (got > 0) gpuc_text_append(i == 1 ? &result->output : &result->errors, block, (size_t)got);
        }
    }
    return 0;
}

bool gpuc_os_run_tool(const char *const *command, const void *input, size_t input_size,
                      gpuc_tool_result *result)
{
    struct pollfd streams[GPUC_TOOL_STREAMS] = {{-1, POLLOUT, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}};
    pid_t child = 0;
    int error = gpuc_start_tool(command, streams, &child);
    const bool started = error == 0;
    if (started) error = gpuc_talk_to_tool(streams, (const char *)input, input_size, result);
    for (int i = 0; i < GPUC_TOOL_STREAMS; i++)
        gpuc_close_tool_stream(&streams[i]);
    int status = 0;
    while (started && waitpid(child, &status, 0) < 0) {
        if (errno == EINTR) continue;
        error = errno;
        break;
    }
    result->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    errno = error;
    return error == 0;
}
#endif

/* ==== src/os/posix/signals.c ==== */

/* ==== src/os/signals.h ==== */
/* Interruptions, and crashes that a driver would hide. */
#ifndef GPUC_OS_SIGNALS_H
#define GPUC_OS_SIGNALS_H

/* While on, a first Ctrl-C or request to end is only noted, a failed write is only an error, and children
 * can be waited for. Turning it off puts back what was there. */
GPUC_INTERNAL void gpuc_os_supervise(bool on);
/* The exit code that suits the interruption, or 0 if there was none. */
GPUC_INTERNAL int gpuc_os_interruption(void);

/* Call it once on the tests' thread, before a driver loads: the code in the process now is the host's. */
GPUC_INTERNAL void gpuc_os_note_host_code(void);
/* Makes the host's faults fatal again, if a driver has put in handlers that swallow them. Cheap. */
GPUC_INTERNAL void gpuc_os_expose_faults(void);

#endif

#ifndef _WIN32

#include <pthread.h>
#include <string.h>

void gpuc_set_signal(int number, void (*handler)(int))
{
    gpuc_signal_action action;
    memset(&action, 0, sizeof action);
    GPUC_SIGNAL_HANDLER(action) = handler;
    sigaction(number, &action, NULL);
}

static volatile sig_atomic_t gpuc_interrupting_signal;

static void gpuc_note_interruption(int number)
{
    gpuc_interrupting_signal = number;
    if (number == SIGINT) gpuc_set_signal(number, SIG_DFL);
}

void gpuc_os_supervise(bool on)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGCHLD};
    static gpuc_signal_action before[GPUC_COUNT_OF(numbers)];
    static sigset_t blocked_before, none;
    static bool is_on;
    if (on == is_on) return;
    is_on = on;
    for (size_t i = 0; i < GPUC_COUNT_OF(numbers); i++) {
        const int number = numbers[i];
        sigaction(number, on ? NULL : &before[i], on ? &before[i] : NULL);
        if (!on || (number == SIGHUP && GPUC_SIGNAL_HANDLER(before[i]) == SIG_IGN)) continue; /* nohup */
        if (number == SIGCHLD)
            gpuc_set_signal(number, SIG_DFL);
        else
            gpuc_set_signal(number,
                            number == SIGPIPE || number == SIGXFSZ ? SIG_IGN : gpuc_note_interruption);
    }
    /* Children inherit the empty mask. */
    sigprocmask(GPUC_SIG_SETMASK, on ? &none : &blocked_before, on ? &blocked_before : NULL);
}

int gpuc_os_interruption(void)
{
    return gpuc_interrupting_signal ? 128 + gpuc_interrupting_signal : 0;
}

/* PoCL 3.1 and 7.1 step over any division by zero, so that kernels may do it, and the LLVM inside them
 * swallows signals that do not come again by themselves. A division is the host's if its code was
 * there before the driver, or if the test's thread made it outside gpucheck's calls: inside them, PoCL's
 * "basic" device runs kernels on that thread. */

typedef struct {
    uintptr_t first, end;
} gpuc_code_range;

/* How siginfo_t begins. */
typedef struct {
    int number, error, cause;
    void *address;
} gpuc_fault;

typedef void (*gpuc_fault_handler)(int number, gpuc_fault *fault, void *context);

static GPUC_LIST(gpuc_code_range) gpuc_host_code;
static pthread_t gpuc_test_thread;
static const int gpuc_fault_signals[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL};
static gpuc_fault_handler gpuc_driver_handlers[GPUC_COUNT_OF(gpuc_fault_signals)];

void gpuc_os_note_host_code(void)
{
    gpuc_text maps = GPUC_ZEROED;
    gpuc_test_thread = pthread_self();
    if (gpuc_os_read_file("/proc/self/maps", SIZE_MAX, &maps))
        for (char *line = maps.data; line && line[1]; line = strchr(line, '\n')) {
            gpuc_code_range range;
            range.first = (uintptr_t)strtoull(line, &line, 16);
            range.end = (uintptr_t)strtoull(line + 1, &line, 16);
            if (line[3] == 'x') *GPUC_PUSH(gpuc_code_range, gpuc_host_code) = range;
        }
    gpuc_text_free(&maps);
}

static bool gpuc_is_host_code(uintptr_t address)
{
    for (size_t i = 0; i < gpuc_host_code.count; i++)
        if (address >= gpuc_host_code.items[i].first && address < gpuc_host_code.items[i].end) return true;
    return pthread_equal(pthread_self(), gpuc_test_thread) && !gpuc_os_is_locked();
}

static void gpuc_screen_fault(int number, gpuc_fault *fault, void *context)
{
    const bool was_sent = fault->cause <= 0;
    if (was_sent || (number == SIGFPE && gpuc_is_host_code((uintptr_t)fault->address))) {
        gpuc_set_signal(number, SIG_DFL);
        raise(number);
        return;
    }
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_fault_signals); i++)
        if (gpuc_fault_signals[i] == number) gpuc_driver_handlers[i](number, fault, context);
}

void gpuc_os_expose_faults(void)
{
    static const int fatal[] = {SIGQUIT, SIGXCPU, SIGXFSZ, SIGTRAP, SIGSYS, SIGABRT};
    static bool looked;
    gpuc_signal_action action;
    /* LLVM takes all of them at once, so one tells of the rest. */
    if (looked && sigaction(SIGQUIT, NULL, &action) == 0 && GPUC_SIGNAL_HANDLER(action) == SIG_DFL) return;
    looked = true;
    for (size_t i = 0; i < GPUC_COUNT_OF(fatal); i++)
        gpuc_set_signal(fatal[i], SIG_DFL);
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_fault_signals); i++) {
        /* Only once: a later handler may hand back to ours, and the two would go round for ever. */
        if (gpuc_driver_handlers[i] || sigaction(gpuc_fault_signals[i], NULL, &action) != 0) continue;
        if (GPUC_SIGNAL_HANDLER(action) == SIG_DFL || GPUC_SIGNAL_HANDLER(action) == SIG_IGN) continue;
        gpuc_driver_handlers[i] = (gpuc_fault_handler)(gpuc_function)GPUC_SIGNAL_HANDLER(action);
        GPUC_SIGNAL_HANDLER(action) = (void (*)(int))(gpuc_function)gpuc_screen_fault;
        action.sa_flags |= GPUC_SA_SIGINFO;
        sigaction(gpuc_fault_signals[i], &action, NULL);
    }
}
#endif

/* ==== src/os/posix/system.c ==== */

#ifndef _WIN32

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

void *gpuc_os_library(const char *name, gpuc_text *why)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) gpuc_text_put(why, dlerror());
    return library;
}

gpuc_function gpuc_os_symbol(void *library, const char *name)
{
    /* ISO C has no cast from an object pointer to a function pointer. */
    void *address = dlsym(library, name);
    gpuc_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

const char *gpuc_os_library_file(gpuc_function function)
{
    /* Strict C hides dladdr and its Dl_info, which is four pointers with the file first. */
    int (*locate)(gpuc_function, const char **) =
        (int (*)(gpuc_function, const char **))gpuc_os_symbol(dlopen(NULL, RTLD_NOW), "dladdr");
    const char *info[4] = GPUC_ZEROED;
    return locate && locate(function, info) ? info[0] : NULL;
}

void gpuc_os_set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

int64_t gpuc_os_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(GPUC_CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static pthread_mutex_t gpuc_os_mutex = PTHREAD_MUTEX_INITIALIZER;

void gpuc_os_lock(void)
{
    pthread_mutex_lock(&gpuc_os_mutex);
}

void gpuc_os_unlock(void)
{
    pthread_mutex_unlock(&gpuc_os_mutex);
}

bool gpuc_os_is_locked(void)
{
    return pthread_mutex_trylock(&gpuc_os_mutex) != 0 || pthread_mutex_unlock(&gpuc_os_mutex) != 0;
}
#endif

/* ==== src/os/posix/terminal.c ==== */

/* ==== src/os/terminal.h ==== */
/* The standard streams. */
#ifndef GPUC_OS_TERMINAL_H
#define GPUC_OS_TERMINAL_H

/* Plugs any that is closed, so that no file opened later takes its place. */
GPUC_INTERNAL void gpuc_os_secure_streams(void);
/* The width of standard output, or 0 if it is not a terminal that understands escape codes. */
GPUC_INTERNAL size_t gpuc_os_terminal_columns(void);
/* Writes all of it to standard output, after what stdio holds. A failure leaves its reason in errno. */
GPUC_INTERNAL bool gpuc_os_print(const gpuc_text *text);
/* Appends a word so that the user's shell reads it back unchanged. */
GPUC_INTERNAL void gpuc_os_quote(gpuc_text *line, const char *word);

#endif

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

bool gpuc_write_fully(int descriptor, const void *bytes, size_t size)
{
    struct pollfd room = {descriptor, POLLOUT, 0};
    for (size_t done = 0; done < size;) {
        const bool hurried = gpuc_os_interruption() != 0;
        if (hurried && poll(&room, 1, 1000) == 0) {
            errno = EINTR;
            return false;
        }
        const ssize_t written =
            write(descriptor, (const char *)bytes + done, hurried ? GPUC_MIN(size - done, 512) : size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&room, 1, 1000);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void gpuc_os_secure_streams(void)
{
    for (int descriptor = 0; descriptor <= 2; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return;
}

size_t gpuc_os_terminal_columns(void)
{
    const char *kind = getenv("TERM");
    struct winsize size;
    if (ioctl(1, TIOCGWINSZ, &size) != 0 || (kind && strcmp(kind, "dumb") == 0)) return 0;
    return size.ws_col ? size.ws_col : 80;
}

bool gpuc_os_print(const gpuc_text *text)
{
    fflush(stdout);
    return gpuc_write_fully(1, text->data, text->size);
}

void gpuc_os_quote(gpuc_text *line, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && word[strspn(word, plain)] == '\0') {
        gpuc_text_put(line, word);
        return;
    }
    gpuc_text_put(line, "'");
    for (const char *at = word; *at; at++)
        if (*at == '\'')
            gpuc_text_put(line, "'\\''");
        else if ((unsigned char)*at < ' ' || *at == 0x7f)
            gpuc_text_printf(line, "'$'\\%03o''", (unsigned)*at);
        else
            gpuc_text_append(line, at, 1);
    gpuc_text_put(line, "'");
}
#endif

/* ==== src/report/console.c ==== */

/* ==== src/report/console.h ==== */
/* The report that people read. */
#ifndef GPUC_REPORT_CONSOLE_H
#define GPUC_REPORT_CONSOLE_H


/* ==== src/report/results.h ==== */
/* What a run found: all that reporters know. */
#ifndef GPUC_REPORT_RESULTS_H
#define GPUC_REPORT_RESULTS_H

/* A later one outranks an earlier. */
typedef enum {
    GPUC_VERDICT_NOT_RUN, /* not yet, or the run was cut short */
    GPUC_VERDICT_PASSED,
    GPUC_VERDICT_SKIPPED,
    GPUC_VERDICT_FAILED,
    GPUC_VERDICT_CRASHED, /* or it ended its process */
    GPUC_VERDICT_TIMED_OUT,
    GPUC_VERDICT_COUNT
} gpuc_test_verdict;

typedef struct {
    size_t of[GPUC_VERDICT_COUNT];
} gpuc_verdict_counts;

enum { GPUC_EXIT_PASSED = 0, GPUC_EXIT_FAILED = 1, GPUC_EXIT_REFUSED = 2, GPUC_EXIT_NOTHING_RAN = 77 };

/* A driver that was tried. */
typedef struct {
    const char *backend;
    size_t backend_index;
    char *name;         /* from list_drivers, or NULL */
    gpuc_status status; /* GPUC_ABSENT if it has no device */
    gpuc_text log;      /* why it is absent or broken */
} gpuc_run_driver;

typedef struct {
    gpuc_device_info info; /* without what describe_features adds */
    size_t driver;         /* in the run's list */
    uint32_t index;        /* within that driver */
    bool selected;
    gpuc_verdict_counts counts;
} gpuc_run_device;

typedef struct {
    const char *name; /* "suite.name" */
    size_t suite_length;
    const char *file;
    int line;
    bool host_only;
    size_t case_index;
    const char *operand; /* the one file that a replay needs, or NULL for all that were given */
} gpuc_run_test;

typedef struct {
    gpuc_test_verdict verdict; /* what it argues for; GPUC_VERDICT_NOT_RUN for a note */
    char *text;                /* any bytes; later lines may be indented; no last newline */
} gpuc_result_message;

/* One test on one device, once. */
typedef struct {
    const gpuc_run_test *test;
    gpuc_run_device *device; /* NULL for a host test, and for a test skipped for want of any device */
    gpuc_test_verdict verdict;
    bool finished;
    uint32_t repetition; /* from 0 */
    uint64_t seed;       /* the --seed that replays it */
    int64_t nanoseconds;
    GPUC_LIST(gpuc_result_message) messages;
    size_t messages_left_out;
    gpuc_text
        output; /* standard output and error, any bytes. A pass's is dropped once it has been reported */
} gpuc_test_result;

typedef struct gpuc_run gpuc_run;

/* Put it first in a struct of your own. Any function may be NULL. */
typedef struct gpuc_reporter gpuc_reporter;
struct gpuc_reporter {
    /* The devices are known, and the results are laid out. */
    void (*begin)(gpuc_reporter *self, const gpuc_run *run);
    /* Each finished result, in the order of the run's list whatever the order of finishing. */
    void (*result)(gpuc_reporter *self, const gpuc_run *run, const gpuc_test_result *result);
    /* Whenever the runner is about to wait: the time to flush. */
    void (*progress)(gpuc_reporter *self, const gpuc_run *run);
    /* False, with the reason, if the report could not be written. */
    bool (*end)(gpuc_reporter *self, const gpuc_run *run, gpuc_text *why);
};

struct gpuc_run {
    const char *program;
    gpuc_text replay_flags, replay_operands; /* quoted, each after a space */
    gpuc_text variables;                     /* those obeyed, likewise */
    uint64_t seed;
    uint32_t repetitions;
    GPUC_LIST(gpuc_run_driver) drivers;
    GPUC_LIST(gpuc_run_device) devices;
    GPUC_LIST(gpuc_run_test) tests;      /* the selected ones */
    GPUC_LIST(gpuc_test_result) results; /* by repetition, then test, then device */
    GPUC_LIST(char *) errors;            /* what fails the run and belongs to no test */
    GPUC_LIST(gpuc_reporter *) reporters;
    gpuc_verdict_counts counts, host_counts; /* of finished results */
    size_t finished, reported;
    int64_t started, nanoseconds;
    bool empty_shard, lacks_device, refused;
    int interruption; /* its exit code, or 0 */
};

/* Failed, crashed and timed out together. */
GPUC_INTERNAL size_t gpuc_count_failures(const gpuc_verdict_counts *counts);
/* Copies the text, and raises the result's verdict to `verdict`. */
GPUC_INTERNAL void gpuc_result_add(gpuc_test_result *result, gpuc_test_verdict verdict, const char *text);
/* Forgets an attempt that does not count. */
GPUC_INTERNAL void gpuc_result_reset(gpuc_test_result *result);
/* Appends the command that runs it again. */
GPUC_INTERNAL void gpuc_result_replay(const gpuc_run *run, const gpuc_test_result *result, gpuc_text *line);

GPUC_INTERNAL void gpuc_run_error(gpuc_run *run, const char *format, ...) GPUC_PRINTF(2, 3);
GPUC_INTERNAL void gpuc_run_begin(gpuc_run *run);
/* With nothing against it, the result is a pass. */
GPUC_INTERNAL void gpuc_run_finish_result(gpuc_run *run, gpuc_test_result *result);
GPUC_INTERNAL void gpuc_run_progress(gpuc_run *run);
/* Reports what is left, and ends each report. Results that never finished fail the run. */
GPUC_INTERNAL void gpuc_run_end(gpuc_run *run);
GPUC_INTERNAL int gpuc_run_exit_code(const gpuc_run *run);

#endif

typedef enum { GPUC_COLOR_AUTO, GPUC_COLOR_ALWAYS, GPUC_COLOR_NEVER } gpuc_color_choice;

typedef struct {
    gpuc_color_choice color;
    bool verbose;
    bool shares_output; /* tests print to the same place, so there is no progress line */
} gpuc_console_desc;

/* There is one, and it lives as long as the process. */
GPUC_INTERNAL gpuc_reporter *gpuc_console_reporter(const gpuc_console_desc *desc);

/* Appends text that cannot steer a terminal or pose as a line of the report: control bytes and bad UTF-8
 * become \xNN, and each later line starts with `indent`. With no indent, newlines are escaped too. */
GPUC_INTERNAL void gpuc_put_defused(gpuc_text *to, const char *bytes, size_t size, const char *indent);
/* Appends a line for each device, and what came of each driver that gave none. */
GPUC_INTERNAL void gpuc_put_device_list(gpuc_text *to, const gpuc_run *run);

#endif

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The length of the printable character at `at`, or 0. */
static size_t gpuc_printable_length(const unsigned char *at, size_t left)
{
    if (*at < 0x80) return (*at >= ' ' && *at != 0x7f) || *at == '\t';
    const size_t length = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
    if (*at < 0xc2 || *at > 0xf4 || length > left) return 0;
    uint32_t code = *at & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fu);
    }
    static const uint32_t lowest[] = {0xa0, 0x800, 0x10000};
    return code >= lowest[length - 2] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

void gpuc_put_defused(gpuc_text *to, const char *bytes, size_t size, const char *indent)
{
    while (indent && size && (bytes[size - 1] == '\n' || bytes[size - 1] == '\r'))
        size--;
    for (size_t at = 0; at < size; at++) {
        const size_t first = at;
        for (size_t length = 1; at < size && length; at += length)
            length = gpuc_printable_length((const unsigned char *)bytes + at, size - at);
        gpuc_text_append(to, bytes + first, at - first);
        if (at == size) break;
        if (indent && bytes[at] == '\n')
            gpuc_text_printf(to, "\n%s", indent);
        else if (!indent || bytes[at] != '\r' || bytes[at + 1] != '\n')
            gpuc_text_printf(to, "\\x%02x", (unsigned char)bytes[at]);
    }
}

static void gpuc_put_phrase(gpuc_text *to, const char *before, const char *phrase)
{
    gpuc_text_put(to, before);
    gpuc_put_defused(to, phrase, strlen(phrase), NULL);
}

/* Ends the line too. */
static void gpuc_put_lines(gpuc_text *to, const char *before, const char *lines, const char *indent)
{
    gpuc_text_put(to, before);
    gpuc_put_defused(to, lines, strlen(lines), indent);
    gpuc_text_put(to, "\n");
}

static void gpuc_put_device_name(gpuc_text *to, const gpuc_run_device *device)
{
    gpuc_text_put(to, device->info.id);
    gpuc_put_phrase(to, " (", device->info.name);
    gpuc_text_put(to, ")");
}

static void gpuc_put_drivers_tried(gpuc_text *to, const gpuc_run *run)
{
    for (size_t i = 0; i < run->drivers.count; i++) {
        const gpuc_run_driver *driver = &run->drivers.items[i];
        if (driver->status == GPUC_OK) continue;
        gpuc_text_printf(to, "  %s", driver->backend);
        if (driver->name && !strstr(gpuc_text_string(&driver->log), driver->name))
            gpuc_put_phrase(to, ", ", driver->name);
        gpuc_put_lines(
            to, driver->status == GPUC_ABSENT ? ": " : ": broken: ", gpuc_text_string(&driver->log), "    ");
    }
}

void gpuc_put_device_list(gpuc_text *to, const gpuc_run *run)
{
    static const char *const kinds[] = {"other", "CPU", "GPU"};
    for (size_t i = 0; i < run->devices.count; i++) {
        const gpuc_device_info *info = &run->devices.items[i].info;
        if (!run->devices.items[i].selected) continue;
        gpuc_text_put(to, info->id);
        gpuc_put_phrase(to, "  ", info->name);
        gpuc_text_printf(to, "\n  %s, %u compute units, %llu MiB", kinds[(size_t)info->kind % 3],
                         (unsigned)info->compute_units, (unsigned long long)(info->memory_bytes >> 20));
        if (*info->platform) gpuc_put_phrase(to, "; ", info->platform);
        if (*info->driver_version) gpuc_put_phrase(to, "; driver ", info->driver_version);
        if (*info->api_version) gpuc_put_phrase(to, "; ", info->api_version);
        gpuc_text_put(to, "\n");
    }
    gpuc_text tried = GPUC_ZEROED;
    gpuc_put_drivers_tried(&tried, run);
    if (tried.size) gpuc_text_printf(to, "no device from:\n%s", tried.data);
    gpuc_text_free(&tried);
}

static struct {
    gpuc_reporter reporter;
    bool colored, verbose;
    size_t columns; /* 0 if there is no progress line */
    bool shows_progress;
    int64_t progress_due;
    int error; /* of the first write that failed */
    gpuc_text text;
} gpuc_console;

#define GPUC_RED "1;31"
#define GPUC_GREEN "32"
#define GPUC_YELLOW "33"

static void gpuc_console_paint(const char *color, const char *words)
{
    if (gpuc_console.colored && color)
        gpuc_text_printf(&gpuc_console.text, "\033[%sm%s\033[0m", color, words);
    else
        gpuc_text_put(&gpuc_console.text, words);
}

static void gpuc_console_flush(void)
{
    if (gpuc_console.text.size && !gpuc_console.error && !gpuc_os_print(&gpuc_console.text))
        gpuc_console.error = errno;
    gpuc_text_truncate(&gpuc_console.text, 0);
}

static void gpuc_console_erase_progress(void)
{
    if (gpuc_console.shows_progress) gpuc_text_put(&gpuc_console.text, "\r\033[K");
    gpuc_console.shows_progress = false;
}

static void gpuc_put_duration(gpuc_text *to, int64_t nanoseconds)
{
    const bool brief = nanoseconds < 1000000000;
    const long long hundredths = nanoseconds / (brief ? 10000 : 10000000);
    gpuc_text_printf(to, "%lld.%02lld %s", hundredths / 100, hundredths % 100, brief ? "ms" : "s");
}

static void gpuc_console_counts(const gpuc_verdict_counts *counts)
{
    const size_t numbers[] = {counts->of[GPUC_VERDICT_PASSED], gpuc_count_failures(counts),
                              counts->of[GPUC_VERDICT_SKIPPED]};
    static const char *const words[] = {"passed", "failed", "skipped"};
    static const char *const colors[] = {GPUC_GREEN, GPUC_RED, GPUC_YELLOW};
    for (size_t i = 0; i < 3; i++) {
        gpuc_text count = GPUC_ZEROED;
        gpuc_text_printf(&count, "%zu %s", numbers[i], words[i]);
        gpuc_console_paint(numbers[i] ? colors[i] : NULL, count.data);
        gpuc_text_put(&gpuc_console.text, i < 2 ? ", " : "\n");
        gpuc_text_free(&count);
    }
}

static void gpuc_console_begin(gpuc_reporter *self, const gpuc_run *run)
{
    (void)self;
    gpuc_text *to = &gpuc_console.text;
    size_t devices = 0;
    for (size_t i = 0; i < run->devices.count; i++)
        devices += run->devices.items[i].selected;
    gpuc_text_printf(to, "gpucheck: %zu test%s", run->tests.count, run->tests.count == 1 ? "" : "s");
    if (devices) gpuc_text_printf(to, " on %zu device%s", devices, devices == 1 ? "" : "s");
    if (run->repetitions > 1) gpuc_text_printf(to, ", %u times", (unsigned)run->repetitions);
    gpuc_text_printf(to, ", seed %llu\n", (unsigned long long)run->seed);
    if (run->variables.size) gpuc_put_lines(to, "from the environment:", run->variables.data, NULL);
    if (gpuc_console.verbose) gpuc_put_device_list(to, run);
    gpuc_console_flush();
}

static void gpuc_console_details(const gpuc_run *run, const gpuc_test_result *result)
{
    gpuc_text *to = &gpuc_console.text;
    const bool failed = result->verdict >= GPUC_VERDICT_FAILED;
    for (size_t i = 0; i < result->messages.count; i++) {
        const gpuc_result_message *message = &result->messages.items[i];
        const char *label = "  ";
        if (message->verdict == GPUC_VERDICT_NOT_RUN) label = "  note: ";
        if (message->verdict == GPUC_VERDICT_SKIPPED && failed) label = "  skipped: ";
        gpuc_put_lines(to, label, message->text, "  ");
    }
    if (result->messages_left_out)
        gpuc_text_printf(to, "  and %zu more messages\n", result->messages_left_out);
    if (result->output.size && (failed || gpuc_console.verbose)) {
        gpuc_text_put(to, "  output:\n    ");
        gpuc_put_defused(to, result->output.data, result->output.size, "    ");
        gpuc_text_put(to, "\n");
    }
    if (!failed) return;
    gpuc_text replay = GPUC_ZEROED;
    gpuc_result_replay(run, result, &replay);
    gpuc_put_lines(to, "  replay: ", replay.data, NULL);
    gpuc_text_free(&replay);
}

static void gpuc_console_result(gpuc_reporter *self, const gpuc_run *run, const gpuc_test_result *result)
{
    (void)self;
    gpuc_text *to = &gpuc_console.text;
    const bool passed = result->verdict == GPUC_VERDICT_PASSED;
    if (!result->device && !result->test->host_only) return; /* the summary says it once for all */
    if (passed && gpuc_console.columns && !gpuc_console.verbose && !result->messages.count) return;
    gpuc_console_erase_progress();
    if (passed)
        gpuc_console_paint(GPUC_GREEN, "PASS");
    else if (result->verdict == GPUC_VERDICT_SKIPPED)
        gpuc_console_paint(GPUC_YELLOW, "SKIP");
    else
        gpuc_console_paint(GPUC_RED, "FAIL");
    gpuc_put_phrase(to, " ", result->test->name);
    gpuc_text_put(to, result->device ? " on " : " on host");
    if (result->device && passed) gpuc_text_put(to, result->device->info.id);
    if (result->device && !passed) gpuc_put_device_name(to, result->device);
    if (gpuc_console.verbose) {
        gpuc_text_put(to, " in ");
        gpuc_put_duration(to, result->nanoseconds);
    }
    gpuc_text_put(to, "\n");
    gpuc_console_details(run, result);
    if (to->size > 1 << 16) gpuc_console_flush();
}

static void gpuc_console_progress(gpuc_reporter *self, const gpuc_run *run)
{
    (void)self;
    gpuc_text *to = &gpuc_console.text;
    const bool due = !gpuc_console.shows_progress || run->nanoseconds >= gpuc_console.progress_due;
    if (gpuc_console.columns && due && run->reported < run->results.count) {
        gpuc_console_erase_progress();
        const size_t first = to->size, failures = gpuc_count_failures(&run->counts);
        gpuc_text_printf(to, "[%zu/%zu] %lld s", run->finished, run->results.count,
                         (long long)(run->nanoseconds / 1000000000));
        if (failures) gpuc_text_printf(to, ", %zu failed", failures);
        gpuc_put_phrase(to, "  ", run->results.items[run->reported].test->name);
        /* A line that wrapped could not be erased. */
        size_t end = GPUC_MIN(to->size, first + gpuc_console.columns - 1);
        while ((to->data[end] & 0xc0) == 0x80)
            end--;
        gpuc_text_truncate(to, end);
        gpuc_console.shows_progress = true;
        gpuc_console.progress_due = run->nanoseconds + 100000000;
    }
    gpuc_console_flush();
}

static void gpuc_console_summary(const gpuc_run *run)
{
    gpuc_text *to = &gpuc_console.text;
    for (size_t i = 0; i < run->devices.count; i++) {
        if (!run->devices.items[i].selected) continue;
        gpuc_put_device_name(to, &run->devices.items[i]);
        gpuc_text_put(to, ": ");
        gpuc_console_counts(&run->devices.items[i].counts);
    }
    const gpuc_verdict_counts none = GPUC_ZEROED;
    if (memcmp(&run->host_counts, &none, sizeof none) != 0) {
        gpuc_text_put(to, "host: ");
        gpuc_console_counts(&run->host_counts);
    }
    if (run->lacks_device) {
        gpuc_console_paint(GPUC_YELLOW, "no device");
        gpuc_text_put(to, " was found, so no device test ran. Tried:\n");
        gpuc_put_drivers_tried(to, run);
    } else if (gpuc_run_exit_code(run) == GPUC_EXIT_NOTHING_RAN) {
        gpuc_console_paint(GPUC_YELLOW, "nothing ran");
        if (!run->tests.count)
            gpuc_text_put(to, ": there are no tests\n");
        else
            gpuc_text_printf(to, ": every %stest skipped\n",
                             run->counts.of[GPUC_VERDICT_PASSED] ? "device " : "");
    }
    if (run->errors.count) {
        gpuc_console_paint(GPUC_RED, "the run failed");
        gpuc_text_printf(to, ": %zu error%s outside the tests\n", run->errors.count,
                         run->errors.count == 1 ? "" : "s");
    }
    gpuc_console_counts(&run->counts);
}

static bool gpuc_console_end(gpuc_reporter *self, const gpuc_run *run, gpuc_text *why)
{
    (void)self;
    gpuc_console_erase_progress();
    for (size_t i = 0; i < run->errors.count; i++) {
        gpuc_console_paint(GPUC_RED, "ERROR");
        gpuc_put_lines(&gpuc_console.text, " ", run->errors.items[i], "  ");
    }
    gpuc_text_put(&gpuc_console.text, "\n");
    gpuc_console_summary(run);
    gpuc_console_flush();
    if (gpuc_console.error)
        gpuc_text_printf(why, "cannot write to standard output: %s", strerror(gpuc_console.error));
    return !gpuc_console.error;
}

gpuc_reporter *gpuc_console_reporter(const gpuc_console_desc *desc)
{
    const gpuc_reporter reporter = {gpuc_console_begin, gpuc_console_result, gpuc_console_progress,
                                    gpuc_console_end};
    const size_t columns = gpuc_os_terminal_columns();
    const char *no_color = getenv("NO_COLOR");
    gpuc_console.reporter = reporter;
    gpuc_console.verbose = desc->verbose;
    gpuc_console.columns = desc->shares_output ? 0 : columns;
    gpuc_console.colored = desc->color == GPUC_COLOR_ALWAYS ||
                           (desc->color == GPUC_COLOR_AUTO && columns && !(no_color && *no_color));
    return &gpuc_console.reporter;
}

/* ==== src/report/results.c ==== */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_MESSAGES = 100 };

size_t gpuc_count_failures(const gpuc_verdict_counts *counts)
{
    return counts->of[GPUC_VERDICT_FAILED] + counts->of[GPUC_VERDICT_CRASHED] +
           counts->of[GPUC_VERDICT_TIMED_OUT];
}

void gpuc_result_add(gpuc_test_result *result, gpuc_test_verdict verdict, const char *text)
{
    if (verdict > result->verdict) {
        result->verdict = verdict; /* and the reason for a verdict is always kept */
    } else if (result->messages.count >= GPUC_MOST_MESSAGES) {
        result->messages_left_out++;
        return;
    }
    const gpuc_result_message message = {verdict, gpuc_copy_string(text)};
    *GPUC_PUSH(gpuc_result_message, result->messages) = message;
}

void gpuc_result_reset(gpuc_test_result *result)
{
    while (result->messages.count)
        free(result->messages.items[--result->messages.count].text);
    result->messages_left_out = 0;
    result->verdict = GPUC_VERDICT_NOT_RUN;
    gpuc_text_free(&result->output);
}

void gpuc_result_replay(const gpuc_run *run, const gpuc_test_result *result, gpuc_text *line)
{
    gpuc_os_quote(line, run->program);
    gpuc_text_put(line, " --filter=");
    gpuc_os_quote(line, result->test->name);
    if (result->device) gpuc_text_printf(line, " --device=%s", result->device->info.id);
    gpuc_text_printf(line, " --seed=%llu%s", (unsigned long long)result->seed,
                     gpuc_text_string(&run->replay_flags));
    if (result->test->operand) {
        gpuc_text_put(line, result->test->operand[0] == '-' ? " -- " : " ");
        gpuc_os_quote(line, result->test->operand);
    } else {
        gpuc_text_put(line, gpuc_text_string(&run->replay_operands));
    }
}

void gpuc_run_error(gpuc_run *run, const char *format, ...)
{
    if (run->errors.count >= GPUC_MOST_MESSAGES) return;
    gpuc_text text = GPUC_ZEROED;
    va_list arguments;
    va_start(arguments, format);
    gpuc_text_vprintf(&text, format, arguments);
    va_end(arguments);
    *GPUC_PUSH(char *, run->errors) = text.data;
}

void gpuc_run_begin(gpuc_run *run)
{
    for (size_t i = 0; i < run->reporters.count; i++)
        if (run->reporters.items[i]->begin) run->reporters.items[i]->begin(run->reporters.items[i], run);
}

static void gpuc_report_result(gpuc_run *run, gpuc_test_result *result)
{
    for (size_t i = 0; i < run->reporters.count; i++)
        if (run->reporters.items[i]->result)
            run->reporters.items[i]->result(run->reporters.items[i], run, result);
    if (result->verdict == GPUC_VERDICT_PASSED) gpuc_text_free(&result->output);
}

void gpuc_run_finish_result(gpuc_run *run, gpuc_test_result *result)
{
    if (result->verdict == GPUC_VERDICT_NOT_RUN) result->verdict = GPUC_VERDICT_PASSED;
    result->finished = true;
    run->finished++;
    run->counts.of[result->verdict]++;
    if (result->device) result->device->counts.of[result->verdict]++;
    if (result->test->host_only) run->host_counts.of[result->verdict]++;
    while (run->reported < run->results.count && run->results.items[run->reported].finished)
        gpuc_report_result(run, &run->results.items[run->reported++]);
}

void gpuc_run_progress(gpuc_run *run)
{
    run->nanoseconds = gpuc_os_nanoseconds() - run->started;
    for (size_t i = 0; i < run->reporters.count; i++)
        if (run->reporters.items[i]->progress)
            run->reporters.items[i]->progress(run->reporters.items[i], run);
}

void gpuc_run_end(gpuc_run *run)
{
    /* A test that was cut short keeps a failure that it already had. */
    for (size_t i = run->reported; i < run->results.count; i++) {
        gpuc_test_result *result = &run->results.items[i];
        if (result->finished) continue;
        if (result->verdict >= GPUC_VERDICT_FAILED)
            gpuc_run_finish_result(run, result);
        else
            gpuc_result_reset(result);
    }
    for (; run->reported < run->results.count; run->reported++)
        if (run->results.items[run->reported].finished)
            gpuc_report_result(run, &run->results.items[run->reported]);
    if (run->interruption || run->finished < run->results.count)
        gpuc_run_error(run, "the run was %s: %zu of %zu tests did not finish",
                       run->interruption ? "interrupted" : "cut short", run->results.count - run->finished,
                       run->results.count);
    run->nanoseconds = gpuc_os_nanoseconds() - run->started;
    for (size_t i = 0; i < run->reporters.count; i++) {
        gpuc_reporter *reporter = run->reporters.items[i];
        gpuc_text why = GPUC_ZEROED;
        if (reporter->end && !reporter->end(reporter, run, &why)) {
            fprintf(stderr, "gpucheck: %s\n", gpuc_text_string(&why));
            run->refused = true;
        }
        gpuc_text_free(&why);
    }
}

int gpuc_run_exit_code(const gpuc_run *run)
{
    if (run->interruption) return run->interruption;
    if (run->refused) return GPUC_EXIT_REFUSED;
    if (run->errors.count || gpuc_count_failures(&run->counts)) return GPUC_EXIT_FAILED;
    if (run->empty_shard) return GPUC_EXIT_PASSED;
    size_t passed = run->counts.of[GPUC_VERDICT_PASSED];
    for (size_t i = 0; i < run->tests.count; i++)
        if (!run->tests.items[i].host_only) {
            passed -= run->host_counts.of[GPUC_VERDICT_PASSED];
            break;
        }
    return passed ? GPUC_EXIT_PASSED : GPUC_EXIT_NOTHING_RAN;
}

/* ==== src/runner/device_choice.c ==== */

/* ==== src/runner/device_choice.h ==== */
/* The meaning of --device. A NULL choice is every device. */
#ifndef GPUC_RUNNER_DEVICE_CHOICE_H
#define GPUC_RUNNER_DEVICE_CHOICE_H

/* Whether it could mean a device of `backend` numbered `first` or higher. `backends` names them all. */
GPUC_INTERNAL bool gpuc_choice_reaches(const char *choice, const gpuc_names *backends, const char *backend,
                                       size_t first);
/* Marks the run's devices. False, with the reason, if some part of the choice matches none. */
GPUC_INTERNAL bool gpuc_choose_devices(const char *choice, const gpuc_names *backends, gpuc_run *run,
                                       gpuc_text *why);

#endif

#include <stdlib.h>
#include <string.h>

/* One part of the list: devices `first` to `last` of a backend, or else a part of a name. */
typedef struct {
    gpuc_text word; /* in lower case */
    const char *backend;
    bool numbered;
    unsigned long first, last;
} gpuc_device_term;

static void gpuc_put_lowered(gpuc_text *to, const char *text, size_t size)
{
    gpuc_text_append(to, text, size);
    for (size_t i = to->size - size; i < to->size; i++)
        to->data[i] = gpuc_lower(to->data[i]);
}

static bool gpuc_read_id_range(const char *at, gpuc_device_term *term)
{
    char *end;
    if (at[0] != ':' || at[1] < '0' || at[1] > '9') return false;
    term->first = term->last = strtoul(at + 1, &end, 10);
    if (end[0] == '-' && end[1] >= '0' && end[1] <= '9') term->last = strtoul(end + 1, &end, 10);
    return term->numbered = !*end;
}

/* Takes the next part off the list, which becomes NULL after the last. */
static void gpuc_take_device_term(const char **list, const gpuc_names *backends, gpuc_device_term *term)
{
    const char *first = *list + strspn(*list, " ");
    size_t size = strcspn(first, ",");
    *list = first[size] ? first + size + 1 : NULL;
    while (size && first[size - 1] == ' ')
        size--;
    gpuc_text_truncate(&term->word, 0);
    gpuc_put_lowered(&term->word, first, size);
    term->backend = NULL;
    term->numbered = false;
    for (size_t i = 0; i < backends->count && !term->backend; i++) {
        if (!gpuc_starts_with(term->word.data, backends->items[i])) continue;
        const char *rest = term->word.data + strlen(backends->items[i]);
        if (!*rest || gpuc_read_id_range(rest, term)) term->backend = backends->items[i];
    }
}

bool gpuc_choice_reaches(const char *choice, const gpuc_names *backends, const char *backend, size_t first)
{
    gpuc_device_term term = GPUC_ZEROED;
    bool reaches = !choice;
    while (choice && !reaches) {
        gpuc_take_device_term(&choice, backends, &term);
        reaches =
            !term.backend || (strcmp(term.backend, backend) == 0 && (!term.numbered || term.last >= first));
    }
    gpuc_text_free(&term.word);
    return reaches;
}

static bool gpuc_term_matches(const gpuc_device_term *term, const gpuc_device_info *info)
{
    if (term->backend) {
        const unsigned long number = strtoul(strchr(info->id, ':') + 1, NULL, 10);
        return strcmp(term->backend, info->backend) == 0 &&
               (!term->numbered || (number >= term->first && number <= term->last));
    }
    gpuc_text names = GPUC_ZEROED;
    gpuc_put_lowered(&names, info->name, strlen(info->name));
    gpuc_text_put(&names, ",");
    gpuc_put_lowered(&names, info->platform, strlen(info->platform));
    const bool matches = term->word.size && strstr(names.data, term->word.data);
    gpuc_text_free(&names);
    return matches;
}

bool gpuc_choose_devices(const char *choice, const gpuc_names *backends, gpuc_run *run, gpuc_text *why)
{
    gpuc_device_term term = GPUC_ZEROED;
    for (size_t i = 0; i < run->devices.count; i++)
        run->devices.items[i].selected = !choice;
    while (choice) {
        gpuc_take_device_term(&choice, backends, &term);
        size_t matched = 0;
        for (size_t i = 0; i < run->devices.count; i++)
            if (gpuc_term_matches(&term, &run->devices.items[i].info)) {
                run->devices.items[i].selected = true;
                matched++;
            }
        if (why->size || (matched && (!term.numbered || matched > term.last - term.first))) continue;
        gpuc_text_printf(why, "--device: \"%s\" %s", term.word.data,
                         matched ? "goes past the last device" : "matches no device");
    }
    gpuc_text_free(&term.word);
    return !why->size;
}

/* ==== src/runner/discovery.c ==== */

/* ==== src/runner/discovery.h ==== */
/* Finding the devices, with a worker for each driver. */
#ifndef GPUC_RUNNER_DISCOVERY_H
#define GPUC_RUNNER_DISCOVERY_H


/* ==== src/runner/link.h ==== */
/* The supervisor's end of a worker: its frames, its output and its time limit. */
#ifndef GPUC_RUNNER_LINK_H
#define GPUC_RUNNER_LINK_H


/* ==== src/runner/options.h ==== */
/* Flags and their variables. To add one, add a member here and a row to the table in options.c. */
#ifndef GPUC_RUNNER_OPTIONS_H
#define GPUC_RUNNER_OPTIONS_H

typedef GPUC_LIST(const char *) gpuc_option_values;

typedef struct {
    uint32_t index, count; /* from 0; a count of 0 means no sharding */
} gpuc_shard;

typedef struct {
    const char *filter, *device; /* NULL for all */
    gpuc_shard shard;
    bool list, list_devices, help, version;
    uint32_t jobs;   /* 0: one for each processor or device */
    int64_t timeout; /* in nanoseconds; 0 for none */
    uint64_t seed;
    uint32_t repeat;
    bool shuffle, isolate, in_process, validate, trace, verbose;
    gpuc_color_choice color;
    gpuc_option_values plugins, libraries, operands;
    gpuc_text variables;    /* those obeyed: quoted, each after a space */
    gpuc_text replay_flags; /* what a replay must repeat, likewise */
} gpuc_options;

/* Defaults, then flags, then the variables of flags that were not given. `own_flag` may be NULL: see
 * gpuc_main_hooks. False, with the reason, on bad input. */
GPUC_INTERNAL bool gpuc_read_options(int argc, char **argv, int (*own_flag)(char *const *, int, gpuc_text *),
                                     gpuc_options *options, gpuc_text *why);
GPUC_INTERNAL void gpuc_put_flag_help(gpuc_text *to);
/* The FILE of the last --library=BACKEND=FILE, or NULL. */
GPUC_INTERNAL const char *gpuc_library_for(const gpuc_options *options, const char *backend);

#endif

/* ==== src/runner/protocol.h ==== */
/* What the supervisor and a worker say to each other.
 *
 * A worker's frames travel in one stream with all that it prints, so output belongs to the test whose end
 * comes next, with no need to wait for the supervisor between tests. A frame begins with a random mark. */
#ifndef GPUC_RUNNER_PROTOCOL_H
#define GPUC_RUNNER_PROTOCOL_H

/* The supervisor sends the next command only after the last frame of the answer. */
typedef enum {
    GPUC_COMMAND_NAME,     /* load a plug-in: DRIVER frames, then DONE with its name */
    GPUC_COMMAND_DESCRIBE, /* open the driver named in the payload: DEVICE frames, then DONE */
    GPUC_COMMAND_USE, /* open that driver and the device whose id follows it, or nothing for the host: DONE */
    GPUC_COMMAND_CHECK, /* the health check: events, then DONE */
    GPUC_COMMAND_RUN,   /* the payload is jobs: events and an END for each, until one is the last */
    GPUC_COMMAND_QUIT   /* DONE, and exit */
} gpuc_command_kind;

#define GPUC_NO_BACKEND UINT32_MAX
#define GPUC_NO_JOB UINT32_MAX

typedef struct {
    uint64_t mark;
    uint64_t cases;    /* gpuc_hash_of_cases */
    uint64_t identity; /* of the device */
    uint32_t kind, backend, device;
    uint32_t size; /* of the payload */
} gpuc_command;

typedef struct {
    uint64_t seed;
    uint32_t job; /* the result's place in the run */
    uint32_t case_index;
    uint64_t conditions;
} gpuc_job;

/* They fit a command into 4 KiB. */
enum { GPUC_MOST_JOBS = 160 };
/* A batch ends early after this long, so that slow tests go back to be shared among workers. */
#define GPUC_BATCH_NANOSECONDS INT64_C(20000000)

typedef enum {
    GPUC_FRAME_PIECE,  /* the start of the next frame's text */
    GPUC_FRAME_EVENT,  /* the value is the gpuc_event */
    GPUC_FRAME_DRIVER, /* a name from list_drivers */
    GPUC_FRAME_DEVICE, /* from gpuc_pack_device */
    GPUC_FRAME_DONE,   /* the value is a gpuc_status, and the text its reason */
    GPUC_FRAME_END,    /* of a job; the value is its time in nanoseconds */
    GPUC_FRAME_GONE /* never sent: the process ended. The value is a gpuc_departure, and the text says how */
} gpuc_frame_kind;

/* An END's flags, above the unmet gpuc_condition bits. */
enum { GPUC_END_UNMET = 0x3f, GPUC_END_SPENT = 0x40, GPUC_END_LAST = 0x80 };

typedef struct {
    uint64_t mark;
    int64_t value;
    uint32_t job;
    uint8_t kind, flags;
    uint16_t size; /* of the text that follows */
} gpuc_frame;

GPUC_INTERNAL void gpuc_pack_device(const gpuc_device_info *info, gpuc_text *packed);
/* Its strings are copies, never freed. */
GPUC_INTERNAL gpuc_device_info gpuc_unpack_device(const gpuc_text *packed);
/* Equal for the same device under the same driver. */
GPUC_INTERNAL uint64_t gpuc_device_identity(const gpuc_device_info *info);

#endif

typedef enum { GPUC_LEFT_WELL, GPUC_LEFT_BADLY, GPUC_LEFT_TIMED_OUT, GPUC_LEFT_KILLED } gpuc_departure;

typedef struct {
    int64_t since, limit; /* by gpuc_link_clock; its owner sets them. A limit of 0 is none */
    gpuc_text text;       /* of the last frame */

    gpuc_child *child; /* NULL if it could not be started */
    uint64_t mark;
    gpuc_text heard, output, ending;
    size_t parsed;
    uint64_t dropped;
    int64_t killed_at;
    bool text_is_whole, killed, ended, said_so;
    gpuc_departure departure;
} gpuc_link;

/* Never NULL: a worker that cannot be started is gone at once. */
GPUC_INTERNAL gpuc_link *gpuc_link_start(void);
/* Starts the time limit anew. `command` needs no mark, hash or size. */
GPUC_INTERNAL void gpuc_link_send(gpuc_link *link, gpuc_command command, const void *payload, size_t size,
                                  int64_t limit);
/* Waits a short while for news from any worker. */
GPUC_INTERNAL void gpuc_links_wait(void);
/* The next frame, if one has come. GPUC_FRAME_GONE is the last: free the link then. */
GPUC_INTERNAL bool gpuc_link_next(gpuc_link *link, gpuc_frame *frame);
/* Moves out what it printed before the last frame: the start and the end, if there was a flood. */
GPUC_INTERNAL gpuc_text gpuc_link_take_output(gpuc_link *link);
/* Appends that output, indented under a heading, if there is any. */
GPUC_INTERNAL void gpuc_link_put_output(gpuc_link *link, gpuc_text *to);
/* No frame but GPUC_FRAME_GONE follows. */
GPUC_INTERNAL void gpuc_link_kill(gpuc_link *link);
/* The same, but it counts as a bad end, told by `how`. */
GPUC_INTERNAL void gpuc_link_abort(gpuc_link *link, const char *how);
GPUC_INTERNAL void gpuc_link_free(gpuc_link *link);
/* Kills, waits for and frees all that are left. */
GPUC_INTERNAL void gpuc_links_close(void);

/* In nanoseconds. It stands still while the supervisor is stopped or stuck in a write, when workers are too.
 */
GPUC_INTERNAL int64_t gpuc_link_clock(void);
/* For a worker's start and end, which a short --timeout was not meant for. */
GPUC_INTERNAL int64_t gpuc_start_limit(const gpuc_options *options);

#endif

/* The worker that found a driver's devices, which can stay to serve one of them. */
typedef struct {
    gpuc_link *link; /* NULL once it is gone or taken */
    int64_t cost;    /* how long it took, in nanoseconds */
    bool answered;
    GPUC_LIST(gpuc_device_info) devices;
} gpuc_scout;

typedef GPUC_LIST(gpuc_scout) gpuc_scouts;

/* Fills the run's drivers and devices, and adds a scout for each driver. A broken driver that may have been
 * chosen is an error of the run. False, with the reason, if the options ask for what is not there. */
GPUC_INTERNAL bool gpuc_discover(const gpuc_options *options, gpuc_run *run, gpuc_scouts *scouts,
                                 gpuc_text *why);

#endif

/* ==== src/runner/opening.h ==== */
/* Opening a driver in this process: a worker, or an --in-process run. */
#ifndef GPUC_RUNNER_OPENING_H
#define GPUC_RUNNER_OPENING_H

typedef struct {
    const gpuc_backend *backend;
    void *handle; /* from backend->open */
    uint32_t device_count;
    bool is_open, trace;
} gpuc_open_driver;

GPUC_INTERNAL size_t gpuc_linked_backend_count(void);
/* Indexes go on from the linked backends to the plug-ins, which this loads. NULL on failure, with the reason.
 */
GPUC_INTERNAL const gpuc_backend *gpuc_backend_at(const gpuc_options *options, size_t index, gpuc_text *why);
/* Does nothing if it is open already. `name` may be NULL. */
GPUC_INTERNAL gpuc_status gpuc_open_driver_at(const gpuc_options *options, size_t backend, const char *name,
                                              gpuc_open_driver *driver, gpuc_text *why);
GPUC_INTERNAL bool gpuc_describe_device_at(const gpuc_open_driver *driver, uint32_t device,
                                           gpuc_device_info *info, gpuc_text *why);
/* NULL on failure, with the reason. `id` must outlive the session. */
GPUC_INTERNAL gpuc_session *gpuc_open_device_at(const gpuc_open_driver *driver, uint32_t device,
                                                const char *id, gpuc_text *why);

#endif

#include <stdlib.h>
#include <string.h>

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_scouts *scouts;
    gpuc_names backends;
    gpuc_text *why;
} gpuc_discovery;

/* For the run's lifetime, since its drivers and devices point at them. */
static gpuc_discovery gpuc_the_discovery;

/* For the backend whose name comes next. */
static void gpuc_note_driver(void *listener, const char *name)
{
    gpuc_discovery *discovery = (gpuc_discovery *)listener;
    gpuc_run_driver *driver = GPUC_PUSH(gpuc_run_driver, discovery->run->drivers);
    memset(driver, 0, sizeof *driver);
    driver->backend_index = discovery->backends.count;
    driver->name = name && *name ? gpuc_copy_string(name) : NULL;
}

/* Follows its drivers, which begin at `first`. */
static void gpuc_note_backend(gpuc_discovery *discovery, const char *name, size_t first)
{
    gpuc_run *run = discovery->run;
    for (size_t i = 0; i < discovery->backends.count; i++)
        if (strcmp(discovery->backends.items[i], name) == 0)
            gpuc_text_printf(discovery->why, "two backends are named %s", name);
    /* The user's own library stands for all of them. */
    while (run->drivers.count > first && gpuc_library_for(discovery->options, name))
        free(run->drivers.items[--run->drivers.count].name);
    if (run->drivers.count == first) gpuc_note_driver(discovery, NULL);
    char *copy = gpuc_copy_string(name);
    *GPUC_PUSH(char *, discovery->backends) = copy;
    for (size_t i = first; i < run->drivers.count; i++)
        run->drivers.items[i].backend = copy;
}

static void gpuc_list_linked_backend(gpuc_discovery *discovery, const gpuc_backend *backend)
{
    gpuc_text flaw = GPUC_ZEROED;
    const size_t first = discovery->run->drivers.count;
    if (gpuc_check_backend(backend, &flaw)) {
        if (backend->list_drivers) backend->list_drivers(gpuc_note_driver, discovery);
        gpuc_note_backend(discovery, backend->name, first);
    } else {
        gpuc_text_printf(discovery->why, "cannot use a backend given to gpuc_add_backend: %s", flaw.data);
    }
    gpuc_text_free(&flaw);
}

static void gpuc_list_plugin(gpuc_discovery *discovery, const char *path)
{
    gpuc_link *link = gpuc_link_start();
    const size_t first = discovery->run->drivers.count;
    const gpuc_command command = {0, 0, 0, GPUC_COMMAND_NAME, (uint32_t)discovery->backends.count, 0, 0};
    gpuc_link_send(link, command, NULL, 0, gpuc_start_limit(discovery->options));
    gpuc_frame frame = GPUC_ZEROED;
    while (frame.kind != GPUC_FRAME_DONE && frame.kind != GPUC_FRAME_GONE) {
        if (gpuc_os_interruption()) return;
        if (!gpuc_link_next(link, &frame))
            gpuc_links_wait();
        else if (frame.kind == GPUC_FRAME_DRIVER)
            gpuc_note_driver(discovery, link->text.data);
    }
    if (frame.kind == GPUC_FRAME_DONE && frame.value == GPUC_OK) {
        gpuc_note_backend(discovery, link->text.data, first);
    } else {
        gpuc_text_printf(discovery->why, "cannot use the plug-in %s: %s%s", path,
                         frame.kind == GPUC_FRAME_GONE ? "the worker that loaded it " : "", link->text.data);
        gpuc_link_put_output(link, discovery->why);
    }
    gpuc_link_kill(link);
}

static void gpuc_check_library_flags(gpuc_discovery *discovery)
{
    const gpuc_option_values *libraries = &discovery->options->libraries;
    gpuc_text known = GPUC_ZEROED;
    for (size_t i = 0; i < discovery->backends.count; i++)
        gpuc_text_printf(&known, " %s", discovery->backends.items[i]);
    for (size_t i = 0; i < libraries->count && !discovery->why->size; i++) {
        char *backend = gpuc_copy_bytes(libraries->items[i], strcspn(libraries->items[i], "="));
        if (strchr(backend, ' ') || !gpuc_has_word(gpuc_text_string(&known), backend))
            gpuc_text_printf(discovery->why, "--library: no backend is named \"%s\"; there are:%s", backend,
                             gpuc_text_string(&known));
        free(backend);
    }
    gpuc_text_free(&known);
}

/* Drops the drivers that --device rules out. */
static void gpuc_send_scouts(gpuc_discovery *discovery)
{
    gpuc_run *run = discovery->run;
    size_t kept = 0;
    for (size_t i = 0; i < run->drivers.count; i++) {
        const gpuc_run_driver driver = run->drivers.items[i];
        if (!gpuc_choice_reaches(discovery->options->device, &discovery->backends, driver.backend, 0)) {
            free(driver.name);
            continue;
        }
        run->drivers.items[kept++] = driver;
        gpuc_link *link = gpuc_link_start();
        GPUC_PUSH(gpuc_scout, *discovery->scouts)->link = link;
        const gpuc_command command = {0, 0, 0, GPUC_COMMAND_DESCRIBE, (uint32_t)driver.backend_index, 0, 0};
        gpuc_link_send(link, command, driver.name, driver.name ? strlen(driver.name) : 0,
                       gpuc_start_limit(discovery->options));
    }
    run->drivers.count = kept;
}

static void gpuc_hear_scout(gpuc_scout *scout, gpuc_run_driver *driver)
{
    gpuc_link *link = scout->link;
    gpuc_frame frame;
    while (!scout->answered && gpuc_link_next(link, &frame)) {
        if (frame.kind == GPUC_FRAME_DEVICE)
            *GPUC_PUSH(gpuc_device_info, scout->devices) = gpuc_unpack_device(&link->text);
        if (frame.kind != GPUC_FRAME_DONE && frame.kind != GPUC_FRAME_GONE) continue;
        const bool gone = frame.kind == GPUC_FRAME_GONE;
        scout->answered = true;
        scout->cost = gpuc_link_clock() - link->since;
        link->limit = 0;
        driver->status = gone || frame.value > GPUC_ABSENT ? GPUC_BROKEN : (gpuc_status)frame.value;
        if (driver->status == GPUC_OK) return;
        gpuc_text_printf(&driver->log, "%s%s", gone ? "its worker " : "", link->text.data);
        if (driver->status == GPUC_BROKEN) gpuc_link_put_output(link, &driver->log);
        gpuc_link_kill(link);
        scout->link = NULL;
    }
}

static bool gpuc_await_scouts(gpuc_discovery *discovery)
{
    for (bool waiting = true; waiting;) {
        gpuc_links_wait();
        if (gpuc_os_interruption()) return false;
        waiting = false;
        for (size_t i = 0; i < discovery->scouts->count; i++) {
            gpuc_hear_scout(&discovery->scouts->items[i], &discovery->run->drivers.items[i]);
            if (!discovery->scouts->items[i].answered) waiting = true;
        }
    }
    return true;
}

/* `number` is that of its first device. */
static void gpuc_judge_driver(gpuc_discovery *discovery, const gpuc_run_driver *driver, size_t number)
{
    const gpuc_options *options = discovery->options;
    const char *library = gpuc_library_for(options, driver->backend);
    if (driver->status == GPUC_BROKEN &&
        gpuc_choice_reaches(options->device, &discovery->backends, driver->backend, number))
        gpuc_run_error(discovery->run, "%s%s%s failed at discovery\n%s", driver->backend,
                       driver->name ? " driver " : "", driver->name ? driver->name : "", driver->log.data);
    if (driver->status == GPUC_ABSENT && library && !discovery->why->size)
        gpuc_text_printf(discovery->why, "--library: %s gives no %s device: %s", library, driver->backend,
                         driver->log.data);
}

static void gpuc_number_devices(gpuc_discovery *discovery)
{
    gpuc_run *run = discovery->run;
    size_t number = 0;
    for (size_t i = 0; i < run->drivers.count; i++) {
        const gpuc_run_driver *driver = &run->drivers.items[i];
        const gpuc_scout *scout = &discovery->scouts->items[i];
        if (i > 0 && driver[-1].backend != driver->backend) number = 0;
        gpuc_judge_driver(discovery, driver, number);
        for (size_t k = 0; k < scout->devices.count; k++) {
            gpuc_text id = GPUC_ZEROED;
            gpuc_text_printf(&id, "%s:%zu", driver->backend, number++);
            gpuc_run_device *device = GPUC_PUSH(gpuc_run_device, run->devices);
            device->info = scout->devices.items[k];
            device->info.id = id.data;
            device->info.backend = driver->backend;
            device->driver = i;
            device->index = (uint32_t)k;
        }
    }
}

static void gpuc_apply_device_choice(gpuc_discovery *discovery)
{
    gpuc_run *run = discovery->run;
    gpuc_text *why = discovery->why;
    if (gpuc_choose_devices(discovery->options->device, &discovery->backends, run, why)) return;
    if (run->errors.count) {
        /* What was asked for may well be behind the broken driver, so the user made no mistake. */
        gpuc_run_error(run, "%s", why->data);
        gpuc_text_truncate(why, 0);
        return;
    }
    for (size_t i = 0; i < run->devices.count; i++)
        run->devices.items[i].selected = true;
    gpuc_text_put(why, run->devices.count ? ". These were found:\n" : "\n");
    gpuc_put_device_list(why, run);
}

bool gpuc_discover(const gpuc_options *options, gpuc_run *run, gpuc_scouts *scouts, gpuc_text *why)
{
    gpuc_discovery *discovery = &gpuc_the_discovery;
    const gpuc_discovery fresh = {options, run, scouts, {NULL, 0, 0}, why};
    *discovery = fresh;
    for (size_t i = 0; gpuc_linked_backend(i) && !why->size; i++)
        gpuc_list_linked_backend(discovery, gpuc_linked_backend(i));
    for (size_t i = 0; i < options->plugins.count && !why->size; i++)
        gpuc_list_plugin(discovery, options->plugins.items[i]);
    if (!gpuc_os_interruption()) gpuc_check_library_flags(discovery);
    if (why->size) return false;
    if (!gpuc_os_interruption()) gpuc_send_scouts(discovery);
    if (!gpuc_await_scouts(discovery)) {
        run->drivers.count = 0;
        return true;
    }
    gpuc_number_devices(discovery);
    if (!why->size) gpuc_apply_device_choice(discovery);
    return !why->size;
}

/* ==== src/runner/in_process.c ==== */

/* ==== src/runner/in_process.h ==== */
/* --in-process: the tests run where a debugger is looking. */
#ifndef GPUC_RUNNER_IN_PROCESS_H
#define GPUC_RUNNER_IN_PROCESS_H

/* Both arguments must live as long as the process. */
GPUC_INTERNAL void gpuc_run_in_process(const gpuc_options *options, gpuc_run *run);

#endif

/* ==== src/runner/seat.h ==== */
/* One worker in the service of a lane: what it was asked, and what its answers mean for the results. */
#ifndef GPUC_RUNNER_SEAT_H
#define GPUC_RUNNER_SEAT_H


/* ==== src/runner/lane.h ==== */
/* The work of one device, or of the host: who takes which tests, and when another worker would pay. */
#ifndef GPUC_RUNNER_LANE_H
#define GPUC_RUNNER_LANE_H

/* Places in a lane's list of jobs. */
typedef struct {
    size_t next, end;
} gpuc_stretch;

typedef struct {
    uint32_t job; /* the result's place in the run */
    uint32_t conditions;
} gpuc_lane_job;

typedef struct {
    gpuc_run_device *device; /* NULL for the host */
    GPUC_LIST(gpuc_lane_job) jobs;
    GPUC_LIST(gpuc_stretch) unclaimed; /* the last is taken first */
    struct {
        GPUC_LIST(gpuc_lane_job) jobs;
        size_t next;
    } fresh, alone;           /* tests that asked for conditions wait here until the rest are done */
    size_t waiting;           /* jobs not yet sent to any worker, apart from those in `alone` */
    size_t ended;             /* tests that ran */
    int64_t busy, start_cost; /* in nanoseconds: of those tests, and of the last worker's start */
    uint32_t losses;          /* workers lost to tests since the device was last seen to work */
    uint32_t false_starts;    /* workers in a row that never got as far as a test */
    bool is_full;             /* there was no room for a further worker */
} gpuc_lane;

/* Takes whole suites from the front, until it has `wanted` jobs or more. Empty if none is left. */
GPUC_INTERNAL gpuc_stretch gpuc_lane_claim(gpuc_lane *lane, const gpuc_run *run, size_t wanted);
/* Gives back jobs that were claimed and not sent. */
GPUC_INTERNAL void gpuc_lane_release(gpuc_lane *lane, gpuc_stretch *stretch);
/* Queues a job that must wait for its conditions. */
GPUC_INTERNAL void gpuc_lane_defer(gpuc_lane *lane, gpuc_lane_job job);
/* Whether `workers`, whose tests have now run for `running` nanoseconds in all, should get another. */
GPUC_INTERNAL bool gpuc_lane_wants_help(const gpuc_lane *lane, size_t workers, int64_t running);
/* Fails all that has not been claimed. */
GPUC_INTERNAL void gpuc_lane_retire(gpuc_lane *lane, gpuc_run *run, const char *reason);
GPUC_INTERNAL void gpuc_lane_free(gpuc_lane *lane);

#endif

typedef enum {
    GPUC_SEAT_STARTING,
    GPUC_SEAT_CHECKING,
    GPUC_SEAT_IDLE,
    GPUC_SEAT_RUNNING,
    GPUC_SEAT_LEAVING,
    GPUC_SEAT_EMPTY
} gpuc_seat_state;

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_lane *lane;
    gpuc_link *link;
    gpuc_seat_state state;
    gpuc_stretch claim;  /* its `next` is the running job */
    size_t sent;         /* of the claim's first jobs, how many the worker has */
    gpuc_lane_job extra; /* a deferred job, which runs outside any claim */
    bool has_extra;
    size_t batch_size, batch_ended;
    int64_t head_start; /* what its start cost before it came to this seat */
    bool is_helper;     /* the lane had a worker already */
    bool is_used, said_goodbye;
    gpuc_text trouble; /* why its start or its health check failed */
} gpuc_seat;

/* Takes over the link, whose worker may have the driver open already. */
GPUC_INTERNAL void gpuc_seat_open(gpuc_seat *seat, gpuc_link *link);
/* These three need an idle seat. This one sends the first jobs of its claim. */
GPUC_INTERNAL void gpuc_seat_run_claim(gpuc_seat *seat);
GPUC_INTERNAL void gpuc_seat_run_extra(gpuc_seat *seat, gpuc_lane_job job);
GPUC_INTERNAL void gpuc_seat_dismiss(gpuc_seat *seat);
/* Kills a worker that has no job, where its way of ending would say nothing new. */
GPUC_INTERNAL void gpuc_seat_evict(gpuc_seat *seat);
/* Acts on all that the worker has said. An empty seat has given back its work and freed its link; its
 * `trouble` is the owner's to free. */
GPUC_INTERNAL void gpuc_seat_hear(gpuc_seat *seat);

/* What an event means for the result of the test that caused it. */
GPUC_INTERNAL void gpuc_record_event(gpuc_test_result *result, gpuc_event event, const char *text);

#endif

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    gpuc_session *session;
    gpuc_text trouble; /* why there is none */
} gpuc_local_device;

static struct {
    gpuc_run *run; /* NULL once it is over */
    gpuc_test_result *result;
    uint64_t process;
    gpuc_open_driver *drivers; /* by backend */
    gpuc_local_device *devices;
} gpuc_here;

static void gpuc_hear_event_here(gpuc_event event, const char *text)
{
    if (event != GPUC_EVENT_STRAY) {
        gpuc_record_event(gpuc_here.result, event, text);
    } else if (gpuc_here.run) {
        gpuc_run_error(gpuc_here.run, "something was done while no test ran\n%s", text);
    } else {
        fprintf(stderr, "gpucheck: something was done after the last test\n  %s\n", text);
        _Exit(GPUC_EXIT_FAILED);
    }
}

static void gpuc_catch_exit(void)
{
    if (!gpuc_here.run || gpuc_os_process_id() != gpuc_here.process) return;
    if (gpuc_here.result)
        gpuc_result_add(gpuc_here.result, GPUC_VERDICT_CRASHED, "its process exited before the test's end");
    gpuc_run_end(gpuc_here.run);
    _Exit(GPUC_EXIT_FAILED);
}

/* A process can open one named driver of a backend, or all of them. */
static bool gpuc_needs_all_drivers(const gpuc_run *run, const gpuc_run_device *device)
{
    for (size_t i = 0; i < run->devices.count; i++) {
        const gpuc_run_device *other = &run->devices.items[i];
        if (other->selected && other->info.backend == device->info.backend && other->driver != device->driver)
            return true;
    }
    return false;
}

/* Among all drivers its place is unknown: it is the one with its names, after as many twins as before. */
static uint32_t gpuc_find_device_again(const gpuc_run *run, const gpuc_run_device *device,
                                       const gpuc_open_driver *driver)
{
    const uint64_t identity = gpuc_device_identity(&device->info);
    size_t twins = 0;
    for (const gpuc_run_device *other = run->devices.items; other < device; other++)
        twins +=
            other->info.backend == device->info.backend && gpuc_device_identity(&other->info) == identity;
    uint32_t index = 0;
    gpuc_text ignored = GPUC_ZEROED; /* a device that cannot be described is not this one */
    for (gpuc_device_info info; index < driver->device_count; index++)
        if (gpuc_describe_device_at(driver, index, &info, &ignored) &&
            gpuc_device_identity(&info) == identity && twins-- == 0)
            break;
    gpuc_text_free(&ignored);
    return index;
}

static gpuc_session *gpuc_open_here(const gpuc_options *options, const gpuc_run *run,
                                    const gpuc_run_device *device, gpuc_text *why)
{
    const gpuc_run_driver *found = &run->drivers.items[device->driver];
    gpuc_open_driver *driver = &gpuc_here.drivers[found->backend_index];
    const bool all = gpuc_needs_all_drivers(run, device);
    gpuc_text_put(why, "not run: the device could not be opened: ");
    if (gpuc_open_driver_at(options, found->backend_index, all ? NULL : found->name, driver, why) != GPUC_OK)
        return NULL;
    const uint32_t index = all ? gpuc_find_device_again(run, device, driver) : device->index;
    if (index < driver->device_count) return gpuc_open_device_at(driver, index, device->info.id, why);
    gpuc_text_put(why, "it is not there beside the other drivers; choose it alone with --device");
    return NULL;
}

static void gpuc_run_one_here(const gpuc_options *options, gpuc_run *run, gpuc_test_result *result)
{
    gpuc_local_device *local =
        result->device ? &gpuc_here.devices[result->device - run->devices.items] : NULL;
    if (local && !local->trouble.size)
        local->session = gpuc_open_here(options, run, result->device, &local->trouble);
    if (local && !local->session) {
        gpuc_result_add(result, GPUC_VERDICT_FAILED, local->trouble.data);
        return;
    }
    const uint32_t fresh = run->results.count == 1 ? (uint32_t)GPUC_FRESH_PROCESS : 0;
    const gpuc_execution execution = {&gpuc_all_cases().items[result->test->case_index],
                                      local ? local->session : NULL, result->seed, fresh | GPUC_DEVICE_ALONE};
    gpuc_os_expose_faults();
    const int64_t start = gpuc_os_nanoseconds();
    const gpuc_outcome outcome = gpuc_execute(&execution);
    result->nanoseconds = gpuc_os_nanoseconds() - start;
    if (gpuc_os_process_id() != gpuc_here.process) _Exit(EXIT_FAILURE); /* a test's child */
    if (outcome.unmet)
        gpuc_result_add(result, GPUC_VERDICT_SKIPPED,
                        "it needs a fresh process: with --in-process, run it alone");
}

void gpuc_run_in_process(const gpuc_options *options, gpuc_run *run)
{
    gpuc_here.run = run;
    gpuc_here.process = gpuc_os_process_id();
    gpuc_here.drivers = GPUC_NEW(gpuc_open_driver, gpuc_linked_backend_count() + options->plugins.count);
    gpuc_here.devices = GPUC_NEW(gpuc_local_device, run->devices.count);
    gpuc_os_note_host_code();
    gpuc_set_listener(gpuc_hear_event_here);
    if (atexit(gpuc_catch_exit) != 0 || at_quick_exit(gpuc_catch_exit) != 0)
        gpuc_run_error(run, "cannot watch for a test that exits");
    for (size_t i = 0; i < run->results.count; i++) {
        if (run->results.items[i].finished) continue;
        gpuc_here.result = &run->results.items[i];
        gpuc_run_one_here(options, run, gpuc_here.result);
        gpuc_run_finish_result(run, gpuc_here.result);
        gpuc_here.result = NULL;
        gpuc_run_progress(run);
    }
    for (size_t i = 0; i < run->devices.count; i++) {
        gpuc_local_device *local = &gpuc_here.devices[i];
        gpuc_text_truncate(&local->trouble, 0);
        if (local->session && !gpuc_session_close(local->session, &local->trouble))
            gpuc_run_error(run, "%s failed while shutting down\n%s", run->devices.items[i].info.id,
                           gpuc_text_string(&local->trouble));
    }
    gpuc_os_lock();
    gpuc_here.run = NULL;
    gpuc_os_unlock();
}

/* ==== src/runner/lane.c ==== */

#include <stdlib.h>
#include <string.h>

/* Even a quick start has to compile its programs again. */
#define GPUC_LEAST_START_COST 100000000

static bool gpuc_same_suite(const gpuc_run *run, const gpuc_lane_job *a, const gpuc_lane_job *b)
{
    const gpuc_run_test *x = run->results.items[a->job].test, *y = run->results.items[b->job].test;
    return x->suite_length == y->suite_length && memcmp(x->name, y->name, x->suite_length) == 0;
}

gpuc_stretch gpuc_lane_claim(gpuc_lane *lane, const gpuc_run *run, size_t wanted)
{
    gpuc_stretch claimed = {0, 0};
    if (!lane->unclaimed.count) return claimed;
    gpuc_stretch *front = &lane->unclaimed.items[lane->unclaimed.count - 1];
    const gpuc_lane_job *jobs = lane->jobs.items;
    claimed.next = front->next;
    claimed.end = GPUC_MIN(front->next + wanted, front->end);
    while (claimed.end < front->end && gpuc_same_suite(run, &jobs[claimed.end - 1], &jobs[claimed.end]))
        claimed.end++;
    front->next = claimed.end;
    if (front->next == front->end) lane->unclaimed.count--;
    return claimed;
}

void gpuc_lane_release(gpuc_lane *lane, gpuc_stretch *stretch)
{
    if (stretch->next < stretch->end) *GPUC_PUSH(gpuc_stretch, lane->unclaimed) = *stretch;
    stretch->end = stretch->next;
}

void gpuc_lane_defer(gpuc_lane *lane, gpuc_lane_job job)
{
    if (job.conditions & GPUC_DEVICE_ALONE) {
        *GPUC_PUSH(gpuc_lane_job, lane->alone.jobs) = job;
    } else {
        *GPUC_PUSH(gpuc_lane_job, lane->fresh.jobs) = job;
        lane->waiting++;
    }
}

bool gpuc_lane_wants_help(const gpuc_lane *lane, size_t workers, int64_t running)
{
    if (lane->is_full || !lane->waiting) return false;
    if (lane->fresh.next < lane->fresh.jobs.count) return true; /* that one costs a start in any case */
    /* The first test's compile makes all look slow, so first let the work cost as much as a start would. */
    const double cost = (double)GPUC_MAX(lane->start_cost, GPUC_LEAST_START_COST);
    const double spent = (double)(lane->busy + running), each = spent / (double)(lane->ended + workers);
    return spent > cost * (double)workers && each * (double)lane->waiting > 2 * cost * (double)workers;
}

static void gpuc_fail_jobs(gpuc_run *run, const gpuc_lane_job *jobs, size_t next, size_t end,
                           const char *reason)
{
    for (; next < end; next++) {
        gpuc_result_add(&run->results.items[jobs[next].job], GPUC_VERDICT_FAILED, reason);
        gpuc_run_finish_result(run, &run->results.items[jobs[next].job]);
    }
}

void gpuc_lane_retire(gpuc_lane *lane, gpuc_run *run, const char *reason)
{
    while (lane->unclaimed.count) {
        const gpuc_stretch stretch = lane->unclaimed.items[--lane->unclaimed.count];
        gpuc_fail_jobs(run, lane->jobs.items, stretch.next, stretch.end, reason);
    }
    gpuc_fail_jobs(run, lane->fresh.jobs.items, lane->fresh.next, lane->fresh.jobs.count, reason);
    gpuc_fail_jobs(run, lane->alone.jobs.items, lane->alone.next, lane->alone.jobs.count, reason);
    lane->fresh.next = lane->fresh.jobs.count;
    lane->alone.next = lane->alone.jobs.count;
    lane->waiting = 0;
}

void gpuc_lane_free(gpuc_lane *lane)
{
    free(lane->jobs.items);
    free(lane->unclaimed.items);
    free(lane->fresh.jobs.items);
    free(lane->alone.jobs.items);
}

/* ==== src/runner/link.c ==== */

/* ==== src/runner/plan.h ==== */
/* Which tests run on which devices, and in what order. */
#ifndef GPUC_RUNNER_PLAN_H
#define GPUC_RUNNER_PLAN_H


/* ==== src/runner/main.h ==== */
/* gpuc_main for a program that takes more than the common flags. */
#ifndef GPUC_RUNNER_MAIN_H
#define GPUC_RUNNER_MAIN_H

/* Any member may be NULL. The first three run in the supervisor and again in each worker, before
 * gpuc_all_cases and in this order. A reason written to `why` refuses the run, with exit code 2. */
typedef struct {
    /* Sees each flag first, with the `count` words from it on. Returns how many it took; replays repeat them.
     */
    int (*flag)(char *const *words, int count, gpuc_text *why);
    /* The command line has been read, and the options may be changed. */
    void (*configure)(gpuc_options *options, gpuc_text *why);
    /* Each word that is no flag, in order. Without this hook such words are refused. */
    void (*operand)(const char *word, gpuc_text *why);
    /* The operand that brings just this case back, for its replay line; NULL for all that were given. */
    const char *(*operand_of)(const gpuc_case *test_case);
    /* May unselect some of the devices that were found. */
    void (*choose_devices)(gpuc_run *run, gpuc_text *why);
    /* A reporter to take the console's place, or NULL. */
    gpuc_reporter *(*reporter)(const gpuc_options *options);
    /* Has the last word. A run that was refused, or only listed something, has no results. */
    int (*exit_code)(const gpuc_run *run, int usual);
    /* For --help: what follows "usage: program [flags]", with any lines of its own. */
    const char *usage;
} gpuc_main_hooks;

GPUC_INTERNAL int gpuc_main_with(int argc, char **argv, const gpuc_main_hooks *hooks);

#endif

/* Fills the run's list of tests. False, with the reason, if two share a name or the filter matches none. */
GPUC_INTERNAL bool gpuc_choose_tests(const gpuc_options *options, const gpuc_main_hooks *hooks, gpuc_run *run,
                                     gpuc_text *why);
/* Fills its list of results, none of them finished. False, with the reason, if there would be too many. */
GPUC_INTERNAL bool gpuc_lay_out_results(const gpuc_options *options, gpuc_run *run, gpuc_text *why);
/* Equal in two processes that have the same cases in the same order. */
GPUC_INTERNAL uint64_t gpuc_hash_of_cases(void);

#endif

#include <stdlib.h>
#include <string.h>

#define GPUC_LINK_SECOND INT64_C(1000000000)
#define GPUC_KEPT_OUTPUT ((size_t)16384) /* at each end */
enum { GPUC_TICK_MILLISECONDS = 25 };

static struct {
    GPUC_LIST(gpuc_link *) all;
    GPUC_LIST(gpuc_child *) awaited;
    int64_t clock, last_read, next_look;
} gpuc_links;

int64_t gpuc_link_clock(void)
{
    return gpuc_links.clock;
}

static void gpuc_advance_link_clock(void)
{
    const int64_t now = gpuc_os_nanoseconds();
    if (gpuc_links.last_read) gpuc_links.clock += GPUC_MIN(now - gpuc_links.last_read, GPUC_LINK_SECOND / 4);
    gpuc_links.last_read = now;
}

int64_t gpuc_start_limit(const gpuc_options *options)
{
    return options->timeout ? GPUC_MAX(options->timeout, 5 * GPUC_LINK_SECOND) : 0;
}

gpuc_link *gpuc_link_start(void)
{
    gpuc_link *link = GPUC_NEW(gpuc_link, 1);
    *GPUC_PUSH(gpuc_link *, gpuc_links.all) = link;
    /* Both outer bytes are ones that UTF-8 never holds, whatever the byte order. */
    link->mark = gpuc_mix((uint64_t)gpuc_os_nanoseconds()) | UINT64_C(0xfe000000000000fe);
    gpuc_text_put(&link->ending, "could not be started: ");
    link->child = gpuc_os_start_child(&link->ending);
    if (link->child) gpuc_text_truncate(&link->ending, 0);
    link->ended = !link->child;
    link->departure = GPUC_LEFT_BADLY;
    return link;
}

void gpuc_link_send(gpuc_link *link, gpuc_command command, const void *payload, size_t size, int64_t limit)
{
    gpuc_text message = GPUC_ZEROED;
    command.mark = link->mark;
    command.cases = gpuc_hash_of_cases();
    command.size = (uint32_t)size;
    gpuc_text_append(&message, &command, sizeof command);
    gpuc_text_append(&message, payload, size);
    if (!link->ended) gpuc_os_tell_child(link->child, message.data, message.size);
    gpuc_text_free(&message);
    link->since = gpuc_links.clock;
    link->limit = limit;
}

void gpuc_link_kill(gpuc_link *link)
{
    if (link->killed) return;
    if (link->child) gpuc_os_kill_child(link->child);
    link->killed = true;
    link->departure = GPUC_LEFT_KILLED;
    link->killed_at = gpuc_links.clock;
}

void gpuc_link_abort(gpuc_link *link, const char *how)
{
    gpuc_link_kill(link);
    link->departure = GPUC_LEFT_BADLY;
    gpuc_text_truncate(&link->ending, 0);
    gpuc_text_put(&link->ending, how);
}

static void gpuc_link_listen(gpuc_link *link)
{
    if (link->parsed) {
        memmove(link->heard.data, link->heard.data + link->parsed, link->heard.size - link->parsed);
        gpuc_text_truncate(&link->heard, link->heard.size - link->parsed);
        link->parsed = 0;
    }
    /* One that is talking is alive, unless its children do the talking. */
    if (gpuc_os_hear_child(link->child, &link->heard) && gpuc_links.clock < gpuc_links.next_look) return;
    gpuc_text how = GPUC_ZEROED;
    const gpuc_child_state state = gpuc_os_child_state(link->child, link->killed ? &how : &link->ending);
    gpuc_text_free(&how);
    if (state == GPUC_CHILD_ALIVE) return;
    link->ended = true;
    if (!link->killed && state == GPUC_CHILD_SUCCEEDED) link->departure = GPUC_LEFT_WELL;
    for (int reads = 0; reads < 32 && gpuc_os_hear_child(link->child, &link->heard); reads++) {
    }
}

void gpuc_links_wait(void)
{
    int milliseconds = GPUC_TICK_MILLISECONDS;
    gpuc_links.awaited.count = 0;
    for (size_t i = 0; i < gpuc_links.all.count; i++) {
        const gpuc_link *link = gpuc_links.all.items[i];
        if (!link->ended) *GPUC_PUSH(gpuc_child *, gpuc_links.awaited) = link->child;
    }
    if (!gpuc_links.awaited.count) milliseconds = 0;
    gpuc_os_await_children(gpuc_links.awaited.items, gpuc_links.awaited.count, milliseconds);
    gpuc_advance_link_clock();
    for (size_t i = 0; i < gpuc_links.all.count; i++)
        if (!gpuc_links.all.items[i]->ended) gpuc_link_listen(gpuc_links.all.items[i]);
    if (gpuc_links.clock >= gpuc_links.next_look)
        gpuc_links.next_look = gpuc_links.clock + GPUC_LINK_SECOND / 20;
}

static void gpuc_link_trim_output(gpuc_link *link)
{
    gpuc_text *output = &link->output;
    if (output->size <= 2 * GPUC_KEPT_OUTPUT) return;
    link->dropped += output->size - 2 * GPUC_KEPT_OUTPUT;
    memmove(output->data + GPUC_KEPT_OUTPUT, output->data + output->size - GPUC_KEPT_OUTPUT,
            GPUC_KEPT_OUTPUT);
    gpuc_text_truncate(output, 2 * GPUC_KEPT_OUTPUT);
}

/* Moves output aside, up to the next mark or what may be the start of one. */
static void gpuc_link_skip_output(gpuc_link *link)
{
    const char *first = gpuc_text_string(&link->heard) + link->parsed;
    const char *end = first + (link->heard.size - link->parsed), *at = first;
    while ((at = (const char *)memchr(at, *(const unsigned char *)&link->mark, (size_t)(end - at))) != NULL &&
           memcmp(at, &link->mark, GPUC_MIN((size_t)(end - at), sizeof link->mark)) != 0)
        at++;
    const size_t size = (size_t)((at ? at : end) - first);
    if (!size) return;
    gpuc_text_append(&link->output, first, size);
    link->parsed += size;
    if (link->output.size > 8 * GPUC_KEPT_OUTPUT) gpuc_link_trim_output(link);
}

static bool gpuc_link_parse(gpuc_link *link, gpuc_frame *frame)
{
    do {
        gpuc_link_skip_output(link);
        const size_t left = link->heard.size - link->parsed;
        if (left < sizeof *frame) return false;
        memcpy(frame, link->heard.data + link->parsed, sizeof *frame);
        if (left < sizeof *frame + frame->size) return false;
        if (link->text_is_whole) gpuc_text_truncate(&link->text, 0);
        gpuc_text_append(&link->text, link->heard.data + link->parsed + sizeof *frame, frame->size);
        link->parsed += sizeof *frame + frame->size;
        link->text_is_whole = frame->kind != GPUC_FRAME_PIECE;
    } while (!link->text_is_whole || link->killed || frame->kind >= GPUC_FRAME_GONE);
    return true;
}

static void gpuc_link_time_out(gpuc_link *link)
{
    gpuc_text_put(&link->ending, "timed out after ");
    gpuc_text_real(&link->ending, (long double)link->limit / GPUC_LINK_SECOND, 10);
    gpuc_text_put(&link->ending, " s");
    gpuc_link_kill(link);
    link->departure = GPUC_LEFT_TIMED_OUT;
}

bool gpuc_link_next(gpuc_link *link, gpuc_frame *frame)
{
    if (link->said_so) return false;
    if (gpuc_link_parse(link, frame)) return true;
    if (!link->ended && !link->killed) {
        if (link->limit && gpuc_links.clock - link->since > link->limit) gpuc_link_time_out(link);
        return false;
    }
    /* A process that is stuck inside a driver may never die. */
    if (!link->ended && gpuc_links.clock - link->killed_at < 10 * GPUC_LINK_SECOND) return false;
    const gpuc_frame gone = {0, link->departure, GPUC_NO_JOB, GPUC_FRAME_GONE, 0, 0};
    *frame = gone;
    gpuc_text_truncate(&link->text, 0);
    gpuc_text_put(&link->text, gpuc_text_string(&link->ending));
    link->said_so = true;
    return true;
}

gpuc_text gpuc_link_take_output(gpuc_link *link)
{
    gpuc_text taken = GPUC_ZEROED;
    if (!link->output.size) return taken;
    gpuc_link_trim_output(link);
    const size_t head = link->dropped ? GPUC_KEPT_OUTPUT : link->output.size;
    gpuc_text_append(&taken, link->output.data, head);
    if (link->dropped)
        gpuc_text_printf(&taken, "\n[%llu bytes left out]\n", (unsigned long long)link->dropped);
    gpuc_text_append(&taken, link->output.data + head, link->output.size - head);
    gpuc_text_truncate(&link->output, 0);
    link->dropped = 0;
    return taken;
}

void gpuc_link_put_output(gpuc_link *link, gpuc_text *to)
{
    gpuc_text output = gpuc_link_take_output(link);
    if (output.size) gpuc_text_put(to, "\noutput:\n  ");
    gpuc_put_defused(to, gpuc_text_string(&output), output.size, "  ");
    gpuc_text_free(&output);
}

void gpuc_link_free(gpuc_link *link)
{
    size_t at = 0;
    while (gpuc_links.all.items[at] != link)
        at++;
    gpuc_links.all.items[at] = gpuc_links.all.items[--gpuc_links.all.count];
    if (link->child) gpuc_os_free_child(link->child);
    gpuc_text_free(&link->text);
    gpuc_text_free(&link->heard);
    gpuc_text_free(&link->output);
    gpuc_text_free(&link->ending);
    free(link);
}

void gpuc_links_close(void)
{
    for (size_t i = 0; i < gpuc_links.all.count; i++)
        gpuc_link_kill(gpuc_links.all.items[i]);
    while (gpuc_links.all.count) {
        gpuc_links_wait();
        gpuc_frame frame;
        for (size_t i = gpuc_links.all.count; i-- > 0;) {
            gpuc_link *link = gpuc_links.all.items[i];
            if (link->said_so || gpuc_link_next(link, &frame)) gpuc_link_free(link);
        }
    }
}

/* ==== src/runner/main.c ==== */

/* ==== src/runner/supervisor.h ==== */
/* Hands the run's tests out to workers. */
#ifndef GPUC_RUNNER_SUPERVISOR_H
#define GPUC_RUNNER_SUPERVISOR_H

/* Returns when every result is finished and every worker has shut down, or on an interruption. */
GPUC_INTERNAL void gpuc_supervise(const gpuc_options *options, gpuc_run *run, gpuc_scouts *scouts);

#endif

/* ==== src/runner/worker.h ==== */
/* The process that loads a driver and runs tests. */
#ifndef GPUC_RUNNER_WORKER_H
#define GPUC_RUNNER_WORKER_H

/* Obeys the supervisor, and then ends the process: what follows gpuc_main runs only once. */
GPUC_INTERNAL void gpuc_serve_as_worker(const gpuc_options *options);

#endif

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Kept to the end of the process, for exit handlers and late threads. */
static struct {
    gpuc_options options;
    gpuc_run run;
    gpuc_scouts scouts;
    bool has_begun;
} gpuc_program_run;

/* Frees the text. */
static int gpuc_print_listing(gpuc_text *text, int exit_code, gpuc_text *why)
{
    if (!gpuc_os_print(text)) gpuc_text_printf(why, "cannot write to standard output: %s", strerror(errno));
    gpuc_text_free(text);
    return exit_code;
}

static int gpuc_print_help(const gpuc_options *options, const gpuc_run *run, const gpuc_main_hooks *hooks,
                           gpuc_text *why)
{
    gpuc_text text = GPUC_ZEROED;
    if (options->help) {
        gpuc_text_printf(&text, "usage: %s [flags]%s%s\n\n", run->program, hooks->usage ? " " : "",
                         hooks->usage ? hooks->usage : "\nRuns this program's tests on every device.");
        gpuc_put_flag_help(&text);
        gpuc_text_put(&text, "\nEach flag is also a variable: --in-process is GPUCHECK_IN_PROCESS=1.\n"
                             "Exit codes: 0 passed, 1 failed, 2 cannot run as asked, 77 nothing ran.\n");
    } else {
        gpuc_text_put(&text, "gpucheck " GPUCHECK_VERSION "\n");
    }
    return gpuc_print_listing(&text, GPUC_EXIT_PASSED, why);
}

static int gpuc_print_tests(const gpuc_run *run, gpuc_text *why)
{
    gpuc_text text = GPUC_ZEROED;
    for (size_t i = 0; i < run->tests.count; i++) {
        gpuc_put_defused(&text, run->tests.items[i].name, strlen(run->tests.items[i].name), NULL);
        gpuc_text_put(&text, "\n");
    }
    return gpuc_print_listing(&text, GPUC_EXIT_PASSED, why);
}

static int gpuc_print_devices(const gpuc_run *run, gpuc_text *why)
{
    gpuc_text text = GPUC_ZEROED;
    gpuc_put_device_list(&text, run);
    int exit_code = run->devices.count ? GPUC_EXIT_PASSED : GPUC_EXIT_NOTHING_RAN;
    if (run->errors.count) exit_code = GPUC_EXIT_FAILED;
    return gpuc_print_listing(&text, gpuc_os_interruption() ? gpuc_os_interruption() : exit_code, why);
}

static void gpuc_choose_reporters(const gpuc_options *options, const gpuc_main_hooks *hooks, gpuc_run *run)
{
    const gpuc_console_desc desc = {options->color, options->verbose, options->in_process};
    gpuc_reporter *own = hooks->reporter ? hooks->reporter(options) : NULL;
    /* The one on standard output goes last, so that its last line ends the run. */
    *GPUC_PUSH(gpuc_reporter *, run->reporters) = own ? own : gpuc_console_reporter(&desc);
}

static bool gpuc_needs_devices(const gpuc_options *options, const gpuc_run *run)
{
    for (size_t i = 0; i < run->tests.count; i++)
        if (!run->tests.items[i].host_only) return true;
    return options->device || options->plugins.count || options->libraries.count;
}

static int gpuc_run_tests(const gpuc_options *options, const gpuc_main_hooks *hooks, gpuc_run *run,
                          gpuc_text *why)
{
    gpuc_scouts *scouts = &gpuc_program_run.scouts;
    if (gpuc_needs_devices(options, run) && !gpuc_discover(options, run, scouts, why))
        return GPUC_EXIT_REFUSED;
    if (hooks->choose_devices) hooks->choose_devices(run, why);
    if (why->size || !gpuc_lay_out_results(options, run, why)) return GPUC_EXIT_REFUSED;
    if (gpuc_os_interruption()) run->lacks_device = false;
    gpuc_run_begin(run);
    for (size_t i = 0; i < run->results.count && run->lacks_device; i++) {
        if (run->results.items[i].test->host_only) continue;
        gpuc_result_add(&run->results.items[i], GPUC_VERDICT_SKIPPED, "no device was found");
        gpuc_run_finish_result(run, &run->results.items[i]);
    }
    if (!options->in_process) gpuc_supervise(options, run, scouts);
    gpuc_links_close();
    if (options->in_process && !gpuc_os_interruption()) {
        gpuc_os_supervise(false);
        gpuc_run_in_process(options, run);
    }
    run->interruption = gpuc_os_interruption();
    gpuc_run_end(run);
    return gpuc_run_exit_code(run);
}

static void gpuc_take_operands(const gpuc_options *options, const gpuc_main_hooks *hooks, gpuc_run *run,
                               gpuc_text *why)
{
    for (size_t i = 0; i < options->operands.count && !run->replay_operands.size; i++)
        if (options->operands.items[i][0] == '-') gpuc_text_put(&run->replay_operands, " --");
    for (size_t i = 0; i < options->operands.count && !why->size; i++) {
        const char *word = options->operands.items[i];
        if (hooks->operand)
            hooks->operand(word, why);
        else
            gpuc_text_printf(why, "unexpected argument \"%s\"; to choose tests, use --filter", word);
        gpuc_text_put(&run->replay_operands, " ");
        gpuc_os_quote(&run->replay_operands, word);
    }
}

static void gpuc_hear_early_event(gpuc_event event, const char *text)
{
    if (event == GPUC_EVENT_STRAY)
        gpuc_run_error(&gpuc_program_run.run, "something was done while no test ran\n%s", text);
}

/* With a reason in `why`, the exit code is 2 whatever this returns. */
static int gpuc_do_as_asked(int argc, char **argv, const gpuc_main_hooks *hooks, gpuc_text *why)
{
    gpuc_options *options = &gpuc_program_run.options;
    gpuc_run *run = &gpuc_program_run.run;
    run->started = gpuc_os_nanoseconds();
    run->program = argc > 0 ? argv[0] : "";
    if (!gpuc_read_options(argc, argv, hooks->flag, options, why)) return GPUC_EXIT_REFUSED;
    if (options->help || options->version) return gpuc_print_help(options, run, hooks, why);
    if (hooks->configure) hooks->configure(options, why);
    gpuc_set_listener(gpuc_hear_early_event);
    gpuc_take_operands(options, hooks, run, why);
    if (why->size) return GPUC_EXIT_REFUSED;
    gpuc_all_cases();
    if (gpuc_os_has_parent()) gpuc_serve_as_worker(options);
    run->seed = options->seed;
    run->repetitions = options->repeat;
    run->variables = options->variables;
    run->replay_flags = options->replay_flags;
    if (!options->list_devices && !gpuc_choose_tests(options, hooks, run, why)) return GPUC_EXIT_REFUSED;
    /* A listing exits 0, so one that a forgotten variable asked for must say so. */
    if (strstr(gpuc_text_string(&options->variables), " GPUCHECK_LIST") &&
        (options->list || options->list_devices))
        fprintf(stderr, "from the environment:%s\n", options->variables.data);
    if (options->list && !options->list_devices) return gpuc_print_tests(run, why);
    gpuc_os_supervise(true);
    if (options->list_devices)
        return gpuc_discover(options, run, &gpuc_program_run.scouts, why) ? gpuc_print_devices(run, why)
                                                                          : GPUC_EXIT_REFUSED;
    gpuc_choose_reporters(options, hooks, run);
    return gpuc_run_tests(options, hooks, run, why);
}

static void gpuc_print_refusal(const gpuc_options *options, const gpuc_text *why)
{
    gpuc_text text = GPUC_ZEROED;
    gpuc_put_defused(&text, why->data, why->size, "");
    if (options->variables.size)
        gpuc_text_printf(&text, "\nfrom the environment:%s", options->variables.data);
    fprintf(stderr, "gpucheck: %s\n", gpuc_text_string(&text));
    gpuc_text_free(&text);
}

int gpuc_main_with(int argc, char **argv, const gpuc_main_hooks *hooks)
{
    gpuc_text why = GPUC_ZEROED;
    int exit_code = GPUC_EXIT_REFUSED;
    gpuc_os_secure_streams();
    if (gpuc_program_run.has_begun) {
        /* Its workers would stop at the first call, and never come to this one. */
        gpuc_text_put(&why, "gpuc_main can be called only once in a process");
    } else {
        gpuc_program_run.has_begun = true;
        exit_code = gpuc_do_as_asked(argc, argv, hooks, &why);
        gpuc_links_close();
    }
    if (why.size) {
        gpuc_print_refusal(&gpuc_program_run.options, &why);
        exit_code = GPUC_EXIT_REFUSED;
    }
    gpuc_text_free(&why);
    gpuc_os_supervise(false);
    if (gpuc_os_has_parent()) exit(GPUC_EXIT_REFUSED);
    return hooks->exit_code ? hooks->exit_code(&gpuc_program_run.run, exit_code) : exit_code;
}

int gpuc_main(int argc, char **argv)
{
    const gpuc_main_hooks none = GPUC_ZEROED;
    return gpuc_main_with(argc, argv, &none);
}

/* ==== src/runner/opening.c ==== */

size_t gpuc_linked_backend_count(void)
{
    size_t count = 0;
    while (gpuc_linked_backend(count))
        count++;
    return count;
}

const gpuc_backend *gpuc_backend_at(const gpuc_options *options, size_t index, gpuc_text *why)
{
    const size_t linked = gpuc_linked_backend_count();
    if (index < linked) return gpuc_linked_backend(index);
    if (index - linked < options->plugins.count)
        return gpuc_load_plugin(options->plugins.items[index - linked], why);
    gpuc_text_put(why, "the program has other backends when it is run again");
    return NULL;
}

static void gpuc_explain_status(gpuc_status status, gpuc_text_log *log, gpuc_text *why)
{
    if (status != GPUC_OK) gpuc_text_put(why, log->text.size ? log->text.data : "the backend gave no reason");
    gpuc_text_free(&log->text);
}

gpuc_status gpuc_open_driver_at(const gpuc_options *options, size_t backend, const char *name,
                                gpuc_open_driver *driver, gpuc_text *why)
{
    if (driver->is_open) return GPUC_OK;
    driver->backend = gpuc_backend_at(options, backend, why);
    if (!driver->backend) return GPUC_BROKEN;
    const gpuc_driver_desc desc = {name, gpuc_library_for(options, driver->backend->name), options->validate};
    gpuc_text_log log = gpuc_new_text_log();
    const gpuc_status status = driver->backend->open(&desc, &driver->handle, &driver->device_count, &log.log);
    gpuc_explain_status(status, &log, why);
    driver->trace = options->trace;
    driver->is_open = status == GPUC_OK;
    return status;
}

bool gpuc_describe_device_at(const gpuc_open_driver *driver, uint32_t device, gpuc_device_info *info,
                             gpuc_text *why)
{
    *info = gpuc_blank_device_info();
    if (device >= driver->device_count) {
        gpuc_text_put(why, "the device is gone");
        return false;
    }
    gpuc_text_log log = gpuc_new_text_log();
    const gpuc_status status = driver->backend->describe(driver->handle, device, info, &log.log);
    gpuc_explain_status(status, &log, why);
    if (status != GPUC_OK) *info = gpuc_blank_device_info();
    return status == GPUC_OK;
}

gpuc_session *gpuc_open_device_at(const gpuc_open_driver *driver, uint32_t device, const char *id,
                                  gpuc_text *why)
{
    const gpuc_session_desc desc = {driver->backend, driver->handle, device, id, driver->trace};
    return gpuc_session_open(&desc, why);
}

/* ==== src/runner/options.c ==== */

#include <stdlib.h>
#include <string.h>

/* Reads digits, and moves past them. */
static bool gpuc_take_digits(const char **at, uint64_t most, uint64_t *number)
{
    const char *first = *at;
    for (*number = 0; **at >= '0' && **at <= '9'; ++*at) {
        const uint64_t digit = (uint64_t)(**at - '0');
        if (*number > (most - digit) / 10) return false;
        *number = *number * 10 + digit;
    }
    return *at > first;
}

/* Each of these reads a value into its member. It returns NULL, or what it expected. */

static const char *gpuc_option_switch(const char *value, void *member)
{
    char word[8] = {0};
    for (size_t i = 0; value[i] && i + 1 < sizeof word; i++)
        word[i] = (char)(value[i] == ' ' ? '_' : gpuc_lower(value[i]));
    *(bool *)member = gpuc_has_word("1 true yes on", word);
    return *(bool *)member || gpuc_has_word("0 false no off", word) ? NULL : "1 or 0";
}

static const char *gpuc_option_text(const char *value, void *member)
{
    *(const char **)member = value;
    return *value ? NULL : "a value";
}

static const char *gpuc_option_list(const char *value, void *member)
{
    return gpuc_option_text(value, GPUC_PUSH(const char *, *(gpuc_option_values *)member));
}

static const char *gpuc_option_library(const char *value, void *member)
{
    const char *sign = strchr(value, '=');
    return sign && sign > value && sign[1] ? gpuc_option_list(value, member) : "BACKEND=FILE";
}

static const char *gpuc_option_count(const char *value, void *member)
{
    uint64_t count;
    if (!gpuc_take_digits(&value, 10000000, &count) || *value || !count)
        return "a whole number from 1 to 10000000";
    *(uint32_t *)member = (uint32_t)count;
    return NULL;
}

static const char *gpuc_option_seed(const char *value, void *member)
{
    const bool read = gpuc_take_digits(&value, UINT64_MAX, (uint64_t *)member);
    return read && !*value ? NULL : "a whole number from 0 to 18446744073709551615";
}

static const char *gpuc_option_seconds(const char *value, void *member)
{
    static const char expected[] = "seconds, such as 90 or 0.5";
    uint64_t whole = 0;
    if (*value != '.' && !gpuc_take_digits(&value, 1000000000, &whole)) return expected;
    int64_t nanoseconds = (int64_t)whole * 1000000000;
    if (value[0] == '.' && value[1])
        for (int64_t unit = 1000000000; *++value >= '0' && *value <= '9';)
            nanoseconds += (*value - '0') * (unit = GPUC_MAX(unit / 10, 1));
    *(int64_t *)member = nanoseconds;
    return *value ? expected : NULL;
}

static const char *gpuc_option_shard(const char *value, void *member)
{
    uint64_t index, count;
    if (!gpuc_take_digits(&value, UINT32_MAX, &index) || *value++ != '/' ||
        !gpuc_take_digits(&value, UINT32_MAX, &count) || *value || index < 1 || index > count)
        return "K/N, with K from 1 to N";
    const gpuc_shard shard = {(uint32_t)index - 1, (uint32_t)count};
    *(gpuc_shard *)member = shard;
    return NULL;
}

static const char *gpuc_option_color(const char *value, void *member)
{
    bool on = strcmp(value, "always") == 0;
    const bool automatic = strcmp(value, "auto") == 0;
    if (!automatic && !on && strcmp(value, "never") != 0 && gpuc_option_switch(value, &on))
        return "auto, always or never";
    *(gpuc_color_choice *)member = automatic ? GPUC_COLOR_AUTO : on ? GPUC_COLOR_ALWAYS : GPUC_COLOR_NEVER;
    return NULL;
}

enum {
    GPUC_FLAG_REPLAYED = 1,    /* a replay line repeats it */
    GPUC_FLAG_NO_VARIABLE = 2, /* build scripts use such names for other things */
    GPUC_FLAG_VALUE_OPTIONAL = 4
};

typedef struct {
    const char *name;
    const char *value; /* for --help; NULL for a switch */
    const char *(*read)(const char *value, void *member);
    size_t member;
    unsigned traits;
    const char *help;
} gpuc_flag;

#define GPUC_INTO(kind, member) gpuc_option_##kind, offsetof(gpuc_options, member)
static const gpuc_flag gpuc_flags[] = {
    {"filter", "PATTERNS", GPUC_INTO(text, filter), 0, "choose tests by suite.name: a.*:b.c-*.slow"},
    {"device", "LIST", GPUC_INTO(text, device), 0, "choose devices: opencl,cuda:0-3,part of a name"},
    {"shard", "K/N", GPUC_INTO(shard, shard), 0, "run the Kth of N parts of the tests"},
    {"list", NULL, GPUC_INTO(switch, list), 0, "name the tests, and load no driver"},
    {"list-devices", NULL, GPUC_INTO(switch, list_devices), 0, "name the devices, and all that was tried"},
    {"jobs", "N", GPUC_INTO(count, jobs), 0, "run at most N tests at once (one a processor)"},
    {"timeout", "SECONDS", GPUC_INTO(seconds, timeout), GPUC_FLAG_REPLAYED, "for each test (60); 0 for none"},
    {"seed", "N", GPUC_INTO(seed, seed), 0, "for random input and --shuffle (new in each run)"},
    {"repeat", "N", GPUC_INTO(count, repeat), 0, "run everything N times, adding 1 to the seed each time"},
    {"shuffle", NULL, GPUC_INTO(switch, shuffle), 0, "shuffle the suites, and the tests within each"},
    {"isolate", NULL, GPUC_INTO(switch, isolate), 0, "give each test a new process"},
    {"in-process", NULL, GPUC_INTO(switch, in_process), 0, "for debuggers: no workers and no time limits"},
    {"plugin", "FILE", GPUC_INTO(list, plugins), GPUC_FLAG_REPLAYED, "add the backend in a shared library"},
    {"library", "BACKEND=FILE", GPUC_INTO(library, libraries), GPUC_FLAG_REPLAYED,
     "load FILE in place of the vendor's library"},
    {"validate", NULL, GPUC_INTO(switch, validate), GPUC_FLAG_REPLAYED, "turn on vendors' validation layers"},
    {"trace", NULL, GPUC_INTO(switch, trace), 0, "name each backend call in the tests' output"},
    {"color", "WHEN", GPUC_INTO(color, color), GPUC_FLAG_VALUE_OPTIONAL, "auto, always or never"},
    {"verbose", NULL, GPUC_INTO(switch, verbose), 0, "show every test, with its time and output"},
    {"help", NULL, GPUC_INTO(switch, help), GPUC_FLAG_NO_VARIABLE, "show this"},
    {"version", NULL, GPUC_INTO(switch, version), GPUC_FLAG_NO_VARIABLE, "show gpucheck's version"},
};

void gpuc_put_flag_help(gpuc_text *to)
{
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_flags); i++) {
        const gpuc_flag *flag = &gpuc_flags[i];
        const size_t first = to->size;
        gpuc_text_printf(to, "  --%s", flag->name);
        if (flag->value) gpuc_text_printf(to, "=%s", flag->value);
        gpuc_text_printf(to, "%*s %s\n", (int)(first + 25) - (int)to->size, "", flag->help);
    }
}

static void gpuc_note_setting(gpuc_text *line, const char *prefix, const char *name, const char *value)
{
    gpuc_text_printf(line, " %s%s%s", prefix, name, value ? "=" : "");
    if (value) gpuc_os_quote(line, value);
}

/* `spelling` is the flag or variable as the user wrote it. */
static bool gpuc_apply_flag(const gpuc_flag *flag, const char *spelling, const char *value,
                            gpuc_options *options, gpuc_text *why)
{
    const char *expected = flag->read(value ? value : "1", (char *)options + flag->member);
    if (expected)
        gpuc_text_printf(why, "%.*s expects %s, not \"%s\"", (int)strcspn(spelling, "="), spelling, expected,
                         value ? value : "");
    if (flag->traits & GPUC_FLAG_REPLAYED) gpuc_note_setting(&options->replay_flags, "--", flag->name, value);
    return !expected;
}

static bool gpuc_apply_variable(const gpuc_flag *flag, gpuc_options *options, gpuc_text *why)
{
    char name[48] = "GPUCHECK_";
    char *end = name + strlen(name);
    for (const char *at = flag->name; *at; at++)
        *end++ = (char)(*at == '-' ? '_' : *at - 'a' + 'A');
    const char *value = flag->traits & GPUC_FLAG_NO_VARIABLE ? NULL : getenv(name);
    if (!value || !*value) return true;
    gpuc_note_setting(&options->variables, "", name, value);
    /* In the same shell, the one test of a replay would fall outside this shard. */
    if (flag->read == gpuc_option_shard) gpuc_text_put(&options->replay_flags, " --shard=1/1");
    return gpuc_apply_flag(flag, name, value, options, why);
}

static const gpuc_flag *gpuc_find_flag(const char *word, gpuc_text *why)
{
    if (strcmp(word, "-h") == 0) word = "--help";
    const char *name = word + strspn(word, "-");
    const size_t length = strcspn(name, "=");
    const gpuc_flag *nearest = gpuc_flags;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_flags); i++) {
        const bool begins = strncmp(gpuc_flags[i].name, name, length) == 0;
        if (begins && name == word + 2 && !gpuc_flags[i].name[length]) return &gpuc_flags[i];
        const size_t distance = begins ? 0 : gpuc_edit_distance(name, length, gpuc_flags[i].name);
        if (distance < least) {
            least = distance;
            nearest = &gpuc_flags[i];
        }
    }
    gpuc_text_printf(why, "unknown flag %.*s; the nearest is --%s, and --help lists them all",
                     (int)strcspn(word, "="), word, nearest->name);
    return NULL;
}

/* Returns how many words it took, or 0. */
static int gpuc_take_flag(char *const *words, int count, bool *given, gpuc_options *options, gpuc_text *why)
{
    const gpuc_flag *flag = gpuc_find_flag(words[0], why);
    if (!flag) return 0;
    given[flag - gpuc_flags] = true;
    const char *value = strchr(words[0], '=');
    const bool apart = !value && flag->value && !(flag->traits & GPUC_FLAG_VALUE_OPTIONAL);
    if (apart && (count < 2 || gpuc_starts_with(words[1], "--"))) {
        gpuc_text_printf(why, "%s needs a value: --%s=%s", words[0], flag->name, flag->value);
        return 0;
    }
    if (value) value++;
    return gpuc_apply_flag(flag, words[0], apart ? words[1] : value, options, why) ? 1 + apart : 0;
}

bool gpuc_read_options(int argc, char **argv, int (*own_flag)(char *const *, int, gpuc_text *),
                       gpuc_options *options, gpuc_text *why)
{
    bool given[GPUC_COUNT_OF(gpuc_flags)] = {false}, only_operands = false;
    memset(options, 0, sizeof *options);
    options->timeout = INT64_C(60000000000);
    options->repeat = 1;
    options->seed = gpuc_mix((uint64_t)gpuc_os_nanoseconds() ^ gpuc_os_process_id() << 40) % 1000000;
    for (int at = 1; at < argc;) {
        if (only_operands || argv[at][0] != '-' || !argv[at][1]) {
            *GPUC_PUSH(const char *, options->operands) = argv[at++];
        } else if (strcmp(argv[at], "--") == 0) {
            only_operands = true;
            at++;
        } else {
            int taken = own_flag ? own_flag(argv + at, argc - at, why) : 0;
            if (why->size) return false;
            for (int i = 0; i < taken; i++) {
                gpuc_text_put(&options->replay_flags, " ");
                gpuc_os_quote(&options->replay_flags, argv[at + i]);
            }
            if (!taken) taken = gpuc_take_flag(argv + at, argc - at, given, options, why);
            if (!taken) return false;
            at += taken;
        }
    }
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_flags); i++)
        if (!given[i] && !gpuc_apply_variable(&gpuc_flags[i], options, why)) return false;
    if (options->isolate && options->in_process)
        gpuc_text_put(why, "--isolate and --in-process exclude each other");
    return !why->size;
}

const char *gpuc_library_for(const gpuc_options *options, const char *backend)
{
    for (size_t i = options->libraries.count; i-- > 0;) {
        const char *value = options->libraries.items[i];
        if (gpuc_starts_with(value, backend) && value[strlen(backend)] == '=')
            return value + strlen(backend) + 1;
    }
    return NULL;
}

/* ==== src/runner/plan.c ==== */

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_RESULTS = 10000000 };

/* Only the last star is ever retried, so the time is at most the product of the lengths. */
static bool gpuc_pattern_matches(const char *pattern, const char *end, const char *name)
{
    const char *star = NULL, *resume = name;
    while (*name) {
        if (pattern < end && *pattern == '*') {
            star = ++pattern;
            resume = name;
        } else if (pattern < end && (*pattern == '?' || *pattern == *name)) {
            pattern++;
            name++;
        } else if (star) {
            pattern = star;
            name = ++resume;
        } else {
            return false;
        }
    }
    while (pattern < end && *pattern == '*')
        pattern++;
    return pattern == end;
}

static bool gpuc_any_pattern_matches(const char *patterns, const char *end, const char *name)
{
    while (patterns < end) {
        const char *colon = (const char *)memchr(patterns, ':', (size_t)(end - patterns));
        if (gpuc_pattern_matches(patterns, colon ? colon : end, name)) return true;
        if (!colon) break;
        patterns = colon + 1;
    }
    return false;
}

/* Whether some name that starts with the prefix would match one of the patterns. */
static bool gpuc_any_pattern_reaches(const char *patterns, const char *end, const char *prefix, size_t size)
{
    for (const char *at = patterns; at < end; at += strcspn(at, ":-") + 1) {
        size_t same = 0;
        while (same < size && (at[same] == '?' || at[same] == prefix[same]))
            same++;
        if (same == size || at[same] == '*') return true;
    }
    return false;
}

static bool gpuc_filter_matches(const char *filter, const gpuc_case *test_case)
{
    const char *name = test_case->name;
    const gpuc_stands_for stands_for = test_case->test->stands_for;
    const size_t known = stands_for == GPUC_ITS_SUITE ? test_case->suite_length + 1 : 0;
    const char *dash = filter + strcspn(filter, "-");
    const bool chosen = stands_for == GPUC_ITSELF ? gpuc_any_pattern_matches(filter, dash, name)
                                                  : gpuc_any_pattern_reaches(filter, dash, name, known);
    if (dash > filter && !chosen) return false;
    return !*dash || !gpuc_any_pattern_matches(dash + 1, dash + strlen(dash), name);
}

static bool gpuc_names_are_unique(gpuc_cases cases, gpuc_text *why)
{
    const size_t size = 2 * cases.count + 1;
    const gpuc_case **table = GPUC_NEW(const gpuc_case *, size);
    for (size_t i = 0; i < cases.count && !why->size; i++) {
        const gpuc_case *added = &cases.items[i];
        size_t at = (size_t)(gpuc_hash_string(0, added->name) % size);
        while (table[at] && strcmp(table[at]->name, added->name) != 0)
            at = (at + 1) % size;
        if (table[at]) {
            const gpuc_test *both[] = {table[at]->test, added->test};
            gpuc_text_printf(why, "two tests are named %s", added->name);
            for (size_t k = 0; k < 2; k++)
                if (both[k]->file && both[k]->line)
                    gpuc_text_printf(why, "\n  one is at %s:%d", both[k]->file, both[k]->line);
        }
        table[at] = added;
    }
    free(table);
    return !why->size;
}

bool gpuc_choose_tests(const gpuc_options *options, const gpuc_main_hooks *hooks, gpuc_run *run,
                       gpuc_text *why)
{
    const gpuc_cases cases = gpuc_all_cases();
    if (!gpuc_names_are_unique(cases, why)) return false;
    /* The syntax has no escapes, so a whole name means that test, whatever signs it holds. */
    const char *filter = options->filter;
    bool is_name = false;
    for (size_t i = 0; filter && i < cases.count && !is_name; i++)
        is_name = strcmp(filter, cases.items[i].name) == 0;
    size_t matched = 0;
    for (size_t i = 0; i < cases.count; i++) {
        const gpuc_case *found = &cases.items[i];
        if (filter && (is_name ? strcmp(filter, found->name) != 0 : !gpuc_filter_matches(filter, found)))
            continue;
        if (matched++ % GPUC_MAX(options->shard.count, 1) != options->shard.index) continue;
        const gpuc_run_test test = {found->name,
                                    found->suite_length,
                                    found->test->file,
                                    found->test->line,
                                    found->test->host_only,
                                    i,
                                    hooks->operand_of ? hooks->operand_of(found) : NULL};
        *GPUC_PUSH(gpuc_run_test, run->tests) = test;
    }
    run->empty_shard = matched && !run->tests.count;
    if (filter && !matched)
        gpuc_text_printf(why, "the filter \"%s\" matches none of the %zu tests; --list names them", filter,
                         cases.count);
    return !why->size;
}

typedef struct {
    uint64_t suite_key, key;
    const gpuc_run_test *test;
} gpuc_turn;

static int gpuc_by_turn(const void *a, const void *b)
{
    const gpuc_turn *x = (const gpuc_turn *)a, *y = (const gpuc_turn *)b;
    if (x->suite_key != y->suite_key) return x->suite_key < y->suite_key ? -1 : 1;
    return (x->key > y->key) - (x->key < y->key);
}

/* By hashes of the names, so that a narrower filter keeps the order of what is left. */
static void gpuc_shuffle_turns(gpuc_turn *turns, size_t count, uint64_t seed)
{
    for (size_t i = 0; i < count; i++) {
        char *suite = gpuc_copy_bytes(turns[i].test->name, turns[i].test->suite_length);
        turns[i].suite_key = gpuc_hash_string(seed, suite);
        turns[i].key = gpuc_hash_string(seed, turns[i].test->name);
        free(suite);
    }
    qsort(turns, count, sizeof *turns, gpuc_by_turn);
}

static void gpuc_plan_result(gpuc_run *run, const gpuc_run_test *test, gpuc_run_device *device,
                             uint32_t repetition)
{
    gpuc_test_result *result = &run->results.items[run->results.count++];
    result->test = test;
    result->device = device;
    result->repetition = repetition;
    result->seed = run->seed + repetition;
}

bool gpuc_lay_out_results(const gpuc_options *options, gpuc_run *run, gpuc_text *why)
{
    size_t devices = 0;
    uint64_t total = 0;
    for (size_t i = 0; i < run->devices.count; i++)
        devices += run->devices.items[i].selected;
    for (size_t i = 0; i < run->tests.count; i++) {
        total += (uint64_t)run->repetitions * (run->tests.items[i].host_only ? 1 : GPUC_MAX(devices, 1));
        if (!run->tests.items[i].host_only && !devices) run->lacks_device = true;
    }
    if (total > GPUC_MOST_RESULTS) {
        gpuc_text_printf(why, "tests, devices and --repeat make %llu results, and one run holds at most %d",
                         (unsigned long long)total, GPUC_MOST_RESULTS);
        return false;
    }
    run->results.items = GPUC_NEW(gpuc_test_result, (size_t)total);
    run->results.capacity = (size_t)total;
    gpuc_turn *turns = GPUC_NEW(gpuc_turn, run->tests.count);
    for (size_t i = 0; i < run->tests.count; i++)
        turns[i].test = &run->tests.items[i];
    for (uint32_t repetition = 0; repetition < run->repetitions; repetition++) {
        if (options->shuffle) gpuc_shuffle_turns(turns, run->tests.count, run->seed + repetition);
        for (size_t i = 0; i < run->tests.count; i++) {
            const gpuc_run_test *test = turns[i].test;
            if (test->host_only || !devices) gpuc_plan_result(run, test, NULL, repetition);
            for (size_t k = 0; k < run->devices.count && !test->host_only; k++)
                if (run->devices.items[k].selected)
                    gpuc_plan_result(run, test, &run->devices.items[k], repetition);
        }
    }
    free(turns);
    return true;
}

uint64_t gpuc_hash_of_cases(void)
{
    static uint64_t hash;
    const gpuc_cases cases = gpuc_all_cases();
    if (hash) return hash;
    for (size_t i = 0; i < cases.count; i++)
        hash = gpuc_hash_string(hash + cases.items[i].test->host_only, cases.items[i].name);
    return hash;
}

/* ==== src/runner/protocol.c ==== */

#include <string.h>

#define GPUC_DEVICE_STRINGS(info)                                                                   \
    {                                                                                               \
        &(info).name, &(info).vendor, &(info).platform, &(info).driver_version, &(info).api_version \
    }

void gpuc_pack_device(const gpuc_device_info *info, gpuc_text *packed)
{
    const char *const *strings[] = GPUC_DEVICE_STRINGS(*info);
    gpuc_text_append(packed, info, sizeof *info);
    for (size_t i = 0; i < GPUC_COUNT_OF(strings); i++) {
        if (*strings[i]) gpuc_text_put(packed, *strings[i]);
        gpuc_text_append(packed, "", 1);
    }
}

gpuc_device_info gpuc_unpack_device(const gpuc_text *packed)
{
    gpuc_device_info info = GPUC_ZEROED;
    size_t at = GPUC_MIN(sizeof info, packed->size);
    memcpy(&info, gpuc_text_string(packed), at);
    info.id = info.backend = info.extensions = info.platform_extensions = info.opencl_c_features = "";
    const char **strings[] = GPUC_DEVICE_STRINGS(info);
    for (size_t i = 0; i < GPUC_COUNT_OF(strings); i++) {
        *strings[i] = gpuc_copy_string(at < packed->size ? packed->data + at : "");
        at += strlen(*strings[i]) + 1;
    }
    return info;
}

uint64_t gpuc_device_identity(const gpuc_device_info *info)
{
    const char *const *strings[] = GPUC_DEVICE_STRINGS(*info);
    uint64_t hash = 0;
    for (size_t i = 0; i < GPUC_COUNT_OF(strings); i++)
        hash = gpuc_hash_string(hash, *strings[i] ? *strings[i] : "");
    return hash;
}

/* ==== src/runner/seat.c ==== */

#include <stdlib.h>
#include <string.h>

/* After this many, a new worker checks the device before it gets a test. */
enum { GPUC_SUSPICIOUS_LOSSES = 3 };

static const char *gpuc_seat_place(const gpuc_seat *seat)
{
    return seat->lane->device ? seat->lane->device->info.id : "host";
}

static void gpuc_seat_command(gpuc_seat *seat, gpuc_seat_state state, gpuc_command_kind kind,
                              const void *payload, size_t size, int64_t limit)
{
    const gpuc_run_device *device = seat->lane->device;
    gpuc_command command = {0, 0, 0, (uint32_t)kind, GPUC_NO_BACKEND, 0, 0};
    if (device && kind == GPUC_COMMAND_USE) {
        command.identity = gpuc_device_identity(&device->info);
        command.backend = (uint32_t)seat->run->drivers.items[device->driver].backend_index;
        command.device = device->index;
    }
    seat->state = state;
    gpuc_link_send(seat->link, command, payload, size, limit);
}

void gpuc_seat_open(gpuc_seat *seat, gpuc_link *link)
{
    const gpuc_run_device *device = seat->lane->device;
    const char *driver = device ? seat->run->drivers.items[device->driver].name : NULL;
    gpuc_text names = GPUC_ZEROED;
    gpuc_text_printf(&names, "%s%c%s", driver ? driver : "", '\0', gpuc_seat_place(seat));
    seat->link = link;
    seat->batch_size = 1;
    gpuc_seat_command(seat, GPUC_SEAT_STARTING, GPUC_COMMAND_USE, names.data, names.size,
                      gpuc_start_limit(seat->options));
    gpuc_text_free(&names);
}

static void gpuc_seat_send_jobs(gpuc_seat *seat, const gpuc_lane_job *jobs, size_t count)
{
    gpuc_job batch[GPUC_MOST_JOBS];
    for (size_t i = 0; i < count; i++) {
        const gpuc_test_result *result = &seat->run->results.items[jobs[i].job];
        const gpuc_job job = {result->seed, jobs[i].job, (uint32_t)result->test->case_index,
                              jobs[i].conditions};
        batch[i] = job;
    }
    seat->is_used = true;
    seat->batch_ended = 0;
    gpuc_seat_command(seat, GPUC_SEAT_RUNNING, GPUC_COMMAND_RUN, batch, count * sizeof *batch,
                      seat->options->timeout);
}

void gpuc_seat_run_claim(gpuc_seat *seat)
{
    seat->sent = GPUC_MIN(seat->batch_size, seat->claim.end - seat->claim.next);
    seat->lane->waiting -= seat->sent;
    gpuc_seat_send_jobs(seat, &seat->lane->jobs.items[seat->claim.next], seat->sent);
}

void gpuc_seat_run_extra(gpuc_seat *seat, gpuc_lane_job job)
{
    seat->extra = job;
    seat->has_extra = true;
    gpuc_seat_send_jobs(seat, &job, 1);
}

void gpuc_seat_dismiss(gpuc_seat *seat)
{
    gpuc_lane_release(seat->lane, &seat->claim);
    gpuc_seat_command(seat, GPUC_SEAT_LEAVING, GPUC_COMMAND_QUIT, NULL, 0, gpuc_start_limit(seat->options));
}

void gpuc_seat_evict(gpuc_seat *seat)
{
    gpuc_lane_release(seat->lane, &seat->claim);
    gpuc_link_kill(seat->link);
    seat->state = GPUC_SEAT_LEAVING;
}

static gpuc_lane_job gpuc_seat_job(const gpuc_seat *seat)
{
    return seat->has_extra ? seat->extra : seat->lane->jobs.items[seat->claim.next];
}

static void gpuc_seat_error(gpuc_seat *seat, const char *what)
{
    gpuc_text details = GPUC_ZEROED;
    gpuc_text_put(&details, gpuc_text_string(&seat->link->text));
    gpuc_link_put_output(seat->link, &details);
    gpuc_run_error(seat->run, "a worker on %s %s\n%s", gpuc_seat_place(seat), what, details.data);
    gpuc_text_free(&details);
}

void gpuc_record_event(gpuc_test_result *result, gpuc_event event, const char *text)
{
    if (event == GPUC_EVENT_TIME_LIMIT) return;
    gpuc_test_verdict verdict = GPUC_VERDICT_FAILED;
    if (event == GPUC_EVENT_SKIP) verdict = GPUC_VERDICT_SKIPPED;
    if (event == GPUC_EVENT_NOTE) verdict = GPUC_VERDICT_NOT_RUN;
    gpuc_result_add(result, verdict, text);
}

static void gpuc_seat_hear_event(gpuc_seat *seat, const gpuc_frame *frame)
{
    const char *text = seat->link->text.data;
    const bool is_against = frame->value == GPUC_EVENT_FAILURE || frame->value == GPUC_EVENT_STRAY;
    if (seat->state == GPUC_SEAT_RUNNING && frame->job == gpuc_seat_job(seat).job) {
        gpuc_record_event(&seat->run->results.items[frame->job], (gpuc_event)frame->value, text);
        if (frame->value == GPUC_EVENT_TIME_LIMIT && seat->options->timeout) {
            const long long milliseconds = strtoll(text, NULL, 10);
            seat->link->limit = GPUC_MAX(GPUC_MIN(milliseconds, 1000000000000), 1) * 1000000;
        }
    } else if (is_against && seat->state == GPUC_SEAT_CHECKING) {
        if (!seat->trouble.size) gpuc_text_printf(&seat->trouble, "the health check failed: %s", text);
    } else if (is_against) {
        const bool known = frame->job < seat->run->results.count;
        gpuc_run_error(seat->run, "on %s, %s%s\n%s", gpuc_seat_place(seat),
                       known ? "a check failed after the end of " : "something was done while no test ran",
                       known ? seat->run->results.items[frame->job].test->name : "", text);
    }
}

/* UBSan and TSan report a fault and carry on. */
static bool gpuc_holds_sanitizer_report(const gpuc_text *output)
{
    for (size_t at = 0; at < output->size; at += strlen(output->data + at) + 1)
        if (strstr(output->data + at, ": runtime error: ") ||
            strstr(output->data + at, "WARNING: ThreadSanitizer"))
            return gpuc_os_has_sanitizer();
    return false;
}

/* The running job is over. Returns whether it failed. */
static bool gpuc_seat_end_job(gpuc_seat *seat, int64_t nanoseconds, uint32_t unmet)
{
    gpuc_lane_job job = gpuc_seat_job(seat);
    gpuc_test_result *result = &seat->run->results.items[job.job];
    if (!seat->has_extra) {
        seat->claim.next++;
        seat->sent--;
    }
    seat->has_extra = false;
    seat->batch_ended++;
    seat->lane->ended++;
    seat->lane->busy += nanoseconds;
    result->nanoseconds = nanoseconds;
    result->output = gpuc_link_take_output(seat->link);
    if (result->verdict < GPUC_VERDICT_FAILED && gpuc_holds_sanitizer_report(&result->output))
        gpuc_result_add(result, GPUC_VERDICT_FAILED, "a sanitizer reported a fault");
    if (unmet && !(unmet & ~job.conditions))
        gpuc_result_add(result, GPUC_VERDICT_FAILED,
                        "it stopped for want of conditions that it had been given");
    const bool failed = result->verdict >= GPUC_VERDICT_FAILED;
    if (unmet && !failed) {
        gpuc_result_reset(result);
        job.conditions |= unmet;
        gpuc_lane_defer(seat->lane, job);
    } else {
        gpuc_run_finish_result(seat->run, result);
    }
    return failed;
}

static void gpuc_seat_end_batch(gpuc_seat *seat)
{
    /* Batches grow while they are quick enough to be finished. */
    seat->batch_size = GPUC_MIN(2 * seat->batch_ended, (size_t)GPUC_MOST_JOBS);
    seat->lane->waiting += seat->sent;
    seat->sent = 0;
    seat->link->limit = 0;
    seat->state = GPUC_SEAT_IDLE;
}

static void gpuc_seat_hear_end(gpuc_seat *seat, const gpuc_frame *frame)
{
    const bool was_fresh = gpuc_seat_job(seat).conditions & GPUC_FRESH_PROCESS;
    const bool failed = gpuc_seat_end_job(seat, frame->value, frame->flags & GPUC_END_UNMET);
    const bool spent = frame->flags & GPUC_END_SPENT;
    seat->link->since = gpuc_link_clock();
    seat->link->limit = seat->options->timeout;
    if (!failed) seat->lane->losses = 0;
    const bool goes_on = !(frame->flags & GPUC_END_LAST);
    if (goes_on && !seat->sent && seat->claim.next < seat->claim.end) {
        seat->lane->waiting--;
        seat->sent = 1;
    }
    if (goes_on && seat->sent) return;
    gpuc_seat_end_batch(seat);
    if (goes_on) {
        gpuc_seat_evict(seat); /* its next job has gone to another worker */
    } else if (spent && failed) {
        seat->lane->losses++;
        gpuc_seat_evict(seat);
    } else if (spent || was_fresh) {
        gpuc_seat_dismiss(seat);
    }
}

static void gpuc_seat_hear_ready(gpuc_seat *seat, gpuc_status status)
{
    gpuc_lane *lane = seat->lane;
    const bool checked = seat->state == GPUC_SEAT_CHECKING;
    if (status == GPUC_REJECTED && seat->is_helper) {
        /* A GPU in exclusive mode, or short of memory, has room for no further context. */
        lane->is_full = true;
        gpuc_seat_evict(seat);
    } else if (status != GPUC_OK || seat->trouble.size) {
        if (!seat->trouble.size)
            gpuc_text_put(&seat->trouble,
                          checked ? "the health check lost the device" : seat->link->text.data);
        gpuc_link_put_output(seat->link, &seat->trouble);
        gpuc_seat_evict(seat);
    } else if (!checked && lane->device && lane->losses >= GPUC_SUSPICIOUS_LOSSES) {
        seat->is_used = true;
        gpuc_seat_command(seat, GPUC_SEAT_CHECKING, GPUC_COMMAND_CHECK, NULL, 0,
                          2 * gpuc_start_limit(seat->options));
    } else {
        gpuc_text chatter = gpuc_link_take_output(seat->link);
        gpuc_text_free(&chatter);
        if (checked) lane->losses = 0;
        if (!checked) lane->start_cost = seat->head_start + gpuc_link_clock() - seat->link->since;
        lane->false_starts = 0;
        seat->link->limit = 0;
        seat->state = GPUC_SEAT_IDLE;
    }
}

static void gpuc_seat_hear_gone(gpuc_seat *seat, gpuc_departure departure)
{
    gpuc_link *link = seat->link;
    if (seat->state == GPUC_SEAT_RUNNING) {
        const bool late = departure == GPUC_LEFT_TIMED_OUT;
        gpuc_text reason = GPUC_ZEROED;
        gpuc_text_printf(&reason, late ? "%s" : "its process %s before the test's end", link->text.data);
        gpuc_result_add(&seat->run->results.items[gpuc_seat_job(seat).job],
                        late ? GPUC_VERDICT_TIMED_OUT : GPUC_VERDICT_CRASHED, reason.data);
        gpuc_text_free(&reason);
        gpuc_seat_end_job(seat, gpuc_link_clock() - link->since, 0);
        gpuc_seat_end_batch(seat);
        seat->lane->losses++;
    } else if (seat->is_helper && !link->child) {
        seat->lane->is_full = true; /* of processes or descriptors */
    } else if (seat->state == GPUC_SEAT_STARTING || seat->state == GPUC_SEAT_CHECKING) {
        gpuc_text_printf(&seat->trouble, "%s%s %s", seat->trouble.size ? "\n" : "",
                         seat->state == GPUC_SEAT_STARTING ? "a new worker" : "the health check",
                         link->text.data);
        gpuc_link_put_output(link, &seat->trouble);
    } else if (seat->state == GPUC_SEAT_IDLE) {
        gpuc_seat_error(seat, "ended between tests");
    } else if (departure != GPUC_LEFT_KILLED) {
        if (departure != GPUC_LEFT_WELL || !seat->said_goodbye || gpuc_holds_sanitizer_report(&link->output))
            gpuc_seat_error(seat, "failed while shutting down");
    }
    gpuc_lane_release(seat->lane, &seat->claim);
    gpuc_link_free(link);
    seat->link = NULL;
    seat->state = GPUC_SEAT_EMPTY;
}

/* A slow test ends its batch, so what follows it can be shared out now. If the worker was only starved of
 * processor time it will go on after all: gpuc_seat_hear_end copes with that. */
static void gpuc_seat_recall_batch(gpuc_seat *seat)
{
    if (seat->sent < 2 || gpuc_link_clock() - seat->link->since < 5 * GPUC_BATCH_NANOSECONDS) return;
    seat->lane->waiting += seat->sent - 1;
    seat->sent = 1;
}

void gpuc_seat_hear(gpuc_seat *seat)
{
    gpuc_frame frame;
    while (seat->link && gpuc_link_next(seat->link, &frame)) {
        const gpuc_seat_state state = seat->state;
        if (frame.kind == GPUC_FRAME_GONE) {
            gpuc_seat_hear_gone(seat, (gpuc_departure)frame.value);
        } else if (frame.kind == GPUC_FRAME_EVENT) {
            gpuc_seat_hear_event(seat, &frame);
        } else if (frame.kind == GPUC_FRAME_END && state == GPUC_SEAT_RUNNING &&
                   frame.job == gpuc_seat_job(seat).job) {
            gpuc_seat_hear_end(seat, &frame);
        } else if (frame.kind == GPUC_FRAME_DONE &&
                   (state == GPUC_SEAT_STARTING || state == GPUC_SEAT_CHECKING)) {
            gpuc_seat_hear_ready(seat, (gpuc_status)frame.value);
        } else if (frame.kind == GPUC_FRAME_DONE && state == GPUC_SEAT_LEAVING) {
            seat->said_goodbye = true;
            if (frame.value != GPUC_OK) gpuc_seat_error(seat, "failed while shutting down");
        } else {
            gpuc_link_abort(seat->link, "had its memory overwritten");
        }
    }
    if (seat->link) gpuc_seat_recall_batch(seat);
}

/* ==== src/runner/supervisor.c ==== */

#include <stdlib.h>

enum {
    GPUC_MOST_FALSE_STARTS = 2,
    GPUC_USUAL_WORKERS = 8 /* on one device, unless --jobs asks for more: each holds a context's memory */
};

typedef struct {
    const gpuc_options *options;
    gpuc_run *run;
    gpuc_scouts *scouts;
    gpuc_lane *lanes; /* one for each device, then the host's */
    size_t lane_count;
    GPUC_LIST(gpuc_seat) seats;
    size_t jobs;
} gpuc_supervisor;

typedef struct {
    size_t seats, starting, running;
    int64_t running_time;
} gpuc_head_count;

/* Of one lane, or of all. */
static gpuc_head_count gpuc_count_heads(const gpuc_supervisor *self, const gpuc_lane *lane)
{
    gpuc_head_count count = {0, 0, 0, 0};
    for (size_t i = 0; i < self->seats.count; i++) {
        const gpuc_seat *seat = &self->seats.items[i];
        if (lane && seat->lane != lane) continue;
        count.seats++;
        count.starting += seat->state == GPUC_SEAT_STARTING || seat->state == GPUC_SEAT_CHECKING;
        count.running += seat->state == GPUC_SEAT_RUNNING;
        if (seat->state == GPUC_SEAT_RUNNING) count.running_time += gpuc_link_clock() - seat->link->since;
    }
    return count;
}

static void gpuc_fill_lanes(gpuc_supervisor *self)
{
    gpuc_run *run = self->run;
    for (size_t i = 0; i < run->results.count; i++) {
        const gpuc_test_result *result = &run->results.items[i];
        if (result->finished) continue;
        gpuc_lane *lane =
            &self->lanes[result->device ? (size_t)(result->device - run->devices.items) : run->devices.count];
        const gpuc_lane_job job = {(uint32_t)i, self->options->isolate ? (uint32_t)GPUC_FRESH_PROCESS : 0};
        lane->device = result->device;
        if (job.conditions)
            gpuc_lane_defer(lane, job);
        else
            *GPUC_PUSH(gpuc_lane_job, lane->jobs) = job;
    }
    for (size_t i = 0; i < self->lane_count; i++) {
        gpuc_stretch all = {0, self->lanes[i].jobs.count};
        self->lanes[i].waiting += all.end;
        gpuc_lane_release(&self->lanes[i], &all);
    }
}

/* No device waits for another: its worker mostly sleeps. */
static size_t gpuc_usual_jobs(const gpuc_supervisor *self)
{
    const size_t processors = gpuc_os_processors();
    size_t lanes = 0;
    for (size_t i = 0; i < self->lane_count; i++)
        lanes += self->lanes[i].waiting > 0;
    return GPUC_MAX(lanes, processors);
}

static void gpuc_dismiss_spare_scouts(gpuc_supervisor *self)
{
    for (size_t driver = 0; driver < self->scouts->count; driver++) {
        gpuc_scout *scout = &self->scouts->items[driver];
        bool needed = false;
        for (size_t i = 0; i < self->lane_count; i++)
            if (self->lanes[i].device && self->lanes[i].device->driver == driver) needed = true;
        if (needed || !scout->link) continue;
        gpuc_link_kill(scout->link);
        scout->link = NULL;
    }
}

static void gpuc_add_seat(gpuc_supervisor *self, gpuc_lane *lane, bool is_helper)
{
    gpuc_scout *scout = lane->device ? &self->scouts->items[lane->device->driver] : NULL;
    gpuc_link *link = scout ? scout->link : NULL;
    gpuc_seat seat = GPUC_ZEROED;
    seat.options = self->options;
    seat.run = self->run;
    seat.lane = lane;
    seat.is_helper = is_helper;
    if (link) {
        seat.head_start = scout->cost;
        scout->link = NULL;
    }
    gpuc_seat_open(&seat, link ? link : gpuc_link_start());
    *GPUC_PUSH(gpuc_seat, self->seats) = seat;
}

/* Takes the back half of the longest claim that another worker has not been sent. */
static gpuc_stretch gpuc_share_claim(gpuc_supervisor *self, const gpuc_lane *lane)
{
    gpuc_stretch taken = {0, 0}, *longest = NULL;
    size_t most = 0;
    for (size_t i = 0; i < self->seats.count; i++) {
        gpuc_seat *seat = &self->seats.items[i];
        const size_t unsent = seat->claim.end - seat->claim.next - seat->sent;
        if (seat->lane != lane || unsent <= most) continue;
        most = unsent;
        longest = &seat->claim;
    }
    if (!longest) return taken;
    taken.end = longest->end;
    taken.next = longest->end -= (most + 1) / 2;
    return taken;
}

/* The lane whose tests want the device alone and may now have it. One card may be behind several ids, so they
 * run after all the others, one at a time. */
static gpuc_lane *gpuc_lane_to_run_alone(gpuc_supervisor *self)
{
    gpuc_lane *found = NULL;
    for (size_t i = self->lane_count; i-- > 0;) {
        if (self->lanes[i].waiting) return NULL;
        if (self->lanes[i].alone.next < self->lanes[i].alone.jobs.count) found = &self->lanes[i];
    }
    return found;
}

static bool gpuc_stays_to_run_alone(gpuc_supervisor *self, const gpuc_seat *seat)
{
    const gpuc_lane *lane = seat->lane;
    if (!lane->alone.jobs.items || lane != gpuc_lane_to_run_alone(self) ||
        gpuc_count_heads(self, lane).seats > 1)
        return false;
    return !seat->is_used || !(lane->alone.jobs.items[lane->alone.next].conditions & GPUC_FRESH_PROCESS);
}

static void gpuc_employ_seat(gpuc_supervisor *self, gpuc_seat *seat)
{
    gpuc_lane *lane = seat->lane;
    if (seat->claim.next == seat->claim.end) seat->claim = gpuc_lane_claim(lane, self->run, seat->batch_size);
    if (seat->claim.next == seat->claim.end && !seat->is_used && lane->fresh.next < lane->fresh.jobs.count) {
        lane->waiting--;
        gpuc_seat_run_extra(seat, lane->fresh.jobs.items[lane->fresh.next++]);
        return;
    }
    if (seat->claim.next == seat->claim.end) seat->claim = gpuc_share_claim(self, lane);
    if (seat->claim.next < seat->claim.end) {
        gpuc_seat_run_claim(seat);
    } else if (!gpuc_stays_to_run_alone(self, seat)) {
        gpuc_seat_dismiss(seat);
    } else if (self->seats.count == 1) {
        gpuc_seat_run_extra(seat, lane->alone.jobs.items[lane->alone.next++]);
    }
}

static void gpuc_employ_seats(gpuc_supervisor *self)
{
    for (size_t i = 0; i < self->seats.count; i++) {
        gpuc_seat *seat = &self->seats.items[i];
        if (seat->state == GPUC_SEAT_IDLE) gpuc_employ_seat(self, seat);
        /* The run does not wait for help that came too late. */
        if (seat->state == GPUC_SEAT_STARTING && seat->is_helper && !seat->lane->waiting &&
            !gpuc_count_heads(self, seat->lane).running)
            gpuc_seat_evict(seat);
    }
}

static void gpuc_hire_workers(gpuc_supervisor *self)
{
    for (size_t i = 0; i < self->lane_count && self->seats.count < self->jobs; i++)
        if (self->lanes[i].waiting && !gpuc_count_heads(self, &self->lanes[i]).seats)
            gpuc_add_seat(self, &self->lanes[i], false);
    /* One start at a time for each device: NVIDIA's driver makes them queue anyway. */
    for (size_t i = 0; i < self->lane_count && self->seats.count < self->jobs; i++) {
        gpuc_lane *lane = &self->lanes[i];
        const gpuc_head_count heads = gpuc_count_heads(self, lane);
        if (!heads.seats || heads.starting || lane->false_starts) continue;
        if (lane->device && !self->options->jobs && heads.seats >= GPUC_USUAL_WORKERS) continue;
        if (gpuc_lane_wants_help(lane, heads.seats, heads.running_time)) gpuc_add_seat(self, lane, true);
    }
    gpuc_lane *alone = self->seats.count ? NULL : gpuc_lane_to_run_alone(self);
    if (alone) gpuc_add_seat(self, alone, false);
}

/* A worker never got as far as a test. */
static void gpuc_note_false_start(gpuc_supervisor *self, gpuc_lane *lane, const char *trouble)
{
    if (++lane->false_starts < GPUC_MOST_FALSE_STARTS || gpuc_count_heads(self, lane).seats) {
        gpuc_run_error(self->run, "a worker on %s could not start work\n%s",
                       lane->device ? lane->device->info.id : "host", trouble);
        return;
    }
    gpuc_text reason = GPUC_ZEROED;
    /* Each remaining test carries a copy. */
    gpuc_text_printf(&reason, "not run: %s: %.1000s",
                     lane->device ? "the device was retired" : "no worker starts", trouble);
    gpuc_lane_retire(lane, self->run, reason.data);
    gpuc_text_free(&reason);
}

static void gpuc_hear_seats(gpuc_supervisor *self)
{
    for (size_t i = self->seats.count; i-- > 0;) {
        gpuc_seat_hear(&self->seats.items[i]);
        if (self->seats.items[i].state != GPUC_SEAT_EMPTY) continue;
        gpuc_seat gone = self->seats.items[i];
        self->seats.items[i] = self->seats.items[--self->seats.count];
        if (gone.trouble.size) gpuc_note_false_start(self, gone.lane, gone.trouble.data);
        gpuc_text_free(&gone.trouble);
    }
}

void gpuc_supervise(const gpuc_options *options, gpuc_run *run, gpuc_scouts *scouts)
{
    gpuc_supervisor self = {options, run, scouts, NULL, run->devices.count + 1, {NULL, 0, 0}, 0};
    self.lanes = GPUC_NEW(gpuc_lane, self.lane_count);
    gpuc_fill_lanes(&self);
    self.jobs = options->jobs ? options->jobs : gpuc_usual_jobs(&self);
    gpuc_dismiss_spare_scouts(&self);
    while (!gpuc_os_interruption()) {
        gpuc_employ_seats(&self);
        gpuc_hire_workers(&self);
        if (!self.seats.count) break;
        gpuc_run_progress(run);
        gpuc_links_wait();
        gpuc_hear_seats(&self);
    }
    for (size_t i = 0; i < self.seats.count; i++)
        gpuc_text_free(&self.seats.items[i].trouble);
    for (size_t i = 0; i < self.lane_count; i++)
        gpuc_lane_free(&self.lanes[i]);
    free(self.lanes);
    free(self.seats.items);
}

/* ==== src/runner/worker.c ==== */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_LONGEST_EVENT = 1 << 18, GPUC_MOST_DEVICES = 4096 };

static struct {
    uint64_t mark, process;
    uint32_t job;
    gpuc_open_driver driver;
    gpuc_session *session;
    char *device_id;
} gpuc_this_worker;

static void gpuc_abandon_work(void)
{
    fputs("gpucheck: this worker's pipes to the supervisor were closed, by a test or a library\n", stderr);
    _Exit(EXIT_FAILURE);
}

static void gpuc_send_frame(gpuc_frame frame, const char *text, size_t size)
{
    char message[GPUC_OS_WHOLE_MESSAGE];
    const uint8_t kind = frame.kind;
    frame.mark = gpuc_this_worker.mark;
    do {
        frame.size = (uint16_t)GPUC_MIN(size, sizeof message - sizeof frame);
        frame.kind = frame.size < size ? (uint8_t)GPUC_FRAME_PIECE : kind;
        memcpy(message, &frame, sizeof frame);
        memcpy(message + sizeof frame, text, frame.size);
        if (!gpuc_os_tell_parent(message, sizeof frame + frame.size)) gpuc_abandon_work();
        text += frame.size;
        size -= frame.size;
    } while (size);
}

static void gpuc_send_answer(gpuc_frame_kind kind, int64_t value, const char *text, size_t size)
{
    const gpuc_frame frame = {0, value, GPUC_NO_JOB, (uint8_t)kind, 0, 0};
    gpuc_send_frame(frame, text, size);
}

static bool gpuc_is_forked_copy(void)
{
    return gpuc_os_process_id() != gpuc_this_worker.process;
}

static void gpuc_send_event(gpuc_event event, const char *text)
{
    /* A test's child may fail it, and that is all. */
    if ((event == GPUC_EVENT_SKIP || event == GPUC_EVENT_TIME_LIMIT) && gpuc_is_forked_copy()) return;
    const gpuc_frame frame = {
        0, event, event == GPUC_EVENT_STRAY ? GPUC_NO_JOB : gpuc_this_worker.job, GPUC_FRAME_EVENT, 0, 0};
    const size_t size = strlen(text);
    gpuc_send_frame(frame, text, GPUC_MIN(size, (size_t)GPUC_LONGEST_EVENT));
}

static void gpuc_send_driver_name(void *listener, const char *driver)
{
    (void)listener;
    gpuc_send_answer(GPUC_FRAME_DRIVER, 0, driver, strlen(driver));
}

static gpuc_status gpuc_name_plugin(const gpuc_options *options, const gpuc_command *command,
                                    gpuc_text *answer)
{
    const gpuc_backend *backend = gpuc_backend_at(options, command->backend, answer);
    if (!backend) return GPUC_REJECTED;
    if (backend->list_drivers) backend->list_drivers(gpuc_send_driver_name, NULL);
    gpuc_text_put(answer, backend->name);
    return GPUC_OK;
}

/* A device that cannot be described keeps its place, so that the ids after it stay the same. */
static gpuc_status gpuc_send_devices(gpuc_text *why)
{
    const uint32_t count = gpuc_this_worker.driver.device_count;
    if (count == 0 || count > GPUC_MOST_DEVICES) {
        gpuc_text_printf(why, "it has %u devices", (unsigned)count);
        return count ? GPUC_BROKEN : GPUC_ABSENT;
    }
    gpuc_status status = GPUC_OK;
    for (uint32_t device = 0; device < count; device++) {
        gpuc_device_info info;
        gpuc_text packed = GPUC_ZEROED;
        if (!gpuc_describe_device_at(&gpuc_this_worker.driver, device, &info, why)) {
            gpuc_text_printf(why, " (its device %u)\n", (unsigned)device);
            info.name = "not described";
            status = GPUC_BROKEN;
        }
        gpuc_pack_device(&info, &packed);
        gpuc_send_answer(GPUC_FRAME_DEVICE, 0, packed.data, packed.size);
        gpuc_text_free(&packed);
    }
    return status;
}

static gpuc_status gpuc_use_device(const gpuc_command *command, const char *id, gpuc_text *why)
{
    gpuc_device_info info;
    if (!gpuc_describe_device_at(&gpuc_this_worker.driver, command->device, &info, why)) return GPUC_BROKEN;
    if (gpuc_device_identity(&info) != command->identity) {
        gpuc_text_printf(why, "another device or driver has taken its place: %s, driver %s", info.name,
                         info.driver_version);
        return GPUC_BROKEN;
    }
    gpuc_this_worker.device_id = gpuc_copy_string(id);
    gpuc_this_worker.session =
        gpuc_open_device_at(&gpuc_this_worker.driver, command->device, gpuc_this_worker.device_id, why);
    return gpuc_this_worker.session ? GPUC_OK : GPUC_REJECTED;
}

static gpuc_status gpuc_prepare_worker(const gpuc_options *options, const gpuc_command *command,
                                       const char *payload, gpuc_text *why)
{
    if (command->kind == GPUC_COMMAND_USE && command->cases != gpuc_hash_of_cases()) {
        gpuc_text_put(
            why, "the program has other tests when it is run again: it must add the same ones each time");
        return GPUC_BROKEN;
    }
    if (command->backend == GPUC_NO_BACKEND) return GPUC_OK;
    const gpuc_status status = gpuc_open_driver_at(options, command->backend, *payload ? payload : NULL,
                                                   &gpuc_this_worker.driver, why);
    if (status != GPUC_OK) return status;
    if (command->kind == GPUC_COMMAND_DESCRIBE) return gpuc_send_devices(why);
    return gpuc_use_device(command, payload + strlen(payload) + 1, why);
}

static void gpuc_run_batch(const gpuc_job *jobs, size_t count)
{
    const gpuc_cases cases = gpuc_all_cases();
    const int64_t batch_start = gpuc_os_nanoseconds();
    for (size_t i = 0; i < count; i++) {
        const gpuc_execution execution = {&cases.items[jobs[i].case_index], gpuc_this_worker.session,
                                          jobs[i].seed, (uint32_t)jobs[i].conditions};
        gpuc_this_worker.job = jobs[i].job;
        gpuc_os_expose_faults();
        const int64_t start = gpuc_os_nanoseconds();
        const gpuc_outcome outcome = gpuc_execute(&execution);
        const int64_t end = gpuc_os_nanoseconds();
        if (gpuc_is_forked_copy()) _Exit(EXIT_FAILURE);
        gpuc_os_reclaim_output();
        const bool last =
            i + 1 == count || outcome.spent_worker || end - batch_start > GPUC_BATCH_NANOSECONDS;
        const uint32_t flags =
            outcome.unmet | (outcome.spent_worker ? GPUC_END_SPENT : 0) | (last ? GPUC_END_LAST : 0);
        const gpuc_frame frame = {0, end - start, jobs[i].job, GPUC_FRAME_END, (uint8_t)flags, 0};
        gpuc_send_frame(frame, "", 0);
        if (last) return;
    }
}

static gpuc_status gpuc_obey(const gpuc_options *options, const gpuc_command *command, const char *payload,
                             gpuc_text *answer)
{
    gpuc_session *session = gpuc_this_worker.session;
    switch (command->kind) {
    case GPUC_COMMAND_NAME: return gpuc_name_plugin(options, command, answer);
    case GPUC_COMMAND_CHECK: return gpuc_execute_health_check(session).spent_worker ? GPUC_BROKEN : GPUC_OK;
    case GPUC_COMMAND_QUIT: return !session || gpuc_session_close(session, answer) ? GPUC_OK : GPUC_BROKEN;
    default: return gpuc_prepare_worker(options, command, payload, answer);
    }
}

void gpuc_serve_as_worker(const gpuc_options *options)
{
    gpuc_command command;
    /* What a test printed must be out before it crashes. */
    fflush(stdout);
    setvbuf(stdout, NULL, _IONBF, 0);
    gpuc_this_worker.process = gpuc_os_process_id();
    gpuc_os_note_host_code();
    do {
        if (!gpuc_os_hear_parent(&command, sizeof command)) gpuc_abandon_work();
        void *payload = gpuc_allocate((size_t)command.size + 2, 1);
        if (!gpuc_os_hear_parent(payload, command.size)) gpuc_abandon_work();
        if (!gpuc_this_worker.mark) {
            gpuc_this_worker.mark = command.mark;
            gpuc_this_worker.job = GPUC_NO_JOB;
            gpuc_set_listener(gpuc_send_event);
        }
        if (command.kind == GPUC_COMMAND_RUN) {
            gpuc_run_batch((const gpuc_job *)payload, command.size / sizeof(gpuc_job));
        } else {
            gpuc_text answer = GPUC_ZEROED;
            const gpuc_status status = gpuc_obey(options, &command, (const char *)payload, &answer);
            gpuc_send_answer(GPUC_FRAME_DONE, status, gpuc_text_string(&answer), answer.size);
            gpuc_text_free(&answer);
        }
        free(payload);
    } while (command.kind != GPUC_COMMAND_QUIT);
    /* Not _Exit: drivers, sanitizers and coverage tools have work to do at exit. */
    exit(EXIT_SUCCESS);
}

/* ==== src/verify/compare.c ==== */

/* ==== src/verify/rule.h ==== */
/* Whether one element matches its expected value. Poison is not its concern. */
#ifndef GPUC_VERIFY_RULE_H
#define GPUC_VERIFY_RULE_H


/* ==== src/verify/exact.h ==== */
/* Numbers taken apart, and arithmetic on them with integers alone, which no compiler flag or mode changes. */
#ifndef GPUC_VERIFY_EXACT_H
#define GPUC_VERIFY_EXACT_H

typedef struct {
    const char *name;
    size_t size;
    int fraction_bits; /* 0 unless it is a real */
    int max_exponent;
    bool is_signed;
} gpuc_format;

GPUC_INTERNAL const gpuc_format *gpuc_format_of(gpuc_type type);
/* The bits of +infinity, for a real of at most 64 bits. */
GPUC_INTERNAL uint64_t gpuc_infinity_bits(const gpuc_format *format);
/* The first bytes, at most eight, of an element at any address. */
GPUC_INTERNAL uint64_t gpuc_load_bits(const void *element, size_t size);

typedef enum { GPUC_EXACT_FINITE, GPUC_EXACT_INFINITE, GPUC_EXACT_NAN } gpuc_exact_kind;

/* The digits are high:low, and the top one, which is set except in a zero, is worth 2^exponent. An infinity
 * is a power of two beyond any product of finite numbers. A NaN has its payload in `high`. */
typedef struct {
    uint64_t high, low;
    int exponent;
    bool negative;
    gpuc_exact_kind kind;
} gpuc_exact;

/* magnitude * 2^scale */
GPUC_INTERNAL gpuc_exact gpuc_exact_scaled(bool negative, uint64_t magnitude, int scale);
GPUC_INTERNAL gpuc_exact gpuc_exact_from(gpuc_type type, const void *element);

typedef enum { GPUC_ROUND_NEAREST, GPUC_ROUND_TO_ZERO, GPUC_ROUND_UP, GPUC_ROUND_DOWN } gpuc_rounding;

/* The bits of the nearest real of a type of at most 64 bits. A NaN comes out quiet. */
GPUC_INTERNAL uint64_t gpuc_exact_to_real(const gpuc_exact *value, gpuc_type type, gpuc_rounding rounding);
GPUC_INTERNAL double gpuc_exact_to_double(const gpuc_exact *value, gpuc_rounding rounding);
/* Gives the bits, sign-extended, and returns whether the type can hold the rounded value. */
GPUC_INTERNAL bool gpuc_exact_to_integer(const gpuc_exact *value, gpuc_type type, gpuc_rounding rounding,
                                         uint64_t *bits);

/* Room for three numbers and one product of a double. Set `count` to 0 to begin. */
typedef struct {
    int count;
    struct {
        int64_t digits;
        int scale;
    } terms[28];
} gpuc_exact_sum;

GPUC_INTERNAL void gpuc_exact_add(gpuc_exact_sum *sum, const gpuc_exact *value, bool subtract);
/* Adds |a * b|. */
GPUC_INTERNAL void gpuc_exact_add_product(gpuc_exact_sum *sum, const gpuc_exact *a, const gpuc_exact *b);
/* Its sign, and whether it is zero, are exact. Its size is right to 24 bits or more. */
GPUC_INTERNAL gpuc_exact gpuc_exact_total(const gpuc_exact_sum *sum);
/* The total of a - b. */
GPUC_INTERNAL gpuc_exact gpuc_exact_difference(const gpuc_exact *a, const gpuc_exact *b);

#endif

typedef struct {
    gpuc_element got, want;
    gpuc_tolerance_kind kind;
    gpuc_exact ulp, rel, abs; /* 0 where the kind has no such part */
} gpuc_rule;

/* False, with the reason, if the types and the tolerance do not go together. */
GPUC_INTERNAL bool gpuc_rule_make(gpuc_rule *rule, gpuc_element got, gpuc_element want,
                                  const gpuc_tolerance *tolerance, gpuc_text *why);
GPUC_INTERNAL bool gpuc_rule_accepts(const gpuc_rule *rule, const void *got, const void *want);

/* How far off an element is: in ulp, absolutely, relatively, or for gpuc_close as a multiple of what is
 * allowed. With no tolerance it is in ulp. Right to about 23 bits, and never more than DBL_MAX, which it is
 * if no tolerance of this kind would do. */
GPUC_INTERNAL double gpuc_rule_error(const gpuc_rule *rule, const void *got, const void *want);

#endif

#include <stdlib.h>

struct gpuc_comparison {
    gpuc_comparison_desc desc;
    gpuc_rule rule;
    gpuc_comparison_result result;
    gpuc_text first;
    int64_t fed;
    size_t suspect;
};

gpuc_comparison *gpuc_comparison_begin(const gpuc_comparison_desc *desc, gpuc_text *why)
{
    gpuc_rule rule;
    if (desc->count <= 0) {
        gpuc_text_put(why, "there are no elements to compare");
        return NULL;
    }
    if (!gpuc_rule_make(&rule, desc->got, desc->want_nothing ? desc->got : desc->want, &desc->tolerance, why))
        return NULL;
    gpuc_comparison *comparison = GPUC_NEW(gpuc_comparison, 1);
    comparison->desc = *desc;
    comparison->rule = rule;
    return comparison;
}

static bool gpuc_is_unwritten(gpuc_comparison *comparison, gpuc_element element, const void *value,
                              bool passes)
{
    const gpuc_poison poison = gpuc_poison_of(element, comparison->desc.flipped);
    gpuc_suspects *suspects = comparison->desc.suspects;
    if ((gpuc_load_bits(value, element.size) & poison.mask) != poison.bits) return false;
    if (!passes || element.type >= GPUC_TYPE_FLOAT) return true;
    if (!comparison->desc.flipped) {
        GPUC_PUSH(gpuc_index_run, *suspects)->first = comparison->fed;
        return false;
    }
    while (comparison->suspect < suspects->count &&
           suspects->items[comparison->suspect].first < comparison->fed)
        comparison->suspect++;
    return comparison->suspect < suspects->count &&
           suspects->items[comparison->suspect].first == comparison->fed;
}

void gpuc_comparison_feed(gpuc_comparison *comparison, const void *got, const void *want, size_t count)
{
    const gpuc_rule *rule = &comparison->rule;
    for (size_t i = 0; i < count; i++, comparison->fed++) {
        const char *is = (const char *)got + i * rule->got.size;
        const char *ought = want ? (const char *)want + i * rule->want.size : is;
        const bool passes = gpuc_rule_accepts(rule, is, ought);
        const bool unwritten =
            ((comparison->desc.got_was_poisoned || gpuc_type_is_real(rule->got.type)) &&
             gpuc_is_unwritten(comparison, rule->got, is, passes)) ||
            (comparison->desc.want_was_poisoned && gpuc_is_unwritten(comparison, rule->want, ought, passes));
        comparison->result.unwritten += unwritten;
        if ((passes && !unwritten) || comparison->result.mismatches++) continue;
        gpuc_text_printf(&comparison->first, "at %lld: got ", (long long)comparison->fed);
        if (rule->got.type == GPUC_TYPE_BYTES) continue;
        gpuc_number_spell(&comparison->first, rule->got.type, is);
        gpuc_text_put(&comparison->first, ", want ");
        gpuc_number_spell(&comparison->first, rule->want.type, ought);
        gpuc_text_put(&comparison->first, ", error ");
        gpuc_text_real(&comparison->first, (long double)gpuc_rule_error(rule, is, ought), 3);
    }
}

gpuc_comparison_result gpuc_comparison_end(gpuc_comparison *comparison, gpuc_text *report)
{
    gpuc_comparison_result result = comparison->result;
    const gpuc_comparison_desc *desc = &comparison->desc;
    result.mismatches += llabs(desc->count - comparison->fed);
    if (result.mismatches) {
        gpuc_text_printf(report, "%s: %lld of %lld elements differ from %s\n", desc->got_name,
                         (long long)result.mismatches, (long long)desc->count,
                         desc->want_nothing ? "a result" : desc->want_name);
        if (result.unwritten)
            gpuc_text_printf(report, "%lld were never written\n", (long long)result.unwritten);
        gpuc_text_put(report, gpuc_text_string(&comparison->first));
    }
    gpuc_text_free(&comparison->first);
    free(comparison);
    return result;
}

/* ==== src/verify/exact.c ==== */

/* ==== src/os/bits.h ==== */
/* Finding bits in a word, which must not be 0. */
#ifndef GPUC_OS_BITS_H
#define GPUC_OS_BITS_H

#if defined(_MSC_VER) && !defined(__clang__)
static inline int gpuc_highest_bit(uint64_t word)
{
    int at = 0;
    for (int step = 32; step; step /= 2)
        if (word >> (at + step)) at += step;
    return at;
}
#define gpuc_lowest_bit(word) gpuc_highest_bit((word) & (0 - (word)))
#else
#define gpuc_highest_bit(word) (63 - __builtin_clzll(word))
#define gpuc_lowest_bit(word) __builtin_ctzll(word)
#endif

#endif

#include <float.h>
#include <string.h>

enum { GPUC_EXPONENT_OF_INFINITY = 1 << 20 };

const gpuc_format *gpuc_format_of(gpuc_type type)
{
    static const gpuc_format formats[] = {
        {"bytes", 0, 0, 0, false},
        {"int8_t", 1, 0, 0, true},
        {"uint8_t", 1, 0, 0, false},
        {"int16_t", 2, 0, 0, true},
        {"uint16_t", 2, 0, 0, false},
        {"int32_t", 4, 0, 0, true},
        {"uint32_t", 4, 0, 0, false},
        {"int64_t", 8, 0, 0, true},
        {"uint64_t", 8, 0, 0, false},
        {"gpuc_half", 2, 10, 15, true},
        {"gpuc_bf16", 2, 7, 127, true},
        {"float", 4, 23, 127, true},
        {"double", 8, 52, 1023, true},
        {"long double", sizeof(long double), LDBL_MANT_DIG - 1, LDBL_MAX_EXP - 1, true},
    };
    return &formats[type];
}

uint64_t gpuc_infinity_bits(const gpuc_format *format)
{
    return (uint64_t)(2 * format->max_exponent + 1) << format->fraction_bits;
}

uint64_t gpuc_load_bits(const void *element, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, element, size < 8 ? size : 8);
    return bits;
}

gpuc_exact gpuc_exact_scaled(bool negative, uint64_t magnitude, int scale)
{
    const int top = magnitude ? gpuc_highest_bit(magnitude) : 0;
    const gpuc_exact value = {magnitude << (63 - top), 0, scale + top, negative, GPUC_EXACT_FINITE};
    return value;
}

/* From a real's fields, with the fraction at the top of high:low. */
static gpuc_exact gpuc_exact_from_fields(bool negative, int biased, int bias, uint64_t high, uint64_t low)
{
    const uint64_t top = UINT64_C(1) << 63;
    gpuc_exact value = {top | high >> 1, high << 63 | low >> 1, biased - bias, negative, GPUC_EXACT_FINITE};
    if (biased > 2 * bias) {
        value.kind = high | low ? GPUC_EXACT_NAN : GPUC_EXACT_INFINITE;
        value.exponent = GPUC_EXPONENT_OF_INFINITY;
    } else if (biased == 0) {
        value = high ? gpuc_exact_scaled(negative, high, -bias - 63)
                     : gpuc_exact_scaled(negative, low, -bias - 127);
        if (high && low) {
            const int shift = 63 - gpuc_highest_bit(high);
            value.high |= low >> 1 >> (63 - shift);
            value.low = low << shift;
        }
    }
    return value;
}

/* The x87's 80 bits, whose leading digit is stored, or IEEE's 128. */
static gpuc_exact gpuc_exact_from_extended(const gpuc_format *format, const unsigned char *bytes)
{
    const uint64_t low = gpuc_load_bits(bytes, 8), high = gpuc_load_bits(bytes + 8, format->size - 8);
    const int bias = format->max_exponent;
    if (format->fraction_bits == 63)
        return gpuc_exact_from_fields(high >> 15 & 1, (int)(high & 0x7fff), bias, low << 1, 0);
    return gpuc_exact_from_fields(high >> 63, (int)(high >> 48 & 0x7fff), bias, high << 16 | low >> 48,
                                  low << 16);
}

gpuc_exact gpuc_exact_from(gpuc_type type, const void *element)
{
    const gpuc_format *format = gpuc_format_of(type);
    if (format->size > 8) return gpuc_exact_from_extended(format, (const unsigned char *)element);
    const size_t size = format->size ? format->size : 8; /* a pointer's address has the type bytes */
    const uint64_t bits = gpuc_load_bits(element, size), sign = UINT64_C(1) << (8 * size - 1);
    const bool negative = format->is_signed && (bits & sign);
    if (!format->fraction_bits) return gpuc_exact_scaled(negative, negative ? 2 * sign - bits : bits, 0);
    return gpuc_exact_from_fields(negative, (int)((bits & ~sign) >> format->fraction_bits),
                                  format->max_exponent, bits << (64 - format->fraction_bits), 0);
}

/* The magnitude, rounded to a count of 2^scale. The count must be below 2^64 before it is rounded. */
static uint64_t gpuc_exact_count(const gpuc_exact *value, int scale, gpuc_rounding rounding)
{
    if (!value->high) return 0;
    const int kept = value->exponent - scale + 1;
    const uint64_t half = UINT64_C(1) << 63, count = kept > 0 ? value->high >> (64 - kept) : 0;
    const uint64_t rest = kept < 0 ? 1 : kept == 64 ? value->low : value->high << kept | (value->low != 0);
    if (rounding == GPUC_ROUND_NEAREST) return count + (rest > half || (rest == half && (count & 1)));
    return count + (rest && rounding == (value->negative ? GPUC_ROUND_DOWN : GPUC_ROUND_UP));
}

uint64_t gpuc_exact_to_real(const gpuc_exact *value, gpuc_type type, gpuc_rounding rounding)
{
    const gpuc_format *format = gpuc_format_of(type);
    const int fraction = format->fraction_bits, least = 1 - format->max_exponent;
    const uint64_t sign = (uint64_t)value->negative << (8 * format->size - 1);
    const uint64_t infinity = gpuc_infinity_bits(format);
    if (value->kind == GPUC_EXACT_NAN)
        return sign | infinity | UINT64_C(1) << (fraction - 1) | value->high << 1 >> (64 - fraction);
    if (!value->high) return sign;
    if (value->exponent > format->max_exponent) {
        const bool away = rounding == GPUC_ROUND_NEAREST || value->kind == GPUC_EXACT_INFINITE ||
                          rounding == (value->negative ? GPUC_ROUND_DOWN : GPUC_ROUND_UP);
        return sign | (infinity - !away);
    }
    /* The leading digit, and any carry from rounding, add themselves to the exponent field. */
    const int exponent = GPUC_MAX(value->exponent, least);
    return sign | (((uint64_t)(exponent - least) << fraction) +
                   gpuc_exact_count(value, exponent - fraction, rounding));
}

double gpuc_exact_to_double(const gpuc_exact *value, gpuc_rounding rounding)
{
    const uint64_t bits = gpuc_exact_to_real(value, GPUC_TYPE_DOUBLE, rounding);
    double result;
    memcpy(&result, &bits, sizeof result);
    return result;
}

bool gpuc_exact_to_integer(const gpuc_exact *value, gpuc_type type, gpuc_rounding rounding, uint64_t *bits)
{
    const gpuc_format *format = gpuc_format_of(type);
    *bits = 0;
    if (value->high && value->exponent > 63) return false;
    const uint64_t magnitude = gpuc_exact_count(value, 0, rounding);
    const uint64_t most = UINT64_MAX >> (64 - 8 * format->size + format->is_signed);
    *bits = value->negative ? 0 - magnitude : magnitude;
    if (!magnitude) return !value->high || value->exponent < 0;
    return value->negative ? format->is_signed && magnitude - 1 <= most : magnitude <= most;
}

/* Adds digits * 2^scale as terms of 32 bits, keeping the terms in falling order of scale. */
static void gpuc_exact_add_digits(gpuc_exact_sum *sum, uint64_t digits, int scale, bool negative)
{
    for (; digits; digits >>= 32, scale += 32) {
        const int64_t part = (int64_t)(digits & UINT32_MAX);
        if (!part) continue;
        int at = sum->count++;
        for (; at > 0 && sum->terms[at - 1].scale < scale; at--)
            sum->terms[at] = sum->terms[at - 1];
        sum->terms[at].digits = negative ? -part : part;
        sum->terms[at].scale = scale;
    }
}

void gpuc_exact_add(gpuc_exact_sum *sum, const gpuc_exact *value, bool subtract)
{
    gpuc_exact_add_digits(sum, value->high, value->exponent - 63, value->negative != subtract);
    if (value->low)
        gpuc_exact_add_digits(sum, value->low, value->exponent - 127, value->negative != subtract);
}

void gpuc_exact_add_product(gpuc_exact_sum *sum, const gpuc_exact *a, const gpuc_exact *b)
{
    const uint64_t parts[4] = {b->high >> 32, b->high & UINT32_MAX, b->low >> 32, b->low & UINT32_MAX};
    for (int i = 0; i < (b->low ? 4 : 2); i++) {
        const int scale = a->exponent + b->exponent - 62 - 32 * i;
        gpuc_exact_add_digits(sum, (a->high >> 32) * parts[i], scale, false);
        gpuc_exact_add_digits(sum, (a->high & UINT32_MAX) * parts[i], scale - 32, false);
    }
}

gpuc_exact gpuc_exact_total(const gpuc_exact_sum *sum)
{
    int64_t total = 0;
    int scale = 0;
    for (int i = 0; i < sum->count; i++) {
        if (total) {
            /* Once the total outgrows 62 bits, all the terms that are left, under 2^37, cannot turn it. */
            const int gap = scale - sum->terms[i].scale;
            if (gpuc_highest_bit((uint64_t)(total < 0 ? -total : total)) + gap > 61) break;
            total *= INT64_C(1) << gap;
        }
        total += sum->terms[i].digits;
        scale = sum->terms[i].scale;
    }
    return gpuc_exact_scaled(total < 0, (uint64_t)(total < 0 ? -total : total), scale);
}

gpuc_exact gpuc_exact_difference(const gpuc_exact *a, const gpuc_exact *b)
{
    gpuc_exact_sum sum;
    sum.count = 0;
    gpuc_exact_add(&sum, a, false);
    gpuc_exact_add(&sum, b, true);
    return gpuc_exact_total(&sum);
}

/* ==== src/verify/guard.c ==== */

#include <string.h>

/* The period, in elements, is a prime, so that no usual stride maps the pattern onto itself; and it is below
 * 64, the number of bf16's signalling NaNs. */
enum {
    GPUC_GUARD_PERIOD = 61,
    GPUC_GUARD_RUN = GPUC_GUARD_PERIOD * 72,
    GPUC_GUARD_TABLE = GPUC_GUARD_RUN + GPUC_GUARD_PERIOD * 8
};

static uint64_t gpuc_guard_element(gpuc_type type, uint64_t step)
{
    switch (type) {
    case GPUC_TYPE_HALF: return 0xfc01 + 3 * step;
    case GPUC_TYPE_BF16: return 0xff81 + step;
    case GPUC_TYPE_FLOAT: return 0xff818181 + 0x010101 * step;
    case GPUC_TYPE_DOUBLE: return UINT64_C(0xfff1818181818181) + UINT64_C(0x010101010101) * step;
    default:
        return 0x83 + 2 * (step * 23 % GPUC_GUARD_PERIOD); /* far from the small values that tests write */
    }
}

/* The next GPUC_GUARD_RUN bytes of the pattern, after which it repeats. */
static const unsigned char *gpuc_guard_run(gpuc_guard guard, int64_t offset)
{
    static unsigned char tables[GPUC_TYPE_LONG_DOUBLE][GPUC_GUARD_TABLE];
    const bool real = gpuc_type_is_real(guard.type);
    const size_t unit = real ? gpuc_type_size(guard.type) : 1;
    unsigned char *table = tables[real ? guard.type : GPUC_TYPE_BYTES];
    if (!table[0])
        for (size_t at = 0; at < GPUC_GUARD_TABLE; at++)
            table[at] = (unsigned char)(gpuc_guard_element(guard.type, at / unit % GPUC_GUARD_PERIOD) >>
                                        at % unit * 8);
    const int64_t period = GPUC_GUARD_PERIOD * (int64_t)unit;
    return table + (offset % period + period + guard.phase * (int64_t)unit) % period;
}

void gpuc_guard_fill(gpuc_guard guard, int64_t offset, void *to, size_t bytes)
{
    const unsigned char *run = gpuc_guard_run(guard, offset);
    for (size_t done = 0; done < bytes; done += GPUC_GUARD_RUN)
        memcpy((char *)to + done, run, GPUC_MIN(bytes - done, (size_t)GPUC_GUARD_RUN));
}

void gpuc_guard_inspect(gpuc_guard guard, int64_t offset, const void *found, size_t bytes,
                        gpuc_guard_damage *damage)
{
    const unsigned char *run = gpuc_guard_run(guard, offset);
    for (size_t done = 0; done < bytes; done += GPUC_GUARD_RUN) {
        const unsigned char *part = (const unsigned char *)found + done;
        const size_t length = GPUC_MIN(bytes - done, (size_t)GPUC_GUARD_RUN);
        if (memcmp(part, run, length) == 0) continue;
        for (size_t at = 0; at < length; at++) {
            if (part[at] == run[at]) continue;
            damage->last = offset + (int64_t)(done + at);
            if (damage->bytes++ == 0) damage->first = damage->last;
        }
    }
}

/* ==== src/verify/number.c ==== */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *gpuc_type_name(gpuc_type type)
{
    return gpuc_format_of(type)->name;
}

size_t gpuc_type_size(gpuc_type type)
{
    return gpuc_format_of(type)->size;
}

bool gpuc_type_is_real(gpuc_type type)
{
    return type >= GPUC_TYPE_HALF;
}

/* Exact, where a long double is wider than a double. */
static long double gpuc_to_long_double(gpuc_type type, const void *element)
{
    const gpuc_exact value = gpuc_exact_from(type, element);
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    volatile long double result;
    uint64_t bits;
    if (type == GPUC_TYPE_LONG_DOUBLE) {
        long double copy;
        memcpy(&copy, element, sizeof copy);
        result = copy;
    } else if (gpuc_type_is_real(type)) {
        result = (long double)gpuc_exact_to_double(&value, GPUC_ROUND_NEAREST);
    } else {
        gpuc_exact_to_integer(&value, type, GPUC_ROUND_TO_ZERO, &bits);
        result = value.negative ? (long double)(int64_t)bits : (long double)bits;
    }
    gpuc_os_restore_float_mode(mode);
    return result;
}

static bool gpuc_convert_one(gpuc_type to_type, void *to, gpuc_type from_type, const void *from)
{
    if (to_type == GPUC_TYPE_LONG_DOUBLE) {
        const long double wide = gpuc_to_long_double(from_type, from);
        memcpy(to, &wide, sizeof wide);
        return true;
    }
    const gpuc_exact value = gpuc_exact_from(from_type, from);
    uint64_t bits;
    if (gpuc_type_is_real(to_type))
        bits = gpuc_exact_to_real(&value, to_type, GPUC_ROUND_NEAREST);
    else if (!gpuc_exact_to_integer(&value, to_type, GPUC_ROUND_TO_ZERO, &bits) &&
             gpuc_type_is_real(from_type))
        return false;
    memcpy(to, &bits, gpuc_type_size(to_type));
    return true;
}

size_t gpuc_convert(gpuc_type to_type, void *to, gpuc_type from_type, const void *from, size_t count)
{
    const size_t to_size = gpuc_type_size(to_type), from_size = gpuc_type_size(from_type);
    if (to_type == from_type) {
        if (count) memmove(to, from, count * to_size);
        return count;
    }
    for (size_t i = 0; i < count; i++)
        if (!gpuc_convert_one(to_type, (char *)to + i * to_size, from_type,
                              (const char *)from + i * from_size))
            return i;
    return count;
}

gpuc_half gpuc_to_half(double value)
{
    gpuc_half result = {0};
    gpuc_convert_one(GPUC_TYPE_HALF, &result, GPUC_TYPE_DOUBLE, &value);
    return result;
}

gpuc_bf16 gpuc_to_bf16(double value)
{
    gpuc_bf16 result = {0};
    gpuc_convert_one(GPUC_TYPE_BF16, &result, GPUC_TYPE_DOUBLE, &value);
    return result;
}

float gpuc_from_half(gpuc_half value)
{
    float result = 0;
    gpuc_convert_one(GPUC_TYPE_FLOAT, &result, GPUC_TYPE_HALF, &value);
    return result;
}

float gpuc_from_bf16(gpuc_bf16 value)
{
    float result = 0;
    gpuc_convert_one(GPUC_TYPE_FLOAT, &result, GPUC_TYPE_BF16, &value);
    return result;
}

gpuc_order gpuc_number_order(const gpuc_number *a, const gpuc_number *b)
{
    const gpuc_exact left = gpuc_exact_from(a->type, a->bytes), right = gpuc_exact_from(b->type, b->bytes);
    if (left.kind == GPUC_EXACT_NAN || right.kind == GPUC_EXACT_NAN) return GPUC_ORDER_NONE;
    const gpuc_exact difference = gpuc_exact_difference(&left, &right);
    if (!difference.high) return GPUC_ORDER_EQUAL;
    return difference.negative ? GPUC_ORDER_LESS : GPUC_ORDER_GREATER;
}

static bool gpuc_digits_suffice(gpuc_type type, const gpuc_exact *value, long double wide, int digits)
{
    char spelling[64];
    snprintf(spelling, sizeof spelling, "%.*Lg", digits, wide);
    /* An exponent is no saving in a number such as 1000. */
    if (value->exponent < 53 && strchr(spelling, '+')) return false;
    gpuc_exact again;
    if (type == GPUC_TYPE_LONG_DOUBLE) {
        const long double read = strtold(spelling, NULL);
        again = gpuc_exact_from(type, &read);
    } else {
        const double read = strtod(spelling, NULL);
        uint64_t bits = 0;
        gpuc_convert(type, &bits, GPUC_TYPE_DOUBLE, &read, 1);
        again = gpuc_exact_from(type, &bits);
    }
    return !gpuc_exact_difference(value, &again).high;
}

void gpuc_number_spell(gpuc_text *text, gpuc_type type, const void *value)
{
    const gpuc_exact exact = gpuc_exact_from(type, value);
    const char *sign = exact.negative ? "-" : "";
    if (exact.kind != GPUC_EXACT_FINITE || !exact.high) {
        gpuc_text_printf(text, "%s%s", sign,
                         !exact.high                    ? "0"
                         : exact.kind == GPUC_EXACT_NAN ? "nan"
                                                        : "inf");
    } else if (!gpuc_type_is_real(type)) {
        gpuc_text_printf(text, type == GPUC_TYPE_BYTES ? "%s0x%llx" : "%s%llu", sign,
                         (unsigned long long)(exact.high >> (63 - exact.exponent)));
    } else {
        const long double wide = gpuc_to_long_double(type, value);
        const gpuc_float_mode mode = gpuc_os_standard_float_mode();
        int digits = 1;
        while (digits < 36 && !gpuc_digits_suffice(type, &exact, wide, digits))
            digits++;
        gpuc_text_real(text, wide, digits);
        gpuc_os_restore_float_mode(mode);
    }
}

/* ==== src/verify/poison.c ==== */

#include <string.h>

/* Every element of a buffer holds the same, so a slice may start anywhere. The integers are far from 0, from
 * their limits and from text. A struct's bytes are huge as any real, so that a sum into a field goes wrong.
 */
uint32_t gpuc_poison_pattern(gpuc_type type, bool flipped)
{
    const uint32_t flip = flipped ? UINT32_MAX : 0;
    switch (type) {
    case GPUC_TYPE_BYTES: return 0xf5f5f5f5 ^ flip;
    case GPUC_TYPE_I8:
    case GPUC_TYPE_U8: return 0x9d9d9d9d ^ flip;
    case GPUC_TYPE_I16:
    case GPUC_TYPE_U16: return 0x9db79db7 ^ flip;
    /* A real stays a signalling NaN: only its payload flips. */
    case GPUC_TYPE_HALF: return 0x7d6b7d6b ^ (flip & 0x01ff01ff);
    case GPUC_TYPE_BF16: return 0x7fad7fad ^ (flip & 0x003f003f);
    case GPUC_TYPE_FLOAT: return 0x7fadc693 ^ (flip & 0x003fffff);
    case GPUC_TYPE_DOUBLE: return 0x7ff5c693 ^ (flip & 0x0007ffff);
    default: return 0x9db7c693 ^ flip;
    }
}

void gpuc_poison_fill(gpuc_type type, bool flipped, void *to, size_t bytes)
{
    enum { SOURCE_IN_CACHE = 16384 };
    const uint32_t pattern = gpuc_poison_pattern(type, flipped);
    if (bytes) memcpy(to, &pattern, GPUC_MIN(bytes, sizeof pattern));
    for (size_t done = sizeof pattern, step; done < bytes; done += step) {
        step = GPUC_MIN(GPUC_MIN(done, (size_t)SOURCE_IN_CACHE), bytes - done);
        memcpy((char *)to + done, to, step);
    }
}

gpuc_poison gpuc_poison_of(gpuc_element element, bool flipped)
{
    const int fraction = gpuc_format_of(element.type)->fraction_bits;
    gpuc_poison poison;
    poison.mask = element.size < 8 ? (UINT64_C(1) << 8 * element.size) - 1 : UINT64_MAX;
    poison.untouched = gpuc_poison_pattern(element.type, flipped) * UINT64_C(0x100000001) & poison.mask;
    /* Arithmetic sets the quiet bit, and may change the sign. */
    if (fraction && fraction < 63) poison.mask = poison.mask >> 1 & ~(UINT64_C(1) << (fraction - 1));
    poison.bits = poison.untouched & poison.mask;
    return poison;
}

/* ==== src/verify/random.c ==== */

#include <string.h>

/* The values to choose from: the integers from `first` to `last`, each times 2^scale. */
typedef struct {
    uint64_t first, last;
    int scale;
} gpuc_grid;

/* Moves a bound inward to a value of the type. False if it lies outside the type's range. */
static bool gpuc_uniform_bound(gpuc_type type, const gpuc_number *bound, gpuc_rounding inward,
                               gpuc_exact *moved)
{
    const gpuc_exact value = gpuc_exact_from(bound->type, bound->bytes);
    uint64_t bits;
    bool fits;
    if (gpuc_type_is_real(type)) {
        bits = gpuc_exact_to_real(&value, type, GPUC_ROUND_NEAREST);
        fits = gpuc_exact_from(type, &bits).kind == GPUC_EXACT_FINITE;
        bits = gpuc_exact_to_real(&value, type, inward);
    } else {
        fits = gpuc_exact_to_integer(&value, type, inward, &bits);
    }
    *moved = gpuc_exact_from(type, &bits);
    return fits && bound->type != GPUC_TYPE_BYTES;
}

/* Returns what is wrong with the bounds, or NULL. */
static const char *gpuc_uniform_grid(const gpuc_uniform *uniform, gpuc_grid *grid)
{
    gpuc_type counted_in = uniform->type;
    gpuc_exact low, high;
    memset(grid, 0, sizeof *grid);
    if (!gpuc_uniform_bound(uniform->type, &uniform->low, GPUC_ROUND_UP, &low) ||
        !gpuc_uniform_bound(uniform->type, &uniform->high, GPUC_ROUND_DOWN, &high))
        return "is not within the finite range of";
    if (gpuc_exact_difference(&high, &low).negative) return "holds no value of";
    if (gpuc_type_is_real(uniform->type)) {
        /* As fine as a double is at the larger bound, so that each point is a double, with no rounding. */
        grid->scale = GPUC_MAX(low.high ? low.exponent : -1022, high.high ? high.exponent : -1022);
        grid->scale = GPUC_MAX(grid->scale, -1022) - 52;
        low.exponent -= grid->scale;
        high.exponent -= grid->scale;
        counted_in = GPUC_TYPE_I64;
    }
    gpuc_exact_to_integer(&low, counted_in, GPUC_ROUND_UP, &grid->first);
    gpuc_exact_to_integer(&high, counted_in, GPUC_ROUND_DOWN, &grid->last);
    return NULL;
}

bool gpuc_uniform_check(const gpuc_uniform *uniform, gpuc_text *why)
{
    gpuc_grid grid;
    const char *fault = gpuc_uniform_grid(uniform, &grid);
    if (!fault) return true;
    gpuc_text_put(why, "the range from ");
    gpuc_number_spell(why, uniform->low.type, uniform->low.bytes);
    gpuc_text_put(why, " to ");
    gpuc_number_spell(why, uniform->high.type, uniform->high.bytes);
    gpuc_text_printf(why, " %s %s", fault, gpuc_type_name(uniform->type));
    return false;
}

static uint64_t gpuc_high_product(uint64_t a, uint64_t b)
{
    const uint64_t middle = (a >> 32) * (b & UINT32_MAX) + ((a & UINT32_MAX) * (b & UINT32_MAX) >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) +
           (((a & UINT32_MAX) * (b >> 32) + (middle & UINT32_MAX)) >> 32);
}

void gpuc_uniform_fill(const gpuc_uniform *uniform, int64_t first, size_t count, void *to)
{
    const size_t size = gpuc_type_size(uniform->type);
    gpuc_grid grid;
    gpuc_uniform_grid(uniform, &grid);
    const uint64_t span = grid.last - grid.first + 1, start = gpuc_mix(uniform->stream) + (uint64_t)first;
    for (size_t i = 0; i < count; i++) {
        const uint64_t random = gpuc_mix((start + i) * UINT64_C(0x9e3779b97f4a7c15));
        uint64_t bits = grid.first + (span ? gpuc_high_product(random, span) : random);
        if (gpuc_type_is_real(uniform->type)) {
            const gpuc_exact value = gpuc_exact_scaled(bits >> 63, bits >> 63 ? 0 - bits : bits, grid.scale);
            bits = gpuc_exact_to_real(&value, uniform->type, GPUC_ROUND_NEAREST);
        }
        memcpy((char *)to + i * size, &bits, size);
    }
}

/* ==== src/verify/rule.c ==== */

#include <float.h>
#include <string.h>

static gpuc_tolerance gpuc_tolerance_of(gpuc_tolerance_kind kind, double ulp, double rel, double abs)
{
    const gpuc_tolerance tolerance = {kind, ulp, rel, abs};
    return tolerance;
}

gpuc_tolerance gpuc_equal(void)
{
    return gpuc_tolerance_of(GPUC_WITHIN_EQUAL, 0, 0, 0);
}

gpuc_tolerance gpuc_bits(void)
{
    return gpuc_tolerance_of(GPUC_WITHIN_BITS, 0, 0, 0);
}

gpuc_tolerance gpuc_ulp(double ulp)
{
    return gpuc_tolerance_of(GPUC_WITHIN_ULP, ulp, 0, 0);
}

gpuc_tolerance gpuc_abs(double abs)
{
    return gpuc_tolerance_of(GPUC_WITHIN_ABS, 0, 0, abs);
}

gpuc_tolerance gpuc_rel(double rel)
{
    return gpuc_tolerance_of(GPUC_WITHIN_REL, 0, rel, 0);
}

gpuc_tolerance gpuc_close(double rel, double abs)
{
    return gpuc_tolerance_of(GPUC_WITHIN_CLOSE, 0, rel, abs);
}

static bool gpuc_take_margin(gpuc_exact *margin, const double *given, gpuc_text *why)
{
    *margin = gpuc_exact_from(GPUC_TYPE_DOUBLE, given);
    if (margin->kind != GPUC_EXACT_NAN && !(margin->negative && margin->high)) return true;
    gpuc_text_put(why, "a tolerance cannot be negative or NaN, and this one is ");
    gpuc_number_spell(why, GPUC_TYPE_DOUBLE, given);
    return false;
}

bool gpuc_rule_make(gpuc_rule *rule, gpuc_element got, gpuc_element want, const gpuc_tolerance *tolerance,
                    gpuc_text *why)
{
    const gpuc_tolerance_kind kind = tolerance->kind;
    const bool close = kind == GPUC_WITHIN_CLOSE;
    memset(rule, 0, sizeof *rule);
    rule->got = got;
    rule->want = want;
    rule->kind = kind;
    if (got.type == GPUC_TYPE_LONG_DOUBLE) {
        gpuc_text_put(why, "long double is for expected values only: no device has it");
        return false;
    }
    if (got.type == GPUC_TYPE_BYTES || want.type == GPUC_TYPE_BYTES) {
        if (got.type != want.type || got.size != want.size || !got.size) {
            gpuc_text_printf(why, "cannot compare elements of %s (size %zu) with %s (size %zu)",
                             gpuc_type_name(got.type), got.size, gpuc_type_name(want.type), want.size);
            return false;
        }
        if (kind <= GPUC_WITHIN_BITS) return true;
        gpuc_text_put(why, "structs are compared as bytes, so they take no tolerance");
        return false;
    }
    return (kind != GPUC_WITHIN_ULP || gpuc_take_margin(&rule->ulp, &tolerance->ulp, why)) &&
           ((kind != GPUC_WITHIN_REL && !close) || gpuc_take_margin(&rule->rel, &tolerance->rel, why)) &&
           ((kind != GPUC_WITHIN_ABS && !close) || gpuc_take_margin(&rule->abs, &tolerance->abs, why));
}

/* An ulp is 2 to this power. As OpenCL defines it, it is the gap between the two finite values of the type
 * that are nearest the expected one: at a power of two, the smaller gap. */
static int gpuc_ulp_scale(gpuc_type type, const gpuc_exact *want)
{
    const gpuc_format *format = gpuc_format_of(type);
    if (!format->fraction_bits) return 0;
    const int least = 1 - format->max_exponent;
    const int exponent = want->high ? want->exponent - !(want->high << 1 | want->low) : least;
    return GPUC_MIN(GPUC_MAX(exponent, least), format->max_exponent) - format->fraction_bits;
}

/* Whether the two have a distance that a tolerance can cover. */
static bool gpuc_rule_can_measure(const gpuc_rule *rule, const gpuc_exact *got, const gpuc_exact *want)
{
    uint64_t unused;
    if (got->kind != GPUC_EXACT_FINITE || want->kind != GPUC_EXACT_FINITE) return false;
    return gpuc_type_is_real(rule->got.type) ||
           gpuc_exact_to_integer(want, rule->got.type, GPUC_ROUND_TO_ZERO, &unused);
}

static void gpuc_add_allowance(const gpuc_rule *rule, const gpuc_exact *want, gpuc_exact_sum *sum)
{
    if (rule->ulp.high) {
        gpuc_exact ulps = rule->ulp;
        ulps.exponent += gpuc_ulp_scale(rule->got.type, want);
        gpuc_exact_add(sum, &ulps, false);
    }
    if (rule->abs.high) gpuc_exact_add(sum, &rule->abs, false);
    if (rule->rel.high) gpuc_exact_add_product(sum, &rule->rel, want);
}

bool gpuc_rule_accepts(const gpuc_rule *rule, const void *got, const void *want)
{
    const gpuc_type type = rule->got.type;
    if (type == rule->want.type) {
        if (memcmp(got, want, rule->got.size) == 0) return true;
        if (type == GPUC_TYPE_BYTES || rule->kind == GPUC_WITHIN_BITS) return false;
    }
    const gpuc_exact is = gpuc_exact_from(type, got), ought = gpuc_exact_from(rule->want.type, want);
    if (gpuc_type_is_real(type) && (rule->kind <= GPUC_WITHIN_BITS || is.kind != GPUC_EXACT_FINITE)) {
        const uint64_t bits = gpuc_load_bits(got, rule->got.size);
        const uint64_t rounded = gpuc_exact_to_real(&ought, type, GPUC_ROUND_NEAREST);
        if (bits == rounded || rule->kind == GPUC_WITHIN_BITS) return bits == rounded;
        if (is.kind == GPUC_EXACT_NAN) return ought.kind == GPUC_EXACT_NAN;
        return !is.high && !gpuc_exact_from(type, &rounded).high;
    }
    if (!gpuc_rule_can_measure(rule, &is, &ought)) return false;

    gpuc_exact_sum room;
    const bool below = gpuc_exact_difference(&is, &ought).negative;
    room.count = 0;
    gpuc_exact_add(&room, &is, !below);
    gpuc_exact_add(&room, &ought, below);
    gpuc_add_allowance(rule, &ought, &room);
    return !gpuc_exact_total(&room).negative;
}

double gpuc_rule_error(const gpuc_rule *rule, const void *got, const void *want)
{
    if (rule->got.type == GPUC_TYPE_BYTES) return DBL_MAX;
    const gpuc_exact is = gpuc_exact_from(rule->got.type, got),
                     ought = gpuc_exact_from(rule->want.type, want);
    if (!gpuc_rule_can_measure(rule, &is, &ought)) return DBL_MAX;
    const gpuc_exact distance = gpuc_exact_difference(&is, &ought);
    if (!distance.high) return 0;

    gpuc_exact unit = ought;
    if (rule->kind == GPUC_WITHIN_CLOSE) {
        gpuc_exact_sum allowance;
        allowance.count = 0;
        gpuc_add_allowance(rule, &ought, &allowance);
        unit = gpuc_exact_total(&allowance);
    } else if (rule->kind != GPUC_WITHIN_REL) {
        unit = gpuc_exact_scaled(false, 1,
                                 rule->kind == GPUC_WITHIN_ABS ? 0 : gpuc_ulp_scale(rule->got.type, &ought));
    }
    if (!unit.high) return DBL_MAX;
    const gpuc_exact error =
        gpuc_exact_scaled(false, distance.high / (unit.high >> 32), distance.exponent - unit.exponent - 32);
    return gpuc_exact_to_double(&error, GPUC_ROUND_TO_ZERO);
}
#endif

#if defined(GPUCHECK_MAIN) && !defined(GPUC_HAS_MAIN)
#define GPUC_HAS_MAIN
int main(int argc, char **argv)
{
    return gpuc_main(argc, argv);
}
#endif
