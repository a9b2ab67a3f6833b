/* Refuses arguments that C would silently accept, and that would change what a check means. Tests need
 * none of these names.
 *
 * GPUC_IMPL_ONE takes one expression. Commas in a template or a compound literal are fine, but a second
 * argument would make a comma expression, which drops the first.
 *
 * GPUC_IMPL_CONDITION also refuses a real, a string literal, an uncalled function and a bare assignment, and
 * GPUC_IMPL_INTEGER a real or a pointer. GPUC_IMPL_STRING takes a string or NULL. */
#ifndef GPUC_INCLUDE_SLIPS_H
#define GPUC_INCLUDE_SLIPS_H

#include "include/values.h"

/* A count may be written as 1e6. One with a fraction stops the test, and a pointer does not compile. */
GPUC_API int64_t gpuc_impl_whole(const char *file, int line, long double count);
/* NOLINTNEXTLINE(bugprone-integer-division): a count such as n / 2 is meant to be whole */
#define GPUC_IMPL_WHOLE(count) gpuc_impl_whole(GPUC_HERE, GPUC_IMPL_CAST(long double, count))
/* A count beyond an array that the compiler can see stops the test too, as when sizeof gave it. */
GPUC_API int64_t gpuc_impl_count_in(const char *file, int line, int64_t count, gpuc_element element,
                                    size_t bytes);
#define GPUC_IMPL_COUNT_IN(pointer, count)                                                   \
    gpuc_impl_count_in(GPUC_HERE, GPUC_IMPL_WHOLE(count), GPUC_IMPL_ELEMENT_BEHIND(pointer), \
                       GPUC_IMPL_OBJECT_SIZE(pointer))

#ifdef __cplusplus
extern "C++" {
template <class Value> void gpuc_impl_takes_one_argument(Value) {}

/* A scalar is taken by value, as it may be a bit-field. An array or a function fits both, and does not
 * compile. */
template <class Value, std::enable_if_t<std::is_scalar_v<Value>, int> = 0>
bool gpuc_impl_one_condition(Value value)
{
    static_assert(!std::is_floating_point_v<Value>,
                  "a real number is no condition: compare it with something");
    return static_cast<bool>(value);
}
template <class Value, std::enable_if_t<!std::is_scalar_v<std::remove_reference_t<Value>>, int> = 0>
bool gpuc_impl_one_condition(Value &&value)
{
    return static_cast<bool>(value);
}

/* Fits the other branch, whatever its type, if the condition is itself `a ? b : c`. */
struct gpuc_impl_anything {
    bool branch;
    template <class Value> operator Value() const
    {
        return Value();
    }
};

/* In `a = b ? c : d` the assignment comes last, so the whole is an lvalue. */
template <class Value> bool gpuc_impl_is_no_assignment(Value &) = delete;
template <class Value> bool gpuc_impl_is_no_assignment(const Value &&)
{
    return true;
}

template <class Value> int64_t gpuc_impl_one_integer(Value value)
{
    static_assert(!std::is_floating_point_v<Value>, "this must be an integer");
    return static_cast<int64_t>(value);
}
}
#define GPUC_IMPL_ONE(...) (false ? gpuc_impl_takes_one_argument(__VA_ARGS__) : void(), (__VA_ARGS__))
#define GPUC_IMPL_CONDITION(...)                 \
    (true ? gpuc_impl_one_condition(__VA_ARGS__) \
          : gpuc_impl_is_no_assignment(__VA_ARGS__ ? gpuc_impl_anything{true} : gpuc_impl_anything{false}))
#define GPUC_IMPL_INTEGER(...) gpuc_impl_one_integer(__VA_ARGS__)
#define GPUC_IMPL_STRING(string) static_cast<const char *>(string)
#else
/* If _Generic picks this type, the check fails to compile, and the message shows the name. */
typedef struct {
    char unused;
} gpuc_impl_not_a_condition;

/* clang-format off */
#define GPUC_IMPL_ONE(...) _Generic(__VA_ARGS__, default: (__VA_ARGS__))
/* __typeof__ refuses a bit-field, so an integer gives way to 0. */
#define GPUC_IMPL_TYPE_OR_INT(value) \
    __typeof__(_Generic(1 ? (value) : 0LL, long long: 0, unsigned long long: 0, default: (value)))
/* This refuses an assignment, which cannot follow `a ? b :`, and a function, of which there is no array. */
#define GPUC_IMPL_CONDITION(...) !!_Generic(((void)(0 ? (char)0 : __VA_ARGS__),                            \
    (void)(GPUC_IMPL_TYPE_OR_INT((__VA_ARGS__)) (*)[1])0, (GPUC_IMPL_TYPE_OR_INT((__VA_ARGS__)) *)0),      \
    char (*)[]: (gpuc_impl_not_a_condition){0}, const char (*)[]: (gpuc_impl_not_a_condition){0},          \
    default: _Generic(__VA_ARGS__, float: (gpuc_impl_not_a_condition){0},                                  \
                      double: (gpuc_impl_not_a_condition){0}, long double: (gpuc_impl_not_a_condition){0}, \
                      default: (__VA_ARGS__)))
#define GPUC_IMPL_INTEGER(...) ((int64_t)(GPUC_IMPL_ONE(__VA_ARGS__) | 0))
#define GPUC_IMPL_STRING(string) ((const char *)_Generic((string), char *: (string), const char *: (string), \
    unsigned char *: (string), const unsigned char *: (string), signed char *: (string),                     \
    const signed char *: (string), void *: (string), const void *: (string)))
/* clang-format on */
#endif

#endif
