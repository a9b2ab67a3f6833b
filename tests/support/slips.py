"""Slips in a macro's arguments that must not compile, and sound uses that must. Each list is compiled as one file."""

import re
import subprocess

from support.building import ROOT, WARNINGS

PRELUDE = """#include "gpucheck.h"
#include <wchar.h>
GPUC_SOURCE(k, "");
typedef struct { int a, b; } pair;
typedef struct { unsigned flag : 1; volatile int busy; } bits;
int ok(void), n; void *make(void); double real; gpuc_buffer *b; bits fields; const char *name; int *numbers;
const int rows[] = {1, 2}; const int *const pointer = rows; const char *const names[] = {"a"}; pair pairs[2];
#ifdef __cplusplus
#include <memory>
template <int A, int B> int sum(int64_t = 0) { return A + B; }
struct handle { explicit operator bool(); static const bool known = true; };
enum class status { fine };
#endif
"""

# A template complains once for each type, so no two slips share a template and a type.
SLIPS = [
    'GPUC_EXPECT(n == 4, "must be 4")', 'GPUC_REQUIRE(ok(), "why")', "GPUC_EXPECT(ok(), 4)", "GPUC_EXPECT(n, n, n)",
    "GPUC_EXPECT()", "GPUC_EXPECT(n = 4)", "GPUC_EXPECT(ok)", 'GPUC_EXPECT("n == 4")', "GPUC_REQUIRE(real - 1)",
    "GPUC_CALL(ok(), 0)", "GPUC_CALL(make())", "GPUC_CALL(0.5)", "GPUC_EXPECT_ERROR(numbers, 0)",
    "GPUC_FILL(b, i, 0, 1)", "GPUC_FILL(b, i, ok(), i)",
    'GPUC_EXPECT_STREQ(L"ab", L"ac")', "GPUC_REQUIRE_STREQ(numbers, numbers)", 'GPUC_SKIP(n > 4, "why")',
    'GPUC_NEEDS("cl_khr_fp16")', "GPUC_BUFFER(int, numbers)", 'gpuc_1d("8")', "gpuc_slice(b, 0, b)",
    'GPUC_KERNEL(k, "bump", "-DA", "-DB")', "GPUC_EXPECT_BUFFER(b, b, gpuc_abs(1), gpuc_rel(0.1))",
    "GPUC_EXPECT_EACH(b, i, i, 1e-5)", "GPUC_EXPECT_ARRAY(b, rows, gpuc_abs(1))", "GPUC_EXPECT_AGREE(b, b)",
    "GPUC_EXPECT_EQ((__int128)1 << 64, 0)", 'GPUC_EXPECT_EQ(n, 4, "why")',
    "GPUC_TEST_EACH(rows, by_pointer, int, pointer) {}", "GPUC_TEST_EACH(rows, by_address, int, &rows[0]) {}",
    "GPUC_TEST_EACH(rows, of_another_type, float, rows) {}"]

SOUND = [
    'GPUC_EXPECT(n == 4 && "must be 4")', "GPUC_EXPECT(n || (ok() && n))", "GPUC_EXPECT(n ? ok() : n > 1)", "GPUC_EXPECT(n & 4)",
    "GPUC_EXPECT((n = ok()))", "GPUC_REQUIRE(name)", "GPUC_REQUIRE(make())", "GPUC_EXPECT(pointer)", "GPUC_EXPECT(real < 1)",
    "GPUC_EXPECT(fields.flag)", "GPUC_EXPECT(fields.busy)", "GPUC_EXPECT(&fields == make())", "GPUC_EXPECT(true)",
    "GPUC_EXPECT(n ? numbers : numbers + 1)", "void (*f)(void) = 0; GPUC_EXPECT(f)", "GPUC_EXPECT(n + 1)",
    "GPUC_CALL(n = ok())", "GPUC_CALL(fields.flag)", "GPUC_FILL(b, i, fields.flag)", "GPUC_FILL(b, i, (ok(), i))",
    "GPUC_EXPECT_STREQ(name, NULL)", 'GPUC_SKIP("%s", name)', "GPUC_BUFFER(int, 1e6)", "GPUC_BUFFER(int, ok())",
    "GPUC_TEST_EACH(rows, of_numbers, int, rows) {}", "GPUC_TEST_EACH(rows, of_strings, const char *, names) {}",
    "GPUC_TEST_EACH(rows, that_may_change, pair, pairs) {}"]
SOUND_C = [
    "GPUC_EXPECT((pair){1, 2}.a == 1)", "GPUC_CALL((int[]){0, 1}[0])", "GPUC_FILL(b, i, (pair){n, 2})",
    "GPUC_EXPECT_ARRAY(b, ((int[]){1, 2}), 2)", "float (*matrix)[n] = make(); GPUC_REQUIRE(matrix)",
    "char (*words)[8] = make(); GPUC_REQUIRE(words)", 'GPUC_EXPECT_STREQ(GPUC_READ(int8_t, b), "a")']
SOUND_CPP = [
    "GPUC_EXPECT(sum<1, 2>() == 3)", "GPUC_REQUIRE(std::is_same_v<int, int>)", "GPUC_CALL(sum<0, 0>())",
    "GPUC_FILL(b, i, sum<1, 2>(i))", "GPUC_FILL(b, i, pair{n, 2})", "GPUC_EXPECT(std::make_unique<int>(1))",
    "handle h; GPUC_EXPECT(h)", "GPUC_EXPECT(handle::known)", "GPUC_EXPECT([&] { return n > 1; }())",
    "GPUC_CALL(status::fine)", "std::shared_ptr<int> p; GPUC_EXPECT(n ? p : p)"]


def diagnose(compiler: str, uses: list[str], *flags: str) -> tuple[int, str]:
    """Use number N is on line N of a file named `use`."""
    lines = [use if use.startswith("GPUC_TEST") else f"void use_{at}(void) {{ {use}; }}" for at, use in enumerate(uses)]
    language = ["-xc++", "-std=c++17"] if "++" in compiler else ["-xc", "-std=c11"]
    done = subprocess.run([compiler, *language, *flags, f"-I{ROOT}", "-fsyntax-only", "-"], text=True, capture_output=True,
                          input=PRELUDE + '#line 1 "use"\n' + "\n".join(lines) + "\n")
    return done.returncode, done.stderr


def assert_only_slips_are_refused(compiler: str) -> None:
    # With -w, whatever names a line is an error or a note on one.
    _, errors = diagnose(compiler, SLIPS, "-w", *(["-ferror-limit=0"] if "clang" in compiler else []))
    refused = {int(line) for line in re.findall(r"^use:(\d+):", errors, re.M)}
    accepted = [slip for line, slip in enumerate(SLIPS, 1) if line not in refused]
    assert not accepted, f"{compiler} takes {accepted}"
    code, messages = diagnose(compiler, SOUND + (SOUND_CPP if "++" in compiler else SOUND_C), *WARNINGS)
    assert code == 0, f"{compiler}:\n{messages}"
