/* An OpenCL ICD that is PoCL with faults added. Its variables start with FAULTY_, or with what -DPREFIX
 * gives, so that two builds can differ in one run.
 *
 *   MODE=error     the chosen call fails                 MODE=crash    it raises SIGSEGV
 *   MODE=sticky    it fails, and so do all after it      MODE=hang     it never returns
 *   MODE=nothing   it reports success and does nothing   MODE=late     it runs; then events report a failure
 *   AT=N           chooses the Nth call in LOG, which is once in a whole run
 *   AT=clFinish    chooses every call of that name
 *   KERNEL=name    chooses the first clFinish after each launch of that kernel
 *   LOG=file       gets a line for the loading and for each call: the process, then the call
 *   WRONG_ELEMENT  flips a bit in the middle of what is read back
 *   HOLLOW         runs no kernel, and gives a sound event for each
 *   OPTIONS=text   adds build options, with which a test can make the compiler wrong
 *   NO_BUILDS       refuses every program, as a compiler that lacks its own files does
 *   REFUSE=option  refuses every program whose options hold that one
 *   REFUSAL=N      the error for a program that does not build: AMD's driver gives -66, and Intel's -42
 *   EARLY_FINISH   reports a command as running until clWaitForEvents is called for it
 *   NO_BINARIES    refuses the binaries that it gave out
 *   BINARY=text    gives that as every program's binary, as NVIDIA's driver gives PTX
 *   NO_LINES       ignores the #line that opens a source and calls that input.cl, as rusticl 26.2 does
 *   SMALL_GROUPS   reports sides of up to 1024 and groups of up to 256, as AMD's driver does
 *   IL=text        claims those versions of SPIR-V, and builds none
 *   UNAVAILABLE    reports that the device is not available, and makes no context
 *   SPARE          lists a further device, which is not available
 *   LATE=library   each compile loads it, adds its `options` string, and unloads it
 *   CACHE=folder   a driver's own cache: options that were seen before get what was added to them then
 *   NO_DEVICES     hides the device
 *   NAME=text      renames the platform and the device
 *   ABORT_ON_LOAD  aborts in the constructor
 *   ICD=file       names the PoCL to use, in place of the system's
 *
 * regressions.c has more. In a child that was forked after the loading every call fails, as CUDA's do. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "faulty_opencl.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* X(call, the number of the parameter that takes its error; 0 if it returns the error) */
/* clang-format off */
#define CALLS(X) \
    X(clGetPlatformInfo, 0) X(clGetDeviceIDs, 0) X(clGetDeviceInfo, 0) X(clCreateContext, 6) \
    X(clReleaseContext, 0) X(clCreateCommandQueue, 4) X(clReleaseCommandQueue, 0) X(clFinish, 0) \
    X(clGetEventInfo, 0) X(clWaitForEvents, 0) X(clReleaseEvent, 0) X(clCreateBuffer, 5) \
    X(clCreateSubBuffer, 5) X(clCreateImage2D, 8) X(clReleaseMemObject, 0) X(clCreateSampler, 5) \
    X(clReleaseSampler, 0) X(clEnqueueWriteBuffer, 0) X(clEnqueueReadBuffer, 0) X(clEnqueueCopyBuffer, 0) \
    X(clEnqueueFillBuffer, 0) X(clEnqueueCopyBufferToImage, 0) X(clEnqueueCopyImageToBuffer, 0) \
    X(clEnqueueMapBuffer, 10) X(clEnqueueUnmapMemObject, 0) X(clEnqueueNDRangeKernel, 0) \
    X(clCreateProgramWithSource, 5) X(clCreateProgramWithBinary, 7) X(clBuildProgram, 0) \
    X(clGetProgramInfo, 0) X(clGetProgramBuildInfo, 0) X(clReleaseProgram, 0) X(clCreateKernel, 3) \
    X(clCreateKernelsInProgram, 0) X(clGetKernelInfo, 0) X(clGetKernelArgInfo, 0) \
    X(clGetKernelWorkGroupInfo, 0) X(clSetKernelArg, 0) X(clReleaseKernel, 0)
/* clang-format on */

enum { LOG_LINE_BYTES = 48, MOST_PARAMETERS = 10 };

typedef enum { FORWARD, FAIL, PRETEND } treatment;

static cl_icd_dispatch pocl; /* PoCL's own functions, with the lasting faults in place */
static cl_icd_dispatch sound;
static cl_platform_id platform;
static pid_t loading_process;
static bool stuck, armed, failing_late;

