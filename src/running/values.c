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

static gpuc_number gpuc_number_holding(gpuc_type type, const void *value, size_t size)
{
    gpuc_number number = {type, {0}};
    memcpy(number.bytes, value, size);
    return number;
}

gpuc_number gpuc_impl_number_signed(long long value)
{
    return gpuc_number_holding(GPUC_TYPE_I64, &value, sizeof value);
}

gpuc_number gpuc_impl_number_unsigned(unsigned long long value)
{
    return gpuc_number_holding(GPUC_TYPE_U64, &value, sizeof value);
}

gpuc_number gpuc_impl_number_half(gpuc_half value)
{
    return gpuc_number_holding(GPUC_TYPE_HALF, &value, sizeof value);
}

gpuc_number gpuc_impl_number_bf16(gpuc_bf16 value)
{
    return gpuc_number_holding(GPUC_TYPE_BF16, &value, sizeof value);
}

gpuc_number gpuc_impl_number_e4m3(gpuc_e4m3 value)
{
    return gpuc_number_holding(GPUC_TYPE_E4M3, &value, sizeof value);
}

gpuc_number gpuc_impl_number_e5m2(gpuc_e5m2 value)
{
    return gpuc_number_holding(GPUC_TYPE_E5M2, &value, sizeof value);
}

gpuc_number gpuc_impl_number_float(float value)
{
    return gpuc_number_holding(GPUC_TYPE_FLOAT, &value, sizeof value);
}

gpuc_number gpuc_impl_number_double(double value)
{
    return gpuc_number_holding(GPUC_TYPE_DOUBLE, &value, sizeof value);
}

gpuc_number gpuc_impl_number_long_double(long double value)
{
    return gpuc_number_holding(GPUC_TYPE_LONG_DOUBLE, &value, sizeof value);
}

gpuc_number gpuc_impl_number_pointer(const volatile void *value)
{
    const uint64_t address = (uintptr_t)value;
    return gpuc_number_holding(GPUC_TYPE_BYTES, &address, sizeof address);
}
