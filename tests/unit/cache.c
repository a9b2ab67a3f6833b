/* What a cache key covers, and the cache's folder. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_FIXTURE(cache)
{
    char folder[32];
    gpuc_text home;
};

GPUC_SETUP(cache)
{
    snprintf(self->folder, sizeof self->folder, "/tmp/gpucheck-XXXXXX");
    GPUC_REQUIRE(gpuc_os_real_path(".", &self->home));
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): `self` is never NULL */
    GPUC_REQUIRE(mkdtemp(self->folder) != NULL);
    GPUC_REQUIRE_EQ(chdir(self->folder), 0);
    const gpuc_cache_desc desc = {false, "store", 1};
    gpuc_store_open(&desc);
}

GPUC_TEARDOWN(cache)
{
    const char *const command[] = {"rm", "-r", self->folder, NULL};
    gpuc_tool_result result = {0};
    GPUC_EXPECT(chdir(self->home.data) == 0 && gpuc_os_run_tool(command, "", 0, &result) &&
                !result.exit_code);
    gpuc_text_free(&result.output);
    gpuc_text_free(&result.errors);
    gpuc_text_free(&self->home);
}

static void save(const char *path, const char *text)
{
    GPUC_EXPECT(gpuc_os_publish_file(path, text, strlen(text)));
}

/* 0 if it cannot be cached. */
static uint64_t key_of(const char *code, const char *options)
{
    const gpuc_program_desc desc = {GPUC_OPENCL_C, code, strlen(code), options, "own"};
    gpuc_digest digest = {1, 1};
    return gpuc_digest_includes(&digest, &desc) ? digest.low : 0;
}

static void expect_noticed(const char *code, const char *options, const char *path, const char *text)
{
    const uint64_t before = key_of(code, options);
    save(path, text);
    const uint64_t after = key_of(code, options);
    if (!before || !after || before == after) GPUC_FAIL("%s missed a change of %s", code, path);
}

GPUC_TEST_F(cache, every_spelling_of_an_include)
{
    static const char *const spellings[] = {"#include \"a.h\"",
                                            " #\tinclude<a.h>",
                                            "#inc\\\r\nlude \"a\\ \n.h\"",
                                            "%:include \"a.h\"",
                                            "?\?=include \"a.h\"",
                                            "#/**/include \"a.h\"",
                                            "/* // */ #include \"a.h\"",
                                            "int a;\r#include \"a.h\"",
                                            "#include_next <a.h>",
                                            "#import \"a.h\"",
                                            "#embed \"a.h\"",
                                            "#if __has_include (<a.h>)",
                                            "\xEF\xBB\xBF#include \"a.h\""};
    for (size_t i = 0; i < GPUC_COUNT_OF(spellings); i++)
        expect_noticed(spellings[i], "", "own/a.h", i % 2 ? "1" : "2");
    expect_noticed("#if HAS\n#endif", "-DHAS=__has_include(<a.h>)", "own/a.h", "3");
}

GPUC_TEST_F(cache, every_folder_that_may_be_searched)
{
    const char *code = "#include \"deep/a.h\"", *options = "-Ifirst -I \"se cond\"";
    gpuc_os_set_variable("CPATH", "x:listed");
    gpuc_os_set_variable("DRIVER_FLAGS", "-w -I added");
    expect_noticed(code, options, "se cond/deep/a.h", "#include \"b.h\"\n#include \"../deep/a.h\"");
    const char *const later[] = {"se cond/deep/b.h", "first/deep/a.h", "own/deep/a.h",
                                 "listed/b.h",       "added/b.h",      "first/b.h"};
    for (size_t i = 0; i < GPUC_COUNT_OF(later); i++)
        expect_noticed(code, options, later[i], "");
    const uint64_t before = key_of(code, options);
    save("own/unrelated.h", "1");
    GPUC_EXPECT_EQ(key_of(code, options), before);
    save("deep/a.h", "");
    GPUC_EXPECT_NE(key_of(code, options), before);
    gpuc_os_set_variable("CPATH", NULL);
    gpuc_os_set_variable("DRIVER_FLAGS", NULL);
}