/* Returns the line's number, or 0 with no log. Lines have one length, so the file counts for all processes.
 */
static long record(const char *event)
{
    const char *path = SETTING("LOG");
    if (!path) return 0;
    /* gpucheck sets this variable only while the loader starts, and makes calls of its own. */
    const char *caller = getenv("OCL_ICD_FILENAMES") ? "loader" : "";
    char line[LOG_LINE_BYTES + 1];
    snprintf(line, sizeof line, "%-10u %-29.29s %-6s\n", (unsigned)getpid(), event, caller);
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    if (file < 0 || write(file, line, LOG_LINE_BYTES) != LOG_LINE_BYTES) abort();
    const off_t end = lseek(file, 0, SEEK_CUR);
    close(file);
    return end / LOG_LINE_BYTES;
}

static bool is_chosen(const char *call)
{
    const long number = record(call);
    const char *at = SETTING("AT");
    if (at) return strcmp(at, call) == 0 || (number > 0 && strtol(at, NULL, 10) == number);
    if (!armed || strcmp(call, "clFinish") != 0) return false;
    armed = false;
    return true;
}

static treatment treat(const char *call)
{
    const bool chosen = is_chosen(call);
    const char *mode = SETTING("MODE");
    if (stuck || getpid() != loading_process) return FAIL;
    if (!chosen || !mode) return FORWARD;
    if (strcmp(mode, "crash") == 0) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (strcmp(mode, "hang") == 0)
        for (;;)
            pause();
    stuck = strcmp(mode, "sticky") == 0;
    failing_late = strcmp(mode, "late") == 0;
    if (failing_late) return FORWARD;
    return strcmp(mode, "nothing") == 0 ? PRETEND : FAIL;
}

/* Every parameter in CALLS is a pointer or an integer, so on 64-bit Linux one signature can forward them all.
 */
#define WORDS                                                                                       \
    intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, intptr_t h, \
        intptr_t i, intptr_t j
typedef intptr_t (*any_call)(WORDS);
typedef void (*any_function)(void);

static intptr_t intercept(const char *call, any_function real, int error_at, const intptr_t *w)
{
    const treatment chosen = treat(call);
    if (chosen == FORWARD)
        return ((any_call)real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9]);
    const cl_int error = chosen == FAIL ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    if (error_at == 0) return error;
    if (w[error_at - 1]) *(cl_int *)w[error_at - 1] = error;
    return 0;
}

#define AS_INTERCEPTOR(call, error_at)                                          \
    static intptr_t faulty_##call(WORDS)                                        \
    {                                                                           \
        const intptr_t words[MOST_PARAMETERS] = {a, b, c, d, e, f, g, h, i, j}; \
        return intercept(#call, (any_function)pocl.call, error_at, words);      \
    }
CALLS(AS_INTERCEPTOR)

static cl_int answer_with(const void *bytes, size_t count, size_t room, void *answer, size_t *size)
{
    if (answer && room < count) return CL_INVALID_VALUE;
    if (answer) memcpy(answer, bytes, count);
    if (size) *size = count;
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id id, cl_platform_info name, size_t room, void *answer, size_t *size)
{
    const char *text = name == CL_PLATFORM_NAME ? SETTING("NAME") : NULL;
    return text ? answer_with(text, strlen(text) + 1, room, answer, size)
                : sound.clGetPlatformInfo(id, name, room, answer, size);
}

static const size_t small_group = 256;
static const cl_icd_dispatch *spare_device; /* all that a loader needs of a device */

static cl_int device_info(cl_device_id id, cl_device_info name, size_t room, void *answer, size_t *size)
{
    static const size_t sides[] = {1024, 1024, 1024};
    static const cl_bool no = CL_FALSE;
    if (id == (cl_device_id)&spare_device)
        return name == CL_DEVICE_NAME ? answer_with("Spare", sizeof "Spare", room, answer, size)
                                      : answer_with(&no, sizeof no, room, answer, size);
    const char *text = name == CL_DEVICE_NAME         ? SETTING("NAME")
                       : name == CL_DEVICE_IL_VERSION ? SETTING("IL")
                                                      : NULL;
    if (text) return answer_with(text, strlen(text) + 1, room, answer, size);
    if (name == CL_DEVICE_AVAILABLE && SETTING("UNAVAILABLE"))
        return answer_with(&no, sizeof no, room, answer, size);
    if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES && SETTING("SMALL_GROUPS"))
        return answer_with(sides, sizeof sides, room, answer, size);
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && SETTING("SMALL_GROUPS"))
        return answer_with(&small_group, sizeof small_group, room, answer, size);
    return sound.clGetDeviceInfo(id, name, room, answer, size);
}

