#include "src/api/public/values.h"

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

gpuc_number gpuc_number_e4m3(gpuc_e4m3 value)
{
    return gpuc_number_holding(GPUC_TYPE_E4M3, &value, sizeof value);
}

gpuc_number gpuc_number_e5m2(gpuc_e5m2 value)
{
    return gpuc_number_holding(GPUC_TYPE_E5M2, &value, sizeof value);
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