GPUC_TEST_F(cache, files_that_a_variable_names)
{
    static const char *const forced[] = {"-w -include x/a.h", "-imacros a.h -Ix", "--pre-include=x/a.h",
                                         "+-Xclang +-include +-Xclang +x/a.h"};
    static const char *const folders[] = {"-isystem x", "-iquotex", "-idirafter x", "--include-path=x"};
    for (size_t i = 0; i < GPUC_COUNT_OF(forced); i++) {
        gpuc_os_set_variable("DRIVER_FLAGS", forced[i]);
        expect_noticed("", "", "x/a.h", forced[i]);
        gpuc_os_set_variable("DRIVER_FLAGS", folders[i]);
        expect_noticed("#include <a.h>", "", "x/a.h", folders[i]);
    }
    gpuc_os_set_variable("DRIVER_FLAGS", NULL);
}

GPUC_TEST_F(cache, what_cannot_be_known)
{
    static const char *const codes[] = {"__TIME__",
                                        "__DA\\\nTE__",
                                        "#include NAME",
                                        "#include /**/ <a>",
                                        "__has_include(NAME)",
                                        "asm(\".incbin a\")",
                                        "#include <time.h>\n#include \"own/clock.h\"",
                                        "#include \"/dev/zero\""};
    static const char *const options[] = {"-DNOW=__TIME__",    "-include a.h", "-isystem.", "@more",
                                          "--pre-include=a.h", "-Xclang -x",   "-I \"open"};
    save("own/clock.h", "__TIMESTAMP__");
    for (size_t i = 0; i < GPUC_COUNT_OF(codes); i++)
        if (key_of(codes[i], "")) GPUC_FAIL("%s", codes[i]);
    for (size_t i = 0; i < GPUC_COUNT_OF(options); i++)
        if (key_of("", options[i])) GPUC_FAIL("%s", options[i]);
    GPUC_EXPECT(
        key_of("/* It is important to include this. */ int included;", "-D A=1/2 -U B -cl-std=CL2.0 -w"));
    GPUC_EXPECT(key_of("// Load it with #include (as a string)\n//#include NAME\n/*\n * #include it */", ""));
}

GPUC_TEST_F(cache, another_checkout_counts_only_if_the_code_may_hold_its_path)
{
    static const struct {
        const char *header, *options;
        gpuc_language language;
        bool counts;
    } cases[] = {{"1", "-w", GPUC_OPENCL_C, false},
                 {"__FILE__", "", GPUC_OPENCL_C, true},
                 {"assert(0)", "", GPUC_OPENCL_C, true},
                 {"1", "-g", GPUC_OPENCL_C, true},
                 {"1", "", GPUC_CUDA_CPP, true}};
    for (size_t i = 0; i < GPUC_COUNT_OF(cases); i++) {
        gpuc_digest keys[2] = {{0, 0}, {0, 0}};
        for (int k = 0; k < 2; k++) {
            const gpuc_program_desc desc = {cases[i].language, "#include <a.h>", 14, cases[i].options,
                                            k ? "one" : "other"};
            save(k ? "one/a.h" : "other/a.h", cases[i].header);
            GPUC_REQUIRE(gpuc_digest_includes(&keys[k], &desc));
        }
        if (gpuc_digest_equal(keys[0], keys[1]) == cases[i].counts) GPUC_FAIL("case %zu", i);
    }
}

/* A new file of three pieces and a bit, with a build id unless that is 0, and one byte set. */
static void save_library(const char *path, char id, size_t place)
{
    static char bytes[3 * GPUC_PIECE_BYTES + 3];
    memset(bytes, 0, sizeof bytes);
    memcpy(bytes, "\177ELF", 5);
    if (id) memcpy(bytes + 800, "\3\0\0\0GNU", 8);
    bytes[808] = id;
    bytes[sizeof bytes - place] = 1;
    /* The old file keeps its inode, or the new one might have its very stamp. */
    static int count;
    char old[16];
    snprintf(old, sizeof old, "old%d", count++);
    rename(path, old);
    GPUC_EXPECT(gpuc_os_publish_file(path, bytes, sizeof bytes));
}

