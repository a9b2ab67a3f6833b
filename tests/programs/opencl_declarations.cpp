// Compiles only if gpucheck's OpenCL declarations agree with Khronos's headers.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include "backends/opencl_core/api.h"
#include "include/backend.h"

#include <type_traits>

// A Khronos type as gpucheck spells it.
template <class Type> struct spelled {
    using type = Type;
};
template <class Type> using ours = typename spelled<Type>::type;
template <class Type> struct spelled<Type *> {
    using type = ours<Type> *;
};
template <class Type> struct spelled<const Type> {
    using type = const ours<Type>;
};
template <class Result, class... Parameters> struct spelled<Result(Parameters...)> {
    using type = ours<Result>(ours<Parameters>...);
};
#define SPELL(theirs, own)               \
    template <> struct spelled<theirs> { \
        using type = own;                \
    }
SPELL(cl_platform_id, void *);
SPELL(cl_device_id, void *);
SPELL(cl_context, void *);
SPELL(cl_command_queue, void *);
SPELL(cl_event, void *);
SPELL(cl_mem, void *);
SPELL(cl_sampler, void *);
SPELL(cl_program, void *);
SPELL(cl_kernel, void *);
SPELL(cl_image_format, gpuc_cl_image_format);
SPELL(cl_image_desc, gpuc_cl_image_desc);

#define SAME_CALL(result, name, parameters) \
    static_assert(std::is_same_v<ours<decltype(&cl##name)>, gpuc_cl##name>, #name);
GPUC_CL_CALLS(SAME_CALL)

#define SAME_NUMBER(own, theirs) \
    static_assert(static_cast<int64_t>(own) == static_cast<int64_t>(theirs), #own);
#define SAME_CONSTANT(name, value) SAME_NUMBER(GPUC_CL_##name, CL_##name)
GPUC_CL_ERRORS(SAME_CONSTANT)
GPUC_CL_CONSTANTS(SAME_CONSTANT)
SAME_NUMBER(GPUC_CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_ALL)
SAME_NUMBER(GPUC_CL_DEVICE_IL_VERSION, CL_DEVICE_IL_VERSION_KHR)

// backend.h's numbers go to the driver as they are.
/* clang-format off */
#define CHANNELS(X) \
    X(R, R) X(A, A) X(RG, RG) X(RA, RA) X(RGB, RGB) X(RGBA, RGBA) X(BGRA, BGRA) X(ARGB, ARGB) \
    X(INTENSITY, INTENSITY) X(LUMINANCE, LUMINANCE) X(RX, Rx) X(RGX, RGx) X(RGBX, RGBx)
/* clang-format on */
#define SAME_CHANNELS(own, theirs) SAME_NUMBER(GPUC_CHANNELS_##own, CL_##theirs)
CHANNELS(SAME_CHANNELS)
/* clang-format off */
#define SAME_NAMES(X) \
    X(SNORM_INT8) X(SNORM_INT16) X(UNORM_INT8) X(UNORM_INT16) X(UNORM_SHORT_565) X(UNORM_SHORT_555) \
    X(UNORM_INT_101010) X(SIGNED_INT8) X(SIGNED_INT16) X(SIGNED_INT32) X(UNSIGNED_INT8) X(UNSIGNED_INT16) \
    X(UNSIGNED_INT32) X(HALF_FLOAT) X(FLOAT) X(ADDRESS_NONE) X(ADDRESS_CLAMP_TO_EDGE) X(ADDRESS_CLAMP) \
    X(ADDRESS_REPEAT) X(ADDRESS_MIRRORED_REPEAT) X(FILTER_NEAREST) X(FILTER_LINEAR)
/* clang-format on */
#define SAME_NAME(name) SAME_NUMBER(GPUC_##name, CL_##name)
SAME_NAMES(SAME_NAME)

#define SAME_FIELD(type, field)                                                            \
    static_assert(sizeof(gpuc_##type) == sizeof(type) &&                                   \
                      offsetof(gpuc_##type, field) == offsetof(type, field) &&             \
                      std::is_same_v<decltype(gpuc_##type::field), decltype(type::field)>, \
                  #field)
SAME_FIELD(cl_image_format, image_channel_order);
SAME_FIELD(cl_image_format, image_channel_data_type);
SAME_FIELD(cl_image_desc, image_type);
SAME_FIELD(cl_image_desc, image_width);
SAME_FIELD(cl_image_desc, image_height);
SAME_FIELD(cl_image_desc, image_depth);
SAME_FIELD(cl_image_desc, image_array_size);
SAME_FIELD(cl_image_desc, num_samples);
SAME_FIELD(cl_buffer_region, origin);
SAME_FIELD(cl_buffer_region, size);
SAME_FIELD(cl_name_version, version);
SAME_FIELD(cl_name_version, name);
