/* How OpenCL C is read and altered for adverse runs. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

typedef struct {
    const char *text;
    bool holds;
} judgement;

static const judgement variables[] = {
    {"global int count;", true},
    {"int table[2] = {1, 2};", true},
    {"constant int a = 1; int b;", true},
    {"const int f(void) { return 1; } int b;", true},
    {"kernel void k(void) { static global int n; }", true},
    {"struct s { int a; } one;", true},
    {"global int count __attribute__((aligned(16)));", true},
    {"#define COUNTER(name) SPACE int name\n#define SPACE __global\nCOUNTER(count);", true},
    {"constant struct s f(void) { return t; } int b;", true},
    {"constant int a[] = {1}; int b[] = {2};", true},
    {"constant int a[] = {1, 2}, b[] = {3, 4}; constant struct { float a; } c = {1};", false},
    {"#define TABLE __constant\nTABLE int a = 1; struct node; global int *f(int n) { return 0; };", false},
    {"#define MAKE(T) kernel void k(global T *v) {}\nMAKE(int);", false},
    {"kernel void k(global int *v) { int a = 1; static constant int b = 2; const static int c = 3; };",
     false},
    {"constant int a[2] = {1, 2}; const sampler_t s = 0; int f(global int *v);", false},
    {"typedef struct __attribute__((packed)) { int a; } t; enum { A = 1 };", false},
    {"// int a;\n/* int b; */\n#define C \\\r\n int c; /*\n*/ int d;\n", false},
    {"#if 0\nold: int a = 1; {\n# ifdef B\n#else\nint b;\n#endif\nint c;\n#endif\nvoid f(void) {}", false},
    {"#if 0 /* off */\r\nit's not used;\r\n/*\n#endif\n*/ int a;\r\n#endif\r\n", false},
    {"#if 0\n{\n#endif\nint a;", true},
    {"#if 0\n#else\nint a;\n#endif", true},
    {"#if 0\n#elif B\nint a;\n#endif", true},
    {"#if 0\nint a;", true},
    {"#if 0 || B\nint a;\n#endif", true},
    {"#if 0 /* B */ + 1\nint a;\n#endif", true},
    {"void f(void) { g('}', \"\\\"}\"); int a; }", false},
};

GPUC_HOST_TEST(twin, has_variables)
{
    for (const judgement *row = variables; row < variables + GPUC_COUNT_OF(variables); row++) {
        GPUC_EXPECT_STREQ(gpuc_may_have_variables(row->text) == row->holds ? "" : row->text, "");
    }
}

static const judgement mirrors[] = {
    {"#define ID get_global_id(0)", true},
    {"#define get_row() work_group_reduce_add(get_local_id(0))", true},
    {"__attribute__((intel_reqd_sub_group_size(16))) get_local_id(0)", true},
    {"v[0] = get_work_dim();", false},
    {"get_local_id(0) + get_sub_group_id()", false},
    {"work_group_scan_inclusive_add(get_local_id(0))", false},
    {"work_group_broadcast(get_local_id(0), 0)", false},
    {"enqueue_kernel(q, get_global_id(0))", false},
    {"get_global_id(0)\n#  define  get_group_id(d) 0", false},
    {"#if !defined (get_local_linear_id)", false},
};

GPUC_HOST_TEST(twin, can_be_mirrored)
{
    for (const judgement *row = mirrors; row < mirrors + GPUC_COUNT_OF(mirrors); row++) {
        GPUC_EXPECT_STREQ(gpuc_can_mirror(row->text, "-Dtarget_size=1", true) == row->holds ? "" : row->text,
                          "");
        GPUC_EXPECT(!gpuc_can_mirror(row->text, "-Dget_local_id=mine", false));
    }
    GPUC_EXPECT(gpuc_can_mirror("get_local_id(0) + get_sub_group_id()", "", false));
    GPUC_EXPECT(!gpuc_can_mirror("enqueue_kernel(q, get_global_id(0))", "", false));
}

typedef struct {
    const char *code, *filled; /* in which @ stands for a fill's start, and $ for its end */
} filling;

