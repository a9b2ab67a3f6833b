/* What the macros of include/accuracy.h need to link, even if the rest of accuracy/ is left out. */
#include "include/accuracy.h"
#include "src/running/running.h"

#define GPUC_DEFINE_REFERENCE(name, value, type, arguments, ...)                          \
    gpuc_impl_reference name(value (*function)(__VA_ARGS__))                              \
    {                                                                                     \
        const gpuc_impl_reference reference = {(gpuc_function)function, arguments, type}; \
        return reference;                                                                 \
    }
GPUC_DEFINE_REFERENCE(gpuc_impl_unary_reference, double, GPUC_TYPE_DOUBLE, 1, double)
GPUC_DEFINE_REFERENCE(gpuc_impl_binary_reference, double, GPUC_TYPE_DOUBLE, 2, double, double)
GPUC_DEFINE_REFERENCE(gpuc_impl_long_unary_reference, long double, GPUC_TYPE_LONG_DOUBLE, 1, long double)
GPUC_DEFINE_REFERENCE(gpuc_impl_long_binary_reference, long double, GPUC_TYPE_LONG_DOUBLE, 2, long double,
                      long double)

gpuc_accuracy gpuc_impl_accuracy_of(gpuc_element element, const char *expression,
                                    gpuc_impl_reference reference, gpuc_tolerance tolerance)
{
    const gpuc_accuracy accuracy = {element.type, expression, reference, tolerance, NULL, NULL,
                                    NULL,         0,          0,         0,         0};
    return accuracy;
}

#ifdef GPUCHECK_NO_ACCURACY
void gpuc_impl_expect_accurate(const char *file, int line, gpuc_accuracy accuracy)
{
    (void)accuracy;
    gpuc_stop_at(file, line, "GPUC_EXPECT_ACCURATE was left out of this program by GPUCHECK_NO_ACCURACY");
}
#endif
