/* Defines tests and fixtures, and runs them. */
#ifndef GPUC_INCLUDE_TESTS_H
#define GPUC_INCLUDE_TESTS_H

#include "include/values.h"

/* Defines a test that runs once on each device: GPUC_TEST(suite, name) { ... } */
#define GPUC_TEST(suite, name)                                                                             \
    GPUC_IMPL_DEFINE_TEST(gpuc_##suite##_test_##name, #suite, #name, false, (void), (), GPUC_IMPL_NULL, 0, \
                          0, GPUC_IMPL_NULL, GPUC_IMPL_NO_LAYOUT)

/* Defines a test that runs once, with no device. */
#define GPUC_HOST_TEST(suite, name)                                                                          \
    GPUC_IMPL_DEFINE_TEST(gpuc_##suite##_test_##name, #suite, #name, true, (void), (), GPUC_IMPL_NULL, 0, 0, \
                          GPUC_IMPL_NULL, GPUC_IMPL_NO_LAYOUT)

/* Defines a test that runs on each device for each row of a static array. It sees the row as `param`. */
#define GPUC_TEST_EACH(suite, name, type, rows)                                         \
    GPUC_IMPL_DEFINE_TEST(gpuc_##suite##_test_##name, #suite, #name, false,             \
                          (type const *param GPUC_IMPL_MAYBE_UNUSED),                   \
                          (GPUC_IMPL_CAST(type const *, gpuc_row)), rows, sizeof(type), \
                          GPUC_IMPL_ROW_COUNT(type, rows), GPUC_IMPL_NULL, GPUC_IMPL_NO_LAYOUT)