static cl_int group_info(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info name, size_t room,
                         void *answer, size_t *size)
{
    if (name == CL_KERNEL_WORK_GROUP_SIZE && SETTING("SMALL_GROUPS"))
        return answer_with(&small_group, sizeof small_group, room, answer, size);
    return sound.clGetKernelWorkGroupInfo(kernel, id, name, room, answer, size);
}

static cl_context make_context(const cl_context_properties *properties, cl_uint count,
                               const cl_device_id *ids,
                               void (*notify)(const char *, const void *, size_t, void *), void *listener,
                               cl_int *error)
{
    if (!SETTING("UNAVAILABLE"))
        return sound.clCreateContext(properties, count, ids, notify, listener, error);
    *error = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

static cl_program from_source(cl_context context, cl_uint count, const char **texts, const size_t *sizes,
                              cl_int *error)
{
    const char *directive = SETTING("NO_LINES") ? strstr(texts[0], "#line") : NULL;
    if (!directive) return sound.clCreateProgramWithSource(context, count, texts, sizes, error);
    const char *parts[] = {"#line 1 \"input.cl\"\n", texts[0], strchr(directive, '\n')};
    const size_t part_sizes[] = {0, (size_t)(directive - texts[0]), 0};
    if (part_sizes[1] == 0) parts[1] = "";
    return sound.clCreateProgramWithSource(context, 3, parts, part_sizes, error);
}

static cl_program from_binary(cl_context context, cl_uint count, const cl_device_id *ids, const size_t *sizes,
                              const unsigned char **binaries, cl_int *states, cl_int *error)
{
    if (!SETTING("NO_BINARIES"))
        return sound.clCreateProgramWithBinary(context, count, ids, sizes, binaries, states, error);
    *error = CL_INVALID_BINARY;
    return NULL;
}

static cl_int program_info(cl_program program, cl_program_info name, size_t room, void *answer, size_t *size)
{
    const char *binary = SETTING("BINARY");
    if (!binary || (name != CL_PROGRAM_BINARY_SIZES && name != CL_PROGRAM_BINARIES))
        return sound.clGetProgramInfo(program, name, room, answer, size);
    const size_t bytes = strlen(binary) + 1;
    if (name == CL_PROGRAM_BINARY_SIZES) return answer_with(&bytes, sizeof bytes, room, answer, size);
    memcpy(*(char **)answer, binary, bytes);
    if (size) *size = sizeof(char *);
    return CL_SUCCESS;
}

static cl_int device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *ids,
                         cl_uint *count)
{
    if (SETTING("NO_DEVICES")) return CL_DEVICE_NOT_FOUND;
    const cl_int error = sound.clGetDeviceIDs(id, type, room, ids, count);
    if (SETTING("SPARE") && count) ++*count;
    if (SETTING("SPARE") && room > 1) {
        memcpy(&spare_device, ids[0], sizeof(void *));
        ids[room - 1] = (cl_device_id)&spare_device;
    }
    return error;
}

static void choose_added_options(const char *given, char *added, int room)
{
    void *late = SETTING("LATE") ? dlopen(SETTING("LATE"), RTLD_NOW) : NULL;
    const char *own = SETTING("OPTIONS") ? SETTING("OPTIONS") : late ? dlsym(late, "options") : "";
    snprintf(added, (size_t)room, "%s", own);
    if (late) dlclose(late);
    if (!SETTING("CACHE")) return;
    unsigned long hash = 0;
    for (; *given; given++)
        hash = hash * 131 + (unsigned char)*given;
    char path[4096];
    snprintf(path, sizeof path, "%s/%lx", SETTING("CACHE"), hash);
    FILE *entry = fopen(path, "a+");
    if (!entry) abort();
    if (!fgets(added, room, entry)) fputs(added, entry);
    fclose(entry);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void (*notify)(cl_program, void *), void *listener)
{
    char added[1024], all[4096];
    choose_added_options(options ? options : "", added, sizeof added);
    snprintf(all, sizeof all, "%s %s", options ? options : "", added);
    /* Else each of a sweep's many runs would compile, as each has other variables. */
    char *salt = strstr(all, "-DGPUC_BUILD_");
    if (salt) memset(salt, ' ', strcspn(salt, " "));
    const cl_int error = sound.clBuildProgram(program, count, devices, all, notify, listener);
    const char *refused = SETTING("REFUSE"), *refusal = SETTING("REFUSAL");
    if (SETTING("NO_BUILDS") || (refused && strstr(all, refused))) return CL_BUILD_PROGRAM_FAILURE;
    return error != CL_SUCCESS && refusal ? (cl_int)strtol(refusal, NULL, 10) : error;
}

