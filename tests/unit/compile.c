/* Option words, running tools, and reading symbols and SPIR-V. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

typedef struct {
    const char *options, *words; /* each word ends with | */
    bool closed;
} splitting;
static const splitting splittings[] = {
    {" \t\r\n", "", true},
    {"-DA=1\r\n  -w ", "-DA=1|-w|", true},
    {"-I \"a b\" -D\"X=1 + 2\"x \"\"", "-I|a b|-DX=1 + 2x||", true},
    {"-DS=\\\"s\\\" -I C:\\a\\b \\", "-DS=\"s\"|-I|C:\\a\\b|\\|", true},
    {"-I \"a b", "-I|a b|", false},
};

/* Sa, for std::allocator, starts as a repeat does. A probe must then find the parameters. */
GPUC_HOST_TEST(symbols, are_not_misread)
{
    gpuc_text types = {0};
    GPUC_EXPECT(!gpuc_demangle("_Z1k4viewISaISt4pairIiiEEEPfS_", NULL, &types));
    gpuc_text_free(&types);
}

GPUC_HOST_TEST(options, split_into_words)
{
    for (const splitting *row = splittings; row < splittings + GPUC_COUNT_OF(splittings); row++) {
        gpuc_names words = {0};
        gpuc_text joined = {0};
        GPUC_EXPECT_EQ(gpuc_split_options(row->options, &words), row->closed);
        for (size_t i = 0; i < words.count; i++)
            gpuc_text_printf(&joined, "%s|", words.items[i]);
        GPUC_EXPECT_STREQ(gpuc_text_string(&joined), row->words);
        gpuc_names_free(&words);
        gpuc_text_free(&joined);
    }
}

GPUC_HOST_TEST(options, values_join_their_flags)
{
    gpuc_names words = {0};
    gpuc_text lines = {0};
    GPUC_EXPECT_EQ(gpuc_parse_options("-I a -D \"X=1 + 2\" -DY -U Z -w -Ib -D", &words, NULL), GPUC_OK);
    for (size_t i = 0; i < words.count; i++)
        if (!gpuc_put_macro_line(&lines, words.items[i])) gpuc_text_printf(&lines, "%s|", words.items[i]);
    GPUC_EXPECT_STREQ(lines.data, "-Ia|#define X 1 + 2\n#define Y 1\n#undef Z\n-w|-Ib|-D|");
    GPUC_EXPECT_STREQ(gpuc_last_option(&words, "-I"), "-Ib");
    GPUC_EXPECT_EQ(gpuc_parse_options("-I \"a b", &words, NULL), GPUC_REJECTED);
    gpuc_names_free(&words);
    gpuc_text_free(&lines);
}

/* Far more than the system buffers. */
static char flood[4 << 20];

/* The result lasts until the next call. NULL if the tool did not run. */
static const gpuc_tool_result *run(const char *const *command, size_t input_size)
{
    static gpuc_tool_result result;
    gpuc_text_free(&result.output);
    gpuc_text_free(&result.errors);
    return gpuc_os_run_tool(command, flood, input_size, &result) ? &result : NULL;
}

GPUC_HOST_TEST(tool, passes_floods_both_ways)
{
    flood[sizeof flood - 1] = 'z';
    const char *command[] = {"sh", "-c", "head -c 999999 /dev/zero >&2; cat; exit 3", NULL};
    const gpuc_tool_result *result = run(command, sizeof flood);
    GPUC_REQUIRE(result);
    GPUC_EXPECT_EQ(result->exit_code, 3);
    GPUC_EXPECT_EQ(result->errors.size, 999999);
    GPUC_REQUIRE_EQ(result->output.size, sizeof flood);
    GPUC_EXPECT(memcmp(result->output.data, flood, sizeof flood) == 0);
}

GPUC_HOST_TEST(tool, may_die_without_reading)
{
    const char *command[] = {"sh", "-c", "kill -9 $$", NULL};
    const gpuc_tool_result *result = run(command, sizeof flood);
    GPUC_REQUIRE(result);
    GPUC_EXPECT_EQ(result->exit_code, -9);
}

GPUC_HOST_TEST(tool, gets_its_words_as_they_are)
{
    const char *command[] = {"echo", "$HOME; *", NULL};
    const gpuc_tool_result *result = run(command, 0);
    GPUC_REQUIRE(result);
    GPUC_EXPECT_STREQ(gpuc_text_string(&result->output), "$HOME; *\n");
}

