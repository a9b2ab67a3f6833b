/* A Level Zero driver that runs kernels on Intel's OpenCL runtime for CPUs, under the real loader.
 *
 * It has the calls that gpucheck makes, for one thread at a time. Where the specification gives an error, it
 * returns that. Where it says "the application must", it aborts on a breach. Variables change it:
 *
 *   STAND_IN_DEVICE_ID=0xff20   claims to be that Intel GPU, so that libocloc compiles for it
 *   STAND_IN_BARE=1             has API 1.0 and nothing optional
 *   STAND_IN_NO_COMPILER=1      refuses every module
 *   STAND_IN_REFUSAL=0x78000004 answers with this code when it refuses a module
 *   STAND_IN_FAIL=zeMemFree     that function reports a lost device
 */
#ifndef STAND_IN_H
#define STAND_IN_H

#include "src/compile/spirv.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <level_zero/ze_ddi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(hidden)

enum { COMPUTE_GROUP = 1, MAX_GROUP_ITEMS = 1024, MAX_LOCAL_BYTES = 65536, MAX_IMAGE_SIZE = 8192 };
#define MAX_ALLOCATION (UINT64_C(1) << 30)

typedef enum { CONTEXT, LIST, MEMORY, IMAGE, SAMPLER, MODULE, BUILD_LOG, KERNEL } object_kind;

/* Opens each thing that a handle points to. */
typedef struct object {
    object_kind kind;
    struct object *parent;
    struct object *used_by; /* a list with unfinished commands on it */
    struct object *next;
} object;

typedef struct {
    object base;
    cl_context context;
} device_context;

typedef struct {
    object base;
    char *start;
    size_t size;
} allocation;

typedef struct {
    object base;
    cl_mem image;
    size_t size[3], bytes;
} image;

typedef struct {
    object base;
    cl_sampler sampler;
} sampler;

typedef struct {
    object base;
    cl_command_queue queue;
    cl_event gate; /* holds back the commands of an asynchronous list until someone waits for them */
    bool synchronous;
} command_list;

typedef struct {
    object base;
    cl_program program;
    gpuc_code_info spirv; /* OpenCL says nothing of the parameters of such a program */
    size_t spirv_size;
    char flags[256];
} module;

extern cl_device_id cpu;
extern object *live_objects;

_Noreturn void breach(const char *function, const char *text);
#define REQUIRE(condition) ((condition) ? (void)0 : breach(__func__, #condition))
#define CL(call) REQUIRE((call) == CL_SUCCESS)
#define REQUIRE_TAG(pointer, type) REQUIRE((pointer)->stype == ZE_STRUCTURE_TYPE_##type && !(pointer)->pNext)
#define REQUIRE_DEVICE(handle) REQUIRE((void *)(handle) == (void *)&cpu)
#define REQUIRE_NO_EVENTS(signal, count, waits) REQUIRE(!(signal) && !(count) && !(waits))

bool is_bare(void);
uint32_t spirv_version(void);
bool is_told_to_fail(const char *function);
#define MAY_FAIL(function) \
    if (is_told_to_fail(#function)) return ZE_RESULT_ERROR_DEVICE_LOST

void *create(object_kind kind, void *parent, size_t size);
/* The object behind a handle, which must be alive and of this kind. */
void *live(object_kind kind, void *handle);
/* It must have no children and no unfinished commands. */
void destroy(object *doomed);
cl_context context_of(const object *thing);

/* NULL for an address that the driver did not hand out. */
allocation *allocation_at(const void *address);
void add_allocation(void *parent, void *start, size_t size);

/* A command goes between these two, and names what it touches. */
command_list *begin_command(ze_command_list_handle_t handle);
void use(command_list *list, object *thing);
ze_result_t end_command(command_list *list);
ze_result_t append_launch(ze_command_list_handle_t handle, ze_kernel_handle_t launched,
                          const ze_group_count_t *groups, ze_event_handle_t signal, uint32_t count,
                          ze_event_handle_t *waits);

#pragma GCC visibility pop

/* Opens the function with which the loader fetches one table of calls. */
#define TABLE(Name, name)                                                                    \
    ze_result_t zeGet##Name##ProcAddrTable(__attribute__((unused)) ze_api_version_t version, \
                                           ze_##name##_dditable_t *table)

/* Of the device's clock. */
enum { TICK_NANOSECONDS = 80, TICK_BITS = 32 };

#endif