/* Defines a test that runs between a fixture's setup and teardown. It sees the fixture's fields as `self`. */
#define GPUC_TEST_F(fixture, name)                                                                           \
    GPUC_IMPL_DEFINE_TEST(gpuc_##fixture##_test_##name, #fixture, #name, false,                              \
                          (struct gpuc_fields_of_##fixture * self GPUC_IMPL_MAYBE_UNUSED),                   \
                          (GPUC_IMPL_CAST(struct gpuc_fields_of_##fixture *, gpuc_self)), GPUC_IMPL_NULL, 0, \
                          0, &gpuc_fixture_of_##fixture, GPUC_IMPL_LAYOUT(struct gpuc_fields_of_##fixture))

/* Defines a fixture, whose fields start zeroed: GPUC_FIXTURE(name) { fields }; */
#define GPUC_FIXTURE(fixture)                                                                      \
    GPUC_IMPL_MAYBE_UNUSED static gpuc_impl_fixture gpuc_fixture_of_##fixture = {                  \
        #fixture, GPUC_HERE, GPUC_IMPL_NULL, GPUC_IMPL_NO_LAYOUT, GPUC_IMPL_NULL, GPUC_IMPL_NULL}; \
    struct gpuc_fields_of_##fixture

/* Defines a fixture that is set up after `base` and torn down before it. */
#define GPUC_FIXTURE_ON(fixture, base)                                            \
    GPUC_IMPL_MAYBE_UNUSED static gpuc_impl_fixture gpuc_fixture_of_##fixture = { \
        #fixture,                                                                 \
        GPUC_HERE,                                                                \
        &gpuc_fixture_of_##base,                                                  \
        GPUC_IMPL_LAYOUT(struct gpuc_fields_of_##base),                           \
        GPUC_IMPL_NULL,                                                           \
        GPUC_IMPL_NULL};                                                          \
    struct gpuc_fields_of_##fixture

/* These two define a fixture's optional steps, which see its fields as `self`: GPUC_SETUP(name) { ... } */
#define GPUC_SETUP(fixture)                                                          \
    GPUC_IMPL_DEFINE_STEP(gpuc_setup_of_##fixture, gpuc_fixture_of_##fixture, setup, \
                          struct gpuc_fields_of_##fixture)
#define GPUC_TEARDOWN(fixture)                                                             \
    GPUC_IMPL_DEFINE_STEP(gpuc_teardown_of_##fixture, gpuc_fixture_of_##fixture, teardown, \
                          struct gpuc_fields_of_##fixture)

/* Points to the fields of any fixture that the running test is built on. */
#define GPUC_BASE(fixture)                 \
    GPUC_IMPL_CAST(                        \
        struct gpuc_fields_of_##fixture *, \
        gpuc_impl_base(GPUC_HERE, &gpuc_fixture_of_##fixture, sizeof(struct gpuc_fields_of_##fixture)))

/* Calls `function(pointer)` when the test ends, however it ends: last first, before the teardown of the
 * fixture around it, and with the device idle. */
GPUC_API void gpuc_defer(void (*function)(void *), void *pointer);

/* Gives this test's own seed, which depends only on --seed and the test's name. */
GPUC_API uint64_t gpuc_seed(void);

/* Calls `function(index, data)` for each index below `count`, on all processors and in any order, and returns
 * when all have returned. It is for a slow reference, and may make checks. C++ can pass just a lambda. */
GPUC_API void gpuc_parallel_for(int64_t count, void (*function)(int64_t index, void *data), void *data);

/* Runs the tests as the command line asks, and returns the exit code. Workers are this program run again, so
 * it must add the same tests each time. */
GPUC_API int gpuc_main(int argc, char **argv);

/* Private: how to make a fixture's fields. The functions are for C++. */
typedef struct {
    size_t size, alignment;
    void (*construct)(void *self);
    void (*destroy)(void *self);
} gpuc_impl_layout;

/* Private: a test can report that others could not be added. A filter that might have chosen those then
 * chooses it. */
typedef enum { GPUC_IMPL_ITSELF, GPUC_IMPL_ITS_SUITE, GPUC_IMPL_ANY_TEST } gpuc_impl_stands_for;

/* A test that is added at run time. Start from gpuc_test_of. */
typedef struct {
    const char *suite;
    const char *name;
    const char *file; /* where reports say that it is */
    int line;
    bool host_only;
    gpuc_impl_stands_for stands_for;
    void (*body)(const void *row, void *self);
    const void *rows; /* a case for each; with a count of 0, one case, which gets this pointer as it is */
    size_t row_size, row_count;
    struct gpuc_impl_fixture *fixture;
    gpuc_impl_layout layout;
} gpuc_test;

/* Describes a test that runs once on each device, and passes `data` to its body. */
GPUC_API gpuc_test gpuc_test_of(const char *suite, const char *name,
                                void (*body)(const void *data, void *self), const void *data);
/* Adds a test at run time: before gpuc_main, or in a GPUC_ADD_TESTS block. The struct and its strings are
 * copied; the rows are not. */
GPUC_API void gpuc_add_test(const gpuc_test *test);

/* Defines a block that runs as gpuc_main starts, to call gpuc_add_test: GPUC_ADD_TESTS(name) { ... } */
#define GPUC_ADD_TESTS(name)                       \
    static void gpuc_adder_of_##name(void);        \
    GPUC_IMPL_AT_START(gpuc_adder_of_##name##_add) \
    {                                              \
        gpuc_impl_add_adder(gpuc_adder_of_##name); \
    }                                              \
    static void gpuc_adder_of_##name(void)

/* ---- What the macros above are made of. Tests need none of these names. ---- */

typedef struct gpuc_impl_fixture {
    const char *name;
    const char *file;
    int line;
    struct gpuc_impl_fixture *base;
    gpuc_impl_layout base_layout;
    void (*setup)(void *self);
    void (*teardown)(void *self);
} gpuc_impl_fixture;

GPUC_API void gpuc_impl_add_adder(void (*adder)(void));
GPUC_API void gpuc_impl_add_fixture(const gpuc_impl_fixture *fixture);
GPUC_API void *gpuc_impl_base(const char *file, int line, const gpuc_impl_fixture *fixture, size_t size);

#ifdef __cplusplus
extern "C++" {
#include <new>

template <class Function> void gpuc_parallel_for(int64_t count, Function function)
{
    gpuc_parallel_for(
        count, [](int64_t index, void *data) { (*static_cast<Function *>(data))(index); }, &function);
}

template <class Fields> static void gpuc_impl_construct(void *self)
{
    ::new (self) Fields();
}

template <class Fields> static void gpuc_impl_destroy(void *self)
{
    static_cast<Fields *>(self)->~Fields();
}

template <class Row, size_t Count> constexpr size_t gpuc_impl_row_count(const Row (&)[Count])
{
    return Count;
}
}
#define GPUC_IMPL_LAYOUT(type)                                                          \
    {                                                                                   \
        sizeof(type), alignof(type), gpuc_impl_construct<type>, gpuc_impl_destroy<type> \
    }
#define GPUC_IMPL_ROW_COUNT(type, rows) gpuc_impl_row_count<type>(rows)
#else
#define GPUC_IMPL_LAYOUT(type)                   \
    {                                            \
        sizeof(type), _Alignof(type), NULL, NULL \
    }
/* Compiles only for an array of that type: a pointer would give one row. */
#define GPUC_IMPL_ROW_COUNT(type, rows) \
    _Generic(&(rows), type(*)[] : GPUC_COUNT_OF(rows), type const(*)[] : GPUC_COUNT_OF(rows))
#endif
#define GPUC_IMPL_NO_LAYOUT                  \
    {                                        \
        0, 0, GPUC_IMPL_NULL, GPUC_IMPL_NULL \
    }

/* Registers the function `id`, called with `arguments`, and opens its definition. */
#define GPUC_IMPL_DEFINE_TEST(id, suite, name, host_only, parameters, arguments, ...)                       \
    static void id parameters;                                                                              \
    static void id##_call(const void *gpuc_row GPUC_IMPL_MAYBE_UNUSED,                                      \
                          void *gpuc_self GPUC_IMPL_MAYBE_UNUSED)                                           \
    {                                                                                                       \
        id arguments;                                                                                       \
    }                                                                                                       \
    GPUC_IMPL_AT_START(id##_add)                                                                            \
    {                                                                                                       \
        static const gpuc_test gpuc_added = {suite,     name,       GPUC_HERE, host_only, GPUC_IMPL_ITSELF, \
                                             id##_call, __VA_ARGS__};                                       \
        gpuc_add_test(&gpuc_added);                                                                         \
    }                                                                                                       \
    static void id parameters

/* Registers the function `id` as a fixture's setup or teardown, and opens its definition. */
#define GPUC_IMPL_DEFINE_STEP(id, fixture, step, fields) \
    static void id(fields *self);                        \
    static void id##_call(void *gpuc_self)               \
    {                                                    \
        id(GPUC_IMPL_CAST(fields *, gpuc_self));         \
    }                                                    \
    GPUC_IMPL_AT_START(id##_add)                         \
    {                                                    \
        fixture.step = id##_call;                        \
        gpuc_impl_add_fixture(&fixture);                 \
    }                                                    \
    static void id(fields *self GPUC_IMPL_MAYBE_UNUSED)

#endif
