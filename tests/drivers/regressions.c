/* The faulty driver's realistic regressions, of which REGRESSION=name picks one. Each is named where it is
 * made.
 *
 *   BUILT_INS=file  holds OpenCL C that comes before every source, as a driver's own headers do
 *   GIVEN=file      gets each source and each build's options, as they arrive, and a NUL after each */
#include "faulty_opencl.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static cl_icd_dispatch before; /* the driver without them */

static bool has(const char *regression)
{
    const char *chosen = SETTING("REGRESSION");
    return chosen && strcmp(chosen, regression) == 0;
}

static void note_given(const char *text, size_t size)
{
    FILE *file = SETTING("GIVEN") ? fopen(SETTING("GIVEN"), "a") : NULL;
    if (file && (fwrite(text, 1, size, file) != size || fputc(0, file) != 0 || fclose(file) != 0)) abort();
}

static cl_program regressed_source(cl_context context, cl_uint count, const char **texts, const size_t *sizes,
                                   cl_int *error)
{
    if (count != 1) return before.clCreateProgramWithSource(context, count, texts, sizes, error);
    char built_ins[1024] = "";
    FILE *file = SETTING("BUILT_INS") ? fopen(SETTING("BUILT_INS"), "r") : NULL;
    if (file && (!fread(built_ins, 1, sizeof built_ins - 1, file) || fclose(file) != 0)) abort();
    const char *parts[] = {has("silent_printf") ? "#define printf(...) 0\n" : built_ins, texts[0]};
    const size_t part_sizes[] = {0, sizes && *sizes ? *sizes : strlen(*texts)};
    note_given(*texts, part_sizes[1]);
    return *parts[0] ? before.clCreateProgramWithSource(context, 2, parts, part_sizes, error)
                     : before.clCreateProgramWithSource(context, 1, texts, sizes, error);
}

static cl_int regressed_build(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, void (*notify)(cl_program, void *), void *listener)
{
    if (options) note_given(options, strlen(options));
    if (has("old_default_version") && !(options && *options)) options = "-cl-std=CL1.1";
    return before.clBuildProgram(program, count, devices, options, notify, listener);
}

static cl_program regressed_link(cl_context context, cl_uint count, const cl_device_id *devices,
                                 const char *options, cl_uint unit_count, const cl_program *units,
                                 void (*notify)(cl_program, void *), void *listener, cl_int *error)
{
    return before.clLinkProgram(context, count, devices, options, unit_count - has("link_drops_a_unit"),
                                units, notify, listener, error);
}

static cl_int regressed_constant(cl_program program, cl_uint id, size_t size, const void *value)
{
    return has("constant_ignored") ? CL_SUCCESS
                                   : before.clSetProgramSpecializationConstant(program, id, size, value);
}

static cl_int regressed_callback(cl_event event, cl_int state, void (*notify)(cl_event, cl_int, void *),
                                 void *data)
{
    if (has("early_callback")) notify(event, state, data);
    if (has("early_callback") || has("lost_callback")) return CL_SUCCESS;
    return before.clSetEventCallback(event, state, notify, data);
}

static cl_int regressed_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                               const size_t *offset, const size_t *size, const size_t *group, cl_uint waits,
                               const cl_event *wait_list, cl_event *event)
{
    const bool ignores = waits && has("wait_list_ignored");
    const cl_int error =
        before.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, size, group, ignores ? 0 : waits,
                                      ignores ? NULL : wait_list, event);
    if (ignores) before.clFinish(queue);
    if (error == CL_INVALID_WORK_GROUP_SIZE && has("large_group_wrong_code")) return CL_OUT_OF_RESOURCES;
    return error == CL_INVALID_KERNEL_ARGS && has("unset_arguments_accepted") ? CL_SUCCESS : error;
}

static cl_int regressed_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                                  const size_t *to_origin, const size_t *region, size_t from_row,
                                  size_t from_slice, size_t to_row, size_t to_slice, cl_uint waits,
                                  const cl_event *wait_list, cl_event *event)
{
    const bool packs = has("rectangle_pitch");
    return before.clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row,
                                          from_slice, packs ? 0 : to_row, packs ? 0 : to_slice, waits,
                                          wait_list, event);
}

static void *regressed_map(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                           size_t offset, size_t size, cl_uint waits, const cl_event *wait_list,
                           cl_event *event, cl_int *error)
{
    return before.clEnqueueMapBuffer(queue, buffer, blocks, flags, has("map_offset_ignored") ? 0 : offset,
                                     size, waits, wait_list, event, error);
}

static cl_int regressed_fill(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t width,
                             size_t offset, size_t size, cl_uint waits, const cl_event *wait_list,
                             cl_event *event)
{
    return before.clEnqueueFillBuffer(queue, buffer, pattern,
                                      width > 8 && has("short_fill_pattern") ? 8 : width, offset, size, waits,
                                      wait_list, event);
}

static cl_mem regressed_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error)
{
    if (flags & CL_MEM_USE_HOST_PTR && has("host_pointer_copied"))
        flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    return before.clCreateBuffer(context, flags, size, host, error);
}

static cl_mem regressed_sub_buffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                                   const void *region, cl_int *error)
{
    const cl_buffer_region from_start = {0, ((const cl_buffer_region *)region)->size};
    return before.clCreateSubBuffer(buffer, flags, type, has("origin_ignored") ? &from_start : region, error);
}

static cl_int regressed_svm_argument(cl_kernel kernel, cl_uint index, const void *address)
{
    const size_t lost = has("svm_offset_lost") ? (uintptr_t)address % 128 : 0;
    return before.clSetKernelArgSVMPointer(kernel, index, (const char *)address - lost);
}

static cl_int regressed_upload(cl_command_queue queue, cl_mem from, cl_mem image, size_t offset,
                               const size_t *origin, const size_t *region, cl_uint waits,
                               const cl_event *wait_list, cl_event *event)
{
    const size_t fewer[] = {region[0], region[1], region[2] - (region[2] > 1 && has("last_slice_lost"))};
    return before.clEnqueueCopyBufferToImage(queue, from, image, offset, origin, fewer, waits, wait_list,
                                             event);
}

void add_regressions(cl_icd_dispatch *table)
{
    before = *table;
    table->clCreateProgramWithSource = regressed_source;
    table->clBuildProgram = regressed_build;
    table->clLinkProgram = regressed_link;
    table->clSetProgramSpecializationConstant = regressed_constant;
    table->clSetEventCallback = regressed_callback;
    table->clEnqueueNDRangeKernel = regressed_launch;
    table->clEnqueueCopyBufferRect = regressed_rectangle;
    table->clEnqueueMapBuffer = regressed_map;
    table->clEnqueueFillBuffer = regressed_fill;
    table->clCreateBuffer = regressed_buffer;
    table->clCreateSubBuffer = regressed_sub_buffer;
    table->clSetKernelArgSVMPointer = regressed_svm_argument;
    table->clEnqueueCopyBufferToImage = regressed_upload;
}