/* As a new process would see it. */
static uint64_t state_of(const char *path)
{
    gpuc_tool_place place = {gpuc_copy_string(path), {0, 0}, false, false, false};
    const size_t remembered = gpuc_tool_memory.pairs.size;
    const uint64_t state = gpuc_tool_place_state(&place).low;
    GPUC_EXPECT_EQ(gpuc_tool_memory.pairs.size, remembered); /* since these files have just changed */
    free(place.path);
    return state;
}

GPUC_TEST_F(cache, tools_count_by_their_contents)
{
    static const struct {
        const char *place; /* a loaded library is a place of its own */
        char id, later_id;
        uint16_t later_byte;
        bool is_noticed;
    } cases[] = {{"lib", 0, 0, 1, false},     {"lib", 1, 1, 1, false},        {"lib/a.so", 1, 1, 1, false},
                 {"lib", 1, 2, 1, true},      {"lib", 0, 0, 2, true},         {"lib", 0, 0, 1 + 256, true},
                 {"lib/a.so", 1, 1, 2, true}, {"lib/a.so", 1, 1, 60000, true}};
    for (size_t i = 0; i < GPUC_COUNT_OF(cases); i++) {
        save_library("lib/a.so", cases[i].id, 1);
        const uint64_t before = state_of(cases[i].place);
        save_library("lib/a.so", cases[i].later_id, cases[i].later_byte);
        if ((state_of(cases[i].place) != before) != cases[i].is_noticed) GPUC_FAIL("case %zu", i);
    }
}

GPUC_TEST_F(cache, a_tool_counts_by_where_it_lies_and_whether_it_can_run)
{
    save("one/clang", "the same");
    save("other/clang", "the same");
    GPUC_REQUIRE(gpuc_os_make_folder("bin") && symlink("../one/clang", "bin/clang") == 0);
    const uint64_t first = state_of("bin");
    GPUC_REQUIRE(remove("bin/clang") == 0 && symlink("../other/clang", "bin/clang") == 0);
    const uint64_t second = state_of("bin");
    GPUC_REQUIRE(chmod("other/clang", 0700) == 0);
    GPUC_EXPECT(first != second && state_of("bin") != second);
}

static gpuc_digest numbered(uint64_t number)
{
    const gpuc_digest key = {number, 0};
    return key;
}

static void keep(uint64_t number, size_t size)
{
    gpuc_text entry = {0};
    gpuc_text_printf(&entry, "%*s", (int)size, "");
    gpuc_store_write(numbered(number), &entry);
}

static bool holds(uint64_t number)
{
    gpuc_text entry = {0};
    const bool found = gpuc_store_read(numbered(number), &entry);
    gpuc_text_free(&entry);
    return found;
}

static const char *path_of(uint64_t number)
{
    gpuc_text path = gpuc_entry_path(numbered(number));
    gpuc_defer(free, path.data);
    return path.data;
}

GPUC_TEST_F(cache, the_limit_takes_what_was_used_longest_ago)
{
    keep(0, 10);
    gpuc_text stranger = {0};
    gpuc_text_printf(&stranger, "%s.txt", path_of(0));
    gpuc_defer(free, stranger.data);
    save(stranger.data, "the user's");
    const struct utimbuf long_ago = {0, 1};
    GPUC_REQUIRE(utime(stranger.data, &long_ago) == 0);
    for (uint64_t i = 0; i < 30; i++) {
        keep(i, 100000);
        const struct utimbuf then = {0, (time_t)(1000 + i)};
        GPUC_REQUIRE(utime(path_of(i), &then) == 0);
        GPUC_EXPECT(holds(0));
    }
    for (uint64_t i = 1; i < 30; i++)
        GPUC_EXPECT_EQ(holds(i), i >= 21);
    keep(30, 600000);
    GPUC_EXPECT(!holds(30));
    GPUC_EXPECT_EQ(gpuc_os_path_kind(stranger.data), GPUC_PATH_FILE);
}

