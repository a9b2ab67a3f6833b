/* The OpenCL numbers that gpucheck uses: GPUC_CL_X is CL_X. A test compares them with Khronos's headers. */
#ifndef GPUC_OPENCL_CORE_CONSTANTS_H
#define GPUC_OPENCL_CORE_CONSTANTS_H

#define GPUC_CL_ERRORS(X)                             \
    X(SUCCESS, 0)                                     \
    X(DEVICE_NOT_FOUND, -1)                           \
    X(DEVICE_NOT_AVAILABLE, -2)                       \
    X(COMPILER_NOT_AVAILABLE, -3)                     \
    X(MEM_OBJECT_ALLOCATION_FAILURE, -4)              \
    X(OUT_OF_RESOURCES, -5)                           \
    X(OUT_OF_HOST_MEMORY, -6)                         \
    X(PROFILING_INFO_NOT_AVAILABLE, -7)               \
    X(MEM_COPY_OVERLAP, -8)                           \
    X(IMAGE_FORMAT_MISMATCH, -9)                      \
    X(IMAGE_FORMAT_NOT_SUPPORTED, -10)                \
    X(BUILD_PROGRAM_FAILURE, -11)                     \
    X(MAP_FAILURE, -12)                               \
    X(MISALIGNED_SUB_BUFFER_OFFSET, -13)              \
    X(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
    X(COMPILE_PROGRAM_FAILURE, -15)                   \
    X(LINKER_NOT_AVAILABLE, -16)                      \
    X(LINK_PROGRAM_FAILURE, -17)                      \
    X(DEVICE_PARTITION_FAILED, -18)                   \
    X(KERNEL_ARG_INFO_NOT_AVAILABLE, -19)             \
    X(INVALID_VALUE, -30)                             \
    X(INVALID_DEVICE_TYPE, -31)                       \
    X(INVALID_PLATFORM, -32)                          \
    X(INVALID_DEVICE, -33)                            \
    X(INVALID_CONTEXT, -34)                           \
    X(INVALID_QUEUE_PROPERTIES, -35)                  \
    X(INVALID_COMMAND_QUEUE, -36)                     \
    X(INVALID_HOST_PTR, -37)                          \
    X(INVALID_MEM_OBJECT, -38)                        \
    X(INVALID_IMAGE_FORMAT_DESCRIPTOR, -39)           \
    X(INVALID_IMAGE_SIZE, -40)                        \
    X(INVALID_SAMPLER, -41)                           \
    X(INVALID_BINARY, -42)                            \
    X(INVALID_BUILD_OPTIONS, -43)                     \
    X(INVALID_PROGRAM, -44)                           \
    X(INVALID_PROGRAM_EXECUTABLE, -45)                \
    X(INVALID_KERNEL_NAME, -46)                       \
    X(INVALID_KERNEL_DEFINITION, -47)                 \
    X(INVALID_KERNEL, -48)                            \
    X(INVALID_ARG_INDEX, -49)                         \
    X(INVALID_ARG_VALUE, -50)                         \
    X(INVALID_ARG_SIZE, -51)                          \
    X(INVALID_KERNEL_ARGS, -52)                       \
    X(INVALID_WORK_DIMENSION, -53)                    \
    X(INVALID_WORK_GROUP_SIZE, -54)                   \
    X(INVALID_WORK_ITEM_SIZE, -55)                    \
    X(INVALID_GLOBAL_OFFSET, -56)                     \
    X(INVALID_EVENT_WAIT_LIST, -57)                   \
    X(INVALID_EVENT, -58)                             \
    X(INVALID_OPERATION, -59)                         \
    X(INVALID_GL_OBJECT, -60)                         \
    X(INVALID_BUFFER_SIZE, -61)                       \
    X(INVALID_MIP_LEVEL, -62)                         \
    X(INVALID_GLOBAL_WORK_SIZE, -63)                  \
    X(INVALID_PROPERTY, -64)                          \
    X(INVALID_IMAGE_DESCRIPTOR, -65)                  \
    X(INVALID_COMPILER_OPTIONS, -66)                  \
    X(INVALID_LINKER_OPTIONS, -67)                    \
    X(INVALID_DEVICE_PARTITION_COUNT, -68)            \
    X(INVALID_PIPE_SIZE, -69)                         \
    X(INVALID_DEVICE_QUEUE, -70)                      \
    X(INVALID_SPEC_ID, -71)                           \
    X(MAX_SIZE_RESTRICTION_EXCEEDED, -72)             \
    X(PLATFORM_NOT_FOUND_KHR, -1001)

#define GPUC_CL_CONSTANTS(X)                                      \
    X(PLATFORM_VERSION, 0x0901)                                   \
    X(PLATFORM_NAME, 0x0902)                                      \
    X(PLATFORM_EXTENSIONS, 0x0904)                                \
    X(DEVICE_TYPE, 0x1000)                                        \
    X(DEVICE_TYPE_CPU, 1 << 1)                                    \
    X(DEVICE_TYPE_GPU, 1 << 2)                                    \
    X(DEVICE_MAX_COMPUTE_UNITS, 0x1002)                           \
    X(DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)                         \
    X(DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                         \
    X(DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                          \
    X(DEVICE_IMAGE_SUPPORT, 0x1016)                               \
    X(DEVICE_MAX_PARAMETER_SIZE, 0x1017)                          \
    X(DEVICE_MEM_BASE_ADDR_ALIGN, 0x1019)                         \
    X(DEVICE_SINGLE_FP_CONFIG, 0x101B)                            \
    X(DEVICE_GLOBAL_MEM_SIZE, 0x101F)                             \
    X(DEVICE_LOCAL_MEM_SIZE, 0x1023)                              \
    X(DEVICE_AVAILABLE, 0x1027)                                   \
    X(DEVICE_COMPILER_AVAILABLE, 0x1028)                          \
    X(DEVICE_NAME, 0x102B)                                        \
    X(DEVICE_VENDOR, 0x102C)                                      \
    X(DRIVER_VERSION, 0x102D)                                     \
    X(DEVICE_PROFILE, 0x102E)                                     \
    X(DEVICE_VERSION, 0x102F)                                     \
    X(DEVICE_EXTENSIONS, 0x1030)                                  \
    X(DEVICE_HOST_UNIFIED_MEMORY, 0x1035)                         \
    X(DEVICE_OPENCL_C_VERSION, 0x103D)                            \
    X(DEVICE_MAX_GLOBAL_VARIABLE_SIZE, 0x104D)                    \
    X(DEVICE_SVM_CAPABILITIES, 0x1053)                            \
    X(DEVICE_IL_VERSION, 0x105B)                                  \
    X(DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, 0x1065)              \
    X(DEVICE_OPENCL_C_FEATURES, 0x106F)                           \
    X(DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, 0x4192) \
    X(FP_DENORM, 1 << 0)                                          \
    X(DEVICE_SVM_COARSE_GRAIN_BUFFER, 1 << 0)                     \
    X(DEVICE_SVM_FINE_GRAIN_BUFFER, 1 << 1)                       \
    X(MEM_READ_WRITE, 1 << 0)                                     \
    X(MEM_USE_HOST_PTR, 1 << 3)                                   \
    X(MEM_ALLOC_HOST_PTR, 1 << 4)                                 \
    X(MEM_SVM_FINE_GRAIN_BUFFER, 1 << 10)                         \
    X(MAP_READ, 1 << 0)                                           \
    X(MAP_WRITE, 1 << 1)                                          \
    X(BUFFER_CREATE_TYPE_REGION, 0x1220)                          \
    X(MEM_OBJECT_BUFFER, 0x10F0)                                  \
    X(MEM_OBJECT_IMAGE2D, 0x10F1)                                 \
    X(MEM_OBJECT_IMAGE3D, 0x10F2)                                 \
    X(MEM_OBJECT_IMAGE2D_ARRAY, 0x10F3)                           \
    X(MEM_OBJECT_IMAGE1D, 0x10F4)                                 \
    X(MEM_OBJECT_IMAGE1D_ARRAY, 0x10F5)                           \
    X(MEM_OBJECT_IMAGE1D_BUFFER, 0x10F6)                          \
    X(MEM_TYPE, 0x1100)                                           \
    X(MEM_SIZE, 0x1102)                                           \
    X(MEM_CONTEXT, 0x1106)                                        \
    X(MEM_TYPE_UNKNOWN_INTEL, 0x4196)                             \
    X(MEM_ALLOC_TYPE_INTEL, 0x419A)                               \
    X(MEM_REFERENCE_COUNT, 0x1105)                                \
    X(PROGRAM_BINARY_SIZES, 0x1165)                               \
    X(PROGRAM_BINARIES, 0x1166)                                   \
    X(PROGRAM_BUILD_LOG, 0x1183)                                  \
    X(PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, 0x1185)           \
    X(KERNEL_FUNCTION_NAME, 0x1190)                               \
    X(KERNEL_NUM_ARGS, 0x1191)                                    \
    X(KERNEL_CONTEXT, 0x1193)                                     \
    X(KERNEL_PROGRAM, 0x1194)                                     \
    X(KERNEL_ARG_ADDRESS_QUALIFIER, 0x1196)                       \
    X(KERNEL_ARG_ACCESS_QUALIFIER, 0x1197)                        \
    X(KERNEL_ARG_TYPE_NAME, 0x1198)                               \
    X(KERNEL_ARG_TYPE_QUALIFIER, 0x1199)                          \
    X(KERNEL_ARG_TYPE_CONST, 1 << 0)                              \
    X(KERNEL_ARG_NAME, 0x119A)                                    \
    X(KERNEL_ARG_ADDRESS_LOCAL, 0x119C)                           \
    X(KERNEL_ARG_ADDRESS_CONSTANT, 0x119D)                        \
    X(KERNEL_ARG_ADDRESS_PRIVATE, 0x119E)                         \
    X(KERNEL_ARG_ACCESS_WRITE_ONLY, 0x11A1)                       \
    X(KERNEL_ARG_ACCESS_READ_WRITE, 0x11A2)                       \
    X(KERNEL_ARG_ACCESS_NONE, 0x11A3)                             \
    X(KERNEL_WORK_GROUP_SIZE, 0x11B0)                             \
    X(KERNEL_COMPILE_WORK_GROUP_SIZE, 0x11B1)                     \
    X(KERNEL_LOCAL_MEM_SIZE, 0x11B2)                              \
    X(KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 0x11B3)          \
    X(KERNEL_PRIVATE_MEM_SIZE, 0x11B4)                            \
    X(KERNEL_EXEC_INFO_SVM_PTRS, 0x11B6)                          \
    X(KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, 0x4200)        \
    X(KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, 0x4201)      \
    X(KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, 0x4202)      \
    X(EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)                     \
    X(QUEUE_PROFILING_ENABLE, 1 << 1)                             \
    X(PROFILING_COMMAND_START, 0x1282)                            \
    X(PROFILING_COMMAND_END, 0x1283)                              \
    X(RUNNING, 0x1)                                               \
    X(COMPLETE, 0x0)

#define GPUC_CL_AS_ENUMERATOR(name, value) GPUC_CL_##name = (value),
enum { GPUC_CL_ERRORS(GPUC_CL_AS_ENUMERATOR) GPUC_CL_CONSTANTS(GPUC_CL_AS_ENUMERATOR) };

#define GPUC_CL_DEVICE_TYPE_ALL 0xFFFFFFFFu

#endif
