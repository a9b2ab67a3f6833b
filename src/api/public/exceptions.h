/* Turns an exception that leaves a test's code into a failure, so that teardowns still run. The
 * implementation may be compiled as C, so each C++ file that adds tests lends it the function that catches.
 * Tests need none of these names. */
#ifndef GPUC_API_PUBLIC_EXCEPTIONS_H
#define GPUC_API_PUBLIC_EXCEPTIONS_H

#include "src/api/public/checks.h"
#include "src/api/public/grids.h"

/* Calls a test's body, or else a fixture's step or a deferred function. Returns whether it returned. */
typedef bool gpuc_caller(void (*body)(const void *, void *), const void *row, void (*step)(void *),
                         void *self);
GPUC_API void gpuc_set_caller(gpuc_caller *caller);

#ifdef __cpp_exceptions
extern "C++" {
#include <exception>

inline bool gpuc_call_and_catch(void (*body)(const void *, void *), const void *row, void (*step)(void *),
                                void *self)
{
    try {
        body ? body(row, self) : step(self);
        return true;
    } catch (const std::exception &exception) {
        gpuc_fail_at(nullptr, 0, "an exception was not caught: %s", exception.what());
    } catch (...) {
        gpuc_fail_at(nullptr, 0, "an exception was not caught, and is no std::exception");
    }
    return false;
}

template <class Added> const Added *gpuc_catching(const Added *added)
{
    gpuc_set_caller(gpuc_call_and_catch);
    return added;
}
}
#define gpuc_add_test(test) gpuc_add_test(gpuc_catching(test))
#define gpuc_add_grid(test, ...) gpuc_add_grid(gpuc_catching(test), __VA_ARGS__)
#define gpuc_add_fixture(fixture) gpuc_add_fixture(gpuc_catching(fixture))
#endif

#endif
