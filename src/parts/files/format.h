/* A declarative test file, parsed. Its values are checked, but stay text until a test needs them. "clf" in a
 * name stands for ".cl file", and a lane is one component of a vector. */
#ifndef GPUC_PARTS_FILES_FORMAT_H
#define GPUC_PARTS_FILES_FORMAT_H

#include "include/launch.h"
#include "src/base/memory.h"
#include "src/parts/files/keywords.h"
#include "src/parts/files/words.h"

enum { GPUC_CLF_MAX_FILE = 64 << 20, GPUC_CLF_MAX_BUFFER = 1 << 30, GPUC_CLF_MAX_INDEX = 1023 };

typedef enum { GPUC_CLF_VALUE, GPUC_CLF_BUFFER, GPUC_CLF_IMAGE, GPUC_CLF_SAMPLER } gpuc_clf_kind;
typedef enum { GPUC_CLF_LISTED, GPUC_CLF_REPEAT, GPUC_CLF_RANDOM, GPUC_CLF_NULL, GPUC_CLF_NPY } gpuc_clf_data;

typedef enum {
    GPUC_CLF_ARG_IN, /* these two belong in a [test] */
    GPUC_CLF_ARG_OUT,
    GPUC_CLF_NAME, /* from here on, in a [test] or in [config] */
    GPUC_CLF_KERNEL_NAME,
    GPUC_CLF_DIMENSIONS,
    GPUC_CLF_GLOBAL_SIZE,
    GPUC_CLF_LOCAL_SIZE,
    GPUC_CLF_GLOBAL_OFFSET,
    GPUC_CLF_EXPECT_TEST_FAIL,
    GPUC_CLF_VERSION_MIN, /* from here on, in [config] only */
    GPUC_CLF_VERSION_MAX,
    GPUC_CLF_PLATFORM_REGEX,
    GPUC_CLF_DEVICE_REGEX,
    GPUC_CLF_PLATFORM_EXTENSIONS,
    GPUC_CLF_DEVICE_EXTENSIONS,
    GPUC_CLF_DEVICE_FEATURES,
    GPUC_CLF_NEED_IMAGES,
    GPUC_CLF_EXPECT_BUILD_FAIL,
    GPUC_CLF_BUILD_OPTIONS,
    GPUC_CLF_SOURCE_FILE,
    GPUC_CLF_BINARY_FILE,
    GPUC_CLF_KEY_COUNT
} gpuc_clf_key;

/* One arg_in or arg_out. */
typedef struct {
    int line;
    bool output;
    size_t index;
    gpuc_clf_kind kind;
    gpuc_clf_data data;
    gpuc_element lane;
    size_t lanes, stored_lanes; /* of one element: 3 are stored as 4 */
    size_t count;               /* of elements */
    const char *values;
    size_t value_count; /* or the length of a .npy file's name, which is then at `values` */
    bool as_bits;       /* all are unsigned and in hex, so they may stand for any type of their size */
    const char *note;   /* how a value differs from what was typed, or NULL */
    gpuc_tolerance tolerance;
    gpuc_image_desc image;
    gpuc_sampler_desc sampler;
} gpuc_clf_argument;

typedef struct gpuc_clf_file gpuc_clf_file;

typedef struct {
    const gpuc_clf_file *file;
    int line;
    const char *name;   /* or NULL */
    const char *kernel; /* NULL only in the defaults */
    gpuc_range range;
    bool expect_fail;
    int repeat_line; /* of a key that replaced an earlier one in its section, here or in [config]; or 0 */
    int key_lines[GPUC_CLF_KEY_COUNT]; /* 0 for a key that is not given */
    size_t first_argument, argument_count;
} gpuc_clf_test;

typedef enum {
    GPUC_CLF_EMBEDDED, /* a program with its configuration in a comment */
    GPUC_CLF_ALONE,    /* a configuration that holds or names its program */
    GPUC_CLF_BESIDE    /* a configuration whose program is given with it */
} gpuc_clf_form;

/* Strings are NULL where the file gives none. */
struct gpuc_clf_file {
    gpuc_text path;      /* as messages give it */
    gpuc_text real_path; /* set once it is noted: see collect.h */
    gpuc_text text;
    char *values; /* owns the strings below */
    gpuc_text error;
    int error_line;
    bool is_folder; /* it is, or may be, a folder that could not be searched: its tests could have any name */
    bool is_named;  /* the user named it, and not just its folder */
    bool is_dropped; /* it was noted twice, or is only another file's program */

    bool has_block, is_capture;
    gpuc_clf_test defaults;
    uint64_t version_min, version_max;
    const char *platform_regex, *device_regex;
    const char *platform_extensions, *device_extensions, *device_features;
    const char *build_options;
    bool needs_images, expect_build_fail;

    int program_line; /* of the key or section that gives the program; 0 with none */
    bool program_is_binary;
    const char *program_name; /* a file's, or NULL for part of `text` */
    size_t program_start, program_size;

    /* Loading adds these. */
    gpuc_text program;      /* unless all of `text` is the program */
    gpuc_text program_path; /* absolute: of the file that holds it */
    gpuc_source source;

    GPUC_LIST(gpuc_clf_test) tests;
    GPUC_LIST(gpuc_clf_argument) arguments;
};

GPUC_INTERNAL gpuc_clf_file *gpuc_clf_new(const char *path);
/* Fills the rest from `text`. On failure `error` and `error_line` say why. It touches no file. */
GPUC_INTERNAL bool gpuc_clf_parse(gpuc_clf_file *file, gpuc_clf_form form);
GPUC_INTERNAL void gpuc_clf_free(gpuc_clf_file *file);

GPUC_INTERNAL bool gpuc_clf_is_key(const char *word, size_t size);
/* Applies "key: value" to the last test, or to the whole file while it has none. The reader's word is the
 * key. The file keeps pointers into the value. */
GPUC_INTERNAL bool gpuc_clf_apply_key(gpuc_clf_file *file, gpuc_clf_reader *reader, const char *value,
                                      int line);
/* The caller sets `output` first. The reader stops at the first word that is no part of the argument. */
GPUC_INTERNAL bool gpuc_clf_parse_argument(gpuc_clf_reader *reader, gpuc_clf_argument *argument);
/* Sets the lane and the counts of one element, as for "float4". */
GPUC_INTERNAL bool gpuc_clf_parse_type(gpuc_clf_reader *reader, gpuc_clf_argument *argument);
GPUC_INTERNAL size_t gpuc_clf_bytes(const gpuc_clf_argument *argument);

#endif