GPUC_TEST_F(cache, only_its_own_entries_are_believed)
{
    keep(1, 10);
    GPUC_REQUIRE(holds(1) && rename(path_of(1), path_of(2)) == 0);
    GPUC_EXPECT(!holds(2));
    keep(3, 10);
    GPUC_REQUIRE(holds(3) && chmod(path_of(3), 0666) == 0);
    GPUC_EXPECT(!holds(3));
    GPUC_REQUIRE(chmod(gpuc_store.folder.data, 0777) == 0);
    keep(4, 10);
    GPUC_EXPECT(!holds(4));
}

GPUC_TEST_F(cache, no_room_and_a_deleted_folder)
{
    struct rlimit usual, tight;
    GPUC_REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    tight = usual;
    tight.rlim_cur = 1000;
    GPUC_REQUIRE(setrlimit(RLIMIT_FSIZE, &tight) == 0);
    keep(1, 2000);
    GPUC_REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    GPUC_REQUIRE(rmdir(gpuc_store.folder.data) == 0); /* so nothing was left in it */
    keep(1, 2000);
    GPUC_EXPECT(holds(1));
}

GPUC_TEST_F(cache, a_build_is_not_kept_if_its_include_changed_meanwhile)
{
    gpuc_device_info info = gpuc_blank_device_info();
    info.id = "a:0";
    const gpuc_cache_scope scope = gpuc_cache_scope_of(&info, numbered(0), false);
    const gpuc_program_desc desc = {GPUC_OPENCL_C, "#include <a.h>", 14, "", NULL};
    gpuc_cache_entry entry;
    for (int edited = 1; edited >= 0; edited--) {
        save("a.h", "1");
        GPUC_EXPECT(!gpuc_cache_lookup(&entry, &scope, &desc, "program"));
        if (edited) save("a.h", "2");
        gpuc_cache_save(&entry);
    }
    GPUC_EXPECT(gpuc_cache_lookup(&entry, &scope, &desc, "program"));
    gpuc_cache_close(&entry, NULL, NULL);
}

GPUC_TEST_F(cache, an_entry_keeps_its_parts_apart_and_only_in_its_scope)
{
    gpuc_device_info info = gpuc_blank_device_info();
    info.id = "a:0";
    const gpuc_cache_scope scope = gpuc_cache_scope_of(&info, numbered(0), false), none = {0};
    const gpuc_cache_scope other = gpuc_cache_scope_of(&info, numbered(1), false);
    gpuc_cache_entry entry;
    GPUC_EXPECT(!gpuc_cache_lookup(&entry, &none, NULL, "kind") && !gpuc_cache_save(&entry));
    GPUC_EXPECT(!gpuc_cache_lookup(&entry, &scope, NULL, "kind"));
    gpuc_add_word(&entry.facts, "");
    gpuc_add_word(&entry.facts, "fact");
    gpuc_text_put(&entry.notes.text, "note");
    gpuc_text_append(&entry.code, "\0a\0", 3);
    GPUC_EXPECT(gpuc_cache_save(&entry));
    gpuc_cache_close(&entry, NULL, NULL);

    GPUC_EXPECT(!gpuc_cache_lookup(&entry, &other, NULL, "kind"));
    GPUC_EXPECT(!gpuc_cache_lookup(&entry, &scope, NULL, "kind\nmore"));
    GPUC_REQUIRE(gpuc_cache_lookup(&entry, &scope, NULL, "kind") && entry.facts.count == 2);
    GPUC_EXPECT_STREQ(entry.facts.items[1], "fact");
    GPUC_EXPECT_STREQ(entry.notes.text.data, "note");
    GPUC_EXPECT(entry.code.size == 3 && memcmp(entry.code.data, "\0a\0", 3) == 0);
    gpuc_cache_close(&entry, NULL, NULL);
}
