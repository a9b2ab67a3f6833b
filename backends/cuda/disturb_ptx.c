/* Rewrites PTX so that a kernel fills its shared memory as it starts, and so that its warps wait, then and
 * after each barrier; and checks its stores to shared memory. None of that changes what a sound kernel means.
 * No register is held between two waits. */
#include "backends/cuda/disturb.h"
#include "src/compile/ptx.h"

#include <stdlib.h>
#include <string.h>

/* The numbers after gpuc_waits are offsets into gpuc_cu_waits. A name in braces is local to them. */
#define GPUC_PTX_LINEAR(target, id)                                                      \
    "mov.u32 gpuc_a, %" id ".z; mov.u32 gpuc_b, %n" id ".y; mov.u32 gpuc_c, %" id ".y; " \
    "mad.lo.u32 gpuc_a, gpuc_a, gpuc_b, gpuc_c; mov.u32 gpuc_b, %n" id ".x; "            \
    "mov.u32 gpuc_c, %" id ".x; mad.lo.u32 " target ", gpuc_a, gpuc_b, gpuc_c;\n"

/* clang-format off */
/* Opens a block, which groups in the middle of the grid skip, and finds the warp's counter. */
static const char gpuc_ptx_open[] =
    "\n{ .reg .b32 gpuc_a, gpuc_b, gpuc_c, gpuc_group, gpuc_item, gpuc_items, gpuc_warp, gpuc_bytes;\n"
    ".reg .b64 gpuc_base, gpuc_at; .reg .pred gpuc_if;\n"
    GPUC_PTX_LINEAR("gpuc_group", "ctaid")
    "ld.global.u32 gpuc_b, [gpuc_waits]; sub.u32 gpuc_a, gpuc_group, 128;\n"
    "setp.lt.u32 gpuc_if, gpuc_a, gpuc_b; @gpuc_if bra gpuc_done;\n"
    GPUC_PTX_LINEAR("gpuc_item", "tid")
    "shr.u32 gpuc_warp, gpuc_item, 5; and.b32 gpuc_a, gpuc_group, 255;\n"
    "mad.lo.u32 gpuc_a, gpuc_a, 32, gpuc_warp; mov.u64 gpuc_base, gpuc_waits;\n"
    "mad.wide.u32 gpuc_at, gpuc_a, 4, gpuc_base;\n";

/* After a barrier: counts down, and waits no more at 0. A launch with no such waits leaves the counter alone,
 * since its load would itself hold warps apart. */
static const char gpuc_ptx_count_pass[] =
    "ld.global.u32 gpuc_a, [gpuc_waits+4]; setp.eq.u32 gpuc_if, gpuc_a, 0; @gpuc_if bra gpuc_done;\n"
    "ld.global.u32 gpuc_a, [gpuc_at+48]; setp.eq.u32 gpuc_if, gpuc_a, 0; @gpuc_if bra gpuc_done;\n"
    "sub.u32 gpuc_a, gpuc_a, 1; st.global.u32 [gpuc_at+48], gpuc_a; mov.u32 gpuc_c, 0;\n";

/* At the start: sets the counter, and comes to the fills. */
static const char gpuc_ptx_start[] =
    "ld.global.u32 gpuc_a, [gpuc_waits+4]; st.global.u32 [gpuc_at+48], gpuc_a;\n"
    "ld.global.u32 gpuc_bytes, [gpuc_waits+16]; setp.eq.s32 gpuc_if, gpuc_bytes, -1; @gpuc_if bra gpuc_filled;\n"
    "mov.u32 gpuc_a, %ntid.x; mov.u32 gpuc_b, %ntid.y; mov.u32 gpuc_c, %ntid.z;\n"
    "mul.lo.u32 gpuc_a, gpuc_a, gpuc_b; mul.lo.u32 gpuc_items, gpuc_a, gpuc_c;\n";

/* Follows the moves of an array's address and size. */
static const char gpuc_ptx_fill[] =
    "mov.u32 gpuc_a, gpuc_item;\n"
    "gpuc_next: .pragma \"nounroll\"; setp.ge.u32 gpuc_if, gpuc_a, gpuc_size; @gpuc_if bra gpuc_full;\n"
    "shr.u32 gpuc_b, gpuc_a, 3; add.u32 gpuc_b, gpuc_b, gpuc_group; and.b32 gpuc_b, gpuc_b, 3;\n"
    "prmt.b32 gpuc_b, gpuc_bytes, 0, gpuc_b; add.u32 gpuc_c, gpuc_array, gpuc_a;\n"
    "st.shared.u8 [gpuc_c], gpuc_b; add.u32 gpuc_a, gpuc_a, gpuc_items; bra gpuc_next;\n"
    "gpuc_full: }\n";

