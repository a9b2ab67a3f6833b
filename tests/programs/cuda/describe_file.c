/* Prints the parameters of the kernels in BUILD_KERNELS, between semicolons, from KERNEL_FILE with
 * KERNEL_OPTIONS. A pointer to const floats is "p8:const r4". The cache ignores variables that start with
 * BUILD_. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

GPUC_TEST(file, has_kernels)
{
    const gpuc_source source = {"file", __FILE__, __LINE__, GPUC_CUDA_CPP, NULL, 0, getenv("KERNEL_FILE")};
    char names[1000];
    snprintf(names, sizeof names, "%s", getenv("BUILD_KERNELS"));
    for (const char *name = strtok(names, ";"); name; name = strtok(NULL, ";")) {
        const gpuc_kernel_info *info =
            gpuc_kernel_attributes(gpuc_impl_kernel(GPUC_HERE, &source, name, getenv("KERNEL_OPTIONS")));
        GPUC_REQUIRE(info->parameters != NULL);
        printf("%s(", name);
        for (size_t i = 0; i < info->parameter_count; i++) {
            const gpuc_pointee *pointee = &info->pointees[i];
            printf("%s%c%zu", i ? ", " : "", "?plirs"[info->parameters[i].kind], info -> parameters[i].size);
            if (pointee->kind || pointee->is_const)
                printf(":%s%c%zu", pointee->is_const ? "const " : "",
                       pointee->is_bfloat ? 'b' : "?plirs"[pointee->kind], pointee -> size);
        }
        puts(")");
    }
}
