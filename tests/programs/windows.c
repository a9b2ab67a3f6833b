/* What only Windows needs tried. The suite "bad" must fail. Started as `windows --tool ...` it is a tool, and
 * as `windows --regex` it answers for each line of a pattern, a tab and a subject. */
#define GPUCHECK_IMPLEMENTATION
#include "gpucheck.h"

#include <assert.h>

static volatile int zero, seven = 7;
static int *volatile nowhere;

static int recurse(int depth)
{
    volatile char frame[4096] = {0};
    return zero ? frame[0] : recurse(depth + 1) + frame[1];
}

static const char *own_path(void)
{
    static gpuc_text path;
    if (!path.size) gpuc_os_program_path(&path);
    return path.data;
}

GPUC_HOST_TEST(bad, address)
{
    fputs("last words, é\n", stdout);
    fputs("and no newline", stderr);
    *nowhere = 1;
}

GPUC_HOST_TEST(bad, division)
{
    GPUC_EXPECT(seven / zero); // NOLINT(clang-analyzer-core.DivideZero)
}

GPUC_TEST(bad, division_beside_a_driver)
{
    GPUC_EXPECT(true);
    zero = seven / zero; // NOLINT(clang-analyzer-core.DivideZero)
}

GPUC_HOST_TEST(bad, assertion)
{
    assert(zero);
}

GPUC_HOST_TEST(bad, stack)
{
    GPUC_EXPECT(recurse(0));
}

GPUC_HOST_TEST(bad, exit)
{
    GPUC_EXPECT(true);
    ExitProcess(0);
}

GPUC_HOST_TEST(bad, hang)
{
    GPUC_TIMEOUT(0.25);
    Sleep(INFINITE);
}

GPUC_HOST_TEST(bad, flood)
{
    for (int i = 0; i < 2000; i++)
        GPUC_EXPECT(_write(1, "0123456789abcdefghijklmnopqrstuvwxyz\n", 37) == 37);
    GPUC_FAIL("after the flood");
}

GPUC_HOST_TEST(streams, closed)
{
    GPUC_EXPECT(_close(1) == 0 && _close(2) == 0);
}

GPUC_HOST_TEST(streams, come_back)
{
    GPUC_EXPECT(puts("heard again") >= 0);
}

GPUC_HOST_TEST(place, left)
{
    GPUC_EXPECT(SetCurrentDirectoryW(L"..") && SetEnvironmentVariableW(L"TRAIL", NULL));
}

GPUC_HOST_TEST(place, is_the_first_in_a_new_worker)
{
    GPUC_NEEDS_FRESH_PROCESS();
    GPUC_EXPECT_STREQ(gpuc_os_variable("TRAIL"), "тропа");
    GPUC_EXPECT_EQ(gpuc_os_path_kind("这里"), GPUC_PATH_FILE);
}

/* Ends only when it is killed, and so does its child. */
GPUC_HOST_TEST(lingering, with_a_child)
{
    const char *command[] = {own_path(), "--tool", "linger", NULL};
    gpuc_tool_result result = {0};
    gpuc_os_run_tool(command, "", 0, &result);
}

GPUC_HOST_TEST(system, runs_a_tool_with_any_words)
{
    const char *command[] = {own_path(), "--tool", "", "a b\\", "\\\"\"%PATH%&", "日本\\\\é", NULL};
    gpuc_tool_result result = {0};
    GPUC_REQUIRE(gpuc_os_run_tool(command, "in\r\n\x1a", 5, &result));
    GPUC_EXPECT_EQ(result.exit_code, 3);
    GPUC_EXPECT_STREQ(gpuc_text_string(&result.output), "in\r\n\x1a");
    GPUC_EXPECT_STREQ(gpuc_text_string(&result.errors), "|a b\\|\\\"\"%PATH%&|日本\\\\é|");
    gpuc_text path = {0};
    GPUC_EXPECT(gpuc_os_find_tool("cmd", &path) && gpuc_ends_with(path.data, "/cmd.exe"));
    command[0] = "gpucheck-has-no-such-tool";
    GPUC_EXPECT(!gpuc_os_run_tool(command, "", 0, &result) && errno == ENOENT);
}