/* After the fills: finds the group's own wait. */
static const char gpuc_ptx_find_group[] =
    "bar.sync 0;\n"
    "gpuc_filled: ld.global.u32 gpuc_b, [gpuc_waits+20]; max.u32 gpuc_a, gpuc_group, gpuc_b;\n"
    "sub.u32 gpuc_a, gpuc_a, gpuc_b; min.u32 gpuc_a, gpuc_a, 2; min.u32 gpuc_b, gpuc_group, 2;\n"
    "add.u32 gpuc_a, gpuc_a, gpuc_b; mad.wide.u32 gpuc_at, gpuc_a, 4, gpuc_base;\n"
    "ld.global.u32 gpuc_c, [gpuc_at+24];\n";

/* Adds the warp's wait to the cycles in gpuc_c, and spins. A warp reads the clock as one, and so stays whole.
 * The sum is kept from going below 0, since another queue's launch may change the words while they are read. */
static const char gpuc_ptx_wait[] =
    "ld.global.u32 gpuc_a, [gpuc_waits+8]; ld.global.u32 gpuc_b, [gpuc_waits+12];\n"
    "mad.lo.s32 gpuc_a, gpuc_warp, gpuc_b, gpuc_a; add.s32 gpuc_c, gpuc_c, gpuc_a; max.s32 gpuc_c, gpuc_c, 0;\n"
    "mov.u32 gpuc_a, %clock;\n"
    "gpuc_spin: .pragma \"nounroll\"; mov.u32 gpuc_b, %clock; sub.u32 gpuc_b, gpuc_b, gpuc_a;\n"
    "setp.lt.u32 gpuc_if, gpuc_b, gpuc_c; @gpuc_if bra gpuc_spin;\n"
    "gpuc_done: }\n";

/* Follows the move of a store's address. The hardware lets a store through in the slack after the last array,
 * so this traps there, if the fill is one of extreme values. */
static const char gpuc_ptx_check_store[] =
    "mov.u32 gpuc_b, gpuc_dynamic; sub.u32 gpuc_a, gpuc_a, gpuc_b; mov.u32 gpuc_b, %dynamic_smem_size;\n"
    "sub.u32 gpuc_a, gpuc_a, gpuc_b; setp.lt.u32 gpuc_if, gpuc_a, 256;\n"
    "@gpuc_if ld.global.u32 gpuc_a, [gpuc_waits+16]; add.u32 gpuc_a, gpuc_a, 1;\n"
    "setp.gt.and.u32 gpuc_if, gpuc_a, 1, gpuc_if; @gpuc_if trap; }\n";
/* clang-format on */

typedef struct {
    gpuc_ptx_token name;
    unsigned long bytes; /* never more than it has */
    bool is_used;
} gpuc_ptx_array;
typedef GPUC_LIST(gpuc_ptx_array) gpuc_ptx_arrays;

/* Reads a declaration from its ".shared" on. */
static void gpuc_ptx_read_array(gpuc_ptx_token token, gpuc_ptx_arrays *arrays)
{
    gpuc_ptx_array array = {gpuc_ptx_declared(token), 0, false};
    for (; token.start < array.name.start; token = gpuc_ptx_after(token))
        if (token.start[0] == '.' && token.start[1] && strchr("usfb", token.start[1]))
            array.bytes = strtoul(token.start + 2, NULL, 10) / 8;
    for (const char *at = array.name.end; *at == '['; at++) {
        char *end;
        array.bytes *= strtoul(at + 1, &end, 0);
        if (*(at = end) == ']') continue;
        array.bytes = 0;
        break;
    }
    *GPUC_PUSH(gpuc_ptx_array, *arrays) = array;
}

/* The token after this one, or after the .loc directives that follow it, which have no semicolon. */
static gpuc_ptx_token gpuc_ptx_next_statement(gpuc_ptx_token token)
{
    for (token = gpuc_ptx_after(token); gpuc_ptx_is(token, ".loc");)
        token = gpuc_ptx_token_at(token.end + strcspn(token.end, "\n"));
    return token;
}

/* The brace that closes the body which this token opens. */
static gpuc_ptx_token gpuc_ptx_body_end(gpuc_ptx_token token)
{
    for (int depth = 1; depth && *token.start; depth += *token.start == '{' ? 1 : -1)
        token = gpuc_ptx_find(gpuc_ptx_after(token), "{}");
    return token;
}

