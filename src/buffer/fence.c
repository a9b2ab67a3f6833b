#include "src/buffer/fence.h"

bool gpuc_put_fence_hit(gpuc_text *to, const gpuc_running *test, const void *address)
{
    (void)to;
    (void)test;
    (void)address;
    return false;
}
