#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <math.h>

static void expect_spelling(gpuc_impl_number number, const char *want)
{
    gpuc_text text = {0};
    gpuc_number_spell(&text, number.type, number.bytes);
    GPUC_EXPECT_STREQ(text.data, want);
    gpuc_text_free(&text);
}

GPUC_HOST_TEST(number, spelling)
{
    expect_spelling(GPUC_IMPL_NUMBER(0.1f), "0.1");
    expect_spelling(GPUC_IMPL_NUMBER((double)(float)0.1), "0.10000000149011612");
    expect_spelling(GPUC_IMPL_NUMBER(0.1L), "0.1");
    expect_spelling(GPUC_IMPL_NUMBER(1000.0), "1000");
    expect_spelling(GPUC_IMPL_NUMBER(1e300), "1e+300");
    expect_spelling(GPUC_IMPL_NUMBER(DBL_TRUE_MIN), "5e-324");
    expect_spelling(GPUC_IMPL_NUMBER(gpuc_to_half(65504)), "65504");
    expect_spelling(GPUC_IMPL_NUMBER(gpuc_to_bf16(3.14159)), "3.14");
    expect_spelling(GPUC_IMPL_NUMBER(INT64_MIN), "-9223372036854775808");
    expect_spelling(GPUC_IMPL_NUMBER(-INFINITY), "-inf");
}

#define ORDER(a, b) \
    gpuc_number_order((gpuc_impl_number[]){GPUC_IMPL_NUMBER(a)}, (gpuc_impl_number[]){GPUC_IMPL_NUMBER(b)})

GPUC_HOST_TEST(number, order)
{
    GPUC_EXPECT(ORDER(-1, UINT64_MAX) == GPUC_ORDER_LESS);
    GPUC_EXPECT(ORDER((INT64_C(1) << 53) + 1, 0x1p53) == GPUC_ORDER_GREATER);
    GPUC_EXPECT(ORDER(-0.0, 0) == GPUC_ORDER_EQUAL);
    GPUC_EXPECT(ORDER(INFINITY, HUGE_VALL) == GPUC_ORDER_EQUAL);
    GPUC_EXPECT(ORDER(LDBL_MAX, INFINITY) == GPUC_ORDER_LESS);
    GPUC_EXPECT(ORDER(NAN, NAN) == GPUC_ORDER_NONE);
}

GPUC_HOST_TEST(number, conversion)
{
    enum { N = 200 };
    int64_t integers[N];
    double reals[N];
    uint8_t bytes[N];
    long double widest[N];
    for (int i = 0; i < N; i++) {
        integers[i] = 250 + i;
        reals[i] = 155.9 + i;
    }
    GPUC_EXPECT_EQ(gpuc_convert(GPUC_TYPE_U8, bytes, GPUC_TYPE_I64, integers, N), N);
    GPUC_EXPECT(bytes[5] == 255 && bytes[6] == 0 && bytes[N - 1] == 193);
    GPUC_EXPECT_EQ(gpuc_convert(GPUC_TYPE_U8, bytes, GPUC_TYPE_DOUBLE, reals, N), 101);
    GPUC_EXPECT_EQ(bytes[100], 255);
    GPUC_EXPECT_EQ(gpuc_convert(GPUC_TYPE_LONG_DOUBLE, widest, GPUC_TYPE_I64, integers, N), N);
    GPUC_EXPECT_EQ(widest[N - 1], 449);
    /* Through a float, this would round to the tie and then down. */
    GPUC_EXPECT_EQ(gpuc_from_half(gpuc_to_half(2049.0000001)), 2050);
    GPUC_EXPECT_EQ(gpuc_from_bf16(gpuc_to_bf16(257.0000001)), 258);
}

#define UNIFORM(type, low, high) ((gpuc_uniform){type, 42, GPUC_IMPL_NUMBER(low), GPUC_IMPL_NUMBER(high)})

