/* A libFuzzer target for the reader of .npy files: `make fuzz-npy`. */
#include "src/verify/npy.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gpuc_npy array = {0};
    gpuc_text why = {0};
    gpuc_text_append(&array.values, data, size);
    if (gpuc_npy_parse(&array, &why)) {
        uint64_t count = 1;
        for (size_t axis = 0; axis < array.rank; axis++)
            count *= (uint64_t)array.shape[axis];
        if (why.size || count != (uint64_t)array.count || count * array.element.size != array.values.size)
            abort();
    } else if (!why.size) {
        abort();
    }
    gpuc_text_free(&array.values);
    gpuc_text_free(&why);
    return 0;
}