static cl_event awaited;

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    awaited = events[0];
    return sound.clWaitForEvents(count, events);
}

static cl_int event_info(cl_event event, cl_event_info name, size_t room, void *answer, size_t *size)
{
    const cl_int error = sound.clGetEventInfo(event, name, room, answer, size);
    if (SETTING("EARLY_FINISH") && name == CL_EVENT_COMMAND_EXECUTION_STATUS && event != awaited)
        *(cl_int *)answer = CL_RUNNING;
    if (failing_late && name == CL_EVENT_COMMAND_EXECUTION_STATUS) *(cl_int *)answer = CL_OUT_OF_RESOURCES;
    return error;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                          void *host, cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    const bool wrong = SETTING("WRONG_ELEMENT") != NULL;
    const cl_int error = sound.clEnqueueReadBuffer(queue, buffer, blocks || wrong, offset, size, host, waits,
                                                   wait_list, event);
    if (wrong) ((unsigned char *)host)[size / 2] ^= 1;
    return error;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *size, const size_t *group, cl_uint waits, const cl_event *wait_list,
                     cl_event *event)
{
    const char *chosen = SETTING("KERNEL");
    char name[256] = "";
    sound.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (chosen && strcmp(chosen, name) == 0) armed = true;
    if (SETTING("HOLLOW")) return sound.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
    return sound.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, size, group, waits, wait_list,
                                        event);
}

static void *open_pocl(void)
{
    char name[256];
    FILE *icd = fopen(SETTING("ICD") ? SETTING("ICD") : "/etc/OpenCL/vendors/pocl.icd", "r");
    if (!icd || fscanf(icd, "%255s", name) != 1) abort();
    fclose(icd);
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) abort();
    return library;
}

/* All of PoCL's objects point to one table, so changing it catches every call. One process takes one build.
 */
static void take_over_pocl(void)
{
    /* All runs share PoCL's usual cache, so that few of them compile. */
    unsetenv("POCL_CACHE_DIR");
    unsetenv("POCL_KERNEL_CACHE");
    void *(*find)(const char *);
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *);
    *(void **)&find = dlsym(open_pocl(), "clGetExtensionFunctionAddress");
    *(void **)&list = find("clIcdGetPlatformIDsKHR");
    if (list(1, &platform, NULL) != CL_SUCCESS) abort();
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    const uintptr_t into_page = (uintptr_t)table % (uintptr_t)sysconf(_SC_PAGESIZE);
    if (mprotect((char *)table - into_page, into_page + sizeof *table, PROT_READ | PROT_WRITE) != 0) abort();

    pocl = sound = *table;
    pocl.clGetPlatformInfo = platform_info;
    pocl.clGetDeviceInfo = device_info;
    pocl.clGetDeviceIDs = device_ids;
    pocl.clGetKernelWorkGroupInfo = group_info;
    pocl.clCreateContext = make_context;
    pocl.clCreateProgramWithSource = from_source;
    pocl.clCreateProgramWithBinary = from_binary;
    pocl.clBuildProgram = build;
    pocl.clGetProgramInfo = program_info;
    pocl.clWaitForEvents = wait_for_events;
    pocl.clGetEventInfo = event_info;
    pocl.clEnqueueReadBuffer = read_buffer;
    pocl.clEnqueueNDRangeKernel = launch;
#define AS_PATCH(call, error_at) table->call = (__typeof__(table->call))(any_function)faulty_##call;
    CALLS(AS_PATCH)
    add_regressions(table);
}

__attribute__((constructor)) static void on_load(void)
{
    loading_process = getpid();
    record("load");
    if (SETTING("ABORT_ON_LOAD")) abort();
}

static cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    const treatment chosen = treat("clIcdGetPlatformIDsKHR");
    if (chosen != FORWARD) return chosen == FAIL ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    if (!platform) take_over_pocl();
    if (room > 0) platforms[0] = platform;
    if (count) *count = 1;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
    any_function function = NULL;
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0) function = (any_function)list_platforms;
    if (strcmp(func_name, "clGetPlatformInfo") == 0) function = (any_function)faulty_clGetPlatformInfo;
    void *address;
    memcpy(&address, &function, sizeof address);
    return address;
}