GPUC_HOST_TEST(system, keeps_files_below_a_long_path)
{
    gpuc_text folder = {0}, path = {0}, real = {0}, contents = {0};
    for (int i = 0; i < 30; i++)
        gpuc_text_put(&folder, "длинное имя/");
    gpuc_text_printf(&path, "%s文件", folder.data);
    GPUC_REQUIRE(gpuc_os_publish_file(path.data, "old", 3) && gpuc_os_publish_file(path.data, "new\n", 4));
    GPUC_REQUIRE(gpuc_os_real_path(path.data, &real) && gpuc_os_read_file(real.data, 9, &contents));
    GPUC_EXPECT_STREQ(contents.data, "new\n");
    GPUC_EXPECT(gpuc_ends_with(real.data, path.data) && real.data[1] == ':');
    gpuc_names names = {0};
    GPUC_REQUIRE(gpuc_os_list_folder(folder.data, &names) && names.count == 1);
    GPUC_EXPECT_STREQ(names.items[0], "文件");
    GPUC_EXPECT(gpuc_os_remove_file(path.data) && !gpuc_os_list_folder(path.data, &names) && errno == ENOENT);
}

GPUC_HOST_TEST(system, gives_plain_aliases)
{
    gpuc_alias alias;
    GPUC_REQUIRE(gpuc_os_publish_file("two words/file", "", 0) && gpuc_os_alias_folder("two words", &alias));
    GPUC_EXPECT(!strchr(alias.path, ' ') && gpuc_os_path_kind(alias.path) == GPUC_PATH_FOLDER);
    GPUC_REQUIRE(gpuc_os_alias_new_file(&alias) && gpuc_os_append_file(alias.path, "log", 3));
    gpuc_os_close_alias(&alias);
    GPUC_EXPECT_EQ(gpuc_os_path_kind(alias.path), GPUC_PATH_MISSING);
}

static void note_thread(void *threads, size_t index)
{
    ((DWORD *)threads)[index] = GetCurrentThreadId();
}

GPUC_HOST_TEST(system, works_in_parallel)
{
    DWORD threads[2] = {0};
    gpuc_os_in_parallel(2, note_thread, threads);
    GPUC_EXPECT(threads[0] == GetCurrentThreadId() && threads[1] && threads[1] != threads[0]);
}

static void fail(const void *data GPUC_IMPL_MAYBE_UNUSED, void *self GPUC_IMPL_MAYBE_UNUSED)
{
    GPUC_FAIL("as planned");
}

static int be_a_tool(char **words)
{
    if (strcmp(*words, "linger") == 0 && gpuc_os_publish_file("lingering", "", 0)) Sleep(INFINITE);
    gpuc_text text = {0};
    gpuc_win_read_all(GetStdHandle(STD_INPUT_HANDLE), &text);
    gpuc_os_print(&text);
    for (; *words; words++)
        fprintf(stderr, "%s|", *words);
    return 3;
}

static int answer_for_patterns(void)
{
    for (char line[512]; fgets(line, sizeof line, stdin);) {
        char *subject = line + strcspn(line, "\t");
        *subject++ = '\0';
        subject[strcspn(subject, "\n")] = '\0';
        const char *subjects[] = {subject};
        bool found = false;
        putchar(!gpuc_os_regex_search_each(line, subjects, 1, &found, NULL) ? '0' : found ? '2' : '1');
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "--tool") == 0) return be_a_tool(gpuc_os_arguments(argc, argv) + 2);
    if (argc > 1 && strcmp(argv[1], "--regex") == 0) return answer_for_patterns();
    gpuc_test odd = gpuc_test_of("odd", "a \"b\" & c|d <e> ^(f) \\\" g\\", fail, NULL);
    odd.host_only = true;
    gpuc_add_test(&odd);
    return gpuc_main(argc, argv);
}