#define BARRIER " barrier(CLK_LOCAL_MEM_FENCE);"
static const filling fillings[] = {
    {"kernel void k(ARGS) { local int a[N * 2], b; }",
     "kernel void k(uint gpuc_bytes, ARGS) { local int a[N * 2], b;@&a, sizeof(a)$@&b, sizeof(b)$" BARRIER
     " }"},
    {"__kernel __attribute__((x(1))) void __attribute__((y)) k(__local T *a, int n) {}",
     "__kernel __attribute__((x(1))) void __attribute__((y)) k(uint gpuc_bytes, __local T *a, uint "
     "gpuc_size_of_a, "
     "int n) {@a, gpuc_size_of_a$" BARRIER "}"},
    {"kernel void k(local int a[], local T b[N][2]) {}",
     "kernel void k(uint gpuc_bytes, local int a[], uint gpuc_size_of_a, local T b[N][2], uint "
     "gpuc_size_of_b) "
     "{@a, gpuc_size_of_a$@b, gpuc_size_of_b$" BARRIER "}"},
    {"kernel void k(int n) { if (n) return; local int a; barrier(0); }",
     "kernel void k(uint gpuc_bytes, int n) { if (n) return; local int a;@&a, sizeof(a)$" BARRIER
     " barrier(0); }"},
    {"#define K kernel\n#define L local\nK void k(L T *a) { L union { int i; } u __attribute__((x)); }",
     "#define K kernel\n#define L local\nK void k(uint gpuc_bytes, L T *a, uint gpuc_size_of_a) {@a, "
     "gpuc_size_of_a$" BARRIER " L union { int i; } u __attribute__((x));@&u, sizeof(u)$" BARRIER " }"},
    {"#if A\nint f(long a) {\n#else\nint f(int a) {\n#endif\n} kernel void k(int n) { local int a; }",
     "#if A\nint f(long a) {\n#else\nint f(int a) {\n#endif\n} kernel void k(uint gpuc_bytes, int n) { "
     "local int a;@&a, sizeof(a)$" BARRIER " }"},
    {"#define MAKE(T) kernel void k_##T(int n) { \\\n local T a; }\nMAKE(int)",
     "#define MAKE(T) kernel void k_##T(uint gpuc_bytes, int n) { \\\n local T a;@&a, sizeof(a)$" BARRIER
     " }\nMAKE(int)"},
    {"kernel void NAME(k)(int n) { local T a; }",
     "kernel void NAME(k)(uint gpuc_bytes, int n) { local T a;@&a, sizeof(a)$" BARRIER " }"},
    {"#define P local int *p\n#define A local int a[2]\nkernel void k(P) { A; }", NULL},
    {"#define GUARD if (n) \\\n LEAVE\n#define LEAVE return\nkernel void k(int n) { GUARD; local int a; }",
     NULL},
    {"kernel void k(int n) { if (n) return; local int a; } void f(void) { barrier(0); }", NULL},
    {"kernel void k(int n) { local int *p; local T q = (local T)n; } void f(local int *a) {}", NULL},
    {"kernel void k(void) { local int a; } kernel void p(local int *a);", NULL},
};

GPUC_HOST_TEST(twin, fills)
{
    for (const filling *row = fillings; row < fillings + GPUC_COUNT_OF(fillings); row++) {
        gpuc_text got = {0}, want = {0};
        GPUC_EXPECT_EQ(gpuc_put_twin(&got, row->code, row->code, false, false, true).has_any,
                       row->filled != NULL);
        for (const char *at = row->filled ? row->filled : row->code; *at; at++)
            if (strchr("@$", *at))
                gpuc_text_put(&want, *at == '@' ? " gpuc_fill_local((local uchar *)" : ", gpuc_bytes);");
            else
                gpuc_text_append(&want, at, 1);
        GPUC_EXPECT_STREQ(strstr(got.data, "#line 1\n") + strlen("#line 1\n"), want.data);
        /* Any part of a source can be read to its end. */
        for (size_t size = strlen(row->code); size-- > 0;) {
            char *part = gpuc_copy_bytes(row->code, size);
            gpuc_put_twin(&got, part, part, false, false, true);
            gpuc_may_have_variables(part);
            gpuc_blank_comments(part);
            free(part);
        }
        gpuc_text_free(&got);
        gpuc_text_free(&want);
    }
}
