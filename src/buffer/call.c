#include "src/buffer/call.h"

gpuc_span *gpuc_argument_span(const gpuc_running *test, const gpuc_arg *argument)
{
    return argument->kind == GPUC_ARG_BUFFER
               ? (gpuc_span *)gpuc_peek_owned(test, GPUC_OWNED_BUFFER, argument->pointer)
               : NULL;
}
