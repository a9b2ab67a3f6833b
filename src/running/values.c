/* What the public macros call to take in counts and numbers. */
#include "include/slips.h"
#include "src/running/running.h"
#include "src/verify/exact.h"

#include <string.h>

gpuc_element gpuc_impl_element_of(gpuc_type type, size_t size)
{
    const gpuc_element element = {type, size};
    return element;
}

/* After a refusal it gives 1, on which a stopped test's own arithmetic is least likely to crash. */
int64_t gpuc_impl_whole(const char *file, int line, long double count)
{
    const gpuc_exact exact = gpuc_exact_from(GPUC_TYPE_LONG_DOUBLE, &count);
    uint64_t down, up;
    const bool fits = gpuc_exact_to_integer(&exact, GPUC_TYPE_I64, GPUC_ROUND_DOWN, &down);
    if (fits && gpuc_exact_to_integer(&exact, GPUC_TYPE_I64, GPUC_ROUND_UP, &up) && down == up)
        return (int64_t)down;
    gpuc_stop_at(file, line, "a count must be a whole number that fits an int64_t, not %.15g", (double)count);
    return 1;
}

int64_t gpuc_impl_count_in(const char *file, int line, int64_t count, gpuc_element element, size_t bytes)
{
    if (bytes != SIZE_MAX && element.size && count > (int64_t)(bytes / element.size))
        gpuc_stop_at(file, line, "the array has %zu elements, not %lld: a count is not in bytes",
                     bytes / element.size, (long long)count);
    return count;
}

#define GPUC_DEFINE_NUMBER(function, c_type, type)  \
    gpuc_impl_number function(c_type value)         \
    {                                               \
        gpuc_impl_number number = {type, {0}};      \
        memcpy(number.bytes, &value, sizeof value); \
        return number;                              \
    }
GPUC_DEFINE_NUMBER(gpuc_impl_number_signed, long long, GPUC_TYPE_I64)
GPUC_DEFINE_NUMBER(gpuc_impl_number_unsigned, unsigned long long, GPUC_TYPE_U64)
GPUC_DEFINE_NUMBER(gpuc_impl_number_half, gpuc_half, GPUC_TYPE_HALF)
GPUC_DEFINE_NUMBER(gpuc_impl_number_bf16, gpuc_bf16, GPUC_TYPE_BF16)
GPUC_DEFINE_NUMBER(gpuc_impl_number_e4m3, gpuc_e4m3, GPUC_TYPE_E4M3)
GPUC_DEFINE_NUMBER(gpuc_impl_number_e5m2, gpuc_e5m2, GPUC_TYPE_E5M2)
GPUC_DEFINE_NUMBER(gpuc_impl_number_float, float, GPUC_TYPE_FLOAT)
GPUC_DEFINE_NUMBER(gpuc_impl_number_double, double, GPUC_TYPE_DOUBLE)
GPUC_DEFINE_NUMBER(gpuc_impl_number_long_double, long double, GPUC_TYPE_LONG_DOUBLE)

gpuc_impl_number gpuc_impl_number_pointer(const volatile void *value)
{
    gpuc_impl_number number = gpuc_impl_number_unsigned((uintptr_t)value);
    number.type = GPUC_TYPE_BYTES;
    return number;
}
