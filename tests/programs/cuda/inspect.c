/* Reaches the parts of the CUDA and HIP backends that need no device:
 *     inspect read FILE                           lists what the code holds
 *     inspect adapt FILE                          prints the PTX as CUDA would get it
 *     inspect TARGET VERSION FILE OPTIONS OUTPUT  compiles OpenCL C, for gfx90a and ROCm 603, say; or a .cu
 * file DEVICE_NAME names the device. */
#include "backends/cuda/compile.h"
#include "src/base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void list_entry(const gpuc_code_kernel *entry)
{
    static const char *const kinds[] = {"unknown", "buffer", "local", "integer",
                                        "real",    "bytes",  "image", "sampler"};
    printf("kernel %s(", entry->symbol);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const gpuc_parameter *parameter = &entry->parameters.items[i];
        printf("%s%s:%zu", i ? ", " : "", entry->points_to_constant[i] ? "constant" : kinds[parameter->kind],
               parameter->size);
        if (parameter->name) printf(" %s", parameter->name);
    }
    const uint64_t *group = entry->required_group;
    printf(group[0] ? ") %dx%dx%d\n" : ")\n", (int)group[0], (int)group[1], (int)group[2]);
}

static gpuc_status list(const gpuc_text *code)
{
    gpuc_code_info image = {0};
    const bool sound = gpuc_read_code_object(code, &image);
    for (size_t i = 0; sound && i < image.kernels.count; i++)
        list_entry(&image.kernels.items[i]);
    for (size_t i = 0; sound && i < image.variables.count; i++) {
        gpuc_text name = {0};
        gpuc_demangle_name(image.variables.items[i], &name);
        printf("variable %s\n", name.data);
        gpuc_text_free(&name);
    }
    if (image.is_writable) puts("writable");
    gpuc_code_info_free(&image);
    return sound ? GPUC_OK : GPUC_REJECTED;
}

static gpuc_status compile(char **words, const gpuc_text *source, gpuc_text *code, gpuc_log *log)
{
    static gpuc_cu_driver driver;
    static gpuc_cu_device device = {.driver = &driver, .limits[GPUC_CU_MAJOR] = 9, .architecture = 90};
    const int version = (int)strtol(words[2], NULL, 10);
    driver.vendor = gpuc_starts_with(words[1], "gfx") ? gpuc_cu_amd() : gpuc_cu_nvidia();
    driver.major = version / 100;
    driver.minor = version % 100;
    snprintf(device.target, sizeof device.target, "%s", words[1]);
    if (getenv("DEVICE_NAME")) snprintf(device.name, sizeof device.name, "%s", getenv("DEVICE_NAME"));
    const bool is_cpp = gpuc_ends_with(words[3], ".cu");
    const gpuc_program_desc desc = {is_cpp ? GPUC_CUDA_CPP : GPUC_OPENCL_C, source->data, source->size,
                                    words[4], NULL};
    gpuc_names none = {0};
    if (is_cpp) return gpuc_cu_compile_cpp(&device, &desc, &none, &none, code, log);
    const gpuc_cu_route *route = gpuc_cu_find_route(&device);
    if (route->status) log->print(log, "%s", route->problem.data);
    const gpuc_status status = route->status ? route->status : route->compile(&device, &desc, code, log);
    FILE *output = status ? NULL : fopen(words[5], "wb");
    if (!output) return status ? status : GPUC_BROKEN;
    fwrite(code->data, 1, code->size, output);
    return fclose(output) == 0 ? list(code) : GPUC_BROKEN;
}

/* Exits with the status. */
int main(int argc, char **argv)
{
    gpuc_text input = {0}, output = {0};
    gpuc_text_log log = gpuc_new_text_log();
    gpuc_status status = GPUC_BROKEN;
    if ((argc != 3 && argc != 6) || !gpuc_os_read_file(argv[argc == 3 ? 2 : 3], SIZE_MAX / 2, &input))
        return 9;
    if (argc == 6)
        status = compile(argv, &input, &output, &log.log);
    else if (strcmp(argv[1], "read") == 0)
        status = list(&input);
    else if (gpuc_cu_adapt_ptx(gpuc_text_string(&input), &output, &log.log))
        status = fputs(output.data, stdout) < 0 ? GPUC_BROKEN : GPUC_OK;
    fputs(gpuc_text_string(&log.text), stdout);
    gpuc_text_free(&input);
    gpuc_text_free(&output);
    gpuc_text_free(&log.text);
    return (int)status;
}