/* Filled at once and one by one, the values agree, keep to the bounds and fall evenly about the middle. */
static void expect_uniform(gpuc_uniform uniform, gpuc_impl_number middle)
{
    enum { N = 4000 };
    static unsigned char all[N * 8];
    const size_t size = gpuc_type_size(uniform.type);
    gpuc_text why = {0};
    int below = 0;
    GPUC_REQUIRE(gpuc_uniform_check(&uniform, &why));
    gpuc_uniform_fill(&uniform, 5, N, all);
    for (size_t i = 0; i < N; i++) {
        gpuc_impl_number one = {uniform.type, {0}};
        gpuc_uniform_fill(&uniform, 5 + (int64_t)i, 1, one.bytes);
        GPUC_REQUIRE(memcmp(one.bytes, all + i * size, size) == 0);
        GPUC_REQUIRE(gpuc_number_order(&one, &uniform.low) & (GPUC_ORDER_EQUAL | GPUC_ORDER_GREATER));
        GPUC_REQUIRE(gpuc_number_order(&one, &uniform.high) & (GPUC_ORDER_EQUAL | GPUC_ORDER_LESS));
        below += gpuc_number_order(&one, &middle) == GPUC_ORDER_LESS;
    }
    GPUC_EXPECT_LT(abs(below - N / 2), N / 25);
}

GPUC_HOST_TEST(random, keeps_to_its_bounds)
{
    for (int type = GPUC_TYPE_I8; type <= GPUC_TYPE_DOUBLE; type++)
        if (type != GPUC_TYPE_E5M2)
            expect_uniform(UNIFORM((gpuc_type)type, 0.1, 100.9), GPUC_IMPL_NUMBER(50.5));
    /* Its values are so few that only an even number of them can fall evenly: 32, 40, 48 and 56. */
    expect_uniform(UNIFORM(GPUC_TYPE_E5M2, 32, 56), GPUC_IMPL_NUMBER(48));
    expect_uniform(UNIFORM(GPUC_TYPE_I8, -1, 0), GPUC_IMPL_NUMBER(0));
    expect_uniform(UNIFORM(GPUC_TYPE_I64, INT64_MIN, INT64_MAX), GPUC_IMPL_NUMBER(0));
    expect_uniform(UNIFORM(GPUC_TYPE_U64, 0, UINT64_MAX), GPUC_IMPL_NUMBER(INT64_MAX));
    expect_uniform(UNIFORM(GPUC_TYPE_DOUBLE, -DBL_MAX, DBL_MAX), GPUC_IMPL_NUMBER(0));
    expect_uniform(UNIFORM(GPUC_TYPE_DOUBLE, 0, DBL_TRUE_MIN), GPUC_IMPL_NUMBER(DBL_TRUE_MIN));
    expect_uniform(UNIFORM(GPUC_TYPE_HALF, -65504, 0), GPUC_IMPL_NUMBER(-32752));
}

GPUC_HOST_TEST(random, depends_on_its_stream)
{
    gpuc_uniform uniform = UNIFORM(GPUC_TYPE_U32, 0, UINT32_MAX);
    uint32_t first[2], second[2];
    gpuc_uniform_fill(&uniform, 0, 2, first);
    uniform.stream++;
    gpuc_uniform_fill(&uniform, 0, 2, second);
    GPUC_EXPECT(first[0] != second[0] && first[1] != second[0]);
}

static void expect_refusal(gpuc_uniform uniform, const char *reason)
{
    gpuc_text why = {0};
    GPUC_EXPECT(!gpuc_uniform_check(&uniform, &why));
    GPUC_EXPECT_STREQ(gpuc_text_string(&why), reason);
    gpuc_text_free(&why);
}

GPUC_HOST_TEST(random, refuses_bad_bounds)
{
    expect_refusal(UNIFORM(GPUC_TYPE_U8, -1, 5),
                   "the range from -1 to 5 is not within the finite range of uint8_t");
    expect_refusal(UNIFORM(GPUC_TYPE_HALF, 0, 1e5),
                   "the range from 0 to 100000 is not within the finite range of gpuc_half");
    expect_refusal(UNIFORM(GPUC_TYPE_FLOAT, NAN, 1),
                   "the range from nan to 1 is not within the finite range of float");
    expect_refusal(UNIFORM(GPUC_TYPE_I32, 0.2, 0.8), "the range from 0.2 to 0.8 holds no value of int32_t");
    expect_refusal(UNIFORM(GPUC_TYPE_DOUBLE, 2, 1), "the range from 2 to 1 holds no value of double");
}
