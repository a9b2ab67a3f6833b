/* Prints the twin of a file of PTX, with the named kernels. Its exit code is the number of barriers. */
#include "backends/cuda/disturb.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    gpuc_text ptx = {0}, twin = {0};
    if (argc != 3 || !gpuc_os_read_file(argv[1], SIZE_MAX / 2, &ptx)) return 255;
    const size_t barriers = gpuc_cu_disturb_ptx(gpuc_text_string(&ptx), argv[2], &twin);
    fputs(twin.data, stdout);
    gpuc_text_free(&ptx);
    gpuc_text_free(&twin);
    return (int)barriers;
}
