/* Checks on host values. */
#include "include/device.h"
#include "src/running/running.h"
#include "src/verify/exact.h"
#include "src/verify/number.h"

#include <inttypes.h>
#include <string.h>

/* Counts a check, and returns the test if it must now report a failure. Call gpuc_leave afterwards. */
static gpuc_running *gpuc_enter_check(const char *file, int line, bool required, bool holds)
{
    gpuc_running *test = gpuc_enter_host(file, line);
    if (!test || test->stopped) return NULL;
    test->checked = true;
    test->stopped = required && !holds;
    return holds ? NULL : test;
}

/* Whether the text ends in `|| "a message"`. */
static bool gpuc_ends_in_or_string(const char *text)
{
    const char *last = strrchr(text, '|');
    if (!last || last == text || last[-1] != '|') return false;
    last += 1 + (last[1] == ' ');
    return *last == '"' && strchr(last + 1, '"') == last + strlen(last) - 1;
}

bool gpuc_impl_check(const char *file, int line, bool required, bool holds, const char *text)
{
    if (gpuc_ends_in_or_string(text))
        gpuc_stop_at(file, line, "%s always holds: put && before a message", text);
    gpuc_running *test = gpuc_enter_check(file, line, required, holds);
    if (test) gpuc_fail(test, "expected %s", text);
    gpuc_leave();
    return holds;
}

/* Leaves out a line that would only say "3 is 3". */
static void gpuc_put_operand(gpuc_text *to, const char *text, gpuc_text *value)
{
    if (strcmp(text, value->data) != 0) gpuc_text_printf(to, "\n%s is %s", text, value->data);
    gpuc_text_free(value);
}

static void gpuc_put_number(gpuc_text *to, const char *text, const gpuc_impl_number *number)
{
    gpuc_text value = GPUC_ZEROED;
    uint64_t address;
    memcpy(&address, number->bytes, sizeof address);
    if (number->type != GPUC_TYPE_BYTES)
        gpuc_number_spell(&value, number->type, number->bytes);
    else
        gpuc_text_printf(&value, address ? "0x%" PRIx64 : "NULL", address);
    gpuc_put_operand(to, text, &value);
}

/* Whether `a` is an address that would pass against `b` whatever lies there. C++'s NULL is the integer 0. */
static bool gpuc_is_stray_address(gpuc_impl_relation relation, const gpuc_impl_number *a, const char *text,
                                  const gpuc_impl_number *b)
{
    const bool is_null = !gpuc_type_is_real(b->type) && !gpuc_load_bits(b->bytes, 8);
    if (a->type != GPUC_TYPE_BYTES || relation == GPUC_IMPL_IS_EQ) return false;
    return *text == '"' || (b->type != GPUC_TYPE_BYTES && !(relation == GPUC_IMPL_IS_NE && is_null));
}

bool gpuc_impl_check_numbers(const char *file, int line, bool required, gpuc_impl_relation relation,
                             gpuc_impl_number a, gpuc_impl_number b, const char *a_text, const char *b_text)
{
    static const struct {
        const char *sign;
        int orders;
    } relations[] = {{"==", GPUC_ORDER_EQUAL},  {"!=", ~GPUC_ORDER_EQUAL},
                     {"<", GPUC_ORDER_LESS},    {"<=", GPUC_ORDER_LESS | GPUC_ORDER_EQUAL},
                     {">", GPUC_ORDER_GREATER}, {">=", GPUC_ORDER_GREATER | GPUC_ORDER_EQUAL}};
    const bool first = gpuc_is_stray_address(relation, &a, a_text, &b);
    if (first || gpuc_is_stray_address(relation, &b, b_text, &a)) {
        gpuc_stop_at(file, line, "%s is an address: compare the number or the string that lies there",
                     first ? a_text : b_text);
        return false;
    }
    gpuc_impl_number left = a, right = b;
    if (left.type == GPUC_TYPE_BYTES) left.type = GPUC_TYPE_U64;
    if (right.type == GPUC_TYPE_BYTES) right.type = GPUC_TYPE_U64;
    const bool holds = (relations[relation].orders & (int)gpuc_number_order(&left, &right)) != 0;

    gpuc_running *test = gpuc_enter_check(file, line, required, holds);
    if (test) {
        gpuc_text values = GPUC_ZEROED;
        gpuc_put_number(&values, a_text, &a);
        gpuc_put_number(&values, b_text, &b);
        gpuc_fail(test, "expected %s %s %s%s", a_text, relations[relation].sign, b_text,
                  gpuc_text_string(&values));
        gpuc_text_free(&values);
    }
    gpuc_leave();
    return holds;
}

static void gpuc_put_string(gpuc_text *to, const char *text, const char *string)
{
    gpuc_text value = GPUC_ZEROED;
    gpuc_text_put(&value, string ? "\"" : "NULL");
    for (const char *at = string; at && *at; at++) {
        static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
        const char *escaped = strchr(special, *at);
        if (escaped)
            gpuc_text_printf(&value, "\\%c", letters[escaped - special]);
        else
            gpuc_text_append(&value, at, 1);
    }
    if (string) gpuc_text_put(&value, "\"");
    gpuc_put_operand(to, text, &value);
}

bool gpuc_impl_check_strings(const char *file, int line, bool required, const char *a, const char *b,
                             const char *a_text, const char *b_text)
{
    const bool holds = a && b ? strcmp(a, b) == 0 : a == b;
    gpuc_running *test = gpuc_enter_check(file, line, required, holds);
    if (test) {
        gpuc_text values = GPUC_ZEROED;
        gpuc_put_string(&values, a_text, a);
        gpuc_put_string(&values, b_text, b);
        gpuc_fail(test, "expected %s to equal %s%s", a_text, b_text, gpuc_text_string(&values));
        gpuc_text_free(&values);
    }
    gpuc_leave();
    return holds;
}

static void gpuc_put_error(gpuc_text *to, const gpuc_running *test, int64_t code)
{
    const char *name = code && test->session ? gpuc_error_name(test->queue->context, code) : NULL;
    if (name)
        gpuc_text_printf(to, "%s (%" PRId64 ")", name, code);
    else
        gpuc_text_printf(to, code ? "%" PRId64 : "success", code);
}

bool gpuc_impl_check_call(const char *file, int line, bool required, int64_t got, int64_t want,
                          const char *text)
{
    gpuc_running *test = gpuc_enter_check(file, line, required, got == want);
    if (test) {
        gpuc_text codes = GPUC_ZEROED;
        gpuc_put_error(&codes, test, got);
        gpuc_text_put(&codes, ", not ");
        gpuc_put_error(&codes, test, want);
        gpuc_fail(test, "%s returned %s", text, codes.data);
        gpuc_text_free(&codes);
    }
    gpuc_leave();
    return got == want;
}