/* Marks the arrays that are named before `end`. Filling another would add it to the kernel. */
static void gpuc_ptx_mark_arrays(gpuc_ptx_token token, const char *end, gpuc_ptx_arrays *arrays)
{
    for (; token.start < end && arrays->count; token = gpuc_ptx_after(token)) {
        for (size_t i = arrays->count; i-- > 0 && !strchr(".%,;", *token.start);) {
            const gpuc_ptx_token name = arrays->items[i].name;
            if (gpuc_ptx_size(name) != gpuc_ptx_size(token) ||
                memcmp(name.start, token.start, gpuc_ptx_size(name)) != 0)
                continue;
            arrays->items[i].is_used = true;
            break;
        }
    }
}

/* Takes the brace of a kernel's body, and appends what must come before the token that it returns. */
static gpuc_ptx_token gpuc_ptx_disturb_start(gpuc_ptx_token token, gpuc_ptx_arrays *arrays, gpuc_text *to)
{
    const size_t outer = arrays->count;
    const char *end = gpuc_ptx_body_end(token).start;
    for (; *(token = gpuc_ptx_next_statement(token)).start == '.'; token = gpuc_ptx_find(token, ";"))
        if (gpuc_ptx_is(token, ".shared")) gpuc_ptx_read_array(token, arrays);
    gpuc_ptx_mark_arrays(token, end, arrays);
#define GPUC_PTX_OPEN_FILL "{ .reg .b32 gpuc_array, gpuc_size; mov.u32 gpuc_array, "
    gpuc_text_printf(to,
                     "%s%s" GPUC_PTX_OPEN_FILL "gpuc_dynamic; mov.u32 gpuc_size, %%dynamic_smem_size;\n%s",
                     gpuc_ptx_open, gpuc_ptx_start, gpuc_ptx_fill);
    for (gpuc_ptx_array *array = arrays->items; arrays->count && array < arrays->items + arrays->count;
         array++) {
        if (array->is_used && array->bytes)
            gpuc_text_printf(to, GPUC_PTX_OPEN_FILL "%.*s; mov.u32 gpuc_size, %lu;\n%s",
                             (int)gpuc_ptx_size(array->name), array->name.start, array->bytes, gpuc_ptx_fill);
        array->is_used = false;
    }
    gpuc_text_printf(to, "%s%s", gpuc_ptx_find_group, gpuc_ptx_wait);
    arrays->count = outer;
    return token;
}

/* Whether the instruction lets a warp wait for others. bar.warp.sync does not. */
static bool gpuc_ptx_is_barrier(gpuc_ptx_token opcode)
{
    const bool is_object = gpuc_ptx_is(opcode, "mbarrier");
    if (!is_object && !gpuc_ptx_is(opcode, "bar") && !gpuc_ptx_is(opcode, "barrier")) return false;
    const gpuc_ptx_token kind = gpuc_ptx_after(opcode);
    return is_object ? gpuc_ptx_is(kind, ".try_wait") || gpuc_ptx_is(kind, ".test_wait")
                     : gpuc_ptx_is(kind, ".sync") || gpuc_ptx_is(kind, ".red") || gpuc_ptx_is(kind, ".cta") ||
                           gpuc_ptx_is(kind, ".cluster");
}

/* Appends a check if the instruction writes to the group's own shared memory, through a register. */
static void gpuc_ptx_put_check(gpuc_ptx_token token, gpuc_text *to)
{
    if (!gpuc_ptx_is(token, "st") && !gpuc_ptx_is(token, "atom") && !gpuc_ptx_is(token, "red")) return;
    bool is_shared = false;
    for (; !strchr("[;", *token.start); token = gpuc_ptx_after(token))
        is_shared = gpuc_ptx_is(token, ".shared") || (is_shared && !gpuc_ptx_is(token, "cluster"));
    const gpuc_ptx_token base = gpuc_ptx_after(token);
    if (!is_shared || *token.start != '[' || *base.start != '%') return;
    gpuc_text_printf(to,
                     "\n{ .reg .b32 gpuc_a, gpuc_b; .reg .pred gpuc_if;\n"
                     "cvt.u32.u32 gpuc_a, %.*s; add.s32 gpuc_a, gpuc_a, 0%.*s;\n%s",
                     (int)gpuc_ptx_size(base), base.start, (int)strcspn(base.end, "]"), base.end,
                     gpuc_ptx_check_store);
}

/* A grid's sync traps unless %envreg1 and %envreg2 lead to its workspace. After one cooperative launch they
 * do so in later plain ones too, so this appends code that clears what a `mov` has read. Returns its last
 * token. */