GPUC_HOST_TEST(tool, may_be_missing)
{
    const char *command[] = {"gpucheck-has-no-such-tool", NULL};
    gpuc_text path = {0};
    GPUC_EXPECT(!gpuc_os_find_tool(command[0], &path) && path.size == 0);
    gpuc_text_free(&path);
    GPUC_EXPECT(!run(command, 0) && errno == ENOENT);
}

#define OP(code, ...) (uint32_t)(sizeof((uint32_t[]){code, __VA_ARGS__}) / 4 << 16 | code), __VA_ARGS__

/* kernel void k(global char *p, packed { char; short; }, struct { char; short3[3]; }), in groups of 4, 2, 1.
 */
/* clang-format off */
static const uint32_t words[] = {
    0x07230203, 0x10000, 0, 30, 0,
    OP(14, 2, 2), OP(15, 6, 20, 'k'), OP(16, 20, 17, 4, 2, 1), OP(5, 21, 'p'),
    OP(71, 19, 10), OP(74, 19, 6),                     /* packed, through a decoration group */
    OP(21, 1, 8, 0), OP(21, 2, 16, 0), OP(23, 3, 2, 3), OP(43, 2, 4, 3), OP(28, 5, 3, 4),
    OP(30, 6, 1, 2), OP(30, 7, 1, 5), OP(32, 8, 5, 1), OP(32, 9, 7, 6), OP(32, 10, 7, 7),
    OP(59, 8, 11, 5),                                  /* a variable */
    OP(54, 12, 20, 0, 13), OP(55, 8, 21), OP(55, 9, 22), OP(55, 10, 23), 1 << 16 | 56};
/* clang-format on */

GPUC_HOST_TEST(spirv, describes_a_kernel)
{
    gpuc_text_log log = gpuc_new_text_log();
    gpuc_code_info module;
    GPUC_REQUIRE_EQ(gpuc_spirv_read(words, sizeof words, &module, &log.log), GPUC_OK);
    const gpuc_code_kernel *kernel = gpuc_spirv_find_kernel(&module, "k", &log.log);
    GPUC_REQUIRE(kernel && kernel->parameters.count == 3);
    GPUC_EXPECT(module.is_writable && kernel->required_group[0] == 4 && kernel->required_group[1] == 2);
    GPUC_EXPECT_EQ(kernel->parameters.items[0].kind, GPUC_PARAMETER_BUFFER);
    GPUC_EXPECT_STREQ(kernel->parameters.items[0].name, "p");
    GPUC_EXPECT_EQ(kernel->parameters.items[1].size, 3);
    GPUC_EXPECT_EQ(kernel->parameters.items[2].size, 32);
    GPUC_EXPECT(!gpuc_spirv_find_kernel(&module, "j", &log.log));
    GPUC_EXPECT_STREQ(log.text.data, "there is no kernel named j; the program has k\n");
    gpuc_code_info_free(&module);
    gpuc_text_free(&log.text);
}

/* Whether it came to at least one kernel. */
static bool reads(const void *bytes, size_t size)
{
    gpuc_text_log log = gpuc_new_text_log();
    gpuc_code_info module;
    const gpuc_status status = gpuc_spirv_read(bytes, size, &module, &log.log);
    const bool found = module.kernels.count > 0;
    GPUC_EXPECT_EQ(status, log.text.size ? GPUC_REJECTED : GPUC_OK);
    gpuc_code_info_free(&module);
    gpuc_text_free(&log.text);
    return found;
}

GPUC_HOST_TEST(spirv, finds_no_kernel_in_a_part_of_a_module)
{
    for (size_t size = 0; size < sizeof words; size++)
        GPUC_EXPECT(!reads(words, size));
}

GPUC_HOST_TEST(spirv, survives_damage)
{
    uint32_t damaged[GPUC_COUNT_OF(words)];
    int read = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        const uint64_t bits = gpuc_mix(seed);
        memcpy(damaged, words, sizeof words);
        damaged[bits % GPUC_COUNT_OF(words)] ^= 1U << (bits >> 20) % 32;
        damaged[(bits >> 30) % GPUC_COUNT_OF(words)] ^= (uint32_t)(bits >> 59);
        damaged[3] %= 64; /* A large bound only costs time. */
        read += reads(damaged, sizeof damaged);
    }
    GPUC_EXPECT(read > 1000 && read < 19000);
}
