/* The words of the declarative format that both its reader and --capture, which writes it, must know. */
#ifndef GPUC_PARTS_FILES_KEYWORDS_H
#define GPUC_PARTS_FILES_KEYWORDS_H

#define GPUC_CLF_USUAL_VERSION 30u /* the latest OpenCL C that piglit knows, times ten */
#define GPUC_CLF_BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define GPUC_CLF_CAPTURED "Captured by gpucheck" /* a capture opens with this, in a // comment */

/* Each list is in the order of its enum. */
#define GPUC_CLF_TYPES "char uchar short ushort int uint long ulong half float double"
#define GPUC_CLF_CHANNELS "r a rg ra rgb rgba bgra argb intensity luminance rx rgx rgbx"
#define GPUC_CLF_CHANNEL_TYPES                                                       \
    "snorm_int8 snorm_int16 unorm_int8 unorm_int16 unorm_short_565 unorm_short_555 " \
    "unorm_int_101010 signed_int8 signed_int16 signed_int32 unsigned_int8 "          \
    "unsigned_int16 unsigned_int32 half_float float"
#define GPUC_CLF_ADDRESSING "none clamp_to_edge clamp repeat mirrored_repeat"

#endif