static gpuc_ptx_token gpuc_ptx_hide_workspace(gpuc_ptx_token opcode, gpuc_text *to)
{
    const gpuc_ptx_token target = gpuc_ptx_after(gpuc_ptx_after(opcode));
    const gpuc_ptx_token source = gpuc_ptx_after(gpuc_ptx_after(target));
    const int size = (int)gpuc_ptx_size(target);
    if (!gpuc_ptx_is(source, "%envreg1") && !gpuc_ptx_is(source, "%envreg2")) return opcode;
    gpuc_text_printf(
        to, " { .reg .b32 gpuc_a; ld.global.u32 gpuc_a, [gpuc_waits+44]; and.b32 %.*s, %.*s, gpuc_a; }", size,
        target.start, size, target.start);
    return gpuc_ptx_after(source);
}

/* Each name for the dynamic memory starts at its own alignment, and the launch's size counts from the last.
 */
static unsigned long gpuc_ptx_dynamic_alignment(const char *ptx)
{
    unsigned long most = 4;
    for (const char *at = ptx; (at = strstr(at, ".extern")) != NULL; at++) {
        const gpuc_ptx_token space = gpuc_ptx_after(gpuc_ptx_token_at(at)), next = gpuc_ptx_after(space);
        const unsigned long alignment = gpuc_ptx_is(next, ".align") ? strtoul(next.end, NULL, 0) : 16;
        if (gpuc_ptx_is(space, ".shared")) most = GPUC_MAX(most, alignment);
    }
    return most;
}

static bool gpuc_ptx_is_among(gpuc_ptx_token name, const char *symbols)
{
    char *symbol = gpuc_copy_bytes(name.start, gpuc_ptx_size(name));
    const bool is_among = gpuc_has_word(symbols, symbol);
    free(symbol);
    return is_among;
}

size_t gpuc_cu_disturb_ptx(const char *ptx, const char *symbols, gpuc_text *disturbed)
{
    gpuc_ptx_arrays arrays = GPUC_ZEROED;
    gpuc_text added = GPUC_ZEROED;
    size_t barriers = 0, depth = 0;
    /* The memory that CUDA reserves may lie after the kernel's own. */
    const bool checks_stores = !strstr(ptx, "%reserved_smem");
    for (gpuc_ptx_token token = gpuc_ptx_token_at(ptx); *token.start; token = gpuc_ptx_after(token)) {
        depth += *token.start == '{' || *token.start == '(';
        depth -= *token.start == '}' || *token.start == ')';
        if (depth == 0 && gpuc_ptx_is(token, ".shared")) {
            gpuc_ptx_read_array(token, &arrays);
        } else if (gpuc_ptx_is(token, ".address_size")) {
            token = gpuc_ptx_after(token);
            gpuc_text_printf(&added,
                             "\n.extern .shared .align %lu .b8 gpuc_dynamic[];\n"
                             ".visible .global .align 4 .b8 gpuc_waits[%zu];\n",
                             gpuc_ptx_dynamic_alignment(ptx),
                             sizeof(gpuc_cu_waits) + sizeof(uint32_t[GPUC_CU_HELD_GROUPS][32]));
        } else if (gpuc_ptx_is(token, ".entry") && *gpuc_ptx_find_body(token).start == '{') {
            const bool is_wanted = gpuc_ptx_is_among(gpuc_ptx_after(token), symbols);
            token = gpuc_ptx_find_body(token);
            depth++;
            if (is_wanted) {
                token.end = gpuc_ptx_disturb_start(token, &arrays, &added).start;
            } else {
                gpuc_text_printf(disturbed, "%.*s ret; ", (int)(token.end - ptx), ptx);
                ptx = token.end = gpuc_ptx_body_end(token).start;
            }
        } else if (gpuc_ptx_is(token, "mov")) {
            token = gpuc_ptx_hide_workspace(token, &added);
        } else if (gpuc_ptx_is_barrier(token)) {
            token = gpuc_ptx_find(token, ";");
            gpuc_text_printf(&added, "%s%s%s", gpuc_ptx_open, gpuc_ptx_count_pass, gpuc_ptx_wait);
            barriers++;
        }
        if (checks_stores && strchr(";:{}", *token.start))
            gpuc_ptx_put_check(gpuc_ptx_next_statement(token), &added);
        if (!added.size) continue;
        gpuc_text_append(disturbed, ptx, (size_t)(token.end - ptx));
        gpuc_text_put(disturbed, added.data);
        gpuc_text_truncate(&added, 0);
        ptx = token.end;
    }
    gpuc_text_put(disturbed, ptx);
    gpuc_text_free(&added);
    free(arrays.items);
    return barriers;
}
