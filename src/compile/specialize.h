/* A SPIR-V module's specialization constants, which are given among its build options. */
#ifndef GPUC_COMPILE_SPECIALIZE_H
#define GPUC_COMPILE_SPECIALIZE_H

#include "include/backend.h"
#include "src/base/memory.h"
#include "src/base/text.h"

typedef struct {
    uint32_t id;
    size_t size;
    uint64_t bits; /* the value is in its first `size` bytes */
} gpuc_spec_constant;
typedef GPUC_LIST(gpuc_spec_constant) gpuc_spec_constants;

/* Adds each word such as "--spec-const=7:f32:2.5", which is how llvm-spirv spells it, to `constants`, and
 * appends all else to `rest`. GPUC_REJECTED for a malformed one. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED gpuc_status gpuc_take_spec_constants(const char *options,
                                                                          gpuc_spec_constants *constants,
                                                                          gpuc_text *rest, gpuc_log *log);

#endif
