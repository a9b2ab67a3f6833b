/* The floor: one context, one build, the same two buffers, and no safety. */
#include "small_opencl.h"

int main(void)
{
    const small_device device = small_open();
    const small_objects objects = small_make(&device);
    for (int round = small_rounds(); round > 0; round--)
        if (small_run(&device, &objects)) return 1;
    return 0;
}
