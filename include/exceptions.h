/* Turns an exception that leaves a test's code into a failure, so that teardowns still run. The
 * implementation may be compiled as C, so each C++ file that adds tests passes it a function that catches.
 * Tests need none of these names. */
#ifndef GPUC_INCLUDE_EXCEPTIONS_H
#define GPUC_INCLUDE_EXCEPTIONS_H

#include "include/checks.h"
#include "include/grids.h"

/* Calls a test's body, or else a fixture's step or a deferred function. Returns whether it returned. */
typedef bool gpuc_impl_caller(void (*body)(const void *, void *), const void *row, void (*step)(void *),
                              void *self);
GPUC_API void gpuc_impl_set_caller(gpuc_impl_caller *caller);

#ifdef __cpp_exceptions
extern "C++" {
#include <exception>

inline bool gpuc_impl_call_and_catch(void (*body)(const void *, void *), const void *row,
                                     void (*step)(void *), void *self)
{
    try {
        body ? body(row, self) : step(self);
        return true;
    } catch (const std::exception &exception) {
        gpuc_impl_fail(nullptr, 0, "an exception was not caught: %s", exception.what());
    } catch (...) {
        gpuc_impl_fail(nullptr, 0, "an exception was not caught, and is no std::exception");
    }
    return false;
}

template <class Added> const Added *gpuc_impl_catching(const Added *added)
{
    gpuc_impl_set_caller(gpuc_impl_call_and_catch);
    return added;
}
}
#define gpuc_add_test(test) gpuc_add_test(gpuc_impl_catching(test))
#define gpuc_add_grid(test, ...) gpuc_add_grid(gpuc_impl_catching(test), __VA_ARGS__)
#define gpuc_impl_add_fixture(fixture) gpuc_impl_add_fixture(gpuc_impl_catching(fixture))
#endif

#endif
